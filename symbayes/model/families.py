"""The named families, each declared once. Validation, derivation, recognition and display all read these records."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import sympy
from sympy import Expr, S, Symbol, oo, pi

from symbayes.steps.nodes import Law, add, compare, mul, negative, node, power, ratio, substitute, subtract

X = Symbol("x")
"""The value drawn, in every declaration."""


@dataclass(frozen=True)
class Family:
    """`density` is in `X` and the parameters, on the support from `lo` to `hi` (the integers there, if `discrete`).

    Parameters in `keywords` must be named, because books disagree on them. `spellings` gives other names for a
    parameter, each with the parameter that it replaces and that parameter's value. `requires` is the parameters'
    domain. A family with a `tail` has finite moments only of orders below it.
    """

    name: str
    parameters: tuple[Symbol, ...]
    requires: tuple[Expr, ...]
    lo: Expr
    hi: Expr
    density: Expr
    mean: Expr | None = None
    variance: Expr | None = None
    tail: Expr | None = None
    discrete: bool = False
    keywords: tuple[str, ...] = ()
    integers: tuple[Symbol, ...] = ()
    spellings: Mapping[Symbol, tuple[Symbol, Expr]] = field(default_factory=dict)


a, b, n, p, lo, hi, df, start = sympy.symbols("a b n p lo hi df start")
shape, rate, scale, minimum, successes = sympy.symbols("shape rate scale minimum successes")
mean, sd, variance, precision, location = sympy.symbols("mean sd variance precision location")
population, draws = sympy.symbols("population draws")
_ZERO, _ONE, _TWO = S.Zero, S.One, S(2)


def _positive(*symbols: Symbol) -> tuple[Expr, ...]:
    return tuple(compare(symbol, ">", _ZERO) for symbol in symbols)


def _less_one(value: Expr) -> Expr:
    return subtract(value, _ONE)


def _square(value: Expr) -> Expr:
    return power(value, _TWO)


def _gamma(value: Expr) -> Expr:
    return node(sympy.gamma, value)


def _decay(exponent: Expr) -> Expr:
    return node(sympy.exp, negative(exponent))


def _bell(value: Expr) -> Expr:
    return _decay(ratio(_square(subtract(value, mean)), mul(_TWO, variance)))


_Q, _FAILURES, _HALF_DF = subtract(_ONE, p), subtract(population, successes), ratio(df, _TWO)
_WIDTH = subtract(hi, lo)
_MIDDLE = ratio(add(lo, hi), _TWO)
_BELL_AREA = power(mul(_TWO, pi, variance), S.Half)
_HEAVY_SPREAD = mul(_square(_less_one(shape)), subtract(shape, _TWO))
_SPREADS = {sd: (variance, _square(sd)), precision: (variance, ratio(_ONE, precision))}
_PROBABILITY = (compare(p, ">=", _ZERO), compare(p, "<=", _ONE))
_CHANCE_OF_SUCCESS = (compare(p, ">", _ZERO), compare(p, "<=", _ONE))

# Each is its name, parameters and their domain, support, density, and then the rest.
# fmt: off
_DECLARED = (
    Family("Beta", (a, b), _positive(a, b), _ZERO, _ONE,
           ratio(mul(power(X, _less_one(a)), power(subtract(_ONE, X), _less_one(b))), node(sympy.beta, a, b)),
           mean=ratio(a, add(a, b)), variance=ratio(mul(a, b), mul(_square(add(a, b)), add(a, b, _ONE)))),
    Family("Uniform", (lo, hi), (compare(lo, "<", hi),), lo, hi,
           ratio(_ONE, _WIDTH),
           mean=_MIDDLE, variance=ratio(_square(_WIDTH), S(12))),
    Family("Gamma", (shape, rate), _positive(shape, rate), _ZERO, oo,
           mul(ratio(power(rate, shape), _gamma(shape)), power(X, _less_one(shape)), _decay(mul(rate, X))),
           mean=ratio(shape, rate), variance=ratio(shape, _square(rate)), keywords=("rate",),
           spellings={scale: (rate, ratio(_ONE, scale))}),
    Family("InverseGamma", (shape, scale), _positive(shape, scale), _ZERO, oo,
           mul(ratio(power(scale, shape), _gamma(shape)), power(X, _less_one(negative(shape))),
               _decay(ratio(scale, X))),
           mean=ratio(scale, _less_one(shape)), variance=ratio(_square(scale), _HEAVY_SPREAD),
           tail=shape, keywords=("scale",)),
    Family("Exponential", (rate,), _positive(rate), _ZERO, oo,
           mul(rate, _decay(mul(rate, X))),
           mean=ratio(_ONE, rate), variance=ratio(_ONE, _square(rate)), keywords=("rate",),
           spellings={mean: (rate, ratio(_ONE, mean))}),
    Family("Pareto", (shape, minimum), _positive(shape, minimum), minimum, oo,
           ratio(mul(shape, power(minimum, shape)), power(X, add(shape, _ONE))),
           mean=ratio(mul(shape, minimum), _less_one(shape)),
           variance=ratio(mul(shape, _square(minimum)), _HEAVY_SPREAD),
           tail=shape, keywords=("shape", "minimum")),
    Family("Normal", (mean, variance), _positive(variance), -oo, oo,
           mul(ratio(_ONE, _BELL_AREA), _bell(X)),
           mean=mean, variance=variance, keywords=("variance",), spellings=_SPREADS),
    Family("LogNormal", (mean, variance), _positive(variance), _ZERO, oo,
           mul(ratio(_ONE, mul(X, _BELL_AREA)), _bell(node(sympy.log, X))),
           mean=node(sympy.exp, add(mean, ratio(variance, _TWO))),
           variance=mul(_less_one(node(sympy.exp, variance)), node(sympy.exp, add(mul(_TWO, mean), variance))),
           keywords=("variance",), spellings=_SPREADS),
    Family("StudentT", (df, location, scale), _positive(df, scale), -oo, oo,
           mul(ratio(_ONE, mul(scale, power(df, S.Half), node(sympy.beta, S.Half, _HALF_DF))),
               power(add(_ONE, ratio(_square(subtract(X, location)), mul(df, _square(scale)))),
                     negative(ratio(add(df, _ONE), _TWO)))),
           mean=location, variance=ratio(mul(_square(scale), df), subtract(df, _TWO)), tail=df,
           keywords=("location", "scale")),
    Family("Weibull", (shape, scale), _positive(shape, scale), _ZERO, oo,
           mul(ratio(shape, scale), power(ratio(X, scale), _less_one(shape)), _decay(power(ratio(X, scale), shape))),
           keywords=("scale",)),
    Family("Cauchy", (location, scale), _positive(scale), -oo, oo,
           ratio(scale, mul(pi, add(_square(scale), _square(subtract(X, location))))), tail=_ONE),
    Family("HalfCauchy", (scale,), _positive(scale), _ZERO, oo,
           ratio(mul(_TWO, scale), mul(pi, add(_square(scale), _square(X)))), tail=_ONE),
    Family("HalfNormal", (sd,), _positive(sd), _ZERO, oo,
           mul(ratio(_TWO, mul(sd, power(mul(_TWO, pi), S.Half))), _decay(ratio(_square(X), mul(_TWO, _square(sd))))),
           keywords=("sd",)),
    Family("Laplace", (location, scale), _positive(scale), -oo, oo,
           mul(ratio(_ONE, mul(_TWO, scale)), _decay(ratio(node(sympy.Abs, subtract(X, location)), scale))),
           mean=location, variance=mul(_TWO, _square(scale))),
    Family("ChiSquared", (df,), _positive(df), _ZERO, oo,
           ratio(mul(power(X, _less_one(_HALF_DF)), _decay(ratio(X, _TWO))),
                 mul(power(_TWO, _HALF_DF), _gamma(_HALF_DF))), mean=df, variance=mul(_TWO, df)),
    Family("Lomax", (shape, scale), _positive(shape, scale), _ZERO, oo,
           ratio(mul(shape, power(scale, shape)), power(add(scale, X), add(shape, _ONE))),
           tail=shape, keywords=("shape", "scale")),
    Family("Bernoulli", (p,), _PROBABILITY, _ZERO, _ONE,
           mul(power(p, X), power(_Q, subtract(_ONE, X))),
           mean=p, variance=mul(p, _Q), discrete=True),
    Family("Binomial", (n, p), (compare(n, ">=", _ZERO), *_PROBABILITY), _ZERO, n,
           mul(node(sympy.binomial, n, X), power(p, X), power(_Q, subtract(n, X))),
           mean=mul(n, p), variance=mul(n, p, _Q), discrete=True, integers=(n,)),
    Family("Poisson", (mean,), (compare(mean, ">=", _ZERO),), _ZERO, oo,
           ratio(mul(power(mean, X), _decay(mean)), node(sympy.factorial, X)),
           mean=mean, variance=mean, discrete=True),
    Family("Geometric", (p, start), (*_CHANCE_OF_SUCCESS, compare(start, ">=", _ZERO), compare(start, "<=", _ONE)),
           start, oo, mul(p, power(_Q, subtract(X, start))),
           mean=add(start, ratio(_Q, p)), variance=ratio(_Q, _square(p)), discrete=True, keywords=("start",),
           integers=(start,)),
    Family("NegativeBinomial", (successes, p), (*_positive(successes), *_CHANCE_OF_SUCCESS), _ZERO, oo,
           mul(node(sympy.binomial, _less_one(add(X, successes)), X), power(p, successes), power(_Q, X)),
           mean=ratio(mul(successes, _Q), p), variance=ratio(mul(successes, _Q), _square(p)), discrete=True,
           keywords=("successes", "p")),
    Family("DiscreteUniform", (lo, hi), (compare(lo, "<=", hi),), lo, hi,
           ratio(_ONE, add(hi, negative(lo), _ONE)),
           mean=_MIDDLE, variance=ratio(mul(_WIDTH, add(hi, negative(lo), _TWO)), S(12)), discrete=True,
           integers=(lo, hi)),
    Family("BetaBinomial", (n, a, b), (compare(n, ">=", _ZERO), *_positive(a, b)), _ZERO, n,
           mul(node(sympy.binomial, n, X),
               ratio(node(sympy.beta, add(X, a), add(subtract(n, X), b)), node(sympy.beta, a, b))),
           mean=ratio(mul(n, a), add(a, b)),
           variance=ratio(mul(n, a, b, add(a, b, n)), mul(_square(add(a, b)), add(a, b, _ONE))), discrete=True,
           integers=(n,)),
    Family("Hypergeometric", (population, successes, draws),
           tuple(e for x in (successes, draws) for e in (compare(x, ">=", _ZERO), compare(x, "<=", population))),
           node(sympy.Max, _ZERO, subtract(draws, _FAILURES)), node(sympy.Min, draws, successes),
           ratio(mul(node(sympy.binomial, successes, X), node(sympy.binomial, _FAILURES, subtract(draws, X))),
                 node(sympy.binomial, population, draws)), discrete=True, integers=(population, successes, draws)),
)
# fmt: on

FAMILIES: Mapping[str, Family] = {family.name: family for family in _DECLARED}


def family_arguments(family: Family, law: Law) -> dict[Symbol, Expr]:
    """Each parameter's value, whichever way it was spelt."""
    values = dict(zip(family.parameters, law.arguments, strict=True))
    for spelling, (parameter, formula) in family.spellings.items():
        if law.keywords[family.parameters.index(parameter)] == spelling.name:
            values[parameter] = substitute(formula, {spelling: values[parameter]})
    return values
