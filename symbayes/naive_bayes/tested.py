"""Rows whose true classes are known, with their scores: what the measures of a test are taken from."""

from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np

from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.bounds import Scored
from symbayes.naive_bayes.cells import Cells, Numbers, RowBlock


@dataclass(frozen=True)
class Tested:
    """`true` has the position of each row's class, or −1 for one that the model lacks.

    Rows with equal `contents` have equal scores if their `trial` is the same too.
    """

    scored: Scored
    true: Array
    weights: Numbers | None
    contents: RowBlock
    trial: int

    @cached_property
    def whole_weights(self) -> tuple[Array, int]:
        """Each row's weight as a multiple of 1/denominator, in a type that cannot overflow, and that denominator."""
        if self.weights is None:
            return np.ones(len(self.true), np.int64), 1
        return self.weights.values[:, 0].astype(object), self.weights.denominator

    def total(self, rows: Array, times: Array | int = 1) -> Fraction:
        """The weight of these rows, each taken so many `times`."""
        weights, denominator = self.whole_weights
        return Fraction(int((weights[rows] * times).sum()), denominator)

    def totals(self, rows: Array, groups: Array, size: int) -> list[Fraction]:
        """The weight of these rows in each of `size` groups."""
        weights, denominator = self.whole_weights
        return [Fraction(total, denominator) for total in sums_by(groups, weights[rows], size).tolist()]


def held(cells: Cells) -> Array:
    """The array that holds most of some cells."""
    return cells.values if isinstance(cells, Numbers) else cells.codes


def sums_by(groups: Array, amounts: Array, size: int) -> Array:
    totals = np.zeros(size, amounts.dtype)
    np.add.at(totals, groups, amounts)
    return totals
