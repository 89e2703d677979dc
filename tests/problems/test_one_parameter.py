"""Problems with one continuous parameter."""

from fractions import Fraction
from math import comb, prod

from tests.problems.marking import assert_answers
from tests.problems.oracle import Curve, Digits, Named, Table, beta, mp, normal, poisson


def test_linkage():
    """Animals fall into four classes with chances set by one linkage parameter."""
    model = """
        t ~ uniform(0,1)
        y ~ Multinomial(197, [1/2 + t/4, (1-t)/4, (1-t)/4, t/4])
        observe y = [125, 18, 20, 34]
        ask mean(t)
        ask mode(t)
        ask interval(t, 95%)
    """
    posterior = Curve(lambda t: (2 + t) ** 125 * (1 - t) ** 38 * t**34 / 1e30, 0, 0.4, 0.6, 0.8, 1)
    assert_answers(
        model,
        [
            posterior.mean(),
            posterior.mode(0.62),
            [[posterior.quantile(mp.mpf(1) / 40, 0.52), posterior.quantile(mp.mpf(39) / 40, 0.72)]],
        ],
    )


def test_fewer_than_three():
    """A coin with a Beta(4, 4) prior gave fewer than 3 heads in 10."""
    model = """
        θ ∼ beta(4,4)
        y|θ ~ binomial(10, θ)
        observe y<3
        ask mean(θ)
        ask mode(θ)
        ask median(θ)
        ask hdi(θ, .9)
    """
    posterior = Curve(lambda t: beta(t, 4, 4) * sum(comb(10, k) * t**k * (1 - t) ** (10 - k) for k in range(3)), 0, 1)
    assert_answers(
        model,
        [
            posterior.mean(),
            Digits(posterior.mode(0.28)),
            Digits(posterior.quantile(0.5, 0.3)),
            [posterior.hdi(mp.mpf(9) / 10, 0.11, 0.48)],
        ],
    )


def test_uniform_claim_rate():
    """A claim rate is uniform on 0 to 5, and there was at least one claim."""
    model = """
        lambda ~ Uniform(0,5)
        N ~ Poisson(lambda)
        M ~ Poisson(lambda)
        observe N >= 1
        ask mean(lambda)
        ask P(M = 0)
        ask median(lambda)
    """
    posterior = Curve(lambda v: 1 - mp.exp(-v), 0, 5)
    assert_answers(model, [posterior.mean(), posterior.mean(lambda v: mp.exp(-v)), Digits(posterior.quantile(0.5, 3))])


def test_lomax_losses():
    """A loss has density θ/(x + θ)², with prior 1/θ² above 1. It was 3."""
    model = """
        theta ~ Density(1/theta^2, 1, oo)
        x ~ Density(theta/(x+theta)^2, 0, oo)
        observe x = 3
        ask P(theta > 2)
        ask mean(theta)
    """
    posterior = Curve(lambda t: 1 / t / (3 + t) ** 2, 1, 10, mp.inf)
    assert_answers(model, [posterior.above(2), posterior.mean()])


def test_rising_losses():
    """A loss has density 2x/b² up to b, with prior 1/b² above 1. It was 2."""
    model = """
        b ~ Density(1/b^2, 1, oo)
        x ~ Density(2x/b^2, 0, b)
        y ~ Density(2y/b^2, 0, b)
        observe x = 2
        ask mean(y)
        ask P(y > 3)
        ask posterior(b)
    """
    posterior = Curve(lambda b: b ** (-4), 2, 3, mp.inf)
    assert_answers(
        model,
        [
            posterior.mean(lambda b: 2 * b / 3),
            posterior.mean(lambda b: max(0, 1 - 9 / b**2)),
            Named("Pareto(shape=3, minimum=2)"),
        ],
    )


def test_policy_limit():
    """Exponential losses of 400 and 700, and a third that passed the limit of 1000."""
    model = """
        m ~ InverseGamma(3, scale=2000)
        x ~ Exponential(mean=m)
        y ~ Exponential(mean=m)
        observe x = [400, 700]
        observe x > 1000
        ask posterior(m)
        ask mean(min(y, 1000))
        ask mean(max(y - 500, 0))
        ask quantile(y, .99)
    """
    assert_answers(
        model,
        [
            Named("InverseGamma(5, scale=4100)"),
            Fraction(1025) * (1 - Fraction(41, 51) ** 4),
            1025 * Fraction(41, 46) ** 4,
            4100 * (mp.root(100, 5) - 1),
        ],
    )


def test_weibull_bulbs():
    """Lifetimes are Weibull with shape 2, and one bulb still burns."""
    model = """
        t ~ InverseGamma(3, scale=10)
        x ~ Weibull(2, scale=sqrt(t))
        observe x = [1.2, 2.5, 3]
        observe x > 4
        ask mean(t)
        ask posterior(t)
    """
    assert_answers(
        model, [(10 + Fraction("1.44") + Fraction("6.25") + 9 + 16) / 5, Named("InverseGamma(6, scale=4269/100)")]
    )


def test_shifted_exponential():
    """Failures start after an unknown guarantee time."""
    model = """
        t ~ Exponential(rate=1)
        x ~ Density(exp(-(x - t)), t, oo)
        observe x = [10, 12, 15]
        ask mean(t)
        ask hdi(t, 0.9)
        ask median(t)
    """
    posterior = Curve(lambda t: mp.exp(2 * t), 0, 10)
    assert_answers(
        model, [posterior.mean(), [[posterior.quantile(mp.mpf(1) / 10, 8.8), 10]], posterior.quantile(0.5, 9.6)]
    )


def test_centred_uniform():
    """Readings lie within 1/2 of the truth."""
    model = """
        m ~ Normal(10, sd=2)
        x ~ Uniform(m - 1/2, m + 1/2)
        observe x = [11, 11.5, 11.7]
        ask mean(m)
        ask variance(m)
        ask mode(m)
    """
    posterior = Curve(lambda m: normal(m, 10, 2), "11.2", 11.5)
    assert_answers(model, [posterior.mean(), posterior.variance(), Fraction(56, 5)])


def test_background_counts():
    """A detector counts 5, against a known background of 3.2."""
    model = """
        s ~ Density(1, 0, oo)
        n ~ Poisson(s + 3.2)
        observe n = 5
        ask mean(s)
        ask quantile(s, 0.9)
        ask mode(s)
        ask hdi(s, 0.9)
    """
    posterior = Curve(lambda s: poisson(5, s + mp.mpf("3.2")), 0, 5, 20, mp.inf)
    q = posterior.quantile(mp.mpf(9) / 10, 6)
    assert_answers(model, [posterior.mean(), Digits(q), Fraction(9, 5), [[0, q]]])


def test_hardy_weinberg():
    """Genotypes follow Hardy–Weinberg proportions."""
    model = """
        q ~ Beta(1/2,1/2)
        g ~ Table("AA": q², "Aa": 2q(1-q), "aa": (1-q)²)
        n ~ Table("AA": q², "Aa": 2q(1-q), "aa": (1-q)²)
        observe g = ["AA": 5, "Aa": 12, "aa": 9]
        ask posterior(q)
        ask P(n = "Aa")
        ask mean(log(q/(1-q)))
    """
    assert_answers(
        model,
        [Named("Beta(45/2, 61/2)"), 2 * Fraction(45, 2) * Fraction(61, 2) / 53 / 54, mp.psi(0, 22.5) - mp.psi(0, 30.5)],
    )


def test_pooled_tests():
    """Of 20 pools of ten samples, 3 are positive."""
    model = """
        p ~ Beta(1,1)
        y ~ Binomial(20, 1 - (1-p)^10)
        observe y = 3
        ask mean(p)
        ask mode(p)
        ask quantile(p, 0.95)
    """
    posterior = Curve(lambda p: (1 - (1 - p) ** 10) ** 3 * (1 - p) ** 170, 0, 0.05, 0.2, 1)
    assert_answers(
        model, [posterior.mean(), 1 - mp.root(mp.mpf(17) / 20, 10), Digits(posterior.quantile(mp.mpf(19) / 20, 0.04))]
    )


def test_lighthouse():
    """A lighthouse 1 km out flashes at random angles. Where is it along the shore?"""
    model = """
        a ~ Uniform(-10, 10)
        x ~ StudentT(1, location=a, scale=1)
        observe x = [-2, -1, 0, 1.5, 2.5]
        ask mean(a)
        ask mode(a)
        ask P(a > 0)
    """
    posterior = Curve(lambda a: 1 / prod(1 + (a - x) ** 2 for x in (-2, -1, 0, 1.5, 2.5)), -10, -3, -1, 0, 1, 3, 10)
    assert_answers(model, [Digits(posterior.mean()), Digits(posterior.mode(-0.1)), Digits(posterior.above(0))])


def test_gamma_shape():
    """Three waits are Gamma with rate 1 and unknown shape."""
    model = """
        a ~ Exponential(rate=1)
        x ~ Gamma(a, rate=1)
        observe x = [1.5, 2.5, 3]
        ask mean(a)
    """
    assert_answers(model, [Digits(Curve(lambda a: mp.exp(-a) * 11.25**a / mp.gamma(a) ** 3, 0, 2, 5, 20, 80).mean())])


def test_minimum_height():
    """Only recruits over 165 cm are measured. What is the mean of all?"""
    model = """
        m ~ Normal(170, sd=10)
        y ~ Truncated(Normal(m, sd=7), 165, oo)
        observe y = [168, 175]
        ask mean(m)
    """
    assert_answers(
        model,
        [
            Digits(
                Curve(
                    lambda m: normal(m, 170, 10) * normal(168, m, 7) * normal(175, m, 7) / mp.ncdf((m - 165) / 7) ** 2,
                    70,
                    140,
                    160,
                    180,
                    230,
                ).mean()
            )
        ],
    )


def test_peak_of_a_triangle():
    """Where is the peak of a triangular density?"""
    model = """
        t ~ Uniform(1, 5)
        x ~ Triangular(0, t, 6)
        observe x = [2, 3]
        ask mean(t)
    """
    assert_answers(
        model, [Curve(lambda t: prod(x / t if x < t else (6 - x) / (6 - t) for x in (2, 3)), 1, 2, 3, 5).mean()]
    )


def test_dispersion():
    """Counts are negative binomial, with an unknown number of successes."""
    model = """
        r ~ Gamma(2, rate=1)
        x ~ NegativeBinomial(successes=r, p=0.5)
        observe x = [1,3]
        ask mean(r)
    """
    assert_answers(model, [Curve(lambda r: r**3 * (r + 1) * (r + 2) * mp.exp(-r) / 4**r, 0, 3, 50).mean()])


def test_growth_factor():
    """A log growth rate is normal. What is the law of the growth itself?"""
    model = """
        m ~ Normal(0, sd=1)
        y ~ Normal(m, sd=1)
        observe y = 1
        growth = exp(m)
        ask posterior(growth)
    """
    assert_answers(model, [Named("LogNormal(1/2, variance=1/2)")])


def test_parameters_as_in_r():
    """One normal reading, with the parameters named as in a program."""
    model = """
        m ~ Normal(mu=0, sigma=2)
        y ~ Normal(μ=m, var=4)
        observe y = 3
        ask mean(m)
        ask variance(m)
    """
    posterior = Curve(lambda m: normal(m, 0, 2) * normal(3, m, 2), -20, 0, 3, 20)
    assert_answers(model, [posterior.mean(), posterior.variance()])


def test_off_the_scale():
    """One reading is 0.5, and another went off the scale at 1."""
    model = """
        m ~ Normal(0, sd=1)
        y ~ Normal(m, sd=1)
        observe y > 1
        observe y = 0.5
        ask mode(m)
        ask hdi(m, 0.9)
    """
    posterior = Curve(lambda m: normal(m, 0, 1) * normal(m, 0.5, 1) * mp.ncdf(m - 1), -8, 0, 2, 9)
    assert_answers(model, [Digits(posterior.mode(0.7)), [posterior.hdi(mp.mpf(9) / 10, -0.3, 1.7)]])


def test_rounded_reading():
    """A reading with sd 1 is rounded to 10, under a flat prior."""
    model = """
        m ~ Density(1,-oo,oo)
        y ~ Normal(m, sd=1)
        observe 9.5 < y < 10.5
        ask mean(m)
        ask variance(m)
    """
    assert_answers(model, [Digits(10), Digits(1 + Fraction(1, 12))])


def test_more_than_3000():
    """More than 3,000 of 5,000 said yes."""
    model = """
        p ~ Beta(2,3)
        y ~ Binomial(5000,p)
        observe y > 3000
        ask mean(p)
    """
    assert_answers(
        model,
        [Table(lambda k: (k + 1) * (5001 - k) * (5002 - k), range(3001, 5001)).mean(lambda k: Fraction(k + 2, 5005))],
    )


def test_pareto_tail():
    """Large claims are Pareto above 100, and one is known only to pass 1000."""
    model = """
        a ~ Gamma(2, rate=1)
        x ~ Pareto(shape=a, minimum=100)
        y ~ Pareto(shape=a, minimum=100)
        observe x = [150, 300]
        observe x > 1000
        ask mean(a)
        ask P(y > 500)
        ask median(y)
        ask mean(y)
    """
    r = 1 + mp.log(45)
    assert_answers(model, [4 / r, (r / (r + mp.log(5))) ** 4, 100 * mp.exp(r * (mp.root(2, 4) - 1)), "oo"])


def test_inspections():
    """Of five parts, two failed by hour 1, two between hours 1 and 2, and one lasted."""
    model = """
        r ~ Gamma(1, rate=1)
        t ~ Exponential(rate=r)
        u ~ Exponential(rate=r)
        v ~ Exponential(rate=r)
        observe t < 1
        observe t < 1
        observe 1 < u < 2
        observe 1 < u < 2
        observe v > 2
        ask mean(r)
        ask mode(r)
        ask mean(exp(-r))
        ask mean(1/r)
    """
    posterior = Curve(lambda r: mp.exp(-5 * r) * mp.expm1(-r) ** 4, 0, 2, mp.inf)
    assert_answers(model, [posterior.mean(), mp.log(mp.mpf(9) / 5), Fraction(1, 2), posterior.mean(lambda r: 1 / r)])


def test_two_cauchy_readings():
    """Two readings with Cauchy errors lie far apart."""
    model = """
        m ~ Density(1,-oo,oo)
        y ~ StudentT(1, location=m, scale=1)
        observe y = [-4, 4]
        ask mode(m)
        ask mean(m)
        ask variance(m)
        ask P(m > 4)
    """
    assert_answers(
        model,
        [
            [-mp.sqrt(15), mp.sqrt(15)],
            0,
            17,
            Curve(lambda m: 1 / (1 + (m - 4) ** 2) / (1 + (m + 4) ** 2), -mp.inf, -4, 0, 4, mp.inf).above(4),
        ],
    )


def test_species_abundance():
    """Two counts follow a logarithmic series."""
    model = """
        t ~ Uniform(0,1)
        x ~ Mass(t^x/x, 1, oo)
        observe x = [1,2]
        ask mean(t)
    """
    assert_answers(model, [Digits(Curve(lambda t: t**3 / mp.log(1 - t) ** 2, 0, 0.5, 1).mean())])


def test_squared_error():
    """A reading is off by a standard normal amount. How large is its square, typically?"""
    model = """
        e ~ Normal(0, sd=1)
        ask median(e^2)
        ask P(e^2 < 2)
    """
    assert_answers(model, [2 * mp.erfinv(0.5) ** 2, mp.erf(1)])


def test_two_camps():
    """A prior with two equal humps keeps them after a reading halfway between."""
    model = """
        m ~ Mixture(Normal(1, sd=1): 1, Normal(6, sd=1): 1)
        y ~ Normal(m, sd=4)
        observe y = 3.5
        ask mode(m)
    """
    posterior = Curve(lambda m: (normal(m, 1, 1) + normal(m, 6, 1)) * normal(3.5, m, 4), -mp.inf, mp.inf)
    assert_answers(model, [[posterior.mode(1.1), posterior.mode(5.9)]])


def test_unequal_camps():
    """A hair's more weight on one hump makes it the only mode."""
    model = """
        m ~ Mixture(Normal(1, sd=1): 1, Normal(6, sd=1): 1 + 10^-30)
        ask mode(m)
    """
    assert_answers(model, [Digits(Curve(lambda m: normal(m, 1, 1) + normal(m, 6, 1), 0, 7).mode(6))])


def test_logarithms_near_zero():
    """A divisor that is the logarithm of a number near 1."""
    model = """
        x ~ Exponential(rate=3)
        ask mean(1/log(1 + exp(-x)))
    """
    assert_answers(model, [Digits(mp.quad(lambda u: 3 * u * u / mp.log1p(u), [0, 1]))])


def test_many_heavy_tailed_readings():
    """Forty readings with Student errors."""
    readings = [f"{(37 * k % 101 - 30) / 10:.1f}" for k in range(40)]
    model = f"""
        m ~ Normal(0, sd=10)
        y ~ StudentT(4, location=m, scale=2)
        observe y = [{", ".join(readings)}]
        ask mean(m)
        ask P(m > 2)
    """

    def weight(m):
        return 1e20 * normal(m, 0, 10) * mp.fprod((1 + (m - mp.mpf(y)) ** 2 / 16) ** -2.5 for y in readings)

    posterior = Curve(weight, -20, 0, 1, 2, 3, 4, 20)
    assert_answers(model, [Digits(posterior.mean()), Digits(posterior.above(2))])


def test_a_million_counts():
    """The posterior is a narrow peak, far from 0."""
    model = """
        r ~ LogNormal(0, sd=1)
        y ~ Poisson(r)
        observe y = 1000000
        ask mean(r)
    """
    with mp.workdps(30):
        ends = range(985_000, 1_015_001, 5_000)
        mean = Curve(lambda r: poisson(10**6, r) * mp.exp(100 - mp.log(r) ** 2 / 2) / r, *ends).mean()
    assert_answers(model, [Digits(mean)])


def test_an_arctangent():
    model = """
        x ~ Density(1/(1 + x^2), 0, 1)
        ask mean(x)
        ask mean(1/(x - 1/2)^2)
    """
    assert_answers(model, [Curve(lambda x: 1 / (1 + x * x), 0, 1).mean(), "oo"])


def test_three_humps_that_merge():
    model = """
        m ~ Mixture(Normal(-1, sd=1): 1, Normal(0, sd=1): 1, Normal(1, sd=1): 1)
        ask mode(m)
    """
    assert_answers(model, ["0"])


def test_sharp_humps_of_equal_height():
    model = """
        p ~ Mixture(Beta(80, 20): 1, Beta(20, 80): 1)
        ask mode(p)
    """
    assert_answers(model, [[Fraction(19, 98), Fraction(79, 98)]])  # each hump shifts the other's peak by under 10⁻³⁰


def test_a_region_far_below_a_spike():
    model = """
        m ~ Mixture(Normal(0, sd=0.000001): 1, StudentT(1, location=0, scale=100): 1)
        ask hdi(m, 0.95)
    """
    end = 100 * mp.tan(mp.mpf("0.45") * mp.pi)
    assert_answers(model, [Digits([[-end, end]])])


def test_a_prior_that_is_infinite_at_both_ends():
    model = """
        p ~ Mixture(Beta(1/2, 1/2): 1, Beta(5, 5): 1)
        ask mode(p)
    """
    assert_answers(model, [[0, 1]])


def test_a_spike_and_a_slab_that_nears_zero():
    """The slab gives the wait an infinite mean."""
    model = """
        r ~ Mixture(Point(1): 1, Beta(0.3, 3): 0.3)
        y ~ Exponential(rate=r)
        z ~ Exponential(rate=r)
        observe y >= 1
        ask mean(z)
    """
    assert_answers(model, ["oo"])
