"""Sets chains as aligned lines, each with its reason beside it."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import NOTHING, QUAD, Box, printable, row
from symbayes.render.layout.breaking import broken
from symbayes.render.layout.chains import ABOUT, Chain, Link
from symbayes.render.layout.medium import Medium

NOTE_GAP = 1.5
_RELATION_WIDTH = 1.5
_NARROW_LEFT = 4


class Line(NamedTuple):
    """Lines align between `left` and `right`. A note that does not fit beside its line has a line to itself."""

    left: Box
    right: Box
    note: str = ""


class Display(NamedTuple):
    lines: list[Line]


def displays_of(chains: Iterable[Chain], medium: Medium) -> Iterator[Display]:
    """One display, or several where a common alignment would push lines off the page."""
    measure = medium.measure
    group: list[Chain] = []
    margin = needed = 0.0
    for chain in chains:
        left = measure(chain.left)
        right = max(measure(link.value) for link in chain.links) + _RELATION_WIDTH
        hangs = left > _NARROW_LEFT and (left + right > medium.width or left > 0.6 * medium.width)
        right = max(right, *(measure(link.value) + _RELATION_WIDTH + _note_width(link, medium) for link in chain.links))
        crowded = abs(left - margin) > _NARROW_LEFT and max(margin, left) + max(needed, right) > medium.width
        if group and (hangs or crowded):
            yield _aligned(group, margin, medium)
            group, margin, needed = [], 0, 0
        if hangs:
            yield _hanging(chain, medium)
        else:
            group.append(chain)
            margin, needed = max(margin, left), max(needed, right)
    if group:
        yield _aligned(group, margin, medium)


def _aligned(chains: list[Chain], margin: float, medium: Medium) -> Display:
    lines: list[Line] = []
    for chain in chains:
        first, *rest = _right_sides(chain, medium.width - margin, medium)
        lines += (Line(chain.left, first.right, first.note), *rest)
    return Display(lines)


def _hanging(chain: Chain, medium: Medium) -> Display:
    """A wide left side has lines of its own, and the rest is indented under it."""
    lines = [Line(NOTHING, part) for part in _indented(chain.left, medium.width, medium)]
    rest = _right_sides(chain, medium.width - 1, medium)
    return Display(lines + [line._replace(right=row((QUAD, line.right))) for line in rest])


def _indented(box: Box, room: float, medium: Medium) -> list[Box]:
    if medium.measure(box) <= room:
        return [box]
    first, *rest = broken(box, room - 1, medium.measure)
    return [first, *(row((QUAD, part)) for part in rest)]


def _note(link: Link) -> str:
    reason = printable(link.reason)
    return (f"{reason}; UNCHECKED" if reason else "UNCHECKED") if link.unchecked else reason


def _note_width(link: Link, medium: Medium) -> float:
    note = _note(link)
    return NOTE_GAP + medium.note_size * medium.measure_text(note) if note else 0


def _right_sides(chain: Chain, room: float, medium: Medium) -> list[Line]:
    measure = medium.measure
    packed: list[tuple[list[Box], Link]] = []
    free = 0.0
    for link in chain.links:
        width = measure(link.relation) + measure(link.value)
        needs_no_note = not link.unchecked and (not link.reason or link.relation == ABOUT)
        if packed and width <= free and (needs_no_note or _note(link) == _note(packed[-1][1])):
            packed[-1][0].extend((link.relation, link.value))
            free -= width
        else:
            packed.append(([link.relation, link.value], link))
            free = room - width - _note_width(link, medium)
    if chain.conditions:
        where = boxes.joined(chain.conditions, boxes.COMMA, boxes.SPACE)
        packed[-1][0].extend((QUAD, row((boxes.label("for"), boxes.SPACE, where))))
    lines: list[Line] = []
    for parts, link in packed:
        rights, note = _indented(row(parts), room, medium), _note(link)
        spare = room - _note_width(link, medium)
        if not note or measure(rights[-1]) <= spare:
            lines += [*(Line(NOTHING, right) for right in rights[:-1]), Line(NOTHING, rights[-1], note)]
        else:
            lines += [Line(NOTHING, right) for right in rights]
            notes = broken(boxes.label(note), room - NOTE_GAP - 1, measure)
            lines += [Line(NOTHING, NOTHING, part.text if not part.parts else _unsplit(part)) for part in notes]
    return lines


def _unsplit(words: Box) -> str:
    return "".join(part.text for part in words.parts if part.kind == "label").strip()
