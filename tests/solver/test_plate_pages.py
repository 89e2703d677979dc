"""A page states a plate, a joint table or a choice of law as it was typed, and updates in the totals of the rows."""

from fractions import Fraction
from random import Random

import pytest

import symbayes as sb

EXPOSURE = "r ~ Gamma(2, rate=1); x = [1, 3, 5]; y[i] ~ Poisson(r x[i]); "

# A model, then what its page must hold, in order.
PAGES = {
    "exposures": (
        EXPOSURE + "observe y = [2, 4, 7]",
        [
            "y_i | r ~ Poisson(rx_i)",
            "i = 1, 2, 3",
            "x_i 1 3 5",
            "y_i 2 4 7",
            "∑y_i = 13",
            "∑x_i = 9",
            "2 + 13",
            "1 + 9",
        ],
    ),
    "a missing value is in no total": (EXPOSURE + "observe y = [2, ?, 7]", ["y_i 2 ? 7", "∑y_i = 9", "∑x_i = 6"]),
    "data in two stages still have their covariates": (
        EXPOSURE + "observe y[1] = 2; ask mean(r); observe y[2] = 4; observe y[3] = 7; ask mean(r)",
        ["x = (1, 3, 5)", "y₁ = 2", "y₂ = 4"],
    ),
    "through a definition": (
        "r ~ Gamma(2, rate=1); x = [1, 3]; m = r x; y ~ Exponential(rate=m); observe y = [2, 4]",
        ["m_i = rx_i", "n = 2", "∑x_i y_i = 14", "Gamma(4, rate = 15)"],
    ),
    "trials of unlike sizes": (
        "p ~ Beta(2, 2); m = [10, 12]; y ~ Binomial(m, p); observe y = [3, 9]",
        ["∑y_i = 12", "∑m_i = 22", "Beta(14, 12)"],
    ),
    "a slope": (
        "b ~ N(0, 1); x = [1, -2]; y ~ N(b x, 2^2); observe y = [3, -9]",
        ["∑x_i² = 5", "∑x_i y_i = 21", "1/1 + 5/4", "2.333"],
    ),
    "estimates of unlike precision": (
        "m ~ Flat(); s = [1, 2]; y ~ N(m, sd=s); observe y = [3, 8]",
        ["∑1/s_i² = 1.25", "∑y_i/s_i² = 5", "N(4,"],
    ),
    "a matrix and a list": (
        "M = [[0.9, 0.1], [0.2, 0.8]]; c = [1, 6]; z[1] ~ Point(1); z[t] ~ Categorical(M[z[t-1]]);"
        "y[t] ~ Poisson(c[z[t]]); observe y = [0, 7, 1]; ask P(z[2] = 2)",
        ["c = (1, 6)", "M₁ 0.9 0.1", "M₂ 0.2 0.8", "y = (0, 7, 1)"],
    ),
    "the last item's position has one value": (
        "M = [[0.9, 0.1], [0.2, 0.8]]; n = [2, 1]; k ~ DiscreteUniform(1, n); z[i] ~ Categorical(M[k[i]]);"
        "ask P(z[1] = 1)",
        ["z_i | k_i ~ Categorical(M_(k_i))"],
    ),
    "a long chain": (
        "z[1] ~ Bernoulli(0.5); z[t] ~ Bernoulli(if z[t-1] then 0.7 else 0.3);"
        f"y[t] ~ Bernoulli(if z[t] then 0.9 else 0.2); observe y = {[1, 0] * 25}; ask P(z[50] = 1)",
        ["Bernoulli(0.7) if z_(t − 1) = 1", "t = 2, …, 50", "y = (1, 0, 1, 0, 1, …, 0), 50 in all"],
    ),
    "a joint table of counts": (
        '(sex, smokes) ~ Table(("f", 1): 12, ("f", 0): 38, ("m", 1): 20, ("m", 0): 30); ask P(sex = "f" | smokes)',
        ["f 12 38", "m 20 30", "(12 + 20)/100", "12/100", "3/8"],
    ),
    "a choice between tables": (
        'bag ~ Table(1: 1, 2: 1); c ~ if bag = 1 then Table("r": 3, "b": 1) else Point("b"); observe c = "b"',
        ["if bag = 1 3/4 1/4", "otherwise 0 1"],
    ),
    "stated probabilities": (
        "P(D) = 0.02; P(T | D) = 0.9; P(T | not D) = 0.05; ask P(D | not T)",
        ["P(T | not D) = 0.05", "P(D | not T)", "0.002144"],
    ),
}


def flat(document):
    return " ".join(document.text().split())


@pytest.mark.parametrize(("model", "pieces"), PAGES.values(), ids=PAGES)
def test_the_page_has_its_parts_in_order(model, pieces):
    solution = sb.derive(model.replace(";", "\n"))
    page, place = flat(solution), 0
    for piece in pieces:
        place = page.find(piece, place)
        assert place >= 0, f"{piece} is missing from\n{solution.text()}"
    assert solution.status in ("proved", "enclosed")


def test_only_items_that_are_independent_are_said_to_be():
    chain = "a ~ N(0, 1)\ny[1] ~ N(0, 1)\ny[t] ~ N(a y[t-1], 1)\nobserve y = [1, 2, 1.5]\nask mean(a)"
    assert "independent" not in flat(sb.derive(chain))
    assert "independently for" in flat(sb.derive(EXPOSURE.replace(";", "\n") + "observe y = [2, 4, 7]"))


def test_many_rows_make_no_longer_a_page():
    random = Random(1)
    x, y = ([random.randint(1, 50) for _ in range(300)] for _ in "xy")
    solution = sb.derive("r ~ Gamma(2, rate=1)\ny ~ Poisson(r x)\nask mean(r)", data={"x": x, "y": y})
    assert solution.answers[0].exact == Fraction(2 + sum(y), 1 + sum(x))
    assert f"∑y_i = {sum(y)}" in flat(solution) and len(solution.text().splitlines()) < 40


def test_a_sheet_poses_a_long_chain():
    seen = [1, 0] * 25
    template = (
        "vary p in [0.7, 0.8]\nz[1] ~ Bernoulli(0.5)\nz[t] ~ Bernoulli(if z[t-1] then p else 0.3)\n"
        f"y[t] ~ Bernoulli(if z[t] then 0.9 else 0.2)\nobserve y = {seen}\nask P(z[50] = 1)"
    )
    sheet = flat(sb.exercises(template, 1)[0].sheet)
    assert "t = 2, …, 50" in sheet and f"y = {tuple(seen)}" in sheet and "Find P(z₅₀ = 1" in sheet


def test_a_sheet_poses_a_sum():
    template = (
        "vary n in 3..4\nk ~ DiscreteUniform(1, n)\ns ~ Sum(k, DiscreteUniform(0, 2))\nobserve s = 2\nask mean(k)"
    )
    assert "s | k ~ Sum(k, DiscreteUniform(0, 2))" in flat(sb.exercises(template, 1)[0].sheet)


def test_a_sheet_has_the_tables_of_a_network(tmp_path):
    (tmp_path / "n.bif").write_text(
        "network n {}\nvariable a { type discrete [2] {u, v}; }\nvariable b { type discrete [2] {p, q}; }\n"
        "probability (a) { table 0.3, 0.7; }\nprobability (b | a) { (v) 0.1, 0.9; (u) 0.8, 0.2; }\n"
    )
    (tmp_path / "t.bayes").write_text('vary s in ["p", "q"]\nnetwork "n.bif"\nask P(b = s)')
    sheet = flat(sb.exercises(tmp_path / "t.bayes", 1)[0].sheet)
    assert "0.3 0.7" in sheet and "u 0.8 0.2 v 0.1 0.9" in sheet


def test_a_sheet_has_every_row():
    x, y = list(range(101, 131)), list(range(201, 231))
    template = f"vary a in 1..9\nx = {x}\nr ~ Gamma(a, rate=1)\ny ~ Poisson(r x)\nobserve y = {y}\nask mean(r)"
    sheet = flat(sb.exercises(template, 1)[0].sheet)
    assert all(f"{row} {a} {b}" in sheet for row, (a, b) in enumerate(zip(x, y, strict=True), 1))
