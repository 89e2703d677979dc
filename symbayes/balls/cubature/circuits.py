"""A formula as a graph of a few operations, in forms that do not cancel, and its values at many points."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from enum import Enum, auto
from functools import reduce
from operator import add, mul
from typing import Any

import sympy
from flint import arb, fmpq
from sympy import Symbol

from symbayes.balls import special
from symbayes.balls.enclose import ball
from symbayes.steps.nodes import Phi
from symbayes.values.binding import substitute
from symbayes.values.value import ONE, UNIT, Base, E, Scalar, Value, atom, is_gamma, lift, split_constant, variable

Alphabet = tuple[tuple[Symbol, tuple[Value, ...]], ...]
"""Symbols that each stand for a sum, which is never put over one denominator."""


class Op(Enum):
    AXIS = auto()
    SUM = auto()  # of its parts times its weights; the last weight stands alone
    PRODUCT = auto()  # of its parts to the powers of its weights
    EXP = auto()
    LOG = auto()
    LOG1P = auto()
    RISING = auto()  # z(z + 1)…(z + k − 1), where k is its weight
    GAMMA = auto()
    PHI = auto()
    BETA_CDF = auto()
    GAMMA_CDF = auto()  # the share of Γ(a) below z, or above it if its weight is set


class Gate:
    """One operation. It `is_positive` if its form shows that."""

    __slots__ = ("is_positive", "op", "parts", "weights")

    def __init__(self, op: Op, parts: tuple["Gate", ...], weights: tuple[Any, ...]) -> None:
        self.op, self.parts, self.weights = op, parts, weights
        self.is_positive: bool = op not in (Op.AXIS, Op.LOG)
        if op in (Op.SUM, Op.PRODUCT):
            self.is_positive = all(part.is_positive for part in parts)
        if op is Op.SUM:
            self.is_positive &= all(w > 0 for w in weights[:-1]) and (weights[-1] > 0 or weights[-1] == 0 < len(parts))


class Circuit:
    """Builds gates at the ambient precision, each once. Axis i runs over the whole line as variable i over its range.

    `stretch` has the factors of the Jacobian, and `basics` the gates that most formulas will need.
    """

    def __init__(self, ranges: Sequence[tuple[Symbol, Value, Value]], letters: Alphabet) -> None:
        self._gates: dict[tuple[object, ...], Gate] = {}
        self._known: dict[Value | Base, Gate] = {}
        self._places: dict[Symbol, Value] = {}
        self.stretch: list[Value] = []
        for index, (x, lo, hi) in enumerate(ranges):
            axis, w = self._gate(Op.AXIS, (), (index,)), variable(Symbol(f"·{index}", nonnegative=True))
            if lo.is_infinite and hi.is_infinite:
                self._known[next(iter(variable(x).powers))] = axis
                continue
            self._known[next(iter(w.powers))] = self._gate(Op.EXP, (axis,))
            self._places[x] = lo + w if hi.is_infinite else hi - w**-1 if lo.is_infinite else (lo + hi * w) / (w + 1)
            self.stretch.append(w if hi.is_infinite else w**-1 if lo.is_infinite else (hi - lo) * w / (w + 1) ** 2)
        for letter, parts in letters:
            self._known[next(iter(variable(letter).powers))] = self.sum(parts)
        self.basics = list(self._known.values()) if not letters else [self._value(variable(x)) for x, _ in letters]

    def _gate(self, op: Op, parts: Iterable[Gate], weights: Iterable[Any] = ()) -> Gate:
        parts, weights = tuple(parts), tuple(weights)
        key = op, parts, tuple((w.mid().man_exp(), w.rad().man_exp()) if type(w) is arb else w for w in weights)
        if key not in self._gates:
            self._gates[key] = Gate(op, parts, weights)
        return self._gates[key]

    def _value(self, scalar: Scalar) -> Gate:
        if (value := lift(scalar)) not in self._known:
            self._known[value] = self.sum([value])
        return self._known[value]

    def sum(self, terms: Iterable[Value]) -> Gate:
        pairs = ((self.product([rest]) if rest.powers else None, ball(c)) for c, rest in map(_constant_apart, terms))
        return self._combination(pairs)

    def _combination(self, pairs: Iterable[tuple[Gate | None, arb]]) -> Gate:
        """A weighted sum, in which None stands for 1."""
        weights: dict[Gate | None, arb] = {}
        for gate, weight in pairs:
            inner = zip((*gate.parts, None), gate.weights, strict=True) if gate and gate.op is Op.SUM else [(gate, 1)]
            for part, own in inner:
                weights[part] = weights.get(part, 0) + weight * own
        constant = weights.pop(None, arb(0))
        kept = {gate: weight for gate, weight in weights.items() if gate and not weight.is_zero()}
        if len(kept) == 1 and constant.is_zero() and next(iter(kept.values())) == 1:
            return next(iter(kept))
        return self._gate(Op.SUM, kept, [*kept.values(), constant])

    def _powers(self, powers: Mapping[Gate, Any]) -> Gate:
        flat = dict[Gate, fmpq]()
        for gate, power in powers.items():
            opens = gate.op is Op.PRODUCT and gate.is_positive
            for part, own in zip(gate.parts, gate.weights, strict=True) if opens else [(gate, 1)]:
                flat[part] = flat.get(part, 0) + fmpq(power) * own
        kept = {gate: power for gate, power in flat.items() if power} or {self._combination([(None, arb(1))]): UNIT}
        return next(iter(kept)) if [*kept.values()] == [1] else self._gate(Op.PRODUCT, kept, kept.values())

    def product(self, factors: Iterable[Value]) -> Gate:
        """Every power with a variable in its exponent goes into one exponential."""
        size, powers = arb(1), dict[Gate, Any]()
        exponent, logs = list[Value](), dict[Value, list[tuple[Gate | None, arb]]]()
        for constant, factor in map(_constant_apart, factors):
            size *= ball(constant)
            raised = dict[Value, list[tuple[Value, fmpq]]]()
            for base, e in factor.powers.items():
                if base is E:
                    exponent += _opened(lift(e))
                elif type(e) is Value:
                    number, rest = split_constant(e)
                    if not base.free:
                        size *= ball(atom(base)) ** number
                    elif number:
                        powers[self._base(base)] = powers.get(self._base(base), 0) + number
                    raised.setdefault(Value(UNIT, lift(rest).powers), []).append((atom(base), lift(rest).coefficient))
            for gate, e in self._plain_powers(factor):
                powers[gate] = powers.get(gate, 0) + e
            for e, bases in raised.items():
                logs.setdefault(e, []).extend(self._logarithms(bases))
        parts: list[tuple[Gate | None, arb]] = [(self.sum(exponent), arb(1))] if exponent else []
        for e, pairs in logs.items():
            parts.append(self._times(self._value(e), self._combination(pairs)))
        if parts:
            growth = self._gate(Op.EXP, [self._combination(parts)])
            powers[growth] = powers.get(growth, 0) + 1
        return self._combination([(self._powers(powers), size)])

    def _times(self, left: Gate, right: Gate) -> tuple[Gate, arb]:
        if right.op is Op.SUM and not right.parts:
            return left, right.weights[0]
        if right.op is Op.SUM and all(weight <= 0 for weight in right.weights):
            return self._times(left, self._combination([(right, arb(-1))]))[0], arb(-1)
        return self._powers({left: 2} if left is right else {left: 1, right: 1}), arb(1)

    def _logarithms(self, bases: list[tuple[Value, fmpq]]) -> Iterator[tuple[Gate | None, arb]]:
        """The terms of Σ c·log(base). That of A/(A + D) is −log(1 + D/A), which keeps its sign and its accuracy."""
        if len(sizes := {abs(c) for base, c in bases if base.free}) == 1:
            (size,) = sizes
            quotient = reduce(mul, (base ** (c / size) for base, c in bases))
            for sign in (1, -1):
                if (excess := self._value(quotient**sign - 1)).is_positive:
                    yield self._gate(Op.LOG1P, [excess]), arb(size * sign)
                    return
        for base, c in bases:
            yield (self._gate(Op.LOG, [self._value(base)]), arb(c)) if base.free else (None, ball(base).log() * c)

    def _plain_powers(self, factor: Value) -> Iterator[tuple[Gate, Any]]:
        """Γ(z + k) is Γ(z) times a rising product, so that the Γ of a conjugate marginal cancel."""
        shifts = dict[Scalar, list[tuple[fmpq, Any]]]()
        for base, e in factor.powers.items():
            if base is E or type(e) is Value:
                continue
            if base.kind in (sympy.lowergamma, sympy.uppergamma):
                yield self._gate(Op.GAMMA_CDF, map(self._value, base.args), [base.kind is sympy.uppergamma]), e
            elif not is_gamma(base):
                yield self._base(base), e
            for z, sign in _gamma_arguments(base):
                number, rest = split_constant(z)
                whole = fmpq(number).floor()
                shifts.setdefault(lift(rest) + (number - whole), []).append((whole, e * sign))
        for start, found in shifts.items():
            least = min(whole for whole, _ in found)
            lowest = self._value(lift(start) + least)
            yield self._gate(Op.GAMMA, [lowest]), sum(e for _, e in found)
            yield from ((self._gate(Op.RISING, [lowest], [int(k - least)]), e) for k, e in found if k != least)

    def _base(self, base: Base) -> Gate:
        if base not in self._known:
            self._known[base] = self._built(base)
        return self._known[base]

    def _built(self, base: Base) -> Gate:
        kind, arguments = base.kind, base.args
        if kind in (Symbol, sympy.Add, sympy.Mul) and not base.free.isdisjoint(self._places):
            return self._value(substitute(atom(base), self._places))  # so that 1 − p is no difference
        if kind is sympy.Add or kind is sympy.Mul:
            cdf = next(iter(arguments[-1].powers))
            if cdf.kind is Phi and arguments == (ONE, -atom(cdf)):
                return self._gate(Op.PHI, [self._value(-cdf.args[0])])
            return self.sum(arguments)
        if kind is sympy.log or kind is Phi:
            return self._gate(Op.PHI if kind is Phi else Op.LOG, [self._value(arguments[0])])
        if kind is sympy.betainc_regularized and arguments[2] == 0 and not lift(arguments[3]).free:
            return self._gate(Op.BETA_CDF, map(self._value, arguments[:2]), [ball(arguments[3])])
        raise NotImplementedError(f"an integral of {kind.__name__} over several parameters")


def _constant_apart(value: Value) -> tuple[Value, Value]:
    varying = {b: e for b, e in value.powers.items() if b.free or (type(e) is Value and e.free)}
    return Value(value.coefficient, {b: e for b, e in value.powers.items() if b not in varying}), Value(UNIT, varying)


def _opened(value: Value) -> Iterator[Value]:
    """The terms of a value, with no square multiplied out."""
    base = next((b for b, e in value.powers.items() if b.kind is sympy.Add and b.free and e == 1), None)
    if base is None:
        yield value
        return
    for term in base.args:
        yield from _opened(value / atom(base) * term)


def _gamma_arguments(base: Base) -> list[tuple[Value, int]]:
    if not is_gamma(base):
        return [(lift(base.args[0]), 1)] if base.kind in (sympy.lowergamma, sympy.uppergamma) else []
    a, b = lift(base.args[0]), lift(base.args[-1])
    if base.kind is sympy.beta:
        return [(a, 1), (b, 1), (a + b, -1)]
    if base.kind is sympy.binomial:
        return [(a + 1, 1), (b + 1, -1), (a - b + 1, -1)]
    return [(a + 1 if base.kind is sympy.factorial else a, 1)]


_POINTWISE = {Op.EXP: arb.exp, Op.LOG: arb.log, Op.LOG1P: arb.log1p, Op.GAMMA: arb.gamma, Op.PHI: special.normal_cdf}


class Points:
    """The values of gates at some points, whose coordinates on each axis are given."""

    def __init__(self, axes: Sequence[list[arb]]) -> None:
        self._axes, self._known = axes, dict[Gate, list[arb]]()

    def keeping(self, gates: Iterable[Gate]) -> "Points":
        """The same points, with the values of only some gates."""
        found = Points(self._axes)
        found._known = {gate: self._known[gate] for gate in gates if gate in self._known}
        return found

    def __call__(self, gate: Gate) -> list[arb]:
        if gate not in self._known:
            self._known[gate] = self._computed(gate, [self(part) for part in gate.parts])
        return self._known[gate]

    def _computed(self, gate: Gate, parts: list[list[arb]]) -> list[arb]:
        weights = gate.weights
        match gate.op:
            case Op.AXIS:
                return self._axes[weights[0]]  # type: ignore[no-any-return]
            case Op.SUM:
                found = [weights[-1]] * len(self._axes[0])
                for part, weight in zip(parts, weights, strict=False):
                    found = list(map(add, found, part if weight == 1 else map(weight.__mul__, part)))
                return found
            case Op.PRODUCT:
                return reduce(lambda a, b: list(map(mul, a, b)), map(_raised, parts, weights))
            case Op.RISING:
                count = arb(weights[0])
                return [z.rising(count) for z in parts[0]]
            case Op.BETA_CDF:
                return [special.beta_between(a, b, arb(0), weights[0]) for a, b in zip(*parts, strict=True)]
            case Op.GAMMA_CDF:
                share = arb.gamma_upper if weights[0] else arb.gamma_lower
                return [share(z, a, regularized=1) for a, z in zip(*parts, strict=True)]
        return list(map(_POINTWISE[gate.op], parts[0]))


def _raised(values: list[arb], power: fmpq) -> list[arb]:
    if power == 1 or power == 2:  # FLINT's power of a ball about 0 is not finite
        return values if power == 1 else list(map(mul, values, values))
    exponent = arb(power)
    return [value**exponent for value in values]
