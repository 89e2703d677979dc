"""From counts to probabilities: class priors, smoothed tables, and Gaussian means and variances, all exact."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Counts, Key, Kind, Tally, in_order
from symbayes.model.naive_bayes.exact_array import Array, ExactArray
from symbayes.model.naive_bayes.settings import Settings
from symbayes.options import choice

VARIANCE_FLOOR = Fraction(1, 10**9)
"""The share of its column's variance that a class gets when it has none of its own, and none is pooled."""


class Entry(NamedTuple):
    """The probability (count + alpha) / (total + alphas), as its arithmetic."""

    count: Fraction  # type: ignore[assignment]
    alpha: Fraction
    total: Fraction
    alphas: Fraction

    @property
    def probability(self) -> Fraction:
        return (self.count + self.alpha) / (self.total + self.alphas)


_Ratios = tuple[tuple[int, int], ...]
"""The parts of an `Entry` for a key that is present, each as a numerator and a denominator."""


def _entry(ratios: _Ratios, present: bool) -> Entry:
    count, alpha, total, alphas = (Fraction(*ratio) for ratio in ratios)
    return Entry(count if present else total - count, alpha, total, alphas)


@lru_cache(maxsize=2**10)
def _probability(ratios: _Ratios, present: bool) -> Fraction:
    """It is cached: classes that tie share their entries, and so do the models that each leave out one row."""
    return _entry(ratios, present).probability


@lru_cache(maxsize=256)
def _constant(alpha: Fraction, times: int) -> ExactArray:
    """alpha·times as a 1 × 1 array. It is cached: in a small table, making these is much of the work."""
    return ExactArray.of([[alpha * times]])


class ProbabilityTable:
    """The smoothed probabilities of one discrete feature.

    With alpha 0, a class that never had the feature would get 0/0. It gets the limit as alpha falls to 0, in which
    all outcomes are equally likely: its entries are smoothed with an alpha of 1.
    """

    def __init__(self, tally: Tally, settings: Settings, name: Key) -> None:
        levels = settings.levels.get(name, ())
        self.codes = levels if isinstance(levels, range) else range(0)
        self.tally = tally.with_keys(in_order({*tally.keys, *levels})) if levels and not self.codes else tally
        self.kind, self.keys = tally.kind, self.tally.keys
        self.size = len(self.codes or self.keys)
        self.complement = settings.complement and tally.kind in (Kind.MULTINOMIAL, Kind.WORDS)
        self.normalised = self.complement and settings.normalised and self.size > 1
        self._outcomes = 2 if tally.kind.is_binary else self.size
        self.alpha = self._alpha(settings, name)
        self.shares_m = settings.m_estimate is not None and name not in (settings.alphas or ())
        self._multiplicities: dict[tuple[int, bool], Mapping[Fraction, int]] = {}
        self._alike: dict[int, Array] = {}
        self._factors: dict[tuple[int, int, bool], Fraction] = {}

    def _alpha(self, settings: Settings, name: Key) -> Fraction | Sequence[Fraction]:
        """What is added to each count: one number, or one for each key."""
        usual = settings.alpha if settings.m_estimate is None else settings.m_estimate / (self._outcomes or 1)
        if not settings.alphas or isinstance(usual, Sequence):
            return usual
        each = [settings.alphas.get(column, usual) for column in ([name] if self.kind.learns_keys else self.keys)]
        return each if len(set(each)) > 1 else each[0]

    def position(self, key: Key) -> int | None:
        """The key's column in `arrays`: −1 for a code that exists but was never seen, and None for an unknown key."""
        found = self.tally.positions.get(key)
        return -1 if found is None and type(key) is int and key in self.codes else found

    @cached_property
    def arrays(self) -> tuple[ExactArray, ExactArray, ExactArray, ExactArray]:
        """The four parts of every `Entry`, each with a row for each class and either one column or one for each key."""
        tally, given = self.tally, self.alpha
        counts = tally.sums.sum(0) - tally.sums if self.complement else tally.sums
        totals = tally.observed if self.kind.is_binary else counts.sum(1)[:, None]
        if isinstance(given, Sequence):
            alpha = ExactArray.of([list(given)])
            alphas = alpha + alpha if self.kind.is_binary else alpha.sum(1)[:, None]
        else:
            alpha, alphas = _constant(given, 1), _constant(given, self._outcomes)
        is_smoothed = isinstance(given, Fraction) and given and self._outcomes
        if not is_smoothed and (empty := ~(totals.nonzero() | alphas.nonzero())).any():
            alpha += ExactArray.of(empty.astype(int).tolist())
            alphas += ExactArray.of((empty.astype(object) * self._outcomes).tolist())
        return counts, alpha, totals, alphas

    def entry(self, label: int, position: int, present: bool = True) -> Entry:
        """The `Entry` for the class and the key at these positions.

        `present=False` is the absence of a yes-or-no key.
        """
        return _entry(self._ratios(label, position), present)

    def _ratios(self, label: int, position: int) -> _Ratios:
        counts, *others = self.arrays
        count = counts.ratio_at(label, position) if position >= 0 else (0, 1)
        return count, *[a.ratio_at(label % a.shape[0], position % a.shape[1]) for a in others]

    def probability(self, label: int, position: int, present: bool = True) -> Fraction:
        index = (label, position, present)
        if index not in self._factors:
            self._factors[index] = _probability(self._ratios(label, position), present)
        return self._factors[index]

    def alike(self, label: int) -> Array:
        """For each key, the position of the first with the same `Entry`. Even a huge vocabulary has few entries."""
        if label not in self._alike:
            varying = (array for array in self.arrays if array.shape[1] == len(self.keys))
            entries = zip(*(array[label % array.shape[0]].scaled()[0].tolist() for array in varying), strict=True)
            firsts: dict[tuple[int, ...], int] = {}
            self._alike[label] = np.fromiter(map(firsts.setdefault, entries, range(len(self.keys))), np.intp)
        return self._alike[label]

    def multiplicities(self, label: int, present: bool = True) -> Mapping[Fraction, int]:
        """How many keys have each probability, in increasing order."""
        if (label, present) not in self._multiplicities:
            found = Counter[Fraction]()
            for position, keys in Counter(self.alike(label).tolist()).items():
                found[self.probability(label, position, present)] += keys
            self._multiplicities[label, present] = dict(sorted(found.items()))
        return self._multiplicities[label, present]

    def probabilities(self, label: int) -> dict[Key, Fraction]:
        alike = self.alike(label).tolist()
        distinct = {position: self.probability(label, position) for position in set(alike)}
        return dict(zip(self.keys, map(distinct.__getitem__, alike), strict=True))


class Spread(StrEnum):
    """Where a class's Gaussian variance comes from."""

    OWN = "own"
    POOLED = "pooled"  # It has one row or equal values, so it gets the pooled within-class variance.
    FLOOR = "floor"  # Likewise, but there is no pooled variance, so it gets VARIANCE_FLOOR of the column's.
    COLUMN = "column"  # It has no values, so it gets the whole column's mean and variance.
    CONSTANT = "constant"  # The whole column is constant or empty, and is left out of every score.


class Normal(NamedTuple):
    """The estimate of one Gaussian column in one class, from rows of this total `weight`."""

    weight: Fraction
    mean: Fraction
    variance: Fraction
    spread: Spread


class Normals:
    """The normal distributions of a Gaussian feature: `by_class[class position][key position]`, and `whole[key]`."""

    kind = Kind.GAUSSIAN

    def __init__(self, tally: Tally, settings: Settings) -> None:
        self.tally, self.keys, self._settings = tally, tally.keys, settings

    def _estimates(self, *sums: ExactArray) -> list[Normal]:
        (weights, weight_scale), (totals, total_scale), (squares, square_scale) = (array.scaled() for array in sums)
        lost = weight_scale if self._settings.variance == "sample" else 0
        estimates = []
        for weight, total, square in zip(weights.flat, totals.flat, squares.flat, strict=True):
            mean = Fraction(total * weight_scale, total_scale * weight) if weight else Fraction(0)
            scatter = square * total_scale**2 * weight - total**2 * weight_scale * square_scale
            if scatter and weight <= lost:
                raise InputError(
                    "A sample variance divides by the total weight less 1, and a class's weights add up to 1 or less. "
                    "Use frequencies as weights, or " + choice("variance", "population") + "."
                )
            divisor = square_scale * total_scale**2 * weight * (weight - lost) if scatter else 1
            variance = Fraction(scatter * weight_scale, divisor)
            estimates.append(Normal(Fraction(weight, weight_scale), mean, variance, Spread.OWN))
        return estimates

    @cached_property
    def whole(self) -> list[Normal]:
        """Each column's estimate, over all classes together."""
        return self._estimates(self.tally.observed.sum(0), self.tally.sums.sum(0), self.tally.squares.sum(0))

    @cached_property
    def _own(self) -> list[Normal]:
        return self._estimates(self.tally.observed, self.tally.sums, self.tally.squares)

    def within(self, position: int) -> tuple[Fraction, Fraction]:
        """A column's squared distances from their own classes' means, and the sum of the classes' divisors."""
        normals, lost = self._own[position :: len(self.keys)], self._settings.variance == "sample"
        divisors = [max(normal.weight - lost, Fraction(0)) for normal in normals]
        scatters = (normal.variance * divisor for normal, divisor in zip(normals, divisors, strict=True))
        return sum(scatters, Fraction(0)), sum(divisors, Fraction(0))

    @cached_property
    def _pooled(self) -> list[Fraction]:
        return [scatter and scatter / divisor for scatter, divisor in map(self.within, range(len(self.keys)))]

    @cached_property
    def by_class(self) -> list[list[Normal]]:
        own, width = self._own, len(self.keys)
        return [
            list(map(self._usable, own[start : start + width], range(width))) for start in range(0, len(own), width)
        ]

    def _usable(self, own: Normal, position: int) -> Normal:
        added = self._settings.added_variance
        if own.weight and (own.variance or added):
            return Normal(own.weight, own.mean, own.variance + added, Spread.OWN) if added else own
        whole = self.whole[position]
        if not whole.variance + added:
            return own._replace(mean=whole.mean, spread=Spread.CONSTANT)
        if not own.weight:
            return Normal(own.weight, whole.mean, whole.variance + added, Spread.COLUMN)
        if self._settings.pools_variance and self._pooled[position]:
            return own._replace(variance=self._pooled[position], spread=Spread.POOLED)
        return own._replace(variance=VARIANCE_FLOOR * whole.variance, spread=Spread.FLOOR)


@dataclass(frozen=True)
class Fitted:
    """Counts with their settings: a whole model. Its probabilities are worked out when they are asked for."""

    counts: Counts
    settings: Settings = field(default_factory=Settings)

    @cached_property
    def priors(self) -> tuple[Fraction, ...]:
        """The class priors, in the order of `counts.classes`."""
        given, weights = self.settings.priors, self.counts.class_weights
        if isinstance(given, Mapping):
            return tuple(given[label] for label in weights)
        total = self.counts.total_weight
        uniform = given == "uniform" or not total
        return tuple(Fraction(1, len(weights)) if uniform else weight / total for weight in weights.values())

    @cached_property
    def tables(self) -> Mapping[Key, ProbabilityTable | Normals]:
        return {
            name: Normals(tally, self.settings)
            if tally.kind is Kind.GAUSSIAN
            else ProbabilityTable(tally, self.settings, name)
            for name, tally in self.counts.features.items()
        }
