"""Decimals with guaranteed digits, for numbers that are only ever worked out as balls."""

from collections.abc import Callable
from fractions import Fraction
from itertools import count

from flint import arb, fmpq

from symbayes.writing.decimals import guaranteed
from symbayes.writing.rounding import round_ball

_ATTEMPTS_BEFORE_TIE = 4


def ball_of(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def decimal_of(enclose: Callable[[], arb], digits: int, spare: int = 0) -> str:
    """A number that is not 0, worked out with `spare` more digits. A tie, which no ball rounds, gets one more digit.

    >>> decimal_of(arb.pi, 3), decimal_of(lambda: arb(1) / 40, 1)
    ('3.14', '0.025')
    """
    attempts = count(1)
    return guaranteed(lambda: round_ball(enclose(), digits + (next(attempts) > _ATTEMPTS_BEFORE_TIE)), digits + spare)
