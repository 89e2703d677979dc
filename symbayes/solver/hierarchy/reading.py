"""The unknowns of a model with their priors, and its data with their likelihoods."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from sympy import Expr, Max, Min, S, Symbol

from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.balls.cubature.densities import Limits
from symbayes.errors import InputError
from symbayes.language.source import formula_text
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.hierarchy.laws import GivenLaw
from symbayes.model.hierarchy.posteriors import region_of
from symbayes.model.model import Draw, Model, Observation
from symbayes.solver.inference.structure import Structure
from symbayes.steps.nodes import EVENTS, Law, Totals, compare, node, substitute, symbols_in
from symbayes.values.region import NEGATIVE, Undecided
from symbayes.values.value import INFINITY, ONE, ZERO, Value, product


class Datum(NamedTuple):
    """The draws of one observation, with their likelihood and a bound on it."""

    x: Symbol
    law: Law
    draws: tuple[Draw, ...]
    likelihood: Value
    ceiling: Value


def density_of(law: Law, at: Expr) -> Expr:
    family = FAMILIES[law.family]
    return substitute(family.density, {**family_arguments(family, law), X: at})


def support_of(law: Law) -> tuple[Expr, Expr]:
    family = FAMILIES[law.family]
    return substitute(family.lo, values := family_arguments(family, law)), substitute(family.hi, values)


class Parameters:
    """`ranges` and `priors` have the variables that the data depend on. Each must be continuous, on a fixed range."""

    def __init__(self, model: Model) -> None:
        self.model, self.structure = model, Structure(model)
        self.laws = {variable.symbol: model.unfold(variable.law) for variable in model.variables}
        self.parents = {x: [parent.symbol for parent in found] for x, found in self.structure.parents.items()}
        self.ranges, self.priors = dict[Symbol, Limits](), dict[Symbol, Value]()
        if model.assumptions or any(variable.components[1:] for variable in model.variables):
            raise NotImplementedError("such a model with " + ("assumed symbols" if model.assumptions else "a vector"))
        for x in (variable.symbol for variable in self.structure.parameters):
            formula, lo, hi = self._formula(x, self.laws[x])
            ends = list(map(self.reader(self.parents[x]), (lo, hi)))
            if any(end.free for end in ends):
                raise NotImplementedError(f"such a model in which the range of {x.name} moves")
            self.ranges[x] = x, ends[0], ends[1]
            require_defined(formula, read := self.reader([*self.parents[x], x]))
            self.priors[x] = read(formula)
            if self.laws[x].family == "Density" and sign(self.priors[x], read.region) & NEGATIVE:
                raise NotImplementedError(f"a density for {x.name} that may be negative")
        self.data = list(map(self._datum, model.observations))

    def reader(self, symbols: Iterable[Symbol]) -> Reader:
        return Reader(region_of(map(self._range, sorted(symbols, key=str))))

    def behind(self, subject: Expr) -> list[Symbol]:
        """The variables in a formula, and all that they depend on."""
        return [variable.symbol for variable in self.structure.with_ancestors(self.structure.mentioned(subject))]

    def forecasts(self, symbols: Iterable[Symbol]) -> Iterator[GivenLaw]:
        return (GivenLaw.of(x, self.laws[x], self._valid(x, self.laws[x])) for x in symbols if x not in self.ranges)

    def _range(self, x: Symbol) -> Limits:
        if x in self.ranges or (family := FAMILIES.get(self.laws[x].family)) is None:
            return self.ranges.get(x, (x, -INFINITY, INFINITY))
        lo = -INFINITY if family.lo != 0 else -ONE if family.discrete else ZERO
        return x, lo, ONE if self.laws[x].family == "Beta" else INFINITY

    def _formula(self, x: Symbol, law: Law) -> tuple[Expr, ...]:
        """A density, up to a constant, and its ends."""
        if law.family in ("Density", "Truncated") and not self.parents[x]:
            if law.family == "Density":
                return law.arguments
            formula, lo, hi = self._formula(x, law.arguments[0])
            return formula, node(Max, lo, law.arguments[1]), node(Min, hi, law.arguments[2])
        self._valid(x, law)
        if FAMILIES[law.family].discrete:
            raise NotImplementedError(f"such a model with the discrete unknown {x.name}")
        return density_of(law, x), *support_of(law)

    def _valid(self, x: Symbol, law: Law) -> Reader:
        """A reader for a declared family's arguments, which must be in its domain wherever their variables may be."""
        if (family := FAMILIES.get(law.family)) is None:
            raise NotImplementedError(f"such a model with the {law.family} law of {x.name}")
        read, values = self.reader(self.parents[x]), family_arguments(family, law)
        spelt = (a for word, a in zip(law.keywords, law.arguments, strict=True) if Symbol(word) in family.spellings)
        for argument in law.arguments:
            require_defined(argument, read)
        for event in (*(substitute(e, values) for e in family.requires), *(compare(a, ">", S.Zero) for a in spelt)):
            if not _surely(event, read):
                advice = "Give its parameters priors that keep it so."
                message = f"{law.family} needs {formula_text(event)} for {x.name}, which may not hold. {advice}"
                raise InputError(message, self.structure.owner[x].place)
        if not all(is_integer(read(values[n]), read.region) for n in family.integers):
            raise InputError(f"{law.family} needs a whole number for {x.name}.", self.structure.owner[x].place)
        return read

    def _datum(self, seen: Observation) -> Datum:
        x, heights, ceilings = seen.variable.symbol, list[Value](), list[Value]()
        if seen.event is not None or not {*self.parents[x]} <= self.ranges.keys():
            raise NotImplementedError("such a model with an observed event, or a condition")
        if any(type(draw.outcome) is Totals for draw in seen.draws):
            raise NotImplementedError("such a model with data that are given as a summary")
        draws = tuple(Draw(*map(self.model.unfold, draw)) for draw in seen.draws)
        law, read = self.laws[x], self._valid(x, self.laws[x])
        own, (lo, hi) = GivenLaw.of(x, law, read), support_of(law)
        if symbols_in(lo) or symbols_in(hi):
            raise NotImplementedError(f"such a model in which the range of {x.name} moves")
        for outcome, count in draws:
            if type(outcome) in EVENTS:
                height, ceiling = own.survival(outcome, read), ONE
            else:
                is_whole = not FAMILIES[law.family].discrete or is_integer(read(outcome), read.region)
                if not (is_whole and read.holds(compare(lo, "<=", outcome)) and read.holds(compare(outcome, "<=", hi))):
                    message = f"{x.name} = {formula_text(outcome)} is outside the support of {law.family}"
                    raise InputError(
                        f"{message}, whatever the parameters are. Check the value and the distribution.", seen.place
                    )
                height = read(density_of(law, outcome))
                ceiling = own.ceiling(read(outcome)) or height
            heights.append(height ** read(count))
            ceilings.append(ceiling ** read(count))
        return Datum(x, law, draws, product(heights), product(ceilings))


def _surely(event: Expr, read: Reader) -> bool:
    try:
        return read.holds(event)
    except Undecided:
        return False
