"""Hierarchies and pairs of parameters, against mpmath in one dimension and plain grids of floats in two."""

from decimal import Decimal

import mpmath as mp
import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import special, stats
from sympy import Rational, oo

import symbayes as sb
from tests.hierarchy.samples import BIOASSAY, DOSES, EIGHT, EXPOSURES, FAILURES, FLAT, PUMPS, SCHOOLS, asking

UNSHRUNK = [Phase.generate]  # each example takes a second


def assert_digits(model, expected, digits=8):
    """Each answer is within half a unit of its last digit of the other route's, give or take that route's error."""
    solution = sb.derive(asking(model, *expected), digits=digits, working="none")
    assert solution.status == "enclosed"
    for answer, true in zip(solution.answers, expected.values(), strict=True):
        found = Decimal(answer.decimal)
        assert abs(found - Decimal(str(float(true)))) <= Decimal("0.51").scaleb(found.as_tuple().exponent), answer


def averager(density, *ends):
    """mpmath's tolerance is absolute, so the density is first scaled to a total of about 1."""
    rough = mp.quad(density, ends)
    whole = mp.quad(lambda x: density(x) / rough, ends)
    return lambda f: mp.quad(lambda x: f(x) * density(x) / rough, ends) / whole


def normal_hierarchy(ys, errors, prior):
    """An averager over τ, with the mean and variance of μ, and of the first group's θ, given τ."""

    def of_mu(tau):
        weights = [1 / (e**2 + tau**2) for e in errors]
        return mp.fdot(weights, ys) / mp.fsum(weights), 1 / mp.fsum(weights)

    def density(tau):
        mean, variance = of_mu(tau)
        return (
            prior(tau)
            * mp.sqrt(variance)
            * mp.fprod(mp.npdf(y, mean, mp.hypot(e, tau)) for y, e in zip(ys, errors, strict=True))
        )

    def of_theta(tau):
        (mean, variance), pull = of_mu(tau), errors[0] ** 2 / (errors[0] ** 2 + tau**2)
        return pull * mean + (1 - pull) * ys[0], pull * tau**2 + pull**2 * variance

    return averager(density, 0, 5, 30, mp.inf), of_mu, of_theta, density


def test_the_eight_schools():
    average, mu, theta, density = normal_hierarchy(
        [28, 8, -3, 7, -1, 1, 18, 12], [15, 10, 16, 11, 9, 11, 10, 18], lambda _: 1
    )
    mean, whole = (
        average(lambda t: mu(t)[0]),
        mp.quad(lambda t: density(t) / density(0), [0, 5, 30, mp.inf]) * density(0),
    )
    expected = {
        "mean(theta[1])": average(lambda t: theta(t)[0]),
        "sd(mu)": mp.sqrt(average(lambda t: (mu(t)[0] - mean) ** 2 + mu(t)[1])),
        "variance(z)": average(lambda t: (mu(t)[0] - mean) ** 2 + mu(t)[1] + t**2 + 100),
        "P(theta[1] > 28)": average(lambda t: mp.ncdf(theta(t)[0], 28, mp.sqrt(theta(t)[1]))),
        "P(2 < tau < 5)": mp.quad(lambda t: density(t) / whole, [2, 5]),
        "median(tau)": mp.findroot(lambda t: mp.quad(lambda u: density(u) / whole, [0, t]) - 0.5, (5, 5.5)),
        "mean(theta[1]) - mean(mu)": average(lambda t: theta(t)[0]) - mean,
    }
    assert_digits(EIGHT + "new ~ Normal(mu, sd=tau)\nz ~ Normal(new, sd=10)", expected, digits=10)


def test_the_evidence_keeps_every_constant():
    ys, errors = np.array([28, 8, -3, 7, -1, 1, 18, 12]), np.array([15, 10, 16, 11, 9, 11, 10, 18])

    def density(tau):
        return stats.halfcauchy.pdf(tau, scale=5) * stats.multivariate_normal.pdf(
            ys, cov=np.diag(errors**2 + tau**2) + 25
        )

    evidence = mp.fp.quad(lambda tau: 1e14 * density(tau), [0, 5, 30, 2000]) / 1e14
    assert_digits("mu ~ Normal(0, sd=5)\ntau ~ HalfCauchy(5)" + SCHOOLS, {"evidence()": evidence})


@settings(max_examples=6, phases=UNSHRUNK)
@given(st.lists(st.tuples(st.integers(1, 40), st.integers(2, 12)), min_size=2, max_size=6), st.integers(1, 20))
def test_random_normal_hierarchies(groups, scale):
    ys, errors = map(list, zip(*groups, strict=True))
    average, _, theta, _ = normal_hierarchy(ys, errors, lambda tau: mp.npdf(tau, 0, scale))
    model = f"""
        mu ~ Flat(); tau ~ HalfNormal(sd={scale}); se = {errors}
        theta[j] ~ Normal(mu, sd=tau) for j in 1..{len(ys)}
        y[j] ~ Normal(theta[j], sd=se[j])
        observe y = {ys}
    """
    chance = average(lambda t: mp.ncdf(15, theta(t)[0], mp.sqrt(theta(t)[1])))
    expected = {"mean(theta[1] + tau)": average(lambda t: theta(t)[0] + t), "mean(tau)": average(lambda t: t)}
    assert_digits(model, expected | ({"P(theta[1] < 15)": chance} if 1e-3 < chance < 0.999 else {}))


@settings(max_examples=6, phases=UNSHRUNK)
@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 20)), min_size=3, max_size=6), st.integers(1, 5))
def test_random_poisson_hierarchies(groups, a):
    (y, t), (ys, ts) = groups[0], map(list, zip(*groups, strict=True))
    peak = (y + a) / (t + 1)

    def density(b):
        return mp.exp(-b) * mp.fprod((b / (b + t)) ** a * ((1 + t) / (b + t)) ** y for y, t in groups)

    average = averager(density, 0, 0.1, 0.5, 1, 3, 10, 40, mp.inf)
    model = f"""
        b ~ Exponential(rate=1); t = {ts}
        r[j] ~ Gamma({a}, rate=b) for j in 1..{len(ys)}
        y[j] ~ Poisson(t[j] r[j])
        observe y = {ys}
        new ~ Gamma({a}, rate=b); k ~ Poisson(new)
    """
    expected = {
        "mean(r[1])": average(lambda b: (a + y) / (b + t)),
        "P(k = 0)": average(lambda b: (b / (b + 1)) ** a),
        f"P(r[1] > {y + a}/{t + 1})": average(lambda b: special.gammaincc(a + y, float((b + t) * peak))),
    }
    assert_digits(model, expected)


@settings(max_examples=5, phases=UNSHRUNK)
@given(st.lists(st.tuples(st.integers(0, 12), st.integers(1, 12)), min_size=3, max_size=6), st.integers(2, 30))
def test_random_binomial_hierarchies(groups, s):
    (y, rest), ys, ns = groups[0], [y for y, _ in groups], list(map(sum, groups))

    def density(m):
        return m * mp.fprod(
            mp.rf(s * m, y) * mp.rf(s * (1 - m), k) / mp.rf(s, y + k) * mp.binomial(y + k, y) for y, k in groups
        )

    average = averager(density, 0, 0.25, 0.5, 0.75, 1)
    model = f"""
        m ~ Beta(2, 1); n = {ns}
        p[j] ~ Beta({s} m, {s} (1 - m)) for j in 1..{len(ys)}
        y[j] ~ Binomial(n[j], p[j])
        observe y = {ys}
    """
    mean = average(lambda m: (s * m + y) / (s + y + rest))
    square = average(lambda m: mp.rf(s * m + y, 2) / mp.rf(s + y + rest, 2))
    assert_digits(model, {"mean(m)": average(lambda m: m), "variance(p[1])": square - mean**2})


def test_groups_with_several_draws_each():
    model = """
        b ~ Gamma(1, rate=1); g = [1, 1, 2, 2, 2, 3]
        r[j] ~ Gamma(2, rate=b) for j in 1..3
        x[i] ~ Exponential(rate=r[g[i]]) for i in 1..6
        observe x = [1, 2, 0.5, 0.25, 0.25, 4]
    """
    average = averager(lambda b: mp.exp(-b) * b**6 / (b + 3) ** 4 / (b + 1) ** 5 / (b + 4) ** 3, 0, 2, mp.inf)
    assert_digits(model, {"mean(r[1])": average(lambda b: 4 / (b + 3))})


def test_a_gamma_with_both_parameters_unknown():
    xs = [1.25, 0.75, 2.5, 3, 2, 0.5]
    average = averager(lambda a: mp.gamma(6 * a) / mp.gamma(a) ** 6 * (mp.fprod(xs) / 10**6) ** a / a, 0, 3, 12, 200)
    model = f"a ~ Density(1/a, 0, oo); b ~ Density(1/b, 0, oo); x ~ Gamma(a, rate=b); observe x = {xs}"
    assert_digits(model, {"mean(a)": average(lambda a: a), "mean(b)": average(lambda a: 6 * a / 10)})


def on_a_grid(log_density, first, second):
    """The trapezoid rule, which is very accurate where the density dies away at the edges."""
    u, v = np.meshgrid(np.linspace(*first, 500), np.linspace(*second, 500))
    weights = special.softmax(log_density(u, v))
    return lambda f: (weights * f(u, v)).sum()


def test_a_bioassay_with_flat_priors():
    def log_density(a, b):
        return sum(y * (a + b * x) - 5 * np.logaddexp(0, a + b * x) for x, y in zip(DOSES, [0, 1, 3, 5], strict=True))

    average = on_a_grid(log_density, (-15, 35), (-15, 160))
    expected = {"mean(beta)": average(lambda _, b: b), "P(k = 1)": average(lambda a, _: special.expit(a))}
    assert_digits(BIOASSAY + "observe deaths = [0, 1, 3, 5]; k ~ Bernoulli(1 / (1 + exp(-alpha)))", expected, 6)


def test_probabilities_and_quantiles_in_a_poisson_regression():
    """With flat priors and a covariate that is 0 or 1, the two rates have Gamma posteriors."""
    model = "a ~ Flat(); b ~ Flat(); x = [0, 1]; y ~ Poisson(exp(a + b x)); observe y = [7, 12]; ratio = exp(b)"
    expected = {
        "P(a + b > 2.5)": stats.gamma.sf(np.exp(2.5), 12),
        "P(a < 2)": stats.gamma.cdf(np.exp(2), 7),
        "quantile(ratio, 0.9)": stats.betaprime.ppf(0.9, 12, 7),
    }
    assert_digits(model, expected, 5)


def test_pumps_with_both_parameters_unknown():
    def log_density(u, v):
        a, b = np.exp(u), np.exp(v)
        return (
            u
            - a
            + 2 * v
            - b
            + sum(stats.nbinom.logpmf(y, a, b / (b + t)) for y, t in zip(FAILURES, EXPOSURES, strict=True))
        )

    average = on_a_grid(log_density, (-7, 4), (-12, 4))
    model = "a ~ Exponential(rate=1); b ~ Gamma(2, rate=1)" + PUMPS
    assert_digits(model, {"mean(r[2])": average(lambda u, v: (np.exp(u) + 1) / (np.exp(v) + 15.7))}, 5)


def test_a_beta_prior_with_a_heavy_tail():
    ys, ns = [0, 2, 7, 1], [6, 5, 8, 9]

    def log_density(u, v):
        m, s = special.expit(u), np.exp(v)
        rising = [(m * s, ys, 1), ((1 - m) * s, np.subtract(ns, ys), 1), (s, ns, -1)]
        likelihood = sum(sign * np.log(z + i) for z, counts, sign in rising for k in counts for i in range(k))
        return np.log(m * (1 - m)) - v / 2 + likelihood

    model = f"""
        m ~ Uniform(0, 1); s ~ Density(s^(-3/2), 0, oo); n = {ns}
        p[j] ~ Beta(m s, (1 - m) s) for j in 1..4
        y[j] ~ Binomial(n[j], p[j])
        observe y = {ys}
    """
    assert_digits(model, {"mean(m)": on_a_grid(log_density, (-9, 9), (-14, 40))(lambda u, _: special.expit(u))}, 5)
    assert sb.derive(asking(model, "mean(s)"), digits=1, working="none").answers[0].exact == oo


def test_a_weibull_with_a_censored_draw():
    xs = np.array([1.2, 0.7, 2.5, 1.9])

    def log_density(u, v):
        k, scale = np.exp(u), np.exp(v)
        seen = sum(u + k * (np.log(x) - v) - (x / scale) ** k for x in xs) - (3 / scale) ** k
        return 2 * u - k - v**2 / 2 + seen

    model = "k ~ Gamma(2, rate=1); c ~ LogNormal(0, sd=1); x ~ Weibull(k, scale=c)"
    model += f"; observe x = {xs.tolist()}; observe x > 3"
    assert_digits(model, {"mean(k)": on_a_grid(log_density, (-5, 3.2), (-6, 7))(lambda u, _: np.exp(u))}, 5)


def test_normal_groups_with_an_unknown_variance_within_them():
    ys, groups = np.array([3, 5, 9, 8, 11, 1]), [1, 1, 2, 2, 2, 3]
    same = np.equal.outer(groups, groups)

    def log_density(u, v):
        covariance = 100 + np.exp(u)[..., None, None] * same + np.exp(v)[..., None, None] * np.eye(6)
        squares = np.linalg.solve(covariance, ys) @ ys
        return -2 * (u + v) - 4 * np.exp(-u) - 4 * np.exp(-v) - (np.linalg.slogdet(covariance)[1] + squares) / 2

    model = f"""
        mu ~ Normal(0, sd=10); t ~ InverseGamma(2, scale=4); s ~ InverseGamma(2, scale=4); g = {groups}
        theta[j] ~ Normal(mu, variance=t) for j in 1..3
        y[i] ~ Normal(theta[g[i]], variance=s) for i in 1..6
        observe y = {ys.tolist()}
    """
    assert_digits(model, {"mean(s)": on_a_grid(log_density, (-3, 12), (-3, 12))(lambda _, v: np.exp(v))}, 4)


def test_a_regression_whose_noise_has_no_conjugate_prior():
    xs, ys = np.arange(1, 6), np.array([2, 3, 6, 7, 11])
    prior = 100 * (1 + np.outer(xs, xs))
    average = averager(
        lambda s: np.exp(-float(s)) * stats.multivariate_normal.pdf(ys, cov=prior + float(s) ** 2 * np.eye(5)),
        0.05,
        1,
        3,
        30,
    )
    model = f"""
        a ~ Normal(0, sd=10); b ~ Normal(0, sd=10); s ~ Exponential(rate=1); x = {xs.tolist()}
        y ~ Normal(a + b x, sd=s)
        observe y = {ys.tolist()}
    """
    slope = average(lambda s: 100 * xs @ np.linalg.solve(prior + float(s) ** 2 * np.eye(5), ys))
    assert_digits(model, {"mean(b)": slope}, 6)


def test_a_small_model_with_a_closed_form_is_exact():
    model = "p ~ Beta(2, 2); q ~ Beta(1, 1); y ~ Binomial(5, p q); observe y = 2; ask mean(p)"
    density = lambda p, q: p * (1 - p) * (p * q) ** 2 * (1 - p * q) ** 3  # noqa: E731
    mean = mp.fp.quad(lambda p, q: p * density(p, q), [0, 1], [0, 1]) / mp.fp.quad(density, [0, 1], [0, 1])
    exact = sb.derive(asking(model)).answers[0].exact
    assert isinstance(exact, Rational) and float(exact) == pytest.approx(mean)


def test_what_symmetry_settles():
    model = (
        FLAT
        + "theta[j] ~ Normal(mu, sd=tau) for j in 1..5; y[j] ~ Normal(theta[j], sd=1); observe y = [-2, -1, 0, 1, 2]"
    )
    mean, chance, median = sb.derive(asking(model, "mean(mu)", "P(mu > 0)", "median(mu)")).answers
    assert (mean.exact, chance.exact, median.decimal) == (0, Rational(1, 2), "0.0000")


def test_an_exact_answer_has_its_decimal():
    model = "a ~ Flat(); b ~ Flat(); v ~ Density(1/v, 0, oo); x = [1, 2, 4, 7]; y ~ Normal(a + b log(x), variance=v)"
    slope = np.polyfit(np.log([1, 2, 4, 7]), [2, 3, 7, 8], 1)[0]
    assert_digits(model + "; observe y = [2, 3, 7, 8]", {"mean(b)": slope})


def test_a_probability_near_1_keeps_the_digits_of_its_complement():
    above, below = sb.derive(asking(EIGHT, "P(mu > -100)", "P(mu < -100)")).answers
    assert 0 < Decimal(below.decimal) == 1 - Decimal(above.decimal)
