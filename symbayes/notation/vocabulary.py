"""How each kind of node is spelt in SymPy's vocabulary."""

import re
from collections.abc import Callable

import sympy
from sympy import Add, Basic, Expr, Mul, Pow, Rational, S, Symbol

from symbayes.steps import nodes, tables
from symbayes.steps.nodes import add, mul, node, power, ratio, symbols_in, walk


class Subs(nodes.Node):
    """`Subs(F, x, value)`. SymPy's own cannot be left unevaluated."""


_ARITIES = {
    1: "exp log Abs floor ceiling gamma factorial DiracDelta erf erfc erfinv",
    2: "beta binomial polygamma uppergamma lowergamma Eq Ne Lt Le Gt Ge",
    4: "betainc_regularized",
    None: "Min Max zeta harmonic Integral Sum Product",
}

CALLS: dict[str, tuple[type, int | None]] = {
    **{name: (getattr(sympy, name), arity) for arity, names in _ARITIES.items() for name in names.split()},
    "Subs": (Subs, 3),
    "Add": (Add, None),
    "Mul": (Mul, None),
    "And": (nodes.AllOf, None),
    "Or": (nodes.AnyOf, None),
    "Not": (nodes.Negation, 1),
    "Piecewise": (nodes.Cases, None),
    "Derivative": (nodes.Slope, 2),
    "SimplexIntegral": (nodes.SimplexIntegral, 3),
    "Root": (nodes.Root, 4),
    "Span": (nodes.Span, 2),
    "SpanUnion": (nodes.SpanUnion, None),
    "Listing": (nodes.Listing, None),
    "Weighted": (nodes.Weighted, 2),
    "IntegerTable": (tables.IntegerTable, 2),
    "SumOver": (tables.SumOver, None),
    "MaxOver": (tables.MaxOver, None),
}
"""The nodes that are written as a call: their name, kind and number of arguments."""

CONSTANTS = {"pi": S.Pi, "oo": S.Infinity, "True": S.true, "False": S.false, "data": nodes.DATA}
FAMILY_NAME = re.compile(r"[A-Z][a-z][A-Za-z]+")
NUMBERED_NAME = re.compile(r"(.+?)((?:_(?:0|[1-9][0-9]{0,17}))*)\Z", re.DOTALL)

_TWO = S(2)


def _bracket(antiderivative: Expr, variable: Symbol, lo: Expr, hi: Expr) -> Expr:
    upper, lower = (node(Subs, antiderivative, variable, end) for end in (hi, lo))
    return add(upper, mul(S.NegativeOne, lower))


def _phi(z: Expr) -> Expr:
    return ratio(node(sympy.erfc, ratio(mul(S.NegativeOne, z), power(_TWO, S.Half))), _TWO)


def _phi_inverse(p: Expr) -> Expr:
    return mul(power(_TWO, S.Half), node(sympy.erfinv, add(mul(_TWO, p), S.NegativeOne)))


def _student(df: Expr, z: Expr) -> Expr:
    root, half = power(add(power(z, _TWO), df), S.Half), ratio(df, _TWO)
    return node(sympy.betainc_regularized, half, half, S.Zero, ratio(add(z, root), mul(_TWO, root)))


FORMULAS: dict[type, Callable[..., Expr]] = {
    nodes.Bracket: _bracket,
    nodes.Phi: _phi,
    nodes.PhiInverse: _phi_inverse,
    nodes.StudentCDF: _student,
}
"""The nodes that SymPy knows only as a formula."""

# For each formula's outermost kind: the node that it may spell, and the path to each of that node's arguments.
_PATHS: dict[type, tuple[type, tuple[tuple[int, ...], ...]]] = {
    Add: (nodes.Bracket, ((0, 0), (0, 1), (1, 1, 2), (0, 2))),
    Mul: (nodes.PhiInverse, ((1, 0, 0, 1),)),
    nodes.Ratio: (nodes.Phi, ((0, 0, 0, 1),)),
    sympy.betainc_regularized: (nodes.StudentCDF, ((0, 0), (3, 0, 0))),
}


def restored(formula: Expr) -> Expr:
    """The node that `formula` spells, or else the formula itself."""
    kind, paths = _PATHS[type(formula)]
    arguments = []
    for path in paths:
        part = formula
        for index in path:
            if index >= len(part.args):
                return formula
            part = part.args[index]
        arguments.append(part)
    return node(kind, *arguments) if FORMULAS[kind](*arguments) == formula else formula


# SymPy multiplies these out as soon as it sees them, which takes too long past these arguments.
_LARGEST_ARGUMENT = {
    **dict.fromkeys((sympy.gamma, sympy.factorial, sympy.binomial, sympy.beta), 20_000),
    **dict.fromkeys((sympy.harmonic, sympy.zeta), 1_000),
    **dict.fromkeys((sympy.uppergamma, sympy.lowergamma), 100),
}
_LARGEST_POWER_BITS = 2_000_000
_COSTLY = (sympy.Integral, sympy.Sum, sympy.betainc_regularized)


def too_large_to_evaluate(expr: Basic) -> bool:
    """Whether SymPy would stall on this power, function or comparison, such as the factorial of a billion."""
    if type(expr) is Pow:
        base, exponent = expr.args
        if type(base) is Symbol or (type(base) is Add and symbols_in(base)):
            return False
        bits = sum((abs(part.p) * part.q - 1).bit_length() for part in walk(base) if isinstance(part, Rational))
        return _magnitude(exponent) * bits > _LARGEST_POWER_BITS
    if type(expr) in nodes.OPERATORS:  # it would compare the sides by quadrature
        return any(type(part) in _COSTLY for part in walk(expr))
    largest = _LARGEST_ARGUMENT.get(type(expr))
    if type(expr) is sympy.beta and all(isinstance(argument, Rational) for argument in expr.args):
        # Of all the numbers, SymPy works out only B(n, n + 1).
        largest = largest if expr.args[1] - expr.args[0] == 1 else None
    return largest is not None and max(map(_magnitude, expr.args)) > largest


def _magnitude(expr: Basic) -> int:
    if symbols_in(expr):
        return 0
    return max((abs(part.p) // part.q for part in walk(expr) if isinstance(part, Rational)), default=0)
