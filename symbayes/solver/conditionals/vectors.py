"""Names the multivariate normal that a vector's kernel is, by completing the square."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from symbayes.model.indicators import Opaque
from symbayes.model.vector_normal import VECTOR_NORMAL, density_at
from symbayes.steps.nodes import Law, law, vector
from symbayes.values.binding import substitute
from symbayes.values.derivatives import derivative
from symbayes.values.region import Region
from symbayes.values.value import ZERO, E, Value, atom, lift
from symbayes.writing.writer import Writer

_MOST_COMPONENTS, _MOST_OTHERS = 5, 8


def normal_for(kernel: Expr, symbols: Sequence[Symbol], read: Opaque) -> Law | None:
    """None unless the kernel is exp(−xᵀPx/2 + hᵀx), for a P that is small and can be seen to be positive definite."""
    value = read(kernel)
    exponent, others = lift(value.powers.get(E, 0)), value.free - {*symbols}
    if symbols[_MOST_COMPONENTS:] or not others.isdisjoint(read.choices):
        return None
    slopes = [derivative(exponent, x) for x in symbols]
    precision = [[-derivative(slope, x) for x in symbols] for slope in slopes]
    in_matrix = frozenset[Symbol]().union(*(entry.free for row in precision for entry in row))
    if len(in_matrix) > _MOST_OTHERS or not (in_matrix | (value / atom(E, exponent)).free).isdisjoint(symbols):
        return None
    shift = [substitute(slope, dict.fromkeys(symbols, ZERO)) for slope in slopes]
    write = Writer(Region(dict(read.reader.region.ranges)))
    matrix = vector(vector(map(write.spread, row)) for row in precision)
    *_, needs = density_at(law(VECTOR_NORMAL, [vector(symbols), matrix], ["", "precision"]), symbols)
    if not all(map(read.decides, needs)):
        return None
    return law(VECTOR_NORMAL, [vector(map(write, _solved(precision, shift))), matrix], ["", "precision"])


def _solved(matrix: Sequence[Sequence[Value]], right: Sequence[Value]) -> list[Value]:
    rows = [[*row, entry] for row, entry in zip(matrix, right, strict=True)]
    for k in range(len(rows)):
        pivot = [entry / rows[k][k] for entry in rows[k]]
        rows = [[a - row[k] * b for a, b in zip(row, pivot, strict=True)] for row in rows]
        rows[k] = pivot
    return [row[-1] for row in rows]
