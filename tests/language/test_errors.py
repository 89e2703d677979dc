"""Slips get a message that says where and how to mend them, and no text gets anything but a model or that message."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.language.coin import coin_model
from symbayes.language.parsing import parse_model, parse_template
from symbayes.language.source import model_text

START = """assume a > 0
h ~ Beta(1, 1)
y ~ Binomial(10, h)
k ~ Bernoulli(h)
s ~ Table("ill": 1, "well": 1)
p ~ Dirichlet([1, 1])
L = [1, 2]
"""


@pytest.mark.parametrize(
    ("lines", "marked", "advice"),
    [
        ("x Beta(1, 1)", "x Beta(1, 1)", "x ~ Beta"),
        ("x = Beta(1, 1)", "Beta(1, 1)", "x ~ Beta"),
        ("σ² ~ Beta(1, 1)", "σ² ~ Beta(1, 1)", "sigma2"),
        ("x ~ norm(0, 1)", "norm", "Normal"),
        ("x ~ Binomal(1, h)", "Binomal", "Binomial(n, p)"),
        ("x ~ Normal(75, 36)", "36", "variance=36 or sd=36"),
        ("x ~ Normal(0, sd=1, variance=1)", "variance", "repeats sd"),
        ("x ~ Geometric(h)", "Geometric(h)", "start=0"),
        ("x ~ Beta(mean=1, b=1)", "mean", "Beta(a, b)"),
        ("x ~ Beta(0,5, 0,5)", "0,5", "with a point"),
        ("x ~ Beta(1, 1", "(", "never closed"),
        ("x ~ Beta(1, 1]", "]", "closed with )"),
        ("x ~ Beta(1, 1))", ")", "closes nothing"),
        ("x ~ Uniform(0, oo)", "oo", "Flat(0, oo)"),
        ("x ~ Poisson(x)", "x", "before line 8"),
        ("x ~ Poisson(ah)", "ah", "a*h"),
        ("x ~ Poisson(1/2h)", "1/2h", "ambiguous"),
        ("x ~ Poisson(h/(1 - 1))", "h/(1 - 1)", "divides by zero"),
        ("x ~ Poisson(s + 1)", "s", "label"),
        ("x ~ Poisson(p)", "p", "p[1]"),
        ("x ~ Poisson(p[k])", "k", "when k is 0"),
        ("x ~ Poisson(L[3])", "3", "1 to 2"),
        ("x ~ Poisson(½)", "½", "1/2"),
        ("x ~ Table(fair: 1)", "fair", '"fair"'),
        ('x ~ Table("a": 1, 2: 1)', "2", "only labels"),
        ("x ~ Mixture(Beta(1, 1), Point(1))", "Beta(1, 1)", "weight"),
        ("x ~ Histogram([0, 1], [1, 1])", "Histogram([0, 1], [1, 1])", "one more edge"),
        ("y = 3", "y", "observe y ="),
        ("p_1 = 3", "p_1", "already declared"),
        ("x = pi\npi = 3", "pi", "built-in"),
        ("theta = 1\nx = thetta", "thetta", "theta?"),
        ("obsrve y = 3", "obsrve y = 3", "observe"),
        ("observe y 3", "y 3", "observe y = 3"),
        ("observe y = 0,5", "0,5", "with a point"),
        ("observe y = [1,5, 2,5]", "1,5", "with a point"),
        ("observe y = [1,, 2]", ",", "missing"),
        ("observe y = [1 2]", "2", "comma"),
        ("observe y = [1: -2]", "-2", "whole number"),
        ("observe y = [1: a]", "a", "assume integer"),
        ("assume integer n > 0\nassume integer m > 0\nobserve y = [1: n - m]", "n - m", "k <= n"),
        ("assume integer n > 0\nobserve y = [1: n/2]", "n/2", "whole number"),
        ("observe y = [1, k]", "[1, k]", "line of its own"),
        ("observe a = 1", "a = 1", "random variable"),
        ("observe p = [1, 0, 0]", "[1, 0, 0]", "2 numbers"),
        ("observe s = 1", "1", "labels"),
        ('observe s = "Ill"', '"Ill"', '"ill"?'),
        ("observe y > 1\nobserve 5 >= y", "5 >= y", "100 <= y <= 200"),
        ("d = y + 1\nx ~ Poisson(d)\nobserve y = [1, 2]", "y = [1, 2]", "one value"),
        ("x ~ Poisson(y)\nobserve y = 1\nobserve y = 2", "y = 2", "both 1 and 2"),
        ("observe y > 1\nobserve y > 2\nask mean(y)", "mean(y)", "new variable"),
        ("observe y = 1\nask P(h > 0 | y = 1)", "P(h > 0 | y = 1)", "new variable"),
        ("assume 1 < b < 0", "0", "No value"),
        ("assume h > 0", "h > 0", "Truncated"),
        ("assume b > h", "h", "only numbers and symbols"),
        ("assume b\nc = b\nassume b > 0", "0", "Move this bound up"),
        ("P(h > 0)", "P(h > 0)", "ask"),
        ("ask std(h)", "std", "sd(f)"),
        ("ask P(s = ill)", "ill", '"ill"'),
        ('ask P(s < "ill")', 's < "ill"', "no order"),
        ("ask P(h)", "h", "comparison"),
        ("ask hdi(h)", "hdi(h)", "hdi(x, mass)"),
        ("ask hdi(h, 95)", "95", "0.95"),
        ("ask mode(a)", "a", "random variable"),
        ("ask median(h | h)", "h", "comparison"),
        ("ask h * P(k)", "h * P(k)", "mean(h)"),
        ("ask 2 hdi(h, 0.9)", "hdi(h, 0.9)", "not one number"),
        ("ask P(k) / Q(k)", "Q", "Unknown question"),
        ("ask mean(if k then 1)", ")", "else"),
        ("claim mean(h)", "claim mean(h)", "= 1/2"),
        ("claim mean(h) = Beta(1, 1)", "Beta(1, 1)", "posterior"),
        ("vary n in 1..3", "n", "symbayes exercises"),
    ],
)
def test_a_slip_is_marked_and_mended(lines, marked, advice):
    with pytest.raises(InputError) as caught:
        parse_model(START + lines)
    place = caught.value.place
    assert place.line == (START + lines).count("\n") + 1
    assert place.text[place.column : place.column + place.width] == marked
    assert advice in caught.value.message


TOO_LARGE = {
    "tower": "x = 9^9^9^9",
    "irrational tower": "x = 9^9^9.5",
    "tiny": "x = 0.5^(10^9)",
    "coefficient": "x = (2h)^(10^9)",
    "factorial": "x = (10^6)!",
    "exponentials": "x = exp(exp(exp(9)))",
    "choose": "x = choose(10^9, 10^8)",
    "powers of pi": "x = pi^(10^9)",
    "many long numbers": "x = 1" + " + 3^20000" * 2000,
    "literal": "x = 1e99999",
    "signs": "x = " + "-" * 3000 + "h",
    "quotients": "x = h" + "/h" * 3000,
    "lists": "x = " + "[" * 3000 + "]" * 3000,
    "laws": "x ~ " + "Mixture(" * 300 + "Point(1)" + ": 1)" * 300,
    "doubling": "d0 = h\n" + "".join(f"d{i + 1} = d{i} + d{i}\n" for i in range(60)),
    "doubling events": "d0 = h > 0\n" + "".join(f"d{i + 1} = d{i} and d{i}\n" for i in range(60)),
    "squaring": "d0 = 9\n" + "".join(f"d{i + 1} = d{i}^2\n" for i in range(60)),
    "chain": "d0 = h\n" + "".join(f"d{i + 1} = d{i} + 1\n" for i in range(300)),
    "symbols": "".join(f"assume b{i}\n" for i in range(limits.SYMBOLS)),
    "cases": f"x ~ Categorical({[1] * 2 * limits.LISTED_CASES})",
    "tokens": "x = 1" + "+1" * limits.MODEL_PARTS,
    "values": f"observe y = [{'1,' * limits.LISTED_VALUES}1]",
    "characters": " " * limits.MODEL_CHARACTERS,
}


@pytest.mark.parametrize("name", TOO_LARGE)
def test_size_is_refused(name):
    with pytest.raises(LimitExceeded, match="limit"):
        parse_model(START + TOO_LARGE[name])


ATOMS = ["a", "h", "y", "k", "s", "p", "L", "x", "0", "1", "2", "0.5", "9^9", "oo", "pi", "e", '"ill"', "5%", "[]"]
SHAPES = (
    "{} + {};{} - {};{} {};{}*{};{}/{};{}^{};-{};({});{}!;{}²;{}[{}];[{}, {}];[{}: {}];{} = {};{} < {};{} >= {};"
    "{} and {};{} or {};not {};if k then {} else {};if {} then 1 else {};exp({});gamma({});log({});choose({}, {});"
    "B({}, {});min({}, {});abs({});sqrt({});√{};Phi({});{}ᵃ⁻¹;{}^3/{};[{},{}]"
)
LINES = (
    "x = {};x = {}\nask mean(x);x ~ {};x ~ Point({});x ~ Normal({}, sd={});x ~ Table({}: 1, {}: 1);x ~ Categorical({});"
    "x ~ Mass({}, 0, {});x ~ DiscreteUniform({}, {});x ~ Mixture(Point({}): {});x ~ Truncated(Point({}), {}, oo);"
    "observe {};observe y = {};observe p = {};observe s = {};assume {};assume x > {};assume integer {} <= x < {};"
    "assume a < {};ask {};ask P({} | {});ask mean({});ask density({}, {});ask quantile({}, {});claim mean(h) = {};"
    "claim posterior({}) = Density({}, 0, 1)"
)


def _filled(shapes, inner):
    return st.builds(str.format, st.sampled_from(shapes.split(";")), inner, inner)


FORMULAS = st.recursive(st.sampled_from(ATOMS), lambda inner: _filled(SHAPES, inner), max_leaves=6)
STATEMENTS = st.lists(_filled(LINES, FORMULAS), min_size=1, max_size=2).map("\n".join)
NOISE = st.text("()[],:|~=<.\"'#% \n²θ{}ae1", max_size=2) | st.text(max_size=2)
DAMAGED = st.builds(lambda text, at, noise: text[:at] + noise + text[at + 1 :], STATEMENTS, st.integers(0, 30), NOISE)


@settings(max_examples=settings().max_examples * 15)
@given(STATEMENTS | DAMAGED | st.text())
def test_any_text_is_a_model_or_an_input_error(text):
    try:
        model = parse_model(START + text)
    except InputError as error:
        assert str(error).startswith("line ")
    else:
        assert parse_model(model_text(model)) == model


PRIORS = _filled("{};Beta({}, {});Uniform({}, {});Mixture(Point({}): {});Table({}: {});Histogram({}, {})", FORMULAS)


@settings(max_examples=settings().max_examples * 10)
@given(st.fixed_dictionaries({}, optional={"prior": PRIORS, "heads": FORMULAS}))
def test_any_option_is_a_coin_or_an_input_error(options):
    try:
        model = coin_model(**{"heads": 1, "tails": "k", **options})
    except InputError as error:
        assert error.message.startswith(("--prior: ", "--heads: ", "--tails: "))
    else:
        assert parse_model(model_text(model)) == model


@settings(max_examples=settings().max_examples * 10)
@given(_filled('vary x in [{}, {}];vary x in {}..{};vary x in 1..2\ntext "{{{}}} {}"', FORMULAS))
def test_any_template_gives_a_model_or_an_input_error(lines):
    try:
        template = parse_template(f"vary k in 1..3\nL = [k, 2]\n{lines}\ny ~ Point(x)\nclaim mode(y) = x")
        for choice in template.choices("x", {"k": 2})[:1]:
            values = {"k": 2, "x": choice}
            assert len(template.text(values)) == lines.count("text")
            assert parse_model(model_text(template.model(values))) == template.model(values)
    except InputError as error:
        assert str(error).startswith("line ")
