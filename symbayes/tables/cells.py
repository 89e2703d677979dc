"""A table is a header and a stream of batches; a batch holds each column as its distinct texts and their codes."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes.errors import InputError
from symbayes.options import NO_HEADER
from symbayes.tables.arrays import Integers, Mask, matches, text_array, to_arrow, to_numpy

Rows = slice | Integers | Mask

BATCH_ROWS = 1 << 17
_FEW_TEXTS = 32  # Python looks through so few faster than Arrow starts to.


@dataclass(frozen=True)
class Cells:
    """One column of a batch. Row i holds `texts[codes[i]]`: text less its outer spaces, and "" for an empty cell.

    The texts are distinct, in order of first appearance, and each is in some row.
    """

    texts: pa.Array
    codes: Integers
    _matches: dict[str, Mask] = field(default_factory=dict, init=False, repr=False, compare=False)

    @classmethod
    def encode(cls, array: pa.Array, *, distinct: bool = True) -> "Cells":
        """From an Arrow array of text with no nulls. `distinct` says that its dictionary, if any, repeats nothing."""
        encoded = array if pa.types.is_dictionary(array.type) else array.dictionary_encode()
        texts, codes = pc.utf8_trim_whitespace(encoded.dictionary), to_numpy(encoded.indices)
        if not texts.equals(encoded.dictionary) or not distinct:
            merged = texts.dictionary_encode()
            texts, codes = merged.dictionary, to_numpy(merged.indices)[codes]
        return cls(texts.cast(pa.large_string()), codes.astype(np.min_scalar_type(len(texts))))

    @classmethod
    def of(cls, texts: Sequence[str]) -> "Cells":
        return cls.encode(text_array(texts))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, row: int) -> str:
        return str(self.texts[int(self.codes[row])].as_py())

    def distinct(self) -> list[str]:
        texts: list[str] = self.texts.to_pylist()
        return texts

    @cached_property
    def _few(self) -> list[str]:
        return self.distinct()

    def matching(self, pattern: str) -> Mask:
        """Which of the distinct texts are wholly matched by a regular expression."""
        if pattern not in self._matches:
            self._matches[pattern] = matches(self.texts, pattern)
        return self._matches[pattern]

    def matching_within(self, pattern: str, chosen: Mask) -> Mask:
        """As `matching`, at the cost of only the chosen texts."""
        found = np.zeros_like(chosen)
        if chosen.any():
            found[chosen] = matches(self.chosen(chosen), pattern)
        return found

    def among(self, texts: Sequence[str]) -> Mask:
        """Which of the distinct texts are in `texts`."""
        if len(self.texts) <= _FEW_TEXTS:
            return np.fromiter(map(frozenset(texts).__contains__, self._few), np.bool_, len(self._few))
        return to_numpy(pc.is_in(self.texts, value_set=text_array(texts)))

    def chosen(self, chosen: Mask) -> pa.Array:
        """Some of the distinct texts."""
        return self.texts.take(to_arrow(np.flatnonzero(chosen)))

    def blanked(self, chosen: Mask) -> pa.Array:
        """The distinct texts, with "" for the chosen ones."""
        return pc.if_else(to_arrow(chosen), text_array([""])[0], self.texts)

    def first_row(self, chosen: Mask) -> int:
        """The first row that holds one of the chosen distinct texts."""
        return int((self.codes == int(chosen.argmax())).argmax())

    def frequencies(self) -> Integers:
        return np.bincount(self.codes, minlength=len(self.texts))

    def array(self) -> pa.Array:
        return self.texts.take(to_arrow(self.codes))

    def take(self, rows: Rows) -> "Cells":
        kept = to_arrow(self.codes[rows]).dictionary_encode()
        return Cells(self.texts.take(kept.dictionary), to_numpy(kept.indices).astype(self.codes.dtype))


@dataclass(frozen=True)
class Batch:
    """Some rows of a table. `lines` places each in its source, counted from 1; `progress` is the share read so far."""

    columns: tuple[Cells, ...]
    lines: range | Integers
    progress: float = 1.0

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Rows) -> "Batch":
        lines = self.lines
        if isinstance(rows, slice):
            kept = lines[rows]
        else:
            kept = (np.arange(lines.start, lines.stop) if isinstance(lines, range) else lines)[rows]
        return replace(self, columns=tuple(cells.take(rows) for cells in self.columns), lines=kept)

    def split(self, most: int = BATCH_ROWS) -> list["Batch"]:
        """In batches of at most `most` rows, which bounds the memory of whatever is worked out for each row."""
        starts = range(0, len(self), most)
        return [self.take(slice(start, start + most)) for start in starts] if len(starts) > 1 else [self]

    def without_empty_rows(self) -> "Batch":
        empty = np.ones(len(self), dtype=np.bool_)
        for cells in self.columns:
            blank = cells.among([""])
            if not blank.any():
                return self
            empty &= blank[cells.codes]
        return self.take(~empty) if empty.any() else self

    @property
    def nbytes(self) -> int:
        size = sum(cells.codes.nbytes + cells.texts.nbytes for cells in self.columns)
        return int(size + getattr(self.lines, "nbytes", 0))


@dataclass(frozen=True)
class DataTable:
    """`batches()` reads the rows afresh on each call. `name` and `unit` word a place: "golf.csv, line 3".

    `header` has "" for a column with no name. `first_line` is the first line of data, where that is known, and `notes`
    are sentences on what was skipped. `decimal` is the decimal mark that the user gave, and `semicolons` says that
    they separate the cells. The source stores the columns at the places `floats` as numbers, declares those at
    `categorical` to be labels, and lacks the values of those in `unread`, which says why. `decimals` gains each
    column's decimal mark once that is settled.
    """

    name: str
    header: tuple[str, ...]
    batches: Callable[[], Iterator[Batch]]
    unit: str = "line"
    first_line: int | None = None
    notes: tuple[str, ...] = ()
    decimal: str = ""
    semicolons: bool = False
    floats: frozenset[int] = frozenset()
    categorical: frozenset[int] = frozenset()
    unread: Mapping[int, str] = field(default_factory=dict)
    decimals: dict[int, str] = field(default_factory=dict)

    @cached_property
    def columns(self) -> tuple[str, ...]:
        """The columns' names. A column with none goes by its number."""
        return tuple(
            name or (f"unnamed {number}" if str(number) in self.header else str(number))
            for number, name in enumerate(self.header, 1)
        )

    def place(self, line: int) -> str:
        return f"{self.name}, {self.unit} {line}" if self.unit else self.name

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name_key(name): place for place, name in enumerate(self.columns)}

    def index(self, column: str) -> int:
        if name_key(column) not in self._places:
            hint = (
                " If the file has no header, pass " + NO_HEADER + "." if column.isdecimal() and any(self.header) else ""
            )
            offered = choices(column, self.columns, "columns")
            raise InputError(f"{self.name} has no column {quoted(column)}. {offered}" + hint)
        return self._places[name_key(column)]

    def require_readable(self, places: Iterable[int]) -> None:
        refuse([InputError(self.unread[place]) for place in places if place in self.unread])


def refuse(errors: Sequence[InputError], most: int = 20) -> None:
    """Raises one error that names every cause, if there is any."""
    if len(errors) == 1:
        raise errors[0]
    if errors:
        message = f"There are {len(errors):,} things to settle{f'; here are the first {most}' * (len(errors) > most)}:"
        for error in errors[:most]:
            message = message + "\n- " + error.message
        raise InputError(message)


def composed(text: str) -> str:
    """An accent may be stored apart from its letter, as macOS does. It is the same text."""
    return unicodedata.normalize("NFC", text)


def name_key(name: str) -> str:
    """Column names match in any case, less outer spaces."""
    return composed(name).strip().casefold()


def choices(text: str, known: Sequence[str], plural: str) -> str:
    """A sentence or two that offer the nearest of `known`, and list the first few."""
    by_key = {name_key(name): name for name in known}
    nearest = get_close_matches(name_key(text), by_key, n=1, cutoff=0)
    if not nearest:
        return "It has none."
    return f"The nearest is {quoted(by_key[nearest[0]])}; the {plural} are {listing(known)}."


def listing(texts: Sequence[str], most: int = 12) -> str:
    """The first few of a user's texts, for a message."""
    return ", ".join(map(quoted, texts[:most])) + (f" and {len(texts) - most:,} more" if len(texts) > most else "")


def quoted(text: str) -> str:
    """A user's text for a message: short, and with control characters spelt out."""
    shown = text if len(text) <= 60 else text[:57] + "..."
    return '"' + "".join(letter if letter.isprintable() else repr(letter)[1:-1] for letter in shown) + '"'


_Choice = TypeVar("_Choice", bound=str)


def one_of(text: str, known: tuple[_Choice, ...], name: str) -> _Choice:
    for choice in known:
        if str(text).strip().lower() == choice:
            return choice
    raise InputError(name + f" cannot be {quoted(str(text))}. {choices(str(text), known, 'choices')}")
