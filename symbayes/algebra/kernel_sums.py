"""Sums of kernels, such as 3w²(1 − w) + 5w(1 − w)², kept multiplied out so that each term can be integrated alone."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod
from typing import Any

from flint import fmpq, fmpq_poly, fmpz
from sympy import Symbol

from symbayes.algebra.pointwise import Cell, is_rational, plain
from symbayes.budget import CASES, POLYNOMIAL_DEGREE, check_time
from symbayes.errors import LimitExceeded
from symbayes.values.polynomials import rational_polynomial, separate
from symbayes.values.value import INFINITY, ONE, UNIT, ZERO, Base, E, Value, atom, lift, symbol_base, total, variable

Enclose = Callable[[Value], Any] | None
"""What makes a ball of a constant; or None, to work exactly."""


class KernelSum:
    """A weight for each kernel: a ball; or a fraction, and then any irrational constant is part of the kernel."""

    __slots__ = ("weights",)

    def __init__(self, terms: Iterable[tuple[Value, Any]]) -> None:
        self.weights: dict[Value, Any] = {}
        for kernel, weight in terms:
            before = self.weights.get(kernel)
            self.weights[kernel] = weight if before is None else before + weight
        check_time()
        if len(self.weights) > CASES:
            raise LimitExceeded(
                f"Summed over its discrete variables, this model is a mixture of more than {CASES:,} terms, which is "
                "past the limit. Use fewer data or parameters, or an approximate method such as sampling."
            )

    @staticmethod
    def of(cell: Any, enclose: Enclose = None) -> KernelSum:
        """A number, a ball or a formula as a sum. A sum stays one, and has its constants enclosed if need be."""
        if type(cell) is KernelSum:
            if enclose is None or not any(type(weight) is fmpq for weight in cell.weights.values()):
                return cell
            return KernelSum(_term(kernel * weight, enclose) for kernel, weight in cell.weights.items())
        if type(cell) is not Value and not is_rational(cell):
            return KernelSum([] if cell.is_zero() else [(ONE, cell)])
        return KernelSum([] if lift(cell).is_zero else [_term(lift(cell), enclose)])

    def __add__(self, other: Any) -> KernelSum:
        return KernelSum([*self.weights.items(), *KernelSum.of(other).weights.items()])

    def __mul__(self, other: Any) -> KernelSum:
        def terms() -> Iterable[tuple[Value, Any]]:
            for right, second in KernelSum.of(other).weights.items():
                check_time()
                for left, first in self.weights.items():
                    kernel, scale = _joined(left, right)
                    yield kernel, first * second * scale

        return KernelSum(terms())

    __radd__, __rmul__ = __add__, __mul__

    def integrated(
        self, x: Symbol, limits: tuple[Value, Value] | None, area_of: Callable[[Value], Value], enclose: Enclose = None
    ) -> KernelSum:
        """The integral over `x`. `area_of` gives that of each kernel that is not elementary, and it must be finite.

        With no `limits` it gives them all, as it must for a sum over whole numbers.
        """
        terms = []
        for kernel, weight in self.weights.items():
            check_time()
            rest, own = separate(kernel, x)
            area = None if limits is None else _elementary(own, x, *limits)
            if not (area := area_of(own) if area is None else area).is_zero:
                left, scale = _term(rest * area, enclose)
                terms.append((left, weight * scale))
        return KernelSum(terms)

    def value(self) -> Value:
        """The sum, if its weights are fractions."""
        return total(kernel * weight for kernel, weight in self.weights.items())

    def ball(self, enclose: Callable[[Value], Any]) -> Any:
        """The sum, once no variable is left in it."""
        return sum((enclose(kernel) * weight for kernel, weight in self.weights.items()), enclose(ZERO))


def _term(value: Value, enclose: Enclose) -> tuple[Value, Any]:
    varying = {base: e for base, e in value.powers.items() if base.free or (type(e) is Value and e.free)}
    constant = Value(value.coefficient, {base: e for base, e in value.powers.items() if base not in varying})
    if enclose:
        return Value(UNIT, varying), enclose(constant)
    constant = lift(plain(constant))
    return Value(UNIT, varying | constant.powers), constant.coefficient


@lru_cache(maxsize=1 << 15)
def _joined(left: Value, right: Value) -> tuple[Value, fmpq]:
    both = left * right
    return Value(UNIT, both.powers), both.coefficient


@lru_cache(maxsize=1 << 13)
def _elementary(kernel: Value, x: Symbol, lo: Value, hi: Value) -> Value | None:
    """The integral of a polynomial between two fractions, or of xⁿ·e^(−bx) over the positive numbers."""
    powers: dict[Base, Cell] = {base: e for base, e in kernel.powers.items() if base is not E}
    if any(type(e) is not int or e < 0 for e in powers.values()) or sum(powers.values()) > POLYNOMIAL_DEGREE:
        return None
    if E in kernel.powers:
        rate, n = -lift(kernel.powers[E]) / variable(x), powers.pop(symbol_base(x), 0)
        is_gamma = not powers and (lo, hi) == (ZERO, INFINITY) and not rate.powers and rate.coefficient > 0
        return lift(fmpz.fac_ui(n) / rate.coefficient ** (n + 1)) if is_gamma else None
    factors = [_polynomial(base, x) for base in powers]
    if lo.powers or hi.powers or any(factor is None for factor in factors):
        return None
    area = prod((f**e for f, e in zip(factors, powers.values(), strict=True)), start=fmpq_poly([1])).integral()
    return lift(area(hi.coefficient) - area(lo.coefficient))


@lru_cache(maxsize=256)
def _polynomial(base: Base, x: Symbol) -> Any:
    return rational_polynomial(atom(base), x)
