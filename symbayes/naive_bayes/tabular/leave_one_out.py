"""Scores each training row from the counts of all the others.

The exact scores come from the counts less that row. They cost milliseconds a row, so bounded floating-point scores
stand in for them wherever those are enough.
"""

import math
from collections import Counter
from dataclasses import replace
from functools import partial

import numpy as np

from symbayes.model.naive_bayes.counts import Counts, Key
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.bounds import Scored, scores_among
from symbayes.naive_bayes.cells import Numbers, RowBlock, Sparse, slices, take
from symbayes.naive_bayes.close_calls import equal_rows
from symbayes.naive_bayes.contents import Contents
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.scores import Score, exact_scores
from symbayes.naive_bayes.smoothing import Fitted, Normals
from symbayes.naive_bayes.tabular.encoding import Labelled
from symbayes.naive_bayes.tabular.fitting import pruned
from symbayes.naive_bayes.tabular.held_out_scores import HeldOutNormals, HeldOutTable, prior_share
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS

_CHUNK_CELLS = 2**20


def held_out_weights(rows: Labelled) -> Numbers | None:
    """How much of each row is held out: 1 of a whole weight, which is a frequency, and all of any other."""
    if rows.weights is None:
        return None
    values, unit = rows.weights.values.astype(object), rows.weights.denominator
    return Numbers(np.where(values % unit == 0, np.minimum(values, unit), values), rows.weights.keys, unit)


def contents_of(rows: Labelled) -> RowBlock:
    """All that decides a row's scores when it is left out: its cells, its class and its weight."""
    weights = held_out_weights(rows)
    return dict(enumerate([*rows.block.values(), rows.classes, *([] if weights is None else [weights])]))


def score_each(model: TableModel, rows: Labelled) -> tuple[Scored, dict[Key, int]]:
    """Each row's scores from the counts less that row, and how many levels only one row had.

    The rows have positive weight, and were all counted by the model.
    """
    fitted, classes, weights = model.fitted, model.classes, held_out_weights(rows)
    own = np.array([classes.index(label) for label in rows.classes.labels])[rows.classes.codes]
    scores, errors, unseen = _float_scores(model, rows.block, own)
    if weights is not None:
        scores[:, weights.values[:, 0] != weights.denominator] = math.nan

    def exact(row: int, labels: list[int]) -> list[Score]:
        one = slice(row, row + 1)
        own = count(take(rows.block, one), model.schema.kinds, rows.classes.take(one), weights and weights.take(one))
        rest, wanted = Fitted(_without(model, own), fitted.settings), [classes[label] for label in labels]
        return scores_among(partial(exact_scores, rest, rows.block, row), rest.counts.classes, wanted)

    def alike(chosen: Array, _: list[int]) -> tuple[list[int], Array]:
        firsts, group = equal_rows(Contents().of(take(contents_of(rows), chosen)))
        return chosen[firsts].tolist(), group

    return Scored.around(scores, errors, exact, alike), dict(+unseen)


def _without(model: TableModel, row: Counts) -> Counts:
    """The model's counts less a row's. The row's words that were too rare for the model are not among them."""
    features = model.fitted.counts.features
    known = {
        name: tally.with_keys(tuple(key for key in tally.keys if key in features[name].positions))
        for name, tally in row.features.items()
    }
    return pruned(model.fitted.counts - replace(row, features=known), model.schema)


@np.errstate(all="ignore")
def _float_scores(model: TableModel, block: RowBlock, own: Array) -> tuple[Array, Array, Counter[Key]]:
    fitted, least = model.fitted, model.schema.wording.min_count
    features = {
        name: HeldOutNormals(table, fitted)
        if isinstance(table, Normals)
        else HeldOutTable(
            table,
            fitted,
            forgets=table.kind.learns_keys and name not in fitted.settings.levels,
            least=least if table.kind in TEXT_KINDS else 1,
        )
        for name, table in fitted.tables.items()
    }
    (logs, errors), unseen = np.empty((2, len(fitted.priors), len(own))), Counter[Key]()
    words = sum(len(cells.codes) for cells in block.values() if isinstance(cells, Sparse)) // len(own)
    for chunk in slices(len(own), 1 + _CHUNK_CELLS // (len(fitted.priors) * (1 + words))):
        scores, error, _ = prior_share(fitted, own[chunk])
        for name, cells in take(block, chunk).items():
            share = features[name].share(cells, own[chunk])
            scores, error = scores + share.scores, error + share.error
            unseen[name] += share.unseen
        logs[:, chunk] = np.where(np.isfinite(scores), np.where(scores.imag > 0.5, -math.inf, scores.real), math.nan)
        errors[:, chunk] = error
    return logs, errors, unseen
