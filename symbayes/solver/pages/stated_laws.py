"""Joint tables, and choices between distributions that list their values, as the tables that a book prints."""

from collections.abc import Container, Iterator
from itertools import islice, product

from sympy import Expr, Rational, S, Symbol, Tuple

from symbayes.language.choices import listed_weights
from symbayes.language.scope import Scope
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.model import Model
from symbayes.steps.decimals import with_decimals
from symbayes.steps.nodes import Cases, Law, compare, named
from symbayes.steps.outline import Table, Text

_WIDEST, _MOST_ROWS = 8, 64


def joint_tables(model: Model) -> Iterator[tuple[tuple[Symbol, ...], dict[tuple[Expr, ...], Expr]]]:
    """The variables of each joint table, and the weight of each of its rows."""
    for left, right in model.stated:
        if type(left) is Tuple:
            yield left.args, {entry.args[0].args: entry.args[1] for entry in right.arguments}


def is_normalised(weights: dict[tuple[Expr, ...], Expr]) -> bool:
    return all(weight.is_Rational for weight in weights.values()) and sum(weights.values()) == 1


def joint_table(
    symbols: tuple[Symbol, ...],
    weights: dict[tuple[Expr, ...], Expr],
    events: Container[Symbol] = (),
    is_whole: bool = False,
) -> tuple[Text, Table]:
    """What the table gives, and the table: the last variable across the top, if it has few values."""
    noun = "joint probabilities" if is_normalised(weights) else "joint weights"
    values, starts = (list(dict.fromkeys(part)) for part in zip(*((row[-1], row[:-1]) for row in weights), strict=True))
    if len(values) <= _WIDEST // 2:
        header = [(x,) for x in symbols[:-1]] + [(compare(symbols[-1], "=", value),) for value in values]
        rows = [(*start, *(weights.get((*start, value), S.Zero) for value in values)) for start in starts]
    else:
        header = [*((x,) for x in symbols), ("Probability" if is_normalised(weights) else "Weight",)]
        rows = [(*row, weight) for row, weight in weights.items()]
    shown = rows if is_whole else rows[:_MOST_ROWS]
    cut = f", which shows the first {len(shown)} of its {len(rows):,} rows" * (len(shown) < len(rows))
    columns = (title[0] in events for title in header)
    words = [{S.Zero: "no", S.One: "yes"} if is_event else {} for is_event in columns]
    cells = tuple(tuple((own.get(cell, cell),) for own, cell in zip(words, row, strict=True)) for row in shown)
    return (f" have the {noun} in the table{cut}",), Table(tuple(header), cells, is_recap=True, keys=len(symbols) - 1)


def choice_table(x: Expr, choice: Expr) -> Table | None:
    """A row of probabilities for each case, if one of the distributions is itself a list and all have a few values."""
    laws, events = zip(*(branch.args for branch in choice.args), strict=True)
    if not all(type(each) is Law for each in laws) or not any(each.family in ("Table", "Categorical") for each in laws):
        return None
    rows = [row for each in laws if (row := listed_weights(each, Scope())) is not None]
    values = list(dict.fromkeys(value for row in rows for value in row))
    if len(rows) < len(laws) or len(values) > _WIDEST or not all(w.is_Rational for row in rows for w in row.values()):
        return None
    cases = [("otherwise",) if event is S.true else ("if ", event) for event in events]
    cells = ((case, *((row.get(value, S.Zero),) for value in values)) for case, row in zip(cases, rows, strict=True))
    return Table(((x,), *((value,) for value in values)), tuple(cells), is_recap=True)


def network_tables(model: Model) -> Iterator[tuple[Symbol, Table]]:
    """Each variable of a network file, with the probability of each of its states for each case of its parents."""
    laws = {v.symbol: v.law.arguments for v in model.variables if v.law.family == CONDITIONAL}
    for x, (states, parents, cells) in laws.items():
        header = (*((parent,) for parent in parents), *((named("P", compare(x, "=", state)),) for state in states))
        chances = (Rational(top, cells.denominator) for top in cells.numerators)
        cases = product(*(laws[parent][0] for parent in parents))
        rows = (tuple((with_decimals(cell),) for cell in (*case, *islice(chances, len(states)))) for case in cases)
        yield x, Table(header, tuple(rows), is_recap=True, keys=len(parents))


def chosen_laws(model: Model) -> dict[Symbol, Expr]:
    """The variables that were declared by a choice between distributions, each with that choice."""
    return {left: right for left, right in model.stated if type(left) is Symbol and type(right) is Cases}
