"""A model's graph, in words and as a diagram. The items of a plate are one node, and a large graph is cut down."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from sympy import Expr, Symbol

from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import Mentions, declared
from symbayes.solver.elimination.factors import with_inputs
from symbayes.solver.elimination.pages.narration import FULL, Narration
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.worksheet import listing
from symbayes.steps.charts import Diagram, GraphNode, NodeRole
from symbayes.steps.display import indexed
from symbayes.steps.outline import Text

_MOST_DRAWN, _MOST_WORDED, _FEWEST_DRAWN, _FEWEST_IN_A_PLATE = 22, 12, 3, 4
Parents = Mapping[Expr, Sequence[Expr]]


def roles_of(story: Narration, records: Sequence[EliminationRecord]) -> dict[Symbol, NodeRole]:
    """What part each variable plays in some questions."""
    model = story.board.graph.model
    mentions = Mentions(model)
    used = {factor.variable for factor in with_inputs(record.results[0] for record in records)}
    roles: dict[Symbol, NodeRole] = {v.symbol: "hidden" if v.symbol in used else "dropped" for v in declared(model)}
    if model.questions:
        roles |= dict.fromkeys(mentions(*(part for r in records for part in r.question.arguments)), "asked")
    for seen in model.observations:
        roles |= dict.fromkeys(
            [seen.variable.symbol] if seen.event is None else mentions.values([seen.event]), "observed"
        )
    return roles


def show_graph(story: Narration, records: Sequence[EliminationRecord]) -> None:
    board, (parents, roles) = story.board, _merged(story, roles_of(story, records))
    if len(parents) < _FEWEST_DRAWN or not any(parents.values()):
        return
    drawn = list(parents) if len(parents) <= _MOST_DRAWN else _nearest(parents, roles)
    is_from_a_file = any(v.law.family == CONDITIONAL for v in board.graph.model.variables)
    if is_from_a_file and (len(parents) <= _MOST_WORDED or story.extent is FULL):
        board.say(*_in_words(parents))
    elif is_from_a_file:
        for x in [x for x in drawn if roles[x] == "asked"][:2]:
            board.say(*_neighbours(story, x, parents))
    nodes = (GraphNode((x,), roles[x], tuple(drawn.index(p) for p in parents[x] if p in drawn)) for x in drawn)
    note = f"the {len(drawn)} of {len(parents):,} variables that are nearest to the question"
    board.blocks.append(Diagram((), tuple(nodes), note if len(drawn) < len(parents) else ""))


def _merged(story: Narration, roles: Mapping[Symbol, NodeRole]) -> tuple[Parents, dict[Expr, NodeRole]]:
    """Each node's parents and role. A plate whose items depend on one another, or on a later plate's, stays apart."""
    model, own_parents = story.board.graph.model, story.board.graph.structure.parents
    order = {x: place for place, x in enumerate(roles)}
    node_of: dict[Symbol, Expr] = {x: x for x in roles}
    for plate in model.plates:
        items = [item for item in plate.items if item in roles]
        is_apart = any(order[p.symbol] >= order[items[0]] for x in items for p in own_parents[x])
        if len(items) >= _FEWEST_IN_A_PLATE and not is_apart:
            node_of |= dict.fromkeys(items, indexed(Symbol(plate.name), plate.index))
    parents, merged = dict[Expr, dict[Expr, None]](), dict[Expr, NodeRole]()
    ranks = ("dropped", "hidden", "asked", "observed")
    for x, node in node_of.items():
        known = (node_of[p.symbol] for p in own_parents[x])
        parents.setdefault(node, {}).update(dict.fromkeys(p for p in known if p != node and p in parents))
        merged[node] = max(merged.get(node, "dropped"), roles[x], key=ranks.index)
    places = {node: place for place, node in enumerate(parents)}
    return {node: [p for p in own if places[p] < places[node]] for node, own in parents.items()}, merged


def _nearest(parents: Parents, roles: Mapping[Expr, NodeRole]) -> list[Expr]:
    """The nodes that matter and are fewest arrows from the first that is asked about, parents before children."""
    links = {x: list(own) for x, own in parents.items() if roles[x] != "dropped"}
    for x in links:
        for parent in (parent for parent in parents[x] if parent in links):
            links[parent].append(x)
    found = [x for x in links if roles[x] == "asked"][:3] or list(links or parents)[:1]
    for x in found:
        near = sorted(links.get(x, ()), key=lambda y: roles[y] != "observed")
        found += [y for y in dict.fromkeys(near) if y in links and y not in found][: _MOST_DRAWN - len(found)]
    return [x for x in parents if x in found]


def _in_words(parents: Parents) -> Iterator[str | Expr]:
    alike: dict[tuple[Expr, ...], list[Expr]] = {}
    for x, own in parents.items():
        alike.setdefault(tuple(own), []).append(x)
    for place, (own, children) in enumerate(alike.items()):
        yield from ("; " if place else "In its graph, ", *listing(children))
        if own:
            yield from (" depend on " if children[1:] else " depends on ", *listing(own))
        else:
            yield " have no parents" if children[1:] else " has no parents"
    yield "."


def _neighbours(story: Narration, x: Expr, parents: Parents) -> Text:
    def kin(found: Collection[Expr], one: str, many: str) -> Text:
        return (f"the {many if len(found) > 1 else one} ", *story.extent.some([*found])) if found else (f"no {many}",)

    children = [y for y, own in parents.items() if x in own]
    return (
        "In its graph, ",
        x,
        " has ",
        *kin(parents[x], "parent", "parents"),
        ", and ",
        *kin(children, "child", "children"),
        ".",
    )
