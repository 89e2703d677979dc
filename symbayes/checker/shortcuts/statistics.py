"""Sufficient statistics: a product of one density at many numbers, taken by adding up exponents."""

from collections.abc import Collection, Mapping, Sequence

from flint import fmpq
from sympy import Expr, Symbol

from symbayes.algebra.cases import cases
from symbayes.algebra.reading import Reader
from symbayes.checker.claims import require, require_equal
from symbayes.checker.semantics.factors import Chance, Counts
from symbayes.checker.semantics.laws import Component, Distribution
from symbayes.model.facts import Fact, Facts
from symbayes.steps.nodes import Named, Totals, compare, symbols_in, vector
from symbayes.values.binding import substitute
from symbayes.values.functions import exp, logarithm
from symbayes.values.polynomials import separate
from symbayes.values.region import Range, Region, Undecided, span
from symbayes.values.value import ONE, ZERO, Value, atom, lift, product, symbol_base, terms, total, variable


class SufficientStatistics:
    """The totals over one update's draws. Each of the `names`, such as Σ(y²), becomes a fact that steps may cite."""

    def __init__(self, facts: Facts, tallies: Mapping[Symbol, Counts], names: Sequence[Named]) -> None:
        self._facts, self._totals = facts, dict[Value, Value]()
        self._data = {x: _as_numbers(counts) for x, counts in tallies.items()}
        for name in names:
            kernel = facts.reader()(*name.arguments)
            require(name.head == "Σ" and len(kernel.free) == 1 and self._data.get(*kernel.free), "it names no total")
            require(not facts.all(name), "it redefines a name")
            facts.record(name, Fact(facts.everywhere, name, self._total(kernel, *kernel.free)))
            self._totals[kernel] = facts.value(name)

    def likelihood(self, law: Distribution, counts: Counts, region: Region) -> Chance | None:
        """It needs a law with one formula on one interval. That holds all the data if it holds the two extremes."""
        part, x, read = law.components[0], law.symbols[0], self._facts.reader(region)
        if type(outcome := next(iter(counts))) is Totals:
            require(len(counts) == len(law.components) == 1 and part.bounds, "it is no sample of one formula")
            return _of_any_sample(part, outcome, counts[outcome], read, self._facts.everywhere.ranges)
        if len(counts) < 4 or len(law.components) + len(part.bounds) + len(part.points) != 2 or not self._data.get(x):
            return None
        data, whole = self._data[x], part.bounds[0].whole
        least, most, size = lift(min(data)), lift(max(data)), sum(data.values())
        try:
            is_inside = all(read.on(region.pinned(x, end)).holds(part.support) for end in (least, most))
            if not is_inside or (whole and any(value.q != 1 for value in data)):
                return Chance(ZERO)
            density = read.on(region.binding(x, Range(least, most, whole, False, False, random=False)))(part.density)
        except Undecided:
            return None
        constant, varying = separate(density, x)
        factors = [constant**size]
        for base, exponent in varying.powers.items():
            if x not in base.free:  # ∏ b^(c·k(x)) = b^(c·Σk)
                split = (separate(term, x) for term in terms(lift(exponent)))
                factors.append(atom(base) ** total(c * self._total(kernel, x) for c, kernel in split))
            elif base is symbol_base(x) and type(exponent) is Value and x not in exponent.free and min(data) > 0:
                factors.append(exp(exponent * self._total(logarithm(variable(x)), x)))
            else:
                factors += (substitute(atom(base, exponent), {x: lift(at)}) ** n for at, n in data.items())
        return Chance(read.settled(product(factors)), ONE * (0 if whole else size))

    def _total(self, kernel: Value, x: Symbol) -> Value:
        if kernel not in self._totals:
            data, degree = self._data[x].items(), kernel.powers.get(symbol_base(x), 0)
            if type(degree) is int and degree >= 0 and kernel == variable(x) ** degree:
                self._totals[kernel] = lift(sum((at**degree * n for at, n in data), fmpq(0)))
            else:
                self._totals[kernel] = total(substitute(kernel, {x: lift(at)}) * n for at, n in data)
        return self._totals[kernel]


def _of_any_sample(part: Component, outcome: Totals, size: Value, read: Reader, assumed: Collection[Symbol]) -> Chance:
    """One draw's density is the product of each base^(multiple · kernel), so a sample's has each kernel's total there.

    A factor with no multiple is free of the unknowns, and has its product. Draws lie in the support if the extremes do.
    """
    (covariates, factors, least, most), (_, lo, hi, whole), support = outcome.args, part.bounds[0], read.region
    for x, start, stop, _ in part.bounds:
        support = support.binding(x, span(read.on(support)(start), read.on(support)(stop), whole))
    own = {*(bounds[0] for bounds in part.bounds), *dict(part.points)}
    for x, at in part.points:  # the last item of a vector
        require(symbols_in(at) <= {*own, *assumed}, "the draws' total has an unknown in it")
        support = support.pinned(x, read.on(support)(at))
    if not all(a == b or read.holds(compare(a, "<=", b)) for a, b in ((lo, least), (most, hi))):
        return Chance(ZERO)
    for *power, kernel, _ in factors:
        require(symbols_in(vector(power)).isdisjoint((*own, *covariates)), "a base changes from draw to draw")
        require(symbols_in(kernel) <= {*own, *assumed}, "a total has an unknown in it")

    def with_each(place: int, on: Reader) -> Value:
        return product(on(f[0]) ** (on(f[1]) * on(f[place])) if f[2:] else on(f[place]) for f in factors)

    def compare_on(cell: Region) -> None:
        require_equal(with_each(-2, read.on(cell)), read.on(cell)(part.density), cell, "its density has other factors")

    cases(support, compare_on, own)
    return Chance(read.settled(with_each(-1, read)), ONE * (0 if whole else size))


def _as_numbers(counts: Mapping[Expr, Value]) -> dict[fmpq, int]:
    """The data, if each outcome is a fraction and each count a number; otherwise nothing."""
    if any(not outcome.is_Rational or count.powers for outcome, count in counts.items()):
        return {}
    return {fmpq(outcome.p, outcome.q): int(count.coefficient) for outcome, count in counts.items()}
