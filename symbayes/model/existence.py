"""A mean can be worked out one variable at a time only if it exists. A factor of 0 must not hide an infinite one."""

from collections.abc import Iterable

import sympy

from symbayes.algebra.integrals import ACCUMULATIONS, Discontinuous, infinite_sign, region_under
from symbayes.algebra.region import NEGATIVE, POSITIVE, Region, Undecided
from symbayes.algebra.signs import sign
from symbayes.algebra.value import Undefined, Value, atom

_BOTH = POSITIVE | NEGATIVE


def require_no_hidden_infinity(term: Value, region: Region) -> None:
    """In a product of integrals, an infinite one times one with parts of both signs is ∞ − ∞."""
    factors = [base for base in term.powers if base.kind in ACCUMULATIONS]
    for base in factors if len(factors) > 1 else ():
        if base.kind in (sympy.Integral, sympy.Sum) and sign(base.args[0], region_under(base, region)) & _BOTH == _BOTH:
            require_finite((atom(other) for other in factors if other is not base), region)


def require_finite(terms: Iterable[Value], region: Region) -> None:
    """Raises `Undefined` if one of them is shown to diverge, and `Discontinuous` if one may be undefined."""
    for term in terms:
        try:
            if term.is_infinite or infinite_sign(term, region):
                raise Undefined("infinity minus infinity")
        except Discontinuous:
            raise
        except (NotImplementedError, Undecided):
            continue
