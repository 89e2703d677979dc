"""Rounds fractions and balls to decimals in which every printed digit is right."""

import math
from fractions import Fraction

from flint import arb, ctx, fmpq, fmpz

from symbayes.balls.rounding import bits_for, power_of_ten
from symbayes.balls.tools import GUARD_BITS, binary_exponent, ends
from symbayes.exact import integer_text

_POSITIONAL = range(-4, 15)


def round_fraction(value: Fraction | fmpq, digits: int) -> str:
    """`value` to `digits` significant digits, halves away from zero. Only an exact decimal drops its trailing zeros.

    >>> [round_fraction(Fraction(text), 4) for text in ("1/2", "0.50001", "-2/3", "123450", "1.146e-42")]
    ['0.5', '0.5000', '-0.6667', '1.235e+5', '1.146e-42']
    """
    if value == 0:
        return "0"
    figures, exponent, exact = _round(value, digits)
    return _write(figures, exponent, trim=exact)


def round_ball(ball: arb, digits: int) -> str | None:
    """The decimal that every number in `ball` rounds to, or None if they differ.

    No inexact ball around 0, or around a tie such as 0.12345 at four digits, decides: round those as fractions.

    >>> round_ball(arb.pi(), 4), round_ball(arb(-(10**9)).exp(), 4), round_ball(arb(1, 0.01), 4)
    ('3.142', '1.250e-434294482', None)
    """
    if ball.is_zero():
        return "0"
    if not ball.is_finite() or ball.contains(0):
        return None
    size, bits = binary_exponent(ball), max(ball.bits(), bits_for(digits))
    shift = 0
    with ctx.workprec(max(ctx.prec, bits) + size.bit_length() + GUARD_BITS):
        if abs(size) > 4 * bits:  # too large or small to be a tie or an exact decimal
            shift = int((size * arb.const_log2() / arb.const_log10()).mid().floor().unique_fmpz())
            ball *= power_of_ten(-shift)
        elif ball.is_exact():
            return round_fraction(ball.fmpq(), digits)
        if ball.contains(0):
            return None
        low, high = (_round(end.fmpq(), digits)[:2] for end in ends(ball))
    return _write(low[0], low[1] + shift, trim=False) if low == high else None


def round_between(low: Fraction, high: Fraction, digits: int) -> tuple[str, int]:
    """The decimal of at most `digits` digits that every number from `low` to `high` rounds to, and its digits.

    >>> round_between(Fraction("0.12341"), Fraction("0.12349"), 6), round_between(Fraction(0), Fraction(1), 6)
    (('0.123', 3), ('', 0))
    """
    if low == high:
        return round_fraction(low, digits), digits
    most = digits if low * high <= 0 else min(digits, len(integer_text(int(abs(high / (high - low))))) + 1)
    for kept in range(most, 0, -1) if low * high > 0 else ():
        if (found := _round(low, kept)[:2]) == _round(high, kept)[:2]:
            return _write(*found, trim=False), kept
    return "", 0


def _round(value: Fraction | fmpq, digits: int) -> tuple[int, int, bool]:
    """The signed figures of a value that is not 0, the power of ten of the first, and whether nothing was lost."""
    top, bottom = abs(fmpz(value.numerator)), fmpz(value.denominator)
    exponent = math.floor((top.bit_length() - bottom.bit_length() - 1) * math.log10(2)) - 1  # never too high
    shift = digits - 1 - exponent
    top, bottom = top * fmpz(10) ** max(shift, 0), bottom * fmpz(10) ** max(-shift, 0)
    while (figures := (2 * top + bottom) // (2 * bottom)) >= fmpz(10) ** digits:
        bottom *= 10
        exponent += 1
    return int(-figures if value < 0 else figures), exponent, figures * bottom == top


def _write(figures: int, exponent: int, *, trim: bool) -> str:
    text, suffix = integer_text(abs(figures)), ""
    if exponent not in _POSITIONAL or exponent >= len(text):
        exponent, suffix = 0, f"e{'+' if exponent > 0 else ''}{integer_text(exponent)}"
    whole, places = (text[: exponent + 1], text[exponent + 1 :]) if exponent >= 0 else ("0", "0" * ~exponent + text)
    places = places.rstrip("0") if trim else places
    return f"{'-' if figures < 0 else ''}{whole}{'.' if places else ''}{places}{suffix}"
