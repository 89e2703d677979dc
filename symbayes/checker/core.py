"""The checker: each step by its rule, each line of working from its name, and each answer from its line."""

from importlib import import_module
from itertools import islice

from sympy import Expr

from symbayes.algebra.reading import Unreadable
from symbayes.algebra.region import Region, Undecided
from symbayes.algebra.value import Undefined
from symbayes.checker.claims import Claim, Premises, Refuted, Unproved, require
from symbayes.checker.rules import RELATIONS, RULES
from symbayes.errors import CheckFailed
from symbayes.model.facts import Fact
from symbayes.steps.derivation import Checked, Derivation, Several, worst
from symbayes.steps.nodes import Law, Listing, Named, Span, SpanUnion, walk
from symbayes.steps.notation import write_exact
from symbayes.steps.outline import Unshown
from symbayes.steps.step import Relation, Rule, Step, Verdict

# The premises of each kind of problem, by the name of the problem's class; loaded only when needed.
_PREMISES = {
    "Model": "model_premises:ModelPremises",
    "Theorem": "theorem_premises:TheoremPremises",
    "Classification": "naive_bayes:ClassificationPremises",
    "Confusion": "naive_bayes:ConfusionPremises",
}
_NOT_NUMBERS = (Span, SpanUnion, Listing, Law)


class StepRefuted(CheckFailed):
    """`index` counts from 0; it is None where the fault is in an answer."""

    def __init__(self, message: str, index: int | None) -> None:
        super().__init__(message, index)
        self.index = index

    def __str__(self) -> str:
        return str(self.args[0])


def check(derivation: Derivation, first: int = 0) -> Checked:
    """A verdict on every step and answer. Raises `StepRefuted` at the first that is false or does not follow.

    `first` is the index of its first step, where it is part of a longer document.
    """
    if isinstance(derivation.problem, Several):
        return _check_several(derivation, derivation.problem)
    module, name = _PREMISES[type(derivation.problem).__name__].split(":")
    checker = _Checker(getattr(import_module(f"symbayes.checker.{module}"), name)(derivation.problem))
    verdicts = []
    for index, step in enumerate(derivation.steps, first):
        try:
            verdicts.append(checker.take(step))
        except (Refuted, Unreadable, Undefined) as fault:
            sides = f"{write_exact(step.before)[:200]} {step.relation} {write_exact(step.after)[:200]}"
            raise StepRefuted(f"Step {index + 1} ({step.rule}) is wrong: {fault}.\n    {sides}", index) from None
    try:
        checker.close_line()
        checker.premises.conclude(derivation.answers, checker.decimals)
    except (Refuted, Unreadable, Undefined) as fault:
        raise StepRefuted(f"The steps do not give the stated answer: {fault}.", None) from None
    except (Unproved, Undecided, NotImplementedError):
        floor = Verdict.UNCHECKED
    else:
        floor = Verdict.UNCHECKED if Verdict.UNCHECKED in verdicts else Verdict.PROVED
    answers = [worst([floor, Verdict.ENCLOSED if a.exact is None else floor]) for a in derivation.answers]
    return Checked(derivation, tuple(verdicts), tuple(answers), tuple(checker.trusted))


def _check_several(derivation: Derivation, several: Several) -> Checked:
    steps, answers, parts = iter(derivation.steps), iter(derivation.answers), list[Checked]()
    for problem, step_count, answer_count in several.parts:
        part = Derivation(
            "", problem, (Unshown(tuple(islice(steps, step_count))),), tuple(islice(answers, answer_count))
        )
        parts.append(check(part, sum(len(done.verdicts) for done in parts)))
    if next(steps, None) or next(answers, None):
        raise StepRefuted("Some steps or answers belong to none of the problems.", None)
    return Checked(
        derivation,
        tuple(verdict for part in parts for verdict in part.verdicts),
        tuple(verdict for part in parts for verdict in part.answer_verdicts),
        tuple(dict.fromkeys(title for part in parts for title in part.identities)),
    )


class _Checker:
    def __init__(self, premises: Premises) -> None:
        self.premises = premises
        self.rules = {**RULES, **premises.rules}
        self.trusted: dict[str, None] = {}
        self.decimals: dict[object, object] = {}
        self._last: Step | None = None
        self._region = premises.facts.everywhere
        self._name: Named | None = None
        self._exact: Expr | None = None

    def take(self, step: Step) -> Verdict:
        require(step.rule in self.rules, "its rule does not apply to this kind of problem")
        require(step.relation in RELATIONS[step.rule], f"its rule does not give the relation {step.relation}")
        try:
            if not self._continues(step):
                self._open_line(step)
            claim = Claim(step, self.premises.facts.reader(self._region), self.trusted)
            verdict = self.rules[step.rule](claim)
        except (Unproved, Undecided, NotImplementedError):
            verdict = Verdict.UNCHECKED
        self._last = step
        if self._name is not None:
            if step.rule is Rule.ENCLOSURE or step.relation is Relation.APPROXIMATE:
                self.decimals[self._name] = step.after
            elif step.relation is Relation.EQUAL or step.relation is Relation.DISTRIBUTED:
                self._exact = step.after
            if step.relation is not Relation.EQUAL or step.rule is Rule.ENCLOSURE:
                self.close_line()
        return Verdict.PROVED if verdict is None else verdict

    def _continues(self, step: Step) -> bool:
        last = self._last
        if last is None or (type(step.before) is Named and step.rule in self.premises.rules):
            return False
        return (step.before is last.after or step.before == last.after) and step.given == last.given

    def _open_line(self, step: Step) -> None:
        self.close_line()
        if step.rule in self.premises.rules:
            self._name = step.before if type(step.before) is Named else None
        elif step.rule is not Rule.INEQUALITY:
            require(
                any(type(part) is Named for part in walk(step.before)), "it does not follow on from the step before"
            )
        self._region: Region = self.premises.region(step)

    def close_line(self) -> None:
        """What the line has shown its name to equal becomes a fact that later steps may use."""
        facts, name, exact = self.premises.facts, self._name, self._exact
        self._name = self._exact = None
        if name is not None and exact is not None:
            value = None if type(exact) in _NOT_NUMBERS else facts.reader(self._region)(exact)
            facts.record(name, Fact(self._region, exact, value))
