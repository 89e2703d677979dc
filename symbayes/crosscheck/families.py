"""The families that a posterior is named as, written out again, so that a slip in their declarations shows."""

from collections.abc import Callable, Sequence
from typing import Any

from sympy import Expr, Tuple

from symbayes.crosscheck.arithmetic import Arithmetic, Number, Unsure
from symbayes.crosscheck.calculator import Calculator, Point
from symbayes.crosscheck.glossary import is_label
from symbayes.steps.nodes import Law, walk

_PARAMETER_BITS = 64


def _normal(mp: Any, x: Number, mean: Number, variance: Number) -> Number:
    return mp.npdf(x, mean, mp.sqrt(variance))


def _student(mp: Any, x: Number, df: Number, location: Number, scale: Number) -> Number:
    top = mp.gamma((df + 1) / 2) / (mp.gamma(df / 2) * mp.sqrt(df * mp.pi) * scale)
    return top * (1 + ((x - location) / scale) ** 2 / df) ** (-(df + 1) / 2)


# Each gives False off its support.
_DENSITIES: dict[str, Callable[..., Number]] = {
    "Beta": lambda mp, x, a, b: 0 < x < 1 and x ** (a - 1) * (1 - x) ** (b - 1) / mp.beta(a, b),
    "Uniform": lambda mp, x, lo, hi: lo < x < hi and 1 / (hi - lo),
    "Gamma": lambda mp, x, a, rate: x > 0 and (rate * x) ** a * mp.exp(-rate * x) / (x * mp.gamma(a)),
    "InverseGamma": lambda mp, x, a, scale: x > 0 and (scale / x) ** a * mp.exp(-scale / x) / (x * mp.gamma(a)),
    "Exponential": lambda mp, x, rate: x > 0 and rate * mp.exp(-rate * x),
    "Pareto": lambda mp, x, a, least: x > least and a / x * (least / x) ** a,
    "Normal": _normal,
    "LogNormal": lambda mp, x, mean, variance: x > 0 and _normal(mp, mp.ln(x), mean, variance) / x,
    "StudentT": _student,
    "HalfCauchy": lambda mp, x, scale: x > 0 and 2 * _student(mp, x, mp.one, 0, scale),
    "HalfNormal": lambda mp, x, sd: x > 0 and 2 * mp.npdf(x, 0, sd),
    "Lomax": lambda mp, x, a, scale: x > 0 and a / scale * (1 + x / scale) ** (-a - 1),
}
_MASSES: dict[str, Callable[..., Number]] = {
    "Bernoulli": lambda mp, k, p: p if k == 1 else k == 0 and 1 - p,
    "Binomial": lambda mp, k, n, p: 0 <= k <= n and mp.binomial(n, k) * p**k * (1 - p) ** (n - k),
    "Poisson": lambda mp, k, mean: k >= 0 and mp.exp(-mean) * mean**k / mp.factorial(k),
    "Geometric": lambda mp, k, p, start: k >= start and p * (1 - p) ** (k - start),
    "NegativeBinomial": lambda mp, k, r, p: k >= 0 and mp.rf(r, k) / mp.factorial(k) * p**r * (1 - p) ** k,
    "DiscreteUniform": lambda mp, k, lo, hi: lo <= k <= hi and 1 / (hi - lo + 1),
    "BetaBinomial": lambda mp, k, n, a, b: (
        0 <= k <= n and mp.binomial(n, k) * mp.rf(a, k) * mp.rf(b, n - k) / mp.rf(a + b, n)
    ),
}
_OTHER_NAMES = {
    ("Gamma", "scale"): -1,
    ("Exponential", "mean"): -1,
    **{(family, "sd"): 2 for family in ("Normal", "LogNormal")},
    **{(family, "precision"): -1 for family in ("Normal", "LogNormal")},
}
"""The power of an argument, under another of its names, that the tables take."""


def is_discrete(law: Law) -> bool:
    """Whether `height` knows every part of a law, and none has a density."""
    known = (*_MASSES, "Point", "Table", "Mixture", "Categorical")
    return all(part.family in known for part in walk(law) if type(part) is Law)


def height(calculator: Calculator, law: Law, x: Number, is_mass: bool, at: Point) -> Number:
    """The mass that `law` puts on `x`, or its density there."""
    numbers = calculator.numbers

    def of(part: Expr) -> Number:
        if type(part) is Law:
            return height(calculator, part, x, is_mass, at)
        value = calculator.value(part, at)
        return int(is_mass and (value == x or not (is_label(value) or is_label(x) or numbers.sign(value, x))))

    if law.family == "Point":
        return of(law.arguments[0])
    if law.family in ("Table", "Mixture"):
        weights = [calculator.value(entry.args[1], at) for entry in law.arguments]
        terms = (numbers.multiply(of(entry.args[0]), w) for entry, w in zip(law.arguments, weights, strict=True))
        return numbers.divide(numbers.add(*terms), numbers.add(*weights))
    if law.family == "Categorical" and type(chances := law.arguments[0]) is Tuple:
        return calculator.value(chances[x - 1], at) if is_mass and type(x) is int and 0 < x <= len(chances) else 0
    if law.family not in _DENSITIES | _MASSES or is_label(x):
        raise Unsure
    if is_mass != (law.family in _MASSES) or (is_mass and type(x) is not int):
        return 0
    arguments = [
        numbers.power(calculator.value(argument, at), _OTHER_NAMES.get((law.family, keyword), 1))
        for argument, keyword in zip(law.arguments, law.keywords, strict=True)
    ]
    return _apply(numbers, (_MASSES if is_mass else _DENSITIES)[law.family], [x, *arguments])


def dirichlet(numbers: Arithmetic, shares: Sequence[Number], counts: Sequence[Number]) -> Number:
    factors = (
        _apply(numbers, lambda mp, p, a: p ** (a - 1) / mp.gamma(a), pair) for pair in zip(shares, counts, strict=True)
    )
    return numbers.multiply(_apply(numbers, lambda mp, a: mp.gamma(a), [numbers.add(*counts)]), *factors)


def _apply(numbers: Arithmetic, formula: Callable[..., Number], arguments: Sequence[Number]) -> Number:
    numbers.spend(200)
    reals = [numbers.bounded(value, _PARAMETER_BITS) for value in arguments]
    if any(value and numbers.mp.mag(value) < -_PARAMETER_BITS for value in reals):
        raise Unsure
    return numbers.checked(formula(numbers.mp, *reals) or numbers.mp.zero)
