"""What an estimator has learnt, and the model that it makes of that."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from symbayes.model.naive_bayes.counts import Counts
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.predictor import Predictor
from symbayes.naive_bayes.smoothing import Fitted, Normals


@dataclass(frozen=True)
class Learnt:
    """The counts of some rows. scikit-learn takes `n_categories_` and `epsilon_` from the `unweighted` ones."""

    classes: Array
    counts: Counts
    unweighted: Counts

    def __add__(self, other: "Learnt") -> "Learnt":
        counts = self.counts + other.counts
        plain = self.unweighted is self.counts and other.unweighted is other.counts
        return Learnt(
            np.union1d(self.classes, other.classes), counts, counts if plain else self.unweighted + other.unweighted
        )


class FittedModel:
    """Learnt counts under fixed settings. All else is worked out on first use, and is not pickled."""

    def __init__(
        self, learnt: Learnt, settings: Settings, var_smoothing: Fraction = Fraction(0), kept: Counts | None = None
    ) -> None:
        """`kept` is the counts that the model uses, if it leaves some out."""
        self._kept = kept or learnt.counts
        self.learnt, self._settings, self._var_smoothing = learnt, settings, var_smoothing
        self._attributes: dict[str, Any] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return FittedModel, (self.learnt, self._settings, self._var_smoothing, self._kept)

    @cached_property
    def fitted(self) -> Fitted:
        settings = self._settings
        if self._var_smoothing:
            columns = (Normals(tally, settings).whole for tally in self.learnt.unweighted.features.values())
            widest = max(normal.variance for whole in columns for normal in whole)
            settings = replace(settings, added_variance=self._var_smoothing * widest)
        return Fitted(self._kept, settings)

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.fitted)

    def attribute(self, name: str, work_out: Callable[[], Any]) -> Any:
        """Arrays are read-only, since changing one would not change the model."""
        if name not in self._attributes:
            value = self._attributes[name] = work_out()
            for array in value if isinstance(value, list) else [value]:
                if isinstance(array, np.ndarray):
                    array.flags.writeable = False
        return self._attributes[name]
