"""Completing the square in a normal sample, and in a product of two bell curves, as a textbook does it."""

from collections.abc import Sequence

import sympy
from sympy import Expr, S, Symbol

from symbayes.model.families import FAMILIES, family_arguments
from symbayes.solver.pages.wording import Draws
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.display import Bar, indexed, over
from symbayes.steps.nodes import CHOICES, Named, add, mul, negative, node, power, ratio, subtract
from symbayes.steps.step import Quantity, Role, Rule
from symbayes.values.binding import pull_constant, unabbreviated
from symbayes.values.functions import exp
from symbayes.values.polynomials import vertex_form
from symbayes.values.value import E, Value, lift, variable
from symbayes.writing.lines import Line
from symbayes.writing.writer import Writer

LISTED = 8


def is_quadratic(value: Value, variables: list[Symbol]) -> bool:
    exponent = value.powers.get(E)
    return isinstance(exponent, Value) and any(x in exponent.free and vertex_form(exponent, x) for x in variables)


def weighted_square(likelihood: Value, prior: Value, x: Symbol, write: Writer) -> Expr | None:
    """Their product, with its precision as a sum and its centre as a weighted average; None unless both are bells."""
    precisions, weighted, centres, constants, variances = [], [], [], [], []
    for factor in (likelihood, prior):
        constant, bell = pull_constant(factor, x)
        vertex = vertex_form(lift(bell.powers[E]), x) if list(bell.powers) == [E] else None
        if vertex is None or vertex[1] != variable(x) or vertex[0].coefficient > 0:
            return None
        precisions.append(write(vertex[0] * -2))
        centres.append(write(vertex[2]))
        weighted.append(mul(precisions[-1], centres[-1]))
        constants.append(write(constant * exp(vertex[3])))
        variances.append(write((vertex[0] * -2) ** -1))
    precision = add(*precisions)
    square = power(subtract(x, ratio(add(*weighted), precision)), S(2))
    exponential = node(sympy.exp, negative(mul(S.Half, precision, square)))
    gap = ratio(power(subtract(*centres), S(2)), mul(S(2), add(*variances)))  # what completing the square leaves over
    return mul(*(c for c in constants if c is not S.One), node(sympy.exp, negative(gap)), exponential)


def about_the_mean(sheet: Worksheet, draws: Draws, totals: Sequence[Named]) -> tuple[list[Line], list[Expr]]:
    """For a normal sample: the lines for ȳ and ∑(yᵢ − ȳ)², and the likelihood in those, by name and in numbers.

    Any other sample has neither.
    """
    owner, model, read, write = draws[0][0].variable, sheet.graph.model, sheet.facts.reader(), sheet.writer()
    y, sums = owner.symbol, {name.arguments[0]: name for name in totals}
    first, second = sums.get(y), sums.get(power(y, S(2)))
    taken = {x.name for x in (*sheet.graph.structure.owner, *sheet.everywhere.ranges, *dict(model.definitions))}
    if owner.law.family != "Normal" or first is None or second is None or len(totals) > 2 or taken & {f"{y}bar", "i"}:
        return [], []
    if any(seen.variable != owner or not outcome.is_Rational or count is not S.One for seen, (outcome, count) in draws):
        return [], []
    centre, variance = family_arguments(FAMILIES["Normal"], model.unfold(owner.law)).values()
    n, lines = S(len(draws)), list[Line]()
    if variance.has(*CHOICES) or centre.has(*CHOICES):
        return [], []

    def letter(printed: Expr, rule: Expr) -> tuple[Named, Expr]:
        line, value = sheet.line(name := sheet.new_constant()), unabbreviated(read(rule))
        line.define(Quantity(Role.CONSTANT), rule).then(Rule.ALGEBRA, write(value))
        lines.append(line.close(value))
        sheet.letters[name] = printed
        return name, write(value)

    first, second = (write(unabbreviated(read(name))) for name in (first, second))
    outcomes = [draw.outcome for _, draw in draws] if n <= LISTED else []
    mean, average = letter(node(Bar, y), ratio(add(*outcomes) if outcomes else first, n))
    gaps = [power(write(read(outcome) - read(average)), S(2)) for outcome in outcomes]
    squares, total = letter(
        over("∑", power(subtract(indexed(y, Symbol("i")), node(Bar, y)), S(2))),
        add(*gaps) if gaps else subtract(second, mul(n, power(mean, S(2)))),
    )
    constant = power(mul(S(2), S.Pi, variance), negative(ratio(n, S(2))))
    tops = (add(s, mul(n, power(subtract(centre, m), S(2)))) for s, m in ((squares, mean), (total, average)))
    return lines, [mul(constant, node(sympy.exp, negative(ratio(top, mul(S(2), variance))))) for top in tops]
