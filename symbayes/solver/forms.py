"""Other ways to write a product, which are easier to read or to key into a calculator."""

from collections.abc import Callable

import sympy
from sympy import Expr, Rational, S

from symbayes.steps.nodes import Named, Ratio, add, mul, node, power, ratio, subtract

Number = Callable[[Expr], Rational | None]

_MOST_FACTORS = 40


def factors_of(expr: Expr) -> tuple[list[Expr], list[Expr]]:
    """The factors of a formula: those above the bar, and those below."""
    if type(expr) is Ratio:
        (top, bottom), (under, over) = map(factors_of, expr.args)
        return top + over, bottom + under
    if expr.is_Mul:
        parts = list(map(factors_of, expr.args))
        return [f for top, _ in parts for f in top], [f for _, bottom in parts for f in bottom]
    return [expr] * (expr is not S.One), []


def quotient(top: list[Expr], bottom: list[Expr]) -> Expr:
    return ratio(mul(*top), mul(*bottom)) if bottom else mul(*top)


def with_shared_exponents(expr: Expr) -> Expr:
    """(b/(b + 3))^a for b^a/(b + 3)^a."""
    if type(expr) is Named or not expr.args:
        return expr
    expr = node(type(expr), *map(with_shared_exponents, expr.args))
    top, bottom = factors_of(expr) if type(expr) is Ratio else ([], [])
    for above, below in ((a, b) for a in top for b in bottom if a.is_Pow and b.is_Pow and a.args[1] == b.args[1]):
        top[top.index(above)] = power(ratio(above.args[0], below.args[0]), above.args[1])
        bottom.remove(below)
        return quotient(top, bottom)
    return expr


def without_gammas(expr: Expr, number: Number, run: Callable[[list[Expr]], list[Expr]]) -> Expr | None:
    """(10 · 11)/(17 · 18) for B(7, 12)/B(7, 10); None unless each Γ and B cancels, and leaves few factors.

    `number` gives the value of an argument, and `run` the factors that stand for some consecutive numbers.
    """
    if expr.is_Add:
        terms = [without_gammas(term, number, run) if term.has(sympy.beta, sympy.gamma) else term for term in expr.args]
        return None if None in terms else add(*terms)
    sides, gammas = factors_of(expr), (list[Rational](), list[Rational]())
    for index, side in enumerate(sides):
        for factor in [factor for factor in side if type(factor) in (sympy.beta, sympy.gamma)]:
            side.remove(factor)
            arguments = list(map(number, factor.args))
            if None in arguments:
                return None
            gammas[index].extend(arguments)
            gammas[1 - index].extend([sum(arguments)] * (type(factor) is sympy.beta))
    pairs = list(zip(*(sorted(side, key=lambda at: (at % 1, at)) for side in gammas), strict=False))
    if not len(gammas[0]) == len(gammas[1]) > 0 or not all((a - b).is_Integer for a, b in pairs):
        return None
    if sum(abs(a - b) for a, b in pairs) > _MOST_FACTORS:
        return None
    for above, below in pairs:
        sides[bool(above < below)].extend(run([min(above, below) + k for k in range(abs(above - below))]))
    return with_shared_exponents(quotient(*_without_shared_bases(*sides, number)))


def _without_shared_bases(top: list[Expr], bottom: list[Expr], number: Number) -> tuple[list[Expr], list[Expr]]:
    """5 for 5⁸/5⁷."""
    for above, below in ((a, b) for a in top for b in bottom if a.is_Pow and b.is_Pow and a.args[0] == b.args[0]):
        if (excess := number(subtract(above.args[1], below.args[1]))) is not None:
            top, bottom = [f for f in top if f is not above], [f for f in bottom if f is not below]
            (top if excess > 0 else bottom).extend([power(above.args[0], abs(excess))] * bool(excess))
            break
    return top, bottom
