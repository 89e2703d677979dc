"""The full conditionals of one variable, or of like items at once: their forms for a page, and their checked steps."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import starmap
from typing import NamedTuple

from sympy import Expr, Max, Min, S, Symbol, Tuple

from symbayes.model.blanket import FULL_CONDITIONAL, Term
from symbayes.model.indicators import Power
from symbayes.model.model import Model
from symbayes.model.parts import put_in
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.conditionals.factors import Blanket, BlanketFactor, Blankets
from symbayes.solver.conditionals.kernels import ConditionalKernel, Form, LikeFactors
from symbayes.solver.conditionals.patterns import Column, Letters, item_of, pattern_of, shape
from symbayes.solver.conditionals.vectors import normal_for
from symbayes.solver.inference.densities import law_density
from symbayes.solver.short.board import size
from symbayes.steps.display import over
from symbayes.steps.nodes import (
    CHOICES,
    Law,
    Ratio,
    Weighted,
    add,
    law,
    mul,
    named,
    node,
    power,
    ratio,
    substitute,
    symbols_in,
    vector,
    walk,
)
from symbayes.steps.step import Quantity, Relation, Rule, Step
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, product
from symbayes.writing.writer import Writer

_FEW_SYMBOLS, _MOST_WEIGHTS = 12, 40


class Item(NamedTuple):
    """One variable's full conditional, with every term written out."""

    x: Symbol
    by_factors: Expr
    kernel: Expr
    ends: tuple[Expr, ...]
    family: Expr | None

    def steps(self, quantity: Quantity) -> Iterator[Step]:
        name = named(FULL_CONDITIONAL, self.x)
        for kernel in dict.fromkeys((self.by_factors, self.kernel)):
            yield Step(Rule.PROPORTION, name, Relation.PROPORTIONAL, kernel, using=self.ends, quantity=quantity)
        if self.family is not None:
            yield Step(Rule.FAMILY, name, Relation.DISTRIBUTED, self.family, quantity=quantity)


def _formula(factor: BlanketFactor) -> Expr:
    return vector(map(vector, factor.powers))


def _ends(blanket: Blanket) -> tuple[Expr, ...]:
    pairs = ((Max, blanket.lows), (Min, blanket.highs))
    return tuple(node(kind, *ends) if ends[1:] else ends[0] for kind, ends in pairs if ends)


def _source(term: Term | None) -> Hashable:
    """Factors of one source are the draws of one variable, or the items of one indexed variable."""
    return term and (item[0] if (item := item_of(term.owner.symbol)) else term.owner.symbol.name)


def likeness(blanket: Blanket) -> Hashable:
    """Items that are alike in this have one derivation."""
    own = [blanket.x]
    parts = [(_source(f.term), shape(substitute(_formula(f), {blanket.x: S.Exp1}))) for f in blanket.factors]
    return (item_of(blanket.x) or own)[0], *parts, *map(shape, _ends(blanket))


class Alike:
    """The derivation of some blankets of one `likeness`. If they are several, it is in the stand-ins of `outer`."""

    def __init__(self, blankets: Sequence[Blanket], source: Blankets, model: Model, letters: Letters) -> None:
        self.blankets, self._model, self._letters = blankets, model, letters
        self._joint, self._read = source.joint, source.read
        whole = (vector((b.x, vector(map(_formula, b.factors)), vector(_ends(b)))) for b in blankets)
        self.outer = pattern_of(list(whole), self._read)
        self.x, formulas, self.ends = self.outer.template
        first = blankets[0]
        self.letter = self._letter_of(first.x, taken=None) if blankets[1:] else None
        self._name_the_items()
        self.groups = list(self._grouped(first.factors, formulas.args))
        symbols = self._joint.unknowns[first.x].components
        self._kernel = ConditionalKernel(
            [group for group, _ in self.groups], symbols if symbols[1:] else [self.x], self._read, self.outer.rows
        )
        self.by_factors, self.kernel, self.sums = self._kernel.by_factors(), self._kernel.collected(), self._kernel.sums
        self.values = self._joint.values.get(first.x, ())
        self.weights = [self._weight(at) for at in self.values[:_MOST_WEIGHTS]]
        lo, hi = self.ends.args or (None, None)
        if symbols[1:] and self._joint.unknowns[first.x].law.family == VECTOR_NORMAL:
            normal = normal_for(self.kernel.full, symbols, self._read)
            self.family = normal and Form(normal, normal)
        else:
            self.family = None if self.values else self._kernel.family(lo, hi, self._joint.region.ranges[symbols[0]])

    def _letter_of(self, x: Symbol, taken: Symbol | None) -> Symbol:
        own = [plate.index for plate in self._model.plates if x in plate.items]
        return next(letter for letter in (*own, *map(Symbol, "ijk")) if letter != taken)

    def _name_the_items(self) -> None:
        if self.letter is not None:
            numbers = [(item_of(blanket.x) or ("", 0))[1] for blanket in self.blankets]
            terms = zip(*([factor.term for factor in blanket.factors] for blanket in self.blankets), strict=True)
            known = {column: name for alike in terms for column, name in _outcomes(alike, numbers).items()}
            self._letters.name(self.outer, self.letter, numbers, known)

    def _grouped(
        self, factors: Sequence[BlanketFactor], formulas: Sequence[Expr]
    ) -> Iterator[tuple[LikeFactors, list[Term | None]]]:
        """Each run of like factors as one group, with the terms of the first blanket."""
        runs: dict[Hashable, list[tuple[Term | None, Expr]]] = {}
        kept = [self.x, *self.outer.columns]
        for factor, formula in zip(factors, formulas, strict=True):
            is_own = factor.term is not None and factor.term.owner.symbol == self.blankets[0].x
            runs.setdefault((_source(factor.term), is_own, shape(formula, kept)), []).append((factor.term, formula))
        for run in runs.values():
            terms = [term for term, _ in run]
            pattern = pattern_of([formula for _, formula in run], self._read)
            items = [term and item_of(term.owner.symbol) for term in terms]
            is_indexed = None not in items and len(set(items)) == len(items)
            numbers = [item[1] for item in items if item] if is_indexed else [*range(1, len(run) + 1)]
            letter = self._letter_of(terms[0].owner.symbol if terms[0] else self.x, self.letter)
            self._letters.name(pattern, letter, numbers, _outcomes(terms, numbers))
            yield LikeFactors(pattern, self._letters.index(letter, numbers, items[0] if is_indexed else None)), terms

    def _weight(self, at: Expr) -> Expr:
        """The product of the factors at one of the variable's listed values."""
        own = ((group, self._at(group.pattern.template, self.x, at)) for group, _ in self.groups)
        parts = [over("∏", body, group.index) if group.pattern.size > 1 else body for group, body in own if body != 1]
        return S.Zero if 0 in parts else mul(*parts)

    def _at(self, powers: Iterable[Iterable[Expr]], x: Symbol, at: Expr) -> Expr:
        """Each power is worked out, but a chance that an indicator picks keeps its own digits."""
        plain, picked = list[Value](), list[Expr]()
        for base, exponent in (put_in(vector(pair), {x: at}).args for pair in powers):
            if self._read(exponent).free.isdisjoint(self._read.choices) or base is S.Exp1:
                plain.append(self._read(power(base, exponent)))
            elif self._read(base) != ONE:
                picked.append(power(self._written(self._read(base)), self._written(self._read(exponent))))
        value = product(plain)
        return S.Zero if value.is_zero else mul(*[self._written(value)] * (value != ONE), *picked)

    def _written(self, value: Value) -> Expr:
        return substitute(Writer(Region(dict(self._read.reader.region.ranges)))(value), self._read.choices)

    def items(self) -> Iterator[Item]:
        rows = self.outer.rows
        products, kernels = rows(mul(*(form.full for form in self.by_factors))), rows(self.kernel.full)
        families = rows(self.family.full) if self.family else [None] * len(self.blankets)
        for blanket, by_factors, kernel, family in zip(self.blankets, products, kernels, families, strict=True):
            if self.values:
                powers = [pair for factor in blanket.factors for pair in factor.powers]
                whole = mul(*starmap(power, powers))
                yield Item(blanket.x, whole, whole, (), self._table(blanket.x, powers))
            else:
                named_law = family and self._tidy(family, blanket.x)
                yield Item(blanket.x, by_factors, self._numbers_done(kernel), _ends(blanket), named_law)

    def _table(self, x: Symbol, powers: Sequence[Power]) -> Expr:
        weights = {at: self._at(powers, x, at) for at in self._joint.values[x]}
        if weights.keys() == {0, 1}:
            return law("Bernoulli", [ratio(weights[S.One], add(weights[S.One], weights[S.Zero]))])
        return law("Table", [node(Weighted, *pair) for pair in weights.items()])

    def _numbers_done(self, expr: Expr) -> Expr:
        """A formula with each part that is only numbers worked out."""
        if not expr.args or type(expr) in CHOICES:
            return expr
        if type(expr) is not Law and isinstance(expr, Expr) and not symbols_in(expr):
            with suppress(ValueError):
                if not (value := self._read(expr)).powers:
                    return Writer()(value)
        return node(type(expr), *map(self._numbers_done, expr.args))

    def _tidy(self, family: Law, x: Symbol) -> Expr | None:
        """A law with its parameters multiplied out, if they are in few symbols and can still be seen to be valid."""
        if family.family == VECTOR_NORMAL:
            return family
        if family.family == "Truncated":
            inner = self._tidy(family.arguments[0], x)
            return inner and law("Truncated", [inner, *family.arguments[1:]])
        plain = [self._numbers_done(argument) for argument in family.arguments]
        for arguments in ([self._simplest(argument) for argument in plain], plain):
            found = law(family.family, arguments, family.keywords)
            needs = law_density(found, self._joint.unknowns[x].components).requirements
            if all(self._read.decides(need.event) for need in needs):
                return found
        return None

    def _simplest(self, expr: Expr) -> Expr:
        if type(expr) in (Ratio, Tuple):
            return node(type(expr), *map(self._simplest, expr.args))
        if any(type(part) in CHOICES for part in walk(expr)) or len(symbols_in(expr)) > _FEW_SYMBOLS:
            return expr
        return min(Writer(self._joint.region).spread(self._read(expr)), expr, key=size)


def _outcomes(terms: Sequence[Term | None], numbers: Sequence[int]) -> dict[Column, str]:
    """The name of the column of outcomes, if the terms are draws of one variable or the items of those numbers."""
    found = [term for term in terms if term]
    items = [item_of(term.owner.symbol) for term in found]
    is_in_step = len({term.owner.symbol for term in found}) == 1 or [i and i[1] for i in items] == list(numbers)
    is_data = len(found) == len(terms) and all(term.outcome != term.owner.symbol for term in found)
    return {tuple(term.outcome for term in found): str(_source(found[0]))} if is_in_step and is_data else {}
