"""The charts of a fitted model: its priors, bars for each table, and each Gaussian column's curves."""

import math
from collections.abc import Sequence
from heapq import nlargest

import numpy as np

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import quotient
from symbayes.naive_bayes.pages.tables import chances, feature_title, noun_of, shown_positions
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable
from symbayes.steps.charts import BarChart, LineChart

_MOST_CLASSES = 8  # There are no more colours.
_DEVIATIONS = np.linspace(-3, 3, 61)


def model_charts(fitted: Fitted, features: Sequence[Key], target: str) -> list[BarChart | LineChart]:
    """A chart of the priors, and one for each of the features. Whatever a chart leaves out, its words say."""
    labels = sorted(nlargest(_MOST_CLASSES, range(len(fitted.priors)), key=fitted.priors.__getitem__))
    classes = {label: str(fitted.counts.classes[label]) for label in labels}
    legend = target + f" (the likeliest {len(labels)} of {len(fitted.priors):,})" * (len(labels) < len(fitted.priors))
    priors = (("prior", tuple(float(fitted.priors[label]) for label in labels)),)
    charts: list[BarChart | LineChart] = [
        BarChart(f"Prior of {legend}", "probability", tuple(classes.values()), priors, repeats_a_table=True)
    ]
    for name in features:
        table = fitted.tables[name]
        if isinstance(table, Normals):
            charts.append(_curves(table, classes, legend))
        else:
            charts.append(_bars(fitted, name, table, classes, legend))
    return charts


def _bars(fitted: Fitted, name: Key, table: ProbabilityTable, classes: dict[int, str], legend: str) -> BarChart:
    positions, title = shown_positions(fitted, name, table), feature_title(name, table)
    if not positions:
        return BarChart(title, "probability", ("(no values in training)",), (("", (0.0,)),), repeats_a_table=True)
    if len(positions) < len(table.keys):
        title += f" (the most telling {len(positions)} of {len(table.keys):,} {noun_of(table)}s)"
    keys, values = tuple(names.key_text(table.kind, table.keys[at]) for at in positions), chances(table)[:, positions]
    series = tuple((cls, tuple(values[label].tolist())) for label, cls in classes.items())
    return BarChart(title, "probability", keys, series, legend=legend, repeats_a_table=True)


def _curves(table: Normals, classes: dict[int, str], legend: str) -> LineChart:
    title, normals = names.column_text(table.keys[0]), [table.by_class[label][0] for label in classes]
    means = [quotient(*normal.mean.as_integer_ratio()) for normal in normals]
    spreads = [math.sqrt(quotient(*normal.variance.as_integer_ratio())) for normal in normals]
    if not all(
        0 < spread < math.inf and abs(mean) < 1e13 * spread for mean, spread in zip(means, spreads, strict=True)
    ):
        why = "its curves are too narrow or too wide to draw" if normals[0].variance else "constant in training"
        return LineChart(title, why, "density", ())
    # Every curve has the points of all, so that a narrow one is smooth, and each runs the whole width.
    xs = np.unique([mean + spread * _DEVIATIONS for mean, spread in zip(means, spreads, strict=True)])
    points, series = tuple(xs.tolist()), []
    for cls, mean, spread in zip(classes.values(), means, spreads, strict=True):
        heights = np.exp(-(((xs - mean) / spread).clip(-30, 30) ** 2) / 2) / (spread * math.sqrt(math.tau))
        series.append((cls, points, tuple(heights.tolist())))
    return LineChart(title, "value (dotted at each mean)", "density", tuple(series), legend, is_shaded=True)
