"""The polynomials and fractions in a coin's derivation, read from its steps for a Coq proof."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq, fmpq_poly, fmpz, fmpz_poly
from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.algebra.equality import spelt_out
from symbayes.algebra.reading import Reader
from symbayes.errors import LimitExceeded, Unsupported
from symbayes.model.model import Model
from symbayes.model.parts import InParts
from symbayes.options import choice
from symbayes.steps.derivation import Derivation, Several
from symbayes.steps.nodes import Law, Named, law, named, symbols_in
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.polynomials import rational_polynomial, separate
from symbayes.values.region import Region, Undecided, span
from symbayes.values.value import ONE, ZERO, Value, atom

_NO_POLYNOMIAL = "the prior is not one polynomial with rational coefficients"
_FEWER_UPDATES = "Take the tosses in one update, with " + choice("steps", "none") + ", or use a simpler prior."
_GENERAL_THEOREM = "For all counts at once, use symbayes prove -f coq."


class Factored(NamedTuple):
    """A polynomial, as `scale` · h^`heads` · (1 − h)^`tails` · `rest`."""

    scale: fmpq
    heads: int
    tails: int
    rest: fmpz_poly

    @property
    def degree(self) -> int:
        return self.heads + self.tails + int(self.rest.degree())

    @property
    def digits(self) -> int:
        return sum(len(str(abs(number))) for number in (self.scale.p, self.scale.q, *self.rest.coeffs()))

    def times(self, other: "Factored") -> "Factored":
        heads, tails = self.heads + other.heads, self.tails + other.tails
        return Factored(self.scale * other.scale, heads, tails, self.rest * other.rest)


class PolynomialUpdate(NamedTuple):
    """One application of Bayes' rule to a coin."""

    likelihood: Factored
    evidence: fmpq
    posterior: Factored


class CoinWorking(NamedTuple):
    """A coin's prior and its updates. The `prior` is `weight` over its `total`."""

    weight: Factored
    total: fmpq
    prior: Factored
    updates: list[PolynomialUpdate]


def coin_working(derivation: Derivation) -> CoinWorking:
    """Reads a coin's prior and updates from its derivation.

    Raises `Unsupported` for any other problem, and `LimitExceeded` where coqc would take too long.
    """
    if isinstance(problem := derivation.problem, InParts):  # the tosses alone are in its first part, if in any
        first = problem.parts[0]
        if first.is_conditioned or first.fixed:
            raise _refusal("it is given more than the tosses")
        derivation = Derivation("", problem.model, (Unshown(derivation.steps[: first.steps]),))
    bias, prior_law = _coin(derivation)
    results = _results(derivation.steps)
    read: Reader = Reader(Region({bias: span(ZERO, ONE)}), lambda name, _: read(results[name]))

    def polynomial(head: str, stage: int) -> Factored:
        return _factored(read(named(head, bias, sub=[S(stage)])), bias)

    if named("f", bias, sub=[S.Zero]) not in results:
        raise _refusal(_NO_POLYNOMIAL)
    prior = polynomial("f", 0)
    if prior_law.family == "Density":
        try:
            weight = _factored(read(prior_law.arguments[0]), bias)
        except Undecided:
            raise _refusal(_NO_POLYNOMIAL) from None
        total = _fraction(read(named("K", sub=[S.One])))
    else:
        weight, total = prior._replace(scale=fmpq(1)), 1 / prior.scale
    updates, degrees, digits = [], 0, prior.digits
    for stage in range(1, sum(name.head == "Z" for name in results) + 1):
        likelihood, posterior = polynomial("L", stage), polynomial("f", stage)
        degrees, digits = degrees + posterior.degree, digits + posterior.digits
        _require_within(degrees, limits.COQ_DEGREE_SUM, "in the sum of the posteriors' degrees", _FEWER_UPDATES)
        _require_within(digits, limits.COQ_DIGITS, "digits in all", _FEWER_UPDATES)
        updates.append(PolynomialUpdate(likelihood, _fraction(read(named("Z", sub=[S(stage)]))), posterior))
    return CoinWorking(weight, total, prior, updates)


def _refusal(cause: str) -> Unsupported:
    return Unsupported(
        f"There is no Coq proof for this: {cause}. Coq output covers symbayes prove, and a coin whose prior is Beta "
        "with whole parameters or a polynomial on 0 to 1. For other work, save JSON and use symbayes verify."
    )


def _require_within(size: int, limit: int, unit: str, advice: str) -> None:
    if size > limit:
        raise LimitExceeded(f"This is past the limit of {limit:,} {unit} for a Coq proof. " + advice)


def _require_short(*numbers: fmpz) -> None:
    digits = len(str(max(map(abs, numbers))))
    _require_within(digits, limits.COQ_NUMBER_DIGITS, "digits in a number", "Give the prior shorter coefficients.")


def _coin(derivation: Derivation) -> tuple[Symbol, Law]:
    """The bias and its prior."""
    model = derivation.problem
    if not isinstance(model, Model):
        raise _refusal(
            "it solves several problems; give one at a time" if type(model) is Several else "the problem is not a coin"
        )
    if model.assumptions:
        raise _refusal("a count or a parameter is a symbol")
    if not model.variables:
        raise _refusal("the problem is not a coin")
    bias, *tosses = model.variables
    seen = {draw.outcome for observation in model.observations for draw in observation.draws}
    is_coin = all(model.unfold(toss.law) == law("Bernoulli", [bias.symbol]) for toss in tosses)
    if not is_coin or not seen <= {S.Zero, S.One} or any(o.variable == bias for o in model.observations):
        raise _refusal("the model is not one bias with Bernoulli tosses")
    prior = model.unfold(bias.law)
    if prior.family not in ("Beta", "Uniform", "Density"):
        raise _refusal(f"the prior's family is {prior.family}")
    lo, hi = (S.Zero, S.One) if prior.family == "Beta" else prior.arguments[-2:]
    if symbols_in(prior) - {bias.symbol} or [Reader()(end).scalar for end in (lo, hi)] != [0, 1]:
        raise _refusal("the prior's range is not 0 to 1")
    return bias.symbol, prior


def _results(steps: Sequence[Step]) -> dict[Named, Expr]:
    """The last exact value in the line that works out each name."""
    results: dict[Named, Expr] = {}
    name = None
    for step in steps:
        if step.rule is Rule.DEFINITION:
            name = step.before
        elif name is None or step.before != results[name] or step.relation is not Relation.EQUAL:
            name = None
        if name is not None:
            results[name] = step.after
    return results


def _fraction(value: Value) -> fmpq:
    found = spelt_out(value)
    if found.powers:
        raise _refusal("it has a constant that is not a plain fraction")
    _require_short(found.coefficient.p, found.coefficient.q)
    return found.coefficient


def _factored(value: Value, x: Symbol) -> Factored:
    constant, varying = separate(value, x)
    factors = [(rational_polynomial(atom(base), x), exponent) for base, exponent in varying.powers.items()]
    powers = [(base, e) for base, e in factors if base is not None and type(e) is int and e > 0]
    if len(powers) < len(factors):
        raise _refusal(_NO_POLYNOMIAL)
    _require_within(sum(base.degree() * e for base, e in powers), limits.COQ_DEGREE, "in degree", _GENERAL_THEOREM)
    found = Factored(_fraction(constant), 0, 0, fmpz_poly([1]))
    for base, exponent in powers:
        scale, heads, tails, rest = _without_kernel(base)
        found = found.times(Factored(scale**exponent, heads * exponent, tails * exponent, rest**exponent))
    advice = "Powers of h and of 1 - h do not count. Use a simpler prior."
    _require_within(found.rest.degree(), limits.COQ_PRIOR_DEGREE, "in the prior's degree", advice)
    _require_short(found.scale.p, found.scale.q, *found.rest.coeffs())
    return found


def _without_kernel(polynomial: fmpq_poly) -> Factored:
    counts = []
    for factor in (fmpq_poly([0, 1]), fmpq_poly([1, -1])):
        counts.append(0)
        while polynomial % factor == 0:
            polynomial, counts[-1] = polynomial // factor, counts[-1] + 1
    whole = polynomial.numer()
    content = whole.content() * (1 if whole[0] > 0 else -1)
    return Factored(fmpq(content, polynomial.denom()), counts[0], counts[1], whole // content)
