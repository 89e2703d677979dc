"""The page of a model in parts: the problem, each part's working, the arithmetic, and the answers in words."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from sympy import Expr

from symbayes.model.compound import Breakdown
from symbayes.model.parts import InParts
from symbayes.model.terms import terms_in
from symbayes.solver.pages.wording import Wording
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.parts.arithmetic import bayes_factor_for
from symbayes.solver.parts.equations import Equations
from symbayes.solver.short.board import Board
from symbayes.solver.short.notation import name_events
from symbayes.solver.short.statement import state, state_data
from symbayes.solver.views import View
from symbayes.steps.nodes import Named
from symbayes.steps.outline import Block, Heading, Paragraph, Text, Unshown, Working, steps_of
from symbayes.steps.step import StatedAnswer
from symbayes.writing.blocks import BookNotation, Conclusion


class JoinedView(View):
    """The views of the parts, one after another. `cites` has every block of each answer's working."""

    def only(self, wanted: Collection[int], answers: Sequence[StatedAnswer]) -> list[Block]:
        cites = self.cites or ()
        hidden = set[int]().union(*cites).difference(*(cites[index] for index in wanted))
        return [
            Unshown(tuple(steps_of([block]))) if place in hidden or not wanted else block
            for place, block in enumerate(self.outline[: -1 if self.concludes else None])
        ]

    def alone(self, index: int, answers: Sequence[StatedAnswer]) -> tuple[Block, ...]:
        ending = self.endings[index] if self.concludes else ()
        return *self.only({index}, answers), *[Paragraph(ending)] * bool(ending)


def _left_side(block: Block) -> Expr | None:
    return block.steps[0].before if isinstance(block, Working) else None


class JoinedPage:
    """Makes the short page or the full one. The steps of both are the parts', in order, and then the `equations`'.

    It states the model once, on the sheet that is `stating`, unless the parts' own pages do.
    """

    def __init__(
        self, problem: InParts, breakdown: Breakdown, equations: Equations, wording: Wording, stating: Worksheet | None
    ) -> None:
        self._problem, self._breakdown = problem, breakdown
        self._equations, self._wording, self._stating = equations, wording, stating
        self._states = stating is not None
        self._joining = Unshown(tuple(steps_of(equations.sheet.outline)))
        priors = (name for names in breakdown.priors.values() for name in names)
        self._for_priors = {term for name in priors for term in terms_in(breakdown.formulas[name])}
        self._for_priors -= {term for name in breakdown.asked for term in self._behind(name)}
        self._names, self._plain = list(breakdown.plain), list(breakdown.plain.values())
        own = (breakdown.questions[name] for name in self._names if name not in self._for_priors)
        self._stages = {len(problem.model.observations[: question.observed]) for question in own}

    def view(self, views: Sequence[View], is_full: bool, concludes: bool = True) -> View:
        board = Board.plain(self._stating or self._equations.sheet, self._equations.numerals)
        outline, needs, sentences = (
            self._statement(board, is_full) if self._states else [],
            dict[Named, set[int]](),
            list[Text](),
        )
        outline += [Heading(("The prior",))] * bool(is_full and self._equations.prelude) + self._equations.prelude
        for part, view in zip(self._problem.parts, views, strict=True):
            if not is_full and self._for_priors.issuperset(self._names[position] for position in part.positions):
                outline.append(Unshown(tuple(steps_of(view.outline))))
                continue
            start, body = len(outline), view.outline[: -1 if view.concludes else None]
            name = self._names[part.positions[0]]
            given = self._breakdown.questions[name].condition
            is_given = part.is_conditioned or (name in self._breakdown.variants and given is not None)
            if is_under := is_given and (is_full or not self._states):
                outline.append(Heading(board.text(("Given ", given))))
            opening = {*range(start, len(outline))}
            places = {
                id(block): place for place, block in enumerate(body, len(outline)) if type(block) is not BookNotation
            }
            outline += (replace(b, level=b.level + 1) if is_under and isinstance(b, Heading) else b for b in body)
            for index, position in enumerate(part.positions):
                kept = map(id, view.only({index}, part.answers))
                needs[self._names[position]] = opening | {places[key] for key in kept if key in places}
            sentences += [view.outline[-1].text] if view.concludes else []  # type: ignore[union-attr]
        outline.append(self._joining)
        start = len(outline)
        outline += [Heading(("From these answers",))] * bool(self._equations.blocks and (is_full or not self._states))
        opening = {*range(start, len(outline))}
        for name, blocks in self._equations.blocks.items():
            factor = bayes_factor_for(self._breakdown, name)
            if factor and _left_side(blocks[-1]) in (_left_side(outline[place]) for place in needs[factor]):
                needs[name] = needs[factor]  # the Bayes factor was found from these odds
                continue
            own = opening.union(range(len(outline), len(outline) + len(blocks)), needs[factor] if factor else ())
            needs[name] = own
            outline += blocks
        words = [word for sentence in (*sentences, *self._equations.sentences()) for word in (" ", *sentence)][1:]
        outline += [(Conclusion if is_full else Paragraph)(tuple(words))] * bool(words and concludes)
        cites = tuple(
            frozenset().union(*(needs[term] for term in self._behind(name))) for name in self._breakdown.asked
        )
        endings = tuple(map(self._equations.ending, self._breakdown.asked))
        return JoinedView(tuple(outline), (), cites, bool(words and concludes), endings=endings)

    def _behind(self, name: Named) -> list[Named]:
        """A name, and all that its answer was found from."""
        found = {name: None}
        pending = [name]
        while pending:
            fresh = [term for term in self._breakdown.rests_on[pending.pop()] if term not in found]
            found |= dict.fromkeys(fresh)
            pending += fresh
        return list(found)

    def _statement(self, board: Board, is_full: bool) -> list[Block]:
        """Where questions stand between the data, each part of a short page says which data it has."""
        observations = self._problem.model.observations
        name_events(board, self._problem.model)
        if is_full:
            from symbayes.solver.full.page import opening

            return [*opening(board, self._wording, self._stages), *self._first_terms(board)]
        state(board)
        state_data(board, observations if self._stages == {len(observations)} else (), is_first=True)
        return [*board.blocks, *self._first_terms(board)]

    def _first_terms(self, board: Board) -> Iterator[Paragraph]:
        asked = {question.arguments[:1] for question in self._plain}
        for x, (count, term) in self._breakdown.sums.items():
            if (term.symbol,) in asked:
                apart: Text = () if count.is_Integer else (", and of ", count)
                naming = ("Write ", term.symbol, " for the first term of ", x, ". ")
                yield Paragraph(board.text((*naming, "The terms are independent of each other", *apart, ".")))
