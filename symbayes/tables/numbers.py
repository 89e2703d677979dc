"""Which cells are numbers, and their exact values."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.tables.arrays import Integers, Mask, to_arrow, to_numpy
from symbayes.tables.cells import Batch, Cells, DataTable, quoted

_SIGN, _POWER = "[-+−]?", r"(?:[eE][-+]?\d+)?"
NUMBER = rf"{_SIGN}(?:\d+\.?\d*|\.\d+|\d+,\d+){_POWER}"
RATIO = r"-?\d+/0*[1-9]\d*"
_INT64_DIGITS = 18
_MARKER = r"(?i:NA|N/A|#N/A|NaN|null|\?)"

GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}(?:(?:[, '’\x{{a0}}\x{{202f}}]\d{{3}})+(?:[.,]\d+)?|(?:\.\d{{3}})+(?:,\d+)?)"
"""A number that may have thousands separators."""


def declared_missing(cells: Cells, markers: Sequence[str]) -> Mask:
    """The distinct texts that are empty or a user's marker. A marker such as -999 may be saved as -999.0."""
    missing = cells.among(["", *markers])
    wholes = "|".join(marker for marker in markers if re.fullmatch("-?[0-9]+", marker))
    return missing | cells.matching(f"(?:{wholes})[.,]0{{1,2}}") if wholes else missing


def usual_markers(cells: Cells) -> Mask:
    """The distinct texts that stand for a missing value among numbers."""
    numbers = cells.matching(NUMBER)
    return ~numbers if numbers.all() else cells.matching(_MARKER)


class PlacedCell(NamedTuple):
    """One cell, remembered for a message."""

    place: str
    column: str
    text: str

    def error(self, complaint: str) -> InputError:
        what = quoted(self.text) if self.text else "the empty cell"
        return InputError(f"{self.place}: {what} in column {quoted(self.column)} " + complaint)


def first_cell(table: DataTable, batch: Batch, column: int, chosen: Mask) -> PlacedCell | None:
    """The first cell of a column that holds one of the chosen distinct texts."""
    if not chosen.any():
        return None
    cells = batch.columns[column]
    row = cells.first_row(chosen)
    return PlacedCell(table.place(int(batch.lines[row])), table.columns[column], cells[row])


@dataclass(frozen=True)
class Marks:
    """What a column's numbers show about its decimal mark. `1,234` is ambiguous unless a `1,5` settles it."""

    comma: bool = False
    grouped_comma: PlacedCell | None = None
    point: bool = False
    grouped_point: PlacedCell | None = None

    @classmethod
    def of(cls, table: DataTable, batch: Batch, column: int) -> "Marks":
        cells = batch.columns[column]
        commas, points = (to_numpy(pc.match_substring(cells.texts, mark)) for mark in ",.")
        if not (commas.any() or points.any()):
            return cls()
        numbers = cells.matching(NUMBER)
        commas, points = commas & numbers, points & numbers
        grouped = cells.matching(GROUPED) & (not table.decimal_comma or points)
        return cls(
            bool((commas & ~grouped).any()),
            first_cell(table, batch, column, commas & grouped),
            bool((points & ~grouped).any()),
            first_cell(table, batch, column, points & grouped),
        )

    def __add__(self, later: "Marks") -> "Marks":
        return Marks(
            self.comma or later.comma,
            self.grouped_comma or later.grouped_comma,
            self.point or later.point,
            self.grouped_point or later.grouped_point,
        )

    def require_clear(self) -> None:
        doubtful = self.grouped_comma if self.point or not self.comma else None
        if cell := doubtful or (self.grouped_point if self.comma else None):
            whole, decimal = cell.text.replace(",", "").replace(".", ""), cell.text.replace(",", ".")
            raise cell.error(
                f"is ambiguous: it could be {whole} or {decimal}. Save the column with no thousands separators and "
                "one decimal mark; decimal commas are clear in a file separated by semicolons."
            )


class Values(NamedTuple):
    """The value of each distinct text of a column: `integers / denominator`, and 0 where it is missing."""

    integers: NDArray[Any]
    denominator: int


def read_values(table: DataTable, batch: Batch, column: int, missing: Mask, advice: str) -> Values:
    """Exact values, as int64 where that holds them. Text that is not `missing` and no number is an error."""
    cells = batch.columns[column]
    decimal = cells.matching(NUMBER) & ~missing
    others = ~(decimal | missing)
    if others.any() and (stray := first_cell(table, batch, column, others & ~cells.matching(RATIO))):
        raise not_a_number(stray, advice)
    too_long = to_numpy(pc.binary_length(cells.texts)) > limits.CELL_DIGITS
    if not (too_long & ~missing).any():
        digits, places = _digits_and_places(cells.chosen(decimal))
        too_long[decimal] = np.abs(places) > limits.CELL_DIGITS
    if cell := first_cell(table, batch, column, too_long & ~missing):
        raise LimitExceeded(cell.error(f"is past the limit of {limits.CELL_DIGITS} digits. Rescale it.").message)
    ratios = list(map(value_of, cells.chosen(others).to_pylist()))
    least, most = int(places.min(initial=0)), int(places.max(initial=0))
    denominator = math.lcm(10**most, *{value.denominator for value in ratios})
    scales = [denominator * 10**-least // 10 ** (count - least) for count in range(least, most + 1)]
    fits = not ratios and (int(np.abs(digits).max(initial=0)) + 1) * scales[0] < 2**62
    integers = np.zeros(len(missing), np.int64 if fits else object)
    integers[decimal] = digits * np.array(scales, integers.dtype)[places - least]
    integers[others] = [int(value * denominator) for value in ratios]
    return Values(integers, denominator)


def not_a_number(cell: PlacedCell, advice: str) -> InputError:
    if Cells.of([cell.text]).matching(GROUPED)[0]:
        return cell.error("has thousands separators, which are not read. " + advice)
    return cell.error("is not a number. " + advice)


def _digits_and_places(texts: pa.Array) -> tuple[NDArray[Any], Integers]:
    """Each decimal as a whole number, and the power of ten that divides it."""
    letters = bytes(texts.buffers()[2] or b"")
    for written, plain in ((",", "."), ("−", "-"), ("+", ""), ("E", "e")):
        texts = pc.replace_substring(texts, written, plain) if written.encode() in letters else texts
    halves = pc.split_pattern(texts, "e")
    starts, pieces = to_numpy(halves.offsets), halves.values
    pointed, has_power = pieces.take(to_arrow(starts[:-1])), np.diff(starts) > 1
    digits = pc.replace_substring(pointed, ".", "")
    point, length = to_numpy(pc.find_substring(pointed, ".")), to_numpy(pc.binary_length(digits))
    places = np.where(point < 0, 0, length - point)
    powers = to_numpy(pieces.take(to_arrow(starts[:-1][has_power] + 1)).cast(pa.float64()))
    places[has_power] -= powers.clip(-1e9, 1e9).astype(np.int64)
    if length.max(initial=0) <= _INT64_DIGITS:
        return to_numpy(digits.cast(pa.int64())), places
    return np.array(list(map(int, digits.to_pylist())), dtype=object), places


def value_of(text: str) -> Fraction:
    """The value of a cell that matches `NUMBER`.

    >>> value_of("1,5"), value_of("−2e3")
    (Fraction(3, 2), Fraction(-2000, 1))
    """
    return to_fraction(text.replace(",", ".").replace("−", "-"), "A cell")
