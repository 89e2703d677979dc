"""The checker refuses a page whose producer errs, however consistently."""

import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from sympy import Integer

import symbayes as sb
from symbayes.api.naive_bayes_results import Explanation
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.confusion import Confusion, problem_from_data
from symbayes.model.naive_bayes.counts import Counts, Kind, Tally
from symbayes.model.naive_bayes.exact_array import ExactArray
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes import scores, smoothing
from symbayes.naive_bayes.cells import Levels, Numbers
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages import explanation, factors, results, scored_row
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.steps.nodes import Rounded, add
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Relation, Rule
from symbayes.verdicts import check

TABLE = {
    "sky": ["sun", "sun", "rain", "fog", "rain"],
    "heat": [20, 25.5, 11, 11, 30],
    "note": ["a b c d e f", "g h i j k l", "a a m", "m n", "b"],
    "y": ["yes", "yes", "no", "no", "yes"],
}
ROW = {"sky": "rain", "heat": 11, "note": "a m m"}


def model(kind="words", **options):
    return sb.NaiveBayes(kinds={"note": kind}, **options).fit(TABLE, "y")


def pages():
    nb = model("word-presence")
    made = nb.derivation(), nb.explain(ROW), model().explain({"sky": "sun", "note": "a a"}), nb.evaluate(TABLE)
    return [result.checked.derivation for result in made]


def wrapped(owner, name, change):
    original = getattr(owner, name)
    return owner, name, lambda *arguments, **options: change(original(*arguments, **options))


@pytest.mark.parametrize(
    "fault",
    [
        wrapped(smoothing.ProbabilityTable, "entry", lambda entry: entry._replace(alphas=entry.alphas + 1)),
        wrapped(smoothing.ProbabilityTable, "entry", lambda entry: entry._replace(count=entry.count + 1)),
        wrapped(smoothing.Normals, "_usable", lambda normal: normal._replace(variance=2 * normal.variance)),
        wrapped(smoothing.Normals, "_usable", lambda normal: normal._replace(mean=normal.mean + 1)),
        wrapped(smoothing.Normals, "within", lambda within: (within[0], within[1] + 1)),
        (Counts, "total_weight", property(lambda _: Fraction(6))),
        (Tally, "observed", property(lambda tally: tally.rows + tally.rows)),
        wrapped(ExactArray, "at", lambda number: number + 1),
        wrapped(ExactArray, "sum", lambda total: total + total),
        (scored_row, "prior_form", lambda *_: Integer(1) / 2),
        wrapped(explanation, "chosen", lambda best: [1 - best[0]]),
        wrapped(explanation, "chosen", lambda _: [0, 1]),
    ],
)
def test_a_fault_in_the_producer_is_refuted(monkeypatch, fault):
    monkeypatch.setattr(*fault)
    with pytest.raises(sb.CheckFailed):
        model().explain(ROW)


@pytest.mark.parametrize("kind", ["words", "word-presence"])
def test_a_factor_dropped_throughout_is_refuted(monkeypatch, kind):
    _, _, fewer = wrapped(scores, "occurrences", lambda found: list(found)[:-1])
    monkeypatch.setattr(scores, "occurrences", fewer)
    monkeypatch.setattr(factors, "occurrences", fewer)
    with pytest.raises(sb.CheckFailed, match="definition"):
        model(kind).explain({"note": "a m"})


@pytest.mark.parametrize("total", ["correct", "total", "tested", "predicted"])
def test_a_wrong_total_of_the_confusion_table_is_refuted(monkeypatch, total):
    def faulty(confusion):
        margins = Margins(confusion)
        if total in ("correct", "total"):
            setattr(margins, total, getattr(margins, total) + 1)
        else:
            getattr(margins, total)["no"] += 1
        return margins

    monkeypatch.setattr(results, "Margins", faulty)
    with pytest.raises(sb.CheckFailed, match="is wrong"):
        model().evaluate(TABLE)


def test_a_pair_dropped_from_the_confusion_table_is_refuted(monkeypatch):
    pairs = Confusion.pairs.func
    monkeypatch.setattr(Confusion, "pairs", property(lambda confusion: dict(list(pairs(confusion).items())[1:])))
    with pytest.raises(sb.CheckFailed, match="definition"):
        model().evaluate(TABLE)


def test_wrong_priors_are_refuted(monkeypatch):
    monkeypatch.setattr(smoothing.Fitted, "priors", property(lambda _: (Fraction(1, 2), Fraction(1, 2))))
    with pytest.raises(sb.CheckFailed):
        model().derivation()
    with pytest.raises(sb.CheckFailed):
        model().explain({"sky": "rain"})


def test_a_tie_must_be_reported(monkeypatch):
    monkeypatch.setattr(*wrapped(explanation, "chosen", lambda best: best[:1]))
    page = sb.NaiveBayes().fit({"p": [1, 0], "q": [1, 0], "y": ["a", "b"]}, "y")
    with pytest.raises(sb.CheckFailed):
        page.explain({"p": 0, "q": 1})


def test_each_step_is_refuted_when_it_is_made_false():
    for page in pages():
        for index, step in list(enumerate(page.steps))[::3]:
            if step.rule is Rule.INEQUALITY:
                wrong = step._replace(relation=Relation.LESS)
            else:
                wrong = step._replace(after=Rounded("0.1234") if step.rule is Rule.ENCLOSURE else Integer(77))
            steps = (*page.steps[:index], wrong, *page.steps[index + 1 :])
            with pytest.raises(sb.CheckFailed, match=f"Step {index + 1} "):
                check(replace(page, outline=(Unshown(steps),)))


def test_false_answers_and_other_problems_are_refuted():
    page = model().explain(ROW).checked.derivation
    no, yes, choice = page.answers
    other_row = replace(page.problem, row={**page.problem.row, "sky": {"sun": Fraction(1)}})
    for wrong in (
        replace(page, answers=(replace(no, exact=add(yes.exact, Integer(2))), yes, choice)),
        replace(page, answers=(replace(no, decimal=yes.decimal), yes, choice)),
        replace(page, answers=(no, yes, replace(choice, exact=names.label("yes")))),
        replace(page, answers=(no, yes)),
        replace(page, problem=other_row),
        replace(page, problem=replace(page.problem, settings=Settings(Fraction(2)))),
    ):
        with pytest.raises(sb.CheckFailed):
            check(wrong)


def test_a_problem_survives_json():
    for page in pages():
        problem = problem_from_data(json.loads(json.dumps(page.problem.saved())))
        assert problem == page.problem


@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (Kind.BERNOULLI, Settings((Fraction(1), Fraction(1, 2), Fraction(2)))),
        (Kind.MULTINOMIAL, Settings((Fraction(1), Fraction(1, 2), Fraction(2)))),
        (Kind.MULTINOMIAL, Settings(complement=True)),
        (Kind.MULTINOMIAL, Settings(complement=True, normalised=True)),
        (Kind.GAUSSIAN, Settings(variance="population", added_variance=Fraction(1, 100))),
    ],
)
def test_the_settings_of_the_estimators_are_checked(kind, settings):
    values = Numbers(np.array([[1, 0, 1], [1, 1, 0], [0, 0, 1], [0, 1, 1]]), range(3))
    fitted = Fitted(count({"X": values}, {"X": kind}, Levels(np.array([0, 0, 1, 2]), [0, 1, 2])), settings)
    found = Explanation(fitted, {"X": Numbers(np.array([[1, 0.5, 0]]), range(3))})
    assert found.status != "unchecked"
    assert found.prediction == 0
