"""Naive Bayes exercises: each variant holds out one row of a table, to be classified from the rest."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import dropwhile

import numpy as np

from symbayes import limits
from symbayes.api.document import Document
from symbayes.api.naive_bayes_results import explain_row
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import fraction_text
from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.pages.decisions import rule_sentence
from symbayes.naive_bayes.pages.model_page import worked_tables
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange, TableSource
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Table, Text, Unshown, Working
from symbayes.tables import Reading
from symbayes.teaching.drawing import Values
from symbayes.teaching.variant import Variant, key_of, sheet_of
from symbayes.verdicts import check

_BLANK: Text = ("_" * 8,)


class TableSheets:
    """The `Space` of a table's variants, one for each row that can be held out."""

    names = ("row",)
    advice = "Each variant holds out a different row: use a longer table, or ask for fewer variants."

    def __init__(
        self, data: object, reading: Reading, target: str, options: FitOptions, title: str | None, digits: int | None
    ) -> None:
        self._source = TableSource(data, reading, [target])
        self._target, self._options, self._title, self._digits = target, options, title, digits or 4
        batches = list(RowRange(self._source, stop=limits.SHEET_ROWS + 1))
        if sum(map(len, batches)) > limits.SHEET_ROWS:
            message = f"A sheet prints its table, and this one is past the limit of {limits.SHEET_ROWS:,} rows."
            raise LimitExceeded(f"{message} Use a shorter table.")
        schema = fitting.fit([RowRange(self._source)], target, options).schema
        has_class = map(Encoder(schema, self._source.table).has_class, batches)
        self._labelled: list[int] = np.flatnonzero(np.concatenate(list(has_class))).tolist()
        self._features = [column.name for column in schema.columns]
        self._columns = [*self._features, *filter(None, [schema.weight]), schema.target.name]
        places = [self._source.table.columns.index(name) for name in self._columns]
        self._rows = [tuple(b.columns[at][row] for at in places) for b in batches for row in range(len(b))]

    def choices(self, name: str, values: Values) -> Sequence[int]:
        return [row + 1 for row in self._labelled]

    def pose(self, values: Values) -> tuple[Hashable, Callable[[int], Variant]]:
        return self._rows[values["row"] - 1], partial(self._variant, values["row"] - 1)

    def _variant(self, held: int, number: int) -> Variant:
        others = np.arange(len(self._rows)) != held
        model = fitting.fit([RowRange(self._source, chosen=others)], self._target, self._options)
        if len(model.classes) < 2:
            raise InputError("The other rows have only one class. Use a table with two rows of each class.")
        tables, style = worked_tables(model, self._digits), Style(self._digits, "full")
        explained = explain_row(model, RowRange(self._source, held, held + 1), held + 1, False, style)
        derivation = explained.checked.derivation
        working = dropwhile(lambda block: isinstance(block, Paragraph), derivation.outline)
        whole = check(replace(derivation, outline=(*tables, *working, Heading(("Answer",)), derivation.outline[0])))
        solved = Document(whole, explained.page.charts, explained.page.extras)
        training, row = [self._rows[at] for at in self._labelled if at != held], self._rows[held][: len(self._features)]
        posed = list(self._problem(model, training, row))
        sheet = [*posed, *_blanked(tables), *_closing(model)]
        data = {"columns": self._columns, "rows": training, "classify": dict(zip(self._features, row, strict=True))}
        return Variant(
            number,
            {"row": str(held + 1)},
            sheet_of(self._title, number, sheet, data),
            key_of(self._title, number, posed, solved),
        )

    def _problem(self, model: TableModel, training: Sequence[Sequence[str]], row: Sequence[str]) -> Iterator[Block]:
        target = column_text(model.schema.target.name)
        yield Paragraph((f"Fit Naive Bayes to this table, and use it to predict {target} for a new row.",))
        yield Table(_cells(self._columns), tuple(map(_cells, training)))
        yield Paragraph(("The new row is below. A value that is missing, or is not in the table, is left out.",))
        yield Table(_cells(self._features), (_cells(row),))
        if model.fitted.settings.priors not in (None, "uniform"):
            priors = (f"{fraction_text(prior)} for {label}" for label, prior in model.priors().items())
            yield Paragraph((f"The class priors are given: {listed(priors, limits.CLASSES)}.",))
        if model.fitted.settings.has_rule:
            yield Paragraph((rule_sentence(model.fitted.settings),))


def _cells(texts: Sequence[str]) -> tuple[Text, ...]:
    return tuple((text,) for text in texts)


def _blanked(outline: Sequence[Block]) -> Iterator[Block]:
    """The outline with no steps, and with a line to write on for each result in a table."""

    def emptied(cells: Sequence[Cell]) -> tuple[Cell, ...]:
        return tuple(_BLANK if isinstance(cell, Result) else cell for cell in cells)

    for block in outline:
        if isinstance(block, Table):
            yield replace(block, rows=tuple(map(emptied, block.rows)), footer=emptied(block.footer))
        elif not isinstance(block, Working | Unshown):
            yield block


def _closing(model: TableModel) -> Iterator[Block]:
    yield Heading(("The new row",))
    yield Paragraph(("A class's score is its prior times the likelihood of each value in the new row.",))
    yield Table(_cells(("Class", "Score", "Posterior")), tuple(((label,), _BLANK, _BLANK) for label in model.classes))
    yield Paragraph(("Prediction: ", *_BLANK))
