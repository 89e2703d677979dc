"""Data from Python: numbers, labels, lists, arrays, series or a data frame, each under the name that a model uses."""

import numbers
import re
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Set
from decimal import Decimal
from itertools import islice
from typing import Any

from sympy import Expr, Tuple

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.language.tokens import MISSING
from symbayes.steps.nodes import Label, number, vector, walk

_NOT_IN_A_LABEL = re.compile(r'["\r\n]')
_SHORT_FLOATS = ("float32", "float16", "float", "halffloat")
_BUILT_IN = ("e", "pi", "π", "oo")


class Given:
    """The values of names from outside a model. Each is read when it is first asked for, so the rest may be anything.

    `data` is a mapping or a data frame. `nearby` is a notebook's variables, which were not meant as data, and so never
    stand for a built-in name or an index.
    """

    def __init__(self, data: Any, nearby: Mapping[str, Any] | None = None) -> None:
        self.is_frame = not isinstance(data, Mapping)
        self.named = {str(name): value for name, value in _columns(data)}
        usable = {name: value for name, value in (nearby or {}).items() if name not in _BUILT_IN and _is_data(value)}
        self._all, self._read = ChainMap(self.named, usable), dict[str, Expr]()

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __contains__(self, name: str) -> bool:
        return name in self._all

    def __getitem__(self, name: str) -> Expr:
        if name not in self._read:
            self._read[name] = _value(self._all[name], name, 0)
        return self._read[name]

    @property
    def has_decimals(self) -> bool:
        """Whether the values that have been read are decimals, and not all whole."""
        denominators = {part.q for value in self._read.values() for part in walk(value) if part.is_Rational}
        return bool(denominators - {1}) and all(10**30 % denominator == 0 for denominator in denominators)

    def indexes(self) -> dict[str, Any]:
        """The pandas index of each value that has been read and has one."""
        found = ((name, getattr(self._all[name], "index", None)) for name in self._read)
        return {name: index for name, index in found if hasattr(index, "equals")}

    def is_single(self, name: str) -> bool:
        """Whether `data` gives `name` one value."""
        return name in self.named and not _is_list(self.named[name])

    def is_sample(self, name: str) -> bool:
        """Whether a bare `observe name` has values to take."""
        return name in self.named or (name in self._all and _is_list(self._all[name]))


def label_of(text: str) -> Label:
    if _NOT_IN_A_LABEL.search(text):
        raise InputError(f"The label {text[:60]!r} has a double quote or a line break. Remove it.")
    return Label(text)


def _columns(data: Any) -> Iterable[tuple[object, Any]]:
    if isinstance(data, Mapping):
        return data.items()
    data = data.collect() if hasattr(data, "collect_schema") and hasattr(data, "collect") else data
    names = getattr(
        data, "column_names", getattr(data, "columns", getattr(getattr(data, "dtype", None), "names", None))
    )
    if names is None:
        raise InputError(f'data is a dict such as {{"x": [1, 2]}}, or a data frame, not a {type(data).__name__}.')
    return ((name, data[name]) for name in names)


def _is_list(value: object) -> bool:
    is_ordered = isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping | Set)
    return is_ordered and getattr(value, "ndim", 1) > 0


def _is_data(value: object) -> bool:
    return isinstance(value, numbers.Real | Decimal | str) or (hasattr(value, "__len__") and _is_list(value))


def _value(value: Any, name: str, depth: int) -> Expr:
    if not _is_list(value):
        single = _single(value, name)
        if single is MISSING and not depth:
            raise InputError(f"The data give no value for {name}.")
        return single
    if depth > 1:
        raise InputError(f"The data for {name} have more than two dimensions. Give a list, or a list of rows.")
    if hasattr(value, "columns") and hasattr(value, "to_numpy"):
        value = value.to_numpy()  # a frame yields its columns or their names, not its rows
    if str(getattr(value, "dtype", getattr(value, "type", ""))).lower() in _SHORT_FLOATS and hasattr(value, "to_numpy"):
        import numpy as np

        value = np.asarray(value)  # as Python's floats they would gain digits
    elif hasattr(value, "to_pylist"):
        value = value.to_pylist()
    items, seen, size = [], dict[tuple[type, object], Expr](), 0
    for item in islice(value, limits.LISTED_VALUES + 1):
        if type(item) not in (int, float, str, bool):
            items.append(_value(item, name, depth + 1))
        elif (key := (type(item), item)) in seen:
            items.append(seen[key])
        else:
            items.append(seen.setdefault(key, _single(item, name)))
        size += len(items[-1].args) or 1
        if size > limits.LISTED_VALUES:
            raise LimitExceeded(f"The data for {name} are past the limit of {limits.LISTED_VALUES:,} listed values.")
    if len({(isinstance(item, Label), isinstance(item, Tuple)) for item in items if item is not MISSING}) > 1:
        raise InputError(f"The data for {name} must be all numbers, all text, or all rows. None marks a missing value.")
    return vector(items)


def _single(value: Any, name: str) -> Expr:
    kind = type(value).__name__
    if isinstance(value, str):
        return MISSING if value.strip() in ("", "?") else label_of(value.strip())
    if value is None or kind in ("NAType", "MaskedConstant"):
        return MISSING
    if kind in ("bool", "bool_"):
        return number(int(value))
    if getattr(value, "ndim", None) == 0 and kind == "ndarray":
        return _single(value[()], name)
    if isinstance(value, numbers.Real | Decimal) and str(value).lower() == "nan":
        return MISSING
    return number(to_fraction(value, f"Each value of {name}"))
