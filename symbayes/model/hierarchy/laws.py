"""A declared family whose parameters are values: its density, its tails, and the means of simple formulas under it."""

from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symbayes.algebra.reading import Reader, read
from symbayes.algebra.signs import sign
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.steps.nodes import Law, Phi, substitute
from symbayes.values import binding
from symbayes.values.functions import apply, exp, logarithm
from symbayes.values.polynomials import coefficients, mentions, separate
from symbayes.values.region import POSITIVE, Region
from symbayes.values.value import HALF, ONE, ZERO, E, Value, atom, lift, variable


class Shape(NamedTuple):
    """constant · x^power · (1 − x)^rest · exp(inverse/x + linear·x + square·x²)."""

    constant: Value
    power: Value
    rest: Value
    inverse: Value
    linear: Value
    square: Value

    def has_only(self, *names: str) -> bool:
        return all(getattr(self, name).is_zero for name in self._fields[1:] if name not in names)


def shape_of(value: Value, x: Symbol) -> Shape:
    constant, varying = separate(value, x)
    power, rest, exponent = ZERO, ZERO, [ZERO] * 4
    for base, e in varying.powers.items():
        if base is E and (found := coefficients(lift(e) * variable(x), x)) and len(found) <= len(exponent):
            exponent[: len(found)] = found
        elif not mentions(e, x) and atom(base) in (variable(x), ONE - variable(x)):
            power, rest = (lift(e), rest) if base.kind is Symbol else (power, lift(e))
        else:
            raise NotImplementedError(f"this formula in {x.name}")
    return Shape(constant * exp(exponent[1]), power, rest, exponent[0], *exponent[2:])


class GivenLaw(NamedTuple):
    """The law of `x`, with its parameters in the order that the family declares them."""

    x: Symbol
    family: str
    parameters: tuple[Value, ...]

    @classmethod
    def of(cls, x: Symbol, law: Law, reader: Reader) -> "GivenLaw":
        return cls(x, law.family, tuple(map(reader, family_arguments(FAMILIES[law.family], law).values())))

    @property
    def keywords(self) -> tuple[str, ...]:
        family = FAMILIES[self.family]
        return tuple(p.name if p.name in family.keywords else "" for p in family.parameters)

    def formula(self, declared: Expr, at: Value | None = None) -> Value:
        """One of the family's own formulas, with these parameters."""
        symbols = (*FAMILIES[self.family].parameters, X)
        blanks = [Symbol(f"·{symbol.name}") for symbol in symbols]
        general = read(substitute(declared, dict(zip(symbols, blanks, strict=True))))
        return binding.substitute(general, dict(zip(blanks, (*self.parameters, at or variable(self.x)), strict=True)))

    def ceiling(self, at: Value) -> Value | None:
        """A bound on the density at a point. For a Gamma or a Beta it is from the first term of the CDF's series."""
        if FAMILIES[self.family].discrete:
            return ONE
        if self.family in ("Gamma", "Weibull", "Beta") and not (at.is_zero or (self.family == "Beta" and at == ONE)):
            return self.parameters[0] / at / (ONE - at if self.family == "Beta" else ONE)
        return None

    def tail(self, at: Value, is_upper: bool) -> list[Value]:
        """The terms of the chance of a value below, or above, a point inside the support."""
        a, b = self.parameters[0], self.parameters[-1]
        match self.family:
            case "Normal" | "LogNormal":
                z = ((at if self.family == "Normal" else logarithm(at)) - a) / b**HALF
                return [apply(Phi, -z if is_upper else z)]
            case "Beta":
                return [apply(sympy.betainc_regularized, *((b, a, 0, ONE - at) if is_upper else (a, b, 0, at)))]
            case "Gamma" | "InverseGamma":
                z, is_above = (b * at, is_upper) if self.family == "Gamma" else (b / at, not is_upper)
                return [apply(sympy.uppergamma if is_above else sympy.lowergamma, a, z) / apply(sympy.gamma, a)]
            case "Exponential" | "Weibull":
                survival = exp(-a * at if self.family == "Exponential" else -((at / b) ** a))
                return [survival] if is_upper else [ONE, -survival]
        raise NotImplementedError(f"a tail of a {self.family} distribution in a hierarchy")

    def survival(self, event: Expr, reader: Reader) -> Value:
        """The chance of a draw that is censored from the right."""
        is_above = type(event) in (sympy.Gt, sympy.Ge) and event.args[0] == self.x and not reader(event.args[1]).free
        is_inside = is_above and (self.family == "Normal" or sign(reader(event.args[1]), reader.region) == POSITIVE)
        if not is_inside or self.family == "Beta":
            raise NotImplementedError("such a model with a censored draw, unless it is known to be above a number")
        return self.tail(reader(event.args[1]), is_upper=True)[0]

    def mean_of(self, term: Value, region: Region) -> tuple[list[Value], list[Value]]:
        """The terms of a mean; and more, whose own means must exist if this one is to, as the spread of a signed x."""
        constant, varying = separate(term, self.x)
        family, polynomial = FAMILIES[self.family], coefficients(varying, self.x) or []
        if not 1 < len(polynomial) <= 3 or family.mean is None or family.variance is None or family.tail is not None:
            shape = shape_of(term, self.x)
            return [shape.constant * self._mean_of_shape(shape, region)], []
        c0, c1, c2 = (constant * c for c in (*polynomial, ZERO)[:3])
        mean, variance = self.formula(family.mean), self.formula(family.variance)
        spread = [] if family.lo == 0 else [c1 * variance**HALF]
        return [c0, c1 * mean, c2 * mean**2, c2 * variance], spread

    def _mean_of_shape(self, shape: Shape, region: Region) -> Value:
        a, b = self.parameters[0], self.parameters[-1]
        if self.family == "Normal" and shape.has_only("linear"):
            return exp(a * shape.linear) * exp(b * shape.linear**2 / 2)
        if self.family == "Beta" and shape.has_only("power", "rest"):
            c, d = a + shape.power, b + shape.rest
            found = apply(sympy.beta, c, d) / apply(sympy.beta, a, b)
        elif shape.has_only("power", "linear" if self.family == "Gamma" else "inverse") and "Gamma" in self.family:
            c, d = a + shape.power * (1 if self.family == "Gamma" else -1), b - shape.linear - shape.inverse
            found = apply(sympy.gamma, c) / apply(sympy.gamma, a) * b**a / d**c
        else:
            raise NotImplementedError(f"the mean of this formula in {self.x.name}")
        if sign(c, region) != POSITIVE or sign(d, region) != POSITIVE:
            raise NotImplementedError(f"a mean in {self.x.name} that may be infinite")
        return found
