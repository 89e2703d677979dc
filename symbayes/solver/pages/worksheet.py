"""Where a derivation is written: its outline so far, and lines of working that become facts when they are closed."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import count

from sympy import Expr, Integer

from symbayes.model.facts import Fact
from symbayes.model.model import Assumption, Model
from symbayes.solver.inference.existence import Finiteness
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.inference.questions import Questions
from symbayes.solver.inference.stages import Stage
from symbayes.solver.pages.glossary import new_notation
from symbayes.solver.pages.wording import Surroundings
from symbayes.steps.nodes import Named, named
from symbayes.steps.outline import Block, Heading, Paragraph, Unshown, Working
from symbayes.steps.step import Quantity, Role
from symbayes.values.polynomials import separate
from symbayes.values.size import is_long, length
from symbayes.values.value import Value
from symbayes.writing.lines import Line, Workspace, steps_in


class Worksheet(Workspace):
    """The working for one model. `questions` has the distributions given the data of the question in hand.

    `is_short` tells whether a fraction is worth its room in a table.
    """

    def __init__(self, graph: FactorGraph, digits: int, is_short: Callable[[Expr], bool] = lambda _: True) -> None:
        super().__init__(digits, graph.facts.everywhere, frozenset(graph.structure.owner))
        self.graph, self.facts, self.is_short = graph, graph.facts, is_short
        self.within: Surroundings | None = None  # for one part of a model
        self._questions: dict[int, Questions] = {}
        self.questions = self.given(len(graph.model.observations))
        self.lemmas: dict[Named, Finiteness] = {}
        self.outline: list[Block] = []
        self.results: dict[Named, Line] = {}
        self.explained: set[str | Named] = set()
        self.evidences: dict[Named, Line] = {}
        self.densities: dict[Named, Value] = {}  # the one behind each normal approximation
        self.model = graph.model  # whose names a page must not use for anything else
        self._constants = count(1)
        self._recorded: list[Named] = []
        self._withdrawn: list[Fact] = []  # kept, since what has been cited is remembered by its id

    def beside(self, model: Model, ranges: Iterable[Assumption]) -> "Worksheet":
        """A sheet for further lines of this derivation, on which some of the model's variables are symbols."""
        other = Worksheet(FactorGraph(Model((), assumptions=(*model.assumptions, *ranges))), self.digits)
        other.model, other._constants = model, self._constants
        other.variables = frozenset(x for variable in model.variables for x in variable.components)
        return other

    def given(self, observed: int) -> Questions:
        """The distributions given the model's first `observed` observations."""
        if observed not in self._questions:
            self._questions[observed] = Questions(self.graph, observed)
        return self._questions[observed]

    def questions_for(self, name: Named) -> Questions:
        """A name is given the data of the question in hand, or else none."""
        return self.questions if self.questions.evidence in name.given else self.given(0)

    def tables(self) -> list[Stage]:
        """The Bayes tables that have the distributions given the data in hand."""
        stages = (self.graph.stages_until(i, self.questions.observed)[-1] for i in range(len(self.graph.stages)))
        return [stage for stage in stages if stage.stop and is_table(stage)]

    def record(self, line: Line, value: Value | None) -> None:
        self.facts.record(line.start, Fact(line.region, line.last, value))
        self._recorded.append(line.start)

    @contextmanager
    def undone_on_failure(self) -> Iterator[None]:
        """Takes back the lines and facts of any work inside that raises."""
        blocks, facts, results, explained = (
            len(self.outline),
            len(self._recorded),
            dict(self.results),
            {*self.explained},
        )
        try:
            yield
        except Exception:
            self._withdrawn += (self.facts.all(name).pop() for name in self._recorded[facts:])
            del self.outline[blocks:], self._recorded[facts:]
            self.results, self.explained = results, explained
            raise

    def new_constant(self) -> Named:
        return named("C", sub=[Integer(next(self._constants))])

    def heading(self, *text: str | Expr, level: int = 1) -> None:
        self.outline.append(Heading(text, level))

    def say(self, *text: str | Expr) -> None:
        """A sentence, which joins the paragraph before it if there is one."""
        if self.outline and isinstance(last := self.outline[-1], Paragraph):
            self.outline[-1] = Paragraph((*last.text, " ", *text))
        else:
            self.outline.append(Paragraph(text))

    def say_once(self, sentence: str) -> None:
        if sentence not in self.explained:
            self.explained.add(sentence)
            self.say(sentence)

    def show(self, *lines: Line) -> None:
        steps = steps_in(lines)
        self.outline.append(Working(steps))
        for sentence in new_notation(steps, self.explained):
            self.say(*sentence)

    def hide(self, *lines: Line) -> None:
        self.outline.append(Unshown(steps_in(lines)))

    def knows(self, name: Named) -> bool:
        return bool(self.facts.all(name))

    def with_short_constant(self, value: Value, longest: int) -> tuple[Value, list[Line]]:
        """`value` with a long constant factor replaced by a new name, and the line that introduces that name."""
        if length(value) <= longest or value.free <= self.everywhere.ranges.keys():
            return value, []
        constant = value
        for x in value.free - self.facts.everywhere.ranges.keys():
            constant = separate(constant, x)[0]
        if length(constant) <= longest or not is_long(constant):
            return value, []
        name = self.new_constant()
        line = (
            self.line(name)
            .define(Quantity(Role.CONSTANT), self.writer()(constant), "the constant factors, together")
            .close(constant)
        )
        return value / constant * self.facts.value(name), [line.with_decimal()]


def is_table(stage: Stage) -> bool:
    return bool(stage.symbols) and not any(random_symbols(case.piece.region) for case in stage.cases)


def listing(items: Sequence[str | Expr], joiner: str = "and") -> tuple[str | Expr, ...]:
    """`a, b and c`, as the parts of a text."""
    parts: list[str | Expr] = []
    for index, item in enumerate(items):
        parts += [item] if index == 0 else [f" {joiner} " if index == len(items) - 1 else ", ", item]
    return tuple(parts)
