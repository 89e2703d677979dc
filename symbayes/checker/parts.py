"""The premises that join a model's parts: each plain question has the answer that its own part was shown to have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr

from symbayes.checker.claims import Obligation, Premises, Refuted, RuleCheck, require, require_equal
from symbayes.model.compound import Breakdown
from symbayes.model.facts import Fact, Facts, assumed_region
from symbayes.model.model import Model, Question
from symbayes.model.parts import InParts, ModelPart, model_of
from symbayes.steps.derivation import Checked
from symbayes.steps.nodes import Label, Named, walk
from symbayes.steps.step import Role, Rule, StatedAnswer, Step
from symbayes.values.binding import contains
from symbayes.values.region import Region
from symbayes.values.value import Value


class Source(NamedTuple):
    """Where a plain question was answered: a part's premises and checked derivation, and which of its answers."""

    premises: Premises
    checked: Checked
    position: int

    @property
    def answer(self) -> StatedAnswer:
        return self.checked.derivation.answers[self.position]


class JoiningPremises:
    """Each of the `models` is to be checked by its own premises, and then given to `take`, before any step of these."""

    def __init__(self, problem: InParts) -> None:
        self.model, self._parts = problem.model, problem.parts
        self.breakdown, self.facts = Breakdown(self.model), Facts(assumed_region(self.model.assumptions))
        self.sources: dict[Named, Source] = {}
        self.of_the_data: Premises | None = None  # those of a part that is given all the data, and no more
        self.rules: Mapping[Rule, RuleCheck] = {Rule.DEFINITION: self._check_definition}

    @property
    def questions(self) -> Sequence[Question]:
        return self.model.questions

    def models(self) -> Iterator[tuple[ModelPart, Model]]:
        plain = list(self.breakdown.plain.values())
        positions = sorted(position for part in self._parts for position in part.positions)
        is_each_once = positions == [*range(len(plain))] and all(part.positions for part in self._parts)
        require(plain and is_each_once, "its parts do not answer each question once")
        for part in self._parts:
            yield part, model_of(part, self.model, plain)

    def take(self, part: ModelPart, premises: Premises, checked: Checked) -> None:
        names = list(self.breakdown.plain)
        if (
            not (part.is_conditioned or part.fixed)
            and checked.derivation.problem.observations == self.model.observations
        ):
            self.of_the_data = premises
        for index, position in enumerate(part.positions):
            self.sources[names[position]] = Source(premises, checked, index)

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def _check_definition(self, claim: Obligation) -> None:
        step, read, _ = claim
        name = step.before
        if type(name) is not Named or step.quantity is None:
            raise Refuted("it defines no name")
        require(not self.facts.all(name), "it redefines a name")
        if step.quantity.role is Role.CONSTANT:
            require(name.subscripts, "a question has no subscript, and every other name has one")
            return require(read(step.after).free <= read.region.ranges.keys(), "it is not a constant")
        if name in self.sources:
            value = self._number(name)
        else:
            require(name in self.breakdown.formulas, "no question gives it a meaning")
            for term in (part for part in walk(self.breakdown.formulas[name]) if part in self.sources):
                if not self.facts.all(term):  # it has no closed form for a step to restate
                    self.facts.record(term, Fact(read.region, term, self._number(term)))
            value = self.breakdown.value(name, read)
        return require_equal(value, read(step.after), read.region, "the questions give it another value")

    def _number(self, name: Named) -> Value:
        source = self.sources[name]
        answer, facts = source.answer, source.premises.facts
        value = facts.find(answer.name).value if answer.exact is None else self.facts.reader()(answer.exact)
        if value is None or contains(value, Label) or self.breakdown.plain[name].kind == "posterior":
            raise Refuted("it does arithmetic on an answer that is not a number")
        return value

    def conclude(self, stated: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require(len(stated) == len(self.questions), "a question has no answer")
        for question, name, answer in zip(self.questions, self.breakdown.asked, stated, strict=True):
            require(answer.name == name, f"the answer to {question.text} is that of another question")
            if name in self.sources:
                found = replace(self.sources[name].answer, ask=answer.ask, name=name)
                require(answer == found, f"the value of {question.text} is not its part's")
            else:
                self._require_worked_out(question, answer, decimals.get(name))

    def _require_worked_out(self, question: Question, answer: StatedAnswer, decimal: object) -> None:
        value, exact = self.facts.value(answer.name), answer.exact
        require(answer.decimal == decimal, f"the decimal for {question.text} is not the steps'")
        require(answer.family is None and (exact is not None or decimal is not None), f"{question.text} has no value")
        if isinstance(exact, Expr):
            require(not any(type(part) is Named for part in walk(exact)), f"{question.text} is answered by a name")
            fault = f"the value of {question.text} is not the steps'"
            require_equal(value, self.facts.reader()(exact), self.facts.everywhere, fault)
