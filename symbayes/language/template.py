"""A model with `vary` and `text` lines: parsed once, then made into one model for each choice of numbers."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, floor
from pathlib import Path

from sympy import Basic, Expr, Tuple

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.language.builder import build_model
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase, parse
from symbayes.language.reader import LABEL, LIST, NUMBER, literal
from symbayes.language.scope import Scope, nearest
from symbayes.language.source import formula_text
from symbayes.language.statements import ModelStatement, read_statements
from symbayes.language.tokens import DATA_VALUE, SourceText, Token
from symbayes.model.model import Model
from symbayes.steps.nodes import Label, number

Values = Mapping[str, Expr | int | Fraction]
_BLANK = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")


@dataclass(frozen=True)
class Template:
    """A model with numbers left to vary.

    Choose a value for each of `names` in turn, from its `choices`; then ask for the `model` and the `text`.

    >>> template = parse_template('vary n in 5..20\\nvary k in 0..n\\ntext "{n - k} tails"\\ny ~ Binomial(n, 1/2)')
    >>> template.names, template.choices("k", {"n": 6}), template.text({"n": 6, "k": 2})
    (('n', 'k'), range(0, 7), ('4 tails',))
    >>> template.model({"n": 6, "k": 2}).variables[0].law.arguments
    (6, 1/2)
    """

    _source: SourceText
    _statements: Sequence[ModelStatement]
    _lines: dict[str, int | None]
    _varied: Mapping[str, ModelStatement]
    _wording: Sequence[Sequence[str | Phrase]]
    _folder: Path | None
    _encoding: str

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self._varied)

    def choices(self, name: str, values: Values) -> Sequence[Expr | int]:
        """What `name` can be, given `values` for the names before it: a range, perhaps empty, or the distinct items."""
        statement = self._varied[name]
        formulas = self._formulas(values, statement.head.start)
        if len(statement.phrases) == 1:
            return tuple(dict.fromkeys(_items(formulas, statement.phrases[0])))
        lo, hi = (_constant(formulas, formulas.read(end, NUMBER), end) for end in statement.phrases)
        if any(end.kind == "number" and value.q > 1 for end, value in zip(statement.phrases, (lo, hi), strict=True)):
            advice = f"For other numbers, list them: vary {name} in [0.1, 0.2, 0.3]"
            raise formulas.error(f"A range runs over whole numbers. {advice}", statement.head)
        if hi - lo >= limits.VARIED_RANGE:
            message = f"This range is past the limit of {limits.VARIED_RANGE:,} values."
            raise LimitExceeded(message, formulas.place(statement.head))
        return range(ceil(to_fraction(lo)), floor(to_fraction(hi)) + 1)

    def model(self, values: Values) -> Model:
        """The model with `values` in place of the varied names."""
        formulas = FormulaReader(self._source, Scope(folder=self._folder, encoding=self._encoding))
        formulas.scope.declared_on = self._lines
        formulas.scope.meanings.update(self._exact(values, self.names))
        return build_model(formulas, self._statements)

    def text(self, values: Values) -> tuple[str, ...]:
        """Each text line as plain text, with its blanks filled in. A listed value keeps the spelling it was given."""
        formulas = self._formulas(values, len(self._source.text))
        return tuple(
            "".join(piece if isinstance(piece, str) else self._filled(formulas, piece) for piece in line)
            for line in self._wording
        )

    def _exact(self, values: Values, names: Sequence[str]) -> dict[str, Expr]:
        if missing := [name for name in names if name not in values]:
            raise InputError(f"No value is given for the varied name {missing[0]}.")
        given = {name: values[name] for name in names}
        return {name: v if isinstance(v, Basic) else number(to_fraction(v, name)) for name, v in given.items()}

    def _formulas(self, values: Values, position: int) -> FormulaReader:
        """A reader that knows the names varied before `position`, and the definitions that rest on those alone."""
        formulas = FormulaReader(self._source, Scope(folder=self._folder, encoding=self._encoding))
        scope = formulas.scope
        scope.declared_on = self._lines
        scope.meanings = self._exact(values, [name for name, s in self._varied.items() if s.head.start < position])
        for statement in self._statements:
            if statement.kind == "=" and not statement.subscript and statement.head.start < position:
                with suppress(InputError):  # it rests on a variable, or has a fault that `model` reports
                    scope.meanings.setdefault(statement.head.value, formulas.read_data(statement.phrases[0]))
        return formulas

    def _filled(self, formulas: FormulaReader, blank: Phrase) -> str:
        value = formulas.read(blank, NUMBER, LABEL, LIST)
        if isinstance(value, Label):
            return str(value.name)
        if isinstance(value, Tuple):
            return ", ".join(item.name if isinstance(item, Label) else formula_text(item) for item in value)
        for statement in self._statements if blank.kind == "name" else ():
            if statement.head.value == blank.word and statement.kind in ("vary", "="):
                for text, spelt in _spellings(formulas, statement.phrases[0]):
                    if spelt == value:
                        return text
        exact = formulas.exact(value)
        return formula_text(value if exact is None else number(exact))


def parse_template(text: str, folder: Path | None = None, encoding: str = "utf-8") -> Template:
    """The template that `text` states. Faults that depend on its values show when a variant is made."""
    source = SourceText(text)
    statements, lines = read_statements(source)
    varied: dict[str, ModelStatement] = {}
    for statement in statements:
        if statement.kind == "vary" and varied.setdefault(statement.head.value, statement) is not statement:
            raise source.error(f"{statement.head.value} is varied twice. Remove one of the lines.", statement.head)
    known = [statement.head.value for statement in statements if statement.kind in ("vary", "=")]
    wording = [_pieces(source, statement.head, known) for statement in statements if statement.kind == "text"]
    return Template(source, statements, lines, varied, wording, folder, encoding)


def _pieces(source: SourceText, line: Token, known: Sequence[str]) -> list[str | Phrase]:
    """A text line as runs of words and the formulas in its `{blanks}`. Doubled braces stand for themselves."""
    pieces: list[str | Phrase] = []
    position = line.start
    for blank in _BLANK.finditer(source.text, line.start, line.end):
        pieces.append(source.text[position : blank.start()])
        position = blank.end()
        if blank[1] is None:
            pieces.append(blank[0][0])
            continue
        tokens = next(source.statements(*blank.span(1)), [])
        for token in tokens or [Token("NAME", "{}", *blank.span())]:
            if token.type == "NAME" and token.value not in (*known, "e") and source.text[token.end] != "(":
                match = nearest(token.value, known)
                advice = f"Did you mean {match}?" if match else "For a brace itself, write {{ or }}."
                raise source.error(f"{token.value} is neither varied nor defined. {advice}", token)
        pieces.append(parse(source, tokens, known))
    return [*pieces, source.text[position : line.end]]


def _constant(formulas: FormulaReader, value: Expr, at: Phrase) -> Expr:
    exact = formulas.exact(value)
    if exact is None:
        raise formulas.error("The ends of a range are whole numbers, or plain formulas in earlier varied names.", at)
    return number(exact)


def _items(formulas: FormulaReader, phrase: Phrase) -> list[Expr]:
    items = formulas.read(phrase, LIST)
    if not items.args:
        raise formulas.error("List at least one value to vary over.", phrase)
    return [item if (exact := formulas.exact(item)) is None else number(exact) for item in items]


def _spellings(formulas: FormulaReader, phrase: Phrase) -> list[tuple[str, Expr]]:
    """The plain numbers in a list or a definition, each as typed and as a value."""
    texts = [formulas.typed(entry) for entry in (phrase.entries if phrase.kind == "list" else [phrase])]
    if phrase.kind == "data":
        texts = DATA_VALUE.findall(phrase.word)
    plain = [text for text in texts if DATA_VALUE.fullmatch(text.removesuffix("%"))]
    return [(text, literal(text[:-1]) / 100 if text[-1] == "%" else literal(text)) for text in plain]
