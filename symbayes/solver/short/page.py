"""A whole short page: the problem, each update, each answer, and a last sentence."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import pairwise

from symbayes.model.model import Question
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.short import (
    any_sample,
    hypotheses,
    kernels,
    mixtures,
    normals,
    questions,
    restricting,
    results,
    running,
    two_unknowns,
    weighted_rows,
)
from symbayes.solver.short.board import Board
from symbayes.solver.short.endings import conclusion
from symbayes.solver.short.notation import choose_notation
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.samples import GroupUpdate
from symbayes.solver.short.statement import say_what_is_left_open, state, state_data
from symbayes.solver.short.supposing import suppose
from symbayes.solver.time_limit import time_limit
from symbayes.solver.views import View
from symbayes.steps.outline import Paragraph, Unshown, steps_of
from symbayes.steps.step import StatedAnswer

_SECONDS = 10
"""The most work for one part of the page, beyond the full working. Past it, a simpler route is taken."""


def short_page(
    sheet: Worksheet,
    asked: Sequence[Question],
    answers: Sequence[StatedAnswer],
    numerals: NumberStyle,
    has_working: bool,
) -> View | None:
    """The page for a model that `sheet` has solved; None where an update has no short route."""
    board, model = Board(sheet, numerals, questions.answer, questions.routes), sheet.graph.model
    seen = [len(model.observations) if question.observed is None else question.observed for question in asked]
    sections, cites, reached = dict[int, tuple[int, int]](), dict[int, frozenset[int]](), 0
    choose_notation(board, answers, set(seen))
    (suppose if sheet.within else state)(board)
    for observed in sorted(set(seen)):
        sheet.questions = sheet.given(observed)
        if not sheet.within or (sheet.within.has_stages and not sheet.within.is_given_more):
            state_data(board, model.observations[reached:observed], is_first=len(set(seen)) == 1)
        if observed and observed < len(model.observations):
            board.say("Call all that has been seen so far ", sheet.questions.evidence, ".")
        board.begin_section()
        if has_working and not all(_updated(board, index, reached) for index in range(len(sheet.graph.stages))):
            return None
        _name_densities(board)
        for index in (index for index, count in enumerate(seen) if count == observed):
            start, name = len(board.blocks), answers[index].name
            board.begin_section()
            with time_limit(_SECONDS):
                is_shown = has_working and board.attempt(partial(questions.answer, board, name))
            if not (is_shown or board.attempt(partial(results.result, board, name))):
                return None
            sections[index], cites[index] = (start, len(board.blocks)), frozenset(board.cited)
        reached = observed
    for x in (owner.symbol for owner in sheet.graph.structure.parameters if has_working and model.symbolic_lists):
        board.attempt(partial(any_sample.as_a_weighted_average, board, sheet.questions.name("mean", x)))
    sentence = conclusion(board, asked, answers) if has_working else ()
    outline = (*board.blocks, *([Paragraph(sentence)] if sentence else []))
    order = range(len(asked))
    view = View(outline, tuple(sections[i] for i in order), tuple(cites[i] for i in order), bool(sentence), board.title)
    return view._replace(lemmas=tuple(board.lemmas)).with_inserted(0, Unshown(tuple(steps_of(sheet.outline))))


def _name_densities(board: Board) -> None:
    """Each group's density is printed as f(θ | data), or as f(θ) where no datum bears on it."""
    for index in range(len(board.graph.stages)):
        stage = board.graph.stages_until(index, board.sheet.questions.observed)[-1]
        if len(stage.cases) == 1 and stage.symbols and not stage.cases[0].piece.region.points:
            kernels.density_name(board, stage)


def _updated(board: Board, group: int, reached: int) -> bool:
    """Shows the updates that bring a group from one set of observations to the next."""
    graph = board.graph
    start = graph.structure.draws_until(group, reached)
    stages = [stage for stage in graph.stages_until(group, board.sheet.questions.observed) if stage.stop >= start]
    if len(stages) < 2 or not stages[0].symbols or _is_beside_the_point(board, group):
        return True
    updates = [GroupUpdate.of(board, group, *pair) for pair in pairwise(stages)]
    if len(updates) > 1 or len(stages[-1].cases) > 1 or hypotheses.is_table(updates[0]):
        say_what_is_left_open(board)
    with time_limit(_SECONDS):
        if len(updates) > 1:
            return board.attempt(partial(running.by_rows, board, updates))
        board.attempt(partial(any_sample.state_the_product, board, updates[0]))
        return not (updates[0].samples or updates[0].events) or any(
            board.attempt(partial(route, board, updates[0])) for route in _routes(updates[0])
        )


def _is_beside_the_point(board: Board, group: int) -> bool:
    """Whether this is the page for a condition, and none of its questions rests on the group."""
    within, structure, asked = board.sheet.within, board.graph.structure, board.graph.model.questions
    if not within or within.condition is None or any(question.kind == "evidence" for question in asked):
        return False
    needed = structure.with_ancestors(structure.mentioned(*(part for q in asked for part in q.arguments)))
    return not any(owner in needed for owner in structure.groups[group].variables)


def _routes(update: GroupUpdate) -> Iterator[Callable[[Board, GroupUpdate], None]]:
    yield from restricting.routes(update)
    if hypotheses.is_table(update):
        yield hypotheses.by_hypotheses
    elif len(update.stage.cases) > 1:
        yield mixtures.by_components
    elif update.events:  # the other routes take the whole range of a family
        yield kernels.by_kernel
    else:
        yield weighted_rows.by_weighted_rows
        yield normals.by_precisions if len(update.stage.symbols) == 1 else two_unknowns.with_unknown_variance
        yield kernels.by_kernel
