"""Reads what `write_exact` wrote, as data: nothing is run and nothing is simplified.

Python's own parser will not do, since it forgets brackets and refuses long integers.
"""

import ast
import re
from collections.abc import Mapping
from typing import NoReturn

import sympy
from flint import fmpz
from sympy import Basic, Expr, Integer, Pow, Rational, S, Symbol, Tuple

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded, Place
from symbayes.notation.vocabulary import CALLS, CONSTANTS, FAMILY_NAME, NUMBERED_NAME, Subs, restored
from symbayes.steps import nodes
from symbayes.steps.nodes import Label, Node, Rounded, Word, add, compare, mul, node, ratio, vector
from symbayes.steps.tables import IntegerTable

_NUMBER = r"[0-9]+\.?[0-9]*(?:e[+-]?[0-9]{1,30})?"
_ESCAPE = r"\\(?:[\\'nrt]|x[0-9a-f]{2}|u[0-9a-f]{4}|U(?:000[0-9a-f]|0010)[0-9a-f]{4})"
_STRING = "|".join(rf"{quote}(?:[^{quote}\\\x00-\x1f\ud800-\udfff]|{_ESCAPE})*+{quote}" for quote in "'\"")
_TOKEN = re.compile(rf"{_NUMBER}|, evaluate=False|\w+|{_STRING}|\*\*|[<>]=|\S")
_DECIMAL = re.compile(f"-?{_NUMBER}")
_BINDERS = (sympy.Integral, sympy.Sum, sympy.Product)


class _At(Node):
    """The subscripts of a named quantity."""


class _Given(Node):
    """A named quantity's last argument, and then its conditions."""


class _Keyword(Node):
    """A distribution's argument, after its name."""


_MARKERS = {"At": (_At, None), "Given": (_Given, None), "Keyword": (_Keyword, 2)}


def read_exact(text: str, symbols: Mapping[str, Symbol]) -> Expr:
    """The tree that `write_exact` turned into `text`. A name that is not in `symbols` becomes a plain symbol.

    >>> read_exact("h*h**2", {}).args
    (h, h**2)
    """
    if len(text) > limits.SAVED_EXPRESSION_LENGTH:
        raise LimitExceeded(f"An expression is past the limit of {limits.SAVED_EXPRESSION_LENGTH:,} characters.")
    reader = _Parser(text, symbols)
    expr = reader.relation()
    reader.expect("")
    if reader.unplaced:
        reader.fail("At, Given or Keyword is out of place")
    return expr


class _Parser:
    """A recursive-descent parser for one expression."""

    def __init__(self, text: str, symbols: Mapping[str, Symbol]) -> None:
        self.text, self.symbols = text, symbols
        self.tokens = ["", *reversed(_TOKEN.findall(text))]
        self.depth = self.unplaced = 0

    def fail(self, why: str) -> NoReturn:
        raise InputError(f"This is not an expression that symbayes wrote: {why}.", Place(self.text))

    def take(self, token: str) -> bool:
        found = self.tokens[-1] == token
        if found and token:
            self.tokens.pop()
        return found

    def expect(self, token: str) -> None:
        if not self.take(token):
            self.fail(f"{self.tokens[-1][:30]!r} is out of place" if self.tokens[-1] else "it ends too soon")

    def relation(self) -> Expr:
        self.depth += 1
        if self.depth > limits.SAVED_EXPRESSION_DEPTH:
            raise LimitExceeded(f"An expression is past the limit of {limits.SAVED_EXPRESSION_DEPTH} nested brackets.")
        expr = self.sum()
        if self.tokens[-1] in ("<", "<=", ">", ">="):
            expr = compare(expr, self.tokens.pop(), self.sum())
        self.depth -= 1
        return expr

    def sum(self) -> Expr:
        terms = [self.term()]
        while self.tokens[-1] == "-" or self.take("+"):
            terms.append(self.term())
        return restored(add(*terms)) if len(terms) == 2 else add(*terms)

    def term(self) -> Expr:
        minus = self.take("-")
        bare = self.tokens[-1] != "("
        factors = [self.power()]
        if minus and bare and (isinstance(factors[0], Integer) or factors[0] is S.Infinity):
            factors[0] = -factors[0]
        elif minus and self.is_unsigned_decimal(factors[0], bare):
            factors[0] = Rounded(f"-{factors[0].name}")
        elif minus:
            factors.insert(0, S.NegativeOne)
        while self.take("*"):
            factors.append(self.power())
        top = restored(mul(*factors)) if len(factors) == 2 else mul(*factors)
        if not self.take("/"):
            return top
        bare = self.tokens[-1] != "("
        bottom = self.power()
        whole = bare and isinstance(top, Integer) and isinstance(bottom, Integer)
        if whole and bottom.p > 1 and fmpz(top.p).gcd(bottom.p) == 1:
            return Rational.from_coprime_ints(top.p, bottom.p)
        return restored(ratio(top, bottom))

    @staticmethod
    def is_unsigned_decimal(expr: Basic, bare: bool) -> bool:
        return bare and isinstance(expr, Rounded) and expr.name[0] != "-"

    def power(self) -> Expr:
        base = self.atom()
        return node(Pow, base, self.atom()) if self.take("**") else base

    def atom(self) -> Expr:
        token = self.tokens[-1]
        if self.take("("):
            items, closed_by_comma = self.items()
            return items[0] if len(items) == 1 and not closed_by_comma else vector(items)
        if _DECIMAL.fullmatch(token):
            self.tokens.pop()
            return Integer(int(fmpz(token))) if token.isdecimal() else Rounded(token.removesuffix("."))
        if not token.isidentifier():
            self.expect("(")
        self.tokens.pop()
        if not self.take("("):
            return CONSTANTS[token] if token in CONSTANTS else self.symbol(token)
        if token in ("Symbol", "Float", "Function"):
            return self.quoted(token)
        return self.call(token, self.items()[0])

    def items(self) -> tuple[list[Expr], bool]:
        items: list[Expr] = []
        while not self.take(")"):
            items.append(self.relation())
            if not self.take(","):
                self.take(", evaluate=False")
                self.expect(")")
                return items, False
        return items, True

    def symbol(self, name: str) -> Symbol:
        return self.symbols[name] if name in self.symbols else Symbol(name)

    def quoted(self, maker: str) -> Expr:
        if len(self.tokens[-1]) < 2 or self.tokens[-1][0] not in "'\"":
            self.fail(f"{maker} needs a name in quotes")
        text: str = ast.literal_eval(self.tokens.pop())
        if maker == "Float":
            self.expect(",")
            self.items()
            return Rounded(text) if _DECIMAL.fullmatch(text) else self.fail("Float needs a decimal")
        self.expect(")")
        if maker == "Function":
            self.expect("(")
            return self.named(text, [], self.items()[0])
        if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"":
            return (Label if text[0] == '"' else Word)(text[1:-1])
        return self.symbol(text)

    def call(self, name: str, arguments: list[Expr]) -> Expr:
        if name in CALLS or name in _MARKERS:
            kind, arity = CALLS.get(name) or _MARKERS[name]
            if len(arguments) != (arity or max(1, len(arguments))) or not _well_formed(kind, arguments):
                self.fail(f"{name} has the wrong arguments")
            self.unplaced += name in _MARKERS
            if kind is IntegerTable:
                return IntegerTable((cell.p for cell in arguments[0].args), arguments[1].p)
            made = node(kind, *arguments)
            return restored(made) if kind is sympy.betainc_regularized else made
        if name in ("sqrt", "UnevaluatedExpr") and len(arguments) == 1:
            return node(Pow, arguments[0], S.Half) if name == "sqrt" else arguments[0]
        if name == "Law" and arguments and isinstance(arguments[0], Symbol):
            return self.law(arguments[0].name, arguments[1:])
        if FAMILY_NAME.fullmatch(name):
            return self.law(name, arguments)
        head, numbers = NUMBERED_NAME.findall(name)[0]
        return self.named(head, [Integer(int(number)) for number in numbers.split("_")[1:]], arguments)

    def named(self, head: str, subscripts: list[Expr], arguments: list[Expr]) -> Expr:
        given: list[Expr] = []
        if arguments and isinstance(arguments[0], _At):
            subscripts += arguments.pop(0).args
            self.unplaced -= 1
        if arguments and isinstance(arguments[-1], _Given):
            last, *given = arguments.pop().args
            arguments += [] if last == vector(()) else [last]
            self.unplaced -= 1
        return nodes.named(head, *arguments, sub=subscripts, given=given)

    def law(self, family: str, arguments: list[Expr]) -> Expr:
        keywords = [value.args[0].name if isinstance(value, _Keyword) else "" for value in arguments]
        self.unplaced -= sum(isinstance(value, _Keyword) for value in arguments)
        return nodes.law(
            family, [value.args[1] if isinstance(value, _Keyword) else value for value in arguments], keywords
        )


def _well_formed(kind: type, arguments: list[Expr]) -> bool:
    if kind in _BINDERS:
        ranges = arguments[1:]
        return bool(ranges) and all(_is_tuple(item, 3) and type(item.args[0]) is Symbol for item in ranges)
    if kind is IntegerTable:
        return (
            type(arguments[0]) is Tuple
            and all(n.is_Integer for n in (*arguments[0], arguments[1]))
            and arguments[1] > 0
        )
    if kind is nodes.Cases:
        return all(_is_tuple(item, 2) for item in arguments)
    if kind in (Subs, nodes.Slope, nodes.Root):
        return type(arguments[1]) is Symbol
    if kind is nodes.SimplexIntegral:
        return isinstance(arguments[1], Tuple)
    if kind in (sympy.Add, sympy.Mul):
        return len(arguments) > 1
    return kind is not _Keyword or isinstance(arguments[0], Symbol)


def _is_tuple(expr: Basic, length: int) -> bool:
    return isinstance(expr, Tuple) and len(expr.args) == length
