"""Puts known values into a formula, and settles the choices and the events that they decide."""

from collections.abc import Mapping
from contextlib import suppress

from sympy import Expr, S, Symbol

from symbayes.algebra.reading import Reader, Unreadable
from symbayes.steps.nodes import AllOf, AnyOf, Cases, Negation, node, substitute, symbols_in, vector
from symbayes.values.region import Region, Undecided
from symbayes.values.value import Undefined


def put_in(expr: Expr, values: Mapping[Symbol, Expr]) -> Expr:
    """A formula with values in place of some variables, and without the choices that those values settle."""
    changed = substitute(expr, values)
    return expr if changed is expr else _chosen(changed)


def _chosen(expr: Expr) -> Expr:
    if type(expr) is not Cases:
        return node(type(expr), *map(_chosen, expr.args)) if expr.args else expr
    cases = []
    for value, typed in expr.args:
        if (event := decided(typed)) is not S.false:
            cases.append(vector((_chosen(value), event)))
        if event is S.true:
            break
    return node(Cases, *cases) if len(cases) > 1 else cases[0][0]


def decided(event: Expr) -> Expr:
    """An event less its parts that are about numbers alone: true or false, if that leaves nothing."""
    if type(event) in (AllOf, AnyOf):
        idle, decisive = (S.true, S.false) if type(event) is AllOf else (S.false, S.true)
        rest = [part for part in map(decided, event.args) if part is not idle]
        return decisive if decisive in rest else node(type(event), *rest) if rest[1:] else rest[0] if rest else idle
    if type(event) is Negation:
        inner = decided(event.args[0])
        return S(not inner) if inner in (S.true, S.false) else node(Negation, inner)
    if event is not S.true and not symbols_in(event):
        with suppress(Undecided, Undefined, Unreadable, NotImplementedError):
            return S(Reader(Region()).holds(event))
    return event
