"""Marks a formula that holds rounded numbers, by finding exact numbers that round to them and make it right.

The search compares like parts of the two sides, and may guess. What it finds counts only once the sides are proved
equal with it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations, islice, permutations, product
from typing import NamedTuple, TypeAlias

import sympy
from flint import fmpq
from sympy import Expr, Symbol

from symbayes.algebra.cases import cases
from symbayes.algebra.equality import constant_multiple
from symbayes.algebra.equations import candidates
from symbayes.algebra.formulas import may_be_undefined, require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import sign, sign_test
from symbayes.balls.enclose import floor
from symbayes.marking.laws import each_value
from symbayes.marking.marks import Mark, best, worst
from symbayes.marking.numbers import attempted, equality
from symbayes.marking.numerals import Decimal, Numerals
from symbayes.marking.unknowns import Unknowns
from symbayes.values.binding import contains, pull_constant, substitute
from symbayes.values.functions import exp, logarithm
from symbayes.values.region import POSITIVE, Region, Undecided
from symbayes.values.value import (
    INFINITY,
    ONE,
    ZERO,
    E,
    Undefined,
    Value,
    atom,
    is_gamma,
    lift,
    symbol_base,
    terms,
    total,
)

FACTOR = Symbol("·factor", nonnegative=True)
"""An unknown that may be any positive number, for a claim that need only be proportional."""

FEW_VALUES = 30
_MOST_GUESSES, _FEW_TERMS = 40, 6
_NO_METHOD = (NotImplementedError, Undecided, Undefined)

Witness: TypeAlias = Mapping[Symbol, Value]
Equation: TypeAlias = tuple[Value, Value]


class Pair(NamedTuple):
    """A claimed value and the true one, on a region where each has one formula.

    `written` is the claim before it was simplified, which can hide that it has no value there, and its reader.
    """

    claimed: Value
    true: Value
    region: Region
    written: tuple[Expr, Reader] | None = None

    @classmethod
    def of(cls, formula: Expr, true: Value, read: Reader) -> "Pair":
        return cls(read(formula), true, read.region, (formula, read) if may_be_undefined(formula) else None)

    def mark_domain(self, witness: Witness) -> Mark:
        """Raises `Undefined` if the claim has no value on some of the region."""
        if self.written is not None:
            formula, read = self.written
            region = Region(self.region.ranges, {**self.region.points, **witness})
            cases(region, lambda cell: require_defined(formula, read.on(cell)), region.ranges)
        return Mark.RIGHT

    def value_by_value(self) -> list["Pair"]:
        """Nothing, unless the region is a few whole numbers. Formulas that differ may still agree on those."""
        cells = [cell for x in list(self.region.ranges)[-1:] for cell in each_value(self.region, x, FEW_VALUES)]
        return [self.on(cell) for cell in cells if cell is not self.region]

    def on(self, cell: Region) -> "Pair":
        return Pair(substitute(self.claimed, cell.points), substitute(self.true, cell.points), cell)

    def mark(self) -> Mark:
        found = attempted(partial(equality, self.claimed, self.true, self.region))
        if found is Mark.UNDECIDED and (listed := self.value_by_value()):
            return worst(pair.mark() for pair in listed)
        return found


class Assertions(NamedTuple):
    """All that a claim asserts. `is_valid` says whether, with those values, its parameters are in their domains.

    `variables` are the symbols on which `FACTOR` may not depend.
    """

    pairs: Sequence[Pair]
    is_valid: Callable[[Witness], bool] = lambda _: True
    variables: Collection[Symbol] = ()


def mark_fitted(compare: Callable[[Unknowns], Assertions], numerals: Numerals, discrete: bool = False) -> Mark:
    """`compare` is tried with no unknowns, then with one for each number typed, then with one for each place."""

    def mark(unknowns: Unknowns) -> Mark:
        comparison = compare(unknowns)
        return _Fitting(comparison, unknowns.decimals).mark()

    exactly = attempted(partial(mark, Unknowns(Numerals(""))))
    if exactly is Mark.RIGHT or not numerals.may_be_rounded:
        return exactly
    shared = Unknowns(numerals, discrete=discrete)
    found = attempted(partial(mark, shared))
    if not found.passes and shared.repeats:
        found = best([found, attempted(partial(mark, Unknowns(numerals, discrete=discrete, shared=False)))])
    return Mark.ROUNDED if found.passes else exactly if found is Mark.WRONG else found


class _Fitting:
    def __init__(self, comparison: Assertions, decimals: Mapping[Symbol, Decimal]) -> None:
        self._comparison, self._decimals = comparison, decimals
        self._unknowns = frozenset([*decimals, FACTOR])
        self._typed = {FACTOR: ONE} | {x: decimal.value for x, decimal in decimals.items()}

    def mark(self) -> Mark:
        marks = [Mark.WRONG]
        for found in islice(self._marks(self._comparison.pairs, {}), _MOST_GUESSES):
            if found.passes:
                return found
            marks.append(found)
        return best(marks)

    def _marks(self, pairs: Sequence[Pair], witness: Witness) -> Iterator[Mark]:
        """Solves each equation that has one unknown. Where those run out, it guesses one and goes on."""
        while True:
            equations = self._equations(pairs)
            if not (solved := self._solved(equations)):
                break
            pairs, witness = _given(pairs, solved), {**witness, **solved}
        yield attempted(partial(self._confirmed, pairs, witness))
        tangled = {x for left, _ in equations if len(left.free & self._unknowns) > 1 for x in left.free}
        guesses = [shapes] if (shapes := self._shapes(pairs, equations)) else []
        guesses += [{x: typed} for x, typed in self._typed.items() if x in tangled]
        for side in (1, -1):
            guesses += [{x: d.value + d.half_unit * side} for x, d in self._decimals.items() if x in tangled]
        branches = [self._marks(_given(pairs, guess), {**witness, **guess}) for guess in guesses]
        while branches:  # in turn, so that one bad guess does not use up every try
            branch = branches.pop(0)
            with suppress(StopIteration, Undefined):
                yield next(branch)
                branches.append(branch)

    def _shapes(self, pairs: Sequence[Pair], equations: Iterable[Equation]) -> dict[Symbol, Value]:
        """A guess at the unknowns inside Γ and B: each is a true exponent, or the sum of two, plus a whole number."""
        inside = {x for left, _ in equations for base in left.powers if is_gamma(base) for x in base.free}
        powers = (lift(power) for pair in pairs for base, power in pair.true.powers.items() if base.free)
        exponents = list(islice(dict.fromkeys(power for power in powers if not power.free), _FEW_TERMS))
        starts = [*exponents, *(-power for power in exponents), *(a + b for a, b in combinations(exponents, 2))]
        found: dict[Symbol, Value] = {}
        for x, start in product(inside & self._decimals.keys(), starts):
            with suppress(*_NO_METHOD):
                if self._fits(x, shape := start + floor(self._typed[x] - start + fmpq(1, 2))):
                    found.setdefault(x, shape)
        return found

    def _confirmed(self, pairs: Sequence[Pair], witness: Witness) -> Mark:
        found, values = Mark.RIGHT, {**self._typed, **witness}
        for pair in _given(pairs, self._typed):
            if (found := worst([found, pair.mark(), attempted(partial(pair.mark_domain, values))])) is Mark.WRONG:
                return found
        return found if self._comparison.is_valid(values) else Mark.WRONG

    def _equations(self, pairs: Sequence[Pair]) -> list[Equation]:
        found: list[Equation] = []
        for whole in pairs:
            if not (whole.true.is_zero or self._unknowns.isdisjoint(whole.claimed.free)):
                for pair in (whole, *whole.value_by_value()):
                    with suppress(*_NO_METHOD):
                        found.extend(_like_parts(pair, (pair.claimed.free | pair.true.free) - self._unknowns))
                    if FACTOR in pair.claimed.free:
                        quotient = constant_multiple(pair.claimed, pair.true, self._comparison.variables)
                        found += [] if quotient is None else [(quotient, ONE)]
        return [(left, right) for left, right in found if left.free & self._unknowns]

    def _solved(self, equations: Iterable[Equation]) -> Witness:
        solved: dict[Symbol, Value] = {}
        for left, right in equations:
            x, *others = left.free & self._unknowns
            if not others and x not in solved:
                with suppress(*_NO_METHOD):
                    solved.update((x, root) for root in _roots(left, right, x) if self._fits(x, root))
        return solved

    def _fits(self, x: Symbol, root: Value) -> bool:
        if x is FACTOR:
            return bool(root.free) or sign(root, Region()) == POSITIVE
        return not root.free and bool(self._decimals[x].fits(root))


def _given(pairs: Sequence[Pair], values: Witness) -> list[Pair]:
    return [pair._replace(claimed=substitute(pair.claimed, values)) for pair in pairs]


def _roots(left: Value, right: Value, x: Symbol) -> list[Value]:
    if contains(left, sympy.log) and len(terms(left)) > 1:
        left, right = exp(left), exp(right)
    power = left.powers.get(symbol_base(x), 0)
    if power and not isinstance(power, Value) and x not in (rest := left / atom(symbol_base(x), power)).free:
        return [(right / rest) ** (1 / fmpq(power))]
    bases = [base for base in (left - right).powers if x in base.free]
    return [
        root for base in bases for root in candidates(base, x, ZERO, INFINITY, sign_test(Region()), may_bisect=False)
    ]


def _like_parts(pair: Pair, variables: Collection[Symbol]) -> Iterator[Equation]:
    """Equations between constants, which may or may not follow from the two sides being equal."""
    if not variables:
        yield pair.claimed, pair.true
        return
    if (quotient := constant_multiple(pair.claimed, pair.true, variables)) is not None:
        yield quotient, ONE
        return
    true: dict[Hashable, list[Value]] = defaultdict(list)
    for place, constant in _constants(pair.true, variables):
        true[place].append(constant)
    for place, constant in _constants(pair.claimed, variables):
        yield from ((constant, other) for other in true[place])


def _constants(value: Value, variables: Collection[Symbol]) -> Iterator[tuple[Hashable, Value]]:
    """The constants in a formula, each with a description of its place that does not depend on how it was written."""
    parts = _by_kernel(value, variables)
    for kernel in dict.fromkeys([_split(value, variables)[1], *parts]):
        logs = []
        for base, exponent in kernel.powers.items():
            if base.free.isdisjoint(variables):
                logs.append(lift(exponent) * (ONE if base is E else logarithm(atom(base))))
                continue
            yield from ((("power", base, key), c) for key, c in _by_kernel(lift(exponent), variables).items())
            if base.kind in (sympy.Add, sympy.Mul):
                inside = _by_kernel(total(base.args), variables)
                for a, b in permutations(islice(inside, _FEW_TERMS), 2):
                    yield ("ratio", a, b), inside[a] / inside[b]
                yield from ((("sum", key), c) for term in base.args for key, c in _constants(term, variables))
            elif base.kind is not Symbol:
                for argument in (part for part in base.args if isinstance(part, Value)):
                    yield from (((base.kind, key), c) for key, c in _constants(argument, variables))
        if logs:
            yield from ((("exp", key), c) for key, c in _constants(total(logs), variables))
    yield from parts.items()


def _split(value: Value, variables: Collection[Symbol]) -> tuple[Value, Value]:
    """A constant, and a kernel that holds the variables."""
    constant = value
    for x in sorted(variables, key=str):
        constant = pull_constant(constant, x)[0]
    return constant, ONE if value.is_zero else value / constant


def _by_kernel(value: Value, variables: Collection[Symbol]) -> dict[Value, Value]:
    """`value` multiplied out, with the constant of each kernel."""
    found: dict[Value, list[Value]] = defaultdict(list)
    for term in terms(value):
        constant, kernel = _split(term, variables)
        found[kernel].append(constant)
    return {kernel: total(constants) for kernel, constants in found.items()}
