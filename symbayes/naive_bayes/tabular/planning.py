"""From a survey and the options to a schema: each column's kind, and the refusals that protect the model."""

import re
from collections import Counter
from collections.abc import Sequence

from symbayes import limits
from symbayes.errors import InputError, LimitExceeded
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.tabular.encoding import NOT_A_NUMBER_ADVICE
from symbayes.naive_bayes.tabular.labels import Case, LabelSet, folded
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS, ColumnRole
from symbayes.naive_bayes.tabular.schema import ColumnSchema, Schema
from symbayes.naive_bayes.tabular.survey import ColumnSurvey, Survey, require_few_classes
from symbayes.options import for_column, option
from symbayes.tables import DataTable
from symbayes.tables.cells import quoted
from symbayes.tables.numbers import not_a_number, value_of

_MOST_CODES, _ROWS_A_CODE, _LEAKING_ROWS = 10, 5, 10
_PAIRS = (("0", "1"), ("false", "true"), ("no", "yes"), ("n", "y"), ("f", "t"))
_IDENTIFIER = re.compile(r"(?i:(.*[ _.-])?(id|index|row|rownames)|unnamed: 0)|.*[a-z]I[dD]")


def plan(table: DataTable, roles: Sequence[ColumnRole], survey: Survey, options: FitOptions) -> Schema:
    if not survey.rows:
        raise InputError(f"{table.name} has no rows to train on, only a header.")
    seen = survey.columns
    numeric = {role.name for role in roles if role.is_measured or seen[role.name].is_numeric}
    missing = {*options.missing, *(marker for name in numeric for marker in seen[name].markers)}
    columns, unused = [], {}
    for role, written in zip(roles, table.header, strict=True):
        surveyed = seen[role.name]
        texts = surveyed.labels + Counter({text: n for text, n in surveyed.markers.items() if text not in missing})
        if role.use == "target":
            target = _target(role, surveyed, texts, options.case)
        elif not role.is_read:
            unused[role.name] = str(role.use)
        elif role.use == "weight":
            surveyed.marks.require_clear()
        elif role.kind in TEXT_KINDS:
            columns.append(ColumnSchema(role.name, Kind(role.kind), "as asked"))
        elif texts or surveyed.texts or surveyed.numbers:
            if not role.named:
                _refuse_a_leak(role, surveyed, texts)
            columns.append(_feature(role, surveyed, texts, options.case))
        elif written:
            unused[role.name] = "empty"
    if not columns:
        raise InputError(f"{table.name} has no column with values to predict {quoted(target.name)} from. Add one.")
    for column in columns:
        require_room(column.name, len(target.labels), len(column.labels))
    weight = next((role.name for role in roles if role.use == "weight"), None)
    unlabelled = survey.rows - seen[target.name].numbers - _kept_texts(seen[target.name], missing)
    missing_texts = tuple(sorted(missing))
    return Schema(
        table.columns, target, tuple(columns), weight, unused, missing_texts, options.case, options.wording, unlabelled
    )


def _kept_texts(seen: ColumnSurvey, missing: set[str]) -> int:
    return seen.texts + sum(rows for marker, rows in seen.markers.items() if marker not in missing)


def require_room(name: str, classes: int, labels: int) -> None:
    if classes * labels > limits.COUNTED_CELLS:
        raise LimitExceeded(
            f"Column {quoted(name)} has {labels:,} labels or words for each of {classes:,} classes, which is past the "
            f"limit of {limits.COUNTED_CELLS:,} counts. Merge rare classes, or pass "
            + option("ignore", quoted(name))
            + "."
        )


def _target(role: ColumnRole, seen: ColumnSurvey, texts: Counter[str], case: Case) -> ColumnSchema:
    require_few_classes(role.name, seen)
    return ColumnSchema(role.name, Kind.CATEGORICAL, "", seen.is_numeric, _labels(role, seen, texts, case))


def _labels(role: ColumnRole, seen: ColumnSurvey, texts: Counter[str], case: Case) -> tuple[str, ...]:
    return LabelSet(role.name, [*(seen.numerals or ()), *texts], case).labels


def _refuse_a_leak(role: ColumnRole, seen: ColumnSurvey, texts: Counter[str]) -> None:
    numerals_differ = seen.numerals is None or len(seen.numerals) == seen.numbers
    if seen.is_numeric or role.is_measured:
        named_so = _IDENTIFIER.fullmatch(role.name) and numerals_differ
        leaks = seen.numbers >= _LEAKING_ROWS and seen.run and (seen.run.is_consecutive(seen.numbers) or named_so)
        cause, keep = "only numbers the rows", "gaussian"
    else:
        leaks = texts.total() + seen.numbers >= _LEAKING_ROWS and len(texts) == texts.total() and numerals_differ
        cause, keep = "has a different label on each row", "words"
    if leaks:
        column = quoted(role.name)
        advice = option("ignore", column) + ", or say what it is, as in " + for_column("kind", column, keep)
        raise InputError(f"Column {column} {cause}, so it could leak the class. Leave it out with " + advice + ".")


def _feature(role: ColumnRole, seen: ColumnSurvey, texts: Counter[str], case: Case) -> ColumnSchema:
    kind, why = (role.kind, "as asked") if role.kind else _default_kind(role, seen, texts)
    if role.one_hot:
        kind, why = Kind.ONE_HOT, "as asked"
    if role.is_measured or kind is Kind.GAUSSIAN:
        seen.marks.require_clear()
        cuts = role.cut if isinstance(role.cut, tuple) else ()
        groups = role.cut if isinstance(role.cut, int) else 0
        return ColumnSchema(role.name, kind, why, True, cuts=cuts, at_mean=role.cut == "mean", quantiles=groups)
    labels = _labels(role, seen, texts, case)
    if kind is Kind.BERNOULLI:
        labels = _two_values(role.name, None if seen.numerals is None else list(labels))
    return ColumnSchema(role.name, kind, why, seen.is_numeric, labels)


def _default_kind(role: ColumnRole, seen: ColumnSurvey, texts: Counter[str]) -> tuple[Kind, str]:
    if role.cut or role.one_hot:
        return Kind.CATEGORICAL, "cut into bins"
    if not seen.is_numeric:
        return Kind.CATEGORICAL, "text"
    if seen.numerals is not None and len(seen.numerals) + len(texts) == 2 and not seen.grouped:
        return Kind.CATEGORICAL, "two values"
    if seen.first_text:
        raise not_a_number(seen.first_text, NOT_A_NUMBER_ADVICE)
    codes = seen.numerals or ()
    if 0 < len(codes) <= _MOST_CODES and seen.number_weight >= _ROWS_A_CODE * len(codes):
        seen.marks.require_clear()
        if all(value_of(code).denominator == 1 for code in codes):
            return Kind.CATEGORICAL, "codes"
    return Kind.GAUSSIAN, "numbers"


def _two_values(name: str, values: list[str] | None) -> tuple[str, ...]:
    """Both values of a Bernoulli column, though its rows may show only one."""
    if values is not None and len(values) == 1:
        only = values[0]
        for pair in _PAIRS:
            if folded(only) in pair:
                other = pair[1 - pair.index(folded(only))]
                values = [only, other.upper() if only.isupper() else other.title() if only.istitle() else other]
    if values is None or len(values) != 2:
        found = "many" if values is None or len(values) > 5 else ", ".join(map(quoted, values))
        advice = option("one-hot", quoted(name)) + ", or for numbers " + for_column("cut", quoted(name), 0)
        raise InputError(
            f"A Bernoulli column has two values, such as 0 and 1, but {quoted(name)} has {found}. Make it "
            "categorical, or use " + advice + "."
        )
    return tuple(sorted(values))
