"""Second derivatives of log densities: Fisher's information for Jeffreys' prior, and a posterior's at its mode."""

from collections.abc import Iterator
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.algebra.equality import equal
from symbayes.algebra.signs import holds
from symbayes.errors import InputError, Unsupported
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Model, Variable
from symbayes.steps.nodes import Law, law, substitute
from symbayes.values.binding import substitute as put
from symbayes.values.derivatives import derivative, log_derivative
from symbayes.values.polynomials import coefficients
from symbayes.values.region import POSITIVE, Region
from symbayes.values.value import ONE, Value, total

JEFFREYS = "Jeffreys"
"""The family of a `Model.stated` law that has the prior as it was read, then each observed variable and its law."""


class Jeffreys(NamedTuple):
    """A variable with Jeffreys' prior, and the observed variables, each with a different law, that it comes from."""

    owner: Variable
    observed: tuple[Variable, ...]


def jeffreys_priors(model: Model) -> Iterator[Jeffreys]:
    """Those that the model still has, along with the laws that they were found for."""
    stated = [(x, found) for x, found in model.stated if type(found) is Law and found.family == JEFFREYS]
    owners = {v.symbol: v for v in model.variables} if stated else {}
    for x, found in stated:
        laws = {x: found.arguments[0], **dict(pair.args for pair in found.arguments[1:])}
        if all(y in owners and owners[y].law == its_law for y, its_law in laws.items()):
            yield Jeffreys(owners[x], tuple(owners[y] for y in laws if y != x))


def density_of(found: Law, y: Symbol) -> Expr:
    family = FAMILIES[found.family]
    return substitute(family.density, family_arguments(family, found) | {X: y})


def log_curvature(density: Value, x: Symbol) -> Value:
    """The second derivative of the logarithm."""
    return derivative(log_derivative(density, x), x)


def curvature_in(density: Value, x: Symbol, y: Symbol) -> list[Value]:
    """The coefficients of 1, y and y² in the log density's curvature in `x`, as far as they go."""
    found = coefficients(log_curvature(density, x), y)
    if found is None or not 0 < len(found) <= 3:
        raise Unsupported(f"The Fisher information for {x.name} needs more than the mean and variance of {y.name}.")
    return found


def information(density: Value, x: Symbol, y: Symbol, *moments: Value) -> Value:
    """Minus the mean of that curvature, from any that it needs of the draw's mean and variance."""
    powers = [ONE, *moments[:1], *(variance + moments[0] ** 2 for variance in moments[1:])]
    return -total(multiple * mean for multiple, mean in zip(curvature_in(density, x, y), powers, strict=True))


def variance_at(mode: Value, density: Value, x: Symbol, region: Region) -> Value:
    """Minus one over the log density's curvature at a mode, which must be a smooth peak inside the range of `x`."""
    within = region.ranges[x]
    is_inside = all(end.is_infinite or not equal(mode, end) for end in (within.lo, within.hi))
    if is_inside and (mode.powers or put(log_derivative(density, x), {x: mode}).is_zero):
        curvature = put(log_curvature(density, x), {x: mode})
        if holds(-curvature, POSITIVE, region):
            return -(curvature**-1)
    raise InputError(
        f"The mode of {x.name} is not a rounded peak inside its range, so there is no normal approximation there."
    )


def normal_at(mode: Expr, variance: Expr) -> Law:
    return law("Normal", [mode, variance], ["", "variance"])
