"""Writes predictions as CSV or JSON, batch by batch."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.predictor import Predictions
from symbayes.tables import Batch, Cells, DataTable
from symbayes.tables.arrays import text_array, to_arrow
from symbayes.tables.cells import name_key
from symbayes.tables.numbers import NUMBER

if TYPE_CHECKING:
    from symbayes.naive_bayes.tabular.results import ClassifiedRows

Predicted = Iterable[tuple[Batch, Predictions]]

DIGITS, MOST_DIGITS = 10, 15
_FORMULA = re.compile(rf"(?!{NUMBER}$)(?:[=@]|[-+](?!$))")
_NEEDS_QUOTES = re.compile('[,"\r\n]')
_SMALLEST_LOG = -700


def csv_cell(text: str) -> str:
    """Writes a text as a CSV cell that no spreadsheet runs as a formula.

    >>> [csv_cell(text) for text in ("=1+1", "-1.5", "a,b")]
    ["'=1+1", '-1.5', '"a,b"']
    """
    text = "'" + text if _FORMULA.match(text) else text
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def probability_texts(logs: Array, digits: int) -> list[list[str]]:
    """The text of each class's probability in each row. Only a certainty is written as 0 or 1."""
    certain = (logs > -math.inf).sum(axis=1, keepdims=True) == 1
    values = np.where(certain, np.exp(logs), np.minimum(np.exp(logs), 1 - 10.0**-digits))
    texts = [list(map(f"%.{digits}g".__mod__, column)) for column in values.T.tolist()]
    for row, label in np.argwhere(np.isnan(logs) | ((logs < _SMALLEST_LOG) & (logs > -math.inf))).tolist():
        texts[label][row] = "" if math.isnan(log := logs[row, label]) else _tiny(log / math.log(10), digits)
    return texts


def _tiny(log10: float, digits: int) -> str:
    """Writes a probability too small for a float, from its logarithm. The exponent uses up some of the digits.

    >>> _tiny(-400.5, 3), _tiny(-400.0001, 3)
    ('3.16e-401', '1e-400')
    """
    exponent = math.floor(log10)
    figures = f"{10 ** (log10 - exponent):.{max(1, min(digits, 12 - len(str(exponent))))}g}"
    return f"1e{exponent + 1}" if float(figures) == 10 else f"{figures}e{exponent}"


def as_csv(table: DataTable, classes: Sequence[str], predicted: Predicted, digits: int) -> Iterator[bytes]:
    """Writes CSV with the input's cells, the predicted class, and each class's probability."""
    start = _header(table, classes)
    for batch, found in predicted:
        yield start + _letters(_lines(batch.columns, classes, found, digits))
        start = b""
    yield start


def held_out_csv(
    tables: Sequence[DataTable],
    classes: Sequence[str],
    outcomes: Iterable["ClassifiedRows"],
    has_folds: bool,
    is_shuffled: bool,
) -> Iterator[bytes]:
    """Writes tested rows as `as_csv` does, in their tables' order, with each one's place and its fold."""
    first, numbers = tables[0], {id(table): number for number, table in enumerate(tables)}
    yield _header(first, classes, *["file"] * (len(tables) > 1), first.unit or "row", *["fold"] * has_folds)
    waiting, places = [], []
    for table, rows, tested, found in outcomes:
        batch, columns = rows.batch, dict(zip(map(name_key, table.columns), rows.batch.columns, strict=True))
        cells = [columns.get(name_key(name)) or _repeated("", len(batch)) for name in first.columns]
        after = [_repeated(table.name, len(batch))] * (len(tables) > 1)
        after.append(Cells.encode(to_arrow(np.asarray(batch.lines)).cast("string")))
        after += [_repeated(str(tested.trial + 1), len(batch))] * has_folds
        lines = _lines(cells, classes, found._replace(log_posterior=tested.scored.estimates()), DIGITS, after)
        if is_shuffled:
            waiting.append(lines)
            places.append(np.asarray(batch.lines) + (numbers[id(table)] << 40))
        else:
            yield _letters(lines)
    if waiting:
        yield _letters(pa.concat_arrays(waiting).take(to_arrow(np.argsort(np.concatenate(places), kind="stable"))))


def _repeated(text: str, times: int) -> Cells:
    return Cells.of([text]).take(np.zeros(times, np.intp))


def _header(table: DataTable, classes: Sequence[str], *more: str) -> bytes:
    header, taken = list(table.columns), set(map(name_key, table.columns))
    for name in ("prediction", *(f"P({label})" for label in classes), *more):
        while name_key(name) in taken:
            name += "_"
        header.append(name)
        taken.add(name_key(name))
    return (",".join(map(csv_cell, header)) + "\n").encode()


def _lines(
    before: Sequence[Cells], classes: Sequence[str], found: Predictions, digits: int, after: Sequence[Cells] = ()
) -> pa.Array:
    def written(cells: Cells) -> pa.Array:
        return text_array(list(map(csv_cell, cells.distinct()))).take(to_arrow(cells.codes))

    labels, (comma, end, nothing) = text_array([*map(csv_cell, classes), ""]), text_array([",", "\n", ""])
    columns = [*map(written, before), labels.take(to_arrow(found.best % len(labels)))]
    columns += [*map(text_array, probability_texts(np.asarray(found.log_posterior), digits)), *map(written, after)]
    return pc.binary_join_element_wise(pc.binary_join_element_wise(*columns, comma), end, nothing)


def _letters(lines: pa.Array) -> bytes:
    return bytes(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])


def as_json(classes: Sequence[str], predicted: Predicted, digits: int) -> Iterator[bytes]:
    """Writes JSON with each row's line, its class (null if every class scores 0), any tie, and the probabilities."""
    start, row_number = f'{{"format_version": 1, "classes": {json.dumps(classes)}, "predictions": [', 0
    for batch, found in predicted:
        ties = dict(zip(found.tied_rows.tolist(), found.tied_classes.tolist(), strict=True))
        chances = zip(*probability_texts(np.asarray(found.log_posterior), digits), strict=True)
        entries = (
            {
                "row": row_number + row + 1,
                "line": int(line),
                "prediction": classes[best] if best >= 0 else None,
                "tied": [label for label, ties_here in zip(classes, ties.get(row, ()), strict=False) if ties_here],
                "probabilities": dict(zip(classes, texts, strict=True)) if best >= 0 else None,
            }
            for row, (line, best, texts) in enumerate(zip(batch.lines, found.best.tolist(), chances, strict=True))
        )
        yield ((start or ",") + "\n" + ",\n".join(map(json.dumps, entries))).encode()
        start, row_number = "", row_number + len(batch)
    yield f"{start}\n]}}\n".encode()
