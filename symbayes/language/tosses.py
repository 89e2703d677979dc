"""Reads a sequence of coin tosses from text, a file, a table's column or Python values."""

import re
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any
from warnings import warn

from symbayes.errors import InputError, Place
from symbayes.files import FilePath
from symbayes.language.textfiles import decode_text, read_text
from symbayes.options import option, together

if TYPE_CHECKING:
    from symbayes.tables import Column

_SEPARATORS = " \t\r\n\f\v,;[]\"'"
_OUTCOMES = bytes.maketrans(b"h1t0", b"\1\1\0\0")
_VALID_START = re.compile(rf"(?:[\s{re.escape(_SEPARATORS)}]++|heads?+|tails?+|[ht01])*+", re.IGNORECASE | re.ASCII)
_TWO_COUNTS = re.compile(r"\W*(?![01]\W+[01]\W*$)(0|1[01]{0,9})\W+(0|1[01]{0,9})\W*")
_ONE_TOSS: Mapping[object, int] = {
    **dict.fromkeys((1, "1", "1.0", "h", "head", "heads", "true", "yes"), 1),
    **dict.fromkeys((0, "0", "0.0", "t", "tail", "tails", "false", "no"), 0),
}
_SPELLINGS = "Write H and T, heads and tails, or 1 and 0."
COUNT_OPTIONS = option("heads") + " and " + option("tails")
_COUNTS = "For counts, use " + COUNT_OPTIONS + "."


@dataclass(frozen=True)
class Tosses:
    """A run of coin tosses. `sequence` has one byte for each, in order: 1 for heads and 0 for tails.

    `missing` counts the cells of their column that held no toss.
    """

    sequence: bytes
    missing: int = 0

    @cached_property
    def heads(self) -> int:
        # A count of set bits is several times faster than `bytes.count` where matches are dense.
        return int.from_bytes(self.sequence).bit_count()

    @property
    def tails(self) -> int:
        return len(self.sequence) - self.heads

    def __len__(self) -> int:
        return len(self.sequence)


def read_tosses(tosses: str | bytes | Iterable[object] | Tosses) -> Tosses:
    """Tosses as H/T, heads/tails or 1/0, in any case, run together or separated; or any sequence of those or of bools.

    >>> list(read_tosses("tails, Heads heads").sequence), read_tosses([True, 0, "H"]).heads
    ([0, 1, 1], 2)
    """
    if isinstance(tosses, Tosses):
        return tosses
    if isinstance(tosses, str | bytes):
        return _of_text(tosses if isinstance(tosses, str) else decode_text(tosses, "The tosses"))
    if not isinstance(tosses, Iterable) or isinstance(tosses, Mapping | Set):
        raise InputError(f'Tosses are text such as "HHT", or a list; not {type(tosses).__name__}. ' + _COUNTS)
    sequence = bytearray()
    for value in tosses:
        outcome = _outcome(value)
        if outcome is None:
            raise InputError(f"Item {len(sequence) + 1}, {value!r:.40}, is not a toss. {_SPELLINGS}")
        sequence.append(outcome)
    return Tosses(bytes(sequence))


def read_toss_file(path: FilePath, column: str | None = None, encoding: str = "utf-8", **layout: Any) -> Tosses:
    """The tosses in a text file, or in one `column` of a table, whose `layout` is as for `Reading`."""
    if column is None:
        tosses = _of_text(read_text(path, encoding), str(path))
    else:
        from symbayes.tables import read_column

        cells = read_column(path, column, encoding=encoding, **layout)
        known, _, rows = cells.known(is_numeric=True) if len(cells) else (cells, (), 0)
        tosses = Tosses(tosses_in(known).sequence, rows - len(known))
        for remark in cells.remarks(len(known), rows):
            warn(remark, stacklevel=2)
    if not tosses:
        raise InputError(f"{path} holds no tosses. {_SPELLINGS}")
    return tosses


def tosses_in(column: "Column") -> Tosses:
    from symbayes.tables import Cells

    cells = Cells.encode(column.texts)
    texts = cells.distinct()
    outcomes = bytearray()
    for code, text in enumerate(texts):
        outcome = _outcome(text)
        if outcome is None:
            place = column.place(int((cells.codes == code).argmax()))
            raise InputError(f'{place}: "{text[:40]}" is not a toss. {_SPELLINGS}')
        outcomes.append(outcome)
    return Tosses(cells.codes.choose(outcomes).astype("uint8").tobytes() if texts else b"")


def _outcome(value: object) -> int | None:
    try:
        return _ONE_TOSS.get(value.strip().lower() if isinstance(value, str) else value)
    except TypeError:  # a list, or a missing value that will not be compared
        return None


def _of_text(text: str, file: str | None = None) -> Tosses:
    if not text.isascii():
        text = re.sub(r"[^\S\n\r]|\ufeff", " ", text)
    data = text.encode("ascii", errors="replace").lower()
    letters = data.translate(None, _SEPARATORS.encode())
    initials = letters.translate(None, b"eadsil")
    if initials.translate(None, b"ht01") or not _spells_words(data, len(letters) - len(initials)):
        raise _stray(text, file)
    digits = [position for digit in (b"0", b"1") if (position := data.find(digit)) >= 0]
    if digits and (b"h" in initials or b"t" in initials):
        raise _error("Tosses are all letters or all digits, but these mix the two. " + _COUNTS, text, min(digits), file)
    if counts := len(letters) <= 20 and _TWO_COUNTS.fullmatch(text.strip()):
        as_counts = together(option("heads", counts[1]), option("tails", counts[2]))
        advice = "Write " + as_counts + f", or for tosses, run them together: {initials.decode()}"
        raise InputError(f"{counts[1]} {counts[2]} looks like two counts. " + advice)
    return Tosses(initials.translate(_OUTCOMES))


def _spells_words(data: bytes, unexplained: int) -> bool:
    """Whether all the letters besides h and t, `unexplained` in number, lie in head, heads, tail or tails."""
    if not unexplained:
        return True
    plural = data.count(b"heads") + data.count(b"tails")
    return unexplained == 4 * plural or unexplained == plural + 3 * (data.count(b"head") + data.count(b"tail"))


def _stray(text: str, file: str | None) -> InputError:
    valid = _VALID_START.match(text)
    position = valid.end() if valid else 0
    character = text[position]
    shown = character if character.isprintable() else f"U+{ord(character):04X}"
    advice = " " + _COUNTS if character.isdigit() else ""
    return _error(f"{shown} is not a toss. {_SPELLINGS}" + advice, text, position, file)


def _error(message: str, text: str, position: int, file: str | None) -> InputError:
    before = text[:position].replace("\r\n", "\n").replace("\r", "\n")
    start = before[before.rfind("\n") + 1 :]
    excerpt = start + re.split("[\r\n]", text[position : position + 200])[0]
    line = before.count("\n") + 1 if file or "\n" in text.strip() else None
    if file:
        message += f" If {file} is a table, or has a heading, name the column of tosses with --column."
    return InputError(message, Place(excerpt.replace("\t", " "), line, len(start), 1))
