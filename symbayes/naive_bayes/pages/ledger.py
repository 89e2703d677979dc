"""The checked steps behind a page, which are kept apart from how they are shown."""

import math
from collections.abc import Sequence

from sympy import Expr, S

from symbayes.algebra.reading import Reader
from symbayes.balls.rounding import figures_of
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import log_quotient
from symbayes.naive_bayes.pages.sheet import NumberSheet, Steps, is_short
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.smoothing import Normal
from symbayes.steps.nodes import Rounded, number, power, substitute, walk
from symbayes.steps.outline import Text, Working
from symbayes.steps.step import Relation, Rule, Step
from symbayes.writing.decimals import relation_to, rounded_value

_MOST_WHOLE_FIGURES, _LEGIBLE_DIGITS = 8, 10


class LedgerSheet(NumberSheet):
    """A sheet that collects its steps for the checker. A page then shows copies of them, in any order."""

    def __init__(self, style: Style) -> None:
        super().__init__(style.digits)
        self.style, self.steps = style, list[Step]()
        self.lines: dict[Expr, Steps] = {}
        self._read_named = Reader(lookup=lambda name, _: self._read(self.values[name]))
        self._rounded: dict[Expr, Step] = {}

    def define(self, name: Expr, *forms: Expr) -> Steps:
        """The steps from `name` to each form in turn. A name is defined only once."""
        if name not in self.lines:
            self.lines[name] = self.exact(name, *forms)
            self.steps += self.lines[name]
        return self.lines[name]

    def about(self, name: Expr, *, probability: bool = False) -> Step:
        """The step from a name that is defined to its decimal."""
        if name not in self._rounded:
            self._rounded[name] = self.rounded(name, self.digits, probability)
            self.decimals[name] = self._rounded[name].after
        return self._rounded[name]

    def rounded(self, expr: Expr, digits: int, probability: bool = False) -> Step:
        """The step from a formula in defined names to its decimal."""
        value = self._read_named(expr)
        decimal = rounded_value(value, digits, probability)
        self.steps.append(Step(Rule.ENCLOSURE, expr, relation_to(value, decimal), decimal))
        return self.steps[-1]

    def to_places(self, expr: Expr) -> Rounded:
        """A formula's decimal with `digits` places after the point, so that a column of them can be added up."""
        figures, place = figures_of(rounded_value(self._read_named(expr), 20).name)  # type: ignore[union-attr]
        whole = min(len(str(abs(figures))) + place, _MOST_WHOLE_FIGURES)
        decimal: Rounded = self.rounded(expr, max(1, self.digits + whole)).after
        return decimal

    def moments(self, key: Key, cls: Key, normal: Normal) -> tuple[Step, Step]:
        """The decimals of a mean and a standard deviation. A mean that is large beside its spread gets more digits."""
        mean, variance, extra = names.mean(key, cls), names.variance(key, cls), 0
        self.define(mean, number(normal.mean))
        self.define(variance, number(normal.variance))
        if normal.mean and normal.variance:
            size = log_quotient(*(normal.mean**2 / normal.variance).as_integer_ratio()) / math.log(100)
            extra = min(max(0, int(size)), _MOST_WHOLE_FIGURES)
        return self.rounded(mean, self.digits + extra), self.rounded(power(variance, S.Half), self.digits)

    def spoken(self, name: Expr, *, probability: bool = False) -> Text:
        """A name's decimal for a sentence."""
        step = self.about(name, probability=probability)
        return ("about " * (step.relation is Relation.APPROXIMATE), step.after)


def is_legible(form: Expr) -> bool:
    """Whether a formula's numbers are short, as they are unless rows have weights such as floats."""
    return all(part.q == 1 or is_short(part, _LEGIBLE_DIGITS) for part in walk(form) if part.is_Rational)


def put_in(step: Step, numbers: Sequence[Step]) -> Step:
    """A copy of `step` to show, with each name on its right replaced by the number that one of `numbers` gives it."""
    is_rounded = any(number.relation is Relation.APPROXIMATE for number in numbers)
    after = substitute(step.after, {number.before: number.after for number in numbers})
    return step._replace(after=after, relation=Relation.APPROXIMATE if is_rounded else step.relation)


def shown(*lines: tuple[Expr, Sequence[Step]]) -> Working:
    """Displays each left side with the right sides of its steps. Once a line is rounded, it stays marked so."""
    steps = []
    for last, line in lines:
        is_rounded = False
        for step in line:
            is_rounded |= step.relation is Relation.APPROXIMATE
            steps.append(step._replace(before=last, relation=Relation.APPROXIMATE if is_rounded else step.relation))
            last = step.after
    return Working(tuple(steps), is_recap=True)
