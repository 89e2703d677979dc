"""`fit(X, y)`, values that display as numbers, and explanations behind a vectoriser."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import sympy
from IPython.lib.pretty import pretty
from scipy import sparse
from sklearn import naive_bayes as sk
from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer, TfidfVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import symbayes as sb
from symbayes.sklearn import BernoulliNB, ComplementNB, GaussianNB, MultinomialNB, explain

X = np.array([[1.5, 7.1], [2.5, 6.3], [0.5, 5.2], [6.5, 1.4], [7.5, 2.8], [9.5, 0.6]])
Y = np.array([2, 2, 2, 10, 10, 10])
FRAME = pd.DataFrame(X, columns=["u", "v"], index=[5, 3, 1, 0, 2, 4])
TEXTS = ["win 100 free prizes now", "free prize draw, call to claim your cash today", "see you at lunch", "lunch now"]
KINDS = ["spam", "spam", "ham", "ham"]


def words(document):
    return " ".join(document.text().split())


@pytest.mark.parametrize(
    ("features", "classes", "target"),
    [
        (X, Y, "y"),
        (X.tolist(), Y.tolist(), "y"),
        (X, Y[:, None], "y"),
        (FRAME, pd.Series(Y, name="size"), "size"),
        (FRAME, pd.DataFrame({"size": Y}), "size"),
        (FRAME, pd.Categorical(Y), "y"),
        (FRAME.rename(columns={"v": "Y"}), Y, "class"),
        (FRAME.to_dict("records"), tuple(Y), "y"),
        (pl.from_pandas(FRAME), pl.Series("size", Y), "size"),
        (pa.Table.from_pandas(FRAME), pa.array(Y), "y"),
    ],
)
def test_features_and_classes_given_apart(features, classes, target):
    nb = sb.NaiveBayes(variance="population").fit(features, classes)
    assert f"NaiveBayes: {target} from 2 columns" in repr(nb)
    assert nb.predict(features) == nb.predict(X) == Y.tolist()
    expected = sk.GaussianNB(var_smoothing=0).fit(X, Y).predict_proba([[4.5, 4]])[0]
    assert nb.predict_proba([[4.5, 4]]) == [pytest.approx(dict(zip((2, 10), expected, strict=True)))]
    why = pickle.loads(pickle.dumps(nb)).explain([4.5, 4])
    assert float(why.posterior[why.prediction]) == pytest.approx(expected.max())
    assert nb.priors == {2: Fraction(1, 2), 10: Fraction(1, 2)}
    assert nb.evaluate(features, classes).accuracy == 1


def test_one_column_of_texts():
    nb = sb.NaiveBayes(kinds={"*": "words"}).fit(pd.Series(TEXTS, name="text"), KINDS)
    assert nb.predict(["free cash", "lunch"]) == nb.predict(pd.Series(["free cash", "lunch"])) == ["spam", "ham"]
    assert nb.explain("free cash").posterior == nb.explain({"text": "free cash"}).posterior


@pytest.mark.parametrize(
    ("features", "classes", "message"),
    [
        (X, Y[1:], "X has 6 rows, but y has 5"),
        (X, np.c_[Y, Y], "one column of classes"),
        (X, "y", "each row's class"),
        ([[1, 2], [3]], [0, 1], "differ in length"),
        (FRAME, FRAME["v"], 'X has a column "v"'),
        (FRAME.set_axis(["u", "u"], axis=1), Y, 'two columns named "u"'),
        (sparse.csr_array(X), Y, "symbayes.sklearn"),
        ("golf.csv", Y, "holds its own classes"),
    ],
)
def test_features_and_classes_that_do_not_fit_are_refused(features, classes, message):
    with pytest.raises(sb.InputError, match=message):
        sb.NaiveBayes().fit(features, classes)


def test_what_is_left_out_is_told(tmp_path):
    (tmp_path / "d.csv").write_text("x;z;y\nunits;none;-\n1,200;u;a\n950;u;b\n800;v;\n")
    with pytest.warns(UserWarning) as told:
        nb = sb.NaiveBayes(use="x", kinds={"x": "gaussian"}).fit(tmp_path / "d.csv", "y", decimal=",", skip_lines=2)
    assert "Left out 1 row with no class." in [str(each.message) for each in told]
    assert nb.tables["x"]["a"]["mean"] == Fraction(6, 5) and nb.explain({"x": 1.234}).prediction == "a"
    assert (nb.left_out["rows"], nb.left_out["columns"]) == (1, {"z": "not chosen"})
    assert (
        json.loads(nb.derivation().json())["left_out"] == json.loads(nb.explain({}).json())["left_out"] == nb.left_out
    )


def test_values_display_as_numbers_and_stay_exact():
    nb = sb.NaiveBayes().fit(FRAME, Y)
    why = nb.explain([4.5, 4])
    shown = {label: float(f"{float(value):.4g}") for label, value in why.posterior.items()}
    assert eval(repr(why.posterior)) == eval(pretty(why.posterior)) == shown
    assert why.posterior[2].has(sympy.exp)
    assert repr(nb.tables["u"]).splitlines() == ["u         10     2", "mean      7.833  1.5", "variance  2.333  1"]
    assert nb.tables["u"][10]["mean"] == Fraction(47, 6)
    frame = nb.tables.to_pandas().head()
    assert "7.83333" in repr(frame) and "7.83333" in frame._repr_html_() and frame.iloc[0, 0] == Fraction(47, 6)
    assert "exp" not in repr(why.to_pandas()) and pickle.loads(pickle.dumps(frame)).equals(frame)


@pytest.mark.parametrize("vectoriser", [CountVectorizer, TfidfVectorizer])
@pytest.mark.parametrize(
    "classifier", [MultinomialNB(), BernoulliNB(), ComplementNB(), ComplementNB(norm=True)], ids=repr
)
def test_a_pipeline_is_explained_in_its_words(vectoriser, classifier):
    pipeline, text = make_pipeline(vectoriser(), classifier).fit(TEXTS, KINDS), " ".join(TEXTS[:3])
    why = explain(pipeline, text)
    assert list(map(float, why.posterior.values())) == pytest.approx(pipeline.predict_proba([text])[0])
    assert "“free”" in why.text() and why.status != "unchecked"
    names = pipeline[0].get_feature_names_out()
    assert classifier.explain(pipeline[0].transform([text]), feature_names=names).text() == why.text()


def test_other_pipelines():
    scaled = make_pipeline(StandardScaler(), GaussianNB()).fit(FRAME, Y)
    for row in (FRAME.iloc[3], FRAME.iloc[[3]], {"u": 6.5, "v": 1.4}):
        assert "evidence for class 10 is v ≈" in words(explain(scaled, row))
    hashed = make_pipeline(HashingVectorizer(n_features=32, alternate_sign=False), MultinomialNB()).fit(TEXTS, KINDS)
    assert explain(hashed, [TEXTS[0]]).prediction == "spam"
    with pytest.raises(sb.InputError, match="needs an estimator of symbayes"):
        explain(make_pipeline(StandardScaler(), sk.GaussianNB()).fit(X, Y), X[0])
    with pytest.raises(sb.InputError, match="a different name for each of the 2 features"):
        scaled[-1].explain(X[0], feature_names=["u", "u"])
