"""Lays a claimed distribution beside the true one, part by part: on the support, and where it must be zero."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, S, Symbol, Tuple

from symbayes import limits
from symbayes.algebra.branches import resolved
from symbayes.algebra.cases import cases
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.algebra.zeros import in_order
from symbayes.marking.fitting import FEW_VALUES, Assertions, Pair, Witness
from symbayes.marking.laws import Height, LawParts, LawRange, each_value
from symbayes.marking.numbers import NOT_DECIDED, is_label, is_number
from symbayes.marking.numerals import Decimal
from symbayes.marking.truth import Truth, components_of, parts_of
from symbayes.model.built_laws import CONDITIONAL
from symbayes.steps.nodes import (
    CHOICES,
    Cases,
    Law,
    Ratio,
    add,
    all_of,
    compare,
    node,
    substitute,
    symbols_in,
    vector,
    walk,
)
from symbayes.values.region import NEGATIVE, Region, span
from symbayes.values.value import INFINITY, ONE, ZERO, Undefined, Value, total, variable
from symbayes.writing.writer import write

_ANOTHER_KIND = Assertions([Pair(ZERO, ONE, Region())])


class TrueDistribution:
    """The true distribution, as claims are compared with it."""

    def __init__(self, truth: Truth) -> None:
        self._truth, self._x, self._reader = truth, truth.question.arguments[0], truth.read.on
        self.components = components_of(self._x, truth.model)
        self._any = Symbol(self._x.name)  # the subject's own symbol may know that it is never negative
        self._heights = list(truth.heights())
        self._points = {r.points[self._x]: height for r, height, _ in self._heights if self._x in r.points}

    def beside_formula(self, formula: Expr, decimals: Mapping[Symbol, Decimal]) -> Assertions:
        if len(self.components) > 1:
            return Assertions([self._on_simplex(formula)])
        if len(kinds := {is_mass for _, _, is_mass in self._heights}) > 1:
            return _ANOTHER_KIND
        formula = substitute(formula, self._true_ends(_in_choices(formula), decimals))
        pairs = [pair for height in self._heights for pair in self._branches(formula, height)]
        if not any(type(part) in (Cases, sympy.Max, sympy.Min) for part in walk(formula)):
            return Assertions(pairs)
        try:
            zeros = [pair for gap in self._stated_zeros(formula, kinds.pop()) for pair in self._outside(formula, gap)]
        except NOT_DECIDED:
            return Assertions(pairs, _undecided)  # it may still be refuted on the support
        return Assertions(pairs + zeros)

    def beside_list(self, claimed: Tuple) -> Assertions:
        """A list may hold the values that the data rule out, or that have no prior weight."""
        truth, masses = self._truth, self._masses()
        values = list(masses)
        if masses and len(values) < len(claimed):
            values = self._declared_values()
        if masses and len(values) != len(claimed) and len(masses) < len(claimed):
            prior = Truth.of(truth.model, replace(truth.question, observed=0, condition=None))
            values = list(TrueDistribution(prior)._masses())
        if not masses or len(values) != len(claimed):
            return _ANOTHER_KIND
        return self._beside_masses(dict(zip(values, map(truth.read, claimed), strict=True)), masses)

    def beside_law(self, parts: LawParts, decimals: Mapping[Symbol, Decimal]) -> Assertions:
        places = {x for at, _ in parts.points for x in symbols_in(at)}
        places |= {x for formula, lo, hi, _ in parts.stretches for x in symbols_in(add(lo, hi)) | _in_choices(formula)}
        ends = self._true_ends(places | {x for _, mass in parts.points for x in _in_choices(mass)}, decimals)

        def is_valid(witness: Witness) -> bool:
            values = {**witness, **{x: self._truth.read(end) for x, end in ends.items()}}
            return parts.is_valid(self._reader(Region(self._truth.read.region.ranges, values)))

        points = [(substitute(at, ends), substitute(mass, ends)) for at, mass in parts.points]
        stretches = [
            LawRange(substitute(formula, ends), substitute(lo, ends), substitute(hi, ends), discrete)
            for formula, lo, hi, discrete in parts.stretches
        ]
        return Assertions(self._beside_parts(points, stretches).pairs, is_valid)

    def _masses(self) -> dict[Value, Value]:
        """Each possible value with its probability; nothing unless they can all be listed."""
        x, masses = self._x, {}
        for height in self._heights:
            for cell in each_value(height.region, x, limits.CASES):
                if x not in cell.points:
                    return {}
                masses[cell.points[x]] = height.on(self._reader(cell))
        return masses

    def _beside_parts(self, points: list[tuple[Expr, Expr]], stretches: list[LawRange]) -> Assertions:
        read, x = self._truth.read, self._x
        if len(self.components) > 1:
            is_simplex = len(stretches) == 1 and not (points or stretches[0].discrete)
            return Assertions([self._on_simplex(stretches[0].formula)]) if is_simplex else _ANOTHER_KIND
        weights: dict[Value, list[Value]] = defaultdict(list)
        for at, mass in points:
            weights[read(at)].append(read(mass))
        claimed = {at: total(found) for at, found in weights.items()}
        if not stretches:
            masses = self._masses()
            return self._beside_masses(claimed, masses) if masses else _ANOTHER_KIND
        if any(map(is_label, self._points)):
            return _ANOTHER_KIND
        density, mass = (add(*(_within(s, x) for s in stretches if s.discrete == kind)) for kind in (False, True))
        spikes = add(*(_if(compare(x, "=", at), weight) for at, weight in points))
        pairs: list[Pair] = []
        for height in self._heights:
            region, _, is_mass = height
            is_whole = is_mass and is_integer(self._reader(region)(x), region)
            pairs += self._branches(add(mass, spikes) if is_whole else spikes if is_mass else density, height)
        for formula, is_mass in ((density, False), (mass, True)):
            pairs += [pair for gap in self._gaps(is_mass) for pair in self._outside(formula, gap)]
        strays = [weight for at, weight in claimed.items() if not self._has_mass_at(at)]
        return Assertions([*pairs, *(Pair(weight, ZERO, read.region) for weight in strays)])

    def _beside_masses(self, claimed: Mapping[Value, Value], true: Mapping[Value, Value]) -> Assertions:
        everywhere = self._truth.read.region
        return Assertions([Pair(claimed.get(at, ZERO), true.get(at, ZERO), everywhere) for at in {**true, **claimed}])

    def _has_mass_at(self, at: Value) -> bool:
        read = self._reader(self._truth.read.region.pinned(self._x, at))
        ranges = [r.ranges[self._x] for r, _, is_mass in self._heights if is_mass and self._x in r.ranges]
        events = (_between(write(within.lo), self._x, write(within.hi)) for within in ranges)
        return at in self._points or (is_integer(at, read.region) and any(map(read.holds, events)))

    def _true_ends(self, unknowns: set[Symbol], decimals: Mapping[Symbol, Decimal]) -> dict[Symbol, Expr]:
        """An unknown that places a cut or a point mass is the true end or point that rounds to it, if there is one."""
        wanted = [x for x in unknowns if x in decimals]
        if not wanted:
            return {}
        ranges = [region.ranges[self._x] for region, _, _ in self._heights if self._x in region.ranges]
        ends = [end for end in (*self._points, *(end for r in ranges for end in r[:2])) if is_number(end)]
        sizes = dict.fromkeys(size for end in ends for size in (end, -end))

        def true_end(decimal: Decimal) -> Value:
            return decimal.value if decimal.value in sizes else next(filter(decimal.fits, sizes), decimal.value)

        return {x: write(true_end(decimals[x])) for x in wanted}

    def _on_simplex(self, formula: Expr) -> Pair:
        (height,), (*others, last) = self._heights, self.components
        inside = height.region.pinned(last, ONE - total(map(variable, others)))
        return Pair.of(formula, height.on(self._reader(inside)), self._reader(inside))

    def _cases(self, formula: Expr, region: Region, x: Symbol) -> list[tuple[Region, Expr]]:
        """`region` cut along `x` into cells, each with the one branch of the formula that holds there."""
        try:
            return cases(region, lambda cell: resolved(formula, self._reader(cell)), [x])
        except NOT_DECIDED:
            if (cells := each_value(region, x, limits.CASES)) == [region]:
                raise
            return [(cell, resolved(formula, self._reader(cell))) for cell in cells]

    def _branches(self, formula: Expr, height: Height) -> Iterator[Pair]:
        for cell, branch in self._cases(formula, height.region, self._x):
            yield Pair.of(branch, height.on(self._reader(cell)), self._reader(cell))

    def _stated_zeros(self, formula: Expr, is_mass: bool) -> list[Region]:
        """The places off the support that a formula in pieces speaks of, and so where it must be zero.

        It speaks of a place by giving it a branch that it uses nowhere on the support, as `else 0` does.
        """
        everywhere, values, x = self._truth.read.region, self._declared_values(), self._any
        used = (branch for height in self._heights for _, branch in self._cases(formula, height.region, self._x))
        own, anywhere = {substitute(branch, {self._x: x}) for branch in used}, substitute(formula, {self._x: x})
        has_kink = any(type(part) is sympy.Abs for part in walk(formula))  # which makes a branch that no one wrote

        def stated(region: Region | None) -> list[bool]:
            branches = [branch for _, branch in self._cases(anywhere, region, x)] if region else []
            return [branch not in own and not (has_kink and x in symbols_in(branch)) for branch in branches]

        ruled_out = [everywhere.pinned(x, at) for at in values if at not in self._points]
        if is_mass and not all(is_integer(at, everywhere) for at in (*self._points, *values)):
            return ruled_out if _has_zero(formula) or any(any(stated(place)) for place in ruled_out) else []
        below, *between, above = self._gaps(is_mass)
        ends, gaps = [*stated(below)[:1], *stated(above)[-1:]], [gap for gap in between if gap]
        is_sparse = is_mass and any(b - a != ONE for a, b in pairwise(values))
        if all(ends) if is_sparse else any(ends):  # of dice with 4, 6 and 8 sides, `n >= 6` says nothing about 7
            return [gap for gap in (below, *gaps, above) if gap]
        places = ruled_out if is_sparse else gaps
        return places if any(ends) or any(any(stated(place)) for place in places) else []

    def _declared_values(self) -> list[Value]:
        """Every value that the variable's own table lists, whatever its weight."""
        law = next((v.law for v in self._truth.model.variables if v.symbol == self._x), None)
        if type(law) is Law and law.family == CONDITIONAL:
            return list(map(self._truth.read, law.arguments[0]))
        if type(law) is not Law or law.family not in ("Table", "Categorical"):
            return []
        places = [self._truth.model.unfold(at) for at, _ in parts_of(law, [self._x]).points]
        values = [] if any(map(symbols_in, places)) else list(dict.fromkeys(map(self._truth.read, places)))
        return values if any(map(is_label, values)) else in_order(values, self._truth.read.region)

    def _gaps(self, is_mass: bool) -> list[Region | None]:
        """What lies below, between and above the true densities, or the true masses at whole numbers."""
        x, everywhere, step = self._x, self._truth.read.region, int(is_mass)
        spans = [r.ranges[x][:2] for r, _, kind in self._heights if kind == is_mass and x in r.ranges]
        if is_mass and (wholes := [(at, at) for at in self._points if is_integer(at, everywhere)]):
            ends = dict(wholes + spans)
            spans = [(lo, ends[lo]) for lo in in_order(ends, everywhere)] if spans else wholes
        starts = [-INFINITY, *(hi if hi.is_infinite else hi + step for _, hi in spans)]
        stops = [*(lo if lo.is_infinite else lo - step for lo, _ in spans), INFINITY]
        return [
            None
            if lo == (hi if hi.is_infinite else hi + step)
            else everywhere.narrowed(self._any, span(lo, hi, is_mass))
            for lo, hi in zip(starts, stops, strict=True)
        ]

    def _outside(self, formula: Expr, gap: Region | None) -> Iterator[Pair]:
        if gap is None:
            return
        formula = substitute(formula, {self._x: self._any})
        for part, branch in self._cases(formula, gap, self._any):
            if _counts_no_ways(branch, self._reader(part)):
                continue
            for cell in [part] if branch is S.Zero else each_value(part, self._any, FEW_VALUES):
                pair = Pair(ONE, ZERO, cell)  # where a formula has no value, it is not zero
                with suppress(Undefined):
                    pair = Pair.of(branch, ZERO, self._reader(cell))
                yield pair


def _undecided(witness: Witness) -> bool:
    raise NotImplementedError("this formula off the support")


def _counts_no_ways(formula: Expr, read: Reader) -> bool:
    """Whether a factor is choose(n, k) with k outside 0 to n, which is 0 by convention."""
    if type(formula) in (sympy.Mul, Ratio):
        return any(_counts_no_ways(part, read) for part in formula.args[: 1 if type(formula) is Ratio else None])
    if type(formula) is not sympy.binomial:
        return False
    (n, k), region = map(read, formula.args), read.region
    are_counts = is_integer(n, region) and is_integer(k, region) and not sign(n, region) & NEGATIVE
    return are_counts and NEGATIVE in (sign(k, region), sign(n - k, region))


def _in_choices(formula: Expr) -> set[Symbol]:
    """The symbols on which the choice between a formula's branches turns."""
    choices = [part for part in walk(formula) if type(part) in CHOICES]
    tests = [case.args[1] if type(choice) is Cases else case for choice in choices for case in choice.args]
    return {x for test in tests for x in symbols_in(test)}


def _has_zero(formula: Expr) -> bool:
    return any(case.args[0] is S.Zero for part in walk(formula) if type(part) is Cases for case in part.args)


def _if(event: Expr, value: Expr) -> Expr:
    return node(Cases, vector((value, event)), vector((S.Zero, S.true)))


def _between(lo: Expr, x: Symbol, hi: Expr) -> Expr:
    return all_of(compare(lo, "<=", x), compare(x, "<=", hi))


def _within(stretch: LawRange, x: Symbol) -> Expr:
    return _if(_between(stretch.lo, x, stretch.hi), stretch.formula)
