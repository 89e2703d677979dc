"""The problem, restated in a book's notation."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby

import sympy
from sympy import Expr, S, Symbol

from symbayes.model.events import declared
from symbayes.model.model import Observation, Variable
from symbayes.model.tallies import tally
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.pages.problem import assumed, joined
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import GIVING_UP, Board
from symbayes.solver.short.samples import chance_of
from symbayes.steps import nodes
from symbayes.steps.display import infix, phrase
from symbayes.steps.nodes import Cases, Law, Listing, all_of, compare, law, named, node, power, ratio, substitute, walk
from symbayes.steps.outline import Cell, Statement, Statements, Text
from symbayes.values.region import Region

_LISTED_DATA, _MANY_DRAWS, _MOST_ROWS = 20, 100, 16
_OWN = Symbol("·own")


def state(board: Board) -> None:
    model = board.graph.model
    if model.assumptions:
        board.say("We assume that ", *joined([assumed(found) for found in model.assumptions]), ".")
    choices = [(x, formula) for x, formula in model.definitions if type(formula) is Cases]
    parts = list(_declarations(board))
    parts += [(compare(x, "=", formula),) for x, formula in model.definitions if type(formula) is not Cases]
    board.say(*(part for index, text in enumerate(parts) for part in (*(("; ",) if index else ()), *text)), ".")
    for owner in declared(model):
        if rows := _rows_of_chances(board, owner):
            board.table(*rows)
    if choices:
        lines = (Statement(x, "=", board.printed(_flattened(formula))) for x, formula in choices)
        board.blocks.append(Statements(tuple(lines)))


def state_data(board: Board, observations: Sequence[Observation], is_first: bool) -> None:
    seen = [_data(observation) for observation in observations if observation.draws]
    if seen:
        shown = (
            seen
            if len(seen) <= _LISTED_DATA
            else [*seen[: _LISTED_DATA - 1], (f"{len(seen) - _LISTED_DATA + 1:,} more",)]
        )
        board.say("We observe " if is_first else "We then observe ", *joined(shown), ".", joins=is_first)


def _data(observation: Observation) -> Text:
    x, draws = observation.variable.symbol, observation.draws
    if observation.event is not None:
        return (observation.event,)

    def seen(outcome: Expr) -> Expr:
        return outcome if is_event(outcome) else compare(x, "=", outcome)

    if len(draws) <= _LISTED_DATA and all(draw.count is S.One and not is_event(draw.outcome) for draw in draws):
        return (seen(draws[0].outcome if len(draws) == 1 else nodes.vector(draw.outcome for draw in draws)),)
    counts = tally(draws[:_MANY_DRAWS])
    if len(counts) > _LISTED_DATA or len(counts := tally(draws)) > _LISTED_DATA:
        first = [part for draw in draws[:5] for part in (draw.outcome, ", ")]
        return (
            f"{sum(count.p for _, count in draws if count.is_Integer):,} values of ",
            x,
            ": ",
            *first,
            "…",
        )
    times = {S.One: (" once",) * (len(counts) > 1), S(2): (" twice",)}
    return joined([(seen(outcome), *times.get(count, (" (", count, " times)"))) for outcome, count in counts.items()])


def _declarations(board: Board) -> Iterator[Text]:
    """Variables with one law go together, and a long law that recurs is said once."""
    structure, first = board.graph.structure, dict[Expr, Variable]()
    texts, alike = dict[Symbol, Text](), defaultdict[Symbol, list[Expr]](list)
    for _, run in groupby(declared(board.graph.model), lambda v: substitute(v.law, {v.symbol: _OWN})):
        variables = list(run)
        owner, parents = variables[0], structure.mentioned(variables[0].law)
        parents = [parent.symbol for parent in parents if parent is not owner]
        own = {x: Symbol(f"·{n}") for n, x in enumerate((owner.symbol, *parents))}
        earlier = first.setdefault(substitute(owner.law, own), owner)
        is_long = (
            any(type(part) is Cases for part in walk(owner.law)) and not _rows_of_chances(board, owner)
        ) or owner.law.family in ("Density", "Mass")
        if earlier.symbol in texts and is_long and len(variables) == 1 and parents:
            alike[earlier.symbol].append(infix(owner.symbol, "|", node(Listing, *parents)))
        else:
            texts[owner.symbol] = _declared(board, [v.symbol for v in variables], owner, parents)
    for x, text in texts.items():
        yield (*text, ", and likewise for ", *listing(alike[x])) if alike[x] else text


def _declared(board: Board, symbols: list[Symbol], owner: Variable, parents: list[Symbol]) -> Text:
    x, found, arguments = owner.symbol, owner.law, owner.law.arguments
    independently = (", independently",) if len(symbols) > 1 else ()
    each = tuple(part for y in symbols[1:] for part in (", and likewise ", y)) + independently
    if _rows_of_chances(board, owner):
        return (infix(x, "|", node(Listing, *parents)), " has the probabilities in the table", *each)
    if found.family == "Bernoulli" and (not parents or _are_apart(arguments[0])):
        return (*_chances(x, arguments[0], parents, board), *each)
    if found.family == "Table" and not parents:
        return (*listing(symbols), " are each " if symbols[1:] else " is ", *_table(board, arguments), *independently)
    if found.family in ("Density", "Mass"):
        formula, lo, hi = arguments
        name = named("f" if found.family == "Density" else "p", x, given=parents)
        bounds = [compare(a, "<=", b) for a, b in ((lo, x), (x, hi)) if not (a.is_infinite or b.is_infinite)]
        kind = "whole numbers " if found.family == "Mass" else ""
        where = (f" for {kind}", all_of(*bounds)) if bounds else ()
        flat = (x, " has a flat prior, ") if x not in nodes.symbols_in(formula) and not parents else ()
        return (*flat, infix(name, "∝", formula), *where, *each)
    left = node(Listing, *symbols) if symbols[1:] else x
    return (infix(infix(left, "|", node(Listing, *parents)) if parents else left, "~", book_law(found)), *independently)


def _are_apart(chance: Expr) -> bool:
    """Whether no two branches of a choice can hold at once, so that each is a conditional probability as it stands."""
    events = [branch.args[1] for branch in _flattened(chance).args][:-1] if type(chance) is Cases else []
    return len(events) == 1 or (all(e.is_Equality for e in events) and len({e.args[0] for e in events}) == 1)


def _rows_of_chances(board: Board, owner: Variable) -> tuple[list[Text], list[list[Cell]]] | None:
    """The header and rows of a conditional probability table, where a law makes choices that would not read well."""
    structure, found = board.graph.structure, owner.law
    parents, is_binary = structure.parents[owner.symbol], found.family == "Bernoulli"
    if found.family not in ("Bernoulli", "Categorical") or not any(type(part) is Cases for part in walk(found)):
        return None
    if not parents or (is_binary and _are_apart(found.arguments[0])):
        return None
    with suppress(*GIVING_UP, KeyError):  # a parent may range over an interval
        outcomes = [S.One] if is_binary else [S(n + 1) for n in range(len(found.arguments[0].args))]
        pieces = board.sheet.given(0).joint(parents).pieces
        keys = list(dict.fromkeys(tuple(piece.region.points[v.symbol] for v in parents) for piece in pieces))
        if len(keys) <= _MOST_ROWS:
            symbols, rows = [v.symbol for v in parents], list[list[Cell]]()
            for key in keys:
                region = Region(board.facts.everywhere.ranges, dict(zip(symbols, key, strict=True)))
                chances = ((board.sheet.writer()(chance_of(board, owner, at, region)),) for at in outcomes)
                rows.append([*(board.label(*pair) for pair in region.points.items()), *chances])
            names = [(named("P", compare(owner.symbol, "=", at), given=symbols),) for at in outcomes]
            return [*((x,) for x in symbols), *names], rows
    return None


def _chances(x: Symbol, chance: Expr, parents: list[Symbol], board: Board) -> Text:
    """A yes-or-no variable, by its probability in each case."""
    if type(chance) is not Cases:
        return (compare(named("P", compare(x, "=", S.One)), "=", chance),)
    branches = [branch.args for branch in _flattened(chance).args]
    first, is_binary = branches[0][1], board.graph.structure.owner[parents[0]].law.family == "Bernoulli"
    is_a_pair = len(branches) == 2 and first.is_Equality and first.args[0] == parents[0]
    texts: list[Text] = []
    for value, event in branches:
        if event is S.true and is_a_pair:
            event = (
                compare(parents[0], "=", 1 - first.args[1]) if is_binary else compare(parents[0], "!=", first.args[1])
            )
        stated = compare(named("P", compare(x, "=", S.One), given=[event]), "=", value)
        texts.append((value, " otherwise") if event is S.true else (stated,))
    return joined(texts)


def _table(board: Board, entries: Sequence[Expr]) -> Text:
    values, weights = zip(*(entry.args for entry in entries), strict=True)
    if len(values) > _LISTED_DATA:
        return (f"one of {len(values):,} values, from ", values[0], " to ", values[-1], ", with the weights given")
    if len(set(weights)) == 1:
        return (*listing(values, "or"), ", equally likely") if len(values) > 1 else values
    is_normalised = board.read(board.graph.model.unfold(nodes.add(*weights))) == board.read(S.One)
    return (*listing(values, "or"), ", with ", "probabilities " if is_normalised else "weights ", *listing(weights))


def book_law(found: Law) -> Expr:
    """N(75, 6²) for Normal(75, sd=6), and a mixture as a weighted sum."""
    arguments = found.arguments
    match found.family, found.keywords:
        case "Normal", (_, "sd"):
            return law("N", [arguments[0], power(arguments[1], S(2))])
        case "Normal", (_, keyword):
            return law("N", arguments, ["", keyword])
        case "Mixture", _:
            weights = [entry.args[1] for entry in arguments]
            if all(weight.is_Rational for weight in weights):
                weights = [weight / sum(weights) for weight in weights]
            elif (
                not any(w.has(nodes.Named) for w in weights)
                and sympy.Add(*(w.doit() for w in weights if not w.has(nodes.Node))) != 1
            ):
                weights = [ratio(weight, nodes.add(*weights)) for weight in weights]
            return nodes.add(*(nodes.mul(w, book_law(e.args[0])) for w, e in zip(weights, arguments, strict=True)))
        case "Truncated", _:
            return phrase(book_law(arguments[0]), "restricted to", node(nodes.Span, *arguments[1:]))
        case "StudentT", _:
            return law("t", arguments, ["df", "location", "scale"])
    return found


def _flattened(choice: Expr) -> Expr:
    """Choices within choices as one list of cases, of which the first that holds applies."""

    def branches(expr: Expr, outer: tuple[Expr, ...]) -> Iterator[Expr]:
        for value, event in (branch.args for branch in expr.args):
            events = outer if event is S.true else (*outer, *(event.args if type(event) is nodes.AllOf else (event,)))
            yield from branches(value, events) if type(value) is Cases else [nodes.vector((value, all_of(*events)))]

    return node(Cases, *branches(choice, ()))
