"""A sample that is given by its summary has the posterior of any list with that summary."""

import statistics
from fractions import Fraction

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text

BY_THE_SUM = [
    "t ~ Gamma(2, rate=1)\ny ~ Poisson(t)",
    "t ~ Gamma(2, rate=1)\ny ~ Gamma(3, rate=t)",
    "t ~ Beta(2, 3)\ny ~ Binomial(9, t)",
    "t ~ Beta(2, 3)\ny ~ Geometric(t, start=1)",
    "t ~ Normal(1, sd=2)\ny ~ Normal(t, sd=3)",
    "t ~ Table(1: 1, 3: 2)\ny ~ Poisson(t)",
]
BY_THE_SPREAD = [
    "t ~ InverseGamma(2, scale=1)\ny ~ Normal(1, variance=t)",
    "v ~ InverseGamma(2, scale=1)\nt ~ Normal(1, variance=v)\ny ~ Normal(t, variance=v)",
]


def family(model, data):
    text = f"{model}\nobserve y = {data}\nask posterior(t)"
    assert parse_model(model_text(parse_model(text)), saved=True) == parse_model(text)
    return sb.derive(text).answers[0].family


@settings(max_examples=4)
@given(st.lists(st.integers(1, 9), min_size=2, max_size=6))
def test_a_summary_gives_what_its_sample_does(values):
    n, total, variance = len(values), sum(values), statistics.variance(map(Fraction, values))
    for model in BY_THE_SUM:
        expected = family(model, values)
        assert family(model, f"summary(n={n}, sum={total})") == expected
        assert family(model, f"summary(n={n}, mean={total}/{n})") == expected
    for model in BY_THE_SPREAD:
        assert family(model, f"summary(n={n}, sum={total}, sd=sqrt({variance}))") == family(model, values)
    uniform = "t ~ Pareto(shape=2, minimum=1)\ny ~ Uniform(0, t)"
    assert family(uniform, f"summary(n={n}, max={max(values)})") == family(uniform, values)


def test_two_samples():
    groups = {"a": (32, 1.013, 0.24), "b": (36, 1.173, 0.2)}
    lines = "v{0} ~ Density(1/v{0}, 0, oo)\nm{0} ~ Flat()\n{0} ~ Normal(m{0}, variance=v{0})\n"
    lines += "observe {0} = summary(n={1}, mean={2}, sd={3})\n"
    solution = sb.derive("".join(lines.format(x, *own) for x, own in groups.items()) + "ask P(mb > ma)", digits=8)
    a, b = (stats.t(n - 1, mean, sd / n**0.5) for n, mean, sd in groups.values())
    assert float(solution.answers[0]) == pytest.approx(integrate.quad(lambda x: a.pdf(x) * b.sf(x), 0, 2)[0])
    assert "32 draws of a, with mean 1.013 and standard deviation 0.24" in " ".join(solution.text().split())


def test_the_evidence_is_given_only_where_the_summary_fixes_it():
    model = "t ~ Gamma(2, rate=1)\ny ~ {}\nobserve y = {}\nask evidence()"
    listed, summed = (sb.derive(model.format("Exponential(rate=t)", y)) for y in ("[1, 4]", "summary(n=2, sum=5)"))
    assert listed.answers[0].exact == summed.answers[0].exact
    with pytest.raises(sb.InputError, match="does not fix the evidence"):
        sb.derive(model.format("Poisson(t)", "summary(n=2, sum=5)"))


@pytest.mark.parametrize("working", ["short", "full"])
def test_a_page_says_when_its_likelihoods_lack_a_factor(working):
    page = sb.derive(f"{BY_THE_SUM[-1]}\nobserve y = summary(n=2, sum=5)", working=working).text()
    assert "up to that one factor" in " ".join(page.split())


@pytest.mark.parametrize(
    ("law", "data", "message"),
    [
        ("Normal(1, variance=t)", "n=5, mean=2", "does not suffice.*Add sd="),
        ("Gamma(t, rate=1)", "n=5, mean=2, sd=1", r"needs sum\(log\(y\)\)"),
        ("Uniform(0, t)", "n=5, mean=2", "Add max="),
        ("Cauchy(t, 1)", "n=5, mean=2", "No summary suffices"),
        ("Poisson(t)", "n=3, mean=0.67", "its sum is 201/100"),
        ("Poisson(t)", "n=3, sum=-1", "No sample of y has this summary"),
        ("Bernoulli(1/(1 + t))", "n=3, sum=4", "No sample of y has this summary"),
        ("Normal(t, 1)", "n=3, mean=1, sd=-1", "cannot be negative"),
        ("Normal(t, 1)", "n=1, mean=1", "two or more draws"),
        ("Normal(t, 1)", "n=2.5, mean=1", "whole number"),
        ("Normal(t, 1)", "mean=1, sd=1", "A summary has n"),
        ("Normal(t, 1)", "n=3, mean=1, sum=3", "A summary has n"),
        ("Normal(t, 1)", "n=3, median=1", "names each of its numbers once"),
        ("Normal(t, 1)", "n=3, mean=t", "nothing random"),
        ("Normal(t, 1)", "n=3, mean=1)\nobserve y = (2", "must be all the data"),
    ],
)
def test_a_summary_that_will_not_do(law, data, message):
    with pytest.raises(sb.InputError, match=message):
        sb.derive(f"t ~ Gamma(2, rate=1)\ny ~ {law}\nobserve y = summary({data})")
