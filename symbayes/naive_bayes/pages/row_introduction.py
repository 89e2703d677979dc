"""What an explanation says of its row: how each cell was read."""

from collections.abc import Iterator, Mapping

from symbayes.model.naive_bayes.classification import Row
from symbayes.naive_bayes.pages.introductions import MOST_COLUMNS, reading, training
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.smoothing import ProbabilityTable
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.steps.outline import Block, Paragraph, Table

_LONGEST_CELL = 400


def row_introduction(model: TableModel, cells: Mapping[str, str], row: Row, source: str) -> Iterator[Block]:
    """Introduces the model, and shows how each of the row's cells was read.

    `cells` has the row's text in each column, and `source` says which row it is.
    """
    yield training(model)
    columns, rows = model.schema.columns, []
    feature = {column.name: name for name, members in model.schema.features.items() for column in members}
    for column in columns[:MOST_COLUMNS]:
        text, cell = cells.get(column.name, ""), row.get(feature[column.name])
        table = model.fitted.tables[feature[column.name]]
        if cell is None or (not table.kind.learns_keys and column.name not in cell):
            text = "(missing, so left out)"
        elif len(text) > _LONGEST_CELL:
            text = text[:_LONGEST_CELL] + "…"
        elif (
            column.kind not in TEXT_KINDS and isinstance(table, ProbabilityTable) and None in map(table.position, cell)
        ):
            text += " (unseen in training, so left out)"
        rows.append(((column.name,), (text,), (reading(column),)))
    yield Paragraph((source,))
    yield Table((("Column",), ("Value",), ("Read as",)), tuple(rows))
    for column in columns:
        known = model.fitted.tables[feature[column.name]].tally.positions
        if column.kind in TEXT_KINDS and (unseen := [f"“{w}”" for w in row.get(column.name, ()) if w not in known]):
            yield Paragraph((f"Skipped as unseen in training: {listed(unseen)}.",))
