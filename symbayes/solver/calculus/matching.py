"""Finds a listed identity that fits an integral or a sum. The guesses may be loose, since each is tried in full."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from symbayes.algebra.asymptotics import term_ratio
from symbayes.algebra.equality import constant_multiple
from symbayes.model.identities import TITLES, Identity, integrals, series
from symbayes.model.identities.conditions import Conditions, Unmet
from symbayes.solver.calculus.antiderivatives import SHORT_TERMS
from symbayes.solver.calculus.kernels import Kernel, Linear, Plan
from symbayes.steps.nodes import Phi, mul, named, node, power, ratio
from symbayes.steps.step import Rule
from symbayes.values.binding import pull_constant
from symbayes.values.derivatives import log_derivative
from symbayes.values.functions import logarithm
from symbayes.values.polynomials import base_coefficients, coefficients, separate, vertex_form
from symbayes.values.region import Region, Undecided
from symbayes.values.value import ONE, ZERO, Base, Undefined, Value, atom, lift, symbol_base, terms, variable
from symbayes.writing.writer import Writer

Guess = tuple[Identity, tuple[Value, ...]]

_WHOLE_GAMMAS = ((ONE, ZERO, ZERO), (-ONE, ZERO, ZERO))
_LONGEST_SUM = 150_000
_CHEAP_SUM = 400
_MOST_RATES = 12
_FITS_NOT = (Unmet, Undecided, Undefined)


def by_identity(kernel: Kernel) -> Plan | None:
    guesses = _sum_guesses(kernel) if kernel.base.kind is sympy.Sum else _integral_guesses(kernel)
    for identity, parameters in guesses:
        try:
            instance = identity(Conditions(kernel.region), kernel.at, *parameters)
            is_same = instance.body.powers == kernel.body.powers
            factor = (
                ONE / instance.body.coefficient
                if is_same
                else constant_multiple(kernel.body, instance.body, [kernel.x])
            )
        except _FITS_NOT:
            continue
        if factor is not None and (instance.lo, instance.hi) == (kernel.lo, kernel.hi):
            write, value = kernel.write, instance.value * factor
            written = [write.spread(parameter) for parameter in parameters]
            shown = _unevaluated(identity, parameters, written, write) if factor == ONE else None
            citation = named(identity.__name__, kernel.x, *written)
            return Plan(Rule.IDENTITY, value, write(value) if shown is None else shown, _reason(identity), citation)
    return None


def _reason(identity: Identity) -> str:
    return TITLES[identity].removeprefix("the ")


def _unevaluated(identity: Identity, parameters: tuple[Value, ...], written: list[Expr], write: Writer) -> Expr | None:
    """Writes the two commonest results as a textbook first has them: B(3, 2), and Γ(6)/7⁶."""
    if identity is integrals.beta_integral:
        return node(sympy.beta, *written)
    if identity is integrals.gamma_integral and parameters[2:5] in _WHOLE_GAMMAS and parameters[5].is_infinite:
        shape = write.spread(parameters[0] * parameters[2])
        gamma = node(sympy.gamma, shape)
        return gamma if parameters[1] == ONE else ratio(gamma, power(written[1], shape))
    return None


def by_dirichlet(base: Base, region: Region, write: Writer) -> Plan | None:
    body, variables, size = base.args
    counts = [lift(body.powers.get(symbol_base(x), 0)) + 1 for x in variables]
    pairs = [value for x, count in zip(variables, counts, strict=True) for value in (variable(x), count)]
    try:
        instance = integrals.dirichlet_integral(Conditions(region), size, *pairs)
    except _FITS_NOT:
        return None
    if instance.body != body or any(not count.free.isdisjoint(variables) for count in counts):
        return None
    together = sum(counts[1:], counts[0])
    if size.is_zero and together.free:  # at a corner, this would be 0 to a symbolic power
        return None
    shown = ratio(mul(*(node(sympy.gamma, write(count)) for count in counts)), node(sympy.gamma, write(together)))
    shown = shown if size == ONE else mul(shown, write(size ** (together - 1)))
    citation = named(integrals.dirichlet_integral.__name__, write(size), *map(write, pairs))
    return Plan(Rule.IDENTITY, instance.value, shown, _reason(integrals.dirichlet_integral), citation)


def _plus_one(factor: Linear | None) -> Value:
    exponent = factor.exponent if factor else 0
    return lift(exponent + 1)


def _integral_guesses(kernel: Kernel) -> Iterator[Guess]:
    if all(base.kind is sympy.log and e in (1, 2) for base, e in kernel.others.items()):
        yield from _log_moments(kernel)
    if kernel.others and len(kernel.linear) == 1 and kernel.lo.is_zero and kernel.hi.is_infinite:
        yield from _cancelling_exponentials(kernel)
    if len(kernel.linear) > 2 or len(kernel.others) > 1:
        return
    if kernel.others:
        ((other, exponent),) = kernel.others.items()
        yield from _comparisons(kernel, other) if exponent == 1 else ()
        yield from _student(kernel, other, lift(exponent))
        yield from _logistic(kernel, other, lift(exponent))
    elif not kernel.exponent.is_zero:
        yield from _exponentials(kernel) if len(kernel.linear) < 2 else ()
    elif len(kernel.linear) == 2:
        first, second = kernel.linear
        if first.side < 0 < second.side:
            if first.root.is_zero and kernel.lo.is_zero and second.root == ONE and kernel.hi == ONE:
                yield integrals.beta_integral, (_plus_one(first), _plus_one(second))
            yield (
                integrals.incomplete_beta,
                (_plus_one(first), _plus_one(second), first.root, second.root, kernel.lo, kernel.hi),
            )
        for near, far in ((first, second), (second, first)):
            shapes = _plus_one(near), -_plus_one(near) - far.exponent
            yield integrals.beta_prime, (*shapes, near.root, far.root, kernel.lo, kernel.hi)


def _logistic(kernel: Kernel, other: Base, exponent: Value) -> Iterator[Guess]:
    if kernel.lo.is_infinite and kernel.hi.is_infinite and not kernel.linear:
        slope, line = log_derivative(atom(other) - 1, kernel.x), coefficients(kernel.exponent, kernel.x)
        if line and len(line) == 2 and not slope.is_zero and kernel.x not in slope.free:
            yield integrals.logistic_integral, (line[1] / slope, -exponent - line[1] / slope, slope)


def _exponentials(kernel: Kernel) -> Iterator[Guess]:
    factor, x, ends = next(iter(kernel.linear), None), kernel.x, (kernel.lo, kernel.hi)
    if vertex := vertex_form(kernel.exponent, x):
        bell = vertex[2], (vertex[0] * -2) ** -1
        if vertex[1] == kernel.at:
            yield integrals.gaussian_integral, (*bell, _plus_one(factor) - 1)
        elif vertex[1] == logarithm(kernel.at):
            yield integrals.log_normal, (_plus_one(factor), *bell, *ends)
    rate, shape = separate(kernel.exponent, x)
    if (line := coefficients(kernel.exponent, x)) and len(line) == 2:
        if factor and ((kernel.lo == factor.root and kernel.hi.is_infinite) or factor.exponent not in (1, 2)):
            yield integrals.gamma_integral, (_plus_one(factor), -line[1], ONE, factor.root, *ends)
    elif len(shape.powers) == 1 and (line := base_coefficients(next(iter(shape.powers)), x)) and len(line) == 2:
        k = lift(*shape.powers.values())
        is_whole_half = factor is not None and kernel.lo == factor.root and kernel.hi.is_infinite
        is_bell = k == ONE * 2 and (factor is None or factor.exponent in range(SHORT_TERMS))
        if is_whole_half or not is_bell:  # part of a bell reads better with Φ
            yield integrals.gamma_integral, (_plus_one(factor), -rate * line[1] ** k, k, -line[0] / line[1], *ends)


def _cancelling_exponentials(kernel: Kernel) -> Iterator[Guess]:
    """Guesses for a sum of exponentials over a power of x, whose terms would each have an infinite integral."""
    power, pairs = kernel.linear[0].exponent, list[Value]()
    if type(power) is not int or power >= 0 or sum(e for e in kernel.others.values() if type(e) is int) > _MOST_RATES:
        return
    for term in terms(kernel.body / kernel.at**power):
        weight, decay = pull_constant(term, kernel.x)
        if kernel.x in (rate := -log_derivative(decay, kernel.x)).free:
            return
        pairs += [weight, rate]
    yield integrals.frullani_integral, (lift(-power), *pairs)


def _student(kernel: Kernel, quadratic: Base, exponent: Value) -> Iterator[Guess]:
    vertex = vertex_form(atom(quadratic), kernel.x) if quadratic.kind in (sympy.Add, sympy.Mul) else None
    if vertex and vertex[1] == kernel.at and kernel.exponent.is_zero and len(kernel.linear) < 2:
        shape = vertex[2], vertex[3] / vertex[0], -exponent
        yield integrals.student_integral, (*shape, _plus_one(next(iter(kernel.linear), None)) - 1)
        yield integrals.incomplete_student, (*shape, kernel.lo, kernel.hi)


def _log_moments(kernel: Kernel) -> Iterator[Guess]:
    """Guesses for a Beta or Gamma kernel times one logarithm or two."""
    of_rest = [lift(int(base.args[0] != kernel.at)) for base, e in kernel.others.items() for _ in range(1 + (e == 2))]
    if len(of_rest) not in (1, 2):
        return
    sides, is_one = {factor.side: factor for factor in kernel.linear}, len(of_rest) == 1
    a, (rate, shape) = _plus_one(sides.get(-1)), separate(kernel.exponent, kernel.x)
    if kernel.exponent.is_zero:
        yield (
            integrals.beta_log_moment if is_one else integrals.beta_log_product,
            (a, _plus_one(sides.get(1)), *of_rest),
        )
    elif list(shape.powers) == [symbol_base(kernel.x)]:
        yield (
            integrals.gamma_log_moment if is_one else integrals.gamma_log_square,
            (a, -rate, lift(*shape.powers.values())),
        )


def _comparisons(kernel: Kernel, cdf: Base) -> Iterator[Guess]:
    """Guesses for a density times another's CDF, which is how two variables are compared."""
    arguments, x = [lift(a) for a in cdf.args] if cdf.kind not in (sympy.Sum, sympy.Integral) else [], kernel.x
    sides = {factor.side: factor for factor in kernel.linear}
    if cdf.kind is sympy.betainc_regularized:
        c, d, lo, _ = arguments
        is_upper = not lo.is_zero
        direct = c if is_upper else d
        other = d if is_upper else c
        turn = not (direct.powers or other.powers) and direct.coefficient > max(_CHEAP_SUM, 2 * other.coefficient)
        for by_c in (is_upper != turn, is_upper == turn):
            if (c if by_c else d).coefficient > _LONGEST_SUM:  # quadrature is quicker
                continue
            yield (
                integrals.beta_comparison,
                (_plus_one(sides.get(-1)), _plus_one(sides.get(1)), c, d, lift(int(is_upper)), lift(int(by_c))),
            )
    elif kernel.exponent.is_zero:
        return
    elif cdf.kind in (sympy.lowergamma, sympy.uppergamma):
        rates, is_upper = (-kernel.exponent / kernel.at, arguments[1] / kernel.at), cdf.kind is sympy.uppergamma
        if all(x not in rate.free for rate in rates):
            yield (
                integrals.gamma_comparison,
                (_plus_one(sides.get(-1)), rates[0], arguments[0], rates[1], lift(int(is_upper))),
            )
    elif (
        cdf.kind is Phi
        and (vertex := vertex_form(kernel.exponent, x))
        and len(line := coefficients(arguments[0], x) or []) == 2
    ):
        degree = _plus_one(next(iter(kernel.linear), None)) - 1
        yield integrals.gaussian_comparison, (vertex[2], (vertex[0] * -2) ** -1, degree, line[1], line[0])


def ratio_form(body: Value, k: sympy.Symbol) -> tuple[Value, list[Value], list[Value]] | None:
    """The ratio t(k + 1)/t(k) of a series' terms, as (r, [a, …], [b, …]), meaning r·∏(k + a)/∏(k + b)."""
    scale, varying = separate(term_ratio(body, k), k)
    above, below = list[Value](), list[Value]()
    for base, exponent in varying.powers.items():
        line = base_coefficients(base, k) if base.kind in (sympy.Symbol, sympy.Add) else None
        if not line or len(line) != 2 or exponent not in (1, -1):
            return None
        (above if exponent == 1 else below).append(line[0] / line[1])
        scale *= line[1] ** exponent
    return scale, above, below


def _sum_guesses(kernel: Kernel) -> Iterator[Guess]:
    ends = kernel.lo, kernel.hi
    if not kernel.others and kernel.exponent.is_zero and len(kernel.linear) < 2:
        root, exponent, _ = next(iter(kernel.linear), Linear(ZERO, 0, 0))
        if type(exponent) is int and exponent >= 0:
            yield series.power_sum, (lift(exponent), *ends)
        else:
            yield series.zeta_sum, (-lift(exponent), -root, *ends)
    form = ratio_form(kernel.body, kernel.x)
    if form is None or len(form[1]) > 1 or len(form[2]) > 1:
        return
    r, above, below = form
    if not above and not below:
        yield series.geometric_series, (r, *ends)
    elif above and below and r == ONE:
        yield series.telescoping_sum, (above[0], below[0], *ends)
    elif below and (kernel.base.free or kernel.hi.is_infinite or (kernel.hi - kernel.lo).coefficient > _CHEAP_SUM):
        start = ONE - below[0]
        if not above:
            yield series.exponential_series, (r, start, *ends)
        elif below[0] - above[0] == ONE:
            yield series.logarithmic_series, (r, above[0], *ends)
        else:
            yield series.binomial_theorem, (-r, -above[0] - start, start, *ends)
            yield series.binomial_moment, (-r, -above[0], start)
            yield series.binomial_series, (r, above[0] + start, start, *ends)
