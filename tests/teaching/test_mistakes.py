"""Each usual mistake, made by formula and then diagnosed."""

import pytest

import symbayes as sb
from symbayes.teaching.mistakes import MISTAKES
from tests.teaching import models as m
from tests.teaching.models import finding

WAITS = "r ~ Gamma(2, rate=10)\nt ~ Exponential(rate=r)\nobserve t = [3, 8, 2]"  # Gamma(5, rate=23)
RETESTED = f'{m.POSITIVE}\nu ~ Bernoulli(if s = "ill" then 0.8 else 0.1)\nobserve u = 0'
SWITCHED = "d ~ Bernoulli(0.7)\nnew ~ Bernoulli(if d = 1 then 0.8 else 0.1)"
CENSORED = f"{WAITS}\nobserve t > 9\nobserve t > 9"  # Gamma(5, rate=41)
MADE = {
    "censored times counted as failures": [(CENSORED, "posterior(r) = Gamma(7, rate=41)")],
    "censored times left out": [(CENSORED, "mean(r) = 5/23")],
    "not normalised": [
        (m.COIN, "posterior(h) = h^2 (1 - h)"),
        (m.COUNT, "posterior(h) = 5 h^8 (1 - h)^7"),
        (m.COIN, "mean(h) = 1/20"),
        (m.COIN, "P(h > 1/2) = 0.0573"),
        (m.POSITIVE, 'P(s = "ill") = 0.009'),
        (m.POSITIVE, "posterior(s) = [0.009, 0.0495]"),
        (m.POSITIVE, 'posterior(s) = Table("ill": 0.009, "well": 0.0495)'),
        (m.SPIKE, "posterior(h) = Mixture(Beta(3, 1): 1/6, Point(1/2): 1/8)"),
        (m.STEPS.replace("observe y = 1", ""), "posterior(h) = Histogram([0, 1/2, 1], [1, 3])"),
        (m.PATIENT, 'P(s = "ill" | t = 1) = 0.9%'),
        (m.STEPS, "posterior(h) = if h < 1/2 then h else 3h"),
    ],
    "wrong support": [
        (m.PARETO, "posterior(w) = Pareto(shape=3, minimum=1)"),
        (m.PARETO, "posterior(w) = if w >= 1 then 81/w^4 else 0"),
        (m.COIN, "posterior(h) = Truncated(Beta(3, 2), 0, 1/2)"),
    ],
    "prior ignored": [
        (CENSORED, "mean(r) = 3/31"),
        (m.COUNT, "posterior(h) = Beta(8, 4)"),
        (m.COUNT, "mean(h) = 0.667"),
        (m.NORMAL, "mean(m) = 85"),
        (m.RATE, "posterior(r) = Gamma(4, rate=2)"),
        (m.POSITIVE, 'P(s = "ill") = 0.947'),
        (m.PATIENT, 'P(s = "ill" | t = 1) = 18/19'),
        (m.STEPS, "posterior(h) = 2h"),
        ("d ~ Bernoulli(0.01)\nt ~ Bernoulli(if d = 1 then 0.9 else 0.05)\nobserve t = 1", "P(d = 1) = 18/19"),
    ],
    "successes and failures swapped": [
        (m.COIN, "posterior(h) = 12h(1 - h)^2"),
        (m.COUNT, "posterior(h) = Beta(5, 12)"),
        (m.COUNT, "mean(h) = 0.294"),
        (m.COIN, "interval(h, 0.95) = [0.068, 0.81]"),
        (m.SYMBOLIC, "posterior(h) = Beta(T + 1, H + 1)"),
    ],
    "Beta(H, T) for Beta(H+1, T+1)": [
        (m.COIN, "posterior(h) = Beta(2, 1)"),
        (m.COIN, "posterior(h) = 2h"),
        (m.COIN, "P(next = 1) = 0.67"),
        (m.COIN, "evidence() = B(2, 1)"),
        (m.SYMBOLIC, "posterior(h) = Beta(H, T)"),
        (m.SYMBOLIC, "mean(h) = H/(H + T)"),
        (m.SYMBOLIC, "evidence() = B(H, T)"),
    ],
    "rate for scale": [
        (m.RATE, "posterior(r) = Gamma(6, rate=11/5)"),
        (m.RATE, "posterior(r) = Gamma(6, scale=7)"),
        (m.RATE, "mean(r) = 2.73"),
        (m.RATE, "mean(r) = 42"),
        ("x ~ Exponential(mean=2)", "P(x > 1) = 0.135"),
    ],
    "sd for variance": [
        (m.NORMAL, "variance(m) = 3.33"),
        (m.NORMAL, "sd(m) = 144/13"),
        (m.NORMAL, "mean(m) = 81"),
        (m.NORMAL, "mean(m) = 83.35"),
        (m.NORMAL, "posterior(m) = Normal(81.9, sd=11.1)"),
        (m.NORMAL, "posterior(m) = Normal(81.9, variance=3.33)"),
    ],
    "binomial coefficient dropped": [
        (m.COUNT, "evidence() = B(9, 8)/B(2, 5)"),
        (m.COUNT, "evidence() = 2.9e-4"),
        (m.COUNT, "P(z = 2) = B(11, 10)/B(9, 8)"),
    ],
    "sample size taken as 1": [
        (m.VISITS, "posterior(l) = Gamma(8, rate=2)"),
        (m.VISITS, "mean(l) = 4"),
        (m.RATE, "posterior(r) = Gamma(6, rate=6)"),
        (f"{m.RATE}\nz ~ Poisson(r * 2.5)\nobserve z = 4", "posterior(r) = Gamma(10, rate=6)"),
        (WAITS, "posterior(r) = Gamma(3, rate=23)"),
    ],
    "estimate plugged in": [
        (f"{m.VISITS}\nnew ~ Poisson(l)", "P(new = 0) = exp(-8/3)"),
        (f"{m.VISITS}\nnew ~ Poisson(l)", "posterior(new) = Poisson(2.67)"),
        (f"{m.NORMAL}\nnew ~ Normal(m, sd=4)", "sd(new) = 4"),
        (m.COUNT, "P(z = 4) = (9/17)^4"),
        (WAITS, "mean(1/r) = 23/5"),
        (f"{m.DIE}\nnew ~ DiscreteUniform(1, n)", "P(new = 1) = 1/4"),
    ],
    "the parameter for a new draw": [(f"{m.NORMAL}\nnew ~ Normal(m, sd=4)", "interval(new, 0.95) = [75.4, 88.4]")],
    "trials counted as failures": [
        ("h ~ Beta(2, 5)\nx ~ Geometric(h, start=1)\nobserve x = [4, 7, 2, 5]", "mean(h) = 6/29"),
        (m.COUNT, "posterior(h) = Beta(9, 15)"),
    ],
    "data ignored": [(m.COUNT, "mean(h) = 2/7"), (m.PATIENT, 'P(s = "ill" | t = 1) = 0.01')],
    "an observation ignored": [
        (RETESTED, 'P(s = "ill") = 2/13'),
        (f"{m.POSITIVE}\nobserve t = 1", 'P(s = "ill") = 0.154'),
        (f"{m.PATIENT}\nobserve t = [1: 3]", 'P(s = "ill") = 2/13'),
        (m.VISITS, "posterior(l) = Gamma(6, rate=2)"),
        ("a ~ DiscreteUniform(1, 6)", "P(a = 5 | a > 2 and a < 6) = 1/4"),
    ],
    "binomial coefficient added": [(m.COIN, "evidence() = 1/4"), (m.SYMBOLIC, "evidence() = 1/(H + T + 1)")],
    "the reciprocal": [
        (m.COIN, "evidence() = 12"),
        (m.COIN, "bayes_factor(h > 1/2) = 0.45"),
        (m.COIN, "posterior(h) = h^2 (1 - h)/12"),
    ],
    "the complement": [(m.POSITIVE, 'P(s = "ill") = 85%'), (m.NORMAL, "quantile(m, 0.975) = 75.4")],
    "probability for odds": [(m.POSITIVE, 'odds(s = "ill") = 2/13')],
    "P(data | hypothesis) for P(hypothesis | data)": [
        (m.POSITIVE, 'P(s = "ill") = 0.9'),
        (m.PATIENT, 'P(s = "ill" | t = 1) = 90%'),
        (m.DIE, "P(n = 6) = 0.17"),
    ],
}


def test_every_mistake_is_made_here():
    assert set(MADE) == {mistake.name for mistake in MISTAKES}


@pytest.mark.parametrize(
    ("name", "model", "claim"),
    [pytest.param(name, *case, id=f"{name}: {case[1]}") for name, cases in MADE.items() for case in cases],
)
def test_the_mistake_is_named(name, model, claim):
    found = finding(model, claim)
    assert found.verdict == "wrong"
    assert name in found.mistake


@pytest.mark.parametrize(
    ("model", "claim"),
    [
        (m.COIN, "posterior(h) = Beta(7, 2)"),
        (m.COIN, "posterior(h) = 0"),
        (m.COIN, "mean(h) = 0.123"),
        (m.COIN, "evidence() = 1/5"),
        (m.NORMAL, "variance(m) = 36/13"),
        (m.NORMAL, "variance(m) = 0"),  # a parameter's own spread is no forecast
        ("v ~ InverseGamma(1, scale=1)\nz ~ Normal(3, variance=v)", "mean(z) = 5"),  # v has no mean to plug in
        (SWITCHED, "P(new = 1) = 1/10"),  # the mean of d would only choose the last branch
        (m.POSITIVE, 'P(s = "ill") = 0.8'),
        (m.STEPS, "posterior(h) = if h < 1/2 then h else 2h"),
    ],
)
def test_no_mistake_is_named_unless_it_reproduces_the_claim(model, claim):
    found = finding(model, claim)
    assert (found.verdict, found.mistake) == ("wrong", None)


def test_all_the_mistakes_that_fit_are_named():
    assert finding(m.COIN, "P(h > 1/2) = 5/16").mistake == "the complement; or successes and failures swapped"


@pytest.mark.parametrize(
    ("model", "claim", "words"),
    [
        (RETESTED, 'P(s = "ill") = 2/13', "takes no account of u."),
        (m.VISITS, "posterior(l) = Gamma(6, rate=2)", "leaves out one observation, y = 2."),
        (m.VISITS, "posterior(l) = Gamma(8, rate=2)", "adds 1 to the prior's rate"),
        (m.COUNT, "P(z = 4) = (8/15)^4", "takes h to be its most probable value."),
    ],
)
def test_the_report_says_how_the_mistake_was_made(model, claim, words):
    assert words in " ".join(sb.check(f"{model}\nclaim {claim}").text().split())


def test_data_are_left_out_only_where_nothing_else_fits():
    assert finding(m.COIN, "posterior(h) = Beta(2, 1)").mistake == "Beta(H, T) for Beta(H+1, T+1)"


def test_a_mistake_that_fits_exactly_displaces_one_that_needs_rounding():
    model = "mu ~ Normal(500, sd=5)\nx ~ Normal(mu, sd=8)\nobserve x = [492, 497, 488, 503, 495, 489]"
    page = " ".join(sb.check(f"{model}\nclaim mean(mu) = 494").text().split())
    assert "prior ignored" in page and "sd for variance" not in page
