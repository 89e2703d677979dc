"""The names that a model has declared so far, and what each stands for."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING

from sympy import Expr, Symbol

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded, Place
from symbayes.language.given import Given
from symbayes.language.sizes import Size, check_parts, measure
from symbayes.language.supports import DeclaredValues, of_value, support_of
from symbayes.model.events import declared
from symbayes.model.model import Assumption, Model, Observation, SymbolicList, Variable
from symbayes.steps.nodes import Law, Named, substitute, vector, walk

if TYPE_CHECKING:
    from symbayes.tables import Column


class Scope:
    """The names declared so far, and a count of the model's size.

    `meanings` gives what each name reads as: its symbol, or for a list, label, event or varied number, its value.
    Text that symbayes has `saved` reads no other file, and follows the rules of precedence wherever they apply.
    """

    def __init__(
        self, saved: bool = False, folder: Path | None = None, encoding: str = "utf-8", given: Given | None = None
    ) -> None:
        self.folder, self.encoding, self.given = folder, encoding, given or Given({})
        self.columns: dict[tuple[str, str], Column] = {}
        self.indexed: dict[str, dict[int, Expr]] = {}  # the items of each name that has an index
        self.unfinished: set[str] = set()  # those of them that a statement is adding to
        self.symbolic_lists: dict[str, SymbolicList] = {}  # the names whose index has a symbolic range
        self.meanings: dict[str, Expr] = {}
        self.assumptions: dict[Symbol, Assumption] = {}
        self.definitions: dict[Symbol, Expr] = {}
        self.numerals: dict[str, str] = {}  # as typed, for each name that is defined as one number
        self.variables: dict[str, Variable] = {}
        self.owners: dict[Symbol, Variable] = {}
        self.supports: dict[Symbol, DeclaredValues] = {}
        self.events: set[str] = set()  # the yes-or-no variables that were declared by their probabilities
        self.decisions: list[Symbol] = []
        self.used: set[str] = set()
        self.missing: Counter[Symbol] = Counter()
        self.through_definitions: dict[Place | None, Observation] = {}  # each such line, were it a new draw
        self.saved = saved
        self.declared_on: dict[str, int | None] = {}
        self._sizes: dict[Symbol, Size] = {}
        self._parts = 0
        self._values = 0
        self._items = self._item_parts = 0

    @classmethod
    def of(cls, model: Model, saved: bool = False) -> "Scope":
        scope = cls(saved)
        for assumption in model.assumptions:
            scope.assume(assumption)
        for symbol, formula in model.definitions:
            scope.define(symbol, formula)
        for variable in declared(model):
            scope.declare(variable)
        for plate in model.plates:
            scope.indexed.setdefault(plate.name, {}).update(enumerate(plate.items, plate.first))
        for name in scope.indexed:
            scope.name_items(name)
        scope.events.update(left.arguments[0].args[0].name for left, _ in model.stated if type(left) is Named)
        scope.meanings.update(model.lists)
        scope.decisions += model.decisions
        scope.symbolic_lists.update((found.name, found) for found in model.symbolic_lists)
        return scope

    def look_up(self, name: str) -> Expr | None:
        """What `name` reads as. Data from Python are read when they are first named."""
        if name not in self.meanings and name not in self.declared_on and name in self.given:
            self.meanings[name] = self.given[name]
        return self.meanings.get(name)

    def is_number(self, name: str) -> bool:
        """Whether `name` stands for one value. A column of data is not read to find out."""
        return name in self.meanings or self.given.is_single(name)

    def name_items(self, name: str) -> None:
        """Lets an indexed name stand for the list of its items."""
        items = self.indexed[name]
        self.unfinished.discard(name)
        self.meanings[name] = vector(items[at] for at in sorted(items))

    def assume(self, assumption: Assumption) -> None:
        """Declares or narrows a symbol, which keeps its position among the others."""
        symbol = assumption.symbol
        old = self.meanings.get(symbol.name, symbol)
        if old != symbol:
            self.assumptions = {symbol if key == old else key: value for key, value in self.assumptions.items()}
        self.meanings[symbol.name] = symbol
        self.assumptions[symbol] = assumption

    def define(self, symbol: Symbol, formula: Expr) -> None:
        self.meanings[symbol.name] = symbol
        self._sizes[symbol] = self.size(formula)
        self.definitions[symbol] = formula

    def new_variable(
        self, name: str, law: Law, place: Place | None, support: DeclaredValues | None = None, has_formula: bool = True
    ) -> Variable:
        """Declares the variable with this law, in which any formula is written in the plain symbol `name`."""
        support = support or support_of(law, self)
        variable = variable_of(name, law, support, place, has_formula)
        for component in variable.components:
            if component.name in self.meanings or component.name in self.indexed:
                raise InputError(f"{component} is already declared, but names an item of {name}. Rename one.")
        self.declare(variable, support)
        return variable

    def declare(self, variable: Variable, support: DeclaredValues | None = None) -> None:
        self.variables[variable.symbol.name] = variable
        self.meanings[variable.symbol.name] = vector(variable.components)
        self.owners[variable.symbol] = variable
        support = support or support_of(variable.law, self)
        for component in variable.components:
            self.meanings[component.name] = component
            self.owners[component] = variable
            self.supports[component] = support

    def size(self, expr: Expr) -> Size:
        return measure(expr, self._sizes)

    def values_of(self, expr: Expr) -> DeclaredValues:
        return of_value(expr, self)

    def unfold(self, expr: Expr) -> Expr:
        defined = {part for part in walk(expr) if part in self.definitions}
        return substitute(expr, {symbol: self.unfold(self.definitions[symbol]) for symbol in defined})

    def variables_in(self, expr: Expr) -> list[Variable]:
        """The random variables that `expr` mentions, itself or through definitions, in order of name."""
        symbols = {symbol for part in walk(expr) if type(part) is Symbol for symbol in self.size(part).symbols}
        names = {self.owners[symbol].symbol.name for symbol in symbols if symbol in self.owners}
        return [self.variables[name] for name in sorted(names)]

    def count_parts(self, parts: int) -> None:
        self._parts += parts
        check_parts(self._parts)

    @contextmanager
    def uncounted(self) -> Iterator[None]:
        """Leaves what is read meanwhile out of the model's size, since it is counted among the items."""
        counts = self._parts, self._values
        yield
        self._parts, self._values = counts

    def check_items(self, items: int) -> None:
        if self._items + items > limits.INDEXED_ITEMS:
            raise LimitExceeded(f"The model is past the limit of {limits.INDEXED_ITEMS:,} indexed items.")

    def count_items(self, items: int, parts: int = 0) -> None:
        self.check_items(items)
        self._items, self._item_parts = self._items + items, self._item_parts + parts
        if self._item_parts > limits.INDEXED_PARTS:
            raise LimitExceeded(
                f"With its indexed items written out, the model is past the limit of {limits.INDEXED_PARTS:,} names, "
                "numbers and signs."
            )

    def count_values(self, values: int) -> None:
        self._values += values
        if self._values > limits.LISTED_VALUES:
            raise LimitExceeded(
                f"The model is past the limit of {limits.LISTED_VALUES:,} listed values. "
                "Give repeated values as a tally: [1: 140, 0: 110]."
            )


def variable_of(
    name: str, law: Law, support: DeclaredValues, place: Place | None, has_formula: bool = True
) -> Variable:
    """The variable with this law, in which any formula is written in the plain symbol `name`."""
    known = {"nonnegative": True} if support.nonnegative else {}
    symbol = Symbol(name, **known)
    components = tuple(Symbol(f"{name}_{index + 1}", **known) for index in range(support.length or 0))
    return Variable(
        symbol, components or (symbol,), substitute(law, {Symbol(name): symbol}) if has_formula else law, place
    )


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for.

    >>> nearest("thetta", ["theta", "y"]), nearest("N", ["n"]), nearest("q", ["h"])
    ('theta', 'n', None)
    """
    folded = {candidate.casefold(): candidate for candidate in known}
    return next((folded[match] for match in get_close_matches(word.casefold()[:100], folded, n=1)), None)
