"""The listed sums."""

from collections.abc import Callable

import sympy
from flint import fmpq_poly

from symbayes.algebra.signs import direction, gap, sign
from symbayes.model.identities.conditions import SUM_INDEX, ClosedForm, Conditions, Unmet, beta_between, gamma
from symbayes.values.binding import substitute
from symbayes.values.functions import apply, exp, logarithm
from symbayes.values.polynomials import from_polynomial
from symbayes.values.region import NEGATIVE, NIL, POSITIVE
from symbayes.values.value import INFINITY, ONE, ZERO, Value, product, total

_MOST_SKIPPED = 20


def _powers(need: Conditions, r: Value, k: Value) -> Value:
    """r^k for whole k, with an alternating sign as a factor of its own."""
    return (-ONE) ** k * (-r) ** k if sign(r, need.region) == NEGATIVE else r**k


def geometric_series(need: Conditions, k: Value, r: Value, lo: Value, hi: Value) -> ClosedForm:
    need.positive(*([ONE - r, ONE + r] if hi.is_infinite else []))
    need.nonzero(r, ONE - r)
    if lo.is_infinite:
        raise Unmet(lo)
    beyond = ZERO if hi.is_infinite else _powers(need, r, hi + 1)
    return ClosedForm(_powers(need, r, k), lo, hi, (_powers(need, r, lo) - beyond) / (ONE - r), sympy.Sum)


def logarithmic_series(need: Conditions, k: Value, r: Value, shift: Value, lo: Value, hi: Value) -> ClosedForm:
    need.positive(ONE - r, ONE + r)
    need.nonzero(r)
    skipped = need.count(lo + shift - 1)
    if not hi.is_infinite or skipped > _MOST_SKIPPED:
        raise Unmet(hi)
    area = -total([logarithm(ONE - r), *(r**j / j for j in range(1, skipped + 1))])
    return ClosedForm(_powers(need, r, k + shift) / (k + shift), lo, hi, area, sympy.Sum)


def _share(need: Conditions, tail: Callable[[Value], Value], start: Value, lo: Value, hi: Value, end: Value) -> Value:
    """The share of a series from `start` to `end` that lies from `lo` to `hi`; `tail(n)` is that past n terms."""
    need.whole(lo - start)
    need.in_order(lo, hi, end)
    share = tail(lo - start) if direction(lo - start, need.region) > 0 else ONE
    if hi == end:
        return share
    need.positive(hi + 1 - start, gap(hi, end))
    return share - tail(hi + 1 - start)


def exponential_series(need: Conditions, k: Value, r: Value, start: Value, lo: Value, hi: Value) -> ClosedForm:
    def tail(n: Value) -> Value:
        need.positive(r)
        return apply(sympy.lowergamma, n, r) / gamma(n)

    need.nonzero(r)
    body = _powers(need, r, k - start) / apply(sympy.factorial, k - start)
    return _series(need, k, body, exp(r), tail, start, lo, hi)


def _series(
    need: Conditions, k: Value, body: Value, whole: Value, tail: Callable[[Value], Value], start: Value, *ends: Value
) -> ClosedForm:
    """Part of an endless series. `tail(0)` is undefined, so a term that may be the series' first is taken apart."""
    (lo, hi), first = ends, ZERO
    if hi.is_infinite and sign(lo - start, need.region) == POSITIVE | NIL:
        first, lo = substitute(body, dict.fromkeys(k.free, lo)), lo + 1
    return ClosedForm(body, ends[0], hi, first + whole * _share(need, tail, start, lo, hi, INFINITY), sympy.Sum)


def binomial_theorem(need: Conditions, k: Value, r: Value, n: Value, start: Value, lo: Value, hi: Value) -> ClosedForm:
    def tail(m: Value) -> Value:
        need.positive(r)
        return beta_between(m, n - m + 1, ZERO, r / (r + 1))

    need.nonzero(r)
    need.whole(n)
    need.in_order(ZERO, n)
    if (r + 1).is_zero:
        need.positive(n)
    share, whole = _share(need, tail, start, lo, hi, start + n), ZERO if (r + 1).is_zero else (r + 1) ** n
    term = apply(sympy.binomial, n, k - start) * _powers(need, r, k - start)
    return ClosedForm(term, lo, hi, whole * share, sympy.Sum)


def binomial_moment(need: Conditions, k: Value, r: Value, n: Value, order: Value) -> ClosedForm:
    """A derivative of the binomial theorem. It holds where n is less than the `order` too: both sides are then 0."""
    need.positive(r)
    need.whole(n)
    need.in_order(ZERO, n)
    of_k, of_n = (product(x - j for j in range(need.count(order))) for x in (k, n))
    term = of_k * apply(sympy.binomial, n, k) * r**k
    return ClosedForm(term, ZERO, n, of_n * r**order * (r + 1) ** (n - order), sympy.Sum)


def binomial_series(need: Conditions, k: Value, r: Value, s: Value, start: Value, lo: Value, hi: Value) -> ClosedForm:
    def tail(n: Value) -> Value:
        need.positive(r)
        return beta_between(n, s, ZERO, r)

    need.nonzero(r)
    need.positive(ONE + r, ONE - r, s, lo - start + s)
    body = gamma(k - start + s) / apply(sympy.factorial, k - start) * _powers(need, r, k - start)
    return _series(need, k, body, gamma(s) * (ONE - r) ** -s, tail, start, lo, hi)


def telescoping_sum(need: Conditions, k: Value, a: Value, b: Value, lo: Value, hi: Value) -> ClosedForm:
    need.positive(lo + a, lo + b, *([b - a - 1] if hi.is_infinite else []))
    need.nonzero(b - a - 1)

    def tail(first: Value) -> Value:
        return gamma(first + a) * (first + b - 1) / (gamma(first + b) * (b - a - 1))

    beyond = ZERO if hi.is_infinite else tail(hi + 1)
    return ClosedForm(gamma(k + a) / gamma(k + b), lo, hi, tail(lo) - beyond, sympy.Sum)


def power_sum(need: Conditions, k: Value, power: Value, lo: Value, hi: Value) -> ClosedForm:
    n = need.count(power)
    if hi.is_infinite or lo.is_infinite or n > 200:
        raise Unmet(hi)
    partial = from_polynomial(fmpq_poly.bernoulli_poly(n + 1) / (n + 1), SUM_INDEX)
    first, last = (substitute(partial, {SUM_INDEX: end}) for end in (lo, hi + 1))
    return ClosedForm(k**n, lo, hi, last - first, sympy.Sum)


def zeta_sum(need: Conditions, k: Value, s: Value, shift: Value, lo: Value, hi: Value) -> ClosedForm:
    need.positive(lo + shift, *([s - 1] if hi.is_infinite else []))
    if s == ONE:
        area = apply(sympy.harmonic, hi + shift) - apply(sympy.harmonic, lo + shift - 1)
    else:
        need.nonzero(s - 1)
        area = apply(sympy.zeta, s, lo + shift) - (ZERO if hi.is_infinite else apply(sympy.zeta, s, hi + shift + 1))
    return ClosedForm((k + shift) ** -s, lo, hi, area, sympy.Sum)
