"""Writes one draw's density as powers whose exponents add up over a sample, which shows its sufficient statistics."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import sympy
from sympy import Add, Expr, S, Symbol

from symbayes.errors import InputError
from symbayes.model.model import SymbolicList
from symbayes.notation.convert import to_sympy
from symbayes.steps.nodes import Ratio, add, mul, node, power, ratio, substitute, symbols_in

_E = node(sympy.exp, S.One)


class Power(NamedTuple):
    """base^(multiple · kernel), in which only the kernel changes from one draw to the next."""

    base: Expr
    multiple: Expr
    kernel: Expr


class NoStatistic(Exception):
    """A factor ties the draw to an unknown in a way that no total can sum up."""


def factorised(density: Expr, varying: Collection[Symbol], unknowns: Collection[Symbol]) -> tuple[list[Power], Expr]:
    """The powers, and the rest of the density, which has no unknown in it.

    >>> y, r = sympy.symbols("y r")
    >>> factorised(ratio(mul(power(r, y), node(sympy.exp, -r)), node(sympy.factorial, y)), [y], [r])
    ([Power(base=r, multiple=1, kernel=y), Power(base=exp(1), multiple=-r, kernel=1)], Ratio(1, factorial(y)))
    """
    own = {Symbol(x.name): x for x in symbols_in(density)}  # `to_sympy` forgets which are nonnegative
    draws, parameters = ([Symbol(x.name) for x in some] for some in (varying, unknowns))
    powers, rest = list[Power](), (list[Expr](), list[Expr]())
    for base, exponent in _powers(density, S.One):
        if not symbols_in(base).isdisjoint(varying):
            if not symbols_in(base).isdisjoint(unknowns):
                raise NoStatistic
            if not exponent.has(*parameters):
                is_below = exponent.could_extract_minus_sign()
                rest[is_below].append(power(base, _as_written(-exponent if is_below else exponent, own)))
                continue
            base, exponent = _E, exponent * sympy.log(to_sympy(base))
        for multiple, kernel in _terms(exponent, draws, parameters):
            if kernel.has(*parameters):
                raise NoStatistic
            powers.append(Power(base, substitute(multiple, own), _as_written(kernel, own)))
    return powers, ratio(mul(*rest[0]), mul(*rest[1])) if rest[1] else mul(*rest[0])


def _as_written(expr: Expr, own: Mapping[Symbol, Symbol]) -> Expr:
    """y − 1 for SymPy's −1 + y, in the model's own symbols."""
    parts = [_as_written(part, own) for part in (expr.as_ordered_terms() if expr.is_Add else expr.args)]
    parts.sort(key=lambda part: expr.is_Add and part.could_extract_minus_sign())
    return node(type(expr), *parts) if parts else own.get(expr, expr)


def _powers(expr: Expr, exponent: Expr) -> Iterator[tuple[Expr, Expr]]:
    if expr.is_Mul:
        for factor in expr.args:
            yield from _powers(factor, exponent)
    elif type(expr) is Ratio:
        yield from (*_powers(expr.args[0], exponent), *_powers(expr.args[1], -exponent))
    elif expr.is_Pow:
        yield from _powers(expr.args[0], exponent * to_sympy(expr.args[1]))
    elif type(expr) is sympy.exp:
        yield _E, exponent * to_sympy(expr.args[0])
    elif expr != 1 and exponent != 0:
        yield expr, exponent


def _terms(exponent: Expr, draws: list[Symbol], parameters: list[Symbol]) -> Iterator[tuple[Expr, Expr]]:
    """A square such as (y − m)² is kept whole if it can be, since its total is then plainly positive."""
    multiple, kernel = exponent.as_independent(*draws, as_Add=False)
    is_square = kernel.is_Pow and kernel.args[1] == 2 and not kernel.has(*parameters)
    multiples: dict[Expr, Expr] = {}
    for term in [exponent] if is_square else Add.make_args(sympy.expand(exponent, power_base=True, force=True)):
        multiple, kernel = term.as_independent(*draws, as_Add=False)
        multiples[kernel] = multiples.get(kernel, S.Zero) + multiple
    return ((multiple, kernel) for kernel, multiple in multiples.items())


def total_by_powers(kernel: Expr, y: Symbol, totals: Sequence[Expr]) -> Expr | None:
    """The total of a polynomial in `y`, from those of 1, y, y² and so on; None if they do not give it."""
    own, plain = {Symbol(x.name): x for x in symbols_in(kernel)}, Symbol(y.name)
    polynomial = to_sympy(kernel).as_poly(plain)
    if polynomial is None or polynomial.degree() >= len(totals):
        return None
    return add(*(mul(substitute(multiple, own), totals[degree]) for (degree,), multiple in polynomial.terms()))


def total_over(lists: Collection[SymbolicList], size: Expr, kind: str, kernel: Expr) -> Expr:
    """A total that someone typed, in those that the samples have declared."""
    totals = [total for found in lists for total in found.totals if total[1] in ("sum", "min", "max")]
    known = {(own, to_sympy(each)): symbol for symbol, own, each in totals} | {("sum", S.One): size}
    if kind == "length" or (kind, to_sympy(kernel)) in known:
        return known.get((kind, to_sympy(kernel)), size)
    own, draws = {Symbol(x.name): x for x in symbols_in(kernel)}, [Symbol(found.symbol.name) for found in lists]
    terms = list(_terms(sympy.expand(to_sympy(kernel)), draws, []))
    if kind != "sum" or any((kind, each) not in known for _, each in terms):
        names = ", ".join(symbol.name for symbol, _, _ in totals) or "their counts"
        raise InputError(f"The data enter only through {names}. Write this in terms of those.")
    return add(*(mul(substitute(multiple, own), known[kind, each]) for multiple, each in terms))
