"""A mean or a probability as an average over the kernel alone, by the law of total expectation."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import direction, gap, sign
from symbayes.balls.cubature.densities import Limits, Unnormalised
from symbayes.balls.enclose import floor
from symbayes.model.families import FAMILIES
from symbayes.model.hierarchy.laws import GivenLaw
from symbayes.model.hierarchy.posteriors import FactoredPosterior
from symbayes.steps.nodes import OPERATORS, AllOf
from symbayes.values.binding import substitute
from symbayes.values.functions import exp, logarithm
from symbayes.values.polynomials import coefficients
from symbayes.values.region import NEGATIVE, POSITIVE, Region
from symbayes.values.value import INFINITY, ONE, UNIT, ZERO, E, Value, atom, collect, lift, total, variable

_MOST_MASSES = 200
_ANY_WAY = Region()


class Average(NamedTuple):
    """The mean of a sum of `terms` under a kernel, taken `within` some limits, if those of the `spreads` exist."""

    kernel: Unnormalised
    terms: tuple[Value, ...]
    spreads: tuple[Value, ...] = ()
    within: Limits | None = None


class Interval(NamedTuple):
    """The event lo < `formula` < hi. It may include either end, which matters only for whole numbers."""

    formula: Value
    lo: Value = -INFINITY
    hi: Value = INFINITY
    has_lo: bool = False
    has_hi: bool = False


def interval_of(event: Expr, read: Reader) -> Interval:
    """A comparison, or two that bound one formula."""
    if type(event) is AllOf and len(event.args) == 2:
        low, high = sorted((interval_of(part, read) for part in event.args), key=lambda part: part.lo.is_infinite)
        if low.formula == high.formula and low.hi.is_infinite and high.lo.is_infinite:
            return low._replace(hi=high.hi, has_hi=high.has_hi)
    if (operator := OPERATORS.get(type(event), "!=")) == "!=":
        raise NotImplementedError("this event in a hierarchy, where an event is a bound or two on one formula")
    left, right = map(read, event.args)
    is_below = "<" in operator if left.free else ">" in operator
    formula, end = (left - right, ZERO) if left.free and right.free else (left, right) if left.free else (right, left)
    if operator == "=":
        return Interval(formula, end, end, True, True)
    has_end = "=" in operator
    return Interval(formula, hi=end, has_hi=has_end) if is_below else Interval(formula, end, has_lo=has_end)


def mean_of(posterior: FactoredPosterior, terms: Sequence[Value]) -> Average:
    """Takes the mean over each variable that has a law, from the last to the first."""
    spreads = list[Value]()
    for law in reversed(posterior.laws):
        if any(law.x in term.free for term in (*terms, *spreads)):
            terms, more = _mean_over(law, terms, posterior.region)
            spreads = [part for parts in (more, *_mean_over(law, spreads, posterior.region)) for part in parts]
    known = {x for x, *_ in (*posterior.kernel.ranges, *posterior.kernel.letters)}
    if not all(term.free <= known for term in (*terms, *spreads)):
        raise NotImplementedError("a question on a variable that has no declared family")
    return Average(posterior.kernel, tuple(collect(terms)), tuple(spread for spread in spreads if spread.free))


def _mean_over(law: GivenLaw, terms: Sequence[Value], region: Region) -> tuple[list[Value], list[Value]]:
    found = [law.mean_of(term, region) if law.x in term.free else ([term], []) for term in terms]
    return collect(part for parts, _ in found for part in parts), [s for _, own in found for s in own if not s.is_zero]


def chance_of(posterior: FactoredPosterior, event: Interval) -> Average:
    """A sum of normal variables is normal. Any other formula must rise or fall with one variable."""
    if not event.formula.free:
        raise NotImplementedError("an event that is not random")
    laws = {law.x: law for law in posterior.laws}
    if (law := laws.get(_symbol(event.formula))) and FAMILIES[law.family].discrete:
        return mean_of(posterior, _masses(law, event))
    formula, lo, hi = _unwrapped(*event[:3], posterior.region)
    if law := laws.get(_symbol(formula)):
        if FAMILIES[law.family].discrete:
            raise NotImplementedError("this event on a count")
        if law.family != "Normal":
            return mean_of(posterior, _between(law, lo, hi))
    variance = ZERO
    for law in (law for law in reversed(posterior.laws)):
        if law.x in formula.free | variance.free:
            line = coefficients(formula, law.x) or []
            if law.family != "Normal" or len(line) != 2 or law.x in variance.free:
                raise NotImplementedError(f"the probability of this event in {law.x.name}")
            formula, variance = line[0] + line[1] * law.parameters[0], variance + line[1] ** 2 * law.parameters[1]
    if not variance.is_zero:
        return mean_of(posterior, _between(GivenLaw(Symbol("·"), "Normal", (formula, variance)), lo, hi))
    return _part_of(posterior.kernel, formula, lo, hi)


def _symbol(value: Value) -> Symbol | None:
    return next((x for x in value.free if value == variable(x)), None)


def _is_below(a: Value, b: Value) -> bool:
    return direction(gap(a, b), _ANY_WAY) > 0


def _unwrapped(formula: Value, lo: Value, hi: Value, region: Region) -> tuple[Value, Value, Value]:
    """The same event, on what is left of a formula once each monotone function around it is undone."""
    varying = {base: e for base, e in formula.powers.items() if base.free or lift(e).free}
    if len(varying) != 1 or _symbol(formula):
        return formula, lo, hi
    ((base, e),), scale = varying.items(), formula / Value(UNIT, varying)
    ends, is_rising = [lo / scale, hi / scale][:: 1 if _is_below(ZERO, scale) else -1], True
    constant = total(term for term in base.args if not term.free) if base.kind is sympy.Add else ZERO
    if not base.free:
        inner = lift(e) if base is E else logarithm(atom(base)) * e
        ends = [logarithm(end) if _is_below(ZERO, end) else -INFINITY for end in ends]
    elif e == 1 and not constant.is_zero:
        inner, ends = atom(base) - constant, [end if end.is_infinite else end - constant for end in ends]
    elif e == 1 and base.kind is sympy.log:
        inner, ends = base.args[0], list(map(exp, ends))
    elif e == 1 and scale != ONE:
        inner = atom(base)
    elif e != 1 and type(e) is not Value and not sign(atom(base), region) & NEGATIVE:
        inner, is_rising = atom(base), e > 0
        ends = [end ** (UNIT / e) if _is_below(ZERO, end) else ZERO if is_rising else INFINITY for end in ends]
    else:
        return formula, lo, hi
    lo, hi = ends if is_rising else ends[::-1]
    return _unwrapped(inner, lo, hi, region)


def _clipped(lo: Value, hi: Value, least: Value, most: Value) -> tuple[Value, Value] | None:
    """An interval with an infinite end wherever it reaches the end of a range; None if it misses the range."""
    if not (_is_below(lo, hi) and _is_below(lo, most) and _is_below(least, hi)):
        return None
    return lo if _is_below(least, lo) else -INFINITY, hi if _is_below(hi, most) else INFINITY


def _between(law: GivenLaw, lo: Value, hi: Value) -> list[Value]:
    ends = [law.formula(end) for end in (FAMILIES[law.family].lo, FAMILIES[law.family].hi)]
    if (inside := _clipped(lo, hi, *ends)) is None:
        return []
    lo, hi = inside
    if hi.is_infinite:
        return [ONE] if lo.is_infinite else law.tail(lo, is_upper=True)
    return law.tail(hi, is_upper=False) + ([] if lo.is_infinite else [-term for term in law.tail(lo, is_upper=False)])


def _masses(law: GivenLaw, event: Interval) -> list[Value]:
    """The chance of some whole numbers, or 1 less that of the others, whichever are fewer."""
    family, lo, hi = FAMILIES[law.family], event.lo, event.hi
    least, most = law.formula(family.lo), law.formula(family.hi)
    if least.free or most.free:
        raise NotImplementedError("the probability of a count whose range is unknown")
    first = lo if lo.is_infinite else -floor(-lo) if event.has_lo else floor(lo) + 1
    last = hi if hi.is_infinite else floor(hi) if event.has_hi else -floor(-hi) - 1
    first, last = first if _is_below(least, first) else least, last if _is_below(last, most) else most
    if _is_below(last, first):
        return []
    is_rest = last == most and _is_below(first - least, gap(first, last))
    first, last = (least, first - 1) if is_rest else (first, last)
    if (count := int((last - first).coefficient) + 1) > _MOST_MASSES:
        raise NotImplementedError(f"a sum of over {_MOST_MASSES} probabilities in a hierarchy")
    masses = [law.formula(family.density, first + k) for k in range(count)]
    return [ONE, *(-mass for mass in masses)] if is_rest else masses


def _part_of(kernel: Unnormalised, formula: Value, lo: Value, hi: Value) -> Average:
    """A formula that is linear in a parameter on the whole line takes that parameter's place."""
    for x, least, most in kernel.ranges if formula.free <= {x for x, *_ in kernel.ranges} else ():
        line = coefficients(formula, x) or []
        is_shift = least.is_infinite and most.is_infinite and len(line) == 2 and not line[1].free
        if formula == variable(x) or (
            is_shift and not kernel.letters and sign(line[1], _ANY_WAY) in (POSITIVE, NEGATIVE)
        ):
            if formula != variable(x):
                old = {x: (variable(x) - line[0]) / line[1]}
                kernel = Unnormalised(kernel.ranges, *(tuple(substitute(f, old) for f in part) for part in kernel[1:3]))  # type: ignore[arg-type]
            inside = _clipped(lo, hi, least, most)
            is_all = inside is None or all(end.is_infinite for end in inside)
            return Average(kernel, () if inside is None else (ONE,), (), None if is_all else (x, *inside))  # type: ignore[misc]
    raise NotImplementedError("the probability of an event that ties the last parameters together")
