"""Spellings from books, guarded laws and pandas indexes, against sums in fractions."""

from fractions import Fraction
from itertools import pairwise, product
from math import prod

import pandas as pd
import pytest
from sympy import Rational, Symbol

import symbayes as sb
from symbayes.algebra.reading import Reader
from symbayes.checker.claims import Refuted
from symbayes.checker.semantics.factors import require_valid
from symbayes.checker.semantics.laws import Distribution
from symbayes.errors import InputError
from symbayes.solver.elimination.route import Outline, Route
from symbayes.values.region import Region
from symbayes.values.value import lift
from tests.language.test_indices import answers, parsed

DIE = "x ~ DiscreteUniform(0, 3); "


@pytest.mark.parametrize(
    ("law", "mean"),
    [
        ("DiscreteUniform(1, x)", lambda x: (1 + x) / 2),
        ("Geometric(x/3, start=1)", lambda x: 3 / x),
        ("Exponential(rate=x)", lambda x: 1 / x),
        ("Binomial(x - 1, 1/x)", lambda x: (x - 1) / x),
        ("Uniform(0, 1/x)", lambda x: 1 / (2 * x)),
        ("Point(1/x)", lambda x: 1 / x),
        ("Density(y, 0, x)", lambda x: 2 * x / 3),
        ("Truncated(DiscreteUniform(1, x), 1, 2)", lambda x: (1 + min(x, Fraction(2))) / 2),
        ("if x = 1 then Point(5) else DiscreteUniform(2, x)", lambda x: 5 if x == 1 else (2 + x) / 2),
    ],
)
def test_a_law_need_be_valid_only_where_it_is_chosen(law, mean):
    solution = sb.derive(f"{DIE}y ~ if x = 0 then Poisson(2) else {law}; ask mean(y)".replace(";", "\n"))
    assert solution.answers[0].exact == (2 + sum(mean(Fraction(x)) for x in (1, 2, 3))) / 4
    assert solution.status == "proved"


@pytest.mark.parametrize(("lines", "answer"), [("ask mean(y)", (5, 6)), ("observe y > 0; ask P(x = 2)", (3, 5))])
def test_an_end_need_be_whole_only_where_its_law_is_chosen(lines, answer):
    text = "x ~ DiscreteUniform(1, 2); y ~ if x = 1 then Binomial(1, 2/3) else DiscreteUniform(x/2, x/2); "
    assert answers(text + lines) == [Rational(*answer)]


def test_a_law_whose_ends_are_whole_in_every_other_case():
    text = "x ~ DiscreteUniform(1, 4); y ~ if x = 1 or x = 3 then Poisson(1) else Binomial(x/2, 1/2); ask mean(y)"
    assert answers(text) == [(1 + Rational(1, 2) + 1 + 1) / 4]


def test_a_guarded_law_by_elimination():
    text = "x[i] ~ DiscreteUniform(0, 3) for i in 1..8; ask mean(sum(y)); "
    text += "y[i] ~ if x[i] = 0 then Point(0) else DiscreteUniform(1, x[i]) for i in 1..8"
    assert Outline(parsed(text)).route() is Route.ELIMINATION and answers(text) == [8 * Rational(9, 8)]


@pytest.mark.parametrize("pairs", [1, 6])
@pytest.mark.parametrize(
    "law",
    [
        "if n[i] = {} then Point(0) else Binomial(3, 1/n[i])",
        "Binomial(3, if n[i] = {} then 0 else 1/n[i])",
        "if n[i] = {} then Point(0) else DiscreteUniform(1, n[i])",
    ],
)
def test_a_guard_on_a_covariate(law, pairs):
    text = f"n = {[0, 2] * pairs}; y[i] ~ {law}; ask mean(sum(y))"
    assert answers(text.format(0)) == [pairs * Rational(3, 2)]
    with pytest.raises(InputError, match=r"zero|needs"):
        answers(text.format(2))


def test_a_guarded_law_with_data():
    text = "x ~ Uniform(-1, 1); y ~ if x > 0 then Bernoulli(x) else Binomial(2, -x); observe y = 1; ask mean(x)"
    assert answers(text) == [(Rational(1, 3) - Rational(1, 6)) / (Rational(1, 2) + Rational(1, 3))]


@pytest.mark.parametrize("law", ["DiscreteUniform(1, x)", "Binomial(x + 1/2, 1/2)", "Categorical([x, 2x])"])
def test_a_chosen_law_must_be_valid(law):
    text = f"{DIE}y ~ if x = 1 then Poisson(1) else {law}; ask mean(y)"
    with pytest.raises(InputError, match="needs"):
        answers(text)
    x, y = parsed(text).variables
    meaning = Distribution(y.law, [Symbol("y")])
    require_valid(meaning, Reader(Region({}, {x.symbol: lift(1)})))
    with pytest.raises(Refuted):
        require_valid(meaning, Reader(Region({}, {x.symbol: lift(0)})))


def test_a_variable_that_nothing_mentions_is_checked():
    with pytest.raises(InputError, match="p <= 1, but that fails where x = 3"):
        answers(DIE + "z ~ Bernoulli(x/2); ask mean(x)")
    assert answers(DIE + "z ~ Bernoulli(x/2); observe x < 3; ask mean(x)") == [1]
    assert answers("x ~ Table(2: 1, 3: 0); z ~ Bernoulli(x/2); ask mean(x)") == [2]
    assert answers(DIE + "z ~ Bernoulli(if x = 0 then 0 else 1/x); ask mean(x)") == [Rational(3, 2)]


def test_the_greatest_and_least_item():
    text = "d[i] ~ DiscreteUniform(1, 6) for i in 1..3; observe max(d) = 4; ask mean(min(d)); ask mean(min(abs(d - 3)))"
    rolls = [d for d in product(range(1, 7), repeat=3) if max(d) == 4]
    totals = sum(map(min, rolls)), sum(min(abs(x - 3) for x in d) for d in rolls)
    assert parsed(text) and answers(text) == [Rational(total, len(rolls)) for total in totals]


@pytest.mark.parametrize("loop", ["", " for i in 1..3"])
def test_stated_probabilities_with_an_index(loop):
    text = f"P(T[i] | D) = 1 - 1/(i + 1){loop}; P(not T[i] | not D) = 0.8{loop}; P(D) = 0.1; observe T = [1, 1, 0]"
    ill, well = Rational(1, 10) * Rational(1 * 2 * 1, 2 * 3 * 4), Rational(9, 10) * Rational(2 * 2 * 8, 1000)
    assert parsed(text) and answers(text + "; ask P(D)") == [ill / (ill + well)]


FIRST, STEP = "R[0] ~ Bernoulli(0.2); ", "R[t] ~ Bernoulli(if R[t-1] then 0.7 else 0.3)"
SEEN = "; U[t] ~ Bernoulli(if R[t] then 0.9 else 0.2)"


@pytest.mark.parametrize(
    "chain",
    [
        FIRST + STEP + SEEN,
        FIRST + STEP + " for t in 1..3" + SEEN,
        FIRST + STEP + "; m[t] = 0.2 + 0.7 R[t]; U[t] ~ Bernoulli(m[t])",
        FIRST + STEP + "; w = [0.2, 0.2, 0.2]; U[t] ~ Bernoulli(w[t] + 0.7 R[t])",
        "P(R[0]) = 0.2; P(R[t] | R[t-1]) = 0.7; P(R[t] | not R[t-1]) = 0.3; "
        "P(U[t] | R[t]) = 0.9; P(U[t] | not R[t]) = 0.2",
    ],
)
def test_a_chain_may_start_before_its_data(chain):
    def weight(r):
        steps = prod(7 if a == b else 3 for a, b in pairwise(r))
        return (8, 2)[r[0]] * steps * (2, 9)[r[1]] * (2, 9)[r[2]] * (8, 1)[r[3]]

    paths, text = list(product((0, 1), repeat=4)), chain + "; observe U = [1, 1, 0]; ask P(R[0]); ask P(R[3])"
    chances = [Rational(sum(weight(r) for r in paths if r[t]), sum(map(weight, paths))) for t in (0, 3)]
    assert parsed(text) and answers(text) == chances


def test_a_choice_between_joint_tables():
    text = (
        "k ~ DiscreteUniform(1, 3); (a, b) ~ if k = 1 then Table((0, 0): 1, (1, 1): 3) "
        "else if k = 2 then (Table((0, 1): 5, (2, 1): 5)) else Table((2, 0): 0.9, (2, 1): 0.1); "
        "observe b = 1; ask P(k = 1); ask mean(a)"
    )
    total = Rational(3, 4) + 1 + Rational(1, 10)
    assert parsed(text) and answers(text) == [Rational(3, 4) / total, (Rational(3, 4) + 1 + Rational(2, 10)) / total]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (DIE + "ask mean(max(x))", "one value"),
        (DIE + "w = [1, 2, ?]; y ~ Poisson(x w)", "missing value, in item 3"),
        ("P(D) = 0.1; P(T[i] | D) = 0.9 for i in 1..3; P(T[i] | not D) = 0.2 for i in 1..2", r"P\(T_3 \| not D\)"),
        ("P(D) = 0.1; P(T[i] | D) = 0.9 for i in 1..3; P(T | not D) = 0.2", "index on another line"),
        ("P(T) = 0.9 for i in 1..3", r"P\(T\[i\]"),
        ("P(T[i] | T[i]) = 0.9 for i in 1..3", r"no T\[1\]"),
        ("assume integer n >= 1; P(T[i]) = 0.9 for i in 1..n", "Bernoulli"),
        ("r[t] ~ Bernoulli(0.5) for t in 0..2; u[t] ~ Bernoulli(r[t]/2); observe u = [1, 1]", "u has 3 items"),
        (DIE + '(a, b) ~ if x = 0 then Table((0, 0): 1) else Table(("u", 0): 1)', "only numbers, or only labels"),
    ],
)
def test_a_near_miss_is_refused_with_its_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        parsed(text)


def test_the_advice_on_an_item_of_a_sample_works():
    model = "r ~ Gamma(1, rate=1)\ny[i] ~ Poisson(r)\nobserve y = [3, ?]\n"
    with pytest.raises(InputError, match=r"y\[i\] ~ .* ask mean\(y\[2\]\)"):
        sb.derive(model).ask("mean(y[2])")
    assert answers(model + "ask mean(y[2])") == [Rational(1 + 3, 1 + 1)]


EXPOSURE = pd.Series([1, 10], index=["a", "b"])
RATE = "r ~ Gamma(1, rate=1); ask mean(r); "


@pytest.mark.parametrize(
    "lines",
    [
        "y ~ Poisson(r x); observe y",
        "y ~ Poisson(r x)",
        "m[i] = r x[i]; z[i] ~ Poisson(m[i]); observe z = y",
    ],
)
@pytest.mark.parametrize("labels", [["b", "a"], ["b", "c"]])
def test_series_that_are_paired_must_agree_on_their_labels(lines, labels):
    counts = pd.Series([5, None], index=labels)
    with pytest.raises(InputError, match=r"pandas indexes disagree: item 1 .* pass \w\.reindex"):
        answers(RATE + lines, data={"x": EXPOSURE, "y": counts})
    assert answers(RATE + lines, data={"x": EXPOSURE, "y": counts.to_numpy()}) == [Rational(1 + 5, 1 + 1)]


def test_series_in_one_order_are_paired_by_label():
    counts = pd.Series([5, None], index=["b", "a"]).reindex(EXPOSURE.index)
    assert answers(RATE + "y ~ Poisson(r x)", data={"x": EXPOSURE, "y": counts}) == [Rational(1 + 5, 1 + 10)]


def test_a_series_that_has_lost_a_row_is_not_paired_with_a_whole_one():
    data = {"x": EXPOSURE, "y": pd.Series([5], index=["b"])}
    with pytest.raises(InputError, match="indexes disagree"):
        answers(RATE + "y[i] ~ Poisson(r x[i]) for i in 1..1", data=data)


def test_series_that_are_not_paired_may_have_any_labels():
    data = {"u": pd.Series([1, 2], index=[1, 0]), "v": pd.Series([3, 4]), "w": pd.Series([5, 6, 7], index=[2, 0, 1])}
    assert answers(RATE + "u ~ Poisson(r); v ~ Poisson(r); w ~ Poisson(r)", data=data) == [Rational(1 + 28, 1 + 7)]
    data = {"size": pd.Series([1, 10]), "g": pd.Series([2, 1], index=[1, 0]), "y": pd.Series([3, None], index=[1, 0])}
    assert answers(RATE + "y[i] ~ Poisson(r size[g[i]])", data=data) == [Rational(1 + 3, 1 + 10)]
