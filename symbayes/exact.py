"""The one gate where input becomes an exact number."""

import numbers
import re
from decimal import Decimal
from fractions import Fraction

from flint import fmpz

from symbayes.budget import NUMBER_DIGITS
from symbayes.errors import InputError, LimitExceeded

DECIMAL = re.compile(r"([+-]?)(?=\.?\d)(\d*)\.?(\d*)(?:[eE]([+-]?\d+))?", re.ASCII)


def to_fraction(value: object, name: str = "the value") -> Fraction:
    """The exact number that `value` spells. A float means the decimal that it prints as.

    >>> to_fraction(0.1), to_fraction("2.5e-1"), to_fraction("3/4")
    (Fraction(1, 10), Fraction(1, 4), Fraction(3, 4))
    """
    if isinstance(value, numbers.Rational):
        return Fraction(int(value.numerator), int(value.denominator))
    if not isinstance(value, str | numbers.Real | Decimal):
        raise InputError(name + f" must be a number, not {type(value).__name__}.")
    top, slash, bottom = str(value).partition("/")
    numerator, denominator = _decimal(top, name), _decimal(bottom, name) if slash else 1
    if numerator is None or not denominator:
        raise InputError(name + f" must be a finite number such as 2, 0.5 or 1/2, not {str(value)[:60]!r}.")
    return numerator / denominator if slash else numerator


def _decimal(text: str, name: str) -> Fraction | None:
    match = DECIMAL.fullmatch(text.strip())
    if not match:
        return None
    sign, whole, places, exponent = match.groups("0")
    if len(exponent) > 9 or len(whole + places) + abs(int(exponent)) > NUMBER_DIGITS:
        raise LimitExceeded(name + f" is past the limit of {NUMBER_DIGITS:,} digits for one number.")
    figures, shift = int(fmpz(sign.strip("+") + whole + places)), int(exponent) - len(places)
    return Fraction(figures * 10**shift) if shift >= 0 else Fraction(figures, 10**-shift)


def integer_text(value: int) -> str:
    """The digits of an integer of any size; `str` refuses past 4,300."""
    return str(fmpz(value))


def fraction_text(value: Fraction) -> str:
    """`3/4`, or `3` for a whole number, at any size."""
    top = integer_text(value.numerator)
    return top if value.denominator == 1 else f"{top}/{integer_text(value.denominator)}"


def number_text(value: Fraction) -> str:
    """A decimal where one ends soon, and else a fraction.

    >>> number_text(Fraction(-1, 8)), number_text(Fraction(2, 3))
    ('-0.125', '2/3')
    """
    places = next((count for count in range(25) if 10**count % value.denominator == 0), 0)
    if not places:
        return fraction_text(value)
    digits = integer_text(int(abs(value) * 10**places)).zfill(places + 1)
    return f"{'-' * (value < 0)}{digits[:-places]}.{digits[-places:]}"
