"""Elimination refuses what it cannot do with a way round, and keeps to the time limit at every stage."""

import pytest

import symbayes as sb
from symbayes import budget, limits
from symbayes.api import solution
from symbayes.errors import LimitExceeded, Unsupported
from symbayes.render import text as plain_text
from symbayes.solver import time_limit
from tests.elimination.test_definitions import WALK
from tests.elimination.test_mixtures import chain

DICE = "t ~ Sum(n, DiscreteUniform(1, 6))\nask mean(2 t - t)"


def test_an_endless_count_is_told_to_end():
    with pytest.raises(Unsupported, match=r"Truncated\(Poisson\(3\), 0, 30\)"):
        sb.derive("n ~ Poisson(3)\n" + DICE)
    assert float(sb.derive("n ~ Truncated(Poisson(3), 0, 30)\n" + DICE).answers[0].exact) == pytest.approx(10.5)


def test_continuous_terms_are_told_to_take_an_index():
    with pytest.raises(Unsupported, match=r"write sum\(x\)"):
        sb.derive("t ~ Sum(3, Uniform(0, 1))\nask P(t > 1)")
    assert str(sb.derive("x[i] ~ Uniform(0, 1) for i in 1..3\nask P(sum(x) > 1)").answers[0].exact) == "5/6"


def test_a_mixture_of_too_many_terms(monkeypatch):
    monkeypatch.setattr("symbayes.algebra.kernel_sums.CASES", 10)
    with pytest.raises(LimitExceeded, match="mixture of more than 10 terms"):
        sb.derive(chain([1, 0] * 10))


@pytest.mark.parametrize("text", [WALK + "ask P(x[20] = 0)", chain([1, 0] * 10)])
def test_one_limit_covers_solving_checking_and_rendering(monkeypatch, text):
    """The clock goes on by ten seconds as each stage starts, so no stage passes a limit of 15 or 25 by itself."""
    begun = []
    for module in (budget, time_limit, solution):
        monkeypatch.setattr(module, "thread_time", lambda: 10 * len(begun))
    for module, name in ((solution, "solve_model"), (solution, "check"), (plain_text, "fragment")):
        stage = getattr(module, name)
        monkeypatch.setattr(module, name, lambda *a, stage=stage, **options: begun.append(1) or stage(*a, **options))

    def run(allowed):
        monkeypatch.setattr(limits, "SOLVE_SECONDS", allowed)
        begun.clear()
        return sb.derive(text).text()

    assert run(35)
    for stages in (1, 2, 3):
        with pytest.raises(LimitExceeded, match="seconds of work"):
            run(10 * stages - 5)
        assert len(begun) == stages
