"""Distributions from a choice of families, with their mixtures and truncations."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from math import inf

from hypothesis import strategies as st

from symbayes.errors import InputError
from symbayes.strategies._families import CONTINUOUS, DISCRETE, FIXED, ONE, ZERO, Drawn, Site
from symbayes.strategies._options import chosen
from symbayes.strategies._quantities import Bound, pick
from symbayes.strategies.structure import distribution

_PLAIN = DISCRETE | CONTINUOUS
FAMILIES = (*_PLAIN, "Mixture", "Truncated")
# Each has weight all over its support, whatever its parameters, so any part of that can be kept.
_TRUNCATABLE = ("Normal", "Exponential", "Triangular", "Poisson", "Beta", "Gamma", "Density")
PARTS = {"Mixture": tuple(_PLAIN), "Truncated": _TRUNCATABLE}  # the families that each is made from


def chosen_families(families: str | Iterable[str], known: Sequence[str]) -> tuple[str, ...]:
    names = chosen("families", families, known)
    for whole, parts in PARTS.items():
        if whole in names and not set(names) & set(parts):
            usable = ", ".join(part for part in parts if part in known)
            raise InputError(f"{whole} needs a family to work on. Add one of {usable} to families.")
    return names


def any_distribution(site: Site, families: Sequence[str]) -> Drawn:
    plain = [family for family in families if family in _PLAIN]
    # Faults gather where masses meet densities, and at ends and edges.
    repeats = {"Mixture": 8, "Truncated": 4, "Histogram": 2, "Uniform": 2} if len(plain) > 8 else {}
    family = pick(site.draw, [family for family in families for _ in range(repeats.get(family, 1))])
    if family == "Mixture":
        return _mixture(site, plain)
    if family == "Truncated":
        return _truncated(site, pick(site.draw, [family for family in plain if family in _TRUNCATABLE]))
    return _PLAIN[family](site)


def _mixture(site: Site, families: Sequence[str]) -> Drawn:
    """Two components of one kind, or a point mass and a density. The parents move one of them, or the weights."""
    slabs = [family for family in families if family in CONTINUOUS]
    is_spiked = bool(slabs) and "Point" in families and pick(site.draw, (True, True, False))
    second = pick(site.draw, slabs if is_spiked else families)
    alike = [family for family in families if (family in DISCRETE) == (second in DISCRETE)]
    can_move_first = not is_spiked or site.parents.if_discrete().main is not None
    moved = pick(site.draw, (*["first"] * 3 * can_move_first, "second", "weights"))

    def at(part: str) -> Site:
        return site if part == moved else replace(site, parents=FIXED)

    a, b = _PLAIN["Point" if is_spiked else pick(site.draw, alike)](at("first")), _PLAIN[second](at("second"))
    share = at("weights").parents.chance(site.draw)
    weights = (share, share.complement())
    present = [part for part, weight in zip((a, b), weights, strict=True) if weight.value]
    stretches = [stretch for part in present for stretch in part.stretches]
    for pole in (ZERO, ONE) if {a.distribution.family, b.distribution.family} & {"Beta", "Gamma", "ChiSquared"} else ():
        stretches = [s for lo, hi in stretches for s in ([(lo, pole), (pole, hi)] if lo < pole < hi else [(lo, hi)])]
    return Drawn(
        distribution("Mixture", components=[a.distribution, b.distribution], weights=[w.formula for w in weights]),
        min(a.lo, b.lo),
        max(a.hi, b.hi),
        masses=tuple(dict.fromkeys(value for part in present for value in part.masses)),
        stretches=tuple(stretches),
        # On an end of one component the other's density may be unbounded.
        ends=tuple(end for part in present for end in part.ends if is_spiked),
        has_masses=a.has_masses,
        has_density=b.has_density,
        is_whole=a.is_whole and b.is_whole,
        is_level=a.is_level or b.is_level,
        has_moving_mass=is_spiked and site.parents.main is not None and moved != "second",
    )


def _truncated(site: Site, family: str) -> Drawn:
    """A family cut to a window. The parents move either the family or the window's upper end."""
    parents = site.parents.if_bounded()
    if family in ("Normal", "Exponential", "Gamma") and parents.main and site.draw(st.booleans()):
        base, cap = _PLAIN[family](replace(site, parents=FIXED)), parents.positive(site.draw)
        law = distribution("Truncated", base=base.distribution, lo=0, hi=cap.formula)
        return Drawn(law, ZERO, cap.hi, stretches=((ZERO, cap.value),), ends=(cap.value,))
    base = _PLAIN[family](replace(site, parents=parents))
    lo, hi = pick(site.draw, _windows(base))
    law = distribution("Truncated", base=base.distribution, lo=lo, hi=hi)
    top = lo + 3 if isinstance(hi, float) else hi
    if not base.has_density:
        return replace(base, distribution=law, lo=lo, hi=hi, masses=tuple(k for k in base.masses if lo <= k <= top))
    stretches = tuple((max(a, lo), min(b, top)) for a, b in base.stretches if max(a, lo) < min(b, top))
    ends = tuple(end for end in (top, lo) if any(a < end < b for a, b in base.stretches))
    return replace(base, distribution=law, lo=lo, hi=hi, stretches=stretches, ends=ends)


def _windows(base: Drawn) -> Sequence[tuple[Fraction, Bound]]:
    """Parts of the support that meet the values listed in `base`."""
    if not base.has_density:
        return (ONE, 3 * ONE), (ZERO, 2 * ONE), (ONE, inf)
    lo, hi = base.stretches[0]
    middle = (lo + hi) / 2
    return (lo, middle), (middle, base.hi), ((lo + middle) / 2, (middle + hi) / 2)
