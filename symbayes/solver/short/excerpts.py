"""Lines of the full working, cut down to the forms that a reader needs."""

from collections.abc import Sequence

import sympy
from sympy import Expr

from symbayes.solver.short.board import Board, Unfit, size
from symbayes.steps.nodes import Named, Root, walk
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.binding import unabbreviated
from symbayes.writing.lines import Line

_MOST_PARTS = 90
_LONGEST_INTEGER, _LONGEST_IN_WORKING = 10**8, 10**4
_CITED = (sympy.beta, sympy.gamma)
_ON_NO_CALCULATOR = (sympy.uppergamma, sympy.lowergamma, sympy.zeta)
_CLOSING = (Rule.IDENTITY, Rule.ANTIDERIVATIVE)


def is_readable(board: Board, expr: Expr) -> bool:
    """Whether an expression is short, has no long number, and has no name but those that the page has defined."""
    pending, count = [expr], 0
    while pending and count <= _MOST_PARTS:
        part, count = pending.pop(), count + 1
        if type(part) is Root or (part.is_Rational and max(abs(part.p), part.q) > _LONGEST_INTEGER):
            return False
        if type(part) is Named and part.subscripts and part not in board.notation:
            return False
        pending += () if type(part) is Named else part.args
    return count <= _MOST_PARTS


def abridged(board: Board, line: Line, opening: Expr | None = None) -> list[Step]:
    """A line's first form, the form that its last integral leaves, and its value. `opening` replaces the first."""
    first, *rest = line.steps
    steps = [first if opening is None else first._replace(after=opening)]
    steps = steps if is_readable(board, steps[0].after) else []
    closing = [step for step in rest if step.rule in _CLOSING][-1:]
    closing = [s for s in closing if is_readable(board, s.after) and not (steps and _is_unfinished(s.after))]
    closing = [step for step in closing if line.value.free or not step.after.has(*_ON_NO_CALCULATOR)]
    exact = board.exactly(line.value, is_answer=True)
    if closing and exact is not None and closing[0].rule is Rule.IDENTITY and not closing[0].after.has(*_CITED):
        closing = []
    if closing and exact is None:
        tidied = board.sheet.writer().plainly(unabbreviated(line.value))
        if size(tidied) < size(closing[0].after) and is_readable(board, tidied):
            closing = list(board.line(line.start, tidied, ends=False).steps)
    steps += [step for step in closing if not (steps and _has_large_numbers(step.after))]
    if exact is not None and not _is_unfinished(exact):
        board.line(line.start, exact, ends=False)
        steps.append(Step(Rule.ALGEBRA, line.start, Relation.EQUAL, exact))
    is_decimal = exact is not None and board.numerals.prints_as_decimal(exact)
    if not (is_decimal or (exact is not None and exact.is_Integer)):
        steps += [step for step in rest if step.rule is Rule.ENCLOSURE]
    if not steps:
        raise Unfit
    return [steps[0]._replace(before=line.start), *steps[1:]]


def _has_large_numbers(expr: Expr) -> bool:
    return any(part.is_Rational and max(abs(part.p), part.q) > _LONGEST_IN_WORKING for part in walk(expr))


def _is_unfinished(expr: Expr) -> bool:
    """Whether an integral or an endless sum is left."""
    limits = (part.args[1] for part in walk(expr) if type(part) is sympy.Sum)
    return any(type(part) is sympy.Integral for part in walk(expr)) or any(ends.args[2].is_infinite for ends in limits)


def confirm_definition(board: Board, line: Line, form: Expr, using: Sequence[Expr], lemmas: Sequence[Step]) -> None:
    """Has the checker confirm that `form` is what a line's name means, without replacing the value that it has."""
    definition = line.steps[0]._replace(after=form, using=tuple(using), lemmas=tuple(lemmas))
    carrier = board.sheet.line(line.start, line.region, line.given)
    carrier.steps.append(
        Step(Rule.ALGEBRA, line.start, Relation.EQUAL, line.start, given=line.given, lemmas=(definition,))
    )
    board.sheet.hide(carrier)
