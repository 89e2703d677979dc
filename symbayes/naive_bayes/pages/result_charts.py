"""The plots of a test: the confusion grid, the ROC curve and calibration."""

from collections.abc import Iterator
from heapq import nlargest

from symbayes.model.naive_bayes.confusion import Confusion
from symbayes.model.naive_bayes.exact_array import quotient
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages.results import NONE
from symbayes.naive_bayes.ranking import Roc
from symbayes.steps.charts import GridChart, LineChart

_MOST_CLASSES, _FULL_BIN = 40, 10


def results_charts(confusion: Confusion, roc: Roc | None, target: str) -> Iterator[GridChart | LineChart]:
    cells, margins, forecasts = confusion.cells, Margins(confusion), confusion.forecasts
    rows = sorted(nlargest(_MOST_CLASSES, cells, key=margins.tested.__getitem__))
    columns = [*rows, *[None] * bool(margins.predicted[None])]
    title = "Confusion" + f": the {len(rows)} commonest of {len(cells):,} classes" * (len(rows) < len(cells))
    amounts = tuple(tuple(quotient(*cells[true][guess].as_integer_ratio()) for guess in columns) for true in rows)
    yield GridChart(
        title, f"predicted {target}", f"true {target}", tuple(c or NONE for c in columns), tuple(rows), amounts
    )
    if forecasts is None:
        return
    positive = forecasts.positive
    if roc and positive and margins.auc is not None:
        alarms = margins.predicted[positive] - margins.right[positive]
        used = (
            float(alarms / (margins.total - margins.tested[positive])),
            float(margins.right[positive] / margins.tested[positive]),
        )
        series = ("any threshold", roc.false_positive_rates, roc.true_positive_rates), ("as tested", used[:1], used[1:])
        title = f"ROC for {target} = {positive}"
        yield LineChart(title, "false positive rate", "true positive rate", series, is_unit=True)
    full = [each for each in forecasts.bins if each.weight >= _FULL_BIN]  # The share in a smaller one is mostly noise.
    bins, name = (full, f"groups of {_FULL_BIN} or more") if len(full) > 1 else (list(forecasts.bins), "all groups")
    means = tuple(float(each.mean.low + each.mean.high) / 2 for each in bins)
    shares = tuple(float(each.hits / each.weight) for each in bins)
    x = f"mean P({target} = {positive})" if positive else f"mean probability of each {target}"
    yield LineChart("Calibration", x, "share that came true", ((name, means, shares),), is_unit=True, is_marked=True)
