"""A first pass over the training rows, to see what each column holds. Surveys of parts merge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.naive_bayes.cells import Numbers
from symbayes.naive_bayes.tabular.encoding import read_weights
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS, ColumnRole
from symbayes.options import for_column, option
from symbayes.tables import Batch, Cells, DataTable
from symbayes.tables.arrays import Integers, Mask, to_numpy
from symbayes.tables.cells import quoted
from symbayes.tables.numbers import GROUPED, NUMBER, Marks, PlacedCell, declared_missing, first_cell, usual_markers


class IntegerSummary(NamedTuple):
    """A summary of some whole numbers, enough to tell whether they are `lo`, `lo` + 1, ..., `hi` in some order."""

    lo: int
    hi: int
    total: int
    squares: int

    @classmethod
    def of(cls, numbers: list[int]) -> "IntegerSummary":
        return cls(min(numbers), max(numbers), sum(numbers), sum(number * number for number in numbers))

    def joined(self, other: "IntegerSummary") -> "IntegerSummary":
        return IntegerSummary(
            min(self.lo, other.lo), max(self.hi, other.hi), self.total + other.total, self.squares + other.squares
        )

    def is_consecutive(self, count: int) -> bool:
        spread = 12 * (count * self.squares - self.total**2) == count**2 * (count**2 - 1)
        return self.hi - self.lo + 1 == count and 2 * self.total == count * (self.lo + self.hi) and spread


@dataclass
class ColumnSurvey:
    """What one column holds. Each counter gives the rows that have a text, in order of first appearance.

    `numerals` is None once there are more different numbers than could be classes or codes. `run` is None unless the
    numbers may be whole and all different. Of the `texts`, `grouped` look like 1,234.5.
    """

    labels: Counter[str] = field(default_factory=Counter)
    markers: Counter[str] = field(default_factory=Counter)
    numerals: Counter[str] | None = field(default_factory=Counter)
    texts: int = 0
    grouped: int = 0
    numbers: int = 0
    number_weight: Fraction = Fraction(0)
    first_text: PlacedCell | None = None
    marks: Marks = field(default_factory=Marks)
    run: IntegerSummary | None = None

    def absorb(self, later: "ColumnSurvey", name: str) -> None:
        self.labels.update(later.labels)
        if len(self.labels) > limits.LABELS:
            raise LimitExceeded(
                f"Column {quoted(name)} is past the limit of {limits.LABELS:,} different labels. If it identifies the "
                "rows, pass "
                + option("ignore", quoted(name))
                + "; if it is prose, "
                + for_column("kind", quoted(name), "words")
                + "."
            )
        self.markers.update(later.markers)
        numerals = None if self.numerals is None or later.numerals is None else self.numerals + later.numerals
        self.numerals = numerals if numerals is None or len(numerals) <= limits.CLASSES else None
        if later.numbers:
            self.run = later.run if not self.numbers else self.run and later.run and self.run.joined(later.run)
        self.texts += later.texts
        self.grouped += later.grouped
        self.numbers += later.numbers
        self.number_weight += later.number_weight
        self.first_text = self.first_text or later.first_text
        self.marks += later.marks

    @property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers, so that any other text in it is a mistake."""
        others = self.texts - self.grouped
        return self.numbers + self.grouped > min(others + self.markers.total(), 2 * others)


@dataclass
class Survey:
    """What the first pass found: the number of rows, and what each column holds."""

    rows: int
    columns: dict[str, ColumnSurvey]

    def absorb(self, later: "Survey") -> "Survey":
        self.rows += later.rows
        for name, column in self.columns.items():
            column.absorb(later.columns[name], name)
        return self


def survey_part(part: RowRange, roles: Sequence[ColumnRole], missing: Sequence[str]) -> Survey:
    table = part.table
    places = [table.index(role.name) for role in roles]
    if extra := [name for place, name in enumerate(table.columns) if place not in places]:
        raise InputError(f"{table.name} has a column {quoted(extra[0])} that the first file lacks. They must match.")
    weight = next((place for place, role in zip(places, roles, strict=True) if role.use == "weight"), None)
    survey = Survey(0, {role.name: ColumnSurvey() for role in roles})
    for batch in part:
        survey.rows += len(batch)
        weights = None if weight is None else read_weights(table, batch, weight)
        for place, role in zip(places, roles, strict=True):
            if role.kind not in TEXT_KINDS:
                survey.columns[role.name].absorb(_sight(table, batch, place, role, missing, weights), role.name)
            if role.use == "target":
                require_few_classes(role.name, survey.columns[role.name])
    return survey


def require_few_classes(name: str, seen: ColumnSurvey) -> None:
    if seen.numerals is None or len(seen.numerals) + len(seen.labels) > limits.CLASSES:
        raise LimitExceeded(
            f"Column {quoted(name)} is past the limit of {limits.CLASSES:,} classes. Naive Bayes predicts a "
            "label, not a measurement: check " + option("target") + "."
        )


def _sight(
    table: DataTable, batch: Batch, place: int, role: ColumnRole, missing: Sequence[str], weights: Numbers | None
) -> ColumnSurvey:
    cells = batch.columns[place]
    filled, rows = ~declared_missing(cells, missing), cells.frequencies()
    numbers, markers = filled & cells.matching(NUMBER), filled & usual_markers(cells)
    texts = filled & ~numbers & ~markers
    seen = ColumnSurvey(
        labels=_counted(cells, rows, texts) if role.may_have_labels else Counter(),
        markers=_counted(cells, rows, markers),
        texts=int(rows[texts].sum()),
        grouped=int(rows[texts & cells.matching(GROUPED)].sum()) if texts.any() else 0,
        numbers=int(rows[numbers].sum()),
        first_text=first_cell(table, batch, place, texts),
    )
    if seen.numbers and role.is_read:
        seen.numerals = _counted(cells, rows, numbers) if numbers.sum() <= limits.CLASSES else None
        seen.marks = Marks.of(table, batch, place)
        seen.number_weight = Fraction(seen.numbers)
        if weights is not None:
            seen.number_weight = Fraction(weights.values[numbers[cells.codes]].sum(dtype=object), weights.denominator)
        if seen.numbers == numbers.sum() and cells.matching(r"-?\d{1,18}(?:[.,]0+)?")[numbers].all():
            whole = pc.replace_substring_regex(cells.chosen(numbers), "[.,].*", "")
            seen.run = IntegerSummary.of(to_numpy(whole.cast(pa.int64())).tolist())
    return seen


def _counted(cells: Cells, rows: Integers, chosen: Mask) -> Counter[str]:
    return Counter(dict(zip(cells.chosen(chosen).to_pylist(), rows[chosen].tolist(), strict=True)))
