"""Running text with formulas in it."""

import re
from collections.abc import Iterable

from symbayes.render.layout.boxes import Box, printable
from symbayes.render.layout.breaking import broken
from symbayes.render.layout.formulas import Typesetter
from symbayes.render.layout.medium import Medium
from symbayes.steps.outline import Text

Run = tuple[str | Box, ...]
"""Plain text and formulas, joined with nothing between."""

_LONG_WORD = re.compile(r"[^\s\u200b]{19,}|[\u2e80-\ud7af]{6,}")
_JOINT = re.compile(r"(?<=[^\W_])[-_/](?=[^\W_])")


def with_breaks(text: str) -> str:
    """The text, with zero-width spaces in each word that might not fit a line or a cell, at its joints if it can."""
    parted = _LONG_WORD.sub(lambda word: _JOINT.sub("\\g<0>\u200b", word[0]), text)
    return _LONG_WORD.sub(lambda word: "\u200b".join(re.findall(".{1,4}", word[0])), parted)


def run_of(text: Text, typesetter: Typesetter) -> Run:
    """Lays out the formulas in a text. A formula that is only a label becomes plain text."""
    parts = (printable(part) if isinstance(part, str) else typesetter.box(part) for part in text)
    return tuple(part.text if isinstance(part, Box) and part.kind == "label" else part for part in parts)


def wrappable(run: Iterable[str | Box], room: float, medium: Medium) -> Run:
    """The run, with each formula wider than `room` cut into pieces between which a line can break."""
    parts: list[str | Box] = []
    for part in run:
        if isinstance(part, str):
            parts.append(part)
        else:
            parts += [item for piece in broken(part, room, medium.measure) for item in (" ", piece)][1:]
    return tuple(parts)
