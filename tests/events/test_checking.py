"""The checker refutes a wrong part, a part for another question, and wrong arithmetic."""

import json
from dataclasses import replace

import pytest
from sympy import Rational

import symbayes as sb
from symbayes.budget import allowance
from symbayes.language.parsing import parse_model
from symbayes.model import parts
from symbayes.saved.worker import examine
from symbayes.solver.pages.problem import normalise
from symbayes.solver.parts.solve import solve_model
from symbayes.solver.solve import solve
from symbayes.steps.nodes import Rounded
from symbayes.verdicts import StepRefuted, check

URNS = """
X ~ Bernoulli(1/3)
Y ~ Bernoulli(if X = 1 then 1/4 else 3/5)
ask mean(Y | X = 0)
ask P(X = 1) / P(Y = 1)
ask odds(X | Y)
ask variance(Y | X = 1)
"""


def findings(data):
    found = {}
    examine(json.dumps(data).encode(), "saved.json", lambda **more: found.update(more), crosscheck=True)
    return found


@pytest.fixture
def saved():
    return json.loads(sb.derive(URNS).json())


def test_a_saved_model_in_parts_is_accepted(saved):
    found = findings(saved)
    assert found["status"] == "proved"
    assert [answer["exact"] for answer in found["answers"]] == ["3/5", "20/29", "5/24", "3/16"]
    assert "values" not in found["crosscheck"]


def reworded(old, new):
    def change(data):
        assert old in data["problem"]["model"]
        data["problem"]["model"] = data["problem"]["model"].replace(old, new)
        for answer in data["answers"]:
            answer["ask"] = answer["ask"].replace(old, new)

    return change


def in_part(index, **changes):
    return lambda data: data["problem"]["parts"][index].update(changes)


def in_answer(index, **changes):
    return lambda data: data["answers"][index].update(changes)


def swap_parts(data):
    _, first, second = data["problem"]["parts"]
    first["questions"], second["questions"] = second["questions"], first["questions"]


def wrong_in_a_part(data):
    for answer in (data["problem"]["parts"][1]["answers"][0], data["answers"][0]):
        answer["exact"] = "1/4"


def wrong_throughout(old, new):
    """Every step that joins the parts, and the answers, agree on a wrong number."""

    def change(data):
        joining = data["steps"][sum(part["steps"] for part in data["problem"]["parts"]) :]
        entries = [e for e in (*joining, *data["answers"]) if old in (e.get("after"), e.get("before"), e.get("exact"))]
        assert entries
        for entry in entries:
            entry.update({key: new for key in ("before", "after", "exact") if entry.get(key) == old})

    return change


FAULTS = {
    "another condition": reworded("X = 0", "Y = 0"),
    "another operation": reworded("P(X = 1)/P(Y = 1)", "P(X = 1)*P(Y = 1)"),
    "another prior": reworded("1/3", "1/2"),
    "no parts": lambda data: data["problem"].pop("parts"),
    "a part left out": lambda data: data["problem"]["parts"].pop(),
    "a condition left out": in_part(1, conditioned=False, fixed=[]),
    "a condition added": in_part(0, conditioned=True),
    "a value that is not given": in_part(0, fixed=["X"]),
    "parts swapped": swap_parts,
    "a wrong answer in a part": wrong_in_a_part,
    "an answer that is not its part's": in_answer(0, exact="1/4"),
    "a wrong quotient": in_answer(1, exact="29/20"),
    "a wrong decimal": in_answer(1, rounded="0.7", decimal="0.7"),
    "a wrong term": wrong_throughout("29/60", "1/2"),
    "wrong arithmetic": wrong_throughout("20/29", "21/29"),
    "wrong odds": wrong_throughout("5/24", "5/29"),
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_refuted(saved, fault):
    FAULTS[fault](saved)
    assert findings(saved)["status"] == "refuted"


def test_wrong_digits_of_arithmetic_with_no_closed_form_are_refuted():
    derivation = solve_model(parse_model("h ~ Beta(3, 9)\nask median(h)/mean(h)")).derivation
    (answer,) = derivation.answers
    assert (answer.exact, answer.decimal, check(derivation).status.value) == (None, Rounded("0.9431"), "enclosed")
    for wrong in (replace(answer, decimal=Rounded("0.9432")), replace(answer, exact=Rational(9431, 10000))):
        with pytest.raises(StepRefuted):
            check(replace(derivation, answers=(wrong,)))


@pytest.mark.parametrize(
    "question", ["evidence(| h > 1/2)", "bayes_factor(h > 3/4 | h > 1/2)", "density(h, 1 | h > 1/2)"]
)
def test_steps_that_ignore_a_condition_are_refuted(question):
    model = parse_model(f"h ~ Beta(1, 1)\ny ~ Bernoulli(h)\nobserve y = 1\nask {question}")
    ignoring = solve(replace(model, questions=(replace(model.questions[0], condition=None),))).derivation
    assert check(ignoring).status.value == "proved"
    with pytest.raises(StepRefuted, match="a part of its own"):
        check(replace(ignoring, problem=model))


def test_a_solver_that_puts_in_the_wrong_value_is_refuted(monkeypatch):
    def for_another(part, model, plain):
        return parts.model_of(part, model, [replace(q, condition=other.questions[0].condition) for q in plain])

    model, other = (parse_model(f"a ~ Uniform(0, 2)\nb ~ Uniform(0, a)\nask mean(b | a = {n})") for n in (1, 2))
    monkeypatch.setattr("symbayes.solver.parts.joining.model_of", for_another)
    with pytest.raises(StepRefuted):
        check(solve_model(model).derivation)


DICE = "d[i] ~ DiscreteUniform(1, 6) for i in 1..8\nobserve sum(d) = 30\n"


@pytest.mark.parametrize(
    "fault",
    [reworded("d[2] = 6", "d[2] = 5"), in_answer(0, exact="24/7"), wrong_throughout("48/7", "47/7")],
    ids=["another condition", "no arithmetic", "wrong arithmetic"],
)
def test_a_fault_over_elimination_is_refuted(fault):
    data = json.loads(sb.derive(DICE + "ask 2 mean(d[1] | d[2] = 6)").json())
    assert any(step["rule"] == "eliminate" for step in data["steps"])
    assert findings(data)["answers"][0]["exact"] == "48/7"  # the other seven dice share 24 equally
    fault(data)
    assert findings(data)["status"] == "refuted"


def test_an_evidence_over_elimination_cannot_leave_out_its_condition():
    data = json.loads(sb.derive(DICE + "ask 2 evidence(| d[2] = 6)").json())
    assert findings(data)["status"] == "proved"
    in_part(0, conditioned=False)(data)
    assert findings(data)["status"] in ("refuted", "unchecked")


def test_the_parts_share_one_limit_on_time(monkeypatch):
    deadlines = []

    def noting(sheet):
        deadlines.append(allowance.get())
        normalise(sheet)

    monkeypatch.setattr("symbayes.solver.solve.normalise", noting)
    sb.derive(URNS, working="full")
    assert len(deadlines) == 3 and len(set(deadlines)) == 1
