"""The factors of a model whose unknowns are continuous, each on a range with constant ends."""

from collections.abc import Iterable, Iterator

from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.balls.cubature.densities import Limits
from symbayes.checker.claims import require
from symbayes.checker.semantics.laws import Component, Distribution
from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.laws import GivenLaw
from symbayes.model.hierarchy.posteriors import region_of
from symbayes.model.model import Model
from symbayes.steps.nodes import EVENTS, Law, substitute, symbols_in
from symbayes.values.region import NEGATIVE
from symbayes.values.value import INFINITY, ONE, ZERO, Value, product


class LiveFactor:
    """A density that is not yet integrated, with a `ceiling` on it. An observed one has a `law` and `outcomes`."""

    def __init__(self, value: Value, variables: frozenset[Symbol]) -> None:
        self.value, self.ceiling, self.variables = value, value, variables
        self.law: GivenLaw | None = None
        self.outcomes: list[tuple[Value, Value]] = []


class Factors:
    """One factor for each unknown that the data depend on, and one for each observation.

    A total that does not depend on any variable is not divided by; then the factors are not `is_normalised`.
    """

    def __init__(self, model: Model) -> None:
        require(not model.assumptions and all(seen.event is None for seen in model.observations), "it has no hierarchy")
        self.laws = {variable.symbol: model.unfold(variable.law) for variable in model.variables}
        require(all(len(variable.components) == 1 for variable in model.variables), "it has a vector")
        self.parents = {x: frozenset(symbols_in(law) - {x}) for x, law in self.laws.items()}
        self.ranges: dict[Symbol, Limits] = {}
        self.live: list[LiveFactor] = []
        self.is_normalised = True
        for x in self.ancestors(y for seen in model.observations for y in self.parents[seen.variable.symbol]):
            part, read = self.component(x)
            _, lo, hi, is_whole = part.bounds[0]
            require(not (is_whole or read(lo).free or read(hi).free), f"the range of {x.name} is not one interval")
            self.ranges[x] = x, read(lo), read(hi)
            read = self.reader([*self.parents[x], x])
            if part.typed is not None:
                require_defined(part.typed, read)
                require(not sign(read(part.typed), read.region) & NEGATIVE, "a density may be negative")
            self.live.append(LiveFactor(read(part.density), self.parents[x] | {x}))
        for seen in model.observations:
            require(seen.variable.symbol not in self.ranges, "something depends on a variable that is drawn afresh")
            self.live.append(self._observed(seen.variable.symbol, [tuple(map(model.unfold, d)) for d in seen.draws]))

    def ancestors(self, symbols: Iterable[Symbol]) -> list[Symbol]:
        """Some variables and all that they depend on, in the order declared."""
        needed = set(symbols)
        for x in reversed(self.laws):
            needed |= self.parents[x] if x in needed else set()
        return [x for x in self.laws if x in needed]

    def reader(self, symbols: Iterable[Symbol]) -> Reader:
        return Reader(region_of(map(self.range_of, sorted(symbols, key=str))))

    def range_of(self, x: Symbol) -> Limits:
        """That of an unknown; or, for a forecast, one that holds it, from the ends of its family that are numbers."""
        if x in self.ranges or (family := FAMILIES.get(self.laws[x].family)) is None:
            return self.ranges.get(x, (x, -INFINITY, INFINITY))
        lo = -ONE if family.discrete and family.lo == 0 else ZERO if family.lo == 0 else -INFINITY
        return x, lo, ONE if family.hi == 1 and not family.discrete else INFINITY

    def component(self, x: Symbol) -> tuple[Component, Reader]:
        """The one formula of a variable's law, whose arguments are shown to be valid wherever its parents may be."""
        law, read = self.laws[x], self.reader(self.parents[x])
        if law.family not in FAMILIES:
            require(not self.parents[x], f"the total of the law of {x.name} depends on other variables")
            self.is_normalised = False
        return valid_component(law, x, read), read

    def forecasts(self, symbols: Iterable[Symbol]) -> Iterator[GivenLaw]:
        """The laws of those variables, and of their ancestors, on which no datum depends."""
        for x in self.ancestors(symbols):
            if x not in self.ranges:
                require(self.laws[x].family in FAMILIES, f"{x.name} has no declared family")
                yield GivenLaw.of(x, self.laws[x], self.component(x)[1])

    def _observed(self, x: Symbol, draws: list[tuple[Expr, ...]]) -> LiveFactor:
        require(self.laws[x].family in FAMILIES, f"{x.name} has no declared family")
        (part, read), heights, ceilings = self.component(x), list[Value](), list[Value]()
        law, outcomes = GivenLaw.of(x, self.laws[x], read), list[tuple[Value, Value]]()
        for outcome, count in draws:
            if type(outcome) in EVENTS:
                height, ceiling = law.survival(outcome, read), ONE
            else:
                is_possible = read.holds(substitute(part.support, {x: outcome})) and not read(outcome).free
                require(
                    is_possible and (not part.is_mass or is_integer(read(outcome), read.region)),
                    "a datum is impossible",
                )
                height = read(substitute(part.density, {x: outcome}))
                ceiling = law.ceiling(read(outcome)) or height
                outcomes.append((read(outcome), read(count)))
            heights.append(height ** read(count))
            ceilings.append(ceiling ** read(count))
        factor = LiveFactor(product(heights), self.parents[x])
        factor.ceiling, factor.law, factor.outcomes = product(ceilings), law, outcomes
        return factor


def valid_component(law: Law, x: Symbol, read: Reader) -> Component:
    found = Distribution(law, [x], lambda _: S.One)
    require(len(found.components) == 1 and found.components[0].bounds, f"the law of {x.name} has several parts")
    for formula in found.partial:
        require_defined(formula, read)
    are_whole = all(is_integer(read(whole), read.region) for whole in found.wholes)
    require(are_whole and all(map(read.holds, found.conditions)), f"the law of {x.name} has an argument out of range")
    return found.components[0]
