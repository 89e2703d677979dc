"""The names that a model has declared so far, and what each stands for."""

from collections.abc import Iterable
from difflib import get_close_matches

from sympy import Expr, Symbol

from symbayes import limits
from symbayes.errors import LimitExceeded
from symbayes.language.sizes import Size, check_parts, measure
from symbayes.language.supports import DeclaredValues, support_of
from symbayes.model.events import declared
from symbayes.model.model import Assumption, Model, Variable
from symbayes.steps.nodes import substitute, vector, walk


class Scope:
    """The names declared so far, and a count of the model's size.

    `meanings` gives what each name reads as: its symbol, or for a list, label, event or varied number, its value.
    Text that symbayes has `saved` reads no other file, and follows the rules of precedence wherever they apply.
    """

    def __init__(self, saved: bool = False) -> None:
        self.meanings: dict[str, Expr] = {}
        self.assumptions: dict[Symbol, Assumption] = {}
        self.definitions: dict[Symbol, Expr] = {}
        self.numerals: dict[str, str] = {}  # as typed, for each name that is defined as one number
        self.variables: dict[str, Variable] = {}
        self.owners: dict[Symbol, Variable] = {}
        self.supports: dict[Symbol, DeclaredValues] = {}
        self.used: set[str] = set()
        self.saved = saved
        self.declared_on: dict[str, int | None] = {}
        self._sizes: dict[Symbol, Size] = {}
        self._parts = 0
        self._values = 0

    @classmethod
    def of(cls, model: Model, saved: bool = False) -> "Scope":
        scope = cls(saved)
        for assumption in model.assumptions:
            scope.assume(assumption)
        for symbol, formula in model.definitions:
            scope.define(symbol, formula)
        for variable in declared(model):
            scope.declare(variable)
        return scope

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

    def declare(self, variable: Variable) -> None:
        self.variables[variable.symbol.name] = variable
        self.meanings[variable.symbol.name] = vector(variable.components)
        self.owners[variable.symbol] = variable
        support = support_of(variable.law, self)
        for component in variable.components:
            self.meanings[component.name] = component
            self.owners[component] = variable
            self.supports[component] = support

    def size(self, expr: Expr) -> Size:
        return measure(expr, self._sizes)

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

    def count_values(self, values: int) -> None:
        self._values += values
        if self._values > limits.LISTED_VALUES:
            raise LimitExceeded(
                f"The model is past the limit of {limits.LISTED_VALUES:,} listed values. "
                "Give repeated values as a tally: [1: 140, 0: 110]."
            )


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that `word` is most likely a slip for.

    >>> nearest("thetta", ["theta", "y"]), nearest("N", ["n"]), nearest("q", ["h"])
    ('theta', 'n', None)
    """
    folded = {candidate.casefold(): candidate for candidate in known}
    return next((folded[match] for match in get_close_matches(word.casefold()[:100], folded, n=1)), None)
