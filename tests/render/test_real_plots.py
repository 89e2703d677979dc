"""The charts of real models."""

import pytest
from matplotlib.figure import Figure
from scipy import stats

import symbayes as sb
from symbayes.api.coin import compare_priors
from symbayes.render.plots.style import wrapped

FLAT_LOGIT = "t ~ Density(1, -oo, oo); p = exp(t)/(1 + exp(t)); y ~ Binomial(10, p); observe y = 3"


def solved(model):
    return sb.derive(model.replace("; ", "\n"))


def drawn(document):
    return document.plot([Figure().add_subplot() for _ in range(6)])


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_legend_typesets_the_questions():
    ax = drawn(sb.coin(heads=9, tails=4, name="theta", ask=["P(theta >= 1/2)", "interval(theta, 0.995)"]))
    assert legend(ax) == ["prior", "posterior", "P(θ ≥ 1/2)", "99.5% central interval"]


def test_compared_variables_share_a_chart():
    model = "a ~ Beta(2, 5); b ~ Beta(6, 3); c ~ Beta(1, 2); d ~ Beta(2, 1); ask P(a > b); ask P(c > d)"
    first, second = drawn(solved(model))
    assert legend(second) == ["c: distribution", "d: distribution"]
    for line, law in zip(first.lines, (stats.beta(2, 5), stats.beta(6, 3)), strict=True):
        assert line.get_ydata() == pytest.approx(law.pdf(line.get_xdata()))


def test_one_of_several_parameters_has_its_marginal_prior():
    ax = drawn(solved("p ~ Dirichlet([1, 2, 3]); y ~ Categorical(p); observe y = 1; ask mean(p[1])"))
    for line, law in zip(ax.lines, (stats.beta(1, 5), stats.beta(2, 5)), strict=True):
        assert line.get_ydata() == pytest.approx(law.pdf(line.get_xdata()))


@pytest.mark.parametrize(("operator", "is_shaded"), [(">", False), (">=", True)])
def test_a_point_mass_is_shaded_only_inside_the_event(operator, is_shaded):
    coin = sb.coin("HT", prior="Mixture(Point(1/2): 1, Beta(2, 2): 1)", ask=f"P(h {operator} 1/2)")
    (shading,) = coin.page.charts()[0].shadings
    assert any(lo <= 0.5 <= hi for lo, hi in shading.spans) == is_shaded
    assert any(lo <= 0.51 <= hi for lo, hi in shading.spans)


def test_a_table_shades_the_values_asked_about():
    (chart,) = solved("x ~ Table(1: 1, 2: 1, 5: 2); ask P(x > 1)").page.charts()
    assert sorted(chart.shadings[0].spans) == [(2, 2), (5, 5)]


def test_each_prior_has_the_colour_of_its_posterior():
    priors, posteriors = drawn(compare_priors("HT", priors=["1/(h*(1 - h))", "Beta(2,2)"]))
    assert (legend(priors)[0], legend(posteriors)[0]) == ("prior Beta(2, 2)", "posterior from Beta(2, 2)")
    assert priors.lines[0].get_color() == posteriors.lines[0].get_color()


def test_a_letter_with_no_font_is_spelt_out():
    with pytest.warns(UserWarning, match="fonts-noto-cjk"):
        assert wrapped("я\U0003fff0", 30) == "я\\U0003fff0"


def stems(ax):
    return dict(zip(*(list(values) for values in ax.lines[-1].get_data()), strict=True))


def test_a_condition_is_part_of_what_is_plotted():
    ax = drawn(
        solved("rain ~ Bernoulli(0.2); wet ~ Bernoulli(if rain = 1 then 0.9 else 0.1); ask P(rain = 1 | wet = 1)")
    )
    assert list(stems(ax).values()) == pytest.approx([8 / 26, 18 / 26])
    assert ax.get_xlabel() == "rain, given wet = 1"
    assert legend(ax) == ["without the condition", "given the condition", "rain = 1"]


@pytest.mark.parametrize(
    ("model", "law", "start"),
    [
        ("x ~ Normal(0, sd=1); ask P(x > 2 | x > 1)", stats.truncnorm(1, 99), 2),
        ("x ~ Uniform(0, 1); y ~ Uniform(0, 1); ask P(x > 1/2 | x + y > 1)", stats.beta(2, 1), 0.5),
        ("p ~ Beta(2, 2); y ~ Binomial(5, p); ask P(p > 1/2 | y = 4)", stats.beta(6, 3), 0.5),
        ("a ~ Normal(1, sd=3); b ~ Normal(0, sd=4); ask P(a - b > 2)", stats.norm(1, 5), 2),
        (f"{FLAT_LOGIT}; ask P(p > 1/2)", stats.beta(3, 7), 0.5),
        ("p ~ Beta(8, 5); odds = p/(1 - p); ask P(odds > 2)", stats.betaprime(8, 5), 2),
    ],
)
def test_the_density_asked_about_is_drawn_with_its_tail_shaded(model, law, start):
    ax = drawn(solved(model))
    points, heights = ax.lines[-1].get_data()
    assert heights == pytest.approx(law.pdf(points))
    assert ax.collections[0].get_paths()[0].vertices[:, 0].min() == start


@pytest.mark.parametrize(
    "question", ["P(s < 6)", "P(a + b < 6)", "P(c + 3 >= a + b | a + b > 3)", "P(s = 7 | a != c)", "P(4 < a * b < 9)"]
)
def test_the_shaded_stems_add_up_to_the_answer(question):
    dice = "; ".join(f"{name} ~ DiscreteUniform(1, 6)" for name in "abc")
    solution = solved(f"{dice}; s = a + b; ask {question}")
    shaded = sum(height for _, height in drawn(solution).collections[-1].get_offsets())
    assert shaded == pytest.approx(float(solution.answers[0].exact))


def test_a_name_with_no_closed_density_gives_way_to_its_variables():
    charts = solved("a ~ Beta(40, 636); b ~ Beta(23, 659); r = a/(1 - a) * (1 - b)/b; ask mean(r)").page.charts()
    assert [chart.variable.name for chart in charts] == ["a", "b"]
