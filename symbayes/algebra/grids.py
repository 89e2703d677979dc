"""The sum, least or greatest of two terms, at every pair of values of their variables at once."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray
from sympy import Expr, Symbol

from symbayes.algebra.pointwise import Cell, compiled
from symbayes.algebra.reading import Reader
from symbayes.steps.nodes import symbols_in
from symbayes.values.value import Undefined

_JOINS = {sympy.Add: np.add, sympy.Min: np.minimum, sympy.Max: np.maximum}
_LARGEST = 10**6


def on_a_grid(
    expr: Expr, symbols: Sequence[Symbol], domains: Sequence[Sequence[Cell]], read: Reader
) -> tuple[tuple[int, ...], NDArray[Any]] | None:
    """The formula's values in rising order, and which of them it has at each pair.

    None unless it joins one term in each of two variables, and the terms are whole numbers of no great size.

    >>> from symbayes.steps.nodes import add
    >>> a, b = sympy.symbols("a b")
    >>> values, places = on_a_grid(add(b, a), [a, b], [[0, 5], [1, 6]], Reader())
    >>> values, places.tolist()
    ((1, 6, 11), [[0, 1], [1, 2]])
    """
    terms = {frozenset(symbols_in(term)): term for term in expr.args}
    if type(expr) not in _JOINS or not len(expr.args) == len(symbols) == 2:
        return None
    sides = []
    for x, domain in zip(symbols, domains, strict=True):
        if (term := terms.get(frozenset([x]))) is None:
            return None
        try:
            sides.append(list(map(compiled(term, [x], read), zip(domain))))
        except Undefined:
            return None
    if not all(type(n) is int and abs(n) < _LARGEST for side in sides for n in side):
        return None
    grid = _JOINS[type(expr)].outer(*(np.array(side, np.int32) for side in sides))
    least = int(grid.min())
    is_taken = np.bincount(grid.ravel() - least) > 0
    return tuple((np.flatnonzero(is_taken) + least).tolist()), (np.cumsum(is_taken, dtype=np.int32) - 1)[grid - least]
