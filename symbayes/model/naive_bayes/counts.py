"""What Naive Bayes learns: exact statistics, keyed by label, that add and subtract."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from symbayes.errors import InputError
from symbayes.model.naive_bayes.exact_array import Array, ExactArray

Key = Any
"""A class, a level, a word or the name of a column: text or a number."""


class Kind(StrEnum):
    """How a feature is counted, and which distribution it is given."""

    CATEGORICAL = "categorical"
    ONE_HOT = "one-hot"
    WORDS = "words"
    WORDS_ONCE = "words-once"  # a way to read a column, whose words are then counted as WORDS
    WORD_PRESENCE = "word-presence"
    BERNOULLI = "bernoulli"
    MULTINOMIAL = "multinomial"
    GAUSSIAN = "gaussian"

    @property
    def learns_keys(self) -> bool:
        """Whether the keys are the labels seen in training, sorted, and not a fixed list of columns."""
        return self in (Kind.CATEGORICAL, Kind.ONE_HOT, Kind.WORDS, Kind.WORD_PRESENCE)

    @property
    def is_binary(self) -> bool:
        """Whether each key is a yes-or-no feature of its own, whose absence counts too."""
        return self in (Kind.BERNOULLI, Kind.ONE_HOT, Kind.WORD_PRESENCE)


def in_order(keys: Iterable[Key]) -> tuple[Key, ...]:
    """Sorts keys: numbers first, then text by code point."""
    keys = list(keys)
    try:
        return tuple(sorted(keys))
    except TypeError:
        return tuple(sorted(keys, key=lambda key: (isinstance(key, str), key)))


@dataclass(frozen=True)
class Tally:
    """One feature's weighted statistics. Each array has a row for each class and a column for each key.

    `sums` holds the count of each level or word, or the sum of each column of numbers, and `squares` a Gaussian
    column's sum of squares. `rows` (one column) is the weight of the rows that have this feature, and `gaps` the
    weight of those among them that lack one column of numbers.
    """

    kind: Kind
    keys: Sequence[Key]
    rows: ExactArray
    sums: ExactArray
    squares: ExactArray
    gaps: ExactArray

    @cached_property
    def positions(self) -> Mapping[Key, int]:
        return dict(zip(self.keys, range(len(self.keys)), strict=True))

    @cached_property
    def observed(self) -> ExactArray:
        """The weight of the rows in which each key could have been seen."""
        return self.rows - self.gaps

    def _moved(self, keys: Sequence[Key], move: Callable[[Array], Array]) -> "Tally":
        sums, squares, gaps = (array.rearranged(move) for array in (self.sums, self.squares, self.gaps))
        return Tally(self.kind, keys, self.rows, sums, squares, gaps)

    def _with_classes(self, move: Callable[[Array], Array]) -> "Tally":
        return replace(self._moved(self.keys, move), rows=self.rows.rearranged(move))

    def with_keys(self, keys: Sequence[Key]) -> "Tally":
        """The tally with exactly these keys, in this order. A new key has zeros."""
        return self if keys == self.keys else self._moved(keys, _picker(self.positions, keys, axis=1))

    def _spread_over(self, wider: "Tally") -> "Tally":
        """`with_keys(wider.keys)`, in time that hardly grows with the number of keys that this tally lacks."""
        if self.keys == wider.keys:
            return self
        targets = [wider.positions[key] for key in self.keys]

        def move(array: Array) -> Array:
            spread = np.zeros((len(array), len(wider.keys)), array.dtype)
            spread[:, targets] = array
            return spread

        return self._moved(wider.keys, move)

    def trimmed(self) -> "Tally":
        """The tally with its learnt keys in order, and only those of positive weight."""
        if not self.kind.learns_keys:
            return self
        seen = np.logical_or.reduce(self.sums.nonzero())
        keys = tuple(compress(self.keys, seen.tolist()))
        kept = replace(self, keys=keys) if len(keys) == len(seen) else self._moved(keys, lambda array: array[:, seen])
        return kept.with_keys(in_order(keys))

    def _combined(self, other: "Tally", operation: Callable[[ExactArray, ExactArray], ExactArray]) -> "Tally":
        new = [key for key in other.keys if key not in self.positions] if other.keys != self.keys else []
        left = self.with_keys(in_order([*self.keys, *new])) if new else self
        keys, right = left.keys, other._spread_over(left)
        arrays = (operation(getattr(left, name), getattr(right, name)) for name in ARRAYS)
        return Tally(self.kind, keys, *arrays)


ARRAYS = ("rows", "sums", "squares", "gaps")


@dataclass(frozen=True)
class Counts:
    """The statistics of some rows: how many, each class's weight, and a `Tally` for each feature.

    `a + b` is the counts of both sets of rows, and `(a + b) - b == a`. Nothing depends on the order of the rows or on
    how they were split. Classes are sorted.
    """

    classes: tuple[Key, ...]
    rows: int
    weights: ExactArray
    features: Mapping[Key, Tally]

    @cached_property
    def class_weights(self) -> Mapping[Key, Fraction]:
        return dict(zip(self.classes, self.weights.fractions().tolist(), strict=True))

    @cached_property
    def total_weight(self) -> Fraction:
        return sum(self.class_weights.values(), Fraction(0))

    def with_classes(self, classes: tuple[Key, ...]) -> "Counts":
        """The counts with exactly these classes. A new class has no weight."""
        if classes == self.classes:
            return self
        move = _picker({label: position for position, label in enumerate(self.classes)}, classes, axis=0)
        features = {name: tally._with_classes(move) for name, tally in self.features.items()}
        return Counts(classes, self.rows, self.weights.rearranged(move), features)

    def trimmed(self) -> "Counts":
        """The counts without the classes, levels and words that have no weight."""
        kept = self.with_classes(in_order(self.classes[i] for i in np.flatnonzero(self.weights.nonzero())))
        return replace(kept, features={name: tally.trimmed() for name, tally in kept.features.items()})

    def __add__(self, other: "Counts") -> "Counts":
        return self._combined(other, ExactArray.__add__, self.rows + other.rows)

    def __sub__(self, other: "Counts") -> "Counts":
        """The counts without some of their own rows. What only those rows showed is forgotten."""
        return self._combined(other, ExactArray.__sub__, self.rows - other.rows).trimmed()

    def _combined(
        self, other: "Counts", operation: Callable[[ExactArray, ExactArray], ExactArray], rows: int
    ) -> "Counts":
        if self._layout() != other._layout():
            raise InputError("These counts have different features, so they cannot be merged. Count the same columns.")
        classes = in_order({*self.classes, *other.classes})
        left, right = self.with_classes(classes), other.with_classes(classes)
        features = {name: tally._combined(right.features[name], operation) for name, tally in left.features.items()}
        return Counts(classes, rows, operation(left.weights, right.weights), features)

    def _layout(self) -> dict[Key, tuple[Kind, Sequence[Key]]]:
        return {name: (t.kind, () if t.kind.learns_keys else t.keys) for name, t in self.features.items()}


def _picker(positions: Mapping[Key, int], keys: Sequence[Key], axis: int) -> Callable[[Array], Array]:
    """Moves an array from one list of keys to another."""
    sources = np.array([positions.get(key, -1) for key in keys], dtype=np.intp)

    def move(array: Array) -> Array:
        zeros = np.zeros((*array.shape[:axis], 1, *array.shape[axis + 1 :]), array.dtype)
        return np.concatenate([array, zeros], axis).take(sources, axis)

    return move
