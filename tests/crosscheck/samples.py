"""Crosschecks all that a page's examples derive, in the current folder: `python -m tests.crosscheck.samples PAGE`."""

import json
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

from symbayes.api.document import Document
from symbayes.checker.naive_bayes.measures import RawResults
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.confusion import Confusion
from symbayes.saved.second_opinion import crosscheck
from symbayes.steps.nodes import Named
from symbayes.steps.step import Rule
from symbayes.verdicts import is_by_elimination
from tests.docs.examples import run_examples


def is_beyond_the_crosscheck(derivation):
    """It has no method for a hierarchy or a full conditional. Their own tests compare them with mpmath and SciPy."""
    return any(
        step.rule is Rule.HIERARCHY or (type(step.before) is Named and step.before.head == "full_conditional")
        for step in derivation.steps
    )


def assert_agrees(*derivations):
    """No step is refuted, and enough are compared: a crosscheck that skipped them all would refute none either."""
    assert derivations
    counts = []
    for derivation in derivations:
        found = crosscheck(derivation)
        assert found.disagreement is None, derivation.title
        if is_beyond_the_crosscheck(derivation):
            continue
        # It skips each number that an elimination's page quotes from a table.
        # Nor can it evaluate what a test of a classifier knows only by its bounds.
        is_test = isinstance(derivation.problem, Confusion)
        skipped = found.skipped - (len(RawResults(derivation.problem).enclosures()) if is_test else 0)
        if isinstance(derivation.problem, Classification):  # or a model's bits and intervals, which have no formula
            known = {step.before for step in derivation.steps if step.rule is Rule.DEFINITION}
            skipped -= sum(type(step.before) is Named and step.before not in known for step in derivation.steps)
        assert found.compared >= (1 if is_by_elimination(derivation) else 3 * skipped), (derivation.title, found)
        counts.append(found.compared)
    assert not counts or sum(counts) > 0


@contextmanager
def recording():
    """Collects the derivation of each result that is made meanwhile. An answer repeats its solution's steps."""
    made, original = {}, Document.__init__

    def record(document, checked, *arguments, **options):
        made.setdefault(checked.derivation.steps, checked.derivation)
        original(document, checked, *arguments, **options)

    with patch.object(Document, "__init__", record):
        yield made.values()


def run_notebook(path):
    from IPython.core.interactiveshell import InteractiveShell

    shell = InteractiveShell.instance()
    for cell in json.loads(path.read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            shell.run_cell("".join(cell["source"]), silent=True).raise_error()


if __name__ == "__main__":
    page = Path(sys.argv[1])
    with recording() as derivations:
        (run_notebook if page.suffix == ".ipynb" else run_examples)(page)
    assert_agrees(*derivations)
