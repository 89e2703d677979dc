"""What one answer needs from the rest of the page: another quantity, a named law, or a table."""

from collections.abc import Callable, Iterator

from sympy import Expr, Symbol

from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.steps.nodes import Named

Route = Callable[[], None]


def needed(board: Board, name: Named) -> Expr:
    """Shows a quantity that another one is made from, and gives its number."""
    board.ask(name)
    return board.number(board.read(name))


def law_of(board: Board, name: Named, x: Expr | None = None) -> NamedLaw:
    """The named distribution of a question's variable, which the page is given if it has not yet."""
    x = name.arguments[0] if x is None else x
    posterior = board.sheet.questions_for(name).name("posterior", x)
    if type(x) is not Symbol or posterior.given != board.sheet.questions.data:
        raise Unfit
    if not board.has(posterior) and not any(map(board.attempt, board.routes(posterior))):
        raise Unfit
    if posterior not in board.laws:
        raise Unfit
    return board.laws[posterior]


def parameter_laws(board: Board, name: Named) -> dict[Symbol, NamedLaw]:
    """The named distribution of each parameter that a question rests on, if those are independent."""
    structure = board.graph.structure
    needed, pending = set[Symbol](), structure.mentioned(*name.arguments)
    while pending:
        owner = pending.pop()
        needed.add(owner.symbol)
        pending += structure.parents[owner.symbol] if owner in structure.predicted else ()
    groups = [[owner.symbol for owner in group.variables if owner.symbol in needed] for group in structure.groups]
    if not any(groups) or any(len(group) > 1 for group in groups):
        raise Unfit
    return {x: law_of(board, name, x) for group in groups for x in group}


def is_forecast(board: Board, formula: Expr) -> bool:
    return any(owner in board.graph.structure.predicted for owner in board.graph.structure.mentioned(formula))


def tables_for(board: Board, name: Named, *formulas: Expr) -> Iterator[tuple[int, int]]:
    """The key of the table on the page for each group that some formulas depend on."""
    structure = board.graph.structure
    needed = structure.with_ancestors(structure.mentioned(*formulas))
    for index, group in enumerate(structure.groups):
        key = index, structure.draws_until(index, board.sheet.questions_for(name).observed)
        if any(owner in needed for owner in group.variables) and key in board.tables:
            board.has(key)
            yield key
