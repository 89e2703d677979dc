"""Random mixed tables, against Naive Bayes written out by brute force."""

import math
import re
import warnings
from collections import Counter
from fractions import Fraction

import pytest
import sympy
from hypothesis import given
from hypothesis import strategies as st

import symbayes as sb
from symbayes.strategies import tables
from symbayes.tables import frames

KINDS = {"c": "categorical", "b": "bernoulli", "m": "multinomial", "n": "multinomial", "w": "words"}
KINDS |= {"p": "word-presence", "g": "gaussian"}
# Column o is made one-hot, and k and a are cut into bins.
DRAWN_AS = KINDS | {"o": "categorical", "k": "gaussian", "a": "gaussian"}


def as_text(row):
    return {name: "" if cell is None else str(cell) for name, cell in row.items()}


@st.composite
def problems(draw):
    columns = sorted(draw(st.sets(st.sampled_from(sorted(DRAWN_AS)), min_size=1, max_size=4)))
    table = draw(tables(kinds={name: DRAWN_AS[name] for name in columns}, min_rows=3, max_rows=9))
    *cells, query = map(as_text, table.rows)
    weights = st.sampled_from([1, 1, 2])
    rows = [row | {"y": label, "f": draw(weights)} for row, label in zip(cells, table["class"], strict=False)]
    alphas, classes = st.sampled_from([1, 0, Fraction(1, 2)]), sorted({row["y"] for row in rows})
    options = {
        "alpha": {name: draw(alphas) for name in columns if name != "g" and draw(st.integers(0, 3)) == 0},
        "class_prior": draw(st.sampled_from([None, "uniform"])),
        "variance": draw(st.sampled_from(["sample", "population"])),
        "kinds": {name: kind for name, kind in KINDS.items() if name in columns},
        "cuts": {name: cut for name, cut in {"k": [2, 5], "a": "mean"}.items() if name in columns},
        "one_hot": ["o"] * ("o" in columns),
        "weight": "f",
    }
    if draw(st.booleans()):
        options["alpha"]["*"] = draw(alphas)
    else:
        options["m_estimate"] = draw(st.sampled_from([0, 2, 3]))
    rule, some_class = draw(st.sampled_from(["", "thresholds", "costs"])), st.sampled_from(classes)
    if rule == "thresholds":
        least = st.sampled_from([Fraction(n, 6) for n in range(7)])
        options[rule] = draw(st.dictionaries(some_class, least, max_size=len(classes) - 1))
    elif rule == "costs":
        options[rule] = draw(st.dictionaries(st.tuples(some_class, some_class), st.integers(0, 3), min_size=1))
    return rows, options, query


def expanded(rows):
    return [{name: cell for name, cell in row.items() if name != "f"} for row in rows for _ in range(row["f"])]


def words(text):
    return re.findall(r"\w+", text.lower())


def moments(values, options):
    mean = sum(values) / len(values)
    scatter = sum((x - mean) ** 2 for x in values)
    return mean, scatter and scatter / (len(values) - (options["variance"] == "sample"))


def alpha_of(name, outcomes, options):
    usual = Fraction(options["m_estimate"], outcomes) if "m_estimate" in options else options["alpha"]["*"]
    return Fraction(options["alpha"].get(name, usual))


def pooled(groups, options):
    values = [list(map(Fraction, group)) for group in groups if group]
    scatter = sum((x - sum(group) / len(group)) ** 2 for group in values for x in group)
    return scatter and scatter / (sum(map(len, values)) - len(values) * (options["variance"] == "sample"))


def likelihood(name, cell, groups, own, options):
    """Of one cell, given the column's cells in each class and in the class itself."""
    everything = [x for group in groups for x in group]

    def chance(count, total, outcomes):
        alpha = alpha_of(name, outcomes, options)
        return (count + alpha) / (total + alpha * outcomes) if total or alpha else Fraction(1, outcomes)

    if name == "g":
        column = moments(list(map(Fraction, everything)), options) if everything else (0, 0)
        mean, variance = moments(list(map(Fraction, own)), options) if own else column
        variance = sympy.Rational(variance or pooled(groups, options) or column[1] / 10**9)
        exponent = variance and -((sympy.Rational(cell) - mean) ** 2) / (2 * variance)
        return sympy.exp(exponent) / sympy.sqrt(2 * sympy.pi * variance) if variance else 1
    if name in "ka":
        cuts = [2, 5] if name == "k" else [sum(map(Fraction, everything)) / len(everything) if everything else 0]
        own, (cell,) = ([sum(Fraction(x) > cut for cut in cuts) for x in cells] for cells in (own, [cell]))
        return chance(own.count(cell), len(own), len(cuts) + 1)
    if name in "cb":
        levels = {"0", "1"} if name == "b" else set(everything)
        return chance(own.count(cell), len(own), len(levels)) if cell in levels else 1
    split = (lambda text: [text]) if name == "o" else words
    vocabulary = {word for text in everything for word in split(text)}
    if name == "w":
        bag = words(" ".join(own))
        return math.prod(chance(bag.count(w), len(bag), len(vocabulary)) for w in words(cell) if w in vocabulary)
    if name == "o" and cell not in vocabulary:
        return 1
    alike = (sum((word in split(text)) == (word in split(cell)) for text in own) for word in vocabulary)
    return math.prod(chance(count, len(own), 2) for count in alike)


def brute_force(rows, options, query):
    scores, classes = {}, sorted({row["y"] for row in rows})
    counted = [name for name in "mn" if name in query]
    for cls in classes:
        own = [row for row in rows if row["y"] == cls]
        score = Fraction(1, len(classes)) if options["class_prior"] else Fraction(len(own), len(rows))
        sums = {
            name: sum(int(row[name] or 0) for row in own) + alpha_of(name, len(counted), options) for name in counted
        }
        for name in counted:
            share = sums[name] / sum(sums.values()) if any(sums.values()) else Fraction(1, len(sums))
            score *= share ** int(query[name] or 0)
        for name in query.keys() - {"m", "n", "y"}:
            if query[name]:
                cells = {c: [row[name] for row in rows if row[name] and row["y"] == c] for c in classes}
                score *= likelihood(name, query[name], cells.values(), cells[cls], options)
        scores[cls] = score
    return scores


def is_at_least(left, right):
    """Terms that cancel go first, so that a tiny one still decides."""
    terms = [sympy.N(term, 60) for term in sympy.Add.make_args(sympy.expand(left - right))]
    return sum(terms) >= -max(map(abs, terms)) / 10**45


def decided(scores, options, rows):
    scores = {cls: scores.get(cls, 0) for cls in sorted({row["y"] for row in rows})}
    total, least = sum(scores.values()), options.get("thresholds", {})
    if "costs" in options:
        costs = options["costs"]
        merits = {c: -sum(costs.get((true, c), int(true != c)) * p for true, p in scores.items()) for c in scores}
    else:
        met = [cls for cls in least if is_at_least(scores[cls], least[cls] * total)]
        merits = {cls: score for cls, score in scores.items() if (cls in met if met else cls not in least)}
    return [cls for cls, own in merits.items() if total and all(is_at_least(own, other) for other in merits.values())]


@given(problems())
def test_scores_and_decisions(problem):
    rows, options, query = problem
    nb = sb.NaiveBayes(**options).fit(rows, "y")
    expected = brute_force(expanded(rows), options, query)
    best = decided(expected, options, rows)
    with warnings.catch_warnings(action="ignore"):
        assert nb.predict([query]) == (best[:1] or [None])
    assert nb.derivation().status != "unchecked"
    known = {name: cell for name, cell in query.items() if name not in "co" or any(r[name] == cell for r in rows)}
    if not best:
        with pytest.raises(sb.InputError, match="Every class scores 0"):
            nb.explain(known)
        return
    found = nb.explain(known)
    assert found.status in ("proved", "enclosed")
    assert (found.prediction, found.tied) == (best[0], best if len(best) > 1 else [])
    for cls, score in expected.items():
        assert found.scores[cls] == score or abs(sympy.N(found.scores[cls] / score, 50) - 1) < 1e-40


@given(problems())
def test_leaving_one_out_is_refitting(problem):
    rows, options, _ = problem
    every = expanded(rows)
    expected = Counter(
        (row["y"], [*decided(brute_force(every[:at] + every[at + 1 :], options, row), options, rows), None][0])
        for at, row in enumerate(every)
    )
    found = sb.NaiveBayes(**options).fit(rows, "y").evaluate(leave_one_out=True).confusion
    assert {(true, guess): n for true, row in found.items() for guess, n in row.items() if n} == expected


@given(problems(), st.randoms(), st.integers(1, 3))
def test_any_order_or_batching_gives_one_model(tmp_path_factory, problem, random, batch):
    rows, options, _ = problem
    folder = tmp_path_factory.mktemp("models")
    whole = sb.NaiveBayes(**options).fit(rows, "y")
    whole.save(folder / "whole.json")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "BATCH_ROWS", batch)
        sb.NaiveBayes(**options).fit(random.sample(rows, len(rows)), "y").save(folder / "split.json")
    assert (folder / "split.json").read_bytes() == (folder / "whole.json").read_bytes()
    backwards = sb.NaiveBayes(**options).fit([dict(reversed(row.items())) for row in rows], "y")
    assert backwards.tables == whole.tables == sb.NaiveBayes.load(folder / "whole.json").tables
