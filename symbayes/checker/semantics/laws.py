"""What a law as written means: a sum of components, and the conditions that its arguments must meet."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import may_be_undefined
from symbayes.checker.claims import Refuted, require
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, add, all_of, compare, mul, negative, node, power, ratio, substitute, subtract

Divisor = Callable[[Expr], Expr | None]
"""Gives what to divide by for a total: the total, or its name. None says that the total is infinite."""


class Limits(NamedTuple):
    x: Symbol
    lo: Expr
    hi: Expr
    whole: bool = False


@dataclass(frozen=True)
class Component:
    """A density in the variables that have `bounds`, with any others at `points`.

    If it is one stretch of a density that ends at `top`, it gives up its upper end to the next stretch. `typed` is a
    user's own formula for it, before that is divided by its total.
    """

    density: Expr
    bounds: tuple[Limits, ...] = ()
    points: tuple[tuple[Symbol, Expr], ...] = ()
    top: Expr | None = None
    typed: Expr | None = None
    is_simplex: bool = False

    @property
    def is_mass(self) -> bool:
        return all(bounds.whole for bounds in self.bounds)

    @cached_property
    def support(self) -> Expr:
        """The event that an outcome lies in this component."""
        events = [compare(x, "=", at) for x, at in self.points]
        for x, lo, hi, _ in self.bounds:
            events += [compare(lo, "<=", x), compare(x, "<=", hi)]
            if self.top is not None:
                events.append(node(nodes.AnyOf, compare(lo, "<", x), compare(lo, "<", hi)))
            if self.top not in (None, hi):
                events.append(node(nodes.AnyOf, compare(x, "<", hi), compare(x, "=", self.top)))
        return all_of(*events)


class Distribution:
    """A law for some symbols: one, or the components of a vector.

    It is a distribution only where the `conditions` hold, the `wholes` are whole and the `partial` are defined.
    """

    def __init__(self, law: Law, symbols: Sequence[Symbol], divisor: Divisor = lambda total: total) -> None:
        self.symbols, self._divisor = tuple(symbols), divisor
        self.conditions: list[Expr] = []
        self.wholes: list[Expr] = []
        self.partial: list[Expr] = []
        self.is_improper = False
        self.components = self._components(law)

    def near(self, outcome: Expr) -> list[Component]:
        """The components, less the point masses that are at another fraction."""
        return self._at.get(outcome, []) + self._at.get(None, []) if outcome.is_Rational else self.components

    @cached_property
    def _at(self) -> dict[Expr | None, list[Component]]:
        found: dict[Expr | None, list[Component]] = {}
        for part in self.components:
            at = None if part.bounds else part.points[0][1]
            found.setdefault(at if at is not None and at.is_Rational else None, []).append(part)
        return found

    def _components(self, law: Law, weight: Expr | None = None) -> list[Component]:
        x, arguments = self.symbols[0], law.arguments
        require((len(self.symbols) > 1) == (law.family in ("Dirichlet", "Multinomial")), "a law has the wrong shape")
        self.partial += filter(may_be_undefined, _numbers(arguments[law.family in ("Density", "Mass") :]))
        match law.family, arguments:
            case name, _ if name in FAMILIES:
                return [self._declared(law)]
            case "Point", (at,):
                return [Component(S.One, points=((x, at),))]
            case "Table", _:
                return self._masses((row.args[0] for row in arguments), self._shares(r.args[1] for r in arguments))
            case "Categorical", (chances,):
                return self._masses(map(sympy.Integer, range(1, len(chances) + 1)), self._chances(chances.args))
            case "Mixture", _:
                found = list[Component]()
                for row, share in zip(arguments, self._shares(row.args[1] for row in arguments), strict=True):
                    found += (replace(part, density=mul(share, part.density)) for part in self._if_chosen(*row.args))
                    require(not self.is_improper, "a part of a mixture has an infinite total")
                return found
            case "Histogram", (edges, weights):
                self.conditions += (compare(lo, "<", hi) for lo, hi in pairwise(edges.args))
                bins = zip(pairwise(edges.args), self._shares(weights.args), strict=True)
                return [Component(ratio(w, subtract(b, a)), (Limits(x, a, b),), top=edges[-1]) for (a, b), w in bins]
            case "Triangular", (lo, peak, hi):
                self.conditions += [compare(lo, "<=", peak), compare(peak, "<=", hi), compare(lo, "<", hi)]
                height = ratio(S(2), subtract(hi, lo))
                rising, falling = (mul(height, ratio(subtract(x, foot), subtract(peak, foot))) for foot in (lo, hi))
                sides = (rising, lo, peak), (falling, peak, hi)
                return [Component(density, (Limits(x, a, b),), top=hi) for density, a, b in sides if a != b]
            case "Density" | "Mass", (formula, lo, hi):
                whole = law.family == "Mass"
                self.conditions.append(compare(lo, "<=" if whole else "<", hi))
                self.wholes += [end for end in (lo, hi) if whole and not end.is_infinite]
                found = [Component(formula, (Limits(x, lo, hi, whole),), typed=formula)]
                return self._normalised(found, _total(found[0]))
            case "Truncated", (inner, lo, hi):
                self.conditions.append(compare(lo, "<=", hi))
                found = [_truncated(part, lo, hi) for part in self._components(inner)]
                kept = [(compare(b.lo, "<=" if b.whole else "<", b.hi), _total(c)) for c in found for b in c.bounds]
                if weight is not None and len(kept) == len(found):  # an empty part of a mixture would lose its share
                    self.conditions.append(node(nodes.AnyOf, *(k[0] for k in kept), compare(weight, "=", S.Zero)))
                return self._normalised(found, add(*starmap(_if, kept), *(c.density for c in found if not c.bounds)))
            case "Dirichlet", (counts,):
                return [self._dirichlet(counts.args)]
            case "Multinomial", (n, chances):
                return [self._multinomial(n, self._chances(chances.args))]
        raise Refuted("it names an unknown family")

    def _if_chosen(self, law: Law, weight: Expr) -> list[Component]:
        """A part of a mixture. Where an `if` gives it no weight, it is not read, and so need not be valid."""
        c, w, p = len(self.conditions), len(self.wholes), len(self.partial)
        found, is_chosen = self._components(law, weight), compare(weight, "!=", S.Zero)
        if type(weight) is not nodes.Cases:
            return found

        def only(expr: Expr) -> Expr:
            return _if(is_chosen, expr) if expr is not None and not (expr.is_Integer or expr.is_infinite) else expr

        def end(expr: Expr) -> Expr:
            return only(expr) if expr is not None and may_be_undefined(expr) else expr

        self.wholes[w:], self.partial[p:] = map(only, self.wholes[w:]), map(only, self.partial[p:])
        for at, event in enumerate(self.conditions[c:], c):
            either = node(nodes.AnyOf, compare(weight, "=", S.Zero), event)
            self.conditions[at] = compare(only(subtract(*event.args)), "=", S.Zero) if event.is_Equality else either
        for at, part in enumerate(found):
            bounds = tuple(Limits(x, end(lo), end(hi), whole) for x, lo, hi, whole in part.bounds)
            points = tuple((x, end(value)) for x, value in part.points)
            found[at] = Component(only(part.density), bounds, points, end(part.top), only(part.typed), part.is_simplex)
        return found

    def _declared(self, law: Law) -> Component:
        family, x = FAMILIES[law.family], self.symbols[0]
        values = family_arguments(family, law)
        spelt = (a for word, a in zip(law.keywords, law.arguments, strict=True) if Symbol(word) in family.spellings)
        self.conditions += (compare(argument, ">", S.Zero) for argument in spelt)
        self.conditions += (substitute(event, values) for event in family.requires)
        self.wholes += (values[parameter] for parameter in family.integers)
        bounds = Limits(x, substitute(family.lo, values), substitute(family.hi, values), family.discrete)
        return Component(substitute(family.density, {**values, X: x}), (bounds,))

    def _masses(self, values: Iterable[Expr], masses: Sequence[Expr]) -> list[Component]:
        return [Component(mass, points=((self.symbols[0], at),)) for at, mass in zip(values, masses, strict=True)]

    def _shares(self, weights: Iterable[Expr]) -> list[Expr]:
        weights = list(weights)
        self.conditions += [*(compare(weight, ">=", S.Zero) for weight in weights), compare(add(*weights), ">", S.Zero)]
        require((divisor := self._divisor(add(*weights))) is not None, "a weight is infinite")
        return [ratio(weight, divisor) for weight in weights]

    def _chances(self, chances: Sequence[Expr]) -> Sequence[Expr]:
        self.conditions += [*(compare(p, ">=", S.Zero) for p in chances), compare(add(*chances), "=", S.One)]
        return chances

    def _normalised(self, components: list[Component], total: Expr) -> list[Component]:
        divisor = self._divisor(total)
        self.is_improper = divisor is None
        return components if divisor is None else [replace(c, density=ratio(c.density, divisor)) for c in components]

    def _left_of(self, size: Expr) -> list[Expr]:
        """What the components before each one leave of a vector's total."""
        return [add(size, *map(negative, self.symbols[:index])) for index in range(len(self.symbols))]

    def _dirichlet(self, counts: Sequence[Expr]) -> Component:
        self.conditions += (compare(a, ">", S.Zero) for a in counts)
        shares = zip(self.symbols, counts, strict=True)
        terms = (ratio(power(p, subtract(a, S.One)), node(sympy.gamma, a)) for p, a in shares)
        # The bounds serve only to prove signs, and long chains of them would slow that.
        ends = self._left_of(S.One) if len(counts) <= 10 else [S.One] * len(counts)
        bounds = tuple(Limits(p, S.Zero, end) for p, end in zip(self.symbols, ends, strict=True))
        return Component(mul(node(sympy.gamma, add(*counts)), *terms), bounds, is_simplex=True)

    def _multinomial(self, n: Expr, chances: Sequence[Expr]) -> Component:
        self.conditions.append(compare(n, ">=", S.Zero))
        self.wholes.append(n)
        terms = (ratio(power(p, k), node(sympy.factorial, k)) for k, p in zip(self.symbols, chances, strict=True))
        *free, last = zip(self.symbols, self._left_of(n), strict=True)
        bounds = tuple(Limits(k, S.Zero, left, whole=True) for k, left in free)
        return Component(mul(node(sympy.factorial, n), *terms), bounds, (last,))


def _numbers(arguments: Iterable[Expr]) -> Iterable[Expr]:
    """The arguments that are not laws, with lists opened."""
    for argument in arguments:
        if type(argument) in (sympy.Tuple, nodes.Weighted):
            yield from _numbers(argument.args)
        elif type(argument) is not Law:
            yield argument


def _if(event: Expr, value: Expr) -> Expr:
    return node(nodes.Cases, nodes.vector((value, event)), nodes.vector((S.Zero, S.true)))


def _total(part: Component) -> Expr:
    ((x, lo, hi, whole),) = part.bounds
    return (nodes.summation if whole else nodes.integral)(part.density, x, lo, hi)


def _truncated(part: Component, lo: Expr, hi: Expr) -> Component:
    """What lies from `lo` to `hi`, both included."""
    if not part.bounds:
        ((_, at),) = part.points
        return replace(part, density=_if(all_of(compare(lo, "<=", at), compare(at, "<=", hi)), part.density))
    ((x, start, stop, whole),) = part.bounds
    top = None if whole else node(sympy.Min, stop if part.top is None else part.top, hi)
    if whole:
        lo, hi = negative(node(sympy.floor, negative(lo))), node(sympy.floor, hi)
    return replace(part, bounds=(Limits(x, node(sympy.Max, start, lo), node(sympy.Min, stop, hi), whole),), top=top)
