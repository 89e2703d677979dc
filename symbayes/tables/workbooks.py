"""Spreadsheets: one sheet's cells, as their reader sees them on screen."""

import html
import re
import zipfile
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple
from xml.etree import ElementTree

from symbayes.errors import InputError
from symbayes.options import option
from symbayes.tables.cells import DataTable, listing, name_key, quoted
from symbayes.tables.delimited import Opener
from symbayes.tables.frames import batches_of, cell_text
from symbayes.tables.header import SAMPLE_ROWS, TITLE_ROWS, Record, find_layout
from symbayes.tables.reading import Reading

_FORMULA = re.compile(rb'<c r="([A-Z]+)(\d+)"([^>]*)><f(?:[^>]*/>|[^>]*>[^<]*</f>)(?:<v>([^<]*)</v>)?')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"

_Range = tuple[tuple[int, int], tuple[int, int]]
"""The row and column, from 0, of the first and the last cell."""


class _Sheet(NamedTuple):
    """The rows that are not empty, the sheet's column of their first cells, and the columns that hold real numbers."""

    records: list[Record]
    left: int
    floats: frozenset[int]
    merged: Sequence[_Range]


def open_workbook(name: str, opener: Opener, reading: Reading, expected: Collection[str]) -> DataTable:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with opener() as file:
            parts = zipfile.ZipFile(file).namelist() if zipfile.is_zipfile(file) else []
            in_ods = _merged_in_ods(zipfile.ZipFile(file).read("content.xml")) if "content.xml" in parts else None
            file.seek(0)
            book, sheets = CalamineWorkbook.from_filelike(file), {}
            titles = book.sheet_names if reading.sheet is None else [_title(name, str(reading.sheet), book.sheet_names)]
            for title in titles:
                cells = book.get_sheet_by_name(title, load_merged_cells=in_ods is None)
                merged = cells.merged_cell_ranges if in_ods is None else in_ods.get(title)
                sheets[title] = _sheet(cells, merged or (), reading)
        title = _only_sheet(name, sheets, expected)
        sheet = sheets[title]
        layout = find_layout(name, sheet.records[:SAMPLE_ROWS], reading, expected)
        records = _unmerged([record for record in sheet.records if record.line >= layout.start], sheet)
        unread = _uncalculated(name, opener, title, layout.start, sheet.left) if "xl/workbook.xml" in parts else {}
    except (CalamineError, zipfile.BadZipFile, ElementTree.ParseError) as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    columns, lines = list(zip(*(record.fields for record in records), strict=True)), [r.line for r in records]
    return DataTable(
        name, layout.names, lambda: batches_of(columns, lines), notes=layout.notes, floats=sheet.floats, unread=unread
    )


def _title(name: str, sheet: str, titles: Sequence[str]) -> str:
    known = {str(number): title for number, title in enumerate(titles, 1)} | {name_key(t): t for t in titles}
    if name_key(sheet) not in known:
        raise InputError(f"{name} has no sheet {quoted(sheet)}. Its sheets are {listing(titles, 50)}.")
    return known[name_key(sheet)]


def _only_sheet(name: str, sheets: dict[str, _Sheet], expected: Collection[str]) -> str:
    filled = [title for title, sheet in sheets.items() if sheet.records]
    fitting = [title for title in filled if any(r.mentions(expected) for r in sheets[title].records[:TITLE_ROWS])]
    if not filled:
        raise InputError(f"{name} is empty. It needs a header and some rows.")
    if len(titles := fitting or filled) > 1:
        raise InputError(f"{name} has the sheets {listing(titles, 50)}. Choose one with " + option("sheet") + ".")
    return titles[0]


def _sheet(sheet: Any, merged: Sequence[_Range], reading: Reading) -> _Sheet:
    """An error such as #DIV/0! is read as its text. A cell that is merged downwards is in each of its rows."""
    (top, left), rows = sheet.start or (0, 0), sheet.to_python(preserve_errors=True)
    for (first, column), (last, _) in merged:
        if first >= top and rows and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    floats = frozenset(place for place, cells in enumerate(zip(*rows, strict=True)) if float in map(type, cells))
    records = (
        Record(line, [cell_text(getattr(cell, "value", cell)) for cell in row])
        for line, row in enumerate(rows, top + 1)
        if not any(line in run for run in reading.skipped)
    )
    return _Sheet([record for record in records if record.filled], left, floats, merged)


def _unmerged(records: list[Record], sheet: _Sheet) -> list[Record]:
    """Spreads a cell that is merged sideways over its columns, unless it is alone in its row, as a footnote is."""
    by_line = {record.line: record for record in records} if sheet.merged else {}
    for (first, column), (last, end) in sheet.merged:
        places = slice(column - sheet.left, end - sheet.left + 1)
        for record in filter(None, map(by_line.get, range(first + 1, last + 2))):
            if places.start >= 0 and record.filled > 1 and (cells := record.fields[places]):
                record.fields[places] = cells[:1] * len(cells)
    return records


def _merged_in_ods(content: bytes) -> dict[str, list[_Range]]:
    """Each sheet's merged cells, which Calamine does not report for ODS."""

    def number(element: ElementTree.Element, what: str) -> int:
        return int(element.get(f"{_ODS}number-{what}", 1))

    merged: dict[str, list[_Range]] = {}
    has_any = re.search(rb'-spanned="(?!1")', content)
    for sheet in ElementTree.fromstring(content).iter(f"{_ODS}table") if has_any else ():
        ranges, top = merged.setdefault(sheet.get(f"{_ODS}name", ""), []), 0
        for row in sheet.iter(f"{_ODS}table-row"):
            left = 0
            for cell in row:
                last = top + number(cell, "rows-spanned") - 1, left + number(cell, "columns-spanned") - 1
                if last != (top, left):
                    ranges.append(((top, left), last))
                left += number(cell, "columns-repeated")
            top += number(row, "rows-repeated")
    return merged


def _uncalculated(name: str, opener: Opener, title: str, start: int, left: int) -> dict[int, str]:
    """A message for each column that has a formula with no stored value, which Calamine reads as empty or as 0."""
    with opener() as file:
        archive = zipfile.ZipFile(file)
        book = archive.read("xl/workbook.xml").decode(errors="replace")
        links = _elements(archive.read("xl/_rels/workbook.xml.rels").decode(errors="replace"), "Relationship")
        link = next((sheet.get("id") for sheet in _elements(book, "sheet") if sheet.get("name") == title), None)
        paths = ["xl/" + one["Target"].removeprefix("/xl/") for one in links if one.get("Id") == link]
        content = b"".join(map(archive.read, set(paths).intersection(archive.namelist())))
    formulas = _FORMULA.findall(content) if b"</f>" in content else []
    # XlsxWriter, which pandas and Polars use, stores 0 for every formula and asks the next reader to work them out.
    are_zeros = 'fullCalcOnLoad="1"' in book and all(value == b"0" for *_, value in formulas)
    unread: dict[int, str] = {}
    for letters, line, attributes, value in formulas:
        if int(line) >= start and (are_zeros or not (value or b't="str"' in attributes)):
            place = sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1 - left
            unread.setdefault(
                place,
                f"{name}, line {int(line)}: cell {(letters + line).decode()} is a formula with no stored value. "
                "Open the workbook in a spreadsheet, recalculate it and save it.",
            )
    return unread


def _elements(xml: str, tag: str) -> list[dict[str, str]]:
    """The attributes of each element with this tag."""
    found = re.findall(rf'<(?:\w+:)?{tag}((?:\s+[\w:]+="[^"]*")+)', xml)
    return [{key: html.unescape(value) for key, value in re.findall(r'(\w+)="([^"]*)"', one)} for one in found]
