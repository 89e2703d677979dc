"""A switchpoint, a long list of hypotheses and a long chain against the coin, each as a whole process."""

import random
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy

from benchmarks.harness import SYMBAYES, Comparison, process_time


def switchpoint():
    """Counts like those of the coal-mining disasters: 111 years, two of them missing, at a rate of 3 and then of 1."""
    counts = numpy.random.RandomState(0).poisson([3] * 41 + [1] * 70)
    return f"""
        s ~ DiscreteUniform(0, 110)
        early ~ Exponential(rate=1)
        late ~ Exponential(rate=1)
        y[t] ~ Poisson(if t < s then early else late) for t in 0..110
        observe y = [{", ".join("?" if year in (39, 83) else str(count) for year, count in enumerate(counts))}]
        ask mean(s)
        ask mode(s)
    """


def hypotheses(count):
    weights = random.Random(0).choices(range(1, 10), k=count)
    return f"""
        p ~ Table({", ".join(f"{k / count}: {weight}" for k, weight in enumerate(weights))})
        y ~ Binomial(250, p)
        observe y = 140
        ask mean(p)
    """


def chain(steps):
    return f"""
        rain[1] ~ Bernoulli(1/2)
        rain[t] ~ Bernoulli(if rain[t-1] = 1 then 0.7 else 0.3) for t in 2..{steps}
        seen[t] ~ Bernoulli(if rain[t] = 1 then 0.9 else 0.2) for t in 1..{steps}
        observe seen = {random.Random(0).choices((0, 1), k=steps)}
        ask P(rain[{steps // 2}] = 1)
    """


def comparisons():
    coin = process_time(SYMBAYES, "coin", "HHT", repeats=7)
    with TemporaryDirectory() as folder:
        path = Path(folder, "model.bayes")
        for work, model, goal in (
            ("A switchpoint in 111 years", switchpoint(), 1 / 2),
            ("10,000 listed hypotheses", hypotheses(10_000), 1 / 3),
            ("A hidden chain of 1,000 steps, smoothed", chain(1_000), 1 / 3),
        ):
            path.write_text(model)
            ours = process_time(SYMBAYES, "derive", str(path), repeats=7)
            yield Comparison(work, "`symbayes coin HHT`", ours, coin, goal)
