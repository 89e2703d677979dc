"""The premises of a model whose steps are linear algebra."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from sympy import Expr, S, Tuple

from symbayes.algebra.reading import Reader
from symbayes.checker.claims import Obligation, Refuted, RuleCheck, require, require_equal
from symbayes.checker.core import Checker
from symbayes.checker.gaussian import quantities
from symbayes.checker.gaussian.joint import JointNormal
from symbayes.checker.models.premises import ModelPremises
from symbayes.model.events import or_every_posterior
from symbayes.model.facts import Facts
from symbayes.model.linear_questions import OneQuantity, density_of, fact_from, given_in, name_of, subjects_of
from symbayes.model.model import Model, Question
from symbayes.model.reduction import reduced_model
from symbayes.steps.nodes import Law, Listing, Named, Span, SpanUnion, Word, symbols_in, vector, walk
from symbayes.steps.step import Role, Rule, StatedAnswer, Step, Verdict, worst
from symbayes.values.region import Region

_COLLECTIONS = (Law, Listing, Span, SpanUnion, Tuple)


class ReducedAnswer(NamedTuple):
    """The premises of the model of one quantity, and the answer that its steps were shown to give."""

    premises: ModelPremises
    answer: StatedAnswer


class GaussianPremises:
    """A step is given the condition in its name, and as many observations as its quantity has `draws`."""

    def __init__(self, model: Model) -> None:
        self.model, self.questions, self.facts = model, or_every_posterior(model), Facts(Region())
        self.reductions: dict[Named, ReducedAnswer] = {}
        self._asked = {name_of(question, model): question for question in self.questions}
        self._joints: dict[tuple[Expr, ...], JointNormal] = {}
        self.rules: Mapping[Rule, RuleCheck] = {
            Rule.GAUSSIAN: self._check_witness,
            Rule.DEFINITION: self._check_definition,
            Rule.REDUCTION: self._check_reduction,
        }

    def is_discrete(self, index: int) -> bool:
        return False

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def _question(self, step: Step) -> Question:
        """One of the model's own, or else what the step's name asks."""
        name, quantity = step.before, step.quantity
        if type(name) is not Named or quantity is None:
            raise Refuted("it defines no name")
        require(0 <= quantity.draws <= len(self.model.observations), "the model has no such data")
        require(not self.facts.all(name), "it redefines a name")
        condition = name.given[0] if len(name.given) > bool(quantity.draws) else None
        question = replace(
            self._asked.get(name, Question(name.head, name.arguments, condition)), observed=quantity.draws
        )
        require(name == name_of(question, self.model), "it is given other data than its name says")
        return question

    def _joint(self, question: Question) -> JointNormal:
        require((given := given_in(question, self.model)) in self._joints, "no earlier step has solved its equations")
        return self._joints[given]

    def _check_witness(self, claim: Obligation) -> None:
        question = self._question(claim.step)
        joint = JointNormal(self.model, question.observed or 0, question.condition)
        joint.take(claim.step.after)
        self._joints[given_in(question, self.model)] = joint
        claim.trusted["the Gaussian integral"] = None
        if joint.df:
            claim.trusted["the Gamma integral"] = None

    def _check_definition(self, claim: Obligation) -> None:
        step, read, _ = claim
        if step.quantity and step.quantity.role is Role.CONSTANT:
            require(type(step.before) is Named and step.before.subscripts, "a constant's name has a subscript")
            return require(not self.facts.all(step.before) and not read(step.after).free, "it is not a new constant")
        question = self._question(step)
        if step.quantity and step.quantity.role is Role.MESSAGE:
            return _require_same(quantities.working(step.before, self._joint(question)), step.after, read)
        return _require_same(quantities.summary(question, self.model, self._joint(question)), step.after, read)

    def _check_reduction(self, claim: Obligation) -> Verdict:
        """The step gives the law of the one quantity that its question is about. Its lemmas answer it on that alone.

        `using` has the name, exact form, decimal and family of the answer. False stands for none.
        """
        step, question = claim.step, self._question(claim.step)
        joint, asked = self._joint(question), symbols_in(self.model.unfold(vector(question.arguments)))
        require(question.arguments and question.kind != "bayes_factor", "its question needs more than a posterior")
        require(len(step.using) == 4, "it does not state its answer")
        if (scale := joint.laws.scale) and asked == {scale.symbol}:
            found, reduced = (
                quantities.scale_marginal(joint),
                reduced_model(self.model, question, scale.symbol, step.after),
            )
        else:
            quantity = OneQuantity(question, self.model, joint.laws)
            found, reduced = quantities.marginal(quantity.form, joint), quantity.standardised(step.after)
        require(found == step.after, "that is not the distribution of its quantity")
        answer = StatedAnswer("", *(None if part is S.false else part for part in step.using))  # type: ignore[arg-type]
        checker = Checker(premises := ModelPremises(reduced), is_strict=True)
        verdict = worst([checker.take_all(step.lemmas, {}), *checker.conclude([answer])])
        claim.trusted.update(checker.trusted)
        self.reductions[step.before] = ReducedAnswer(premises, answer)
        self.facts.record(step.before, fact_from(premises.facts, answer, self.facts.everywhere))
        return verdict

    def conclude(self, stated: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require(len(stated) == len(self.questions), "a question has no answer")
        for question, answer in zip(self.questions, stated, strict=True):
            name, fault = name_of(question, self.model), f"the value of {question.text} is not the steps'"
            require(answer.name == name, f"the answer to {question.text} is that of another question")
            if name in self.reductions:
                require(answer == replace(self.reductions[name].answer, ask=answer.ask, name=name), fault)
                continue
            found = self.facts.find(name).written
            require(answer.decimal == decimals.get(name), f"the decimal for {question.text} is not the steps'")
            if question.kind == "posterior":
                require(
                    (answer.family, answer.exact) == (found, density_of(found, subjects_of(question, self.model))),
                    fault,
                )
            elif answer.exact is None:
                require(answer.family is None and answer.decimal is not None, fault)
            else:
                is_by_name = any(type(part) is Named for part in walk(found))
                require(answer.family is None and answer.exact == found and not is_by_name, fault)


def _require_same(found: Expr, stated: Expr, read: Reader) -> None:
    """A number; or a matrix, an interval or a law, entry by entry."""
    if type(found) not in _COLLECTIONS:
        if found != stated:
            require(type(found) is not Word, "the model gives it another family")
            require_equal(read(found), read(stated), read.region, "the model gives it another value")
        return
    require(type(stated) is type(found) and len(stated.args) == len(found.args), "it has another shape")
    for pair in zip(found.args, stated.args, strict=True):
        _require_same(*pair, read)
