"""Multiplies a blanket's factors, collects like powers, and names the family if the result has one."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.formulas import formula_signs
from symbayes.algebra.signs import sign
from symbayes.model.indicators import Opaque
from symbayes.solver.calculus.recognition import recognise, recognise_vector
from symbayes.solver.conditionals.patterns import RowPattern, fresh
from symbayes.steps.display import over
from symbayes.steps.nodes import add, compare, law, mul, node, substitute, symbols_in
from symbayes.values.region import NEGATIVE, POSITIVE, Range, Region, span, whole_line
from symbayes.values.value import INFINITY, ONE, UNIT, ZERO, Base, E, Value, atom, lift, product, terms, total, variable
from symbayes.writing.writer import Writer


class LikeFactors(NamedTuple):
    """Like factors. The pattern's template is a list of bases with exponents, and `index` runs over its rows."""

    pattern: RowPattern
    index: Expr


class Form(NamedTuple):
    """A formula as a page has it, with ∑ and ∏, and the same with every term written out."""

    shown: Expr
    full: Expr


def _split(value: Value, symbols: Collection[Symbol]) -> tuple[Value, Value]:
    """The factors that are free of the symbols, with the coefficient, and the rest."""
    moved = {b: e for b, e in value.powers.items() if not Value(UNIT, {b: e}).free.isdisjoint(symbols)}
    return Value(value.coefficient, {b: e for b, e in value.powers.items() if b not in moved}), Value(UNIT, moved)


class ConditionalKernel:
    """The product of some groups, as a function of a variable's `symbols`. `across` writes a formula for each item.

    A sum or a product over a group's rows is one symbol while the algebra is done. `sums` has each, with its forms.
    """

    def __init__(
        self,
        groups: Sequence[LikeFactors],
        symbols: Sequence[Symbol],
        read: Opaque,
        across: Callable[[Expr], list[Expr]],
    ) -> None:
        self._groups, self._symbols, self._read, self._across = groups, tuple(symbols), read, across
        self.sums, self._forms, self._keys = list[Form](), dict[Expr, Form](), dict[Expr, Symbol]()
        values = [product(read(base) ** read(e) for base, e in group.pattern.template) for group in groups]
        self._moved = read.moved_by(symbols)
        self._values = [self._varying(value) for value in values]
        self._exponents: dict[tuple[Base, Value], list[Value]] = {}
        self._products: list[Value] = []
        for group, value in zip(groups, self._values, strict=True):
            self._collect(group, value)

    def _varying(self, value: Value) -> Value:
        """A product less each factor that is free of the variable."""
        return _split(value, self._moved)[1]

    def _write(self, value: Value) -> Expr:
        """An exponent is left as it is, with no square completed."""
        write, exponent = self._writer(), value.powers.get(E)
        if exponent is None:
            return write(value)
        rest = value / atom(E, exponent)
        return mul(*[write(rest)] * (rest != ONE), node(sympy.exp, write(lift(exponent))))

    def _writer(self) -> Writer:
        return Writer(Region(dict(self._read.reader.region.ranges)), self._moved)

    def form(self, expr: Expr) -> Form:
        shown = full = expr
        while not (symbols_in(shown).isdisjoint(self._forms) and symbols_in(full).isdisjoint(self._forms)):
            shown = substitute(shown, {x: form.shown for x, form in self._forms.items()})
            full = substitute(full, {x: form.full for x, form in self._forms.items()})
        return Form(substitute(shown, self._read.choices), substitute(full, self._read.choices))

    def _over(self, operator: str, group: LikeFactors, value: Value) -> Form:
        body = self.form(self._write(value)).full
        if group.pattern.size == 1:
            return Form(body, body)
        return Form(over(operator, body, group.index), (add if operator == "∑" else mul)(*group.pattern.rows(body)))

    def _symbol_for(self, form: Form, is_moved: bool = False) -> Value:
        """A symbol with the sign that the formula has for every item."""
        if form.shown not in self._keys:
            read, items = self._read, self._across(form.full)
            is_size = all(formula_signs(read.covered(item), read.reader) in (0, POSITIVE) for item in items)
            is_positive = is_size and all(read.decides(compare(item, ">", S.Zero)) for item in items)
            x = self._keys[form.shown] = fresh(is_size, is_last=True)
            read.declare(
                x, Range(ZERO if is_size else -INFINITY, INFINITY, lo_open=is_positive or not is_size, random=False)
            )
            self._forms[x], self._moved = form, self._moved | ({x} if is_moved else set())
        return variable(self._keys[form.shown])

    def _collect(self, group: LikeFactors, value: Value) -> None:
        rows = {*group.pattern.columns, *self._read.moved_by([*group.pattern.columns])}
        apart = ONE
        for base, exponent in value.powers.items():
            if not base.free.isdisjoint(rows):
                apart *= atom(base, exponent)
                continue
            for kernel, coefficient in self._by_kernel(lift(exponent)).items():
                if kernel != ONE or not base.free.isdisjoint(self._moved):
                    is_whole = not kernel.free.isdisjoint(rows)
                    found = self._summed(group, coefficient * kernel if is_whole else coefficient, rows)
                    self._exponents.setdefault((base, ONE if is_whole else kernel), []).append(found)
        if apart != ONE:
            self._products.append(self._symbol_for(self._over("∏", group, apart), is_moved=True))

    def _by_kernel(self, exponent: Value) -> dict[Value, Value]:
        """An exponent as a coefficient for each function of the variable in it."""
        outside, inside = _split(exponent, self._moved)
        found: dict[Value, list[Value]] = {}
        for term in terms(inside):
            coefficient, kernel = _split(term, self._moved)
            found.setdefault(kernel, []).append(coefficient)
        return {kernel: outside * total(parts) for kernel, parts in found.items()}

    def _summed(self, group: LikeFactors, term: Value, rows: Collection[Symbol]) -> Value:
        """The sum of a term over a group. A square stays a square, so that its sign can be seen."""
        outside, inside = _split(term, rows)
        if inside == ONE:
            squares = {b: e for b, e in term.powers.items() if b.kind is sympy.Add and e == 2}
            if not squares:
                return term * group.pattern.size
            square = self._write(Value(UNIT, squares))
            return term / Value(UNIT, squares) * self._symbol_for(self.form(square)) * group.pattern.size
        form = self._over("∑", group, inside)
        if self._read.reader.region.ranges.keys().isdisjoint(inside.free - {*rows}) and form not in self.sums:
            self.sums.append(form)
        return outside * self._symbol_for(form, is_moved=not inside.free.isdisjoint(self._moved))

    def by_factors(self) -> list[Form]:
        """Each group's own kernel, if it has one."""
        pairs = zip(self._groups, self._values, strict=True)
        return [self._over("∏", group, value) for group, value in pairs if value != ONE]

    def _collected(self) -> tuple[Value, list[Value]]:
        """The powers but for that of e, and the terms of its exponent.

        There, a coefficient of several terms becomes one symbol, such as a precision or a rate.
        """
        factors, exponent = list[Value](), list[Value]()
        for (base, kernel), listed in self._exponents.items():
            alike: dict[Value, list[Value]] = {}
            for part in listed:
                alike.setdefault(Value(UNIT, part.powers), []).append(part)
            parts = [part for part in map(total, alike.values()) if not part.is_zero]
            coefficient = total(parts)
            if base is not E:
                if parts[1:] and kernel == ONE and self._has_either_sign(coefficient + 1):  # as a + nⱼ − yⱼ may seem to
                    shape = add(*(self._write(part) for part in (parts[0] + 1, *parts[1:]) if not part.is_zero))
                    coefficient = self._symbol_for(self.form(shape)) - 1
                factors.append(atom(base) ** (coefficient * kernel))
                continue
            if parts[1:] and coefficient.free.isdisjoint(self._moved):
                is_square = kernel == variable(self._symbols[0]) ** 2
                scale = lift(-1 if all(part.coefficient < 0 for part in parts) else 1) / (2 if is_square else 1)
                scale *= Value(UNIT, dict(set.intersection(*(set(part.powers.items()) for part in parts))))
                coefficient = scale * self._symbol_for(self.form(add(*(self._write(part / scale) for part in parts))))
            exponent += [coefficient * kernel] * (not coefficient.is_zero)
        return product([*factors, *self._products]), exponent

    def _has_either_sign(self, value: Value) -> bool:
        signs = sign(value, self._read.reader.region)
        return bool(signs & POSITIVE and signs & NEGATIVE) and value.free.isdisjoint(self._moved)

    def collected(self) -> Form:
        (powers, exponent), write = self._collected(), self._writer()
        decay = [node(sympy.exp, add(*map(write, exponent)))] * bool(exponent)
        return self.form(mul(*[write(powers)] * (powers != ONE), *decay))

    def family(self, lo: Expr | None, hi: Expr | None, natural: Range) -> Form | None:
        """For a variable from `lo` to `hi`, within the range of its own law, or for a vector if they are None."""
        (powers, exponent), read = self._collected(), self._read
        kernel = powers * atom(E) ** total(exponent)
        if not kernel.free & self._moved <= {*self._symbols}:
            return None
        if lo is None or hi is None:
            found = recognise_vector(kernel, self._symbols, Writer(Region(dict(read.reader.region.ranges))))
            return found and self.form(found)
        ends = [
            read(end) if end.is_infinite or not symbols_in(end) else self._symbol_for(self.form(end))
            for end in (lo, hi)
        ]
        (x,), own = self._symbols, span(ends[0], ends[1], natural.integer)
        for within in dict.fromkeys((own, natural, whole_line(x, natural.integer), span(-INFINITY, INFINITY))):
            region = Region({**{y: r for y, r in read.reader.region.ranges.items() if y != x}, x: within})
            if match := recognise(kernel, x, region, Writer(region, {x})):
                return self.form(match.law if within is own else law("Truncated", [match.law, lo, hi]))
        return None
