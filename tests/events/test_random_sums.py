"""The moments of a sum with an endless count or endless terms, and the sums that are in a family."""

import json
import math

import pytest
from scipy import stats

import symbayes as sb
from symbayes.errors import Unsupported
from tests.checker.saved import verified

CLAIMS = "t ~ Sum(n, Table(1: 0.5, 2: 0.3, 10: 0.2))\nask mean(t)\nask variance(t)\nask sd(t)\n"


@pytest.mark.parametrize("count", ["Poisson(3/2)", "Geometric(2/3, start=1)", "NegativeBinomial(successes=2, p=3/4)"])
def test_moments_agree_with_the_table_of_a_count_that_is_cut_off(count):
    whole, cut = (sb.derive(f"n ~ {law}\n{CLAIMS}") for law in (count, f"Truncated({count}, 0, 30)"))
    assert [float(a) for a in whole.answers] == pytest.approx([float(a) for a in cut.answers], rel=1e-9)
    assert {answer.status for answer in whole.answers} == {"proved"}


def test_the_count_learns_from_data_and_conditions():
    text = "r ~ Gamma(2, rate=1)\npast ~ Poisson(r)\nn ~ Poisson(r)\nt ~ Sum(n, Uniform(0, 10))\n"
    text += "observe past = [3, 5]\n"
    report = sb.check(text + "claim mean(t) = 16.67\nclaim variance(t) = 5\nclaim mean(r) = 10/3")
    assert [claim.verdict for claim in report.claims] == ["rounded", "wrong", "right"]
    solution = sb.derive(text + "ask mean(t)\nask variance(t | n = 3)\nask mean(t) / mean(n)")
    assert [str(answer.exact) for answer in solution.answers] == ["50/3", "25", "5"]
    assert str(solution.ask("variance(t | r = 2)").exact) == "200/3"


@pytest.mark.parametrize("working", ["short", "full"])
def test_the_page_defines_the_term_and_the_saved_file_verifies(working):
    solution = sb.derive("t_1 ~ Bernoulli(1/2)\nn ~ Poisson(3)\n" + CLAIMS, working=working)
    assert "Write t₂ for the first term of t." in solution.text()
    assert verified(json.loads(solution.json())).status != "unchecked"


@pytest.mark.parametrize(
    "text",
    [
        "n ~ Poisson(3)\nt ~ Sum(n, DiscreteUniform(1, 6))\nobserve t > 3\nask mean(t)",
        "n ~ Poisson(3)\nt ~ Sum(n, DiscreteUniform(1, 6))\nask mean(t | t > 3)",
        "n ~ Poisson(3)\nt ~ Sum(n, DiscreteUniform(1, n + 1))\nask mean(t)",
        "n ~ DiscreteUniform(-1, 3)\nt ~ Sum(n, Uniform(0, 1))\nask mean(t)",
    ],
)
def test_the_identities_are_not_used_where_they_fail(text):
    with pytest.raises((Unsupported, sb.InputError)):
        sb.derive(text)


@pytest.mark.parametrize(
    ("term", "wanted"),
    [
        ("Geometric(1/3, start=0)", lambda n: stats.nbinom.sf(4, n, 1 / 3)),
        ("NegativeBinomial(successes=2, p=1/2)", lambda n: stats.nbinom.sf(4, 2 * n, 1 / 2)),
        ("ChiSquared(3)", lambda n: stats.chi2.sf(4, 3 * n)),
    ],
)
def test_sums_in_a_family_with_a_count_that_may_be_0(term, wanted):
    (answer,) = sb.derive(f"n ~ DiscreteUniform(0, 2)\nt ~ Sum(n, {term})\nask P(t > 4)", digits=12).answers
    assert math.isclose(float(answer), (wanted(1) + wanted(2)) / 3)
