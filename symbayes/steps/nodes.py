"""Expressions exactly as a reader sees them.

These are SymPy trees that SymPy has not evaluated: `h·h²` stays two factors, in that order, and `2/4` stays unreduced.
Build them with the functions here, since SymPy's operators and `subs` would simplify them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

import sympy
from sympy import Add, Basic, Expr, Integral, Mul, Pow, S, Sum, Symbol, Tuple

_new = Basic.__new__

COMPARISONS = {"=": sympy.Eq, "!=": sympy.Ne, "<": sympy.Lt, "<=": sympy.Le, ">": sympy.Gt, ">=": sympy.Ge}
OPERATORS = {kind: operator for operator, kind in COMPARISONS.items()}


class Node(Expr):
    """A kind of expression that SymPy lacks, or would rearrange."""

    __slots__ = ()
    is_commutative = True
    is_number = False


class Ratio(Node):
    """`Ratio(top, bottom)`: a fraction bar."""


class Bracket(Node):
    """`Bracket(F, x, lo, hi)`: an antiderivative between its limits, F(hi) − F(lo)."""


class Slope(Node):
    """`Slope(f, x)`: the derivative of f in x."""


class SimplexIntegral(Node):
    """`SimplexIntegral(f, Tuple(p1, …, pk), total)`: the integral of f over nonnegative p that add up to `total`."""


class Phi(Node):
    """`Phi(z)`: the standard normal CDF."""


class PhiInverse(Node):
    """`PhiInverse(p)`: the standard normal quantile."""


class StudentCDF(Node):
    """`StudentCDF(df, z)`: the CDF of the standard Student t distribution."""


class Root(Node):
    """`Root(f, x, lo, hi)`: the only x between lo and hi at which f is zero."""


class AllOf(Node):
    """Events joined by "and", in the order written."""


class AnyOf(Node):
    """Events joined by "or", in the order written."""


class Negation(Node):
    """`Negation(event)`."""


class Cases(Node):
    """`Cases(Tuple(value, event), …)`: the first value whose event holds. The last event may be `S.true`."""


class Span(Node):
    """`Span(lo, hi)`: a closed interval."""


class SpanUnion(Node):
    """A union of spans, from left to right."""


class Listing(Node):
    """Several values, separated by commas, as for several modes."""


class Label(Symbol):
    """A user's text as a value, such as "ill". It is never mathematics or markup."""

    __slots__ = ()


class Word(Symbol):
    """One of our own words inside a formula, such as "data"; set upright."""

    __slots__ = ()


class Rounded(Symbol):
    """A decimal, correctly rounded at its last digit. Its name is the text: `0.6875` or `1.146e-42`."""

    __slots__ = ()


class Named(Node):
    """A quantity that the problem gives a meaning to: `f_1(h)`, `Z_2`, `P(h > 1/2 | data)`, `mean(h | data)`."""

    @property
    def head(self) -> str:
        return str(self.args[0].name)

    @property
    def subscripts(self) -> tuple[Expr, ...]:
        return tuple(self.args[1].args)

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(self.args[2].args)

    @property
    def given(self) -> tuple[Expr, ...]:
        return tuple(self.args[3].args)


class Law(Node):
    """A distribution as written: `Gamma(3, rate=5)`, `Mixture(Point(1/2): 1, Beta(10, 10): 1)`.

    `keywords` has one entry for each argument: its name where the notation shows one, else "". An argument is an
    expression, a `Tuple` for a list, or a `Weighted`.
    """

    @property
    def family(self) -> str:
        return str(self.args[0].name)

    @property
    def arguments(self) -> tuple[Expr, ...]:
        return tuple(self.args[1].args)

    @property
    def keywords(self) -> tuple[str, ...]:
        return tuple(word.name for word in self.args[2].args)


class Weighted(Node):
    """`Weighted(value, weight)`: one entry of a Table or a Mixture."""


class Totals(Node):
    """`Totals(covariates, factors, least, most)`: the outcome of any sample. See `checker.shortcuts.statistics`."""


DATA = Word("data")
EVENTS = (*OPERATORS, AllOf, AnyOf, Negation)
CHOICES = (Cases, sympy.Abs, sympy.Min, sympy.Max)
_NEED_COMMUTATIVITY = {Add, Mul, Pow, Integral, Sum}
_NOTHING = _new(Tuple)
_word = lru_cache(1_000)(Word)


def node(kind: type, *arguments: Basic) -> Expr:
    """Any kind of node, unevaluated: `node(sympy.beta, a, b)`, `node(Bracket, F, x, lo, hi)`."""
    made = _new(kind, *arguments)
    if kind in _NEED_COMMUTATIVITY:
        made.is_commutative = True
    return made


def number(value: int | Fraction) -> Expr:
    if value.denominator == 1:
        return sympy.Integer(value.numerator)
    return sympy.Rational.from_coprime_ints(value.numerator, value.denominator)


def add(*terms: Expr) -> Expr:
    return node(Add, *terms) if len(terms) > 1 else terms[0] if terms else S.Zero


def mul(*factors: Expr) -> Expr:
    return node(Mul, *factors) if len(factors) > 1 else factors[0] if factors else S.One


def negative(value: Expr) -> Expr:
    """Minus `value`. A sum prints such a term, and any with a leading negative number, after a minus sign."""
    return -value if value.is_Number and value > 0 else node(Mul, S.NegativeOne, value)


def subtract(left: Expr, right: Expr) -> Expr:
    return node(Add, left, negative(right))


def power(base: Expr, exponent: Expr) -> Expr:
    return base if exponent is S.One else node(Pow, base, exponent)


def ratio(top: Expr, bottom: Expr) -> Expr:
    return _new(Ratio, top, bottom)


def integral(integrand: Expr, variable: Symbol, lo: Expr, hi: Expr) -> Expr:
    return node(Integral, integrand, _new(Tuple, variable, lo, hi))


def summation(term: Expr, index: Symbol, lo: Expr, hi: Expr) -> Expr:
    return node(Sum, term, _new(Tuple, index, lo, hi))


def compare(left: Expr, operator: str, right: Expr) -> Expr:
    return _new(COMPARISONS[operator], left, right)


def all_of(*events: Expr) -> Expr:
    return _new(AllOf, *events) if len(events) > 1 else events[0] if events else S.true


def vector(items: Iterable[Basic]) -> Tuple:
    items = tuple(items)
    return _new(Tuple, *items) if items else _NOTHING


def named(head: str, *arguments: Expr, sub: Sequence[Expr] = (), given: Sequence[Expr] = ()) -> Named:
    made: Named = _new(Named, _word(head), vector(sub), vector(arguments), vector(given))
    return made


def law(family: str, arguments: Sequence[Expr], keywords: Sequence[str] = ()) -> Law:
    made: Law = _new(Law, _word(family), vector(arguments), vector(map(_word, keywords or [""] * len(arguments))))
    return made


def substitute(expr: Basic, values: Mapping[Basic, Basic]) -> Expr:
    """`expr` with whole subexpressions replaced, and nothing simplified."""
    if expr in values:
        return values[expr]
    if type(expr) in (Integral, Sum) and (bound := expr.args[1].args[0]) in values:
        body, (_, lo, hi) = expr.args[0], expr.args[1].args
        inner = {old: new for old, new in values.items() if old != bound}
        limits = _new(Tuple, bound, substitute(lo, values), substitute(hi, values))
        return node(type(expr), substitute(body, inner), limits)
    arguments = tuple(substitute(argument, values) for argument in expr.args)
    unchanged = all(new is old for new, old in zip(arguments, expr.args, strict=True))
    return expr if unchanged else node(type(expr), *arguments)


def walk(expr: Basic) -> Iterator[Basic]:
    """Every subexpression, parents first."""
    pending = [expr]
    while pending:
        part = pending.pop()
        yield part
        pending += part._args[::-1]


def symbols_in(expr: Basic) -> set[Symbol]:
    """The symbols that `expr` mentions, bound or free; labels, words and decimals are not symbols."""
    return {part for part in walk(expr) if type(part) is Symbol}
