"""Checks the arguments of a variable that nothing mentions, since no solver will look at them."""

from collections.abc import Container
from fractions import Fraction

from sympy import Expr

from symbayes.errors import InputError
from symbayes.language.chances import COMPARISONS
from symbayes.language.choices import listed_weights
from symbayes.language.scope import Scope
from symbayes.language.source import formula_text
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Variable
from symbayes.steps.nodes import OPERATORS, substitute, symbols_in


def check_unused(variable: Variable, scope: Scope, observed: Container[str]) -> None:
    """Refuses a family whose arguments leave its domain at one of the few listed values of its only parent."""
    found = scope.unfold(variable.law)
    parents = [scope.owners.get(x) for x in symbols_in(found)]
    if found.family not in FAMILIES or len(parents) != 1 or (parent := parents[0]) is None:
        return
    if parent.symbol.name in observed:  # the data may rule out the values at fault
        return
    family, weights = FAMILIES[found.family], listed_weights(parent.law, scope) or {}
    arguments = family_arguments(family, found)
    for value in (value for value, weight in weights.items() if value.is_Rational and (_exact(weight, scope) or 0) > 0):
        for rule in (rule for rule in family.requires if type(rule) in OPERATORS):
            sides = [_exact(substitute(substitute(x, arguments), {parent.symbol: value}), scope) for x in rule.args]
            if all(x is not None for x in sides) and not COMPARISONS[OPERATORS[type(rule)]](*sides):
                raise InputError(
                    f"{found.family} needs {formula_text(rule)}, but that fails where {parent.symbol.name} = {value}. "
                    "Restrict the prior, for instance with Truncated(…), or change the formula.",
                    variable.place,
                )


def _exact(expr: Expr, scope: Scope) -> Fraction | None:
    try:
        value = scope.size(expr).value
    except InputError:  # it may divide by zero in a case that is not chosen
        return None
    return value if isinstance(value, Fraction) else None
