"""From a survey and the options to a schema: each column's kind, and the refusals that protect the model."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain, islice

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.labels import LabelSet, code_label
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS, ColumnRole
from symbayes.naive_bayes.tabular.schema import AS_ASKED, ColumnSchema, Schema
from symbayes.naive_bayes.tabular.survey import ColumnSurvey, Survey, require_few_classes
from symbayes.options import choice, for_column, option
from symbayes.tables import Cells, DataTable
from symbayes.tables.cells import listing, quoted, refuse
from symbayes.tables.judgements import (
    MOST_CODES,
    SAMPLE_LABELS,
    Content,
    are_quantities,
    are_unix_times,
    judge_integers,
    judge_texts,
    missing_among,
)
from symbayes.tables.marks import Notation
from symbayes.tables.numbers import RATIO, PlacedCell, are_whole

_ROWS_A_CODE = 5
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))


def plan(table: DataTable, roles: Sequence[ColumnRole], survey: Survey, options: FitOptions) -> Schema:
    """Chooses how each column is read. One error names the faults of all the columns."""
    if not survey.rows:
        raise InputError(f"{table.name} has no rows to train on, only a header.")
    planner, errors = _Planner(table, roles, survey, options), []
    target_role = next(role for role in roles if role.use == "target")
    labelled = survey.columns[target_role.name].numbers + survey.columns[target_role.name].texts
    labelled += planner.marker_labels(target_role).total()
    if not labelled:
        raise InputError(
            f"No row of {table.name} has a class in column {quoted(target_role.name)}. Check " + option("target") + "."
        )
    for place, role in enumerate(roles):
        try:
            planner.add(place, role)
        except InputError as error:
            errors.append(error)
    refuse(errors)
    target = planner.columns.pop(target_role.name)
    if not planner.columns:
        judged = [
            f" {quoted(name)} holds {why}." for name, why in planner.unused.items() if why not in (*AS_ASKED, "empty")
        ]
        advice = (
            "".join(judged[:5]) + " " + for_column("kind", "COL", "categorical") + " brings one back."
            if judged
            else " Add one."
        )
        raise InputError(f"{table.name} has no column with values to predict {quoted(target.name)} from." + advice)
    for column in planner.columns.values():
        require_room(column.name, len(target.labels), len(column.labels))
    return Schema(
        table.columns,
        target,
        tuple(planner.columns.values()),
        next((role.name for role in roles if role.use == "weight"), None),
        planner.unused,
        tuple(sorted(planner.missing)),
        options.case,
        options.wording,
        survey.rows - labelled,
        (*survey.notes, *planner.notes()),
        tuple(sorted(planner.markers)),
        planner.weight_mark,
    )


def marker_classes(table: DataTable, roles: Sequence[ColumnRole], survey: Survey, options: FitOptions) -> list[str]:
    """The texts such as NA that are classes, and that the survey took for missing."""
    return list(_Planner(table, roles, survey, options).marker_labels(next(r for r in roles if r.use == "target")))


class _Planner:
    """Decides the columns one by one. `markers` are the texts such as NA that it took for missing."""

    def __init__(self, table: DataTable, roles: Sequence[ColumnRole], survey: Survey, options: FitOptions) -> None:
        self._table, self._seen, self._options = table, survey.columns, options
        numeric = [seen for role in roles if (seen := self._seen[role.name]).is_numeric or role.is_measured]
        self._shown = {mark for seen in numeric for mark in seen.marks.shown}
        # A ? may be an answer, unless a column of numbers shows that it is the file's marker.
        self.missing = {*options.missing, *("?" for seen in numeric if "?" in seen.markers)}
        self.markers: set[str] = set()
        self.columns: dict[str, ColumnSchema] = {}
        self.unused: dict[str, str] = {}
        self.weight_mark = ""
        self._decided: list[str] = []

    def marker_labels(self, role: ColumnRole) -> Counter[str]:
        """The texts such as NA that are labels in a column."""
        seen = self._seen[role.name]
        if seen.is_numeric or role.is_measured or not seen.markers:
            return Counter()
        no_class = ("?",) if role.use == "target" else ()
        usual = () if "" in self.missing else (*missing_among(seen.labels), *no_class)
        return Counter({text: n for text, n in seen.markers.items() if text not in usual and text not in self.missing})

    def add(self, place: int, role: ColumnRole) -> None:
        seen, kept = self._seen[role.name], self.marker_labels(role)
        texts = seen.labels + kept if kept else seen.labels
        if role.use == "target":
            require_few_classes(role.name, seen)
            column = ColumnSchema(role.name, Kind.CATEGORICAL, "", seen.is_numeric, self._labels(role, texts))
        elif not role.is_read:
            self.unused[role.name] = str(role.use)
            return
        elif role.use == "weight":
            self.weight_mark = self._notation(role).decimal
            return
        elif role.kind in TEXT_KINDS:
            column = ColumnSchema(role.name, Kind(role.kind), "as asked")
        elif not (texts or seen.texts or seen.numbers):
            if self._table.header[place]:
                self.unused[role.name] = "empty"
            return
        elif (content := self._content(place, role, texts)) is Content.MESSAGES and not role.kind:
            column = ColumnSchema(role.name, Kind.WORDS, "messages")
        elif content in (None, Content.CODES):
            column = self._feature(role, seen, texts, is_coded=content is Content.CODES)
        else:
            self.unused[role.name] = str(content)
            return
        self.columns[role.name] = column
        self.markers |= seen.markers.keys() - kept.keys()

    def notes(self) -> list[str]:
        said = list(self._decided)
        for marker in ("NA", "?"):
            if names := [name for name, column in self.columns.items() if marker in column.labels]:
                advice = choice("missing", marker) + " makes it a missing value."
                said.append(f"{quoted(marker)} is a label in {listing(names, 3)}; " + advice)
        return said

    def _content(self, place: int, role: ColumnRole, texts: Counter[str]) -> Content | None:
        if role.named:
            return None
        header, seen = self._table.header, self._seen[role.name]
        name, leads = header[place], any(header) and not any(header[: place + 1])
        if not seen.texts and are_unix_times(name, seen.first_numerals):
            return Content.DATES
        if seen.integers and not seen.texts:
            content = judge_integers(name, leads, seen.numbers, seen.distinct_numbers, seen.integers)
            return Content.IDENTIFIERS if content is Content.CODES and seen.numerals is None else content
        rows = seen.texts + seen.numbers
        if seen.is_numeric and (len(texts) <= MOST_CODES or 5 * seen.texts < rows):
            return None
        sample = list(islice(chain(texts, seen.numerals or ()), SAMPLE_LABELS))
        if not texts or Cells.of(sample).matching(RATIO).all():
            return None
        rows = texts.total() + seen.numbers  # Past the limit on labels, these are the first rows.
        distinct = len(texts) + seen.distinct_numbers
        return judge_texts(name, leads, rows, min(distinct, rows), sample)

    def _labels(self, role: ColumnRole, texts: Counter[str]) -> tuple[str, ...]:
        seen, column = self._seen[role.name], quoted(role.name)
        if seen.has_too_many_labels:
            raise LimitExceeded(
                f"Column {column} is past the limit of {limits.LABELS:,} different labels. If it identifies the rows, "
                "pass " + option("ignore", column) + "; if it is prose, " + for_column("kind", column, "words") + "."
            )  # fmt: skip
        numerals: Iterable[str] = seen.numerals or ()
        if seen.is_numeric:
            decimal_comma = self._table.semicolons or self._table.decimal == ","  # Elsewhere 1,2 may be two choices.
            numerals = (code_label(numeral, decimal_comma) for numeral in numerals)
        return LabelSet.found_in(role.name, chain(numerals, texts), self._options.case).labels

    def _notation(self, role: ColumnRole) -> Notation:
        return self._seen[role.name].marks.notation(self._table, self._shown)

    def _feature(self, role: ColumnRole, seen: ColumnSurvey, texts: Counter[str], is_coded: bool) -> ColumnSchema:
        kind, why = (role.kind, "as asked") if role.kind else self._default_kind(role, seen, texts, is_coded)
        if role.one_hot:
            kind, why = Kind.ONE_HOT, "as asked"
        if role.is_measured or kind is Kind.GAUSSIAN:
            return self._measured(role, seen, ColumnSchema(role.name, kind, why, True))
        labels = self._labels(role, texts)
        if not (role.named or seen.is_numeric) and are_quantities(labels[:SAMPLE_LABELS]):
            self._decided.append(
                f"Read {quoted(role.name)} as labels, since the unit of {quoted(labels[0])} is not known. To use it "
                "as numbers, write them all in one unit, and leave the unit off."
            )
        if kind is Kind.BERNOULLI:
            labels = _two_values(role.name, None if seen.numerals is None else list(labels))
        return ColumnSchema(role.name, kind, why, seen.is_numeric, labels)

    def _measured(self, role: ColumnRole, seen: ColumnSurvey, column: ColumnSchema) -> ColumnSchema:
        strays = list(seen.labels) or [cell.text for cell in filter(None, [seen.first_text])]
        if seen.first_text and not Cells.of(strays).matching(RATIO).all():
            name, others = quoted(role.name), f", nor are {listing(strays[1:], 5)}" if strays[1:] else ""
            raise seen.first_text.error(
                f"is not a number{others}. Correct it, name it with " + option("missing", quoted(strays[0]))
                + ", make the column labels with " + for_column("kind", name, "categorical") + ", or pass "
                + option("ignore", name) + "."
            )  # fmt: skip
        notation = self._notation(role)
        if not (self._table.decimal or seen.marks.shown) and (cell := _regrouped(seen, notation)):
            whole = cell.text.replace(".", "").replace(",", "")
            self._decided.append(
                f"Read {cell.text} in {quoted(role.name)} as {whole}; " + option("decimal") + " sets the decimal mark."
            )
        cuts, groups = role.cut if isinstance(role.cut, tuple) else (), role.cut if isinstance(role.cut, int) else 0
        return replace(column, cuts=cuts, at_mean=role.cut == "mean", quantiles=groups, notation=notation)

    def _default_kind(
        self, role: ColumnRole, seen: ColumnSurvey, texts: Counter[str], is_coded: bool
    ) -> tuple[Kind, str]:
        if role.cut or role.one_hot:
            return Kind.CATEGORICAL, "cut into bins"
        if not seen.is_numeric:
            return Kind.CATEGORICAL, "text"
        levels = seen.distinct_numbers + len(texts)
        if levels == 2:
            return Kind.CATEGORICAL, "two values"
        if seen.declared:
            return Kind.CATEGORICAL, "as stored"
        if not is_coded and levels <= MOST_CODES and seen.number_weight + seen.texts >= _ROWS_A_CODE * levels:
            is_coded = are_whole(list(seen.numerals or ()), self._notation(role).decimal)
        return (Kind.CATEGORICAL, "codes") if is_coded else (Kind.GAUSSIAN, "numbers")


def _regrouped(seen: ColumnSurvey, notation: Notation) -> PlacedCell | None:
    """A cell such as 1,200 whose mark is read as parting the thousands."""
    return next((cell for mark, cell in seen.marks.doubtful.items() if mark != notation.decimal), None)


def require_room(name: str, classes: int, labels: int) -> None:
    if classes * labels > limits.COUNTED_CELLS:
        raise LimitExceeded(
            f"Column {quoted(name)} has {labels:,} labels or words for each of {classes:,} classes, which is past the "
            f"limit of {limits.COUNTED_CELLS:,} counts. Merge rare classes, or pass "
            + option("ignore", quoted(name))
            + "."
        )


def _two_values(name: str, values: list[str] | None) -> tuple[str, ...]:
    """Both values of a Bernoulli column, though its rows may show only one."""
    if values is not None and len(values) == 1:
        only = values[0]
        for pair in _PAIRS:
            if only.lower() in pair:
                other = pair[1 - pair.index(only.lower())]
                values = [only, other.upper() if only.isupper() else other.title() if only.istitle() else other]
    if values is None or len(values) != 2:
        found = "many" if values is None or len(values) > 5 else ", ".join(map(quoted, values))
        advice = option("one-hot", quoted(name)) + ", or for numbers " + for_column("cut", quoted(name), 0)
        raise InputError(
            f"A Bernoulli column has two values, such as 0 and 1, but {quoted(name)} has {found}. Make it "
            "categorical, or use " + advice + "."
        )
    return tuple(sorted(values))
