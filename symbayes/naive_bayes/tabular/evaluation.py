"""Tests a model on rows that it was not trained on: a test set, folds, or each row left out in turn."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import reduce
from operator import sub
from typing import NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.model.naive_bayes.classification import Confusion
from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import Levels
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.decisions import DecisionRule
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.encoding import Encoder, Labelled, labelled_rows
from symbayes.naive_bayes.tabular.fitting import count_part, count_parts, for_means, refit, with_weight
from symbayes.naive_bayes.tabular.leave_one_out import held_out_weights, score_each
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.predicting import Notices
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.options import LEAVE_ONE_OUT, option
from symbayes.tables import DataTable

LISTED_MISTAKES = 1_000


class Misclassification(NamedTuple):
    """A test row that got the wrong class, and where it is."""

    table: str
    line: int
    true: str
    predicted: str | None


@dataclass
class Results:
    """What a test found. `mistakes` holds the first `LISTED_MISTAKES` of the `mistaken` rows."""

    model: TableModel
    method: str
    unit: str
    cells: dict[tuple[str, str | None], Fraction] = field(default_factory=lambda: defaultdict(Fraction))
    mistakes: list[Misclassification] = field(default_factory=list)
    mistaken: int = 0
    notices: Notices = field(default_factory=Notices)

    def record(self, table: DataTable, rows: Labelled, classes: Sequence[str], found: Predictions) -> None:
        self.notices.note(self.model.schema, table, rows.batch, found)
        guesses = Levels(np.where(found.best < 0, len(classes), found.best), [*classes, ""])
        counts = count({"": guesses}, {"": Kind.CATEGORICAL}, rows.classes, rows.weights)
        tally = counts.features[""]
        pairs = tally.sums.nonzero().nonzero()  # With many classes, most pairs never occur.
        for label, position, weight in zip(*pairs, tally.sums[pairs].fractions(), strict=True):
            self.cells[counts.classes[label], tally.keys[position] or None] += weight
        places = np.array([classes.index(label) if label in classes else -2 for label in rows.classes.labels])
        wrong = np.flatnonzero(places[rows.classes.codes] != found.best)
        self.mistaken += len(wrong)
        for row in wrong[:LISTED_MISTAKES].tolist():
            true, predicted = rows.classes.labels[rows.classes.codes[row]], guesses.labels[guesses.codes[row]]
            self.mistakes.append(Misclassification(table.name, int(rows.batch.lines[row]), true, predicted or None))
        distinct = dict.fromkeys(self.mistakes)  # The copies of a weighted row may be wrong in several folds.
        self.mistaken -= len(self.mistakes) - len(distinct)
        self.mistakes = sorted(distinct, key=lambda mistake: mistake[:2])[:LISTED_MISTAKES]

    def test(self, model: TableModel, parts: Iterable[RowRange]) -> None:
        for table, rows in _weighty_rows(model.schema, parts):
            self.record(table, rows, model.classes, model.predictor.predict(rows.block, len(rows.batch)))

    def confusion(self) -> Confusion:
        if not self.cells:
            raise InputError(
                "There are no rows to test on. Lower "
                + option("train-rows")
                + ", or give "
                + option("test")
                + " a table with rows."
            )
        classes = sorted({*self.model.classes, *(true for true, _ in self.cells)})
        columns = [*classes, None] if any(predicted is None for _, predicted in self.cells) else [*classes]
        cells = {true: dict.fromkeys(columns, Fraction(0)) for true in classes}
        for (true, predicted), weight in self.cells.items():
            cells[true][predicted] = weight
        weights = self.model.fitted.counts.class_weights
        return Confusion(cells, max(weights, key=weights.__getitem__))


def _weighty_rows(schema: Schema, parts: Iterable[RowRange]) -> Iterator[tuple[DataTable, Labelled]]:
    """The rows of positive weight. One of weight 0 never occurred, so it is not tested."""
    for part in parts:
        encoder = Encoder(schema, part.table)
        for rows in map(encoder.labelled, part):
            if rows.weights is None or rows.weights.values.all():
                yield part.table, rows
            elif rows.weights.values.any():
                yield part.table, encoder.labelled(rows.batch.take(rows.weights.values[:, 0] > 0))


def on_test_rows(model: TableModel, parts: Sequence[RowRange], method: str) -> Results:
    for part in parts:
        Encoder(model.schema, part.table).require_clear_numbers(part)
    results = Results(model, method, parts[0].table.unit)
    results.test(model, parts)
    return results


def in_folds(model: TableModel, parts: Sequence[RowRange], folds: int, seed: int) -> Results:
    """Cross-validates a `model` that was fitted to all of `parts`.

    Each class's rows are shuffled, and dealt to the folds in turn. If all weights are whole, a row of weight 3 is dealt
    as three rows.
    """
    if not 0 <= seed < 2**32:
        raise InputError(option("seed") + f" must be from 0 to {2**32 - 1}, not {seed}.")
    classes, copies, sizes = _classes_and_copies(model, parts)
    dealt = np.ones(len(classes), np.uint8) if copies is None else copies
    if not 2 <= folds <= dealt.sum():
        raise InputError(option("folds") + f" must be from 2 to the number of rows ({dealt.sum():,}), not {folds}.")
    last_fold = _deal(classes, dealt, folds, seed)
    method = f"{folds} stratified folds (seed {seed}), each predicted from the others"
    results = Results(model, method, parts[0].table.unit)
    for fold in range(folds):
        if copies is None:
            train, test = (_chosen(parts, sizes, rows) for rows in (last_fold != fold, last_fold == fold))
        else:
            held = copies // folds + ((last_fold - fold) % folds < copies % folds)
            train, test = (_reweighted(parts, sizes, model.schema, weights) for weights in (copies - held, held))
        results.test(_trained_without(model, train, test), test)
    return results


def _trained_without(model: TableModel, train: Sequence[RowRange], test: Sequence[RowRange]) -> TableModel:
    """The model without one fold. It subtracts the fold's counts, unless a cut at the mean calls for a recount."""
    if for_means(model.schema).columns:
        return refit(train, model.schema, model.fitted.settings)
    held = (count_part(part, model.schema) for part in test)
    counts = with_weight(reduce(sub, filter(None, held), model.fitted.counts))
    return TableModel(model.schema, Fitted(counts, model.fitted.settings))


def _deal(classes: Array, copies: Array, folds: int, seed: int) -> Array:
    """The fold that gets the last copy of each row."""
    random = np.random.RandomState(seed)  # NumPy never changes this generator's stream.
    last_fold, last = np.empty(len(classes), np.min_scalar_type(-2 * folds)), -1
    for label in np.unique(classes):
        members = np.flatnonzero(classes == label).astype(np.min_scalar_type(len(classes)))
        random.shuffle(members)
        turns = np.cumsum(copies[members], dtype=np.int64)
        turns += last
        turns %= folds
        last_fold[members], last = turns, int(turns[-1])
    return last_fold


def _classes_and_copies(model: TableModel, parts: Sequence[RowRange]) -> tuple[Array, Array | None, list[int]]:
    """Each row's class; its weight, if there are weights and all are whole; and each part's number of rows."""
    places = {label: place for place, label in enumerate(model.classes)}
    classes, weights, sizes = [], [], [0] * len(parts)
    for index, part in enumerate(parts):
        for rows in labelled_rows(replace(model.schema, columns=()), [part]):
            sizes[index] += len(rows.batch)
            classes.append(np.array([places.get(c, -1) for c in rows.classes.labels], np.int16)[rows.classes.codes])
            if rows.weights is not None:
                whole, unit = rows.weights.values[:, 0].astype(object), rows.weights.denominator
                weights.append(np.where((whole % unit == 0) & (whole < unit << 32), whole // unit, -1).astype(np.int64))
    copies = np.concatenate(weights) if weights and min(map(np.min, weights)) >= 0 else None
    return np.concatenate(classes), copies, sizes


def _reweighted(parts: Sequence[RowRange], sizes: Sequence[int], schema: Schema, weights: Array) -> list[RowRange]:
    pieces = np.split(weights, np.cumsum(sizes)[:-1])
    return [replace(part, replaced=(str(schema.weight), piece)) for part, piece in zip(parts, pieces, strict=True)]


def _chosen(parts: Sequence[RowRange], sizes: Sequence[int], chosen: Array) -> list[RowRange]:
    masks = np.split(chosen, np.cumsum(sizes)[:-1])
    return [replace(part, chosen=mask) for part, mask in zip(parts, masks, strict=True)]


def leaving_one_out(model: TableModel, parts: Sequence[RowRange]) -> Results:
    """Tests each row on the counts of all the others. `model` was fitted to all of `parts`."""
    weighty = sum(len(rows.batch) for _, rows in _weighty_rows(replace(model.schema, columns=()), parts))
    total = model.fitted.counts.total_weight
    if weighty < 2 and (total.denominator > 1 or total < 2):
        raise InputError(LEAVE_ONE_OUT + " needs at least two rows.")
    results = Results(model, "each row in turn, predicted from all the others", parts[0].table.unit)
    for schema, fitted, tested in _binnings(model, parts):
        for table, rows in _weighty_rows(schema, tested):
            scored, unseen = score_each(fitted, rows)
            decided = DecisionRule(fitted.settings, model.classes).decide(scored)
            results.record(table, rows, model.classes, Predictions(*decided, unseen, None))
    return results


def _binnings(model: TableModel, parts: Sequence[RowRange]) -> Iterator[tuple[Schema, Fitted, Sequence[RowRange]]]:
    """Groups the rows by the bins that leaving them out gives, each group with its own recount.

    A cut at the mean moves when a row is left out. Rows that leave it between the same two values share a group.
    """
    sums = for_means(model.schema)
    if not sums.columns:
        yield model.schema, model.fitted, parts
        return
    tallies = count_parts(parts, sums).features
    totals = {name: (t.sums.sum(0).at(0), t.observed.sum(0).at(0)) for name, t in tallies.items()}
    rows = [
        ({name: (cells.row(row) or {}).get(name) for name, cells in found.block.items()}, weight)
        for found in labelled_rows(sums, parts)
        for row, weight in enumerate(_held_out(found))
    ]
    values = {name: sorted({x for cells, _ in rows if (x := cells[name]) is not None}) for name in totals}
    groups: dict[tuple[int, ...], tuple[dict[str, Fraction], list[int]]] = {}
    for row, (cells, weight) in enumerate(rows):
        means = {
            name: (total - weight * (x or 0)) / ((size - weight * (x is not None)) or 1)
            for (name, (total, size)), x in zip(totals.items(), cells.values(), strict=True)
        }
        ranks = tuple(bisect_right(values[name], mean) for name, mean in means.items())
        groups.setdefault(ranks, (means, []))[1].append(row)
    sizes = [sum(map(len, part)) for part in parts]
    for means, members in groups.values():
        schema = model.schema.cut_at(means)
        fitted = Fitted(count_parts(parts, schema), replace(model.fitted.settings, levels=schema.levels))
        yield schema, fitted, _chosen(parts, sizes, np.isin(np.arange(len(rows)), members))


def _held_out(rows: Labelled) -> list[Fraction]:
    weights = held_out_weights(rows)
    if weights is None:
        return [Fraction(1)] * len(rows.batch)
    return [Fraction(value, weights.denominator) for value in weights.values[:, 0]]


def evaluate(
    model: TableModel,
    trained: Sequence[RowRange],
    held_out: Sequence[RowRange],
    test: Sequence[RowRange] | None,
    folds: int | None,
    leave_one_out: bool,
    seed: int,
) -> Results:
    """Runs the one test that is asked for. `held_out` is the rows past `--train-rows`; a saved model has no rows."""
    asked = (test is not None) + (folds is not None) + leave_one_out
    if asked > 1 or not (asked or held_out):
        ways = option("test", "FILE") + ", " + option("folds", "K") + ", " + LEAVE_ONE_OUT
        raise InputError("Choose one way to test: " + ways + ", or fit with " + option("train-rows", "N") + ".")
    if test is not None:
        return on_test_rows(model, test, ", ".join(part.table.name for part in test[:3]) + ", …" * (len(test) > 3))
    if not asked:
        return on_test_rows(model, held_out, "the rows that follow the training rows")
    if not trained:
        raise InputError(
            "A saved model holds counts, not rows, so it can only be tested with " + option("test", "FILE") + "."
        )
    return leaving_one_out(model, trained) if folds is None else in_folds(model, trained, folds, seed)
