"""Functions of values. Each is evaluated where that is exact and short, and otherwise becomes a base of its own."""

from collections.abc import Callable
from math import lgamma, log
from typing import Any

import sympy
from flint import fmpq, fmpz

from symbayes.steps.nodes import Label, Named, Phi, PhiInverse, StudentCDF
from symbayes.values.value import (
    HALF,
    ONE,
    UNIT,
    ZERO,
    E,
    Scalar,
    Undefined,
    Value,
    aligned,
    atom,
    base_of,
    evidently_positive,
)

from symbayes.values.value import is_gamma, lift, prime_factors, product, split_positive, terms, total  # isort: skip

SHORT_BITS = 30
"""A special function whose digits would run past this many bits keeps its closed form."""

_SHORT = SHORT_BITS * log(2)


def _kept(kind: Any, *arguments: Scalar, nonnegative: bool = True) -> Value:
    return Value(UNIT, {base_of(kind, arguments, nonnegative): 1})


def exp(exponent: Value) -> Value:
    if exponent.is_infinite:
        return ZERO if exponent.coefficient < 0 else exponent
    parts = terms(exponent) if exponent.powers and "log(" in repr(exponent) else []
    logs = [(term, base) for term in parts for base, e in term.powers.items() if len(term.powers) == e == 1]
    logs = [(term, base) for term, base in logs if base.kind is sympy.log and sum(base in t.powers for t in parts) == 1]
    if logs:
        exponent = total([exponent, *(-term for term, _ in logs)])
    pulled = product(lift(base.args[0]) ** term.coefficient for term, base in logs)
    return pulled if exponent.is_zero else pulled * atom(E, exponent.scalar)


def logarithm(value: Value) -> Value:
    if value.is_infinite and value.coefficient > 0:
        return value
    known, rest = split_positive(value)
    if value.is_zero or rest == -ONE:
        raise Undefined("the logarithm of a number that is not positive")
    parts = [_kept(sympy.log, prime) * count for prime, count in prime_factors(known.coefficient)]
    for base, exponent in known.powers.items():
        if base is E:
            parts.append(lift(exponent))
        elif base.kind is sympy.Integer:
            parts.append(_kept(sympy.log, base.args[0]) * exponent)
        else:
            parts.append(_kept(sympy.log, atom(base), nonnegative=False) * exponent)
    if len(rest.powers) == 1 and type(count := next(iter(rest.powers.values()))) is int and count % 2:
        parts.append(_kept(sympy.log, atom(*rest.powers) * rest.coefficient, nonnegative=False) * count)
    elif rest != ONE:
        parts.append(_kept(sympy.log, rest, nonnegative=False))
    return total(parts)


def _if_short(kind: Any, *arguments: Scalar, nonnegative: bool) -> Value:
    """A Gamma-like function of numbers, written out if it is a short rational or one times a power of π."""
    kept = _kept(kind, *arguments, nonnegative=nonnegative)
    small = [x for x in arguments if type(x) is not Value and abs(x) < 60]
    if len(small) == len(arguments) or (kind is not sympy.gamma and any(x in (0, 1) for x in small)):
        (written,) = aligned([kept])
        if written.coefficient.height_bits() <= SHORT_BITS and not any(map(is_gamma, written.powers)):
            return written
    return kept


def _gamma(x: Scalar) -> Value:
    return _if_short(sympy.gamma, x, nonnegative=evidently_positive(x))


def _factorial(n: Scalar) -> Value:
    if type(n) is int and 0 <= n < 13:
        return lift(fmpz.fac_ui(n))
    return _if_short(sympy.factorial, n, nonnegative=evidently_positive(n))


def _is_short_binomial(n: int, k: int) -> bool:
    k = min(k, n - k)
    is_small = k < SHORT_BITS and n < 2**SHORT_BITS
    return k < 2 or (is_small and lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1) < _SHORT)


def _whole_binomial(n: int, k: int) -> Value:
    k = min(k, n - k)
    return lift(fmpq(fmpz(n - k + 1).rising(k), fmpz.fac_ui(k)))


def _beta(a: Scalar, b: Scalar) -> Value:
    if type(a) is int and type(b) is int and a > 0 and b > 0:
        if _is_short_binomial(a + b - 2, a - 1):
            return (_whole_binomial(a + b - 2, a - 1) * (a + b - 1)) ** -1
        return Value(UNIT, {base_of(sympy.beta, (a, b), True, frozenset()): 1})
    return _if_short(sympy.beta, a, b, nonnegative=evidently_positive(a) and evidently_positive(b))


def _binomial(n: Scalar, k: Scalar) -> Value:
    if n == k or k == 0:
        return ONE
    if type(k) is int and k < 0:
        return ZERO
    if type(n) is int and type(k) is int and n >= 0:
        return ZERO if k > n else _whole_binomial(n, k) if _is_short_binomial(n, k) else _kept(sympy.binomial, n, k)
    return _if_short(sympy.binomial, n, k, nonnegative=False)


def _is_infinite(x: Scalar) -> bool:
    return type(x) is Value and x.is_infinite


def _upper_gamma(a: Scalar, x: Scalar) -> Value:
    if _is_infinite(x):
        return ZERO
    if x == 0:
        if type(a) is not Value and a <= 0:
            raise Undefined("a divergent Gamma integral")
        return _gamma(a)
    return exp(-lift(x)) if a == 1 else _kept(sympy.uppergamma, a, x)


def _lower_gamma(a: Scalar, x: Scalar) -> Value:
    return _gamma(a) if _is_infinite(x) else ZERO if x == 0 else _kept(sympy.lowergamma, a, x)


def _beta_between(a: Scalar, b: Scalar, lo: Scalar, hi: Scalar) -> Value:
    if lo == hi:
        return ZERO
    if lo == 0 and hi == 1:
        return ONE
    if a == b and (lo, hi) in ((0, HALF.coefficient), (HALF.coefficient, 1)):
        return HALF
    return _kept(sympy.betainc_regularized, a, b, lo, hi, nonnegative=lo == 0 or hi == 1)


def _symmetric_cdf(kind: Any) -> Callable[..., Value]:
    def cdf(*arguments: Scalar) -> Value:
        z = lift(arguments[-1])
        if z.is_infinite:
            return ONE if z.coefficient > 0 else ZERO
        inverse = next(iter(z.powers)) if kind is Phi and len(z.powers) == 1 else None
        if inverse and inverse.kind is PhiInverse and z in (atom(inverse), -atom(inverse)):
            return lift(inverse.args[0]) if z.coefficient > 0 else ONE - inverse.args[0]
        return HALF if z.is_zero else _kept(kind, *arguments)

    return cdf


def _phi_inverse(p: Scalar) -> Value:
    if type(p) is Value:
        return _kept(PhiInverse, p, nonnegative=False)
    if not 0 < p < 1:
        raise Undefined("a quantile at a level outside (0, 1)")
    return ZERO if 2 * p == 1 else _kept(PhiInverse, p) if 2 * p > 1 else -_kept(PhiInverse, 1 - p)


def _zeta(s: Scalar, start: Scalar) -> Value:
    return ZERO if _is_infinite(start) else _kept(sympy.zeta, s, start, nonnegative=False)


FUNCTIONS: dict[Any, Callable[..., Value]] = {
    sympy.exp: lambda x: exp(lift(x)),
    sympy.log: lambda x: logarithm(lift(x)),
    sympy.gamma: _gamma,
    sympy.factorial: _factorial,
    sympy.beta: _beta,
    sympy.binomial: _binomial,
    sympy.uppergamma: _upper_gamma,
    sympy.lowergamma: _lower_gamma,
    sympy.betainc_regularized: _beta_between,
    sympy.zeta: _zeta,
    sympy.polygamma: lambda order, x: _kept(sympy.polygamma, order, x, nonnegative=False),
    sympy.harmonic: lambda n: ZERO if n == 0 else _kept(sympy.harmonic, n, nonnegative=evidently_positive(n)),
    Phi: _symmetric_cdf(Phi),
    PhiInverse: _phi_inverse,
    StudentCDF: _symmetric_cdf(StudentCDF),
}


def apply(kind: Any, *arguments: Scalar) -> Value:
    return FUNCTIONS[kind](*[x.scalar if type(x) is Value else x for x in arguments])


def label(text: Label) -> Value:
    return _kept(Label, text, nonnegative=False)


def abbreviation(name: Named, value: Value) -> Value:
    """A constant that goes by its name, because written out it would swamp the page."""
    return _kept(Named, name, value, nonnegative=evidently_positive(value))


def as_gamma_functions(value: Value, x: sympy.Symbol) -> Value:
    """`value` with each factorial, binomial coefficient or Beta function of `x` written with Γ."""
    varying = Value(UNIT, {base: e for base, e in value.powers.items() if is_gamma(base) and x in base.free})
    return value / varying * aligned([varying])[0] if varying.powers else value
