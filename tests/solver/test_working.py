"""The lines that a teacher would expect to see in the full working."""

from fractions import Fraction
from functools import partial

import pytest

import symbayes as sb

in_full = partial(sb.derive, working="full")

CARRIER = "c ~ Bernoulli(1/2)\nson ~ Bernoulli(c/2)\nobserve son = [0, 0]\nnext ~ Bernoulli(c/2)\nask P(next = 1)"
EXPECTED = {
    "a forecast from a table": (CARRIER, "0 · 4/5 + 1/2 · 1/5"),
    "a few outcomes": ("t ~ Beta(4, 4)\ny ~ Binomial(10, t)\nobserve y < 3", "C(10, 2) t²"),
    "all but a few outcomes": ("m ~ Gamma(2, rate=1)\ny ~ Poisson(m)\nobserve y >= 2", "1 less the other values"),
    "a normal in decimals": ("m ~ Normal(180, sd=40)\ny ~ Normal(m, variance=40)\nobserve y = 150", "6180/41 ≈ 150.7"),
    "a whole power": ("n ~ Geometric(1/100, start=1)\nask P(n > 202)", "(99/100)²⁰³"),
}


@pytest.mark.parametrize(("model", "line"), EXPECTED.values(), ids=EXPECTED)
def test_the_working_is_shown_and_checked(model, line):
    solution = in_full(model)
    assert line in solution.text()
    assert solution.status in ("proved", "enclosed")


@pytest.mark.parametrize("prior", ["Triangular(0, 1/2, 1)", "Mixture(Point(1/2): 1, Beta(2, 2): 1)"])
def test_a_short_sequence_goes_toss_by_toss_under_a_prior_with_cases(prior):
    assert [update.observed for update in sb.coin("HHTH", prior=prior).updates] == list("HHTH")


def test_a_quadratic_with_exponentials_in_its_coefficients_is_checked():
    assert sb.derive("x ~ Gamma(3, rate=2.5)\nz ~ Uniform(x - 1, x + 2)\nask P(z <= 40)").status == "enclosed"


def test_a_posterior_that_was_found_earlier_is_shown_again():
    page = in_full("N ~ Poisson(10)\nX ~ Binomial(N, 0.3)\nobserve X = 4\nask mode(N)\nask posterior(N)").text()
    assert "p(N | X) =" in page.partition("The posterior of N")[2]


def test_a_normal_update_shows_its_weighted_average():
    page = in_full("m ~ Normal(180, sd=40)\ny ~ Normal(m, sd=20)\nobserve y = 150").text()
    assert "(1/400 · 150 + 1/1600 · 180)/(1/400 + 1/1600)" in page


def test_a_vectors_mode_is_not_shown_as_a_set():
    assert "(1/3, 1/6, 1/2)" in sb.derive("p ~ Dirichlet([3, 2, 4])\nask mode(p)").text()


def test_long_evidences_do_not_double_the_formula_at_each_toss():
    weight = 10**70
    updates = sb.coin("H" * 40, prior=f"1 + {weight} h", steps="all").updates
    before, after = (Fraction(1, n) + Fraction(weight, n + 1) for n in (40, 41))
    assert updates[-1].evidence == after / before


def test_a_region_in_thirds_is_shaded_to_its_ends():
    (chart,) = sb.derive("w ~ Table(1/3: 5, 2/3: 5, 2: 1)\nask hdi(w, 0.9)").page.charts()
    assert [lo for lo, _ in chart.shadings[0].spans] == pytest.approx([1 / 3, 2 / 3], rel=1e-12)


def test_a_wrong_region_of_counts_is_corrected_as_a_set():
    page = sb.check("b ~ Poisson(20)\nclaim hdi(b, 0.9) = [12, 27]\nclaim hdi(b, 0.8) = [12.0000001, 27]").text()
    assert "is {13, 14, …, 27}." in page and "is {14, 15, …, 25}." in page and "cut off" not in page


def test_factorials_inside_a_bracket_cancel_with_those_outside():
    model = "p ~ Mixture(Point(0): 1, Beta(1, 3): 1)\nz ~ Binomial(5, p + 0.2 (1 - p))\nask posterior(z)"
    assert sb.derive(model).status == "proved"
