"""Splits text into statements, each a list of tokens, and reads typeset characters as their ASCII forms."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded, Place
from symbayes.steps.nodes import Word

MISSING = Word("?")
"""A missing value in a list."""

_SPELLINGS = {
    "~": "∼ ˜ ～ ⁓",
    "-": "− – — ‐ ‑",
    "*": "· × ⋅ ∙ ∗",
    "/": "÷ ⁄ ∕",
    "^": "** ˆ",
    "=": "==",
    "<=": "≤ ⩽ ≦",
    ">=": "≥ ⩾ ≧",
    "!=": "≠",
    "|": "∣",
    "≈": "≃ ≅ ≐ ≒",
    "and": "&& & ∧ ∩",
    "or": "|| ∨ ∪",
    "not": "¬",
    "in": "∈",
    "oo": "∞",
}
_ASCII = {spelling: plain for plain, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_KINDS = dict.fromkeys(("=", "!=", "<", "<=", ">", ">="), "COMPARE") | {"in": "NAME", "oo": "NAME"}
_KEYWORDS = frozenset(("if", "then", "else", "and", "or", "not"))
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_ONLY_IN_CLAIMS = ("{", "}", "≈", "±")
_ADVICE = {
    "{}": "Group with ( ), and write a list in [ ].",
    ";": "Write one statement a line, separate values with commas, and write decimals with a point.",
    "\"“”„'‘’": 'A label opens and closes with double quotes, on one line: "ill".',
    "\\$": "Write plain names in place of LaTeX: theta, a/b, sqrt(x).",
    "∛∜": "Write a root as a power: x^(1/3).",
    "½⅓⅔¼¾": "Write a fraction with a slash: 1/2.",
    "∝": "For a density known up to a constant, write x ~ Density(formula, lo, hi).",
    "≈≃≅≐≒": "Write = for a value, or ~ for a distribution.",
    ".…": "Write every value out, with decimals as in 0.5.",
}

_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᐟᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻᴬᴮᴰᴱᴳᴴᴵᴶᴷᴸᴹᴺᴼᴾᴿᵀᵁⱽᵂᵅᵝᵞᵟᶿᵠᵡ"
_LOWERED = str.maketrans(
    {raised: unicodedata.normalize("NFKC", raised) for raised in _RAISED}
    | {"⁻": "-", "ᐟ": "/", "⁄": "/", "˙": ".", "ᵅ": "α"}
)
_RAISED_PART = re.compile(r"(?P<NUMBER>[0-9]+(?:\.[0-9]+)?)|(?P<NAME>\w)|(?P<sign>\S)")
_INVISIBLE = "\ufeff\u200b\u2060\u2061\u2062"
_SIGNS = "≈±√" + "".join(spelling for spelling in _ASCII if not spelling.isascii())
_NUMBER = r"(?:[0-9]++(?:\.(?!\.)[0-9]*+)?|\.[0-9]++)(?:[eE][-+−]?[0-9]++)?"
_VALUE = rf'(?:[-−]?{_NUMBER}(?:/[0-9]++)?|"[^"\n]*+"|\?)'
_ENTRY = rf"({_VALUE}|\[{_VALUE}(?:, ?{_VALUE})*+\])(?:: ?([0-9]++))?"
_PLAIN_ENTRY = re.sub(r"\((?!\?)", "(?:", _ENTRY)
DATA_VALUE, DATA_ENTRY = re.compile(_VALUE), re.compile(_ENTRY)

# A long list or Table of plain values is one DATA token, because the grammar would take seconds over 10⁵ of them.
_TOKEN = re.compile(
    rf"""(?P<TEXT>^[ \t]*+(?P<keyword>text|title)[ \t]*+["“](?P<wording>.*?)["”](?=[ \t]*+(?:\#.*)?$))
    |(?P<NETWORK>^network[ \t]*+\{{\n(?P<tables>(?:[ \t].*+\n)*+)\}})
    |(?P<ENTRIES>(?<=Table\()\s*+(?:{_VALUE}:[ ]*+{_VALUE}(?:,\s++|\s*+(?=\)))){{200,}}+(?=\)))
    |(?P<skip>(?:[^\S\n]++|[{_INVISIBLE}])++|\#.*)
    |(?P<newline>\n(?:[^\S\n]*+(?:\#.*)?\n)*+)
    |(?P<DATA>\[\s*+(?:{_PLAIN_ENTRY.replace(" ", "[ ]")}\s*+(?:,\s*+|(?=\]))){{20,}}+\])
    |(?P<NUMBER>{_NUMBER})
    |(?P<LABEL>"[^"\n]*"|["“”„][^"“”\n]*["“”]|['‘][^'‘’"\n]*['’])
    |(?P<RAISED>[{_RAISED}](?:(?:[./⁄˙]|[ ]*+(?=[⁺⁻])|(?<=[⁺⁻])[ ]*+)?[{_RAISED}])*+)
    |(?P<sign>\*\*|[=!<>]=|&&|\|\||\.\.(?!\.)|[-+*/^~=<>!%|&,:?()\[\]{{}}{_SIGNS}])
    |(?P<NAME>(?:\w(?<![{_RAISED}])|[^\x00-\x7f\s{_SIGNS}{_RAISED}{_INVISIBLE}“”„‘’])++)
    |(?P<stray>.)""",
    re.VERBOSE | re.MULTILINE,
)


class Token(NamedTuple):
    """One name, number or sign. `type` is a terminal of the grammar, in capitals, or the sign or keyword itself."""

    type: str
    value: str
    start: int
    end: int


def lowered(text: str) -> str:
    """`text` with its superscripts on the line.

    >>> lowered("ⁿ⁻¹ᐟ²")
    'n-1/2'
    """
    return text.translate(_LOWERED)


def plain_name(text: str) -> str:
    """The name that a model can type for a name from a file: each other sign becomes _.

    >>> [plain_name(text) for text in ("family-out", "2nd", "if", "rain")]
    ['family_out', '_2nd', 'if_', 'rain']
    """
    name = "".join(c if f"_{c}".isidentifier() else "_" for c in unicodedata.normalize("NFKC", text))
    return f"{name}_" if name in _KEYWORDS or name in _KINDS else name if name.isidentifier() else f"_{name}"


def _exponent(run: re.Match[str]) -> Iterator[Token]:
    """The tokens of a run of superscripts, between two of no width that open and close it. Each letter is a name."""
    start, end = run.span()
    yield Token("RAISED", "^(", start, start)
    for part in _RAISED_PART.finditer(lowered(run[0])):
        kind = part[0] if part.lastgroup == "sign" else str(part.lastgroup)
        yield Token(kind, part[0], start + part.start(), start + part.end())
    yield Token("LOWERED", ")", end, end)


class SourceText:
    """The user's text, which can cut itself into tokens. It is `numbered` when it is a whole model, with lines.

    >>> [[token.value for token in statement] for statement in SourceText("θ ∼ Beta(1, 2)  # prior").statements()]
    [['θ', '~', 'Beta', '(', '1', ',', '2', ')']]
    """

    def __init__(self, text: str, numbered: bool = True) -> None:
        if not isinstance(text, str):
            raise InputError(f"Expected text in the model language, not {type(text).__name__}.")
        if len(text) > limits.MODEL_CHARACTERS:
            raise LimitExceeded(f"The text is past the limit of {limits.MODEL_CHARACTERS:,} characters.")
        self.text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        self.numbered = numbered

    @cached_property
    def _line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer("\n", self.text))]

    def place(self, start: int, end: int) -> Place:
        line = bisect_right(self._line_starts, start)
        first = self._line_starts[line - 1]
        last = self._line_starts[line] - 1 if line < len(self._line_starts) else len(self.text)
        text = self.text[first:last].replace("\t", " ")
        return Place(text, line if self.numbered else None, start - first, max(1, min(end, last) - start))

    def error(self, message: str, token: Token) -> InputError:
        return InputError(message, self.place(token.start, token.end))

    def statements(self, start: int = 0, end: int = limits.MODEL_CHARACTERS) -> Iterator[list[Token]]:
        """The tokens of each statement. A line goes on only inside brackets, after a comma or beside a bracket."""
        statement: list[Token] = []
        opened: list[Token] = []
        broken = False
        for token in self._tokens(start, end):
            if token.type == "newline":
                broken = bool(statement) and not (opened and statement[-1].type in (",", *_CLOSERS))
                continue
            if broken and not (opened and token.type in _CLOSERS.values()):
                yield self._closed(statement, opened)
                statement = []
            broken = False
            statement.append(token)
            if token.type in _ONLY_IN_CLAIMS and statement[0].value.casefold() != "claim":
                raise self._stray(token.start)
            if token.type in _CLOSERS:
                opened.append(token)
            elif token.type in _CLOSERS.values():
                self._match(opened.pop() if opened else None, token)
        if statement:
            yield self._closed(statement, opened)

    def _closed(self, statement: list[Token], opened: list[Token]) -> list[Token]:
        if opened:
            bracket = opened[-1]
            raise self.error(f"This {bracket.type} is never closed. Add the missing {_CLOSERS[bracket.type]}", bracket)
        return statement

    def _match(self, opener: Token | None, closer: Token) -> None:
        if opener is None:
            raise self.error(f"This {closer.type} closes nothing. Remove it, or add its opening bracket.", closer)
        if (wanted := _CLOSERS[opener.type]) != closer.type:
            raise self.error(f"The bracket {opener.type} must be closed with {wanted}, not {closer.type}", closer)

    def _tokens(self, start: int, end: int) -> Iterator[Token]:
        matches = (match for match in _TOKEN.finditer(self.text, start, end) if match.lastgroup != "skip")
        groups = (_exponent(match) if match.lastgroup == "RAISED" else [self._token(match)] for match in matches)
        for count, token in enumerate(chain.from_iterable(groups)):
            if count >= limits.MODEL_PARTS:
                raise LimitExceeded(
                    f"The model is past the limit of {limits.MODEL_PARTS:,} names, numbers and signs. Give long data "
                    "as one list of plain numbers or labels, with commas between them, or as a column(...).",
                    self.place(token.start, token.end),
                )
            yield token

    def _token(self, match: re.Match[str]) -> Token:
        kind, text = str(match.lastgroup), match.group()
        if kind == "sign":
            text = _ASCII.get(text, text)
            kind = _KINDS.get(text, text)
        elif kind == "NAME":
            text = self._name(text, match.start())
            kind = text if text in _KEYWORDS else kind
        elif kind == "TEXT":
            return Token(match["keyword"].upper(), match["wording"], *match.span("wording"))
        elif kind == "ENTRIES":
            kind = "DATA"
        elif kind == "NETWORK":
            text = match["tables"]
        elif kind == "stray":
            raise self._stray(match.start())
        return Token(kind, text, *match.span())

    def _name(self, text: str, start: int) -> str:
        """A name in Unicode's compatibility form, since slides set θ as 𝜃 and μ as µ."""
        if text.isascii():
            return text
        for index, character in enumerate(text):
            plain = unicodedata.normalize("NFKC", character)
            if not ("_" * bool(index) + plain).isidentifier() or "<super>" in unicodedata.decomposition(character):
                raise self._stray(start + index)
        return unicodedata.normalize("NFKC", text)

    def _stray(self, position: int) -> InputError:
        character = self.text[position]
        advice = next((advice for group, advice in _ADVICE.items() if character in group), "Remove or retype it.")
        if "<super>" in unicodedata.decomposition(character):
            advice = "Write a power with ^, as in h^n."
        shown = character if character.isprintable() else f"U+{ord(character):04X}"
        return InputError(f"The character {shown} has no meaning here. {advice}", self.place(position, position + 1))
