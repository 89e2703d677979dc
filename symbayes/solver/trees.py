"""The probability tree of a small discrete problem."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from sympy import Expr, S, Symbol, Tuple

from symbayes.errors import InputError
from symbayes.model.model import Observation, Question, Variable
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.likelihood import is_event, likelihood
from symbayes.solver.inference.pieces import Piece, extended
from symbayes.solver.short.notation import event_notation, events_of
from symbayes.solver.solve import explained_failures
from symbayes.steps.charts import Branch, TreeChart, TreeLevel
from symbayes.steps.nodes import all_of, substitute
from symbayes.steps.outline import Text
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value
from symbayes.writing.writer import write

_MOST_LEAVES, _MOST_LEVELS, _MOST_DRAWS = 10, 4, 8
_LARGEST_DENOMINATOR = 10**8


class _TooLarge(Exception):
    """The problem has too many outcomes for a tree, or its numbers are too long."""


def tree_of(graph: FactorGraph, has_decimals: bool, questions: Sequence[Question] = ()) -> TreeChart | None:
    """The tree for the last data that a question is asked of, and the first probability asked then."""
    model, structure, everything = graph.model, graph.structure, len(graph.model.observations)
    if any(type(left) is Tuple for left, _ in model.stated):  # a joint table is its own picture
        return None
    stages = {q: everything if q.observed is None else q.observed for q in questions or model.questions}
    observations = model.observations[: max(stages.values(), default=everything)]
    chances = [q for q, observed in stages.items() if q.kind == "P" and observed == len(observations)]
    # With no data, a condition is what the tree has to show.
    question = min(chances, key=lambda q: q.condition is None and not observations, default=None)
    variables = [parent for seen in observations for parent in structure.parents[seen.variable.symbol]]
    if question and (question.condition is not None or all(seen.event is not None for seen in observations)):
        variables += structure.mentioned(*question.arguments, _condition(question))
    hidden, known = structure.with_ancestors(variables), [seen.event for seen in observations if seen.event is not None]
    levels: list[Variable | Observation] = [*hidden, *(seen for seen in observations if seen.event is None)]
    if known:  # some of the data are among the hidden variables, so all go in the model's order
        levels.sort(key=lambda level: model.variables.index(level.variable if type(level) is Observation else level))
    if not hidden or not 2 <= len(levels) <= _MOST_LEVELS:
        return None
    if question and any(variable not in hidden for variable in structure.mentioned(*question.arguments)):
        question = None  # a forecast is no part of the tree
    events = events_of(graph)
    try:
        with explained_failures():
            branches = _Grower(graph, question, known, events).branches(levels, graph.facts.everywhere, Fraction(1))
    except (_TooLarge, InputError):
        return None
    notation, condition = event_notation(events), _condition(question)
    data = ["the data" if len(observations) == everything else "the data so far"] if observations else []
    given = [*data, *([] if condition is S.true else [substitute(condition, notation)])]
    asked = substitute(question.arguments[0], notation) if question else None
    forks = (level.variable if isinstance(level, Observation) else level for level in levels)
    return TreeChart(tuple(TreeLevel(fork.symbol, has_decimals) for fork in forks), branches, tuple(given), asked)


def _condition(question: Question | None) -> Expr:
    return S.true if question is None or question.condition is None else question.condition


def _fraction(value: Value) -> Fraction:
    if value.powers:
        raise _TooLarge
    return Fraction(int(value.coefficient.p), int(value.coefficient.q))


class _Grower:
    """Grows a tree from the root. A branch that contradicts the data ends there."""

    def __init__(
        self, graph: FactorGraph, question: Question | None, known: Sequence[Expr], events: Sequence[Symbol]
    ) -> None:
        self.graph, self.events, self.leaves = graph, events, 0
        self.condition = graph.model.unfold(all_of(*known, *(e for e in [_condition(question)] if e is not S.true)))
        self.event = graph.model.unfold(question.arguments[0]) if question else S.false

    def branches(self, levels: Sequence[Variable | Observation], path: Region, so_far: Fraction) -> tuple[Branch, ...]:
        level, *rest = levels
        found = []
        for label, chance, onward in (
            self._seen(level, path) if isinstance(level, Observation) else self._drawn(level, path)
        ):
            if not chance:
                continue
            if (so_far * chance).denominator > _LARGEST_DENOMINATOR or self.leaves == _MOST_LEAVES:
                raise _TooLarge
            if onward is not None and rest:
                found.append(Branch(label, chance, self.branches(rest, onward, so_far * chance)))
                continue
            self.leaves += 1
            is_given = onward is not None and self._holds(self.condition, onward)
            is_asked = onward is not None and is_given and self._holds(self.event, onward)
            found.append(Branch(label, chance, is_given=is_given, is_asked=is_asked))
        return tuple(found)

    def _label(self, variable: Variable, outcome: Expr) -> str | Expr:
        return ("no" if outcome == 0 else "yes") if variable.symbol in self.events else outcome

    def _holds(self, event: Expr, path: Region) -> bool:
        return bool(event) if event in (S.true, S.false) else self.graph.facts.reader(path).holds(event)

    def _outcomes(self, variable: Variable, path: Region) -> dict[Value, Fraction]:
        """The probability of each value of a variable, after the branches so far."""
        distribution, x = self.graph.density_of(variable), variable.symbol
        if len(distribution.parts) > _MOST_LEAVES or not all(part.is_mass for part in distribution.parts):
            raise _TooLarge
        chances: dict[Value, Fraction] = {}
        for piece in extended([Piece(path, ONE)], variable, distribution, self.graph.facts, _MOST_LEAVES)[0]:
            if x not in piece.region.points:
                raise _TooLarge
            chances[piece.region.points[x]] = chances.get(piece.region.points[x], 0) + _fraction(piece.weight)
        return chances

    def _drawn(self, variable: Variable, path: Region) -> Iterator[tuple[Text, Fraction, Region | None]]:
        outcomes = list(self._outcomes(variable, path).items())
        for value, chance in outcomes[:: -1 if variable.law.family == "Bernoulli" else 1]:  # yes before no
            yield (self._label(variable, write(value)),), chance, path.pinned(variable.symbol, value)

    def _seen(self, observation: Observation, path: Region) -> Iterator[tuple[Text, Fraction, Region | None]]:
        """Two branches: what was observed, and anything else."""
        variable, draws = observation.variable, observation.draws
        distribution = self.graph.density_of(variable)
        if not all(part.is_mass for part in distribution.parts) or sum(d.count for d in draws[:99]) > _MOST_DRAWS:
            raise _TooLarge
        outcomes = [draw.outcome for draw in draws for _ in range(draw.count)]
        if not outcomes:
            raise _TooLarge
        counts = {outcome: S(count) for outcome, count in Counter(outcomes).items()}
        reader = self.graph.facts.reader(path)
        chance = _fraction(likelihood(variable, distribution, counts, reader, lambda _, total: total).value)
        yield tuple(part for outcome in outcomes for part in (", ", self._label(variable, outcome)))[1:], chance, path
        other: Text = ("other",)
        if len(outcomes) == 1 and not is_event(outcomes[0]):
            is_binary = variable.law.family == "Bernoulli"
            other = (self._label(variable, 1 - outcomes[0]),) if is_binary else ("not ", outcomes[0])
        yield other, 1 - chance, None
