"""Tables whose cells have types: Parquet files, workbooks, data frames and Python lists. Each cell becomes its text."""

import datetime
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes.errors import InputError
from symbayes.options import option
from symbayes.tables.arrays import text_array
from symbayes.tables.cells import BATCH_ROWS, Batch, Cells, DataTable, name_key, quoted
from symbayes.tables.delimited import Opener
from symbayes.tables.header import SAMPLE_ROWS, Record, column_names, find_header

_FRAME = "the table"


def cell_text(value: object) -> str:
    """The text that a value stands for in a table; "" if it is missing.

    >>> [cell_text(value) for value in (85.0, 0.1, True, None, float("nan"), " a ")]
    ['85', '0.1', 'True', '', '', 'a']
    """
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value + 0).removesuffix(".0")
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip()


def _cells(values: pa.Array | pa.ChunkedArray | Sequence[object]) -> Cells:
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        return Cells.of(list(map(cell_text, values)))
    array = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_dictionary(array.type):
        array = array.dictionary.cast(_plain(array.type.value_type)).take(array.indices)
    array = array.cast(_plain(array.type))
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type) or isinstance(array.type, pa.BaseExtensionType):
        return _cells(array.to_pylist())
    encoded = array.dictionary_encode(null_encoding="encode")
    texts = encoded.dictionary
    if pa.types.is_large_string(texts.type) or pa.types.is_integer(texts.type):
        texts = pc.coalesce(texts.cast(pa.large_string()), text_array([""])[0])
    elif pa.types.is_float32(texts.type):
        texts = text_array([cell_text(text and float(text)) for text in texts.cast(pa.string()).to_pylist()])
    else:
        texts = text_array(list(map(cell_text, texts.to_pylist())))
    return Cells.encode(pa.DictionaryArray.from_arrays(encoded.indices, texts), distinct=False)


def _plain(kind: pa.DataType) -> pa.DataType:
    textual = (pa.string(), pa.string_view(), pa.binary(), pa.large_binary(), pa.binary_view())
    return pa.large_string() if kind in textual else pa.float32() if kind == pa.float16() else kind


def _batches(columns: Sequence[Any], lines: Sequence[int]) -> Iterator[Batch]:
    for start in range(0, len(lines), BATCH_ROWS):
        rows = slice(start, start + BATCH_ROWS)
        cells = tuple(_cells(column[rows]) for column in columns)
        some = lines[rows]
        yield Batch(cells, some if isinstance(some, range) else np.array(some), min(1, rows.stop / len(lines)))


def open_frame(frame: object) -> DataTable:
    """A pandas, Polars or Arrow table, a dict of columns, or a list of dicts."""
    names, columns = frame_columns(frame)
    lengths = [len(column) for column in columns]
    if len(set(lengths)) > 1:
        odd = next(index for index, length in enumerate(lengths) if length != lengths[0])
        raise InputError(
            f"The columns differ in length: {quoted(names[0])} has {lengths[0]} values and {quoted(names[odd])} has "
            f"{lengths[odd]}. Put None where a value is missing."
        )
    lines = range(1, max(lengths, default=0) + 1)
    return DataTable(_FRAME, column_names(names, _FRAME), lambda: _batches(columns, lines), unit="row")


def frame_columns(frame: Any) -> tuple[list[str], list[Any]]:
    pandas = sys.modules.get("pandas")
    if isinstance(frame, Mapping) or (pandas and isinstance(frame, pandas.DataFrame)):
        items = list(frame.items())
        return [str(name) for name, _ in items], [_column(str(name), values) for name, values in items]
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    if hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "schema"):
        table = pa.table(frame)
        table = table.drop_columns(list(filter(_is_pandas_index, table.column_names)))
        return table.column_names, table.columns
    if isinstance(frame, Sequence) and all(isinstance(row, Mapping) for row in frame):
        names = list(dict.fromkeys(name for row in frame for name in row))
        columns = [[row.get(name) for row in frame] for name in names]
        return (list(map(str, names)), columns) if names else ([""], [[None] * len(frame)])
    raise InputError(
        f"A {type(frame).__name__} is not a table. Give a file's path, a pandas, Polars or Arrow table, "
        "a dict of lists or a list of dicts."
    )


def _is_pandas_index(name: str) -> bool:
    return name.startswith("__index_level_")


def _column(name: str, values: Any) -> Any:
    if isinstance(values, str | bytes | Mapping) or not isinstance(values, Iterable):
        raise InputError(f"Column {quoted(name)} must be a list of values, not a {type(values).__name__}.")
    if isinstance(values, pa.Array | pa.ChunkedArray):
        return values
    if str(getattr(values, "dtype", "object")) != "object" and getattr(values, "ndim", 1) == 1:
        # Arrow has no type for some values, and would lose the printed form of others, such as pandas' intervals.
        with suppress(pa.ArrowException):
            array = pa.array(values)
            if not isinstance(getattr(array.type, "value_type", array.type), pa.BaseExtensionType):
                return array
    return list(values)


def open_parquet(name: str, opener: Opener) -> DataTable:
    from pyarrow import parquet

    def damaged(error: Exception) -> InputError:
        return InputError(f"{name} cannot be read as Parquet ({error}). Export it again.")

    try:
        with opener() as file:
            names = [column for column in parquet.read_schema(file).names if not _is_pandas_index(column)]
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None

    def batches() -> Iterator[Batch]:
        with opener() as file, pa.OSFile(file.name) as native:  # Arrow's threads then hold no Python object.
            try:
                reader, done = parquet.ParquetFile(native, pre_buffer=False), 0
                for part in reader.iter_batches(BATCH_ROWS, columns=names):
                    lines = range(done + 1, done + len(part) + 1)
                    done += len(part)
                    if lines:
                        yield Batch(tuple(map(_cells, part.columns)), lines, done / reader.metadata.num_rows)
            except (pa.ArrowException, OSError) as error:
                raise damaged(error) from None

    return DataTable(name, column_names(names, name), batches, unit="row")


def open_workbook(
    name: str, opener: Opener, sheet: str | None, has_header: bool, expected: Collection[str]
) -> DataTable:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        with opener() as file:
            book = CalamineWorkbook.from_filelike(file)
            titles = book.sheet_names
            if sheet is not None:
                numbered = dict(zip(map(str, range(1, len(titles) + 1)), titles, strict=True))
                named = {name_key(title): title for title in titles}
                titles = [(numbered | named).get(name_key(sheet)) or _no_sheet(name, sheet, titles)]
            sheets = {title: _records(book.get_sheet_by_name(title, load_merged_cells=False)) for title in titles}
    except CalamineError as error:
        raise InputError(f"{name} cannot be read as a workbook ({error}). Save it again as xlsx or CSV.") from None
    sheets = {title: records for title, records in sheets.items() if records}
    fitting = [title for title, records in sheets.items() if any(r.mentions(expected) for r in records[:10])]
    if not sheets:
        raise InputError(f"{name} is empty. It needs a header and some rows.")
    if len(titles := fitting or list(sheets)) > 1:
        raise InputError(
            f"{name} has the sheets {', '.join(map(quoted, titles))}. Choose one with " + option("sheet") + "."
        )
    records = sheets[titles[0]]
    names = ("",) * len(records[0].fields)
    if has_header:
        header = find_header(records[:SAMPLE_ROWS], expected)
        names = column_names(header.fields, f"{name}, line {header.line}")
        records = [record for record in records if record.line > header.line]
    columns = list(zip(*(record.fields for record in records), strict=True))
    return DataTable(name, names, lambda: _batches(columns, [record.line for record in records]))


def _no_sheet(name: str, sheet: str, titles: Sequence[str]) -> str:
    raise InputError(f"{name} has no sheet {quoted(sheet)}. Its sheets are {', '.join(map(quoted, titles))}.")


def _records(sheet: Any) -> list[Record]:
    """An error such as #DIV/0! is read as its text."""
    rows = enumerate(sheet.to_python(preserve_errors=True), sheet.start[0] + 1 if sheet.start else 1)
    records = (Record(line, [cell_text(getattr(cell, "value", cell)) for cell in row]) for line, row in rows)
    return [record for record in records if record.filled]
