"""The document of a test of a Naive Bayes model."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from symbayes.api.document import Document
from symbayes.exact import fraction_text
from symbayes.lock import exclusive
from symbayes.model.naive_bayes import measures, names
from symbayes.model.naive_bayes.confusion import BINS, Enclosure, Forecasts, amount_json
from symbayes.model.naive_bayes.exact_array import quotient
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages import results, tested_rows
from symbayes.naive_bayes.pages.result_charts import results_charts
from symbayes.naive_bayes.tabular.left_out import left_out_json
from symbayes.naive_bayes.tabular.results import Results, TestedRow
from symbayes.notation.numbers import number_json
from symbayes.steps.charts import Chart
from symbayes.verdicts import check
from symbayes.writing.rounding import round_between

if TYPE_CHECKING:
    import pandas
    from matplotlib.axes import Axes

_JSON_DIGITS = 10
_T = TypeVar("_T")


class Evaluation(Document):
    """How a model did on rows that it was not trained on. A measure that the test does not define is None.

    `confusion` is true class, then predicted class, to count. `precision`, `recall` and `f1` are by class. All of
    these, `accuracy`, `baseline`, `kappa`, `auc`, `mean_cost` and `fold_accuracies` are exact. `log_loss`, `brier` and
    `fold_sd` are floats, and `bounds` has proved bounds on the first two. `roc` lists the curve's corners.
    """

    @exclusive
    def __init__(self, found: Results, digits: int = 4, labels: Mapping[Any, object] | None = None) -> None:
        """`labels` has what the caller calls some of the classes."""

        def relabelled(values: Mapping[Any, _T]) -> dict[Any, _T]:
            return {(labels or {}).get(cls, cls): value for cls, value in values.items()}

        self._found, self._counts, self._digits = found, found.confusion, digits
        margins = self._margins = Margins(self._counts)
        self.correct, self.total = margins.correct, margins.total
        self.confusion = relabelled({true: relabelled(row) for true, row in self._counts.cells.items()})
        self.accuracy, self.baseline = margins.accuracy, margins.baseline
        self.precision, self.recall, self.f1 = map(relabelled, (margins.precision, margins.recall, margins.f1))
        self.mean_f1, self.kappa, self.auc, self.mean_cost = (
            margins.mean_f1,
            margins.kappa,
            margins.auc,
            margins.mean_cost,
        )
        self.fold_accuracies = margins.fold_accuracies
        self.fold_sd = margins.fold_moments and float(margins.fold_moments[1]) ** 0.5
        forecasts, roc = self._counts.forecasts, found.roc
        self.positive = forecasts and (labels or {}).get(forecasts.positive, forecasts.positive)
        self.roc = roc and list(zip(roc.false_positive_rates, roc.true_positive_rates, strict=True))
        self.bounds = {"log_loss": forecasts.log_loss, "brier": forecasts.brier} if forecasts else {}
        self.log_loss = _middle(forecasts.log_loss) if forecasts else None
        self.brier = _middle(forecasts.brier) if forecasts else None
        self.calibration = [
            {
                "from": Fraction(each.number, BINS),
                "to": Fraction(each.number + 1, BINS),
                "count": each.weight,
                "mean": _middle(each.mean),
                "observed": each.hits / each.weight,
            }
            for each in (forecasts.bins if forecasts else ())
        ]
        self._target = names.column_text(found.model.schema.target.name)
        introduction, appendix = (
            [*tested_rows.results_introduction(found)],
            [*tested_rows.misclassified_rows(found, digits)],
        )
        page, self._sheet = results.results_page(self._counts, digits, self._target, introduction, appendix)
        super().__init__(check(page), self._charts, self._json)

    @property
    @exclusive
    def misclassified(self) -> list[dict[str, Any]]:
        """The first 1,000 misclassified rows, with their cells and the probability of their true class."""
        return list(map(self._row, self._found.mistakes))

    def _row(self, row: TestedRow) -> dict[str, Any]:
        place = {key: getattr(row, key) for key in ("table", "line", "true", "predicted")}
        columns = (column.name for column in self._found.model.schema.columns)
        chance = tested_rows.chance_text(row, min(self._digits, _JSON_DIGITS))
        return place | {"probability": chance, "cells": dict(zip(columns, row.cells, strict=False))}

    def to_pandas(self) -> "pandas.DataFrame":
        """The confusion table."""
        import pandas

        return pandas.DataFrame.from_dict(self.confusion, orient="index").rename_axis("true", columns="predicted")

    @exclusive
    def plot(self, ax: "Axes | Sequence[Axes] | None" = None) -> "Axes":
        """Draws the confusion grid, the ROC and calibration: as many as there are axes, or all on a new pyplot figure.

        Returns the axes of the first. Its `.figure.axes` has the others.
        """
        from symbayes.render.plots import draw_charts

        drawn = draw_charts(self._charts()[: None if ax is None else np.size(np.array(ax, object))], ax)
        return drawn[0] if isinstance(drawn, list) else drawn

    def _charts(self) -> list[Chart]:
        return list(results_charts(self._counts, self._found.roc, self._target))

    def _json(self) -> dict[str, Any]:
        found, counts = self._found, self._counts
        exact = ("accuracy", "baseline", "precision", "recall", "f1", "mean_f1", "kappa", "auc", "mean_cost")
        stated = {
            key: _text(getattr(self._margins, key))
            for key in exact
            if key not in ("auc", "mean_cost") or getattr(self._margins, key) is not None
        }
        if moments := self._margins.fold_moments:
            spread = number_json(self._sheet.values[measures.FOLD_SD], self._sheet.decimals[measures.FOLD_SD])
            stated["folds"] = {
                "accuracies": list(map(fraction_text, self.fold_accuracies)),
                "mean": fraction_text(moments[0]),
                "sd": spread,
            }
        return {
            "rows": counts.rows,
            "correct": amount_json(self.correct),
            "total": amount_json(self.total),
            "confusion": {
                true: {guess or "": amount_json(n) for guess, n in row.items()} for true, row in counts.cells.items()
            },
            **stated,
            **(self._forecasts_json(counts.forecasts) if counts.forecasts else {}),
            **({"roc": self.roc} if self.roc else {}),
            "misclassified": self.misclassified,
            "left_out": {**left_out_json(found.model.schema), "test_rows": found.notices.unlabelled},
        }

    def _forecasts_json(self, forecasts: Forecasts) -> dict[str, Any]:
        calibration = [
            {**_text(entry), "count": amount_json(each.weight), "mean": _bounded(each.mean, self._digits)}
            for entry, each in zip(self.calibration, forecasts.bins, strict=True)
        ]
        losses = {key: _bounded(bounds, self._digits) for key, bounds in self.bounds.items()}
        return {"positive": forecasts.positive, **losses, "calibration": calibration}


def _middle(bounds: Enclosure | None) -> float:
    return float("inf") if bounds is None else quotient(*((bounds.low + bounds.high) / 2).as_integer_ratio())


def _bounded(bounds: Enclosure | None, digits: int) -> dict[str, Any]:
    """A number between bounds, with the digits that those guarantee. No bounds stand for infinity."""
    if bounds is None:
        return {"exact": "oo", "decimal": None}
    exact = fraction_text(bounds.low) if bounds.low == bounds.high else None
    return {"exact": exact, "decimal": round_between(*bounds, digits)[0] or None}


def _text(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _text(each) for key, each in value.items()}
    return fraction_text(value) if isinstance(value, Fraction) else value
