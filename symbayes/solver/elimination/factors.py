"""A factor: one term of the joint distribution, or a message that elimination makes from other factors."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import count

from sympy import Symbol

from symbayes.algebra.signs import holds
from symbayes.solver.elimination.tables import Axes, CellTable
from symbayes.steps.nodes import Named
from symbayes.values.region import NEGATIVE, Region, gap
from symbayes.values.value import Value

Limits = Mapping[int, tuple[Value, Value]]
_serials = count()


@dataclass(eq=False, slots=True)
class Factor:
    """A function of the variables in `scope`. Those with finitely many values are the `axes` of its table.

    The others are continuous, and stand in its cells; it is 0 outside their `limits`. A message is the product of
    its `inputs`, with the `removed` variables summed out or, if it `is_maximum`, chosen to make it greatest. That
    takes `work` multiplications. Its `table` is None until it has been worked out exactly. It `is_mixture` if
    its cells are sums over finite variables, taken before a continuous one was integrated.
    """

    name: Named
    scope: Axes
    axes: Axes
    table: CellTable | None = None
    limits: Limits = field(default_factory=dict)
    inputs: tuple["Factor", ...] = ()
    removed: Axes = ()
    is_maximum: bool = False
    work: int = 0
    variable: Symbol | None = None
    is_mixture: bool = False
    serial: int = field(default_factory=_serials.__next__)


def with_inputs(factors: Iterable[Factor], only_unknown: bool = False) -> list[Factor]:
    """The factors and all that they are made from, each after its inputs. `only_unknown` stops at known tables."""
    found, pending = set[Factor](), list(factors)
    while pending:
        factor = pending.pop()
        if factor not in found and not (only_unknown and factor.table is not None):
            found.add(factor)
            pending += factor.inputs
    return sorted(found, key=lambda factor: factor.serial)


def narrowed(old: tuple[Value, Value] | None, new: tuple[Value, Value]) -> tuple[Value, Value]:
    """What two intervals have in common. If that is nothing, its two ends are equal."""

    def in_order(left: Value, right: Value) -> tuple[Value, Value]:
        return (right, left) if holds(gap(left, right), NEGATIVE, Region()) else (left, right)

    if old is None:
        return new
    lo, hi = in_order(old[0], new[0])[1], in_order(old[1], new[1])[0]
    return lo, in_order(lo, hi)[1]
