"""Chooses between elimination and formulas on pieces, from the shape of a model. It loads no tables."""

from enum import IntEnum
from math import prod

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.pointwise import shape_of
from symbayes.algebra.reading import Unreadable, read
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Model
from symbayes.steps.nodes import Law, substitute, vector, walk

_MOST_CASES, _MOST_LISTED, _MOST_VARIABLES, _MOST_OBSERVED = 300, 300, 5, 11
_FEW, _FEWEST_PATHS = 3, 9
_MOST_BY_FORMULAS, _MOST_COUNTED = 8, 2_500
_MANY = 10**30


class Route(IntEnum):
    """Which engines are tried, and in what order."""

    FORMULAS = 0
    FORMULAS_FIRST = 1
    ELIMINATION_FIRST = 2
    ELIMINATION_IF_ABLE = 3  # what is too wide for it would keep the formulas until their time ran out
    ELIMINATION = 4


class Outline:
    """The parents of each variable, and roughly how many values it has. One with endlessly many has no count."""

    def __init__(self, model: Model) -> None:
        self.model, self._defined = model, dict(model.definitions).keys()
        self.counts: dict[Symbol, int] = {}
        self.parents: dict[Symbol, list[Symbol]] = {}
        for variable in declared(model):
            x, its_law = variable.symbol, variable.law
            self.parents[x] = list(its_law.arguments[1].args) if its_law.family == CONDITIONAL else self._in(its_law)
            if count := self._count(its_law):
                self.counts[x] = min(count, _MANY)

    def route(self) -> Route:
        """Formulas keep every model that they solve quickly, since a teacher's page comes with them."""
        model, counts = self.model, self.counts
        laws = [variable.law for variable in model.variables]
        has_sum = any(_has_a_sum(found) for found in laws if found.family in ("Sum", "Mixture", "Truncated"))
        is_path = any(q.kind == "mode" and q.arguments[1:] for q in model.questions)
        if has_sum or is_path or any(found.family == CONDITIONAL for found in laws):
            return Route.ELIMINATION
        drawn = {seen.variable.symbol for seen in model.observations if seen.event is None}
        latent = self._relevant(drawn) - drawn
        finite = [counts[x] for x in latent if x in counts]
        if not finite:
            return Route.FORMULAS
        cases = prod(finite[:200])
        if len(finite) > _FEW and cases > limits.CASES and max(finite) <= limits.LISTED_CASES:
            return Route.ELIMINATION if len(finite) > _MOST_BY_FORMULAS else Route.ELIMINATION_IF_ABLE
        is_listed = any(
            len(v.law.arguments) > _MOST_LISTED or (v.law.family == "Categorical" and counts[v.symbol] > _MOST_LISTED)
            for v in model.variables
            if v.symbol in latent
        )
        most_cases = _MOST_CASES if model.plates or drawn else _MOST_COUNTED  # a few named dice are a counting problem
        is_wide = len(finite) > 1 and (cases > most_cases or len(latent) > _MOST_VARIABLES)
        is_long = len(drawn) > _MOST_OBSERVED and cases > _MOST_OBSERVED
        return (
            Route.ELIMINATION_FIRST
            if is_listed or is_wide or is_long or self._is_a_chain(latent, drawn)
            else Route.FORMULAS_FIRST
        )

    def _is_a_chain(self, latent: set[Symbol], drawn: set[Symbol]) -> bool:
        """Whether the unknowns are hidden states, with too many paths for a table of them to be a good page."""
        states = [x for x in self.parents if x in latent]
        if len(states) < _FEW or prod(self.counts.get(x, 0) for x in states) < _FEWEST_PATHS or not drawn:
            return False
        is_in_line = all(self.parents[x] == states[max(place - 1, 0) : place] for place, x in enumerate(states))
        return is_in_line and all(len(self.parents[x]) == 1 for x in drawn)

    def _relevant(self, drawn: set[Symbol]) -> set[Symbol]:
        """The variables that the data or the questions depend on. With no questions, that is all."""
        model = self.model
        formulas = [seen.event for seen in model.observations]
        formulas += (part for question in model.questions for part in (*question.arguments, question.condition))
        found = drawn.union(self._in(vector(f for f in formulas if f is not None)) if model.questions else self.parents)
        for x in reversed(self.parents):
            found.update(self.parents[x] if x in found else ())
        return found & self.parents.keys()

    def _in(self, expr: Expr) -> list[Symbol]:
        symbols = shape_of(expr)[1]
        return symbols if self._defined.isdisjoint(symbols) else shape_of(self.model.unfold(expr))[1]

    def _count(self, found: Law) -> int:
        """Roughly how many values a law has, or 0 if they are endless."""
        match found.family, found.arguments:
            case "Bernoulli", _:
                return 2
            case "Table", entries:
                return len(entries)
            case name, (values, *_) if name in (CONDITIONAL, "Categorical"):
                return len(values)
            case "Point", (at,):
                return prod(self.counts.get(x, 0) for x in self._in(at))
            case "Mixture", entries:
                counts = [self._count(entry.args[0]) for entry in entries]
                return sum(counts) if all(counts) else 0
            case "Sum", (count, term):
                return self._width(count, S.Zero) * self._count(term)
            case "Mass", (_, lo, hi):
                return self._width(hi, lo)
            case "Truncated", (inner, lo, hi):
                is_discrete = inner.family in FAMILIES and FAMILIES[inner.family].discrete
                return self._count(inner) or is_discrete * self._width(hi, S.Zero if lo.is_infinite else lo)
            case name, _ if name in FAMILIES and (family := FAMILIES[name]).discrete and not family.hi.is_infinite:
                values = family_arguments(family, found)
                return self._width(substitute(family.hi, values), substitute(family.lo, values))
        return 0

    def _width(self, hi: Expr, lo: Expr) -> int:
        """How many whole numbers lie between two ends. One that moves is taken to go as far as its variables do."""
        if hi.is_infinite or lo.is_infinite:
            return 0
        if symbols := self._in(vector((hi, lo))):
            counts = [self.counts.get(x, 0) for x in symbols]
            return max(counts) if all(counts) else 0
        try:
            width = read(self.model.unfold(hi)) - read(self.model.unfold(lo))
        except (Unreadable, ArithmeticError):
            return 0
        return _MANY if width.powers else max(1, int(width.coefficient.floor()) + 1)


def _has_a_sum(found: Law) -> bool:
    return any(type(part) is Law and part.family == "Sum" for part in walk(found))
