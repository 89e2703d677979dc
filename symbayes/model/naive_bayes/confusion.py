"""The results of a test as the checker is told them: counts, and bounds on what depends on the probabilities."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from symbayes.exact import fraction_text
from symbayes.model.naive_bayes.classification import KIND, Classification, amount, reporting_damage, require, typed

BINS = 10
"""Calibration groups probabilities into this many equal ranges."""


class Enclosure(NamedTuple):
    """Bounds on a number. They are equal if it is known exactly."""

    low: Fraction
    high: Fraction


class Pairs(NamedTuple):
    """Of all pairs of one of the `positives` and one of the `negatives`, those in order, and those that tie."""

    wins: Fraction
    ties: Fraction
    positives: Fraction
    negatives: Fraction


class Bin(NamedTuple):
    """The probabilities in range `number`, counted from 0: how many, how many came true, and their mean."""

    number: int
    weight: Fraction
    hits: Fraction
    mean: Enclosure


class Fold(NamedTuple):
    correct: Fraction
    total: Fraction


@dataclass(frozen=True)
class Forecasts:
    """How good the probabilities were. Two classes have a `positive` one. `log_loss` is None if it is infinite."""

    log_loss: Enclosure | None
    brier: Enclosure
    bins: tuple[Bin, ...]
    positive: str | None = None
    pairs: Pairs | None = None


@dataclass(frozen=True)
class Confusion:
    """A confusion table: the weight of the test rows of each true class that got each prediction, or None.

    `guess` is the commonest class among the training `rows`, and `costs` are those of `Settings`.
    """

    cells: Mapping[str, Mapping[str | None, Fraction]]
    guess: str
    folds: tuple[Fold, ...] = ()
    costs: Mapping[tuple[Any, Any], Fraction] | None = None
    forecasts: Forecasts | None = None
    rows: int | None = None

    @cached_property
    def pairs(self) -> dict[tuple[str, str | None], Fraction]:
        """The cells that are not 0, by true class and prediction. With many classes they are few."""
        return {(true, guess): n for true, row in self.cells.items() for guess, n in row.items() if n}

    def saved(self) -> dict[str, Any]:
        texts = {pair: fraction_text(weight) for pair, weight in self.pairs.items()}
        cells = [[true, guess, texts.get((true, guess), "0")] for true, row in self.cells.items() for guess in row]
        optional = {
            "rows": self.rows,
            "folds": _written(self.folds),
            "costs": [[*pair, fraction_text(cost)] for pair, cost in (self.costs or {}).items()],
            "forecasts": self.forecasts and {key: _written(value) for key, value in vars(self.forecasts).items()},
        }
        return {"kind": KIND, "confusion": cells, "guess": self.guess} | {k: v for k, v in optional.items() if v}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Confusion":
        """Reads what `saved` wrote. Call it within `reporting_damage`."""
        cells: dict[str, dict[str | None, Fraction]] = {}
        for true, predicted, weight in data["confusion"]:
            cells.setdefault(typed(true, str), {})[predicted and typed(predicted, str)] = amount(weight)
        total = sum(weight for row in cells.values() for weight in row.values())
        require(total > 0, "no row was tested")
        folds = tuple(Fold(*map(amount, fold)) for fold in data.get("folds", ()))
        added = sum(fold.correct for fold in folds), sum(fold.total for fold in folds)
        require(not folds or added == (sum(row.get(c, 0) for c, row in cells.items()), total), "the folds are astray")
        costs = {(true, called): amount(cost) for true, called, cost in data.get("costs", ())}
        forecasts = _forecasts(data["forecasts"]) if "forecasts" in data else None
        return cls(cells, typed(data["guess"], str), folds, costs or None, forecasts, data.get("rows"))


def problem_from_data(data: Mapping[str, Any]) -> Classification | Confusion:
    """Reads a problem from the JSON data that its `saved` wrote. Raises InputError for damaged data."""
    with reporting_damage("The saved problem"):
        return Confusion.from_data(data) if "confusion" in data else Classification.from_data(data)


def amount_json(weight: Fraction) -> int | str:
    """A count as JSON: a whole number, or else a fraction's text."""
    return weight.numerator if weight.denominator == 1 else fraction_text(weight)


def _written(value: object) -> Any:
    if isinstance(value, tuple):
        return list(map(_written, value))
    return fraction_text(value) if isinstance(value, Fraction) else value


def _enclosure(data: Any) -> Enclosure:
    bounds = Enclosure(*map(amount, data))
    require(bounds.low <= bounds.high, "a lower bound is above its upper bound")
    return bounds


def _forecasts(data: Mapping[str, Any]) -> Forecasts:
    bins = (Bin(typed(at, int), amount(n), amount(hits), _enclosure(mean)) for at, n, hits, mean in data["bins"])
    return Forecasts(
        None if data["log_loss"] is None else _enclosure(data["log_loss"]),
        _enclosure(data["brier"]),
        tuple(bins),
        data["positive"] and typed(data["positive"], str),
        None if data["pairs"] is None else Pairs(*map(amount, data["pairs"])),
    )
