"""Rows of a file that are not data, and would silently be counted."""

import re

import numpy as np

from symbayes.errors import InputError
from symbayes.options import NO_HEADER, choice, option
from symbayes.tables.cells import Batch, DataTable, quoted
from symbayes.tables.numbers import numbers_in

_SUMMARY = re.compile(r"(grand )?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)


def refuse_a_second_header(table: DataTable, batch: Batch) -> None:
    """Files that were joined end to end would otherwise gain a row of column names."""
    if len(list(filter(None, table.header))) < 2:
        return
    repeats = np.ones(len(batch), np.bool_)
    for name, cells in zip(table.header, batch.columns, strict=True):
        named = cells.among([name, "\ufeff" + name])
        if not named.any():
            return
        repeats &= named[cells.codes]
    if repeats.any():
        lines = np.asarray(batch.lines)[repeats][:100].tolist()
        advice = "Pass " + choice("skip-lines", ",".join(map(str, lines))) + ", or " + NO_HEADER + " if both are data."
        raise InputError(f"{table.place(lines[0])}: this row repeats the header. " + advice)


def refuse_notes_as_classes(table: DataTable, batch: Batch, target: int) -> None:
    """A footnote or a heading that is alone in its row, in the column of classes, would become a class."""
    cells = batch.columns[target]
    if table.unit != "line" or len(batch.columns) < 3 or not (once := cells.frequencies() == 1).any():
        return
    alone = cells.matching_within(r"(?s).*[ :].*", once)[cells.codes]
    for other in (*batch.columns[:target], *batch.columns[target + 1 :]):
        alone &= other.among([""])[other.codes]
    if alone.any():
        lines = np.asarray(batch.lines)[alone][:100].tolist()
        advice = "Leave it out with " + choice("skip-lines", ",".join(map(str, lines))) + "."
        text = quoted(cells[int(alone.argmax())])
        raise InputError(
            f"{table.place(lines[0])}: {text} is alone in its row, so it is a note, not a class. " + advice
        )


def refuse_a_row_of_totals(table: DataTable, batch: Batch) -> None:
    """A last row of numbers, under a label such as "Total" that no row above it has."""
    if batch.progress < 1 or len(batch) < 3:
        return
    labelled, *others = (cells for cells in batch.columns if cells[-1])
    is_summary = _SUMMARY.fullmatch(labelled[-1]) and (labelled.codes == labelled.codes[-1]).sum() == 1
    if is_summary and others and all(numbers_in(cells)[cells.codes[-1]] for cells in others):
        advice = "Leave it out with " + option("skip-lines", batch.lines[-1]) + ", or if it is data, move it up."
        place = table.place(int(batch.lines[-1]))
        raise InputError(f"{place}: the last row, {quoted(labelled[-1])}, seems to sum up the others. " + advice)
