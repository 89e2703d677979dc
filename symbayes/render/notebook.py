"""A Jupyter notebook of Markdown cells, one for each section.

Pandoc would rewrite the escapes that keep labels as text, and give the cells random ids.
"""

import base64
import json
from typing import Any

from symbayes.render import markdown
from symbayes.render.illustrations import illustrations
from symbayes.render.page import Page


def document(page: Page) -> str:
    pictures = {
        f"plot-{number}.png": {"image/png": base64.b64encode(picture.content).decode()}
        for number, picture in enumerate(illustrations(page, "png"), 1)
    }
    links = {name: f"![Plot](attachment:{name})" for name in pictures}
    sections: list[list[str]] = []
    for block in markdown.blocks(page, markdown.MarkdownWriter(), list(links.values())):
        if not sections or block.startswith(("#", "![")):
            sections.append([])
        sections[-1].append(block)
    cells = [
        _cell(number, blocks, {name: pictures[name] for name, link in links.items() if link in blocks[0]})
        for number, blocks in enumerate(sections, 1)
    ]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def _cell(number: int, blocks: list[str], pictures: dict[str, Any]) -> dict[str, Any]:
    source = "\n\n".join(blocks).splitlines(keepends=True)
    attachments = {"attachments": pictures} if pictures else {}
    return {"cell_type": "markdown", "id": f"section-{number}", "metadata": {}, "source": source, **attachments}
