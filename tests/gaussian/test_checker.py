"""The checker refuses each kind of fault that the producer of a linear-Gaussian derivation could make."""

import json
import re

import pytest
from flint import fmpq
from sympy import Rational

import symbayes as sb
from symbayes.solver.gaussian import answers, chain, factorisation, system
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.pages import kalman
from symbayes.verdicts import StepRefuted
from tests.checker.saved import verified
from tests.elimination.test_checker import wrap
from tests.gaussian.samples import ASKED, CONJUGATE, KNOWN, LINE, TRACK, asking


def refuted(model, why, working="none"):
    with pytest.raises(StepRefuted, match=why):
        sb.derive(model, working=working)


def after_solving(monkeypatch, change):
    wrap(monkeypatch, system.System, "solve", lambda real, self: (real(self), change(self)))


def test_an_observation_is_dropped(monkeypatch):
    wrap(monkeypatch, system.System, "solve", lambda real, self: (self.rows.pop(), real(self)))
    refuted(asking(KNOWN, "mean(b)"), "is not the precision matrix")


def test_an_observation_is_misread(monkeypatch):
    def misread(real, self):
        self.rows[0] = self.rows[0]._replace(value=self.rows[0].value + 1)
        real(self)

    wrap(monkeypatch, system.System, "solve", misread)
    refuted(asking(KNOWN, "mean(b)"), "does not solve the equations")


def test_a_singular_matrix_is_passed_off(monkeypatch):
    def singular(real, self, matrix):
        a, b = matrix
        self.pivots, self.columns = {a: matrix[a][a], b: fmpq(0)}, {a: {b: fmpq(1)}, b: {}}

    wrap(monkeypatch, factorisation.SparseFactors, "__init__", singular)
    monkeypatch.setattr(factorisation.SparseFactors, "solve", lambda self, _: dict.fromkeys(self.pivots, fmpq(1)))
    monkeypatch.setattr(system.System, "spread", lambda *_: fmpq(1))
    refuted("a ~ Flat()\nb ~ Flat()\ny ~ Normal(a + b, sd=1)\nobserve y = 2\nask mean(a)", "D is not positive")


def test_the_noise_of_a_forecast_is_left_out(monkeypatch):
    wrap(monkeypatch, system.System, "expanded", lambda real, *given: (real(*given)[0], {}))
    refuted(asking(LINE, "variance(next)"), "another value")


@pytest.mark.parametrize(
    "question", ["interval(b, 0.9)", "posterior(b)", "P(b > 2)", "P(b^2 > 4)", "density(b, 2)", "variance(b)"]
)
def test_the_flat_priors_cost_no_degrees_of_freedom(monkeypatch, question):
    after_solving(monkeypatch, lambda self: setattr(self, "df", self.df + 2))
    refuted(asking(LINE, question), "another value|not the distribution")


def test_the_variance_has_the_wrong_posterior(monkeypatch):
    after_solving(monkeypatch, lambda self: setattr(self, "rate", 2 * self.rate))
    refuted(asking(LINE, "mean(v)"), "not the distribution")


def test_a_normal_quantile_is_used_for_a_t(monkeypatch):
    wrap(monkeypatch, answers, "standard_quantile", lambda real, level, _: real(level, None))
    refuted(asking(LINE, "quantile(b, 0.9)"), "another value")


def test_a_t_is_given_a_mean_that_it_lacks(monkeypatch):
    monkeypatch.setattr(GaussianPosterior, "_formula", lambda self, _: Rational(41, 20))
    refuted(asking(LINE.replace("7.8, 10.4, 11.7", "?, ?, ?"), "mean(b)"), "it has no mean")


@pytest.mark.parametrize("model", [KNOWN, CONJUGATE])
def test_the_evidence_lacks_the_priors_determinant(monkeypatch, model):
    wrap(monkeypatch, GaussianPosterior, "determinants", lambda real, self: (fmpq(1), real(self)[1]))
    refuted(asking(model, "evidence()"), "another value")


def test_an_improper_prior_is_given_an_evidence(monkeypatch):
    monkeypatch.setattr(GaussianPosterior, "_evidence", lambda self: Rational(1, 2))
    refuted(asking(LINE, "evidence()"), "it is improper")


def test_a_matrix_on_the_page_is_wrong(monkeypatch):
    after_solving(monkeypatch, lambda self: self.data.shift.update(dict.fromkeys(self.unknowns, fmpq(1))))
    refuted(asking(KNOWN, "mean(b)"), "another value", "short")


def test_a_row_of_the_filter_is_wrong(monkeypatch):
    def slipped(times):
        rows = chain.kalman_filter(times)
        return [*rows[:3], rows[3]._replace(mean=rows[3].mean + 1), *rows[4:]]

    monkeypatch.setattr(kalman, "kalman_filter", slipped)
    refuted(asking(TRACK, "mean(x[5])"), "another value", "short")


@pytest.fixture(scope="module")
def saved():
    return sb.derive(ASKED["line"]).json()


@pytest.mark.parametrize(
    "change",
    [
        lambda data: data["problem"].update(model=data["problem"]["model"].replace("39/10", "41/10")),
        lambda data: data["problem"].update(model=data["problem"]["model"].replace("(1/v,", "(1/v^2,")),
        lambda data: data["steps"][0].update(after=re.sub(r"\d+", "7", data["steps"][0]["after"], count=1)),
        lambda data: data["steps"].pop(0),
        lambda data: data["answers"][0].update(exact="1"),
        lambda data: data["answers"][1].update(rounded="Span(1.0, 2.0)"),
        lambda data: data["answers"][2].update(exact="1/2"),
        lambda data: data["answers"][4].update(exact="1/2"),
    ],
)
def test_a_tampered_file_is_rejected(saved, change):
    data = json.loads(saved)
    change(data)
    assert data != json.loads(saved)
    assert verified(data).status == "refuted"
