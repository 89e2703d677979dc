"""Greedy orders in which to remove variables."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from heapq import heapify, heappop, heappush
from math import prod

from symbayes.solver.elimination.tables import Axes, Sizes

_CONTINUOUS_SIZE = 1_000  # so that a density is integrated while its cells are products, before they become sums
_MOST_NEIGHBOURS, _NEVER = 40, 10**30


def min_fill(scopes: Iterable[Axes], removed: Collection[int], sizes: Sizes, by_size: bool = False) -> Iterator[int]:
    """The variables to remove, each chosen to link the fewest pairs of its neighbours that were not linked.

    `by_size` weighs each such pair by its number of values, which suits variables that differ much in size.

    >>> list(min_fill([(0, 1), (0, 2), (0, 3)], {0, 1, 2}, dict.fromkeys(range(4), 2)))
    [1, 2, 0]
    """
    if len(removed) < 2:
        yield from removed
        return
    links = _links(scopes)
    for x, others in links.items():
        others.discard(x)

    def cost(x: int) -> tuple[int, int, int]:
        others = links[x]
        pairs = len(others) * (len(others) - 1)
        if len(others) > _MOST_NEIGHBOURS:  # its table would be far too large, so that counting would be time lost
            return _NEVER, len(others), x
        fill = pairs - sum([len(others & links[y]) for y in others]) if pairs else 0
        if fill and by_size:
            fill = sum([sizes.get(y, 1) * sizes.get(z, 1) for y in others for z in others - links[y] if z != y])
        return fill, prod([sizes.get(y, _CONTINUOUS_SIZE) for y in others]), x

    costs = {x: cost(x) for x in removed}
    queue = list(costs.values())
    heapify(queue)
    while costs:
        fill, _, x = entry = heappop(queue)
        if costs.get(x) != entry:
            continue
        yield x
        del costs[x]
        others = links.pop(x)
        for y in others:
            links[y] |= others
            links[y] -= {x, y}
        near = {z for y in others if len(links[y]) <= _MOST_NEIGHBOURS for z in links[y]} if fill else ()
        for y in [*others, *(z for z in near if z not in others and len(links[z] & others) > 1)]:
            if y in costs and (new := cost(y)) != costs[y]:
                costs[y] = new
                heappush(queue, new)


def smallest_first(scopes: Iterable[Axes], removed: Collection[int], sizes: Sizes) -> tuple[list[int], int]:
    """The variables to remove, each chosen for the smallest product, and the cells of all those products.

    It is found in a third of the time of `min_fill`, but for a wide network it is the worse order.

    >>> smallest_first([(0, 1), (0, 2), (0, 3)], [0, 1, 2], dict.fromkeys(range(4), 2))
    ([1, 2, 0], 12)
    """
    links, size, order, work = _links(scopes), sizes.__getitem__, list[int](), 0
    costs = {x: prod(map(size, links[x])) for x in removed}
    while costs:
        order.append(x := min(costs, key=costs.__getitem__))
        work += costs.pop(x)
        for y in (others := links[x]):
            if y in costs:
                links[y] |= others
                links[y].remove(x)
                costs[y] = prod(map(size, links[y]))
    return order, work


def _links(scopes: Iterable[Axes]) -> dict[int, set[int]]:
    """Each variable, with itself and all that share a table with it."""
    links = defaultdict[int, set[int]](set)
    for scope in scopes:
        for x in scope:
            links[x].update(scope)
    return links
