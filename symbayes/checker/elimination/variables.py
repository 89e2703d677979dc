"""A model's variables by number, and what every reading of the model shares."""

from collections.abc import Hashable, Mapping, Sequence
from functools import cache
from math import lcm

import numpy as np
import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.pointwise import Cell, shape_of
from symbayes.algebra.reading import Reader
from symbayes.checker.claims import require
from symbayes.checker.elimination.arithmetic import Array
from symbayes.checker.elimination.laws import LawReading
from symbayes.checker.elimination.tabulation import LawTable
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.facts import assumed_region
from symbayes.model.model import Model
from symbayes.steps.nodes import (
    AllOf,
    AnyOf,
    Cases,
    compare,
    law,
    node,
    substitute,
    vector,
)
from symbayes.values.region import Region


class Variables:
    """A model's variables by number, with those that steps add for the partial results of long sums."""

    def __init__(self, model: Model) -> None:
        self.model, self.everywhere = model, assumed_region(model.assumptions)
        self.symbols = [v.symbol for v in declared(model)]
        self.laws = [v.law for v in declared(model)]
        self.number = {x: position for position, x in enumerate(self.symbols)}
        self.tables: dict[Hashable, LawTable] = {}
        self.states = {x: each.arguments[0].args for x, each in enumerate(self.laws) if each.family == CONDITIONAL}
        self._from_files: dict[int, Array] = {}
        self.domains: dict[tuple[Cell, ...], tuple[Cell, ...]] = {}
        self.law_reading = cache(lambda ranges: LawReading(Reader(Region({**self.everywhere.ranges, **dict(ranges)}))))
        self._formulas, self._own = dict(model.definitions), len(self.laws)
        self._defined, self._short = self._formulas.keys(), dict[Expr, Expr]()
        components = (x for v in model.variables for x in (v.symbol, *v.components))
        self._taken = {x.name for x in (*components, *self._defined, *self.everywhere.ranges)}

    def read(self, expr: Expr) -> tuple[Expr, Hashable, list[Symbol]]:
        """A law or formula in full, but for its long sums; its shape; and its symbols."""
        shape, symbols = shape_of(expr)
        if not self._defined.isdisjoint(symbols):
            shape, symbols = shape_of(expr := self.model.unfold(expr))
        if self._short and len(symbols) > 2:
            shape, symbols = shape_of(expr := substitute(expr, self._short))
        require(all(x in self.number or x in self.everywhere.ranges for x in symbols), "a symbol has no values")
        return expr, shape, symbols

    def add_partial_results(self, symbols: Sequence[Symbol], formula: Expr) -> None:
        """Each new variable is the last one joined with the next term, so that the final one is the whole formula."""
        kind, is_event = type(formula), type(formula) in (AllOf, AnyOf)
        require(is_event or kind in (sympy.Add, sympy.Mul, sympy.Min, sympy.Max), "its terms cannot be regrouped")
        require(len(symbols) == len(formula.args) - 1, "it needs one variable for each term after the first")
        so_far, *terms = (substitute(self.read(term)[0], self._short) for term in formula.args)
        for x, term in zip(symbols, terms, strict=True):
            require(type(x) is Symbol and x.name not in self._taken, "it redefines a name")
            joined = node(kind, so_far, term)
            point = node(Cases, vector((S.One, joined)), vector((S.Zero, S.true))) if is_event else joined
            self._taken.add(x.name)
            self.number[x], so_far = len(self.symbols), compare(x, "=", S.One) if is_event else x
            self.symbols.append(x)
            self.laws.append(law("Point", [point]))
        self._short[formula] = so_far

    def add_definition(self, symbols: Sequence[Symbol], formula: Expr) -> None:
        """A defined name becomes a variable that is certain to equal its formula."""
        require(
            len(symbols) == 1 and self._formulas.get(x := symbols[0]) == formula, "the model has no such definition"
        )
        require(x not in self.number, "it redefines a name")
        self.laws.append(law("Point", [self.read(formula)[0]]))
        self.number[x], self._short[self.model.unfold(x)] = len(self.symbols), x
        self.symbols.append(x)

    def law_of(self, x: int) -> tuple[Expr, Hashable, list[Symbol]]:
        """As `read` gives it. That of a variable that a step added was read then."""
        return self.read(self.laws[x]) if x < self._own else (self.laws[x], *shape_of(self.laws[x]))

    def from_a_file(self, x: int, fixed: Mapping[int, Expr]) -> Array:
        """A file's table, by the parents and then the variable, at the states of those that are `fixed`.

        Each row of weights is divided by its total. There is one for each state of the parents, in their order.
        """
        if x not in self._from_files:
            require(x in self.states, "a variable is not from a network's file")
            _, parents, rows = self.laws[x].arguments
            axes = (*[self.number[y] for y in parents.args], x)
            require(self.states.keys() >= set(axes), "a table has a parent with no states")
            weights = np.array(rows.numerators, object).reshape([len(self.states[y]) for y in axes])
            totals = weights.sum(axis=-1, keepdims=True)
            common = lcm(*set(totals.ravel().tolist()))
            self._from_files[x] = Array(axes, weights * (common // totals), common)
        whole = self._from_files[x]
        if fixed.keys().isdisjoint(whole.axes):
            return whole
        picks = [self.states[y].index(fixed[y]) if y in fixed else slice(None) for y in whole.axes]
        return Array(tuple([y for y in whole.axes if y not in fixed]), whole.cells[(*picks, ...)], whole.denominator)
