"""Stated probabilities, choices between distributions and joint tables, against sums in fractions."""

from fractions import Fraction
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, exp

from symbayes.errors import InputError
from symbayes.language.source import model_text
from tests.language.test_indices import answers, parsed

CHANCES = st.integers(1, 9).map(lambda tenths: Fraction(tenths, 10))


@given(st.lists(CHANCES, min_size=6, max_size=6), st.lists(st.booleans(), min_size=6, max_size=6), st.randoms())
def test_stated_probabilities_in_any_order(chances, negated, random):
    cases = list(product((1, 0), repeat=2))
    heads = ["A", "B", *(f"C | {'not ' * (1 - a)}A, {'not ' * (1 - b)}B" for a, b in cases)]
    lines = [
        f"P({'not ' * no}{head}) = {1 - p if no else p}" for head, p, no in zip(heads, chances, negated, strict=True)
    ]
    random.shuffle(lines)
    joint = {
        (a, b): (chances[0] if a else 1 - chances[0]) * (chances[1] if b else 1 - chances[1]) * (1 - chance)
        for (a, b), chance in zip(cases, chances[2:], strict=True)
    }
    text = ";".join([*lines, "observe not C", "ask P(A)"])
    assert parsed(text) and answers(text) == [(joint[1, 1] + joint[1, 0]) / sum(joint.values())]


def test_a_condition_may_be_on_a_variable_with_a_few_values():
    text = 'urn ~ Table("a": 1, "b": 1, "c": 2); P(R | urn = "a") = 10%; P(R | urn != "a") = 1/2; ask P(urn = "a" | R)'
    assert parsed(text) and answers(text) == [Rational(1, 16)]


ROWS = st.dictionaries(
    st.tuples(st.integers(0, 1), st.integers(1, 3), st.sampled_from("xy")), st.integers(0, 5), min_size=2
)


@given(ROWS.filter(lambda rows: any(rows.values())))
def test_a_joint_table_gives_each_row_its_share(rows):
    table = ", ".join(f'({a}, {b}, "{c}"): {weight}' for (a, b, c), weight in rows.items())
    asked = list(rows)[:3]
    text = f"(a, b, c) ~ Table({table})" + "".join(f'; ask P(a = {a} and b = {b} and c = "{c}")' for a, b, c in asked)
    assert parsed(text) and answers(text) == [Rational(rows[row], sum(rows.values())) for row in asked]


def test_a_joint_table_may_have_unknown_weights():
    text = "t ~ Uniform(0, 1); (a, b) ~ Table((0, 0): t, (0, 1): 1 - t, (1, 1): 1); observe b = 0; ask mean(t)"
    assert parsed(text) and answers(text) == [Rational(2, 3)]


@pytest.mark.parametrize(
    ("first", "second", "seen", "chances"),
    [
        ("Binomial(2, 1/2)", "Binomial(3, 1/3)", "1", (Rational(1, 2), Rational(4, 9))),
        ("Categorical([1/4, 3/4])", "DiscreteUniform(1, 6)", "2", (Rational(3, 4), Rational(1, 6))),
        ("Categorical([1/4, 3/4])", "Categorical([1/3, 1/3, 1/3])", "2", (Rational(3, 4), Rational(1, 3))),
        ('Table("r": 3, "b": 1)', 'Table("r": 1, "g": 9)', '"r"', (Rational(3, 4), Rational(1, 10))),
        ("Table(1: 1, 1: 1, 2: 1)", "Bernoulli(1/5)", "1", (Rational(2, 3), Rational(1, 5))),
        ("Point(0)", "Poisson(2)", "0", (1, exp(-2))),
        ("Exponential(rate=2)", "Exponential(mean=2)", "0", (2, Rational(1, 2))),
        ("Uniform(0, 4)", "Density(y, 0, 2)", "1", (Rational(1, 4), Rational(1, 2))),
        ("Point(1)", "Uniform(0, 2)", "1", (1, 0)),  # a mass outweighs any density
        ("(if c = 0 then Point(5) else Bernoulli(1/3))", "Point(1)", "1", (Rational(1, 3), 1)),
    ],
)
def test_a_choice_between_distributions(first, second, seen, chances):
    text = f"c ~ Bernoulli(1/2); y ~ if c then {first} else {second}; observe y = {seen}; ask P(c = 1)"
    assert f"y ~ if c then {first} else {second}" in model_text(parsed(text))
    assert (answers(text)[0] - chances[0] / Rational(1) / sum(chances)).equals(0)


@pytest.mark.parametrize(
    "first", ["Categorical([1, 3])", "Bernoulli(2)", "Table(1: -1, 2: 2)", "DiscreteUniform(2, 1)"]
)
def test_a_choice_does_not_mend_a_bad_distribution(first):
    with pytest.raises(InputError):
        answers(f"c ~ Bernoulli(1/2); y ~ if c then {first} else Point(1); observe y = 1; ask P(c = 1)")


def test_a_flat_prior():
    assert answers("m ~ Flat(); y ~ N(m, 2^2); observe y = [1, 4]; ask mean(m); ask variance(m)") == [Rational(5, 2), 2]
    assert answers("r ~ Flat(0, oo); y ~ Poisson(r); observe y = 3; ask mean(r)") == [4]
    assert model_text(parsed("m ~ Flat(); s ~ Flat(0, 2)")) == "m ~ Flat()\ns ~ Flat(0, 2)\n"


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("P(D) = 0.1; P(T | D) = 0.9", r"P\(T \| not D\) is missing"),
        ("P(A) = .1; P(B) = .1; P(C | A) = 1; P(C | not A and B) = 0", r"P\(C \| not A and not B\) is missing"),
        ("k ~ DiscreteUniform(1, 3); P(T | k < 3) = 0.9", r"P\(T \| k = 3\) is missing"),
        ("P(D) = 0.1; P(not D) = 0.9", r"P\(D\) is given twice: here and on line 1"),
        ("P(D) = 0.1; P(T | D) = 1; P(T | D) = 0; P(T | not D) = 0", r"P\(T \| D\) is given twice"),
        ("P(D) = 0.1; P(T) = 0.5; P(T | D) = 1", "but not both"),
        ("P(A | B) = 0.1; P(A | not B) = 0.1; P(B | A) = 0.2", "run in a circle"),
        ("P(A and B) = 0.1", r"P\(A\) and P\(B \| A\)"),
        ("P(D) = 2", "write 2%"),
        ("P(T | D) = 0.5", "Unknown name D"),
        ("x ~ N(0, 1); P(T | x > 0) = 1; P(T | x <= 0) = 0", r"T ~ Bernoulli\(if"),
        ("D ~ Bernoulli(1/2); P(D) = 0.1", "already declared"),
        ("(a, b) ~ N(0, 1)", "only by a Table"),
        ("(a) ~ Table(1: 1)", "two or more variables"),
        ("(a, a) ~ Table((0, 0): 1, (1, 1): 1)", "already declared"),
        ("(a, b) ~ Table((0, 0): 1, (0, 0): 2)", r"two entries for \(0, 0\)"),
        ("(a, b) ~ Table((0, 0): 1, (0, 0, 1): 2)", "2 values in brackets"),
        ("(a, b) ~ Table((0, 0): 1, (0, 1): -1)", "cannot be negative"),
        ("(a, b) ~ Table((0, 0): 0, (0, 1): 0)", "Every weight is 0"),
        ('(a, b) ~ Table((0, 0): 1, (0, "x"): 1)', "only numbers, or only labels"),
        ('c ~ Bernoulli(1/2); y ~ if c then Point("a") else Point(1)', "all over numbers"),
        ("c ~ Bernoulli(1/2); y ~ if c then 1 else Point(1)", r"Point\(x\)"),
        ("y ~ Sum(1/2, Poisson(1))", "whole number"),
        ('y ~ Sum(2, Point("a"))', "adds single numbers"),
        ("d[i] ~ Poisson(1) for i in 1..2; y ~ sum(d)", r"y = sum\("),
        ("m ~ Flat(0)", r"Flat\(\) or Flat\(lo, hi\)"),
    ],
)
def test_a_slip_is_named(text, advice):
    with pytest.raises(InputError, match=advice) as raised:
        parsed(text)
    assert raised.value.place is not None
