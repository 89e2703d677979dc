"""Every declared family against SciPy and quadrature, and every conjugate pair by name."""

import mpmath
import pytest
import sympy
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.notation import to_sympy
from symbayes.steps.nodes import substitute

EXAMPLES = {
    "Beta(2.5, 3)": stats.beta(2.5, 3),
    "Uniform(-1, 3)": stats.uniform(-1, 4),
    "Gamma(2.5, scale=2)": stats.gamma(2.5, scale=2),
    "InverseGamma(4.5, scale=2)": stats.invgamma(4.5, scale=2),
    "Exponential(mean=3)": stats.expon(scale=3),
    "Pareto(shape=3.5, minimum=1/2)": stats.pareto(3.5, scale=0.5),
    "Normal(1, precision=4)": stats.norm(1, 0.5),
    "LogNormal(0.2, sd=0.5)": stats.lognorm(0.5, scale=mpmath.fp.exp(0.2)),
    "StudentT(5, location=1, scale=2)": stats.t(5, 1, 2),
    "Weibull(1.5, scale=2)": stats.weibull_min(1.5, scale=2),
    "HalfNormal(sd=2)": stats.halfnorm(scale=2),
    "Laplace(1/2, 2)": stats.laplace(0.5, 2),
    "ChiSquared(5)": stats.chi2(5),
    "Lomax(shape=3.5, scale=2)": stats.lomax(3.5, scale=2),
    "Hypergeometric(20, 7, 5)": stats.hypergeom(20, 7, 5),
    "Bernoulli(0.3)": stats.bernoulli(0.3),
    "Binomial(50, 0.03)": stats.binom(50, 0.03),
    "Poisson(2.5)": stats.poisson(2.5),
    "Geometric(0.3, start=1)": stats.geom(0.3),
    "NegativeBinomial(successes=2.5, p=0.6)": stats.nbinom(2.5, 0.6),
    "DiscreteUniform(-20, 40)": stats.randint(-20, 41),
    "BetaBinomial(40, 0.5, 9)": stats.betabinom(40, 0.5, 9),
    "Triangular(0, 1/2, 3)": stats.triang(1 / 6, 0, 3),
    "Truncated(Normal(1, sd=2), 0, 4)": stats.truncnorm(-0.5, 1.5, 1, 2),
}


NO_MEAN = {"Cauchy(1/2, 2)": stats.cauchy(0.5, 2), "HalfCauchy(5)": stats.halfcauchy(scale=5)}


def test_every_family_has_an_example():
    assert set(FAMILIES) <= {text.partition("(")[0] for text in EXAMPLES | NO_MEAN}


@pytest.mark.parametrize(("text", "peer"), NO_MEAN.items(), ids=NO_MEAN)
def test_a_family_with_no_mean_agrees_with_scipy(text, peer):
    model = f"x ~ {text}\nask P(x <= 3)\nask density(x, 3)\nask quantile(x, 0.8)"
    found = [float(answer) for answer in sb.derive(model, digits=12).answers]
    assert found == pytest.approx([peer.cdf(3), peer.pdf(3), peer.ppf(0.8)], rel=1e-9)


def test_a_hypergeometric_count_starts_above_zero_when_the_failures_run_out():
    found = sb.derive("k ~ Hypergeometric(10, 8, 5)\nask P(k <= 2)\nask P(k = 3)").answers
    assert [float(answer) for answer in found] == pytest.approx([0, stats.hypergeom(10, 8, 5).pmf(3)])


@pytest.mark.parametrize(("text", "peer"), EXAMPLES.items(), ids=EXAMPLES)
def test_a_family_is_normalised_and_agrees_with_scipy(text, peer):
    model = (
        f"x ~ {text}\nask P(x > -1000000 or x < 0)\nask P(x <= 1)\nask mean(x)\nask variance(x)\nask quantile(x, 0.8)"
    )
    found = [float(answer) for answer in sb.derive(model, digits=12).answers]
    assert found == pytest.approx([1, peer.cdf(1), peer.mean(), peer.var(), peer.ppf(0.8)], rel=1e-9)


@pytest.mark.parametrize(("text", "peer"), EXAMPLES.items(), ids=EXAMPLES)
def test_a_declaration_agrees_with_scipy(text, peer):
    law = parse_model(f"x ~ {text}").variables[0].law
    if family := FAMILIES.get(law.family):
        values = family_arguments(family, law) | {X: sympy.S.One if family.discrete else sympy.Rational(3, 4)}
        declared = [family.density, family.mean, family.variance]
        expected = [peer.pmf(1) if family.discrete else peer.pdf(0.75), peer.mean(), peer.var()]
        for formula, value in zip(declared, expected, strict=True):
            assert formula is None or float(to_sympy(substitute(formula, values))) == pytest.approx(value)
    else:
        assert float(sb.derive(f"x ~ {text}").ask("density(x, 3/4)")) == pytest.approx(peer.pdf(0.75))


exp, log, oo = mpmath.exp, mpmath.log, mpmath.inf
PRIORS = {
    "Beta": ("Beta({a}, {b})", lambda t, a, b: t ** (a - 1) * (1 - t) ** (b - 1), lambda a, b: [0, 0.5, 1]),
    "Gamma": ("Gamma({a}, rate={b})", lambda t, a, b: t ** (a - 1) * exp(-b * t), lambda a, b: [0, 1, 5, oo]),
    "InverseGamma": (
        "InverseGamma({a}, scale={b})",
        lambda t, a, b: t ** (-a - 1) * exp(-b / t),
        lambda a, b: [0, 1, 5, oo],
    ),
    "Normal": (
        "Normal({a}, variance={b})",
        lambda t, a, b: exp(-((t - a) ** 2) / (2 * b)),
        lambda a, b: [-oo, 0, 3, 6, oo],
    ),
    "Pareto": ("Pareto(shape={a}, minimum=1)", lambda t, a, b: t ** (-a - 1), lambda a, b: [1, 2, 3, 4, 5, 6, oo]),
}
# The prior, the likelihood of y = k as a model and as a function, and the posterior when a, b and k are symbols.
PAIRS = [
    ("Beta", "Binomial(9, t)", lambda t, k: t**k * (1 - t) ** (9 - k), "Beta(a + k, b - k + 9)"),
    ("Beta", "Geometric(t, start=0)", lambda t, k: t * (1 - t) ** k, "Beta(a + 1, b + k)"),
    ("Beta", "NegativeBinomial(successes=3, p=t)", lambda t, k: t**3 * (1 - t) ** k, "Beta(a + 3, b + k)"),
    ("Gamma", "Poisson(t)", lambda t, k: t**k * exp(-t), "Gamma(a + k, rate=b + 1)"),
    ("Gamma", "Exponential(rate=t)", lambda t, k: t * exp(-t * k), "Gamma(a + 1, rate=b + k)"),
    ("Gamma", "Gamma(3, rate=t)", lambda t, k: t**3 * exp(-t * k), "Gamma(a + 3, rate=b + k)"),
    ("Gamma", "Pareto(shape=t, minimum=1)", lambda t, k: t * k ** (-t), "Gamma(a + 1, rate=b + log(k))"),
    ("Gamma", "Normal(0, precision=t)", lambda t, k: t**0.5 * exp(-t * k**2 / 2), "Gamma(a + 1/2, rate=k**2/2 + b)"),
    (
        "InverseGamma",
        "Normal(0, variance=t)",
        lambda t, k: exp(-(k**2) / (2 * t)) / t**0.5,
        "InverseGamma(a + 1/2, scale=k**2/2 + b)",
    ),
    ("InverseGamma", "Exponential(mean=t)", lambda t, k: exp(-k / t) / t, "InverseGamma(a + 1, scale=b + k)"),
    (
        "Normal",
        "Normal(t, sd=1)",
        lambda t, k: exp(-((k - t) ** 2) / 2),
        "Normal((b*k + a)/(b + 1), variance=b/(b + 1))",
    ),
    (
        "Normal",
        "LogNormal(t, sd=1)",
        lambda t, k: exp(-((log(k) - t) ** 2) / 2),
        "Normal((b*log(k) + a)/(b + 1), variance=b/(b + 1))",
    ),
    ("Pareto", "Uniform(0, t)", lambda t, k: (t > k) / t, "Pareto(shape=a + 1, minimum=k)"),
]
NAMES = [f"{prior}-{likelihood}" for prior, likelihood, *_ in PAIRS]


def parameters(family):
    """The name and the parameters in a family's text, as SymPy expressions."""
    name, _, arguments = family.partition("(")
    bare = ",".join(part.rpartition("=")[2] for part in arguments[:-1].split(","))
    return name, sympy.sympify(f"[{bare}]")


@pytest.mark.parametrize(("prior", "likelihood", "_", "posterior"), PAIRS, ids=NAMES)
def test_a_pair_is_recognised_with_symbols(prior, likelihood, _, posterior):
    law = PRIORS[prior][0].format(a="a", b="b")
    solution = sb.derive(
        f"assume a > 0\nassume b > 0\nassume integer 2 <= k <= 9\nt ~ {law}\ny ~ {likelihood}\nobserve y = k"
    )
    (name, found), (wanted_name, wanted) = parameters(solution.posterior.family), parameters(posterior)
    assert (solution.status, name) == ("proved", wanted_name)
    assert [sympy.simplify(x - y) for x, y in zip(found, wanted, strict=True)] == [0, 0]


@pytest.mark.parametrize(("prior", "likelihood", "function", "_"), PAIRS, ids=NAMES)
@settings(max_examples=settings().max_examples // 8)
@given(
    a=st.sampled_from([1.5, 2, 3.25]),
    b=st.sampled_from([1, 2.5]),
    data=st.lists(st.integers(1, 6), min_size=1, max_size=3),
)
def test_a_pair_agrees_with_quadrature(prior, likelihood, function, _, a, b, data):
    law, density, breaks = PRIORS[prior]
    solution = sb.derive(f"t ~ {law.format(a=a, b=b)}\ny ~ {likelihood}\nobserve y = {data}")

    def area(power):
        return mpmath.quad(
            lambda t: t**power * density(t, a, b) * mpmath.fprod(function(t, k) for k in data), breaks(a, b)
        )

    with mpmath.workdps(25):
        assert float(solution.posterior.mean()) == pytest.approx(float(area(1) / area(0)), rel=1e-9)
    assert solution.posterior.family.startswith(f"{prior}(")


@pytest.mark.parametrize(("likelihood", "seen"), [("Categorical(p)", "[3, 1, 3]"), ("Multinomial(3, p)", "[1, 0, 2]")])
def test_dirichlet(likelihood, seen):
    model = f"assume a > 0\np ~ Dirichlet([a, 1/2, a])\ny ~ {likelihood}\nobserve y = {seen}"
    solution, a = sb.derive(model), sympy.Symbol("a")
    assert solution.posterior.family == "Dirichlet([a + 1, 1/2, a + 2])"
    assert sympy.simplify(solution.ask("mean(p[3])").exact - (a + 2) / (2 * a + sympy.Rational(7, 2))) == 0


def test_normal_inverse_gamma_with_symbols():
    solution = sb.derive("""
        assume a > 0
        assume b > 0
        assume k > 0
        assume m
        assume x
        v ~ InverseGamma(a, scale=b)
        mu ~ Normal(m, variance=v/k)
        y ~ Normal(mu, variance=v)
        observe y = x
    """)
    a, b, k, m, x = sympy.symbols("a b k m x")
    scale = b + k * (x - m) ** 2 / (2 * (k + 1))
    expected = {
        "v": ("InverseGamma", [a + sympy.S.Half, scale]),
        "mu": ("StudentT", [2 * a + 1, (k * m + x) / (k + 1), sympy.sqrt(scale / ((a + sympy.S.Half) * (k + 1)))]),
    }
    assert "normal–inverse-Gamma" in solution.full().text()
    for name, (family, wanted) in expected.items():
        found = parameters(solution.posteriors[name].family)
        assert found[0] == family
        assert [sympy.simplify(p**2 - q**2) for p, q in zip(found[1], wanted, strict=True)] == [0] * len(wanted)


@pytest.mark.parametrize(
    ("model", "family"),
    [
        ("t ~ Beta(2, 3)\nz ~ Binomial(7, t)", "BetaBinomial(7, 2, 3)"),
        ("t ~ Gamma(2, rate=3)\nz ~ Poisson(t)", "NegativeBinomial(successes=2, p=3/4)"),
        ("t ~ Normal(1, sd=3)\nz ~ Normal(t, sd=4)", "Normal(1, variance=25)"),
        ("t ~ InverseGamma(2, scale=8)\nz ~ Normal(1, variance=t)", "StudentT(4, location=1, scale=2)"),
        ("t ~ Beta(2, 3)\nz ~ Bernoulli(t)", "Bernoulli(2/5)"),
    ],
)
def test_forecasts_by_name(model, family):
    assert sb.derive(f"{model}\nask posterior(z)").answers[0].family == family


def test_a_laplace_draw_whose_location_is_a_choice():
    model = "b ~ Uniform(0, 1)\ny ~ Laplace(if b > 1/2 then 0 else 1, 1)\nobserve y = 3/4\nask P(b > 1/2)"
    above, below = (stats.laplace(location).pdf(3 / 4) for location in (0, 1))
    assert float(sb.derive(model).answers[0]) == pytest.approx(above / (above + below))
