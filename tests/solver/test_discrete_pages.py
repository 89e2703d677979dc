"""Short pages of discrete problems and mixtures: each number comes from the lines above, and the end is in words."""

import re

import pytest
import sympy

import symbayes as sb
from symbayes.steps.charts import DensityChart, TreeChart

DICE = "a ~ DiscreteUniform(1, 6); b ~ DiscreteUniform(1, 6); "
TEST = "ill ~ Bernoulli(0.01); pos ~ Bernoulli(if ill = 1 then 0.9 else 0.05); "
SIDES = "sides ~ Table(4: 1, 8: 1, 12: 1); roll ~ DiscreteUniform(1, sides); "
RATES = 'kind ~ Table("good": 0.7, "bad": 0.3); rate = if kind = "good" then 0.1 else 0.5; k ~ Poisson(rate); '
BETWEEN = (
    "t ~ Beta(2, 3); y ~ Binomial(10, t); ask mean(t); observe y = 7; ask mean(t); ask P(t > 0.5); observe y = 4; "
)

# A model, then what its page must hold, in order.
PAGES = {
    "counts, unreduced": (
        "N ~ DiscreteUniform(4, 7); a ~ DiscreteUniform(1, N); b ~ DiscreteUniform(1, N); c ~ DiscreteUniform(1, N); "
        "ask P(N = 4 | a = b and c != a)",
        ["N(N − 1)/N³", "12/64", "20/125", "(12/64 · 1/4)/0.1522"],
    ),
    "favourable over possible": (DICE + "ask P(a = 6 or b = 6 | a != b)", ["36 equally likely", "10/30", "1/3"]),
    "a sum's own counts": (
        DICE + "hit ~ DiscreteUniform(1, 6); ask P(hit + 3 >= a + b | a + b > 3)",
        ["3/36 4/36", "5/6 4/6 3/6", "5/11"],
    ),
    "a chance by its family's formula": (
        "n ~ DiscreteUniform(1, 4); h ~ Binomial(n, 1/2); ask P(n = 3 | h = 2)",
        ["C(4, 2)", "3/8", "P(h = 2 | n = 3) P(n = 3)/P(h = 2)"],
    ),
    "independent events": (
        "A ~ Bernoulli(0.3); B ~ Bernoulli(0.6); ask P(A = 1 | A = 1 or B = 1)",
        ["independent", "1 − (1 − 0.3)(1 − 0.6)", "0.3/0.72"],
    ),
    "two tests": (
        TEST + "scan ~ Bernoulli(if ill = 1 then 0.85 else 0.02); observe pos = 1; observe scan = 0; ask P(ill = 1)",
        ["independent, given the value of ill", "P(pos | ill) P(not scan | ill)", "1 − 0.85", "0.00135 + 0.04851"],
    ),
    "a second update": (
        TEST + "observe pos = 1; ask P(ill = 1); observe pos = 1; ask P(ill = 1); ask bayes_factor(ill = 1)",
        ["2/13", "0.9 · 2/13 + 0.05 · 11/13", "0.7660", "(0.9 · 0.9)/(0.05 · 0.05)", "324"],
    ),
    "equal priors, in symbols": (
        "assume integer n >= 1; " + SIDES + "observe roll = [7: n]; ask P(sides = 8)",
        ["if sides is 8 or 12", "cancel", "(1/8)^n/((1/8)^n + (1/12)^n)", "with probability 1/(1 + (2/3)^n)"],
    ),
    "a forecast whose law is a choice": (
        RATES + "observe k = 1; next ~ Poisson(rate); ask mean(next); ask P(next >= 1)",
        ["E[next | kind = good] = 0.1", "∑_kind E[next | kind] P(kind | k = 1)", "1 − e^(−0.5)"],
    ),
    # B(7, 2)/B(2, 2) = 6/56.
    "many values beside a continuous unknown": (
        "n ~ DiscreteUniform(5, 16); p ~ Beta(2, 2); y ~ Binomial(n, p); observe y = 5; ask mean(p)",
        ["B(7, 2)/B(2, 2)", "3/28", "Beta(2 + 5, 2)", "Beta(7, 13)", "7/9"],
    ),
    "a mixture of many parts": (
        f"p ~ Mixture({', '.join(f'Beta({a}, {11 - a}): 1' for a in range(1, 11))}); y ~ Binomial(6, p); "
        "observe y = 5; ask mean(p)",
        ["B(6, 11)", "H₁₀: p ~ Beta(10, 1)", "Beta(15, 2)"],
    ),
    # The densities of N(0, 1/4) and N(0, 17/4) at 1.
    "a point against a normal": (
        "m ~ Mixture(Point(0): 1, Normal(0, sd=2): 1); y ~ Normal(m, sd=1); observe y = [0.8, 1.5, 0.3, 1.4]; "
        "ask bayes_factor(m = 0)",
        ["m = 0 with probability 0.5", "0.1080", "4 + 0.25", "0.1720", "0.6277", "count against it"],
    ),
    "one quantity as the data come in": (BETWEEN + "ask mean(t)", ["goes from 0.4 to 0.6, and then to 0.52"]),
    "a table asked for twice": (
        SIDES + "observe roll = 3; ask posterior(sides); observe roll = 7; ask posterior(sides)",
        ["the most probable value of sides is 4", "Given all the data, the most probable value of sides is 8"],
    ),
    "an infinite Bayes factor": (
        "a ~ Bernoulli(1/3); b ~ Bernoulli(if a = 1 then 2/7 else 0); observe b = 1; ask bayes_factor(a = 1)",
        ["P(b | a) P(a)", "The data rule out the alternative to a."],
    ),
    "what a waiting time counts": ("x ~ Geometric(1/3, start=0); ask mean(x)", ["failures before the first success"]),
}


def derived(model):
    return sb.derive(model.replace("; ", "\n"))


def flat(model):
    return " ".join(derived(model).text().split())


@pytest.mark.parametrize(("model", "pieces"), PAGES.values(), ids=PAGES)
def test_the_page_has_its_working_in_order(model, pieces):
    page, place = flat(model), 0
    for piece in pieces:
        found = re.compile(rf"(?<![\d.]){re.escape(piece)}(?!\d)").search(page, place)
        assert found, f"{piece} is not after {page[:place][-40:]!r} in\n{page}"
        place = found.end()


def test_a_column_does_not_mix_fractions_with_decimals():
    page = flat("p ~ Table(0.2: 1, 0.6: 1, 0.8: 1); x ~ Bernoulli(p); observe x = [1, 1, 0]; ask evidence()")
    assert "0.01067" in page and "4/375" not in page


def test_a_uniform_part_has_no_beta_constant():
    page = flat("p ~ Mixture(Point(1/6): 1, Uniform(0, 1): 1); s ~ Bernoulli(p); observe s = [1, 0]; ask P(p = 1/6)")
    assert "P(data | H₂)" in page and "B(1, 1)" not in page


def test_only_a_string_of_zeros_and_ones_keeps_an_event_as_a_number():
    assert "P(ill | data)" in flat(TEST + "observe pos = [1, 1]; ask P(ill = 1)")
    assert "P(ill = 1 | data)" in flat(TEST + "observe pos = [1, 0]; ask P(ill = 1)")


def test_a_tree_says_yes_and_no():
    (tree,) = (c for c in derived(TEST + "observe pos = 1; ask P(ill = 1)")._charts() if isinstance(c, TreeChart))
    assert [branch.label for branch in (*tree.branches, *tree.branches[0].branches)] == [("yes",), ("no",)] * 2


def test_a_plot_between_observations_has_only_the_data_above_it():
    earlier, last = (c for c in derived(BETWEEN + "ask sd(t)")._charts() if isinstance(c, DensityChart))
    heights = [chart.curves[-1].stretches[0].height.doit() for chart in (earlier, last)]
    # Beta(9, 6) and Beta(13, 12).
    assert [sympy.degree(height, earlier.variable) for height in heights] == [13, 23]
    assert earlier.shadings and not last.shadings


def _short(*lines):
    return " ".join(sb.derive("\n".join(lines)).text().split())


def test_the_opposite_of_an_event_that_has_its_table_is_one_less_that():
    page = _short(
        'machine ~ Table("A": 0.25, "B": 0.35, "C": 0.40)',
        'bad ~ Bernoulli(if machine = "A" then 0.05 else if machine = "B" then 0.04 else 0.02)',
        "ask P(bad = 1)",
        'ask P(machine = "C" | bad = 0)',
    )
    assert page.count("Take each value") == 1
    assert "P(not bad) = 1 − P(bad) = 1 − 0.0345" in page
    assert "(1 − 0.02) · 0.4" in page


def test_many_shares_keep_their_common_denominator():
    page = _short("K ~ DiscreteUniform(1, 5)", "y ~ Bernoulli(K/5)", "observe y = 1", "ask mean(K)")
    assert "3/15" in page and "5/15" in page
