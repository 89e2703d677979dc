"""The documents that Naive Bayes gives: a model's tables, and one row's explanation."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any

from sympy import Expr

from symbayes import limits
from symbayes.api.document import Document
from symbayes.errors import InputError
from symbayes.exact import fraction_text, integer_text
from symbayes.lock import exclusive
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.naive_bayes.cells import RowBlock
from symbayes.naive_bayes.pages import explanation, introductions, tables
from symbayes.naive_bayes.pages.row_introduction import row_introduction
from symbayes.naive_bayes.posterior import exact_posterior, exact_score
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.predicting import require_known_columns, require_known_labels
from symbayes.notation.numbers import number_json
from symbayes.steps.outline import Block
from symbayes.tables import Batch, Cells, DataTable
from symbayes.tables.cells import name_key
from symbayes.tables.header import column_names
from symbayes.verdicts import check

if TYPE_CHECKING:
    import pandas

_TYPESET_ROWS, _TYPESET_TABLES = 30, 20


def checked_digits(digits: int) -> int:
    if not isinstance(digits, int) or not 1 <= digits <= limits.DIGITS:
        raise InputError(f"digits must be a whole number from 1 to the limit of {limits.DIGITS:,}, not {digits!r}.")
    return digits


def _as_text(values: Mapping[str, Fraction]) -> dict[str, str]:
    """Most of a vocabulary shares a few Fractions, and each is written once."""
    places = list(map(id, values.values()))
    texts = {place: fraction_text(value) for place, value in dict(zip(places, values.values(), strict=True)).items()}
    return dict(zip(values, map(texts.__getitem__, places), strict=True))


class ModelTables(Document):
    """A fitted model's counts and probabilities, with their arithmetic."""

    @exclusive
    def __init__(self, model: TableModel, digits: int = 4) -> None:
        title = f"Naive Bayes for {names.column_text(model.schema.target.name)}"
        page = tables.model_page(model.fitted, checked_digits(digits), title, introductions.model_introduction(model))
        super().__init__(check(page), partial(tables.model_charts, model.fitted), partial(_model_json, model))


def _model_json(model: TableModel) -> dict[str, Any]:
    return {
        "rows": model.fitted.counts.rows,
        "target": model.schema.target.name,
        "kinds": {column.name: column.kind.value for column in model.schema.columns},
        "priors": _as_text(model.priors()),
        "tables": {name: {cls: _as_text(row) for cls, row in rows.items()} for name, rows in model.tables().items()},
    }


class Explanation(Document):
    """Why a row gets its class. `scores` and `posterior` hold Fractions, or SymPy expressions where they must."""

    @exclusive
    def __init__(
        self,
        fitted: Fitted,
        block: RowBlock,
        digits: int = 4,
        title: str = "Naive Bayes",
        introduction: Sequence[Block] = (),
    ) -> None:
        self._page = explanation.ExplanationPage(fitted, block, checked_digits(digits), title, introduction)
        self._classes = fitted.counts.classes
        self.prediction: Key = self._page.prediction
        self.tied: list[Key] = self._page.tied
        super().__init__(check(self._page.derivation), self._page.charts, self._json)

    @property
    @exclusive
    def scores(self) -> dict[Key, Fraction | Expr]:
        """Prior times likelihood, for each class."""
        return dict(zip(self._classes, map(exact_score, self._page.scores), strict=True))

    @property
    @exclusive
    def posterior(self) -> dict[Key, Fraction | Expr]:
        return dict(zip(self._classes, exact_posterior(self._page.scores, 0), strict=True))

    def to_pandas(self) -> "pandas.DataFrame":
        """Each class's exact score and posterior."""
        import pandas

        return pandas.DataFrame({"score": self.scores, "posterior": self.posterior}).rename_axis("class")

    def _json(self) -> dict[str, Any]:
        values, decimals = self._page.sheet.values, self._page.sheet.decimals
        numbers = {
            key: {str(cls): number_json(values[name(cls)], decimals[name(cls)]) for cls in self._classes}
            for key, name in (("scores", names.score), ("posterior", names.posterior))
        }
        return {**numbers, "prediction": str(self.prediction), "tied": list(map(str, self.tied))}


def explain_given(model: TableModel, given: Sequence[tuple[str, str]], digits: int) -> Explanation:
    """For pairs of a column and its cell's text. A label that training never saw is an error."""
    table = given_table(given)
    return _explain(model, table, next(table.batches()), "The row to classify:", digits, given=True)


def given_table(given: Sequence[tuple[str, str]]) -> DataTable:
    columns = tuple(Cells.of([text]) for _, text in given)
    header = column_names([name for name, _ in given], "The given row")
    return DataTable("The given row", header, lambda: iter([Batch(columns, range(1, 2))]), unit="")


def explain_row(model: TableModel, part: RowRange, number: int, trained: bool, digits: int) -> Explanation:
    """For a part that holds one row, which is row `number` of its table."""
    source = f"This is row {number:,} of the table, which {'was' if trained else 'was not'} among the training rows."
    return _explain(model, part.table, next(iter(part)), source, digits, given=False)


def _explain(
    model: TableModel, table: DataTable, batch: Batch, source: str, digits: int, *, given: bool
) -> Explanation:
    encoder = Encoder(model.schema, table, partial=given)
    if given:
        require_known_columns(model.schema, table)
        encoder.require_clear_numbers([batch])
    block = encoder.block(batch)
    if given:
        require_known_labels(model, block)
    texts = {name_key(name): cells[0] for name, cells in zip(table.columns, batch.columns, strict=False)}
    cells = {column.name: texts.get(name_key(column.name), "") for column in model.schema.columns}
    row, target = explanation.row_of(model.fitted, block), names.column_text(model.schema.target.name)
    introduction = list(row_introduction(model, cells, row, source))
    return Explanation(model.fitted, block, digits, f"Predicting {target} with Naive Bayes", introduction)


def typeset(columns: Mapping[str, Mapping[str, Mapping[str, Fraction]]]) -> str:
    """Each column's table of fractions, by class and then level, as Markdown for a notebook."""
    from symbayes.render.markdown import escaped

    def fraction(value: Fraction) -> str:
        top, bottom = integer_text(value.numerator), integer_text(value.denominator)
        return f"${top}$" if bottom == "1" else f"$\\dfrac{{{top}}}{{{bottom}}}$"

    parts = []
    for name, table in islice(columns.items(), _TYPESET_TABLES):
        levels = list(next(iter(table.values())))
        rows = [[escaped(" ".join(text.split())) for text in (name, *table)], [":--", *[":-:"] * len(table)]]
        for level in levels[:_TYPESET_ROWS]:
            rows.append([escaped(" ".join(level.split())), *(fraction(by_level[level]) for by_level in table.values())])
        parts.append("\n".join(f"| {' | '.join(row)} |" for row in rows))
        parts += [f"… and {len(levels) - _TYPESET_ROWS:,} more rows."] * (len(levels) > _TYPESET_ROWS)
    parts += [f"… and {len(columns) - _TYPESET_TABLES:,} more columns."] * (len(columns) > _TYPESET_TABLES)
    return "\n\n".join(parts)
