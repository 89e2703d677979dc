"""What a distribution as written stands for: point masses, densities on ranges, and what its arguments must be."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import may_be_undefined
from symbayes.errors import Unsupported
from symbayes.model.families import FAMILIES, Family, X, family_arguments
from symbayes.steps import nodes
from symbayes.steps.nodes import Cases, Law, add, all_of, compare, mul, node, power, ratio, substitute, subtract, vector

Normalise = Callable[[Expr, Expr, bool], Expr]
"""Divides a weight by a total, which may get a name. The flag says that an infinite total means an improper prior."""


_FEW_COMPONENTS = 10


class Extent(NamedTuple):
    """A symbol's range. If it is one stretch of a distribution that ends at `top`, its upper end is the next one's."""

    symbol: Symbol
    lo: Expr
    hi: Expr
    discrete: bool = False
    top: Expr | None = None


@dataclass(frozen=True)
class Part:
    """A density over `extents`, with any other components pinned at `points`; with no extents, a point mass.

    `formula` is what a user typed for the density, which has yet to be shown to be one.
    """

    density: Expr
    extents: tuple[Extent, ...] = ()
    points: tuple[tuple[Symbol, Expr], ...] = ()
    simplex: tuple[Symbol, ...] = ()
    moments: tuple[Expr, Expr] | None = None
    formula: Expr | None = None

    @property
    def is_mass(self) -> bool:
        return all(extent.discrete for extent in self.extents)


class Requirement(NamedTuple):
    """Either `event` must hold or `whole` must be a whole number; `rule` says so in the family's own words."""

    family: str
    rule: Expr | str
    event: Expr = S.true
    whole: Expr = S.Zero


@dataclass
class Density:
    """A distribution as a sum of `parts`. `partial` has those of its arguments that may be undefined somewhere."""

    parts: list[Part] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    partial: list[Expr] = field(default_factory=list)

    def parts_near(self, outcome: Expr) -> list[Part]:
        """The parts, less the point masses that are plainly at another number."""
        return [*self._by_point.get(outcome, ()), *self._by_point.get(None, ())] if outcome.is_Rational else self.parts

    @cached_property
    def mixes_kinds(self) -> bool:
        """Whether it gives some values a mass, and others a density."""
        return len({part.is_mass for part in self.parts}) > 1

    @cached_property
    def _by_point(self) -> dict[Expr | None, list[Part]]:
        found: dict[Expr | None, list[Part]] = {}
        for part in self.parts:
            is_number = not part.extents and part.points[0][1].is_Rational
            found.setdefault(part.points[0][1] if is_number else None, []).append(part)
        return found


def divide(weight: Expr, total: Expr, improper: bool) -> Expr:
    return ratio(weight, total)


def law_density(
    law: Law, components: Sequence[Symbol], normalise: Normalise = divide, skips_unchosen: bool = True
) -> Density:
    """If it `skips_unchosen`, a part of a mixture is not read where an `if` gives it no weight."""
    reader = _LawReader(tuple(components), normalise, skips_unchosen)
    return Density(reader.parts(law, may_be_improper=True), reader.requirements, reader.partial)


def _weighted(weight: Expr, density: Expr) -> Expr:
    return weight if density is S.One else density if weight is S.One else mul(weight, density)


def _has_values(extent: Extent) -> Expr:
    return compare(extent.lo, "<=" if extent.discrete else "<", extent.hi)


def _area(part: Part) -> Expr:
    ((x, lo, hi, discrete, _),) = part.extents
    return (nodes.summation if discrete else nodes.integral)(part.density, x, lo, hi)


def _if(event: Expr, value: Expr) -> Expr:
    return node(Cases, vector((value, event)), vector((S.Zero, S.true)))


def _items(argument: Expr) -> tuple[Expr, ...]:
    return argument.args if type(argument) in (sympy.Tuple, nodes.Weighted) else (argument,)


class _LawReader:
    def __init__(self, components: tuple[Symbol, ...], normalise: Normalise, skips_unchosen: bool = True) -> None:
        self.components, self.x = components, components[0]
        self.normalise, self.skips_unchosen = normalise, skips_unchosen
        self.requirements: list[Requirement] = []
        self.partial: list[Expr] = []
        self.family, self.may_be_improper = "", False

    def parts(self, law: Law, may_be_improper: bool) -> list[Part]:
        self.family, self.may_be_improper = law.family, may_be_improper
        if law.family in FAMILIES:
            self.note_partial(*law.arguments)
            return [self._declared(FAMILIES[law.family], law)]
        readers: dict[str, Callable[..., list[Part]]] = {
            "Point": self._point,
            "Table": self._table,
            "Mixture": self._mixture,
            "Histogram": self._histogram,
            "Triangular": self._triangular,
            "Density": self._density,
            "Mass": self._mass,
            "Truncated": self._truncated,
            "Categorical": self._categorical,
            "Dirichlet": self._dirichlet,
            "Multinomial": self._multinomial,
        }
        if law.family not in readers:
            raise Unsupported(
                f"A {law.family} is solved only where the whole model is normal, with each mean linear in the unknowns."
            )
        if law.family not in ("Mixture", "Truncated"):
            typed = law.arguments[1:] if law.family in ("Density", "Mass") else law.arguments
            self.note_partial(*(item for argument in typed for item in _items(argument)))
        return readers[law.family](*law.arguments)

    def note_partial(self, *arguments: Expr) -> None:
        self.partial += filter(may_be_undefined, arguments)

    def require(self, rule: Expr | str, *events: Expr) -> None:
        self.requirements += [Requirement(self.family, rule, event) for event in events]

    def require_whole(self, name: str, value: Expr) -> None:
        if not value.is_infinite:
            self.requirements.append(Requirement(self.family, f"{name} to be a whole number", whole=value))

    def _declared(self, family: Family, law: Law) -> Part:
        for keyword, argument in zip(law.keywords, law.arguments, strict=True):
            if Symbol(keyword) in family.spellings:
                self.require(compare(Symbol(keyword), ">", S.Zero), compare(argument, ">", S.Zero))
        values = family_arguments(family, law)
        for event in family.requires:
            self.require(event, substitute(event, values))
        for parameter in family.integers:
            self.require_whole(parameter.name, values[parameter])
        lo, hi = substitute(family.lo, values), substitute(family.hi, values)
        moments = None
        if family.mean is not None and family.variance is not None and family.tail is None:
            moments = substitute(family.mean, values), substitute(family.variance, values)
        density = substitute(family.density, values | {X: self.x})
        return Part(density, (Extent(self.x, lo, hi, family.discrete),), moments=moments)

    def _point(self, value: Expr) -> list[Part]:
        return [Part(S.One, points=((self.x, value),))]

    def _shares(self, weights: Sequence[Expr]) -> list[Expr]:
        self.require("weights that are not negative", *(compare(weight, ">=", S.Zero) for weight in weights))
        total = add(*weights)
        self.require("a weight that is not zero", compare(total, ">", S.Zero))
        if all(weight.is_Rational for weight in weights) and sum(weights) in (0, 1):
            return list(weights)
        return [self.normalise(weight, total, False) for weight in weights]

    def _table(self, *entries: Expr) -> list[Part]:
        shares = self._shares([entry.args[1] for entry in entries])
        return [Part(share, points=((self.x, entry.args[0]),)) for entry, share in zip(entries, shares, strict=True)]

    def _mixture(self, *entries: Expr) -> list[Part]:
        self.note_partial(*(entry.args[1] for entry in entries))
        shares = self._shares([entry.args[1] for entry in entries])
        found = list[Part]()
        for (law, weight), share in zip((entry.args for entry in entries), shares, strict=True):
            is_guarded = self.skips_unchosen and type(weight) is Cases
            parts = self._if_chosen(law, weight) if is_guarded else self.parts(law, may_be_improper=False)
            if law.family == "Truncated" and all(part.extents for part in parts):  # if empty, it would lose its share
                is_kept = node(nodes.AnyOf, *(_has_values(p.extents[0]) for p in parts), compare(weight, "=", S.Zero))
                self.requirements.append(Requirement("Truncated", "a range that leaves it some values", is_kept))
            found += (replace(part, density=_weighted(share, part.density), moments=None) for part in parts)
        return found

    def _if_chosen(self, law: Law, weight: Expr) -> list[Part]:
        """The parts of a law that an `if` chooses. Where its weight is 0 it is not read, and so need not be valid."""
        inner, is_idle = _LawReader(self.components, self.normalise), compare(weight, "=", S.Zero)
        parts = inner.parts(law, may_be_improper=False)

        def only(expr: Expr) -> Expr:
            return expr if expr.is_Integer or expr.is_infinite else _if(compare(weight, "!=", S.Zero), expr)

        def end(expr: Expr) -> Expr:
            return only(expr) if may_be_undefined(expr) else expr

        def bounded(extent: Extent) -> Extent:
            return extent._replace(
                lo=end(extent.lo), hi=end(extent.hi), top=None if extent.top is None else end(extent.top)
            )

        def excused(event: Expr) -> Expr:
            if event.is_Equality:  # it stays one, so as to be read on a simplex
                return compare(only(subtract(*event.args)), "=", S.Zero)
            return node(nodes.AnyOf, is_idle, event) if event is not S.true else event

        self.partial += map(only, inner.partial)
        self.requirements += (r._replace(event=excused(r.event), whole=only(r.whole)) for r in inner.requirements)
        if nodes.symbols_in(weight) and nodes.symbols_in(law) <= set(self.components):  # valid everywhere or nowhere
            return parts
        return [
            replace(
                part,
                density=only(part.density),
                extents=tuple(map(bounded, part.extents)),
                points=tuple((x, end(at)) for x, at in part.points),
                formula=None if part.formula is None else only(part.formula),
            )
            for part in parts
        ]

    def _histogram(self, edges: Expr, weights: Expr) -> list[Part]:
        bins = list(pairwise(edges.args))
        self.require("edges that rise", *(compare(lo, "<", hi) for lo, hi in bins))
        return [
            Part(ratio(share, subtract(hi, lo)), (Extent(self.x, lo, hi, top=edges.args[-1]),))
            for (lo, hi), share in zip(bins, self._shares(weights.args), strict=True)
        ]

    def _triangular(self, lo: Expr, peak: Expr, hi: Expr) -> list[Part]:
        self.require(
            "lo <= peak <= hi and lo < hi", compare(lo, "<=", peak), compare(peak, "<=", hi), compare(lo, "<", hi)
        )
        x, width = self.x, subtract(hi, lo)
        rising = ratio(mul(S(2), subtract(x, lo)), mul(width, subtract(peak, lo)))
        falling = ratio(mul(S(2), subtract(hi, x)), mul(width, subtract(hi, peak)))
        sides = [Part(rising, (Extent(x, lo, peak, top=hi),)), Part(falling, (Extent(x, peak, hi, top=hi),))]
        return [side for side in sides if side.extents[0].lo != side.extents[0].hi]

    def _density(self, formula: Expr, lo: Expr, hi: Expr, discrete: bool = False) -> list[Part]:
        self.require("its lower end below its upper end", compare(lo, "<=" if discrete else "<", hi))
        part = Part(formula, (Extent(self.x, lo, hi, discrete),), formula=formula)
        return [replace(part, density=self.normalise(formula, _area(part), self.may_be_improper))]

    def _mass(self, formula: Expr, lo: Expr, hi: Expr) -> list[Part]:
        self.require_whole("each end", lo)
        self.require_whole("each end", hi)
        return self._density(formula, lo, hi, discrete=True)

    def _truncated(self, inner: Law, lo: Expr, hi: Expr) -> list[Part]:
        self.require("its lower end below its upper end", compare(lo, "<=", hi))
        self.note_partial(lo, hi)
        may_be_improper, kept, areas = self.may_be_improper, [], []
        for part in self.parts(inner, may_be_improper):
            if part.points:
                inside = all_of(compare(lo, "<=", part.points[0][1]), compare(part.points[0][1], "<=", hi))
                kept.append(replace(part, density=_if(inside, part.density)))
                areas.append(kept[-1].density)
                continue
            (extent,) = part.extents
            start, stop = lo, hi
            if extent.discrete:
                start, stop = nodes.negative(node(sympy.floor, nodes.negative(lo))), node(sympy.floor, hi)
            start, stop = node(sympy.Max, extent.lo, start), node(sympy.Min, extent.hi, stop)
            top = None if extent.discrete else stop if extent.top is None else node(sympy.Min, extent.top, hi)
            kept.append(replace(part, extents=(extent._replace(lo=start, hi=stop, top=top),), moments=None))
            areas.append(_if(_has_values(kept[-1].extents[0]), _area(kept[-1])))
        return [replace(part, density=self.normalise(part.density, add(*areas), may_be_improper)) for part in kept]

    def _chances(self, chances: Sequence[Expr]) -> None:
        self.require("probabilities that are not negative", *(compare(p, ">=", S.Zero) for p in chances))
        self.require("probabilities that add up to 1", compare(add(*chances), "=", S.One))

    def _categorical(self, chances: Expr) -> list[Part]:
        self._chances(chances.args)
        return [Part(p, points=((self.x, S(index)),)) for index, p in enumerate(chances.args, start=1)]

    def _vector(self, size: Expr) -> list[tuple[Symbol, Expr]]:
        """Each component with what the earlier ones leave of `size`."""
        if len(self.components) < 2:
            raise Unsupported(
                f"{self.family} needs at least two components, and cannot be part of another distribution."
            )
        return [(x, add(size, *map(nodes.negative, self.components[:i]))) for i, x in enumerate(self.components)]

    def _dirichlet(self, counts: Expr) -> list[Part]:
        self.require("counts above 0", *(compare(a, ">", S.Zero) for a in counts.args))
        constant = ratio(node(sympy.gamma, add(*counts.args)), mul(*(node(sympy.gamma, a) for a in counts.args)))
        powers = (power(p, subtract(a, S.One)) for p, a in zip(self.components, counts.args, strict=True))
        # Integration never uses these ends. They only help to prove signs, such as that of 1 − p₁ − p₂.
        ends = self._vector(S.One) if len(self.components) <= _FEW_COMPONENTS else [(x, S.One) for x in self.components]
        extents = tuple(Extent(x, S.Zero, left) for x, left in ends)
        return [Part(mul(constant, *powers), extents, simplex=self.components)]

    def _multinomial(self, n: Expr, chances: Expr) -> list[Part]:
        self.require_whole("n", n)
        self.require("n >= 0", compare(n, ">=", S.Zero))
        self._chances(chances.args)
        *free, last = self._vector(n)
        ways = ratio(node(sympy.factorial, n), mul(*(node(sympy.factorial, x) for x in self.components)))
        density = mul(ways, *(power(p, x) for p, x in zip(chances.args, self.components, strict=True)))
        return [Part(density, tuple(Extent(x, S.Zero, left, discrete=True) for x, left in free), (last,))]
