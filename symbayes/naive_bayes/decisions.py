"""From scores to a class: the likeliest, one that meets its threshold, or the one of least expected cost.

A class with a threshold is picked only if its probability is at least that. Of the classes that meet theirs the
likeliest is picked, and if none does, the likeliest of those that have none.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import Array, log_quotient, quotient
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.bounds import TINY, FloatBounds, Scored
from symbayes.naive_bayes.close_calls import by_pattern
from symbayes.naive_bayes.floats import ROUNDING
from symbayes.naive_bayes.scores import Score, leaders, weighted_sign
from symbayes.naive_bayes.smoothing import Fitted


def reaches(scores: Sequence[Score], label: int, least: Fraction) -> int:
    """The sign of a class's probability less `least`."""
    return weighted_sign(scores, [(other == label) - least for other in range(len(scores))])


class DecisionRule:
    """A model's way of deciding. Classes are given by their position in `classes`."""

    def __init__(self, settings: Settings, classes: Sequence[Key]) -> None:
        self.labels, least, costs = range(len(classes)), settings.thresholds or {}, settings.costs or {}
        self.thresholds = {label: least[cls] for label, cls in enumerate(classes) if cls in least}
        self.costs = [
            [costs.get((true, called), Fraction(true != called)) for true in classes] for called in classes if costs
        ]
        """For each prediction, what it costs under each true class."""

    def candidates(self, scores: Sequence[Score]) -> list[int]:
        """The classes that the thresholds allow."""
        met = [label for label, least in self.thresholds.items() if reaches(scores, label, least) >= 0]
        return met or [label for label in self.labels if label not in self.thresholds] or [*self.labels]

    def chosen(self, scores: Sequence[Score]) -> list[int]:
        """The class that is picked, or those that tie; none if every score is 0."""
        if all(score.is_zero for score in scores):
            return []
        if not self.costs:
            allowed = self.candidates(scores)
            return [allowed[place] for place in leaders([scores[label] for label in allowed])] or allowed
        best = [0]
        for label in self.labels[1:]:
            savings = [old - new for old, new in zip(self.costs[best[0]], self.costs[label], strict=True)]
            if (sign := weighted_sign(scores, savings)) >= 0:
                best = [label] if sign else [*best, label]
        return best

    @np.errstate(all="ignore")
    def decide(self, scored: Scored) -> tuple[Array, Array, Array]:
        """Each row's class, or −1 if every score is 0; the rows with a tie; and the classes that tie in those."""
        low, high = self._merits(scored)
        running = ~(high < np.maximum.reduce(low))  # NaN beats nothing, and is never beaten.
        best = np.where(scored.possible, running.argmax(axis=0), -1)
        rows = np.flatnonzero((running.sum(axis=0) != 1) & scored.possible)
        if not len(rows):
            return best, rows, np.zeros((0, len(self.labels)), bool)
        if self.thresholds or self.costs:
            picks, group = scored.settled(rows, self.chosen)
            winners = np.array([np.isin(self.labels, pick) for pick in picks])[group]
        else:
            winners = _highest(scored, rows, running.T[rows])
        best[rows], tied = winners.argmax(axis=1), winners.sum(axis=1) > 1
        return best, rows[tied], winners[tied]

    def _merits(self, scored: Scored) -> FloatBounds:
        """Bounds on what the decision makes as great as it can. They are NaN where a threshold is in doubt."""
        if self.costs:
            costs = np.array([[quotient(*cost.as_integer_ratio()) for cost in row] for row in self.costs])
            (low, high), slack = scored.posterior, ROUNDING * (len(costs) + 4)
            return FloatBounds(-(costs @ high) * (1 + slack) - TINY, -(costs @ low) * (1 - slack) + TINY)
        if not self.thresholds:
            return FloatBounds(scored.low, scored.high)
        met, clear = np.zeros(scored.low.shape, bool), np.ones(scored.low.shape[1], bool)
        for label, least in self.thresholds.items():
            edge = log_quotient(*(least / (1 - least)).as_integer_ratio()) if least < 1 else math.inf
            (low, high), (below, above) = scored.log_odds(label), FloatBounds(*np.array([edge, edge])).widened(8)
            met[label] = low >= above
            clear &= met[label] | (high < below)
        allowed = np.where(met.any(axis=0), met, ~np.isin(self.labels, [*self.thresholds])[:, None])
        return FloatBounds(
            *(np.where(clear, np.where(allowed, x, -math.inf), math.nan) for x in (scored.low, scored.high))
        )


def _highest(scored: Scored, rows: Array, running: Array) -> Array:
    """Which classes are highest in each of `rows`. Only those that are still `running` are scored exactly."""
    winners = np.zeros_like(running)
    for members, labels in by_pattern(running):
        picks, group = scored.settled(rows[members], leaders, labels.tolist())
        winners[np.ix_(members, labels)] = np.array([np.isin(range(len(labels)), pick) for pick in picks])[group]
    return winners


def chosen(fitted: Fitted, scores: Sequence[Score]) -> list[int]:
    """The position of the class that a model picks for these scores, or of those that tie; none if all are 0."""
    return DecisionRule(fitted.settings, fitted.counts.classes).chosen(scores)
