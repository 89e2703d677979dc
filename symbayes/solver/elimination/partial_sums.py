"""Takes a long sum one term at a time, so that its distribution is a run of convolutions and not one huge table."""

from collections.abc import Callable, Iterator, Mapping
from math import prod

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import may_be_undefined
from symbayes.steps.nodes import AllOf, AnyOf, Cases, Law, Phi, compare, law, node, symbols_in, vector, walk

FEWEST_VARIABLES = 3
_FEWEST_IN_AN_EVENT = 8
_WIDE_PAIR = 20_000  # beside a third variable, the sum of such a pair has far fewer values than the pair
_ARITHMETIC = (sympy.Add, sympy.Mul, sympy.Min, sympy.Max)
_IRRATIONAL = (sympy.exp, sympy.log, Phi, type(sympy.pi))


class PartialSums:
    """Names each long sum, product, extreme or joined event in finite variables by the last of its partial results.

    `declare` is given a formula and the variables for those results, each with its law. Each of the `links`, which
    are the formulas of definitions that build on others, becomes a variable under its own name, by `declare_link`.
    """

    def __init__(
        self,
        counts: Mapping[Symbol, int],
        names: Iterator[Symbol],
        declare: Callable[[Expr, list[tuple[Symbol, Law]]], None],
        links: Mapping[Expr, Symbol],
        declare_link: Callable[[Symbol, Law], None],
    ) -> None:
        self._links, self._declare_link = links, declare_link
        self._counts, self._names, self._declare = counts, names, declare
        self._known: dict[Expr, Expr] = {}

    def shortened(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        if expr in self._known:
            return self._known[expr]
        terms = [self.shortened(part) for part in expr.args]
        if not self._is_long(expr):
            is_unchanged = all(new is old for new, old in zip(terms, expr.args, strict=True))
            shorter = expr if is_unchanged else node(type(expr), *terms)
            if expr not in self._links or not self._is_tabled(expr, FEWEST_VARIABLES) or may_be_undefined(expr):
                return shorter
            self._declare_link(self._links[expr], law("Point", [shorter]))
            return self._known.setdefault(expr, self._links[expr])
        so_far, partials = terms[0], []
        for term in terms[1:]:
            x, step = next(self._names), node(type(expr), so_far, term)
            if type(expr) in _ARITHMETIC:
                so_far = x
            else:
                so_far, step = compare(x, "=", S.One), node(Cases, vector((S.One, step)), vector((S.Zero, S.true)))
            partials.append((x, law("Point", [step])))
        self._declare(expr, partials)
        self._known[expr] = so_far
        return so_far

    def _is_long(self, expr: Expr) -> bool:
        if type(expr) is sympy.Add and len(expr.args) == 2 == len(symbols := symbols_in(expr)):
            return prod(self._counts.get(x, 0) for x in symbols) > _WIDE_PAIR and self._is_tabled(expr, 2)
        fewest = FEWEST_VARIABLES if type(expr) in _ARITHMETIC else _FEWEST_IN_AN_EVENT
        if type(expr) not in (*_ARITHMETIC, AllOf, AnyOf) or len(expr.args) < fewest:
            return False
        return self._is_tabled(expr, fewest)

    def _is_tabled(self, expr: Expr, fewest: int) -> bool:
        symbols = symbols_in(expr)
        has_fractions_only = all(type(part) not in _IRRATIONAL for part in walk(expr))
        return len(symbols) >= fewest and symbols <= self._counts.keys() and has_fractions_only
