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
from symbayes.steps.outline import Block, Heading, Paragraph, Table, Text
from symbayes.writing.rounding import round_between

_LETTERS_ABREAST, _CLASS_LETTERS, _GAP, _LONGEST_CELL, _CHANCE_DIGITS = 66, 20, 3, 300, 2
_MOST_TABLES = 3


def results_introduction(results: Results) -> Iterator[Block]:
    settings = results.model.fitted.settings
    yield Heading(("The test",))
    rule = [rule_sentence(settings)] if settings.has_rule else []
    training, kinds = model_introduction(results.model)
    assert isinstance(training, Paragraph)
    yield Paragraph((*training.text, " ".join([f" It is tested on {results.method}.", *rule, *results.sentences()])))
    yield kinds


def misclassified_rows(results: Results, digits: int) -> Iterator[Block]:
    """Every row of a small test, and the worst mistakes with their content, unless that table has shown them."""
    columns = [column_text(column.name) for column in results.model.schema.columns]
    digits, unit, shown = min(digits, _CHANCE_DIGITS), (results.unit or "row").title(), results.worst
    meaning = "P(true) is the probability that the model gave to the true class."
    if results.rows:
        fits = _letters(columns, results.rows) + _CLASS_LETTERS <= _LETTERS_ABREAST
        yield Heading(("The rows tested",))
        yield Paragraph((meaning,))
        yield _table(results.rows, columns if fits else [], unit, digits, is_marked=True)
        if fits or not shown:
            return
    yield Heading(("Misclassified rows",))
    sentences = ["Within each true class, the surest mistakes come first." if shown else "There are none."]
    if len(shown) < results.mistaken:
        sentences = [f"Of {results.mistaken:,} misclassified rows, these {len(shown)} are the surest on each class."]
    sentences += [meaning] * bool(shown and not results.rows)
    if shown and len(columns) > LISTED_COLUMNS:
        sentences.append(f"Only the first {LISTED_COLUMNS} of {len(columns):,} columns are given.")
    yield Paragraph((" ".join(sentences),))
    spare = _LETTERS_ABREAST - _letters(columns, shown)
    by_pair: dict[str, list[TestedRow]] = {}
    for row in shown:
        by_pair.setdefault(f"True {row.true}, predicted {row.predicted or 'nothing'}", []).append(row)
    if shown and spare >= _CLASS_LETTERS:
        yield _table(shown, columns, unit, digits)
    elif len(by_pair) > _MOST_TABLES or (spare < 0 and len(columns) > 1):
        for row, place in zip(shown, _places(shown, unit + " "), strict=True):
            yield _paragraph(row, place, columns, digits)
    else:  # A caption names the classes, which leaves room for the cells. A lone column of text wraps.
        yield from (_table(rows, columns, unit, digits, caption=pair) for pair, rows in by_pair.items())


def _letters(columns: Sequence[str], rows: Sequence[TestedRow]) -> int:
    """The width of the rows' cells, side by side in a table."""
    return sum(_GAP + max(map(len, cells)) for cells in zip(columns, *(row.cells for row in rows), strict=False))


def _places(rows: Sequence[TestedRow], unit: str = "") -> list[str]:
    several = len({row.table for row in rows}) > 1
    return [f"{unit}{row.line}" + f" of {row.table}" * several for row in rows]


def _table(
    rows: Sequence[TestedRow],
    columns: Sequence[str],
    unit: str,
    digits: int,
    *,
    is_marked: bool = False,
    caption: str = "",
) -> Table:
    lines = [
        (
            place,
            *map(_cut, row.cells if columns else ()),
            *(row.true, (row.predicted or NONE) + " (wrong)" * (is_marked and row.predicted != row.true))
            * (not caption),
            _typeset(chance_text(row, digits) or ""),
        )
        for row, place in zip(rows, _places(rows), strict=True)
    ]
    header = (unit, *columns, *("True", "Predicted") * (not caption), "P(true)")
    cells = tuple(tuple((text,) for text in line) for line in lines)
    return Table(tuple((text,) for text in header), cells, (caption,) * bool(caption))


def _paragraph(row: TestedRow, place: str, columns: Sequence[str], digits: int) -> Paragraph:
    cells = [f"{name}: {_cut(cell) or '(missing)'}" for name, cell in zip(columns, row.cells, strict=False)]
    content = f"“{_cut(row.cells[0])}”" if len(cells) == 1 else "; ".join(cells) + "."
    chance = chance_text(row, digits)
    size: Text = ("; P(true) " + "≈ " * chance[0].isdigit(), _typeset(chance)) if chance else ()
    return Paragraph((f"{place} (true {row.true}, predicted {row.predicted or 'nothing'}", *size, f"). {content}"))


def _typeset(chance: str) -> str | Expr:
    return Rounded(chance) if chance[:1].isdigit() else chance


def _cut(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_CELL else text[: _LONGEST_CELL - 1] + "…"


def chance_text(row: TestedRow, digits: int) -> str | None:
    """The probability of a row's true class, to the digits that are guaranteed."""
    if row.chance is None:
        return None
    low, high = map(Fraction, row.chance)
    text = round_between(low, high, digits)[0] or below(high)
    return "above 0." + "9" * max(len(text) - 2, 1) if text.rstrip("0.") == "1" else text
