"""Counts files on workers, here or in a Dask cluster. Counts merge exactly, so the model is that of one process."""

import os
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, closing, contextmanager
from copy import copy
from dataclasses import replace
from functools import partial
from typing import Any

from symbayes.errors import InputError, MissingTool, SymbayesError
from symbayes.naive_bayes.tabular.fitting import Mapper
from symbayes.naive_bayes.tabular.parts import Progress, RowRange

LOCAL = "local"
_CONNECT_SECONDS = 10
_WORKER_SECONDS = 120


@contextmanager
def file_mapper(scheduler: str | None, progress: Progress) -> Iterator[Mapper]:
    """A `map` that runs here, in `local` worker processes, or on the Dask scheduler at an address."""
    if scheduler is None:
        yield map
    elif scheduler == LOCAL:
        from symbayes.naive_bayes.processes import Workers

        with closing(Workers()) as workers:
            yield partial(_map, workers.map, progress)
    else:
        with _client(scheduler) as client:
            yield partial(_map, partial(_on_cluster, client), progress)


@contextmanager
def _client(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise MissingTool("--scheduler with an address needs Dask: pip install 'symbayes[dask]'") from None
    with ExitStack() as stack:
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
            client.wait_for_workers(1, _WORKER_SECONDS)
        except (OSError, ValueError) as error:
            raise InputError(
                f"Cannot use a Dask scheduler at {address} ({error}). Give the address that `dask scheduler` "
                f"prints, such as tcp://127.0.0.1:8786, and start its workers; or use --scheduler {LOCAL}."
            ) from None
        yield client


def _on_cluster(client: Any, function: Callable[[RowRange], Any], parts: Sequence[RowRange]) -> Iterator[Any]:
    from distributed import KilledWorker

    pending = deque(client.map(function, parts, pure=False))
    try:
        while pending:
            yield pending.popleft().result()
    except KilledWorker:
        raise BrokenExecutor from None
    except CancelledError:
        raise InputError("The Dask scheduler went away before the files were counted. Run this again.") from None


def _map(
    elsewhere: Mapper, progress: Progress, function: Callable[[RowRange], Any], parts: Sequence[RowRange]
) -> Iterator[Any]:
    results = iter(elsewhere(partial(_attempt, function), list(map(_portable, parts))))
    for done, part in enumerate(parts, 1):
        try:
            result = next(results)
        except BrokenExecutor:
            raise InputError(
                f"Several workers died while reading {part.source.data}. Give them more memory, or split the file."
            ) from None
        if isinstance(result, SymbayesError):
            raise result
        progress(f"{len(parts):,} files", done / len(parts))
        yield result


def _attempt(function: Callable[[RowRange], Any], part: RowRange) -> Any:
    """Calls `function`, and returns any error of ours. A worker would log a raised one as its own failure."""
    try:
        return function(part)
    except SymbayesError as error:
        return error


def _portable(part: RowRange) -> RowRange:
    """The partition with a path that does not depend on this process's working directory or streams."""
    path = str(part.source.data)
    real = os.path.realpath(path)
    if path == "-" or (os.path.exists(path) and not os.path.isfile(real)):
        raise InputError("Workers cannot read standard input or a pipe. Save it as a file, or leave out --scheduler.")
    source = copy(part.source)
    source.data = real
    return replace(part, source=source)
