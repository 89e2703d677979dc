"""`Sum(count, DISTRIBUTION)` for the families whose sums are in a family too."""

from collections.abc import Callable

import sympy
from sympy import Expr, S

from symbayes.language.choices import chosen_law
from symbayes.language.scope import Scope
from symbayes.language.supports import is_nonnegative
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.steps.nodes import Cases, Law, compare, law, mul, node, vector, walk

# Each takes the count and then the family's parameters.
_SUMS: dict[str, Callable[..., Law]] = {
    "Bernoulli": lambda n, p: law("Binomial", [n, p]),
    "Binomial": lambda n, size, p: law("Binomial", [mul(n, size), p]),
    "Poisson": lambda n, mean: law("Poisson", [mul(n, mean)]),
    "Geometric": lambda n, p, _: law("NegativeBinomial", [n, p], ["successes", "p"]),
    "NegativeBinomial": lambda n, each, p: law("NegativeBinomial", [mul(n, each), p], ["successes", "p"]),
    "ChiSquared": lambda n, df: law("ChiSquared", [mul(n, df)]),
    "Exponential": lambda n, rate: law("Gamma", [n, rate], ["", "rate"]),
    "Gamma": lambda n, shape, rate: law("Gamma", [mul(n, shape), rate], ["", "rate"]),
    "Normal": lambda n, mean, variance: law("Normal", [mul(n, mean), mul(n, variance)], ["", "variance"]),
}
_ALSO_OF_NONE = ("Bernoulli", "Binomial", "Poisson")


def summed(count: Expr, term: Law, scope: Scope) -> Law:
    """The law of the sum: its own family if it has one, and if the count is plainly a whole number."""
    if term.family not in _SUMS or not _is_whole(scope.unfold(count), scope):
        return law("Sum", [count, term])
    family, values = FAMILIES[term.family], scope.values_of(count).values
    is_squared = term.keywords[-1] == "sd" and not is_nonnegative(term.arguments[-1], scope)  # which hides its sign
    if is_squared or (term.family == "Binomial" and not _is_whole(scope.unfold(term.arguments[0]), scope)):
        return law("Sum", [count, term])
    parameters = list(family_arguments(family, term).values())
    if term.family == "Geometric" and parameters[1] != 0:  # whose sum counts trials, and is in no family
        return law("Sum", [count, term])
    if term.family in _ALSO_OF_NONE or (values and 0 not in values):
        return _SUMS[term.family](count, *parameters)
    # Both choices must be distributions for every count; a negative one must still be refused.
    some = node(Cases, vector((S.One, compare(count, "=", S.Zero))), vector((count, S.true)))
    nothing, whole = law("Point", [S.Zero]), _SUMS[term.family](some, *parameters)
    return nothing if count is S.Zero else chosen_law([nothing, whole], [compare(count, "=", S.Zero), S.true], scope)


def _is_whole(count: Expr, scope: Scope) -> bool:
    """Whether it is made by adding and multiplying whole numbers, whole symbols and variables that count."""

    def is_whole(part: Expr) -> bool:
        if part in scope.assumptions:
            return scope.assumptions[part].integer
        if part not in scope.owners:
            return bool(part.is_Integer) or type(part) in (sympy.Add, sympy.Mul)
        family, values = FAMILIES.get(scope.owners[part].law.family), scope.supports[part].values
        return family.discrete if family else bool(values) and all(S(value).is_Integer for value in values or ())

    return all(map(is_whole, walk(count)))
