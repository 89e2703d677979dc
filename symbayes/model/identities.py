"""The integrals and sums that the checker takes on trust. Each is tested against mpmath, and listed in docs/proved.md.

An identity is a function from its variable and parameters to an `Instance`.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import sympy
from flint import fmpq_poly, fmpz

from symbayes.algebra.binding import bind, substitute
from symbayes.algebra.functions import apply, exp, logarithm
from symbayes.algebra.polynomials import from_polynomial
from symbayes.algebra.region import NEGATIVE, NIL, POSITIVE, Region
from symbayes.algebra.signs import direction, gap, is_integer, sign
from symbayes.algebra.sums import total
from symbayes.algebra.value import HALF, INFINITY, ONE, PI, ZERO, Value, product, variable
from symbayes.steps.nodes import Phi, SimplexIntegral, StudentCDF

SUM_INDEX = sympy.Symbol("j", nonnegative=True)
_MOST_SKIPPED = 20


class Instance(NamedTuple):
    """The integral (or other `kind`) of `body` from `lo` to `hi` is `value`."""

    body: Value
    lo: Value
    hi: Value
    value: Value
    kind: Any = sympy.Integral


class Unmet(Exception):
    """A side condition of an identity is false, or could not be shown."""


class Conditions:
    """Proves side conditions on a region. Each method raises `Unmet` unless it succeeds."""

    def __init__(self, region: Region) -> None:
        self.region = region

    def _signs(self, allowed: int, values: tuple[Value, ...]) -> None:
        for value in values:
            if sign(value, self.region) & ~allowed:
                raise Unmet(value)

    def positive(self, *values: Value) -> None:
        self._signs(POSITIVE, values)

    def nonzero(self, *values: Value) -> None:
        self._signs(POSITIVE | NEGATIVE, values)

    def zero(self, *values: Value) -> None:
        self._signs(NIL, values)

    def in_order(self, *values: Value) -> None:
        self._signs(POSITIVE | NIL, tuple(map(gap, values, values[1:])))

    def whole(self, *values: Value) -> None:
        for value in values:
            if not is_integer(value, self.region):
                raise Unmet(value)

    def count(self, value: Value) -> int:
        """A whole number, not negative, and not a symbol."""
        if value.powers or value.coefficient.q != 1 or value.coefficient < 0:
            raise Unmet(value)
        return int(value.coefficient.p)


def _beta(a: Value, b: Value) -> Value:
    return apply(sympy.beta, a, b)


def _gamma(a: Value) -> Value:
    return apply(sympy.gamma, a)


def _beta_between(a: Value, b: Value, lo: Value, hi: Value) -> Value:
    return apply(sympy.betainc_regularized, a, b, lo, hi)


def _bell(x: Value, mean: Value, variance: Value) -> Value:
    return exp(-((x - mean) ** 2) / (variance * 2))


def _bell_area(variance: Value) -> Value:
    return (PI * variance * 2) ** HALF


def _between(cdf: Callable[[Value], Value], z: Callable[[Value], Value], lo: Value, hi: Value) -> Value:
    """F(z(hi)) − F(z(lo)) for a symmetric F and a rising z. An upper tail is mirrored, to keep its digits."""
    if hi.is_infinite:
        return ONE if lo.is_infinite else cdf(-z(lo))
    return cdf(z(hi)) - (ZERO if lo.is_infinite else cdf(z(lo)))


def beta_integral(need: Conditions, x: Value, a: Value, b: Value) -> Instance:
    need.positive(a, b)
    return Instance(x ** (a - 1) * (ONE - x) ** (b - 1), ZERO, ONE, _beta(a, b))


def incomplete_beta(
    need: Conditions, x: Value, a: Value, b: Value, p: Value, q: Value, lo: Value, hi: Value
) -> Instance:
    need.positive(a, b, q - p)
    need.in_order(p, lo, hi, q)
    share = _beta_between(a, b, (lo - p) / (q - p), (hi - p) / (q - p))
    return Instance((x - p) ** (a - 1) * (q - x) ** (b - 1), lo, hi, (q - p) ** (a + b - 1) * _beta(a, b) * share)


def beta_prime(need: Conditions, x: Value, a: Value, b: Value, p: Value, q: Value, lo: Value, hi: Value) -> Instance:
    need.positive(a, b, p - q)
    need.in_order(p, lo, hi)
    share = _beta_between(a, b, (lo - p) / (lo - q), ONE if hi.is_infinite else (hi - p) / (hi - q))
    return Instance((x - p) ** (a - 1) * (x - q) ** (-a - b), lo, hi, (p - q) ** -b * _beta(a, b) * share)


def gamma_integral(
    need: Conditions, x: Value, a: Value, b: Value, k: Value, p: Value, lo: Value, hi: Value
) -> Instance:
    need.positive(b)
    need.nonzero(k)
    need.in_order(p, lo, hi)
    rises, shape = direction(k, need.region) > 0, a / k

    def scaled(end: Value) -> Value:
        if end.is_infinite or end == p:
            return INFINITY if end.is_infinite == rises else ZERO
        need.positive(end - p)
        return b * (end - p) ** k

    near, far = (scaled(lo), scaled(hi)) if rises else (scaled(hi), scaled(lo))
    if near.is_zero:
        need.positive(shape)
        area = apply(sympy.lowergamma, shape, far)
    else:
        area = apply(sympy.uppergamma, shape, near) - apply(sympy.uppergamma, shape, far)
    return Instance((x - p) ** (a - 1) * exp(-b * (x - p) ** k), lo, hi, area / (b**shape * (k if rises else -k)))


def gaussian_integral(need: Conditions, x: Value, mean: Value, variance: Value, power: Value) -> Instance:
    need.positive(variance)
    n = need.count(power)
    moment = ZERO if n % 2 else variance ** (n // 2) * (fmpz.fac_ui(n) // (2 ** (n // 2) * fmpz.fac_ui(n // 2)))
    return Instance((x - mean) ** n * _bell(x, mean, variance), -INFINITY, INFINITY, _bell_area(variance) * moment)


def log_normal(need: Conditions, x: Value, a: Value, mean: Value, variance: Value, lo: Value, hi: Value) -> Instance:
    need.positive(variance)
    need.in_order(ZERO, lo, hi)
    if not lo.is_zero:
        need.positive(lo)

    def z(end: Value) -> Value:
        return (logarithm(end) - mean - a * variance) / variance**HALF

    share = _between(lambda at: apply(Phi, at), z, -INFINITY if lo.is_zero else lo, hi)
    area = _bell_area(variance) * exp(a * mean + a**2 * variance / 2)
    return Instance(x ** (a - 1) * _bell(logarithm(x), mean, variance), lo, hi, area * share)


def student_integral(need: Conditions, x: Value, centre: Value, c: Value, r: Value, power: Value) -> Instance:
    n = need.count(power)
    half = HALF * (n + 1)
    need.positive(c, r - half)
    area = ZERO if n % 2 else c ** (half - r) * _beta(half, r - half)
    return Instance((x - centre) ** n * ((x - centre) ** 2 + c) ** -r, -INFINITY, INFINITY, area)


def incomplete_student(need: Conditions, x: Value, centre: Value, c: Value, r: Value, lo: Value, hi: Value) -> Instance:
    whole, df = student_integral(need, x, centre, c, r, ZERO), r * 2 - 1
    share = _between(lambda at: apply(StudentCDF, df, at), lambda end: (end - centre) * (df / c) ** HALF, lo, hi)
    return Instance(whole.body, lo, hi, whole.value * share)


def dirichlet_integral(need: Conditions, size: Value, *pairs: Value) -> Instance:
    """`pairs` is each component followed by its count."""
    components, counts = pairs[::2], pairs[1::2]
    need.positive(*counts)
    together = sum(counts[1:], counts[0])
    area = product(map(_gamma, counts)) / _gamma(together) * size ** (together - 1)
    body = product(p ** (a - 1) for p, a in zip(components, counts, strict=True))
    return Instance(body, ZERO, size, area, SimplexIntegral)


def beta_comparison(
    need: Conditions, x: Value, a: Value, b: Value, c: Value, d: Value, upper: Value, by_c: Value
) -> Instance:
    """A Beta kernel times a tail of Beta(c, d), as a finite sum over c or over d."""
    need.positive(a, b, c, d)
    is_upper, sums_over_c, j = bool(need.count(upper)), bool(need.count(by_c)), variable(SUM_INDEX)
    if SUM_INDEX in (a * b * c * d * x).free:
        raise Unmet(j)
    need.whole(c if sums_over_c else d)
    if sums_over_c:
        area = bind(sympy.Sum, _beta(a + j, b + d) / ((d + j) * _beta(j + 1, d)), SUM_INDEX, ZERO, c - 1)
    else:
        area = bind(sympy.Sum, _beta(a + c, b + j) / ((c + j) * _beta(c, j + 1)), SUM_INDEX, ZERO, d - 1)
    tail = _beta_between(c, d, x, ONE) if is_upper else _beta_between(c, d, ZERO, x)
    kernel = beta_integral(need, x, a, b)
    return Instance(kernel.body * tail, ZERO, ONE, area if is_upper == sums_over_c else kernel.value - area)


def gamma_comparison(need: Conditions, x: Value, a: Value, b: Value, c: Value, d: Value, upper: Value) -> Instance:
    need.positive(a, b, c, d)
    is_upper, split = bool(need.count(upper)), d / (b + d)
    tail = apply(sympy.uppergamma if is_upper else sympy.lowergamma, c, d * x)
    share = _beta_between(c, a, split, ONE) if is_upper else _beta_between(c, a, ZERO, split)
    return Instance(x ** (a - 1) * exp(-b * x) * tail, ZERO, INFINITY, _gamma(a) * _gamma(c) / b**a * share)


def gaussian_comparison(
    need: Conditions, x: Value, mean: Value, variance: Value, power: Value, slope: Value, shift: Value
) -> Instance:
    need.positive(variance, ONE * 2 - power)
    n, spread = need.count(power), (slope**2 * variance + 1) ** HALF
    z = (slope * mean + shift) / spread
    share = slope * variance / spread * _bell(z, ZERO, ONE) / _bell_area(ONE) if n else apply(Phi, z)
    body = (x - mean) ** n * _bell(x, mean, variance) * apply(Phi, slope * x + shift)
    return Instance(body, -INFINITY, INFINITY, _bell_area(variance) * share)


def beta_log_moment(need: Conditions, x: Value, a: Value, b: Value, of_rest: Value) -> Instance:
    kernel, is_rest = beta_integral(need, x, a, b), bool(need.count(of_rest))
    mean = apply(sympy.polygamma, 0, b if is_rest else a) - apply(sympy.polygamma, 0, a + b)
    return Instance(kernel.body * logarithm(ONE - x if is_rest else x), ZERO, ONE, kernel.value * mean)


def gamma_log_moment(need: Conditions, x: Value, a: Value, b: Value, k: Value) -> Instance:
    kernel = gamma_integral(need, x, a, b, k, ZERO, ZERO, INFINITY)
    mean = (apply(sympy.polygamma, 0, a / k) - logarithm(b)) / k
    return Instance(kernel.body * logarithm(x), ZERO, INFINITY, kernel.value * mean)


def beta_log_product(need: Conditions, x: Value, a: Value, b: Value, first: Value, second: Value) -> Instance:
    kernel, (one, other) = beta_integral(need, x, a, b), (beta_log_moment(need, x, a, b, k) for k in (first, second))
    is_rest = bool(need.count(first))
    own = apply(sympy.polygamma, 1, b if is_rest else a) if is_rest == bool(need.count(second)) else ZERO
    covariance = own - apply(sympy.polygamma, 1, a + b)
    value = one.value * other.value / kernel.value + kernel.value * covariance
    return Instance(one.body * other.body / kernel.body, ZERO, ONE, value)


def gamma_log_square(need: Conditions, x: Value, a: Value, b: Value, k: Value) -> Instance:
    area, first = gamma_integral(need, x, a, b, k, ZERO, ZERO, INFINITY).value, gamma_log_moment(need, x, a, b, k)
    variance = apply(sympy.polygamma, 1, a / k) / k**2
    return Instance(first.body * logarithm(x), ZERO, INFINITY, first.value**2 / area + area * variance)


def frullani_integral(need: Conditions, x: Value, power: Value, *pairs: Value) -> Instance:
    """`pairs` is each exponential's weight followed by its rate. Near 0 they must cancel as far as the power."""
    weights, rates, n = pairs[::2], pairs[1::2], need.count(power - 1)
    need.positive(*rates)
    if len(weights) != len(rates) or n >= len(rates):
        raise Unmet(power)
    exponentials = list(zip(weights, rates, strict=True))
    need.zero(*(total(c * b**j for c, b in exponentials) for j in range(n + 1)))
    area = total(-c * (-b) ** n * logarithm(b) for c, b in exponentials) / fmpz.fac_ui(n)
    return Instance(total(c * exp(-b * x) for c, b in exponentials) / x**power, ZERO, INFINITY, area)


def _powers(need: Conditions, r: Value, k: Value) -> Value:
    """r^k for whole k, with an alternating sign as a factor of its own."""
    return (-ONE) ** k * (-r) ** k if sign(r, need.region) == NEGATIVE else r**k


def geometric_series(need: Conditions, k: Value, r: Value, lo: Value, hi: Value) -> Instance:
    need.positive(*([ONE - r, ONE + r] if hi.is_infinite else []))
    need.nonzero(r, ONE - r)
    if lo.is_infinite:
        raise Unmet(lo)
    beyond = ZERO if hi.is_infinite else _powers(need, r, hi + 1)
    return Instance(_powers(need, r, k), lo, hi, (_powers(need, r, lo) - beyond) / (ONE - r), sympy.Sum)


def logarithmic_series(need: Conditions, k: Value, r: Value, shift: Value, lo: Value, hi: Value) -> Instance:
    need.positive(ONE - r, ONE + r)
    need.nonzero(r)
    skipped = need.count(lo + shift - 1)
    if not hi.is_infinite or skipped > _MOST_SKIPPED:
        raise Unmet(hi)
    area = -total([logarithm(ONE - r), *(r**j / j for j in range(1, skipped + 1))])
    return Instance(_powers(need, r, k + shift) / (k + shift), lo, hi, area, sympy.Sum)


def _share(need: Conditions, tail: Callable[[Value], Value], start: Value, lo: Value, hi: Value, end: Value) -> Value:
    """The share of a series from `start` to `end` that lies from `lo` to `hi`; `tail(n)` is that past n terms."""
    need.whole(lo - start)
    need.in_order(lo, hi, end)
    share = tail(lo - start) if direction(lo - start, need.region) > 0 else ONE
    if hi == end:
        return share
    need.positive(hi + 1 - start, gap(hi, end))
    return share - tail(hi + 1 - start)


def exponential_series(need: Conditions, k: Value, r: Value, start: Value, lo: Value, hi: Value) -> Instance:
    def tail(n: Value) -> Value:
        need.positive(r)
        return apply(sympy.lowergamma, n, r) / _gamma(n)

    need.nonzero(r)
    body = _powers(need, r, k - start) / apply(sympy.factorial, k - start)
    return _series(need, k, body, exp(r), tail, start, lo, hi)


def _series(
    need: Conditions, k: Value, body: Value, whole: Value, tail: Callable[[Value], Value], start: Value, *ends: Value
) -> Instance:
    """Part of an endless series. `tail(0)` is undefined, so a term that may be the series' first is taken apart."""
    (lo, hi), first = ends, ZERO
    if hi.is_infinite and sign(lo - start, need.region) == POSITIVE | NIL:
        first, lo = substitute(body, dict.fromkeys(k.free, lo)), lo + 1
    return Instance(body, ends[0], hi, first + whole * _share(need, tail, start, lo, hi, INFINITY), sympy.Sum)


def binomial_theorem(need: Conditions, k: Value, r: Value, n: Value, start: Value, lo: Value, hi: Value) -> Instance:
    def tail(m: Value) -> Value:
        need.positive(r)
        return _beta_between(m, n - m + 1, ZERO, r / (r + 1))

    need.nonzero(r)
    need.whole(n)
    need.in_order(ZERO, n)
    if (r + 1).is_zero:
        need.positive(n)
    share, whole = _share(need, tail, start, lo, hi, start + n), ZERO if (r + 1).is_zero else (r + 1) ** n
    return Instance(apply(sympy.binomial, n, k - start) * _powers(need, r, k - start), lo, hi, whole * share, sympy.Sum)


def binomial_series(need: Conditions, k: Value, r: Value, s: Value, start: Value, lo: Value, hi: Value) -> Instance:
    def tail(n: Value) -> Value:
        need.positive(r)
        return _beta_between(n, s, ZERO, r)

    need.nonzero(r)
    need.positive(ONE + r, ONE - r, s, lo - start + s)
    body = _gamma(k - start + s) / apply(sympy.factorial, k - start) * _powers(need, r, k - start)
    return _series(need, k, body, _gamma(s) * (ONE - r) ** -s, tail, start, lo, hi)


def telescoping_sum(need: Conditions, k: Value, a: Value, b: Value, lo: Value, hi: Value) -> Instance:
    need.positive(lo + a, lo + b, *([b - a - 1] if hi.is_infinite else []))
    need.nonzero(b - a - 1)

    def tail(first: Value) -> Value:
        return _gamma(first + a) * (first + b - 1) / (_gamma(first + b) * (b - a - 1))

    return Instance(
        _gamma(k + a) / _gamma(k + b), lo, hi, tail(lo) - (ZERO if hi.is_infinite else tail(hi + 1)), sympy.Sum
    )


def power_sum(need: Conditions, k: Value, power: Value, lo: Value, hi: Value) -> Instance:
    n = need.count(power)
    if hi.is_infinite or lo.is_infinite or n > 200:
        raise Unmet(hi)
    partial = from_polynomial(fmpq_poly.bernoulli_poly(n + 1) / (n + 1), SUM_INDEX)
    return Instance(
        k**n, lo, hi, substitute(partial, {SUM_INDEX: hi + 1}) - substitute(partial, {SUM_INDEX: lo}), sympy.Sum
    )


def zeta_sum(need: Conditions, k: Value, s: Value, shift: Value, lo: Value, hi: Value) -> Instance:
    need.positive(lo + shift, *([s - 1] if hi.is_infinite else []))
    if s == ONE:
        area = apply(sympy.harmonic, hi + shift) - apply(sympy.harmonic, lo + shift - 1)
    else:
        need.nonzero(s - 1)
        area = apply(sympy.zeta, s, lo + shift) - (ZERO if hi.is_infinite else apply(sympy.zeta, s, hi + shift + 1))
    return Instance((k + shift) ** -s, lo, hi, area, sympy.Sum)


Identity = Callable[..., Instance]

TITLES: dict[Identity, str] = {
    beta_integral: "the Beta integral",
    incomplete_beta: "the incomplete Beta integral",
    beta_prime: "the Beta integral of the second kind",
    gamma_integral: "the Gamma integral",
    gaussian_integral: "the Gaussian integral",
    log_normal: "the log-normal integral",
    student_integral: "Student's integral",
    incomplete_student: "Student's incomplete integral",
    dirichlet_integral: "the Dirichlet integral",
    beta_comparison: "the sum that compares two Betas",
    gamma_comparison: "the integral that compares two Gammas",
    gaussian_comparison: "the integral that compares two normals",
    beta_log_moment: "the derivative of the Beta integral",
    gamma_log_moment: "the derivative of the Gamma integral",
    beta_log_product: "the second derivative of the Beta integral",
    gamma_log_square: "the second derivative of the Gamma integral",
    frullani_integral: "Frullani's integral",
    geometric_series: "the geometric series",
    logarithmic_series: "the logarithmic series",
    exponential_series: "the exponential series",
    binomial_theorem: "the binomial theorem",
    binomial_series: "the binomial series",
    telescoping_sum: "a telescoping sum",
    power_sum: "sums of powers",
    zeta_sum: "harmonic and zeta sums",
}
FINITE_SUMS = {
    sympy.betainc_regularized: "the incomplete Beta function as a finite sum",
    **dict.fromkeys((sympy.uppergamma, sympy.lowergamma), "the incomplete Gamma function as a finite sum"),
}
"""With whole parameters, the algebra writes these functions out."""
BY_NAME = {identity.__name__: identity for identity in TITLES}
