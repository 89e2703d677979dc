"""The opening of one part of a model: what it is given, and the laws that a known value changes."""

from sympy import Expr

from symbayes.model.events import declared
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.wording import Surroundings
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board
from symbayes.solver.short.statement import observed_in_words, state_laws
from symbayes.steps.nodes import compare, symbols_in, vector
from symbayes.steps.outline import Text, Unshown

_LISTED_DATA, _MOST_RESTATED = 20, 4


def suppose(board: Board) -> None:
    within = board.sheet.within
    board.blocks.append(Unshown(()))  # stands for the statement of the model, which later lines may cite
    if within and within.lead:
        board.say(*within.lead)
    for formula, (asked, decided) in within.options if within and within.is_first else ():
        board.say("With ", decided, ", ", asked, " is ", formula, ".")
    if within is None or not within.is_given_more:
        return
    if within.has_stages and within.observed:
        data = [observed_in_words(board, seen) for seen in within.whole.observations[: within.observed][:_LISTED_DATA]]
        board.say("Take the data to be ", *joined(data), ", …" * (within.observed > _LISTED_DATA), ".")
    elif within.has_stages:
        board.say("Leave the data aside.")
    if within.condition is not None:
        board.say("Suppose also that " if within.observed else "Suppose that ", *_holding(board, within.condition), ".")
    _put_values_in(board, within)


def _put_values_in(board: Board, within: Surroundings) -> None:
    model, laws = board.graph.model, {owner.symbol: owner.law for owner in within.whole.variables}
    changed = [owner for owner in declared(model) if owner.law != laws.get(owner.symbol, owner.law)]
    defined = [(compare(x, "=", f),) for x, f in model.definitions if (x, f) not in within.whole.definitions]
    asked = symbols_in(vector(part for question in within.asked if question for part in question.arguments))
    if 0 < len(changed) + len(defined) <= _MOST_RESTATED:
        board.say("With the value", "s" * (len(within.values) > 1), " of ", *listing([*within.values]), " put in:")
        state_laws(board, changed, defined)
    elif known := [(value, " in place of ", x) for x, value in within.values.items() if changed or x in asked]:
        board.say("Put ", *joined(known[:_LISTED_DATA]), ", …" * (len(known) > _LISTED_DATA), ".")


def _holding(board: Board, event: Expr) -> Text:
    """A clause that says that an event holds."""
    symbols = symbols_in(event)
    if event.is_Equality and event.args[0] in board.events and event.args[1] == 0:
        return (event.args[0], " does not hold")
    return (event, " holds") if symbols and symbols <= board.events else (event,)
