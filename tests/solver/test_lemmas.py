"""A short page's rules are proved in symbols, saved with it, and checked again by `verify`."""

import json
from dataclasses import replace

import pytest
import sympy
from scipy import stats

import symbayes as sb
from symbayes.errors import CheckFailed
from symbayes.language.source import model_text
from symbayes.notation import to_sympy
from symbayes.saved.second_opinion import crosscheck
from symbayes.solver.lemmas import lemma
from symbayes.steps.display import Dots, Infix
from symbayes.steps.nodes import Law, Named, Span, Word, add, ratio, walk
from symbayes.steps.outline import Unshown, Working
from symbayes.steps.step import Verdict
from symbayes.verdicts import check

BETA = "t ~ Beta(3, 3)\ny ~ Binomial(40, t)\nobserve y = 30\n"
GAMMA = "r ~ Gamma(4, rate=2)\ny ~ Poisson(r)\nobserve y = [7, 13]\n"
PARETO = "w ~ Pareto(shape=2, minimum=20)\ny ~ Uniform(0, w)\nobserve y = [12, 27]\nz ~ Uniform(0, w)\n"
NORMAL = "m ~ N(7, 2^2)\ny ~ N(m, 3^2)\nobserve y = [4, 9]\nz ~ N(m, 3^2)\n"
BOTH = (
    "v ~ InverseGamma(2, scale=3)\nm ~ Normal(10, variance=v/2)\ny ~ Normal(m, variance=v)\nobserve y = [11, 9, 13]\n"
    "z ~ Normal(m, variance=v)\n"
)
MEAN = "assume a > 0\nassume b > 0\nh ~ Beta(a, b)\nask mean(h)"
a, b = sympy.symbols("a b")

# A model, then what its page must hold, in order.
CITED = {
    "a mode": (BETA + "ask mode(t)", ["(a − 1)/(a + b − 2)", "32/44"]),
    "a count's forecast": (GAMMA + "z ~ Poisson(3 r)\nask posterior(z)", ["p = b/(b + 3)", "4/7"]),
    "two rates": (
        GAMMA + "s ~ Gamma(2, rate=3)\nask P(s < r)",
        ["(c, a)", "Gamma(a, rate b) and Gamma(c, rate d)", "(2, 24)"],
    ),
    "a median": (PARETO + "ask median(w)", ["1 − (b/t)^a", "1 − (27/t)⁴", "27/(1 − 0.5)^(1/4)", "32.11"]),
    "a forecast beyond the data": (PARETO + "ask P(z > 30)", ["1 − 30/w", "(b/30)^a/(a + 1)", "(27/30)⁴/5"]),
    "a forecast's density": (PARETO + "ask posterior(z)", ["a/(b(a + 1))", "4/(27 · 5)", "ab^a/", "4 · 27⁴"]),
    "a normal forecast": (NORMAL + "ask posterior(z)", ["1/τ₀² + n/σ²", "τ₁² + 9", "3.334²"]),
    "a t forecast": (BOTH + "ask posterior(z)", ["ν₀ = 2a = 2 · 2", "S₀ = 2b = 2 · 3", "ν₀ + n", "1 + 1/κ₁", "df = 7"]),
    "a count that is at least 3": (
        "n ~ Poisson(6)\nk ~ Binomial(n, 0.7)\nobserve k = 3\nask mean(n)",
        ["n − 3 | k ~ Poisson(1.8)", "3 + 1.8", "4.8"],
    ),
}


@pytest.mark.parametrize(("model", "wanted"), CITED.values(), ids=CITED)
def test_a_page_gives_the_rule_in_letters_and_then_its_numbers(model, wanted):
    solution = sb.derive(model)
    rest = " ".join(solution.text().split())
    for part in wanted:
        assert part in rest
        rest = rest[rest.index(part) :]
    assert solution.checked.lemmas
    assert "proved in symbols" in rest
    for cited in solution.checked.lemmas:
        assert set(cited.verdicts) == {Verdict.PROVED}
        assert cited.derivation.problem.assumptions
        assert crosscheck(cited.derivation).disagreement is None


@pytest.mark.parametrize(
    ("model", "line", "value"),
    [
        ("r ~ Gamma(4, rate=2)\nask P(r > 3)", "e⁻⁶ (1 + 6 + 6²/2! + 6³/3!)", stats.gamma(4, scale=0.5).sf(3)),
        ("r ~ Gamma(2, rate=2)\nask P(r < 3)", "1 − e⁻⁶ (1 + 6)", stats.gamma(2, scale=0.5).cdf(3)),
        ("t ~ Beta(9, 2)\nask P(t < 0.7)", "C(10, 9)", stats.beta(9, 2).cdf(0.7)),
        ("t ~ Beta(2, 9)\nask P(t < 0.3)", "C(10, 1)", stats.beta(2, 9).cdf(0.3)),
    ],
)
def test_a_tail_with_a_small_whole_shape_is_a_few_terms(model, line, value):
    page = sb.derive(model).text()
    assert line.replace(" ", "") in page.replace(" ", "")
    assert f"{value:.3f}"[:-1] in page
    assert "by computer" not in page


def test_one_lemma_serves_every_model_of_its_kind():
    first, second = (sb.derive(f"h ~ Beta({n}, 7)\nask mean(h)").checked.derivation.lemmas for n in (4, 9))
    assert first[0] is second[0]


def test_a_lemma_is_proved_on_the_side_where_the_numbers_lie():
    def assumed(threshold):
        (cited,) = sb.derive(f"{PARETO}ask P(z > {threshold})").checked.derivation.lemmas
        return model_text(cited.problem)

    assert "b < 30" in assumed(30)
    assert "assume 10 < b" in assumed(10)


def test_a_form_that_holds_only_for_some_numbers_is_no_lemma():
    assert lemma(MEAN, (ratio(a, add(b, a)),)) is not None
    assert lemma(MEAN, (ratio(b, add(b, a)),)) is None


def test_a_false_lemma_stops_the_page_even_where_its_numbers_agree():
    derivation = sb.derive("h ~ Beta(3, 3)\nask mean(h)").checked.derivation
    (cited,) = derivation.lemmas
    *steps, last = cited.steps
    x, y = (found.symbol for found in cited.problem.assumptions)
    false = replace(cited, outline=(Unshown((*steps, last._replace(after=ratio(y, add(x, y))))),))
    with pytest.raises(CheckFailed, match="standard result"):
        check(replace(derivation, lemmas=(false,)))


@pytest.mark.parametrize("model", [BETA + "ask mean(t)", BOTH + "ask interval(z, 0.9)"])
def test_verify_checks_the_lemmas_again(model, tmp_path):
    path = tmp_path / "saved.json"
    sb.derive(model).save(path)
    assert sb.verify(path).accepted
    data = json.loads(path.read_text())
    data["lemmas"][0]["steps"][-1]["after"] += " + 1"
    path.write_text(json.dumps(data))
    report = sb.verify(path)
    assert report.status == "refuted"
    assert "Lemma 1" in report.fault


def on_a_calculator(side):
    """The value of a printed side that is all numbers."""
    if any(type(part) in (Named, Law, Word, sympy.Symbol, Span, Infix, Dots) for part in walk(side)):
        return None
    return float(to_sympy(side))


@pytest.mark.parametrize(
    "model",
    [
        *(model for model, _ in CITED.values()),
        "m ~ N(500, 5^2)\nx ~ N(m, 8^2)\nobserve x = [492, 497, 488, 503, 495, 489]\nask P(m < 495)",
        "m ~ N(10, 2^2)\nx ~ Uniform(m - 1/2, m + 1/2)\nobserve x = [11, 11.7]\nask variance(m)",
        "p ~ Beta(6, 74)\nz ~ Binomial(10, p)\nask P(z <= 1)",
    ],
)
def test_the_printed_numbers_give_the_next_printed_number(model):
    blocks = [block for block in sb.derive(model).checked.derivation.outline if type(block) is Working]
    for block in blocks:
        values = [value for step in block.steps if (value := on_a_calculator(step.after)) is not None]
        assert values[:-1] == pytest.approx(values[1:], rel=5e-4)
    assert blocks
