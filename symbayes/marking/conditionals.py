"""Marks a claimed full conditional, given as a family or as a kernel."""

from contextlib import suppress

from sympy import Expr, Symbol

from symbayes.checker.claims import Refuted, require_equal
from symbayes.checker.conditionals import Conditional
from symbayes.checker.semantics.laws import Distribution
from symbayes.marking.distributions import by_parameters
from symbayes.marking.marks import Mark
from symbayes.marking.numerals import Numerals
from symbayes.marking.truth import Truth
from symbayes.model.families import FAMILIES
from symbayes.model.indicators import indicator
from symbayes.model.parts import put_in
from symbayes.model.vector_normal import VECTOR_NORMAL, density_at
from symbayes.steps.nodes import Law, add, mul
from symbayes.values.binding import substitute as with_values
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, total, variable


def mark_conditional(claimed: Expr, numerals: Numerals, truth: Truth) -> Mark:
    """Two choices may be one in other words, so a claim that has some is never found wrong."""
    found, true = truth.conditional, truth.answer.family
    with suppress(Refuted):
        if _is_right(claimed, found, truth.answer.exact):
            return Mark.RIGHT
    if found.read.choices and found.symbols[0] not in found.joint.values:
        return Mark.UNDECIDED
    if type(claimed) is Law and true is not None and claimed.family == true.family and true.family in FAMILIES:
        return by_parameters(claimed, true, numerals, truth)
    is_plain = all(found.read.choices.keys().isdisjoint(w.free) for w in _weights(found, truth.answer.exact).values())
    return Mark.WRONG if is_plain else Mark.UNDECIDED


def _weights(found: Conditional, kernel: Expr) -> dict[Expr, Value]:
    x = found.symbols[0]
    return {at: found.read(put_in(kernel, {x: at})) for at in found.joint.values.get(x, ())}


def _is_right(claimed: Expr, found: Conditional, kernel: Expr) -> bool:
    """False, or `Refuted`, only where the two are shown to differ."""
    x, region, weights = found.symbols[0], found.read.reader.region, _weights(found, kernel)
    if type(claimed) is not Law:
        density = claimed
    elif claimed.family == VECTOR_NORMAL:
        if found.is_that_of(claimed):
            return True
        density = density_at(claimed, found.symbols)[0]
    else:
        parts = Distribution(claimed, found.symbols).components
        if not weights and parts[1:]:
            raise NotImplementedError("a full conditional in several parts")
        if not weights and found.is_that_of(claimed):
            return True
        density = add(*(mul(part.density, indicator(part.support)) for part in parts)) if weights else parts[0].density
    if weights:
        own = {at: found.read(put_in(density, {x: at})) for at in weights}
        whole = total(own.values()) if type(claimed) is not Law else ONE
        for at, weight in weights.items():
            require_equal(own[at] * total(weights.values()), weight * whole, region)
        return not whole.is_zero
    if found.is_in_proportion(density):
        return type(claimed) is not Law  # a law with this kernel was found to have another support
    _require_constant(found.read(density) / found.kernel, found.symbols, region)
    return type(claimed) is not Law


def _require_constant(ratio: Value, symbols: tuple[Symbol, ...], region: Region) -> None:
    """It has the same value at a second point."""
    twins = {x: Symbol(f"{x.name}'", **x.assumptions0) for x in symbols}
    both = Region({**region.ranges, **{twin: region.ranges[x] for x, twin in twins.items()}})
    require_equal(ratio, with_values(ratio, {x: variable(twin) for x, twin in twins.items()}), both)
