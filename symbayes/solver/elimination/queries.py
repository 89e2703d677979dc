"""Answers a further question about a network from a file in one step, for evidence that may never be given again.

Naming each factor and message, as a page needs, would take longer than their arithmetic.
"""

from itertools import product
from math import prod

import numpy as np
import sympy
from sympy import Expr

from symbayes.algebra.pointwise import compiled
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import conjuncts, event_of
from symbayes.model.model import Question
from symbayes.solver.elimination import lines
from symbayes.solver.elimination.declarations import NumberedModel
from symbayes.solver.elimination.ordering import min_fill, smallest_first
from symbayes.solver.elimination.summaries import Weights
from symbayes.solver.elimination.tables import MOST_AXES, Array, Axes, multiplied, transposed
from symbayes.steps.nodes import node, vector
from symbayes.steps.step import Relation, Role, Rule, Step
from symbayes.steps.tables import NETWORK, SumOver

_KINDS = ("P", "odds", "posterior", "mode")
_MOST_WORK = 1_000_000
"""Products of whole numbers. Past it, messages are planned, since they may need balls or be refused."""

_CELLS_WORTH_A_SEARCH, _ALL = 50_000, slice(None)

_Table = tuple[Axes, Array]


class FileQueries:
    """It takes evidence that only gives states to variables: `fixed` ones, and fresh draws, which are `drawn`."""

    def __init__(self, declarations: NumberedModel) -> None:
        self._declarations, self._tables = declarations, dict[int, _Table]()
        self._denominators: dict[int, int] = {}
        laws = {x: law for x, law in enumerate(declarations.laws) if law.family == CONDITIONAL}
        self._states = {x: law.arguments[0].args for x, law in laws.items()}
        self._sizes = {x: len(states) for x, states in self._states.items()}

    def answer(self, question: Question, line: lines.AnswerLine) -> Step | None:
        """Completes the line, and gives the step that it cites. None if the question is not one for this route."""
        declarations = self._declarations
        if not self._states or question.condition is None or question.kind not in _KINDS or question.arguments[1:]:
            return None
        seen = declarations.model.observations[: question.observed]
        if any([count for _, count in each.draws] != [1] for each in seen):
            return None
        fixed = self._fixed([*(each.event for each in seen if each.event is not None), question.condition])
        drawn = self._fixed([event_of(each, each.draws[0].outcome) for each in seen if each.event is None])
        asked = declarations.variables_in(subject := declarations.reading(question.arguments[0]))
        if fixed is None or drawn is None or not self._states.keys() >= set(asked):
            return None
        needed = self._ancestry([*asked, *fixed, *(parent for x in drawn for parent in declarations.parents(x))])
        tables = [*(self._table(x, fixed) for x in needed), *(self._table(x, fixed | {x: drawn[x]}) for x in drawn)]
        kept = tuple(sorted(set(asked) - fixed.keys()))
        order = self._order([axes for axes, _ in tables], needed.difference(kept, fixed))
        weights = self._summed(tables, order, kept)
        if weights is None or not any(weights):
            return None
        known, symbols = [x for x in asked if x in fixed], declarations.symbols
        value = compiled(subject.expr, [symbols[x] for x in (*kept, *known)], declarations.row_reader(()).read)
        rows = product(*(self._states[x] for x in kept), *([self._states[x][fixed[x]]] for x in known))
        pairs = [(value(row), weight) for row, weight in zip(rows, weights, strict=True) if weight]
        name = declarations.new_name("m", *[symbols[x] for x in kept])
        line.using = (vector([name]),)
        denominator = prod([self._denominators[x] for x in (*needed, *drawn)])
        line.conclude([lines.Tabled(Weights(pairs, declarations.everywhere), denominator)], [])
        total = node(SumOver, NETWORK, *[symbols[x] for x in order])
        return Step(Rule.ELIMINATE, name, Relation.EQUAL, total, quantity=line.quantity._replace(role=Role.MESSAGE))

    def _fixed(self, events: list[Expr]) -> dict[int, int] | None:
        """The place of each variable's state, if the events do no more than give some variables one state each."""
        fixed = dict[int, int]()
        for part in (part for event in events for part in conjuncts(event)):
            x = self._declarations.number.get(part.args[0], -1) if type(part) is sympy.Eq else -1
            if x in fixed or x not in self._states or part.args[1] not in self._states[x]:
                return None
            fixed[x] = self._states[x].index(part.args[1])
        return fixed

    def _ancestry(self, pending: list[int]) -> set[int]:
        found = set[int]()
        for x in pending:
            if x not in found:
                found.add(x)
                pending += self._declarations.parents(x)
        return found

    def _table(self, x: int, fixed: dict[int, int]) -> _Table:
        if x not in self._tables:
            axes, table = [*self._declarations.parents(x), x], self._declarations.from_a_file(x).table
            cells = transposed(table, axes, self._sizes).cells.reshape([self._sizes[y] for y in sorted(axes)])
            self._tables[x], self._denominators[x] = (tuple(sorted(axes)), cells), table.denominator
        family, cells = self._tables[x]
        if fixed.keys().isdisjoint(family):
            return family, cells
        return tuple([y for y in family if y not in fixed]), cells[(*[fixed.get(y, _ALL) for y in family], ...)]

    def _order(self, scopes: list[Axes], removed: set[int]) -> list[int]:
        order, work = smallest_first(scopes, removed, self._sizes)
        is_wide = work > _CELLS_WORTH_A_SEARCH
        return list(min_fill(scopes, removed, self._sizes)) if is_wide else order

    def _summed(self, tables: list[_Table], order: list[int], kept: Axes) -> list[int] | None:
        """Bucket elimination: each table waits for the turn of the first of its variables to be removed."""
        sizes, last, work = self._sizes, len(order), 0
        turn_of = (dict.fromkeys(kept, last) | {x: turn for turn, x in enumerate(order)}).__getitem__
        buckets = [list[_Table]() for _ in range(last + 1)]
        for table in tables:
            buckets[min(map(turn_of, table[0])) if table[0] else last].append(table)
        for turn, bucket in enumerate(buckets):
            frame = sorted({y for axes, _ in bucket for y in axes})
            if (work := work + prod([sizes[y] for y in frame])) > _MOST_WORK or len(frame) > MOST_AXES:
                return None
            cells = multiplied(bucket, frame, sizes)
            if turn < last:
                del frame[place := frame.index(order[turn])]
                buckets[min(map(turn_of, frame)) if frame else last].append((tuple(frame), np.add.reduce(cells, place)))
        return list(cells.flat)
