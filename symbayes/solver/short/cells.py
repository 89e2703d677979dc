"""A probability from a joint table, by adding up its cells."""

from collections.abc import Iterator
from functools import partial

from sympy import Expr, S, Symbol

from symbayes.solver.pages.stated_laws import is_normalised, joint_tables
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.needs import Route, needed
from symbayes.steps.nodes import Cases, Named, add, all_of, named, node, ratio, substitute, vector

_MOST_ADDED = 16


def routes(board: Board, name: Named) -> Iterator[Route]:
    """For a question, given no data, whose variables are all of one table."""
    if name.head != "P" or board.sheet.questions.data:
        return
    mentioned = {owner.symbol for owner in board.graph.structure.mentioned(*name.arguments, *name.given)}
    for symbols, weights in joint_tables(board.graph.model):
        if mentioned and mentioned <= set(symbols):
            yield partial(_as_a_ratio, board, name) if name.given else partial(_added, board, name, symbols, weights)


def _as_a_ratio(board: Board, name: Named) -> None:
    both, alone = named("P", all_of(*name.arguments, *name.given)), named("P", all_of(*name.given))
    below = needed(board, alone)
    board.equation(name, ratio(both, alone), ratio(needed(board, both), below))


def _added(board: Board, name: Named, symbols: tuple[Symbol, ...], weights: dict[tuple[Expr, ...], Expr]) -> None:
    holds = node(Cases, vector((S.One, board.graph.model.unfold(*name.arguments))), vector((S.Zero, S.true)))
    cells = [
        weight
        for row, weight in weights.items()
        if not board.read(substitute(holds, dict(zip(symbols, row, strict=True)))).is_zero
    ]
    if len(cells) > _MOST_ADDED or board.graph.structure.mentioned(*weights.values()):
        raise Unfit
    board.title = "Probabilities from a joint table"
    if is_normalised(weights):
        board.say_once("An event's probability is the sum of the cells in which it holds.")
        return board.equation(name, add(*cells))
    board.say_once("An event's probability is the sum of the cells in which it holds, over the sum of all.")
    return board.equation(name, ratio(add(*cells), board.number(board.read(add(*weights.values())))))
