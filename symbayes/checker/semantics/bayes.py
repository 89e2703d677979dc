"""Bayes' rule on one group of variables, a few draws at a time: what each quantity in an update is."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import reduce

from sympy import Expr, Integer, Symbol

from symbayes.algebra.signs import direction, holds, sign
from symbayes.checker.claims import Refuted, require
from symbayes.checker.semantics.cells import Cell, Cuts, Witness, entry, integral, variables_in
from symbayes.checker.semantics.factorisation import Factorisation
from symbayes.checker.semantics.factors import Chance, Counts, drawn, likelihood, require_valid, together
from symbayes.checker.semantics.laws import Distribution
from symbayes.model.facts import Facts
from symbayes.steps.nodes import Named
from symbayes.steps.step import Role
from symbayes.values.region import POSITIVE, Region
from symbayes.values.value import ONE, ZERO, Value, total

Shortcut = Callable[[Distribution, Counts, Region], Chance | None]
"""A quicker way to the likelihood of many draws, where it has one."""


@dataclass
class BayesStep:
    """The prior, if there are no `likelihoods`; otherwise one use of Bayes' rule, which takes the draws to `draws`.

    `names` has what the steps call each quantity. A quantity is defined from the earlier ones as the steps found them.
    """

    facts: Facts
    draws: int
    cells: Sequence[Cell]
    likelihoods: Sequence[Value] = ()
    has_outweighed: bool = False
    names: dict[tuple[Role, int], Named] = field(default_factory=dict)
    _evidence: Value | None = None

    def define(self, role: Role, case: int) -> Value:
        require(role is Role.PRIOR or self.likelihoods, "a prior has no likelihood")
        cell = self.cells[case]
        match role:
            case Role.PRIOR:
                return cell.weight
            case Role.LIKELIHOOD:
                return self.likelihoods[case]
            case Role.SHARE:
                return integral(self._product(case), cell.region, cell.simplices)
            case Role.EVIDENCE:
                return total(self.found(Role.SHARE, each) for each in range(len(self.cells)))
            case Role.WEIGHT:
                return self.found(Role.SHARE, case) / self.evidence()
        return self._product(case) / self.evidence()

    def name(self, role: Role, case: int = 0) -> Named:
        role = Role.SHARE if role is Role.EVIDENCE and len(self.cells) == 1 else role
        role = Role.PRIOR if role is Role.POSTERIOR and not self.draws else role
        if (role, case) not in self.names:
            raise Refuted(f"it rests on a {role} that no earlier step has worked out")
        return self.names[role, case]

    def found(self, role: Role, case: int = 0) -> Value:
        is_formula = role in (Role.LIKELIHOOD, Role.POSTERIOR)
        return self.facts.value(self.name(role, case), self.cells[case].region if is_formula else None)

    def _product(self, case: int) -> Value:
        return self.found(Role.LIKELIHOOD, case) * self.cells[case].weight

    def evidence(self) -> Value:
        """The evidence, once it is shown to be positive, and not to have been worked out as infinite."""
        if self._evidence is None:
            value = self.found(Role.EVIDENCE)
            products = (holds(self._product(case), POSITIVE, cell.region) for case, cell in enumerate(self.cells))
            is_positive = sign(value, self.facts.everywhere) == POSITIVE or any(products)
            require(is_positive and not value.is_infinite, "Bayes' rule needs an evidence that is positive and finite")
            self._evidence = value
        return self._evidence


class Updates:
    """A group's prior and its updates so far. Each observed variable's draws are independent given the parameters."""

    def __init__(self, factors: Factorisation, members: Sequence[Symbol]) -> None:
        self.factors, self.facts, own = factors, factors.facts, set(members)
        self.variables = [x for x in members if x not in factors.graph.observed]
        self.observed = [x for x in members if x in factors.graph.observed]
        self.symbols = [y for x in self.variables for y in factors.graph.declared[x].components]
        observations = [o if o.variable.symbol in own else None for o in factors.model.observations]
        self.draws = [(o.variable.symbol, draw) for o in observations if o for draw in o.draws]
        self._counts = [len(o.draws) if o else 0 for o in observations]
        self.steps: list[BayesStep] = []
        self._chances: dict[tuple[Region, Symbol, Expr, Value], Chance] = {}

    @property
    def is_improper(self) -> bool:
        return any(self.factors.law(x).is_improper for x in self.variables)

    def until(self, observations: int) -> list[BayesStep]:
        """The steps that take in just the model's first so many observations."""
        draws = sum(self._counts[:observations])
        found = [step for step in self.steps if step.draws <= draws]
        is_done = found[-1].draws == draws if found else not (draws or self.variables)
        require(is_done, "it comes before all the observations have been used")
        return found

    def posterior(self, step: BayesStep) -> list[Cell]:
        """The measure that a step leaves, as its lines of working wrote it."""
        if not self.variables:
            return [Cell(self.facts.everywhere, ONE)]
        found = []
        for case, cell in enumerate(step.cells):
            mass = step.found(Role.WEIGHT, case) if (Role.WEIGHT, case) in step.names else None
            found.append(cell._replace(weight=step.found(Role.POSTERIOR, case), mass=mass))
        return [cell for cell in found if not cell.weight.is_zero]

    def begin(self, witness: Witness) -> None:
        """The prior is the product of the parameters' laws. The witness may reorder a cell's variables."""
        cells, facts = [Cell(self.facts.everywhere, ONE)], self.facts
        for x in self.variables:
            cells = drawn(cells, self.factors.law(x), facts, Cuts(facts, *entry(witness, "draw", x)))
        for x in self.observed:  # a user's formula must be a density, even where it was not observed
            if any(part.typed is not None for part in self.factors.law(x).components):
                drawn(cells, self.factors.law(x), facts, Cuts(facts, *entry(witness, "draw", x)))
        orders = Cuts(facts, *entry(witness, "orders"))
        self.steps.append(BayesStep(facts, 0, [_reordered(cell, orders.take()) for cell in cells]))

    def tallied(self, draws: int) -> dict[Symbol, dict[Expr, Value]]:
        """How often each variable gave each outcome, from the last update to that draw."""
        require(self.steps[-1].draws < draws <= len(self.draws), "it does not take the observations in order")
        taken, found = self.draws[self.steps[-1].draws : draws], dict[Symbol, dict[Expr, Value]]()
        keys = [(id(x), id(draw)) for x, draw in taken]  # a long run is a few objects, and SymPy is slow to hash
        repeats = Counter(keys)
        for key, (x, (outcome, count)) in dict(zip(keys, taken, strict=True)).items():
            counts, outcome = found.setdefault(x, {}), self.factors.model.unfold(outcome)
            if not (more := self.facts.reader()(count) * repeats[key]).is_zero:
                counts[outcome] = counts[outcome] + more if outcome in counts else more
        return found

    def update(self, draws: int, tallies: Mapping[Symbol, Counts], witness: Witness, shortcut: Shortcut) -> None:
        """A mass outweighs any density, so only the cases that need the fewest densities keep their likelihood.

        A later mass could bring such a case back, so no update may follow. A range with no likelihood is dropped.
        """
        require(not self.steps[-1].has_outweighed, "it weighs masses against densities in more than one update")
        cuts, cases = Cuts(self.facts, *entry(witness, "cells")), list[tuple[Cell, Chance]]()
        for cell in self.posterior(self.steps[-1]):
            for region in cuts.split(cell.region, cell.cuttable):
                part, events = cell.restricted(self.facts.reader(region)), entry(witness, "events", Integer(len(cases)))
                cases.append((part, together([self._chance(x, n, part, events, shortcut) for x, n in tallies.items()])))
        needed = {chance.densities for cell, chance in cases if not (chance.value.is_zero or cell.weight.is_zero)}
        require(needed, "the data have probability zero")
        fewest = reduce(lambda a, b: a if direction(b - a, self.facts.everywhere) >= 0 else b, needed)
        values = [chance.value if chance.densities == fewest or cell.weight.is_zero else ZERO for cell, chance in cases]
        kept = [(c, v) for (c, _), v in zip(cases, values, strict=True) if not (v.is_zero and variables_in(c.region))]
        self.steps.append(BayesStep(self.facts, draws, [c for c, _ in kept], [v for _, v in kept], len(needed) > 1))

    def _chance(self, x: Symbol, counts: Counts, cell: Cell, events: Witness, shortcut: Shortcut) -> Chance:
        """A single outcome's is kept, since a long run asks for it again and again."""
        key = (cell.region, x, *next(iter(counts.items()))) if len(counts) == 1 else None
        if key in self._chances:
            return self._chances[key]
        law = self.factors.law(x)
        require_valid(law, self.facts.reader(cell.region), cell)
        found = shortcut(law, counts, cell.region) or likelihood(law, counts, self.facts, cell.region, events)
        return self._chances.setdefault(key, found) if key else found


def _reordered(cell: Cell, order: Named | None) -> Cell:
    """Variables whose ranges do not depend on each other may be nested in any order."""
    if order is None:
        return cell
    ranges, variables = cell.region.ranges, set(variables_in(cell.region))
    is_box = all(variables.isdisjoint(ranges[x].lo.free | ranges[x].hi.free) for x in variables)
    require(is_box and set(order.arguments) == variables, "its witness reorders ranges that depend on each other")
    inside = (*(x for x in ranges if x not in variables), *order.arguments)
    return cell._replace(region=Region({x: ranges[x] for x in inside}, cell.region.points))
