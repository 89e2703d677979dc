"""One student's problem: a sheet that holds no working, and its key."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sympy import Expr

from symbayes.api.document import Document
from symbayes.errors import Unsupported
from symbayes.notation import write_exact
from symbayes.steps.derivation import Checked, Derivation
from symbayes.steps.outline import Block, Paragraph
from symbayes.steps.step import StatedAnswer

_TITLE = "Exercise"
_NAME = Paragraph(("Name: " + "_" * 18,))


@dataclass(frozen=True)
class Variant:
    """One student's sheet and its key. `values` gives the text of each varied name, and `answers` are the key's."""

    number: int
    values: Mapping[str, str]
    sheet: Document
    key: Document

    @property
    def answers(self) -> tuple[StatedAnswer, ...]:
        return self.key.checked.derivation.answers

    def __repr__(self) -> str:
        return f"<Variant {self.number}: {', '.join(f'{name} = {text}' for name, text in self.values.items())}>"


class Posed(NamedTuple):
    """A problem that is only stated. It stands in for a solved one, so that no format of a sheet can reveal more."""

    data: Mapping[str, Any]

    def saved(self) -> Mapping[str, Any]:
        return {"kind": "exercise", **self.data}


def sheet_of(
    title: str | None, number: int, outline: Sequence[Block], data: Mapping[str, Any], has_decimals: bool = False
) -> Document:
    """A student's sheet, as a document with no steps. `data` is what JSON has in place of the outline."""
    heading = f"{title or _TITLE}, variant {number}"
    return Document(Checked(Derivation(heading, Posed(data), (_NAME, *outline), (), has_decimals), ()))


def key_of(title: str | None, number: int, introduction: Sequence[Block], solved: Document) -> Document:
    """A worked solution, after the words of its sheet."""
    if solved.status == "unchecked":
        raise Unsupported("Not every step of the key could be checked.")
    derivation, heading = solved.checked.derivation, f"{title or _TITLE}, key to variant {number}"
    page = replace(derivation, title=heading, outline=(*introduction, *derivation.outline))
    return Document(replace(solved.checked, derivation=page), solved.page.charts, solved.page.extras)


def plain_text(value: Expr) -> str:
    """A label as it reads, and anything else as in JSON."""
    return str(value.name) if value.is_Symbol else write_exact(value)
