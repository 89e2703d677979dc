"""The `symbayes` command."""

import atexit
import gc
import signal
import sys


def main() -> None:
    # This process builds many small objects and keeps them, so looking for cycles often, or on exit, is time lost.
    gc.set_threshold(600_000, 50, 100)
    atexit.register(gc.freeze)
    try:
        from symbayes.cli.app import run
    except KeyboardInterrupt:
        sys.exit(128 + signal.SIGINT)
    run()
