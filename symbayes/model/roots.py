"""Every value of an assumed symbol at which a formula is zero."""

from flint import fmpq
from sympy import Rational, Symbol

from symbayes.algebra.equality import equal
from symbayes.algebra.equations import in_order, root_in, zeros_between
from symbayes.algebra.signs import base_sign, is_integer, sign_test
from symbayes.balls.enclose import ball_at
from symbayes.balls.tools import rational
from symbayes.errors import InputError
from symbayes.values.binding import substitute, unabbreviated
from symbayes.values.region import NIL, Region
from symbayes.values.value import ZERO, Value, atom, lift

_LONGEST_DENOMINATOR = 10**6


def zeros_of(difference: Value, x: Symbol, region: Region) -> list[Value]:
    """In order, and within the range that `x` is assumed to have. There is at least one."""
    difference, within, direction = unabbreviated(difference), region.ranges[x], sign_test(region)
    if x not in difference.free:
        truth = "for every value of it" if equal(difference, ZERO) else "whatever it is, or never"
        raise InputError(f"The equation does not depend on {x.name}: it holds {truth}.")
    ends = [end for end, is_open in ((within.lo, within.lo_open), (within.hi, within.hi_open)) if not is_open]
    found = list[Value]()
    for base, exponent in difference.powers.items():
        if x not in base.free or not base_sign(base, region) & NIL:
            continue
        if type(exponent) is Value:
            raise NotImplementedError("the zeros of a power with symbols in its exponent")
        if exponent > 0:
            found += map(_as_a_fraction, zeros_between(base, x, within.lo, within.hi, direction))
            found += [end for end in ends if equal(substitute(atom(base), {x: end}), ZERO)]
    if not (kept := [root for root in found if not within.integer or is_integer(root, region)]):
        advice = " It is assumed to be a whole number; drop that to find where the two sides cross." * bool(found)
        raise InputError(f"No value of {x.name} in its assumed range solves the equation.{advice}")
    return in_order(kept, direction)


def _as_a_fraction(root: Value) -> Value:
    """A root that was only isolated is the short fraction in its bracket, if that solves the equation exactly."""
    if (base := root_in(root)) is None:
        return root
    (body, x, lo, hi), middle = base.args, rational(ball_at(root, 128).mid())
    near = Rational(int(middle.p), int(middle.q)).limit_denominator(_LONGEST_DENOMINATOR)
    guess = lift(fmpq(near.p, near.q))
    is_inside = ball_at((guess - lo) * (hi - guess), 128) > 0
    return guess if is_inside and equal(substitute(body, {x: guess}), ZERO) else root
