"""What a distribution's declaration shows about its values, with no algebra."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from fractions import Fraction
from typing import NamedTuple, Protocol

import sympy
from sympy import Add, Expr, Mul, Pow, Symbol

from symbayes import limits
from symbayes.language.sizes import Size
from symbayes.model import built_laws
from symbayes.model.families import FAMILIES
from symbayes.steps.nodes import Cases, Label, Law, Phi, Ratio, number, substitute, walk


class DeclaredValues(NamedTuple):
    """What a declaration shows of a variable's values.

    `values` holds every possible value, where those are few and plain to see. `length` is a vector's length.
    """

    nonnegative: bool
    values: Collection[Expr | int] | None = None
    length: int | None = None

    @property
    def labelled(self) -> bool:
        return isinstance(next(iter(self.values or ()), None), Label)


class Declarations(Protocol):
    """What the lines above a declaration show of their names."""

    definitions: dict[Symbol, Expr]
    supports: dict[Symbol, DeclaredValues]

    def size(self, expr: Expr) -> Size: ...


def support_of(law: Law, scope: Declarations) -> DeclaredValues:
    arguments = law.arguments
    match law.family:
        case "Dirichlet" | "Multinomial":
            return DeclaredValues(True, length=len(arguments[-1]))
        case "MultivariateNormal":
            return DeclaredValues(False, length=len(arguments[0]))
        case "Categorical":
            return DeclaredValues(True, range(1, len(arguments[0]) + 1))
        case built_laws.CONDITIONAL:
            return DeclaredValues(False, arguments[0].args)
        case "Point":
            return of_value(arguments[0], scope)
        case "Table":
            return _union(of_value(entry.args[0], scope) for entry in arguments)
        case "Mixture":
            return _union(support_of(entry.args[0], scope) for entry in arguments)
        case "Truncated":
            whole = support_of(arguments[0], scope)
            # A formula's total is taken over its own range, where the variable may be negative.
            has_formula = any(type(part) is Law and part.family in ("Density", "Mass") for part in walk(law))
            is_cut_off = is_nonnegative(arguments[1], scope) and not has_formula
            return whole._replace(nonnegative=whole.nonnegative or is_cut_off)
        case "Sum":
            return _of_sum(possible_values(arguments[0], scope), support_of(arguments[1], scope))
        case "Histogram":
            return DeclaredValues(is_nonnegative(arguments[0][0], scope))
        case "Triangular":
            return DeclaredValues(is_nonnegative(arguments[0], scope))
        case "Density" | "Mass":
            return _between(arguments[1], arguments[2], law.family == "Mass", scope)
    family = FAMILIES[law.family]
    values = dict(zip(family.parameters, arguments, strict=True))
    return _between(substitute(family.lo, values), substitute(family.hi, values), family.discrete, scope)


def possible_values(expr: Expr, scope: Declarations) -> Collection[Expr | int]:
    """Every value that `expr` can take, or none where they are many or not plain to see."""
    return of_value(expr, scope).values or ()


def is_nonnegative(expr: Expr, scope: Declarations) -> bool:
    if type(expr) is Symbol:
        defined = scope.definitions.get(expr)
        return bool(expr.is_nonnegative) if defined is None else is_nonnegative(defined, scope)
    if not expr.args:  # SymPy takes long to deduce a fraction's sign
        return bool(expr.p >= 0 if expr.is_Rational else expr.is_extended_nonnegative)
    if isinstance(value := scope.size(expr).value, Fraction):
        return value >= 0
    if isinstance(expr, Add | Mul | Ratio | sympy.Min):
        return all(is_nonnegative(part, scope) for part in expr.args)
    if isinstance(expr, sympy.Max):
        return any(is_nonnegative(part, scope) for part in expr.args)
    if isinstance(expr, Cases):
        return all(is_nonnegative(case[0], scope) for case in expr.args)
    return isinstance(expr, sympy.exp | sympy.Abs | Phi) or (
        isinstance(expr, Pow) and is_nonnegative(expr.args[0], scope)
    )


def of_value(expr: Expr, scope: Declarations) -> DeclaredValues:
    if isinstance(expr, Label):
        return DeclaredValues(False, [expr])
    if isinstance(expr, Cases):
        return _union(of_value(case[0], scope) for case in expr.args)
    if type(expr) is Symbol and expr in scope.supports:
        return scope.supports[expr]._replace(length=None)
    value = scope.size(expr).value
    return DeclaredValues(is_nonnegative(expr, scope), [number(value)] if isinstance(value, Fraction) else None)


def _of_sum(counts: Collection[Expr | int], term: DeclaredValues) -> DeclaredValues:
    known = (*counts, *(term.values or ()))
    if not (counts and term.values) or not all(isinstance(value, int | sympy.Integer) for value in known):
        return DeclaredValues(term.nonnegative)
    ends = [int(n * value) for n in (min(counts), max(counts)) for value in (min(term.values), max(term.values))]
    few = max(ends) - min(ends) < limits.CASES
    return DeclaredValues(term.nonnegative, range(min(ends), max(ends) + 1) if few else None)


def _between(lo: Expr, hi: Expr, discrete: bool, scope: Declarations) -> DeclaredValues:
    first, last = scope.size(lo).value, scope.size(hi).value
    few = isinstance(first, Fraction) and isinstance(last, Fraction) and last - first < limits.CASES
    values = range(int(first or 0), int(last or 0) + 1) if discrete and few else None
    return DeclaredValues(is_nonnegative(lo, scope), values)


def _union(parts: Iterable[DeclaredValues]) -> DeclaredValues:
    supports = list(parts)
    sizes = [len(support.values or ()) for support in supports]
    listed = supports[0].labelled or (all(sizes) and sum(sizes) <= limits.CASES)
    values = dict.fromkeys(value for support in supports for value in support.values or ()) if listed else None
    return DeclaredValues(all(support.nonnegative for support in supports), values, supports[0].length)
