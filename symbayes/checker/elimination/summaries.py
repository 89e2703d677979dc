"""What each question means for a distribution on finitely many values, whose weights are exact or enclosed."""

from collections.abc import Iterator, Sequence
from functools import cached_property, cmp_to_key
from itertools import islice
from typing import Any, TypeAlias

from flint import arb, fmpq

from symbayes.algebra.equality import equal
from symbayes.algebra.pointwise import Cell, added, multiplied
from symbayes.algebra.signs import direction
from symbayes.balls.enclose import ball
from symbayes.checker.claims import require
from symbayes.checker.elimination.factors import Product
from symbayes.checker.elimination.messages import Cellwork, in_order
from symbayes.limits import TIED_PATHS
from symbayes.steps.nodes import Label
from symbayes.values.region import Region
from symbayes.values.value import Value, lift, product

Weight: TypeAlias = Any
"""A cell, or a ball."""


class Overlap(Exception):
    """Two balls that must be compared overlap."""


def is_nought(weight: Weight) -> bool:
    return bool(weight.is_zero if type(weight) is Value else weight == 0)


def sum_of(weights: Sequence[Weight]) -> Weight:
    return sum(weights, arb(0)) if any(type(weight) is arb for weight in weights) else added(weights)


def times(weight: Weight, number: Cell) -> Weight:
    return ball(lift(number)) * weight if type(weight) is arb else multiplied(weight, number)


class Finite:
    """A distribution in proportion to the weight of each value. None of the weights is 0."""

    def __init__(self, pairs: Sequence[tuple[Cell, Weight]], region: Region) -> None:
        self._pairs, self._region, self.total = pairs, region, sum_of([weight for _, weight in pairs])

    @cached_property
    def weights(self) -> dict[Cell, Weight]:
        parts = dict[Cell, list[Weight]]()
        for value, weight in self._pairs:
            parts.setdefault(value, []).append(weight)
        return {value: sum_of(some) if some[1:] else some[0] for value, some in parts.items()}

    def _lead(self, left: Weight, right: Weight) -> int:
        if left is right:
            return 0
        if type(left) is Value or type(right) is Value:
            return direction(lift(left) - right, self._region)
        if not (left < right or left > right or left == right):
            raise Overlap
        return int(left > right) - int(left < right)

    def values(self) -> list[Cell]:
        """Numbers from the least, or labels as they come."""
        found = list(self.weights)
        if type(found[0]) is Label:
            return found
        return sorted(found, key=cmp_to_key(self._lead)) if Value in map(type, found) else sorted(found)

    def weighted(self, order: int) -> Weight:
        return sum_of([times(weight, value**order) for value, weight in self._pairs])

    def modes(self) -> list[Cell]:
        weights = list(self.weights.values())
        top = max(weights, key=arb.mid if type(self.total) is arb else cmp_to_key(self._lead))
        leads = {value: self._lead(weight, top) for value, weight in self.weights.items()}
        return [value for value in self.values() if leads[value] >= 0]

    def _first_to_reach(self, values: Sequence[Cell], share: Cell) -> Cell:
        """The value at which the weights so far first reach a share of the total."""
        require(0 <= share <= 1, "a level is not between 0 and 1")
        wanted, so_far = times(self.total, share), 0
        for value in values[:-1] if share < 1 else ():
            so_far = sum_of([so_far, self.weights[value]])
            if self._lead(so_far, wanted) >= 0:
                return value
        return values[-1]

    def quantile(self, level: Cell) -> Cell:
        return self._first_to_reach(self.values(), level)

    def interval(self, mass: Cell) -> tuple[Cell, Cell]:
        return self.quantile((1 - fmpq(mass)) / 2), self.quantile((1 + fmpq(mass)) / 2)

    def highest_density(self, mass: Cell) -> list[tuple[Cell, Cell]]:
        """All values as likely as the least likely that is needed. Neighbouring whole numbers are joined."""
        weights, spans = self.weights, list[tuple[Cell, Cell]]()
        key: Any = arb.mid if type(self.total) is arb else cmp_to_key(self._lead)
        least = weights[self._first_to_reach(sorted(weights, key=lambda v: key(weights[v]), reverse=True), mass)]
        for value in (value for value in self.values() if self._lead(weights[value], least) >= 0):
            joins = bool(spans) and type(value) is int and spans[-1][1] == value - 1
            spans.append((spans.pop()[0] if joins else value, value))
        return spans


def likeliest_paths(maximum: Product, cells: Cellwork) -> list[dict[int, int]]:
    """The positions of the values on each path that attains the maximum; the first few, if many tie.

    A path attains it only if it attains the maximum in every message, given the variables that are removed later.
    """
    seen, sizes = dict[Product, None](), maximum.network.sizes
    for message in in_order(maximum, lambda each: each in seen or not each.maximised):
        seen[message] = None
    rank = {factor: position for position, factor in enumerate(maximum.network.factors.values())}
    messages = sorted((message for message in seen if message.removed), key=rank.__getitem__, reverse=True)
    arrays = {each: cells.exactly(each) for message in messages for each in (message, *message.inputs)}
    path: dict[int, int] = {}

    def at(factor: Product) -> Value:
        return lift(arrays[factor].cells[tuple(path[x] for x in factor.axes)]) / arrays[factor].denominator

    def choices(message: Product) -> Iterator[bool]:
        (x,) = message.removed
        for position in range(sizes[x]):
            path[x] = position
            if equal(product(map(at, message.inputs)), at(message)):
                yield True

    def search() -> Iterator[dict[int, int]]:
        stack: list[Iterator[bool]] = [iter([True])]
        while stack:
            if not next(stack[-1], False):
                stack.pop()
            elif len(stack) > len(messages):
                yield dict(path)
            else:
                stack.append(choices(messages[len(stack) - 1]))

    return list(islice(search(), TIED_PATHS))
