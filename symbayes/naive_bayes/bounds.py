"""Rows' scores between proved floating-point bounds, with a way to get any row's exactly."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple, TypeVar

import numpy as np

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.floats import ROUNDING, Error
from symbayes.naive_bayes.scores import Score, leaders, log_ratio

TOLERANCE = 1e-6
"""A probability is redone exactly unless it is proved to be within this of the truth. It is usually far closer."""

NEGLIGIBLE = 40.0
"""A class this far behind, in logarithms, does not move the others' probabilities."""

TINY = 1e-300
"""More than any number that underflows."""

_NO_SCORE = Score(((Fraction(0), Fraction(1)),))
_T = TypeVar("_T")

Exact = Callable[[int, list[int]], list[Score]]
Alike = Callable[[Array, list[int]], tuple[list[int], Array]]


class FloatBounds(NamedTuple):
    """Arrays between which some numbers lie."""

    low: Array
    high: Array

    def widened(self, roundings: float) -> "FloatBounds":
        """With room for so many roundings, each of 1 + a bound's size. An infinite bound stays as it is."""
        slack = ROUNDING * roundings
        return FloatBounds(
            *(x + sign * slack * (1 + np.minimum(abs(x), 1e308)) for x, sign in zip(self, (-1, 1), strict=True))
        )


def _log_sum(logs: Array) -> Array:
    """log Σ exp down each column, to within len(logs) + 8 roundings."""
    if len(logs) == 1:
        return np.asarray(logs[0])
    top = np.maximum.reduce(logs, initial=-1e308)
    return np.asarray(top + np.log(np.add.reduce(np.exp(logs - top))))


@dataclass(frozen=True)
class Scored:
    """Bounds on log scores: a row for each class, and a column, less some constant, for each row of data.

    `high` is −inf just where a score is 0. `exact` gives a row's scores for the classes at some positions. `alike`
    groups some rows in which those scores are in the same ratios, and gives a row of each group and each row's group.
    """

    low: Array
    high: Array
    exact: Exact
    alike: Alike

    @classmethod
    @np.errstate(all="ignore")
    def around(
        cls,
        scores: Array,
        error: Error,
        exact: Exact,
        alike: Alike,
    ) -> "Scored":
        """Bounds from scores and their errors. Rows in which a class that matters is blurred, or NaN, are redone."""
        error = np.broadcast_to(error, scores.shape)
        found = cls(scores - error, scores + error, exact, alike)
        if not (error.max(initial=0) <= TOLERANCE / 2 and (scores < math.inf).all()):
            near = ~(found.high < np.maximum.reduce(found.low) - NEGLIGIBLE)
            blurred = (near & ~(error <= TOLERANCE / 2)).any(axis=0) & (near.sum(axis=0) > 1)
            rows = np.flatnonzero(blurred | ~(found.high < math.inf).all(axis=0))
            if len(rows):
                gaps, group = found.settled(rows, _gaps)
                found.low[:, rows], found.high[:, rows] = np.array(gaps)[group].transpose(1, 2, 0)
        return found

    @property
    def labels(self) -> list[int]:
        return list(range(len(self.low)))

    def settled(
        self, rows: Array, work: Callable[[list[Score]], _T], labels: list[int] | None = None
    ) -> tuple[list[_T], Array]:
        """`work` on the exact scores, perhaps only of some classes, in each group of alike `rows`; and their groups."""
        examples, group = self.alike(rows, labels := labels or self.labels)
        return [work(self.exact(row, labels)) for row in examples], group

    def among(self, own: Sequence[Key], classes: Sequence[Key]) -> "Scored":
        """These scores of the classes `own`, with a score of 0 for each other of `classes`."""
        if own == classes:
            return self
        low, high = np.full((2, len(classes), self.low.shape[1]), -math.inf)
        places = [classes.index(label) for label in own]
        low[places], high[places] = self.low, self.high
        return Scored(
            low,
            high,
            lambda row, labels: scores_among(partial(self.exact, row), own, [classes[label] for label in labels]),
            lambda rows, labels: self.alike(rows, [at for at, label in enumerate(places) if label in labels] or [0]),
        )

    @cached_property
    def possible(self) -> Array:
        """Whether each row has a posterior: some class scores more than 0."""
        return np.asarray(np.maximum.reduce(self.high) > -math.inf)

    @cached_property
    @np.errstate(all="ignore")
    def _shifted(self) -> FloatBounds:
        """The bounds less each row's greatest, so that the classes that matter are near 0 and round least."""
        top = np.maximum.reduce(self.high)
        return FloatBounds(self.low - top, self.high - top).widened(2)

    @np.errstate(all="ignore")
    def log_odds(self, label: int) -> FloatBounds:
        """Bounds on log(p/(1 − p)) for one class. They are NaN in a row that is not `possible`."""
        low, high = self._shifted
        others = FloatBounds(*(_log_sum(np.delete(x, label, axis=0)) for x in (low, high))).widened(len(low) + 8)
        return FloatBounds(low[label] - others.high, high[label] - others.low).widened(2)

    @cached_property
    @np.errstate(all="ignore")
    def log_posterior(self) -> FloatBounds:
        """Bounds on each class's log probability. They are NaN in a row that is not `possible`."""
        if len(self.low) == 2:  # A class's own error then cancels, where its probability is near 1.
            low, high = self.log_odds(0)
            return FloatBounds(-np.logaddexp(0, [-low, high]), -np.logaddexp(0, [-high, low])).widened(8)
        low, high = self._shifted
        total = FloatBounds(_log_sum(low), _log_sum(high)).widened(len(low) + 8)
        return FloatBounds(low - total.high, high - total.low).widened(2)

    @cached_property
    @np.errstate(all="ignore")
    def posterior(self) -> FloatBounds:
        """Bounds on each class's probability."""
        low, high = self.log_posterior.widened(8)
        low, high = np.maximum(np.exp(low) - TINY, 0), np.minimum(np.exp(high) + TINY * (high > -math.inf), 1)
        if len(low) > 2:  # A class far ahead has what the others leave, however wide its own bounds are.
            low = np.maximum(low, high + (1 - high.sum(axis=0) * (1 + ROUNDING * (len(low) + 8))))
        return FloatBounds(low, high)

    @np.errstate(all="ignore")
    def estimates(self) -> Array:
        """The log posterior in floating point, with a row for each row."""
        middle = np.where(self.low > -math.inf, self.low / 2 + self.high / 2, self.high)
        middle -= np.maximum.reduce(middle)
        return np.asarray((middle - _log_sum(middle)).T)


def scores_among(exact: Callable[[list[int]], list[Score]], own: Sequence[Key], wanted: Sequence[Key]) -> list[Score]:
    """The scores of the `wanted` classes, from those of a model that has only its `own`. The others score 0."""
    places = {cls: place for place, cls in enumerate(own)}
    found = iter(exact([places[cls] for cls in wanted if cls in places]))
    return [next(found) if cls in places else _NO_SCORE for cls in wanted]


def _gaps(scores: list[Score]) -> FloatBounds:
    """Bounds on each score's logarithm less the highest's."""
    top = leaders(scores)
    gaps = np.array([log_ratio(score, scores[top[0]])[1] if top else -math.inf for score in scores])
    return FloatBounds(gaps, np.where([score.is_zero for score in scores], gaps, np.maximum(gaps, -1e300))).widened(4)
