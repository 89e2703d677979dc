"""A Naive Bayes problem as the checker is told it: counts and settings, and perhaps a row to classify."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeVar

from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import fraction_text, to_fraction
from symbayes.model.naive_bayes.counts import Counts, Key, Kind
from symbayes.model.naive_bayes.counts_data import counts_from_data, counts_to_data
from symbayes.model.naive_bayes.settings import Settings

KIND = "naive-bayes"

Row = Mapping[Key, Mapping[Key, Fraction]]
"""For each feature that is not missing, the amount or value of each key: 1 for a level, a word's count, a number.

Under one-hot and word-presence a key that is not named is absent. Under the other kinds it is missing.
"""

_T = TypeVar("_T")


@dataclass(frozen=True)
class Classification:
    """A model, and the row that it is asked about, if any."""

    counts: Counts
    settings: Settings
    row: Row | None = None

    def saved(self) -> dict[str, Any]:
        row = self.row and [[name, [[k, fraction_text(v)] for k, v in cell.items()]] for name, cell in self.row.items()]
        return {
            "kind": KIND,
            **model_to_data(self.counts, self.settings),
            "row": None if self.row is None else row or [],
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> "Classification":
        """Reads what `saved` wrote. Call it within `reporting_damage`."""
        counts, settings = model_from_data(data, pools_variance=False)
        return cls(counts, settings, None if data["row"] is None else _row(data["row"], counts))


def _row(data: Any, counts: Counts) -> Row:
    row = {name: {key: to_fraction(value) for key, value in cell} for name, cell in data}
    for name, cell in row.items():
        kind = counts.features[name].kind
        require(kind is Kind.GAUSSIAN or min(cell.values(), default=0) >= 0, "the row has a negative count")
        require(kind not in (Kind.CATEGORICAL, Kind.ONE_HOT) or [*cell.values()] == [1], "a cell is not one level")
    return row


def model_to_data(counts: Counts, settings: Settings) -> dict[str, Any]:
    alpha, priors = settings.alpha, settings.priors
    levels = [[name, len(known) if isinstance(known, range) else [*known]] for name, known in settings.levels.items()]
    data = {
        "alpha": fraction_text(alpha) if isinstance(alpha, Fraction) else list(map(fraction_text, alpha)),
        "priors": [fraction_text(priors[cls]) for cls in counts.classes] if isinstance(priors, Mapping) else priors,
        "variance": settings.variance,
        "levels": levels,
        "added_variance": fraction_text(settings.added_variance),
        "complement": settings.complement,
        "normalised": settings.normalised,
    }
    optional = {
        "m_estimate": None if settings.m_estimate is None else fraction_text(settings.m_estimate),
        "alphas": [[name, fraction_text(value)] for name, value in sorted((settings.alphas or {}).items())],
        "pools_variance": settings.pools_variance,
        "thresholds": [[cls, fraction_text(least)] for cls, least in sorted((settings.thresholds or {}).items())],
        "costs": [[*pair, fraction_text(cost)] for pair, cost in sorted((settings.costs or {}).items())],
    }
    data |= {key: value for key, value in optional.items() if value}
    return {"settings": data, "counts": counts_to_data(counts)}


def model_from_data(data: Mapping[str, Any], *, pools_variance: bool = True) -> tuple[Counts, Settings]:
    """Reads the counts and settings that `model_to_data` wrote. Call it within `reporting_damage`.

    `pools_variance` is for data that does not say: a model takes today's rule, but steps keep their own.
    """
    counts, given = counts_from_data(data["counts"]), data["settings"]
    alpha, priors = given["alpha"], given["priors"]
    require(bool(counts.weights.nonzero().any()), "no class has any weight")
    require(given["variance"] in ("sample", "population"), "the variance is neither sample nor population")
    require(isinstance(priors, list) or priors in (None, "uniform"), "the priors are not numbers")
    if isinstance(priors, list):
        priors = dict(zip(counts.classes, map(amount, priors), strict=True))
        require(sum(priors.values()) == 1, "the priors do not add up to 1")
    if isinstance(alpha, list):
        require(all(len(t.keys) == len(alpha) for t in counts.features.values()), "alpha has the wrong length")
    levels = {name: range(known) if type(known) is int else tuple(_distinct(known)) for name, known in given["levels"]}
    require(all(counts.features[name].kind in (Kind.CATEGORICAL, Kind.ONE_HOT) for name in levels), "levels are astray")
    settings = Settings(
        tuple(map(amount, alpha)) if isinstance(alpha, list) else amount(alpha),
        priors,
        given["variance"],
        levels,
        amount(given["added_variance"]),
        typed(given["complement"], bool),
        typed(given["normalised"], bool),
        amount(given["m_estimate"]) if "m_estimate" in given else None,
        {name: amount(value) for name, value in given.get("alphas", ())} or None,
        typed(given.get("pools_variance", pools_variance), bool),
        {cls: amount(least) for cls, least in given.get("thresholds", ())} or None,
        {(true, called): amount(cost) for true, called, cost in given.get("costs", ())} or None,
    )
    ruled = {*(settings.thresholds or ()), *(cls for pair in settings.costs or () for cls in pair)}
    require(ruled <= {*counts.classes}, "a threshold or a cost is for no class")
    require(not (settings.thresholds and settings.costs), "it has both thresholds and costs")
    require(all(least <= 1 for least in (settings.thresholds or {}).values()), "a threshold is above 1")
    return counts, settings


def _distinct(items: Any) -> list[Any]:
    require(len(set(typed(items, list))) == len(items), "a list of labels repeats one")
    return list(items)


def amount(text: Any) -> Fraction:
    value = to_fraction(text)
    require(value >= 0, f"{value} is negative")
    return value


def typed(value: object, kind: type[_T]) -> _T:
    if not isinstance(value, kind):
        raise ValueError(f"{str(value)[:40]!r} is not a {kind.__name__}")
    return value


def require(holds: bool, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


@contextmanager
def reporting_damage(subject: str, advice: str = "") -> Iterator[None]:
    """Turns what goes wrong in reading JSON data into an InputError."""
    try:
        yield
    except LimitExceeded:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError, OverflowError) as error:
        fault = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise InputError(f"{subject} is damaged: {fault.removeprefix('The counts are damaged: ')}.{advice}") from None
