"""Models that the tests of hierarchies share."""

FLAT = "mu ~ Flat()\ntau ~ Flat(0, oo)\n"
SCHOOLS = """
se = [15, 10, 16, 11, 9, 11, 10, 18]
theta[j] ~ Normal(mu, sd=tau) for j in 1..8
y[j] ~ Normal(theta[j], sd=se[j]) for j in 1..8
observe y = [28, 8, -3, 7, -1, 1, 18, 12]
"""
EIGHT = FLAT + SCHOOLS
EXPOSURES, FAILURES = [94.3, 15.7, 62.9, 126, 5.24, 31.4], [5, 1, 5, 14, 3, 19]
PUMPS = f"""
t = {EXPOSURES}
r[j] ~ Gamma(a, rate=b) for j in 1..6
y[j] ~ Poisson(r[j] t[j]) for j in 1..6
observe y = {FAILURES}
"""
DOSES = [-0.86, -0.3, -0.05, 0.73]
BIOASSAY = f"""
alpha ~ Flat()
beta ~ Flat()
dose = {DOSES}
deaths ~ Binomial(5, 1 / (1 + exp(-alpha - beta dose)))
"""


def asking(model, *questions):
    """A model's text with these questions. A semicolon stands for a new line."""
    return model.replace("; ", "\n") + "".join(f"\nask {question}" for question in questions)
