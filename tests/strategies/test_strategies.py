"""The strategies draw valid inputs, reach what they promise, obey their options, and shrink."""

import pickle
import re
import subprocess
import sys
from contextlib import suppress
from fractions import Fraction

import pytest
from hypothesis import Phase, find, given, settings
from hypothesis.errors import NoSuchExample

import symbayes as sb
from symbayes.strategies import FAMILIES, QUESTIONS, models, priors, tables, tosses
from tests.solver.oracle.posterior import evidence
from tests.solver.oracle.reading import Reader, read

SEARCH = settings(max_examples=2000, derandomize=True, phases=[Phase.generate, Phase.shrink])


@given(tosses(), priors())
def test_any_prior_takes_any_tosses(seen, prior):
    assert sb.coin(seen, prior=prior).status in ("proved", "enclosed")


@pytest.mark.filterwarnings("ignore:A tie")
@given(tables() | tables(min_rows=10, max_rows=12, max_columns=2))
def test_any_table_can_be_fitted(table):
    for classifier in (sb.NaiveBayes(), sb.NaiveBayes(kinds=table.kinds)):
        assert classifier.fit(table, target=table.target).classes == tuple(sorted(set(table["class"])))
    assert len(classifier.predict(table.rows)) == len(table["class"])


@given(models(max_questions=1))
def test_the_data_are_possible(model):
    variables, (question,) = read(model)
    assert 0 < evidence(variables, question.data, degree=2) < float("inf")


@given(models(questions=["mean", "P"]))
def test_a_formula_means_what_it_prints(model):
    values = dict(zip(model.variables, (Fraction(k, 4) for k in (1, 4, 2, 6, 3)), strict=False))
    definitions = {name: Reader(body, {}).whole() for name, body in re.findall(r"^(\w+) = (.*)", model, re.MULTILINE)}
    formulas = [argument for question in model.questions for argument in question.arguments]
    formulas += [seen.event for seen in model.observations if seen.event]
    formulas += [part for law in model.variables.values() for part in law.parameters.values() if callable(part)]
    for formula in formulas:
        assert formula(values) == Reader(str(formula), definitions).whole().at(values)
    assert pickle.loads(pickle.dumps(model)).variables == model.variables


def observes(model, family, places):
    """Whether some value is observed at one of a distribution's constant `places`."""
    draws = ((model.variables[seen.variable], value) for seen in model.observations for value in seen.values)
    return any(law.family == family and str(value) in map(str, places(law.parameters)) for law, value in draws)


SLAB = r"(Uniform|Beta|Normal|Exponential|Gamma|Histogram|Triangular)\("
FEATURES = {
    "a mass that moves, beside a density": lambda m: re.search(rf"[yw] ~ Mixture\(Point\([^)]*\b[abd]\b.*, {SLAB}", m),
    "a prior with a spike": lambda m: re.search(rf"a ~ Mixture\(Point.*, {SLAB}", m),
    "a truncation's end": lambda m: observes(m, "Truncated", lambda named: (named["lo"], named["hi"])),
    "a histogram's edge": lambda m: observes(m, "Histogram", lambda named: named["edges"][1:-1]),
    "a moving support": lambda m: re.search(r"[yw] ~ (Uniform|Pareto)\(.*\b[abd]\b", m),
    "censoring": lambda m: any(seen.event for seen in m.observations),
    "a parameter with a parent": lambda m: re.search(r"b ~ .*\ba\b", m),
    "a forecast": lambda m: re.search(r"ask .*\bz\b", m),
    "a definition": lambda m: re.search(r"~ .*\bd\b", m),
    "a condition": lambda m: any(question.given for question in m.questions),
    "a question between data": lambda m: re.search(r"observe.*\nask.*\nobserve", m),
    **{family: lambda m, family=family: re.search(rf"\b{family}\(", m) for family in FAMILIES},
    **{kind: lambda m, kind=kind: f"ask {kind}(" in m for kind in QUESTIONS},
}


def test_the_default_models_reach_every_feature():
    unseen = set(FEATURES)

    def completes(model):
        unseen.difference_update([name for name in unseen if FEATURES[name](model)])
        return not unseen

    with suppress(NoSuchExample):
        find(models(), completes, settings=settings(SEARCH, phases=[Phase.generate], max_examples=5000))
    assert not unseen


@given(
    models(
        families=["Normal", "Table", "Truncated"],
        parameters="discrete",
        questions="sd",
        censoring=False,
        definitions=False,
        forecasts=False,
        max_parameters=1,
        max_observations=1,
        max_questions=1,
    )
)
def test_a_model_keeps_to_its_options(model):
    assert re.fullmatch(r"a ~ Table.*\n(y ~ (Normal|Table|Truncated\(Normal).*\nobserve y = .*\n)?ask sd.*\n", model)


@given(tables(kinds={"age": "gaussian", "sky": "categorical"}, target="y", missing=False, min_rows=3, max_rows=3))
def test_a_table_keeps_to_its_options(table):
    assert list(table) == ["age", "sky", "y"]
    assert [[type(cell) for cell in row.values()] for row in table.rows] == [[float, str]] * 3


def test_a_failure_shrinks_to_a_small_case():
    two_classes = find(tables(), lambda table: len(set(table["class"])) == 2, settings=SEARCH)
    assert two_classes == {"x1": ["u", "u"], "class": ["A", "B"]}
    found = find(models(), lambda model: any(seen.event for seen in model.observations), settings=SEARCH)
    # A first parameter may be left, if the data hang on the second.
    assert re.fullmatch(r"a ~ .*\n(b ~ .*\n)?y ~ .*\nobserve y >= .*\nask mean\(a\)\n", found)


@pytest.mark.parametrize(
    ("strategy", "options", "message"),
    [
        (tosses, {"min_size": 3, "max_size": 2}, "max_size must be a whole number from 3 up"),
        (priors, {"families": "Normal"}, "families has 'Normal'. Choose from Beta"),
        (priors, {"families": ["Table", "Truncated"]}, "Truncated needs a family"),
        (models, {"families": []}, "families is empty"),
        (models, {"families": "Beta", "parameters": "discrete"}, "no discrete family"),
        (models, {"parameters": 2}, "parameters must be"),
        (models, {"questions": "average"}, "Choose from mean"),
        (models, {"max_parameters": 11}, "at most 10"),
        (tables, {"kinds": {"class": "words"}}, "names the target"),
        (tables, {"max_rows": 1.5}, "max_rows must be"),
    ],
)
def test_a_bad_option_is_refused_at_once(strategy, options, message):
    with pytest.raises(sb.InputError, match=message):
        strategy(**options)


def test_without_hypothesis_the_message_gives_the_command():
    code = "import sys; sys.modules['hypothesis'] = None; import symbayes.strategies"
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install 'symbayes[hypothesis]'" in done.stderr
