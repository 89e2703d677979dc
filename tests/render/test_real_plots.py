"""The charts of real models."""

import pytest
from matplotlib.figure import Figure
from scipy import stats

import symbayes as sb
from symbayes.api.coin import compare_priors
from symbayes.render.plots.style import wrapped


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
