"""The factors that a model has, given some of its data: the checker's own table for each name that a step cites."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import prod

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.grids import on_a_grid
from symbayes.algebra.pointwise import Cell, compiled
from symbayes.algebra.reading import Reader
from symbayes.checker.claims import require
from symbayes.checker.elimination.arithmetic import Array, array_of, summed
from symbayes.checker.elimination.laws import LawReading, require_size
from symbayes.checker.elimination.tabulation import (
    LISTED_FROM,
    Draws,
    LawTable,
    chances_of,
    combinations,
    measures_of,
    own_table,
    typed_density,
)
from symbayes.checker.elimination.variables import Variables
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import conjuncts, events_among
from symbayes.model.tallies import tally
from symbayes.steps.nodes import (
    EVENTS,
    OPERATORS,
    Label,
    Law,
    Named,
    compare,
)
from symbayes.values.region import Range, span
from symbayes.values.value import INFINITY, Value, lift

Bound = tuple[int, Value, Value]
_GRID_FROM = 200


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

    def sum_out(self, name: Named, order: Sequence[int], kept: Sequence[int]) -> None:
        """Defines a message straight from a file's tables: their product, summed over the variables in `order`.

        It counts as using every factor, so that none can be joined to it.
        """
        require(not self.factors and all(head != "I" for head, _ in self.unread), "its evidence is not only states")
        variables, self._declared = self.variables, {*order, *kept, *self.fixed}
        require(len(self._declared) == len(order) + len(kept) + len(self.fixed), "it names a variable twice")
        arrays = [variables.from_a_file(x, self.fixed) for x in self._declared]
        for seen in (seen for n, seen in enumerate(self._seen, 1) if ("L", n) in self.unread):
            x, ((state, count), *others) = variables.number[seen.variable.symbol], seen.draws
            require(count is S.One and not others, "its evidence is not only states")
            arrays.append(variables.from_a_file(x, self.fixed | {x: state}))
        is_closed = self._declared.issuperset([x for array in arrays for x in array.axes])
        require(is_closed, "it leaves out the factor of a variable that it needs")
        self.values |= {x: variables.states[x] for x in kept}
        self.sizes = {x: len(variables.states[x]) for x in (*order, *kept)}
        self.unread, self.required, scope = set(), -1, sum([1 << x for x in kept])
        self.factors[name] = Product(self, scope, tuple(kept), summed(arrays, order, kept, self.sizes), -1, scope)

    def declare(self, name: Named) -> None:
        """Reads the factor that a name stands for."""
        require(type(name) is Named, "a factor is not a name")
        if name in self.factors:
            return
        head, bit, number = name.head, 1 << len(self.factors), self.variables.number
        key: tuple[str, object] | None
        if head in ("P", "f"):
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
        return factor, ("P", x)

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
            return parents, self._from_a_file(x, parents, draws)
        written, shape, symbols = variables.law_of(x)
        parents = self.variables_in(y for y in symbols if y != symbol)
        if written.family == "Density" and not parents and draws is None:
            self.unnormalised |= bit
            return [], typed_density(written, symbol, variables.everywhere)
        finite, reading = [y for y in parents if y in self.values], self.reader(parents)
        roles = {variables.symbols[y]: (self.fixed[y],) if y in self.fixed else id(self.values[y]) for y in finite}
        key = (shape, reading, draws, *[roles.get(y, y) for y in symbols])
        table = variables.tables.get(key)
        if table is None and draws is None and (table := self._of_a_partial_result(written, finite, reading)):
            variables.tables[key] = table
        if table is None:
            given = reading.of(written, symbol, [variables.symbols[y] for y in finite])
            rows = measures_of(given, [self.values[y] for y in finite])
            if draws is None:
                table = own_table(rows, symbol, self._shape(finite))
            else:
                table = LawTable(array_of((), self._shape(finite), chances_of(rows, symbol, draws, reading)))
            is_short = table.values and len(table.values) <= LISTED_FROM  # equal values are one object, for the keys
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

    def _from_a_file(self, x: int, parents: Sequence[int], draws: Draws | None) -> LawTable:
        given = {y: self.fixed[y] for y in parents if y in self.fixed}
        (_, cells, denominator, *_), states = self.variables.from_a_file(x, given), self.variables.states[x]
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
        rows = list(combinations([self.values[x] for x in finite]))
        if type(formula) not in EVENTS:
            array = array_of((), self._shape(finite), list(map(tests[0], rows)))
        else:
            cells = np.ones(len(rows), bool)
            for test in tests:
                cells &= np.fromiter(map(test, rows), bool)
            cells = cells.reshape(self._shape(finite))
            is_listed = cells.size > LISTED_FROM and cells.ndim > 1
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
