"""Says why a model has no answer, or is past what symbayes solves."""

from contextlib import suppress

from sympy import Integral, Symbol

from symbayes import limits
from symbayes.algebra.signs import base_sign
from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.language.source import formula_text
from symbayes.solver.inference.factor_graph import FactorGraph
from symbayes.solver.inference.likelihood import has_right_type, is_event, pinned_at, support_event
from symbayes.solver.inference.pieces import plain
from symbayes.solver.pages.wording import Draws, seen
from symbayes.values.binding import bases_in, unabbreviated
from symbayes.values.polynomials import base_coefficients, coefficients
from symbayes.values.region import NEGATIVE, POSITIVE, Region, Undecided
from symbayes.values.value import Value, atom
from symbayes.writing.writer import write

_READABLE = 60
SAMPLER = "A sampler such as PyMC or Stan can approximate it."


class Impossible(InputError):
    """What was observed has probability zero."""


def impossible(graph: FactorGraph, draws: Draws) -> Impossible:
    """The error for draws that have probability zero."""
    if events := [observation for observation, _ in draws if observation.event is not None]:
        others = ", together with the other data," if len(draws) > 1 else ""
        return Impossible(
            f"The event {formula_text(events[-1].event)}{others} has probability zero, so there is no posterior. "
            "Observe an event of positive probability, or a possible value of a declared variable, as in x = 1.",
            events[-1].place,
        )
    for observation, (outcome, _) in dict.fromkeys(draws):
        owner, outcome = observation.variable, graph.model.unfold(outcome)
        parts = graph.density_of(owner).parts
        if outcome.is_Equality and any(not extent.discrete for part in parts for extent in part.extents):
            advice = f"Put it alone on the left, as in: observe {owner.symbol.name} = …"
            return Impossible(
                f"An equation in the continuous {owner.symbol.name} has no density. {advice}", observation.place
            )
        with suppress(Undecided):
            at = None if is_event(outcome) else pinned_at(owner, outcome, graph.facts.reader())
            if at and not any(has_right_type(part, at) and at.holds(support_event(part)) for part in parts):
                message = f"{plain(seen(observation, outcome))} is outside the support of {owner.law.family}"
                return Impossible(
                    f"{message}, whatever the parameters are. Check the value and the distribution.", observation.place
                )
    observation, draw = draws[-1]
    what = f"The observation {plain(seen(observation, draw.outcome))} has" if len(draws) == 1 else "The data have"
    advice = "Check the data, or give the prior some weight on values that can produce them."
    return Impossible(
        f"{what} probability zero under the prior, so the evidence is 0 and there is no posterior. {advice}",
        observation.place,
    )


def improper_posterior(draws: Draws) -> InputError:
    advice = "Use a proper prior, or observe more data."
    return InputError(
        f"The posterior is improper: prior × likelihood has an infinite total. {advice}", draws[-1][0].place
    )


def undecided(difference: Value, everywhere: Region) -> InputError:
    shown, symbols = formula_text(write(difference))[:200], difference.free & everywhere.ranges.keys()
    if not symbols:
        is_readable = len(shown) < _READABLE
        return no_method(
            f"telling the sign of {shown}" if is_readable else "telling two numbers apart that may be equal"
        )
    unsettled = [base for base in difference.powers if base_sign(base, everywhere) not in (POSITIVE, NEGATIVE)]
    x = everywhere.innermost({y for base in unsettled for y in base.free} & symbols or symbols)
    line = next((found for base in unsettled if len(found := coefficients(atom(base), x) or []) == 2), None)
    bound = formula_text(write(-line[0] / line[1])) if line else "1"
    advice = f"Say which side it is on, with this line or its opposite: assume {x.name} > {bound}"
    return Unsupported(f"The answer depends on the sign of {shown}, which the model does not settle. {advice}")


def no_method(what: object) -> InputError:
    return Unsupported(f"This is unsupported: symbayes has no guaranteed method for {what}. {SAMPLER}")


def no_value(value: Value) -> InputError:
    """The error for an answer that has symbols in it, and so no decimal, but also no closed form."""
    for base in bases_in(unabbreviated(value)):
        if base.kind is Integral and _degree(*base.args[:2]) > limits.POLYNOMIAL_DEGREE:
            return LimitExceeded(
                f"This needs a polynomial multiplied out past the limit of {limits.POLYNOMIAL_DEGREE:,} in degree."
            )
    return no_method("an answer with symbols in it and no closed form")


def _degree(body: Value, x: Symbol) -> int:
    factors = [(base_coefficients(base, x), e) for base, e in body.powers.items()]
    return sum((len(found) - 1) * e for found, e in factors if found and type(e) is int)
