"""From a value to the expression that a textbook would print for it."""

from collections.abc import Collection, Mapping
from fractions import Fraction
from math import prod
from typing import Any

import sympy
from flint import fmpq, fmpz
from sympy import Expr, S, Symbol

from symbayes.algebra.binding import contains
from symbayes.algebra.enclose import ball, is_costly, number_between
from symbayes.algebra.polynomials import vertex_form
from symbayes.algebra.region import ANY, NEGATIVE, POSITIVE, Region, span
from symbayes.algebra.signs import base_sign
from symbayes.algebra.sums import terms
from symbayes.algebra.value import HALF, ONE, PI, UNIT, Base, E, Scalar, Value, atom, lift, times, whole
from symbayes.steps import nodes
from symbayes.steps.nodes import Label, Named, Root, SimplexIntegral, add, mul, negative, node, power, ratio

_BINDERS = (sympy.Integral, sympy.Sum, SimplexIntegral)
_INCOMPLETE = (sympy.uppergamma, sympy.lowergamma, sympy.betainc_regularized)  # long once explained
_LONG_ROOT = 60
_RANKS: dict[Any, int] = {type(sympy.pi): 0, Named: 1, sympy.binomial: 2, Symbol: 4, sympy.Add: 5, sympy.Mul: 5}
(_PI,) = PI.powers


def rational(number: int | fmpq) -> Expr:
    if type(number) is int:
        return sympy.Integer(number)
    return (
        nodes.number(int(number.p)) if number.q == 1 else sympy.Rational.from_coprime_ints(int(number.p), int(number.q))
    )


class Writer:
    """Writes values on one region. Constants come before the `variables`, and brackets are turned to be positive."""

    def __init__(self, region: Region | None = None, variables: Collection[Symbol] = ()) -> None:
        self.region = region or Region()
        self.variables = frozenset(variables)
        self._bases: dict[Base, tuple[Expr, bool, tuple[bool, int, str]]] = {}
        self._inner: dict[Region, Writer] = {}

    def on(self, region: Region, *bound: Symbol) -> "Writer":
        if region not in self._inner:
            self._inner[region] = Writer(region, self.variables.union(bound))
        return self._inner[region]

    def __call__(self, value: Scalar, shown: Mapping[Base, Expr] | None = None) -> Expr:
        """`shown` gives the expression to print in place of a base, at any depth."""
        if type(value) is not Value:
            return rational(value)
        coefficient = value.coefficient
        if not value.powers:
            return rational(coefficient)
        if value.is_infinite:
            return S.Infinity if coefficient > 0 else S.NegativeInfinity
        if coefficient.height_bits() > _LONG_ROOT and all(
            b.kind is sympy.Integer and e == HALF.coefficient for b, e in value.powers.items()
        ):
            root = power(rational(coefficient**2 * prod(base.args[0] for base in value.powers)), S.Half)
            return root if coefficient > 0 else negative(root)
        primes, placed = {}, []
        for base, exponent in value.powers.items():
            if base.kind is sympy.Integer or (base is _PI and exponent in (HALF.coefficient, -HALF.coefficient)):
                primes[base] = exponent
            elif base is E:
                placed += self._exponentials(lift(exponent))
            else:
                written, is_turned, order = self._base(base, shown, type(exponent) is int)
                if is_turned and exponent % 2:  # type: ignore[operator]
                    coefficient = -coefficient
                placed.append((order, written, exponent))
        if primes:
            coefficient, roots = self._prime_powers(coefficient, primes)
            placed += roots
        if coefficient < 0 and (turned := self._turned_to_absorb_a_sign(value, placed, shown)):
            coefficient, placed = -coefficient, turned
        if len(placed) > 1:
            placed.sort(key=lambda entry: entry[0])
        top, bottom, trailing = [], [], []
        for order, written, exponent in placed:
            if type(exponent) is int:
                if exponent < 0:
                    bottom.append(power(written, sympy.Integer(-exponent)))
                else:
                    (trailing if order[1] == 9 or order[:2] == (True, 6) else top).append(
                        power(written, sympy.Integer(exponent))
                    )
            elif _is_negative(exponent):
                bottom.append(power(written, self.spread(times(exponent, -1))))
            else:
                top.append(power(written, self.spread(exponent)))
        return _assembled(coefficient, top, bottom, trailing)

    def _turned_to_absorb_a_sign(
        self, value: Value, placed: list[tuple[Any, Expr, Scalar]], shown: Mapping[Base, Expr] | None
    ) -> list[tuple[Any, Expr, Scalar]] | None:
        """(x − 1)/log x, not −(1 − x)/log x. The brackets of a kernel keep their sense."""
        for base, exponent in value.powers.items():
            is_difference = (
                base.kind is sympy.Add and not base.nonnegative and any(term.coefficient < 0 for term in base.args)
            )
            if is_difference and exponent == 1 and not any(other.kind in _BINDERS for other in value.powers):
                written, is_turned, order = self._base(base, shown, True)
                is_kernel = base.free & self.variables and self._quick_sign(base) in (POSITIVE, NEGATIVE)
                if not (is_kernel and len(value.powers) > 1):
                    other_way = self._written(base, shown, 1 if is_turned else -1)
                    return [(order, other_way, 1) if entry[1] == written else entry for entry in placed]
        return None

    def plainly(self, value: Value) -> Expr:
        """A result, multiplied out where that is as short: 1 − 8e⁻⁷ rather than (e⁷ − 8)·e⁻⁷."""
        sums = [e for base, e in value.powers.items() if base.kind is sympy.Add]
        if sums == [1] and (not value.free or not value.free.isdisjoint(self.variables)):
            parts = terms(value)
            if (
                len(parts) <= 6
                and sum(map(length, parts)) <= length(value) + 4 * len(parts)
                and (not value.free or contains(value, sympy.exp, nodes.Phi) or -1 in value.powers.values())
            ):
                return self.sum(_in_reading_order(parts))
        return self(value)

    def spread(self, value: Scalar) -> Expr:
        """A multiple of a sum term by term, as in an exponent: a/2 + 1."""
        if type(value) is Value and len(value.powers) == 1 and value.coefficient != 1:
            ((base, exponent),) = value.powers.items()
            if base.kind is sympy.Add and exponent == 1:
                return self._sum_with_logs(terms(value), None)
        return self(value)

    def sum(self, values: Collection[Value], shown: Mapping[Base, Expr] | None = None) -> Expr:
        return add(*[self(value, shown) for value in values])

    def _base(self, base: Base, shown: Mapping[Base, Expr] | None, may_turn: bool) -> tuple[Expr, bool, Any]:
        if not shown and may_turn and base in self._bases:
            return self._bases[base]
        is_binder = base.kind in _BINDERS
        rank = 9 if is_binder else _RANKS.get(base.kind, 7 if base.free & self.variables else 3)
        order = (is_binder or not base.free.isdisjoint(self.variables), rank, repr(base) if base.free else "")
        if shown and base in shown:
            return shown[base], False, order
        is_turned = may_turn and (
            self._reads_better_turned(base) if base.kind is sympy.Add else self._holds_a_turn(base)
        )
        found = self._written(base, shown, -1 if is_turned else 1), is_turned, order
        if not shown and may_turn:
            self._bases[base] = found
        return found

    def _holds_a_turn(self, base: Base) -> bool:
        """Whether an integrand's brackets, turned to be positive, leave a minus sign, which then goes outside."""
        if base.kind not in (sympy.Integral, sympy.Sum):
            return False
        inside = self._under(base)
        odd = [inner for inner, exponent in base.args[0].powers.items() if type(exponent) is int and exponent % 2]
        return sum(inside._base(inner, None, True)[1] for inner in odd) % 2 == 1

    def _under(self, base: Base) -> "Writer":
        _, x, lo, hi = base.args
        return self.on(self.region.binding(x, span(lo, hi, base.kind is sympy.Sum)), x)

    def _quick_sign(self, base: Base) -> int:
        """Only looks are at stake, so no time goes on isolating roots or on quadrature."""
        if not base.free:
            return POSITIVE if is_costly(atom(base)) else base_sign(base, self.region)
        is_simple = len(base.args) <= 8 and all(
            inner.kind is Symbol or not inner.free for t in base.args for inner in t.powers
        )
        if is_simple and not contains(atom(base), sympy.exp):
            return base_sign(base, self.region)
        x = self.region.innermost(base.free)
        lo, hi = self.region.range_of(x)[:2]
        if base.free != {x} or lo.free or hi.free or contains(atom(base), *_BINDERS):
            return ANY
        sample = ball(atom(base), {x: ball(number_between(lo, hi))})
        return POSITIVE if sample > 0 else NEGATIVE if sample < 0 else ANY

    def _reads_better_turned(self, base: Base) -> bool:
        if all(term.coefficient > 0 for term in base.args) or any(
            b.kind in _BINDERS for t in base.args for b in t.powers
        ):
            return False
        signs = self._quick_sign(base)
        if signs & POSITIVE and signs & NEGATIVE:
            return base.args[0] != ONE and _in_reading_order(list(map(_positive, base.args)))[0] not in base.args
        return bool(signs & NEGATIVE)

    def _written(self, base: Base, shown: Mapping[Base, Expr] | None, sign: int) -> Expr:
        kind, arguments = base.kind, base.args
        if kind is Symbol or kind is Label or kind is Named:
            return arguments[0]
        if kind is sympy.Add and (square := self._completed_square(base, sign)):
            return square
        if kind is sympy.Add or kind is sympy.Mul:
            return self._sum_with_logs([term * sign for term in arguments], shown)
        if kind is SimplexIntegral:
            body, variables, size = arguments
            region = self.region
            for x in variables:
                region = region.binding(x, span(lift(0), size))
            return node(kind, self.on(region, *variables)(body, shown), nodes.vector(variables), self(size))
        if kind in (sympy.Integral, sympy.Sum, Root):
            body, x, lo, hi = arguments
            inside = self._under(base)(body * sign, shown)
            if kind is Root:
                return node(Root, inside, x, self(lo), self(hi))
            return node(kind, inside, nodes.vector((x, self.spread(lo), self.spread(hi))))
        return node(kind, *map(self.spread, arguments)) if arguments else sympy.pi

    def _completed_square(self, base: Base, sign: int) -> Expr | None:
        """A quadratic with no roots as a(x − m)² + c, as in Student's t."""
        found = base.free & self.variables
        vertex = vertex_form(atom(base) * sign, *found) if len(found) == 1 and len(base.args) > 2 else None
        if not vertex or vertex[2].is_zero or vertex[0].coefficient < 0 or vertex[3].coefficient <= 0:
            return None
        square = power(add(self(vertex[1]), self(-vertex[2])), S(2))
        return add(square if vertex[0] == ONE else mul(self(vertex[0]), square), self(vertex[3]))

    def _sum_with_logs(self, parts: list[Value], shown: Mapping[Base, Expr] | None) -> Expr:
        """A sum, with the logarithms of primes gathered back into the logarithm of one number."""
        logs = [
            (term, base.args[0])
            for term in parts
            for base, e in term.powers.items()
            if len(term.powers) == e == 1 and base.kind is sympy.log and type(base.args[0]) is int
        ]
        unit = fmpq(0)
        for term, _ in logs:
            unit = unit.gcd(term.coefficient)
        if len(logs) < 2 or sum(abs(t.coefficient / unit) * prime.bit_length() for t, prime in logs) > 100:
            return self.sum(_in_reading_order(parts), shown)
        inside = fmpq(1)
        for term, prime in logs:
            inside *= fmpq(prime) ** int((term.coefficient / unit).p)
        unit, inside = (unit, inside) if inside > 1 else (-unit, 1 / inside)
        others = _in_reading_order([term for term in parts if all(term is not found for found, _ in logs)])
        return add(
            *[self(term, shown) for term in others], _assembled(unit, [node(sympy.log, rational(inside))], [], [])
        )

    def _exponentials(self, exponent: Value) -> list[tuple[Any, Expr, Scalar]]:
        """e to a power, with the square completed where the exponent is a quadratic in a variable."""
        ranged = [x for x in reversed(list(self.region.ranges)) if x in self.variables]
        for x in ranged + sorted(self.variables.difference(ranged), key=str):
            if x in exponent.free and (vertex := vertex_form(exponent, x)):
                leading, unknown, centre, constant = vertex
                offset = self(unknown) if centre.is_zero else add(self(unknown), self(-centre))
                size = (leading if leading.coefficient > 0 else -leading) ** -1
                square = power(offset, S(2)) if size == ONE else ratio(power(offset, S(2)), self(size))
                bell = node(sympy.exp, square if leading.coefficient > 0 else negative(square))
                return [*(self._exponentials(constant) if not constant.is_zero else []), ((True, 6, "b"), bell, 1)]
        is_variable = not exponent.free.isdisjoint(self.variables)
        return [((is_variable, 6, "a"), node(sympy.exp, self(exponent)), 1)]

    def _prime_powers(
        self, coefficient: fmpq, primes: dict[Base, Scalar]
    ) -> tuple[fmpq, list[tuple[Any, Expr, Scalar]]]:
        """Primes whose exponents are in proportion go under one exponent: √6, √(2π), (99/100)^N."""
        half = HALF.coefficient
        pi_exponent = primes.pop(_PI, None)
        groups: dict[Value, list[tuple[int, fmpq]]] = {}
        for base, exponent in primes.items():
            value = lift(exponent)
            shape = Value(UNIT, value.powers) if value.powers else lift(abs(value.coefficient))
            groups.setdefault(shape, []).append((base.args[0], value.coefficient / shape.coefficient))
        placed: list[tuple[Any, Expr, Scalar]] = []
        if pi_exponent is not None:
            under = fmpz(1)
            for prime, _ in groups.pop(HALF, []):
                under *= prime
            if pi_exponent != half:
                coefficient *= under
            placed.append(
                ((False, 0, ""), sympy.pi if under == 1 else mul(rational(int(under)), sympy.pi), pi_exponent)
            )
        for shape, members in groups.items():
            unit, inside = fmpq(0), fmpq(1)
            for _, count in members:
                unit = unit.gcd(count)
            if any(abs(count / unit) > 200 for _, count in members):
                placed += [((False, -1, ""), rational(prime), (shape * count).scalar) for prime, count in members]
                continue
            for prime, count in members:
                inside *= fmpq(prime) ** int((count / unit).p)
            if inside.p == 1 or (shape.powers and shape.coefficient * unit < 0):
                inside, unit = 1 / inside, -unit
            placed.append(
                ((not shape.free.isdisjoint(self.variables), -1, ""), rational(inside), (shape * unit).scalar)
            )
        return coefficient, placed


def _positive(term: Value) -> Value:
    return Value(abs(term.coefficient), term.powers)


def _is_negative(exponent: Scalar) -> bool:
    if type(exponent) is not Value:
        return bool(exponent < 0)
    return exponent.coefficient < 0 and all(
        base.kind is not sympy.Add or all(term.coefficient > 0 for term in base.args) for base in exponent.powers
    )


def _in_reading_order(parts: Collection[Value]) -> list[Value]:
    """Highest degree first and the constant last, but never opening with a minus sign."""

    def degree(term: Value) -> Fraction:
        exponents = [e for base, e in term.powers.items() if base.free and type(e) is not Value]
        return sum((Fraction(str(e)) for e in exponents), Fraction(bool(term.powers), 100))

    ordered = sorted(parts, key=degree, reverse=True)
    if ordered and ordered[0].coefficient < 0:
        ordered.reverse()
    first = next((term for term in ordered if term.coefficient > 0), None)
    return ordered if first is None else [first, *(term for term in ordered if term is not first)]


def _assembled(coefficient: fmpq, top: list[Expr], bottom: list[Expr], trailing: list[Expr]) -> Expr:
    size = abs(coefficient)
    if bottom or (size.q != 1 and len(top) == 1 and not trailing and size.height_bits() < 60):
        above = top if size.p == 1 and top else [sympy.Integer(int(size.p)), *top]
        below = bottom if size.q == 1 else [sympy.Integer(int(size.q)), *bottom]
        factors = [ratio(mul(*above), mul(*below)), *trailing]
    else:
        factors = [*top, *trailing] if size == 1 else [rational(whole(size)), *top, *trailing]
    return mul(*factors) if coefficient > 0 else negative(mul(*factors))


def write(value: Value) -> Expr:
    return Writer()(value)


def length(value: Scalar) -> int:
    """Roughly how many characters `value` takes on the page."""
    if type(value) is not Value:
        number = fmpq(value)
        return 1 + (number.p.bit_length() + number.q.bit_length()) * 3 // 10
    found = length(value.coefficient)
    for base, exponent in value.powers.items():
        inside = () if base.kind is Named else (x for x in base.args if isinstance(x, Value | int | fmpq))
        found += (
            (30 if base.kind in _INCOMPLETE or base.kind is Named else 2)
            + sum(map(length, inside))
            + (exponent != 1) * length(exponent)
        )
    return found
