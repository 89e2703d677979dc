"""Answers by routes that share nothing with symbayes: enumeration in fractions, and mpmath's quadrature."""

from itertools import accumulate
from typing import NamedTuple

import mpmath

mp = mpmath.mp.clone()
mp.dps = 20


class Digits(NamedTuple):
    """A value, or a list of intervals, that need not have a closed form."""

    value: object


class Named(NamedTuple):
    """A distribution that must be recognised."""

    family: str


class Table:
    """The posterior over finitely many hypotheses, from each one's prior times likelihood."""

    def __init__(self, weight, hypotheses):
        self.weights = {hypothesis: weight(hypothesis) for hypothesis in hypotheses}
        self.evidence = sum(self.weights.values())

    def mean(self, f=lambda x: x):
        return sum(f(x) * weight for x, weight in self.weights.items()) / self.evidence

    def variance(self):
        return self.mean(lambda x: x * x) - self.mean() ** 2

    def mode(self):
        return max(self.weights, key=self.weights.get)

    def quantile(self, p):
        values = sorted(self.weights)
        totals = accumulate(map(self.weights.get, values))
        return next(x for x, total in zip(values, totals, strict=True) if total / self.evidence >= p)


class Curve:
    """The posterior of one continuous parameter, from prior times likelihood, which is smooth between `points`."""

    def __init__(self, weight, *points):
        self.weight, self.points = weight, [mp.mpf(point) for point in points]
        self.evidence = mp.quad(weight, self.points)

    def mean(self, f=lambda x: x):
        return mp.quad(lambda x: f(x) * self.weight(x), self.points) / self.evidence

    def variance(self):
        return self.mean(lambda x: x * x) - self.mean() ** 2

    def below(self, x):
        x = mp.mpf(x)
        return mp.quad(self.weight, [*(point for point in self.points if point < x), x]) / self.evidence

    def above(self, x):
        return 1 - self.below(x)

    def quantile(self, p, near):
        return mp.findroot(lambda x: self.below(x) - p, near, solver="newton", df=self.density, tol=1e-30)

    def density(self, x):
        return self.weight(x) / self.evidence

    def mode(self, near):
        return mp.findroot(lambda x: mp.diff(lambda t: mp.log(self.weight(t)), x), near, tol=1e-30)

    def hdi(self, mass, *near):
        def conditions(lo, hi):
            return mp.log(self.weight(lo) / self.weight(hi)), mp.quad(self.density, [lo, hi]) - mass

        return list(mp.findroot(conditions, near, tol=1e-30))


def normal(x, mean, sd):
    return mp.npdf(x, mean, sd)


def poisson(k, mean):
    return mp.exp(-mean) * mp.mpf(mean) ** k / mp.factorial(k)


def beta(x, a, b):
    return x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b)
