"""The factors of a model given some of its data: one for each variable that matters, and one for each observation."""

from collections.abc import Container, Iterable, Sequence
from math import prod

import numpy as np
import sympy
from flint import fmpq
from sympy import Expr, Integer, S, Symbol

from symbayes.algebra.pointwise import compiled, plain
from symbayes.errors import Unsupported
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import conjuncts, events_among
from symbayes.model.model import Observation
from symbayes.model.tallies import tally
from symbayes.solver.elimination import tabulation
from symbayes.solver.elimination.declarations import NumberedModel, Unfolded
from symbayes.solver.elimination.factors import Factor, Limits, narrowed
from symbayes.solver.elimination.rows import RowReader, require_room
from symbayes.solver.elimination.tables import CellTable, objects, transposed
from symbayes.solver.elimination.tabulation import Domain, Tabulated
from symbayes.steps.nodes import EVENTS, OPERATORS, Label, Named, all_of, compare, mul, named
from symbayes.steps.step import Quantity, Relation, Rule, Step
from symbayes.values.region import Range, span
from symbayes.values.value import INFINITY, Value, lift

_MIRRORED = str.maketrans("<>", "><")


class Network:
    """The model given its first so many observations, and a condition. `quantity` says which to the checker.

    A variable that the evidence `fixes` has that value in every table. Of the others, each has a domain, or if it is
    continuous a range. `evidence` has the factors that every question needs, with the `priors` of their ancestors.
    `doubts` has each factor whose law is invalid in some rows, with those rows.
    """

    def __init__(self, declarations: NumberedModel, quantity: Quantity, condition: Expr | None) -> None:
        self.declarations, self.quantity = declarations, quantity
        self.fixes: dict[int, Expr] = {}
        self.domains: dict[int, Domain] = {}
        self.ranges: dict[int, Range] = {}
        self.sizes: dict[int, int] = {}
        self.priors: dict[int, Factor] = {}
        self.doubts: list[tuple[int, Tabulated]] = []
        self.lacks_a_constant = False
        self._unstated: list[Factor] = []
        seen = declarations.model.observations[: quantity.draws]
        events = events_among(seen)
        parts = (
            part
            for event in (*events, condition)
            if event is not None
            for part in conjuncts(declarations.model.unfold(event))
        )
        others = [part for part in dict.fromkeys(parts) if not self._fix(part)]
        self.evidence = [self._likelihood(each, n) for n, each in enumerate(seen, 1) if events[n - 1] is None]
        self.evidence += [self.of_formula(named("I", event), event) for event in others]
        self._declare(self.fixes)
        self.evidence += [self.priors[x] for x in self.fixes]

    def _fix(self, event: Expr) -> bool:
        for x, value in (event.args, event.args[::-1]) if type(event) is sympy.Eq else ():
            number = self.declarations.number.get(x)
            if number is not None and number not in self.fixes and (value.is_Rational or type(value) is Label):
                self.fixes[number] = value
                self.domains[number] = (value if type(value) is Label else plain(fmpq(value.p, value.q)),)
                return True
        return False

    def reader(self, variables: Iterable[int] = ()) -> RowReader:
        symbols = self.declarations.symbols
        return self.declarations.row_reader([(symbols[x], self.ranges[x]) for x in variables if x in self.ranges])

    def ancestry(self, variables: Iterable[int], known: Container[int] = ()) -> list[int]:
        """The variables with all that they depend on, but for the fixed and the `known` and what only those lead to."""
        pending = list(variables)
        self._declare(pending)
        found = set[int]()
        while pending:
            x = pending.pop()
            if x not in found and x not in known and x not in self.fixes:
                found.add(x)
                pending += self.priors[x].scope
        return sorted(found)

    def state_factors(self) -> None:
        """Tells the checker of the factors that are new, in an order in which it can read them."""
        if self._unstated:
            joint, name = mul(*(factor.name for factor in self._unstated)), self.declarations.new_name("F")
            step = Step(Rule.FACTORISATION, name, Relation.EQUAL, joint, "the model's factors", quantity=self.quantity)
            self.declarations.steps.append(step)
            self._unstated = []

    def _declare(self, variables: Iterable[int]) -> None:
        """Builds the prior of each variable, after its parents'."""
        pending = [x for x in variables if x not in self.priors][::-1]
        while pending:
            x = pending[-1]
            if x in self.priors:
                pending.pop()
            elif waiting := [p for p in self.declarations.parents(x) if p not in self.priors]:
                pending += waiting[::-1]
            else:
                self.priors[x] = self._prior(pending.pop())

    def _mention(self, x: int) -> Expr:
        symbol = self.declarations.symbols[x]
        return compare(symbol, "=", self.fixes[x]) if x in self.fixes else symbol

    def _prior(self, x: int) -> Factor:
        parents = self.declarations.parents(x)
        found = self._tabulated(x, parents, ((self.fixes[x], S.One),) if x in self.fixes else None)
        if found.limits:
            self.ranges[x] = span(*found.limits, found.is_whole)
        elif found.values:
            self.domains[x], self.sizes[x] = found.values, len(found.values)
        name = named(
            "f" if found.limits and not found.is_whole else "P", self._mention(x), given=[*map(self._mention, parents)]
        )
        factor = self._factor(name, [*parents, x], found.table, {x: found.limits} if found.limits else {})
        factor.variable = self.declarations.symbols[x]
        return factor

    def _likelihood(self, seen: Observation, position: int) -> Factor:
        if len(seen.variable.components) > 1:
            raise Unsupported("A vector variable is unsupported in a model that is solved by elimination.", seen.place)
        x, unfold = self.declarations.number[seen.variable.symbol], self.declarations.model.unfold
        self._declare(parents := self.declarations.parents(x))
        draws = seen.draws if len(seen.draws) == 1 else tally(seen.draws).items()
        found = self._tabulated(x, parents, tuple((unfold(outcome), unfold(count)) for outcome, count in draws))
        factor = self._factor(named("L", *map(self._mention, parents), sub=[Integer(position)]), parents, found.table)
        factor.variable = seen.variable.symbol
        return factor

    def _factor(self, name: Named, variables: Sequence[int], table: CellTable, limits: Limits | None = None) -> Factor:
        axes = [x for x in variables if x in self.sizes]
        if table.ones:  # which has an array for a fixed variable too
            finite = [x for x in variables if x in self.domains]
            table = table._replace(ones=tuple(p for x, p in zip(finite, table.ones, strict=True) if x in self.sizes))

        scope = tuple(sorted([x for x in variables if x not in self.fixes]))
        factor = Factor(name, scope, tuple(sorted(axes)), transposed(table, axes, self.sizes), limits or {})
        self._unstated.append(factor)
        return factor

    def _tabulated(self, x: int, parents: Sequence[int], draws: tuple[tuple[Expr, Expr], ...] | None) -> Tabulated:
        """The table of a variable, or of some draws of it. Laws of one shape over the same values share it."""
        declarations = self.declarations
        reading, symbol = declarations.law_of(x), declarations.symbols[x]
        if reading.expr.family == CONDITIONAL:
            return self._from_network(x, parents, draws)
        if reading.expr.family == "Density" and not parents and draws is None:
            self.lacks_a_constant = True
            return tabulation.of_typed_prior(reading.expr, symbol, declarations.everywhere)
        finite, rows = [p for p in parents if p in self.domains], self.reader(parents)
        domains = [self.domains[p] for p in finite]

        def build() -> Tabulated:
            symbols = [declarations.symbols[p] for p in finite]
            if draws is None and (joined := tabulation.of_a_join(reading.expr, symbols, domains, rows.read)):
                return joined
            row_of = rows.rows(reading.expr, symbol, symbols)
            if draws is None:
                return tabulation.drawn(row_of, domains, symbol)
            return tabulation.observed(row_of, domains, symbol, draws, rows.read)

        key = (reading.shape, rows, draws, *map(self._role, reading.symbols))
        try:
            found = declarations.table(key, build)
            found = declarations.table((key, x), build) if found.limits else found  # its cells hold its symbol
        except Unsupported as error:
            error.place = error.place or declarations.places[x]
            raise
        if found.faults:
            self.doubts.append((x, found))
        return found

    def _role(self, symbol: Symbol) -> object:
        x = self.declarations.number.get(symbol)
        return (self.fixes[x],) if x in self.fixes else id(self.domains[x]) if x in self.domains else symbol

    def _from_network(self, x: int, parents: Sequence[int], draws: tuple[tuple[Expr, Expr], ...] | None) -> Tabulated:
        laws = self.declarations.laws
        whole = self.declarations.from_a_file(x)
        if draws is None and self.fixes.keys().isdisjoint(parents):
            return whole
        states = [laws[p].arguments[0].args for p in (*parents, x)]
        picks = [states[n].index(self.fixes[p]) if p in self.fixes else slice(None) for n, p in enumerate(parents)]
        cells = whole.table.cells.reshape([*map(len, states)])[(*picks, ...)].reshape(-1, len(states[-1]))
        if draws is None:
            return whole._replace(table=whole.table._replace(cells=cells.ravel()))
        if any(not count.is_Integer for _, count in draws):
            raise Unsupported("A count of draws of a network's variable must be a number.")
        symbol, chances, denominator = self.declarations.symbols[x], [], 1
        for outcome, count in draws:
            test = compiled(outcome, [symbol], self.reader().read) if type(outcome) in EVENTS else None
            seen = [n for n, state in enumerate(states[-1]) if (test([state]) if test else state == outcome)]
            require_room(len(cells) * count.p * whole.table.denominator.bit_length() // 500, "The data's table")
            chances.append(cells[:, seen].sum(axis=1) ** count.p)
            denominator *= whole.table.denominator**count.p
        return Tabulated(CellTable(prod(chances, start=np.ones(len(cells), object)), denominator), {})

    def of_formula(self, name: Named, formula: Expr) -> Factor:
        """A formula as a factor. An event is 1 where it holds, and may bound continuous variables by numbers."""
        declarations, limits = self.declarations, dict[int, tuple[Value, Value]]()
        variables = self.variables_in(reading := declarations.reading(formula))
        if type(formula) in EVENTS and not self.ranges.keys().isdisjoint(variables):
            rest = [part for part in conjuncts(reading.expr) if not self._bounds(part, limits)]
            reading = reading._replace(expr=all_of(*rest) if rest else compare(S.One, "=", S.One))
        finite = [x for x in variables if x in self.domains]
        symbols, domains = [declarations.symbols[x] for x in finite], [self.domains[x] for x in finite]
        table = tabulation.of_formula(reading.expr, symbols, domains, self.reader(variables).read)
        return self._factor(name, variables, table, limits)

    def variables_in(self, reading: Unfolded) -> list[int]:
        """The variables of a formula, each with its prior built."""
        self._declare(variables := self.declarations.variables_in(reading))
        return variables

    def _bounds(self, event: Expr, limits: dict[int, tuple[Value, Value]]) -> bool:
        """Narrows the limits, if the event compares a variable that has a range with a fraction."""
        for (symbol, end), sign in _comparisons(event):
            x = self.declarations.number.get(symbol)
            if x not in self.ranges or not end.is_Rational or (sign == "=" and not self.ranges[x].integer):
                continue
            first = past = fmpq(end.p, end.q)  # the least value that is not below the end, and the least above it
            if self.ranges[x].integer:
                first, past = first.ceil(), first.floor() + 1
            lo = lift(past) if sign == ">" else lift(first) if sign in (">=", "=") else -INFINITY
            hi = lift(first) if sign == "<" else lift(past) if sign in ("<=", "=") else INFINITY
            limits[x] = narrowed(limits.get(x), (lo, hi))
            return True
        return False

    def of_faults(self, x: int, found: Tabulated) -> Factor:
        """1 in each row in which a variable's law is invalid."""
        parents = self.declarations.parents(x)
        rows = prod(self.sizes.get(parent, 1) for parent in parents)
        cells = objects([int(row in found.faults) for row in range(rows)])
        return self._factor(named("invalid", self.declarations.symbols[x]), parents, CellTable(cells))


def _comparisons(event: Expr) -> list[tuple[tuple[Expr, ...], str]]:
    """A comparison read from the left, and then from the right."""
    sign = OPERATORS.get(type(event), "!=")
    return [] if sign == "!=" else [(event.args, sign), (event.args[::-1], sign.translate(_MIRRORED))]
