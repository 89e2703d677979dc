"""Each kind of problem takes the short route, and its page holds the numbers that a student would work out."""

import math
import re

import pytest

import symbayes as sb

BINOMIAL = "t ~ Beta(3, 3)\ny ~ Binomial(40, t)\nobserve y = 30\n"
DISEASE = "d ~ Bernoulli(0.02)\nt ~ Bernoulli(if d = 1 then 0.9 else 0.05)\nobserve t = 1\n"
DICE = "sides ~ Table(4: 1/2, 8: 1/4, 12: 1/4)\nroll ~ DiscreteUniform(1, sides)\nobserve roll = 5\n"


def weather(umbrellas):
    """Rain persists with chance 0.7, and brings an umbrella with chance 0.9 against 0.2."""
    lines = ["r1 ~ Bernoulli(0.5)"]
    days = range(1, len(umbrellas) + 1)
    lines += [f"r{day} ~ Bernoulli(if r{day - 1} = 1 then 0.7 else 0.3)" for day in days[1:]]
    lines += [f"u{day} ~ Bernoulli(if r{day} = 1 then 0.9 else 0.2)" for day in days]
    lines += [f"observe u{day} = {seen}" for day, seen in zip(days, umbrellas, strict=True)]
    return "\n".join(lines) + "\n"


# A model, then what its page must hold, in order.
PAGES = {
    "capture and recapture": (
        "N ~ DiscreteUniform(15, 60)\nk ~ Hypergeometric(N, 10, 8)\nobserve k = 3\nask mode(N)\nask mean(N)",
        ["P(k = 3 | N)", "C(10, 3)", "26", "by computer", "35", "by computer"],
    ),
    "the observation that rules a hypothesis out": (
        "N ~ Table(50: 1, 100: 1, 200: 1, 500: 1)\ns ~ DiscreteUniform(1, N)\nobserve s = [37, 82, 15]",
        ["s = 82 is impossible"],
    ),
    "four dice are counted, not eliminated": (
        "".join(f"{x} ~ DiscreteUniform(1, 6)\n" for x in "abcd") + "ask P(a + b + c + d - min(a, b, c, d) < 8)",
        ["equally likely", "74/1296"],
    ),
    "a binomial's variance": ("y ~ Binomial(10, 0.3)\nask variance(y)", ["np(1 − p)", "10 · 0.3 · 0.7", "2.1"]),
    "odds beside their Bayes factor": (
        "P(G) = 0.005\nP(M | G) = 1\nP(M | not G) = 0.001\nobserve M\nask bayes_factor(G)\nask odds(G)",
        ["1/0.001 = 1000", "P(G)/P(not G) · BF(G)", "0.005/0.995 · 1000", "5.025"],
    ),
    "two tests, of which one is also asked about": (
        "P(D) = 0.1\nP(A | D) = 0.9\nP(A | not D) = 0.2\nP(B | D) = 0.8\nP(B | not D) = 0.1\n"
        "observe A\nask P(B)\nobserve B\nask P(D)",
        ["A and B to be independent, given the value of D", "0.072/0.09", "0.8"],
    ),
    "a sum over rows that are not printed": (
        "N ~ DiscreteUniform(10, 40)\ny ~ Hypergeometric(N, 8, 6)\nobserve y = 2\nask P(N > 25)",
        ["8 of 29", "∑_(N > 25) P(N | y = 2) ≈ 0.5529", "by computer"],
    ),
    "any uniform sample": (
        "assume integer n >= 1\nt ~ Pareto(shape=2, minimum=3)\ny[i] ~ Uniform(0, t) for i in 1..n\nobserve y",
        ["1/t^n", "t ≥ max(y₁, …, y_n)", "only through max(y₁, …, y_n)", "minimum = max(3, y₁, …, y_n)"],
    ),
    "Beta and binomial": (
        BINOMIAL + "ask mean(t)\nask mode(t)",
        ["t³²(1 − t)¹²", "Beta(3 + 30, 3 + 10)", "Beta(33, 13)", "33/46", "0.7174", "32/44", "0.7273"],
    ),
    "Beta and Bernoulli, with a forecast": (
        "t ~ Beta(2, 5)\ny ~ Bernoulli(t)\nobserve y = [1, 1, 0, 1]\nz ~ Bernoulli(t)\nask P(z = 1)",
        ["t⁴(1 − t)⁵", "Beta(2 + 3, 5 + 1)", "Beta(5, 6)", "5/11", "0.4545"],
    ),
    "Beta and geometric": (
        "t ~ Beta(2, 3)\ny ~ Geometric(t, start=0)\nobserve y = [4, 1]\nask mean(t)",
        ["t³(1 − t)⁷", "Beta(2 + 2, 3 + 5)", "Beta(4, 8)", "4/12", "0.3333"],
    ),
    "Gamma and Poisson": (
        "m ~ Gamma(120, rate=10)\ny ~ Poisson(m)\nobserve y = [12, 9, 12, 14, 13, 13, 15, 8, 15, 6]\nask mean(m)",
        ["m²³⁶", "120 + 117", "10 + 10", "Gamma(237, rate = 20)", "237/20", "11.85"],
    ),
    "Gamma and exponential": (
        "m ~ Gamma(2, rate=3)\ny ~ Exponential(rate=m)\nobserve y = [1, 4, 2]\nask variance(m)",
        ["m⁴", "2 + 3", "3 + 7", "Gamma(5, rate = 10)", "1/20"],
    ),
    "Dirichlet and multinomial": (
        "p ~ Dirichlet([1, 2, 3])\ny ~ Multinomial(9, p)\nobserve y = [4, 3, 2]\nask mean(p[1])",
        ["Dirichlet(1 + 4, 2 + 3, 3 + 2)", "Dirichlet(5, 5, 5)", "5/15", "0.3333"],
    ),
    "Pareto and uniform": (
        "w ~ Pareto(shape=2, minimum=5)\ny ~ Uniform(0, w)\nobserve y = [3, 8]\nask posterior(w)",
        ["1/w⁵", "Pareto(shape = 4, minimum = 8)"],
    ),
    "a normal mean": (
        "m ~ N(75, 6^2)\ny ~ N(m, 4^2)\nobserve y = 85\nask interval(m, 0.95)",
        ["1/36 + 1/16", "13/144", "75/36 + 85/16", "81.92", "±", "3.328", "[75.40, 88.45]"],
    ),
    # ȳ = 5, s² = 20/3, s/√n = 1.291, and t's quantile for 3 degrees of freedom is 3.182.
    "a t interval": (
        "v ~ Density(1/v, 0, oo)\nm ~ Density(1, -oo, oo)\ny ~ Normal(m, variance=v)\nobserve y = [2, 4, 6, 8]\n"
        "ask interval(m, 0.95)",
        ["2 + 4 + 6 + 8", "20/3", "±", "3.182", "[0.8915, 9.109]"],
    ),
    "Bayes' rule": (
        DISEASE + "ask P(d = 1)",
        ["0.9 · 0.02", "0.05 · 0.98", "0.067", "0.018/0.067", "0.2687"],
    ),
    "a Bayes factor": (DISEASE + "ask bayes_factor(d = 1)", ["0.9/0.05", "18"]),
    "a table and a forecast": (
        DICE + "next ~ DiscreteUniform(1, sides)\nask P(next = 7)",
        ["1/32", "3/5", "1/48", "2/5", "5/96", "1/8 · 3/5 + 1/12 · 2/5", "13/120", "0.1083"],
    ),
    # Three heads in three have chance 1/8 for the fair coin, and 1/4 under the flat part.
    "a mixture": (
        "h ~ Mixture(Point(1/2): 1/2, Beta(1, 1): 1/2)\ny ~ Binomial(3, h)\nobserve y = 3\nask P(h = 1/2)",
        ["1/8", "1/4", "1/16", "1/3", "2/3", "3/16", "0.3333"],
    ),
    # Forward, rain then dry: (0.45, 0.1), (0.3105, 0.041), (0.022965, 0.09748), (0.04078755, 0.0150251).
    "a chain": (
        weather([1, 1, 0, 1]) + "ask P(r4 = 1)",
        ["α", "0.9 · 0.5", "0.45", "0.3105", "0.09748", "0.04079", "0.05581", "0.7308"],
    ),
    "counting": (
        "".join(f"{die} ~ DiscreteUniform(1, 6)\n" for die in "abc") + "ask P(a + b + c = 10)",
        ["27", "216", "1/8"],
    ),
}


def flat(document):
    return " ".join(document.text().split())


@pytest.mark.parametrize(("model", "pieces"), PAGES.values(), ids=PAGES)
def test_the_page_is_short_and_has_its_numbers_in_order(model, pieces):
    solution = sb.derive(model)
    page, place = flat(solution), 0
    for piece in pieces:
        found = re.compile(rf"(?<![\d.]){re.escape(piece)}(?!\d)").search(page, place)
        assert found, f"{piece} is not after {page[:place][-40:]!r} in\n{solution.text()}"
        place = found.end()
    assert solution.status in ("proved", "enclosed")
    lines, in_full = (len([*filter(None, found.text().splitlines())]) for found in (solution, solution.full()))
    assert lines <= 35 and (lines < in_full or in_full <= 12)


@pytest.mark.parametrize("model", [model for model, _ in PAGES.values()], ids=PAGES)
def test_every_level_gives_the_same_answers(model):
    short, full, none = (
        [(answer.exact, answer.decimal, answer.status) for answer in sb.derive(model, working=level).answers]
        for level in ("short", "full", "none")
    )
    assert short == full == none


def test_a_recognised_kernel_is_not_integrated():
    solution = sb.derive(BINOMIAL + "ask mean(t)")
    assert "∫" not in solution.text() and "∫" in solution.full().text()


def test_equal_terms_are_counted_and_not_listed():
    assert flat(sb.derive(PAGES["counting"][0])).count("1/216") <= 2


def test_data_take_one_update_unless_each_is_asked_for():
    model = "t ~ Beta(2, 5)\ny ~ Bernoulli(t)\nobserve y = [1, 1, 0]"
    at_once, singly = (flat(sb.derive(model, steps=steps)) for steps in ("auto", "all"))
    assert [law in at_once for law in ("Beta(3, 5)", "Beta(4, 5)", "Beta(4, 6)")] == [False, False, True]
    assert all(law in singly for law in ("Beta(3, 5)", "Beta(4, 5)", "Beta(4, 6)"))


def test_a_later_law_may_pin_a_count_that_was_a_range():
    model = (
        "a ~ Poisson(1/2)\nb ~ Bernoulli(if a = 0 then 1/4 else 1/3)\nc ~ Bernoulli(if b = 1 then 2/7 else 1/2)\n"
        "observe c = 0\nask P(b = 1)"
    )
    prior = math.exp(-0.5) / 4 + (1 - math.exp(-0.5)) / 3
    solution = sb.derive(model)
    assert "P(b | not c)" in solution.text()
    assert float(solution.answers[0]) == pytest.approx(prior * 5 / 7 / (prior * 5 / 7 + (1 - prior) / 2))


def test_a_page_counts_the_values_that_are_missing():
    page = sb.derive("r ~ Gamma(2, rate=1)\ny ~ Poisson(r)\nobserve y = [3, ?, ?, 5]").text()
    assert "2 more values of y are missing" in " ".join(page.split())
