"""From a rule in letters to its numbers, and on to the arithmetic that a calculator can do."""

from collections.abc import Collection, Sequence

import sympy
from sympy import Expr, Symbol

from symbayes.solver.forms import without_gammas
from symbayes.solver.short.board import Board
from symbayes.steps.display import Dots
from symbayes.steps.nodes import Named, Phi, Rounded, StudentCDF, mul, node, substitute, walk

_WRITTEN_OUT = 5


def in_numbers(board: Board, rule: Expr, adds_up: bool = False, kept: Collection[Expr] = ()) -> Expr:
    """A rule with numbers for all but the `kept` letters; and each sum of them worked out, if it `adds_up`.

    A letter that stands squared is given by its square, if only that is rational.
    """
    if rule in kept or not rule.args:
        return rule
    if rule in board.numbers:
        return board.numbers[rule]
    is_constant = not any(type(part) is Symbol or part in kept for part in walk(rule))
    if type(rule) is Named:
        return (
            rule
            if board.printed(rule).is_Number or type(board.printed(rule)) is Rounded
            else board.number(board.read(rule))
        )
    if rule.is_Pow and rule.args[1] == 2 and type(rule.args[0]) is Named and board.read(rule.args[0]).powers:
        return board.number(board.read(rule)) if is_constant else rule
    if adds_up and rule.is_Add and is_constant:
        if (value := board.read(rule)).free:
            return board.sheet.writer().spread(value)
        if not value.powers and all(type(part) is Named or part.is_Rational for part in map(_unsigned, rule.args)):
            return board.number(value)
    return node(type(rule), *(in_numbers(board, part, adds_up, kept) for part in rule.args))


def _unsigned(term: Expr) -> Expr:
    return term.args[1] if term.is_Mul and len(term.args) == 2 and term.args[0] == -1 else term


def rule_and_numbers(board: Board, rule: Expr, kept: Collection[Expr] = ()) -> list[Expr]:
    """The two sides that a citation gives; or one, where the page has no letters for its numbers."""
    numbers = in_numbers(board, rule, adds_up=True, kept=kept)
    return [rule] if board.printed(rule) == board.printed(numbers) else [rule, numbers]


def with_arithmetic(board: Board, sides: Sequence[Expr]) -> list[Expr]:
    """Some sides, and then the last with its Γs cancelled or its z worked out, if it has any."""

    def number(argument: Expr) -> Expr | None:
        value = board.read(argument)
        return None if value.powers else board.sheet.writer()(value)

    def run(factors: list[Expr]) -> list[Expr]:
        if len(factors) <= _WRITTEN_OUT:
            return factors
        return [board.letter(mul(*factors[:2], node(Dots), factors[-1]), mul(*factors))]

    last = sides[-1]
    scores = [part.args[-1] for part in walk(last) if type(part) in (Phi, StudentCDF) and part.args[-1].args]
    if scores and not board.read(last).free:
        return [*sides, substitute(last, dict(zip(scores, board.decimals([*map(board.read, scores)]), strict=True)))]
    plain = without_gammas(last, number, run) if last.has(sympy.beta, sympy.gamma) else None
    return [*sides, *([] if plain is None else [plain])]
