"""The rows to be read, perhaps several times: a file or a frame, or some of its rows."""

import glob
import os
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from symbayes.errors import InputError
from symbayes.options import option
from symbayes.tables import Batch, Cells, DataTable, Reading, open_table
from symbayes.tables.arrays import Integers, Mask, to_arrow
from symbayes.tables.folders import files_in

Progress = Callable[[str, float], None]
"""Told a table's name and the share of it that has been read."""

_KEPT_BYTES = 150_000_000


class TableSource:
    """One file or frame. Its batches are kept for the next pass if they fit in `room` bytes."""

    def __init__(
        self,
        data: object,
        reading: Reading | None = None,
        expected: Collection[str] = (),
        progress: Progress | None = None,
        room: int = _KEPT_BYTES,
    ) -> None:
        self.data, self.reading, self._expected = data, reading or Reading(), tuple(expected)
        self._progress, self._room = progress, room
        self._kept: list[Batch] | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        return TableSource, (self.data, self.reading, self._expected, None, 0)

    @cached_property
    def table(self) -> DataTable:
        if isinstance(self.data, DataTable):
            return self.data
        return open_table(self.data, self.reading, expected=self._expected)

    def batches(self) -> Iterator[Batch]:
        if self._kept is not None:
            yield from self._kept
            return
        kept, size, fits = [], 0, True
        for batch in self.table.batches():
            kept.append(batch)
            size += batch.nbytes
            fits = fits and size <= self._room * batch.progress
            if not fits:
                kept.clear()
            if self._progress:
                self._progress(self.table.name, batch.progress)
            yield batch
        self._kept = kept if fits else None


@dataclass(frozen=True)
class RowRange:
    """The rows of a source from `start` up to `stop`, counted from 0; with `chosen`, only the rows that it marks.

    `replaced` names a column, and gives a whole number to put there in each row.
    """

    source: TableSource
    start: int = 0
    stop: int | None = None
    chosen: Mask | None = None
    replaced: tuple[str, Integers] | None = None

    @property
    def table(self) -> DataTable:
        return self.source.table

    def __iter__(self) -> Iterator[Batch]:
        end = 0
        for batch in self.source.batches():
            first, end = end, end + len(batch)
            if self.replaced:
                name, numbers = self.replaced
                columns = list(batch.columns)
                columns[self.table.index(name)] = Cells.encode(to_arrow(numbers[first:end]).cast("string"))
                batch = replace(batch, columns=tuple(columns))
            keep = np.ones(len(batch), np.bool_) if self.chosen is None else self.chosen[first:end].copy()
            keep[: max(self.start - first, 0)] = False
            if self.stop is not None:
                keep[self.stop - first :] = False
            if keep.any():
                yield batch if keep.all() else batch.take(keep)
            if self.stop is not None and end >= self.stop:
                return


def expand(data: object) -> list[Any]:
    """The files that a path, a folder, a pattern such as `parts/*.csv` or a list of them stands for; or the frame."""
    if isinstance(data, list | tuple) and data and all(isinstance(item, str | os.PathLike) for item in data):
        return [path for item in data for path in expand(item)]
    if not isinstance(data, str | os.PathLike):
        return [data]
    path = os.fspath(data)
    if os.path.isdir(path):
        return files_in(path)
    if os.path.exists(path) or glob.escape(path) == path:
        return [path]
    matches = sorted(filter(os.path.isfile, glob.glob(path, recursive=True)))
    if not matches:
        raise InputError(f"No file matches {path}. Check the path.")
    return matches


def parts_of(
    data: object, reading: Reading | None, expected: Collection[str], progress: Progress | None = None
) -> list[RowRange]:
    items = expand(data)
    return [RowRange(TableSource(item, reading, expected, progress, _KEPT_BYTES // len(items))) for item in items]


def split_at(parts: list[RowRange], train_rows: int) -> tuple[list[RowRange], list[RowRange]]:
    """Splits the rows into the first `train_rows` and the rest."""
    if train_rows < 1:
        raise InputError(option("train-rows") + f" must be at least 1, not {train_rows}.")
    left = train_rows
    for index, part in enumerate(parts):
        rows = sum(map(len, RowRange(part.source, stop=left)))
        if rows == left:
            return [*parts[:index], RowRange(part.source, stop=left)], [
                RowRange(part.source, left),
                *parts[index + 1 :],
            ]
        left -= rows
    raise InputError(option("train-rows") + f" is {train_rows:,}, but the table has only {train_rows - left:,} rows.")
