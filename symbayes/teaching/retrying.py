"""Solves mistaken versions of a model, in no more time than a diagnosis is worth."""

from collections.abc import Callable
from contextlib import suppress
from time import thread_time

from symbayes import limits
from symbayes.budget import check_time
from symbayes.errors import CheckFailed, InputError
from symbayes.marking.marks import Mark
from symbayes.marking.numbers import attempted
from symbayes.marking.truth import Truth
from symbayes.model.model import Model, Question
from symbayes.solver.time_limit import time_limit

Trial = Callable[[], Mark]
"""Makes one mistake in one way, and marks the claim against what comes out."""

_LEAST_SECONDS, _TRIALS = 1.0, 4
_SECONDS_TO_MARK = 0.2


class Retrier:
    """Runs the trials for all the claims about one model, which took `seconds` to solve.

    A trial writes no page, so it has just as long, or a second if that is more. A claim has the time of four trials.
    """

    def __init__(self, seconds: float) -> None:
        self._each = max(_LEAST_SECONDS, seconds)
        self._left = min(limits.DIAGNOSIS_SECONDS, (limits.SOLVE_SECONDS - seconds) / 2)
        self._solved: dict[tuple[Model, Question], Truth | None] = {}
        self.begin_claim()

    def begin_claim(self) -> None:
        self._left_for_claim = min(self._left, _TRIALS * self._each)
        self.is_cut_short = False

    def solve(self, model: Model, question: Question) -> Truth:
        """Raises an `InputError` if the model has no answer, or there is no time to find it."""
        key = model, question
        if key not in self._solved:
            if self._left_for_claim <= 0:
                self.is_cut_short = True
                raise InputError("There is no time left for another model.")
            try:
                self._solved[key] = Truth.of(model, question)
            except (InputError, CheckFailed):
                check_time()  # a model that ran out of time may get more in a later trial
                self._solved[key] = None
        if (found := self._solved[key]) is None:
            raise InputError("The mistaken model has no answer.")
        return found

    def marked(self, trial: Trial) -> Mark:
        """Once the time is spent, only a trial that needs no further model can pass."""
        start, seconds = thread_time(), max(_SECONDS_TO_MARK, min(self._each, self._left_for_claim))
        mark = Mark.WRONG
        with time_limit(seconds), suppress(InputError, CheckFailed):
            mark = attempted(trial)
        spent = thread_time() - start
        self.is_cut_short |= spent > seconds and not mark.passes
        self._left, self._left_for_claim = self._left - spent, self._left_for_claim - spent
        return mark
