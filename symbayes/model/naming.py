"""Names the questions that a model's own come to, and finds which model each plain one is asked of."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

from sympy import Expr, Integer, Integral, S, Sum, Symbol

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.model.events import Mentions
from symbayes.model.model import Assumption, Model, Question
from symbayes.model.outcomes import masses_of, range_of
from symbayes.model.variants import Shares, with_known
from symbayes.steps.nodes import DATA, Cases, Listing, Named, named, node, vector, walk
from symbayes.steps.step import StatedAnswer

from symbayes.steps.nodes import substitute, symbols_in  # isort: skip

from symbayes.model.terms import (
    FORMULA,
    JOINT_EVIDENCE,
    as_a_term,
    declared_order,
    given_also,
    terms_in,
    terms_of,
    undecided,
    variables_given,
    variables_left,
)

Answers = Callable[[int, Named], StatedAnswer | None]
"""Gives the answer to a plain question, by its position or its name; or None, if it has not been found yet."""


class _Pending(Exception):
    """What a question comes to depends on an answer that has not been found yet."""


def _is_no_formula(exact: Expr) -> bool:
    return bool(type(exact) is Listing or exact.is_infinite or exact.has(Sum, Integral))


class NamedQuestions(ABC):
    """Gives each question a name, once. Each name `rests_on` those that it was found from.

    `formulas` gives each name that is a formula in others, after those. `plain` has the question behind each other,
    which is asked of one of the `variants`, or else of the model. A formula in a variable holds on its one of the
    `ranges`; or it is one of the `tables`, which are `Cases` with a formula for each value.

    Some questions come to others that only the `answers` so far can tell, and then it `takes_answers`. While one of
    those is missing, it `is_pending`.
    """

    def __init__(self, model: Model, answers: Answers = lambda *_: None) -> None:
        self.model, self.questions, self._answers = model, dict[Named, Question](), answers
        self.formulas, self.plain = dict[Named, Expr](), dict[Named, Question]()
        self.variants, self.ranges = dict[Named, Model](), dict[Symbol, Assumption]()
        self.tables, self.takes_answers = dict[Named, Symbol](), False
        self.shares, self.is_pending, self._positions = dict[Named, Shares](), False, dict[Named, int]()
        self._has_a_dirichlet = any(variable.law.family == "Dirichlet" for variable in model.variables)
        self.rests_on, self._named = dict[Named, list[Named]](), list[Named]()

    @abstractmethod
    def _formula(self, question: Question) -> Expr | None:
        """None for a plain question."""

    @cached_property
    def _mentions(self) -> Mentions:
        return Mentions(self.model)

    def _name(self, question: Question) -> Named:
        name, start = self._spelt(question), len(self._named)
        if name not in self.questions:
            self.questions[name] = question
            try:
                if (formula := self._formula(question)) is None:
                    self._add_plain(name, question)
                else:
                    self.formulas[name] = formula
            except _Pending:
                self.is_pending = True
            self.rests_on[name] = list(dict.fromkeys(self._named[start:]))
        self._named[start:] = [name]
        return name

    def _unfolded(self, formula: Expr) -> Expr:
        """With each definition written out, but for those inside a question."""
        kept = {term: term for term in terms_in(formula)}
        return substitute(formula, {x: self.model.unfold(x) for x in symbols_in(formula)} | kept)

    def _spelt(self, question: Question) -> Named:
        """As in any model, a name has its data after the bar, and an evidence has them as its argument."""
        if terms := {term: self._spelt(own) for term, own in terms_of(question).items()}:
            question = replace(question, arguments=tuple(substitute(x, terms) for x in question.arguments))
        if question.kind == FORMULA:
            return named(FORMULA, self._unfolded(question.arguments[0]))
        everything = len(self.model.observations)
        count = everything if question.observed is None else question.observed
        data = DATA if count == everything else named(DATA.name, sub=[Integer(count)])
        conditions, seen = as_a_term(question).given, (data,) if count else ()
        if question.kind == "evidence":
            return named("P", data, given=conditions)
        if question.kind == JOINT_EVIDENCE:
            return named(JOINT_EVIDENCE, *seen, *conditions)
        if question.kind == "bayes_factor":
            return named("BF", *question.arguments, given=(*conditions, *([] if data == DATA else [data])))
        return named(question.kind, *question.arguments, given=(*conditions, *seen))

    def _add_plain(self, name: Named, question: Question) -> None:
        self._require_decided(question)
        if known := variables_given(question):
            ranges = [self._range(x) for x in declared_order(self.model, known)]
            question = replace(given_also(question, dropped=known), text=question.text)
            self.variants[name] = with_known(self.model, question, ranges)
            question = replace(question, observed=None)
        elif self._has_a_dirichlet and (shares := Shares(self.model, question)).suffice:
            names = {x: self._name(Question("posterior", (x,), observed=question.observed)) for x in shares.found}
            self.variants[name] = shares.model({x: self._answer(own).family for x, own in names.items()})
            self.shares[name], question = shares, shares.question
        self._positions[name], self.plain[name] = len(self.plain), question

    def _range(self, x: Symbol) -> Assumption:
        if (found := range_of(self.model, x)) is None:
            raise Unsupported(f"This needs a formula in {x.name}, which must then have one range of numbers.")
        return self.ranges.setdefault(x, found)

    def _answer(self, name: Named) -> StatedAnswer:
        self.takes_answers = True
        if name not in self.plain or (answer := self._answers(self._positions[name], name)) is None:
            raise _Pending
        return answer

    def _exact(self, name: Named) -> Expr:
        """An answer as a formula that another question can hold."""
        if name in self.formulas:
            formula = self.formulas[name]
            if name in self.tables:  # its last value needs no test
                formula = node(Cases, *formula.args[:-1], vector((formula.args[-1][0], S.true)))
            return substitute(formula, {term: self._exact(term) for term in terms_in(formula)})
        if (exact := self._answer(name).exact) is None or _is_no_formula(exact):
            message = (
                f"This needs the {self.questions[name].kind} inside it as one finite closed form, but it has none."
            )
            raise Unsupported(message, self.questions[name].place)
        return exact

    def _masses(self, x: Symbol, question: Question) -> dict[Expr, Expr] | None:
        """The probability of each value of `x`, given what the question is."""
        posterior = replace(given_also(question, dropped=variables_given(question)), kind="posterior", arguments=(x,))
        return masses_of(self._answer(self._name(posterior)).family)

    def _listed(self, x: Symbol, question: Question) -> dict[Expr, Expr]:
        if (masses := self._masses(x, question)) is None:
            advice = f"Give it a value, as in {x.name} = 1, or give a declared variable."
            raise Unsupported(f"{x.name} has too many values to take one at a time. {advice}", question.place)
        if len(masses) > limits.CASES // 10:
            message = f"{x.name} is past the limit of {limits.CASES // 10:,} values that are given one at a time."
            raise LimitExceeded(message, question.place)
        return masses

    def _is_listed(self, x: Symbol) -> bool:
        """Whether a formula in `x` is found one value at a time, since it has few or the model chooses by it."""
        found = range_of(self.model, x)
        if found is None or not found.integer or found.hi.is_infinite:
            return found is None
        formulas = (
            self.model.unfold(f) for f in (*(v.law for v in self.model.variables), *dict(self.model.definitions))
        )
        choices = (part for formula in formulas for part in walk(formula) if type(part) is Cases)
        return (found.lo, found.hi) == (0, 1) or any(x in symbols_in(choice) for choice in choices)

    def _is_a_regression(self, question: Question) -> bool:
        if question.kind not in ("mean", "variance", "sd") or type(x := question.condition) is not Symbol:
            return False
        from symbayes.model.joint_normal import needs_regression

        return not terms_of(question) and needs_regression(self.model, question.arguments[0], x)

    def _listed_in(self, *questions: Question) -> Symbol | None:
        """The one variable that these questions are given a value at a time."""
        questions = tuple(question for question in questions if not self._is_a_regression(question))
        known = list(dict.fromkeys(x for question in questions for x in variables_left(question)))
        listed = [x for x in known if self._is_listed(x)]
        if listed and known[1:]:
            advice = f"Give the others values, or give it one, as in {listed[0].name} = 1."
            raise Unsupported(
                f"{listed[0].name} is taken a value at a time, and so alone. {advice}", questions[0].place
            )
        return listed[0] if listed else None

    def _require_decided(self, question: Question) -> None:
        for x in undecided(self.model, question) if self.model.decisions else ():
            raise InputError(
                f"{x.name} is a decision, and this depends on it. Fix an option after a bar, as in "
                f"mean(gain | {x.name} = ...), or ask best({x.name}, gain).",
                question.place,
            )
