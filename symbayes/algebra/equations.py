"""Solves equations in one symbol, by formula or in ball arithmetic. The caller passes in the sign test."""

from collections.abc import Iterable
from functools import cmp_to_key

import sympy
from flint import arb, ctx, fmpq, fmpq_poly
from sympy import Symbol

from symbayes.algebra import equality
from symbayes.balls import bisection, enclose
from symbayes.balls.roots import real_roots
from symbayes.balls.tools import rational
from symbayes.budget import POLYNOMIAL_DEGREE
from symbayes.steps.nodes import Phi, PhiInverse, Root, StudentCDF
from symbayes.values.binding import bind, contains, pull_constant, substitute, unabbreviated
from symbayes.values.functions import apply, exp, logarithm
from symbayes.values.memo import cached
from symbayes.values.polynomials import base_coefficients, from_polynomial, mentions
from symbayes.values.region import Direction, gap
from symbayes.values.value import HALF, ONE, ZERO, Base, Value, atom, lift, product, total

_NO_ZEROS = {Phi, StudentCDF, sympy.gamma, sympy.beta, sympy.factorial, sympy.uppergamma}


def zeros_between(base: Base, x: Symbol, lo: Value, hi: Value, direction: Direction) -> list[Value]:
    """The zeros of a base strictly between `lo` and `hi`, in order. NotImplementedError if there is no method."""
    inside = []
    for root in candidates(base, x, lo, hi, direction):
        if any(_is_end(root, end) for end in (lo, hi)):
            continue
        if direction(gap(lo, root)) > 0 and direction(gap(root, hi)) > 0:
            inside.append(root)
    return in_order(inside, direction)


def in_order(points: Iterable[Value], direction: Direction) -> list[Value]:
    def compare(first: Value, second: Value) -> int:
        return direction(gap(second, first))

    return sorted(dict.fromkeys(points), key=cmp_to_key(compare))


def _is_end(root: Value, end: Value) -> bool:
    """An isolated root that is really a known end, which no precision would tell apart from it."""
    base = root_in(root)
    if base is None or end.free or end.is_infinite:
        return False
    body, x, lo, hi = base.args
    near = enclose.ball_at(lo, 64).union(enclose.ball_at(hi, 64)).contains(enclose.ball_at(end, 64))
    return bool(near) and substitute(body, {x: end}).is_zero


def candidates(
    base: Base, x: Symbol, lo: Value, hi: Value, direction: Direction, may_bisect: bool = True
) -> list[Value]:
    """The zeros of a base between `lo` and `hi`, and perhaps others beyond them."""

    def solve(value: Value) -> list[Value]:
        factors = (inner for inner in value.powers if x in inner.free)
        return [root for inner in factors for root in candidates(inner, x, lo, hi, direction, may_bisect)]

    if base.kind is Symbol:
        return [ZERO]
    if base.kind in _NO_ZEROS:
        return []
    if base.kind is sympy.log:
        return solve(base.args[0] - 1)
    if base.kind not in (sympy.Add, sympy.Mul):
        raise NotImplementedError(f"the zeros of {base.kind.__name__}")
    if (opened := unabbreviated(total(base.args))).powers != {base: 1}:
        return solve(opened)
    polynomial = base_coefficients(base, x)
    if polynomial is not None and len(polynomial) <= 3:
        return _by_formula(polynomial, direction)
    if (equations := _inverted(base, x, direction)) is not None:
        return [root for equation in equations for root in solve(equation)]
    if polynomial is not None and not any(coefficient.powers for coefficient in polynomial):
        return list(_polynomial_roots(base, x))
    if contains(atom(base), sympy.betainc_regularized):  # with whole counts it is a polynomial
        spelt = equality.spelt_out(atom(base), POLYNOMIAL_DEGREE)
        if not contains(spelt, sympy.betainc_regularized):
            return solve(spelt)
    if base.free != {x} or lo.free or hi.free or not may_bisect:
        raise NotImplementedError("the zeros of a formula with symbols")
    if (roots := _isolated(base, x, lo, hi)) is None:
        raise NotImplementedError("zeros that could not be isolated")
    return list(roots)


@cached
def _isolated(base: Base, x: Symbol, lo: Value, hi: Value) -> list[Value] | None:
    def inward(end: Value, index: int) -> Value:
        """An end that is one of these roots has no other beside it in its bracket."""
        root = root_in(end)
        return bisection.standard_bracket(end)[index] if root and root.args[:2] == (atom(base), x) else end

    try:
        with ctx.workprec(128):
            roots = bisection.isolated_zeros(atom(base), [atom(base)], x, inward(lo, 1), inward(hi, 0))
            return [bind(Root, atom(base), x, *bisection.standard_bracket(root)) for root in roots]
    except NotImplementedError:
        return None


def _by_formula(polynomial: list[Value], direction: Direction) -> list[Value]:
    *rest, leading = polynomial
    if not rest:
        return []
    if not direction(leading):
        return _by_formula(rest, direction)
    if len(rest) == 1:
        return [-rest[0] / leading]
    centre = -rest[1] / (leading * 2)
    square = centre**2 - rest[0] / leading
    side = direction(square)
    return [] if side < 0 else [centre] if side == 0 else [centre - square**HALF, centre + square**HALF]


def _inverted(base: Base, x: Symbol, direction: Direction) -> list[Value] | None:
    """For A + B·g(x), where g is one power, exponential or logarithm: simpler equations with the same zeros."""
    split = [pull_constant(term, x) for term in base.args]
    kernels = list(dict.fromkeys(kernel for _, kernel in split))
    logs = [(factor, inner) for factor, kernel in split for inner in kernel.powers if kernel == atom(inner)]
    logs = [(factor, inner) for factor, inner in logs if inner.kind is sympy.log and not factor.powers]
    if 0 < len(logs) == sum(kernel != ONE for _, kernel in split):  # a sum of logarithms is the logarithm of a product
        unit, constant = abs(logs[0][0].coefficient), total(factor for factor, kernel in split if kernel == ONE)
        return [product(inner.args[0] ** (factor / unit) for factor, inner in logs) - exp(-constant / unit)]
    if len(kernels) != 2:
        return None
    first, second = (total(factor for factor, kernel in split if kernel == wanted) for wanted in kernels)
    if not direction(first) or not direction(second):
        return kernels
    g, target = kernels[1] / kernels[0], -first / second
    if all(x not in inner.free for inner in g.powers):
        return [logarithm(g) - logarithm(target)] if direction(target) > 0 else []
    if len(g.powers) != 1:
        return None
    ((inner, exponent),) = g.powers.items()
    if mentions(exponent, x):
        return None
    if exponent in (1, -1) and inner.kind is sympy.log:
        return [inner.args[0] - exp(target**exponent)]
    if exponent in (1, -1) and inner.kind is Phi:
        level = target**exponent
        is_reached = direction(level) > 0 and direction(ONE - level) > 0
        return [inner.args[0] - apply(PhiInverse, level)] if is_reached else []
    if exponent in (1, -1):
        return None
    side, is_odd = direction(target), type(exponent) is int and exponent % 2 == 1
    if side < 0 and not is_odd:
        return []
    size = (target * side) ** (lift(exponent) ** -1)
    both = type(exponent) is int and not is_odd
    return [atom(inner) - size * side, *([atom(inner) + size] if both else [])]


@cached
def _polynomial_roots(base: Base, x: Symbol) -> list[Value]:
    polynomial, found = fmpq_poly([c.coefficient for c in base_coefficients(base, x) or ()]), []
    for factor, _ in polynomial.factor()[1]:
        if factor.degree() <= 2:
            found += _by_formula([lift(c) for c in factor.coeffs()], enclose.EVALUATOR.direction)
            continue
        n = factor.degree()
        centre = -factor[n - 1] / (n * factor[n])
        shifted = factor(fmpq_poly([centre, 1]))
        if not any(shifted[k] for k in range(1, n)):  # (x − m)ⁿ = c
            target = -shifted[0] / shifted[n]
            sides = [1 if target > 0 else -1] if n % 2 else [-1, 1] if target > 0 else []
            found += [lift(abs(target)) ** fmpq(1, n) * side + centre for side in sides]
            continue
        body = from_polynomial(factor, x)
        balls = real_roots(factor.numer())
        for index, ball in enumerate(balls):
            others = balls[:index] + balls[index + 1 :]
            found.append(bind(Root, body, x, *short_bracket(ball, others)))
    return found


def short_bracket(ball: arb, others: list[arb]) -> tuple[Value, Value]:
    """Decimals on either side of one root, as short as will keep the other roots out."""
    lo, hi, unit = rational(ball.lower()), rational(ball.upper()), fmpq(1, 10)
    while True:
        below, above = (lo / unit).floor() * unit, (hi / unit).ceil() * unit
        if all(rational(other.upper()) < below or rational(other.lower()) > above for other in others):
            return lift(below), lift(above)
        unit /= 10


def root_in(point: Value) -> Base | None:
    return next((base for base in point.powers if base.kind is Root and point == atom(base)), None)
