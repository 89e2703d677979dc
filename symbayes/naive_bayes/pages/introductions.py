"""What a page says first about a user's table: how each column was read."""

from symbayes.exact import number_text
from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.predicting import counted
from symbayes.naive_bayes.tabular.schema import ColumnSchema
from symbayes.steps.outline import Block, Paragraph, Table

MOST_COLUMNS = 100


def reading(column: ColumnSchema) -> str:
    kind = {Kind.GAUSSIAN: "Gaussian", Kind.BERNOULLI: "Bernoulli"}.get(column.kind, column.kind.value)
    if column.cuts:
        return f"{kind}, cut at {'the training mean, ' * column.at_mean}{listed(map(number_text, column.cuts))}"
    return f"{kind} ({column.why})"


def training(model: TableModel) -> Paragraph:
    schema, rows = model.schema, counted(model.fitted.counts.rows, "row")
    weighted = f", each weighted by {column_text(schema.weight)}" if schema.weight else ""
    sentences = [f"The model learns to predict {column_text(schema.target.name)} from {rows}{weighted}."]
    for why in sorted(set(schema.unused.values())):
        sentences.append(f"Left out as {why}: {listed(column_text(n) for n, w in schema.unused.items() if w == why)}.")
    if schema.missing:
        sentences.append(f"A cell that is empty or holds {' or '.join(schema.missing)} is missing, and is not counted.")
    return Paragraph((" ".join(sentences),))


def _kinds(model: TableModel) -> Table:
    readings: dict[str, list[str]] = {}
    for column in model.schema.columns:
        readings.setdefault(reading(column), []).append(column.name)
    rows = tuple(((listed(columns, MOST_COLUMNS),), (reading,)) for reading, columns in readings.items())
    return Table((("Columns",), ("Read as",)), rows)


def model_introduction(model: TableModel) -> list[Block]:
    return [training(model), _kinds(model)]
