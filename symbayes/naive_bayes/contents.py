"""Rows as whole numbers that are equal only if the rows are, whichever block they come from."""

from collections.abc import Hashable, Iterable, Iterator
from itertools import pairwise

import numpy as np

from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import Cells, Levels, Numbers, RowBlock


class Contents:
    """Numbers the labels, texts and long numbers that it meets."""

    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}

    def of(self, block: RowBlock) -> Array:
        """A row of whole numbers for each row."""
        return np.column_stack([column for cells in block.values() for column in self._columns(cells)])

    def _numbered(self, things: Iterable[Hashable]) -> Array:
        return np.array([self._numbers.setdefault(thing, len(self._numbers)) for thing in things], np.int64)

    def _columns(self, cells: Cells) -> Iterator[Array]:
        if isinstance(cells, Levels):
            yield self._numbered([*cells.labels, None])[cells.codes]
        elif isinstance(cells, Numbers):
            is_long = cells.values.dtype.kind != "i"
            for values in cells.values.T:
                yield self._numbered(values.tolist()) if is_long else values
            unit, gap = self._numbered([(cells.denominator, is_long), None])
            yield np.full(cells.values.shape, unit) if cells.missing is None else np.where(cells.missing, gap, unit)
        else:
            assert cells.values is None  # A table's text has no values.
            used, codes = np.unique(cells.codes, return_inverse=True)
            words = self._numbered(cells.keys[code] for code in used.tolist())[codes]
            texts = self._numbered(words[start:stop].tobytes() for start, stop in pairwise(cells.starts.tolist()))
            yield texts if cells.missing is None else np.where(cells.missing, -1, texts)
