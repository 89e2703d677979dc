"""The grammar of one phrase: a formula, an event, a list, a distribution or a question."""

from collections.abc import Container, Iterator, Sequence
from functools import cache
from typing import Any, NamedTuple, cast

import lark

from symbayes.errors import InputError
from symbayes.language.commas import refuse_comma
from symbayes.language.tokens import SourceText, Token
from symbayes.model.built_laws import BUILT_LAWS
from symbayes.model.families import FAMILIES

# Where the grammar could stop or go on, it goes on: "else" takes all that follows it, and `p[1]` is an item.
_GRAMMAR = """
?start: any
?any: all | any "or" all
?all: negation | all "and" negation
?negation: comparison | "not" negation
?comparison: sum | comparison COMPARE sum
?sum: product | sum ("+" | "-") product
?product: signed | product ("*" | "/") signed | product power
?signed: power | ("+" | "-") signed
?power: atom | atom "^" signed | "√" power -> root
?atom: NUMBER -> number
    | NUMBER "%" -> percentage
    | NAME -> name
    | LABEL -> label
    | DATA -> data
    | "?" -> missing
    | atom "!" -> factorial
    | atom RAISED sum LOWERED -> raised
    | atom "[" any "]" -> item
    | "(" any ")" -> group
    | "[" (entries ","?)? "]" -> list
    | CALLED "(" (entries ("," | "|" any)? | "|" any)? ")" -> call
    | "if" any "then" any "else" any -> cases
?entries: entry | entries "," entry
?entry: any | any ":" any
%declare NUMBER NAME LABEL DATA RAISED LOWERED CALLED COMPARE
"""
_CHAINS = frozenset(("any", "all", "comparison", "sum", "product", "entries"))
PI = ("pi", "π")
LAW_NAMES = {name.casefold(): name for name in (*FAMILIES, *BUILT_LAWS, "Flat", "Jeffreys")}
_ADVICE = {
    ",": "Write decimals with a point (0.5), thousands with no comma (1000), and several values as a list: [1, 0].",
    "|": "A bar stands only before a question's condition, as in mean(y | x = 0). For an absolute value, write abs(x).",
    "~": "Declare one variable a line, as in h ~ Beta(1, 1).",
    "%": "A percentage is a number, as in 95%. A comment starts with #.",
    "..": "A range belongs only after for or vary. For equally likely whole numbers, write DiscreteUniform(lo, hi).",
    ":": "A colon belongs only in an entry of a Table, a Mixture or a tally: [1: 140, 0: 110].",
    "COMPARE": "The comparisons are = != < <= > >=, each with a value on both sides.",
    **dict.fromkeys(("then", "else"), "A choice is written: if EVENT then A else B."),
}


class Phrase(NamedTuple):
    """A rule of the grammar with its parts, tokens included, and the span of text that it covers."""

    kind: str
    parts: list[Any]
    start: int
    end: int

    @property
    def word(self) -> str:
        """The text of the first token: a name, a number, or the function called."""
        return str(self.parts[0].value)

    @property
    def entries(self) -> list["Phrase"]:
        """What stands between the commas of a list or a call."""
        inside = self.parts[2 if self.kind == "call" else 1]
        if not isinstance(inside, Phrase):
            return []
        return [part for part in inside.parts if isinstance(part, Phrase)] if inside.kind == "entries" else [inside]

    @property
    def condition(self) -> "Phrase | None":
        """What follows the bar in a call."""
        bar = self.parts[-3]
        return self.parts[-2] if isinstance(bar, Token) and bar.type == "|" else None

    def ungrouped(self) -> "Phrase":
        phrase = self
        while phrase.kind == "group":
            phrase = phrase.parts[1]
        return phrase

    def walk(self) -> Iterator["Phrase"]:
        pending = [self]
        while pending:
            phrase = pending.pop()
            yield phrase
            pending.extend(part for part in reversed(phrase.parts) if isinstance(part, Phrase))


def _phrase(kind: str, children: list[Any]) -> Phrase:
    parts = [child.value if isinstance(child, lark.Token) else child for child in children]
    first, end = parts[0], parts[-1].end
    if kind in _CHAINS and isinstance(first, Phrase) and first.kind == kind:
        first.parts.extend(parts[1:])
        parts = first.parts
    return Phrase(str(kind), parts, first.start, end)


class _Tokenised(lark.lexer.Lexer):
    """Hands lark the tokens that `SourceText` has already cut."""

    def __init__(self, configuration: lark.common.LexerConf) -> None:
        self.terminals = {terminal.pattern.value: terminal.name for terminal in configuration.terminals}

    def lex(self, tokens: Sequence[Token]) -> Iterator[lark.Token]:  # type: ignore[override]
        for token in tokens:
            carrier = lark.Token(self.terminals.get(token.type, token.type), "")
            carrier.value = token
            yield carrier


@cache
def _parser() -> lark.Lark:
    return lark.Lark(_GRAMMAR, parser="lalr", lexer=_Tokenised, keep_all_tokens=True, tree_class=_phrase)


def parse(source: SourceText, tokens: Sequence[Token], values: Container[str], call_first: bool = False) -> Phrase:
    """The phrase that `tokens` spell. `values` are the names that multiply a bracket, where others would call it."""
    plain = _with_plain_conditions(tokens) if call_first else tokens
    try:
        return cast(Phrase, _parser().parse(cast(str, _mark_calls(plain, values, call_first))))
    except lark.UnexpectedToken as error:
        raise _syntax_error(source, tokens, error) from None


def _with_plain_conditions(tokens: Sequence[Token]) -> list[Token]:
    """`E[y | a, b]`, as pages print it, as `E(y | a and b)`. Beside an `or`, a comma is left to be refused."""
    plain, opened = list(tokens), list[list[int]]()
    for index, token in enumerate(tokens):
        if token.type in ("(", "["):
            opened.append([index])
        elif token.type in (")", "]"):
            start, *inside = opened.pop()
            kinds = [tokens[place].type for place in inside]
            if "|" in kinds and tokens[start - 1].type == "NAME":
                plain[start], plain[index] = tokens[start]._replace(type="("), token._replace(type=")")
                for place in inside[kinds.index("|") :] if "or" not in kinds[kinds.index("|") :] else ():
                    if tokens[place].type == "," and tokens[place + 1].type != "NUMBER":
                        plain[place] = tokens[place]._replace(type="and")
        elif opened:
            opened[-1].append(index)
    return plain


def _mark_calls(tokens: Sequence[Token], values: Container[str], call_first: bool) -> list[Token]:
    """Marks each name that is called, and not multiplied by its bracket as in `h(1 - h)`.

    A value's name is called only with several arguments, or where a distribution must stand.
    """
    marked = list(tokens)
    opened: list[int] = []

    def call(index: int) -> None:
        if index >= 0 and marked[index].type == "NAME" and marked[index + 1].type == "(":
            marked[index] = marked[index]._replace(type="CALLED")

    def starts_inner_law(index: int) -> bool:
        inside = bool(opened) and marked[opened[-1] - 1].value.casefold() in ("mixture", "truncated", "sum")
        is_chosen = call_first and not opened and marked[index - 1].type in ("then", "else")
        is_part = inside and marked[index - 1].type in ("(", ",")
        return (is_chosen or is_part) and marked[index].value.casefold() in LAW_NAMES

    for index, token in enumerate(tokens):
        if token.type in ("(", "["):
            before = index - 1
            multiplies = marked[before].value in values or marked[before].value in (*PI, "e")
            if not multiplies or (call_first and before == 0) or starts_inner_law(before):
                call(before)
            opened.append(index)
        elif token.type in (")", "]"):
            opened.pop()
        elif token.type == "," and opened:
            call(opened[-1] - 1)
    return marked


def _syntax_error(source: SourceText, tokens: Sequence[Token], error: lark.UnexpectedToken) -> InputError:
    ended = error.token.type == "$END"
    token: Token = tokens[-1] if ended else error.token.value
    if token.type in ("RAISED", "LOWERED"):
        return source.error("This superscript is incomplete, or has no base. Write the power with ^: h^(n - 1).", token)
    kinds = [earlier.type for earlier in tokens if earlier.start <= token.start]
    if ended or token.type in (")", "]", ","):
        if kinds.count("if") > kinds.count("else"):
            return source.error(f"This choice is not finished. {_ADVICE['else']}", token)
        if ended or (len(kinds) > 1 and kinds[-2] not in ("NUMBER", "NAME", "LABEL", ")", "]")):
            return source.error(f"A value is missing {'after' if ended else 'before'} this {token.value}", token)
    if source.text.startswith("//", token.start - 1):
        return source.error("A comment starts with #.", token)
    before = [earlier.value for earlier in tokens if earlier.start < token.start]
    if before[-1:] == ["="] and token.value in ("<", ">"):
        return source.error(f"Write this comparison as {token.value}=", token)
    if token.type == "," and before[1:2] == ["["] and before[0].casefold() in LAW_NAMES:
        return source.error(f"A distribution takes round brackets: {before[0]}(...).", tokens[1])
    if token.type == "," and "in" in before:
        return source.error("In place of in, write a range as 1 <= y <= 2, or choices as y = 1 or y = 2.", token)
    if token.type == ",":
        refuse_comma(source, token.start, surplus=True)
    advice = _ADVICE.get(token.type, "Look for a missing value before it, or a doubled sign.")
    return source.error(f"Did not expect {token.value[:20]} here. {advice}", token)
