"""A message names an option as its reader would type it: as a flag in the shell, and as a keyword in Python."""

import ast
import pickle
import re
from pathlib import Path

import pytest

import symbayes as sb
from symbayes.cli.app import exit_code
from symbayes.options import Message

DAYS = {"sky": ["Sun", "sun", "rain"], "day": [1, 2, 3], "play": ["yes", "yes", "no"]}
NUMBERED = {"id": range(12), "play": ["yes", "no"] * 6}
NOT_IN_PYTHON = {"--column", "--scheduler", "--save"}
SPELLERS = {"option", "choice", "for_column", "together", "NO_HEADER", "LEAVE_ONE_OUT"}


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sb.coin("HT" * 10_001, steps="all"), 'Use steps="auto"'),
        (lambda: sb.coin("10 10"), "Write heads=10, tails=10, or"),
        (lambda: sb.simulate(10**8), "tosses=100000000 is past"),
        (lambda: sb.coin("H", prior="6q"), "prior=: Unknown name q"),
        (lambda: sb.NaiveBayes(class_prior="even"), "class_prior= must be"),
        (lambda: sb.NaiveBayes().fit(DAYS, "play"), 'case="fold"'),
        (lambda: sb.NaiveBayes().fit(NUMBERED, "play"), 'holds identifiers. kinds={"COL": "'),
        (lambda: sb.NaiveBayes(ignore="play").fit(DAYS, "play"), "named by target= and ignore="),
        (lambda: sb.NaiveBayes(kinds={"day": "bernoulli"}, case="fold").fit(DAYS, "play"), 'cuts={"day": 0}'),
        (
            lambda: sb.NaiveBayes(case="fold").fit(DAYS, "play").evaluate(),
            "folds=K, leave_one_out=True, or fit with train_rows=N.",
        ),
    ],
)
def test_python_is_told_of_keywords(call, words):
    with pytest.raises(sb.InputError) as refusal:
        call()
    said = str(pickle.loads(pickle.dumps(refusal.value)))
    assert words in said and "--" not in said


def test_so_is_a_warning():
    model = sb.NaiveBayes(alpha=0).fit({"a": ["x", "y"], "b": ["x", "y"], "c": ["yes", "no"]}, "c")
    with pytest.warns(UserWarning, match="An alpha= above 0"):
        model.predict([{"a": "x", "b": "y"}])


def test_the_shell_is_told_of_flags(capsys):
    assert exit_code(["coin", "10", "10"]) == 2
    assert "Write --heads 10 --tails 10" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: sb.NaiveBayes().fit(DAYS, "my --steps all"), '"my --steps all"'),
        (lambda: sb.NaiveBayes(class_prior="it is --alpha"), "not 'it is --alpha'"),
        (lambda: sb.derive(Path("--steps.bayes")), "Cannot read --steps.bayes"),
        (lambda: sb.derive(Path("my --steps all")), "Cannot read my --steps all"),
        (lambda: sb.NaiveBayes(class_prior={"a --seed 1": "x"}), "The class_prior= of a --seed 1 must"),
        (lambda: sb.derive(Path("old--steps")), "Cannot read old--steps"),
        (lambda: sb.derive("seed = 1/2\nx ~ Point(1)\nobserve x = [1: --seed]"), "or more, not --seed."),
    ],
)
def test_the_users_own_text_is_kept(call, words):
    with pytest.raises(sb.InputError) as refusal:
        call()
    assert words in str(refusal.value)


def test_no_message_spells_an_option_for_itself():
    """A flag in plain text, or an option in an f-string, would reach Python as a flag."""
    package = Path(sb.__file__).parent
    own_flags = ("cli", "magic.py", "pandoc.py", "word.py", "html.py", "supervisor.py", "worker.py")
    flags, formatted = set(), []
    for path in package.rglob("*.py"):
        if set(path.relative_to(package).parts).isdisjoint(own_flags) and path != package / "options.py":
            nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
            docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
            texts = (str(node.value) for node in nodes if isinstance(node, ast.Constant) and node not in docstrings)
            flags.update(re.findall(r"--[a-z][a-z-]+", " ".join(texts)))
            imports = (node for node in nodes if isinstance(node, ast.ImportFrom) and node.module == "symbayes.options")
            spellers = SPELLERS & {alias.name for node in imports for alias in node.names}
            fields = (part for node in nodes if isinstance(node, ast.FormattedValue) for part in ast.walk(node))
            formatted += [path.name for part in fields if isinstance(part, ast.Name) and part.id in spellers]
    assert (flags, formatted) == (NOT_IN_PYTHON, [])


def test_the_suite_notices_a_message_that_is_formatted():
    with pytest.raises(pytest.fail.Exception):
        format(Message("--seed", "seed="))
