"""Means under a density on one or two variables that is known only up to its total."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from operator import mul
from typing import NamedTuple

from flint import arb, ctx
from sympy import Symbol

from symbayes.balls.cubature.boxes import Cubature, Cut, Unbounded
from symbayes.balls.cubature.circuits import Alphabet, Circuit, Gate
from symbayes.balls.cubature.frame_search import frame_of
from symbayes.balls.enclose import ball
from symbayes.values.value import ONE, Value, variable

Limits = tuple[Symbol, Value, Value]
_SPARE_BITS, _TOTAL_BITS = 64, 2


class Unnormalised(NamedTuple):
    """A product of factors on constant ranges. The product of the `ceilings`, if there are any, is never less."""

    ranges: tuple[Limits, ...]
    factors: tuple[Value, ...]
    ceilings: tuple[Value, ...] = ()
    letters: Alphabet = ()


class NoBound(NotImplementedError):
    """An integral has no bound towards some `ends` of its variables' ranges. If it `is_infinite`, that is proved."""

    def __init__(self, ends: Sequence[tuple[Symbol, Value]], is_infinite: bool, is_total: bool) -> None:
        super().__init__("a tail that could not be bounded")
        self.ends, self.is_infinite, self.is_total = ends, is_infinite, is_total


def total(kernel: Unnormalised, bits: int) -> arb:
    """The integral of a kernel, to about so many bits."""
    with ctx.workprec(_precision(bits)):
        return _integrals(kernel, ctx.prec).of((ONE,), bits + _TOTAL_BITS, None)


def mean(kernel: Unnormalised, terms: Sequence[Value], bits: int, within: Limits | None = None) -> arb:
    """The mean of a sum, taken as 0 but `within` some limits. Its error is about 2^−bits of the sum's usual size."""
    whole = total(kernel, bits)
    with ctx.workprec(_precision(bits)):
        return _integrals(kernel, ctx.prec).of(tuple(terms), bits, within) / whole


def rough_mean(kernel: Unnormalised, terms: Sequence[Value]) -> float:
    """A guess, from a few points near the peak."""
    with ctx.workprec(_precision(0)):
        found = _integrals(kernel, ctx.prec)
        return float(sum(found.sample(tuple(terms))) / sum(found.sample((ONE,))))


def sketch(
    kernel: Unnormalised, axis: int, sums: Sequence[Sequence[Value]]
) -> tuple[list[float], list[float], list[float]]:
    """For a plot, from an even grid: some values of one variable, its density at each, and the mean of each sum."""
    with ctx.workprec(_precision(0)):
        return _integrals(kernel, ctx.prec).sketch(axis, sums)


def _precision(bits: int) -> int:
    return max(128, -(-(bits + _SPARE_BITS) // 64) * 64)


@lru_cache(maxsize=3)
def _integrals(kernel: Unnormalised, precision: int) -> "_Integrals":
    return _Integrals(kernel)


class _Integrals:
    def __init__(self, kernel: Unnormalised) -> None:
        self._ranges, self._circuit = kernel.ranges, Circuit(kernel.ranges, kernel.letters)
        self._density, ceiling = (self._circuit.product([*f, *self._circuit.stretch]) for f in kernel[1:3])
        self._ceiling = ceiling if kernel.ceilings else None
        self._cubatures: dict[int, Cubature] = {}
        self._known: dict[tuple[object, ...], tuple[int, arb]] = {}

    def _cubature(self, outer: int) -> Cubature:
        """One in which that axis depends on one coordinate alone."""
        if outer not in self._cubatures:
            if outer and not self._cubature(0).frame.is_sheared:
                return self._cubature(0)
            widest = [2.0**40 if lo.is_infinite and hi.is_infinite else 1.0 for _, lo, hi in self._ranges]
            frame = frame_of(self._density, widest, outer)
            self._cubatures[outer] = Cubature(self._density, self._ceiling, frame, self._circuit.basics)
        return self._cubatures[outer]

    def sample(self, terms: tuple[Value, ...]) -> list[arb]:
        return self._cubature(0).sample(self._circuit.sum(terms))

    def sketch(self, axis: int, sums: Sequence[Sequence[Value]]) -> tuple[list[float], list[float], list[float]]:
        cubature, (x, _, _) = self._cubature(axis), self._ranges[axis]
        along, across = [k / 6 for k in range(-60, 61)], [k / 1.5 for k in range(-12, 13)] if self._ranges[1:] else [0]
        at = cubature.points([(p, q)[:: -1 if axis else 1] for p in along for q in across])
        whole = sum(at(self._density))
        shares = [float(height / whole) for height in at(self._density)]
        xs = list(map(float, at(self._circuit.sum([variable(x)]))[:: len(across)]))
        masses = [sum(shares[start : start + len(across)]) for start in range(0, len(shares), len(across))]
        heights = [
            2 * mass / (after - before or math.inf) for mass, before, after in zip(masses[1:], xs, xs[2:], strict=False)
        ]
        means = [sum(map(mul, shares, map(float, at(self._circuit.sum(terms))))) for terms in sums]
        return xs[1:-1], heights, means

    def of(self, terms: tuple[Value, ...], bits: int, within: Limits | None) -> arb:
        if self._known.get((terms, within), (-1,))[0] < bits:
            axis = [x for x, *_ in self._ranges].index(within[0]) if within else 0
            cubature, gate = self._cubature(axis), self._circuit.sum(terms)
            cut: Cut | None = within and (axis, *(self._place(cubature, axis, end) for end in within[1:]))  # type: ignore[assignment]
            if not (size := sum(map(abs, self.sample(terms)))) > 0:
                raise NotImplementedError("a formula that is 0 or undefined where the posterior is highest")
            try:
                self._known[terms, within] = bits, cubature.integral(gate, (size / 2**bits).mid(), cut)
            except Unbounded as error:
                raise self._no_bound(cubature, gate, error.ray, terms == (ONE,)) from None
        return self._known[terms, within][1]

    def _place(self, cubature: Cubature, axis: int, end: Value) -> arb | None:
        """A value strictly inside a variable's range, as a coordinate of the frame."""
        if end.is_infinite:
            return None
        _, lo, hi = self._ranges[axis]
        logs = [ball((end - edge) * sign).log() * sign for edge, sign in ((lo, 1), (hi, -1)) if not edge.is_infinite]
        if not (found := sum(logs, arb(0)) if logs else ball(end)).is_finite():
            raise NotImplementedError("a limit at the very end of a range")
        return (found - cubature.frame.centre[axis]) / cubature.frame.rows[axis][axis]

    def _no_bound(self, cubature: Cubature, gate: Gate, ray: Sequence[float], is_total: bool) -> NoBound:
        plain = sorted(filter(any, product((-1.0, 0.0, 1.0), repeat=len(ray))), key=lambda way: sum(map(abs, way)))
        proved = next((way for way in (*plain, ray) if cubature.diverges(gate, way)), None)
        ray = proved or ray
        moving = [
            (span, way) for span, way in zip(self._ranges, ray, strict=True) if abs(way) > max(map(abs, ray)) / 999
        ]
        return NoBound([(x, hi if way > 0 else lo) for (x, lo, hi), way in moving], proved is not None, is_total)
