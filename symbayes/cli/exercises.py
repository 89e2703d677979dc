"""The `exercises` command."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.api.formats import FORMATS
from symbayes.cli import streams
from symbayes.cli.interrupts import stopping_at_once
from symbayes.cli.nb_options import Training, with_training
from symbayes.cli.nb_reading import option
from symbayes.cli.output import chosen_output
from symbayes.cli.page_options import (
    NumbersChoice,
    NumbersOption,
    Steps,
    StepsOption,
    WorkingChoice,
    WorkingOption,
)
from symbayes.cli.progress import progress_bar
from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.teaching.drawing import Space
    from symbayes.teaching.variant import Variant

_SOURCE = "A .bayes template, the name of a shipped one, or (with --target) a table. With none, lists those shipped."
_FORMAT = f"{', '.join(known.name for known in FORMATS if known.name != 'coq')}. Default: latex."
_TABLE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet")


@with_training
def exercises(
    training: Training,
    source: Annotated[str | None, typer.Argument(metavar="[TEMPLATE]", help=_SOURCE, show_default=False)] = None,
    variants: Annotated[int, option("--variants", "N", "How many distinct problems. Default: 10.")] = 10,
    seed: Annotated[int, option("--seed", "N", "The same seed gives the same set. Default: 0.")] = 0,
    out: Annotated[Path, option("--out", "FOLDER", "Where to write the set. Default: sheets.")] = Path("sheets"),
    format_name: Annotated[
        str, typer.Option("--format", "-f", metavar="NAME", help=_FORMAT, show_default=False)
    ] = "latex",
    title: Annotated[
        str | None, option("--title", "TEXT", "What comes before each variant's number. Default: the template's title.")
    ] = None,
    digits: Annotated[int | None, option("--digits", "N", "Significant digits. Default: 4, or 15 in JSON.")] = None,
    steps: StepsOption = Steps.AUTO,
    working: WorkingOption = WorkingChoice.SHORT,
    numbers: NumbersOption = NumbersChoice.AUTO,
    show: Annotated[bool, typer.Option("--show", help="Print a shipped template, to copy and change.")] = False,
) -> None:
    """Write a class set: a sheet and a worked key for each variant, and answers.csv.

    Example: symbayes exercises coin --variants 30 --seed 7 --out sheets/

    With --target, each variant is a Naive Bayes exercise that holds out one row of a table.
    """
    from symbayes.teaching.class_set import document_format, drawn, require_no_set

    if source is None or show:
        streams.show(_catalogue(source))
        return
    chosen = document_format(format_name)
    digits = chosen_output(output_path=Path(f"key{chosen.suffix}"), digits=digits).digits
    space = _space(source, training, title, digits, steps=steps.value, working=working.value, numbers=numbers.value)
    require_no_set(out)
    with progress_bar() as progress:
        # A table from a pipe is kept in a temporary file, which Ctrl-C must remove.
        with stopping_at_once() if training.target is None else nullcontext():
            class_set = drawn(space, variants, seed, progress)
        class_set.save(out, chosen.name, progress=progress)
    written = "1 sheet, its key" if variants == 1 else f"{variants:,} sheets, their keys"
    streams.tell(f"Wrote {written} and answers.csv in {out}.")


def _catalogue(name: str | None) -> str:
    from symbayes.teaching.catalogue import shipped

    templates = shipped()
    if name is None:
        lines = [f"{known:<12}{text.splitlines()[0].lstrip('# ')}\n" for known, text in templates.items()]
        return "".join(lines) + "\nWrite a set with: symbayes exercises NAME --variants 30 --out sheets/\n"
    if name not in templates:
        raise InputError(f"--show prints a shipped template, and none is named {name}: {', '.join(templates)}.")
    return templates[name]


def _space(source: str, training: Training, title: str | None, digits: int, **options: Any) -> "Space[Variant]":
    from symbayes.teaching.catalogue import find_template, shipped
    from symbayes.teaching.model_sheets import ModelSheets

    path, encoding = Path(source), training.reading.encoding
    if training.train_rows is not None or training.split is not None:
        raise InputError("Each variant trains on all the rows but one, so leave --train-rows and --split out.")
    if training.target is not None:
        from symbayes.teaching.table_sheets import TableSheets

        return TableSheets(source, training.reading, training.target, training.options, title, digits)
    if training.given or path.suffix.lower() in _TABLE_SUFFIXES:
        raise InputError("A Naive Bayes exercise needs a table, and --target for the column that holds the class.")
    is_ours = source != "-" and (path.is_dir() or not path.exists())
    if is_ours and source not in shipped():
        raise InputError(f"There is no file {source}. Check the path, or name a template: {', '.join(shipped())}.")
    template = find_template(source if is_ours else path, encoding)
    return ModelSheets(template, title, digits=digits, **options)
