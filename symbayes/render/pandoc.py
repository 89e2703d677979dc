"""Converts our Markdown with pandoc."""

import base64
import os
import re
import shutil
import subprocess

from symbayes.errors import MissingTool
from symbayes.render import markdown
from symbayes.render.illustrations import illustrations
from symbayes.render.layout.boxes import NEGATIVE, Box
from symbayes.render.layout.prose import Run
from symbayes.render.page import Page

_ZERO_WIDTH = "\u200b"
_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_READER = "markdown_strict+pipe_tables+table_captions+tex_math_dollars+link_attributes+all_symbols_escapable"
_TEXT_ESCAPES = str.maketrans(
    {**{special: f"\\{special}" for special in "&%$#_{}"}, "\\": r"\textbackslash{}", "~": r"\textasciitilde{}"}
)
_LIGATURE = re.compile(r"(?<=([-'`]))(?=\1)")


class PandocWriter(markdown.MarkdownWriter):
    """Markdown for pandoc alone, which takes any label inside \\text."""

    thin = apart = r"\,"
    upright = "text"
    next_row = r" \\ "

    def inline(self, box: Box) -> str:
        return self.formula(box)

    def label(self, text: str, command: str = "text") -> str:
        return f"\\{command}{{{_LIGATURE.sub(_ZERO_WIDTH, text).translate(_TEXT_ESCAPES)}}}"

    def leaf(self, box: Box) -> str:
        is_greek_capital = box.kind == "letter" and "Α" <= box.text <= "Ω"  # an italic Γ looks like an I
        return self.label(box.text) if is_greek_capital else super().leaf(box)

    def compound(self, box: Box) -> str:
        if box.kind == "fence" and not box.tall and box.text in ("()", "[]"):  # a stretchy bracket is thin and padded
            return f"{{{self.label(box.text[0])}{self.write(box.parts[0])}{self.label(box.text[1])}}}"
        return super().compound(box)

    def formula(self, box: Box) -> str:
        """Writes a formula.

        An operator with nothing on its left gets an unseen operand; LibreOffice would mark it as an error.
        """
        first = box
        while first.kind == "row" and first.parts:
            first = first.parts[0]
        return self.label(_ZERO_WIDTH) * (first.kind == "sign" and first is not NEGATIVE) + super().formula(box)

    def captioned(self, table: str, caption: Run) -> str:
        return f"{table}\n\nTable: {self.run(caption)}"  # above, it could attach to an earlier table


def converted(page: Page, writer: PandocWriter, pictures: str, *options: str) -> bytes:
    """Pandoc's output, given `options`, with the plots inside it as `pictures` ("png" or "svg")."""
    program = shutil.which("pandoc")
    if program is None:
        raise MissingTool(
            "This format needs pandoc. Install it with: sudo apt install pandoc, brew install pandoc"
            " or winget install JohnMacFarlane.Pandoc"
        )
    shown = [
        f"![Plot](data:{_MEDIA_TYPES[pictures]};base64,{base64.b64encode(content).decode()}){{width={width}in}}"
        for content, width in illustrations(page, pictures)
    ]
    text = "\n\n".join(markdown.blocks(page, writer, shown))
    command = [program, "--from", _READER, "--output", "-", *options]
    undated = {"SOURCE_DATE_EPOCH": "0", **os.environ}
    done = subprocess.run(command, input=text.encode("utf-8", "replace"), capture_output=True, env=undated)
    if done.returncode:
        said = done.stderr.decode("utf-8", "replace").strip()
        raise MissingTool(f"pandoc failed; version 2.17 or later is needed. It said: {said}")
    return done.stdout
