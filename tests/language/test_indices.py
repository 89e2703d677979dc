"""Indexed variables mean what their items mean when each is written out by hand."""

from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from sympy import Rational

import symbayes as sb
from symbayes.errors import InputError, LimitExceeded
from symbayes.language.parsing import parse_model, parse_template
from symbayes.language.source import model_text

RATE = "r ~ Gamma(2, rate=1); "
CHAIN = "z[1] ~ Bernoulli(1/2); "


def parsed(text, **options):
    """The model, once it is known to survive being written and read back."""
    model = parse_model(text.replace(";", "\n"), **options)
    written = model_text(model)
    again = parse_model(written, saved=True)
    assert again == model and model_text(again) == written
    return model


def answers(text, **options):
    return [answer.exact for answer in sb.derive(text.replace(";", "\n"), **options).answers]


@pytest.mark.parametrize(
    ("short", "long"),
    [
        (
            RATE + "x = [1, 3]; y[i] ~ Poisson(r x[i]) for i in 1..2; observe y = [2, 7]",
            RATE + "y_1 ~ Poisson(r*1); y_2 ~ Poisson(r*3); observe y_1 = 2; observe y_2 = 7",
        ),
        (
            RATE + "x = [1, 3, 5]; y ~ Poisson(r x); observe y = [2, ?, 7]",
            RATE + "y_1 ~ Poisson(r*1); y_2 ~ Poisson(r*3); y_3 ~ Poisson(r*5); observe y_1 = 2; observe y_3 = 7",
        ),
        (
            RATE + "y[i] | r ~ Poisson(i(1 + r)); d = [?, 4]; observe y = d",
            RATE + "y_1 ~ Poisson(1*(1 + r)); y_2 ~ Poisson(2*(1 + r)); observe y_2 = 4",
        ),
        (
            CHAIN + "z[t] ~ Bernoulli(if z[t-1] then 1/3 else 1/4); y[t] ~ Poisson(1 + z[t]); observe y = [5, 6]",
            "z_1 ~ Bernoulli(1/2); z_2 ~ Bernoulli(if z_1 = 1 then 1/3 else 1/4); y_1 ~ Poisson(1 + z_1);"
            "y_2 ~ Poisson(1 + z_2); observe y_1 = 5; observe y_2 = 6",
        ),
        (  # the first step has fewer values than the later ones
            "M = [[1, 2], [3, 4]]; z[0] ~ Point(1); z[t] ~ Categorical(M[z[t-1]]) for t in 1..3",
            "M = [[1, 2], [3, 4]]; z_0 ~ Point(1); z_1 ~ Categorical([1, 2]); z_2 ~ Categorical(M[z_1]);"
            "z_3 ~ Categorical(M[z_2])",
        ),
        (
            "m[k] ~ N(0, 1) for k in 1..2; g = [2, 1, 2]; y[i] ~ N(m[g[i]], 1)",
            "m_1 ~ N(0, 1); m_2 ~ N(0, 1); y_1 ~ N(m_2, 1); y_2 ~ N(m_1, 1); y_3 ~ N(m_2, 1)",
        ),
        (
            "z[i] ~ Bernoulli(1/2) for i in 1..2; w = z + 1; m = [5, 7]; y[i] ~ Poisson(m[w[i]])",
            "z_1 ~ Bernoulli(1/2); z_2 ~ Bernoulli(1/2); w_1 = z_1 + 1; w_2 = z_2 + 1;"
            "y_1 ~ Poisson(if z_1 = 0 then 5 else 7); y_2 ~ Poisson(if z_2 = 0 then 5 else 7)",
        ),
        (
            "X = [[1, 2], [3, 4]]; b ~ N(0, 1); m[i] = X[i][1] + b X[i][2]; y ~ N(m, 1)",
            "b ~ N(0, 1); m_1 = 1 + b*2; m_2 = 3 + b*4; y_1 ~ N(m_1, 1); y_2 ~ N(m_2, 1)",
        ),
        (
            'g = ["a", "b"]; y[i] ~ Poisson(if g[i] = "b" then 2 else 3)',
            'y_1 ~ Poisson(if "a" = "b" then 2 else 3); y_2 ~ Poisson(if "b" = "b" then 2 else 3)',
        ),
        (
            "x = [-1, 2]; u[i] ~ Density(u[i]^2, x[i], 3)",
            "u_1 ~ Density(u_1^2, -1, 3); u_2 ~ Density(u_2^2, 2, 3)",
        ),
        (
            "p[i] ~ Dirichlet([1, i]) for i in 1..2; c[i] ~ Multinomial(3, p[i]); observe c = [[1, 2], [3, 0]]",
            "p_1 ~ Dirichlet([1, 1]); p_2 ~ Dirichlet([1, 2]); c_1 ~ Multinomial(3, p_1); c_2 ~ Multinomial(3, p_2);"
            "observe c_1 = [1, 2]; observe c_2 = [3, 0]",
        ),
        (  # two chains that feed each other
            "a[1] ~ Poisson(1); b[1] ~ Poisson(2); a[t] ~ Poisson(b[t-1]) for t in 2..3;"
            "b[t] ~ Poisson(a[t]) for t in 2..3",
            "a_1 ~ Poisson(1); b_1 ~ Poisson(2); a_2 ~ Poisson(b_1); b_2 ~ Poisson(a_2); a_3 ~ Poisson(b_2);"
            "b_3 ~ Poisson(a_3)",
        ),
        (
            "x = [2, 3]; d[i] ~ Poisson(1) for i in 1..length(x); s = sum(d); ask mean(sum(x d^2) + s)",
            "d_1 ~ Poisson(1); d_2 ~ Poisson(1); s = d_1 + d_2; ask mean((2 d_1^2 + 3 d_2^2) + s)",
        ),
        (
            "d[i] ~ Poisson(1) for i in 1..2; big[i] = d[i] > i; y[i] ~ Bernoulli(if big[i] then 1/2 else 1/3)",
            "d_1 ~ Poisson(1); d_2 ~ Poisson(1); y_1 ~ Bernoulli(if d_1 > 1 then 1/2 else 1/3);"
            "y_2 ~ Bernoulli(if d_2 > 2 then 1/2 else 1/3)",
        ),
        (
            RATE + "y[i] ~ Poisson(r) for i in 1..2; observe y[i] > i for i in 1..2; ask P(r > k) for k in 3..4",
            RATE + "y_1 ~ Poisson(r); y_2 ~ Poisson(r); observe y_1 > 1; observe y_2 > 2; ask P(r > 3); ask P(r > 4)",
        ),
        (
            "assume x[i] > 0 for i in 1..2; y ~ Poisson(x)",
            "assume x_1 > 0; assume x_2 > 0; y_1 ~ Poisson(x_1); y_2 ~ Poisson(x_2)",
        ),
        (
            RATE
            + "y ~ Poisson(r*[1, 2]); w ~ Poisson(r)"
            + "; observe y = [3, 4]; ask mean(r); observe w = 1; ask mean(r)",
            RATE + "y_1 ~ Poisson(r*1); y_2 ~ Poisson(r*2); w ~ Poisson(r); observe y_1 = 3; observe y_2 = 4;"
            "ask mean(r); observe w = 1; ask mean(r)",
        ),
    ],
)
def test_an_indexed_model_is_its_items_written_out(short, long):
    assert parsed(short) == parsed(long)


@given(st.lists(st.tuples(st.integers(-2, 3), st.integers(1, 3)), min_size=1, max_size=5), st.data())
def test_filling_in_agrees_with_reading_each_item(rows, data):
    """The items' supports change along the index, so that one reading cannot serve them all."""
    law = data.draw(
        st.sampled_from(["Poisson(m[k{0}])", "Uniform({1}, 9)", "Point({1} * k{0})", "Binomial(k{0}, 1/2)"])
    )
    lows, counts = map(list, zip(*rows, strict=True))
    short = f"m = [4, 5, 6]; x = {lows}; n = {counts}; k ~ DiscreteUniform(1, n); y[i] ~ {law.format('[i]', 'x[i]')}"
    long = ["m = [4, 5, 6]", *(f"k_{i} ~ DiscreteUniform(1, {n})" for i, n in enumerate(counts, 1))]
    long += [f"y_{i} ~ {law.format(f'_{i}', f'({low})')}" for i, low in enumerate(lows, 1)]
    assert parsed(short) == parsed(";".join(long))


def test_it_is_written_back_as_it_was_typed():
    text = """z[1] ~ Categorical([1, 1])
M = [[1, 2], [3, 4]]
z[t] ~ Categorical(M[z[t-1]]) for t in 2..4
y[t] ~ if z[t] = 1 then Poisson(2) else Point(0) for t in 1..4
total = sum(y)
observe y = [2, ?, 0, 0]
observe z[4] = 1
ask P(sum(z) = 5 | z[1] = 2)
ask mode(z)
"""
    assert model_text(parsed(text)) == text


@pytest.mark.parametrize("declared", ["y[i] ~ Poisson(r) for i in 1..4", "y[i] ~ Poisson(r)"])
def test_a_sample_that_nothing_names_is_draws_of_one_variable(declared):
    plain = RATE + "y ~ Poisson(r); observe y = [2, ?, 7, 1]; ask mean(r)"
    indexed = RATE + f"{declared}; observe y = [2, ?, 7, 1]; ask mean(r)"
    assert parsed(indexed) == parsed(plain)
    assert str(sb.derive(indexed.replace(";", "\n"))) == str(sb.derive(plain.replace(";", "\n")))


def test_an_item_whose_values_are_labels_has_a_posterior_and_a_mode():
    solution = sb.derive("""
        w[1] ~ Table("sun": 3, "rain": 1)
        w[2] ~ if w[1] = "sun" then Table("sun": 4, "rain": 1) else Table("sun": 1, "rain": 4)
        observe w[2] = "rain"
        ask posterior(w[1])
        ask mode(w[1])
    """)
    assert '"sun": 3/7' in solution.posterior.family
    assert solution.answers[1].exact == "rain"


def test_a_running_total_makes_an_urn():
    urn = (
        CHAIN + "s[1] = z[1]; z[t] ~ Bernoulli((1 + s[t-1])/(1 + t)) for t in 2..4; s[t] = s[t-1] + z[t] for t in 2..4"
    )
    assert parsed(urn) and answers(urn + "; ask P(s[4] = k) for k in 0..4") == [Rational(1, 5)] * 5


def test_a_model_may_call_something_sum():
    model = parsed("d[i] ~ Poisson(i) for i in 1..2; sum = 3; ask P(d[1] + d[2] = sum)")
    assert "d[1] + d[2] = sum" in model_text(model)


def test_an_item_has_one_value():
    model = RATE + "y[i] ~ Poisson(r) for i in 1..2; observe y[1] = 3; "
    assert answers(model + "observe y[1] = 3; ask mean(r); ask mean(y[2])") == [Rational(5, 2)] * 2
    assert answers(model + "ask P(y[1] = 3)") == [1]
    with pytest.raises(InputError, match="cannot be both 3 and 4"):
        parsed(model + "observe y[1] = 4")


def test_a_further_question_names_items_and_lists():
    solution = sb.derive("r ~ Gamma(2, rate=1)\nx = [1, 3, 5]\ny ~ Poisson(r x)\nobserve y = [2, ?, 7]")
    assert solution.ask("mean(y[2])").exact == solution.ask("mean(x[2] r)").exact == 3 * Rational(2 + 9, 1 + 6)


def test_a_saved_derivation_verifies(tmp_path):
    text = "r ~ Gamma(2, rate=1)\nx = [0.5, 3, 5]\ny[i] ~ Poisson(r x[i])\nobserve y = [2, ?, 7]\nask mean(y[2])"
    sb.derive(text).save(tmp_path / "saved.json")
    assert sb.verify(tmp_path / "saved.json").accepted


def test_a_template_varies_a_range_and_a_list():
    template = parse_template(
        "vary n in 2..3\nvary c in 1..9\nvary x in [[1, 2, 3], [4, 5, 6]]\nr ~ Gamma(2, rate=1)\n"
        "y[i] ~ Poisson(c r x[i]) for i in 1..n\nobserve y[n] = c"
    )
    model = template.model({"n": 2, "c": 7, "x": template.choices("x", {"n": 2, "c": 7})[1]})
    assert (
        model
        == parsed(model_text(model))
        == parsed(RATE + "y_1 ~ Poisson(7*r*4); y_2 ~ Poisson(7*r*5); observe y_2 = 7")
    )


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("y[i] ~ Poisson(1)", "for i in 1..10"),
        ("y[i] ~ Poisson(1) for i in 3..1", "is empty"),
        ("y[i] ~ Poisson(1) for i in -1..1", "from 0"),
        ("y[i] ~ Poisson(1) for i = 1..3", "for i in 1..10"),
        ("y[i] ~ Poisson(1) for i in 1:3", "for i in 1..10"),
        ("y ~ Poisson(1) for i in 1..3", r"Write y\[i\] ~"),
        ("y[i, j] ~ Poisson(1)", "one index"),
        ("k ~ Poisson(1); y[i] ~ Poisson(1) for i in 1..k", r"Sum\(k, DISTRIBUTION\)"),
        ("i = 2; y[i] ~ Poisson(1) for i in 1..3", "cannot be an index"),
        ("z[t] ~ Poisson(z[t-1]) for t in 1..3", "first step on a line of its own"),
        (CHAIN + "z[t] ~ Poisson(1) for t in 1..3", r"z\[1\] is already declared"),
        (CHAIN + "z[t] ~ Poisson(z[t]) for t in 2..3", r"no z\[2\]"),
        (CHAIN + "z[t] ~ Poisson(sum(z)) for t in 2..3", "still being declared"),
        (CHAIN + "z ~ Poisson(1)", "already declared"),
        ("y_2 = 1; y[i] ~ Poisson(1) for i in 1..3", "Where i = 2: y_2 is already declared"),
        ("x = [1, 2]; y[i] ~ Poisson(x[i]) for i in 1..3", "Where i = 3: .* from 1 to 2"),
        ("x = [1, 0]; y ~ Poisson(1/x)", "divides by zero"),
        ("x = [1, ?]; y[i] ~ Poisson(x[i])", "Item 2 of x is missing"),
        ("x = [1, ?]; y ~ Poisson(sum(x))", "has a missing value"),
        ("x = [1, 2]; w = [1, 2, 3]; y ~ Poisson(x w)", "w has 3 items, not 2"),
        ("x = [1, 2]; w = [1, 2, 3]; y[i] ~ Poisson(x[i] w[i])", "range is unclear"),
        ("x = [1, 2]; y[i] ~ Poisson(x) for i in 1..2", "Pick one item"),
        ("y[i] ~ Poisson(1) for i in 1..3; observe y = [1, 2]", "y has 3 items, but this has 2"),
        ("y[i] ~ Poisson(i) for i in 1..3; observe y = [1, 2]", "y has 3 items, but this has 2"),
        ("y[i] ~ Poisson(i) for i in 1..3; observe y = [1: 3]", "A tally does not say"),
        ("y[i] ~ Poisson(i) for i in 1..3; observe y = 1", r"observe y\[1\] ="),
        ("y[i] ~ Poisson(i) for i in 1..3; observe y", "Give the values"),
        ("y[i] ~ Poisson(i) for i in 1..3; observe y[1] = ?", "only in a list"),
        ("y ~ Poisson(1); observe y = 1 for i in 1..3", "Nothing here uses i"),
        ("y[i] ~ Poisson(i) for i in 1..3; ask mean(y)", r"y\[i\] and end the line with: for i in 1..3"),
        ("y ~ Poisson(1); ask mean(sum(y))", "takes a list"),
        ("M = [1, 2]; z[i] ~ Bernoulli(1/2) for i in 1..2; y[i] ~ Poisson(M[z[i]])", "when z_1 is 0"),
    ],
)
def test_a_slip_is_named(text, advice):
    with pytest.raises(InputError, match=advice) as raised:
        parsed(text)
    assert raised.value.place is not None


def test_a_huge_range_is_refused_before_it_is_expanded():
    with pytest.raises(LimitExceeded, match="indexed items"):
        parsed("y[i] ~ Poisson(i) for i in 1..10^15")


EXPOSURE = RATE + "y ~ Poisson(r x); ask mean(r)"
MEAN = Rational(2 + 2 + 7, 1) / (1 + Rational(1, 10) + 5)


@pytest.mark.parametrize(
    "data",
    [
        {"x": [0.1, 3, Fraction(5)], "y": (2, None, 7)},
        {"x": [Decimal("0.1"), 3, 5], "y": [2, "?", 7], "unused": object()},
        {"x": np.array([0.1, 3, 5], np.float32), "y": np.array([2, np.nan, 7])},
        {"x": pd.Series([0.1, 3, 5], dtype="float32"), "y": pd.Series([2, None, 7], dtype="Int64", index=[9, 8, 7])},
        {"x": [0.1, 3, 5], "y": np.ma.masked_equal([2, -1, 7], -1)},
        pd.DataFrame({"x": [0.1, 3, 5], "y": [2, None, 7], "when": pd.to_datetime(["2020"] * 3), "i": 0}),
        pa.table({"x": pa.array([0.1, 3, 5], pa.float32()), "y": [2, None, 7]}),
    ],
)
@pytest.mark.parametrize("line", ["", "; observe y", "; observe y = y"])
def test_data_come_from_python(data, line):
    assert parsed(EXPOSURE + line, data=data) == parsed("x = [0.1, 3, 5];" + EXPOSURE + "; observe y = [2, ?, 7]")


def test_python_gives_numbers_matrices_labels_and_truth_values():
    data = {"n": np.int64(2), "M": np.array([[1, 2], [3, 4]]), "g": ["a", "b"], "hit": np.array([True, False])}
    text = 'z[i] ~ Categorical(M[i]) for i in 1..n; y[i] ~ Bernoulli(if g[i] = "a" then 1/2 else 1/3); observe y = hit'
    written = 'M = [[1, 2], [3, 4]]; g = ["a", "b"]; hit = [1, 0];' + text.replace("..n", "..2")
    assert parsed(text, data=data) == parsed(written)
    assert answers(EXPOSURE, data={"x": [0.1, 5], "y": [2, 7]}) == [MEAN]


def test_a_column_of_a_frame_is_not_observed_beside_an_observe_line():
    frame = pd.DataFrame({"x": [0.1, 5], "y": [2, 7], "r": [3, 3]})
    assert answers(EXPOSURE + "; observe y", data=frame) == [MEAN]


@pytest.mark.parametrize(
    ("text", "data", "advice"),
    [
        (EXPOSURE, [1, 2], "data is a dict"),
        (EXPOSURE, {"x": [1, "a"]}, "all numbers, all text"),
        (EXPOSURE, {"x": [1, float("inf")]}, "finite"),
        (EXPOSURE, {"x": {1, 2}}, "not set"),
        (EXPOSURE, {"x": np.ones((2, 2, 2))}, "two dimensions"),
        (EXPOSURE, {"x": None}, "no value for x"),
        (EXPOSURE, {"x": ['a"\nask']}, "double quote"),
        (EXPOSURE, {"x": iter(int, 1)}, "limit"),
        (EXPOSURE, {"X": [1]}, "names none of the data"),
        (EXPOSURE + "; observe y = [1]", {"x": [1], "r": 2}, "add: observe r"),
        ("x = [1];" + EXPOSURE, {"x": [2]}, "also in the data"),
    ],
)
def test_bad_data_are_named(text, data, advice):
    with pytest.raises(InputError, match=advice):
        parsed(text, data=data)


def test_columns_are_lists_and_their_empty_cells_are_missing(tmp_path):
    (tmp_path / "d.csv").write_text("x,y,g\n0.1,2,a\n3,,b\n5,7,a\n6,NA,a\n")
    written = parsed("x = [0.1, 3, 5, 6];" + EXPOSURE + "; observe y = [2, ?, 7, ?]")
    seen = '; observe y = column("d.csv", "y")'
    assert parsed('x = column("d.csv", "x");' + EXPOSURE + seen, folder=tmp_path) == written
    assert parsed(EXPOSURE.replace("r x", 'r column("d.csv", "x")') + seen, folder=tmp_path) == written
    labelled = 'y[i] ~ Poisson(if g[i] = "a" then 1 else 2)'
    assert parsed('g = column("d.csv", "g");' + labelled, folder=tmp_path) == parsed(
        'g = ["a", "b", "a", "a"];' + labelled
    )
    assert parsed(RATE + "y ~ Poisson(r)" + seen, folder=tmp_path) == parsed(
        RATE + "y ~ Poisson(r); observe y = [2, 7]"
    )


def test_labels_that_differ_only_by_a_slip_are_refused(tmp_path):
    (tmp_path / "d.csv").write_text("kind,gene\njet,Aa\nJet,aa\n")
    assert (
        parsed('g = column("d.csv", "gene"); y ~ Point(g)', folder=tmp_path).variables[1].law.arguments[0].name == "aa"
    )
    with pytest.raises(InputError, match='line 3: "Jet" is nearly "jet"'):
        parsed('g = column("d.csv", "kind")', folder=tmp_path)


def test_a_cell_takes_the_notebooks_variables():
    shell = InteractiveShell.instance()
    try:
        shell.run_line_magic("reload_ext", "symbayes")
        shell.user_ns.update(
            x=[0.1, 5], y=np.array([2, 7]), i=1, e=3, r=4, frame=pd.DataFrame({"x": [0.1, 5], "y": [2, 7]})
        )
        model = "r ~ Gamma(2, rate=1)\ny[i] ~ Poisson(r x[i] log(e))\nask mean(r)\n"
        assert shell.run_cell_magic("bayes", "", model + "observe y").answers[0].exact == MEAN
        assert shell.run_cell_magic("bayes", "--data frame", model).answers[0].exact == MEAN
        assert shell.run_cell_magic("bayes", "", model).answers[0].exact == 2  # nothing is observed unasked
    finally:
        InteractiveShell.clear_instance()


def test_an_empty_line_of_a_lone_column_keeps_its_place(tmp_path):
    (tmp_path / "d.csv").write_text('y\n\n2\n""\n7\n\n')
    model = "y[t] ~ Poisson(t); observe y = "
    assert parsed(model + 'column("d.csv", "y")', folder=tmp_path) == parsed(model + "[?, 2, ?, 7]")
