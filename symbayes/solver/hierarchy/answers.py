"""The steps that give a question's digits."""

import math
from collections.abc import Callable
from contextlib import suppress
from statistics import NormalDist

from flint import arb, ctx, fmpq
from sympy import Expr, S

from symbayes.algebra.reading import Reader
from symbayes.balls.cubature.densities import rough_mean
from symbayes.balls.enclose import ball
from symbayes.balls.rounding import figures_of
from symbayes.balls.tools import rational
from symbayes.model.hierarchy.averages import mean_of
from symbayes.model.hierarchy.enclosures import QUANTILES, Averaged, below, levels_of, side_of_quantile
from symbayes.model.hierarchy.posteriors import FactoredPosterior
from symbayes.steps.nodes import Named, Rounded, Span, node, subtract, vector
from symbayes.steps.step import SUMMARY, Relation, Rule, Step
from symbayes.values.value import Value
from symbayes.writing.rounding import round_ball
from symbayes.writing.writer import Writer

_UNSETTLED = "an integral that does not settle to the digits asked for"
_ZERO_BITS, _MOST_GUESSES = 12, 60


def summary_step(name: Named, summary: Averaged, write: Writer, digits: int) -> Step:
    using = tuple(vector(map(write, average.terms)) for average in summary.averages)
    if summary.exact is not None:
        summary.enclose(1)  # the posterior must still exist
    result = _decimal(summary, digits) if summary.exact is None else write(summary.exact)
    is_exact = summary.exact is not None or result is S.Infinity
    return Step(
        Rule.ENCLOSURE, name, Relation.EQUAL if is_exact else Relation.APPROXIMATE, result, "", (), using, SUMMARY
    )


def _decimal(summary: Averaged, digits: int) -> Expr:
    """A probability near 1 is 1 less a decimal. A mean that cannot be told from 0 is 0 to so many places."""
    for found in summary.balls(digits):
        if found > 0 and not found.is_finite():
            return S.Infinity
        if (text := round_ball(found, digits)) and summary.kind == "P" and text.rstrip("0") in ("1", "1."):
            if text := round_ball(summary.rest(found), digits):
                return subtract(S.One, Rounded(text))
        elif text:
            return Rounded(text)
    if summary.kind == "mean" and found.abs_upper() < arb(10) ** -digits / 2**_ZERO_BITS:
        return Rounded("0." + "0" * digits)
    raise NotImplementedError(_UNSETTLED)


def quantile_step(name: Named, posterior: FactoredPosterior, arguments: tuple[Expr, ...], digits: int) -> Step:
    assert name.head in QUANTILES
    formula, *rest = map(Reader(posterior.region), arguments)
    found = [_quantile(posterior, formula, level, digits) for level in levels_of(name.head, rest)]
    result = node(Span, *found) if found[1:] else found[0]
    return Step(Rule.ENCLOSURE, name, Relation.APPROXIMATE, result, quantity=SUMMARY)


def _quantile(posterior: FactoredPosterior, formula: Value, level: Value, digits: int) -> Rounded:
    """Searches with rough values of the CDF, and then confirms the decimal by its value half a unit to either side."""
    centre, spread, goal = 0.5, 1.0, math.ceil(digits * math.log2(10)) + 3
    with suppress(NotImplementedError):
        centre, square = (rough_mean(posterior.kernel, mean_of(posterior, [formula**n]).terms) for n in (1, 2))
        spread = math.sqrt(max(square - centre**2, 1e-12 * square))
    with ctx.workprec(goal + 64):
        target = ball(level)

        def miss(at: arb, bits: int) -> arb:
            """In standard normal scores, which are nearly linear in the value."""
            chance = below(posterior, formula, rational(at), bits).mid()
            return (_score(chance.max(target / 2**20).min(1 - (1 - target) / 2**20)) - _score(target)).mid()

        start = arb(centre + spread * NormalDist().inv_cdf(float(target)))
        guess = _root(miss, start, arb(spread), goal)
        is_nought = abs(guess) < min(spread, 1) / arb(2) ** (goal + 1)
        for _ in range(3):
            text = round_ball(guess + arb(0, abs(guess) / 2 ** (goal + 32)), digits)
            figures, place = figures_of(text := "0." + "0" * digits if is_nought or not text else text)
            ends = [(figures + fmpq(side, 2)) * fmpq(10) ** place for side in (-1, 1)]
            sides = [side_of_quantile(posterior, formula, level, end, digits) for end in ends]
            if sides == [-1, 1]:
                return Rounded(text)
            guess -= arb(10) ** place * sides[0]
    raise NotImplementedError(_UNSETTLED)


def _score(chance: arb) -> arb:
    return -arb(2).sqrt() * (2 * chance).erfcinv()


def _root(miss: Callable[[arb, int], arb], at: arb, spread: arb, bits: int) -> arb:
    """The secant method on a rising function, kept within a bracket once there is one."""
    height, slope, ends = miss(at, bits), 1 / spread, dict[bool, arb]()
    floor = spread / 2**4
    for _ in range(_MOST_GUESSES):
        ends[bool(height > 0)] = at
        step = -height / slope
        if len(ends) == 1:
            step, spread = step.max(-4 * spread).min(4 * spread), spread * 2
        elif not ends[False] < at + step < ends[True]:
            step = (ends[False] + ends[True]) / 2 - at
        if abs(step) < abs(at).max(floor) / 2**bits:
            return (at + step).mid()
        at = (at + step).mid()
        last, height = height, miss(at, bits)
        slope = (height - last) / step if (height - last) / step > 0 else slope / 4
    raise NotImplementedError(_UNSETTLED)
