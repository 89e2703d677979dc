"""The cases into which a probability is split, and the probability of its events in each."""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import Expr, S

from symbayes.model.model import Variable
from symbayes.solver.short.board import Board, Unfit, size
from symbayes.solver.short.tabulating import (
    by_pivots,
    terms_over,
    yes_first,
)
from symbayes.steps import nodes
from symbayes.steps.nodes import Named, all_of, compare, substitute, walk
from symbayes.steps.outline import Cell
from symbayes.values.value import ONE, Value

_MOST_CAUSES, _SHORT_EVENT = 3, 5


class PivotCase(NamedTuple):
    """One value of the pivots, its probability, and the probability of each event given it."""

    values: tuple[Value, ...]
    event: Expr
    weight: Value
    chances: list[Value]


class Split(NamedTuple):
    """A question's events, case by case: the event alone, or else the condition and then both together.

    `titles` has the events as the page prints them, and `asked` the question's own. Only the cases in which the first
    event is possible are kept. `rest` has the variables that the events turn on within a case.
    """

    pivots: list[Expr]
    events: list[Expr]
    titles: list[Expr]
    asked: Expr
    cases: list[PivotCase]
    is_whole: bool
    rest: list[Variable]

    @property
    def columns(self) -> list[int]:
        """The events that need a column. One that is certain, or that each case settles, does not."""
        found = [i for i in range(len(self.events)) if any(case.chances[i] != ONE for case in self.cases)]
        return found[:-1] if len(found) == 2 and self.is_settled else found

    @property
    def is_settled(self) -> bool:
        """Whether each case decides the event, given the condition."""
        return len(self.events) == 2 and all(c.chances[1].is_zero or c.chances[1] == c.chances[0] for c in self.cases)


def pivot_choices(board: Board, event: Expr, condition: Expr) -> Iterator[list[Expr]]:
    """What a teacher would split on: the causes, else a sum that the events turn on, else one variable."""
    structure = board.graph.structure
    needed = structure.with_ancestors(structure.mentioned(event, condition))
    roots = [v.symbol for v in needed if not structure.parents[v.symbol] and len(v.components) == 1]
    causes = [v.symbol for v in needed if any(v in structure.parents[other.symbol] for other in needed)]
    if len(roots) < len(causes) <= _MOST_CAUSES:
        yield causes
    if roots and len(roots) < len(needed):
        yield roots
    sides = [side for part in (*walk(condition), *walk(event)) if type(part) in nodes.OPERATORS for side in part.args]
    yield from ([side] for side in dict.fromkeys(sides) if len(structure.mentioned(side)) > 1)
    yield from ([x] for x in roots)


def split_by(board: Board, name: Named, event: Expr, condition: Expr, pivots: list[Expr]) -> Split:
    unfold, write = board.graph.model.unfold, board.sheet.writer()
    groups = by_pivots(board, board.sheet.questions_for(name).joint_of(event, condition).pieces, pivots)
    events, cases = [event] if condition is S.true else [condition, all_of(event, condition)], []
    for key, own in sorted(groups.items(), key=lambda pair: yes_first(board, pivots, pair[0])):
        weight, *shares = (board.worked_out(terms_over(board, own, S.One, unfold(e))) for e in (S.true, *events))
        row = all_of(*(compare(x, "=", write(at)) for x, at in zip(pivots, key, strict=True)))
        cases += [] if shares[0].is_zero else [PivotCase(key, row, weight, [share / weight for share in shares])]
    if not cases or len(groups) < 2:
        raise Unfit
    a, b = (
        own if size(board.printed(own)) <= _SHORT_EVENT and not own.has(nodes.AnyOf) else board.free_symbol(*letters)
        for own, letters in ((event, "AE"), (condition, "BF"))
    )
    if meanings := [(short, " for ", own) for short, own in ((a, event), (b, condition)) if short is not own]:
        board.say("Write ", *meanings[0], *((", and ", *meanings[1]) if meanings[1:] else ()), ".")
    within = substitute(unfold(events[-1]), dict.fromkeys(map(unfold, pivots), S.Zero))
    titles = [a] if condition is S.true else [b, all_of(a, b)]
    return Split(pivots, events, titles, a, cases, len(cases) == len(groups), board.graph.structure.mentioned(within))


def labels_of(board: Board, split: Split, case: PivotCase) -> list[Cell]:
    return [board.label(pivot, value) for pivot, value in zip(split.pivots, case.values, strict=True)]
