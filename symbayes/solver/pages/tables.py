"""Bayes tables: a row for each hypothesis, with its prior, likelihood, product and posterior."""

from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.stages import Stage
from symbayes.solver.pages.updating import Updater
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.outline import Cell, Result, Table, Text, Unshown, Working, steps_of
from symbayes.steps.step import Role
from symbayes.values.size import length
from symbayes.values.value import Value
from symbayes.writing.arranging import rational
from symbayes.writing.lines import Line, steps_in

_SHOWN_ROWS = 100
_SHORT_CELL = 16
_EXPLAINED_TABLES = 12


def show_table(sheet: Worksheet, table: Table) -> None:
    if len(table.rows) <= _SHOWN_ROWS:
        sheet.outline.append(table)
    else:
        sheet.outline.append(Unshown(tuple(steps_of([table]))))
        sheet.say(f"The table has {len(table.rows):,} rows; they are checked, but not shown.")


def hypothesis(sheet: Worksheet, stage: Stage, index: int) -> list[Text]:
    return [(sheet.writer()(stage.cases[index].piece.region.points[x]),) for x in stage.symbols]


def _is_long(sheet: Worksheet, value: Value) -> bool:
    return length(value) > _SHORT_CELL or not (value.powers or sheet.is_short(rational(value.coefficient)))


def result_cell(sheet: Worksheet, *lines: Line) -> Result:
    """A value with its decimal; only the decimal where the exact value is long."""
    line = lines[-1]
    return Result(steps_in(lines), 2 if line.decimal is not None and not _is_long(sheet, line.value) else 1)


def column(sheet: Worksheet, cells: list[list[Line]], always: bool = False) -> list[Result]:
    """All exact, or all decimals if any value is long; with `always`, short values have both."""
    values = (lines[-1].value for lines in cells)
    is_long = any(_is_long(sheet, v) if len(cells) <= _SHOWN_ROWS else length(v) > _SHORT_CELL for v in values)
    for *_, line in cells:
        if line.decimal is None and (is_long or always):
            line.with_decimal(probability=always)
    return [Result(steps_in(lines), 1) if is_long else result_cell(sheet, *lines) for lines in cells]


def total_evidence(updater: Updater) -> Line:
    definition = updater.stage.evidence()
    line = updater.opened(Role.EVIDENCE, definition, 0)
    work_out(line, definition.terms)
    return line.with_decimal() if _is_long(updater.sheet, line.value) or line.value.powers else line


def bayes_table(sheet: Worksheet, updater: Updater, earlier: int) -> None:
    stage, cases = updater.stage, range(len(updater.stage.cases))
    priors = column(sheet, [[updater.prior(index)] for index in cases])
    likelihoods = column(sheet, [updater.likelihood(index) for index in cases])
    products = column(sheet, [[updater.share(index)] for index in cases])
    footer: tuple[Cell, ...] = ()
    if len(cases) > 1:
        total = total_evidence(updater)
        footer = (("Total",), *[()] * (len(stage.symbols) + 1), result_cell(sheet, total), ())
    posteriors = column(sheet, [updater.posterior(index) for index in cases], always=True)
    if earlier == 0:
        sheet.say(
            "Each row is one hypothesis. Its product is its prior times the likelihood that it gives to what was seen. "
            "The products add up to the evidence, and dividing by that gives the posterior."
        )
    if earlier < _EXPLAINED_TABLES and (formula := updater.formula_of_rows()):
        sheet.say(*formula)
    if len(cases) == 1:
        sheet.say(
            "Here one value has all the prior probability. Its product is the whole evidence, so no data can move it."
        )
    header = (*((x,) for x in stage.symbols), ("Prior",), ("Likelihood",), ("Product",), ("Posterior",))
    columns = zip(priors, likelihoods, products, posteriors, strict=True)
    rows: tuple[tuple[Cell, ...], ...] = tuple(
        (*hypothesis(sheet, stage, index), *cells) for index, cells in enumerate(columns)
    )
    show_table(sheet, Table(header, rows, footer=footer, by_column=True))
    if len(rows) > _SHOWN_ROWS:
        found = total.steps[-1]._replace(before=total.start, reason="the total of its products")
        sheet.outline.append(Working((found,), is_recap=True))
