"""From a batch of text cells to the arrays that are counted and scored."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.naive_bayes.cells import Cells, Levels, Numbers, RowBlock
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.naive_bayes.tabular.schema import ColumnSchema, Schema
from symbayes.options import NO_HEADER, for_column, option
from symbayes.tables import Batch, DataTable
from symbayes.tables.arrays import Mask
from symbayes.tables.cells import name_key, quoted
from symbayes.tables.judgements import TEXT_MARKERS
from symbayes.tables.marks import Notation, notations
from symbayes.tables.numbers import Values, declared_missing, first_cell, read_values, usual_markers

NOT_A_NUMBER_ADVICE = (
    "Correct it, name it with "
    + option("missing")
    + ", or make the column labels with "
    + for_column("kind", "COL", "categorical")
    + "."
)


class Labelled(NamedTuple):
    """Rows whose classes are known."""

    batch: Batch
    block: RowBlock
    classes: Levels
    weights: Numbers | None


class Encoder:
    """Reads the batches of one table by a schema.

    Where `partial`, the rows were typed in: a column that they lack is missing, and a label may be in another case.
    """

    def __init__(self, schema: Schema, table: DataTable, *, partial: bool = False) -> None:
        self.schema, self.table = schema, _aligned(schema, table)
        self._partial = partial
        places = {name_key(name): place for place, name in enumerate(self.table.columns)}
        self._places = {name: places[name_key(name)] for name in schema.header if name_key(name) in places}
        for column in () if partial else schema.columns:
            if column.name not in self._places:
                hint = (
                    "pass " + NO_HEADER + " if the file has none"
                    if column.name.isdecimal()
                    else "its cells may be empty"
                )
                raise InputError(
                    f"{table.name} has no column {quoted(column.name)}, which the model uses; " + hint + "."
                )
        table.require_readable(self._places[c.name] for c in schema.columns if c.name in self._places)

    def labelled(self, batch: Batch) -> Labelled:
        weight = self._places.get(self.schema.weight or "")
        weights = None if weight is None else read_weights(self.table, batch, weight, self.schema.weight_decimal)
        return Labelled(batch, self.block(batch), self.classes(batch), weights)

    def has_class(self, batch: Batch) -> Mask:
        cells = batch.columns[self.table.index(self.schema.target.name)]
        missing = self._missing(batch, self.schema.target)
        return ~missing[cells.codes] if missing.any() else np.ones(len(batch), np.bool_)

    def with_classes(self, batches: Iterable[Batch]) -> Iterator[Batch]:
        """The batches less their rows with no class."""
        for batch in batches:
            if (kept := self.has_class(batch)).any():
                yield batch if kept.all() else batch.take(kept)

    def classes(self, batch: Batch) -> Levels:
        place = self.table.index(self.schema.target.name)
        if cell := first_cell(self.table, batch, place, self._missing(batch, self.schema.target)):
            raise cell.error("is a missing value, so this row has no class. Give it one, or remove the row.")
        return self._levels(batch, self.schema.target)

    def block(self, batch: Batch) -> RowBlock:
        return {
            name: self._cells(batch, columns)
            for name, columns in self.schema.features.items()
            if any(column.name in self._places for column in columns)
        }

    def require_clear_numbers(self, batches: Iterable[Batch]) -> None:
        """Settles the table's decimal marks. Refuses a number such as `1,234` that could still be read in two ways."""
        trained = {c.name: c.notation for c in self.schema.columns if c.is_measured}
        trained[self.schema.weight or ""] = Notation.stated(self.schema.weight_decimal)
        placed = {self._places[name]: notation for name, notation in trained.items() if name in self._places}
        found = notations(self.table, lambda: batches, placed)
        self.table.decimals.update({place: notation.decimal for place, notation in found.items()})

    def _cells(self, batch: Batch, columns: Sequence[ColumnSchema]) -> Cells:
        column = columns[0]
        if column.kind in TEXT_KINDS:
            cells, missing = batch.columns[self._places[column.name]], self._missing(batch, column)
            words = self.schema.wording.split(cells.blanked(missing) if missing.any() else cells.texts)
            words = words.distinct() if column.kind is Kind.WORDS_ONCE else words
            words = replace(words, missing=missing if missing.any() else None)
            return words if len(words) == len(cells) else words.take(cells.codes)
        if column.cuts:
            return self._bins(batch, column)
        return self._numbers(batch, columns) if column.is_measured else self._levels(batch, column)

    def _missing(self, batch: Batch, column: ColumnSchema) -> Mask:
        cells = batch.columns[self._places[column.name]]
        missing = declared_missing(cells, self.schema.missing)
        if column.numeric:
            return missing | usual_markers(cells)
        known = self.schema.label_sets[column.name]
        return missing | cells.among([marker for marker in (*TEXT_MARKERS, "?") if marker not in known])

    def _levels(self, batch: Batch, column: ColumnSchema) -> Levels:
        cells, label_of = batch.columns[self._places[column.name]], self.schema.label_sets[column.name]
        labels: dict[Key, int] = {}
        codes = [
            -1 if missing else labels.setdefault(label_of(text, self._partial), len(labels))
            for text, missing in zip(cells.distinct(), self._missing(batch, column).tolist(), strict=True)
        ]
        return Levels(cells.codes if len(labels) == len(codes) else np.array(codes)[cells.codes], list(labels))

    def _values(self, batch: Batch, column: ColumnSchema, missing: Mask) -> Values:
        place = self._places[column.name]
        values = read_values(self.table, batch, place, missing, NOT_A_NUMBER_ADVICE, column.notation.decimal)
        if column.kind is Kind.MULTINOMIAL and (cell := first_cell(self.table, batch, place, values.integers < 0)):
            raise cell.error(
                "is negative, and a multinomial column holds counts. Try " + for_column("kind", "COL", "gaussian") + "."
            )
        return values

    def _bins(self, batch: Batch, column: ColumnSchema) -> Levels:
        missing = self._missing(batch, column)
        integers, denominator = self._values(batch, column, missing)
        bins = np.sum([integers > math.floor(cut * denominator) for cut in column.cuts], axis=0)
        return Levels(np.where(missing, -1, bins)[batch.columns[self._places[column.name]].codes], column.levels)

    def _numbers(self, batch: Batch, columns: Sequence[ColumnSchema]) -> Numbers:
        read, gaps = {}, np.ones((len(batch), len(columns)), np.bool_)
        for position, column in enumerate(columns):
            if column.name in self._places:
                missing, codes = self._missing(batch, column), batch.columns[self._places[column.name]].codes
                read[position], gaps[:, position] = (self._values(batch, column, missing), codes), missing[codes]
        denominator = math.lcm(*(values.denominator for values, _ in read.values()))
        scales = {position: denominator // values.denominator for position, (values, _) in read.items()}
        fits = all((int(abs(values.integers).max()) + 1) * scales[at] < 2**62 for at, (values, _) in read.items())
        matrix = np.zeros(gaps.shape, np.int64 if fits else object)
        for position, (values, codes) in read.items():
            matrix[:, position] = (values.integers.astype(matrix.dtype) * scales[position])[codes]
        return Numbers(matrix, tuple(column.name for column in columns), denominator, gaps if gaps.any() else None)


def _aligned(schema: Schema, table: DataTable) -> DataTable:
    """Gives a table with no header the training table's columns, in order, perhaps less the class."""
    if any(table.header):
        return table
    unlabelled = tuple(name for name in schema.header if name != schema.target.name)
    for names in (schema.header, unlabelled):
        if len(names) == len(table.header):
            return replace(table, header=names)
    return table


def labelled_rows(schema: Schema, parts: Iterable[RowRange]) -> Iterator[Labelled]:
    for part in parts:
        encoder = Encoder(schema, part.table)
        yield from map(encoder.labelled, encoder.with_classes(part))


def read_weights(table: DataTable, batch: Batch, place: int, mark: str = "") -> Numbers:
    cells, advice = batch.columns[place], "A " + option("weight") + " is how often its row occurs: 0 or more."
    integers, denominator = read_values(table, batch, place, np.zeros(len(cells.texts), np.bool_), advice, mark)
    if cell := first_cell(table, batch, place, integers < 0):
        raise cell.error("is negative. " + advice)
    return Numbers(integers[cells.codes][:, None], ("weight",), denominator)
