"""Variables with endlessly many values, among finite ones: summed or integrated where they stand."""

import json
import re
from fractions import Fraction
from math import comb, exp, factorial

import pytest
import sympy
from scipy import stats

import symbayes as sb
from symbayes.solver.elimination import evaluation, network, reduction
from symbayes.verdicts import StepRefuted
from tests.checker.saved import verified
from tests.elimination.enumeration import eliminated, exact_answers
from tests.elimination.test_checker import refuted, wrap
from tests.elimination.test_enumeration import COUNTS, SWITCHPOINT

LABELS = "w ~ Beta(2, 3)\nz[i] ~ Bernoulli(w) for i in 1..14\nobserve sum(z) = 9\n"
REGIMES = "z ~ Bernoulli(1/3)\ny ~ Poisson(1 + 4 z)\n"


def decimals(text):
    return [float(answer.decimal.name) for answer in eliminated(text).derivation.answers]


def test_any_question_on_a_continuous_parameter_is_answered_from_its_posterior():
    solution = sb.derive(LABELS + "ask posterior(w)\nask mode(w)\nask median(w)\nask density(w, 1/2)", digits=10)
    posterior, mode, median, density = solution.answers
    assert any(step.rule == "reduction" for step in solution.steps)
    assert (posterior.family, mode.exact) == ("Beta(11, 8)", Fraction(10, 17))
    assert [float(median), float(density)] == pytest.approx([stats.beta(11, 8).median(), stats.beta(11, 8).pdf(0.5)])
    assert solution.ask("quantile(w, 0.3 | z[1] = 1)").decimal == solution.ask("quantile(w, 0.3)").decimal
    assert verified(json.loads(solution.json())).status == "enclosed"
    assert "Beta(11, 8)" in solution.text()


def test_a_long_mixture_is_divided_by_its_total():
    solution, at = sb.derive(SWITCHPOINT + "ask posterior(early)"), {sympy.Symbol("early"): 2}
    chances = [float(solution.ask(f"P(s = {s})")) for s in range(14)]
    expected = sum(p * stats.gamma(1 + sum(COUNTS[:s]), scale=1 / (1 + s)).pdf(2) for s, p in enumerate(chances))
    assert float(solution.answers[0].exact.subs(at)) == pytest.approx(expected)
    assert not any(step.lemmas for step in solution.steps)
    assert verified(json.loads(solution.json())).status == "proved"
    assert sb.check(SWITCHPOINT + "claim posterior(early) = Gamma(2, rate=1)").claims[0].verdict != "right"
    saved = json.loads(solution.json())
    step = next(step for step in saved["steps"] if step["rule"] == "reduction")
    exact = saved["answers"][0]["exact"]
    assert exact in step["after"]
    assert verified(json.loads(json.dumps(saved).replace(exact, "exp(-early)"))).status == "refuted"


def test_claims_about_such_a_parameter_are_marked():
    report = sb.check(
        LABELS + "claim posterior(w) = Beta(11, 8)\nclaim posterior(w) = Beta(9, 5)\nclaim mode(w) = 10/17"
    )
    assert [finding.verdict for finding in report.claims] == ["right", "wrong", "right"]


def test_a_wrong_posterior_is_not_handed_on(monkeypatch):
    wrap(monkeypatch, reduction, "separate", lambda real, *a: (None, real(*a)[1] ** 2))
    refuted(LABELS + "ask mode(w)", "not in proportion to its message")


@pytest.mark.parametrize("change", [(r'"exact": "10/17"', '"exact": "9/17"'), ("10/17", "9/17")])
def test_a_changed_answer_from_a_reduced_model_is_refused(change):
    saved = sb.derive(LABELS + "ask mode(w)").json()
    assert verified(json.loads(re.sub(*change, saved))).status == "refuted"


def test_a_typed_prior_needs_no_constant_but_for_the_evidence(monkeypatch):
    text = LABELS.replace("Beta(2, 3)", "Density(7 w (1 - w)^2, 0, 1)")
    assert exact_answers(text + "ask mean(w)\nask P(z[1] = 1)") == [Fraction(11, 19), Fraction(9, 14)]
    with pytest.raises(sb.Unsupported, match="evidence needs a named family"):
        sb.derive(text + "ask evidence()")
    with pytest.raises(sb.Unsupported, match=r"not negative|sign of"):
        sb.derive(text.replace("7 w", "(w - 1/2)") + "ask mean(w)")
    monkeypatch.setattr(network.Network, "lacks_a_constant", property(lambda _: False, lambda *_: None), raising=False)
    refuted(text + "ask evidence()", "lacks its constant")


@pytest.mark.parametrize(
    ("event", "values"),
    [("y = 2", [2]), ("y < 2", [0, 1]), ("1.5 <= y <= 4", [2, 3, 4]), ("3 < y", range(4, 99)), ("2.5 = y", [])],
)
def test_a_count_with_no_upper_end_is_summed_between_bounds(event, values):
    expected = sum(2 / 3 * stats.poisson(1).pmf(k) + 1 / 3 * stats.poisson(5).pmf(k) for k in values)
    assert decimals(f"{REGIMES}ask P({event})\nask mean(y)") == pytest.approx([expected, 7 / 3])


def test_a_censored_draw_bounds_its_variable():
    low, high = 2 * stats.poisson(1).sf(2), stats.poisson(5).sf(2)
    assert decimals(REGIMES + "observe y >= 3\nask P(z = 1)") == pytest.approx([high / (low + high)])
    low, high = 2 * stats.norm(0).cdf(1), stats.norm(2).cdf(1)
    text = "z ~ Bernoulli(1/3)\ny ~ Normal(2 z, sd=1)\nobserve y < 1\nask P(z = 1)"
    assert decimals(text) == pytest.approx([high / (low + high)])


def test_a_range_that_is_one_value_off_is_refused(monkeypatch):
    wrap(monkeypatch, evaluation, "over_range", lambda real, cell, x, lo, hi, whole: real(cell, x, lo + 1, hi, whole))
    with pytest.raises(StepRefuted):
        eliminated(REGIMES + "ask P(y < 3)")


@pytest.mark.parametrize(
    ("term", "seen", "chance"),
    [
        ("Bernoulli(1/3)", 1, lambda n: n * 2 ** (n - 1) / 3**n),
        ("Binomial(2, 1/2)", 2, lambda n: comb(2 * n, 2) / 4**n),
        ("Poisson(2)", 5, lambda n: (2 * n) ** 5 * exp(-2 * n) / factorial(5)),
        ("Exponential(mean=2)", 3, lambda n: n and stats.gamma(n, scale=2).pdf(3)),
        ("Gamma(2, rate=3)", 1, lambda n: n and stats.gamma(2 * n, scale=1 / 3).pdf(1)),
        ("Normal(1, sd=2)", 2, lambda n: n and stats.norm(n, 2 * n**0.5).pdf(2)),
    ],
)
def test_a_sum_of_draws_from_a_family_that_adds_up(term, seen, chance):
    solution = sb.derive(f"n ~ DiscreteUniform(0, 3)\nt ~ Sum(n, {term})\nobserve t = {seen}\nask P(n = 2)")
    assert float(solution.answers[0]) == pytest.approx(chance(2) / sum(map(chance, range(4))))


def test_a_count_that_may_not_be_whole_is_refused():
    assert sb.derive("n ~ Poisson(3)\nt ~ Sum(n, Bernoulli(1/3))\nask P(t = 0)").answers[0].exact == sympy.exp(-1)
    with pytest.raises(sb.InputError, match="whole number"):
        sb.derive("n ~ Table(1: 1, 3/2: 1)\nt ~ Sum(n, Bernoulli(1/2))\nask P(t = 0)")
