"""Problems with several parameters, or a choice of models."""

from fractions import Fraction
from math import comb, factorial

from tests.problems.marking import assert_answers
from tests.problems.oracle import Curve, Digits, Named, Table, beta, mp


def test_poll():
    """A poll finds 727, 583 and 137 for two candidates and the rest."""
    model = """
        p ~ Dirichlet([1,1,1])
        y ~ Multinomial(1447, p)
        observe y = [727, 583, 137]
        ask P(p[1] > p[2])
        ask mean(p[1] - p[2])
        ask sd(p[1]-p[2])
        ask P(p[1] > 0.5)
        ask mean(p[1]/(p[1]+p[2]))
    """
    assert_answers(
        model,
        [
            Fraction(sum(comb(1311, k) for k in range(728)), 2**1311),
            Fraction(144, 1450),
            mp.sqrt((mp.mpf(1312) / 1450 - (mp.mpf(144) / 1450) ** 2) / 1451),
            Fraction(sum(comb(1449, k) for k in range(728)), 2**1449),
            Fraction(728, 1312),
        ],
    )


def test_two_rates():
    """Two groups of mice have tumour counts with independent Gamma priors."""
    model = """
        A ~ Gamma(120, rate=10)
        B ~ Gamma(12, rate=1)
        ya ~ Poisson(A)
        yb ~ Poisson(B)
        observe ya = [12,9,12,14,13,13,15,8,15,6]
        observe yb = [11,11,10,9,9,8,7,10,6,8,8,9,7]
        ask P(B < A)
        ask mean(A/B)
        ask sd(A - B)
        ask P(A/B > 1.5)
    """
    assert_answers(
        model,
        [
            mp.betainc(125, 237, 0, mp.mpf(14) / 34, regularized=True),
            Fraction(237, 20) * Fraction(14, 124),
            mp.sqrt(mp.mpf(237) / 400 + mp.mpf(125) / 196),
            mp.betainc(125, 237, 0, mp.mpf(14) / 44, regularized=True),
        ],
    )


def test_difference_of_means():
    """Two normal means have known sds. How do they differ?"""
    model = """
        m1 ~ Normal(0, sd=10)
        m2 ~ Normal(0, sd=10)
        x ~ Normal(m1, sd=2)
        y ~ Normal(m2, sd=2)
        observe x = [5, 7]
        observe y = [3, 4]
        d = m1 - m2
        ask P(d > 1)
        ask posterior(d)
        ask interval(d, 0.95)
    """
    m = mp.mpf(125) / 51
    s = mp.sqrt(mp.mpf(200) / 51)
    assert_answers(
        model,
        [
            1 - mp.ncdf(1, m, s),
            Named("Normal(125/51, variance=200/51)"),
            [[m + k * s * mp.sqrt(2) * mp.erfinv(mp.mpf(19) / 20) for k in (-1, 1)]],
        ],
    )


def test_poisson_or_geometric():
    """Are the counts Poisson or geometric?"""
    model = """
        M ~ Bernoulli(1/2)
        l ~ Exponential(rate=1)
        p ~ Beta(1,1)
        y ~ Mixture(Poisson(l): M, Geometric(p, start=0): 1 - M)
        observe y = [1, 2, 0]
        ask bayes_factor(M = 1)
    """
    assert_answers(model, [Fraction(6, 2 * 4**4) / Fraction(36, 5040)])


def test_n_and_p():
    """Both the number of trials and the chance are unknown."""
    model = """
        N ~ DiscreteUniform(1, 30)
        p ~ Beta(2,2)
        y ~ Binomial(N, p)
        observe y = [5, 7, 6]
        ask mean(N)
        ask mean(p)
        ask mode(N)
    """
    posterior = Table(
        lambda n: Fraction(
            comb(n, 5) * comb(n, 6) * comb(n, 7) * factorial(19) * factorial(3 * n - 17), factorial(3 * n + 3)
        ),
        range(7, 31),
    )
    assert_answers(model, [posterior.mean(), posterior.mean(lambda n: Fraction(20, 3 * n + 4)), posterior.mode()])


def test_flat_mean_and_sd():
    """A normal has a flat prior on its mean and 1/σ on its sd."""
    model = """
        mu ~ Density(1, -oo, oo)
        sigma ~ Density(1/sigma, 0, oo)
        y ~ Normal(mu, sd=sigma)
        z ~ Normal(mu, sd=sigma)
        observe y = [10, 10, 12, 11, 9]
        ask mean(mu)
        ask variance(mu)
        ask mean(sigma^2)
        ask P(mu > 11)
        ask interval(z, 0.95)
    """
    t = Curve(lambda t: (1 + t * t / 4) ** (-2.5), -mp.inf, 0, mp.inf)
    assert_answers(
        model,
        [
            Fraction(52, 5),
            Fraction(13, 25),
            Fraction(13, 5),
            t.above(mp.mpf(".6") / mp.sqrt(mp.mpf(".26"))),
            [[mp.mpf("10.4") + s * t.quantile(mp.mpf(39) / 40, 2.7) * mp.sqrt(mp.mpf("1.56")) for s in (-1, 1)]],
        ],
    )


def test_change_point():
    """The rate of accidents changed after an unknown year."""
    model = """
        k ~ DiscreteUniform(1,3)
        a ~ Gamma(2, rate=1)
        b ~ Gamma(2, rate=1)
        y1 ~ Poisson(a)
        y2 ~ Poisson(if k >= 2 then a else b)
        y3 ~ Poisson(if k >= 3 then a else b)
        y4 ~ Poisson(b)
        observe y1 = 5
        observe y2 = 4
        observe y3 = 1
        observe y4 = 0
        ask P(k = 2)
        ask mean(a)
    """
    posterior = Table(
        lambda k: Fraction(
            factorial(1 + sum([5, 4, 1][:k])) * factorial(11 - sum([5, 4, 1][:k])),
            (1 + k) ** (2 + sum([5, 4, 1][:k])) * (5 - k) ** (12 - sum([5, 4, 1][:k])),
        ),
        [1, 2, 3],
    )
    assert_answers(
        model, [posterior.mean(lambda k: k == 2), posterior.mean(lambda k: Fraction(2 + sum([5, 4, 1][:k]), 1 + k))]
    )


def test_t_test():
    """Is a normal mean exactly 0, when the variance is unknown?"""
    model = """
        v ~ InverseGamma(2, scale=3)
        m ~ Mixture(Point(0): 1, Normal(0, variance=v): 1)
        y ~ Normal(m, variance=v)
        observe y = [1,2,3]
        ask bayes_factor(m = 0)
    """
    assert_answers(
        model,
        [
            Curve(lambda v: v ** (-4.5) * mp.exp(-10 / v), 0, 2, mp.inf).evidence
            / Curve(lambda v: v ** (-4.5) * mp.exp(-5.5 / v) / 2, 0, 2, mp.inf).evidence
        ],
    )


def test_log_odds_ratio():
    """In a trial, 39 of 674 controls died, and 22 of 680 who were treated."""
    model = """
        a ~ Beta(40, 636)
        b ~ Beta(23, 659)
        ratio = (b/(1 - b))/(a/(1 - a))
        ask mean(log(ratio))
        ask variance(log(ratio))
    """
    logits = [
        Curve(lambda t, h=h, n=n: mp.exp(h * (t + 3)) * ((1 + mp.exp(-3)) / (1 + mp.exp(t))) ** n, -12, -4, -3, -2, 2)
        for h, n in ((40, 676), (23, 682))
    ]
    variance = sum(curve.mean(lambda t: t * t) - curve.mean() ** 2 for curve in logits)
    assert_answers(model, [logits[1].mean() - logits[0].mean(), Digits(variance)])


def test_share_of_calls():
    """What share of all calls goes to the first of two lines?"""
    model = """
        a ~ Gamma(3, rate=2)
        b ~ Gamma(4, rate=2)
        ask mean(a/(a+b))
    """
    assert_answers(model, [Curve(lambda u: beta(u, 3, 4), 0, 1).mean()])


def test_two_sample_t():
    """Two samples share an unknown variance. Is the second mean the greater?"""
    model = """
        v ~ Density(1/v,0,oo)
        a ~ Density(1,-oo,oo)
        b ~ Density(1,-oo,oo)
        x ~ Normal(a, variance=v)
        y ~ Normal(b, variance=v)
        observe x = [1,2,3]
        observe y = [3,5,7]
        ask P(a < b)
        ask mean(v)
    """
    assert_answers(
        model, [Curve(lambda t: (1 + t * t / 4) ** (-2.5), -mp.inf, 0, mp.inf).below(3 / mp.sqrt(mp.mpf(5) / 3)), 5]
    )


def test_likeliest_shares():
    """Which shares of three colours are likeliest, taken together?"""
    model = """
        p ~ Dirichlet([2, 2, 2])
        y ~ Multinomial(10, p)
        observe y = [6, 3, 1]
        ask mode(p)
    """
    shares = [(a, b, 26 - a - b) for a in range(27) for b in range(27 - a)]
    best = max(shares, key=lambda p: p[0] ** 7 * p[1] ** 4 * p[2] ** 2)
    assert_answers(model, [[Fraction(share, 26) for share in best]])


def test_share_at_unequal_rates():
    """The two lines were watched for different times."""
    model = """
        a ~ Gamma(3, rate=2)
        b ~ Gamma(4, rate=3)
        ask mean(a/(a + b))
    """
    assert_answers(model, [Curve(lambda u: beta(u, 3, 4), 0, 1).mean(lambda u: u / 2 / (u / 2 + (1 - u) / 3))])


def test_the_pace_of_two_stages():
    model = """
        x ~ Exponential(rate=1)
        y ~ Exponential(rate=2)
        ask mean(1/(x + y))
    """
    assert_answers(model, [mp.quad(lambda s: 2 / ((1 + s) * (2 + s)), [0, mp.inf])])  # by the Laplace transform


def test_terms_with_no_mean_may_add_up_to_one_that_has():
    model = """
        x ~ Normal(1, sd=1)
        y ~ Uniform(0, 1)
        ask mean(x/y - x/(y + y^2))
    """
    assert_answers(model, [mp.log(2)])
