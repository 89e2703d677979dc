"""Cuts the value of a `claim` into its forms, as students type them: `3/5 ≈ 0.6`, `(0.2, 0.9)`, `5 ± 2`, `{2, 3}`."""

from collections.abc import Iterator, Sequence
from itertools import product

from symbayes.language.tokens import Token

MARGIN = "±"
_PLUS_OR_MINUS = (MARGIN, "+-", "+/-")
_EQUALS = ("=", "≈", "~")
_OPENERS, _CLOSERS = ("(", "[", "{"), (")", "]", "}")


def equal_parts(tokens: Sequence[Token]) -> list[list[Token]]:
    """The runs of tokens between a claim's equals signs. `= ≈` is one sign, and `if x = 1` holds none."""
    parts: list[list[Token]] = [[]]
    for token, depth in _with_depths(tokens):
        if depth or token.type == "LABEL" or token.value not in _EQUALS:
            parts[-1].append(token)
        elif parts[-1] or token.value == "=" or len(parts) == 1:
            parts.append([])
    return parts


def plain_form(tokens: Sequence[Token], is_interval: bool) -> list[Token]:
    """A claimed form as the grammar reads it."""
    listed = _with_square_brackets(_with_table_named(tokens))
    return _with_margin_listed(listed) if is_interval else listed


def as_a_ratio(tokens: list[Token]) -> list[Token]:
    """Odds of `3 : 2`, or `3 to 2`, as 3/2."""
    if len(tokens) != 3 or tokens[1].value not in (":", "to") or {tokens[0].type, tokens[2].type} != {"NUMBER"}:
        return tokens
    return [tokens[0], tokens[1]._replace(type="/", value="/"), tokens[2]]


def _with_table_named(tokens: Sequence[Token]) -> Sequence[Token]:
    """`{a: p, b: q}` as `Table(a: p, b: q)`."""
    has_rows = any(token.type == ":" and depth == 1 for token, depth in _with_depths(tokens))
    if not has_rows or (tokens[0].type, tokens[-1].type) != ("{", "}"):
        return tokens
    first, *rows, last = tokens
    return [Token("NAME", "Table", first.start, first.start), first._replace(type="("), *rows, last._replace(type=")")]


def _with_margin_listed(tokens: list[Token]) -> list[Token]:
    """`centre ± margin` as the list of those two, whose comma has the value `MARGIN`."""
    outer = [index for index, (_, depth) in enumerate(_with_depths(tokens)) if not depth]
    if any(tokens[index].type == "," for index in outer):
        return tokens
    for index, sign in product(outer, _PLUS_OR_MINUS):
        centre, run, margin = tokens[:index], tokens[index : index + len(sign)], tokens[index + len(sign) :]
        if margin and [token.type for token in run] == list(sign) and run[-1].end - run[0].start == len(sign):
            start, end, comma = tokens[0].start, tokens[-1].end, Token(",", MARGIN, run[0].start, run[-1].end)
            return [Token("[", "[", start, start), *centre, comma, *margin, Token("]", "]", end, end)]
    return tokens


def _with_square_brackets(tokens: Sequence[Token]) -> list[Token]:
    """A claimed form, with each tuple `(a, b)` and set `{a, b}` as the list `[a, b]`."""
    listed = list(tokens)
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type in _OPENERS:
            opened.append(index)
        start = opened[-1] if opened else None
        if start is None:
            continue
        is_called = start > 0 and tokens[start - 1].type == "NAME"
        if token.type == "{" or (token.type == "," and not is_called):
            listed[start] = tokens[start]._replace(type="[")
        if token.type in _CLOSERS and listed[opened.pop()].type == "[":
            listed[index] = token._replace(type="]")
    return listed


def _with_depths(tokens: Sequence[Token]) -> Iterator[tuple[Token, int]]:
    depth = 0
    for token in tokens:
        depth += (token.type in (*_OPENERS, "if")) - (token.type in (*_CLOSERS, "then"))
        yield token, depth
