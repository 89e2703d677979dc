"""A reader can get each line of a page from those above it, and no letter has two meanings."""

from unicodedata import normalize

import pytest

import symbayes as sb

BOTTLES = (
    "mu ~ Normal(500, sd=5); y ~ Normal(mu, sd=3); observe y = [496.2, 498.9, 495.4, 499.1, 497.4]; "
    "next ~ Normal(mu, sd=3); ask P(mu < 500); ask interval(next, 0.95)"
)
COUNTS = "lam ~ Gamma(3, rate=2); y ~ Poisson(lam); observe y = [2, 0, 3, 1]; z ~ Poisson(lam)"
WAITS = "r ~ Gamma(1, rate=20); t ~ Exponential(rate=r); observe t = [1.4, 3.2, 0.9, 2]; ask mean(r)"
SAMPLE = "y ~ Normal(mu, variance=v); observe y = [22, 19, 24, 23, 21, 23]; ask interval(mu, 0.95)"
TESTS = (
    "P(D) = 0.004; P(A | D) = 0.95; P(A | not D) = 0.08; P(B | D) = 0.85; P(B | not D) = 0.01; "
    "observe A; ask P(D); ask P(B); observe not B; ask P(D)"
)
PAGES = {
    "digits": (BOTTLES, ["= 134/225 ≈", "/1.2958) ≈ Φ(1.872)", "next ≈ 497.5746 ±"], ["497.575"]),
    "a forecast": (
        f"{COUNTS}; ask P(z = 0); ask variance(z)",
        ["counting failures", "E[Var(z | λ) | y] + Var(E[z | λ] | y)"],
        ["lam", "6/(6 + 1)"],
    ),
    "a conjugate prior for both parameters": (
        f"v ~ InverseGamma(3, scale=8); mu ~ Normal(20, variance=v/2); {SAMPLE}",
        ["v^(−(ν₀/2 + 1)) v^(−1/2)", "√(38/(12 · 8)) ≈ 0.6292"],
        ["9/2"],
    ),
    "a pole": (f"v ~ Density(1/v, 0, oo); mu ~ Density(1, -oo, oo); {SAMPLE}", ["1/v for v > 0"], ["v ≥ 0"]),
    "no pole": ("x ~ Density(1/(1 + x)^3, 0, oo); ask P(x > 1)", ["for x ≥ 0"], []),
    "a defined chance": (
        'm ~ Table("A": 1, "B": 1); p = if m = "A" then 0.1 else 0.3; y ~ Binomial(4, p); z ~ Bernoulli(p); '
        "observe y = 2; ask P(z = 1)",
        ["P(z | m) = p, where"],
        [],
    ),
    "some of the data": (TESTS, ["Given A alone"], ["so far"]),
    "an exact total": (
        "h ~ Mixture(Point(1/2): 1, Uniform(0, 1): 1); y ~ Binomial(12, h); observe y = 10; ask P(h = 1/2)",
        ["2477/53248"],
        ["0.04652"],
    ),
    "censoring": (f"{WAITS.replace(', 2]', ']; observe t > 4')}", ["(−r · 1.4)"], []),
    "a Bayes factor before any data": ("h ~ Beta(2, 3); ask bayes_factor(h > 1/2)", ["there are no data"], []),
    "an urn": (
        "N ~ DiscreteUniform(12, 15); y ~ Hypergeometric(N, 8, 6); observe y = 2; ask mode(N)",
        ["for 6 drawn from N of which 8 count"],
        [],
    ),
    "a lettered name": ("muA ~ Normal(0, sd=1); ask P(muA > 1)", ["μ_A ~"], ["muA"]),
    "names that would look alike": (
        "lam ~ Gamma(2, rate=1); lambda ~ Gamma(3, rate=1); ask mean(lam); ask mean(lambda)",
        ["E[lam]", "E[λ]"],
        [],
    ),
    "a variable with a bar": (
        "xbar ~ Normal(0, sd=1); x ~ Normal(xbar, sd=1); observe x = [1, 2]; ask mean(xbar)",
        ["m_x = (1 + 2)/2"],
        ["x̄ = (1 + 2)/2"],
    ),
}


def page(model, **options):
    return normalize("NFC", " ".join(sb.derive(model.replace("; ", "\n"), **options).text().split()))


@pytest.mark.parametrize(("model", "present", "absent"), PAGES.values(), ids=PAGES)
def test_a_short_page(model, present, absent):
    text = page(model)
    assert [words for words in present if words not in text] == []
    assert [words for words in absent if words in text] == []


@pytest.mark.parametrize("model", [BOTTLES, WAITS])
def test_measurements_take_one_update_unless_all_are_asked_for(model):
    assert "Z₂" not in page(model, working="full")
    assert "Z₄" in page(model, working="full", steps="all")


def test_counts_are_still_taken_singly():
    assert "Z₄" in page(f"{COUNTS}; ask mean(lam)", working="full")


def test_a_normal_sample_goes_by_its_mean_and_its_squares():
    text = page(BOTTLES, working="full")
    assert "∑(y_i − ȳ)² = (−1.2)² + 1.5² + (−2)² + 1.7² + 0² = 10.58" in text
    assert "exp(−(10.58 + 5(μ − 497.4)²)/(2 · 3²))" in text
    assert "exp(−(497.4 − 500)²/(2(1.8 + 25)))" in text


def test_a_long_normal_sample_goes_by_its_totals():
    model = f"mu ~ Normal(0, sd=5); y ~ Normal(mu, sd=3); observe y = {list(range(1, 12))}; ask mean(mu)"
    assert "∑(y_i − ȳ)² = 506 − 11ȳ² = 110" in page(model, working="full")
