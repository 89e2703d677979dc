"""What each column tells about the class: their mutual information in the training rows, in bits."""

from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.summaries import BIN_EDGES, PER_ITEM
from symbayes.naive_bayes.enclosing import ball_of, decimal_of
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable

_ZERO = arb(0)
_SPARE_DIGITS = 3  # Information is a difference of entropies, and often a small one.


class Information(NamedTuple):
    """A feature's bits, as a decimal. They are `per` row, or per word or count where a row has many."""

    feature: Key
    bits: str
    per: str


def class_entropy(fitted: Fitted, digits: int) -> str:
    shares = [weight / fitted.counts.total_weight for weight in fitted.counts.class_weights.values() if weight]
    return decimal_of(lambda: _entropy(map(ball_of, shares)), digits) if len(shares) > 1 else "0"


def ranked_information(fitted: Fitted, digits: int) -> list[Information]:
    """The features, most telling first. Those measured per item come last, since the others' bits are per row.

    A row that lacks a value tells nothing, so a column's bits are scaled by the share of the rows that have one.
    """
    found, estimates, rows = [], dict[Key, float](), fitted.counts.total_weight
    for name, table in fitted.tables.items():
        enclose = _binned(table, rows) if isinstance(table, Normals) else _counted(table, rows)
        bits, estimates[name] = _settled(enclose, digits) if enclose else ("0", 0)
        found.append(Information(name, bits, PER_ITEM.get(table.kind, "row")))
    return sorted(found, key=lambda each: (each.per != "row", -Decimal(each.bits), -estimates[each.feature]))


def _settled(enclose: Callable[[], arb], digits: int) -> tuple[str, float]:
    """A decimal, and a closer estimate by which to rank numbers that round alike."""
    balls = []

    def recorded() -> arb:
        balls.append(enclose())
        return balls[-1]

    return decimal_of(recorded, digits, _SPARE_DIGITS), float(balls[-1])


def _entropy(chances: Iterable[arb]) -> arb:
    total = arb(0)
    for chance in chances:
        if chance > _ZERO:
            total -= chance * chance.log()
        elif not chance.is_zero():  # far in a tail, where −p log p grows with p
            total += arb(0, -chance.abs_upper() * chance.abs_upper().log())
    return total / arb.const_log2()


def _counted(table: ProbabilityTable, rows: Fraction) -> Callable[[], arb] | None:
    """H(class) + H(value) − H(class, value), from the counts without smoothing. None if that is exactly 0."""
    counts, denominator = table.tally.sums.scaled()
    by_class, by_key = counts.sum(axis=1), counts.sum(axis=0)
    whole = by_class.sum()
    if all(np.array_equal(row * whole, size * by_key) for row, size in zip(counts, by_class, strict=True)):
        return None
    known = Fraction(1) if table.kind in PER_ITEM else Fraction(whole, denominator) / rows
    times = Counter([*by_class, *by_key])
    times.subtract(Counter(counts.flat))  # a large table has few different counts

    def bits() -> arb:
        return ball_of(known) * sum(each * _entropy([arb(n) / whole]) for n, each in times.items())

    return bits


def _binned(table: Normals, rows: Fraction) -> Callable[[], arb] | None:
    """The same for narrow bins, among which each class's rows are shared as its normal curve says."""
    (whole,), normals = table.whole, [normal for (normal,) in table.by_class if normal.weight]
    if len({(normal.mean, normal.variance) for normal in normals}) <= 1:
        return None

    def bits() -> arb:
        unit = ball_of(whole.variance).sqrt()
        edges, mixed, within = [unit * ball_of(edge) for edge in BIN_EDGES], [arb(0)] * (len(BIN_EDGES) + 1), arb(0)
        for weight, mean, variance, _ in normals:
            share, centre, width = map(ball_of, (weight / whole.weight, mean - whole.mean, 2 * variance))
            scale = width.rsqrt()
            above = [arb(2), *(((edge - centre) * scale).erfc() for edge in edges), arb(0)]
            chances = [(more - less) / 2 for more, less in pairwise(above)]
            within += share * _entropy(chances)
            mixed = [before + share * chance for before, chance in zip(mixed, chances, strict=True)]
        return (_entropy(mixed) - within) * ball_of(whole.weight / rows)

    return bits
