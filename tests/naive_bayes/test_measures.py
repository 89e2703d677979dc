"""The measures of a test, against their definitions on posteriors worked out by brute force, and scikit-learn's."""

import csv
import json
import math
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.calibration import calibration_curve

import symbayes as sb
from symbayes.naive_bayes import losses
from symbayes.naive_bayes.tabular import evaluation
from symbayes.tables import frames
from tests.checker.saved import verified
from tests.naive_bayes.test_oracle import brute_force, decided, expanded, is_at_least, problems

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
HERE = Path(__file__).parent


def read(path):
    with open(path, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def assert_measures(found, tested, classes):
    """`tested` has each row's true class and exact scores."""
    tested = [(true, {cls: scores.get(cls, 0) for cls in classes}) for true, scores in tested if any(scores.values())]
    if not tested:
        assert found.brier is found.auc is None
        return

    def chance(scores, cls):
        return sympy.N(sympy.sympify(scores[cls]) / sum(scores.values()), 80)

    def missed(scores, true):
        return sum(chance(scores, cls) for cls in classes if cls != true)

    def loss(scores, true):
        return missed(scores, true) if missed(scores, true) < 1e-40 else -sympy.log(chance(scores, true))

    brier = sum(missed(s, t) ** 2 + sum(chance(s, c) ** 2 for c in classes if c != t) for t, s in tested)
    expected = {"brier": brier / len(tested) / (2 if len(classes) == 2 else 1)}
    if all(scores[true] for true, scores in tested):
        expected["log_loss"] = sum(loss(scores, true) for true, scores in tested) / len(tested)
    else:
        assert found.log_loss == math.inf
    for name, value in expected.items():
        low, high = map(sympy.Rational, found.bounds[name])
        assert low <= value * (1 + sympy.Rational(1, 10**35)) and value * (1 - sympy.Rational(1, 10**35)) <= high
        assert high - low <= 1e-6 * value + 1e-200
    bins = {}
    for (true, scores), cls in product(tested, [found.positive] if len(classes) == 2 else classes):
        number = sum(bool(is_at_least(10 * scores[cls], edge * sum(scores.values()))) for edge in range(1, 10))
        bins.setdefault(Fraction(number, 10), []).append((float(chance(scores, cls)), true == cls))
    assert [each["from"] for each in found.calibration] == sorted(bins)
    for each in found.calibration:
        chances, hits = zip(*bins[each["from"]], strict=True)
        assert (each["count"], each["observed"]) == (len(hits), Fraction(sum(hits), len(hits)))
        assert each["mean"] == pytest.approx(np.mean(chances), abs=1e-6)
    if len(classes) == 2:
        no, yes = classes
        pairs = list(product(*([scores for true, scores in tested if true == cls] for cls in (yes, no))))
        halves = sum(
            bool(is_at_least(a[yes] * b[no], b[yes] * a[no])) + (not is_at_least(b[yes] * a[no], a[yes] * b[no]))
            for a, b in pairs
        )
        assert found.auc == (Fraction(halves, 2 * len(pairs)) if pairs else None)


@given(problems(), st.sampled_from(["test", "folds", "one"]), st.booleans(), st.booleans())
def test_every_way_of_testing(tmp_path_factory, problem, way, has_two, is_large):
    """A test that `is_large` has only floating point for its losses, and keeps none of its rows."""
    rows, options, _ = problem
    if has_two and not options.keys() & {"thresholds", "costs"}:
        rows = [row | {"y": "AB"[at % 2]} for at, row in enumerate(rows)]
    every, classes = expanded(rows), sorted({row["y"] for row in rows})
    nb, path = sb.NaiveBayes(**options).fit(rows, "y"), tmp_path_factory.mktemp("held") / "held.csv"
    with pytest.MonkeyPatch.context() as patch:
        if is_large:
            for owner, name in ((losses, "_MOST_WORK"), (losses, "_LITTLE_WORK"), (evaluation, "_KEPT_BYTES")):
                patch.setattr(owner, name, -1)
            patch.setattr(evaluation, "_BATCH_PROBABILITIES", 2 * len(classes))
        how = {"test": {"test": rows}, "folds": {"folds": min(3, len(every))}, "one": {"leave_one_out": True}}[way]
        found = nb.evaluate(**how, predictions=path)
    written = [row for row in read(path) for _ in range(int(row["f"]))]
    assert [row["y"] for row in written] == [row["y"] for row in every]
    tested = []
    for at, row in enumerate(every):
        left_out = {"test": [], "one": [at]}.get(way)
        left_out = (
            [i for i, r in enumerate(written) if r["fold"] == written[at]["fold"]] if left_out is None else left_out
        )
        scores = brute_force([other for i, other in enumerate(every) if i not in left_out], options, row)
        assert written[at]["prediction"] == [*decided(scores, options, rows), ""][0]
        for cls, score in scores.items() if any(scores.values()) else ():
            assert float(written[at][f"P({cls})"]) == pytest.approx(
                float(sympy.N(score / sum(scores.values()))), abs=1e-6
            )
        tested.append((row["y"], scores))
    assert_measures(found, tested, classes)


def random_table(rows, classes, seed=0):
    random = np.random.default_rng(seed)
    y = random.integers(classes, size=rows)
    letters = np.array(list("abcdef"))
    table = {name: letters[y * (random.random(rows) < 0.4) + random.integers(3, size=rows)] for name in "pq"}
    return table | {"g": np.round(random.normal(y, 2), 1), "w": random.integers(1, 9, rows) / 4, "y": letters[y]}


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("weight", [None, "w"])
def test_agreement_with_scikit_learn(monkeypatch, classes, weight):
    monkeypatch.setattr(frames, "BATCH_ROWS", 700)
    train, test = random_table(300, classes), random_table(2000, classes, seed=1)
    nb = sb.NaiveBayes(weight=weight, ignore=[] if weight else ["w"]).fit(train, "y")
    found, y, given = nb.evaluate(test), test["y"], {"sample_weight": test[weight] if weight else None}
    features = {name: list(test[name]) for name in "pqg"}
    guesses, chances = nb.predict(features), np.array([[*row.values()] for row in nb.predict_proba(features)])
    assert list(map(float, found.f1.values())) == pytest.approx(metrics.f1_score(y, guesses, average=None, **given))
    assert float(found.mean_f1) == pytest.approx(metrics.f1_score(y, guesses, average="macro", **given))
    assert float(found.kappa) == pytest.approx(metrics.cohen_kappa_score(y, guesses, **given))
    assert found.log_loss == pytest.approx(metrics.log_loss(y, chances, **given), rel=1e-11)
    assert found.brier == pytest.approx(metrics.brier_score_loss(y, chances, **given), rel=1e-11)
    if classes == 2:
        is_positive, own = y == found.positive, chances[:, nb.classes.index(found.positive)].round(12)
        assert float(found.auc) == pytest.approx(metrics.roc_auc_score(is_positive, own, **given), abs=1e-12)
        assert metrics.auc(*zip(*found.roc, strict=True)) == pytest.approx(float(found.auc), abs=1e-3)
    if classes == 2 and not weight:
        shares, means = calibration_curve(is_positive, own, n_bins=10)
        assert [(float(each["observed"]), each["mean"]) for each in found.calibration] == [
            pytest.approx(pair) for pair in zip(shares, means, strict=True)
        ]


@pytest.mark.parametrize(("values", "auc"), [("321", 1), ("123", 0), ("221", "3/4"), ("213", "1/2"), ("222", "1/2")])
def test_pairs_that_floats_cannot_order_are_ordered_exactly(values, auc):
    nb = sb.NaiveBayes(kinds={"x": "gaussian"}).fit({"x": [0, 2, 3, 5], "y": list("aabb")}, "y")
    assert nb.evaluate({"x": [f"1.{'0' * 40}{last}" for last in values], "y": list("baa")}).auc == Fraction(auc)


def test_different_rows_with_equal_odds_tie():
    train = {"p": list("uuvvvu"), "q": list("vvuuuv"), "y": list("aaabbb")}
    test = {"p": list("uvuv"), "q": list("uvvu"), "y": list("abab")}
    assert sb.NaiveBayes().fit(train, "y").evaluate(test).auc == Fraction(7, 8)


def test_a_probability_on_the_edge_of_a_range_is_in_the_upper():
    rows = [{"x": f"v{tenths}", "y": "yes" if at < tenths else "no"} for tenths in range(11) for at in range(10)]
    found = sb.NaiveBayes(alpha=0, kinds={"x": "categorical"}).fit(rows, "y").evaluate(rows)
    assert [each["count"] for each in found.calibration] == [10] * 9 + [20]
    assert found.bounds["brier"] == (Fraction(3, 20),) * 2


def test_only_guaranteed_digits_are_printed(monkeypatch):
    table = random_table(60, 2)
    nb = sb.NaiveBayes(ignore="w").fit(table, "y")
    precise = json.loads(nb.evaluate(table, digits=40).json())["log_loss"]["decimal"]
    monkeypatch.setattr(losses, "_MOST_WORK", 0)
    monkeypatch.setattr(losses, "_LITTLE_WORK", 0)
    found = nb.evaluate(table, digits=40)
    rough = json.loads(found.json())["log_loss"]["decimal"]
    assert len(precise) == 42 and 10 < len(rough) < 17
    assert Fraction(rough) == round(Fraction(precise), len(rough) - 2)
    assert "Only the digits that are guaranteed" in found.text()


@pytest.mark.parametrize(("x", "said"), [("1e200", "1.500 × 10²⁰⁰"), ("-1e200", "is below 1e-")])
def test_losses_beyond_the_range_of_floats(x, said):
    nb = sb.NaiveBayes(kinds={"x": "gaussian"}).fit({"x": [0, 2, 3, 5], "y": list("aabb")}, "y")
    assert said in nb.evaluate({"x": [x], "y": ["a"]}).text()


def test_the_spread_over_folds_is_that_of_their_own_rows(nb):
    found = nb("evaluate golf.csv --target Play --folds 3 --predictions held.csv -f json").data["folds"]
    rows = read("held.csv")
    each = [np.mean([r["Play"] == r["prediction"] for r in rows if r["fold"] == fold]) for fold in "123"]
    assert [float(Fraction(text)) for text in found["accuracies"]] == pytest.approx(each)
    assert float(found["sd"]["decimal"]) == pytest.approx(np.std(each, ddof=1))
    assert [row["line"] for row in rows] == list(map(str, range(2, 30)))


@pytest.mark.parametrize("how", ["--folds 4 --cost no:yes=3", "--train-rows 14 --alpha 0", "--split 0.3 --use wind"])
def test_a_saved_test_verifies_unless_a_measure_is_changed(nb, how):
    data = nb(f"evaluate golf.csv --target Play {how} -f json").data
    assert verified(data).fault is None
    wrong = {"exact": None, "decimal": "0.123"}
    changes = {
        "auc": "1/7",
        "kappa": "1/7",
        "f1": {"No": "1", "Yes": "1"},
        "log_loss": wrong,
        "brier": wrong,
        "rows": 5,
    }
    changes |= {"calibration": data["calibration"][::-1], "folds": {**data.get("folds", {}), "mean": "1/7"}}
    for key, value in changes.items():
        assert verified(data | {key: value}).fault, key


@pytest.mark.parametrize("name", ["saved-explanation-1.json", "saved-evaluation-1.json"])
def test_steps_saved_in_format_1_verify_under_their_own_rule(name):
    assert verified(json.loads((HERE / name).read_text())).fault is None


def test_a_model_of_format_1_pools_its_variances():
    assert sb.NaiveBayes.load(HERE / "saved-flat-model-1.json").tables["x"]["a"]["variance"] == Fraction("58.335")


def test_classes_that_were_not_trained_on(nb):
    train = "x,y\nu,a\nv,b\n"
    none = nb("evaluate d.csv --target y --test e.csv --predictions held.csv", d=train, e="x,y\nu,c\nv,d\n")
    assert none.code == 2 and all(f'"{label}"' in none.err for label in "abcd")
    assert not Path("held.csv").exists()
    some = nb("evaluate d.csv --target y --test e.csv -f json", e="x,y\nu,a\nv,c\nu,\n")
    assert '1 class that training did not: "c"' in some.err and "1 test row with no class" in some.err
    assert (some.data["total"], some.data["log_loss"]["exact"], some.data["left_out"]["test_rows"]) == (2, "oo", 1)


def test_a_split_tells_once_how_its_table_was_read(nb):
    done = nb("evaluate d.csv --target 2 --split 0.5 -f text", d="u,a\nv,b\n" * 6)
    assert done.err.count("Line 1") == " ".join(done.out.split()).count("Line 1") == 1


def test_the_confusion_table_has_the_totals_that_the_working_uses(nb):
    page = nb("evaluate golf.csv --target Play --train-rows 14 -f text").out
    rows = [line.split() for line in page.partition("Confusion table")[2].splitlines()]
    no, yes, total = (
        [*map(int, next(row[1:] for row in rows if row[:1] == [name]))] for name in ("No", "Yes", "Total")
    )
    assert (no[2], yes[2]) == (sum(no[:2]), sum(yes[:2])) == (5, 9)
    assert total == [left + right for left, right in zip(no, yes, strict=True)]


def test_classes_that_gain_a_final_point_in_the_test(nb):
    command = "evaluate d.csv --target y --test e.csv -f json"
    refused = nb(command, d="x,y\nu,a\nv,b\n", e="x,y\nu,a.\nv,b.\n")
    assert refused.code == 2 and '"a" and "a."' in refused.err and "--case fold" in refused.err
    assert nb(command + " --case fold").data["accuracy"] == "1"


def test_the_page_opens_with_the_answer_and_shows_mistakes_with_their_content():
    texts = ["win cash now"] * 20 + ["see you soon"] * 30 + ["win or lose, see you & yours_now"]
    found = (
        sb.NaiveBayes(kinds={"text": "words"})
        .fit({"text": texts, "y": ["spam"] * 20 + ["ham"] * 30 + ["spam"]}, "y")
        .evaluate(folds=3)
    )
    page = " ".join(found.text().split())
    assert page.index("gets 50 of 51 test rows right (98.0%)") < page.index("Confusion") < page.index(texts[-1])
    assert found.misclassified[0]["cells"] == {"text": texts[-1]}
    assert [type(chart).__name__ for chart in found.page.charts()] == ["GridChart", "LineChart", "LineChart"]


def test_a_class_far_ahead_of_two_others_keeps_its_digits():
    nb = sb.NaiveBayes(kinds={"x": "gaussian"}).fit({"x": [0, 0, 1, 1, 2, 2], "y": list("aabbcc")}, "y")
    found = nb.evaluate({"x": [300], "y": ["c"]})
    assert found.calibration[-1]["mean"] == pytest.approx(1, abs=1e-12)
