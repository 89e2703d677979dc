"""The whole page of a linear-Gaussian model: the problem, each posterior, each answer, and a last sentence."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from sympy import Expr, Integer

from symbayes.model.compound import JOINT_EVIDENCE
from symbayes.model.events import declared
from symbayes.model.linear import CONSTANT
from symbayes.model.model import Question
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.chain import chain_of, items_of
from symbayes.solver.gaussian.pages.board import MatrixBoard
from symbayes.solver.gaussian.pages.conditioning import free_variables, show_conditioning
from symbayes.solver.gaussian.pages.integrating import show_scale
from symbayes.solver.gaussian.pages.kalman import KalmanWorking
from symbayes.solver.gaussian.pages.questions import AnswerWorking
from symbayes.solver.gaussian.pages.update import JointUpdate
from symbayes.solver.gaussian.route import PAIRED
from symbayes.solver.gaussian.system import System
from symbayes.solver.pages.problem import joined
from symbayes.solver.short.endings import as_last_given, conclusion
from symbayes.solver.short.statement import state, state_data
from symbayes.solver.views import View
from symbayes.steps.nodes import DATA, Listing, named, symbols_in, vector
from symbayes.steps.outline import Heading, Paragraph, Text, Unshown, steps_of
from symbayes.steps.step import StatedAnswer

Asked = Sequence[tuple[Question, GaussianPosterior]]
_MOST_WORKED, _MOST_POSTERIORS = 12, 3
_OPENINGS = ("So ", "Given the data, ", "Given all the data, ", "Before any data, ")


def gaussian_page(board: MatrixBoard, asked: Asked, answers: Sequence[StatedAnswer], has_working: bool) -> View:
    model, sections, cites, reached = board.graph.model, dict[int, tuple[int, int]](), dict[int, frozenset[int]](), 0
    posteriors = sorted(
        dict.fromkeys(p for _, p in asked), key=lambda p: (p.system.observed, p.system.condition is not None)
    )
    stages, title = {posterior.system.observed for posterior in posteriors}, ""
    state(board, board.is_whole, says_independence=False)
    for posterior in posteriors:
        system, own = posterior.system, [index for index, (_, p) in enumerate(asked) if p is posterior]
        state_data(board, model.observations[reached : system.observed], len(stages) == 1, board.is_whole)
        if reached < system.observed < len(model.observations):
            board.say("Call all that has been seen so far ", named(DATA.name, sub=[Integer(system.observed)]), ".")
        if system.condition is not None:
            board.blocks.append(Heading(board.text(("Given ", system.condition))))
        board.begin_section()
        reached, update, chain = system.observed, JointUpdate(board, posterior), chain_of(system)
        subjects = symbols_in(model.unfold(vector(part for index in own for part in asked[index][0].arguments)))
        free = [] if chain else free_variables(system)
        if has_working and free:
            show_conditioning(board, posterior, free)
        elif has_working and chain:
            KalmanWorking(board, posterior, *chain).show(subjects)
        elif has_working and (system.unknowns or system.df):
            update.show()
            if system.laws.scale:
                show_scale(update, system.laws.scale.symbol)
            update.table(subjects)
        title = "The Kalman filter" if chain else _title(system) if system.condition is None or not title else title
        working = AnswerWorking(update, {*free, *update.states, *_stated(system)})
        for place, index in enumerate(own):
            start = len(board.blocks)
            board.begin_section()
            question, is_worked = asked[index][0], has_working and (place < _MOST_WORKED or board.is_whole)
            if model.questions or not has_working or not (len(own) > _MOST_POSTERIORS and system.unknowns):
                working.show(question, answers[index], is_worked)
            sections[index], cites[index] = (start, len(board.blocks)), frozenset(board.cited)
    sentence = _conclusion(board, asked, answers) if has_working else ()
    outline, order = (*board.blocks, *[Paragraph(sentence)] * bool(sentence)), range(len(asked))
    view = View(outline, tuple(sections[i] for i in order), tuple(cites[i] for i in order), bool(sentence), title)
    return view.with_inserted(0, Unshown(tuple(steps_of(board.sheet.outline))))


def _stated(system: System) -> list[Expr]:
    """The components of the vectors whose means and covariances the problem itself gives."""
    vectors = (v.components for v in system.model.variables if v.components[1:] and not system.df)
    noises = system.laws.noises
    return [
        x
        for own in vectors
        if all(noises[x].residual.keys() <= {*own, CONSTANT} and x not in system.values for x in own)
        for x in own
    ]


def _title(system: System) -> str:
    laws = [variable.law.family for variable in system.model.variables]
    if system.rows and items_of(system):
        return "A state-space model"
    is_regression = system.unknowns and not system.values and all(len(row.multiples) == 1 for row in system.priors)
    if VECTOR_NORMAL in laws and len(declared(system.model)) <= 2 and not system.model.plates:
        return "A multivariate normal"
    if is_regression or (system.unknowns and not system.values and VECTOR_NORMAL in laws):
        return "Linear regression" + ", with unknown variance" * bool(system.df)
    return "A Gaussian network"


def _conclusion(board: MatrixBoard, asked: Asked, answers: Sequence[StatedAnswer]) -> Text:
    """The answers in words, for one condition after another."""
    pairs = [(q, answer) for (q, _), answer in zip(asked, answers, strict=True) if q.kind != JOINT_EVIDENCE]
    if sum(q.kind == "posterior" for q, _ in pairs) > _MOST_POSTERIORS:
        pairs = [(q, answer) for q, answer in pairs if q.kind != "posterior"]
    sentences: list[Text] = []
    for condition in sorted(dict.fromkeys(q.condition for q, _ in pairs), key=lambda event: event is not None):
        own = [(replace(q, condition=None), answer) for q, answer in pairs if q.condition == condition]
        nouns = [_noun(board, *pair) for pair in own]
        usual, first = [pair for pair, noun in zip(own, nouns, strict=True) if not noun], len(sentences)
        if usual:
            board.attempt(partial(_add_sentence, board, usual, sentences))
        if clauses := list(filter(None, nouns))[:_MOST_WORKED]:
            sentences.append(("Also, " if sentences[first:] else "So ", *joined(clauses), "."))
        if condition is not None and sentences[first:] and str(sentences[first][0]).startswith(_OPENINGS):
            data = ["the data and "] * any(q.observed != 0 and board.graph.model.observations != () for q, _ in own)
            sentences[first] = ("Given ", *data, condition, ", ", *sentences[first][1:])
    return board.text([part for sentence in sentences if sentence for part in (" ", *sentence)][1:])


def _add_sentence(board: MatrixBoard, pairs: Sequence[tuple[Question, StatedAnswer]], sentences: list[Text]) -> None:
    if sentence := conclusion(board, [q for q, _ in pairs], [answer for _, answer in pairs]):
        sentences.append(sentence)


def _noun(board: MatrixBoard, question: Question, answer: StatedAnswer) -> Text:
    """The clause for an answer about several quantities."""
    subjects = question.arguments
    if question.kind in PAIRED:
        return (f"the {question.kind} of ", subjects[0], " and ", subjects[1], " is ", *as_last_given(board, answer))
    if type(answer.decimal) is Listing and type(answer.exact) is Listing:
        values, is_rounded = board.listed(answer)
        whole = subjects[0] if len(subjects) == 1 else vector(subjects)
        return (f"the {question.kind} of ", whole, " is about " if is_rounded else " is ", values)
    is_vector = answer.family is not None and answer.family.family == VECTOR_NORMAL
    return (subjects[0], " has a multivariate normal distribution") if is_vector else ()
