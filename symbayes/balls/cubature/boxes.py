"""Gauss–Legendre on boxes that fill a square about a peak, with proved bounds on its error and on the rest."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import pairwise, product
from operator import mul

from flint import arb, ctx

from symbayes.balls.cubature.circuits import Gate, Points
from symbayes.balls.cubature.frame_search import Frame
from symbayes.balls.cubature.planes import NAN, ConvexCell, NotAnalytic
from symbayes.budget import check_time

Side = tuple[arb, arb]
Cut = tuple[int, arb | None, arb | None]
"""A coordinate of the frame, with the least and the greatest value to integrate over."""

_FIRST_REACH, _MOST_REACH = 4, 2**14
_MOST_CONES, _NARROWEST = 120, 2.0**-16
_ELLIPSES = (3.0, 1.75, 6.0)
_SHARE, _MARGIN = 24, 2.0
_MOST_POINTS, _MOST_BOXES = 400_000, 3_000
_SQUARE = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0))


class Unbounded(NotImplementedError):
    """No bound was found on a tail. `ray` is the direction in which it lies, on the axes."""

    def __init__(self, ray: Sequence[float]) -> None:
        super().__init__("a tail that could not be bounded")
        self.ray = ray


class GaussBox:
    """A range for each coordinate, with the cells and the grid that have been worked out on it."""

    def __init__(self, sides: Sequence[Side]) -> None:
        self.sides, self.size = sides, math.prod(abs(hi - lo) for lo, hi in sides)
        self.cells: dict[tuple[int, float], ConvexCell] = {}
        self.ellipses = [_ELLIPSES[0]] * len(sides)
        self.counts: Sequence[int] = [0] * len(sides)
        self.points = Points([])
        self.masses: list[arb] = []

    def with_side(self, axis: int, side: Side) -> "GaussBox":
        return GaussBox([side if index == axis else own for index, own in enumerate(self.sides)])


class Cubature:
    """Integrates gates against one density, at the ambient precision. All share its boxes, and its values on them.

    A `ceiling` is nowhere less than the density, and may be easier to bound far out. The `basics` keep their values.
    """

    def __init__(self, density: Gate, ceiling: Gate | None, frame: Frame, basics: Sequence[Gate]) -> None:
        self._basics = basics
        self._density, self._bounds, self.frame = density, [density, *filter(None, [ceiling])], frame
        self._count, self._reach = len(frame.centre), _FIRST_REACH
        self._scale = math.prod(arb(row[i]) for i, row in enumerate(frame.rows))
        self._boxes = [GaussBox(sides) for sides in product(_sides(-_FIRST_REACH, 0, _FIRST_REACH), repeat=self._count)]
        self._cones: dict[tuple[object, ...], ConvexCell] = {}
        self._points = 0

    def points(self, places: Sequence[Sequence[arb | float]]) -> Points:
        return Points(self._placed(places))

    def sample(self, gate: Gate) -> list[arb]:
        """The terms of a very rough sum for the integral."""
        at = self.points(list(product((-1.25, 0.0, 1.5), repeat=self._count)))
        return [(g * f * self._scale).mid() for g, f in zip(at(gate), at(self._density), strict=True)]

    def diverges(self, gate: Gate, ray: Sequence[float]) -> bool:
        """Whether a positive gate's integral is shown to be infinite: the integrand does not fall along a strip."""
        across = [(0.0,)] if self._count == 1 else [(0.0, 0.0), (-ray[1] / 2**20, ray[0] / 2**20)]
        axes = [
            [arb(start) + arb(slope) * _MOST_REACH + side[i] for side in across] + [arb(slope)]
            for i, (start, slope) in enumerate(zip(self.frame.centre, ray, strict=True))
        ]
        cell = ConvexCell(axes, len(across))
        *heights, slope = (a + b for a, b in zip(cell.log(self._density).lo, cell.log(gate).lo, strict=True))
        return gate.is_positive and all(height.is_finite() for height in heights) and slope >= 0

    def integral(self, gate: Gate, tolerance: arb, cut: Cut | None = None) -> arb:
        """A ball that holds the integral of the gate times the density. Its radius is about `tolerance`."""
        allowed, self._points = tolerance / self._scale, 0
        while not (found := self._tail(gate, allowed / 2)).is_finite():
            self._widen()
        allowed /= _SHARE if self._count > 1 else 4
        kept = list[GaussBox]()
        for box in self._boxes:
            own = box if cut is None else _within(box, cut)
            parts = [] if own is None else list(self._refined(own, gate, allowed))
            found += sum(area for _, area in parts)
            kept += [part for part, _ in parts] if own is box else [box]
        self._boxes = kept
        return found * self._scale

    def _placed(self, points: Sequence[Sequence[arb | float]], rays: Sequence[Sequence[float]] = ()) -> list[list[arb]]:
        """The coordinates on each axis of some points of the frame, and then of some directions."""
        rows = [list(map(arb, row)) for row in self.frame.rows]
        return [
            [sum(map(mul, row, p), start) for p in points] + [sum(map(mul, row, ray), arb(0)) for ray in rays]
            for start, row in zip(map(arb, self.frame.centre), rows, strict=True)
        ]

    def _refined(self, box: GaussBox, gate: Gate, allowed: arb) -> Iterator[tuple[GaussBox, arb]]:
        pending = [box]
        for _ in range(_MOST_BOXES):
            check_time()
            box = pending.pop()
            found = self._on_box(box, gate, allowed)
            if isinstance(found, arb):
                yield box, found
            else:
                lo, hi = box.sides[found]
                middle = ((lo + hi) / 2).mid()
                pending += box.with_side(found, (lo, middle)), box.with_side(found, (middle, hi))
            if not pending:
                return
        raise NotImplementedError("an integral that does not settle")

    def _on_box(self, box: GaussBox, gate: Gate, allowed: arb) -> arb | int:
        """The integral over a box, or else the coordinate in which to halve it."""
        cell = self._cell(box, 0, 0)
        for bound in self._bounds:
            if (most := (cell.log(bound).most + cell.log(gate).most).upper().exp() * box.size) < allowed:
                return arb(0, most.upper())
        needs = [self._rule(box, axis, gate, allowed) for axis in range(self._count)]
        if max(needs)[0] > (24 if self._count > 1 else 16) + ctx.prec // 8:
            return max(
                range(self._count), key=lambda i: (min(needs[i][0], 400), float(box.sides[i][1] - box.sides[i][0]))
            )
        if any(count > known for (count, _), known in zip(needs, box.counts, strict=True)):
            wanted = (count + _MARGIN / math.log(rho) for (count, _), rho in zip(needs, box.ellipses, strict=True))
            self._fill(box, [max(math.ceil(count), known) for count, known in zip(wanted, box.counts, strict=True)])
        rules = zip(needs, box.ellipses, box.counts, strict=True)
        error: arb = sum(size * arb(rho) ** (-2 * count) for (_, size), rho, count in rules)
        return sum(map(mul, box.masses, box.points.keeping(self._basics)(gate)), arb(0, error.upper()))

    def _rule(self, box: GaussBox, axis: int, gate: Gate, allowed: arb) -> tuple[float, arb]:
        """How many nodes one coordinate needs, and the error bound of n nodes times ρ²ⁿ.

        On [−1, 1] the error is at most 64·M·ρ^(2 − 2n)/(15(ρ² − 1)), where M bounds the integrand in the ellipse ρ
        (Trefethen, Approximation Theory and Approximation Practice, theorem 19.3).
        """

        def by(rho: float) -> tuple[float, arb]:
            try:
                cell = self._cell(box, axis, rho)
                most = (cell.log(self._density).most + cell.log(gate).most).upper().exp().upper()
            except NotAnalytic:
                return math.inf, NAN
            size = most * box.size * 32 / (15 - 15 / arb(rho) ** 2)
            count = float((size / allowed).log()) / (2 * math.log(rho))
            return (max(count, 2), size) if math.isfinite(count) else (math.inf, NAN)

        found = by(box.ellipses[axis])
        if found[0] > max(box.counts[axis], 4):
            for rho in [
                rho for rho in _ELLIPSES[: 2 + (found[0] < 12 or self._count == 1)] if rho != box.ellipses[axis]
            ]:
                if (other := by(rho))[0] < found[0]:
                    found, box.ellipses[axis] = other, rho
        return found

    def _cell(self, box: GaussBox, axis: int, rho: float) -> ConvexCell:
        """The box itself if `rho` is 0; else with one side opened out to hold that ellipse."""
        if (axis, rho) not in box.cells:
            sides, heights = list(box.sides), list[arb]()
            if rho:
                (lo, hi), radius = sides[axis], arb(rho)
                reach, height = ((hi - lo) * (radius + sign / radius) / 4 for sign in (1, -1))
                sides[axis] = (lo + hi) / 2 - reach, (lo + hi) / 2 + reach
                heights = [height * row[axis] for row in self.frame.rows]
            box.cells[axis, rho] = ConvexCell(self._placed(list(product(*sides))), 2**self._count, heights)
        return box.cells[axis, rho]

    def _fill(self, box: GaussBox, counts: Sequence[int]) -> None:
        self._points += math.prod(counts)
        if self._points > _MOST_POINTS:
            raise NotImplementedError("an integral that needs too many points")
        rules = [
            [((lo + hi + (hi - lo) * x) / 2, (hi - lo) * weight / 2) for x, weight in _legendre(count, ctx.prec)]
            for (lo, hi), count in zip(box.sides, counts, strict=True)
        ]
        nodes = [tuple(zip(*node, strict=True)) for node in product(*rules)]
        points = self.points([place for place, _ in nodes])
        heights = points(self._density)
        box.counts, box.points = counts, points.keeping(self._basics)
        box.masses = [math.prod(weights, start=height) for (_, weights), height in zip(nodes, heights, strict=True)]

    def _widen(self) -> None:
        reach = self._reach
        inner, sides = _sides(-reach, 0, reach), _sides(-2 * reach, -reach, 0, reach, 2 * reach)
        self._boxes += (GaussBox(box) for box in product(sides, repeat=self._count) if any(s not in inner for s in box))
        self._reach, self._cones = 2 * reach, {}

    def _tail(self, gate: Gate, allowed: arb) -> arb:
        """A ball about 0 that holds the integral outside the square; NaN if that must first be wider.

        The outside is cut into cones from the centre, each of which is halved until its bound is small enough.
        """
        pending: list[tuple[tuple[float, ...], ...]] = [*pairwise(_SQUARE)] if self._count > 1 else [((1,),), ((-1,),)]
        found, share = arb(0), allowed / len(pending)
        for _ in range(_MOST_CONES):
            check_time()
            rays = pending.pop()
            if (most := self._on_cone(rays, gate, share)) < share:
                found += most
                if not pending:
                    return arb(0, found.upper())
                continue
            if self._count == 1 or math.dist(*rays) < _NARROWEST:
                break
            middle = tuple((a + b) / 2 for a, b in zip(*rays, strict=True))
            at = self.points([[self._reach * p for p in ray] for ray in (*rays, middle)])
            if any(abs(g * f) * self._reach**2 > share for g, f in zip(at(gate), at(self._density), strict=True)):
                break
            pending += (rays[0], middle), (middle, rays[1])
        if self._reach == _MOST_REACH:
            raise Unbounded([sum(map(mul, row, rays[0])) for row in self.frame.rows])
        return NAN

    def _on_cone(self, rays: tuple[tuple[float, ...], ...], gate: Gate, wanted: arb) -> arb:
        """With the logarithm below h − s·(t − R) at distance t, the integral is at most eʰ·width·(R/s + 1/s²)."""
        if rays not in self._cones:
            self._cones[rays] = ConvexCell(
                self._placed([[self._reach * p for p in ray] for ray in rays], rays), len(rays)
            )
        cell, found = self._cones[rays], NAN
        for bound in self._bounds:
            plane = [a + b for a, b in zip(cell.log(bound).hi, cell.log(gate).hi, strict=True)]
            height, fall = plane[0].max(plane[len(rays) - 1]), -plane[len(rays)].max(plane[-1])
            if fall > 0:
                width = (self._reach + 1 / fall) * math.dist(*rays) if self._count > 1 else 1
                if (found := height.upper().exp() * width / fall) < wanted:
                    break
        return found


def _sides(*ends: int) -> list[Side]:
    return list(pairwise(map(arb, ends)))


def _within(box: GaussBox, cut: Cut) -> GaussBox | None:
    """The part of a box that a cut keeps. An end that cannot be told from the box's own is a ball that holds both."""
    (axis, least, most), (lo, hi) = cut, box.sides[cut[0]]
    if (least is not None and hi <= least) or (most is not None and most <= lo):
        return None
    start = lo if least is None or least <= lo else lo.max(least).min(hi)
    stop = hi if most is None or hi <= most else hi.min(most).max(lo)
    return box if start is lo and stop is hi else box.with_side(axis, (start, stop))


@lru_cache(maxsize=512)
def _legendre(count: int, bits: int) -> list[tuple[arb, arb]]:
    return [arb.legendre_p_root(count, index, weight=True) for index in range(count)]
