"""The draws that one update takes in: their totals, and their likelihood as a book writes it."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.branches import resolved
from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.signs import direction
from symbayes.language.sufficiency import total_by_powers, total_over
from symbayes.model.families import FAMILIES
from symbayes.model.model import Draw, SampleSummary, Variable
from symbayes.model.tallies import tally
from symbayes.solver.forms import factors_of, quotient
from symbayes.solver.inference.likelihood import is_any_sample, is_event, likelihood
from symbayes.solver.inference.stages import Stage
from symbayes.solver.short.board import GIVING_UP, Board, Unfit
from symbayes.steps import nodes
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import mul, power, substitute, subtract
from symbayes.values import binding
from symbayes.values.polynomials import separate, vertex_form
from symbayes.values.region import Region, span
from symbayes.values.value import ONE, ZERO, Base, E, Value, atom, lift, product, terms, total, variable

_INDEX = Symbol("i")
_MOST_FACTORS = 4


class Sample(NamedTuple):
    """How often one variable gave each outcome."""

    owner: Variable
    counts: dict[Expr, Expr]

    @property
    def size(self) -> Expr:
        counts = self.counts.values()
        return S(sum(counts)) if all(count.is_Integer for count in counts) else nodes.add(*counts)

    @property
    def is_plain(self) -> bool:
        """Whether every outcome is one number."""
        return not any(
            is_event(outcome) or type(outcome) in (sympy.Tuple, nodes.Label, nodes.Totals) for outcome in self.counts
        )

    def summary(self, board: Board) -> SampleSummary | None:
        """The statistics that stand for all these draws, if that is how they were given."""
        own = (seen.summary for seen in board.graph.model.observations if seen.variable.symbol == self.owner.symbol)
        return next(own, None) if is_any_sample(self.counts) else None

    def total(self, kernel: Value, board: Board) -> Value:
        """The sum over the draws of a function of one."""
        y, read = self.owner.symbol, board.read
        if summary := self.summary(board):
            if (found := total_by_powers(board.sheet.writer()(kernel), y, summary.totals)) is None:
                raise Unfit
            return read(found)
        if is_any_sample(self.counts):
            return read(total_over(board.graph.model.symbolic_lists, self.size, "sum", board.sheet.writer()(kernel)))
        if kernel == variable(y):
            return total(read(at) * read(count) for at, count in self.counts.items())
        return total(binding.substitute(kernel, {y: read(at)}) * read(count) for at, count in self.counts.items())


class GroupUpdate(NamedTuple):
    """One use of Bayes' rule on a group: the `samples` of fresh draws, and the `events` that were observed."""

    group: int
    before: Stage
    stage: Stage
    samples: list[Sample]
    events: tuple[Expr, ...] = ()
    ruled_out: frozenset[int] = frozenset()

    @property
    def cases(self) -> list[int]:
        """Those in which the events hold."""
        return [index for index in range(len(self.stage.cases)) if index not in self.ruled_out]

    @classmethod
    def of(cls, board: Board, group: int, before: Stage, stage: Stage) -> "GroupUpdate":
        draws: dict[Symbol, list[Draw]] = {}
        events = list[Expr]()
        for seen, draw in board.graph.structure.groups[group].draws[before.stop : stage.stop]:
            if seen.event is None:
                draws.setdefault(seen.variable.symbol, []).append(draw)
            else:
                events.append(seen.event)
        unfold, owners = board.graph.model.unfold, board.graph.structure.owner
        tallies = {x: tally(found) for x, found in draws.items()}
        if board.graph.model.definitions:
            tallies = {x: tally(Draw(unfold(at), n) for at, n in counts.items()) for x, counts in tallies.items()}
        samples = [Sample(owners[x], counts) for x, counts in tallies.items() if counts]
        event = unfold(nodes.all_of(*events))
        unlikely = (index for index, case in enumerate(stage.cases) if events and case.likelihood == ZERO)
        ruled_out = (i for i in unlikely if not samples or _fails(board, event, stage.cases[i].piece.region))
        return cls(group, before, stage, samples, tuple(events), frozenset(ruled_out))


def _fails(board: Board, event: Expr, region: Region) -> bool:
    with suppress(*GIVING_UP):
        return not board.facts.reader(region).holds(event)
    return False


def kernel_in(value: Value, *variables: Symbol) -> Value:
    """`value` less every factor that is free of the variables."""
    kernel = ONE
    for x in variables:
        value, factor = binding.pull_constant(value, x)
        kernel *= factor
    return kernel


class InLetters(NamedTuple):
    """A likelihood's kernel in the totals of its draws, and the letter of each total."""

    kernel: Expr
    letters: list[Expr]


def in_letters(board: Board, sample: Sample, x: Symbol, region: Region, size: Symbol) -> InLetters:
    """θ^Σyᵢ·e^(−nθ), from the density of one draw: in a product of its values, each exponent adds up."""
    parts, y = board.graph.density_of(sample.owner).parts, sample.owner.symbol
    if not (sample.is_plain or sample.summary(board)) or len(parts) != 1 or sample.size is S.One:
        raise Unfit
    ((_, lo, hi, discrete, _),) = parts[0].extents
    density = board.read(
        parts[0].density, region.binding(y, span(board.read(lo, region), board.read(hi, region), discrete))
    )
    placeholders: dict[Value, Symbol] = {}

    def summed(exponent: Value, is_needed: bool) -> Value:
        split = [separate(term, y) for term in terms(exponent) if is_needed or x in term.free]
        whole = separate(total(c * k for c, k in split), y)
        split = [whole] if whole[1].free == {y} and len({k for _, k in split} - {ONE}) > 1 else split
        return total(c * variable(placeholders.setdefault(k, Symbol(f"·{len(placeholders)}"))) for c, k in split)

    factors = []
    for base, exponent in density.powers.items():
        if x in base.free or x in lift(exponent).free:
            if y in base.free:
                raise Unfit
            factors.append(atom(base) ** summed(lift(exponent), base is not E and x in base.free))
    if any(k.free - {y} for k in placeholders):
        raise Unfit
    write, draw = board.sheet.writer(region), indexed(y, _INDEX)

    def sum_of(k: Value) -> Expr:
        _, _, centre, rest = vertex_form(k, y) or (ONE, ONE, ZERO, ZERO)
        is_square = not centre.is_zero and rest.is_zero and equal(k, (variable(y) - centre) ** 2)
        return over("∑", power(subtract(draw, write(centre)), S(2)) if is_square else substitute(write(k), {y: draw}))

    letters = {
        symbol: board.letter(size if k == ONE else sum_of(k), sample.total(k, board))
        for k, symbol in sorted(placeholders.items(), key=lambda pair: pair[0] != ONE)
    }
    sums = {symbol for k, symbol in placeholders.items() if k != ONE}
    return InLetters(substitute(with_sums_last(write(product(factors)), sums), letters), list(letters.values()))


def with_sums_last(expr: Expr, sums: set[Symbol]) -> Expr:
    """Puts each ∑ at the end of its product, where it cannot seem to take in another factor."""
    parts = [with_sums_last(part, sums) for part in expr.args]
    return nodes.node(type(expr), *(sorted(parts, key=sums.__contains__) if expr.is_Mul else parts)) if parts else expr


def by_draws(board: Board, update: GroupUpdate, region: Region) -> Expr:
    """The likelihood as a product with one factor for each distinct outcome: a number, or its family's formula."""
    factors = [factor for sample in update.samples for factor in _factors(board, sample, region)]
    if len(factors) > 2 * _MOST_FACTORS:
        raise Unfit
    return mul(*(power(factor, S(count)) for factor, count in Counter(factors).items()))


def with_exponents_added(board: Board, update: GroupUpdate, region: Region, x: Symbol) -> Expr:
    """λ^(7 + 13)·e^(−(2.5 + 4)λ): the kernel of the likelihood, with what each outcome adds to each exponent."""
    write, added = board.sheet.writer(region), dict[tuple[Base, Value], list[Expr]]()
    outcomes = [(owner, *entry) for owner, counts in update.samples for entry in counts.items()]
    if not 1 < len(outcomes) <= 2 * _MOST_FACTORS:
        raise Unfit
    for owner, outcome, count in outcomes:
        kernel = kernel_in(board.worked_out([chance_of(board, owner, outcome, region)], region), x)
        for base, exponent in kernel.powers.items():
            multiple, varying = separate(lift(exponent), x)
            if multiple.powers or base.kind not in (E.kind, Symbol, sympy.Add):
                raise Unfit
            size, sign = (multiple, 1) if multiple.coefficient > 0 else (-multiple, -1)
            term = count if size == ONE else mul(*[count] * (count is not S.One), write(size))
            added.setdefault((base, varying * sign), []).append(term)
    factors = []
    for (base, varying), parts in added.items():
        top, bottom = factors_of(write(varying * varying.coefficient))
        is_a_count = base is not E and set(parts) == {S.One}
        exponent = quotient([S(len(parts)) if is_a_count else nodes.add(*parts), *top], bottom)
        exponent = exponent if varying.coefficient > 0 else nodes.negative(exponent)
        positive = atom(base) * (direction(atom(base), region) if base is not E else 1)
        factors.append(nodes.node(sympy.exp, exponent) if base is E else power(write(positive), exponent))
    return mul(*sorted(factors, key=lambda factor: type(factor) is sympy.exp))


def as_declared(board: Board, update: GroupUpdate, region: Region, *variables: Symbol) -> Expr:
    """The likelihood of a few draws in the model's own formulas, less the factors that are constant."""
    factors = []
    for owner, counts in update.samples:
        parts = board.graph.density_of(owner).parts
        if len(parts) != 1 or not Sample(owner, counts).is_plain:
            raise Unfit
        typed = resolved(parts[0].density if parts[0].formula is None else parts[0].formula, board.facts.reader(region))
        for outcome, count in counts.items():
            sides = factors_of(tidied(board, substitute(typed, {owner.symbol: outcome}), region))
            kept = ([f for f in side if not nodes.symbols_in(f).isdisjoint(variables)] for side in sides)
            factors.append(power(quotient(*kept), count))
    if len(factors) > _MOST_FACTORS + 2 or len(variables) > 1:
        raise Unfit
    return mul(*factors)


def chance_of(board: Board, owner: Variable, outcome: Expr, region: Region) -> Value:
    """The likelihood of one draw, with any integral still to be done."""
    density, read = board.graph.density_of(owner), board.facts.reader(region)
    return likelihood(owner, density, {outcome: S.One}, read, lambda _, value: value).value


def chain_rule(board: Board, region: Region, probability: Expr, observed: int) -> list[Expr]:
    """The probability of several variables' values as a product, each given its parents; if no data bear on it."""
    owners = [owner for owner in board.graph.model.variables if owner.symbol in region.points]
    if len(owners) > 1 and not observed:
        with suppress(*GIVING_UP):
            write = board.sheet.writer()
            chances = (chance_of(board, owner, write(region.points[owner.symbol]), region) for owner in owners)
            working = mul(*(board.number(chance) for chance in chances))
            board.line(board.letter(S.One, probability), working, ends=False)
            return [working]
    return []


def _factors(board: Board, sample: Sample, region: Region) -> Iterator[Expr]:
    owner = sample.owner
    if len(sample.counts) > _MOST_FACTORS or is_any_sample(sample.counts):
        raise Unfit
    for outcome, count in sample.counts.items():
        chance = chance_of(board, owner, outcome, region)
        family = FAMILIES.get(owner.law.family)
        is_formula = family and family.name not in ("Bernoulli", "Uniform", "DiscreteUniform")
        if family and is_formula and not is_event(outcome) and not chance.is_zero:
            yield power(formula_at(board, owner, outcome, region), count)
        elif chance.free - board.facts.everywhere.ranges.keys():
            yield power(board.sheet.writer(region)(board.worked_out([chance], region)), count)
        else:
            yield power(board.number(board.worked_out([chance], region)), count)


def formula_at(board: Board, owner: Variable, outcome: Expr, region: Region) -> Expr:
    """The family's formula at an outcome."""
    formula = resolved(board.graph.density_of(owner).parts[0].density, board.facts.reader(region))
    return tidied(board, substitute(formula, {owner.symbol: outcome}), region)


def tidied(board: Board, formula: Expr, region: Region) -> Expr:
    """A family's formula with each argument and each exponent worked out, and no factor that is plainly 1."""
    read, write = board.facts.reader(region), board.sheet.writer(region)

    def tidy(expr: Expr) -> Expr:
        if type(expr) is nodes.Named:
            return expr
        value = read(expr)
        is_sum = type(expr) is sympy.Add and not value.powers
        if type(expr) is Symbol or is_sum or (type(expr) is nodes.Ratio and not value.powers and expr.args[1].is_Atom):
            return write(value)
        if type(expr) is sympy.Pow and expr.args[1] is not S.Half:
            return power(tidy(expr.args[0]), write.spread(read(expr.args[1])))
        parts = [part for part in map(tidy, expr.args) if not (type(expr) is sympy.Mul and _is_one(part))]
        if type(expr) is sympy.Add and len(terms := [part for part in parts if not read(part).is_zero]) == 1:
            return terms[0]
        if type(expr) is nodes.Ratio and _is_one(parts[1]):
            return parts[0]
        return mul(*parts) if type(expr) is sympy.Mul else nodes.node(type(expr), *parts) if parts else expr

    return tidy(formula)


def _is_one(factor: Expr) -> bool:
    """Whether a factor is 1 or a power of it, a power 0, B(1, 1), or the number of ways to choose all or none."""
    is_all = type(factor) is sympy.binomial and factor.args[1] in (S.Zero, factor.args[0])
    is_power = type(factor) is sympy.Pow and (factor.args[0] == 1 or factor.args[1] == 0)
    return is_all or is_power or factor == 1 or (type(factor) is sympy.beta and factor.args == (1, 1))


def is_proportional(board: Board, expr: Expr, value: Value, region: Region, *variables: Symbol) -> bool:
    return constant_multiple(board.read(expr, region), value, variables) is not None
