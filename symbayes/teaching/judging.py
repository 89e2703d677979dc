"""Marks a claim against a checked answer."""

from symbayes.model.model import Claim
from symbayes.teaching.distributions import mark_posterior
from symbayes.teaching.marks import Mark
from symbayes.teaching.numbers import Numerals, attempted
from symbayes.teaching.solved import Truth
from symbayes.teaching.values import mark_value


def mark_claim(claim: Claim, truth: Truth) -> Mark:
    if not truth.is_checked:
        return Mark.UNDECIDED
    mark = mark_posterior if truth.question.kind == "posterior" else mark_value
    return attempted(lambda: mark(truth.claimed(claim), Numerals(claim.text), truth))
