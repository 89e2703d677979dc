"""A folder of files as one table, with the columns that the names of its subfolders hold, as in `year=2026/`."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

import numpy as np

from symbayes.errors import InputError
from symbayes.tables.arrays import text_array
from symbayes.tables.cells import Batch, Cells, DataTable, name_key

_SUFFIXES = (
    {".parquet", ".pq"},
    {".csv", ".tsv"},
    {".xlsx", ".xls", ".ods", ".feather", ".arrow", ".arff"},
    {".data", ".dat", ".txt", ""},
)
"""A folder's tables are its files of the first of these groups that it has, so that a README beside them is not one."""

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"


def files_in(folder: str) -> list[str]:
    """The tables in a folder and its subfolders, in order. Names that start with `.`, `_` or `~` are not tables."""
    paths = [
        path
        for path in sorted(Path(folder).rglob("*"))
        if path.is_file() and not any(part[0] in "._~" for part in path.relative_to(folder).parts)
    ]
    for suffixes in _SUFFIXES:
        if found := [str(path) for path in paths if Path(path.name.lower().removesuffix(".gz")).suffix in suffixes]:
            return found
    raise InputError(f"The folder {folder} holds no Parquet, CSV or other table. Name a file.")


def with_partitions(table: DataTable, path: str) -> DataTable:
    """Adds a column for each folder named `column=value` that the file lies in, unless the file has that column."""
    folders = list(takewhile(lambda part: "=" in part[1:], reversed(Path(os.path.normpath(path)).parts[:-1])))
    pairs = (map(unquote, folder.split("=", 1)) for folder in reversed(folders))
    known = set(map(name_key, table.header))
    values = {name: "" if value == _NO_VALUE else value.strip() for name, value in pairs if name_key(name) not in known}

    def batches() -> Iterator[Batch]:
        for batch in table.batches():
            added = (Cells(text_array([value]), np.zeros(len(batch), np.uint8)) for value in values.values())
            yield replace(batch, columns=(*batch.columns, *added))

    return replace(table, header=(*table.header, *values), batches=batches) if values else table


def joined(name: str, tables: Sequence[DataTable]) -> DataTable:
    """The rows of some tables, one after another, with their columns in the order of the first."""
    first = tables[0]
    orders = [list(map(table.index, first.columns)) for table in tables]
    for table in tables:
        table.require_readable(range(len(table.header)))
        for column in table.columns:
            first.index(column)  # refuses a column that the first file lacks

    def batches() -> Iterator[Batch]:
        done = 0
        for number, (table, order) in enumerate(zip(tables, orders, strict=True)):
            for batch in table.batches():
                lines, done = range(done + 1, done + len(batch) + 1), done + len(batch)
                yield Batch(
                    tuple(batch.columns[place] for place in order), lines, (number + batch.progress) / len(tables)
                )

    notes = tuple(dict.fromkeys(note for table in tables for note in table.notes))
    return replace(first, name=name, batches=batches, unit="row", first_line=None, notes=notes)
