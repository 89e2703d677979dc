"""Each row of the table of differences in docs/scikit-learn.md, and others of its kind."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
import sympy
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from symbayes.errors import LimitExceeded
from symbayes.sklearn import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

DISCRETE = [BernoulliNB, CategoricalNB, ComplementNB, MultinomialNB]
AABB = ["a", "a", "b", "b"]


def test_a_tie_goes_to_the_first_class():
    model = BernoulliNB().fit([[1, 1], [0, 0]], ["a", "b"])
    assert model.predict([[0, 1], [1, 0]]).tolist() == ["a", "a"]
    assert model.predict_ties([[0, 1], [0, 0]]).tolist() == [[True, True], [False, True]]
    assert model.predict_proba([[0, 1]]).tolist() == [[0.5, 0.5]]
    assert np.exp(model.predict_joint_log_proba([[0, 1]])) == pytest.approx(1 / 9)


@pytest.mark.parametrize("form", [np.array, sparse.csr_array])
def test_a_zero_is_a_number(form):
    bernoulli = BernoulliNB(alpha=0).fit(form([[1, 0], [1, 1], [0, 1], [1, 1]]), AABB)
    assert bernoulli.predict_proba(form([[0, 1]])).tolist() == [[0, 1]]
    assert bernoulli.predict_proba_exact(form([[0, 1]])).tolist() == [[0, 1]]
    multinomial = MultinomialNB(alpha=0).fit(form([[2, 0], [1, 1]]), ["a", "b"])
    assert_allclose(multinomial.predict_proba(form([[1, 0], [0, 1]] * 40)), [[2 / 3, 1 / 3], [0, 1]] * 40)
    assert multinomial.predict(form([[1, 0], [9, 1e-60]] * 40)).tolist() == ["a", "b"] * 40


def test_a_row_that_every_class_rules_out():
    model = BernoulliNB(alpha=0).fit([[0, 0], [1, 1]], ["a", "b"])
    with pytest.warns(UserWarning, match="1 row.*position 1"):
        assert np.isnan(model.predict_proba([[1, 1], [0, 1]])).tolist() == [[False, False], [True, True]]
    with pytest.warns(UserWarning, match="probability 0"):
        assert model.predict([[1, 1], [0, 1]]).tolist() == ["b", "a"]
    with pytest.warns(UserWarning, match="probability 0"):
        assert not model.predict_ties([[0, 1]]).any()
    with pytest.raises(ValueError, match="no posterior"):
        model.predict_proba_exact([[0, 1]])


def test_an_infinite_complement_weight_is_refused():
    with pytest.raises(ValueError, match="alpha above 0"):
        ComplementNB(alpha=0).fit([[1, 0], [1, 1]], ["a", "b"]).predict([[1, 0]])


@pytest.mark.parametrize("smoothing", [1e-9, 0])
def test_a_constant_column_cancels(smoothing):
    model = GaussianNB(var_smoothing=smoothing).fit([[0, 0], [0, 2], [0, 1], [0, 3]], AABB)
    assert_allclose(model.predict_proba([[10000, 2], [1e200, 2]]), [[0.37754067, 0.62245933]] * 2, atol=1e-8)
    variance = 1 + sympy.Rational(5, 4) * sympy.Rational(str(smoothing))
    assert model.predict_proba_exact([[10000, 2]])[0, 1] == 1 / (1 + sympy.exp(-1 / (2 * variance)))


def test_huge_terms_that_nearly_cancel():
    model = GaussianNB(var_smoothing=0).fit([[-1, -1], [1, 1], [0, -2], [2, 0]], AABB)
    assert_allclose(model.predict_proba([[1e9 + 2, 1e9]])[0, 1], 1 / (1 + np.exp(-1)), rtol=1e-12)
    assert model.predict([[1e300, 2e300], [2e300, 1e300]]).tolist() == ["a", "b"]
    counts = MultinomialNB().fit([[1, 3], [3, 1]], ["a", "b"])
    assert_allclose(counts.predict_proba([[10**15 + 1, 10**15]]), [[1 / 3, 2 / 3]], rtol=1e-12)
    for huge in (1e38, 1e308):
        assert set(counts.predict(sparse.csr_array([[1.7 * huge, 1.6 * huge]] * 70))) == {"b"}


def test_a_gaussian_tie_between_decimals():
    model = GaussianNB().fit([[0.1], [0.3], [0.5], [0.7]], AABB)
    assert model.predict_ties([[0.4], [np.nextafter(0.4, 1)]]).tolist() == [[True, True], [False, True]]


def test_gaussian_batches_of_different_spread():
    X, y = np.array([[1, 0], [1, 1e-3], [1, 5], [1, 5], [4e4, 0], [-3e4, 5]]), np.array([0, 0, 1, 1, 0, 1])
    parts = GaussianNB().partial_fit(X[:4], y[:4], [0, 1]).partial_fit(X[4:], y[4:])
    whole = GaussianNB().fit(X, y)
    assert (parts.epsilon_, parts.var_.tolist()) == (whole.epsilon_, whole.var_.tolist())


@pytest.mark.parametrize("kind", [*DISCRETE, GaussianNB])
def test_negative_weights_and_priors_are_refused(kind):
    with pytest.raises(ValueError, match="Negative values in sample_weight, at position 1"):
        kind().fit([[0], [1]], [0, 1], sample_weight=[2, -1])
    with pytest.raises(ValueError, match="non-negative"):
        kind(**{"priors" if kind is GaussianNB else "class_prior": [1.5, -0.5]}).fit([[0], [1]], [0, 1])


@pytest.mark.parametrize("kind", [*DISCRETE, GaussianNB])
def test_partial_fit_refuses_an_undeclared_class_and_keeps_its_model(kind):
    model = kind().partial_fit([[0], [1]], ["a", "b"], classes=["a", "b"])
    with pytest.raises(ValueError, match="'c'"):
        model.partial_fit([[1]], ["c"])
    with pytest.raises(ValueError, match="infinity"):
        model.fit([[np.inf, 1]], ["a"])
    assert (model.class_count_.tolist(), model.n_features_in_) == ([1, 1], 1)


@pytest.mark.parametrize(
    "settings",
    [{"alpha": -1}, {"alpha": "1"}, {"alpha": np.nan}, {"alpha": [1]}, {"fit_prior": "no"}, {"binarize": -1.0}],
)
def test_bad_parameters_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        BernoulliNB(**settings).fit([[0, 1], [1, 0]], [0, 1])


def test_bernoulli_values_that_are_no_shares_are_refused():
    with pytest.raises(ValueError, match="from 0 to 1"):
        BernoulliNB(binarize=None).fit([[0], [7]], [0, 1])


@pytest.mark.parametrize("form", [list, np.array, pd.DataFrame, lambda X: pd.DataFrame(X).astype("category")])
def test_text_labels_and_an_unseen_level(form):
    model = CategoricalNB().fit(form([["sun", "hot"], ["sun", "mild"], ["rain", "mild"]]), ["a", "a", "b"])
    assert model.predict_proba_exact(form([["sun", "hot"]])).tolist() == [[Fraction(27, 31), Fraction(4, 31)]]
    with pytest.warns(UserWarning, match="1 in x1"):
        assert_allclose(model.predict_proba(form([["sun", "cold"]])), [[9 / 11, 2 / 11]])


def test_text_beside_codes_with_gaps_and_weights():
    X = pd.DataFrame({"sky": ["sun", None, "rain", "fog"], "code": [0, 3, 0, 5]})
    model = CategoricalNB().fit(X, AABB, sample_weight=[1, 1, 1, 0])
    assert model.n_categories_.tolist() == [2, 6]
    assert model.category_count_[0].tolist() == [[0, 1], [1, 0]]
    assert model.predict_proba_exact(X[1:2]).tolist() == [[Fraction(7, 9), Fraction(2, 9)]]


@pytest.mark.parametrize("unseen", [2, 10**10])
def test_an_unseen_code_is_skipped(unseen):
    model = CategoricalNB().fit([[0, 0], [0, 4], [1, 4]], ["a", "a", "b"])
    with pytest.warns(UserWarning, match="1 in x0"):
        assert_allclose(model.predict_proba([[unseen, 0]]), [[24 / 31, 7 / 31]])


def test_a_huge_code():
    model = CategoricalNB().fit([[0], [0], [10**10]], ["a", "a", "b"])
    size = 10**10 + 1
    a, b = Fraction(2, 3) / (2 + size), Fraction(1, 3) / (1 + size)
    assert model.predict_proba_exact([[0], [7]])[:, 0].tolist() == [3 * a / (3 * a + b), a / (a + b)]
    assert model.predict([[10**10], [7]]).tolist() == ["b", "a"]
    with pytest.raises(LimitExceeded, match="limit"):
        _ = model.feature_log_prob_


def test_the_number_of_categories_covers_every_batch():
    model = CategoricalNB().partial_fit([[5]], [0], [0, 1]).partial_fit([[1]], [1])
    assert model.n_categories_.tolist() == [6]


@pytest.mark.parametrize("kind", DISCRETE)
def test_fractions_as_parameters_and_weights(kind):
    X, y = [[0, 1], [1, 1], [1, 0]], [0, 0, 1]
    exact = kind(alpha=Fraction(1, 2), class_prior=[Fraction(1, 4), Fraction(3, 4)])
    exact.fit(X, y, sample_weight=[Fraction(1, 3), Fraction(2, 3), 0.1])
    floats = kind(alpha=0.5, class_prior=[0.25, 0.75]).fit(X, y, sample_weight=[1 / 3, 2 / 3, 0.1])
    assert_allclose(exact.predict_proba(X), floats.predict_proba(X), rtol=1e-12)
    assert_array_equal(exact.class_count_, [1, 0.1])


def test_fractions_in_x_stay_exact():
    X = [[Fraction(1, 3), 1], [1, 0.1], [2, 0], [3, 1]]
    assert GaussianNB().fit(X, AABB).tables_["x0"]["a"]["mean"] == Fraction(2, 3)
    assert MultinomialNB(alpha=0).fit(X, AABB).tables_["x0"]["a"] == Fraction(40, 73)


def test_codes_that_a_float_would_merge_are_refused():
    with pytest.raises(LimitExceeded, match="limit"):
        CategoricalNB().fit(pd.DataFrame({"a": [2**60, 2**60 + 1], "b": [1.0, 2.0]}), [0, 1])


@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_gaussian_data_whose_squares_no_float_holds(scale):
    X = np.array([[1], [2], [5], [7], [3]])
    plain, scaled = (GaussianNB().fit(X[:4] * factor, AABB) for factor in (1, scale))
    assert_allclose(scaled.predict_proba(X * scale), plain.predict_proba(X), rtol=1e-9)
    assert_allclose(scaled.predict_joint_log_proba(X * scale) + np.log(scale), plain.predict_joint_log_proba(X))
