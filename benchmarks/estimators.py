"""The estimators beside scikit-learn's, on the same arrays."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.sparse import csr_array
from sklearn import naive_bayes as theirs
from sklearn.feature_extraction.text import TfidfTransformer

import symbayes.sklearn as ours
from benchmarks.harness import Comparison, best_time

ROWS = 10**6


def _compare(name: str, data: str, X, y, goals: dict[str, float | None], queries=None, repeats: int = 3):
    """Times each piece of work named in `goals`, taking turns so that both sides meet the same noise."""
    queries = X if queries is None else queries
    one_row = queries[:1]
    sides = []
    for module in (ours, theirs):
        make = getattr(module, name)
        model = make().fit(X, y)
        sides.append(
            {
                "fit": lambda make=make: make().fit(X, y),
                "predict": partial(model.predict, queries),
                "predict_proba": partial(model.predict_proba, queries),
                "predict one row": partial(model.predict, one_row),
                "fit, then predict": lambda make=make: make().fit(X, y).predict(queries),
            }
        )
    for work, goal in goals.items():
        rounds = [[best_time(side[work], max(repeats // 3, 1)) for side in sides] for _ in range(3)]
        yield Comparison(f"{name}, {data}: {work}", "scikit-learn", *np.min(rounds, axis=0), goal)


def _large(fit: float | None, predict: float | None) -> dict[str, float | None]:
    return {"fit": fit, "predict": predict, "predict_proba": None}


def _documents(random: np.random.Generator) -> csr_array:
    """10⁵ documents of 100 words each, from a vocabulary of 50,000 with Zipf's frequencies."""
    words = (50_001 ** random.random(10**7)).astype(np.int32) - 1
    X = csr_array((np.ones(10**7), words, np.arange(0, 10**7 + 1, 100, dtype=np.int32)), shape=(10**5, 50_000))
    X.sum_duplicates()
    return X


def comparisons() -> Iterator[Comparison]:
    random = np.random.default_rng(0)
    y = random.integers(0, 2, ROWS)
    ones = random.random((ROWS, 50), np.float32) < 0.3 + 0.1 * y[:, None]
    for dtype in ("float64", "uint8"):
        yield from _compare("BernoulliNB", f"10⁶×50 {dtype}", ones.astype(dtype), y, _large(8, 3))

    codes = random.integers(0, 5, (ROWS, 20)) + y[:, None]
    yield from _compare("CategoricalNB", "10⁶×20", codes, y, _large(5, 2))

    measured = random.normal(10, 3, (ROWS, 20)) + y[:, None]
    yield from _compare("GaussianNB", "10⁶×20, two decimals", measured.round(2), y, _large(2, 3))
    yield from _compare("GaussianNB", "10⁶×20, full precision", measured, y, _large(1 / 5, None))

    documents, topics = _documents(random), random.integers(0, 20, 10**5)
    for name in ("MultinomialNB", "ComplementNB"):
        goals = _large(1, 1) | {"fit, then predict": None}
        yield from _compare(name, "sparse 10⁵×50,000, 20 classes", documents, topics, goals)
    weighted = TfidfTransformer().fit_transform(documents)
    yield from _compare("MultinomialNB", "the same as tf-idf", weighted, topics, {"fit": 1 / 5, "predict": None})

    few = weighted[:1000]
    hashed = csr_array((few.data, few.indices * 20, few.indptr), shape=(1000, 2**20))
    work = {"fit": None, "fit, then predict": None}
    yield from _compare("MultinomialNB", "hashed tf-idf, 1,000×2²⁰", hashed, topics[:1000] % 2, work)
    twins = documents[[0, 1, 0, 1]]
    yield from _compare("MultinomialNB", "sparse, every row a tie", twins, [0, 0, 1, 1], {"predict": None}, documents)

    # The classes mirror each other, so that every row with as many ones as zeros is an exact tie.
    balanced = random.permuted(np.tile(np.arange(50) % 2, (ROWS, 1)).astype(np.uint8), axis=1)
    mirrored, ties = np.array([[1] * 50, [0] * 50]), {"predict": None, "predict_proba": None}
    yield from _compare("BernoulliNB", "10⁶×50, all rows distinct ties", mirrored, [0, 1], ties, balanced)

    small = {"fit": 2, "predict": 2, "predict one row": 2, "fit, then predict": None}
    for name, X in [
        ("BernoulliNB", ones * 1.0),
        ("CategoricalNB", codes),
        ("GaussianNB", measured.round(2)),
        ("MultinomialNB", codes),
        ("ComplementNB", codes),
    ]:
        yield from _compare(name, "28×6", X[:28, :6].copy(), y[:28], small, repeats=300)
