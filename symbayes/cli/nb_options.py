"""The options that every `symbayes nb` command shares: how to read a table, and how to model it."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.cli.nb_reading import Text, option, reading_options

if TYPE_CHECKING:
    from symbayes.naive_bayes.tabular.options import FitOptions
    from symbayes.tables import Reading


SOURCE = (
    "A table (CSV, TSV, xlsx, Parquet, or - for standard input), a pattern such as 'parts/*.csv', or a saved model."
)
Sources = Annotated[list[str], typer.Argument(metavar="TABLE...", help=SOURCE, show_default=False)]


def files(patterns: list[str]) -> list[str]:
    from symbayes.naive_bayes.tabular.parts import expand

    return expand(patterns)


@dataclass(frozen=True)
class Training:
    """`given` names the model options that were typed."""

    target: str | None
    train_rows: int | None
    reading: "Reading"
    options: "FitOptions"
    given: frozenset[str]


def _training(
    reading: "Reading",
    columns: dict[str, Any],
    target: Annotated[Text, option("--target", "COL", "The column that holds the class.")] = None,
    alpha: Annotated[Text, option("--alpha", "A", "Added to every count, such as 0 or 1/2. Default: 1.")] = None,
    class_prior: Annotated[
        Text, option("--class-prior", "PRIOR", "uniform, or Yes=1/2,No=1/2. Default: the class frequencies.")
    ] = None,
    variance: Annotated[Text, option("--variance", "WHICH", "sample (n − 1, the default) or population (n).")] = None,
    train_rows: Annotated[
        int | None, option("--train-rows", "N", "Train on the first N rows; test on the rest.")
    ] = None,
) -> Training:
    from symbayes.naive_bayes.tabular.options import FitOptions

    typed = {**columns, "alpha": alpha, "class_prior": class_prior and _class_prior(class_prior), "variance": variance}
    given = {name: value for name, value in typed.items() if value not in (None, [])}
    return Training(target, train_rows, reading, FitOptions.checked(**given), frozenset(given))


def _class_prior(text: str) -> str | dict[str, str]:
    """A label may hold commas and equals signs, so a pair ends at a number that a comma follows."""
    pairs = re.findall(r"(.+?)=\s*([-+\d./eE]+)\s*(?:,|$)", text)
    labels = {label.strip(): value for label, value in pairs}
    return labels if pairs and len(labels) == len(pairs) and text.rstrip(", ").endswith(pairs[-1][1]) else text


def with_training(command: Callable[..., None]) -> Callable[..., None]:
    """Replaces a command's `training: Training` parameter by the shared options."""
    _, _, target, *model = inspect.signature(_training).parameters.values()
    table = inspect.signature(reading_options).parameters.values()
    own = [item for item in inspect.signature(command).parameters.values() if item.name != "training"]
    parameters = [item.replace(kind=item.KEYWORD_ONLY) for item in (target, *table, *model, *own)]

    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        reading = reading_options(**{item.name: options.pop(item.name) for item in table})
        training = _training(*reading, **{item.name: options.pop(item.name) for item in (target, *model)})
        command(**options, training=training)

    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {item.name: item.annotation for item in parameters}
    return wrapped
