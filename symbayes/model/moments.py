"""Families that are given by two of their mean, spread and mode, and the usual parameters that those come to."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes.model.families import a, b, mean, rate, scale, sd, shape, variance
from symbayes.model.model import Model
from symbayes.steps.nodes import Law, Named, add, mul, power, ratio, substitute, subtract, symbols_in, walk

mode, SIZE = Symbol("mode"), Symbol("size")
MOMENTS = ("mean", "mode", "sd", "variance")
_ONE, _TWO = S.One, S(2)
_SHARES = {a: mul(mean, SIZE), b: mul(subtract(_ONE, mean), SIZE)}
_SPREAD = power(add(power(mode, _TWO), mul(S(4), variance)), S.Half)

SOLVED: Mapping[tuple[str, str, str], Mapping[Symbol, Expr]] = {
    ("Beta", "mean", "variance"): {SIZE: subtract(ratio(mul(mean, subtract(_ONE, mean)), variance), _ONE), **_SHARES},
    ("Beta", "mean", "mode"): {SIZE: ratio(subtract(_ONE, mul(_TWO, mode)), subtract(mean, mode)), **_SHARES},
    ("Gamma", "mean", "variance"): {rate: ratio(mean, variance), shape: mul(mean, rate)},
    ("Gamma", "mean", "mode"): {rate: ratio(_ONE, subtract(mean, mode)), shape: mul(mean, rate)},
    ("Gamma", "mode", "variance"): {
        rate: ratio(add(mode, _SPREAD), mul(_TWO, variance)),
        shape: add(_ONE, mul(mode, rate)),
    },
    ("InverseGamma", "mean", "variance"): {
        shape: add(ratio(power(mean, _TWO), variance), _TWO),
        scale: mul(mean, subtract(shape, _ONE)),
    },
}
"""Each parameter in turn, from the moments and those before it. A Beta's `SIZE` is a + b."""

MODES = {"Beta": ratio(subtract(a, _ONE), subtract(add(a, b), _TWO)), "Gamma": ratio(subtract(shape, _ONE), rate)}


def solution_for(typed: Law) -> Mapping[Symbol, Expr] | None:
    """The formulas for a law such as `Beta(mean=m, sd=s)`, in the moments that it names; None for any other law."""
    if len(typed.keywords) != 2:
        return None
    first, second = typed.keywords
    found = SOLVED.get((typed.family, first, "variance" if second == "sd" else second))
    spelt = {variance: power(sd, _TWO)} if second == "sd" else {}
    return found and {x: substitute(formula, spelt) for x, formula in found.items()}


class ByMoments(NamedTuple):
    """A law that was `typed` by its moments, in the declaration of `owner`."""

    owner: Expr
    typed: Law


def laws_by_moments(model: Model) -> Iterator[ByMoments]:
    """Those whose moments are the same constants throughout, so that a page can solve for the parameters once."""
    plates = ((Symbol(f"{plate.name}_{plate.index.name}"), plate.formula) for plate in model.plates if plate.formula)
    assumed = {found.symbol for found in model.assumptions}
    for owner, declared in (*model.stated, *plates):
        for part in dict.fromkeys(part for part in walk(declared) if type(part) is Law and solution_for(part)):
            if not part.has(Named) and symbols_in(model.unfold(part)) <= assumed:
                yield ByMoments(owner, part)
