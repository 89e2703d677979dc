"""Keeps a density's constant as its family writes it, 22.5⁹/Γ(9), in the lines that come after."""

from contextlib import suppress
from functools import reduce

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import equal
from symbayes.algebra.reading import Unreadable
from symbayes.solver.calculus.recognition import recognise, recognise_vector
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import Ratio, add, mul, node, ratio, symbols_in
from symbayes.values.binding import pull_constant
from symbayes.values.region import Undecided
from symbayes.values.size import length
from symbayes.values.value import ONE, Undefined, Value

_PLAIN = 5  # the length of a coefficient that reads well enough as a number


def keep_constant(sheet: Worksheet, density: Value, piece: Piece, weight: Value = ONE) -> None:
    """Has the sheet write the constant of `density`, which is `weight` times some family's, in that family's way."""
    if _long_constant(density, variables := random_symbols(piece.region)) is None:
        return
    with suppress(Undecided, Undefined, NotImplementedError, Unreadable):
        if found := _of_family(sheet, density, piece, variables):
            written, kernel = found
            if not (constant := density / kernel).free and written is not S.One:
                sheet.constants[constant] = written if weight == ONE else mul(sheet.writer()(weight), written)


def keep_coefficient(sheet: Worksheet, likelihood: Value, declared: Expr, piece: Piece) -> None:
    """Has the sheet write a likelihood's constant as its `declared` formula does: C(40, 30)."""
    if (constant := _long_constant(likelihood, variables := random_symbols(piece.region))) is not None:
        written = reduce(_without, variables, declared)
        if written.has(sympy.binomial, sympy.factorial) and equal(sheet.facts.reader(piece.region)(written), constant):
            sheet.constants[constant] = written


def _long_constant(value: Value, variables: list[Symbol]) -> Value | None:
    for x in variables:
        value = pull_constant(value, x)[0]
    is_long = length(value.coefficient) > _PLAIN or any(type(e) is int and abs(e) > 1 for e in value.powers.values())
    return value if variables and not value.free and is_long else None


def _of_family(sheet: Worksheet, density: Value, piece: Piece, variables: list[Symbol]) -> tuple[Expr, Value] | None:
    """The constant of a density's family, as written, and the rest of that family's formula."""
    write, read = sheet.writer(), sheet.facts.reader(piece.region)
    if len(variables) == 1 and (match := recognise(density, variables[0], piece.region, write)):
        written = _without(match.written, variables[0])
        return written, match.density / read(written)
    if piece.simplices == (tuple(variables),) and (family := recognise_vector(density, piece.simplices[0], write)):
        counts, kernel = family.arguments[0].args, ONE
        for x, count in zip(variables, counts, strict=True):
            kernel *= read(x) ** (read(count) - 1)
        gammas = (node(sympy.gamma, count) for count in counts)
        return ratio(node(sympy.gamma, write(read(add(*counts)))), mul(*gammas)), kernel
    return None


def _without(formula: Expr, x: Symbol) -> Expr:
    """The factors of a formula that do not depend on `x`."""
    if x not in symbols_in(formula):
        return formula
    parts = [_without(part, x) for part in formula.args] if type(formula) in (sympy.Mul, Ratio) else []
    if type(formula) is Ratio:
        return parts[0] if parts[1] is S.One else ratio(*parts)
    return mul(*(part for part in parts if part is not S.One))
