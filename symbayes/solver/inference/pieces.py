"""A joint distribution as a sum of pieces, and how one more variable joins it."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.branches import resolved
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.integrals import infinite_sign
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import gap, holds, is_continuous, is_integer
from symbayes.errors import InputError, LimitExceeded
from symbayes.model.facts import Facts
from symbayes.model.model import Variable
from symbayes.notation import write_exact
from symbayes.solver.inference.densities import Density, Part
from symbayes.solver.inference.partitions import Cut, Partition, written_cuts
from symbayes.steps import nodes
from symbayes.steps.nodes import Label, mul, named
from symbayes.values.binding import substitute
from symbayes.values.region import NEGATIVE, Region, span
from symbayes.values.value import ONE, Undefined, Value, atom, total, variable
from symbayes.writing.regions import describe
from symbayes.writing.writer import write

_IMPROPER = {
    "Beta": "Density(1/({x}*(1 - {x})), 0, 1)",
    "Gamma": "Density(1/{x}, 0, oo)",
    "InverseGamma": "Density(1/{x}, 0, oo)",
}


class Piece(NamedTuple):
    """A weight on a region, where each variable is pinned (so the weight is a mass in it) or ranges (a density).

    The variables of each simplex add up to 1. `written` is the weight as the model spells it, and `mass` is
    the piece's total where the steps have found that.
    """

    region: Region
    weight: Value
    simplices: tuple[tuple[Symbol, ...], ...] = ()
    written: Expr = S.One
    mass: Value | None = None


def random_symbols(region: Region) -> list[Symbol]:
    return [x for x, within in region.ranges.items() if within.random]


def cuttable(piece: Piece, region: Region) -> list[Symbol]:
    """The variables whose ranges may be cut. A simplex is integrated whole, so its components may not."""
    return [x for x in random_symbols(region) if all(x not in simplex for simplex in piece.simplices)]


def weight_on(weight: Value, reader: Reader) -> Value:
    points = reader.region.points
    return reader.settled(substitute(weight, points)) if points else weight


def check_count(count: int) -> None:
    if count > limits.CASES:
        raise LimitExceeded(f"This model splits into more cases than the limit of {limits.CASES:,}.")


def combined(left: Sequence[Piece], right: Sequence[Piece]) -> list[Piece]:
    """The joint distribution of independent variables."""
    check_count(len(left) * len(right))
    return [
        Piece(
            Region({**a.region.ranges, **b.region.ranges}, {**a.region.points, **b.region.points}),
            a.weight * b.weight,
            a.simplices + b.simplices,
            mass=a.mass and b.mass and a.mass * b.mass,
        )
        for a in left
        for b in right
    ]


def in_working_order(piece: Piece) -> Piece:
    """Sums outermost and whole lines innermost, which is the order in which closed forms turn up."""
    ranges, variables = piece.region.ranges, set(random_symbols(piece.region))
    if len(variables) < 2 or any((ranges[x].lo.free | ranges[x].hi.free) & variables for x in variables):
        return piece
    order = sorted(ranges, key=lambda x: (x in variables) * (1 if ranges[x].integer else 2 + ranges[x].lo.is_infinite))
    return piece._replace(region=Region({x: ranges[x] for x in order}, piece.region.points))


def on_simplices(piece: Piece, reader: Reader) -> Reader:
    """A reader for which the last share of each vector is 1 less the others."""
    for *others, last in piece.simplices:
        if last in reader.region.ranges:
            reader = reader.on(reader.region.pinned(last, ONE - total(map(variable, others))))
    return reader


def check_arguments(owner: Variable, distribution: Density, reader: Reader, piece: Piece) -> None:
    """Raises unless the distribution's arguments lie in its domain all over the reader's region."""
    region, on_simplex = reader.region, on_simplices(piece, reader)
    for argument in distribution.partial:
        require_defined(argument, reader)
    for need in distribution.requirements:
        if not (
            (on_simplex if need.event.is_Equality else reader).holds(need.event)
            and is_integer(reader(need.whole), reader.region)
        ):
            rule = need.rule if isinstance(need.rule, str) else write_exact(need.rule)
            culprit = need.whole if need.event is S.true else need.event
            mentioned = [x for x in (*region.points, *random_symbols(region)) if x in culprit.atoms(Symbol)]
            if not mentioned:
                advice = _IMPROPER.get(need.family, "").format(x=owner.symbol.name)
                message = f"{need.family} needs {rule}, which its arguments do not satisfy."
                raise InputError(message + (advice and f" An improper prior is written as {advice}."), owner.place)
            where = " and ".join(map(plain, describe(region, mentioned, strict=True))) or "the prior puts its weight"
            advice = "Restrict the prior, for instance with Truncated(…), or change the formula."
            raise InputError(f"{need.family} needs {rule}, but that fails where {where}. {advice}", owner.place)


def plain(expr: Expr) -> str:
    """An expression for an error message."""
    if type(expr) is Label:
        return f'"{expr.name}"'
    if expr.is_Equality:
        return " = ".join(map(plain, expr.args))
    return write_exact(expr).replace("**", "^")[:200]


def extended(
    pieces: Sequence[Piece], owner: Variable, distribution: Density, facts: Facts, list_up_to: int = 1
) -> tuple[list[Piece], Expr]:
    """The pieces times the distribution of one more variable, given those that they hold; and the cuts that it took."""
    found, cuts = list[Piece](), list[Cut]()
    try:
        for piece in pieces:
            parents = Partition(piece.region)
            place = partial(_placed_parts, piece, owner, distribution, facts)
            cells = parents.cases(piece.region, place, cuttable(piece, piece.region))
            cuts += parents.cuts()
            for part, region in (pair for _, pairs in cells for pair in pairs):
                own, weigh = Partition(region), partial(_weighed, piece, owner, part, facts)
                for cell in own.listed(region, list_up_to, owner.components):
                    free = [x for x in cuttable(piece, cell) if x not in part.simplex]
                    found += (new for _, new in own.cases(cell, weigh, free) if not new.weight.is_zero)
                cuts += own.cuts()
            check_count(len(found))
    except Undefined as error:
        raise InputError(f"The distribution of {owner.symbol.name} involves {error}.", owner.place) from None
    return found, named("draw", owner.symbol, written_cuts(cuts))


def _placed_parts(
    piece: Piece, owner: Variable, distribution: Density, facts: Facts, region: Region
) -> list[tuple[Part, Region]]:
    reader = facts.reader(region)
    check_arguments(owner, distribution, reader, piece)
    found = [(part, inside) for part in distribution.parts if (inside := placed(part, reader))]
    if not found:
        where = " and ".join(map(plain, describe(region, [*region.points, *random_symbols(region)], strict=True)))
        fault = f"The range of {owner.symbol.name} leaves it no values{where and ' where ' + where}."
        raise InputError(f"{fault} Widen that range, or restrict the prior.", owner.place)
    return found


def _weighed(piece: Piece, owner: Variable, part: Part, facts: Facts, region: Region) -> Piece:
    reader = facts.reader(region)
    if part.formula is not None:
        _check_formula(owner, reader(part.formula), region)
        require_defined(part.density, reader)
        with suppress(NotImplementedError):  # raises where the parents make the formula's total infinite
            infinite_sign(reader(part.density), region)
    density = reader(part.density)
    pinned = {x: write(at) for x, at in region.points.items()}
    written = nodes.substitute(resolved(part.density, reader), pinned)
    is_cut = any(x in piece.region.ranges for x in pinned)  # this variable's law has pinned an earlier one
    before = nodes.substitute(piece.written, pinned) if is_cut else piece.written
    simplices = (*piece.simplices, part.simplex) if part.simplex else piece.simplices
    weight = weight_on(piece.weight, reader) * density
    return Piece(region, weight, simplices, written if before is S.One else mul(before, written))


def placed(part: Part, reader: Reader) -> Region | None:
    """The reader's region with a part's variables added; None if the part is empty there."""
    region = reader.region
    for x, lo, hi, discrete, _ in part.extents:
        here = reader.on(region)
        within = span(here(lo), here(hi), discrete)
        if holds(gap(within.lo, within.hi), NEGATIVE, region) or (not discrete and within.lo == within.hi):
            return None
        region = region.narrowed(x, within._replace(hi_open=False) if part.simplex[-1:] == (x,) else within)
    for x, point in part.points:
        region = region.pinned(x, reader.on(region)(point))
    return region


def _check_formula(owner: Variable, density: Value, region: Region) -> None:
    def where() -> str:
        return " and ".join(map(plain, describe(region, owner.components, strict=True))) or "it is used"

    for base, exponent in density.powers.items():
        if base.free and (type(exponent) is not int or exponent < 0):  # this cuts the range at every inner pole
            is_negative = holds(atom(base), NEGATIVE, region)
            if is_negative and type(exponent) is not int:
                raise Undefined(f"a root of a negative number where {where()}")
    if not is_continuous(density, region):
        raise Undefined(f"a formula that is undefined somewhere in {where()}")
    if holds(density, NEGATIVE, region):
        advice = "A density or mass function is never negative: change the formula or its range."
        raise InputError(f"The formula for {owner.symbol.name} is negative where {where()}. {advice}", owner.place)
