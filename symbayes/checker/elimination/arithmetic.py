"""The checker's own arithmetic on tables: a product of some, with axes summed or maximised away."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from math import prod
from operator import itemgetter, mul
from typing import Any, NamedTuple

import numpy as np
from flint import arb
from numpy.typing import NDArray

from symbayes.algebra.kernel_sums import Enclose, KernelSum
from symbayes.algebra.pointwise import Cell, over_one_denominator, plain
from symbayes.balls.enclose import ball
from symbayes.budget import check_time
from symbayes.checker.elimination.laws import require_size
from symbayes.values.value import Value, lift, product, total

_QUICK = 1_000
_Waiting = tuple[int, list[int], NDArray[Any]]
"""The size of some cells, the turn of each of their axes, and the cells."""


class Array(NamedTuple):
    """A function of the variables in `axes`: `cells` over `denominator`. The cells are `Value`s if it `has_values`.

    If it `is_listed`, each row of `cells` is instead a position at which it is 1, and it is 0 at all others.
    """

    axes: tuple[int, ...]
    cells: NDArray[Any]
    denominator: int = 1
    has_values: bool = False
    is_listed: bool = False

    def values(self) -> list[Value]:
        return [(c.value() if type(c) is KernelSum else lift(c)) / self.denominator for c in self.cells.flat]


def array_of(axes: Sequence[int], shape: Sequence[int], cells: Sequence[Cell]) -> Array:
    wholes = over_one_denominator(cells)
    items = np.fromiter(wholes[0] if wholes else map(lift, cells), object)
    return Array(tuple(axes), items.reshape(shape), wholes[1] if wholes else 1, has_values=not wholes)


def in_full(array: Array, sizes: Mapping[int, int]) -> Array:
    if not array.is_listed:
        return array
    require_size(prod(shape := [sizes[x] for x in array.axes]))
    cells = np.zeros(shape, object)
    cells[tuple(array.cells.T)] = 1
    return Array(array.axes, cells)


def as_balls(array: Array) -> Array:
    if array.is_listed:
        return array
    balls = map(ball, array.values()) if array.has_values else (arb(n) / array.denominator for n in array.cells.flat)
    return Array(array.axes, np.fromiter(balls, object).reshape(array.cells.shape))


def as_kernel_sums(array: Array, enclose: Enclose) -> Array:
    if array.is_listed:
        return array
    cells = array.cells.flat if array.denominator == 1 else array.values()
    sums = np.fromiter((KernelSum.of(cell, enclose) for cell in cells), object)
    return Array(array.axes, sums.reshape(array.cells.shape))


def reduced(
    arrays: Sequence[Array], axes: tuple[int, ...], sizes: Mapping[int, int], best: Callable[..., Any] | None = None
) -> Array:
    """The product of the arrays as a function of `axes`: summed over the rest, or else the `best` over them."""
    check_time()
    denominator, place = 1, {x: position for position, x in enumerate(axes)}
    is_plain = True
    for array in arrays:
        denominator *= array.denominator
        is_plain = is_plain and not (array.has_values or array.is_listed)
        for x in array.axes:
            place.setdefault(x, len(place))
    if not is_plain:
        return _by_positions(arrays, axes, sizes, best, denominator)
    require_size(prod([sizes[x] for x in place]))
    result: Any = None if arrays else np.ones(1, object)
    for array in sorted(arrays, key=lambda array: array.cells.size):
        places, shape = [place[x] for x in array.axes], [1] * (len(place) + 1)
        for x in array.axes:
            shape[place[x]] = sizes[x]
        aligned = array.cells.transpose(sorted(range(len(places)), key=places.__getitem__)).reshape(shape)
        result = aligned if result is None else result * aligned
    rows = result.reshape(prod(kept := [sizes[x] for x in axes]), -1)
    return Array(axes, (np.maximum if best else np.add).reduce(rows, 1).reshape(kept), denominator)


def summed(arrays: Sequence[Array], order: Sequence[int], kept: Sequence[int], sizes: Mapping[int, int]) -> Array:
    """The product of arrays of whole numbers, summed over each variable in `order`, as a function of the `kept`.

    Axes are put in that order. So the arrays whose first axis is a variable are, by its turn, all that have it.
    """
    turn_of, last = {x: turn for turn, x in enumerate((*order, *kept))}.__getitem__, len(order)
    lengths, waiting = [sizes[x] for x in (*order, *kept)], [list[_Waiting]() for _ in range(last + 1)]
    for array in arrays:
        ranked = sorted(turns := [*map(turn_of, array.axes)])
        cells = array.cells if ranked == turns else array.cells.transpose([*map(turns.index, ranked)])
        waiting[min(ranked[0], last) if ranked else last].append((cells.size, ranked, cells))
    for turn, some in enumerate(waiting):
        frame = sorted({t for _, turns, _ in some for t in turns})
        if (size := prod([lengths[t] for t in frame])) > _QUICK:
            require_size(size)
            check_time()
        some.sort(key=itemgetter(0))
        cells = reduce(
            mul, [part.reshape([lengths[t] if t in own else 1 for t in frame] + [1]) for _, own, part in some]
        )
        if turn < last:
            cells, frame = np.add.reduce(cells), frame[1:]
            waiting[min(frame[0], last) if frame else last].append((cells.size, frame, cells))
    return Array(tuple(kept), cells.reshape(lengths[last:]), prod([array.denominator for array in arrays]))


def _by_positions(
    arrays: Sequence[Array],
    axes: tuple[int, ...],
    sizes: Mapping[int, int],
    best: Callable[..., Any] | None,
    denominator: int,
) -> Array:
    """Lists each combination of values that a listed array allows, and looks up every other array there."""
    listed = next((array for array in arrays if array.is_listed), Array((), np.zeros((1, 0), int)))
    others = [in_full(array, sizes) for array in arrays if array is not listed]
    rest = list(dict.fromkeys(x for array in others for x in array.axes if x not in listed.axes))
    extent, shape = [len(listed.cells), *(sizes[x] for x in rest)], [sizes[x] for x in axes]
    require_size(max(count := prod(extent), prod(shape)))
    row, *positions = np.unravel_index(np.arange(count), extent)
    at = dict(zip((*listed.axes, *rest), (*listed.cells[row].T, *positions), strict=True))

    def flat(some: Sequence[int]) -> NDArray[Any]:
        return np.ravel_multi_index([at[x] for x in some], [sizes[x] for x in some]) if some else np.zeros(count, int)

    columns = [array.cells.reshape(-1)[flat(array.axes)] for array in others]
    if not any(array.has_values for array in others):
        cells = np.zeros(prod(shape), object)
        (np.maximum if best else np.add).at(cells, flat(axes), prod(columns, start=np.ones(count, object)))
        return Array(axes, cells.reshape(shape), denominator)
    terms: list[list[Value]] = [[] for _ in range(prod(shape))]
    for target, *factors in zip(flat(axes).tolist(), *(column.tolist() for column in columns), strict=True):
        check_time()
        terms[target].append(product(lift(factor) ** times for factor, times in Counter(factors).items()))
    found = ((best(some) if best and some else total(some)) / denominator for some in terms)
    return array_of(axes, shape, [plain(value) for value in found])
