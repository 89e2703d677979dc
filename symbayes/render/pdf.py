"""PDF through Typst, which needs no TeX. Users' text reaches Typst only inside strings."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import Future
from importlib.resources import files
from threading import Thread
from typing import Any

from symbayes.errors import MissingTool
from symbayes.render.fonts import FONT_ADVICE
from symbayes.render.illustrations import illustrations
from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import NOTHING, Box, printable
from symbayes.render.layout.compose import Closing, Part, Prose, Section, compose, last_working
from symbayes.render.layout.displays import Display
from symbayes.render.layout.grids import Grid
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run, with_breaks
from symbayes.render.page import Page

_PAPER = Medium(40.5, note_size=0.78)
_SURELY_FITS = 0.85 * _PAPER.width
_NO_GLYPH = re.compile(r"the text `(.*)` could not be displayed")
_TOUCH = "/**/"  # separates two tokens; Typst would print a space that stood next to a string
_EMPTY = '""'
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "\n": "\\n"})
_SIGNS = {
    **dict.fromkeys((NOTHING, boxes.TOUCHING, boxes.SPLIT, boxes.AFTER_COMMA), ""),
    **dict.fromkeys((boxes.THIN, boxes.APART), "thin"),
    boxes.SPACE: "space",
    boxes.QUAD: f"quad{_TOUCH}{_EMPTY}",
    boxes.DOT: "dot.op",
    boxes.OVER: r"thin \/ thin",
    boxes.BAR: 'class("relation", bar.v)',
    boxes.COLON: 'class("punctuation", colon)',
    boxes.NEGATIVE: 'class("unary", minus)',
}


def document(page: Page) -> bytes:
    try:
        import typst
    except ImportError:
        raise MissingTool("A PDF needs Typst. Install it with: pip install 'symbayes[pdf]'") from None
    program = source(page).encode("utf-8", "replace")
    try:  # PDF/A makes a missing glyph an error
        return _interruptibly(lambda: typst.compile(program, pdf_standards=["a-2b"], pdf_tags=False, timestamp=0))
    except typst.TypstError as error:
        if missing := _NO_GLYPH.search(error.message):
            raise MissingTool(
                f"The PDF needs letters that no font here has, such as {missing[1]}. {FONT_ADVICE}"
            ) from None
        raise


def _interruptibly(work: Callable[[], Any]) -> bytes:
    """Runs `work` on a thread that can be abandoned, since Typst ignores Ctrl-C."""
    result: Future[bytes] = Future()

    def run() -> None:
        try:
            result.set_result(work())
        except BaseException as error:
            result.set_exception(error)

    Thread(target=run, daemon=True).start()
    return result.result()


def source(page: Page) -> str:
    """The Typst program for the page."""
    title = printable(page.title)
    lines = [files(__package__).joinpath("page.typ").read_text("utf-8"), f"#set document(title: {_string(title)})"]
    lines += [f"#title-line({_run((title,))})"] if title else []
    plots = [f"#plot({_string(svg.decode())}, {width}in)" for svg, width in illustrations(page, "svg")]
    parts = list(compose(page.checked, _PAPER, pictures=plots))
    last = last_working(parts)
    for part, following in zip(parts, [*parts[1:], None], strict=True):
        written = _part(part, isinstance(following, Display | Grid | Closing))
        if part is last:
            written = f"#before-closing[{written}]"
        lines.append(written)
    return "\n\n".join(lines)


def _string(text: str) -> str:
    return f'"{text.translate(_ESCAPES)}"'


def _array(items: Iterable[str]) -> str:
    return f"({''.join(f'{item}, ' for item in items)})"


def _part(part: Part, introduces: bool) -> str:
    match part:
        case Section(title, level):
            return f"#heading(level: {level}, {_run(title)})"
        case Prose(run):
            return f"#{'lead-in' if introduces else 'par'}({_run(run)})"
        case Display(lines):
            sides = (
                (_displayed(left), _displayed(right, _EMPTY + _TOUCH), _string(note)) for left, right, note in lines
            )
            width = max(line.left.width for line in lines) + max(line.right.width for line in lines)
            return f"#working{_array(['true' if width > _SURELY_FITS else 'false', *map(_array, sides)])}"
        case Grid():
            return _grid(part)
        case Closing(text):
            return f"#closing({_run((text,))})"
    return "\n".join(part.pictures)


def _grid(grid: Grid) -> str:
    widths = _array(f"{column.width + 1.2:.1f}em" if column.wraps else "auto" for column in grid.columns)
    sections = (grid.header, [cell for row in grid.rows for cell in row], grid.footer)
    cells = ", ".join(_array(_run(cell, displayed=True) for cell in section) for section in sections)
    caption = _run(grid.caption) if grid.caption else "none"
    aligns = _array(column.align for column in grid.columns)
    return f"#ruled({caption}, {widths}, {aligns}, {cells}, {str(grid.tall).lower()})"


def _run(run: Run, displayed: bool = False) -> str:
    parts = (
        f"#{_string(with_breaks(part))};"
        if isinstance(part, str)
        else _displayed(part)
        if displayed
        else f"${_math(part)}$"
        for part in run
    )
    return f"[{''.join(parts)}]"


def _displayed(box: Box, start: str = "") -> str:
    return "[]" if box is NOTHING else f"$display({start}{_math(box)})$"


def _math(box: Box) -> str:
    kind, text, parts = box.kind, box.text, [_math(part) for part in box.parts]
    match kind:
        case "row":
            return _TOUCH.join(filter(None, parts)) or _EMPTY
        case "sign":
            return _SIGNS[box] if box in _SIGNS else _symbol(text.strip()) if text else ""
        case "number" | "big":
            return text
        case "letter" if text.endswith(boxes.MACRON) and text[0].isascii():
            return f"macron({text[0]})"
        case "letter" if text.isascii() or "α" <= text <= "ω" or "Α" <= text <= "Ω":
            return text
        case "letter" | "name":
            return f"italic({_string(text)})"
        case "word" | "label":
            return f"upright({_string(text)})"
        case "delimiter":
            return f"stretch({_symbol(text)}, size: #{2 if box.tall else 1}em)"
        case "fence":
            body = _TOUCH.join((_symbol(text[0]), parts[0], _symbol(text[1])))
            return f"lr({body})" if box.tall or text == "||" else body
        case "script":
            places = "".join(f", {name}: {part}" for name, part in zip("bt", parts[1:], strict=True) if part)
            return f"attach({parts[0]}{places})"
        case "matrix":
            rows = "; ".join(", ".join(map(_math, each.parts)) for each in box.parts)
            return f'mat(delim: "[", column-gap: #1em, row-gap: #0.4em, {rows})'
        case "cases":
            branches = (f"{value} & quad {event}" for value, event in zip(parts[::2], parts[1::2], strict=True))
            return f"cases(gap: #0.5em, {', '.join(branches)})"
    return f"{ {'root': 'sqrt', 'fraction': 'frac', 'binomial': 'binom'}[kind] }({', '.join(parts)})"


def _symbol(character: str) -> str:
    return f"\\{character}"
