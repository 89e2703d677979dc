"""Evaluates a value in ball arithmetic, at FLINT's ambient precision."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import prod
from typing import Any

import sympy
from flint import acb, arb, arb_poly, ctx, fmpq
from sympy import Symbol

from symbayes.balls import special
from symbayes.balls.rounding import refine
from symbayes.balls.tools import UNKNOWN, has_sign, rational
from symbayes.steps.nodes import Named, Phi, PhiInverse, StudentCDF
from symbayes.values.memo import cached
from symbayes.values.polynomials import rational_polynomial
from symbayes.values.region import ANY, NEGATIVE, NIL, POSITIVE, Undecided
from symbayes.values.value import UNBOUNDED, Base, E, Scalar, Value, atom, lift

Point = Mapping[Symbol, arb]
Divisors = dict[tuple[Symbol, Scalar], list[arb_poly]]
_NO_POINT: Point = {}
_FEW_FACTORS = 6
_COSTLY_BITS = 64

FUNCTIONS: dict[Any, Callable[..., arb]] = {
    type(sympy.pi): arb.pi,
    UNBOUNDED.kind: arb.pos_inf,
    sympy.log: arb.log,
    sympy.gamma: arb.gamma,
    sympy.factorial: lambda n: (n + 1).gamma(),
    sympy.beta: lambda a, b: a.gamma() * b.gamma() * (a + b).rgamma(),
    sympy.binomial: lambda n, k: (n + 1).gamma() * (k + 1).rgamma() * (n - k + 1).rgamma(),
    sympy.harmonic: lambda n: (n + 1).digamma() + arb.const_euler(),
    sympy.zeta: lambda s, start: acb(s).zeta(acb(start)).real,
    sympy.polygamma: lambda order, x: acb(x).polygamma(acb(order)).real,
    sympy.uppergamma: special.upper_gamma,
    sympy.lowergamma: special.lower_gamma,
    sympy.betainc_regularized: special.beta_between,
    Phi: special.normal_cdf,
    PhiInverse: lambda p: arb(2).sqrt() * (2 * (1 - p)).erfcinv(),
    StudentCDF: special.student_cdf,
}


@dataclass(frozen=True)
class Computed:
    """The kind of one constant that has no formula, but a way to `enclose` it at about the ambient precision."""

    enclose: Callable[[], arb]
    __name__ = "computed"


class Evaluator:
    """Gives balls that are certain to hold values. `binders` has the method for an integral, a sum and a root."""

    def __init__(self, binders: Mapping[Any, Callable[["Evaluator", Base, Point], arb]]) -> None:
        self._binders = binders

    def ball(self, value: Scalar, at: Point = _NO_POINT) -> arb:
        """A ball that holds `value` wherever its symbols lie in the balls of `at`."""
        if type(value) is not Value:
            return arb(value)
        result = arb(value.coefficient)
        if len(value.powers) > _FEW_FACTORS:
            value, divisors = _apart(value)
            for (x, exponent), polynomials in divisors.items():
                point = at[x]
                result *= self.raised(prod([polynomial(point) for polynomial in polynomials]), exponent, at)
        for base, e in value.powers.items():
            result *= self.ball(e, at).exp() if base is E else self.raised(self.base_ball(base, at), e, at)
        return result

    def raised(self, size: arb, exponent: Scalar, at: Point = _NO_POINT) -> arb:
        if type(exponent) is not int:
            return size ** self.ball(exponent, at)
        if exponent == 1:
            return size
        if exponent > 0 and 0 in size:  # FLINT goes through the logarithm here
            most = size.abs_upper() ** exponent
            return arb(0, most.upper()) if exponent % 2 else arb(0).union(most)
        return size**exponent

    def base_ball(self, base: Base, at: Point) -> arb:
        if base.kind is Symbol:
            return at[base.args[0]]
        if base.free:
            return self._computed(base, at)
        best = _best(base)
        if best.bits < ctx.prec or (best.bits > ctx.prec and not best.ball.is_finite()):
            # An evidence is asked for again when a quantile is sought, and a few more bits now cost less than that.
            with ctx.workprec(max(ctx.prec, _COSTLY_BITS) if base.kind is sympy.Integral else ctx.prec):
                best.ball, best.bits = self._computed(base, at), ctx.prec
        return best.ball

    def _computed(self, base: Base, at: Point) -> arb:
        kind = base.kind
        if kind is sympy.Add or kind is sympy.Mul:
            if (polynomial := polynomial_of(base)) is not None:
                return polynomial(at[next(iter(base.free))])
            return sum((self.ball(term, at) for term in base.args), arb(0))
        if kind is sympy.Integer:
            return arb(base.args[0])
        if kind is Named:
            return self.ball(base.args[1], at)
        if type(kind) is Computed:
            return kind.enclose()
        if kind in FUNCTIONS:
            return FUNCTIONS[kind](*[self.ball(argument, at) for argument in base.args])
        if kind in self._binders:
            return self._binders[kind](self, base, at)
        raise NotImplementedError(f"the value of {kind.__name__}")

    def sign(self, number: Value, is_zero: Callable[[Value], bool]) -> int:
        """The sign bits of a number. No ball shows that it is 0, so `is_zero` is asked."""
        for bits in (64, 256) if is_costly(number) else (64, 256, 1024, 4096):
            with ctx.workprec(bits):
                found = self.ball(number)
            if has_sign(found):
                return POSITIVE if found > 0 else NEGATIVE
            if bits == 64 and is_zero(number):
                return NIL
        return ANY

    def direction(self, number: Value) -> int:
        """The sign test for numbers."""
        if not number.powers:
            return int(number.coefficient > 0) - int(number.coefficient < 0)
        if number.free or (found := self.sign(number, lambda _: False)) == ANY:
            raise Undecided(number)
        return 1 if found == POSITIVE else -1

    def floor(self, number: Value) -> Value:
        if not number.powers:
            return lift(number.coefficient.floor())
        found = refine(lambda: self.ball(number).floor().unique_fmpz(), 15)
        if found is None:
            raise NotImplementedError("the whole part of a number that is very nearly whole")
        return lift(found)

    def number_between(self, lo: Value, hi: Value) -> Value:
        """A rational number strictly between two numbers."""
        if lo.is_infinite:
            return lift(0) if hi.is_infinite else self.floor(hi) - 1
        if hi.is_infinite:
            return self.floor(lo) + 2
        if not (lo.powers or hi.powers):
            return (lo + hi) / 2

        def middle() -> fmpq | None:
            below, above = self.ball(lo), self.ball(hi)
            found = ((below + above) / 2).mid()
            return rational(found) if below < found < above else None

        if (found := refine(middle, 4)) is None:
            raise NotImplementedError("two numbers that could not be told apart")
        return lift(found)


@dataclass
class _Best:
    """The tightest ball found for a constant, and the precision that gave it."""

    ball: arb
    bits: int


@cached
def _best(base: Base) -> _Best:
    return _Best(UNKNOWN, 0)


def with_divisors_apart(value: Value) -> tuple[Value, Divisors]:
    """Each observation may divide by a polynomial of its own. Those with one exponent are quicker taken together."""
    return _apart(value) if len(value.powers) > _FEW_FACTORS else (value, {})


@lru_cache(maxsize=32)
def _apart(value: Value) -> tuple[Value, Divisors]:
    others, divisors = {}, Divisors()
    for base, exponent in value.powers.items():
        is_divisor = not isinstance(exponent, Value) and exponent < 0 and (type(exponent) is int or base.nonnegative)
        if is_divisor and (polynomial := polynomial_of(base)) is not None:
            divisors.setdefault((next(iter(base.free)), exponent), []).append(polynomial)
        else:
            others[base] = exponent
    return Value(value.coefficient, others), divisors


@cached
def polynomial_of(base: Base) -> arb_poly | None:
    """A sum that is a polynomial in one symbol, in the form that FLINT evaluates itself."""
    is_sum = base.kind is sympy.Add and len(base.free) == 1
    is_plain = is_sum and all(inner.kind is Symbol for term in base.args for inner in term.powers)
    if not is_plain or (found := rational_polynomial(atom(base), *base.free)) is None:
        return None
    with ctx.workprec(max(64, found.numer().height_bits() + 1)):
        return arb_poly(found.numer())  # a base's coefficients are whole


def is_costly(value: Value) -> bool:
    """Whether a value holds an integral, even under a name."""
    return any(_is_costly(base) or (type(e) is Value and is_costly(e)) for base, e in value.powers.items())


@cached
def _is_costly(base: Base) -> bool:
    is_integral = base.kind is sympy.Integral or type(base.kind) is Computed
    return is_integral or any(is_costly(part) for part in base.args if type(part) is Value)
