"""Integrals done as a student would: find an antiderivative, and evaluate it at the ends."""

from collections.abc import Callable, Iterator
from contextlib import suppress

import sympy
from sympy import Expr

from symbayes.algebra.asymptotics import limit
from symbayes.algebra.equality import constant_multiple
from symbayes.algebra.integrals import region_under
from symbayes.algebra.signs import direction, is_continuous, sign
from symbayes.solver.calculus.kernels import Kernel, Plan
from symbayes.solver.calculus.partial_fractions import partial_fractions
from symbayes.steps.nodes import Bracket, Phi, StudentCDF, add, integral, node, substitute, subtract
from symbayes.steps.step import Rule
from symbayes.values.derivatives import base_derivative, derivative
from symbayes.values.functions import apply, exp, logarithm
from symbayes.values.polynomials import coefficients, mentions, separate, vertex_form
from symbayes.values.region import POSITIVE, Undecided
from symbayes.values.size import length
from symbayes.values.value import (
    HALF,
    ONE,
    PI,
    ZERO,
    E,
    Undefined,
    Value,
    atom,
    collect,
    lift,
    symbol_base,
    terms,
    total,
)

SHORT_TERMS = 5
"""An antiderivative with more terms than this would not fit a line or two."""

_MOST_DEGREE = 8
_LONG_NUMBER = 8

Method = Callable[[Kernel], list[Value] | None]


def short_polynomial(kernel: Kernel) -> Plan | None:
    """A plan to integrate a low polynomial, or one power.

    It is tried first on every integral, so it refuses quickly.
    """
    if kernel.others or not kernel.exponent.is_zero or len(kernel.linear) > 1:
        size = 0
        for exponent in kernel.body.powers.values():
            if type(exponent) is not int or exponent < 0 or (size := size + exponent) > 12:
                return None
    is_inner = any(kernel.region.range_of(y).random for y in kernel.lo.free | kernel.hi.free)
    if is_inner and len(kernel.linear) == 2 and sum(kernel.polynomial_factors().values()) > 3:
        return None  # a polynomial CDF would make the outer integral long; I_x keeps it to one line
    return _first(kernel, (_one_power, _term_by_term))


def elementary(kernel: Kernel) -> Plan | None:
    return _first(
        kernel, (_chain_rule, _times_exponential, _times_bell, _times_logarithm, _term_by_term, _partial_fractions)
    )


def _first(kernel: Kernel, methods: tuple[Method, ...]) -> Plan | None:
    for method in methods:
        with suppress(Undefined, Undecided, NotImplementedError):
            if (parts := method(kernel)) and (plan := _planned(kernel, collect(parts), method is _term_by_term)):
                return plan
    return None


def _planned(kernel: Kernel, parts: list[Value], was_expanded: bool) -> Plan | None:
    x, region, write = kernel.x, kernel.region, kernel.write
    inside = region_under(kernel.base, region)
    if not (all(is_continuous(part, inside) for part in parts) and is_continuous(kernel.body, inside)):
        return None
    ends = [[limit(part, x, end, side, region) for part in parts] for end, side in ((kernel.hi, -1), (kernel.lo, 1))]
    if any(value.is_infinite for values in ends for value in values):
        return None
    inner, lo, hi = write.on(inside, x), write.spread(kernel.lo), write.spread(kernel.hi)
    expanded = (
        integral(inner.sum(_by_degree(kernel, terms(kernel.body))), x, lo, hi)
        if was_expanded and len(parts) > 1 and total(terms(kernel.body)) == kernel.body
        else None
    )

    def written(values: list[Value], end: Expr) -> Expr:
        is_a_power = len(parts) == 1 and len(parts[0].powers) == 1 and end.is_Rational
        if is_a_power and not values[0].powers and length(values[0]) > _LONG_NUMBER:  # 55⁹ is not multiplied out
            return substitute(inner(parts[0]), {x: end})
        return add(*[write(value) for value in values if not value.is_zero])

    value = total([*ends[0], *(-value for value in ends[1])])
    bracket = node(Bracket, inner.sum(parts), x, lo, hi)
    evaluated = subtract(*map(written, ends, (hi, lo)))
    return Plan(Rule.ANTIDERIVATIVE, value, bracket, "antiderivative", None, expanded, evaluated)


def _power_rule(base: Value, exponent: Value, kernel: Kernel) -> Value:
    """The antiderivative of base^exponent with respect to the base."""
    if direction(exponent + 1, kernel.region):
        return base ** (exponent + 1) / (exponent + 1)
    return logarithm(base * direction(base, region_under(kernel.base, kernel.region)))


def _one_power(kernel: Kernel) -> list[Value] | None:
    if len(kernel.body.powers) != 1 or len(kernel.linear) != 1:
        return None
    ((base, exponent),) = kernel.body.powers.items()
    if base.kind is not sympy.Symbol and exponent == 1:
        return None
    return [_power_rule(atom(base), lift(exponent), kernel) / base_derivative(base, kernel.x)]


def _by_degree(kernel: Kernel, parts: list[Value]) -> list[Value]:
    degrees = [part.powers.get(symbol_base(kernel.x), 0) for part in parts]
    if any(type(degree) is Value for degree in degrees):
        return parts
    return [part for _, part in sorted(zip(degrees, parts, strict=True), key=lambda pair: lift(pair[0]).coefficient)]


def _term_by_term(kernel: Kernel) -> list[Value] | None:
    if sum(kernel.polynomial_factors().values()) > 4 * _MOST_DEGREE:
        return None
    parts, found = _by_degree(kernel, terms(kernel.body)), []
    for part in parts if len(parts) <= SHORT_TERMS else ():
        constant, power = separate(part, kernel.x)
        exponent = power.powers.get(symbol_base(kernel.x), 0)
        if len(power.powers) > (exponent != 0) or mentions(exponent, kernel.x):
            return None
        found.append(constant * _power_rule(kernel.at, lift(exponent), kernel))
    return found


def _chain_rule(kernel: Kernel) -> list[Value] | None:
    """An antiderivative of g′·gⁿ or g′·e^g."""

    def guesses() -> Iterator[Value]:
        if not kernel.exponent.is_zero:
            yield exp(kernel.exponent)
        for base, exponent in kernel.body.powers.items():
            if base is not E and not mentions(exponent, kernel.x):
                yield _power_rule(atom(base), lift(exponent), kernel)

    for guess in guesses() if len(kernel.body.powers) <= SHORT_TERMS else ():
        if factor := constant_multiple(kernel.body, derivative(guess, kernel.x), [kernel.x]):
            return [guess * factor]
    return None


def _polynomial_and_rest(kernel: Kernel) -> tuple[Value, Value] | None:
    factors = kernel.polynomial_factors()
    polynomial = kernel.part(list(factors))
    return (polynomial, kernel.body / polynomial) if sum(factors.values()) <= _MOST_DEGREE else None


def _is_exponential(value: Value, kernel: Kernel) -> bool:
    return all(mentions(exponent, kernel.x) and kernel.x not in base.free for base, exponent in value.powers.items())


def _times_exponential(kernel: Kernel) -> list[Value] | None:
    split, line = (
        _polynomial_and_rest(kernel),
        None if kernel.exponent.is_zero else coefficients(kernel.exponent, kernel.x),
    )
    if not split or not line or len(line) != 2 or not _is_exponential(split[1], kernel):
        return None
    direction(line[1], kernel.region)
    term, parts = split[0] / line[1], []
    while not term.is_zero:
        parts.append(term)
        term = -derivative(term, kernel.x) / line[1]
    return [total(parts) * split[1]]


def _times_bell(kernel: Kernel) -> list[Value] | None:
    """An antiderivative of a polynomial times a bell curve.

    By parts, each power of x − m times the bell comes down to the bell itself, whose antiderivative is Φ.
    """
    split, vertex = (
        _polynomial_and_rest(kernel),
        None if kernel.exponent.is_zero else vertex_form(kernel.exponent, kernel.x),
    )
    if not split or not vertex or vertex[1] != kernel.at or not _is_exponential(split[1], kernel):
        return None
    variance, centre, bell = (vertex[0] * -2) ** -1, vertex[2], split[1]
    if sign(variance, kernel.region) != POSITIVE:
        return None
    remaining, offset, parts = kernel.about(split[0], centre), kernel.at - centre, []
    for degree in range(len(remaining) - 1, 0, -1):
        parts.append(-remaining[degree] * variance * offset ** (degree - 1))
        if degree > 1:
            remaining[degree - 2] += remaining[degree] * variance * (degree - 1)
    side = (
        -1
        if kernel.hi.is_infinite or (not kernel.lo.is_infinite and sign(kernel.lo - centre, kernel.region) == POSITIVE)
        else 1
    )
    cdf = apply(Phi, offset * side / variance**HALF) * side
    return [remaining[0] * (PI * variance * 2) ** HALF * exp(vertex[3]) * cdf, total(parts) * bell]


def _times_logarithm(kernel: Kernel) -> list[Value] | None:
    """An antiderivative of xᵃ·logⁿ x, by parts."""
    log = logarithm(kernel.at)
    (log_base,) = log.powers
    count, exponent = kernel.body.powers.get(log_base), lift(kernel.body.powers.get(symbol_base(kernel.x), 0))
    if type(count) is not int or not 0 < count < SHORT_TERMS or kernel.body != log**count * kernel.at**exponent:
        return None
    if kernel.x in exponent.free or not direction(exponent + 1, kernel.region):
        return None
    factor, parts = ONE / (exponent + 1), [ZERO]
    for power in range(count, -1, -1):
        parts.append(factor * log**power * kernel.at ** (exponent + 1))
        factor *= -lift(power) / (exponent + 1)
    return parts


def _partial_fractions(kernel: Kernel) -> list[Value] | None:
    """An antiderivative of a quotient of polynomials.

    The logarithms go together, since only their sum has a limit at ∞.
    """
    found = partial_fractions(kernel, kernel.body) if kernel.exponent.is_zero else None
    if found is None:
        return None
    parts = [c * kernel.at ** (n + 1) / (n + 1) for n, c in enumerate(found.polynomial)]
    logs: list[Value] = []
    for factor, divisor, order in found.simple:
        (logs if order == 1 else parts).append(factor * _power_rule(divisor, lift(-order), kernel))
    for slope, height, centre, spread, order in found.quadratic:
        offset, df = kernel.at - centre, 2 * order - 1
        (logs if order == 1 else parts).append(slope / 2 * _power_rule(offset**2 + spread, lift(-order), kernel))
        area = spread ** (HALF - order) * apply(sympy.beta, HALF, HALF * df)
        parts.append(height * area * apply(StudentCDF, df, offset * (spread**-1 * df) ** HALF))
    return [*parts, total(logs)]
