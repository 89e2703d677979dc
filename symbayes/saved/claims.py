"""Marks a saved model's claims again, against the answers that the checker has just confirmed."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from symbayes.checker.claims import Unproved, require
from symbayes.language.source import question_text
from symbayes.marking.judging import mark_claim
from symbayes.marking.marks import Mark
from symbayes.marking.saved import value_json
from symbayes.marking.truth import Truth
from symbayes.saved.models import is_wording_of
from symbayes.saved.reading import Data
from symbayes.steps.derivation import Checked

CLAIM_KEYS = {"ask", "claimed", "verdict", "correct"}


def confirm_claims(
    premises: Any, checked: Checked, entries: Sequence[Data], on_claim: Callable[[], None]
) -> Iterator[dict[str, str]]:
    """Each claim with its verdict. Raises `Refuted` at the first entry that says anything else."""
    model = premises.model
    require(len(entries) == len(model.claims), "it marks more or fewer claims than its problem makes")
    for number, (entry, claim) in enumerate(zip(entries, model.claims, strict=True), 1):
        on_claim()
        is_same = is_wording_of(entry["ask"], claim.question, model) and entry["claimed"] == claim.text
        require(is_same, f"claim {number} is not the one that its problem makes")
        require(claim.question in model.questions, f"no answer settles claim {number}")
        truth = Truth(premises, checked, model.questions.index(claim.question))
        require(entry["correct"] == value_json(truth.answer), f'"correct" in claim {number} is not what the steps give')
        mark = mark_claim(claim, truth)
        if mark is Mark.UNDECIDED and entry["verdict"] != mark:
            raise Unproved
        require(entry["verdict"] == mark, f"claim {number} is {mark}, but the file gives it another verdict")
        yield {"ask": question_text(claim.question), "claimed": claim.text, "verdict": mark.value}
