"""Predicts each training row from the counts of all the others.

The answer is the predictor's, on the counts less that row. That costs milliseconds a row, so an estimate of the same
scores in floating point first settles the rows in which one class is far ahead.
"""

import math
from collections import Counter
from fractions import Fraction

import numpy as np

from symbayes.model.counts import Key, Kind, Tally
from symbayes.model.exact_array import Array, ExactArray, log_quotient, quotient
from symbayes.model.smoothing import Fitted, Normals, Spread, Table
from symbayes.naive_bayes.cells import Block, Cells, Levels, Numbers, Sparse, take
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.predictor import Predictions, Predictor
from symbayes.naive_bayes.tabular.encoding import Labelled

_CLEAR_LEAD = 1e-6
"""A lead in logarithms, relative to their size, that rounding errors fall short of by several orders of magnitude."""


def held_out_weights(rows: Labelled) -> Numbers | None:
    """A whole weight is a frequency, so one of its rows is held out. Any other is held out entirely."""
    if rows.weights is None:
        return None
    values, unit = rows.weights.values.astype(object), rows.weights.denominator
    return Numbers(np.where(values % unit == 0, np.minimum(values, unit), values), rows.weights.keys, unit)


def predict_each(fitted: Fitted, rows: Labelled) -> Predictions:
    """For rows of positive weight that are all in `fitted.counts`."""
    classes, weights = fitted.counts.classes, held_out_weights(rows)
    own = np.array([classes.index(label) for label in rows.classes.labels])[rows.classes.codes]
    best, unseen = _estimate(fitted, rows.block, own)
    if weights is not None:
        best[weights.values[:, 0] != weights.denominator] = -1
    doubtful = np.flatnonzero(best < 0)
    winners, known = np.zeros((len(doubtful), len(classes)), np.bool_), {}
    for place, row in enumerate(doubtful.tolist()):
        one = slice(row, row + 1)
        block, weight = take(rows.block, one), weights and weights.take(one)
        signature = repr([own[row], weight and weight.row(0), [cells.row(0) for cells in block.values()]])
        if signature not in known:
            known[signature] = _without(fitted, block, rows.classes.take(one), weight)
        winners[place] = known[signature]
    number = winners.sum(axis=1)
    best[doubtful] = np.where(number > 0, winners.argmax(axis=1), -1)
    return Predictions(best, doubtful[number > 1], winners[number > 1], dict(+unseen), None)


def _without(fitted: Fitted, block: Block, label: Levels, weight: Numbers | None) -> list[bool]:
    """Which classes lead for one row, once its own counts are subtracted."""
    kinds = {name: tally.kind for name, tally in fitted.counts.features.items()}
    rest = fitted.counts - count(block, kinds, label, weight)
    found = Predictor(Fitted(rest, fitted.settings)).predict(block, 1)
    leading = found.tied_classes[0] if len(found.tied_rows) else np.arange(len(rest.classes)) == found.best[0]
    names = {name for name, leads in zip(rest.classes, leading, strict=True) if leads}
    return [name in names for name in fitted.counts.classes]


def _estimate(fitted: Fitted, block: Block, own: Array) -> tuple[Array, Counter[Key]]:
    """The clear leader for each row, or −1, with a weight of 1 held out; and how many levels only that row had.

    A score's real part is a logarithm, and its imaginary part counts factors of 0. NaN is what cannot be estimated.
    """
    is_own = np.arange(len(fitted.priors))[:, None] == own
    left = _whole(fitted.counts.weights)[:, None] - is_own
    unseen: Counter[Key] = Counter()
    with np.errstate(all="ignore"):
        priors = left if fitted.settings.priors is None else np.array([[_float(p)] for p in fitted.priors])
        scores = _log(priors) + np.where(left > 0, 0, np.nan)
        for name, table in fitted.tables.items():
            if isinstance(table, Normals):
                scores += _normal_scores(table, fitted, block[name], own)
            else:
                part, unseen[name] = _table_scores(table, fitted, name, block[name], is_own)
                scores += part
        logs = np.where(scores.imag > 0.5, -np.inf, scores.real)
        *_, second, first = np.sort(np.vstack([logs, np.full(len(own), -np.inf)]), axis=0)
        clear = (first - second > _CLEAR_LEAD * (1 + np.abs(first))) & np.isfinite(scores).all(axis=0)
    return np.where(clear, logs.argmax(axis=0), -1), unseen


def _float(value: Fraction) -> float:
    return math.nan if value and not 1e-300 < value < 1e300 else float(value)


def _whole(array: ExactArray) -> Array:
    """Floats that subtract without rounding, or else NaN."""
    integers, denominator = array.scaled()
    exact = (integers % denominator == 0) & (integers < denominator << 40)
    return np.where(exact, integers // denominator, math.nan).astype(float)


def _log(values: Array) -> Array:
    return np.where(values <= 0, 1j, np.log(values))


def _entries(table: Table, cells: Cells) -> tuple[Array, Array, Array]:
    """Each distinct pair of a row and a key's position in the table, and how much of the key the row has."""
    if isinstance(cells, Numbers):
        rows, positions = np.nonzero(cells.values)
        return (
            rows,
            positions,
            _whole(ExactArray.of(cells.values[rows, positions].astype(object) * Fraction(1, cells.denominator))),
        )
    if isinstance(cells, Sparse):
        rows, codes, keys = np.repeat(np.arange(len(cells)), cells.lengths), cells.codes, cells.keys
    else:
        rows, codes, keys = np.flatnonzero(cells.codes >= 0), cells.codes[cells.codes >= 0], cells.labels
    positions = np.array([table.tally.positions.get(key, 0) for key in keys], np.intp)[codes]
    pairs, amounts = np.unique(rows * table.size + positions, return_counts=True)
    return pairs // table.size, pairs % table.size, np.minimum(amounts, 1) if table.kind.is_binary else amounts


def _table_scores(table: Table, fitted: Fitted, name: Key, cells: Cells, is_own: Array) -> tuple[Array, int]:
    assert isinstance(fitted.settings.alpha, Fraction)
    alpha, counts, length = _float(fitted.settings.alpha), _whole(table.tally.sums), is_own.shape[1]
    rows, positions, amounts = _entries(table, cells)

    def by_row(terms: Array) -> Array:
        sums = np.zeros((length, *terms.shape[:-1]), np.result_type(terms, float))
        np.add.at(sums, rows, terms.T)
        return sums.T

    left = counts[:, positions] - is_own[:, rows] * amounts
    forgotten = ~left.any(axis=0) & (table.kind.learns_keys and name not in fitted.settings.levels)
    kept = amounts * ~forgotten
    if table.kind.is_binary:
        seen = _whole(table.tally.rows)
        present = ~cells.missing if isinstance(cells, Sparse) and cells.missing is not None else True
        absences = [_log(np.maximum(n - counts, 0) + alpha) for n in (seen, seen - 1)]
        scores = np.where(is_own, *(logs.sum(axis=1, keepdims=True) for logs in reversed(absences)))
        absent = np.where(is_own[:, rows], absences[1][:, positions], absences[0][:, positions])
        scores = scores + by_row(kept * _log(left + alpha) - absent)
        scores -= (table.size - by_row(forgotten)) * np.log(seen - is_own + 2 * alpha)
        scores = np.where(by_row(kept) > 0 if table.kind is Kind.ONE_HOT else present, scores, 0)
    else:
        totals = counts.sum(axis=1, keepdims=True) - is_own * by_row(amounts) + alpha * (table.size - by_row(forgotten))
        scores = by_row(kept * _log(left + alpha)) - np.where(by_row(kept) == 0, 0, by_row(kept) * np.log(totals))
    return scores, int(forgotten.sum())


def _normal_scores(table: Normals, fitted: Fitted, cells: Cells, own: Array) -> Array:
    """Each row gets a class of its own, which is its real class without it."""
    assert isinstance(cells, Numbers)
    scores = np.zeros((len(table.by_class), len(own)))
    rows = np.arange(len(own)) if cells.missing is None else np.flatnonzero(~cells.missing[:, 0])
    if table.by_class[0][0].spread is Spread.CONSTANT or not len(rows):
        return scores
    if not (_whole(table.tally.observed) >= 0).all():
        return scores + math.nan
    tally, labels = table.tally, own[rows]
    values = cells.values[rows].astype(object) * Fraction(1, cells.denominator)
    sums, squares = tally.sums[labels] - ExactArray.of(values), tally.squares[labels] - ExactArray.of(values**2)
    rest = Tally(tally.kind, tally.keys, tally.rows[labels] - ExactArray.of([[1]]), sums, squares, tally.gaps[labels])
    for row, value, (reduced,) in zip(rows, values[:, 0], Normals(rest, fitted.settings).by_class, strict=True):
        for label, (normal,) in enumerate(table.by_class):
            _, mean, variance, spread = reduced if label == own[row] else normal
            if spread is Spread.OWN:
                distance = quotient(*((value - mean) ** 2 / variance).as_integer_ratio())
                scores[label, row] = -(log_quotient(*variance.as_integer_ratio()) + distance) / 2
            else:
                scores[label, row] = math.nan
    return scores
