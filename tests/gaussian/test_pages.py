"""The pages, plots, saved files and marked claims of linear-Gaussian models."""

import json

import numpy as np
import pytest

import symbayes as sb
from tests.checker.saved import verified
from tests.gaussian.samples import ASKED, KNOWN, LINE, NETWORK, TRACK, VECTOR, asking


@pytest.mark.parametrize("name", ASKED)
def test_each_kind_is_checked_saved_and_shown_at_each_level(name):
    solution = sb.derive(ASKED[name], digits=6)
    assert verified(json.loads(solution.json())).status == solution.status != "unchecked"
    pages = solution.full(), sb.derive(ASKED[name], working="none"), solution.answers[-1]
    for page in (solution, *pages):
        assert max(map(len, page.text().splitlines())) <= 96
        assert "UNCHECKED" not in page.latex()


def test_the_crosscheck_agrees(tmp_path):
    sb.derive(ASKED["line"], digits=6).save(tmp_path / "line.json")
    assert sb.verify(tmp_path / "line.json", crosscheck=True).accepted


def test_a_regression_shows_its_matrices_and_coefficients():
    page = " ".join(sb.derive(asking(LINE, "interval(b, 0.95)")).text().split())
    for part in ("Xᵀ X = ⎡ 6 21 ⎤ ⎣ 21 91 ⎦", "(6 − 2)/2 = 2", "b 1.974 0.06936 [1.782, 2.167]", "± 2.776 · 0.06936"):
        assert part in page


def test_a_chain_has_its_recursion_and_a_row_for_each_time():
    page = " ".join(sb.derive(asking(TRACK, "mean(x[6])")).text().split())
    for part in ("R_t = 0.9²C_(t − 1) + 0.5", "R₁ = 0.9² · 4 + 0.5 = 3.74", "1 0.7 1 3.74 0.8821 0.4267 0.4410 2 3"):
        assert part in page
    assert "smoother" not in page
    assert "smoother" in sb.derive(asking(TRACK, "mean(x[1])")).text()


def test_a_long_chain_is_cut_short_but_keeps_what_was_asked():
    model = TRACK.replace("1..6", "1..60").replace("8.1, ?", "8.1" + ", 9" * 55)
    solution = sb.derive(asking(model, "P(x[31] > 4)"))
    short, full = (
        [line.split()[0] for line in page.text().splitlines() if line] for page in (solution, solution.full())
    )
    assert ["30" in short, "31" in short, "30" in full] == [False, True, True]


def test_a_pair_is_conditioned_by_its_regression_line():
    model = "x ~ MultivariateNormal([170, 70], covariance=[[100, 60], [60, 64]])\nask posterior(x[2] | x[1] = 180)"
    assert "70 + 60/100 · (180 − 170) = 76" in sb.derive(model).text()


def test_the_fitted_line_is_that_of_least_squares():
    line = sb.derive(asking(LINE, "mean(b)")).plot().lines[0]
    fit = np.polyfit(range(1, 7), [2.1, 3.9, 6.2, 7.8, 10.4, 11.7], 1)
    np.testing.assert_allclose(line.get_ydata(), np.polyval(fit, line.get_xdata()))


def test_a_track_is_drawn_through_its_smoothed_means():
    solution = sb.derive(asking(TRACK, "mean(x[2])"))
    assert solution.plot().lines[0].get_ydata()[2] == pytest.approx(float(solution.answers[0]))


@pytest.mark.parametrize(
    ("model", "claim", "verdict"),
    [
        (LINE, "mean(b) = 691/350", "right"),
        (LINE, "mean(b) = 1.97", "rounded"),
        (LINE, "mean(b) = 2.1", "wrong"),
        (LINE, "interval(b, 0.95) = (1.782, 2.167)", "rounded"),
        (LINE, "interval(b, 0.95) = (1.838, 2.110)", "wrong"),
        (LINE, "posterior(b) = StudentT(4, location=1.974, scale=0.0694)", "rounded"),
        (LINE, "posterior(b) = Normal(1.974, sd=0.0694)", "wrong"),
        (LINE, "posterior(v) = InverseGamma(2, scale=0.168)", "rounded"),
        (KNOWN, "P(b > 1) = 0.2", "wrong"),
        (NETWORK, "posterior(x | z = 2) = exp(-(x - 3/2)^2/7)/sqrt(7 pi)", "right"),
        (VECTOR, "covariance(mu[1], mu[2]) = 0", "wrong"),
    ],
)
def test_claims_are_marked(model, claim, verdict):
    report = sb.check(f"{model}claim {claim}")
    assert report.claims[0].verdict == verdict
    assert verified(json.loads(report.json())).accepted
    assert report.text()
