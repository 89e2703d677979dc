"""What a compound question means: odds, arithmetic on questions, and the like, as formulas in plain questions."""

from dataclasses import replace
from functools import partial
from typing import Any

from sympy import Expr, Integer, S

from symbayes.algebra.equality import equal
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import holds
from symbayes.model.model import Model, Question
from symbayes.model.random_sums import random_sums
from symbayes.steps.nodes import DATA, Named, add, mul, named, power, ratio, substitute, subtract, symbols_in, walk
from symbayes.values.region import POSITIVE
from symbayes.values.value import INFINITY, ONE, Undefined, Value

FORMULA = "formula"
"""The kind of a question that is arithmetic on others. Each of those is a `Named` in its one argument."""
JOINT_EVIDENCE = "likelihood"
"""The kind of a question that asks for the probability, or density, of the data and its condition together."""


def is_compound(question: Question) -> bool:
    """Whether a question is more than the premises of one model give a meaning to."""
    return question.kind in (FORMULA, "odds") or (question.condition is not None and question.kind != "P")


def as_a_term(question: Question) -> Named:
    """A question as it stands in a formula."""
    return named(question.kind, *question.arguments, given=() if question.condition is None else (question.condition,))


def terms_of(question: Question) -> dict[Named, Question]:
    """The questions in a formula, each on the formula's data."""
    terms = (part for part in walk(question.arguments[0]) if type(part) is Named)
    return {
        term: replace(
            question, kind=term.head, arguments=term.arguments, condition=next(iter(term.given), None), text=""
        )
        for term in terms
    }


class Breakdown:
    """A model's questions, broken down. Each has a name, and `asked` has those of the model's own, in order.

    `formulas` gives each name that is a formula in others, after those. `plain` has the question behind each other.
    """

    def __init__(self, model: Model) -> None:
        self._model, self.questions = model, dict[Named, Question]()
        self.formulas, self.plain = dict[Named, Expr](), dict[Named, Question]()
        self.sums = random_sums(model)
        self.asked = [self._name(question) for question in model.questions]

    def _name(self, question: Question) -> Named:
        formula = self._formula(question)
        name = named(FORMULA, formula) if question.kind == FORMULA else self._spelt(question)
        self.questions.setdefault(name, question)
        if formula is None:
            self.plain.setdefault(name, question)
        else:
            self.formulas.setdefault(name, formula)
        return name

    def _spelt(self, question: Question) -> Named:
        """As in any model, a name has its data after the bar, and an evidence has them as its argument."""
        everything = len(self._model.observations)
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

    def _formula(self, question: Question) -> Expr | None:
        is_given = question.condition is not None
        if question.kind == FORMULA:
            defined = {x: self._model.unfold(x) for x in symbols_in(question.arguments[0])}
            return substitute(
                question.arguments[0], defined | {t: self._name(q) for t, q in terms_of(question).items()}
            )
        if question.kind in ("mean", "variance", "sd") and question.arguments[0] in self.sums:
            return self._of_a_sum(question)
        if question.kind == "odds":
            chance = self._name(replace(question, kind="P", text=""))
            return ratio(chance, subtract(S.One, chance))
        # The prior odds must know the condition, and must not know a value that an observed event fixes.
        if question.kind == "bayes_factor" and (
            is_given or any(seen.event is not None for seen in self._model.observations)
        ):
            before, after = (
                self._name(replace(question, kind="odds", observed=n, text="")) for n in (0, question.observed)
            )
            return ratio(after, before)
        if question.kind == "evidence" and is_given:
            joint = replace(question, kind=JOINT_EVIDENCE, text="evidence()")
            return ratio(self._name(joint), self._name(replace(joint, observed=0)))
        return None

    def _of_a_sum(self, question: Question) -> Expr | None:
        """Wald's identity, and the law of total variance, for terms that are independent of their count."""
        (x,), condition = question.arguments, question.condition
        if condition is not None and x in symbols_in(self._model.unfold(condition)):
            return None
        count, term = self.sums[x]

        def of(kind: str, subject: Expr, **changes: Any) -> Expr:
            return self._name(replace(question, kind=kind, arguments=(subject,), text="", **changes))

        if question.kind == "sd":
            return power(of("variance", x), S.Half)
        terms, each = count if count.is_Integer else of("mean", count), partial(of, condition=None, observed=0)
        if question.kind == "mean":
            return mul(terms, each("mean", term.symbol))
        within = mul(terms, each("variance", term.symbol))
        if count.is_Integer:
            return within
        return add(within, mul(of("variance", count), power(each("mean", term.symbol), S(2))))

    def value(self, name: Named, read: Reader) -> Value:
        """That of a formula. Raises `Undefined` where it has none. Only odds and Bayes factors may be infinite."""
        formula, kind = self.formulas[name], self.questions[name].kind
        if kind == "odds" and equal(read(formula.args[0]), ONE):
            return INFINITY
        if kind == "bayes_factor":
            after, before = map(read, formula.args)
            if before.is_infinite or before.is_zero:
                raise Undefined("prior odds that are 0 or infinite")
            if after.is_infinite and holds(before, POSITIVE, read.region):
                return INFINITY
        if any(read(part).is_infinite for part in walk(formula) if type(part) is Named):
            raise Undefined("arithmetic on an infinite answer")
        require_defined(formula, read)
        return read(formula)
