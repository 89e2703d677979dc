"""The time that one solution takes: a limit, so that no model runs for ever, and none lost to collecting garbage."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import thread_time

from symbayes.errors import LimitExceeded

RARE_COLLECTIONS = (600_000, 50, 100)
_allowance: ContextVar[tuple[float, float] | None] = ContextVar("allowance", default=None)


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Processor time, so a busy machine does not turn an answer into a refusal."""
    token = _allowance.set((thread_time() + seconds, seconds))
    try:
        yield
    finally:
        _allowance.reset(token)


def check_time() -> None:
    """Called from each loop whose length the size of the input does not bound."""
    allowance = _allowance.get()
    if allowance is not None and thread_time() > allowance[0]:
        advice = "Try fewer digits or a simpler model. A sampler such as PyMC or Stan can approximate it."
        raise LimitExceeded(f"This needs more than the limit of {allowance[1]:.0f} seconds of work. {advice}")


@contextmanager
def rare_collections() -> Iterator[None]:
    """Working builds many small objects and keeps them, so Python's frequent search for cycles is time lost."""
    usual = gc.get_threshold()
    is_frequent = 0 < usual[0] < RARE_COLLECTIONS[0]
    if is_frequent:
        gc.set_threshold(*RARE_COLLECTIONS)
    try:
        yield
    finally:
        if is_frequent:
            gc.set_threshold(*usual)
