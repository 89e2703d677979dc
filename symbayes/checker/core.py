"""The checker: each step by its rule, each line of working from its name, and each answer from its line."""

from collections.abc import Callable, Mapping, Sequence

from sympy import Expr

from symbayes.algebra.integrals import converges
from symbayes.checker.claims import Obligation, Premises, Unproved, has_digits, require
from symbayes.checker.rules import RELATIONS, RULES
from symbayes.model.facts import Fact
from symbayes.steps.nodes import Law, Listing, Named, Span, SpanUnion, walk
from symbayes.steps.patterns import Instance
from symbayes.steps.step import ON_FACTORS, QUESTIONS, Relation, Rule, StatedAnswer, Step, Verdict, worst
from symbayes.values.region import Undecided

_UNDECIDED = (Unproved, Undecided, NotImplementedError)
_NOT_NUMBERS = (Span, SpanUnion, Listing, Law)
Instances = Mapping[int, Instance]
Watcher = Callable[[int], object]


class Checker:
    """Takes steps in order, and raises at the first that is false or does not follow.

    What it cannot decide is `unchecked`, unless it `is_strict`, when it raises there too. `trusted` has the identities
    that the steps cite. A checker `of_lemmas` keeps no facts but which of their names are finite.
    """

    def __init__(self, premises: Premises, is_strict: bool = False, of_lemmas: bool = False) -> None:
        self.premises, self._of_lemmas = premises, of_lemmas
        self.verdicts: list[Verdict] = []
        self.trusted: dict[str, None] = {}
        self._rules, self._tolerated = {**RULES, **premises.rules}, () if is_strict else _UNDECIDED
        self._decimals: dict[object, object] = {}
        self._last: Step | None = None
        self._region = premises.facts.everywhere
        self._name: Named | None = None
        self._exact: Expr | None = None

    def take_all(self, steps: Sequence[Step], instances: Instances, on_step: Watcher = lambda _: None) -> Verdict:
        """`instances` has each run of steps that was made from a pattern, by the `id` of its first step."""
        while (index := len(self.verdicts)) < len(steps):
            on_step(index)
            if instance := instances.get(id(steps[index])):
                self._close_line()
                require(steps[index : index + len(instance.steps)] == instance.steps, "it departs from its pattern")
                self.trusted |= self.premises.repeat(instance)  # type: ignore[attr-defined]
                self.verdicts += [Verdict.PROVED] * len(instance.steps)
                self._last = None
            else:
                self.verdicts.append(self._take(steps[index]))
        return worst(set(self.verdicts))

    def conclude(self, answers: Sequence[StatedAnswer]) -> list[Verdict]:
        """A verdict on each answer. One unchecked step leaves them all unchecked."""
        floor = Verdict.UNCHECKED if Verdict.UNCHECKED in self.verdicts else Verdict.PROVED
        try:
            self._close_line()
            self.premises.conclude(answers, self._decimals)
        except self._tolerated:
            floor = Verdict.UNCHECKED
        return [worst([floor, Verdict.ENCLOSED if answer.exact is None else floor]) for answer in answers]

    def _take(self, step: Step) -> Verdict:
        require(step.rule in self._rules, "its rule does not apply to this kind of problem")
        require(step.relation in RELATIONS[step.rule], f"its rule does not give the relation {step.relation}")
        try:
            if not self._continues(step):
                self._open_line(step)
            if step.lemmas and step.rule is not Rule.REDUCTION:  # whose lemmas are about another model
                self._take_lemmas(step.lemmas)
            verdict = self._rules[step.rule](Obligation(step, self.premises.facts.reader(self._region), self.trusted))
        except self._tolerated:
            verdict = Verdict.UNCHECKED
        self._last = step
        if self._name is not None:
            if step.rule is Rule.ENCLOSURE or step.relation is Relation.APPROXIMATE:
                self._decimals[self._name] = step.after
            elif step.relation is Relation.EQUAL or step.relation is Relation.DISTRIBUTED:
                self._exact = step.after
            if step.relation is not Relation.EQUAL or step.rule is Rule.ENCLOSURE:
                self._close_line()
        return Verdict.PROVED if verdict is None else verdict

    def _take_lemmas(self, steps: tuple[Step, ...]) -> None:
        require(all(s.quantity.role in QUESTIONS for s in steps if s.quantity), "a lemma defines a part of the model")
        inner = Checker(self.premises, is_strict=True, of_lemmas=True)
        inner.take_all(steps, {})
        inner._close_line()
        self.trusted |= inner.trusted

    def _continues(self, step: Step) -> bool:
        last = self._last
        if last is None or (type(step.before) is Named and step.rule in self.premises.rules):
            return False
        return (step.before is last.after or step.before == last.after) and step.given == last.given

    def _open_line(self, step: Step) -> None:
        self._close_line()
        if step.rule in self.premises.rules:
            self._name = step.before if type(step.before) is Named and step.rule not in ON_FACTORS else None
        elif step.rule is not Rule.INEQUALITY:
            require(any(type(part) is Named for part in walk(step.before)), "it does not follow on from the last step")
        self._region = self.premises.region(step)

    def _close_line(self) -> None:
        """What the line has shown its name to equal becomes a fact that later steps may use."""
        facts, name, exact, region = self.premises.facts, self._name, self._exact, self._region
        self._name = self._exact = None
        if name is not None and exact is not None:
            value = None if type(exact) in _NOT_NUMBERS else facts.reader(region)(exact)
            if not self._of_lemmas:
                facts.record(name, Fact(region, exact, value))
            elif value is not None and region is facts.everywhere:
                facts.finite |= {name} if has_digits(self._decimals.get(name)) or converges(value, region) else set()
