"""A solution, with the values that its checked steps gave to each name."""

from collections.abc import Iterator
from dataclasses import replace

from sympy import Expr, Symbol

from symbayes.algebra.region import Region
from symbayes.algebra.value import Value
from symbayes.api.solution import Solution
from symbayes.model.model import Claim, Model, Question
from symbayes.model.questions import Questions
from symbayes.model.summaries import density_name, mass_name
from symbayes.steps.derivation import Answer
from symbayes.steps.notation import write_exact
from symbayes.steps.step import Verdict

_READABLE = 200


class Solved(Solution):
    @property
    def _questions(self) -> Questions:
        return self._solved.desk.questions


class Truth:
    """The checked answer to one of a solution's questions."""

    def __init__(self, solved: Solved, index: int = 0) -> None:
        self.model, self.questions = solved.model, solved._questions
        self.question, self.answer = solved.model.questions[index], solved.checked.derivation.answers[index]
        self.is_checked = solved.checked.answer_verdicts[index] is not Verdict.UNCHECKED
        self.facts = self.questions.facts
        self.read = self.facts.reader()

    @classmethod
    def of(cls, model: Model, question: Question) -> "Truth":
        return cls(Solved(replace(model, questions=(question,), claims=()), steps="none"))

    @property
    def value(self) -> Value | None:
        """The answer, if it is a single value."""
        name = self.answer.name
        return self.facts.value(name) if self.facts.all(name) and self.facts.find(name).value is not None else None

    @property
    def subject(self) -> Symbol:
        return self.question.arguments[0]

    def claimed(self, claim: Claim) -> Expr:
        """The claimed value with definitions written out, but for the one whose distribution it is."""
        kept = self.subject if self.question.kind == "posterior" else None
        definitions = tuple(pair for pair in self.model.definitions if pair[0] != kept)
        return replace(self.model, definitions=definitions).unfold(claim.value)

    def heights(self) -> Iterator[tuple[Region, Value, bool]]:
        """Each part of a posterior's support, its formula there, and whether that is a mass and not a density."""
        x, questions = self.subject, self.questions
        support = questions.support(x)
        for point in support.points:
            yield self.facts.everywhere.pinned(x, point), self.facts.value(mass_name(questions, x, point)), True
        for region in support.regions:
            yield region, self.facts.value(density_name(questions, x, support), region), support.discrete


def shortest_forms(answer: Answer) -> list[Expr]:
    """An answer's family; or else its exact value, where that is readable or all there is, and its decimal."""
    if answer.family is not None:
        return [answer.family]
    exact, decimal = answer.exact, answer.decimal
    if decimal is None or exact is None:
        return [form for form in (exact, decimal) if form is not None]
    if len(written := write_exact(exact)) > _READABLE:
        return [decimal]
    return [exact] if exact.is_Integer or written == write_exact(decimal) else [exact, decimal]
