"""Tables whose cells have types: Parquet and Arrow files, data frames and Python lists. Each cell becomes its text."""

import datetime
import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes.errors import InputError
from symbayes.tables.arrays import text_array
from symbayes.tables.cells import BATCH_ROWS, Batch, Cells, DataTable, listing, quoted
from symbayes.tables.delimited import Opener
from symbayes.tables.header import column_names

_FRAME = "the table"
_NOT_ARROW = frozenset({"Object", "Int128", "UInt128"})  # types of Polars
_PLAIN_TYPES = {
    pa.string(): pa.large_string(),
    pa.string_view(): pa.large_string(),
    pa.binary_view(): pa.large_binary(),
    pa.float16(): pa.float32(),
    pa.time64("ns"): pa.time64("us"),
    pa.duration("ns"): pa.duration("us"),
}


def cell_text(value: object) -> str:
    """The text that a value stands for in a table; "" if it is missing.

    >>> [cell_text(value) for value in (85.0, 0.1, True, None, float("nan"), " a ")]
    ['85', '0.1', 'True', '', '', 'a']
    """
    if value is None or type(value).__name__ in ("NAType", "NaTType"):
        return ""
    if isinstance(value, float | np.floating):
        return "" if np.isnan(value) else str(value + 0).removesuffix(".0")
    if isinstance(value, Decimal) and value.is_finite():
        text = format(value, "f")
        return text.rstrip("0").removesuffix(".") if "." in text else text
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace").strip()
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return str(value).strip()


def _cells(values: pa.Array | pa.ChunkedArray | Sequence[object]) -> Cells:
    if not isinstance(values, pa.Array | pa.ChunkedArray):
        return Cells.of(list(map(cell_text, values)))
    array = values.combine_chunks() if isinstance(values, pa.ChunkedArray) else values
    if pa.types.is_dictionary(array.type):
        array = array.dictionary.cast(_plain(array.type.value_type)).take(array.indices)
    if pa.types.is_run_end_encoded(array.type):
        array = pc.run_end_decode(array)
    array = array.cast(_plain(array.type), safe=False)
    if pa.types.is_nested(array.type) or pa.types.is_null(array.type) or isinstance(array.type, pa.BaseExtensionType):
        return _cells(array.to_pylist())
    encoded = array.dictionary_encode(null_encoding="encode")
    texts = encoded.dictionary
    if pa.types.is_large_string(texts.type) or pa.types.is_integer(texts.type):
        texts = pc.coalesce(texts.cast(pa.large_string()), text_array([""])[0])
    elif pa.types.is_date(texts.type) or pa.types.is_timestamp(texts.type):
        # Python's dates hold fewer years and digits than Arrow's. A time with a zone is written in UTC.
        moments = texts.view(pa.timestamp(texts.type.unit)) if pa.types.is_timestamp(texts.type) else texts
        texts = pc.replace_substring_regex(moments.cast(pa.large_string()), r"(?: 00:00:00)?(?:\.0+)?$", "")
        texts = pc.coalesce(texts, text_array([""])[0])
    elif pa.types.is_floating(texts.type):
        texts = _float_texts(texts)
    else:
        texts = text_array(list(map(cell_text, texts.to_pylist())))
    return Cells.encode(pa.DictionaryArray.from_arrays(encoded.indices, texts), distinct=False)


def _float_texts(floats: pa.Array) -> pa.Array:
    """The `cell_text` of each float. Arrow writes the same shortest digits as Python, but not the same exponents."""
    texts = pc.coalesce(floats.cast(pa.large_string()), text_array(["nan"])[0])
    odd = pc.match_substring_regex(texts, r"[en]|^-0$|^-?0\.0000|^-?\d{16}")
    rewritten = [cell_text(float(text)) for text in texts.filter(odd).to_pylist()]
    return pc.replace_with_mask(texts, odd, text_array(rewritten)) if rewritten else texts


def _plain(kind: pa.DataType) -> pa.DataType:
    """A type with the same values, whose distinct ones Arrow can find and hand to Python."""
    if pa.types.is_decimal(kind):
        return pa.decimal256(kind.precision, kind.scale)
    return _PLAIN_TYPES.get(kind, kind) if not isinstance(kind, pa.BaseExtensionType) else kind


def batches_of(columns: Sequence[Any], lines: Sequence[int]) -> Iterator[Batch]:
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
    table = DataTable(_FRAME, column_names(names, _FRAME), lambda: batches_of(columns, lines), unit="row")
    table = replace(table, notes=_index_notes(frame))
    return _typed(table, [_listed_type(column) if isinstance(column, list) else column.type for column in columns])


def _index_notes(frame: object) -> tuple[str, ...]:
    """A pandas index is no column. One that has a name and repeats was probably meant as one."""
    pandas = sys.modules.get("pandas")
    if not (pandas and isinstance(frame, pandas.DataFrame)):
        return ()
    index = frame.index
    names = [
        str(name)
        for level, name in enumerate(index.names)
        if name is not None and name not in frame.columns and not index.get_level_values(level).is_unique
    ]
    return (f"Left out the index, {listing(names)}; .reset_index() brings it back.",) if names else ()


def _listed_type(values: list[object]) -> pa.DataType:
    """Floats if there are any among the values, and otherwise text."""
    has_floats = any(issubclass(kind, float | np.floating | Decimal) for kind in set(map(type, values)))
    return pa.float64() if has_floats else pa.string()


def _typed(table: DataTable, types: Sequence[pa.DataType]) -> DataTable:
    """Tells a table which columns its source declares to be numbers or categories."""
    values = [kind.value_type if pa.types.is_dictionary(kind) else kind for kind in types]
    return replace(
        table,
        floats=frozenset(
            at for at, kind in enumerate(values) if pa.types.is_floating(kind) or pa.types.is_decimal(kind)
        ),
        categorical=frozenset(at for at, kind in enumerate(types) if pa.types.is_dictionary(kind)),
    )


def frame_columns(frame: Any) -> tuple[list[str], list[Any]]:
    pandas = sys.modules.get("pandas")
    if isinstance(frame, Mapping) or (pandas and isinstance(frame, pandas.DataFrame)):
        items = list(frame.items())
        return [str(name) for name, _ in items], [_column(str(name), values) for name, values in items]
    if hasattr(frame, "collect_schema") and hasattr(frame, "collect"):
        frame = frame.collect()
    if hasattr(frame, "iter_columns") and not _NOT_ARROW.isdisjoint(map(str, frame.dtypes)):
        return frame.columns, [
            c.to_list() if str(c.dtype) in _NOT_ARROW else c.to_arrow() for c in frame.iter_columns()
        ]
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
            schema = parquet.read_schema(file)
    except (pa.ArrowException, OSError) as error:
        raise damaged(error) from None
    fields = [field for field in schema if not _is_pandas_index(field.name)]
    names = [field.name for field in fields]
    # Parquet gives back a categorical of numbers as plain numbers, but pandas notes what it was.
    declared = {c.get("field_name"): c.get("pandas_type") for c in (schema.pandas_metadata or {}).get("columns", ())}
    types = [
        pa.dictionary(pa.int32(), field.type)
        if declared.get(field.name) == "categorical" and not pa.types.is_dictionary(field.type)
        else field.type
        for field in fields
    ]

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

    return _typed(DataTable(name, column_names(names, name), batches, unit="row"), types)


def open_arrow(name: str, opener: Opener) -> DataTable:
    """A Feather or Arrow IPC file."""
    try:
        with opener() as file, pa.OSFile(file.name) as native:
            return replace(open_frame(pa.ipc.open_file(native).read_all()), name=name)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{name} cannot be read as an Arrow file ({error}). Export it again.") from None
