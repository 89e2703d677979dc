"""The summaries of a distribution on finitely many values, from weights that are exact or enclosed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, cmp_to_key
from itertools import accumulate, groupby
from typing import Any, TypeAlias

from flint import arb

from symbayes.algebra.pointwise import Cell, added, multiplied
from symbayes.algebra.signs import direction
from symbayes.balls.enclose import ball
from symbayes.errors import Unsupported
from symbayes.steps.nodes import Label
from symbayes.values.region import Region
from symbayes.values.value import Value, lift

Number: TypeAlias = Any
"""A cell, or a ball."""


class TooClose(Exception):
    """Balls at this precision do not settle a comparison."""


def is_zero(weight: Number) -> bool:
    return bool(weight.is_zero() if type(weight) is arb else weight.is_zero if type(weight) is Value else not weight)


def total_of(weights: Iterable[Number]) -> Number:
    listed = list(weights)
    return sum(listed, arb(0)) if arb in map(type, listed) else added(listed)


def scaled(weight: Number, factor: Cell) -> Number:
    return weight * ball(lift(factor)) if type(weight) is arb else multiplied(weight, factor)


class Weights:
    """Values with weights that are not 0, to be divided by `total`. Numbers are in rising order."""

    def __init__(self, pairs: Iterable[tuple[Cell, Number]], region: Region) -> None:
        self._pairs, self.region = list(pairs), region
        self.total = total_of(weight for _, weight in self._pairs)

    @cached_property
    def of(self) -> dict[Cell, Number]:
        groups: dict[Cell, list[Number]] = {}
        for value, weight in self._pairs:
            groups.setdefault(value, []).append(weight)
        return {value: found[0] if len(found) == 1 else total_of(found) for value, found in groups.items()}

    def compare(self, left: Number, right: Number) -> int:
        """1, 0 or −1, as the first is the greater, equal or the less."""
        if left is right:
            return 0
        if Value in (type(left), type(right)):
            return direction(lift(left) - right, self.region)
        if left > right or left < right:
            return 1 if left > right else -1
        if left == right:
            return 0
        raise TooClose

    def in_order(self) -> list[Cell]:
        if Label in map(type, self.of):
            return list(self.of)
        return sorted(self.of, key=cmp_to_key(self.compare) if Value in map(type, self.of) else None)

    def moment(self, order: int) -> Number:
        """The sum of each weight times a power of its value."""
        return total_of(scaled(weight, value**order) for value, weight in self._pairs)

    def modes(self) -> list[Cell]:
        best = self._likeliest_first(self.of, max)
        return [value for value in self.in_order() if not self.compare(self.of[value], self.of[best])]

    def _likeliest_first(self, values: Iterable[Cell], pick: Callable[..., Any], **options: bool) -> Any:
        """Balls are ranked by their midpoints, so that two that overlap matter only where they are compared."""
        if type(self.total) is arb:
            return pick(values, key=lambda value: self.of[value].mid(), **options)
        return pick(values, key=cmp_to_key(lambda a, b: self.compare(self.of[a], self.of[b])), **options)

    def _running(self, values: Sequence[Cell]) -> Iterator[Number]:
        return accumulate((self.of[value] for value in values), lambda so_far, weight: total_of((so_far, weight)))

    def quantile(self, level: Cell) -> Cell:
        """The least value whose CDF reaches the level."""
        values, wanted = self.in_order(), scaled(self.total, level)
        reached = (
            v
            for v, so_far in zip(values[:-1], self._running(values), strict=False)
            if self.compare(so_far, wanted) >= 0
        )
        return values[-1] if level == 1 else next(reached, values[-1])

    def highest_density(self, mass: Cell) -> list[tuple[Cell, Cell]]:
        """The likeliest values that hold the mass, with all that tie, as runs of consecutive whole numbers."""
        if Value in map(type, self.of) or Label in map(type, self.of):
            raise Unsupported("An hdi needs a variable whose values are numbers.")
        ranked, wanted = self._likeliest_first(self.of, sorted, reverse=True), scaled(self.total, mass)
        sums = zip(ranked[:-1], self._running(ranked), strict=False)
        least = next((value for value, so_far in sums if self.compare(so_far, wanted) >= 0), ranked[-1])
        inside = [value for value in self.in_order() if self.compare(self.of[value], self.of[least]) >= 0]
        runs = groupby(enumerate(inside), lambda pair: pair[1] - pair[0] if type(pair[1]) is int else pair)
        return [(run[0][1], run[-1][1]) for run in (list(members) for _, members in runs)]
