"""An update of a few hypotheses: Bayes' rule for two, and a Bayes table for more."""

from contextlib import suppress

from sympy import Expr, S

from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.short import likelihoods
from symbayes.solver.short.bayes_tables import bayes_table, cases_to_show
from symbayes.solver.short.board import GIVING_UP, Board, size
from symbayes.solver.short.likelihoods import likelihood_name
from symbayes.solver.short.rows import (
    Row,
    asks_only_ratios,
    earlier_data,
    earlier_rows,
    needs_no_total,
    record,
    with_products,
)
from symbayes.solver.short.samples import GroupUpdate
from symbayes.solver.short.tabulating import column, show_worked, yes_first
from symbayes.solver.short.weighing import with_posterior
from symbayes.steps import nodes
from symbayes.steps.nodes import add, all_of, compare, mul, named, ratio, substitute
from symbayes.steps.step import Role
from symbayes.writing.regions import describe

_LONGEST_IN_A_CELL = 24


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


def _as_the_new_prior(board: Board, update: GroupUpdate) -> None:
    if not asks_only_ratios(board):
        board.say_once("The last posterior is now the prior.")
        first, *_ = earlier_rows(board, update).values() or [None]
        if first is not None and first.rule is not None:
            with_posterior(board, earlier_data(board, update), first)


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


def _bayes_rule(board: Board, update: GroupUpdate, rows: list[Row]) -> None:
    """The law of total probability gives the evidence. Each question then divides by it."""
    stage, rules, earlier = update.stage, list[Expr](), earlier_data(board, update)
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
    if not needs_no_total(board, update, rows):
        board.say_once("Bayes' rule needs the total probability of what was seen.")
        sides = [add(*rules), add(*(mul(row.likelihood, row.prior) for row in rows))]
        sides += [] if is_symbolic else [add(*(row.product for row in rows))]
        board.show(board.line(evidence, *sides, ends=not is_symbolic).steps)
    whole = evidence if is_symbolic else board.number(board.facts.value(evidence), board.is_rounded(rows[0].product))
    rows = [row._replace(rule=rule) for row, rule in zip(rows, rules, strict=True)]
    record(board, update, rows, [ratio(row.product, whole) for row in rows], whole, stage.symbols)
