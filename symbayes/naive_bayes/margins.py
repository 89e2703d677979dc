"""The totals of a confusion table, and the measures that are worked out from them. One that would be 0/0 is None."""

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from functools import cached_property
from statistics import mean, variance

from symbayes.model.naive_bayes.confusion import Confusion


class Margins:
    """The weight `tested` of each true class and `predicted` as each class, the `correct` weight, and the `total`."""

    def __init__(self, confusion: Confusion) -> None:
        self._confusion = confusion
        self.tested = defaultdict[str, Fraction](Fraction)
        self.predicted = defaultdict[str | None, Fraction](Fraction)
        for (true, guess), weight in confusion.pairs.items():
            self.tested[true] += weight
            self.predicted[guess] += weight
        self.right = {true: row[true] for true, row in confusion.cells.items()}
        self.correct = sum(self.right.values(), Fraction(0))
        self.total = sum(self.tested.values(), Fraction(0))
        self.accuracy, self.baseline = self.correct / self.total, self.tested[confusion.guess] / self.total
        self.fold_accuracies = [fold.correct / fold.total for fold in confusion.folds]

    def _shares(self, wholes: Mapping[str, Fraction]) -> dict[str, Fraction | None]:
        return {cls: right / wholes[cls] if wholes[cls] else None for cls, right in self.right.items()}

    @property
    def precision(self) -> dict[str, Fraction | None]:
        return self._shares({cls: self.predicted[cls] for cls in self.right})

    @property
    def recall(self) -> dict[str, Fraction | None]:
        return self._shares(self.tested)

    @cached_property
    def f1(self) -> dict[str, Fraction | None]:
        return self._shares({cls: (self.tested[cls] + self.predicted[cls]) / 2 for cls in self.right})

    @property
    def mean_f1(self) -> Fraction:
        return mean(f1 for f1 in self.f1.values() if f1 is not None)

    @cached_property
    def chance(self) -> Fraction:
        """The accuracy to expect if the same predictions were dealt to the rows at random."""
        return sum((self.tested[cls] * self.predicted[cls] for cls in self.right), Fraction(0)) / self.total**2

    @property
    def kappa(self) -> Fraction | None:
        return (self.accuracy - self.chance) / (1 - self.chance) if self.chance != 1 else None

    @property
    def charges(self) -> list[tuple[Fraction, Fraction]]:
        """The cost and the weight of each cell that costs anything."""
        costs = self._confusion.costs or {}
        each = ((costs.get(pair, Fraction(pair[0] != pair[1])), n) for pair, n in self._confusion.pairs.items())
        return [(cost, weight) for cost, weight in each if cost]

    @property
    def mean_cost(self) -> Fraction | None:
        spent = sum((cost * weight for cost, weight in self.charges), Fraction(0))
        return spent / self.total if self._confusion.costs else None

    @property
    def auc(self) -> Fraction | None:
        pairs = self._confusion.forecasts and self._confusion.forecasts.pairs
        return (pairs.wins + pairs.ties / 2) / (pairs.positives * pairs.negatives) if pairs else None

    @cached_property
    def fold_moments(self) -> tuple[Fraction, Fraction] | None:
        """The mean and the sample variance of the folds' accuracies."""
        each = self.fold_accuracies
        return (mean(each), variance(each)) if len(each) > 1 else None
