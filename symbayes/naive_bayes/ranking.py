"""The ROC curve of two classes, and the exact area under it.

Rows are sorted by bounds on their log odds, and rows whose bounds overlap form a run. The order within a run matters
only if it holds both classes. Most such runs are copies of one row, which tie; the others are sorted exactly.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from functools import cmp_to_key
from itertools import groupby
from typing import NamedTuple

import numpy as np

from symbayes.model.naive_bayes.confusion import Pairs
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import take
from symbayes.naive_bayes.contents import Contents
from symbayes.naive_bayes.floats import as_floats
from symbayes.naive_bayes.scores import Score, divided, log_ratio
from symbayes.naive_bayes.tested import Tested, sums_by

_MOST_POINTS = 1_000


class Roc(NamedTuple):
    """The pairs that make up the area, and the curve's corners for a plot."""

    pairs: Pairs
    false_positive_rates: tuple[float, ...]
    true_positive_rates: tuple[float, ...]


class _Odds(NamedTuple):
    """The exact odds of some rows: 0 or infinite if `end` is −1 or 1, and else `ratio`. With their weights."""

    end: int
    ratio: Score
    negatives: int
    positives: int


class RowRanking:
    """Ranks rows by the probability of the class at position `positive`, of two."""

    def __init__(self, positive: int) -> None:
        self._positive = positive
        self._columns: list[tuple[Array, Array, Array, Array]] = []
        self._units: list[int] = []

    def _ranked(self, batch: Tested) -> Array:
        return np.flatnonzero(batch.scored.possible & (batch.true >= 0))

    def add(self, batch: Tested) -> None:
        rows, (weights, unit) = self._ranked(batch), batch.whole_weights
        low, high = batch.scored.log_odds(self._positive)
        self._columns.append((low[rows], high[rows], batch.true[rows] == self._positive, weights[rows]))
        self._units.append(unit)

    def roc(self, batches: Iterable[Tested]) -> Roc | None:
        """None unless both classes were tested. `batches` gives again what was added, each time it is iterated."""
        unit = math.lcm(*self._units)
        scaled = (
            (*rest, weights * (unit // own)) for (*rest, weights), own in zip(self._columns, self._units, strict=True)
        )
        low, high, is_positive, weights = map(np.concatenate, zip(*scaled, strict=True))
        if is_positive.all() or not is_positive.any():
            return None
        order = np.argsort(low)
        low, reach = low[order], np.maximum.accumulate(high[order])
        opens = np.concatenate([[True], low[1:] > reach[:-1]])
        runs = np.empty(len(order), np.intp)
        runs[order] = np.cumsum(opens) - 1
        totals = sums_by(2 * runs + is_positive, weights, 2 * int(opens.sum())).reshape(-1, 2)
        is_certain = (low[opens] == math.inf) | (reach[np.roll(opens, -1)] == -math.inf)
        mixed = self._mixed(batches, runs, (totals > 0).all(axis=1) & ~is_certain)
        if mixed.any():
            places, ranks = zip(*self._sorted(batches, runs, mixed, unit), strict=True)
            totals[mixed] = 0
            totals = np.insert(totals, places, np.array(ranks, totals.dtype), axis=0)
        return _curve(totals, unit)

    def _within(self, batches: Iterable[Tested], runs: Array, chosen: Array) -> Iterator[tuple[Tested, Array, Array]]:
        """Each batch with its rows in the `chosen` runs, and their runs."""
        start = 0
        for batch in batches if chosen.any() else ():
            rows = self._ranked(batch)
            own, start = runs[start : start + len(rows)], start + len(rows)
            if (kept := chosen[own]).any():
                yield batch, rows[kept], own[kept]

    def _mixed(self, batches: Iterable[Tested], runs: Array, doubtful: Array) -> Array:
        """Which of the `doubtful` runs are not all copies of one row under one model."""
        contents, places, examples = Contents(), np.cumsum(doubtful) - 1, None
        met, mixed = np.zeros((2, len(doubtful)), bool)
        for batch, rows, own in self._within(batches, runs, doubtful):
            keys = np.column_stack([np.full(len(rows), batch.trial), contents.of(take(batch.contents, rows))])
            if examples is None:
                examples = np.empty((places[-1] + 1, keys.shape[1]), np.int64)
            new = ~met[own]
            examples[places[own[new]]], met[own] = keys[new], True
            mixed[own[(keys != examples[places[own]]).any(axis=1)]] = True
        return np.asarray(mixed)

    def _sorted(
        self, batches: Iterable[Tested], runs: Array, mixed: Array, unit: int
    ) -> Iterator[tuple[int, tuple[int, int]]]:
        """For each mixed run in turn, the weights of the two classes at each of its exact odds, in rising order."""
        found = defaultdict[int, list[_Odds]](list)
        for batch, rows, own in self._within(batches, runs, mixed):
            (examples, group), (weights, denominator) = batch.scored.alike(rows, [0, 1]), batch.whole_weights
            sides = 2 * group + (batch.true[rows] == self._positive)
            totals = sums_by(sides, weights[rows] * (unit // denominator), 2 * len(examples)).reshape(-1, 2)
            run_of = np.empty(len(examples), np.intp)
            run_of[group] = own  # Equal odds are within each other's bounds, so they are in one run.
            for row, run, (negatives, positives) in zip(examples, run_of.tolist(), totals.tolist(), strict=True):
                scores = batch.scored.exact(row, [0, 1])
                top, bottom = scores[self._positive], scores[1 - self._positive]
                end = bottom.is_zero - top.is_zero
                found[run].append(_Odds(end, Score(()) if end else divided(top, bottom), negatives, positives))
        order = cmp_to_key(_compare)
        for run in sorted(found):
            for _, equals in groupby(sorted(found[run], key=order), order):
                negatives, positives = zip(*((odds.negatives, odds.positives) for odds in equals), strict=True)
                yield run, (sum(negatives), sum(positives))


def _compare(left: _Odds, right: _Odds) -> int:
    return left.end - right.end or log_ratio(left.ratio, right.ratio)[0]


def _curve(totals: Array, unit: int) -> Roc:
    """From the weight of the negative and of the positive rows at each rank, lowest first."""
    negatives, positives = totals.T
    wins, ties = int(positives @ (np.cumsum(negatives) - negatives)), int(positives @ negatives)
    sizes = int(positives.sum()), int(negatives.sum())
    pairs = Pairs(Fraction(wins, unit**2), Fraction(ties, unit**2), *(Fraction(size, unit) for size in sizes))
    y, x = (as_floats(np.cumsum(side[::-1]), size) for side, size in zip((positives, negatives), sizes, strict=True))
    # The last corner in each short stretch of the curve is kept, and so is the corner after it.
    ends = np.diff(np.floor((x + y) * _MOST_POINTS / 2), append=math.inf) > 0
    kept = ends | np.roll(ends, 1)
    return Roc(pairs, (0.0, *x[kept].tolist()), (0.0, *y[kept].tolist()))
