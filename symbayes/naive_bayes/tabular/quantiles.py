"""Exact quantiles of a column of numbers, for cuts at the median or into equal groups."""

import math
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import Numbers
from symbayes.naive_bayes.floats import exact_value


@dataclass(frozen=True)
class WeightedSample:
    """A column's distinct values, `values / denominator` in rising order, each with the weight `weights / unit`.

    >>> sample = WeightedSample.of(Numbers(np.array([[4], [1], [2], [9]]), ["x"]), None)
    >>> sample.cuts(2), sample.without(Fraction(9), Fraction(1)).cuts(2)
    ((Fraction(3, 1),), (Fraction(2, 1),))
    """

    values: Array
    denominator: int
    weights: Array
    unit: int

    @classmethod
    def of(cls, numbers: Numbers, weights: Numbers | None) -> "WeightedSample":
        present = slice(None) if numbers.missing is None else ~numbers.missing[:, 0]
        amounts, unit = (np.ones(len(numbers), np.int64), 1) if weights is None else _whole(weights)
        return cls._grouped(numbers.values[present, 0], numbers.denominator, amounts[present], unit)

    @classmethod
    def _grouped(cls, values: Array, denominator: int, weights: Array, unit: int) -> "WeightedSample":
        distinct, places = np.unique(values, return_inverse=True)
        totals = np.zeros(len(distinct), weights.dtype)
        np.add.at(totals, places, weights)
        return cls(distinct, denominator, totals, unit)

    def __add__(self, other: "WeightedSample") -> "WeightedSample":
        denominator, unit = math.lcm(self.denominator, other.denominator), math.lcm(self.unit, other.unit)
        values = np.concatenate([_times(part.values, denominator // part.denominator) for part in (self, other)])
        weights = np.concatenate([_times(part.weights, unit // part.unit) for part in (self, other)])
        return self._grouped(values, denominator, weights, unit)

    def without(self, value: Fraction, weight: Fraction) -> "WeightedSample":
        """The sample less some of the weight of one of its values."""
        weights = self.weights.copy()
        weights[np.searchsorted(self.values, int(value * self.denominator))] -= int(weight * self.unit)
        return replace(self, weights=weights)

    def cuts(self, groups: int) -> tuple[Fraction, ...]:
        """The different quantiles that part the sample into `groups` of equal weight. An empty sample is cut at 0."""
        return tuple(sorted(set(self.quantiles(groups))))

    def quantiles(self, groups: int) -> tuple[Fraction, ...]:
        """The same, with any that are equal repeated."""
        if not self.weights.any():
            return (Fraction(0),)
        return tuple(self._quantile(Fraction(step, groups)) for step in range(1, groups))

    @cached_property
    def _cumulative(self) -> Array:
        return np.cumsum(self.weights)

    def _quantile(self, share: Fraction) -> Fraction:
        """Interpolates as R and NumPy do. Under fractional weights, it is the first value that reaches the share."""
        total = int(self._cumulative[-1])
        if self.unit > 1 and (self.weights % self.unit).any():
            return self._reaching(math.ceil(share * total))
        position = share * (total // self.unit - 1)
        lo, hi = (self._reaching(rank * self.unit + 1) for rank in (math.floor(position), math.ceil(position)))
        return lo + (hi - lo) * (position % 1)

    def _reaching(self, weight: int) -> Fraction:
        return Fraction(int(self.values[np.searchsorted(self._cumulative, weight)]), self.denominator)


def _whole(weights: Numbers) -> tuple[Array, int]:
    """Weights as Python's integers, whose sums cannot overflow, and their denominator."""
    distinct, places = np.unique(weights.values[:, 0], return_inverse=True)
    exact = list(map(exact_value, distinct.tolist()))
    scale = math.lcm(*(value.denominator for value in exact))
    return np.array([int(value * scale) for value in exact], object)[places], scale * weights.denominator


def _times(integers: Array, factor: int) -> Array:
    fits = (int(np.abs(integers).max(initial=0)) + 1) * factor < 2**62
    return (integers if fits else integers.astype(object)) * factor
