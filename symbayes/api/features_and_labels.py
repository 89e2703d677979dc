"""Features and classes that are given apart, as scikit-learn takes them, made into one table."""

import os
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from symbayes.errors import InputError
from symbayes.naive_bayes.tabular.labels import code_label
from symbayes.tables.cells import name_key, quoted
from symbayes.tables.frames import cell_text, frame_columns

_TARGETS = ("y", "class", "target")


class TableAndTarget(NamedTuple):
    """A table and its target's name. `labels` has, by its text, each class that was given as something else."""

    data: object
    target: str
    labels: Mapping[str, object] = {}


def labelled(features: Any, classes: Any, names: Sequence[str] = (), target: str = "") -> TableAndTarget:
    """`classes` is a column's name, or each row's class. `names` and `target` are those that a model has already."""
    if isinstance(classes, str | bytes) or not (isinstance(classes, Iterable) or hasattr(classes, "__array__")):
        if isinstance(features, np.ndarray):
            raise InputError("An array has no column names. Give each row's class as the second argument.")
        return TableAndTarget(features, str(classes))
    if isinstance(features, str | os.PathLike):
        raise InputError('A file holds its own classes. Name their column, as in target="Play".')
    columns = dict(zip(*_distinct(*frame_columns(as_table(features, names))), strict=True))
    given, values = _classes(classes)
    if (rows := max(map(len, columns.values()), default=0)) != len(values):
        raise InputError(f"X has {rows:,} rows, but y has {len(values):,}. Give one class for each row.")
    taken = set(map(name_key, columns))
    target = target or given or next((name for name in _TARGETS if name not in taken), _TARGETS[0])
    if name_key(target) in taken:
        raise InputError(f"X has a column {quoted(target)}, which is the name of y. Drop it from X, or rename y.")
    distinct = values.unique().to_pylist() if hasattr(values, "to_pylist") else values
    labels = {cell_text(label): label for label in distinct if isinstance(label, int | float | np.number | np.bool_)}
    texts = {label for label in distinct if isinstance(label, str)}
    codes = {code: text for text in texts if (code := code_label(text, decimal_comma=False)) not in texts}
    return TableAndTarget({**columns, target: values}, target, {**codes, **labels})


def _distinct(names: list[str], columns: list[Any]) -> tuple[list[str], list[Any]]:
    if len(set(names)) < len(names):
        raise InputError(f"X has two columns named {quoted(max(names, key=names.count))}. Rename one.")
    return names, columns


def _classes(classes: Any) -> tuple[str, Any]:
    """The name of y, if it has one, and its values."""
    if isinstance(classes, list | tuple | np.ndarray) and len(classes) and np.ndim(classes[0]):
        classes = as_table(classes, [""] * (np.size(classes[0]) == 1))
    elif not (isinstance(classes, Mapping) or hasattr(classes, "columns")):
        name = getattr(classes, "name", None)
        classes = {name if isinstance(name, str) else "": classes}
    names, columns = frame_columns(classes)
    if len(columns) != 1:
        raise InputError(f"y must be one column of classes, but it has {len(columns):,}.")
    return names[0], columns[0]


def as_table(rows: Any, names: Sequence[str] = ()) -> Any:
    """Gives names to the columns of an array, a list of lists or a lone column: `names`, or else x0, x1, …

    Anything else is left as it is.
    """
    if hasattr(rows, "toarray"):
        raise InputError("A sparse matrix is for the estimators of symbayes.sklearn. Here, give the texts themselves.")
    if hasattr(rows, "to_frame") and getattr(rows, "name", None):
        return rows.to_frame()
    if isinstance(rows, np.ndarray) and rows.dtype.names:
        return {name: rows[name] for name in rows.dtype.names}
    if isinstance(rows, list | tuple) and rows and not isinstance(rows[0], Mapping):
        rows = np.array(rows, dtype=object)
        if rows.ndim == 1 and any(isinstance(row, list | tuple | np.ndarray) for row in rows):
            raise InputError("The rows of X differ in length. Put None where a value is missing.")
    elif hasattr(rows, "to_frame"):
        rows = np.asarray(rows)
    if not isinstance(rows, np.ndarray):
        return rows
    if rows.ndim not in (1, 2):
        raise InputError(f"X must have rows and columns, but it has {rows.ndim} dimensions.")
    columns = np.asarray(rows).T if rows.ndim == 2 else rows[:, None] if len(names) > 1 else [rows]
    if names and len(columns) != len(names):
        raise InputError(f"Each row has {len(columns):,} values, but the model was fitted to {len(names):,} columns.")
    return dict(zip(names or (f"x{place}" for place in range(len(columns))), columns, strict=False))
