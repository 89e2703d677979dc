"""A model fitted to a table, and its saved form: versioned JSON of exact counts."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

from symbayes import limits
from symbayes.errors import InputError
from symbayes.exact import fraction_text, to_fraction
from symbayes.files import FilePath, write_atomically
from symbayes.model.naive_bayes.classification import model_from_data, model_to_data, reporting_damage, require, typed
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.predictor import Predictor
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable
from symbayes.naive_bayes.tabular.schema import ColumnSchema, Schema
from symbayes.naive_bayes.tabular.words import WordRules
from symbayes.tables.marks import Notation

FORMAT, FORMAT_VERSION = "symbayes naive Bayes model", 2

Tables = dict[str, dict[str, dict[str, Fraction]]]


@dataclass(frozen=True)
class TableModel:
    """A fitted model, with the schema by which it reads a table."""

    schema: Schema
    fitted: Fitted

    @cached_property
    def predictor(self) -> Predictor:
        return Predictor(self.fitted)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.fitted.counts.classes

    def priors(self) -> dict[str, Fraction]:
        return dict(zip(self.classes, self.fitted.priors, strict=True))

    def tables(self) -> Tables:
        """The exact probabilities, by column, class and level (or word, or "mean" and "variance")."""
        found = {}
        for name, table in self.fitted.tables.items():
            for column in self.schema.features[name]:
                found[column.name] = {label: _entries(table, place, column) for place, label in enumerate(self.classes)}
        return {column.name: found[column.name] for column in self.schema.columns}

    def save(self, path: FilePath) -> None:
        data = {"format": FORMAT, "format_version": FORMAT_VERSION, **_schema_data(self.schema)}
        data |= model_to_data(self.fitted.counts, self.fitted.settings)
        lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in data.items())
        content = ("{\n" + ",\n".join(lines) + "\n}\n").encode()
        with write_atomically(path) as file:
            file.write(content)

    @classmethod
    def load(cls, path: FilePath) -> "TableModel":
        try:
            with open(path, "rb") as file:
                content = file.read()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
        with reporting_damage(f"The saved model {path}", " Fit and save it again."):
            # JSON Lines is not one JSON value, but is no damaged model either.
            data = {} if re.match(rb"\s*\{.*\}\s*\n\s*\{", content) else json.loads(content)
            is_ours = isinstance(data, dict) and data.get("format") == FORMAT
            if is_ours and typed(data["format_version"], int) <= FORMAT_VERSION:
                fitted = Fitted(*model_from_data(data))
                require(isinstance(fitted.settings.alpha, Fraction), "alpha is not one number")
                return cls(_schema_from(data, fitted), fitted)
        if not is_ours:
            raise InputError(
                f"{path} is JSON, but not a saved model, which `symbayes nb fit --save FILE` writes. A table in JSON "
                "is not read: export it as CSV, Parquet or xlsx."
            )
        raise InputError(
            f"{path} has format version {data['format_version']}, which is newer than this symbayes reads "
            f"({FORMAT_VERSION}). Upgrade symbayes, or fit the model again."
        )


def _entries(table: ProbabilityTable | Normals, label: int, column: ColumnSchema) -> dict[str, Fraction]:
    if isinstance(table, Normals):
        normal = table.by_class[label][0]
        return {"mean": normal.mean, "variance": normal.variance}
    keys = (column.name,) if column.kind is Kind.MULTINOMIAL else column.levels
    if not keys:
        return table.probabilities(label)
    return {key: table.probability(label, table.tally.positions[key]) for key in keys}


def _schema_data(schema: Schema) -> dict[str, Any]:
    return {
        "header": schema.header,
        "target": _column_data(schema.target),
        "columns": list(map(_column_data, schema.columns)),
        "weight": schema.weight,
        "unused": schema.unused,
        "missing": schema.missing,
        "case": schema.case,
        "wording": asdict(schema.wording),
        "unlabelled": schema.unlabelled,
        "notes": schema.notes,
        "markers": schema.markers,
        "weight_decimal": schema.weight_decimal,
    }


def _column_data(column: ColumnSchema) -> dict[str, Any]:
    return {
        "name": column.name,
        "kind": column.kind.value,
        "why": column.why,
        "numeric": column.numeric,
        "cuts": list(map(fraction_text, column.cuts)),
        "at_mean": column.at_mean,
        "quantiles": column.quantiles,
        "notation": column.notation,
    }


def _schema_from(data: Mapping[str, Any], fitted: Fitted) -> Schema:
    """Version 1 lacks the keys that are optional here."""
    counts, settings = fitted.counts, fitted.settings
    columns = []
    for column in map(_column_from, data["columns"]):
        if not column.is_measured and column.kind in (Kind.CATEGORICAL, Kind.ONE_HOT, Kind.BERNOULLI):
            column = replace(
                column, labels=_texts(settings.levels.get(column.name) or counts.features[column.name].keys)
            )
        columns.append(column)
    schema = Schema(
        _texts(data["header"]),
        replace(_column_from(data["target"]), labels=_texts(counts.classes)),
        tuple(columns),
        data["weight"] and typed(data["weight"], str),
        {name: typed(why, str) for name, why in data["unused"].items()},
        _texts(data["missing"]),
        data["case"],
        _wording_from(data.get("wording", asdict(WordRules(pairs=False)))),
        typed(data.get("unlabelled", 0), int),
        _texts(data.get("notes", ())),
        _texts(data.get("markers", ())),
        typed(data.get("weight_decimal", ""), str),
    )
    require(schema.case in (None, "fold", "keep"), "its case is neither fold nor keep")
    require({column.name for column in (schema.target, *columns)} <= {*schema.header}, "a column is not in its header")
    require(schema.kinds == {name: t.kind for name, t in counts.features.items()}, "its columns and counts disagree")
    require(schema.levels == settings.levels, "its bins and levels disagree")
    for name, tally in counts.features.items():
        keys, names = _texts(tally.keys), tuple(column.name for column in schema.features[name])
        fits = {*keys} <= {*schema.levels.get(name, keys)} if tally.kind.learns_keys else keys == names
        require(fits, f"the counts of {name!r} have the wrong keys")
    return schema


def _wording_from(data: Mapping[str, Any]) -> WordRules:
    require(1 <= typed(data["ngrams"], int) <= limits.NGRAMS, "its ngrams are out of range")
    return WordRules(
        data["ngrams"], typed(data["min_count"], int), _texts(data["stop_words"]), typed(data["pairs"], bool)
    )


def _column_from(data: Mapping[str, Any]) -> ColumnSchema:
    kind, cuts = Kind(data["kind"]), tuple(map(to_fraction, data["cuts"]))
    require(list(cuts) == sorted(set(cuts)) and bool(cuts) >= data["at_mean"], "a column's cuts are out of order")
    require(not cuts or kind in (Kind.CATEGORICAL, Kind.ONE_HOT, Kind.BERNOULLI), "a column of that kind has no cuts")
    name, why = typed(data["name"], str), typed(data["why"], str)
    numeric, at_mean = typed(data["numeric"], bool), typed(data["at_mean"], bool)
    quantiles = typed(data.get("quantiles", 0), int)
    require(bool(cuts) >= bool(quantiles), "a column's quantiles have no cuts")
    return ColumnSchema(
        name, kind, why, numeric, (), cuts, at_mean, quantiles, Notation(*_texts(data.get("notation", ())))
    )


def _texts(items: Any) -> tuple[str, ...]:
    require(isinstance(items, list | tuple), "a list of labels is no list")
    return tuple(typed(item, str) for item in items)
