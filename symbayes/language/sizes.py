"""Measures a formula before anything computes it, so that one too large to work with is refused at once."""

import math
import operator
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import sympy
from sympy import Add, Expr, Mul, Pow, Symbol

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.steps.nodes import Cases, Ratio, Weighted, symbols_in

Value = Fraction | float | None
_HUGE = 10**300
_DIGITS_IN_A_PART = 100  # working out a long number takes as long as many small parts do
_LN10 = math.log(10)
_FOLDS: Mapping[type, Callable[[Any, Any], Any]] = {
    Add: operator.add,
    Mul: operator.mul,
    Ratio: operator.truediv,
    sympy.Min: min,
    sympy.Max: max,
}


class Size(NamedTuple):
    """The size of a formula with its definitions written out.

    `value` is a Fraction if exact, a float if only estimated, and None if not constant. `digits` estimates the longest
    number that working it out would build.
    """

    parts: int = 1
    depth: int = 0
    value: Value = None
    digits: float = 0.0
    symbols: frozenset[Symbol] = frozenset()


_RECURSION = "A long recursion can be variables instead, as in x[t] ~ Point(x[t-1] + s[t])."


def too_deep() -> LimitExceeded:
    return LimitExceeded(
        f"This formula nests past the limit of {limits.NESTING} levels. Write it more simply. {_RECURSION}"
    )


def measure(expr: Expr, defined: Mapping[Symbol, Size], level: int = 0, may_be_skipped: bool = False) -> Size:
    """The size of `expr`, given those of the defined names. A part that `may_be_skipped` by an `if` may divide by zero.

    >>> from symbayes.steps.nodes import power
    >>> measure(power(sympy.Integer(10), sympy.Integer(9)), {}).value
    Fraction(1000000000, 1)
    """
    if expr.is_Rational:
        value = Fraction(expr.p, expr.q)
        return Size(value=value, digits=_digits(value))
    if type(expr) is Symbol:
        return defined.get(expr) or Size(symbols=frozenset((expr,)))
    if not expr.args:
        return Size(value=math.pi, digits=math.log10(math.pi)) if expr is sympy.pi else Size()
    if level >= limits.NESTING:
        raise too_deep()
    sizes, parts = [], 1
    may_be_skipped = may_be_skipped or _is_a_settled_choice(expr)
    for argument in expr.args:
        sizes.append(measure(argument, defined, level + 1, may_be_skipped))
        parts += sizes[-1].parts
        check_parts(parts)
    depth = 1 + max(size.depth for size in sizes)
    if depth > limits.NESTING:
        raise too_deep()
    result, digits = _work_out(type(expr), sizes, may_be_skipped)
    parts += int(_checked(digits)) // _DIGITS_IN_A_PART
    return Size(parts, depth, result, digits, frozenset().union(*(size.symbols for size in sizes)))


def _is_a_settled_choice(expr: Expr) -> bool:
    """Whether this is an `if` on known numbers, or a law that one chooses. The solver reads only the chosen case."""
    choice = expr.args[1] if type(expr) is Weighted else expr
    return type(choice) is Cases and not any(symbols_in(case[1]) for case in choice.args)


def check_parts(parts: int) -> None:
    if parts > limits.MODEL_PARTS:
        raise LimitExceeded(
            f"With its definitions written out, the model is past the limit of {limits.MODEL_PARTS:,} names, numbers "
            f"and signs. {_RECURSION}"
        )


def _checked(digits: float) -> float:
    if digits > limits.NUMBER_DIGITS:
        raise LimitExceeded(f"This builds a number past the limit of {limits.NUMBER_DIGITS:,} digits.")
    return digits


def _digits(value: Fraction) -> float:
    return math.log10(max(abs(value.numerator), value.denominator))


def _rough(value: Fraction | float) -> float:
    return float(max(-_HUGE, min(value, _HUGE)))


def _work_out(kind: type, sizes: Sequence[Size], may_be_skipped: bool) -> tuple[Value, float]:
    values: list[Any] = [size.value for size in sizes]
    exact_zero = [isinstance(value, Fraction) and not value for value in values]
    if (kind is Ratio and exact_zero[1]) or (kind is Pow and exact_zero[0] and (values[1] or 0) < 0):
        if may_be_skipped:
            return None, 0.0
        raise InputError("This divides by zero.")
    digits = _estimate(kind, sizes)
    if kind not in _FOLDS:  # those are checked as they go, since their parts may cancel
        _checked(digits)
    if any(value is None for value in values):
        return None, digits
    try:
        value = _fold(kind, values) if kind in _FOLDS else _apply(kind, values)
    except LimitExceeded:
        raise
    except (ArithmeticError, ValueError):
        return None, digits
    return (value, _digits(value)) if isinstance(value, Fraction) else (value and _rough(value), digits)


def _estimate(kind: type, sizes: Sequence[Size]) -> float:
    if kind in (Mul, Ratio):
        return sum(size.digits for size in sizes)
    if kind is Pow and sizes[1].value is not None:
        return sizes[0].digits * abs(_rough(sizes[1].value))
    values = [_rough(size.value) for size in sizes if size.value is not None]
    if len(values) < len(sizes):
        return 0.0
    if kind is sympy.exp:
        return max(0.0, values[0]) / _LN10
    if kind in (sympy.gamma, sympy.factorial):
        return math.lgamma(abs(values[0]) + 1) / _LN10
    if kind is sympy.binomial:
        top, chosen = values
        least = abs(min(chosen, top - chosen) if top >= chosen else chosen)
        return least * math.log10(math.e * (abs(top) + least) / max(least, 1) + 1)
    return max(1.0 if kind is sympy.log else 0.0, *(size.digits for size in sizes))


def _fold(kind: type, values: Sequence[Any]) -> Value:
    exact = all(isinstance(value, Fraction) for value in values)
    total, *rest = values if exact else map(_rough, values)
    for value in rest:
        total = _FOLDS[kind](total, value)
        if exact:
            _checked(_digits(total))
        else:
            total = _rough(total)
    return total if exact else float(total)


def _apply(kind: type, values: Sequence[Any]) -> Value:
    first, last = values[0], values[-1]
    whole = [isinstance(value, Fraction) and value.denominator == 1 for value in values]
    if kind is Pow and isinstance(first, Fraction) and whole[1]:
        return first ** int(last)
    if kind is sympy.Abs:
        return abs(first)  # type: ignore[no-any-return]
    if kind is sympy.binomial and all(whole):
        return Fraction(math.comb(int(first), int(last)))
    if kind is sympy.factorial and all(whole):
        return Fraction(math.factorial(int(first)))
    estimates: Mapping[type, Callable[..., float]] = {
        Pow: math.pow,
        sympy.exp: math.exp,
        sympy.log: math.log,
        sympy.gamma: math.gamma,
        sympy.factorial: lambda x: math.gamma(x + 1),
        sympy.beta: lambda a, b: math.exp(math.lgamma(a) + math.lgamma(b) - math.lgamma(a + b)),
    }
    try:
        return estimates[kind](*map(_rough, values)) if kind in estimates else None
    except OverflowError:
        return float(_HUGE)
