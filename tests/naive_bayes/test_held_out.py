"""Leave-one-out's floating-point scores lie within their bounds of the exact ones, and folds equal refitting."""

from fractions import Fraction

import numpy as np
import pytest

import symbayes as sb
from symbayes.naive_bayes.cells import take
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.scores import divided, exact_scores, log_ratio
from symbayes.naive_bayes.smoothing import Fitted, Normals
from symbayes.naive_bayes.tabular import fitting, holding_out, leave_one_out
from symbayes.naive_bayes.tabular.encoding import labelled_rows
from symbayes.naive_bayes.tabular.held_out_scores import HeldOutNormals, HeldOutTable, prior_share
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of

ROWS = 18
RANDOM = np.random.default_rng(0)
CLASSES = list("abc") * (ROWS // 3)
TEXTS = [" ".join(f"w{word}" for word in RANDOM.zipf(1.3, length)) for length in RANDOM.integers(0, 30, ROWS)]
COLUMNS = {
    "labels": ("categorical", [*RANDOM.choice(["u", "v", ""], ROWS - 1), "once"]),
    "words": ("words", TEXTS),
    "presence": ("word-presence", TEXTS),
    "far from zero": ("gaussian", [f"1000000000.{n:03}" for n in RANDOM.integers(0, 1000, ROWS)]),
    "an outlier": ("gaussian", [*RANDOM.normal(size=ROWS - 1), 1e12]),
    "a constant class": ("gaussian", [0 if cls == "a" else RANDOM.integers(9) for cls in CLASSES]),
    "classes of one value and of none": ("gaussian", [1, None, 5, *[None, None, 7] * 4, None, None, 2]),
}


@pytest.mark.parametrize("alpha", [1, Fraction(1, 10**30), 10**12])
@pytest.mark.parametrize("column", COLUMNS)
def test_bounds_hold(column, alpha):
    kind, cells = COLUMNS[column]
    parts = parts_of({"x": cells, "y": CLASSES}, None, [])
    model = fitting.fit(parts, "y", FitOptions.checked(kinds={"x": kind}, alpha=alpha))
    fitted, (rows,), own = model.fitted, labelled_rows(model.schema, parts), np.arange(ROWS) % 3
    table = fitted.tables["x"]
    scorer = HeldOutNormals(table, fitted) if isinstance(table, Normals) else HeldOutTable(table, fitted, forgets=True)
    shares = prior_share(fitted, own), scorer.share(rows.block["x"], own)
    scores, errors = sum(share.scores for share in shares), sum(share.error for share in shares)
    for row in range(ROWS):
        one = slice(row, row + 1)
        block = take(rows.block, one)
        rest = fitted.counts - count(block, model.schema.kinds, rows.classes.take(one))
        first, *others = exact_scores(Fitted(rest, fitted.settings), block, 0, range(3))
        for label, other in enumerate(others, 1):
            exact = log_ratio(divided(other, first), divided(first, first))[1]
            bound = errors[label, row] + errors[0, row]
            assert abs(scores[label, row] - scores[0, row] - exact) <= bound < 1e-3 * (1 + abs(exact))


def test_chunks_and_subtraction_change_nothing(monkeypatch):
    table = {name: cells for name, (_, cells) in COLUMNS.items()} | {"y": CLASSES}
    nb = sb.NaiveBayes(kinds={name: kind for name, (kind, _) in COLUMNS.items()}).fit(table, "y")
    found = nb.evaluate(leave_one_out=True).json(), nb.evaluate(folds=4).json()
    monkeypatch.setattr(leave_one_out, "_CHUNK_CELLS", 1)
    monkeypatch.setattr(
        holding_out,
        "_trained_without",
        lambda model, _, train, __: fitting.refit(train, model.schema, model.fitted.settings),
    )
    assert (nb.evaluate(leave_one_out=True).json(), nb.evaluate(folds=4).json()) == found
