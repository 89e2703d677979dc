"""One column of a table, whole."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import filterfalse
from typing import Any

import numpy as np
import pyarrow as pa

from symbayes.tables.arrays import Integers, text_array
from symbayes.tables.cells import Batch, DataTable, quoted
from symbayes.tables.judgements import TEXT_MARKERS, missing_among
from symbayes.tables.marks import Marks, notations
from symbayes.tables.numbers import NUMBER, RATIO, numbers_in, read_values, usual_markers
from symbayes.tables.reading import Reading
from symbayes.tables.sources import open_table


@dataclass(frozen=True)
class Column:
    """The cells of the column at `_place` in the table `_whole`, less outer spaces.

    A cell is "" if it is empty in a row that is not. `_skipped` are the lines that the user left out.
    """

    _whole: DataTable
    _place: int
    _batches: tuple[Batch, ...]
    _skipped: tuple[range, ...] = ()

    @cached_property
    def _table(self) -> DataTable:
        floats = frozenset({0} if self._place in self._whole.floats else ())
        return replace(self._whole, header=(self._whole.columns[self._place],), floats=floats, decimals={})

    def remarks(self, known: int, rows: int) -> list[str]:
        """Sentences on the lines that were skipped, and on the missing cells, if only `known` of `rows` have values."""
        said, name = list(self._whole.notes), quoted(self._table.columns[0])
        if known < rows:
            said.append(f"Left out {rows - known:,} of {rows:,} cells of column {name} as missing.")
        return [f"{self._whole.name}: {sentence}" for sentence in said]

    def __len__(self) -> int:
        return sum(map(len, self._batches))

    @cached_property
    def texts(self) -> pa.Array:
        """Every cell, in order, as an Arrow array of text."""
        return pa.concat_arrays([text_array([]), *(batch.columns[0].array() for batch in self._batches)])

    def tally(self) -> Counter[str]:
        """How often each text occurs."""
        counts: Counter[str] = Counter()
        for batch in self._batches:
            cells = batch.columns[0]
            counts.update(dict(zip(cells.distinct(), cells.frequencies().tolist(), strict=True)))
        return counts

    def fractions(self) -> list[Fraction]:
        """Every cell as an exact number. A cell that is empty, ambiguous or no number is an error naming its line."""
        values: list[Fraction] = []
        mark = (
            notations(self._whole, self._whole.batches, {self._place: None})[self._place].decimal
            if self._has_marks()
            else ""
        )
        for batch in self._batches:
            cells = batch.columns[0]
            none = np.zeros(len(cells.texts), np.bool_)
            integers, denominator = read_values(self._table, batch, 0, none, "Correct it, or remove its row.", mark)
            distinct = [Fraction(integer, denominator) for integer in integers.tolist()]
            values += map(distinct.__getitem__, cells.codes.tolist())
        return values

    def _has_marks(self) -> bool:
        """Whether a number has a unit or a doubtful mark, so that the whole table must be read again to settle it."""
        found = (Marks.of(self._table, batch, 0, numbers_in(batch.columns[0])) for batch in self._batches)
        marks = sum(found, Marks())
        is_clear = not self._whole.decimal and len(marks.shown) == 1 and marks.doubtful.keys() == marks.shown
        return bool(marks.units or (marks.doubtful and not is_clear))

    def has_numbers(self) -> bool:
        """Whether any cell is a plain number, or most are amounts such as $5."""
        columns = [batch.columns[0] for batch in self._batches]
        amounts = sum(int(numbers_in(cells)[cells.codes].sum()) for cells in columns)
        return 2 * amounts > len(self) or any(cells.matching(f"{NUMBER}|{RATIO}").any() for cells in columns)

    def known(
        self, is_numeric: bool, is_label: Callable[[str], bool] = lambda _: False
    ) -> tuple["Column", Integers, int]:
        """The cells that are not missing, the row of each, counted from 0, and the number of rows.

        An empty cell, ? and markers such as NA are missing, unless a marker `is_label`. In a table of one column, an
        empty cell is an empty line, so those above the last value count as rows.
        """
        labels = () if is_numeric else set(self.texts.unique().to_pylist()).difference(("", "?", *TEXT_MARKERS))
        batches, kept, markers = [], [], ["", "?", *filterfalse(is_label, missing_among(labels))]
        for batch in self._batches:
            cells = batch.columns[0]
            missing = cells.among(markers) | (usual_markers(cells) if is_numeric else False)
            kept.append(~missing[cells.codes])
            batches.append(batch.take(kept[-1]) if missing.any() else batch)
        rows = np.arange(len(self))
        if len(self._whole.header) == 1:
            lines = np.concatenate([np.asarray(batch.lines) for batch in self._batches])
            first = self._whole.first_line or int(lines[0])
            rows = lines - first
            for run in self._skipped:
                rows -= np.clip(lines, max(run.start, first), max(run.stop, first)) - max(run.start, first)
        return replace(self, _batches=tuple(filter(len, batches))), rows[np.concatenate(kept)], int(rows[-1]) + 1

    def line(self, index: int) -> int:
        """The line of the file, counted from 1, that holds cell `index`, counted from 0."""
        for batch in self._batches:
            if index < len(batch):
                return int(batch.lines[index])
            index -= len(batch)
        raise IndexError("The column has no such cell.")

    def place(self, index: int) -> str:
        """Where cell `index` is, for a message: "data.csv, line 3"."""
        return self._table.place(self.line(index))


def read_column(source: object, column: str, *, most_different: int | None = None, **layout: Any) -> Column:
    """Read one column of anything that `open_table` reads. It may stop early once it has `most_different` texts.

    The other keywords are those of `Reading`.

    >>> read_column({"Dose": ["0.1", 2]}, "dose").fractions()
    [Fraction(1, 10), Fraction(2, 1)]
    """
    reading = Reading(**layout)
    table = open_table(source, reading, expected=[column])
    index, batches, rows, next_count = table.index(column), [], 0, most_different
    table.require_readable([index])
    for batch in table.batches():
        batches.append(replace(batch, columns=(batch.columns[index],)))
        rows += len(batch)
        if most_different and next_count and rows > next_count:
            if len(Column(table, index, tuple(batches)).texts.unique()) >= most_different:
                break
            next_count = 2 * rows
    return Column(table, index, tuple(batches), reading.skipped)
