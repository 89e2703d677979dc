"""Spares long derivations most of the garbage collector's work."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_RARELY = 600_000


@contextmanager
def collecting_rarely() -> Iterator[None]:
    """Steps are many small objects that stay alive, so looking for cycles among them can double a call's time.

    Only the call that raised the threshold puts it back, so calls may nest, or overlap in threads.
    """
    usual = gc.get_threshold()
    raises = 0 < usual[0] < _RARELY
    if raises:
        gc.set_threshold(_RARELY, *usual[1:])
    try:
        yield
    finally:
        if raises:
            gc.set_threshold(*usual)
