"""Data that are known only to lie in a range."""

import pytest

from tests.problems.marking import assert_answers
from tests.problems.oracle import Curve, Digits, beta, mp, normal, poisson


def binomial_tail(least, n, p):
    return mp.fsum(mp.binomial(n, k) * p**k * (1 - p) ** (n - k) for k in range(least, n + 1))


def test_at_least_ten_calls():
    model = """
        r ~ Gamma(2, rate=1)
        calls ~ Poisson(r)
        observe calls >= 10
        ask mean(r)
    """
    posterior = Curve(lambda r: r * mp.exp(-r) * (1 - mp.fsum(poisson(k, r) for k in range(10))), 0, 7, mp.inf)
    assert_answers(model, [posterior.mean()])


def test_a_very_unlikely_tail():
    model = """
        r ~ Uniform(0, 1/2)
        calls ~ Poisson(r)
        observe calls >= 10
        ask mean(r)
    """
    posterior = Curve(lambda r: 1e10 * mp.fsum(poisson(k, r) for k in range(10, 40)), 0, 0.5)
    assert_answers(model, [Digits(posterior.mean())])


@pytest.mark.parametrize(("event", "near"), [("yes >= 40", 0.48), ("yes < 40", 0.29)])
def test_a_poll_that_only_says_which_side(event, near):
    model = f"""
        p ~ Beta(2, 3)
        yes ~ Binomial(100, p)
        observe {event}
        ask mode(p)
    """
    posterior = Curve(lambda p: beta(p, 2, 3) * abs(("<" in event) - binomial_tail(40, 100, p)), 0.1, 0.2)
    assert_answers(model, [Digits(posterior.mode(near))])


def test_a_rounded_reading():
    model = """
        m ~ Normal(100, sd=15)
        y ~ Normal(m, sd=7)
        observe 93 < y <= 104.5
        ask mode(m)
        ask hdi(m, 0.9)
    """
    posterior = Curve(lambda m: normal(m, 100, 15) * (mp.ncdf(104.5, m, 7) - mp.ncdf(93, m, 7)), 0, 80, 100, 120, 200)
    assert_answers(model, [Digits(posterior.mode(99)), Digits([posterior.hdi(mp.mpf("0.9"), 88, 110)])])


def test_a_mixture_with_long_weights():
    model = """
        m ~ Mixture(Normal(90, sd=5): 1, Normal(115, sd=8): 1)
        y ~ Normal(m, sd=7)
        observe y = 104.5
        ask mode(m)
    """
    posterior = Curve(lambda m: (normal(m, 90, 5) + normal(m, 115, 8)) * normal(104.5, m, 7), 100, 120)
    assert_answers(model, [Digits(posterior.mode(109))])


def test_a_fractional_number_of_successes():
    model = """
        p ~ Uniform(0, 1)
        y ~ NegativeBinomial(successes=1/2, p=p)
        z ~ NegativeBinomial(successes=1/2, p=p)
        observe y >= 1
        ask P(z <= 1)
        ask mean(z)
    """
    posterior = Curve(lambda p: 1 - mp.sqrt(p), 0, 1)
    assert_answers(model, [posterior.mean(lambda p: mp.sqrt(p) * (1 + (1 - p) / 2)), "oo"])
