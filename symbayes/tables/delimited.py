"""CSV and its kin, streamed in blocks."""

import codecs
import io
import re
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass, replace
from itertools import islice, takewhile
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
from symbayes.tables.header import SAMPLE_ROWS, TITLE_ROWS, Record, find_layout, usual_width
from symbayes.tables.numbers import NUMBER
from symbayes.tables.reading import Reading
from symbayes.tables.records import BadQuote, Dialect

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

BLOCK_BYTES = 1 << 23
_LEAST_BATCH_BYTES = 1 << 20
_LISTED_LINES = 20
_SEPARATORS = "\t;|,"  # In a tie the earlier wins, since commas also turn up inside cells.
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "bar": "|", "pipe": "|", "space": " "}
_SPACED_CELL = re.compile(r'"(?:\\"|""|[^"])*"(?![^ \t\n])|[^ \t\n]+|\n')
_PLAIN_CELL = r'(?:"[^"]*"|[^" \t\n]+)'
_SINGLE_SPACED = rf"\A(?:(?:(?:{_PLAIN_CELL} )*{_PLAIN_CELL})?\n)*\z"


@dataclass(frozen=True)
class TextFile:
    """A file's text, with the `skipped` lines left empty. Each of `rewrites` changes it and keeps its line breaks."""

    name: str
    opener: Opener
    encoding: str
    skipped: tuple[range, ...] = ()
    rewrites: tuple[Callable[[str], str], ...] = ()

    def rewritten(self, rewrite: Callable[[str], str]) -> "TextFile":
        return replace(self, rewrites=(*self.rewrites, rewrite))

    def sample(self) -> str:
        """Enough of the first lines to tell how the file is laid out."""
        sample = ""
        for text, _ in self.blocks(1 << 16):
            sample += text
            if len(sample) > 1 << 20 or (sample.count("\n") > 2 * SAMPLE_ROWS and sample.strip()):
                break
        return sample

    def blocks(self, size: int) -> Iterator[tuple[str, float]]:
        """The text in runs of whole lines, each with the share of the file read. Every line ends in a line feed."""
        done = 0
        for text, progress in self._decoded(size):
            if any(run[-1] > done for run in self.skipped):
                lines = text.split("\n")[:-1]
                for run in self.skipped:
                    places = slice(max(run.start - 1 - done, 0), max(run.stop - 1 - done, 0))
                    lines[places] = [""] * len(lines[places])
                text, done = "\n".join(lines) + "\n", done + len(lines)
            for rewrite in self.rewrites:
                text = rewrite(text)
            yield text, progress

    def _decoded(self, size: int) -> Iterator[tuple[str, float]]:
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


def open_delimited(file: TextFile, reading: Reading, expected: Collection[str]) -> DataTable:
    has_header = reading.header is None or reading.header
    file = _uncommented(file, expected) if has_header else file
    separator = reading.separator and _named_separator(reading.separator)
    separator = separator or _find_separator(file.sample(), expected if has_header else (), has_header)
    file, dialect = (file.rewritten(_tabbed), Dialect("\t")) if separator == " " else _quoting(file, separator)
    sample = file.sample()
    if not (records := _first_records(sample, dialect)):
        raise InputError(f"{file.name} is empty. It needs a header and some rows.")
    names, start, notes = find_layout(file.name, records, reading, expected)
    rows = [record for record in records if record.line >= start]
    if rows and all(len(record.fields) == len(names) + 1 for record in rows):
        if not any(record.fields[-1].strip() for record in rows):
            names = (*names, "")
        elif _has_row_names(rows, separator != "," or sample.lstrip().startswith('"')):
            names = ("", *names)
    body = Body(file, dialect, len(names), start, "spaces" if separator == " " else "")
    return DataTable(file.name, names, body.batches, first_line=start, notes=notes, semicolons=separator == ";")


def _uncommented(file: TextFile, expected: Collection[str]) -> TextFile:
    """NumPy and gnuplot write the header as a comment: "# x y" over rows of two numbers."""
    lines = file.sample().split("\n", TITLE_ROWS)[:-1]
    comments = list(takewhile(lambda line: line.startswith("# "), lines))
    if not 0 < len(comments) < len(lines):
        return file
    header, cells = comments[-1], list(filter(None, lines[len(comments)].split(" ")))
    names = Record(1, header.split()[1:])
    are_numbers = all(re.fullmatch(f"{NUMBER}|nan", cell) for cell in cells)
    if len(names.fields) == len(cells) and are_numbers and names.mentions(expected):
        return file.rewritten(lambda text: f"\n{text}".replace(f"\n{header}\n", f"\n{header[2:]}\n", 1)[1:])
    return file


def _has_row_names(rows: list[Record], is_like_r: bool) -> bool:
    """Whether rows that are one wider than the header start with R's row names. A stray comma could also widen them."""
    names = [record.fields[0].strip() for record in rows]
    is_numbered = len(names) > 2 and names == [str(number + 1) for number in range(len(names))]
    return is_numbered or (is_like_r and len(set(names)) == len(names) > 1)


def _quoting(file: TextFile, separator: str) -> tuple[TextFile, Dialect]:
    """Finds whether quotes are doubled, escaped with a backslash as R does, or between tabs, plain text."""
    dialect = Dialect(separator)
    if (separator != "\t" and '\\"' not in file.sample()) or _validly_quoted(file, dialect):
        return file, dialect
    doubled = file.rewritten(lambda text: text.replace('\\"', '""'))
    return (doubled, dialect) if _validly_quoted(doubled, dialect) else (file, Dialect(separator, separator != "\t"))


def _tabbed(text: str) -> str:
    """Puts one tab for each run of spaces between cells, and doubles a quote that R has escaped."""
    if not _is_valid(text, _SINGLE_SPACED):
        text = "\t".join(_SPACED_CELL.findall(text)).replace("\t\n", "\n").replace("\n\t", "\n")
        is_escaped = '\\"' in text and not _is_valid(text, Dialect("\t").valid)
        return text.replace('\\"', '""') if is_escaped else text
    letters = np.frombuffer(text.encode(), np.uint8)
    separates = (letters == ord(" ")) & ~np.logical_xor.accumulate(letters == ord('"'))
    tabbed: bytes = (letters - separates * np.uint8(ord(" ") - ord("\t"))).tobytes()
    return tabbed.decode()


def _named_separator(name: str) -> str:
    separator = _SEPARATOR_NAMES.get(name.lower(), name)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise InputError(
            option("separator", repr(name)) + " is not a separator. Give one character, such as ';' or ' ', or 'tab'."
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
    for separator in filter(sample.__contains__, _SEPARATORS):
        records = _first_records(sample, Dialect(separator))
        split = [record for record in records if len(record.fields) > 1]
        if split:
            named = any(record.mentions(expected) for record in split[:TITLE_ROWS])
            if named or 2 * len(split) >= len(records):
                scores[separator] = (named, usual_width(split)[1])
    best = max(scores, key=scores.__getitem__, default=",")
    alone = has_header and _name_is_alone(sample, expected)
    if not alone and not (best in scores and scores[best][0]) and _is_spaced(sample, expected, bool(scores)):
        return " "
    # One named column whose cells mostly hold commas: they are decimal commas or prose, so split on nothing.
    return "\t" if alone and best == "," and best in scores and not scores[best][0] else best


def _is_spaced(sample: str, expected: Collection[str], has_rival: bool) -> bool:
    """Whether spaces part the cells: they set an expected name apart, or part numbers in a file with no names."""
    records = _first_records(_tabbed(sample), Dialect("\t"))
    names = [name for name in expected if not name.isdecimal()]
    named = [place for place, record in enumerate(records[:TITLE_ROWS]) if record.mentions(names)]
    rows = records[named[0] + 1 :] if named else records
    if not rows or (not named and has_rival):
        return False
    width, alike = usual_width(rows)
    if width < 2 or alike < 0.9 * len(rows):
        return False
    if named:
        return any(len(records[place].fields) in (width, max(width - 1, 2)) for place in named)
    return len(rows) > 20 or all(any(re.fullmatch(r"[-+.\d]+", cell) for cell in row.fields) for row in rows[1:])


def _name_is_alone(sample: str, expected: Collection[str]) -> bool:
    return Record(1, [sample.lstrip().partition("\n")[0]]).mentions(expected)


def _whole_rows(text: str) -> int:
    """Where the last row that is not inside quotes ends, if the quoting is valid."""
    end, inside = len(text), text.count('"') % 2
    while inside and end:
        start = text.rfind("\n", 0, text.rindex('"', 0, end)) + 1
        inside, end = (inside + text.count('"', start, end)) % 2, start
    return end


def _is_valid(text: str, pattern: str) -> bool:
    return bool(pc.match_substring_regex(text_array([text]).view(pa.large_binary()), pattern)[0].as_py())


def _validly_quoted(file: TextFile, dialect: Dialect) -> bool:
    rest = ""
    for block, _ in file.blocks(BLOCK_BYTES):
        text = rest + block
        if '"' in text:
            end = _whole_rows(text)
            rest = text[end:]
            if len(rest) > limits.ROW_CHARACTERS or not _is_valid(text[:end], dialect.valid):
                return False
    return not rest


@dataclass(frozen=True)
class Body:
    """The rows from line `start` on, each of `width` cells. `separator_name` is for messages."""

    file: TextFile
    dialect: Dialect
    width: int
    start: int
    separator_name: str = ""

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
            if whole and (not has_quotes or _is_valid(text[:end], self.dialect.valid)):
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
        names = [str(number) for number in range(self.width)]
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
        records: list[Record] = []
        ragged: list[Record] = []
        end = len(text)
        try:
            for record in self.dialect.records(text, line):
                (records if len(record.fields) == self.width else ragged).append(record)
        except BadQuote as fault:
            if not ragged and (last or not fault.unclosed):
                cause = "is never closed" if fault.unclosed else "is followed by more text after it closes"
                raise InputError(
                    f"{self.file.name}, line {fault.line}: a quote that opens a cell {cause}. "
                    'Put the whole cell in quotes, and double each quote inside it: "say ""yes""".'
                ) from None
            end = fault.offset
        if ragged:
            raise self._ragged(ragged)
        columns = tuple(map(Cells.of, zip(*(record.fields for record in records), strict=True)))
        return Batch(columns, np.array([record.line for record in records], dtype=np.int64)), end

    def _ragged(self, records: list[Record]) -> InputError:
        separator = self.separator_name or ("tab" if self.dialect.separator == "\t" else repr(self.dialect.separator))
        lines = ",".join(str(record.line) for record in records[:_LISTED_LINES])
        rest = f" {len(records) - 1:,} later rows are ragged too."
        if len(records) <= _LISTED_LINES:
            rest = " " + choice("skip-lines", lines) + f" leaves {'it' if len(records) == 1 else 'all such rows'} out."
        return InputError(
            f"{self.file.name}, line {records[0].line}: the row is ragged: its number of cells is "
            f"{len(records[0].fields)}, where the first row has {self.width}. Give each row one cell for each column, "
            f"and quote any cell that holds the separator, which was read as {separator} ("
            + option("separator") + " sets it)." + rest
        )  # fmt: skip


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
