"""Says which integral is left, where parameters depend on each other and there is no answer."""

from collections.abc import Sequence

from sympy import Symbol

from symbayes.balls.cubature.densities import NoBound
from symbayes.errors import InputError, Unsupported
from symbayes.language.source import formula_text, question_text
from symbayes.model.hierarchy.posteriors import MOST_LEFT
from symbayes.model.model import Question
from symbayes.solver.pages.refusals import SAMPLER
from symbayes.writing.writer import write

_MOST_NAMED = 5


def _names(symbols: Sequence[Symbol]) -> str:
    names = [x.name for x in symbols]
    if len(names) > _MOST_NAMED:
        names[_MOST_NAMED - 1 :] = [f"{len(names) - _MOST_NAMED + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def _advice(symbols: Sequence[Symbol]) -> str:
    return f"You can still ask full_conditional({symbols[0].name}), which a Gibbs sampler needs. {SAMPLER}"


def out_of_reach(symbols: Sequence[Symbol], what: str = "") -> InputError:
    """`what` there is no method for; if nothing, the symbols are too many."""
    too_many = f"quadrature takes at most {MOST_LEFT} parameters"
    why = f"symbayes has no guaranteed method for {what}" if what else too_many
    return Unsupported(
        f"This is unsupported: the integral over {_names(symbols)} is left, and {why}. {_advice(symbols)}"
    )


def no_bound(symbols: Sequence[Symbol], error: NoBound, question: Question | None, is_proper: bool) -> InputError:
    """If the prior `is_proper`, the posterior is not in doubt."""
    where = " and ".join(f"{x.name} → {formula_text(write(end))}" for x, end in error.ends)
    advice = "Use a prior that falls off faster there, or observe more data."
    if error.is_total and error.is_infinite:
        return InputError(f"The posterior is improper: prior × likelihood has an infinite total as {where}. {advice}")
    if error.is_total or question is None:
        doubt = "" if is_proper else " The posterior may be improper."
    else:
        asked = question.text or question_text(question)
        if error.is_infinite:
            return InputError(f"{asked} does not exist: its integral is infinite as {where}. {advice}")
        doubt = f" {asked} may not exist."
    return Unsupported(
        f"This is unsupported: the integral over {_names(symbols)} is left, and symbayes finds no bound on it as "
        f"{where}.{doubt} {_advice(symbols)}"
    )
