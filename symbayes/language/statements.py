"""Sorts a text's statements by kind, and parses the phrases in each."""

from collections.abc import Container, Sequence
from itertools import groupby
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.language.claims import equal_parts, plain_form
from symbayes.language.grammar import LAW_NAMES, Phrase, parse
from symbayes.language.names import QUESTIONS
from symbayes.language.scope import nearest
from symbayes.language.tokens import SourceText, Token

_EXAMPLES = {
    "observe": "observe y = 3",
    "assume": "assume a > 0",
    "ask": "ask mean(x)",
    "claim": "claim mean(x) = 1/2",
    "vary": "vary n in 5..20, or vary p in [1/4, 1/3]",
    "title": 'title "Which die?"',
    "text": 'text "A coin is tossed {n} times."',
    "~": "x ~ Beta(1, 1)",
    "=": "p = 1/2",
}


class ModelStatement(NamedTuple):
    """One line of a model, parsed but with no name resolved.

    `kind` is the keyword, "~", "=" or "assume integer". `clauses` are the runs of tokens that `phrases` spell.
    `claimed` is all of a claim's value, and `after` the number in `ask mean(h) after 1`.
    An observation that ends `, once` is of a variable's one value.
    """

    kind: str
    head: Token
    clauses: Sequence[Sequence[Token]]
    phrases: Sequence[Phrase] = ()
    claimed: Sequence[Token] = ()
    after: Token | None = None
    once: bool = False

    @property
    def declares(self) -> list[Token]:
        if self.kind.startswith("assume"):
            runs = (list(run) for _, run in groupby(self.clauses[0], lambda token: token.type in ("COMPARE", "and")))
            return [run[0] for run in runs if len(run) == 1 and run[0].type == "NAME"]
        return [self.head] if self.kind in ("~", "=", "vary") else []


def read_statements(source: SourceText) -> tuple[list[ModelStatement], dict[str, int | None]]:
    """The parsed statements, and the line that declares each name."""
    statements = [_sorted(source, tokens) for tokens in source.statements()]
    lines: dict[str, int | None] = {}
    for statement in statements:
        for name in statement.declares:
            lines.setdefault(name.value, source.place(name.start, name.end).line)
    above: set[str] = set()
    parsed = []
    for statement in statements:
        if statement.kind != "=":
            above.update(name.value for name in statement.declares)
        parsed.append(_parsed(source, statement, lines if statement.kind in ("ask", "claim", "text") else above))
        above.update(name.value for name in statement.declares)
    return parsed, lines


def only_statement(source: SourceText, what: str) -> list[Token]:
    """The tokens of a text that holds one phrase."""
    statements = list(source.statements())
    if len(statements) != 1:
        raise InputError(f"Expected one {what}, on one line, but found {len(statements) or 'none'}.")
    return statements[0]


def _parsed(source: SourceText, statement: ModelStatement, values: Container[str]) -> ModelStatement:
    call_first = statement.kind in ("~", "ask", "claim")
    phrases = [
        parse(source, clause, values, call_first and not index) for index, clause in enumerate(statement.clauses)
    ]
    return statement._replace(phrases=phrases)


def _sorted(source: SourceText, tokens: list[Token]) -> ModelStatement:
    head, *rest = tokens
    if head.type in ("TEXT", "TITLE"):
        return ModelStatement(head.type.lower(), head, [])
    signs = [token.value for token in rest]
    keyword = head.value.casefold()
    if head.type != "NAME":
        raise _unknown(source, tokens)
    if signs[:1] == ["|"] and "~" in signs and all(t.type in ("NAME", ",") for t in rest[1 : signs.index("~")]):
        rest = rest[signs.index("~") :]  # in `y | theta ~ ...` the distribution itself shows what y depends on
    if keyword == "assume" and signs[1:2] == [","]:
        raise source.error("Give each symbol its own assume line, as in: assume a > 0", rest[1])
    if rest and rest[0].value in ("~", "="):
        statement = ModelStatement(rest[0].value, head, [rest[1:]])
    elif keyword == "assume" and len(rest) > 1 and signs[0] in ("integer", "real") and rest[1].type != "COMPARE":
        statement = ModelStatement("assume integer" if signs[0] == "integer" else keyword, head, [rest[1:]])
    elif keyword == "claim":
        question, *forms = equal_parts(rest)
        is_interval = bool(question) and question[0].value.casefold() in ("interval", "hdi")
        forms = [plain_form(form, is_interval) for form in forms]
        statement = _question(head, question, rest[len(question) + 1 :], forms)
    elif keyword == "ask":
        statement = _question(head, rest, [], [])
    elif keyword == "observe" and [(t.type, t.value) for t in rest[-2:]] == [(",", ","), ("NAME", "once")]:
        statement = ModelStatement(keyword, head, [rest[:-2]], once=True)
    elif keyword == "vary":
        named = signs[1:2] == ["in"] and rest[0].type == "NAME"
        statement = ModelStatement(keyword, rest[0] if named else head, _split(rest[2:], "..") if named else [])
    elif keyword in _EXAMPLES:
        statement = ModelStatement(keyword, head, [] if keyword in ("text", "title") else [rest])
    else:
        raise _unknown(source, tokens)
    if not statement.clauses or not all(statement.clauses) or (statement.kind == "claim" and not statement.clauses[1:]):
        message = f"This statement is incomplete. Write, for example: {_EXAMPLES[statement.kind]}"
        raise InputError(message, source.place(head.start, tokens[-1].end))
    return statement


def _question(head: Token, asked: list[Token], claimed: list[Token], forms: list[list[Token]]) -> ModelStatement:
    counted = len(asked) > 2 and asked[-2].value == "after" and asked[-1].type == "NUMBER"
    clauses = [asked[:-2] if counted else asked, *forms]
    return ModelStatement(head.value.casefold(), head, clauses, claimed=claimed, after=asked[-1] if counted else None)


def _split(tokens: list[Token], sign: str) -> list[list[Token]]:
    """The tokens on either side of the first `sign` outside brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.type in ("(", "[")) - (token.type in (")", "]"))
        if token.value == sign and not depth:
            return [tokens[:index], tokens[index + 1 :]]
    return [tokens]


def _unknown(source: SourceText, tokens: list[Token]) -> InputError:
    head, second = tokens[0], tokens[min(1, len(tokens) - 1)]
    words = [token.value for token in tokens]
    keyword = nearest(head.value, _EXAMPLES) if head.type == "NAME" else None
    law = next((word for word in words[1:4] if word.casefold() in LAW_NAMES), None)
    if "~" in words and second.type == ",":
        advice = "Declare each variable on its own line. Repeated draws need only one: observe y = [1, 0, 1]"
    elif words[1:3] == ["<", "-"] and second.end == tokens[2].start:
        advice = f"A definition is written with =, as in: {_EXAMPLES['=']}"
    elif "~" in words:
        advice = "Only one name, of letters, digits and _, stands before ~, as in: sigma2 ~ InverseGamma(1, scale=1)"
    elif law and head.type == "NAME":
        advice = f"Put ~ between a variable and its distribution: {head.value[:60]} ~ {law}(...)"
    elif head.value in QUESTIONS and second.type == "(":
        advice = "Put ask before a question, or claim before a question and its answer."
    elif keyword:
        advice = f"Did you mean {keyword}, as in: {_EXAMPLES[keyword]}"
    elif head.type == "NAME" and second.type == "COMPARE":
        advice = "Put observe before data, or assume before the bounds of a symbol."
    else:
        advice = "Write NAME ~ DISTRIBUTION or NAME = FORMULA, or start with observe, assume, ask, claim or #."
    return InputError(f"This is not a statement. {advice}", source.place(head.start, tokens[-1].end))
