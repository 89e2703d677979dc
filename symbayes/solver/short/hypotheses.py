"""An update of a few hypotheses: Bayes' rule for two, and a Bayes table for more."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr, S

from symbayes.algebra.equality import equal
from symbayes.balls.enclose import ball_at
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.summaries import answer_name, asked
from symbayes.solver.short import likelihoods
from symbayes.solver.short.board import GIVING_UP, Board, Hypotheses, Hypothesis, Unfit, size
from symbayes.solver.short.likelihoods import likelihood_name
from symbayes.solver.short.samples import GroupUpdate, chain_rule
from symbayes.solver.short.tabulating import column, show_worked, summed, yes_first
from symbayes.solver.short.weighing import with_posterior
from symbayes.steps import nodes
from symbayes.steps.nodes import add, all_of, compare, mul, named, ratio, substitute
from symbayes.steps.outline import Cell, Text
from symbayes.steps.step import Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import ONE, Value, total
from symbayes.writing.regions import describe

_MOST_ROWS, _MOST_KEPT = 24, 40
_LIKELIEST, _LONGEST_IN_A_CELL = 8, 24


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


def is_table(update: GroupUpdate) -> bool:
    return bool(update.stage.symbols) and not any(random_symbols(case.piece.region) for case in update.stage.cases)


def by_hypotheses(board: Board, update: GroupUpdate) -> None:
    stage = update.stage
    if stage.has_outweighed:
        board.say(
            "A probability outweighs any density, so a value that gives the data only a density has likelihood 0."
        )
    values = [[case.piece.region.points[x] for x in stage.symbols] for case in stage.cases]
    kept, shown = cases_to_show(board, update)
    kept.sort(key=lambda index: yes_first(board, stage.symbols, values[index]))
    formula = likelihoods.general_likelihood(board, update) if len(stage.cases) > 2 else None
    if update.before.stop:
        _as_the_new_prior(board, update)
    likelihoods.say_why_they_multiply(board, update)
    priors = column(board, [stage.cases[index].piece.weight for index in kept])
    numbers = column(board, [board.facts.value(stage.name(Role.LIKELIHOOD, index)) for index in kept])
    rows = with_products(
        board, update, [_row(board, update, formula, *row) for row in zip(kept, priors, numbers, strict=True)]
    )
    if len(rows) == 2:
        return _bayes_rule(board, update, rows)
    if formula is not None:
        name = likelihood_name(board, update, nodes.node(nodes.Listing, *stage.symbols))
        where = likelihoods.where_it_holds(board, update, formula)
        board.say("The likelihood is ", compare(name, "=", formula), *where, ".")
    if any(row.working is not None and size(row.working) > _LONGEST_IN_A_CELL for row in rows):
        first = next(row for row in rows if row.working is not None)
        board.say("For example,")
        board.show(
            board.line(stage.name(Role.LIKELIHOOD, first.case), first.working, first.likelihood, ends=False).steps
        )
        rows = [row._replace(working=None) for row in rows]
    labels = {i: [board.label(*pair) for pair in zip(stage.symbols, values[i], strict=True)] for i in shown}
    return bayes_table(board, update, rows, [(x,) for x in stage.symbols], labels, stage.symbols)


def _earlier_data(board: Board, update: GroupUpdate) -> tuple[Expr, ...]:
    """The name of the data that the page had taken in before this update, if any."""
    now = board.sheet.questions.observed
    earlier = [q.observed for q in asked(board.graph) if q.observed is not None and q.observed < now]
    return board.sheet.given(max(earlier, default=0)).data if update.before.stop else ()


def _earlier_rows(board: Board, update: GroupUpdate) -> dict[Expr, Hypothesis]:
    key = update.group, update.before.stop
    return {row.event: row for row in board.tables[key].rows} if key in board.tables and board.has(key) else {}


def _as_the_new_prior(board: Board, update: GroupUpdate) -> None:
    if not _asks_only_ratios(board):
        board.say_once("The last posterior is now the prior.")
        first, *_ = _earlier_rows(board, update).values() or [None]
        if first is not None and first.rule is not None:
            with_posterior(board, _earlier_data(board, update), first)


def _so_far(board: Board, update: GroupUpdate, row: Row) -> tuple[tuple[Expr, ...], Expr]:
    """A hypothesis's likelihood for all the data so far, by name and in numbers; and its prior before any."""
    earlier = _earlier_rows(board, update).get(row.event)
    if earlier is None or earlier.prior is None or row.name is None or None in earlier.likelihood:
        return (row.name, row.likelihood), row.prior
    pairs = zip(earlier.likelihood, (row.name, row.likelihood), strict=True)
    return tuple(mul(*pair) for pair in pairs), earlier.prior


def cases_to_show(board: Board, update: GroupUpdate) -> tuple[list[int], list[int]]:
    """The cases that later lines may use, and those that the table has. A long one has only the likeliest."""
    stage, cases = update.stage, list(range(len(update.stage.cases)))
    if len(cases) <= _MOST_ROWS:
        return cases, list(cases)
    shares = [unabbreviated(board.facts.value(stage.name(Role.SHARE, index))) for index in cases]
    if any(share.free for share in shares):
        raise Unfit
    shown = sorted(sorted(cases, key=lambda index: -ball_at(shares[index], 64).mid())[:_LIKELIEST])
    return cases if len(cases) <= _MOST_KEPT else list(shown), shown


def _row(board: Board, update: GroupUpdate, formula: Expr | None, index: int, prior: Expr, likelihood: Expr) -> Row:
    stage = update.stage
    piece, name = stage.cases[index].piece, stage.name(Role.LIKELIHOOD, index)
    value, working = board.facts.value(name), None
    if formula is not None and not value.is_zero:
        working = substitute(formula, {x: board.sheet.writer()(at) for x, at in piece.region.points.items()})
    elif not value.is_zero:
        with suppress(*GIVING_UP):
            working = likelihoods.arithmetic(board, update, piece.region)
    if working is not None:
        board.line(name, working, ends=False)
    likelihood = working if value.free and working is not None else likelihood
    event = all_of(*describe(piece.region, stage.symbols))
    board.notation[name] = likelihood_name(board, update, event)
    is_arithmetic = formula is None and working is not None and not _is_one_number(working)
    return Row(index, event, prior, likelihood, S.Zero, working if is_arithmetic else None, name)


def _is_one_number(expr: Expr) -> bool:
    return bool(expr.is_Rational) or type(expr) is nodes.Named


def _scale(board: Board, update: GroupUpdate, rows: Sequence[Row], products: Sequence[Value]) -> Value:
    """The factor by which a table's products exceed the shares of the evidence. It is 1 unless something cancelled."""
    shares = (board.facts.value(update.stage.name(Role.SHARE, row.case)) for row in rows)
    product, share = next(pair for pair in zip(products, shares, strict=True) if not pair[1].is_zero)
    return ONE if equal(product, share) else product / share


def with_products(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> list[Row]:
    """Each row with its prior times its likelihood."""
    scale = _scale(board, update, rows, [board.read(mul(row.prior, row.likelihood)) for row in rows])
    multiple = [] if scale == ONE else [board.letter(S.One, scale)]
    names, found = [mul(*multiple, update.stage.name(Role.SHARE, row.case)) for row in rows], []
    for row, name, number in zip(rows, names, column(board, list(map(board.read, names))), strict=True):
        factors = (factor for factor in (row.prior, row.likelihood) if factor is not S.One)
        product = mul(*factors) if board.read(name).free else number
        board.line(name, mul(row.prior, row.likelihood), product, ends=False)
        found.append(row._replace(product=product))
    return found


def _asks_only_ratios(board: Board) -> bool:
    questions = asked(board.graph)
    return all(q.kind == "bayes_factor" and q.arguments == questions[0].arguments for q in questions)


def _needs_no_total(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> bool:
    """Whether all that is asked is the ratio of two hypotheses' likelihoods."""
    name = answer_name(asked(board.graph)[0], board.sheet.questions)
    if len(rows) != 2 or not _asks_only_ratios(board) or not board.sheet.knows(name):
        return False
    first, second = (board.read(_so_far(board, update, row)[0][1]) for row in rows)
    return equal(board.read(name) * first, second) or equal(board.read(name) * second, first)


def _bayes_rule(board: Board, update: GroupUpdate, rows: list[Row]) -> None:
    """The law of total probability gives the evidence. Each question then divides by it."""
    stage, rules, earlier = update.stage, list[Expr](), _earlier_data(board, update)
    rows = rows[::-1] if rows[0].event.is_Equality and rows[0].event.args[1] == 0 else rows
    for row in rows:
        name = stage.name(Role.LIKELIHOOD, row.case)
        if row.working is not None and not (row.working == row.likelihood and likelihoods.is_one_draw(update)):
            rule = likelihoods.in_letters(board, update, stage.cases[row.case].piece.region, row.event)
            if row.working == row.likelihood:
                board.show(board.line(name, *rule, row.working, ends=False).steps)
            else:
                show_worked(board, name, *rule, row.working)
        rules.append(mul(name, board.letter(named("P", row.event, given=earlier), row.prior)))
    evidence = stage.name(Role.EVIDENCE)
    board.notation[evidence] = likelihood_name(board, update, *earlier)
    is_symbolic = bool(board.facts.value(evidence).free)
    if not _needs_no_total(board, update, rows):
        board.say_once("Bayes' rule needs the total probability of what was seen.")
        sides = [add(*rules), add(*(mul(row.likelihood, row.prior) for row in rows))]
        sides += [] if is_symbolic else [add(*(row.product for row in rows))]
        board.show(board.line(evidence, *sides, ends=not is_symbolic).steps)
    whole = evidence if is_symbolic else board.number(board.facts.value(evidence), board.is_rounded(rows[0].product))
    rows = [row._replace(rule=rule) for row, rule in zip(rows, rules, strict=True)]
    _record(board, update, rows, [ratio(row.product, whole) for row in rows], whole, stage.symbols)


def _priors_cancel(board: Board, update: GroupUpdate, rows: Sequence[Row]) -> bool:
    """Whether equal priors are best left out: they would be carried about in symbols, or spoil exact decimals."""
    if len(rows) < len(update.stage.cases) or len({board.read(row.prior) for row in rows}) > 1:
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
    if _needs_no_total(board, update, rows) and all(row.working is None for row in rows) and not pivots:
        return _record(board, update, rows, [board.letter(S.One, share) for share in shares], evidence, pivots)
    if cancel := _priors_cancel(board, update, rows):
        board.say_once("The priors are equal, so they cancel: each posterior is its likelihood over the total.")
        rows = [row._replace(product=row.likelihood) for row in rows]
    else:
        board.say_once("Multiply each prior by its likelihood, and divide by the total.")
    scale = _scale(board, update, rows, [board.read(row.product) for row in rows])
    if scale == ONE:
        seen = likelihood_name(board, update, *_earlier_data(board, update))
        board.notation[evidence] = letter if value.free else seen
    else:
        is_whole = len(rows) == len(stage.cases)
        value = total(board.read(row.product) for row in rows) if is_whole else value * scale
    if len(labels) < len(stage.cases):
        board.say(f"These are the likeliest {len(labels)} of {len(stage.cases):,} rows; the total is of all.")
    if value.free:
        whole = evidence if scale == ONE else board.letter(letter, value)
        posteriors = [ratio(row.product, whole) for row in rows]
    else:
        whole = board.number(value, rounded=any(board.is_rounded(row.product) for row in rows))
        posteriors = column(board, shares)
    for row, posterior in zip(rows, posteriors, strict=True):
        board.line(ratio(stage.name(Role.SHARE, row.case), evidence), posterior, ends=False)
    shown = [(row, posterior) for row, posterior in zip(rows, posteriors, strict=True) if row.case in labels]
    columns = _columns(board, update, shown, whole, cancel)
    if last_column is not None:
        columns.append([last_column[0], *(last_column[1][row.case] for row, _ in shown), ()])
    titles, *cells, totals = zip(*columns, strict=True)
    board.known.update({evidence: len(board.blocks)} if scale == ONE else {})
    lines = [(*labels[row.case], *own) for (row, _), own in zip(shown, cells, strict=True)]
    board.table([*heads, *titles], lines, [("Total",), *[()] * (len(heads) - 1), *totals])
    if value.free:
        products = summed(board, [row.product for row in rows if row.product is not S.Zero])
        board.show(board.line(whole, products, ends=False).steps, reason="the total")
    return _record(board, update, rows, posteriors, whole, pivots)


def _columns(
    board: Board, update: GroupUpdate, shown: Sequence[tuple[Row, Expr]], whole: Expr, cancel: bool
) -> list[list[Cell]]:
    """The columns of numbers, each with its title and its total."""
    rows, cell = [row for row, _ in shown], board.cell
    regions = [update.stage.cases[row.case].piece.region for row in rows]
    likelihood: list[Cell] = [
        ("Likelihood",),
        *(cell(*[row.working][: row.working is not None], row.likelihood) for row in rows),
    ]
    posterior: list[Cell] = [("Posterior",), *(cell(number) for _, number in shown), cell(S.One)]
    # In symbols, the posteriors would only repeat the column before.
    last = [] if board.read(whole).free else [posterior]
    if cancel:
        return [[*likelihood, cell(whole)], *last]
    priors = (
        cell(*chain_rule(board, region, row.prior, update.before.stop), row.prior)
        for row, region in zip(rows, regions, strict=True)
    )
    products: list[Cell] = [("Product",), *(cell(row.product) for row in rows), cell(whole)]
    return [[("Prior",), *priors, ()], [*likelihood, ()], products, *last]


def _record(
    board: Board,
    update: GroupUpdate,
    rows: Sequence[Row],
    posteriors: Sequence[Expr],
    whole: Expr,
    pivots: Sequence[Expr],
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
    board.tables[key] = Hypotheses(tuple(pivots), found, whole, is_partial=len(rows) < len(stage.cases))
    board.known[key] = len(board.blocks) - 1
