"""A sparse symmetric matrix of fractions as LDLᵀ, and what follows from that."""

from collections.abc import Mapping
from heapq import heapify, heappop, heappush

from flint import fmpq
from sympy import Expr

from symbayes.budget import check_time

Vector = dict[Expr, fmpq]
Sparse = Mapping[Expr, Vector]


class Singular(Exception):
    """The matrix takes `direction` to 0."""

    def __init__(self, direction: Vector) -> None:
        self.direction = direction


class SparseFactors:
    """`pivots` is D and `columns` is L below its diagonal, in the order of elimination. The matrix is semidefinite.

    The variable with the fewest neighbours goes first, so that a chain stays a band.
    """

    def __init__(self, matrix: Sparse) -> None:
        left, order = {x: dict(row) for x, row in matrix.items()}, list(matrix)
        self.pivots: Vector = {}
        self.columns: dict[Expr, Vector] = {}
        place = {x: index for index, x in enumerate(order)}
        heapify(waiting := [(len(left[x]), index) for x, index in place.items()])
        while left:
            size, index = heappop(waiting)
            if (x := order[index]) not in left or size != len(left[x]):
                continue
            check_time()
            row = left.pop(x)
            if not (pivot := row.pop(x, 0)):
                raise Singular(self._backwards({x: fmpq(1)}))
            self.pivots[x], self.columns[x] = pivot, {y: entry / pivot for y, entry in row.items()}
            for y, multiple in self.columns[x].items():
                del left[y][x]
                for z, entry in row.items():
                    left[y][z] = left[y].get(z, 0) - multiple * entry
                heappush(waiting, (len(left[y]), place[y]))

    def _backwards(self, found: Vector) -> Vector:
        for x in reversed(self.columns):
            found[x] = found.get(x, fmpq(0)) - sum(m * found.get(y, 0) for y, m in self.columns[x].items())
        return found

    def solve(self, right: Mapping[Expr, fmpq]) -> Vector:
        found = {x: right.get(x, fmpq(0)) for x in self.columns}
        for x, column in self.columns.items():
            for y, multiple in column.items() if found[x] else ():
                found[y] -= multiple * found[x]
        return self._backwards({x: entry / self.pivots[x] for x, entry in found.items()})

    def inverse_on_the_band(self) -> dict[tuple[Expr, Expr], fmpq]:
        """The entries of the inverse where L has its own, by Takahashi's recursion."""
        found = dict[tuple[Expr, Expr], fmpq]()
        for x, column in reversed(self.columns.items()):
            check_time()
            for y in column:
                found[x, y] = found[y, x] = -sum((m * found[z, y] for z, m in column.items()), fmpq(0))
            found[x, x] = 1 / self.pivots[x] - sum(m * found[z, x] for z, m in column.items())
        return found
