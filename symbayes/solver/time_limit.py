"""Sets the time that a piece of work may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import thread_time

from symbayes import limits
from symbayes.budget import allowance


def seconds_for(digits: int) -> float:
    """The time for one model: to solve it, check it and render it."""
    return limits.SOLVE_SECONDS * max(1, digits / 50)


@contextmanager
def time_limit(seconds: float, spent: float = 0) -> Iterator[None]:
    """Limits this thread's processor time, so neither a busy machine nor waiting turns an answer into a refusal.

    Earlier work may have `spent` some of it. A limit that is already running is never extended.
    """
    own = thread_time() + seconds - spent, seconds
    token = allowance.set(min(own, allowance.get() or own))
    try:
        yield
    finally:
        allowance.reset(token)
