"""The whole page of a model that is solved by elimination: the problem, each answer, and a last sentence."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from sympy import Expr, Integer

from symbayes.model.model import Model
from symbayes.solver.elimination.chain import HiddenChain
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.pages.chains import ChainWorking
from symbayes.solver.elimination.pages.eliminations import show_eliminations
from symbayes.solver.elimination.pages.entries import TableEntries
from symbayes.solver.elimination.pages.graphs import show_graph
from symbayes.solver.elimination.pages.integrals import show_integrals
from symbayes.solver.elimination.pages.narration import FULL, SHORT, Narration, run_of
from symbayes.solver.elimination.pages.statement import StatedGraph, WideBoard, state_model
from symbayes.solver.elimination.pages.sums import SumWorking, show_means
from symbayes.solver.elimination.pages.weights import is_tabled, show_answer, show_weights
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.worksheet import Worksheet, listing
from symbayes.solver.short.board import Board
from symbayes.solver.short.endings import conclusion
from symbayes.solver.short.notation import name_events
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.statement import state_data
from symbayes.solver.time_limit import time_limit
from symbayes.solver.views import Level, View
from symbayes.steps.nodes import DATA, named
from symbayes.steps.outline import Paragraph, Text, Unshown

_MOST_POSTERIORS_SAID, _MOST_CHANGES = 4, 4
_SECONDS = 5
"""The most work for one question's working. Past it, the page has only the answer."""


def elimination_page(
    model: Model, records: Sequence[EliminationRecord], numerals: NumberStyle, working: Level, digits: int
) -> View:
    """Its steps are those of the answers, and then those for the numbers that it quotes."""
    return _Page(model, records, WideBoard.plain(Worksheet(StatedGraph(model), digits), numerals), working).view()


def most_worked(model: Model, questions: int, working: Level) -> int:
    """Only the first few questions have their working. A long list of posteriors has it for just one."""
    if working != "short":
        return FULL.worked_questions if working == "full" else 0
    return 1 if not model.questions and questions > SHORT.worked_questions else SHORT.worked_questions


class _Page:
    def __init__(self, model: Model, records: Sequence[EliminationRecord], board: Board, working: Level) -> None:
        self._model, self._records, self._board, self._working = model, records, board, working
        self._extent = FULL if working == "full" else SHORT
        self._stories: dict[MessageTables, Narration] = {}
        self._numbers: dict[Factor, int] = {}
        self._chains: dict[MessageTables, ChainWorking | None] = {}
        self._worked: set[Factor] = set()
        self._title = ""

    def view(self) -> View:
        board, records, observations = self._board, self._records, self._model.observations
        seen = [record.network.quantity.draws for record in records]
        sections, cites, reached = dict[int, tuple[int, int]](), dict[int, frozenset[int]](), 0
        name_events(board, self._model)
        state_model(board, self._extent is FULL)
        for observed in sorted(set(seen)):
            state_data(board, observations[reached:observed], len(set(seen)) == 1, self._extent is FULL)
            if 0 < observed < len(observations):
                board.say("Call all that has been seen so far ", self._data(observed), ".")
            if observed == min(seen) and self._working != "none":
                self._draw(records[seen.index(max(seen))])
            for index in (index for index, count in enumerate(seen) if count == observed):
                start = len(board.blocks)
                board.begin_section()
                self._answer(records[index])
                sections[index], cites[index] = (start, len(board.blocks)), frozenset(board.cited)
            reached = observed
        sentences = self._conclusion() if self._working != "none" else ()
        declarations = records[0].network.declarations
        steps, declarations.steps = (*(step for r in records for step in r.steps), *declarations.steps), []
        outline, order = (*board.blocks, *[Paragraph(sentences)] * bool(sentences)), range(len(records))
        view = View(outline, tuple(sections[i] for i in order), tuple(cites[i] for i in order), bool(sentences))
        return view._replace(title=self._title, lemmas=tuple(board.lemmas)).with_inserted(0, Unshown(steps))

    def _data(self, observed: int) -> Expr:
        return DATA if observed == len(self._model.observations) else named(DATA.name, sub=[Integer(observed)])

    def _story(self, record: EliminationRecord, place: int = 0) -> Narration:
        evaluation, board = record.evaluations[place], self._board
        if evaluation not in self._stories:
            entries = TableEntries(evaluation, board.numerals, board.sheet.digits)
            story = self._stories[evaluation] = Narration(
                board, entries, record.plans[place], self._extent, self._numbers
            )
            observed, condition = evaluation.network.quantity.draws, record.question.condition
            story.given = (*[condition] * (condition is not None), *[self._data(observed)] * bool(observed))
        return self._stories[evaluation]

    def _chain(self, record: EliminationRecord) -> ChainWorking | None:
        if record.evaluation not in self._chains:
            alike = [other for other in self._records if other.evaluation is record.evaluation]
            chain = HiddenChain.of(alike)
            self._chains[record.evaluation] = ChainWorking(self._story(record), chain, alike) if chain else None
        return self._chains[record.evaluation]

    def _draw(self, record: EliminationRecord) -> None:
        if chain := self._chain(record):
            chain.draw()
        else:
            show_graph(self._story(record), self._records)

    def _answer(self, record: EliminationRecord) -> None:
        board, stories = self._board, [self._story(record, place) for place in range(len(record.evaluations))]
        most, key = most_worked(self._model, len(self._records), self._working), (record.evaluation, "total")
        if record.question.kind == "evidence" and not stories[1:] and board.has(key):
            show_answer(stories, record, has_working=False, reason="the total of the table")
            return

        has_working = self._working != "none" and (record.results[0] in self._worked or len(self._worked) < most)
        if has_working:
            self._worked.add(record.results[0])
            with time_limit(_SECONDS):
                has_working = any(board.attempt(route) for route in self._routes(stories[0], record))
        elif self._working != "none":
            board.say_once("The other answers are found in the same way.")
        show_answer(stories, record, has_working)

    def _routes(self, story: Narration, record: EliminationRecord) -> Iterator[partial[None]]:
        if record.terms:
            self._title = self._title or "The mean of a sum"
            yield partial(show_means, story, record)
            return
        if (chain := self._chain(record)) and chain.fits(record):
            self._title = self._title or ("A hidden Markov chain" if story.given else "A Markov chain")
            yield partial(chain.show, record)
        if convolutions := SumWorking.of(story, record):
            self._title = self._title or "A sum of independent variables"
            yield partial(convolutions.show, record)
        unknown = {x for factor in record.factors for x in factor.scope}
        self._title = self._title or (
            "Integrating out the parameters"
            if not unknown.isdisjoint(story.network.ranges)
            else "Bayes' rule for many hypotheses"
            if len(unknown) == 1 and story.given and len(self._model.variables) < 4
            else "Inference in a Bayesian network"
        )
        if story.network.ranges:
            yield partial(show_integrals, story, record)
        yield partial(self._by_elimination, story, record)

    def _by_elimination(self, story: Narration, record: EliminationRecord) -> None:
        show_eliminations(story, record)
        if is_tabled(record):
            self._board.attempt(partial(show_weights, story, record))
        elif record.is_joint_mode:
            self._board.say(
                "Going back through the steps, give each variable the value of its greatest term.", joins=False
            )

    def _conclusion(self) -> Text:
        records = [record for record in self._records if not record.is_joint_mode]
        if sum(record.question.kind == "posterior" for record in records) > _MOST_POSTERIORS_SAID:
            records = [record for record in records if record.question.kind != "posterior"]
        found: list[Text] = []
        questions, answers = [record.question for record in records], [record.answer for record in records]
        self._board.attempt(lambda: found.append(conclusion(self._board, questions, answers)))
        found += [self._path_in_words(record) for record in self._records if record.is_joint_mode][:1]
        return self._board.text([part for sentence in found if sentence for part in (" ", *sentence)][1:])

    def _path_in_words(self, record: EliminationRecord) -> Text:
        """The likeliest joint value, by its runs of equal values."""
        pairs = list(zip(record.question.arguments, record.paths[0], strict=True))
        runs = [list(run) for _, run in groupby(pairs, lambda pair: pair[1])]
        if len(runs) > _MOST_CHANGES + 1 or record.paths[1:] or record.question.condition is not None:
            return ()
        clauses = [
            (
                *(listing([x for x, _ in run]) if len(run) < 4 else [run_of([x for x, _ in run], 2)]),
                " are " if run[1:] else " is ",
                run[0][1],
            )
            for run in runs
        ]
        return ("In the likeliest outcome, ", *[part for clause in clauses for part in ("; ", *clause)][1:], ".")
