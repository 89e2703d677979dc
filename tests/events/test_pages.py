"""What a reader is shown of events, conditions and arithmetic: on pages, in plots, in errors and from Python."""

import re

import pytest
from sympy import Rational

import symbayes as sb
from symbayes.steps.charts import DensityChart, TreeChart
from symbayes.steps.nodes import symbols_in

DICE = "a ~ DiscreteUniform(1, 6); b ~ DiscreteUniform(1, 6)"
WAIT = "x ~ Exponential(rate=2)"
URNS = "X ~ Bernoulli(1/2); Y ~ Bernoulli(if X = 1 then 0.4 else 0.6)"
TEST = "P(D) = 0.02; P(T | D) = 0.9; P(T | not D) = 0.05"
CHAIN = "m ~ Normal(0, sd=1); x ~ Normal(m, sd=1); z ~ Normal(x, sd=2)"

PAGES = {
    f"{DICE}; observe a + b = 8; ask P(a = 3)": [
        "a and b have one value each",
        "leaves (2, 6), (3, 5), (4, 4), (5, 3) and (6, 2)",
        "P(a = 3 | a + b = 8) = 1/5",
    ],
    "P(A) = 1/2; P(B) = 1/3; observe A or B; ask P(A and B)": ["Only these outcomes have A or B", "= 1/4"],
    f"{WAIT}; ask mean(x | x > 3)": ["f(x | x > 3) = f(x)/P(x > 3)", "x − 3 | x > 3 ~ Exponential(rate = 2)"],
    f"{WAIT}; y ~ Uniform(0, 4); ask P(x + y > 3 | x = 1)": ["Put 1 in place of x", "P(1 + y > 3 | x = 1)"],
    f"{URNS}; ask variance(Y | X = 0)": [
        "put in: P(Y = 1 | X = 0) = 0.6",
        "Var(Y | X = 0) = p(1 − p) = 0.6 · 0.4 = 0.24",
    ],
    f"{TEST}; ask odds(D | T)": ["odds(D | T) = P(D | T)/(1 − P(D | T))", "are 18 to 49"],
    f"{TEST}; observe not T; ask P(D)": ["We observe not T", "P(D | not T)"],
    f"{TEST}; observe T; observe T; ask P(D)": ["Each observation of T is a new draw"],
    f"{CHAIN}; observe x = 1; ask mean(z)": ["x has one value", "z ~ N(1, 2²)"],
    f"{DICE}; ask 13 * P(a = 1)": ["13P(a = 1) = 13 · 1/6 = 13/6"],
    "h ~ Beta(2, 2); y ~ Bernoulli(h); observe y = [1, 1]; ask mean(h | h > 1/2)": ["E[h | h > 1/2, data]"],
    "n ~ DiscreteUniform(1, 6); y ~ Binomial(n, 1/2); observe y = 2; observe n > 2": ["Only the hypotheses with n > 2"],
    "h ~ Mixture(Point(1/2): 1, Beta(1, 1): 1); ask mean(h | h > 1/3)": ["17/30"],
    "t ~ Beta(2, 1); y ~ Binomial(9, t); observe y = 4; ask mean(t); observe t < 1/2; ask mean(t)": ["unless t < 1/2"],
    "x ~ Beta(1, 1); y ~ Bernoulli(x); ask posterior(x); ask odds(y)": ["are 1 to 1"],
    "x ~ Poisson(2); ask mean(x | x > 0)": ["p(x | x > 0) = p(x)/P(x > 0)"],
}


def derive(model, **options):
    return sb.derive(model.replace("; ", "\n"), **options)


def flat(page):
    return re.sub(r"\s+", " ", page.text())


@pytest.mark.parametrize("model", PAGES)
def test_a_short_page_shows_the_argument(model):
    text = flat(derive(model))
    assert [line for line in PAGES[model] if line not in text] == []


@pytest.mark.parametrize("model", PAGES)
def test_no_hidden_variable_is_shown(model):
    solution = derive(model)
    pages = [solution, solution.full(), *solution.answers, derive(model, steps="all"), derive(model, working="none")]
    assert not any(re.search(r"event ?[₁₂]", flat(page)) for page in pages)
    assert "event 1" not in repr([solution.page.charts(), list(solution.posteriors)])


def test_one_answer_has_only_its_own_working():
    first, second = map(flat, derive(f"{WAIT}; ask mean(x | x > 3); ask 2 mean(x | x < 1)").answers)
    assert "x > 3" in first and "x < 1" not in first
    assert "2 E[x | x < 1]" in second and "x > 3" not in second


def test_a_plot_obeys_the_condition():
    (chart,) = derive(f"{WAIT}; ask mean(x | x > 3)").page.charts()
    assert isinstance(chart, DensityChart)
    assert symbols_in(chart.condition) == {chart.variable}
    assert [(curve.label, curve.stretches[0].lo) for curve in chart.curves] == [
        ("without the condition", 0),
        ("given the condition", 3),
    ]


def test_a_tree_marks_the_outcomes_of_an_observed_event():
    tree = derive("P(A) = 1/2; P(B) = 1/3; observe A or B; ask P(A and B)").page.charts()[-1]
    assert isinstance(tree, TreeChart)
    leaves = [(leaf.is_given, leaf.is_asked) for branch in tree.branches for leaf in branch.branches]
    assert leaves == [(True, True), (True, False), (True, False), (False, False)]


def test_python_asks_about_variables_that_have_one_value():
    solution = derive(f"{CHAIN}; observe x = 1")
    assert list(solution.posteriors) == ["m", "z"]
    assert solution.posterior.family == "Normal(1/2, variance=1/2)"
    assert solution.ask("mean(z + x)").exact == 2
    censored = derive("r ~ Gamma(3, rate=1); wait ~ Exponential(rate=r); observe wait > 3")
    assert censored.ask("P(wait > 7)").exact == Rational(1, 8)
    assert sb.coin("HHT").ask("odds(h > 1/2)").exact == Rational(11, 5)


@pytest.mark.parametrize(
    ("model", "words"),
    [
        (f"{DICE}; observe a + b = 13", "The event a + b = 13 has probability zero"),
        (f"{DICE}; ask mean(a | a > 6)", "The condition a > 6 has probability zero"),
        (f"{CHAIN}; ask mean(z | x + m = 1)", "possible value of a declared variable"),
        (f"{CHAIN}; observe x = 1; observe x = 2", "cannot be both 1 and 2"),
        (f"{CHAIN}; observe x = 1; ask mean(z | x = 2)", "x is given two values"),
        (f"{DICE}; observe a + b = 3; ask mean(b | a = 4)", "The condition a = 4, together with the data,"),
        (f"{CHAIN}; ask posterior(x | x = 1)", "x is given to be 1"),
        (f"{DICE}; ask P(a = 1)/P(a = 7)", "division by zero"),
        (f"{DICE}; ask 2 mode(a)", "mode(a) is not one number"),
        (f"{DICE}; ask 2 odds(a > 0)", "infinite"),
    ],
)
def test_a_refusal_names_its_cause(model, words):
    with pytest.raises(sb.InputError) as refusal:
        derive(model)
    assert words in refusal.value.message
    assert refusal.value.place.line == model.count(";") + 1


def test_claims_are_marked_and_the_report_verifies(tmp_path):
    claims = {
        "variance(Y | X = 0) = 0.24": ("right", None),
        "variance(Y | X = 0) = 1/4": ("wrong", "data ignored"),
        "odds(X | Y) = 2:3": ("right", None),
        "odds(X | Y) = 0.4": ("wrong", "probability for odds"),
        "P(X or Y)/(3 P(X)) = 0.53": ("rounded", None),
        "posterior(X | Y = 1) = Bernoulli(0.4)": ("right", None),
        "posterior(w | w > 1) = Uniform(0, 1)": ("wrong", None),
    }
    lines = [*URNS.split("; "), "w ~ Uniform(0, pi)", *(f"claim {claim}" for claim in claims)]
    report = sb.check("\n".join(lines))
    assert [(found.verdict, found.mistake) for found in report.claims] == list(claims.values())
    report.save(tmp_path / "report.json")
    assert sb.verify(tmp_path / "report.json").status == report.status
    assert report.full().status == report.status


def test_a_sheet_poses_each_condition():
    asks = "ask mean(a | a > 1); ask odds(a = 3); ask 13 P(a = 3)"
    (variant,) = sb.exercises(f"vary k in 7..7; {DICE}; observe a + b = k; {asks}".replace("; ", "\n"), variants=1)
    posed = ["mean of a given that a > 1", "odds(a = 3 | a + b = 7)", "13P(a = 3 | a + b = 7)"]
    assert [line for line in posed if line not in flat(variant.sheet)] == []
    assert "is 13/6" in flat(variant.key)


def test_a_condition_is_read_as_a_page_prints_it():
    solution = derive(f"{TEST}; y ~ Poisson(if D then 3 else 1); ask E[y | D]; ask mean(y | T, not D)")
    assert [answer.exact for answer in (*solution.answers, solution.ask("Var[y | D]"))] == [3, 1, 3]
    for unclear in ("P(D | T or D, T)", "mean(y | y = 1,5)"):
        with pytest.raises(sb.InputError):
            solution.ask(unclear)
