"""Counts files in processes on this machine. They talk through pipes that they inherit, and open no port."""

import multiprocessing
import os
import signal
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from multiprocessing.connection import Connection
from threading import Thread
from typing import Any

from symbayes.naive_bayes.tabular.parts import RowRange

_MOST_DEATHS = 3


class Workers:
    """A pool that is started again if one of its processes dies."""

    def __init__(self) -> None:
        self._context = multiprocessing.get_context("spawn")  # A fork would copy locks that Arrow's threads hold.
        self._watched, self._lifeline = self._context.Pipe(duplex=False)
        self._pool = self._started()

    def _started(self) -> ProcessPoolExecutor:
        return ProcessPoolExecutor(mp_context=self._context, initializer=_follow_parent, initargs=(self._watched,))

    def map(self, function: Callable[[RowRange], Any], parts: Sequence[RowRange]) -> Iterator[Any]:
        """The results in order. Raises BrokenProcessPool if workers keep dying before the next one is done."""
        waiting, deaths = deque(parts), 0
        while waiting:
            try:
                with _deferring_interrupts():
                    results = self._pool.map(function, list(waiting))
                for result in results:
                    waiting.popleft()
                    deaths = 0
                    yield result
            except BrokenProcessPool:
                if (deaths := deaths + 1) == _MOST_DEATHS:
                    raise
                self._pool.shutdown()
                self._pool = self._started()

    def close(self) -> None:
        """Stops the workers at once, even in the middle of a file."""
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)
        self._watched.close()


@contextmanager
def _deferring_interrupts() -> Iterator[None]:
    """A worker that starts meanwhile inherits the block, so Ctrl-C cannot catch it in the middle of its imports."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
    try:
        yield
    finally:
        if before is not None:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _follow_parent(watched: Connection) -> None:
    """Makes a worker leave Ctrl-C to its parent, and end when the parent closes the pipe or dies."""

    def wait() -> None:
        try:
            watched.poll(None)
        finally:
            os._exit(0)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    Thread(target=wait, daemon=True).start()
