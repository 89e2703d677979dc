"""Which of a file's first rows is the header, and which are a title above it or a legend under it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count, dropwhile
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.options import HEADER, NO_HEADER, choice
from symbayes.tables.cells import listing, name_key, quoted
from symbayes.tables.judgements import TEXT_MARKERS
from symbayes.tables.reading import Reading, lines_text

SAMPLE_ROWS = 150
TITLE_ROWS = 50
_LEGEND_ROWS = 3
_MISSING = frozenset({"", "?", ".", *TEXT_MARKERS})
_NUMBER = re.compile(r"[-+−(]?[$€£]?\s?-?\.?\d(?:[\d.,]|[\s'’]\d{3})*(?:[eE][-+]?\d+)?\s?[%€)]?")
_NO_ANSWER = re.compile(r"unknown|missing|none|refused|n\.?[ad]\.?|-?inf|#[A-Z/0]+[!?]", re.IGNORECASE)
_RULE = re.compile(r":?[-=+]*[-=][-=+]*:?")
_TYPE = re.compile(
    r"<[a-z]{3,4}>|(?:u?int|float|[iuf])(?:8|16|32|64)|int|integer|float|double|real|numeric|number|decimal|bool(?:ean)?"
    r"|str|string|text|char(?:acter)?|varchar(?:\(\d+\))?|object|factor|category|categorical|nominal|ordinal|binary"
    r"|discrete|continuous|date|datetime|time|timestamp",
    re.IGNORECASE,
)
_ROLE = re.compile(r"(?:class|meta|ignore|weight)(?: \S+=.*)?")  # in the third row of an Orange file
_YEAR = re.compile(r"(?:18|19|20)\d\d")


class Record(NamedTuple):
    """One row as written, and the line that it starts on. In a text file, its cells' line breaks are lines."""

    line: int
    fields: list[str]
    spans_lines: bool = False

    @property
    def filled(self) -> int:
        return len(self.fields) - list(map(str.strip, self.fields)).count("")

    @property
    def is_prose(self) -> bool:
        """Whether a space follows each separator, as in "Survey, May 2026"."""
        return len(self.fields) > 1 and all(field.startswith(" ") for field in self.fields[1:])

    def mentions(self, names: Collection[str]) -> bool:
        return not set(map(name_key, self.fields)).isdisjoint(map(name_key, names))


class Layout(NamedTuple):
    """The columns' names, the line on which the data start, and sentences on the rows that were passed over."""

    names: tuple[str, ...]
    start: int
    notes: tuple[str, ...]


def find_layout(name: str, records: Sequence[Record], reading: Reading, expected: Collection[str]) -> Layout:
    """From a file's first records, none of them empty. `expected` has names that the header is likely to hold."""
    width = usual_width(records)[0]
    first, *rest = dropwhile(lambda record: len(record.fields) == 1 < width, records)
    headless = Layout(("",) * len(first.fields), first.line, (*reading.notes, *_title_note(records, first, "data")))
    if reading.header is not None and not reading.header:
        return headless
    by_number = bool(expected) and all(map(str.isdecimal, expected))
    header = _find_header(records, () if by_number and _is_data(first, rest) else expected)
    below, place = [record for record in records if record.line > header.line], f"{name}, line {header.line}"
    notes, names = list(reading.notes), [name_key(field) for field in header.fields if field.strip()]
    is_in_doubt = by_number or _is_numbers(header) or len(set(names)) < len(names) or len(header.fields) == 1
    if reading.header is None and (is_in_doubt or _name_recurs(header, below, expected)) and _is_data(header, below):
        if by_number and header is first and not (header.mentions(expected) and _could_be_names(header)):
            said = f"Line {header.line} is like the rows below, so it is read as data and the columns are numbered."
            return headless._replace(notes=(*headless.notes, said))
        raise InputError(
            f"{place}: the first row looks like data. Pass " + NO_HEADER + " if it is, and name the columns 1, 2, ...; "
            "or " + HEADER + " if it names them."
        )  # fmt: skip
    legend = _legend(name, header, below, is_sure=bool(reading.header))
    last = below[legend - 1] if legend else header
    if reading.header is None and _is_numbers(header):
        notes.append(f"Read line {header.line} as the header; " + NO_HEADER + " makes it data.")
    notes += _title_note(records, header, "header")
    if legend:
        notes.append(f"Skipped {lines_text([range(below[0].line, last.line + 1)])}, under the header, as not data.")
    start = last.line + 1 + sum(field.count("\n") for field in last.fields) * last.spans_lines
    return Layout(column_names(header.fields, place), start, tuple(notes))


def _title_note(records: Sequence[Record], first: Record, what: str) -> list[str]:
    if first is records[0]:
        return []
    above = range(records[0].line, records[records.index(first) - 1].line + 1)
    return [f"Skipped {lines_text([above])}, above the {what}, as a title."]


def _name_recurs(header: Record, below: Sequence[Record], expected: Collection[str]) -> bool:
    """Whether a row has numbers, and an expected name that is also in its own column, as a class would be."""
    if not any(_NUMBER.fullmatch(field.strip()) for field in header.fields):
        return False
    keys = set(map(name_key, expected))
    places = [place for place, field in enumerate(header.fields) if name_key(field) in keys]
    rows = [row.fields for row in below if len(row.fields) == len(header.fields) and row.fields != header.fields]
    return any(row[place] == header.fields[place] for row in rows for place in places)


def _is_numbers(record: Record) -> bool:
    return all(_NUMBER.fullmatch(field) or field in _MISSING for field in map(str.strip, record.fields))


def _could_be_names(record: Record) -> bool:
    """Whether a row's cells all differ, and its numbers are whole."""
    cells = [field.strip() for field in record.fields]
    return len(set(cells)) == len(cells) and all(cell.isdecimal() or not _NUMBER.fullmatch(cell) for cell in cells)


def _fits(record: Record, below: Sequence[Record]) -> list[tuple[str, bool, list[str]]]:
    """For each cell over a column of numbers or of a few labels: its text, whether it is like them, and those cells."""
    found = []
    rows = (other.fields for other in below if len(other.fields) == len(record.fields))
    for field, column in zip(map(str.strip, record.fields), zip(*rows, strict=True), strict=False):
        cells = [cell for cell in map(str.strip, column) if cell not in _MISSING]
        if cells and field not in _MISSING:
            if all(map(_NUMBER.fullmatch, cells)):
                found.append((field, bool(_NUMBER.fullmatch(field)), cells))
            elif field in cells or 3 * len(set(cells)) <= len(cells):
                found.append((field, field in cells, cells))
    return found


def _is_data(record: Record, below: Sequence[Record]) -> bool:
    """Whether a row is like those below it. Rising years, or 0, 1, 2, ..., are names unless the rows have them too."""
    fits, cells = _fits(record, below), [field.strip() for field in record.fields if field.strip()]
    numbers = list(filter(_NUMBER.fullmatch, cells))
    counts = any(all(cell == str(number) for cell, number in zip(cells, count(first))) for first in (0, 1))
    are_years = all(map(_YEAR.fullmatch, numbers)) and numbers == sorted(set(numbers))
    if (counts or are_years) and len(numbers) > 2 and not all(field in column for field, _, column in fits):
        return False
    # A file that is sorted by class may open with a rare label, but not with a word over a column of numbers.
    odd = [column for _, is_like, column in fits if not is_like]
    return 2 * len(odd) < len(fits) and not any(_NUMBER.fullmatch(column[0]) for column in odd)


def _legend(name: str, header: Record, below: Sequence[Record], is_sure: bool) -> int:
    """How many rows under the header describe the columns: a rule, their types, units or a survey's questions."""
    rows, doubtful = 0, list[int]()
    for number, record in enumerate(below[:2], 1):
        if record.fields[0].startswith('{"ImportId"'):  # Qualtrics puts its questions above this.
            return number
    data = below[_LEGEND_ROWS:] if len(below) > 2 * _LEGEND_ROWS else below[1:]
    for number, record in enumerate(below[:_LEGEND_ROWS], 1):
        cells = [field.strip() for field in record.fields if field.strip()]
        fits = _fits(record, [other for other in data if other.line > record.line])
        is_odd = not any(is_like for _, is_like, _ in fits)
        are_roles = number == 2 and all(map(_ROLE.fullmatch, cells)) and is_odd and len(cells) < header.filled
        is_next = number == rows + len(doubtful) + 1
        # Short runs of dashes may be grades, as in +, - and --.
        is_rule = all(map(_RULE.fullmatch, cells)) and (max(map(len, cells)) > 2 or is_odd)
        if is_next and is_rule and (fits or set(cells) != {"-"}):
            rows, doubtful = number, []
        elif is_sure or not is_odd:
            break
        elif (are_roles and (rows or doubtful)) or (
            number == rows + 1 and (_describes(cells, fits) or _asks(record, data))
        ):
            rows, doubtful = number, []
        elif is_next and len(fits) >= (2 if _is_wordy(fits) else 3):
            doubtful.append(record.line)
    if doubtful:
        raise InputError(
            f"{name}, line {doubtful[0]}: this row is unlike those below in every column. Pass "
            + choice("skip-lines", ",".join(map(str, doubtful))) + " if it is not data, or " + HEADER + " if it is."
        )  # fmt: skip
    return rows


def _asks(record: Record, below: Sequence[Record]) -> bool:
    """Whether a row holds questions, in two or more columns that have no others."""
    asked = {place for place, field in enumerate(record.fields) if re.search(r"\w ?[?？]\s*$", field)}
    for other in below if asked else ():
        asked -= {at for at, field in enumerate(other.fields) if other is not record and re.search(r"\w ?[?？]", field)}
    return len(asked) >= 2 and len(below) >= 2


def _is_wordy(fits: Sequence[tuple[str, bool, list[str]]]) -> bool:
    """Whether a row's cells all say the same, or each has more words than any label under it."""
    longer = all(field.count(" ") > max(cell.count(" ") for cell in column) for field, _, column in fits)
    return longer or len({field for field, _, _ in fits}) == 1


def _describes(cells: Sequence[str], fits: Sequence[tuple[str, bool, list[str]]]) -> bool:
    """Whether a row, none of whose cells is like those below, is surely not data."""
    if len(cells) < 2:
        return False
    over_numbers = sum(len(column) >= 3 and all(map(_NUMBER.fullmatch, column)) for _, _, column in fits)
    questions = sum(field.endswith("?") for field, _, _ in fits)
    are_types = all(map(_TYPE.fullmatch, cells)) and (bool(fits) or len(set(cells)) < len(cells))
    are_words = not any(
        _NUMBER.fullmatch(field.lstrip("<>≤≥~ ")) or _NO_ANSWER.fullmatch(field) for field, _, _ in fits
    )
    asks = questions > 0 and (len(fits) > 2 or _is_wordy(fits))
    return are_types or (len(fits) >= 2 and are_words and (over_numbers > 0 or asks))


def usual_width(records: Sequence[Record]) -> tuple[int, int]:
    """The commonest number of fields (the larger, in a tie), and how many records have it."""
    widths = Counter(len(record.fields) for record in records)
    return max(widths.items(), key=lambda item: (item[1], item[0]))


def _find_header(records: Sequence[Record], expected: Collection[str]) -> Record:
    """The header among the first records, none of them empty. `expected` has names that it is likely to hold.

    A row that could be data is never passed over as a title, unless a later row has an expected name and either is
    unlike the rows under it, or a gap parts them, or only the first is spaced like prose.
    """
    width = usual_width(records)[0]
    widest = max(record.filled for record in records if len(record.fields) == width)
    is_one_short = len(records) > 2 and len(records[0].fields) == width - 1  # as R writes it over row names
    if is_one_short and records[0].mentions(expected) and not records[1].mentions(expected):
        return records[0]
    wide = [r for r in records if len(r.fields) == width and (2 * r.filled > widest or not r.fields[0].strip())]
    first = next((record for record in wide if record.filled > 1), wide[0])
    named = [record for record in records[:TITLE_ROWS] if record.mentions(expected)]
    above = [record for record in named if record.line <= first.line]
    if above:
        return max(above, key=lambda record: record.filled)
    for record in named:
        place = records.index(record)
        is_as_wide = 0 <= usual_width(records[place + 1 :] or [record])[0] - len(record.fields) <= 1
        likes = [is_like for _, is_like, _ in _fits(record, records[place + 1 :])]
        heads_data = bool(likes) and not any(likes) and len(records) - place > 3
        if is_as_wide and record.filled > 1 and (heads_data or all(_is_title(r, record) for r in records[:place])):
            return record
    spaced = [record.line for record in records if record.is_prose]
    titles = [record.line for record in records if named and record.line < named[0].line and record.filled > 1]
    if spaced and spaced == titles:
        return named[0]
    taken = {record.line for record in records}
    apart = [record for record in named if record.line - 1 not in taken and record.line > records[0].line + 1]
    return apart[0] if apart and apart[0].filled >= widest > 1 and apart[0] in records[:10] else first


def _is_title(record: Record, header: Record) -> bool:
    """Whether a row is narrower than the header, or is a comment or such as "Source:, the census"."""
    start = record.fields[0].strip()
    is_narrow = record.filled < header.filled - (not start) or len(record.fields) > len(header.fields) + 1
    return is_narrow or start.startswith("#") or start.endswith(":")


def column_names(fields: Sequence[str], place: str) -> tuple[str, ...]:
    names = tuple(field.strip() for field in fields)
    seen: dict[str, int] = {}
    repeats = [(seen[key], n) for n, key in enumerate(map(name_key, names), 1) if key and seen.setdefault(key, n) != n]
    if repeats:
        others = list(dict.fromkeys(names[later - 1] for _, later in repeats[1:]))
        raise InputError(
            f"{place}: the header has a duplicate: columns {repeats[0][0]} and {repeats[0][1]} are both named "
            f"{quoted(names[repeats[0][1] - 1])}{f' (others are {listing(others)})' * bool(others)}. Rename one, or "
            "pass " + NO_HEADER + " if this row is data."
        )
    return names
