"""Questions that are built from others, against enumeration in fractions, NumPy and SciPy."""

import math
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import symbayes as sb

CELLS = list(product((0, 1, 3), (-1, 2)))
WEIGHTS = st.lists(st.integers(1, 9), min_size=6, max_size=6)


def answers(model, *questions):
    solution = sb.derive("\n".join([model, *(f"ask {question}" for question in questions)]), digits=12)
    assert solution.status in ("proved", "enclosed")
    return solution.answers


def table(weights):
    return f"(a, b) ~ Table({', '.join(f'{cell}: {w}' for cell, w in zip(CELLS, weights, strict=True))})"


@settings(max_examples=6)
@given(WEIGHTS)
def test_a_joint_table(weights):
    joint, (a, b) = np.reshape(weights, (3, 2)) / sum(weights), np.transpose(CELLS)
    matrix, margin = np.cov(a, b, aweights=weights, bias=True), joint.sum(axis=1)
    means = joint @ (-1, 2) / margin
    between = margin @ (means - margin @ means) ** 2
    expected = {
        "covariance(a, b)": matrix[0, 1],
        "correlation(a, b)": matrix[0, 1] / math.sqrt(matrix[0, 0] * matrix[1, 1]),
        "entropy(a)": stats.entropy(margin, base=2),
        "entropy(b | a)": stats.entropy(joint.flat, base=2) - stats.entropy(margin, base=2),
        "entropy(a) + entropy(b | a)": stats.entropy(joint.flat, base=2),
        "variance(mean(b | a))": between,
        "mean(variance(b | a))": matrix[1, 1] - between,
        "mean(a mean(b | a))": joint.ravel() @ (a * b),
    }
    *found, listed = answers(table(weights), *expected, "mean(b | a)")
    assert list(map(float, found)) == pytest.approx(list(expected.values()), abs=1e-9)
    assert [float(listed.exact.subs("a", x)) for x in (0, 1, 3)] == pytest.approx(means)


@settings(max_examples=6)
@given(WEIGHTS, st.lists(st.integers(-9, 9), min_size=6, max_size=6))
def test_a_decision(weights, gains):
    chances = [Fraction(w, sum(weights)) for w in weights]
    payoffs = {option: dict(zip((-1, 2), gains[2 * option :], strict=False)) for option in range(3)}
    choice = " else ".join(f"if d = {d} then (if b = 2 then {own[2]} else {own[-1]})" for d, own in payoffs.items())
    model = f"{table(weights)}\ndecide d in 0..2\ngain = {choice} else 0"

    def means(seen):
        rows = [(p, b) for p, (a, b) in zip(chances, CELLS, strict=True) if a in seen]
        return [sum(p * own[b] for p, b in rows) for own in payoffs.values()]

    best, fixed, worth = answers(model, "best(d, gain)", "mean(gain | d = 1)", "value_of_information(a, gain)")
    now = means((0, 1, 3))
    winners = [option for option in payoffs if now[option] == max(now)]
    assert best.exact == (winners if winners[1:] else winners[0])
    assert (fixed.exact, worth.exact) == (now[1], sum(max(means([a])) for a in (0, 1, 3)) - max(now))


def test_a_decision_that_changes_the_outcome():
    model = """
        ill ~ Bernoulli(0.3)
        decide act in ["treat", "wait"]
        well ~ Bernoulli(if ill = 0 then 0.99 else if act = "treat" then 0.8 else 0.2)
        u = 100 well - (if act = "treat" then 20 else 0)
    """
    asked = "best(act, u)", "best(act, u | ill = 1)", 'P(well = 1 | act = "treat")', "value_of_information(ill, u)"
    assert [a.exact for a in answers(model, *asked)] == ["wait", "treat", Fraction(933, 1000), 12]


def test_perfect_information_on_a_continuous_parameter():
    (worth,) = answers("t ~ Beta(2, 2)\ndecide go in [0, 1]", "value_of_information(t, go (100 t - 45))")
    assert float(worth) == pytest.approx(stats.beta(2, 2).expect(lambda t: 100 * t - 45, lb=0.45) - 5)


@pytest.mark.parametrize(
    ("model", "question", "formula"),
    [
        ("t ~ Uniform(0, 2)\ny ~ Poisson(t)", "variance(y | t)", "t"),
        ("t ~ Beta(2, 3)\ny ~ Binomial(10, t)", "mean(t | y)", "(y + 2)/15"),
        ("t ~ Gamma(2, rate=3)\ny ~ Poisson(t)\nz ~ Poisson(t)\nobserve y = [1, 2]", "mean(t | z)", "(z + 5)/6"),
        ("x ~ Uniform(0, 1)\ny ~ Uniform(0, x)", "mean(x | y)", "(y - 1)/log(y)"),
        ("x ~ Uniform(0, 1)\ny ~ Uniform(0, x)", "mean(y | x)^2 + variance(y | x)", "x**2/3"),
        ("t ~ Gamma(2, rate=3)\ny ~ Poisson(t)", "P(y = 0 | t)", "exp(-t)"),
        ("x ~ MultivariateNormal([1, 0], covariance=[[4, 1], [1, 2]])", "mean(x[1] | x[2])", "1 + x_2/2"),
        ("a ~ N(0, 1)\nb ~ N(a, 1)\nc ~ N(b, 1)", "variance(a | c)", "2/3"),
        ("t ~ Gamma(3, rate=2)\nx ~ Exponential(rate=t)", "mean(variance(x | t))/variance(mean(x | t))", "2"),
        ("t ~ Beta(2, 3)\ny ~ Binomial(10, t)", "mean(variance(t | y)) + variance(mean(t | y))", "1/25"),
    ],
)
def test_a_formula_in_what_is_given(model, question, formula):
    assert sympy.simplify(answers(model, question)[0].exact - sympy.sympify(formula)) == 0


@pytest.mark.parametrize(
    ("law", "expected"),
    [
        ("Binomial(4, 1/3)", stats.binom(4, 1 / 3)),
        ("Poisson(2)", stats.poisson(2)),
        ("Normal(1, sd=2)", stats.norm(1, 2)),
        ("Beta(2, 3)", stats.beta(2, 3)),
        ("Triangular(0, 1, 4)", stats.triang(0.25, 0, 4)),
    ],
)
def test_entropy_is_in_bits(law, expected):
    assert float(answers(f"x ~ {law}", "entropy(x)")[0]) == pytest.approx(expected.entropy() / math.log(2))


def test_the_savage_dickey_ratio_is_the_bayes_factor_of_a_spike():
    data = "\ny ~ Binomial(20, h)\nobserve y = 15"
    priors = "h ~ Beta(2, 3)", "h ~ Mixture(Point(1/2): 1, Beta(2, 3): 4)"
    ratio, spike = (answers(prior + data, "bayes_factor(h = 1/2)")[0] for prior in priors)
    assert ratio.exact == spike.exact
    assert float(ratio) == pytest.approx(stats.binom.pmf(15, 20, 0.5) / stats.betabinom.pmf(15, 20, 2, 3))


def test_solve():
    model = "assume 0 < p < 1\ny ~ Binomial(5, p)"
    asked = "solve(P(y >= 3) = 0.9, p)", "solve(variance(y) = 4/5, p)", "solve(variance(y) = 5/4, p)"
    root, both, touching = answers(model, *asked)
    assert float(root) == pytest.approx(optimize.brentq(lambda p: stats.binom.sf(2, 5, p) - 0.9, 0, 1))
    assert (both.exact, touching.exact) == ([Fraction(1, 5), Fraction(4, 5)], Fraction(1, 2))
    closed = answers("assume 0 <= p <= 1\ny ~ Binomial(5, p)", "solve(variance(y) = 0, p)")
    assert closed[0].exact == [0, 1]


def test_the_shares_of_a_dirichlet():
    model = (
        "t ~ Dirichlet([1, 2, 1, 3])\ny ~ Multinomial(9, t)\nobserve y = [2, 3, 4, 0]\ns = t[1]/(t[1] + t[2] + t[4])"
    )
    share, tail, median = answers(model, "posterior(s)", "P(s > 0.3)", "median(t[1] + t[3])")
    draws = np.random.default_rng(1).dirichlet([3, 5, 5, 3], 200_000).T
    assert share.family == "Beta(3, 8)"
    assert float(tail) == pytest.approx(np.mean(draws[0] / (1 - draws[2]) > 0.3), abs=0.005)
    assert float(median) == pytest.approx(np.median(draws[0] + draws[2]), abs=0.005)


def test_two_shares_of_one_dirichlet_are_not_taken_to_be_independent():
    (found,) = answers("t ~ Dirichlet([1, 1, 1])", "mean(t[1] t[1]/(t[1] + t[2]))")
    assert found.exact == Fraction(2, 3) * Fraction(1, 3)


def test_the_normal_approximation():
    (exact,) = answers("h ~ Beta(1, 1)\ny ~ Binomial(50, h)\nobserve y = 30", "normal_approximation(h)")
    assert exact.family == "Normal(3/5, variance=3/625)"
    assert "≈ N(" not in exact.text()
    assert "The normal approximation for h is N(3/5, variance = 3/625)" in exact.text()
    data = np.array([-2, -1, 0, 1.5, 2.5])
    (rounded,) = answers(f"t ~ Flat()\ny ~ Cauchy(t, 1)\nobserve y = {data.tolist()}", "normal_approximation(t)")
    mode = optimize.brentq(lambda t: np.sum((data - t) / (1 + (data - t) ** 2)), -1, 1)
    curvature = np.sum(2 * (1 - (data - mode) ** 2) / (1 + (data - mode) ** 2) ** 2)
    assert [float(x.name) for x in rounded.record.family.arguments] == pytest.approx([mode, 1 / curvature])


def test_further_questions_after_elimination():
    solution = sb.derive("d[i] ~ DiscreteUniform(1, 6) for i in 1..8\nobserve sum(d) = 30\nask variance(d[1])")
    assert solution.ask("covariance(d[1], d[2])").exact == -solution.answers[0].exact / 7  # their sum is fixed
    assert solution.ask("mean(mean(d[1] | d[2]))").exact == Fraction(30, 8)


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("x ~ Point(1)\nask correlation(x, x)", "has no value"),
        ("x ~ Mixture(Point(0): 1, Uniform(0, 1): 1)\nask entropy(x)", "no entropy"),
        ("t ~ Pareto(shape=3, minimum=1)\nx ~ Uniform(0, t)\nask mean(t | x)", "No one formula in x"),
        ("x ~ Flat()\ny ~ N(x, 1)\nobserve y = 1\nask bayes_factor(x = 0)", "improper"),
        ("assume 0 < p < 1\ny ~ Bernoulli(p)\nask solve(variance(y) = 1, p)", "No value of p"),
        ("assume 0 < p < 1\ny ~ Bernoulli(p)\nask solve(mean(y) = p, p)", "does not depend on p"),
        ("assume integer n >= 1\ny ~ Poisson(n)\nask solve(mean(y) = 3/2, n)", "whole number"),
        ("y ~ Bernoulli(1/2)\nask solve(mean(y) = 1, y)", "assume 0 < a < 1"),
        ("assume 0 < p < 1\ny ~ Bernoulli(p)\nask solve(mean(y) > 1/2, p)", "one equation"),
        ("x ~ Exponential(rate=1)\nask normal_approximation(x)", "not a rounded peak"),
        ("x ~ HalfNormal(sd=1)\nask normal_approximation(x)", "not a rounded peak"),
        ("x ~ Poisson(3)\nask normal_approximation(x)", "point masses"),
        ("decide d in [1, 2]\nx ~ Poisson(d)\nask mean(x)", "d is a decision"),
        ("decide d in [1, 2]\nx ~ Poisson(d)\nobserve x = 1\nz ~ N(0, 1)\nask mean(z)", "d is a decision"),
        ("decide d in [1, 2]\nx ~ Poisson(d)\nask value_of_information(x, x - d)", "d is a decision"),
        ("decide d in [1, 2]\nobserve d = 1", "not observed"),
        ("decide d in [1, 1]", "two or more different"),
        ("decide d in 1..10^9", "limit of 500 options"),
        ("x ~ Bernoulli(1/2)\nask best(x, x)", "decide buy in"),
    ],
)
def test_what_is_refused(lines, message):
    with pytest.raises(sb.InputError, match=message):
        sb.derive(lines)


def test_a_joint_entropy():
    weights = [1, 2, 3, 4, 5, 6]
    both, given_one = answers(table(weights), "entropy(a, b)", "entropy(a, b | a = 1)")
    assert (float(both), float(given_one)) == pytest.approx([stats.entropy(w, base=2) for w in (weights, (3, 4))])


def test_the_moments_of_a_binomial_whose_trials_may_be_none():
    model = "assume 0 < p < 1\nN ~ Poisson(10)\nX ~ Binomial(N, p)"
    found = answers(model, "mean(X | N)", "variance(X | N)", "variance(mean(X | N))", "mean(variance(X | N))")
    expected = ["N*p", "N*p*(1 - p)", "10*p**2", "10*p*(1 - p)"]
    assert [str(answer.exact) for answer in found] == expected


def test_a_conditional_mean_with_a_sum_left_in_it_is_not_nested():
    with pytest.raises(sb.Unsupported, match="one finite closed form"):
        answers("N ~ Poisson(3)\nX ~ BetaBinomial(N, 2, 3)", "variance(mean(X | N))")


def test_a_sample_size_is_solved_for_through_a_root():
    model = "assume integer n >= 1\nm ~ Normal(0, sd=3)\ny ~ Normal(m, sd=6)\nobserve y = summary(n=n, mean=1)"
    assert answers(model, "solve(sd(m) = 1, n)")[0].exact == 32
    with pytest.raises(sb.InputError, match="whole number"):
        answers(model, "solve(sd(m) = 1.1, n)")


def test_the_normal_approximation_of_a_logarithm():
    density, normal = answers("r ~ Gamma(3, rate=2)\nu = log(r)", "density(u, 1)", "normal_approximation(u)")
    assert float(density) == pytest.approx(stats.gamma(3, scale=0.5).pdf(math.e) * math.e)
    assert normal.family == "Normal(log(3/2), variance=1/3)"


def test_the_bayes_factor_against_a_point():
    (against,) = answers("h ~ Beta(1, 1)\ny ~ Binomial(20, h)\nobserve y = 15", "bayes_factor(h != 1/2)")
    assert float(against) == pytest.approx(1 / stats.beta(16, 6).pdf(0.5))


def test_a_decision_page_says_each_thing_once():
    page = str(
        sb.derive("""
            P(good) = 0.4
            P(passes | good) = 0.8
            P(passes | not good) = 0.3
            decide buy in [0, 1]
            gain = buy * (if good then 500 else -400)
            ask mean(gain | buy = 1)
            ask value_of_information(passes, gain)
        """)
    )
    assert page.count("E[gain | buy = 1] =") == 1
    assert "Suppose that passes does not hold." in page


def test_only_the_share_that_was_asked_for_is_plotted():
    solution = sb.derive("""
        t ~ Dirichlet([1, 1, 1])
        y ~ Multinomial(9, t)
        observe y = [4, 3, 2]
        share = t[1]/(t[1] + t[2])
        ask mean(share)
    """)
    assert [chart.variable.name for chart in solution._charts()] == ["share"]
