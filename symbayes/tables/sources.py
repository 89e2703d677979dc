"""From whatever the user gave (a file, a folder, standard input, a frame) to a `DataTable`."""

import os
import re
import shutil
import sys
import tempfile
import weakref
import zlib
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import IO

from symbayes.errors import InputError
from symbayes.options import option
from symbayes.tables import arff
from symbayes.tables.cells import Batch, DataTable
from symbayes.tables.delimited import Opener, TextFile, open_delimited
from symbayes.tables.extra_rows import refuse_a_row_of_totals, refuse_a_second_header
from symbayes.tables.folders import files_in, joined, with_partitions
from symbayes.tables.frames import open_arrow, open_frame, open_parquet
from symbayes.tables.reading import Reading

_START_BYTES = 512
_ZIP, _OLD_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = frozenset({"xl/workbook.xml", "xl/workbook.bin", "content.xml"})
_COMPRESSED = {rb"\x1f\x8b": "gzip", rb"BZh[1-9]1AY&SY": "bz2", rb"\xfd7zXZ\x00": "lzma"}
_EXPORT, _UNPACK = "Export the table as CSV, Parquet or xlsx.", "Unpack it, and name the table inside."
_UNSUPPORTED = {
    rb"\$FL[23]@": "an SPSS file",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\x00": "a Stata file",
    rb"\x00{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": "a SAS file",
    rb"RD[ABX][23]\n|X\n\x00\x00\x00[\x02\x03]": "an R data file (RData or rds)",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"SQLite format 3\x00": "an SQLite database",
    rb"ORC[\x00-\x08\x0b-\x1f]|ORC\n[\x00-\x1f]": "an ORC file",
    rb"Obj\x01": "an Avro file",
    rb"%PDF-": "a PDF document",
    rb"\x89PNG|\xff\xd8\xff": "a picture",
    rb"(?:\xef\xbb\xbf)?\s*(?:\[\s*[\[{]|\{\s*\"[^\"]*\"\s*:)": "JSON",
    rb"(?i:(?:\xef\xbb\xbf)?\s*<(?:!doctype|html|table|\?xml)\b)": "HTML or XML",
}
_ARCHIVES = rb"7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|(?s:.{257})ustar(?:\x0000|  \x00)"


def open_table(
    source: object, reading: Reading | None = None, *, expected: Collection[str] = (), keep_empty_rows: bool = False
) -> DataTable:
    """`source` is a file or folder, "-" for standard input, or a frame.

    `expected` names help to tell the header from a title. Empty rows are skipped, except in a frame with
    `keep_empty_rows`.

    >>> table = open_table({"sky": [" sun", None, "rain"], "wind": [3.0, None, 4.5]})
    >>> [cells.distinct() for batch in table.batches() for cells in batch.columns]
    [['sun', 'rain'], ['3', '4.5']]
    """
    reading = reading or Reading()
    if not isinstance(source, str | os.PathLike):
        frame = replace(open_frame(source), decimal=reading.decimal or "")
        return frame if keep_empty_rows else replace(frame, batches=lambda: _filled(frame))
    path = os.fspath(source)
    if os.path.isdir(path):
        return joined(path, [open_table(file, reading, expected=expected) for file in files_in(path)])
    table = _open_file(path, reading, expected)

    def batches() -> Iterator[Batch]:
        for batch in _filled(table):
            refuse_a_second_header(table, batch)
            refuse_a_row_of_totals(table, batch)
            yield batch

    checked = replace(table, batches=batches, decimal=reading.decimal or "")
    # A file of a partitioned table is Parquet, or has a name such as Spark and DuckDB give it.
    is_part = table.unit == "row" or re.match(r"part|data_\d", os.path.basename(path))
    return with_partitions(checked, path) if is_part else checked


def _filled(table: DataTable) -> Iterator[Batch]:
    return filter(len, map(Batch.without_empty_rows, table.batches()))


def _open_file(path: str, reading: Reading, expected: Collection[str]) -> DataTable:
    name = "standard input" if path == "-" else path
    try:
        opener = _unpacked(name, _opener(path))
        start = _start(opener)
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None
    if re.match(_ARCHIVES, start) or (start.startswith(_ZIP) and _is_archive(opener)):
        raise InputError(
            f"{name} is {'a zip' if start.startswith(_ZIP) else 'an'} archive, which is not read. {_UNPACK}"
        )
    if start.startswith((_ZIP, _OLD_WORKBOOK)):
        from symbayes.tables.workbooks import open_workbook

        return open_workbook(name, opener, reading, expected)
    for signature, what in _UNSUPPORTED.items():
        if re.match(signature, start):
            raise InputError(f"{name} is {what}, a format that symbayes does not read. {_EXPORT}")
    if reading.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out " + option("sheet") + ".")
    if start.startswith((b"PAR1\x15", b"ARROW1\0")):
        if reading.skipped:
            raise InputError(f"{name} has no lines to skip. Leave out " + option("skip-lines") + ".")
        return open_parquet(name, opener) if start.startswith(b"PAR1") else open_arrow(name, opener)
    file = TextFile(name, opener, reading.encoding, reading.skipped)
    if arff.START.match(file.sample()) or name.lower().endswith(".arff"):
        return replace(arff.open_arff(file), notes=reading.notes)
    return open_delimited(file, reading, expected)


def _start(opener: Opener) -> bytes:
    with opener() as file:
        return file.read(_START_BYTES)


def _is_archive(opener: Opener) -> bool:
    """Whether a zip file is whole, and no workbook."""
    import zipfile

    with opener() as file, suppress(zipfile.BadZipFile):
        return _WORKBOOK_PARTS.isdisjoint(zipfile.ZipFile(file).namelist())
    return False


def _unpacked(name: str, opener: Opener) -> Opener:
    start = _start(opener)
    for signature, module in _COMPRESSED.items():
        if re.match(signature, start):
            library = import_module(module)
            try:
                with opener() as file, library.open(file) as stream:
                    return _Copy(stream).open
            except (OSError, EOFError, zlib.error, getattr(library, "LZMAError", OSError)) as error:
                raise InputError(f"{name} cannot be unpacked ({error}). Copy or compress it again.") from None
    return opener


def _opener(path: str) -> Opener:
    if path == "-":
        return _Copy(sys.stdin.buffer).open
    with open(path, "rb") as file:
        return (lambda: open(path, "rb")) if file.seekable() else _Copy(file).open


class _Copy:
    """A stream, kept in a private temporary file so that it can be read more than once."""

    def __init__(self, stream: IO[bytes]) -> None:
        with tempfile.NamedTemporaryFile(prefix="symbayes-", delete=False) as file:
            self._path = Path(file.name)
            weakref.finalize(self, self._path.unlink, missing_ok=True)
            shutil.copyfileobj(stream, file)

    def open(self) -> IO[bytes]:
        return self._path.open("rb")
