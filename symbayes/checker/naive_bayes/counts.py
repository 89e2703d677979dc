"""Naive Bayes from its definition, on the raw counts. It shares no arithmetic with the code that fits and predicts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import cache

from flint import fmpq

from symbayes.checker.claims import require
from symbayes.model.naive_bayes.classification import Classification, Row
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.values.functions import exp, logarithm
from symbayes.values.value import ONE, PI, Value, lift, product

_ZERO = Fraction(0)


def _rational(value: Fraction) -> fmpq:
    return fmpq(value.numerator, value.denominator)


def exactly(value: Fraction) -> Value:
    return lift(_rational(value))


class RawCounts:
    """Works out a model's priors, likelihoods and scores from its counts. Classes are given by position."""

    def __init__(self, problem: Classification) -> None:
        self._features, self._classes = problem.counts.features, problem.counts.classes
        self._settings = problem.settings
        self.weights: list[Fraction] = problem.counts.weights.fractions().tolist()
        self._weight = sum(self.weights)
        self._counts, self.total, self._levels = cache(self._counts_of), cache(self._total), cache(self._levels_of)
        self._pooled = cache(self._pooled_of)
        self._everywhere = cache(lambda feature: self._features[feature].sums.scaled()[0].sum(axis=0))

    def prior(self, label: int) -> Fraction:
        given = self._settings.priors
        if isinstance(given, Mapping):
            return given[self._classes[label]]
        return Fraction(1, len(self.weights)) if given == "uniform" else self.weights[label] / self._weight

    def _is_complement(self, feature: Key) -> bool:
        return self._settings.complement and self._features[feature].kind in (Kind.WORDS, Kind.MULTINOMIAL)

    def _counts_of(self, feature: Key, label: int) -> tuple[dict[Key, int], int]:
        """Each key's count as a multiple of 1/denominator, and that denominator."""
        tally = self._features[feature]
        counts, denominator = tally.sums[label].scaled()
        if self._is_complement(feature):
            counts = self._everywhere(feature) - counts
        return dict(zip(tally.keys, counts.tolist(), strict=True)), denominator

    def _levels_of(self, feature: Key) -> Mapping[Key, object] | range:
        declared = self._settings.levels.get(feature, ())
        return declared if isinstance(declared, range) else dict.fromkeys([*self._features[feature].keys, *declared])

    def _knows(self, feature: Key, key: Key) -> bool:
        levels = self._levels(feature)
        return (type(key) is int or not isinstance(levels, range)) and key in levels

    def levels_named(self, feature: Key, texts: Iterable[str]) -> Iterator[Key]:
        if self._features[feature].kind in (Kind.CATEGORICAL, Kind.ONE_HOT):
            levels = self._levels(feature)
            for text in texts:
                if isinstance(levels, range):
                    yield from [int(text)] if text.isdecimal() and len(text) < 20 and int(text) in levels else []
                else:
                    yield from (
                        [text]
                        if text in levels
                        else [key for key in levels if type(key) is not str and str(key) == text]
                    )

    def count(self, feature: Key, key: Key, label: int) -> Fraction:
        counts, denominator = self._counts(feature, label)
        return Fraction(counts.get(key, 0), denominator)

    def _total(self, feature: Key, label: int) -> Fraction:
        if self._features[feature].kind.is_binary:
            return self._features[feature].rows.at(label, 0)
        counts, denominator = self._counts(feature, label)
        return Fraction(sum(counts.values()), denominator)

    def smoothing(self, feature: Key, key: Key) -> tuple[Fraction, Fraction]:
        """What is added to a key's count, and what is added to the total."""
        tally, settings = self._features[feature], self._settings
        outcomes, own = self._outcomes(feature), settings.alphas or {}

        def alpha(of: Key) -> Fraction:
            if not isinstance(settings.alpha, Fraction):
                return settings.alpha[tally.positions[of]]
            usual = settings.alpha if settings.m_estimate is None else settings.m_estimate / outcomes
            return own.get(feature if tally.kind.learns_keys else of, usual)

        is_even = tally.kind.is_binary or (isinstance(settings.alpha, Fraction) and (tally.kind.learns_keys or not own))
        return alpha(key), alpha(key) * outcomes if is_even else sum(map(alpha, tally.keys), _ZERO)

    def _outcomes(self, feature: Key) -> int:
        return 2 if self._features[feature].kind.is_binary else len(self._levels(feature))

    def chance(self, feature: Key, key: Key, label: int) -> Fraction:
        """A key's smoothed probability, (count + α)/(total + α for each outcome).

        Where that is 0/0, it is the limit as α falls to 0.
        """
        tally, (alpha, alphas) = self._features[feature], self.smoothing(feature, key)
        total = self.total(feature, label) + alphas
        if tally.kind is Kind.BERNOULLI:
            total -= tally.gaps.at(label, tally.positions[key])
        return (self.count(feature, key, label) + alpha) / total if total else Fraction(1, self._outcomes(feature))

    def absences(self, feature: Key, cell: Mapping[Key, Fraction], label: int) -> Value:
        """The chance that the keys which a cell lacks are all absent."""
        if self._features[feature].kind is Kind.BERNOULLI:
            return product(
                ONE - exactly(self.chance(feature, key, label)) for key, amount in cell.items() if not amount
            )
        absent, counts = [key for key in self._levels(feature) if not cell.get(key)], self._counts(feature, label)[0]
        alike = {key: counts.get(key, 0) if isinstance(self._settings.alpha, Fraction) else key for key in absent}
        example = {kind: key for key, kind in alike.items()}
        times = Counter(alike.values())
        return product(exactly(1 - self.chance(feature, key, label)) ** times[kind] for kind, key in example.items())

    def moments(self, feature: Key, key: Key, labels: Iterable[int]) -> tuple[Fraction, Fraction, Fraction]:
        """The weight, mean and variance of a column in some classes together."""
        tally, labels = self._features[feature], list(labels)
        at = tally.positions[key]
        weight = sum((tally.rows.at(label, 0) - tally.gaps.at(label, at) for label in labels), _ZERO)
        total, squares = (sum((a.at(label, at) for label in labels), _ZERO) for a in (tally.sums, tally.squares))
        mean = total / weight if weight else _ZERO
        scatter, divisor = squares - weight * mean**2, weight - (self._settings.variance == "sample")
        require(not scatter or divisor > 0, "the weights are too small for a sample variance")
        return weight, mean, scatter and scatter / divisor

    def normal(self, feature: Key, key: Key, label: int) -> tuple[Fraction, Fraction]:
        """A class's mean and variance. The variance is 0 only if the whole column is constant."""
        weight, mean, variance = self.moments(feature, key, [label])
        added = self._settings.added_variance
        if weight and variance + added:
            return mean, variance + added
        _, column_mean, column_variance = self.moments(feature, key, range(len(self.weights)))
        if not weight:
            return column_mean, column_variance + added
        return mean, (self._settings.pools_variance and self._pooled(feature, key)) or column_variance / 10**9

    def _pooled_of(self, feature: Key, key: Key) -> Fraction:
        """The pooled within-class variance, Σ (n − 1)s² / Σ (n − 1); for population variances, with n for n − 1."""
        top = bottom = _ZERO
        for label in range(len(self.weights)):
            weight, _, variance = self.moments(feature, key, [label])
            if (divisor := weight - (self._settings.variance == "sample")) > 0:
                top, bottom = top + divisor * variance, bottom + divisor
        return top and top / bottom

    def density(self, feature: Key, key: Key, label: int, value: Fraction) -> Value:
        mean, variance = self.normal(feature, key, label)
        if not variance:
            return ONE
        distance, twice = _rational(value) - _rational(mean), 2 * _rational(variance)
        peak: Value = (PI * twice) ** fmpq(-1, 2)
        return exp(lift(-(distance**2) / twice)) * peak

    def score(self, row: Row, label: int) -> Value:
        factors = [ONE if self._settings.complement else exactly(self.prior(label))]
        scale = ONE
        for feature, cell in row.items():
            factors += self._factors(feature, cell, label)
            keys = self._features[feature].keys
            if self._settings.normalised and self._is_complement(feature) and len(keys) > 1:
                chances = Counter(self.chance(feature, key, label) for key in keys)
                scale = logarithm(product(exactly(chance) ** -n for chance, n in sorted(chances.items()))) ** -1
        return product(factors) ** scale

    def _factors(self, feature: Key, cell: Mapping[Key, Fraction], label: int) -> Iterator[Value]:
        kind = self._features[feature].kind
        known = {key: amount for key, amount in cell.items() if self._knows(feature, key)}
        if kind is Kind.GAUSSIAN:
            yield from (self.density(feature, key, label, value) for key, value in known.items())
            return
        if kind.is_binary and (known or kind is not Kind.ONE_HOT):
            yield self.absences(feature, known, label)
        for key, amount in known.items():
            chance = exactly(self.chance(feature, key, label))
            if amount and kind.is_binary:
                yield chance if amount >= 1 else chance ** exactly(amount) * (ONE - chance) ** exactly(1 - amount)
            elif amount:
                yield chance ** exactly(-amount if self._is_complement(feature) else amount)
