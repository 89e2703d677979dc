"""The working for parameters that are conjugate once one discrete variable is known, as at a switchpoint."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.solver.elimination.factors import Factor, with_inputs
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.pages.eliminations import show_factorisation
from symbayes.solver.elimination.pages.narration import Narration
from symbayes.solver.elimination.pages.weights import rows_shown, show_weights
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Unfit
from symbayes.steps.display import indexed
from symbayes.steps.nodes import integral, mul, named, negative, node, power, ratio, subtract
from symbayes.steps.outline import Text
from symbayes.values.polynomials import coefficients, separate
from symbayes.values.value import INFINITY, ONE, ZERO, E, Value, lift, total

_MOST_PARAMETERS = 3


class ConjugateKernel(NamedTuple):
    """x^(a − 1) e^(−bx) on the positive numbers; or, if it `is_beta`, x^(a − 1) (1 − x)^(b − 1) between 0 and 1."""

    x: Symbol
    is_beta: bool
    a: Expr
    b: Expr

    @classmethod
    def within(cls, value: Value, x: Symbol, limits: tuple[Value, Value]) -> "ConjugateKernel":
        """A guess from the exponents, which the caller must confirm."""
        powers = separate(value, x)[1].powers
        a = total([ONE, *(lift(n) for base, n in powers.items() if base.kind is Symbol)])
        b = total([ONE, *(lift(n) for base, n in powers.items() if base.kind is sympy.Add)])
        if limits == (ZERO, INFINITY) and E in powers and (line := coefficients(lift(powers[E]), x)):
            b = -line[-1]
        elif limits != (ZERO, ONE):
            raise Unfit
        if a.powers or b.powers:
            raise Unfit
        return cls(x, limits[1] == ONE, written(a), written(b))

    @property
    def factors(self) -> list[Expr]:
        x, a, b = self.x, *(n - 1 if n.is_Number else subtract(n, S.One) for n in (self.a, self.b))
        decay = node(sympy.exp, negative(x if self.b is S.One else mul(self.b, x)))
        powers = [(x, a), (subtract(S.One, x), b)] if self.is_beta else [(x, a)]
        return [*(power(base, n) for base, n in powers if n is not S.Zero), *[decay] * (not self.is_beta)]

    @property
    def area(self) -> Expr:
        if self.is_beta:
            return node(sympy.beta, self.a, self.b)
        return ratio(node(sympy.gamma, self.a), power(self.b, self.a))


def show_integrals(story: Narration, record: EliminationRecord) -> None:
    board, scope = story.board, sorted({x for factor in record.factors for x in factor.scope})
    finite = [x for x in scope if x in story.network.sizes]
    is_asked = record.results[0].axes == tuple(finite) or not record.results[0].axes
    if len(finite) != 1 or not 0 < len(scope) - 1 <= _MOST_PARAMETERS or not is_asked or record.is_joint_mode:
        raise Unfit
    if record.is_by_reduction or any(story.network.ranges[x].integer for x in scope if x not in finite):
        raise Unfit
    weights = story.plan.marginal(finite)
    if not board.has((weights, "weights")):
        tabled = record if weights is record.results[0] else replace(record, results=(weights,) * len(record.plans))
        _integrate(story, tabled, story.plan.message(record.factors, ()))
        board.known.update(dict.fromkeys(with_inputs([weights]), len(board.blocks) - 1))
    if record.results_of(0)[1:]:
        (subject,), square = record.question.arguments, ", and then its square," * bool(record.results_of(0)[2:])
        board.say("Integrate and add up again with ", subject, square, " as a further factor.", joins=False)
        board.say("Divide by the table's total.")


def _integrate(story: Narration, record: EliminationRecord, joint: Factor) -> None:
    board, entries, weights, (choice,) = story.board, story.entries, record.results[0], joint.axes
    parameters = [x for x in joint.scope if x != choice]
    places, (best,) = rows_shown(story, record), entries.likeliest(weights, 1)
    kernels, constants = dict[int, list[ConjugateKernel]](), dict[int, Value]()
    read = story.network.reader(parameters).read
    for place in {*places, best}:
        cell = entries.product_at(joint, place)
        kernels[place] = [ConjugateKernel.within(cell, story.symbols[x], joint.limits[x]) for x in parameters]
        constants[place] = cell / read(_product(kernels[place]))
        if constants[place].free or cell.is_zero:
            raise Unfit
    rounded = {n: entries.constant_of(joint, n, constants[n], _product(own)) for n, own in kernels.items()}
    show_factorisation(story, record)
    c, a, b = (board.free_symbol(*names) for names in (("c", "C"), ("a", "alpha", "u"), ("b", "beta", "v")))
    _rule(story, choice, kernels[best], c, a, b)
    event, symbols = story.event(choice, best), [story.symbols[x] for x in parameters]
    board.say("For ", event, ", the likeliest value:", joins=False)
    story.equation(named("f", event, *symbols, *story.given), mul(c, *(f for k in kernels[best] for f in k.factors)))
    story.equation(c, rounded[best])
    areas = [kernel.area for kernel in kernels[best]]
    entries.confirm(weights, best, mul(written(constants[best]), *areas))
    story.equation(named("P", event, *story.given), mul(c, *areas), *entries.cells(weights, [best]))
    beside: list[tuple[Text, list[Expr]]] = [
        ((indexed(letter, x),), [kernels[place][n][field] for place in places])
        for n, x in enumerate(symbols)
        for letter, field in ((a, 2), (b, 3))
    ]
    if len(set(constants.values())) > 1:
        beside.insert(0, ((c,), [rounded[place] for place in places]))
    else:
        board.say("Every row of the table has the same ", c, ".", joins=False)
    show_weights(story, record, [], beside=beside)


def _product(kernels: Sequence[ConjugateKernel]) -> Expr:
    return mul(*(factor for kernel in kernels for factor in kernel.factors))


def _rule(story: Narration, choice: int, kernels: Sequence[ConjugateKernel], c: Symbol, a: Symbol, b: Symbol) -> None:
    """The standard integral for each kind of kernel, once in letters."""
    board, x, names = story.board, story.board.free_symbol("x", "u", "z"), listing([kernel.x for kernel in kernels])
    each = "each of " * (len(kernels) > 1)
    board.say("For one value of ", story.symbols[choice], ", the product is a constant ", c, joins=False)
    board.say(f"times a kernel in {each}", *names, ".")
    families = {seen.variable.law.family for seen in board.graph.model.observations}
    if families == {"Poisson"} and not any(kernel.is_beta for kernel in kernels):
        board.say("A rate's ", a, " is its prior's shape plus the total of the counts that it governs, and its ", b)
        board.say("is its prior's rate plus their number, or their total exposure.")
    board.say(f"So {'each is' if each else 'it is'} integrated where it stands:")
    for is_beta in dict.fromkeys(kernel.is_beta for kernel in kernels):
        general = ConjugateKernel(x, is_beta, a, b)
        with board.explaining_functions():
            story.equation(integral(_product([general]), x, S.Zero, S.One if is_beta else S.Infinity), general.area)
