"""Which cells are numbers, and their exact values."""

from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.exact import to_fraction
from symbayes.tables.arrays import Mask
from symbayes.tables.cells import Batch, Cells, Table, quoted

_SIGN, _POWER = "[-+−]?", r"(?:[eE][-+]?\d+)?"
NUMBER = rf"{_SIGN}(?:\d+\.?\d*|\.\d+|\d+,\d+){_POWER}"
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
    def of(cls, table: Table, batch: Batch, column: int, numbers: Mask) -> "Marks":
        cells = batch.columns[column]
        commas, points = numbers & cells.matching(".*,.*"), numbers & cells.matching(r".*\..*")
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


def not_a_number(cell: Cell, advice: str) -> InputError:
    if Cells.of([cell.text]).matching(GROUPED)[0]:
        return cell.error("has thousands separators. Save the column as plain numbers.")
    return cell.error(f"is not a number. {advice}")


def value_of(text: str, name: str = "a cell") -> Fraction:
    """The value of a cell that matches `NUMBER`.

    >>> value_of("1,5"), value_of("−2e3")
    (Fraction(3, 2), Fraction(-2000, 1))
    """
    return to_fraction(text.replace(",", ".").replace("−", "-"), name)
