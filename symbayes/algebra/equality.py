"""Deciding that two values are equal, by writing closed forms out until they cancel."""

from collections.abc import Collection
from itertools import combinations
from math import prod

import sympy
from flint import fmpq, fmpq_poly, fmpz
from sympy import Symbol

from symbayes.balls import enclose
from symbayes.steps.nodes import Named, Phi, StudentCDF
from symbayes.values.binding import bases_in, map_bases, rebuild, substitute, unabbreviated
from symbayes.values.functions import apply, exp, logarithm
from symbayes.values.growth import term_ratio
from symbayes.values.memo import cached
from symbayes.values.polynomials import from_polynomial, rational_polynomial
from symbayes.values.value import (
    LONG_BITS,
    NOUGHT,
    ONE,
    PI,
    REACH,
    UNIT,
    ZERO,
    Base,
    E,
    Scalar,
    Undefined,
    Value,
    aligned,
    atom,
    evidently_positive,
)

from symbayes.values.value import folded, is_gamma, lift, product, split_constant, terms, total  # isort: skip

_JOINS = (sympy.Add, sympy.Mul)
_X = Symbol("·")
_MOST_MULTIPLIED = 12
_FEW_FAILURES = 6
_ARCTANGENTS = {ONE: fmpq(1, 4), ONE * 3: fmpq(1, 6), ONE / 3: fmpq(1, 3)}  # the Cauchy CDF at minus each one's root
_TERMS_ONE_BY_ONE = 300


def equal(left: Value, right: Value) -> bool:
    """True only if the two are equal wherever both are defined. False means that this could not be shown."""
    if left == right:
        return True
    if left.is_infinite or right.is_infinite:
        return False
    value, target = left, right
    if not left.is_zero and not right.is_zero:
        value, target = left / right, ONE
    elif left.is_zero:
        value, target = right, left
    for rewrite in (_cancelled, unabbreviated, _with_like_powers, _cancelled, spelt_out, _with_logarithms):
        value = rewrite(value)
        if value == target:
            return True
        if not value.powers:
            return False
        if rewrite is not _cancelled and _cancels(total((value, -target), factor=False)):
            return True
    has_gammas = any(map(is_gamma, bases_in(value)))  # multiplied out, those inside a sum meet those outside
    if has_gammas and total(aligned([*terms(left), *terms(-right)]), factor=False).is_zero:
        return True
    return target == ONE and _is_positive_square_root(value) and equal(value**2, ONE)


def is_exactly_zero(value: Value) -> bool:
    return equal(value, ZERO)


def _is_positive_square_root(value: Value) -> bool:
    """Square roots of sums, or of numbers too large to factor, need not cancel base by base; their squares will."""
    roots = [e for e in value.powers.values() if type(e) is not int]
    if not roots or any(type(e) is Value or e.q != 2 for e in roots):  # type: ignore[union-attr]
        return False
    if not value.free:
        return bool(enclose.ball_at(value, 256) > 0)
    are_positive = (type(e) is not int or b.nonnegative or e % 2 == 0 for b, e in value.powers.items())
    return value.coefficient > 0 and all(are_positive)


def _cancels(value: Value) -> bool:
    """Whether a sum is zero once each power such as 2^(k + 6) is written as 64·2^k."""
    sums = [base for base, exponent in value.powers.items() if base.kind is sympy.Add and exponent == 1]
    return value.is_zero or any(total(map(_with_whole_powers_apart, base.args), factor=False).is_zero for base in sums)


def _with_whole_powers_apart(term: Value) -> Value:
    split = ((base, split_constant(e)) for base, e in term.powers.items() if base.kind is sympy.Integer)
    wholes: dict[Base, Scalar] = {base: n for base, (n, rest) in split if type(n) is int and n and rest != 0}
    return term / Value(UNIT, wholes) * folded(UNIT, wholes, LONG_BITS)


def _cancelled(value: Value) -> Value:
    return aligned([value])[0]


def _with_like_powers(value: Value) -> Value:
    """A^e/B^e as (A/B)^e, for two sums that are multiples of each other. Such powers have no negative base."""
    sums = [(base, e) for base, e in value.powers.items() if base.kind in _JOINS and type(e) is Value]
    for (top, e), (bottom, f) in combinations(sums, 2):
        if (e + f).is_zero and (share := folded(UNIT, {top: 1, bottom: -1}, LONG_BITS)).free < top.free:
            return value / atom(top, e) / atom(bottom, f) * share**e
    return value


def _with_logarithms(value: Value) -> Value:
    """Symbolic powers as exponentials, so that 2^a meets e^(a·log 2)."""
    factors = [lift(value.coefficient)]
    for base, exponent in value.powers.items():
        constant, rest = split_constant(exponent)
        if base is E:
            factors.append(exp(lift(exponent)))
        elif rest == 0 or base is NOUGHT or atom(base) == -ONE:  # the last two have no logarithm
            inner = atom(base) if base.kind is not sympy.Add else total(map(_with_logarithms, base.args))
            factors.append(inner**exponent)
        else:
            factors.append(atom(base) ** constant * exp(logarithm(atom(base)) * rest))
    joined = product(factors)
    return joined / atom(E, joined.powers[E]) * exp(lift(joined.powers[E])) if E in joined.powers else joined


def constant_multiple(value: Value, kernel: Value, variables: Collection[Symbol]) -> Value | None:
    """`value / kernel`, if that can be shown to be free of the variables."""
    quotient = value / kernel
    for rewrite in (_cancelled, unabbreviated, _with_like_powers, _with_logarithms):
        if not quotient.free.isdisjoint(variables):
            quotient = rewrite(quotient)
    if quotient.free.isdisjoint(variables):
        return quotient
    # One side may hold a product of sums that the other has multiplied out.
    varying = ((b, e) for b, e in quotient.powers.items() if not b.free.isdisjoint(variables))
    sums = {b: e for b, e in varying if b.kind is sympy.Add and type(e) is int}
    below = product(atom(base, -e) for base, e in sums.items() if e < 0)
    if below == ONE or len(sums) < 2 or sum(map(abs, sums.values())) > _MOST_MULTIPLIED:
        return None
    quotient = total(terms(quotient * below), factor=False) / total(terms(below), factor=False)
    return quotient if quotient.free.isdisjoint(variables) else None


def spelt_out(value: Value, reach: int = REACH) -> Value:
    """`value` with names, factorials and finite sums written out, where none runs to more than `reach` terms.

    With whole parameters, the incomplete Beta and Gamma functions are such finite sums.
    """
    opened = map_bases(value, lambda base: _spelt_base(base, reach), lambda exponent: spelt_out(exponent, reach))
    (opened,) = aligned([opened], reach)
    return folded(opened.coefficient, opened.powers, min(reach * 16, LONG_BITS))


@cached
def _spelt_base(base: Base, reach: int) -> Value | None:
    found = base.args[1] if base.kind is Named else _finite_form(base, reach)
    if found is None and any(type(argument) is Value for argument in base.args):
        found = rebuild(base, lambda part: spelt_out(part, reach))
    return None if found is None or found == atom(base) else spelt_out(found, reach)


def _is_count(scalar: Scalar, reach: int) -> bool:
    return type(scalar) is int and 0 < scalar <= reach


def _finite_form(base: Base, reach: int) -> Value | None:
    kind, arguments = base.kind, base.args
    if kind is sympy.Sum:
        return _finite_sum(*arguments, reach)  # type: ignore[call-arg]
    if kind is sympy.betainc_regularized:
        return _finite_beta(*arguments, reach)  # type: ignore[call-arg]
    if kind in (Phi, StudentCDF) and lift(arguments[-1]).coefficient > 0:
        return ONE - apply(kind, *arguments[:-1], -lift(arguments[-1]))
    if kind is StudentCDF and arguments[0] == 1 and (square := lift(arguments[1]) ** 2) in _ARCTANGENTS:
        return lift(_ARCTANGENTS[square]) if evidently_positive(-lift(arguments[1])) else None
    if kind is sympy.lowergamma:
        return apply(sympy.gamma, arguments[0]) - apply(sympy.uppergamma, *arguments)
    if kind is sympy.uppergamma and _is_count(a := arguments[0], reach):
        series = fmpq_poly([fmpz(k + 1).rising(a - 1 - k) for k in range(a)])
        return _polynomial_at(series, lift(arguments[1])) * exp(-lift(arguments[1]))
    if kind is sympy.polygamma and arguments[0] == 0:  # ψ(x + 1) = ψ(x) + 1/x
        constant, rest = split_constant(arguments[1])
        steps = int(fmpq(constant).floor() if rest != 0 else fmpq(constant).ceil() - 1)
        if _is_count(steps, reach if rest == 0 else _MOST_MULTIPLIED):
            lowest = lift(arguments[1]) - steps
            return apply(kind, 0, lowest) + total((lowest + step) ** -1 for step in range(steps))
    if kind is sympy.harmonic and _is_count(arguments[0], reach):
        return lift(fmpq.harmonic(arguments[0]))
    if kind is sympy.zeta and _is_count(s := arguments[0], 200) and s > 1 and _is_count(arguments[1], reach):
        if arguments[1] > 1:
            return apply(kind, s, 1) - lift(sum((fmpq(1, k**s) for k in range(1, arguments[1])), fmpq(0)))
        if s % 2 == 0:
            return (PI * 2) ** int(s) * lift(abs(fmpq.bernoulli(s)) / (2 * fmpz.fac_ui(s)))
    return None


def beta_cdf_polynomial(a: int, b: int) -> fmpq_poly:
    """I_x(a, b) for whole a and b."""
    density = (fmpq_poly([1, -1]) ** (b - 1)).left_shift(a - 1)
    cdf = density.integral()
    return cdf / cdf(1)


def _finite_beta(a: Scalar, b: Scalar, lo: Scalar, hi: Scalar, reach: int) -> Value | None:
    if type(a) is int and type(b) is int and a > 0 and b > 0 and a + b <= reach:
        cdf = beta_cdf_polynomial(a, b)
        return _polynomial_at(cdf, lift(hi)) - _polynomial_at(cdf, lift(lo))
    if lo != 0:
        return apply(sympy.betainc_regularized, a, b, 0, hi) - apply(sympy.betainc_regularized, a, b, 0, lo)
    if b == 1 or (type(a) is Value and _is_count(b, _FEW_FAILURES)):
        return _with_few_failures(lift(a), int(b), lift(hi))  # type: ignore[arg-type]
    if a == 1 or (type(b) is Value and _is_count(a, _FEW_FAILURES)):
        return ONE - _with_few_failures(lift(b), int(a), ONE - hi)  # type: ignore[arg-type]
    return None


def _with_few_failures(a: Value, b: int, x: Value) -> Value:
    """I_x(a, b) is the chance of fewer than b failures before success number a."""
    return x**a * total(product((a + i) * (ONE - x) / (i + 1) for i in range(j)) for j in range(b))


def _polynomial_at(polynomial: fmpq_poly, point: Value) -> Value:
    if not point.powers:
        return lift(polynomial(point.coefficient))
    return substitute(from_polynomial(polynomial, _X), {_X: point})


def _finite_sum(body: Value, k: Symbol, lo: Value, hi: Value, reach: int) -> Value | None:
    if lo.powers or hi.powers or not 0 <= (hi - lo).coefficient < reach:
        return None
    indices = range(int(lo.coefficient.p), int(hi.coefficient.p) + 1)
    plain = (Symbol, sympy.Add)
    factors = [(rational_polynomial(atom(b), k) if b.kind in plain else None, e) for b, e in body.powers.items()]
    powers = [(factor, e) for factor, e in factors if factor is not None and type(e) is int]
    if len(powers) == len(factors) and sum(abs(e) for _, e in powers) <= reach:
        if any(e < 0 and not factor(index) for factor, e in powers for index in indices):
            raise Undefined("division by zero")
        return lift(_added_in_pairs([prod((f(index) ** e for f, e in powers), start=fmpq(1)) for index in indices]))
    if len(indices) > 20 and (ratio := _ratio_polynomials(body, k)):
        top, bottom = ratio
        if all(top(index) and bottom(index) for index in indices[:-1]):
            nested = fmpq(1)
            for index in reversed(indices[:-1]):
                nested = 1 + nested * top(index) / bottom(index)
            return substitute(body, {k: lo}) * lift(nested)
    if len(indices) > _TERMS_ONE_BY_ONE:
        return None
    return total(spelt_out(substitute(body, {k: lift(index)}), reach) for index in indices)


def _added_in_pairs(fractions: list[fmpq]) -> fmpq:
    """Halves are added separately, so that few additions have the long common denominator."""
    half = len(fractions) // 2
    return _added_in_pairs(fractions[:half]) + _added_in_pairs(fractions[half:]) if half else fractions[0]


def _ratio_polynomials(body: Value, k: Symbol) -> tuple[fmpq_poly, fmpq_poly] | None:
    ratio = term_ratio(body, k)
    bottom = product(atom(base, -e) for base, e in ratio.powers.items() if type(e) is int and e < 0)
    top, below = rational_polynomial(ratio * bottom, k), rational_polynomial(bottom, k)
    return None if top is None or below is None else (top, below)
