"""Balls that hold the answers to questions on a factored posterior."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from flint import arb, ctx, fmpq
from sympy import Expr

from symbayes.algebra.reading import Reader
from symbayes.balls.cubature import densities
from symbayes.balls.enclose import ball
from symbayes.balls.evaluator import Computed
from symbayes.model.hierarchy.averages import Average, Interval, chance_of, interval_of, mean_of
from symbayes.model.hierarchy.posteriors import FactoredPosterior
from symbayes.steps.nodes import Named
from symbayes.values.functions import abbreviation
from symbayes.values.value import ONE, Value, atom, base_of, lift, total

MOMENTS, QUANTILES = ("mean", "variance", "sd"), ("median", "quantile", "interval")
_ROUGH_BITS, _SPARE_BITS, _MOST_AT_ONCE = 4, 3, 16
_MORE_BITS = {1: 200, 2: 28}
_BITS_IN_ARITHMETIC = {1: 10_000, 2: 60}


def average(found: Average, bits: int) -> arb:
    """Raises `NoBound` unless the posterior is proper and the mean exists."""
    densities.total(found.kernel, bits)
    if found.spreads:
        densities.mean(
            found.kernel, [spread * (1 if spread.coefficient > 0 else -1) for spread in found.spreads], _ROUGH_BITS
        )
    if found.within is None and not any(term.free for term in found.terms):
        return ball(total(found.terms))
    return densities.mean(found.kernel, found.terms, bits, found.within)


class Averaged(NamedTuple):
    """A number that is made of `averages`: one, or for a variance or an sd the first two moments."""

    kind: str
    averages: tuple[Average, ...]

    @classmethod
    def of(cls, posterior: FactoredPosterior, kind: str, subject: Expr) -> "Averaged":
        read = Reader(posterior.region)
        if kind == "P":
            return cls(kind, (chance_of(posterior, interval_of(subject, read)),))
        if kind == "evidence":
            return cls(kind, (Average(posterior.kernel, ()),))
        return cls(kind, tuple(mean_of(posterior, [read(subject) ** n]) for n in range(1, 2 if kind == "mean" else 3)))

    @property
    def exact(self) -> Value | None:
        """Its value, if that does not depend on the parameters that are left."""
        found = self.averages[0]
        is_constant = self.kind in ("P", "mean") and found.within is None and not any(t.free for t in found.terms)
        return total(found.terms) if is_constant else None

    def enclose(self, bits: int) -> arb:
        """An infinite ball is exactly +∞: the mean of what is positive, or the spread about a finite mean."""
        with ctx.workprec(bits + 64):
            if self.kind == "evidence":
                return densities.total(self.averages[0].kernel, bits)
            first = average(self.averages[0], bits) if self.averages[1:] else None
            try:
                last = average(self.averages[0] if first is None else self.averages[1]._replace(spreads=()), bits)
            except densities.NoBound as error:
                if error.is_infinite and not error.is_total and (first is not None or not self.averages[0].spreads):
                    return arb.pos_inf()
                raise
            if first is None:
                return last
            variance = (last - first * first).nonnegative_part()
            return variance if self.kind == "variance" else variance.sqrt()

    def balls(self, digits: int) -> Iterator[arb]:
        return _narrowing(self.enclose, digits, len(self.averages[0].kernel.ranges))

    @staticmethod
    def rest(chance: arb) -> arb:
        """1 less a probability, with no bit lost."""
        with ctx.workprec(chance.bits() + 64):
            return 1 - chance

    def value(self, name: Named) -> Value:
        """The number as a constant, for arithmetic on it."""
        return abbreviation(name, atom(base_of(Computed(self.at_this_precision), (0,), False)))

    def at_this_precision(self) -> arb:
        return self.enclose(min(ctx.prec - 24, _BITS_IN_ARITHMETIC[len(self.averages[0].kernel.ranges)]))


def bits_for(digits: int) -> int:
    return math.ceil(digits * math.log2(10)) + _SPARE_BITS


def _narrowing(enclose: Callable[[int], arb], digits: int, dimensions: int) -> Iterator[arb]:
    """Ever tighter balls, from one that will probably settle so many digits, until more would cost too much."""
    bits = goal = bits_for(digits)
    while bits <= goal + _MORE_BITS[dimensions]:
        yield (found := enclose(bits))
        bits += min(max(goal - found.rel_accuracy_bits(), 0) + 4 + (bits - goal) // 2, _MOST_AT_ONCE * (3 - dimensions))


def below(posterior: FactoredPosterior, formula: Value, at: fmpq, bits: int) -> arb:
    """The CDF of a formula."""
    return Averaged("P", (chance_of(posterior, Interval(formula, hi=lift(at), has_hi=True)),)).enclose(bits)


def side_of_quantile(posterior: FactoredPosterior, formula: Value, level: Value, at: fmpq, digits: int) -> int:
    """−1 if a point is shown to be below a quantile, 1 if above it, and otherwise 0."""
    for found in _narrowing(lambda bits: below(posterior, formula, at, bits), digits, len(posterior.kernel.ranges)):
        with ctx.workprec(found.bits() + 64):
            if not found.overlaps(height := ball(level)):
                return 1 if found > height else -1
    return 0


def levels_of(kind: str, arguments: Sequence[Value]) -> list[Value]:
    """Those of the quantiles that a question asks for."""
    if kind == "interval":
        return [(ONE - arguments[0]) / 2, (ONE + arguments[0]) / 2]
    return [ONE / 2] if kind == "median" else [arguments[0]]
