"""What an explanation says of its row: its cells, those that were left out, and how the columns were read."""

from collections.abc import Iterator, Mapping

from symbayes.model.naive_bayes.classification import Row
from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.pages.introductions import reading, training
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.smoothing import ProbabilityTable
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.steps.outline import Block, Paragraph

_LONGEST_CELL, _MOST_CELLS, _MOST_NAMED = 400, 30, 6


def row_introduction(model: TableModel, cells: Mapping[str, str], row: Row, source: str = "") -> Iterator[Block]:
    """`cells` has the row's text in each column, and `source` says which row it is."""
    used, missing, unseen = list[str](), list[str](), list[str]()
    feature = {column.name: name for name, members in model.schema.features.items() for column in members}
    for column in model.schema.columns:
        name, text, cell = column_text(column.name), cells.get(column.name, ""), row.get(feature[column.name])
        text = text if len(text) <= _LONGEST_CELL else text[:_LONGEST_CELL] + "…"
        table = model.fitted.tables[feature[column.name]]
        if cell is None or (not table.kind.learns_keys and column.name not in cell):
            missing.append(name)
        elif column.kind in TEXT_KINDS:
            used.append(f"{name} = “{text}”")
            unseen += [f"“{word}”" for word in cell if word not in table.tally.positions]
        else:
            used.append(f"{name} = {text}")
            unseen += used[-1:] * (isinstance(table, ProbabilityTable) and None in map(table.position, cell))
    sentences = [f"The row has {listed(used or ['no values'], _MOST_CELLS)}.", source]
    left_out = {"Missing": missing, "Unseen in training": unseen}
    sentences += [f"{why}, so left out: {listed(texts)}." for why, texts in left_out.items() if texts]
    yield Paragraph((" ".join(filter(None, sentences)),))
    yield Paragraph((*training(model).text, " ", _readings(model)))


def _readings(model: TableModel) -> str:
    columns: dict[str, list[str]] = {}
    for column in model.schema.columns:
        columns.setdefault(reading(column), []).append(column_text(column.name))
    if len(columns) == 1 < len(model.schema.columns):
        return f"Every column is read as {next(iter(columns))}."
    usual = max(columns, key=lambda how: len(columns[how]), default="")
    rest = [f"the other {len(columns.pop(usual)):,} as {usual}"] if len(columns.get(usual, ())) > _MOST_NAMED else []
    readings = [f"{listed(names)} as {how}" for how, names in columns.items()]
    return f"The model reads {'; '.join([*readings[:_MOST_CELLS], *rest])}."
