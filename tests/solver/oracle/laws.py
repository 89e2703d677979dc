"""Each family as the manual defines it: masses, a density, and the probability of an open interval."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from itertools import count, islice, pairwise, takewhile
from math import inf

from mpmath import fp

from tests.solver.oracle.quadrature import PRECISE, breaks, nodes, sign

_DEGREE = 4


def nothing(*_):
    return 0


def within(lo, x, hi):
    """Supports include their finite ends."""
    return (sign(x, lo) >= 0) & (sign(x, hi) <= 0)


@dataclass(eq=False)
class Law:
    moment: object  # E[X^k], for k of 1 or 2
    between: object  # P(lo < X < hi)
    mass: object = nothing
    density: object = nothing
    values: object = tuple  # gives those that may have a mass, in order if they are endless
    edges: tuple = ()  # of the density's pieces
    is_endless: bool = False
    precisely: object = None  # gives the same law in 40 digits


def moments(mean, variance):
    return lambda k: mean if k == 1 else variance + mean**2


def table(*rows):
    total = sum(weight for _, weight in rows)
    return Law(
        lambda k: sum(x**k * weight for x, weight in rows) / total,
        lambda lo, hi: sum(weight for x, weight in rows if lo < x < hi) / total,
        mass=lambda at: sum(weight for x, weight in rows if x == at) / total,
        values=lambda: [x for x, _ in rows],
    )


def on_integers(first, last, formula, moment, is_small=False):
    def mass(x):
        return formula(int(x)) if x % 1 == 0 and first <= x <= last else 0

    def values(start=first):
        return map(Fraction, takewhile(lambda k: k <= last, count(int(start))))

    def between(lo, hi):
        if hi == inf and first <= lo < last and not is_small:
            return 1 - between(-inf, math.floor(lo) + 1)
        above = values(first if lo < first else math.floor(lo) + 1)
        return sum(map(mass, islice(takewhile(lambda k: k < hi, above), 60 if hi == inf else None)))

    def whole_or_between(lo, hi):
        return 1 if lo < first and last <= hi == inf else between(lo, hi)

    return Law(moment, whole_or_between, mass, values=values, is_endless=last == inf)


def binomial(n, p):
    n = int(n)
    return on_integers(0, n, lambda k: math.comb(n, k) * p**k * (1 - p) ** (n - k), moments(n * p, n * p * (1 - p)))


def discrete_uniform(lo, hi):
    return on_integers(lo, hi, lambda _: 1 / (hi - lo + 1), moments((lo + hi) / 2, ((hi - lo + 1) ** 2 - 1) / 12))


def hypergeometric(population, successes, draws):
    n, good, taken = map(int, (population, successes, draws))
    return table(
        *((Fraction(k), Fraction(math.comb(good, k) * math.comb(n - good, taken - k))) for k in range(taken + 1))
    )


def poisson(mean):
    def mass(k):
        return math.exp(k * math.log(mean) - mean - math.lgamma(k + 1))

    return on_integers(0, inf, mass, moments(mean, mean), is_small=mean < 1)


def geometric(p, start):
    moment = moments(start + (1 - p) / p, (1 - p) / p**2)
    return on_integers(start, inf, lambda k: p * (1 - p) ** int(k - start), moment)


def continuous(edges, formula, area, moment):
    """`area(a, b)` is the integral of `formula` over a part of the support."""
    first, last = edges[0], edges[-1]

    def between(lo, hi):
        for edge in edges:
            sign(lo, edge), sign(hi, edge)  # the area has a kink there
        lo, hi = max(lo, first), min(hi, last)
        return area(lo, hi) if lo < hi else 0

    return Law(moment, between, density=lambda x: formula(x) if within(first, x, last) else 0, edges=tuple(edges))


def integral(function, edges, scale=1):
    pieces = pairwise(map(float, edges))
    return sum(weight * function(x) for lo, hi in pieces for x, weight, _ in nodes(lo, hi, _DEGREE, scale))


def histogram(edges, weights):
    bins = [(lo, hi, weight / sum(weights)) for (lo, hi), weight in zip(pairwise(edges), weights, strict=True)]

    def height(x):
        lo, hi, share = bins[sum(sign(x, edge) >= 0 for edge in edges[1:-1])]  # an edge belongs to the bin above
        return share / (hi - lo)

    def moment(k):
        return sum(share * moments((lo + hi) / 2, (hi - lo) ** 2 / 12)(k) for lo, hi, share in bins)

    def area(a, b):
        return sum(share * max(min(b, hi) - max(a, lo), 0) / (hi - lo) for lo, hi, share in bins)

    return continuous(edges, height, area, moment)


def triangular(lo, peak, hi):
    def height(x):
        is_rising = sign(x, peak) < 0 or peak == hi
        return 2 / (hi - lo) * ((x - lo) / (peak - lo) if is_rising else (hi - x) / (hi - peak))

    def area(a, b):
        pieces = pairwise((a, min(max(a, peak), b), b))
        return sum((right - left) * (height(left) + height(right)) / 2 for left, right in pieces)

    variance = (lo**2 + peak**2 + hi**2 - lo * peak - lo * hi - peak * hi) / 18
    return continuous((lo, peak, hi), height, area, moments((lo + peak + hi) / 3, variance))


def beta(a, b):
    a, b = float(a), float(b)
    total = fp.beta(a, b)

    def height(x):
        return x ** (a - 1) * (1 - x) ** (b - 1) / total

    def area(lo, hi):
        return float(PRECISE.betainc(a, b, float(lo), float(hi), regularized=True))

    return continuous((0, 1), height, area, moments(a / (a + b), a * b / (a + b) ** 2 / (a + b + 1)))


def gamma(shape, rate, context=fp):
    shape, rate = float(shape), context.mpf(float(rate))

    def height(x):
        return rate**shape * float(x) ** (shape - 1) * context.exp(-rate * float(x)) / math.gamma(shape)

    def above(x):
        """For whole and half shapes, by parts."""
        if x == inf:
            return 0
        t, start = rate * float(x), shape % 1
        terms = sum(t ** (start + k) / math.gamma(start + k + 1) for k in range(int(shape)))
        return context.exp(-t) * terms + (context.erfc(context.sqrt(t)) if start else 0)

    def area(lo, hi):
        return above(lo) - above(hi)

    def precise_area(lo, hi):
        is_far = rate * float(lo) > 1
        return area(lo, hi) if is_far else context.gammainc(shape, rate * float(lo), rate * float(hi), regularized=True)

    law = continuous((0, inf), height, area if context is fp else precise_area, moments(shape / rate, shape / rate**2))
    law.precisely = partial(gamma, shape, rate, PRECISE)
    return law


def normal(mean, sd=None, variance=None, context=fp):
    mean, sd = float(mean), context.mpf(float(sd or math.sqrt(variance)))

    def area(lo, hi):
        lo, hi = ((float(x) - mean) / sd / math.sqrt(2) for x in (lo, hi))
        lo, hi = (lo, hi) if lo > 0 else (-hi, -lo)
        return (context.erfc(lo) - context.erfc(hi)) / 2

    law = continuous((-inf, inf), lambda x: context.npdf(float(x), mean, sd), area, moments(mean, sd**2))
    law.precisely = partial(normal, mean, sd, None, PRECISE)
    return law


def student_t(df, location, scale):
    df, location, scale = float(df), float(location), float(scale)
    total = scale * math.sqrt(df) * fp.beta(df / 2, 0.5)

    def area(lo, hi):
        """With x = tan(angle), the density is a power of the cosine."""
        angles = [math.atan((x - location) / scale / math.sqrt(df)) for x in (lo, hi)]
        return integral(lambda angle: math.cos(angle) ** (df - 1), angles) / fp.beta(df / 2, 0.5)

    def height(x):
        return (1 + ((x - location) / scale) ** 2 / df) ** (-(df + 1) / 2) / total

    return continuous((-inf, inf), height, area, lambda k: moments(location, scale**2 * df / (df - 2))(k))


def laplace(location, scale):
    def tail(x):
        return math.exp(-abs(x - location) / scale) / 2

    def area(lo, hi):
        return 1 - tail(lo) - tail(hi) if lo < location < hi else abs(tail(lo) - tail(hi))

    return continuous((-inf, location, inf), lambda x: tail(x) / scale, area, moments(location, 2 * scale**2))


def half_normal(sd):
    whole, moment = normal(0, sd), moments(sd * math.sqrt(2 / math.pi), sd**2 * (1 - 2 / math.pi))
    return continuous((0, inf), lambda x: 2 * whole.density(x), lambda lo, hi: 2 * whole.between(lo, hi), moment)


def lomax(shape, scale):
    return continuous(
        (0, inf),
        lambda x: shape * scale**shape / (scale + x) ** (shape + 1),
        lambda lo, hi: (scale / (scale + lo)) ** shape - (scale / (scale + hi)) ** shape,
        lambda k: k * scale**k / math.prod(shape - j for j in range(1, k + 1)),
    )


def pareto(shape, minimum):
    return continuous(
        (minimum, inf),
        lambda x: shape * minimum**shape / x ** (shape + 1),
        lambda lo, hi: (minimum / lo) ** shape - (minimum / hi) ** shape,
        lambda k: shape * minimum**k / (shape - k) if shape > k else inf,
    )


def density(formula, lo, hi):
    edges = sorted({lo, hi, *breaks(formula, [max(float(lo), -9.1), min(float(hi), 9.1)])})
    total = integral(formula, edges)

    def area(a, b):
        return integral(formula, [a, *(edge for edge in edges if a < edge < b), b]) / total

    def moment(k):
        return integral(lambda x: x**k * formula(x), edges) / total

    return continuous(edges, lambda x: formula(x) / total, area, moment)


def mixture(*rows):
    total = sum(weight for _, weight in rows)

    def mixed(name):
        return lambda *at: sum(weight / total * getattr(law, name)(*at) for law, weight in rows if weight)

    def values():
        endless = [law.values() for law, _ in rows if law.is_endless]
        listed = {x for law, _ in rows if not law.is_endless for x in islice(law.values(), 400)}
        yield from sorted(listed)
        yield from (x for x in map(Fraction, count()) if x not in listed) if endless else ()

    edges = tuple(sorted({edge for law, _ in rows for edge in law.edges}))
    is_endless = any(law.is_endless for law, _ in rows)
    return Law(*map(mixed, ("moment", "between", "mass", "density")), values, edges, is_endless)


def truncated(base, lo, hi):
    def kept(law):
        return law.between(lo, hi) + sum(law.mass(end) for end in (lo, hi) if abs(end) != inf)

    if (total := kept(base)) < 1e-4 and base.precisely:
        total = kept(base := base.precisely())

    def share(part):
        found = part / total
        return found if isinstance(found, Fraction) else float(found)

    def values():
        return takewhile(lambda x: x <= hi, (x for x in base.values() if x >= lo))

    def mass(x):
        return share(base.mass(x)) if lo <= x <= hi else 0

    if not base.edges:

        def between(a, b):
            return share(base.between(max(a, lo - 1), min(b, hi + 1)))

        def moment(k):
            return sum(x**k * mass(x) for x in islice(values(), 200))

        return Law(moment, between, mass, values=values, is_endless=hi == inf)

    edges = [lo, *(edge for edge in base.edges if lo < edge < hi), hi]

    def average(k):
        sd = math.sqrt(max(float(base.moment(2) - base.moment(1) ** 2), 1e-24))
        near = [x for x in (float(base.moment(1)) + sd * z for z in (-6, 0, 6)) if lo < x < hi]
        parts = [integral(lambda x, n=n: x**n * base.density(x), sorted({*edges, *near}), sd) for n in (k, 0)]
        return float(parts[0] / parts[1]) if parts[1] else float(hi) ** k

    return continuous(edges, lambda x: share(base.density(x)), lambda a, b: share(base.between(a, b)), average)


FAMILIES = {
    "Point": lambda x: table((x, Fraction(1))),
    "Table": table,
    "Bernoulli": lambda p: binomial(1, p),
    "Binomial": binomial,
    "DiscreteUniform": discrete_uniform,
    "Poisson": poisson,
    "Geometric": geometric,
    "Mass": lambda formula, lo, hi: table(*((Fraction(k), formula(Fraction(k))) for k in range(int(lo), int(hi) + 1))),
    "Uniform": lambda lo, hi: histogram((lo, hi), [Fraction(1)]) if lo < hi else table((lo, 1)),
    "Histogram": histogram,
    "Triangular": triangular,
    "Beta": beta,
    "Gamma": gamma,
    "Exponential": lambda rate=None, mean=None: gamma(1, rate or 1 / mean),
    "Normal": normal,
    "StudentT": student_t,
    "Pareto": pareto,
    "Hypergeometric": hypergeometric,
    "Laplace": laplace,
    "ChiSquared": lambda df: gamma(df / 2, Fraction(1, 2)),
    "HalfNormal": half_normal,
    "Lomax": lomax,
    "Density": density,
    "Mixture": mixture,
    "Truncated": truncated,
}
