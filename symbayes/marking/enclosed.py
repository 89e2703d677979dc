"""Answers that are known only by their checked decimals, each of which stands for a ball."""

from collections.abc import Mapping

from flint import arb, ctx
from sympy import Add, Expr, S, Tuple

from symbayes.algebra.reading import Reader
from symbayes.balls.enclose import ball
from symbayes.exact import to_fraction
from symbayes.marking.marks import Mark, worst
from symbayes.marking.numbers import mark_number
from symbayes.marking.numerals import SPARE_DIGITS, Decimal, Known, Numerals
from symbayes.marking.truth import Truth
from symbayes.steps.nodes import Law, Rounded, number, substitute, subtract, walk
from symbayes.values.value import ZERO, Value, lift

_NEAR = 0.9  # two significant digits are within a twentieth


def known(written: Expr, read: Reader) -> Known:
    """The value of a number in an answer. A probability near 1 is written as 1 less a decimal."""
    decimal = next((part for part in walk(written) if type(part) is Rounded), None)
    if decimal is None:
        return read(written)
    place = Decimal(decimal.name).place
    with ctx.workprec(4 * (len(decimal.name) + SPARE_DIGITS - place * (type(written) is Add))):
        found = arb(decimal.name) + arb(0, 1) * ball(lift(10) ** place / 2)
        return 1 - found if type(written) is Add else found


def approximately(truth: Truth) -> Value | None:
    """The answer if it is one number. One that is known only by its decimals is taken to be many of them."""
    if not truth.is_in_decimals or type(truth.answer.decimal) not in (Rounded, Add):
        return truth.value
    decimal = truth.sharper(2 * SPARE_DIGITS).answer.decimal
    exact = {part: number(to_fraction(part.name)) for part in walk(decimal) if type(part) is Rounded}
    value: Value = truth.read(substitute(decimal, exact))
    return value


def is_far(claimed: Expr, truth: Truth) -> bool:
    """Whether no rounding explains a claimed number. The answer's decimal is at hand, where its value may be slow."""
    decimal = truth.answer.decimal
    if not claimed.is_Rational or type(decimal) is not Rounded or (true := arb(decimal.name)).is_zero():
        return False
    ratio = arb(claimed.p) / claimed.q / true
    return bool(ratio < _NEAR or ratio > 1 / _NEAR)


def mark_masses(claimed: Expr, numerals: Numerals, truth: Truth) -> Mark:
    """Marks a table, a list or a Bernoulli distribution against a posterior's table of decimals, entry by entry."""
    read, table = truth.read, truth.answer.family
    if table is None:
        raise NotImplementedError("a claim against a density that has no closed form")
    true = {read(at): known(mass, read) for at, mass in (entry.args for entry in table.arguments)}
    masses = _masses(claimed, true, read)
    return worst(mark_number(masses.get(at, S.Zero), true.get(at, ZERO), numerals, read) for at in {**true, **masses})


def _masses(claimed: Expr, true: Mapping[Value, Known], read: Reader) -> Mapping[Value, Expr]:
    if isinstance(claimed, Tuple) and len(claimed) == len(true):
        return dict(zip(true, claimed, strict=True))
    if type(claimed) is Law and claimed.family == "Bernoulli":
        return {lift(1): claimed.arguments[0], ZERO: subtract(S.One, claimed.arguments[0])}
    if type(claimed) is Law and claimed.family == "Table":
        masses = {read(at): mass for at, mass in (entry.args for entry in claimed.arguments)}
        if len(masses) == len(claimed.arguments):
            return masses
    raise NotImplementedError("this form of a posterior that is known only by its decimals")
