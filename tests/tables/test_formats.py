"""One table, saved in every ordinary way, gives one model."""

import bz2
import datetime
import gzip
import re
import zipfile
from decimal import Decimal
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import xlsxwriter
from hypothesis import given
from hypothesis import strategies as st

from symbayes.errors import InputError
from symbayes.naive_bayes.tabular.fitting import fit
from symbayes.naive_bayes.tabular.left_out import remarks
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of
from symbayes.tables import Reading, open_table, read_column

NAMES = ("sky", "pay", "rate", "trip")
ROWS = [
    ("sun", 950, 0.125, "go"),
    ("sun", 1200, 0.5, "go"),
    ("sun", 15300, None, "go"),
    ("light rain", 730, 0.035, "go"),
    ("light rain", -2480, 0.25, "stay"),
    ("light rain", 1169, 0.75, "stay"),
    (None, 5951, 0.22, "stay"),
    ("sun", 410, 0.1, None),
    ("sun", 87, 0.3, "stay"),
    ("sun", 64, 0.45, "go"),
]
FRAME = pd.DataFrame(ROWS, columns=NAMES, index=[1, 2, 4, 5, 7, 8, 10, 13, 14, 16])
CSV = FRAME.to_csv(index=False)
HEAD, _, BODY = CSV.partition("\n")


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def model(source, target="trip", **reading):
    return fit(parts_of(source, Reading(**reading), [target]), target, FitOptions())


def lines(separator, sky=str, pay=str, rate=str, missing=""):
    forms = sky, pay, rate, sky
    return [
        separator.join(missing if x is None else form(x) for form, x in zip(forms, row, strict=True)) for row in ROWS
    ]


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


def as_r(separator):
    rows = lines(separator, '"{}"'.format, missing="NA")
    named = (f'"{name}"{separator}{row}' for name, row in zip(FRAME.index, rows, strict=True))
    return "\n".join([separator.join(map('"{}"'.format, NAMES)), *named])


def accounting(number):
    return f'"${number:,.2f}"' if number > 0 else f'"(${-number:,.2f})"'


ARFF = "% trips\n@RELATION t\n@attribute sky {sun, 'light rain'}\n@attribute 'pay' real\n@attribute rate numeric\n"
ARFF += "@attribute trip{go,stay}\n\n@data\n"
TEXTS = {
    "pandas' index": FRAME.to_csv(),
    "polars": pl.from_pandas(FRAME).write_csv(),
    "write.csv": '"",' + as_r(","),
    "write.table": as_r(" "),
    "write.table with tabs": as_r("\t"),
    "write.table with commas": as_r(","),
    "aligned": "\n".join([" sky   pay rate  trip", *lines("   ", '"{}"'.format, missing="NA")]),
    "european": "\n".join([";".join(NAMES), *lines(";", pay=european, rate=european)]),
    "euros": "\n".join([";".join(NAMES), *lines(";", pay=lambda x: european(x) + ",00 €", rate=european)]),
    "dashes": "\n".join([";".join(NAMES), *lines(";", pay=lambda x: european(x) + ",-", rate=european)]),
    "french": "\n".join([";".join(NAMES), *lines(";", pay=lambda x: f"{x:_}".replace("_", "\u202f"), rate=european)]),
    "swiss": "\n".join([HEAD, *lines(",", pay=lambda x: f"CHF {x:_}".replace("_", "'").replace("-", "−"))]),
    "accounting": "\n".join([HEAD, *lines(",", pay=accounting, rate="{:.1%}".format, missing="#N/A")]),
    "thousands": "\n".join([HEAD, *lines(",", pay='"{:,}"'.format, missing="NULL")]),
    "last separators": HEAD + "\n" + BODY.replace("\n", ",\n"),
    "long title": "Trips\n" * 15 + "Source:,a survey\n# saved, on, a, Monday\n" + CSV,
    "wide title": "Trips,May,2026,draft\nBy,Ann,and,Bo\n" + CSV,
    "markdown": "\n".join(f"| {row} |" for row in [" | ".join(NAMES), ":-- | --: | --- | ---", *lines(" | ")]),
    "types": f"{HEAD}\nstring,int64,float,string\n{BODY}",
    "orange": f"{HEAD}\nd,c,c,d\n,,,class\n{BODY}".replace(",", "\t"),
    "questions": f"{HEAD}\nHow is the sky?,Your pay,Your rate,Do you go?\n{BODY}",
    "arff": ARFF + "\n".join(lines(", ", "'{}'".format, missing="?")) + " % the end\n%\n",
    "sparse arff": ARFF
    + "\n".join(
        "{"
        + ", ".join(f"{at} {'?' if x is None else repr(x)}" for at, x in enumerate(row) if x not in ("sun", "go"))
        + "}"
        for row in ROWS
    ),
}


def workbook(path, write=lambda book, sheet: None):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet("R&D")
        sheet.merge_range(0, 1, 0, 4, "Trips")
        for line, row in enumerate([NAMES, *ROWS], 1):
            sheet.write_row(line, 1, row)
        write(book, sheet)


def merged(book, sheet):
    style = book.add_format()  # With none, the cells that a merge covers would keep their values.
    sheet.merge_range(2, 1, 4, 1, "sun", style)
    sheet.merge_range(6, 4, 8, 4, "stay", style)
    sheet.merge_range(13, 1, 13, 4, "A footnote")


def merged_ods(path):
    """The merges of `merged`, behind the repeated empty rows and cells that LibreOffice writes."""
    spans = {(1, 0): 3, (5, 3): 3}

    def cell(line, place, value):
        if any(place == column and 0 < line - top < span for (top, column), span in spans.items()):
            return "<table:covered-table-cell/>"
        kind = "string" if isinstance(value, str) else "float"
        start = f'<table:table-cell table:number-rows-spanned="{spans.get((line, place), 1)}"'
        typed = f'office:value-type="{kind}" office:{"string-" * (kind == "string")}value="{value}"'
        return f"{start}/>" if value is None else f"{start} {typed}><text:p>{value}</text:p></table:table-cell>"

    margin = '<table:table-cell table:number-columns-repeated="2"/>'
    rows = f'<table:table-row table:number-rows-repeated="3">{margin}</table:table-row>'
    for line, row in enumerate([NAMES, *ROWS]):
        rows += f"<table:table-row>{margin}{''.join(cell(line, *each) for each in enumerate(row))}</table:table-row>"
    urn = "urn:oasis:names:tc:opendocument:xmlns"
    spaces = " ".join(f'xmlns:{name}="{urn}:{name}:1.0"' for name in ("office", "table", "text"))
    body = f'<office:spreadsheet><table:table table:name="R">{rows}</table:table></office:spreadsheet>'
    with zipfile.ZipFile(path, "w") as book:
        book.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        book.writestr("META-INF/manifest.xml", f'<manifest:manifest xmlns:manifest="{urn}:manifest:1.0"/>')
        book.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body>{body}</office:body></office:document-content>",
        )


FILES = {
    "gzip": lambda path: path.write_bytes(gzip.compress(CSV.encode())),
    "bzip2": lambda path: path.write_bytes(bz2.compress(CSV.encode())),
    "parquet": FRAME.to_parquet,
    "feather": FRAME.to_feather,
    "partitioned by class": lambda path: FRAME.to_parquet(path, partition_cols=["trip", "sky"]),
    "partitioned by polars": lambda path: pl.from_pandas(FRAME).write_parquet(path, partition_by="sky"),
    "workbook": workbook,
    "merged cells": lambda path: workbook(path, merged),
    "merged cells in ods": merged_ods,
    **{name: lambda path, text=text: path.write_text(text, encoding="utf-8") for name, text in TEXTS.items()},
}


@pytest.mark.parametrize("way", FILES)
def test_no_way_of_saving_changes_the_model(way):
    FILES[way](Path("t"))
    found = model("t")
    assert found.tables() == model(FRAME).tables()
    assert (found.fitted.counts.rows, found.priors()["go"]) == (9, Fraction(5, 9))
    assert found.tables()["pay"]["stay"]["mean"] == Fraction(-2480 + 1169 + 5951 + 87, 4)
    assert re.search(r"Left out \d rows? with no class", " ".join(remarks(found.schema)))
    assert sum(read_column("t", "pay").known(True)[0].fractions()) == FRAME["pay"].sum()


@pytest.mark.parametrize(
    ("way", "said"),
    [("long title", "lines 1-17, above"), ("orange", "lines 2-3, under"), ("european", "Read 1.200 in")],
)
def test_what_is_skipped_or_decided_is_said(way, said):
    FILES[way](Path("t"))
    assert said in " ".join(remarks(model("t").schema))


def test_a_row_that_may_be_data_is_settled_by_an_option():
    Path("t").write_text("a,b,y\nResponse,Response,Response\n" + "u,p,go\nv,q,stay\n" * 6)
    with pytest.raises(InputError, match=r'line 2: .* skip_lines="2".* header=True'):
        model("t", "y")
    assert [model("t", "y", **how).fitted.counts.rows for how in ({"skip_lines": 2}, {"header": True})] == [12, 13]


@pytest.mark.parametrize("legend", ["How is it?,Do you go?", 'Sky,Trip\n"{""ImportId"":""Q1""}",', "string,string"])
def test_a_legend_over_a_few_labels(legend):
    Path("t").write_text(f"x,y\n{legend}\nsun,go\nrain,stay\nfog,go\n")
    assert model("t", "y").classes == ("go", "stay")


@pytest.mark.parametrize("form", ["%.18e", "%f", "%g"])
def test_a_table_that_numpy_saved(form):
    rows = np.array([[1.5, 0], [2.5, 0], [np.nan, 0], [7, 12], [9, 12]])
    np.savetxt("t", rows, form, header="Made on Monday\nx y")
    assert model("t", "y").tables() == model(pd.DataFrame(rows, columns=["x", "y"]), "y").tables()


def test_a_footnote_is_no_class():
    Path("t").write_text(CSV + "Source: a survey,,,\n")
    with pytest.raises(InputError, match=r'line 12: .* skip_lines="12"'):
        model("t", "sky")
    assert model("t").schema.unlabelled == 2


def test_a_first_row_of_numbers():
    Path("t").write_text("7,120,1\n3,85,0\n9,160,1\n2,90,0\n")
    with pytest.raises(InputError, match=r"line 1: .* header=False.* header=True"):
        model("t", "1")
    assert (model("t", "3").fitted.counts.rows, model("t", "1", header=True).fitted.counts.rows) == (4, 3)
    Path("t").write_text("0,1,2\n3.5,85,0\n9,160,1\n2,90,0\n")
    assert model("t", "2").classes == ("0", "1")


def test_a_first_toss_is_no_header():
    Path("t").write_text("H\nT\nH\n")
    with pytest.raises(InputError, match="looks like data"):
        read_column("t", "H")
    assert len(read_column("t", "1")) == 3


def test_skipped_lines_keep_the_others_numbers(monkeypatch):
    monkeypatch.setattr("symbayes.tables.delimited.BLOCK_BYTES", 5)
    Path("t").write_text("x\n1\n2\n\n4\n5\n6\n7\n")
    column = read_column("t", "x", skip_lines="3,6-7")
    assert (column.fractions(), column.line(2), column.known(True)[1].tolist()) == ([1, 4, 7], 8, [0, 2, 3])


def test_r_escapes_quotes_with_a_backslash():
    Path("t").write_text('"x" "y"\n"1" "a \\"b\\" c" 2\n"2" "d" 3\n')
    assert read_column("t", "x").texts.to_pylist() == ['a "b" c', "d"]


def test_a_formula_with_no_stored_value_is_named():
    workbook("t", lambda _, sheet: sheet.write_formula(3, 2, "=C3*2"))
    with pytest.raises(InputError, match="line 4: cell C4 is a formula with no stored value"):
        model("t")
    assert len(read_column("t", "rate")) == len(ROWS)
    workbook("t", lambda _, sheet: sheet.write_formula(3, 2, "=600*2", value=1200))
    assert model("t").tables() == model(FRAME).tables()
    with zipfile.ZipFile("t") as old, zipfile.ZipFile("u", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"</f><v>1200</v>", b"</f><v />"))
    with pytest.raises(InputError, match="cell C4"):
        model("u")


def test_parquet_keeps_a_categorical_of_numbers():
    FRAME.astype({"pay": "category"}).to_parquet("t")
    assert model("t").tables()["pay"]["go"]["950"] == Fraction(2, 14)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (b"$FL2@(#) IBM", "SPSS"),
        (b"<stata_dta><header>", "Stata"),
        (gzip.compress(b"RDX3\nX\n", mtime=0), "R data"),
        (b'[\n {"x": 1}]', "JSON"),
        (b'{"x": 1}\n{"x": 2}\n', "JSON"),
        (b"%PDF-1.7", "PDF"),
        (b"<!DOCTYPE html>", "HTML"),
        (gzip.compress(b"x,y\n", mtime=0)[:-5], "cannot be unpacked"),
    ],
)
def test_an_unsupported_format_is_named(content, name):
    Path("t").write_bytes(content)
    with pytest.raises(InputError, match=name):
        open_table("t")


def test_a_zip_archive_is_no_workbook():
    FRAME.to_csv("t.zip")
    with pytest.raises(InputError, match="zip archive"):
        open_table("t.zip")


@pytest.mark.parametrize(
    ("array", "text"),
    [
        (pa.array([Decimal("1.250")], pa.decimal128(9, 3)), "1.25"),
        (pa.array([Decimal("100")], pa.decimal256(50, 10)), "100"),
        (pa.array([1_000_000_001], pa.timestamp("ns", "Europe/Paris")), "1970-01-01 00:00:01.000000001"),
        (pa.array([0], pa.timestamp("us")), "1970-01-01"),
        (pa.array([datetime.date(2026, 1, 5)], pa.date64()), "2026-01-05"),
        (pa.array([1_000_000_001], pa.time64("ns")), "00:00:01"),
        (pa.array([1_000_000_001], pa.duration("ns")), "0:00:01"),
        (pa.array([b"\xffa"]), "\\xffa"),
        (pa.array([b"ab"], pa.binary(2)), "ab"),
        (pa.array(["a"], pa.string_view()), "a"),
        (pa.array([2**64 - 1], pa.uint64()), str(2**64 - 1)),
        (pa.array([[1, 2]]), "[1, 2]"),
        (pa.array([{"a": 1}]), "{'a': 1}"),
        (pa.RunEndEncodedArray.from_arrays([1], ["a"]), "a"),
        (pa.array([2.5]).dictionary_encode(), "2.5"),
        (pa.array([(1, 2, 3)], pa.month_day_nano_interval()), "MonthDayNano(months=1, days=2, nanoseconds=3)"),
    ],
    ids=str,
)
def test_every_arrow_type_has_a_text(array, text):
    assert read_column(pa.table({"x": array}), "x").texts.to_pylist() == [text]


@given(
    cents=st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=6),
    marks=st.sampled_from([",.", ".,", " ,", "'.", "\xa0,", "’."]),
    form=st.sampled_from(["{}", "${}", "{} €", "R$ {}", "{} kr", "{}%", "{} kg"]),
    negative=st.sampled_from(["-{}", "−{}", "({})"]),
)
def test_any_way_to_show_an_amount(cents, marks, form, negative):
    digits = (f"{Decimal(abs(cent)) / 100:,.2f}".translate(str.maketrans(",.", marks)) for cent in cents)
    texts = [(negative if cent < 0 else "{}").format(form.format(d)) for cent, d in zip(cents, digits, strict=True)]
    scale = 10_000 if "%" in form else 100
    assert read_column({"x": texts}, "x").fractions() == [Fraction(cent, scale) for cent in cents]


@pytest.mark.parametrize("gap", [" ", "  "])
def test_spaces_inside_quotes_stay_and_an_escaped_quote_may_come_late(tmp_path, gap):
    rows = [('"x"', '"y"'), *[('"New York"', '"é f"')] * 20_000, (r'"a \"b\" c"', '""')]
    for count, expected in ((3, {"New York": 2}), (None, {"New York": 20_000, 'a "b" c': 1})):
        (tmp_path / "d.txt").write_text("".join(gap.join(row) + "\n" for row in rows[:count]), "utf-8")
        assert read_column(tmp_path / "d.txt", "x").tally() == expected
