"""The second opinion on the tables of variable elimination."""

from dataclasses import replace

import pytest
from hypothesis import given

from symbayes.crosscheck.core import tallies
from symbayes.saved.second_opinion import crosscheck, setting_of
from symbayes.steps.step import Rule
from symbayes.steps.tables import IntegerTable
from tests.elimination.enumeration import as_bif, as_model, eliminated, inline, networks

CHAIN = """
    z[1] ~ Bernoulli(1/3)
    z[t] ~ Bernoulli(if z[t-1] = 1 then 3/4 else 1/5) for t in 2..4
    y[t] ~ if z[t] = 1 then Categorical([0.1, 0.2, 0.7]) else DiscreteUniform(1, 3) for t in 1..4
    observe y = [1, 3, 3, 2]
"""
COUNTS = "n ~ DiscreteUniform(0, 3)\nk ~ Binomial(n, 1/3)\nj ~ Binomial(k, 1/2)\n"
READ = {
    "a chain": f"{CHAIN}ask P(z[2] = 1 | z[4] = 0)",
    "a path": f"{CHAIN}ask mode(z)",
    "an event in a defined name": f"{COUNTS}both = n + k\nobserve both >= 3\nask P(j = 1)",
    "draws, and an event in one": f"{COUNTS}observe j = [1: 2, 0: 3]\nobserve j >= 1\nask P(n = 3)",
    "labels": 'c ~ Table("b": 1, "a": 3)\nk ~ Bernoulli(if c = "a" then 1/5 else 1)\nask P(k = 1)',
}
NOT_READ = {
    "a density": "n ~ DiscreteUniform(1, 3)\nm ~ Binomial(n, 1/2)\ny ~ Uniform(0, m + 1)\nobserve y = 1/2\nask mean(n)",
    "a row that is no distribution": (
        "a ~ Bernoulli(1/2)\nb ~ Bernoulli(a)\nc ~ Bernoulli(1/2 + b - a)\nd ~ Bernoulli(c/2)\nask P(d = 1)"
    ),
    "labels that come in another order in each row": """
        a ~ Bernoulli(1/3)
        c ~ if a = 1 then Table("x": 1, "y": 2) else Table("y": 1, "x": 4)
        ask posterior(c)
    """,
    "a value with no weight": "a ~ Table(1: 1, 2: 0, 3: 2)\nb ~ Binomial(a, 1/2)\nask posterior(b)",
    "a long sum": "d[i] ~ DiscreteUniform(1, 6) for i in 1..5\nask P(sum(d) = 17)",
}


def tally_of(steps, derivation):
    *_, tally = tallies([(setting_of(derivation.problem), steps)])
    return tally


def on_factors(derivation):
    """The steps less those that quote a table's numbers for the page, which are always skipped."""
    return [step for step in derivation.steps if step.rule is not Rule.ENCLOSURE]


def spoilt(steps):
    """The position of each table, with the steps in which its last cell is wrong."""
    for position, step in enumerate(steps):
        if step.rule is Rule.TABLE:
            *cells, last = step.after.numerators
            false = step._replace(after=IntegerTable([*cells, last + 1], step.after.denominator))
            yield position, [*steps[:position], false, *steps[position + 1 :]]


def require_every_table_is_tested(text):
    derivation = eliminated(text).derivation
    assert tally_of(on_factors(derivation), derivation)[1:] == (0, None)
    changes = list(spoilt(on_factors(derivation)))
    assert changes
    for position, steps in changes:
        assert tally_of(steps, derivation).disagreement.position == position


@pytest.mark.parametrize("name", READ)
def test_a_wrong_cell_is_found(name):
    require_every_table_is_tested(READ[name])


@given(networks(4))
def test_a_wrong_cell_is_found_in_any_network_from_a_file(nodes):
    event = " or ".join(f'x{index} = "s1"' for index in (0, len(nodes) - 1))
    require_every_table_is_tested(f"{inline(as_bif(nodes))}ask P({event})")


@given(networks(4))
def test_a_true_table_is_never_refuted(nodes):
    assert crosscheck(eliminated(as_model(nodes)).derivation).disagreement is None


@pytest.mark.parametrize("name", NOT_READ)
def test_what_cannot_be_read_is_skipped(name):
    derivation = eliminated(NOT_READ[name]).derivation
    assert tally_of(on_factors(derivation), derivation).skipped and crosscheck(derivation).disagreement is None


def test_tables_are_compared_with_the_model_itself():
    derivation = eliminated(READ["a chain"]).derivation
    other = eliminated(READ["a chain"].replace("3/4", "2/3")).derivation.problem
    assert "a cell is" in crosscheck(replace(derivation, problem=other)).disagreement.words
