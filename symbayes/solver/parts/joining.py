"""Hands a model to an engine, whole or a part at a time, and joins the answers of the parts."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace

from sympy import Basic, Expr

from symbayes.errors import InputError
from symbayes.language.source import formula_text, question_text
from symbayes.model.compound import FORMULA, Breakdown
from symbayes.model.events import Mentions
from symbayes.model.model import Model, Question
from symbayes.model.parts import InParts, ModelPart, model_of
from symbayes.model.random_sums import random_sums, with_first_terms
from symbayes.solver.elimination.route import Outline
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.structure import Structure
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.problem import normalise
from symbayes.solver.pages.refusals import Impossible
from symbayes.solver.pages.titles import title_by_questions
from symbayes.solver.pages.wording import Surroundings, Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.parts import arithmetic
from symbayes.solver.parts.equations import Equations, bayes_factor_for
from symbayes.solver.parts.page import JoinedPage
from symbayes.solver.parts.plan import Planner
from symbayes.solver.short.board import Board
from symbayes.solver.short.notation import choose_notation
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.time_limit import seconds_for, time_limit
from symbayes.solver.views import Level, View
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import DATA, Named, named
from symbayes.steps.step import StatedAnswer

Engine = Callable[[Model, Wording], Solved]


@dataclass(frozen=True)
class SolvedInParts(Solved):
    """`sheet` has only the arithmetic that joins the `parts`. `notation` is how they print events and the data."""

    parts: tuple[Solved, ...]
    notation: Mapping[Basic, Expr]


def has_arithmetic(model: Model) -> bool:
    """Whether some answer is put together from others, which no engine does by itself."""
    return any(question.kind == FORMULA for question in model.questions) or _asks_of_a_term(model)


def _asks_of_a_term(model: Model) -> bool:
    terms = {(each.term.symbol,) for each in random_sums(model).values()}
    return bool(terms) and any(question.arguments in terms for question in Breakdown(model).plain.values())


def outline_of(model: Model) -> Outline:
    """The shape of what the engines will be given."""
    if not _asks_of_a_term(model):
        return Outline(model)
    return Outline(with_first_terms(replace(model, questions=tuple(Breakdown(model).plain.values()), claims=())))


def solve_by(
    engine: Engine,
    model: Model,
    digits: int,
    wording: Wording,
    working: Level,
    numbers: Numbers,
    takes_conditions: bool = False,
) -> Solved:
    """An engine that `takes_conditions`, as elimination does, also finds odds."""
    planner = Planner(model, takes_conditions)
    breakdown = Breakdown(whole := _with_questions(model, planner))
    plan = planner.parts(list(breakdown.plain.values()))
    is_beyond_it = (
        has_arithmetic(model) if takes_conditions else breakdown.formulas or any(p.is_conditioned for p in plan)
    )
    if not (is_beyond_it or any(part.fixed for part in plan)):
        return engine(model, wording)
    with time_limit(seconds_for(digits)):
        problem, solved = _solve_parts(whole, breakdown, plan, engine, wording)
    return _joined(problem, breakdown, solved, wording, working, NumberStyle(model, numbers))


def _solve_parts(
    model: Model, breakdown: Breakdown, plan: list[ModelPart], engine: Engine, wording: Wording
) -> tuple[InParts, list[Solved]]:
    solved, parts = list[Solved](), list[ModelPart]()
    for part in plan:
        own = copy(wording)
        own.within = within = _surroundings(part, model, breakdown, is_first=not solved)
        with _naming_the_condition(part, within):
            solved.append(found := engine(model_of(part, model, within.whole.questions), own))
        parts.append(replace(part, steps=len(found.derivation.steps), answers=found.derivation.answers))
    return InParts(model, tuple(parts)), solved


def _joined(
    problem: InParts,
    breakdown: Breakdown,
    solved: list[Solved],
    wording: Wording,
    working: Level,
    numerals: NumberStyle,
) -> SolvedInParts:
    """The pages of elimination state their own model, and have their own notation."""
    model, first, digits = problem.model, problem.parts[0], solved[0].sheet.digits
    is_stated_once = solved[0].sheet.within is not None
    sheet = _sheet_for(model if is_stated_once else Model((), assumptions=model.assumptions), digits)
    found = _answers(sheet, breakdown, problem.parts, solved)
    answers = tuple(replace(found[name], ask=q.text) for name, q in zip(breakdown.asked, model.questions, strict=True))
    notation = _notation(first, solved[0], numerals) if is_stated_once else {}
    equations = Equations(breakdown, found, sheet, numerals, notation, has_working=working != "none")
    page = JoinedPage(problem, breakdown, equations, wording, is_stated_once)
    view = page.view([part.view for part in solved], is_full=working == "full", concludes=working != "none")
    lemmas = tuple(dict.fromkeys(lemma for part in solved for lemma in part.derivation.lemmas))
    title = _title(first, solved[0], model, breakdown) if is_stated_once else solved[0].derivation.title

    def full() -> View:
        return page.view([part.full() for part in solved], is_full=True)

    derivation = Derivation(
        model.title or wording.title or title, problem, view.outline, answers, numerals.has_decimals, lemmas
    )
    return SolvedInParts(derivation, (), view, full, sheet, tuple(solved), notation)


def _sheet_for(model: Model, digits: int) -> Worksheet:
    """A blank sheet that knows the totals of the model's laws, so that a page can state them."""
    sheet = Worksheet(FactorGraph(model), digits)
    with explained_failures(assumptions=model.assumptions):
        normalise(sheet)
    sheet.outline.clear()
    return sheet


def _with_questions(model: Model, planner: Planner) -> Model:
    """A model that asks nothing, and fixes some values, asks what it would with those values put in."""
    if model.questions or not (part := planner.part_for(Question("evidence", ()))).fixed:
        return model
    return replace(model, questions=tuple(asked(FactorGraph(model_of(part, model, ())))))


def _surroundings(part: ModelPart, model: Model, breakdown: Breakdown, is_first: bool) -> Surroundings:
    names = list(breakdown.plain)
    plain = tuple(replace(q, text=q.text or question_text(q)) for q in breakdown.plain.values())
    observed = max(len(model.observations[: plain[position].observed]) for position in part.positions)
    condition = plain[part.positions[0]].condition if part.is_conditioned else None
    values = Mentions(model).values([*(seen.event for seen in model.observations[:observed]), condition])
    asked = [plain[position] if names[position] in breakdown.asked else None for position in part.positions]
    whole = replace(model, questions=plain)
    return Surroundings(whole, observed, condition, {x: values[x] for x in part.fixed}, asked, is_first)


@contextmanager
def _naming_the_condition(part: ModelPart, within: Surroundings) -> Iterator[None]:
    try:
        yield
    except Impossible:
        if within.condition is None:
            raise
        data = ", together with the data," if within.observed else ""
        raise InputError(
            f"The condition {formula_text(within.condition)}{data} has probability zero. A condition is an event "
            "of positive probability, or a possible value of a declared variable, as in x = 1.",
            within.whole.questions[part.positions[0]].place,
        ) from None


def _notation(part: ModelPart, solved: Solved, numerals: NumberStyle) -> dict[Basic, Expr]:
    """How the first part's page prints yes-or-no variables, and the data if it is given just those."""
    board, within = Board.plain(solved.sheet, numerals), solved.sheet.within
    choose_notation(board, (), {len(board.graph.model.observations)})
    if part.is_conditioned or (within and within.has_stages):
        board.notation.pop(DATA, None)
    board.notation.pop(named("P", DATA), None)
    return board.notation


def _title(part: ModelPart, solved: Solved, model: Model, breakdown: Breakdown) -> str:
    if (
        model.observations
        and not part.is_conditioned
        and any(g.draws and g.variables for g in solved.sheet.graph.structure.groups)
    ):
        return solved.derivation.title
    return title_by_questions(Structure(model), list(breakdown.plain.values()))


def _answers(
    sheet: Worksheet, breakdown: Breakdown, parts: tuple[ModelPart, ...], solved: list[Solved]
) -> dict[Named, StatedAnswer]:
    """The answer that goes by each name."""
    names, answers = list(breakdown.plain), dict[Named, StatedAnswer]()
    terms = {term for name in breakdown.formulas for term in arithmetic.terms_in(breakdown, name)}
    terms |= {factor for name in breakdown.formulas if (factor := bayes_factor_for(breakdown, name))}
    for part, found in zip(parts, solved, strict=True):
        for name, answer in zip((names[position] for position in part.positions), part.answers, strict=True):
            answers[name] = replace(answer, name=name)
            if name in terms:
                arithmetic.take_answer(sheet, breakdown, name, answer, found.sheet.facts)
    return answers | {name: arithmetic.work_out(sheet, breakdown, name) for name in breakdown.formulas}
