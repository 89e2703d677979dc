"""Which variables depend on which, and the groups of them that the data tie together."""

from collections.abc import Iterable
from dataclasses import dataclass

from sympy import Expr, Symbol

from symbayes.model.model import Draw, Model, Observation, Variable
from symbayes.steps.nodes import symbols_in


@dataclass(frozen=True)
class Group:
    """Variables that are updated together, by these draws. Groups are independent, before and after the data."""

    variables: tuple[Variable, ...]
    draws: tuple[tuple[Observation, Draw], ...]

    @property
    def symbols(self) -> tuple[Symbol, ...]:
        return tuple(x for variable in self.variables for x in variable.components)


class Structure:
    """`predicted` holds the variables that depend on others but that no observation depends on."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.owner = {x: variable for variable in model.variables for x in (variable.symbol, *variable.components)}
        self._position = {variable.symbol: index for index, variable in enumerate(model.variables)}
        self.parents = {v.symbol: [p for p in self.mentioned(v.law) if p is not v] for v in model.variables}
        observed = {observation.variable.symbol: observation.variable for observation in model.observations}
        self.parameters = [v for v in self.with_ancestors(observed.values()) if v.symbol not in observed]
        taken = {*observed, *(v.symbol for v in self.parameters)}
        self.predicted = [v for v in model.variables if v.symbol not in taken and self.parents[v.symbol]]
        tied = {v.symbol: {v.symbol} for v in model.variables if v.symbol in taken or not self.parents[v.symbol]}
        for x, parent in ((child, p.symbol) for child in taken for p in self.parents[child]):
            if tied[x] is not tied[parent]:
                smaller, larger = sorted((tied[x], tied[parent]), key=len)
                larger |= smaller
                tied.update(dict.fromkeys(smaller, larger))
        self.groups = [
            Group(
                tuple(v for v in model.variables if v.symbol in members and v.symbol not in observed),
                tuple((o, draw) for o in model.observations if o.variable.symbol in members for draw in o.draws),
            )
            for members in {id(members): members for members in tied.values()}.values()
        ]

    def draws_until(self, group: int, observed: int) -> int:
        """How many of a group's draws are in the model's first `observed` observations."""
        if observed == len(self.model.observations):
            return len(self.groups[group].draws)
        earlier = set(map(id, self.model.observations[:observed]))
        return sum(id(observation) in earlier for observation, _ in self.groups[group].draws)

    def mentioned(self, *exprs: Expr) -> list[Variable]:
        """The variables that some formulas mention, in the order declared."""
        symbols = {x for expr in exprs for x in symbols_in(self.model.unfold(expr))}
        names = {self.owner[x].symbol for x in symbols if x in self.owner}
        return [self.owner[x] for x in sorted(names, key=self._position.__getitem__)]

    def reach(self, x: Symbol) -> set[Symbol]:
        """The variables that `x` depends on, or is tied to by the data."""
        needed = self.with_ancestors([self.owner[x]])
        tied = (v for group in self.groups if any(v in needed for v in group.variables) for v in group.variables)
        return {v.symbol for v in (*needed, *tied)}

    def with_ancestors(self, variables: Iterable[Variable]) -> list[Variable]:
        needed = {variable.symbol for variable in variables}
        for variable in reversed(self.model.variables):
            if variable.symbol in needed:
                needed.update(parent.symbol for parent in self.parents[variable.symbol])
        return [variable for variable in self.model.variables if variable.symbol in needed]
