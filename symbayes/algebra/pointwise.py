"""Formulas evaluated at many points, for the cells of a table. Fractions are quick; the rest goes to a `Reader`."""

import operator
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from typing import Any, TypeAlias, TypeVar

import sympy
from flint import fmpq, fmpq_poly, fmpz
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import spelt_out
from symbayes.algebra.formulas import may_be_undefined, require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds
from symbayes.budget import check_time
from symbayes.steps.nodes import EVENTS, AllOf, AnyOf, Cases, Label, Negation, Ratio, mul, symbols_in
from symbayes.values.binding import bind, substitute
from symbayes.values.functions import label
from symbayes.values.region import NEGATIVE, Region
from symbayes.values.value import ONE, E, Undefined, Value, atom, is_gamma, lift, total

Cell: TypeAlias = Any
"""An `int`, an `fmpq` that is not whole, a `Label`, a truth, or a `Value` that is none of those."""

Formula: TypeAlias = Callable[[Sequence[Cell]], Cell]
Result = TypeVar("Result")

_LONGEST_POWER_BITS = 200_000
_LARGEST_FACTORIAL = 20_000
_LARGEST_TABLE_BITS = 400_000_000
_FEW_TERMS, _SHORT_POWER = 100, 8
_RATIONALS, _PRODUCTS = (int, fmpq), (sympy.Mul, Ratio, sympy.exp)


class _NotRational(Exception):
    """The quick path cannot take this formula, or this point."""


def plain(value: Cell) -> Cell:
    """A value in the simplest kind of cell that holds it."""
    if type(value) is Value:
        if value.powers and E not in value.powers and not value.free:
            if (first := next(iter(value.powers))).kind is Label:
                return first.args[0]
            if all(is_gamma(base) or base.kind in (sympy.Integer, sympy.Sum) for base in value.powers):
                value = value if (spelt := spelt_out(value)).powers else spelt
        if value.powers:
            return value
        value = value.coefficient
    return int(value.p) if type(value) is fmpq and value.q == 1 else value


def remembered(function: Callable[..., Result]) -> Callable[..., Result]:
    """A function of some cells, with a cache. FLINT hashes a fraction slowly, so one is known by its identity."""
    known: dict[Hashable, tuple[Result, object]] = {}

    def recall(*cells: Cell) -> Result:
        key = tuple([(id(cell),) if type(cell) is fmpq else cell for cell in cells])
        if key not in known:
            known[key] = function(*cells), cells  # holding them keeps their ids unique
        return known[key][0]

    return recall


def is_rational(cell: Cell) -> bool:
    return type(cell) in _RATIONALS


def over_one_denominator(cells: Sequence[Cell]) -> tuple[list[int], int] | None:
    """Fractions as whole numbers over their least common denominator. None if they are not, or would fill memory.

    >>> over_one_denominator([fmpq(1, 2), fmpq(1, 3), 0])
    ([3, 2, 0], 6)
    """
    if not all(type(cell) in _RATIONALS for cell in cells):
        return None
    common, bottoms = fmpz(1), [cell.q for cell in cells if type(cell) is fmpq]
    for bottom in bottoms:
        if common % bottom:
            common = common.lcm(bottom)
            if common.bit_length() * len(bottoms) > _LARGEST_TABLE_BITS:
                return None
    whole = int(common)
    return [cell * whole if type(cell) is int else int(common // cell.q * cell.p) for cell in cells], whole


def shape_of(expr: Expr) -> tuple[Hashable, list[Symbol]]:
    """What an expression is but for the names of its symbols, and those symbols in order of appearance."""
    shape: list[object] = []
    symbols: dict[Symbol, int] = {}
    pending = [expr]
    for part in pending:
        if arguments := part._args:
            shape += type(part), len(arguments)
            pending += arguments
        elif type(part) is Symbol:
            shape.append(symbols.setdefault(part, len(symbols)))
        else:
            shape.append((part.p, part.q) if part.is_Rational else part)
    return tuple(shape), list(symbols)


def compiled(expr: Expr, symbols: Sequence[Symbol], read: Reader) -> Formula:
    """A formula or an event as a function of the values of `symbols`. Any others range over the reader's region.

    >>> from symbayes.steps.nodes import ratio
    >>> k = Symbol("k")
    >>> list(map(compiled(ratio(k, S(4)), [k], Reader()), [[2], [8]]))
    [1/2, 2]
    """
    if expr.is_Rational:
        constant = expr.p if expr.q == 1 else fmpq(expr.p, expr.q)
        return lambda _: constant
    if type(expr) is Symbol and expr in symbols:
        place = symbols.index(expr)
        return lambda row: plain(row[place])
    if type(expr) is Cases:
        return _choice(expr, symbols, lambda part: compiled(part, symbols, read))
    mentioned, quick, is_partial = symbols_in(expr), None, may_be_undefined(expr)
    places = [place for place, x in enumerate(symbols) if x in mentioned]
    with suppress(_NotRational):
        is_numeric = mentioned <= {*symbols} and type(expr) in _PRODUCTS
        quick = _quick_product(expr, symbols, read) if is_numeric else _quick(expr, symbols)
    known: dict[tuple[Cell, ...], Cell] = {}

    def at(row: Sequence[Cell]) -> Cell:
        if quick and Value not in map(type, row):
            try:
                return plain(quick(row))
            except ZeroDivisionError:
                raise Undefined("division by zero") from None
            except _NotRational:
                pass
        key = tuple(row[place] for place in places)
        if key not in known:
            points = {symbols[n]: label(row[n]) if type(row[n]) is Label else lift(row[n]) for n in places}
            here = Reader(Region(read.region.ranges, points)) if points else read
            if is_partial and here.region.ranges and Value not in map(type, row):
                require_defined(expr, here)
            known[key] = here.holds(expr) if type(expr) in EVENTS or expr is S.true else plain(here(expr))
        return known[key]

    return at


def _choice(cases: Expr, symbols: Sequence[Symbol], build: Callable[[Expr], Formula]) -> Formula:
    """The first case that holds. Picking one item of a long list takes one look-up."""
    *others, (last, otherwise) = (case.args for case in cases.args)
    sides = [event.args if type(event) is sympy.Eq else (None, S.NaN) for _, event in others]
    subjects = {side[0] for side in sides}
    if otherwise is S.true and len(subjects) == 1 and subjects <= {*symbols} and all(s[1].is_Integer for s in sides):
        place, default = symbols.index(subjects.pop()), build(last)
        items = {at.p: build(value) for (value, _), (_, at) in zip(others[::-1], sides[::-1], strict=True)}
        return lambda row: items.get(row[place], default)(row)
    branches = [(build(event), build(value)) for value, event in (*others, (last, otherwise))]

    def first(row: Sequence[Cell]) -> Cell:
        for applies, value in branches:
            if applies(row):
                return value(row)
        raise Undefined("a choice in which no case applies")

    return first


def _quick_product(expr: Expr, symbols: Sequence[Symbol], read: Reader) -> Formula:
    """Takes a density's powers of e quickly too. Its other irrational factors seldom change from row to row."""
    with suppress(_NotRational):
        return _quick(expr, symbols)
    if type(expr) not in _PRODUCTS:
        return compiled(expr, symbols, read)
    if type(expr) is sympy.exp:
        exponent = _quick(expr.args[0], symbols)
        return lambda row: atom(E, power) if (power := plain(exponent(row))) else 1
    parts = [_quick_product(part, symbols, read) for part in expr.args]
    if type(expr) is Ratio:
        return lambda row: lift(parts[0](row)) / parts[1](row)
    return lambda row: reduce(operator.mul, [part(row) for part in parts], ONE)


def _quick(expr: Expr, symbols: Sequence[Symbol]) -> Formula:
    kind = type(expr)
    if kind is Symbol and expr in symbols:
        return operator.itemgetter(symbols.index(expr))
    if expr.is_Rational or kind is Label or expr is S.true:
        constant = plain(fmpq(expr.p, expr.q)) if expr.is_Rational else expr if kind is Label else True
        return lambda _: constant
    if kind is Cases:
        return _choice(expr, symbols, lambda part: _quick(part, symbols))
    if kind not in _OPERATIONS and kind not in (AllOf, AnyOf):
        raise _NotRational
    if kind is sympy.Mul and len(powers := [part for part in expr.args if type(part) is sympy.Pow]) == 2:
        a, m, b, n = (_quick(side, symbols) for each in powers for side in each.args)
        rest = _quick(mul(*(part for part in expr.args if type(part) is not sympy.Pow)), symbols)
        return lambda row: _two_powers(a(row), m(row), b(row), n(row)) * rest(row)
    parts = [_quick(part, symbols) for part in expr.args]
    if kind is sympy.Mul and expr.args[0] is S.NegativeOne and len(parts) == 2:
        return lambda row: -parts[1](row)
    if kind in (AllOf, AnyOf):
        join = all if kind is AllOf else any
        return lambda row: join(part(row) for part in parts)
    operation, first, last = _OPERATIONS[kind], parts[0], parts[-1]
    if len(parts) == 2:
        return lambda row: operation(first(row), last(row))
    if kind in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max):
        return lambda row: reduce(operation, [part(row) for part in parts])
    return lambda row: operation(first(row))


def _count(number: Cell) -> int:
    """A whole number from 0 up that is not huge, which is all that the quick path takes."""
    number = number if type(number) is int else plain(number)
    if type(number) is not int or not 0 <= number <= _LARGEST_FACTORIAL:
        raise _NotRational
    return number


def _power(base: Cell, exponent: Cell) -> Cell:
    base, exponent = base if type(base) is fmpq else fmpq(base), exponent if type(exponent) is int else plain(exponent)
    if type(exponent) is not int or base.height_bits() * abs(exponent) > _LONGEST_POWER_BITS:
        raise _NotRational
    return base**exponent


def _two_powers(a: Cell, m: Cell, b: Cell, n: Cell) -> Cell:
    """aᵐbⁿ. Cancelling two long fractions is slow, so Euclid's algorithm on the exponents makes it one power.

    >>> _two_powers(fmpq(1, 2), 137, fmpq(4, 3), 113) == fmpq(2**89, 3**113)
    True
    """
    while type(m) is type(n) is int and m > 0 and n > _SHORT_POWER:
        a, m, b, n = _power(a, m // n) * b, n, a, m % n
    return _power(a, m) * _power(b, n)


def _binomial(top: Cell, chosen: Cell) -> Cell:
    return fmpq(fmpz.bin_uiui(_count(top), _count(chosen)))


def _factorial(number: Cell) -> Cell:
    return fmpq(fmpz.fac_ui(_count(number)))


_OPERATIONS: dict[type, Callable[..., Cell]] = {
    sympy.Add: operator.add,
    sympy.Mul: operator.mul,
    sympy.Pow: _power,
    Ratio: lambda top, bottom: fmpq(top) / bottom,
    sympy.Min: min,
    sympy.Max: max,
    sympy.Abs: abs,
    sympy.floor: lambda number: int(fmpq(number).floor()),
    sympy.binomial: _binomial,
    sympy.factorial: _factorial,
    sympy.beta: lambda a, b: _factorial(a - 1) * _factorial(b - 1) / _factorial(a + b - 1),
    sympy.Eq: operator.eq,
    sympy.Ne: operator.ne,
    sympy.Lt: operator.lt,
    sympy.Le: operator.le,
    sympy.Gt: operator.gt,
    sympy.Ge: operator.ge,
    Negation: operator.not_,
}


def added(cells: Sequence[Cell]) -> Cell:
    """The sum of numbers of any kind."""
    if Value in map(type, cells):
        return plain(total(map(lift, cells)))
    return plain(sum(cells))


def multiplied(left: Cell, right: Cell) -> Cell:
    if type(left) is int and left == 1:
        return plain(right)
    return plain(right * left if type(right) is Value else left * right)


def divided(top: Cell, bottom: Cell) -> Cell:
    if type(top) is Value or type(bottom) is Value:
        return plain(lift(top) / bottom)
    if not bottom:
        raise Undefined("division by zero")
    return plain(fmpq(top) / bottom)


def is_negative(cell: Cell, region: Region) -> bool:
    """Whether a number is below 0 all over the region, or nowhere. Else raises `Undecided`."""
    return holds(cell, NEGATIVE, region) if type(cell) is Value else bool(cell.numerator < 0)


def raised(base: Cell, count: Cell, read: Reader) -> Cell:
    if is_rational(base):
        with suppress(_NotRational):
            return plain(_power(base, count))
    return plain(read.settled(lift(base) ** count))


def convolved(masses: Mapping[Cell, Cell], count: int) -> dict[Cell, Cell]:
    """The masses of the sum of `count` independent draws, each with these masses.

    >>> convolved({0: fmpq(1, 2), 1: fmpq(1, 2)}, 2)
    {0: 1/4, 1: 1/2, 2: 1/4}
    """
    least, width = min(masses), max(masses) - min(masses)
    if all(type(at) is int and is_rational(mass) for at, mass in masses.items()) and width < 50 * len(masses):
        power = fmpq_poly([masses.get(least + k, 0) for k in range(width + 1)]) ** count
        return {count * least + k: plain(mass) for k, mass in enumerate(power.coeffs()) if mass}
    found: dict[Cell, Cell] = {0: 1}
    for _ in range(count):
        terms: dict[Cell, list[Cell]] = {}
        for so_far, weight in found.items():
            check_time()
            for at, mass in masses.items():
                terms.setdefault(plain(so_far + at), []).append(multiplied(weight, mass))
        found = {at: added(parts) for at, parts in terms.items()}
    return found


def over_range(value: Value, x: Symbol, lo: Value, hi: Value, is_whole: bool) -> Value:
    """The integral from `lo` to `hi`, or the sum over the whole numbers from `lo` up to but not including `hi`."""
    if not is_whole or lo == hi:
        return bind(sympy.Integral, value, x, lo, hi)
    if lo.powers or hi.powers or (hi - lo).coefficient > _FEW_TERMS:
        return bind(sympy.Sum, value, x, lo, hi - 1)
    return total(substitute(value, {x: lo + step}) for step in range(int((hi - lo).coefficient)))
