"""Random splits, and leaving rows out under the options that are learnt from the training rows."""

from collections import Counter
from fractions import Fraction

import numpy as np
import pytest

import symbayes as sb
from tests.naive_bayes.test_measures import read

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_a_split_is_stratified_and_seeded_and_trains_on_the_rest(nb):
    lines = [f"{'uvw'[at % 3]},{at * at % 17}.5,{'aab'[at % 3] if at < 60 else 'c' * (at == 60)}" for at in range(63)]
    text = "x,g,y\n" + "\n".join(lines) + "\n"
    held = []
    for options in ("--split 30%", "--split 0.3 --seed 0", "--split 3/10 --seed 1"):
        found = nb(f"evaluate d.csv --target y {options} --predictions held.csv -f json", d=text).data
        held.append(rows := read("held.csv"))
        assert Counter(row["y"] for row in rows) == {"a": 13, "b": 6} and found["rows"] == 42
    assert held[0] == held[1] != held[2]
    rest = [line for at, line in enumerate(lines, 2) if str(at) not in {row["line"] for row in held[2]}]
    alone = nb("fit e.csv --target y -f json", e="x,g,y\n" + "\n".join(rest) + "\n").data
    assert nb("fit d.csv --target y --split 30% --seed 1 -f json").data["tables"] == alone["tables"]
    assert len(nb("predict d.csv --target y --split 30%").out.splitlines()) == 1 + 19


def test_a_split_deals_out_the_copies_of_a_weighted_row():
    nb = sb.NaiveBayes(alpha=0, weight="n").fit({"x": ["u", "v"], "n": [100, 20], "y": ["a", "b"]}, "y", split="25%")
    assert nb.evaluate().confusion == {"a": {"a": 25, "b": 0}, "b": {"a": 0, "b": 5}}
    assert nb.priors["b"] == Fraction(1, 6)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--split 30", "such as 30%"),
        ("--split 0", "such as 30%"),
        ("--split 30% --train-rows 3", "Keep one"),
        ("--split 30% --seed -1", "--seed"),
        ("--folds 2 --predictions golf.csv", "overwritten"),
        ("--folds 2 --predictions held.json", "CSV"),
        ("--folds 2 --predictions a.txt -o a.txt", "its own file"),
        ("--folds 2 --threshold maybe=0.2", 'the classes are "No", "Yes"'),
        ("--folds 2 --threshold yes=20", "from 0 to 1"),
        ("--folds 2 --threshold 0.2", "yes=0.2"),
        ("--folds 2 --threshold yes=0.9 --threshold no=0.9", "could meet none"),
        ("--folds 2 --threshold yes=0.2 --cost yes:no=2", "Keep one"),
        ("--folds 2 --cost yes=2", "yes:no=5"),
        ("--folds 2 --cost yes:no=-2", "0 or more"),
        ("--folds 2 --alpha 2 --m-estimate 2", "Keep one"),
        ("--folds 2 --alpha Humidity=2", "Gaussian"),
        ("--folds 2 --alpha Outlok=2", '"Outlook"'),
    ],
)
def test_bad_options_are_refused(nb, options, said):
    done = nb(f"evaluate golf.csv --target Play {options}")
    assert (done.code, done.out) == (2, "") and said in done.err


def test_a_saved_model_keeps_its_settings_until_they_are_given_again(nb):
    def explained(source):
        found = nb(f"explain {source} --given Outlook=sunny --given Wind=True -f json").data
        return found["posterior"], found["prediction"]

    table, first = "golf.csv --target Play", "--m-estimate 3 --alpha wind=0 --threshold yes=20%"
    assert nb(f"fit {table} {first} --save model.json").code == 0
    assert explained("model.json") == explained(f"{table} {first}") and explained("model.json")[1] == "Yes"
    assert explained("model.json --alpha outlook=5") == explained(f"{table} {first} --alpha outlook=5")
    assert explained("model.json --alpha 2 --cost no:yes=2") == explained(f"{table} --alpha 2 --cost no:yes=2")


def test_a_class_may_hold_a_colon(nb):
    found = nb("explain d.csv --target y --given x=u --cost 1:2:3=9 -f json", d="x,y\nu,3\nu,3\nv,1:2\n")
    assert found.data["prediction"] == "1:2"


@pytest.mark.parametrize(
    "options",
    [
        {"kinds": {"x": "words"}, "min_count": 3},
        {"kinds": {"x": "words"}, "min_count": 2, "m_estimate": 5},
        {"kinds": {"x": "words-once"}, "min_count": 2, "ngrams": 2},
        {"kinds": {"x": "word-presence"}, "min_count": 3},
        {"cuts": {"x": "median"}},
        {"cuts": {"x": "quantiles:4"}},
    ],
)
def test_leaving_out_and_folds_are_refitting(tmp_path, options):
    random, size = np.random.default_rng(0), 16
    texts = [
        " ".join(f"w{word}" for word in random.integers(1 + 3 * length, size=length)) for length in range(1, 9)
    ] * 2
    cells = (
        random.integers(12, size=size).tolist()
        if "cuts" in options
        else [t + f" v{n % 7}" for n, t in enumerate(texts)]
    )
    rows = [{"x": cell, "y": "ab"[at % 3 == 0]} for at, cell in enumerate(cells)]
    nb = sb.NaiveBayes(**options).fit(rows, "y")
    found = [
        nb.evaluate(**how, predictions=tmp_path / f"{at}.csv")
        for at, how in enumerate([{"leave_one_out": True}, {"folds": size}])
    ]
    assert found[0].auc == found[1].auc and found[0].bounds["log_loss"] == pytest.approx(found[1].bounds["log_loss"])
    for at, written in enumerate(zip(read(tmp_path / "0.csv"), read(tmp_path / "1.csv"), strict=True)):
        (expected,) = sb.NaiveBayes(**options).fit(rows[:at] + rows[at + 1 :], "y").predict_proba({"x": cells[at]})
        assert [float(row["P(a)"]) for row in written] == pytest.approx([expected["a"]] * 2)
