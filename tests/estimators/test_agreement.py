"""Where scikit-learn's answer is sound, every attribute and method agrees with it."""

import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes as theirs
from sklearn.datasets import load_breast_cancer, load_digits
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import symbayes.sklearn as ours

NAMES = ["BernoulliNB", "CategoricalNB", "ComplementNB", "GaussianNB", "MultinomialNB"]
MATRIX_NAMES = ["BernoulliNB", "ComplementNB", "MultinomialNB"]
SETTINGS = [
    *((name, {}) for name in NAMES),
    ("BernoulliNB", {"alpha": 0.3, "binarize": 1.5, "fit_prior": False}),
    ("BernoulliNB", {"class_prior": [0.2, 0.3, 0.5]}),
    ("CategoricalNB", {"alpha": 0.01, "min_categories": 9}),
    ("CategoricalNB", {"min_categories": [1, 2, 3, 8, 9], "class_prior": [1, 2, 3]}),
    ("ComplementNB", {"norm": True}),
    ("ComplementNB", {"alpha": np.arange(1, 6) / 4}),
    ("GaussianNB", {"var_smoothing": 0.1, "priors": [0.1, 0.2, 0.7]}),
    ("MultinomialNB", {"alpha": [1, 2, 0.5, 0, 3]}),
    ("MultinomialNB", {"alpha": 0}),
]


def data(name, rows=90, columns=5, classes=3):
    random = np.random.default_rng(0)
    y = np.arange(rows) % classes
    X = random.poisson(1, (rows, columns)) + (y[:, None] % columns == np.arange(columns))
    return X + random.normal(size=X.shape) if name == "GaussianNB" else X, y


def assert_agree(name, settings, X, y, weights=None):
    mine, peer = (getattr(module, name)(**settings).fit(X, y, weights) for module in (ours, theirs))
    assert list(mine.get_params()) == list(peer.get_params())
    for attribute in (attribute for attribute in vars(peer) if attribute.endswith("_")):
        found, expected = getattr(mine, attribute), getattr(peer, attribute)
        for left, right in zip(found, expected, strict=True) if isinstance(expected, list) else [(found, expected)]:
            if np.asarray(right).dtype.kind == "f":
                assert_allclose(left, right, rtol=1e-9, atol=1e-12, strict=True, err_msg=attribute)
            else:
                assert_array_equal(left, right, strict=True, err_msg=attribute)
    assert_array_equal(mine.predict(X), peer.predict(X), strict=True)
    for method in ("predict_proba", "predict_log_proba", "predict_joint_log_proba"):
        assert_allclose(getattr(mine, method)(X), getattr(peer, method)(X), rtol=1e-9, atol=1e-9, err_msg=method)
    return mine


@pytest.mark.parametrize("name", NAMES)
def test_defaults_are_the_same(name):
    assert getattr(ours, name)().get_params() == getattr(theirs, name)().get_params()


@pytest.mark.parametrize("weights", [None, np.arange(90) % 4, np.random.default_rng(1).random(90)])
@pytest.mark.parametrize(("name", "settings"), SETTINGS)
def test_settings_and_weights(name, settings, weights):
    X, y = data(name)
    model = assert_agree(name, settings, X, y, weights)
    assert_allclose(model.predict_proba_exact(X[:2]).astype(float), model.predict_proba(X[:2]), rtol=1e-11)


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(
    "form",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        lambda X: X.astype(float)[:, ::-1],
        lambda X: pd.DataFrame(X, columns=list("abcde")),
        lambda X: pl.DataFrame(X, schema=list("abcde")),
    ],
)
def test_forms_of_input(name, form):
    X, y = data(name)
    assert_agree(name, {}, form(X), np.array(["z", "yy", "x"], dtype=object)[y])


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("rows", "classes"), [(20_000, 2), (900, 40), (10, 1)])
def test_many_rows_and_any_number_of_classes(name, rows, classes):
    X, y = data(name, rows, 7, classes)
    random = np.random.default_rng(2)
    assert_agree(name, {}, X, y * 3 - 1, random.random(rows))


@pytest.mark.parametrize("name", MATRIX_NAMES)
@pytest.mark.parametrize("form", [sparse.csr_array, sparse.coo_matrix, lambda X: sparse.csc_array(X / 7)])
def test_sparse_matrices(name, form):
    X, y = data(name, 300, 30)
    assert_agree(name, {}, form(X), y)


@pytest.mark.parametrize("name", ["BernoulliNB", "MultinomialNB"])
def test_a_sparse_matrix_large_enough_for_threads(name):
    random = np.random.default_rng(0)
    rows, length = 22_000, 100
    columns = np.arange(length) * 300 + random.integers(0, 300, (rows, length))
    cells = (random.integers(1, 4, rows * length), columns.ravel(), np.arange(rows + 1) * length)
    assert_agree(name, {}, sparse.csr_array(cells, (rows, 30_000)), random.integers(0, 3, rows))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("load", [load_digits, load_breast_cancer])
def test_real_data(name, load):
    assert_agree(name, {}, *load(return_X_y=True))


def test_shares_of_presence():
    X, y = data("BernoulliNB")
    assert_agree("BernoulliNB", {"binarize": None}, X / X.max(), y)


@pytest.mark.parametrize("name", NAMES)
def test_batches_and_pickling_give_the_same_model(name):
    X, y = data(name)
    weights = np.random.default_rng(1).random(len(y))
    whole, parts = getattr(ours, name)().fit(X, y, weights), getattr(ours, name)()
    for rows in np.array_split(np.argsort(-y), 7):
        parts = pickle.loads(pickle.dumps(parts.partial_fit(X[rows], y[rows], [0, 1, 2], weights[rows])))
        assert parts.predict(X[rows]).shape == rows.shape
    assert (parts.priors_, parts.tables_) == (whole.priors_, whole.tables_)
    assert_array_equal(parts.predict_proba(X), whole.predict_proba(X))


def test_grid_search_over_a_text_pipeline():
    texts = ["win cash now", "cash prize win", "see you at lunch", "lunch at noon", "free prize", "noon is fine"] * 2
    y = [1, 1, 0, 0, 1, 0] * 2
    mine, peer = (
        GridSearchCV(
            make_pipeline(TfidfVectorizer(), module.ComplementNB()),
            {"complementnb__alpha": [0.1, 1], "complementnb__norm": [False, True]},
            cv=2,
            scoring="neg_log_loss",
        ).fit(texts, y)
        for module in (ours, theirs)
    )
    assert_allclose(mine.cv_results_["mean_test_score"], peer.cv_results_["mean_test_score"], rtol=1e-9)
    vectoriser, model = mine.best_estimator_
    exact = model.predict_proba_exact(vectoriser.transform(texts[:1]))[0]
    assert all(isinstance(value, sympy.Expr) for value in exact)
    assert abs(sum(value.evalf(40) for value in exact) - 1) < 1e-35


def test_fraction_tables():
    X, y = [[2, 0], [1, 1], [0, 3]], ["a", "a", "b"]
    assert ours.BernoulliNB().fit(X, y).tables_["x1"] == {"a": Fraction(1, 2), "b": Fraction(2, 3)}
    assert ours.MultinomialNB().fit(X, y).priors_ == {"a": Fraction(2, 3), "b": Fraction(1, 3)}
    gaussian = ours.GaussianNB(var_smoothing=0).fit([[0.1], [0.2], [5], [6]], ["a", "a", "b", "b"])
    assert gaussian.tables_["x0"]["a"] == {"mean": Fraction(3, 20), "variance": Fraction(1, 400)}


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("name", NAMES)
def test_a_class_that_has_no_rows_yet(name):
    X, y = data(name)
    mine, peer = (getattr(module, name)().partial_fit(X, y, [0, 1, 2, 3]) for module in (ours, theirs))
    assert_allclose(mine.predict_proba(X), peer.predict_proba(X), rtol=1e-9)
    for attribute in ("theta_", "var_") if name == "GaussianNB" else ("class_log_prior_",):
        assert_allclose(getattr(mine, attribute), getattr(peer, attribute), rtol=1e-9)


@pytest.mark.parametrize("fitted", ["float32", "float64"])
@pytest.mark.parametrize("asked", ["float32", "float64"])
def test_single_precision_comes_back_as_it_does_from_scikit_learn(fitted, asked):
    X, y = np.random.default_rng(0).normal(size=(40, 3)), np.arange(40) % 2
    models = [module.GaussianNB().fit(X.astype(fitted), y) for module in (ours, theirs)]
    names = ("theta_", "var_", "class_count_", "class_prior_", "epsilon_")
    methods = ("predict_proba", "predict_log_proba", "predict_joint_log_proba")
    results = ([*(getattr(m, n) for n in names), *(getattr(m, n)(X.astype(asked)) for n in methods)] for m in models)
    for found, expected in zip(*results, strict=True):
        assert_allclose(found, expected, rtol=1e-4, strict=True)


@pytest.mark.parametrize("name", ["MultinomialNB", "ComplementNB", "BernoulliNB"])
def test_hashed_features(name):
    random, y = np.random.default_rng(0), np.arange(30) % 3
    columns = random.integers(0, 40, (30, 5)) * 1000 + np.arange(5)
    X = sparse.csr_array((random.random(150), columns.ravel(), np.arange(0, 151, 5)), shape=(30, 2**16))
    peer, whole = getattr(theirs, name)().fit(X, y), getattr(ours, name)().fit(X, y)
    halves = getattr(ours, name)().partial_fit(X[:9], y[:9], classes=[0, 1, 2]).partial_fit(X[9:], y[9:])
    for model in (whole, pickle.loads(pickle.dumps(whole)), halves):
        assert_allclose(model.feature_log_prob_, peer.feature_log_prob_, atol=1e-9)
        assert_allclose(model.predict_proba(X), peer.predict_proba(X), atol=1e-9)
    exact = [float(chance) for chance in whole.predict_proba_exact(X[:1])[0]]
    assert_allclose(exact, peer.predict_proba(X[:1])[0], atol=1e-9)
