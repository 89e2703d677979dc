"""A table gives one model however it was saved, and new rows are read as the training rows were."""

from fractions import Fraction
from pathlib import Path

import pandas as pd
import pytest

import symbayes as sb

WITH_THOUSANDS = "x;z;y\n1.169;2,5;p\n950;3,5;p\n5.951;1,5;q\n4.870;4,25;q\n"
WITH_COMMAS = "x;y\n1,5;p\n2,25;p\n5,951;q\n6,5;q\n"
WITH_POINTS = "x,y\n1.5,p\n2.25,p\n5.951,q\n6.5,q\n"
CENSUS = "39, State, 13, low\n50, Self, 13, low\n38, State, 9, high\n53, Self, 7, high\n28, State, 9, low\n"


def given_value(done):
    return Fraction(done.data["problem"]["row"][0][1][0][1])


def test_codes_have_the_same_labels_from_every_export(nb):
    frame = pd.DataFrame({"n": [1, 2, None, 1] * 5, "v": [0.5, 1] * 10, "y": [0, 1, 1, 0, None] * 4})
    frame.to_csv("pandas.csv", index=False)
    frame.to_csv("european.csv", index=False, sep=";", decimal=",")
    frame.to_csv("r.csv", index=False, float_format="%g", na_rep="NA")
    frame.to_parquet("stored.parquet")
    files = "pandas.csv", "european.csv", "r.csv", "stored.parquet"
    found = [nb(f"fit {name} --target y -f json").data["tables"] for name in files]
    assert all(tables == found[0] for tables in found)
    assert (list(found[0]["n"]), list(found[0]["n"]["0"]), list(found[0]["v"]["0"])) == (
        ["0", "1"],
        ["1", "2"],
        ["0.5", "1"],
    )
    assert nb("fit pandas.csv r.csv --target y -f json").data["priors"] == {"0": "1/2", "1": "1/2"}
    assert nb("fit pandas.csv --target y --class-prior 0.0=1/4,1.0=3/4 -f json").data["priors"]["1"] == "3/4"


def test_codes_that_only_look_alike_stay_apart(nb):
    done = nb("fit d.csv --target y --kind v=categorical -f json", d="v;y\n1,1;p\n1,10;p\n1,10;p\n")
    assert done.data["tables"]["v"]["p"] == {"1.1": "2/5", "1.10": "3/5"}


@pytest.mark.parametrize(
    ("label", "other", "how"), [(">50K", ">50K.", "point"), ("yes", "yes.", "point"), ("A型", "Ａ型", "width")]
)
def test_labels_that_nearly_match_must_be_settled(nb, label, other, how):
    tables = {"d": f"x,y\n{label},p\n{other},p\nb,q\n", "t": f"x,y\n{label},p\nb,q\n", "new": f"x\n{other}\n"}
    for command in ("fit d.csv", "predict t.csv new.csv"):
        done = nb(f"{command} --target y", **tables)
        assert done.code == 2 and how in done.err and "--case fold" in done.err
    assert nb("fit d.csv --target y --case fold -f json").data["tables"]["x"]["p"] == {label: "3/4", "b": "1/4"}
    assert len(nb("fit d.csv --target y --case keep -f json").data["tables"]["x"]["p"]) == 3


def test_a_test_file_with_a_title_and_no_header_is_read_like_its_training_file(nb):
    done = nb(
        "evaluate d.csv --target 4 --test t.csv --case fold -f json",
        d=CENSUS * 3,
        t="|1x3 Cross validator\n" + CENSUS.replace("\n", ".\n") * 2,
    )
    assert done.data["total"] == 10 and "line 1" in done.err
    assert nb("fit t.csv --target 4 --no-header -f json").data["priors"] == {"high.": "2/5", "low.": "3/5"}


def test_a_class_is_not_taken_for_the_name_of_the_target(nb):
    done = nb("fit d.csv --target setosa", d="5.1,3.5,setosa\n4.9,3.1,setosa\n7.0,3.2,other\n6.4,3.3,other\n")
    assert done.code == 2 and "--no-header" in done.err
    named = nb("fit d.csv --target spam -f json", d="text,spam\nwin,spam\nhi,ham\ncash,spam\nbye,ham\n")
    assert named.data["rows"] == 4


@pytest.mark.parametrize("cell", ["1 200", "1'200", "1\u202f200"])
def test_a_first_row_with_grouped_digits_is_data(nb, cell):
    done = nb("fit d.csv --target y -f json", d=f"x,y\n{cell},rare\n950,b\n20,b\n30,b\n")
    assert done.data["tables"]["x"]["rare"]["mean"] == "1200"


@pytest.mark.parametrize("cell", ["unknown", "#DIV/0!"])
def test_a_first_row_with_no_answer_is_not_a_legend(nb, cell):
    done = nb("fit d.csv --target y", d=f"x,y\n{cell},rare\n950,b\n20,b\n30,b\n")
    assert done.code == 2 and cell in done.err


@pytest.mark.parametrize("option", ["--ignore z", "--use x"])
def test_a_column_that_is_left_out_still_shows_the_decimal_mark(nb, option):
    table = WITH_THOUSANDS.replace(";", "\t").replace("950", "2.951")
    assert nb(f"fit d.csv --target y {option} -f json", d=table).data["tables"]["x"]["p"]["mean"] == "2060"
    assert nb(f"evaluate d.csv --target y {option} --test d.csv -f json").data["correct"] == 4


@pytest.mark.parametrize(
    ("training", "rows", "predicted"),
    [
        (WITH_COMMAS, "x,k\n5.951,a\n", None),
        (WITH_POINTS, "x;k\n5,951;a\n", None),
        (WITH_COMMAS, 'x,k\n"5,951",a\n', "q"),
        (WITH_POINTS, "x;k\n5.951;a\n", "q"),
        (WITH_THOUSANDS, "x,z\n5.951,3\n", "q"),
    ],
)
def test_a_mark_that_training_never_used_is_in_doubt_in_another_kind_of_file(nb, training, rows, predicted):
    done = nb("predict d.csv new.csv --target y", d=training, new=rows)
    if predicted:
        assert done.out.splitlines()[1].split(",")[-3] == predicted
    else:
        assert done.code == 2 and "--decimal" in done.err


def test_a_given_number_is_read_by_a_saved_model_and_the_decimal_option(nb):
    nb("fit t.csv --target y --save thousands.json", t=WITH_THOUSANDS)
    nb("fit c.csv --target y --save commas.json", c=WITH_COMMAS)
    assert given_value(nb("explain thousands.json --given x=5.951 -f json")) == 5951
    assert "ambiguous" in nb("explain commas.json --given x=5.951").err
    for model in ("thousands.json", "commas.json"):
        assert given_value(nb(f"explain {model} --given x=5.951 --decimal , -f json")) == 5951
        assert given_value(nb(f"explain {model} --given x=5.951 --decimal . -f json")) == Fraction(5951, 1000)


def test_a_model_of_version_1_keeps_its_words_and_labels(tmp_path):
    sb.NaiveBayes.load(Path(__file__).with_name("saved-words-model-1.json")).save(tmp_path / "again.json")
    nb = sb.NaiveBayes.load(tmp_path / "again.json")
    assert nb.explain({"msg": "领取大奖"}).posterior["spam"] == Fraction(3, 4)
    assert nb.explain({"msg": "ありがとう"}).posterior["ham"] == Fraction(2, 3)
    assert nb.explain({"msg": "ฟรีวันนี้"}).posterior["spam"] == Fraction(2, 3)
    assert nb.explain({"firm": "Acme Inc."}).posterior["spam"] == Fraction(2, 3)
    assert nb.explain({"code": "1"}).posterior["ham"] == Fraction(2, 3)


def test_na_is_missing_among_answers_of_two_letters(nb):
    done = nb("fit d.csv --target y -f json", d="x,y\nOK,p\nNO,p\nNA,p\n")
    assert list(done.data["tables"]["x"]["p"]) == ["NO", "OK"]


@pytest.mark.parametrize(
    "table",
    [
        "a,y\n--,--\n" + "++,--\n--,++\n" * 4,
        "a,y\n++,++\n" + "+,++\n++,+\n" * 4,
        "a,y\nHow do I reset it?,help\n" + "buy,sales\nsell,sales\n" * 4,
    ],
)
def test_a_first_row_that_resembles_a_legend_is_kept(nb, table):
    assert nb("fit d.csv --target y -f json", d=table).data["rows"] == 9


def test_a_unit_may_be_singular_and_an_open_ended_measure_is_a_label(nb):
    days = nb("fit d.csv --target y -f json", d="x,y\n1 day,p\n2 days,p\n6 days,p\n")
    assert days.data["tables"]["x"]["p"]["mean"] == "3"
    years = "".join(
        f"{text},p\n" for text in ["< 1 year", "1 year", *(f"{n} years" for n in range(2, 10)), "10+ years"]
    )
    assert len(nb("fit d.csv --target y -f json", d="x,y\n" + years * 3).data["tables"]["x"]["p"]) == 11


def test_classes_given_apart_come_back_as_they_were_written():
    features, classes = {"x": ["u", "v", "u", "v"]}, ["1.0", "2.0", "1.0", "2.0"]
    assert sb.NaiveBayes().fit(features, classes).predict(features) == classes
