"""Settles exactly the rows that floating point cannot, once for all rows that must come out alike.

Among a few classes, only the ratios of their factors matter. A row's signature counts how often it has each distinct
ratio, with a ratio and its inverse cancelling, and lists any other values that matter. Rows with equal signatures
have equal ratios of scores, so data in which most rows tie needs few exact calculations.
"""

import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from itertools import compress

import numpy as np

from symbayes.model.naive_bayes.exact_array import Array, largest
from symbayes.naive_bayes.cells import Cells, Levels, Numbers, RowBlock, Sparse, slices, take
from symbayes.naive_bayes.scores import exact_scores, leaders, log_ratio, occurrences
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable

_SIGNATURE_CELLS = 2**17
_FEW_ROWS = 3
_SMALL_COUNT = 2**24

Writer = Callable[[Cells, Array], None]
"""Adds one feature's share to the signatures of some rows."""


def settle(fitted: Fitted, block: RowBlock, rows: Array, running: Array) -> tuple[Array, Array]:
    """Which of the classes marked `running` are highest in each of `rows`, and each one's log ratio to those."""
    winners, gaps = np.zeros_like(running), np.full(running.shape, -math.inf)
    for members, labels in by_pattern(running):
        examples, example_of = alike(fitted, block, rows[members], labels.tolist())
        won, behind = np.zeros((len(examples), running.shape[1]), bool), gaps[members[: len(examples)]]
        for number, row in enumerate(examples):
            scores = exact_scores(fitted, block, row, labels.tolist())
            if top := leaders(scores):
                won[number, labels[top]] = True
                behind[number, labels] = [log_ratio(score, scores[top[0]])[1] for score in scores]
        winners[members], gaps[members] = won.take(example_of, axis=0), behind.take(example_of, axis=0)
    return winners, gaps


def by_pattern(running: Array) -> Iterator[tuple[Array, Array]]:
    """Groups the rows of a boolean array that are equal, and not all False. Gives each group, and its True columns."""
    patterns, pattern_of = equal_rows(running)
    order = np.argsort(pattern_of, kind="stable")
    for pattern, members in zip(patterns, np.split(order, np.cumsum(np.bincount(pattern_of))[:-1]), strict=True):
        if len(labels := np.flatnonzero(running[pattern])):
            yield members, labels


def alike(fitted: Fitted, block: RowBlock, rows: Array, labels: list[int]) -> tuple[list[int], Array]:
    """Groups rows by signature. Gives one row of each group, and each row's group."""
    if len(rows) <= _FEW_ROWS or not all(map(_fits_floats, block.values())):
        return rows.tolist(), np.arange(len(rows))
    signatures = _Signatures(fitted, block, rows, labels)
    examples: list[int] = []
    known: dict[bytes, int] = {}
    example_of = np.empty(len(rows), np.intp)
    for chunk, matrix in signatures.chunks():
        firsts, first_of = equal_rows(matrix)
        numbers = []
        for first in firsts.tolist():
            filled = np.flatnonzero(matrix[first])
            numbers.append(known.setdefault(filled.tobytes() + matrix[first, filled].tobytes(), len(examples)))
            if len(known) > len(examples):
                examples.append(int(rows[chunk][first]))
        example_of[chunk] = np.array(numbers)[first_of]
    return examples, example_of


def _fits_floats(cells: Cells) -> bool:
    values = None if isinstance(cells, Levels) else cells.values
    return values is None or values.dtype.kind in "fb" or largest(values) < 2**53


def equal_rows(matrix: Array) -> tuple[Array, Array]:
    """Groups the equal rows of an array.

    Gives one row of each group, and each row's group. Equal rows are nearly always found to be so.
    """
    if (matrix == matrix[0]).all():
        return np.zeros(1, np.intp), np.zeros(len(matrix), np.intp)
    mixed = np.einsum("ij,j->i", matrix, np.sqrt(np.arange(matrix.shape[1]) + math.pi))
    _, firsts, first_of = np.unique(mixed, return_index=True, return_inverse=True)
    odd = np.flatnonzero((matrix != matrix[firsts][first_of]).any(axis=1))
    first_of[odd] = np.arange(len(odd)) + len(firsts)
    return np.concatenate([firsts, odd]), first_of


class _Signatures:
    """The signatures of some rows among the classes `labels`. Slot 0 collects what does not matter."""

    def __init__(self, fitted: Fitted, block: RowBlock, rows: Array, labels: list[int]) -> None:
        self._block, self._rows, self._labels = take(block, rows), len(rows), labels
        self._slots: dict[object, int] = {None: 0}
        self._writers = {}
        for name, cells in self._block.items():
            table = fitted.tables[name]
            if isinstance(table, Normals):
                self._writers[name] = self._normals(table)
            elif isinstance(cells, Levels):
                self._writers[name] = self._levels(table, cells)
            elif isinstance(cells, Numbers):
                self._writers[name] = self._numbers(table, cells)
            else:
                self._writers[name] = self._sparse(table, cells)

    def chunks(self) -> Iterator[tuple[slice, Array]]:
        for chunk in slices(self._rows, max(_SIGNATURE_CELLS // max(len(self._slots), 32), 1)):
            matrix = np.zeros((len(range(self._rows)[chunk]), len(self._slots)))
            for name, cells in take(self._block, chunk).items():
                self._writers[name](cells, matrix)
            yield chunk, matrix[:, 1:]

    def _new_slot(self) -> int:
        return self._slots.setdefault(object(), len(self._slots))

    def _slot(self, table: ProbabilityTable, likelihoods: list[Fraction]) -> tuple[int, int]:
        """The slot that counts this factor, and whether it adds 1 or −1 there."""
        if table.normalised or not all(likelihoods):
            return self._new_slot(), 1
        ratios = tuple(likelihood / likelihoods[0] for likelihood in likelihoods[1:])
        inverses = tuple(1 / ratio for ratio in ratios)
        if ratios == inverses:
            return 0, 0
        sign = 1 if (ratios > inverses) != table.complement else -1
        return self._slots.setdefault(max(ratios, inverses), len(self._slots)), sign

    def _key_slots(self, table: ProbabilityTable, positions: Array, *, whole: bool) -> Array:
        """The slot and sign of each position's presence, then those of its absence."""
        if not len(positions):
            return np.zeros((0, 4), np.intp)
        examples, example_of = equal_rows(np.array([table.alike(label)[positions] for label in self._labels]).T)
        slots = np.zeros((len(examples), 4), np.intp)
        for row, position in zip(slots, positions[examples].tolist(), strict=True):
            for start, present in ((0, True), (2, False))[: 1 + table.kind.is_binary]:
                likelihoods = [table.probability(label, position, present) for label in self._labels]
                row[start : start + 2] = self._slot(table, likelihoods)
        found: Array = slots[example_of]
        if not whole:  # Floats do not add exactly, so each key keeps its own value.
            for key in np.flatnonzero(found.any(axis=1)):
                found[key] = self._new_slot(), 1, 0, 0
        return found

    def _levels(self, table: ProbabilityTable, cells: Levels) -> Writer:
        slots, signs = np.zeros((2, len(cells.labels) + 1), np.intp)
        for code in np.flatnonzero(np.bincount(cells.codes.astype(np.intp) + 1)[1:]).tolist():
            found = list(occurrences(table, {cells.labels[code]: Fraction(1)}, sparse=True))
            products = [
                math.prod((table.probability(label, f.position, f.present) for f in found), start=Fraction(1))
                for label in self._labels
            ]
            slots[code], signs[code] = self._slot(table, products)

        def write(cells: Cells, matrix: Array) -> None:
            assert isinstance(cells, Levels)
            if slots.any():
                _count(matrix, np.arange(len(cells)), slots[cells.codes], signs[cells.codes])

        return write

    def _numbers(self, table: ProbabilityTable, cells: Numbers) -> Writer:
        whole = cells.denominator == 1 and _small_and_whole(cells.values)
        found = self._key_slots(table, np.arange(len(table.keys)), whole=whole)
        matters = np.flatnonzero(found.any(axis=1))
        gaps = [] if cells.missing is None else [self._new_slot() for _ in matters]
        effects = np.zeros((len(matters), len(self._slots)))
        _count(effects, np.arange(len(matters)), found[matters, 0], found[matters, 1])
        _count(effects, np.arange(len(matters)), found[matters, 2], -found[matters, 3])

        def write(cells: Cells, matrix: Array) -> None:
            assert isinstance(cells, Numbers)
            matrix[:, : effects.shape[1]] += cells.values[:, matters].astype(float) @ effects
            if cells.missing is not None:
                matrix[:, gaps] = cells.missing[:, matters]

        return write

    def _sparse(self, table: ProbabilityTable, cells: Sparse) -> Writer:
        used, positions = np.zeros(len(cells.keys), bool), np.arange(len(cells.keys))
        used[cells.codes] = True
        if table.kind.learns_keys:
            positions[used] = [table.tally.positions.get(key, -1) for key in compress(cells.keys, used.tolist())]
        used &= positions >= 0
        found = np.zeros((len(cells.keys), 4), np.intp)
        whole = cells.values is None or _small_and_whole(cells.values)
        found[used] = self._key_slots(table, positions[used], whole=whole)
        matters, gap = found.any(axis=1), self._new_slot()

        def write(cells: Cells, matrix: Array) -> None:
            assert isinstance(cells, Sparse)
            if matters.any():
                cells = cells.distinct() if table.kind.is_binary else cells
                kept = np.flatnonzero(matters.take(cells.codes))
                rows, keys = np.arange(len(cells)).repeat(cells.lengths)[kept], found[cells.codes[kept]].T
                amounts = 1.0 if cells.values is None else cells.values[kept].astype(float)
                _count(matrix, rows, keys[0], keys[1] * amounts)
                if table.kind.is_binary:
                    _count(matrix, rows, keys[2], -keys[3] * amounts)
            if cells.missing is not None:
                matrix[:, gap] = cells.missing

        return write

    def _normals(self, normals: Normals) -> Writer:
        among = [normals.by_class[label] for label in self._labels]
        matters = [k for k in range(len(normals.keys)) if len({(n[k].mean, n[k].variance) for n in among}) > 1]
        values, gaps = ([self._new_slot() for _ in matters] for _ in range(2))

        def write(cells: Cells, matrix: Array) -> None:
            assert isinstance(cells, Numbers)
            matrix[:, values] = cells.values[:, matters]
            if cells.missing is not None:
                matrix[:, gaps] = cells.missing[:, matters]

        return write


def _count(matrix: Array, rows: Array, slots: Array, amounts: Array) -> None:
    np.add.at(matrix.reshape(-1), rows * matrix.shape[1] + slots, amounts.astype(float, copy=False))


def _small_and_whole(values: Array) -> bool:
    if values.dtype.kind == "b":
        return True
    chunks = (values[chunk].astype(float, copy=False) for chunk in slices(len(values), 2**14))
    return all(largest(chunk) < _SMALL_COUNT and (chunk == np.rint(chunk)).all() for chunk in chunks)
