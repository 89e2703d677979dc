"""The page of a model in parts: each part's working in turn, and then the arithmetic on their answers."""

from collections.abc import Callable, Collection, Sequence

from symbayes.model.compound import FORMULA, Breakdown
from symbayes.model.parts import InParts
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.parts.arithmetic import terms_in
from symbayes.solver.short.board import Board
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.solve import Solved
from symbayes.solver.views import Level, View
from symbayes.steps.nodes import Named, substitute
from symbayes.steps.outline import Block, Heading, Unshown, steps_of
from symbayes.steps.step import StatedAnswer


class JoinedView(View):
    """The views of the parts, one after another. `cites` has every block of each answer's working."""

    def only(self, wanted: Collection[int], answers: Sequence[StatedAnswer]) -> list[Block]:
        cites = self.cites or ()
        hidden = set[int]().union(*cites).difference(*(cites[index] for index in wanted))
        hidden |= {len(self.outline) - 1} if self.concludes else set()
        return [
            Unshown(tuple(steps_of([block]))) if place in hidden or not wanted else block
            for place, block in enumerate(self.outline)
        ]

    def alone(self, index: int, answers: Sequence[StatedAnswer]) -> tuple[Block, ...]:
        return tuple(self.only({index}, answers))


def joined_views(
    problem: InParts,
    breakdown: Breakdown,
    solved: Sequence[Solved],
    sheet: Worksheet,
    numerals: NumberStyle,
    working: Level,
) -> tuple[View, Callable[[], View]]:
    """The page that was asked for, and the full one."""
    equations = _equations(breakdown, sheet, numerals, has_working=working != "none")

    def joined(views: Sequence[View]) -> View:
        outline, needs, plain = list[Block](), dict[Named, set[int]](), list(breakdown.plain)
        for part, view in zip(problem.parts, views, strict=True):
            start = len(outline)
            if part.is_conditioned:
                outline.append(Heading(("Given ", breakdown.plain[plain[part.positions[0]]].condition)))
            opening = {*range(start, len(outline))}
            outline += view.outline
            for index, position in enumerate(part.positions):
                kept = set(map(id, view.only({index}, part.answers)))
                needs[plain[position]] = opening | {n for n in range(start, len(outline)) if id(outline[n]) in kept}
        outline.append(Unshown(tuple(steps_of(sheet.outline))))
        for name, blocks in equations.items():
            own = range(len(outline), len(outline) + len(blocks))
            needs[name] = set(own).union(*(needs[term] for term in terms_in(breakdown, name)))
            outline += blocks
        return JoinedView(tuple(outline), (), tuple(frozenset(needs[name]) for name in breakdown.asked))

    return joined([part.view for part in solved]), lambda: joined([part.full() for part in solved])


def _equations(
    breakdown: Breakdown, sheet: Worksheet, numerals: NumberStyle, has_working: bool
) -> dict[Named, list[Block]]:
    """Each formula by its rule, then with the numbers put in, and then its value."""
    board, found = Board(sheet, numerals, lambda *_: None, lambda *_: iter(())), {}
    for name, formula in breakdown.formulas.items():
        start, sides = len(board.blocks), []
        if name.head == FORMULA:
            board.notation[name] = formula
        if has_working and not board.read(name).is_infinite:
            numbers = substitute(formula, {term: board.number(board.read(term)) for term in terms_in(breakdown, name)})
            sides = [numbers] if name.head == FORMULA else [formula, numbers]
        if not board.attempt(lambda: board.equation(name, *sides)):  # noqa: B023
            board.equation(name)
        found[name] = board.blocks[start:]
    return found
