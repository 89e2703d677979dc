"""Marks a claim against a checked answer."""

from symbayes.marking.distributions import mark_posterior
from symbayes.marking.marks import Mark
from symbayes.marking.numbers import Numerals, attempted
from symbayes.marking.truth import Truth
from symbayes.marking.values import mark_value
from symbayes.model.model import Claim


def mark_claim(claim: Claim, truth: Truth) -> Mark:
    if not truth.is_checked:
        return Mark.UNDECIDED
    mark = mark_posterior if truth.question.kind == "posterior" else mark_value
    return attempted(lambda: mark(truth.claimed(claim), Numerals(claim.text), truth))
