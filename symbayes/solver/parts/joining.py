"""Hands a model to an engine, whole or a part at a time, and joins the answers of the parts."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, replace

from sympy import Basic, Expr, Ne, Symbol

from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text
from symbayes.model.compound import FORMULA, Breakdown, has_prelude
from symbayes.model.model import Model, Question
from symbayes.model.outcomes import point_null
from symbayes.model.parts import InParts, ModelPart, model_of, variant_for
from symbayes.model.random_sums import random_sums, with_first_terms
from symbayes.model.terms import is_built, undecided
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
from symbayes.solver.parts.equations import Equations
from symbayes.solver.parts.page import JoinedPage
from symbayes.solver.parts.plan import Planner, plan_for
from symbayes.solver.parts.surroundings import surroundings, worded
from symbayes.solver.short.board import Board
from symbayes.solver.short.notation import choose_notation
from symbayes.solver.short.numerals import Numbers, NumberStyle
from symbayes.solver.solve import Solved, explained_failures
from symbayes.solver.time_limit import seconds_for, time_limit
from symbayes.solver.views import Level, View
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import DATA, Named, compare, named
from symbayes.steps.step import StatedAnswer

Engine = Callable[[Model, Wording], Solved]


@dataclass(frozen=True)
class SolvedInParts(Solved):
    """`sheet` has only the arithmetic that joins the `parts`. `notation` is how they print events and the data."""

    parts: tuple[Solved, ...]
    notation: Mapping[Basic, Expr]


def has_arithmetic(model: Model) -> bool:
    """Whether some answer, or some prior, is put together from other answers, which no engine does by itself."""
    if model.decisions or has_prelude(model) or any(map(is_built, model.questions)):
        return True
    events = (question.arguments[0] for question in model.questions if question.kind == "bayes_factor")
    nulls = (compare(e.args[0], "=", e.args[1]) if e.func is Ne else e for e in events)
    return any(point_null(model, event) for event in nulls) or _asks_of_a_term(model)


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
    breakdown = Breakdown(_with_questions(model))
    plan = plan_for(breakdown, takes_conditions)
    is_compound = breakdown.formulas or any(part.is_conditioned for part in plan)
    is_beyond_it = plan[1:] or has_arithmetic(model) or breakdown.variants or breakdown.is_pending
    if not (is_beyond_it or (is_compound and not takes_conditions) or any(part.fixed for part in plan)):
        return engine(model, wording)
    solver = _PartSolver(engine, wording)
    with time_limit(seconds_for(digits)):
        while True:  # some answers show which further questions are needed
            problem, solved = solver.solve(breakdown, plan)
            later = Breakdown(breakdown.model, solver.answer) if breakdown.takes_answers else breakdown
            if not breakdown.is_pending and list(later.plain) == list(breakdown.plain):
                break
            breakdown, plan = later, plan_for(later, takes_conditions)
        return _joined(problem, breakdown, solved, wording, working, NumberStyle(model, numbers))


class _PartSolver:
    """Solves each part of a plan, but not again if an earlier plan had it."""

    def __init__(self, engine: Engine, wording: Wording) -> None:
        self._engine, self._wording = engine, wording
        self._solved, self._answers = dict[tuple[object, ...], Solved](), dict[Named, StatedAnswer]()

    def answer(self, _: int, name: Named) -> StatedAnswer | None:
        return self._answers.get(name)

    def solve(self, breakdown: Breakdown, plan: list[ModelPart]) -> tuple[InParts, list[Solved]]:
        solved, parts, names = list[Solved](), list[ModelPart](), list(breakdown.plain)
        for part in plan:
            own_names = [names[position] for position in part.positions]
            if (key := (not solved, *own_names)) not in self._solved:
                own, model = copy(self._wording), variant_for(part, breakdown)
                own.within = within = surroundings(part, model, breakdown, is_first=not solved)
                with _naming_the_condition(within), _naming_the_known(within):
                    self._solved[key] = self._engine(model_of(part, model, worded(breakdown)), own)
            solved.append(found := self._solved[key])
            parts.append(replace(part, steps=len(found.derivation.steps), answers=found.derivation.answers))
            self._answers.update(zip(own_names, found.derivation.answers, strict=True))
        return InParts(breakdown.model, tuple(parts)), solved


def _joined(
    problem: InParts,
    breakdown: Breakdown,
    solved: list[Solved],
    wording: Wording,
    working: Level,
    numerals: NumberStyle,
) -> SolvedInParts:
    """The pages of elimination state their own model, and have their own notation."""
    model, digits, names = problem.model, solved[0].sheet.digits, list(breakdown.plain)
    main = next(
        (at for at, part in enumerate(problem.parts) if names[part.positions[0]] not in breakdown.variants), None
    )
    is_stated_once = solved[main or 0].sheet.within is not None
    sheet = _sheet_for(model if is_stated_once else Model((), assumptions=model.assumptions), digits)
    working_sheet = sheet.beside(model, breakdown.ranges.values())
    found = arithmetic.answers(working_sheet, breakdown, problem.parts, [own.sheet for own in solved])
    answers = tuple(replace(found[name], ask=q.text) for name, q in zip(breakdown.asked, model.questions, strict=True))
    notation = _notation(problem.parts[main], solved[main], numerals) if is_stated_once and main is not None else {}
    equations = Equations(breakdown, found, working_sheet, numerals, notation, has_working=working != "none")
    page = JoinedPage(problem, breakdown, equations, wording, sheet if is_stated_once else None)
    view = page.view([part.view for part in solved], is_full=working == "full", concludes=working != "none")
    lemmas = tuple(dict.fromkeys(lemma for part in solved for lemma in part.derivation.lemmas))
    title = solved[main or 0].derivation.title
    if is_stated_once and (main is None or not _updates_a_prior(problem.parts[main], solved[main], model)):
        title = _title(model, breakdown)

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


def _with_questions(model: Model) -> Model:
    """A model that asks nothing, and must be solved in parts, asks what it would with its known values put in."""
    if model.questions:
        return model
    part = Planner(model, False).part_for(Question("evidence", ()))
    if not (part.fixed or has_arithmetic(model)):
        return model
    questions = asked(FactorGraph(model_of(part, model, ())))
    settled = [q for q in questions if not undecided(model, q)] if model.decisions else questions
    return replace(model, questions=tuple(settled or questions))


@contextmanager
def _naming_the_condition(within: Surroundings) -> Iterator[None]:
    try:
        yield
    except Impossible:
        if within.condition is None:
            raise
        data = ", together with the data," if within.observed else ""
        raise InputError(
            f"The condition {formula_text(within.condition)}{data} has probability zero. A condition is an event "
            "of positive probability, or a possible value of a declared variable, as in x = 1.",
            within.place,
        ) from None


@contextmanager
def _naming_the_known(within: Surroundings) -> Iterator[None]:
    """Advice to assume more of a symbol is no use where that symbol is one of the model's variables."""
    try:
        yield
    except Unsupported as error:
        if not (known := [x for x in within.known if type(x) is Symbol]):
            raise
        cause, name = error.message.partition(". ")[0].rstrip("."), known[0].name
        advice = f"Give {name} a value after the bar, which may be an assumed symbol with a narrower range."
        raise Unsupported(f"No one formula in {name} was found. {cause}. {advice}", within.place) from None


def _notation(part: ModelPart, solved: Solved, numerals: NumberStyle) -> dict[Basic, Expr]:
    """How the first part's page prints yes-or-no variables, and the data if it is given just those."""
    board, within = Board.plain(solved.sheet, numerals), solved.sheet.within
    choose_notation(board, (), {len(board.graph.model.observations)})
    if part.is_conditioned or (within and within.has_stages):
        board.notation.pop(DATA, None)
    board.notation.pop(named("P", DATA), None)
    return board.notation


def _updates_a_prior(part: ModelPart, solved: Solved, model: Model) -> bool:
    groups = solved.sheet.graph.structure.groups
    return bool(model.observations) and not part.is_conditioned and any(g.draws and g.variables for g in groups)


def _title(model: Model, breakdown: Breakdown) -> str:
    if model.decisions:
        return "A decision under uncertainty"
    questions = [q for q in model.questions if is_built(q) and q.kind != FORMULA] or list(breakdown.plain.values())
    return title_by_questions(Structure(model), questions)
