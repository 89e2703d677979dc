"""Builds the table of a law or an event, over every combination of the values of the variables in it."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import lcm, prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from sympy import Expr, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.grids import on_a_grid
from symbayes.algebra.pointwise import Cell, added, compiled, multiplied, plain, raised
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds, is_continuous
from symbayes.budget import check_time
from symbayes.errors import Unsupported
from symbayes.solver.elimination.rows import Invalid, LawRow, RowOf, require_room
from symbayes.solver.elimination.tables import CellTable, objects, sparse, table_of
from symbayes.steps.nodes import EVENTS, Label, Law
from symbayes.values.region import NEGATIVE, POSITIVE, Region, gap, span
from symbayes.values.value import Undefined, Value, lift, variable

Domain = tuple[Cell, ...]
"""The values of a variable: numbers in rising order, or labels in the order listed."""

_SPARSE_FROM, _GRID_FROM = 2_000, 200


class Tabulated(NamedTuple):
    """A table over the parents and then, if it has `values`, the variable itself.

    One with endlessly many values has `limits` instead. If it `is_whole`, the upper one is past its last value.

    `faults` says what is wrong with each row in which the law is invalid. Those rows are 0.
    """

    table: CellTable
    faults: dict[int, str]
    values: Domain | None = None
    limits: tuple[Value, Value] | None = None
    is_whole: bool = False


def combinations(domains: Sequence[Domain]) -> Iterator[tuple[Cell, ...]]:
    require_room(prod(map(len, domains)), "A table")
    for index, row in enumerate(product(*domains)):
        if not index & 63:
            check_time()
        yield row


def _rows(row_of: RowOf, domains: Sequence[Domain]) -> tuple[list[LawRow | None], dict[int, str]]:
    rows, faults = list[LawRow | None](), dict[int, str]()
    for index, values in enumerate(combinations(domains)):
        try:
            rows.append(row_of(values))
        except (Invalid, Undefined) as fault:
            rows.append(None)
            faults[index] = str(fault) if isinstance(fault, Invalid) else f"its distribution involves {fault}"
    return rows, faults


def _distinct(rows: Iterable[LawRow | None]) -> list[LawRow]:
    return [row for row in dict.fromkeys(rows) if row is not None]


def drawn(row_of: RowOf, domains: Sequence[Domain], x: Symbol) -> Tabulated:
    """The table of a variable whose value is not known."""
    rows, faults = _rows(row_of, domains)
    distinct = _distinct(rows)
    if any(row.is_continuous or (type(s.hi) is Value and s.hi.is_infinite) for row in distinct for s in row.stretches):
        return _density(rows, faults, x)
    require_room(sum(s.hi - s.lo + 1 for row in distinct for s in row.stretches if type(s.hi) is type(s.lo) is int))
    masses = {row: row.masses() for row in distinct}
    if len(rows) == len(distinct) == 1:  # a prior, which may be long
        listed = masses[distinct[0]]
        pairs = listed.items() if Label in map(type, listed) else sorted(listed.items(), key=itemgetter(0))
        return Tabulated(table_of([mass for _, mass in pairs]), faults, tuple(at for at, _ in pairs))
    listed = dict.fromkeys(at for found in masses.values() for at in found)
    values = tuple(listed if Label in map(type, listed) else sorted(listed)) or (0,)
    if len(rows) * len(values) > _SPARSE_FROM and all(len(found) == 1 for found in masses.values()):
        place = {at: index for index, at in enumerate(values)}
        valid = [index for index, row in enumerate(rows) if row]
        own = np.array([place[at] for row in rows if row for at in masses[row]], np.intp)
        return Tabulated(sparse([*np.unravel_index(valid, [*map(len, domains)]), own]), faults, values)
    require_room(len(rows) * len(values))
    lines = {row: [found.get(at, 0) for at in values] for row, found in masses.items()}
    nothing = [0] * len(values)
    return Tabulated(table_of([cell for row in rows for cell in (lines[row] if row else nothing)]), faults, values)


def of_a_join(declared: Law, symbols: Sequence[Symbol], domains: Sequence[Domain], read: Reader) -> Tabulated | None:
    """The sparse table of a partial sum, if it is large and can be filled all at once."""
    if declared.family != "Point" or (rows := prod(map(len, domains))) < _GRID_FROM:
        return None
    require_room(rows, "A table")
    if (found := on_a_grid(declared.arguments[0], symbols, domains, read)) is None:
        return None
    values, places = found
    return Tabulated(sparse([*np.indices(places.shape, np.int32).reshape(2, -1), places.ravel()]), {}, values)


def _density(rows: Sequence[LawRow | None], faults: dict[int, str], x: Symbol) -> Tabulated:
    distinct = _distinct(rows)
    (lo, hi, is_whole), *others = {(lift(s.lo), lift(s.hi), s.is_whole) for row in distinct for s in row.stretches}
    if others or lo.free or hi.free or any(row.points for row in distinct):
        raise Unsupported(f"The range of {x.name} must be one stretch, with fixed ends, in this model.")
    cells = {row: added([stretch.height(variable(x)) for stretch in row.stretches]) for row in distinct}
    return Tabulated(table_of([cells[row] if row else 0 for row in rows]), faults, None, (lo, hi), is_whole)


def of_typed_prior(declared: Law, x: Symbol, region: Region) -> Tabulated:
    """A `Density` with no parents, left without its constant. That cancels from every answer but the evidence."""
    formula, *ends = declared.arguments
    lo, hi = map(Reader(region), ends)
    if lo.free or hi.free or not holds(gap(lo, hi), POSITIVE, region):
        raise Unsupported(f"The range of {x.name} must run from one number up to another in this model.")
    read = Reader(region.binding(x, span(lo, hi)))
    require_defined(formula, read)
    if not is_continuous(read(formula), read.region) or holds(read(formula), NEGATIVE, read.region):
        raise Unsupported(f"The density of {x.name} must be continuous, and not negative, in this model.")
    return Tabulated(table_of([plain(read(formula))]), {}, None, (lo, hi))


def observed(
    row_of: RowOf, domains: Sequence[Domain], x: Symbol, draws: Iterable[tuple[Expr, Expr]], read: Reader
) -> Tabulated:
    """The chance of some draws, each a value or an event with its count."""
    rows, faults = _rows(row_of, domains)
    cells = dict.fromkeys(_distinct(rows), 1)
    if len({row.is_continuous for row in cells}) > 1:
        raise Unsupported(f"An observation of {x.name} has a mass for some values of its parents, and else a density.")
    for outcome, count in draws:
        at, times = compiled(outcome, [x], read), compiled(count, [], read)(())
        if type(outcome) not in EVENTS and type(value := at([None])) is Value:
            raise Unsupported(f"Each observed value of {x.name} must be a fraction or a label here.")
        for row, so_far in cells.items():
            check_time()
            if type(outcome) in EVENTS:
                chance = added([mass for point, mass in row.masses().items() if at([point])])
            else:
                chance = row.height(value, read)
            cells[row] = multiplied(so_far, chance if times == 1 else raised(chance, times, read))
    return Tabulated(table_of([cells[row] if row else 0 for row in rows]), faults)


def of_formula(formula: Expr, symbols: Sequence[Symbol], domains: Sequence[Domain], read: Reader) -> CellTable:
    """The values of a formula; or 1 where an event holds, and else 0."""
    cells = list(map(compiled(formula, symbols, read), combinations(domains)))
    if type(formula) not in EVENTS:
        return table_of(cells)
    if len(cells) > _SPARSE_FROM and len(domains) > 1:
        return sparse(np.nonzero(np.reshape(cells, [*map(len, domains)])))
    return CellTable(objects(list(map(int, cells))))


def of_network(declared: Law) -> CellTable:
    """A table from a network file, with each row divided by its own total."""
    states, _, given = declared.arguments
    cells = objects(given.numerators).reshape(-1, len(states))
    totals = cells.sum(axis=1, keepdims=True)
    denominator = lcm(*(distinct := set(totals.flat)))
    return CellTable((cells * (denominator // totals) if len(distinct) > 1 else cells).ravel(), denominator)
