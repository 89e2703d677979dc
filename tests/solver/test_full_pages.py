"""The full page has a book's notation, defines the names that it uses, and says nothing that its reader knows."""

import json
import re

import pytest

import symbayes as sb
from symbayes.algebra.equality import equal
from symbayes.algebra.reading import read
from symbayes.language.parsing import parse_model
from symbayes.render.plain import plain
from symbayes.writing.writer import write

DIE = "DiscreteUniform(1, 6)"
PAGES = {
    "a prior table": (
        'coin ~ Table("fair": 1, "trick": 1); y ~ Bernoulli(if coin = "trick" then 1 else 1/2); observe y = 1; '
        'ask P(coin = "trick"); ask posterior(coin)',
        ["coin is fair or trick, equally likely", "P(coin = trick | y) = 2/3", "in the column Posterior"],
        ["Table(", "Normalising", "mass function", "K₁"],
    ),
    "a cell that is cited": (
        "p ~ Table(0.4: 0.1, 0.5: 0.2, 0.6: 0.7); y ~ Binomial(80, p); z ~ Bernoulli(p); observe y = 47; ask P(z = 1)",
        ["0.4P(p = 0.4 | y = 47) +"],
        ["P₁", "47)/5"],
    ),
    "a table in symbols": (
        f"assume integer n >= 1; s ~ Table(8: 1, 12: 1, 20: 1); roll ~ {DIE.replace('6', 's')}; "
        "observe roll = [7: n]; ask P(s = 20)",
        ["1/8^n", "P(s = 20 | data) = 1/(20^n (1/8^n + 1/12^n + 1/20^n))"],
        ["C₁", "2^(3n)"],
    ),
    "a flat prior": (
        "m ~ Density(1, -oo, oo); y ~ Normal(m, sd=2); observe y = [1, 2, 4, 5]; ask interval(m, 0.95)",
        [
            "m has a flat prior",
            "gives the factor",
            "(1 + 2 + 4 + 5)/4 = 3",
            "2.5% quantile of m =",
            "95% interval for m",
        ],
        ["Density(", "1 ≥ 0", "quantile(", "Normal(", "| data"],
    ),
    "a density that might be negative": (
        "x ~ Density(1 - x^2, 0, 1); ask mean(x)",
        ["A density is never negative", "K₁ = ∫₀¹"],
        [],
    ),
    "a family on which books differ": (
        "beta ~ Gamma(2, rate=3); y ~ Poisson(beta); observe y = 1; ask mean(beta)",
        ["Gamma(α, rate = λ) has this density", "E[β | y] ="],
        ["shape", "mass function"],
    ),
    "equal terms": (
        f"a ~ {DIE}; b ~ {DIE}; ask P(a + b > 3)",
        ["33 · 1/36 = 11/12"],
        ["1/36 + 1/36", "The prior of"],
    ),
    "a parameter called pi": (
        "pi ~ Normal(0, sd=1); y ~ Normal(pi, sd=1); observe y = 1; ask mean(pi)",
        ["the number 3.14159… is written π₀", "1/√(2π₀)", "E[π | y]"],
        ["2π)"],
    ),
    "a long fraction": (
        "a ~ Beta(58, 44); b ~ Beta(31, 21); ask P(a < b)",
        ["≈ 0.6315"],
        ["16601664289392080730254281"],
    ),
    "an answer in names": (
        "assume integer a >= 0; assume integer b >= 0; p ~ Mixture(Point(1/6): 1, Uniform(0, 1): 1); s ~ Bernoulli(p); "
        "observe s = [1: a, 0: b]; ask bayes_factor(p != 1/6)",
        ["its second is the case", "BF(p ≠ 1/6) = 6^(a + b) B(a + 1, b + 1)/5^b"],
        ["Mixture(", "not (", "C₁"],
    ),
}


def source(model):
    return model.replace("; ", "\n")


def flat(document):
    return " ".join(document.text().split())


@pytest.mark.parametrize(("model", "wanted", "unwanted"), PAGES.values(), ids=PAGES)
@pytest.mark.parametrize("route", ["solved in full", "asked for afterwards"])
def test_a_full_page_reads_as_a_book_does(model, wanted, unwanted, route):
    found = sb.derive(source(model), working="full") if route == "solved in full" else sb.derive(source(model)).full()
    page = flat(found)
    assert [piece for piece in wanted if piece not in page] == []
    assert [piece for piece in unwanted if piece in page] == []
    assert found.status in ("proved", "enclosed")


def test_the_last_sentence_follows_the_list_of_answers():
    page = flat(
        sb.derive(source("h ~ Beta(3, 3); y ~ Binomial(4, h); observe y = 3; ask mean(h); ask mode(h)"), working="full")
    )
    assert re.search(r"Answers -+ E\[h \| y\] = 3/5 .* Given the data, .*0\.6 .*Checked by", page)


def test_a_printed_name_is_not_saved():
    solution = sb.derive(source(PAGES["a flat prior"][0]), working="full")
    assert "95% interval for m" in flat(solution.answers[0])
    assert "interval for" not in json.dumps(json.loads(solution.json())["steps"])


def test_fractions_are_kept_on_request():
    model, _, (fraction,) = PAGES["a long fraction"]
    assert fraction in flat(sb.derive(source(model), working="full", numbers="fractions"))


def test_each_prior_of_a_comparison_keeps_its_own_total():
    priors = [f"Mixture(Point(1/2): {weight}, Beta(2, 2): 1)" for weight in (1, 4)]
    page = flat(sb.compare_priors("H", priors=priors))
    assert "P₀,₁(h = 1/2) = 1/2" in page
    assert "P₀,₁(h = 1/2) = 4/5" in page


@pytest.mark.parametrize(
    ("typed", "written"),
    [
        ("b - k + n", "b + n − k"),
        ("1 + n - k", "n − k + 1"),
        ("2^(3*n)", "8^n"),
        ("exp(-7*k)/(exp(-k) + 1)^10", "e^(3k)/(1 + e^k)¹⁰"),
        ("exp(-k)/(3*exp(k) + 2)^2", "e^(−k)/(2 + 3e^k)²"),
        ("exp(-k)/(exp(-k) + 1)", "1/(1 + e^k)"),
        ("4*2^(4/5)", "2^(14/5)"),
        ("20^237*14^125", "14¹²⁵ · 20²³⁷"),
        ("63*3831^5*k", "63 · 3831⁵k"),
        ("b*exp(-b)", "b e^(−b)"),
    ],
)
def test_a_value_is_written_as_a_book_has_it(typed, written):
    assumed = "".join(f"assume {name} > 0\n" for name in "bkn")
    value = read(parse_model(f"{assumed}x ~ Normal({typed}, sd=1)").variables[0].law.arguments[0])
    assert plain((write(value),)) == written
    assert equal(read(write(value)), value)


def test_a_long_name_stands_apart_from_its_differential():
    page = flat(sb.derive(source("wait ~ Exponential(rate=2); ask mean(wait)"), working="full"))
    assert "d(wait)" in page


def test_the_last_sentence_keeps_the_last_display_with_it():
    fragment = sb.derive(source(PAGES["equal terms"][0]), working="full").latex()
    assert re.search(r"\\par\\nopagebreak\nSo [^\n]*\\par\\nopagebreak\n[^\n]*Checked by", fragment)


def test_the_data_of_an_earlier_question_are_named_in_the_statement():
    model = "h ~ Beta(1, 1); y ~ Binomial(3, h); observe y = 2; ask mean(h); observe y = 0; ask mean(h)"
    page = flat(sb.derive(source(model), working="full"))
    assert "We observe y = 2. Call all that has been seen so far data₁. We then observe y = 0." in page
    assert "E[h | data₁] =" in page


def _full(*lines):
    return " ".join(sb.derive("\n".join(lines), working="full").text().split())


def test_a_constant_stays_as_its_family_writes_it_and_a_cdf_is_not_multiplied_out():
    page = _full(
        "lambda ~ Gamma(4, scale=0.1)",
        "t ~ Exponential(rate=lambda)",
        "observe t = [1.2, 3.5, 0.8, 2.6, 4.4]",
        "next ~ Exponential(rate=lambda)",
        "ask median(next)",
    )
    assert "22.5⁹/Γ(9) · λ⁸e^(−22.5λ)" in page
    assert "= 1 − 45⁹/(2u + 45)⁹" in page
    assert "13620251566406250" not in page and "UNCHECKED" not in page


def test_a_bayes_table_has_its_formula_and_a_sum_over_it_has_its_numbers():
    page = _full(
        "p ~ Table(0.01: 0.6, 0.05: 0.3, 0.10: 0.1)",
        "y ~ Binomial(20, p)",
        "observe y = 2",
        "next ~ Bernoulli(p)",
        "ask posterior(p)",
        "ask P(next = 1)",
    )
    assert "The likelihood is C(20, 2) p²(1 − p)^(20 − 2)." in page
    assert "≈ 0.01 · 0.1005 + 0.05 · 0.5981 + 0.1 · 0.3013 ≈ 0.06105" in page
    assert "These values of p are possible" not in page
    assert "the most probable value of p is 0.05" in page
