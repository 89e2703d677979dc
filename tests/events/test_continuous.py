"""Events and conditions on continuous variables, against mpmath's quadrature of the joint density."""

import pytest
from mpmath import exp, inf, mpf, ncdf, npdf, quad

import symbayes as sb


def ratio(top, bottom, *ends):
    return quad(lambda t: top(t) * bottom(t), ends) / quad(bottom, ends)


def gamma_3(r):
    return r**2 * exp(-r) / 2


CHAIN = "m ~ Normal(0, sd=1); x ~ Normal(m, sd=2); z ~ Normal(x, sd=3)"
RATE = "r ~ Gamma(3, rate=1); x ~ Exponential(rate=r)"
TWO = "a ~ Exponential(rate=1); b ~ Exponential(rate=2)"
COIN = "h ~ Beta(2, 1); y ~ Binomial(4, h); observe y = 3"

CASES = {
    f"{TWO}; ask P(a + b > 3 | a = 1)": lambda: quad(lambda b: 2 * exp(-2 * b), [2, inf]),
    f"{TWO}; ask mean(a | a < b)": lambda: ratio(lambda a: a, lambda a: exp(-a) * exp(-2 * a), 0, inf),
    f"{TWO}; observe a + b < 1; ask mean(a)": lambda: ratio(lambda a: a, lambda a: exp(-a) - exp(a - 2), 0, 1),
    f"{RATE}; observe x > 3; ask P(x > 5)": lambda: ratio(
        lambda r: exp(-2 * r), lambda r: gamma_3(r) * exp(-3 * r), 0, inf
    ),
    f"{RATE}; ask mean(r | x = 3)": lambda: ratio(lambda r: r, lambda r: gamma_3(r) * r * exp(-3 * r), 0, inf),
    f"{RATE}; ask mean(r | x = 3 and r < 1)": lambda: ratio(lambda r: r, lambda r: gamma_3(r) * r * exp(-3 * r), 0, 1),
    f"{CHAIN}; observe x = 1; ask P(m > 0)": lambda: (
        quad(lambda m: npdf(m) * npdf(1, m, 2), [0, inf]) / quad(lambda m: npdf(m) * npdf(1, m, 2), [-inf, inf])
    ),
    f"{CHAIN}; observe x = 1; observe z = 2; ask evidence()": lambda: (
        quad(lambda m: npdf(m) * npdf(1, m, 2), [-inf, inf]) * npdf(2, 1, 3)
    ),
    f"{CHAIN}; observe x = 1; ask bayes_factor(z > 0)": lambda: ncdf(mpf(1) / 3) / ncdf(-mpf(1) / 3),
    f"{CHAIN}; ask variance(z); observe x = 1; ask mean(z)": lambda: 1 + 4 + 9,
    "x ~ Normal(0, sd=1); ask mean(x | x > 1)": lambda: ratio(lambda x: x, npdf, 1, inf),
    "x ~ Normal(0, sd=1); y ~ Normal(1, sd=1); observe x > y; ask mean(x)": lambda: ratio(
        lambda x: x, lambda x: npdf(x) * ncdf(x - 1), -inf, inf
    ),
    "x ~ Uniform(0, 1); y ~ Uniform(0, x); ask mean(x | y = 1/4)": lambda: ratio(lambda x: x, lambda x: 1 / x, 0.25, 1),
    f"{COIN}; ask evidence(| h > 1/2)": lambda: ratio(lambda h: 4 * h**3 * (1 - h), lambda h: h, 0.5, 1),
    f"{COIN}; ask evidence(| h = 1/4)": lambda: 4 * mpf(0.25) ** 3 * 0.75,
    "x ~ Density(exp(-x^3 - x), 0, 2); ask mean(x | x > 1)/mean(x)": lambda: (
        ratio(lambda x: x, lambda x: exp(-(x**3) - x), 1, 2) / ratio(lambda x: x, lambda x: exp(-(x**3) - x), 0, 2)
    ),
}


@pytest.mark.parametrize("model", CASES)
def test_the_first_answer_agrees_with_quadrature(model):
    solution = sb.derive(model.replace("; ", "\n"), digits=12)
    assert solution.status != "unchecked"
    assert float(solution.answers[0]) == pytest.approx(float(CASES[model]()), rel=1e-10)


def test_a_mass_outweighs_a_density_in_a_condition():
    model = "k ~ Bernoulli(1/2)\nx ~ Mixture(Point(k): 1, Uniform(0, 2): 1)\nask mean(k | x = 1)\nask mean(k | x = 1/2)"
    assert [str(answer.exact) for answer in sb.derive(model).answers] == ["1", "1/2"]


def test_a_value_is_put_into_any_sample():
    sample = "assume integer n >= 1\nr ~ Gamma(2, rate=1)\ny[i] ~ Poisson(r) for i in 1..n\nobserve y\nz ~ Poisson(r)\n"
    solution = sb.derive(sample + "ask mean(z | r = 2)\nask variance(r)/mean(r)")
    assert (solution.status, [str(answer.exact) for answer in solution.answers]) == ("enclosed", ["2", "1/(n + 1)"])
