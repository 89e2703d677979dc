"""Word documents, with equations that Word can edit."""

from symbayes.render.layout.medium import Medium
from symbayes.render.page import Page
from symbayes.render.pandoc import converted


def document(page: Page) -> bytes:
    return converted(page, Medium(33, note_size=1), "png", "--to", "docx", "--shift-heading-level-by=-1")
