"""Each command as a whole process, at a usual size and at ten times that size."""

import tempfile
from pathlib import Path
from random import Random

from benchmarks.harness import SYMBAYES, Comparison, process_time

BINOMIAL = "y ~ Binomial(40, m)\nobserve y = 11\nask mean(m)\nask interval(m, 0.9)"
HEAVY_TAILS = "m ~ StudentT(2, location=100, scale=7)\ny ~ Normal(m, variance=56)\nobserve y = 140\nask mean(m)"


def items(count, item):
    return ", ".join(map(item, range(count)))


def readings(count, random):
    return f"observe y = [{items(count, lambda _: f'{random.gauss(3, 2):.2f}')}]\n"


def normal(count, random):
    return f"m ~ Normal(0, sd=10)\ny ~ Normal(m, sd=2)\n{readings(count, random)}ask interval(m, 0.95)"


def student(count, random):
    return f"m ~ Normal(0, sd=10)\ny ~ StudentT(3, location=m, scale=2)\n{readings(count, random)}ask mean(m)"


def mixture(count, random):
    parts = items(count, lambda k: f"Beta({random.randint(1, 50)}, {random.randint(1, 50)}): {k % 9 + 1}")
    return f"m ~ Mixture({parts})\n{BINOMIAL}"


def histogram(count, random):
    edges, weights = items(count + 1, lambda k: f"{k}/{count}"), items(count, lambda _: str(random.randint(1, 9)))
    return f"m ~ Histogram([{edges}], [{weights}])\n{BINOMIAL}"


def grid(count, random):
    return f"m ~ Table({items(count, lambda k: f'{k}/{count}: {random.randint(1, 9)}')})\n{BINOMIAL}"


def polynomial(degree, random):
    formula = " + ".join(f"{random.randint(1, 9)} m^{k}" for k in range(degree + 1))
    return f"m ~ Density({formula}, 0, 1)\n{BINOMIAL}"


def table(random, rows=10_000, columns=10, levels=10, classes=3):
    header = [*(f"x{k}" for k in range(columns)), "class"]
    body = (
        [*(f"v{random.randrange(levels)}" for _ in range(columns)), f"c{random.randrange(classes)}"]
        for _ in range(rows)
    )
    return "\n".join(",".join(row) for row in (header, *body))


def messages(vocabulary, random):
    rows = (" ".join(f"w{random.randrange(vocabulary)}" for _ in range(20)) + f",c{k % 2}" for k in range(20_000))
    return "\n".join(("message,class", *rows))


def tosses(count, random):
    return "".join(random.choices("HT", k=count))


def resized(dimension):
    return lambda size, random: table(random, **{dimension: size})


# What grows, the usual size, the command ({file} is its input) and the input's text for a size.
WORK = (
    ("`derive`: normal observations", 1_000, "derive {file}", normal),
    ("`derive`: Student observations, by quadrature", 10, "derive {file}", student),
    ("`derive`: mixture components", 10, "derive {file}", mixture),
    ("`derive`: histogram bins", 20, "derive {file}", histogram),
    ("`derive`: hypotheses", 100, "derive {file}", grid),
    ("`derive`: degree of the prior", 10, "derive {file}", polynomial),
    ("`derive`: digits of an HDI", 50, "derive {file} --digits {size}", lambda *_: "m ~ Beta(3.3, 7)\nask hdi(m, 0.9)"),
    ("`derive`: digits by quadrature", 30, "derive {file} --digits {size}", lambda *_: HEAVY_TAILS),
    *(
        (
            f"`coin --steps all` to `.{suffix}`: tosses",
            50,
            f"coin --file {{file}} --steps all -o {{file}}.{suffix}",
            tosses,
        )
        for suffix in ("tex", "md", "json", "pdf", "html", "docx")
    ),
    ("`coin --plot`: tosses", 1_000, "coin --file {file} --plot {file}.png", tosses),
    ("`nb fit`: rows", 100_000, "nb fit {file} --target class", resized("rows")),
    ("`nb fit`: levels", 100, "nb fit {file} --target class", resized("levels")),
    ("`nb fit`: vocabulary", 10_000, "nb fit {file} --target class --kind message=words", messages),
    ("`nb explain`: columns", 20, "nb explain {file} --target class --row 1", resized("columns")),
    ("`nb explain`: classes", 5, "nb explain {file} --target class --row 1", resized("classes")),
    ("`nb evaluate --folds 5`: rows", 10_000, "nb evaluate {file} --target class --folds 5", resized("rows")),
)


def seconds(command, make_input, size):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "input.csv" if command.startswith("nb") else "input.txt")
        file.write_text(make_input(size, Random(size)))
        return process_time(SYMBAYES, *(word.format(file=file, size=size) for word in command.split()), repeats=2)


def comparisons():
    for work, size, command, make_input in WORK:
        usual, large = (seconds(command, make_input, count) for count in (size, 10 * size))
        yield Comparison(f"{work}, {10 * size:,}", f"the same with {size:,}", large, usual)
