"""Questions that are answered from a Bayes table on the page."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Expr, S, Symbol

from symbayes.algebra.branches import resolved
from symbayes.algebra.cases import cases
from symbayes.algebra.equality import equal
from symbayes.solver.inference.means import with_declared_moments
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.pages import moments
from symbayes.solver.short.board import GIVING_UP, Board, Hypotheses, Hypothesis, NamedLaw, Unfit, size
from symbayes.solver.short.declared import integral_against, support_of
from symbayes.solver.short.integrals import integral_line
from symbayes.solver.short.standard import by_formula
from symbayes.solver.short.tabulating import column, mass_formula, plain_number, shortened, show_worked, terms_over
from symbayes.steps.display import over
from symbayes.steps.nodes import (
    CHOICES,
    Law,
    Listing,
    Named,
    Ratio,
    add,
    all_of,
    mul,
    named,
    node,
    ratio,
    substitute,
    symbols_in,
    walk,
)
from symbayes.steps.step import Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import ONE, Value

_MOST_WORKED, _SHORTER = 3, 0.8


def _query(board: Board, name: Named) -> tuple[Expr, Expr]:
    subject = board.graph.model.unfold(name.arguments[0])
    return (S.One, subject) if name.head == "P" else (subject, S.true)


def over_hypotheses(board: Board, name: Named, group: int, table: Hypotheses) -> None:
    """A probability or a mean, as what each hypothesis gives it times that hypothesis's probability."""
    questions, (formula, event) = board.sheet.questions_for(name), _query(board, name)
    if table.is_partial:
        return _over_all_rows(board, name, node(Listing, *table.pivots))
    owners = board.graph.structure.mentioned(formula, event)
    shares = [
        terms_over(board, questions.joint_given(owners, {group: row.pieces}).pieces, formula, event)
        for row in table.rows
    ]
    rows = [
        (row, terms, board.worked_out(terms) / row.probability) for row, terms in zip(table.rows, shares, strict=True)
    ]
    rows = [(row, terms, factor) for row, terms, factor in rows if not factor.is_zero]
    if len(rows) > 1 and any(row.event in table.hidden for row, *_ in rows) and table.pivots:
        return _over_all_rows(board, name, node(Listing, *table.pivots))
    if name.head == "P" and all(equal(factor, ONE) for *_, factor in rows):
        return _of_hypotheses(board, name, group, table, [row for row, *_ in rows])
    pivot = node(Listing, *table.pivots) if table.pivots else board.free_symbol("H", "M")
    # Given all the unknowns, the data say no more.
    data = name.given if any(random_symbols(piece.region) for row in table.rows for piece in row.pieces) else ()
    own = _in_the_pivots(board, name, table)
    each = named(name.head, *name.arguments, given=[pivot, *data]) if own is None else own
    if table.rows[0].rule is not None:  # Bayes' rule for two has not yet been applied to either
        rows = [(with_posterior(board, name.given, row), terms, factor) for row, terms, factor in rows]
    is_few = len(rows) <= _MOST_WORKED
    for row, terms, factor in rows[: _MOST_WORKED if is_few else 1] if own is None else ():
        printed = named(name.head, *name.arguments, given=[row.event, *data])
        ways = (
            partial(way, board, name, printed, row, factor)
            for way in (_by_its_family, _against_its_density, _declared_mean, _chance)
        )
        if not any(map(board.attempt, ways)):
            _show_integral(board, printed, [] if equal(factor, ONE) else terms, row.probability)
    for row, _, factor in rows[1:] if name.head == "P" and table.pivots else ():  # the total confirms the first
        joint = named("P", all_of(row.event, *name.arguments), given=name.given)
        moments.shown(board.sheet, joint)
        board.line(joint, mul(board.number(factor), row.printed), ends=False)
    rule = board.letter(over("∑", mul(each, named("P", pivot, given=name.given)), pivot), name)
    factors = column(board, [factor for *_, factor in rows])
    if _is_in_symbols(board, table):
        top = add(*(mul(factor, row.product) for factor, (row, *_) in zip(factors, rows, strict=True)))
        return _over_the_total(board, name, table, [rule], top)
    numbers = add(*(mul(factor, row.printed) for factor, (row, *_) in zip(factors, rows, strict=True)))
    return board.equation(name, rule, shortened(board, numbers))


def _in_the_pivots(board: Board, name: Named, table: Hypotheses) -> Expr | None:
    """A mean given the hypothesis, where that is one formula in the table's own variables."""
    if name.head != "mean" or not table.pivots:
        return None
    inner, is_declared = with_declared_moments(board.sheet.questions_for(name), _query(board, name)[0])
    if not symbols_in(inner) <= {*table.pivots, *board.facts.everywhere.ranges}:
        return None
    if not is_declared:
        return name.arguments[0]
    return None if any(type(part) in CHOICES for part in walk(inner)) else board.sheet.writer()(board.read(inner))


def _is_in_symbols(board: Board, table: Hypotheses) -> bool:
    return table.evidence is not None and bool(board.read(table.evidence).free)


def _over_the_total(
    board: Board, name: Named, table: Hypotheses, rule: list[Expr], top: Expr, reason: str = ""
) -> None:
    """An answer in symbols, over the sum of the products. It is simplified only where that makes it shorter."""
    whole, write = ratio(top, add(*(row.product for row in table.rows))), board.sheet.writer()
    forms = [board.exactly(board.read(name))]
    if not top.is_Add and not board.read(top).is_zero:
        forms.append(ratio(S.One, add(*(write(board.read(row.product) / board.read(top)) for row in table.rows))))
    shortest = min((form for form in forms if form is not None), key=lambda form: size(board.printed(form)))
    has_storeys = any(side.has(Ratio) for side in whole.args)
    is_shorter = size(board.printed(shortest)) <= (1 if has_storeys else _SHORTER) * size(board.printed(whole))
    board.show(board.line(name, *rule, whole, *[shortest] * is_shorter, ends=False).steps, reason=reason)


def _over_all_rows(board: Board, name: Named, pivot: Expr) -> None:
    is_own = name.head == "mean" and symbols_in(board.graph.model.unfold(name.arguments[0])) <= set(pivot.args)
    each = name.arguments[0] if is_own else named(name.head, *name.arguments, given=[pivot])
    chance = named("P", pivot, given=name.given)
    if name.head == "P" and symbols_in(board.graph.model.unfold(name.arguments[0])) <= set(pivot.args):
        rule = over("∑", chance, name.arguments[0])
    else:
        rule = over("∑", mul(each, chance), pivot)
    board.equation(name, board.letter(rule, name), reason="over all the rows, by computer")


def _law_of_part(row: Hypothesis) -> tuple[Symbol, Law]:
    variables = random_symbols(row.pieces[0].region)
    if row.law is None or len(variables) != 1:
        raise Unfit
    return variables[0], row.law


def _by_its_family(board: Board, name: Named, printed: Expr, row: Hypothesis, value: Value) -> None:
    """A quantity within one part of a mixture, by the formula for that part's family."""
    x, found = _law_of_part(row)
    if not board.has(printed):
        by_formula(board, name, {x: NamedLaw(found)}, start=board.letter(printed, value))


def _against_its_density(board: Board, name: Named, printed: Expr, row: Hypothesis, value: Value) -> None:
    """The probability of a range within one part, with the family's constant left as the family writes it."""
    (x, found), event = _law_of_part(row), _query(board, name)[1]
    if name.head != "P" or symbols_in(event) != {x} or equal(value, ONE):
        raise Unfit
    cells = cases(support_of(board, found, x), lambda cell: board.facts.reader(cell).holds(event), [x])
    line = integral_against(board, [(cell, S.One) for cell, holds in cells if holds], found, x)
    board.notation[line.start] = printed
    closing = board.line(line.start, plain_number(board, value), ends=False)
    with board.explaining_functions():
        board.show([line.steps[0], *closing.steps], reason="by computer")


def _declared_mean(board: Board, name: Named, printed: Expr, row: Hypothesis, mean: Value) -> None:
    """A forecast's mean at one hypothesis, by its family's formula."""
    if name.head != "mean":
        raise Unfit
    region, write = row.pieces[0].region, board.sheet.writer()
    inner = with_declared_moments(board.sheet.questions_for(name), _query(board, name)[0])[0]
    if not symbols_in(inner) <= {*region.points, *board.facts.everywhere.ranges}:
        raise Unfit
    formula = substitute(resolved(inner, board.facts.reader(region)), {x: write(at) for x, at in region.points.items()})
    factors = [factor for factor in formula.args if factor is not S.One] if formula.is_Mul else [formula]
    board.equation(board.letter(printed, mean), mul(*factors))


def _chance(board: Board, name: Named, printed: Expr, row: Hypothesis, chance: Value) -> None:
    """A forecast's probability at one hypothesis, by its family's formula."""
    formula = mass_formula(board, name.arguments[0], row.pieces[0].region) if name.head == "P" else None
    if formula is None:
        raise Unfit
    show_worked(board, board.letter(printed, chance), formula)


def with_posterior(board: Board, data: tuple[Expr, ...], row: Hypothesis) -> Hypothesis:
    """Divides one of two hypotheses' products by the total, unless the page already has."""
    own = named("P", row.event, given=data)
    if not board.has(own):
        letter = board.letter(own, row.probability)
        board.equation(letter, row.printed, reason="Bayes' rule")
        board.known[own] = len(board.blocks) - 1
    return row if row.probability.free else replace(row, printed=board.number(row.probability))


def _show_integral(board: Board, printed: Expr, terms: list[Value], probability: Value) -> None:
    """Where one hypothesis's share takes an integral, that has a line of its own."""
    with suppress(*GIVING_UP):
        integral_line(board, printed, [unabbreviated(term / probability) for term in terms])


def _of_hypotheses(board: Board, name: Named, group: int, table: Hypotheses, rows: list[Hypothesis]) -> None:
    """The probability of some of the hypotheses is their share of the total."""
    is_in_a_column = len(rows) > 1 and rows[0].rule is None and not _is_in_symbols(board, table)
    if not rows or table.evidence is None or is_in_a_column:
        return board.equation(
            name,
            *([shortened(board, add(*(row.printed for row in rows)))] if rows else []),
            reason="add the rows where it holds" if len(rows) > 1 else "",
        )
    stage = board.graph.stages_until(group, board.sheet.questions_for(name).observed)[-1]
    rule = [ratio(rows[0].rule, stage.name(Role.EVIDENCE))] if len(rows) == 1 and rows[0].rule is not None else []
    products = shortened(board, add(*(row.product for row in rows)))
    if _is_in_symbols(board, table):
        return _over_the_total(board, name, table, rule, products, "Bayes' rule")
    reason = "Bayes' rule" if rows[0].likelihood else ""
    return board.equation(name, *rule, ratio(products, table.evidence), reason=reason)
