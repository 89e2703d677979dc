"""The ways to keep rows from training so that they can test it: the last rows, a random split, folds, or one row."""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, reduce
from itertools import groupby
from operator import itemgetter, sub
from typing import NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.exact import number_text
from symbayes.model.naive_bayes.counts import Counts
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.encoding import Encoder, Labelled, labelled_rows
from symbayes.naive_bayes.tabular.leave_one_out import held_out_weights
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange, split_at
from symbayes.naive_bayes.tabular.quantiles import WeightedSample
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.naive_bayes.tabular.scoring import to_share
from symbayes.options import option

LAST_ROWS = "the rows that follow the training rows"

_Cell = tuple[Fraction | None, Fraction]
"""A row's number in one column, and how much of the row is held out."""


class Found(NamedTuple):
    """A model, with all the rows of its table, those it was trained on, and the rest, which `held_out_as` describes.

    A saved model has no rows.
    """

    model: TableModel
    parts: Sequence[RowRange] = ()
    trained: Sequence[RowRange] = ()
    held_out: Sequence[RowRange] = ()
    held_out_as: str = LAST_ROWS


class Trial(NamedTuple):
    """A model, and the rows to test it on."""

    model: TableModel
    parts: Sequence[RowRange]


def fit_holding_out(
    parts: Sequence[RowRange],
    target: str,
    options: FitOptions,
    train_rows: int | None = None,
    split: object = None,
    seed: int = 0,
    mapper: fitting.Mapper = map,
) -> Found:
    """Fits all the rows, the first `train_rows`, or all but a random share `split` of each class."""
    if split is None:
        trained, held_out = (parts, []) if train_rows is None else split_at(list(parts), train_rows)
        return Found(fitting.fit(trained, target, options, mapper), parts, trained, held_out)
    if train_rows is not None:
        raise InputError(option("train-rows") + " and " + option("split") + " both choose the training rows. Keep one.")
    share, random = to_share(split, option("split")), _random(seed)
    if not 0 < share < 1:
        raise InputError(option("split") + f" is the share to test on, such as 30% or 0.3, and cannot be {split}.")
    schema = fitting.planned(parts, target, options, mapper)
    deck = _Deck(schema, parts)
    trained, held_out = deck.parted(deck.drawn(share, random))
    model = options.scoring.applied_to(fitting.refit(trained, schema, Settings(), mapper))
    return Found(model, parts, trained, held_out, f"a random {number_text(100 * share)}% of each class (seed {seed})")


def _random(seed: int) -> np.random.RandomState:
    if not isinstance(seed, int | np.integer) or not 0 <= seed < 2**32:
        raise InputError(option("seed") + f" must be from 0 to {2**32 - 1}, not {seed}.")
    return np.random.RandomState(seed)  # NumPy never changes this generator's stream.


class _Deck:
    """The rows of some parts, to be dealt out class by class. If all weights are whole, a row has that many copies."""

    def __init__(self, schema: Schema, parts: Sequence[RowRange]) -> None:
        self._parts, self._sizes, self._weight = parts, [0] * len(parts), str(schema.weight)
        self._labels: dict[str, int] = {}
        classes, weights = [], []
        for index, part in enumerate(parts):
            encoder = Encoder(replace(schema, columns=()), part.table)
            for batch in part:
                self._sizes[index] += len(batch)
                classes.append(np.full(len(batch), -1, np.int32))
                weights += [np.zeros(len(batch), np.int64)] if schema.weight else []
                if (kept := encoder.has_class(batch)).any():
                    rows = encoder.labelled(batch if kept.all() else batch.take(kept))
                    numbers = [self._labels.setdefault(label, len(self._labels)) for label in rows.classes.labels]
                    classes[-1][kept] = np.array(numbers)[rows.classes.codes]
                    if rows.weights is not None:
                        whole, unit = rows.weights.values[:, 0].astype(object), rows.weights.denominator
                        weights[-1][kept] = np.where((whole % unit == 0) & (whole < unit << 32), whole // unit, -1)
        self._classes = np.concatenate(classes)
        self._has_copies = bool(weights) and min(map(np.min, weights)) >= 0
        self.copies = np.concatenate(weights) if self._has_copies else (self._classes >= 0).view(np.uint8)

    def _shuffled(self, random: np.random.RandomState) -> Iterator[tuple[Array, Array]]:
        """Each class's rows in a random order, with the running total of their copies."""
        for _, label in sorted(self._labels.items()):
            members = np.flatnonzero(self._classes == label).astype(np.min_scalar_type(len(self._classes)))
            random.shuffle(members)
            yield members, np.cumsum(self.copies[members], dtype=np.int64)

    def drawn(self, share: Fraction, random: np.random.RandomState) -> Array:
        """How many copies of each row are in a `share` of them all, rounded up. Each class keeps one for training."""
        classes = [(members, ends) for members, ends in self._shuffled(random) if ends[-1]]
        sizes = [int(ends[-1]) for _, ends in classes]
        taken = [math.floor(share * size) for size in sizes]
        spare = [at for at, size in enumerate(sizes) if taken[at] < size - 1]
        spare.sort(key=lambda at: taken[at] - share * sizes[at])
        for at in spare[: math.ceil(share * sum(sizes)) - sum(taken)]:
            taken[at] += 1
        if not any(taken):
            raise InputError(option("split") + " finds no row to test on, since no class has more than one.")
        held = np.zeros_like(self.copies)
        for (members, ends), size, number in zip(classes, sizes, taken, strict=True):
            held[members] = np.diff((ends if size < 2**31 else ends.astype(object)) * number // size, prepend=0)
        return held

    def dealt(self, folds: int, random: np.random.RandomState) -> Callable[[int], Array]:
        """Deals the copies to the folds in turn. The result gives how many copies of each row a fold has."""
        last_fold, last = np.zeros(len(self._classes), np.min_scalar_type(-2 * folds)), -1
        for members, turns in self._shuffled(random):
            turns += last
            turns %= folds
            last_fold[members], last = turns, int(turns[-1])
        if not self._has_copies:
            return lambda fold: last_fold == fold
        return lambda fold: self.copies // folds + ((last_fold - fold) % folds < self.copies % folds)

    def parted(self, held: Array) -> tuple[list[RowRange], list[RowRange]]:
        """The rows to train on and those to test on, given how many copies of each are `held` out."""
        if not self._has_copies:
            return _chosen(self._parts, self._sizes, held == 0), _chosen(self._parts, self._sizes, held != 0)
        return self._reweighted(self.copies - held), self._reweighted(held)

    def _reweighted(self, weights: Array) -> list[RowRange]:
        pieces = zip(self._parts, np.split(weights, np.cumsum(self._sizes)[:-1]), strict=True)
        return [replace(part, chosen=piece > 0, replaced=(self._weight, piece)) for part, piece in pieces]


def _chosen(parts: Sequence[RowRange], sizes: Sequence[int], chosen: Array) -> list[RowRange]:
    masks = np.split(chosen, np.cumsum(sizes)[:-1])
    return [replace(part, chosen=mask) for part, mask in zip(parts, masks, strict=True)]


def in_folds(model: TableModel, parts: Sequence[RowRange], folds: int, seed: int) -> Iterator[Trial]:
    """Each fold, with the model of all the others. `model` was fitted to `parts`, whose rows all have a class."""
    schema, random, deck = model.schema, _random(seed), _Deck(model.schema, parts)
    if not 2 <= folds <= (rows := deck.copies.sum()):
        raise InputError(option("folds") + f" must be from 2 to the number of rows ({rows:,}), not {folds}.")
    is_whole = schema.wording.min_count == 1 or schema.learns_cuts
    counts = model.fitted.counts if is_whole else fitting.count_parts(parts, schema)
    for train, test in map(deck.parted, map(deck.dealt(folds, random), range(folds))):
        yield Trial(_trained_without(model, counts, train, test), test)


def _trained_without(
    model: TableModel, counts: Counts, train: Sequence[RowRange], test: Sequence[RowRange]
) -> TableModel:
    """The model without one fold. It subtracts the fold from `counts`, unless cuts must be learnt again."""
    if model.schema.learns_cuts:
        return fitting.refit(train, model.schema, model.fitted.settings)
    held = (fitting.count_part(part, model.schema) for part in test)
    rest = fitting.with_weight(reduce(sub, filter(None, held), counts))
    return TableModel(model.schema, Fitted(fitting.pruned(rest, model.schema), model.fitted.settings))


def binnings(model: TableModel, parts: Sequence[RowRange]) -> Iterator[Trial]:
    """Groups the rows by the bins that leaving them out gives, each group with a model of all the rows in those bins.

    A learnt cut moves when a row is left out. Rows that leave it between the same two values share a group.
    """
    schema = model.schema
    if not schema.learns_cuts:
        yield Trial(model, parts)
        return
    cuts_of = {}
    # A column that is cut at its mean is sampled in the same way.
    learnt = [column for column in schema.columns if column.learns_cuts]
    sampled = replace(schema, columns=tuple(replace(column, quantiles=1) for column in learnt))
    samples, batches = fitting.samples_of(parts, sampled), list(labelled_rows(fitting.for_quantiles(sampled), parts))
    for column in learnt:
        cells = [cell for rows in batches for cell in _cells(rows, column.name)]
        cuts = _cuts_without(samples[column.name], column.quantiles, cells)
        values = sorted({x for x, _ in cuts if x is not None})
        ranks = {cell: tuple(bisect_right(values, cut) for cut in found) for cell, found in cuts.items()}
        cuts_of[column.name] = [(ranks[cell], cuts[cell]) for cell in cells]
    groups: dict[object, list[int]] = {}
    for row, found in enumerate(zip(*cuts_of.values(), strict=True)):
        groups.setdefault(tuple(rank for rank, _ in found), []).append(row)
    sizes = [sum(map(len, part)) for part in parts]
    for members in groups.values():
        binned = schema.cut_at({name: found[members[0]][1] for name, found in cuts_of.items()})
        counts = fitting.pruned(fitting.count_parts(parts, binned), binned)
        fitted = Fitted(counts, replace(model.fitted.settings, levels=binned.levels))
        yield Trial(TableModel(binned, fitted), _chosen(parts, sizes, np.isin(np.arange(sum(sizes)), members)))


def _cells(rows: Labelled, name: str) -> Iterator[_Cell]:
    weights = held_out_weights(rows)
    for row in range(len(rows.batch)):
        weight = Fraction(1) if weights is None else Fraction(weights.values[row, 0], weights.denominator)
        yield (rows.block[name].row(row) or {}).get(name), weight


def _cuts_without(sample: WeightedSample, groups: int, cells: Sequence[_Cell]) -> dict[_Cell, tuple[Fraction, ...]]:
    """The cuts that leaving out each cell gives: at the quantiles of so many `groups`, or with none at the mean."""
    if not groups:
        total = Fraction(int(sample.values.astype(object) @ sample.weights), sample.denominator * sample.unit)
        size = Fraction(int(sample.weights.sum()), sample.unit)
        return {(x, w): ((total - w * (x or 0)) / ((size - w * (x is not None)) or 1),) for x, w in set(cells)}

    @cache
    def quantiles(x: Fraction | None, weight: Fraction) -> tuple[Fraction, ...]:
        return (sample if x is None else sample.without(x, weight)).quantiles(groups)

    found = {cell: quantiles(*cell) for cell in set(cells) if cell[0] is None}
    for weight, alike in groupby(sorted((w, x) for x, w in set(cells) if x is not None), itemgetter(0)):
        # No quantile rises as the value left out does, so it is the same between two values that give the same.
        pending = [[x for _, x in alike]]
        for values in pending:
            if (first := quantiles(values[0], weight)) == quantiles(values[-1], weight):
                found |= {(x, weight): first for x in values}
            else:
                pending += values[: len(values) // 2], values[len(values) // 2 :]
    return {cell: tuple(sorted(set(points))) for cell, points in found.items()}
