"""What each column of a table is to the model."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from itertools import pairwise

from symbayes.exact import number_text
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.labels import Case, LabelSet
from symbayes.naive_bayes.tabular.words import WordRules
from symbayes.tables.marks import Notation

AS_ASKED = IGNORED, NOT_CHOSEN = "ignored", "not chosen"
"""The reasons for not using a column that are the user's own."""

_COUNTED_AS = {Kind.BERNOULLI: Kind.CATEGORICAL, Kind.WORDS_ONCE: Kind.WORDS}


@dataclass(frozen=True)
class ColumnSchema:
    """How one column is read. `why` says how its kind was chosen. In a `numeric` column, NA and its like are missing.

    `labels` are the spellings seen; a Bernoulli column's are its two values. With `quantiles`, the cuts part the
    training rows into that many equal groups.
    """

    name: str
    kind: Kind
    why: str = ""
    numeric: bool = False
    labels: tuple[str, ...] = ()
    cuts: tuple[Fraction, ...] = ()
    at_mean: bool = False
    quantiles: int = 0
    notation: Notation = field(default_factory=Notation)

    @property
    def learns_cuts(self) -> bool:
        """Whether its cuts depend on the training rows."""
        return self.at_mean or self.quantiles > 0

    @property
    def is_measured(self) -> bool:
        """Whether its cells are read as numbers, and not as labels or words."""
        return self.kind in (Kind.GAUSSIAN, Kind.MULTINOMIAL) or bool(self.cuts) or self.learns_cuts

    @property
    def levels(self) -> tuple[str, ...]:
        """The levels that exist whether or not a row has them, in their natural order.

        >>> ColumnSchema("age", Kind.CATEGORICAL, cuts=(Fraction(18), Fraction(131, 2))).levels
        ('≤ 18', '(18, 65.5]', '> 65.5')
        """
        if not self.cuts:
            return self.labels if self.kind is Kind.BERNOULLI else ()
        ends = list(map(number_text, self.cuts))
        return (f"≤ {ends[0]}", *(f"({lo}, {hi}]" for lo, hi in pairwise(ends)), f"> {ends[-1]}")


@dataclass(frozen=True)
class Schema:
    """How a table's columns become a target and features.

    `header` is every column of the training table, and `unused` says why some are not features. `unlabelled`
    training rows had no class, and `notes` are sentences on what else was skipped or decided in reading them.
    The texts in `missing` are missing in every column, and `markers` were in some.
    """

    header: tuple[str, ...]
    target: ColumnSchema
    columns: tuple[ColumnSchema, ...]
    weight: str | None
    unused: Mapping[str, str]
    missing: tuple[str, ...]
    case: Case
    wording: WordRules = field(default_factory=WordRules)
    unlabelled: int = 0
    notes: tuple[str, ...] = ()
    markers: tuple[str, ...] = ()
    weight_decimal: str = ""

    @property
    def learns_cuts(self) -> bool:
        return any(column.learns_cuts for column in self.columns)

    @cached_property
    def features(self) -> Mapping[str, tuple[ColumnSchema, ...]]:
        """The columns of each feature: one, but the multinomial columns make one feature, named after the first."""
        counts = tuple(column for column in self.columns if column.kind is Kind.MULTINOMIAL)
        return {
            column.name: counts if column.kind is Kind.MULTINOMIAL else (column,)
            for column in self.columns
            if column.kind is not Kind.MULTINOMIAL or column is counts[0]
        }

    @cached_property
    def kinds(self) -> Mapping[str, Kind]:
        """How each feature is counted. A Bernoulli column is a categorical one that has exactly two levels."""
        kinds = {name: columns[0].kind for name, columns in self.features.items()}
        return {name: _COUNTED_AS.get(kind, kind) for name, kind in kinds.items()}

    @cached_property
    def levels(self) -> Mapping[str, tuple[str, ...]]:
        return {column.name: column.levels for column in self.columns if column.levels}

    @cached_property
    def label_sets(self) -> Mapping[str, LabelSet]:
        return {c.name: LabelSet(c.name, c.labels, self.case, numeric=c.numeric) for c in (self.target, *self.columns)}

    def cut_at(self, learnt: Mapping[str, Fraction | tuple[Fraction, ...]]) -> "Schema":
        """The schema with a new cut, or new cuts, for the columns named."""
        cuts = {name: points if isinstance(points, tuple) else (points,) for name, points in learnt.items()}
        return replace(self, columns=tuple(replace(c, cuts=cuts.get(c.name, c.cuts)) for c in self.columns))
