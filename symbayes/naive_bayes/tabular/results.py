"""What a test finds, batch by batch: the confusion table, the measures of the probabilities, and rows to show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.model.naive_bayes.confusion import Confusion, Fold, Forecasts
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.calibration import Calibration
from symbayes.naive_bayes.losses import Losses
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.ranking import Roc, RowRanking
from symbayes.naive_bayes.tabular.encoding import Encoder, Labelled
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.predicting import Notices, counted
from symbayes.naive_bayes.tested import Tested
from symbayes.options import option
from symbayes.tables import DataTable
from symbayes.tables.cells import listing

LISTED_MISTAKES, WORST_MISTAKES, LISTED_ROWS, LISTED_COLUMNS = 1_000, 8, 30, 40
_AFFIRMATIVE = {"1", "1.0", "yes", "y", "true", "t", "positive", "pos"}


class ClassifiedRows(NamedTuple):
    """A batch of tested rows, with what the model made of them."""

    table: DataTable
    rows: Labelled
    tested: Tested
    found: Predictions


class TestedRow(NamedTuple):
    """Where a row is, and how it was classified. `chance` bounds the probability of its true class, if it has one.

    `cells` are its texts in the first `LISTED_COLUMNS` columns that the model uses.
    """

    table: str
    line: int
    true: str
    predicted: str | None
    chance: tuple[float, float] | None
    cells: tuple[str, ...]


def positive_class(model: TableModel) -> str | None:
    """Of two classes, the one being looked for: that with a threshold, or one such as yes or 1, or else the rarer."""
    weights, thresholds = model.fitted.counts.class_weights, model.fitted.settings.thresholds or {}
    if len(weights) != 2:
        return None
    return str(max(reversed(model.classes), key=lambda c: (c in thresholds, c.lower() in _AFFIRMATIVE, -weights[c])))


class Results:
    """What a test found. Once it is finished, it has its `confusion`, and for two classes its `roc`.

    `mistakes` holds the first `LISTED_MISTAKES` of the `mistaken` rows, and `worst` the surest mistakes on each
    class. `rows` has every row of a small test.
    """

    confusion: Confusion

    def __init__(self, model: TableModel, method: str, unit: str, notices: Notices, effort: int) -> None:
        self.model, self.method, self.unit, self.notices = model, method, unit, notices
        self.mistakes: list[TestedRow] = []
        self.worst: list[TestedRow] = []
        self.rows: list[TestedRow] = []
        self.roc: Roc | None = None
        self.mistaken = self._tested = 0
        self._cells = defaultdict[tuple[str, str | None], Fraction](Fraction)
        self._trials: dict[int, Fold] = {}
        self._positive = positive_class(model)
        labels = range(len(model.classes)) if self._positive is None else [model.classes.index(self._positive)]
        self._losses, self._calibration = Losses(len(model.classes), effort), Calibration(labels)
        self._ranking = None if self._positive is None else RowRanking(labels[0])

    def record(self, outcome: ClassifiedRows) -> ClassifiedRows:
        table, rows, tested, found = outcome
        self.notices.note(self.model.schema, table, rows.batch, found)
        guesses, everything = [None, *self.model.classes], np.arange(len(rows.batch))
        # With many classes, most pairs never occur.
        pairs, pair_of = np.unique(
            rows.classes.codes.astype(np.intp) * len(guesses) + found.best + 1, return_inverse=True
        )
        correct, total = self._trials.get(tested.trial, (Fraction(0), Fraction(0)))
        for pair, weight in zip(pairs.tolist(), tested.totals(everything, pair_of, len(pairs)), strict=True):
            true, guess = rows.classes.labels[pair // len(guesses)], guesses[pair % len(guesses)]
            self._cells[true, guess] += weight
            correct, total = correct + weight * (true == guess), total + weight
        self._trials[tested.trial] = Fold(correct, total)
        self._losses.add(tested)
        self._calibration.add(tested)
        if self._ranking:
            self._ranking.add(tested)
        self._list_rows(outcome)
        return outcome

    def _list_rows(self, outcome: ClassifiedRows) -> None:
        table, rows, tested, found = outcome
        self._tested += len(rows.batch)
        is_small = self._tested <= LISTED_ROWS
        self.rows = (
            sorted([*self.rows, *self._described(outcome, np.arange(len(rows.batch)))], key=_place) if is_small else []
        )
        wrong = np.flatnonzero((tested.true != found.best) | (tested.true < 0))
        is_past = len(self.mistakes) == LISTED_MISTAKES and (table.name, rows.batch.lines[0]) > _place(
            self.mistakes[-1]
        )
        listed = [*self.mistakes, *self._described(outcome, wrong[: 0 if is_past else LISTED_MISTAKES])]
        distinct = _distinct(listed)  # The copies of a weighted row may be wrong in several folds.
        self.mistaken += len(wrong) - len(listed) + len(distinct)
        self.mistakes = sorted(distinct, key=_place)[:LISTED_MISTAKES]
        true = tested.true[wrong]
        chances = np.nan_to_num(np.where(true < 0, 0, tested.scored.posterior.high[true, wrong]))
        worst = _distinct([*self.worst, *self._described(outcome, wrong[_worst(true, chances)])])
        picked = _worst(np.array([row.true for row in worst]), np.array([(row.chance or (0, 0))[1] for row in worst]))
        self.worst = [worst[place] for place in picked]

    def _described(self, outcome: ClassifiedRows, chosen: Array) -> Iterator[TestedRow]:
        if not len(chosen):
            return
        table, rows, tested, found = outcome
        schema, classes, (low, high) = self.model.schema, [*self.model.classes, None], tested.scored.posterior
        named = Encoder(schema, table).table
        columns = (rows.batch.columns[named.index(column.name)] for column in schema.columns[:LISTED_COLUMNS])
        texts = [cells.take(chosen).array().to_pylist() for cells in columns]
        for place, row in enumerate(chosen.tolist()):
            own = tested.true[row]
            chance = (0.0, 0.0) if own < 0 else (float(low[own, row]), float(high[own, row]))
            yield TestedRow(
                table.name,
                int(rows.batch.lines[row]),
                rows.classes.labels[rows.classes.codes[row]],
                classes[found.best[row]],
                chance if tested.scored.possible[row] else None,
                tuple(column[place] for column in texts),
            )

    def finish(self, batches: Iterable[Tested], digits: int, *, has_folds: bool) -> None:
        """`batches` gives again what was recorded, each time it is iterated."""
        self._require_rows()
        forecasts = None
        if losses := self._losses.means(batches, digits):
            self.roc = self._ranking.roc(batches) if self._ranking else None
            forecasts = Forecasts(*losses, self._calibration.bins(), self._positive, self.roc and self.roc.pairs)
        classes = sorted({*self.model.classes, *self._untrained()})
        columns = [*classes, None] if any(predicted is None for _, predicted in self._cells) else [*classes]
        cells = {true: dict.fromkeys(columns, Fraction(0)) for true in classes}
        for (true, predicted), weight in self._cells.items():
            cells[true][predicted] = weight
        weights, folds = self.model.fitted.counts.class_weights, tuple(self._trials.values()) if has_folds else ()
        guess, self._ranking = max(weights, key=weights.__getitem__), None
        fitted = self.model.fitted
        self.confusion = Confusion(cells, guess, folds, fitted.settings.costs, forecasts, fitted.counts.rows)

    def _untrained(self) -> list[str]:
        return sorted({true for true, _ in self._cells} - {*self.model.classes})

    def _require_rows(self) -> None:
        if not self._cells:
            advice = "Lower " + option("train-rows") + ", or give " + option("test") + " a table with rows."
            raise InputError("There are no rows to test on. " + advice)
        if not any(true in self.model.classes for true, _ in self._cells):
            raise InputError(
                f"No class of the test rows was trained on: they have {listing(self._untrained())}, but training had "
                f"{listing(self.model.classes)}. Spell the classes alike in both; or if one table is sorted by class, "
                "use " + option("split", "0.3") + " or " + option("folds", "K") + "."
            )

    def sentences(self) -> Iterator[str]:
        """What the user should be told beside the results."""
        yield from self.notices.sentences()
        yield from self.untrained_sentences()

    def untrained_sentences(self) -> Iterator[str]:
        if untrained := self._untrained():
            yield (
                f"The test has {counted(len(untrained), 'class')} that training did not: {listing(untrained)}. Such "
                f"rows count as misclassified. Training had {listing(self.model.classes)}."
            )


def _worst(classes: Array, chances: Array) -> Array:
    """Takes the row of least chance from each class in turn, and gives their positions by class and chance."""
    order = np.lexsort((chances, classes))
    turns = np.arange(len(order)) - np.searchsorted(classes[order], classes[order])
    early = np.flatnonzero(turns < WORST_MISTAKES)
    return np.asarray(order[np.sort(early[np.lexsort((chances[order[early]], turns[early]))[:WORST_MISTAKES]])])


def _place(row: TestedRow) -> tuple[str, int]:
    return row.table, row.line


def _distinct(rows: Iterable[TestedRow]) -> list[TestedRow]:
    return list({row[:4]: row for row in rows}.values())
