"""Reads `assume` lines. Each comparison bounds the later of its symbols, so bounds mention only earlier ones."""

from dataclasses import replace
from itertools import pairwise

import sympy
from sympy import Expr, Integer, Symbol, oo

from symbayes import limits
from symbayes.errors import LimitExceeded, Unsupported
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import PI, Phrase
from symbayes.language.reader import NUMBER
from symbayes.language.supports import is_nonnegative
from symbayes.language.tokens import Token
from symbayes.model.model import Assumption
from symbayes.steps.nodes import node, vector

_FORMS = "Write, for example: assume a > 0, assume 0 < x < 1, or assume integer n >= 0."


def read_assumption(formulas: FormulaReader, phrase: Phrase, integer: bool) -> None:
    scope = formulas.scope
    for clause in phrase.parts[::2] if phrase.kind == "all" else [phrase]:
        if clause.kind not in ("name", "comparison"):
            raise formulas.error(f"An assumption gives a symbol its bounds. {_FORMS}", clause)
        sides = clause.parts[::2] if clause.kind == "comparison" else [clause]
        signs = clause.parts[1::2]
        names = [side for side in sides if side.kind == "name" and side.word != "oo"]
        outer_pi = [side for side in (sides[0], sides[-1]) if side.kind == "name" and side.word in PI]
        names = [side for side in names if side not in outer_pi or side.word in scope.meanings] or names
        links = list(zip(pairwise(sides), signs, strict=True))
        if signs and ">" in signs[0].value:  # from the least up, so that b > a > 0 shows b to be positive too
            names.reverse()
            links.reverse()
        new = [side for side in names if side.word not in scope.meanings]
        for side in new:
            introduce(formulas, side, integer)
        for (left, right), sign in links:
            if sign.value in ("=", "!="):
                raise formulas.error(f"An assumption uses < <= > or >=. For one value, write a = 2. {_FORMS}", sign)
            small, large = (left, right) if "<" in sign.value else (right, left)
            assume_order(formulas, small, large, strict="=" not in sign.value)
        if not new:
            subject = _latest(formulas, names, clause)
            scope.assume(replace(subject, integer=integer or subject.integer))


def read_indexed_assumption(formulas: FormulaReader, phrase: Phrase, integer: bool, index: Token, span: range) -> None:
    """`assume x[i] > 0 for i in 1..3` assumes `x_1`, `x_2` and `x_3`, and makes `x` the list of them."""
    scope = formulas.scope
    formulas.check_index(index)
    subjects = [part.parts[0] for part in phrase.walk() if _is_item_at(part, index)]
    new = {name.word: name.parts[0] for name in subjects if scope.look_up(name.word) is None}
    if not new or span[0] != 1:
        advice = f"Write, for example: assume x[{index.value}] > 0 for {index.value} in 1..3"
        raise formulas.error(
            f"With a for, an assumption declares a new list of symbols, counted from 1. {advice}", phrase
        )

    def renamed(part: Phrase, at: int) -> Phrase:
        if _is_item_at(part, index) and (name := new.get(part.parts[0].word)):
            return part._replace(kind="name", parts=[name._replace(value=f"{name.value}_{at}")])
        return part._replace(parts=[renamed(each, at) if isinstance(each, Phrase) else each for each in part.parts])

    for at in span:
        scope.meanings[index.value] = Integer(at)
        read_assumption(formulas, renamed(phrase, at), integer)
    del scope.meanings[index.value]
    for name, token in new.items():
        formulas.check_new(token)
        if any(f"{name}_{at}" not in scope.meanings for at in span):
            raise formulas.error(f"{name}[{index.value}] must stand alone on one side. {_FORMS}", token)
        scope.meanings[name] = vector(scope.meanings[f"{name}_{at}"] for at in span)


def _is_item_at(phrase: Phrase, index: Token) -> bool:
    whole, _, position, _ = phrase.parts if phrase.kind == "item" else [phrase] * 4
    return phrase.kind == "item" and whole.kind == position.kind == "name" and position.word == index.value


def introduce(formulas: FormulaReader, name: Phrase, integer: bool = False) -> None:
    formulas.check_new(name.parts[0])
    if len(formulas.scope.assumptions) >= limits.SYMBOLS:
        raise LimitExceeded(f"The model is past the limit of {limits.SYMBOLS} assumed symbols.", formulas.place(name))
    formulas.scope.assume(Assumption(Symbol(name.word), -oo, oo, integer=integer))


def assume_order(formulas: FormulaReader, small: Phrase, large: Phrase, strict: bool) -> None:
    scope = formulas.scope
    subject = _latest(
        formulas, [small, large], small._replace(start=min(small.start, large.start), end=max(small.end, large.end))
    )
    lower = large.kind == "name" and large.word == subject.symbol.name
    other = small if lower else large
    bound = scope.unfold(formulas.read(other, NUMBER, infinite=True))
    order = list(scope.assumptions)
    if not scope.size(bound).symbols <= set(order[: order.index(subject.symbol)]):
        message = f"A bound on {subject.symbol} may mention only numbers and symbols assumed before {subject.symbol}."
        raise formulas.error(message, other)
    narrow(formulas, subject, bound, lower, strict, other)


def narrow(formulas: FormulaReader, old: Assumption, bound: Expr, lower: bool, strict: bool, at: Phrase) -> None:
    """Adds one bound to what is assumed of a symbol."""
    scope, name = formulas.scope, old.symbol.name
    current, offered = ((old.lo, old.lo_open) if lower else (old.hi, old.hi_open)), (bound, strict or bound.is_infinite)
    if _implies(formulas, current, offered, lower):
        return
    if not _implies(formulas, offered, current, lower):
        if current[1] != strict:
            message = f"Two such bounds on {name} are unsupported. Keep the tighter one."
            raise Unsupported(message, formulas.place(at))
        bound = node(sympy.Max if lower else sympy.Min, current[0], bound)
    strict = bool(offered[1])
    new = replace(old, lo=bound, lo_open=strict) if lower else replace(old, hi=bound, hi_open=strict)
    if new.lo is oo or new.hi == -oo or _implies(formulas, (new.lo, new.lo_open), (new.hi, not new.hi_open), True):
        raise formulas.error(f"No value of {name} meets all that is assumed of it. Check its bounds.", at)
    if is_nonnegative(new.lo, scope) and not old.symbol.is_nonnegative:
        if name in scope.used:
            raise formulas.error(f"{name} is already in use. Move this bound up, to where {name} is first assumed.", at)
        new = replace(new, symbol=Symbol(name, nonnegative=True))
    scope.assume(new)


def is_assumed_at_most(formulas: FormulaReader, small: Expr, large: Expr) -> bool:
    low, high = (small, False), (large, False)
    return _implies(formulas, high, low, lower=True) or _implies(formulas, low, high, lower=False)


def _latest(formulas: FormulaReader, sides: list[Phrase], at: Phrase) -> Assumption:
    names = {side.word for side in sides if side.kind == "name"}
    for assumption in reversed(formulas.scope.assumptions.values()):
        if assumption.symbol.name in names:
            return assumption
    if random := sorted(names & formulas.scope.variables.keys()):
        advice = "To restrict it, declare it with Truncated(distribution, lo, hi); to give data, use observe."
        raise formulas.error(f"{random[0]} is a random variable, so nothing can be assumed of it. {advice}", at)
    raise formulas.error(f"One side of each comparison must be a symbol on its own, with no value. {_FORMS}", at)


def _implies(formulas: FormulaReader, first: tuple[Expr, bool], second: tuple[Expr, bool], lower: bool) -> bool:
    """Whether the first bound is evidently as tight as the second. Each is a value and whether it is strict."""
    (value, strict), (other, other_strict) = first, second
    if other == (-oo if lower else oo):
        return True
    while True:
        here, there = formulas.exact(value), formulas.exact(other)
        if value == other or (here is not None and here == there):
            return strict or not other_strict
        if here is not None and there is not None:
            return (here > there) == lower
        known = formulas.scope.assumptions.get(value)
        if known is None:
            return False
        value, strict = (known.lo, strict or known.lo_open) if lower else (known.hi, strict or known.hi_open)
