"""Class sets: which variants are drawn, what their sheets and keys hold, and what is written."""

import csv
import io
import json
import os
import pty
import subprocess
import sys
from fractions import Fraction
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbayes as sb
from symbayes import limits
from symbayes.cli.app import exit_code
from symbayes.errors import InputError, LimitExceeded
from symbayes.teaching.catalogue import find_template, shipped
from symbayes.teaching.drawing import combinations
from symbayes.teaching.model_sheets import ModelSheets
from tests.render.typesetters import compiled_text

BINOMIAL = "h ~ Beta(1, 1)\ny ~ Binomial(n, h)\nobserve y = k\nask mean(h)\n"
TOSSES = f'vary n in 5..20\nvary k in 0..n\ntext "{{k}} heads in {{n}} tosses."\n{BINOMIAL}'
GOLF = Path(__file__).parents[2] / "derivations" / "golf.csv"


def rows_of(found):
    return list(csv.DictReader(io.StringIO(found.csv())))


def test_answers_follow_the_rule_of_succession():
    rows = rows_of(sb.exercises(TOSSES, 12, seed=3))
    assert len({(row["n"], row["k"]) for row in rows}) == 12
    for row in rows:
        assert Fraction(row["answer 1"]) == Fraction(int(row["k"]) + 1, int(row["n"]) + 2)


def test_a_seed_fixes_the_set():
    def pairs(count, seed):
        return [(int(row["n"]), int(row["k"])) for row in rows_of(sb.exercises(TOSSES, count, seed))]

    assert pairs(3, 7) == [(8, 5), (7, 0), (8, 8)]
    assert pairs(4, 7)[:3] == pairs(3, 7) != pairs(3, -7)


@given(st.integers(), st.integers(0, 4))
def test_every_combination_comes_once(seed, most):
    template = find_template(f"vary a in 0..{most}\nvary b in 2..a\nvary c in [1, 2]")
    drawn = combinations(ModelSheets(template, "", "auto", None), seed)
    found = sorted(tuple(values.values()) for values in drawn if not isinstance(values, InputError))
    assert found == [(a, b, c) for a, b, c in product(range(most + 1), range(2, 5), (1, 2)) if b <= a]


def test_invalid_variants_are_redrawn_until_none_is_left():
    template = f"vary n in 1..2\nvary k in 0..5\n{BINOMIAL}"
    assert sorted((r["n"], r["k"]) for r in rows_of(sb.exercises(template, 5))) == [
        (str(n), str(k)) for n in (1, 2) for k in range(n + 1)
    ]
    with pytest.raises(InputError, match=r"only 5 are possible.*7 draws had no valid answer"):
        sb.exercises(template, 6)


@pytest.mark.parametrize(
    ("template", "count", "kind", "words"),
    [
        (TOSSES, 217, InputError, "at most 216 are possible"),
        ("h ~ Beta(1, 1)", 2, InputError, "only 1 is possible"),
        ("vary unused in 1..9\nh ~ Beta(1, 1)", 2, InputError, "only 1 is possible. Draws that give the same sheet"),
        ("vary unused in 1..10^15\nh ~ Beta(1, 1)", 2, LimitExceeded, "1 of 2 were found before the limit"),
        ("vary a in 1..10^15\nvary b in a..0\nh ~ Beta(a, b)", 2, InputError, "range of b is empty"),
        ("vary a in 1..10^15\nh ~ Beta(-a, 1)", 2, InputError, "line 2: Beta needs.*None of the 60 variants"),
        ("vary a in 1..5\nh ~ Betta(a, 1)", 2, InputError, "line 2: Unknown distribution"),
        (TOSSES, 0, InputError, "from 1 up"),
        (TOSSES, 10**9, LimitExceeded, "limit"),
        ("coins", 1, InputError, "Choose from arrivals, coin"),
    ],
)
def test_refusals(template, count, kind, words, monkeypatch):
    monkeypatch.setattr(limits, "REDRAWS", 60)
    with pytest.raises(kind, match=words):
        sb.exercises(template, count)


@pytest.mark.parametrize("name", ["latex", "markdown", "text", "json", "ipynb"])
def test_a_sheet_holds_no_answer(name, tmp_path):
    template = "vary n in [7775]\nvary k in [3332]\nnote = 3333/7777\nclaim mean(h) = 3333/7777\n" + BINOMIAL
    sheet, key, _ = sb.exercises(template + "ask posterior(h)", 1).save(tmp_path, name)
    assert "3332" in sheet.read_text("utf-8")
    assert not any(figures in sheet.read_text("utf-8") for figures in ("3333", "7777", "4444", "0.428"))
    assert "4444" in key.read_text("utf-8")


def test_a_sheet_lists_all_of_long_data():
    data = ", ".join(map(str, range(101, 141)))
    sheet = sb.exercises(f"r ~ Gamma(1, rate=1)\ny ~ Poisson(r)\nobserve y = [{data}]", 1)[0].sheet
    assert data in " ".join(sheet.text().split())


def words_of(document):
    return " ".join(document.text().split())


def test_a_sheet_lists_all_of_a_long_table():
    entries = ", ".join(f"{n}: {n + 700}" for n in range(1, 26))
    sheet = words_of(sb.exercises(f"n ~ Table({entries})\nask mean(n)", 1)[0].sheet)
    assert all(str(n + 700) in sheet for n in range(1, 26))


def test_a_sheet_lists_every_observation():
    lines = "".join(f"y{n} ~ Poisson(r)\nobserve y{n} = {n + 700}\n" for n in range(25))
    sheet = words_of(sb.exercises(f"r ~ Gamma(1, rate=1)\n{lines}", 1)[0].sheet)
    assert all(str(n + 700) in sheet for n in range(25))


def test_a_question_comes_after_only_the_data_that_it_is_asked_of():
    text = "h ~ Beta(1, 1)\ny ~ Bernoulli(h)\nask mean(h)\nobserve y = 1\nask mean(h)\nobserve y = 0\nask sd(h)"
    sheet = words_of(sb.exercises(text, 1)[0].sheet)
    places = [sheet.index(words) for words in ("(1) Find the prior mean", "y = 1", "(2)", "y = 0", "(3)")]
    assert places == sorted(places)


def test_a_sheet_defines_only_the_families_that_books_differ_on():
    assert "Γ" not in words_of(sb.exercises("arrivals", 1)[0].sheet)
    sheet = words_of(sb.exercises("v ~ InverseGamma(3, scale=2)\ny ~ Normal(0, variance=v)", 1)[0].sheet)
    assert "b^a/Γ(a)" in sheet and "shape" not in sheet and "π" not in sheet


@pytest.mark.parametrize(("numbers", "written"), [("auto", "0.005"), ("fractions", "1/200")])
def test_a_sheet_writes_numbers_as_its_key_does(numbers, written):
    (variant,) = sb.exercises("screening", 1, numbers=numbers)
    assert written in words_of(variant.sheet) and written in words_of(variant.key)


def test_a_key_ends_with_each_answer_by_its_number():
    key = words_of(sb.exercises(f"vary n in [7]\nvary k in [2]\n{BINOMIAL}ask posterior(h)", 1)[0].key)
    assert "(1) The posterior mean of h is 1/3 ≈ 0.3333. (2) The posterior distribution of h is Beta(3, 6)." in key


@pytest.mark.parametrize("working", ["short", "full"])
def test_a_key_lists_its_answers_once(working):
    assert sb.exercises("coin", 1, working=working)[0].key.text().count("Answers") == 1


def test_the_csv_has_no_live_formula():
    template = 'vary w in ["=1+1", "@x", "-a", " +b"]\ns ~ Point(w)\nx ~ Point(-1/4)\nask mode(s)\nask mean(x)'
    rows = rows_of(sb.exercises(template, 4))
    assert {row["w"] for row in rows} == {row["answer 1"] for row in rows} == {"'=1+1", "'@x", "'-a", "' +b"}
    assert (rows[0]["answer 2"], rows[0]["decimal 2"]) == ("'-1/4", "-0.25")


@pytest.mark.parametrize("name", ["answers.csv", "key-01.tex", "sheet-99.pdf"])
def test_nothing_is_overwritten_or_mixed_in(name, tmp_path, capsys):
    (tmp_path / name).write_text("mine")
    assert exit_code(["exercises", "coin", "--out", str(tmp_path)]) == 2
    assert name in capsys.readouterr().err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [(name, "mine")]


@pytest.mark.parametrize("failure", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_set_leaves_nothing(failure, tmp_path, monkeypatch):
    real = Path.open

    def failing(path, *arguments, **options):
        if path.name == "answers.csv":
            raise failure
        return real(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", failing)
    assert exit_code(["exercises", "coin", "--variants", "2", "--out", str(tmp_path / "new" / "set")]) in (2, 130)
    assert not list(tmp_path.iterdir())


def test_a_copied_template_gives_the_same_files(tmp_path, capsys):
    assert exit_code(["exercises", "dice", "--show"]) == 0
    (tmp_path / "mine.bayes").write_text(capsys.readouterr().out, "utf-8")
    sets = []
    for index, source in enumerate(("dice", str(tmp_path / "mine.bayes"))):
        out = tmp_path / str(index)
        assert exit_code(["exercises", source, "--variants", "2", "--seed", "7", "-f", "json", "--out", str(out)]) == 0
        sets.append({path.name: path.read_bytes() for path in out.iterdir()})
    assert sets[0] == sets[1]
    assert sorted(sets[0]) == ["answers.csv", "key-01.json", "key-02.json", "sheet-01.json", "sheet-02.json"]
    assert exit_code(["verify", str(tmp_path / "0" / "key-01.json")]) == 0


def test_the_listing_names_each_template(capsys):
    assert exit_code(["exercises"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[:5]] == list(shipped())


@pytest.mark.parametrize("name", shipped())
def test_a_shipped_template_compiles(name, tmp_path, need_program):
    sheet, key, *_ = sb.exercises(name, 2).save(tmp_path)
    assert "Questions" in compiled_text(sheet, need_program)
    assert "Checked by symbayes" in compiled_text(key, need_program)


def test_a_terminal_gets_a_progress_bar(tmp_path):
    ours, theirs = pty.openpty()
    command = [sys.executable, "-c", "from symbayes.cli import main; main()", "exercises", "coin", "--variants", "3"]
    subprocess.run(command, stderr=theirs, cwd=tmp_path, env=os.environ | {"TERM": "xterm"}, check=True)
    assert "100%" in os.read(ours, 65536).decode(errors="replace")
    os.close(ours)
    os.close(theirs)


def test_naive_bayes_answers_match_counting_the_other_rows():
    table = list(csv.DictReader(io.StringIO(GOLF.read_text())))
    classifier = sb.NaiveBayes(alpha=1, ignore=["Temperature", "Humidity"])
    for row in rows_of(sb.exercises(GOLF, 4, target="Play", classifier=classifier)):
        others = list(table)
        held, scores = others.pop(int(row["row"]) - 1), {}
        for label in ("No", "Yes"):
            same = [other for other in others if other["Play"] == label]
            scores[label] = Fraction(len(same))
            for column, levels in (("Outlook", 3), ("Wind", 2)):
                scores[label] *= Fraction(sum(other[column] == held[column] for other in same) + 1, len(same) + levels)
        assert Fraction(row["answer 1"]) == scores["No"] / sum(scores.values())


def test_a_naive_bayes_sheet_is_blank_and_its_key_is_filled(tmp_path, need_program):
    command = ["exercises", str(GOLF), "--target", "Play", "--class-prior", "Yes=4/5,No=1/5", "--variants", "1"]
    for name in ("latex", "json"):
        assert exit_code([*command, "-f", name, "--out", str(tmp_path / name)]) == 0
    sheet, key = (compiled_text(tmp_path / "latex" / f"{stem}-01.tex", need_program) for stem in ("sheet", "key"))
    assert "4/5 for Yes" in sheet
    assert "≈" not in sheet and "≈" in key
    assert "___" not in key
    data = json.loads((tmp_path / "json" / "sheet-01.json").read_text())
    assert (len(data["problem"]["rows"]), data["steps"], data["answers"]) == (27, [], [])
    assert "Play" not in data["problem"]["classify"]
    assert exit_code(["verify", str(tmp_path / "json" / "key-01.json")]) == 0


def test_a_row_that_rules_out_every_class_is_redrawn():
    table = {"a": list("xxyyx"), "b": list("ppqqq"), "c": list("AABBA")}
    classifier = sb.NaiveBayes(alpha=0)
    assert {row["row"] for row in rows_of(sb.exercises(table, 2, target="c", classifier=classifier))} < set("1234")
    with pytest.raises(InputError, match=r"(?s)only 2 are possible.*Every class scores 0"):
        sb.exercises(table, 3, target="c", classifier=classifier)


def test_a_table_too_long_to_print_is_refused():
    with pytest.raises(LimitExceeded, match="limit"):
        sb.exercises({"a": list("xy") * 200, "c": list("AB") * 200}, 1, target="c")
