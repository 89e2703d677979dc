"""Chooses, among equal forms of a value, the one to show."""

import sympy
from flint import fmpq

from symbayes.algebra.equality import spelt_out
from symbayes.algebra.integrals import ACCUMULATIONS
from symbayes.balls.evaluator import Computed
from symbayes.steps.nodes import Named, Root
from symbayes.values.binding import bases_in, contains, unabbreviated
from symbayes.values.size import length
from symbayes.values.value import REACH, Value, aligned, is_gamma, split_constant

SHOWN_DIGITS = 62
"""A fraction up to about this long is written out; a longer one keeps its closed form."""

_SHOWN_REACH = 400
_LONGEST_OPENED = 600
_FORMULA_REACH = 8
_EXACT_REACH = 1_200


def simplest(value: Value, has_variables: bool = False) -> Value:
    if not value.powers or value.is_infinite:
        return value
    forms = [value]
    if any(map(is_gamma, value.powers)):
        forms.insert(0, aligned([value], _SHOWN_REACH)[0])
        if not forms[0].powers and forms[0].coefficient.height_bits() < SHOWN_DIGITS * 3 // 2:
            return forms[0]
    names = (base.args[1] for base in bases_in(value) if base.kind is Named)
    is_hopeless = any(named.powers and length(named) > _LONGEST_OPENED for named in names)
    forms.append(value if is_hopeless else spelt_out(value, _FORMULA_REACH if has_variables else _SHOWN_REACH))
    if forms[-1].powers and contains(forms[-1], Root, *ACCUMULATIONS) and contains(value, Named):
        forms.pop()  # an integral reads better by its name
    if not forms[-1].powers and length(forms[-1]) <= SHOWN_DIGITS:
        return forms[-1]
    return min(map(_with_bare_exponents, forms[-2::-1] + forms[-1:]), key=_awkwardness)


def _awkwardness(value: Value) -> int:
    """How hard a value is to read. Γ(a + 1) reads better than a·Γ(a), though it is longer."""
    return length(value) + 5 * len(value.powers) * bool(value.free)


def _with_bare_exponents(value: Value) -> Value:
    """Moves constants out of exponents, so that 2^(a + 1)/2 becomes 2^a."""
    for base, exponent in list(value.powers.items()):
        constant, rest = split_constant(exponent)
        if base.kind is sympy.Integer and rest != 0 and type(constant) is int and 0 < abs(constant) < 20:
            value = Value(value.coefficient * fmpq(base.args[0]) ** constant, value.powers | {base: rest})
    return value


def has_closed_form(value: Value) -> bool:
    """Whether a value has no integral, infinite sum or unnamed root. A finite sum counts as closed."""
    bases = bases_in(unabbreviated(value))
    unresolved = (base for base in bases if base.kind in (Root, *ACCUMULATIONS) or type(base.kind) is Computed)
    return all(b.kind is sympy.Sum and not (b.args[2].is_infinite or b.args[3].is_infinite) for b in unresolved)


def exact_form(value: Value) -> Value | None:
    """The value with no names in it, as a fraction where that is cheap; None if it has no closed form."""
    if not value.powers:
        return value
    if not has_closed_form(value):
        return None
    opened = unabbreviated(value)
    if value.free:
        return min(opened, simplest(opened), key=length)
    spelt = spelt_out(opened, REACH if contains(opened, sympy.Sum) else _EXACT_REACH)
    return spelt if not spelt.powers or length(spelt) < length(opened) else opened
