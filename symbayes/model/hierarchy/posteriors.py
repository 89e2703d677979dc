"""A posterior as a kernel and conditional laws, and the integrals over shared parameters that have closed forms."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import sympy
from sympy import Symbol

from symbayes.algebra.signs import sign
from symbayes.balls.cubature.densities import Limits, Unnormalised
from symbayes.model.events import or_every_posterior
from symbayes.model.hierarchy.laws import GivenLaw, Shape, shape_of
from symbayes.model.model import Model, Question
from symbayes.values.binding import substitute
from symbayes.values.functions import apply
from symbayes.values.region import NEGATIVE, POSITIVE, Region, span
from symbayes.values.value import HALF, INFINITY, ONE, PI, ZERO, E, Value, atom, lift, product, total, variable

MOST_LEFT = 2
"""Parameters that may be left to quadrature."""
_WRITTEN_OUT = 3


def questions_of(model: Model) -> list[Question]:
    """With none, a model asks for the posterior of each unknown that the data depend on, or else of each unknown."""
    return or_every_posterior(model)


def region_of(ranges: Iterable[Limits]) -> Region:
    return Region({x: span(lo, hi) for x, lo, hi in ranges})


class FactoredPosterior(NamedTuple):
    """Each of the `laws` is given the kernel's variables and those of the laws before it."""

    kernel: Unnormalised
    laws: tuple[GivenLaw, ...]
    region: Region

    def without(self, x: Symbol) -> "FactoredPosterior":
        """The same posterior with x integrated out of the kernel, which must be a normal's or a Gamma's in x.

        A sum over many factors becomes a letter. Raises `NotImplementedError` if there is no such closed form.
        """
        kernel = self.kernel
        ((_, lo, hi),) = (limits for limits in kernel.ranges if limits[0] == x)
        if any(x in term.free for _, terms in kernel.letters for term in terms) or not hi.is_infinite:
            raise NotImplementedError(f"the integral over {x.name}")
        own = _merged([factor for factor in kernel.factors if x in factor.free], x)
        shapes, letters = [shape_of(factor, x) for factor in own], list(kernel.letters)
        ranges, ceiling = dict(self.region.ranges), None

        def positive_sum(name: str, terms: Sequence[Value]) -> Value:
            signs = [sign(term, self.region) for term in terms]
            if POSITIVE not in signs or any(found & NEGATIVE for found in signs):
                raise NotImplementedError(f"an integral over {x.name} that may be infinite")
            return summed(name, terms, ZERO)

        def summed(name: str, terms: Sequence[Value], least: Value = -INFINITY) -> Value:
            if len(own) <= _WRITTEN_OUT:
                return total(terms)
            name = f"{name}_{x.name}"
            while any(other.name == name for other in ranges):
                name += "0"
            letter = Symbol(name, nonnegative=True) if least.is_zero else Symbol(name)
            letters.append((letter, tuple(term for term in terms if not term.is_zero)))
            ranges[letter] = span(least, INFINITY)
            return variable(letter)

        if lo.is_infinite and all(shape.has_only("linear", "square") for shape in shapes):
            precision = positive_sum("P", [shape.square * -2 for shape in shapes])
            centre = _centre(shapes)  # sums about it cancel less
            pulls = [(shape.linear + shape.square * centre * 2) / precision for shape in shapes]
            mean = summed("M", [centre, *pulls])
            law = GivenLaw(x, "Normal", (mean, precision**-1))
            left = [(PI * 2 / precision) ** HALF, *(substitute(factor, {x: mean}) for factor in own)]
        else:
            family, field, way = ("Gamma", "linear", 1)
            if not all(shape.has_only("power", field) for shape in shapes):
                family, field, way = ("InverseGamma", "inverse", -1)
            a = total([ONE, *(shape.power for shape in shapes)]) * way
            if not (
                lo.is_zero and all(s.has_only("power", field) for s in shapes) and sign(a, self.region) == POSITIVE
            ):
                raise NotImplementedError(f"the integral over {x.name}")
            b = positive_sum("B", [-getattr(shape, field) for shape in shapes])
            law, left = GivenLaw(x, family, (a, b)), [apply(sympy.gamma, a) / b**a, *(s.constant for s in shapes)]
            ceiling = _above_gammas(a, product(left)) if len(own) <= _WRITTEN_OUT else None
        kept = [factor for factor in kernel.factors if x not in factor.free]
        factors, ceilings = (*kept, *left), (*kept, ceiling) if ceiling else ()
        others = tuple(limits for limits in kernel.ranges if limits[0] != x)
        return FactoredPosterior(
            Unnormalised(others, factors, ceilings, tuple(letters)), (law, *self.laws), Region(ranges)
        )


def _merged(factors: Sequence[Value], x: Symbol) -> list[Value]:
    """Factors whose exponents have one denominator are multiplied together, if that leaves only a few."""
    alike = dict[object, list[Value]]()
    for factor in factors:
        below = lift(factor.powers.get(E, 0)).powers.items()
        key = frozenset((base, e) for base, e in below if type(e) is not Value and e < 0 and x not in base.free)
        alike.setdefault(key, []).append(factor)
    return [product(same) for same in alike.values()] if len(alike) <= _WRITTEN_OUT else list(factors)


def _above_gammas(a: Value, marginal: Value) -> Value | None:
    """A bound on a marginal with the factor Γ(nz + c)/Γ(z)ⁿ, which is at most n^(nz)·z^((n − 1)/2)·(nz + c)^c.

    That follows from Gauss's multiplication formula, and from Γ(z + s) ≤ zˢ·Γ(z) for s from 0 to 1.
    """
    for base, e in marginal.powers.items():
        if base.kind is sympy.gamma and type(e) is int and e < 0:
            z, n = lift(base.args[0]), -e
            if not (c := a - z * n).powers and c.coefficient >= 0:
                bound = lift(n) ** (z * n) * z ** (lift(n - 1) / 2) * a**c
                return marginal * atom(base, n) / apply(sympy.gamma, a) * bound
    return None


def _centre(shapes: Sequence[Shape]) -> Value:
    """The median of the factors' own peaks, of those that are numbers."""
    peaks = (shape.linear / shape.square / -2 for shape in shapes if not shape.square.is_zero)
    numbers = sorted(peak.coefficient for peak in peaks if not peak.powers)
    return lift(numbers[len(numbers) // 2]) if numbers else ZERO
