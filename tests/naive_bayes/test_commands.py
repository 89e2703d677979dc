import csv
import io
import json
import pickle
import subprocess
from fractions import Fraction
from pathlib import Path

import pytest

from symbayes import InputError, NaiveBayes, limits
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of

GOLF = "golf.csv --target Play --train-rows 14 --one-hot Outlook"
CUTS = "--cut Temperature=80 --cut Humidity=75"
MEANS = "--cut Temperature=mean --cut Humidity=mean"
SAVED = Path(__file__).with_name("saved-model-1.json")


def table(header, *columns):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in zip(*columns, strict=True))


@pytest.mark.parametrize(("cuts", "yes"), [(CUTS, "200120949/908745349"), (MEANS, "22235661/135615565")])
def test_golf(nb, cuts, yes):
    assert nb(f"explain {GOLF} {cuts} --row 15 -f json").data["posterior"]["Yes"]["exact"] == yes
    found = nb(f"evaluate {GOLF} {cuts} -f json").data
    assert (found["correct"], found["total"], found["baseline"]) == (12, 14, "9/14")
    assert len(found["misclassified"]) == 2


def test_pages_show_the_arithmetic(nb):
    assert "(2 + 1)/(9 + 3) = 1/4" in nb("fit golf.csv --target Play --train-rows 14 -f text").out
    page = nb("explain golf.csv --target Play --train-rows 14 --given outlook=sunny --given WIND=true -f text").out
    assert "9/14 · 3/12 · 4/11" in page


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["NA", "None", "01", "1"], "categorical"),
        ([1.5, 7, 7, 7], "categorical"),
        ([1, 2, 3] * 5, "categorical"),
        ([1, 2, 3] * 4, "gaussian"),
        ([1, 2, 3.5] * 5, "gaussian"),
        (["?", "nan", 1, 2, 4], "gaussian"),
        ([3, 1, 4, 15, 9, 2, 6, 5, 35, 8], "gaussian"),
    ],
)
def test_default_kinds(nb, cells, kind):
    found = nb("fit d.csv --target y -f json", d=table("x,y", cells, ("ab" * 8)[: len(cells)])).data
    assert found["kinds"] == {"x": kind}


def test_a_marker_among_numbers_is_missing_in_other_columns(nb):
    found = nb("fit d.csv --target y --alpha 0 -f json", d="x,s,y\n1,NA,a\nNA,?,a\n2,m,a\n4,m,a\n").data
    assert found["tables"] == {"x": {"a": {"mean": "7/3", "variance": "7/3"}}, "s": {"a": {"?": "1/3", "m": "2/3"}}}


@pytest.mark.parametrize(("case", "levels"), [("fold", ["Rain"]), ("keep", ["Rain", "rain"])])
def test_case(nb, case, levels):
    found = nb(f"fit d.csv --target y --case {case} -f json", d="x,y\nRain,YES\nrain,yes\n").data
    assert list(found["tables"]["x"]["YES"]) == levels


def test_accents_match_however_they_are_stored(nb):
    found = nb("fit d.csv --target y --kind t=words -f json", d="x,t,y\n\xe9,\xe9,a\ne\u0301,e\u0301,a\n").data
    assert found["tables"] == {"x": {"a": {"\xe9": "1"}}, "t": {"a": {"\xe9": "1"}}}


@pytest.mark.parametrize(
    ("arguments", "text", "words"),
    [
        ("fit", "x,y\n1.5,a\n2.5,a\noops,b\n4,b\n", ["line 4", "oops", "--missing"]),
        ("fit", 'x,y\n"1,234",a\n2,a\n4,b\n', ["line 2", "ambiguous"]),
        ("fit", "x,y\n", ["no rows"]),
        ("fit", table("x,y", [7, 3, 4, 9, 5, 6, 8, 2, 10, 1], "ab" * 5), ["row names", "--kind"]),
        ("fit", table("userId,y", range(0, 70, 7), "ab" * 5), ["identifiers"]),
        ("fit --kind *=categorical", table("x,y", "klmnopqrst", "ab" * 5), ["identifiers"]),
        ("fit --kind x=bernoulli", "x,y\n0,a\n1,a\n2,b\n", ["two values"]),
        ("fit --kind x=multinomial", "x,y\n0,a\n-1,a\n", ["line 3", "negative"]),
        ("fit --kind x=gausian", "x,y\n0,a\n", ["gaussian"]),
        ("fit --kind x=words --cut x=1", "x,y\n0,a\n", ["conflict"]),
        ("fit --weight w", "x,w,y\nu,1,a\nu,-2,b\n", ["line 3", "negative"]),
        ("fit --weight w", "x,w,y\nu,0,a\n", ["weight"]),
        ("fit --alpha -1", "x,y\n0,a\n", ["--alpha"]),
        ("fit --class-prior a=1/2,b=1/3", "x,y\n0,a\n1,b\n", ["add up to 1"]),
        ("fit --class-prior a=1", "x,y\n0,a\n1,b\n", ["each class"]),
        ("fit --train-rows 3", "x,y\n0,a\n1,b\n", ["only 2 rows"]),
        ("fit --save d.csv", "x,y\n0,a\n", ["overwritten"]),
        ("fit --save m.json -o m.json", "x,y\n0,a\n", ["own file"]),
        ("explain --row 3", "x,y\n0,a\n1,b\n", ["1 to 2"]),
        ("explain --given z=1", "x,y\n0,a\n1,b\n", ['no column "z"']),
        ("explain --given x=suny", "x,y\nsunny,a\nrain,b\n", ['nearest is "sunny"']),
        ("explain --given x=hot", "x,y\n1,a\n2,b\n4,b\n", ["not a number"]),
        ("evaluate", "x,y\n0,a\n1,b\n", ["--folds"]),
        ("evaluate --train-rows 2", "x,y\n0,a\n1,b\n", ["no rows to test"]),
        ("evaluate --train-rows 1", "x,y\nRain,a\nrain,b\n", ["--case"]),
        ("evaluate --folds 3", "x,y\n0,a\n1,b\n", ["--folds"]),
        ("predict golf.csv", "x,y\n0,a\n", ['no column "x"']),
        ("predict d.csv -o d.csv", "x,y\n0,a\n", ["overwritten"]),
    ],
)
def test_refusals(nb, arguments, text, words):
    command, _, rest = arguments.partition(" ")
    done = nb(f"{command} d.csv --target y {rest}", d=text)
    assert (done.code, done.out) == (2, "")
    assert all(word in done.err for word in words), done.err
    assert Path("d.csv").read_text() == text


def test_predictions_as_csv(nb):
    train = "p,q,y\n1,1,=a\n0,0,b\n"
    done = nb("predict d.csv new.csv --target y", d=train, new='Q,p,note\n1,0,=1+1\n0,0,"x,y"\n7,1,-2\n')
    assert list(csv.reader(io.StringIO(done.out))) == [
        ["Q", "p", "note", "prediction", "P(=a)", "P(b)"],
        ["1", "0", "'=1+1", "'=a", "0.5", "0.5"],
        ["0", "0", "x,y", "b", "0.2", "0.8"],
        ["7", "1", "-2", "'=a", "0.6666666667", "0.3333333333"],
    ]
    assert 'Skipped 1 cell in column "q"' in done.err
    assert "A tie in 1 row" in done.err


def test_predictions_where_classes_score_zero(nb):
    done = nb("predict d.csv new.csv --target y --alpha 0 -f json", d="p,q,y\n1,1,a\n0,0,b\n", new="p,q\n0,1\n0,0\n")
    found = [(row["prediction"], row["probabilities"]) for row in done.data["predictions"]]
    assert found == [(None, None), ("b", {"a": "0", "b": "1"})]
    assert "new.csv, line 2" in done.err


def test_only_a_certainty_is_written_as_0_or_1(nb):
    done = nb("predict d.csv new.csv --target y", d="x,y\n0,a\n2,a\n100,b\n102,b\n", new="x\n1\n")
    assert done.out.splitlines()[1] == "1,a,0.9999999999,1.835673e-1086"  # e^−2500


def test_a_file_with_no_header_may_lack_the_class(nb):
    done = nb("predict d.csv new.csv --no-header --target 1", d="a,u,u\nb,v,w\n", new="v,w\n")
    assert done.out.splitlines()[1] == "v,w,b,0.2,0.8"


def test_test_rows_do_not_reach_training(nb):
    head = "x,t,s,y\n1,hi,u,a\n3,win,v,b\n"
    options = "--target y --kind t=words --cut x=mean"
    nb(f"fit a.csv {options} --save a.json", a=head)
    nb(f"fit b.csv {options} --train-rows 2 --save b.json", b=head + "90,cash,w,c\n")
    assert Path("a.json").read_bytes() == Path("b.json").read_bytes()


def test_as_many_folds_as_rows_is_leaving_one_out(nb):
    folds, each = (
        nb(f"evaluate golf.csv --target Play {MEANS} {how} -f json") for how in ("--folds 28", "--leave-one-out")
    )
    assert folds.data["misclassified"] == each.data["misclassified"]


def test_folds_are_stratified_and_deal_out_frequencies(nb):
    rare = table("x,y", "u" * 2 + "v" * 18, "a" * 2 + "b" * 18)
    for seed in range(4):
        assert nb(f"evaluate d.csv --target y --alpha 0 --folds 2 --seed {seed} -f json", d=rare).data["correct"] == 20
    assert (
        nb("evaluate d.csv --target y --alpha 0 --folds 3 --weight n -f json", d="x,n,y\nu,2,a\nv,18,b\n").data[
            "correct"
        ]
        == 20
    )


def test_many_files_give_the_model_of_one(nb):
    header, *rows = Path("golf.csv").read_text().splitlines(keepends=True)
    parts = {f"part{number}": header + "".join(rows[10 * number : 10 * number + 10]) for number in range(4)}
    nb(f"fit golf.csv --target Play {MEANS} --save one.json", **parts)
    nb(f"fit 'part*.csv' --target Play {MEANS} --save many.json")

    def elsewhere(work, parts):
        return [
            pickle.loads(pickle.dumps(job(part)))
            for job, part in pickle.loads(pickle.dumps([(work, p) for p in parts]))
        ]

    options = FitOptions.checked(cuts={"Temperature": "mean", "Humidity": "mean"})
    fitting.fit(parts_of("part*.csv", None, ["Play"]), "Play", options, elsewhere).save("mapped.json")
    assert Path("one.json").read_bytes() == Path("many.json").read_bytes() == Path("mapped.json").read_bytes()


def test_a_model_saved_in_the_first_format_opens(nb):
    given = "--given Outlook=sunny --given Temperature=81 --given Wind=true -f json"
    yes, no = Fraction(9 * 3 * 6 * 7 * 3 * 4, 11**5), Fraction(5 * 4 * 6 * 4 * 2 * 4, 7**5)
    assert nb(f"explain {SAVED} {given}").data["posterior"]["Yes"]["exact"] == str(yes / (yes + no))
    found = nb(f"fit {SAVED} --alpha 0 --class-prior uniform -f json").data
    assert (found["priors"]["No"], found["tables"]["Outlook"]["Yes"]["sunny"]) == ("1/2", "2/9")
    assert found["tables"]["Humidity"]["No"] == {"mean": "84", "variance": "185/2"}


def paths(data, prefix=()):
    items = data.items() if isinstance(data, dict) else enumerate(data) if isinstance(data, list) else ()
    for key, value in items:
        yield (*prefix, key)
        yield from paths(value, (*prefix, key))


def test_damage_to_a_saved_model_is_named(nb):
    for *way, last in paths(json.loads(SAVED.read_text())):
        for junk in ({"a": []}, [[[]]]):
            data = owner = json.loads(SAVED.read_text())
            for key in way:
                owner = owner[key]
            owner[last] = junk
            Path("m.json").write_text(json.dumps(data))
            with pytest.raises(InputError, match=r"damaged|not a saved model"):
                NaiveBayes.load("m.json")
    Path("m.json").write_text(SAVED.read_text()[:300])
    assert "damaged" in nb("fit m.json").err
    Path("m.json").write_text(SAVED.read_text().replace('"format_version": 1', '"format_version": 3'))
    assert "newer" in nb("fit m.json").err


def test_labels_print_as_typed(nb, need_program):
    labels = ["R&D", "50%", "a_b", "<5", r"\input{x}", "$x$", "a|b", "<b>"]
    text = table("$a_b$,y", labels * 2, ["#1"] * 7 + ["{2"] * 9)
    assert (
        nb("fit d.csv --target y -o fit.tex", d=text).code
        == nb("explain d.csv --target y --row 5 -o one.tex").code
        == 0
    )
    for name, shown in (("fit", labels), ("one", [r"\input{x}", "$a_b$", "#1", "{2"])):
        subprocess.run([need_program("pdflatex"), "-interaction=batchmode", name], check=True, capture_output=True)
        printed = subprocess.check_output([need_program("pdftotext"), f"{name}.pdf", "-"], text=True)
        assert [label for label in shown if label not in printed] == []


def test_a_title_as_wide_as_the_header(nb):
    assert nb("fit d.csv --target y -f json", d="Survey, May 2026\nx,y\nu,a\nv,b\n").data["rows"] == 2
    assert nb("fit d.csv --target a", d="x, y\nu, a\nv, b\n").code == 2


def test_whole_numbers_saved_with_a_point(nb):
    fit = nb("fit d.csv --target y --missing -9 -f json", d="x,y\n1.0,a\n-9.0,a\n2.0,a\n4.0,b\n")
    assert fit.data["tables"]["x"]["a"]["mean"] == "3/2"
    nb("fit d.csv --target y --save m.json", d="x,y\n0,0\n1,1\n1,1\n")
    for model in ("d.csv --target y", "m.json"):
        test = nb(f"evaluate {model} --test e.csv -f json", e="x,y\n0.0,0.0\n1.0,1.0\n")
        assert (test.data["correct"], test.err) == (2, "")
    both = nb("fit d.csv --target y --kind x=categorical -f json", d="x,y\n1,a\n1.0,a\n01,a\n")
    assert list(both.data["tables"]["x"]["a"]) == ["01", "1"]


def test_an_exact_decimal_follows_an_equals_sign(nb):
    text = nb("fit d.csv --target y -f text", d="x,y\n" + "u,a\n" * 3 + "v,b\n" * 4 + "v,c\n" * 5).out
    assert "1/4 = 0.25" in text
    assert "1/3 ≈ 0.3333" in text


def test_a_large_confusion_table_shows_its_commonest_pairs(nb):
    rows = "".join(f"l{level},c{cls}\n" for level in range(15) for cls in range(15))
    train = "x,y\n" + "".join(f"l{cls},c{cls}\n" * 2 for cls in range(15))
    done = nb("evaluate d.csv --target y --test e.csv -f text", d=train, e="x,y\n" + rows)
    assert "Of 225 pairs that occur, these are the 200 commonest" in done.out


@pytest.mark.parametrize("kind", ["categorical", "words"])
def test_classes_times_labels_has_a_limit(nb, monkeypatch, kind):
    monkeypatch.setattr(limits, "COUNTED_CELLS", 5)
    done = nb(f"fit d.csv --target y --kind x={kind}", d="x,y\nu,a\nv,b\nw,b\n")
    assert done.code == 2
    assert "3 labels or words for each of 2 classes, which is past the limit" in done.err
