"""Each built question is saved, verified, refuted when tampered with, marked, and set in every format."""

import json

import pytest

import symbayes as sb
from symbayes.saved.worker import examine

COIN = "h ~ Beta(1, 1)\ny ~ Binomial(50, h)\nobserve y = 30\n"
PAIR = "(a, b) ~ Table((0, 0): 0.4, (0, 1): 0.1, (1, 0): 0.2, (1, 1): 0.3)\n"
CHOICE = PAIR + 'decide act in ["go", "stay"]\ngain = if act = "go" then 10 b - 5 else 0\n'
SHARES = "t ~ Dirichlet([1, 1, 1])\ny ~ Multinomial(9, t)\nobserve y = [2, 3, 4]\ns = t[1]/(t[1] + t[2])\n"

# The model, the question, a right claim and a wrong one, and a change to the model that the steps do not fit.
CASES = [
    ("p ~ Beta(mean=0.3, sd=0.1)\n", "posterior(p)", "Beta(6, 14)", "Beta(3, 7)", ("0.1", "0.2")),
    ("t ~ Jeffreys()\ny ~ Poisson(t)\nobserve y = 3\n", "mean(t)", "3.5", "4", ("Poisson(t)", "Exponential(rate=t)")),
    ("t ~ Gamma(2, rate=1)\ny ~ Poisson(t)\nobserve y = summary(n=4, sum=9)\n", "mean(t)", "2.2", "9/4", ("=9", "=8")),
    (PAIR, "correlation(a, b)", "0.41", "0.1", ("correlation", "covariance")),
    (PAIR, "entropy(b | a)", "0.846", "0.971", ("b | a", "a | b")),
    (PAIR, "mean(b | a)", "0.2 + 0.4 a", "0.4", ("b | a", "a | b")),
    ("t ~ Beta(2, 3)\ny ~ Binomial(10, t)\n", "mean(t | y)", "(y + 2)/15", "y/10", ("10", "11")),
    ("t ~ Uniform(0, 2)\ny ~ Poisson(t)\n", "variance(mean(y | t))", "1/3", "4/3", ("Poisson(t)", "Poisson(2*t)")),
    (COIN, "bayes_factor(h = 1/2)", "2.1", "0.47", ("1/2", "1/3")),
    (COIN, "normal_approximation(h)", "Normal(0.6, sd=0.069)", "Normal(0.6, sd=0.0048)", ("= 30", "= 31")),
    ("assume 0 < p < 1\ny ~ Binomial(2, p)\n", "solve(P(y = 1) = 3/8, p)", "[3/4, 1/4]", "1/4", ("p < 1", "p < 1/2")),
    (SHARES, "posterior(s)", "Beta(3, 4)", "Beta(3, 9)", ("t_1 + t_2", "t_1 + t_3")),
    (CHOICE, "best(act, gain)", '"stay"', '"go"', ("- 5", "- 3")),
    (CHOICE, "value_of_information(a, gain)", "0.5", "1.5", ("else 0", "else 1")),
]
each_case = pytest.mark.parametrize(("model", "question", "right", "wrong", "change"), CASES, ids=[c[1] for c in CASES])


def status(data):
    found = {}
    examine(json.dumps(data).encode(), "saved.json", lambda **more: found.update(more), crosscheck=True)
    return found["status"]


@each_case
def test_saved_and_verified(model, question, right, wrong, change):
    solution = sb.derive(f"{model}ask {question}")
    assert all(page() for shown in (solution, solution.full()) for page in (shown.text, shown.latex, shown.markdown))
    assert sb.derive(f"{model}ask {question}", working="none").answers[0].record == solution.answers[0].record
    saved = solution.json()
    assert status(json.loads(saved)) in ("proved", "enclosed")

    other = json.loads(saved)
    assert change[0] in other["problem"]["model"]
    other["problem"]["model"] = other["problem"]["model"].replace(*change)
    other["answers"][0]["ask"] = other["answers"][0]["ask"].replace(*change)
    assert status(other) == "refuted"

    other = json.loads(saved)
    other["answers"][0]["exact"] = "7/11"
    assert status(other) == "refuted"


@each_case
def test_claims(model, question, right, wrong, change):
    report = sb.check(f"{model}claim {question} = {right}\nclaim {question} = {wrong}")
    assert [claim.verdict == "wrong" for claim in report.claims] == [False, True]
    assert report.claims[0].verdict in ("right", "rounded")
    assert "Claim 2 is wrong." in report.text()


@pytest.mark.parametrize(
    ("model", "old", "new"),
    [
        (COIN + "ask normal_approximation(h)", "3/625", "4/625"),
        (PAIR + "ask mean(b | a)", "(3/5, Eq(a, 1))", "(4/5, Eq(a, 1))"),
        ("assume 0 < p < 1\ny ~ Binomial(2, p)\nask solve(P(y = 1) = 3/8, p)", "Listing(1/4, 3/4)", "1/4"),
        (CHOICE + "ask best(act, gain)", r"""stay\"')",""", r"""go\"')","""),
    ],
)
def test_an_answer_that_is_wrong_throughout_is_refuted(model, old, new):
    saved = sb.derive(model).json()
    assert old in saved
    assert status(json.loads(saved.replace(old, new))) == "refuted"


def test_the_plot_has_the_normal_beside_the_posterior():
    (chart,) = sb.derive(COIN + "ask normal_approximation(h)")._charts()
    assert [curve.label for curve in chart.curves][-2:] == ["normal approximation", "posterior"]
