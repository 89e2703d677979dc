"""The numbers that a page quotes from one network's tables. Each is put in a step, so that the checker sees it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import product
from math import prod
from typing import Any

from flint import arb, ctx, fmpq
from sympy import Expr, Integer, S

from symbayes.balls.rounding import bits_for
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.summaries import Number, is_zero, total_of
from symbayes.solver.elimination.tables import CellKind, CellTable, dense
from symbayes.solver.short.board import Unfit, size
from symbayes.solver.short.numerals import NumberStyle
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import Listing, Rounded, named, node, ratio
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.value import Value, lift
from symbayes.values.value import product as product_of
from symbayes.writing.decimals import rounded_value
from symbayes.writing.rounding import round_ball, round_fraction

_SPARE_BITS, _LONGEST_BITS, _LONGEST_FORMULA = (34, 300), 140, 40
_MOST_OUTCOMES, _MOST_SUMS = 10**7, 3
_Source = Callable[[Factor], CellTable]
_Quotients = Callable[[_Source], Sequence[tuple[Number, Number]]]


class TableEntries:
    """Numbers are exact while they are short, and else `Rounded`. A position counts cells, the last axis fastest.

    Raises `Unfit` for a long formula, or for digits that balls do not settle.
    """

    def __init__(self, evaluation: MessageTables, numerals: NumberStyle, digits: int) -> None:
        self.evaluation, self.network, self._numerals, self._digits = evaluation, evaluation.network, numerals, digits
        self._is_exact: dict[Factor, bool] = {}
        self.keeps_denominators = False  # so that counts can be seen

    def size(self, factor: Factor) -> int:
        return prod([self.network.sizes[x] for x in factor.axes])

    def key(self, factor: Factor, position: int) -> dict[int, int]:
        """The place of each axis's value, at a position."""
        key = {}
        for x in reversed(factor.axes):
            position, key[x] = divmod(position, self.network.sizes[x])
        return dict(reversed(key.items()))

    def position(self, factor: Factor, key: Mapping[int, int]) -> int:
        found = 0
        for x in factor.axes:
            found = found * self.network.sizes[x] + key[x]
        return found

    def cells(self, factor: Factor, positions: Sequence[int] | None = None) -> list[Expr]:
        places = range(self.size(factor)) if positions is None else positions
        if factor.scope != factor.axes:
            return self._formulas(factor, places)

        def quotients(source: _Source) -> list[tuple[Number, Number]]:
            table = source(factor)
            return [(table.cells[place], table.denominator) for place in places]

        return self._stated("entries", factor, places, quotients)

    def shares(self, factor: Factor, positions: Sequence[int]) -> list[Expr]:
        """Cells over the total of their table."""

        def quotients(source: _Source) -> list[tuple[Number, Number]]:
            whole = total_of(cells := source(factor).cells.tolist())
            return [(cells[place], whole) for place in positions]

        return self._stated("shares", factor, positions, quotients)

    def total(self, factor: Factor, positions: Sequence[int] | None = None) -> Expr:
        def quotients(source: _Source) -> list[tuple[Number, Number]]:
            table = source(factor)
            return [(total_of(table.cells if positions is None else table.cells[[*positions]]), table.denominator)]

        return S.Zero if positions == [] else self._stated("total", factor, positions or (), quotients)[0]

    def terms(self, message: Factor, position: int) -> list[dict[Factor, Expr]]:
        """The products that make one cell of a message: for each value of what it removes, a cell of each input."""
        own, removed = self.key(message, position), message.removed
        places = product(*(range(self.network.sizes[x]) for x in removed))
        keys = [own | dict(zip(removed, at, strict=True)) for at in places]

        def quotients(source: _Source) -> list[tuple[Number, Number]]:
            tables = {each: source(each) for each in message.inputs}
            return [(t.cells[self.position(each, key)], t.denominator) for key in keys for each, t in tables.items()]

        numbers = iter(self._stated("terms", message, [position], quotients))
        terms = [{each: next(numbers) for each in message.inputs} for _ in keys]
        for each in message.inputs if not self._works_exactly(message) else ():
            if each.name.head != "m" and self._works_exactly(each):  # the model's own numbers stay as they were typed
                for term, cell in zip(terms, self.cells(each, [self.position(each, key) for key in keys]), strict=True):
                    term[each] = cell
        return terms

    def counts(self, factor: Factor, positions: Sequence[int]) -> tuple[list[Expr], Expr]:
        """Cells as whole numbers, and their common denominator."""
        table = self.evaluation.exactly(factor)
        tops, bottom = [Integer(table.cells[place]) for place in positions], Integer(table.denominator)
        self._state("entries", factor, positions, [ratio(top, bottom) for top in tops], is_exact=True)
        return tops, bottom

    def product_at(self, message: Factor, position: int) -> Value:
        """One cell of a message that removes nothing, without the rest of its table."""
        key, tables = self.key(message, position), ((each, self._exactly(each)) for each in message.inputs)
        return product_of(lift(t.cells[self.position(each, key)]) / t.denominator for each, t in tables)

    def constant_of(self, message: Factor, position: int, constant: Value, kernel: Expr) -> Expr:
        """States that such a cell is the constant times the kernel, and gives the constant as it is printed."""
        short = None if constant.powers else self._if_short(constant.coefficient, is_given=False)
        if (
            constant.is_infinite
            or (number := rounded_value(constant, self._digits) if short is None else short) is None
        ):
            raise Unfit
        self._state("kernel", message, [position], [number, kernel], is_exact=True)
        return number

    def confirm(self, factor: Factor, position: int, formula: Expr) -> None:
        """States that a cell equals a formula."""
        self._state("entries", factor, [position], [formula], is_exact=True)

    def likeliest(self, factor: Factor, most: int) -> list[int]:
        """The positions of the greatest cells that are not 0, greatest first. Formulas keep their order."""
        with ctx.workprec(bits_for(self._digits) + _SPARE_BITS[0]):
            table = self._exactly(factor) if self._works_exactly(factor) else self.evaluation.in_balls(factor)
        cells = table.cells.tolist()
        places = [place for place, cell in enumerate(cells) if not is_zero(cell)]
        if table.kind is CellKind.VALUES:
            return places[:most]
        sizes = [cell.mid() for cell in cells] if table.kind is CellKind.BALLS else cells
        return sorted(places, key=sizes.__getitem__, reverse=True)[:most]

    def _formulas(self, factor: Factor, places: Sequence[int]) -> list[Expr]:
        """Cells that have a continuous variable in them."""
        if factor.is_mixture and sum(each.is_mixture for each in with_inputs([factor])) > _MOST_SUMS:
            raise Unfit
        step = self.evaluation.table_step(factor)
        if type(step.after) is not Listing or any(size(formula) > _LONGEST_FORMULA for formula in step.after.args):
            raise Unfit
        self.network.declarations.steps.append(step)
        return [step.after.args[place] for place in places]

    def _exactly(self, factor: Factor) -> CellTable:
        if factor.table is None or factor.table.ones:
            return self.evaluation.exactly(factor)
        return factor.table

    def _enclosed(self, factor: Factor) -> CellTable:
        if factor.scope != factor.axes:  # its cells are formulas
            raise Unfit
        return dense(self.evaluation.in_balls(factor), [self.network.sizes[x] for x in factor.axes])

    def _works_exactly(self, factor: Factor) -> bool:
        if factor not in self._is_exact:
            is_huge = factor.table is None and self.evaluation.is_huge(factor)
            is_huge = is_huge and not any(each.is_maximum for each in with_inputs([factor]))  # balls are only added
            table = None if is_huge else self._exactly(factor)
            self._is_exact[factor] = table is not None and (
                table.kind is CellKind.WHOLES or any(cell.free for cell in table.cells)
            )
        return self._is_exact[factor]

    def _stated(self, head: str, factor: Factor, positions: Sequence[int], quotients: _Quotients) -> list[Expr]:
        if factor.scope != factor.axes:
            raise Unfit
        is_exact = self._works_exactly(factor)
        if is_exact and head == "terms":
            is_exact = all(map(self._works_exactly, factor.inputs))
        if is_exact:
            numbers = list(self._from_exact(quotients(self._exactly), head, is_given=factor.name.head != "m"))
        else:
            numbers = self._from_balls(partial(quotients, self._enclosed))
        self._state(head, factor, positions, numbers, is_exact)
        return numbers

    def _from_exact(self, quotients: Sequence[tuple[Any, Any]], head: str, is_given: bool) -> Iterator[Expr]:
        """If one number of a column must be rounded, none is left as a fraction. One that `is_given` stays as typed."""
        if any(type(top) is not int or type(bottom) is not int for top, bottom in quotients):
            formulas = [written(lift(top) / bottom, self.network.declarations.everywhere) for top, bottom in quotients]
            if any(size(formula) > _LONGEST_FORMULA for formula in formulas):
                raise Unfit
            yield from formulas
            return
        if self.keeps_denominators and head != "shares" and all(bottom < _MOST_OUTCOMES for _, bottom in quotients):
            yield from (ratio(S(top), S(bottom)) if top and bottom > 1 else S(top) for top, bottom in quotients)
            return
        numerals, values = self._numerals, [fmpq(top, bottom) for top, bottom in quotients]
        exact = [self._if_short(value, is_given) for value in values]
        is_mixed = head != "terms" and any(number is None for number in exact)
        if is_mixed and is_given:  # or a number of eight figures would stand beside those of four
            exact = [self._if_short(value, is_given=False) for value in values]
        is_mixed = is_mixed or (head == "shares" and numerals.has_decimals)
        for value, number in zip(values, exact, strict=True):
            stays = number is not None and (not is_mixed or number.q == 1 or numerals.prints_as_decimal(number))
            yield number if stays else Rounded(round_fraction(value, self._digits))

    def _if_short(self, value: fmpq, is_given: bool) -> Expr | None:
        if value.height_bits() > _LONGEST_BITS or not self._numerals.is_short(exact := written(value)):
            return None
        decimal = short_decimal(exact) if self._numerals.has_decimals and not is_given else None
        return None if decimal and len(decimal.name.replace(".", "").lstrip("-0")) > self._digits else exact

    def _from_balls(self, quotients: Callable[[], Sequence[tuple[Number, Number]]]) -> list[Expr]:
        for spare in _SPARE_BITS:
            with ctx.workprec(bits_for(self._digits) + spare):
                texts = [round_ball(arb(top) / bottom, self._digits) for top, bottom in quotients()]
                if None not in texts:
                    return [S.Zero if text == "0" else Rounded(text) for text in texts]
        raise Unfit

    def _state(self, head: str, factor: Factor, places: Sequence[int], numbers: Sequence[Expr], is_exact: bool) -> None:
        network, declarations = self.network, self.network.declarations
        name = named(
            head, factor.name, sub=[*map(Integer, places)], given=[declarations.symbols[x] for x in factor.axes]
        )
        using, listed = (S.true,) * is_exact, node(Listing, *numbers)
        network.state_factors()
        declarations.steps.append(
            Step(Rule.ENCLOSURE, name, Relation.APPROXIMATE, listed, using=using, quantity=network.quantity)
        )
