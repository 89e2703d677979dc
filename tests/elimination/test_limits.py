"""Elimination refuses what it cannot do with a way round, and keeps to the time limit at every stage."""

from itertools import count

import pytest

import symbayes as sb
from symbayes import budget, limits
from symbayes.api import solution
from symbayes.errors import LimitExceeded, Unsupported
from symbayes.solver import time_limit
from tests.elimination.test_definitions import WALK
from tests.elimination.test_mixtures import chain

DICE = "t ~ Sum(n, DiscreteUniform(1, 6))\nask mean(t)"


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
    """The clock goes on by one each time that the work looks at it."""
    ticks, now = count(1), [0]

    def look():
        now[0] = next(ticks)
        return now[0]

    monkeypatch.setattr(budget, "thread_time", look)
    for module in (time_limit, solution):
        monkeypatch.setattr(module, "thread_time", lambda: now[0])
    monkeypatch.setattr("symbayes.solver.elimination.pages.page._SECONDS", 10**9)
    stages, real = [], solution.check
    monkeypatch.setattr(solution, "check", lambda *a, **options: stages.append(now[0]) or real(*a, **options))

    def run(allowed):
        monkeypatch.setattr(limits, "SOLVE_SECONDS", allowed)
        stages[:] = [now[0]]
        solved = sb.derive(text)
        stages.append(now[0])
        solved.text()
        return [at - stages[0] for at in (*stages, now[0])]

    run(10**9)  # fills the caches
    ends = run(10**9)
    for stage in (1, 2, 3):
        with pytest.raises(LimitExceeded, match="seconds of work"):
            run(allowed := (ends[stage - 1] + ends[stage]) // 2)
        assert len(stages) == stage and now[0] - stages[0] <= allowed + 20
