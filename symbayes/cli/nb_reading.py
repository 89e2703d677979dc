"""The options that say how to read a table, and what its columns are."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.tables import Reading

FIXED_BY_THE_COUNTS = {
    "kinds": "--kind",
    "cuts": "--cut",
    "one_hot": "--one-hot",
    "weight": "--weight",
    "ignore": "--ignore",
    "use": "--use",
    "ngrams": "--ngrams",
    "min_count": "--min-count",
    "stop_words": "--stop-words",
}


def option(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=text, show_default=False)


Text = str | None
Texts = list[str] | None
_KINDS = "categorical, bernoulli, multinomial, gaussian, words, words-once or word-presence"

HeaderOption = Annotated[
    bool | None,
    typer.Option(
        "--header/--no-header",
        help="The first row names the columns, or they are 1, 2, ... Default: found from the file.",
        show_default=False,
    ),
]
SkipLinesOption = Annotated[Text, option("--skip-lines", "2,3", "Lines of the file to leave out.")]
SeparatorOption = Annotated[
    Text, option("--separator", "CHAR", "Such as ';', ' ' or tab. Default: found from the file.")
]
SheetOption = Annotated[Text, option("--sheet", "NAME", "A workbook's sheet, by name or number.")]


def reading_options(
    kind: Annotated[Texts, option("--kind", "COL=KIND", f"{_KINDS}. * is every other column.")] = None,
    cut: Annotated[
        Texts, option("--cut", "COL=CUTS", "Bins, closed on the right: 80, or 60,80, or mean, median or quantiles:4.")
    ] = None,
    one_hot: Annotated[Texts, option("--one-hot", "COL", "One Bernoulli feature for each level.")] = None,
    weight: Annotated[Text, option("--weight", "COL", "A column that says how often each row occurs.")] = None,
    ignore: Annotated[Texts, option("--ignore", "COL", "A column to skip.")] = None,
    use: Annotated[Texts, option("--use", "COL", "A column to predict from. Default: all that suit.")] = None,
    ngrams: Annotated[int | None, option("--ngrams", "N", "Also count runs of up to N words.")] = None,
    min_count: Annotated[int | None, option("--min-count", "N", "Leave out words counted fewer than N times.")] = None,
    stop_words: Annotated[Text, option("--stop-words", "FILE", "A file of words to leave out.")] = None,
    missing: Annotated[Texts, option("--missing", "TEXT", "A marker for a missing cell, such as ?.")] = None,
    case: Annotated[Text, option("--case", "fold|keep", "Whether Rain and rain are one label or two.")] = None,
    header: HeaderOption = None,
    skip_lines: SkipLinesOption = None,
    separator: SeparatorOption = None,
    decimal: Annotated[Text, option("--decimal", ".|,", "The decimal mark, which settles 1,200.")] = None,
    encoding: Annotated[str, option("--encoding", "NAME", "Such as cp1252. Default: utf-8.")] = "utf-8",
    sheet: SheetOption = None,
) -> "tuple[Reading, dict[str, Any]]":
    """How to read the file, and the keywords of `FitOptions.checked` that concern its columns."""
    from symbayes.tables import Reading

    columns = {
        "kinds": kind and by_column(kind, "--kind", "text=words"),
        "cuts": cut and {name: _cuts(text) for name, text in by_column(cut, "--cut", "age=18,65").items()},
        "one_hot": one_hot,
        "weight": weight,
        "ignore": ignore,
        "use": use,
        "ngrams": ngrams,
        "min_count": min_count,
        "stop_words": stop_words,
        "missing": missing,
        "case": case,
    }
    return Reading(header, separator, encoding, sheet, decimal, skip_lines), columns


def by_column(items: Iterable[str], name: str, example: str) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for item in items:
        column, equals, value = item.rpartition("=")
        if not equals:
            raise InputError(f"{name} {item} needs a column and a value, as in {name} {example}.")
        if pairs.setdefault(column, value) != value:
            raise InputError(f"{name} names column {column} twice. Give it once, as in {name} {example}.")
    return pairs


def _cuts(text: str) -> str | list[str]:
    return text.split(",") if "," in text else text
