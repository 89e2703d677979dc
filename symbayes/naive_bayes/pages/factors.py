"""The factors that one row puts in every class's product, each ready to be written."""

import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

from sympy import Expr

from symbayes.exact import number_text
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Row
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.model.naive_bayes.exact_array import log_quotient, quotient
from symbayes.naive_bayes.pages.normals import density_formula
from symbayes.naive_bayes.pages.sheet import smoothed, summed
from symbayes.naive_bayes.scores import Occurrence, occurrences
from symbayes.naive_bayes.smoothing import Entry, Fitted, Normals, ProbabilityTable, Spread
from symbayes.steps.nodes import Named, mul, named, number, power
from symbayes.writing.rounding import round_fraction

_MOST_ABSENCES, _LONGEST_AMOUNT = 10, 16


@dataclass(frozen=True)
class LikelihoodFactor(ABC):
    """One factor of a row's likelihood, which occurs to the power `times`. Classes are given by position."""

    fitted: Fitted
    text: str
    times: Fraction

    @abstractmethod
    def name(self, label: int) -> Named: ...

    @abstractmethod
    def forms(self, label: int) -> tuple[Expr, ...]:
        """The factor's arithmetic in one class, ending with the form in which it enters the product."""

    @abstractmethod
    def log(self, label: int) -> float:
        """An estimate of the factor's logarithm, for ranking and plots. It is −inf only for 0."""

    def log_ratio(self, top: int, bottom: int) -> float:
        """An estimate of the log of its likelihood ratio between two classes."""
        return self.log(top) - self.log(bottom)

    def fraction(self, label: int) -> Fraction | None:
        """The factor's value, if that is a fraction fit to print."""
        return None

    def shown(self, label: int) -> Named:
        """The factor's name as a page prints it."""
        return self.name(label)

    def raised(self, base: Expr) -> Expr:
        return power(base, number(self.times))

    def cls(self, label: int) -> Key:
        return self.fitted.counts.classes[label]


@dataclass(frozen=True)
class DiscreteFactor(LikelihoodFactor):
    """The smoothed probability of one level or word, or of its absence."""

    table: ProbabilityTable
    naming: names.FeatureNames
    occurrence: Occurrence
    key: Key

    def name(self, label: int) -> Named:
        return self.naming.likelihood(self.key, self.cls(label), self.occurrence.present)

    def entry(self, label: int) -> Entry:
        return self.table.entry(label, self.occurrence.position, self.occurrence.present)

    def forms(self, label: int) -> tuple[Expr, ...]:
        entry = self.entry(label)
        return smoothed(entry), summed(entry)

    def fraction(self, label: int) -> Fraction:
        return self.table.probability(label, self.occurrence.position, self.occurrence.present)

    def log(self, label: int) -> float:
        return log_quotient(*self.fraction(label).as_integer_ratio())


@dataclass(frozen=True)
class AbsenceFactor(LikelihoodFactor):
    """All the yes-or-no keys that the row lacks, as one factor."""

    naming: names.FeatureNames
    powers: Sequence[Counter[Fraction]]

    def name(self, label: int) -> Named:
        return self.naming.all_absent(self.cls(label))

    def forms(self, label: int) -> tuple[Expr, ...]:
        return (mul(*(power(number(base), number(times)) for base, times in sorted(self.powers[label].items()))),)

    def log(self, label: int) -> float:
        return sum(times * log_quotient(*base.as_integer_ratio()) for base, times in self.powers[label].items())


@dataclass(frozen=True)
class DensityFactor(LikelihoodFactor):
    """The normal density of one column at the row's value."""

    table: Normals
    position: int
    value: Fraction

    def name(self, label: int) -> Named:
        return names.density(self.table.keys[self.position], self.value, self.cls(label))

    def shown(self, label: int) -> Named:
        return named("f", names.label(self.text), given=[names.label(self.cls(label))])

    @property
    def column(self) -> str:
        return names.column_text(self.table.keys[self.position])

    def forms(self, label: int) -> tuple[Expr, ...]:
        normal = self.table.by_class[label][self.position]
        return (density_formula(number(self.value), number(normal.mean), number(normal.variance)),)

    def log(self, label: int) -> float:
        distance, variance = self._standardised(label)
        return -(math.log(math.tau) + _log_density_terms(distance, variance)) / 2

    def log_ratio(self, top: int, bottom: int) -> float:
        """Far in a tail, two logs are too large for floats to keep their difference."""
        (first, above), (second, below) = self._standardised(top), self._standardised(bottom)
        return -_log_density_terms(first - second, above / below) / 2

    def _standardised(self, label: int) -> tuple[Fraction, Fraction]:
        """The value's squared distance from the mean in standard deviations, and the variance."""
        _, mean, variance, _ = self.table.by_class[label][self.position]
        return (self.value - mean) ** 2 / variance, variance


def _log_density_terms(distance: Fraction, variance: Fraction) -> float:
    return max(-1e300, min(quotient(*distance.as_integer_ratio()), 1e300)) + log_quotient(*variance.as_integer_ratio())


def amount_text(value: Fraction) -> str:
    """A number of the row as a decimal. One that is long, as a float's exact value is, gets rounded and a leading ≈.

    >>> amount_text(Fraction(51, 10)), amount_text(Fraction(1, 3))
    ('5.1', '≈0.333333')
    """
    text = number_text(value)
    return text if "/" not in text and len(text) <= _LONGEST_AMOUNT else f"≈{round_fraction(value, 6)}"


def factors_of(fitted: Fitted, row: Row) -> Iterator[LikelihoodFactor]:
    for name, table in fitted.tables.items():
        if name in row and isinstance(table, ProbabilityTable):
            yield from _discrete_factors(fitted, name, table, row)
        elif isinstance(table, Normals):
            for key, value in row.get(name, {}).items():
                position = table.tally.positions[key]
                text = f"{names.column_text(key)} = {amount_text(value)}".replace("= ≈", "≈ ")
                if table.by_class[0][position].spread is not Spread.CONSTANT:
                    yield DensityFactor(fitted, text, Fraction(1), table, position, value)


def _discrete_factors(fitted: Fitted, name: Key, table: ProbabilityTable, row: Row) -> Iterator[LikelihoodFactor]:
    naming = names.FeatureNames(fitted.counts, fitted.settings, name)
    found = list(occurrences(table, row[name], sparse=table.kind.learns_keys))
    absent = [occurrence.position for occurrence in found if not occurrence.present and occurrence.power == 1]
    gathered = len(absent) > _MOST_ABSENCES
    for occurrence in found:
        if occurrence.present or occurrence.power != 1 or not gathered:
            key = table.keys[occurrence.position] if occurrence.position >= 0 else next(iter(row[name]))
            yield DiscreteFactor(
                fitted, _text(name, table.kind, key, occurrence), occurrence.power, table, naming, occurrence, key
            )
    if gathered:
        noun = {Kind.WORD_PRESENCE: "words", Kind.ONE_HOT: f"levels of {names.column_text(name)}"}.get(
            table.kind, "features"
        )
        powers = [_absences(table, label, absent) for label in range(len(fitted.priors))]
        yield AbsenceFactor(fitted, f"{len(absent):,} absent {noun}", Fraction(1), naming, powers)


def _absences(table: ProbabilityTable, label: int, positions: list[int]) -> Counter[Fraction]:
    """How often each chance of absence occurs among the keys at these positions."""
    powers: Counter[Fraction] = Counter()
    for position, keys in Counter(table.alike(label)[positions].tolist()).items():
        powers[table.probability(label, position, False)] += keys
    return powers


def _text(name: Key, kind: Kind, key: Key, occurrence: Occurrence) -> str:
    if kind in (Kind.CATEGORICAL, Kind.ONE_HOT):
        if str(key)[:2] in names.BIN_SIGNS:
            return f"{names.column_text(name)} {'' if occurrence.present else 'not '}{key}"
        return f"{names.column_text(name)} {'=' if occurrence.present else '≠'} {key}"
    if kind is Kind.BERNOULLI:
        return f"{names.column_text(key)} = {int(occurrence.present)}"
    text = f"“{key}”" if kind.learns_keys else names.column_text(key)
    if not occurrence.present:
        return f"{text} absent"
    return text if abs(occurrence.power) == 1 else f"{text} × {amount_text(abs(occurrence.power))}"
