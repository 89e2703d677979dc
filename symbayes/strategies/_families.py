"""How each family's parameters are drawn, and which values it can then take."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, pairwise
from math import inf

from hypothesis import strategies as st

from symbayes.strategies._quantities import (
    HALF,
    POSITIVES,
    REALS,
    STEP,
    Bound,
    Parents,
    Witnessed,
    constant,
    is_generic,
    pick,
    step_below,
)
from symbayes.strategies.structure import DistributionSpec, distribution, formula

ZERO, ONE = Fraction(0), Fraction(1)
FIXED = Parents()
_SPANS = ((ZERO, ONE), (ZERO, 2 * ONE), (ONE, 3 * ONE), (-ONE, ONE))
_SHAPES = (ONE, 2 * ONE, 3 * ONE, HALF, 5 * HALF)
_TAIL_POWERS = (3, 4)  # so that the mean and the variance exist
_WEIGHTS = (1, 2, 3, 0)


@dataclass(frozen=True)
class Drawn:
    """A distribution, which lies from `lo` to `hi` whatever its parents are. The rest holds at the witness."""

    distribution: DistributionSpec
    lo: Bound
    hi: Bound
    masses: tuple[Fraction, ...] = ()  # some values that have a mass
    stretches: tuple[tuple[Fraction, Fraction], ...] = ()  # some open intervals on which the density is positive
    ends: tuple[Fraction, ...] = ()  # those of their ends at which it is positive and bounded
    has_masses: bool = False
    has_density: bool = True
    is_whole: bool = False
    is_level: bool = False  # somewhere, so that it may have no highest-density region
    has_moving_mass: bool = False  # beside a density

    @property
    def dense(self) -> list[Fraction]:
        """Short numbers that have a density, the ends first."""
        inside = [value for lo, hi in self.stretches for value in _steps_inside(lo, hi)]
        return list(dict.fromkeys([*(end for end in self.ends if not is_generic(end)), *inside]))


def _steps_inside(lo: Fraction, hi: Fraction) -> list[Fraction]:
    step = STEP
    while not (found := range(math.floor(lo / step) + 1, math.ceil(hi / step))):
        step /= 2
    return sorted((step * k for k in found[:12]), key=lambda value: (value.denominator, abs(value)))


@dataclass(frozen=True)
class Site:
    """Where a distribution is to stand."""

    draw: st.DrawFn
    name: str
    parents: Parents = FIXED
    is_chance: bool = False  # its values must lie from 0 to 1

    def span(self) -> tuple[Fraction, Fraction]:
        return _SPANS[0] if self.is_chance else pick(self.draw, _SPANS)

    def weights(self, count: int) -> list[Witnessed]:
        """At least one is positive. Small whole numbers make ties common."""
        rest = [constant(pick(self.draw, _WEIGHTS)) for _ in range(count - 1)]
        rest.insert(pick(self.draw, range(count)), self.parents.if_bounded().positive(self.draw))
        return rest


def _discrete(
    law: DistributionSpec, lo: Bound, hi: Bound, masses: Iterable[Fraction | int], whole: bool = True
) -> Drawn:
    return Drawn(law, lo, hi, tuple(map(Fraction, masses)), has_masses=True, has_density=False, is_whole=whole)


def _successes(trials: Fraction, p: Fraction) -> Iterable[Fraction | int]:
    return [p * trials] if p in (0, 1) else range(int(trials) + 1)


def _bernoulli(site: Site) -> Drawn:
    p = site.parents.chance(site.draw)
    return _discrete(distribution("Bernoulli", p=p.formula), ZERO, ONE, _successes(ONE, p.value))


def _binomial(site: Site) -> Drawn:
    moves_trials = site.parents.main is not None and site.parents.main.is_whole and site.draw(st.booleans())
    n = (site.parents if moves_trials else FIXED).count(site.draw)
    p = (FIXED if moves_trials else site.parents).chance(site.draw)
    return _discrete(distribution("Binomial", n=n.formula, p=p.formula), ZERO, n.hi, _successes(n.value, p.value))


def _discrete_uniform(site: Site) -> Drawn:
    lo, n = pick(site.draw, (ZERO, ONE)), site.parents.count(site.draw)
    hi = n.plus(lo)
    law = distribution("DiscreteUniform", lo=lo, hi=hi.formula)
    return _discrete(law, lo, hi.hi, range(int(lo), int(hi.value) + 1))


def _hypergeometric(site: Site) -> Drawn:
    """The parents move the number of failures in the population."""
    successes, draws, spare = pick(site.draw, (2, 3)), pick(site.draw, (1, 2)), site.parents.count(site.draw)
    law = distribution("Hypergeometric", population=spare.plus(successes).formula, successes=successes, draws=draws)
    return _discrete(law, ZERO, Fraction(draws), range(max(0, draws - int(spare.value)), draws + 1))


def _table(site: Site) -> Drawn:
    pool = (ZERO, ONE, HALF, STEP, 3 * STEP) if site.is_chance else (ONE, 2 * ONE, 3 * ONE, ZERO, HALF, -ONE)
    values = site.draw(st.lists(st.sampled_from(pool), min_size=2, max_size=4, unique=True))
    weights = site.weights(len(values))
    law = distribution("Table", values=values, weights=[weight.formula for weight in weights])
    masses = [value for value, weight in zip(values, weights, strict=True) if weight.value]
    return _discrete(law, min(values), max(values), masses, all(value.denominator == 1 for value in values))


def _point(site: Site) -> Drawn:
    if site.is_chance:
        x = constant(pick(site.draw, (HALF, ZERO, ONE, STEP)))
    else:
        x = site.parents.if_discrete().real(site.draw)
    return _discrete(distribution("Point", x=x.formula), x.lo, x.hi, [x.value], x.is_whole and math.isfinite(x.lo))


def _poisson(site: Site) -> Drawn:
    return _discrete(distribution("Poisson", mean=site.parents.positive(site.draw).formula), ZERO, inf, range(5))


def _geometric(site: Site) -> Drawn:
    p, start = site.parents.chance(site.draw, may_be_zero=False), pick(site.draw, (0, 1))
    law = distribution("Geometric", p=p.formula, start=start)
    return _discrete(law, Fraction(start), inf, range(start, start + (1 if p.value == 1 else 4)))


def _mass(site: Site) -> Drawn:
    hi, centre = pick(site.draw, (2, 3, 5)), pick(site.draw, (1, 2))
    shape = pick(site.draw, (formula("+", site.name, 1), formula("abs", formula("-", site.name, centre))))
    masses = [k for k in range(hi + 1) if shape({site.name: k})]
    return _discrete(distribution("Mass", formula=shape, lo=0, hi=hi), ZERO, Fraction(hi), masses)


def _uniform(site: Site) -> Drawn:
    ends: tuple[Fraction, ...]
    if site.parents.main is None:
        spans = (*_SPANS[:1], (ZERO, HALF), (STEP, ONE)) if site.is_chance else _SPANS
        lo, hi = map(constant, ends := pick(site.draw, spans))
    elif site.draw(st.booleans()):
        lo = site.parents.real(site.draw)
        hi = lo.plus(pick(site.draw, POSITIVES))
        ends = (lo.value, hi.value)
    else:
        lo, hi = constant(0), site.parents.positive(site.draw)
        ends = (hi.value,)  # at 0 the density grows without bound as hi falls
    law = distribution("Uniform", lo=lo.formula, hi=hi.formula)
    return Drawn(law, lo.lo, hi.hi, stretches=((lo.value, hi.value),), ends=ends, is_level=True)


def _beta(site: Site) -> Drawn:
    parents = site.parents.if_discrete().if_bounded()
    a = parents.positive(site.draw) if parents.main else constant(pick(site.draw, _SHAPES))
    b = pick(site.draw, _SHAPES)
    law = distribution("Beta", a=a.formula, b=b)
    return Drawn(law, ZERO, ONE, stretches=((ZERO, ONE),), is_level=b == 1 and a.lo <= 1 <= a.hi)


def _triangular(site: Site) -> Drawn:
    (lo, hi), share = site.span(), site.parents.chance(site.draw)
    peak = share.times(hi - lo).plus(lo) if site.parents.main else constant(lo + (hi - lo) * share.value)
    return Drawn(distribution("Triangular", lo=lo, peak=peak.formula, hi=hi), lo, hi, stretches=((lo, hi),))


def _histogram(site: Site) -> Drawn:
    if site.parents.main is not None and site.draw(st.booleans()):
        start = site.parents.real(site.draw)
        widths = site.draw(st.lists(st.sampled_from(POSITIVES), min_size=2, max_size=3))
        edges = [start.plus(offset) for offset in accumulate(widths, initial=ZERO)]
        weights = Site(site.draw, site.name).weights(len(widths))
    else:
        lo, hi = site.span()
        shares = site.draw(st.lists(st.sampled_from((HALF, STEP, 3 * STEP)), min_size=1, max_size=2, unique=True))
        edges = [constant(lo + (hi - lo) * share) for share in (ZERO, *sorted(shares), ONE)]
        weights = site.weights(len(edges) - 1)
    bins = tuple((a.value, b.value) for (a, b), weight in zip(pairwise(edges), weights, strict=True) if weight.value)
    ends = (*(lo for lo, _ in reversed(bins)), *[edges[-1].value] * bool(weights[-1].value))
    law = distribution("Histogram", edges=[e.formula for e in edges], weights=[w.formula for w in weights])
    return Drawn(law, edges[0].lo, edges[-1].hi, stretches=bins, ends=ends, is_level=True)


def _density(site: Site) -> Drawn:
    x = site.name
    if not site.is_chance and site.draw(st.booleans()):
        law = distribution("Density", formula=formula("exp", formula("-", 0, formula("abs", x))), lo=-inf, hi=inf)
        return Drawn(law, -inf, inf, stretches=((-2 * ONE, 2 * ONE),))
    lo, hi = site.span()
    kinked = formula("+", formula("abs", formula("-", x, HALF)), 1)
    shape = pick(site.draw, (formula("+", x, 2), formula("+", formula("^", x, 2), 1), kinked))
    return Drawn(distribution("Density", formula=shape, lo=lo, hi=hi), lo, hi, stretches=((lo, hi),), ends=(lo, hi))


def _normal(site: Site) -> Drawn:
    if site.parents.main is not None and site.draw(st.booleans()):
        mean, spread = pick(site.draw, REALS), {pick(site.draw, ("variance", "sd")): site.parents.positive(site.draw)}
        law = distribution("Normal", mean=mean, **{name: value.formula for name, value in spread.items()})
        # At the mean the density grows without bound as the spread falls.
        return Drawn(law, -inf, inf, stretches=((mean, mean + 2), (mean - 2, mean)))
    location = site.parents.real(site.draw)
    return _around(location, distribution("Normal", mean=location.formula, sd=pick(site.draw, POSITIVES[:3])))


def _student_t(site: Site) -> Drawn:
    location, df = site.parents.real(site.draw), pick(site.draw, _TAIL_POWERS)
    return _around(location, distribution("StudentT", df=df, location=location.formula, scale=1))


def _laplace(site: Site) -> Drawn:
    location, scale = site.parents.real(site.draw), pick(site.draw, POSITIVES[:3])
    return _around(location, distribution("Laplace", location=location.formula, scale=scale))


def _around(location: Witnessed, law: DistributionSpec) -> Drawn:
    centre = step_below(location.value)
    return Drawn(law, -inf, inf, stretches=((centre - 1, centre + 2),))


def _on_the_positives(law: DistributionSpec) -> Drawn:
    return Drawn(law, ZERO, inf, stretches=((ZERO, 3 * ONE),))


def _exponential(site: Site) -> Drawn:
    parameter = {pick(site.draw, ("rate", "mean")): site.parents.positive(site.draw).formula}
    return _on_the_positives(distribution("Exponential", **parameter))


def _gamma(site: Site) -> Drawn:
    shape, rate = pick(site.draw, _SHAPES), site.parents.positive(site.draw)
    return _on_the_positives(distribution("Gamma", shape=shape, rate=rate.formula))


def _chi_squared(site: Site) -> Drawn:
    df = site.parents.if_discrete().if_bounded().count(site.draw).plus(1)
    return _on_the_positives(distribution("ChiSquared", df=df.formula))


def _half_normal(site: Site) -> Drawn:
    return _on_the_positives(distribution("HalfNormal", sd=site.parents.positive(site.draw).formula))


def _lomax(site: Site) -> Drawn:
    shape, scale = pick(site.draw, _TAIL_POWERS), site.parents.positive(site.draw)
    return _on_the_positives(distribution("Lomax", shape=shape, scale=scale.formula))


def _pareto(site: Site) -> Drawn:
    shape, least = pick(site.draw, _TAIL_POWERS), site.parents.positive(site.draw)
    law = distribution("Pareto", shape=shape, minimum=least.formula)
    return Drawn(law, least.lo, inf, stretches=((least.value, least.value + 2),), ends=(least.value,))


Family = Callable[[Site], Drawn]
DISCRETE: dict[str, Family] = {
    "Bernoulli": _bernoulli,
    "DiscreteUniform": _discrete_uniform,
    "Table": _table,
    "Binomial": _binomial,
    "Poisson": _poisson,
    "Geometric": _geometric,
    "Mass": _mass,
    "Point": _point,
    "Hypergeometric": _hypergeometric,
}
CONTINUOUS: dict[str, Family] = {
    "Uniform": _uniform,
    "Beta": _beta,
    "Exponential": _exponential,
    "Normal": _normal,
    "Gamma": _gamma,
    "Histogram": _histogram,
    "Triangular": _triangular,
    "Pareto": _pareto,
    "Density": _density,
    "StudentT": _student_t,
    "Laplace": _laplace,
    "ChiSquared": _chi_squared,
    "HalfNormal": _half_normal,
    "Lomax": _lomax,
}
