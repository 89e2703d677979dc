"""A parsed model: frozen data, with every name resolved."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.errors import Place
from symbayes.steps.nodes import Law, substitute

DISTRIBUTIONS = ("posterior", "full_conditional", "normal_approximation")
"""The kinds of question whose answer is a distribution."""


@dataclass(frozen=True)
class Assumption:
    """A symbol that stays symbolic, between bounds that mention only earlier symbols."""

    symbol: Symbol
    lo: Expr
    hi: Expr
    lo_open: bool = True
    hi_open: bool = True
    integer: bool = False


@dataclass(frozen=True)
class Variable:
    """A random variable. `components` is `(symbol,)`, or for a vector `p` the symbols `p_1`, `p_2`, …"""

    symbol: Symbol
    components: tuple[Symbol, ...]
    law: Law
    place: Place | None = field(default=None, compare=False)
    is_hidden: bool = False


class Draw(NamedTuple):
    """`count` draws that each gave `outcome`: a value, a `Tuple` of values, or an event in the variable's symbol."""

    outcome: Expr
    count: Expr


class SampleSummary(NamedTuple):
    """A sample's `statistics` as they were typed, and the totals of 1, y and y² as far as those give them.

    Unless it `is_whole`, it leaves open a factor of the likelihood that is free of the unknowns.
    """

    statistics: tuple[tuple[str, Expr], ...]
    totals: tuple[Expr, ...]
    is_whole: bool


@dataclass(frozen=True)
class Observation:
    """Fresh draws of a variable. For an `event`, that is one draw, 1, of a hidden variable that says if it holds."""

    variable: Variable
    draws: tuple[Draw, ...]
    place: Place | None = field(default=None, compare=False)
    event: Expr | None = None
    summary: SampleSummary | None = None


@dataclass(frozen=True)
class Question:
    """`kind` is the function asked, such as "mean" or "P". `condition` is the event after the bar in `P(A | B)`.

    It is answered on the model's first `observed` observations, or on all of them if that is None.
    """

    kind: str
    arguments: tuple[Expr, ...]
    condition: Expr | None = None
    text: str = field(default="", compare=False)
    place: Place | None = field(default=None, compare=False)
    observed: int | None = None


@dataclass(frozen=True)
class Claim:
    """A claimed answer. `value` is an expression, a `Law`, or a `Tuple`. `text` is all that was typed for it.

    In a chain such as `3/5 = 0.6`, `value` is the first form, and `also` has each further one with its own text.
    """

    question: Question
    value: Expr
    text: str
    also: tuple["Claim", ...] = ()


@dataclass(frozen=True)
class Plate:
    """A statement for each `index` from `first` on, which made `items`. `formula` is its right side, for a page."""

    name: str
    index: Symbol
    first: int
    items: tuple[Expr, ...]
    formula: Expr | None


class SymbolicList(NamedTuple):
    """`name[letter]`, for an index up to a symbolic `size`. Each of its `totals` is a symbol, a kind and a kernel."""

    symbol: Symbol
    name: str
    letter: str
    size: Expr
    totals: tuple[tuple[Symbol, str, Expr], ...] = ()


@dataclass(frozen=True)
class Model:
    """Statements of each kind, in the order written. Formulas still mention defined names: `unfold` replaces them."""

    variables: tuple[Variable, ...]
    observations: tuple[Observation, ...] = ()
    questions: tuple[Question, ...] = ()
    assumptions: tuple[Assumption, ...] = ()
    definitions: tuple[tuple[Symbol, Expr], ...] = ()
    claims: tuple[Claim, ...] = ()
    title: str | None = field(default=None, compare=False)
    has_decimals: bool = field(default=False, compare=False)
    plates: tuple[Plate, ...] = field(default=(), compare=False)
    symbolic_lists: tuple[SymbolicList, ...] = field(default=(), compare=False)
    missing: tuple[tuple[Symbol, int], ...] = field(default=(), compare=False)  # draws that had no value
    lists: tuple[tuple[str, Expr], ...] = field(default=(), compare=False)  # those that the plates name
    stated: tuple[tuple[Expr, Expr], ...] = field(default=(), compare=False)  # laws as a book gives them, for a page
    typed: tuple[tuple[Symbol | None, str], ...] = field(default=(), compare=False)  # see `language.typed`
    decisions: tuple[Symbol, ...] = ()  # the variables whose values are chosen, and not drawn

    @cached_property
    def _unfolded(self) -> dict[Symbol, Expr]:
        values: dict[Symbol, Expr] = {}
        for symbol, formula in self.definitions:
            values[symbol] = substitute(formula, values)
        return values

    def unfold(self, expr: Expr) -> Expr:
        return substitute(expr, self._unfolded) if self.definitions else expr


def is_conditional(model: Model) -> bool:
    """Whether a model asks for full conditionals alone."""
    return {question.kind for question in model.questions} == {"full_conditional"}
