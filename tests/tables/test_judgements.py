import pandas as pd
import pytest

from symbayes.naive_bayes.tabular.fitting import planned
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of

ROWS = range(30)
SCATTERED = [(37 * row**2 + 11 * row) % 1009 for row in ROWS]
GAPPED = [row + row // 4 for row in ROWS]
PEOPLE = [f"{last}, Mr. {first} John" for first in ("Al", "Bo", "Cy", "Di", "Ed") for last in "KLMNOP"]


def reading(name, cells, **options):
    """The kind of a column, or else why it is left out."""
    data = {name: cells, "other": ["u"] * len(cells), "y": ["ab"[row % 2] for row in range(len(cells))]}
    schema = planned(parts_of(data, None, ["y"]), "y", FitOptions.checked(**options))
    return schema.unused.get(name or "1") or schema.columns[0].kind.value


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("", [1, 2, 4, 7], "row names"),
        ("", ["Fiat", "Audi", "Saab"], "row names"),
        ("Unnamed: 0", [*range(15), *range(15)], "row names"),
        ("X", GAPPED, "row names"),
        ("S.No.", [1, 2, 3, 4], "row names"),
        ("#", [*range(1, 25), 3, 6, 6], "identifiers"),
        ("n", list(range(101, 111)), "row names"),
        ("id", [8, 3, 5], "identifiers"),
        ("RespondentID", SCATTERED, "identifiers"),
        ("Sample code number", [10**6 + number for number in SCATTERED], "identifiers"),
        ("passenger", PEOPLE, "identifiers"),
        (
            "ticket",
            [f"PC {number}" if number % 3 == 0 else number for number in range(100, 1000, 7)][:42],
            "identifiers",
        ),
        ("mail", [f"u{row}@example.org" for row in ROWS], "identifiers"),
        ("when", ["2026-01-05", "2026-01-06 10:30:00"] * 2, "dates"),
        ("when", ["5/1/26", "12/31/2025 3:05 PM", "05.01.2026", "5 Jan 2026", "January 5, 2026"], "dates"),
        ("start_date", [20260105, 20260106, 20260105], "dates"),
        ("timestamp", [1767600000 + number for number in SCATTERED], "dates"),
        ("timestamp", [1767600000.25 + number for number in SCATTERED], "dates"),
        ("created_utc", [1767600000000 + number % 7 for number in SCATTERED], "dates"),
        ("issued", [f"{2020 + row // 12}-{row % 12 + 1:02}" for row in ROWS] * 2, "dates"),
        ("issued", [f"{month}-{year}" for month in ("Jan", "May", "Dec") for year in range(11, 16)] * 3, "dates"),
        ("empid", SCATTERED, "identifiers"),
        ("tweet", [10**17 + 10**9 * number for number in SCATTERED], "identifiers"),
        ("home", [f"{number} Long Hill Road Leeds" for number in SCATTERED], "identifiers"),
        ("mileage", [f"{number}.5 kmpl" for number in SCATTERED], "numbers in unknown units"),
        ("wait", pd.to_timedelta(SCATTERED, "h") + pd.Timedelta(days=1), "times"),
        ("clock", [f"9:{row + 10}" for row in ROWS], "times"),
    ],
)
def test_what_is_no_feature_is_left_out_until_it_is_named(name, cells, reason):
    assert reading(name, cells) == reason
    assert reading(name, cells, kinds={name or "1": "categorical"}) == "categorical"


@pytest.mark.parametrize(
    ("name", "cells", "kind"),
    [
        ("income", SCATTERED, "gaussian"),
        ("x", sorted(SCATTERED), "gaussian"),
        ("x", [10, 8, 13, 9, 11, 14, 6, 4, 12, 7, 5], "gaussian"),
        ("age", list(range(20, 50)), "gaussian"),
        ("Year", list(range(1990, 2020)), "gaussian"),
        ("heat index", SCATTERED, "gaussian"),
        ("number of calls", SCATTERED, "gaussian"),
        ("paid", SCATTERED, "gaussian"),
        ("time", SCATTERED, "gaussian"),
        ("x", [f"{number} kg" for number in SCATTERED], "gaussian"),
        ("x", [f"BRL {number},50" for number in SCATTERED], "gaussian"),
        ("x", [f"{number},- €" for number in SCATTERED], "gaussian"),
        ("created", SCATTERED, "gaussian"),
        ("cohort", ["2025-09", "2026-01"] * 10, "categorical"),
        ("x", [f"WIN A BIG CASH PRIZE {word}" for word in ("NOW", "TODAY", "HERE", "SOON")], "words"),
        ("store_id", [100 + row % 12 for row in range(60)], "categorical"),
        ("doors", ["2", "3", "4", "5more"] * 5, "categorical"),
        ("term", ["6 months", "2 years", "3 years"], "categorical"),
        ("version", ["1.2.10", "1.3.11"] * 2, "categorical"),
        ("band", ["10-14", "15-19", "5-9"], "categorical"),
        ("slot", ["08:00", "12:00"] * 10, "categorical"),
        ("answer", ["I do not agree at all", "I agree with it", "I have no view"] * 5, "categorical"),
        ("x", pd.Series([1.5, 2.5, 4.0], dtype="category"), "categorical"),
        ("x", ["win a prize now", "see you at noon", "call me back"], "words"),
        ("x", ["免费领取大奖", "明天下午开会", "下午一起吃饭"], "words"),
        ("Headline", [f"Stocks Fall As The Bank Raises Rates {row} Times" for row in ROWS], "words"),
    ],
)
def test_a_real_feature_is_kept(name, cells, kind):
    assert reading(name, cells) == kind


@pytest.mark.parametrize(("form", "is_said"), [("€{}K", True), ("{} GB", True), ("A{}", False), ("{0}-{0}9", False)])
def test_numbers_that_are_read_as_labels_are_named(form, is_said):
    parts = parts_of({"x": [form.format(row % 15) for row in ROWS], "y": ["a", "b"] * 15}, None, ["y"])
    assert any('"x" as labels' in note for note in planned(parts, "y", FitOptions()).notes) == is_said
    assert not planned(parts, "y", FitOptions.checked(kinds={"x": "categorical"})).notes


def test_an_index_that_was_meant_as_a_column_is_named():
    frame = pd.DataFrame({"id": [4, 7, 9], "sex": [*"MFF"], "x": [*"uvu"], "y": [*"aab"]})
    notes = [planned(parts_of(frame.set_index(key), None, ["y"]), "y", FitOptions()).notes for key in ("id", "sex")]
    assert notes == [(), ('Left out the index, "sex"; .reset_index() brings it back.',)]


@pytest.mark.parametrize(
    ("labels", "is_label"),
    [
        (["male", "female"], False),
        (["M", "F"], False),
        (["YES", "NO"], False),
        (["EU", "AS"], True),
        (["EMEA"], True),
        (["EU", "ASIA", "AFRICA"], True),
    ],
)
@pytest.mark.parametrize("number", [1.5, "NA"])
def test_na_is_judged_by_its_own_column(labels, is_label, number):
    cells = [*labels, "NA", "NA"]
    data = {"x": cells, "n": [number, *range(1, len(cells))], "y": cells}
    schema = planned(parts_of(data, None, ["y"]), "y", FitOptions())
    assert ("NA" in schema.target.labels, schema.unlabelled) == (is_label, 0 if is_label else 2)
    assert ("NA" in schema.columns[0].labels) == is_label
