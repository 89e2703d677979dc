"""Full conditionals agree with a joint density that is written out in SciPy, and faults in them are refuted."""

import json
from math import log

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from scipy.special import expit

import symbayes as sb
from symbayes.errors import CheckFailed, Unsupported
from symbayes.notation import to_sympy
from symbayes.solver.conditionals import derive, factors
from symbayes.steps.nodes import Listing, law, mul
from tests.checker.saved import verified
from tests.elimination.test_checker import wrap

NORMAL = """
mu ~ Normal(10, variance=4)
tau ~ Gamma(2, rate=3)
y ~ Normal(mu, precision=tau)
observe y = [9, 12, 13, 10]
"""
PUMPS = """
a ~ Exponential(rate=1)
b ~ Gamma(0.1, rate=1)
t = [94.3, 15.7, 5.24]
lam[i] ~ Gamma(a, rate=b) for i in 1..3
y[i] ~ Poisson(lam[i] t[i]) for i in 1..3
observe y = [5, 1, 0]
"""
SWITCH = """
s ~ DiscreteUniform(1, 20)
early ~ Gamma(2, rate=1)
late ~ Gamma(2, rate=1)
y[t] ~ Poisson(if t <= s then early else late) for t in 1..6
observe y = [4, 5, 1, 0, 1, 0]
"""
MIXTURE = """
w ~ Beta(1, 2)
m[k] ~ Normal(0, sd=10) for k in 1..2
z[i] ~ Bernoulli(w) for i in 1..3
y[i] ~ Normal(m[z[i] + 1], sd=z[i] + 1) for i in 1..3
observe y = [1.2, -0.5, 3]
"""
LOGISTIC = """
a ~ Laplace(0, 2)
b ~ Normal(10, sd=10)
dose = [-0.86, -0.3, 0.73]
y ~ Binomial(5, 1 / (1 + exp(-a - b dose)))
observe y = [0, 1, 5]
"""


def normal(mu, tau):
    data = stats.norm.logpdf([9, 12, 13, 10], mu, tau**-0.5).sum()
    return stats.norm.logpdf(mu, 10, 2) + stats.gamma.logpdf(tau, 2, scale=1 / 3) + data


def pumps(a, b, lam_1, lam_2, lam_3):
    rates = np.array([lam_1, lam_2, lam_3])
    groups = stats.gamma.logpdf(rates, a, scale=1 / b) + stats.poisson.logpmf([5, 1, 0], rates * [94.3, 15.7, 5.24])
    return -a + stats.gamma.logpdf(b, 0.1) + groups.sum()


def switch(s, early, late):
    data = stats.poisson.logpmf([4, 5, 1, 0, 1, 0], np.where(np.arange(1, 7) <= s, early, late))
    return stats.gamma.logpdf([early, late], 2).sum() + data.sum()


def mixture(w, m_1, m_2, z_1, z_2, z_3):
    z = np.array([z_1, z_2, z_3])
    each = stats.bernoulli.logpmf(z, w) + stats.norm.logpdf([1.2, -0.5, 3], np.where(z, m_2, m_1), z + 1)
    return stats.beta.logpdf(w, 1, 2) + stats.norm.logpdf([m_1, m_2], 0, 10).sum() + each.sum()


def logistic(a, b):
    data = stats.binom.logpmf([0, 1, 5], 5, expit(a + b * np.array([-0.86, -0.3, 0.73])))
    return stats.laplace.logpdf(a, 0, 2) + stats.norm.logpdf(b, 10, 10) + data.sum()


REAL, SIZE, BIT = st.floats(-2, 2), st.floats(0.05, 0.95), st.integers(0, 1)
CASES = {
    NORMAL: (normal, {"mu": REAL, "tau": SIZE}),
    PUMPS: (pumps, dict.fromkeys(["a", "b", "lam_1", "lam_2", "lam_3"], SIZE)),
    SWITCH: (switch, {"s": st.integers(1, 8), "early": SIZE, "late": SIZE}),
    MIXTURE: (mixture, {"w": SIZE, "m_1": REAL, "m_2": REAL, "z_1": BIT, "z_2": BIT, "z_3": BIT}),
    LOGISTIC: (logistic, {"a": REAL, "b": REAL}),
}


def asking(text, *names):
    return sb.derive(text + "".join(f"ask full_conditional({name})\n" for name in names))


def log_density(answer, x, values):
    """By the family that the answer names, or else by its kernel."""

    def number(expr):
        expr = to_sympy(expr)
        return float(expr.subs({y: values[y.name] for y in expr.free_symbols}))

    if (family := answer.record.family) is None:
        return log(number(answer.record.exact))
    first, *rest = map(number, family.arguments)
    return {
        "Normal": lambda: stats.norm.logpdf(values[x], first, rest[0] ** 0.5),
        "Gamma": lambda: stats.gamma.logpdf(values[x], first, scale=1 / rest[0]),
        "Beta": lambda: stats.beta.logpdf(values[x], first, *rest),
        "Bernoulli": lambda: stats.bernoulli.logpmf(values[x], first),
    }[family.family]()


@pytest.fixture(scope="module", params=CASES, ids=lambda text: CASES[text][0].__name__)
def solved(request):
    return asking(request.param, *CASES[request.param][1]), *CASES[request.param]


@given(st.data())
def test_each_moves_as_the_joint_density_does(solved, data):
    solution, joint, kinds = solved
    here = data.draw(st.fixed_dictionaries(kinds))
    x, answer = data.draw(st.sampled_from([*zip(kinds, solution.answers, strict=True)]))
    there = here | {x: data.draw(kinds[x])}
    change = log_density(answer, x, there) - log_density(answer, x, here)
    assert answer.status == "proved" and change == pytest.approx(joint(**there) - joint(**here), abs=1e-7)


def test_each_verifies_and_has_every_format(solved):
    solution = solved[0]
    assert verified(json.loads(solution.json())).status == "proved"
    assert "rest" in solution.latex() and "rest" in solution.markdown() and "rest" in solution.full().text()


@pytest.mark.parametrize(
    ("text", "x", "family"),
    [
        (PUMPS, "lam[2]", "Gamma(a + 1, rate=b + 157/10)"),
        (PUMPS, "a", None),
        ("m ~ Pareto(shape=2, minimum=1)\ny ~ Uniform(0, m)\nobserve y = [3, 2]\n", "m", "Pareto(shape=4, minimum=3)"),
        ("n ~ Poisson(9)\np ~ Beta(2, 3)\ny ~ Binomial(n, p)\nobserve y = 7\n", "p", "Beta(9, n - 4)"),
        ("b ~ Flat()\nz ~ Normal(b, sd=1)\nobserve z > 0\n", "z", "Truncated(Normal(b, variance=1), 0, oo)"),
        ("b ~ Flat()\nz ~ Normal(b, sd=1)\nobserve z > 0\n", "b", "Normal(z, variance=1)"),
        ("p ~ Dirichlet([1, 2])\ny ~ Multinomial(5, p)\nobserve y = [4, 1]\n", "p", "Dirichlet([5, 3])"),
        (
            "assume integer n >= 1\nr ~ Gamma(2, rate=1)\ny[i] ~ Poisson(r) for i in 1..n\nobserve y\n",
            "r",
            "Gamma(sum(y) + 2, rate=n + 1)",
        ),
    ],
)
def test_the_family(text, x, family):
    assert asking(text, x).answers[0].family == family


def test_an_indexed_variable_has_one_derivation_and_an_answer_for_each_item():
    solution = asking(PUMPS, "lam[i]")
    assert type(solution.answers[0].record.family) is Listing and solution.answers[0].family.count("Gamma") == 3
    assert solution.text().count("∝") == 3 and "lam_i | rest ~ Gamma(y_i + a, rate = b + t_i)" in solution.text()


def test_sums_are_written_over_an_index():
    assert "Gamma(∑_t y_t I(t ≤ s) + 2, rate = 1 + ∑_t I(t ≤ s))" in asking(SWITCH, "early").text()


def test_beside_other_questions_and_by_ask():
    text = "r ~ Gamma(2, rate=1)\ny ~ Poisson(r)\nobserve y = [3, 4]\n"
    both = sb.derive(text + "ask full_conditional(r)\nask mean(r)")
    assert [both.answers[0].family, both.answers[1].exact] == ["Gamma(9, rate=3)", 3]
    assert verified(json.loads(both.json())).status == "proved"
    assert sb.derive(text).ask("full_conditional(r)").family == "Gamma(9, rate=3)"


@pytest.mark.parametrize(
    ("text", "x", "message"),
    [
        (NORMAL, "y", "is observed"),
        (NORMAL + "d = 2 mu\n", "d", "not declared with ~"),
        ("p ~ Dirichlet([1, 2])\n", "p[1]", "Ask for full_conditional"),
        ("s ~ Normal(1, sd=1)\ny ~ Normal(0, sd=s)\nobserve y = 1\n", "s", "needs sd > 0"),
        ("r ~ Gamma(1, rate=1)\ny ~ Exponential(rate=r)\nobserve y = -1\n", "r", "impossible"),
        ("r ~ Gamma(1, rate=1)\ny ~ Exponential(rate=r)\nobserve y > 1\nobserve y > 2\n", "r", "censored value"),
        ("a ~ Normal(0, sd=1)\nb ~ Point(2 a)\n", "a", "no density"),
    ],
)
def test_refusals(text, x, message):
    with pytest.raises((sb.InputError, Unsupported), match=message):
        asking(text, x)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("(mu) = Normal((2.5 + 44 tau)/(0.25 + 4 tau), precision=0.25 + 4 tau)", "right"),
        ("(mu) = Normal((2.5 + 44 tau)/(0.25 + 4 tau), variance=0.25 + 4 tau)", "wrong"),
        ("(mu) = Gamma(2, rate=1)", "wrong"),
        ("(tau) = 7 tau^3 exp(-tau (250 - 44 mu + 2 mu^2))", "right"),
        ("(tau) = tau^2 exp(-tau (250 - 44 mu + 2 mu^2))", "wrong"),
    ],
)
def test_claims(claim, verdict):
    assert sb.check(f"{NORMAL}claim full_conditional{claim}").claims[0].verdict == verdict


def _changed(**changes):
    return lambda real, self, x: real(self, x)._replace(**{k: f(real(self, x)) for k, f in changes.items()})


@pytest.mark.parametrize(
    ("text", "x", "fault", "why"),
    [
        (NORMAL, "mu", _changed(factors=lambda found: found.factors[:-1]), "another kernel"),
        (NORMAL, "tau", _changed(factors=lambda found: found.factors[1:]), "another kernel"),
        (MIXTURE, "z[1]", _changed(factors=lambda found: found.factors[:1]), "another kernel"),
        (NORMAL, "tau", _changed(lows=lambda _: [sympy.S.One]), "another range"),
    ],
)
def test_a_fault_in_the_factors_is_refuted(monkeypatch, text, x, fault, why):
    wrap(monkeypatch, factors.Blankets, "of", fault)
    with pytest.raises(CheckFailed, match=why):
        asking(text, x)


@pytest.mark.parametrize(
    ("method", "text", "x", "fault"),
    [
        ("_tidy", NORMAL, "tau", lambda f: law("Gamma", [f.arguments[0] + 1, f.arguments[1]], f.keywords)),
        ("_tidy", NORMAL, "mu", lambda f: law("Truncated", [f, sympy.S.Zero, sympy.oo])),
        ("_at", MIXTURE, "z[1]", lambda weight: mul(weight, weight)),
    ],
)
def test_a_wrong_family_is_refuted(monkeypatch, method, text, x, fault):
    wrap(monkeypatch, derive.Alike, method, lambda real, *arguments: fault(real(*arguments)))
    with pytest.raises(CheckFailed, match="factors give another"):
        asking(text, x)


def test_a_prior_that_is_derived_is_derived_here_too():
    solution = asking("t ~ Jeffreys()\ny ~ Poisson(t)\nobserve y = 3\n", "t")
    assert solution.answers[0].family == "Gamma(7/2, rate=1)"
    assert "Fisher information" in solution.text() and "We observe y = 3" in solution.text()
