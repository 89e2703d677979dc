"""The document of a test of a Naive Bayes model."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial
from typing import TYPE_CHECKING, Any

from symbayes.api.document import Document
from symbayes.api.naive_bayes_results import checked_digits
from symbayes.exact import fraction_text
from symbayes.lock import exclusive
from symbayes.model.naive_bayes import names
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages import results, tested_rows
from symbayes.naive_bayes.tabular.evaluation import Results
from symbayes.verdicts import check

if TYPE_CHECKING:
    import pandas


def _as_count(weight: Fraction) -> int | str:
    return weight.numerator if weight.denominator == 1 else fraction_text(weight)


class Evaluation(Document):
    """How a model did on rows that it was not trained on. `confusion` is true class, then predicted class, to count."""

    @exclusive
    def __init__(self, found: Results, digits: int = 4) -> None:
        self._found, self._counts = found, found.confusion()
        self._margins = Margins(self._counts)
        self.correct, self.total = self._margins.correct, self._margins.total
        self.accuracy = self.correct / self.total
        self.confusion = self._counts.cells
        title = f"Testing Naive Bayes for {names.column_text(found.model.schema.target.name)}"
        introduction, appendix = (
            list(tested_rows.results_introduction(found)),
            list(tested_rows.misclassified_rows(found)),
        )
        page = results.results_page(self._counts, checked_digits(digits), title, introduction, appendix)
        super().__init__(check(page), partial(results.results_charts, self._counts), self._json)

    def to_pandas(self) -> "pandas.DataFrame":
        """The confusion table."""
        import pandas

        return pandas.DataFrame.from_dict(self.confusion, orient="index").rename_axis("true", columns="predicted")

    def _json(self) -> dict[str, Any]:
        cells = self.confusion
        sizes = {cls: self._margins.tested[cls] for cls in cells}
        chosen = {cls: self._margins.predicted[cls] for cls in cells}

        def shares(wholes: Mapping[str, Fraction]) -> dict[str, str | None]:
            return {cls: fraction_text(cells[cls][cls] / whole) if whole else None for cls, whole in wholes.items()}

        return {
            "correct": _as_count(self.correct),
            "total": _as_count(self.total),
            "accuracy": fraction_text(self.accuracy),
            "baseline": fraction_text(sizes[self._counts.guess] / self.total),
            "confusion": {true: {guess or "": _as_count(n) for guess, n in row.items()} for true, row in cells.items()},
            "precision": shares(chosen),
            "recall": shares(sizes),
            "misclassified": [mistake._asdict() for mistake in self._found.mistakes],
        }
