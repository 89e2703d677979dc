"""A class set of 200 Beta-binomial variants, with sheets and keys in LaTeX, against one small derivation."""

from collections.abc import Iterator
from tempfile import TemporaryDirectory

from benchmarks.harness import SYMBAYES, Comparison, process_time


def _class_set() -> float:
    with TemporaryDirectory() as folder:
        return process_time(SYMBAYES, "exercises", "coin", "--variants", "200", "--out", folder, repeats=1)


def comparisons() -> Iterator[Comparison]:
    ours = min(_class_set() for _ in range(3))
    one = process_time(SYMBAYES, "coin", "HHT")
    yield Comparison("`symbayes exercises coin --variants 200`", "`symbayes coin HHT`", ours, one, goal=1 / 15)
