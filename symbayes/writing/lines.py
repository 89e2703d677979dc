"""Builds lines of working, `start = … = …`, a step at a time. Every derivation is written with these."""

from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Self

from sympy import Expr, Symbol

from symbayes.steps.step import Quantity, Relation, Rule, Step
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value
from symbayes.writing.decimals import relation_to, rounded_value

if TYPE_CHECKING:
    from symbayes.writing.writer import Writer


class Line:
    """One line of working, on the region that `given` describes. Each step starts where the last one ended.

    >>> from sympy import Rational
    >>> from symbayes.algebra.reading import read
    >>> line = Workspace(digits=3).line(Symbol("p")).then(Rule.DEFINITION, Rational(2, 3))
    >>> [f"{step.before} {step.relation} {step.after}" for step in line.close(read(line.last)).with_decimal().steps]
    ['p = 2/3', '2/3 ≈ 0.667']
    """

    def __init__(self, sheet: "Workspace", start: Expr, region: Region, given: tuple[Expr, ...] = ()) -> None:
        self.sheet, self.start, self.region, self.given = sheet, start, region, given
        self.steps: list[Step] = []
        self.last = start
        self.value = ONE
        self.decimal: Expr | None = None
        self.parts: list[Value] = []
        self.is_trial = False

    @cached_property
    def write(self) -> "Writer":
        return self.sheet.writer(self.region)

    def then(
        self,
        rule: Rule,
        after: Expr,
        reason: str = "",
        using: tuple[Expr, ...] = (),
        relation: Relation = Relation.EQUAL,
    ) -> Self:
        """Adds a step, unless it is algebra that changes nothing."""
        if rule is not Rule.ALGEBRA or after != self.last:
            self.steps.append(Step(rule, self.last, relation, after, reason, self.given, using))
            self.last = after
        return self

    def define(
        self,
        quantity: Quantity,
        after: Expr,
        reason: str = "",
        using: tuple[Expr, ...] = (),
        lemmas: tuple[Step, ...] = (),
    ) -> Self:
        """Opens the line with what a model says that its quantity is."""
        step = Step(Rule.DEFINITION, self.last, Relation.EQUAL, after, reason, self.given, using, quantity, lemmas)
        self.steps.append(step)
        self.last = after
        return self

    def close(self, value: Value | None) -> Self:
        """Sets the line's value, None for what is not a number. Unless this is a trial, later lines may cite it."""
        self.value = self.value if value is None else value
        if not self.is_trial:
            self.sheet.record(self, value)
        return self

    def with_decimal(self, probability: bool = False, always: bool = False) -> Self:
        """Ends with the decimal of a number; of a whole number only if `always`."""
        value = self.value
        if not (always or value.powers or value.coefficient.q != 1):
            return self
        self.decimal = rounded_value(value, self.sheet.digits, probability)
        if self.decimal is not None:
            self.then(Rule.ENCLOSURE, self.decimal, relation=relation_to(value, self.decimal))
        return self


class Workspace:
    """Starts the lines of one derivation, and holds what they share.

    `everywhere` is the region of the assumed symbols, and `plans` has the integrator's plan for each integral so far.
    """

    def __init__(
        self, digits: int = 4, everywhere: Region | None = None, variables: frozenset[Symbol] = frozenset()
    ) -> None:
        self.digits, self.everywhere, self.variables = digits, everywhere or Region(), variables
        self.plans: dict[object, object] = {}
        self.constants: dict[Value, Expr] = {}  # how to write some long factors of densities
        self.letters: dict[Expr, Expr] = {}  # what a book calls some named constants
        self._writers: dict[Region, Writer] = {}

    def line(self, start: Expr, region: Region | None = None, given: tuple[Expr, ...] = ()) -> Line:
        return Line(self, start, region or self.everywhere, given)

    def writer(self, region: Region | None = None) -> "Writer":
        region = region or self.everywhere
        if region not in self._writers:
            from symbayes.writing.writer import Writer  # Naive Bayes and the theorem write their own forms

            bound = region.ranges.keys() - self.everywhere.ranges.keys()
            self._writers[region] = Writer(region, self.variables | bound, self.constants)
        return self._writers[region]

    def record(self, line: Line, value: Value | None) -> None:
        """Called as each line is closed. A workspace whose lines cite earlier ones overrides it."""


def steps_in(lines: Iterable[Line]) -> tuple[Step, ...]:
    return tuple(step for line in lines for step in line.steps)
