"""Puts an unknown in the place of each number in a claim that may have been rounded."""

from collections.abc import Iterator
from enum import Enum, auto

import sympy
from sympy import Add, Expr, Mul, Pow, S, Symbol

from symbayes.marking.numerals import LEAST_DIGITS, Decimal, Numerals
from symbayes.model.built_laws import BUILT_LAWS
from symbayes.model.families import FAMILIES
from symbayes.steps.nodes import Law, Ratio, Weighted, law, negative, node, ratio, symbols_in

_LOCATIONS_AND_SCALES = {"mean", "location", "variance", "rate", "scale", "minimum"}
_ENDS = {"lo", "peak", "hi", "edges"}
_OF_SHAPES = (sympy.gamma, sympy.beta, sympy.binomial, sympy.factorial)


class Wholes(Enum):
    """Which whole numbers may have been rounded."""

    NONE = auto()  # they are counts or shapes
    RATES = auto()  # in a mass function: only those in exp(-12) and 12^k
    ALL = auto()


class Unknowns:
    """The unknowns of one claim, each with the decimal that it replaced.

    With `shared`, a number that is typed twice is one unknown. `discrete` says that the variable's values are counts.
    """

    def __init__(self, numerals: Numerals, *, discrete: bool = False, shared: bool = True) -> None:
        self.decimals: dict[Symbol, Decimal] = {}
        self.repeats = False
        self._numerals, self._discrete, self._shared = numerals, discrete, shared
        self._symbols: dict[Decimal, Symbol] = {}

    def in_distribution(self, claimed: Expr) -> Expr:
        """A `Law`, a formula for a density or a mass function, or a list of masses."""
        if type(claimed) is Law:
            arguments = zip(_parameter_names(claimed), claimed.arguments, strict=True)
            return law(claimed.family, [self.in_argument(*pair) for pair in arguments], claimed.keywords)
        return self.in_formula(claimed, Wholes.RATES if self._discrete else Wholes.ALL)

    def in_argument(self, parameter: str, argument: Expr) -> Expr:
        if type(argument) is Weighted:
            return node(Weighted, *(self.in_argument("", part) for part in argument.args))
        if type(argument) is Law or parameter == "formula":
            return self.in_distribution(argument)
        is_measured = parameter in _LOCATIONS_AND_SCALES or (parameter in _ENDS and not self._discrete)
        return self.in_formula(argument, Wholes.ALL if is_measured else Wholes.NONE)

    def in_formula(self, expr: Expr, wholes: Wholes, is_arithmetic: bool = False) -> Expr:
        """`is_arithmetic` says that `expr` is a factor in a fraction or a product of whole numbers, which is exact."""
        kind = type(expr)
        if expr.is_Rational:
            return self._in_number(expr, wholes is Wholes.ALL and not is_arithmetic)
        if not expr.args:
            return expr
        rates = Wholes.NONE if wholes is Wholes.NONE else Wholes.ALL
        if kind is Pow:
            base, exponent = expr.args
            is_variable = bool(symbols_in(exponent))
            if base != 10 or is_variable:
                base = self.in_formula(base, rates if is_variable else wholes)
            return node(Pow, base, self.in_formula(exponent, rates if base is S.Exp1 else Wholes.NONE))
        if kind in (Mul, Ratio):
            is_product = sum(bool(part.is_Integer and abs(part) >= 10 ** (LEAST_DIGITS - 1)) for part in expr.args) > 1
            is_arithmetic = is_arithmetic or is_product or len(set(_sides_with_wholes(expr))) > 1
            return node(kind, *(self.in_formula(part, wholes, is_arithmetic) for part in expr.args))
        if kind is Add:  # like terms can cancel, so that rounding each would allow almost any total
            kernels = [_kernel(term) for term in expr.args]
            allowed = (Wholes.NONE if kernels.count(kernel) > 1 else wholes for kernel in kernels)
            return node(Add, *map(self.in_formula, expr.args, allowed))
        inside = Wholes.NONE if kind in _OF_SHAPES else rates if kind is sympy.exp else wholes
        return node(kind, *(self.in_formula(part, inside) for part in expr.args))

    def _in_number(self, value: Expr, may_be_whole: bool) -> Expr:
        decimal = self._numerals.typed(abs(value))
        if decimal is None and abs(value.p) == 1 and value.q > 1:  # the parser has folded 1/12 into one number
            below = self._in_number(S(value.q), may_be_whole)
            return value if below.is_Integer else ratio(S(value.p), below)
        if decimal is None or decimal.digits < self._numerals.least or (decimal.is_whole and not may_be_whole):
            return value
        self.repeats = self.repeats or decimal in self._symbols
        if decimal not in self._symbols or not self._shared:
            self._symbols[decimal] = Symbol(f"·{len(self.decimals)}", nonnegative=True)
            self.decimals[self._symbols[decimal]] = decimal
        return negative(self._symbols[decimal]) if value < 0 else self._symbols[decimal]


def _parameter_names(found: Law) -> list[str]:
    if found.family in FAMILIES:
        return [parameter.name for parameter in FAMILIES[found.family].parameters]
    return list(BUILT_LAWS[found.family] or [""] * len(found.arguments))


def _kernel(term: Expr) -> frozenset[Expr]:
    """The factors of a term that are not constants."""
    if type(term) is Mul:
        return frozenset().union(*map(_kernel, term.args))
    return frozenset([term] if symbols_in(term) else [])


def _sides_with_wholes(expr: Expr, above: bool = True) -> Iterator[bool]:
    """For each whole factor other than 1, whether it is above the bar."""
    if type(expr) in (Mul, Ratio):
        for index, part in enumerate(expr.args):
            yield from _sides_with_wholes(part, above != (type(expr) is Ratio and index == 1))
    elif type(expr) is Pow and expr.args[0].is_Integer and expr.args[0] != 10 and expr.args[1].is_Integer:
        yield above == (expr.args[1] > 0)
    elif expr.is_Rational:
        yield from (side for side, part in ((above, expr.p), (not above, expr.q)) if abs(part) > 1)
