"""What other books and programs call the distributions and their parameters."""

_OTHER_NAMES = {
    "Normal": "n norm gaussian gauss dnorm",
    "Uniform": "u unif dunif",
    "Binomial": "bin bi binom dbinom",
    "Bernoulli": "ber bern",
    "Beta": "be b",
    "Poisson": "po poi pois dpois",
    "Exponential": "exp expo expon dexp",
    "Gamma": "ga g γ",
    "InverseGamma": "ig invgamma inv_gamma",
    "Geometric": "geo geom",
    "NegativeBinomial": "nb negbin nbinom",
    "StudentT": "t student",
    "Dirichlet": "dir",
    "MultivariateNormal": "mvn mvnormal multinormal multi_normal multivariate_normal dmnorm",
    "Categorical": "cat",
    "Table": "discrete pmf",
    "Point": "delta dirac constant",
    "DiscreteUniform": "du randint",
    "Cauchy": "lorentz lorentzian",
    "ChiSquared": "chisquare chisq chi2 χ2",
    "Hypergeometric": "hypergeom hyper",
    "Laplace": "doubleexponential",
}
MEANT = {other: family for family, others in _OTHER_NAMES.items() for other in others.split()}
"""The family that each short name most likely stands for."""

_RECIPES = {
    "truncatednormal truncnorm": "Truncated(Normal(mean, sd=...), lo, hi)",
    "inversechisquare inversechisquared invchisq invchi2 scaledinvchi2": "InverseGamma(df/2, scale=df*s^2/2)",
    "erlang": "Gamma(shape, rate=...)",
    "rayleigh": "Weibull(2, scale=sqrt(2)*sigma)",
    "logistic": "Density(exp((location - {x})/scale)/(1 + exp((location - {x})/scale))^2, -oo, oo)",
    "loguniform reciprocal": "Density(1/{x}, lo, hi)",
    "haldane": "Density(1/({x}*(1 - {x})), 0, 1)",
    "improper": "Flat(), or Flat(0, oo) for a positive parameter",
}
RECIPES = {name: recipe for names, recipe in _RECIPES.items() for name in names.split()}
"""How to write a distribution that has no family of its own. `{x}` is the variable."""

_NORMAL = {"mean": "mu μ loc", "sd": "sigma σ std", "variance": "var sigma2 σ2"}
_PARAMETERS = {
    "Beta": {"a": "alpha α shape1", "b": "beta β shape2"},
    "Bernoulli": {"p": "prob"},
    "Binomial": {"n": "size trials", "p": "prob"},
    "Poisson": {"mean": "lambda λ rate mu μ"},
    "Uniform": {"lo": "min lower low", "hi": "max upper high"},
    "Gamma": {"shape": "alpha α"},
    "InverseGamma": {"shape": "alpha α"},
    "Normal": _NORMAL,
    "MultivariateNormal": {"mean": "mu μ loc", "covariance": "cov sigma σ"},
    "HalfNormal": {"sd": "sigma σ std scale"},
    "Cauchy": {"location": "loc"},
    "Laplace": {"location": "loc mu μ"},
    "LogNormal": {"mean": "meanlog mu μ loc", "sd": "sdlog sigma σ std", "variance": "varlog var sigma2 σ2"},
}
PARAMETER_SYNONYMS = {
    (family, other): name
    for family, names in _PARAMETERS.items()
    for name, others in names.items()
    for other in others.split()
}
"""Each parameter's other names, where books agree: a Gamma's beta is a rate in some and a scale in others."""
