"""Which variables depend on which, and the groups into which the posterior therefore factors."""

from collections.abc import Iterable, Sequence

from sympy import Expr, Symbol

from symbayes.checker.claims import require
from symbayes.model.model import Model, Variable
from symbayes.steps.nodes import symbols_in, vector


class Dependence:
    """The model's graph. Each variable goes by its symbol, and lists are in the order declared.

    An `observed` variable is drawn afresh for each outcome, and the `parameters` are all that those depend on.
    `groups` are the connected parts of these, and the lone priors. The rest are `forecasts`: no datum bears on them
    but through their parents, so they are drawn after the data.
    """

    def __init__(self, model: Model) -> None:
        self._model = model
        self.declared: dict[Symbol, Variable] = {v.symbol: v for v in model.variables}
        self.owner = {x: v.symbol for v in model.variables for x in (v.symbol, *v.components)}
        self._position = {x: index for index, x in enumerate(self.declared)}
        self.parents = {x: [y for y in self.mentioned(v.law) if y != x] for x, v in self.declared.items()}
        self.observed = {seen.variable.symbol for seen in model.observations}
        links = [(parent, x) for x, parents in self.parents.items() for parent in parents]
        is_ordered = all(self._position[parent] < self._position[x] for parent, x in links)
        require(is_ordered and not any(parent in self.observed for parent, _ in links), "its model is no network")
        informed = self.ancestry(self.observed)
        self.parameters = [x for x in informed if x not in self.observed]
        parts = {x: {x} for x in self.declared if not self.parents[x]} | {x: {x} for x in informed}
        self.forecasts = [x for x in self.declared if x not in parts]
        for parent, x in links:
            if x in parts and parts[x] is not parts[parent]:
                parts[parent] |= parts[x]
                parts.update(dict.fromkeys(parts[x], parts[parent]))
        self.groups = list(map(self._in_order, {id(parts[x]): parts[x] for x in self._in_order(parts)}.values()))

    def mentioned(self, *formulas: Expr) -> list[Symbol]:
        symbols = (x for formula in formulas for x in symbols_in(self._model.unfold(formula)))
        return self._in_order({self.owner[x] for x in symbols if x in self.owner})

    def ancestry(self, variables: Iterable[Symbol]) -> list[Symbol]:
        """The variables, with all that they depend on."""
        found = set(variables)
        for x in reversed(self.declared):
            found.update(self.parents[x] if x in found else ())
        return self._in_order(found)

    def are_apart(self, variables: Sequence[Symbol], *formulas: Expr) -> bool:
        """Whether the formulas mention just these variables, and no two share an ancestor or a group."""
        lines = [set(self.ancestry([self.owner[x]])) for x in variables]
        reach = [y for line in lines for y in line.union(*(group for group in self.groups if line & set(group)))]
        return len(reach) == len(set(reach)) and symbols_in(vector(formulas)) & self.owner.keys() <= set(variables)

    def _in_order(self, variables: Iterable[Symbol]) -> list[Symbol]:
        return sorted(variables, key=self._position.__getitem__)
