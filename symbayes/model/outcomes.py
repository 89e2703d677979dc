"""The values that a variable can take: by its declaration, or by the distribution that was found for it."""

from sympy import Expr, S, Symbol, oo

from symbayes import limits
from symbayes.model.events import Mentions
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Assumption, Model
from symbayes.steps.nodes import CHOICES, Law, law, substitute, subtract, walk

_CONTINUOUS = ("Density", "Histogram", "Triangular", "Dirichlet", "MultivariateNormal")
_OF_OTHER_LAWS = ("Mixture", "Truncated")


def _laws_in(model: Model, declared: Law) -> list[Law]:
    return [part for part in walk(model.unfold(declared)) if type(part) is Law and part.family not in _OF_OTHER_LAWS]


def _is_continuous(found: Law) -> bool:
    return found.family in _CONTINUOUS or (found.family in FAMILIES and not FAMILIES[found.family].discrete)


def has_only_a_density(model: Model, declared: Law, value: Expr) -> bool:
    """Whether a law gives a density, and no mass, at a value."""
    laws = _laws_in(model, declared)
    return any(map(_is_continuous, laws)) and law("Point", [value]) not in laws


def is_continuous(model: Model, formula: Expr) -> bool:
    """Whether a formula makes no choice, and is in variables that have no point masses."""
    mentions = Mentions(model)
    laws = [found for x in mentions(formula) for found in _laws_in(model, mentions.owner[x].law)]
    return bool(laws) and all(map(_is_continuous, laws)) and not model.unfold(formula).has(*CHOICES)


def point_null(model: Model, event: Expr) -> tuple[Symbol, Expr] | None:
    """The variable and its value, if the event gives it one at which it has only a density."""
    mentions = Mentions(model)
    for x, value in (event.args, event.args[::-1]) if event.is_Equality else ():
        if type(x) is Symbol and not mentions(value):
            owner = mentions.owner.get(x)
            if has_only_a_density(model, owner.law, model.unfold(value)) if owner else is_continuous(model, x):
                return x, value
    return None


def range_of(model: Model, x: Symbol) -> Assumption | None:
    """A range that holds all the values of a declared variable; None if they are listed, or of several kinds."""
    mentions = Mentions(model)
    if x not in mentions.owner or (ends := _ends(model.unfold(mentions.owner[x].law))) is None:
        return None
    lo, hi, is_whole = ends
    below, above = (range_of(model, end) if end in mentions.owner else None for end in (lo, hi))
    lo, hi = below.lo if below else lo, above.hi if above else hi
    lo = (S.Zero if x.is_nonnegative else -oo) if mentions(lo) else lo
    return Assumption(x, lo, oo if mentions(hi) else hi, not is_whole, not is_whole, is_whole)


def _ends(found: Law) -> tuple[Expr, Expr, bool] | None:
    arguments = found.arguments
    match found.family:
        case "Density" | "Mass":
            return arguments[1], arguments[2], found.family == "Mass"
        case "Triangular":
            return arguments[0], arguments[2], False
        case "Histogram":
            return arguments[0][0], arguments[0][-1], False
        case "Truncated" if (whole := _ends(arguments[0])) and not whole[2]:
            lo, hi = (old if new.is_infinite else new for old, new in zip(whole[:2], arguments[1:], strict=True))
            return lo, hi, False
        case "Mixture" if len(each := {_ends(entry.args[0]) for entry in arguments}) == 1:
            return each.pop()
        case name if name in FAMILIES:
            family = FAMILIES[name]
            values = family_arguments(family, found)
            return substitute(family.lo, values), substitute(family.hi, values), family.discrete
    return None


def masses_of(found: Expr | None) -> dict[Expr, Expr] | None:
    """The probability of each possible value, if a law has few enough to list."""
    if type(found) is not Law:
        return None
    if found.family == "Table":
        masses = dict(entry.args for entry in found.arguments)
    elif found.family == "Point":
        masses = {found.arguments[0]: S.One}
    elif found.family == "Bernoulli":
        (p,) = found.arguments
        masses = {S.Zero: 1 - p if p.is_Rational else subtract(S.One, p), S.One: p}
    elif (family := FAMILIES.get(found.family)) and family.discrete and (ends := _ends(found)):
        lo, hi, _ = ends
        if not (lo.is_Integer and hi.is_Integer and hi - lo < limits.CASES):
            return None
        values = family_arguments(family, found)
        masses = {at: substitute(family.density, values | {X: at}) for at in map(S, range(lo, hi + 1))}
    else:
        return None
    return {value: mass for value, mass in masses.items() if mass is not S.Zero}
