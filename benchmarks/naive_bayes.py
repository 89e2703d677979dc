"""`symbayes nb` on files, beside pandas and scikit-learn. Times are of whole processes unless they say otherwise."""

import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB

from benchmarks.harness import SYMBAYES, Comparison, best_time, process_time, time_and_memory
from symbayes import NaiveBayes

GOLF = str(Path(__file__).parents[1] / "derivations" / "golf.csv")

CATEGORICAL_PEER = """
import sys, pandas
from sklearn.naive_bayes import CategoricalNB
from sklearn.preprocessing import OrdinalEncoder
table = pandas.read_csv(sys.argv[1])
CategoricalNB().fit(OrdinalEncoder().fit_transform(table.drop(columns="y")), table["y"])
"""

WORDS_PEER = """
import sys
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.naive_bayes import MultinomialNB
labels, texts = zip(*(line.split("\\t", 1) for line in open(sys.argv[1], encoding="utf-8")))
MultinomialNB().fit(CountVectorizer(token_pattern=r"\\w+").fit_transform(texts), labels)
"""


@dataclass(frozen=True)
class Memory:
    """A row of the table, in megabytes and with no peer."""

    work: str
    ours: float
    goal: int

    def row(self) -> str:
        verdict = "met" if self.ours < self.goal else "**missed**"
        return f"| {self.work} | {self.ours:.0f} MB | | | | under {self.goal} MB, {verdict} |"


def write_labels(path: Path, rows: int) -> None:
    """Ten columns of eight labels, and a class. A block of 100,000 random rows repeats."""
    codes = np.random.default_rng(0).integers(0, 8, (100_000, 11)).tolist()
    block = "".join(",".join(f"label{code}" for code in row[:10]) + f",{'ABC'[row[10] % 3]}\n" for row in codes)
    with path.open("w", encoding="utf-8") as file:
        file.write(",".join(f"x{column}" for column in range(10)) + ",y\n")
        file.writelines([block] * (rows // len(codes)))


def write_messages(path: Path, rows: int) -> None:
    """Text messages of 16 words from a Zipf vocabulary; one in twelve has a character outside ASCII."""
    words = (np.random.default_rng(0).zipf(1.25, (rows, 16)) % 30_000).tolist()
    with path.open("w", encoding="utf-8") as file:
        for number, row in enumerate(words):
            text = " ".join(f"w{word:x}y" for word in row).capitalize() + (", £5!" if number % 12 == 0 else "...")
            file.write(f"{'ham' if number % 7 else 'spam'}\t{text}\n")


def comparisons() -> Iterator[Comparison | Memory]:
    explain = [SYMBAYES, "nb", "explain", GOLF, "--target", "Play", "--row", "15"]
    baseline = process_time(sys.executable, "-c", "import sympy", repeats=5)
    yield Comparison("`nb explain` on golf.csv", "`import sympy`", process_time(*explain, repeats=5), baseline, 1 / 3.5)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table")
        write_labels(path, 10**6)
        yield Comparison(
            "`nb fit`, CSV of 10⁶ rows × 10 text columns",
            "pandas + OrdinalEncoder + CategoricalNB",
            process_time(SYMBAYES, "nb", "fit", str(path), "--target", "y"),
            process_time(sys.executable, "-c", CATEGORICAL_PEER, str(path), repeats=2),
            4,
        )
        for rows in (5_574, 200_000):
            write_messages(path, rows)
            yield _words_in_process(path, rows)
            yield Comparison(
                f"`nb fit`, {rows:,} generated text messages",
                "CountVectorizer + MultinomialNB",
                process_time(SYMBAYES, "nb", "fit", str(path), "--no-header", "--target", "1", "--kind", "2=words"),
                process_time(sys.executable, "-c", WORDS_PEER, str(path)),
                2,
            )
        yield _peak_memory(path)


def _words_in_process(path: Path, rows: int) -> Comparison:
    def peer() -> None:
        labels, texts = zip(*(line.split("\t", 1) for line in path.read_text("utf-8").splitlines()), strict=True)
        MultinomialNB().fit(CountVectorizer(token_pattern=r"\w+").fit_transform(texts), labels)

    return Comparison(
        f"`NaiveBayes.fit` from a file of {rows:,} generated text messages, in-process",
        "CountVectorizer + MultinomialNB",
        best_time(lambda: NaiveBayes(kinds={"2": "words"}).fit(path, "1", header=False)),
        best_time(peer),
        2,
    )


def _peak_memory(path: Path) -> Memory:
    write_labels(path, 10**7)
    _, peak = time_and_memory(SYMBAYES, "nb", "fit", str(path), "--target", "y")
    return Memory("`nb fit`, CSV of 10⁷ rows × 10 text columns: peak memory", peak, 500)
