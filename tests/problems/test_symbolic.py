"""Problems in symbols, with the formulas worked out by hand."""

from tests.problems.marking import assert_answers


def test_screening():
    """A test has sensitivity s and specificity t, and is positive."""
    model = """
        assume 0 < p < 1
        assume 0 < s < 1
        assume 0 < t < 1
        d ~ Bernoulli(p)
        y ~ Bernoulli(if d = 1 then s else 1 - t)
        observe y = 1
        ask P(d=1)
        ask bayes_factor(d=1)
    """
    assert_answers(model, ["p*s/(p*s+(1-p)*(1-t))", "s/(1-t)"])


def test_multiple_choice():
    """A student who does not know guesses among m choices, and is right."""
    model = """
        assume integer m >= 2
        assume 0 < p < 1
        knows ~ Bernoulli(p)
        right ~ Bernoulli(if knows then 1 else 1/m)
        observe right = 1
        ask P(knows)
    """
    assert_answers(model, ["m*p/(1+(m-1)*p)"])


def test_late_for_a_date():
    """Lateness is uniform up to an unknown bound, and was x."""
    model = """
        assume 0 < x < 1
        theta ~ Uniform(0,1)
        y ~ Uniform(0, theta)
        observe y = x
        ask mean(theta)
        ask median(theta)
        ask mode(theta)
        ask variance(theta)
    """
    assert_answers(model, ["(x-1)/log(x)", "sqrt(x)", "x", "(x**2-1)/2/log(x)-((x-1)/log(x))**2"])


def test_exposure():
    """There were k events in time t. How long is the next wait?"""
    model = """
        assume a > 0
        assume b > 0
        assume t > 0
        assume integer k >= 0
        r ~ Gamma(a, rate=b)
        y ~ Poisson(r t)
        observe y = k
        w ~ Exponential(rate=r)
        ask mean(r)
        ask P(w > 1)
        ask median(w)
        ask sd(r)
    """
    assert_answers(model, ["(a+k)/(b+t)", "((b+t)/(b+t+1))**(a+k)", "(b+t)*(2**(1/(a+k))-1)", "sqrt(a+k)/(b+t)"])


def test_thinning():
    """Each of a Poisson number of eggs hatches with chance p, and k hatch."""
    model = """
        assume m > 0
        assume 0 < p < 1
        assume integer k >= 0
        N ~ Poisson(m)
        y ~ Binomial(N, p)
        observe y = k
        ask mean(N)
        ask evidence()
    """
    assert_answers(model, ["k+m*(1-p)", "exp(-m*p)*(m*p)**k/gamma(k+1)"])


def test_still_waiting():
    """No head came in the first k tosses."""
    model = """
        assume integer k >= 1
        p ~ Uniform(0,1)
        y ~ Geometric(p, start=1)
        observe y > k
        ask evidence()
        ask mean(p)
    """
    assert_answers(model, ["1/(k+1)", "1/(k+2)"])


def test_upper_limit():
    """A mean of n readings is x. Give a 97.5% upper limit."""
    model = """
        assume integer n >= 1
        assume x
        assume s > 0
        m ~ Density(1,-oo,oo)
        y ~ Normal(m, variance=s^2/n)
        observe y = x
        ask quantile(m, 0.975)
    """
    assert_answers(model, ["x + sqrt(2)*erfinv(19/20)*s/sqrt(n)"])


def test_at_least_k():
    """There were at least k calls."""
    model = """
        assume integer k >= 0
        l ~ Exponential(rate=1)
        y ~ Poisson(l)
        observe y >= k
        ask evidence()
        ask mean(l)
    """
    assert_answers(model, ["2**(-k)", "k/2+1"])


def test_total_wait():
    """The n-th event came at time x."""
    model = """
        assume integer n >= 1
        assume x > 0
        l ~ Density(1/l,0,oo)
        y ~ Gamma(n, rate=l)
        observe y = x
        ask mean(l)
        ask mode(l)
    """
    assert_answers(model, ["n/x", "(n-1)/x"])


def test_an_even_number_of_failures():
    """Are the failures before success number n more often even or odd?"""
    model = """
        assume n >= 1
        assume 0 < p < 1
        N ~ NegativeBinomial(successes=n, p=p)
        ask mean((-1)^N)
    """
    assert_answers(model, ["(p/(1 + (1 - p)))**n"])


def test_a_die_that_may_have_one_face():
    model = """
        assume integer n >= 1
        x ~ DiscreteUniform(1, n)
        ask P(x > 1)
    """
    assert_answers(model, ["1 - 1/n"])
