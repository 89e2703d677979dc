"""`sb.NaiveBayes`: fit a table, predict, and show the working."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self
from warnings import warn

import numpy as np

from symbayes.errors import InputError
from symbayes.files import FilePath, check_writable
from symbayes.lock import exclusive
from symbayes.naive_bayes.predictor import Predictions
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange, TableSource, parts_of, split_at
from symbayes.naive_bayes.tabular.predicting import Notices, predict_part, require_known_columns
from symbayes.options import in_python
from symbayes.tables import DataTable, Reading, open_table

if TYPE_CHECKING:
    import pandas

    from symbayes.api.naive_bayes_evaluation import Evaluation
    from symbayes.api.naive_bayes_results import Explanation, ModelTables
    from symbayes.naive_bayes.tabular.evaluation import Results


class NaiveBayes:
    """A Naive Bayes classifier in exact fractions. The keywords are the options of `symbayes nb`.

    >>> days = {"sky": ["sun", "sun", "rain"], "play": ["yes", "yes", "no"]}
    >>> nb = NaiveBayes(alpha=1).fit(days, target="play")
    >>> nb.priors["yes"], nb.tables["sky"]["yes"]["sun"]
    (Fraction(2, 3), Fraction(3, 4))
    >>> nb.predict([{"sky": "rain"}, {}]), nb.explain({"sky": "sun"}).posterior["yes"]
    (['no', 'yes'], Fraction(9, 11))
    """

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
        missing: str | Iterable[str] = (),
        case: str | None = None,
    ) -> None:
        self._options = FitOptions.checked(
            kinds=kinds,
            cuts=cuts,
            one_hot=one_hot,
            ignore=ignore,
            weight=weight,
            missing=missing,
            case=case,
            alpha=alpha,
            m_estimate=m_estimate,
            thresholds=thresholds,
            costs=costs,
            class_prior=class_prior,
            variance=variance,
        )
        self._fitted: TableModel | None = None
        self._reading = Reading()
        self._trained: list[RowRange] = []
        self._held_out: list[RowRange] = []

    def fit(
        self,
        data: object,
        target: str,
        *,
        train_rows: int | None = None,
        header: bool = True,
        separator: str | None = None,
        encoding: str = "utf-8",
        sheet: str | None = None,
    ) -> Self:
        """`data` is a path, a pattern or list of paths, a pandas, Polars or Arrow table, or a dict of lists."""
        reading = Reading(header, separator, encoding, sheet)
        parts = parts_of(data, reading, [str(target)])
        trained, held_out = (parts, []) if train_rows is None else split_at(parts, train_rows)
        self._fitted = fitting.fit(trained, str(target), self._options)
        self._reading, self._trained, self._held_out = replace(reading, sheet=None), trained, held_out
        self.__dict__.pop("tables", None)
        return self

    @property
    def _model(self) -> TableModel:
        if self._fitted is None:
            raise InputError("This NaiveBayes has no model yet. Call fit(data, target=...) first.")
        return self._fitted

    @property
    def classes(self) -> tuple[str, ...]:
        return self._model.classes

    @property
    def priors(self) -> dict[str, Fraction]:
        return self._model.priors()

    @cached_property
    def tables(self) -> "Tables":
        """Column, class and level (for a Gaussian column, "mean" or "variance") to its exact value."""
        return Tables({name: ColumnTable(name, table) for name, table in self._model.tables().items()})

    @exclusive
    def derivation(self, *, digits: int = 4) -> "ModelTables":
        """The counts and probabilities, with their arithmetic."""
        from symbayes.api.naive_bayes_results import ModelTables

        return ModelTables(self._model, digits)

    @exclusive
    def explain(self, row: object, *, digits: int = 4) -> "Explanation":
        """The working for one row: a dict, a pandas row or a table of one row. A column that is left out is missing."""
        from symbayes.api.naive_bayes_results import explain_given

        table = self._table_of(row)
        batches = list(table.batches())
        if (rows := sum(map(len, batches))) != 1:
            raise InputError(f"explain takes one row, not {rows:,}. Give a dict of column to value.")
        given = [(name, cells[0]) for name, cells in zip(table.header, batches[0].columns, strict=True) if name]
        return explain_given(self._model, given, digits)

    def _table_of(self, rows: Any) -> DataTable:
        one_row = hasattr(rows, "items") and all(np.ndim(value) == 0 for _, value in rows.items())
        rows = [dict(rows.items())] if one_row else rows
        return open_table(rows, self._reading, expected=self._model.schema.header, keep_empty_rows=True)

    def predict(self, rows: object) -> list[str | None]:
        """The class of each row of a table, or of a list of dicts; None where every class scores 0."""
        classes = np.array([*self.classes, None], dtype=object)
        return [label for found in self._predictions(rows, posterior=False) for label in classes[found.best].tolist()]

    def predict_proba(self, rows: object) -> list[dict[str, float]]:
        """Each row's posterior in floating point. `explain` gives it exactly."""
        batches = (np.exp(np.asarray(found.log_posterior)) for found in self._predictions(rows, posterior=True))
        return [dict(zip(self.classes, row, strict=True)) for batch in batches for row in batch.tolist()]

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
        *,
        folds: int | None = None,
        leave_one_out: bool = False,
        seed: int = 0,
        digits: int = 4,
    ) -> "Evaluation":
        """Tests on a table, in stratified folds, or leaving one row out; by default, on the rows past `train_rows`."""
        from symbayes.naive_bayes.tabular.evaluation import evaluate

        tested = None if test is None else parts_of(test, self._reading, self._model.schema.header)
        results = evaluate(self._model, self._trained, self._held_out, tested, folds, leave_one_out, seed)
        return _evaluation(results, digits)

    def save(self, path: FilePath) -> None:
        """Writes the exact counts and the settings as JSON."""
        check_writable(path, [part.source.data for part in self._trained if isinstance(part.source.data, str)])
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
        return {"_options": self._options, "_fitted": model, "_reading": self._reading, "_trained": [], "_held_out": []}

    def __repr__(self) -> str:
        if self._fitted is None:
            return "<NaiveBayes: not fitted>"
        schema, rows = self._fitted.schema, self._fitted.fitted.counts.rows
        return f"<NaiveBayes: {schema.target.name} from {len(schema.columns):,} columns of {rows:,} rows>"

    @exclusive
    def _repr_markdown_(self) -> str | None:
        return None if self._fitted is None else self.derivation()._repr_markdown_()


@exclusive
def _evaluation(results: "Results", digits: int) -> "Evaluation":
    from symbayes.api.naive_bayes_evaluation import Evaluation

    return Evaluation(results, digits)


class ColumnTable(dict[str, dict[str, Fraction]]):
    """One column's table: class, then level, to its exact value."""

    def __init__(self, name: str, table: Mapping[str, dict[str, Fraction]]) -> None:
        super().__init__(table)
        self.name = name

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each level and a column for each class, holding Fractions."""
        import pandas

        return pandas.DataFrame(self).rename_axis(self.name)

    @exclusive
    def _repr_markdown_(self) -> str:
        from symbayes.api.naive_bayes_results import typeset

        return typeset({self.name: self})


class Tables(dict[str, ColumnTable]):
    """Each column's table."""

    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each column and level, and a column for each class, holding Fractions."""
        import pandas

        return pandas.concat({name: table.to_pandas() for name, table in self.items()}, names=["column", "level"])

    @exclusive
    def _repr_markdown_(self) -> str:
        from symbayes.api.naive_bayes_results import typeset

        return typeset(self)
