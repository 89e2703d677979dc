"""`symbayes nb`: Naive Bayes on a table."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

from symbayes.cli.nb_options import Sources, Training, files, with_training
from symbayes.cli.nb_reading import option
from symbayes.cli.nb_testing import evaluate, predict
from symbayes.cli.output import Output, with_output
from symbayes.cli.page_options import NumbersChoice, WorkingChoice
from symbayes.cli.progress import progress_bar
from symbayes.cli.streams import tell
from symbayes.errors import InputError
from symbayes.files import check_writable
from symbayes.naive_bayes.pages.style import Style

if TYPE_CHECKING:
    from symbayes.api.naive_bayes_results import Explanation
    from symbayes.cli.nb_models import Found
    from symbayes.naive_bayes.tabular.parts import RowRange

Working = Annotated[
    WorkingChoice, typer.Option(help="What fits the table's size (short), every factor (full), or no working (none).")
]
Numbers = Annotated[NumbersChoice, typer.Option(help="How probabilities are written: auto follows the table's size.")]

app = typer.Typer(help="Naive Bayes in exact fractions, with the working shown.", no_args_is_help=True)


@app.callback()
def _start() -> None:
    # The matrices here are small, and idle BLAS threads would spin on the cores that import and read.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


@app.command()
@with_output
@with_training
def fit(
    tables: Sources,
    training: Training,
    output: Output,
    save: Annotated[str | None, option("--save", "FILE", "Save the model's exact counts as JSON.")] = None,
    scheduler: Annotated[
        str | None, option("--scheduler", "ADDRESS|local", "Count the files on a Dask cluster, or in processes here.")
    ] = None,
    interval: Annotated[
        str | None, option("--interval", "MASS", "Give each entry's credible interval, such as 0.95.")
    ] = None,
    working: Working = WorkingChoice.SHORT,
    numbers: Numbers = NumbersChoice.AUTO,
) -> None:
    """Rank the columns by what they tell, and show the class priors and each column's counts and probabilities.

    Example: symbayes nb fit golf.csv --target Play -f text
    """
    from symbayes.cli.nb_models import find_model
    from symbayes.naive_bayes.cluster import file_mapper

    paths = files(tables)
    output.protect(paths)
    if interval is not None:
        from symbayes.naive_bayes.intervals import checked_mass

        checked_mass(interval)  # before a long count
    if save is not None:
        check_writable(save, [*paths, "/dev/stdin"])
        if os.path.realpath(save) in map(os.path.realpath, filter(None, (output.path, output.plot))):
            raise InputError(f"--save and another output both name {save}. Give each its own file.")
    with progress_bar() as progress, file_mapper(scheduler, progress) as mapper:
        model = find_model(paths, training, progress, mapper).model

    from symbayes.api.naive_bayes_tables import ModelTables

    document = ModelTables(model, Style(output.digits, working.value, numbers.value), interval)
    if save is not None:
        model.save(save)
    output.emit(document)
    for sentence in document.remarks:
        tell(sentence)


@app.command()
@with_output
@with_training
def explain(
    tables: Sources,
    training: Training,
    output: Output,
    given: Annotated[list[str] | None, option("--given", "COL=VALUE", "A cell of the row. Others are missing.")] = None,
    row: Annotated[int | None, option("--row", "N", "A row of the table, counted from 1.")] = None,
    working: Working = WorkingChoice.SHORT,
    numbers: Numbers = NumbersChoice.AUTO,
) -> None:
    """Classify one row, step by step.

    Example: symbayes nb explain golf.csv --target Play --given Outlook=sunny --given Wind=False -f text
    """
    from symbayes.api.naive_bayes_results import explain_given, given_table
    from symbayes.cli.nb_models import find_model

    if bool(given) == (row is not None):
        raise InputError("Say which row to explain in one way: --given COL=VALUE for each known cell, or --row N.")
    paths = files(tables)
    output.protect(paths)
    style = Style(output.digits, working.value, numbers.value)
    with progress_bar() as progress:
        found = find_model(paths, training, progress)
        if row is None:
            table = given_table([_given_cell(item, found) for item in given or ()])
            document = explain_given(found.model, table, style)
        else:
            document = _explain_row(found, row, style)
    output.emit(document)


def _given_cell(item: str, found: "Found") -> tuple[str, str]:
    """Both a column's name and its value may hold an equals sign."""
    from symbayes.tables.cells import name_key

    schema = found.model.schema
    splits = [(item[:at], item[at + 1 :]) for at, letter in enumerate(item) if letter == "="]
    if not splits or not splits[-1][0].strip():
        raise InputError(f"--given {item} needs a column and a value, as in --given Outlook=sunny.")
    known = set(map(name_key, schema.header))
    name, value = next((split for split in splits if name_key(split[0]) in known), splits[0])
    if name_key(name) in known - {name_key(column.name) for column in schema.columns}:
        raise InputError(f"--given {item}: the model does not predict from column {name}. Leave it out.")
    return name, value


def _explain_row(found: "Found", row: int, style: Style) -> "Explanation":
    from symbayes.api.naive_bayes_results import explain_row

    if not found.parts:
        raise InputError("A saved model holds counts, not rows, so --row has nothing to pick. Use --given COL=VALUE.")
    before = 0
    for part in found.parts:
        size = sum(map(len, part))
        if before < row <= before + size:
            chosen = replace(part, start=row - before - 1, stop=row - before)
            is_trained = any(each.source is part.source and _holds(each, row - before - 1) for each in found.trained)
            return explain_row(found.model, chosen, row, is_trained, style)
        before += size
    raise InputError(f"--row must be from 1 to {before:,}, the number of rows below the header, not {row}.")


def _holds(part: "RowRange", row: int) -> bool:
    is_within = part.start <= row and (part.stop is None or row < part.stop)
    return is_within and (part.chosen is None or bool(part.chosen[row]))


app.command()(predict)
app.command()(evaluate)
