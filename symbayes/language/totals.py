"""Declares the totals that stand for the data of any sample, each with the range that the draws give it."""

from dataclasses import replace

import sympy
from sympy import Expr, S, Symbol, oo

from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.language.scope import Scope
from symbayes.language.source import formula_text
from symbayes.language.sufficiency import NoStatistic, factorised
from symbayes.model.facts import assumed_region
from symbayes.model.families import FAMILIES, X, family_arguments
from symbayes.model.model import Assumption, Draw, Variable
from symbayes.steps.nodes import Law, Totals, mul, node, power, ratio, substitute, symbols_in, vector
from symbayes.values.region import NEGATIVE, NIL, POSITIVE


def _declared(found: Law, x: Symbol) -> list[Expr]:
    """A family's density in `x`, and the two ends of its support."""
    if (family := FAMILIES.get(found.family)) is None:
        raise NoStatistic
    values = {**family_arguments(family, found), X: x}
    return [substitute(part, values) for part in (family.density, family.lo, family.hi)]


class SampleTotals:
    """The totals of the sample that a model calls `name`. Raises `NoStatistic` if no few would do."""

    def __init__(self, scope: Scope, name: str, variable: Variable) -> None:
        self.scope, self.name, self.variable = scope, name, variable
        self.size, self.law = scope.symbolic_lists[name].size, scope.unfold(variable.law)
        self._own = Assumption(variable.symbol, -oo, oo)

    def draws(self) -> tuple[Draw, ...]:
        if self.law.family in ("Categorical", "Table"):
            return self._counts()
        return (Draw(self._of_vectors() if self.law.family == "Multinomial" else self._outcome(), self.size),)

    def _counts(self) -> tuple[Draw, ...]:
        """Draws from a list of values are summed up by how often each value came."""
        values, draws = self.scope.supports[self.variable.symbol].values, []
        if values is None or self._varying(self.law):
            raise NoStatistic
        for position, value in enumerate(map(sympy.sympify, values), 1):
            draws.append(Draw(value, self._count(position, "count", value)))
        return tuple(draws)

    def _count(self, position: int, kind: str, kernel: Expr) -> Symbol:
        names = (f"{head}_{position}" for head in (formula_text(self.size), "count", f"{self.name}_count"))
        name = next(name for name in names if name.isidentifier() and name not in self.scope.declared_on)
        return self._declare(name, kind, kernel, Assumption(X, S.Zero, oo, False, True, True))

    def _of_vectors(self) -> Expr:
        """Multinomial draws are summed up by each cell's total."""
        (trials, chances), cells = self.law.arguments, self.variable.components
        if self.scope.variables_in(trials) or self._varying(chances):
            raise NoStatistic
        pairs = enumerate(zip(chances.args, cells, strict=True), 1)
        factors = [vector((p, S.One, cell, self._count(position, "sum", cell))) for position, (p, cell) in pairs]
        ways = ratio(node(sympy.factorial, trials), mul(*(node(sympy.factorial, cell) for cell in cells)))
        factors.append(
            vector((ways, self._declare(self._spelt("prod", ways), "prod", ways, Assumption(X, S.Zero, oo))))
        )
        return node(Totals, vector(self._varying(trials)), vector(factors), S.Zero, trials)

    def _outcome(self) -> Expr:
        y, scope = self.variable.symbol, self.scope
        (density, lo, hi), covariates = _declared(self.law, y), self._varying(self.law)
        moving, is_whole = [end for end in (lo, hi) if scope.variables_in(end)], FAMILIES[self.law.family].discrete
        if any(map(self._varying, moving)):
            raise NoStatistic
        lowest = (S.Zero if y.is_nonnegative else -oo) if lo in moving else lo
        self._own = Assumption(y, lowest, oo if hi in moving else hi, not is_whole, not is_whole, is_whole)
        powers, rest = factorised(density, [y, *covariates], symbols_in(density) & scope.owners.keys() - {y})
        factors = [vector((*found, self._sum(found.kernel))) for found in sorted(powers, key=lambda p: p.kernel.is_Pow)]
        if rest != 1:
            product = self._declare(self._spelt("prod", rest), "prod", rest, Assumption(X, S.Zero, oo))
            factors.append(vector((rest, product)))
        ends = (self._extreme(kind, end) if end in moving else end for kind, end in (("min", lo), ("max", hi)))
        return node(Totals, vector(covariates), vector(factors), *ends)

    def _sum(self, kernel: Expr) -> Expr:
        if not self._varying(kernel):
            return kernel if kernel.is_infinite or kernel == 0 else mul(*[kernel] * (kernel != 1), self.size)
        read = Reader(region := assumed_region([*self.scope.assumptions.values(), self._own]))
        if type(kernel) is sympy.Abs:
            signs, is_whole = POSITIVE | NIL, False
        else:
            signs, is_whole = sign(read(kernel), region), is_integer(read(kernel), region)
        has_draws = not sign(read(self.scope.unfold(self.size)), region) & NIL
        lo, hi = -oo if signs & NEGATIVE else S.Zero, oo if signs & POSITIVE else S.Zero
        is_open = not (is_whole and signs & NIL)
        if kernel == self._own.symbol:
            lo, hi, is_open = self._sum(self._own.lo), self._sum(self._own.hi), self._own.lo_open
        elif type(kernel) is sympy.log and not self._varying(shift := kernel.args[0] - self._own.symbol):
            lo = lo if (least := self._own.lo + shift) in (0, 1) else self._sum(node(sympy.log, least))
        elif has_draws and kernel.is_Pow and kernel.args[1] == 2:  # the mean of a square is at least the mean squared
            first = self.scope.meanings.get(self._spelt("sum", kernel.args[0]))
            lo = lo if first is None else ratio(power(first, S(2)), self.size)
        within = Assumption(X, lo, hi, is_open and has_draws, is_open and has_draws, is_whole)
        return self._declare(self._spelt("sum", kernel), "sum", kernel, within)

    def _extreme(self, kind: str, end: Expr) -> Symbol:
        """The greatest or least draw. If the prior bounds that end of the support, it is whichever bound is tighter."""
        y, owner, within = self._own.symbol, self.scope.owners.get(end), self._own
        name, kernel = self._spelt(kind, y), y
        if owner is not None and owner.law.family in FAMILIES and not self.scope.variables_in(owner.law):
            bound = _declared(self.scope.unfold(owner.law), end)[1 if kind == "max" else 2]
            if not bound.is_infinite and bound not in (within.lo, within.hi):
                name, kernel = f"{kind}({formula_text(bound)}, {name})", vector((bound, y))
                ends = (bound, within.hi) if kind == "max" else (within.lo, bound)
                within = Assumption(y, *ends, kind != "max", kind == "max", within.integer)
        return self._declare(name, kind, kernel, within)

    def _varying(self, formula: Expr) -> list[Symbol]:
        return [found.symbol for found in self.scope.symbolic_lists.values() if found.symbol in symbols_in(formula)]

    def _spelt(self, kind: str, kernel: Expr) -> str:
        names = {found.symbol: Symbol(name) for name, found in self.scope.symbolic_lists.items()}
        return f"{kind}({formula_text(substitute(kernel, names))})"

    def _declare(self, name: str, kind: str, kernel: Expr, within: Assumption) -> Symbol:
        scope = self.scope
        if name not in scope.meanings:
            known = assumed_region(scope.assumptions.values())
            is_signed = sign(Reader(known)(within.lo), known) & NEGATIVE
            symbol = Symbol(name) if is_signed else Symbol(name, nonnegative=True)
            scope.assume(replace(within, symbol=symbol))
            found = scope.symbolic_lists[self.name]
            scope.symbolic_lists[self.name] = found._replace(totals=(*found.totals, (symbol, kind, kernel)))
        declared: Symbol = scope.meanings[name]
        return declared
