"""`sb.check`: a verdict on each claim, and for a wrong one the right value, the likely mistake and the working."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from time import thread_time
from typing import Any

from sympy import Expr

from symbayes import limits
from symbayes.api.answers import Answer
from symbayes.api.solution import Solution, read_model
from symbayes.errors import InputError, Unsupported
from symbayes.lock import exclusive
from symbayes.marking.judging import forms_of, mark_claim, notes_on
from symbayes.marking.marks import Mark
from symbayes.marking.numerals import Numerals
from symbayes.marking.saved import value_json
from symbayes.marking.truth import Truth
from symbayes.model.model import Claim, Model
from symbayes.solver.pages.updating import Steps
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.numerals import Numbers
from symbayes.solver.time_limit import time_limit
from symbayes.solver.views import Level
from symbayes.steps.outline import Block, Heading, Paragraph, Table, Text
from symbayes.teaching.mistakes import Diagnosis, Mistake
from symbayes.teaching.retrying import Retrier
from symbayes.teaching.wording import Narrator

_LONGEST_CLAIM = 200


@dataclass(frozen=True)
class Finding:
    """What became of one claim. `verdict` is "right", "rounded", "wrong" or "undecided"."""

    question: str
    claimed: str
    verdict: str
    correct: Answer
    mistakes: tuple[Mistake, ...] = ()
    note: str | None = None

    @property
    def mistake(self) -> str | None:
        """Every usual mistake that reproduces the claim, by name."""
        return "; or ".join(mistake.name for mistake in self.mistakes) or None

    def __repr__(self) -> str:
        return f"<{self.question} = {self.claimed}: {self.verdict}{f' ({self.mistake})' if self.mistakes else ''}>"


class Report(Solution):
    """A solution that opens with `claims`, a `Finding` for each, and shows only the working that they call for."""

    @exclusive
    def __init__(self, model: Model, **options: Any) -> None:
        if not model.claims:
            raise InputError("There is no claim to check. Add a line such as: claim mean(h) = 3/5")
        questions = tuple(dict.fromkeys([*(claim.question for claim in model.claims), *model.questions]))
        super().__init__(replace(model, questions=questions), **options)
        started, seconds, spent = thread_time(), self.page.seconds, self.page.spent
        self._retrier = Retrier(spent)
        with time_limit(seconds, spent):
            self.claims = tuple(self._finding(claim, questions.index(claim.question)) for claim in model.claims)
        self.page = replace(self.page, spent=spent + thread_time() - started)
        self._narrator = Narrator(self)
        outline, wanted, said = list(self._verdicts()), set[int](), set[Text]()
        for number, (found, claim) in enumerate(zip(self.claims, model.claims, strict=True), start=1):
            if not Mark(found.verdict).passes:
                correction = self._correction(found, claim)
                right = () if correction in said else (" ", *(correction or ["The right answer is below."]))
                outline.append(Paragraph((f"Claim {number} is {found.verdict}.", *right, *self._explanation(found))))
                said.update([correction] if correction else [])
                if self._options["working"] != "none" or not correction:
                    wanted.add(questions.index(claim.question))
        outline += [Heading(("Working",))] if wanted and self._narrator.is_short else []
        outline += self._narrator.working_for(wanted)
        self.page = replace(self.page, checked=self._narrator.laid_out(outline, model.title or "Checking the answers"))
        full, more = self._solved.full, self._narrator.roundings  # the full page takes these verdicts, step by step
        self._solved = replace(self._solved, full=lambda: (view := full())._replace(outline=(*view.outline, *more)))

    @property
    def wrong(self) -> tuple[Finding, ...]:
        return tuple(found for found in self.claims if found.verdict == Mark.WRONG)

    def _finding(self, claim: Claim, index: int) -> Finding:
        truth = Truth(self._premises, self.checked, index)
        found = Finding(claim.question.text, claim.text, mark_claim(claim, truth).value, self.answers[index])
        if found.verdict != Mark.WRONG or claim.question.kind == "full_conditional":
            return found
        wrong = [form for form in forms_of(claim) if not claim.also or mark_claim(form, truth) is Mark.WRONG]
        notes = (
            []
            if len(wrong) > len(claim.also)
            else [f"Of the forms that the claim joins, {_cut(wrong[0].text)} is wrong."]
        )
        notes += notes_on(wrong[0], truth)
        mistakes = Diagnosis(wrong[0], truth, self._retrier).mistakes()
        notes += ["There was not time to try every usual mistake."] * (self._retrier.is_cut_short and not mistakes)
        return replace(found, mistakes=mistakes, note=" ".join(notes) or None)

    def _verdicts(self) -> Iterator[Block]:
        counts = Counter(found.verdict for found in self.claims)
        tallies = [f"{counts[mark]:,} {'is' if counts[mark] == 1 else 'are'} {mark}" for mark in Mark if counts[mark]]
        total = len(self.claims)
        every = {1: "The claim is ", 2: "Both claims are "}.get(total, f"All {total:,} claims are ")
        summary = (f"Of {total:,} claims, ", *listing(tallies)) if len(counts) > 1 else (every, *counts)
        gloss = " Rounded means right to every digit that is written." if counts[Mark.ROUNDED] else ""
        yield Heading(("Verdicts",))
        yield Paragraph((*summary, ".", gloss))
        rows = (
            (
                (str(number),),
                _without_article(self._narrator.sought(claim.question)),
                (_cut(found.claimed),),
                (found.verdict,),
            )
            for number, (found, claim) in enumerate(zip(self.claims, self.model.claims, strict=True), start=1)
        )
        yield Table((("Claim",), ("Question",), ("Claimed",), ("Verdict",)), tuple(rows))

    def _correction(self, found: Finding, claim: Claim) -> Text:
        """The right answer in a sentence, to at least as many digits as the claim has; nothing if it is long."""
        answer, digits = found.correct.record, min(Numerals(claim.text).digits, limits.DIGITS)
        if answer.decimal is not None and digits > self._solved.sheet.digits:
            alone = replace(self.model, questions=(claim.question,))
            with suppress(Unsupported):
                finer = Solution(alone, steps="none", digits=digits, working="full").answers[0].record
                answer = replace(answer, decimal=finer.decimal)
        return self._narrator.answered(claim.question, answer, digits)

    def _explanation(self, found: Finding) -> Iterator[str | Expr]:
        if found.verdict == Mark.UNDECIDED:
            yield " The claim could be neither proved nor disproved. Try another form of it, or a decimal."
        if found.note:
            yield f" {found.note}"
        for index, mistake in enumerate(found.mistakes):
            yield f" {'Or else' if index else 'Likely mistake'}: {mistake.name}. "
            yield from self._narrator.board.text((*mistake.detail, " ") if mistake.detail else ())
            yield mistake.advice

    def _extras(self) -> Mapping[str, Any]:
        return {"claims": [_finding_json(found) for found in self.claims]}


def _without_article(text: Text) -> Text:
    return (text[0].removeprefix("the "), *text[1:]) if isinstance(text[0], str) else text


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_CLAIM else text[:_LONGEST_CLAIM] + "..."


def _finding_json(found: Finding) -> dict[str, Any]:
    return {
        "ask": found.question,
        "claimed": found.claimed,
        "verdict": found.verdict,
        "correct": value_json(found.correct.record),
        "mistake": found.mistake,
        "note": found.note,
    }


def check(
    model: str | Path,
    *,
    steps: Steps = "auto",
    digits: int | None = None,
    working: Level = "short",
    numbers: Numbers = "auto",
    encoding: str = "utf-8",
) -> Report:
    """Marks the `claim` lines of a model, given as text or as the `Path` of a file.

    >>> report = check('''
    ...     h ~ Uniform(0, 1)
    ...     y ~ Bernoulli(h)
    ...     observe y = [1, 1, 0]
    ...     claim P(h > 1/2) = 69%
    ...     claim evidence() = 12
    ... ''')
    >>> report.claims
    (<P(h > 1/2) = 69%: rounded>, <evidence() = 12: wrong (the reciprocal)>)
    >>> report.wrong[0].correct.exact
    1/12
    """
    return Report(read_model(model, encoding), steps=steps, digits=digits, working=working, numbers=numbers)
