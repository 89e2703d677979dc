"""The `derive` command."""

from pathlib import Path
from typing import Annotated

import typer

from symbayes.cli.coin import EncodingOption, Steps, StepsOption
from symbayes.cli.interrupts import stopping_at_once
from symbayes.cli.output import Output, with_output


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

    with stopping_at_once():
        solved = solution.derive(model, steps=steps.value, digits=output.digits, encoding=encoding)
    output.emit(solved)
