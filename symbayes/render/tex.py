"""Formulas and text in TeX notation, for LaTeX and for the maths of Markdown."""

import re
from functools import lru_cache

from symbayes.render.layout import boxes
from symbayes.render.layout.boxes import NOTHING, Box
from symbayes.render.layout.names import GREEK

_GREEK = {letter: f"\\{name}" for name, letter in GREEK.items()} | {"ε": r"\varepsilon"}
_SYMBOLS = {
    "−": "-",
    "×": r"\times",
    "·": r"\cdot",
    "±": r"\pm",
    "∞": r"\infty",
    "…": r"\ldots",
    "⋯": r"\cdots",
    "≤": r"\le",
    "≥": r"\ge",
    "≠": r"\ne",
    "∼": r"\sim",
    "∈": r"\in",
    "∝": r"\propto",
    "≈": r"\approx",
    "∪": r"\cup",
    "∫": r"\int",
    "∑": r"\sum",
    "∏": r"\prod",
    "→": r"\to",
    "↔": r"\leftrightarrow",
    "√": r"\surd",
}
_DELIMITERS = {"{": r"\lbrace ", "}": r"\rbrace ", "|": r"\vert ", "⌊": r"\lfloor ", "⌋": r"\rfloor "}
_DELIMITERS |= {"⌈": r"\lceil ", "⌉": r"\rceil "}
_SCRIPTS = {raised: f"{{}}^{{{plain}}}" for raised, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁻ⁿ", "0123456789-n", strict=True)}
_SCRIPTS |= {lowered: f"{{}}_{digit}" for digit, lowered in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_TEXT_ESCAPES = str.maketrans(
    {
        **{special: f"\\{special}" for special in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "`": r"\textasciigrave{}",
        '"': r"\symbol{34}",
        "[": "{[}",
        "]": "{]}",
        "*": "{*}",
        "\u200b": r"\allowbreak{}",
        **{symbol: f"\\ensuremath{{{command}}}" for symbol, command in (_GREEK | _SYMBOLS | _SCRIPTS).items()},
        "…": r"\ldots{}",
    }
)
_LIGATURE = re.compile(r"([-,'])(?=\1)")
_GREEK_WORD = re.compile(r"([\u0370-\u03ff\u1f00-\u1fff]{3,})")


@lru_cache(maxsize=1024)
def escaped(text: str) -> str:
    r"""LaTeX that prints `text` as typed.

    >>> print(escaped("R&D <5"))
    R\&D \textless{}5
    """
    pieces = _GREEK_WORD.split(text)
    pieces[::2] = (_LIGATURE.sub(r"\1{}", piece.translate(_TEXT_ESCAPES)) for piece in pieces[::2])
    return "".join(pieces)


class TexMath:
    """Writes boxes as LaTeX maths."""

    thin = apart = r"\,"
    lower_after_bracket = "_"
    next_row = r" \\ "
    upright, italic = "mathrm", "mathit"

    def __init__(self) -> None:
        self._known: dict[int, tuple[str, Box]] = {}
        self.signs = {
            **{gap.text: "" for gap in (NOTHING, boxes.TOUCHING, boxes.SPLIT)},
            boxes.THIN.text: self.thin,
            boxes.APART.text: self.apart,
            boxes.SPACE.text: "\\ ",
            boxes.QUAD.text: r"\quad ",
            boxes.AFTER_COMMA.text: " ",
            boxes.BAR.text: r" \mid ",
            boxes.OVER.text: r" \big/ ",
            boxes.COLON.text: "{:}\\ ",
            **{symbol: f"{command} " if len(command) > 1 else command for symbol, command in _SYMBOLS.items()},
            **{f" {symbol} ": f" {command} " for symbol, command in _SYMBOLS.items()},
        }

    def label(self, text: str, command: str = "text") -> str:
        return f"\\{command}{{{escaped(text)}}}"

    def formula(self, box: Box) -> str:
        return self.write(box).strip() or "{}"

    def write(self, box: Box) -> str:
        kind, _, _, text, parts = box
        if kind == "sign" or kind == "big":
            return self.signs.get(text, text)
        if kind == "number":
            return text
        known = self._known.get(id(box))
        if not known:
            known = self._known[id(box)] = self.compound(box) if parts or kind == "row" else self.leaf(box), box
        return known[0]

    def leaf(self, box: Box) -> str:
        kind, text = box.kind, box.text
        if kind == "delimiter":
            return (r"\Big" if box.tall else r"\big") + _DELIMITERS.get(text, text)
        if kind == "label":
            return self.label(text)
        if kind == "letter" and text.endswith(boxes.MACRON):
            return rf"\bar{{{self.leaf(boxes.letter(text[:-1]))}}}"
        if text in _GREEK:
            return f"{_GREEK[text]} "
        if not (text.isascii() and text.isalnum()):
            return self.label(text, "textit")
        return text if kind == "letter" else f"\\{self.italic if kind == 'name' else self.upright}{{{text}}}"

    def compound(self, box: Box) -> str:
        if box.kind == "matrix":
            rows = (" & ".join(f"{{{self.write(entry)}}}" for entry in each.parts) for each in box.parts)
            return r"\begin{bmatrix} " + self.next_row.join(rows) + r" \end{bmatrix}"
        kind, parts = box.kind, [self.write(part) for part in box.parts]
        if kind == "row":
            return "".join(parts)
        if kind == "script":
            base, below, above = parts
            base = base.rstrip()
            lower = "_" if base[-1:].isalnum() else self.lower_after_bracket
            return base + (below and f"{lower}{{{below}}}") + (above and f"^{{{above}}}")
        if kind == "fence":
            opening, closing = (_DELIMITERS.get(delimiter, delimiter) for delimiter in box.text)
            if box.tall:
                return f"\\left{opening}{parts[0]}\\right{closing}"
            return f"\\lvert {parts[0]}\\rvert " if box.text == "||" else opening + parts[0] + closing
        if kind == "root":
            return f"\\sqrt{{{parts[0]}}}"
        if kind == "cases":
            branches = (f"{{{value}}} & {event}" for value, event in zip(parts[::2], parts[1::2], strict=True))
            return r"\begin{cases} " + self.next_row.join(branches) + r" \end{cases}"
        return f"\\{'frac' if kind == 'fraction' else 'binom'}{{{parts[0]}}}{{{parts[1]}}}"
