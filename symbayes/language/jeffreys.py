"""Finds the formula of `Jeffreys()` once the whole model has been read. A page derives it again, in checked steps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol, oo

from symbayes.algebra.reading import Reader, Unreadable
from symbayes.algebra.signs import sign
from symbayes.errors import InputError, Unsupported
from symbayes.model.curvature import JEFFREYS, density_of
from symbayes.model.events import Mentions, declared
from symbayes.model.facts import assumed_region
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Assumption, Model, Variable
from symbayes.model.outcomes import range_of
from symbayes.notation.convert import to_sympy
from symbayes.steps.nodes import CHOICES, EVENTS, Law, Weighted, compare, law, mul, node, power, substitute, symbols_in
from symbayes.values.region import NEGATIVE, POSITIVE, Region, Undecided
from symbayes.values.value import Undefined

_OWN = "Write the prior that you want as Density(formula, lo, hi)."


def with_jeffreys_priors(model: Model) -> Model:
    """The model with a formula in place of each `Jeffreys()`, which has stood as a flat prior so far."""
    marked = [x for x, found in model.stated if type(found) is Law and found.family == JEFFREYS]
    if not marked:
        return model
    owners = Mentions(model).owner
    observed = {x: _observed(model, owners[x]) for x in marked}
    model = _with_laws(model, {x: _flat(model, owners[x], observed[x]) for x in marked})
    laws = {x: _prior(model, x, observed[x]) for x in marked}
    records = {x: law(JEFFREYS, [laws[x], *(node(Weighted, y.symbol, y.law) for y in observed[x])]) for x in marked}
    return replace(_with_laws(model, laws), stated=tuple((x, records.get(x, found)) for x, found in model.stated))


def _with_laws(model: Model, laws: dict[Symbol, Law]) -> Model:
    return replace(model, variables=tuple(replace(v, law=laws.get(v.symbol, v.law)) for v in model.variables))


def _observed(model: Model, owner: Variable) -> list[Variable]:
    """One observed child for each different law. With no data on any child, all of them count."""
    mentions, x = Mentions(model), owner.symbol
    children = [v for v in declared(model) if x in mentions.parents(v)]
    seen = [each for each in model.observations if not mentions.seen(each).isdisjoint(v.symbol for v in children)]
    drawn = set().union(*map(mentions.seen, seen))
    is_censored = any(
        isinstance(each.draws[0].outcome, EVENTS) if each.event is None else not mentions.fixed_by(each.event)
        for each in seen
        if each.draws
    )
    has_more = not mentions.shared().isdisjoint(v.symbol for v in children if v.symbol not in drawn)
    if not children or is_censored or has_more or any(x in mentions.seen(each) for each in model.observations):
        message = f"Jeffreys() needs values that are observed, from a distribution with {x.name} as a parameter."
        raise Unsupported(f"{message} {_OWN}", owner.place)
    found = {model.unfold(v.law): v for v in reversed(children) if v.symbol in drawn or not seen}
    for its_law, y in found.items():
        family = FAMILIES.get(its_law.family)
        ends = [substitute(end, family_arguments(family, its_law)) for end in (family.lo, family.hi)] if family else []
        if not family or its_law.has(*CHOICES) or any(x in symbols_in(end) for end in ends):
            message = (
                f"Jeffreys() needs {y.symbol.name} to be from one named family, whose range {x.name} leaves alone."
            )
            raise Unsupported(f"{message} {_OWN}", owner.place)
    return list(found.values())[::-1]


def _requirements(found: Law) -> list[Expr]:
    """What must not be negative, for a law's parameters to be in their domain."""
    family = FAMILIES[found.family]
    spelt = [compare(x, ">", S.Zero) for key, x in zip(found.keywords, found.arguments, strict=True) if key == "sd"]
    events = (substitute(event, family_arguments(family, found)) for event in family.requires)
    return [sympy.cancel(to_sympy(event.gts) - to_sympy(event.lts)) for event in (*spelt, *events)]


def _flat(model: Model, owner: Variable, observed: Sequence[Variable]) -> Law:
    """A flat prior on the widest range that the linear requirements allow, unless one was typed.

    The solver refuses a prior that breaks any other.
    """
    x, (_, lo, hi) = Symbol(owner.symbol.name), owner.law.arguments
    gaps = [gap for y in observed for gap in _requirements(model.unfold(y.law))] if (lo, hi) == (-oo, oo) else []
    region = assumed_region(model.assumptions)
    for gap in (sympy.numer(gap) * sympy.denom(gap) for gap in gaps):
        slope = gap.diff(x)
        if gap.has(x) and not slope.has(x) and (end := sympy.cancel(x - gap / slope)).is_Rational:
            is_falling = _sign(substitute(slope, _own(model)), region) == NEGATIVE
            lo, hi = (lo, min(hi, end)) if is_falling else (max(lo, end), hi)
    if lo.is_Number and hi.is_Number and lo >= hi:
        raise InputError(f"No value of {x.name} suits every distribution that it is a parameter of.", owner.place)
    return law("Density", [S.One, lo, hi])


def _own(model: Model) -> dict[Symbol, Symbol]:
    """`to_sympy` forgets which symbols are nonnegative."""
    return {Symbol(x.name): x for x in (*Mentions(model).owner, *(found.symbol for found in model.assumptions))}


def _sign(formula: Expr, region: Region) -> int:
    with suppress(Undecided, Undefined, Unreadable, NotImplementedError):
        return sign(Reader(region)(formula), region)
    return POSITIVE | NEGATIVE


def _prior(model: Model, x: Symbol, observed: Sequence[Variable]) -> Law:
    owner, plain = Mentions(model).owner[x], Symbol(x.name)
    first, *others = (_information(model, plain, y) for y in observed)
    if first is None or any(other is None or sympy.cancel(other / first).has(plain) for other in others):
        message = f"The Fisher information for {x.name} has no closed form here that is alike for all the data."
        raise Unsupported(f"{message} {_OWN}", owner.place)
    within: Assumption = range_of(model, x)  # type: ignore[assignment]
    region, factors = assumed_region([*model.assumptions, within]), []
    for base, exponent in (part.as_base_exp() for part in sympy.Mul.make_args(first) if part.has(plain)):
        own = substitute(base, _own(model))
        if Mentions(model)(own, substitute(exponent, _own(model))) != {x}:
            raise Unsupported(
                f"The Fisher information for {x.name} is bound up with another unknown. {_OWN}", owner.place
            )
        size = substitute(-base, _own(model)) if _sign(own, region) == NEGATIVE else own
        factors.append(power(size, substitute(exponent / 2, _own(model))))
    return law("Density", [mul(*sorted(factors, key=lambda f: len(str(f)))), *owner.law.arguments[1:]])


def _information(model: Model, x: Symbol, observed: Variable) -> Expr | None:
    """In factors. None unless the log density's curvature is at most quadratic in the draw, with known moments."""
    found, y = model.unfold(observed.law), Symbol(observed.symbol.name)
    family = FAMILIES[found.family]
    logarithm = sympy.expand_log(sympy.log(to_sympy(density_of(found, observed.symbol))), force=True)
    curvature = sympy.expand(logarithm.diff(x, 2))
    if not curvature.is_polynomial(y) or (degree := sympy.degree(curvature, y)) > 2:
        return None
    moments = [family.mean, family.variance][: max(degree, 0)]
    if any(moment is None for moment in moments) or curvature.has(sympy.polygamma, sympy.Derivative):
        return None
    mean, variance, *_ = (*(to_sympy(substitute(m, family_arguments(family, found))) for m in moments), S.Zero, S.Zero)
    means = (S.One, mean, variance + mean**2)
    return sympy.factor(-sum(curvature.coeff(y, k) * each for k, each in enumerate(means))) or None
