"""One row's factors, scores and posterior as checked steps. Every layout of its page shows these."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property, cmp_to_key

import sympy
from sympy import Expr, S

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Row
from symbayes.naive_bayes.pages.factors import LikelihoodFactor, factors_of
from symbayes.naive_bayes.pages.ledger import LedgerSheet
from symbayes.naive_bayes.pages.sheet import Steps, class_text, is_short
from symbayes.naive_bayes.pages.tables import prior_form
from symbayes.naive_bayes.scores import Score, log_ratio
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.steps.nodes import Named, add, mul, node, number, power, ratio

_WRITTEN_BITS = 12_000  # An exact value is multiplied out up to here, short of the digits that Python will read.
_WRITTEN_DIGITS = 3600
_TELLING = 10


class ScoredRow:
    """Classes are given by position. `ranked` has them from the likeliest, and `best` and `rival` are its first two.

    `fractions` has each score, posterior and P(x) that is a fraction short enough to write out.
    """

    def __init__(self, ledger: LedgerSheet, fitted: Fitted, row: Row, scores: Sequence[Score], target: str) -> None:
        self.called = [class_text(cls, target) for cls in fitted.counts.classes]
        self.ledger, self.fitted, self.row, self.scores = ledger, fitted, row, scores
        self.classes, self.has_prior = fitted.counts.classes, not fitted.settings.complement
        self.factors = list(factors_of(fitted, row))
        self.ranked = sorted(range(len(scores)), key=cmp_to_key(self._compare))
        self.best, self.rival = self.ranked[0], self.ranked[:2][-1]
        self.fractions: dict[Expr, Fraction] = {}

    def _compare(self, left: int, right: int) -> int:
        first, second = self.scores[left], self.scores[right]
        return first.is_zero - 1 if second.is_zero else -log_ratio(first, second)[0]

    def shift(self, factor: LikelihoodFactor) -> float:
        """An estimate of what a factor adds to the log odds of the best class against its rival."""
        return float(factor.times) * factor.log_ratio(self.best, self.rival)

    @cached_property
    def strongest(self) -> list[LikelihoodFactor]:
        return sorted(self.factors, key=lambda factor: -abs(self.shift(factor)))

    @cached_property
    def telling(self) -> list[LikelihoodFactor]:
        """The factors worth a line each: the strongest few, or all if only a few more would be left."""
        return self.strongest if len(self.factors) <= _TELLING + 2 else self.strongest[:_TELLING]

    def zeros(self, label: int) -> list[str]:
        """What rules a class out."""
        return [factor.text for factor in self.factors if factor.log(label) == -math.inf] or ["its prior of 0"]

    def prior(self, label: int) -> Steps:
        return self.ledger.define(names.prior(self.classes[label]), prior_form(self.fitted, label))

    def factor(self, factor: LikelihoodFactor, label: int) -> Steps:
        return self.ledger.define(factor.name(label), *factor.forms(label))

    def score(self, label: int) -> Named:
        return names.score(self.classes[label])

    def posterior(self, label: int) -> Named:
        return names.posterior(self.classes[label])

    def work_out(self, named: Sequence[int] = ()) -> None:
        """Defines each score, their sum and each posterior. The `named` classes' scores cite each factor by name."""
        ledger, known, labels = self.ledger, self.fractions, range(len(self.classes))
        for label, score in enumerate(self.scores):
            if score.is_zero or (score.is_rational and score.bits <= _WRITTEN_BITS):
                known[self.score(label)] = score.fraction()
            self._define(self.score(label), self._product(label, label in named))
        scores = list(map(self.score, labels))
        is_rational = all(score in known for score in scores)
        if is_rational and is_short(total := sum(map(known.__getitem__, scores), Fraction(0)), _WRITTEN_DIGITS):
            known[names.EVIDENCE] = total
        self._define(names.EVIDENCE, add(*scores))
        is_certain = sum(not score.is_zero for score in self.scores) == 1
        for label in labels:
            name = self.posterior(label)
            if names.EVIDENCE in known:
                known[name] = known[scores[label]] / known[names.EVIDENCE]
            elif is_certain or self.scores[label].is_zero:
                known[name] = Fraction(not self.scores[label].is_zero)
            self._define(name, ratio(scores[label], names.EVIDENCE))
            ledger.about(scores[label])
            ledger.about(name, probability=True)

    def _define(self, name: Named, form: Expr) -> None:
        self.ledger.define(name, form, *([number(self.fractions[name])] if name in self.fractions else []))

    def _product(self, label: int, by_name: bool) -> Expr:
        written = [self.prior(label)[0].before] if self.has_prior else []
        for factor in self.factors:
            written.append(factor.raised(self.factor(factor, label)[0].before if by_name else factor.forms(label)[-1]))
        if (root := self.scores[label].root) is None:
            return mul(*written)
        scale = mul(*(power(number(base), number(times)) for base, times in root.powers))
        return power(mul(*written), ratio(S.One, node(sympy.log, scale)))
