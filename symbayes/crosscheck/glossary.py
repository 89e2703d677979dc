"""What the names in a derivation stand for: the problem's own definitions, and the ends of earlier lines."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sympy import Basic, Expr, Integral, Sum, Symbol

from symbayes.steps.nodes import Bracket, Label, Law, Named, Root, SimplexIntegral


class OpenRange(NamedTuple):
    """A symbol lies between bounds that mention only earlier symbols. Samples stay off both."""

    lo: Expr
    hi: Expr
    integer: bool = False


@dataclass(frozen=True)
class Setting:
    """All that the crosscheck is told of a problem.

    `assumed` has the symbols that stay symbolic, in order. `simplices` are the vectors of shares that add up to 1.
    A theorem also has `definitions`, each a name and its formula, whose places are symbols, numbers, or a symbol plus
    1; and `unknowns`, the heads of sequences of which only the whole-number range is known. For tables, a model has
    the `laws` of its variables, the variable and the draws of each of its `observations`, and a way to `unfold` its
    defined names.
    """

    assumed: Mapping[Symbol, OpenRange] = field(default_factory=dict)
    simplices: tuple[tuple[Symbol, ...], ...] = ()
    definitions: tuple[tuple[Named, Expr], ...] = ()
    unknowns: Mapping[str, OpenRange] = field(default_factory=dict)
    laws: Mapping[Symbol, Law] = field(default_factory=dict)
    observations: Sequence[tuple[Symbol, Sequence[tuple[Expr, Expr]]]] = ()
    unfold: Callable[[Expr], Expr] = lambda expr: expr


class Gloss(NamedTuple):
    """A name is `value` wherever the events in `given` hold."""

    given: tuple[Expr, ...]
    value: Expr


class Glossary:
    """The formulas that earlier lines gave to names."""

    def __init__(self, setting: Setting) -> None:
        self.setting = setting
        self.known: dict[Named, dict[tuple[Expr, ...], Gloss]] = {}
        self._free_in_name: dict[Named, frozenset[Symbol]] = {}
        self._free: dict[Basic, frozenset[Symbol]] = {}

    def record(self, name: Named, gloss: Gloss) -> bool:
        """Returns whether the name had a value already, which anything worked out from it may have used."""
        free = self.free(gloss.value).union(*map(self.free, gloss.given), self._free_in_name.get(name, ()))
        self._free_in_name[name] = free
        self._free.clear()
        is_known = name in self.known
        self.known.setdefault(name, {})[gloss.given] = gloss
        return is_known

    def about(self, name: Named) -> list[Gloss]:
        """The latest first."""
        return list(reversed(self.known.get(name, {}).values()))

    def free(self, expr: Basic) -> frozenset[Symbol]:
        """The symbols on which the value of `expr` depends, through its names too."""
        if not expr.args:
            return frozenset([expr] if type(expr) is Symbol else ())
        if expr not in self._free:
            self._free[expr] = self._find_free(expr)
        return self._free[expr]

    def _find_free(self, expr: Basic) -> frozenset[Symbol]:
        if type(expr) is Named and not self.setting.definitions:
            return self._free_in_name.get(expr, frozenset())
        if type(expr) in BINDERS:
            body, bound, limits = binding(expr)
            return self.free(body).difference(bound).union(*map(self.free, limits))
        return frozenset[Symbol]().union(*map(self.free, expr.args))


BINDERS = (Integral, Sum, SimplexIntegral, Bracket, Root)


def binding(expr: Expr) -> tuple[Expr, tuple[Symbol, ...], tuple[Expr, ...]]:
    """The body of an integral or the like, the symbols that it binds, and its limits or its total."""
    body, *rest = expr.args
    if type(expr) is SimplexIntegral:
        return body, rest[0].args, (rest[1],)
    x, *limits = rest[0].args if type(expr) in (Integral, Sum) else rest
    return body, (x,), tuple(limits)


def is_label(value: object) -> bool:
    return type(value) is Label
