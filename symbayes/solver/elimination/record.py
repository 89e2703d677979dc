"""What elimination did for one question, as plain data for a page."""

from dataclasses import dataclass
from functools import cached_property
from itertools import product

from sympy import Expr, Symbol

from symbayes.algebra.pointwise import Cell, compiled
from symbayes.model.model import Question
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.messages import Messages
from symbayes.solver.elimination.network import Network
from symbayes.steps.nodes import Listing
from symbayes.steps.step import Rule, StatedAnswer, Step


@dataclass(frozen=True)
class EliminationRecord:
    """`steps` are those that this question added, and `line` is the last of them: from its name to its answer.

    `results` are the factors that the answer is read from. The first is the weight of the data with each value of what
    is asked; its cells, and those of every message, are in `Factor.table` unless the answer is only enclosed. A Bayes
    factor has the same without the data too, and a moment of a continuous variable has the weighted integrals.
    `plans` and `evaluations` have one for each network: given the data, and for such a ratio given none.
    """

    question: Question
    formula: Expr
    answer: StatedAnswer
    plans: tuple[Messages, ...]
    evaluations: tuple[MessageTables, ...]
    results: tuple[Factor, ...]
    steps: tuple[Step, ...]
    line: tuple[Step, ...]

    @property
    def evaluation(self) -> MessageTables:
        return self.evaluations[0]

    @property
    def is_joint_mode(self) -> bool:
        return self.question.kind == "mode" and len(self.question.arguments) > 1

    @property
    def is_by_reduction(self) -> bool:
        """Whether the answer comes from one variable's posterior as a formula, which is then in its one step."""
        return self.line[0].rule is Rule.REDUCTION

    @cached_property
    def paths(self) -> list[tuple[Expr, ...]]:
        """The values of a joint mode, and of each that ties with it."""
        found = self.line[0].after.args
        return [path.args for path in found] if type(found[0]) is Listing else [found]

    @cached_property
    def subject(self) -> Expr:
        """The `formula` that is asked about, with its long sums named."""
        return self.network.declarations.reading(self.formula).expr

    @cached_property
    def variables(self) -> list[int]:
        declarations = self.network.declarations
        return [
            x for part in self.terms or [self.formula] for x in declarations.variables_in(declarations.reading(part))
        ]

    @cached_property
    def terms(self) -> tuple[Expr, ...]:
        """If the answer is a sum of means, what each is the mean of. Each has one of the `results`, after the first."""
        return self.network.declarations.terms_to_average(self.question)

    def results_of(self, network: int) -> tuple[Factor, ...]:
        each = len(self.results) // len(self.evaluations)
        return self.results[network * each : (network + 1) * each]

    def values(self, place: int = 0) -> list[Cell]:
        """The subject's value at each cell of one network's first result."""
        network = self.evaluations[place].network
        order = [*self.results_of(place)[0].axes, *(x for x in self.variables if x in network.fixes)]
        value = compiled(self.subject, [network.declarations.symbols[x] for x in order], network.reader().read)
        return list(map(value, product(*(network.domains[x] for x in order))))

    @property
    def network(self) -> Network:
        return self.evaluation.network

    @cached_property
    def _all(self) -> list[Factor]:
        return with_inputs(self.results[:1])

    @property
    def factors(self) -> list[Factor]:
        """The model's own factors that were used: the factorisation."""
        return [factor for factor in self._all if factor.name.head != "m"]

    @property
    def dropped(self) -> list[Symbol]:
        """The barren variables: neither the question nor the data depend on them."""
        used = {factor.variable for factor in self.factors}
        return [v.symbol for v in self.network.declarations.model.variables if not v.is_hidden and v.symbol not in used]
