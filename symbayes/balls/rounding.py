"""Raising the precision until a question is settled, and checking a decimal against a ball."""

import math
from collections.abc import Callable
from fractions import Fraction
from typing import TypeVar

from flint import arb, ctx, fmpq, fmpz

from symbayes.balls.tools import GUARD_BITS
from symbayes.budget import EXTRA_BITS, NUMBER_DIGITS

T = TypeVar("T")
_FEW_PLACES = 100


def refine(compute: Callable[[], T | None], digits: int) -> T | None:
    """Runs `compute` at doubling precision until it answers; None once `EXTRA_BITS` more bits have not helped.

    >>> refine(lambda: arb("1e-100").exp() > 1 or None, 4)
    True
    """
    bits = bits_for(digits)
    cap = bits + EXTRA_BITS
    while True:
        with ctx.workprec(bits):
            result = compute()
        if result is not None or bits == cap:
            return result
        bits = min(2 * bits, cap)


def agrees(text: str, value: arb | fmpq | Fraction) -> bool | None:
    """Whether `value` is within half a unit of the last digit of `text`; None if the ball is too wide to tell.

    >>> agrees("0.667", fmpq(2, 3)), agrees("0.666", fmpq(2, 3)), agrees("3.1", arb(3.1, 0.1))
    (True, False, None)
    """
    figures, place = figures_of(text)
    if not isinstance(value, arb):
        value = fmpq(value.numerator, value.denominator)
        if -_FEW_PLACES < place <= 0:
            return bool(2 * abs(value.p * 10**-place - figures * value.q) <= value.q)
    with ctx.workprec(max(ctx.prec, figures.bit_length()) + GUARD_BITS):
        ball = arb(value)
        if not ball.is_finite():
            return None
        error = abs(ball * power_of_ten(-place) - figures)
    if error <= 0.5 or error > 0.5:
        return bool(error <= 0.5)
    if isinstance(value, arb):
        if not value.is_exact() or abs(place) > NUMBER_DIGITS:
            return None
        value = value.fmpq()
    return bool(abs(value / fmpq(10) ** place - figures) <= fmpq(1, 2))


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + 30


def power_of_ten(exponent: int) -> arb:
    with ctx.workprec(ctx.prec + exponent.bit_length()):
        return (exponent * arb.const_log10()).exp() if abs(exponent) > 2**32 else arb(10) ** exponent


def figures_of(text: str) -> tuple[int, int]:
    """The signed figures of a decimal such as -1.146e-42, and the power of ten of the last."""
    digits, _, exponent = text.lower().replace("+", "").partition("e")
    return int(fmpz(digits.replace(".", ""))), int(fmpz(exponent or 0)) - len(digits.partition(".")[2])
