"""The document of a fitted Naive Bayes model."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial
from typing import Any

from symbayes.api.document import Document
from symbayes.exact import fraction_text
from symbayes.lock import exclusive
from symbayes.model.naive_bayes import names
from symbayes.naive_bayes.information import Information, ranked_information
from symbayes.naive_bayes.intervals import IMPROPER, Intervals
from symbayes.naive_bayes.pages.model_charts import model_charts
from symbayes.naive_bayes.pages.model_page import model_page
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.tabular.left_out import left_out_json
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.verdicts import check


def _as_text(values: Mapping[str, Fraction]) -> dict[str, str]:
    """Most of a vocabulary shares a few Fractions, and each is written once."""
    places = list(map(id, values.values()))
    texts = {place: fraction_text(value) for place, value in dict(zip(places, values.values(), strict=True)).items()}
    return dict(zip(values, map(texts.__getitem__, places), strict=True))


class ModelTables(Document):
    """A fitted model's columns by what they tell, and its counts and probabilities with their arithmetic.

    `interval` is the mass of each entry's credible interval, if those are wanted.
    """

    @exclusive
    def __init__(self, model: TableModel, style: Style, interval: object = None) -> None:
        intervals = None if interval is None else Intervals(interval, style.digits)
        told, target = ranked_information(model.fitted, style.digits), names.column_text(model.schema.target.name)
        charts = partial(model_charts, model.fitted, [each.feature for each in told], target)
        extras = partial(_model_json, model, told, intervals)
        self._intervals = intervals
        super().__init__(check(model_page(model, style, told, intervals)), charts, extras)

    @property
    def remarks(self) -> list[str]:
        """What a user should be told besides the page: that an entry which has been given has no interval."""
        return [IMPROPER] if self._intervals and self._intervals.has_improper else []


def _model_json(model: TableModel, told: Sequence[Information], intervals: Intervals | None) -> dict[str, Any]:
    return {
        "rows": model.fitted.counts.rows,
        "target": model.schema.target.name,
        "kinds": {column.name: column.kind.value for column in model.schema.columns},
        "left_out": left_out_json(model.schema),
        "information": {feature: {"bits": bits, "per": per} for feature, bits, per in told},
        "priors": _as_text(model.priors()),
        "tables": {name: {cls: _as_text(row) for cls, row in rows.items()} for name, rows in model.tables().items()},
        **({"interval": fraction_text(intervals.mass), "intervals": intervals.of_model(model)} if intervals else {}),
    }
