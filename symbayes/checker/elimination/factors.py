"""The factors that a model has, given some of its data: the checker's own table for each name that a step cites."""

from collections.abc import Callable, Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import product
from math import lcm, prod
from operator import itemgetter
from typing import NamedTuple

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.grids import on_a_grid
from symbayes.algebra.pointwise import Cell, added, compiled, multiplied, plain, raised, shape_of
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds, is_continuous
from symbayes.budget import check_time
from symbayes.checker.claims import Refuted, require
from symbayes.checker.elimination.arithmetic import Array, array_of
from symbayes.checker.elimination.laws import Given, LawReading, Measure, require_size
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import conjuncts, declared, events_among
from symbayes.model.facts import assumed_region
from symbayes.model.model import Model
from symbayes.model.tallies import tally
from symbayes.steps.nodes import (
    EVENTS,
    OPERATORS,
    AllOf,
    AnyOf,
    Cases,
    Label,
    Law,
    Named,
    compare,
    law,
    node,
    substitute,
    vector,
)
from symbayes.values.region import NEGATIVE, POSITIVE, Range, Region, gap, span
from symbayes.values.value import INFINITY, Undefined, Value, lift, variable

Draws = tuple[tuple[Expr, Expr], ...]
Bound = tuple[int, Value, Value]
_LISTED_FROM, _GRID_FROM = 2_000, 200


@dataclass(eq=False, slots=True)
class Product:
    """The product of the `used` factors of a model, with the variables that are `gone` summed out or `maximised`.

    Those sets, its remaining variables (`scope`) and the variables whose `priors` it uses are bits of an integer.
    `extras` names what it is multiplied by that is no factor of the model. It is 0 outside each of its `bounds`,
    which take in their lower ends and leave out their upper ones.
    """

    network: "GivenModel"
    scope: int
    axes: tuple[int, ...]
    array: Array | None
    used: int
    priors: int = 0
    gone: int = 0
    maximised: int = 0
    extras: tuple[Named, ...] = ()
    bounds: tuple[Bound, ...] = ()
    inputs: Sequence["Product"] = ()
    removed: Sequence[int] = ()
    is_mixture: bool = False  # a finite variable was summed out while a continuous one was left
    balls: dict[int, Array] = field(default_factory=dict)

    @property
    def is_a_formula(self) -> bool:
        return self.scope.bit_count() != len(self.axes)


class LawTable(NamedTuple):
    """A law's cells, by its parents and then by its own `values`. A formula in it has `ends` instead."""

    array: Array
    invalid_rows: Collection[int] = ()
    values: tuple[Cell, ...] | None = None
    ends: tuple[Value, Value] | None = None
    is_whole: bool = False


class FromFile(NamedTuple):
    """A factor from a network file. It is the same wherever its `family`, parents first, is `fixed` in the same way."""

    family: list[int]
    fixed: list[Expr | None]
    values: tuple[Cell, ...]
    factor: Product


class Variables:
    """A model's variables by number, with those that steps add for the partial results of long sums."""

    def __init__(self, model: Model) -> None:
        self.model, self.everywhere = model, assumed_region(model.assumptions)
        self.symbols = [v.symbol for v in declared(model)]
        self.laws = [v.law for v in declared(model)]
        self.number = {x: position for position, x in enumerate(self.symbols)}
        self.tables: dict[Hashable, LawTable] = {}
        self.from_files: dict[Named, FromFile] = {}
        self.domains: dict[tuple[Cell, ...], tuple[Cell, ...]] = {}
        self.law_reading = cache(lambda ranges: LawReading(Reader(Region({**self.everywhere.ranges, **dict(ranges)}))))
        self._formulas, self._own = dict(model.definitions), len(self.laws)
        self._defined, self._short = self._formulas.keys(), dict[Expr, Expr]()
        components = (x for v in model.variables for x in (v.symbol, *v.components))
        self._taken = {x.name for x in (*components, *self._defined, *self.everywhere.ranges)}

    def read(self, expr: Expr) -> tuple[Expr, Hashable, list[Symbol]]:
        """A law or formula in full, but for its long sums; its shape; and its symbols."""
        shape, symbols = shape_of(expr)
        if not self._defined.isdisjoint(symbols):
            shape, symbols = shape_of(expr := self.model.unfold(expr))
        if self._short and len(symbols) > 2:
            shape, symbols = shape_of(expr := substitute(expr, self._short))
        require(all(x in self.number or x in self.everywhere.ranges for x in symbols), "a symbol has no values")
        return expr, shape, symbols

    def add_partial_results(self, symbols: Sequence[Symbol], formula: Expr) -> None:
        """Each new variable is the last one joined with the next term, so that the final one is the whole formula."""
        kind, is_event = type(formula), type(formula) in (AllOf, AnyOf)
        require(is_event or kind in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max), "its terms cannot be regrouped")
        require(len(symbols) == len(formula.args) - 1, "it needs one variable for each term after the first")
        so_far, *terms = (substitute(self.read(term)[0], self._short) for term in formula.args)
        for x, term in zip(symbols, terms, strict=True):
            require(type(x) is Symbol and x.name not in self._taken, "it redefines a name")
            joined = node(kind, so_far, term)
            point = node(Cases, vector((S.One, joined)), vector((S.Zero, S.true))) if is_event else joined
            self._taken.add(x.name)
            self.number[x], so_far = len(self.symbols), compare(x, "=", S.One) if is_event else x
            self.symbols.append(x)
            self.laws.append(law("Point", [point]))
        self._short[formula] = so_far

    def add_definition(self, symbols: Sequence[Symbol], formula: Expr) -> None:
        """A defined name becomes a variable that is certain to equal its formula."""
        require(
            len(symbols) == 1 and self._formulas.get(x := symbols[0]) == formula, "the model has no such definition"
        )
        require(x not in self.number, "it redefines a name")
        self.laws.append(law("Point", [self.read(formula)[0]]))
        self.number[x], self._short[self.model.unfold(x)] = len(self.symbols), x
        self.symbols.append(x)

    def law_of(self, x: int) -> tuple[Expr, Hashable, list[Symbol]]:
        """As `read` gives it. That of a variable that a step added was read then."""
        return self.read(self.laws[x]) if x < self._own else (self.laws[x], *shape_of(self.laws[x]))


class GivenModel:
    """The model given its first `observed` observations, and a condition.

    An event that gives a variable one value is taken in by putting that value in every factor, its own included.
    `required` has the factors of the evidence, but for the `unread`, and `doubted` those that have invalid rows.
    """

    def __init__(self, variables: Variables, observed: int, condition: Expr | None) -> None:
        self.variables, self.factors = variables, dict[Named, Product]()
        self.fixed, self.values, self.sizes = dict[int, Expr](), dict[int, tuple[Cell, ...]](), dict[int, int]()
        self.ranges, self._declared = dict[int, Range](), set[int]()
        self.required = self.doubted = self.unnormalised = 0
        self.invalid: dict[Symbol, tuple[int, Sequence[int], Collection[int]]] = {}
        self.unread: set[tuple[str, object]] = set()
        self._seen = variables.model.observations[:observed]
        seen_as = events_among(self._seen)
        self.unread.update(("L", n) for n, event in enumerate(seen_as, 1) if event is None)
        events = [event for event in (*seen_as, condition) if event is not None]
        for event in dict.fromkeys(part for whole in events for part in conjuncts(variables.model.unfold(whole))):
            sides = (event.args, event.args[::-1]) if type(event) is sympy.Eq else ()
            pairs = [(variables.number.get(x), at) for x, at in sides if at.is_Rational or type(at) is Label]
            x, at = next(((x, at) for x, at in pairs if x is not None and x not in self.fixed), (None, None))
            if x is not None:
                self.fixed[x], self.values[x] = at, (self.reader(()).constant(at),)
            self.unread.add(("I", event) if x is None else ("P", x))

    def reader(self, variables: Iterable[int]) -> LawReading:
        symbols = self.variables.symbols
        return self.variables.law_reading(tuple([(symbols[x], self.ranges[x]) for x in variables if x in self.ranges]))

    def variables_in(self, symbols: Iterable[Symbol]) -> list[int]:
        found = [self.variables.number[x] for x in symbols if x in self.variables.number]
        require(self._declared.issuperset(found), "it uses a variable before that variable's own factor")
        return found

    def declare(self, name: Named) -> None:
        """Reads the factor that a name stands for."""
        require(type(name) is Named, "a factor is not a name")
        if name in self.factors:
            return
        head, bit, number = name.head, 1 << len(self.factors), self.variables.number
        key: tuple[str, object] | None
        if (known := self.variables.from_files.get(name)) and known.fixed == [*map(self.fixed.get, known.family)]:
            factor, key = self._again(known, bit)
        elif head in ("P", "f"):
            (subject,) = name.arguments
            factor, key = self._prior(name, number[subject.args[0] if subject.args else subject], bit)
        elif head == "L":
            factor, key = self._likelihood(name, bit), ("L", name.subscripts[0].p)
        elif head == "invalid":
            _, parents, rows = self.invalid[name.arguments[0]]
            cells = [int(row in rows) for row in range(prod(self._shape(parents)))]
            factor, key = self._factor(parents, array_of((), self._shape(parents), cells), bit), None
        else:
            (formula,) = name.arguments
            factor, key = self._formula(formula, bit), (head, formula)
        if key in self.unread:
            self.unread.remove(key)
            self.required |= bit
        elif not factor.priors:
            factor.extras = (name,)
        self.factors[name] = factor

    def _mentions(self, variables: Iterable[int]) -> tuple[Expr, ...]:
        symbols, fixed = self.variables.symbols, self.fixed
        return tuple([compare(symbols[x], "=", fixed[x]) if x in fixed else symbols[x] for x in variables])

    def _shape(self, variables: Iterable[int]) -> list[int]:
        return [self.sizes[x] for x in variables if x in self.sizes]

    def _factor(self, variables: Sequence[int], array: Array, bit: int) -> Product:
        axes, scope = tuple([x for x in variables if x in self.sizes]), 0
        for x in variables:
            scope |= 0 if x in self.fixed else 1 << x
        return Product(self, scope, axes, Array(axes, *array[1:]), bit)

    def _prior(self, name: Named, x: int, bit: int) -> tuple[Product, tuple[str, int]]:
        require(x not in self._declared, "a variable has two factors")
        parents, table = self._table(x, ((self.fixed[x], S.One),) if x in self.fixed else None, bit)
        is_named = (*name.given, *name.arguments) == self._mentions((*parents, x)) and not name.subscripts
        require(
            is_named and (name.head == "f") == bool(table.ends and not table.is_whole),
            "the model gives that factor another name",
        )
        self._declared.add(x)
        if table.ends:
            self.ranges[x] = span(*table.ends, table.is_whole)
        elif table.values:
            self.values[x], self.sizes[x] = table.values, len(table.values)
        factor = self._factor([*parents, x], table.array, bit)
        factor.priors = 0 if x in self.fixed else 1 << x
        factor.bounds = ((x, *table.ends),) if table.ends else ()
        if self.variables.laws[x].family == CONDITIONAL:
            family = [*parents, x]
            self.variables.from_files[name] = FromFile(family, [*map(self.fixed.get, family)], self.values[x], factor)
        return factor, ("P", x)

    def _again(self, known: FromFile, bit: int) -> tuple[Product, tuple[str, int]]:
        *parents, x = known.family
        require(x not in self._declared and self._declared.issuperset(parents), "a variable's factor is out of turn")
        self._declared.add(x)
        self.values[x], old = known.values, known.factor
        if x not in self.fixed:
            self.sizes[x] = len(known.values)
        return Product(self, old.scope, old.axes, old.array, bit, old.priors, balls=old.balls), ("P", x)

    def _likelihood(self, name: Named, bit: int) -> Product:
        require(("L", name.subscripts[0].p) in self.unread, "the data have no such observation")
        seen, unfold = self._seen[name.subscripts[0].p - 1], self.variables.model.unfold
        counts = tally(seen.draws).items() if seen.draws[1:] else seen.draws
        draws = tuple((unfold(outcome), unfold(count)) for outcome, count in counts)
        parents, table = self._table(self.variables.number[seen.variable.symbol], draws, bit)
        require(name.arguments == self._mentions(parents), "the model gives that factor another name")
        return self._factor(parents, table.array, bit)

    def _table(self, x: int, draws: Draws | None, bit: int) -> tuple[list[int], LawTable]:
        """The parents of a variable, and its table: of its own values, or else of the chance of some draws."""
        variables, symbol, written = self.variables, self.variables.symbols[x], self.variables.laws[x]
        if written.family == CONDITIONAL:
            parents = self.variables_in(written.arguments[1].args)
            return parents, self._from_a_file(x, written, parents, draws)
        written, shape, symbols = variables.law_of(x)
        parents = self.variables_in(y for y in symbols if y != symbol)
        if written.family == "Density" and not parents and draws is None:
            self.unnormalised |= bit
            return [], _typed_density(written, symbol, variables.everywhere)
        finite, reading = [y for y in parents if y in self.values], self.reader(parents)
        roles = {variables.symbols[y]: (self.fixed[y],) if y in self.fixed else id(self.values[y]) for y in finite}
        key = (shape, reading, draws, *[roles.get(y, y) for y in symbols])
        table = variables.tables.get(key)
        if table is None and draws is None and (table := self._of_a_partial_result(written, finite, reading)):
            variables.tables[key] = table
        if table is None:
            given = reading.of(written, symbol, [variables.symbols[y] for y in finite])
            rows = _measures(given, [self.values[y] for y in finite])
            if draws is None:
                table = _own_table(rows, symbol, self._shape(finite))
            else:
                table = LawTable(array_of((), self._shape(finite), _chances(rows, symbol, draws, reading)))
            is_short = table.values and len(table.values) <= _LISTED_FROM  # equal values are one object, for the keys
            values = variables.domains.setdefault(table.values or (), table.values or ()) if is_short else table.values
            table = table._replace(invalid_rows={n for n, row in enumerate(rows) if row is None}, values=values)
            if not table.ends:  # whose cells are in its own symbol
                variables.tables[key] = table
        if table.invalid_rows:
            self.doubted |= bit
            self.invalid[symbol] = self.invalid.get(symbol, (0,))[0] | bit, parents, table.invalid_rows
        return parents, table

    def _of_a_partial_result(self, written: Law, finite: Sequence[int], reading: LawReading) -> LawTable | None:
        """A large table with one value for each pair of its parents' values, filled all at once if it can be."""
        if written.family != "Point" or prod(shape := self._shape(finite)) < _GRID_FROM:
            return None
        require_size(prod(shape))
        symbols, domains = [self.variables.symbols[y] for y in finite], [self.values[y] for y in finite]
        if not (grid := on_a_grid(written.arguments[0], symbols, domains, reading.read)):
            return None
        ones = np.stack([*np.indices(shape, np.int32), grid[1].reshape(shape)], axis=-1).reshape(-1, len(shape) + 1)
        return LawTable(Array((), ones, is_listed=True), values=grid[0])

    def _from_a_file(self, x: int, written: Law, parents: Sequence[int], draws: Draws | None) -> LawTable:
        """Each row of weights is divided by its total. There is one for each state of the parents, in their order."""
        tables, laws = self.variables.tables, self.variables.laws
        if x not in tables:
            require(all(laws[y].family == CONDITIONAL for y in parents), "a table has a parent with no states")
            weights = np.array(written.arguments[2].numerators, object)
            weights = weights.reshape([len(laws[y].arguments[0]) for y in (*parents, x)])
            totals = weights.sum(axis=-1, keepdims=True)
            common = lcm(*set(totals.ravel().tolist()))
            tables[x] = LawTable(Array((), weights * (common // totals), common), values=written.arguments[0].args)
        _, cells, denominator, *_ = tables[x].array
        states = tables[x].values or ()
        for axis, y in reversed(list(enumerate(parents))):
            if y in self.fixed:
                cells = cells.take(laws[y].arguments[0].args.index(self.fixed[y]), axis)
        if draws is None:
            return LawTable(Array((), cells, denominator), values=states)
        rows, symbol = cells.reshape(-1, len(states)), self.variables.symbols[x]
        chances, bottom = np.ones(len(rows), object), 1
        for outcome, count in draws:
            event = outcome if type(outcome) in EVENTS else compare(symbol, "=", outcome)
            test = compiled(event, [symbol], self.reader(()).read)
            require(count.is_Integer, "a count is not a number")
            chances = chances * rows[:, [test([state]) for state in states]].sum(axis=1) ** count.p
            bottom *= denominator**count.p
        return LawTable(Array((), chances.reshape(cells.shape[:-1]), bottom))

    def _formula(self, formula: Expr, bit: int) -> Product:
        """A number, or an event as 1 or 0. A continuous variable is in an event only between bounds."""
        formula, _, symbols = self.variables.read(formula)
        mentioned, bounds = self.variables_in(symbols), list[Bound]()
        finite, reading = [x for x in mentioned if x in self.values], self.reader(mentioned)
        parts = conjuncts(formula) if type(formula) in EVENTS else [formula]
        tests = [
            compiled(part, [self.variables.symbols[x] for x in finite], reading.read)
            for part in parts
            if not self._is_bound(part, bounds)
        ]
        rows = list(_combinations([self.values[x] for x in finite]))
        if type(formula) not in EVENTS:
            array = array_of((), self._shape(finite), list(map(tests[0], rows)))
        else:
            cells = np.ones(len(rows), bool)
            for test in tests:
                cells &= np.fromiter(map(test, rows), bool)
            cells = cells.reshape(self._shape(finite))
            is_listed = cells.size > _LISTED_FROM and cells.ndim > 1
            array = Array(
                (), np.argwhere(cells) if is_listed else cells.astype(int).astype(object), is_listed=is_listed
            )
        factor = self._factor(mentioned, array, bit)
        factor.bounds = tuple(bounds)
        return factor

    def _is_bound(self, event: Expr, bounds: list[Bound]) -> bool:
        """Adds the bound that an event is, if it compares a variable that has a range with a fraction."""
        sign = OPERATORS.get(type(event), "!=")
        for side, (symbol, end) in enumerate(() if sign == "!=" else (event.args, event.args[::-1])):
            if (x := self.variables.number.get(symbol)) in self.ranges and end.is_Rational:
                is_whole, at = self.ranges[x].integer, Reader()(end)
                if sign == "=" and not is_whole:
                    return False
                ceiling, next_up = (lift(-(-end.p // end.q)), lift(end.p // end.q + 1)) if is_whole else (at, at)
                is_strict, is_below = "=" not in sign, ("<" in sign) == (side == 0)
                if sign == "=" or is_below:
                    bounds.append((x, -INFINITY, ceiling if is_strict else next_up))
                if sign == "=" or not is_below:
                    bounds.append((x, next_up if is_strict else ceiling, INFINITY))
                return True
        return False


def _combinations(domains: Sequence[Sequence[Cell]]) -> Iterable[tuple[Cell, ...]]:
    require_size(prod(map(len, domains)))
    return product(*domains)


def _measures(given: Given, domains: Sequence[Sequence[Cell]]) -> list[Measure | None]:
    """The law for each combination of the parents' values; None where it is no distribution."""
    rows = list[Measure | None]()
    for values in _combinations(domains):
        check_time()
        try:
            rows.append(given(values))
        except Undefined:
            rows.append(None)
    return rows


def _own_table(rows: Sequence[Measure | None], x: Symbol, shape: Sequence[int]) -> LawTable:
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
    if len(rows) * len(values) > _LISTED_FROM and all([*masses[m].values()] == [1] for m in measures):
        place = dict(zip(values, range(len(values)), strict=True))
        ones = [
            (*key, place[at]) for key, row in zip(product(*map(range, shape)), rows, strict=True) for at in masses[row]
        ]
        return LawTable(Array((), np.array(ones, int).reshape(-1, len(shape) + 1), is_listed=True), values=values)
    require_size(len(rows) * len(values))
    cells = tuple([masses[row].get(at, 0) for row in rows for at in values])
    return LawTable(array_of((), [*shape, len(values)], cells), values=values)


def _typed_density(written: Law, x: Symbol, everywhere: Region) -> LawTable:
    """The formula as it stands. A ratio of two finite integrals does not need its total."""
    lo, hi = map(Reader(everywhere), written.arguments[1:])
    require(not (lo.free or hi.free) and holds(gap(lo, hi), POSITIVE, everywhere), "a density has no one range")
    read = Reader(everywhere.binding(x, span(lo, hi)))
    require_defined(written.arguments[0], read)
    height = read(written.arguments[0])
    require(is_continuous(height, read.region) and not holds(height, NEGATIVE, read.region), "a formula is no density")
    return LawTable(array_of((), (), [plain(height)]), ends=(lo, hi))


def _chances(rows: Sequence[Measure | None], x: Symbol, draws: Draws, reading: LawReading) -> list[Cell]:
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
