"""Sets the time that a piece of solving may take."""

from collections.abc import Iterator
from contextlib import contextmanager
from time import thread_time

from symbayes import limits
from symbayes.budget import allowance


@contextmanager
def time_limit(seconds: float, is_shared: bool = False) -> Iterator[None]:
    """Limits this thread's processor time, so neither a busy machine nor waiting turns an answer into a refusal.

    A limit that `is_shared` gives way to one that is already running, as each part of a model does to the whole's.
    """
    token = allowance.set((is_shared and allowance.get()) or (thread_time() + seconds, seconds))
    try:
        yield
    finally:
        allowance.reset(token)


def seconds_for(digits: int) -> float:
    """The time that solving a whole model may take."""
    return limits.SOLVE_SECONDS * max(1, digits / 50)
