"""A plate's formula, read once with a stand-in for each item that it mentions, and then filled in for each index."""

from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import NamedTuple

from sympy import Add, Expr, Integer, Symbol, Tuple

from symbayes.language.scope import Scope
from symbayes.language.source import formula_text
from symbayes.language.supports import DeclaredValues
from symbayes.language.tokens import MISSING
from symbayes.steps.nodes import EVENTS, AllOf, Label, named, node, substitute, vector, walk

Items = Mapping[int, Expr]
Values = dict[Expr, Expr]
_CONSTANT, _FORMULA = "constant", "formula"


class _Mention(NamedTuple):
    """One item in the formula. `shift` is its position less the index, where that is a fixed number."""

    items: Items
    position: Expr
    shift: int | None
    stand_in: Expr
    kind: object


class StandIns:
    """The stand-ins of one reading of a formula for `name`, made when its `index` was `at`.

    It serves for any other index whose items are of the same kinds, with the same possible values. `length`
    is that of the lists, in a formula that has lists in place of an index.
    """

    def __init__(self, scope: Scope, name: str, index: Symbol, at: int, length: int = 0) -> None:
        self.scope, self.name, self.index, self.at, self.length = scope, name, index, at, length
        self.values: Values = {index: Integer(at)}
        self.fixed = {index}
        """The stand-ins for known numbers."""
        self.shown: Values = {}
        """Each stand-in as a book writes it."""
        self.reusable = True
        self.is_general = True
        """False if a random position had only one value, so that the formula shows only that item."""
        self._lookups: dict[tuple[str, Expr], _Mention] = {}

    def stand_in(self, name: str, items: Items, position: Expr, value: Expr) -> Expr:
        """What stands for `name[position]`, which is now `value`. A row of a matrix has one for each of its items."""
        if (name, position) not in self._lookups:
            made = self._made(f"{name}[{formula_text(position)}]", items, value)
            self._lookups[name, position] = _Mention(items, position, self._shift(position), made, self._kind(value))
            place = substitute(position, self.shown)
            self.shown[made] = named(name, sub=[place])
            for column, part in enumerate(made if isinstance(made, Tuple) else (), 1):
                self.shown[part] = named(name, sub=[place, Integer(column)])
            _bind(made, value, self.values)
        return self._lookups[name, position].stand_in

    def opened(self, position: Expr) -> Expr:
        """`position` with the formulas that its stand-ins hide, since those may be random."""
        hidden = {
            part: self.scope.unfold(self.values[part])
            for part in walk(position)
            if part in self.values and part not in self.fixed and part not in self.scope.supports
        }
        self.reusable &= not hidden
        return substitute(position, hidden)

    def values_at(self, at: int) -> Values | None:
        """What each stand-in is at another index, or None if the formula must be read again there."""
        values: Values = {self.index: Integer(at)}
        for items, position, shift, stand_in, kind in self._lookups.values():
            place = self.scope.size(substitute(position, values)).value if shift is None else at + shift
            value = items.get(int(place)) if isinstance(place, int | Fraction) and place.denominator == 1 else None
            if value is None or self._kind(value) != kind:
                return None
            _bind(stand_in, value, values)
        return values if self.reusable else None

    def close(self) -> None:
        """Takes the stand-ins out of the scope."""
        for stand_in in self.values:
            self.scope.supports.pop(stand_in, None)
            self.scope.owners.pop(stand_in, None)

    def _made(self, name: str, items: Items, value: Expr) -> Expr:
        if isinstance(value, Tuple):
            return vector(self._made(f"{name}[{column}]", items, item) for column, item in enumerate(value))
        made, scope = Symbol(name), self.scope
        if isinstance(value, EVENTS):
            return node(AllOf, made)
        if value in scope.owners:
            made = Symbol(name, nonnegative=True) if value.is_nonnegative else made
            scope.supports[made], scope.owners[made] = scope.supports[value], scope.owners[value]
        elif isinstance(value, Label):
            labels = (part for item in items.values() for part in walk(item) if isinstance(part, Label))
            scope.supports[made] = DeclaredValues(False, dict.fromkeys(labels))
        elif value.is_Rational:
            self.fixed.add(made)
        elif (support := scope.values_of(value)).labelled:
            scope.supports[made] = support
        return made

    def _kind(self, value: Expr) -> object:
        """All that reading a formula can learn of `value`."""
        if value.is_Rational:
            return _CONSTANT
        if isinstance(value, Tuple):
            return tuple(map(self._kind, value))
        if owner := self.scope.owners.get(value):
            return owner.law.family, self.scope.supports[value]
        if value is MISSING or value.is_Number:
            return value
        if isinstance(value, (Label, *EVENTS)):
            return isinstance(value, Label)
        return support.values if (support := self.scope.values_of(value)).labelled else _FORMULA

    def _shift(self, position: Expr) -> int | None:
        terms = position.args if isinstance(position, Add) else (position,)
        numbers = [int(term) for term in terms if term.is_Integer]
        return sum(numbers) if len(numbers) == len(terms) - 1 and self.index in terms else None


def _bind(stand_in: Expr, value: Expr, values: Values) -> None:
    values.update(zip(stand_in, value, strict=True) if isinstance(stand_in, Tuple) else [(stand_in, value)])


def filler(expr: Expr, holes: Values) -> Callable[[Values], Expr]:
    """A quick `substitute` for the `holes` of `expr`. It builds each part that has one once, and shares the others."""
    known: list[Expr | None] = []
    slots: dict[Expr, int] = {}
    inputs: list[tuple[int, Expr]] = []
    steps: list[tuple[int, type, list[int]]] = []

    def slot(part: Expr) -> int:
        if part not in slots:
            arguments = [] if part in holes else list(map(slot, part.args))
            slots[part] = len(known)
            if part in holes:
                inputs.append((len(known), part))
            elif any(known[argument] is None for argument in arguments):
                steps.append((len(known), type(part), arguments))
            known.append(None if part in holes or (steps and steps[-1][0] == len(known)) else part)
        return slots[part]

    whole = slot(expr)

    def fill(values: Values) -> Expr:
        made = known.copy()
        for at, hole in inputs:
            made[at] = values[hole]
        for at, kind, arguments in steps:
            made[at] = node(kind, *map(made.__getitem__, arguments))
        return made[whole]

    return fill
