"""An input past each limit, at any size.

`python -m tests.past_limits [NAME...]` prints the processor time of each refusal, just past its limit and far past it.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import pytest

from symbayes import limits

resource = pytest.importorskip("resource")

MEMORY, PROCESSOR_SECONDS = 1024**3, 8
REFUSE_NOTHING = {"DIAGNOSIS_SECONDS", "TIE_BITS", "FRACTION_BITS", "TIED_PATHS"}
COIN = "h ~ Beta(1, 1)\ny ~ Bernoulli(h)\n"
DERIVE, EXERCISES = "derive input.bayes", "exercises input.bayes --out sheets"
FIT, VERIFY = "nb fit input.csv --target class", "verify input.json"


class Case(NamedTuple):
    """`line` is a command, or Python after `>>>`, with {n} for the size. `content` gives the file that it names: its
    text, or its length if any bytes will do. The message must hold `words`, or else "limit of" its value.

    A limit on work is met only by doing the work, so it is `lowered` to keep the test short.
    """

    line: str
    content: Callable[[int], str | int] | None = None
    words: str = ""
    far: int = 10
    lowered: int | None = None
    status: int = 2


def table(cells, classes=2):
    return "x,class\n" + "".join(f"{cell},c{row % classes}\n" for row, cell in enumerate(cells))


def twice(labels):
    return (f"v{k // 2}" for k in range(2 * labels))


def doubling(levels):
    return "x0 = h\n" + "".join(f"x{k + 1} = x{k} + h x{k}\n" for k in range(levels)) + f"ask mean(x{levels})"


def weights(count):
    return f"Table({', '.join(f'{k}: 1' for k in range(count))})"


def many_parents(count):
    variables = "".join(f"variable x{k} {{ type discrete [2] {{ a, b }}; }}\n" for k in range(count))
    return variables + f"probability (x0 | {', '.join(f'x{k}' for k in range(1, count))}) {{ default 0.5, 0.5; }}"


def all_linked(count):
    pairs = [(j, k) for k in range(count) for j in range(k)]
    links = "".join(f"y{j}_{k} ~ Bernoulli((1 + x[{j}] + x[{k}])/4)\nobserve y{j}_{k} = 1\n" for j, k in pairs)
    return f"x[i] ~ Bernoulli(1/2) for i in 0..{count - 1}\n{links}ask mean(x[0])"


def saved(second_step):
    data = json.loads((Path(__file__).parent / "checker" / "format_1" / "coin.json").read_text())
    data["steps"][1]["after"] = second_step
    return json.dumps(data)


# Each key is a constant of `limits`, and then which way of passing it this is.
PAST_A_LIMIT = {
    "DIGITS": Case("coin HHT --digits {n}", far=10**9),
    "DIGITS in Python": Case(">>> sb.coin('HHT', digits={n})", far=10**9),
    "NUMBER_DIGITS typed": Case(DERIVE, lambda n: f"h ~ Beta({'7' * n}, 1)", far=1000),
    "NUMBER_DIGITS in an exponent": Case("coin HHT --prior Beta(1e{n},1)", far=10**9),
    "NUMBER_DIGITS in a power": Case("coin HHT --prior Beta(10^{n},1)", far=10**9),
    "NUMBER_DIGITS in a tower": Case("coin HHT --prior Beta(9^9^9^{n},1)", far=10**9),
    "NUMBER_DIGITS in a factorial": Case("coin HHT --prior Beta({n}!,1)", far=10**9),
    "MODEL_CHARACTERS": Case(DERIVE, lambda n: "#" * n),
    "MODEL_CHARACTERS unread": Case(DERIVE, lambda n: 100 * n),
    "MODEL_PARTS": Case(DERIVE, lambda n: COIN + "ask mean(" + "h + " * (n // 2) + "h)"),
    "MODEL_PARTS defined": Case(DERIVE, lambda n: COIN + doubling(n // 2500), far=100),
    "INDEXED_ITEMS": Case(DERIVE, lambda n: COIN + f"z[i] ~ Bernoulli(h) for i in 1..{n}"),
    "INDEXED_PARTS": Case(
        DERIVE, lambda n: COIN + f"z[i] ~ Point({'h + ' * (n // 50_000)}i) for i in 1..50000", far=100
    ),
    "LISTED_VALUES": Case(DERIVE, lambda n: COIN + "observe y = [" + "1," * (n - 1) + "0]", far=9),
    "LISTED_VALUES in a column": Case(
        ">>> sb.derive(" + repr(COIN + 'observe y = column("input.csv", "x")') + ")", lambda n: table(range(n))
    ),
    "NETWORK_CELLS": Case(">>> sb.derive('network \"input.bif\"')", lambda n: many_parents(n.bit_length()), far=10**6),
    "TABLE_CELLS": Case(DERIVE, lambda n: all_linked(n.bit_length()), far=10**6),
    "NESTING": Case(DERIVE, lambda n: COIN + "ask mean(" + "exp(" * n + "h" + ")" * (n + 1), far=300),
    "NESTING of distributions": Case(
        DERIVE,
        lambda n: "h ~ " + "Mixture(" * (n // 4 + 1) + "Point(1)" + ": 1)" * (n // 4 + 1),
        "limit of 25 levels",
        far=300,
    ),
    "SYMBOLS": Case(DERIVE, lambda n: "".join(f"assume s{k} > 0\n" for k in range(n)) + COIN, far=90),
    "LISTED_CASES": Case(DERIVE, lambda n: f"n ~ {weights(n)}", far=1),
    "CASES": Case(DERIVE, lambda n: f"n ~ Mixture({', '.join(['Point(1): 1'] * n)})", far=2),
    "CASES in a histogram": Case(DERIVE, lambda n: f"h ~ Histogram({list(range(n + 1))}, {[1] * n})", far=90),
    "CASES linked": Case(
        DERIVE,
        lambda n: (
            f"a ~ {weights(int(n**0.5) + 1)}\nb ~ {weights(int(n**0.5) + 1)}\n"
            "y ~ Histogram([0, a + b + 2], [1])\nobserve y > 1"
        ),
        far=100,
    ),
    "SHOWN_UPDATES": Case("coin --file input.txt --steps all", lambda n: "H" * n, far=1000),
    "SHOWN_UPDATES in a model": Case(f"{DERIVE} --steps all", lambda n: f"{COIN}observe y = {[1] * n}", far=49),
    "SIMULATED_TOSSES": Case("simulate --tosses {n}", far=10**9),
    "EXPANDED_DEGREE": Case(
        ">>> sb.coin(heads={n}, tails=0).posterior.polynomial", words="limit of degree 50,000", far=10**9
    ),
    "SOLVE_SECONDS": Case(
        f"{DERIVE} --digits 50",
        lambda n: (
            "m ~ StudentT(3)\ny ~ Normal(m, sd=1)\nobserve y = 2\n"
            + "".join(f"ask hdi(m, 0.{k})\n" for k in range(11, 99))
        ),
        lowered=1,
    ),
    "POLYNOMIAL_DEGREE": Case(
        DERIVE, lambda n: f"assume a > 0\nh ~ Density((1 + h^2)^{n // 2 + 1}, 0, 1)\nask mean(a h)"
    ),
    "SUM_TERMS": Case(DERIVE, lambda n: "k ~ Poisson(10^15)\nask mean(sqrt(k))"),
    "SUM_TERMS in an hdi": Case(DERIVE, lambda n: "k ~ Poisson(10^12)\nask hdi(k, 0.9)", "limit of 200,000."),
    "EXTRA_BITS": Case(DERIVE, lambda n: f"{COIN}ask mean(1/(exp(exp(-{n})) - 1))"),
    # A row is measured where a block of the file ends, so one that is only just too long may pass.
    "ROW_CHARACTERS": Case(FIT, lambda n: table(["a" * (n * 3 // 2), "b"])),
    "CELL_DIGITS": Case(FIT, lambda n: table([f"1e{n}", "2.5", "3.5", "4.5"]), far=10**6),
    "CELL_DIGITS typed": Case(FIT, lambda n: table(["7" * n, "2.5", "3.5", "4.5"]), far=10**4),
    "LABELS": Case(FIT, lambda n: table(twice(n))),
    "NGRAMS": Case(FIT + " --ngrams {n}", lambda n: table("ab")),
    "QUANTILES": Case(FIT + " --cut x=quantiles:{n}", lambda n: table("12")),
    "BETA_SHAPE": Case(FIT + " --interval 0.9 --alpha {n}", lambda n: table("ab")),
    "CLASSES": Case(FIT, lambda n: table("a" * 2 * n, n), far=1000),
    "COUNTED_CELLS": Case(FIT, lambda n: table(twice(n // 1000 + 1), 1000), far=9),
    "DENSE_TABLE_CELLS": Case(
        ">>> from symbayes.sklearn import CategoricalNB as C; C().fit([[0], [{n} // 2]], [0, 1]).category_count_",
        far=10**9,
    ),
    "VARIANTS": Case("exercises coin --variants {n} --out sheets", far=10**9),
    "VARIED_RANGE": Case(EXERCISES, lambda n: f"vary n in 1..{n}\n{COIN}ask mean(h)", far=10**9),
    "REDRAWS": Case(EXERCISES, lambda n: f"vary n in 1..{2 * n}\n{COIN}observe y = 1", "limit on redraws", far=10**9),
    "SHEET_ROWS": Case("exercises input.csv --target class --out sheets", lambda n: table("a" * n), far=10**4),
    "COQ_DEGREE": Case("coin --heads {n} --tails 0 -f coq", far=10**9),
    "COQ_DEGREE_SUM": Case("coin --file input.txt --steps all -f coq", lambda n: "H" * (n // 50), far=180),
    "COQ_PRIOR_DEGREE": Case("coin H --prior 1+h^{n} -f coq"),
    "COQ_NUMBER_DIGITS": Case("coin H --prior 1+10^{n}*h -f coq", far=9),
    "COQ_DIGITS": Case(">>> sb.coin('H' * ({n} // 1000), prior='1 + 10^900 h', steps='all').save('out.v')"),
    "SAVED_BYTES": Case(VERIFY, lambda n: n),
    "SAVED_BYTES with no end": Case("verify /dev/zero"),
    "SAVED_EXPRESSION_LENGTH": Case(VERIFY, lambda n: saved("h" * n)),
    "SAVED_EXPRESSION_DEPTH": Case(VERIFY, lambda n: saved("(" * n + "1" + ")" * n), far=10**4),
    "MOST_VERIFY_SECONDS": Case(VERIFY + " --seconds {n}", lambda n: saved("1"), far=10**9),
    "VERIFY_SECONDS": Case(
        VERIFY,
        lambda n: saved("Sum(Sum(Sum(log(i + k + m), (i, 1, 290)), (k, 1, 290)), (m, 1, 290))"),
        "limit of 1 seconds. If you trust the file, allow more with --seconds",
        lowered=1,
        status=1,
    ),
    "VERIFY_MEGABYTES": Case(
        f"{VERIFY} --seconds 600", lambda n: saved("(h + 10**9000)**1999 + 1"), "limit of 150 MB", lowered=150, status=1
    ),
}

_COMMAND = "from symbayes.cli import main\nmain()"
_PYTHON = "import symbayes as sb\ntry: {}\nexcept sb.LimitExceeded as error: print(error, file=sys.stderr); sys.exit(2)"


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (PROCESSOR_SECONDS, PROCESSOR_SECONDS))
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))


def run(name, size, folder):
    case = PAST_A_LIMIT[name]
    if case.content:
        path, content = Path(folder, re.search(r"input\.\w+", case.line)[0]), case.content(size)
        path.write_text(content if isinstance(content, str) else "")
        if isinstance(content, int):
            os.truncate(path, content)
    program = ["import sys", "from symbayes import limits"]
    program += [f"limits.{name.split()[0]} = {case.lowered}"] if case.lowered else []
    line = case.line.format(n=size)
    is_python = line.startswith(">>> ")
    program.append(_PYTHON.format(line[4:]) if is_python else _COMMAND)
    command = [sys.executable, "-c", "\n".join(program), *([] if is_python else line.split())]
    return subprocess.run(command, cwd=folder, preexec_fn=cap, capture_output=True, text=True)


def _measured(name, size):
    with TemporaryDirectory() as folder:
        before = os.times()
        done = run(name, size, folder)
    seconds = sum(os.times()[2:4]) - sum(before[2:4])
    return f"{size:>10.3g} {seconds:5.2f} s  exit {done.returncode}  {done.stderr[:100]!r}"


if __name__ == "__main__":
    for name, case in PAST_A_LIMIT.items():
        if not case.lowered and name.split()[0] in (sys.argv[1:] or vars(limits)):
            value = getattr(limits, name.split()[0])
            for size in (value + 1, value * case.far):
                print(f"{name:<30}{_measured(name, size)}", flush=True)
