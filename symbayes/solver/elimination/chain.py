"""A network that is a chain of hidden states, each seen through its own data, and its forward and backward messages."""

import re
from collections.abc import Sequence

from sympy import Expr, S

from symbayes.model.built_laws import CONDITIONAL
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.messages import Messages
from symbayes.solver.elimination.record import EliminationRecord

_FEWEST_STATES = 3
_NUMBERED = re.compile(r"(.+?)_?([0-9]{1,9})")


class HiddenChain:
    """For each time: the state, its `moves` from the state before, and the `evidence` on it.

    Messages are planned in the shape that elimination gives them, so most have been worked out already.
    """

    def __init__(self, plan: Messages, states: Sequence[int], evidence: Sequence[Sequence[Factor]]) -> None:
        self._plan, self.network, self.states, self.evidence = plan, plan.network, states, evidence
        self.times = {x: time for time, x in enumerate(states)}
        self.moves = [plan.network.priors[x] for x in states]
        self.last_seen = max((time for time, own in enumerate(evidence) if own), default=None)
        self._arriving = {is_maximum: [self.moves[0]] for is_maximum in (False, True)}
        self._later: list[Factor] = []

    @classmethod
    def of(cls, records: Sequence[EliminationRecord]) -> "HiddenChain | None":
        """The chain that some questions about one network rest on, if they rest on nothing else."""
        network, plan = records[0].network, records[0].plans[0]
        declarations = network.declarations
        states = network.ancestry([*plan.relevant, *(x for record in records for x in record.variables)])
        if len(states) < _FEWEST_STATES or network.ranges or states[-1] >= len(declarations.model.variables):
            return None
        if any(declarations.symbols[x] in declarations.partial_sums for x in states):
            return None
        if any(declarations.laws[x].family == CONDITIONAL for x in states):
            return None
        if any(network.priors[x].scope != tuple(states[max(t - 1, 0) : t + 1]) for t, x in enumerate(states)):
            return None
        evidence: dict[tuple[int, ...], list[Factor]] = {(x,): [] for x in states}
        for factor in network.evidence:
            if factor.scope not in evidence:
                return None
            evidence[factor.scope].append(factor)
        return cls(plan, states, list(evidence.values()))

    def numbering(self) -> tuple[str, Sequence[int]]:
        """The name and numbers of the states, if they are named like z[0], z[1], … or z0, z1, …; else 1, 2, …."""
        names = (_NUMBERED.fullmatch(self.network.declarations.symbols[x].name) for x in self.states)
        found = [(name[1], int(name[2])) if name else None for name in names]
        name, first = found[0] or ("", 1)
        if found != [(name, first + time) for time in range(len(found))]:
            name, first = "", 1
        return name, range(first, first + len(found))

    def outcome(self, time: int) -> Expr | None:
        """The value seen at a time, if there is just one."""
        if len(self.evidence[time]) != 1:
            return None
        name = self.evidence[time][0].name
        if name.head != "L":
            return name.arguments[0].args[1] if name.head == "P" else None
        draws = self.network.declarations.model.observations[name.subscripts[0].p - 1].draws
        return draws[0].outcome if len(draws) == 1 and draws[0].count is S.One else None

    def likelihood(self, time: int) -> Factor | None:
        return self._plan.product(self.evidence[time]) if self.evidence[time] else None

    def forward(self, time: int, is_maximum: bool = False) -> Factor:
        """α: the weight of each value of a state, with the data up to it. If it `is_maximum`, that of the best path."""
        arriving = self._arriving[is_maximum]
        for t in range(len(arriving), time + 1):
            inputs = [arriving[-1], *self.evidence[t - 1], self.moves[t]]
            arriving.append(self._plan.message(inputs, [self.states[t - 1]], is_maximum))
        return self._plan.product([*filter(None, [self.likelihood(time)]), arriving[time]])

    def backward(self, time: int) -> Factor:
        """β: the likelihood of the data after a time, of which there must be some."""
        later, last = self._later, self.last_seen or 0
        for t in range(last - len(later), time, -1):
            later.append(self._plan.message([self.moves[t], *self.evidence[t], *later[-1:]], [self.states[t]]))
        return later[last - 1 - time]
