"""A chain of hidden states, each seen through its own data: the forward table, and the backward one where needed."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.likelihoods import arithmetic
from symbayes.solver.short.samples import GroupUpdate
from symbayes.solver.short.tabulating import yes_first
from symbayes.steps.display import phrase
from symbayes.steps.nodes import Named, add, compare, mul, named, ratio, substitute, walk
from symbayes.steps.outline import Cell
from symbayes.steps.step import Role
from symbayes.values.value import ONE, Value

_LEAST_CASES, _MOST_STATES = 9, 4


class ChainLink(NamedTuple):
    """One state of the chain: its chance of each value after each value of the last, and the likelihood of each."""

    state: Symbol
    moves: dict[tuple[Value | None, Value], Value]
    evidence: dict[Value, Value]
    working: dict[Value, Expr]
    forward: dict[Value, Named]


def _links(board: Board, update: GroupUpdate) -> list[ChainLink]:
    graph, links = board.graph, list[ChainLink]()
    states, parents = graph.structure.groups[update.group].variables, graph.structure.parents
    is_chain = all(
        parents[state.symbol] == list(states[max(index - 1, 0) : index]) for index, state in enumerate(states)
    )
    if len(update.stage.cases) < _LEAST_CASES or len(states) < 3 or update.before.stop or update.events or not is_chain:
        raise Unfit
    if any(len(parents[sample.owner.symbol]) != 1 for sample in update.samples) or graph.mixes_kinds(update.group):
        raise Unfit
    everywhere = board.facts.everywhere
    for state in states:
        moves = {}
        for last in links[-1].evidence if links else [None]:
            region = everywhere if last is None else everywhere.pinned(links[-1].state, last)
            for piece in extended([Piece(region, ONE)], state, graph.density_of(state), board.facts, _MOST_STATES)[0]:
                if state.symbol not in piece.region.points:
                    raise Unfit
                moves[last, piece.region.points[state.symbol]] = piece.weight
        own = update._replace(samples=[s for s in update.samples if parents[s.owner.symbol] == [state]])
        values = sorted(dict.fromkeys(at for _, at in moves), key=lambda at: yes_first(board, [state.symbol], [at]))
        regions = {at: everywhere.pinned(state.symbol, at) for at in values}
        working = {at: arithmetic(board, own, region) for at, region in regions.items()}
        links.append(
            ChainLink(state.symbol, moves, {at: board.read(form) for at, form in working.items()}, working, {})
        )
    return links


def _letters(board: Board) -> tuple[str, str, str]:
    """The names of a state's likelihood, its forward sum and its backward sum."""
    return board.free_symbol("L", "e").name, board.free_symbol("alpha", "a").name, board.free_symbol("beta", "b").name


def _is_at(board: Board, link: ChainLink, at: Value) -> Expr:
    return compare(link.state, "=", board.sheet.writer()(at))


def _likelihood(board: Board, link: ChainLink, at: Value) -> Named:
    return board.letter(named(_letters(board)[0], _is_at(board, link, at)), link.evidence[at])


def _move(board: Board, link: ChainLink, before: Value, following: ChainLink, at: Value) -> Named:
    printed = named("P", _is_at(board, following, at), given=[_is_at(board, link, before)])
    return board.letter(printed, following.moves[before, at])


def _in_numbers(board: Board, rule: Expr) -> Expr:
    return substitute(rule, {part: board.number(board.read(part)) for part in walk(rule) if type(part) is Named})


def forward_table(board: Board, update: GroupUpdate) -> None:
    """α is the probability of a state's value, together with that of the data up to it."""
    links, rows, rules = _links(board, update), list[list[Cell]](), list[tuple[Named, Expr]]()
    values, (letter, alpha, _) = list(links[-1].evidence), _letters(board)
    values += dict.fromkeys(at for link in links for at in link.evidence if at not in values)
    if len(values) > _MOST_STATES:
        raise Unfit
    for last, link in zip([None, *links], links, strict=False):
        for at in link.evidence:
            if last is None:
                arriving = board.letter(named("P", _is_at(board, link, at)), link.moves[None, at])
            else:
                sources = (before for before in last.forward if (before, at) in link.moves)
                arriving = add(*(mul(last.forward[x], _move(board, last, x, link, at)) for x in sources))
            rule = arriving if link.evidence[at] == ONE else mul(arriving, _likelihood(board, link, at))
            link.forward[at] = board.letter(named(alpha, _is_at(board, link, at)), board.read(rule))
            board.line(link.forward[at], rule, ends=False)
            rules += [(link.forward[at], rule)] if at == next(iter(link.evidence)) else []
        rows.append([(link.state,), *(cell for cells in _cells(board, link, values) for cell in cells)])
    board.say(
        "The states form a chain. For each value of a state, ",
        Symbol(letter),
        " is the likelihood of that state's own data, and ",
        Symbol(alpha),
        " is the probability of the value together with all the data so far. Each row comes from the one above:",
    )
    for name, rule in rules[links[0].evidence == dict.fromkeys(links[0].evidence, ONE) : 2]:
        board.equation(name, rule, _in_numbers(board, rule))
    labels = [phrase(*board.label(links[0].state, at)) for at in values]
    board.table([("State",), *((named(head, label),) for head in (letter, alpha) for label in labels)], rows)
    evidence = update.stage.name(Role.EVIDENCE)
    board.notation[evidence] = named("P", board.sheet.questions.evidence)
    board.equation(evidence, _in_numbers(board, add(*links[-1].forward.values())), reason="the last row")
    key = update.group, update.stage.stop
    board.title = "A chain of hidden states"
    board.chains[key], board.known[key] = links, len(board.blocks) - 1


def _cells(board: Board, link: ChainLink, values: list[Value]) -> Iterator[list[Cell]]:
    """A state's likelihoods, with their arithmetic, and then its forward sums."""
    yield [
        board.cell(link.working[at], board.number(link.evidence[at])) if at in link.evidence else () for at in values
    ]
    yield [board.cell(_in_numbers(board, link.forward.get(at, S.Zero))) for at in values]


def state_probability(board: Board, name: Named, links: list[ChainLink], evidence: Named) -> None:
    """P(state = value | data), from the forward table and, for an earlier state, the chance of the later data."""
    (event,) = name.arguments
    position = next((i for i, link in enumerate(links) if event.is_Equality and event.args[0] == link.state), None)
    at = None if position is None else board.read(event.args[1])
    if position is None or at not in links[position].forward:
        raise Unfit
    beta, later = _letters(board)[2], dict[Value, Named]()
    if position < len(links) - 1:
        board.say_once(
            "An earlier state also needs ",
            Symbol(beta),
            ", the probability of the later data given its value. Work backwards from the last state, where that is 1.",
        )
    for link, following in reversed(list(pairwise(links[position:]))):
        found = {}
        for value in [at] if link is links[position] else link.evidence:
            terms = (
                mul(
                    _move(board, link, value, following, to),
                    _likelihood(board, following, to),
                    *[later[to]] if later else [],
                )
                for to in following.evidence
                if (value, to) in following.moves
            )
            rule, printed = add(*terms), named(beta, _is_at(board, link, value))
            found[value] = board.letter(printed, board.read(rule))
            if not board.has(key := (printed, evidence)):
                # The rule is written once for the last step, and once for those before it.
                is_new = len(found) == 1 and any(following is other for other in links[-2:])
                board.equation(found[value], *[rule] * is_new, _in_numbers(board, rule))
                board.known[key] = len(board.blocks) - 1
        later = found
    rule = ratio(mul(links[position].forward[at], *[later[at]] if later else []), evidence)
    board.equation(name, rule, _in_numbers(board, rule))
