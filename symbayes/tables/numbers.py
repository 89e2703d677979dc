"""Which cells are numbers, and their exact values."""

import math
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
from symbayes.tables.arrays import Integers, Mask, to_numpy
from symbayes.tables.cells import Batch, Cells, Table, quoted

_SIGN, _POWER = "[-+−]?", r"(?:[eE][-+]?\d+)?"
NUMBER = rf"{_SIGN}(?:\d+\.?\d*|\.\d+|\d+,\d+){_POWER}"
_PLAIN, _RATIO = r"-?\d+(?:[.,]\d+)?", r"-?\d+/0*[1-9]\d*"
_INT64_DIGITS = 18

MARKER = r"(?i:NA|N/A|#N/A|NaN|null|\?)"
"""What stands for a missing value among numbers."""

GROUPED = rf"{_SIGN}[1-9]\d{{0,2}}(?:(?:[, '’\x{{a0}}\x{{202f}}]\d{{3}})+(?:[.,]\d+)?|(?:\.\d{{3}})+(?:,\d+)?)"
"""A number that may have thousands separators."""


class Cell(NamedTuple):
    """One cell, remembered for a message."""

    place: str
    column: str
    text: str

    def error(self, complaint: str) -> InputError:
        what = quoted(self.text) if self.text else "the empty cell"
        return InputError(f"{self.place}: {what} in column {quoted(self.column)} {complaint}")


def first_cell(table: Table, batch: Batch, column: int, chosen: Mask) -> Cell | None:
    """The first cell of a column that holds one of the chosen distinct texts."""
    if not chosen.any():
        return None
    cells = batch.columns[column]
    row = cells.first_row(chosen)
    return Cell(table.place(int(batch.lines[row])), table.columns[column], cells[row])


@dataclass(frozen=True)
class Marks:
    """What a column's numbers show about its decimal mark. `1,234` is ambiguous unless a `1,5` settles it."""

    comma: bool = False
    grouped_comma: Cell | None = None
    point: bool = False
    grouped_point: Cell | None = None

    @classmethod
    def of(cls, table: Table, batch: Batch, column: int) -> "Marks":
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


def read_values(table: Table, batch: Batch, column: int, missing: Mask, advice: str) -> Values:
    """Exact values, as int64 where that holds them. Text that is not `missing` and no number is an error."""
    cells = batch.columns[column]
    plain = cells.matching(_PLAIN) & (to_numpy(pc.binary_length(cells.texts)) <= _INT64_DIGITS) & ~missing
    others = ~(plain | missing)
    if others.any() and (stray := first_cell(table, batch, column, others & ~cells.matching(f"{NUMBER}|{_RATIO}"))):
        raise not_a_number(stray, advice)
    digits, places, length = _plain_digits(cells.chosen(plain))
    name = f"A cell in column {quoted(table.columns[column])} of {table.name}"
    rest = [value_of(text, name) for text in cells.chosen(others).to_pylist()]
    most = int(places.max(initial=0))
    denominator = math.lcm(10**most, *{value.denominator for value in rest})
    scaled = [value.numerator * (denominator // value.denominator) for value in rest]
    largest = max([10 ** int((length - places).max(initial=0)) * denominator, *map(abs, scaled)])
    if max(largest // denominator, denominator) > 10**limits.CELL_DIGITS:
        raise LimitExceeded(f"{name} is past the limit of {limits.CELL_DIGITS} digits. Rescale the column.")
    integers = np.zeros(len(missing), np.int64 if largest < 2**62 else object)
    integers[plain] = digits * np.array([denominator // 10**count for count in range(most + 1)], integers.dtype)[places]
    integers[others] = scaled
    return Values(integers, denominator)


def not_a_number(cell: Cell, advice: str) -> InputError:
    if Cells.of([cell.text]).matching(GROUPED)[0]:
        return cell.error("has thousands separators. Save the column as plain numbers.")
    return cell.error(f"is not a number. {advice}")


def _plain_digits(texts: pa.Array) -> tuple[Integers, Integers, Integers]:
    """Each decimal's digits as a whole number, how many follow its mark, and how many there are."""
    pointed = pc.replace_substring(texts, ",", ".")
    digits = pc.replace_substring(pointed, ".", "")
    point, length = to_numpy(pc.find_substring(pointed, ".")), to_numpy(pc.binary_length(digits))
    return to_numpy(digits.cast(pa.int64())), np.where(point < 0, 0, length - point), length


def value_of(text: str, name: str = "a cell") -> Fraction:
    """The value of a cell that matches `NUMBER`.

    >>> value_of("1,5"), value_of("−2e3")
    (Fraction(3, 2), Fraction(-2000, 1))
    """
    return to_fraction(text.replace(",", ".").replace("−", "-"), name)
