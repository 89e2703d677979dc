"""What the checker knows about Naive Bayes: the meaning of each name, and that the decision follows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction

from sympy import Expr

from symbayes.algebra.signs import gap, holds
from symbayes.checker.claims import Obligation, Refuted, RuleCheck, require, require_equal
from symbayes.checker.naive_bayes.counts import RawCounts, exactly
from symbayes.checker.rules import enclosure
from symbayes.model.facts import Facts
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.steps.nodes import Label, Named, walk
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step
from symbayes.values.region import NEGATIVE, NIL, Region
from symbayes.values.value import Value, total

Meanings = Iterator[tuple[Expr, Callable[[], Value]]]
"""Names, each with a way to work out what it means."""


def _added(weights: Iterable[Fraction | None]) -> Value:
    return exactly(sum(filter(None, weights), Fraction(0)))


class _WholeFacts(Facts):
    """Facts in which no value is abbreviated, so that 1 − a/(a + b) cancels however small b is."""

    def value(self, name: Named, region: Region | None = None) -> Value:
        value = self.find(name, region).value
        if value is None:
            raise Refuted(f"{name.head} is not a number")
        return value


class NumberPremises(ABC):
    """Premises in which every name is a number.

    To find what a name means, candidates are made from its labels, and the one that equals it counts.
    """

    def __init__(self, asked: Sequence[Named]) -> None:
        self.facts = _WholeFacts(Region())
        self.rules: Mapping[Rule, RuleCheck] = {Rule.DEFINITION: self._check_definition}
        self._asked = asked

    @abstractmethod
    def _candidates(self, name: Named, texts: set[str]) -> Meanings: ...

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def _meaning(self, name: Expr) -> Value:
        require(type(name) is Named, "it defines no name")
        for candidate, value in self._candidates(name, {part.name for part in walk(name) if type(part) is Label}):
            if candidate == name:
                return value()
        raise Refuted("the problem has no such quantity")

    def _check_definition(self, claim: Obligation) -> None:
        step, read, _ = claim
        require_equal(self._meaning(step.before), read(step.after), read.region, "the counts give it another value")

    def conclude(self, answers: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require([answer.name for answer in answers] == list(self._asked), "the answers are to other questions")
        read = self.facts.reader()
        for answer in answers:
            found, fault = self.facts.value(answer.name), f"the value of {answer.ask} is not the steps'"
            require(answer.exact is not None and answer.family is None, fault)
            if answer.name == names.PREDICTION:
                require(read(answer.exact) == found and answer.decimal is None, fault)
            else:
                require_equal(found, read(answer.exact), read.region, fault)
                if answer.decimal is None or answer.decimal != decimals.get(answer.name):
                    require(answer.decimal is not None, f"{answer.ask} has no decimal")
                    step = Step(Rule.ENCLOSURE, answer.name, Relation.APPROXIMATE, answer.decimal)
                    enclosure.check(Obligation(step, read, {}))


class ClassificationPremises(NumberPremises):
    """What the names on the page of a model, or of one row's prediction, mean."""

    def __init__(self, problem: Classification) -> None:
        self._row, self._raw = problem.row, RawCounts(problem)
        self._thresholds, self._costs = problem.settings.thresholds, problem.settings.costs
        self._classes = classes = problem.counts.classes
        self._places = {str(cls): place for place, cls in enumerate(classes)}
        asked = [*map(names.posterior, classes), names.PREDICTION]
        super().__init__([] if problem.row is None else asked)
        self._namings: dict[Key, names.FeatureNames] = {}
        self._owners: dict[str, list[tuple[Key, Key]]] = {}
        for feature, tally in problem.counts.features.items():
            self._namings[feature] = names.FeatureNames(problem.counts, problem.settings, feature)
            self._owners.setdefault(names.column_text(feature), []).append((feature, None))
            if tally.kind not in (Kind.CATEGORICAL, Kind.ONE_HOT):
                for key in tally.keys:
                    self._owners.setdefault(names.key_text(tally.kind, key), []).append((feature, key))

    def _candidates(self, name: Named, texts: set[str]) -> Meanings:
        raw, value = self._raw, self.facts.value
        yield names.TOTAL, lambda: _added(raw.weights)
        if self._row is not None:
            yield names.EVIDENCE, lambda: total(value(names.score(cls)) for cls in self._classes)
        if len(name.arguments) == 3:
            yield names.likelihood_ratio(*name.arguments), lambda: self._likelihood_ratio(*name.arguments)
        for label in (self._places[text] for text in texts if text in self._places):
            yield from self._of_class(label)
            for feature, key in (owner for text in texts for owner in self._owners.get(text, ())):
                if self._namings[feature].kind is Kind.GAUSSIAN:
                    yield from self._of_normal(feature, key, label) if key is not None else ()
                else:
                    yield from self._of_table(feature, key, label, texts)

    def _of_class(self, label: int) -> Meanings:
        cls, raw, row, value = self._classes[label], self._raw, self._row, self.facts.value
        yield names.size(cls), lambda: exactly(raw.weights[label])
        yield names.prior(cls), lambda: exactly(raw.prior(label))
        if row is not None:
            yield names.score(cls), lambda: raw.score(row, label)
            yield names.posterior(cls), lambda: value(names.score(cls)) / value(names.EVIDENCE)
            yield names.expected_cost(cls), lambda: self._expected_cost(cls) / value(names.EVIDENCE)

    def _of_normal(self, feature: Key, key: Key, label: int) -> Meanings:
        cls, raw = self._classes[label], self._raw
        yield names.measured(key, cls), lambda: exactly(raw.moments(feature, key, [label])[0])
        yield names.mean(key, cls), lambda: exactly(raw.normal(feature, key, label)[0])
        yield names.variance(key, cls), lambda: exactly(raw.normal(feature, key, label)[1])
        if (x := (self._row or {}).get(feature, {}).get(key)) is not None:
            yield names.density(key, x, cls), lambda: raw.density(feature, key, label, x)

    def _of_table(self, feature: Key, owned: Key, label: int, texts: set[str]) -> Meanings:
        cls, raw, naming, row = self._classes[label], self._raw, self._namings[feature], self._row or {}
        if owned is None:
            yield naming.total(cls), lambda: exactly(raw.total(feature, label))
            if feature in row and naming.kind.is_binary:
                yield naming.all_absent(cls), lambda: raw.absences(feature, row[feature], label)
        levels = {sign + text for text in texts for sign in ("", *names.BIN_SIGNS)}
        for key in raw.levels_named(feature, levels) if owned is None else [owned]:
            yield from self._of_key(feature, key, label)

    def _of_key(self, feature: Key, key: Key, label: int) -> Meanings:
        cls, raw, naming = self._classes[label], self._raw, self._namings[feature]
        yield naming.count(key, cls), lambda: exactly(raw.count(feature, key, label))
        yield naming.likelihood(key, cls), lambda: exactly(raw.chance(feature, key, label))
        if naming.kind.is_binary:
            yield naming.likelihood(key, cls, False), lambda: exactly(1 - raw.chance(feature, key, label))

    def _likelihood_ratio(self, top: Expr, bottom: Expr, times: Expr) -> Value:
        return (self._meaning(top) / self._meaning(bottom)) ** self.facts.reader()(times)

    def _expected_cost(self, called: Key) -> Value:
        costs = self._costs or {}
        return total(
            exactly(costs.get((true, called), Fraction(true != called))) * self.facts.value(names.score(true))
            for true in self._classes
        )

    def _merits(self, region: Region) -> dict[Expr, Value]:
        """The classes that may be picked, each with what the decision makes as great as it can."""
        scores = {cls: self.facts.value(names.score(cls)) for cls in self._classes}
        require(not all(score.is_zero for score in scores.values()), "every class scores 0")
        if self._costs:
            return {names.label(cls): -self._expected_cost(cls) for cls in scores}
        least, evidence = self._thresholds or {}, total(scores.values())
        met = [cls for cls in least if not holds(gap(exactly(least[cls]) * evidence, scores[cls]), NEGATIVE, region)]
        allowed = met or [cls for cls in scores if cls not in least]
        return {names.label(cls): score for cls, score in scores.items() if cls in allowed}

    def _check_definition(self, claim: Obligation) -> None:
        """Checks a definition. The prediction is the first of the best classes, which `using` must list."""
        step, read, _ = claim
        if step.before != names.PREDICTION or self._row is None:
            super()._check_definition(claim)
            return
        merits = self._merits(read.region)
        leaders = [label for label in merits if label in step.using]
        require(leaders == list(step.using) and leaders[:1] == [step.after], "it is not the first of the tied classes")
        best = merits[step.after]
        for label, merit in merits.items():
            if label in leaders:
                require_equal(best, merit, read.region, "classes that are said to tie do not")
            else:
                require(not holds(gap(merit, best), NEGATIVE | NIL, read.region), "another class does as well")
