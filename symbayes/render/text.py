"""Plain Unicode text, for a terminal."""

import textwrap
import unicodedata

from symbayes.render.layout.boxes import Box, printable
from symbayes.render.layout.compose import Closing, Part, Prose, Section, compose
from symbayes.render.layout.displays import Display
from symbayes.render.layout.grids import Grid
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run
from symbayes.render.page import Page
from symbayes.render.plain import plain_formula

_COLUMNS, _INDENT = 96, "    "
_COLUMNS_TO_THE_EM = 2


def fragment(page: Page) -> str:
    title = [_underlined(printable(page.title), "=")] if page.title else []
    return "\n\n".join([*title, *map(_part, compose(page.checked, _TERMINAL))]) + "\n"


document = fragment


def _columns(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else not unicodedata.combining(c) for c in text)


def _padded(text: str, width: int, align: str = "left") -> str:
    spare = max(0, width - _columns(text))
    before = {"left": 0, "center": spare // 2, "right": spare}[align]
    return " " * before + text + " " * (spare - before)


def _run(run: Run) -> str:
    return "".join(part if isinstance(part, str) else plain_formula(part) for part in run).strip()


def _lines(run: Run, width: int = _COLUMNS) -> list[str]:
    """Wraps a run between words, never inside a formula.

    Stand-ins hide a formula's spaces and fill out wide letters.
    """
    if _columns(text := _run(run)) <= width:
        return [text]
    text = "".join(part if isinstance(part, str) else plain_formula(part).strip().replace(" ", "\0") for part in run)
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


def _stacked(box: Box) -> list[str]:
    """A formula as lines of one width: several if it has a matrix, with the rest on the middle one."""
    if box.kind == "matrix" and box.parts[1:]:
        cells = [list(map(plain_formula, each.parts)) for each in box.parts]
        widths = [max(map(_columns, column)) for column in zip(*cells, strict=True)]
        rows = ("  ".join(_padded(*pair, "right") for pair in zip(each, widths, strict=True)) for each in cells)
        edges = ("⎡⎤", *["⎢⎥"] * (len(cells) - 2), "⎣⎦")
        return [f" {entries} ".join(ends) for entries, ends in zip(rows, edges, strict=True)]
    if box.kind != "row" or not box.tall:
        return [plain_formula(box)]
    parts = list(map(_stacked, box.parts))
    height = max(map(len, parts))
    centred = ([" " * _columns(part[0])] * ((height - len(part)) // 2) + part for part in parts)
    filled = (part + [" " * _columns(part[0])] * (height - len(part)) for part in centred)
    return list(map("".join, zip(*filled, strict=True)))


def _display(display: Display) -> str:
    lefts = [plain_formula(line.left) for line in display.lines]
    margin, rows, was_tall = max(map(_columns, lefts)), list[tuple[str, str]](), False
    for left, line in zip(lefts, display.lines, strict=True):
        stack = _stacked(line.right)
        rows += [("", "")] * bool(rows and (was_tall or stack[1:]))
        for depth, right in enumerate(stack):
            is_middle, was_tall = depth == (len(stack) - 1) // 2, depth > 0
            note = f"   [{line.note}]" if line.note and is_middle else ""
            rows.append((_INDENT + _padded(left * is_middle, margin, "right") + right, note))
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
    measure=lambda box: _columns(_stacked(box)[0]) / _COLUMNS_TO_THE_EM,
    measure_text=lambda text: _columns(text) / _COLUMNS_TO_THE_EM,
    note_size=1,
)
