"""The checker's table of a law: of its variable's own values, or of the chance of some draws."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import product
from math import prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.pointwise import Cell, added, compiled, multiplied, plain, raised
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds, is_continuous
from symbayes.budget import check_time
from symbayes.checker.claims import Refuted, require
from symbayes.checker.elimination.arithmetic import Array, array_of
from symbayes.checker.elimination.laws import Given, LawReading, Measure, require_size
from symbayes.steps.nodes import (
    EVENTS,
    Label,
    Law,
)
from symbayes.values.region import NEGATIVE, POSITIVE, Region, gap, span
from symbayes.values.value import Undefined, Value, lift, variable

Draws = tuple[tuple[Expr, Expr], ...]
LISTED_FROM = 2_000


class LawTable(NamedTuple):
    """A law's cells, by its parents and then by its own `values`. A formula in it has `ends` instead."""

    array: Array
    invalid_rows: Collection[int] = ()
    values: tuple[Cell, ...] | None = None
    ends: tuple[Value, Value] | None = None
    is_whole: bool = False


def combinations(domains: Sequence[Sequence[Cell]]) -> Iterable[tuple[Cell, ...]]:
    require_size(prod(map(len, domains)))
    return product(*domains)


def measures_of(given: Given, domains: Sequence[Sequence[Cell]]) -> list[Measure | None]:
    """The law for each combination of the parents' values; None where it is no distribution."""
    rows = list[Measure | None]()
    for values in combinations(domains):
        check_time()
        try:
            rows.append(given(values))
        except Undefined:
            rows.append(None)
    return rows


def own_table(rows: Sequence[Measure | None], x: Symbol, shape: Sequence[int]) -> LawTable:
    """A variable's values are all that any row gives a place to: numbers in rising order, or labels as they come."""
    measures = [row for row in dict.fromkeys(rows) if row]
    runs = [run for measure in measures for run in measure.runs]
    if any(not run.is_whole or (type(run.hi) is Value and run.hi.is_infinite) for run in runs):
        (lo, hi, is_whole), *others = {(lift(run.lo), lift(run.hi), run.is_whole) for run in runs}
        is_one_range = not (others or lo.free or hi.free or any(measure.points for measure in measures))
        require(is_one_range, "a variable with endlessly many values has no one range")
        heights = {measure: added([run.height(variable(x)) for run in measure.runs]) for measure in measures}
        return LawTable(
            array_of((), shape, [heights[row] if row else 0 for row in rows]), ends=(lo, hi), is_whole=is_whole
        )
    masses: Mapping[Measure | None, dict[Cell, Cell]] = {None: {}} | {m: m.listed() for m in measures}
    if len(rows) == len(measures) == 1:
        pairs = list(masses[measures[0]].items())
        values, cells = zip(*pairs if type(pairs[0][0]) is Label else sorted(pairs, key=itemgetter(0)), strict=True)
        return LawTable(array_of((), [*shape, len(values)], cells), values=values)
    found = list(dict.fromkeys(at for measure in measures for at in masses[measure])) or [0]
    values = tuple(found if type(found[0]) is Label else sorted(found))
    if len(rows) * len(values) > LISTED_FROM and all([*masses[m].values()] == [1] for m in measures):
        place = dict(zip(values, range(len(values)), strict=True))
        ones = [
            (*key, place[at]) for key, row in zip(product(*map(range, shape)), rows, strict=True) for at in masses[row]
        ]
        return LawTable(Array((), np.array(ones, int).reshape(-1, len(shape) + 1), is_listed=True), values=values)
    require_size(len(rows) * len(values))
    cells = tuple([masses[row].get(at, 0) for row in rows for at in values])
    return LawTable(array_of((), [*shape, len(values)], cells), values=values)


def typed_density(written: Law, x: Symbol, everywhere: Region) -> LawTable:
    """The formula as it stands. A ratio of two finite integrals does not need its total."""
    lo, hi = map(Reader(everywhere), written.arguments[1:])
    require(not (lo.free or hi.free) and holds(gap(lo, hi), POSITIVE, everywhere), "a density has no one range")
    read = Reader(everywhere.binding(x, span(lo, hi)))
    require_defined(written.arguments[0], read)
    height = read(written.arguments[0])
    require(is_continuous(height, read.region) and not holds(height, NEGATIVE, read.region), "a formula is no density")
    return LawTable(array_of((), (), [plain(height)]), ends=(lo, hi))


def chances_of(rows: Sequence[Measure | None], x: Symbol, draws: Draws, reading: LawReading) -> list[Cell]:
    """For each row, the product over the draws of the chance of each, to the power of its count."""
    chances = {row: 1 for row in rows if row}
    require(len({measure.is_density for measure in chances}) < 2, "an observation has a mass, and also a density")
    for outcome, count in draws:
        chance, times = _chance_of(outcome, x, reading), reading.constant(count)
        for measure in chances:
            check_time()
            one = chance(measure)
            chances[measure] = multiplied(chances[measure], one if times == 1 else raised(one, times, reading.read))
    return [chances[row] if row else 0 for row in rows]


def _chance_of(outcome: Expr, x: Symbol, reading: LawReading) -> Callable[[Measure], Cell]:
    if type(outcome) in EVENTS:
        test = compiled(outcome, [x], reading.read)
        return lambda measure: added([mass for at, mass in measure.listed().items() if test([at])])
    if type(value := reading.constant(outcome)) is Value:
        raise Refuted("an observed value is not a fraction or a label")
    return lambda measure: measure.at(value)
