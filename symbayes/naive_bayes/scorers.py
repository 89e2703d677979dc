"""Each feature's log likelihood in floating point, with a bound on its error.

Scores have a row for each class and a column for each row of data. The bounds hold for any order of summation, and
assume only that `log` is right to four units in the last place.
"""

import math
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from symbayes.model.counts import Key
from symbayes.model.exact_array import Array, largest, log_quotient, quotient
from symbayes.model.smoothing import Normals, Spread, Table
from symbayes.naive_bayes.cells import Cells, Levels, Numbers, Sparse

ROUNDING = 2.0**-52
"""Twice the unit roundoff, which leaves room for second-order terms and for the rounding of the bounds themselves."""

Error = Any
"""A bound for all scores, for each row of data, or for each score."""

_EXPANDED_ERROR = 1e-9


def as_floats(values: Array, denominator: int = 1) -> Array:
    if values.dtype == object or denominator > 2**1000:
        return np.asarray(np.frompyfunc(quotient, 2, 1)(values.astype(object), denominator), dtype=float)
    return values.astype(float, copy=False) if denominator == 1 else values / float(denominator)


class _Weights:
    """A linear score: `present[key]` for each unit of a key, on top of `absent[key]` if the key could have occurred."""

    def __init__(self, present: Array, absent: Array | None) -> None:
        self.absent = absent
        self.gain = present if absent is None else present - absent
        self.base = None if absent is None else absent.sum(axis=1, keepdims=True)

    @cached_property
    def by_key(self) -> Array:
        return np.ascontiguousarray(self.gain.T)

    def dense(self, values: Array, missing: Array | None) -> Array:
        scores: Array = self.gain @ values.T
        if self.absent is not None:
            scores += self.base if missing is None else self.absent @ ~missing.T
        return scores

    def sparse(self, cells: Sparse, codes: Array, values: Array | None) -> Array:
        scores = _sparse_product(cells.starts, codes, values, self.by_key)
        if self.base is not None:
            scores += self.base if cells.missing is None else self.base * ~cells.missing
        return scores


def _sparse_product(starts: Array, codes: Array, values: Array | None, by_key: Array) -> Array:
    terms = by_key.take(codes, axis=0)
    if values is not None:
        terms *= values[:, None]
    return np.ascontiguousarray(_row_sums(starts, terms).T)


def _row_sums(starts: Array, terms: Array) -> Array:
    sums = np.zeros((len(starts) - 1, *terms.shape[1:]))
    filled = starts[1:] > starts[:-1]
    sums[filled] = np.add.reduceat(terms, starts[:-1][filled], axis=0)
    return sums


class TableScorer:
    """Scores a discrete feature. `features` is how many scores will be added to this one."""

    def __init__(self, table: Table, features: int) -> None:
        self.table, self._features = table, features
        counts, alpha, totals, alphas = table.arrays
        tops = [(counts + alpha).logs()]
        if table.kind.is_binary:
            tops.append((totals - counts + alpha).logs())
        if table.kind.learns_keys:  # One more column for a code never seen, and one, filled below, for unknown keys.
            unseen = np.broadcast_to(alpha.logs()[:, :1] if table.codes else 0.0, (len(tops[0]), 1))
        bottom = (totals + alphas).logs() if table.size else np.zeros((1, 1))
        logs = [top - bottom for top in tops]
        if table.kind.learns_keys:
            extra = [unseen - bottom if table.codes else unseen, np.zeros_like(unseen)]
            logs = [np.hstack([log, *extra]) for log in logs]
        zeros = [np.isinf(log) for log in logs]
        self._zeros = None
        if any(zero.any() for zero in zeros):
            self._zeros = _Weights(zeros[0] * 1.0, zeros[1] * 1.0 if len(zeros) > 1 else None)
            logs = [np.where(zero, 0.0, log) for zero, log in zip(zeros, logs, strict=True)]
        self._size = sum(map(largest, logs))
        # Each logarithm of a top or a bottom is within 24·ROUNDING·(1 + its size).
        self._entry_error = 50 * ROUNDING * len(logs) * (1 + self._size + largest(bottom))
        if table.complement:
            logs[0] = logs[0] / logs[0].sum(axis=1, keepdims=True) if table.normalised else -logs[0]
        if table.normalised:
            self._size, self._entry_error = 1.0, 3 * self._entry_error + ROUNDING * table.size
        self.logs = logs
        self._weights = _Weights(logs[0], logs[1] if len(logs) > 1 else None)
        self._lookup: tuple[Sequence[Key], Array, Array] = ((), np.empty(0), np.empty(0))

    def _error(self, terms: Any, amount: Any) -> Error:
        """For a sum of this many products, whose multipliers add up to `amount`."""
        if self.table.kind.is_binary:
            terms, amount = 2 * self.table.size, 2 * self.table.size
        return (amount + 1e-300) * (self._entry_error + ROUNDING * self._size * (terms + self._features + 4))

    def columns(self, keys: Sequence[Key]) -> Array:
        """The column of the weights for each key, and then for a missing one. Unknown keys get the last, all zeros."""
        return self._looked_up(keys)[1]

    def _looked_up(self, keys: Sequence[Key]) -> tuple[Sequence[Key], Array, Array]:
        lookup = self._lookup
        if keys is not lookup[0] or not len(lookup[1]):
            unknown = len(self.table.keys) + 1
            found = [*map(self.table.position, keys), None]
            columns = np.array([unknown if at is None else at if at >= 0 else unknown - 1 for at in found])
            gains = self._level_scores(self._weights, columns)
            if self._zeros is not None:
                gains[self._level_scores(self._zeros, columns) > 0] = -math.inf
            lookup = self._lookup = (keys, columns, gains)
        return lookup

    def _level_scores(self, weights: _Weights, columns: Array) -> Array:
        gains = weights.gain.take(columns, axis=1)
        return gains if weights.base is None else gains + weights.base * (columns <= len(self.table.keys))

    def unseen(self, cells: Cells) -> int:
        """How many of the labels or words in these cells the model does not know."""
        if isinstance(cells, Numbers) or not self.table.kind.learns_keys:
            return 0
        unknown = self.columns(cells.labels if isinstance(cells, Levels) else cells.keys) > len(self.table.keys)
        unknown[-1] = False
        return int(np.count_nonzero(unknown[cells.codes])) if unknown.any() else 0

    def score(self, cells: Cells) -> tuple[Array, Error]:
        if isinstance(cells, Levels):
            return self._looked_up(cells.labels)[2].take(cells.codes, axis=1, mode="wrap"), self._error(1, 1)
        binary = self.table.kind.is_binary
        if isinstance(cells, Numbers):
            values = as_floats(cells.values, cells.denominator)
            scores = self._weights.dense(values, cells.missing)
            error = self._error(values.shape[1], 0 if binary else values @ np.ones(values.shape[1]))
        else:
            cells = cells.distinct() if binary else cells
            codes = self.columns(cells.keys)[cells.codes] if self.table.kind.learns_keys else cells.codes
            amounts = None if cells.values is None else as_floats(cells.values)
            scores = self._weights.sparse(cells, codes, amounts)
            lengths = cells.lengths
            error = self._error(lengths, lengths if amounts is None or binary else _row_sums(cells.starts, amounts))
        if self._zeros is not None:
            # Only whether a value is 0, 1 or neither decides whether a zero factor occurs.
            exact = cells.values
            one = cells.denominator if isinstance(cells, Numbers) else 1
            signs = None if exact is None else ((exact > 0) * 1.0 + (exact >= one)) / 2
            if isinstance(cells, Numbers):
                assert signs is not None
                scores[self._zeros.dense(signs, cells.missing) > 0] = -math.inf
            else:
                scores[self._zeros.sparse(cells, codes, signs) > 0] = -math.inf
        return scores, error


class NormalScorer:
    """Scores a Gaussian feature. Columns that are alike in all classes cancel, and are kept apart in `shared`."""

    def __init__(self, normals: Normals, features: int) -> None:
        by_class = normals.by_class
        used = [k for k, normal in enumerate(by_class[0]) if normal.spread is not Spread.CONSTANT]
        alike = {k for k in used if all(row[k][1:3] == by_class[0][k][1:3] for row in by_class)}
        self._own = _Densities(normals, [k for k in used if k not in alike], features)
        self._shared = _Densities(normals, sorted(alike), features)

    def unseen(self, cells: Cells) -> int:
        return 0

    def score(self, cells: Cells) -> tuple[Array, Error]:
        return self._own.score(cells)

    def shared(self, cells: Cells) -> Array:
        return self._shared.score(cells)[0][0]


class _Densities:
    """Sums of `level − steepness·(x − mean)²` over some columns."""

    def __init__(self, normals: Normals, columns: list[int], features: int) -> None:
        self._columns = None if len(columns) == len(normals.keys) else np.array(columns, dtype=np.intp)
        rows = [[row[k] for k in columns] for row in normals.by_class]
        ratios = [[n.variance.as_integer_ratio() for n in row] for row in rows]
        self._mean = np.array([[quotient(*n.mean.as_integer_ratio()) for n in row] for row in rows])
        self._steepness = np.array([[quotient(bottom, 2 * top) for top, bottom in row] for row in ratios])
        self._level = -(np.array([[log_quotient(*ratio) for ratio in row] for row in ratios]) + math.log(math.tau)) / 2
        self._relative = ROUNDING * (len(columns) + features + 12)
        self._level_error = self._relative * (np.abs(self._level) + 4).sum(axis=1).max()
        # Expanded about a centre, the sum is two matrix products. With y = x − centre and m = mean − centre, its
        # terms are at most steepness·2(y² + m²), and rounding x and the mean moves y − m by at most
        # 2·ROUNDING·(|y| + |m| + |centre|).
        self._centre = self._mean.mean(axis=0)
        offset = self._mean - self._centre
        self._linear = 2 * self._steepness * offset
        self._constants = self._level - self._steepness * offset**2
        self._constant = self._constants.sum(axis=1, keepdims=True)
        steepest = self._steepness.max(axis=0)
        drift = 2 * ROUNDING * np.abs(self._centre) * np.sqrt(steepest)
        growth = 2 * self._relative + 2 * drift
        self._square = np.vstack([-self._steepness, growth * steepest])
        fixed = growth * (self._steepness * offset**2).max(axis=0) + drift + drift**2
        self._fixed_error = self._level_error + fixed.sum()

    def score(self, cells: Cells) -> tuple[Array, Error]:
        assert isinstance(cells, Numbers)
        values, missing = as_floats(cells.values, cells.denominator), cells.missing
        if self._columns is not None:
            values, missing = values[:, self._columns], None if missing is None else missing[:, self._columns]
        if not self._fixed_error < _EXPANDED_ERROR:
            return self._direct(values, missing)
        centred = values - self._centre
        if missing is not None:
            centred[missing] = 0
        scores = self._linear @ centred.T
        scores += self._constant if missing is None else self._constants @ ~missing.T
        centred *= centred
        squares = self._square @ centred.T
        scores += squares[:-1]
        error = squares[-1] + self._fixed_error
        if not error.max(initial=0) < 10 * _EXPANDED_ERROR:
            far = np.flatnonzero(~(error < 10 * _EXPANDED_ERROR))
            error = np.tile(error, (len(scores), 1))
            scores[:, far], error[:, far] = self._direct(values[far], None if missing is None else missing[far])
        return scores, error

    def _direct(self, values: Array, missing: Array | None) -> tuple[Array, Error]:
        """One class at a time, so that a narrow class does not blur the others."""
        scores, errors = np.empty((2, len(self._mean), len(values)))
        for label, (mean, steepness, level) in enumerate(zip(self._mean, self._steepness, self._level, strict=True)):
            distance = np.abs(values - mean)
            if missing is not None:
                distance[missing] = 0
            squares = (distance * distance) @ steepness
            scores[label] = (level.sum() if missing is None else ~missing @ level) - squares
            slip = 2 * ROUNDING * np.abs(mean) + 1e-300
            errors[label] = self._relative * squares + distance @ (2 * slip * steepness) + slip @ (slip * steepness)
        return scores, errors + self._level_error
