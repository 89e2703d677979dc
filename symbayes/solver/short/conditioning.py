"""A probability by the law of total probability, over a few cases."""

from functools import partial

from sympy import Expr, S, Symbol

from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.expectation import Query, expectation
from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, Unfit, size
from symbayes.solver.short.combining import of_independent_events, within_its_condition
from symbayes.solver.short.counting import count_outcomes, out_of, say_how_many
from symbayes.solver.short.samples import chain_rule
from symbayes.solver.short.splits import PivotCase, Split, labels_of, pivot_choices, split_by
from symbayes.solver.short.tabulating import (
    column,
    confirm_cell,
    mass_formula,
    plain_number,
    show_rows,
    summed,
)
from symbayes.steps import nodes
from symbayes.steps.display import over
from symbayes.steps.nodes import Named, add, all_of, compare, mul, named, ratio, substitute, subtract
from symbayes.steps.outline import Text
from symbayes.values.region import Region, span
from symbayes.values.value import ONE, Value, total

_SHORT_FORMULA = 20


def by_cases(board: Board, name: Named, event: Expr, condition: Expr) -> None:
    """P(A) or P(A | B), over a few cases: by counting where all outcomes are alike, and else by weighing."""
    structure = board.graph.structure
    owners = structure.with_ancestors(structure.mentioned(event, condition))
    if (
        not any(structure.parents[x.symbol] for x in owners)
        and count_outcomes(board, owners, board.facts.everywhere) is None
    ):
        combined = partial(within_its_condition, event=event, condition=condition)
        if board.attempt(partial(of_independent_events if condition is S.true else combined, board, name)):
            return
    choices = pivot_choices(board, event, condition)
    if not any(board.attempt(partial(_by_split, board, name, event, condition, pivots)) for pivots in choices):
        raise Unfit


def _by_split(board: Board, name: Named, event: Expr, condition: Expr, pivots: list[Expr]) -> None:
    split, structure = split_by(board, name, event, condition, pivots), board.graph.structure
    owners = structure.with_ancestors(structure.mentioned(event, condition))
    outcomes = None if board.sheet.questions_for(name).data else count_outcomes(board, owners, board.facts.everywhere)
    has_own_variables = type(pivots[0]) is not Symbol and not set(split.rest) & set(structure.mentioned(*pivots))
    if outcomes is None or outcomes.free or (has_own_variables and split.rest):
        return _by_weights(board, name, split)
    say_how_many(board, int(outcomes.coefficient), [owner.symbol for owner in owners])
    return _by_counts(board, name, split, outcomes)


def _by_counts(board: Board, name: Named, split: Split, outcomes: Value) -> None:
    """Favourable outcomes over possible ones."""
    whole, columns = board.number(outcomes), range(len(split.events) - split.is_settled)
    counts = [[board.number(case.weight * chance * outcomes) for chance in case.chances] for case in split.cases]
    for case, own in zip(split.cases, counts, strict=True):
        for i in columns:
            confirm_cell(board, (), ratio(own[i], whole), all_of(split.events[i], case.event))
    board.say("Count the outcomes for each value of ", *listing(split.pivots), ".")
    header: list[Text] = [*((x,) for x in split.pivots), *(("Outcomes with ", split.titles[i]) for i in columns)]
    rows = [
        [*labels_of(board, split, case), *(board.cell(own[i]) for i in columns)]
        for case, own in zip(split.cases, counts, strict=True)
    ]
    show_rows(board, header, rows)
    sums = [summed(board, [count for count in own if count != 0]) for own in zip(*counts, strict=True)]
    top, bottom = sums[::-1] if len(sums) == 2 else (sums[0], whole)
    totals = ratio(*(board.number(board.read(side)) for side in (top, bottom)))
    board.equation(name, ratio(top, bottom), totals, left=named("P", split.asked, given=split.titles[:-1]))


def _by_weights(board: Board, name: Named, split: Split) -> None:
    """Each case's probability times the event's in that case. A condition then divides."""
    questions, sums = board.sheet.questions_for(name), list[Named]()
    numbers = column(board, [case.weight for case in split.cases])
    weights = [_weight(board, split, *pair, len(questions.data)) for pair in zip(split.cases, numbers, strict=True)]
    chances = [
        [_chance(board, split, case, i, questions.data) for case in split.cases] for i in range(len(split.events))
    ]
    # Two cases fit in the rule itself, unless their numbers need working out.
    is_in_line = len(split.cases) <= 2 and split.columns == [0] and len(split.pivots) == 1
    is_in_line &= split.is_whole and all(len(forms) == 1 and not forms[0].args for forms in chances[0])
    for case, forms in zip(split.cases, weights, strict=True):
        confirm_cell(board, questions.data, forms[-1], case.event)
    for i in split.columns:
        for case, forms in zip(split.cases, chances[i], strict=True):
            confirm_cell(board, questions.data, forms[-1], case.event, split.events[i])
    if _from_the_opposite(board, name, split):
        chances = [[[_one_less(board, forms[-1])] for forms in found] for found in chances]
    elif is_in_line and not board.has(questions.name("P", split.events[0])):
        board.say_once("Use the law of total probability.")
    elif not is_in_line:
        _show_cases(board, name, split, weights, chances)
    for event, title, found in zip(split.events, split.titles, chances, strict=True):
        own = questions.name("P", event)
        pairs = [(weight[-1], chance[-1]) for weight, chance in zip(weights, found, strict=True) if chance[-1] != 0]
        if sums and split.is_settled and len(pairs) == 1 and 0 in split.columns:
            return _by_bayes_rule(board, name, split, pairs[0], sums[0])
        sums.append(board.letter(named("P", title, given=questions.data), board.read(own)))
        if not (title is event and board.has(own)):
            rule = [] if sums[1:] or 0 not in split.columns else [_total_rule(board, name, split, is_in_line)]
            reason = "total probability" if rule and not is_in_line else ""
            board.show(
                board.line(own, *rule, _weighed(board, pairs), probability=True).steps,
                named("P", title, given=questions.data),
                reason,
            )
    if len(sums) == 2:
        values = ratio(*(board.number(board.read(own)) for own in reversed(sums)))
        board.equation(name, ratio(*reversed(sums)), values, left=_as_asked(board, name, split))
    return None


def _from_the_opposite(board: Board, name: Named, split: Split) -> bool:
    """Shows P(not A) as 1 − P(A), if the page has that and its table of the same cases."""
    event, questions = split.events[0], board.sheet.questions_for(name)
    if not (split.is_settled and split.columns == [0] and event.is_Equality and event.args[0] in board.events):
        return False
    opposite, pivot = compare(event.args[0], "=", S.One - event.args[1]), nodes.node(nodes.Listing, *split.pivots)
    own, other = questions.name("P", event), questions.name("P", opposite)
    if not (board.has(other) and board.has(named("cases", pivot, opposite, opposite, given=questions.data))):
        return False
    if not board.has(own):
        board.equation(own, subtract(S.One, other), subtract(S.One, board.number(board.read(other))))
    return True


def _one_less(board: Board, chance: Expr) -> Expr:
    return chance if chance.is_Integer else subtract(S.One, board.number(ONE - board.read(chance)))


def _as_asked(board: Board, name: Named, split: Split) -> Named:
    return named("P", split.asked, given=[split.titles[0], *board.sheet.questions_for(name).data])


def _weighed(board: Board, pairs: list[tuple[Expr, Expr]]) -> Expr:
    """The sum of each chance times its weight. A weight that many share is taken outside."""
    if len(pairs) > 2 and len({weight for weight, _ in pairs}) == 1:
        return mul(pairs[0][0], summed(board, [chance for _, chance in pairs]))
    return summed(
        board,
        [weight if chance is S.One and len(pairs) != 2 else mul(chance, weight) for weight, chance in pairs],
    )


def _total_rule(board: Board, name: Named, split: Split, is_in_line: bool) -> Expr:
    data = board.sheet.questions_for(name).data

    def term(case: Expr) -> Expr:
        return mul(named("P", split.titles[0], given=[case, *data]), named("P", case, given=data))

    pivot = nodes.node(nodes.Listing, *split.pivots)
    indices = [pivot] if type(split.pivots[0]) is Symbol else []
    rule = add(*(term(case.event) for case in split.cases)) if is_in_line else over("∑", term(pivot), *indices)
    return board.letter(rule, total(case.weight * case.chances[0] for case in split.cases))


def _by_bayes_rule(board: Board, name: Named, split: Split, pair: tuple[Expr, Expr], whole: Expr) -> None:
    """The event is one of the cases."""
    (weight, chance), data = pair, board.sheet.questions_for(name).data
    case = next(case.event for case in split.cases if not case.chances[1].is_zero)
    rule = mul(named("P", split.titles[0], given=[case, *data]), named("P", case, given=data))
    numbers = ratio(mul(chance, weight), board.number(board.read(whole)))
    sides = ratio(board.letter(rule, mul(chance, weight)), whole), numbers
    board.equation(name, *sides, left=_as_asked(board, name, split), reason="Bayes' rule")


def _region(board: Board, split: Split, case: PivotCase) -> Region | None:
    """Where a case lies, if the pivots are the model's own variables."""
    if not set(split.pivots) <= board.graph.structure.owner.keys():
        return None
    return Region(board.facts.everywhere.ranges, dict(zip(split.pivots, case.values, strict=True)))


def _weight(board: Board, split: Split, case: PivotCase, number: Expr, observed: int) -> list[Expr]:
    """A case's probability, after any working."""
    structure, region = board.graph.structure, _region(board, split, case)
    if region is not None:
        return [*chain_rule(board, region, number, observed), number]
    owners = structure.with_ancestors(structure.mentioned(*split.pivots))
    return [out_of(board, case.weight, None if observed else count_outcomes(board, owners, board.facts.everywhere))]


def _outcomes_within(board: Board, split: Split, region: Region | None, data: tuple[Expr, ...]) -> Value | None:
    """How many equally likely outcomes a case leaves, if it does."""
    structure = board.graph.structure
    if set(split.rest) & set(structure.with_ancestors(structure.mentioned(*split.pivots))):
        return None
    if not split.rest or (data and not set(split.rest) <= set(structure.predicted)):
        return None
    return count_outcomes(board, split.rest, region or board.facts.everywhere)


def _chance(board: Board, split: Split, case: PivotCase, index: int, data: tuple[Expr, ...]) -> list[Expr]:
    """An event's probability in one case, after any working."""
    region, chance = _region(board, split, case), case.chances[index]
    formula = None if region is None or chance.is_zero else mass_formula(board, split.events[index], region)
    if formula is not None and board.attempt(partial(board.line, board.letter(S.One, chance), formula, ends=False)):
        return [formula, plain_number(board, chance)]
    return [out_of(board, chance, _outcomes_within(board, split, region, data))]


def _show_cases(
    board: Board, name: Named, split: Split, weights: list[list[Expr]], chances: list[list[list[Expr]]]
) -> None:
    """The table of cases, unless an earlier question needed the same one."""
    data, pivot = board.sheet.questions_for(name).data, nodes.node(nodes.Listing, *split.pivots)
    key = named("cases", pivot, *split.titles[:1], *(split.events[i] for i in split.columns), given=data)
    if board.has(key):
        return
    where: Text = (" that allows " if 0 in split.columns else " with ", split.titles[0]) * (not split.is_whole)
    board.say(
        "Take each ", "value" if len(split.pivots) == 1 else "combination", " of ", *listing(split.pivots), *where, "."
    )
    if split.columns and _outcomes_within(board, split, _region(board, split, split.cases[0]), data) is not None:
        board.say("The values of ", _whole(split), " are then equally likely, so count those that are favourable.")
        if split.columns == [0]:
            board.attempt(partial(_in_general, board, split))
    # Where the condition is certain, the event and both together are one.
    titles = [split.asked if split.columns == [1] else split.titles[i] for i in split.columns]
    header: list[Text] = [
        *((x,) for x in split.pivots),
        (named("P", pivot, given=data),),
        *((named("P", title, given=[pivot, *data]),) for title in titles),
    ]
    rows = [
        [*labels_of(board, split, case), board.cell(*weights[n]), *(board.cell(*chances[i][n]) for i in split.columns)]
        for n, case in enumerate(split.cases)
    ]
    board.known[key] = len(board.blocks)
    show_rows(board, header, rows)


def _whole(split: Split) -> Expr:
    symbols = [owner.symbol for owner in split.rest]
    return nodes.vector(symbols) if symbols[1:] else symbols[0]


def _in_general(board: Board, split: Split) -> None:
    """The counts as a formula in the one whole number that was split on. Each case's value is checked against it."""
    (x, *others), values = split.pivots, [case.values[0] for case in split.cases]
    if others or type(x) is not Symbol or len(values) < 3 or any(at.powers or at.coefficient.q != 1 for at in values):
        raise Unfit
    region = board.facts.everywhere.narrowed(x, span(values[0], values[-1], True)._replace(random=False))
    pieces, outcomes = [Piece(region, ONE)], count_outcomes(board, split.rest, region)
    for owner in split.rest:
        pieces = extended(pieces, owner, board.graph.density_of(owner), board.facts)[0]
    query = Query(S.One, board.graph.model.unfold(split.events[0]), region)
    chance, write = board.worked_out(expectation(pieces, query, board.facts)[0], region), board.sheet.writer(region)
    if outcomes is None or size(formula := ratio(write(simplest(chance * outcomes)), write(outcomes))) > _SHORT_FORMULA:
        raise Unfit
    for case in split.cases:
        at = substitute(formula, {x: write(case.values[0])})
        board.line(board.letter(S.One, case.chances[0]), at, ends=False)
    board.say("That gives ", compare(named("P", split.titles[0], given=[x]), "=", formula), ".")
