"""Counts a block of rows exactly.

Values and weights are split into limbs: whole numbers so small that sums of their products stay below 2⁵³. Floating
point adds those without rounding and in any order, so BLAS and `bincount` can do the work.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from symbayes.model.counts import Counts, Key, Kind, Tally, in_order
from symbayes.model.exact_array import Array, ExactArray, Term, Unit
from symbayes.naive_bayes.cells import Block, Cells, Levels, Numbers, Sparse, slices, take
from symbayes.naive_bayes.floats import Part, parts

_CACHED_CELLS = 2**15
_MOST_BLAS_CLASSES = 32


def count(
    block: Block,
    kinds: Mapping[Key, Kind],
    classes: Levels,
    weights: Numbers | None = None,
    *,
    keep_classes: bool = False,
) -> Counts:
    """The counts of the features named in `kinds`. No class may be missing, and `weights` is one nonnegative column.

    Categorical and one-hot features take `Levels`; words take `Sparse`; Gaussian features take `Numbers`; Bernoulli
    (from 0 to 1) and multinomial (nonnegative) features take `Numbers` or `Sparse`. A class with no weight is left
    out, unless `keep_classes`.

    >>> sky, play = Levels(np.array([0, 1, 0]), ["sun", "rain"]), Levels(np.array([0, 1, 0]), ["yes", "no"])
    >>> counts = count({"sky": sky}, {"sky": Kind.CATEGORICAL}, play)
    >>> counts.classes, counts.features["sky"].keys, counts.features["sky"].sums.floats().tolist()
    (('no', 'yes'), ('rain', 'sun'), [[1.0, 0.0], [0.0, 2.0]])
    """
    order = in_order(classes.labels)
    labels = classes.codes.astype(np.intp, copy=False)
    if order != tuple(classes.labels):
        places = {label: place for place, label in enumerate(order)}
        labels = np.array([places[label] for label in classes.labels], dtype=np.intp)[labels]
    pieces = []
    for part in [None] if weights is None else parts(weights.values.ravel(), weights.denominator):
        where = None if part is None else part.where
        rows = _Rows(labels if where is None else labels[where], len(order), part)
        cells = block if where is None else take(block, where)
        totals = rows.weight()
        features = {name: _tally(kind, cells[name], rows, totals[:, None]) for name, kind in kinds.items()}
        pieces.append(Counts(order, 0 if pieces else len(classes), totals, features))
    counts = reduce(add, pieces)
    return counts if keep_classes else counts.trimmed()


class _Rows:
    """The class and the weight of each row, and exact sums over them."""

    def __init__(self, labels: Array, classes: int, weights: Part | None) -> None:
        self.labels, self.classes, self._weights = labels, classes, weights
        self._limbs: dict[int, list[Term]] = {}

    def _budget(self, addends: int, degree: int) -> tuple[int, list[tuple[Unit, Array | None]]]:
        """The bits that a limb of a value may have, and the limbs of the weights, for sums of weight·value^degree."""
        room = 53 - addends.bit_length()
        if self._weights is None:
            return room // max(degree, 1), [(Unit(), None)]
        bits = room // (degree + 1)
        if self._weights.bound is not None:
            bits = min(bits, self._weights.bound.bit_length())
        if bits not in self._limbs:
            self._limbs[bits] = self._weights.limbs(bits)
        return (room - bits) // max(degree, 1), list(self._limbs[bits])

    def weight(self, among: Array | None = None) -> ExactArray:
        """Each class's weight, in the rows marked `among`."""
        if among is None:
            return self._binned(self.labels, (self.classes,))
        return self._binned(self.labels + among * self.classes, (2, self.classes))[1]

    def _binned(self, bins: Array, shape: tuple[int, ...]) -> ExactArray:
        size, (_, weights) = shape[0] * shape[-1] if len(shape) > 1 else shape[0], self._budget(len(bins), 0)
        return ExactArray(shape, ((unit, np.bincount(bins, limb, size).reshape(shape)) for unit, limb in weights))

    def levels(self, cells: Levels) -> ExactArray:
        """The weight of each class with each level, and in a first column with none."""
        width = len(cells.labels) + 1
        bins = self.labels * width
        bins += cells.codes
        bins += 1
        return self._binned(bins, (self.classes, width))

    def sparse(self, cells: Sparse) -> ExactArray:
        shape, lengths = (self.classes, len(cells.keys)), cells.lengths
        bins = np.repeat(self.labels * shape[1], lengths)
        bins += cells.codes
        bits, weights = self._budget(len(bins), int(cells.values is not None))
        spread = [(unit, None if limb is None else np.repeat(limb, lengths)) for unit, limb in weights]

        def terms() -> Iterator[Term]:
            for part in [None] if cells.values is None else parts(cells.values):
                where = slice(None) if part is None or part.where is None else part.where
                for unit, limb in [(Unit(), None)] if part is None else part.limbs(bits):
                    for weight_unit, weight in spread:
                        product = limb if weight is None else weight[where] if limb is None else weight[where] * limb
                        yield unit.times(weight_unit), np.bincount(bins[where], product, shape[0] * shape[1])

        return ExactArray((shape[0] * shape[1],), terms()).rearranged(lambda sums: sums.reshape(shape))

    def dense(self, values: Array, denominator: int, degree: int) -> list[ExactArray]:
        """The weighted sums of the values, and with `degree` 2 of their squares too."""
        width = values.shape[1]
        step = max(_CACHED_CELLS // max(width, 1), 4 * self.classes)
        bits, weights = self._budget(min(step, len(values)), degree)
        totals = [ExactArray((self.classes, width)) for _ in range(degree)]
        for rows in slices(len(values), step):
            chunk = _Chunk(
                self.labels[rows], self.classes, width, [(u, w if w is None else w[rows]) for u, w in weights]
            )
            for part in parts(values[rows], denominator):
                limbs = part.limbs(bits)
                for total, terms in zip(totals, (limbs, _squares(limbs)), strict=False):
                    for unit, integers in chunk.sums(part.where, terms):
                        total._include(unit, integers.astype(np.int64))
        return totals


def _squares(limbs: list[Term]) -> Iterator[Term]:
    for position, (unit, limb) in enumerate(limbs):
        yield unit.times(unit), limb * limb
        for other_unit, other in limbs[:position]:
            yield unit.times(other_unit).times(Unit(1)), limb * other


class _Chunk:
    """Some rows of a dense matrix, few enough to stay in the cache."""

    def __init__(self, labels: Array, classes: int, width: int, weights: list[tuple[Unit, Array | None]]) -> None:
        self.labels, self.classes, self.width, self.weights = labels, classes, width, weights
        self.selectors = []
        if classes <= _MOST_BLAS_CLASSES:
            members = labels == np.arange(classes)[:, None]
            self.selectors = [(unit, members.astype(float) if w is None else members * w) for unit, w in weights]

    def sums(self, where: Array | None, terms: Iterator[Term] | list[Term]) -> Iterator[Term]:
        if where is None and self.selectors:
            for unit, limb in terms:
                for weight_unit, selector in self.selectors:
                    yield unit.times(weight_unit), selector @ limb
            return
        rows, columns = np.divmod(np.arange(len(self.labels) * self.width) if where is None else where, self.width)
        bins = self.labels[rows] * self.width + columns
        for unit, limb in terms:
            for weight_unit, weight in self.weights:
                sums = np.bincount(
                    bins, limb.ravel() * (1 if weight is None else weight[rows]), self.classes * self.width
                )
                yield unit.times(weight_unit), sums.reshape(self.classes, self.width)


def _tally(kind: Kind, cells: Cells, rows: _Rows, totals: ExactArray) -> Tally:
    keys = cells.labels if isinstance(cells, Levels) else cells.keys
    zeros = ExactArray((rows.classes, len(keys)))
    if isinstance(cells, Levels):
        weights = rows.levels(cells)
        return Tally(kind, keys, totals - weights[:, :1], weights[:, 1:], zeros, zeros).trimmed()
    if isinstance(cells, Sparse):
        present = totals if cells.missing is None else rows.weight(~cells.missing)[:, None]
        sums = rows.sparse(cells.distinct() if kind.is_binary else cells)
        return Tally(kind, keys if isinstance(keys, range) else tuple(keys), present, sums, zeros, zeros).trimmed()
    sums, *squares = rows.dense(cells.values, cells.denominator, 2 if kind is Kind.GAUSSIAN else 1)
    tally = Tally(kind, keys if isinstance(keys, range) else tuple(keys), totals, sums, (*squares, zeros)[0], zeros)
    return tally if cells.missing is None else replace(tally, gaps=rows.dense(cells.missing, 1, 1)[0])
