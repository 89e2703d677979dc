"""MixedNB gives the model of `sb.NaiveBayes`, and every estimator explains its prediction."""

import pickle
from fractions import Fraction

import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import naive_bayes
from sklearn.model_selection import cross_val_score

import symbayes as sb
from symbayes.sklearn import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MixedNB, MultinomialNB
from symbayes.tables import frames

DAYS = {
    "sky": ["sun", "sun", None, "rain", "fog", "rain", "sun", None],
    "heat": [30.5, 27.0, 28.25, None, 12.0, 14.5, 21.0, None],
    "wind": [True, False, False, True, True, False, True, None],
    "note": ["hot hot day", "fine day", "", "wet day", "cold", "wet and cold", "fine", None],
}
PLAY = ["no", "yes", "yes", "no", "no", "yes", "yes", "no"]
WEIGHTS = [1, 2, 0.5, 3, 1, 1.25, 2, 1]
OPTIONS = [
    {"kinds": {"note": "words"}},
    {"kinds": {"note": "word-presence"}, "cuts": {"heat": "mean"}, "one_hot": ["sky"], "alpha": Fraction(1, 2)},
    {"ignore": ["note"], "variance": "population", "missing": ["fog"]},
]


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame, pa.table, lambda days: dd.from_dict(days, npartitions=3)])
def test_the_model_is_that_of_the_table(form, options):
    expected = sb.NaiveBayes(weight="n", **options).fit(DAYS | {"play": PLAY, "n": WEIGHTS}, target="play")
    model = MixedNB(**options).fit(form(DAYS), PLAY, sample_weight=WEIGHTS)
    assert (model.priors_, model.tables_) == (expected.priors, dict(expected.tables))
    assert np.asarray(model.predict(form(DAYS))).tolist() == expected.predict(DAYS)


def test_a_frame_longer_than_one_batch(monkeypatch):
    whole = MixedNB(**OPTIONS[0]).fit(pd.DataFrame(DAYS), PLAY)
    monkeypatch.setattr(frames, "BATCH_ROWS", 3)
    assert MixedNB(**OPTIONS[0]).fit(pd.DataFrame(DAYS), PLAY).tables_ == whole.tables_


def test_classes_keep_their_type_and_order():
    X, y = np.random.default_rng(0).normal(size=(30, 3)), np.array([10, 2, -1] * 10)
    model, peer = MixedNB(variance="population").fit(X, y), naive_bayes.GaussianNB(var_smoothing=0).fit(X, y)
    assert model.classes_.tolist() == [-1, 2, 10]
    assert_allclose(model.predict_proba(X), peer.predict_proba(X), rtol=1e-9)
    assert_allclose(cross_val_score(model, X, y), cross_val_score(peer, X, y))


def test_unseen_labels_warn_and_unseen_words_do_not():
    model = MixedNB(**OPTIONS[0]).fit(pd.DataFrame(DAYS), PLAY)
    rows = pd.DataFrame({"sky": ["hail", None], "heat": 20.0, "wind": True, "note": ["zebra day", "day"]})
    with pytest.warns(UserWarning, match=r"training: 1 in sky\.$"):
        unseen, missing = model.predict_proba(rows)
    assert_allclose(unseen, missing)


def test_a_partly_given_row_is_explained():
    model = MixedNB(**OPTIONS[0]).fit(pd.DataFrame(DAYS), PLAY)
    assert model.explain({"sky": "sun"}).posterior == {"no": Fraction(2, 5), "yes": Fraction(3, 5)}
    with pytest.raises(ValueError, match='nearest is "sky"'):
        model.explain({"skye": "sun"})
    with pytest.raises(ValueError, match="one row"):
        model.explain(pd.DataFrame(DAYS))


COUNTS = pd.DataFrame([[2, 0, 1], [3, 1, 0], [0, 2, 4], [1, 5, 1], [0, 0, 7], [1, 1, 9]], columns=["R&D", "b", "c"])
TOPICS = [0, 0, 1, 1, 2, 2]


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (BernoulliNB(), 1),
        (BernoulliNB(binarize=None), 0.1),
        (CategoricalNB(), 1),
        (ComplementNB(), 1),
        (ComplementNB(norm=True), 1 / 7),
        (GaussianNB(), 0.1),
        (MixedNB(), 1),
        (MultinomialNB(alpha=[1, 2, 0.5]), 1),
        (MultinomialNB(), 1 / 7),
    ],
)
def test_an_explanation_is_checked_and_agrees_with_the_prediction(model, scale):
    X = COUNTS * scale
    model.fit(X, TOPICS)
    for row in (X.iloc[3], X[3:4], X.to_numpy()[3]):
        explanation = model.explain(row)
        assert explanation.status in ("proved", "enclosed")
        assert explanation.prediction == model.predict(X)[3]
        assert_allclose([float(value) for value in explanation.posterior.values()], model.predict_proba(X)[3])
    joint = model.predict_joint_log_proba(X)[3]
    assert_allclose([float(value) for value in explanation.scores.values()], np.exp(joint))
    assert "R&D" in explanation.text()


@pytest.mark.parametrize("kind", [BernoulliNB, MultinomialNB])
def test_a_sparse_row_is_explained(kind):
    X = sparse.csr_array(COUNTS.to_numpy())
    model = kind().fit(X, TOPICS)
    assert list(model.explain(X[0]).posterior.values()) == model.predict_proba_exact(X[:1])[0].tolist()


def test_advice_names_the_estimators_parameters():
    with pytest.raises(ValueError, match=r'"id" holds identifiers. kinds='):
        MixedNB().fit(pd.DataFrame({"id": range(12)}), [0, 1] * 6)


def test_the_options_for_cuts_text_and_smoothing_are_those_of_nb():
    days = {
        "id": list(range(1, 13)),
        "heat": [3, 9.5, 4, 1, 12, 7, 7, 2.5, 30, 11, 6, 8],
        "flat": [1.5, 2, 1.5, 4, 1.5, 9] * 2,
        "note": ["the red sky", "a red sea", "the sky", "a blue sea", "red sky", "odd"] * 2,
    }
    y = ["a", "b"] * 6
    options = {"cuts": {"heat": "quantiles:3"}, "kinds": {"note": "words-once", "flat": "gaussian"}, "m_estimate": 2}
    options |= {"alpha": {"heat": 3}, "ngrams": 2, "min_count": 3, "stop_words": ["the"]}
    with pytest.warns(UserWarning, match='Left out 1 column: "id"'):
        model, nb = MixedNB(**options).fit(pd.DataFrame(days), y), sb.NaiveBayes(**options).fit(days, y)
    assert model.tables_ == nb.tables and "odd" not in model.tables_["note"]["a"]
    assert model.tables_["flat"]["a"]["variance"] == Fraction(52, 10)
    assert (
        model.explain(pd.DataFrame(days).iloc[0]).posterior == nb.explain({k: v[0] for k, v in days.items()}).posterior
    )
    twice = pickle.loads(pickle.dumps(model)).partial_fit(pd.DataFrame(days), y)
    assert "odd" in twice.tables_["note"]["a"]
    assert list(MixedNB(use=["flat"]).fit(pd.DataFrame(days), y).kinds_) == ["flat"]
