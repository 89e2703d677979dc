"""Finds the one pattern behind formulas that differ only in their numbers and items, so that a page can say ∑ⱼ."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from sympy import Expr, Integer, Symbol

from symbayes.model.indicators import Opaque
from symbayes.model.model import Model
from symbayes.steps.display import indexed
from symbayes.steps.nodes import Label, Listing, Word, add, compare, node, substitute, walk
from symbayes.values.region import Range, whole_line

Column = tuple[Expr, ...]
_ITEM = re.compile(r"(.+)_(\d+)")
_serials = count()


class RowPattern(NamedTuple):
    """`template` has a stand-in for each of the `columns`, which holds one leaf for each formula."""

    template: Expr
    columns: Mapping[Symbol, Column]
    size: int

    def rows(self, expr: Expr) -> list[Expr]:
        """A formula in the stand-ins, once for each row."""
        return [substitute(expr, {x: own[row] for x, own in self.columns.items()}) for row in range(self.size)]


def _is_a_leaf(part: Expr) -> bool:
    return type(part) in (Symbol, Label) or bool(part.is_Rational)


def shape(expr: Expr, kept: Sequence[Symbol] = ()) -> tuple[object, ...]:
    """Formulas of one shape differ only in their leaves, of which none is `kept`."""
    return tuple(
        (type(p), len(p.args)) if p.args else None if _is_a_leaf(p) and p not in kept else p for p in walk(expr)
    )


def pattern_of(formulas: Sequence[Expr], read: Opaque) -> RowPattern:
    """For formulas of one shape. Each stand-in is declared to `read`, with a range that holds its column."""
    stand_ins: dict[Column, Symbol] = {}

    def common(parts: Column) -> Expr:
        if all(part == parts[0] for part in parts[1:]):
            return parts[0]
        if parts[0].args:
            return node(type(parts[0]), *map(common, zip(*(part.args for part in parts), strict=True)))
        if parts not in stand_ins:
            stand_ins[parts] = _stand_in(parts, read)
        return stand_ins[parts]

    template = common(tuple(formulas))
    return RowPattern(template, {x: column for column, x in stand_ins.items()}, len(formulas))


def fresh(is_size: bool, is_last: bool = False) -> Symbol:
    """A stand-in. In a product it is written first, as data are, unless it `is_last`, as a sum is."""
    return Symbol(f"{'~' if is_last else '!'}{next(_serials):06}", **{"nonnegative": True} if is_size else {})


def _stand_in(column: Column, read: Opaque) -> Symbol:
    x = fresh(all(leaf.is_nonnegative for leaf in column))
    if all(leaf.is_Rational for leaf in column):
        lo, hi = map(read, (min(column), max(column)))
        return read.declare(x, Range(lo, hi, all(leaf.is_Integer for leaf in column), False, False, False))
    ranges = {read.reader.region.ranges.get(leaf) for leaf in column}
    alike = ranges.pop() if len(ranges) == 1 else None
    return read.declare(x, alike or whole_line(x)._replace(lo_open=not x.is_nonnegative, random=False))


def item_of(x: Expr) -> tuple[str, int] | None:
    found = _ITEM.fullmatch(x.name) if type(x) is Symbol else None
    return (found[1], int(found[2])) if found else None


class Letters:
    """What a book would write for each stand-in. `unnamed` has the columns that the model has no name for."""

    def __init__(self, model: Model, spare: Iterator[str]) -> None:
        self._lists, self._plates, self._spare = model.lists, model.plates, spare
        self.of, self.unnamed = dict[Expr, Expr](), dict[Expr, Column]()

    def name(self, pattern: RowPattern, letter: Symbol, numbers: Sequence[int], known: Mapping[Column, str]) -> None:
        """`numbers` are the values of the index, which is `letter`. Some columns are `known` by name."""
        for x, column in pattern.columns.items():
            self.of[x] = self._letters(column, letter, numbers, known)

    def index(self, letter: Symbol, numbers: Sequence[int], item: tuple[str, int] | None) -> Expr:
        """What stands under a ∑: the letter, or for only some of a variable's items, which they are."""
        sizes = [len(plate.items) for plate in self._plates if item and plate.name == item[0]]
        if not sizes or len(numbers) in sizes or len(numbers) == 1:
            return letter
        is_a_run = list(numbers) == [*range(numbers[0], numbers[-1] + 1)] and len(numbers) > 3
        listed = [Integer(numbers[0]), Word("…"), Integer(numbers[-1])] if is_a_run else map(Integer, numbers)
        return compare(letter, "=", node(Listing, *listed))

    def _letters(self, column: Column, letter: Symbol, numbers: Sequence[int], known: Mapping[Column, str]) -> Expr:
        if column in known:
            return indexed(Symbol(known[column]), letter)
        items = [item_of(leaf) for leaf in column]
        offsets = {item and (item[0], item[1] - number) for item, number in zip(items, numbers, strict=True)}
        if len(offsets) == 1 and (offset := offsets.pop()):
            return indexed(Symbol(offset[0]), add(letter, Integer(offset[1])) if offset[1] else letter)
        for name, values in self._lists:
            if all(
                0 < n <= len(values.args) and values.args[n - 1] == at for n, at in zip(numbers, column, strict=True)
            ):
                return indexed(Symbol(name), letter)
        if list(column) == list(numbers):
            return letter
        found = next((name for name, own in self.unnamed.items() if own == column), None)
        self.unnamed[found := found or indexed(Symbol(next(self._spare)), letter)] = column
        return found
