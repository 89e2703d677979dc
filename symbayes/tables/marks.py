"""Settles what a column's numbers leave open: whether 1,200 is 1200 or 1.2, and whether they share one unit."""

import re
from collections.abc import Callable, Iterable, Mapping, Set
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc

from symbayes.options import choice
from symbayes.tables.arrays import Mask, letters_of, matches, to_numpy
from symbayes.tables.cells import Batch, DataTable, quoted
from symbayes.tables.numbers import DOUBTFUL, MEASURES, NUMBER, PlacedCell, first_cell, numbers_in, undressed, units_of

_SHOWS = {".": r"[^.]*\.[^.,]*|.*,.*,\d*", ",": r"[^,]*,[^.,]*|.*\..*\.\d*"}
_OTHER_MARK = {".": ",", ",": ".", "": ""}
_WRITTEN_WITH_POINTS = frozenset("$£¥₹")
_AT_MOST_ONE = r"[-+−]?(?:0?[.,]\d+|0|1(?:[.,]0*)?)"


class Notation(NamedTuple):
    """How a column's numbers are written. A part is "" where the column does not show it."""

    decimal: str = ""
    unit: str = ""
    thousands: str = ""

    @classmethod
    def stated(cls, decimal: str, unit: str = "") -> "Notation":
        """With a decimal mark that is in no doubt, so that the other mark parts the thousands."""
        return cls(decimal, unit, _OTHER_MARK[decimal])


@dataclass(frozen=True)
class Marks:
    """What some of a column's numbers show. Those of its parts add up.

    `shown` are the marks that are surely decimal marks, and `doubtful` has the first cell like 1,200 for each mark.
    Some numbers are `whole`, with no mark, and some doubtful ones are `padded` with a last 0. `bare` is a number over 1
    that lacks the column's percent sign. `used` are all the marks that occur.
    """

    shown: frozenset[str] = frozenset()
    doubtful: Mapping[str, PlacedCell] = field(default_factory=dict)
    whole: bool = False
    padded: bool = False
    units: Mapping[str, PlacedCell] = field(default_factory=dict)
    bare: PlacedCell | None = None
    used: frozenset[str] = frozenset()

    @classmethod
    def of(cls, table: DataTable, batch: Batch, column: int, numbers: Mask, unit: str = "") -> "Marks":
        """From the chosen distinct texts, which are `numbers`. `unit` is the column's, if known."""

        def first(chosen: Mask) -> PlacedCell | None:
            return first_cell(table, batch, column, chosen)

        cells, units, doubtful, shown, used = batch.columns[column], {}, {}, set(), set()
        texts, plain = cells.texts, cells.matching(NUMBER)
        if (dressed := numbers & ~plain).any():
            found = units_of(cells.chosen(dressed)).dictionary_encode()
            for code, name in enumerate(found.dictionary.to_pylist()):
                chosen = np.zeros_like(dressed)
                chosen[dressed] = to_numpy(found.indices) == code
                if name and (cell := first(chosen)):
                    units[name] = cell
            texts = undressed(texts)
        bare = first(numbers & plain & ~cells.matching(_AT_MOST_ONE)) if "%" in (unit, *units) else None
        letters = letters_of(texts)
        marks = [mark for mark in ("," if column in table.floats else ".,") if mark.encode() in letters]
        if not marks:
            return cls(whole=bool(numbers.any()), units=units, bare=bare)
        in_doubt, whole = numbers & matches(texts, DOUBTFUL), numbers
        for mark in marks:
            marked = numbers & to_numpy(pc.match_substring(texts, mark))
            whole = whole & ~marked
            if marked.any():
                used.add(mark)
            if cell := first(marked & in_doubt):
                doubtful[mark] = cell
            if (marked & ~in_doubt & plain).any():
                shown.add(mark)
        if dressed.any():
            shown |= {mark for mark, form in _SHOWS.items() if (dressed & ~in_doubt & matches(texts, form)).any()}
        padded = bool((in_doubt & to_numpy(pc.ends_with(texts, "0"))).any()) if doubtful and not shown else False
        return cls(frozenset(shown), doubtful, bool(whole.any()), padded, units, bare, frozenset(used))

    @property
    def has_measures(self) -> bool:
        return any(re.fullmatch(f"{MEASURES}|[gmsh]", unit) for unit in self.units)

    def __add__(self, later: "Marks") -> "Marks":
        return Marks(
            self.shown | later.shown,
            _first_of(self.doubtful, later.doubtful),
            self.whole or later.whole,
            self.padded or later.padded,
            _first_of(self.units, later.units),
            self.bare or later.bare,
            self.used | later.used,
        )

    def notation(self, table: DataTable, elsewhere: Set[str], trained: Notation | None = None) -> Notation:
        """`elsewhere` are the decimal marks that the table's columns show, and `trained` is a model's notation."""
        decimal, unit = self._decimal(table, elsewhere, trained or Notation()), self._unit(trained)
        is_stated = table.decimal or _OTHER_MARK[decimal] in self.used
        return Notation.stated(decimal, unit) if is_stated else Notation(decimal, unit)

    def _decimal(self, table: DataTable, elsewhere: Set[str], trained: Notation) -> str:
        if table.decimal or len(self.shown) == 1:
            return table.decimal or min(self.shown)
        if not self.shown:
            # A mark that training never used may be the decimal mark of another program, which separates differently.
            is_alike = self.doubtful.keys() <= {trained.decimal, trained.thousands}
            known = trained.decimal if is_alike or table.semicolons == (trained.decimal == ",") else ""
            is_typed_in = not table.unit  # One row's other cells say less than the training table did.
            if len(elsewhere) == 1 and not (is_typed_in and known):
                return min(elsewhere)
            if mark := known if trained.decimal else self._by_custom(table):
                return mark
        if not self.doubtful:
            return ""
        mark, cell = max(self.doubtful.items(), key=lambda item: item[0] == ",")
        options = [choice("decimal", "," if mark == "." else "."), choice("decimal", mark)]
        raise cell.error(
            "is ambiguous. Pass " + options[0] + f" if it is {cell.text.replace(mark, '')}, or " + options[1]
            + f" if its {'point' if mark == '.' else 'comma'} is a decimal mark."
        )  # fmt: skip

    def _by_custom(self, table: DataTable) -> str:
        """The decimal mark of a column whose only marks are doubtful, where nothing hints at the other reading."""
        if self.doubtful.keys() == {","}:
            if not _WRITTEN_WITH_POINTS.isdisjoint(self.units):
                return "."
            return "," if table.semicolons and not self.whole else ""
        hinted = table.semicolons or "€" in self.units or (self.whole and self.padded)
        return "." if self.doubtful.keys() == {"."} and not hinted else ""

    def _unit(self, trained: Notation | None) -> str:
        unit = trained.unit if trained and trained.unit else next(iter(self.units), "")
        for other, cell in self.units.items():
            if other != unit:
                raise cell.error(
                    f"is in {quoted(other)}, but the column's numbers are in {quoted(unit)}. Use one unit."
                )
        if unit == "%" and trained and not trained.unit:
            raise self.units[unit].error(
                "is a percentage, but training had none. Write it without %, on the scale of the training rows."
            )
        if unit == "%" and self.bare:
            raise self.bare.error("has no % sign, but the column holds percentages. Add the sign.")
        return unit


def _first_of(earlier: Mapping[str, PlacedCell], later: Mapping[str, PlacedCell]) -> dict[str, PlacedCell]:
    return {**earlier, **{key: cell for key, cell in later.items() if key not in earlier}}


def notations(
    table: DataTable, batches: Callable[[], Iterable[Batch]], trained: Mapping[int, Notation | None]
) -> dict[int, Notation]:
    """How the columns at some places are written. The other columns are read only if they could settle a doubt."""
    marks = _marks(table, batches(), {place: known.unit if known else "" for place, known in trained.items()})
    elsewhere: set[str] = set()
    if not table.decimal and any(found.doubtful and not found.shown for found in marks.values()):
        every = _marks(table, batches(), dict.fromkeys(range(len(table.header)), ""), numeric_only=True)
        elsewhere = elsewhere.union(*(found.shown for found in every.values()))
    return {place: found.notation(table, elsewhere, trained[place]) for place, found in marks.items()}


def _marks(
    table: DataTable, batches: Iterable[Batch], units: Mapping[int, str], numeric_only: bool = False
) -> dict[int, Marks]:
    marks = dict.fromkeys(units, Marks())
    for batch in batches if units else ():
        for place, unit in units.items():
            numbers = numbers_in(batch.columns[place])
            if not numeric_only or 2 * numbers.sum() >= len(numbers):
                marks[place] += Marks.of(table, batch, place, numbers, unit)
    return marks
