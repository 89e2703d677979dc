"""Mixtures and chains with continuous parameters, against quadrature and listing every path."""

import json
from fractions import Fraction
from itertools import pairwise, product
from math import comb, factorial, prod

import mpmath
import pytest

import symbayes as sb
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.verdicts import StepRefuted
from tests.checker.saved import verified

POINTS = [0.5, 2.1, 1.7, -1, 3, 2.2]
COUNTS = [5, 9, 8, 4, 7, 2, 3, 9, 1, 8]
PARTS = {
    "Normal(2 z[i], sd=1)": lambda y, z: mpmath.npdf(y, 2 * z, 1),
    "Poisson(if z[i] then 5 else 1)": lambda y, z: mpmath.exp(-1 - 4 * z) * (1 + 4 * z) ** y / factorial(y),
}


def beta(a, b):
    return Fraction(factorial(a - 1) * factorial(b - 1), factorial(a + b - 1))


def chain(data):
    return f"""
        q ~ Beta(1, 1)
        z[1] ~ Bernoulli(.5)
        z[t] ~ Bernoulli(if z[t-1] then q else 1 - q) for t in 2..{len(data)}
        y[t] ~ Bernoulli(if z[t] then .9 else .1) for t in 1..{len(data)}
        observe y = {data}
        ask mean(q)
    """


@pytest.mark.parametrize("prior", [(1, 1), (1.5, 2.5)])
@pytest.mark.parametrize(("part", "data"), [(0, POINTS), (0, POINTS * 5), (1, [*COUNTS, 0, 1])])
def test_the_weight_of_a_mixture(prior, part, data):
    law, density = list(PARTS.items())[part]
    solution = sb.derive(
        f"w ~ Beta{prior}\nz[i] ~ Bernoulli(w)\ny[i] ~ {law}\nobserve y = {data}\n"
        "ask mean(w)\nask P(w > 1/2)\nask P(z[1] = 1)",
        digits=10,
    )
    heights = [(density(y, 0), density(y, 1)) for y in data]

    def area(extra, lo=0):
        def joint(w):
            likelihood = prod(((1 - w) * off + w * on) / (off + on) for off, on in heights)
            return 10**9 * extra(w) * w ** (prior[0] - 1) * (1 - w) ** (prior[1] - 1) * likelihood

        return mpmath.quad(joint, [lo, 0.75, 1])

    off, on = heights[0]
    tops = area(lambda w: w), area(lambda _: 1, 0.5), area(lambda w: w * on / (w * on + (1 - w) * off))
    expected = [float(top / area(lambda _: 1)) for top in tops]
    assert [float(answer.decimal) for answer in solution.answers] == pytest.approx(expected, rel=1e-9)


def test_a_chain_whose_transitions_are_unknown():
    data, sums = [1, 1, 1, 0, 0, 0, 1, 1, 0], [0, 0]
    for path in product((0, 1), repeat=len(data)):
        stays, weight = sum(a == b for a, b in pairwise(path)), 9 ** sum(map(int.__eq__, path, data))
        sums = [so_far + weight * beta(stays + 1 + n, len(data) - stays) for n, so_far in enumerate(sums)]
    solution = sb.derive(chain(data))
    assert solution.answers[0].exact == sums[1] / sums[0]
    assert verified(json.loads(solution.json())).status == "proved"
    assert sb.derive(chain(data * 5)).status == "proved"


def test_a_full_page_leaves_a_long_mixture_in_balls(monkeypatch):
    points = [round(n * n % 31 / 10 + n / 100, 2) for n in range(30)]
    text = f"w ~ Beta(1, 1)\nz[i] ~ Bernoulli(w)\ny[i] ~ Normal(2 z[i], sd=1)\nobserve y = {points}\nask mean(w)"
    real, exact = MessageTables._mixed, []

    def watched(self, message, inputs, enclose=None):
        exact.extend([len(inputs)] * (enclose is None))
        return real(self, message, inputs, enclose)

    monkeypatch.setattr(MessageTables, "_mixed", watched)
    assert sb.derive(text, working="full").status == "enclosed"
    assert max(exact) == 2  # only each point's own sum is worked out exactly


def test_two_coins():
    sums = [0, 0]
    for labels in product((0, 1), repeat=len(COUNTS)):
        heads, tosses = sum(y for y, z in zip(COUNTS, labels, strict=True) if z), 10 * sum(labels)
        other = beta(1 + sum(COUNTS) - heads, 2 + 100 - tosses - sum(COUNTS) + heads)
        sums = [so_far + other * beta(2 + heads + n, 1 + tosses - heads) for n, so_far in enumerate(sums)]
    solution = sb.derive(
        "a ~ Beta(2, 1)\nb ~ Beta(1, 2)\nz[i] ~ Bernoulli(.5)\ny[i] ~ Binomial(10, if z[i] then a else b)\n"
        f"observe y = {COUNTS}\nask mean(a)"
    )
    assert solution.answers[0].exact == sums[1] / sums[0]


def test_counts_with_an_unknown_rate_or_none():
    data = [0, 3, 0, 0, 2, 5, 0, 1]
    solution = sb.derive(
        "w ~ Beta(1, 1)\nr ~ Gamma(2, rate=1/2)\nz[i] ~ Bernoulli(w)\ny[i] ~ if z[i] then Poisson(r) else Point(0)\n"
        f"observe y = {data}\nask mean(r)"
    )
    sums = [
        sum(comb(4, k) * beta(5 + k, 5 - k) * factorial(12 + n) / (Fraction(9, 2) + k) ** (13 + n) for k in range(5))
        for n in (0, 1)
    ]
    assert solution.answers[0].exact == sums[1] / sums[0]


@pytest.mark.parametrize(
    "text",
    [
        chain([1, 0] * 4),
        f"w ~ Beta(1, 1)\nz[i] ~ Bernoulli(w)\ny[i] ~ Normal(z[i], sd=1)\nobserve y = {POINTS}\nask mean(w)",
    ],
)
def test_a_factor_left_out_of_a_mixture_is_caught(monkeypatch, text):
    real = MessageTables._mixed

    def faulty(self, message, inputs, enclose=None):
        kept = [entry for entry, each in zip(inputs, message.inputs, strict=True) if each.name.head != "L"]
        return real(
            self, message, kept if len(kept) == len(inputs) - 1 > 0 and any(a for a, _ in kept) else inputs, enclose
        )

    monkeypatch.setattr(MessageTables, "_mixed", faulty)
    with pytest.raises(StepRefuted):
        sb.derive(text)


def test_a_count_in_a_mixture_is_summed_and_not_integrated():
    solution = sb.derive(
        "k ~ Poisson(3)\nz[i] ~ Bernoulli(.5) for i in 1..6\n"
        "y[i] ~ Poisson(if z[i] then k else 1) for i in 1..6\nobserve y = [1, 4, 2, 0, 5, 3]\nask mean(k)",
        digits=10,
    )
    weights = [
        3**k / factorial(k) * prod(k**y * mpmath.exp(-k) + mpmath.exp(-1) for y in (1, 4, 2, 0, 5, 3))
        for k in range(60)
    ]
    expected = sum(k * weight for k, weight in enumerate(weights)) / sum(weights)
    assert float(solution.answers[0].decimal) == pytest.approx(float(expected), rel=1e-9)
