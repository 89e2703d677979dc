"""The eight schools against the coin, and models that leave two parameters to quadrature, each as a whole process."""

from pathlib import Path
from tempfile import TemporaryDirectory

import numpy

from benchmarks.harness import SYMBAYES, Comparison, process_time

SCHOOLS = Path(__file__).parents[1] / "derivations" / "gallery" / "eight-schools.bayes"
DOSES = """
    a ~ Normal(0, sd=2)
    b ~ Normal(10, sd=10)
    dose = [-0.9, -0.3, 0, 0.7]
    deaths ~ Binomial(5, 1 / (1 + exp(-a - b dose)))
    observe deaths = [0, 1, 3, 5]
    ask mean(b)
"""


def groups(count):
    """Binomial counts of the size of the rat tumours', under one Beta prior with a heavy tail."""
    random = numpy.random.RandomState(0)
    sizes = random.choice([14, 19, 20, 20, 20, 24, 48, 50], count)
    return f"""
        m ~ Uniform(0, 1)
        s ~ Density(s^(-3/2), 0, oo)
        n = {sizes.tolist()}
        theta[j] ~ Beta(m s, (1 - m) s) for j in 1..{count}
        y[j] ~ Binomial(n[j], theta[j])
        observe y = {random.binomial(sizes, random.beta(2.4, 14, count)).tolist()}
        ask mean(m)
        ask mean(theta[{count}])
    """


def comparisons():
    coin, name = process_time(SYMBAYES, "coin", "HHT", repeats=7), "`symbayes coin HHT`"
    yield Comparison("The eight schools", name, process_time(SYMBAYES, "derive", str(SCHOOLS), repeats=5), coin, 1 / 5)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.bayes")
        for work, model in (("A logistic bioassay", DOSES), ("71 binomial groups under one Beta", groups(71))):
            path.write_text(model)
            ours = process_time(SYMBAYES, "derive", str(path), "--digits", "5", repeats=2)
            yield Comparison(f"{work}, to 5 digits", name, ours, coin)
