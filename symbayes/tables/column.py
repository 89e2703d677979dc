"""One column of a table, whole."""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

import numpy as np
import pyarrow as pa

from symbayes.tables.arrays import Integers, text_array
from symbayes.tables.cells import Batch, DataTable
from symbayes.tables.numbers import NUMBER, RATIO, Marks, read_values, usual_markers
from symbayes.tables.sources import Reading, open_table


@dataclass(frozen=True)
class Column:
    """The cells of one column, less outer spaces. A cell is "" if it is empty in a row that is not."""

    _table: DataTable
    _batches: tuple[Batch, ...]
    _is_alone: bool = False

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
        marks = Marks()
        for batch in self._batches:
            cells = batch.columns[0]
            none = np.zeros(len(cells.texts), np.bool_)
            integers, denominator = read_values(self._table, batch, 0, none, "Correct it, or remove its row.")
            marks += Marks.of(self._table, batch, 0)
            distinct = [Fraction(integer, denominator) for integer in integers.tolist()]
            values += map(distinct.__getitem__, cells.codes.tolist())
        marks.require_clear()
        return values

    def has_numbers(self) -> bool:
        return any(batch.columns[0].matching(f"{NUMBER}|{RATIO}").any() for batch in self._batches)

    def known(self, is_numeric: bool) -> tuple["Column", Integers, int]:
        """The cells that are not missing, the row of each, counted from 0, and the number of rows.

        An empty cell and ? are missing, and among numbers so is NA. In a table of one column, an empty cell is an empty
        line, so those above the last value count as rows.
        """
        batches, kept = [], []
        for batch in self._batches:
            cells = batch.columns[0]
            missing = cells.among(["", "?"]) | (usual_markers(cells) if is_numeric else False)
            kept.append(~missing[cells.codes])
            batches.append(batch.take(kept[-1]) if missing.any() else batch)
        rows = np.arange(len(self))
        if self._is_alone:
            lines = np.concatenate([np.asarray(batch.lines) for batch in self._batches])
            rows = lines - (self._table.first_line or lines[0])
        return Column(self._table, tuple(filter(len, batches))), rows[np.concatenate(kept)], int(rows[-1]) + 1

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


def read_column(
    source: object,
    column: str,
    *,
    encoding: str = "utf-8",
    separator: str | None = None,
    sheet: str | None = None,
    most_different: int | None = None,
) -> Column:
    """Read one column of anything that `open_table` reads. It may stop early once it has `most_different` texts.

    >>> read_column({"Dose": ["0.1", 2]}, "dose").fractions()
    [Fraction(1, 10), Fraction(2, 1)]
    """
    table = open_table(source, Reading(encoding=encoding, separator=separator, sheet=sheet), expected=[column])
    index = table.index(column)
    one, batches, rows, next_count = replace(table, header=(table.columns[index],)), [], 0, most_different
    for batch in table.batches():
        batches.append(replace(batch, columns=(batch.columns[index],)))
        rows += len(batch)
        if most_different and next_count and rows > next_count:
            if len(Column(one, tuple(batches)).texts.unique()) >= most_different:
                break
            next_count = 2 * rows
    return Column(one, tuple(batches), len(table.header) == 1)
