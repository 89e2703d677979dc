"""Calibration: probabilities grouped into equal ranges, each beside how often it came true."""

from bisect import bisect_left
from collections.abc import Sequence
from fractions import Fraction
from functools import partial

import numpy as np

from symbayes.model.naive_bayes.confusion import BINS, Bin
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.decisions import reaches
from symbayes.naive_bayes.floats import ROUNDING
from symbayes.naive_bayes.losses import WeightedSum
from symbayes.naive_bayes.scores import Score
from symbayes.naive_bayes.tested import Tested


class Calibration:
    """Groups the probabilities of the classes at the positions `labels`. A range includes its lower end, exactly."""

    def __init__(self, labels: Sequence[int]) -> None:
        self._labels = np.array(labels)
        self._weights = [Fraction(0)] * (2 * BINS)
        self._sums = [WeightedSum(len(labels)) for _ in range(BINS)]

    def add(self, batch: Tested) -> None:
        rows = np.flatnonzero(batch.scored.possible)
        low, high = (bound[self._labels].take(rows, axis=1) for bound in batch.scored.posterior)
        bins = self._bins(batch, rows, low, high)
        true = batch.true[rows]
        for number, sums in enumerate(self._sums):
            if len(some := np.flatnonzero((inside := bins == number).any(axis=0))):
                inside = inside[:, some]
                sums.add(batch, rows[some], *((bound[:, some] * inside).sum(axis=0) for bound in (low, high)))
                hits = (inside & (self._labels[:, None] == true[some])).any(axis=0)
                self._weights[2 * number] += batch.total(rows[some], inside.sum(axis=0))
                self._weights[2 * number + 1] += batch.total(rows[some], hits)

    def _bins(self, batch: Tested, rows: Array, low: Array, high: Array) -> Array:
        bins, highest = (
            np.minimum(bound * (BINS * (1 + side * 2 * ROUNDING)), BINS - 1).astype(np.int8)
            for bound, side in ((low, -1), (high, 1))
        )
        doubtful = bins != highest
        for place in np.flatnonzero(doubtful.any(axis=1)).tolist():
            found, group = batch.scored.settled(rows[doubtful[place]], partial(_bin, int(self._labels[place])))
            bins[place, doubtful[place]] = np.array(found)[group]
        return np.asarray(bins)

    def bins(self) -> tuple[Bin, ...]:
        """The ranges that are not empty."""
        found = zip(range(BINS), self._weights[::2], self._weights[1::2], self._sums, strict=True)
        return tuple(Bin(number, weight, hits, sums.over(weight)) for number, weight, hits, sums in found if weight)


def _bin(label: int, scores: Sequence[Score]) -> int:
    return bisect_left(range(1, BINS), True, key=lambda edge: reaches(scores, label, Fraction(edge, BINS)) < 0)
