"""A whole derivation for a hierarchy, or the reason why there is none."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial

from symbayes.algebra.reading import read
from symbayes.balls.cubature.densities import NoBound, total
from symbayes.model.facts import Fact
from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.enclosures import bits_for
from symbayes.model.model import Model, Question
from symbayes.solver.hierarchy.charts import hierarchy_charts
from symbayes.solver.hierarchy.page import HierarchyPage
from symbayes.solver.hierarchy.refusals import no_bound, out_of_reach
from symbayes.solver.hierarchy.working import Hierarchy
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.structure import Structure
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.views import Level
from symbayes.steps.charts import Chart
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import DATA, named
from symbayes.steps.step import Relation, StatedAnswer
from symbayes.values.region import Undecided
from symbayes.writing.decimals import relation_to, rounded


@dataclass(frozen=True)
class SolvedHierarchy(Solved):
    """`sheet` has no working, but has each answer's value for arithmetic on it."""

    charts: Callable[[], list[Chart]]


def solve_hierarchy(model: Model, digits: int, working: Level, numbers: Numbers) -> SolvedHierarchy:
    with _explained(model):
        hierarchy = Hierarchy(model, digits)
    with _explained(model, hierarchy):
        hierarchy.settle()
        total(hierarchy.posterior.kernel, bits_for(hierarchy.digits))
    sheet, answers = Worksheet(FactorGraph(Model(())), hierarchy.digits), list[StatedAnswer]()
    for question in hierarchy.questions:
        with _explained(model, hierarchy, question):
            answers.append(_answer(hierarchy, question, sheet))
    numerals = NumberStyle(model, numbers)
    view = HierarchyPage(hierarchy, numerals, working).view(answers, digits)
    title = "A hierarchical model" if hierarchy.groups else "Parameters that depend on each other"
    derivation = Derivation(model.title or title, model, view.outline, tuple(answers), numerals.has_decimals)
    return SolvedHierarchy(derivation, (), view, lambda: view, sheet, partial(hierarchy_charts, hierarchy))


def _answer(hierarchy: Hierarchy, question: Question, sheet: Worksheet) -> StatedAnswer:
    if question.kind == "posterior":
        return StatedAnswer(question.text, named("posterior", *question.arguments, given=[DATA]), None)
    step, summary = hierarchy.result(question.kind, question.arguments, hierarchy.digits)
    if step.relation is Relation.EQUAL:
        if (decimal := rounded(step.after, hierarchy.digits, question.kind == "P")) is not None:
            relation = relation_to(read(step.after), decimal)
            hierarchy.roundings[step.before] = step._replace(relation=relation, after=decimal, using=())
        return StatedAnswer(question.text, step.before, step.after, decimal)
    if summary:
        sheet.facts.record(step.before, Fact(sheet.facts.everywhere, step.before, summary.value(step.before)))
    return StatedAnswer(question.text, step.before, None, step.after)


@contextmanager
def _explained(model: Model, hierarchy: Hierarchy | None = None, question: Question | None = None) -> Iterator[None]:
    left = hierarchy.shared if hierarchy else [v.symbol for v in Structure(model).parameters or model.variables]
    with explained_failures(question.place if question else None):
        try:
            yield
        except NoBound as error:
            is_proper = all(variable.law.family in FAMILIES for variable in model.variables)
            raise no_bound(left, error, question, is_proper) from None
        except Undecided:
            raise out_of_reach(left, "such a model with a formula that has cases") from None
        except NotImplementedError as error:
            raise out_of_reach(left, str(error)) from None
