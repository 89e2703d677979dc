"""Names the family of a density from the declarations alone, by solving for parameters that make the two agree."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symbayes.algebra.asymptotics import term_ratio
from symbayes.algebra.equality import constant_multiple
from symbayes.algebra.reading import Reader, Unreadable
from symbayes.algebra.signs import is_integer
from symbayes.model.families import FAMILIES, Family, X
from symbayes.solver.calculus.simplify import simplest
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, law
from symbayes.values.binding import pull_constant, substitute
from symbayes.values.derivatives import log_derivative
from symbayes.values.memo import cached
from symbayes.values.polynomials import coefficients, separate
from symbayes.values.region import Region, Undecided
from symbayes.values.value import HALF, Undefined, Value, atom, lift, product, symbol_base, terms, total
from symbayes.writing.writer import Writer

_MOST_FACTORS = 6  # more than any family has; matching would put them all over one denominator
_NEVER_FOUND = ("Cauchy", "ChiSquared", "Laplace", "Hypergeometric")
"""The first two are a Student t and a Gamma. The others have no one formula in their parameters."""


class Match(NamedTuple):
    """A family that fits a density.

    `written` is the family's density with the parameters put in, and `density` is its value.
    """

    law: Law
    written: Expr
    density: Value


def recognise(density: Value, x: Symbol, region: Region, write: Writer) -> Match | None:
    """The first declared family whose density, on the range that `region` gives `x`, is proportional to `density`."""
    return None if density.is_zero else _recognised(region, pull_constant(density, x)[1], x, write)


@cached
def _recognised(region: Region, density: Value, x: Symbol, write: Writer) -> Match | None:
    within = region.ranges[x]
    if sum(base.kind is sympy.Add and x in base.free for base in density.powers) > _MOST_FACTORS and not within.integer:
        return None
    for family in (family for name, family in FAMILIES.items() if name not in _NEVER_FOUND):
        ends = ((family.lo, within.lo), (family.hi, within.hi))
        if family.discrete == within.integer and all(
            end.is_Symbol != at.is_infinite or not end.is_Symbol for end, at in ends
        ):
            with suppress(Undecided, Undefined, NotImplementedError, Unreadable):
                if found := _match(family, density, x, region, write):
                    return found
    return None


def recognise_vector(density: Value, components: tuple[Symbol, ...], write: Writer) -> Law | None:
    exponents = [lift(density.powers.get(symbol_base(x), 0)) for x in components]
    kernel = product(atom(symbol_base(x)) ** exponent for x, exponent in zip(components, exponents, strict=True))
    if constant_multiple(density, kernel, components) is None:
        return None
    return law("Dirichlet", [nodes.vector(write.spread(exponent + 1) for exponent in exponents)])


def _match(family: Family, density: Value, x: Symbol, region: Region, write: Writer) -> Match | None:
    unknowns = {parameter: Symbol(f"?{parameter.name}") for parameter in family.parameters}
    within, read = region.ranges[x], Reader(region)
    solved: dict[Symbol, Value] = {}
    for end, at in ((family.lo, within.lo), (family.hi, within.hi)):
        if end in unknowns:
            solved[unknowns[end]] = at
        elif read(end) != at:
            return None
    general = substitute(read(nodes.substitute(family.density, {**unknowns, X: x})), solved)
    shape = term_ratio if family.discrete else log_derivative
    equations = _coefficients(_numerator(shape(general, x) - shape(separate(density, x)[1], x)), x)
    for solution in _solutions(equations, [u for u in unknowns.values() if u not in solved]):
        values = {parameter: simplest((solved | solution)[unknown]) for parameter, unknown in unknowns.items()}
        written = {parameter: write.spread(value) for parameter, value in values.items()}
        with suppress(Undecided, Undefined):
            in_domain = all(read.holds(nodes.substitute(event, written)) for event in family.requires)
            if in_domain and all(is_integer(values[parameter], region) for parameter in family.integers):
                formula = nodes.substitute(family.density, {**written, X: x})
                if constant_multiple(density, read(formula), [x]) is not None:
                    keywords = [p.name if p.name in family.keywords else "" for p in family.parameters]
                    return Match(law(family.name, list(written.values()), keywords), formula, read(formula))
    return None


def _numerator(value: Value) -> Value:
    return product(atom(base, e) for base, e in value.powers.items() if type(e) is int and e > 0) * lift(
        value.coefficient
    )


def _coefficients(value: Value, x: Symbol) -> list[Value]:
    """The coefficient of each distinct function of x in a sum. If they are all zero, so is the sum for every x."""
    alike: dict[Value, list[Value]] = {}
    for term in terms(value):
        constant, kernel = separate(term, x)
        alike.setdefault(kernel, []).append(constant)
    return [total(constants) for constants in alike.values()]


def _solutions(equations: list[Value], unknowns: list[Symbol]) -> Iterator[dict[Symbol, Value]]:
    """Eliminates one unknown at a time, from an equation that is linear in it or gives its square."""
    equations = [equation for equation in equations if not equation.is_zero]
    if any(equation.free.isdisjoint(unknowns) for equation in equations):
        return
    if not unknowns:
        yield {}
    for equation in sorted(equations, key=lambda found: len(found.free.intersection(unknowns)))[:1]:
        for base in (base for base in equation.powers if base.kind in (Symbol, sympy.Add)):
            for unknown, root in list(_roots(atom(base), unknowns))[:1]:
                with suppress(Undefined):
                    remaining = [_numerator(substitute(other, {unknown: root})) for other in equations]
                    for rest in _solutions(remaining, [other for other in unknowns if other != unknown]):
                        yield rest | {unknown: substitute(root, rest)}


def _roots(factor: Value, unknowns: list[Symbol]) -> Iterator[tuple[Symbol, Value]]:
    found = [(unknown, coefficients(factor, unknown) or []) for unknown in unknowns if unknown in factor.free]
    for unknown, polynomial in sorted(found, key=lambda pair: len(pair[1])):
        if len(polynomial) == 2:
            yield unknown, -polynomial[0] / polynomial[1]
        elif len(polynomial) == 3 and polynomial[1].is_zero:
            with suppress(Undefined):
                yield unknown, (-polynomial[0] / polynomial[2]) ** HALF
