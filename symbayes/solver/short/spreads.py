"""The routes to a variance or a standard deviation."""

from collections.abc import Iterator
from functools import partial

from sympy import S, Symbol

from symbayes.balls.enclose import ball_at
from symbayes.solver.short import standard
from symbayes.solver.short.averages import as_polynomial, combination
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.needs import Route, is_forecast, law_of, needed, tables_for
from symbayes.steps.nodes import Named, add, mul, named, power, subtract
from symbayes.values.binding import unabbreviated
from symbayes.values.value import ONE

_TWO = S(2)
_CANCELLING = 0.05


def spread_routes(board: Board, name: Named) -> Iterator[Route]:
    (subject,) = name.arguments
    variance = named("variance", subject, given=name.given)
    if name.head == "sd" and board.has(variance):
        yield partial(_root_of_variance, board, name, variance)
    if name.head == "variance" and is_forecast(board, subject):
        yield partial(_total_variance, board, name)
    if name.head == "variance" and not is_forecast(board, subject):
        yield partial(_independent_terms, board, name)
    if not any(tables_for(board, name, subject)):
        yield lambda: standard.by_formula(board, name, {subject: law_of(board, name)})
    yield (
        partial(_root_of_variance, board, name, variance) if name.head == "sd" else partial(_from_moments, board, name)
    )


def _independent_terms(board: Board, name: Named) -> None:
    """Variances add, each times the square of its multiple."""
    _, terms = as_polynomial(board, board.graph.model.unfold(name.arguments[0]))
    if any(type(x) is not Symbol for _, x in terms) or [x for _, x in terms] in ([], [*name.arguments]):
        raise Unfit
    squared = add(*(mul(board.sheet.writer()(c**2), x) for c, x in terms))
    reason = "with no covariance, variances add" if len(terms) > 1 else ""
    board.equation(name, *combination(board, name, squared, "variance"), reason=reason)


def _root_of_variance(board: Board, name: Named, variance: Named) -> None:
    board.equation(name, power(variance, S.Half), power(needed(board, variance), S.Half))


def _from_moments(board: Board, name: Named) -> None:
    (subject,) = name.arguments
    first, second = (named("mean", formula, given=name.given) for formula in (subject, power(subject, _TWO)))
    mean = needed(board, first)
    share = unabbreviated(board.read(name) / board.read(first) ** 2) if board.is_rounded(mean) else ONE
    if not (share.free or share.is_infinite) and ball_at(share, 64) < _CANCELLING:
        # The difference of two rounded moments would have no right digit.
        own = board.letter(named("mean", power(subtract(subject, mean), _TWO), given=name.given), name)
        board.rounds_with(own, mean)
        return board.equation(name, own, reason="by computer")
    square = needed(board, second)
    if board.read(second).is_infinite:
        return board.equation(name, reason="the mean of the square is infinite")
    return board.equation(name, subtract(second, power(first, _TWO)), subtract(square, power(mean, _TWO)))


def _total_variance(board: Board, name: Named) -> None:
    """A forecast varies given its parameters, and with them."""
    (x,), structure = name.arguments, board.graph.structure
    parts = board.graph.density_of(structure.owner[x]).parts if x in structure.owner else []
    if len(parts) != 1 or parts[0].moments is None:
        raise Unfit
    mean, variance = parts[0].moments
    within, within_numbers = combination(board, name, variance)
    _, terms = as_polynomial(board, mean)
    if len(terms) != 1 or type(terms[0][1]) is not Symbol:
        raise Unfit
    between, between_numbers = combination(
        board, name, mul(board.sheet.writer()(terms[0][0] ** 2), terms[0][1]), "variance"
    )
    parents = [parent.symbol for parent in structure.parents[x]]
    rule = (
        board.letter(named(outer, named(inner, x, given=parents), given=name.given), part)
        for outer, inner, part in (("mean", "variance", within), ("variance", "mean", between))
    )
    sides = add(*rule), add(within, between), add(within_numbers, between_numbers)
    board.equation(name, *sides, reason="total variance")
