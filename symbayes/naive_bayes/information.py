"""What each column tells about the class: their mutual information in the training rows, in bits."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.exact_array import quotient
from symbayes.model.naive_bayes.summaries import BIN_EDGES, PER_ITEM
from symbayes.naive_bayes.enclosing import ball_of, decimal_of
from symbayes.naive_bayes.smoothing import Fitted, Normal, Normals, ProbabilityTable

_ZERO = arb(0)
_EDGES = np.array([-math.inf, *map(float, BIN_EDGES), math.inf])
_MOST_SCALE, _FLOAT_ERROR = 1000, 2e-8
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

    quick = [ball for ball in [_binned_in_floats(whole, normals)] if ball is not None]  # for the first attempt

    def bits() -> arb:
        if quick:
            return quick.pop() * ball_of(whole.weight / rows)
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


def _binned_in_floats(whole: Normal, normals: Sequence[Normal]) -> arb | None:
    """A quick ball, which is narrow enough for a few digits; None where floats might stray outside it.

    With every class within `_MOST_SCALE` of the column's scale, each chance is within 10⁻¹¹, and so each entropy
    within 26 · 10⁻¹¹ · log₂ 10¹¹.
    """
    if not 1e-200 < whole.variance < 1e200:
        return None
    exact = ((n.weight / whole.weight, n.mean - whole.mean, whole.variance / (2 * n.variance)) for n in normals)
    shares, centres, precisions = np.array([[quotient(*x.as_integer_ratio()) for x in each] for each in exact]).T
    centres, scales = centres / math.sqrt(whole.variance), np.sqrt(precisions)
    if not ((scales > 1 / _MOST_SCALE) & (scales < _MOST_SCALE / (1 + abs(centres)))).all():
        return None
    above = np.vectorize(math.erfc, [float])((_EDGES - centres[:, None]) * scales[:, None]) / 2
    chances = np.maximum(above[:, :-1] - above[:, 1:], 1e-300)
    entropies = [-(each * np.log2(each)).sum(axis=-1) for each in (shares @ chances + 1e-300, chances)]
    return arb(float(entropies[0] - shares @ entropies[1]), _FLOAT_ERROR)
