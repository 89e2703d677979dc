"""Indexed variables on a page: each statement once, with its lists and its data."""

from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from sympy import Expr, S, Symbol, Tuple

from symbayes.language.source import value_seen
from symbayes.model.events import Mentions
from symbayes.model.model import Model, Observation, Plate
from symbayes.steps.display import Dots, indexed
from symbayes.steps.nodes import Listing, Named, Word, compare, node, number, walk
from symbayes.steps.outline import Cell, Table, Text

_MOST_ROWS, _MOST_ACROSS, _MOST_LISTED, _FIRST_FEW = 20, 10, 40, 5


def stated_plates(model: Model) -> list[Plate]:
    """The plates that a page states as one line. The items of any other are stated one by one."""
    return [plate for plate in model.plates if plate.formula is not None]


def variables_of(model: Model, plate: Plate) -> list[Symbol]:
    """The variables that a plate declared; none if it is a definition."""
    names = {f"{plate.name}_{at}" for at in range(plate.first, plate.first + len(plate.items))}
    return [variable.symbol for variable in model.variables if variable.symbol.name in names]


def sides_of(plate: Plate) -> tuple[Expr, Expr]:
    """The item and its formula, with subscripts."""
    at = plate.index if plate.items[1:] else number(plate.first)
    return indexed(Symbol(plate.name), at), subscripted(plate.formula, {plate.index: at})


def subscripted(expr: Expr, indices: Mapping[Expr, Expr]) -> Expr:
    if type(expr) is Named:
        return indexed(Symbol(expr.head), *(subscripted(at, indices) for at in expr.subscripts))
    return (
        node(type(expr), *(subscripted(part, indices) for part in expr.args)) if expr.args else indices.get(expr, expr)
    )


def range_of(plate: Plate) -> Expr | None:
    """i = 1, …, 10; or None for one item."""
    values = [number(plate.first + offset) for offset in range(min(3, len(plate.items)))]
    if len(plate.items) > len(values):
        values[1:] = Word("…"), number(plate.first + len(plate.items) - 1)
    return compare(plate.index, "=", node(Listing, *values)) if values[1:] else None


def items_in(plate: Plate) -> list[Named]:
    """The items of lists and indexed variables that a plate's formula mentions."""
    return list(dict.fromkeys(part for part in walk(plate.formula) if type(part) is Named))


class IndexedData(NamedTuple):
    """The values of the items of `name`. A missing one is None."""

    name: str
    index: Symbol
    values: dict[int, Expr | None]


def indexed_data(model: Model, observations: Sequence[Observation]) -> tuple[list[IndexedData], list[Observation]]:
    """The indexed variables that these observations give several values of, and all at once; and the rest."""
    if not model.plates:
        return [], list(observations)
    mentions, own = Mentions(model), set(map(id, observations))
    places = {item: (plate, at) for plate in model.plates for at, item in enumerate(plate.items, plate.first)}
    stages = sorted({question.observed for question in model.questions if question.observed is not None})
    seen: dict[str, dict[int, tuple[Observation, Expr]]] = {}
    when: dict[str, set[int]] = {}
    for position, observation in enumerate(model.observations):
        item, value = value_seen(observation, mentions) or (None, None)
        if item in places:
            seen.setdefault(places[item][0].name, {})[places[item][1]] = observation, value
            when.setdefault(places[item][0].name, set()).add(bisect_right(stages, position))
    found, taken = [], set[int]()
    for name, values in seen.items():
        plates = sorted((plate for plate in model.plates if plate.name == name), key=lambda plate: plate.first)
        span = [at for plate in plates for at in range(plate.first, plate.first + len(plate.items))]
        is_most = len(values) > 1 and 2 * len(values) >= len(span)
        if is_most and len(when[name]) == 1 and all(id(each) in own for each, _ in values.values()):
            found.append(IndexedData(name, plates[-1].index, {at: values.get(at, (None, None))[1] for at in span}))
            taken.update(id(each) for each, _ in values.values())
    return found, [observation for observation in observations if id(observation) not in taken]


def covariates(model: Model, data: Sequence[IndexedData]) -> list[IndexedData]:
    """The lists that have a value for each row of the first data, and that a plate takes at its own index."""
    used = {
        item.head for plate in stated_plates(model) for item in items_in(plate) if item.subscripts == (plate.index,)
    }
    return [
        IndexedData(name, data[0].index, dict(enumerate(items, 1)))
        for name, items in (model.lists if data else ())
        if name in used and list(data[0].values) == list(range(1, len(items) + 1)) and type(items[0]) is not Tuple
    ]


def data_statement(model: Model, data: Sequence[IndexedData], is_whole: bool = False) -> tuple[list[Text], list[Table]]:
    """What was observed: in a table beside its covariates, or else as a list. It is cut short unless `is_whole`."""
    beside = covariates(model, data)
    tabled = [each for each in data if beside and each.values.keys() == data[0].values.keys()]
    texts = [_listed(each, is_whole) for each in data if each not in tabled]
    if not tabled:
        return texts, []
    index, columns = data[0].index, [*beside, *tabled]
    grid: list[tuple[Text, ...]] = [((index,), *((indexed(Symbol(each.name), index),) for each in columns))]
    for at in _abridged(list(data[0].values), is_whole, _MOST_ROWS):
        grid.append(
            ((node(Dots),),) * len(grid[0]) if at is None else ((S(at),), *(_cell(each.values[at]) for each in columns))
        )
    header, *rows = zip(*grid, strict=True) if len(grid) <= _MOST_ACROSS + 1 else grid
    names = [part for each in tabled for part in (" and ", indexed(Symbol(each.name), index))][1:]
    texts.append(("the values of ", *names, " in the table", *_gaps(tabled)))
    return texts, [Table(header, tuple(rows), is_recap=True)]


def list_statements(model: Model, is_whole: bool = False) -> tuple[list[Text], list[Table]]:
    """The lists that the plates mention, but for those that stand beside the data. A matrix is a table."""
    mentioned = {item.head for plate in stated_plates(model) for item in items_in(plate)}
    mentioned -= {each.name for each in covariates(model, indexed_data(model, model.observations)[0])}
    texts, tables = [], []
    for name, items in ((name, items) for name, items in model.lists if name in mentioned):
        if type(items[0]) is Tuple:
            tables.append(_matrix(name, items, is_whole))
        else:
            texts.append(_listed(IndexedData(name, S.One, dict(enumerate(items, 1))), is_whole))
    return texts, tables


def _matrix(name: str, rows: Tuple, is_whole: bool) -> Table:
    width = max(len(row.args) for row in rows)
    columns = list(_abridged(range(width), is_whole, _MOST_ACROSS))

    def cells(at: int | None) -> tuple[Cell, ...]:
        if at is None:
            return ((node(Dots),),) * (len(columns) + 1)
        values = ((node(Dots),) if column is None else rows[at].args[column : column + 1] for column in columns)
        return ((indexed(Symbol(name), S(at + 1)),), *values)

    header = (("Row",), *((node(Dots) if column is None else S(column + 1),) for column in columns))
    return Table(header, tuple(map(cells, _abridged(range(len(rows)), is_whole, _MOST_ROWS))), is_recap=True)


def _abridged(positions: Sequence[int], is_whole: bool, most: int) -> Iterator[int | None]:
    yield from positions if is_whole or len(positions) <= most else (*positions[:_FIRST_FEW], None, positions[-1])


def _listed(data: IndexedData, is_whole: bool) -> Text:
    """Each value is a part of the text, so that a long list can break across lines."""
    positions = list(_abridged(list(data.values), is_whole, _MOST_LISTED))
    values = [part for at in positions for part in (", ", *(("…",) if at is None else _cell(data.values[at])))][1:]
    count = (f", {len(data.values):,} in all",) * (None in positions)
    return (Symbol(data.name), " = (", *values, ")", *count, *_gaps([data], None in positions))


def _cell(value: Expr | None) -> Text:
    return ("?",) if value is None else (value,)


def _gaps(data: Sequence[IndexedData], is_counted: bool = False) -> Text:
    missing = sum(value is None for each in data for value in each.values.values())
    if is_counted or any(len(each.values) > _MOST_LISTED for each in data):
        return (f", of which {missing:,} {'is' if missing == 1 else 'are'} missing",) * bool(missing)
    return (", where ? is missing",) * bool(missing)
