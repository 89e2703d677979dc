"""What a model's page says of its tables: each column's information, and each entry's credible interval."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import mpmath
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import integrate, stats
from sklearn.metrics import mutual_info_score

import symbayes as sb
from symbayes.naive_bayes import information, intervals
from symbayes.naive_bayes.intervals import beta_interval
from symbayes.steps.nodes import Rounded, Span, node
from symbayes.steps.outline import Unshown
from symbayes.verdicts import check

GOLF = Path(__file__).parents[2] / "derivations" / "golf.csv"
MIXED = {
    "sky": ["sun", "sun", "rain", "fog", "rain", None],
    "heat": [20, 25.5, 11, 14, 30, 12],
    "note": ["a b", "a c c", "d", "d a", "b", "c d"],
    "p": [1, 0, 2, 3, 1, 0],
    "q": [0, 4, 1, 1, 2, 2],
    "same": ["u"] * 6,
    "y": ["yes", "yes", "no", "no", "yes", "no"],
}


def mixed(kind="words", **options):
    kinds = {"note": kind, "p": "multinomial", "q": "multinomial", "same": "categorical"}
    return sb.NaiveBayes(kinds=kinds, **options).fit(MIXED, "y")


def words(document):
    return " ".join(document.text().split())


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from(["p", "q", "r", None]), st.sampled_from("abc"), st.integers(1, 4)), min_size=1)
)
def test_information_agrees_with_scikit_learn(rows):
    rows = [("p", "a", 1), *rows]
    nb = sb.NaiveBayes(weight="w", kinds={"x": "categorical"}).fit(
        [dict(zip("xyw", r, strict=True)) for r in rows], "y"
    )
    known = [(x, y) for x, y, weight in rows if x for _ in range(weight)]
    expected = mutual_info_score(*zip(*known, strict=True)) / np.log(2) * len(known) / sum(row[2] for row in rows)
    assert nb.information["x"] == pytest.approx(expected, abs=1e-12)
    assert nb.derivation(digits=1).status != "unchecked"


@pytest.mark.parametrize("spread", [1, 0.3, 1e-7])
def test_a_gaussian_column_tells_what_its_bins_do(spread):
    random = np.random.default_rng(0)
    samples = random.normal(0, 1, 30), random.normal(1, spread, 10)
    x = np.concatenate(samples)
    nb = sb.NaiveBayes().fit(x, ["a"] * 30 + ["b"] * 10)
    curves = [stats.norm(sample.mean(), sample.std(ddof=1)) for sample in samples]
    edges = [-np.inf, *(x.mean() + x.std(ddof=1) * np.linspace(-3, 3, 25)), np.inf]
    joint = np.array([[0.75], [0.25]]) * np.diff([curve.cdf(edges) for curve in curves])
    bits = sum(stats.entropy(joint.sum(axis), base=2) for axis in (0, 1)) - stats.entropy(joint.ravel(), base=2)
    assert nb.information["x0"] == pytest.approx(bits, rel=1e-9)
    assert f"≈ {bits:#.4g}" in words(nb.derivation())
    if spread == 1:  # and that is nearly what the curves themselves do
        mixture = integrate.quad(lambda t: stats.entropy([0.75 * curves[0].pdf(t), 0.25 * curves[1].pdf(t)]) * (
            0.75 * curves[0].pdf(t) + 0.25 * curves[1].pdf(t)), -8, 8)[0]  # fmt: skip
        assert 0.98 < bits / (stats.entropy([3, 1], base=2) - mixture / np.log(2)) < 1


def test_columns_are_ranked_with_texts_and_counts_last():
    nb = mixed()
    assert list(nb.information) == ["heat", "sky", "same", "note", "p"]
    tokens = [(word, y) for note, y in zip(MIXED["note"], MIXED["y"], strict=True) for word in note.split()]
    assert nb.information["note"] == pytest.approx(mutual_info_score(*zip(*tokens, strict=True)) / np.log(2))
    stated = json.loads(nb.derivation(digits=1).json())["information"]
    assert [(name, entry["per"]) for name, entry in stated.items()][2:] == [
        ("same", "row"),
        ("note", "word"),
        ("p", "count"),
    ]
    assert stated["same"]["bits"] == "0"


def test_the_page_opens_with_the_most_telling_column():
    text = words(sb.NaiveBayes().fit(GOLF, "Play", train_rows=14).derivation())
    assert text.index("Outlook tells most about Play: about 0.2467 of the 0.9403 bits") < text.index("Class priors")


def test_bits_that_tie_in_rounding_get_another_digit():
    table = {"x": ["p", "q", *[None] * 6], "y": list("abababab")}
    assert "≈ 0.25 " in words(sb.NaiveBayes().fit(table, "y").derivation(digits=1))


@pytest.mark.parametrize(
    ("a", "b"), [(1, 1), (3, 9), ("1/2", "1/2"), (1, 80_000), ("1/1000", 50), (50, "1/100"), (4 * 10**8, 6 * 10**8)]
)
@pytest.mark.parametrize("mass", ["0.5", "0.95", "0.999999"])
def test_intervals_agree_with_scipy(a, b, mass):
    a, b, mass = Fraction(a), Fraction(b), Fraction(mass)
    law, tail = stats.beta(float(a), float(b)), float((1 - mass) / 2)
    found = beta_interval(a, b, mass, 9)
    assert list(map(float, found)) == pytest.approx([law.ppf(tail), law.isf(tail)], rel=1e-7, abs=1e-300)


def test_an_end_too_small_for_a_float():
    low, _ = beta_interval(Fraction(1, 10**9), Fraction(1), Fraction(95, 100), 4)
    with mpmath.workdps(30):
        assert low == mpmath.nstr(mpmath.mpf("0.025") ** 10**9, 4)


@pytest.mark.parametrize(
    ("kind", "options", "column", "level", "shapes"),
    [
        ("words", {}, "sky", "sun", (3, 3)),
        ("words", {"alpha": 0.5}, "sky", "fog", (0.5, 4)),
        ("words", {"m_estimate": 2}, "sky", "sun", (2 + 2 / 3, 1 + 4 / 3)),
        ("words", {"one_hot": "sky"}, "sky", "sun", (3, 2)),
        ("words", {"alpha": {"note": 2}}, "note", "c", (4, 10)),
        ("word-presence", {}, "note", "c", (2, 3)),
        ("words", {"alpha": {"q": 3}}, "p", "p", (3, 9)),
    ],
)
def test_each_entry_is_the_mean_of_its_posterior(kind, options, column, level, shapes, tmp_path):
    nb, law = mixed(kind, **options), stats.beta(*shapes)
    assert float(nb.tables[column]["yes"][level]) == pytest.approx(law.mean())
    assert nb.intervals(0.9)[column]["yes"][level] == pytest.approx(law.interval(0.9))
    assert nb.intervals()["same"]["yes"] == {"u": (1, 1)} and "heat" not in nb.intervals()
    assert nb.derivation(interval=0.9).status == "enclosed"


def test_the_worked_entry_is_the_coin_of_the_other_half():
    text = words(sb.NaiveBayes().fit(GOLF, "Play", train_rows=14).derivation(interval=0.95))
    coin = sb.coin(heads=4, tails=5, prior="Beta(1, 2)", ask="interval(h, 0.95)")
    (ends,) = json.loads(coin.json())["answers"][-1]["decimal"]
    assert "Beta(4 + 1, 5 + 2) = Beta(5, 7)" in text and "5/(5 + 7) = 5/12" in text
    assert f"95% interval ≈ [{float(ends[0]):.4f}, {float(ends[1]):.4f}]" in text


def test_an_improper_posterior_has_no_interval(nb):
    done = nb("fit d.csv --target y --alpha 0 --interval 95% -f json", d="x,z,y\np,u,a\nq,v,a\np,,b\n")
    found = done.data["intervals"]
    assert found["x"]["a"]["p"] == ["0.0250000000000000", "0.975000000000000"]
    assert found["x"]["b"] == {"p": None, "q": None} and found["z"]["b"] == {"u": None, "v": None}
    assert "improper" in done.err and "--alpha" in done.err
    assert "must be between 0 and 1" in nb("fit absent.csv --target y --interval 95").err
    with pytest.warns(UserWarning, match="improper"):
        sb.NaiveBayes(alpha=0).fit("d.csv", "y").intervals()


def wrapped(owner, name, change):
    original = getattr(owner, name)
    return owner, name, lambda *arguments, **options: change(original(*arguments, **options))


@pytest.mark.parametrize(
    "fault",
    [
        wrapped(information, "_entropy", lambda bits: bits * 1.01),
        wrapped(information, "_counted", lambda _: None),
        wrapped(information, "_binned", lambda _: None),
        (information, "_EDGES", 2 * information._EDGES),
        (information, "PER_ITEM", {}),
        wrapped(intervals, "coin_of", lambda entry: entry._replace(alphas=2 * entry.alpha)),
        wrapped(intervals, "beta_interval", lambda ends: ends[::-1]),
        wrapped(intervals, "_lower_log_odds", lambda t: t + 0.002),
    ],
)
def test_a_fault_in_the_producer_is_refuted(monkeypatch, fault):
    monkeypatch.setattr(*fault)
    with pytest.raises(sb.CheckFailed):
        mixed().derivation(interval=0.95)


def test_an_end_one_unit_out_is_refuted():
    page = sb.NaiveBayes().fit(GOLF, "Play", train_rows=14).derivation(interval=0.95).checked.derivation
    step = next(step for step in page.steps if step.after == node(Span, Rounded("0.1675"), Rounded("0.6921")))
    for ends in (("0.1674", "0.6921"), ("0.1676", "0.6921"), ("0.1675", "0.6920"), ("0.1675", "0.6922")):
        with pytest.raises(sb.CheckFailed, match="digits are wrong"):
            check(replace(page, outline=(Unshown((step._replace(after=node(Span, *map(Rounded, ends))),)),)))


@pytest.mark.parametrize(
    "change",
    [
        None,
        lambda data: data["information"]["heat"].update(bits="0.1234"),
        lambda data: data["information"].update(heat=data["information"].pop("heat")),
        lambda data: data["intervals"]["note"]["no"].update(a=["0.1", "0.9"]),
        lambda data: data["intervals"]["note"]["no"].update(a=None),
        lambda data: data.update(interval="9/10"),
    ],
)
def test_verify_confirms_what_json_states(change, tmp_path):
    data = json.loads(mixed().derivation(interval=0.95).json())
    if change:
        change(data)
    (tmp_path / "model.json").write_text(json.dumps(data))
    assert sb.verify(tmp_path / "model.json").status == ("refuted" if change else "enclosed")
