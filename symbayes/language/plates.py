"""Expands a statement with an index into one ordinary variable, or definition, for each value of the index."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.errors import InputError, Place
from symbayes.language.formulas import FormulaReader
from symbayes.language.laws import LawReader
from symbayes.language.reader import NUMBER
from symbayes.language.stand_ins import StandIns, Values, filler
from symbayes.language.statements import ModelStatement
from symbayes.language.supports import DeclaredValues, support_of
from symbayes.model.model import Plate
from symbayes.steps.nodes import Word, named, symbols_in, vector, walk


class _Reading(NamedTuple):
    """A formula with stand-ins. `is_alike` says that only variables differ from one index to the next."""

    pattern: StandIns
    fill: Callable[[Values], Expr]
    parts: int
    is_alike: bool


class PlateReader:
    """Declares the items of one statement. With no `index`, each list that stands for a number gives its next item."""

    def __init__(self, formulas: FormulaReader, statement: ModelStatement, index: str, span: range) -> None:
        self.formulas, self.scope, self.statement, self.span = formulas, formulas.scope, statement, span
        self.name, self.index = statement.head.value, index
        letters = (letter + "'" * primes for primes in (0, 1) for letter in "ijk")
        self._symbol = Symbol(index or next(x for x in letters if x not in self.scope.declared_on))
        self._own = Symbol(self.name)
        self._place: Place = formulas.place(statement.phrases[0])
        self._reading: _Reading | None = None
        self._shown: dict[tuple[Expr | None, bool], None] = {}  # each reading for a page, and if it suits any item
        self._support: DeclaredValues | None = None
        self._items = self._open()

    def declare(self, at: int) -> None:
        try:
            self._declare(at)
        except InputError as error:
            when = f"Where {self.index} = {at}: " if self.index and at != self.span[0] else ""
            raise type(error)(when + error.message, error.place or self._place) from None

    def finish(self) -> Plate:
        self.scope.name_items(self.name)
        general = [shown for shown, is_general in self._shown if is_general]
        formula, *others = dict.fromkeys(general or (shown for shown, _ in self._shown))
        is_shown = (
            formula is not None and not others and not any(type(x) is Word and "[" in x.name for x in walk(formula))
        )
        items = tuple(self._items[at] for at in self.span)
        return Plate(self.name, self._symbol, self.span[0], items, formula if is_shown else None)

    def _open(self) -> dict[int, Expr]:
        """The items so far. A chain's first step and its later steps are separate statements."""
        formulas, head = self.formulas, self.statement.head
        if self.statement.loop:
            formulas.check_index(self.statement.loop.index)
        if self.name not in self.scope.indexed or not self.statement.subscript:
            formulas.check_new(head)
        items = self.scope.indexed.setdefault(self.name, {})
        if (again := next((at for at in self.span if at in items), None)) is not None:
            raise formulas.error(f"{self.name}[{again}] is already declared. Leave it out of this range.", head)
        self.scope.count_items(len(self.span))
        self.scope.unfinished.add(self.name)
        return items

    def _declare(self, at: int) -> None:
        scope, name = self.scope, f"{self.name}_{at}"
        if name in scope.meanings:
            raise InputError(f"{name} is already declared, but names an item of {self.name}. Rename one.")
        reading = self._reading
        values = reading.pattern.values_at(at) if reading else None
        if reading is None or values is None:
            reading, self._support = self._read(at), None
            values = reading.pattern.values
        has_formula = self._own in reading.pattern.shown
        if has_formula:
            values[self._own] = Symbol(name)
        formula = reading.fill(values)
        if self.statement.kind == "=":
            self._items[at] = self._define(name, formula)
            return
        if self._support is None or not reading.is_alike:
            scope.size(formula)  # a known number may divide by zero, or be too large an exponent
            self._support = support_of(formula, scope)
        variable = scope.new_variable(name, formula, self._place, self._support, has_formula)
        self._items[at] = vector(variable.components) if self._support.length else variable.symbol

    def _define(self, name: str, formula: Expr) -> Expr:
        if self.formulas.sort(formula) != NUMBER:
            return formula
        self.scope.define(Symbol(name), formula)
        return Symbol(name)

    def _read(self, at: int) -> _Reading:
        formulas, scope, phrase = self.formulas, self.scope, self.statement.phrases[0]
        formulas.lowered.clear()
        pattern = StandIns(scope, self.name, self._symbol, at, 0 if self.statement.subscript else len(self.span))
        with formulas.reading_items(pattern, self.index):
            is_law = self.statement.kind == "~"
            formula = LawReader(formulas, self._own).read(phrase) if is_law else formulas.read(phrase)
        mentioned = symbols_in(formula)
        if self._own in mentioned:
            pattern.values[self._own] = self._own
            pattern.shown[self._own] = named(self.name, sub=[self._symbol])
        parts, before = scope.size(formula).parts, self._reading.parts if self._reading else 0
        scope.count_items(0, max(0, parts - before) * (self.span.stop - at))
        is_alike = all(x in scope.owners for x in mentioned & pattern.values.keys())
        pattern.close()
        self._shown[formulas.as_typed(formula, pattern.shown) if pattern.reusable else None, pattern.is_general] = None
        self._reading = _Reading(pattern, filler(formula, pattern.values), max(parts, before), is_alike)
        return self._reading


def declare_plates(readers: Sequence[PlateReader]) -> list[Plate]:
    """Declares the items of several statements in order of index, so that each may use the others' earlier items."""
    for at in sorted({at for reader in readers for at in reader.span}):
        for reader in readers:
            if at in reader.span:
                reader.declare(at)
    return [reader.finish() for reader in readers]
