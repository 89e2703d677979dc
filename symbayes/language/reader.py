"""What every part of the parser needs while it reads one text: the names in scope, and a way to point at a fault."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from sympy import Expr, Symbol, Tuple
from sympy.core.relational import Relational

from symbayes.errors import InputError, Place
from symbayes.exact import to_fraction
from symbayes.language.commas import refuse_comma
from symbayes.language.grammar import Phrase
from symbayes.language.scope import Scope
from symbayes.language.source import formula_text
from symbayes.language.tokens import MISSING, SourceText, Token
from symbayes.model.families import FAMILIES
from symbayes.steps.nodes import AllOf, AnyOf, Cases, Label, Negation, number

NUMBER, LABEL, EVENT, LIST = "a number", "a label", "an event", "a list"
_SEPARATORS = ("(", ")", "[", "]", ",", ":", "|", "COMPARE", "and", "or", "if", "then", "else")


class PhraseReader:
    """One text and the names in scope, with the means to quote a phrase of it and to point at a fault."""

    def __init__(self, source: SourceText, scope: Scope) -> None:
        self.source = source
        self.scope = scope
        self.written_out: dict[int, Expr] = {}  # by position, the values of names that the model does not keep
        self.lowered: dict[Expr, Expr] = {}  # for a page, the short form of what has been written out

    def place(self, at: Phrase | Token) -> Place:
        return self.source.place(at.start, at.end)

    def error(self, message: str, at: Phrase | Token) -> InputError:
        return InputError(message, self.place(at))

    @contextmanager
    def pointing_at(self, at: Phrase | Token) -> Iterator[None]:
        """Gives this place to any error that has none."""
        try:
            yield
        except InputError as error:
            if error.place:
                raise
            raise type(error)(error.message, self.place(at)) from None

    def check_new(self, name: Token) -> None:
        word, scope = name.value, self.scope
        if word in scope.meanings:
            line = scope.declared_on.get(word)
            advice = f", or for data write observe {word} = ..." if word in scope.variables else "."
            where = f" on line {line}" if line and line != self.place(name).line else ""
            raise self.error(f"{word} is already declared{where}. Choose another name{advice}", name)
        if word in scope.indexed:
            raise self.error(f"{word} is already declared, with an index. Choose another name.", name)
        if word in scope.used:
            raise self.error(f"{word} is used above with its built-in meaning. Choose another name.", name)

    def _use_builtin(self, name: str, at: Phrase) -> None:
        if name in self.scope.meanings:
            raise self.error(f"{at.word} means {name}, which this model uses as a name. Rename the model's {name}.", at)
        self.scope.used.add(name)

    def check_index(self, index: Token) -> None:
        if index.value in self.scope.meanings:
            raise self.error(f"{index.value} is already declared, so it cannot be an index. Rename one.", index)

    def check_commas(self, call: Phrase, surplus: bool) -> None:
        """Refuses a call whose arguments may be the pieces of one number. It may have a `surplus` of them."""
        for entry in call.entries[:-1]:
            refuse_comma(self.source, entry.end, surplus)

    def typed(self, at: Phrase | Token) -> str:
        """The user's own text, cut short for a message."""
        text = " ".join(self.source.text[at.start : min(at.end, at.start + 200)].split())
        return text if len(text) <= 60 else text[:57] + "..."

    def spelled(self, tokens: Sequence[Token]) -> str:
        """The text of `tokens`, once read, on one line and with values in place of the names that are not kept."""
        pieces, raised, tokens = [], False, self._without_files(tokens)
        rewritten = any(token.start in self.written_out for token in tokens)
        has_power = any(token.type == "^" for token in tokens)
        for before, token, after in zip([None, *tokens], tokens, [*tokens[1:], None], strict=False):
            text = self.source.text[token.start : token.end].replace("\n", " ")
            raised = raised or token.type == "RAISED"
            if raised and rewritten:  # a value has no superscript form
                text = token.value
            raised = raised and token.type != "LOWERED"
            if token.type == "NAME" and token.start in self.written_out:
                text = formula_text(self.written_out[token.start])
                left, right = before.type if before else ",", after.type if after else ","
                if not _stands_alone(left, text, right) or (has_power and left == "/"):
                    text = f"({text})"
            spaced = before and (before.end < token.start or (rewritten and before.type == ","))
            pieces.append(" " + text if spaced else text)
        return "".join(pieces)

    def _without_files(self, tokens: Sequence[Token]) -> list[Token]:
        """Makes each `column(…)` one token, whose value is written out."""
        kept, rest = [], iter(tokens)
        for token in rest:
            is_read = (
                token.value == "column" and token.start in self.written_out and "column" not in self.scope.meanings
            )
            kept.append(token._replace(end=next(t.end for t in rest if t.type == ")")) if is_read else token)
        return kept

    def is_euler(self, phrase: Phrase) -> bool:
        """Whether `phrase` is an `e` that the model does not define."""
        is_own = "e" in self.scope.meanings or "e" in self.scope.declared_on or "e" in self.scope.given
        return phrase.kind == "name" and phrase.word == "e" and not is_own

    def is_fixed(self, phrase: Phrase) -> bool:
        """Whether `phrase` names only constants and assumed symbols."""
        scope = self.scope
        meanings = (scope.meanings.get(part.word) for part in phrase.walk() if part.kind == "name")
        symbols = (scope.size(meaning).symbols for meaning in meanings if meaning is not None)
        return all(some <= scope.assumptions.keys() for some in symbols)

    def is_counted(self, expr: Expr) -> bool:
        """Whether `expr` is a variable from a family of whole numbers."""
        variable = self.scope.owners.get(expr)
        family = FAMILIES.get(variable.law.family) if variable else None
        return bool(family and family.discrete) or bool(variable and variable.law.family == "Multinomial")

    def sort(self, expr: Expr) -> str:
        """Which of a number, a label, an event and a list `expr` is."""
        if isinstance(expr, Cases):
            return self.sort(expr.args[0][0])
        if isinstance(expr, Tuple):
            return LIST
        if isinstance(expr, Relational | AllOf | AnyOf | Negation):
            return EVENT
        support = self.scope.supports.get(expr) if type(expr) is Symbol else None
        return LABEL if isinstance(expr, Label) or (support and support.labelled) else NUMBER

    def exact(self, expr: Expr) -> Fraction | None:
        value = self.scope.size(expr).value
        return value if isinstance(value, Fraction) else None


def _stands_alone(left: str, value: str, right: str) -> bool:
    """Whether a value needs no brackets between tokens of these types."""
    apart = (*_SEPARATORS, *"+-*/^") if value.isdigit() else _SEPARATORS
    may_be_exponent = left == "^" and right in ("+", "-", "*", "/")
    return (
        left in (*apart, "RAISED")
        and right in (*apart, "LOWERED")
        and not (left in (")", "]") or right in ("(", "[") or may_be_exponent)
    )


def literal(text: str) -> Expr:
    """A number, a quoted label or a missing value, as typed."""
    if text == "?":
        return MISSING
    if text[0] not in "-−.0123456789":
        return Label(text[1:-1])
    short_integer = len(text) < 20 and text.isdigit()
    return number(int(text) if short_integer else to_fraction(text.replace("−", "-"), "This number"))
