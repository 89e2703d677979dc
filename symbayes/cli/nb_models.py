"""The model that an `nb` command works with: fitted to tables, or read from a saved file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from symbayes.cli.nb_options import Training
from symbayes.cli.nb_reading import FIXED_BY_THE_COUNTS
from symbayes.errors import InputError
from symbayes.naive_bayes.tabular import fitting
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.parts import Progress, RowRange, parts_of, split_at
from symbayes.tables.cells import name_key


class Found(NamedTuple):
    """A model, with all the rows of its table, those it was trained on, and the rest. A saved model has no rows."""

    model: TableModel
    parts: Sequence[RowRange] = ()
    trained: Sequence[RowRange] = ()
    held_out: Sequence[RowRange] = ()


def find_model(paths: Sequence[str], training: Training, progress: Progress, mapper: fitting.Mapper = map) -> Found:
    if len(paths) == 1 and _is_saved(paths[0]):
        return Found(_adjusted(TableModel.load(paths[0]), paths[0], training))
    parts = parts_of(paths, training.reading, [training.target] if training.target else [], progress)
    if training.target is None:
        columns = ", ".join(parts[0].table.columns[:30])
        raise InputError(f"Name the column that holds the class with --target. The columns are {columns}.")
    trained, held_out = (parts, []) if training.train_rows is None else split_at(parts, training.train_rows)
    return Found(fitting.fit(trained, training.target, training.options, mapper), parts, trained, held_out)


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
    fixed += ["--train-rows"] * (training.train_rows is not None)
    fixed += ["--target"] * (name_key(training.target or schema.target.name) != name_key(schema.target.name))
    if fixed:
        raise InputError(f"{path} is a saved model, so {fixed[0]} cannot change it. Give the table, to fit it again.")
    schema = replace(
        schema, missing=tuple(sorted({*schema.missing, *options.missing})), case=options.case or schema.case
    )
    return options.scoring.applied_to(replace(model, schema=schema), training.given)
