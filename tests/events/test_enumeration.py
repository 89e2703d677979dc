"""Observed events, conditions and arithmetic on random discrete models, against enumeration in fractions."""

import re
from fractions import Fraction
from itertools import product
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sympy import Rational, oo

import symbayes as sb
from symbayes.language.parsing import parse_model
from symbayes.language.source import model_text
from symbayes.solver.elimination.route import Outline, Route

NAMES, VALUES = "abcd", (0, 1, 2)
HIDDEN = re.compile(r"event ?[₁-₉]|event [1-9](?! [=≠≤≥+·])")
WEIGHTS = st.tuples(*[st.integers(0, 3)] * 3).filter(any)


class Node(NamedTuple):
    """A variable on 0, 1, 2, with one row of weights where `parent` is `when`, and another elsewhere."""

    name: str
    parent: str | None
    when: int
    rows: tuple

    def text(self):
        if self.parent is None:
            weights = self.rows[0]
        else:
            weights = [f"(if {self.parent} = {self.when} then {p} else {q})" for p, q in zip(*self.rows, strict=True)]
        return f"{self.name} ~ Table({', '.join(f'{v}: {w}' for v, w in zip(VALUES, weights, strict=True))})"

    def chance(self, world):
        row = self.rows[self.parent is not None and world[self.parent] != self.when]
        return Fraction(row[world[self.name]], sum(row))


@st.composite
def networks(draw):
    names = NAMES[: draw(st.integers(2, 4))]
    parents = [draw(st.sampled_from([None, *names[:index]])) for index in range(len(names))]
    rows = st.tuples(WEIGHTS, WEIGHTS)
    return [Node(x, p, draw(st.sampled_from(VALUES)), draw(rows)) for x, p in zip(names, parents, strict=True)]


def formulas(names):
    name = st.sampled_from(names)
    return name | st.builds("{} + {}".format, name, name) | st.builds("{} * {}".format, name, name)


def events(names):
    """Text that Python reads too, and to the same effect."""
    fixing = st.builds("{} == {}".format, st.sampled_from(names), st.sampled_from(VALUES))
    signs = st.sampled_from(["==", "!=", "<=", ">="])
    simple = fixing | st.builds("{} {} {}".format, formulas(names), signs, st.integers(1, 2))
    return simple | st.builds("({}) {} ({})".format, simple, st.sampled_from(["and", "or"]), simple)


def worlds(nodes, *known):
    """Each world in which the events hold, with its probability."""
    found = []
    for values in product(VALUES, repeat=len(nodes)):
        world, chance = dict(zip(NAMES, values, strict=False)), Fraction(1)
        for node in nodes:
            chance *= node.chance(world)
        if chance and all(eval(event, {}, world) for event in known):
            found.append((world, chance))
    return found


def mean(formula, found):
    return Rational(sum(eval(formula, {}, world) * p for world, p in found) / sum(p for _, p in found))


def odds(event, found):
    return oo if mean(event, found) == 1 else mean(event, found) / (1 - mean(event, found))


def median(formula, found):
    return next(v for v in range(5) if mean(f"{formula} <= {v}", found) >= Rational(1, 2))


@pytest.fixture(params=[Route.FORMULAS, Route.ELIMINATION], autouse=True)
def each_engine(request, monkeypatch):
    monkeypatch.setattr(Outline, "route", lambda _: request.param)


@given(networks(), st.data())
def test_answers_agree_with_enumeration(nodes, data):
    names = [node.name for node in nodes]
    seen = data.draw(st.lists(events(names), max_size=2))
    condition, event, formula, x = (data.draw(kind(names)) for kind in (events, events, formulas, st.sampled_from))
    above = data.draw(st.integers(0, len(seen)))
    asks = [
        f"mean({formula} | {condition})",
        f"variance({formula} | {condition})",
        f"median({formula} | {condition})",
        f"density({x}, 1 | {condition})",
        f"odds({event} | {condition})",
        f"13 P({event}) - mean({formula} | {condition})/(1 + P({event} | {condition}))",
        f"evidence(| {condition})",
        "evidence()",
    ]
    observations = [f"observe {line}, once" for line in seen]
    lines = [*observations[:above], f"ask mean({formula})", *observations[above:], *(f"ask {ask}" for ask in asks)]
    text = "\n".join([*(node.text() for node in nodes), *lines])
    after, both = worlds(nodes, *seen), worlds(nodes, *seen, condition)
    if not both:
        with pytest.raises(sb.InputError, match=r"probability zero|one value|outside the support"):
            sb.derive(text)
        return
    solution = sb.derive(text)
    assert solution.status == "proved"
    assert [answer.exact for answer in solution.answers] == [
        mean(formula, worlds(nodes, *seen[:above])),
        mean(formula, both),
        mean(f"({formula})**2", both) - mean(formula, both) ** 2,
        median(formula, both),
        mean(f"{x} == 1", both),
        odds(event, both),
        13 * mean(event, after) - mean(formula, both) / (1 + mean(event, both)),
        Rational(sum(p for _, p in both) / sum(p for _, p in worlds(nodes, condition))),
        Rational(sum(p for _, p in after)),
    ]
    assert not any(HIDDEN.search(page.text()) for page in (solution, solution.full()))
    assert parse_model(model_text(solution.model), saved=True) == solution.model


@given(networks(), st.data())
def test_a_bayes_factor_weighs_only_the_data(nodes, data):
    names = [node.name for node in nodes]
    seen, condition, event = (data.draw(events(names)) for _ in range(3))
    for bar, known in (("", ()), (f" | {condition}", (condition,))):
        text = "\n".join([*(n.text() for n in nodes), f"observe {seen}, once", f"ask bayes_factor({event}{bar})"])
        after = worlds(nodes, seen, *known)
        if not after or odds(event, worlds(nodes, *known)) in (0, oo):
            with pytest.raises(sb.InputError):
                sb.derive(text)
        else:
            assert sb.derive(text).answers[0].exact == odds(event, after) / odds(event, worlds(nodes, *known))
