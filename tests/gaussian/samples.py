"""Linear-Gaussian models of each kind."""

LINE = """
a ~ Flat()
b ~ Flat()
v ~ Density(1/v, 0, oo)
x = [1, 2, 3, 4, 5, 6]
y[i] ~ Normal(a + b x[i], variance=v)
observe y = [2.1, 3.9, 6.2, 7.8, 10.4, 11.7]
next ~ Normal(a + 7 b, variance=v)
"""
CONJUGATE = """
v ~ InverseGamma(2, scale=3)
a ~ Normal(0, variance=100 v)
b ~ Normal(1, variance=4 v)
x = [1, 2, 3, 4, 5]
y ~ Normal(a + b x, variance=v)
observe y = [1.2, 1.9, 3.2, 3.8, 5.3]
"""
KNOWN = """
a ~ Normal(1, sd=2)
b ~ Normal(0, sd=3)
x = [1, 2, 4]
y ~ Normal(a + b x, sd=1/2)
observe y = [2, 3, 6]
"""
TRACK = """
x[0] ~ Normal(0, variance=4)
x[t] ~ Normal(0.9 x[t-1] + 1, variance=0.5) for t in 1..6
z[t] ~ Normal(2 x[t], variance=2) for t in 1..6
observe z = [0.7, 3, ?, 6.8, 8.1, ?]
"""
VECTOR = """
mu ~ MultivariateNormal([0, 1], covariance=[[4, 1], [1, 2]])
y ~ MultivariateNormal(mu, precision=[[2, -1], [-1, 2]])
observe y = [[1, 2], [2, 2.5], [0, 1]]
"""
NETWORK = """
x ~ Normal(1, sd=2)
y ~ Normal(0.5 x - 3.5, sd=2)
z ~ Normal(1 - y, variance=3)
"""
PLANE = """
F = [[1, 1], [0, 1]]
x[0] ~ MultivariateNormal([0, 1], covariance=[[4, 0], [0, 1]])
x[t] ~ MultivariateNormal(F x[t-1], covariance=[[0.25, 0.1], [0.1, 0.2]]) for t in 1..4
z[t] ~ Normal(x[t][1], variance=1) for t in 1..4
observe z = [1.1, 2.3, ?, 3.9]
"""


def asking(model, *questions):
    return model + "".join(f"ask {question}\n" for question in questions)


ASKED = {
    "line": asking(LINE, "posterior(b)", "interval(next, 0.9)", "P(b > 2)", "mean(v)", "sd(a)", "mode(a, b)"),
    "conjugate": asking(CONJUGATE, "evidence()", "bayes_factor(b > 1.1)", "correlation(a, b)", "hdi(b, 0.9)"),
    "known": asking(KNOWN, "evidence()", "quantile(a + 3b, 0.1)", "density(b, 1)", "mean(a b)", "mean(exp(b))"),
    "arithmetic": asking(KNOWN, "sd(b)/mean(b)", "odds(b > 1)", "mean(b | a = 1)"),
    "track": asking(TRACK, "mean(x[2])", "interval(z[6], 0.95)", "evidence()"),
    "vector": asking(VECTOR, "posterior(mu)", "mean(mu)", "covariance(mu[1], mu[2])"),
    "network": asking(NETWORK, "posterior(x | z = 2)", "P(y > x | z = 2)", "covariance(x, z)"),
    "plane": asking(PLANE, "variance(x[4][2])"),
    "stages": "a ~ Normal(0, sd=1)\nb ~ Normal(a, sd=1)\ny ~ Normal(a + b, sd=1)\nask mean(a)\nobserve y = 1\n"
    "ask evidence()\nobserve y = 3\nask mean(a)",
    "unasked": LINE,
}
