"""The factors of the joint distribution that mention one variable, each as a product of powers."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.signs import is_integer
from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text
from symbayes.model.blanket import JointTerms, Term
from symbayes.model.events import conjuncts
from symbayes.model.indicators import Alternative, Opaque, Power, as_powers, branches, indicator
from symbayes.model.parts import put_in
from symbayes.model.vector_normal import VECTOR_NORMAL, density_at
from symbayes.solver.inference.densities import Density, Part, divide, law_density
from symbayes.solver.pages.refusals import Impossible
from symbayes.steps.nodes import (
    AnyOf,
    Cases,
    Law,
    Totals,
    add,
    all_of,
    compare,
    mul,
    node,
    substitute,
    symbols_in,
    vector,
    walk,
)

_WITH_NO_FORMULA = (VECTOR_NORMAL, "Sum")
_DOUBT = ", whatever values the other variables have. That could not be shown."


class BlanketFactor(NamedTuple):
    """The `powers` of a term that mention the variable. An event that restricts the variable has no term."""

    term: Term | None
    powers: tuple[Power, ...]


class Blanket(NamedTuple):
    """All that bears on `x`, which lies above each of `lows` and below each of `highs`."""

    x: Symbol
    factors: list[BlanketFactor]
    lows: list[Expr]
    highs: list[Expr]


class Blankets:
    """Finds the blanket of each of a joint's unknowns. A term is read once, however many variables it mentions."""

    def __init__(self, joint: JointTerms) -> None:
        self.joint, self.read = joint, Opaque(joint.region)
        self._readings: dict[int, tuple[list[Power], list[Expr]]] = {}

    @cached_property
    def _places(self) -> dict[Symbol, list[int]]:
        found: dict[Symbol, list[int]] = {}
        for place, term in enumerate(self.joint.terms):
            for x in symbols_in(vector((term.law, term.outcome))):
                found.setdefault(x, []).append(place)
        return found

    @property
    def _components(self) -> set[Symbol]:
        return {x for v in self.joint.unknowns.values() if v.components[1:] for x in v.components}

    def of(self, x: Symbol) -> Blanket:
        symbols, factors, events = self.joint.unknowns[x].components, list[BlanketFactor](), list(self.joint.events)
        for place in sorted({place for part in symbols for place in self._places.get(part, ())}):
            if place not in self._readings:
                self._readings[place] = self._reading(self.joint.with_table(self.joint.terms[place]))
            powers, needed = self._readings[place]
            own = tuple(pair for pair in powers if not symbols_in(vector(pair)).isdisjoint(symbols))
            factors.append(BlanketFactor(self.joint.terms[place], own))
            events += needed
        for event in (event for event in events if self.read.decides(event) is False):
            if event.is_Equality and event.args[1].is_Number and event.args[0] in self._components:
                advice = "Observe the whole vector, or declare each component on its own."
                raise Unsupported(f"A full conditional given {formula_text(event)} is unsupported. {advice}")
            if event.is_Equality and symbols_in(event):
                cause = f"{formula_text(event)} ties the variables together, so there is no density"
                raise Unsupported(f"{cause}. Write it as a definition, with = in place of ~.")
            raise Impossible("The data are impossible under this model: they have probability zero.")
        lows, highs, others = self.read.sorted_out(events, symbols, not symbols[1:] and x not in self.joint.values)
        return Blanket(
            x, [*factors, *(BlanketFactor(None, ((indicator(event), S.One),)) for event in others)], lows, highs
        )

    def _reading(self, term: Term) -> tuple[list[Power], list[Expr]]:
        """A term's powers, and the events outside which it is 0."""
        symbols, values, found = term.owner.components, self.joint.values, list[Alternative]()
        for picked, chosen in branches(term.law, values, symbols):
            if chosen.family == VECTOR_NORMAL:
                found.append(Alternative(picked, *self._of_a_normal_vector(chosen, term)))
                continue
            for lacking in (part for part in walk(chosen) if type(part) is Law and part.family in _WITH_NO_FORMULA):
                raise Unsupported(f"A full conditional with this {lacking.family} is unsupported.", term.owner.place)
            has_parents = symbols_in(chosen).difference(symbols, self.joint.assumed.ranges)
            density = law_density(chosen, symbols, divide if has_parents else lambda weight, *_: weight, False)
            self._require_valid(density, term)
            if type(term.outcome) is Totals:
                return [(f[0], mul(f[1], f[3])) if f[2:] else (f[1], S.One) for f in term.outcome.args[1]], []
            at = dict(zip(symbols, term.outcome.args if symbols[1:] else [term.outcome], strict=True))
            formula, support = (put_in(part, at) for part in _in_one(density.parts, values.get(term.outcome)))
            is_counted = all(part.extents and part.is_mass for part in density.parts)
            if is_counted and not all(is_integer(self.read(y), self.read.reader.region) for y in at.values()):
                raise Impossible(f"Each value of {term.owner.symbol.name} must be a whole number.")
            found.append(Alternative(picked, formula, conjuncts(support)))
        return as_powers(found, term.count, values, self.read)

    def _of_a_normal_vector(self, found: Law, term: Term) -> tuple[Expr, list[Expr]]:
        formula, support, needs = density_at(found, term.outcome.args)
        if (holds := next((holds for holds in map(self.read.decides, needs) if not holds), True)) is not True:
            message = f"The {found.keywords[1]} of {term.owner.symbol.name} must be positive definite"
            raise InputError(message + ("." if holds is False else _DOUBT), term.owner.place)
        require_defined(self.read.covered(formula), self.read.reader)
        return formula, support

    def _require_valid(self, density: Density, term: Term) -> None:
        read, place = self.read, term.owner.place
        if density.mixes_kinds:
            raise Unsupported("A full conditional cannot have both point masses and a density.", place)
        for argument in density.partial:
            require_defined(read.covered(argument), read.reader)
        for formula in (part.formula for part in density.parts if part.formula is not None):
            if not read.decides(compare(formula, ">=", S.Zero)):
                raise Unsupported("It could not be shown that this formula is never negative.", place)
        for family, rule, event, whole in density.requirements:
            holds = read.decides(substitute(event, self.joint.last_shares) if event.is_Equality else event)
            if not (holds and is_integer(read(whole), read.reader.region)):
                needs = f"{family} needs {rule if isinstance(rule, str) else formula_text(rule)}"
                raise InputError(needs + ("." if holds is False else _DOUBT), place)


def _support(part: Part) -> Expr:
    events = [compare(x, "=", at) for x, at in part.points]
    for x, lo, hi, _, top in part.extents:
        events += [compare(lo, "<=", x), compare(x, "<=", hi)]
        events += [node(AnyOf, compare(lo, "<", x), compare(lo, "<", hi))] * (top is not None)
        events += [node(AnyOf, compare(x, "<", hi), compare(x, "=", top))] if top not in (None, hi) else []
    return all_of(*events)


def _in_one(parts: Sequence[Part], values: Sequence[Expr] | None) -> tuple[Expr, Expr]:
    """A law as one formula, and where that holds. An outcome that can only be one of `values` may need no test."""
    listed = {
        at for part in parts if not part.extents for _, at in part.points if at.is_Atom and type(at) is not Symbol
    }
    if len(listed) < len(parts):
        if len(parts) == 1:
            return parts[0].density, S.true if parts[0].simplex else _support(parts[0])
        return add(*(mul(part.density, indicator(_support(part))) for part in parts)), S.true
    *others, last = parts
    masses = node(Cases, *(vector((part.density, _support(part))) for part in others), vector((last.density, S.true)))
    is_listed = values is not None and listed.issuperset(values)
    return masses if others else last.density, S.true if is_listed else node(AnyOf, *map(_support, parts))
