"""Brings the steps of a model that was saved in format 1 up to date.

Such steps say neither what they define nor how the ranges were cut, so the solver is taken through their results to
find that again. Nothing that it adds is believed: the checker confirms each witness as it does any other.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from sympy import Expr

from symbayes.checker.models.premises import ModelPremises
from symbayes.model.facts import Fact
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.means import MARGINAL
from symbayes.solver.inference.peaks import witness
from symbayes.solver.inference.summaries import asked, is_vector
from symbayes.solver.pages.averages import setup_of
from symbayes.solver.pages.shapes import support_line
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import DATA, Law, Listing, Named, Span, SpanUnion, Word, named, vector
from symbayes.steps.outline import Unshown
from symbayes.steps.step import SUMMARY, Quantity, Relation, Role, Rule, Step
from symbayes.values.region import Region

_CONSTANTS = {"K": Role.NORMALISER, "C": Role.CONSTANT}
_ABOUT_A_POSTERIOR = (Rule.FAMILY, Rule.MODE, Rule.HIGHEST_DENSITY)
_NO_CUTS = (named("pieces", vector(())),)


def migrated(derivation: Derivation, on_step: Callable[[int], None]) -> Derivation:
    """A step for which no witness can be found is left without one, and the checker then names it."""
    steps = list(map(_typed, derivation.steps))
    with suppress(Exception):  # the steps may be anything, and it is for the checker to say what is wrong with them
        replay = _Replay(derivation)
        for index, old in enumerate(derivation.steps):
            on_step(index)
            steps[index] = replay.take(steps[index], old.using)
        steps[-1] = steps[-1]._replace(lemmas=(*steps[-1].lemmas, *replay.remaining_supports()))
    return replace(derivation, outline=(Unshown(tuple(steps)),))


def _typed(step: Step) -> Step:
    """A definition with its quantity, which format 1 gave by a name's letter, or as four items in `using`."""
    name, using = step.before, step.using
    if step.rule is not Rule.DEFINITION or type(name) is not Named:
        return step
    if not name.subscripts:
        return step._replace(quantity=SUMMARY, using=(named("family"),) if Word("family") in using else _NO_CUTS)
    if name.head in _CONSTANTS:
        return step._replace(quantity=Quantity(_CONSTANTS[name.head]))
    with suppress(ValueError, TypeError, IndexError):
        return step._replace(quantity=Quantity(Role(str(using[0])), *map(int, using[1:])), using=())
    return step


class _Replay:
    """The solver, with the file's results in place of its own."""

    def __init__(self, derivation: Derivation) -> None:
        # Format 1 cut ranges for every part of a mixture, even where it had no weight.
        self._sheet = Worksheet(FactorGraph(derivation.problem, skips_unchosen=False), digits=4)
        self._premises = ModelPremises(derivation.problem)  # only to read the conditions beside a line
        self._premises.facts = self._sheet.facts
        self._line: tuple[Step, Region, Step] | None = None
        self._stages: set[tuple[int, int]] = set()

    def take(self, step: Step, hints: tuple[Expr, ...]) -> Step:
        opens = type(step.before) is Named and step.rule in (Rule.DEFINITION, Rule.QUANTILE, *_ABOUT_A_POSTERIOR)
        if self._line and not opens and (step.before, step.given) == (self._line[2].after, self._line[2].given):
            if step.relation is Relation.EQUAL and step.rule is not Rule.ENCLOSURE:
                self._line = (*self._line[:2], step)
            return step
        self._close_line()
        if not opens:
            return step
        step, region = self._witnessed(step, hints)
        self._line = None if step.relation is Relation.APPROXIMATE else (step, region, step)
        return step

    def _close_line(self) -> None:
        if self._line:
            (first, region, last), facts = self._line, self._sheet.facts
            is_number = type(last.after) not in (Law, Listing, Span, SpanUnion)
            facts.record(
                first.before, Fact(region, last.after, facts.reader(region)(last.after) if is_number else None)
            )
        self._line = None

    def _witnessed(self, step: Step, hints: tuple[Expr, ...]) -> tuple[Step, Region]:
        sheet, name, quantity = self._sheet, step.before, step.quantity
        region = sheet.facts.everywhere
        if step.rule in _ABOUT_A_POSTERIOR:
            using = step.using if step.rule is Rule.FAMILY else witness(sheet.questions, step)
            is_joint = step.rule is Rule.MODE and len(name.arguments) > 1
            return step._replace(using=using, lemmas=() if is_joint else self._support(name.arguments[0])), region
        if quantity is None or quantity.role in _CONSTANTS.values():
            return step, region
        if quantity.role is not Role.SUMMARY:
            stage, key = sheet.graph.stage(quantity.group, quantity.draws), (quantity.group, quantity.draws)
            is_first = key not in self._stages
            self._stages.add(key)
            if quantity.role in (Role.PRIOR, Role.LIKELIHOOD, Role.POSTERIOR):
                region = stage.prior(quantity.case).region
            return step._replace(using=stage.witness if is_first else ()), region
        region = self._premises.region(step)
        is_integral = name.head in ("P", "mean", "f", "p") and set(name.given) <= {DATA} and name.arguments != (DATA,)
        if not is_integral or type(step.after) is Listing or step.using != _NO_CUTS:
            return step, region
        _, using, lemmas = setup_of(sheet, name, region, hints)
        support = self._support(using[0].arguments[0]) if MARGINAL in hints and using[0].head == "marginal" else ()
        return step._replace(using=using, lemmas=(*support, *lemmas)), region

    def _support(self, x: Expr) -> tuple[Step, ...]:
        questions = self._sheet.questions
        is_needed = not (is_vector(questions, x) or self._sheet.knows(questions.name("support", x)))
        return tuple(support_line(self._sheet, x).steps) if is_needed else ()

    def remaining_supports(self) -> list[Step]:
        self._close_line()
        posteriors = (question for question in asked(self._sheet.graph) if question.kind == "posterior")
        return [step for question in posteriors for step in self._support(*question.arguments)]
