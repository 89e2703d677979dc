"""Which cells are numbers, and their exact values."""

import math
import re
from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.exact import to_fraction
from symbayes.tables.arrays import Integers, Mask, letters_of, matches, to_arrow, to_numpy
from symbayes.tables.cells import Batch, Cells, DataTable, quoted
from symbayes.tables.judgements import TEXT_MARKERS

_POWER = r"(?:[eE][-+]?\d+)?"
NUMBER = rf"[-+−]?(?:\d+\.?\d*|\.\d+|\d+,\d+){_POWER}"
RATIO = r"-?\d+/0*[1-9]\d*"
DOUBTFUL = r"[-+]?−?[1-9]\d{0,2}[.,]\d{3}(?:e-2)?"
"""An undressed number whose mark could part the thousands or the decimals."""

_INT64_DIGITS = 18
_MARKERS = tuple(
    "".join(letters)
    for marker in {*map(str.lower, TEXT_MARKERS), "?", "."}
    for letters in product(*({letter.lower(), letter.upper()} for letter in marker))
)

_SPACES = r" \x{a0}\x{2009}\x{202f}"
_GAP, _SPACE, _SIGN = f"[{_SPACES}'’]", f"[{_SPACES}]*", "[-+−–]?"
_DIGITS = (
    rf"(?:(?:\d+|[1-9]\d{{0,2}}(?:(?:,\d\d)*,\d{{3}}|(?:,\d{{3}})+|(?:{_GAP}\d{{3}})+))(?:\.\d*)?|\.\d+"
    rf"|(?:\d+|[1-9]\d{{0,2}}(?:(?:\.\d{{3}})+|(?:{_GAP}\d{{3}})+))(?:,\d+|,[-–])?)"
)
_CURRENCY = (
    r"(?:[A-Z]{0,2}\p{Sc}|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR|SEK|NOK|DKK|PLN|CZK|BRL|MXN|ARS|CLP|ZAR|NGN|NZD|HKD|SGD"
    r"|KRW|TWD|THB|IDR|MYR|RUB|UAH|HUF|AED|ILS|kr\.?|Fr\.|Rs\.?|Rp\.?|zł|Kč|lei|руб\.?|грн\.?|円|元|원)"
)
MEASURES = "km/h|kWh|kg|mg|lbs|lb|oz|cm|mm|km|ft|mph|ml|ms|min|°C|°F|°|years?|months?|days?|hours?"
_AFTER = f"(?:{_SPACE}(?:%|{_CURRENCY}|{MEASURES})|[{_SPACES}][gmsh])"
_UNSIGNED = f"(?:{_CURRENCY}{_SPACE}{_DIGITS}|{_DIGITS}{_AFTER}?)"
_AMOUNT = (
    rf"{_SIGN}{_UNSIGNED}|\({_UNSIGNED}\)|{_CURRENCY}{_SPACE}(?:{_SIGN}{_DIGITS}|\({_DIGITS}\)|-)|-{_SPACE}{_CURRENCY}"
)
"""A number as it is shown to people: with thousands marks, a unit, brackets for a minus sign or a dash for 0."""


def _has_digits(cells: Cells) -> bool:
    return bool(re.search(rb"[0-9]", cells.texts.buffers()[2] or b""))


def _plain_numbers(cells: Cells) -> Mask:
    return cells.matching(NUMBER) if _has_digits(cells) else np.zeros(len(cells.texts), np.bool_)


def numbers_in(cells: Cells) -> Mask:
    """The distinct texts that are numbers."""
    plain = _plain_numbers(cells)
    if plain.all() or not _has_digits(cells):
        return plain
    others = ~(plain | cells.among(["", "NA"]))
    return plain | cells.matching_within(_AMOUNT, cells.matching_within(r".{0,8}\d.{0,40}|.{1,12}-|-.{1,12}", others))


def undressed(texts: pa.Array) -> pa.Array:
    """Numbers less their units, spaces and brackets. Points and commas stay; 5% is 5e-2, and 5,- is 5,00."""
    dress = rf"{_CURRENCY}|{MEASURES}|[gmsh)]|{_GAP}"
    for written, plain in ((dress, ""), (",[-–]$", ",00"), ("^[(–]", "-"), ("^-$", "0"), ("%", "e-2")):
        texts = pc.replace_substring_regex(texts, written, plain)
    return texts


def units_of(texts: pa.Array) -> pa.Array:
    units = pc.replace_substring_regex(texts, rf"[-+−–\d.,()]|{_GAP}", "")
    return pc.replace_substring_regex(units, "^(year|month|day|hour)$", r"\1s")


def _ungrouped(texts: pa.Array, decimal: str) -> pa.Array:
    """Undressed numbers less the points or commas that part their thousands. `decimal` settles a doubtful one."""
    for mark, other in (".,", ",."):
        if mark.encode() in letters_of(texts):
            grouped = matches(
                texts, rf"[-+−]?[1-9]\d{{0,2}}(?:[{mark}]\d{{2,3}})*[{mark}]\d{{3}}(?:[{other}]\d*)?(?:e-2)?"
            )
            if decimal != other:
                grouped = grouped & ~matches(texts, DOUBTFUL)
            texts = pc.if_else(to_arrow(grouped), pc.replace_substring(texts, mark, ""), texts)
    return texts


def _plain(cells: Cells, numbers: Mask, decimal: str) -> pa.Array:
    """The chosen numbers, each written as a `NUMBER` whose mark, if it has one, is a decimal mark."""
    texts = cells.chosen(numbers)
    if not cells.matching(NUMBER)[numbers].all():
        return _ungrouped(undressed(texts), decimal)
    return _ungrouped(texts, decimal) if decimal and (b"," if decimal == "." else b".") in letters_of(texts) else texts


def are_whole(texts: Sequence[str], decimal: str) -> bool:
    """Whether some different numbers are all whole.

    >>> are_whole(["$1,200", "(3.0)"], "."), are_whole(["1,200"], ","), are_whole(["5%"], "")
    (True, False, False)
    """
    if all(map(str.isdecimal, texts)):
        return True
    plain = _plain(Cells.of(texts), np.ones(len(texts), np.bool_), decimal)
    return all(_value_of(text).denominator == 1 for text in plain.to_pylist())


def declared_missing(cells: Cells, markers: Sequence[str]) -> Mask:
    """The distinct texts that are empty or a user's marker. A marker such as -999 may be saved as -999.0."""
    missing = cells.among(["", *markers])
    wholes = "|".join(marker for marker in markers if re.fullmatch("-?[0-9]+", marker))
    return missing | cells.matching(f"(?:{wholes})[.,]0{{1,2}}") if wholes else missing


def usual_markers(cells: Cells) -> Mask:
    """The distinct texts that stand for a missing value among numbers."""
    return cells.among(_MARKERS) if not (numbers := _plain_numbers(cells)).all() else ~numbers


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


class Values(NamedTuple):
    """The value of each distinct text of a column: `integers / denominator`, and 0 where it is missing."""

    integers: NDArray[Any]
    denominator: int


def read_values(table: DataTable, batch: Batch, column: int, missing: Mask, advice: str, mark: str = "") -> Values:
    """Exact values, as int64 where that holds them. Text that is not `missing` and no number is an error.

    `mark` is the column's decimal mark, unless the table has settled its own.
    """
    cells, mark = batch.columns[column], table.decimals.get(column, mark)
    mark = "" if mark == "," and column in table.floats else mark
    decimal = numbers_in(cells) & ~missing
    others = ~(decimal | missing)
    if others.any() and (stray := first_cell(table, batch, column, others & ~cells.matching(RATIO))):
        raise stray.error("is not a number. " + advice)
    too_long = to_numpy(pc.binary_length(cells.texts)) > limits.CELL_DIGITS
    if not (too_long & ~missing).any():
        digits, places = _digits_and_places(_plain(cells, decimal, mark))
        too_long[decimal] = np.abs(places) > limits.CELL_DIGITS
    if cell := first_cell(table, batch, column, too_long & ~missing):
        raise LimitExceeded(cell.error(f"is past the limit of {limits.CELL_DIGITS} digits. Rescale it.").message)
    ratios = list(map(_value_of, cells.chosen(others).to_pylist()))
    least, most = int(places.min(initial=0)), int(places.max(initial=0))
    denominator = math.lcm(10**most, *{value.denominator for value in ratios})
    scales = [denominator * 10**-least // 10 ** (count - least) for count in range(least, most + 1)]
    fits = not ratios and (int(np.abs(digits).max(initial=0)) + 1) * scales[0] < 2**62
    integers = np.zeros(len(missing), np.int64 if fits else object)
    integers[decimal] = digits * np.array(scales, integers.dtype)[places - least]
    integers[others] = [int(value * denominator) for value in ratios]
    return Values(integers, denominator)


def _digits_and_places(texts: pa.Array) -> tuple[NDArray[Any], Integers]:
    """Each decimal as a whole number, and the power of ten that divides it."""
    letters = letters_of(texts)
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


def _value_of(text: str) -> Fraction:
    """The value of a cell that matches `NUMBER`.

    >>> _value_of("1,5"), _value_of("−2e3")
    (Fraction(3, 2), Fraction(-2000, 1))
    """
    return to_fraction(text.replace(",", ".").replace("−", "-"), "A cell")
