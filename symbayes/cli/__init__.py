"""The `symbayes` command."""

import atexit
import gc


def main() -> None:
    # This process builds many small objects and keeps them, so looking for cycles often, or on exit, is time lost.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    from symbayes.cli.app import run

    run()
