"""The table of output formats. A format is one module, with `document(page)` and perhaps `fragment(page)`."""

import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import islice
from types import ModuleType
from typing import TYPE_CHECKING, NamedTuple

from symbayes.api.picture_files import creator_for, holds_pictures, picture_paths
from symbayes.errors import InputError
from symbayes.files import FilePath
from symbayes.lock import exclusive

if TYPE_CHECKING:
    from symbayes.render.page import Page
    from symbayes.render.plots.pages import Illustration


class Format(NamedTuple):
    """An output format. `name` is what `--format` takes, and `suffix` what `-o` takes.

    `module` imports its renderer, when that is first needed. Only a `printable` format has a fragment.
    """

    name: str
    suffix: str
    module: Callable[[], ModuleType]
    printable: bool = True

    @exclusive
    def fragment(self, page: "Page") -> str:
        """Text to print, or to paste into a document."""
        with _in_time(page):
            text: str = self.module().fragment(page)
        return text

    @exclusive
    def document(self, page: "Page", *options: object) -> bytes:
        """A whole file. `options` are the module's own."""
        with _in_time(page):
            content: str | bytes = self.module().document(page, *options)
        return content.encode("utf-8", "replace") if isinstance(content, str) else content

    def files(self, page: "Page", path: FilePath, taken: Iterable[FilePath] = ()) -> dict[FilePath, bytes]:
        """The document for `path`, and then any pictures that go beside it, under names that are not `taken`."""
        if self.name != "latex" or not holds_pictures(path):
            return {path: self.document(page)}
        pictures = _pictures(page, creator_for(path))
        names = list(islice(picture_paths(path, taken), len(pictures)))
        shown = [(name.name, picture.width) for name, picture in zip(names, pictures, strict=True)]
        contents = [self.document(page, shown), *(picture.content for picture in pictures)]
        return dict(zip([path, *names], contents, strict=True))


@exclusive
def _pictures(page: "Page", creator: str) -> list["Illustration"]:
    from symbayes.render.illustrations import illustrations

    with _in_time(page):
        return illustrations(page, "pdf", creator)


def _in_time(page: "Page") -> AbstractContextManager[None]:
    from symbayes.solver.time_limit import time_limit

    return time_limit(page.seconds, page.spent)


def _latex() -> ModuleType:
    from symbayes.render import latex

    return latex


def _markdown() -> ModuleType:
    from symbayes.render import markdown

    return markdown


def _text() -> ModuleType:
    from symbayes.render import text

    return text


def _json() -> ModuleType:
    from symbayes.saved import writing

    return writing


def _coq() -> ModuleType:
    from symbayes.render import coq

    return coq


def _pdf() -> ModuleType:
    from symbayes.render import pdf

    return pdf


def _docx() -> ModuleType:
    from symbayes.render import word

    return word


def _html() -> ModuleType:
    from symbayes.render import html

    return html


def _ipynb() -> ModuleType:
    from symbayes.render import notebook

    return notebook


FORMATS = (
    Format("latex", ".tex", _latex),
    Format("markdown", ".md", _markdown),
    Format("text", ".txt", _text),
    Format("json", ".json", _json),
    Format("coq", ".v", _coq),
    Format("pdf", ".pdf", _pdf, printable=False),
    Format("docx", ".docx", _docx, printable=False),
    Format("html", ".html", _html, printable=False),
    Format("ipynb", ".ipynb", _ipynb, printable=False),
)
PLOT_SUFFIXES = (".png", ".svg", ".pdf")


def format_named(name: str) -> Format:
    """The format with this name or suffix.

    >>> format_named("md").name
    'markdown'
    """
    for candidate in FORMATS:
        if name.lower() in (candidate.name, candidate.suffix[1:]):
            return candidate
    raise InputError(f"There is no format {name!r}. Choose from {', '.join(known.name for known in FORMATS)}.")


def format_of(path: FilePath) -> Format:
    """The format that a file's name asks for."""
    return format_named(_suffix(path, tuple(known.suffix for known in FORMATS))[1:])


def plot_format_of(path: FilePath) -> str:
    return _suffix(path, PLOT_SUFFIXES)[1:]


def _suffix(path: FilePath, known: tuple[str, ...]) -> str:
    suffix = os.path.splitext(path)[1].lower()
    if suffix not in known:
        raise InputError(f"Cannot tell what to write in {path}. End its name with one of {' '.join(known)}")
    return suffix
