"""The problem of an elimination's page: the short page's statement for what was typed, and words for a network file."""

from collections.abc import Sequence
from dataclasses import replace

from sympy import Add, Eq, Expr, Symbol

from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.facts import Facts, assumed_region
from symbayes.model.model import Model, Variable
from symbayes.solver.elimination.pages.narration import DOTS, FULL, SHORT, Allowance
from symbayes.solver.inference.densities import Density
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.structure import Structure
from symbayes.solver.pages.plates import stated_plates
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.statement import state
from symbayes.steps.nodes import Label, Law, add, compare, walk

_MOST_TYPED, _MOST_TERMS = 30, 4


class StatedGraph(FactorGraph):
    """A model for a page to state and not to solve. A density is built only if a sentence asks for it."""

    def __init__(self, model: Model) -> None:
        self.model, self.structure, self.facts = model, Structure(model), Facts(assumed_region(model.assumptions))
        self.constants, self.stages = {}, [[] for _ in self.structure.groups]
        if any(variable.law.family == CONDITIONAL for variable in model.variables):
            self.structure.predicted = []  # nothing in a file says what lies in the future

    def density_of(self, owner: Variable) -> Density:
        if any(type(part) is Law and part.family in (CONDITIONAL, "Sum") for part in walk(owner.law)):
            raise Unfit
        return self._with_named_totals(owner)


class WideBoard(Board):
    """A board for a model with many variables: a long sum of them has dots, and a plate's name is taken."""

    def is_free(self, name: str) -> bool:
        return super().is_free(name) and all(plate.name != name for plate in self.graph.model.plates)

    def printed(self, expr: Expr) -> Expr:
        if type(expr) is Add and len(expr.args) > _MOST_TERMS and _is_a_run(expr.args):
            return add(expr.args[0], DOTS, expr.args[-1])
        if type(expr) is Eq and type(label := expr.args[1]) is Label and label.name[:1] in tuple("<>=≤≥"):
            return compare(expr.args[0], "=", Label(f"“{label.name}”"))
        return super().printed(expr)


def _is_a_run(terms: Sequence[Expr]) -> bool:
    """Whether the terms are consecutive items of one variable."""
    name, _, first = terms[0].name.rpartition("_") if type(terms[0]) is Symbol else ("", "", "")
    return first.isdecimal() and all(
        type(term) is Symbol and term.name == f"{name}_{n}" for n, term in enumerate(terms, int(first))
    )


def state_model(board: Board, is_full: bool) -> None:
    model, extent = board.graph.model, FULL if is_full else SHORT
    from_a_file = [v for v in declared(model) if v.law.family == CONDITIONAL]
    typed = [v for v in declared(model) if v.law.family != CONDITIONAL]
    if from_a_file:
        count = f"{len(from_a_file):,} variables, each" if from_a_file[1:] else "one variable,"
        board.say(f"The network has {count} with a table of its probabilities given its parents.")
    if rescaled := [v.symbol for v in from_a_file if _misses_one(v.law)]:
        tables = "tables" if rescaled[1:] else "table"
        why = " miss 1 by rounding, so each is divided by its total."
        board.say(f"Some rows in the {tables} of ", *extent.some(rescaled), why)
    if typed or model.definitions:
        _state_typed(board, extent, typed, is_whole=not from_a_file)


def _state_typed(board: Board, extent: Allowance, typed: Sequence[Variable], is_whole: bool) -> None:
    """Of many variables that were typed one by one, only the first are stated."""
    graph = board.graph
    model, most = graph.model, len(typed) if extent is FULL else _MOST_TYPED
    in_plates = {item for plate in stated_plates(model) for item in plate.items}
    left_out = [v.symbol for v in typed if v.symbol not in in_plates][most:]
    if left_out or not is_whole:
        kept: set[Symbol] = {v.symbol for v in typed}.difference(left_out)
        graph.model = replace(model, variables=tuple(v for v in typed if v.symbol in kept), observations=())
    state(board, extent is FULL, says_independence=False)  # the graph says it
    graph.model = model
    if left_out:
        board.say("The model also declares ", *extent.some(left_out), ".")


def _misses_one(table: Law) -> bool:
    states, _, cells = table.arguments
    return any(sum(row) != cells.denominator for row in zip(*[iter(cells.numerators)] * len(states), strict=True))
