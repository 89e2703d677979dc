import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from symbayes.errors import InputError
from symbayes.tables import open_table, read_column
from symbayes.tables.frames import cell_text

DATA = {"sky": ["sun", None, " rain"], "size": [0.1, 85.0, None], "count": [1, 2, 3], "wet": [True, False, True]}
TEXTS = {
    "sky": ["sun", "", "rain"],
    "size": ["0.1", "85", ""],
    "count": ["1", "2", "3"],
    "wet": ["True", "False", "True"],
}


def texts(source):
    return {name: read_column(source, name).texts.to_pylist() for name in open_table(source, expected=["sky"]).columns}


@pytest.mark.parametrize(
    "make",
    [
        dict,
        pa.table,
        pl.DataFrame,
        lambda data: pd.DataFrame(data, index=[7, 5, 9]),
        lambda data: pd.DataFrame(data).convert_dtypes(),
        lambda data: pd.DataFrame(data).astype({"sky": "category", "size": np.float32, "wet": object}),
        lambda data: pl.DataFrame(data).cast({"sky": pl.Categorical, "size": pl.Float32}),
        lambda data: pl.DataFrame(data, schema_overrides={"sky": pl.Object, "count": pl.Int128}),
        lambda data: pa.table(data).to_pylist(),
    ],
)
def test_every_kind_of_frame_gives_the_same_text(make):
    assert texts(make(DATA)) == TEXTS


@given(st.lists(st.floats() | st.floats(1e-9, 1e-3) | st.floats(1e9, 1e22) | st.none(), min_size=1))
def test_arrow_writes_floats_as_python_does(floats):
    assert texts({"sky": pa.array(floats, pa.float64()), "n": [1] * len(floats)})["sky"] == list(map(cell_text, floats))


def test_parquet_leaves_out_the_pandas_index(tmp_path):
    pd.DataFrame(DATA, index=[7, 5, 9]).to_parquet(tmp_path / "t")
    assert texts(tmp_path / "t") == TEXTS


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    path = tmp_path / "t.xlsx"
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes").write(0, 0, "Read me")
        sheet = book.add_worksheet("Data")
        sheet.write(1, 1, "Survey")
        for column, (name, values) in enumerate(DATA.items(), 1):
            sheet.write_column(3, column, [name, *values])
    assert texts(path) == TEXTS
    assert read_column(path, "sky", sheet="data").line(2) == 7
    with pytest.raises(InputError, match="sheet="):
        open_table(path)


def test_mixed_values_and_dates():
    assert texts({"a": [1, "x", datetime.datetime(2026, 1, 2)]}) == {"a": ["1", "x", "2026-01-02"]}


@pytest.mark.parametrize("start", [b"PAR1\x15", b"PK\x03\x04"])
def test_a_damaged_file(tmp_path, start):
    (tmp_path / "t").write_bytes(start + bytes(40))
    with pytest.raises(InputError, match="cannot be read"):
        open_table(tmp_path / "t")


@pytest.mark.parametrize(
    ("frame", "message"), [({"a": [1], "b": [1, 2]}, "differ in length"), ({"a": "xy"}, "list"), (3, "not a table")]
)
def test_what_is_not_a_table(frame, message):
    with pytest.raises(InputError, match=message):
        open_table(frame)
