"""What a law means once its parents have values: pieces, each a point mass, a run of whole numbers or a density."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from flint import fmpq
from sympy import Expr, Symbol

from symbayes.algebra.pointwise import (
    Cell,
    Formula,
    added,
    compiled,
    convolved,
    divided,
    is_negative,
    is_rational,
    multiplied,
    remembered,
)
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer
from symbayes.checker.claims import Refuted, Unproved, require
from symbayes.checker.semantics.laws import Distribution
from symbayes.limits import TABLE_CELLS
from symbayes.model.families import FAMILIES
from symbayes.steps.nodes import Label, Law, all_of, law
from symbayes.values.value import Undefined, Value


class Run(NamedTuple):
    """A formula for the mass at each whole number from `lo` to `hi`; or, if not `is_whole`, for the density."""

    lo: Cell
    hi: Cell
    is_whole: bool
    formula: Callable[[Cell], Cell]
    weight: Cell = 1

    def height(self, at: Cell) -> Cell:
        return self.formula(at) if self.weight == 1 else multiplied(self.formula(at), self.weight)


class Measure:
    """A distribution: the masses at some `points`, and `runs`."""

    def __init__(self, points: Sequence[tuple[Cell, Cell]], runs: Sequence[Run], read: Reader) -> None:
        self.points, self.runs, self._region = points, runs, read.region
        self.is_density = bool(runs) and not runs[0].is_whole
        if points or runs[1:]:
            is_mixed = (self.is_density and points) or any(run.is_whole == self.is_density for run in runs)
            require(not is_mixed, "masses and a density mix")
            require(all(type(at) is not Value for at, _ in points), "a value is not a fraction or a label")

    def lies_between(self, lo: Cell, at: Cell, hi: Cell) -> bool:
        if type(lo) is type(hi) is type(at) is int:
            return lo <= at <= hi
        for end, side in ((lo, -1), (hi, 1)):
            if type(end) is Value and end.is_infinite:
                if end.coefficient * side < 0:
                    return False
            elif is_negative(multiplied(added([end, -at]), side), self._region):
                return False
        return True

    def at(self, value: Cell) -> Cell:
        """The mass or the density at a fraction or a label."""
        runs = [] if type(value) is Label else [run for run in self.runs if type(value) is int or not run.is_whole]
        heights = [run.height(value) for run in runs if self.lies_between(run.lo, value, run.hi)]
        heights += (mass for at, mass in self.points if at == value)
        return heights[0] if len(heights) == 1 else added(heights)

    def listed(self, lo: Cell = None, hi: Cell = None) -> dict[Cell, Cell]:
        """Every value with its mass. The runs go no further than `lo` and `hi`, where those are fractions."""
        found: dict[Cell, Cell] = {}
        for at, mass in (*self.points, *(pair for run in self.runs for pair in _along(run, lo, hi))):
            size, before = len(found), found.setdefault(at, mass)
            if len(found) == size:
                found[at] = added([before, mass])
        return found


def _along(run: Run, lo: Cell, hi: Cell) -> Iterator[tuple[int, Cell]]:
    firsts, lasts = list(filter(is_rational, (run.lo, lo))), list(filter(is_rational, (run.hi, hi)))
    are_plain = all(is_rational(end) or end.is_infinite for end in (run.lo, run.hi))
    require(run.is_whole and are_plain and firsts and lasts, "a variable has too many values for a table")
    first, last = int(fmpq(max(firsts)).ceil()), int(fmpq(min(lasts)).floor())
    require_size(last - first)
    return ((at, run.height(at)) for at in range(first, last + 1))


def require_size(cells: int) -> None:
    if cells > TABLE_CELLS:
        raise Unproved(f"a table is past the limit of {TABLE_CELLS:,} cells")


Given = Callable[[Sequence[Cell]], Measure]
"""A law as a function of its parents' values. It raises `Undefined` where the law is no distribution."""


def _valid(condition: object) -> None:
    if not condition:
        raise Undefined("a parameter out of its domain")


class LawReading:
    """Reads laws on one region."""

    def __init__(self, read: Reader) -> None:
        self.read = read
        self._family = cache(self._new_family)

    def constant(self, expr: Expr) -> Cell:
        return expr if type(expr) is Label else compiled(expr, [], self.read)(())

    def of(self, written: Law, x: Symbol, parents: Sequence[Symbol]) -> Given:
        def each(*exprs: Expr) -> Callable[[Sequence[Cell]], list[Cell]]:
            formulas: list[Formula] = [compiled(expr, parents, self.read) for expr in exprs]
            return lambda row: [formula(row) for formula in formulas]

        match written.family, written.arguments:
            case name, arguments if name in FAMILIES:
                family, numbers = self._family(name, written.keywords), each(*arguments)
                return lambda row: family(*numbers(row))
            case "Point", (at,):
                point = each(at)
                return lambda row: Measure([(point(row)[0], 1)], (), self.read)
            case "Categorical", (chances,):
                numbers = each(*chances.args)
                return lambda row: self._shared(range(1, len(chances) + 1), numbers(row), must_be_one=True)
            case "Table", entries:
                values, weights = each(*(e.args[0] for e in entries)), each(*(e.args[1] for e in entries))
                return lambda row: self._shared(values(row), weights(row))
            case "Mixture", entries:
                parts, weights = [self.of(e.args[0], x, parents) for e in entries], each(*(e.args[1] for e in entries))
                return lambda row: self._mixed(parts, self._shares(weights(row)), row)
            case "Sum", (count, term):
                one, times = self.of(term, x, parents), each(count)
                return lambda row: self._summed(one(row), *times(row))
            case "Truncated", (inner, lo, hi):
                one, ends = self.of(inner, x, parents), each(lo, hi)
                return lambda row: self._cut(one(row), *ends(row))
            case "Mass", (formula, lo, hi):
                height, ends = compiled(formula, [*parents, x], self.read), each(lo, hi)
                return lambda row: self._typed(lambda at: height([*row, at]), *ends(row))
        raise Refuted(f"a {written.family} has no table")

    def _new_family(self, name: str, keywords: tuple[str, ...]) -> Callable[..., Measure]:
        x, *letters = (Symbol(f"#{index}") for index in range(len(keywords) + 1))
        meaning = Distribution(law(name, letters, keywords), [x])
        (part,) = meaning.components
        ((_, lo, hi, is_whole),) = part.bounds
        formula, is_valid = compiled(part.density, [x, *letters], self.read), all_of(*meaning.conditions)
        holds, first, last, *wholes = (compiled(e, letters, self.read) for e in (is_valid, lo, hi, *meaning.wholes))

        @remembered
        def measure(*numbers: Cell) -> Measure:
            counts = (whole(numbers) for whole in wholes)
            _valid(all(is_integer(n, self.read.region) if type(n) is Value else type(n) is int for n in counts))
            _valid(holds(numbers))
            run = Run(first(numbers), last(numbers), is_whole, lambda at: formula((at, *numbers)))
            return Measure((), [run], self.read)

        return measure

    def _shares(self, weights: Sequence[Cell], must_be_one: bool = False) -> Sequence[Cell]:
        _valid(not any(is_negative(weight, self.read.region) for weight in weights))
        whole = added(weights)
        _valid(whole == 1 if must_be_one else is_negative(-whole, self.read.region))
        return weights if whole == 1 else [divided(weight, whole) for weight in weights]

    def _shared(self, values: Sequence[Cell], weights: Sequence[Cell], must_be_one: bool = False) -> Measure:
        return Measure(list(zip(values, self._shares(weights, must_be_one), strict=True)), (), self.read)

    def _mixed(self, parts: Sequence[Given], shares: Sequence[Cell], row: Sequence[Cell]) -> Measure:
        present = [(part(row), share) for part, share in zip(parts, shares, strict=True) if share != 0]
        if not present[1:]:
            return present[0][0]
        points = [(at, multiplied(mass, share)) for part, share in present for at, mass in part.points]
        runs = [run._replace(weight=multiplied(run.weight, share)) for part, share in present for run in part.runs]
        return Measure(points, runs, self.read)

    def _summed(self, term: Measure, count: Cell) -> Measure:
        require(type(count) is not Value, "the count of a sum is not a number")
        _valid(type(count) is int and count >= 0)
        require_size(count * len(masses := term.listed()))
        return Measure(list(convolved(masses, count).items()), (), self.read)

    def _cut(self, whole: Measure, lo: Cell, hi: Cell) -> Measure:
        kept = {at: mass for at, mass in whole.listed(lo, hi).items() if whole.lies_between(lo, at, hi)}
        return self._shared([*kept], [*kept.values()])

    def _typed(self, formula: Callable[[Cell], Cell], lo: Cell, hi: Cell) -> Measure:
        require(is_rational(lo) and is_rational(hi), "a variable has too many values for a table")
        _valid(type(lo) is int and type(hi) is int)
        return self._cut(Measure((), [Run(lo, hi, True, formula)], self.read), lo, hi)
