"""What a claim can turn out to be."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from typing import TypeVar

A = TypeVar("A")
B = TypeVar("B")


class Mark(StrEnum):
    """From best to worst."""

    RIGHT = "right"
    ROUNDED = "rounded"
    UNDECIDED = "undecided"
    WRONG = "wrong"

    @property
    def passes(self) -> bool:
        return self in (Mark.RIGHT, Mark.ROUNDED)


def worst(marks: Iterable[Mark]) -> Mark:
    return max(marks, key=list(Mark).index, default=Mark.RIGHT)


def best(marks: Iterable[Mark]) -> Mark:
    return min(marks, key=list(Mark).index, default=Mark.WRONG)


def in_order(claimed: Sequence[A], true: Sequence[B], mark: Callable[[A, B], Mark]) -> Mark:
    return worst(map(mark, claimed, true)) if len(claimed) == len(true) else Mark.WRONG


def in_any_order(claimed: Sequence[A], true: Sequence[B], mark: Callable[[A, B], Mark]) -> Mark:
    """Each claimed item must match a true one, and each true item a claimed one."""
    if len(claimed) != len(true):
        return Mark.WRONG
    if (aligned := in_order(claimed, true, mark)).passes:
        return aligned
    grid = [[mark(item, other) for other in true] for item in claimed]
    return worst(map(best, (*grid, *zip(*grid, strict=True))))
