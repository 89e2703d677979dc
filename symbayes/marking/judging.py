"""Marks a claim against a checked answer."""

from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Expr

from symbayes.marking.distributions import mark_posterior, notes_on_posterior
from symbayes.marking.enclosed import mark_masses
from symbayes.marking.marks import Mark, best, worst
from symbayes.marking.numbers import NO_VALUE, NOT_DECIDED, attempted
from symbayes.marking.numerals import SPARE_DIGITS, Numerals
from symbayes.marking.truth import Truth
from symbayes.marking.values import mark_value, notes_on_value
from symbayes.model.model import Claim, Model


def forms_of(claim: Claim) -> list[Claim]:
    """Each form in a chain such as `3/5 = 0.6`, as a claim of its own."""
    first = claim.text
    for form in reversed(claim.also):
        first = first.rpartition(form.text)[0] or first
    return [replace(claim, text=first.rstrip("= ≈~"), also=()), *claim.also]


def claimed_value(claim: Claim, model: Model) -> Expr:
    """The claimed value with definitions written out, but for the one whose distribution it is."""
    kept = claim.question.arguments[0] if claim.question.kind == "posterior" else None
    definitions = tuple(pair for pair in model.definitions if pair[0] != kept)
    return replace(model, definitions=definitions).unfold(claim.value)


def mark_claim(claim: Claim, truth: Truth) -> Mark:
    """All the forms of a chain must hold, and then the best of their marks stands."""
    if not truth.is_checked:
        return Mark.UNDECIDED
    marks = [_mark_form(form, truth) for form in forms_of(claim)]
    return best(marks) if worst(marks).passes else worst(marks)


def _mark_form(claim: Claim, truth: Truth) -> Mark:
    """Decimals that do not settle a claim are taken further, and then the exact answer is worked out."""
    numerals = Numerals(claim.text)

    def against(true: Truth) -> Mark:
        if true.question.kind == "full_conditional":
            from symbayes.marking.conditionals import mark_conditional

            return mark_conditional(claimed_value(claim, true.model), numerals, true)
        whole = mark_masses if true.is_in_decimals else mark_posterior
        mark = whole if true.question.kind == "posterior" else mark_value
        return mark(claimed_value(claim, true.model), numerals, true)

    def against_sharper(digits: int | None) -> Mark:
        return against(truth.sharper(digits))

    found = attempted(partial(against, truth))
    for digits in (numerals.digits + SPARE_DIGITS, None) if truth.is_in_decimals else ():
        if found is Mark.UNDECIDED:
            found = attempted(partial(against_sharper, digits))
    return found


def notes_on(claim: Claim, truth: Truth) -> list[str]:
    """What to say of the numbers in a wrong claim."""
    notes = notes_on_posterior if truth.question.kind == "posterior" else notes_on_value
    with suppress(*NO_VALUE, *NOT_DECIDED):
        return notes(claimed_value(claim, truth.model), Numerals(claim.text), truth)
    return []
