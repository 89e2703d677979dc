"""From prior to posterior: which draws go together, and Bayes' rule for a distribution with one formula."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

import sympy
from sympy import Expr, Integer, S, Symbol

from symbayes import limits
from symbayes.algebra.branches import resolved
from symbayes.algebra.equality import equal
from symbayes.algebra.integrals import ACCUMULATIONS
from symbayes.algebra.reading import Unreadable
from symbayes.errors import LimitExceeded
from symbayes.model.families import FAMILIES
from symbayes.model.model import Draw
from symbayes.options import choice
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.likelihood import is_any_sample, is_event
from symbayes.solver.inference.stages import Definition, Stage
from symbayes.solver.inference.summaries import unused_symbols
from symbayes.solver.pages import refusals
from symbayes.solver.pages.averages import require_computable
from symbayes.solver.pages.constants import keep_coefficient, keep_constant
from symbayes.solver.pages.glossary import TAIL_AREA
from symbayes.solver.pages.tail_areas import SHOWN_OUTCOMES, with_tail_areas
from symbayes.solver.pages.wording import Draws, Wording, count_of
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.steps import nodes
from symbayes.steps.display import indexed
from symbayes.steps.nodes import add, mul, power, ratio, subtract
from symbayes.steps.outline import Text
from symbayes.steps.step import Quantity, Role, Rule
from symbayes.values.binding import contains, pull_constant
from symbayes.values.region import Undecided
from symbayes.values.size import is_long, length
from symbayes.values.value import ONE, E, Undefined, Value, aligned, is_gamma
from symbayes.writing.lines import Line
from symbayes.writing.regions import describe

Steps = Literal["all", "auto", "none"]

ONE_AT_A_TIME = 12
_TRIED_OUTCOMES = 12
SHOWN_FIRST = 3
_SPELT_DRAWS = 3
_PLAIN_FACTORS = 10
_LONG_FRACTION = 16
_KEPT_CASES = 4


class Update(NamedTuple):
    """One use of Bayes' rule: the draws that it took in, and the stage that it led to."""

    draws: Draws
    stage: Stage


def stops(draws: Draws, steps: Steps) -> list[int]:
    """After how many of the draws each update ends."""
    singles = next((index for index, (_, draw) in enumerate(draws) if draw.count is not S.One), len(draws))
    if steps == "all" and singles and (count_of(draws) or 0) > limits.SHOWN_UPDATES:
        advice = "Use " + choice("steps", "auto") + ", which takes most of them in one step."
        raise LimitExceeded(
            choice("steps", "all") + f" is past its limit of {limits.SHOWN_UPDATES:,} observations. " + advice
        )
    if steps == "none" or (steps == "auto" and singles < min(SHOWN_FIRST, len(draws))):
        singles = 0
    elif steps == "auto" and (len(draws) > ONE_AT_A_TIME or singles < len(draws)):
        singles = SHOWN_FIRST
    return sorted({*range(1, singles + 1), len(draws)} - {0})


class Updater:
    """Writes the lines of one stage. Each opens with the model's own definition, which the checker recomputes."""

    def __init__(self, sheet: Worksheet, wording: Wording, group: int, stop: int) -> None:
        self.sheet, self.wording = sheet, wording
        stages = sheet.graph.stages[group]
        self.start = stages[-1].stop if stages else 0
        self.before = stages[-1] if stages else None
        self.stage = sheet.graph.stage(group, stop)
        self.draws = sheet.graph.structure.groups[group].draws[self.start : stop]
        self.variables = listing([owner.symbol for owner in sheet.graph.structure.groups[group].variables])
        self.is_improper = sheet.graph.is_improper(group)
        self.group, self._witness = group, self.stage.witness
        self._areas: dict[int, Value] = {}

    def opened(
        self, role: Role, definition: Definition, index: int, first: Expr | None = None, reason: str = ""
    ) -> Line:
        line = self.sheet.line(definition.name, definition.region, definition.given)
        first = line.write.sum(definition.terms) if first is None else first
        witness, self._witness = self._witness, ()
        return line.define(Quantity(role, self.group, self.stage.stop, index), first, reason, witness)

    def prior(self, index: int) -> Line:
        definition, piece = self.stage.prior(index), self.stage.cases[index].piece
        line = self.opened(Role.PRIOR, definition, index, piece.written if self.stage.stop == 0 else None)
        if self.wording.shows_kernels and self.stage.stop == 0 and len(self.stage.cases) == 1:
            keep_constant(self.sheet, piece.weight, piece)
        work_out(line, definition.terms)
        return line

    def likelihood(self, index: int, forms: Sequence[Expr] = ()) -> list[Line]:
        """The likelihood of a case, by way of any `forms` that the page has prepared for it."""
        definition = self.stage.likelihood(index)
        (value,) = definition.terms
        if any(base.kind in ACCUMULATIONS for base in value.powers) or any(
            is_event(d.outcome) for _, d in self.draws[:50]
        ):
            shorter = with_tail_areas(value, self.draws, self.sheet, self.stage.cases[index].piece.region)
            first = self._outcome_by_outcome(index, value)
            if shorter != value:
                value, first = shorter, (self.sheet.writer(definition.region)(shorter), TAIL_AREA)
            line = self.opened(Role.LIKELIHOOD, definition, index, *first)
            work_out(line, [value])
            return [line]
        if any(is_gamma(base) and base.free for base in value.powers):  # Γ(r + 3)/Γ(r) is a polynomial
            (cancelled,) = aligned([value])
            is_plain = len(cancelled.powers) <= _PLAIN_FACTORS and not any(map(is_gamma, cancelled.powers))
            value = cancelled if is_plain and not any(w.integer for w in definition.region.ranges.values()) else value
        value, lines = self.sheet.with_short_constant(value, self.wording.longest_constant)
        short = definition._replace(terms=[value])
        declared = self._as_declared(index, self.draws) if self.wording.shows_kernels else None
        if declared is not None:
            keep_coefficient(self.sheet, value, declared, self.stage.cases[index].piece)
        first, *later = forms or [declared]
        line = self.opened(Role.LIKELIHOOD, short, index, first)
        for form in later:
            line.then(Rule.ALGEBRA, form)
        return [*lines, line.then(Rule.ALGEBRA, line.write(value)).close(value)]

    def statistics(self) -> list[Line]:
        """The totals over the draws that the likelihood is made from."""
        sheet, lines = self.sheet, []
        for name in sheet.graph.statistics.get((self.group, self.start, self.stage.stop), []):
            line, fact = sheet.line(name), sheet.facts.find(name)
            line.value = sheet.facts.value(name)
            if not is_long(fact.value or ONE):
                line.then(Rule.ALGEBRA, fact.written)
            lines.append(line.with_decimal(always=not line.steps))
        return lines

    def _outcome_by_outcome(self, index: int, value: Value) -> tuple[Expr | None, str]:
        """The chance of an event in a count, as a sum over the few values inside it or outside it; and the reason."""
        (observation, (event, count)), *others = self.draws
        owner, read = observation.variable, self.sheet.facts.reader(self.stage.cases[index].piece.region)
        family = FAMILIES.get(owner.law.family)
        if others or count is not S.One or not is_event(event) or not (family and family.discrete):
            return None, ""
        with suppress(Undecided, Undefined, Unreadable):
            event, sides = self.sheet.graph.model.unfold(event), dict[bool, list[Expr]]()
            for k in map(Integer, range(_TRIED_OUTCOMES)):
                if (chance := self._as_declared(index, [(observation, Draw(k, S.One))])) is not None:
                    sides.setdefault(read.holds(nodes.substitute(event, {owner.symbol: k})), []).append(chance)
            for is_inside, chances in sides.items():
                found = add(*chances) if is_inside else subtract(S.One, add(*chances))
                if len(chances) <= SHOWN_OUTCOMES and equal(read(found), value):
                    return found, "value by value" if is_inside else "1 less the other values"
        return None, ""

    def _as_declared(self, index: int, draws: Draws, in_letters: bool = False) -> Expr | None:
        """For a few draws, the families' own formulas with the data put in; `in_letters`, for any case."""
        graph, region, factors = self.sheet.graph, self.stage.cases[index].piece.region, []
        if len(draws) > _SPELT_DRAWS or self.stage.cases[index].likelihood == ONE * 0:
            return None
        for observation, (outcome, count) in draws:
            owner, parts = observation.variable, graph.density_of(observation.variable).parts
            if is_any_sample([outcome]):
                return None
            if len(parts) != 1 or owner.law.family in ("Bernoulli", "Density", "Mass", "Truncated") or count is S.Zero:
                return None
            values = dict(zip(owner.components, outcome.args if len(owner.components) > 1 else [outcome], strict=True))
            values |= {x: self.sheet.writer()(at) for x, at in region.points.items() if not in_letters}
            density = parts[0].density
            with suppress(Undecided):  # |y − m| stays as it is for a draw in letters
                density = density if in_letters else resolved(density, self.sheet.facts.reader(region))
            factors.append(power(graph.model.unfold(nodes.substitute(density, values)), count))
        return mul(*factors)

    def formula_of_rows(self) -> Text:
        """Says how the likelihoods of a table are found, and puts in the numbers of its first row that has any."""
        index = next((i for i, case in enumerate(self.stage.cases) if case.likelihood != ONE * 0), 0)
        if not self.wording.shows_kernels or any(is_event(draw.outcome) for _, draw in self.draws[:_SPELT_DRAWS]):
            return ()
        if factor := self.factor_of_each(in_letters=True):
            is_plain = not factor[1].has(*nodes.CHOICES)
            return ("In the likelihood, each draw ", factor[0], " gives the factor ", factor[1], ".") * is_plain
        formula, numbers = (self._as_declared(index, self.draws, in_letters) for in_letters in (True, False))
        if formula is None or numbers is None or numbers.is_Atom or formula == numbers:
            return ()
        row = nodes.all_of(*describe(self.stage.cases[index].piece.region, self.stage.symbols))
        rule = ("The likelihood is ", formula, ". ") * (not formula.has(*nodes.CHOICES))
        return (*rule, "For ", row, ", it is " if rule else ", the likelihood is ", numbers, ".")

    def factor_of_each(self, in_letters: bool = False) -> tuple[Expr, Expr] | None:
        """For many draws of one variable: a typical draw, and its family's formula there."""
        observation = self.draws[0][0]
        x = observation.variable.symbol
        if len(self.draws) == 1 and is_any_sample([self.draws[0][1].outcome]):
            cells = observation.variable.components
            formula = self._as_declared(
                0, [(observation, Draw(nodes.vector(cells) if cells[1:] else x, S.One))], in_letters
            )
            return None if formula is None else (x, formula)
        is_plain = all(seen.variable.symbol is x and not is_event(draw.outcome) for seen, draw in self.draws)
        if len(self.draws) <= _SPELT_DRAWS or not is_plain or observation.variable.law.family not in FAMILIES:
            return None
        draw = indexed(x, next(iter(unused_symbols(self.sheet.questions, "ijk"))))
        formula = self._as_declared(0, [(observation, Draw(x, S.One))], in_letters)
        return None if formula is None else (draw, nodes.substitute(formula, {x: draw}))

    def product(self, index: int) -> Expr:
        """Likelihood times prior, side by side."""
        piece = self.stage.cases[index].piece
        likelihood = self.sheet.facts.find(self.stage.name(Role.LIKELIHOOD, index), piece.region).written
        if not self.stage.symbols:
            return likelihood
        if self.before and len(self.before.cases) == 1 and not self.stage.is_reshaped:
            return mul(likelihood, self.sheet.facts.find(self.before.name(Role.POSTERIOR, 0), piece.region).written)
        return mul(likelihood, self.sheet.writer(piece.region)(piece.weight))

    def named_product(self) -> Expr:
        assert self.before is not None
        return mul(self.stage.name(Role.LIKELIHOOD, 0), self.before.name(Role.POSTERIOR, 0))

    def _over_case(self, integrand: Expr, index: int) -> Expr:
        piece, write = self.stage.cases[index].piece, self.sheet.writer()
        for simplex in piece.simplices:
            integrand = nodes.node(nodes.SimplexIntegral, integrand, nodes.vector(simplex), S.One)
        for x in reversed(list(piece.region.ranges)):
            if (within := piece.region.ranges[x]).random and all(x not in simplex for simplex in piece.simplices):
                over = nodes.summation if within.integer else nodes.integral
                integrand = over(integrand, x, write.spread(within.lo), write.spread(within.hi))
        return integrand

    def share(self, index: int, with_names: bool = False) -> Line:
        definition, spelt = self.stage.share(index), self._over_case(self.product(index), index)
        first = self._over_case(self.named_product(), index) if with_names else spelt
        reason = "the total" if self.is_improper else "the evidence"
        line = self.opened(Role.SHARE, definition, index, first, reason if len(self.stage.cases) == 1 else "")
        line.then(Rule.ALGEBRA, spelt)
        self._areas[index] = work_out(line, definition.terms)
        if line.value.is_infinite:
            raise refusals.improper_posterior(self.draws)
        require_computable(line.value, self.sheet)
        self.sheet.evidences[definition.name] = line
        return line.with_decimal() if line.value.powers or length(line.value) > _LONG_FRACTION else line

    def kernel(self, index: int) -> tuple[Value, Value]:
        """Likelihood times prior, as a constant and a kernel."""
        constant, kernel = self.stage.joint(index), ONE
        for x in self.stage.symbols:
            constant, factor = pull_constant(constant, x)
            kernel *= factor
        return constant, kernel

    def posterior(self, index: int, with_names: bool = False) -> list[Line]:
        stage, facts = self.stage, self.sheet.facts
        definition, evidence = stage.posterior(index), stage.name(Role.EVIDENCE)
        (value,), divisor = definition.terms, facts.value(evidence)
        has_variables = definition.region is not facts.everywhere
        if has_variables and self._areas[index].powers:  # the kernel over its own integral is often the shorter form
            share = ONE if len(stage.cases) == 1 else facts.value(stage.name(Role.WEIGHT, index))
            by_kernel = share * stage.joint(index) / self._areas[index]
            value = min((by_kernel, value), key=_size) if not contains(by_kernel, *ACCUMULATIONS) else value
        value = simplest(value, has_variables) if _is_worth_tidying(value) else value
        value, lines = self.sheet.with_short_constant(value, self.wording.longest_constant)
        if has_variables and self.wording.shows_kernels and not lines and len(stage.cases) <= _KEPT_CASES:
            weight = ONE if len(stage.cases) == 1 else facts.value(stage.name(Role.WEIGHT, index))
            keep_constant(self.sheet, value, stage.cases[index].piece, weight)
        is_named = self.wording.shows_kernels and has_variables and length(divisor) > _LONG_FRACTION
        spelt = ratio(self.product(index), evidence if is_named else self.sheet.writer()(divisor))
        first = ratio(self.named_product(), evidence) if with_names else spelt
        line = self.opened(Role.POSTERIOR, definition, index, first, "Bayes' rule").then(Rule.ALGEBRA, spelt)
        return [*lines, line.then(Rule.ALGEBRA, line.write(value)).close(value)]


def _size(value: Value) -> int:
    """A closed form reads better than a name, unless it is much longer."""
    return length(value) + 15 * any(base.kind is nodes.Named for base in value.powers)


def _is_worth_tidying(value: Value) -> bool:
    constants = [base for base in value.powers if base.kind not in (Symbol, sympy.Add) and base is not E]
    return len(constants) > 1 or (bool(constants) and (not value.free or value.coefficient != 1))
