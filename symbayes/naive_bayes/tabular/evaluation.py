"""Tests a model on rows that it was not trained on: a test set, folds, or each row left out in turn."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from symbayes.errors import InputError
from symbayes.files import FilePath, write_atomically
from symbayes.naive_bayes.decisions import DecisionRule
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.tabular import writing
from symbayes.naive_bayes.tabular.encoding import Encoder, Labelled
from symbayes.naive_bayes.tabular.holding_out import Found, Trial, binnings, in_folds
from symbayes.naive_bayes.tabular.leave_one_out import contents_of, score_each
from symbayes.naive_bayes.tabular.left_out import labelled_parts
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.predicting import Notices
from symbayes.naive_bayes.tabular.results import ClassifiedRows, Results
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.naive_bayes.tested import Tested, held
from symbayes.options import LEAVE_ONE_OUT, option
from symbayes.tables import DataTable

_BATCH_PROBABILITIES, _KEPT_BYTES = 1 << 19, 100_000_000
_OTHER_FORMATS = (".json", ".tsv", ".xlsx", ".parquet", ".gz")


def evaluate(
    found: Found,
    test: Sequence[RowRange] | None = None,
    folds: int | None = None,
    leave_one_out: bool = False,
    seed: int = 0,
    digits: int = 4,
    predictions: FilePath | None = None,
) -> Results:
    """Runs the one test that is asked for; by default, on the rows that were held out.

    The losses are wanted to so many `digits`. `predictions` is a CSV file for each tested row's result.
    """
    if predictions is not None and (suffix := Path(predictions).suffix.lower()) in _OTHER_FORMATS:
        raise InputError(
            option("predictions") + f" is written as CSV, so it cannot be a {suffix} file. Name a .csv file."
        )
    model, notices = found.model, Notices()
    method, parts, trials = _plan(found, test, folds, leave_one_out, seed, notices)
    results = Results(model, method, parts[0].table.unit, notices, _effort(model, leave_one_out))
    outcomes = _Outcomes(lambda: _outcomes(model, trials(), leave_one_out))
    recorded = map(results.record, outcomes.first())
    if predictions is None:
        deque(recorded, maxlen=0)
        results.finish(outcomes, digits, has_folds=folds is not None)
        return results
    is_shuffled = folds is not None or (leave_one_out and model.schema.learns_cuts)
    tables = [part.table for part in parts]
    with write_atomically(predictions) as file:
        file.writelines(writing.held_out_csv(tables, model.classes, recorded, folds is not None, is_shuffled))
        results.finish(outcomes, digits, has_folds=folds is not None)
    return results


def _plan(
    found: Found, test: Sequence[RowRange] | None, folds: int | None, leave_one_out: bool, seed: int, notices: Notices
) -> tuple[str, Sequence[RowRange], Callable[[], Iterable[Trial]]]:
    """The test in words, its rows, and a way to get its trials."""
    model, asked = found.model, (test is not None) + (folds is not None) + leave_one_out
    if asked > 1 or not (asked or found.held_out):
        ways = option("test", "FILE") + ", " + option("folds", "K") + ", " + LEAVE_ONE_OUT
        fits = option("train-rows", "N") + ". " + option("split", "0.3") + " holds rows out at random"
        raise InputError("Choose one way to test: " + ways + ", or fit with " + fits + ".")
    if test is not None or not asked:
        for part in (parts := test or found.held_out):
            Encoder(model.schema, part.table).require_clear_numbers(part)
        parts = labelled_parts(model.schema, parts, notices)
        files = ", ".join(part.table.name for part in parts[:3]) + ", …" * (len(parts) > 3)
        return files if test else found.held_out_as, parts, lambda: [Trial(model, parts)]
    if not found.trained:
        raise InputError(
            "A saved model holds counts, not rows, so it can only be tested with " + option("test", "FILE") + "."
        )
    parts = labelled_parts(model.schema, found.trained)
    if folds is not None:
        method = f"{folds} stratified folds (seed {seed}), each predicted from the others"
        return method, parts, partial(in_folds, model, parts, folds, seed)
    weighty = sum(len(rows.batch) for _, rows in _weighty_rows(replace(model.schema, columns=()), parts, 1))
    total = model.fitted.counts.total_weight
    if weighty < 2 and (total.denominator > 1 or total < 2):
        raise InputError(LEAVE_ONE_OUT + " needs at least two rows.")
    return "each row in turn, predicted from all the others", parts, partial(binnings, model, parts)


def _effort(model: TableModel, leaves_one_out: bool) -> int:
    """What an exact score costs besides its row's factors, in factors: absences, and any subtraction of counts."""
    tallies = model.fitted.counts.features.values()
    absences = sum(min(len(tally.keys), 200) for tally in tallies if tally.kind.is_binary)
    return 5 + absences + leaves_one_out * sum(20 + len(tally.keys) // 10 for tally in tallies)


def _weighty_rows(schema: Schema, parts: Iterable[RowRange], classes: int) -> Iterator[tuple[DataTable, Labelled]]:
    """The rows of positive weight. One of weight 0 never occurred, so it is not tested."""
    for part in parts:
        encoder = Encoder(schema, part.table)
        for rows in (
            encoder.labelled(piece) for batch in part for piece in batch.split(_BATCH_PROBABILITIES // classes)
        ):
            if rows.weights is None or rows.weights.values.all():
                yield part.table, rows
            elif rows.weights.values.any():
                yield part.table, encoder.labelled(rows.batch.take(rows.weights.values[:, 0] > 0))


def _outcomes(whole: TableModel, trials: Iterable[Trial], leaves_one_out: bool) -> Iterator[ClassifiedRows]:
    """Scores and classifies the rows of each trial, among the classes of the `whole` model."""
    classes = whole.classes
    rule, places = DecisionRule(whole.fitted.settings, classes), {label: at for at, label in enumerate(classes)}
    for number, (model, parts) in enumerate(trials):
        for table, rows in _weighty_rows(model.schema, parts, len(classes)):
            if leaves_one_out:
                (scored, unseen), contents = score_each(model, rows), contents_of(rows)
            else:
                scored = model.predictor.scored(rows.block, len(rows.batch)).among(model.classes, classes)
                unseen, contents = model.predictor.unseen(rows.block), rows.block
            true = np.array([places.get(label, -1) for label in rows.classes.labels])[rows.classes.codes]
            tested = Tested(scored, true, rows.weights, contents, number)
            yield ClassifiedRows(table, rows, tested, Predictions(*rule.decide(scored), unseen, None))


class _Outcomes:
    """The tested rows, which some measures go over again. They are kept if they are few, and else made afresh."""

    def __init__(self, make: Callable[[], Iterator[ClassifiedRows]]) -> None:
        self._make = make
        self._kept: list[Tested] = []

    def first(self) -> Iterator[ClassifiedRows]:
        size = 0
        for outcome in self._make():
            tested, rows = outcome.tested, outcome.rows
            size += 2 * tested.scored.low.nbytes + sum(held(cells).nbytes for cells in rows.block.values())
            self._kept.append(replace(tested, scored=replace(tested.scored)))  # The copy has nothing cached.
            if size > _KEPT_BYTES:
                self._kept.clear()
            yield outcome

    def __iter__(self) -> Iterator[Tested]:
        return iter(self._kept) if self._kept else (outcome.tested for outcome in self._make())
