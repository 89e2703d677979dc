"""The likelihood of some draws, on a region where it has one formula."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import NamedTuple

import sympy
from flint import fmpq
from sympy import Expr, Symbol

from symbayes.algebra.formulas import may_be_undefined, require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.errors import Unsupported
from symbayes.model.model import Variable
from symbayes.solver.inference.densities import Density, Part
from symbayes.solver.inference.partitions import Partition, written_cuts
from symbayes.solver.inference.pieces import placed
from symbayes.steps import nodes
from symbayes.steps.nodes import EVENTS, AnyOf, all_of, compare, named, node
from symbayes.values.binding import bind, substitute
from symbayes.values.functions import exp, logarithm
from symbayes.values.polynomials import mentions, separate
from symbayes.values.region import NIL, Region, Undecided, span
from symbayes.values.value import ONE, ZERO, Value, atom, lift, product, symbol_base, terms, total

_ONE_BY_ONE = 3
_LISTED_OUTCOMES = 30


Namer = Callable[[Value, Value], Value]
"""Takes a function of one draw and its total over the draws, and gives the total, by a name if it is long."""


def is_event(outcome: Expr) -> bool:
    return type(outcome) in EVENTS


def is_any_sample(outcomes: Iterable[Expr]) -> bool:
    return type(next(iter(outcomes), None)) is nodes.Totals


class Likelihood(NamedTuple):
    """`densities` counts the draws that `value` gives only a density. `events` has the cuts for each observed event."""

    value: Value
    densities: Value = ZERO
    events: tuple[Expr, ...] = ()


def likelihood(
    owner: Variable, distribution: Density, counts: Mapping[Expr, Expr], reader: Reader, name: Namer
) -> Likelihood:
    if is_any_sample(counts):
        return Likelihood(_of_any_sample(distribution.parts[0], next(iter(counts)), reader))
    if len(counts) > _ONE_BY_ONE and len(distribution.parts) == 1 and len(distribution.parts[0].extents) == 1:
        with suppress(Undecided):
            if all(outcome.is_Rational and count.is_Integer for outcome, count in counts.items()):
                return Likelihood(_by_sufficient_statistics(distribution.parts[0], counts, reader, name))
    factors, densities, events = [], [], []
    for outcome, count in counts.items():
        if is_event(outcome):
            chance, witness = chance_of_event(owner, distribution, outcome, reader)
            events.append(witness)
        else:
            chance, is_density = _chance(owner, distribution, outcome, reader)
            densities += [reader(count)] if is_density and distribution.mixes_kinds else []
        factors.append(reader.settled(chance ** reader(count)))
        if factors[-1].is_zero:
            break
    return Likelihood(product(factors), total(densities), tuple(events))


def _of_any_sample(part: Part, totals: Expr, reader: Reader) -> Value:
    (_, factors, least, most), (_, lo, hi, *_) = totals.args, part.extents[0]
    ends = [compare(small, "<=", large) for small, large in ((lo, least), (most, hi)) if small != large]
    powers = (nodes.power(f[0], nodes.mul(f[1], f[3])) if f[2:] else f[1] for f in (f.args for f in factors))
    return reader.settled(reader(nodes.mul(*powers))) if reader.holds(all_of(*ends)) else ZERO


def support_event(part: Part) -> Expr:
    """Where an observation belongs to a part. The last stretch that has any width takes the upper end."""
    inside = [compare(x, "=", point) for x, point in part.points]
    for x, lo, hi, _, top in part.extents:
        inside += [compare(lo, "<=", x), compare(x, "<=", hi)]
        if top is not None and top != hi:
            inside.append(node(AnyOf, compare(x, "<", hi), compare(x, "=", top)))
        if top is not None:
            inside.append(node(AnyOf, compare(lo, "<", x), compare(lo, "<", hi)))
    return all_of(*inside)


def pinned_at(owner: Variable, outcome: Expr, reader: Reader) -> Reader:
    values = outcome.args if len(owner.components) > 1 else (outcome,)
    points = {x: reader(value) for x, value in zip(owner.components, values, strict=True)}
    return reader.on(Region(reader.region.ranges, {**reader.region.points, **points}))


def has_right_type(part: Part, reader: Reader) -> bool:
    """Whether the pinned outcome is a number where the part needs one, and whole where it needs that."""
    values = [(reader(extent.symbol), extent.discrete) for extent in part.extents]
    return all(is_integer(value, reader.region) if discrete else has_number(value) for value, discrete in values)


def _chance(owner: Variable, distribution: Density, outcome: Expr, reader: Reader) -> tuple[Value, bool]:
    """A mass where the outcome has one, else a density; and whether it is a density."""
    at = pinned_at(owner, outcome, reader)
    parts, inside = distribution.parts_near(outcome), list[Part]()
    for part in parts:
        if part.simplex:
            raise Unsupported(
                "A Dirichlet variable cannot be observed. Observe counts from a Multinomial.", owner.place
            )
        for extent in part.extents:
            if extent.discrete and at(extent.symbol).free and not has_right_type(part, at):
                raise Unsupported(f"{owner.symbol.name} is a whole number: declare its value with assume integer.")
        if has_right_type(part, at) and at.holds(support_event(part)):
            inside.append(part)
    mass = total(at(part.density) for part in inside if part.is_mass)
    if not mass.is_zero:
        return mass, False
    for part in parts:
        _refuse_moving_mass(owner, part, at)
    return total(at(part.density) for part in inside if not part.is_mass), True


def _refuse_moving_mass(owner: Variable, part: Part, at: Reader) -> None:
    """Refuses a point mass that a continuous parameter can carry onto the outcome: it would pin that parameter."""
    for x, point in part.points if not part.extents else ():
        moving = [y for y in at(point).free if at.region.range_of(y).random and not at.region.range_of(y).integer]
        if moving and has_number(at(x)) and sign(at(point) - at(x), at.region) & NIL:
            name = min(y.name for y in moving)
            raise Unsupported(
                f"This is unsupported: {x.name} has a point mass that moves with the continuous {name}, so seeing it "
                f"could fix {name} exactly. Give {name} a discrete prior, or give that mass a small spread.",
                owner.place,
            )


def has_number(value: Value) -> bool:
    return all(base.kind is not nodes.Label for base in value.powers)


def chance_of_event(
    owner: Variable, distribution: Density, event: Expr, reader: Reader, most: int = _LISTED_OUTCOMES
) -> tuple[Value, Expr]:
    """The mass inside the event, or one minus the mass outside where that is the shorter list; and the cuts."""
    sides: dict[bool, list[tuple[Part, Partition, Region]]] = {True: [], False: []}
    partitions = [(part, Partition(region)) for part in distribution.parts if (region := placed(part, reader))]
    for part, cells in partitions:
        if may_be_undefined(event):
            require_defined(event, reader.on(cells.region))
        for cell, inside in cells.cases(cells.region, lambda cell: reader.on(cell).holds(event), owner.components):
            sides[inside] += [(part, cells, one) for one in cells.listed(cell, most, owner.components)]

    def cost(inside: bool) -> int:
        return sum(100 if owner.components[0] in cell.ranges else 1 for *_, cell in sides[inside])

    is_complement = all(part.is_mass for part in distribution.parts) and 2 * cost(False) < cost(True)
    masses = []
    for part, cells, cell in sides[not is_complement]:
        for inner, value in cells.cases(cell, partial(_read_on, reader, part.density), owner.components):
            for x in reversed(owner.components):
                if within := inner.ranges.get(x):
                    value = bind(sympy.Sum if within.integer else sympy.Integral, value, x, within.lo, within.hi)
            masses.append(value)
    cuts = written_cuts(cut for _, cells in partitions for cut in cells.cuts())
    witness = named("outside" if is_complement else "inside", event, cuts)
    return ONE - total(masses) if is_complement else total(masses), witness


def _read_on(reader: Reader, expr: Expr, region: Region) -> Value:
    return reader.on(region)(expr)


def _by_sufficient_statistics(part: Part, counts: Mapping[Expr, Expr], reader: Reader, name: Namer) -> Value:
    """The product of one density at many numbers, by adding up exponents."""
    ((x, lo, hi, discrete, _),) = part.extents
    values = [(fmpq(outcome.p, outcome.q), int(count)) for outcome, count in counts.items()]
    for extreme in (min(values)[0], max(values)[0]):
        if not reader.on(reader.region.pinned(x, lift(extreme))).holds(support_event(part)):
            return ZERO
    if discrete and any(value.q != 1 for value, _ in values):
        return ZERO

    def added_up(kernel: Value) -> Value:
        found = _added_up(kernel, x, values)
        return name(kernel, found) if kernel.free == {x} else found

    density = reader.on(reader.region.binding(x, span(reader(lo), reader(hi), discrete)))(part.density)
    constant, varying = separate(density, x)
    factors = [constant ** sum(count for _, count in values)]
    for base, exponent in varying.powers.items():
        if base is symbol_base(x) and type(exponent) is Value and x not in exponent.free and min(values)[0] > 0:
            factors.append(exp(exponent * added_up(logarithm(atom(base)))))
        elif x in base.free:
            factors += [substitute(atom(base, exponent), {x: lift(value)}) ** count for value, count in values]
        elif mentions(exponent, x):
            split = (separate(term, x) for term in terms(lift(exponent)))
            factors.append(atom(base) ** total(factor * added_up(kernel) for factor, kernel in split))
    return reader.settled(product(factors))


def _added_up(kernel: Value, x: Symbol, values: list[tuple[fmpq, int]]) -> Value:
    degree = kernel.powers.get(symbol_base(x), 0)
    if type(degree) is int and len(kernel.powers) == bool(degree) and degree >= 0:
        return lift(sum((value**degree * count for value, count in values), fmpq(0)))
    return total(substitute(kernel, {x: lift(value)}) * count for value, count in values)
