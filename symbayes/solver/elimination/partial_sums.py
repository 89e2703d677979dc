"""Takes a long sum one term at a time, so that its distribution is a run of convolutions and not one huge table."""

from collections.abc import Callable, Iterator

import sympy
from sympy import Expr, S, Symbol

from symbayes.steps.nodes import AllOf, AnyOf, Cases, Law, Phi, compare, law, node, symbols_in, vector, walk

FEWEST_VARIABLES = 3
_FEWEST_IN_AN_EVENT = 8
_ARITHMETIC = (sympy.Add, sympy.Mul, sympy.Min, sympy.Max)
_IRRATIONAL = (sympy.exp, sympy.log, Phi, type(sympy.pi))


class PartialSums:
    """Names each long sum, product, extreme or joined event in finite variables by the last of its partial results.

    `declare` is given a formula and the variables for those results, each with its law.
    """

    def __init__(
        self,
        is_finite: Callable[[Symbol], bool],
        names: Iterator[Symbol],
        declare: Callable[[Expr, list[tuple[Symbol, Law]]], None],
    ) -> None:
        self._is_finite, self._names, self._declare = is_finite, names, declare
        self._known: dict[Expr, Expr] = {}

    def shortened(self, expr: Expr) -> Expr:
        if not expr.args:
            return expr
        if expr in self._known:
            return self._known[expr]
        terms = [self.shortened(part) for part in expr.args]
        if not self._is_long(expr):
            return (
                expr if all(new is old for new, old in zip(terms, expr.args, strict=True)) else node(type(expr), *terms)
            )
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
        fewest = FEWEST_VARIABLES if type(expr) in _ARITHMETIC else _FEWEST_IN_AN_EVENT
        if type(expr) not in (*_ARITHMETIC, AllOf, AnyOf) or len(expr.args) < fewest:
            return False
        symbols = symbols_in(expr)
        has_fractions_only = all(type(part) not in _IRRATIONAL for part in walk(expr))
        return len(symbols) >= fewest and all(map(self._is_finite, symbols)) and has_fractions_only
