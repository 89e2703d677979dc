"""Reads `P(D) = 0.02` and `P(T | not D) = 0.05`. The lines for one event make it a Bernoulli variable."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import groupby, product
from math import prod
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from sympy import Expr, S, Symbol

from symbayes import limits
from symbayes.errors import LimitExceeded
from symbayes.language.choices import choice
from symbayes.language.formulas import FormulaReader
from symbayes.language.reader import EVENT, NUMBER
from symbayes.language.source import formula_text
from symbayes.language.statements import ModelStatement
from symbayes.language.supports import possible_values
from symbayes.model.model import Plate
from symbayes.steps.nodes import (
    OPERATORS,
    AllOf,
    AnyOf,
    Label,
    Negation,
    compare,
    law,
    named,
    number,
    substitute,
    subtract,
    symbols_in,
)

COMPARISONS: Mapping[str, Callable[..., bool]] = {"=": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_INSTEAD = "Write it as {} ~ Bernoulli(if EVENT then a else b)."


class _Line(NamedTuple):
    statement: ModelStatement
    condition: Expr
    value: Expr


def read_chances(formulas: FormulaReader, statements: Sequence[ModelStatement]) -> list[tuple[Expr, Expr]]:
    """Declares the event that these lines are about. Returns the two sides of each."""
    formulas.check_new(statements[0].head)
    return _declare(formulas, [_line(formulas, statement) for statement in statements])


def read_indexed_chances(
    formulas: FormulaReader, rows: Sequence[tuple[ModelStatement, str, range]]
) -> tuple[list[Plate], list[tuple[Expr, Expr]]]:
    """Declares an event for each item, from the lines whose range has it. A row is a line, its index and range."""
    scope, name, stated = formulas.scope, rows[0][0].head, []
    formulas.check_new(name)
    positions = sorted({at for _, _, span in rows for at in span})
    scope.count_items(len(positions))
    items = scope.indexed[name.value] = {}
    scope.unfinished.add(name.value)
    for at in positions:
        item, lines = name._replace(value=f"{name.value}_{at}"), []
        formulas.check_new(item)
        for statement, index, _ in (row for row in rows if at in row[2]):
            scope.meanings.update({index: number(at)} if index else {})
            lines.append(_line(formulas, statement._replace(head=statement.head._replace(value=item.value))))
            scope.meanings.pop(index, None)
        stated += _declare(formulas, lines)
        items[at] = scope.meanings[item.value]
    scope.name_items(name.value)
    for statement, index, _ in rows:
        for token in (token for token in statement.tokens if token.value == index):
            formulas.written_out.pop(token.start, None)  # the index stays a name in the model's text
    letter = Symbol(next((index for _, index, _ in rows if index), "i"))
    runs = ([at for _, at in run] for _, run in groupby(enumerate(positions), lambda pair: pair[1] - pair[0]))
    return [Plate(name.value, letter, run[0], tuple(items[at] for at in run), None) for run in runs], stated


def _declare(formulas: FormulaReader, lines: Sequence[_Line]) -> list[tuple[Expr, Expr]]:
    name = lines[0].statement.head
    _check_cases(formulas, lines)
    chances = [_complement(line.value) if line.statement.is_negated else line.value for line in lines]
    found = law("Bernoulli", [choice(chances, [line.condition for line in lines])])
    x = formulas.scope.new_variable(name.value, found, formulas.place(name)).symbol
    formulas.scope.events.add(x.name)
    events = (compare(x, "=", S.Zero if line.statement.is_negated else S.One) for line in lines)
    return [
        (named("P", event, given=[] if line.condition is S.true else [line.condition]), line.value)
        for event, line in zip(events, lines, strict=True)
    ]


def _line(formulas: FormulaReader, statement: ModelStatement) -> _Line:
    stated, *given = statement.phrases
    condition = formulas.read(given[0], EVENT) if given else S.true
    value = formulas.read(stated, NUMBER)
    if not 0 <= (exact := formulas.exact(value) or 0) <= 1:
        advice = f" For a percentage, write {formulas.typed(stated)}%." if 1 < exact <= 100 else ""
        raise formulas.error(f"A probability is between 0 and 1.{advice}", stated)
    return _Line(statement, condition, value)


def _complement(chance: Expr) -> Expr:
    return 1 - chance if chance.is_Rational else subtract(S.One, chance)


def _check_cases(formulas: FormulaReader, lines: Sequence[_Line]) -> None:
    """Refuses lines whose conditions leave out a case, or cover one twice."""
    name, conditions = lines[0].statement.head, [formulas.scope.unfold(line.condition) for line in lines]
    for case in _cases(formulas, lines, conditions):
        holding = [line for line, event in zip(lines, conditions, strict=True) if _holds(formulas, event, case, line)]
        if len(holding) == 1:
            continue
        words = " and ".join(_worded(formulas, x, value) for x, value in case.items())
        chance = f"P({name.value} | {words})" if words else f"P({name.value})"
        if not holding:
            raise formulas.error(f"{chance} is missing. Give {name.value} a probability in every case.", name)
        first, second = (line.statement.head for line in holding[:2])
        advice = "Keep one line for each case."
        if any(line.condition is S.true for line in holding) and words:
            advice = f"Give P({name.value}), or its probability in each case, but not both."
        elif len({frozenset(symbols_in(event)) for event in conditions}) > 1:
            advice = "Where an event has several causes, each line names them all, as in P(C | A and not B)."
        raise formulas.error(
            f"{chance} is given twice: here and on line {formulas.place(first).line}. {advice}", second
        )


def _cases(formulas: FormulaReader, lines: Sequence[_Line], conditions: Sequence[Expr]) -> Iterator[dict[Expr, Expr]]:
    """Each setting of the variables that the conditions mention."""
    name, scope = lines[0].statement.head, formulas.scope
    mentioned = set().union(*map(symbols_in, conditions))
    symbols = [x for x in (*scope.assumptions, *scope.supports) if x in mentioned]
    ranges = [possible_values(x, scope) for x in symbols]
    for x in (x for x, values in zip(symbols, ranges, strict=True) if not values):
        message = f"A condition names events, or variables with a few values, and {x.name} is neither."
        raise formulas.error(f"{message} {_INSTEAD.format(name.value)}", name)
    if prod(map(len, ranges)) * len(lines) > limits.MODEL_PARTS:
        message = f"The lines for {name.value}, times their cases, are past the limit of {limits.MODEL_PARTS:,}."
        raise LimitExceeded(f"{message} {_INSTEAD.format(name.value)}", formulas.place(name))
    for values in product(*ranges):
        yield {x: number(value) if isinstance(value, int) else value for x, value in zip(symbols, values, strict=True)}


def _holds(formulas: FormulaReader, event: Expr, case: Mapping[Expr, Expr], line: _Line) -> bool:
    if event is S.true:
        return True
    if isinstance(event, Negation):
        return not _holds(formulas, event.args[0], case, line)
    if isinstance(event, AllOf | AnyOf):
        return (all if isinstance(event, AllOf) else any)(_holds(formulas, part, case, line) for part in event.args)
    sides = [substitute(side, case) for side in event.args]
    values = [side if side.is_Rational or isinstance(side, Label) else formulas.exact(side) for side in sides]
    if any(value is None for value in values):
        name = line.statement.head
        raise formulas.error(f"A condition compares plain values. {_INSTEAD.format(name.value)}", name)
    return bool(COMPARISONS[OPERATORS[type(event)]](*(number(x) if isinstance(x, Fraction) else x for x in values)))


def _worded(formulas: FormulaReader, x: Symbol, value: Expr) -> str:
    if formulas.scope.owners[x].law.family == "Bernoulli":
        return x.name if value is S.One else f"not {x.name}"
    return f"{x.name} = {formula_text(value)}"
