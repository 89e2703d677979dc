"""Sentences that say what a special function is, for where a page first uses it."""

from collections.abc import Iterator, Sequence

import sympy

from symbayes.steps.nodes import Named, Phi, PhiInverse, StudentCDF, node, walk
from symbayes.steps.outline import Text
from symbayes.steps.step import Rule, Step

a, b, n, nu, s, x = sympy.symbols("a b n nu s x")
TAIL_AREA = "as a tail area"
_GAMMA_INTEGRAL = " is the part of the Gamma integral "

_FUNCTIONS: dict[type, Text] = {
    sympy.betainc_regularized: (
        node(sympy.betainc_regularized, a, b, sympy.S.Zero, x),
        " is the CDF of a Beta distribution at ",
        x,
        ".",
    ),
    sympy.uppergamma: (node(sympy.uppergamma, a, x), _GAMMA_INTEGRAL, "above ", x, "."),
    sympy.lowergamma: (node(sympy.lowergamma, a, x), _GAMMA_INTEGRAL, "below ", x, "."),
    Phi: (node(Phi, x), " is the standard normal CDF."),
    PhiInverse: (node(PhiInverse, x), " is the standard normal quantile."),
    StudentCDF: (node(StudentCDF, nu, x), " is the CDF of Student's t with ", nu, " degrees of freedom."),
    sympy.harmonic: (node(sympy.harmonic, n), " is the sum of the reciprocals of the whole numbers from 1 to ", n, "."),
    sympy.zeta: (
        node(sympy.zeta, s, a),
        " adds up the reciprocals of the numbers from ",
        a,
        " on, each to the power ",
        s,
        ".",
    ),
    sympy.polygamma: (
        node(sympy.polygamma, sympy.S.Zero, x),
        " is the derivative of the logarithm of the Gamma function, and ",
        node(sympy.polygamma, sympy.S.One, x),
        " is the derivative of that.",
    ),
}


def new_notation(steps: Sequence[Step], explained: set[str | Named]) -> Iterator[Text]:
    """A sentence for each function that these steps bring in and that is not yet in `explained`."""
    for step in steps:
        if step.rule in (Rule.IDENTITY, Rule.ANTIDERIVATIVE, Rule.QUANTILE) or step.reason == TAIL_AREA:
            for kind in map(type, walk(step.after)):
                if kind in _FUNCTIONS and kind.__name__ not in explained:
                    explained.add(kind.__name__)
                    yield ("Here ", *_FUNCTIONS[kind])


def functions_in(sides: Sequence[sympy.Expr]) -> list[Text]:
    """A sentence for each special function in some expressions."""
    kinds = dict.fromkeys(type(part) for side in sides for part in walk(side))
    return [_FUNCTIONS[kind] for kind in kinds if kind in _FUNCTIONS]
