"""The layout tree of a formula. Widths are estimates, in ems of Computer Modern."""

import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import Literal, NamedTuple

Leaf = Literal["number", "letter", "name", "word", "label", "sign", "big", "delimiter"]
Kind = Leaf | Literal["row", "fraction", "binomial", "root", "script", "fence", "cases", "matrix"]
Role = Literal["call", "tight", "product", "quotient", "operator", "signed", "sum", "relation", "list", "differential"]


class Box(NamedTuple):
    """One node of a formula's layout.

    A leaf has `text`. A row's `text` is its `Role`, and a fence's is its two delimiters. A name is italic, a word
    upright, and a label is anyone's text. A script's parts are its base, subscript and superscript; those of cases are
    a value, a condition, a value and so on. A matrix has a row of entries for each part. A `tall` box needs large
    brackets.
    """

    kind: Kind
    width: float
    tall: bool
    text: str
    parts: tuple["Box", ...] = ()


def sign(text: str, width: float) -> Box:
    """An operator or a mark. Its text has the spaces that plain text would give it."""
    return Box("sign", width, False, text)


NOTHING = sign("", 0)
PLUS, MINUS, TIMES, DOT = sign(" + ", 1.23), sign(" − ", 1.23), sign(" × ", 1.23), sign(" · ", 0.73)
NEGATIVE, SLASH, OVER, BAR = sign("−", 0.78), sign("/", 0.5), sign(" / ", 0.84), sign(" | ", 0.84)
COMMA, COLON, SEMICOLON = sign(",", 0.28), sign(":", 0.84), sign(";", 0.28)
THIN, SPACE, QUAD = sign("\u2009", 0.17), sign(" ", 0.34), sign("  ", 1)
# The unseen places where a line may break: between factors, after a comma, and inside a long word or number.
TOUCHING, APART, AFTER_COMMA, SPLIT = sign("\u2062", 0), sign("\u2062 ", 0.17), sign("\u2063", 0.17), sign("\u200b", 0)

_RELATION_SIGNS = {"<=": "≤", ">=": "≥", "!=": "≠", "~": "∼", "in": "∈"}
SCRIPT_SIZE = 0.8
MACRON = "\u0304"
"""After a letter, it puts a bar over it."""


@lru_cache(maxsize=64)
def relation(name: str) -> Box:
    name = _RELATION_SIGNS.get(name, str(name))
    return sign(f" {name} ", 1.34) if name in tuple("=<>≤≥≠∼∈∝≈") else row([SPACE, label(name), SPACE])


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


@lru_cache(maxsize=1024)
def _letter_width(letter: str) -> float:
    if letter in " .,:;!'|()[]ijlft":
        return 0.35
    if letter in "MW" or unicodedata.east_asian_width(letter) in "WF":
        return 1.03
    if letter in "mw%&#@<>=+≤≥−×" or letter.isupper():
        return 0.8
    return 0.51 if letter.isascii() else 0.7


def printable(text: str) -> str:
    """Text on one line, with control characters spelt out so that none reaches a terminal or a typesetter."""
    if text.isprintable():
        return text
    return "".join(
        " " if letter.isspace() else ascii(letter)[1:-1] if unicodedata.category(letter) in ("Cc", "Cs") else letter
        for letter in text
    )


def number(digits: str) -> Box:
    return Box("number", 0.5 * len(digits), False, digits)


def letter(text: str) -> Box:
    return Box("letter", max(0.58, text_width(text[:1]) + 0.08), False, text)


def name(text: str) -> Box:
    return Box("name", text_width(text) * 1.05, False, text)


def word(text: str) -> Box:
    return Box("word", text_width(text), False, text)


def label(text: str) -> Box:
    text = printable(text)
    return Box("label", text_width(text), False, text)


def row(parts: Iterable[Box], role: Role = "list") -> Box:
    parts = tuple(parts)
    width, tall = 0.0, False
    for part in parts:
        width += part.width
        tall = tall or part.tall
    return Box("row", width, tall, role, parts)


def joined(items: Iterable[Box], *between: Box) -> Box:
    """A list, with commas unless `between` is given."""
    parts = [part for item in items for part in (*(between or (COMMA, AFTER_COMMA)), item)][len(between) or 2 :]
    return parts[0] if len(parts) == 1 else row(parts)


def fraction(top: Box, bottom: Box) -> Box:
    return Box("fraction", max(top.width, bottom.width) + 0.24, True, "", (top, bottom))


def binomial(top: Box, bottom: Box) -> Box:
    return Box("binomial", max(top.width, bottom.width) + 1.5, True, "", (top, bottom))


def root(body: Box) -> Box:
    return Box("root", body.width + 1, body.tall, "", (body,))


def script(base: Box, below: Box = NOTHING, above: Box = NOTHING) -> Box:
    """A base with a subscript and a superscript. On a sum or a product they are its limits."""
    extra = SCRIPT_SIZE * max(below.width, above.width) + 0.05
    stacked = base.kind == "big" and base.text != "∫"
    return Box("script", max(base.width, extra) if stacked else base.width + extra, base.tall, "", (base, below, above))


def fence(body: Box, delimiters: str = "()") -> Box:
    return Box("fence", body.width + (1.75 if body.tall else 0.78), body.tall, delimiters, (body,))


def call(head: Box, *arguments: Box, delimiters: str = "()") -> Box:
    return row((head, fence(joined(arguments), delimiters)), "call")


def cases(parts: tuple[Box, ...]) -> Box:
    width = max(part.width for part in parts[::2]) + max(part.width for part in parts[1::2])
    return Box("cases", width + 2.3, True, "", parts)


def cases_in_line(parts: tuple[Box, ...]) -> Box:
    branches = (row((value, SPACE, condition)) for value, condition in zip(parts[::2], parts[1::2], strict=True))
    return fence(joined(branches, SEMICOLON, SPACE), "{}")


def matrix(rows: Iterable[Iterable[Box]]) -> Box:
    parts = tuple(map(row, rows))
    columns = zip(*(part.parts for part in parts), strict=True)
    return Box("matrix", sum(max(entry.width for entry in column) + 1 for column in columns) + 0.4, True, "", parts)


def matrix_in_line(rows: tuple[Box, ...]) -> Box:
    return fence(joined((joined(each.parts, COMMA, SPACE) for each in rows), SEMICOLON, SPACE), "[]")


def role_of(box: Box) -> str:
    """A row's role, or any other box's kind."""
    return box.text if box.kind == "row" else box.kind
