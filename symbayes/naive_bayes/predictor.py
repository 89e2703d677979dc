"""Exact decisions at array speed: rows are scored in floating point, and only close calls are redone exactly."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from symbayes.model.counts import Key
from symbayes.model.exact_array import Array, log_quotient
from symbayes.model.smoothing import Fitted, Table
from symbayes.naive_bayes.cells import Block, Numbers, Sparse, slices, take
from symbayes.naive_bayes.scorers import ROUNDING, Error, NormalScorer, TableScorer
from symbayes.naive_bayes.scores import Score, exact_scores, leaders, log_ratio

TOLERANCE = 1e-7
"""A probability is redone exactly unless it is proved to be within this of the truth. It is usually far closer."""

_NEGLIGIBLE = 40.0  # A class this far behind, in logarithms, does not move the others' probabilities.
_CACHED_CELLS = 2**16


@dataclass(frozen=True)
class Predictions:
    """What a model makes of some rows. Classes are given as positions in `Counts.classes`.

    `best` is the first of each row's highest classes, or −1 if every class scores 0. `tied_rows` lists the rows with
    several, and `tied_classes` has a row of booleans for each of those. `unseen` counts, for each feature that had
    any, the labels or words that were skipped. `log_posterior` has a row for each row: NaN where `best` is −1.
    """

    best: Array
    tied_rows: Array
    tied_classes: Array
    unseen: dict[Key, int]
    log_posterior: Array | None


class Predictor:
    """Scores blocks of rows under one model. A feature left out of a block is missing."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        features = len(fitted.tables)
        with np.errstate(all="ignore"):
            self.scorers = {
                name: TableScorer(table, features) if isinstance(table, Table) else NormalScorer(table, features)
                for name, table in fitted.tables.items()
            }
        priors = [0.0 if fitted.settings.complement else log_quotient(*p.as_integer_ratio()) for p in fitted.priors]
        self._log_priors = np.array(priors)[:, None]
        self._prior_error = ROUNDING * (features + 8) * (1 + max((abs(p) for p in priors if p > -math.inf), default=0))
        self._tallier = np.array([np.ones(len(priors)), np.arange(len(priors))], dtype=np.float32)

    def scores(self, block: Block, row: int = 0) -> list[Score]:
        """The exact score of each class for one row."""
        return self._exact(block, row, range(len(self._log_priors)))

    def _exact(self, block: Block, row: int, labels: Any) -> list[Score]:
        sparse = {name: not isinstance(cells, Numbers) for name, cells in block.items()}
        return exact_scores(self.fitted, {name: cells.row(row) for name, cells in block.items()}, sparse, labels)

    def _chunks(self, block: Block, rows: int) -> Iterator[tuple[slice, Block]]:
        widths = [len(self._log_priors) * 4]
        for cells in block.values():
            if isinstance(cells, Numbers):
                widths.append(len(cells.keys))
            elif isinstance(cells, Sparse):
                widths.append(len(cells.codes) * len(self._log_priors) // max(4 * rows, 1))
        step = max(_CACHED_CELLS // max(widths), 16)
        if rows <= step:
            yield slice(None), block
        else:
            yield from ((chunk, take(block, chunk)) for chunk in slices(rows, step))

    def _float_scores(self, block: Block, rows: int) -> tuple[Array, Error]:
        scores, error = self._log_priors, self._prior_error
        for name, cells in block.items():
            part, part_error = self.scorers[name].score(cells)
            part += scores
            scores, error = part, error + part_error
        return scores if block else np.tile(scores, rows), error

    def log_scores(self, block: Block, rows: int) -> Array:
        """The logarithm of prior times likelihood in floating point, with a row for each row."""
        found = np.empty((rows, len(self._log_priors)))
        with np.errstate(all="ignore"):
            for chunk, cells in self._chunks(block, rows):
                scores, _ = self._float_scores(cells, len(found[chunk]))
                for name, scorer in self.scorers.items():
                    if isinstance(scorer, NormalScorer) and name in cells:
                        scores += scorer.shared(cells[name])
                found[chunk] = scores.T
        return found

    def predict(self, block: Block, rows: int, *, posterior: bool = False) -> Predictions:
        """The class that exact arithmetic picks for each of the block's `rows` rows, and if asked the posterior."""
        best = np.empty(rows, np.intp)
        logs = np.empty((rows, len(self._log_priors))) if posterior else None
        open_rows, open_classes = [], []
        with np.errstate(all="ignore"):
            for chunk, cells in self._chunks(block, rows):
                scores, error = self._float_scores(cells, len(best[chunk]))
                floor = (scores - error).max(axis=0)
                ceiling = scores + error
                running = ~(ceiling < floor)  # An overflow gives NaN, which keeps every class in the running.
                number, best[chunk] = self._tallier @ running.astype(np.float32)
                doubtful = (number != 1) | ~np.isfinite(floor)
                if logs is not None:
                    scores -= scores.max(axis=0)
                    scores -= np.log(np.exp(scores).sum(axis=0))
                    logs[chunk] = scores.T
                    if not np.max(error, initial=0) <= TOLERANCE / 2:
                        near = ~(ceiling < floor - _NEGLIGIBLE)
                        blurred = (near & ~np.less_equal(error, TOLERANCE / 2)).any(axis=0) & (near.sum(axis=0) > 1)
                        doubtful |= blurred
                        running |= blurred
                if doubtful.any():
                    where = np.flatnonzero(doubtful)
                    open_rows.append(where + (chunk.start or 0))
                    open_classes.append((running & (ceiling != -math.inf))[:, where].T)
        unseen = {name: number for name, cells in block.items() if (number := self.scorers[name].unseen(cells))}
        if not open_rows:
            return Predictions(best, best[:0], np.empty((0, len(self._log_priors)), bool), unseen, logs)
        where = np.concatenate(open_rows)
        winners = self._redo(take(block, where), np.concatenate(open_classes), logs, where)
        number = winners.sum(axis=1)
        best[where] = np.where(number > 0, winners.argmax(axis=1), -1)
        return Predictions(best, where[number > 1], winners[number > 1], unseen, logs)

    def _redo(self, block: Block, running: Array, logs: Array | None, where: Array) -> Array:
        """Marks the highest classes of each row, and corrects `logs[where]`."""
        winners = np.zeros_like(running)
        for row in np.flatnonzero(running.any(axis=1)).tolist():
            labels = np.flatnonzero(running[row]) if logs is None else np.arange(running.shape[1])
            scores = self._exact(block, row, labels.tolist())
            top = leaders(scores)
            winners[row, labels[top]] = True
            if logs is not None:
                gaps = np.array([log_ratio(score, scores[top[0]])[1] if top else math.nan for score in scores])
                logs[where[row]] = gaps - np.log(np.exp(gaps).sum())
        return winners
