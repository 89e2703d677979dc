"""A regression against statsmodels, and Kalman filters against the coin, each as a whole process."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy
import pandas

from benchmarks.harness import SYMBAYES, Comparison, process_time

ROWS, STEPS = 100_000, 200
COVARIATES = [f"x{k}" for k in range(1, 6)]
LEAST_SQUARES = """
import sys, pandas, statsmodels.api as sm
table = pandas.read_csv(sys.argv[1])
print(sm.OLS(table.pop("y"), sm.add_constant(table)).fit().summary())
"""


def table():
    """Five covariates and a response, to three decimal places."""
    random = numpy.random.RandomState(0)
    found = pandas.DataFrame(random.normal(10, 3, (ROWS, len(COVARIATES))), columns=COVARIATES)
    found["y"] = 4 + found @ random.normal(0, 1, len(COVARIATES)) + random.normal(0, 2, ROWS)
    return found.round(3)


def regression(path):
    return "\n".join([
        *(f'{x} = column("{path}", "{x}")' for x in COVARIATES),
        *(f"b{k} ~ Flat()" for k in range(len(COVARIATES) + 1)),
        "v ~ Density(1/v, 0, oo)",
        f"y[i] ~ Normal(b0 + {' + '.join(f'b{k} {x}[i]' for k, x in enumerate(COVARIATES, 1))}, variance=v)",
        f'observe y = column("{path}", "y")',
        "ask interval(b1, 0.95)",
    ])  # fmt: skip


def readings(places=None, missing=0.0):
    random = numpy.random.RandomState(0)
    track = (random.normal(0, 1, STEPS).cumsum() + random.normal(0, 1.5, STEPS)).tolist()
    return ", ".join("?" if random.rand() < missing else str(round(z, places or 17)) for z in track)


def level(data):
    return f"""
        x[0] ~ Normal(0, variance=4)
        x[t] ~ Normal(0.9 x[t-1] + 0.1, variance=0.7) for t in 1..{STEPS}
        z[t] ~ Normal(x[t], variance=2.3) for t in 1..{STEPS}
        observe z = [{data}]
        ask posterior(x[{STEPS}])
        ask interval(x[{STEPS // 2}], 0.95)
    """


def position_and_velocity(data):
    return f"""
        x[0] ~ Normal(0, variance=4)
        v[0] ~ Normal(0, variance=1)
        v[t] ~ Normal(0.95 v[t-1], variance=0.1) for t in 1..{STEPS}
        x[t] ~ Normal(x[t-1] + 0.5 v[t-1], variance=0.3) for t in 1..{STEPS}
        z[t] ~ Normal(x[t], variance=2.3) for t in 1..{STEPS}
        observe z = [{data}]
        ask posterior(x[{STEPS}])
        ask interval(v[{STEPS // 2}], 0.95)
    """


def comparisons():
    with TemporaryDirectory() as folder:
        model, data = Path(folder, "model.bayes"), Path(folder, "data.csv")
        model.write_text(regression(data.name))
        table().to_csv(data, index=False)
        ours = process_time(SYMBAYES, "derive", str(model), repeats=1)
        theirs = process_time(sys.executable, "-c", LEAST_SQUARES, str(data))
        yield Comparison(f"A regression on {ROWS:,} rows and 5 columns", "statsmodels", ours, theirs, 2)
        coin = process_time(SYMBAYES, "coin", "HHT", repeats=7)
        for work, text in (
            ("2 decimal places", level(readings(2))),
            ("full-precision floats, 10% missing", level(readings(missing=0.1))),
            ("a position and a velocity", position_and_velocity(readings(2))),
        ):
            model.write_text(text)
            ours = process_time(SYMBAYES, "derive", str(model), repeats=5)
            yield Comparison(f"{STEPS} Kalman steps, smoothed, {work}", "`symbayes coin HHT`", ours, coin, 1 / 5)
