"""The premises that join a model's parts: each plain question has the answer that its own part was shown to have."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from sympy import Expr

from symbayes.checker.claims import Obligation, Premises, Refuted, RuleCheck, require, require_equal
from symbayes.model.compound import Breakdown
from symbayes.model.compound_values import finite_value, numbers_in, values_of
from symbayes.model.curvature import density_of, normal_at
from symbayes.model.facts import Fact, Facts, assumed_region
from symbayes.model.model import DISTRIBUTIONS, Model, Question
from symbayes.model.parts import InParts, ModelPart, broken_down, model_of, variant_for
from symbayes.model.variants import DIRICHLET_SHARES
from symbayes.steps.derivation import Checked
from symbayes.steps.nodes import Cases, Label, Listing, Named, walk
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

    @property
    def facts(self) -> Facts:
        return self.premises.facts


class JoiningPremises:
    """Each of the `models` is to be checked by its own premises, and then given to `take`, before any step of these."""

    def __init__(self, problem: InParts) -> None:
        self.model, self._parts = problem.model, problem.parts
        self._problem = problem
        self.sources: dict[Named, Source] = {}
        self._has_steps = False
        self.of_the_data: Premises | None = None  # those of a part that is given all the data, and no more
        self.rules: Mapping[Rule, RuleCheck] = {Rule.DEFINITION: self._check_definition}

    @cached_property
    def breakdown(self) -> Breakdown:
        return broken_down(self._problem)

    @cached_property
    def facts(self) -> Facts:
        return Facts(assumed_region((*self.model.assumptions, *self.breakdown.ranges.values())))

    @property
    def questions(self) -> Sequence[Question]:
        return self.model.questions

    def models(self) -> Iterator[tuple[ModelPart, Model]]:
        plain = list(self.breakdown.plain.values())
        positions = sorted(position for part in self._parts for position in part.positions)
        is_each_once = positions == [*range(len(plain))] and all(part.positions for part in self._parts)
        require(plain and is_each_once and not self.breakdown.is_pending, "its parts do not answer each question once")
        for part in self._parts:
            yield part, model_of(part, variant_for(part, self.breakdown), plain)

    def take(self, part: ModelPart, premises: Premises, checked: Checked) -> None:
        names = list(self.breakdown.plain)
        if (
            not (part.is_conditioned or part.fixed or names[part.positions[0]] in self.breakdown.variants)
            and checked.derivation.problem.observations == self.model.observations
        ):
            self.of_the_data = premises
        for index, position in enumerate(part.positions):
            self.sources[names[position]] = Source(premises, checked, index)

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def _check_definition(self, claim: Obligation) -> None:
        step, read, trusted = claim
        self._has_steps = True
        trusted |= dict.fromkeys([DIRICHLET_SHARES] if self.breakdown.shares else [])
        name = step.before
        if type(name) is not Named or step.quantity is None:
            raise Refuted("it defines no name")
        require(not self.facts.all(name), "it redefines a name")
        if step.quantity.role is Role.CONSTANT:
            require(name.subscripts, "a question has no subscript, and every other name has one")
            return require(read(step.after).free <= read.region.ranges.keys(), "it is not a constant")
        if name in self.sources:
            values = [self._number(name)]
        else:
            require(name in self.breakdown.formulas, "no question gives it a meaning")
            for term in (term for term in numbers_in(self.breakdown, name) if term in self.sources):
                if not self.facts.all(term):  # it has no closed form for a step to restate
                    self.facts.record(term, Fact(read.region, term, self._number(term)))
            values = values_of(self.breakdown, name, read, lambda x: (self.sources[x].answer, self.sources[x].facts))
        return self._require_each(values, step.after, "the questions give it another value")

    def _require_each(self, values: Sequence[Value], stated: Expr, fault: str) -> None:
        """Several values are stated as a `Listing`."""
        items = stated.args if type(stated) is Listing else (stated,)
        require(len(items) == len(values) and (type(stated) is Listing) == (len(values) > 1), fault)
        for value, item in zip(values, items, strict=True):
            require_equal(value, self.facts.reader()(item), self.facts.everywhere, fault)

    def _number(self, name: Named) -> Value:
        source = self.sources[name]
        answer, facts = source.answer, source.facts
        value = facts.find(answer.name).value if answer.exact is None else self.facts.reader()(answer.exact)
        if value is None or contains(value, Label) or self.breakdown.plain[name].kind in DISTRIBUTIONS:
            raise Refuted("it does arithmetic on an answer that is not a number")
        return value

    def conclude(self, stated: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require(len(stated) == len(self.questions), "a question has no answer")
        is_whole = all(self.facts.all(name) for names in self.breakdown.priors.values() for name in names)
        require(is_whole and (self._has_steps or not self.breakdown.shares), "a distribution has not been worked out")
        for question, name, answer in zip(self.questions, self.breakdown.asked, stated, strict=True):
            require(answer.name == name, f"the answer to {question.text} is that of another question")
            if name in self.sources:
                found = replace(self.sources[name].answer, ask=answer.ask, name=name)
                require(answer == found, f"the value of {question.text} is not its part's")
            elif name in self.breakdown.tables:
                self._require_table(question, answer)
            elif question.kind == "normal_approximation":
                self._require_normal(question, answer, decimals.get(name))
            else:
                self._require_worked_out(question, answer, decimals.get(name))

    def _require_table(self, question: Question, answer: StatedAnswer) -> None:
        fault, cases = f"the values of {question.text} are not the steps'", self.breakdown.formulas[answer.name].args
        stated = answer.exact.args if type(answer.exact) is Cases and not answer.exact.has(Named) else ()
        require([case[1] for case in stated] == [case[1] for case in cases], fault)
        require(answer.decimal is None and answer.family is None, fault)
        for own, case in zip(stated, cases, strict=True):
            self._require_each([finite_value(case[0], self.facts.reader())], own[0], fault)

    def _require_normal(self, question: Question, answer: StatedAnswer, decimal: object) -> None:
        """Its parameters are as the steps left them; or their decimals, where it states no density."""
        found = decimal if answer.exact is None else self.facts.find(answer.name).written
        fault = f"the normal for {question.text} is not the steps'"
        if type(found) is not Listing or found.has(Named) or answer.decimal is not None:
            raise Refuted(fault)
        normal = normal_at(*found.args)
        require(answer.family == normal and answer.exact in (None, density_of(normal, question.arguments[0])), fault)

    def _require_worked_out(self, question: Question, answer: StatedAnswer, decimal: object) -> None:
        fact, exact = self.facts.find(answer.name), answer.exact
        values = (
            [*map(self.facts.reader(), fact.written.args)] if fact.value is None else [self.facts.value(answer.name)]
        )
        require(answer.decimal == decimal, f"the decimal for {question.text} is not the steps'")
        require(answer.family is None and (exact is not None or decimal is not None), f"{question.text} has no value")
        if isinstance(exact, Expr):
            require(not any(type(part) is Named for part in walk(exact)), f"{question.text} is answered by a name")
            self._require_each(values, exact, f"the value of {question.text} is not the steps'")
