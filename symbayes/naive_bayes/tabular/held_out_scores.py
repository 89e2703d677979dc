"""Each training row's scores without that row, in floating point, with bounds as `table_scorer` defines them.

One row of weight 1 is held out. Counts are subtracted exactly, so rounding starts only at the logarithms. A score
that cannot be had in this way is NaN. A factor of 0 adds 1j in place of −inf, so that it can be taken out again.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.exact_array import Array, largest, log_quotient, quotient
from symbayes.naive_bayes.cells import Cells, Numbers, Sparse
from symbayes.naive_bayes.floats import ROUNDING, Error
from symbayes.naive_bayes.normal_scorer import Densities
from symbayes.naive_bayes.smoothing import VARIANCE_FLOOR, Fitted, Normals, ProbabilityTable, Spread
from symbayes.naive_bayes.table_scorer import row_sums

_WHOLE_BITS = 40


class Share(NamedTuple):
    """One feature's scores, their error, and how many levels or words only the held-out rows had."""

    scores: Array
    error: Error
    unseen: int = 0


def _whole(integers: Array, denominator: int) -> Array:
    """The quotients as floats, where they are whole and small enough to add without rounding, and else NaN."""
    integers = integers if denominator == 1 else integers.astype(object)
    exact = (integers % denominator == 0) & (integers < denominator << _WHOLE_BITS)
    return np.where(exact, integers // denominator, math.nan).astype(float)


def _float(value: Fraction) -> float:
    return math.nan if value and not 1e-250 < value < 1e250 else float(value)


def _log(values: Array) -> Array:
    return np.log(values) if (values > 0).all() else np.where(values <= 0, 1j, np.log(values))


def _sums(logs: Array) -> Array:
    """The sum of each row, rounded only once."""
    sums = np.array([[math.fsum(row.real.tolist())] for row in logs])
    return np.asarray(sums + (logs - logs.real).sum(axis=1, keepdims=True))


def prior_share(fitted: Fitted, own: Array) -> Share:
    """The log prior of each class without each row, up to a constant that all classes share.

    It is NaN for a class that loses its only row, since that changes more than the priors.
    """
    left = _whole(*fitted.counts.weights.scaled())[:, None] - (np.arange(len(fitted.priors))[:, None] == own)
    priors = left if fitted.settings.priors is None else np.array([[_float(prior)] for prior in fitted.priors])
    scores = _log(priors) + np.where(left > 0, 0, math.nan)
    return Share(scores, ROUNDING * (len(fitted.tables) + 8) * (1 + np.abs(scores.real)))


class HeldOutTable:
    """Scores a discrete feature without each row.

    If it `forgets`, a level or word that only the held-out row has, or that is left with a count below `least`, is no
    longer in the table.
    """

    def __init__(self, table: ProbabilityTable, fitted: Fitted, *, forgets: bool, least: int = 1) -> None:
        self._table, self._features, self._least = table, len(fitted.tables), least
        alphas = [table.alpha] if isinstance(table.alpha, Fraction) else table.alpha
        self._alphas = np.broadcast_to(list(map(_float, alphas)), table.size or 1)
        self._alpha = self._alphas[0]  # The keys of a table that is yes-or-no, or that forgets, all have the same.
        self._all_alphas = None if len(alphas) == 1 else _float(sum(alphas, Fraction(0)))
        # The m-estimate is shared among fewer words when some are forgotten.
        self._shares_m = forgets and table.kind is Kind.WORDS and table.shares_m
        counts = self._counts = _whole(*table.tally.sums.scaled())
        self._everywhere = counts.sum(axis=0) if forgets else np.full(table.size, math.inf)
        self._totals = _whole(*table.arrays[2][:, :1].scaled())
        gains = _log(counts + self._alphas)
        if table.kind.is_binary:
            gains = gains - self._absence(counts, self._totals)
            self._absences = [_sums(self._absence(counts, self._totals - n)) for n in (0, 1)]
        self._gains = np.ascontiguousarray(gains.T)
        # Every logarithm that is taken is of a number between these two.
        ends = self._alphas.min(where=self._alphas != 0, initial=1), 1 + self._totals.max() + 3 * self._alphas.sum()
        self._size = 1 + largest(np.log(ends))

    def _absence(self, counts: Array, rows: Array) -> Array:
        return _log(np.maximum(rows - counts, 0) + self._alpha)

    def _entries(self, cells: Cells) -> tuple[Array, Array, Array]:
        """Each distinct pair of a row and a key's position, in order, and how much of the key the row has."""
        table = self._table
        if isinstance(cells, Numbers):
            rows, positions = np.nonzero(cells.values)
            return rows, positions, _whole(cells.values[rows, positions], cells.denominator)
        if isinstance(cells, Sparse):
            rows, codes, keys = np.repeat(np.arange(len(cells)), cells.lengths), cells.codes, cells.keys
        else:
            rows, codes, keys = np.flatnonzero(cells.codes >= 0), cells.codes[cells.codes >= 0], cells.labels
        used, codes = np.unique(codes, return_inverse=True)
        positions = np.array([table.tally.positions.get(keys[code], -1) for code in used.tolist()], np.intp)[codes]
        pairs, amounts = np.unique((rows * table.size + positions)[positions >= 0], return_counts=True)
        return pairs // table.size, pairs % table.size, np.minimum(amounts, 1) if table.kind.is_binary else amounts

    def share(self, cells: Cells, own: Array) -> Share:
        table, binary = self._table, self._table.kind.is_binary
        rows, positions, amounts = self._entries(cells)
        starts, labels = np.searchsorted(rows, np.arange(len(own) + 1)), own[rows]
        is_own = np.arange(len(self._counts))[:, None] == own
        forgotten = self._everywhere[positions] - amounts < self._least
        kept = amounts * ~forgotten
        amount, known, size = row_sums(starts, amounts), row_sums(starts, kept), row_sums(starts, forgotten * 1.0)
        size = table.size - size
        counts, totals = self._counts[labels, positions], self._totals[labels, 0]
        gains, alphas, added = self._gains[positions], self._alphas[positions], self._all_alphas or self._alpha * size
        if self._shares_m:
            added = self._alpha * table.size
            alphas = added / np.maximum(size, 1)[rows]
            gains = _log(self._counts[:, positions] + alphas).T
        others, mine = gains * kept[:, None], kept * _log(counts - amounts + alphas)
        if binary:  # Start from the absence of every key, and take back those of this row.
            gone = self._absence(self._counts[:, positions], self._totals).T * forgotten[:, None]
            others, mine = others - gone, mine - self._absence(counts, totals - 1)
        scores = np.where(is_own, row_sums(starts, mine), row_sums(starts, others).T)
        if binary:
            scores = scores + np.where(is_own, self._absences[1], self._absences[0])
            scores = scores - size * np.log(self._totals - is_own + 2 * self._alpha)
            present = ~cells.missing if isinstance(cells, Sparse) and cells.missing is not None else True
            scores = np.where(known > 0 if table.kind is Kind.ONE_HOT else present, scores, 0)
        else:
            lost = row_sums(starts, (self._counts[:, positions] * forgotten).T).T if forgotten.any() else 0
            bottoms = np.log(self._totals - lost - is_own * known + added)
            scores = scores - np.where(known == 0, 0, known * bottoms)
        # Each logarithm is within 8·ROUNDING·_size, and each addition rounds by less than ROUNDING times them all.
        logs = 3 * amount + 2 * table.size * binary
        additions = 3 * np.diff(starts) + self._features + 8
        return Share(scores, ROUNDING * self._size * logs * (additions + 8), int(forgotten.sum()))


class _Moments(NamedTuple):
    """A number of values, their sum and the sum of their squares: Python integers, or arrays of them."""

    size: Array
    total: Array
    squares: Array

    def without(self, values: Array) -> "_Moments":
        return _Moments(self.size - 1, self.total - values, self.squares - values * values)

    def variance(self, lost: int) -> tuple[Array, Array]:
        """The variance, as a numerator and a denominator."""
        return self.size * self.squares - self.total * self.total, self.size * (self.size - lost)


class HeldOutNormals:
    """Scores one Gaussian column without each row.

    A row moves its own class, and any class that borrows its variance.
    """

    def __init__(self, normals: Normals, fitted: Fitted) -> None:
        self._features, self._lost = len(fitted.tables), int(fitted.settings.variance == "sample")
        self._pools = fitted.settings.pools_variance
        self._spreads = [normal.spread for (normal,) in normals.by_class]
        tally = normals.tally
        self._sums = [sums.fractions()[:, 0] for sums in (tally.observed, tally.sums, tally.squares)]
        self._densities = Densities(normals, [] if Spread.CONSTANT in self._spreads else [0], self._features)

    def share(self, cells: Cells, own: Array) -> Share:
        assert isinstance(cells, Numbers)
        sizes, totals, squares = self._sums
        if Spread.CONSTANT in self._spreads or any(size.denominator > 1 for size in sizes):
            return Share(np.full(len(own), 0.0 if Spread.CONSTANT in self._spreads else math.nan), 0.0)
        scale = math.lcm(cells.denominator, *(number.denominator for number in (*totals, *squares)))
        by_class = np.array([sizes, totals * scale, squares * scale**2]) // 1
        rows = np.arange(len(own)) if cells.missing is None else np.flatnonzero(~cells.missing[:, 0])
        values, labels = cells.values[rows, 0].astype(object) * (scale // cells.denominator), own[rows]
        column = _Moments(*by_class.sum(axis=1, keepdims=True)).without(values)
        scores, error = self._densities.score(cells)
        errors = np.broadcast_to(error, scores.shape).copy()
        borrowers = [label for label, spread in enumerate(self._spreads) if spread is not Spread.OWN]
        moved: list[tuple[int | Array, _Moments]] = [(label, _Moments(*by_class[:, [label]])) for label in borrowers]
        rest = _Moments(*by_class[:, labels]).without(values)
        pooled = partial(self._pooled, _Moments(*by_class), labels, rest)
        for where, moments in [*moved, (labels, rest)]:
            scores[where, rows], errors[where, rows] = self._log_densities(values, moments, column, pooled, scale)
        return Share(scores, errors)

    def _pooled(self, classes: _Moments, labels: Array, rest: _Moments, rows: Array) -> tuple[Array, Array]:
        """The pooled within-class variance without each of `rows`. `rest` is what each leaves of its class."""
        labels, rest = labels[rows], _Moments(*(array[rows] for array in rest))
        scatters = [Fraction(top, size or 1) for top, size in zip(classes.variance(0)[0], classes.size, strict=True)]
        scatter, divisors = sum(scatters), np.maximum(classes.size - self._lost, 0)
        top, bottom = np.array([(scatter - own).as_integer_ratio() for own in scatters], object)[labels].T
        divisor, size = (
            divisors.sum() - divisors[labels] + np.maximum(rest.size - self._lost, 0),
            np.maximum(rest.size, 1),
        )
        return top * size + rest.variance(0)[0] * bottom, bottom * size * divisor

    def _log_densities(
        self, values: Array, own: _Moments, column: _Moments, pooled: Callable[[Array], tuple[Array, Array]], scale: int
    ) -> tuple[Array, Array]:
        """Log densities at `values` by the rules of `Normals`, in integers until the last division."""
        empty = own.size == 0
        own = _Moments(*(np.where(empty, *pair) for pair in zip(column, own, strict=True)))
        (top, bottom), (column_top, column_bottom) = own.variance(self._lost), column.variance(self._lost)
        if self._pools and len(flat := np.flatnonzero(top == 0)):
            bottom = np.broadcast_to(bottom, top.shape).copy()
            top[flat], bottom[flat] = pooled(flat)
        floored, constant = top == 0, column_top == 0
        top = np.where(constant, 1, np.where(floored, column_top * VARIANCE_FLOOR.numerator, top))
        bottom = np.where(constant, 1, np.where(floored, column_bottom * VARIANCE_FLOOR.denominator, bottom))
        size = np.where(constant, 1, own.size)
        logs = np.frompyfunc(log_quotient, 2, 1)(top, bottom * scale**2).astype(float) + math.log(math.tau)
        far = np.frompyfunc(quotient, 2, 1)((size * values - own.total) ** 2 * bottom, size**2 * top).astype(float)
        return np.where(constant, math.nan, -(logs + far) / 2), ROUNDING * (self._features + 8) * (4 + abs(logs) + far)
