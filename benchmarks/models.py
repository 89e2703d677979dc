"""Whole models against the coin, and P(A > B) against `sympy.stats`."""

import subprocess
import sys
from pathlib import Path
from statistics import median

import sympy
import sympy.stats

from benchmarks.harness import SYMBAYES, Comparison, best_time, process_time

MODELS = sorted((Path(__file__).parents[1] / "tests" / "solver" / "models").glob("*.bayes"))
COIN = "`symbayes coin HHT`"

# Timed in a new process, so that nothing is remembered from an earlier run of the same problem.
FIRST_SOLUTION = """
import sys, time, symbayes as sb
sb.derive("a ~ Beta(2, 3)\\nb ~ Beta(3, 1)\\nask P(a > b)")
start = time.perf_counter()
sb.derive(sys.argv[1])
print(time.perf_counter() - start)
"""


def solving_time(model):
    command = [sys.executable, "-c", FIRST_SOLUTION, model]
    return min(float(subprocess.check_output(command)) for _ in range(3))


def sympy_stats():
    a, b = sympy.stats.Beta("a", 4, 8), sympy.stats.Beta("b", 6, 5)
    return sympy.stats.P(a > b)


def ab_test(visitors):
    return f"""
        a ~ Beta(1, 1)
        b ~ Beta(1, 1)
        ya ~ Binomial({visitors}, a)
        yb ~ Binomial({visitors}, b)
        observe ya = {visitors * 120 // 1000}
        observe yb = {visitors * 121 // 1000}
        ask P(b > a)
    """


def comparisons():
    coin = process_time(SYMBAYES, "coin", "HHT", repeats=7)
    times = {path.stem: process_time(SYMBAYES, "derive", str(path)) for path in MODELS}
    slowest = max(times, key=times.get)
    yield Comparison(f"`derive`, the median of {len(times)} models", COIN, median(times.values()), coin, 1 / 1.5)
    yield Comparison(f"`derive`, the slowest ({slowest})", COIN, times[slowest], coin, 1 / 5)
    ours = solving_time("a ~ Beta(4, 8)\nb ~ Beta(6, 5)\nask P(a > b)")
    yield Comparison("P(A > B) on Beta(4, 8) and Beta(6, 5)", "`sympy.stats`", ours, best_time(sympy_stats, 1), 100)
    small, large = solving_time(ab_test(10**5)), solving_time(ab_test(10**6))
    yield Comparison("A/B test, 10⁶ visitors a side", "the same with 10⁵", large, small, 1 / 10)
