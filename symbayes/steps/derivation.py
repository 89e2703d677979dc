"""A whole worked solution, before and after it is checked."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeAlias

from sympy import Expr

from symbayes.steps.outline import Block, steps_of
from symbayes.steps.step import StatedAnswer, Step, Verdict, worst

Problem: TypeAlias = Any
"""What a derivation starts from, and all that the checker is told: a model, a theorem or Naive Bayes counts."""


@dataclass(frozen=True)
class Derivation:
    """If it `has_decimals`, its pages write each fraction that is a short decimal as one. They cite its `lemmas`."""

    title: str
    problem: Problem
    outline: tuple[Block, ...]
    answers: tuple[StatedAnswer, ...] = ()
    has_decimals: bool = False
    lemmas: tuple["Lemma", ...] = ()

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(steps_of(self.outline))


@dataclass(frozen=True, eq=False)
class Lemma(Derivation):
    """A standard result, derived in symbols. Its steps end at the `results`, which are the forms that a page cites."""

    results: tuple[Expr, ...] = ()

    __eq__, __hash__ = object.__eq__, object.__hash__


@dataclass(frozen=True)
class Checked:
    """A derivation with the checker's verdict on each step and each answer, and the identities that it trusted."""

    derivation: Derivation
    verdicts: tuple[Verdict, ...]
    answer_verdicts: tuple[Verdict, ...] = ()
    identities: tuple[str, ...] = ()
    lemmas: tuple["Checked", ...] = ()

    @property
    def status(self) -> Verdict:
        return worst({*self.verdicts, *self.answer_verdicts, *(lemma.status for lemma in self.lemmas)})


@dataclass(frozen=True)
class Several:
    """Problems solved one after another, each with its number of steps and of answers."""

    parts: tuple[tuple[Problem, int, int], ...]
