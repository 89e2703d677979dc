"""CSV and its kin, streamed in blocks."""

import codecs
import io
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.options import choice, option
from symbayes.tables.arrays import Integers, text_array
from symbayes.tables.cells import Batch, Cells, DataTable
from symbayes.tables.header import SAMPLE_ROWS, Record, column_names, find_header, usual_width
from symbayes.tables.records import BadQuote, Dialect

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

BLOCK_BYTES = 1 << 23
_LEAST_BATCH_BYTES = 1 << 20
_SEPARATORS = "\t;|,"  # In a tie the earlier wins, since commas also turn up inside cells.
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|", "pipe": "|"}


@dataclass(frozen=True)
class TextFile:
    name: str
    opener: Opener
    encoding: str

    def blocks(self, size: int) -> Iterator[tuple[str, float]]:
        """The text in runs of whole lines, each with the share of the file read. Every line ends in a line feed."""
        decoder = io.IncrementalNewlineDecoder(self._decoder(), translate=True)
        with self.opener() as file:
            total, rest = file.seek(0, io.SEEK_END), ""
            for start in range(0, total, size):
                file.seek(start)
                last = start + size >= total
                text = rest + self._decode(decoder, file, size, last)
                if last and not text.endswith("\n"):
                    text += "\n"
                end = text.rfind("\n") + 1
                rest = text[end:]
                if len(rest) > limits.ROW_CHARACTERS:
                    raise self.long_row("a row")
                if end:
                    yield text[:end], min(1, (start + size) / total)

    def long_row(self, which: str) -> LimitExceeded:
        return LimitExceeded(f"{self.name}: {which} is past the limit of {limits.ROW_CHARACTERS:,} characters.")

    def _decoder(self) -> codecs.IncrementalDecoder:
        try:
            " ".encode(self.encoding)
        except (LookupError, ValueError):
            raise InputError(
                choice("encoding", self.encoding) + " is not a text encoding. Try cp1252 or utf-16."
            ) from None
        name = codecs.lookup(self.encoding).name
        return codecs.getincrementaldecoder("utf-8-sig" if name == "utf-8" else name)()

    def _decode(self, decoder: io.IncrementalNewlineDecoder, file: IO[bytes], size: int, last: bool) -> str:
        advice = (
            f"is not {self.encoding} text. Name its encoding with " + option("encoding") + ", such as cp1252 or utf-16."
        )
        try:
            text = decoder.decode(file.read(size), last)
        except UnicodeError as error:
            unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else file.tell()
            raise InputError(f"{self.name}, line {_line_at(file, file.tell() - unread)}: the file " + advice) from None
        if "\0" in text:
            raise InputError(f"{self.name} holds NUL characters, so it " + advice)
        return text


def _line_at(file: IO[bytes], offset: int) -> int:
    file.seek(0)
    return 1 + sum(file.read(min(BLOCK_BYTES, offset - at)).count(b"\n") for at in range(0, offset, BLOCK_BYTES))


def open_delimited(file: TextFile, separator: str | None, has_header: bool, expected: Collection[str]) -> DataTable:
    sample = ""
    for text, _ in file.blocks(1 << 16):
        sample += text
        if len(sample) > 1 << 20 or (sample.count("\n") > 2 * SAMPLE_ROWS and sample.strip()):
            break
    expected = expected if has_header else ()
    dialect = Dialect(_named_separator(separator) if separator else _find_separator(sample, expected, has_header))
    decimal_comma = dialect.separator == ";"
    if dialect.separator == "\t" and not _validly_quoted(file, dialect):
        dialect = replace(dialect, quotes=False)
    records = _first_records(sample, dialect)
    if not records:
        raise InputError(f"{file.name} is empty. It needs a header and some rows.")
    first = find_header(records, expected) if has_header else records[0]
    names = column_names(first.fields, f"{file.name}, line {first.line}") if has_header else ("",) * len(first.fields)
    header_lines = 1 + sum(field.count("\n") for field in first.fields) if has_header else 0
    body = _Body(file, dialect, first, first.line + header_lines)
    return DataTable(file.name, names, body.batches, decimal_comma=decimal_comma, first_line=body.start)


def _named_separator(name: str) -> str:
    separator = _SEPARATOR_NAMES.get(name.lower(), name)
    if len(separator) != 1 or not separator.isascii() or separator in ' "\r\n\0':
        raise InputError(
            option("separator", repr(name)) + " is not a separator. Give one character, such as ';', or 'tab'."
        )
    return separator


def _first_records(sample: str, dialect: Dialect) -> list[Record]:
    """A bad quote is reported when the rows are read; here the lines from it on are split as plain text."""
    records: list[Record] = []
    try:
        records.extend(islice(dialect.records(sample), SAMPLE_ROWS))
    except BadQuote as fault:
        plain = replace(dialect, quotes=False).records(sample[fault.offset :], fault.line)
        records.extend(islice(plain, 1 if fault.unclosed else SAMPLE_ROWS - len(records)))
    return records


def _find_separator(sample: str, expected: Collection[str], has_header: bool) -> str:
    """The separator that sets an expected name apart, or else gives most rows one width."""
    scores = {}
    for separator in _SEPARATORS:
        records = _first_records(sample, Dialect(separator))
        split = [record for record in records if len(record.fields) > 1]
        if split:
            named = any(record.mentions(expected) for record in split[:10])
            if named or 2 * len(split) >= len(records):
                scores[separator] = (named, usual_width(split)[1])
    best = max(scores, key=scores.__getitem__, default=",")
    alone = has_header and _name_is_alone(sample, expected)
    # One named column whose cells mostly hold commas: they are decimal commas or prose, so split on nothing.
    return "\t" if alone and best == "," and best in scores and not scores[best][0] else best


def _name_is_alone(sample: str, expected: Collection[str]) -> bool:
    return Record(1, [sample.lstrip().partition("\n")[0]]).mentions(expected)


def _whole_rows(text: str) -> int:
    """Where the last row that is not inside quotes ends, if the quoting is valid."""
    end, inside = len(text), text.count('"') % 2
    while inside and end:
        start = text.rfind("\n", 0, text.rindex('"', 0, end)) + 1
        inside, end = (inside + text.count('"', start, end)) % 2, start
    return end


def _is_valid(text: str, dialect: Dialect) -> bool:
    return bool(pc.match_substring_regex(text_array([text]).view(pa.large_binary()), dialect.valid)[0].as_py())


def _validly_quoted(file: TextFile, dialect: Dialect) -> bool:
    rest = ""
    for block, _ in file.blocks(BLOCK_BYTES):
        text = rest + block
        if '"' in text:
            end = _whole_rows(text)
            rest = text[end:]
            if len(rest) > limits.ROW_CHARACTERS or not _is_valid(text[:end], dialect):
                return False
    return not rest


@dataclass(frozen=True)
class _Body:
    """The rows from line `start` on, each as wide as `first`."""

    file: TextFile
    dialect: Dialect
    first: Record
    start: int

    def batches(self) -> Iterator[Batch]:
        line, rest = 1, ""
        for block, progress in self.file.blocks(BLOCK_BYTES):
            text = rest + block
            if line < self.start:
                *passed, text = text.split("\n", self.start - line)
                line += len(passed)
            has_quotes = self.dialect.quotes and '"' in text
            end = _whole_rows(text) if has_quotes else len(text)
            data, batches = text[:end].encode(), None
            line_count = int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))
            whole = end == len(text) or (end and progress < 1)
            if whole and (not has_quotes or _is_valid(text[:end], self.dialect)):
                with suppress(pa.ArrowInvalid):
                    batches = self._quickly(data, range(line, line + line_count), has_quotes)
            if batches is None:
                batch, end = self._carefully(text, line, last=progress == 1)
                batches, line_count = [batch], text.count("\n", 0, end)
            line, rest = line + line_count, text[end:]
            if len(rest) > limits.ROW_CHARACTERS:
                raise self.file.long_row(f"the quoted cell that opens on line {line}")
            yield from (replace(batch, progress=progress) for batch in batches)

    def _quickly(self, data: bytes, lines: range, has_quotes: bool) -> list[Batch]:
        """Parses on two threads, each of which makes a batch."""
        names = [str(number) for number in range(len(self.first.fields))]
        # Arrow gets a copy: if one of its threads let go of Python's bytes during exit, the process would abort.
        copy = pa.BufferOutputStream()
        copy.write(b"\n" + data if data.startswith(codecs.BOM_UTF8) else data)
        table = _read_csv(
            pa.BufferReader(copy.getvalue()),
            csv.ReadOptions(column_names=names, block_size=max(len(data) // 2, _LEAST_BATCH_BYTES) + 1),
            csv.ParseOptions(
                delimiter=self.dialect.separator, quote_char='"' if has_quotes else False, newlines_in_values=has_quotes
            ),
            csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.dictionary(pa.int32(), pa.string())), check_utf8=False
            ),
        )
        starts = lines if len(table) in (0, len(lines)) else lines.start + _row_starts(data, has_quotes)
        batches = []
        for part in filter(len, table.to_batches()):
            batches += Batch(tuple(map(Cells.encode, part.columns)), starts[: len(part)]).split()
            starts = starts[len(part) :]
        return batches

    def _carefully(self, text: str, line: int, last: bool) -> tuple[Batch, int]:
        records, end = [], len(text)
        try:
            for record in self.dialect.records(text, line):
                if len(record.fields) != len(self.first.fields):
                    raise self._ragged(record)
                records.append(record)
        except BadQuote as fault:
            if last or not fault.unclosed:
                cause = "is never closed" if fault.unclosed else "is followed by more text after it closes"
                raise InputError(
                    f"{self.file.name}, line {fault.line}: a quote that opens a cell {cause}. "
                    'Put the whole cell in quotes, and double each quote inside it: "say ""yes""".'
                ) from None
            end = fault.offset
        columns = tuple(map(Cells.of, zip(*(record.fields for record in records), strict=True)))
        return Batch(columns, np.array([record.line for record in records], dtype=np.int64)), end

    def _ragged(self, record: Record) -> InputError:
        separator = "tab" if self.dialect.separator == "\t" else repr(self.dialect.separator)
        return InputError(
            f"{self.file.name}, line {record.line}: the row is ragged: its number of cells is {len(record.fields)}, "
            f"where the first row has {len(self.first.fields)}. Give each row one cell for each column, and quote any "
            f"cell that holds the separator, which was read as {separator} (" + option("separator") + " sets it)."
        )


def _read_csv(*arguments: object) -> pa.Table:
    """Off the main thread, where Arrow would put in a handler of its own for Ctrl-C, and sometimes lose it."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(csv.read_csv, *arguments).result()


def _row_starts(data: bytes, has_quotes: bool) -> Integers:
    """The line, from 0, of each row that Arrow keeps: it drops blank lines, and quoted cells may span several."""
    letters = np.frombuffer(data, dtype=np.uint8)
    breaks = np.flatnonzero(letters == ord("\n"))
    ends = np.arange(len(breaks))
    if has_quotes:
        ends = ends[np.searchsorted(np.flatnonzero(letters == ord('"')), breaks) % 2 == 0]
    starts: Integers = np.concatenate([[0], ends[:-1] + 1])[np.diff(breaks[ends], prepend=-1) > 1]
    return starts
