"""The workflow that all the estimators share. Each supplies its input checks, its settings and its attributes."""

import sys
import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial, wraps
from operator import add
from typing import TYPE_CHECKING, Any, Self, TypeVar

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError
from sklearn.metrics import accuracy_score
from sklearn.utils.multiclass import unique_labels

from symbayes.errors import InputError
from symbayes.lock import exclusive
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.cells import RowBlock
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.predictor import Predictions, Predictor
from symbayes.sklearn import inputs
from symbayes.sklearn.learnt import FittedModel, Learnt

if TYPE_CHECKING:
    from symbayes.api.naive_bayes_results import Explanation

Result = TypeVar("Result")


def fitted_attribute(work_out: Callable[[Any], Any]) -> Any:
    """A read-only attribute of a fitted estimator, worked out from the exact counts when it is first read."""

    @wraps(work_out)
    def get(estimator: "NaiveBayesEstimator") -> Any:
        return estimator._fitted_model().attribute(work_out.__name__, lambda: work_out(estimator))

    return property(get)


def _is_dask(X: Any) -> bool:
    return "dask" in sys.modules and type(X) is not np.ndarray and sys.modules["dask"].is_dask_collection(X)


def over_rows(
    estimator: Any, work: Callable[..., Result], merge: Callable[[Result, Result], Result], X: Any, y: Any, weights: Any
) -> Result:
    """`work(estimator, X, y, weights)`; for Dask, on each partition, with the results merged in order."""
    if y is None:
        raise InputError(f"{type(estimator).__name__} requires y to be passed, but the target y is None.")
    if not _is_dask(X):
        return work(estimator, X, y, weights)
    from symbayes.sklearn.partitions import over_partitions

    result: Result = over_partitions(estimator, work, merge, X, y, weights)
    return result


@exclusive
def _exact_posteriors(predictor: Predictor, block: RowBlock, rows: int) -> Array:
    from symbayes.naive_bayes.posterior import exact_posterior

    return np.array([exact_posterior(predictor.scores(block, row), row) for row in range(rows)], dtype=object)


class NaiveBayesEstimator(ClassifierMixin, BaseEstimator, metaclass=ABCMeta):
    _needs_unweighted = False
    n_features_in_: int

    @abstractmethod
    def _block(self, X: Any, *, reset: bool) -> tuple[RowBlock, int]:
        """X, checked, and its number of rows. With `reset`, its width and feature names are recorded."""

    @abstractmethod
    def _kinds(self, block: RowBlock) -> Mapping[Key, Kind]: ...

    @abstractmethod
    def _model_of(self, learnt: Learnt) -> FittedModel:
        """Checks the parameters and applies them."""

    def _float_type(self, X: Any) -> Any:
        """That of the probabilities for X, as scikit-learn chooses it."""
        return np.float64

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Counts the rows of X, which may be a Dask array or data frame."""
        before = self.__dict__.copy()
        try:
            learnt = self._learn(X, y, sample_weight, reset=True)
            if sample_weight is not None and not learnt.counts.weights.nonzero().any():
                raise InputError(inputs.NO_WEIGHT)
            return self._adopt(learnt)
        except BaseException:
            self.__dict__ = before  # Else the earlier model would stay, with the new data's feature names.
            raise

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Adds rows. The model is the one that `fit` gives for all the rows so far, however they were split.

        The first call must list all the `classes`.
        """
        earlier = self._model.learnt if self.__sklearn_is_fitted__() else None
        if earlier is None and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        known = self.classes_ if classes is None else unique_labels(classes)
        if earlier is not None and not np.array_equal(known, self.classes_):
            raise InputError(
                f"`classes={classes!r}` is not the same as on last call to partial_fit, was: {self.classes_!r}"
            )
        learnt, labels = self._learn(X, y, sample_weight, reset=earlier is None), tuple(known.tolist())
        if unknown := [label for label in learnt.counts.classes if label not in labels]:
            raise InputError(f"The target label(s) {unknown} in y do not exist in the initial classes {list(labels)}.")
        counts = learnt.counts.with_classes(labels)
        learnt = Learnt(known, counts, counts if learnt.unweighted is learnt.counts else learnt.unweighted)
        return self._adopt(learnt if earlier is None else replace(earlier + learnt, classes=earlier.classes))

    def _learn(self, X: Any, y: Any, sample_weight: Any, *, reset: bool) -> Learnt:
        learnt: Learnt = over_rows(self, partial(NaiveBayesEstimator._count, reset=reset), add, X, y, sample_weight)
        return learnt

    def _count(self, X: Any, y: Any, sample_weight: Any, *, reset: bool) -> Learnt:
        block, rows = self._block(X, reset=reset)
        labels, classes = inputs.targets(y, rows)
        kinds, weights = self._kinds(block), inputs.weights(sample_weight, rows)
        counts = count(block, kinds, labels, weights, keep_classes=True)
        twice = weights is not None and self._needs_unweighted
        return Learnt(classes, counts, count(block, kinds, labels) if twice else counts)

    def _adopt(self, learnt: Learnt) -> Self:
        self._model = self._model_of(learnt)
        self.classes_: Array = learnt.classes
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in vars(self)

    def _fitted_model(self) -> FittedModel:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} instance is not fitted yet. Call 'fit' first.")
        return self._model

    def _on_partitions(self, method: Callable[[Any, Any], Any], X: Any, dtype: Any = None, labels: bool = False) -> Any:
        from symbayes.sklearn.partitions import map_partitions

        self._fitted_model()
        no_rows = self.classes_[:0] if labels else np.empty((0, len(self.classes_)), dtype or self._float_type(X))
        return map_partitions(self, method, X, no_rows)

    def _predictions(self, X: Any, *, posterior: bool = False) -> Predictions:
        predictor = self._fitted_model().predictor
        found = predictor.predict(*self._block(X, reset=False), posterior=posterior)
        if found.unseen:
            self._warn_of_unseen(found.unseen)
        if found.impossible:
            warnings.warn(
                f"Every class has probability 0 for {found.impossible} row(s) of X, first at position "
                f"{found.best.argmin()}. They get the first class, and NaN probabilities. Use an alpha above 0.",
                stacklevel=3,
            )
        return found

    def _warn_of_unseen(self, unseen: Mapping[Key, int]) -> None:
        features = self._model.learnt.counts.features
        places = [
            f"{cells} in {self._feature_name(name)}"
            for name, cells in unseen.items()
            if features[name].kind in (Kind.CATEGORICAL, Kind.ONE_HOT)
        ]
        if places:
            warnings.warn(f"Skipped cells with a level unseen in training: {', '.join(places)}.", stacklevel=4)

    def _feature_name(self, column: Any) -> str:
        return str(self.feature_names_in_[column]) if "feature_names_in_" in vars(self) else f"x{column}"

    def predict(self, X: Any) -> Any:
        """The class that exact arithmetic picks for each row. A tie goes to the class that sorts first."""
        if _is_dask(X):
            return self._on_partitions(type(self).predict, X, labels=True)
        best = self._predictions(X).best
        return self.classes_.take(best, mode="clip")

    def predict_log_proba(self, X: Any) -> Any:
        if _is_dask(X):
            return self._on_partitions(type(self).predict_log_proba, X)
        return np.asarray(self._predictions(X, posterior=True).log_posterior, self._float_type(X))

    def predict_proba(self, X: Any) -> Any:
        """Each class's probability as a float. Tied classes get equal floats."""
        if _is_dask(X):
            return self._on_partitions(type(self).predict_proba, X)
        logs: Any = self._predictions(X, posterior=True).log_posterior
        return np.exp(logs, out=logs).astype(self._float_type(X), copy=False)

    def predict_joint_log_proba(self, X: Any) -> Any:
        """The logarithm of prior times likelihood, in floating point."""
        if _is_dask(X):
            return self._on_partitions(type(self).predict_joint_log_proba, X)
        predictor = self._fitted_model().predictor
        block, rows = self._block(X, reset=False)
        self._warn_of_unseen(predictor.unseen(block))
        return predictor.log_scores(block, rows).astype(self._float_type(X), copy=False)

    def predict_ties(self, X: Any) -> Any:
        """For each row and class, whether the class has the highest score. A row with several True is a tie."""
        if _is_dask(X):
            return self._on_partitions(type(self).predict_ties, X, bool)
        found = self._predictions(X)
        highest = found.best[:, None] == np.arange(len(self.classes_))
        highest[found.tied_rows] = found.tied_classes
        return highest

    def predict_proba_exact(self, X: Any) -> Any:
        """An object array of Fractions; or of SymPy expressions, in rows whose scores are not rational."""
        if _is_dask(X):
            return self._on_partitions(type(self).predict_proba_exact, X, object)
        predictor = self._fitted_model().predictor
        block, rows = self._block(X, reset=False)
        self._warn_of_unseen(predictor.unseen(block))
        return _exact_posteriors(predictor, block, rows)

    def explain(
        self, x: Any, *, feature_names: Any = None, digits: int = 4, working: str = "short", numbers: str = "auto"
    ) -> "Explanation":
        """Why one row gets its class, as a checked derivation. `x` is a row of X, or a dict keyed by feature name.

        `feature_names` is a list, or the vectoriser that made X. For a pipeline, use `symbayes.sklearn.explain`.
        """
        from symbayes.sklearn.explaining import explain

        return explain(self, x, feature_names=feature_names, digits=digits, working=working, numbers=numbers)

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy of `predict`."""
        columns = (y, self.predict(X), sample_weight)
        truth, predicted, weights = (column.compute() if _is_dask(column) else column for column in columns)
        return float(accuracy_score(truth, predicted, sample_weight=weights))

    @fitted_attribute
    def class_count_(self) -> Array:
        return self._model.learnt.counts.weights.floats()

    @fitted_attribute
    def priors_(self) -> dict[Key, Fraction]:
        """Each class's prior, as a Fraction."""
        return dict(zip(self._model.learnt.counts.classes, self._model.fitted.priors, strict=True))

    def _by_class(self, value: Callable[[int], Any]) -> dict[Key, Any]:
        return {label: value(position) for position, label in enumerate(self._model.learnt.counts.classes)}
