"""The model that an `nb` command works with: fitted to tables, or read from a saved file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from symbayes.cli.nb_options import Training
from symbayes.cli.nb_reading import FIXED_BY_THE_COUNTS
from symbayes.cli.streams import tell
from symbayes.errors import InputError
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.holding_out import Found as Found
from symbayes.naive_bayes.tabular.holding_out import fit_holding_out
from symbayes.naive_bayes.tabular.left_out import remarks
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import Progress, parts_of
from symbayes.tables.cells import name_key
from symbayes.tables.marks import Notation


def find_model(paths: Sequence[str], training: Training, progress: Progress, mapper: fitting.Mapper = map) -> Found:
    if len(paths) == 1 and _is_saved(paths[0]):
        return Found(_adjusted(TableModel.load(paths[0]), paths[0], training))
    parts = parts_of(paths, training.reading, [training.target] if training.target else [], progress)
    if training.target is None:
        columns = ", ".join(parts[0].table.columns[:30])
        raise InputError(f"Name the column that holds the class with --target. The columns are {columns}.")
    held = training.train_rows, training.split, training.seed
    found = fit_holding_out(parts, training.target, training.options, *held, mapper)
    for sentence in remarks(found.model.schema):
        tell(sentence)
    return found


def _is_saved(name: str) -> bool:
    path = Path(name)
    if path.suffix.lower() == ".json" or not path.is_file():
        return path.suffix.lower() == ".json"
    with path.open("rb") as file:
        return b"".join(file.read(100).split()).startswith(b'{"format')


def _adjusted(model: TableModel, path: str, training: Training) -> TableModel:
    """Smoothing and priors can change after counting, and so can the reading of new rows."""
    schema, options = model.schema, training.options
    fixed = [option for name, option in FIXED_BY_THE_COUNTS.items() if name in training.given]
    fixed += ["--train-rows"] * (training.train_rows is not None) + ["--split"] * (training.split is not None)
    fixed += ["--target"] * (name_key(training.target or schema.target.name) != name_key(schema.target.name))
    if fixed:
        raise InputError(f"{path} is a saved model, so {fixed[0]} cannot change it. Give the table, to fit it again.")
    schema = replace(
        schema, missing=tuple(sorted({*schema.missing, *options.missing})), case=options.case or schema.case
    )
    if mark := training.reading.decimal:
        columns = (replace(column, notation=Notation.stated(mark, column.notation.unit)) for column in schema.columns)
        schema = replace(schema, columns=tuple(columns))
    return options.scoring.applied_to(replace(model, schema=schema), training.given)
