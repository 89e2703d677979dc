"""A linear-Gaussian model given some data, as weighted least squares."""

from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from flint import fmpq
from sympy import Expr, Symbol

from symbayes.budget import check_time
from symbayes.errors import InputError
from symbayes.model.events import Mentions, conjuncts
from symbayes.model.linear import CONSTANT, Form, LinearLaws, NotLinear, combined, summed
from symbayes.model.model import Model, Observation
from symbayes.solver.gaussian.factorisation import Singular, SparseFactors, Vector

_MOST_NAMED = 6


class TwoValues(Exception):
    """The data and the condition disagree about the variable that this names."""


class DesignRow(NamedTuple):
    """So many equations, in each of which `value` is the `multiples` of some unknowns, plus noise.

    `source` is the variable whose law says so. Its own value is `value` plus `offset`, if it was observed.
    """

    source: Symbol
    multiples: Form
    value: Any
    variance: fmpq
    repeats: int = 1
    offset: Any = 0


class SumsOfSquares(NamedTuple):
    """XᵀWX, XᵀWy and yᵀWy, for some rows with weights W."""

    precision: dict[Expr, Vector]
    shift: Vector
    squares: fmpq


def sums_of(rows: Iterable[DesignRow], unknowns: Collection[Expr]) -> SumsOfSquares:
    precision, shift, squares = {x: Vector() for x in unknowns}, dict.fromkeys(unknowns, fmpq(0)), fmpq(0)
    for row in rows:
        check_time()
        weight, pairs = 1 / row.variance, list(row.multiples.items())
        squares += weight * summed(row.value, row.value, row.repeats)
        for index, (x, multiple) in enumerate(pairs):
            shift[x] += weight * summed(multiple, row.value, row.repeats)
            for y, other in pairs[: index + 1]:
                precision[x][y] = precision[y][x] = precision[x].get(y, 0) + weight * summed(
                    multiple, other, row.repeats
                )
    return SumsOfSquares(precision, shift, squares)


class System:
    """The `rows` of the data, and the `priors` of the `unknowns` that those depend on. Raises `NotLinear` if it is not.

    The rest is known after `solve`.
    """

    def __init__(self, model: Model, observed: int, condition: Expr | None) -> None:
        self.model, self.observed, self.condition = model, observed, condition
        seen = model.observations[:observed]
        self.values = self._values([*(each.event for each in seen), condition])
        self.laws = LinearLaws(model, self.values)
        self.rows = [row for each in seen if each.event is None for row in self._drawn(each)]
        self.rows += (self._row(x, {}) for x in self.laws.noises if x in self.values)
        pending, needed = [x for row in self.rows for x in row.multiples], set[Expr]()
        while pending:
            if (x := pending.pop()) not in needed:
                needed.add(x)
                pending += self.laws.noises[x].residual if x in self.laws.noises else ()
        self.unknowns = [x for variable in model.variables for x in variable.components if x in needed]
        self.flat = [x for x in self.laws.flat if x in needed]
        self.priors = [self._row(x, {}) for x in self.unknowns if x in self.laws.noises]
        self.count = sum(row.repeats for row in self.rows)

    def _values(self, events: Iterable[Expr | None]) -> dict[Symbol, Expr]:
        mentions, values = Mentions(self.model), dict[Symbol, Expr]()
        for event in (part for whole in events if whole is not None for part in conjuncts(whole)):
            if (found := mentions.fixed_by(event)) is None:
                raise NotLinear("it is given something other than a number for a declared variable")
            if values.setdefault(found[0], value := self.model.unfold(found[1])) != value:
                raise TwoValues(found[0].name)
        return values

    def _drawn(self, seen: Observation) -> Iterator[DesignRow]:
        components = seen.variable.components
        for values, count in self.laws.draws_of(seen):
            if components[0] not in self.laws.noises or components[0] in self.values:
                raise NotLinear("what is observed is not so many normal draws")
            own = dict(zip(components, values, strict=True))
            yield from (self._row(x, own)._replace(repeats=count) for x in components if count)

    def _row(self, x: Symbol, own: Form) -> DesignRow:
        residual, variance = self.laws.noises[x]
        value = sum((residual[y] * own[y] for y in own if y in residual), residual.get(CONSTANT, fmpq(0)))
        multiples = {y: -multiple for y, multiple in residual.items() if y is not CONSTANT and y not in own}
        seen = own[x] if own else self.laws.number(x) if x in self.values else value
        return DesignRow(x, multiples, value, variance, offset=seen - value)

    def is_linear_without_data(self) -> bool:
        """It may not be, if a value multiplies an unknown."""
        try:
            LinearLaws(self.model, {})
        except NotLinear:
            return False
        return True

    def solve(self) -> None:
        self.prior, self.data = sums_of(self.priors, self.unknowns), sums_of(self.rows, self.unknowns)
        before, seen = self.prior, self.data
        self.joint = SumsOfSquares(
            {x: combined((1, before.precision[x]), (1, seen.precision[x])) for x in self.unknowns},
            combined((1, before.shift), (1, seen.shift)),
            before.squares + seen.squares,
        )
        try:
            self.factors = SparseFactors(self.joint.precision)
        except Singular as singular:
            raise self._improper(singular.direction) from None
        self.means = self.factors.solve(self.joint.shift)
        self.least = self.joint.squares - sum(self.joint.shift[x] * mean for x, mean in self.means.items())
        self.df: fmpq | None = None
        self.unit = fmpq(1)
        if scale := self.laws.scale:
            shape, rate = self.laws.scale_prior()
            self.shape, self.rate = shape + fmpq(self.count - len(self.flat), 2), rate + self.least / 2
            if not self.rows and min(shape, rate) <= 0:
                raise self._without_data(scale.symbol)
            if self.shape <= 0:
                more = int((-2 * self.shape).floor()) + 1
                cause = (
                    f"{_counted(self.count)} and {_counted(len(self.flat), 'flat prior')} leave no degrees of freedom"
                )
                raise _refusal(f"{cause} for {scale.symbol.name}", f"Observe at least {more} more", scale.place)
            if not self.rate:
                raise _refusal(
                    f"the data fit exactly, so {scale.symbol.name} may be as extreme as it likes", "", scale.place
                )
            self.df, self.unit = 2 * self.shape, self.rate / self.shape

    def _improper(self, direction: Vector) -> InputError:
        loose = [x for x in self.flat if direction.get(x)]
        *others, last = [x.name for x in loose[:_MOST_NAMED]] + ["others"] * (len(loose) > _MOST_NAMED)
        names, place = " and ".join(filter(None, (", ".join(others), last))), self.place_of(loose[-1])
        if self.count < len(self.flat):
            cause = f"{_counted(self.count)} cannot fix {len(self.flat):,} unknowns that have flat priors"
            return _refusal(cause, "Observe more", place)
        if not others:
            return _refusal(f"the data say nothing of {names}, since it is only ever multiplied by 0", "Drop it", place)
        return _refusal(f"the data cannot tell {names} apart, since their columns are collinear", "Drop one", place)

    def _without_data(self, x: Symbol) -> InputError:
        cause = f"The prior of {x.name} is improper, and this question needs its distribution with no data on it."
        return InputError(f"{cause} Use a proper prior.", self.place_of(x))

    def place_of(self, x: Expr) -> Any:
        return next(variable.place for variable in self.model.variables if x in variable.components)

    def expanded(self, form: Form, kept: Collection[Expr] = ()) -> tuple[Form, Vector]:
        """`form` as a function of the unknowns and those `kept`, plus multiples of other variables' noises."""
        rest, noises = dict(form), Vector()
        if not all(x is CONSTANT or x in self.means or x in kept for x in form):
            for x, (residual, _) in reversed(self.laws.noises.items()):
                if x in rest and x not in self.means and x not in kept:
                    noises[x] = times = rest.pop(x)
                    rest = combined((1, rest), (-times, {y: m for y, m in residual.items() if y != x}))
        for x in (x for x in self.laws.flat if x in rest and x not in self.means):
            raise self._without_data(x)
        return rest, dict(reversed(noises.items()))

    def centre(self, form: Form) -> fmpq:
        known = self.expanded(form)[0]
        return known.pop(CONSTANT, fmpq(0)) + sum(multiple * self.means[x] for x, multiple in known.items())

    @cached_property
    def _band(self) -> dict[tuple[Expr, Expr], fmpq]:
        return self.factors.inverse_on_the_band()

    def spread(self, first: Form, second: Form) -> fmpq:
        """The covariance of two linear functions, in units of the unknown variance if there is one."""
        (f, own), (g, other) = self.expanded(first), self.expanded(second)
        f, g = ({x: multiple for x, multiple in each.items() if x is not CONSTANT} for each in (f, g))
        noise = sum((own[x] * other[x] * self.laws.noises[x].variance for x in own.keys() & other.keys()), fmpq(0))
        if all((x, y) in self._band for x in f for y in g):
            return noise + sum(a * b * self._band[x, y] for x, a in f.items() for y, b in g.items())
        solution = self.factors.solve(g)
        return noise + sum(multiple * solution[x] for x, multiple in f.items())


def _counted(count: int, noun: str = "observation") -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _refusal(cause: str, advice: str, place: Any) -> InputError:
    return InputError(
        f"The posterior is improper: {cause}. {f'{advice}, or use' if advice else 'Use'} a proper prior.", place
    )
