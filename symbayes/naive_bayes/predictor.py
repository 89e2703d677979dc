"""Exact decisions at array speed: rows are scored in floating point, and only close calls are redone exactly."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import Array, log_quotient
from symbayes.naive_bayes.bounds import NEGLIGIBLE, TOLERANCE, Scored
from symbayes.naive_bayes.cells import LevelGrid, Numbers, RowBlock, Sparse, slices, take
from symbayes.naive_bayes.close_calls import alike, settle
from symbayes.naive_bayes.decisions import DecisionRule
from symbayes.naive_bayes.floats import ROUNDING, Error
from symbayes.naive_bayes.normal_scorer import NormalScorer
from symbayes.naive_bayes.scores import Score, exact_scores, log_ratio
from symbayes.naive_bayes.smoothing import Fitted, ProbabilityTable
from symbayes.naive_bayes.table_scorer import GridScorer, TableScorer
from symbayes.naive_bayes.threads import in_threads, thread_count

_CACHED_CELLS = 2**16
_FEWEST_ROWS = 64


class Predictions(NamedTuple):
    """What a model makes of some rows. Classes are given as positions in `Counts.classes`.

    `best` is the first of each row's best classes, or −1 where all score 0; `impossible` counts those rows.
    `tied_rows` lists the rows with several, and `tied_classes` has a row of booleans for each. `unseen` counts the
    labels or words skipped in each feature that had any. `log_posterior` has a row for each row, NaN if impossible.
    """

    best: Array
    tied_rows: Array
    tied_classes: Array
    unseen: dict[Key, int]
    log_posterior: Array | None
    impossible: int = 0


class _Doubts(NamedTuple):
    """The rows to redo exactly, with the classes that matter in each and whether its probabilities are in doubt too."""

    rows: Array
    running: Array
    blurred: Array


class Predictor:
    """Scores blocks of rows under one model. A feature left out of a block is missing."""

    def __init__(self, fitted: Fitted) -> None:
        self.fitted = fitted
        features, self._classes = len(fitted.tables), len(fitted.priors)
        with np.errstate(all="ignore"):
            self.scorers = {
                name: TableScorer(table, features)
                if isinstance(table, ProbabilityTable)
                else NormalScorer(table, features)
                for name, table in fitted.tables.items()
            }
        self._tables = {name: scorer for name, scorer in self.scorers.items() if isinstance(scorer, TableScorer)}
        self._grid: GridScorer | None = None
        priors = [0.0 if fitted.settings.complement else log_quotient(*p.as_integer_ratio()) for p in fitted.priors]
        self._log_priors = np.array(priors)[:, None]
        self._prior_error = ROUNDING * (features + 8) * (1 + max((abs(p) for p in priors if p > -math.inf), default=0))
        # Times a column of flags, this gives how many classes are flagged, and the position of a lone one.
        self._tallier = np.array([np.ones(self._classes), np.arange(self._classes)])
        self._no_ties = np.empty(0, np.intp), np.empty((0, self._classes), bool)

    def scores(self, block: RowBlock, row: int = 0) -> list[Score]:
        """The exact score of each class for one row."""
        return exact_scores(self.fitted, block, row, range(self._classes))

    def _chunks(self, block: RowBlock, rows: int) -> tuple[list[slice], int]:
        """Runs of rows that fit in the cache, and how many threads should share them."""
        widths, nonzero = [self._classes * 4], 0
        if isinstance(block, LevelGrid):
            widths.append(len(block) * self._classes // 2)
        else:
            for cells in block.values():
                if isinstance(cells, Numbers):
                    widths.append(len(cells.keys))
                elif isinstance(cells, Sparse) and cells.values is None:
                    widths.append(len(cells.codes) * self._classes // (4 * rows + 1))
                elif isinstance(cells, Sparse):
                    nonzero += len(cells.codes)
        step = max(_CACHED_CELLS * (4 if nonzero else 1) // max(widths), _FEWEST_ROWS)
        return list(slices(rows, step)), thread_count(nonzero)

    def _grid_scorer(self, grid: LevelGrid) -> GridScorer:
        scorer = self._grid
        if scorer is None or scorer.size < len(grid.labels):
            scorer = self._grid = GridScorer([self._tables[column] for column in grid], len(grid.labels))
        return scorer

    def _float_scores(self, block: RowBlock, rows: int, rough: bool = False) -> tuple[Array, Error]:
        if isinstance(block, LevelGrid):
            scores, error = self._grid_scorer(block).score(block)
            scores += self._log_priors
            return scores, error + self._prior_error
        scores, error = self._log_priors, self._prior_error
        for name, cells in block.items():
            scorer = self.scorers[name]
            part, part_error = self._tables[name].score(cells, rough) if rough else scorer.score(cells)
            part += scores
            scores, error = part, error + part_error
        return scores if block else np.tile(scores, rows), error

    def unseen(self, block: RowBlock) -> dict[Key, int]:
        """For each feature that has any, how many of the block's labels or words the model does not know."""
        if isinstance(block, LevelGrid) and self._grid_scorer(block).knows(block):
            return {}
        tables = self._tables
        return {name: number for name in block if name in tables and (number := tables[name].unseen(block[name]))}

    @np.errstate(all="ignore")
    def log_scores(self, block: RowBlock, rows: int) -> Array:
        """The logarithm of prior times likelihood in floating point, with a row for each row."""
        found = np.empty((rows, self._classes))
        for chunk in self._chunks(block, rows)[0]:
            cells = take(block, chunk)
            scores, _ = self._float_scores(cells, len(found[chunk]))
            for name, scorer in self.scorers.items():
                if isinstance(scorer, NormalScorer) and name in cells:
                    scores += scorer.shared(cells[name])
            found[chunk] = scores.T
        for row in np.flatnonzero(np.isnan(found).any(axis=1)).tolist():
            found[row] = [log_ratio(score, Score(()))[1] for score in self.scores(block, row)]
        return found

    @np.errstate(all="ignore")
    def scored(self, block: RowBlock, rows: int) -> Scored:
        """Bounds on the scores of the block's `rows` rows."""
        scores, errors = np.empty((2, self._classes, rows))
        for chunk in self._chunks(block, rows)[0]:
            scores[:, chunk], errors[:, chunk] = self._float_scores(take(block, chunk), len(range(rows)[chunk]))
        exact, groups = partial(exact_scores, self.fitted, block), partial(alike, self.fitted, block)
        return Scored.around(scores, errors, exact, groups)

    def predict(self, block: RowBlock, rows: int, *, posterior: bool = False) -> Predictions:
        """The class that exact arithmetic picks for each of the block's `rows` rows, and if asked the posterior."""
        if self.fitted.settings.has_rule:
            scored, rule = self.scored(block, rows), DecisionRule(self.fitted.settings, self.fitted.counts.classes)
            estimates = scored.estimates() if posterior else None
            return Predictions(*rule.decide(scored), self.unseen(block), estimates, int((~scored.possible).sum()))
        best = np.empty(rows, np.intp)
        logs = np.empty((rows, self._classes)) if posterior else None
        doubts = self._decide(block, best, logs) if 0 < rows <= _FEWEST_ROWS else self._decide_all(block, best, logs)
        if doubts is None:
            return Predictions(best, *self._no_ties, self.unseen(block), logs)
        winners, gaps = settle(self.fitted, block, doubts.rows, doubts.running)
        number = winners @ self._tallier[0]
        best[doubts.rows] = np.where(number > 0, winners.argmax(axis=1), -1)
        if logs is not None:
            logs[doubts.rows] = _corrected(
                logs[doubts.rows].T.copy(), gaps.T.copy(), winners.T.copy(), doubts.blurred
            ).T
        tied, impossible = number > 1, int(np.count_nonzero(number == 0))
        return Predictions(best, doubts.rows[tied], winners[tied], self.unseen(block), logs, impossible)

    def _decide_all(
        self, block: RowBlock, best: Array, logs: Array | None, may_be_rough: bool = True
    ) -> _Doubts | None:
        """Decides chunk by chunk. Sparse matrices go first in single precision, and their close calls go again."""
        matrices = all(isinstance(cells, Sparse) and cells.values is not None for cells in block.values())
        rough = may_be_rough and logs is None and matrices

        def decide(chunk: slice) -> _Doubts | None:
            found = self._decide(take(block, chunk), best[chunk], None if logs is None else logs[chunk], rough)
            return found and found._replace(rows=found.rows + chunk.start)

        found = [doubts for doubts in in_threads(decide, *self._chunks(block, len(best))) if doubts]
        doubts = _Doubts(*map(np.concatenate, zip(*found, strict=True))) if found else None
        if doubts is None or not rough:
            return doubts
        finer = best[doubts.rows]
        left = self._decide_all(take(block, doubts.rows), finer, None, may_be_rough=False)
        best[doubts.rows] = finer
        return left and left._replace(rows=doubts.rows[left.rows])

    @np.errstate(all="ignore")
    def _decide(self, block: RowBlock, best: Array, logs: Array | None, rough: bool = False) -> _Doubts | None:
        """Fills in `best` and `logs` for the rows that floating point can be trusted with."""
        scores, error = self._float_scores(block, len(best), rough)
        floor, ceiling = np.maximum.reduce(scores - error), scores + error
        beaten = ceiling < floor  # An overflow gives NaN, which beats nothing and is never beaten.
        blurred = None
        if logs is not None:
            logs[:] = _normalised(scores).T
            if not np.max(error) <= TOLERANCE / 2:
                near = ~(ceiling < floor - NEGLIGIBLE)
                blurred = (near & ~np.less_equal(error, TOLERANCE / 2)).any(axis=0) & (near.sum(axis=0) > 1)
                beaten &= ~blurred
        running = ~beaten
        number, best[:] = self._tallier.dot(running)
        # Every row has a class in the running, so if the total is right then each has exactly one.
        if np.count_nonzero(running) == len(best) and (self._classes > 1 or np.isfinite(floor).all()):
            return None
        rows = np.flatnonzero((number != 1) | ~np.isfinite(floor))
        running &= ceiling != -math.inf
        blurred = ~np.isfinite(floor) if blurred is None else blurred | ~np.isfinite(floor)
        return _Doubts(rows, running.T[rows], blurred[rows])


def _normalised(scores: Array) -> Array:
    shifted: Array = scores - np.maximum.reduce(scores)
    shifted -= np.log(np.add.reduce(np.exp(shifted)))
    return shifted


@np.errstate(all="ignore")
def _corrected(logs: Array, gaps: Array, winners: Array, blurred: Array) -> Array:
    """Log posteriors in which exactly the winners are highest, and those that were in doubt are exact."""
    if blurred.any():
        logs[:, blurred] = _normalised(gaps[:, blurred])
    top = np.maximum.reduce(logs)
    return np.asarray(np.where(winners, top, np.minimum(logs, top * (1 + 8 * ROUNDING))))
