"""The `derive` command."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.coin import EncodingOption, Steps, StepsOption
from symbayes.cli.output import Output, with_output


def model_source(path: Path, encoding: str) -> str | Path:
    """A model's path, or for `-` its text from standard input."""
    from symbayes.model.textfiles import decode_text

    return decode_text(sys.stdin.buffer.read(), "standard input", encoding) if str(path) == "-" else path


@with_output
def derive(
    output: Output,
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A .bayes file; - reads standard input.")],
    steps: StepsOption = Steps.AUTO,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Solve a model and answer its questions.

    Example: symbayes derive model.bayes -o solution.pdf
    """
    from symbayes.api import solution

    output.emit(
        solution.derive(model_source(model, encoding), steps=steps.value, digits=output.digits, encoding=encoding)
    )
