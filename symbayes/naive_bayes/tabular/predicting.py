"""Predictions for a table's rows, batch by batch, and what the user should be told about them."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from symbayes.errors import InputError
from symbayes.naive_bayes.cells import Levels, RowBlock
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.options import option
from symbayes.tables import Batch, DataTable
from symbayes.tables.cells import choices, quoted

_BATCH_PROBABILITIES = 1 << 19


@dataclass
class Notices:
    """Labels that were skipped, rows that tied and rows that every class ruled out, with the first place of each."""

    unseen: Counter[str] = field(default_factory=Counter)
    tied: int = 0
    ruled_out: int = 0
    first_tied: str = ""
    first_ruled_out: str = ""
    unlabelled: int = 0
    reading: list[str] = field(default_factory=list)

    def note_reading(self, part: RowRange) -> None:
        """Notes what was skipped in opening a table, unless some of its rows trained the model, which has said so."""
        if not part.start and part.chosen is None:
            self.reading += (f"{part.table.name}: " + note for note in part.table.notes)

    def note(self, schema: Schema, table: DataTable, batch: Batch, found: Predictions) -> None:
        self.unseen.update({name: n for name, n in found.unseen.items() if schema.kinds[name] not in TEXT_KINDS})
        ruled_out = np.flatnonzero(found.best < 0)
        if len(found.tied_rows) and not self.tied:
            self.first_tied = table.place(int(batch.lines[found.tied_rows[0]]))
        if len(ruled_out) and not self.ruled_out:
            self.first_ruled_out = table.place(int(batch.lines[ruled_out[0]]))
        self.tied += len(found.tied_rows)
        self.ruled_out += len(ruled_out)

    def sentences(self) -> Iterator[str]:
        yield from self.reading
        if self.unlabelled:
            yield f"Left out {counted(self.unlabelled, 'test row')} with no class."
        for name, number in self.unseen.items():
            yield f"Skipped {counted(number, 'cell')} in column {quoted(name)} with a label unseen in training."
        if self.tied:
            yield (
                f"A tie in {counted(self.tied, 'row')} went to the class that sorts first (first at {self.first_tied})."
            )
        if self.ruled_out:
            yield (
                f"Every class scores 0 in {counted(self.ruled_out, 'row')} (first at {self.first_ruled_out}), so the "
                "class is left empty there. An " + option("alpha") + " above 0 avoids this."
            )


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 'es' if noun.endswith('s') else 's'}"


def predict_part(
    model: TableModel, part: RowRange, notices: Notices, *, posterior: bool, partial: bool = False
) -> Iterator[tuple[Batch, Predictions]]:
    encoder = Encoder(model.schema, part.table, partial=partial)
    encoder.require_clear_numbers(part)
    notices.note_reading(part)
    for batch in (piece for whole in part for piece in whole.split(_BATCH_PROBABILITIES // len(model.classes))):
        found = model.predictor.predict(encoder.block(batch), len(batch), posterior=posterior)
        notices.note(model.schema, part.table, batch, found)
        yield batch, found


def require_known_columns(schema: Schema, table: DataTable) -> None:
    """Refuses a column that the model does not know, so that a misspelt one cannot pass for missing."""
    known = DataTable("The model", schema.header, table.batches)
    for name in filter(None, table.header):
        known.index(name)


def require_known_labels(model: TableModel, block: RowBlock) -> None:
    for name, cells in block.items():
        known = model.fitted.tables[name].keys
        if isinstance(cells, Levels) and cells.codes[0] >= 0 and (label := cells.labels[cells.codes[0]]) not in known:
            raise InputError(
                f"Column {quoted(name)} had no label {quoted(label)} in training. {choices(label, known, 'labels')} "
                "Leave the column out to treat it as missing."
            )
