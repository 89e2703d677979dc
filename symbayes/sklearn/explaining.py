"""One row's prediction as a checked derivation, under the names of the estimator's features."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.validation import check_is_fitted

from symbayes.errors import InputError
from symbayes.lock import exclusive
from symbayes.naive_bayes.cells import Cells, Levels, RowBlock
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.tables.cells import choices, quoted

if TYPE_CHECKING:
    from symbayes.api.naive_bayes_results import Explanation


def explain(
    model: BaseEstimator,
    x: Any,
    *,
    feature_names: Any = None,
    digits: int = 4,
    working: str = "short",
    numbers: str = "auto",
) -> "Explanation":
    """Why one row gets its class from an estimator of this package, or from a fitted `Pipeline` that ends with one.

    A pipeline transforms `x` first, and names the features, so that behind a vectoriser they are the words.
    `feature_names` names them instead: it is a list, or the transformer that made them.

    >>> from sklearn.feature_extraction.text import CountVectorizer
    >>> from sklearn.pipeline import make_pipeline
    >>> from symbayes.sklearn import MultinomialNB
    >>> texts = make_pipeline(CountVectorizer(), MultinomialNB()).fit(["free prize", "see you"], ["spam", "ham"])
    >>> "The strongest evidence for spam is “prize”." in " ".join(explain(texts, "a prize").text().split())
    True
    """
    while isinstance(model, Pipeline):
        check_is_fitted(model)
        if len(model) > 1:
            x = model[:-1].transform(_as_table(x, hasattr(model, "feature_names_in_")))
            feature_names = _names_out(model[:-1]) if feature_names is None else feature_names
        model = model[-1]
    if not hasattr(model, "_fitted_model"):
        raise InputError(
            f"explain needs an estimator of symbayes.sklearn, not {type(model).__module__}.{type(model).__name__}."
        )
    fitted, names = model._fitted_model(), _feature_names(model, feature_names)
    block, rows = _block(model, x, names)
    if rows != 1:
        raise InputError(f"explain takes one row, but x has {rows}. Pass X[0] or X.iloc[0].")
    model._warn_of_unseen(fitted.predictor.unseen(block))
    if feature_names is not None:  # quotes set words off from a page's own, and numbers from columns' numbers
        names = [f"“{name}”" if issparse(x) or name.isdecimal() else name for name in names]
    return _explanation(*_named(fitted.fitted, block, names), digits, working, numbers)


@exclusive
def _explanation(fitted: Fitted, block: RowBlock, digits: int, working: str, numbers: str) -> "Explanation":
    from symbayes.api.naive_bayes_results import Explanation

    return Explanation(fitted, block, Style(digits, working, numbers))


def _as_table(x: Any, has_columns: bool) -> Any:
    """One row, or one text, as a table of one row. A pipeline that `has_columns` was fitted to a frame."""
    if has_columns and (isinstance(x, Mapping) or (hasattr(x, "iloc") and x.ndim == 1)):
        import pandas

        return pandas.DataFrame([dict(x)])
    if isinstance(x, str | Mapping):
        return [x]
    if np.ndim(x) != 1 or issparse(x):
        return x
    return list(x) if all(isinstance(item, str | Mapping) for item in x) and len(x) == 1 else [list(x)]


def _names_out(transformers: Pipeline) -> Any:
    """None if a transformer cannot name its features, as a hashing one cannot."""
    steps = [step for _, step in transformers.steps if step not in (None, "passthrough")]
    return transformers if steps and all(hasattr(step, "get_feature_names_out") for step in steps) else None


def _feature_names(estimator: BaseEstimator, given: Any) -> list[str]:
    if given is None:
        return [estimator._feature_name(column) for column in range(estimator.n_features_in_)]
    names = list(map(str, given.get_feature_names_out() if hasattr(given, "get_feature_names_out") else given))
    if not len(names) == len(set(names)) == estimator.n_features_in_:
        raise InputError(
            f"feature_names must have a different name for each of the {estimator.n_features_in_:,} features, but it "
            f"has {len(set(names)):,} different names among {len(names):,}."
        )
    return names


def _block(estimator: BaseEstimator, x: Any, names: list[str]) -> tuple[RowBlock, int]:
    if hasattr(x, "columns"):
        return cast(tuple[RowBlock, int], estimator._block(x, reset=False))
    if isinstance(x, Mapping) or (
        hasattr(x, "keys") and hasattr(x, "iloc") and hasattr(estimator, "feature_names_in_")
    ):
        cells = {str(name): cell for name, cell in x.items()}
        for name in cells.keys() - set(names):
            raise InputError(f"The model has no feature {quoted(name)}. {choices(name, names, 'features')}")
        x = [cells.get(name) for name in names]
    if issparse(x) or isinstance(x, np.ndarray):
        x = x.reshape(1, -1) if x.ndim == 1 else x
    elif np.ndim(x) == 1:
        x = [list(x)]
    positional = copy(estimator)
    positional.__dict__.pop("feature_names_in_", None)
    return cast(tuple[RowBlock, int], positional._block(x, reset=False))


def _named(fitted: Fitted, block: RowBlock, names: list[str]) -> tuple[Fitted, RowBlock]:
    """With names in place of the positions of columns."""

    def named(key: Any) -> Any:
        return names[key] if isinstance(key, int) else key

    features, row = {}, dict[Any, Cells]()
    for key, tally in fitted.counts.features.items():
        cells = block[key]
        if isinstance(tally.keys, range) and not isinstance(cells, Levels):
            tally, cells = replace(tally, keys=tuple(names)), replace(cells, keys=tuple(names))
        features[named(key)], row[named(key)] = tally, cells
    settings = replace(fitted.settings, levels={named(key): levels for key, levels in fitted.settings.levels.items()})
    return Fitted(replace(fitted.counts, features=features), settings), row
