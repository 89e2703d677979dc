import json
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import symbayes as sb
from symbayes import strategies
from symbayes.cli.app import exit_code
from symbayes.saved.writing import problem_data
from tests.checker.saved import MAKERS, saved, verified

FORMAT_1, FORMAT_2 = (Path(__file__).parent / f"format_{version}" for version in (1, 2))
MODELS = Path(__file__).parents[1] / "solver" / "models"
kinds = st.sampled_from(list(MAKERS))


def changed(kind, path, value):
    data = place = saved(kind)
    *outer, last = (int(key) if key.isdecimal() else key for key in path.split("/"))
    for key in outer:
        place = place[key]
    place[last] = value
    return data


def run(tmp_path, content, *options):
    path = tmp_path / "saved.json"
    path.write_bytes(content if isinstance(content, bytes) else json.dumps(content).encode())
    return exit_code(["verify", str(path), *options])


@pytest.mark.parametrize("kind", MAKERS)
def test_what_is_saved_is_accepted(kind):
    found = verified(saved(kind))
    assert (found.fault, found.status) == (None, saved(kind)["status"])


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("folder", [FORMAT_1, FORMAT_2], ids=["format 1", "format 2"])
def test_files_of_every_format_still_open(kind, folder):
    assert verified(json.loads((folder / f"{kind}.json").read_text())).fault is None


@pytest.mark.parametrize("name", ["guarded-value", "guarded-event"])
def test_format_1_cut_ranges_for_a_part_that_has_no_weight(name):
    assert verified(json.loads((FORMAT_1 / f"{name}.json").read_text())).fault is None


def test_a_variable_may_share_the_name_of_a_sums_index():
    solution = sb.derive("j ~ Normal(0, sd=1)\na ~ Beta(4000, 3000)\nb ~ Beta(6000, 5000)\nask P(a > b)", digits=4)
    assert verified(json.loads(solution.json())).fault is None


SHARE = "a ~ Gamma(3, rate=2)\nb ~ Gamma(4, rate=2)\nask mean(a/(a + b))"


@pytest.mark.parametrize(
    ("model", "key", "old", "new"),
    [
        ("p ~ Dirichlet([3, 2, 4])\nask mode(p)", "after", "Listing(1/3, 1/6, 1/2)", "Listing(1/6, 1/3, 1/2)"),
        (SHARE, "using", "change(u", "change(a"),
    ],
)
def test_a_changed_order_or_variable_is_refuted(model, key, old, new):
    data = json.loads(sb.derive(model).json())
    assert verified(data).fault is None
    number, step = next((n, step) for n, step in enumerate(data["steps"], 1) if old in str(step[key]))
    step[key] = new if key == "after" else [hint.replace(old, new) for hint in step[key]]
    found = verified(data)
    assert (found.status, found.bad_step) == ("refuted", number)


def test_data_that_depend_on_no_parameter_have_an_evidence():
    saved_data = json.loads(sb.derive("y ~ Binomial(2, 1/3)\nobserve y = 1").json())
    assert (saved_data["answers"][0]["exact"], verified(saved_data).fault) == ("4/9", None)


def test_a_long_run_made_from_one_pattern_verifies_step_by_step():
    assert verified(json.loads(sb.coin("HHT" * 25, steps="all", digits=4).json())).status == "proved"


COINS = [
    "HHTHTTHHHTHHTHHT",
    "--heads 600000000 --tails 400000000 --ask sd(h)",
    "--heads H --tails T --ask variance(h)",
    "HTT --prior Beta(1/2,1/2) --ask P(h>1/2)",
    "HTT --prior 1+h^2 --ask mode(h)",
    "HHTH --prior Triangular(0,1/2,1)",
    "HH --prior Point(1/3)",
]


@pytest.mark.parametrize(
    "arguments",
    [["coin", *line.split()] for line in COINS] + [["derive", str(path)] for path in sorted(MODELS.glob("*.bayes"))],
)
def test_worked_problems_verify(arguments, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert exit_code([*arguments, "-o", "saved.json"]) == 0
    assert verified(json.loads(Path("saved.json").read_text())).fault is None


def test_only_the_checker_is_imported():
    program = (
        "import sys, pathlib, symbayes.cli.verify, symbayes.saved.worker as worker\n"
        f"for path in pathlib.Path({str(FORMAT_2)!r}).iterdir():\n"
        "    found = {}; worker.examine(path.read_bytes(), '', found.update); assert 'summary' in found\n"
        "print(*sys.modules)"
    )
    modules = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    assert "symbayes.checker.naive_bayes.premises" in modules
    assert [name for name in modules if name.startswith(("symbayes.solver", "symbayes.naive_bayes"))] == []


def test_the_problem_shown_is_the_problem_solved(tmp_path, capsys):
    data = changed("coin", "title", "A fair coin")
    data["problem"]["model"] += "# a fair coin\n"
    data["steps"][0]["reason"] = "a fair coin"
    assert run(tmp_path, data) == 0
    shown = capsys.readouterr().out
    assert "fair" not in shown
    assert all(line in shown for line in ("h ~ Beta(1, 1)", "toss = [1, 1, 0]", "P(h > 1/2) = 11/16", "Accepted"))


def test_claims_are_marked_again_and_shown():
    found = verified(saved("claims"))
    assert "wrong: mean(h) = 0.9\n" in found.text()
    report = json.loads(found.json())
    assert [claim["verdict"] for claim in report["claims"]] == ["wrong", "rounded", "right"]
    assert report["not_checked"] == ["title", "claims.mistake", "claims.note"]


def test_the_first_bad_step_is_named(tmp_path, capsys):
    assert run(tmp_path, changed("coin", "steps/1/after", "2"), "-f", "json") == 1
    printed = capsys.readouterr()
    report = json.loads(printed.out)
    assert (report["status"], report["bad_step"], report["answers"]) == ("refuted", 2, [])
    assert printed.err.startswith("Step 2 (algebra) is wrong")


def test_endless_arithmetic_is_cut_short(tmp_path):
    path, endless = tmp_path / "saved.json", "Sum(Sum(Sum(log(i + k + m), (i, 1, 290)), (k, 1, 290)), (m, 1, 290))"
    path.write_text(json.dumps(changed("coin", "steps/1/after", endless)))
    found = sb.verify(path, seconds=1)
    assert (bool(found), found.status, found.bad_step) == (False, "unchecked", 2)


def test_a_step_that_cannot_be_decided_is_not_accepted():
    found = verified(changed("coin", "steps/1/after", "Integral(1, (z, 0, 1))"))
    assert (found.accepted, found.status, found.bad_step) == (False, "unchecked", 2)


@settings(max_examples=2 * settings().max_examples)
@given(kinds, st.integers(0, 10**6), st.sampled_from(["({}) + 1", "({}) - 1/10**30", "({}) + pi"]), st.booleans())
def test_a_false_step_is_named_however_far_it_is_carried(kind, position, lie, is_carried):
    data = saved(kind)
    steps = data["steps"]
    index = position % len(steps)
    assume(steps[index]["relation"] == "=" and not steps[index]["before"].startswith(("C_", "K_")))
    last, steps[index]["after"] = steps[index]["after"], lie.format(steps[index]["after"])
    for step in steps[index + 1 :] if is_carried else ():
        if step["before"] != last:
            break
        last, step["before"], step["after"] = step["after"], lie.format(step["before"]), lie.format(step["after"])
    for answer in data["answers"] if is_carried else ():
        answer["exact"] = lie.format(last) if answer["exact"] == last else answer["exact"]
    assert verified(data).bad_step == index + 1


@given(strategies.tosses(min_size=1, max_size=5), st.integers(0, 4), st.booleans())
def test_a_flawless_solution_of_another_problem_is_refuted(tosses, place, is_the_prior):
    place %= len(tosses)
    flipped = tosses[:place] + "HT".replace(tosses[place], "") + tosses[place + 1 :]
    other = sb.coin(tosses, prior="Beta(2, 1)", digits=4) if is_the_prior else sb.coin(flipped, digits=4)
    data = json.loads(other.json()) | {"problem": problem_data(sb.coin(tosses).model)}
    found = verified(data)
    assert found.status == "refuted"
    assert "(definition) is wrong: the model gives it another value" in found.fault


@pytest.mark.parametrize(
    ("kind", "path", "lie"),
    [
        ("coin", "answers/0/exact", "12*h*(1 - h)**2"),
        ("coin", "answers/0/family", "Beta(2, 3)"),
        ("coin", "answers/0/law", "Beta(2, 3)"),
        ("coin", "answers/0/decimal", "0.5"),
        ("coin", "answers/1/exact", "2/3"),
        ("coin", "answers/1/decimal", "0.7"),
        ("coin", "answers/1/rounded", "0.7"),
        ("coin", "answers/1/ask", "mode(h)"),
        ("coin", "answers/2/ask", "P(h > 0.6)"),
        ("coin", "answers/2/ask", "the chance of heads"),
        ("coin", "answers", []),
        ("coin", "updates/1/evidence", "1/2"),
        ("coin", "updates/1/posterior", "2*h"),
        ("coin", "updates/2/observed", "H"),
        ("coin", "updates", []),
        ("coin", "prediction", "H"),
        ("coin", "steps/0/status", "enclosed"),
        ("simulated", "updates/3/observed", "12 heads and 1 tail"),
        ("priors", "answers/4/exact", "1/2"),
        ("priors", "updates", []),
        ("model", "answers/3/status", "proved"),
        ("model", "answers/3/decimal/0/1", "2"),
        ("model", "status", "proved"),
        ("model", "identities", []),
        ("labels", "answers/1/exact", "Symbol('\"ill\"')"),
        ("claims", "claims/0/verdict", "right"),
        ("claims", "claims/0/verdict", "undecided"),
        ("claims", "claims/1/verdict", "right"),
        ("claims", "claims/2/verdict", "wrong"),
        ("claims", "claims/0/claimed", "0.6"),
        ("claims", "claims/0/ask", "mode(h)"),
        ("claims", "claims/0/correct/exact", "9/10"),
        ("claims", "claims/0/correct/decimal", "0.9"),
        ("claims", "claims", []),
        ("coin", "claims", [{"verdict": "right"}]),
        ("priors", "claims", []),
        ("theorem", "steps", []),
        ("nb-fit", "rows", 3),
        ("nb-fit", "priors/Yes", "1/2"),
        ("nb-fit", "tables/Outlook/Yes/sunny", "1/2"),
        ("nb-fit", "tables/Humidity/No/variance", "1"),
        ("nb-fit", "kinds/Outlook", "gaussian"),
        ("nb-explain", "prediction", "Maybe"),
        ("nb-explain", "tied", ["No", "Yes"]),
        ("nb-explain", "scores/Yes/exact", "1/2"),
        ("nb-explain", "scores/Yes/decimal", "0.5"),
        ("nb-explain", "scores/Maybe", {"exact": "1", "decimal": "1"}),
        ("nb-explain", "posterior/Yes/decimal", "0.99"),
        ("nb-explain", "answers/0/ask", "P(Yes | x)"),
        ("nb-evaluate", "correct", 1),
        ("nb-evaluate", "total", 1),
        ("nb-evaluate", "accuracy", "1/9"),
        ("nb-evaluate", "baseline", "1/9"),
        ("nb-evaluate", "confusion/Yes/No", 99),
        ("nb-evaluate", "precision/Yes", "1/99"),
        ("nb-evaluate", "recall/Yes", "1/99"),
        ("nb-evaluate", "misclassified", [{"true": "Yes", "predicted": "Yes"}]),
    ],
)
def test_a_lie_beside_the_steps_is_refuted(kind, path, lie):
    assert verified(changed(kind, path, lie)).status == "refuted"


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("format_version", 3, "newer"),
        ("format_version", "1", "not a saved derivation"),
        ("problem/kind", "poem", "not a kind of problem"),
        ("problem/model", 'h ~ Beta(1, 1)\ny ~ Bernoulli(h)\nobserve y = column("a.csv", "y")', "may not read another"),
        ("steps", {}, "damaged"),
        ("steps/3/rule", "magic", "in step 4"),
        ("steps/3/after", "__import__('os').getcwd()", "in step 4"),
        ("steps/3/after", "beta(1)", "wrong arguments"),
        ("steps/3/after", "(" * 5000 + "1" + ")" * 5000, "limit"),
        ("answers/1/exact", 0.6, "in answer 2"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_damaged_file_is_bad_input(path, value, message):
    with pytest.raises(sb.InputError, match=message):
        verified(changed("coin", path, value))


@pytest.mark.parametrize(
    "content", [b"\xff\xfe", b"[" * 100_000, b'{"format_version": 1, "format_version": 1}'], ids=len
)
def test_a_foreign_file_exits_2(content, tmp_path, capsys):
    assert run(tmp_path, content) == 2
    assert "Save one with -o solution.json" in capsys.readouterr().err


def _places(data):
    for key, value in data.items() if isinstance(data, dict) else enumerate(data):
        yield data, key
        if isinstance(value, dict | list):
            yield from _places(value)


_NONSENSE = [None, -1, 1.5, True, "", [], {}, [[]], "(1, 2)", "True", "Beta()", "Span(1, 2)", "oo", "9**(9**(9**9))"]


@settings(max_examples=2 * settings().max_examples)
@given(kinds, st.integers(0, 10**6), st.sampled_from(_NONSENSE), st.booleans())
def test_nonsense_anywhere_never_changes_an_accepted_answer(kind, position, nonsense, is_in_the_steps):
    data = saved(kind)
    places = list(_places(data["steps"] if is_in_the_steps else data | {"steps": None}))
    holder, key = places[position % len(places)]
    holder[key] = nonsense
    try:
        found = verified(data)
    except sb.InputError:
        return
    stated = [answer["decimal"] for answer in json.loads(found.json())["answers"]]
    assert stated == ([answer["decimal"] for answer in saved(kind)["answers"]] if found else [])


def test_a_label_cannot_write_on_the_terminal():
    data = saved("nb-evaluate")
    data["problem"]["confusion"].append(["\x1b[2J\nAccepted (proved)", "Yes", "1"])
    shown = verified(data).text()
    assert "\x1b" not in shown
    assert "\nAccepted" not in shown


def test_claims_that_are_no_list_are_damage(tmp_path):
    assert run(tmp_path, saved("model") | {"claims": None}) == 2
