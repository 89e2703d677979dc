"""The page of a model that is solved by elimination, written from the record of each question."""

from collections.abc import Iterator, Sequence
from itertools import product

from flint import fmpq
from sympy import Expr

from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared, event_of
from symbayes.model.model import Model
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.pages.plates import data_statement, indexed_data
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.book_forms import BookForms
from symbayes.solver.short.numerals import NumberStyle
from symbayes.solver.short.statement import book_law
from symbayes.solver.views import Level, View
from symbayes.steps.display import over
from symbayes.steps.nodes import Law, Ratio, mul
from symbayes.steps.outline import Block, Heading, Paragraph, Statement, Statements, Table, Text, Unshown, Working
from symbayes.steps.step import Relation, Rule, Step

_MOST_NAMED, _MOST_ROWS = 12, 8
_MOST_MESSAGES = {"none": 0, "short": 12, "full": 300}


def elimination_page(model: Model, records: Sequence[EliminationRecord], numerals: NumberStyle, working: Level) -> View:
    outline, sections = list(_problem(model)), []
    for record in records:
        start = len(outline)
        outline += [Heading((record.question.text,)), Unshown(record.steps)]
        if working != "none":
            outline += _working(record, numerals, _MOST_MESSAGES[working])
        outline += _answer(record, numerals)
        sections.append((start, len(outline)))
    return View(tuple(outline), tuple(sections), (frozenset(),) * len(records))


def _some(items: Sequence[str | Expr]) -> Text:
    more = [f"{len(items) - _MOST_NAMED + 1:,} more"] if len(items) > _MOST_NAMED else items[-1:]
    return listing([*items[: min(len(items), _MOST_NAMED) - 1], *more])


def _problem(model: Model) -> Iterator[Block]:
    variables = declared(model)
    typed = [v for v in variables if v.law.family != CONDITIONAL]
    if len(typed) < len(variables):
        names = [v.symbol for v in variables if v.law.family == CONDITIONAL]
        yield Paragraph((f"The network has {len(names):,} variables: ", *_some(names), "."))
    if rescaled := [v.symbol for v in variables if v.law.family == CONDITIONAL and _misses_one(v.law)]:
        why = " miss 1 by rounding, so each is divided by its total."
        yield Paragraph(("Some rows in the table" + "s" * (len(rescaled) > 1) + " of ", *_some(rescaled), why))
    forms = BookForms(model, book_law)
    stated = [text for v in typed if (text := forms.texts.get(v.symbol))] + forms.definitions + forms.lists
    if typed := [v for v in typed if v.symbol not in forms.texts]:
        short = [v for v in typed if len(v.law.arguments) <= _MOST_NAMED][:_MOST_NAMED]
        yield Statements(tuple(Statement(v.symbol, "~", v.law) for v in short))
        if len(short) < len(typed):
            yield Paragraph(("The model also declares ", *_some([v.symbol for v in typed if v not in short]), "."))
    yield from (Paragraph((*text, ".")) for text in stated)
    yield from forms.tables
    data, rest = indexed_data(model, model.observations)
    texts, tables = data_statement(model, data)
    if seen := [event_of(each, outcome) for each in rest for outcome, _ in each.draws]:
        texts.append(_some(seen))
    if texts:
        yield Paragraph(("We observe ", *joined(texts), "."))
    yield from tables


def _misses_one(table: Law) -> bool:
    states, _, cells = table.arguments
    return any(sum(row) != cells.denominator for row in zip(*[iter(cells.numerators)] * len(states), strict=True))


def _working(record: EliminationRecord, numerals: NumberStyle, most: int) -> Iterator[Block]:
    new = {step.before for step in record.steps if step.rule is Rule.ELIMINATE}
    stated = {step.before for step in record.steps if step.rule is Rule.TABLE}
    if not new:
        return
    if dropped := record.dropped:
        yield Paragraph(("Neither the data nor the question depend on ", *_some(dropped), ", so we drop those."))
    if len(factors := record.factors) <= _MOST_NAMED:
        yield Paragraph(("The joint probability is the product ", mul(*(factor.name for factor in factors)), "."))
    messages = [message for message in record.messages if message.name in new]
    symbols = record.network.declarations.symbols
    for message in messages[:most]:
        body, removed = mul(*(each.name for each in message.inputs)), [symbols[x] for x in message.removed]
        if message.is_maximum:
            yield Paragraph((message.name, " is the greatest value of ", body, " over ", *removed, "."))
        else:
            after = over("∑", body, *removed) if removed else body
            yield Working((Step(Rule.ELIMINATE, message.name, Relation.EQUAL, after),), is_recap=True)
        yield from _cells(message, record, numerals) if message.name in stated else ()
    if rest := messages[most:]:
        largest = max(message.work for message in rest)
        yield Paragraph((f"{len(rest):,} more steps go the same way. The largest has {largest:,} products.",))


def _cells(message: Factor, record: EliminationRecord, numerals: NumberStyle) -> Iterator[Block]:
    """A message's table, while it is small and its numbers are short."""
    table, network = message.table, record.network
    if table is None or len(table.cells) > _MOST_ROWS:
        return
    cells = [written(fmpq(cell, table.denominator)) for cell in table.cells]
    if all(map(numerals.is_short, cells)):
        keys = product(*(map(written, network.domains[x]) for x in message.axes))
        header = (*((network.declarations.symbols[x],) for x in message.axes), (message.name,))
        rows = tuple((*((value,) for value in key), (cell,)) for key, cell in zip(keys, cells, strict=True))
        yield Table(header, rows, is_recap=True)


def _answer(record: EliminationRecord, numerals: NumberStyle) -> Iterator[Block]:
    """The last line, less any fraction that is too long to read."""
    answer, steps = record.answer, list[Step]()
    if answer.family is not None and not all(numerals.is_short(e.args[1]) for e in answer.family.arguments):
        yield Paragraph((f"The posterior has {len(answer.family.arguments):,} values. Ask for the chance of one.",))
        return
    for step in record.line:
        parts = step.after.args if type(step.after) is Ratio else [step.after] * step.after.is_Rational
        if step is record.line[-1] or all(numerals.is_short(part, is_answer=True) for part in parts):
            steps.append(step._replace(before=steps[-1].after if steps else answer.name))
    yield Working(tuple(steps), is_recap=True)
