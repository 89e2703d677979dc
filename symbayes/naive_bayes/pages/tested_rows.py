"""What a test's page says of its rows: which they were, and which were misclassified."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from sympy import Expr

from symbayes.model.naive_bayes.names import column_text
from symbayes.naive_bayes.pages.decisions import rule_sentence
from symbayes.naive_bayes.pages.introductions import model_introduction
from symbayes.naive_bayes.pages.result_sheet import below
from symbayes.naive_bayes.pages.results import NONE
from symbayes.naive_bayes.tabular.results import LISTED_COLUMNS, Results, TestedRow
from symbayes.steps.nodes import Rounded
from symbayes.steps.outline import Block, Heading, Paragraph, Table
from symbayes.writing.rounding import round_between

_LETTERS_ABREAST, _LONGEST_CELL, _LONGEST_ROW = 46, 200, 360


def results_introduction(results: Results) -> Iterator[Block]:
    settings = results.model.fitted.settings
    yield Heading(("The test",))
    rule = [rule_sentence(settings)] if settings.has_rule else []
    yield from model_introduction(results.model)
    yield Paragraph((" ".join([f"It is tested on {results.method}.", *rule, *results.sentences()]),))


def misclassified_rows(results: Results, digits: int) -> Iterator[Block]:
    """Every row of a small test, and otherwise its worst mistakes."""
    if results.rows:
        yield Heading(("The rows tested",))
        shown, text = (
            results.rows,
            "A misclassified row is marked as wrong." if results.mistaken else "None is misclassified.",
        )
    else:
        yield Heading(("Misclassified rows",))
        shown, text = (
            results.worst,
            "Within each true class, the surest mistakes come first." if results.mistaken else "There are none.",
        )
        if len(shown) < results.mistaken:
            text = (
                f"Of {results.mistaken:,} misclassified rows, these {len(shown)} are the surest mistakes on each class."
            )
    columns = [column_text(column.name) for column in results.model.schema.columns]
    if shown and len(columns) > LISTED_COLUMNS:
        text += f" Only the first {LISTED_COLUMNS} of {len(columns):,} columns are read out."
    yield Paragraph((text + " P(true) is the probability that the model gave to the true class." * bool(shown),))
    if shown:
        yield _table(shown, columns[:LISTED_COLUMNS], results.unit, digits, is_marked=bool(results.rows))


def _table(rows: Sequence[TestedRow], columns: Sequence[str], unit: str, digits: int, *, is_marked: bool) -> Table:
    contents = [[_cut(cell, _LONGEST_CELL) for cell in row.cells] for row in rows]
    letters = sum(3 + max(map(len, cells)) for cells in zip(columns, *contents, strict=True))
    if len(columns) > 1 and letters > _LETTERS_ABREAST:
        named = (
            "; ".join(f"{name}: {cell}" for name, cell in zip(columns, cells, strict=True) if cell)
            for cells in contents
        )
        columns, contents = ["Content"], [[_cut(text, _LONGEST_ROW)] for text in named]
    several = len({row.table for row in rows}) > 1
    lines = [
        (
            f"{row.table}, " * several + str(row.line),
            *cells,
            row.true,
            (row.predicted or NONE) + " (wrong)" * (is_marked and row.predicted != row.true),
            _typeset(chance_text(row, min(digits, 4)) or ""),
        )
        for row, cells in zip(rows, contents, strict=True)
    ]
    header = ((unit or "row").title(), *columns, "True", "Predicted", "P(true)")
    return Table(tuple((text,) for text in header), tuple(tuple((text,) for text in line) for line in lines))


def _typeset(chance: str) -> str | Expr:
    return Rounded(chance) if chance[:1].isdigit() else chance


def _cut(text: str, most: int) -> str:
    text = " ".join(text.split())
    return text if len(text) <= most else text[: most - 1] + "…"


def chance_text(row: TestedRow, digits: int) -> str | None:
    """The probability of a row's true class, to the digits that are guaranteed."""
    if row.chance is None:
        return None
    low, high = map(Fraction, row.chance)
    text = round_between(low, high, digits)[0] or below(high)
    return "above 0." + "9" * max(len(text) - 2, 1) if text.rstrip("0.") == "1" else text
