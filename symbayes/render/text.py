"""Plain Unicode text, for a terminal."""

import re
import textwrap
import unicodedata

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import NOTHING, Box, printable, role_of
from symbayes.render.layout.compose import Closing, Part, Prose, Section, compose
from symbayes.render.layout.displays import Display
from symbayes.render.layout.formulas import Formulas
from symbayes.render.layout.grids import Grid
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run
from symbayes.render.page import Page
from symbayes.steps.outline import Text

_COLUMNS, _INDENT = 96, "    "
_COLUMNS_TO_THE_EM = 2

_RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789−", "₀₁₂₃₄₅₆₇₈₉₋")
_WHOLE_NUMBER = re.compile("−?[0-9]+(, [0-9]+)*")
_GAPS = {boxes.TOUCHING: "", boxes.SPLIT: "", boxes.APART: " ", boxes.THIN: " ", boxes.AFTER_COMMA: " "}
_GAPS[boxes.relation("~")] = " ~ "


def fragment(page: Page) -> str:
    title = [_underlined(printable(page.title), "=")] if page.title else []
    return "\n\n".join([*title, *map(_part, compose(page.checked, _TERMINAL))]) + "\n"


document = fragment


def plain(text: Text) -> str:
    """Text and formulas on one line.

    >>> from sympy import Symbol
    >>> plain(("The density of ", Symbol("theta_1") ** 2))
    'The density of θ₁²'
    """
    formulas = Formulas().small
    return "".join(printable(part) if isinstance(part, str) else _formula(formulas.box(part)) for part in text)


def _formula(box: Box) -> str:
    match box.kind, box.parts:
        case "row", parts:
            return "".join(map(_formula, parts))
        case "fence", (body,):
            return box.text[0] + _formula(body) + box.text[1]
        case "binomial", (top, bottom):
            return f"C({_formula(top)}, {_formula(bottom)})"
        case "root", (body,):
            return "√" + _grouped(body)
        case "script", (base, below, above):
            scripts = _script(below, "_", _LOWERED) + _script(above, "^", _RAISED)
            return _formula(base) + scripts + (" " if base.kind == "big" else "")
        case "sign", _:
            return _GAPS.get(box, box.text)
    return box.text


def _grouped(box: Box) -> str:
    single = role_of(box) in ("number", "letter", "name", "sign", "fence") or (
        box.kind == "label" and box.text.isalnum()
    )
    return _formula(box) if single else f"({_formula(box)})"


def _script(box: Box, mark: str, small: dict[int, int]) -> str:
    if box is NOTHING:
        return ""
    text = _formula(box)
    return text.replace(" ", "").translate(small) if _WHOLE_NUMBER.fullmatch(text) else mark + _grouped(box)


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def _padded(text: str, width: int, align: str = "left") -> str:
    spare = max(0, width - _columns(text))
    before = {"left": 0, "center": spare // 2, "right": spare}[align]
    return " " * before + text + " " * (spare - before)


def _run(run: Run) -> str:
    return "".join(part if isinstance(part, str) else _formula(part) for part in run).strip()


def _lines(run: Run, width: int = _COLUMNS) -> list[str]:
    """Breaks between words, never inside a formula. Stand-ins hide a formula's spaces and fill out wide letters."""
    if _columns(text := _run(run)) <= width:
        return [text]
    text = "".join(part if isinstance(part, str) else _formula(part).strip().replace(" ", "\0") for part in run)
    text = "".join(letter + "\1" * (_columns(letter) - 1) for letter in text)
    return [line.translate({0: " ", 1: None}) for line in textwrap.wrap(text, width, break_on_hyphens=False)]


def _underlined(text: str, rule: str) -> str:
    return f"{text}\n{rule * min(_COLUMNS, _columns(text))}"


def _part(part: Part) -> str:
    match part:
        case Section(title, level):
            return _underlined(_run(title), "-") if level == 1 else _run(title)
        case Prose(run):
            return "\n".join(_lines(run))
        case Display():
            return _display(part)
        case Grid():
            return _grid(part)
        case Closing(text):
            return "\n".join(_lines((text,)))
    return ""


def _display(display: Display) -> str:
    lefts = [_formula(line.left) for line in display.lines]
    margin = max(map(_columns, lefts))
    rows = [
        (_INDENT + _padded(left, margin, "right") + _formula(line.right), line.note and f"   [{line.note}]")
        for left, line in zip(lefts, display.lines, strict=True)
    ]
    start = max((_columns(formula) for formula, note in rows if note), default=0)
    return "\n".join(
        (_padded(formula, min(start, _COLUMNS - _columns(note))) + note).rstrip() for formula, note in rows
    )


def _grid(grid: Grid) -> str:
    limits = [max(1, round(column.width * _COLUMNS_TO_THE_EM)) for column in grid.columns]

    def lines(cells: list[Run]) -> list[str]:
        wrapped = [_lines(cell, limit) for cell, limit in zip(cells, limits, strict=True)]
        return [
            "  ".join(
                _padded("".join(cell[depth : depth + 1]), limit, column.align)
                for cell, limit, column in zip(wrapped, limits, grid.columns, strict=True)
            )
            for depth in range(max(map(len, wrapped)))
        ]

    rule = "  ".join("─" * limit for limit in limits)
    rows = [line for cells in grid.rows for line in lines(cells)]
    rows = [
        *([*lines(grid.header), rule] if grid.header else []),
        *rows,
        *([rule, *lines(grid.footer)] if grid.footer else []),
    ]
    caption = [*_lines(grid.caption), ""] if grid.caption else []
    return "\n".join([*caption, *((_INDENT + row).rstrip() for row in rows)])


_TERMINAL = Medium(
    (_COLUMNS - len(_INDENT) - 2) / _COLUMNS_TO_THE_EM,
    flat=True,
    measure=lambda box: _columns(_formula(box)) / _COLUMNS_TO_THE_EM,
    measure_text=lambda text: _columns(text) / _COLUMNS_TO_THE_EM,
    note_size=1,
)
