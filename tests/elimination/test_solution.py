"""The choice of route, further questions, huge answers and the limits, through the public calls."""

import json
from fractions import Fraction
from pkgutil import resolve_name

import pytest

import symbayes as sb
from symbayes import limits
from symbayes.language.parsing import parse_model, parse_question
from symbayes.solver.elimination import evaluation, tabulation
from symbayes.solver.elimination.route import Outline, Route
from tests.checker.saved import verified
from tests.elimination.enumeration import inline
from tests.elimination.test_bif import LAWN
from tests.elimination.test_checker import wrap
from tests.elimination.test_enumeration import SWITCHPOINT, chain

CHAIN, _ = chain(7, 3, 9, 2, [1, 0, 1])
LONG = CHAIN.replace("..3", "..300").replace("[1, 0, 1]", str([1, 0, 1] * 100))


@pytest.mark.parametrize(
    ("text", "route"),
    [
        ("h ~ Beta(1, 1)\ny ~ Bernoulli(h)\nobserve y = 1", Route.FORMULAS),
        ("d[i] ~ DiscreteUniform(1, 6) for i in 1..2\nask P(sum(d) = 7)", Route.FORMULAS_FIRST),
        ("d[i] ~ DiscreteUniform(1, 6) for i in 1..50\nask P(d[1] = 2)", Route.FORMULAS_FIRST),
        (SWITCHPOINT, Route.ELIMINATION_FIRST),
        ("d[i] ~ DiscreteUniform(1, 6) for i in 1..5\nask P(sum(d) = 7)", Route.ELIMINATION_IF_ABLE),
        ("d[i] ~ DiscreteUniform(1, 10^9) for i in 1..5\nask mean(sum(d))", Route.ELIMINATION_FIRST),
        (LONG, Route.ELIMINATION),
        (inline(LAWN), Route.ELIMINATION),
    ],
)
def test_small_models_keep_the_route_of_formulas(text, route):
    assert Outline(parse_model(text)).route() is route


def count_calls(monkeypatch, owner, name):
    calls = []
    wrap(monkeypatch, owner, name, lambda real, *a: calls.append(a) or real(*a))
    return calls


def test_a_chain_builds_each_shape_of_table_once_and_all_its_marginals_share_messages(monkeypatch):
    tables, messages = count_calls(monkeypatch, tabulation, "_rows"), count_calls(monkeypatch, evaluation, "contract")
    assert len(sb.derive(LONG).answers) == 300
    assert len(tables) == 4
    assert len(messages) < 4 * 300


def test_a_further_question_reuses_the_messages_and_is_a_whole_document(monkeypatch):
    solution = sb.derive(LONG + "ask P(z[150] = 1)")
    messages = count_calls(monkeypatch, evaluation, "contract")
    answer = solution.ask("P(z[151] = 1)")
    assert len(messages) <= 3
    assert (answer.status, answer.exact) == ("proved", sb.derive(LONG + "ask P(z[151] = 1)").answers[0].exact)
    assert verified(json.loads(answer.json())).status == "proved"


def test_further_questions_with_their_own_evidence_and_after_a_refusal():
    lawn = sb.derive(inline(LAWN) + "ask evidence()")
    for _ in range(2):
        assert lawn.ask('P(rain = "<5" | wet = "yes")').exact == Fraction(63, 158)
        assert lawn.ask('P(rain = "<5" | wet = "no" and hose = "off")').exact == Fraction(35, 39)
        with pytest.raises(sb.InputError, match="probability zero"):
            lawn.ask('P(hose = "on" | rain = "12+" and wet = "no")')
    assert lawn.ask('2 P(hose = "on" | rain = "12+")').exact == Fraction(1, 2)
    with pytest.raises(sb.InputError, match='wet is never "damp"'):
        lawn.ask('P(hose = "on" | wet = "damp")')


@pytest.mark.parametrize("condition", ['wet = "yes"', 'wet = "no" and rain = "<5"', 'wet != "no" and rain = "<5"'])
def test_a_list_of_states_reads_as_the_grammar_reads_it(condition):
    model = parse_model(inline(LAWN))
    quick = parse_question(f'P(hose = "on" | {condition})', model)
    assert quick == parse_question(f'P(hose = "on" | ({condition}))', model)
    assert quick.text == f'P(hose = "on" | {condition})'


def test_a_huge_answer_gives_its_digits_first_and_its_fraction_on_demand(monkeypatch):
    text = LONG + "ask P(z[150] = 1)\nask posterior(z[2])"
    exact = sb.derive(text).answers
    monkeypatch.setattr(evaluation, "_MOST_TRAFFIC_BITS", 0)
    solution = sb.derive(text)
    assert [answer["exact"] for answer in json.loads(solution.json())["answers"]] == [None, None]
    assert verified(json.loads(solution.json())).status == "enclosed"
    assert (solution.answers[0].status, solution.answers[0].decimal) == ("enclosed", exact[0].decimal)
    assert [answer.exact for answer in solution.answers] == [answer.exact for answer in exact]
    assert sb.derive(text, numbers="fractions").answers[0].status == "proved"


def test_a_probability_near_one_is_never_enclosed_as_one(monkeypatch):
    monkeypatch.setattr(evaluation.MessageTables, "is_huge", lambda *_: True)
    text = "z[i] ~ Bernoulli(1/10) for i in 1..14\nask P(sum(z) < 14)\nask P(sum(z) < 15)\nask P(sum(z) = 15)"
    assert [answer.decimal for answer in sb.derive(text).answers] == ["0.99999999999999000", "1", "0"]


def test_ten_thousand_listed_hypotheses():
    weights = {n: 1 + n % 7 for n in range(1, 10_001)}
    text = f"n ~ Table({', '.join(f'{n}: {w}' for n, w in weights.items())})\ny ~ Bernoulli(n/10000)\nobserve y = 1\n"
    (mean,) = sb.derive(text + "ask mean(n)").answers
    assert mean.exact == Fraction(*(sum(w * n**power for n, w in weights.items()) for power in (2, 1)))


@pytest.mark.parametrize(("entry", "message"), [('"a": 1', "only numbers, or only labels"), ('0: "a"', "is a number")])
def test_a_long_table_is_still_of_one_kind(entry, message):
    with pytest.raises(sb.InputError, match=message):
        parse_model(f"n ~ Table({', '.join(f'{n}: 1' for n in range(1, 300))}, {entry})")


def test_a_wide_network_is_refused_before_any_message_is_worked_out(monkeypatch):
    messages, side = count_calls(monkeypatch, evaluation, "contract"), 30
    text = f"x[i] ~ Bernoulli(1/2) for i in 0..{side}\n"
    text += f"x[i] ~ Bernoulli((1 + x[i-1] + x[i-{side}])/4) for i in {side + 1}..{side**2}\nask mean(x[{side**2}])"
    with pytest.raises(sb.LimitExceeded, match="too wide to eliminate"):
        sb.derive(text)
    assert not messages


@pytest.mark.parametrize("late", ["checker.core.Checker._take", "render.layout.compose.typesetter_for"])
def test_the_time_limit_covers_checking_and_rendering(monkeypatch, late):
    """The clock is put forward when that part of the work starts."""
    clock, (path, name) = [0.0], f"symbayes.{late}".rsplit(".", 1)
    for module in ("symbayes.budget", "symbayes.solver.time_limit", "symbayes.api.solution"):
        monkeypatch.setattr(f"{module}.thread_time", lambda: clock[0])

    def slowly(real, *arguments):
        clock[0] += limits.SOLVE_SECONDS + 1
        return real(*arguments)

    wrap(monkeypatch, resolve_name(path), name, slowly)
    with pytest.raises(sb.LimitExceeded, match="limit of 60 seconds"):
        sb.derive(CHAIN + "ask P(z[2] = 1)").text()
