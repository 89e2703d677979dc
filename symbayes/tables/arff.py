"""Weka's ARFF files. Their rows are rewritten as CSV, so they stream and keep their line numbers.

SciPy's reader refuses string attributes and sparse rows, and liac-arff's refuses dates.
"""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from symbayes.errors import InputError
from symbayes.tables.cells import DataTable
from symbayes.tables.delimited import Body, TextFile
from symbayes.tables.header import column_names
from symbayes.tables.records import Dialect

START = re.compile(r"(?:\s|%.*+)*+@relation\s", re.IGNORECASE)

_QUOTED = r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.+)", re.IGNORECASE)
_VALUE = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)")
_ENTRY = re.compile(rf"(\d+)\s+({_QUOTED}|[^,}}]*)")
_UP_TO_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%])*+")
_MISSING = re.compile(r"(?<![^,\n]) *\? *(?![^,\n])")


class _Attribute(NamedTuple):
    """A column. `zero` is the value that a sparse row leaves out."""

    name: str
    is_nominal: bool
    zero: str


def open_arff(file: TextFile) -> DataTable:
    attributes, start = _attributes(file)
    rows = file.rewritten(partial(_as_csv, zeros=[attribute.zero for attribute in attributes]))
    nominal = frozenset(place for place, attribute in enumerate(attributes) if attribute.is_nominal)
    names = column_names([attribute.name for attribute in attributes], file.name)
    table = DataTable(file.name, names, Body(rows, Dialect(","), len(names), start).batches, first_line=start)
    return replace(table, categorical=nominal, floats=frozenset(range(len(names))) - nominal)


def _attributes(file: TextFile) -> tuple[list[_Attribute], int]:
    """The columns, and the line on which the rows start."""
    attributes: list[_Attribute] = []
    lines = (line for block, _ in file.blocks(1 << 16) for line in block.split("\n")[:-1])
    for number, line in enumerate(map(_less_comment, lines), 1):
        if line.lower() == "@data" and attributes:
            return attributes, number + 1
        if declared := _ATTRIBUTE.fullmatch(line):
            kind = declared[2]
            if kind.lower() == "relational":
                raise InputError(f"{file.name}, line {number}: a relational attribute is not read. Flatten the table.")
            zero = _VALUE.findall(kind.strip("{}"))[0] if kind[0] == "{" else "0"
            attributes.append(_Attribute(_unquoted(declared[1]), kind[0] == "{", zero))
    raise InputError(f"{file.name} is an ARFF file that lacks its @attribute lines or its @data line.")


def _less_comment(line: str) -> str:
    kept = _UP_TO_COMMENT.match(line) if "%" in line else None
    return (kept[0] if kept else line).strip()


def _unquoted(value: str) -> str:
    if not re.fullmatch(_QUOTED, value):
        return "" if value.strip() == "?" else value
    return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], value[1:-1])


def _as_csv(text: str, zeros: Sequence[str]) -> str:
    text = re.sub(r"(?m)^[%@].*", "", text) if "%" in text or "@" in text else text
    if not any(sign in text for sign in '"%{\t\\'):
        return (_MISSING.sub("", text) if "?" in text else text).replace("'", '"')
    return "".join(_row(_less_comment(line), zeros) + "\n" for line in text.split("\n")[:-1])


def _row(line: str, zeros: Sequence[str]) -> str:
    if line.startswith("{"):
        given = {int(place): value for place, value in _ENTRY.findall(line)}
        values = [*(given.pop(place, zero) for place, zero in enumerate(zeros)), *given.values()]
    else:
        values = _VALUE.findall(line if "," in line else line.replace("\t", ","))
    return ",".join('"' + _unquoted(value).replace('"', '""') + '"' for value in values) if line else ""
