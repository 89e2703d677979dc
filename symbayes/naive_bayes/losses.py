"""Log loss and the Brier score, between proved bounds.

Floating point gives about twelve digits. A test with few different rows is redone from its exact scores for more.
With two classes the Brier score is (1 − p)², for the probability p of the true class; with more, it adds up the
squared errors of all of them.
"""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from flint import arb, ctx, fmpq

from symbayes.balls.rounding import bits_for
from symbayes.lock import exclusive
from symbayes.model.naive_bayes.confusion import Enclosure
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.bounds import TINY
from symbayes.naive_bayes.floats import ROUNDING, as_floats
from symbayes.naive_bayes.scores import Score
from symbayes.naive_bayes.tested import Tested, held
from symbayes.writing.rounding import round_between

_LITTLE_WORK, _MOST_WORK, _FEW_ROWS = 3_000, 300_000, 10_000  # Work is in factors, at about 10 µs each.
_EXACT_BITS, _GUARD_BITS, _LEAST_BITS = 3_000, 64, 3_000
_NOTHING = Enclosure(Fraction(0), Fraction(0))

_Case = tuple[list[Score], int, Fraction]
"""Some rows' scores, their true class and their share of the weight."""


class WeightedSum:
    """Bounds on Σ weight·x, for numbers x ≥ 0 whose own bounds are each a few roundings too tight at worst."""

    def __init__(self, roundings: int = 0) -> None:
        self._total, self._slack = _NOTHING, Fraction(ROUNDING) * (roundings + 16)

    def add(self, batch: Tested, rows: Array, low: Array, high: Array) -> None:
        scale = Fraction(1)
        underflow = Fraction(TINY) * int(np.count_nonzero(high)) * (1 + Fraction(high.max(initial=0)))
        if batch.weights is not None:
            heaviest = int(batch.weights.values.max())
            shares = as_floats(batch.weights.values[rows, 0], heaviest)
            scale, low, high = Fraction(heaviest, batch.weights.denominator), low * shares, high * shares
        least, most = (Fraction(math.fsum(values.tolist())) for values in (low, high))
        least, most = max(least * (1 - self._slack) - underflow, Fraction(0)), most * (1 + self._slack) + underflow
        self._total = Enclosure(self._total.low + scale * least, self._total.high + scale * most)

    def over(self, weight: Fraction) -> Enclosure:
        """Bounds on the sum divided by `weight`, rounded outwards so that they are short to write."""
        return Enclosure(_short(self._total.low / weight, -1), _short(self._total.high / weight, 1))


def _short(value: Fraction, direction: int) -> Fraction:
    unit = Fraction(10) ** ((value.numerator.bit_length() - value.denominator.bit_length()) * 30103 // 100000 - 18)
    return direction * math.ceil(direction * value / unit) * unit


class Losses:
    """The mean losses of the rows that have a posterior. An exact score costs `effort` besides its row's factors."""

    def __init__(self, classes: int, effort: int) -> None:
        self._log_loss, self._brier = WeightedSum(classes), WeightedSum(3 * classes)
        self._effort, self._halved = effort, classes == 2
        self._weight, self._rows, self._work = Fraction(0), 0, 0
        self._is_infinite = self._overflows = False

    @np.errstate(all="ignore")
    def add(self, batch: Tested) -> None:
        scored, rows = batch.scored, np.flatnonzero(batch.scored.possible)
        true = batch.true[rows]
        self._weight += batch.total(rows)
        self._rows += len(rows)
        if self._work <= _MOST_WORK:
            self._work += self._cost(batch) * len(np.unique(scored.log_posterior.low[0, rows]))
        is_other = np.arange(len(scored.low))[:, None] != true
        losses, briers = [], []
        for others, log in zip(scored.posterior, scored.log_posterior[::-1], strict=True):
            others = others.take(rows, axis=1) * is_other
            missed = np.where(true < 0, 1, np.minimum(others.sum(axis=0), 1))  # It keeps its digits when it is tiny.
            losses.append(np.where(missed < 0.5, -np.log1p(-missed), np.maximum(-log[true, rows], 0)))
            briers.append((missed**2 + np.square(others).sum(axis=0)) / (1 + self._halved))
        self._brier.add(batch, rows, briers[0], briers[1] + TINY * (missed > 0))
        self._is_infinite |= bool((true < 0).any() or (scored.high[true, rows] == -math.inf).any())
        self._overflows |= not losses[1].max(initial=0) < 1e290
        if not (self._is_infinite or self._overflows):
            self._log_loss.add(batch, rows, *losses)

    def means(self, batches: Iterable[Tested], digits: int) -> tuple[Enclosure | None, Enclosure] | None:
        """The log loss, or None if it is infinite, and the Brier score. `batches` gives again what was added."""
        if not self._weight:
            return None
        log_loss, brier = self._log_loss.over(self._weight), self._brier.over(self._weight)
        is_enough = _has_digits(log_loss, digits) and _has_digits(brier, digits)
        is_small = self._work <= _LITTLE_WORK and self._rows <= _FEW_ROWS
        is_needed = self._overflows and not self._is_infinite
        if is_needed or is_small or (self._work <= _MOST_WORK and not is_enough):
            budget = math.inf if is_needed else _LITTLE_WORK if is_enough else _MOST_WORK
            if cases := self._cases(batches, budget):
                log_loss, brier = _enclosed(cases, digits, 1 + self._halved)
                brier = _exact_brier(cases, 1 + self._halved) or brier
        return None if self._is_infinite else log_loss, brier

    def _cost(self, batch: Tested) -> int:
        """The work in one row's exact scores."""
        factors = sum(held(cells).size for cells in batch.contents.values()) // len(batch.true)
        return int(self._effort + factors) * len(batch.scored.low)

    def _cases(self, batches: Iterable[Tested], budget: float) -> list[_Case]:
        """None, if the work proves to be past the `budget`: rows with equal floats need not be alike."""
        cases = []
        for batch in batches:
            if len(rows := np.flatnonzero((scored := batch.scored).possible)):
                (examples, group), width = scored.alike(rows, scored.labels), len(scored.low) + 1
                if (budget := budget - self._cost(batch) * len(examples)) < 0:
                    return []
                found = [scored.exact(row, scored.labels) for row in examples]
                pairs, pair_of = np.unique(group * width + batch.true[rows] + 1, return_inverse=True)
                for pair, weight in zip(pairs.tolist(), batch.totals(rows, pair_of, len(pairs)), strict=True):
                    cases.append((found[pair // width], pair % width - 1, weight / self._weight))
        return cases


@exclusive
def _has_digits(bounds: Enclosure, digits: int) -> bool:
    return round_between(*bounds, digits)[1] == digits


def _exact_brier(cases: list[_Case], divisor: int) -> Enclosure | None:
    """The Brier score, if it is a fraction of moderate length."""
    total = Fraction(0)
    for scores, true, weight in cases:
        if not all(score.is_rational and score.bits <= _EXACT_BITS for score in scores):
            return None
        values = [score.fraction() for score in scores]
        evidence = sum(values)
        errors = ((value / evidence - (label == true)) ** 2 for label, value in enumerate(values))
        total += weight * sum(errors, Fraction(true < 0)) / divisor
        if total.denominator.bit_length() > _EXACT_BITS:
            return None
    return Enclosure(total, total)


@exclusive
def _enclosed(cases: list[_Case], digits: int, divisor: int) -> tuple[Enclosure, Enclosure]:
    """The log loss of the rows in which it is finite, and the Brier score."""
    log_loss, brier = arb(0), arb(0)
    # Large logs cancel, and take their bits with them.
    size = max(score.size for scores, _, _ in cases for score in scores).bit_length()
    with ctx.workprec(bits_for(digits) + _GUARD_BITS + size):
        for scores, true, weight in cases:
            logs = {label: score.log() for label, score in enumerate(scores) if not score.is_zero}
            top = max(logs, key=lambda label: logs[label].mid())
            logs = {label: log - logs[top] for label, log in logs.items()} | {top: arb(0)}
            own = logs.pop(true, None)
            others, share = [log.exp() for log in logs.values()], fmpq(*weight.as_integer_ratio())
            rest = sum(others, arb(0))
            evidence = rest if own is None else rest + own.exp()
            brier += share * (rest * rest + sum(other * other for other in others)) / (evidence * evidence * divisor)
            if own is not None:
                log_loss += share * (rest.log1p() if own.is_zero() else evidence.log() - own)
        return _ends(log_loss), _ends(brier)


def _ends(ball: arb) -> Enclosure:
    """The ends of a ball around a number that is not negative. One that is far too small to write is widened."""
    if not ball.is_zero() and ball < (least := arb(2) ** -_LEAST_BITS):
        ball = least.union(arb(0))
    low, high = (Fraction(int(end.p), int(end.q)) for end in (ball.lower().fmpq(), ball.upper().fmpq()))
    return Enclosure(max(low, Fraction(0)), high)
