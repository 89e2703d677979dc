"""Breaks a formula into lines at its operators, opening only the parts that are too wide to stay whole."""

import re
from collections.abc import Callable

from symbayes.render.layout import arithmetic, boxes
from symbayes.render.layout.boxes import AFTER_COMMA, APART, DOT, NOTHING, QUAD, SPACE, SPLIT, TOUCHING, Box, fence, row

_GAPS = (AFTER_COMMA, SPACE, QUAD, SPLIT)
_PRODUCT_SIGNS = (TOUCHING, APART, DOT)
_CHUNK = re.compile(r"\S{1,5}\s*|\s+")


def broken(box: Box, room: float, measure: Callable[[Box], float]) -> list[Box]:
    """Breaks a formula into lines no wider than `room`. Each line after the first starts with its operator."""
    if measure(box) <= room:
        return [box]
    lines: list[Box] = []
    line: list[Box] = []
    used = 0.0
    pending = [box]
    while pending:
        part = pending.pop()
        width = measure(part)
        if used + width <= room or _is_break(part):
            line.append(part)
            used += width
            continue
        cut = next((index for index in range(len(line) - 1, 0, -1) if _is_break(line[index])), 0)
        carried = _restarted(line[cut:]) if cut else []
        fits_next = cut and sum(map(measure, carried)) + width <= room
        if not fits_next and (pieces := _opened(part)):
            if part.kind == "fraction" and pending and pending[-1] in _PRODUCT_SIGNS:
                pending[-1] = boxes.TIMES  # or the next factor would seem to be under the slash
            pending += reversed(pieces)
        elif cut or not all(map(_is_break, line)):
            lines.append(row(line[:cut] if cut else line))
            line, used = carried, sum(map(measure, carried))
            pending.append(part)
        else:
            line.append(part)
            used += width
    return [*lines, row(line)]


def _is_break(box: Box) -> bool:
    return box.kind == "sign" and (box.text.endswith(" ") or box in _GAPS or box is TOUCHING)


def _restarted(tail: list[Box]) -> list[Box]:
    first, *rest = tail
    return rest if first in _GAPS else [boxes.TIMES, *rest] if first in _PRODUCT_SIGNS else tail


def _opened(box: Box) -> list[Box]:
    """The same formula as a run of smaller boxes, or nothing if it cannot be taken apart."""
    match box.kind, box.parts:
        case "row", parts if box.text != "differential":
            return [boxes.OVER if part is boxes.SLASH else part for part in parts]
        case "fence", (body,):
            opening, closing = (Box("delimiter", 0.75, body.tall, delimiter) for delimiter in box.text)
            return [opening, body, closing]
        case "fraction", (top, bottom):
            return [arithmetic.slashed(top, bottom)]
        case "binomial", parts:
            return [boxes.call(boxes.word("C"), *parts)]
        case "root", (body,):
            return [boxes.script(fence(body), above=arithmetic.slashed(arithmetic.ONE, boxes.number("2")))]
        case "cases", parts:
            return [boxes.cases_in_line(parts)]
        case "matrix", rows:
            return [boxes.matrix_in_line(rows)]
        case "script", (base, below, above):
            return _opened_script(base, below, above)
        case (("number" | "label" | "name" | "word"), _) if len(box.text) > 6:
            words = re.findall(r"\S+\s*|\s+", box.text)
            make = boxes.number if box.kind == "number" else boxes.name if box.kind == "name" else boxes.label
            chunks = words if len(words) > 1 else _CHUNK.findall(box.text)
            return list(boxes.joined(map(make, chunks), SPLIT).parts)
    return []


def _opened_script(base: Box, below: Box, above: Box) -> list[Box]:
    if pieces := _opened(base):
        return [*pieces[:-1], boxes.script(pieces[-1], below, above)]
    if max(below.width, above.width) < 12:
        return []
    marked = ((mark, part) for mark, part in (("_", below), ("^", above)) if part is not NOTHING)
    return [base, *(piece for mark, part in marked for piece in (boxes.label(mark), fence(part)))]
