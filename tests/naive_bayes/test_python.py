import pickle
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import naive_bayes as sk
from sklearn.feature_extraction.text import CountVectorizer

import symbayes as sb
from symbayes.naive_bayes.tabular.words import split_words
from symbayes.tables.arrays import text_array

GOLF = Path(__file__).parents[2] / "derivations" / "golf.csv"


def probabilities(nb, rows):
    return np.array([list(row.values()) for row in nb.predict_proba(rows)])


def test_frames_give_the_model_of_the_file(tmp_path):
    expected = sb.NaiveBayes().fit(GOLF, "Play")
    frame = pd.read_csv(GOLF)
    frame.to_parquet(tmp_path / "golf.parquet")
    pl.read_csv(GOLF).write_excel(tmp_path / "golf.xlsx")
    for data in (frame, pl.read_csv(GOLF), frame.to_dict("list"), tmp_path / "golf.parquet", tmp_path / "golf.xlsx"):
        nb = sb.NaiveBayes().fit(data, "play")
        assert (nb.priors, nb.tables, nb.predict(data)) == (expected.priors, expected.tables, expected.predict(GOLF))
    assert expected.explain(frame.iloc[0]).prediction == expected.predict(GOLF)[0]
    assert pickle.loads(pickle.dumps(expected)).tables == expected.tables


@pytest.mark.parametrize(
    ("kind", "peer", "levels"),
    [
        ("bernoulli", sk.BernoulliNB(alpha=0.5), 2),
        ("categorical", sk.CategoricalNB(alpha=0.5), 3),
        ("multinomial", sk.MultinomialNB(alpha=0.5), 6),
        ("gaussian", sk.GaussianNB(var_smoothing=0), 50),
    ],
)
def test_agrees_with_scikit_learn(kind, peer, levels):
    random = np.random.default_rng(1)
    frame = pd.DataFrame(random.integers(0, levels, (60, 4)), columns=list("pqrs"))
    y, weights = random.integers(0, 3, 60), random.integers(1, 9, 60) / 4
    nb = sb.NaiveBayes(0.5, kinds={"*": kind}, variance="population", weight="w").fit(frame.assign(y=y, w=weights), "y")
    assert probabilities(nb, frame) == pytest.approx(peer.fit(frame, y, weights).predict_proba(frame), abs=1e-9)


@pytest.mark.parametrize(("kind", "peer"), [("words", sk.MultinomialNB()), ("word-presence", sk.BernoulliNB())])
def test_spam_agrees_with_scikit_learn(public_data, kind, peer):
    path = public_data("SMSSpamCollection")
    labels, texts = zip(*(line.split("\t") for line in path.read_text("utf-8").rstrip("\n").split("\n")), strict=True)
    counts = CountVectorizer(token_pattern=r"\w+").fit_transform(texts)
    nb = sb.NaiveBayes(kinds={"2": kind}).fit(path, "1", header=False)
    expected = peer.fit(counts, labels).predict_proba(counts)
    assert probabilities(nb, path) == pytest.approx(expected, abs=1e-9)
    explained = nb.explain({"2": texts[5]})
    assert explained.status != "unchecked"
    assert float(explained.posterior["spam"]) == pytest.approx(expected[5, 1])
    assert "8,733 are left out" in nb.derivation().markdown()


@given(st.lists(st.text("aZ_9 ,.'\t\nÉßΣж£’\xa0😀", max_size=8)))
def test_words(texts):
    found = split_words(text_array(texts))
    words = [
        [found.keys[code] for code in found.codes[a:b]] for a, b in zip(found.starts, found.starts[1:], strict=False)
    ]
    assert words == [re.findall(r"\w+", text.lower()) for text in texts]


def test_vowel_signs_belong_to_their_words():
    assert split_words(text_array(["हिन्दी भाषा। ok❤️"])).keys == ["हिन्दी", "भाषा", "ok"]


def test_rows_to_predict():
    nb = sb.NaiveBayes().fit({"sky": ["sun", "sun", "rain"], "y": ["a", "a", "b"]}, "y")
    assert nb.predict(pd.DataFrame({"sky": ["rain", None]})) == ["b", "a"]
    assert nb.predict({"sky": "rain"}) == ["b"]
    assert nb.predict([]) == []
    with pytest.warns(UserWarning, match="Skipped 1 cell"):
        assert nb.predict([{"sky": "fog"}]) == ["a"]
    with pytest.raises(sb.InputError, match='nearest is "sky"'):
        nb.predict([{"skye": "rain"}])


def test_tables_are_typeset_and_convert_to_pandas():
    nb = sb.NaiveBayes(alpha=0).fit(GOLF, "Play", train_rows=14)
    assert r"| sunny | 0.6 ($\tfrac{3}{5}$) | 0.2222 ($\tfrac{2}{9}$) |" in nb.tables._repr_markdown_()
    assert nb.tables["Outlook"].to_pandas().loc["sunny", "Yes"] == Fraction(2, 9)
    assert nb.tables.to_pandas().loc[("Temperature", "mean"), "Yes"] == 73
    assert nb.explain({"Outlook": "sunny"}).to_pandas().loc["Yes", "posterior"] == Fraction(2, 5)
    tested = nb.evaluate()
    assert np.trace(tested.to_pandas()) == tested.correct
    assert "Class priors" in nb._repr_markdown_()


def test_plots_draw_the_tables_and_the_odds():
    nb = sb.NaiveBayes(alpha=0).fit(GOLF, "Play", train_rows=14)
    outlook = nb.derivation().page.charts()[1]
    assert dict(outlook.series)["Yes"] == pytest.approx((4 / 9, 3 / 9, 2 / 9))
    (odds,) = nb.explain({"Outlook": "sunny"}).page.charts()
    assert odds.series[0][1] == pytest.approx((5 / 9, 2.7, 1.5))


def test_many_classes_and_long_texts():
    rows = [
        {"t": " ".join(f"w{(i * j) % 97}" for j in range(90)), "x": i * i % 17, "y": f"c{i % 15}"} for i in range(45)
    ]
    nb = sb.NaiveBayes(kinds={"t": "words"}).fit(rows, "y")
    explained = nb.explain(rows[3])
    assert explained.status != "unchecked"
    assert explained.prediction == nb.predict(rows)[3]
    assert "the 4 likeliest are shown" in " ".join(explained.text().split())
    assert "unchecked" not in (nb.derivation().status, nb.evaluate(rows).status)


def test_saving_never_overwrites_the_table(tmp_path):
    path = tmp_path / "d.csv"
    path.write_text("x,y\nu,a\n")
    with pytest.raises(sb.InputError, match="overwritten"):
        sb.NaiveBayes().fit(path, "y").save(path)


def test_counts_with_many_decimal_places():
    nb = sb.NaiveBayes(kinds={"*": "multinomial"}).fit({"p": [3, 1], "q": [0, 2], "y": ["a", "b"]}, "y")
    assert float(nb.explain({"p": 0.123456789}).posterior["a"]) == pytest.approx(1 / (1 + 0.5**0.123456789))


@pytest.mark.parametrize(
    ("column", "levels"),
    [
        (pd.cut([1, 2, 9], [0, 3, 10]), ["(0, 3]", "(3, 10]"]),
        (pd.PeriodIndex(["2020-01", None, "2020-02"], freq="M"), ["2020-01", "2020-02"]),
        (pd.arrays.SparseArray([0, 0, 1]), ["0", "1"]),
    ],
)
def test_pandas_own_types_read_as_they_print(column, levels):
    nb = sb.NaiveBayes().fit(pd.DataFrame({"x": column, "y": list("aab")}), "y")
    assert list(nb.tables["x"]["a"]) == levels


def test_one_row_in_any_form():
    frame = pd.DataFrame({"x": list("uuv"), "y": list("aab")}, index=[7, 3, 4])
    nb = sb.NaiveBayes().fit(pa.Table.from_pandas(frame), "y")
    assert list(nb.tables) == ["x"]
    lazy = pl.from_pandas(frame).lazy().tail(1)
    for row in ({"x": "v"}, {"x": ["v"]}, frame.iloc[2], frame.iloc[[2]], lazy):
        assert (nb.explain(row).posterior["b"], nb.predict(row)) == (Fraction(4, 7), ["b"])
    with pytest.raises(sb.InputError, match="one row, not 3"):
        nb.explain(frame)
