"""Cuts a region into cells, and keeps the cuts as a witness that the checker can follow."""

from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import groupby
from typing import TypeAlias, TypeVar

from sympy import Expr, Integer, Symbol, Tuple

from symbayes.algebra.cases import cases
from symbayes.steps.nodes import named, vector
from symbayes.values.region import Region
from symbayes.values.value import ONE
from symbayes.writing.writer import write

T = TypeVar("T")
Cut: TypeAlias = Expr | None
"""`cut(x, at)`, `each(x)` or `order(x, y, …)`, followed by the cuts of each part; None for a cell that stays whole."""


class Partition:
    """The cells of `region`. Any of them may be cut again."""

    def __init__(self, region: Region) -> None:
        self.region = region
        self._parts: dict[Region, list[Region]] = {}
        self._listed: dict[Region, Symbol] = {}

    def cases(
        self, cell: Region, compute: Callable[[Region], T], cuttable: Collection[Symbol]
    ) -> list[tuple[Region, T]]:
        """`compute` on each part of a cell, cut wherever a comparison changes its answer."""
        return cases(cell, compute, cuttable, self._parts)

    def listed(self, cell: Region, most: int, symbols: Collection[Symbol]) -> Iterator[Region]:
        """A cell with each range of at most `most` whole numbers taken one value at a time."""
        for x in symbols:
            within = cell.ranges.get(x)
            if within and within.integer and not (within.lo.powers or within.hi.powers):
                lo, hi = int(within.lo.coefficient.p), int(within.hi.coefficient.p)
                # The ends are fractions only in a law that is not chosen, and so has no weight.
                if hi - lo < most and within.lo.coefficient.q == within.hi.coefficient.q == 1:
                    self._listed[cell] = x
                    self._parts[cell] = [cell.pinned(x, ONE * value) for value in range(lo, hi + 1)]
                    for part in self._parts[cell]:
                        yield from self.listed(part, most, symbols)
                    return
        yield cell

    def cuts(self) -> list[Cut]:
        """Every cut so far, each before those of its parts."""
        found, pending = list[Cut](), [self.region]
        while pending:
            cell = pending.pop()
            pending += reversed(self._parts.get(cell, ()))
            found.append(self._cut(cell) if cell in self._parts else None)
        return found

    def _cut(self, cell: Region) -> Expr:
        if cell in self._listed:
            return named("each", self._listed[cell])
        below = self._parts[cell][0]
        x = next(x for x, within in cell.ranges.items() if x not in below.ranges or below.ranges[x][:2] != within[:2])
        return named("cut", x, write(below.points[x] if x in below.points else below.ranges[x].hi))


def listed(region: Region, most: int, symbols: Collection[Symbol]) -> Iterator[Region]:
    """`region` with each short range of whole numbers taken one value at a time, where no witness is needed."""
    return Partition(region).listed(region, most, symbols)


def written_cuts(cuts: Iterable[Cut]) -> Tuple:
    """A run of whole cells is written as its length, and a last run is left out.

    >>> written_cuts([named("each", Symbol("k")), None, None, named("each", Symbol("n")), None]).args[1]
    2
    """
    found: list[Expr] = []
    for is_whole, items in groupby(cuts, lambda cut: cut is None):
        run = list(items)
        found += [Integer(len(run))] if is_whole else run
    return vector(found[:-1] if found and found[-1].is_Integer else found)
