"""Dask arrays and data frames give the model and the predictions of the same data in memory."""

import dask
import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from symbayes.sklearn import BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB

RANDOM = np.random.default_rng(0)
X = RANDOM.poisson(1, (120, 4)) + np.arange(120)[:, None] // 50
Y = np.array(["b", "c", "a"])[np.arange(120) // 40]
WEIGHTS = RANDOM.random(120)
FRAME = pd.DataFrame(X, columns=list("pqrs")).assign(y=Y, w=WEIGHTS)


@pytest.fixture(autouse=True)
def in_this_thread():
    with dask.config.set(scheduler="synchronous"):
        yield


def assert_same(found, expected):
    assert (found.priors_, found.tables_) == (expected.priors_, expected.tables_)
    assert_array_equal(found.classes_, expected.classes_)


@pytest.mark.parametrize("kind", [BernoulliNB, CategoricalNB, ComplementNB, GaussianNB, MultinomialNB])
def test_arrays_chunked_in_different_ways(kind):
    chunked = da.from_array(X, chunks=(11, 3))
    model, expected = kind().fit(chunked, da.from_array(Y, chunks=50), WEIGHTS), kind().fit(X, Y, WEIGHTS)
    assert_same(model, expected)
    lazy = model.predict(chunked), model.predict_proba(chunked)
    model.fit(X[:50], Y[:50])
    assert_array_equal(lazy[0].compute(), expected.predict(X))
    assert_allclose(lazy[1].compute(), expected.predict_proba(X), rtol=1e-12)


def test_frames_with_empty_partitions():
    frame, columns = dd.from_pandas(FRAME, npartitions=6), list("pqrs")
    frame, kept = frame[frame.y != "c"], FRAME[FRAME.y != "c"]
    expected = GaussianNB().fit(kept[columns], kept.y, kept.w)
    for y in (frame.y, kept.y, frame.y.repartition(npartitions=2), frame.y.astype(object).to_dask_array()):
        model = GaussianNB().fit(frame[columns], y, frame.w)
        assert_same(model, expected)
    assert model.feature_names_in_.tolist() == columns
    assert_array_equal(model.predict(frame[columns]).compute(), expected.predict(kept[columns]))
    assert model.score(frame[columns], frame.y) == expected.score(kept[columns], kept.y)


def test_text_columns_and_partial_fit():
    texts = FRAME[list("pq")].astype(str)
    model = CategoricalNB().partial_fit(texts[:20], Y[:20], classes=Y)
    model.partial_fit(dd.from_pandas(texts[20:], npartitions=3), Y[20:])
    assert_same(model, CategoricalNB().fit(texts, Y))


def test_sparse_chunks():
    chunked = da.from_array(X, chunks=(50, -1)).map_blocks(sparse.csr_matrix)
    assert_same(MultinomialNB().fit(chunked, Y), MultinomialNB().fit(X, Y))


def test_mistakes_are_reported():
    with pytest.raises(ValueError, match="X has 120 and y has 100"):
        GaussianNB().fit(da.from_array(X, chunks=50), Y[:100])
    with pytest.raises(ValueError, match="Negative"):
        MultinomialNB().fit(da.from_array(-X, chunks=50), Y)
