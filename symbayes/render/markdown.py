"""Writes Markdown whose maths GitHub, Quarto, Jupyter and pandoc all read.

GitHub reads the Markdown first, and then looks for maths in what is left. So a formula must hold nothing that
CommonMark would change: no backslash before punctuation, and nothing like emphasis, a link or a tag. The one exception
is the double backslash that ends a row, which GitHub keeps at the end of a line.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from symbayes.render.layout.boxes import NOTHING, Box, cases_in_line, matrix_in_line, printable, text_width
from symbayes.render.layout.compose import Closing, Part, Prose, Section, compose
from symbayes.render.layout.displays import NOTE_GAP, Display, DisplayLine
from symbayes.render.layout.grids import Grid, GridColumn
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run
from symbayes.render.page import Page
from symbayes.render.tex import TexMath
from symbayes.steps.outline import Block, Paragraph, Table, Unshown, Working

RULES = {"left": ":{}-", "center": ":{}:", "right": "-{}:"}
_BRIEF_LINES, _BRIEF_ROWS = 150, 20

_ENTITIES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
# Notebooks look for maths after the escapes are gone, but never across an element.
_MATHS_OPENER = re.compile(r"\$|\\\\(?=\(|\\\[|begin|ref|eqref)")
_BLOCK_OPENER = re.compile(r"^(\d+(?=[.)])|[Tt]able(?=:)|(?=[-+=:]))")
# KaTeX, MathJax and pandoc disagree on escapes inside \text, but agree on these outside it.
_OUTSIDE_TEXT = {
    # These five have only a backslash escape in common, so look-alikes stand in for them.
    **{special: f"\\text{{{wide}}}" for special, wide in zip("&%$#", "＆％＄＃", strict=True)},
    "_": r"\underline{\ \ }",
    "{": r"\lbrace",
    "}": r"\rbrace",
    "\\": r"\backslash",
    "<": r"\lt",
    ">": r"\gt",
    "|": r"\vert",
    "*": r"\ast",
    "~": r"\sim",
    "^": r"\wedge",
    "`": r"\backprime",
    "[": r"\lbrack",
    "]": r"\rbrack",
    "≤": r"\le",
    "≥": r"\ge",
    "∝": r"\propto",
    "≈": r"\approx",
    "×": r"\times",
    "−": "-",
    "·": r"\cdot",
}
# A label is also cut where it would make a ligature, a link or an emoji.
_CUTS = r"(?<=-)(?=-)|(?<=')(?=')|(?<=[:@])(?=\S)|(?<=www)(?=\.)"
_TEXT_PIECE = re.compile(f"([{re.escape(''.join(_OUTSIDE_TEXT))}]|{_CUTS})")
_LAST_SPACE = re.compile(r"(?<!\\)\\$")


def fragment(page: Page) -> str:
    return "\n\n".join(blocks(page, MarkdownWriter())) + "\n"


document = fragment


def blocks(
    page: Page, writer: "MarkdownWriter", pictures: Sequence[str] = (), outline: Sequence[Block] | None = None
) -> Iterator[str]:
    """The title and each part of the page. `pictures` has the Markdown that shows each of its pictures."""
    if page.title:
        yield f"# {escaped(printable(page.title))}"
    for part in compose(page.checked, writer.medium, outline, pictures):
        yield writer.part(part)


def brief(page: Page) -> str:
    """The whole page if it is short; otherwise its start, its answers and how to see the rest."""
    outline = [block for block in page.checked.derivation.outline if not isinstance(block, Unshown)]
    if sum(map(_length, outline)) <= _BRIEF_LINES:
        return fragment(page)
    start: list[Block] = []
    for block in outline:
        if sum(map(_length, start)) > _BRIEF_LINES // 4:
            break
        if isinstance(block, Table) and len(block.rows) > _BRIEF_ROWS:
            start.append(replace(block, rows=block.rows[:_BRIEF_ROWS], footer=()))
            break
        start.append(Working(block.steps[: _BRIEF_LINES // 4]) if isinstance(block, Working) else block)
    rest = Paragraph(('… The rest is left out here. For all of it, use .markdown() or .save("solution.pdf").',))
    return "\n\n".join(blocks(page, MarkdownWriter(), outline=[*start, rest])) + "\n"


def _length(block: Block) -> int:
    return len(block.steps) if isinstance(block, Working) else len(block.rows) if isinstance(block, Table) else 1


def escaped(text: str) -> str:
    r"""Markdown that shows `text` as typed.

    >>> print(escaped("a|b <b>"))
    a\|b &lt;b&gt;
    """
    text = re.sub(r"[\\`*_\[\]|~^#@{}]|:(?=\S)", r"\\\g<0>", text).translate(_ENTITIES)
    return _MATHS_OPENER.sub(lambda found: f"<span>\\{found[0][-1]}</span>", text)


def _without_rows(box: Box) -> Box:
    if not box.tall:
        return box
    parts = tuple(map(_without_rows, box.parts))
    if box.kind == "matrix":
        return matrix_in_line(parts)
    return cases_in_line(parts) if box.kind == "cases" else box._replace(parts=parts)


class MarkdownWriter(TexMath):
    """Writes the parts of a page as Markdown with TeX maths."""

    medium = Medium(40, note_size=1)
    lines_in_a_display = 12  # an equation cannot break across pages
    thin, apart = "\\ ", " "  # GitHub would take the backslash off \, before it saw the maths
    lower_after_bracket = " _ "  # and would read ]_{ as the start of emphasis
    next_row = " \\\\\n"

    def formula(self, box: Box) -> str:
        text = super().formula(box).replace("](", "] (")  # or it would be a link
        return _LAST_SPACE.sub(r"\\ {}", text)  # stripped of its space, \ would escape the closing $

    def inline(self, box: Box) -> str:
        """A formula for a paragraph or a cell, where there is no line for a row to end."""
        return self.formula(_without_rows(box))

    def label(self, text: str, command: str = "text") -> str:
        pieces = _TEXT_PIECE.split(text)
        written = (f"{{{_OUTSIDE_TEXT[x]}}}" if x in _OUTSIDE_TEXT else f"\\{command}{{{x}}}" for x in pieces if x)
        return "".join(written) or "{}"

    def note(self, text: str) -> str:
        return self.label(f"({text})")

    def part(self, part: Part) -> str:
        match part:
            case Section(title, level):
                return f"{'#' * (level + 1)} {self.run(title)}"
            case Prose(run):
                return _BLOCK_OPENER.sub(r"\1\\", self.run(run)) or "&nbsp;"
            case Display(lines):
                starts = range(0, len(lines), self.lines_in_a_display)
                return "\n\n".join(self.display(lines[start : start + self.lines_in_a_display]) for start in starts)
            case Grid():
                return self.grid(part)
            case Closing(text):
                return f"*{escaped(text)}*"
        return "\n\n".join(part.pictures)

    def run(self, run: Run, tall: str = "") -> str:
        text, after_maths = "", False
        for part in filter(None, run):
            is_maths = isinstance(part, Box)
            written = escaped(part) if isinstance(part, str) else f"${tall * part.tall}{self.inline(part)}$"
            # GitHub sees no maths that touches a word, or that follows any mark but an opening bracket.
            touches = text[-1:] not in " (" if is_maths else after_maths and written[0].isalnum()
            text, after_maths = text + " " * touches + written, is_maths
        return text.strip()

    def display(self, lines: list[DisplayLine]) -> str:
        widest = (max(line.left.width for line in lines), max(line.right.width for line in lines))
        in_column = sum(widest) + NOTE_GAP + max(text_width(line.note) for line in lines) <= self.medium.width
        rows = []
        for left, right, note in lines:
            reason = note and (" && " if in_column else r" \qquad ") + self.note(note)
            rows.append(f"{'' if left is NOTHING else self.formula(left) + ' '}&{self.formula(right)}{reason}")
        return "$$\n\\begin{aligned}\n" + self.next_row.join(rows) + "\n\\end{aligned}\n$$"

    def grid(self, grid: Grid) -> str:
        def line(cells: list[Run]) -> str:
            return "| " + " | ".join(self.run(cell, r"\displaystyle ") for cell in cells) + " |"

        rows = map(line, [*grid.rows, grid.footer] if grid.footer else grid.rows)
        table = "\n".join([line(grid.header or [()] * len(grid.columns)), self.rule(grid.columns), *rows])
        return self.captioned(table, grid.caption) if grid.caption else table

    def captioned(self, table: str, caption: Run) -> str:
        return f"{self.part(Prose(caption))}\n\n{table}"

    def rule(self, columns: Sequence[GridColumn]) -> str:
        return f"|{'|'.join(RULES[column.align].format('-') for column in columns)}|"
