"""Writes an expression as text. Brackets keep the shape of the tree: `1/2` is a number and `1/(2)` a fraction bar."""

import builtins
import keyword
import unicodedata
from collections.abc import Collection, Iterable
from functools import lru_cache

import sympy
from flint import fmpz
from sympy import Add, Basic, Integer, Mul, Pow, Rational, S, Symbol, Tuple

from symbayes.exact import integer_text
from symbayes.notation.vocabulary import CALLS, CONSTANTS, FAMILY_NAME, FORMULAS, NUMBERED_NAME, too_large_to_evaluate
from symbayes.steps.nodes import OPERATORS, Label, Law, Listing, Named, Ratio, Rounded, Weighted, Word, symbols_in
from symbayes.steps.tables import IntegerTable

_RELATION, _SUM, _QUOTIENT, _PRODUCT, _POWER, _ATOM = range(6)
_LONGEST_CHAIN = 200  # Python's compiler recurses once for each operator in a row

_INEQUALITIES = (sympy.Lt, sympy.Le, sympy.Gt, sympy.Ge)
_CALL_NAMES = {kind: name for name, (kind, _) in CALLS.items()}
_CONSTANT_NAMES = {value: name for name, value in CONSTANTS.items()}
_MARKERS = ("At", "Given", "Keyword", "Law", "UnevaluatedExpr", "sqrt")
_RESERVED = frozenset({*CALLS, *CONSTANTS, *_MARKERS, *keyword.kwlist, "Symbol", "Function", "Integer", "Float"})
_NOT_FUNCTIONS = _RESERVED | {*sympy.__all__, *vars(builtins)}


def write_exact(expr: Basic, taken: Collection[str] = ()) -> str:
    """Text that `sympy.sympify` reads, given the symbols. `taken` has their names, so no function takes one.

    >>> from symbayes.steps.nodes import integral, mul
    >>> h = Symbol("h")
    >>> write_exact(integral(mul(h, h), h, S.Zero, S.One))
    'Integral(h*h, (h, 0, 1))'
    """
    return _Printer(taken).write(expr)[0]


def write_family(expr: Basic) -> str:
    """A distribution as a model spells it.

    >>> from symbayes.steps.nodes import law
    >>> write_family(law("Gamma", [S(6), S(7)], ["", "rate"]))
    'Gamma(6, rate=7)'
    """
    if isinstance(expr, Law):
        pairs = zip(expr.keywords, map(write_family, expr.arguments), strict=True)
        return f"{expr.family}({', '.join(f'{word}={value}' if word else value for word, value in pairs)})"
    if isinstance(expr, Tuple | Listing):
        return f"[{', '.join(map(write_family, expr.args))}]"
    if isinstance(expr, Weighted):
        return ": ".join(map(write_family, expr.args))
    if isinstance(expr, Label):
        return f'"{expr.name}"'
    text = write_exact(expr)
    for total in (x.name for x in symbols_in(expr) if x.name.endswith(")")):  # of any sample, such as sum(y)
        text = text.replace(_quoted(total), total)
    return text


@lru_cache(maxsize=4096)
def _is_plain(name: str) -> bool:
    spelt = name.isidentifier() and name.replace("_", "a").isalnum()
    return spelt and name not in _RESERVED and unicodedata.is_normalized("NFKC", name)


def _quoted(name: str) -> str:
    return f"Symbol({name!r})"


@lru_cache(maxsize=2)
def _shared_sum(total: Add, taken: frozenset[str]) -> str:
    """The text of a sum, cached since every class's posterior has the same long one as its denominator."""
    return _Printer(taken).at(total, _POWER)


class _Printer:
    """Writes one expression, avoiding the function names that are `taken`."""

    def __init__(self, taken: Collection[str]) -> None:
        self.taken = taken
        self.bound: set[Basic] = set()

    def write(self, expr: Basic) -> tuple[str, int]:
        """The text, and how tightly it binds."""
        kind = type(expr)
        if isinstance(expr, Rational):
            if expr.q != 1:
                return f"{integer_text(expr.p)}/{integer_text(expr.q)}", _QUOTIENT
            return integer_text(expr.p), _PRODUCT if expr.p < 0 else _ATOM
        if isinstance(expr, Symbol):
            text = self.symbol(expr)
            return text, _PRODUCT if text[0] == "-" else _ATOM
        if kind is Add and len(expr.args) <= _LONGEST_CHAIN:
            first, *rest = (self.at(term, _QUOTIENT) for term in expr.args)
            return first + "".join(f" - {term[1:]}" if term[0] == "-" else f" + {term}" for term in rest), _SUM
        if kind is Mul and len(expr.args) <= _LONGEST_CHAIN:
            return self.product(*expr.args), _PRODUCT
        if kind is Pow:
            return self.power(expr)
        if kind is Ratio:
            return self.ratio(*expr.args), _QUOTIENT
        if kind in FORMULAS:
            text, binding = self.write(FORMULAS[kind](*expr.args))
            return text if binding == _ATOM else f"({text})", _ATOM
        if kind in _INEQUALITIES and not too_large_to_evaluate(expr):
            return f" {OPERATORS[kind]} ".join(self.at(side, _SUM) for side in expr.args), _RELATION
        if expr is S.NegativeInfinity:
            return "-oo", _PRODUCT
        return self.call(expr), _ATOM

    def at(self, expr: Basic, binding: int) -> str:
        text, own = self.write(expr)
        return text if own >= binding else f"({text})"

    def each(self, exprs: Iterable[Basic]) -> list[str]:
        return [self.write(expr)[0] for expr in exprs]

    def symbol(self, symbol: Symbol) -> str:
        name: str = symbol.name
        if type(symbol) is Label:
            return _quoted(f'"{name}"')
        if type(symbol) is Word:
            return _CONSTANT_NAMES.get(symbol) or _quoted(f"'{name}'")
        if type(symbol) is Rounded:
            digits, _, exponent = name.partition("e")
            if len(exponent) > 4:  # without a precision, SymPy would build the whole power of ten
                return f"Float({name!r}, {max(15, len(digits))})"
            return name if exponent or "." in name else f"{name}."
        is_hidden = symbol in self.bound and name in _NOT_FUNCTIONS  # nobody gives sympify a bound variable such as N
        return name if _is_plain(name) and not is_hidden else _quoted(name)

    def product(self, first: Basic, *rest: Basic) -> str:
        factors = [self.at(factor, _POWER) for factor in rest]
        if first is S.NegativeOne:
            if isinstance(rest[0], Integer | Rounded) or rest[0] is S.Infinity:
                factors[0] = f"({self.write(rest[0])[0]})"
            return "-" + "*".join(factors)
        return "*".join([self.at(first, _POWER if first.args else _PRODUCT), *factors])

    def ratio(self, top: Basic, bottom: Basic) -> str:
        is_long_sum = type(bottom) is Add and len(bottom.args) > 8 and not self.bound
        under = _shared_sum(bottom, frozenset(self.taken)) if is_long_sum else self.at(bottom, _POWER)
        if isinstance(top, Integer) and isinstance(bottom, Integer) and bottom.p > 1 and fmpz(top.p).gcd(bottom.p) == 1:
            under = f"({under})"
        return f"{self.at(top, _PRODUCT)}/{under}"

    def power(self, expr: Pow) -> tuple[str, int]:
        base, exponent = expr.args
        if exponent is S.Half:
            return f"sqrt({self.write(base)[0]})", _ATOM
        lower = f"UnevaluatedExpr({self.write(base)[0]})" if too_large_to_evaluate(expr) else self.at(base, _ATOM)
        return f"{lower}**{self.at(exponent, _ATOM)}", _POWER

    def call(self, expr: Basic) -> str:
        if isinstance(expr, Named):
            return self.named(expr)
        if isinstance(expr, Law):
            return self.law(expr)
        if isinstance(expr, IntegerTable):
            return f"IntegerTable(({', '.join(map(integer_text, expr.numerators))},), {integer_text(expr.denominator)})"
        if expr is S.Exp1:
            return "exp(1)"
        if expr.is_Atom:
            return _CONSTANT_NAMES[expr]
        bound = expr.args[1].args[0] if type(expr) in (sympy.Integral, sympy.Sum) else None
        outer, self.bound = self.bound, self.bound | {bound}
        arguments = ", ".join(self.each(expr.args))
        self.bound = outer
        if isinstance(expr, Tuple):
            return f"({arguments},)" if len(expr.args) == 1 else f"({arguments})"
        name = _CALL_NAMES.get(type(expr), type(expr).__name__)
        return f"{name}({arguments}, evaluate=False)" if too_large_to_evaluate(expr) else f"{name}({arguments})"

    def is_free(self, name: str) -> bool:
        return _is_plain(name) and name not in _NOT_FUNCTIONS and name not in self.taken

    def named(self, expr: Named) -> str:
        head, subscripts, arguments = expr.head, self.each(expr.subscripts), self.each(expr.arguments)
        if expr.given:
            arguments[-1:] = [f"Given({', '.join([*(arguments[-1:] or ['()']), *self.each(expr.given)])})"]
        names: list[tuple[str, list[str]]] = (
            [("_".join([head, *subscripts]), [])] if all(map(str.isdecimal, subscripts)) else []
        )
        indices = [f"At({', '.join(subscripts)})"] if subscripts else []
        for name, leading in [*names, (head, indices)]:
            spelling = NUMBERED_NAME.fullmatch(name)
            if spelling and spelling[1] == head and self.is_free(name) and not FAMILY_NAME.fullmatch(name):
                return f"{name}({', '.join(leading + arguments)})"
        return f"Function({head!r})({', '.join(indices + arguments)})"

    def law(self, expr: Law) -> str:
        pairs = zip(expr.keywords, self.each(expr.arguments), strict=True)
        arguments = [f"Keyword({_quoted(word)}, {value})" if word else value for word, value in pairs]
        if self.is_free(expr.family) and FAMILY_NAME.fullmatch(expr.family):
            return f"{expr.family}({', '.join(arguments)})"
        return f"Law({', '.join([_quoted(expr.family), *arguments])})"
