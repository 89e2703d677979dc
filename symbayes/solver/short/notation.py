"""How a page prints the data, yes-or-no variables, and the names of intervals."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from sympy import Basic, Expr, S, Symbol, Tuple

from symbayes.model.events import Mentions, declared, event_of
from symbayes.model.model import Model, Observation
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.pages.wording import Surroundings
from symbayes.solver.short import hypotheses
from symbayes.solver.short.board import Board, size
from symbayes.solver.short.chances import is_stated_by_chances
from symbayes.solver.short.likelihoods import data_of
from symbayes.solver.short.samples import GroupUpdate
from symbayes.steps.decimals import short_decimal
from symbayes.steps.display import phrase
from symbayes.steps.nodes import DATA, EVENTS, Label, Listing, Named, Negation, all_of, compare, named, node
from symbayes.steps.step import StatedAnswer

_MOST_NAMED, _LONGEST_NAMED = 2, 12
_NOUNS = {"interval": "interval for", "hdi": "HDI for", "quantile": "quantile of"}


def choose_notation(board: Board, answers: Sequence[StatedAnswer], stages: set[int]) -> None:
    within = board.sheet.within
    name_events(board, within.whole if within else board.graph.model)
    board.put_in |= _values_behind(within) if within and within.values else {}
    if within and within.condition is not None:
        data = in_brief(within.whole.observations[: within.observed])
        board.notation[DATA] = node(Listing, within.condition, data) if within.observed else within.condition
    elif stages == {len(board.graph.model.observations)}:
        _name_data(board)
    board.options |= within.options if within else ()
    if within and within.known:
        symbols = (*board.graph.structure.owner, *dict(board.graph.model.definitions))
        board.put_in |= {x: [*board.put_in.get(x, ()), *within.known] for x in symbols}
        board.notation[DATA] = node(Listing, *within.known, *[within.condition] * (within.condition is not None))
    owners = [board.graph.structure.owner[x] for x in within.values] if within else []
    if not all(part.is_mass for owner in owners for part in board.graph.density_of(owner).parts):
        board.notation[named("P", DATA)] = named("evidence", DATA)
    for answer in answers:
        name_by_level(board, answer.name)


def name_events(board: Board, model: Model) -> None:
    """Every part of a model prints its yes-or-no variables alike."""
    if any(owner.law.family == "Bernoulli" for owner in declared(model)):
        board.events.update(events := events_of(board.graph if model is board.graph.model else FactorGraph(model)))
        board.notation |= event_notation(events)


def _values_behind(within: Surroundings) -> dict[Symbol, list[Expr]]:
    """For each variable, the values that were put into its law, or into that of an unknown behind it."""
    mentions, found = Mentions(within.whole), dict[Symbol, list[Expr]]()
    for owner in declared(within.whole):
        parents = mentions.parents(owner)
        own = [compare(x, "=", within.values[x]) for x in parents if x in within.values]
        found[owner.symbol] = [*{*own, *(event for x in parents - within.values.keys() for event in found[x])}]
    return found


def in_brief(observations: Sequence[Observation]) -> Expr:
    """A few single draws and events as one event; or else a word for the data that no notation replaces."""
    draws = [(seen, draw) for seen in observations[: _MOST_NAMED + 1] for draw in seen.draws[:2]]
    drawn = {seen.variable.symbol for seen, _ in draws}
    if 0 < len(draws) == len(drawn) <= _MOST_NAMED and all(draw.count is S.One for _, draw in draws):
        event = all_of(*(event_of(seen, draw.outcome) for seen, draw in draws))
        return event if size(event) <= _LONGEST_NAMED else named(DATA.name)
    return named(DATA.name)


def name_by_level(board: Board, name: Named) -> None:
    """Prints an interval or a quantile as a book does: 95% interval for θ."""
    if name.head in _NOUNS:
        (x, level), noun = name.arguments, _NOUNS[name.head]
        percent = short_decimal(level * 100) or level * 100 if level.is_Rational else None
        board.notation[name] = phrase(level, noun, x) if percent is None else phrase(f"{percent}% {noun}", x)


def _name_data(board: Board) -> None:
    """One variable's data go by its name; one draw of it, weighed between hypotheses, by the event."""
    model = board.graph.model
    observed = {seen.variable.symbol for seen in model.observations}
    draws = [draw for seen in model.observations[:2] for draw in seen.draws[:2]]
    within = board.sheet.within
    if within and within.values:
        board.notation[DATA] = in_brief(within.whole.observations[: within.observed])
    elif any(seen.event is not None for seen in model.observations):
        board.notation[DATA] = in_brief(model.observations)
    elif len(observed) == 1 and draws:
        index = next(i for i, group in enumerate(board.graph.structure.groups) if group.draws)
        first, *_, last = board.graph.stages[index] * 2
        is_table, is_one = hypotheses.is_table(GroupUpdate(index, first, last, [])), len(draws) == draws[0].count == 1
        kinds = {type(draw.outcome) for seen in model.observations for draw in seen.draws}
        is_an_event = not observed.isdisjoint(board.events)  # whose name alone would say that it happened
        if is_one and (is_table or is_an_event):
            board.notation[DATA] = data_of(board, GroupUpdate.of(board, index, first, last))
        elif (
            (is_one or len(last.cases) == 1)
            and not (is_table or is_an_event)
            and kinds.isdisjoint((*EVENTS, Tuple, Label))
        ):
            names = {found.symbol: Symbol(found.name) for found in model.symbolic_lists}
            board.notation[DATA] = names.get(x := observed.pop(), x)


def event_notation(events: Sequence[Symbol]) -> dict[Basic, Expr]:
    notation = {compare(x, "=", at): form for x in events for at, form in ((S.One, x), (S.Zero, phrase("not", x)))}
    return notation | {node(Negation, compare(x, "=", S.One)): phrase("not", x) for x in events}


def events_of(graph: FactorGraph) -> list[Symbol]:
    """The variables that say yes or no, and that the page never needs as numbers: P(D), not P(D = 1)."""
    model, outcomes = graph.model, defaultdict[Symbol, set[Expr]](set)
    stated = [owner for owner in declared(model) if not model.plates and is_stated_by_chances(graph, owner)]
    for seen in model.observations if stated else ():
        outcomes[seen.variable.symbol].update(draw.outcome for draw in seen.draws)
    if any(outcomes[owner.symbol] not in (set(), {S.Zero}, {S.One}) for owner in stated):
        return []  # the data are a string of 0s and 1s, so those are values
    formulas = [owner.law for owner in model.variables if owner not in stated]
    formulas += [formula for _, formula in model.definitions]
    for q in (q for q in model.questions if q.kind not in ("posterior", "entropy")):
        parts = (*q.arguments[q.kind == "value_of_information" :], q.condition)
        formulas += [part for part in parts if part is not None]
    numbers = {x for formula in formulas for x in _used_as_numbers(formula)}
    return [] if any(owner.symbol in numbers for owner in stated) else [owner.symbol for owner in stated]


def _used_as_numbers(expr: Expr) -> Iterator[Expr]:
    if type(expr) is Symbol:
        yield expr
    elif not (expr.is_Equality and type(expr.args[0]) is Symbol and expr.args[1] in (S.Zero, S.One)):
        for part in expr.args:
            yield from _used_as_numbers(part)
