"""Fractions shown as the short decimals that a user would type."""

from collections.abc import Collection
from fractions import Fraction

from sympy import Basic, Expr, Pow

from symbayes.exact import number_text
from symbayes.steps.nodes import Rounded, mul, node, ratio, symbols_in

_FIGURES = 7


def short_decimal(number: Expr) -> Rounded | None:
    """A fraction as a decimal, if that is exact and has at most seven figures.

    >>> from sympy import Rational
    >>> short_decimal(Rational(37, 25000)), short_decimal(Rational(1, 3))
    (0.00148, None)
    """
    if not number.is_Rational or number.q == 1 or 10**10 % number.q or abs(number.p) > 10**15:
        return None
    text = number_text(Fraction(number.p, number.q))
    return Rounded(text) if len(text.replace(".", "").lstrip("-0")) <= _FIGURES else None


def with_decimals(expr: Basic, unless_over: Collection[int] = ()) -> Expr:
    """`expr` for display, with each fraction that is a short decimal written as one, but for those in powers."""
    if expr.is_Rational and expr.q != 1 and expr.q not in unless_over and 10**12 % expr.q == 0 and abs(expr.p) < 10**24:
        return Rounded(number_text(Fraction(expr.p, expr.q)))
    if not expr.args or type(expr) is Pow:
        return expr
    arguments = tuple(with_decimals(argument, unless_over) for argument in expr.args)
    return expr if arguments == expr.args else node(type(expr), *arguments)


def as_a_decimal_multiple(quotient: Expr) -> Expr | None:
    """6.5x for 13x/2, and 0.8/v for 4/(5v); None unless a fraction in lowest terms multiplies a formula.

    >>> from sympy import S, Symbol
    >>> as_a_decimal_multiple(ratio(S(4), mul(S(5), Symbol("v")))).args
    (4/5, v)
    """
    (above, *top), (below, *bottom) = (side.args if side.is_Mul else (side,) for side in quotient.args)
    if not (above.is_Integer and below.is_Integer and above > 1 and below > 1 and symbols_in(quotient)):
        return None
    if (multiple := above / below).q != below or short_decimal(multiple) is None:
        return None
    return ratio(mul(multiple, *top), mul(*bottom)) if bottom else mul(multiple, *top)
