"""Arrays of rational numbers that add exactly, at the speed of machine integers."""

import math
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_ROOM = 2**62  # Two integers below this add up without overflow.
_CARRY = 31
_MOST_FLOAT_TERMS = 32
_FEW_CELLS = 2**12
_GREATEST, _LEAST = np.maximum.reduce, np.minimum.reduce


class Unit(NamedTuple):
    """The number 2^shift / divisor."""

    shift: int = 0
    divisor: int = 1

    def times(self, other: "Unit") -> "Unit":
        return Unit(self.shift + other.shift, self.divisor * other.divisor)


Term = tuple[Unit, Array]


class ExactArray:
    """An immutable array of rationals, held as a sum of terms: each an int64 array times a `Unit`.

    >>> a = ExactArray.of([1, Fraction(1, 3)])
    >>> (a + a).fractions().tolist(), a.sum(0).at()
    ([Fraction(2, 1), Fraction(2, 3)], Fraction(4, 3))
    """

    def __init__(self, shape: tuple[int, ...], terms: Iterable[Term] = ()) -> None:
        """The sum of `terms`: arrays of whole numbers below 2^62 that broadcast to `shape`. With none, all zeros."""
        self.shape = shape
        self._terms: dict[Unit, Array] = {}
        for unit, integers in terms:
            self._include(unit, np.asarray(integers, np.int64))
        for unit, integers in self._terms.items():
            if integers.shape != shape:
                self._terms[unit] = np.broadcast_to(integers, shape)

    def _include(self, unit: Unit, integers: Array) -> None:
        if unit in self._terms:
            integers = np.asarray(self._terms[unit] + integers)
            if largest(integers) >= _ROOM:
                (_, integers), high = _halves(unit, integers)
                self._include(*high)
        self._terms[unit] = integers

    @classmethod
    def of(cls, numbers: Any) -> Self:
        """Makes an array from an int or a Fraction, or nested lists of them."""
        cells = np.array(numbers, dtype=object)
        divisor = math.lcm(*{number.denominator for number in cells.flat})
        scaled = np.array([number.numerator * (divisor // number.denominator) for number in cells.flat], dtype=object)
        limbs = integer_limbs(scaled, 60)
        return cls(cells.shape, ((Unit(shift, divisor), limb.reshape(cells.shape)) for shift, limb in limbs))

    def rearranged(self, move: Callable[[Array], Array]) -> "ExactArray":
        """The array after `move`, which selects, repeats or pads with zeros, but does no arithmetic."""
        terms = [(unit, move(integers)) for unit, integers in self._terms.items()]
        return ExactArray((terms[0][1] if terms else move(np.zeros(self.shape, bool))).shape, terms)

    def __getitem__(self, index: Any) -> "ExactArray":
        return self.rearranged(lambda integers: integers[index])

    def __add__(self, other: "ExactArray") -> "ExactArray":
        shape = self.shape if self.shape == other.shape else np.broadcast_shapes(self.shape, other.shape)
        return ExactArray(shape, [*self._terms.items(), *other._terms.items()])

    def __sub__(self, other: "ExactArray") -> "ExactArray":
        return self + ExactArray(other.shape, ((unit, -integers) for unit, integers in other._terms.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, ExactArray) and self.shape == other.shape and not (self - other).nonzero().any()

    def __repr__(self) -> str:
        return f"ExactArray({self.fractions()!r})"

    def sum(self, axis: int) -> "ExactArray":
        terms: list[Term] = []
        for unit, integers in self._terms.items():
            terms += [(unit, integers)] if largest(integers) * self.shape[axis] < _ROOM else _halves(unit, integers)
        shape = self.shape[:axis] + self.shape[axis + 1 :]
        return ExactArray(shape, ((unit, integers.sum(axis)) for unit, integers in terms))

    @cached_property
    def _multipliers(self) -> tuple[list[int], int]:
        """Each unit as a multiple of 1/denominator, and that denominator."""
        low = min([0, *(unit.shift for unit in self._terms)])
        divisor = math.lcm(*(unit.divisor for unit in self._terms))
        return [divisor // unit.divisor << unit.shift - low for unit in self._terms], divisor << -low

    def scaled(self) -> tuple[Array, int]:
        """The array as Python integers and their common denominator, which is not always the least."""
        multipliers, denominator = self._multipliers
        total = np.zeros(self.shape, object)
        for multiplier, integers in zip(multipliers, self._terms.values(), strict=True):
            total += integers.astype(object) * multiplier
        return total, denominator

    def at(self, *index: int) -> Fraction:
        return Fraction(*self.ratio_at(*index))

    def ratio_at(self, *index: int) -> tuple[int, int]:
        """One entry's numerator and denominator, unreduced."""
        multipliers, denominator = self._multipliers
        total = 0
        for multiplier, integers in zip(multipliers, self._terms.values(), strict=True):
            total += multiplier * integers.item(index)
        return total, denominator

    def fractions(self) -> Array:
        """An object array of Fractions."""
        return np.asarray(np.frompyfunc(Fraction, 2, 1)(*self.scaled()), dtype=object)

    def _cancels(self) -> bool:
        return len(self._terms) > 1 and any(integers.min(initial=0) < 0 for integers in self._terms.values())

    def nonzero(self) -> Array:
        mask = np.zeros(self.shape, bool)
        for integers in [self.scaled()[0]] if self._cancels() else self._terms.values():
            mask |= integers != 0
        return mask

    @cached_property
    def _suits_floats(self) -> bool:
        moderate = all(abs(unit.shift) < 400 and unit.divisor.bit_length() < 400 for unit in self._terms)
        return moderate and len(self._terms) <= _MOST_FLOAT_TERMS and not self._cancels()

    def floats(self) -> Array:
        """The array as floats, each within 36 roundings of its value unless it is beyond their range."""
        # Small arrays are rounded just once, so that not even a last bit depends on how they were added up.
        if not self._suits_floats or (len(self._terms) > 1 and math.prod(self.shape) <= _FEW_CELLS):
            return np.asarray(np.frompyfunc(quotient, 2, 1)(*self.scaled()), dtype=float)
        total = np.zeros(self.shape)
        for unit, integers in self._terms.items():
            total += integers / math.ldexp(unit.divisor, -unit.shift)
        return total

    def logs(self) -> Array:
        """Natural logarithms of numbers of any size, each within 48·2⁻⁵³·(1 + |log|). That of 0 is −inf."""
        if not self._suits_floats:
            return np.asarray(np.frompyfunc(log_quotient, 2, 1)(*self.scaled()), dtype=float)
        with np.errstate(divide="ignore"):
            return np.asarray(np.log(self.floats()))


def _halves(unit: Unit, integers: Array) -> list[Term]:
    return [(unit, integers & (2**_CARRY - 1)), (unit.times(Unit(_CARRY)), integers >> _CARRY)]


def largest(values: Array) -> Any:
    """The greatest absolute value, as a Python number."""
    if not values.size:
        return 0
    return max(_GREATEST(values, None, keepdims=True).item(), -_LEAST(values, None, keepdims=True).item())


def integer_limbs(integers: Array, bits: int) -> Iterator[tuple[int, Array]]:
    """Splits integers into pairs (shift, limb), each limb below 2^bits in size, whose limb·2^shift add up to them."""
    length = int(largest(integers)).bit_length()
    if length <= bits:
        yield 0, integers
        return
    whole = integers.astype(np.int64 if length < 63 else object)
    signs, sizes = np.sign(whole), np.abs(whole)
    for shift in range(0, length, bits):
        yield shift, signs * (sizes >> shift & (2**bits - 1))


def quotient(top: int, bottom: int) -> float:
    """top/bottom correctly rounded, or infinite if it is too large for a float."""
    try:
        return top / bottom
    except OverflowError:
        return math.inf if top > 0 else -math.inf


def log_quotient(top: int, bottom: int) -> float:
    """log(top/bottom) for integers of any size."""
    if not top:
        return -math.inf
    shift = top.bit_length() - bottom.bit_length()
    if abs(shift) < 1000:
        return math.log(top / bottom)
    return math.log((top << max(-shift, 0)) / (bottom << max(shift, 0))) + shift * math.log(2)
