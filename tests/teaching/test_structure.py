"""Claims about networks, chains, events and any sample."""

from fractions import Fraction
from itertools import pairwise, product
from math import exp, prod

import pytest

import symbayes as sb
from symbayes import limits
from symbayes.budget import check_time
from symbayes.marking.truth import Truth
from tests.teaching import models as m
from tests.teaching.models import finding

LAWN = """network {
    variable rain { type discrete [ 2 ] { yes, no }; }
    variable wet { type discrete [ 2 ] { yes, no }; }
    variable slip { type discrete [ 2 ] { yes, no }; }
    probability ( rain ) { table 0.2, 0.8; }
    probability ( wet | rain ) { (yes) 0.9, 0.1; (no) 0.1, 0.9; }
    probability ( slip | wet ) { (yes) 0.5, 0.5; (no) 0, 1; }
}
observe slip = "yes"
"""  # so it is wet, and rained with chance 9/13
SPRINKLER = """
    cloudy ~ Bernoulli(1/2)
    sprinkler ~ Bernoulli(if cloudy = 1 then 0.1 else 0.5)
    rain ~ Bernoulli(if cloudy = 1 then 0.8 else 0.2)
    wet ~ Bernoulli(if sprinkler = 1 or rain = 1 then 0.9 else 0)
    observe sprinkler = 1
    observe wet = 1
"""  # rain has chance 3/10
ANY_TOSSES = "assume integer n >= 1\nh ~ Beta(1, 1)\ny[i] ~ Bernoulli(h) for i in 1..n\nobserve y"
ANY_COUNTS = """
    assume a > 0
    assume b > 0
    assume integer n >= 1
    assume x[i] > 0 for i in 1..n
    r ~ Gamma(a, rate=b)
    y[i] ~ Poisson(x[i] r) for i in 1..n
    observe y
"""
READINGS = [0.1, 2.9, 3.2, 1.4, 0.3, -0.5, 1.7, 2.2, 3.1, 9, 0.4, 1.1]
CHAIN = f"""
    z[1] ~ Bernoulli(1/2)
    z[t] ~ Bernoulli(if z[t-1] = 1 then 0.9 else 0.2) for t in 2..12
    y[t] ~ Normal(3 z[t], sd=1) for t in 1..12
    observe y = {READINGS}
"""


def _weight(path):
    moves = prod((0.8, 0.2, 0.1, 0.9)[2 * a + b] for a, b in pairwise(path))
    return moves * exp(-sum((y - 3 * z) ** 2 for y, z in zip(READINGS, path, strict=True)) / 2)


WEIGHTS = {path: _weight(path) for path in product((0, 1), repeat=12)}
P = sum(weight for path, weight in WEIGHTS.items() if path[3]) / sum(WEIGHTS.values())
LIKELIEST = list(max(WEIGHTS, key=WEIGHTS.get))


@pytest.mark.parametrize(
    ("model", "claim", "verdict", "mistake"),
    [
        (LAWN, 'posterior(rain) = Table("yes": 9/13, "no": 4/13)', "right", None),
        (LAWN, "posterior(rain) = [0.69, 0.31]", "rounded", None),
        (LAWN, "posterior(wet) = [1, 0]", "right", None),
        (LAWN, "posterior(rain) = [0.2, 0.8]", "wrong", "data ignored"),
        (LAWN, "posterior(rain) = [0.9, 0.1]", "wrong", "prior ignored"),
        (LAWN, 'odds(rain = "yes") = 9/13', "wrong", "probability for odds"),
        (LAWN, 'mode(rain, wet) = ["yes", "yes"]', "right", None),
        (LAWN, 'mode(rain, wet) = ["no", "yes"]', "wrong", None),
        (SPRINKLER, "P(rain = 1) = 1/2", "wrong", "data ignored"),
        (ANY_TOSSES, "posterior(h) = Beta(1 + sum(y), 1 + n - sum(y))", "right", None),
        (ANY_TOSSES, "mean(h) = sum(y)/n", "wrong", "Beta(H, T) for Beta(H+1, T+1)"),
        (ANY_COUNTS, "posterior(r) = Gamma(a + n, rate=b + sum(x))", "wrong", None),
        (CHAIN, f"P(z[4] = 1) = {P:.2}", "rounded", None),
        (CHAIN, f"P(z[4] = 1) = {P:.9}", "rounded", None),
        (CHAIN, f"P(z[4] = 1) = {P + 2e-9:.9}", "wrong", None),
        (CHAIN, f"P(z[4] = 1) = {1 - P:.6}", "wrong", "the complement"),
        (CHAIN, "P(z[10] = 1) = 1.000", "rounded", None),
        (CHAIN, "P(z[10] = 1) = 1.000000000000", "wrong", None),
        (CHAIN, f"posterior(z[4]) = Bernoulli({P:.6})", "rounded", None),
        (CHAIN, f"posterior(z[4]) = [{1 - P:.3}, {P:.3}]", "rounded", None),
        (CHAIN, f"posterior(z[4]) = Table(1: {1 - P:.3}, 0: {P:.3})", "wrong", None),
        (CHAIN, f"posterior(z[4]) = Table(1: {P:.3})", "wrong", None),
        (CHAIN, f"mode(z) = {LIKELIEST}", "right", None),
        (CHAIN, f"mode(z) = {LIKELIEST[::-1]}", "wrong", None),
    ],
    ids=lambda value: str(value)[-40:],
)
def test_a_claim_is_marked_and_its_saved_report_verifies(model, claim, verdict, mistake, tmp_path):
    report = sb.check(f"{model}\nclaim {claim}", digits=4)
    assert (report.claims[0].verdict, report.claims[0].mistake) == (verdict, mistake)
    assert "event 1" not in report.text()
    report.save(tmp_path / "report.json")
    if verdict == "rounded":  # each takes a process
        assert sb.verify(tmp_path / "report.json").accepted


def test_an_exact_claim_is_marked_against_an_answer_that_was_only_enclosed():
    model = """
        z[1] ~ Bernoulli(1/2)
        z[t] ~ Bernoulli(if z[t-1] = 1 then 0.9 else 0.2) for t in 2..8
        y[t] ~ Poisson(1 + z[t]) for t in 1..8
        observe y = [0, 1, 2, 3, 0, 1, 2, 3]
        other ~ Bernoulli(if z[8] = 1 then 1/3 else 1/3)
    """
    assert sb.derive(f"{model}\nask P(other = 1)").answers[0].record.exact is None
    assert finding(model, "P(other = 1) = 1/3").verdict == "right"
    assert finding(model, f"P(other = 1) = {Fraction(1, 3) + Fraction(1, 10**40)}").verdict == "wrong"


def test_with_no_time_only_the_mistakes_that_need_no_further_model_are_named(monkeypatch):
    monkeypatch.setattr(limits, "DIAGNOSIS_SECONDS", 0)
    monkeypatch.setattr(Truth, "of", None)
    cheap, costly = sb.check(f"{m.COIN}\nclaim P(h > 1/2) = 5/16\nclaim mean(h) = 1/2").claims
    assert (cheap.mistake, cheap.note) == ("the complement", None)
    assert (costly.mistake, costly.note) == (None, "There was not time to try every usual mistake.")


def test_a_mistaken_model_that_never_ends_is_stopped(monkeypatch):
    def for_ever(model, question):
        while True:
            check_time()

    monkeypatch.setattr(limits, "DIAGNOSIS_SECONDS", 0.01)
    monkeypatch.setattr(Truth, "of", for_ever)
    assert "not time" in finding(m.COIN, "mean(h) = 1/2").note


def first_variant(template):
    return sb.exercises(template, variants=1).variants[0]


def test_a_template_that_asks_nothing_asks_for_each_posterior():
    variant = first_variant('vary s in ["yes"]\n' + LAWN.replace('slip = "yes"', "slip = s"))
    assert [answer.ask for answer in variant.answers] == ["posterior(rain)", "posterior(wet)"]
    assert "(2) Find the posterior distribution of wet" in variant.sheet.text()


def test_a_sheet_shortens_a_long_sum_and_a_long_path():
    sheet = first_variant(f"vary k in 1..3\n{CHAIN}\nask P(sum(z) > k)\nask mode(z)").sheet.text()
    assert "P(z₁ + … + z₁₂ > " in sheet and "of z₁, …, z₁₂." in sheet


def test_a_sheet_does_not_say_that_a_joint_table_is_independent():
    table = "(a, b) ~ Table((0, 0): p, (0, 1): 0.3, (1, 0): 0.2, (1, 1): 0.3)"
    assert "independent" not in first_variant(f"vary p in [0.2]\n{table}\nask P(a = 1 | b = 1)").sheet.text()


def test_each_part_of_a_wide_table_names_its_rows_by_every_parent():
    states = ", ".join(f"a_long_state_{k}" for k in range(5))
    sheet = first_variant(f"""network {{
        variable first {{ type discrete [ 2 ] {{ u, v }}; }}
        variable second {{ type discrete [ 2 ] {{ u, v }}; }}
        variable child {{ type discrete [ 5 ] {{ {states} }}; }}
        probability ( first ) {{ table 0.5, 0.5; }}
        probability ( second ) {{ table 0.5, 0.5; }}
        probability ( child | first, second ) {{ default 0.2, 0.2, 0.2, 0.2, 0.2; }}
}}
ask P(first = "u")""").sheet.text()
    headers = [line.split()[:2] for line in sheet.splitlines() if "P(child" in line]
    assert len(headers) > 1 and all(header == ["first", "second"] for header in headers)
