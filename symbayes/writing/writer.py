"""From a value to the expression that a textbook would print for it."""

from collections import Counter
from collections.abc import Collection, Mapping
from math import prod
from typing import Any

import sympy
from flint import fmpq
from sympy import Expr, S, Symbol

from symbayes.algebra.integrals import holds_accumulation, region_under
from symbayes.steps import nodes
from symbayes.steps.nodes import Label, Named, Root, SimplexIntegral, add, mul, negative, node, power, ratio
from symbayes.values.binding import bound_variables, contains
from symbayes.values.polynomials import coefficients, vertex_form
from symbayes.values.region import NEGATIVE, POSITIVE, Region
from symbayes.values.size import length
from symbayes.values.value import HALF, ONE, Base, E, Scalar, Value, atom, lift, terms, times
from symbayes.writing.arranging import (
    PI_BASE,
    Slot,
    WrittenFactor,
    assembled,
    gathered_logs,
    in_reading_order,
    largest_power_in,
    powers_of_numbers,
    rational,
    with_powers_completed,
)
from symbayes.writing.orientation import INTEGRALS, is_difference, likely_sign, reads_better_turned

Shown = Mapping[Base, Expr] | None
"""Expressions to print in place of some bases, at any depth."""

_HALVES = (HALF.coefficient, -HALF.coefficient)
_LONG_ROOT_BITS = 60
_PLAIN_TERMS = 6
_COUNTED = 3
_KEPT_CONSTANTS, _MOST_OF, _LEFT_OVER_BITS = 4, 0.55, 13
_SLOTS: dict[Any, Slot] = {
    PI_BASE.kind: Slot.PI,
    Named: Slot.NAME,
    sympy.binomial: Slot.BINOMIAL,
    Symbol: Slot.SYMBOL,
    sympy.Add: Slot.SUM,
    sympy.Mul: Slot.SUM,
} | dict.fromkeys(INTEGRALS, Slot.INTEGRAL)


class Writer:
    """Writes values on one region. Constants come before the `variables`, and brackets are turned to be positive.

    `constants` has forms to keep for some long factors of densities.
    """

    def __init__(
        self,
        region: Region | None = None,
        variables: Collection[Symbol] = (),
        constants: Mapping[Value, Expr] | None = None,
    ) -> None:
        self.constants = {} if constants is None else constants
        self.region = region or Region()
        self.variables = frozenset(variables)
        self._factors: dict[Base, tuple[WrittenFactor, bool]] = {}
        self._exponents: dict[Value, list[WrittenFactor]] = {}
        self._inner: dict[Region, Writer] = {}

    def on(self, region: Region, *bound: Symbol) -> "Writer":
        if region not in self._inner:
            self._inner[region] = Writer(region, self.variables.union(bound), self.constants)
        return self._inner[region]

    def __call__(self, value: Scalar, shown: Shown = None) -> Expr:
        if self.constants and type(value) is Value and (constant := self._constant_in(value)):
            rest = value / constant
            written = self._product(rest if rest.coefficient > 0 else -rest, shown)
            written = mul(self.constants[constant], *(written.args if written.is_Mul else [written]))
            return written if rest.coefficient > 0 else negative(written)
        return self._product(value, shown)

    def _constant_in(self, value: Value) -> Value | None:
        """The latest constant to keep that a density, or an integral of one, has most of as a factor."""
        if value.free.isdisjoint(self.variables) and not any(base.kind in INTEGRALS for base in value.powers):
            return None
        for constant in list(self.constants)[: -_KEPT_CONSTANTS - 1 : -1]:
            rest = value / constant
            is_plain = rest.coefficient.height_bits() <= _LEFT_OVER_BITS
            if is_plain and length(value) - length(rest) > _MOST_OF * length(constant):
                return constant
        return None

    def _product(self, value: Scalar, shown: Shown) -> Expr:
        if type(value) is not Value or not value.powers:
            return rational(lift(value).coefficient)
        coefficient = value.coefficient
        if value.is_infinite:
            return S.Infinity if coefficient > 0 else S.NegativeInfinity
        is_root = all(base.kind is sympy.Integer and e == _HALVES[0] for base, e in value.powers.items())
        bits = (coefficient.height_bits(), *(base.args[0].bit_length() for base in value.powers if is_root))
        if is_root and max(bits) > _LONG_ROOT_BITS:
            square = coefficient**2 * prod(base.args[0] for base in value.powers)
            if lift(square) ** HALF in (value, -value):  # a square too long to factor would be read as another value
                root = power(rational(square), S.Half)
                return root if coefficient > 0 else negative(root)
        numbers, factors = {}, list[WrittenFactor]()
        logistic = E in value.powers and _logistic_base(value)
        if logistic:
            value, shown = self._over_one_plus(value, logistic, shown)
        for base, exponent in value.powers.items():
            if base.kind is sympy.Integer or (base is PI_BASE and exponent in _HALVES):
                numbers[base] = exponent
            elif base is E:
                if (lifted := lift(exponent)) not in self._exponents:
                    self._exponents[lifted] = self._exponentials(lifted)
                factors += self._exponents[lifted]
            else:
                factor, is_turned = self._factor(base, shown, may_turn=type(exponent) is int)
                coefficient *= (-1) ** (exponent % 2) if is_turned and type(exponent) is int else 1
                factors.append(factor._replace(exponent=exponent))
        if numbers:
            coefficient, numbers = with_powers_completed(coefficient, numbers)
            gained, roots = powers_of_numbers(numbers, self.variables)
            coefficient, factors = coefficient * gained, factors + roots
        for side, part in ((1, abs(coefficient.p)), (-1, coefficient.q)):
            if found := largest_power_in(int(part)):
                coefficient /= fmpq(found[0]) ** (side * found[1])
                factors.append(WrittenFactor(False, Slot.POWER_OF_NUMBER, "", rational(found[0]), side * found[1]))
        if coefficient < 0 and (turned := self._turned_to_absorb_a_sign(value, factors, shown)):
            coefficient, factors = -coefficient, turned
        top, bottom, apart = list[Expr](), list[Expr](), list[Expr]()
        for factor in sorted(factors, key=lambda factor: factor[:3]):
            if _is_negative(factor.exponent):
                bottom.append(power(factor.written, self.spread(times(factor.exponent, -1))))
            else:
                is_apart = factor.stands_apart and not (logistic and factor.slot is Slot.EXPONENTIAL)
                (apart if is_apart else top).append(power(factor.written, self.spread(factor.exponent)))
        return assembled(coefficient, top, bottom, apart)

    def sum(self, values: Collection[Value], shown: Shown = None) -> Expr:
        """Writes terms in the order given, but counts one that keeps coming: 90 · 1/216."""
        counts, written = Counter(values) if len(values) >= _COUNTED else {}, list[Expr]()
        for value in values:
            count = counts.get(value, 1)
            if 0 < count < _COUNTED or any(map(holds_accumulation, value.powers)):
                written.append(self(value, shown))
            elif count:
                is_taken_away, counts[value] = value.coefficient < 0, 0
                term = mul(S(count), self(-value if is_taken_away else value, shown))
                written.append(self(value * count, shown) if value.free else negative(term) if is_taken_away else term)
        return add(*written)

    def spread(self, value: Scalar) -> Expr:
        """Writes a multiple of a sum term by term, as in an exponent: a/2 + 1."""
        if type(value) is Value and len(value.powers) == 1 and value.coefficient != 1:
            ((base, exponent),) = value.powers.items()
            if base.kind is sympy.Add and exponent == 1:
                return self._ordered_sum(terms(value), None)
        return self(value)

    def plainly(self, value: Value) -> Expr:
        """Writes a result, multiplied out where that is as short: 1 − 8e⁻⁷, not (e⁷ − 8)·e⁻⁷.

        Polynomials stay factored.
        """
        has_one_sum = [e for base, e in value.powers.items() if base.kind is sympy.Add] == [1]
        is_a_cdf = contains(value, sympy.exp, nodes.Phi) or -1 in value.powers.values()
        if has_one_sum and (not value.free or (is_a_cdf and not value.free.isdisjoint(self.variables))):
            parts = terms(value)
            if len(parts) <= _PLAIN_TERMS and sum(map(length, parts)) <= length(value) + 4 * len(parts):
                return self._ordered_sum(parts, None)
        return self(value)

    def _over_one_plus(self, value: Value, base: Base, shown: Shown) -> tuple[Value, Shown]:
        """Prepares e^(−7φ)/(e^(−φ) + 1)¹⁰ to be written as e^(3φ)/(1 + e^φ)¹⁰.

        The value that it gives is right only with the bracket that it gives to show.
        """
        constant, varying = sorted(base.args, key=lambda term: bool(term.powers))
        inner = lift(varying.powers[E])
        outer = lift(value.powers[E]) + inner * value.powers[base]
        if inner.coefficient > 0 or (outer / inner).powers:
            return value, {**(shown or {}), base: add(self(constant), self(varying))}
        bracket = add(rational(varying.coefficient), self(Value(constant.coefficient, {E: (-inner).scalar})))
        powers = {other: exponent for other, exponent in {**value.powers, E: outer.scalar}.items() if exponent != 0}
        return Value(value.coefficient, powers), {**(shown or {}), base: bracket}

    def _factor(self, base: Base, shown: Shown, may_turn: bool) -> tuple[WrittenFactor, bool]:
        """A base as it is written, and whether that is minus the base."""
        if not shown and may_turn and base in self._factors:
            return self._factors[base]
        varies = base.kind in INTEGRALS or not base.free.isdisjoint(self.variables)
        slot = _SLOTS.get(base.kind, Slot.FUNCTION if varies else Slot.CONSTANT_FUNCTION)
        is_turned = may_turn and not (shown and base in shown) and self._is_turned(base)
        written = shown[base] if shown and base in shown else self._written(base, shown, -1 if is_turned else 1)
        found = WrittenFactor(varies, slot, repr(base) if base.free else "", written), is_turned
        if not shown and may_turn:
            self._factors[base] = found
        return found

    def _is_turned(self, base: Base) -> bool:
        """Whether a base is written as its negative.

        An integral is turned if its integrand's brackets, once turned, leave a minus sign, which goes outside.
        """
        if base.kind not in (sympy.Integral, sympy.Sum):
            return reads_better_turned(base, self.region)
        odd = [inner for inner, exponent in base.args[0].powers.items() if type(exponent) is int and exponent % 2]
        return sum(map(self._under(base)._is_turned, odd)) % 2 == 1

    def _turned_to_absorb_a_sign(
        self, value: Value, factors: list[WrittenFactor], shown: Shown
    ) -> list[WrittenFactor] | None:
        """The factors with one bracket turned to take in a minus sign: (x − 1)/log x, not −(1 − x)/log x.

        The brackets of a kernel keep their sense.
        """
        for base, exponent in value.powers.items():
            if exponent == 1 and is_difference(base) and not any(other.kind in INTEGRALS for other in value.powers):
                is_kernel = base.free & self.variables and likely_sign(base, self.region) in (POSITIVE, NEGATIVE)
                if not (is_kernel and len(value.powers) > 1):
                    old, is_turned = self._factor(base, shown, may_turn=True)
                    new = old._replace(written=self._written(base, shown, 1 if is_turned else -1))
                    return [new if factor == old else factor for factor in factors]
        return None

    def _under(self, base: Base) -> "Writer":
        return self.on(region_under(base, self.region), *bound_variables(base))

    def _written(self, base: Base, shown: Shown, sign: int) -> Expr:
        kind, arguments = base.kind, base.args
        if kind in (Symbol, Label, Named):
            return arguments[0]
        if kind is sympy.Add and (square := self._completed_square(base, sign)):
            return square
        if kind is sympy.Add or kind is sympy.Mul:
            return self._ordered_sum([term * sign for term in arguments], shown)
        if kind in (nodes.Phi, nodes.StudentCDF):
            return node(kind, *map(self.spread, arguments[:-1]), self._standardised(lift(arguments[-1])))
        if not bound_variables(base):
            return node(kind, *map(self.spread, arguments)) if arguments else sympy.pi
        inside, ends = self._under(base)(arguments[0] * sign, shown), list(map(self.spread, arguments[2:]))
        if kind is SimplexIntegral:
            return node(kind, inside, nodes.vector(arguments[1]), *ends)
        return node(kind, inside, *([arguments[1], *ends] if kind is Root else [nodes.vector((arguments[1], *ends))]))

    def _standardised(self, z: Value) -> Expr:
        """Writes z as (x − mean)/sd, if it is linear in one variable."""
        found = z.free & self.variables
        line = coefficients(z, *found) if len(found) == 1 else None
        if line is None or len(line) != 2:
            return self.spread(z)
        (x,), rises = found, line[1].coefficient > 0
        centre, scale = -line[0] / line[1], line[1] ** -1 * (1 if rises else -1)
        parts = [x, self(-centre)] if rises else [self(centre), negative(x)]
        offset = add(*(part for part in parts if part is not S.Zero))
        return offset if scale == ONE else ratio(offset, self(scale))

    def _ordered_sum(self, parts: list[Value], shown: Shown) -> Expr:
        parts, logs = gathered_logs(parts)
        return add(*[self(term, shown) for term in in_reading_order(parts)], *logs)

    def _completed_square(self, base: Base, sign: int) -> Expr | None:
        """Writes a quadratic with no roots as a(x − m)² + c, as in Student's t.

        One in a probability stays multiplied out.
        """
        found = base.free & self.variables
        if len(found) != 1 or len(base.args) < 3:
            return None
        if (within := self.region.range_of(*found)).lo.is_zero and not within.hi.is_infinite:
            return None
        vertex = vertex_form(atom(base) * sign, *found)
        if not vertex or vertex[2].is_zero or vertex[0].coefficient < 0 or vertex[3].coefficient <= 0:
            return None
        if contains(vertex[0], sympy.exp):  # the centre would be a long quotient
            return None
        square = power(add(self(vertex[1]), self(-vertex[2])), S(2))
        return add(square if vertex[0] == ONE else mul(self(vertex[0]), square), self(vertex[3]))

    def _exponentials(self, exponent: Value) -> list[WrittenFactor]:
        """Writes e to a power, with the square completed where the exponent is a quadratic in a variable."""
        ranged = [x for x in reversed(list(self.region.ranges)) if x in self.variables]
        for x in ranged + sorted((self.variables & exponent.free).difference(ranged), key=str):
            if x in exponent.free and (vertex := vertex_form(exponent, x)):
                leading, unknown, centre, constant = vertex
                offset = self(unknown) if centre.is_zero else add(self(unknown), self(-centre))
                size = (leading if leading.coefficient > 0 else -leading) ** -1
                square = power(offset, S(2)) if size == ONE else ratio(power(offset, S(2)), self(size))
                bell = node(sympy.exp, square if leading.coefficient > 0 else negative(square))
                return [
                    *([] if constant.is_zero else self._exponentials(constant)),
                    WrittenFactor(True, Slot.BELL, "", bell),
                ]
        # The normal form would take e^θ out of 6θ − 3e^θ.
        written = self._ordered_sum(terms(exponent), None) if E in exponent.powers else self(exponent)
        varies = not exponent.free.isdisjoint(self.variables)
        return [WrittenFactor(varies, Slot.EXPONENTIAL, "", node(sympy.exp, written))]


def _logistic_base(value: Value) -> Base | None:
    """A bracket a + b·e^u, with a and b positive, that a value is divided by."""
    for base, exponent in value.powers.items():
        if base.kind is sympy.Add and base.free and len(base.args) == 2 and type(exponent) is int and exponent < 0:
            shapes = sorted((list(term.powers) for term in base.args), key=len)
            if shapes == [[], [E]] and all(term.coefficient > 0 for term in base.args):
                return base
    return None


def _is_negative(exponent: Scalar) -> bool:
    if type(exponent) is not Value:
        return bool(exponent < 0)
    return exponent.coefficient < 0 and not any(map(is_difference, exponent.powers))


def write(value: Value) -> Expr:
    return Writer()(value)
