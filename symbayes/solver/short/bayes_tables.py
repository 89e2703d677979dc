"""A Bayes table: prior, likelihood, product and posterior, with a row for each hypothesis or part."""

from collections.abc import Mapping, Sequence

from sympy import Expr, S

from symbayes.balls.enclose import ball_at
from symbayes.solver.inference.summaries import asked
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.likelihoods import likelihood_name
from symbayes.solver.short.rows import Row, earlier_data, needs_no_total, record, scale_of
from symbayes.solver.short.samples import GroupUpdate, chain_rule
from symbayes.solver.short.tabulating import column, summed
from symbayes.steps.nodes import ratio
from symbayes.steps.outline import Cell, Text
from symbayes.steps.step import Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import ONE, total

_MOST_ROWS, _MOST_KEPT, _LIKELIEST, _FEW = 24, 40, 8, 4


def cases_to_show(board: Board, update: GroupUpdate) -> tuple[list[int], list[int]]:
    """The cases that later lines may use, and those that the table has. A long one has only the likeliest."""
    stage, cases = update.stage, update.cases
    if len(cases) <= _MOST_ROWS:
        return cases, list(cases)
    shares = {index: unabbreviated(board.facts.value(stage.name(Role.SHARE, index))) for index in cases}
    if any(share.free for share in shares.values()):
        raise Unfit
    shown = sorted(sorted(cases, key=lambda index: -ball_at(shares[index], 64).mid())[:_LIKELIEST])
    return cases if len(cases) <= _MOST_KEPT else list(shown), shown


def _priors_cancel(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> bool:
    """Whether equal priors are best left out: they would be carried about in symbols, or spoil exact decimals."""
    if len(rows) < len(update.cases) or len({board.read(row.prior) for row in rows}) > 1:
        return False
    if len(rows) < 2 or any(question.kind == "evidence" for question in asked(board.graph)):
        return False
    is_symbolic = any(board.read(row.likelihood).free for row in rows)
    are_decimals = any(
        board.is_rounded(row.product) or board.numerals.prints_as_decimal(row.likelihood) for row in rows
    )
    return is_symbolic or (are_decimals and not board.numerals.prints_as_decimal(rows[0].prior))


def bayes_table(
    board: Board,
    update: GroupUpdate,
    rows: Sequence[Row],
    heads: list[Text],
    labels: Mapping[int, Sequence[Cell]],
    pivots: Sequence[Expr],
    last_column: tuple[Text, Mapping[int, Cell]] | None = None,
) -> None:
    """Shows the rows that have `labels`, by their cases, and records them all."""
    stage, evidence = update.stage, update.stage.name(Role.EVIDENCE)
    value, letter = board.facts.value(evidence), board.free_symbol("Z", "C", "K")
    shares = [board.facts.value(stage.name(Role.SHARE, row.case)) / value for row in rows]
    if needs_no_total(board, update, rows) and all(row.working is None for row in rows) and not pivots:
        return record(board, update, rows, [board.letter(S.One, share) for share in shares], evidence, pivots)
    if cancel := _priors_cancel(board, update, rows):
        board.say_once("The priors are equal, so they cancel: each posterior is its likelihood over the total.")
        rows = [row._replace(product=row.likelihood) for row in rows]
    else:
        board.say_once("Multiply each prior by its likelihood, and divide by the total.")
    scale = scale_of(board, update, rows, [board.read(row.product) for row in rows])
    if scale == ONE:
        seen = likelihood_name(board, update, *earlier_data(board, update))
        board.notation[evidence] = letter if value.free else seen
    else:
        is_whole = len(rows) == len(update.cases)
        value = total(board.read(row.product) for row in rows) if is_whole else value * scale
    if len(labels) < len(update.cases):
        board.say(f"These are the likeliest {len(labels)} of {len(update.cases):,} possible rows. The total is of all.")
    if value.free:
        whole = evidence if scale == ONE else board.letter(letter, value)
        posteriors = [ratio(row.product, whole) for row in rows]
    else:
        whole = board.number(value, rounded=any(board.is_rounded(row.product) for row in rows))
        posteriors = column(board, shares)
        if board.is_rounded(whole) and pivots:  # a reader with rounded products cannot get exact fractions
            posteriors = [board.number(share, rounded=True) for share in shares]
        elif board.is_rounded(whole) and all(x.is_Rational for x in (*posteriors, *(row.product for row in rows))):
            whole = board.sheet.writer()(value)
    for row, posterior in zip(rows, posteriors, strict=True):
        board.line(ratio(stage.name(Role.SHARE, row.case), evidence), posterior, ends=False)
    shown = [(row, posterior) for row, posterior in zip(rows, posteriors, strict=True) if row.case in labels]
    columns = _columns(board, update, shown, whole, cancel)
    if last_column is not None:
        columns.append([last_column[0], *(last_column[1][row.case] for row, _ in shown), ()])
    titles, *cells, totals = zip(*columns, strict=True)
    board.known.update({evidence: len(board.blocks)} if scale == ONE else {})
    lines = [(*labels[row.case], *own) for (row, _), own in zip(shown, cells, strict=True)]
    # An answer in symbols writes the total out, so it needs a name only if the table itself is an answer.
    has_total = not value.free or any(q.kind in ("posterior", "evidence", "mode") for q in asked(board.graph))
    board.table([*heads, *titles], lines, [("Total",), *[()] * (len(heads) - 1), *totals] if has_total else ())
    if value.free and has_total:
        products = summed(board, [row.product for row in rows if row.product is not S.Zero])
        board.show(board.line(whole, products, ends=False).steps, reason="the total")
    hidden = frozenset(row.event for row in rows if row.case not in labels)
    return record(board, update, rows, posteriors, whole, pivots, hidden)


def _columns(
    board: Board, update: GroupUpdate, shown: Sequence[tuple[Row, Expr]], whole: Expr, cancel: bool
) -> list[list[Cell]]:
    """The columns of numbers, each with its title and its total."""
    rows, cell = [row for row, _ in shown], board.cell
    regions = [update.stage.cases[row.case].piece.region for row in rows]
    priors = [
        [*chain_rule(board, region, row.prior, update.before.stop), row.prior]
        for row, region in zip(rows, regions, strict=True)
    ]
    # A network's table has room for each factor, but not for the products on the way.
    sides = 1 if len(rows) > _FEW and all(len(forms) > 1 for forms in priors) and not cancel else 2
    forms = ([row.likelihood] if row.working is None else [row.working, row.likelihood] for row in rows)
    likelihood: list[Cell] = [("Likelihood",), *(cell(*own[:sides]) for own in forms)]
    posterior: list[Cell] = [("Posterior",), *(cell(number) for _, number in shown), cell(S.One)]
    # In symbols, the posteriors would only repeat the column before.
    last = [] if board.read(whole).free else [posterior]
    if cancel:
        return [[*likelihood, cell(whole)], *last]
    products: list[Cell] = [("Product",), *(cell(row.product) for row in rows), cell(whole)]
    return [[("Prior",), *(cell(*own[:sides]) for own in priors), ()], [*likelihood, ()], products, *last]
