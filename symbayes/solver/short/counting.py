"""Questions that are answered by counting outcomes, or from a table of a formula's values."""

from collections.abc import Sequence
from functools import partial

from sympy import Expr, S, Symbol

from symbayes.model.model import Variable
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.summaries import asked
from symbayes.solver.pages.averages import setup_of
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, Hypotheses, Hypothesis, Unfit
from symbayes.solver.short.tabulating import by_pivots, confirm_cell, show_rows, summed, terms_over
from symbayes.steps import nodes
from symbayes.steps.nodes import Named, add, compare, mul, named, ratio
from symbayes.steps.outline import Text
from symbayes.steps.step import SUMMARY
from symbayes.values.region import Region
from symbayes.values.value import HALF, ONE, ZERO, Value, total

_NAMED_OUTCOMES, _BY_HAND = 8, 250
_WEIGHED = 3


def _confirm_counts(
    board: Board, given: tuple[Expr, ...], formula: Expr, rows: list[Hypothesis], outcomes: int
) -> None:
    """One mean confirms every count, since they are its digits in a base that is larger than any of them."""
    base = S(outcomes + 1)
    name = named("mean", nodes.power(base, formula), given=given)
    if not board.sheet.knows(name):  # every outcome is listed, so there is no better route to search for
        line = board.sheet.line(name)
        terms, using, lemmas = setup_of(board.sheet, name, line.region)
        work_out(line.define(SUMMARY, line.write.sum(terms), "", using, lemmas), terms)
        board.sheet.hide(line.close(line.value))
    digits = add(*(mul(row.printed, nodes.power(base, row.event.args[1])) for row in rows))
    board.line(name, ratio(digits, S(outcomes)), ends=False)


def _equal_outcomes(pieces: Sequence[Piece]) -> int | None:
    """How many outcomes there are, if each piece is one and all are equally likely."""
    is_listed = not any(random_symbols(piece.region) for piece in pieces)
    return len(pieces) if len(pieces) > 1 and is_listed and len({piece.weight for piece in pieces}) == 1 else None


def count_outcomes(board: Board, owners: Sequence[Variable], region: Region) -> Value | None:
    """How many ways some variables can fall, if their laws make all those equally likely within a region."""
    count, parents = ONE, board.graph.structure.parents
    for owner in owners:
        if any(x.symbol not in region.points and x.symbol not in region.ranges for x in parents[owner.symbol]):
            return None
        found, read = board.graph.model.unfold(owner.law), board.facts.reader(region)
        if found.family == "DiscreteUniform":
            count *= read(found.arguments[1]) - read(found.arguments[0]) + 1
        elif found.family == "Table" and len({read(entry.args[1]) for entry in found.arguments}) == 1:
            count *= len(found.arguments)
        elif found.family == "Bernoulli" and not parents[owner.symbol] and read(found.arguments[0]) == HALF:
            count *= 2
        else:
            return None
    return count


def out_of(board: Board, chance: Value, outcomes: Value | None) -> Expr:
    """A probability as favourable outcomes over all, unreduced, where it comes from counting."""
    if outcomes is None or outcomes.free or chance.powers or chance in (ZERO, ONE):
        return board.number(chance)
    return ratio(board.number(chance * outcomes), board.number(outcomes))


def say_how_many(board: Board, outcomes: int, variables: Sequence[Expr]) -> None:
    whole = nodes.vector(variables) if len(variables) > 1 else variables[0]
    if (key := f"{outcomes} values of {list(variables)}") not in board.explained:
        board.explained[key] = None
        board.say(f"There are {outcomes:,} equally likely values of ", whole, ".")


def _is_stated(board: Board, formula: Expr, given: tuple[Expr, ...]) -> bool:
    """Whether the statement of the problem already lists a variable's probabilities."""
    owner = board.graph.structure.owner.get(formula)
    if given or owner is None or owner.law.family != "Table" or board.graph.structure.parents[owner.symbol]:
        return False
    weights = [board.read(board.graph.model.unfold(entry.args[1])) for entry in owner.law.arguments]
    return len(set(weights)) > 1 and len(weights) <= _NAMED_OUTCOMES and total(weights) == ONE


def distribution_of(board: Board, formula: Expr, given: tuple[Expr, ...]) -> Hypotheses:
    """Tabulates the values of a formula, unless the page already has."""
    key = named("values", formula, given=given)
    if not board.has(key):
        pieces = board.sheet.questions_for(key).joint_of(formula).pieces
        groups, outcomes, rows = by_pivots(board, pieces, [formula]), _equal_outcomes(pieces), list[Hypothesis]()
        is_counted = outcomes is not None and outcomes > len(groups)
        is_weighed = not is_counted and len(groups) <= _WEIGHED and board.graph.structure.parents.get(formula)
        for (value,), own in groups.items():
            probability, event = (
                board.worked_out(terms_over(board, own, S.One, S.true)),
                compare(formula, "=", board.sheet.writer()(value)),
            )
            if is_weighed and (len(groups) > 2 or rows):  # of two values, the other takes what is left
                board.attempt(partial(board.ask, named("P", event, given=given)))
                if board.has(key):  # that took this very table
                    return board.values[key]
            printed = S(len(own)) if is_counted else board.number(probability)
            rows.append(Hypothesis(event, own, probability, printed, printed))
        if (
            is_counted
            and outcomes
            and all(row.event.args[1].is_Integer and abs(row.event.args[1]) < 200 for row in rows)
        ):
            _confirm_counts(board, given, formula, rows, outcomes)
        else:
            for row in rows:
                confirm_cell(board, given, ratio(row.printed, S(outcomes)) if is_counted else row.printed, row.event)
        if is_counted and outcomes:
            say_how_many(board, outcomes, list(pieces[0].region.points))
            board.say(
                "Count the outcomes for each value of ", formula, ", by computer." if outcomes > _BY_HAND else "."
            )
        header: list[Text] = [(formula,), ("Outcomes",) if is_counted else (named("P", formula, given=given),)]
        cells = [[board.label(formula, board.read(row.event.args[1])), board.cell(row.printed)] for row in rows]
        is_asked = any(q.kind == "posterior" and q.arguments == (formula,) for q in asked(board.graph))
        if is_asked and is_counted:
            header.append((named("P", formula, given=given),))
            cells = [[*own, board.cell(ratio(row.printed, S(outcomes)))] for own, row in zip(cells, rows, strict=True)]
        if is_asked or not _is_stated(board, formula, given):
            show_rows(board, header, cells)
        board.known[key], board.values[key] = (
            len(board.blocks) - 1,
            Hypotheses((formula,), rows, S(outcomes) if is_counted else None),
        )
    return board.values[key]


def by_values(board: Board, name: Named) -> None:
    """A mean, or the probability of one comparison, from the distribution of its formula."""
    (subject,), structure = name.arguments, board.graph.structure
    varying = [side for side in subject.args if structure.mentioned(side)] if type(subject) in nodes.OPERATORS else []
    is_square = name.head == "mean" and subject.is_Pow and subject.args[1] == 2
    formula = (
        subject.args[0] if is_square else subject if name.head == "mean" else varying[0] if len(varying) == 1 else None
    )
    if formula is None:
        raise Unfit
    table, terms = distribution_of(board, formula, name.given), []
    for row in table.rows:
        at = nodes.substitute(subject, {formula: row.event.args[1]})
        if name.head == "mean" and not board.read(at).is_zero:
            terms.append(mul(at, row.printed))
        elif name.head == "P" and board.facts.reader().holds(board.graph.model.unfold(at)):
            terms.append(row.printed)
    numbers = summed(board, terms)
    sides = [numbers] if table.evidence is None else [ratio(numbers, table.evidence)]
    if table.evidence is not None and len(terms) > 1:
        sides.append(ratio(board.number(board.read(numbers)), table.evidence))
    board.equation(name, *sides)


def outcome(board: Board, variables: Sequence[Symbol], region: Region) -> Expr:
    """The values of some variables, as a sentence lists them."""
    labels = (board.label(x, region.points[x])[0] for x in variables)
    values = [nodes.Word(label) if isinstance(label, str) else label for label in labels]
    return nodes.vector(values) if values[1:] else values[0]


def among_those_left(board: Board, name: Named) -> None:
    """A probability by a count, where the page has said how many equally likely outcomes an event leaves."""
    pieces = board.sheet.questions_for(name).joint_of(*name.arguments).pieces
    if f"{len(pieces)} values of {list(pieces[0].region.points)}" not in board.explained or not _equal_outcomes(pieces):
        raise Unfit
    event = board.graph.model.unfold(*name.arguments)
    wanted = sum(board.facts.reader(piece.region).holds(event) for piece in pieces)
    board.say(f"Of the {len(pieces):,} outcomes, {wanted:,} {'has' if wanted == 1 else 'have'} ", *name.arguments, ".")
    board.equation(name, ratio(S(wanted), S(len(pieces))))


def by_counting(board: Board, name: Named, event: Expr, condition: Expr) -> None:
    """A few equally likely outcomes, listed."""
    unfold = board.graph.model.unfold
    pieces = board.sheet.questions_for(name).joint_of(event, condition).pieces
    variables = [x for v in board.graph.structure.mentioned(event, condition) for x in v.components]
    if (outcomes := _equal_outcomes(pieces)) is None or len(pieces[0].region.points) > len(variables):
        raise Unfit
    possible = [piece.region for piece in pieces if board.facts.reader(piece.region).holds(unfold(condition))]
    wanted = [region for region in possible if board.facts.reader(region).holds(unfold(event))]
    if len(wanted if condition is S.true else possible) > _NAMED_OUTCOMES or not wanted:
        raise Unfit

    def spelt(regions: list[Region]) -> Text:
        return listing([outcome(board, variables, region) for region in regions])

    if condition is S.true and event.is_Equality and [event.args[0]] == variables and len(wanted) == 1:
        return board.equation(name, reason=f"one of {outcomes} equally likely values")
    say_how_many(board, outcomes, variables)
    if condition is S.true:
        board.say("The event ", event, " holds for ", *spelt(wanted), ".")
    else:
        board.say("The condition leaves ", *spelt(possible), ". Of these, the event holds for ", *spelt(wanted), ".")
    return board.equation(name, ratio(S(len(wanted)), S(len(possible))))
