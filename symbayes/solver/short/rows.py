"""The rows of an update by cases: their products, what earlier updates left them, and their record on the page."""

from collections.abc import Sequence
from typing import NamedTuple

from sympy import Expr, S

from symbayes.algebra.equality import equal
from symbayes.solver.inference.pieces import Piece
from symbayes.solver.inference.summaries import answer_name, asked
from symbayes.solver.short.board import Board, Hypotheses, Hypothesis
from symbayes.solver.short.samples import GroupUpdate
from symbayes.solver.short.tabulating import column
from symbayes.steps import nodes
from symbayes.steps.nodes import mul
from symbayes.steps.step import Role
from symbayes.values.value import ONE, Value


class Row(NamedTuple):
    """One hypothesis, with its numbers as they are printed. `working` is the arithmetic of its likelihood."""

    case: int
    event: Expr
    prior: Expr
    likelihood: Expr
    product: Expr
    working: Expr | None = None
    name: Expr | None = None
    rule: Expr | None = None
    law: nodes.Law | None = None


def earlier_data(board: Board, update: GroupUpdate) -> tuple[Expr, ...]:
    """The name of the data that the page had taken in before this update, if any."""
    now = board.sheet.questions.observed
    earlier = [q.observed for q in asked(board.graph) if q.observed is not None and q.observed < now]
    return board.sheet.given(max(earlier, default=0)).data if update.before.stop else ()


def earlier_rows(board: Board, update: GroupUpdate) -> dict[Expr, Hypothesis]:
    key = update.group, update.before.stop
    return {row.event: row for row in board.tables[key].rows} if key in board.tables and board.has(key) else {}


def _so_far(board: Board, update: GroupUpdate, row: Row) -> tuple[tuple[Expr, ...], Expr]:
    """A hypothesis's likelihood for all the data so far, by name and in numbers; and its prior before any."""
    earlier = earlier_rows(board, update).get(row.event)
    if earlier is None or earlier.prior is None or row.name is None or None in earlier.likelihood:
        return (row.name, row.likelihood), row.prior
    pairs = zip(earlier.likelihood, (row.name, row.likelihood), strict=True)
    return tuple(mul(*pair) for pair in pairs), earlier.prior


def scale_of(board: Board, update: GroupUpdate, rows: Sequence[Row], products: Sequence[Value]) -> Value:
    """The factor by which a table's products exceed the shares of the evidence. It is 1 unless something cancelled."""
    shares = (board.facts.value(update.stage.name(Role.SHARE, row.case)) for row in rows)
    product, share = next(pair for pair in zip(products, shares, strict=True) if not pair[1].is_zero)
    return ONE if equal(product, share) else product / share


def with_products(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> list[Row]:
    """Each row with its prior times its likelihood."""
    scale = scale_of(board, update, rows, [board.read(mul(row.prior, row.likelihood)) for row in rows])
    multiple = [] if scale == ONE else [board.letter(S.One, scale)]
    names, found = [mul(*multiple, update.stage.name(Role.SHARE, row.case)) for row in rows], []
    for row, name, number in zip(rows, names, column(board, list(map(board.read, names))), strict=True):
        factors = (factor for factor in (row.prior, row.likelihood) if factor is not S.One)
        product = mul(*factors) if board.read(name).free else number
        board.line(name, mul(row.prior, row.likelihood), product, ends=False)
        found.append(row._replace(product=product))
    return found


def asks_only_ratios(board: Board) -> bool:
    questions = asked(board.graph)
    return all(q.kind == "bayes_factor" and q.arguments == questions[0].arguments for q in questions)


def needs_no_total(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> bool:
    """Whether all that is asked is the ratio of two hypotheses' likelihoods."""
    name = answer_name(asked(board.graph)[0], board.sheet.questions)
    if len(rows) != 2 or not asks_only_ratios(board) or not board.sheet.knows(name):
        return False
    if board.read(name).is_infinite:
        return False
    first, second = (board.read(_so_far(board, update, row)[0][1]) for row in rows)
    return equal(board.read(name) * first, second) or equal(board.read(name) * second, first)


def record(
    board: Board,
    update: GroupUpdate,
    rows: Sequence[Row],
    posteriors: Sequence[Expr],
    whole: Expr,
    pivots: Sequence[Expr],
    hidden: frozenset[Expr] = frozenset(),
) -> None:
    stage, found = update.stage, []
    for row, printed in zip(rows, posteriors, strict=True):
        piece = stage.cases[row.case].piece
        weight = board.facts.value(stage.name(Role.POSTERIOR, row.case), piece.region)
        if not weight.is_zero:
            pieces, (likelihood, prior) = [Piece(piece.region, weight, piece.simplices)], _so_far(board, update, row)
            numbers = board.read(printed), printed, row.product, row.rule, likelihood, prior
            found.append(Hypothesis(row.event, pieces, *numbers, row.law))
    key = update.group, stage.stop
    board.tables[key] = Hypotheses(tuple(pivots), found, whole, len(rows) < len(update.cases), hidden)
    board.known[key] = len(board.blocks) - 1
