"""Definitions that build on each other are taken one at a time."""

import json
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

import symbayes as sb
from symbayes.steps.nodes import Named
from symbayes.steps.outline import Unshown
from symbayes.verdicts import StepRefuted, check
from tests.checker.saved import verified
from tests.elimination.enumeration import eliminated

STEPS = "s[t] ~ Table(-1: 1, 1: 1) for t in 1..40\nx[0] = 0\n"
WALK = STEPS + "x[t] = x[t-1] + s[t] for t in 1..40\n"


def test_a_random_walk():
    solution = sb.derive(WALK + "ask P(x[40] = 0)\nobserve x[20] = 4\nask P(x[40] = 0)\nask mean(x[10])")
    assert solution.ask("P(x[30] > x[20])").exact == Fraction(2**10 - comb(10, 5), 2**11)
    assert [answer.exact for answer in solution.answers[1:]] == [Fraction(comb(20, 8), 2**20), 2]
    assert verified(json.loads(solution.json())).status == "proved"
    assert sb.derive(WALK + "ask P(x[40] = 0)").answers[0].exact == Fraction(comb(40, 20), 2**40)


def test_a_running_maximum():
    text = "b[i] ~ DiscreteUniform(1, 10) for i in 1..8\nm[1] = b[1]\nm[i] = max(m[i-1], b[i]) for i in 2..8\n"
    assert sb.derive(text + "ask P(m[8] = 9)").answers[0].exact == Fraction(9**8 - 8**8, 10**8)


def test_the_furthest_that_a_walk_goes():
    """By reflection, a walk reaches 5 twice as often as it ends beyond it."""
    solution = sb.derive(WALK + "ask P(max(x) >= 5)")
    assert solution.answers[0].exact == Fraction(2 * sum(comb(40, ups) for ups in range(23, 41)), 2**40)
    assert len(solution.text()) < 5_000


def test_a_recursion_past_the_limits_is_told_to_use_variables():
    steps = STEPS.replace("40", "120")
    with pytest.raises(sb.InputError, match=r"~ Point\("):
        sb.derive(steps + "x[t] = x[t-1] + s[t] for t in 1..120\nask P(x[120] = 0)")
    solution = sb.derive(steps + "x[t] ~ Point(x[t-1] + s[t]) for t in 1..120\nask P(x[120] = 0)")
    assert solution.answers[0].exact == Fraction(comb(120, 60), 2**120)


def test_a_queue():
    ways = Counter([0])
    for _ in range(40):
        ways = sum((Counter({max(0, x + s): n}) for x, n in ways.items() for s in (-1, 1)), Counter())
    solution = sb.derive(STEPS + "x[t] = max(0, x[t-1] + s[t]) for t in 1..40\nask mean(x[40])")
    assert solution.answers[0].exact == Fraction(sum(x * n for x, n in ways.items()), 2**40)


def test_a_name_with_another_formula_is_refused():
    derivation = eliminated(WALK + "ask P(x[6] = 0)", working="none").derivation
    first, second, *_ = (s for s in derivation.steps if type(s.before) is Named and s.before.head == "defined")
    for change, why in [(second._replace(after=first.after), "no such definition"), (first, "redefines")]:
        steps = tuple(change if step is second else step for step in derivation.steps)
        with pytest.raises(StepRefuted, match=why):
            check(replace(derivation, outline=(Unshown(steps),)))


def test_a_wide_pair_is_added_before_it_is_compared():
    text = "".join(f"{x} ~ DiscreteUniform(1, 170)\n" for x in "abc")
    assert sb.derive(text + "ask P(a > b + c)").answers[0].exact == Fraction(comb(170, 3), 170**3)
    assert sb.derive(text + "ask P(max(a + b, c, 2) = 2)").answers[0].exact == Fraction(2, 170**3)
