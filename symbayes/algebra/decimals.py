"""Decimals whose every printed digit is guaranteed, and floats for plots."""

from collections.abc import Callable, Iterable

from flint import arb, ctx
from sympy import Expr, S, Symbol

from symbayes.algebra.enclose import ball, is_costly
from symbayes.algebra.equality import spelt_out
from symbayes.algebra.reading import read
from symbayes.algebra.value import ONE, Value
from symbayes.errors import Unsupported
from symbayes.numeric.rounding import refine, round_ball, round_fraction
from symbayes.steps.nodes import Rounded, subtract

_ATTEMPTS_BEFORE_EXACT = 2
_COSTLY_ATTEMPTS = 4


def rounded(expr: Expr, digits: int, probability: bool = False) -> Expr | None:
    """The decimal of a number; None for a symbolic or infinite one. A probability near 1 comes as 1 − a decimal.

    >>> from sympy import Rational, pi
    >>> rounded(pi, 4), rounded(Rational(99999, 100000), 4, probability=True).args
    (3.142, (1, -1e-5))
    """
    return rounded_value(read(expr), digits, probability)


def rounded_value(value: Value, digits: int, probability: bool = False) -> Expr | None:
    if value.free or value.is_infinite:
        return None
    text = _digits(value, digits)
    if probability and text != "1" and text.rstrip("0") == "1." or (probability and text == "1" and value != ONE):
        rest = _digits(ONE - value, digits)
        if rest != "0":
            return subtract(S.One, Rounded(rest))
    return Rounded(text)


def _digits(value: Value, digits: int) -> str:
    if not value.powers:
        return round_fraction(value.coefficient, digits)
    attempts = 0

    def attempt() -> str | None:
        nonlocal attempts
        attempts += 1
        if attempts == _ATTEMPTS_BEFORE_EXACT + 1 and not (exact := spelt_out(value)).powers:
            return round_fraction(exact.coefficient, digits)  # zero or a tie, which no ball decides
        if attempts > _COSTLY_ATTEMPTS and is_costly(value):
            raise NotImplementedError("an integral that does not settle to the digits asked for")
        return round_ball(ball(value), digits)

    return guaranteed(attempt, digits)


def guaranteed(attempt: Callable[[], str | None], digits: int) -> str:
    text = refine(attempt, digits)
    if text is None:
        raise Unsupported(f"A number here could not be pinned down to {digits} digits. Try another --digits.")
    return text


def floats(expr: Expr, symbol: Symbol, points: Iterable[float]) -> list[float]:
    """`expr` at each point, right even where its factors would overflow a float; NaN where it is undefined."""
    value = read(expr)
    with ctx.workprec(96):
        return [float(ball(value, {symbol: arb(float(point))})) for point in points]
