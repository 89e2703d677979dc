"""A model as a product of factors, and each group's distribution after each use of Bayes' rule."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import groupby
from math import prod

import sympy
from sympy import Expr, Symbol

from symbayes.algebra.reading import Unreadable
from symbayes.algebra.zeros import in_order
from symbayes.errors import InputError, Unsupported
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.facts import Fact, Facts, assumed_region
from symbayes.model.model import Draw, Model, Variable
from symbayes.model.tallies import tally
from symbayes.solver.inference.densities import Density, law_density
from symbayes.solver.inference.likelihood import Likelihood, Namer, likelihood
from symbayes.solver.inference.partitions import Cut, Partition, written_cuts
from symbayes.solver.inference.pieces import (
    Piece,
    check_arguments,
    check_count,
    cuttable,
    extended,
    in_working_order,
    random_symbols,
    weight_on,
)
from symbayes.solver.inference.stages import Case, Stage
from symbayes.solver.inference.structure import Structure
from symbayes.steps.nodes import Law, Named, Ratio, named, node, ratio, walk
from symbayes.values.region import Region
from symbayes.values.value import ONE, ZERO, Undefined, Value, product, total
from symbayes.writing.writer import write

TABLE_ROWS = 30
"""A discrete parameter with at most this many values gets a row for each; more make a sum."""


_UNKEPT = ONE * 1


_Cells = tuple[list[tuple[Region, Likelihood]], list[Cut]]


class FactorGraph:
    """The factors of a model, and the `stages` that each group has been through.

    `constants` holds the totals by which weights and formulas are normalised; they must be worked out first.
    """

    _skips_unchosen = True

    def __init__(self, model: Model, skips_unchosen: bool = True) -> None:
        self.model, self._skips_unchosen = model, skips_unchosen
        self.structure = Structure(model)
        self.facts = Facts(assumed_region(model.assumptions))
        self.constants: dict[Named, tuple[Expr, Variable, bool]] = {}
        # Elimination solves a model with any other law, and uses this graph only to state the problem.
        formulas = filter(_has_a_formula, model.variables)
        self._as_written = {variable.symbol: self._with_named_totals(variable) for variable in formulas}
        self._densities: dict[Symbol, Density] = {}
        self._likelihoods: dict[tuple[Region, object], _Cells] = {}
        self.statistics: dict[tuple[int, int, int], list[Named]] = {}
        self.updates = 0
        self.stages: list[list[Stage]] = [[] for _ in self.structure.groups]

    def _with_named_totals(self, owner: Variable) -> Density:
        names: dict[Expr, Named] = {}

        def normalise(weight: Expr, total: Expr, may_be_improper: bool) -> Expr:
            if total not in names:
                if any(variable is not owner for variable in self.structure.mentioned(total)):
                    return ratio(weight, total)
                names[total] = named("K", sub=[sympy.Integer(len(self.constants) + 1)])
                self.constants[names[total]] = total, owner, may_be_improper
            return ratio(weight, names[total])

        return law_density(self.model.unfold(owner.law), owner.components, normalise, self._skips_unchosen)

    def unnormalised(self, owner: Variable) -> Density:
        return _without_totals(self._as_written[owner.symbol], set(self.constants))

    def density_of(self, owner: Variable) -> Density:
        """The variable's distribution. An improper one is left unnormalised."""
        if owner.symbol not in self._densities:
            own = [name for name, (_, variable, _) in self.constants.items() if variable is owner]
            infinite = {name for name in own if self.facts.value(name).is_infinite}
            is_parameter = any(owner in group.variables for group in self.structure.groups)
            is_mixed = not all(self.constants[name][2] for name in infinite)
            if infinite and (is_mixed or (own[-1] in infinite and not is_parameter)):
                advice = "Only a parameter's whole prior may be improper: narrow its range."
                raise InputError(f"The formula for {owner.symbol.name} has an infinite total. {advice}", owner.place)
            self._densities[owner.symbol] = _without_totals(self._as_written[owner.symbol], infinite)
        return self._densities[owner.symbol]

    def total(self, name: Named) -> Expr:
        """What a constant stands for. An infinite total inside it, which truncation may tame, is not divided by."""
        found = self.constants[name][0]
        return _undivided(found, {k for k in walk(found) if k in self.constants and self.facts.value(k).is_infinite})

    def is_improper(self, group: int) -> bool:
        outermost = {variable.symbol: name for name, (_, variable, _) in self.constants.items()}
        variables = self.structure.groups[group].variables
        return any(v.symbol in outermost and self.facts.value(outermost[v.symbol]).is_infinite for v in variables)

    def stage(self, group: int, stop: int) -> Stage:
        """The group's latest stage, or the next one if `stop` takes in more draws. Stage 0 is the prior."""
        stages = self.stages[group]
        if not stages:
            stages.append(self._prior(group))
        if stop != stages[-1].stop:
            if not stages[-1].stop < stop <= len(self.structure.groups[group].draws):
                raise Unreadable("it does not take the observations in order")
            stages.append(self._updated(group, stages[-1], stop))
        if stages[-1].cases and stages[-1].cases[0].piece.weight is _UNKEPT:
            raise Unreadable("its update has already been made, by a pattern")
        return stages[-1]

    def repeated_stage(self, group: int) -> Stage:
        """The next stage, for one draw that leaves the range as it is. Only facts about it are kept."""
        last = self.stages[group][-1]
        piece, self.updates = last.cases[0].piece, self.updates + 1
        found = last.cases if piece.weight is _UNKEPT else [Case(Piece(piece.region, _UNKEPT))]
        self.stages[group].append(Stage(self.updates, last.stop + 1, last.symbols, found, self.facts, False))
        return self.stages[group][-1]

    def _prior(self, index: int) -> Stage:
        group, pieces, witness = self.structure.groups[index], [Piece(self.facts.everywhere, ONE)], []
        if len(roots := [v for v in group.variables if not self.structure.parents[v.symbol]]) > 1:
            check_count(prod(len(extended(pieces, v, self.density_of(v), self.facts, TABLE_ROWS)[0]) for v in roots))
        for owner in group.variables:
            pieces, cuts = extended(pieces, owner, self.density_of(owner), self.facts, TABLE_ROWS)
            witness.append(cuts)
        for observed in self._observed_in(index):
            if any(part.formula is not None for part in self.density_of(observed).parts):  # it must be a density too
                witness.append(extended(pieces, observed, self.unnormalised(observed), self.facts)[1])
        ordered = [in_working_order(piece) for piece in pieces]
        orders = (
            None if a is b else named("order", *random_symbols(a.region)) for a, b in zip(ordered, pieces, strict=True)
        )
        witness.append(named("orders", written_cuts(orders)))
        return Stage(0, 0, group.symbols, list(map(Case, ordered)), self.facts, True, witness)

    def _updated(self, index: int, previous: Stage, stop: int) -> Stage:
        if previous.has_outweighed:
            raise Unsupported(
                "This is unsupported: a question stands between observations, and those before it have a mass in some "
                "cases and only a density in others. Ask that question in a model of its own."
            )
        found, is_reshaped, witness, has_outweighed = self.cases_after(index, previous, stop)
        self.updates += 1
        if not previous.symbols and not previous.stop:  # no line states a prior over nothing
            witness += previous.witness
        witness.append(named("statistics", *self.statistics.get((index, previous.stop, stop), ())))
        return Stage(self.updates, stop, previous.symbols, found, self.facts, is_reshaped, witness, has_outweighed)

    def mixes_kinds(self, group: int) -> bool:
        """Whether one of a group's draws may have a mass in one case and only a density in another."""
        return any(self.density_of(owner).mixes_kinds for owner in self._observed_in(group))

    def _observed_in(self, group: int) -> Iterable[Variable]:
        observations = {id(seen): seen for seen, _ in self.structure.groups[group].draws}
        return {seen.variable.symbol: seen.variable for seen in observations.values()}.values()

    def cases_after(self, index: int, previous: Stage, stop: int) -> tuple[list[Case], bool, list[Expr], bool]:
        """The cases that a group's next draws make, and `Stage`'s `is_reshaped`, `witness` and `has_outweighed`."""
        draws: dict[Symbol, list[Draw]] = {}
        taken = self.structure.groups[index].draws[previous.stop : stop]
        for x, run in groupby(taken, lambda pair: pair[0].variable.symbol):
            draws.setdefault(x, []).extend([draw for _, draw in run])
        key = next(iter(draws.items())) if stop == previous.stop + 1 else None
        cells, cuts = list[tuple[Piece, Likelihood]](), list[Cut]()
        for piece in previous.pieces():
            cached = (piece.region, (key[0], key[1][0]) if key else (index, previous.stop, stop))
            if cached not in self._likelihoods:
                self._likelihoods[cached] = self._likelihood_cells(
                    piece, draws, partial(self._statistic, index, previous.stop, stop)
                )
            cuts += self._likelihoods[cached][1]
            for cell, found in self._likelihoods[cached][0]:
                weight = piece.weight if cell is piece.region else weight_on(piece.weight, self.facts.reader(cell))
                cells.append((piece if cell is piece.region else Piece(cell, weight, piece.simplices), found))
        witness = [named("cells", written_cuts(cuts))]
        witness += [
            named("events", sympy.Integer(i), *found.events) for i, (_, found) in enumerate(cells) if found.events
        ]
        # A hypothesis that the data rule out keeps its row in the table, but a range that they rule out just goes.
        values = self._with_masses_first(cells)
        kept = [
            Case(piece, v)
            for (piece, _), v in zip(cells, values, strict=True)
            if not (v.is_zero and random_symbols(piece.region))
        ]
        check_count(len(kept))
        return kept, any(cut is not None for cut in cuts), witness, values != [found.value for _, found in cells]

    def _with_masses_first(self, cells: list[tuple[Piece, Likelihood]]) -> list[Value]:
        """The likelihoods. A mass outweighs any density, so only the cases with the fewest densities keep theirs."""
        needed = [found.densities for piece, found in cells if not (found.value.is_zero or piece.weight.is_zero)]
        fewest = in_order(needed, self.facts.everywhere)[:1]
        return [found.value if [found.densities] == fewest or piece.weight.is_zero else ZERO for piece, found in cells]

    def _statistic(self, group: int, start: int, stop: int, kernel: Value, value: Value) -> Value:
        """Names a total over some draws, such as Σ(y²), with their numbers if they are not all of the group's."""
        is_whole = (start, stop) == (0, len(self.structure.groups[group].draws))
        name = named("Σ", write(kernel), sub=[] if is_whole else [sympy.Integer(start + 1), sympy.Integer(stop)])
        if not self.facts.all(name):
            self.facts.record(name, Fact(self.facts.everywhere, write(value), value))
            self.statistics.setdefault((group, start, stop), []).append(name)
        return self.facts.value(name)

    def _likelihood_cells(self, piece: Piece, draws: dict[Symbol, list[Draw]], name: Namer) -> _Cells:
        owners = self.structure.owner
        counts = {x: tally(seen) for x, seen in draws.items()}
        if self.model.definitions:  # a defined name may stand for an outcome that was also written out
            counts = {x: tally(Draw(self.model.unfold(o), n) for o, n in seen.items()) for x, seen in counts.items()}

        def compute(region: Region) -> Likelihood:
            reader, factors = self.facts.reader(region), []
            for x, seen in counts.items():
                try:
                    check_arguments(owners[x], self.density_of(owners[x]), reader, piece)
                    factors.append(likelihood(owners[x], self.density_of(owners[x]), seen, reader, name))
                except Undefined as error:
                    raise InputError(f"The likelihood of {x.name} involves {error}.", owners[x].place) from None
            weight_on(piece.weight, reader)  # so that any cut which the weight needs is made here
            values, densities, events = zip(*factors, strict=True)
            return Likelihood(product(values), total(densities), sum(events, ()))

        free = cuttable(piece, piece.region)
        found, cells = [], Partition(piece.region)
        for cell, here in cells.cases(piece.region, compute, free):
            for part in [cell] if here.value.is_zero or cell is piece.region else cells.listed(cell, TABLE_ROWS, free):
                found += [(cell, here)] if part is cell else cells.cases(part, compute, free)
        return found, cells.cuts()

    def stages_until(self, group: int, observed: int) -> list[Stage]:
        """The group's stages, up to the one that has taken in the model's first `observed` observations."""
        stop = self.structure.draws_until(group, observed)
        found = [stage for stage in self.stages[group] if stage.stop <= stop]
        if not found or found[-1].stop != stop:
            raise Unreadable("it comes before all the observations have been used")
        return found

    def pieces(self, group: int, observed: int) -> list[Piece]:
        """The group's distribution given the model's first `observed` observations."""
        stage = self.stages_until(group, observed)[-1]
        if stage.stop == 0 and self.is_improper(group):
            owner = self.structure.groups[group].variables[0]
            has_data = bool(self.structure.groups[group].draws)
            advice = "Give it a proper prior" if has_data else "Observe some data that depend on it"
            message = f"The prior of {owner.symbol.name} is improper, so it has no probabilities of its own. {advice}."
            raise InputError(message, owner.place)
        return stage.pieces()


def _has_a_formula(variable: Variable) -> bool:
    return not any(type(part) is Law and part.family in ("Sum", CONDITIONAL) for part in walk(variable.law))


def _without_totals(distribution: Density, names: set[Named]) -> Density:
    parts = (
        [replace(part, density=_undivided(part.density, names)) for part in distribution.parts]
        if names
        else distribution.parts
    )
    return Density(parts, distribution.requirements, distribution.partial)


def _undivided(expr: Expr, names: set[Named]) -> Expr:
    if type(expr) is Ratio and expr.args[1] in names:
        return _undivided(expr.args[0], names)
    if not names or not any(part in names for part in walk(expr)):
        return expr
    return node(type(expr), *(_undivided(part, names) for part in expr.args))
