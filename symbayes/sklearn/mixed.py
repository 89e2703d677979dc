"""The estimator for data frames whose columns are of different kinds."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partial
from operator import add
from typing import Any
from warnings import warn

import numpy as np
import pyarrow as pa
from sklearn.utils.validation import validate_data

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Counts, Key, Kind
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.cells import Levels, Numbers, RowBlock
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.floats import as_floats
from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.fitting import for_means, for_quantiles, means_of, pruned
from symbayes.naive_bayes.tabular.left_out import remarks
from symbayes.naive_bayes.tabular.model import TableModel, Tables
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange, TableSource
from symbayes.naive_bayes.tabular.planning import plan
from symbayes.naive_bayes.tabular.quantiles import WeightedSample
from symbayes.naive_bayes.tabular.roles import ColumnRole, assign_roles
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.naive_bayes.tabular.survey import Survey, survey_part
from symbayes.options import in_python
from symbayes.sklearn import inputs
from symbayes.sklearn.base import NaiveBayesEstimator, fitted_attribute, over_rows
from symbayes.sklearn.learnt import FittedModel, Learnt
from symbayes.tables import Batch, Cells, DataTable, open_table

# Columns that stand beside X's while its kinds are chosen.
_TARGET, _WEIGHT = "(y)", "(sample_weight)"


class MixedNB(NaiveBayesEstimator):
    """Naive Bayes for a data frame of labels, numbers and text, with missing cells skipped.

    It reads cells and chooses each column's kind as `symbayes nb` does, and its parameters are that command's options.
    An array's columns are named x0, x1 and so on. Under `partial_fit`, the first batch fixes the kinds and the cuts.

    >>> import pandas
    >>> days = pandas.DataFrame({"sky": ["sun", "sun", "rain", None], "heat": [20.5, 25, 12, 14]})
    >>> model = MixedNB().fit(days, ["play", "play", "stay", "stay"])
    >>> model.kinds_, model.tables_["heat"]["stay"]["mean"]
    ({'sky': 'categorical', 'heat': 'gaussian'}, Fraction(13, 1))
    """

    def __init__(
        self,
        *,
        alpha: Any = 1.0,
        m_estimate: Any = None,
        kinds: Mapping[str, str] | None = None,
        cuts: Mapping[str, object] | None = None,
        one_hot: Sequence[str] = (),
        ignore: Sequence[str] = (),
        use: Sequence[str] = (),
        ngrams: int = 1,
        min_count: int = 1,
        stop_words: Any = None,
        missing: Sequence[str] = (),
        case: str | None = None,
        variance: str = "sample",
        fit_prior: bool = True,
        class_prior: Any = None,
    ) -> None:
        self.alpha = alpha
        self.m_estimate = m_estimate
        self.kinds = kinds
        self.cuts = cuts
        self.one_hot = one_hot
        self.ignore = ignore
        self.use = use
        self.ngrams = ngrams
        self.min_count = min_count
        self.stop_words = stop_words
        self.missing = missing
        self.case = case
        self.variance = variance
        self.fit_prior = fit_prior
        self.class_prior = class_prior

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _options(self) -> FitOptions:
        names = ("kinds", "cuts", "one_hot", "ignore", "use", "missing", "case", "variance", "m_estimate")
        text = {name: getattr(self, name) for name in ("ngrams", "min_count", "stop_words")}
        alpha = self.alpha if isinstance(self.alpha, Mapping) else inputs.parameter(self, "alpha", self.alpha)
        return FitOptions.checked(alpha=alpha, weight=_WEIGHT, **text, **{name: getattr(self, name) for name in names})

    def _read(self, X: Any, *, reset: bool) -> tuple[DataTable, Batch]:
        """X as a table, and all its rows."""
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
        else:
            cells = inputs.matrix(self, X, reset=reset, dtype=object if isinstance(X, list | tuple) else None)
            if cells.dtype == object and any(isinstance(cell, Mapping | list | set) for cell in cells.flat):
                raise TypeError("Each cell of the X argument must be a string, a number or missing.")
            X = {f"x{j}": column for j, column in enumerate(cells.T)}
        table = replace(open_table(X, keep_empty_rows=True), name="X")
        return table, _all_rows(table)

    def _encoded(self, X: Any, schema: Schema, *, reset: bool) -> tuple[RowBlock, int]:
        table, batch = self._read(X, reset=reset)
        encoder = Encoder(schema, replace(table, header=schema.header[: len(table.header)]))
        if not reset:
            encoder.require_clear_numbers([batch])
        return encoder.block(batch), len(batch)

    def _block(self, X: Any, *, reset: bool) -> tuple[RowBlock, int]:
        return self._encoded(X, self._schema, reset=reset)

    def _kinds(self, block: RowBlock) -> Mapping[Key, Kind]:
        return self._schema.kinds

    def _learn(self, X: Any, y: Any, sample_weight: Any, *, reset: bool) -> Learnt:
        if reset:
            self._schema = self._planned(X, y, sample_weight)
            for sentence in remarks(self._schema):
                warn(in_python(sentence), stacklevel=3)
        return super()._learn(X, y, sample_weight, reset=reset)

    def _planned(self, X: Any, y: Any, sample_weight: Any) -> Schema:
        header, roles, survey = over_rows(self, MixedNB._survey, _merged_surveys, X, y, sample_weight)
        if not survey.rows:
            raise InputError(inputs.NO_WEIGHT)
        schema = plan(DataTable("X", header, lambda: iter(())), roles, survey, self._options())
        if for_means(schema).columns:
            sums = partial(MixedNB._sums, schema=for_means(schema))
            schema = schema.cut_at(means_of(over_rows(self, sums, add, X, y, sample_weight)))
        if groups := {column.name: column.quantiles for column in schema.columns if column.quantiles}:
            sample = partial(MixedNB._samples, schema=for_quantiles(schema))
            samples = over_rows(self, sample, _merged_samples, X, y, sample_weight)
            schema = schema.cut_at({name: samples[name].cuts(number) for name, number in groups.items()})
        return schema

    def _samples(self, X: Any, y: Any, sample_weight: Any, schema: Schema) -> dict[str, WeightedSample]:
        block, rows = self._encoded(X, schema, reset=True)
        weights = inputs.weights(sample_weight, rows)
        return {name: WeightedSample.of(cells, weights) for name, cells in block.items() if isinstance(cells, Numbers)}

    def _survey(self, X: Any, y: Any, sample_weight: Any) -> "_Surveyed":
        table, batch = self._read(X, reset=True)
        given = inputs.weights(sample_weight, len(batch))
        weights = np.ones(len(batch), int) if given is None else as_floats(given.values, given.denominator)[:, 0]
        extra = _all_rows(open_table({_TARGET: np.zeros(len(batch), int), _WEIGHT: weights})).columns
        batch = replace(batch, columns=batch.columns + extra)
        table = replace(table, header=(*table.header, _TARGET, _WEIGHT), batches=lambda: iter([batch]))
        options = self._options()
        roles = assign_roles(table, _TARGET, options)
        return (
            table.header,
            roles,
            survey_part(RowRange(TableSource(table), chosen=weights > 0), roles, options.missing),
        )

    def _sums(self, X: Any, y: Any, sample_weight: Any, schema: Schema) -> Counts:
        block, rows = self._encoded(X, schema, reset=True)
        return count(block, schema.kinds, Levels(np.zeros(rows, int), [0]), inputs.weights(sample_weight, rows))

    def _model_of(self, learnt: Learnt) -> FittedModel:
        scoring, priors = self._options().scoring, inputs.class_priors(self, learnt.counts.classes)
        settings = Settings(scoring.alpha, priors, scoring.variance, self._schema.levels, pools_variance=True)
        settings = replace(settings, m_estimate=scoring.m_estimate, alphas=scoring.alphas_in(self._schema))
        return FittedModel(learnt, settings, kept=pruned(learnt.counts, self._schema))

    def _feature_name(self, column: Any) -> str:
        return column if isinstance(column, str) else str(self._schema.header[column])

    @fitted_attribute
    def kinds_(self) -> dict[str, str]:
        """The kind of each column that the model uses."""
        return {column.name: column.kind.value for column in self._schema.columns}

    @fitted_attribute
    def tables_(self) -> Tables:
        """Column → class → level (or word, or "mean" and "variance") → Fraction."""
        return TableModel(self._schema, self._model.fitted).tables()


_Surveyed = tuple[tuple[str, ...], tuple[ColumnRole, ...], Survey]


def _all_rows(table: DataTable) -> Batch:
    batches = list(table.batches())
    if not batches:
        raise InputError(inputs.NO_ROWS)
    if len(batches) == 1:
        return batches[0]
    columns = zip(*(batch.columns for batch in batches), strict=True)
    joined = (Cells.encode(pa.concat_arrays([cells.array() for cells in column])) for column in columns)
    return Batch(tuple(joined), range(1, sum(map(len, batches)) + 1))


def _merged_samples(first: dict[str, WeightedSample], later: dict[str, WeightedSample]) -> dict[str, WeightedSample]:
    return {name: first[name] + later[name] for name in first}


def _merged_surveys(first: _Surveyed, later: _Surveyed) -> _Surveyed:
    # Dask may hand a result to a task more than once, so it must stay as it is.
    return first[0], first[1], deepcopy(first[2]).absorb(later[2])
