"""Real derivations, through real typesetters."""

import json

import pytest
import sympy

import symbayes as sb
from symbayes.render import data
from symbayes.steps.nodes import symbols_in
from symbayes.steps.notation import read_exact
from tests.render.typesetters import compiled_text, katex_errors

HISTOGRAM = """
theta ~ Histogram([0, 0.2, 0.4, 0.7, 1], [1, 5.2, 8, 0.7])
y ~ Binomial(27, theta)
observe y = 11
ask mean(theta)
ask median(theta)
"""
BAYES_TABLE = """
rate ~ Table(1/2: 0.2, 1/4: 0.5, 1/8: 0.3)
sold ~ Poisson(24 rate)
observe sold = 10
ask P(rate = 1/2)
"""
NORMAL = """
mu ~ Normal(75, variance=36)
y ~ Normal(mu, sd=4)
observe y = [85, 71.5]
ask variance(mu)
ask interval(mu, 0.95)
"""
TABLE = {
    "R&D": ["<5", "a|b", "50%", "<5", "a|b", "$x$"],
    "size": [1.5, 2.25, 3.5, 4.75, 5.5, 7.25],
    "class": ["a_b", "a_b", "a_b", "<b>", "<b>", "<b>"],
}
PAGES = {
    "coin": lambda: sb.coin("HHT", ask=["P(h > 1/2)", "sd(h)"]),
    "every toss": lambda: sb.coin("HHT" * 25, steps="all"),
    "symbols": lambda: sb.coin(heads="H", tails="T", prior="Beta(a, b)", ask=["variance(h)"]),
    "polynomial": lambda: sb.coin("HT", prior="(1 + h + h^2)^9 + h^3", ask=["sd(h)"], digits=150),
    "histogram": lambda: sb.derive(HISTOGRAM),
    "Bayes table": lambda: sb.derive(BAYES_TABLE),
    "normal": lambda: sb.derive(NORMAL),
    "Naive Bayes": lambda: sb.NaiveBayes().fit(TABLE, target="class").explain({"R&D": "<5", "size": 3}),
}


@pytest.fixture(scope="module")
def pages():
    return {name: make() for name, make in PAGES.items()}


@pytest.mark.parametrize("name", PAGES)
def test_pdflatex_sets_it_with_no_overfull_line(name, pages, need_program, tmp_path):
    pages[name].save(tmp_path / "page.tex")
    assert "Checked by symbayes" in compiled_text(tmp_path / "page.tex", need_program)


def test_katex_reads_it(pages, need_program):
    assert katex_errors([page.markdown() for page in pages.values()], need_program) == []


@pytest.mark.parametrize("name", ["coin", "symbols", "Bayes table", "normal", "Naive Bayes"])
def test_both_readers_take_its_json(name, pages):
    saved = json.loads(data.fragment(pages[name].page))
    symbols = {name: sympy.Symbol(name) for name in saved["symbols"]}
    own = {symbol.name: symbol for step in pages[name].steps for symbol in symbols_in(step.after)}
    for step, original in zip(saved["steps"], pages[name].steps, strict=True):
        assert isinstance(sympy.sympify(step["after"], dict(symbols)), sympy.Basic)
        assert read_exact(step["after"], own) == original.after
