"""The document of one row's prediction."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from sympy import Expr

from symbayes.api.document import Document
from symbayes.api.exact_values import ExactValues, exact_frame
from symbayes.lock import exclusive
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.naive_bayes.cells import RowBlock
from symbayes.naive_bayes.pages import explanation
from symbayes.naive_bayes.pages.row_introduction import row_introduction
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.posterior import exact_posterior, exact_score
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.left_out import left_out_json
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.predicting import require_known_columns, require_known_labels
from symbayes.notation.numbers import number_json
from symbayes.steps.nodes import Rounded, walk
from symbayes.steps.outline import Block
from symbayes.tables import Batch, Cells, DataTable
from symbayes.tables.cells import name_key
from symbayes.tables.header import column_names
from symbayes.verdicts import check

if TYPE_CHECKING:
    import pandas


class Explanation(Document):
    """Why a row gets its class. `scores` and `posterior` hold Fractions, or SymPy expressions where they must."""

    @exclusive
    def __init__(
        self,
        fitted: Fitted,
        block: RowBlock,
        style: Style | None = None,
        target: str = "",
        introduction: Sequence[Block] = (),
        extras: Mapping[str, Any] | None = None,
    ) -> None:
        self._page = explanation.ExplanationPage(fitted, block, style or Style(), target, introduction)
        self._classes, self._extras = fitted.counts.classes, extras or {}
        self._relabel({})
        super().__init__(check(self._page.derivation), self._page.charts, self._json)

    def _relabel(self, labels: Mapping[Key, Any]) -> None:
        """Gives the classes, in Python, as these `labels` of theirs."""
        self._labels = {cls: labels.get(cls, cls) for cls in self._classes}
        self.prediction: Key = self._labels[self._page.prediction]
        self.tied: list[Key] = [self._labels[cls] for cls in self._page.tied]

    @property
    @exclusive
    def scores(self) -> ExactValues:
        """Prior times likelihood, for each class."""
        return self._by_class(list(map(exact_score, self._page.scores)), names.score)

    @property
    @exclusive
    def posterior(self) -> ExactValues:
        return self._by_class(exact_posterior(self._page.scores, 0), names.posterior)

    def _by_class(self, values: Sequence[Fraction | Expr], name: Callable[[Key], Expr]) -> ExactValues:
        decimals = {label: _decimal(self._page.sheet.decimals[name(cls)]) for cls, label in self._labels.items()}
        return ExactValues(dict(zip(self._labels.values(), values, strict=True)), decimals)

    def to_pandas(self) -> "pandas.DataFrame":
        """Each class's exact score and posterior, which display as decimals."""
        import pandas

        columns = {"score": dict(self.scores), "posterior": dict(self.posterior)}
        return exact_frame(pandas.DataFrame(columns).rename_axis("class"))

    @exclusive
    def __repr__(self) -> str:
        decimal = _decimal(self._page.sheet.decimals[names.posterior(self._page.prediction)])
        answer = f"{self._page.prediction}, with probability {decimal}"
        return f"<Explanation: {answer}; {len(self.steps):,} steps, {self.status}>"

    def _json(self) -> dict[str, Any]:
        values, decimals = self._page.sheet.values, self._page.sheet.decimals
        numbers = {
            key: {str(cls): number_json(values[name(cls)], decimals[name(cls)]) for cls in self._classes}
            for key, name in (("scores", names.score), ("posterior", names.posterior))
        }
        decision = {"prediction": str(self._page.prediction), "tied": list(map(str, self._page.tied))}
        return {**numbers, **decision, **self._extras}


def _decimal(rounded: Expr) -> str:
    """A decimal's text. A probability near 1 is written as 1 less a decimal."""
    text: str = next(part.name for part in walk(rounded) if isinstance(part, Rounded))
    return text if isinstance(rounded, Rounded) else f"1 - {text}"


def explain_given(model: TableModel, table: DataTable, style: Style) -> Explanation:
    """For a table of one row, which may lack columns. A label that training never saw is an error."""
    return _explain(model, table, next(table.batches()), "", style, given=True)


def given_table(given: Sequence[tuple[str, str]]) -> DataTable:
    """The row that pairs of a column and its cell's text make."""
    columns = tuple(Cells.of([text]) for _, text in given)
    header = column_names([name for name, _ in given], "The given row")
    return DataTable("The given row", header, lambda: iter([Batch(columns, range(1, 2))]), unit="")


def explain_row(model: TableModel, part: RowRange, number: int, trained: bool, style: Style) -> Explanation:
    """For a part that holds one row, which is row `number` of its table and may be among those `trained` on."""
    batch = next(iter(part))
    trained = trained and bool(Encoder(model.schema, part.table).has_class(batch)[0])
    source = f"It is row {number:,} of the table, and {'was' if trained else 'was not'} among the training rows."
    return _explain(model, part.table, batch, source, style, given=False)


def _explain(
    model: TableModel, table: DataTable, batch: Batch, source: str, style: Style, *, given: bool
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
    if source and (true := texts.get(name_key(model.schema.target.name))):
        source += f" There, {target} is {true}."
    introduction = list(row_introduction(model, cells, row, source))
    return Explanation(model.fitted, block, style, target, introduction, {"left_out": left_out_json(model.schema)})
