"""Priors by their moments, and Jeffreys' prior, against SciPy."""

import math
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sympy import S

import symbayes as sb
from symbayes.language import jeffreys
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text
from symbayes.model import moments
from symbayes.steps.nodes import add, law, power

HUNDREDTHS = st.integers(5, 95).map(lambda n: Fraction(n, 100))


def prior(text):
    return sb.derive(f"x ~ {text}").posterior.to_scipy()


@settings(max_examples=10)
@given(HUNDREDTHS, HUNDREDTHS)
def test_a_prior_has_the_mean_and_spread_that_it_was_given(mean, share):
    sd = share * mean * (1 - mean)
    for family in ("Beta", "Gamma", "InverseGamma"):
        found = prior(f"{family}(mean={mean}, sd={sd})")
        assert (found.mean(), found.std()) == pytest.approx((mean, sd))


def test_a_prior_has_the_mode_that_it_was_given():
    a, b = prior("Beta(mean=0.4, mode=0.35)").args
    assert (a / (a + b), (a - 1) / (a + b - 2)) == pytest.approx((0.4, 0.35))
    for text, mean, variance in (("mean=7, mode=4", 7, 21), ("mode=4, variance=5", 5, 5)):
        found = prior(f"Gamma({text})")
        assert (found.mean(), found.var(), found.mean() - found.var() / found.mean()) == pytest.approx(
            (mean, variance, 4)
        )


@pytest.mark.parametrize("working", ["short", "full"])
def test_the_page_solves_for_the_usual_parameters(working):
    page = sb.derive("p ~ Beta(mean=0.3, sd=0.1)\ny ~ Binomial(10, p)\nobserve y = 4", working=working).text()
    assert "a + b = m(1 − m)/s² − 1 = 0.3(1 − 0.3)/0.1² − 1 = 20" in page
    assert "So p ~ Beta(6, 14)." in page
    assert "Beta(10, 20)" in page


@pytest.mark.parametrize("working", ["short", "none"])
def test_a_wrong_formula_for_the_parameters_is_not_shown(monkeypatch, working):
    key = "Gamma", "mean", "variance"
    wrong = {x: add(formula, formula) for x, formula in moments.SOLVED[key].items()}
    monkeypatch.setitem(moments.SOLVED, key, wrong)
    with pytest.raises(sb.CheckFailed):
        sb.derive("x ~ Gamma(mean=5, sd=1)", working=working)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Beta(mean=0.4, sd=0.5)", "No Beta has these moments"),
        ("Beta(mean=0.4, sd=-0.1)", "No Beta has these moments"),
        ("Beta(mean=0.4, mode=0.6)", "between 1/2 and the mode"),
        ("Beta(mean=0.4, mode=0.45)", "between 1/2 and the mode"),
        ("Beta(mean=0.5, mode=0.5)", "between 1/2 and the mode"),
        ("Gamma(mean=3, mode=4)", "mode < mean"),
        ("Gamma(2, mean=4)", r"Gamma\(mean=..., sd=...\)"),
        ("LogNormal(mean=1, sd=1)", "ambiguous"),
    ],
)
def test_moments_that_no_prior_has(text, message):
    with pytest.raises(sb.InputError, match=message):
        prior(text)


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        ("y ~ Binomial(10, t)\nobserve y = 3", stats.beta(3.5, 7.5)),
        ("y ~ Bernoulli(t)", stats.beta(0.5, 0.5)),
        ("y ~ Geometric(t, start=1)\nobserve y = [1, 2, 4]", stats.beta(3, 4.5)),
        ("y ~ NegativeBinomial(successes=3, p=t)\nobserve y = 9", stats.beta(3, 9.5)),
        ("x = [1, 2, 3]\ny ~ Poisson(t x)\nobserve y = [1, 2, 4]", stats.gamma(7.5, scale=1 / 6)),
        ("y ~ Exponential(rate=t)\nobserve y = [1, 2, 4]", stats.gamma(3, scale=1 / 7)),
        ("y ~ Exponential(mean=t)\nobserve y = [1, 2, 4]", stats.invgamma(3, scale=7)),
        ("y ~ Pareto(shape=t, minimum=1)\nobserve y = [2, 3]", stats.gamma(2, scale=1 / math.log(6))),
        ("y ~ Normal(t, sd=2)\nobserve y = [1, 3]", stats.norm(2, math.sqrt(2))),
        ("y ~ Normal(0, variance=t)\nobserve y = [1, 2, 4]", stats.invgamma(1.5, scale=10.5)),
        ("v ~ Jeffreys()\ny ~ Normal(t, variance=v)\nobserve y = [1, 2, 4]", stats.t(2, 7 / 3, math.sqrt(7) / 3)),
    ],
)
def test_jeffreys_prior(lines, expected):
    model = parse_model(text := f"t ~ Jeffreys()\n{lines}\nask quantile(t, 0.3)")
    assert parse_model(model_text(model), saved=True) == model
    assert float(sb.derive(text, digits=10).answers[0]) == pytest.approx(expected.ppf(0.3), rel=1e-8)


def test_jeffreys_prior_is_the_same_on_any_scale():
    asked = "\nobserve y = 3\nask P({} < 1/4)"
    plain = sb.derive("p ~ Jeffreys()\ny ~ Poisson(p)" + asked.format("p"), digits=8)
    logged = sb.derive("t ~ Jeffreys()\ny ~ Poisson(exp(t))" + asked.format("exp(t)"), digits=8)
    assert plain.answers[0].decimal == logged.answers[0].decimal


def test_the_page_derives_jeffreys_prior():
    page = sb.derive("t ~ Jeffreys()\ny ~ Poisson(t)\nobserve y = 3").text()
    for line in ("l″(t) = −y/t²", "E[y | t] = t", "I(t) = −E[l″(t) | t] = 1/t", "∝ t^(−1/2) for t > 0"):
        assert line in page


def test_a_wrong_jeffreys_prior_is_not_shown(monkeypatch):
    def too_steep(*arguments):
        formula, *ends = found(*arguments).arguments
        return law("Density", [power(formula, S(2)), *ends])

    found = jeffreys._prior
    monkeypatch.setattr(jeffreys, "_prior", too_steep)
    with pytest.raises(sb.InputError, match="not the square root of the information"):
        sb.derive("t ~ Jeffreys()\ny ~ Poisson(t)\nobserve y = 3")


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("", "needs values that are observed"),
        ("y ~ Exponential(rate=t)\nobserve y > 3", "needs values that are observed"),
        ("m ~ Poisson(t)\ny ~ Binomial(m, 1/2)\nobserve y = 1", "needs values that are observed"),
        ("y ~ Uniform(0, t)\nobserve y = 1", "whose range t leaves alone"),
        ("y ~ Cauchy(t, 1)\nobserve y = 1", "no closed form"),
        ("y ~ Poisson(t)\nz ~ Bernoulli(t)\nobserve y = 1\nobserve z = 1", "alike for all the data"),
        ("u ~ Mixture(Jeffreys(): 1, Point(1): 1)", "whole prior of one variable"),
    ],
)
def test_where_there_is_no_jeffreys_prior(lines, message):
    with pytest.raises(sb.InputError, match=message):
        sb.derive(f"t ~ Jeffreys()\n{lines}")
