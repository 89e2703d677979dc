"""The blocks of a worked solution, in reading order. One outline feeds every format."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from sympy import Expr

from symbayes.steps.step import Step

Text = tuple[str | Expr, ...]
"""Plain text and inline expressions, joined with nothing between. A string is never markup.

Text names things; it states no results, since only steps are checked.
"""


@dataclass(frozen=True, slots=True)
class Heading:
    text: Text
    level: int = 1


@dataclass(frozen=True, slots=True)
class Paragraph:
    text: Text


@dataclass(frozen=True, slots=True)
class Statement:
    """One line of the problem as posed, such as `h ~ Beta(1, 1)`: a premise, so it has no verdict."""

    left: Expr
    relation: str
    right: Expr
    note: str = ""


@dataclass(frozen=True, slots=True)
class Statements:
    statements: tuple[Statement, ...]


@dataclass(frozen=True, slots=True)
class Working:
    """Displayed equations. A step whose `before` is the previous step's `after` continues that line of working.

    `instance` is a `patterns.Instance` where the steps are a pattern's, with numbers put in.
    """

    steps: tuple[Step, ...]
    instance: Any = None
    is_recap: bool = False


@dataclass(frozen=True, slots=True)
class Result:
    """A table cell that holds a line of working, without its name. It shows the last `shown` values of the line."""

    steps: tuple[Step, ...]
    shown: int = 1


Cell = Text | Result


@dataclass(frozen=True, slots=True)
class Table:
    """The checker reads a table's cells column by column if `by_column`, else row by row. `footer` is the totals.

    One that `is_compact` slashes its fractions, however short it is. The first `keys` columns name the rows.
    """

    header: tuple[Text, ...]
    rows: tuple[tuple[Cell, ...], ...]
    caption: Text = ()
    footer: tuple[Cell, ...] = ()
    by_column: bool = False
    is_recap: bool = False
    is_compact: bool = False
    keys: int = 1


@dataclass(frozen=True, slots=True)
class Unshown:
    """Steps that are checked and saved, but left off the page."""

    steps: tuple[Step, ...]


Block = Heading | Paragraph | Statements | Working | Table | Unshown


def steps_of(outline: Iterable[Block]) -> Iterator[Step]:
    """Every step, in the order in which it is checked.

    A block that `is_recap` has none of its own: it shows steps of the others, abridged or in a book's notation.
    """
    for block in outline:
        if isinstance(block, Working | Table) and block.is_recap:
            continue
        if isinstance(block, Working | Unshown):
            yield from block.steps
        elif isinstance(block, Table):
            rows = (*block.rows, block.footer) if block.footer else block.rows
            for line in zip(*rows, strict=True) if block.by_column else rows:
                for cell in line:
                    if isinstance(cell, Result):
                        yield from cell.steps
