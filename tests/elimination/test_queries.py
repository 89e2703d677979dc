"""A further question about a network from a file is one step, which agrees with enumeration and is really checked."""

from operator import itemgetter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import symbayes as sb
from symbayes.errors import CheckFailed
from symbayes.language import parsing
from symbayes.solver.elimination import queries
from symbayes.solver.elimination.answers import Elimination
from symbayes.solver.elimination.queries import FileQueries
from tests.elimination.test_checker import wrap
from tests.elimination.test_enumeration import as_bif, distribution, inline, networks, outcomes, some_values

LAWN = inline("""
network lawn {}
variable cloud { type discrete [2] { yes, no }; }
variable rain { type discrete [3] { none, <5, 5+ }; }
variable wet { type discrete [2] { yes, no }; }
variable slip { type discrete [2] { yes, no }; }
probability (cloud) { table 0.4, 0.6; }
probability (rain | cloud) { (yes) 0.2, 0.5, 0.3; (no) 0.9, 0.1, 0; }
probability (wet | rain) { (none) 0.1, 0.9; (<5) 0.7, 0.3; (5+) 1, 0; }
probability (slip | rain) { (none) 0.01, 0.99; (<5) 0.1, 0.9; (5+) 0.3, 0.7; }
""")


@given(networks(most=7), st.data())
def test_data_in_the_model_and_more_in_the_question(nodes, data):
    seen, weighted = some_values(data, nodes, range(len(nodes))) or {0: 1}, list(outcomes(nodes))
    (first, state), *others = seen.items()
    asked = data.draw(st.sampled_from([index for index in range(len(nodes)) if index not in dict(others)]))
    masses = distribution(weighted, itemgetter(asked), lambda v: all(v[i] == seen[i] for i in seen))
    if not masses:
        return
    text = inline(as_bif(nodes)) + "".join(f'observe x{index} = "s{value}"\n' for index, value in others)
    loaded, condition = sb.derive(text + "ask evidence()"), f'x{first} = "s{state}"'
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Elimination, "answer", None)
        patch.setattr(queries, "_CELLS_WORTH_A_SEARCH", data.draw(st.sampled_from([0, 10**6])))
        chance, posterior = (
            loaded.ask(f"{head} | {condition})") for head in (f'P(x{asked} = "s1"', f"posterior(x{asked}")
        )
        assert (chance.status, chance.exact) == ("proved", masses.get(1, 0))
        assert posterior.family == "Table(" + ", ".join(f'"s{k}": {mass}' for k, mass in masses.items()) + ")"


def test_other_questions_with_the_same_condition_come_before_and_after():
    loaded, condition = sb.derive(LAWN), 'wet = "yes"'
    asked = ['P(rain = "5+"', 'mean(if rain = "5+" then 1 else 0', 'P(rain != "none" and rain != "<5"']
    assert {str(loaded.ask(f"{head} | {condition})").exact) for head in asked * 2} == {"30/91"}


def test_too_much_work_is_left_to_the_planner(monkeypatch):
    monkeypatch.setattr(queries, "_MOST_WORK", 1)
    assert str(sb.derive(LAWN).ask('P(rain = "5+" | wet = "yes")').exact) == "30/91"


@pytest.mark.parametrize(
    ("name", "fault", "why"),
    [
        ("_summed", lambda real, *a: [weight + 1 for weight in real(*a)], "another value"),
        ("_summed", lambda real, self, tables, *a: real(self, [*tables, tables[0]], *a), "another value"),
        ("_fixed", lambda real, *a: {x: 1 - place for x, place in real(*a).items()}, "another value"),
        ("_fixed", lambda real, *a: dict(list(real(*a).items())[:1]), "another value|twice"),
    ],
)
def test_a_fault_in_the_sum_is_refuted(monkeypatch, name, fault, why):
    loaded = sb.derive(LAWN)
    wrap(monkeypatch, FileQueries, name, fault)
    with pytest.raises(CheckFailed, match=why):
        loaded.ask('P(rain = "5+" | wet = "yes" and slip = "no")')


@pytest.mark.parametrize(("change", "why"), [(lambda xs: xs[1:], "leaves out"), (lambda xs: xs + xs, "twice")])
def test_the_order_names_each_variable_once(monkeypatch, change, why):
    loaded = sb.derive(LAWN)
    wrap(monkeypatch, queries, "node", lambda real, kind, body, *xs: real(kind, body, *change(xs)))
    with pytest.raises(CheckFailed, match=why):
        loaded.ask('P(rain = "5+" | wet = "yes")')


@pytest.mark.parametrize(
    "text", ['P(rain = "<5" | wet = "yes" and slip="no")', 'posterior(rain|wet="no")', 'mode(cloud | rain = "5+")']
)
def test_the_quick_reading_of_states_is_the_grammars(monkeypatch, text):
    model = parsing.parse_model(LAWN)
    with monkeypatch.context() as patch:
        patch.setattr(parsing, "parse", None)
        quick = parsing.parse_question(text, model)
    monkeypatch.setattr(parsing, "about_states", lambda *_: None)
    slow = parsing.parse_question(text, model)
    assert (quick, quick.text, quick.place) == (slow, slow.text, slow.place)
