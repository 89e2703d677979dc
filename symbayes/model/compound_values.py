"""The values of the questions that a `Breakdown` gives by formulas, once the terms of those are known."""

from collections.abc import Callable

from sympy import DiracDelta, Expr, Max, Symbol

from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.reading import Reader, Unreadable
from symbayes.algebra.signs import holds
from symbayes.errors import Unsupported
from symbayes.model.compound import Breakdown
from symbayes.model.curvature import density_of, information, variance_at
from symbayes.model.facts import Facts
from symbayes.model.roots import zeros_of
from symbayes.model.terms import INFORMATION, terms_in
from symbayes.steps.nodes import CHOICES, Named, named, node
from symbayes.steps.step import StatedAnswer
from symbayes.values.binding import unabbreviated
from symbayes.values.region import POSITIVE
from symbayes.values.value import INFINITY, ONE, Undefined, Value

Sources = Callable[[Named], tuple[StatedAnswer, Facts]]
"""Gives a plain question's answer, and the facts of the part that found it."""


def numbers_in(breakdown: Breakdown, name: Named) -> list[Named]:
    """The terms of a formula that must be facts before it is read."""
    return [term for term in terms_in(breakdown.formulas[name]) if term.head != "posterior"]


def values_of(breakdown: Breakdown, name: Named, read: Reader, sources: Sources) -> list[Value]:
    """One number; or the roots, the best options, or a normal's mean and variance. Raises `Undefined` for none."""
    formula, question = breakdown.formulas[name], breakdown.questions[name]
    if question.kind == "solve":
        return zeros_of(finite_value(formula, read), question.arguments[1], read.region)
    if question.kind == "best":
        options, gains = zip(*(entry.args for entry in formula.args), strict=True)
        most = read(node(Max, *gains))
        return [read(option) for option, gain in zip(options, gains, strict=True) if equal(read(gain), most)]
    if question.kind == "normal_approximation":
        (x,), (posterior, mode) = question.arguments, formula.args
        return [read(mode), variance_at(read(mode), posterior_density(x, *sources(posterior), read), x, read.region)]
    if question.kind == INFORMATION:
        return [_information(breakdown, name, read)]
    if question.kind == "odds" and formula.args[1:] and equal(read(formula.args[0]), ONE):
        return [INFINITY]
    if question.kind == "bayes_factor" and formula.args[1:]:
        after, before = map(read, formula.args)
        if before.is_infinite or before.is_zero:
            raise Undefined("prior odds, or a prior density, of 0 or infinity")
        if after.is_infinite and holds(before, POSITIVE, read.region):
            return [INFINITY]
    return [read(formula) if type(formula) is Named else finite_value(formula, read)]


def finite_value(formula: Expr, read: Reader) -> Value:
    if any(read(term).is_infinite for term in terms_in(formula)):
        raise Undefined("arithmetic on an infinite answer")
    require_defined(formula, read)
    return read(formula)


def posterior_density(x: Symbol, answer: StatedAnswer, facts: Facts, read: Reader) -> Value:
    """One that has no closed form, for want of its constant, is taken from the part's own steps."""
    found = [] if answer.exact is not None else facts.all(named("f", x, given=answer.name.given))
    if len(found) == 1 and found[0].value is not None:
        return unabbreviated(found[0].value)
    if answer.exact is None or answer.exact.has(DiracDelta, *CHOICES):
        raise Unsupported(f"A normal approximation needs one smooth formula for the density of {x.name}.")
    return read(answer.exact)


def _information(breakdown: Breakdown, name: Named, read: Reader) -> Value:
    """Also confirms that the prior, as it was read, is in proportion to the square root."""
    model, (x, y) = breakdown.model, name.arguments
    laws = {variable.symbol: model.unfold(variable.law) for variable in model.variables if variable.symbol in (x, y)}
    found = information(read(density_of(laws[y], y)), x, y, *map(read, breakdown.formulas[name].args))
    if found.is_zero or constant_multiple(found, read(laws[x].arguments[0]) ** 2, [x]) is None:
        raise Unreadable("a prior that is not the square root of the information")
    return found
