"""Inputs of any size, for `sizes`. Each function takes the size and a `Random`, and gives the text of a file."""

import symbayes as sb

BINOMIAL = "y ~ Binomial(40, m)\nobserve y = 11\nask mean(m)\nask interval(m, 0.9)"


def _items(count, item):
    return ", ".join(map(item, range(count)))


def _readings(count, random):
    return f"observe y = [{_items(count, lambda _: f'{random.gauss(3, 2):.2f}')}]\n"


def nothing(*_):
    return ""


def tosses(count, random):
    return "".join(random.choices("HT", k=count))


def normal(count, random):
    return f"m ~ Normal(0, sd=10)\ny ~ Normal(m, sd=2)\n{_readings(count, random)}ask interval(m, 0.95)"


def student(count, random):
    return f"m ~ Normal(0, sd=10)\ny ~ StudentT(3, location=m, scale=2)\n{_readings(count, random)}ask mean(m)"


def beta_mixture(count, random):
    parts = _items(count, lambda k: f"Beta({random.randint(1, 50)}, {random.randint(1, 50)}): {k % 9 + 1}")
    return f"m ~ Mixture({parts})\n{BINOMIAL}"


def normal_mixture(count, random):
    parts = _items(count, lambda k: f"Normal({k / 10}, sd={random.randint(1, 9)}): {k % 9 + 1}")
    return f"m ~ Mixture({parts})\ny ~ Normal(m, sd=2)\n{_readings(1, random)}ask mean(m)"


def histogram(count, random):
    edges, weights = _items(count + 1, lambda k: f"{k}/{count}"), _items(count, lambda _: str(random.randint(1, 9)))
    return f"m ~ Histogram([{edges}], [{weights}])\n{BINOMIAL}"


def biases(count, random):
    return f"m ~ Table({_items(count, lambda k: f'{k}/{count}: {random.randint(1, 9)}')})\n{BINOMIAL}"


def rates(count, random):
    prior = _items(count, lambda k: f"{(k + 1) / 10}: {random.randint(1, 9)}")
    return f"m ~ Table({prior})\ny ~ Poisson(m)\nobserve y = [3, 1, 4]\nask mean(m)"


def polynomial(degree, random):
    formula = " + ".join(f"{random.randint(1, 9)} m^{k}" for k in range(degree + 1))
    return f"m ~ Density({formula}, 0, 1)\n{BINOMIAL}"


def skewed(_, random):
    return f"m ~ Beta(3.{random.randint(1, 99)}, 7)\nask hdi(m, 0.9)"


def heavy_tails(_, random):
    prior = "m ~ StudentT(2, location=100, scale=7)"
    return f"{prior}\ny ~ Normal(m, variance=56)\nobserve y = {random.randint(130, 150)}\nask mean(m)"


def claims(count, random):
    """Nearly all are wrong, which is the slow case: each mistake is tried."""
    lines = (f"claim P(m > {k + 1}/{count + 1}) = 0.{random.randint(11, 99)}" for k in range(count))
    return "\n".join(("m ~ Beta(2, 5)\ny ~ Binomial(10, m)\nobserve y = 7", *lines))


def table(dimension, numbers=False, **fixed):
    """Tables of labels, or of numbers, in which `dimension` has the size."""

    def text(random, rows=10_000, columns=10, levels=10, classes=3):
        def cell():
            return f"{random.gauss(9, 2):.2f}" if numbers else f"v{random.randrange(levels)}"

        lines = ([*(cell() for _ in range(columns)), f"c{k % classes}"] for k in range(rows))
        return "\n".join(map(",".join, ([*(f"x{k}" for k in range(columns)), "class"], *lines)))

    return lambda size, random: text(random, **{dimension: size}, **fixed)


def messages(vocabulary, random):
    rows = (" ".join(f"w{random.randrange(vocabulary)}" for _ in range(20)) + f",c{k % 2}" for k in range(20_000))
    return "\n".join(("message,class", *rows))


def saved_coin(count, random):
    return sb.coin(tosses(count, random), steps="all").json()


def saved_explanation(columns, random):
    cells = {f"x{k}": random.choices("abcde", k=300) for k in range(columns)}
    model = sb.NaiveBayes().fit(cells | {"class": random.choices("ABC", k=300)}, "class")
    return model.explain(dict.fromkeys(cells, "a")).json()
