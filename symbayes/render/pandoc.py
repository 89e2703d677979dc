"""Converts our Markdown with pandoc."""

import base64
import shutil
import subprocess

from symbayes.errors import MissingTool
from symbayes.render import markdown
from symbayes.render.layout.medium import Medium
from symbayes.render.page import Page
from symbayes.render.plots import illustrations

_MEDIA_TYPES = {"png": "image/png", "svg": "image/svg+xml"}
_READER = "commonmark+pipe_tables+tex_math_dollars+attributes"


def converted(page: Page, medium: Medium, pictures: str, *options: str) -> bytes:
    """Pandoc's output, given `options`, with the plots inside it as `pictures` ("png" or "svg")."""
    program = shutil.which("pandoc")
    if program is None:
        raise MissingTool(
            "This format needs pandoc. Install it with: sudo apt install pandoc, brew install pandoc"
            " or winget install JohnMacFarlane.Pandoc"
        )
    encoded = (base64.b64encode(picture).decode() for picture in illustrations(page, pictures))
    figure = "\n\n".join(f"![Plot](data:{_MEDIA_TYPES[pictures]};base64,{data}){{width=5.8in}}" for data in encoded)
    text = "\n\n".join(markdown.blocks(page, medium, figure))
    command = [program, "--from", _READER, "--output", "-", *options]
    done = subprocess.run(command, input=text.encode("utf-8", "replace"), capture_output=True, check=False)
    if done.returncode:
        said = done.stderr.decode("utf-8", "replace").strip()
        raise MissingTool(f"pandoc failed; version 2.17 or later is needed. It said: {said}")
    return done.stdout
