"""The rows and columns that a model does without, and how it says so."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from symbayes.naive_bayes.tabular.encoding import Encoder
from symbayes.naive_bayes.tabular.parts import RowRange, TableSource
from symbayes.naive_bayes.tabular.predicting import Notices, counted
from symbayes.naive_bayes.tabular.schema import AS_ASKED, Schema
from symbayes.options import for_column
from symbayes.tables import Batch
from symbayes.tables.cells import listing


def columns_by_reason(schema: Schema) -> dict[str, list[str]]:
    reasons: dict[str, list[str]] = {}
    for name, why in schema.unused.items():
        reasons.setdefault(why, []).append(name)
    return reasons


def remarks(schema: Schema) -> list[str]:
    """Sentences on what fitting left out or decided without being asked."""
    said = list(schema.notes)
    if schema.unlabelled:
        said.append(f"Left out {counted(schema.unlabelled, 'row')} with no class.")
    judged = {why: names for why, names in columns_by_reason(schema).items() if why not in AS_ASKED}
    if judged:
        reasons = "; ".join(f"{listing(names)} as {why}" for why, names in judged.items())
        advice = " " + for_column("kind", "COL", "categorical") + ", or another kind, brings one back."
        total = counted(sum(map(len, judged.values())), "column")
        said.append(f"Left out {total}: {reasons}." + ("" if list(judged) == ["empty"] else advice))
    return said


def left_out_json(schema: Schema) -> dict[str, Any]:
    """The number of training rows with no class, each unused column's reason, and the notes on reading the table."""
    return {"rows": schema.unlabelled, "columns": dict(schema.unused), "notes": list(map(str, schema.notes))}


def labelled_parts(schema: Schema, parts: Iterable[RowRange], notices: Notices | None = None) -> list[RowRange]:
    """The same parts less their rows with no class, which are counted in `notices`."""
    return [_labelled(schema, part, notices) for part in parts]


def _labelled(schema: Schema, part: RowRange, notices: Notices | None) -> RowRange:
    encoder = Encoder(schema, part.table)
    if notices is not None:
        notices.note_reading(part)
        notices.unlabelled += sum(int((~encoder.has_class(batch)).sum()) for batch in part)

    def batches() -> Iterator[Batch]:
        return encoder.with_classes(part)

    return RowRange(TableSource(replace(part.table, batches=batches), room=0))
