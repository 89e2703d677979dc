"""`sb.NaiveBayes`: fit a table, predict, and show the working."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from warnings import warn

import numpy as np

from symbayes.api.exact_values import ColumnTable, ExactValues, Tables
from symbayes.api.features_and_labels import as_table, labelled
from symbayes.errors import InputError
from symbayes.files import FilePath, check_writable
from symbayes.lock import exclusive
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.tabular.holding_out import Found, fit_holding_out
from symbayes.naive_bayes.tabular.left_out import left_out_json, remarks
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange, TableSource, parts_of
from symbayes.naive_bayes.tabular.predicting import Notices, counted, predict_part, require_known_columns
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.options import in_python
from symbayes.tables import DataTable, Reading, open_table

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from symbayes.api.naive_bayes_evaluation import Evaluation
    from symbayes.api.naive_bayes_results import Explanation
    from symbayes.api.naive_bayes_tables import ModelTables
    from symbayes.naive_bayes.tabular.results import Results

_FLOAT_DIGITS = 15


class NaiveBayes:
    """A Naive Bayes classifier in exact fractions. The keywords are the options of `symbayes nb`.

    >>> days = {"sky": ["sun", "sun", "rain"], "play": ["yes", "yes", "no"]}
    >>> nb = NaiveBayes(alpha=1).fit(days, target="play")
    >>> nb.priors["yes"], nb.tables["sky"]["yes"]["sun"]
    (Fraction(2, 3), Fraction(3, 4))
    >>> nb.predict([{"sky": "rain"}, {}]), nb.explain({"sky": "sun"}).posterior["yes"]
    (['no', 'yes'], Fraction(9, 11))
    """

    _found: Found | None = None  # The rows, which a loaded or pickled model lacks.

    def __init__(
        self,
        alpha: object = 1,
        *,
        m_estimate: object = None,
        thresholds: Mapping[Any, object] | None = None,
        costs: Mapping[tuple[Any, Any], object] | None = None,
        kinds: Mapping[str, str] | None = None,
        cuts: Mapping[str, object] | None = None,
        one_hot: str | Iterable[str] = (),
        class_prior: Mapping[Any, object] | str | None = None,
        variance: str = "sample",
        weight: str | None = None,
        ignore: str | Iterable[str] = (),
        use: str | Iterable[str] = (),
        missing: str | Iterable[str] = (),
        case: str | None = None,
        ngrams: int = 1,
        min_count: int = 1,
        stop_words: FilePath | Iterable[str] | None = None,
    ) -> None:
        self._options = FitOptions.checked(
            kinds=kinds,
            cuts=cuts,
            one_hot=one_hot,
            ignore=ignore,
            weight=weight,
            missing=missing,
            case=case,
            use=use,
            ngrams=ngrams,
            min_count=min_count,
            stop_words=stop_words,
            alpha=alpha,
            m_estimate=m_estimate,
            thresholds=thresholds,
            costs=costs,
            class_prior=class_prior,
            variance=variance,
        )
        self._fitted: TableModel | None = None
        self._labels: Mapping[str, object] = {}
        self._reading = Reading()

    def fit(
        self,
        data: object,
        target: object,
        *,
        train_rows: int | None = None,
        split: object = None,
        seed: int = 0,
        header: bool | None = None,
        separator: str | None = None,
        encoding: str = "utf-8",
        sheet: str | None = None,
        decimal: str | None = None,
        skip_lines: int | str | Iterable[int] = (),
    ) -> Self:
        """`data` is a path, a pattern or list of paths, a pandas, Polars or Arrow table, or a dict of lists.

        `target` names its column of classes. Or it holds each row's class, as in `fit(X, y)`, where X may also be an
        array or a list of lists. What is left out of the table is told in warnings, and kept in `left_out`.
        A `split` such as 0.3 holds out that share of each class at random, for `evaluate`.
        """
        data, name, labels = labelled(data, target)
        reading = Reading(header, separator, encoding, sheet, decimal, skip_lines)
        parts = parts_of(data, reading, [name])
        found = fit_holding_out(parts, name, self._options, train_rows, split, seed)
        self._fitted, self._found, self._labels = found.model, found, labels
        self._reading = replace(reading, sheet=None, skip_lines=())
        self.__dict__.pop("tables", None)
        for sentence in remarks(self._fitted.schema):
            warn(in_python(sentence), stacklevel=2)
        return self

    @property
    def _model(self) -> TableModel:
        if self._fitted is None:
            raise InputError("This NaiveBayes has no model yet. Call fit(data, target=...) first.")
        return self._fitted

    @property
    def classes(self) -> tuple[Any, ...]:
        """The classes as text. Those of a y of numbers or booleans are as they were given."""
        return tuple(self._labels.get(cls, cls) for cls in self._model.classes)

    def _by_class(self, values: Mapping[str, Any]) -> dict[Any, Any]:
        return dict(zip(self.classes, values.values(), strict=True))

    @property
    def priors(self) -> ExactValues:
        return ExactValues(self._by_class(self._model.priors()))

    @cached_property
    def tables(self) -> Tables:
        """Column, class and level (for a Gaussian column, "mean" or "variance") to its exact value."""
        return Tables({name: ColumnTable(name, self._by_class(table)) for name, table in self._model.tables().items()})

    @property
    def left_out(self) -> dict[str, Any]:
        """The number of "rows" with no class, the reason for each of the unused "columns", and "notes" on reading."""
        return left_out_json(self._model.schema)

    @property
    @exclusive
    def information(self) -> dict[str, float]:
        """Each column's mutual information with the class, in bits, most first. A text's, for one word, is last."""
        from symbayes.naive_bayes.information import ranked_information

        return {feature: float(bits) for feature, bits, _ in ranked_information(self._model.fitted, _FLOAT_DIGITS)}

    @exclusive
    def intervals(self, mass: object = 0.95) -> dict[str, dict[Any, dict[str, tuple[float, float] | None]]]:
        """The credible interval of each entry of `tables`, from its Beta posterior; None if that is improper."""
        from symbayes.naive_bayes.intervals import IMPROPER, Intervals

        intervals = Intervals(mass, _FLOAT_DIGITS)
        found = intervals.of_model(self._model)
        if intervals.has_improper:
            warn(in_python(IMPROPER), stacklevel=3)

        def floats(row: Mapping[str, tuple[str, str] | None]) -> dict[str, tuple[float, float] | None]:
            return {level: ends and (float(ends[0]), float(ends[1])) for level, ends in row.items()}

        return {name: self._by_class({cls: floats(row) for cls, row in rows.items()}) for name, rows in found.items()}

    @exclusive
    def derivation(
        self, *, interval: object = None, digits: int = 4, working: str = "short", numbers: str = "auto"
    ) -> "ModelTables":
        """The page of `symbayes nb fit`. With an `interval` such as 0.95, it has each entry's credible interval."""
        from symbayes.api.naive_bayes_tables import ModelTables

        return ModelTables(self._model, Style(digits, working, numbers), interval)

    @exclusive
    def plot(self, ax: "Axes | Sequence[Axes] | None" = None) -> Any:
        """Draws the priors, and each column's bars or curves by class. Returns the axes."""
        from symbayes.model.naive_bayes.names import column_text
        from symbayes.naive_bayes.pages.model_charts import model_charts
        from symbayes.render.plots import draw_charts

        target = column_text(self._model.schema.target.name)
        return draw_charts(model_charts(self._model.fitted, list(self.information), target), ax)

    @exclusive
    def explain(self, row: object, *, digits: int = 4, working: str = "short", numbers: str = "auto") -> "Explanation":
        """The working for one row: a dict, a pandas row, a list or a table of one row. A column left out is missing."""
        from symbayes.api.naive_bayes_results import explain_given

        if isinstance(row, str) and [column.kind in TEXT_KINDS for column in self._model.schema.columns] == [True]:
            row = row if os.path.isfile(row) else {self._model.schema.columns[0].name: row}
        table = self._table_of(row)
        if (rows := sum(map(len, table.batches()))) != 1:
            raise InputError(f"explain takes one row, not {rows:,}. Give a dict of column to value.")
        explanation = explain_given(self._model, table, Style(digits, working, numbers))
        explanation._relabel(self._labels)
        return explanation

    @property
    def _features(self) -> list[str]:
        """The names of an array's columns: those of the training table, less the target."""
        return [name for name in self._model.schema.header if name != self._model.schema.target.name]

    def _is_one_row(self, rows: Any) -> bool:
        """Whether it is a dict of cells, or a pandas Series that is a row and not the model's only column."""
        if not hasattr(rows, "items"):
            return False
        if hasattr(rows, "iloc") and len(self._features) == 1 and self._features[0] not in map(str, rows.keys()):
            return False
        return all(np.ndim(value) == 0 for _, value in rows.items())

    def _table_of(self, rows: Any) -> DataTable:
        rows = [dict(rows.items())] if self._is_one_row(rows) else as_table(rows, self._features)
        return open_table(rows, self._reading, expected=self._model.schema.header, keep_empty_rows=True)

    def predict(self, rows: object) -> list[Any]:
        """The class of each row of a table, or of a list of dicts; None where every class scores 0."""
        classes = np.array([*self.classes, None], dtype=object)
        return [label for found in self._predictions(rows, posterior=False) for label in classes[found.best].tolist()]

    def predict_proba(self, rows: object) -> list[dict[Any, float]]:
        """Each row's posterior in floating point. `explain` gives it exactly."""
        batches = (np.exp(np.asarray(found.log_posterior)) for found in self._predictions(rows, posterior=True))
        classes = self.classes
        return [dict(zip(classes, row, strict=True)) for batch in batches for row in batch.tolist()]

    def _predictions(self, rows: object, *, posterior: bool) -> Iterator[Predictions]:
        model, notices = self._model, Notices()
        table = self._table_of(rows)
        partial = isinstance(rows, Mapping | list | tuple)
        if partial:
            require_known_columns(model.schema, table)
        for _, found in predict_part(
            model, RowRange(TableSource(table)), notices, posterior=posterior, partial=partial
        ):
            yield found
        for sentence in notices.sentences():
            warn(in_python(sentence), stacklevel=4)

    def evaluate(
        self,
        test: object = None,
        classes: object = None,
        *,
        folds: int | None = None,
        leave_one_out: bool = False,
        seed: int = 0,
        digits: int = 4,
        predictions: FilePath | None = None,
    ) -> "Evaluation":
        """Tests on a table, in stratified folds, or leaving one row out; by default, on the rows that `fit` held out.

        The table's `classes` may be given apart, as in `evaluate(X, y)`. `predictions` names a CSV file for each
        tested row's result.
        """
        from symbayes.naive_bayes.tabular.evaluation import evaluate

        if classes is not None:
            test = labelled(test, classes, self._features, self._model.schema.target.name).data
        tested = None if test is None else parts_of(test, self._reading, self._model.schema.header)
        found = self._found or Found(self._model)
        if predictions is not None:
            check_writable(predictions, _paths([*found.parts, *(tested or ())]))
        results = evaluate(found, tested, folds, leave_one_out, seed, Style(digits).digits, predictions)
        for sentence in results.untrained_sentences():
            warn(sentence, stacklevel=2)
        return _evaluation(results, digits, self._labels)

    def save(self, path: FilePath) -> None:
        """Writes the exact counts and the settings as JSON."""
        check_writable(path, _paths(self._found.parts if self._found else ()))
        self._model.save(path)

    @classmethod
    def load(cls, path: FilePath) -> Self:
        """Reads what `save` or `symbayes nb fit --save` wrote."""
        loaded = cls()
        loaded._fitted = TableModel.load(path)
        return loaded

    def __getstate__(self) -> dict[str, Any]:
        """A pickled or copied model holds its counts, and none of the rows."""
        model = self._fitted and replace(self._fitted)
        kept = {name: vars(self)[name] for name in ("_options", "_labels", "_reading")}
        return {**kept, "_fitted": model}

    def __repr__(self) -> str:
        if self._fitted is None:
            return "<NaiveBayes: not fitted>"
        schema, rows = self._fitted.schema, self._fitted.fitted.counts.rows
        size = f"{counted(len(schema.columns), 'column')} of {counted(rows, 'row')}"
        return f"<NaiveBayes: {schema.target.name} from {size}>"

    @exclusive
    def _repr_markdown_(self) -> str | None:
        return None if self._fitted is None else self.derivation()._repr_markdown_()


def _paths(parts: Iterable[RowRange]) -> list[str]:
    return [part.source.data for part in parts if isinstance(part.source.data, str)]


@exclusive
def _evaluation(results: "Results", digits: int, labels: Mapping[str, object]) -> "Evaluation":
    from symbayes.api.naive_bayes_evaluation import Evaluation

    return Evaluation(results, digits, labels)
