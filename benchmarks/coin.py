"""The coin against the loops that people write by hand, and against the cost of starting Python with SymPy."""

import random
import sys
import tempfile
from pathlib import Path

import sympy

import symbayes as sb
from benchmarks.harness import SYMBAYES, Comparison, best_time, process_time

h = sympy.Symbol("h")


def tosses(count):
    return "".join(random.Random(count).choices("HT", k=count))


def notebook_loop(sequence):
    sympy.core.cache.clear_cache()
    f = sympy.Integer(1)
    for toss in sequence:
        likelihood = h if toss == "H" else 1 - h
        f = likelihood * f / sympy.integrate(likelihood * f, (h, 0, 1))
    return f


def polynomial_loop(sequence):
    heads, tails, f = (sympy.Poly(expr, h, domain="QQ") for expr in (h, 1 - h, 1))
    for toss in sequence:
        product = f * (heads if toss == "H" else tails)
        f = product.quo_ground(product.integrate().eval(1))
    return f


def comparisons():
    short, long = tosses(100), tosses(3000)
    sb.coin("HT").latex()
    yield Comparison(
        '100 tosses, `steps="all"`, with LaTeX',
        "notebook loop with `integrate`",
        best_time(lambda: sb.coin(short, steps="all").latex(), 5),
        best_time(lambda: notebook_loop(short), 2),
        30,
    )
    yield Comparison(
        '3,000 tosses, `steps="all"`',
        "`sympy.Poly` loop on python-flint",
        best_time(lambda: sb.coin(long, steps="all"), 5),
        best_time(lambda: polynomial_loop(long), 2),
        5,
    )
    plain = process_time(SYMBAYES, "coin", "HHT", repeats=7)
    start = process_time(sys.executable, "-c", "import sympy", repeats=7)
    yield Comparison("`symbayes coin HHT`", '`python -c "import sympy"`', plain, start, 1 / 2.5)
    counts = process_time(SYMBAYES, "coin", "--heads", "600000000", "--tails", "400000000")
    yield Comparison("10⁹ tosses as counts", "`symbayes coin HHT`", counts, plain, 1 / 2)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "tosses.txt")
        path.write_text("\n".join(tosses(10**7)))
        from_file = process_time(SYMBAYES, "coin", "--file", str(path))
    yield Comparison("10⁷ tosses from a file", "`symbayes coin HHT`", from_file, plain, 1 / 5)
