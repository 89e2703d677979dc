"""Solves any model: whole if it can be, and otherwise a part at a time."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from symbayes.errors import InputError
from symbayes.language.source import formula_text, question_text
from symbayes.model.compound import FORMULA, Breakdown
from symbayes.model.model import Model, Question
from symbayes.model.parts import InParts, ModelPart, model_of
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.refusals import Impossible
from symbayes.solver.pages.updating import Steps
from symbayes.solver.pages.wording import Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.parts import arithmetic
from symbayes.solver.parts.page import joined_views
from symbayes.solver.parts.plan import Planner
from symbayes.solver.routes import routed
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, solve
from symbayes.solver.views import Level
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Named
from symbayes.steps.step import StatedAnswer


@dataclass(frozen=True)
class SolvedInParts(Solved):
    """`sheet` has only the arithmetic that joins the `parts`."""

    parts: tuple[Solved, ...]


def solve_model(
    model: Model,
    steps: Steps = "auto",
    digits: int = 4,
    wording: Wording | None = None,
    working: Level = "full",
    numbers: Numbers = "auto",
) -> Solved:
    by_formulas = partial(solve, steps=steps, digits=digits, wording=wording, working=working, numbers=numbers)
    in_parts = partial(_in_parts, digits=digits, working=working, numbers=numbers)
    either = partial(routed, digits=digits, working=working, numbers=numbers)
    if any(question.kind == FORMULA for question in model.questions):  # arithmetic needs each part's exact answer
        return in_parts(model, partial(either, by_formulas=by_formulas, is_exact=True))
    return either(model, partial(in_parts, solve_part=by_formulas), is_exact=False)


def _in_parts(
    model: Model, solve_part: Callable[[Model], Solved], digits: int, working: Level, numbers: Numbers
) -> Solved:
    planner = Planner(model)
    whole = _with_questions(model, planner)
    breakdown = Breakdown(whole)
    plan = planner.parts(list(breakdown.plain.values()))
    if not breakdown.formulas and not any(part.is_conditioned or part.fixed for part in plan):
        return solve_part(model)
    solved = [_solved(part, whole, breakdown, solve_part) for part in plan]
    sheet = Worksheet(FactorGraph(Model((), assumptions=model.assumptions)), digits)
    parts = tuple(
        replace(part, steps=len(found.derivation.steps), answers=found.derivation.answers)
        for part, found in zip(plan, solved, strict=True)
    )
    found, numerals = _answers(sheet, breakdown, parts, solved), NumberStyle(model, numbers)
    answers = tuple(replace(found[name], ask=q.text) for name, q in zip(breakdown.asked, whole.questions, strict=True))
    problem = InParts(whole, parts)
    view, full = joined_views(problem, breakdown, solved, sheet, numerals, working)
    lemmas = tuple(dict.fromkeys(lemma for part in solved for lemma in part.derivation.lemmas))
    derivation = Derivation(solved[0].derivation.title, problem, view.outline, answers, numerals.has_decimals, lemmas)
    return SolvedInParts(derivation, (), view, full, sheet, tuple(solved))


def _with_questions(model: Model, planner: Planner) -> Model:
    """A model that asks nothing, and fixes some values, asks what it would with those values put in."""
    if model.questions or not (part := planner.part_for(Question("evidence", ()))).fixed:
        return model
    return replace(model, questions=tuple(asked(FactorGraph(model_of(part, model, ())))))


def _solved(part: ModelPart, model: Model, breakdown: Breakdown, solve_part: Callable[[Model], Solved]) -> Solved:
    plain = [replace(question, text=question.text or question_text(question)) for question in breakdown.plain.values()]
    question = plain[part.positions[0]]
    try:
        return solve_part(model_of(part, model, plain))
    except Impossible:
        if not part.is_conditioned:
            raise
        data = ", together with the data," if model.observations[: question.observed] else ""
        raise InputError(
            f"The condition {formula_text(question.condition)}{data} has probability zero. A condition is an event "
            "of positive probability, or a possible value of a declared variable, as in x = 1.",
            question.place,
        ) from None


def _answers(
    sheet: Worksheet, breakdown: Breakdown, parts: tuple[ModelPart, ...], solved: list[Solved]
) -> dict[Named, StatedAnswer]:
    """The answer that goes by each name."""
    names, answers = list(breakdown.plain), dict[Named, StatedAnswer]()
    terms = {term for name in breakdown.formulas for term in arithmetic.terms_in(breakdown, name)}
    for part, found in zip(parts, solved, strict=True):
        for name, answer in zip((names[position] for position in part.positions), part.answers, strict=True):
            answers[name] = replace(answer, name=name)
            if name in terms:
                arithmetic.take_answer(sheet, breakdown, name, answer, found.sheet.facts)
    return answers | {name: arithmetic.work_out(sheet, breakdown, name) for name in breakdown.formulas}
