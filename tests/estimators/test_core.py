"""Counting and prediction against Naive Bayes done by hand, one Fraction at a time."""

import json
from fractions import Fraction
from functools import reduce
from operator import add

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.counts_data import counts_from_data, counts_to_data
from symbayes.model.naive_bayes.exact_array import ExactArray
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.cells import Levels, Numbers, Sparse
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.floats import exact_value
from symbayes.naive_bayes.predictor import Predictor
from symbayes.naive_bayes.smoothing import Fitted

TEXT = st.none() | st.lists(st.sampled_from("wxyz"), max_size=4)
CELLS = {
    Kind.CATEGORICAL: st.none() | st.sampled_from("pqr"),
    Kind.ONE_HOT: st.none() | st.sampled_from("pqr"),
    Kind.WORDS: TEXT,
    Kind.WORD_PRESENCE: TEXT,
    Kind.BERNOULLI: st.tuples(*[st.none() | st.sampled_from([0, 1])] * 2),
    Kind.MULTINOMIAL: st.tuples(*[st.none() | st.integers(0, 3)] * 2),
    Kind.GAUSSIAN: st.tuples(*[st.none() | st.sampled_from([0, 0.1, 0.2, 0.3, -7.25, 1e6])] * 2),
}


@st.composite
def problems(draw):
    kinds = draw(st.lists(st.sampled_from(list(CELLS)), min_size=1, max_size=3))
    row = st.tuples(*(CELLS[kind] for kind in kinds))
    weight = st.sampled_from([1, 1, 1, 0, 2, 0.1, 1 / 3])
    training = draw(st.lists(st.tuples(row, st.sampled_from("abc"), weight), max_size=7))
    return kinds, [(draw(row), "b", 1), *training], draw(st.lists(row, min_size=1, max_size=5))


def cells_of(kind, cells):
    if kind in (Kind.CATEGORICAL, Kind.ONE_HOT):
        return Levels(np.array([-1 if cell is None else "rqp".index(cell) for cell in cells], int), "rqp")
    if kind.learns_keys:
        codes = np.array(["zyxw".index(word) for cell in cells for word in cell or ()], int)
        starts = np.cumsum([0] + [len(cell or ()) for cell in cells])
        return Sparse(starts, codes, "zyxw", missing=np.array([cell is None for cell in cells], bool))
    values = np.array(cells, float).reshape(-1, 2)
    return Numbers(np.nan_to_num(values), ("u", "v"), missing=np.isnan(values))


def block_of(kinds, rows):
    return {j: cells_of(kind, [row[j] for row in rows]) for j, kind in enumerate(kinds)}


def counted(kinds, training):
    classes = Levels(np.array(["cab".index(label) for _, label, _ in training], int), "cab")
    weights = Numbers(np.array([[weight] for *_, weight in training], float), ["weight"])
    return count(block_of(kinds, [row for row, *_ in training]), dict(enumerate(kinds)), classes, weights)


def smoothed(hits, total, outcomes, alpha):
    return Fraction(hits + alpha) / (total + alpha * outcomes) if total + alpha else Fraction(1, outcomes)


def moments(pairs):
    weight = sum(w for _, w in pairs)
    mean = sum(exact_value(x) * w for x, w in pairs) / weight
    return mean, sum((exact_value(x) - mean) ** 2 * w for x, w in pairs) / weight


def likelihood(kind, own, everyone, cell, alpha):
    """`own` and `everyone` are (cell, weight) pairs, of one class and of all."""
    result = mpmath.mpf(1)
    if kind.learns_keys:
        own, vocabulary = [(x, w) for x, w in own if x is not None], {k for x, _ in everyone for k in x or ()}
        if cell is None or (kind is Kind.ONE_HOT and cell not in vocabulary):
            return result
        for key in vocabulary:
            if kind.is_binary:
                hits = sum(w for x, w in own if (key in x) == (key in cell))
                result *= smoothed(hits, sum(w for _, w in own), 2, alpha)
            else:
                hits, total = sum(w * x.count(key) for x, w in own), sum(w * len(x) for x, w in own)
                result *= smoothed(hits, total, len(vocabulary), alpha) ** cell.count(key)
        return result
    for k, value in enumerate(cell):
        column, whole = ([(x[k], w) for x, w in pairs if x[k] is not None] for pairs in (own, everyone))
        if value is None:
            continue
        if kind is Kind.BERNOULLI:
            result *= smoothed(sum(w for x, w in column if x == value), sum(w for _, w in column), 2, alpha)
        elif kind is Kind.MULTINOMIAL:
            total = sum(w * (n or 0) for x, w in own for n in x)
            result *= smoothed(sum(w * x for x, w in column), total, 2, alpha) ** value
        elif whole and moments(whole)[1]:
            mean, variance = moments(column or whole)
            variance = variance or moments(whole)[1] / 10**9
            result *= mpmath.npdf(*map(mpmath.mpmathify, (exact_value(value), mean)), mpmath.sqrt(variance))
    return result


def scores_by_hand(kinds, training, query, alpha):
    rows = [(row, label, exact_value(weight)) for row, label, weight in training if weight]
    scores = []
    for label in sorted({label for _, label, _ in rows}):
        score = mpmath.mpmathify(sum(w for _, y, w in rows if y == label) / sum(w for *_, w in rows))
        for j, kind in enumerate(kinds):
            own, everyone = [(x[j], w) for x, y, w in rows if y == label], [(x[j], w) for x, _, w in rows]
            score *= likelihood(kind, own, everyone, query[j], alpha)
        scores.append(score)
    return scores


@settings(max_examples=max(150, settings.default.max_examples))
@given(problems(), st.sampled_from([0, 1, Fraction(1, 2)]))
def test_predictions_are_those_worked_by_hand(problem, alpha):
    kinds, training, queries = problem
    predictor = Predictor(Fitted(counted(kinds, training), Settings(Fraction(alpha), variance="population")))
    block = block_of(kinds, queries)
    found, plain = predictor.predict(block, len(queries), posterior=True), predictor.predict(block, len(queries))
    ties = {row: np.flatnonzero(tied).tolist() for row, tied in zip(found.tied_rows, found.tied_classes, strict=True)}
    assert (plain.best.tolist(), plain.tied_classes.tolist()) == (found.best.tolist(), found.tied_classes.tolist())
    for row, query in enumerate(queries):
        with mpmath.workdps(200):
            scores = scores_by_hand(kinds, training, query, alpha)
            top = [i for i, score in enumerate(scores) if score and score > max(scores) * (1 - mpmath.mpf(10) ** -120)]
            assert ties.get(row, [found.best[row]]) == (top or [-1])
            if top:
                posterior = [float(score / sum(scores)) for score in scores]
                assert np.exp(found.log_posterior[row]) == pytest.approx(posterior, abs=1e-9)


@given(problems(), st.randoms())
def test_counts_do_not_depend_on_order_or_batches(problem, random):
    kinds, training, _ = problem
    whole = counted(kinds, training)
    random.shuffle(training)
    merged = reduce(add, (counted(kinds, training[start::3]) for start in range(3)))
    assert merged == whole
    assert json.dumps(counts_to_data(merged)) == json.dumps(counts_to_data(whole))
    assert counts_from_data(json.loads(json.dumps(counts_to_data(whole)))) == whole
    assert whole - counted(kinds, training[:1]) == counted(kinds, training[1:])


FLOATS = st.floats(allow_nan=False, allow_infinity=False) | st.decimals(-99, 99, places=2).map(float)
EDGES = [0.1, 1e-22, 1e-23, 99999999999999.9, 999999999999999.0, 1e15, 1e-7, 9.99999999999999e-8, 5e-324, 1 / 3, -0.0]


@given(st.lists(st.tuples(FLOATS | st.sampled_from(EDGES), st.floats(0, 1e6), st.integers(0, 1)), min_size=1))
@pytest.mark.parametrize("classes", [2, 40])
def test_sums_of_floats_are_exact(classes, rows):
    values, weights, labels = map(np.array, zip(*rows, strict=True))
    block, kinds = {"x": Numbers(values[:, None], ["x"])}, {"x": Kind.GAUSSIAN}
    counts = count(block, kinds, Levels(labels, range(classes)), Numbers(weights[:, None], ["w"]), keep_classes=True)
    for power, sums in enumerate([counts.features["x"].rows, counts.features["x"].sums, counts.features["x"].squares]):
        assert sums.at(1, 0) == sum(exact_value(w) * exact_value(x) ** power for x, w, label in rows if label)


@pytest.mark.parametrize("value", EDGES)
def test_a_float_means_the_same_in_any_company(value):
    def total(*values):
        block = {"x": Numbers(np.array(values)[:, None], ["x"])}
        return count(block, {"x": Kind.GAUSSIAN}, Levels(np.zeros(len(values), int), "a")).features["x"].sums.at(0, 0)

    assert total(value) == total(value, np.pi) - Fraction(np.pi) == exact_value(value)


@pytest.mark.parametrize("values", [np.array([2**63 - 1, -(2**63)]), np.array([10**40 + 1, -3], object)])
def test_scaled_integers_of_any_size_are_exact(values):
    block = {"x": Numbers(values[:, None], ["x"], denominator=100)}
    tally = count(block, {"x": Kind.GAUSSIAN}, Levels(np.zeros(2, int), "a")).features["x"]
    assert tally.squares.at(0, 0) == sum(Fraction(int(value), 100) ** 2 for value in values)


def test_exact_arrays_carry_instead_of_overflowing():
    array = ExactArray.of([2**59, -(2**59) + 1, 2**59])
    for _ in range(70):
        array += array
    assert array.fractions().tolist() == [2**129, -(2**129) + 2**70, 2**129]
    assert array.sum(0).at() == 2**129 + 2**70


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: data.pop("classes"),
        lambda data: data.update(weights=[1]),
        lambda data: data.update(weights=[1, "x"]),
        lambda data: data.update(weights=[1, -1]),
        lambda data: data.update(features=3),
        lambda data: data["features"][0].update(kind="other"),
        lambda data: data["features"][0].update(keys=["p", "p"]),
        lambda data: data["features"][0].update(sums=[[5, 0], [0, 1]]),
    ],
)
def test_damaged_counts_are_refused(damage):
    data = counts_to_data(counted([Kind.CATEGORICAL], [(("p",), "a", 1), (("q",), "b", 1)]))
    damage(data)
    with pytest.raises(InputError, match="damaged"):
        counts_from_data(data)
