"""A yes-or-no or categorical variable as a book states it: by its probability in each case."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product
from math import prod

from sympy import Expr, S

from symbayes.model.model import Variable
from symbayes.solver.inference.factor_graph import TABLE_ROWS, FactorGraph
from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.pages.problem import joined
from symbayes.solver.short.board import GIVING_UP, Board
from symbayes.solver.short.samples import chance_of
from symbayes.steps import nodes
from symbayes.steps.nodes import Cases, all_of, compare, named, node, walk
from symbayes.steps.outline import Cell, Text
from symbayes.values.region import Region
from symbayes.values.value import ONE, ZERO, Value
from symbayes.writing.regions import describe

_MOST_ROWS, _MOST_SAID = 16, 3


def is_stated_by_chances(graph: FactorGraph, owner: Variable) -> bool:
    """Whether a variable says yes or no, with a probability for each of a few cases and no formula."""
    if owner.law.family != "Bernoulli":
        return False
    parents, chance = graph.structure.parents[owner.symbol], owner.law.arguments[0]
    if not parents or _settings(graph, owner):
        return True
    values = [branch.args[0] for branch in flattened(chance).args] if type(chance) is Cases else []
    return len(values) == 2 and not graph.structure.mentioned(*values)


def _settings(graph: FactorGraph, owner: Variable) -> list[Region]:
    """Each way that a variable's parents can fall, if they are few and its law is no formula in their values."""
    parents = graph.structure.parents[owner.symbol]
    has_choices = any(type(part) is Cases for part in walk(graph.model.unfold(owner.law)))
    if not parents or not (has_choices or all(parent.law.family == "Bernoulli" for parent in parents)):
        return []
    values = [_values(graph, parent) for parent in parents]
    if not 0 < prod(map(len, values)) <= _MOST_ROWS:
        return []
    symbols = [parent.symbol for parent in parents]
    return [Region(graph.facts.everywhere.ranges, dict(zip(symbols, key, strict=True))) for key in product(*values)]


def _values(graph: FactorGraph, owner: Variable) -> list[Value]:
    """The values that a variable can take, if it has a short list of them."""
    if owner.law.family == "Bernoulli":
        return [ONE, ZERO]
    with suppress(*GIVING_UP, KeyError):  # it may range over an interval
        pieces = [Piece(graph.facts.everywhere, ONE)]
        for variable in graph.structure.with_ancestors([owner]):
            pieces = extended(pieces, variable, graph.density_of(variable), graph.facts, TABLE_ROWS)[0]
        return list(dict.fromkeys(piece.region.points[owner.symbol] for piece in pieces))
    return []


def _probabilities(board: Board, owner: Variable, outcomes: Sequence[Expr]) -> Iterator[tuple[Region, list[Expr]]]:
    """The probabilities of some outcomes, for each way that the parents can fall."""
    for region in _settings(board.graph, owner):
        with suppress(*GIVING_UP):  # the law may be undefined where its parents cannot fall together
            yield region, [board.sheet.writer()(chance_of(board, owner, at, region)) for at in outcomes]


def rows_of_chances(board: Board, owner: Variable) -> tuple[list[Text], list[list[Cell]]] | None:
    """The header and rows of a conditional probability table, where a sentence would not read well."""
    found, symbols = owner.law, [parent.symbol for parent in board.graph.structure.parents[owner.symbol]]
    if found.family == "Bernoulli" and len(_settings(board.graph, owner)) > _MOST_SAID:
        outcomes = [S.One]
    elif found.family == "Categorical" and any(type(part) is Cases for part in walk(found)):
        outcomes = [S(n + 1) for n in range(len(found.arguments[0].args))]
    else:
        return None
    rows: list[list[Cell]] = [
        [*(board.label(*pair) for pair in region.points.items()), *((chance,) for chance in chances)]
        for region, chances in _probabilities(board, owner, outcomes)
    ]
    names = [(named("P", compare(owner.symbol, "=", at), given=symbols),) for at in outcomes]
    return ([*((x,) for x in symbols), *names], rows) if rows else None


def in_a_sentence(board: Board, owner: Variable) -> Text:
    """A yes-or-no variable, by its probability in each case."""
    yes, chance = compare(owner.symbol, "=", S.One), owner.law.arguments[0]
    cases = [
        (own, all_of(*describe(region, list(region.points))))
        for region, (own,) in _probabilities(board, owner, [S.One])
    ]
    if cases and chance in dict(board.graph.model.definitions):  # its definition gives each case
        cases = [(chance, node(nodes.Listing, *(x.symbol for x in board.graph.structure.parents[owner.symbol])))]
    if not cases:
        cases = [branch.args for branch in flattened(chance).args] if type(chance) is Cases else [(chance, S.true)]
    return joined(
        [
            (value, " otherwise")
            if event is S.true and len(cases) > 1
            else (compare(named("P", yes, given=[] if event is S.true else [event]), "=", value),)
            for value, event in cases
        ]
    )


def flattened(choice: Expr) -> Expr:
    """Choices within choices as one list of cases, of which the first that holds applies."""

    def branches(expr: Expr, outer: tuple[Expr, ...]) -> Iterator[Expr]:
        for value, event in (branch.args for branch in expr.args):
            events = outer if event is S.true else (*outer, *(event.args if type(event) is nodes.AllOf else (event,)))
            yield from branches(value, events) if type(value) is Cases else [nodes.vector((value, all_of(*events)))]

    return node(Cases, *branches(choice, ()))
