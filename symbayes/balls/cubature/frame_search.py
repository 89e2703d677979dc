"""Finds where a density is high, and how wide it is there. A poor guess costs time, and changes no enclosure."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from flint import arb, ctx

from symbayes.balls.cubature.circuits import Gate, Points

_STEPS, _FURTHEST, _BITS = 60, 2.0**40, 192
_CORRELATED = 0.75
LogDensity = Callable[[Sequence[float]], arb]


class Frame(NamedTuple):
    """Coordinates p in which a density is about as wide as a standard normal: axis i is `centre[i]` + `rows[i]`·p.

    Axis `outer` depends on its own p alone. Every number is a short binary fraction, so equal slopes cancel exactly.
    """

    centre: tuple[float, ...]
    rows: tuple[tuple[float, ...], ...]

    @property
    def is_sheared(self) -> bool:
        return len(self.rows) > 1 and bool(self.rows[0][1] or self.rows[1][0])


def frame_of(density: Gate, widest: Sequence[float], outer: int) -> Frame:
    """`widest` caps the scale of each axis."""

    def height(at: Sequence[float]) -> arb:
        return Points([[arb(t)] for t in at])(density)[0].log()

    with ctx.workprec(_BITS):
        at = _peak(height, len(widest))
        curvature = _slopes(height, at)[1]
    own = [max(row[i], 1e-30) for i, row in enumerate(curvature)]
    link = curvature[0][-1] / math.sqrt(own[0] * own[-1]) if len(at) > 1 else 0
    is_sheared = _CORRELATED < abs(link) < 1
    spreads = [(c * (1 - link**2) if is_sheared and i == outer else c) ** -0.5 for i, c in enumerate(own)]
    scales = [2.0 ** round(math.log2(min(spread, most))) for spread, most in zip(spreads, widest, strict=True)]
    rows = [[scale * (i == k) for k in range(len(at))] for i, scale in enumerate(scales)]
    if is_sheared:
        inner = 1 - outer
        rows[inner][outer] = _multiple(-curvature[0][1] / own[inner] * scales[outer], scales[inner] / 2)
    centre = tuple(_multiple(t, scale / 4) for t, scale in zip(at, scales, strict=True))
    return Frame(centre, tuple(map(tuple, rows)))


def _multiple(number: float, unit: float) -> float:
    return round(number / unit) * unit


def _peak(height: LogDensity, count: int) -> list[float]:
    """Newton's method where the density curves down, and else uphill, with a step that is halved or doubled."""
    at = [0.0] * count
    for _ in range(_STEPS):
        slope, curvature = _slopes(height, at)
        (a, b), d = (curvature[0][0], curvature[0][-1] * (count > 1)), curvature[-1][-1]
        if a > 0 and (determinant := a * d - b * b) > 1e-12 * a * d > 0:
            step = [(d * slope[0] - b * slope[-1]) / determinant, (a * slope[-1] - b * slope[0]) / determinant][:count]
        else:
            step = [s / (abs(curvature[i][i]) + abs(s) + 1e-9) for i, s in enumerate(slope)]

        def moved(size: float, start: list[float] = at, step: list[float] = step) -> list[float]:
            return [max(-_FURTHEST, min(t + size * s, _FURTHEST)) for t, s in zip(start, step, strict=True)]

        here, size = height(at), 1.0
        while size > 1e-12 and not height(moved(size)) > here:
            size /= 2
        while 1 <= size < 1e6 and height(moved(2 * size)) > height(moved(size)) + 0.01:
            size *= 2
        if not height(moved(size)) > here + 1e-3:
            break
        at = moved(size)
    return at


def _slopes(height: LogDensity, at: list[float]) -> tuple[list[float], list[list[float]]]:
    """The gradient, and minus the Hessian, by differences."""
    h, axes = arb(2) ** -40, range(len(at))

    def near(*moves: tuple[int, int]) -> arb:
        return height([t + h * sum(way for axis, way in moves if axis == i) for i, t in enumerate(at)])

    def number(found: arb) -> float:
        return max(-1e150, min(float(found), 1e150)) if found.is_finite() else 0.0

    here, ahead = near(), [near((i, 1)) for i in axes]
    slope = [number((ahead[i] - here) / h) for i in axes]
    return slope, [[number((ahead[i] + ahead[k] - here - near((i, 1), (k, 1))) / h**2) for k in axes] for i in axes]
