"""Questions that take an integral or a sum against distributions that the page has already given."""

from collections.abc import Sequence
from contextlib import suppress

from sympy import Expr, Sum

from symbayes.algebra.equality import equal
from symbayes.algebra.integrals import holds_accumulation
from symbayes.balls.enclose import is_costly
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.means import MARGINAL
from symbayes.solver.inference.questions import Questions
from symbayes.solver.pages.averages import setup_of
from symbayes.solver.short.board import GIVING_UP, Board, Unfit, size
from symbayes.solver.short.excerpts import abridged, confirm_definition, is_readable
from symbayes.steps.nodes import Named
from symbayes.steps.step import Quantity, Role, Rule
from symbayes.values.value import Value, total
from symbayes.writing.lines import Line

_PLAIN_DENOMINATOR, _LONGEST_BARE = 100, 12


def integral_line(board: Board, printed: Expr, terms: Sequence[Value]) -> None:
    """Shows an integral of the page's own, worked out, under a name that prints as `printed`."""
    sheet, area = board.sheet, total(terms)
    if not any(map(holds_accumulation, area.powers)):
        raise Unfit
    line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), sheet.writer()(area))
    work_out(line, [area])
    sheet.hide(line.with_decimal(always=True))
    board.notation[line.start] = printed
    show_abridged(board, line)


def show_abridged(board: Board, line: Line, opening: Expr | None = None) -> None:
    with board.explaining_functions():
        first, *rest = abridged(board, line, opening)
        steps = [first, *(step for step in rest if line.value.free or not step.after.has(Sum))]
        takes_calculus = any(step.rule in (Rule.IDENTITY, Rule.ANTIDERIVATIVE, Rule.EVALUATION) for step in line.steps)
        takes_calculus |= first.after.has(Sum) and not line.value.free and len(steps) == 2
        is_plain = not (line.value.powers or first.after.has(Sum)) and line.value.coefficient.q < _PLAIN_DENOMINATOR
        is_bare = (
            takes_calculus and not is_plain and all(step.rule in (Rule.ALGEBRA, Rule.ENCLOSURE) for step in steps[1:])
        )
        if is_bare and steps[-1].rule is Rule.ENCLOSURE:  # a long exact form would be no help
            steps = [step for index, step in enumerate(steps) if not index or size(step.after) <= _LONGEST_BARE]
        board.show(steps, reason="by computer" * (is_bare or is_costly(line.value)))


def by_name(board: Board, line: Line, *hints: Expr) -> Expr:
    """What a line's name means, as an integral with each density by its name. The checker is asked to confirm it."""
    name, sheet = line.start, board.sheet
    terms, using, lemmas = setup_of(sheet, name, line.region, hints)
    naming = Questions(board.graph, sheet.questions_for(name).observed, by_name=True)
    form = line.write.sum(setup_of(sheet, name, line.region, hints, naming).terms)
    if not (is_readable(board, form) and equal(board.read(form, line.region), total(terms))):
        raise Unfit
    confirm_definition(board, line, form, using, lemmas)
    return form


def against_marginals(board: Board, line: Line) -> None:
    """A probability or a mean of independent variables, against their own densities."""
    show_abridged(board, line, by_name(board, line, MARGINAL))


def against_the_joint(board: Board, line: Line) -> None:
    """An integral against the posterior by its name; or else the full working's own integral.

    With no data, the page has written out no density, so the full working's integral says more.
    """
    if not line.start.given and is_readable(board, line.steps[0].after) and not line.steps[0].after.has(Named):
        return show_abridged(board, line)
    with suppress(*GIVING_UP):
        return show_abridged(board, line, by_name(board, line))
    return show_abridged(board, line)
