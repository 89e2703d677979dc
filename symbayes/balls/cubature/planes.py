"""Bounds on gates over a cell, which may be endless or reach into the complex plane, by a plane on either side.

A point of a cell is an average of its corners plus multiples of its rays. A plane is a list: its height at each corner,
then its slope along each ray. A convex function lies above its tangents, and below the plane through its heights at the
corners that has its steepest slopes. NaN stands for no bound.
"""

from collections.abc import Sequence
from functools import reduce
from operator import add
from typing import NamedTuple

from flint import arb, fmpq

from symbayes.balls import special
from symbayes.balls.cubature.circuits import Gate, Op

Plane = list[arb]
NAN, _ZERO, _ONE, _HALF = arb("nan"), arb(0), arb(1), arb(0.5)
_SHARE_BITS, _SLIGHT = 30, 2**-7


class NotAnalytic(Exception):
    """A gate may not be analytic on a complex cell."""


class Band(NamedTuple):
    """A real part lies between two planes, and between two numbers.

    At height y·h in a cell of height h, the imaginary part is y times the midpoint of `imag`, to within its radius.
    """

    lo: Plane
    hi: Plane
    least: arb
    most: arb
    imag: arb


class ConvexCell:
    """`axes` has the plane of each coordinate, of which the first `corners` entries are heights.

    `heights` has each one's imaginary part at the top of the cell, or is empty for a real cell.
    """

    def __init__(self, axes: Sequence[Plane], corners: int, heights: Sequence[arb] = ()) -> None:
        self._axes, self._corners, self._heights = axes, corners, heights
        self._rays = len(axes[0]) - corners
        self._none = self._level(NAN)
        self._values, self._logs = dict[Gate, Band](), dict[Gate, Band]()

    def value(self, gate: Gate) -> Band:
        if gate not in self._values:
            self._values[gate] = self._value(gate)
        return self._values[gate]

    def log(self, gate: Gate) -> Band:
        """Bounds on the logarithm, whose real part is that of the size. Where it has no angle, the gate may be 0."""
        if gate not in self._logs:
            self._logs[gate] = self._log(gate)
        return self._logs[gate]

    def _level(self, height: arb) -> Plane:
        return [height] * self._corners + [_ZERO] * self._rays

    def _line(self, plane: Plane, slope: arb, offset: arb) -> Plane:
        if slope.is_zero():
            return self._level(offset)
        return [slope * h + offset for h in plane[: self._corners]] + [slope * s for s in plane[self._corners :]]

    def _top(self, plane: Plane) -> arb:
        return reduce(arb.max, plane[: self._corners]) if all(s <= 0 for s in plane[self._corners :]) else NAN

    def _bottom(self, plane: Plane) -> arb:
        return reduce(arb.min, plane[: self._corners]) if all(s >= 0 for s in plane[self._corners :]) else NAN

    def _middle(self, plane: Plane) -> arb:
        return (sum(plane[: self._corners], _ZERO) / self._corners).mid()

    def _band(self, lo: Plane, hi: Plane, imag: arb, least: arb = NAN, most: arb = NAN) -> Band:
        """Each number is the better of that given and that of the plane, and stands in for a missing plane."""
        bottom, top = self._bottom(lo), self._top(hi)
        least = bottom if not least.is_finite() or bottom > least else least
        most = top if not most.is_finite() or top < most else most
        lo, hi = lo if _is_finite(lo) else self._level(least), hi if _is_finite(hi) else self._level(most)
        return Band(lo, hi, least, most, imag)

    def _combined(self, bands: Sequence[Band], weights: Sequence[arb], constant: arb) -> Band:
        lo = hi = self._level(constant)
        least, most, imag = constant, constant, _ZERO
        for band, weight in zip(bands, weights, strict=False):
            if not weight > 0:
                weight = weight if weight < 0 else NAN
                band = Band(band.hi, band.lo, band.most, band.least, band.imag)
            times = weight.__mul__
            lo, hi = list(map(add, lo, map(times, band.lo))), list(map(add, hi, map(times, band.hi)))
            least, most, imag = least + times(band.least), most + times(band.most), imag + times(band.imag)
        return self._band(lo, hi, imag, least, most)

    def _require(self, is_analytic: object) -> None:
        if self._heights and not is_analytic:
            raise NotAnalytic

    def _value(self, gate: Gate) -> Band:
        match gate.op:
            case Op.AXIS:
                plane = self._axes[gate.weights[0]]
                return self._band(plane, plane, self._heights[gate.weights[0]] if self._heights else _ZERO)
            case Op.SUM:
                return self._combined([self.value(part) for part in gate.parts], gate.weights, gate.weights[-1])
            case Op.LOG:
                self._require((found := self.log(gate.parts[0])).imag.is_finite())
                return found
            case Op.PRODUCT if not gate.is_positive:
                return self._signed_product(gate)
        return self._exp(self.log(gate))

    def _exp(self, band: Band) -> Band:
        least, most, angle = band.least.exp() if band.least.is_finite() else _ZERO, band.most.exp(), band.imag
        hi = [h.exp() for h in band.hi[: self._corners]] + [_ZERO if s <= 0 else NAN for s in band.hi[self._corners :]]
        lo = self._none
        if (bottom := self._bottom(band.lo)).is_finite():
            at = self._middle(band.lo).min(bottom + _HALF).mid()
            lo = self._line(band.lo, at.exp(), at.exp() * (1 - at))
        if not self._heights:
            return self._band(lo, hi, _ZERO, least, most)
        if not (angle := angle.abs_upper()) < 1.5:
            return self._band(self._none, hi, _about(most), -most, most)
        return self._band(self._line(lo, angle.cos(), _ZERO), hi, _about(most * angle), least * angle.cos(), most)

    def _signed_product(self, gate: Gate) -> Band:
        """The positive factors are taken together, and so is each square."""
        bands, logs = list[Band](), dict[Gate, fmpq]()
        for part, power in zip(gate.parts, gate.weights, strict=True):
            if part.is_positive or power.q != 1:
                logs[part] = power
                continue
            band, count = self.value(part), abs(int(power))
            if power < 0:
                sign = arb(1 if band.least > 0 else -1 if band.most < 0 else 0)
                band = self._combined([self._exp(self._log_of_powers({part: fmpq(-1)}))], [sign], _ZERO)
            bands += [self._square(band)] * (count // 2) if count > 1 else []
            bands += [band] * (count % 2)
        found = reduce(self._times, [*bands, self._exp(self._log_of_powers(logs))] if logs else bands)
        if found.least.is_finite() and found.most.is_finite():
            return found
        size = self.log(gate).most.exp()  # a factor without bound may be outweighed by another
        return self._band(found.lo, found.hi, found.imag, *(
            own if own.is_finite() else other for own, other in ((found.least, -size), (found.most, size))
        ))  # fmt: skip

    def _square(self, band: Band) -> Band:
        height = band.imag.abs_upper()
        at = band.least.lower() if band.least > 0 else band.most.upper() if band.most < 0 else _ZERO
        lo = self._line(band.hi if at < 0 else band.lo, 2 * at, -at * at - height * height)
        hi = [(a * a).max(b * b) for a, b in zip(band.lo, band.hi, strict=True)]
        hi[self._corners :] = [_ZERO if slope.is_zero() else NAN for slope in hi[self._corners :]]
        imag = _about(2 * _size(band) * height) if self._heights else _ZERO
        return self._band(lo, hi, imag, at * at - height * height)

    def _times(self, a: Band, b: Band) -> Band:
        """McCormick's planes: (a − a₀)(b − b₀) has a known sign where a₀ and b₀ are ends."""
        (a0, a1), (b0, b1) = ((band.least.lower(), band.most.upper()) for band in (a, b))
        slack = (a.imag * b.imag).abs_upper()

        def plane(side: int, *ends: tuple[arb, arb]) -> Plane:
            for x, y in ends:
                first, second = (band.hi if k * side > 0 else band.lo for band, k in ((b, x), (a, y)))
                found = list(map(add, self._line(first, x, side * slack - x * y), self._line(second, y, _ZERO)))
                if _is_finite(found):
                    return found
            return self._none

        def nearest(*ends: tuple[arb, arb]) -> list[tuple[arb, arb]]:
            return list(ends[:: -1 if abs(ends[1][0] * ends[1][1]) < abs(ends[0][0] * ends[0][1]) else 1])

        products = [x * y for x in (a0, a1) for y in (b0, b1)]
        least = a0 * b0 if a0 >= 0 and b0 >= 0 else reduce(arb.min, products)
        most = a0 * b1 if a0 >= 0 >= b1 else a1 * b0 if b0 >= 0 >= a1 else reduce(arb.max, products)
        imag = _about(_size(a) * abs(b.imag) + _size(b) * abs(a.imag)) if self._heights else _ZERO
        lo, hi = plane(-1, *nearest((a0, b0), (a1, b1))), plane(1, *nearest((a0, b1), (a1, b0)))
        return self._band(lo, hi, imag, least - slack, most + slack)

    def _log(self, gate: Gate) -> Band:
        match gate.op:
            case Op.EXP:
                self._require((found := self.value(gate.parts[0])).imag.is_finite())
                return found
            case Op.PRODUCT:
                return self._log_of_powers(dict(zip(gate.parts, gate.weights, strict=True)))
            case Op.SUM if gate.is_positive:
                return self._log_of_sum(self._terms(gate))
            case Op.RISING:
                return self._log_rising(self._in_sector(gate.parts[0]), gate.weights[0])
            case Op.LOG1P:
                return self._log_log1p(self._in_sector(gate.parts[0]))
            case Op.GAMMA:
                return self._log_gamma(gate.parts[0])
            case Op.PHI:
                return self._log_phi(self.value(gate.parts[0]))
            case Op.BETA_CDF | Op.GAMMA_CDF:
                return self._band(self._none, self._none, NAN, most=self._cdf_growth(gate) if self._heights else _ZERO)
        return self._log_of_size(gate)

    def _log_of_powers(self, powers: dict[Gate, fmpq]) -> Band:
        bands = [self.log(part) for part in powers]
        for band, power in zip(bands, powers.values(), strict=True):
            self._require((power > 0 or band.least.is_finite()) and (power.q == 1 or band.imag.is_finite()))
        return self._combined(bands, list(map(arb, powers.values())), _ZERO)

    def _terms(self, gate: Gate) -> list[Band]:
        """The logarithm of each term of a sum, with no sign."""
        *weights, constant = gate.weights
        found = [
            self.log(part) if weight == 1 else self._combined([self.log(part)], [_ONE], abs(weight).log())
            for part, weight in zip(gate.parts, weights, strict=True)
        ]
        return found if constant.is_zero() else [*found, self._combined([], [], abs(constant).log())]

    def _above_sum(self, terms: Sequence[Band]) -> Plane:
        columns = list(zip(*(term.hi for term in terms), strict=True))
        heights = [sum(map(arb.exp, column), _ZERO).log() for column in columns[: self._corners]]
        return heights + [reduce(arb.max, column) for column in columns[self._corners :]]

    def _log_of_sum(self, terms: Sequence[Band]) -> Band:
        """By Jensen's inequality, log Σ eˣ ≥ Σ p·(x − log p) for any shares p."""
        if len(terms) == 1:
            return terms[0]
        bounded = sorted((term for term in terms if _is_finite(term.lo)), key=lambda term: -self._middle(term.lo))
        if not bounded:
            return self._band(self._none, self._above_sum(terms), NAN)
        sizes = [float((self._middle(term.lo) - self._middle(bounded[0].lo)).exp()) for term in bounded]
        scale = 2**_SHARE_BITS / sum(sizes)
        shares = [int(size * scale) * (size > _SLIGHT or not self._rays) / 2**_SHARE_BITS for size in sizes[1:]]
        loss, imag = self._cancellation(terms, bounded[0]) if self._heights else (_ZERO, _ZERO)
        lo = self._level(loss)
        for term, share in zip(bounded, map(arb, [1 - sum(shares), *shares]), strict=True):
            if share > 0:
                lo = list(map(add, lo, self._line(term.lo, share, -share * share.log())))
        leasts = [term.least for term in terms if term.least.is_finite()]
        return self._band(lo, self._above_sum(terms), imag, reduce(arb.max, leasts) + loss if leasts else NAN)

    def _cancellation(self, terms: Sequence[Band], largest: Band) -> tuple[arb, arb]:
        """The logarithm of how much smaller a sum may be than the sum of its terms' sizes, and its angle."""
        others = [term for term in terms if term is not largest]
        turn = reduce(arb.max, [(term.imag - largest.imag).abs_upper() for term in others], _ZERO)
        rest = sum((self._top([a - b for a, b in zip(t.hi, largest.lo, strict=True)]).exp() for t in others), _ZERO)
        if len(others) + 1 == len(terms) and rest < 0.25:
            return (-rest * (turn * turn / 2).min(2)).log1p(), largest.imag + _about(rest * turn / (1 - rest))
        middles = [term.imag.mid() for term in terms]
        centre = ((reduce(arb.min, middles) + reduce(arb.max, middles)) / 2).mid()
        half = reduce(arb.max, [(term.imag - centre).abs_upper() for term in terms])
        return (half.cos().log(), centre + _about(half)) if half < 1.5 else (NAN, NAN)

    def _log_of_size(self, gate: Gate) -> Band:
        """For a gate that may have either sign. The logarithm is concave."""
        band = self.value(gate)
        if band.most < 0:
            band = self._combined([band], [-_ONE], _ZERO)
        height = band.imag.abs_upper() if self._heights else _ZERO
        sizes = [a.max(-b) for a, b in zip(band.hi, band.lo, strict=True)]
        at = (self._middle(sizes) + height).mid()
        hi = self._line(sizes, 1 / at, at.log() - 1 + height / at)
        if gate.op is Op.SUM and (self._rays or not (band.least > 0 and band.most < 8 * band.least)):
            by_terms = self._above_sum(self._terms(gate))
            hi = hi if not self._rays and self._middle(hi) < self._middle(by_terms) else by_terms
        if not band.least > 0:
            return self._band(self._none, hi, NAN)
        lo = [h.log() for h in band.lo[: self._corners]] + [_ZERO if s >= 0 else NAN for s in band.lo[self._corners :]]
        return self._band(lo, hi, _about(height / band.least), band.least.log())

    def _in_sector(self, gate: Gate) -> Band:
        """The logarithm of an argument that keeps clear of the negative numbers."""
        self._require((found := self.log(gate)).imag.abs_upper() < 3)
        return found

    def _log_rising(self, z: Band, count: int) -> Band:
        """It is convex in log z, with slopes from 1 to k. Each |z + i| ≥ (|z| + i)·cos(θ/2)^min(1, 4i/|z|)."""
        k, at, angle = arb(count), self._middle(z.lo), z.imag.abs_upper()
        hi = [h.exp().rising(k).log() for h in z.hi[: self._corners]] + [s.max(s * k) for s in z.hi[self._corners :]]
        size = at.exp()
        if size > (2**7 if self._rays else 2**40) * k * k:
            slope, offset = k, _ZERO
        elif self._rays and size < 2**-7 / k:
            slope, offset = _ONE, k.lgamma()
        else:
            slope = size * ((size + k).digamma() - size.digamma())
            if not slope.rad() < 2**-20:
                return self._band(self._line(z.lo, k, _ZERO) if not self._heights else self._none, hi, NAN)
            offset = size.rising(k).log() - slope * at
        if self._heights:
            offset += (angle / 2).cos().log() * (k - 1).min(2 * k * k / z.least.exp())
        return self._band(self._line(z.lo, slope, offset), hi, _about(angle * k) if self._heights else _ZERO)

    def _log_log1p(self, z: Band) -> Band:
        """It is concave in log z, with slopes from 1 to 0. As ∫₀¹ dt/(1/z + t), its size keeps within cos(θ/2)."""
        at, angle = self._middle(z.hi), z.imag.abs_upper() if self._heights else _ZERO
        loss, height = (angle / 2).cos().log(), at.exp().log1p()
        lo = [h.exp().log1p().log() + loss for h in z.lo[: self._corners]] + [s.min(0) for s in z.lo[self._corners :]]
        slope = 1 / (height * (1 + (-at).exp()))
        slope, offset = (_ONE, _ZERO) if at < -5 else (slope, height.log() - slope * at)
        return self._band(lo, self._line(z.hi, slope, offset - loss), z.imag / 2 + _about(angle / 2))

    def _log_gamma(self, argument: Gate) -> Band:
        """Γ(z) = Γ(1 + z)/z, where log Γ(1 + z) is convex, and is more than −1/8."""
        z, log = self.value(argument), self.log(argument)
        self._require(z.least > -0.5 and log.least.is_finite())
        below = _ZERO if z.least >= 0 or not self._heights else arb(0.625)  # log Γ(1/2) is less
        hi = [(h.max(1) + 1).lgamma() + below for h in z.hi[: self._corners]]
        hi += [_ZERO if slope <= 0 else NAN for slope in z.hi[self._corners :]]
        at = self._middle(z.lo).max(0).min(2 * z.least.max(1)).mid()
        slope, loss = (at + 1).digamma(), _gamma_loss(z.least + 1, z.imag) if self._heights else _ZERO
        lo = self._line(z.lo if slope > 0 else z.hi if slope < 0 else self._none, slope, (at + 1).lgamma() - slope * at)
        most = (z.least + 1).lgamma().max((z.most + 1).lgamma())
        shifted = self._band(self._line(lo, _ONE, -loss), hi, NAN, -0.125 - loss, most)
        return self._combined([shifted, log], [_ONE, -_ONE], _ZERO)

    def _log_phi(self, z: Band) -> Band:
        """log Φ is concave. Φ(x + iy) = Φ(x)·exp(y²/2)·E[exp(−iyT)], for T a normal cut off at x, so Var T < 1."""
        y = z.imag.abs_upper() if self._heights else _ZERO
        self._require(y.is_finite())
        growth, at = y * y / 2, self._middle(z.hi)
        loss = growth + (-growth).log1p()
        lo = [special.normal_cdf(h).log() + loss for h in z.lo[: self._corners]]
        lo += [_ZERO if s >= 0 else NAN for s in z.lo[self._corners :]]
        height = special.normal_cdf(at)
        slope = (-at * at / 2).exp() / (2 * arb.pi()).sqrt() / height
        hi = self._line(z.hi, slope, height.log() - slope * at + growth) if at < 3 else self._none
        if self._heights and z.least.max(-z.most) > 2 * y > 1:  # along the ray from 0, |Φ − 1/2| < 1
            return self._band(self._none, self._none, NAN, most=_HALF)
        angle = _about(y * (z.least.min(0).abs_upper() + 1) + growth.asin()) if self._heights else _ZERO
        return self._band(lo, hi, angle, most=growth)

    def _cdf_growth(self, gate: Gate) -> arb:
        """A bound on the logarithm of a CDF's size at complex parameters, from the size of its integrand."""
        a, b = map(self.value, gate.parts)
        self._require(a.least > 0 and b.least > 0)
        if gate.op is Op.BETA_CDF:
            return _gamma_loss(a.least, a.imag) + _gamma_loss(b.least, b.imag)
        angle = self.log(gate.parts[1]).imag.abs_upper().min(1.5)
        self._require(angle < 1.5)
        return _gamma_loss(a.least, a.imag) + a.imag.abs_upper() * angle - a.most * angle.cos().log()


def _is_finite(plane: Plane) -> bool:
    return all(map(arb.is_finite, plane))


def _about(size: arb) -> arb:
    return arb(0, size.abs_upper()) if size.is_finite() else NAN


def _size(band: Band) -> arb:
    return abs(band.least).max(abs(band.most))


def _gamma_loss(least: arb, imag: arb) -> arb:
    """A bound on log(Γ(x)/|Γ(x + iy)|) = ½ Σ log(1 + y²/(x + k)²)."""
    return imag.abs_upper() ** 2 / 2 * (1 / least + 1 / (least * least))
