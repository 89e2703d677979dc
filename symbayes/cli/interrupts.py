"""Lets Ctrl-C stop a computation that Python cannot interrupt."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def stopping_at_once() -> Iterator[None]:
    """Ctrl-C ends the process with no cleaning up, so write no file in this block.

    Python would wait for FLINT to return, and one call of it can take minutes.
    """
    usual = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, signal.SIG_DFL if callable(usual) else usual)  # a background job ignores it
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
