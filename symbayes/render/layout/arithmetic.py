"""Where sums, products, quotients and powers need brackets, dots and minus signs."""

from collections.abc import Sequence

from symbayes.exact import integer_text
from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import APART, DOT, MINUS, NEGATIVE, NOTHING, PLUS, TOUCHING, Box, fence, role_of, row

LONGEST_INTEGER = 60
ELLIPSIS = boxes.sign("…", 1.4)
ONE, TEN = boxes.number("1"), boxes.number("10")

_LOOSE = ("sum", "signed", "relation", "list")
_SINGLE = ("number", "letter", "name", "word", "label", "sign", "call", "fence", "binomial", "matrix")


def signed(magnitude: Box) -> Box:
    return row((NEGATIVE, as_factor(magnitude)), "signed")


def as_factor(box: Box) -> Box:
    return fence(box) if box.kind == "row" and box.text in _LOOSE else box


def as_base(box: Box) -> Box:
    """`box` as the base of a power or a factorial, in brackets if it needs them."""
    return box if role_of(box) in _SINGLE or _has_only_a_subscript(box) else fence(box)


def as_subscripted(box: Box) -> Box:
    """`box` as the base of a subscript. One that has a script of its own goes in brackets."""
    return fence(box) if box.kind == "script" else box


def _has_only_a_subscript(box: Box) -> bool:
    return box.kind == "script" and box.parts[2] is NOTHING


def natural(value: int) -> Box:
    """A whole number; a very long one shows its ends and its length."""
    digits = integer_text(value)
    if len(digits) <= LONGEST_INTEGER:
        return boxes.number(digits)
    length = boxes.label(f" ({len(digits):,} digits)")
    return row((boxes.number(digits[:6]), ELLIPSIS, boxes.number(digits[-6:]), length), "tight")


def is_abbreviated(box: Box) -> bool:
    return box is ELLIPSIS or any(map(is_abbreviated, box.parts))


def decimal(text: str) -> Box:
    if text.startswith("-"):
        return signed(decimal(text[1:]))
    digits, _, exponent = text.partition("e")
    if not exponent:
        return boxes.number(digits)
    size = boxes.number(exponent.lstrip("+-0") or "0")
    scale = boxes.script(TEN, above=signed(size) if exponent.startswith("-") else size)
    return row((boxes.number(digits), boxes.TIMES, scale), "product")


def total(terms: Sequence[Box]) -> Box:
    parts: list[Box] = []
    for term in terms:
        if parts and role_of(term) == "signed":
            parts += (MINUS, term.parts[1])
        else:
            parts += (PLUS, term if role_of(term) == "signed" else as_factor(term))
    return row(parts[1:], "sum")


def product(factors: Sequence[Box]) -> Box:
    if role_of(factors[0]) == "signed":
        rest = factors[1:] if factors[0].parts[1] == ONE else (factors[0].parts[1], *factors[1:])
        return signed(_unsigned_product(rest))
    return _unsigned_product(factors)


def _unsigned_product(factors: Sequence[Box]) -> Box:
    if len(factors) == 1:
        return factors[0]
    parts = [as_factor(factors[0])]
    for factor in map(as_factor, factors[1:]):
        if role_of(parts[-1]) == "operator":
            parts[-1] = fence(parts[-1])
        parts += (_between(parts[-1], factor), factor)
    return row(parts, "operator" if role_of(parts[-1]) == "operator" else "product")


def _between(left: Box, right: Box) -> Box:
    if "⋯" in (left.text, right.text):
        return APART
    before, after, first = role_of(left), role_of(right), right
    while first.kind in ("script", "row") and first.parts:
        first = first.parts[0]
    if before in ("product", "quotient") or after in ("product", "quotient") or first.kind in ("number", "fraction"):
        return DOT
    if (before == "letter" and left == first) or (before == "fraction" and after == "script" and right.tall):
        return DOT
    if left.kind == "number":
        return DOT if left.text in ("0", "1") else TOUCHING if first.kind in ("letter", "fence", "root") else APART
    if first.kind in ("name", "label") or (left.parts[0] if before == "script" else left).kind in ("name", "label"):
        return DOT
    if before == "letter" and left.text.isascii() and after == "script" and first.text == "e":
        return APART  # or else f and e would read as one name
    plain = before in ("letter", "fence") or (before == "script" and left.parts[2].text.isdigit())
    return TOUCHING if plain and after != "call" and first.kind in ("letter", "fence") else APART


def slashed(top: Box, bottom: Box) -> Box:
    if role_of(top) == "signed":
        return signed(slashed(top.parts[1], bottom))
    dotted = role_of(top) == "product" and any(part is DOT or part.tall for part in top.parts)
    top = fence(top) if dotted or role_of(top) in ("quotient", "operator", "fraction") else as_factor(top)
    bottom = bottom if bottom.kind in ("script", "root") or role_of(bottom) == "tight" else as_base(bottom)
    return row((top, boxes.SLASH, bottom), "quotient")


def raised(base: Box, exponent: Box) -> Box:
    if _has_only_a_subscript(base):
        return boxes.script(base.parts[0], base.parts[1], exponent)
    return boxes.script(as_base(base), above=exponent)
