"""Rigorous integration in one dimension: Gauss–Legendre with proved error bounds, plus proved bounds on the tails."""

import sympy
from flint import acb, arb, ctx, fmpq
from sympy import Symbol

from symbayes.algebra import asymptotics, enclose, envelopes
from symbayes.algebra.binding import substitute, unabbreviated
from symbayes.algebra.calculus import base_derivative, derivative
from symbayes.algebra.functions import exp, logarithm
from symbayes.algebra.polynomials import mentions, separate
from symbayes.algebra.value import ONE, Base, E, Value, atom, lift, variable

_T = Symbol("log →∞")
_SPARE_BITS = 12
_FAILED = arb("nan")


def integral(base: Base, at: "enclose.Point") -> arb:
    body, x, lo, hi = base.args
    if body.free != {x}:
        if not all(at[y].is_integer() for y in body.free - {x}):
            raise NotImplementedError("an integral over several variables")
        body = substitute(body, {y: lift(enclose.rational(at[y])) for y in body.free - {x}})
    body = unabbreviated(body)
    ends, slack = [], arb(0)
    for end in (lo, hi):
        if end.free:  # integrate to the middle of the ball, and allow for the rest of it
            place = enclose.ball(end, at)
            if not place.is_finite():
                return _FAILED
            slack += arb(0, place.rad()) * enclose.ball(body, {x: place}) if place.rad() else 0
            end = lift(enclose.rational(place))
        ends.append(end)
    if ends[0] == ends[1]:
        return slack
    if not enclose.ball(ends[0]) < enclose.ball(ends[1]):
        return _FAILED
    middle = _high_point(body, x, *ends)
    return _toward(body, x, middle, ends[0], 1) + _toward(body, x, middle, ends[1], -1) + slack


def _high_point(body: Value, x: Symbol, lo: Value, hi: Value) -> Value:
    """A point near the bulk of the integrand. Any inner point is sound; a good one is quick."""
    inner = enclose.number_between(lo, hi).coefficient
    with ctx.workprec(64):
        below, above = enclose.ball(lo), enclose.ball(hi)
        points = [arb(inner)]
        for end in (below, above):
            if not end.is_finite():
                points += [arb(inner) + arb(2) ** k * (1 if end > 0 else -1) for k in range(-4, 40, 2)]
        if below.is_finite() and above.is_finite():
            points = [(below + (above - below) * k / 16).mid() for k in range(1, 16)]
        points.sort()

        def height(point: arb) -> arb:
            size = abs(enclose.ball(body, {x: point})).mid()
            return size if size.is_finite() else arb(0)

        for _ in range(5):
            best = max(range(len(points)), key=lambda index: height(points[index]))
            found, left, right = points[best], points[max(best - 1, 0)], points[min(best + 1, len(points) - 1)]
            points = [(left + (right - left) * k / 8).mid() for k in range(9)]
        return lift(enclose.rational(found) if below < found < above else inner)


def _toward(body: Value, x: Symbol, middle: Value, end: Value, side: int) -> arb:
    """The integral over the part from `middle` to one end."""
    if not end.is_infinite:
        place = enclose.ball(end)
        reach = abs(enclose.ball(middle) - place) / 2**20
        if _over(body, x, acb(place + arb(0, reach), arb(0, reach))).is_finite():
            return _integrate(body, x, place, enclose.ball(middle), arb(0)) * side
    # With U = e^t, a power-law tail or a singular end decays exponentially in t.
    u = variable(asymptotics.U)
    position = middle - (u - 1) * side if end.is_infinite else end + (middle - end) / u
    stretch = ONE if end.is_infinite else (middle - end) * side / u**2
    far = substitute(body, {x: position}) * stretch
    grown = exp(variable(_T))
    moved = substitute(position, {asymptotics.U: grown}) if end.is_infinite else end + (middle - end) / grown
    integrand = substitute(body, {x: moved}) * substitute(stretch * u, {asymptotics.U: grown})
    found, start, stop = arb(0), arb(0), arb(fmpq(1, 2))
    for _ in range(24):
        found += _integrate(integrand, _T, start, stop, found)
        tail = envelopes.tail_integral(far, stop.exp())
        if not found.is_finite() or tail.abs_upper() < found.abs_upper() * arb(2) ** (_SPARE_BITS - ctx.prec):
            return found + tail
        start, stop = stop, stop * 2
    return _FAILED


def _integrate(body: Value, x: Symbol, lo: arb, hi: arb, so_far: arb) -> arb:
    def height(z: acb, analytic: bool) -> acb:
        is_thin = z.imag.is_zero() and z.real.rad() < arb(2) ** (_SPARE_BITS - ctx.prec) * abs(hi - lo)
        return acb(enclose.ball(body, {x: z.real})) if is_thin and not analytic else _over(body, x, z)

    goal = arb(2) ** (_SPARE_BITS - ctx.prec)
    floor = (so_far.abs_lower() * goal).mid()
    return acb.integral(height, lo, hi, rel_tol=goal, abs_tol=floor, use_heap=True, eval_limit=400 * ctx.prec).real


def _over(value: Value, x: Symbol, box: acb) -> acb:
    """A bound on the analytic continuation of `value` over a box with a real centre; not finite if it may not exist.

    Large powers go through f(z) = f(m)·exp((z − m)·f′/f), which stays tight where naive intervals would explode.
    """
    centre = {x: box.real.mid()}
    offset = box - centre[x]
    constant, varying = separate(value, x)
    result, rate = acb(enclose.ball(constant)), acb(0)
    for base, exponent in varying.powers.items():
        if mentions(exponent, x):
            power = lift(exponent) if base is E else logarithm(atom(base)) * exponent
            result *= enclose.ball(power, centre).exp()
            rate += _over(_slope(power, x), x, box)
            continue
        size = _base_over(base, x, box)
        if type(exponent) is int and (0 < exponent <= 4 or (exponent > 0 and 0 in size)):
            result *= size**exponent
        else:
            result *= enclose.raised(enclose.base_ball(base, centre), exponent)
            rate += _over(base_derivative(base, x), x, box) / size * enclose.ball(exponent)
    return result * (offset * rate).exp() if rate.is_finite() else acb("nan")


def _slope(power: Value, x: Symbol) -> Value:
    cache = next(iter(power.powers)).memo
    if ("slope", power, x) not in cache:
        cache["slope", power, x] = derivative(power, x)
    found: Value = cache["slope", power, x]
    return found


def _base_over(base: Base, x: Symbol, box: acb) -> acb:
    if base.kind is Symbol:
        return box
    if base.kind in (sympy.Add, sympy.Mul):
        return sum((_over(term, x, box) for term in base.args), acb(0))
    centre = box.real.mid()
    return enclose.base_ball(base, {x: centre}) + (box - centre) * _over(base_derivative(base, x), x, box)
