"""The laws of a linear-Gaussian model: each normal variable, less a linear function of earlier ones, is noise."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from flint import fmpq, fmpq_mat
from sympy import Add, Expr, Mul, S, Symbol, Tuple, oo

from symbayes.algebra.reading import Reader, Unreadable
from symbayes.algebra.signs import holds
from symbayes.errors import InputError
from symbayes.model.events import declared
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Model, Observation, Variable
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.steps.nodes import EVENTS, Cases, Law, Ratio, Totals, substitute, symbols_in
from symbayes.values.functions import exp
from symbayes.values.polynomials import separate
from symbayes.values.region import POSITIVE, Region, Undecided, span
from symbayes.values.value import INFINITY, ONE, ZERO, E, Value, lift, symbol_base, variable

CONSTANT = S.One
Form = dict[Expr, Any]
"""A linear function: the fraction that multiplies each variable, and under `CONSTANT` the rest."""


class NotLinear(Unreadable):
    """A formula or a law that has no place in a linear-Gaussian model. The message says why."""


class Noise(NamedTuple):
    """`residual` is normal with mean 0, independently of the others. Its variance is `variance` times the unit."""

    residual: Form
    variance: fmpq


def combined(*terms: tuple[Any, Form]) -> Form:
    """The sum of some multiples of forms. A variable stays in it even if its multiple is 0."""
    found: Form = {}
    for times, form in terms:
        for x, multiple in form.items():
            found[x] = found[x] + times * multiple if x in found else times * multiple
    return found


def is_constant(form: Form) -> bool:
    return form.keys() <= {CONSTANT}


def fraction_of(value: Value) -> fmpq:
    if value.powers:
        raise NotLinear("a number in it is not a fraction")
    return value.coefficient


class LinearLaws:
    """A model's laws, once some variables have their `values`.

    `noises` has each normal variable or component, in the order declared, and `flat` those with a flat prior. Every
    variance is a fraction times one `unit`. That is 1, or else a `power` of the `scale`, the one other variable.
    """

    def __init__(self, model: Model, values: Mapping[Symbol, Expr]) -> None:
        self._model, self._values, self._definitions = model, values, dict(model.definitions)
        self.noises, self.flat = dict[Symbol, Noise](), list[Symbol]()
        self._forms, self._spreads = dict[Expr, Form](), dict[tuple[Expr, str], fmpq]()
        normals = [v for v in declared(model) if v.law.family in ("Normal", VECTOR_NORMAL)]
        others = [v for v in declared(model) if v.law.family not in ("Normal", VECTOR_NORMAL)]
        self._forms |= {x: {x: fmpq(1)} for v in normals for x in v.components}
        self.flat += (v.symbol for v in others if _is_flat(v.law))
        self._forms |= {x: {x: fmpq(1)} for x in self.flat}
        self._forms |= {x: {CONSTANT: fraction_of(Reader()(value))} for x, value in values.items()}
        scales = [v for v in others if not _is_flat(v.law)]
        if scales[1:] or model.assumptions or model.symbolic_lists:
            raise NotLinear("it has symbols, or several variables that are not normal")
        self._read = Reader(Region({v.symbol: span(ZERO, INFINITY) for v in scales}))
        self.scale = next((v for v in scales if v.symbol not in values), None)
        self.unit, self.power = ONE, 0
        for each in normals:
            self._declare(each)
        for each in scales:
            if self._kernel(each).coefficient <= 0 or (each is not self.scale and self.number(each.symbol) <= 0):
                raise NotLinear(f"{each.symbol} has no density there")
        if self.scale and not self.power:
            raise NotLinear(f"{self.scale.symbol} is not normal, and is no variance")

    def form(self, expr: Expr) -> Form:
        """A formula as a linear function of the normal and flat variables that have no value."""
        if expr.is_Rational:
            return {CONSTANT: fmpq(expr.p, expr.q)}
        kind = type(expr)
        if kind is Symbol:
            if expr not in self._forms and expr in self._definitions:
                self._forms[expr] = self.form(self._definitions[expr])
            if expr not in self._forms:
                raise NotLinear(f"{expr} is not normal")
            return self._forms[expr]
        if kind is Add:
            return combined(*((1, self.form(term)) for term in expr.args))
        if kind is Cases:
            return self.form(next(value for value, event in expr.args if self._holds(event)))
        if not symbols_in(known := self._known(expr) if kind is not Mul else expr):
            return {CONSTANT: fraction_of(self._read(known))}
        if kind is Ratio:
            return combined((fraction_of(lift(self.number(expr.args[1])) ** -1), self.form(expr.args[0])))
        if kind is not Mul:
            raise NotLinear("a formula in it is not linear")
        *factors, found = sorted(map(self.form, expr.args), key=is_constant, reverse=True)
        for factor in factors:
            if not is_constant(factor):
                raise NotLinear("it multiplies two unknowns")
            found = combined((factor[CONSTANT], found))
        return found

    def number(self, expr: Expr) -> Any:
        if not is_constant(form := self.form(expr)):
            raise NotLinear("a formula in it is not linear")
        return form[CONSTANT]

    def draws_of(self, seen: Observation) -> Iterator[tuple[list[Any], int]]:
        """The values of a variable's components in each draw, and how many such draws there are."""
        for outcome, count in seen.draws:
            if not count.is_Integer or type(outcome) in (*EVENTS, Totals):
                raise NotLinear("what is observed is not so many values")
            yield list(map(self.number, outcome.args if type(outcome) is Tuple else [outcome])), int(count)

    def scale_prior(self) -> tuple[fmpq, fmpq]:
        """The shape a and the scale b for which the unit u has a density in proportion to u^(−a − 1) e^(−b/u)."""
        if self.scale is None:
            raise NotLinear("its variances are known")
        x, kernel = self.scale.symbol, self._kernel(self.scale)
        degree = fraction_of(lift(kernel.powers.get(symbol_base(x), 0)))
        rate = fraction_of(-lift(kernel.powers.get(E, 0)) * self.unit)
        if separate(kernel, x)[1] != variable(x) ** degree * exp(-lift(rate) / self.unit) or rate < 0:
            raise NotLinear(f"the prior of {x} is not conjugate")
        return -(degree + 1) / self.power, rate

    def _kernel(self, owner: Variable) -> Value:
        """The density of a positive variable, up to a positive factor."""
        found = self._model.unfold(owner.law)
        if found.family == "Density" and found.arguments[1:] == (S.Zero, oo):
            return self._read(found.arguments[0])
        if found.family not in ("Gamma", "InverseGamma", "Exponential", "ChiSquared"):
            raise NotLinear(f"the prior of {owner.symbol} is not conjugate")
        family = FAMILIES[found.family]
        if not all(self.number(argument) > 0 for argument in found.arguments):
            raise NotLinear(f"the prior of {owner.symbol} is not valid")
        return self._read(substitute(family.density, {**family_arguments(family, found), X: owner.symbol}))

    def _known(self, expr: Expr) -> Expr:
        return substitute(self._model.unfold(expr), self._values)

    def _holds(self, event: Expr) -> bool:
        if symbols_in(event := self._known(event)):
            raise NotLinear("a choice in it turns on an unknown")
        return self._read.holds(event)

    def _declare(self, owner: Variable) -> None:
        """A vector's components are taken in turn, each given those before it."""
        (mean, spread), keyword = owner.law.arguments, owner.law.keywords[1]
        is_vector = type(spread) is Tuple
        means, rows = (mean.args, spread.args) if is_vector else ((mean,), ((spread,),))
        matrix = [[self._spread(entry, keyword) for entry in row] for row in rows]
        if is_vector:
            columns = successive(matrix, keyword == "precision")
        else:
            columns = [(1 / entry if keyword == "precision" else entry, []) for entry in matrix[0] if entry > 0] or None
        if columns is None:
            wanted = "positive definite" if is_vector else "greater than 0"
            raise InputError(f"The {keyword} of {owner.symbol.name} must be {wanted}.", owner.place)
        for x, centre, (variance, multiples) in zip(owner.components, means, columns, strict=True):
            earlier = ((-m, self.noises[y].residual) for y, m in zip(owner.components, multiples, strict=False) if m)
            self.noises[x] = Noise(combined((1, self.form(x)), (-1, self.form(centre)), *earlier), variance)

    def _spread(self, entry: Expr, keyword: str) -> fmpq:
        """A variance as a multiple of the unit, or a precision as one of its inverse. An sd is squared, signed."""
        if (entry, keyword) not in self._spreads:
            try:
                value = self._read(self._known(entry))
            except Undecided:
                raise NotLinear("a variance in it turns on an unknown") from None
            if not value.free <= self._read.region.ranges.keys():
                raise NotLinear("a variance in it turns on a normal variable")
            sign = -1 if keyword == "precision" else 1
            if keyword == "sd":
                value = value * value * (1 if holds(value, POSITIVE, self._read.region) else -1)
            if self.scale and not self.power:
                degree = value.powers.get(symbol_base(self.scale.symbol))
                self.power = sign * degree if type(degree) is int else 1
                self.unit = variable(self.scale.symbol) ** self.power
            if (multiple := value / self.unit**sign).free:
                raise NotLinear("its variances are not all multiples of one unknown")
            self._spreads[entry, keyword] = fraction_of(multiple)
        return self._spreads[entry, keyword]


def _is_flat(found: Law) -> bool:
    if found.family != "Density":
        return False
    height, *ends = found.arguments
    return bool(height.is_Rational and height > 0 and ends == [-oo, oo])


def successive(matrix: Sequence[Iterable[fmpq]], is_inverse: bool = False) -> list[tuple[fmpq, list[fmpq]]] | None:
    """D and the rows of L, for a covariance matrix LDLᵀ. None unless it is positive definite.

    >>> successive([[fmpq(4), fmpq(1)], [fmpq(1), fmpq(2)]])
    [(4, []), (7/4, [1/4])]
    """
    whole, found = fmpq_mat([list(row) for row in matrix]), list[tuple[fmpq, list[fmpq]]]()
    if not whole.det() or whole != whole.transpose():
        return None
    for row in (whole.inv() if is_inverse else whole).tolist():
        own: list[fmpq] = []
        for entry, (pivot, other) in zip(row, found, strict=False):
            own.append((entry - sum(a * b * d for a, b, (d, _) in zip(own, other, found, strict=False))) / pivot)
        found.append((row[len(own)] - sum(a * a * d for a, (d, _) in zip(own, found, strict=True)), own))
        if found[-1][0] <= 0:
            return None
    return found


def summed(first: Any, second: Any, count: int) -> fmpq:
    """The sum of a product over so many rows."""
    return first * second * count
