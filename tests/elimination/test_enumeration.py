"""Elimination against listing every outcome, on random networks, chains and sums."""

from fractions import Fraction
from itertools import accumulate, pairwise, product
from math import comb, exp, factorial, prod
from operator import itemgetter

import pytest
import sympy
from hypothesis import assume, given
from hypothesis import strategies as st

import symbayes as sb
from symbayes.api.answers import to_python
from symbayes.checker.elimination import factors as checked_factors
from symbayes.solver.elimination import tabulation
from symbayes.solver.elimination.evaluation import MessageTables
from tests.elimination.enumeration import (
    as_bif,
    as_model,
    distribution,
    eliminated,
    exact_answers,
    inline,
    networks,
    outcomes,
)


def some_values(data, nodes, among):
    chosen = data.draw(st.lists(st.sampled_from(among), unique=True, max_size=3))
    return {index: data.draw(st.integers(1, nodes[index].size)) for index in chosen}


def quantile(masses, level):
    return next(value for value, so_far in zip(masses, accumulate(masses.values()), strict=True) if so_far >= level)


def modes(masses):
    best = [value for value, mass in masses.items() if mass == max(masses.values())]
    return best if best[1:] else best[0]


@given(networks(), st.data())
def test_every_marginal_of_a_network_from_a_file(nodes, data):
    seen = some_values(data, nodes, range(1, len(nodes)))
    text = inline(as_bif(nodes)) + "".join(f'observe x{index} = "s{value}"\n' for index, value in seen.items())
    weighted = list(outcomes(nodes))

    def agrees(values):
        return all(values[index] == value for index, value in seen.items())

    if not distribution(weighted, len, agrees):
        with pytest.raises(sb.InputError, match="probability zero"):
            sb.derive(text)
        return
    solution = sb.derive(text)
    assert solution.status == "proved"
    assert set(solution.posteriors) == {f"x{index}" for index in range(len(nodes)) if index not in seen}
    for name, posterior in solution.posteriors.items():
        masses = distribution(weighted, lambda values, index=int(name[1:]): values[index], agrees)
        assert posterior.family == "Table(" + ", ".join(f'"s{k}": {mass}' for k, mass in masses.items()) + ")"
    assert solution.ask("evidence()").exact == sum(chance for values, chance in weighted if agrees(values))


@given(networks(), st.data())
def test_every_kind_of_question_on_a_formula_under_a_condition(nodes, data):
    a, b, c = (data.draw(st.integers(0, len(nodes) - 1)) for _ in range(3))
    least, weighted = data.draw(st.integers(2, 4)), list(outcomes(nodes))
    kinds = "P(t > 4 |", "mean(t |", "variance(t |", "median(t |", "quantile(t, 0.3 |", "mode(t |", "interval(t, 0.5 |"
    text = as_model(nodes) + f"t = x{a} + 2 x{b} - x{c}\nobserve x0 + x1 >= {least}\n"
    text += "".join(f"ask {kind} x{c} != 2)\n" for kind in kinds)
    masses = distribution(weighted, lambda v: v[a] + 2 * v[b] - v[c], lambda v: v[0] + v[1] >= least and v[c] != 2)
    if not masses:
        with pytest.raises(sb.InputError, match="probability zero"):
            eliminated(text)
        return
    mean = sum(value * mass for value, mass in masses.items())
    assert exact_answers(text) == [
        sum(mass for value, mass in masses.items() if value > 4),
        mean,
        sum((value - mean) ** 2 * mass for value, mass in masses.items()),
        quantile(masses, Fraction(1, 2)),
        quantile(masses, Fraction(3, 10)),
        modes(masses),
        (quantile(masses, Fraction(1, 4)), quantile(masses, Fraction(3, 4))),
    ]


@given(networks(most=7), st.data())
def test_further_questions_each_with_their_own_evidence(nodes, data):
    loaded, weighted = sb.derive(inline(as_bif(nodes)) + "ask evidence()"), list(outcomes(nodes))
    for _ in range(3):
        seen = some_values(data, nodes, range(len(nodes))) or {0: 1}
        condition = " and ".join(f'x{index} = "s{value}"' for index, value in seen.items())
        for asked in data.draw(st.lists(st.integers(0, len(nodes) - 1), min_size=2, max_size=2)):
            masses = distribution(weighted, itemgetter(asked), lambda v, seen=seen: all(v[i] == seen[i] for i in seen))
            if masses:
                answer = loaded.ask(f'P(x{asked} = "s1" | {condition})')
                assert (answer.status, answer.exact) == ("proved", masses.get(1, 0))


@given(networks(), st.data(), st.booleans())
def test_sums_of_dependent_variables_through_sparse_tables(nodes, data, is_enclosed):
    terms = data.draw(st.lists(st.integers(0, len(nodes) - 1), min_size=3, max_size=5))
    least, asked = data.draw(st.integers(3, 7)), data.draw(st.integers(0, len(nodes) - 1))
    text = as_model(nodes) + f"t = {' + '.join(f'x{index}' for index in terms)}\nu ~ Point(x0 x1)\n"
    text += f"observe t >= {least}\nobserve x0 + x1 != 3\nask mean(t u)\nask P(x{asked} = 1 | u < 9)"

    def total(values):
        return sum(values[index] for index in terms)

    weighted = [(v, chance) for v, chance in outcomes(nodes) if total(v) >= least and v[0] + v[1] != 3]
    products = distribution(weighted, lambda v: total(v) * v[0] * v[1])
    masses = distribution(weighted, itemgetter(asked), lambda v: v[0] * v[1] < 9)
    assume(masses)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tabulation, "_SPARSE_FROM", 0)
        patch.setattr(tabulation, "_GRID_FROM", data.draw(st.sampled_from([2, 200])))
        patch.setattr(checked_factors, "_GRID_FROM", data.draw(st.sampled_from([2, 200])))
        patch.setattr(checked_factors, "LISTED_FROM", 0)
        patch.setattr("symbayes.checker.elimination.tabulation.LISTED_FROM", 0)
        patch.setattr(MessageTables, "is_huge", lambda *_: is_enclosed)
        checked = eliminated(text)
    assert checked.status.value != "unchecked"
    found = [float(to_python(answer.decimal)) for answer in checked.derivation.answers]
    assert found == pytest.approx([sum(value * mass for value, mass in products.items()), masses.get(1, 0)], rel=1e-13)


@given(networks(most=5), st.data())
def test_a_joint_mode_sums_out_the_other_variables_first(nodes, data):
    asked = data.draw(st.lists(st.integers(0, len(nodes) - 1), min_size=2, max_size=2, unique=True))
    text = as_model(nodes) + f"ask mode({', '.join(f'x{index}' for index in asked)})"
    masses = distribution(outcomes(nodes), lambda values: tuple(values[index] for index in asked))
    best = [list(path) for path, mass in masses.items() if mass == max(masses.values())]
    assert exact_answers(text) == [best if best[1:] else best[0]]


def chain(stay, enter, hit, false_alarm, seen):
    steps = len(seen)
    text = f"""
    z[1] ~ Bernoulli(1/3)
    z[t] ~ Bernoulli(if z[t-1] = 1 then {stay}/10 else {enter}/10) for t in 2..{steps}
    y[t] ~ Bernoulli(if z[t] = 1 then {hit}/10 else {false_alarm}/10) for t in 1..{steps}
    observe y = [{", ".join("?" if y is None else str(y) for y in seen)}]
    """

    def chance(value, tenths):
        return 1 if value is None else Fraction(tenths if value else 10 - tenths, 10)

    def weight(z):
        moves = (chance(now, stay if before else enter) for before, now in pairwise(z))
        signals = (chance(y, hit if state else false_alarm) for state, y in zip(z, seen, strict=True))
        return Fraction(2 - z[0], 3) * prod(moves) * prod(signals)

    return text, [(z, weight(z)) for z in product((0, 1), repeat=steps)]


CHAINS = st.builds(chain, *[st.integers(1, 9)] * 4, st.lists(st.sampled_from([0, 1, 1, None]), min_size=3, max_size=7))


@given(CHAINS)
def test_a_hidden_chain_is_smoothed_and_decoded(made):
    text, weighted = made
    steps = len(weighted[0][0])
    text += f"ask P(z[t] = 1) for t in 1..{steps}\nask evidence()\nask mean(sum(z))\nask P(z[1] = z[3])\nask mode(z)"
    *smoothed, evidence, mean, same, path = exact_answers(text)
    assert smoothed == [distribution(weighted, lambda z, t=t: z[t])[1] for t in range(steps)]
    assert (evidence, mean) == (sum(chance for _, chance in weighted), sum(smoothed))
    assert same == distribution(weighted, lambda z: z[0] == z[2])[True]
    best = [list(z) for z, chance in weighted if chance == max(chance for _, chance in weighted)]
    paths = path if isinstance(path[0], list) else [path]
    assert len(paths) == min(len(best), 20)
    assert all(found in best for found in paths)


@given(CHAINS)
def test_enclosed_answers_have_the_digits_of_the_exact_ones(made):
    text = made[0] + "ask P(z[2] = 1)\nask sd(sum(z))\nask evidence()\nask bayes_factor(z[3] = 1)\nask median(sum(z))"
    exact = eliminated(text).derivation.answers
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(MessageTables, "is_huge", lambda *_: True)
        enclosed = eliminated(text)
    assert enclosed.status.value in ("enclosed", "proved")
    assert [float(a.decimal.name) for a in enclosed.derivation.answers] == [float(a.decimal.name) for a in exact]


def test_a_question_is_given_only_the_data_above_it():
    model = "p ~ Table(1/4: 1, 3/4: 1)\ny ~ Bernoulli(p)\nask mean(p)\nobserve y = 1\nask mean(p)\nobserve y = [1, 1]\n"
    model += "ask mean(p)\nask bayes_factor(p > 1/2)\nask evidence(| p > 1/2)\nask density(p, 3/4)\nask odds(p > 1/2)"
    assert list(map(str, exact_answers(model))) == ["1/2", "5/8", "41/56", "27", "27/64", "27/28", "27"]


def test_a_hundred_dice_are_a_run_of_convolutions():
    ways = sum((-1) ** k * comb(100, k) * comb(349 - 6 * k, 99) for k in range(42))
    solution = sb.derive("d[i] ~ DiscreteUniform(1, 6) for i in 1..100\nask P(sum(d) = 350)\nask variance(sum(d))")
    assert [answer.exact for answer in solution.answers] == [Fraction(ways, 6**100), Fraction(3500, 12)]


def test_a_long_sum_given_one_of_its_terms():
    dice = "d[i] ~ DiscreteUniform(1, 30) for i in 1..4\n"
    ways = sum(sum(faces) == 38 for faces in product(range(1, 31), repeat=3))
    assert exact_answers(dice + "ask P(sum(d) = 40 | d[4] = 2)") == [Fraction(ways, 30**3)]


def test_long_extremes_and_events_are_taken_a_term_at_a_time():
    dice = [f"d[{i}]" for i in range(1, 31)]
    any_six = " or ".join(f"{die} = 6" for die in dice)
    text = f"d[i] ~ DiscreteUniform(1, 6) for i in 1..30\nask P({any_six})\nask P(max(d) = 5)"
    assert exact_answers(text) == [1 - Fraction(5, 6) ** 30, Fraction(5**30 - 4**30, 6**30)]


def test_an_observed_sum_of_two_counts():
    text = (
        "n ~ DiscreteUniform(0, 60)\na ~ Binomial(n, 1/2)\nb ~ Binomial(60 - n, 0.9)\nobserve a + b = 40\nask mean(n)"
    )
    weights = [
        sum(comb(n, a) * comb(60 - n, 40 - a) * Fraction(9 ** (40 - a), 2**n * 10 ** (60 - n)) for a in range(41))
        for n in range(61)
    ]
    assert exact_answers(text) == [sum(n * weight for n, weight in enumerate(weights)) / sum(weights)]


@pytest.mark.parametrize("values", [(0, 1, 3), (Fraction(1, 2), 2, -1000)])
def test_a_sum_with_a_random_count(values):
    table = ", ".join(f"{value}: {weight}" for weight, value in enumerate(values, 1))
    text = f"k ~ DiscreteUniform(0, 3)\nt ~ Sum(k, Table({table}))\nask P(k = 2 | t >= 3)\nask variance(t)"
    weighted = [
        ((k, sum(values[i] for i in picks)), Fraction(prod(i + 1 for i in picks), 4 * 6**k))
        for k in range(4)
        for picks in product(range(3), repeat=k)
    ]
    mean, square = (sum(t**power * chance for (_, t), chance in weighted) for power in (1, 2))
    expected = distribution(weighted, lambda v: v[0], lambda v: v[1] >= 3)[2]
    assert [answer.exact for answer in sb.derive(text).answers] == [expected, square - mean**2]


def test_a_law_may_be_invalid_where_its_parents_cannot_be():
    text = "n ~ DiscreteUniform(1, 4)\na ~ Binomial(n, 1/2)\nb ~ Binomial(n - a, 1/2)\nask mean(b)"
    assert exact_answers(text) == [Fraction(5, 8)]
    with pytest.raises(sb.InputError, match=r"line 3: b has no distribution where .*a = 3.*Binomial needs"):
        eliminated(text.replace("n - a", "2 - a"))


def test_an_hdi_takes_every_value_that_ties():
    text = "x ~ Table(1: 3, 2: 3, 3: 1, 4: 3, 7: 5, 8: 1)\nask hdi(x, 1/2)\nask hdi(x, 0.3)"
    assert exact_answers(text) == [[(1, 2), (4, 4), (7, 7)], [(7, 7)]]


def test_assumed_symbols_stay_in_the_answer():
    text = "assume 0 < p < 1\nz[1] ~ Bernoulli(1)\nz[t] ~ Bernoulli(if z[t-1] = 1 then p else 1 - p) for t in 2..9\n"
    (found,), p = sb.derive(text + "ask P(z[9] = 1)").answers, sympy.Symbol("p")
    assert found.status == "proved"
    assert sympy.expand(found.exact - (1 + (2 * p - 1) ** 8) / 2) == 0


COUNTS = [4, 5, 4, 0, 1, 4, 3, 1, 0, 0, 1, 0, 2, 0]
SWITCHPOINT = f"""
s ~ DiscreteUniform(0, 13)
early ~ Exponential(rate=1)
late ~ Gamma(2, rate=3)
y[t] ~ Poisson(if t < s then early else late) for t in 0..13
observe y = {COUNTS}
"""


def test_rates_are_integrated_on_each_side_of_a_switchpoint():
    weights, means = [], []
    for s in range(14):
        before, after = sum(COUNTS[:s]), sum(COUNTS[s:])
        weights.append(
            Fraction(factorial(before) * factorial(after + 1), (s + 1) ** (before + 1) * (17 - s) ** (after + 2))
        )
        means.append(Fraction(before + 1, s + 1))
    solution = sb.derive(SWITCHPOINT + "ask mean(s)\nask mean(early)\nask mode(s)")
    assert {step.rule for step in solution.steps} >= {"eliminate", "identity"}
    assert [answer.exact for answer in solution.answers] == [
        sum(s * weight for s, weight in enumerate(weights)) / sum(weights),
        sum(mean * weight for mean, weight in zip(means, weights, strict=True)) / sum(weights),
        weights.index(max(weights)),
    ]


def test_a_continuous_parameter_is_bounded_in_a_question_and_in_a_condition():
    text = "p ~ Beta(2, 1)\nz[i] ~ Bernoulli(p) for i in 1..6\nobserve sum(z) = 4\n"
    x = sympy.Symbol("x")

    def area(lo, hi, power=0):
        return sympy.integrate(x ** (5 + power) * (1 - x) ** 2, (x, sympy.S(lo), sympy.S(hi)))

    found = exact_answers(text + "ask P(1/4 < p <= 1/2)\nask mean(p | p > 1/2)\nask mean(p - 1/2)\nask P(p > 2)")
    assert found == [area("1/4", "1/2") / area(0, 1), area("1/2", 1, 1) / area("1/2", 1), Fraction(1, 6), 0]


def test_irrational_likelihoods_along_a_chain_are_enclosed():
    seen = [0.3, 2.1, 1.7, -0.4, 0.9, 2.6, 2.2, 0.1, 1.1, 1.9]
    solution = sb.derive(
        "z[1] ~ Bernoulli(1/2)\nz[t] ~ Bernoulli(if z[t-1] = 1 then 0.8 else 0.3) for t in 2..10\n"
        f"y[t] ~ Normal(2 z[t], sd=1) for t in 1..10\nobserve y = {seen}\nask P(z[5] = 1)\nask mode(z)",
        digits=12,
    )

    def weight(z):
        moves = ((0.8 if before else 0.3) if now else (0.2 if before else 0.7) for before, now in pairwise(z))
        return prod(moves) * exp(-sum((y - 2 * state) ** 2 for y, state in zip(seen, z, strict=True)) / 2)

    paths = list(product((0, 1), repeat=10))
    chance, path = solution.answers
    assert chance.status == "enclosed"
    assert float(chance) == pytest.approx(sum(weight(z) for z in paths if z[4]) / sum(map(weight, paths)), rel=1e-11)
    assert path.exact == list(max(paths, key=weight))
