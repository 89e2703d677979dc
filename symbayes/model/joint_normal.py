"""Tells when one variable's mean given another is a straight line, because the two are jointly normal."""

from sympy import Expr, Symbol

from symbayes.algebra.reading import Unreadable
from symbayes.model.events import Mentions, conjuncts, unknowns
from symbayes.model.linear import LinearLaws
from symbayes.model.model import Model
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined


def needs_regression(model: Model, formula: Expr, x: Symbol) -> bool:
    """Whether the two are jointly normal, among too many unknowns for `x` to be made a symbol."""
    mentions = Mentions(model)
    if len(unknowns(model)) < 3 and all(variable.law.family != VECTOR_NORMAL for variable in model.variables):
        return False
    events = (part for seen in model.observations if seen.event is not None for part in conjuncts(seen.event))
    try:
        laws = LinearLaws(model, {})
        laws.form(formula), laws.form(x), [[*laws.draws_of(seen)] for seen in model.observations]
    except (Unreadable, Undecided, Undefined):
        return False
    return laws.scale is None and all(map(mentions.fixed_by, events))
