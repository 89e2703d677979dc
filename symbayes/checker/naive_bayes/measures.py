"""What the checker knows about a test of a classifier: each measure, from the counts and bounds that it is given."""

from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import partial

from flint import fmpq
from sympy import Expr

from symbayes.balls.rounding import agrees
from symbayes.checker.claims import Obligation, require
from symbayes.checker.naive_bayes.counts import exactly
from symbayes.checker.naive_bayes.premises import Meanings, NumberPremises
from symbayes.checker.rules import enclosure
from symbayes.model.naive_bayes import measures
from symbayes.model.naive_bayes.confusion import Confusion, Enclosure
from symbayes.steps.nodes import Named, Rounded
from symbayes.steps.step import Relation, Rule, Verdict
from symbayes.values.value import Value

_ZERO = Fraction(0)


class RawResults:
    """Works out the measures of a test from its counts. One that would be 0/0 is None."""

    def __init__(self, problem: Confusion) -> None:
        self._problem, self._pairs = problem, problem.pairs
        self._rows, self._columns = defaultdict[str, Fraction](Fraction), defaultdict[str | None, Fraction](Fraction)
        for (true, predicted), weight in self._pairs.items():
            self._rows[true] += weight
            self._columns[predicted] += weight
        self.total = sum(self._pairs.values(), _ZERO)
        self.correct = sum((self.count(cls, cls) for cls in problem.cells), _ZERO)

    def count(self, true: str, predicted: str | None) -> Fraction:
        return self._pairs.get((true, predicted), _ZERO)

    def accuracy(self) -> Fraction:
        return self.correct / self.total

    def baseline(self) -> Fraction:
        return self._rows[self._problem.guess] / self.total

    def precision(self, cls: str) -> Fraction | None:
        return _share(self.count(cls, cls), self._columns[cls])

    def recall(self, cls: str) -> Fraction | None:
        return _share(self.count(cls, cls), self._rows[cls])

    def f1(self, cls: str) -> Fraction | None:
        """The harmonic mean of precision and recall, which is 0 if no row of the class was found."""
        precision, recall = self.precision(cls), self.recall(cls)
        if precision and recall:
            return 2 / (1 / precision + 1 / recall)
        return None if precision is None and recall is None else _ZERO

    def mean_f1(self) -> Fraction:
        return _mean([f1 for f1 in map(self.f1, self._problem.cells) if f1 is not None])

    def chance(self) -> Fraction:
        return sum(
            (self._rows[cls] / self.total * self._columns[cls] / self.total for cls in self._problem.cells), _ZERO
        )

    def kappa(self) -> Fraction | None:
        missed = _share(1 - self.accuracy(), 1 - self.chance())
        return None if missed is None else 1 - missed

    def mean_cost(self) -> Fraction | None:
        costs = self._problem.costs or {}
        each = (weight * costs.get(pair, pair[0] != pair[1]) for pair, weight in self._pairs.items())
        return sum(each, _ZERO) / self.total if costs else None

    def auc(self) -> Fraction | None:
        pairs = self._problem.forecasts and self._problem.forecasts.pairs
        return _share(2 * pairs.wins + pairs.ties, 2 * pairs.positives * pairs.negatives) if pairs else None

    def fold_accuracies(self) -> list[Fraction]:
        return [fold.correct / fold.total for fold in self._problem.folds]

    def fold_mean(self) -> Fraction | None:
        return _mean(self.fold_accuracies()) if self._problem.folds else None

    def fold_variance(self) -> Fraction | None:
        each = self.fold_accuracies()
        return _share(sum((a * a for a in each), _ZERO) - len(each) * _mean(each) ** 2, len(each) - 1) if each else None

    def enclosures(self) -> dict[Expr, Enclosure]:
        """The bounds that the problem gives for what is not worked out from counts."""
        forecasts = self._problem.forecasts
        if forecasts is None:
            return {}
        found: dict[Expr, Enclosure] = {measures.expected(each.number): each.mean for each in forecasts.bins}
        return (
            found
            | {measures.BRIER: forecasts.brier}
            | ({measures.LOG_LOSS: forecasts.log_loss} if forecasts.log_loss else {})
        )


def _share(part: Fraction, whole: Fraction | int) -> Fraction | None:
    return part / whole if whole else None


def _mean(values: list[Fraction]) -> Fraction:
    return sum(values, _ZERO) / len(values)


def _defined(work_out: Callable[..., Fraction | None], *arguments: object) -> Value:
    value = work_out(*arguments)
    require(value is not None, "this test has no such measure")
    return exactly(value or _ZERO)


class ConfusionPremises(NumberPremises):
    """What the names on the page of a test mean. Its counts, and the bounds on its losses, are taken as given."""

    def __init__(self, problem: Confusion) -> None:
        super().__init__([measures.ACCURACY])
        self.rules = {**self.rules, Rule.ENCLOSURE: self._check_decimal}
        self._classes, self._raw = problem.cells.keys(), RawResults(problem)
        raw, self._enclosures = self._raw, self._raw.enclosures()
        self._measures: dict[Expr, Callable[[], Fraction | None]] = {
            measures.ACCURACY: raw.accuracy,
            measures.BASELINE: raw.baseline,
            measures.CHANCE: raw.chance,
            measures.KAPPA: raw.kappa,
            measures.MEAN_F1: raw.mean_f1,
            measures.MEAN_COST: raw.mean_cost,
            measures.AUC: raw.auc,
            measures.FOLD_MEAN: raw.fold_mean,
        }
        self._measures |= {
            name: partial(Fraction, low) for name, (low, high) in self._enclosures.items() if low == high
        }
        for number, fold in enumerate(problem.folds, 1):
            self._measures[measures.fold_accuracy(number)] = partial(_share, fold.correct, fold.total)
        for each in problem.forecasts.bins if problem.forecasts else ():
            self._measures[measures.observed(each.number)] = partial(_share, each.hits, each.weight)

    def _candidates(self, name: Named, texts: set[str]) -> Meanings:
        raw = self._raw
        if name in self._measures:
            yield name, partial(_defined, self._measures[name])
        yield measures.FOLD_SD, lambda: _defined(raw.fold_variance) ** fmpq(1, 2)
        for cls in texts & self._classes:
            yield measures.precision(cls), partial(_defined, raw.precision, cls)
            yield measures.recall(cls), partial(_defined, raw.recall, cls)
            yield measures.f1(cls), partial(_defined, raw.f1, cls)
            for predicted in (*texts, None):
                yield measures.outcome(cls, predicted), partial(_defined, raw.count, cls, predicted)

    def _check_decimal(self, claim: Obligation) -> Verdict:
        """The decimal of a measure that is only known to lie between bounds must be that of both."""
        step = claim.step
        if step.before not in self._enclosures:
            return enclosure.check(claim)
        require(type(step.after) is Rounded and step.relation is Relation.APPROXIMATE, "it gives no rounded decimal")
        require(all(agrees(step.after.name, end) for end in self._enclosures[step.before]), "its digits are wrong")
        return Verdict.PROVED
