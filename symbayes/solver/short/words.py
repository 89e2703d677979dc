"""Events in words, for a page's last sentences."""

from sympy import Expr, Symbol

from symbayes.solver.short.board import Board, as_printed
from symbayes.steps import nodes
from symbayes.steps.outline import Text

_VERBS = {"=": "is", "!=": "is not", "<": "is below", "<=": "is at most", ">": "exceeds", ">=": "is at least"}
_FUTURE = {"is not": "not be", "exceeds": "exceed", "equals": "equal"}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
_JOINERS = {nodes.AllOf: " and ", nodes.AnyOf: " or "}


def probability_of(board: Board, event: Expr) -> Text:
    """The words "the probability of “rain”", or "the probability that θ exceeds 0.5"."""
    return ("the probability of " if _is_a_name(board, event) else "the probability ", *in_words(board, event))


def how_likely(board: Board, event: Expr, chance: Text) -> Text:
    """A clause that gives an event's probability."""
    if _is_a_name(board, event):
        return (*probability_of(board, event), " is ", *chance)
    if type(event) in nodes.OPERATORS:
        return (*_clause(board, event), " with probability ", *chance)
    return ("there is a probability of ", *chance, " ", *in_words(board, event))


def in_words(board: Board, event: Expr, is_a_clause: bool = True) -> Text:
    """An event as a name in quotes, or else as a clause that opens with "that"."""
    if _is_a_name(board, event):
        is_a_letter = (
            type(board.printed(event)) is Symbol and len(as_printed(event.args[0].name).rstrip("0123456789")) == 1
        )
        return (event,) if is_a_letter else ("“", event, "”")
    return ("that ", *_clause(board, event)) if is_a_clause else (event,)


def _is_a_name(board: Board, event: Expr) -> bool:
    """Whether an event is made only of yes-or-no variables that the page prints by their names."""
    symbols = nodes.symbols_in(event)
    return bool(symbols) and symbols <= board.events


def _clause(board: Board, event: Expr) -> Text:
    if type(event) in _JOINERS and all(type(part) in nodes.OPERATORS for part in event.args):
        first, last = event.args[0], event.args[-1]
        is_a_range = type(event) is nodes.AllOf and len(event.args) == 2 and first.args[1] == last.args[0]
        if is_a_range and nodes.OPERATORS[type(first)] == nodes.OPERATORS[type(last)] == "<":
            return (first.args[1], " lies between ", first.args[0], " and ", last.args[1])
        return tuple(word for part in event.args for word in (_JOINERS[type(event)], *_clause(board, part)))[1:]
    if type(event) not in nodes.OPERATORS:
        return (event,)
    if _is_a_name(board, event):
        return (*in_words(board, event), " holds")
    (left, right), operator = event.args, nodes.OPERATORS[type(event)]
    if not board.graph.structure.mentioned(left):
        left, right, operator = right, left, _MIRRORED.get(operator, operator)
    structure = board.graph.structure
    verb = "equals" if operator == "=" and structure.mentioned(right) else _VERBS[operator]
    if board.graph.model.observations and structure.owner.get(left) in structure.predicted:
        verb = "will " + _FUTURE.get(verb, verb.replace("is", "be", 1))
    return (left, f" {verb} ", right)
