"""The exact score of a class for one row, and exact comparison of scores."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import NamedTuple

import flint

from symbayes import limits
from symbayes.lock import exclusive
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.model.naive_bayes.exact_array import log_quotient
from symbayes.naive_bayes.cells import Cells, Levels, RowBlock, Sparse
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable, Spread

Power = tuple[Fraction, Fraction]
_ZERO, _ONE = Fraction(0), Fraction(1)
_CHEAP_BITS = 2**17  # Up to this size, multiplying a product out is quicker than taking logarithms.


class Occurrence(NamedTuple):
    """One entry of a probability table, and the power to which a row has it.

    `present` is False for the absence of a yes-or-no key.
    """

    position: int
    present: bool
    power: Fraction


def occurrences(
    table: ProbabilityTable, amounts: Mapping[Key, Fraction] | None, *, sparse: bool
) -> Iterator[Occurrence]:
    """The table entries that one cell puts in every class's product.

    A key that a `sparse` cell omits is absent, not missing.
    """
    if amounts is None:
        return
    known = {position: amount for key, amount in amounts.items() if (position := table.position(key)) is not None}
    if not table.kind.is_binary:
        yield from (Occurrence(position, True, -n if table.complement else n) for position, n in known.items() if n)
    elif known or table.kind is not Kind.ONE_HOT:
        for position in range(len(table.keys)) if sparse else known:
            amount = min(known.get(position, _ZERO), _ONE)
            if amount:
                yield Occurrence(position, True, amount)
            if amount != 1:
                yield Occurrence(position, False, 1 - amount)


@dataclass(frozen=True)
class Score:
    """A class's exact score, held unmultiplied as Π base^power · exp(exponent) / (2π)^(normals/2).

    With a `root`, it is all that to the power 1/log(root).
    """

    powers: tuple[Power, ...]
    exponent: Fraction = Fraction(0)
    normals: int = 0
    root: "Score | None" = None

    @cached_property
    def is_zero(self) -> bool:
        return not all(base for base, _ in self.powers)

    @property
    def is_rational(self) -> bool:
        plain = not self.normals and not self.exponent and self.root is None
        return self.is_zero or (plain and all(power.denominator == 1 for _, power in self.powers))

    @property
    def bits(self) -> int:
        """An estimate of how many bits the product would take, multiplied out."""
        return sum(
            abs(power.numerator) * (base.numerator * base.denominator).bit_length() for base, power in self.powers
        )

    @property
    def size(self) -> int:
        """The greatest whole part or numerator of any exponent."""
        return max([abs(int(self.exponent)), *(abs(power.numerator) for _, power in self.powers)])

    def fraction(self) -> Fraction:
        """The value of a score that `is_rational`."""
        product = flint.fmpq(0 if self.is_zero else 1)
        for base, power in () if self.is_zero else self.powers:
            product *= _rational(base) ** power.numerator
        return Fraction(int(product.p), int(product.q))

    def log(self) -> flint.arb:
        """A ball around the logarithm of a nonzero score, at FLINT's working precision."""
        total, bits = flint.arb(_rational(self.exponent)), flint.ctx.prec
        if self.normals:
            total -= (2 * flint.arb.pi()).log() * self.normals / 2
        for base, power in self.powers:
            log = _log(*base.as_integer_ratio(), bits)
            total += log if power == 1 else log * _rational(power)
        return total if self.root is None else total / self.root.log()


@lru_cache(maxsize=2**12)
def _log(top: int, bottom: int, _bits: int) -> flint.arb:
    """A ball at the working precision, which is `_bits`. Many rows share a table's few different entries."""
    return flint.arb(flint.fmpq(top, bottom)).log()


def _rational(value: Fraction) -> flint.fmpq:
    return flint.fmpq(value.numerator, value.denominator)


def collected(powers: Iterable[Power]) -> tuple[Power, ...]:
    """The same product with equal bases gathered, and factors of 1 left out."""
    found: dict[tuple[int, int], Power] = {}  # A Fraction is slow to hash.
    for base, power in powers:
        key = base.as_integer_ratio()
        found[key] = (base, power + found[key][1] if key in found else power)
    return tuple(each for key, each in found.items() if each[1] and key != (1, 1))


def _cell_powers(table: ProbabilityTable, cells: Cells, row: int) -> Callable[[int], list[Power]]:
    """The cell's likelihood for a class."""
    cell = cells.row(row)
    from_absences = isinstance(cells, Sparse) and table.kind.is_binary and cell is not None
    found = list(occurrences(table, cell, sparse=isinstance(cells, Levels)))
    if from_absences:  # A vocabulary is mostly absent: start from all absences, and take back those of this row.
        found += [Occurrence(position, False, -_ONE) for position in {each.position for each in found}]

    def powers(label: int) -> list[Power]:
        start = (
            [(base, Fraction(keys)) for base, keys in table.multiplicities(label, present=False).items()]
            if from_absences
            else []
        )
        return start + [(table.probability(label, position, present), power) for position, present, power in found]

    return powers


def exact_scores(fitted: Fitted, block: RowBlock, row: int, labels: Iterable[int]) -> list[Score]:
    """Prior times likelihood of one row, for the classes at the positions `labels`. Complement scores have no prior."""
    discrete: list[tuple[ProbabilityTable, Callable[[int], list[Power]]]] = []
    values: list[tuple[Normals, int, Fraction]] = []
    for name, cells in block.items():
        table = fitted.tables[name]
        if isinstance(table, ProbabilityTable):
            discrete.append((table, _cell_powers(table, cells, row)))
        else:
            values += [(table, table.tally.positions[key], value) for key, value in (cells.row(row) or {}).items()]
    scores = []
    for label in labels:
        powers = [] if fitted.settings.complement else [(fitted.priors[label], _ONE)]
        root, exponent, normals = None, Fraction(0), 0
        for table, likelihood in discrete:
            powers += likelihood(label)
            if table.normalised:
                root = Score(tuple((base, Fraction(-keys)) for base, keys in table.multiplicities(label).items()))
        for columns, position, value in values:
            normal = columns.by_class[label][position]
            if normal.spread is not Spread.CONSTANT:
                powers.append((normal.variance, Fraction(-1, 2)))
                exponent -= (value - normal.mean) ** 2 / (2 * normal.variance)
                normals += 1
        scores.append(Score(collected(powers), exponent, normals, root))
    return scores


def divided(left: Score, right: Score) -> Score:
    """left/right, for scores with the same root. `right` is not zero."""
    powers = collected([*left.powers, *((base, -power) for base, power in right.powers)])
    return Score(powers, left.exponent - right.exponent, left.normals - right.normals, left.root)


def log_ratio(left: Score, right: Score) -> tuple[int, float]:
    """The sign of log(left/right), and its value as a float. `right` is not zero.

    The sign is exact for rational scores of moderate size. Other scores count as equal when `limits.TIE_BITS` bits
    cannot tell them apart.
    """
    if left.is_zero:
        return -1, -math.inf
    if left == right:
        return 0, 0.0
    if left.root != right.root:
        ratio, below = left, right
    else:
        ratio, below = divided(left, right), Score(())
        if not ratio.powers and not ratio.exponent and not ratio.normals:
            return 0, 0.0
        if ratio.is_rational and ratio.bits <= _CHEAP_BITS:
            value = ratio.fraction()
            return (value > 1) - (value < 1), log_quotient(value.numerator, value.denominator)
    return _enclosed_log_ratio(ratio, below)


@exclusive
def _enclosed_log_ratio(left: Score, right: Score) -> tuple[int, float]:
    for bits in (128, 512, limits.TIE_BITS):
        with flint.ctx.workprec(bits):
            ball = left.log() - right.log()
        if ball.rel_accuracy_bits() >= 53:
            break
    sign = int(ball > 0) - int(ball < 0)
    return sign, float(ball) if sign else 0.0


def weighted_sign(scores: Sequence[Score], weights: Sequence[Fraction]) -> int:
    """The sign of Σ weight·score, as exact as `log_ratio`.

    Scores in a rational ratio are added first, so that a tiny term still counts when the large ones cancel.
    """
    terms: list[tuple[Score, Fraction]] = []
    for score, weight in zip(scores, weights, strict=True):
        if weight and not score.is_zero:
            for place, (other, total) in enumerate(terms):
                if (ratio := divided(score, other)).is_rational and ratio.bits <= _CHEAP_BITS:
                    terms[place] = other, total + weight * ratio.fraction()
                    break
            else:
                terms.append((score, weight))
    signs = {1 if weight > 0 else -1 for _, weight in terms if weight}
    return sum(signs) if len(signs) < 2 else _enclosed_sign([term for term in terms if term[1]])


@exclusive
def _enclosed_sign(terms: Sequence[tuple[Score, Fraction]]) -> int:
    for bits in (128, 512, limits.TIE_BITS):
        with flint.ctx.workprec(bits):
            ball = sum(divided(score, terms[0][0]).log().exp() * _rational(weight) for score, weight in terms)
        if sign := int(ball > 0) - int(ball < 0):
            break
    return sign


def leaders(scores: Sequence[Score]) -> list[int]:
    """The positions of the highest scores; none if all are zero."""
    best: list[int] = []
    for position, score in enumerate(scores):
        sign = -1 if score.is_zero else log_ratio(score, scores[best[0]])[0] if best else 1
        if sign >= 0:
            best = [position] if sign else [*best, position]
    return best
