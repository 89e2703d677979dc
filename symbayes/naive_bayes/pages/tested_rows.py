"""What a test's page says of its rows: which they were, and which were misclassified."""

from collections.abc import Iterator

from symbayes.naive_bayes.pages.introductions import model_introduction
from symbayes.naive_bayes.tabular.evaluation import Results
from symbayes.steps.outline import Block, Heading, Paragraph, Table

_MOST_MISTAKES = 40


def results_introduction(results: Results) -> Iterator[Block]:
    yield from model_introduction(results.model)
    yield Paragraph((" ".join([f"It is tested on {results.method}.", *results.notices.sentences()]),))


def misclassified_rows(results: Results) -> Iterator[Block]:
    yield Heading(("Misclassified rows",))
    shown = results.mistakes[:_MOST_MISTAKES]
    if len(shown) < results.mistaken or not shown:
        yield Paragraph((f"These are the first {len(shown)} of {results.mistaken:,}." if shown else "There are none.",))
    if shown:
        several = len({mistake.table for mistake in shown}) > 1
        rows = tuple(
            ((f"{table}, " * several + f"{results.unit} {line}",), (true,), (predicted or "(none)",))
            for table, line, true, predicted in shown
        )
        yield Table((("Place",), ("True class",), ("Predicted",)), rows)
