"""Sorts a text's statements by kind, and parses the phrases in each."""

from collections.abc import Container, Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.language.claims import as_a_ratio, equal_parts, plain_form
from symbayes.language.clauses import Loop, closer, split, without_loop
from symbayes.language.grammar import LAW_NAMES, Phrase, parse
from symbayes.language.names import FUNCTIONS, QUESTIONS
from symbayes.language.scope import nearest
from symbayes.language.tokens import SourceText, Token

_GIVEN = ("NAME", "NUMBER", ",", "[", "]", "+", "-")
_EXAMPLES = {
    "observe": "observe y = 3",
    "assume": "assume a > 0",
    "ask": "ask mean(x)",
    "claim": "claim mean(x) = 1/2",
    "vary": "vary n in 5..20, or vary p in [1/4, 1/3]",
    "decide": 'decide buy in [0, 1], or decide action in ["treat", "wait"]',
    "title": 'title "Which die?"',
    "text": 'text "A coin is tossed {n} times."',
    "network": 'network "asia.bif"',
    "~": "x ~ Beta(1, 1)",
    "=": "p = 1/2",
    "P": "P(T | D) = 0.9",
    "joint": "(a, b) ~ Table((0, 0): 0.4, (0, 1): 0.1, (1, 0): 0.2, (1, 1): 0.3)",
}
_KEYWORDS = [kind for kind in _EXAMPLES if kind not in ("~", "=", "P", "joint")]


class ModelStatement(NamedTuple):
    """One line of a model, parsed but with no name resolved.

    `kind` is the keyword, "~", "=" or "assume integer". `clauses` are the runs of tokens that `phrases` spell.
    `claimed` is all of a claim's value, and `after` the number in `ask mean(h) after 1`.
    An observation that ends `, once` is of a variable's one value. `subscript` is the `i` in `y[i] ~ …`.
    A "joint" table declares its `names`. The clauses of a "P" line are the value and any condition, and its head is
    the event, which `is_negated` in `P(not D) = …`.
    """

    kind: str
    head: Token
    clauses: Sequence[Sequence[Token]]
    phrases: Sequence[Phrase] = ()
    claimed: Sequence[Token] = ()
    after: Token | None = None
    once: bool = False
    subscript: Phrase | None = None
    loop: Loop | None = None
    tokens: Sequence[Token] = ()
    names: Sequence[Token] = ()
    is_negated: bool = False

    @property
    def mentions(self) -> list[str]:
        return [token.value for token in self.tokens if token.type == "NAME"]

    @property
    def index_name(self) -> str:
        """The name that may be an index."""
        is_named = self.subscript is not None and self.subscript.kind == "name"
        return self.loop.index.value if self.loop else self.subscript.word if self.subscript and is_named else ""

    @property
    def declares(self) -> list[Token]:
        if self.kind.startswith("assume"):
            runs = (list(run) for _, run in groupby(self.clauses[0], lambda token: token.type in ("COMPARE", "and")))
            return [run[0] for run in runs if run[0].type == "NAME" and (len(run) == 1 or _is_item(run))]
        return [self.head] if self.kind in ("~", "=", "vary", "decide", "P") else list(self.names)


def read_statements(
    source: SourceText, given: Iterable[str] = ()
) -> tuple[list[ModelStatement], dict[str, int | None]]:
    """The parsed statements, and the line that declares each name. The `given` names stand for data from outside."""
    outside = {name for name in given if name not in FUNCTIONS and name not in QUESTIONS}
    statements = [_indexed(source, tokens) for tokens in source.statements()]
    lines: dict[str, int | None] = {}
    for statement in statements:
        for name in statement.declares:
            lines.setdefault(name.value, source.place(name.start, name.end).line)
    above, everywhere = set(outside), {*outside, *lines}
    parsed = []
    for statement in statements:
        if statement.kind != "=":
            above.update(name.value for name in statement.declares)
        values = everywhere if statement.kind in ("ask", "claim", "text", "P") else above
        index = {statement.index_name} - values
        values |= index
        parsed.append(_parsed(source, statement, values))
        values -= index
        above.update(name.value for name in statement.declares)
    return parsed, lines


def only_statement(source: SourceText, what: str) -> list[Token]:
    """The tokens of a text that holds one phrase."""
    statements = list(source.statements())
    if len(statements) != 1:
        raise InputError(f"Expected one {what}, on one line, but found {len(statements) or 'none'}.")
    return statements[0]


def _parsed(source: SourceText, statement: ModelStatement, values: Container[str]) -> ModelStatement:
    call_first = statement.kind in ("~", "joint", "ask", "claim")
    phrases = [
        parse(source, clause, values, call_first and not index) for index, clause in enumerate(statement.clauses)
    ]
    return statement._replace(phrases=phrases)


def _is_item(tokens: Sequence[Token]) -> bool:
    return [token.type for token in tokens[:2]] == ["NAME", "["] and closer(tokens, 1) == len(tokens) - 1


def _indexed(source: SourceText, tokens: list[Token]) -> ModelStatement:
    """A statement, with any subscript on its left and any `for` on its right set apart."""
    body, loop = without_loop(source, tokens)
    subscript = None
    if [token.type for token in body[:2]] == ["NAME", "["] and body[0].value.casefold() not in {*_KEYWORDS} - {
        "decide"
    }:
        end = closer(body, 1)
        inside, after = body[2:end], [token.value for token in body[end + 1 : end + 2]]
        if after == ["["] or len(split(inside, ",")) > 1:
            raise source.error(
                "A variable takes one index. Number the pairs in one run, and list each one's row.", body[1]
            )
        if inside and after in (["~"], ["="], ["|"]):
            subscript, body = parse(source, inside, ()), [body[0], *body[end + 1 :]]
    statement = _sorted(source, body)
    if loop and statement.kind in ("vary", "decide", "joint"):
        advice = "For many like variables, write: z[i] ~ Bernoulli(p) for i in 1..10"
        raise source.error(f"This statement takes no for. {advice}", loop.tokens[0])
    return statement._replace(subscript=subscript or statement.subscript, loop=loop, tokens=tokens)


def _sorted(source: SourceText, tokens: list[Token]) -> ModelStatement:
    head, *rest = tokens
    if head.type in ("TEXT", "TITLE"):
        return ModelStatement(head.type.lower(), head, [])
    if head.type == "NETWORK" and not rest:
        return ModelStatement("network", head, [])
    if head.value.casefold() == "network" and [token.type for token in rest] == ["LABEL"]:
        return ModelStatement("network", rest[0], [])
    signs = [token.value for token in rest]
    keyword = head.value.casefold()
    if head.type == "(" and signs[closer(tokens, 0) :][:1] == ["~"]:
        return _joint(source, tokens)
    if head.type != "NAME":
        raise _unknown(source, tokens)
    if keyword in ("p", "pr") and signs[:1] == ["("] and signs[closer(tokens, 1) :][:1] == ["="]:
        return _chance(source, tokens)
    if signs[:1] == ["|"] and "~" in signs and all(t.type in _GIVEN for t in rest[1 : signs.index("~")]):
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
        is_odds = bool(question) and question[0].value.casefold() == "odds"
        forms = [plain_form(as_a_ratio(form) if is_odds else form, is_interval) for form in forms]
        statement = _question(head, question, rest[len(question) + 1 :], forms)
    elif keyword == "ask":
        statement = _question(head, rest, [], [])
    elif keyword == "observe" and [(t.type, t.value) for t in rest[-2:]] == [(",", ","), ("NAME", "once")]:
        statement = ModelStatement(keyword, head, [rest[:-2]], once=True)
    elif keyword in ("vary", "decide"):
        named = signs[1:2] == ["in"] and rest[0].type == "NAME"
        statement = ModelStatement(keyword, rest[0] if named else head, split(rest[2:], "..") if named else [])
    elif keyword in _KEYWORDS:
        statement = ModelStatement(keyword, head, [] if keyword in ("text", "title", "network") else [rest])
    else:
        raise _unknown(source, tokens)
    if not statement.clauses or not all(statement.clauses) or (statement.kind == "claim" and not statement.clauses[1:]):
        message = f"This statement is incomplete. Write, for example: {_EXAMPLES[statement.kind]}"
        raise InputError(message, source.place(head.start, tokens[-1].end))
    return statement


def _joint(source: SourceText, tokens: list[Token]) -> ModelStatement:
    """`(a, b) ~ Table(…)`, with square brackets in place of the round ones of each row."""
    end = closer(tokens, 0)
    names, table = tokens[1:end:2], tokens[end + 2 :]
    if (
        [token.type for token in tokens[1:end]] != ["NAME", *[",", "NAME"] * (len(names) - 1)]
        or not names[1:]
        or not table
    ):
        raise source.error(f"A joint table names two or more variables, as in: {_EXAMPLES['joint']}", tokens[0])
    opened = []
    for position, token in enumerate(table):
        if token.type in ("(", "["):
            opened.append(position)
        elif token.type in (")", "]"):
            start = opened.pop()
            if opened and table[position + 1].type == ":" and table[start - 1].type in ("(", ","):
                table[start], table[position] = table[start]._replace(type="["), token._replace(type="]")
    return ModelStatement("joint", names[0], [table], names=names)


def _chance(source: SourceText, tokens: list[Token]) -> ModelStatement:
    """`P(T | D) = 0.9`. A comma between conditions is read as and."""
    end = closer(tokens, 1)
    event, *given = split(tokens[2:end], "|")
    subscript, start = None, next((at for at, token in enumerate(event) if token.type == "["), 0)
    if start and event[start - 1].type == "NAME" and start + 1 < (stop := closer(event, start)):
        subscript, event = parse(source, event[start + 1 : stop], ()), [*event[:start], *event[stop + 1 :]]
    words = [token.value if token.type != "NAME" else "" for token in event]
    if words not in ([""], ["not", ""], ["", "=", "1"], ["", "=", "0"]):
        advice = "Give P(A) and P(B | A) in place of P(A and B), and declare a variable of several values by a Table."
        message = f"A probability is stated for one named event, as in P(D) = 0.02 or P(T | not D) = 0.05. {advice}"
        raise InputError(message, source.place(tokens[0].start, tokens[end].end))
    if not tokens[end + 2 :] or not all(given):
        raise source.error(f"This statement is incomplete. Write, for example: {_EXAMPLES['P']}", tokens[end])
    parts: list[Token] = []
    while given:
        part, *given = split(given[0], ",")
        if not part or ((parts[:1] or given) and len(split(part, "or")) > 1):
            raise source.error("Join these conditions with and, and put brackets around any or.", tokens[end])
        parts += [*part, *([Token("and", "and", part[-1].end, given[0][0].start)] if given and given[0] else [])]
    clauses = [tokens[end + 2 :], *([parts] if parts else [])]
    is_negated = "not" in words or "0" in words
    return ModelStatement("P", event[words.index("")], clauses, subscript=subscript, is_negated=is_negated)


def _question(head: Token, asked: list[Token], claimed: list[Token], forms: list[list[Token]]) -> ModelStatement:
    counted = len(asked) > 2 and asked[-2].value == "after" and asked[-1].type == "NUMBER"
    clauses = [asked[:-2] if counted else asked, *forms]
    return ModelStatement(head.value.casefold(), head, clauses, claimed=claimed, after=asked[-1] if counted else None)


def _unknown(source: SourceText, tokens: list[Token]) -> InputError:
    head, second = tokens[0], tokens[min(1, len(tokens) - 1)]
    words = [token.value for token in tokens]
    keyword = nearest(head.value, _KEYWORDS) if head.type == "NAME" else None
    law = next((word for word in words[1:4] if word.casefold() in LAW_NAMES), None)
    if "~" in words and second.type == ",":
        advice = (
            "Declare each variable on its own line. Repeated draws need only one: observe y = [1, 0, 1]. "
            "A joint table has its names in brackets: (a, b) ~ Table(...)"
        )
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
