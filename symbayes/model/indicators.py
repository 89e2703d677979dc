"""Choices as exponents: f if A, and else g, is f^I(A) · g^I(not A), where I is 1 if its event holds and otherwise 0."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import and_
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import formula_signs
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds, is_integer
from symbayes.budget import check_time
from symbayes.model.parts import put_in
from symbayes.steps.nodes import (
    CHOICES,
    OPERATORS,
    AnyOf,
    Cases,
    Law,
    Negation,
    Ratio,
    all_of,
    compare,
    mul,
    node,
    subtract,
    symbols_in,
    vector,
    walk,
)
from symbayes.values.region import NEGATIVE, NIL, POSITIVE, Range, Region, Undecided
from symbayes.values.value import INFINITY, ONE, ZERO, Undefined, Value

Power = tuple[Expr, Expr]
Values = Mapping[Symbol, Sequence[Expr]]
_BINDING = (sympy.Integral, sympy.Sum)
_OPPOSITES = {"=": "!=", "!=": "=", "<": ">=", "<=": ">", ">": "<=", ">=": "<"}


def indicator(event: Expr) -> Expr:
    return node(Cases, vector((S.One, event)), vector((S.Zero, S.true)))


def branches(expr: Expr, values: Values, bound: Collection[Symbol] = ()) -> Iterator[tuple[tuple[Expr, ...], Expr]]:
    """Each way in which a law's or a formula's choices can fall: the events that pick it, and what it then is.

    A choice that mentions a `bound` symbol is left.
    """
    check_time()
    choice = next((part for part in walk(expr) if type(part) is Cases and symbols_in(part).isdisjoint(bound)), None)
    if choice is None:
        yield (), _without_idle_parts(expr)
        return
    passed: list[Expr] = []
    for value, event in choice.args:
        known = {choice: value} | dict.fromkeys(passed, S.false) | {event: S.true}
        for also, chosen in branches(put_in(expr, known), values, bound):
            yield (*_reached(event, passed, values), *also), chosen
        passed.append(event)


def _reached(event: Expr, passed: Sequence[Expr], values: Values) -> list[Expr]:
    """That an event holds and the earlier ones do not, less what goes without saying."""
    tests = [each for each in (*passed, event) if each is not S.true]
    is_a_list = all(e.is_Equality and e.args[0] == tests[0].args[0] and not symbols_in(e.args[1]) for e in tests)
    if tests and is_a_list and len({e.args[1] for e in tests if not e.args[1].args}) == len(tests):
        left = [at for at in values.get(tests[0].args[0], ()) if compare(tests[0].args[0], "=", at) not in tests]
        if event is not S.true or len(left) == 1:
            return [compare(tests[0].args[0], "=", left[0]) if event is S.true else event]
    return [*map(_opposite, passed), *[event] * (event is not S.true)]


def _opposite(event: Expr) -> Expr:
    sign = OPERATORS.get(type(event))
    return compare(event.args[0], _OPPOSITES[sign], event.args[1]) if sign else node(Negation, event)


def _without_idle_parts(expr: Expr) -> Expr:
    """The one part of a mixture that has any weight, if there is just one."""
    if type(expr) is Law and expr.family == "Mixture":
        parts = [row for row in expr.arguments if row.args[1] != 0]
        return _without_idle_parts(parts[0].args[0]) if len(parts) == 1 and parts[0].args[1] == 1 else expr
    return expr


def _powers_in(expr: Expr) -> Iterator[tuple[Expr, ...]]:
    """Each factor of a product as a base, and then the factors of its exponent."""
    if type(expr) is sympy.Mul:
        yield from (found for factor in expr.args for found in _powers_in(factor))
    elif type(expr) is Ratio:
        yield from _powers_in(expr.args[0])
        yield from ((base, S.NegativeOne, *exponents) for base, *exponents in _powers_in(expr.args[1]))
    else:
        yield (S.Exp1, *expr.args) if type(expr) is sympy.exp else expr.args if type(expr) is sympy.Pow else (expr,)


class Alternative(NamedTuple):
    """Where the events `picked` hold, a term is `density` if all of `support` hold, and otherwise 0."""

    picked: tuple[Expr, ...]
    density: Expr
    support: Sequence[Expr]


def as_powers(
    found: Sequence[Alternative], count: Expr, values: Values, read: "Opaque"
) -> tuple[list[Power], list[Expr]]:
    """The powers whose product is a term to the power `count`, and the events outside which it is 0 instead."""
    shared = [event for event in found[0].support if all(event in each.support for each in found)]
    own = ((each.picked, event) for each in found for event in each.support if event not in shared)
    events = [*shared, *(node(AnyOf, _opposite(all_of(*picked)), event) for picked, event in own)]
    possible = [each for each in found if False not in map(read.decides, each.support)]
    factors = [Counter(_powers_in(each.density)) for each in possible]
    common = reduce(and_, factors) if factors else Counter()
    parts = [((), common), *((each.picked, rest - common) for each, rest in zip(possible, factors, strict=True))]
    powers, counts = list[Power](), [count] * (count is not S.One)
    for picked, (base, *exponents) in ((picked, factor) for picked, some in parts for factor in some.elements()):
        is_a_choice = type(base) is Cases and all(type(part) not in _BINDING for part in walk(base))
        for also, chosen in branches(base, values) if is_a_choice else [((), base)]:
            event = all_of(*picked, *also)
            if also and not exponents and read(chosen).is_zero:
                events.append(_opposite(event))
                continue
            weights = [indicator(event)] * (event is not S.true) + counts
            inner = _powers_in(chosen) if also and not exponents else [(chosen,)]
            powers += ((new, mul(*exponents, *more, *weights)) for new, *more in inner)
    return powers, events


class Restrictions(NamedTuple):
    """Where a variable is above each of `lows`, below each of `highs`, and the `others` hold."""

    lows: list[Expr]
    highs: list[Expr]
    others: list[Expr]


class Opaque:
    """Reads formulas with a symbol for each choice in them, so that no case is split.

    What holds for any values of those symbols holds for the choices. `choices` has what each stands for.
    """

    def __init__(self, region: Region) -> None:
        self.choices, self._symbols, self._ranges = dict[Symbol, Expr](), dict[Expr, Symbol](), dict(region.ranges)
        self.reader = Reader(Region(self._ranges))

    def declare(self, x: Symbol, within: Range) -> Symbol:
        """A symbol that no formula has yet been read with."""
        self._ranges[x] = within
        return x

    def covered(self, expr: Expr) -> Expr:
        if type(expr) in CHOICES and symbols_in(expr):
            if expr not in self._symbols:
                is_indicator = type(expr) is Cases and [case.args[0] for case in expr.args] == [1, 0]
                is_size = is_indicator or formula_signs(expr, self.reader) == POSITIVE
                within = Range(ZERO if is_size else -INFINITY, ONE if is_indicator else INFINITY, is_indicator)
                within = within._replace(lo_open=not is_size, hi_open=not is_indicator, random=False)
                x = Symbol(f"choice {len(self._symbols)}", **{"nonnegative": True} if is_size else {})
                self._symbols[expr], self.choices[x] = self.declare(x, within), expr
            return self._symbols[expr]
        parts = [part if type(expr) in _BINDING else self.covered(part) for part in expr.args]
        return expr if all(new is old for new, old in zip(parts, expr.args, strict=True)) else node(type(expr), *parts)

    def __call__(self, expr: Expr) -> Value:
        return self.reader(self.covered(expr))

    def moved_by(self, symbols: Sequence[Symbol]) -> set[Symbol]:
        """The symbols, and those for the choices that depend on them."""
        return {*symbols, *(x for x, choice in self.choices.items() if not symbols_in(choice).isdisjoint(symbols))}

    def decides(self, event: Expr) -> bool | None:
        """Whether an event holds almost everywhere, or nowhere; None if neither is shown."""
        if (sign := OPERATORS.get(type(event))) in (">", ">=") and event.args[1] == 0:
            is_size = formula_signs(size := self.covered(event.args[0]), self.reader) == POSITIVE
            if is_size and (sign == ">=" or self._is_never_zero(size)):
                return True
        with suppress(Undecided):
            return self.reader.holds(self.covered(event))
        return None

    def _is_never_zero(self, expr: Expr) -> bool:
        """Of a formula that is not negative."""
        if type(expr) is sympy.Add and all(formula_signs(term, self.reader) == POSITIVE for term in expr.args):
            return any(map(self._is_never_zero, expr.args))
        if type(expr) in (sympy.Mul, Ratio):
            return all(map(self._is_never_zero, expr.args))
        with suppress(Undecided):
            return not holds(self.reader(expr), NIL, self.reader.region)
        return False

    def greatest(self, ends: Sequence[Expr], side: int = 1) -> list[Expr]:
        """The lower bounds that no other is shown to pass; or with a `side` of −1, the upper ones."""
        kept: list[Expr] = []
        for end in ends:
            if type(end) is (sympy.Max if side > 0 else sympy.Min):
                kept = self.greatest([*kept, *end.args], side)
            elif not any(self._is_as_tight(other, end, side) for other in kept):
                kept = [*(other for other in kept if not self._is_as_tight(end, other, side)), end]
        return kept

    def _is_as_tight(self, end: Expr, other: Expr, side: int) -> bool:
        if end.is_infinite or other.is_infinite:
            return bool(other == -side * S.Infinity)
        with suppress(Undecided):
            return not holds(self(subtract(end, other)) * side, NEGATIVE, self.reader.region)
        return False

    def _as_a_bound(self, event: Expr, x: Symbol) -> tuple[int, Expr] | None:
        """The side, 1 for a lower bound, and the end, if an event only bounds `x`. A whole `x` needs a whole end."""
        sign = OPERATORS.get(type(event), "=")
        if sign[0] not in "<>" or x not in event.args:
            return None
        end = event.args[event.args[0] == x]
        if x in symbols_in(end) or (self._ranges[x].integer and not self._is_whole(end, sign)):
            return None
        return 1 if (sign[0] == ">") == (event.args[0] == x) else -1, end

    def _is_whole(self, end: Expr, sign: str) -> bool:
        return "=" in sign and (end.is_infinite or is_integer(self(end), self.reader.region))

    def sorted_out(self, events: Iterable[Expr], symbols: Sequence[Symbol], has_ends: bool) -> Restrictions:
        """What events ask of a variable, which `has_ends` if it is a number whose values are not listed."""
        ends, others = {1: [S.NegativeInfinity] * has_ends, -1: [S.Infinity] * has_ends}, list[Expr]()
        for event in dict.fromkeys(events):
            if (is_true := self.decides(event)) is False:
                raise Undefined("data that are impossible under this model")
            if has_ends and (bound := self._as_a_bound(event, symbols[0])):
                ends[bound[0]].append(bound[1])
            elif is_true is None and not symbols_in(event).isdisjoint(symbols):
                if event.is_Equality and has_ends and not self._ranges[symbols[0]].integer:
                    raise NotImplementedError("a variable that the others fix, and so has no density")
                others.append(event)
        return Restrictions(self.greatest(ends[1]), self.greatest(ends[-1], -1), others)
