"""Whole models: what each statement becomes, and that the text written back gives an equal model."""

from collections import Counter

import pytest
import sympy
from sympy import Rational, S, Symbol, oo

from symbayes import limits
from symbayes.errors import InputError
from symbayes.language.parsing import parse_model, parse_question
from symbayes.language.source import model_text
from symbayes.model.built_laws import BUILT_LAWS
from symbayes.model.families import FAMILIES
from symbayes.model.model import Assumption, Draw, Question
from symbayes.steps.nodes import Label, Weighted, add, all_of, compare, law, mul, node, subtract, vector

COIN = "h ~ Beta(1, 1)\ny ~ Binomial(10, h)\n"
h, y = sympy.symbols("h y", nonnegative=True)
ONE = S.One

LAWS = {
    "Beta(b=2, a=1)": True,
    "Uniform(-1, 1)": False,
    "Gamma(3, scale=5)": True,
    "InverseGamma(1, scale=1)": True,
    "Exponential(mean=2)": True,
    "Pareto(minimum=1, shape=2)": True,
    "Normal(0, precision=1)": False,
    "LogNormal(0, sd=1)": True,
    "StudentT(3)": False,
    "Weibull(2, scale=1)": True,
    "Bernoulli(1/2)": True,
    "Binomial(3, 1/2)": True,
    "Poisson(1)": True,
    "Geometric(1/2, start=0)": True,
    "NegativeBinomial(p=1/2, successes=3)": True,
    "DiscreteUniform(-2, 2)": False,
    "BetaBinomial(3, 1, 1)": True,
    "Point(sqrt(2))": True,
    "Triangular(0, 1, 2)": True,
    "Density(1, -oo, oo)": False,
    "Mass(1/x^2, 1, oo)": True,
    "Histogram([0, 1, 2], [1, 3])": True,
    "Truncated(Normal(0, sd=1), 0, oo)": True,
    "Categorical([1/2, 1/2])": True,
    "Dirichlet([1, 2])": True,
    "Multinomial(2, [1/2, 1/2])": True,
    "MultivariateNormal([0, 1], covariance=[[2, 1], [1, 2]])": False,
    "Table(-1: 1, 1: 1)": False,
    "Sum(3, DiscreteUniform(1, 6))": True,
    "Hypergeometric(9, 4, 3)": True,
    "Cauchy(0, 1)": False,
    "Laplace(0, 1)": False,
    "ChiSquared(3)": True,
    "HalfNormal(sd=1)": True,
    "HalfCauchy(1)": True,
    "Lomax(shape=2, scale=1)": True,
    "Mixture(Point(0): 1, Density(x, 0, 1): 1)": True,
}


def parsed(text, **options):
    model = parse_model(text, **options)
    assert parse_model(model_text(model)) == model
    return model


def draws(line, start=COIN):
    return parsed(start + line).observations[0].draws


def test_every_family_is_read_and_its_sign_is_known():
    variables = {text: parsed(f"x ~ {text}").variables[0] for text in LAWS}
    assert {variable.law.family for variable in variables.values()} == {*FAMILIES, *BUILT_LAWS}
    assert {text: bool(variable.symbol.is_nonnegative) for text, variable in variables.items()} == LAWS


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("normal(sd=2, mean=1)", law("Normal", (ONE, S(2)), ("", "sd"))),
        ("Gamma(rate=5, 3)", law("Gamma", (S(3), S(5)), ("", "rate"))),
        ("StudentT(3, scale=2)", law("StudentT", (S(3), S.Zero, S(2)), ("", "location", "scale"))),
        ("Density(h(1-h), 0, 1)", law("Density", (mul(h, subtract(ONE, h)), S.Zero, ONE))),
        ('Table("a # b": 1)', law("Table", (node(Weighted, Label("a # b"), ONE),))),
    ],
)
def test_arguments_follow_the_familys_order(text, expected):
    assert parsed(f"h ~ {text}").variables[0].law == expected


def test_text_from_a_slide_reads_as_its_ascii_form():
    slide = "\ufeff𝜃 ∼ beta(2,\xa02)\r\n\r\ny | θ ~ Bernoulli(1 − θ)  # note\r\nask Pr(θ ≤ 0.5 | data)\r\nask E[θ²]"
    assert parsed(slide) == parsed("θ ~ Beta(2, 2)\ny ~ Bernoulli(1 - θ)\nask P(θ <= 1/2)\nask mean(θ^2)")


def test_the_models_names_win_over_the_languages():
    model = parsed("gamma ~ gamma(1, rate=1)\npi = gamma(1 + 1)\nclaim ~ Poisson(pi)\nmean = claim\nask mean(mean)")
    gamma, claim = sympy.symbols("gamma claim", nonnegative=True)
    assert model.unfold(model.variables[1].law.arguments[0]) == mul(gamma, add(ONE, ONE))
    assert model.unfold(model.questions[0].arguments[0]) == claim


def test_lists_and_vectors_are_expanded():
    model = parsed("c = [1, 2]\np ~ Dirichlet(c)\nn ~ Multinomial(3, p)\nobserve n = [1, 2]\nobserve n = [[3, 0]: 2]")
    p, n = model.variables
    assert p.law.arguments == (vector([ONE, S(2)]),)
    assert n.law.arguments[1] == vector(p.components) == vector(sympy.symbols("p_1 p_2", nonnegative=True))
    assert [each.draws for each in model.observations] == [(((1, 2), 1),), (((3, 0), 2),)]


def test_a_row_chosen_by_a_variable_is_a_list_of_choices():
    start = "k ~ Categorical([0.5, 0.5])\n"
    by_hand = "y ~ Categorical([if k = 1 then 0.1 else 0.2, if k = 1 then 0.9 else 0.8])"
    assert parsed(start + "T = [[0.1, 0.9], [0.2, 0.8]]\ny ~ Categorical(T[k])") == parsed(start + by_hand)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("observe y == 3", [(3, 1)]),
        ("observe 3 = y", [(3, 1)]),
        ("observe y = [3, 1,\n  3,\n]", [(3, 1), (1, 1), (3, 1)]),
        ("observe y = [1,0, 1]", [(1, 1), (0, 1), (1, 1)]),
        ("observe y = [1: 10^9, 2: 0, 0: 110, 4]", [(1, 10**9), (0, 110), (4, 1)]),
        ("assume integer n >= 0\nobserve y = [1: n]", [(1, Symbol("n", nonnegative=True))]),
        ("data = [2, 1]\nobserve y = data\nask mean(h | data)", [(2, 1), (1, 1)]),
        ("observe 1 <= y < 3", [(all_of(compare(ONE, "<=", y), compare(y, "<", S(3))), 1)]),
    ],
)
def test_observations(line, expected):
    assert draws(line) == tuple(Draw(*draw) for draw in expected)


@pytest.mark.parametrize("entry", ["7", "-0.25", "1/3", "−2e-1", "3: 4"])
def test_a_long_list_reads_as_a_short_one_does(entry):
    assert draws(f"observe y = [{', '.join([entry, '1'] * 20)}]") == draws(f"observe y = [{entry}, 1]") * 20


def test_order_is_kept_while_it_can_be_shown_and_counts_always():
    values = [index * index % 11 for index in range(100_000)]
    shown = values[: limits.SHOWN_UPDATES]
    assert draws(f"observe y = {shown}") == tuple((value, 1) for value in shown)
    many, totals = draws(f"observe y = {values}"), Counter()
    for outcome, count in many:
        totals[outcome] += count
    assert totals == Counter(values)
    assert [draw.outcome for draw in many[:200]] == values[:200]


def test_columns(tmp_path):
    (tmp_path / "d.csv").write_text("dose;toss;état\n1,5;H;ill\n2;tails;well\n", encoding="cp1252")
    start = 'x ~ Normal(0, sd=1)\nt ~ Bernoulli(1/2)\ns ~ Table("ill": 1, "well": 1)\nu ~ Table("ill": 1)\n'

    def outcomes(name, column):
        model = parsed(f'{start}observe {name} = column("d.csv", "{column}")', folder=tmp_path, encoding="cp1252")
        return [draw.outcome for draw in model.observations[0].draws]

    assert outcomes("x", "Dose") == [Rational(3, 2), 2]
    assert outcomes("t", "toss") == [1, 0]
    assert outcomes("s", "état") == [Label("ill"), Label("well")]
    for name, column, fault in (("u", "état", "line 3"), ("x", "toss", "line 2"), ("x", "dos", "dose")):
        with pytest.raises(InputError, match=f"line 5: .*{fault}"):
            outcomes(name, column)


def test_assumptions_combine():
    lines = "assume a < 1\nassume a >= 0\nassume a > -1\nassume integer n >= k > a\nassume m < sqrt(2)\nassume 0<pi<a\n"
    a, k, n, pi = sympy.symbols("a k n pi", nonnegative=True)
    assert parsed(lines + COIN).assumptions == (
        Assumption(a, S.Zero, ONE, lo_open=False),
        Assumption(k, a, oo, integer=True),
        Assumption(n, k, oo, lo_open=False, integer=True),
        Assumption(Symbol("m"), -oo, node(sympy.Pow, S(2), S.Half)),
        Assumption(pi, S.Zero, a),
    )


def test_questions_stand_anywhere_and_keep_their_text():
    model = parsed("ask P(y = 1 |  h > 0.5)  # why\n" + COIN + "ask interval(h, mass=95%)\nask evidence")
    assert model.questions == (
        Question("P", (compare(y, "=", ONE),), compare(h, ">", S.Half)),
        Question("interval", (h, Rational(19, 20))),
        Question("evidence", ()),
    )
    assert (model.questions[0].text, model.questions[0].place.line) == ("P(y = 1 | h > 0.5)", 1)
    assert parse_question("P(y = 1 | h > 1/2)", model) == model.questions[0]


def test_claims():
    lines = "w = [3, 2]\nclaim P(y = 1) = 69%\nclaim posterior(h) = beta(w[1], 2)\nclaim hdi(h, 0.9) = [0.10, 1]"
    claims = parsed(COIN + lines).claims
    assert [claim.value for claim in claims] == [Rational(69, 100), law("Beta", (S(3), S(2))), (Rational(1, 10), 1)]
    assert claims[2].text == "[0.10, 1]"


def test_large_but_reasonable_numbers_pass():
    model = parsed("h ~ Density(h^1000000 (1 - h)^(10^9)/B(10^6, 10^9), 0, 1)\nx = 1000!\nz = " + "7" * 5000)
    assert model.definitions[1][1] == 7 * (10**5000 - 1) // 9
