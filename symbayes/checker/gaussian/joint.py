"""What a linear-Gaussian model means: a density in proportion to exp(−Q/2u), for a quadratic Q and the unit u."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from flint import fmpq
from sympy import Expr, Symbol

from symbayes.budget import check_time
from symbayes.checker.claims import require
from symbayes.model.events import Mentions, conjuncts
from symbayes.model.linear import CONSTANT, Form, LinearLaws, Noise, combined, summed
from symbayes.model.model import Model

Squares = defaultdict[tuple[Expr, Expr], fmpq]


def _squares(rows: Iterable[tuple[Noise, int]]) -> Squares:
    """Q = xᵀΛx − 2hᵀx + c, as one matrix that has h and c in the row and column of `CONSTANT`."""
    found: Squares = defaultdict(fmpq)
    for (residual, variance), count in rows:
        check_time()
        signed = [(x, -multiple if x is CONSTANT else multiple) for x, multiple in residual.items()]
        for place, (x, a) in enumerate(signed):
            for y, b in signed[place:]:
                found[x, y] = found[y, x] = found[x, y] + summed(a, b, count) / variance
    return found


class JointNormal:
    """The model given its first `observed` observations and a condition.

    The `unknowns` are the variables that those depend on. Any other's factor integrates to 1, and is left out.
    Nothing but the matrices is known until `take` has confirmed a witness.
    """

    def __init__(self, model: Model, observed: int, condition: Expr | None) -> None:
        seen, mentions, values = model.observations[:observed], Mentions(model), dict[Symbol, Expr]()
        for event in (
            e for whole in (*(o.event for o in seen), condition) if whole is not None for e in conjuncts(whole)
        ):
            x, value = mentions.fixed_by(event) or (None, None)
            require(
                x is not None and values.setdefault(x, model.unfold(value)) == model.unfold(value), "it is no value"
            )
        laws = self.laws = LinearLaws(model, values)
        self.rows = list[tuple[Noise, int]]()
        self._has_only_normal_data = values.keys() <= laws.noises.keys()
        for observation in (o for o in seen if o.event is None):
            own = observation.variable.components
            require(all(x in laws.noises and x not in values for x in own), "what is drawn is not normal")
            for outcome, count in laws.draws_of(observation):
                at = dict(zip(own, outcome, strict=True))
                self.rows += ((self._at(laws.noises[x], at), count) for x in own)
        self.rows += ((noise, 1) for x, noise in laws.noises.items() if x in values)
        needed = {x for noise, _ in self.rows for x in noise.residual}
        for x in reversed(laws.noises):
            needed.update(laws.noises[x].residual if x in needed else ())
        self.unknowns = needed - {CONSTANT}
        self._priors = [laws.noises[x] for x in self.unknowns if x in laws.noises]
        self.prior, self.data = _squares((noise, 1) for noise in self._priors), _squares(self.rows)
        self.joint: Squares = defaultdict(fmpq, {k: self.prior[k] + self.data[k] for k in {*self.prior, *self.data}})
        self.variances = Counter[fmpq]()
        for noise, count in self.rows:
            self.variances[noise.variance] += count
        self._columns: dict[Expr, tuple[fmpq, Form]] = {}

    @staticmethod
    def _at(noise: Noise, values: dict[Symbol, Any]) -> Noise:
        rest = {x: multiple for x, multiple in noise.residual.items() if x not in values}
        known = ((noise.residual[x], {CONSTANT: value}) for x, value in values.items() if x in noise.residual)
        return Noise(combined((1, rest), *known), noise.variance)

    def take(self, witness: Expr) -> None:
        """Confirms that Λμ = h, and that Λ = LDLᵀ with D > 0. Each unknown has its μ, its D and its column of L."""
        number, means, product = self.laws.number, dict[Expr, fmpq](), defaultdict[tuple[Expr, Expr], fmpq](fmpq)
        for x, mean, pivot, below in witness.args:
            check_time()
            column = {y: number(multiple) for y, multiple in below}
            require(x not in means and x not in column and column.keys().isdisjoint(means), "its L is not triangular")
            require(number(pivot) > 0, "its D is not positive")
            means[x], self._columns[x] = number(mean), (number(pivot), column)
            for y, a in (whole := {x: 1, **column}).items():
                for z, b in whole.items():
                    product[y, z] += a * number(pivot) * b
        require(means.keys() == self.unknowns, "it is about other variables")
        pairs = {*product, *(pair for pair in self.joint if CONSTANT not in pair)}
        require(all(product[pair] == self.joint[pair] for pair in pairs), "its LDLᵀ is not the precision matrix")
        shift = defaultdict[Expr, fmpq](fmpq)
        for x, y in pairs:
            shift[x] += product[x, y] * means.get(y, 0)
        require(all(shift[x] == self.joint[x, CONSTANT] for x in means), "its mean does not solve the equations")
        self._means = means | {CONSTANT: fmpq(1)}
        self.least = self.joint[CONSTANT, CONSTANT] - sum(shift[x] * mean for x, mean in means.items())
        self.df, self.unit = None, fmpq(1)
        if self.laws.scale:  # the unknowns integrate out, and leave an inverse Gamma
            shape, rate = self.laws.scale_prior()
            self.shape = shape + fmpq(self.variances.total() + len(self._priors) - len(means), 2)
            self.rate = rate + self.least / 2
            require(self.shape > 0 and self.rate > 0, "the posterior is improper")
            self.df, self.unit = 2 * self.shape, self.rate / self.shape

    def determinants(self) -> tuple[fmpq, fmpq]:
        """Those of the prior's precision and the posterior's. The first is there only if the data have a density."""
        is_proper = not self.laws.scale or min(self.laws.scale_prior()) > 0
        require(is_proper and self._has_only_normal_data and len(self._priors) == len(self.unknowns), "it is improper")
        before, after = fmpq(1), fmpq(1)
        for noise, (pivot, _) in zip(self._priors, self._columns.values(), strict=True):
            before, after = before / noise.variance, after * pivot
        return before, after

    def _expanded(self, form: Form) -> tuple[Form, Form]:
        """A linear function of the unknowns, and one of the noises of the other variables, that add up to `form`."""
        rest, noises = dict(form), dict[Expr, fmpq]()
        for x in reversed(self.laws.noises) if form.keys() - self._means.keys() else ():
            if x in rest and x not in self.unknowns:
                noises[x] = rest[x]
                rest = combined((1, rest), (-rest[x], self.laws.noises[x].residual))
                del rest[x]
        require(rest.keys() <= self._means.keys(), "it turns on a variable that has only its flat prior")
        return rest, noises

    def centre(self, form: Form) -> fmpq:
        return sum((multiple * self._means[x] for x, multiple in self._expanded(form)[0].items()), fmpq(0))

    @cached_property
    def _band(self) -> dict[tuple[Expr, Expr], fmpq]:
        """The entries of Λ⁻¹ where L has its own. They follow, last first, from LᵀΛ⁻¹ = D⁻¹L⁻¹."""
        found = dict[tuple[Expr, Expr], fmpq]()
        for x, (pivot, column) in reversed(self._columns.items()):
            for y in (*column, x):
                found[x, y] = found[y, x] = int(x == y) / pivot - sum(m * found[z, y] for z, m in column.items())
        return found

    def spread(self, first: Form, second: Form) -> fmpq:
        """The covariance of two linear functions given the unit, over the unit. For cᵀx it is |D^(−1/2) L⁻¹c|²."""
        (f, own), (g, other) = self._expanded(first), self._expanded(second)
        found = sum((a * other.get(x, 0) * self.laws.noises[x].variance for x, a in own.items()), fmpq(0))
        pairs = [(x, y) for x in f for y in g if CONSTANT not in (x, y)]
        if all(pair in self._band for pair in pairs):
            return found + sum(f[x] * g[y] * self._band[x, y] for x, y in pairs)
        for x, (pivot, column) in self._columns.items():
            if x in f or x in g:
                a, b = f.get(x, 0), g.get(x, 0)
                found += a * b / pivot
                for y, multiple in column.items():
                    f[y], g[y] = f.get(y, 0) - a * multiple, g.get(y, 0) - b * multiple
        return found

    def filtered(self, states: Iterable[Expr]) -> list[list[fmpq]]:
        """Kalman's filter: each state's mean and variance before its own data, their weight, and the two after."""
        found, last, mean, variance = list[list[fmpq]](), None, fmpq(0), fmpq(0)
        is_apart = not any(entry for (x, y), entry in self.data.items() if x != y and CONSTANT not in (x, y))
        require(is_apart and self.unknowns <= {*states} and not self.laws.scale, "its data are not of one state each")
        for x in states:
            residual, noise = self.laws.noises[x]
            require(residual.keys() <= {x, last, CONSTANT} and residual.get(x) == 1, "its states are no chain")
            step = -residual.get(last, 0)
            ahead, doubt = step * mean - residual.get(CONSTANT, 0), step * step * variance + noise
            variance = 1 / (1 / doubt + self.data[x, x])
            last, mean = x, variance * (ahead / doubt + self.data[x, CONSTANT])
            found.append([ahead, doubt, 1 - variance / doubt, mean, variance])
        return found
