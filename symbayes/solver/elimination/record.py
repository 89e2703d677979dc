"""What elimination did for one question, as plain data for a page."""

from dataclasses import dataclass
from functools import cached_property

from sympy import Symbol

from symbayes.model.model import Question
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.network import Network
from symbayes.steps.step import StatedAnswer, Step


@dataclass(frozen=True)
class EliminationRecord:
    """`steps` are those that this question added, and `line` is the last of them: from its name to its answer.

    `results` are the factors that the answer is read from. The first is the weight of the data with each value of what
    is asked; its cells, and those of every message, are in `Factor.table` unless the answer is only enclosed. A Bayes
    factor has the same without the data too, and a moment of a continuous variable has the weighted integrals.
    A page may show any factor's table once `evaluation.table_step(factor)` is among the derivation's steps.
    """

    question: Question
    answer: StatedAnswer
    evaluation: MessageTables
    results: tuple[Factor, ...]
    steps: tuple[Step, ...]
    line: tuple[Step, ...]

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
    def messages(self) -> list[Factor]:
        """Each elimination, after those that it uses. Earlier questions may have made some of them."""
        return [factor for factor in self._all if factor.name.head == "m"]

    @property
    def dropped(self) -> list[Symbol]:
        """The barren variables: neither the question nor the data depend on them."""
        used = {factor.variable for factor in self.factors}
        return [v.symbol for v in self.network.declarations.model.variables if not v.is_hidden and v.symbol not in used]
