"""The tables of variable elimination, each worked out again a cell at a time.

A message's cells come from the tables that other steps state, and from the model's laws as they are written.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import product
from math import prod

from sympy import Expr, Mul, S, Symbol, Tuple

from symbayes.crosscheck.arithmetic import Number, Unsure
from symbayes.crosscheck.calculator import Calculator, Point
from symbayes.crosscheck.comparison import Comparison
from symbayes.crosscheck.families import height, is_discrete
from symbayes.crosscheck.glossary import Setting, is_label
from symbayes.steps.nodes import EVENTS, Law, Named, symbols_in
from symbayes.steps.step import Role, Rule, Step
from symbayes.steps.tables import IntegerTable, MaxOver

Factor = Callable[[Point], Number]

_FROM_A_FILE = "Conditional"
_MOST_PRODUCTS = 2_000


class TableSteps:
    """The table steps of one problem. Each method raises `Unsure` at what it cannot read."""

    def __init__(self, steps: Sequence[Step], setting: Setting) -> None:
        self._setting = setting
        self._messages = {step.before: step.after for step in steps if step.rule is Rule.ELIMINATE}
        self._stated = {step.before: step for step in steps if step.rule is Rule.TABLE}
        # The steps take a row in which a law is invalid to be 0, which no formula here does.
        self._has_invalid_rows = any(step.quantity and step.quantity.role is Role.SUPPORT for step in steps)
        self._values: dict[Symbol, list[Number]] = {}

    def comparisons(self, step: Step, calculator: Calculator) -> Iterator[Comparison]:
        numbers, definition = calculator.numbers, self._messages.get(step.before)
        stated = self._table(calculator, step)
        if definition is None:
            factors, removed = [self._of_the_model(calculator, step.before)], []
        else:
            body, *removed = definition.args
            names = body.args if type(body) is Mul or body is S.One else (body,)
            factors = [self._factor(calculator, name) for name in names]
        points, others = self._points(calculator, step.using), self._points(calculator, removed)
        if self._has_invalid_rows or len(points) * len(others) > _MOST_PRODUCTS:
            raise Unsure
        for at in points:
            terms = [numbers.multiply(*(factor({**at, **rest}) for factor in factors)) for rest in others]
            own = max(terms, key=numbers.real) if type(definition) is MaxOver else numbers.add(*terms)
            yield Comparison(own, "=", stated(at), "a cell is {}, but its table has {}")

    def _points(self, calculator: Calculator, variables: Sequence[Symbol]) -> list[Point]:
        domains = [self._domain(calculator, x) for x in variables]
        if prod(map(len, domains)) > _MOST_PRODUCTS:
            raise Unsure
        return [dict(zip(variables, values, strict=True)) for values in product(*domains)]

    def _domain(self, calculator: Calculator, x: Symbol) -> list[Number]:
        """Every value that the steps give a variable, in their order, and perhaps more. A table's size tells."""
        if x not in self._values:
            law = self._setting.laws[x]
            values = list(dict.fromkeys(self._listed(calculator, law)))
            if not any(map(is_label, values)):
                values.sort()
            elif law.family != _FROM_A_FILE and symbols_in(law):  # the order of its labels depends on its rows
                raise Unsure
            self._values[x] = values
        return self._values[x]

    def _listed(self, calculator: Calculator, law: Law) -> Sequence[Number]:
        def each(formula: Expr) -> list[Number]:
            return [calculator.value(formula, at) for at in self._points(calculator, [*symbols_in(formula)])]

        match law.family, law.arguments:
            case "Bernoulli", _:
                return 0, 1
            case "Categorical", (Tuple() as chances,):
                return range(1, len(chances) + 1)
            case "Point", (at,):
                return each(at)
            case "Table", entries:
                return [value for entry in entries for value in each(entry.args[0])]
            case "Mixture", entries:
                return [value for entry in entries for value in self._listed(calculator, entry.args[0])]
            case "Binomial" | "DiscreteUniform", (first, second):
                lo, hi = (0, max(each(first))) if law.family == "Binomial" else (min(each(first)), max(each(second)))
                if hi - lo < _MOST_PRODUCTS:
                    return range(lo, hi + 1)
            case family, (states, *_) if family == _FROM_A_FILE:
                return [*states.args]
        raise Unsure

    def _factor(self, calculator: Calculator, name: Named) -> Factor:
        if name in self._messages:
            return self._table(calculator, self._stated[name])
        return self._of_the_model(calculator, name)

    def _table(self, calculator: Calculator, step: Step) -> Factor:
        table, axes = step.after, step.using
        points = self._points(calculator, axes)
        if type(table) is not IntegerTable or len(table.numerators) != len(points):
            raise Unsure
        cells = {tuple(at.values()): cell for at, cell in zip(points, table.numerators, strict=True)}
        return lambda at: calculator.numbers.fraction(cells[tuple(at[x] for x in axes)], table.denominator)

    def _of_the_model(self, calculator: Calculator, name: Named) -> Factor:
        """`P(x | parents)`, the likelihood `L` of an observation, or `I` of an event. A name may fix some values."""
        numbers, mentions = calculator.numbers, (*name.given, *name.arguments)
        if name.head == "I":
            event = self._setting.unfold(name.arguments[0])
            return lambda at: int(calculator.holds(event, at))
        fixed = {each.args[0]: calculator.value(each.args[1], {}) for each in mentions if each.args}
        free = [each for each in mentions if not each.args]

        @cache
        def cell(*values: Number) -> Number:
            at = {**fixed, **dict(zip(free, values, strict=True))}
            if name.head == "P":
                x = mentions[-1].args[0] if mentions[-1].args else mentions[-1]
                return self._mass(calculator, x, at[x], at)
            if name.head != "L":
                raise Unsure
            x, draws = self._setting.observations[name.subscripts[0].p - 1]
            chance = partial(self._chance, calculator, x, at)
            return numbers.multiply(*(numbers.power(chance(seen), calculator.value(n, {})) for seen, n in draws))

        return lambda at: cell(*(at[x] for x in free))

    def _chance(self, calculator: Calculator, x: Symbol, at: Point, outcome: Expr) -> Number:
        outcome = self._setting.unfold(outcome)
        if not isinstance(outcome, EVENTS):
            return self._mass(calculator, x, calculator.value(outcome, {}), at)
        values = (value for value in self._domain(calculator, x) if calculator.holds(outcome, {x: value}))
        return calculator.numbers.add(*(self._mass(calculator, x, value, at) for value in values))

    def _mass(self, calculator: Calculator, x: Symbol, value: Number, at: Point) -> Number:
        law = self._setting.laws[x]
        if law.family != _FROM_A_FILE:
            if not is_discrete(law):
                raise Unsure
            return height(calculator, law, value, True, at)
        (states, parents, table), row = law.arguments, 0
        for parent in parents:
            domain = self._domain(calculator, parent)
            row = row * len(domain) + domain.index(at[parent])
        weights = table.numerators[row * len(states) : (row + 1) * len(states)]
        return calculator.numbers.fraction(weights[states.args.index(value)], sum(weights))
