"""Counts as JSON data. Equal counts give equal data, however their rows were ordered or split."""

from collections.abc import Mapping
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from symbayes.errors import InputError
from symbayes.exact import fraction_text, to_fraction
from symbayes.model.naive_bayes.counts import ARRAYS, Counts, Kind, Tally, in_order
from symbayes.model.naive_bayes.exact_array import ExactArray


def counts_to_data(counts: Counts) -> dict[str, Any]:
    """Writes counts as JSON data.

    A number is a JSON integer where that is safe, and else text such as "7/2". Arrays of zeros are left out.
    """
    features = [
        {"name": name, "kind": tally.kind.value, "keys": list(tally.keys)}
        | {field: _written(getattr(tally, field)) for field in ARRAYS if getattr(tally, field).nonzero().any()}
        for name, tally in counts.features.items()
    ]
    weights = _written(counts.weights)
    return {"rows": counts.rows, "classes": list(counts.classes), "weights": weights, "features": features}


def _written(array: ExactArray) -> Any:
    integers, denominator = array.scaled()

    @cache  # Most counts are a few small numbers.
    def write(integer: int) -> int | str:
        whole, rest = divmod(integer, denominator)
        return whole if not rest and abs(whole) < 2**53 else fraction_text(Fraction(integer, denominator))

    return np.asarray(np.frompyfunc(write, 1, 1)(integers)).tolist()


def counts_from_data(data: Mapping[str, Any]) -> Counts:
    """Reads what `counts_to_data` wrote. Raises InputError for data that no rows could have given."""
    try:
        classes = _keys(data["classes"], "the classes", ordered=True)
        weights = _read(data["weights"], (len(classes),), "the class weights")
        _require(type(data["rows"]) is int and data["rows"] >= 0, "the number of rows is not a whole number")
        _require(_nonnegative(weights), "a class has a negative weight")
        features = {feature["name"]: _tally(feature, weights) for feature in data["features"]}
        _require(len(features) == len(data["features"]), "two features have the same name")
    except KeyError as error:
        raise InputError(f"The counts are damaged: {error} is missing.") from None
    except (TypeError, ValueError) as error:
        raise InputError(f"The counts are damaged: {str(error).rstrip('.')}.") from None
    return Counts(classes, data["rows"], weights, features)


def _tally(data: Mapping[str, Any], weights: ExactArray) -> Tally:
    kind, name = Kind(data["kind"]), repr(data["name"])
    _require(kind is not Kind.WORDS_ONCE, f"{name} has a kind that counts never have")
    keys = _keys(data["keys"], f"the keys of {name}", ordered=kind.learns_keys)
    shapes = {field: (weights.shape[0], 1 if field == "rows" else len(keys)) for field in ARRAYS}
    arrays = (
        _read(data[field], shape, f"the {field} of {name}") if field in data else ExactArray(shape)
        for field, shape in shapes.items()
    )
    tally = Tally(kind, keys, *arrays)
    _require(_nonnegative(weights[:, None] - tally.rows) and _possible(tally), f"the counts of {name} do not add up")
    return tally


def _possible(tally: Tally) -> bool:
    if not all(map(_nonnegative, (tally.rows, tally.squares, tally.gaps, tally.observed))):
        return False
    if tally.kind is Kind.GAUSSIAN:
        return bool((tally.observed.fractions() * tally.squares.fractions() >= tally.sums.fractions() ** 2).all())
    if tally.kind in (Kind.CATEGORICAL, Kind.ONE_HOT) and tally.sums.sum(1) != tally.rows[:, 0]:
        return False
    if tally.kind.learns_keys and not tally.sums.nonzero().any(axis=0).all():
        return False
    return _nonnegative(tally.sums) and (not tally.kind.is_binary or _nonnegative(tally.observed - tally.sums))


def _keys(keys: Any, what: str, *, ordered: bool) -> tuple[Any, ...]:
    _require(isinstance(keys, list) and all(isinstance(key, str | int | float) for key in keys), f"{what} are no list")
    _require(len(set(keys)) == len(keys), f"{what} repeat")
    _require(not ordered or in_order(keys) == tuple(keys), f"{what} are out of order")
    return tuple(keys)


def _read(numbers: Any, shape: tuple[int, ...], what: str) -> ExactArray:
    cells = np.array(numbers, dtype=object)
    _require(cells.shape == shape, f"{what} have the wrong size")
    return ExactArray.of(
        np.frompyfunc(lambda cell: cell if type(cell) is int else to_fraction(cell, what), 1, 1)(cells)
    )


def _nonnegative(array: ExactArray) -> bool:
    return bool((array.scaled()[0] >= 0).all())


def _require(holds: bool, problem: str) -> None:
    if not holds:
        raise ValueError(problem)
