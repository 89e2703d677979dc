"""The options that every `symbayes nb` command shares: how to read a table, and how to model it."""

import functools
import inspect
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.cli.nb_reading import Text, Texts, by_column, option, reading_options
from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.naive_bayes.tabular.options import FitOptions
    from symbayes.tables import Reading


SOURCE = (
    "A table (CSV, TSV, xlsx, ARFF, Parquet, .gz, or - for standard input), a folder, a pattern such as "
    "'parts/*.csv', or a saved model."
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
    split: str | None
    seed: int
    reading: "Reading"
    options: "FitOptions"
    given: frozenset[str]


def _training(
    reading: "Reading",
    columns: dict[str, Any],
    target: Annotated[Text, option("--target", "COL", "The column that holds the class.")] = None,
    alpha: Annotated[
        Texts, option("--alpha", "A|COL=A", "Added to every count, or to one column's, such as 0 or 1/2. Default: 1.")
    ] = None,
    m_estimate: Annotated[Text, option("--m-estimate", "M", "Smooth by (count + M/levels)/(rows + M).")] = None,
    class_prior: Annotated[
        Text, option("--class-prior", "PRIOR", "uniform, or Yes=1/2,No=1/2. Default: the class frequencies.")
    ] = None,
    variance: Annotated[Text, option("--variance", "WHICH", "sample (n − 1, the default) or population (n).")] = None,
    threshold: Annotated[
        Texts, option("--threshold", "CLASS=P", "The least probability that picks a class, such as yes=0.2.")
    ] = None,
    cost: Annotated[
        Texts, option("--cost", "TRUE:CALLED=C", "The cost of a mistake, such as yes:no=5. Others cost 1.")
    ] = None,
    train_rows: Annotated[
        int | None, option("--train-rows", "N", "Train on the first N rows; test on the rest.")
    ] = None,
    split: Annotated[Text, option("--split", "SHARE", "Test on a random share of each class, such as 30%.")] = None,
    seed: Annotated[int, option("--seed", "N", "Shuffles the split and the folds. Default: 0.")] = 0,
) -> Training:
    from symbayes.naive_bayes.tabular.options import FitOptions

    typed = {
        **columns,
        "alpha": alpha and _alphas(alpha, m_estimate),
        "m_estimate": m_estimate,
        "class_prior": class_prior and _class_prior(class_prior),
        "variance": variance,
        "thresholds": threshold and _by_class(threshold, "--threshold", "yes=0.2"),
        "costs": cost and {_pair(pair): amount for pair, amount in _by_class(cost, "--cost", "yes:no=5").items()},
    }
    given = {name: value for name, value in typed.items() if value not in (None, [])}
    return Training(target, train_rows, split, seed, reading, FitOptions.checked(**given), frozenset(given))


def _alphas(items: list[str], m_estimate: str | None) -> dict[str, str]:
    """Each column's α, with the last that names no column under *."""
    usual = [item for item in items if "=" not in item]
    if usual and m_estimate is not None:
        raise InputError("--m-estimate and --alpha both smooth every column. Keep one.")
    return ({"*": usual[-1]} if usual else {}) | by_column(
        (item for item in items if "=" in item), "--alpha", "Outlook=1/2"
    )


def _by_class(items: list[str], name: str, example: str) -> dict[str, str]:
    pairs = {cls: value for cls, equals, value in (item.rpartition("=") for item in items) if equals}
    if len(pairs) < len(items):
        raise InputError(f"Each {name} needs its own class and a number, as in {name} {example}.")
    return pairs


def _pair(text: str) -> tuple[str, str]:
    true, colon, called = text.partition(":")
    if not colon:
        raise InputError(f"--cost needs the true class and the prediction, as in --cost yes:no=5; not {text!r}.")
    return true, called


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
    model = [item for item in model if item.name not in inspect.signature(command).parameters]  # such as its own --seed
    parameters = [item.replace(kind=item.KEYWORD_ONLY) for item in (target, *table, *model, *own)]

    @functools.wraps(command)
    def wrapped(**options: Any) -> None:
        reading = reading_options(**{item.name: options.pop(item.name) for item in table})
        training = _training(*reading, **{item.name: options.pop(item.name) for item in (target, *model)})
        command(**options, training=training)

    wrapped.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapped.__annotations__ = {item.name: item.annotation for item in parameters}
    return wrapped
