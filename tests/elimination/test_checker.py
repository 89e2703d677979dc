"""The checker refuses each kind of fault that the producer of an elimination could make."""

import json
import re
from dataclasses import replace

import pytest
from sympy import Mul, Rational

import symbayes as sb
from symbayes.solver.elimination import answers, evaluation, messages, network, rows, summaries, tabulation
from symbayes.steps.nodes import mul, node
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Rule
from symbayes.steps.tables import IntegerTable
from symbayes.verdicts import StepRefuted, check
from tests.checker.saved import verified
from tests.elimination.enumeration import eliminated
from tests.elimination.test_enumeration import SWITCHPOINT

SPRINKLER = """
cloudy ~ Bernoulli(0.4)
sprinkler ~ Bernoulli(if cloudy = 1 then 0.1 else 0.5)
rain ~ Bernoulli(if cloudy = 1 then 0.8 else 0.2)
wet ~ Bernoulli(if sprinkler = 1 and rain = 1 then 0.99 else if sprinkler = 1 or rain = 1 then 0.9 else 0.05)
slip ~ Bernoulli(if rain = 1 then 0.1 else 0.01)
observe wet = 1
"""
RAIN = SPRINKLER + "ask P(rain = 1)"


def wrap(monkeypatch, owner, name, change):
    """Plants a fault: `change` gets the real function and its arguments."""
    real = getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *arguments, **options: change(real, *arguments, **options))


def refuted(text, why):
    with pytest.raises(StepRefuted, match=why):
        eliminated(text)


def test_the_sound_working_passes():
    assert eliminated(RAIN).status.value == "proved"


def test_an_observation_is_dropped(monkeypatch):
    wrap(monkeypatch, messages.Messages, "around", lambda real, *a: [f for f in real(*a) if f.name.head != "L"])
    refuted(
        "a ~ Bernoulli(0.3)\ny ~ Bernoulli((1 + a)/3)\nobserve y = 1\nask P(a = 1)", "leaves out some of the evidence"
    )


def test_an_observation_is_never_read(monkeypatch):
    def forgetful(real, self, declarations, quantity, condition):
        real(self, declarations, quantity._replace(draws=0), condition)
        self.quantity = quantity

    wrap(monkeypatch, network.Network, "__init__", forgetful)
    refuted(RAIN, "leaves out some of the evidence")


def test_a_factor_is_used_twice(monkeypatch):
    wrap(monkeypatch, messages.Messages, "product", lambda real, self, factors: real(self, [*factors, factors[0]]))
    refuted(RAIN, "uses a factor twice")


def test_a_variable_is_wrongly_called_barren(monkeypatch):
    wrap(monkeypatch, messages.Messages, "around", lambda real, self, variables: [
        factor for factor in real(self, variables) if factor is not self.network.priors[0]
    ])  # fmt: skip
    refuted(SPRINKLER.replace("observe wet = 1", "ask P(rain = 1)"), "its own factor|the factor of a variable")


def test_a_variable_is_summed_out_without_one_of_its_factors(monkeypatch):
    def hasty(real, self, factors, kept):
        first, *others = sorted(factors, key=lambda factor: factor.serial)
        return [self._message([first], first.scope), *real(self, others, (*kept, *first.scope))]

    wrap(monkeypatch, messages.Messages, "eliminate", hasty)
    refuted(SPRINKLER.replace("observe wet = 1", "ask P(rain = 1)"), "removed without one of the factors")


def test_a_cell_of_a_message_is_wrong(monkeypatch):
    wrap(monkeypatch, evaluation, "contract", lambda real, *a: (table := real(*a))._replace(cells=table.cells[::-1]))
    refuted(RAIN, "a cell of its table is wrong")


def test_a_wrong_cell_is_found_where_no_table_is_stated(monkeypatch):
    monkeypatch.setattr(evaluation, "_STATED_BITS", 0)
    assert eliminated(RAIN).status.value == "proved"
    wrap(monkeypatch, evaluation, "contract", lambda real, *a: (table := real(*a))._replace(cells=table.cells + 1))
    refuted(RAIN, "its tables give another value")


@pytest.mark.parametrize("question", ["P(rain = 1)", "posterior(rain)", "mode(cloudy)"])
def test_a_wrong_cell_is_found_in_an_enclosed_answer(monkeypatch, question):
    monkeypatch.setattr(evaluation.MessageTables, "is_huge", lambda *_: True)
    assert eliminated(f"{SPRINKLER}ask {question}").status.value in ("enclosed", "proved")
    wrap(monkeypatch, evaluation, "enclosed", lambda real, t: real(t._replace(cells=t.cells[::-1])))
    refuted(f"{SPRINKLER}ask {question}", "its digits are wrong|another value")


def test_a_law_is_misread(monkeypatch):
    wrap(monkeypatch, rows.LawRow, "height", lambda real, self, at, read: real(self, 1 - at, read))
    refuted(RAIN, "a cell of its table is wrong")


def test_invalid_rows_are_passed_over(monkeypatch):
    text = "n ~ DiscreteUniform(1, 4)\nb ~ Binomial(2 - n, 1/2)\nask mean(b)"
    with monkeypatch.context() as patch:
        patch.setattr(answers.Inference, "rule_out_faults", lambda _: None)
        refuted(text, "a parameter may be out of its domain")
    wrap(monkeypatch, answers, "is_zero", lambda real, weight: weight == 2 or real(weight))
    refuted(text, "a parameter is out of its domain")


def test_a_value_is_left_out_of_a_variable(monkeypatch):
    wrap(monkeypatch, tabulation, "drawn", lambda real, row_of, *rest: real(lambda row: rows.LawRow({1: 1}), *rest))
    refuted(RAIN, "wrong")


def test_a_maximum_is_taken_over_a_variable_that_should_be_summed(monkeypatch):
    wrap(monkeypatch, messages.Messages, "eliminate", lambda real, self, factors, kept, is_maximum=False: (
        real(self, factors, kept, is_maximum) if is_maximum else list(factors)
    ))  # fmt: skip
    refuted(
        SPRINKLER.replace("observe wet = 1", "ask mode(sprinkler, rain)"),
        "not the maximum over the variables|sums a maximum",
    )


def test_a_path_that_ties_is_left_out(monkeypatch):
    wrap(monkeypatch, answers, "best_paths", lambda real, *a: real(*a)[:1])
    refuted("a ~ Bernoulli(1/2)\nb ~ Bernoulli((1 + a)/3)\nask mode(a, b)", "another value")


def test_a_quantile_is_one_value_off(monkeypatch):
    wrap(monkeypatch, summaries.Weights, "quantile", lambda real, *a: real(*a) + 1)
    refuted("d[i] ~ DiscreteUniform(1, 6) for i in 1..3\nask median(sum(d))", "another value")


def test_an_integral_is_wrong(monkeypatch):
    wrap(monkeypatch, evaluation.MessageTables, "_integral", lambda real, *a: real(*a) ** 2)
    refuted(SWITCHPOINT + "ask mean(s)", "a cell of its table is wrong|another value")


def test_a_mean_of_both_signs_needs_its_mean_square(monkeypatch):
    text = SWITCHPOINT + "ask mean(early - 1)"
    assert eliminated(text).status.value == "proved"
    monkeypatch.setattr(answers, "evidently_positive", lambda _: True)
    refuted(text, "not shown to exist")


def changed_steps(derivation):
    """The derivation with one step dropped, or with one input, cell or variable of a step changed."""
    for index, step in enumerate(derivation.steps):
        after, others = step.after, []
        if step.rule is Rule.ELIMINATE:
            body, *removed = after.args
            inputs = body.args if type(body) is Mul else (body,)
            others = [node(type(after), mul(*some), *removed) for some in (inputs[1:], (*inputs, inputs[0]))]
            others += [node(type(after), body, *removed[1:])] * bool(removed)
        elif step.rule is Rule.TABLE:
            others = [IntegerTable((after.numerators[0] + 1, *after.numerators[1:]), after.denominator)]
            others += [
                IntegerTable(after.numerators, 2 * after.denominator),
                IntegerTable(after.numerators * 2, after.denominator),
            ]
        replacements = [[step._replace(after=other)] for other in others] + [[]] * (step.rule is not Rule.TABLE)
        for steps in replacements:
            yield replace(
                derivation, outline=(Unshown((*derivation.steps[:index], *steps, *derivation.steps[index + 1 :])),)
            )


def test_no_change_to_one_step_is_accepted():
    derivation = eliminated(RAIN, working="none").derivation
    changes = list(changed_steps(derivation))
    assert len(changes) > 15
    for changed in changes:
        with pytest.raises(StepRefuted):
            check(changed, audit=lambda _: None)


def test_an_answer_is_tied_to_its_question_and_its_line():
    derivation = eliminated(RAIN + "\nask P(rain = 1 | cloudy = 1)\nask posterior(rain)").derivation
    first, second, third = derivation.answers
    for stated in [
        (second, first, third),
        (replace(first, exact=Rational(1, 2)), second, third),
        (replace(first, decimal=second.decimal), second, third),
        (first, second, replace(third, exact=first.exact)),
        (first, second),
    ]:
        with pytest.raises(StepRefuted, match="do not give the stated answer"):
            check(replace(derivation, answers=stated))
    steps = [
        s._replace(quantity=s.quantity._replace(group=1)) if s.before == first.name else s for s in derivation.steps
    ]
    with pytest.raises(StepRefuted, match="named for another question"):
        check(replace(derivation, outline=(Unshown(tuple(steps)),)))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (r"IntegerTable\(\(", "IntegerTable((1"),
        (r"observe y = \[1", "observe y = [0"),
        ("7/10|0\\.7", "3/5"),
        ("SumOver", "MaxOver"),
    ],
)
def test_a_saved_file_that_has_been_changed_is_refused(old, new):
    saved = sb.derive("""
        z[1] ~ Bernoulli(1/2)
        z[t] ~ Bernoulli(if z[t-1] = 1 then 0.7 else 0.4) for t in 2..9
        y[t] ~ Bernoulli(if z[t] = 1 then 0.9 else 0.2) for t in 1..9
        observe y = [1, 1, 0, 1, 0, 0, 0, 1, 1]
        ask P(z[4] = 1)
        ask mode(z)
        ask posterior(z[2])
        ask median(sum(z))
    """).json()
    assert verified(json.loads(saved)).status == "proved"
    changed = re.sub(old, new, saved, count=1)
    assert changed != saved
    assert verified(json.loads(changed)).status == "refuted"
