"""A posterior in the totals of any sample is that of each particular sample."""

import json
from dataclasses import replace
from math import log

import pytest
import sympy

import symbayes as sb
from symbayes.errors import CheckFailed, InputError
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text
from symbayes.model.model import Draw
from symbayes.solver.solve import solve
from symbayes.steps.nodes import Totals, node, vector
from symbayes.verdicts import check

SYMBOLS = "assume integer n >= 1\nassume a > 0\nassume b > 0\n"
EXPOSURES = [2, 5, 3]
GAMMA, BETA = "Gamma(a, rate=b)", "Beta(a, b)"
PAIRS = {
    "Poisson": (GAMMA, "Poisson(t)", [4, 0, 7]),
    "exposures": (GAMMA, "Poisson(x[i] t)", [4, 0, 7]),
    "exponential": (GAMMA, "Exponential(rate=t)", [4, 1, 7]),
    "Gamma": (GAMMA, "Gamma(3, rate=t)", [4, 1, 7]),
    "Pareto": (GAMMA, "Pareto(shape=t, minimum=1)", [4, 2, 7]),
    "Pareto from a half": (GAMMA, "Pareto(shape=t, minimum=1/2)", [4, 2, 0.75]),
    "power function": (GAMMA, "Beta(t, 1)", [0.5, 0.25, 0.75]),
    "Lomax": (GAMMA, "Lomax(shape=t, scale=2)", [4, 2, 7]),
    "Laplace": ("InverseGamma(a + 1, scale=b)", "Laplace(0, t)", [4, -2, 7]),
    "precision": (GAMMA, "Normal(1, precision=t)", [4, -2, 7]),
    "Bernoulli": (BETA, "Bernoulli(t)", [1, 0, 1]),
    "binomial": (BETA, "Binomial(x[i], t)", [1, 0, 3]),
    "geometric": (BETA, "Geometric(t, start=1)", [1, 4, 3]),
    "negative binomial": (BETA, "NegativeBinomial(successes=3, p=t)", [1, 0, 3]),
    "normal": ("Normal(a, sd=b)", "Normal(t, sd=3)", [4, -2, 7]),
    "slope": ("Normal(a, sd=b)", "Normal(t x[i], sd=3)", [4, -2, 7]),
    "variance": ("InverseGamma(a + 1, scale=b)", "Normal(0, variance=t)", [4, -2, 7]),
    "uniform": ("Pareto(shape=a, minimum=b)", "Uniform(0, t)", [4, 2, 7]),
}
TOTALS = {
    "sum(y)": sum,
    "sum(x)": lambda _: sum(EXPOSURES),
    "sum(x^2)": lambda _: sum(x * x for x in EXPOSURES),
    "sum(x*y)": lambda ys: sum(x * y for x, y in zip(EXPOSURES, ys, strict=True)),
    "sum(y^2)": lambda ys: sum(y * y for y in ys),
    "sum((y - 1)^2)": lambda ys: sum((y - 1) ** 2 for y in ys),
    "sum(log(y))": lambda ys: sum(map(log, ys)),
    "sum(log(y + 2))": lambda ys: sum(log(y + 2) for y in ys),
    "sum(abs(y))": lambda ys: sum(map(abs, ys)),
    "max(b, max(y))": max,
    "n": len,
    "a": lambda _: 3,
    "b": lambda _: 2,
}


def general(prior, law, ask="mean(t)"):
    covariate = "assume integer x[i] >= 1 for i in 1..n\n" * ("x[i]" in law)
    return f"{SYMBOLS}{covariate}t ~ {prior}\ny[i] ~ {law} for i in 1..n\nobserve y\nask {ask}\n"


@pytest.mark.parametrize(("prior", "law", "data"), PAIRS.values(), ids=PAIRS)
def test_the_answer_is_that_of_a_sample_in_numbers(prior, law, data):
    solution = sb.derive(general(prior, law))
    exact = solution.answers[0].exact
    found = exact.subs({x: TOTALS[x.name](data) for x in exact.free_symbols})
    numbers = f"a = 3\nb = 2\nx = {EXPOSURES}\nt ~ {prior}\ny[i] ~ {law} for i in 1..3\nobserve y = {data}\nask mean(t)"
    assert float(found) == pytest.approx(float(sb.derive(numbers, working="none").answers[0]), rel=1e-3)
    assert solution.status == "proved"
    assert "∏" in solution.text()
    assert "sufficient" in solution.text()
    assert parse_model(model_text(solution.model), saved=True) == solution.model


def test_the_evidence_keeps_the_factors_that_are_free_of_the_unknown():
    exact = sb.derive(general(GAMMA, "Poisson(t)", "evidence()")).answers[0].exact
    values = {"a": 3, "b": 2, "n": 2, "sum(y)": 5, "prod(1/y!)": sympy.Rational(1, 12)}
    numbers = sb.derive("t ~ Gamma(3, rate=2)\ny ~ Poisson(t)\nobserve y = [2, 3]\nask evidence()")
    assert exact.subs({x: values[x.name] for x in exact.free_symbols}) == numbers.answers[0].exact


def test_the_page_ends_with_a_weighted_average():
    solution = sb.derive(general(GAMMA, "Poisson(t)", "posterior(t)"))
    assert solution.posterior.family == "Gamma(a + sum(y), rate=b + n)"
    assert "b/(b + n) · a/b + n/(b + n) · y\N{COMBINING MACRON}" in solution.text()
    assert r"\sum" in solution.full().latex()


def test_labels_are_counted():
    model = f"{SYMBOLS}p ~ Dirichlet([a, b, 1])\ny[i] ~ Categorical(p) for i in 1..n\nobserve y"
    assert sb.derive(model).posterior.family == "Dirichlet([a + n_1, b + n_2, n_3 + 1])"


@pytest.mark.parametrize("trials", ["5", "m[i]"])
def test_multinomial_draws_add_up_cell_by_cell(trials, tmp_path):
    lines = f"p ~ Dirichlet([a, b, 1])\ny[i] ~ Multinomial({trials}, p) for i in 1..n\nobserve y\nask posterior(p)"
    solution = sb.derive(f"{SYMBOLS}assume integer m[i] >= 1 for i in 1..n\n{lines}")
    assert solution.posterior.family == "Dirichlet([a + n_1, b + n_2, n_3 + 1])"
    solution.save(tmp_path / "saved.json")
    assert sb.verify(tmp_path / "saved.json").status == "proved"


@pytest.mark.parametrize(
    ("spread", "prior"),
    [("variance", "InverseGamma(a, scale=b)"), ("precision", "Gamma(a, rate=b)"), ("variance", "Density(1/v, 0, oo)")],
)
def test_a_normal_with_both_unknown_has_a_t_for_its_mean(spread, prior):
    centre = "Flat()" if "Density" in prior else f"Normal(1, {spread}=2 v)"
    lines = f"v ~ {prior}\nm ~ {centre}\ny[i] ~ Normal(m, {spread}=v) for i in 1..n\nobserve y"
    solution = sb.derive(f"{SYMBOLS.replace('>= 1', '>= 3')}{lines}\nask posterior(m)")
    assert solution.status == "proved"
    assert "leaves a t distribution" in solution.text()
    data = [4, -2, 7]
    numbers = sb.derive(f"a = 3\nb = 2\nn = 3\n{lines} = {data}\nask posterior(m)")
    assert solution.posteriors["m"].family.startswith("StudentT")
    general, particular = (found.posteriors["m"].density for found in (solution, numbers))
    values = {x: 5 if x.name == "m" else TOTALS[x.name](data) for x in general.free_symbols}
    assert float(general.subs(values)) == pytest.approx(float(particular.subs(*particular.free_symbols, 5)))


def test_questions_and_claims_may_use_the_totals():
    model = general(BETA, "Bernoulli(t)")
    assert sympy.simplify(sb.derive(model).ask("mean(t (a + b + n) - sum(y))").exact) == sympy.Symbol("a")
    claims = "claim posterior(t) = Beta(a + sum(y), b + sum(1 - y))\nclaim posterior(t) = Beta(a + sum(y), b + n)"
    assert [claim["verdict"] for claim in json.loads(sb.check(model + claims).json())["claims"]] == ["right", "wrong"]


def test_a_bound_on_a_total_is_saved(tmp_path):
    model = "assume integer n >= 2\nt ~ Uniform(0, 10)\ny[i] ~ Uniform(0, t) for i in 1..n\nobserve y\n"
    with pytest.raises(InputError, match=r"assume max\(y\)"):
        sb.derive(model)
    sb.derive(model + "assume max(y) < 10").save(tmp_path / "saved.json")
    assert sb.verify(tmp_path / "saved.json").accepted


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("y[i] ~ Cauchy(t, 1) for i in 1..n\nobserve y", "No few totals"),
        ("y[i] ~ Weibull(t, scale=1) for i in 1..n\nobserve y", "No few totals"),
        ("m ~ Poisson(t)\ny[i] ~ Multinomial(m, [1/2, 1/2]) for i in 1..n\nobserve y", "No few totals"),
        ("y[i] ~ Poisson(t) for i in 1..n", "must be observed"),
        ("y[i] ~ Poisson(t) for i in 1..n\nobserve y = [1, 2]", "with no values"),
        ("y[i] ~ Poisson(t) for i in 1..n\nobserve y\nobserve y", "observed once"),
        ("y[i] ~ Poisson(t) for i in 0..n\nobserve y", "runs from 1"),
        ("y[i] ~ Poisson(t) for i in 1..a\nobserve y", "whole number"),
        ("y[i] ~ Poisson(t i) for i in 1..n\nobserve y", "only the items at i"),
        ("r[i] ~ Gamma(2, rate=t) for i in 1..n\ny[i] ~ Poisson(r[i])\nobserve y", "no unknown of its own"),
        ("y[i] ~ Poisson(t) for i in 1..n\nobserve y\nask mean(y)", "no values of its own"),
        ("y[i] ~ Poisson(t) for i in 1..n\nobserve y\nask mean(t sum(y^3))", r"only through sum\(y\)"),
        ("y[i] ~ Poisson(t) for i in 1..n\nobserve y\nask mean(t y_i)", "y_i"),
        ("assume x[i] > 0 for i in 1..n\ny ~ Poisson(t x_i)\nobserve y = 2", "x_i"),
    ],
)
def test_what_is_no_such_sample_is_refused(lines, message):
    with pytest.raises(InputError, match=message):
        sb.derive(f"{SYMBOLS}t ~ {GAMMA}\n{lines}")


@pytest.mark.parametrize("fault", ["a factor is dropped", "a base varies", "a total holds the unknown"])
def test_the_checker_confirms_the_factors(fault):
    model = parse_model(general(GAMMA, "Poisson(x[i] t)"))
    (seen,) = model.observations
    covariates, (count, exposure, rest), *ends = seen.draws[0].outcome.args
    (t, one, _, _), x = count.args, covariates[0]
    factors = {
        "a factor is dropped": [count, rest],
        "a base varies": [count, vector((exposure[0], exposure[1] * x, one, exposure[3])), rest],
        "a total holds the unknown": [count, vector((exposure[0], -one, t * x, exposure[3])), rest],
    }[fault]
    outcome = node(Totals, covariates, vector(factors), *ends)
    false = replace(model, observations=(replace(seen, draws=(Draw(outcome, seen.draws[0].count),)),))
    with pytest.raises(CheckFailed):
        check(solve(false).derivation)
