"""Follows a derivation's lines of working, and puts each step to the test that its rule calls for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import takewhile
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.crosscheck import equations, summaries
from symbayes.crosscheck.calculator import ACCUMULATIONS, Calculator, Point, extent
from symbayes.crosscheck.comparison import Comparison
from symbayes.crosscheck.glossary import Gloss, Glossary, Setting
from symbayes.crosscheck.judge import DIGITS, MALFORMED, MOST_DIGITS, Judge, Mismatch, Outcome, Test
from symbayes.crosscheck.sampling import Sampler
from symbayes.crosscheck.tables import TableSteps
from symbayes.steps.nodes import Named, walk
from symbayes.steps.step import ON_FACTORS, Relation, Rule, Step

AtPoint = Callable[[Calculator, Point], Iterable[Comparison]]

_SUMMARIES = {
    Rule.FAMILY: summaries.family,
    Rule.QUANTILE: summaries.quantile,
    Rule.MODE: summaries.mode,
    Rule.HIGHEST_DENSITY: summaries.highest_density,
}
_SAMPLES = 2
_INEQUALITY_SAMPLES = 8


class Disagreement(NamedTuple):
    """The step at `position`, from 0, is false. `words` says what the two numbers, `left` and `right`, are."""

    position: int
    words: str
    left: str
    right: str


class Crosscheck(NamedTuple):
    """How many steps were `compared`, and how many were `skipped`: not reached, or with no numbers to be trusted.

    A step that only gives a name its meaning has nothing to compare, and is in neither count.
    """

    compared: int
    skipped: int
    disagreement: Disagreement | None = None


def tallies(problems: Sequence[tuple[Setting, Sequence[Step]]]) -> Iterator[Crosscheck]:
    """The tally so far, before any work and after each step. It ends at the first disagreement."""
    counted = [_counted(steps, setting) for setting, steps in problems]
    count, compared, position = sum(map(sum, counted)), 0, 0
    yield Crosscheck(0, count)
    for (setting, steps), flags in zip(problems, counted, strict=True):
        for is_counted, found in zip(flags, _Follower(steps, setting).findings(), strict=True):
            compared += found is not Outcome.SKIPPED and is_counted
            if isinstance(found, Mismatch):
                yield Crosscheck(compared, count - compared, Disagreement(position, *found))
                return
            yield Crosscheck(compared, count - compared)
            position += 1


def _counted(steps: Sequence[Step], setting: Setting) -> list[bool]:
    """Whether each step has something to compare. A message whose table is stated is counted there."""
    tabled = {step.before for step in steps if step.rule is Rule.TABLE}
    return [
        step.before not in tabled
        if step.rule is Rule.ELIMINATE
        else not (step.rule is Rule.FACTORISATION or _only_defines(step, setting))
        for step in steps
    ]


def _only_defines(step: Step, setting: Setting) -> bool:
    return step.rule is Rule.DEFINITION and not setting.definitions


class _Follower:
    """Tests the steps of one problem in order, and learns each name's formula when its line ends."""

    def __init__(self, steps: Sequence[Step], setting: Setting) -> None:
        self.steps, self.setting, self.glossary = steps, setting, Glossary(setting)
        self.judge, self.sampler = Judge(self.glossary), Sampler(setting, steps)
        self.tables = TableSteps(steps, setting)
        self._ranges: dict[tuple[Expr, ...], tuple[Expr, ...]] = {}

    def findings(self) -> Iterator[Outcome | Mismatch]:
        for line in self._lines():
            given = self._range(line[0])
            yield from (self._step(step, given) for step in line)
            self._learn(line, given)

    def _lines(self) -> list[list[Step]]:
        """A step continues a line if it starts from the last one's right side, on the same range."""
        lines: list[list[Step]] = []
        for step in self.steps:
            if (
                not lines
                or self._opens(step)
                or (step.before, step.given) != (lines[-1][-1].after, lines[-1][-1].given)
            ):
                lines.append([])
            lines[-1].append(step)
        return lines

    def _opens(self, step: Step) -> bool:
        """Whether a step gives a name its meaning. A theorem's names have theirs from the start."""
        is_opening = step.rule is Rule.DEFINITION or step.rule in _SUMMARIES
        return is_opening and type(step.before) is Named and not self.setting.definitions

    def _range(self, step: Step) -> tuple[Expr, ...]:
        """An update states its variables' range only where that differs from the range of the last distribution."""
        name = step.before
        if not (self._opens(step) and name.subscripts and name.arguments):
            return step.given
        if step.given:
            self._ranges[name.arguments] = step.given
        return self._ranges.get(name.arguments, ())

    def _learn(self, line: Sequence[Step], given: tuple[Expr, ...]) -> None:
        exact = list(takewhile(_is_exact, line))
        if exact and self._opens(line[0]):
            with suppress(*MALFORMED):  # a name with no formula is skipped wherever it is cited
                if self.glossary.record(line[0].before, Gloss(given, exact[-1].after)):
                    self.judge.forget()

    def _step(self, step: Step, given: tuple[Expr, ...]) -> Outcome | Mismatch:
        sides = step.before, step.after
        if step.rule in ON_FACTORS:
            return self.judge.decide([partial(self.tables.comparisons, step)] * (step.rule is Rule.TABLE))
        if step.rule in _SUMMARIES:
            return self.judge.decide(self._tests(_about(_SUMMARIES[step.rule], step), samples=1))
        if _only_defines(step, self.setting):
            return self.judge.decide(self._tests(_about(summaries.family_moment, step), samples=1))
        if step.rule is Rule.ENCLOSURE:
            digits = min(max(DIGITS, equations.printed_digits(step.after) + 2), MOST_DIGITS)
            return self.judge.decide(self._tests(_about(equations.enclosure, step), sides, given), digits)
        if step.rule is Rule.PROPORTION:
            return self.judge.decide([partial(self._proportion, step, given)], worked=frozenset())
        test = _about(equations.relation, step)
        if step.relation is not Relation.EQUAL:
            return self.judge.decide(self._tests(test, sides, given, _INEQUALITY_SAMPLES))
        return self.judge.decide(self._tests(test, sides, given), worked=_extents(step.before) ^ _extents(step.after))

    def _symbols(self, sides: Iterable[Expr]) -> frozenset[Symbol]:
        return frozenset[Symbol]().union(*map(self.glossary.free, sides))

    def _tests(
        self, test: AtPoint, sides: Sequence[Expr] = (), given: Sequence[Expr] = (), samples: int = _SAMPLES
    ) -> Iterator[Test]:
        """The test at each of a few points; or just once, if the sides have no symbols."""

        def at_sample(seed: int, calculator: Calculator) -> Iterable[Comparison]:
            return test(calculator, self.sampler.point(calculator, self._symbols(sides), given, seed))

        for seed in range(samples):
            yield partial(at_sample, seed)
            if not self._symbols(sides):
                return

    def _proportion(self, step: Step, given: Sequence[Expr], calculator: Calculator) -> Iterator[Comparison]:
        symbols = self._symbols([step.before, step.after])
        here = self.sampler.point(calculator, symbols, given, 0)
        fixed = {x: here[x] for x in self.setting.assumed}
        for seed in (1, 2):
            there = self.sampler.point(calculator, symbols, given, seed, fixed)
            yield from equations.proportion(calculator, step, here, there)


def _about(test: Callable[[Calculator, Step, Point], Iterable[Comparison]], step: Step) -> AtPoint:
    return lambda calculator, at: test(calculator, step, at)


def _extents(side: Expr) -> frozenset[Hashable]:
    return frozenset(extent(part) for part in walk(side) if type(part) in ACCUMULATIONS)


def _is_exact(step: Step) -> bool:
    return step.rule is not Rule.ENCLOSURE and step.relation in (Relation.EQUAL, Relation.DISTRIBUTED)
