"""LaTeX: a fragment to paste into notes, or a whole document."""

import re
from collections.abc import Iterable, Iterator, Sequence
from heapq import nlargest
from itertools import groupby, zip_longest

from symbayes.render.layout.boxes import NOTHING, printable
from symbayes.render.layout.compose import Closing, Figure, Part, Prose, Section, compose, last_working, typesetter_for
from symbayes.render.layout.displays import Display
from symbayes.render.layout.formulas import Typesetter
from symbayes.render.layout.grids import COLUMN_GAP, SHORT_TABLE, Grid, GridColumn, run_width
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run, with_breaks
from symbayes.render.page import Page
from symbayes.render.tex import TexMath, escaped

# A fragment must fit the narrow page of a plain `article`, and one column of a `twocolumn` one.
_ARTICLE, _COLUMN, _HANDOUT = Medium(33), Medium(21.5), Medium(39.5)
_WIDEST_CELLS = 6
_LINES_IN_A_PIECE = 16

# What pdflatex cannot set in the T1 encoding: anything but Latin letters and common punctuation.
_BEYOND_PDFLATEX = re.compile(r"[^\x00-ĥĨ-ķĹ-ľŁ-ňŊ-ťŨ-žȘ-ț–—‘’‚“”„†‡•‰‹›€™]")

_PDFLATEX = r"""% !TeX program = pdflatex
\documentclass[11pt,fleqn]{article}
\usepackage[T1]{fontenc}
\usepackage{lmodern}
"""
_LUALATEX = r"""% !TeX program = lualatex
% Compile with lualatex (in Overleaf: Menu, Compiler), since some text is in a script that pdflatex lacks.
\documentclass[11pt,fleqn]{article}
\usepackage{fontspec}
\directlua{fallbacks = {}}
\newcommand\fallback[1]{\IfFontExistsTF{#1}{\directlua{table.insert(fallbacks, "#1:mode=node;")}}{}}
\fallback{CMU Serif} \fallback{Noto Serif} \fallback{DejaVu Serif} \fallback{Times New Roman}
\fallback{Noto Serif CJK SC} \fallback{Songti SC} \fallback{SimSun} \fallback{FandolSong} \fallback{DejaVu Sans}
\directlua{luaotfload.add_fallback("scripts", fallbacks)}
\setmainfont{Latin Modern Roman}[RawFeature={fallback=scripts}]
\tracinglostchars=3 % stop, rather than leave out a character that no font has
"""
_PREAMBLE = r"""\usepackage[textwidth=6.5in,vmargin=1in]{geometry}
\usepackage{amsmath,amssymb,booktabs,longtable}
\setlength{\parindent}{0pt}
\setlength{\parskip}{0.5em}
\setlength{\mathindent}{1.5em}
"""
_GRAPHICS = "\\usepackage{graphicx}\n"
# The file still compiles when it is copied without its pictures.
_PICTURE = r"\IfFileExists{{{name}}}{{{{\centering\includegraphics[width={width}in]{{{name}}}\par}}}}{{}}"
_SPACING = r"""\setlength{\jot}{0.5em}\setlength{\emergencystretch}{12em}\allowdisplaybreaks[2]
\binoppenalty=9000 \relpenalty=5000
"""
# A table reads better in small type than cut in two. The gap and the column's width are in ems of that type.
_SMALL_TYPE, _SMALL_GAP, _SMALL_WIDTH = r"\fontsize{8}{10}\selectfont\setlength{\tabcolsep}{3pt}", 0.75, 25.5
# A column is no wider at 11 or 12 points than at 10.
_COLUMN_TYPE = r"""\ifdim\columnwidth<22em \small\fi \ifdim\columnwidth<22em \footnotesize\fi
"""


def fragment(page: Page) -> str:
    title = f"\\section*{{{_text(page.chosen_title)}}}\n\n" if page.chosen_title else ""
    body = f"{title}\\begingroup{_SPACING}{_COLUMN_TYPE}\n{_joined(_for_any_columns(page))}\n\\endgroup\n"
    engine = ", and lualatex with a font for its scripts" if _BEYOND_PDFLATEX.search(body) else ""
    return f"% Needs amsmath, amssymb, booktabs and longtable{engine}.\n{body}"


def document(page: Page, pictures: Sequence[tuple[str, float]] = ()) -> str:
    """`pictures` has the name of each file to show, which must need no escapes, and its width in inches."""
    title = f"\\begin{{center}}\\LARGE {_text(page.title)}\\end{{center}}\n\n" if page.title else ""
    writer = _LatexWriter()
    parts = compose(page.checked, _HANDOUT, pictures=[_PICTURE.format(name=n, width=width) for n, width in pictures])
    body = title + _joined((p, "\n".join(p.pictures) if isinstance(p, Figure) else writer.part(p)) for p in parts)
    engine = _LUALATEX if _BEYOND_PDFLATEX.search(body) else _PDFLATEX
    return (
        f"{engine}{_PREAMBLE}{_GRAPHICS * bool(pictures)}{_SPACING}\\begin{{document}}\n\n{body}\n\\end{{document}}\n"
    )


def _text(text: str) -> str:
    return escaped(with_breaks(printable(text)))


def _for_any_columns(page: Page) -> Iterator[tuple[Part, str]]:
    """Each part with its LaTeX. What would not go in a narrow column is set twice, and LaTeX chooses."""
    writer, in_columns = _LatexWriter(), _ColumnWriter()
    typesetter = typesetter_for(page.checked.derivation, _ARTICLE)
    runs = _runs(page, _ARTICLE, typesetter)
    fits = [all(map(_fits_a_column, run)) for run in runs]
    is_reset = any(not fit and not _shrinks(run) for run, fit in zip(runs, fits, strict=True))
    narrow = _runs(page, _COLUMN, typesetter) if is_reset else runs
    for run, other, is_narrow in zip(runs, narrow, fits, strict=True):
        written = [(part, writer.part(part)) for part in run]
        if is_narrow:
            yield from written
            continue
        shrinks = _shrinks(run)
        second = _joined((part, in_columns.part(part)) for part in (run if shrinks else other))
        second = f"{{{_SMALL_TYPE}\n{second}}}" if shrinks else second
        yield run[0], f"\\ifdim\\columnwidth=\\textwidth\n{_joined(written)}\\else % in two columns\n{second}\\fi"


def _shrinks(run: Sequence[Part]) -> bool:
    return all(isinstance(part, Grid) and _width(part, _SMALL_GAP) <= _SMALL_WIDTH for part in run)


def _runs(page: Page, medium: Medium, typesetter: Typesetter) -> list[list[Part]]:
    """The parts, with neighbours of one kind together. Every medium has the same runs."""
    return [list(run) for _, run in groupby(compose(page.checked, medium, typesetter=typesetter), type)]


def _fits_a_column(part: Part) -> bool:
    match part:
        case Display(lines):  # amsmath moves a note down when there is no room beside its line
            formulas = max(line.left.width for line in lines) + max(line.right.width for line in lines)
            notes = max(_COLUMN.measure_text(line.note) for line in lines) * _COLUMN.note_size
            return max(formulas, notes) <= _COLUMN.width
        case Grid():
            return _is_short(part) and _width(part) <= _COLUMN.width
        case Section(run, _) | Prose(run):
            room = _COLUMN.width * (1 if isinstance(part, Prose) else 0.6)
            return all(isinstance(item, str) or item.width <= room for item in run)
    return True


def _width(grid: Grid, gap: float = COLUMN_GAP) -> float:
    return sum(column.width + gap for column in grid.columns)


def _is_short(grid: Grid) -> bool:
    return len(grid.rows) <= SHORT_TABLE and not any(column.wraps for column in grid.columns)


def _joined(written: Iterable[tuple[Part, str]]) -> str:
    pieces: list[str] = []
    previous, written = None, list(written)
    last = last_working([part for part, _ in written])
    for part, text in written:
        # A display that does not continue a paragraph starts with an empty line.
        joins = isinstance(part, Display) and isinstance(previous, Prose | Display)
        gap = "\n" if joins else "\n\n"
        if isinstance(part, Display) and isinstance(previous, Section):
            gap = "\n\\vspace{-\\baselineskip}\n"
        elif isinstance(part, Grid) and isinstance(previous, Prose):
            gap = "\\par\\nopagebreak\n"
        elif previous is not None and (isinstance(part, Closing) or previous is last):
            gap, pieces[-1] = "\\par\\nopagebreak\n", pieces[-1].removesuffix("\\medskip")
            pieces[-1] = "\\postdisplaypenalty=10000\n" * isinstance(previous, Display) + pieces[-1]
        pieces += (gap, text)
        previous = part
    return "".join(pieces[1:]) + "\n"


class _LatexWriter(TexMath):
    """Writes the parts of a page as LaTeX."""

    def part(self, part: Part) -> str:
        match part:
            case Section(title, level):
                bold = "" if all(isinstance(item, str) for item in title) else r"\boldmath "
                return f"\\{'sub' * min(level, 2)}section*{{{bold}{self.run(title)}}}"
            case Prose(run):
                return self.run(run)
            case Display():
                return self.display(part)
            case Grid():
                return self.grid(part)
            case Closing(text):
                return rf"\medskip{{\raggedright\small\itshape\interlinepenalty=10000 {_text(text)}\par}}"
        return ""

    def run(self, run: Run, tall: str = "") -> str:
        return "".join(
            _text(part) if isinstance(part, str) else f"${tall * part.tall}{self.formula(part)}$" for part in run
        )

    def display(self, display: Display) -> str:
        rows = []
        for left, right, note in display.lines:
            start = "" if left is NOTHING else self.formula(left)
            reason = note and f" \\tag*{{\\footnotesize {escaped(note)}}}"
            rows.append(f"  {start} &{self.write(right).strip()}{reason}")
        return "\\begin{align*}\n" + " \\\\\n".join(rows) + "\n\\end{align*}"

    def is_whole(self, grid: Grid) -> bool:
        """Whether a table is set in one piece, which cannot break across pages."""
        return _is_short(grid)

    def grid(self, grid: Grid) -> str:
        def line(cells: list[Run], end: str = "") -> str:
            texts = (
                "\\raggedright\\hspace{0pt}" * column.wraps + self.run(cell, r"\displaystyle ")
                for cell, column in zip(cells, grid.columns, strict=True)
            )
            return f"{' & '.join(texts)} " + (end or (r"\tabularnewline" if grid.columns[-1].wraps else r"\\"))

        columns = "".join(map(_column, grid.columns))
        head = [r"\toprule", *([line(grid.header), r"\midrule"] if grid.header else [])]
        body = ["\n\\addlinespace\n".join(map(line, grid.rows))] if grid.tall else list(map(line, grid.rows))
        body += [*([r"\midrule", line(grid.footer)] if grid.footer else []), r"\bottomrule"]
        caption = self.run(grid.caption)
        if self.is_whole(grid):
            above = [rf"{caption}\\*[0.5em]"] if caption else []
            table = [rf"\begin{{tabular}}{{{columns}}}", *head, *body, r"\end{tabular}"]
            return "\n".join([r"\medskip{\centering", *above, *table, r"\par}\medskip"])
        # Unprinted rows of the cells that may be widest line the header up with the body in a single run of LaTeX.
        sizing = dict.fromkeys(line(cells, r"\kill") for cells in _widest_rows(grid))
        start = [rf"\begin{{longtable}}{{{columns}}}", *sizing]
        if caption:
            centred = rf"\makebox[0pt]{{\parbox[b]{{0.9\linewidth}}{{\centering {caption}}}}}"
            start += [rf"\multicolumn{{{len(grid.columns)}}}{{c}}{{{centred}}} \\*[0.5em]", *head, r"\endfirsthead"]
        return "\n".join([*start, *head, r"\endhead", *body, r"\end{longtable}"])


class _ColumnWriter(_LatexWriter):
    """LaTeX for a page in two columns, where longtable refuses to work. A long table becomes several short ones."""

    def is_whole(self, grid: Grid) -> bool:
        return True

    def grid(self, grid: Grid) -> str:
        pieces: list[list[list[Run]]] = [[]]
        lines = 0.0
        for row in grid.rows:
            cells = zip(row, grid.columns, strict=True)
            height = max(run_width(cell, _COLUMN) / column.width if column.wraps else 1 for cell, column in cells)
            if pieces[-1] and lines + height > _LINES_IN_A_PIECE:
                pieces.append([])
                lines = 0
            pieces[-1].append(row)
            lines += height
        tables = [grid._replace(rows=rows, caption=(), footer=[]) for rows in pieces]
        tables[0] = tables[0]._replace(caption=grid.caption)
        tables[-1] = tables[-1]._replace(footer=grid.footer)
        return "\n\n".join(map(super().grid, tables))


def _widest_rows(grid: Grid) -> list[list[Run]]:
    columns = zip(*filter(None, (grid.header, *grid.rows, grid.footer)), strict=True)
    widest = [
        nlargest(_WIDEST_CELLS, dict.fromkeys(cells), lambda cell: run_width(cell, _HANDOUT)) for cells in columns
    ]
    return list(map(list, zip_longest(*widest, fillvalue=())))


def _column(column: GridColumn) -> str:
    return f"p{{{column.width + 0.2:.1f}em}}" if column.wraps else column.align[0]
