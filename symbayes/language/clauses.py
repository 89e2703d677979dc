"""Cuts the tokens of a statement into clauses: at a sign outside brackets, or at its `for`."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from symbayes.errors import InputError
from symbayes.language.grammar import Phrase, parse
from symbayes.language.tokens import SourceText, Token


@dataclass(frozen=True)
class Loop:
    """`for i in 1..n`, and the tokens of that clause."""

    index: Token
    ends: Sequence[Phrase]
    tokens: Sequence[Token]


def closer(tokens: Sequence[Token], opener: int) -> int:
    """Where the bracket at `opener` closes."""
    depths = accumulate((token.type in ("(", "[")) - (token.type in (")", "]")) for token in tokens[opener:])
    return opener + next((offset for offset, depth in enumerate(depths) if not depth), 0)


def split(tokens: list[Token], sign: str) -> list[list[Token]]:
    """The tokens on either side of the first `sign` outside brackets."""
    depth = 0
    for index, token in enumerate(tokens):
        depth += (token.type in ("(", "[")) - (token.type in (")", "]"))
        if token.value == sign and not depth:
            return [tokens[:index], tokens[index + 1 :]]
    return [tokens]


def without_loop(source: SourceText, tokens: list[Token]) -> tuple[list[Token], Loop | None]:
    body, *rest = split(tokens, "for")
    clause = rest[0] if rest else []
    if len(body) < 2 or len(clause) < 3 or clause[0].type != "NAME" or clause[1].value not in ("in", "=", ","):
        return tokens, None
    ends = split(clause[2:], "..")
    if clause[1].value != "in" or len(ends) != 2 or not all(ends) or len(split(clause, "for")) > 1:
        message = f"A statement takes one range, written with both its ends: for {clause[0].value} in 1..10"
        raise InputError(message, source.place(clause[0].start, clause[-1].end))
    loop = Loop(clause[0], [parse(source, end, ()) for end in ends], tokens[len(body) :])
    return body[:-1] if body[-1].type == "," else body, loop
