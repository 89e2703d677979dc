"""The lines that a teacher would expect to see on the way to an answer."""

import pytest

import symbayes as sb

CARRIER = "c ~ Bernoulli(1/2)\nson ~ Bernoulli(c/2)\nobserve son = [0, 0]\nnext ~ Bernoulli(c/2)\nask P(next = 1)"
EXPECTED = {
    "a forecast from a table": (CARRIER, "0 · 4/5 + 1/2 · 1/5"),
    "a few outcomes": ("t ~ Beta(4, 4)\ny ~ Binomial(10, t)\nobserve y < 3", "C(10, 2) t²"),
    "all but a few outcomes": ("m ~ Gamma(2, rate=1)\ny ~ Poisson(m)\nobserve y >= 2", "1 less the other values"),
    "a normal in decimals": ("m ~ Normal(180, sd=40)\ny ~ Normal(m, variance=40)\nobserve y = 150", "6180/41 ≈ 150.7"),
    "a whole power": ("n ~ Geometric(1/100, start=1)\nask P(n > 202)", "(99/100)²⁰³"),
}


@pytest.mark.parametrize(("model", "line"), EXPECTED.values(), ids=EXPECTED)
def test_the_working_is_shown_and_checked(model, line):
    solution = sb.derive(model)
    assert line in solution.text()
    assert solution.status in ("proved", "enclosed")


@pytest.mark.parametrize("prior", ["Triangular(0, 1/2, 1)", "Mixture(Point(1/2): 1, Beta(2, 2): 1)"])
def test_a_short_sequence_goes_toss_by_toss_under_a_prior_with_cases(prior):
    assert [update.observed for update in sb.coin("HHTH", prior=prior).updates] == list("HHTH")


def test_a_quadratic_with_exponentials_in_its_coefficients_is_checked():
    assert sb.derive("x ~ Gamma(3, rate=2.5)\nz ~ Uniform(x - 1, x + 2)\nask P(z <= 40)").status == "enclosed"
