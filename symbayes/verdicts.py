"""Hands a derivation's steps to the checker, and puts what it finds into words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import Any

from symbayes.algebra.reading import Unreadable
from symbayes.budget import check_time
from symbayes.checker.claims import Premises, Refuted, Unproved
from symbayes.checker.core import Checker
from symbayes.errors import CheckFailed, InputError
from symbayes.model.compound import is_compound
from symbayes.model.model import Model, is_conditional
from symbayes.model.parts import InParts
from symbayes.notation import write_exact
from symbayes.steps.derivation import Checked, Derivation, Lemma, Several
from symbayes.steps.outline import Unshown, Working
from symbayes.steps.step import ON_FACTORS, Rule, Step, Verdict
from symbayes.values.region import Undecided
from symbayes.values.value import Undefined

Audit = Callable[[int | None], None] | None

_FALSE = (Refuted, Unreadable, Undefined)


class StepRefuted(CheckFailed):
    """`index` counts from 0; it is None where the fault is in an answer. Only an audit raises it as unchecked."""

    def __init__(self, message: str, index: int | None, verdict: Verdict = Verdict.REFUTED) -> None:
        super().__init__(message, index, verdict)
        self.index, self.verdict = index, verdict

    def __str__(self) -> str:
        return str(self.args[0])


def is_by_elimination(derivation: Derivation) -> bool:
    """Such a derivation opens by naming the model's factors."""
    return _opens_by(derivation, *ON_FACTORS) and not _opens_by(derivation, Rule.GAUSSIAN, Rule.HIERARCHY)


def _opens_by(derivation: Derivation, *rules: Rule) -> bool:
    """The rule of a model's first step says which engine solved it."""
    return isinstance(derivation.problem, Model) and any(step.rule in rules for step in derivation.steps[:1])


def premises_of(derivation: Derivation) -> Premises:
    """Each kind of problem loads only its own rules."""
    problem = derivation.problem
    if is_by_elimination(derivation):
        from symbayes.checker.elimination.premises import EliminationPremises

        return EliminationPremises(problem)
    if isinstance(problem, Model) and is_conditional(problem):
        from symbayes.checker.conditionals import ConditionalPremises

        return ConditionalPremises(problem)
    if _opens_by(derivation, Rule.HIERARCHY):
        from symbayes.checker.hierarchy.premises import HierarchyPremises

        return HierarchyPremises(problem)
    if _opens_by(derivation, Rule.GAUSSIAN):
        from symbayes.checker.gaussian.premises import GaussianPremises

        return GaussianPremises(problem)
    if isinstance(problem, Model):
        from symbayes.checker.models.premises import ModelPremises

        return ModelPremises(problem)
    if isinstance(problem, InParts):
        from symbayes.checker.parts import JoiningPremises

        return JoiningPremises(problem)
    from symbayes.model.theorem import Theorem

    if isinstance(problem, Theorem):
        from symbayes.checker.theorem.premises import TheoremPremises

        return TheoremPremises(problem)
    from symbayes.checker.naive_bayes.measures import ConfusionPremises
    from symbayes.checker.naive_bayes.premises import ClassificationPremises
    from symbayes.checker.naive_bayes.summaries import SummaryPremises
    from symbayes.model.naive_bayes.confusion import Confusion

    if isinstance(problem, Confusion):
        return ConfusionPremises(problem)
    return SummaryPremises(problem) if problem.row is None else ClassificationPremises(problem)


def check(
    derivation: Derivation,
    first: int = 0,
    premises: Premises | None = None,
    audit: Audit = None,
) -> Checked:
    """A verdict on every step and answer. Raises `StepRefuted` at the first that is false or does not follow.

    `first` is the index of its first step, where it is part of a longer document. Pass fresh `premises` to read
    afterwards what the steps have shown. `audit` is for steps that anyone may have written. It is told each step's
    index, and None for the answers; and the check then also stops at what it cannot decide, or make sense of.
    """
    if isinstance(derivation.problem, Several):
        parts = list[Checked]()
        for part in split(derivation):
            parts.append(check(part, sum(len(done.verdicts) for done in parts), audit=audit))
        return joined(derivation, parts)
    if isinstance(derivation.problem, InParts):
        return _check_in_parts(derivation, first, premises or premises_of(derivation), audit)
    premises = premises or premises_of(derivation)
    has_conditions = Rule.REDUCTION in premises.rules  # such premises take any condition in with the data
    if (
        isinstance(derivation.problem, Model)
        and not has_conditions
        and any(map(is_compound, derivation.problem.questions))
    ):
        raise StepRefuted("The steps do not give the stated answer: its question needs a part of its own.", None)
    return _check_steps(derivation, first, premises, audit)


def _check_in_parts(derivation: Derivation, first: int, premises: Any, audit: Audit) -> Checked:
    """Each part as the ordinary model that it is, and then the steps that join them."""
    try:
        models = list(premises.models())
    except _FALSE as fault:
        raise StepRefuted(f"The parts do not make up the problem: {_diagnosis(fault)[1]}.", None) from None
    steps, parts = iter(derivation.steps), list[Checked]()
    for part, model in models:
        own = Derivation("", model, (Unshown(tuple(islice(steps, part.steps))),), part.answers)
        parts.append(check(own, first, known := premises_of(own), audit))
        premises.take(part, known, parts[-1])
        first += part.steps
    last = _check_steps(replace(derivation, outline=(Unshown(tuple(steps)),)), first, premises, audit)
    is_doubtful = any(part.status is Verdict.UNCHECKED for part in parts)
    answers = tuple(Verdict.UNCHECKED if is_doubtful else verdict for verdict in last.answer_verdicts)
    return replace(joined(derivation, [*parts, last]), answer_verdicts=answers, lemmas=last.lemmas)


def _check_steps(derivation: Derivation, first: int, premises: Premises | None, audit: Audit) -> Checked:
    checker, steps = Checker(premises or premises_of(derivation), is_strict=bool(audit)), derivation.steps
    instances = {id(b.steps[0]): b.instance for b in derivation.outline if type(b) is Working and b.instance}
    faults = Exception if audit else _FALSE
    try:
        checker.take_all(steps, instances, lambda index: audit(first + index) if audit else check_time())
    except faults as fault:
        index, step, (verdict, why) = first + len(checker.verdicts), steps[len(checker.verdicts)], _diagnosis(fault)
        finding = "is wrong" if verdict is Verdict.REFUTED else "cannot be confirmed"
        message = f"Step {index + 1} ({step.rule}) {finding}: {why}.\n    {_sides(step)}"
        raise StepRefuted(message, index, verdict) from None
    if audit:
        audit(None)
    try:
        answers = checker.conclude(derivation.answers)
    except faults as fault:
        verdict, why = _diagnosis(fault)
        finding = "do not give" if verdict is Verdict.REFUTED else "cannot be confirmed to give"
        raise StepRefuted(f"The steps {finding} the stated answer: {why}.", None, verdict) from None
    checked = Checked(derivation, tuple(checker.verdicts), tuple(answers), tuple(checker.trusted))
    return with_lemmas(checked, [_check_once(lemma) for lemma in derivation.lemmas])


@lru_cache(maxsize=256)
def _check_once(lemma: Lemma) -> Checked:
    try:
        return check(lemma)
    except StepRefuted as fault:
        raise StepRefuted(f"A standard result that it cites does not hold. {fault}", None) from None


def with_lemmas(checked: Checked, lemmas: Sequence[Checked]) -> Checked:
    identities = (title for part in (checked, *lemmas) for title in part.identities)
    return replace(checked, identities=tuple(dict.fromkeys(identities)), lemmas=tuple(lemmas)) if lemmas else checked


def _diagnosis(fault: Exception) -> tuple[Verdict, str]:
    why = str(fault.message if isinstance(fault, InputError) else fault)[:300].rstrip(".")
    if isinstance(fault, _FALSE):
        return Verdict.REFUTED, f"it involves {why}" if isinstance(fault, Undefined) else why
    if isinstance(fault, Undecided):
        return Verdict.UNCHECKED, "it turns on a sign that is not known"
    if isinstance(fault, NotImplementedError):
        return Verdict.UNCHECKED, f"the checker has no method for {why}"
    return Verdict.UNCHECKED, why if isinstance(fault, Unproved | InputError) else "the checker can make no sense of it"


def _sides(step: Step) -> str:
    try:
        return f"{write_exact(step.before)[:200]} {step.relation} {write_exact(step.after)[:200]}"
    except RecursionError:
        return "(too deeply nested to show)"


def split(derivation: Derivation) -> Iterator[Derivation]:
    """One derivation for each problem."""
    if not isinstance(derivation.problem, Several):
        yield derivation
        return
    steps, answers = iter(derivation.steps), iter(derivation.answers)
    for problem, step_count, answer_count in derivation.problem.parts:
        outline = (Unshown(tuple(islice(steps, step_count))),)
        yield Derivation("", problem, outline, tuple(islice(answers, answer_count)))
    if next(steps, None) or next(answers, None):
        raise StepRefuted("Some steps or answers belong to none of the problems.", None)


def joined(derivation: Derivation, parts: Sequence[Checked]) -> Checked:
    return Checked(
        derivation,
        tuple(verdict for part in parts for verdict in part.verdicts),
        tuple(verdict for part in parts for verdict in part.answer_verdicts),
        tuple(dict.fromkeys(title for part in parts for title in part.identities)),
    )
