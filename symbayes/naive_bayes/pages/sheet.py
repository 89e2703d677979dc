"""The workspace of a Naive Bayes page, and the forms in which counts and probabilities are written."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeVar

from sympy import Expr

from symbayes.algebra.reading import Reader
from symbayes.exact import DECIMAL, number_text
from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.smoothing import Entry, Fitted
from symbayes.steps.nodes import Named, Ratio, add, number, ratio, substitute
from symbayes.steps.step import Rule, StatedAnswer, Step
from symbayes.writing.lines import Workspace

Steps = tuple[Step, ...]
_T = TypeVar("_T")

SHOWN_DIGITS = 60


class NumberSheet(Workspace):
    """A workspace in which every name is a number. It remembers each name's exact value and decimal."""

    def __init__(self, digits: int) -> None:
        super().__init__(digits)
        self.values: dict[Expr, Expr] = {}
        self.decimals: dict[Expr, Expr | None] = {}
        self._read = Reader()  # It remembers, so a score is read once however many posteriors hold it.

    def exact(self, name: Expr, *forms: Expr, reasons: Sequence[str] = ()) -> Steps:
        """The steps from `name` to each form in turn, less any that would look like the one before it."""
        line = self.line(name)
        for form, reason in zip(forms, [*reasons, *[""] * len(forms)], strict=False):
            if _looks(form) != _looks(line.last):
                line.then(Rule.ALGEBRA if line.steps else Rule.DEFINITION, form, reason)
        self.values[name] = substitute(forms[-1], self.values)
        return tuple(line.steps)

    def decimal(self, name: Expr, before: Expr, *, probability: bool = False) -> Steps:
        """The step from `before` to the decimal of `name`. A short whole number needs none."""
        value = self.values[name]
        line = self.line(before).close(self._read(value)).with_decimal(probability, always=True)
        self.decimals[name] = line.decimal
        return () if value.is_Integer and is_short(value, self.digits) else tuple(line.steps)

    def with_decimal(self, name: Expr, *forms: Expr, probability: bool = False, reasons: Sequence[str] = ()) -> Steps:
        line = self.exact(name, *forms, reasons=reasons)
        return line + self.decimal(name, line[-1].after, probability=probability)

    def answer(self, ask: str, name: Named) -> StatedAnswer:
        return StatedAnswer(ask, name, self.values[name], self.decimals[name])


def _looks(form: Expr) -> object:
    if isinstance(form, Ratio) and all(part.is_Integer for part in form.args):
        return tuple(part.p for part in form.args)
    return (form.p, form.q) if form.is_Rational and not form.is_Integer else form


def is_short(value: Expr | Fraction, digits: int = SHOWN_DIGITS) -> bool:
    return bool(abs(value.numerator) * value.denominator < 10**digits)


def unreduced(top: Fraction, bottom: Fraction) -> Expr:
    """The fraction top/bottom, left unreduced if both are whole, such as 3/12."""
    whole = top.denominator == bottom.denominator == 1
    return ratio(number(top), number(bottom)) if whole else number(top / bottom)


def smoothed(entry: Entry) -> Expr:
    """The arithmetic of a table's entry, such as (2 + 1)/(9 + 3)."""
    count, alpha, total, alphas = map(number, entry)
    return ratio(add(count, alpha), add(total, alphas)) if entry.alphas else ratio(count, total)


def summed(entry: Entry) -> Expr:
    return unreduced(entry.count + entry.alpha, entry.total + entry.alphas)


def smoothing_sentence(fitted: Fitted) -> str:
    settings = fitted.settings
    alpha, m = settings.alpha, settings.m_estimate
    if not (alpha if m is None else m):
        usual = ", with no smoothing."
    elif m is None:
        amount = f"α = {number_text(alpha)}" if isinstance(alpha, Fraction) else "its own α"
        usual = f". Smoothing adds {amount} to each count, and so adds α to the total once for each possible value."
    else:
        usual = (
            f". The m-estimate adds m = {number_text(m)} to the total, and shares it equally among the counts: with k "
            "possible values, each gets α = m/k."
        )
    own = [f"{column_text(name)} has α = {number_text(value)}" for name, value in (settings.alphas or {}).items()]
    return f"Each probability is a count over its class's total{usual}" + (f" But {listed(own)}." if own else "")


def class_text(cls: object, target: str) -> str:
    """A class as a page calls it. One that is a number would be lost among the others without the target's name."""
    is_named = target and not target.removeprefix("column ").isdecimal()
    return (f"{target} = {cls}" if is_named else f"class {cls}") if DECIMAL.fullmatch(str(cls)) else str(cls)


def groups(items: Sequence[_T], most: int) -> list[Sequence[_T]]:
    """Splits `items` evenly into as few runs of at most `most` as will hold them."""
    size = -(-len(items) // -(-len(items) // most))
    return [items[start : start + size] for start in range(0, len(items), size)]


def listed(texts: Iterable[str], most: int = 12) -> str:
    """Joins texts as a list in English, cut short after `most`.

    >>> listed("abc"), listed("abcd", most=2)
    ('a, b and c', 'a, b and 2 more')
    """
    items = list(texts)
    *others, last = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items
    return f"{', '.join(others)} and {last}" if others else last
