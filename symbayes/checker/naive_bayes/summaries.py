"""What the checker knows about a model's page: each column's information, and each entry's credible interval."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import cache, partial
from itertools import pairwise

from flint import arb, fmpq
from sympy import Expr

from symbayes.balls.rounding import figures_of, power_of_ten, refine
from symbayes.balls.special import beta_between
from symbayes.checker.claims import Obligation, Unproved, require
from symbayes.checker.naive_bayes.counts import exactly
from symbayes.checker.naive_bayes.premises import ClassificationPremises, Meanings
from symbayes.checker.rules import enclosure
from symbayes.model.naive_bayes import summaries
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.steps.nodes import Named, Rounded, Span
from symbayes.steps.step import Relation, Rule, Verdict
from symbayes.values.functions import logarithm
from symbayes.values.value import ZERO, Value, lift, total


def _ball(value: Fraction) -> arb:
    return arb(fmpq(value.numerator, value.denominator))


def _times_log(x: arb) -> arb:
    """x log x, for an x that is not negative, and that is tiny if its ball holds 0."""
    if x > 0:
        return x * x.log()
    top = x.abs_upper()
    return arb(0) if top == 0 else arb(0, top * top.log()) if top < 0.25 else arb.nan()


class SummaryPremises(ClassificationPremises):
    """The names on the page of a model. Information and intervals have no short formula, so only decimals are given."""

    def __init__(self, problem: Classification) -> None:
        super().__init__(problem)
        self.rules = {**self.rules, Rule.ENCLOSURE: self._check_decimal}
        self._features, self._rows = problem.counts.features, sum(self._raw.weights, Fraction(0))
        self._informed = {summaries.information(feature): feature for feature in self._features}
        self.check_interval = cache(_check_interval)

    def _candidates(self, name: Named, texts: set[str]) -> Meanings:
        if name in self._informed:
            yield name, partial(self._exact_information, self._informed[name])
        yield from super()._candidates(name, texts)

    def _of_key(self, feature: Key, key: Key, label: int) -> Meanings:
        yield from super()._of_key(feature, key, label)
        heads, tails = summaries.shapes(self._namings[feature].likelihood(key, self._classes[label]))
        yield heads, lambda: exactly(self.shapes(feature, key, label)[0])
        yield tails, lambda: exactly(self.shapes(feature, key, label)[1])

    def shapes(self, feature: Key, key: Key, label: int) -> tuple[Fraction, Fraction]:
        """An entry's Beta posterior: its smoothed count, and the rest of the smoothed total."""
        require(self._features[feature].kind is not Kind.BERNOULLI, "such a feature has no interval")
        alpha, alphas = self._raw.smoothing(feature, key)
        heads = self._raw.count(feature, key, label) + alpha
        return heads, self._raw.total(feature, label) + alphas - heads

    def _check_decimal(self, claim: Obligation) -> Verdict:
        step, name = claim.step, claim.step.before
        is_interval = type(name) is Named and name.head == "interval"
        if not (is_interval or name == summaries.ENTROPY or name in self._informed):
            return enclosure.check(claim)
        require(step.relation is Relation.APPROXIMATE or step.after == Rounded("0"), "its decimal is not exact")
        if name == summaries.ENTROPY:
            return self._check_entropy(step.after)
        if not is_interval:
            return self.check_information(self._informed[name], step.after)
        entry, mass = name.arguments
        require(name == summaries.interval(entry, mass) and mass.is_Rational, "it is not about an entry's interval")
        require(type(step.after) is Span, "it is not an interval")
        heads, tails = (Fraction(str(self._meaning(shape).coefficient)) for shape in summaries.shapes(entry))
        return self.check_interval(heads, tails, Fraction(mass.p, mass.q), step.after.args)

    def _check_entropy(self, decimal: Expr) -> Verdict:
        shares = [weight / self._rows for weight in self._raw.weights if weight]
        return _check_bits(decimal, lambda: -sum(map(_times_log, map(_ball, shares))), lambda: len(shares) == 1)

    def check_information(self, feature: Key, decimal: Expr) -> Verdict:
        if self._features[feature].kind is Kind.GAUSSIAN:
            return self._check_binned(feature, decimal)
        terms, whole = self._terms(feature)

        def is_independent() -> bool:
            counts = self._features[feature].sums.scaled()[0]
            return bool((counts * counts.sum() == counts.sum(axis=1)[:, None] * counts.sum(axis=0)).all())

        def nats() -> arb:
            return sum((times * _times_log(arb(n)) for n, times in terms.items()), arb(0)) / _ball(whole)

        return _check_bits(decimal, nats, is_independent)

    def _terms(self, feature: Key) -> tuple[Counter[int], Fraction]:
        """The information is Σ times · n log n over these counts n, divided by the whole."""
        tally = self._features[feature]
        require(tally.kind not in (Kind.GAUSSIAN, Kind.BERNOULLI), "its information is not a sum over its counts")
        counts, denominator = tally.sums.scaled()
        terms = Counter([*counts.flat, counts.sum()])
        terms.subtract(Counter([*counts.sum(axis=0), *counts.sum(axis=1)]))
        whole = counts.sum() if tally.kind in summaries.PER_ITEM else self._rows * denominator
        return terms, Fraction(whole or 1)

    def _exact_information(self, feature: Key) -> Value:
        terms, whole = self._terms(feature)
        nats = total([ZERO, *(logarithm(lift(n)) * lift(n * times) for n, times in terms.items() if n)])
        return nats / (exactly(whole) * logarithm(lift(2)))

    def _check_binned(self, feature: Key, decimal: Expr) -> Verdict:
        """The class's information in the bin that a value from its normal curve falls in."""
        raw, labels, (key,) = self._raw, range(len(self._classes)), self._features[feature].keys
        known, centre, spread = raw.moments(feature, key, labels)
        tally = self._features[feature]
        weights = {label: weight for label in labels if (weight := tally.rows.at(label, 0) - tally.gaps.at(label, 0))}
        normals = {label: raw.normal(feature, key, label) for label in weights}

        def bins(label: int, edges: Sequence[arb]) -> Iterator[arb]:
            mean, variance = normals[label]
            start, width = _ball(mean - centre), _ball(2 * variance).sqrt()
            below = (((start - edge) / width).erfc() / 2 for edge in edges)
            return (hi - lo for lo, hi in pairwise([arb(0), *below, arb(1)]))

        def nats() -> arb:
            edges = [_ball(spread).sqrt() * _ball(edge) for edge in summaries.BIN_EDGES]
            chances = [(_ball(weights[label] / known), list(bins(label, edges))) for label in weights]
            mixed = (sum(share * row[at] for share, row in chances) for at in range(len(summaries.BIN_EDGES) + 1))
            within = sum(share * sum(map(_times_log, row)) for share, row in chances)
            return (within - sum(map(_times_log, mixed))) * _ball(known / self._rows)

        return _check_bits(decimal, nats, lambda: len(set(normals.values())) <= 1)


def _check_bits(decimal: Expr, nats: Callable[[], arb], is_zero: Callable[[], bool]) -> Verdict:
    require(type(decimal) is Rounded, "its right side is not a decimal")
    if not figures_of(decimal.name)[0]:
        require(is_zero(), "it is not zero")
        return Verdict.PROVED
    return enclosure.check_digits(decimal, lambda: nats() / arb.const_log2())


def _check_interval(heads: Fraction, tails: Fraction, mass: Fraction, ends: Sequence[Expr]) -> Verdict:
    """An end is right if the Beta distribution's CDF passes the end's level within half a unit of its last digit."""
    require(heads > 0 and tails > 0, "the posterior is not a Beta distribution")
    require(0 < mass < 1 and [type(end) for end in ends] == [Rounded, Rounded], "it is not a central interval")

    def passes(end: Expr, level: Fraction) -> bool | None:
        figures, place = figures_of(end.name)
        before, after = (
            beta_between(_ball(heads), _ball(tails), arb(0), (figures + arb(half)) * power_of_ten(place)) - _ball(level)
            for half in (-0.5, 0.5)
        )
        return False if before > 0 or after < 0 or not figures else (before < 0 and after > 0) or None

    for end, level in zip(ends, ((1 - mass) / 2, (1 + mass) / 2), strict=True):
        found = refine(partial(passes, end, level), enclosure.significant_digits(end))
        if found is None:
            raise Unproved("its digits could not be confirmed")
        require(found, "its digits are wrong")
    return Verdict.ENCLOSED
