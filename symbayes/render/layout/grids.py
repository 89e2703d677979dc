"""Fits a table to the page: wide columns wrap, and too many columns continue in a further table."""

from collections.abc import Container, Iterator, Sequence
from typing import Literal, NamedTuple

from symbayes.render.layout.boxes import NOTHING, Box, role_of, row
from symbayes.render.layout.chains import EQUALS, links_of, shown
from symbayes.render.layout.formulas import Typesetter
from symbayes.render.layout.medium import Medium
from symbayes.render.layout.prose import Run, run_of, with_breaks, wrappable
from symbayes.steps.outline import Cell, Result, Table

Alignment = Literal["left", "center", "right"]
COLUMN_GAP = 1.2
SHORT_TABLE = 12
"""The most rows that stay on one page. A longer table slashes its fractions, to be half as long."""


class GridColumn(NamedTuple):
    """How one column of a grid is set."""

    align: Alignment
    width: float
    wraps: bool


class Grid(NamedTuple):
    """A table, or some of its columns, laid out to fit the page."""

    caption: Run
    columns: list[GridColumn]
    header: list[Run]
    rows: list[list[Run]]
    footer: list[Run]

    @property
    def tall(self) -> bool:
        return any(isinstance(part, Box) and part.tall for line in self.rows for cell in line for part in cell)


def grids_of(table: Table, typesetter: Typesetter, unchecked: Container[int], medium: Medium) -> Iterator[Grid]:
    typesetter = typesetter if len(table.rows) <= SHORT_TABLE and not table.is_compact else typesetter.small
    lines = [table.header, *table.rows, table.footer]
    count = max(map(len, lines))
    runs = [[_cell_run(cell, typesetter, unchecked) for cell in line] + [()] * (count - len(line)) for line in lines]
    columns = list(zip(*runs, strict=True))
    natural = [max(run_width(cell, medium) for cell in column) for column in columns]
    # Putting each = of a cell on a new line is worth it only if that keeps the table in one piece.
    for stacked in (False, True, False):
        least = [max(4, *(_least_width(cell, medium, stacked) for cell in column)) for column in columns]
        least = list(map(min, natural, least))
        if sum(least) + COLUMN_GAP * count <= medium.width:
            break
    caption = wrappable(run_of(table.caption, typesetter.small), medium.width / 2, medium)
    for part, chosen in enumerate(_column_groups(least, medium.width, table.keys)):
        room = medium.width - COLUMN_GAP * len(chosen)
        widths = _shared([natural[index] for index in chosen], [least[index] for index in chosen], room)
        sizes = list(zip(chosen, widths, strict=True))
        header, *rows, footer = [[wrappable(line[index], width, medium) for index, width in sizes] for line in runs]
        yield Grid(
            (*caption, " (continued)" if caption else "Continued") if part else caption,
            [
                GridColumn(_alignment(columns[index][1:], index), width, width < natural[index])
                for index, width in sizes
            ],
            header if table.header else [],
            rows,
            footer if any(footer[1:] or footer) else [],
        )


def _cell_run(cell: Cell, typesetter: Typesetter, unchecked: Container[int]) -> Run:
    if not isinstance(cell, Result):
        return run_of(cell, typesetter)
    links = links_of(cell.steps, typesetter, unchecked)
    if not links:
        return ()
    visible = shown(NOTHING, links[-cell.shown :], typesetter)
    if visible[0].relation == EQUALS and visible[0].value.kind == "number" and "." in visible[0].value.text:
        visible = visible[:1]  # an exact decimal needs no rounded one beside it
    parts = [part for link in visible for part in (link.relation, link.value)]
    parts = parts[1:] if parts[0] == EQUALS else parts
    value = parts[0] if len(parts) == 1 else row(parts, "relation")
    return (value, " (UNCHECKED)") if any(link.unchecked for link in links) else (value,)


def run_width(run: Run, medium: Medium) -> float:
    return sum(medium.measure_text(part) if isinstance(part, str) else medium.measure(part) for part in run)


def _least_width(run: Run, medium: Medium, stacked: bool) -> float:
    words = (word for part in run if isinstance(part, str) for word in with_breaks(part).replace("\u200b", " ").split())
    typesetter = (
        _widest_side(part, medium) if stacked else medium.measure(part) for part in run if isinstance(part, Box)
    )
    return min(medium.width * 0.42, max([0, *map(medium.measure_text, words), *typesetter]))


def _widest_side(box: Box, medium: Medium) -> float:
    return max(map(medium.measure, box.parts)) + 1.6 if box.text == "relation" else medium.measure(box)


def _column_groups(least: Sequence[float], room: float, keys: int) -> list[list[int]]:
    """Splits the columns into as few groups as fit, of about equal size.

    The first `keys` columns name the rows, so each group repeats them.
    """

    def filled(most: int) -> list[list[int]]:
        groups = [[*range(keys)]]
        for index in range(keys, len(least)):
            width = sum(least[other] + COLUMN_GAP for other in (*groups[-1], index))
            if len(groups[-1]) > keys and (width > room or len(groups[-1]) >= keys + most):
                groups.append([*range(keys)])
            groups[-1].append(index)
        return groups

    fewest = filled(len(least))
    even = filled(-(-(len(least) - keys) // len(fewest)))
    return even if len(even) == len(fewest) else fewest


def _shared(natural: list[float], least: list[float], room: float) -> list[float]:
    """Narrows the widest columns until all fit."""
    cap = min(room, max(natural))
    while True:
        widths = [min(wide, max(cap, narrow)) for wide, narrow in zip(natural, least, strict=True)]
        if sum(widths) <= room or cap <= 0:
            return widths
        cap -= 0.25


def _is_number(box: Box) -> bool:
    return (box.parts[1] if role_of(box) == "signed" else box).kind == "number"


def _alignment(cells: Sequence[Run], index: int) -> Alignment:
    parts = [part for cell in cells for part in cell]
    if index and all(part.isdigit() if isinstance(part, str) else _is_number(part) for part in parts):
        return "right"
    return "center" if index and all(isinstance(part, Box) and part.text != "relation" for part in parts) else "left"
