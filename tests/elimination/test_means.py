"""The mean of a long sum is the sum of the means."""

import json
from fractions import Fraction

import pytest

import symbayes as sb
from symbayes.solver.elimination.declarations import NumberedModel
from symbayes.verdicts import StepRefuted
from tests.checker.saved import verified

DATA = [(t // 3) % 2 for t in range(110)]
CHAIN = f"""
    z[1] ~ Bernoulli(.5)
    z[t] ~ Bernoulli(if z[t-1] then .7 else .2) for t in 2..120
    y[t] ~ Bernoulli(if z[t] then .9 else .1) for t in 1..110
    observe y = {DATA}
    ask mean(sum(z))
"""


def test_the_time_that_a_chain_spends_in_a_state():
    """Carries forward each state's weight, and that times the count so far."""
    weights, counts = [1, 1], [0, 0]
    for t in range(120):
        moves = [(8, 3), (2, 7)] if t else [(1, 0), (0, 1)]
        seen = [9 if t < len(DATA) and DATA[t] == z else 1 for z in (0, 1)]
        weights, counts = (
            [seen[z] * (moves[z][0] * row[0] + moves[z][1] * row[1]) for z in (0, 1)] for row in (weights, counts)
        )
        counts[1] += weights[1]
    solution = sb.derive(CHAIN)
    assert solution.answers[0].exact == Fraction(sum(counts), sum(weights))
    assert "sum of the means" in solution.text()
    assert verified(json.loads(solution.json())).status == "proved"


@pytest.mark.parametrize("change", [lambda terms: terms[1:], lambda terms: (terms[1], *terms[1:])])
def test_a_term_that_is_dropped_or_doubled_is_caught(monkeypatch, change):
    real = NumberedModel.terms_to_average
    monkeypatch.setattr(NumberedModel, "terms_to_average", lambda *arguments: change(real(*arguments)))
    with pytest.raises(StepRefuted):
        sb.derive(CHAIN)
