"""A false step of each kind is refuted, and a step that cannot be evaluated is skipped."""

from functools import cache

import mpmath
import pytest
import sympy
from sympy import Rational, S, Symbol, Tuple, oo
from sympy.core.parameters import global_parameters

import symbayes as sb
from symbayes.crosscheck.core import tallies
from symbayes.crosscheck.glossary import Setting
from symbayes.saved.second_opinion import crosscheck, setting_of
from symbayes.steps.nodes import (
    DATA,
    Cases,
    Label,
    Law,
    Listing,
    Rounded,
    Span,
    SpanUnion,
    Weighted,
    add,
    all_of,
    compare,
    integral,
    law,
    mul,
    named,
    negative,
    node,
    power,
    ratio,
    subtract,
    summation,
)
from symbayes.steps.step import ON_FACTORS, Relation, Rule, Step

x, y = Symbol("x"), Symbol("y")
MODELS = {
    "rate": "r ~ Gamma(3, rate=5)\ny ~ Poisson(2 r)\nobserve y = 3\nask posterior(r)\nask median(r)\nask hdi(r, 0.9)",
    "linkage": "t ~ Uniform(0, 1)\ny ~ Binomial(3, 1/2 + t/4)\nobserve y = 2\nask mean(t)\nask mode(t)",
    "count": "k ~ Poisson(7/2)\nask mode(k)\nask median(k)\nask hdi(k, 0.8)",
    "labels": 'die ~ Table("fair": 3, "bent": 1)\nask mode(die)',
    "shares": "p ~ Dirichlet([2, 3, 4])\ny ~ Multinomial(3, p)\nobserve y = [1, 0, 2]\nask posterior(p)\nask mode(p)",
    "symbols": "assume a > 0\nr ~ Exponential(rate=a)\ny ~ Exponential(rate=r)\nobserve y = 2\nask mean(r)",
    "peak": "h ~ Beta(3, 2)\ny ~ Bernoulli(1/4 + h/2)\nobserve y = 1\nask mode(h)",
}
CASES = [
    *[("rate", rule) for rule in (Rule.ALGEBRA, Rule.PROPORTION, Rule.IDENTITY, Rule.ENCLOSURE)],
    *[("rate", rule) for rule in (Rule.FAMILY, Rule.QUANTILE, Rule.HIGHEST_DENSITY)],
    *[("linkage", rule) for rule in (Rule.ANTIDERIVATIVE, Rule.EVALUATION)],
    *[("count", rule) for rule in (Rule.MODE, Rule.HIGHEST_DENSITY)],
    ("labels", Rule.MODE),
    *[("shares", rule) for rule in (Rule.IDENTITY, Rule.FAMILY, Rule.MODE)],
    *[("symbols", rule) for rule in (Rule.ALGEBRA, Rule.IDENTITY)],
    *[("peak", rule) for rule in (Rule.DERIVATIVE, Rule.MODE)],
    *[("theorem", rule) for rule in (Rule.DEFINITION, Rule.PARTS, Rule.LEMMA, Rule.INDUCTION)],
]
ZERO, ONE, TWO = S.Zero, S.One, S(2)
UNIT = (compare(ZERO, "<", x), compare(x, "<", ONE))
AREA = integral(x, x, ZERO, ONE)
SPIKE = node(sympy.exp, negative(mul(S(10**12), power(subtract(x, Rational(3, 7)), TWO))))
SPIKE_AREA = ratio(power(sympy.pi, S.Half), S(10**6))
NARROW = all_of(compare(S.Half, "<", x), compare(x, "<", S.Half + Rational(1, 10**6)))


def equation(before, after, rule=Rule.ALGEBRA, given=()):
    return Step(rule, before, Relation.EQUAL, after, given=given)


# Each is a true step and a false one.
WRITTEN = {
    "linearity": [
        equation(integral(add(x, x), x, ZERO, ONE), side, Rule.LINEARITY) for side in (add(AREA, AREA), AREA)
    ],
    "inequality": [Step(Rule.INEQUALITY, x, Relation.AT_LEAST, side, given=UNIT) for side in (power(x, TWO), S.Half)],
    "divergence": [equation(integral(power(x, S(k)), x, ONE, oo), oo, Rule.DIVERGENCE) for k in (-1, -2)],
    "true only on its range": [equation(node(sympy.Abs, x), x, given=given) for given in (UNIT, ())],
    "the hundredth digit of a fraction": [equation(ratio(ONE, TWO), S.Half + error) for error in (0, S(10) ** -100)],
    "a spike on a plateau": [
        equation(integral(add(ONE, SPIKE), x, ZERO, ONE), add(ONE, mul(S(k), SPIKE_AREA)), Rule.IDENTITY)
        for k in (1, 2)
    ],
    "a narrow case": [
        equation(integral(node(Cases, Tuple(S(10**6), NARROW), Tuple(ONE, S.true)), x, ZERO, ONE), side)
        for side in (TWO - Rational(1, 10**6), ONE)
    ],
    "a slow series": [
        equation(summation(power(x, -TWO), x, ONE, oo), side, Rule.IDENTITY)
        for side in (ratio(power(sympy.pi, TWO), S(6)), Rational(1644934, 10**6))
    ],
    "a difference that cancels": [
        equation(subtract(node(sympy.exp, S(10) ** -70), ONE), mul(S(k), S(10) ** -70)) for k in (1, 2)
    ],
}


@cache
def derived(name):
    return (sb.prove() if name == "theorem" else sb.derive(MODELS[name])).checked.derivation


def outcome(*steps, setting=None):
    return list(tallies([(setting or Setting(), steps)]))[-1]


def spoilt(expr):
    """The same kind of thing, but a little wrong."""
    if type(expr) is Rounded:
        digits, e, exponent = expr.name.partition("e")
        return Rounded(f"{digits[:-1]}{(int(digits[-1]) + 2) % 10}{e}{exponent}")
    if type(expr) is Label:
        return Label("bent")
    if type(expr) is Law:
        return law(expr.family, [spoilt(expr.arguments[0]), *expr.arguments[1:]], expr.keywords)
    if type(expr) in (Span, SpanUnion, Listing, Tuple, Weighted):
        return node(type(expr), *expr.args[:-1], spoilt(expr.args[-1]))
    return expr - 1 if expr.is_Integer else mul(expr, Rational(101, 100))


@pytest.mark.parametrize(("name", "rule"), CASES)
def test_a_corrupted_step_is_refuted(name, rule):
    derivation = derived(name)
    position, step = next((index, step) for index, step in enumerate(derivation.steps) if step.rule is rule)
    false = step._replace(after=power(step.after, S(2)) if rule is Rule.PROPORTION else spoilt(step.after))
    steps = [*derivation.steps[:position], false, *derivation.steps[position + 1 :]]
    assert outcome(*steps, setting=setting_of(derivation.problem)).disagreement.position == position


@pytest.mark.parametrize("level", [Rational(1, 10), Rational(9, 10)])
def test_the_median_of_a_count_is_refuted_as_another_quantile(level):
    steps = list(derived("count").steps)
    position, step = next((index, step) for index, step in enumerate(steps) if step.rule is Rule.QUANTILE)
    steps[position] = step._replace(before=named("quantile", step.before.arguments[0], level, given=step.before.given))
    assert outcome(*steps).disagreement.position == position


@pytest.mark.parametrize("name", WRITTEN)
def test_a_true_step_agrees_and_its_false_twin_is_refuted(name):
    true, false = WRITTEN[name]
    assert outcome(true) == (1, 0, None)
    assert outcome(true, false).disagreement.position == 1


@pytest.mark.parametrize(
    "family",
    [
        "Uniform(1, 3)",
        "Gamma(3, scale=2)",
        "InverseGamma(3, scale=2)",
        "Pareto(shape=3, minimum=2)",
        "LogNormal(1, variance=4)",
        "StudentT(3, location=1, scale=2)",
        "Bernoulli(1/3)",
        "Binomial(40, 1/3)",
        "Poisson(2)",
        "Geometric(1/3, start=1)",
        "NegativeBinomial(successes=3, p=1/3)",
        "DiscreteUniform(2, 50)",
        "BetaBinomial(40, 2, 3)",
    ],
)
def test_each_family_is_the_textbooks(family):
    steps = list(sb.derive(f"x ~ {family}\nask posterior(x)").steps)
    position, step = next((index, step) for index, step in enumerate(steps) if step.rule is Rule.FAMILY)
    assert outcome(*steps)[1:] == (0, None)
    steps[position] = step._replace(after=spoilt(step.after))
    assert outcome(*steps).disagreement.position == position


def test_every_rule_is_corrupted():
    """The tables of elimination are corrupted in test_tables."""
    assert {rule for _, rule in CASES} | {false.rule for _, false in WRITTEN.values()} == set(Rule) - set(ON_FACTORS)


def test_steps_are_numbered_across_the_problems_of_a_file():
    true, false = WRITTEN["linearity"]
    found = list(tallies([(Setting(), [true, true]), (Setting(), [false, true])]))[-1]
    assert (found.compared, found.skipped, found.disagreement.position) == (3, 1, 2)


@pytest.mark.parametrize("rule", Rule)
@pytest.mark.parametrize(
    "side",
    [
        named("mean", x, given=[DATA]),
        named("mode"),
        named("tiles", named("tile", ZERO, oo)),
        node(sympy.sin, ONE),
        node(sympy.log, -ONE),
        node(sympy.Integral, x),
        node(sympy.Integral, x, Tuple(x)),
        node(sympy.beta, ONE),
        node(Listing),
        compare(x, "<", ONE),
        law("Unheard-of", [ONE]),
        ratio(ONE, ZERO),
        power(TWO, power(TWO, power(TWO, S(10**6)))),
    ],
    ids=range(13),
)
def test_what_has_no_value_is_not_compared(rule, side):
    for steps in ([equation(side, y, rule)], [equation(named("Z"), side, rule), equation(named("Z"), y)]):
        found = outcome(*steps)
        assert (found.compared, found.disagreement) == (0, None)


def test_a_definition_is_counted_only_where_it_is_used():
    support = equation(named("support", x), node(Listing, S.Half, node(Span, ZERO, ONE)), Rule.DEFINITION)
    mass = named("p", compare(x, "=", S.Half))
    assert outcome(support, equation(mass, ratio(ONE, TWO), Rule.DEFINITION)) == (0, 0, None)
    assert outcome(support, equation(mass, AREA, Rule.DEFINITION), equation(mul(TWO, mass), ONE)) == (1, 0, None)


def test_global_settings_are_neither_read_nor_changed(monkeypatch):
    """A setting that is changed and then put back would still disturb another thread meanwhile."""
    derivation, changes = derived("rate"), []
    usual = crosscheck(derivation)

    def watch(shared):
        original = type(shared).__setattr__

        def noting(owner, name, value):
            changes.extend([name] * (owner is shared))
            original(owner, name, value)

        watching.setattr(type(shared), "__setattr__", noting)

    with mpmath.workdps(3), monkeypatch.context() as watching:
        for shared in (mpmath.mp, mpmath.iv, global_parameters):
            watch(shared)
        assert crosscheck(derivation) == usual
        assert changes == []
        with mpmath.workprec(100), sympy.evaluate(False):
            assert {"prec", "evaluate"} <= set(changes)
