"""What a page says first about a user's table: how each column was read."""

from collections.abc import Iterator

from symbayes.exact import number_text
from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.tabular.left_out import columns_by_reason
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.predicting import counted
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.naive_bayes.tabular.schema import ColumnSchema
from symbayes.naive_bayes.tabular.words import WordRules
from symbayes.steps.outline import Block, Paragraph, Table

MOST_COLUMNS = 100
_QUANTILES = {2: "median", 4: "quartiles", 10: "deciles"}


def reading(column: ColumnSchema) -> str:
    kind = {Kind.GAUSSIAN: "Gaussian", Kind.BERNOULLI: "Bernoulli"}.get(column.kind, column.kind.value)
    if column.cuts:
        learnt = "mean" if column.at_mean else _QUANTILES.get(column.quantiles, "quantiles")
        return (
            f"{kind}, cut at {f'the training {learnt}, ' * column.learns_cuts}{listed(map(number_text, column.cuts))}"
        )
    return f"{kind} ({column.why})"


def training(model: TableModel) -> Paragraph:
    schema, rows = model.schema, counted(model.fitted.counts.rows, "row")
    weighted = f", each weighted by {column_text(schema.weight)}" if schema.weight else ""
    sentences = [f"The model learns to predict {column_text(schema.target.name)} from {rows}{weighted}."]
    if schema.unlabelled:
        sentences.append(f"It leaves out {counted(schema.unlabelled, 'row')} with no class.")
    for why, names in columns_by_reason(schema).items():
        sentences.append(f"Left out as {why}: {listed(map(column_text, names))}.")
    if any(column.kind in TEXT_KINDS for column in schema.columns):
        sentences += _wording(schema.wording)
    if markers := sorted({*schema.missing, *schema.markers} - {""}):
        sentences.append(f"A cell that is empty or holds {' or '.join(markers)} is missing, and is not counted.")
    return Paragraph((" ".join([*sentences, *schema.notes]),))


def _wording(wording: WordRules) -> Iterator[str]:
    if wording.stop_words:
        yield f"Texts are read without {counted(len(wording.stop_words), 'stop word')}."
    if wording.ngrams > 1:
        yield f"A run of up to {wording.ngrams} words also counts as a word."
    if wording.min_count > 1:
        yield f"A word counted fewer than {wording.min_count:,} times in training is left out."


def _kinds(model: TableModel) -> Table:
    readings: dict[str, list[str]] = {}
    for column in model.schema.columns:
        readings.setdefault(reading(column), []).append(column_text(column.name))
    rows = tuple(((listed(columns, MOST_COLUMNS),), (reading,)) for reading, columns in readings.items())
    return Table((("Columns",), ("Read as",)), rows)


def model_introduction(model: TableModel) -> list[Block]:
    return [training(model), _kinds(model)]
