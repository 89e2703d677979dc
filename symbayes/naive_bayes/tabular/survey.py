"""A first pass over the training rows, to see what each column holds. Surveys of parts merge."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.naive_bayes.cells import Numbers
from symbayes.naive_bayes.tabular.encoding import read_weights
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS, ColumnRole
from symbayes.options import option
from symbayes.tables import Batch, Cells, DataTable
from symbayes.tables.arrays import Integers, Mask, to_numpy
from symbayes.tables.cells import quoted
from symbayes.tables.extra_rows import refuse_notes_as_classes
from symbayes.tables.judgements import MOST_CODES, IntegerSummary, name_is_telling
from symbayes.tables.marks import Marks
from symbayes.tables.numbers import PlacedCell, declared_missing, first_cell, numbers_in, usual_markers


@dataclass
class ColumnSurvey:
    """What one column holds. Each counter gives the rows that have a text, in order of first appearance.

    `labels` stops growing past its limit, and `numerals` is None once there are more different numbers than could be
    classes or codes. `integers` is None unless the numbers are whole and may identify the rows, and `first_numerals`
    is empty unless the column's name is telling. A column is `declared` if its source says that it is categorical.
    """

    labels: Counter[str] = field(default_factory=Counter)
    markers: Counter[str] = field(default_factory=Counter)
    numerals: Counter[str] | None = field(default_factory=Counter)
    texts: int = 0
    numbers: int = 0
    most_numerals: int = 0
    number_weight: Fraction = Fraction(0)
    first_text: PlacedCell | None = None
    first_numerals: Sequence[str] = ()
    marks: Marks = field(default_factory=Marks)
    integers: IntegerSummary | None = None
    declared: bool = False

    def absorb(self, later: "ColumnSurvey") -> None:
        if not self.has_too_many_labels:
            self.labels.update(later.labels)
        self.markers.update(later.markers)
        numerals = None if self.numerals is None or later.numerals is None else self.numerals + later.numerals
        self.numerals = numerals if numerals is None or len(numerals) <= limits.CLASSES else None
        if later.numbers:
            both = self.integers and later.integers and self.integers.joined(later.integers)
            self.integers = both if self.numbers else later.integers
        self.texts += later.texts
        self.numbers += later.numbers
        self.most_numerals += later.most_numerals
        self.number_weight += later.number_weight
        self.first_text = self.first_text or later.first_text
        self.first_numerals = self.first_numerals or later.first_numerals
        self.marks += later.marks
        self.declared |= later.declared

    @property
    def has_too_many_labels(self) -> bool:
        return len(self.labels) > limits.LABELS

    @property
    def distinct_numbers(self) -> int:
        """How many different numbers there are. Past `numerals`, one that is in two batches counts twice."""
        return self.most_numerals if self.numerals is None else len(self.numerals)

    @property
    def is_numeric(self) -> bool:
        """Whether this is a column of numbers, so that any other text in it is a mistake or a code."""
        are_few_measures = self.marks.has_measures and self.distinct_numbers <= 2 * MOST_CODES
        if are_few_measures and (len(self.marks.units) > 1 or any(re.search(r"\d", text) for text in self.labels)):
            return False  # such as "2 years" beside "6 months" or "10+ years"
        return self.numbers > min(self.texts + self.markers.total(), 2 * self.texts)


@dataclass
class Survey:
    """What the first pass found: the number of rows, what each column holds, and the notes on the tables."""

    rows: int
    columns: dict[str, ColumnSurvey]
    notes: tuple[str, ...]

    def absorb(self, later: "Survey") -> "Survey":
        self.rows += later.rows
        for name, column in self.columns.items():
            column.absorb(later.columns[name])
        self.notes = tuple(dict.fromkeys(self.notes + later.notes))
        return self


def survey_part(
    part: RowRange, roles: Sequence[ColumnRole], missing: Sequence[str], classes: Collection[str] = ()
) -> Survey:
    """Surveys the target in every row, and the rest in rows with a class. NA is no class, unless in `classes`."""
    table = part.table
    places = [table.index(role.name) for role in roles]
    if extra := [name for place, name in enumerate(table.columns) if place not in places]:
        raise InputError(f"{table.name} has a column {quoted(extra[0])} that the first file lacks. They must match.")
    by_use = {role.use: (place, role) for place, role in zip(places, roles, strict=True)}
    table.require_readable(place for place, role in zip(places, roles, strict=True) if role.is_read)
    survey = Survey(0, {role.name: ColumnSurvey() for role in roles}, table.notes)
    target, target_role = by_use["target"]
    for whole in part:
        survey.rows += len(whole)
        seen = survey.columns[target_role.name]
        seen.absorb(_sight(table, whole, target, target_role, missing, None, seen))
        require_few_classes(target_role.name, seen)
        refuse_notes_as_classes(table, whole, target)
        cells = whole.columns[target]
        no_class = declared_missing(cells, missing) | (usual_markers(cells) & ~cells.among(list(classes)))
        if no_class.all():
            continue
        batch = whole.take(~no_class[cells.codes]) if no_class.any() else whole
        weights = read_weights(table, batch, by_use["weight"][0]) if "weight" in by_use else None
        for place, role in zip(places, roles, strict=True):
            if role.kind not in TEXT_KINDS and role is not target_role:
                seen = survey.columns[role.name]
                seen.absorb(_sight(table, batch, place, role, missing, weights, seen))
    return survey


def require_few_classes(name: str, seen: ColumnSurvey) -> None:
    if seen.numerals is None or len(seen.numerals) + len(seen.labels) > limits.CLASSES:
        raise LimitExceeded(
            f"Column {quoted(name)} is past the limit of {limits.CLASSES:,} classes. Naive Bayes predicts a "
            "label, not a measurement: check " + option("target") + "."
        )


def _sight(
    table: DataTable,
    batch: Batch,
    place: int,
    role: ColumnRole,
    missing: Sequence[str],
    weights: Numbers | None,
    earlier: ColumnSurvey,
) -> ColumnSurvey:
    """The survey of one column of a batch, less what the `earlier` batches have made needless."""
    cells = batch.columns[place]
    filled, rows = ~declared_missing(cells, missing), cells.frequencies()
    numbers, markers = filled & numbers_in(cells), filled & usual_markers(cells)
    texts = filled & ~numbers & ~markers
    seen = ColumnSurvey(
        labels=_counted(cells, rows, texts) if role.may_have_labels and not earlier.has_too_many_labels else Counter(),
        markers=_counted(cells, rows, markers),
        texts=int(rows[texts].sum()),
        numbers=int(rows[numbers].sum()),
        most_numerals=int(numbers.sum()),
        first_text=first_cell(table, batch, place, texts),
        declared=place in table.categorical,
    )
    if seen.numbers and (role.is_read or not earlier.marks.shown):  # An ignored column too may show the decimal mark.
        seen.marks = Marks.of(table, batch, place, numbers)
    if seen.numbers and role.is_read:
        seen.numerals = _counted(cells, rows, numbers) if numbers.sum() <= limits.CLASSES else None
        seen.number_weight = Fraction(seen.numbers)
        if weights is not None:
            seen.number_weight = Fraction(weights.values[numbers[cells.codes]].sum(dtype=object), weights.denominator)
        repeats, is_telling = seen.numbers > seen.most_numerals, name_is_telling(table.header[place])
        if is_telling:
            seen.first_numerals = cells.chosen(numbers)[:MOST_CODES].to_pylist()
        if not (role.named or seen.texts) and (not repeats or is_telling):
            seen.integers = _integers(cells, numbers, repeats)
    return seen


def _integers(cells: Cells, numbers: Mask, repeats: bool) -> IntegerSummary | None:
    first = numbers & (np.arange(len(numbers)) < MOST_CODES)  # Most other columns show a fraction at once.
    if all(cells.matching_within(r"-?\d{1,18}(?:[.,]0{1,2})?", some)[some].all() for some in (first, numbers)):
        whole = to_numpy(pc.replace_substring_regex(cells.chosen(numbers), "[.,].*", "").cast(pa.int64()))
        rises = whole[1:] > whole[:-1]
        return IntegerSummary(int(whole.min()), int(whole.max()), repeats, bool(rises.all() or not rises.any()))
    return None


def _counted(cells: Cells, rows: Integers, chosen: Mask) -> Counter[str]:
    return Counter(dict(zip(cells.chosen(chosen).to_pylist(), rows[chosen].tolist(), strict=True)))
