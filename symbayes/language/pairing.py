"""Refuses pandas objects that a model pairs by position, where their indexes pair them otherwise."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Any

from sympy import Tuple

from symbayes.errors import InputError
from symbayes.language.scope import Scope
from symbayes.language.statements import ModelStatement


def refuse_misaligned(scope: Scope, statements: Sequence[ModelStatement]) -> None:
    """Series are not reordered to match, since the order of either may be that of a chain, or of `y[2]`."""
    indexes = scope.given.indexes()
    if len(indexes) < 2:
        return
    groups: list[set[str]] = []
    for statement in statements:
        names = set(_paired_in(scope, statement))
        linked = [group for group in groups if group & names]
        groups = [*(group for group in groups if not group & names), names.union(*linked)]
    for group in groups:
        for first, second in combinations((name for name in indexes if name in group), 2):
            if clash := _first_clash(indexes[first], indexes[second]):
                position, left, right = clash
                raise InputError(
                    f"The model pairs {first} with {second} by position, but their pandas indexes disagree: item "
                    f"{position} is {repr(left)[:60]} in {first} and {repr(right)[:60]} in {second}. To pair them by "
                    f"label, pass {second}.reindex({first}.index); by position, pass {second}.to_numpy()."
                )


def _paired_in(scope: Scope, statement: ModelStatement) -> Iterator[str]:
    """The lists whose items a statement takes in step. One that it only looks up, as in `mu[group[i]]`, is not."""
    looked_up = set()
    for item in (part for phrase in statement.phrases for part in phrase.walk() if part.kind == "item"):
        whole, _, position, _ = item.parts
        names = {part.word for part in position.walk() if part.kind == "name"}
        if statement.index_name not in names or any(part.kind == "item" for part in position.walk()):
            looked_up.add(whole.start)
    for token in statement.tokens:
        is_list = token.type == "NAME" and isinstance(scope.meanings.get(token.value), Tuple)
        if is_list and token.start not in looked_up:
            yield token.value


def _first_clash(left: Any, right: Any) -> tuple[int, object, object] | None:
    """The first position with two labels, of which one is elsewhere in the other index."""
    if left.equals(right):
        return None
    shared = set(left) & set(right)
    pairs = enumerate(zip(left, right, strict=False), 1)
    return next(((at, a, b) for at, (a, b) in pairs if len({a, b}) > 1 and not shared.isdisjoint((a, b))), None)
