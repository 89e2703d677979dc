from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

import symbayes as sb
from symbayes.cli.app import exit_code
from symbayes.naive_bayes.tabular.fitting import fit
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import parts_of
from symbayes.tables import frames

GAPS = "id,x,y\n1,u,a\n2,w,\n3,v,b\n4,u,a\n5,v,NA\n6,v,b\n7,u,a\n8,v,b\n"
LOANS = "sum;rate;y\n1.169;3,5%;no\n950;2,25%;no\n2.096;4,1%;no\n5.951;6,75%;yes\n4.870;5,5%;yes\n7.882;7,2%;yes\n"


def model(data, **options):
    return fit(parts_of(data, None, ["y"]), "y", FitOptions.checked(**options))


def test_what_is_left_out_is_said_in_three_places(nb):
    done = nb("fit d.csv --target y -f json", d=GAPS)
    assert (done.data["rows"], done.data["left_out"]["rows"]) == (6, 2)
    assert (done.data["left_out"]["columns"], list(done.data["tables"]["x"]["a"])) == (
        {"id": "identifiers"},
        ["u", "v"],
    )
    for text in (done.err, " ".join(nb("fit d.csv --target y -f text").out.split())):
        assert "2 rows with no class" in text and "identifiers" in text
    with pytest.warns(UserWarning) as caught:
        sb.NaiveBayes().fit("d.csv", "y")
    assert "2 rows with no class" in str(caught[0].message) and "kinds=" in str(caught[1].message)


@pytest.mark.parametrize(
    ("how", "total"), [("--folds 3", 6), ("--leave-one-out", 6), ("--test d.csv", 6), ("--train-rows 4", 3)]
)
def test_a_row_with_no_class_is_not_tested(nb, how, total):
    found = nb(f"evaluate d.csv --target y {how} -f json", d=GAPS).data
    assert (found["correct"], found["total"]) == (total, total)


def test_a_row_with_no_class_is_still_predicted_and_explained(nb):
    assert len(nb("predict d.csv d.csv --target y -f json", d=GAPS).data["predictions"]) == 8
    pages = [" ".join(nb(f"explain d.csv --target y --row {row} -f text").out.split()) for row in (5, 8)]
    assert "was not among the training" in pages[0] and "was among the training" in pages[1]


def test_a_row_with_no_class_has_no_say_in_the_kinds():
    found = model({"x": [1.5, 2.5, 4, "not asked"], "y": ["a", "a", "a", None]})
    assert found.tables()["x"]["a"]["mean"] == Fraction(8, 3)


def test_one_message_names_every_cause(nb):
    done = nb("fit d.csv --target y", d='a,b,c,y\nRain,15,"1,200",p\nrain,oops,950,q\nsun,2,7,q\nsun,3,8,p\n')
    assert done.code == 2 and all(word in done.err for word in ("--case", '--missing "oops"', "--decimal"))


def test_new_numbers_are_read_as_the_training_ones_were(nb):
    nb("fit d.csv --target y --save m.json", d=LOANS)
    ways = ("sum=5.951 --given rate=6,5%", "sum=5951 --given rate=0.065", "'sum=5 951' --given rate=6.5%")
    first, *others = (nb(f"explain m.json --given {way} -f json").data["posterior"] for way in ways)
    assert others == [first, first]
    rows = "sum;rate\n5.951;\n", 'sum,rate\n"5,951",0.065\n', "sum,rate\n5.951,0.065\n1.5,0.065\n"
    found = [nb("predict m.json e.csv -f json", e=text).data["predictions"][0]["prediction"] for text in rows[:2]]
    assert found == ["yes", "yes"]
    loaded = sb.NaiveBayes.load("m.json")
    assert [loaded.explain({"sum": 5.951}).prediction, *loaded.predict([{"sum": 5.951}])] == ["no", "no"]
    assert "no % sign" in nb("explain m.json --given rate=6.5").err


def test_use_names_the_only_columns(nb):
    found = nb("fit d.csv --target y --use ID -f json", d=GAPS).data
    assert (found["kinds"], found["left_out"]["columns"]) == ({"id": "gaussian"}, {"x": "not chosen"})
    assert "conflict" in nb("fit d.csv --target y --use x --ignore x").err


def test_a_given_label_in_another_case(nb):
    text = "x,y\nRain,a\nSun,b\n"
    assert nb("explain d.csv --target y --given x=SUN -f json", d=text).data["prediction"] == "b"
    assert nb("explain d.csv --target y --case keep --given x=SUN", d=text + "sun,a\n").code == 2


@given(st.lists(st.tuples(st.integers(-40, 40), st.integers(1, 3)), min_size=1, max_size=12), st.integers(2, 5))
def test_quantile_cuts_are_numpys(rows, groups):
    values, weights = zip(*rows, strict=True)
    data = {"x": [value / 8 for value in values], "n": weights, "y": ["a"] * len(rows)}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(frames, "BATCH_ROWS", 5)
        cuts = model(data, cuts={"x": f"quantiles:{groups}"}, weight="n").schema.columns[0].cuts
    expected = np.quantile(np.repeat(data["x"], weights), np.arange(1, groups) / groups)
    assert list(cuts) == sorted({Fraction(cut).limit_denominator(1000) for cut in expected})


@given(
    texts=st.lists(st.lists(st.sampled_from("abcd"), max_size=6).map(" ".join), min_size=2, max_size=6),
    ngrams=st.integers(1, 3),
    least=st.integers(1, 3),
    once=st.booleans(),
)
def test_text_options_are_scikit_learns(texts, ngrams, least, once):
    texts, classes = [*texts, *["b"] * 3], ["pq"[row % 2] for row in range(len(texts) + 3)]
    options = {"ngrams": ngrams, "min_count": least, "stop_words": ["A"]}
    found = model({"x": texts, "y": classes}, kinds={"x": "words-once" if once else "words"}, **options).tables()["x"]
    words = CountVectorizer(token_pattern=r"\w+", ngram_range=(1, ngrams), stop_words=["a"], binary=once)
    counts = words.fit_transform(texts).toarray()
    kept = counts.sum(axis=0) >= least
    chances = np.exp(MultinomialNB().fit(counts[:, kept], classes).feature_log_prob_[0])
    assert found["p"] == pytest.approx(dict(zip(words.get_feature_names_out()[kept], chances, strict=True)))


def test_a_saved_model_keeps_its_text_options(nb):
    Path("stop.txt").write_text("a\nthe\n")
    options = "--target y --kind x=words-once --ngrams 2 --stop-words stop.txt"
    nb(f"fit d.csv {options} --save m.json", d="x,y\nwin a prize,p\nprize the win,q\n")
    for source in (f"d.csv {options}", "m.json"):
        found = nb(f"explain {source} --given 'x=win the prize prize' -f json").data
        assert found["posterior"]["p"]["exact"] == "2/3"


def test_unspaced_scripts_are_read_in_pairs_of_characters():
    found = model({"x": ["免费领取 now", "奖", "ดีมาก"], "y": ["a"] * 3}, kinds={"x": "words"}).tables()["x"]["a"]
    assert set(found) == {"免费", "费领", "领取", "now", "奖", "ดีม", "มา", "าก"}


def test_a_column_in_a_model_says_what_it_leaves_out(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("Calls\nday;n\n1;1.200\n2;NA\n3;950\n")
    text = 'r ~ Gamma(1, rate=1)\ny ~ Poisson(r)\nobserve y = column("d.csv", "n"{})'
    with pytest.raises(sb.InputError, match='decimal=","') as refused:
        sb.derive(text.format(""))
    assert "--decimal" not in refused.value.for_command_line()
    with pytest.warns(UserWarning) as caught:
        assert sb.derive(text.format(', decimal=","')).posterior.family == "Gamma(2151, rate=3)"
    assert "line 1, above" in str(caught[0].message) and "1 of 3 cells" in str(caught[1].message)


@pytest.mark.filterwarnings("ignore:.*as missing")
@pytest.mark.parametrize(("other", "posterior"), [("NA", "Beta(2, 3)"), ("tails", "Beta(2, 1)")])
def test_na_is_a_label_where_the_model_has_it(tmp_path, monkeypatch, other, posterior):
    monkeypatch.chdir(tmp_path)
    Path("d.csv").write_text("x\nheads\nNA\nNA\n")
    text = f'p ~ Beta(1, 1)\ny ~ Table("heads": p, "{other}": 1 - p)\nobserve y = column("d.csv", "x")'
    assert sb.derive(text).posterior.family == posterior


def test_a_coin_counts_its_missing_tosses(tmp_path, capfd):
    (path := tmp_path / "t.csv").write_text("toss\nH\n\nNA\nT\nH\n")
    with pytest.warns(UserWarning, match="2 of 5 cells"):
        assert exit_code(["coin", "--file", str(path), "--column", "toss", "-f", "text"]) == 0
    page = " ".join(capfd.readouterr().out.split())
    assert "2 more tosses are missing" in page and "Beta(3, 2)" in page
