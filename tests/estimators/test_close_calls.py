"""Rows that share an exact calculation get the answers that they would get alone, and error bounds hold."""

from fractions import Fraction

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from symbayes.naive_bayes import close_calls
from symbayes.naive_bayes.scores import leaders
from symbayes.sklearn import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

MODELS = [
    (BernoulliNB(), np.asarray),
    (BernoulliNB(), sparse.csr_array),
    (BernoulliNB(alpha=0), sparse.csr_array),
    (BernoulliNB(binarize=None), lambda X: X / 2),
    (BernoulliNB(binarize=None), lambda X: sparse.csr_array(X / 2)),
    (CategoricalNB(min_categories=3), np.asarray),
    (ComplementNB(), sparse.csr_array),
    (ComplementNB(norm=True), np.asarray),
    (GaussianNB(), lambda X: X / 10),
    (MultinomialNB(), np.asarray),
    (MultinomialNB(alpha=0), lambda X: X / 10),
    (MultinomialNB(), lambda X: sparse.csr_array(X / 3)),
]


@pytest.mark.filterwarnings("ignore:Every class")
@pytest.mark.parametrize("nudge", [0, Fraction(1, 10**30)])
@pytest.mark.parametrize(("model", "form"), MODELS)
def test_every_row_of_a_symmetric_problem(model, form, nudge):
    rows = np.array([[2, 1, 0, 0], [1, 0, 2, 0]])
    X, y = np.vstack([rows, rows[:, ::-1], rows[:, [1, 0, 3, 2]]]), [0, 0, 1, 1, 2, 2]
    model.fit(form(X), y, sample_weight=[1, 1, 1 + nudge, 1, 1, 1])
    queries = form(np.indices([3] * 4).reshape(4, -1).T)
    block, count = model._block(queries, reset=False)
    expected = [leaders(model._model.predictor.scores(block, row)) for row in range(count)]
    assert [np.flatnonzero(row).tolist() for row in model.predict_ties(queries)] == expected
    assert nudge or any(len(top) > 1 for top in expected)
    possible = [bool(top) for top in expected]
    assert (model.predict_proba(queries).argmax(axis=1) == model.predict(queries))[possible].all()


def test_distinct_rows_that_tie_alike_are_settled_once(monkeypatch):
    calls = []
    monkeypatch.setattr(close_calls, "leaders", lambda scores: calls.append(1) or leaders(scores))
    balanced = np.random.default_rng(0).permuted(np.tile(np.arange(30) % 2, (9000, 1)), axis=1)
    assert BernoulliNB().fit([[1] * 30, [0] * 30], [0, 1]).predict_ties(balanced).all()
    assert len(calls) == 1


@given(st.integers(0, 2**32), st.sampled_from([1e-12, 1, 1e5]), st.sampled_from([0, 1e3, 1e9]), st.booleans())
@pytest.mark.parametrize("kind", [BernoulliNB, ComplementNB, GaussianNB, MultinomialNB])
def test_float_scores_lie_within_their_bounds(kind, seed, scale, offset, compressed):
    random = np.random.default_rng(seed)
    X = (offset + scale * random.lognormal(0, 3, (9, 6))) * (kind is GaussianNB or random.random((9, 6)) < 0.7)
    X = sparse.csr_array(X) if compressed and kind is not GaussianNB else X
    model = kind().fit(X, np.arange(9) % 3, sample_weight=random.lognormal(0, 9, 9))
    predictor, (block, rows) = model._model.predictor, model._block(X[:3], reset=False)
    for rough in {False, sparse.issparse(X)}:
        scores, error = predictor._float_scores(block, rows, rough)
        error = np.broadcast_to(error, scores.shape)
        with flint.ctx.workprec(400):
            for row in range(rows):
                misses = [exact.log() - scores[c, row] for c, exact in enumerate(predictor.scores(block, row))]
                assert all(abs(miss - misses[0]) <= error[c, row] + error[0, row] for c, miss in enumerate(misses))
