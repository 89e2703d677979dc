"""Slips that students make. Each is either read as meant, or refused with advice that works."""

import pytest
import sympy

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.language.source import formula_text

COIN = "p ~ Beta(1, 1)\ny ~ Binomial(10, p)\n"


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("Beta(beta=3, alpha=2)", "Beta(2, 3)"),
        ("Normal(mu=1, sigma=2)", "Normal(1, sd=2)"),
        ("LogNormal(μ=1, var=2)", "LogNormal(1, variance=2)"),
        ("Binomial(prob=0.3, size=10)", "Binomial(10, 0.3)"),
        ("Poisson(λ=3)", "Poisson(3)"),
        ("Uniform(min=1, max=2)", "Uniform(1, 2)"),
        ("Gamma(alpha=2, rate=3)", "Gamma(2, rate=3)"),
    ],
)
def test_a_parameter_may_have_its_name_from_another_book(typed, meant):
    assert parse_model(f"x ~ {typed}").variables[0].law == parse_model(f"x ~ {meant}").variables[0].law


@pytest.mark.parametrize(
    ("model", "advice"),
    [
        ("x ~ Gamma(alpha=2, beta=3)", "rate=... or scale=..."),
        ("x ~ Normal(0, sd=1, sigma=2)", "repeats"),
        ("x ~ Rayleigh(1)", "Weibull(2, "),
        ("x ~ Half_Normal(1)", "HalfNormal(sd="),
        ("x ~ Uniform[0, 1]", "round brackets"),
        ("x ~ Density(sin(x), 0, 1)", "no trigonometry"),
        ("x ~ iid Bernoulli(1/2)", "Leave out iid"),
        ("x, y ~ Bernoulli(1/2)", "its own line"),
        ("p <- 0.3", "written with ="),
        (COIN + "z ~ Bernoulli(logistic(p))", "1/(1 + exp(-x))"),
        (COIN + "observe y in [1, 2]", "1 <= y <= 2"),
        (COIN + "ask P(p => 0.5)", "as >="),
        (COIN + "ask posterior(p/(1 - p))", "x = p/(1 - p)"),
    ],
)
def test_a_slip_is_refused_on_its_line_with_advice(model, advice):
    with pytest.raises(sb.InputError, match=f"line {len(model.splitlines())}:") as caught:
        sb.derive(model)
    assert advice in str(caught.value)


def test_a_function_outside_the_language_is_not_written_as_a_factorial():
    assert formula_text(sympy.factorial(sb.h)) == "h!"
    with pytest.raises(sb.Unsupported, match="sin"):
        formula_text(sympy.sin(sb.h))


def test_data_given_as_a_condition_are_read_as_meant():
    assert sb.derive(COIN + "ask mean(p | y = 3)").answers[0].exact == sympy.Rational(3 + 1, 10 + 2)
