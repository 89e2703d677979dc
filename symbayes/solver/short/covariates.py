"""An update by the items of one plate, in the totals of their values and covariates: θ^Σyᵢ·e^(−θΣxᵢ)."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sympy import Expr, S, Symbol, oo

from symbayes.algebra.branches import resolved
from symbayes.model.families import FAMILIES
from symbayes.model.model import Model, Plate
from symbayes.solver.inference.densities import law_density
from symbayes.solver.pages.plates import items_in, stated_plates, subscripted
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.samples import GroupUpdate, is_proportional, kernel_in, with_sums_last
from symbayes.steps.display import indexed, infix, over
from symbayes.steps.nodes import Named, compare, mul, named, substitute, symbols_in
from symbayes.steps.step import Role
from symbayes.values import binding
from symbayes.values.polynomials import separate
from symbayes.values.region import Region, span
from symbayes.values.value import ONE, E, Value, atom, lift, product, terms, total, variable


class Rows(NamedTuple):
    """The observed items of one plate. `law` is in a symbol for each column, of which the first is the item itself."""

    law: Expr
    index: Symbol
    columns: dict[Symbol, list[Expr]]
    printed: dict[Expr, Expr]
    is_whole: bool


def rows_of(board: Board, update: GroupUpdate) -> Rows:
    if len(update.samples) < 2:
        raise Unfit
    model, first = board.graph.model, update.samples[0].owner.symbol
    plate = next((plate for plate in stated_plates(model) if first in plate.items), None)
    places = {item: at for at, item in enumerate(plate.items, plate.first)} if plate else {}
    if plate is None or getattr(plate.formula, "family", "") not in FAMILIES:
        raise Unfit
    if not all(each.owner.symbol in places and each.is_plain and each.size is S.One for each in update.samples):
        raise Unfit
    found, own, lists = model.unfold(_written_out(model, plate)), Symbol("·y"), dict(model.lists)
    rows = [places[each.owner.symbol] for each in update.samples]
    columns = {own: [outcome for each in update.samples for outcome in each.counts]}
    printed = {own: indexed(Symbol(plate.name), plate.index)}
    items = items_in(Plate(plate.name, plate.index, plate.first, (), found))
    for item in items:
        if item.head not in lists or item.subscripts != (plate.index,):
            raise Unfit
        x = Symbol(f"·{item.head}")
        columns[x], printed[x] = [lists[item.head][at - 1] for at in rows], subscripted(item, {})
        found = substitute(found, {item: x})
    if plate.index in symbols_in(found):
        columns[plate.index] = list(map(S, rows))
    if not all(value.is_Rational for column in columns.values() for value in column):
        raise Unfit
    return Rows(found, plate.index, columns, printed, len(rows) == len(places))


def _written_out(model: Model, plate: Plate) -> Expr:
    """A plate's formula, with that of each indexed definition that it takes at its own index."""
    defined, formulas = dict(model.definitions), {}
    for other in stated_plates(model)[: stated_plates(model).index(plate)]:
        item = named(other.name, sub=[plate.index])
        if (
            other.items[0] in defined
            and item in items_in(plate)
            and sum(p.name == other.name for p in model.plates) == 1
        ):
            formulas[item] = substitute(_written_out(model, other), {other.index: plate.index})
    return substitute(plate.formula, formulas)


class RowTotals:
    """The letter for the sum over the rows of each function of the columns that the likelihood needs."""

    def __init__(self, board: Board, rows: Rows, region: Region) -> None:
        self._board, self._rows, self.region = board, rows, region
        self._placeholders: dict[Value, Symbol] = {}
        own, *others = rows.columns
        for x in others:
            self.region = self.region.binding(
                x, span(lift(0) if min(rows.columns[x]) > 0 else board.read(-oo), board.read(oo))
            )
        (part,) = law_density(rows.law, [own]).parts
        ((_, lo, hi, is_discrete, _),) = part.extents
        self.region = self.region.binding(
            own, span(board.read(lo, self.region), board.read(hi, self.region), is_discrete)
        )
        self.density = resolved(part.density, board.facts.reader(self.region))

    def kernel(self, x: Symbol) -> Value:
        """The product over the rows, in which each exponent adds up."""
        factors = []
        for base, exponent in kernel_in(self._board.read(self.density, self.region), x).powers.items():
            if base.free & self._rows.columns.keys():
                raise Unfit
            kept = (term for term in terms(lift(exponent)) if base is not E or x in term.free)
            factors.append(atom(base) ** total(map(self.summed, kept)))
        return product(factors)

    def summed(self, term: Value) -> Value:
        """The sum of a product over the rows, with a placeholder for the sum of its part that varies."""
        inside = ONE
        for column in self._rows.columns:
            term, factor = separate(term, column)
            inside *= factor
        if not inside.free <= self._rows.columns.keys():
            raise Unfit
        return term * variable(self._placeholders.setdefault(inside, Symbol(f"·{len(self._placeholders)}")))

    def letters(self) -> dict[Symbol, Named]:
        """The letter for each placeholder so far."""
        board, rows, found = self._board, self._rows, {}
        for summand, symbol in sorted(self._placeholders.items(), key=lambda pair: pair[0] != ONE):
            used = [x for x in rows.columns if x in summand.free] or list(rows.columns)[:1]
            settings = (
                dict(zip(used, map(board.read, row), strict=True))
                for row in zip(*map(rows.columns.get, used), strict=True)
            )
            value = total(binding.substitute(summand, setting) for setting in settings)
            printed = over("∑", substitute(board.sheet.writer(self.region)(summand), rows.printed))
            found[symbol] = board.letter(board.free_symbol("n", "m", "N") if summand == ONE else printed, value)
        return found

    def written(self, value: Value, letters: Mapping[Symbol, Named], region: Region | None = None) -> Expr:
        sums = {symbol for symbol, letter in letters.items() if type(self._board.printed(letter)) is not Symbol}
        return substitute(with_sums_last(self._board.sheet.writer(region)(value), sums), letters)

    def say(self, numbers: Mapping[Named, Expr]) -> None:
        values = [infix(a, "≈", b) if self._board.is_rounded(b) else compare(a, "=", b) for a, b in numbers.items()]
        self._board.say("Here " if self._rows.is_whole else "Over the items that are observed, ", *listing(values), ".")


def in_totals(board: Board, update: GroupUpdate, region: Region, x: Symbol) -> Expr:
    """Shows the likelihood as a product over the rows, and the totals that it needs. Returns its kernel in those."""
    rows, name = rows_of(board, update), update.stage.name(Role.LIKELIHOOD, 0)
    totals = RowTotals(board, rows, region)
    kernel = totals.kernel(x)
    letters = totals.letters()
    general = totals.written(kernel, letters, region)
    if not letters or not is_proportional(board, general, kernel_in(board.facts.value(name, region), x), region, x):
        raise Unfit
    line = board.proportion(name, general, region=region)
    numbers = {letter: board.number(board.facts.value(letter)) for letter in letters.values()}
    board.say("The likelihood has a factor for each observation.")
    board.show(line.steps, over("∏", substitute(totals.density, rows.printed), rows.index))
    totals.say(numbers)
    return general


def product_of_draws(board: Board, update: GroupUpdate, given: Sequence[Expr]) -> Expr:
    """∏ f(yᵢ | θ) for each variable that has several draws, and once for all the items of a plate."""
    model, i = board.graph.model, Symbol("i")
    plates = {item: plate for plate in model.plates for item in plate.items}
    draws = (
        (Symbol(plate.name), plate.index) if (plate := plates.get(owner.symbol)) else (owner.symbol, i)
        for owner, _ in update.samples
    )
    return mul(*(over("∏", named("f", indexed(y, index), given=given), index) for y, index in dict(draws).items()))
