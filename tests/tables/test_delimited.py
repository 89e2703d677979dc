import csv
import io
import sys
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import strategies as st

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.tables import Reading, delimited, open_table, read_column


@pytest.fixture(scope="module")
def write(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "t.csv"

    def write(text, encoding="utf-8"):
        path.write_bytes(text.encode(encoding))
        return path

    return write


def read(source, expected=("y",), **reading):
    table = open_table(source, Reading(**reading), expected=expected)
    rows = [(int(b.lines[i]), [cells[i] for cells in b.columns]) for b in table.batches() for i in range(len(b))]
    return list(table.columns), rows


@given(
    rows=st.lists(st.lists(st.text('ab 1,;|\t"\né\ufeff', max_size=5), min_size=3, max_size=3), max_size=12),
    separator=st.sampled_from(",;\t|"),
    ending=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    gaps=st.lists(st.sampled_from(["", "", "\n", "  \n"]), min_size=12, max_size=12),
    block=st.sampled_from([3, 17, 1000]),
)
def test_reads_what_python_writes_in_blocks_of_any_size(write, rows, separator, ending, quoting, gaps, block):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, lineterminator=ending, quoting=quoting)
    writer.writerow(["p", "q", "y"])
    expected = []
    for row, gap in zip(rows, gaps, strict=False):
        out.write(gap)
        if any(map(str.strip, row)):
            expected.append((out.getvalue().count("\n") + 1, [cell.strip() for cell in row]))
        writer.writerow(row)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", block)
        patch.setattr("symbayes.tables.cells.BATCH_ROWS", 3)
        assert read(write(out.getvalue())) == (["p", "q", "y"], expected)


@pytest.mark.parametrize(
    "text",
    [
        "x,y\nu,a\nv,b",
        "x,y\ru,a\rv,b\r",
        "\ufeffSurvey;\r\n;\r\nx; y\r\nu;a\r\n\r\n v ;b\r\n;\r\n",
        "Survey\nx|y\nu|a\nv|b\n",
        "y\nx,y\nu,a\nv,b\n",
        "Survey, 2026, draft\nx\ty\nu\ta\nv\tb\n",
        "Survey, 2026\n\nx,y\nu,a\nv,b\n",
        '"Best" survey\nx,y\nu,a\nv,b\n',
        "Survey, 2026, draft\nx,y\nu,a\nv,b\n",
        "sep=;\nx;y\nu;a\nv;b\n",
        '"x", "y"\n "u" , "a"\n"v", b\n',
        "\n\nx,y\nu,a\n,,,\n\xa0v,b\n\n",
    ],
)
def test_files_as_people_save_them(write, text):
    names, rows = read(write(text))
    assert (names, [row for _, row in rows]) == (["x", "y"], [["u", "a"], ["v", "b"]])


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('x\ty\n"hi\ta\nthere"!\tb\n', ['"hi', 'there"!']),
        ('x\ty\n"hi"\ta\n5" disk\tb\n', ['"hi"', '5" disk']),
        ('x\ty\n"hi\tthere"\ta\n', ["hi\tthere"]),
        ('x,y\n5" disk,a\n3" disk,b\n2",b\n', ['5" disk', '3" disk', '2"']),
        ("x\none, two\nthree, four, five\n", ["one, two", "three, four, five"]),
        (",x\n0,u\n1,v\n", ["u", "v"]),
    ],
)
def test_quotes_and_commas_inside_cells(write, text, cells):
    assert read_column(write(text), "X").texts.to_pylist() == cells


def test_without_a_header_no_row_is_a_title(write):
    assert read(write("a,\nb,1\n"), header=False) == (["1", "2"], [(1, ["a", ""]), (2, ["b", "1"])])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n"two\nlines",a\n\nu,b,extra\n', "line 5: the row is ragged"),
        ("x,y\nu\nv,b\n", "line 2: the row is ragged"),
        ("x,y\n1,u,a\n2,v,b\n", "line 2: the row is ragged"),
        ('x,y\nu,a\nv,"b\nw,c\n', "line 3: a quote .* never closed"),
        ('x,y\n"u,a\n"v,b\n', "line 2: a quote .* more text"),
        ("x,X,y\n1,2,a\n", "line 1: .* duplicate"),
        ("x,y\nu,a\nx,y\nv,b\n", "line 3: .* repeats the header"),
        ("x,z,y\nu,a\nv,b\n", "line 2: the row is ragged"),
        (" \n\n", "is empty"),
        ("", "is empty"),
    ],
)
def test_faults_name_their_line(write, text, message):
    with pytest.raises(InputError, match=message):
        read(write(text))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-16-le"])
def test_other_encodings_must_be_named(write, encoding):
    path = write("x,y\nLeón,a\n", encoding)
    with pytest.raises(InputError, match="encoding="):
        read(path)
    assert read(path, encoding=encoding)[1] == [(2, ["León", "a"])]


def test_an_endless_row_is_past_a_limit(write, monkeypatch):
    monkeypatch.setattr(limits, "ROW_CHARACTERS", 50)
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 16)
    with pytest.raises(LimitExceeded, match=r"line 2 .* limit"):
        read(write('x,y\n"u,a\n' + "v,b\n" * 50))


def test_standard_input_can_be_read_twice(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"x,y\nu,a\n")))
    table = open_table("-")
    assert [len(batch) for _ in range(2) for batch in table.batches()] == [1, 1]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("x;y\n1,234;a\n−2,000;b\n", ["1.234", "-2"]),
        ("x\ty\n1,234\ta\n2,5\tb\n", ["1.234", "2.5"]),
        ('x,y\n"0,125",a\n1e-2,b\n1/3,b\n', ["0.125", "0.01", "1/3"]),
        ("x,y\n$ -  ,a\n$(7.50),b\n-$2,b\n", ["0", "-7.5", "-2"]),
        ("x\n1,5\n2,25\n", ["1.5", "2.25"]),
        ("x,y\n1.234,a\n2,b\n", ["1.234", "2"]),
        ("x;y\n1.234;a\n2,5;b\n", ["1234", "2.5"]),
        ("x;y\n1.169;3,5\n950;2\n", ["1169", "950"]),
        ('x,y\n"1,200",3.5\n950,2\n', ["1200", "950"]),
        ('x,y\n"$1,200",a\n$950,b\n', ["1200", "950"]),
    ],
)
def test_numbers_are_exact(write, text, values):
    assert read_column(write(text), "x").fractions() == list(map(Fraction, values))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('x,y\n5,a\n\n"1,234",b\n', "line 4: .* ambiguous"),
        ("x;y\n1.234;a\n2,5;b\n2.5;b\n", "line 2: .* ambiguous"),
        ("x;y\n1,200;a\n950;b\n", "line 2: .* ambiguous"),
        ("x;y\n1.234;a\n950;b\n", "line 2: .* ambiguous"),
        ("x,y\n1.200,a\n950,b\n", "line 2: .* ambiguous"),
        ("x,y\n$1,a\n2 €,b\n", "line 3: .* one unit"),
        ("x,y\n1%,a\n25,b\n", "line 3: .* no % sign"),
        ("x,y\n1,a\n,b\n", "line 3: the empty cell"),
        ("x,y\n1,a\ninf,b\n", 'line 3: "inf"'),
    ],
)
def test_doubtful_numbers_name_their_cell(write, text, message):
    with pytest.raises(InputError, match=message):
        read_column(write(text), "x").fractions()


@given(
    st.lists(
        st.from_regex(
            r"[-+]?([0-9]{1,22}\.?[0-9]{0,22}|\.[0-9]{1,4})([eE][-+]?[0-9]{1,2})?|-?[0-9]/[1-9]", fullmatch=True
        )
    )
)
def test_any_way_to_write_a_number(texts):
    assert read_column({"x": texts}, "x").fractions() == list(map(Fraction, texts))


@pytest.mark.parametrize("text", ["1e999", "1e-" + "9" * 30, "1" * 5000])
def test_a_huge_number_is_past_a_limit(text):
    with pytest.raises(LimitExceeded, match=r"row 2: .* limit"):
        read_column({"x": [1, text]}, "x").fractions()


def test_lines_are_right_in_a_file_that_is_parsed_on_two_threads(write):
    column = read_column(write("x,y\n" + 'u,a\n\n"v\nw",b\n' * 150_000 + "end,c\n"), "x")
    assert column.tally() == {"u": 150_000, "v\nw": 150_000, "end": 1}
    assert [column.line(index) for index in (0, 200_001, 300_000)] == [2, 400_004, 600_002]


@pytest.mark.parametrize("last", ["Total,8,", "GRAND TOTAL:,8,3", ",mean,1.5"])
def test_a_row_of_totals_is_not_counted_as_data(write, last):
    with pytest.raises(InputError, match="line 4: the last row"):
        read(write(f"day,y,z\nMon,3,1\nTue,5,2\n{last}\n"))


@pytest.mark.parametrize("rows", ["total,3\npartial,5\ntotal,8", "none,a\npartial,b\ntotal,b"])
def test_total_may_be_a_label(write, rows):
    assert len(read(write(f"loss,y\n{rows}\n"))[1]) == 3
