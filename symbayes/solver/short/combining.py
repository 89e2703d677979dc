"""The probability of events joined by "and", "or" or a condition, from the probabilities of each."""

from itertools import combinations

from sympy import Expr, S

from symbayes.algebra.equality import equal
from symbayes.solver.pages import moments
from symbayes.solver.short.board import Board, Unfit
from symbayes.steps.nodes import AllOf, AnyOf, Named, all_of, mul, named, ratio, subtract


def _chance(board: Board, name: Named) -> Expr:
    """A probability's number. It is worked out on the page, unless the problem states it."""
    (event,), structure = name.arguments, board.graph.structure
    owner = structure.owner.get(event.args[0]) if event.is_Equality and not structure.mentioned(event.args[1]) else None
    if owner is not None and owner.law.family in ("Bernoulli", "Table") and not structure.parents[owner.symbol]:
        moments.shown(board.sheet, name)
    else:
        board.ask(name)
    return board.number(board.read(name))


def of_independent_events(board: Board, name: Named) -> None:
    """All of them happen with the product of their probabilities, and any unless none does."""
    (event,), structure = name.arguments, board.graph.structure
    if type(event) not in (AllOf, AnyOf) or name.given:
        raise Unfit
    causes = [set(structure.with_ancestors(structure.mentioned(part))) for part in event.args]
    if any(first & second for first, second in combinations(causes, 2)):
        raise Unfit
    names = [named("P", part) for part in event.args]
    forms = (names, [_chance(board, own) for own in names])
    sides = (
        mul(*form) if type(event) is AllOf else subtract(S.One, mul(*(subtract(S.One, part) for part in form)))
        for form in forms
    )
    board.equation(name, *sides, reason="they are independent")


def within_its_condition(board: Board, name: Named, event: Expr, condition: Expr) -> None:
    """P(A | B) = P(A)/P(B), where A cannot happen without B."""
    if board.sheet.questions_for(name).data:
        raise Unfit
    alone, both, whole = (named("P", part) for part in (event, all_of(event, condition), condition))
    moments.shown(board.sheet, alone)
    if not equal(board.read(alone), board.read(both)):
        raise Unfit
    numbers = ratio(_chance(board, alone), _chance(board, whole))
    board.equation(name, ratio(alone, whole), numbers, reason="the event implies the condition")
