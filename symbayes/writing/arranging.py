"""How a textbook arranges the parts of a value: the order of factors and terms, and what goes under one root or log."""

from collections.abc import Collection, Iterable, Mapping
from enum import IntEnum
from functools import lru_cache
from itertools import product
from math import prod
from typing import NamedTuple

import sympy
from flint import fmpq, fmpz
from sympy import Expr, Symbol

from symbayes.steps.nodes import mul, negative, node, ratio
from symbayes.values.value import HALF, ONE, PI, UNIT, Base, Scalar, Value, lift

(PI_BASE,) = PI.powers
_HALF = HALF.coefficient
_LARGEST_SHARE = 200
_JOINED_BITS = 24
_LARGEST_BASE = 100
_MOST_REGROUPED, _MOST_SHARED = 5, 3
_MOST_BITS = 2_000
_LONG_COEFFICIENT_BITS, _SMOOTH_BITS = range(40, 200), 15
_LOG_BITS = 100
_SMALL_FRACTION_BITS = 60


class Slot(IntEnum):
    """The kinds of factor, from left to right."""

    POWER_OF_NUMBER, PI, NAME, BINOMIAL, CONSTANT_FUNCTION, SYMBOL, SUM, EXPONENTIAL, BELL, FUNCTION, INTEGRAL = range(
        11
    )


class WrittenFactor(NamedTuple):
    """One factor of a product, as written.

    Factors sort by their first three fields: constants first, then by kind, then by name.
    """

    varies: bool
    slot: Slot
    name: str
    written: Expr
    exponent: Scalar = 1

    @property
    def stands_apart(self) -> bool:
        """Whether it is too tall to go above a fraction bar."""
        return self.varies and self.slot in (Slot.EXPONENTIAL, Slot.BELL, Slot.INTEGRAL)


def rational(number: int | fmpq) -> Expr:
    exact = fmpq(number)
    if exact.q == 1:
        return sympy.Integer(int(exact.p))
    return sympy.Rational.from_coprime_ints(int(exact.p), int(exact.q))


def assembled(coefficient: fmpq, top: list[Expr], bottom: list[Expr], apart: list[Expr]) -> Expr:
    size = abs(coefficient)
    if bottom or (size.q != 1 and len(top) == 1 and not apart and size.height_bits() < _SMALL_FRACTION_BITS):
        above = top if size.p == 1 and top else [rational(size.p), *top]
        below = bottom if size.q == 1 else [rational(size.q), *bottom]
        factors = [ratio(mul(*above), mul(*below)), *apart]
    else:
        factors = [*top, *apart] if size == 1 else [rational(size), *top, *apart]
    return mul(*factors) if coefficient > 0 else negative(mul(*factors))


def in_reading_order(parts: Iterable[Value]) -> list[Value]:
    """Sorts a sum's terms: highest degree first and the constant last, but never opening with a minus sign.

    Within a degree, what is added comes before what is taken away: b + n − k.
    """

    def degree(term: Value) -> tuple[fmpq, bool, bool]:
        exponents = [e for base, e in term.powers.items() if base.free and type(e) is not Value]
        return sum(exponents, fmpq(0)), bool(term.powers), term.coefficient > 0

    ordered = sorted(parts, key=degree, reverse=True)
    if ordered and ordered[0].coefficient < 0:
        ordered.reverse()
    first = next((term for term in ordered if term.coefficient > 0), None)
    return ordered if first is None else [first, *(term for term in ordered if term is not first)]


def _under_one_exponent(members: list[tuple[int, fmpq]]) -> tuple[fmpq, fmpq] | None:
    """∏ pᵢ^cᵢ as (n, c) with the same value n^c, unless n would be long."""
    unit, inside = fmpq(0), fmpq(1)
    for _, count in members:
        unit = unit.gcd(count)
    if any(abs(count / unit) > _LARGEST_SHARE for _, count in members):
        return None
    for prime, count in members:
        inside *= fmpq(prime) ** int((count / unit).p)
    return inside, unit


def gathered_logs(parts: list[Value]) -> tuple[list[Value], list[Expr]]:
    """The terms of a sum, with its logarithms of primes gathered back into the logarithm of one number."""
    primes = {
        term: base.args[0]
        for term in parts
        for base, e in term.powers.items()
        if len(term.powers) == e == 1 and base.kind is sympy.log and type(base.args[0]) is int
    }
    found = _under_one_exponent([(p, term.coefficient) for term, p in primes.items()]) if len(primes) > 1 else None
    if found is None or found[0].height_bits() > _LOG_BITS:
        return parts, []
    inside, unit = found if found[0] > 1 else (1 / found[0], -found[1])
    return [term for term in parts if term not in primes], [
        assembled(unit, [node(sympy.log, rational(inside))], [], [])
    ]


def with_powers_completed(coefficient: fmpq, powers: Mapping[Base, Scalar]) -> tuple[fmpq, dict[Base, Scalar]]:
    """Moves a coefficient's primes into their own powers: 2^2.8 for 4·2^0.8, and 2⁵⁹⁹ for 137438953472·2⁵⁶².

    Square roots keep their coefficients, and a whole power takes in only a long one.
    """
    found = dict(powers)
    for base, exponent in powers.items() if coefficient.height_bits() <= _MOST_BITS else ():
        if base is PI_BASE or type(exponent) is Value or fmpq(exponent).q == 2:
            continue
        prime, rest, count = base.args[0], coefficient, 0
        while rest.p % prime == 0:
            rest, count = rest / prime, count + 1
        while rest.q % prime == 0:
            rest, count = rest * prime, count - 1
        is_worth_it = fmpq(exponent).q > 1 or 2 * rest.height_bits() < coefficient.height_bits() > _JOINED_BITS
        if is_worth_it and exponent + count != 0:
            coefficient, found[base] = rest, exponent + count
    return coefficient, found


@lru_cache(maxsize=1024)
def largest_power_in(number: int) -> tuple[int, int] | None:
    """The base and exponent of a power that makes up most of a long number: 3831⁵ in 51987784420903473513."""
    if number.bit_length() not in _LONG_COEFFICIENT_BITS:
        return None
    primes = [(int(prime), int(count)) for prime, count in fmpz(number).factor_smooth(_SMOOTH_BITS)]
    powers = [(prod(p ** (count // k) for p, count in primes), k) for _, k in primes if k > 2]
    base, k = max(powers, key=lambda pair: pair[0] ** (pair[1] - 1), default=(1, 1))
    return (base, k) if (base ** (k - 1)) ** 2 > number else None


def powers_of_numbers(powers: Mapping[Base, Scalar], variables: Collection[Symbol]) -> tuple[int, list[WrittenFactor]]:
    """Writes a product of powers of primes.

    Those whose exponents are in proportion go under one exponent: √6, √(2π), (99/100)^N. The number that comes with
    them is what the coefficient gains when √2/√π is written 2/√(2π).
    """
    groups: dict[Value, list[tuple[int, fmpq]]] = {}
    for base, exponent in powers.items():
        if base is not PI_BASE:
            value = lift(exponent)
            shape = Value(UNIT, value.powers) if value.powers else lift(abs(value.coefficient))
            groups.setdefault(shape, []).append((base.args[0], value.coefficient / shape.coefficient))
    gained, factors = 1, []
    if PI_BASE in powers:
        under = 1
        for prime, _ in groups.pop(HALF, []):
            under *= prime
        gained = 1 if powers[PI_BASE] == _HALF else under
        factors.append(
            WrittenFactor(
                False, Slot.PI, "", sympy.pi if under == 1 else mul(rational(under), sympy.pi), powers[PI_BASE]
            )
        )
    _join_whole_powers(groups)
    for shape, members in groups.items():
        joined = _under_one_exponent(members)
        for inside, count in members if joined is None else [joined]:
            flip = fmpq(inside).p == 1 or (bool(shape.powers) and count < 0)
            inside, count = (1 / fmpq(inside), -count) if flip else (fmpq(inside), count)
            times = abs(int(count.p))
            if shape.free and count.q == 1 and times < 7 and max(inside.p, inside.q) ** times <= _LARGEST_BASE:
                inside, count = inside**times, count / times  # 8ⁿ, which the normal form has as 2³ⁿ
            written, exponent = rational(inside), shape * count
            factors.append(
                WrittenFactor(not shape.free.isdisjoint(variables), Slot.POWER_OF_NUMBER, "", written, exponent.scalar)
            )
    return gained, factors


def _join_whole_powers(groups: dict[Value, list[tuple[int, fmpq]]]) -> None:
    """Joins whole powers where the number that results is short: (3/10)⁴⁰⁶ · 11²⁰³ becomes (99/100)²⁰³."""
    shapes = [shape for shape in groups if type(shape.scalar) is int]
    members = [(prime, count * shape.coefficient) for shape in shapes for prime, count in groups[shape]]
    joined = _under_one_exponent(members) if len(shapes) > 1 else None
    if joined and joined[0].height_bits() <= _JOINED_BITS:
        for shape in shapes:
            del groups[shape]
        groups[ONE] = members
    elif 1 < len(members) <= _MOST_REGROUPED:
        for shape in shapes:
            del groups[shape]
        for base, exponent in _regrouped(members):
            groups.setdefault(lift(abs(exponent)), []).append((base, exponent / abs(exponent)))


def _regrouped(members: list[tuple[int, fmpq]]) -> list[tuple[int, fmpq]]:
    """Shares each small prime's power out among those of larger ones: 2⁵⁹⁹ · 5²³⁷ · 7¹²⁵ becomes 20²³⁷ · 14¹²⁵."""
    found: list[tuple[int, fmpq]] = []
    for prime, exponent in sorted(members, reverse=True):
        choices = product(*(range(_MOST_SHARED + 1) if e * exponent > 0 else (0,) for _, e in found))
        shares = next((c for c in choices if sum(n * e for n, (_, e) in zip(c, found, strict=True)) == exponent), None)
        if shares is None:
            found.append((prime, exponent))
        else:
            found = [(base * prime**n, e) for n, (base, e) in zip(shares, found, strict=True)]
    return found
