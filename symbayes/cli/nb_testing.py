"""`symbayes nb predict` and `nb evaluate`: a model at work on other rows."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.nb_options import SOURCE, Sources, Training, files, with_training
from symbayes.cli.nb_reading import option
from symbayes.cli.output import Output, with_output
from symbayes.cli.progress import progress_bar
from symbayes.cli.streams import show, tell
from symbayes.errors import InputError
from symbayes.files import check_writable, write_atomically

_PREDICTED_DIGITS = 10


def _tell(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        tell(sentence)


@with_training
def predict(
    table: Annotated[str, typer.Argument(metavar="MODEL", help=SOURCE, show_default=False)],
    training: Training,
    rows: Annotated[
        str | None,
        typer.Argument(metavar="[ROWS]", help="The table to classify. Default: the rows that were held out."),
    ] = None,
    format_name: Annotated[str | None, typer.Option("--format", "-f", metavar="NAME", help="csv or json.")] = None,
    path: Annotated[Path | None, typer.Option("--output", "-o", metavar="FILE", help="A .csv or .json file.")] = None,
    digits: Annotated[int, option("--digits", "N", "Significant digits, up to 15. Default: 10.")] = _PREDICTED_DIGITS,
) -> None:
    """Write CSV: each row of a table, its class, and each class's probability.

    Example: symbayes nb predict model.json new.csv -o predictions.csv
    """
    from symbayes.cli.nb_models import find_model
    from symbayes.naive_bayes.tabular import writing
    from symbayes.naive_bayes.tabular.parts import RowRange, TableSource
    from symbayes.naive_bayes.tabular.predicting import Notices, predict_part
    from symbayes.tables.cells import one_of

    paths, notices = files([table]), Notices()
    chosen = one_of(format_name or (path and path.suffix[1:]) or "csv", ("csv", "json"), "The format of predictions")
    if not 1 <= digits <= writing.MOST_DIGITS:
        raise InputError(f"--digits here is from 1 to the limit of {writing.MOST_DIGITS}; nb explain gives any number.")
    if path:
        check_writable(path, [*paths, *filter(None, [rows]), "/dev/stdin"])
    with progress_bar(wanted=bool(path) or not sys.stdout.isatty()) as progress:
        model, _, _, held_out, _ = find_model(paths, training, progress)
        if rows is None and len(held_out) != 1:
            raise InputError("Name the table to classify, as in: symbayes nb predict model.json new.csv")
        part = (
            held_out[0]
            if rows is None
            else RowRange(TableSource(rows, training.reading, model.schema.header, progress))
        )
        predicted = predict_part(model, part, notices, posterior=True)
        if chosen == "csv":
            blocks = writing.as_csv(part.table, model.classes, predicted, digits)
        else:
            blocks = writing.as_json(model.classes, predicted, digits)
        if path:
            with write_atomically(path) as file:
                file.writelines(blocks)
        else:
            for block in blocks:
                show(block)
    _tell(notices.sentences())


@with_output
@with_training
def evaluate(
    tables: Sources,
    training: Training,
    output: Output,
    test: Annotated[str | None, option("--test", "FILE", "Test on another table.")] = None,
    folds: Annotated[int | None, option("--folds", "K", "Cross-validate in K stratified folds.")] = None,
    leave_one_out: Annotated[bool, typer.Option("--leave-one-out", help="Predict each row from the others.")] = False,
    predictions: Annotated[
        str | None, option("--predictions", "FILE", "Write each tested row, its class and its probabilities as CSV.")
    ] = None,
) -> None:
    """Test the model: accuracy, the confusion table, F1, kappa, AUC, log loss, calibration and the mistakes.

    Example: symbayes nb evaluate golf.csv --target Play --train-rows 14 -f text
    """
    from symbayes.api.naive_bayes_evaluation import Evaluation
    from symbayes.cli.nb_models import find_model
    from symbayes.naive_bayes.tabular import evaluation
    from symbayes.naive_bayes.tabular.parts import parts_of

    paths, test_paths = files(tables), files([test]) if test else []
    output.protect([*paths, *test_paths])
    if predictions is not None:
        check_writable(predictions, [*paths, *test_paths, "/dev/stdin"])
        if os.path.realpath(predictions) in map(os.path.realpath, filter(None, (output.path, output.plot))):
            raise InputError(f"--predictions and another output both name {predictions}. Give each its own file.")
    with progress_bar() as progress:
        found = find_model(paths, training, progress)
        tested = parts_of(test_paths, training.reading, [found.model.schema.target.name], progress) if test else None
        results = evaluation.evaluate(found, tested, folds, leave_one_out, training.seed, output.digits, predictions)
    output.emit(Evaluation(results, output.digits))
    _tell(results.sentences())
