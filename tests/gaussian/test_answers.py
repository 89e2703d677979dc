"""Linear-Gaussian answers against NumPy and SciPy, which work with covariances and least squares in floats."""

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from scipy import stats
from sympy import Rational

import symbayes as sb
from symbayes.steps.step import Rule
from tests.gaussian.samples import CONJUGATE, KNOWN, LINE, NETWORK, TRACK, VECTOR, asking

SMALL, POSITIVE = st.integers(-4, 4), st.integers(1, 5)


def solved(model, *questions):
    solution = sb.derive(asking(model, *questions), digits=12)
    assert solution.status in ("proved", "enclosed")
    assert any(step.rule is Rule.GAUSSIAN for step in solution.steps)
    return solution


def numbers(model, *questions):
    return [np.array(answer.decimal, float).squeeze() for answer in solved(model, *questions).answers]


def agree(found, expected):
    for one, other in zip(found, expected, strict=True):
        np.testing.assert_allclose(one, other, rtol=1e-8, atol=1e-9)


def listed(values):
    return str(np.asarray(values).tolist())


def conditioned(mean, covariance, seen, values):
    """The mean and covariance of all the variables given some, and the density of those."""
    block = covariance[np.ix_(seen, seen)]
    gain = covariance[:, seen] @ np.linalg.inv(block)
    density = stats.multivariate_normal(mean[seen], block).pdf(values)
    return mean + gain @ (values - mean[seen]), covariance - gain @ covariance[seen], density


@st.composite
def designs(draw):
    columns, rows = draw(st.integers(1, 3)), draw(st.integers(7, 9))
    x = np.array(draw(st.lists(st.lists(SMALL, min_size=columns, max_size=columns), min_size=rows, max_size=rows)))
    x, y = np.c_[np.ones(rows, int), x], np.array(draw(st.lists(st.integers(-30, 30), min_size=rows, max_size=rows)))
    assume(np.linalg.matrix_rank(np.c_[x, y]) == columns + 2)
    return x, y


def regression(x, y, priors, spread):
    lists = "".join(f"x{k} = {listed(column)}\n" for k, column in enumerate(x.T))
    mean = " + ".join(f"b{k} x{k}[i]" for k in range(x.shape[1]))
    return f"{priors}{lists}y[i] ~ Normal({mean}, {spread})\nobserve y = {listed(y)}\n"


@settings(max_examples=12)
@given(designs(), st.sampled_from([("1/s", "variance=s"), ("1/s", "sd=s"), ("1/s", "precision=s")]))
def test_the_reference_prior_gives_the_intervals_of_least_squares(design, form):
    (x, y), (density, spread) = design, form
    priors = f"s ~ Density({density}, 0, oo)\n" + "".join(f"b{k} ~ Flat()\n" for k in range(x.shape[1]))
    model = regression(x, y, priors, spread) + f"new ~ Normal(b0 + 2 b1, {spread})\n"
    fit, (squares,), *_ = np.linalg.lstsq(x, y, rcond=None)
    df, at = len(y) - x.shape[1], np.eye(x.shape[1])[:2].T @ [1, 2]
    unscaled = np.linalg.inv(x.T @ x)
    slope = stats.t(df, fit[1], np.sqrt(squares / df * unscaled[1, 1]))
    new = stats.t(df, at @ fit, np.sqrt(squares / df * (at @ unscaled @ at + 1)))
    variance = {"v": "s", "s": "s^2", "p": "1/s"}[spread[0]]
    found = numbers(model, "interval(b1, 0.9)", "P(b1 < 1)", "quantile(new, 0.2)", "sd(new)", f"mean({variance})")
    agree(found, [slope.interval(0.9), slope.cdf(1), new.ppf(0.2), new.std(), squares / (df - 2)])


@settings(max_examples=12)
@given(designs(), st.lists(st.tuples(SMALL, POSITIVE), min_size=4, max_size=4), POSITIVE, POSITIVE)
def test_a_conjugate_prior_gives_a_multivariate_t_evidence(design, priors, shape, scale):
    x, y = design
    means, variances = np.array(priors[: x.shape[1]]).T
    lines = [f"b{k} ~ Normal({m}, variance={c} v)\n" for k, (m, c) in enumerate(zip(means, variances, strict=True))]
    model = regression(x, y, f"v ~ InverseGamma({shape}, scale={scale})\n" + "".join(lines), "variance=2v")
    marginal = x * variances @ x.T + 2 * np.eye(len(y))
    evidence = stats.multivariate_t(x @ means, scale / shape * marginal, df=2 * shape).logpdf(y)
    centre = means + variances * (x.T @ np.linalg.solve(marginal, y - x @ means))
    found = numbers(model, "evidence()", "mean(b1)")
    agree([np.log(found[0]), found[1]], [evidence, centre[1]])


@settings(max_examples=25)
@given(st.data(), st.integers(3, 8))
def test_a_random_network_agrees_with_conditioning_its_covariance(data, size):
    links = np.tril(
        data.draw(st.lists(st.lists(st.integers(-2, 2), min_size=size, max_size=size), min_size=size, max_size=size)),
        -1,
    )
    drifts, variances = np.array(data.draw(st.lists(st.tuples(SMALL, POSITIVE), min_size=size, max_size=size))).T
    seen = data.draw(st.lists(st.integers(2, size - 1), min_size=1, unique=True))
    values = np.array([data.draw(SMALL) for _ in seen])
    sums = (
        " + ".join([str(drifts[i]), *(f"({m}) x{j}" for j, m in enumerate(row) if m)]) for i, row in enumerate(links)
    )
    model = "".join(f"x{i} ~ Normal({mean}, variance={variances[i]})\n" for i, mean in enumerate(sums))
    model += "".join(f"observe x{i} = {value}\n" for i, value in zip(seen, values, strict=True))
    reach = np.linalg.inv(np.eye(size) - links)
    mean, spread, density = conditioned(reach @ drifts, reach * variances @ reach.T, seen, values)
    found = numbers(model, "covariance(x0, x1)", "mean(x1)", "variance(x0 - 2 x1)", "evidence()")
    expected = spread[0, 1], mean[1], spread[0, 0] - 4 * spread[0, 1] + 4 * spread[1, 1], np.log(density)
    agree([*found[:3], np.log(found[3])], expected)


@settings(max_examples=12)
@given(st.lists(st.none() | SMALL, min_size=3, max_size=12), SMALL, SMALL.filter(bool), POSITIVE, POSITIVE)
def test_a_random_chain_agrees_with_conditioning_its_covariance(readings, slope, multiple, step, noise):
    assume(any(reading is not None for reading in readings))
    n = len(readings)
    model = f"""
        x[0] ~ Normal(1, variance=3)
        x[t] ~ Normal(({slope}/4) x[t-1] + 1, variance={step}) for t in 1..{n}
        z[t] ~ Normal(({multiple}) x[t] - 2, variance={noise}) for t in 1..{n}
        observe z = {str(readings).replace("None", "?")}
    """
    links = np.zeros((2 * n + 1, 2 * n + 1))
    links[range(1, n + 1), range(n)], links[range(n + 1, 2 * n + 1), range(1, n + 1)] = slope / 4, multiple
    reach, seen = np.linalg.inv(np.eye(2 * n + 1) - links), [t for t in range(n) if readings[t] is not None]
    joint = reach @ ([1] * (n + 1) + [-2] * n), reach * ([3] + [step] * n + [noise] * n) @ reach.T
    mean, spread, _ = conditioned(*joint, [n + 1 + t for t in seen], np.array([readings[t] for t in seen]))
    found = numbers(model, "mean(x[1])", f"variance(x[{n}])", f"covariance(x[0], x[{n}])")
    agree(found, [mean[1], spread[n, n], spread[0, n]])


@settings(max_examples=10)
@given(st.lists(st.lists(SMALL, min_size=3, max_size=3), min_size=7, max_size=9), st.booleans())
def test_a_vector_mean_weighs_by_precisions(rows, is_precision):
    rows = np.array(rows)
    prior, noise = (root @ root.T + np.eye(3, dtype=int) for root in (rows[:3], rows[3:6]))
    model = f"""
        mu ~ MultivariateNormal([1, 0, -1], covariance={listed(prior)})
        y ~ MultivariateNormal(mu, {"precision" if is_precision else "covariance"}={listed(noise)})
        observe y = {listed(rows[5:])}
    """
    weight = noise if is_precision else np.linalg.inv(noise)
    spread = np.linalg.inv(np.linalg.inv(prior) + len(rows[5:]) * weight)
    mean = spread @ (np.linalg.solve(prior, [1, 0, -1]) + weight @ rows[5:].sum(0))
    agree(numbers(model, "mean(mu)", "covariance(mu[1], mu[3])"), [mean, spread[0, 2]])


def test_each_question_on_a_normal_combination():
    x = np.array([[1, 1], [1, 2], [1, 4]])
    spread = np.linalg.inv(np.diag([1 / 4, 1 / 9]) + 4 * x.T @ x)
    mean, at = spread @ ([1 / 4, 0] + 4 * x.T @ [2, 3, 6]), np.array([1, -2])
    law = stats.norm(at @ mean, np.sqrt(at @ spread @ at))
    expected = {
        "median(d)": law.median(),
        "mode(d)": law.mean(),
        "hdi(d, 0.8)": law.interval(0.8),
        "quantile(a - 2b, 1/2)": law.mean(),
        "density(d, -2)": law.pdf(-2),
        "P(a > 2b - 2)": law.sf(-2),
        "P(-3 < d < -2)": law.cdf(-2) - law.cdf(-3),
        "P(abs(2d) > 4)": law.cdf(-2) + law.sf(2),
        "mean(exp(d))": np.exp(law.mean() + law.var() / 2),
        "mean(2 a b)": 2 * (spread[0, 1] + mean[0] * mean[1]),
        "mean(d^2)": law.moment(2),
        "correlation(a, b)": spread[0, 1] / np.sqrt(spread[0, 0] * spread[1, 1]),
        "mode(a, b)": mean,
        "bayes_factor(d > 0)": law.sf(0) / law.cdf(0) / (1 / stats.norm(1, np.sqrt(40)).cdf(0) - 1),
    }
    agree(numbers(KNOWN + "d = a - 2b\n", *expected), expected.values())


def test_fractions_too_long_to_factor():
    model = TRACK.replace("1..6", "1..60").replace("8.1, ?", "8.1" + ", 9.37" * 55)
    mean, sd, *found = numbers(
        model, "mean(x[9])", "sd(x[9])", "P(abs(x[9]) > 5)", "mean(max(x[9] - 5, 0))", "P(x[9] < 4)"
    )
    law = stats.norm(mean, sd)
    agree(found, [law.sf(5) + law.cdf(-5), (mean - 5) * law.sf(5) + sd**2 * law.pdf(5), law.cdf(4)])


def test_the_families_of_posteriors():
    solution = solved(CONJUGATE, "posterior(v)", "posterior(b)")
    assert [answer.family.split(",")[0] for answer in solution.answers] == ["InverseGamma(9/2", "StudentT(9"]
    assert solved(NETWORK, "posterior(x | z = 2)").answers[0].family == "Normal(3/2, variance=7/2)"


def test_the_density_of_a_vector_is_that_of_its_family():
    answer, mean, spread = solved(VECTOR, "posterior(mu)", "mean(mu)", "covariance(mu[1], mu[2])").answers
    covariance = np.linalg.inv(np.linalg.inv([[4, 1], [1, 2]]) + 3 * np.array([[2, -1], [-1, 2]]))
    height = answer.exact.subs(dict.fromkeys(answer.exact.free_symbols, 1))
    expected = stats.multivariate_normal(np.array(mean.exact, float), covariance).pdf([1, 1])
    agree([float(height), float(spread)], [expected, covariance[0, 1]])


def test_a_value_for_the_variance_makes_it_known():
    given = numbers(LINE, "interval(b, 0.9 | v = 2)")
    agree(given, numbers(LINE.replace("~ Density(1/v, 0, oo)", "= 2"), "interval(b, 0.9)"))


def test_a_t_with_few_degrees_of_freedom_has_an_infinite_variance():
    few = LINE.replace("7.8, 10.4, 11.7", "7.8, ?, ?")
    assert str(solved(few, "variance(b)").answers[0].exact) == "oo"


def test_further_questions():
    solution = solved(TRACK, "mean(x[2])")
    assert solution.ask("mean(z[6])").exact == 2 * solution.ask("mean(x[6])").exact
    assert solution.ask("mean(x[6])").exact == Rational(9, 10) * solution.ask("mean(x[5])").exact + 1
    assert solved(LINE).posteriors["b"].to_scipy().mean() == pytest.approx(
        np.polyfit(range(1, 7), [2.1, 3.9, 6.2, 7.8, 10.4, 11.7], 1)[0]
    )


def test_independent_unknowns_keep_their_own_engine():
    solution = sb.derive("m ~ Normal(0, sd=2)\ny ~ Normal(m, sd=1)\nnew ~ Normal(m, sd=1)\nobserve y = 1\nask sd(new)")
    assert all(step.rule is not Rule.GAUSSIAN for step in solution.steps)


FLAT = "a ~ Flat()\nb ~ Flat()\nc ~ Flat()\ny ~ Normal(a + b x + c w, sd=1)\nobserve y = [1, 3, 4, 4]\nask mean(a)"


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (
            "x = [1, 2, 3, 4]\nw = [3, 5, 7, 9]\n" + FLAT,
            "cannot tell a, b and c apart, since their columns are collinear",
        ),
        ("x = [1, 2, 3, 4]\nw = [2, 4, 6, 8]\n" + FLAT, "cannot tell b and c apart"),
        ("x = [1, 2, 3, 4]\nw = [0, 0, 0, 0]\n" + FLAT, "say nothing of c"),
        ("x = [1, 2, 3, 4]\nw = [1, 0, 0, 7]\n" + FLAT.replace("4, 4", "?, ?"), "2 observations cannot fix 3 unknowns"),
        (LINE.replace("6.2, 7.8, 10.4, 11.7", "?, ?, ?, ?"), "no degrees of freedom for v. Observe at least 1 more"),
        (LINE.replace("2.1, 3.9, 6.2, 7.8, 10.4, 11.7", "1, 2, 3, 4, 5, 6"), "the data fit exactly"),
        (LINE + "ask evidence()", "the prior of a is improper"),
        (LINE + "c ~ Flat()\nask mean(b + c)", "prior of c is improper, and this question needs"),
        (LINE + "ask bayes_factor(b = 0)", "prior of v is improper"),
        (KNOWN + "ask mean(a | b)", "other than a number"),
        (LINE + "ask P(a > 0 and b > 0)", "about several quantities"),
        (VECTOR.replace("[[4, 1], [1, 2]]", "[[1, 2], [2, 1]]"), "covariance of mu must be positive definite"),
        (VECTOR + "k ~ Poisson(mu[1]^2)", "only where the whole model is linear and normal"),
        (NETWORK + "ask correlation(x, y | y = 1)", "does not vary"),
        (NETWORK + "observe y = 1\nask mean(x | y = 2)", "y is given two values"),
    ],
)
def test_refusals(model, message):
    with pytest.raises(sb.InputError, match=message):
        sb.derive(model)
