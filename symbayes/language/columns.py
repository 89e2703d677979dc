"""Reads `column("data.csv", "name")` as a list, or as the values of one variable."""

import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from sympy import Expr, S

from symbayes import limits
from symbayes.errors import InputError
from symbayes.files import check_input
from symbayes.language.given import label_of
from symbayes.language.grammar import Phrase
from symbayes.language.reader import LABEL, PhraseReader, literal
from symbayes.language.tokens import MISSING
from symbayes.language.tosses import tosses_in
from symbayes.model.model import Variable
from symbayes.options import in_python, option
from symbayes.steps.nodes import number, vector

if TYPE_CHECKING:
    from symbayes.tables import Column

_LAYOUT = ("header", "skip_lines", "separator", "decimal", "sheet", "encoding")


def column_of(reader: PhraseReader, call: Phrase) -> "Column":
    scope = reader.scope
    if scope.saved:
        raise reader.error("A saved model lists its own data, and may not read another file.", call)
    if call.condition or [entry.kind for entry in call.entries[:2]] != ["label", "label"]:
        raise reader.error('Name the file and the column, in quotes: column("data.csv", "toss").', call)
    from symbayes.tables import read_column

    file, name = (literal(entry.word).name for entry in call.entries[:2])
    layout = {"encoding": scope.encoding, **dict(_layout_option(reader, entry) for entry in call.entries[2:])}
    key = file, repr((name, layout))
    if key not in scope.columns:
        path = Path(scope.folder or "") / file
        check_input(path)
        with _naming_keywords():
            column = read_column(path, name, most_different=limits.LISTED_VALUES + 1, **layout)
        texts = column.texts.unique()  # counted in Arrow, since too many would not fit in memory as Python's strings
        if not len(texts):
            raise InputError(f'The column "{name}" of {file} has no rows.')
        scope.count_values(len(texts))
        scope.columns[key] = column
    return scope.columns[key]


def _layout_option(reader: PhraseReader, entry: Phrase) -> tuple[str, Any]:
    """A keyword of `column`, such as `decimal=","` or `header=False`."""
    if entry.kind == "comparison" and len(entry.parts) == 3 and entry.parts[1].value == "=":
        key, value = reader.typed(entry.parts[0]), entry.parts[2]
        text = literal(value.word).name if value.kind == "label" else reader.typed(value)
        if key in _LAYOUT and (key != "header" or text.lower() in ("true", "false")):
            return key, text.lower() == "true" if key == "header" else text
    examples = 'header=False, skip_lines="2,3", separator=";", decimal=",", sheet="May" or encoding="cp1252"'
    raise reader.error(f"After the file and the column may come such as {examples}.", entry)


@contextmanager
def _naming_keywords() -> Iterator[None]:
    """In a model, a table's options are keywords of `column`. Only the encoding is also an option of the command."""
    try:
        yield
    except InputError as error:
        if str(option("encoding")) not in error.message:
            error.message = in_python(error.message)
        raise


def column_items(reader: PhraseReader, call: Phrase) -> Expr:
    """A column as a list: of numbers if it has any, and else of labels."""
    column = column_of(reader, call)
    reader.scope.count_values(len(column))
    is_numeric = column.has_numbers()
    items = vector(_spread(column, is_numeric, _numbers if is_numeric else _labels))
    if not is_numeric:
        _refuse_near_twins(column)
    reader.written_out[call.start] = items
    return items


def column_values(
    reader: PhraseReader, variable: Variable, call: Phrase, check: Callable[[Expr, Expr, Phrase], None]
) -> list[Expr]:
    """A column as the values of `variable`. `check` refuses a label that it cannot have."""
    column = column_of(reader, call)
    if len(variable.components) > 1:
        raise reader.error(f"A column holds single values, but {variable.symbol} is a vector. List its draws.", call)
    if reader.sort(variable.symbol) == LABEL:

        def is_outcome(text: str) -> bool:
            with suppress(InputError):
                check(variable.symbol, label_of(text), call)
                return True
            return False

        read = partial(_labels, check=lambda label: check(variable.symbol, label, call))
        return _spread(column, False, read, is_outcome)
    is_toss = variable.law.family == "Bernoulli"
    return _spread(column, True, _tosses if is_toss else _numbers)


def _refuse_near_twins(column: "Column") -> None:
    """Refuses "Jet" beside "jet", which an `if` would silently tell apart. Genotypes such as "Aa" and "aa" pass."""
    seen: dict[str, str] = {}
    for text in column.texts.unique().to_pylist():
        plain = unicodedata.normalize("NFKC", text).casefold().rstrip(".")
        if len(plain) > 2 and (first := seen.setdefault(plain, text)) != text:
            place = column.place(column.texts.to_pylist().index(text))
            raise InputError(f'{place}: "{text[:60]}" is nearly "{first[:60]}". Spell them alike, or rename one.')


def _spread(
    column: "Column",
    is_numeric: bool,
    read: Callable[["Column"], list[Expr]],
    is_label: Callable[[str], bool] = lambda _: False,
) -> list[Expr]:
    """The value of each row, from those of the cells that are not missing."""
    known, rows, length = column.known(is_numeric, is_label)
    with _naming_keywords():
        values = read(known)
    for remark in column.remarks(len(values), length):
        warn(remark, stacklevel=1)
    if len(values) == length:
        return values
    spread: list[Expr] = [MISSING] * length
    for row, value in zip(rows.tolist(), values, strict=True):
        spread[row] = value
    return spread


def _tosses(column: "Column") -> list[Expr]:
    if any(text.isalpha() for text in column.texts.unique().to_pylist()):
        return list(map((S.Zero, S.One).__getitem__, tosses_in(column).sequence))
    return _numbers(column)


def _numbers(column: "Column") -> list[Expr]:
    fractions = column.fractions()
    numbers = {key: number(value) for key, value in dict(zip(map(id, fractions), fractions, strict=True)).items()}
    return list(map(numbers.__getitem__, map(id, fractions)))


def _labels(column: "Column", check: Callable[[Expr], None] = lambda _: None) -> list[Expr]:
    texts = column.texts.to_pylist()
    labels = {}
    for text in dict.fromkeys(texts):
        try:
            labels[text] = label_of(text)
            check(labels[text])
        except InputError as error:
            raise InputError(f"{column.place(texts.index(text))}: " + error.message) from None
    return list(map(labels.__getitem__, texts))
