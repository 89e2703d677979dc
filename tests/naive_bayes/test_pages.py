"""The pages of `nb explain` and `nb fit`, read as a student would: each number must follow from those above it."""

import json
import math
import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib import pyplot
from scipy import stats

import symbayes as sb
from symbayes.notation.numbers import number_json
from symbayes.render.illustrations import illustrations
from symbayes.render.layout.prose import with_breaks
from symbayes.steps.outline import Table
from symbayes.strategies import tables
from tests.render.typesetters import run

GOLF = Path(__file__).parents[2] / "derivations" / "golf.csv"
DAY = {"Outlook": "sunny", "Temperature": 66, "Humidity": 90, "Wind": True}


def words(document):
    return " ".join(document.text().split())


def survey(classes=2, columns=19, rows=400):
    """Columns of labels, each more telling than the last, and one of numbers."""
    random = np.random.default_rng(classes)
    y = random.integers(0, classes, rows)
    table = {f"q{j}": np.where(random.random(rows) < 0.3 + j / 40 * y / classes, "y", "n") for j in range(columns - 1)}
    return table | {"age": np.round(random.normal(40 + 9 * y, 8), 1), "party": [f"p{label}" for label in y]}


def first_row(table):
    return {name: cells[0] for name, cells in table.items() if name != "party"}


def numbers_in(document, title):
    """The table whose first column has this title, as each row's floats by its name."""
    outline = document.checked.derivation.outline
    table = next(block for block in outline if isinstance(block, Table) and block.header[0] == (title,))
    return {
        name: [float(number_json(None, cell[0])["decimal"]) if cell else None for cell in cells]
        for (name,), *cells in (*table.rows, table.footer)
    }


def test_a_small_table_reads_like_a_textbook():
    nb = sb.NaiveBayes(alpha=0, cuts={"Temperature": 80, "Humidity": 75}).fit(GOLF, "Play", train_rows=14)
    text = words(nb.explain({"Outlook": "sunny", "Wind": True}))
    assert "=== Naive Bayes predicts that Play is No, with probability about 0.7297, against" in text
    assert "score(No) = 5/14 · 3/5 · 3/5 = 9/70" in text
    assert "P(No | x) = (9/70)/(37/210) = 27/37" in text and "Missing, so left out: Temperature and Humidity" in text


def test_densities_are_put_into_the_product():
    nb = sb.NaiveBayes(alpha=0).fit(GOLF, "Play", train_rows=14)
    text = words(nb.explain(DAY))
    curves = (stats.norm(float(t["mean"]), math.sqrt(t["variance"])) for t in (nb.tables[c]["No"] for c in [*DAY][1:3]))
    first, second = (f"{curve.pdf(value):#.4g}" for curve, value in zip(curves, (66, 90), strict=True))
    assert f"score(No) ≈ 5/14 · 3/5 · {first} · {second} · 3/5 ≈" in text
    assert f"exp(−(66 − 74.6)²/(2 · 7.893²)) ≈ {first}" in text


@pytest.mark.parametrize("classes", [2, 3, 7])
def test_log_scores_add_up_to_the_posterior(classes):
    table = survey(classes)
    nb = sb.NaiveBayes().fit(table, "party")
    why = nb.explain(first_row(table))
    logs, shown = numbers_in(why, "Factor"), min(classes, 4)
    if classes == 2:  # each factor is beside its log
        logs = {name: [row[at] for at in (0, 2, 1, 3, 4)] for name, row in logs.items()}
    total, start = logs.pop("Log score"), 2 * (classes == 2)
    assert len(logs) == 12 and "The other 9" in logs
    assert np.sum([row[start:] for row in logs.values()], axis=0) == pytest.approx(total[start:], abs=7e-4)
    for name, row in logs.items():
        assert row[start] - row[start + 1] == pytest.approx(row[-1], abs=2e-4)
        if start and row[0]:
            assert np.log(row[:2]) == pytest.approx(row[2:4], abs=6e-4), name
    differences = [abs(row[-1]) for row in list(logs.values())[1:-1]]
    assert differences == sorted(differences, reverse=True)
    shares, expected = numbers_in(why, "Class"), nb.predict_proba(first_row(table))[0]
    weight = shares.pop("Total")[2]
    assert sum(row[2] for row in shares.values()) == pytest.approx(weight, rel=1e-3)
    for (name, row), log_score in zip(list(shares.items())[:shown], total[start:], strict=False):
        assert row[0] == log_score and math.exp(row[1]) == pytest.approx(row[2], rel=1e-3)
        assert row[2] / weight == pytest.approx(row[3], rel=2e-3) == expected[name]


def test_a_repeated_word_counts_in_its_log():
    texts = {"text": ["a b c d e f g h i j k l m n", "a z z z"], "y": ["p", "q"]}
    why = sb.NaiveBayes(kinds={"text": "words"}).fit(texts, "y").explain("z z z a b c d e f g h i j k l m unseen")
    row = numbers_in(why, "Factor")["“z” × 3"]
    assert 3 * np.log(row[0:4:2]) == pytest.approx(row[1:4:2], abs=2e-3)
    assert "Unseen in training, so left out: “unseen”." in words(why)


def test_a_class_that_is_ruled_out_says_by_what():
    table = survey() | {"key": ["u"] + ["v"] * 399}
    text = words(sb.NaiveBayes(alpha=0).fit(table, "party").explain(first_row(table)))
    assert re.search(r"p\d is ruled out by key = u", text) and "−∞" in text


def test_a_long_row_fits_two_pages_with_its_answer_first(tmp_path, need_program):
    table = survey()
    sb.NaiveBayes().fit(table, "party").explain(first_row(table)).save(tmp_path / "why.pdf")
    text = run(need_program("pdftotext"), tmp_path / "why.pdf", "-")
    assert text.count("\f") <= 2 and "predicts that party is" in text[:100]


def test_working_and_numbers_change_the_page_and_not_the_answers():
    table = survey()
    nb, row = sb.NaiveBayes().fit(table, "party"), first_row(table)
    short, full, none = (nb.explain(row, working=working) for working in ("short", "full", "none"))
    assert all(re.search(rf"q{j} = [yn] \(\d+ \+ 1\)/\(\d+ \+ 2\) = \d+/\d+", words(full)) for j in range(18))
    assert "/" not in none.text() and "predicts that party is" in words(none)
    assert re.search(r"Prior \d+/400", words(nb.explain(row, numbers="fractions")))
    assert len({json.dumps(json.loads(page.json())["posterior"]["p0"]["decimal"]) for page in (short, full, none)}) == 1
    golf = sb.NaiveBayes().fit(GOLF, "Play", train_rows=14)
    assert "score(No) ≈ 0.3571 · 0.5 ≈ 0.1786" in words(golf.explain({"Outlook": "sunny"}, numbers="decimals"))
    with pytest.raises(sb.InputError, match="working must be short, full or none"):
        nb.explain(row, working="long")


def test_the_commands_take_working_and_numbers(nb):
    assert "The factors" not in nb("explain golf.csv --target Play --row 1 --working none -f text").out
    assert "(3 + 1)/(5 + 3) = 0.5" in nb("fit golf.csv --target Play --train-rows 14 --numbers decimals -f text").out


def test_a_row_says_whether_it_was_trained_on(nb):
    def said(row):
        return " ".join(nb(f"explain d.csv --target y --train-rows 3 --row {row} -f text", d=rows).out.split())

    rows = "x,y\np,a\nq,\nq,b\np,b\n"
    assert "and was among the training rows. There, y is b." in said(3)
    assert all("was not among" in said(row) for row in (2, 4))


def test_a_decision_against_the_likeliest_class_is_worked():
    table = survey()
    row = first_row(table)
    plain = sb.NaiveBayes().fit(table, "party").explain(row)
    other = ({"p0", "p1"} - {plain.prediction}).pop()
    text = words(sb.NaiveBayes(thresholds={other: 1e-6}).fit(table, "party").explain(row))
    assert f"predicts that party is {other}" in text and f"{plain.prediction} is likelier" in text
    assert "The decision" in text


def test_long_counts_are_rounded():
    table = survey(columns=3) | {"w": np.random.default_rng(0).random(400)}
    nb = sb.NaiveBayes(weight="w").fit(table, "party")
    for page in (nb.derivation(), nb.explain({"q0": "y", "age": 40})):
        assert not re.search(r"\d{9}", page.text())


def test_a_wide_table_shows_its_most_telling_columns():
    nb = sb.NaiveBayes().fit(survey(columns=40), "party")
    page = nb.derivation()
    assert "Of 40 columns, these 30 tell most" in words(page) and len(json.loads(page.json())["information"]) == 40
    assert f"{list(nb.information)[-1]} " not in words(page).partition("Class priors")[2]
    assert f"{list(nb.information)[-1]} " in words(nb.derivation(working="full")).partition("Class priors")[2]


@settings(max_examples=25)
@given(tables(), st.sampled_from(["short", "full"]), st.sampled_from(["auto", "fractions", "decimals"]))
def test_any_table_has_checked_pages(table, working, numbers):
    nb = sb.NaiveBayes(kinds=table.kinds).fit(table, table.target)
    row = {name: cells[0] for name, cells in table.items() if name != table.target}
    for page in (
        nb.derivation(interval=0.5, working=working, numbers=numbers),
        nb.explain(row, working=working, numbers=numbers),
    ):
        assert page.status != "unchecked" and page.latex() and page.page.charts()


def test_the_model_plots_curves_and_names_its_target():
    nb = sb.NaiveBayes().fit(GOLF, "Play", train_rows=14)
    axes = {ax.get_title(): ax for ax in nb.plot()}
    pyplot.close("all")
    assert axes.keys() == {"Prior of Play", *nb.tables}
    assert {axes[name].get_legend().get_title().get_text() for name in nb.tables} == {"Play"}
    points, heights = axes["Temperature"].lines[1].get_data()
    assert heights == pytest.approx(stats.norm(73, math.sqrt(38)).pdf(points))
    (picture,) = illustrations(nb.derivation().page, "svg")
    assert b"Not drawn (3): Prior of Play, Outlook, Wind." in picture.content


def test_a_chart_says_what_it_leaves_out():
    table = {"x": [f"v{n % 40}" for n in range(400)], "c": [1.5] * 400, "y": [f"c{n % 10}" for n in range(400)]}
    _, bars, curves = sb.NaiveBayes(kinds={"c": "gaussian"}).fit(table, "y").derivation().page.charts()
    assert (bars.title, bars.legend) == ("x (the most telling 20 of 40 levels)", "y (the likeliest 8 of 10)")
    assert (curves.title, curves.x) == ("c", "constant in training")


def test_classes_and_levels_that_are_numbers():
    text = words(sb.NaiveBayes(kinds={"x": "categorical"}).fit({"x": [10, 2, 2], "y": [0, 1, 1]}, "y").derivation())
    assert re.search(r"Level y = 0 y = 1 .* 2 0 2 .* 10 1 0 ", text)


def test_an_exercise_states_its_rule_and_holds_out_only_rows_with_a_class():
    table = {"x": list("pqpqp"), "y": ["a", "b", None, "b", "a"]}
    variants = sb.exercises(table, 2, target="y", classifier=sb.NaiveBayes(thresholds={"a": 0.2}))
    for variant in variants:
        assert "a if its probability is at least 0.2" in words(variant.sheet) and "≈" not in words(variant.sheet)
        assert "from 3 rows" in words(variant.sheet) and "Naive Bayes predicts that y is" in words(variant.key)


def test_a_long_name_breaks_at_its_joints():
    assert with_breaks("export-administration_act").split("\u200b") == ["export-", "administration_", "act"]
    assert max(map(len, with_breaks("a-" + "b" * 30).split("\u200b"))) == 4


def test_a_value_far_in_a_tail_is_the_strongest_evidence():
    table = {"x": [1.5, 2.5, 3.5, 4.5], "k": list("uuvv"), "y": list("aabb")}
    assert "evidence for b is x ≈ 1e+30; for a, it is k = u" in words(
        sb.NaiveBayes().fit(table, "y").explain({"x": 1e30, "k": "u"})
    )
