"""Notices where continuous parameters depend on each other, so that their integrals may have no closed form."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from sympy import Symbol

from symbayes.errors import Unsupported
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Model
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.stages import Stage
from symbayes.solver.inference.structure import Structure
from symbayes.steps.nodes import symbols_in
from symbayes.values.value import Value, terms

_is_allowed = ContextVar("is_allowed", default=False)


class Coupled(Unsupported):
    """Asks whoever started the formulas to choose an engine. See `solver.hierarchy.route`."""


@contextmanager
def allowing_coupling() -> Iterator[None]:
    token = _is_allowed.set(True)
    try:
        yield
    finally:
        _is_allowed.reset(token)


def nested_unknowns(model: Model) -> int:
    """How many continuous unknowns have a law that depends on another, leaving out a normal mean given its spread."""
    structure = Structure(model)
    unknowns = {v.symbol: FAMILIES.get(v.law.family) for v in structure.parameters}
    flowing = {x for x, family in unknowns.items() if family and not family.discrete}
    flowing |= {v.symbol for v in structure.parameters if v.law.family == "Density"}
    links = [{x, parent.symbol} for x in flowing for parent in structure.parents[x] if parent.symbol in flowing]
    allowed = set(map(frozenset, _means_with_spreads(structure))) if links else set()
    return len({x for link in links if link not in allowed for x in link})


def notice_coupling(graph: FactorGraph, stage: Stage) -> None:
    """Raises unless continuous parameters factor apart, but for a simplex, or a normal's mean with its spread.

    An observed event may tie them, since it asks no more than the probability of that event would.
    """
    events = (seen.event for seen in graph.model.observations if seen.event is not None)
    if _is_allowed.get() or any(
        x in stage.symbols for variable in graph.structure.mentioned(*events) for x in variable.components
    ):
        return
    for piece, likelihood in stage.cases:
        region = piece.region
        continuous = {x for x in stage.symbols if x in region.ranges and not region.ranges[x].integer}
        if len(continuous) < 2:
            continue
        joint = piece.weight if likelihood is None else piece.weight * likelihood
        allowed = [*map(set, piece.simplices), *_means_with_spreads(graph.structure)]
        links = [{x} | region.ranges[x].lo.free | region.ranges[x].hi.free for x in continuous]
        for base, exponent in joint.powers.items():
            links += (
                [set(base.free | term.free) for term in terms(exponent)]
                if type(exponent) is Value
                else [set(base.free)]
            )
        for link in (link & continuous for link in links):
            if len(link) > 1 and not any(link <= pair for pair in allowed):
                names = " and ".join(x.name for x in stage.symbols if x in link)
                place = graph.structure.owner[next(x for x in reversed(stage.symbols) if x in link)].place
                raise Coupled(f"This is unsupported here: {names} depend on each other.", place)


def _means_with_spreads(structure: Structure) -> list[set[Symbol]]:
    pairs = []
    for observation in structure.model.observations:
        law = structure.model.unfold(observation.variable.law)
        if law.family in FAMILIES and [p.name for p in FAMILIES[law.family].parameters] == ["mean", "variance"]:
            sides = [
                symbols_in(value) & structure.owner.keys()
                for value in family_arguments(FAMILIES[law.family], law).values()
            ]
            pairs += [sides[0] | sides[1]] if len(sides[0]) == len(sides[1]) == 1 else []
    return pairs
