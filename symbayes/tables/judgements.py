"""Judges from a column's name and cells which of them are missing, and whether it holds a feature at all."""

import re
from collections.abc import Callable, Collection, Sequence
from enum import StrEnum
from typing import NamedTuple

SAMPLE_LABELS = 500
MOST_CODES = 10

TEXT_MARKERS = ("NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N")
"""What programs write for a missing cell, even among labels."""

_ENOUGH_ROWS = 10
_ANSWERS = frozenset({"OK", "NO", "KO", "NG", "NOK", "SI", "SÍ"})
_REGIONS = frozenset({"EU", "EMEA", "APAC", "LATAM"})

_ROW_NAME = re.compile(r"unnamed(: ?\d+(\.\d+)?)|row ?names?|row (number|num|no|nr|index)|index|level 0|row")
_IDENTIFIER = re.compile(
    r"(.* )?(id|ids|uuid|guid|identifier)|id .*|#|(row|user|cust(omer)?|patient|subject|record|emp(loyee)?|client"
    r"|account|member|student|person|passenger|respondent|participant|case|sample|order|session|transaction|loan)id"
)
_SERIAL = re.compile(r"(.* )?(number|num|no|nr|code|key|serial|phone|#)|obs|case|record|respondent|subject")
_PLACE = re.compile(r"(.* )?(zip|zip ?code|post(al)? ?code)")
_NAME = re.compile(r"(.* )?(name|surname|address)")
_MESSAGE = re.compile(
    r"(.* )?(text|message|msg|sms|comment|review|body|tweet|subject|title|description|sentence|headline|summary"
    r"|question|content|post|feedback|phrase|query)s?"
)
_MOMENT = re.compile(r"(.* )?(date|time|timestamp|datetime|dob|at)( .*)?")
_UNIX_TIME = re.compile(r"(.* )?(ts|epoch|unix|unixtime|utc|created|updated|modified)( .*)?")
_MEASURE = re.compile(
    r"(.* )?(age|years?|dose|hours|days|weeks|months|minutes|temp|temperature|height|weight|length|size|score|price"
    r"|amount|income|count|experience|rank)( .*)?"
)

_DAY, _MONTH, _YEAR = r"(0?[1-9]|[12]\d|3[01])", r"(0?[1-9]|1[0-2])", r"(1[6-9]|2[0-2])\d\d"
_MONTH_NAME = r"(jan|feb|m[aä]r|apr|ma[yi]|jun|jul|aug|sep|o[ck]t|nov|de[cz])[a-z]*\.?"
_DATE = re.compile(
    rf"((mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?({_YEAR}[-/.年]{_MONTH}[-/.月]{_DAY}日?"
    rf"|{_DAY}[-/]{_DAY}[-/]({_YEAR}|\d\d)|{_DAY}\. ?{_MONTH}\. ?{_YEAR}|[0-3]\d\.[01]\d\.\d\d"
    rf"|{_DAY}(st|nd|rd|th|\.)?[- /]?{_MONTH_NAME}[- /,]*({_YEAR}|\d\d)"
    rf"|{_MONTH_NAME} +{_DAY}(st|nd|rd|th)?,? ([\d:]+ .*)?{_YEAR})([T ,_]+(at )?\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_MONTH_OF_YEAR = re.compile(
    rf"{_YEAR}[-/](0[1-9]|1[0-2])|{_MONTH}/{_YEAR}|{_MONTH_NAME}[- /]({_YEAR}|\d\d)", re.IGNORECASE
)
_QUANTITY = re.compile(
    r"(?P<sign>[$€£¥₹%] ?)?[-+−]?\d[\d.,]*(?(sign) ?|(?= ?[^\W\d_]) ?)(?P<unit>([^\W\d_]|[/.² ]){0,9})"
)
_CLOCK = re.compile(r"(-?\d+ days?,? \+?)?\d+:[0-5]\d(:[0-5]\d)?([.,]\d+)?( ?[AaPp][Mm])?")
# Days such as 20260131, and seconds or milliseconds since 1970.
_MOMENT_RANGES = range(1800_01_01, 2200_00_00), range(6 * 10**8, 4 * 10**9), range(6 * 10**11, 4 * 10**12)
_SPREADSHEET_DAYS = range(10_000, 60_000)
_LONG_NUMBER = 10**15  # Nothing is measured to so many digits.
_MOST_UNITS = 3
_WORD = re.compile(r"[\u0e01-\u0eff\u1000-\u109f\u1780-\u17ff]{1,4}|[\u3041-\u30ff\u3400-\u9fff]{1,2}|\S+")


def missing_among(labels: Collection[str]) -> tuple[str, ...]:
    """The markers that stand for a missing cell beside these other labels. Among codes like it, NA is a label.

    >>> "NA" in missing_among(["M", "F"]), "NA" in missing_among(["EU", "AS", "Other"])
    (True, False)
    """
    codes = sum(len(label) == 2 and label.isalpha() and label.isupper() for label in labels)
    are_answers = "YES" in labels or _ANSWERS.issuperset(labels)
    is_code = (len(labels) <= 2 * codes and not are_answers) or not _REGIONS.isdisjoint(labels)
    return TEXT_MARKERS[1:] if is_code else TEXT_MARKERS


class Content(StrEnum):
    """What a column holds, where that is not plain labels or measurements."""

    ROW_NAMES = "row names"
    IDENTIFIERS = "identifiers"
    DATES = "dates"
    TIMES = "times"
    QUANTITIES = "numbers in unknown units"
    MESSAGES = "messages"
    CODES = "codes"


class IntegerSummary(NamedTuple):
    """The range of some whole numbers, whether any is known to repeat, and whether they only rise or only fall."""

    lo: int
    hi: int
    repeats: bool
    in_order: bool

    def joined(self, other: "IntegerSummary") -> "IntegerSummary":
        in_order = self.in_order and other.in_order and (self.hi < other.lo or other.hi < self.lo)
        return IntegerSummary(min(self.lo, other.lo), max(self.hi, other.hi), self.repeats or other.repeats, in_order)


def _words_of_name(name: str) -> str:
    """A column's name as lower-case words: "PassengerId" is "passenger id"."""
    return re.sub(r"[\s_.-]+", " ", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).strip().lower()


def name_is_telling(name: str) -> bool:
    """Whether a column of this name may be no measurement, though it holds numbers that repeat."""
    forms = _ROW_NAME, _IDENTIFIER, _SERIAL, _PLACE, _MOMENT, _UNIX_TIME
    return not name or any(form.fullmatch(_words_of_name(name)) for form in forms)


def are_unix_times(name: str, sample: Sequence[str]) -> bool:
    """Whether numbers, which need not be whole, are seconds or their thousandths since 1970."""
    is_named = any(form.fullmatch(_words_of_name(name)) for form in (_MOMENT, _UNIX_TIME))
    return is_named and _share(sample, re.compile(r"[12]\d{9}(\d{3})*([.,]\d+)?").fullmatch) == 1


def are_quantities(labels: Sequence[str]) -> bool:
    """Whether many different texts are each a number with one of a few units.

    >>> are_quantities([f"€{n}K" for n in range(20)]), are_quantities([f"A{n}" for n in range(20)])
    (True, False)
    """
    units = [found["unit"] for found in map(_QUANTITY.fullmatch, labels) if found]
    return len(units) > max(MOST_CODES, 0.9 * len(labels)) and len(set(units)) <= _MOST_UNITS


def _by_name(name: str, leads: bool, rows: int, distinct: int) -> Content | None:
    """For a column whose name, or lack of one, says that it names things."""
    is_row_name = leads or _ROW_NAME.fullmatch(name)
    all_differ = distinct == rows and rows >= (2 if leads else 3)
    many_differ = distinct > MOST_CODES and (leads or 2 * distinct >= rows)
    if (all_differ or many_differ) and (is_row_name or _IDENTIFIER.fullmatch(name)):
        return Content.ROW_NAMES if is_row_name else Content.IDENTIFIERS
    return None


def judge_integers(name: str, leads: bool, rows: int, distinct: int, seen: IntegerSummary) -> Content | None:
    """Judges a column of whole numbers. It `leads` if it has no name, and stands before those that have."""
    name, span = _words_of_name(name), seen.hi - seen.lo + 1
    if content := _by_name(name, leads, rows, distinct):
        return content
    if (_IDENTIFIER.fullmatch(name) or _PLACE.fullmatch(name)) and distinct > MOST_CODES:
        return Content.CODES if 3 * distinct < 2 * rows else Content.IDENTIFIERS
    moments = (*_MOMENT_RANGES, _SPREADSHEET_DAYS) if "date" in name.split() else _MOMENT_RANGES
    if _MOMENT.fullmatch(name) and any(seen.lo in numbers and seen.hi in numbers for numbers in moments):
        return Content.DATES
    counts_rows = span == rows and (seen.in_order or seen.lo in (0, 1))
    enough = 3 if counts_rows and seen.in_order and _SERIAL.fullmatch(name) else _ENOUGH_ROWS
    if rows < enough or _MEASURE.fullmatch(name):
        return None
    # Measurements drawn at random would all differ with a chance of about exp(−rows²/(2 span)).
    is_narrow = rows <= span <= rows**2 / 20
    if not seen.repeats and distinct == rows and (counts_rows or is_narrow):
        return Content.ROW_NAMES
    is_serial = _SERIAL.fullmatch(name) and (distinct == rows or (seen.lo >= 1000 and 10 * distinct >= 9 * rows))
    return Content.IDENTIFIERS if is_serial or (distinct == rows and seen.lo >= _LONG_NUMBER) else None


def judge_texts(name: str, leads: bool, rows: int, distinct: int, sample: Sequence[str]) -> Content | None:
    """Judges a column of text, from a `sample` of its different cells.

    >>> judge_texts("note", False, 3, 3, ["win a prize", "see you at noon", "call me back"])
    <Content.MESSAGES: 'messages'>
    """
    name = _words_of_name(name)
    if _share(sample, _DATE.fullmatch) >= 0.9:
        return Content.DATES
    if distinct > MOST_CODES and _share(sample, _MONTH_OF_YEAR.fullmatch) >= 0.9:
        return Content.DATES
    if content := _by_name(name, leads, rows, distinct):
        return content
    nearly_unique = rows >= _ENOUGH_ROWS and distinct >= rows * (1 if rows < 20 else 0.9 if rows < 100 else 2 / 3)
    if _share(sample, _CLOCK.fullmatch) >= 0.9:
        return Content.TIMES if nearly_unique else None
    if _NAME.fullmatch(name):
        return Content.IDENTIFIERS if nearly_unique or distinct == rows >= 3 else None
    if are_quantities(sample):
        return Content.QUANTITIES if nearly_unique else None
    words = [word for text in sample for word in _WORD.findall(text[:500])]
    length = len(words) / max(len(sample), 1)
    # Names and addresses are short, and most of their words start with a capital or a digit. A headline is longer
    # than a name, and seldom has a number as an address does.
    is_long = length >= 7 or (length >= 5 and _share(sample, re.compile(r"[\d,]").search) < 0.5)
    is_prose = is_long or _share(words, lambda word: word[0].isalpha() and not word[0].isupper()) >= 0.4
    seldom_repeats = distinct >= 3 and (distinct >= 0.8 * rows or (distinct > 50 and 5 * distinct >= rows))
    if _MESSAGE.fullmatch(name) and length >= 2 and (seldom_repeats or (length >= 4 and distinct > MOST_CODES)):
        return Content.MESSAGES
    if is_prose and ((length >= 3 and seldom_repeats) or (length >= 2 and nearly_unique)):
        return Content.MESSAGES
    return (Content.DATES if _MOMENT.fullmatch(name) else Content.IDENTIFIERS) if nearly_unique else None


def _share(texts: Sequence[str], holds: Callable[[str], object]) -> float:
    return sum(map(bool, map(holds, texts))) / max(len(texts), 1)
