"""The workspace of a test's page, and the forms in which its numbers are written."""

from fractions import Fraction

from sympy import Expr

from symbayes.exact import number_text
from symbayes.model.naive_bayes.confusion import Enclosure
from symbayes.naive_bayes.pages.sheet import NumberSheet, Steps, class_text, is_short, unreduced
from symbayes.steps.nodes import Rounded, number
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Relation, Rule, Step
from symbayes.writing.rounding import round_between

SHORT_DIGITS = 7


class ResultSheet(NumberSheet):
    """It remembers each measure's line, for the summary. `fewest_digits` is what the widest bounds allowed."""

    def __init__(self, digits: int, target: str) -> None:
        super().__init__(digits)
        self._target = target
        self.lines: dict[Expr, Steps] = {}
        self.fewest_digits = digits

    def called(self, cls: object) -> str:
        return class_text(cls, self._target)

    def share(
        self, name: Expr, part: Fraction, whole: Fraction, *first: Expr, reason: str = "", reduced: bool = True
    ) -> Steps:
        """The line of part/whole. Its lowest terms are worth showing only if they are short."""
        forms = [*first, unreduced(part, whole), *[number(part / whole)] * (reduced and is_short(part / whole, 4))]
        self.lines[name] = self.with_decimal(name, *forms, probability=True, reasons=[reason])
        return self.lines[name]

    def measure(self, name: Expr, value: Fraction, *forms: Expr) -> Steps:
        """The line from `forms` to a decimal, by way of the fraction if that is short, or is all there is."""
        self.lines[name] = self.with_decimal(
            name, *forms, *[number(value)] * (is_short(value, SHORT_DIGITS) or not forms)
        )
        return self.lines[name]

    def for_summary(self, name: Expr, value: Expr) -> Unshown:
        """The steps to a name's decimal, which only the summary shows."""
        line = self.exact(name, value)
        rounded = self.decimal(name, name)
        self.lines[name] = rounded or line
        return Unshown((*line, *rounded))

    def bounded(self, name: Expr, bounds: Enclosure, digits: int | None = None) -> Steps:
        """The line to as many digits as the bounds guarantee. It is empty if they guarantee none."""
        if bounds.low == bounds.high and is_short(bounds.low, SHORT_DIGITS):
            return self.measure(name, bounds.low)
        text, kept = round_between(*bounds, digits or self.digits)
        self.decimals[name] = Rounded(text) if text else None
        self.lines[name] = (Step(Rule.ENCLOSURE, name, Relation.APPROXIMATE, Rounded(text)),) if text else ()
        self.fewest_digits = self.fewest_digits if digits else min(kept, self.fewest_digits)
        return self.lines[name]


def weight_text(weight: Fraction) -> str:
    return f"{weight.numerator:,}" if weight.denominator == 1 and weight < 10**30 else number_text(weight)


def percentage(share: Fraction) -> str:
    """A share in per cent, to one place. Only 0 and 1 are written as 0% and 100%.

    >>> [percentage(Fraction(n, 9000)) for n in (4500, 3000, 8999)]
    ['50%', '33.3%', 'over 99.9%']
    """
    tenths = int(1000 * share + Fraction(1, 2))
    if 1000 * share == tenths:
        return f"{number_text(100 * share)}%"
    return {0: "under 0.1%", 1000: "over 99.9%"}.get(tenths, f"{tenths // 10}.{tenths % 10}%")


def below(bound: Fraction) -> str:
    """A power of ten above a tiny number, for when none of its digits is known."""
    return f"below 1e{(bound.numerator.bit_length() - bound.denominator.bit_length() + 1) * 30102 // 100000 + 1}"
