"""Verdicts on claims, against values known from conjugate formulas, SciPy and `decimal`."""

import json
from decimal import ROUND_HALF_UP, Context, Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import symbayes as sb
from tests.checker.saved import verified
from tests.teaching import models as m
from tests.teaching.models import finding

VERDICTS = {
    m.COIN: {
        "right": [
            "posterior(h) = 12h^2 - 12h^3",
            "posterior(h) = h^2 (1 - h) / B(3, 2)",
            "posterior(h) = Beta(3, 2)",
            "posterior(h) = Density(h^2 (1 - h), 0, 1)",
            "posterior(h) = Truncated(Beta(3, 2), 0, 2)",
            "posterior(h) = if 0 <= h <= 1 then 12h^2(1 - h) else 0",
            "posterior(h) = 12 h^2 abs(h - 1)",
            "posterior(next) = Table(1: 3/5, 0: 2/5)",
            "posterior(next) = [2/5, 3/5]",
            "mean(h) = 0.6",
            "mean(h) = 60%",
            "mean(h) = 0.6000",
            "sd(h) = sqrt(1/25)",
            "mode(h) = 4/6",
            "P(h > 1/2) = 1 - 5/16",
        ],
        "rounded": [
            "P(h > 1/2) = 0.69",
            "P(h > 1/2) = 69%",
            "P(h > 1/2) = 6.9e-1",
            "P(h > 1/2) = 6.9×10⁻¹",
            "P(h > 1/2) = 0.688",
            "mean(-h^3) = -0.286",
            "evidence() = .083",
            "median(h) = 0.6143",
            "interval(h, 0.95) = [0.19, 0.932]",
            "interval(h, 0.95) = [19%, 93%]",
            "hdi(h, 0.95) = [0.228, 0.956]",
            "hdi(h, 0.95) = [[0.23, 0.96]]",
        ],
        "wrong": [
            "P(h > 1/2) = 0.7",
            "P(h > 1/2) = 70%",
            "P(h > 1/2) = 0.690",
            "P(h > 1/2) = 69/100",
            "P(h > 1/2) = 0.68",
            "P(h > 1/2) = oo",
            'P(h > 1/2) = "yes"',
            "P(h > 1/2) = h",
            "mode(h) = 0.666",
            "mode(h) = 1/3 + 0.34",
            "mean(h) = [0.6, 0.6]",
            "mean(h) = []",
            "mean(h) = 3/5 + 10^-60",
            "mean(h) = log(0)",
            "interval(h, 0.95) = [0.2, 0.93]",
            "interval(h, 0.95) = [0.93, 0.19]",
            "interval(h, 0.95) = 0.19",
            "hdi(h, 0.95) = [0.19, 0.93]",
            "hdi(h, 0.95) = [1/4, 1]",
            "posterior(h) = Beta(3, 0)",
            "posterior(h) = Normal(0.6, sd=0.2)",
            "posterior(h) = Uniform(0, 1/2)",
            "posterior(h) = Binomial(3, 0.6)",
            "posterior(h) = Truncated(Beta(3, 2), 0, 0.99)",
            "posterior(h) = if h < 0.999 then 12h^2(1 - h) else 0",
            "posterior(h) = if 0 <= h <= 2 then 12h^2(1 - h) else 0",
            "posterior(h) = 12h^2(1 - h) + h^40/10^30",
            "posterior(h) = [1, 2]",
            "posterior(h) = 0",
            "posterior(h) = (1000 - 990) h^2 (1 - h)",
            "posterior(h) = 1000 h^2 (1 - h) - 990 h^2 (1 - h)",
            "posterior(next) = [3/5, 2/5]",
        ],
    },
    m.JEFFREYS: {
        "right": ["posterior(h) = Beta(140.5, 110.5)"],
        "rounded": ["P(h > 0.2) = 1.00", "P(h > 0.2) = 100%"],
        "wrong": ["posterior(h) = Beta(140, 110)", "P(h > 0.2) = 1", "P(h < 0.2) = 0.000"],
    },
    "h ~ Beta(50, 1)": {
        "rounded": ["P(h > 1/2) = 1 - 8.9e-16", "P(h > 1/2) = 1 − 8.88×10⁻¹⁶", "hdi(h, 0.5) = [0.986, 1]"],
        "wrong": ["P(h > 1/2) = 1 - 8.8e-16"],
    },
    "h ~ Beta(1/2, 1/2)": {
        "right": ["mode(h) = [1, 0]"],
        "rounded": ["posterior(h) = 0.318 h^(-1/2) (1 - h)^(-1/2)"],
        "wrong": ["mode(h) = 0", "mode(h) = [0, 0]", "posterior(h) = 0.317 h^(-1/2) (1 - h)^(-1/2)"],
    },
    "p ~ Dirichlet([3, 2, 4])\n": {"right": ["mode(p) = [1/3, 1/6, 1/2]"], "wrong": ["mode(p) = [1/6, 1/3, 1/2]"]},
    m.SYMBOLIC: {
        "right": ["posterior(h) = Beta(1 + H, T + 1)", "mean(h) = 1 - (T + 1)/(H + T + 2)"],
        "wrong": ["mean(h) = 0.50", "posterior(h) = Beta(H + 2, T + 1)"],
    },
    m.RATE: {
        "right": ["posterior(r) = Gamma(6, scale=1/7)", "posterior(r) = 7^6 r^5 exp(-7r) / 120"],
        "rounded": ["posterior(r) = Gamma(6, scale=0.143)"],
        "wrong": ["posterior(r) = Exponential(rate=7)", "posterior(r) = Truncated(Gamma(6, rate=7), 0, 100)"],
    },
    m.NORMAL: {
        "right": ["posterior(m) = Normal(1065/13, sd=12/sqrt(13))", "posterior(m) = Normal(1065/13, precision=13/144)"],
        "rounded": ["mean(m) = 82", "posterior(m) = Normal(81.9, sd=3.33)"],
        "wrong": ["mean(m) = 82.0", "posterior(m) = Normal(81.9, sd=3.32)"],
    },
    m.POSITIVE: {
        "right": [
            'posterior(s) = Table("well": 11/13, "ill": 2/13)',
            'posterior(s) = if s = "ill" then 2/13 else 11/13',
            'mode(s) = "well"',
        ],
        "rounded": ['posterior(s) = Table("well": 0.846, "ill": 15%)', "posterior(s) = [0.15, 0.85]"],
        "wrong": ['mode(s) = "ill"', "mode(s) = 1", 'posterior(s) = Table("ill": 2, "well": 11, "dead": 1)'],
    },
    m.STEPS: {
        "right": ["posterior(h) = if h < 1/2 then 4h/5 else 12h/5"],
        "wrong": ["posterior(h) = 4h/5", "posterior(h) = 12h/5", "posterior(h) = if h < 0.49 then 4h/5 else 12h/5"],
    },
    "x ~ Triangular(0, 1, 2)": {
        "right": ["posterior(x) = 1 - abs(x - 1)", "posterior(x) = Triangular(0, 1, 2)"],
        "wrong": ["posterior(x) = Triangular(0, 1.01, 2)"],
    },
    "x ~ Uniform(0, 1)": {
        "right": [
            "posterior(x) = Histogram([0, 1/4, 1], [1/4, 3/4])",
            "posterior(x) = 1",
            "posterior(x) = sqrt(x)^2/x",
            "posterior(x) = (x - 1/2)/(x - 1/2)",
            "mode(x) = [0, 1]",
        ],
        "wrong": [
            "posterior(x) = Uniform(0, 2)",
            "posterior(x) = DiscreteUniform(0, 1)",
            "posterior(x) = sqrt(x - 2)^2/(x - 2)",
            "posterior(x) = 1.01 sqrt(x - 2)^2/(x - 2.0)",
            "posterior(x) = Density(sqrt(x - 2)^2/(x - 2), 0, 1)",
            "posterior(x) = 1 + log(x - 1/2) - log(x - 1/2)",
        ],
    },
    "x ~ Density(sqrt(x - 2/3), 2/3, 1)": {"rounded": ["posterior(x) = 7.8 sqrt(x - 0.67)"]},
    "assume a > 0\nx ~ Point(a)": {"right": ["mean(x) = exp(log(a))"], "wrong": ["mean(x) = 1 + sqrt(a - 1)^2"]},
    "x ~ Normal(120.77, sd=8)": {
        "rounded": ["posterior(x) = Normal(121, sd=8)", "posterior(x) = exp(-(x - 121)^2/128)/sqrt(128 pi)"],
        "wrong": ["posterior(x) = Normal(1000 - 890, sd=8)", "posterior(x) = Normal(12*10, sd=8)"],
    },
    "k ~ Binomial(50, 1/2)": {
        "right": [f"posterior(k) = if {where} then choose(50, k)/2^50 else 0" for where in ("k >= 0", "k <= 50")],
        "wrong": ["posterior(k) = if k >= 0 then choose(51, k) (51 - k + 1)/(51*2^50) else 0"],
    },
    "k ~ DiscreteUniform(1, 100)": {"wrong": ["posterior(k) = if log(k) < 2 then 1/100 else 1/50"]},
    "k ~ Mixture(Point(0): 1, Poisson(2): 1)": {
        "rounded": ["posterior(k) = if k = 0 then 0.568 else if k > 0 then 2^(k - 1) exp(-2)/k! else 0"]
    },
    "a ~ Geometric(1/2, start=1)\nk = min(a, 4)": {
        "right": ["posterior(k) = if 1 <= k < 4 then 2^(-k) else if k = 4 then 1/8 else 0"],
        "wrong": ["posterior(k) = if 1 <= k < 4 then 2^(-k) else if 4 <= k <= 5 then 1/8 else 0"],
    },
    m.SPIKE: {
        "right": ["posterior(h) = Mixture(Beta(3, 1): 4/7, Point(1/2): 3/7)"],
        "rounded": ["posterior(h) = Mixture(Beta(3, 1): 0.57, Point(1/2): 0.43)"],
        "wrong": ["posterior(h) = 12h^2/7", "posterior(h) = Beta(3, 1)"],
    },
    m.PARETO: {
        "right": ["posterior(w) = 81/w^4", "posterior(w) = if w >= 3 then 81/w^4 else 0", "mean(w^3) = oo"],
        "wrong": ["posterior(w) = Pareto(shape=3, minimum=1)", "posterior(w) = if w >= 1 then 81/w^4 else 0"],
    },
    m.DIE: {
        "right": ["posterior(n) = 24/(13n)", "hdi(n, 0.7) = [4, 6]", "interval(n, 0.9) = [4, 8]"],
        "wrong": ["posterior(n) = if n = 8 then 4/13 else 24/(13n)", "posterior(n) = Table(4: 6, 6: 4)"],
    },
    m.DIE.replace("y = 3", "y = 5"): {
        "right": [
            "posterior(n) = [0, 4/7, 3/7]",
            "posterior(n) = [4/7, 3/7]",
            "posterior(n) = Table(4: 0, 6: 4/7, 8: 3/7)",
        ],
        "wrong": ["posterior(n) = [4/7, 0, 3/7]"],
    },
    m.SHARES: {
        "right": ["posterior(p) = Dirichlet([3, 2, 1])", "posterior(p) = 60 p[1]^2 p[2]", "mean(p) = [1/2, 1/3, 1/6]"],
        "wrong": [
            "posterior(p) = Dirichlet([2, 3, 1])",
            "posterior(p) = Beta(3, 2)",
            "mean(p) = [1/3, 1/2, 1/6]",
            "posterior(p) = 60 p[1]^2 p[3]",
        ],
    },
    "h ~ Beta(2, 2)\no = h/(1 - h)\nq = 1 + o\nd = 2h": {
        "right": ["posterior(o) = 6o/(1 + o)^4", "posterior(o) = 6o/q^4", "posterior(d) = Density(d(2 - d), 0, 2)"],
        "wrong": ["posterior(o) = 6o/(1 + o)^2", "posterior(d) = Beta(2, 2)"],
    },
    "h ~ Beta(10, 10)": {"right": ["median(h) = 0.5"], "wrong": ["median(h) = 1/2 + 10^-50"]},
    m.EVENTS: {
        "right": [
            "posterior(k) = 2^k exp(-2) / k!",
            "posterior(k) = if k = 0 then exp(-2) else 2^k exp(-2) / k!",
            "mode(k) = [1, 2]",
            "hdi(k, 0.8) = [0, 3]",
            "hdi(k, 0.8) = [0, 1, 2, 3]",
        ],
        "wrong": [
            "posterior(k) = if k = 50 then 0 else 2^k exp(-2) / k!",
            "posterior(k) = Truncated(Poisson(2), 0, 10)",
            "posterior(k) = Exponential(mean=2)",
            "hdi(k, 0.8) = [0, 1, 3]",
        ],
    },
    "x ~ Point(5)": {
        "undecided": ["mean(x) = sqrt(2) sqrt(3) + sqrt(5 + 2 sqrt(6)) - sqrt(2) - sqrt(3) - sqrt(6) + 5"]
    },
}
CASES = [
    pytest.param(model, claim, verdict, id=f"{index}: {claim}")
    for index, (model, marked) in enumerate(VERDICTS.items())
    for verdict, claims in marked.items()
    for claim in claims
]


@pytest.mark.parametrize(("model", "claim", "verdict"), CASES)
def test_verdict(model, claim, verdict):
    report = sb.check(f"{model}\nclaim {claim}", digits=4)
    assert report.claims[0].verdict == verdict
    assert verified(json.loads(report.json())).fault is None


def test_agreement_at_the_sampled_points_is_no_proof():
    bump = "".join(f"(h - {point})" for point in ("2/7", "20/39", "9/28", "15/26", "3/7", "10/13", "1/2"))
    assert finding(m.COIN, f"posterior(h) = 12h^2(1 - h) + {bump}").verdict in ("wrong", "undecided")


@given(st.integers(1, 60), st.integers(1, 60), st.integers(2, 30), st.sampled_from([-1, 0, 1]))
def test_only_the_nearest_decimal_passes(a, b, digits, slip):
    context = Context(digits, ROUND_HALF_UP)
    nearest = context.divide(a, a + b)
    unit = Decimal(1).scaleb(nearest.adjusted() + 1 - digits)
    wide = Context(100)
    typed = wide.quantize(wide.add(nearest, slip * unit), unit)
    error = abs(wide.subtract(typed, wide.divide(a, a + b)))
    close = wide.multiply(error, 2) <= unit and len(typed.as_tuple().digits) > 1
    expected = "right" if not error else "rounded" if close else "wrong"
    assert finding(f"x ~ Point({a}/{a + b})", f"mean(x) = {typed:f}").verdict == expected


def test_an_interval_from_scipy_is_rounded():
    lo, hi = stats.beta(9, 8).interval(0.9)
    assert finding(m.COUNT, f"interval(h, 0.9) = [{lo:.10f}, {hi:.10f}]").verdict == "rounded"
    assert finding(m.COUNT, f"interval(h, 0.9) = [{lo:.10f}, {hi + 1e-10:.10f}]").verdict == "wrong"


@pytest.mark.parametrize(
    ("claim", "words"),
    [("mode(h) = 0.7", "2 significant digits"), ("mode(h) = 0.666", "cut off"), ("mode(h) = 0.665", None)],
)
def test_a_near_miss_is_explained(claim, words):
    found = finding(m.COIN, claim)
    assert (found.verdict, found.mistake) == ("wrong", None)
    assert words in found.note if words else found.note is None
