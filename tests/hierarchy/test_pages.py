"""What a reader sees of a hierarchy: its page, its plots, its marks, and the reasons for a refusal."""

import pytest

import symbayes as sb
from symbayes.errors import InputError, Unsupported
from tests.hierarchy.samples import BIOASSAY, EIGHT, FLAT, PUMPS, SCHOOLS, asking


@pytest.fixture(scope="module")
def schools():
    return sb.derive(asking(EIGHT, "mean(theta[1])"))


def test_the_page_has_one_group_what_is_shared_and_a_table(schools):
    text = " ".join(schools.text().split())
    parts = ["θ_j | μ, τ, y_j ~ N(", "y_j | μ, τ ~ N(μ,", "μ | τ, y ~ N(", "f(τ | y) ∝", "≈ 11.40", "θ₁ 28 11.40 8.341"]
    places = [text.find(part) for part in parts]
    assert min(places) > 0 and places == sorted(places)
    assert text.count("dθ_j") == 1


@pytest.mark.parametrize(
    ("model", "word"), [(asking(EIGHT, "mean(mu)"), "se"), (BIOASSAY + "observe deaths = [0, 1, 3, 5]", "dose")]
)
def test_the_index_of_a_word_is_a_subscript(model, word):
    page = sb.derive(model, digits=2).latex()
    assert rf"{{{word}}}_" in page and rf"{word}\_" not in page


def test_the_plot_draws_the_groups_together(schools):
    shrinkage, spread = schools.page.charts()
    _, own, means = shrinkage.points
    assert own[0] == 28 and means[0] == pytest.approx(11.40, abs=0.02)
    assert spread.line[1][0] == pytest.approx(0.1026, abs=0.003)


@pytest.mark.parametrize("suffix", ["tex", "md", "ipynb", "pdf"])
def test_every_format_takes_the_page(schools, suffix, tmp_path):
    schools.save(path := tmp_path / f"page.{suffix}")
    assert suffix == "pdf" or "11.40" in path.read_text("utf-8")


def test_further_questions_and_levels_of_working(schools):
    assert schools.ask("mean(theta[1])").decimal.startswith("11.4002608704")
    assert "≈ 11.40" in schools.full().text()
    bare = sb.derive(asking(EIGHT, "mean(theta[1])"), working="none").text()
    assert "≈ 11.40" in bare and "∫" not in bare


def test_a_model_that_asks_nothing_gets_a_table():
    assert "τ 6.575" in " ".join(sb.derive(EIGHT).text().split())


def test_claims_are_marked():
    report = sb.check(EIGHT + "claim mean(theta[1]) = 11.4\nclaim mean(tau) = 5.2")
    assert [claim.verdict for claim in report.claims] == ["rounded", "wrong"]


def test_many_factors_in_two_parameters_get_fewer_digits_and_say_so():
    model = f"a ~ Flat(); b ~ Flat(); x = {[*range(20)]}; y ~ Poisson(exp(a + b x)); observe y = {[*range(20)]}"
    solution = sb.derive(asking(model, "mean(b)"), digits=30)
    assert len(solution.answers[0].decimal.lstrip("0.")) == 6 and "have 6 digits" in " ".join(solution.text().split())


TWO_SCHOOLS = "theta[j] ~ Normal(mu, sd=tau) for j in 1..2; y[j] ~ Normal(theta[j], sd=10); observe y = [28, 8]"
THREE_SCHOOLS = TWO_SCHOOLS.replace("1..2", "1..3").replace("8]", "8, -3]")


@pytest.mark.parametrize(
    ("model", "cause"),
    [
        ("mu ~ Flat(); tau ~ Density(1/tau, 0, oo)" + SCHOOLS, "improper.* as tau → 0"),
        (FLAT + TWO_SCHOOLS, "improper.* as tau → oo"),
        (asking(FLAT + THREE_SCHOOLS, "mean(mu)"), r"mean\(mu\) does not exist"),
        (BIOASSAY + "observe deaths = [0, 0, 5, 5]", "improper"),
        (BIOASSAY + "observe deaths = [0, 1, 3, 6]", "outside the support"),
        (asking(BIOASSAY + "observe deaths = [0, 1, 3, 5]", "mean(alpha/beta)"), "may not exist"),
        (
            "m ~ Uniform(-9, 9); s ~ Uniform(0, 9); y ~ Cauchy(m, s); observe y = [-2, -1, 0, 1.5, 2.5]",
            r"no bound on it as [^.]*\. You can",
        ),
        ("a = 2; b ~ Normal(1, sd=1)" + PUMPS, "Gamma needs b > 0"),
    ],
)
def test_what_has_no_answer_is_refused_with_its_cause(model, cause):
    with pytest.raises(InputError, match=cause):
        sb.derive(asking(model))


@pytest.mark.parametrize(
    ("model", "left"),
    [
        (
            FLAT + "u[j] ~ Normal(mu, sd=tau) for j in 1..40; y[j] ~ Poisson(exp(u[j])); observe y = " + str([3] * 40),
            "tau, u_1",
        ),
        (
            "a ~ Flat(); b ~ Flat(); c ~ Flat(); x = [1, 2]; y ~ Poisson(exp(a + b x + c x^2)); observe y = [2, 3]",
            "a, b and c",
        ),
        (asking(EIGHT, "hdi(tau, 0.9)"), "tau"),
    ],
)
def test_what_is_out_of_reach_is_refused_with_what_is_left(model, left):
    with pytest.raises(Unsupported, match=rf"integral over {left}.* is left.*full_conditional\("):
        sb.derive(asking(model))
