"""The checker refutes each kind of step, and each answer, where the producer errs; in memory and in a saved file."""

import json
from dataclasses import replace
from functools import cache

import pytest
from sympy import Integer, Rational, S, Symbol

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.solver.parts.solve import solve_model
from symbayes.steps.nodes import Rounded, Span, add, law, mul, node, substitute, vector
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Relation
from symbayes.verdicts import StepRefuted, check
from tests.hierarchy.samples import EIGHT, asking

MODEL = asking(EIGHT, "mean(theta[1])", "interval(mu, 0.9)", "P(tau > 0)")
GROUPS, SHARED, KERNEL, MEAN, INTERVAL, SURE, ESTIMATE = range(7)


@cache
def right():
    return solve_model(parse_model(MODEL), working="short").derivation


def refusal(index=0, problem=MODEL, answers=None, **changes):
    steps = list(right().steps)
    steps[index] = steps[index]._replace(
        **{field: change(getattr(steps[index], field)) for field, change in changes.items()}
    )
    wrong = replace(
        right(), problem=parse_model(problem), outline=(Unshown(tuple(steps)),), answers=answers or right().answers
    )
    with pytest.raises(StepRefuted) as caught:
        check(wrong, audit=lambda _: None)
    return caught.value.index, str(caught.value)


def swapping(old, new):
    return lambda part: (
        tuple(substitute(vector(part), {old: new})) if type(part) is tuple else substitute(part, {old: new})
    )


def test_the_right_steps_pass():
    assert check(right(), audit=lambda _: None).status.value == "enclosed"


@pytest.mark.parametrize(
    ("index", "changes", "why"),
    [
        (GROUPS, {"after": lambda after: mul(S(2), after)}, "not its result times that density"),
        (GROUPS, {"using": lambda u: (law("Normal", [S.Zero, S.One], ["", "variance"]), *u[1:])}, "times that density"),
        (GROUPS, {"using": lambda u: (*u[:3], law("Normal", [S.Zero, S.One], ["", "variance"]))}, "family is wrong"),
        (GROUPS, {"using": swapping(Integer(28), Integer(27))}, "not that of theta_1"),
        (GROUPS, {"using": lambda u: (*u[:2], vector([*u[2], u[2][0]]))}, "one twice"),
        (GROUPS, {"before": swapping(S.NegativeInfinity, Integer(-5))}, "range is not the variable's"),
        (SHARED, {"after": swapping(Symbol("M_mu"), Integer(8))}, "parameters are wrong"),
        (SHARED, {"after": lambda own: law("Normal", own.arguments, ["", "sd"])}, "not the family's own"),
        (SHARED, {"using": swapping(Integer(225), Integer(224))}, "not the sum that it states"),
        (KERNEL, {"after": swapping(Integer(225), Integer(224))}, "a factor is wrong"),
        (KERNEL, {"after": lambda after: mul(*after.args[1:])}, "does not have each factor"),
        (MEAN, {"after": lambda _: Rounded("11.41")}, "digits are wrong"),
        (MEAN, {"after": lambda _: S.Infinity, "relation": lambda _: Relation.EQUAL}, "not exact"),
        (MEAN, {"after": lambda _: Rational(57, 5), "relation": lambda _: Relation.EQUAL}, "not exact"),
        (MEAN, {"using": swapping(Integer(225), Integer(224))}, "another formula"),
        (INTERVAL, {"after": lambda span: node(Span, span.args[0], Rounded("16.00"))}, "digits are wrong"),
        (SURE, {"after": lambda _: S.Half}, "sides differ"),
        (ESTIMATE, {"using": lambda using: (add(using[0], S.One),)}, "does not fit"),
        (ESTIMATE, {"after": lambda _: Rounded("29")}, "sides differ"),
    ],
)
def test_a_wrong_step_is_refuted(index, changes, why):
    found, message = refusal(index, **changes)
    assert found == index and "is wrong" in message and why in message


@pytest.mark.parametrize(
    ("old", "new", "index"),
    [
        ("[28,", "[29,", GROUPS),
        ("[15,", "[14,", GROUPS),
        ("Flat(0, oo)", "Flat(0, 20)", MEAN),
        ("Flat()", "Normal(0, sd=9)", SHARED),
    ],
)
def test_the_steps_of_another_model_are_refuted(old, new, index):
    assert refusal(problem=MODEL.replace(old, new))[0] == index


def test_the_decimal_of_an_exact_answer_is_checked():
    index, message = refusal(-1, after=lambda _: Rounded("0.9"))
    assert index == len(right().steps) - 1 and "sides differ" in message


def test_an_answer_must_be_that_of_its_own_step():
    first, *others = right().answers
    assert "not the steps'" in refusal(answers=(replace(first, decimal=Rounded("11.50")), *others))[1]
    assert "not the steps'" in refusal(answers=(replace(first, exact=Rational(57, 5)), *others))[1]
    assert "another question" in refusal(problem=MODEL.replace("theta[1])", "theta[2])"))[1]


def test_a_saved_hierarchy_is_verified_and_tampering_is_found(tmp_path):
    path = tmp_path / "schools.json"
    sb.derive(asking(MODEL, "sd(mu) / mean(tau)"), digits=6).save(path)
    assert sb.verify(path, crosscheck=True).accepted
    path.write_text(path.read_text("utf-8").replace("11.4003", "11.4004"), "utf-8")
    assert json.loads(path.read_text("utf-8"))["answers"][0]["decimal"] == "11.4004"
    assert sb.verify(path).status == "refuted"
