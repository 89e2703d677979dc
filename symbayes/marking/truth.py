"""The checked answer to a question, and what a written distribution means. Marking knows them only through this."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import Any

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.checker.models.marginals import Marginals
from symbayes.checker.parts import JoiningPremises
from symbayes.checker.semantics.laws import Distribution
from symbayes.errors import LimitExceeded
from symbayes.marking.laws import Height, LawParts, LawRange
from symbayes.model.events import with_observations
from symbayes.model.facts import Facts
from symbayes.model.model import Model, Question
from symbayes.steps.derivation import Checked
from symbayes.steps.nodes import Law, symbols_in
from symbayes.steps.step import ON_FACTORS, Rule, Verdict
from symbayes.values.region import whole_line
from symbayes.values.value import Value
from symbayes.verdicts import check, premises_of


class Truth:
    """The checked answer to one of a model's questions.

    `read` gives the value of an expression, on the region of the model's assumed symbols.
    """

    def __init__(self, premises: Any, checked: Checked, index: int = 0) -> None:
        self.model: Model = premises.model
        self.question, name = self.model.questions[index], checked.derivation.answers[index].name
        self.is_checked = checked.answer_verdicts[index] is not Verdict.UNCHECKED
        if isinstance(premises, JoiningPremises) and name in premises.sources:
            premises, checked, index = premises.sources[name]
        answer = checked.derivation.answers[index]
        if (reduction := getattr(premises, "reductions", {}).get(answer.name)) and reduction.premises:
            premises, answer, index = reduction.premises, reduction.answer, 0
        self._premises, self._index = premises, index
        self._is_by_elimination = not premises.rules.keys().isdisjoint(ON_FACTORS)  # or by another engine like it
        self._facts: Facts = premises.facts
        self._sharper: dict[int | None, Truth] = {}
        self.answer, self.read = answer, self._facts.reader()
        if self.question.kind == "full_conditional" and self.is_checked:
            self.conditional = premises.conditional(index, *self.question.arguments)
            self.read, self.is_discrete = self.conditional.read.reader, False

    @cached_property
    def _marginals(self) -> Marginals:
        found: Marginals = self._premises.given(self._premises.model.questions[self._index].observed)
        return found

    @classmethod
    def of(cls, model: Model, question: Question, digits: int = 4, is_exact: bool = False) -> "Truth":
        """Solves and checks a model afresh. If it `is_exact`, the answer has its fraction however long that is."""
        # Most claims need no further model, and `verify` then loads no solver.
        from symbayes.solver.parts.solve import solve_model

        seen, question = model.observations[: question.observed], replace(question, observed=None)
        alone = with_observations(replace(model, questions=(question,), claims=()), seen)
        solved = solve_model(alone, steps="none", digits=digits, numbers="fractions" if is_exact else "auto")
        premises = premises_of(solved.derivation)
        return cls(premises, check(solved.derivation, premises=premises))

    @property
    def is_in_decimals(self) -> bool:
        """Whether the answer is known only by its checked decimals: it is huge, or a highest-density region."""
        if self._is_by_elimination:
            return self.answer.exact is None
        return self.question.kind not in ("posterior", "full_conditional") and self.written is None

    def sharper(self, digits: int | None) -> "Truth":
        """The same answer to more digits; or for None, exactly. Raises `NotImplementedError` if it is out of reach."""
        from symbayes.solver.time_limit import time_limit

        if digits not in self._sharper and (digits or self._is_by_elimination):
            with time_limit(limits.SOLVE_SECONDS / 3), suppress(LimitExceeded):
                self._sharper[digits] = Truth.of(self.model, self.question, min(digits or 4, limits.DIGITS), not digits)
        if digits not in self._sharper or not self._sharper[digits].is_checked:
            raise NotImplementedError("this answer, more precisely")
        return self._sharper[digits]

    @property
    def written(self) -> Expr | None:
        """The exact answer as its last step writes it; None if it is known only by its checked decimals."""
        return self._facts.find(self.answer.name).written if self._facts.all(self.answer.name) else None

    @property
    def value(self) -> Value | None:
        """The answer, if it is a single value."""
        name = self.answer.name
        return None if self.written is None or self._facts.find(name).value is None else self._facts.value(name)

    @cached_property
    def is_discrete(self) -> bool:
        """Whether the question's first argument, which may be a formula, has only point masses."""
        if self._is_by_elimination:
            return bool(self._premises.is_discrete(self._index))
        subject = self._premises.model.questions[self._index].arguments[0]
        if len(components_of(subject, self.model)) > 1:
            return False
        return all(map(self._has_only_masses, symbols_in(subject) - self.read.region.ranges.keys()))

    def _has_only_masses(self, x: Symbol) -> bool:
        """By its own distribution, where the steps found that; otherwise by the laws that it is made from."""
        joint = self._marginals.joint
        if self._facts.all(joint.name("support", x)):
            return self._marginals.marginal(x).discrete
        return all(part.is_mass for y in joint.graph.mentioned(x) for part in joint.factors.law(y).components)

    def heights(self) -> Iterator[Height]:
        """The parts of a posterior: its points, then its ranges from low to high. A vector has one, its simplex."""
        x = self.question.arguments[0]
        if Rule.GAUSSIAN in self._premises.rules:
            if len(components_of(x, self.model)) > 1:
                raise NotImplementedError("the density of a multivariate normal")
            region = self.read.region.narrowed(x, whole_line(x))
            yield Height(region, self.read.on(region)(self.answer.exact), False)
            return
        if self._is_by_elimination:
            if self.answer.exact is None or self.written is None:
                raise NotImplementedError("a posterior that is known only by its decimals, or is a long mixture")
            pairs = (map(self.read, entry.args) for entry in self._facts.find(self.answer.name).written.arguments)
            yield from (Height(self.read.region.pinned(x, at), mass, True) for at, mass in pairs)
            return
        if len(components_of(x, self.model)) > 1:
            yield Height(*self._marginals.on_simplex(x)[1:], False)
            return
        _, masses, formulas, discrete = self._marginals.marginal(x)
        yield from (Height(self.read.region.pinned(x, at), mass, True) for at, mass in masses)
        yield from (Height(region, formula, discrete) for region, formula in formulas)


def components_of(subject: Symbol, model: Model) -> tuple[Symbol, ...]:
    """Those of a vector; else the subject alone."""
    return next((v.components for v in model.variables if v.symbol == subject), (subject,))


def parts_of(law: Law, components: Sequence[Symbol], divides: Callable[[Expr], bool] = lambda _: True) -> LawParts:
    """`divides` says, of each total that the law would divide its weights by, whether it is to."""
    found = Distribution(law, components, lambda total: total if divides(total) else S.One)
    return LawParts(
        [(part.points[0][1], part.density) for part in found.components if not part.bounds],
        [LawRange(part.density, *part.bounds[0][1:]) for part in found.components if part.bounds],
        found.conditions,
        found.wholes,
    )
