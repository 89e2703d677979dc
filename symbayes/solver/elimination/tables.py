"""Tables in NumPy arrays of Python objects, and the one operation on them: multiply some, and remove some axes."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from enum import IntEnum
from math import prod
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from flint import arb
from numpy.typing import NDArray

from symbayes.algebra.kernel_sums import Enclose, KernelSum
from symbayes.algebra.pointwise import Cell, over_one_denominator, plain
from symbayes.balls.enclose import ball
from symbayes.budget import check_time
from symbayes.solver.elimination.rows import require_room
from symbayes.values.value import Value, lift, product, total

Array: TypeAlias = NDArray[Any]
Axes: TypeAlias = tuple[int, ...]
"""Variables by their numbers, in rising order."""

Sizes: TypeAlias = Mapping[int, int]

MOST_AXES = 60  # NumPy's limit is 64


class CellKind(IntEnum):
    WHOLES = 0
    VALUES = 1
    BALLS = 2
    KERNEL_SUMS = 3


class CellTable(NamedTuple):
    """`cells` over `denominator`, flat, with the last axis running fastest.

    A sparse table has no cells, but is 1 at the positions in `ones`, which has an array for each axis, and else 0.
    """

    cells: Array
    denominator: int = 1
    kind: CellKind = CellKind.WHOLES
    ones: tuple[Array, ...] = ()

    def values(self) -> list[Value]:
        """Each cell of an exact table that is not sparse, with the denominator taken in."""
        are_sums = self.kind is CellKind.KERNEL_SUMS
        return [(cell.value() if are_sums else lift(cell)) / self.denominator for cell in self.cells]


def objects(items: Sequence[Any]) -> Array:
    return np.fromiter(items, object, len(items))


def table_of(cells: Sequence[Cell]) -> CellTable:
    """Whole numbers over one denominator if the cells are fractions, and else `Value`s."""
    if found := over_one_denominator(cells):
        return CellTable(objects(found[0]), found[1])
    return CellTable(objects([lift(cell) for cell in cells]), kind=CellKind.VALUES)


def sparse(ones: Sequence[Array]) -> CellTable:
    return CellTable(objects(()), ones=tuple(ones))


def dense(table: CellTable, shape: Sequence[int]) -> CellTable:
    if not table.ones:
        return table
    require_room(prod(shape), "A table")
    cells = np.zeros(shape, object)
    cells[table.ones] = 1
    return CellTable(cells.ravel())


def transposed(table: CellTable, axes: Sequence[int], sizes: Sizes) -> CellTable:
    """The table with its axes put in rising order."""
    order = sorted(range(len(axes)), key=axes.__getitem__)
    if table.ones:
        return sparse([table.ones[place] for place in order])
    if order == sorted(order):
        return table
    return table._replace(cells=table.cells.reshape([sizes[axis] for axis in axes]).transpose(order).ravel())


def enclosed(table: CellTable) -> CellTable:
    """The table as balls, at the ambient precision."""
    if table.ones:
        return table
    bottom, each = arb(table.denominator), ball if table.kind is CellKind.VALUES else arb
    return CellTable(objects([each(cell) / bottom for cell in table.cells]), kind=CellKind.BALLS)


def as_kernel_sums(table: CellTable, enclose: Enclose) -> CellTable:
    if table.ones:
        return table
    cells = table.values() if table.kind in (CellKind.WHOLES, CellKind.VALUES) else table.cells
    return CellTable(objects([KernelSum.of(cell, enclose) for cell in cells]), kind=CellKind.KERNEL_SUMS)


def frame_size(inputs: Sequence[tuple[Axes, CellTable | None]], sizes: Sizes) -> int:
    """How many products it takes to multiply these tables. Only the ones of a sparse table are visited."""
    axes = {axis for some, _ in inputs for axis in some}
    if len(axes) > MOST_AXES:
        return max(2 ** len(axes), prod([sizes[axis] for axis in axes]))
    for some, table in inputs:
        if table is not None and table.ones:
            return len(table.ones[0]) * prod([sizes[axis] for axis in axes.difference(some)])
    return prod([sizes[axis] for axis in axes])


def contract(
    inputs: Sequence[tuple[Axes, CellTable]], kept: Axes, sizes: Sizes, best: Callable[..., Any] | None = None
) -> CellTable:
    """The product of the tables, summed over all but the `kept` axes; or else the `best`, which is a maximum."""
    check_time()
    kind, denominator, frame = CellKind.WHOLES, 1, set[int]()
    for axes, table in inputs:
        kind, denominator = max(kind, table.kind), denominator * table.denominator
        frame.update(axes)
    if kind is CellKind.VALUES or any(table.ones for _, table in inputs):
        found = CellTable(_scattered(inputs, kept, sizes, kind, best), denominator, kind)
        is_rational = kind is CellKind.VALUES and not any(cell.free for cell in found.cells)
        return table_of([plain(value) for value in found.values()]) if is_rational else found
    order = sorted(frame)
    cells = multiplied([(axes, table.cells) for axes, table in inputs], order, sizes)
    if removed := tuple([place for place, axis in enumerate(order) if axis not in kept]):
        cells = (np.maximum if best else np.add).reduce(cells, removed)
    return CellTable(cells.ravel(), denominator, kind)


def multiplied(inputs: Sequence[tuple[Sequence[int], Array]], frame: Sequence[int], sizes: Sizes) -> Array:
    """The product of some cells, smallest first. It has an axis for each variable in `frame`, and a last one of 1."""
    found = None
    for axes, cells in sorted(inputs, key=lambda entry: entry[1].size):
        spread = cells.reshape([sizes[axis] if axis in axes else 1 for axis in frame] + [1])
        found = spread if found is None else found * spread
    return objects([1]) if found is None else found


def _scattered(
    inputs: Sequence[tuple[Axes, CellTable]], kept: Axes, sizes: Sizes, kind: CellKind, best: Callable[..., Any] | None
) -> Array:
    """Goes through the ones of a sparse table, if there is one, for every value of the other variables."""
    others = list(inputs)
    leader = next((place for place, (_, table) in enumerate(inputs) if table.ones), None)
    led, ones = ((), ()) if leader is None else (others[leader][0], others.pop(leader)[1].ones)
    free = sorted({axis for axes, _ in inputs for axis in axes}.difference(led))
    shape = [len(ones[0]) if ones else 1, *(sizes[axis] for axis in free)]
    rows, *grids = np.indices(shape, sparse=True)
    at = dict(zip(free, grids, strict=True)) | {axis: places[rows] for axis, places in zip(led, ones, strict=True)}
    gathered = [dense(t, [sizes[a] for a in axes]).cells[_positions(axes, at, sizes)] for axes, t in others]
    targets, count = np.broadcast_to(_positions(kept, at, sizes), shape).ravel(), prod(sizes[axis] for axis in kept)
    if kind is not CellKind.VALUES:
        cells = np.zeros(count, object)
        terms = prod(gathered, start=np.ones(1, object))
        (np.maximum if best else np.add).at(cells, targets, np.broadcast_to(terms, shape).ravel())
        return cells
    groups: list[list[Value]] = [[] for _ in range(count)]
    columns = [np.broadcast_to(cells, shape).ravel().tolist() for cells in gathered]
    for target, factors in zip(targets.tolist(), zip(*columns, strict=True), strict=True):
        check_time()
        groups[target].append(_product(factors))
    return objects([best(group) if best and group else total(group) for group in groups])


def _positions(axes: Axes, at: Mapping[int, Array], sizes: Sizes) -> Array:
    flat = np.zeros(1, np.intp)
    for axis in axes:
        flat = flat * sizes[axis] + at[axis]
    return flat


def _product(factors: Sequence[Cell]) -> Value:
    """Equal factors, as in a run of observations, are counted and not multiplied."""
    return product(lift(factor) ** count for factor, count in Counter(factors).items())
