"""Writes formulas as plain Unicode on one line, for a terminal and for the labels of plots."""

import re

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import NOTHING, Box, printable, role_of
from symbayes.render.layout.formulas import Typesetter
from symbayes.steps.outline import Text

_RAISED = str.maketrans("0123456789−", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")
_LOWERED = str.maketrans("0123456789−", "₀₁₂₃₄₅₆₇₈₉₋")
_WHOLE_NUMBER = re.compile("−?[0-9]+(, [0-9]+)*")
_GAPS = {boxes.TOUCHING: "", boxes.SPLIT: "", boxes.APART: " ", boxes.THIN: " ", boxes.AFTER_COMMA: " "}
_GAPS[boxes.relation("~")] = " ~ "


def plain(text: Text) -> str:
    """Text and formulas on one line.

    >>> from sympy import Symbol
    >>> plain(("The density of ", Symbol("theta_1") ** 2))
    'The density of θ₁²'
    """
    typesetter = Typesetter().small
    return "".join(printable(part) if isinstance(part, str) else plain_formula(typesetter.box(part)) for part in text)


def plain_formula(box: Box) -> str:
    match box.kind, box.parts:
        case "row", parts:
            return "".join(map(plain_formula, parts))
        case "fence", (body,):
            return box.text[0] + plain_formula(body) + box.text[1]
        case "binomial", (top, bottom):
            return f"C({plain_formula(top)}, {plain_formula(bottom)})"
        case "root", (body,):
            return "√" + _grouped(body)
        case "script", (base, below, above):
            scripts = _script(below, "_", _LOWERED) + _script(above, "^", _RAISED)
            return plain_formula(base) + scripts + (" " if base.kind == "big" else "")
        case "matrix", rows:
            return plain_formula(boxes.matrix_in_line(rows))
        case "sign", _:
            return _GAPS.get(box, box.text)
    return box.text


def _grouped(box: Box) -> str:
    single = role_of(box) in ("number", "letter", "name", "sign", "fence") or (
        box.kind == "label" and box.text.isalnum()
    )
    return plain_formula(box) if single else f"({plain_formula(box)})"


def _script(box: Box, mark: str, small: dict[int, int]) -> str:
    if box is NOTHING:
        return ""
    text = plain_formula(box)
    if (mark, box.kind, text) == ("^", "label", "T"):
        return "ᵀ"
    return text.replace(" ", "").translate(small) if _WHOLE_NUMBER.fullmatch(text) else mark + _grouped(box)
