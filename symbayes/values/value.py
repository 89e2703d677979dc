"""The normal form of an expression: a rational coefficient times a product of powers, kept factored.

`12·h²·(1 − h)`, `λ⁵·e^(−7λ)` and `h^600000000/B(a, b)` are each one `Value`, and multiplying them only adds exponents.
Two values that compare equal are equal wherever both are defined; `equality.equal` decides much more.

Products, sums and the cancelling of Gamma functions are one recursion, since an exponent is itself a value: a product
adds exponents, and a sum takes out common powers.
"""

from __future__ import annotations

import atexit
from collections.abc import Container, Iterable, Sequence
from functools import lru_cache
from itertools import pairwise
from math import comb, prod
from typing import Any, TypeAlias, Union, final
from weakref import WeakValueDictionary

import sympy
from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx, fmpz
from sympy import Symbol

from symbayes.budget import POLYNOMIAL_DEGREE, check_time
from symbayes.steps.nodes import Named
from symbayes.values.memo import cached

SHORT_BITS = 50
"""A power whose digits would run past this many bits keeps its closed form."""

Scalar: TypeAlias = Union[int, fmpq, "Value"]
"""An exponent or a function's argument: a plain number where it is rational, else a `Value`."""

_NO_SYMBOLS: frozenset[Symbol] = frozenset()


class Undefined(ArithmeticError):
    """Division by zero, a pole, 0·∞, or the root or logarithm of a negative number."""


class Base:
    """What a power is taken of. Bases are interned, so equal ones are the same object.

    `kind` is a node class. `Symbol`: (symbol,). `Integer`: (prime,). `Add`: the terms of an irreducible sum. `Mul`: the
    terms of something under a root that could not be split. Otherwise a function and its arguments.
    """

    __slots__ = ("__weakref__", "args", "foldable", "free", "kind", "memo", "nonnegative")
    kind: Any
    args: tuple[Any, ...]
    free: frozenset[Symbol]
    nonnegative: bool
    foldable: bool
    memo: dict[Any, Any]

    @cached
    def __repr__(self) -> str:
        shown = self.args[:1] if self.kind is Named else self.args  # a name's value may hold a thousand names
        return f"{self.kind.__name__}({', '.join(map(_text, shown))})"


def _text(argument: object) -> str:
    if isinstance(argument, sympy.Basic):
        return str(argument.name) if argument.is_Symbol else f"({', '.join(map(_text, argument.args))})"
    return str(fmpz(argument)) if isinstance(argument, int) else repr(argument)


_BASES: WeakValueDictionary[tuple[Any, ...], Base] = WeakValueDictionary()
# Dropping an entry hashes its fractions, which FLINT cannot do once Python is shutting down.
atexit.register(lambda: vars(_BASES).update(kept=[*_BASES.values()]))


def base_of(kind: Any, args: tuple[Any, ...], nonnegative: bool, free: frozenset[Symbol] | None = None) -> Base:
    base = _BASES.get((kind, args))
    if base is None:
        base = Base()
        base.kind, base.args, base.nonnegative, base.memo = kind, args, nonnegative, {}
        base.foldable = kind is sympy.Integer or kind is sympy.Mul
        base.free = _NO_SYMBOLS.union(*[a.free for a in args if type(a) is Value]) if free is None else free
        base = _BASES.setdefault((kind, args), base)
    return base


@final
class Value:
    """A rational coefficient times a power of each of some bases. Immutable."""

    __slots__ = ("_free", "_hash", "coefficient", "powers")

    def __init__(self, coefficient: fmpq, powers: dict[Base, Scalar]) -> None:
        self.coefficient = coefficient
        self.powers = powers

    @property
    def free(self) -> frozenset[Symbol]:
        try:
            return self._free
        except AttributeError:
            exponents = [exponent.free for exponent in self.powers.values() if type(exponent) is Value]
            self._free: frozenset[Symbol] = _NO_SYMBOLS.union(*[base.free for base in self.powers], *exponents)
            return self._free

    @property
    def scalar(self) -> Scalar:
        return self if self.powers else whole(self.coefficient)

    @property
    def is_zero(self) -> bool:
        return not self.coefficient

    @property
    def is_infinite(self) -> bool:
        return UNBOUNDED in self.powers

    def __eq__(self, other: object) -> bool:
        return type(other) is Value and self.coefficient == other.coefficient and self.powers == other.powers

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            self._hash: int = hash((self.coefficient.p, self.coefficient.q, frozenset(self.powers.items())))
            return self._hash

    def __repr__(self) -> str:
        return "*".join([str(self.coefficient), *sorted(f"{b!r}^({_text(e)})" for b, e in self.powers.items())])

    def __mul__(self, other: Scalar) -> Value:
        if type(other) is not Value:
            return Value(self.coefficient * other, self.powers) if other else _vanished(self.powers)
        coefficient = self.coefficient * other.coefficient
        if not coefficient:
            return _vanished(self.powers or other.powers)
        if not other.powers or not self.powers:
            return Value(coefficient, self.powers or other.powers)
        powers, fold = self.powers.copy(), False
        for base, exponent in other.powers.items():
            if base in powers:
                exponent = plus(powers[base], exponent)
                if type(exponent) is int and not exponent:
                    del powers[base]
                    continue
                fold = fold or base.foldable
            powers[base] = exponent
        return folded(coefficient, powers) if fold else Value(coefficient, powers)

    def __rmul__(self, other: int) -> Value:
        return self * other

    def __truediv__(self, other: Scalar) -> Value:
        return self * lift(other) ** -1

    def __neg__(self) -> Value:
        return Value(-self.coefficient, self.powers)

    def __add__(self, other: Scalar) -> Value:
        other = lift(other)
        return _added(self, other) if self.powers or other.powers else Value(self.coefficient + other.coefficient, {})

    def __sub__(self, other: Scalar) -> Value:
        return self + -other

    def __pow__(self, exponent: Scalar) -> Value:
        coefficient = self.coefficient
        if type(exponent) is not int:
            exponent = exponent.scalar if type(exponent) is Value else whole(exponent)
            if type(exponent) is not int:
                return _root(self, exponent)
        if exponent == 1:
            return self
        if exponent == 0:
            return ONE
        if exponent < 0 and UNBOUNDED in self.powers:
            return ZERO
        if not coefficient:
            if exponent < 0:
                raise Undefined("division by zero")
            return ZERO
        powers, fold = {}, False
        for base, inner in self.powers.items():
            powers[base] = inner * exponent if type(inner) is int else times(inner, exponent)
            fold = fold or base.foldable
        if exponent == -1:
            return folded(1 / coefficient, powers) if fold else Value(1 / coefficient, powers)
        size = coefficient.height_bits() - 1
        if size * abs(exponent) > SHORT_BITS and abs(exponent) > 4:
            sign = fmpq(-1 if coefficient < 0 and exponent % 2 else 1)
            return folded(sign, powers) * _prime_powers(abs(coefficient), exponent)
        coefficient = coefficient**exponent if size else coefficient ** (exponent % 2)
        return folded(coefficient, powers) if fold else Value(coefficient, powers)


UNIT = fmpq(1)
ZERO, ONE, HALF = Value(fmpq(0), {}), Value(UNIT, {}), Value(fmpq(1, 2), {})
E = base_of(sympy.exp, (), True)
UNBOUNDED = base_of(type(sympy.oo), (), True)
NOUGHT = base_of(sympy.Mul, (), True)
"""Zero as a base. `0^k` waits in this form until the sign of k is known."""
MINUS_ONE = base_of(sympy.Mul, (Value(-UNIT, {}),), False)
"""The base of an alternating sign."""

INFINITY = Value(UNIT, {UNBOUNDED: 1})
PI = Value(UNIT, {base_of(type(sympy.pi), (), True): 1})


@lru_cache(maxsize=4096)
def _added(left: Value, right: Value) -> Value:
    return total((left, right))


def _vanished(bases: Container[Base]) -> Value:
    """Zero times a product of powers of `bases`."""
    if UNBOUNDED in bases:
        raise Undefined("zero times infinity, or infinity over infinity")
    return ZERO


def whole(number: fmpq) -> int | fmpq:
    return int(number.p) if number.q == 1 else number


def lift(scalar: Scalar) -> Value:
    return scalar if type(scalar) is Value else Value(fmpq(scalar), {})


def plus(left: Scalar, right: Scalar) -> Scalar:
    if type(left) is int and type(right) is int:
        return left + right
    return (lift(left) + right).scalar


def times(left: Scalar, right: Scalar) -> Scalar:
    return (lift(left) * right).scalar


def atom(base: Base, exponent: Scalar = 1) -> Value:
    return folded(UNIT, {base: exponent}) if base.foldable else Value(UNIT, {base: exponent})


def symbol_base(symbol: Symbol) -> Base:
    known = _BASES.get((Symbol, (symbol,)))
    return known or base_of(Symbol, (symbol,), bool(symbol.is_nonnegative), frozenset([symbol]))


def variable(symbol: Symbol) -> Value:
    return Value(UNIT, {symbol_base(symbol): 1})


def product(factors: Iterable[Value]) -> Value:
    """The product of many values, adding each base's exponents once."""
    coefficient, exponents = UNIT, dict[Base, list[Scalar]]()
    for factor in factors:
        coefficient *= factor.coefficient
        for base, exponent in factor.powers.items():
            exponents.setdefault(base, []).append(exponent)
    if not coefficient:
        return _vanished(exponents)
    powers = {base: found[0] if len(found) == 1 else _sum(found) for base, found in exponents.items()}
    return folded(coefficient, {base: e for base, e in powers.items() if type(e) is not int or e})


def _sum(scalars: list[Scalar]) -> Scalar:
    if all(type(scalar) is int for scalar in scalars):
        return sum(scalars)  # type: ignore[arg-type]
    return total(map(lift, scalars)).scalar


def folded(coefficient: fmpq, powers: dict[Base, Scalar], bits: int = SHORT_BITS) -> Value:
    """Moves whole powers of primes into the coefficient while they are short, and opens roots that have closed."""
    kept: dict[Base, Scalar] = {}
    opened = []
    for base, exponent in powers.items():
        if not base.foldable or type(exponent) is Value:
            kept[base] = exponent
        elif base.kind is sympy.Mul:
            if type(exponent) is int or base is NOUGHT:
                opened.append(total(base.args) ** exponent)
            else:
                kept[base] = exponent
        else:
            floor = exponent if type(exponent) is int else int(fmpq(exponent).floor())
            if abs(floor) > 4 and abs(floor) * (base.args[0].bit_length() - 1) > bits:
                kept[base] = exponent
                continue
            coefficient *= fmpq(base.args[0]) ** floor
            if exponent != floor:
                kept[base] = exponent - floor
    result = Value(coefficient, kept)
    for factor in opened:
        result *= factor
    return result


def prime_factors(number: fmpq) -> list[tuple[int, int]]:
    """The factors of a positive rational. A large part with no factor below 2¹⁵ is left whole, or as a square."""
    found = []
    for part, sign in ((number.p, 1), (number.q, -1)):
        bits = part.bit_length()
        factors = part.factor() if bits < 100 else part.factor_smooth(15) if bits < 4000 else part.factor(3512)
        found += [(int(f.isqrt()), 2 * sign * int(n)) if f.is_square() else (int(f), sign * int(n)) for f, n in factors]
    return found


def _prime_powers(number: fmpq, exponent: Scalar) -> Value:
    primes = prime_factors(number)
    return folded(UNIT, {base_of(sympy.Integer, (p,), True): times(exponent, count) for p, count in primes})


def split_positive(value: Value) -> tuple[Value, Value]:
    """`value` as a part that is evidently not negative, factor by factor, and the rest with its sign."""
    known = {base: e for base, e in value.powers.items() if base.nonnegative or type(e) is not int}
    rest = {base: e for base, e in value.powers.items() if base not in known}
    return Value(abs(value.coefficient), known), Value(fmpq(1 if value.coefficient > 0 else -1), rest)


def _root(value: Value, exponent: Scalar) -> Value:
    """A fractional or symbolic power. It passes to each factor only where that factor cannot be negative."""
    if value.is_zero:
        if type(exponent) is Value:
            return Value(UNIT, {NOUGHT: exponent})
        return value ** (1 if exponent > 0 else -1)
    if value.is_infinite:
        if type(exponent) is Value or value.coefficient < 0:
            raise Undefined("a power of infinity")
        return value ** (1 if exponent > 0 else -1)
    known, rest = split_positive(value)
    result = _prime_powers(known.coefficient, exponent)
    result *= folded(UNIT, {base: times(inner, exponent) for base, inner in known.powers.items()})
    if rest == ONE:
        return result
    if not rest.powers and type(exponent) is not Value:
        raise Undefined("a root of a negative number")
    if len(rest.powers) == 1:
        ((base, inner),) = rest.powers.items()
        if inner in (1, -1):  # the root is real, so this one factor has the sign of the whole
            base = base if rest.coefficient > 0 else _group(-atom(base))
            return result * atom(base, times(inner, exponent))
    return result * atom(_group(rest), exponent)


def _group(value: Value) -> Base:
    return base_of(sympy.Mul, in_order(terms(value)), False)


# Sums

LONG_BITS = 400_000
"""Whole powers of primes are written out up to this size, where that lets terms combine."""

_FEW_TERMS = 12
_MOST_TERMS = 50_000
_FACTORED_DEGREE = 100
_SQUARED_TERMS = 16
_FACTORED_TERMS = 300

Monomial = frozenset[tuple[Base, Scalar]]


def total(values: Iterable[Value], factor: bool = True) -> Value:
    """The sum: takes out the common factor, multiplies out what is left, collects, and factors again.

    It is zero only if the sum is. Without `factor` it is quicker, and fit for that test.
    """
    values = collect(values)
    if len(values) < 2:
        return values[0] if values else ZERO
    if infinite := [value for value in values if value.is_infinite]:
        if len(infinite) > 1:
            raise Undefined("infinity minus infinity")
        return infinite[0]
    check_time()
    if all(map(_is_linear, values)):  # as in every cut of a range: there is nothing to take out or to factor
        return _primitive(values)
    if len(values) > _FEW_TERMS and _has_gammas(values):  # or each term would gain every other's denominator
        values = _with_shared_forms(values)
    outside, values = _take_common(values)
    if _has_gammas(values):
        shared, values = _take_common(_with_shared_forms(values))
        outside *= shared
    values = collect(term for value in values for term in terms(folded(value.coefficient, value.powers, LONG_BITS)))
    if len(values) < 2:
        return outside * values[0] if values else ZERO
    shared, values = _take_common(values)
    values = [folded(value.coefficient, value.powers, LONG_BITS) for value in values]
    if len(collect(values)) < len(values):  # 2^(k + 1) and 2^k are alike only now
        return outside * shared * total(values, factor)
    return outside * shared * (_factored(values) if factor else _primitive(values))


def _is_linear(term: Value) -> bool:
    return len(term.powers) < 2 and all(base.kind is sympy.Symbol and e == 1 for base, e in term.powers.items())


def _has_gammas(values: Sequence[Value]) -> bool:
    return any(is_gamma(base) for value in values for base in value.powers)


def collect(values: Iterable[Value]) -> list[Value]:
    """Adds the values that differ only in their coefficients."""
    like: dict[Monomial, Value] = {}
    for value in values:
        key = frozenset(value.powers.items())
        found = like.get(key)
        like[key] = value if found is None else Value(found.coefficient + value.coefficient, value.powers)
    return [value for value in like.values() if value.coefficient]


def split_constant(scalar: Scalar) -> tuple[int | fmpq, Scalar]:
    """`a + 3/2` as its rational part and the rest."""
    if type(scalar) is not Value:
        return scalar, 0
    if E in scalar.powers and (plain := [term.coefficient for term in terms(scalar) if not term.powers]):
        return whole(plain[0]), scalar - plain[0]  # e + 1 is held as e(1 + 1/e)
    if len(scalar.powers) != 1 or next(iter(scalar.powers)).kind is not sympy.Add:
        return 0, scalar
    ((base, exponent),) = scalar.powers.items()
    if exponent != 1 or base.args[0].powers:
        return 0, scalar
    return whole(base.args[0].coefficient * scalar.coefficient), _later_terms(base) * scalar.coefficient


@cached
def _later_terms(base: Base) -> Value:
    return total(base.args[1:])


def _floor(scalar: Scalar) -> int:
    constant = split_constant(scalar)[0]
    return constant if type(constant) is int else int(fmpq(constant).floor())


def _greatest(exponents: list[Scalar]) -> Scalar:
    """The last in an order that adding one value to all does not change, so e⁻ˣ − e⁻²ˣ is always e⁻ˣ(1 − e⁻ˣ)."""
    if all(type(exponent) is not Value for exponent in exponents):
        return max(exponents, key=fmpq)
    spelt = {e: {Value(UNIT, term.powers): term.coefficient for term in terms(lift(e))} for e in exponents}
    distinct = {m for found in spelt.values() for m in found}
    monomials = sorted(distinct, key=lambda m: (len(m.free), repr(m)), reverse=True)
    return max(spelt, key=lambda exponent: [spelt[exponent].get(monomial, 0) for monomial in monomials])


def _take_common(values: Sequence[Value]) -> tuple[Value, list[Value]]:
    """The lowest power of each base, and the values divided by it; so no denominators remain."""
    found: dict[Base, list[Scalar]] = {}
    for value in values:
        for base, exponent in value.powers.items():
            found.setdefault(base, []).append(exponent)
    common: dict[Base, Scalar] = {}
    for base, exponents in found.items():
        if len(exponents) < len(values):
            exponents.append(0)
        if base is E:
            lowest = _greatest(exponents)
        else:
            constants, rests = zip(*map(split_constant, exponents), strict=True)
            lowest = min(constants)
            differ_by_wholes = all(type(plus(c, -lowest)) is int for c in constants)
            lowest = plus(lowest, rests[0]) if differ_by_wholes and len(set(rests)) == 1 else _floor(lowest)
        if type(lowest) is not int or lowest:
            common[base] = lowest
    if not common:
        return Value(UNIT, common), list(values)
    inverse = {base: times(exponent, -1) for base, exponent in common.items()}
    divided = []
    for value in values:
        powers = value.powers | {base: plus(value.powers.get(base, 0), e) for base, e in inverse.items()}
        divided.append(Value(value.coefficient, {b: e for b, e in powers.items() if type(e) is not int or e}))
    return folded(UNIT, common), divided


def terms(value: Value) -> list[Value]:
    """`value` multiplied out. A power too large to multiply out stays as it is."""
    sums = ((b, e) for b, e in value.powers.items() if b.kind is sympy.Add or (b.kind is sympy.Mul and b.args))
    opened = {base: count for base, exponent in sums if 0 < (count := _floor(exponent)) <= POLYNOMIAL_DEGREE}
    if not opened or _size(opened) > _MOST_TERMS:
        return [value] if value.coefficient else []
    left = {base: plus(e, -opened[base]) if base in opened else e for base, e in value.powers.items()}
    outside = Value(value.coefficient, {base: e for base, e in left.items() if type(e) is not int or e})
    if len(opened) == 1 and 1 in opened.values():
        inside: Sequence[Value] = next(iter(opened)).args
    else:
        ring = Ring(term for base in opened for term in base.args)
        inside = ring.values(prod(ring.polynomial(base.args) ** count for base, count in opened.items()))
    return collect(part for term in inside for part in terms(outside * term))


def _size(opened: dict[Base, int]) -> int:
    """A bound on the number of terms, by choices of terms or by degrees, whichever is less."""
    degrees: dict[tuple[Base, Scalar], int] = {}
    for base, count in opened.items():
        highest: dict[tuple[Base, Scalar], int] = {}
        for term in base.args:
            for generator, degree in _generators(term):
                highest[generator] = max(highest.get(generator, 0), degree)
        for generator, degree in highest.items():
            degrees[generator] = degrees.get(generator, 0) + degree * count
    choices = prod(comb(count + len(base.args) - 1, count) for base, count in opened.items())
    return min(choices, prod(degree + 1 for degree in degrees.values()))


def _generators(term: Value) -> list[tuple[tuple[Base, Scalar], int]]:
    return [((base, 1), e) if type(e) is int and e > 0 else ((base, e), 1) for base, e in term.powers.items()]


class Ring:
    """Polynomials whose unknowns are the bases of some terms, so that FLINT can multiply and factor them."""

    def __init__(self, monomials: Iterable[Value]) -> None:
        self.generators = list(dict.fromkeys(generator for term in monomials for generator, _ in _generators(term)))
        self.context = fmpq_mpoly_ctx.get(("x", max(len(self.generators), 1)), "lex")

    def polynomial(self, monomials: Iterable[Value]) -> fmpq_mpoly:
        coefficients = {}
        for term in monomials:
            degrees = dict(_generators(term))
            coefficients[tuple(degrees.get(g, 0) for g in self.generators) or (0,)] = term.coefficient
        return self.context.from_dict(coefficients)

    def values(self, polynomial: fmpq_mpoly) -> list[Value]:
        plain = all(e == 1 and not base.foldable for base, e in self.generators)
        found = []
        for degrees, coefficient in polynomial.terms():
            used = [(base, e, int(d)) for (base, e), d in zip(self.generators, degrees, strict=False) if d]
            if plain:
                found.append(Value(coefficient, {base: d for base, _, d in used}))
            else:
                found.append(product(Value(UNIT, {base: times(e, d)}) for base, e, d in used) * coefficient)
        return found


def _factored(values: list[Value]) -> Value:
    degree = max(sum(degree for _, degree in _generators(value)) for value in values)
    if not 1 < degree <= _FACTORED_DEGREE or len(values) > _FACTORED_TERMS or not any(v.free for v in values):
        return _primitive(values)
    ring = Ring(values)
    if len(ring.generators) > 12:
        return _primitive(values)
    content, factors = ring.polynomial(values).factor()
    if len(factors) == 1 and factors[0][1] == 1:
        return _primitive(values)
    return product(_primitive(ring.values(factor)) ** int(count) for factor, count in factors) * lift(content)


def in_order(values: Iterable[Value]) -> tuple[Value, ...]:
    """The one order of a sum's terms: a constant first."""
    return tuple(sorted(values, key=lambda value: (len(value.powers), repr(Value(UNIT, value.powers)))))


def _primitive(values: Sequence[Value]) -> Value:
    """A sum as its content times a base with coprime whole coefficients, the first of them positive."""
    values = in_order(values)
    if len(values) == 1:
        return values[0]
    top, bottom = fmpz(0), fmpz(1)
    for value in values:
        top, bottom = top.gcd(value.coefficient.p), bottom.lcm(value.coefficient.q)
    content = fmpq(top if values[0].coefficient > 0 else -top, bottom)
    values = tuple(Value(value.coefficient / content, value.powers) for value in values)
    return atom(base_of(sympy.Add, values, _is_never_negative(values))) * lift(content)


def _has_positive_factors(value: Value) -> bool:
    are_positive = (b.nonnegative or (type(e) is int and e % 2 == 0) for b, e in value.powers.items())
    return value.coefficient >= 0 and all(are_positive)


def _is_never_negative(values: Sequence[Value]) -> bool:
    """Term by term, or as a quadratic ax² + bx + c with a ≥ 0 and 4ac − b² ≥ 0, such as a sum of squares."""
    if all(map(_has_positive_factors, values)):
        return True
    squared = (base for value in values for base, e in value.powers.items() if e == 2 and base.kind is sympy.Symbol)
    x = next(squared, None) if len(values) <= _SQUARED_TERMS else None
    if x is None or any(value.powers.get(x, 0) not in (0, 1, 2) for value in values):
        return False
    c, b, a = (total(v / atom(x) ** n for v in values if v.powers.get(x, 0) == n) for n in range(3))
    return _has_positive_factors(a) and _has_positive_factors(c) and _has_positive_factors(a * c * 4 - b**2)


# Gamma functions, cancelled by Γ(x + 1) = x·Γ(x)

REACH = 6_000
"""Gamma functions of numbers further apart than this are not written in terms of each other."""

_SYMBOLIC_REACH = 1_000
_GAMMA_KINDS = {sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial}

Offsets = dict[int, Scalar]
"""The exponent of Γ(start + offset) for each whole offset, for one start."""


def is_gamma(base: Base) -> bool:
    """Whether a base is a Gamma or Beta function, a factorial or a binomial coefficient."""
    return base.kind in _GAMMA_KINDS


@cached
def _as_gammas(base: Base) -> list[tuple[Scalar, int, int]]:
    """A base as powers of Γ(start + offset), where a start that is a number lies in [0, 1)."""
    first, last = base.args[0], base.args[-1]
    if base.kind is sympy.beta:
        parts = [(first, 1), (last, 1), (plus(first, last), -1)]
    elif base.kind is sympy.binomial:
        parts = [(plus(first, 1), 1), (plus(last, 1), -1), (plus(plus(first, times(last, -1)), 1), -1)]
    else:
        parts = [(plus(first, 1) if base.kind is sympy.factorial else first, 1)]
    return [(0, x, sign) if type(x) is int else (*_start_and_offset(x), sign) for x, sign in parts]


def _start_and_offset(argument: Scalar) -> tuple[Scalar, int]:
    constant, rest = split_constant(argument)
    offset = int(fmpq(constant).floor())
    return plus(rest, constant - offset), offset


def _separate(value: Value) -> tuple[Value, dict[Scalar, Offsets]]:
    others, starts = {}, dict[Scalar, Offsets]()
    for base, exponent in value.powers.items():
        if base.kind not in _GAMMA_KINDS:
            others[base] = exponent
            continue
        for start, offset, sign in _as_gammas(base):
            offsets = starts.setdefault(start, {})
            signed = exponent * sign if type(exponent) is int else times(exponent, sign)
            offsets[offset] = plus(offsets[offset], signed) if offset in offsets else signed
    return Value(value.coefficient, others), starts


def aligned(values: Sequence[Value], reach: int = REACH) -> list[Value]:
    """The same values, with nearby Gamma functions all written in terms of the lowest of them."""
    separated = [_separate(value) for value in values]
    seen: dict[Scalar, set[int]] = {}
    for _, starts in separated:
        for start, offsets in starts.items():
            seen.setdefault(start, set()).update(offsets)
    below: dict[Scalar, dict[int, int]] = {}
    for start, used in seen.items():
        most = _SYMBOLIC_REACH if type(start) is Value else reach
        if type(start) is not Value:
            used.add(1 if start == 0 else 0)
        below[start] = {high: low for high, low in pairwise(sorted(used, reverse=True)) if high - low <= most}
    results = []
    for result, starts in separated:
        for start, offsets in starts.items():
            result *= _lowered(start, offsets, below[start])
        results.append(result)
    return results


def _with_shared_forms(values: Sequence[Value]) -> list[Value]:
    """The same values, where those whose Gamma parts differ by a plain factor all borrow one of those parts."""
    parts = [Value(UNIT, {base: e for base, e in value.powers.items() if is_gamma(base)}) for value in values]
    distinct = sorted(set(parts), key=lambda part: (len(part.powers), repr(part)))
    leaders: dict[frozenset[tuple[Base, Scalar]], tuple[Value, Value]] = {}
    borrowed = {}
    for part, lowered in zip(distinct, aligned(distinct), strict=True):
        left = frozenset((base, e) for base, e in lowered.powers.items() if is_gamma(base))
        leader, lowered_leader = leaders.setdefault(left, (part, lowered))
        borrowed[part] = leader * lowered / lowered_leader / part
    return [value * borrowed[part] for value, part in zip(values, parts, strict=True)]


def _lowered(start: Scalar, offsets: Offsets, below: dict[int, int]) -> Value:
    result = ONE
    for high, low in below.items():
        exponent = offsets.pop(high, 0)
        if type(exponent) is not int or exponent:
            result *= _rising(plus(start, low), high - low) ** exponent
            offsets[low] = plus(offsets.get(low, 0), exponent)
    for offset, exponent in offsets.items():
        if type(exponent) is not int or exponent:
            result *= _gamma(plus(start, offset)) ** exponent
    return result


def _gamma(argument: Scalar) -> Value:
    if type(argument) is int and argument <= 1:
        if argument < 1:
            raise Undefined("a pole of the Gamma function")
        return ONE
    if argument == HALF.coefficient:
        return PI**HALF
    return Value(UNIT, {base_of(sympy.gamma, (argument,), evidently_positive(argument)): 1})


def evidently_positive(scalar: Scalar) -> bool:
    """Whether no factor can be negative, whatever the region."""
    if type(scalar) is Value:
        return scalar.coefficient > 0 and all(base.nonnegative for base in scalar.powers)
    return bool(scalar > 0)


def _rising(start: Scalar, count: int) -> Value:
    if count == 1:
        return lift(start)
    if type(start) is int and start > 0:
        return lift(fmpz(start).rising(count))
    if type(start) is Value:
        return product(start + step for step in range(count))
    return _rising(start, count // 2) * _rising(start + count // 2, count - count // 2)
