"""The `coin` and `simulate` commands."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from symbayes.cli.interrupts import stopping_at_once
from symbayes.cli.nb_reading import HeaderOption, SeparatorOption, SheetOption, SkipLinesOption
from symbayes.cli.output import Output, with_output
from symbayes.cli.page_options import (
    EncodingOption,
    NumbersChoice,
    NumbersOption,
    Steps,
    StepsOption,
    WorkingChoice,
    WorkingOption,
)
from symbayes.errors import InputError

if TYPE_CHECKING:
    from symbayes.api.document import Document


_Ask = Annotated[
    list[str] | None, typer.Option(metavar="QUESTION", help='A question, such as "P(h > 1/2)". It may be repeated.')
]
_Name = Annotated[str, typer.Option(metavar="NAME", help="The name of the bias, such as theta.")]
_PRIOR_HELP = 'A distribution, such as "Beta(1/2, 1/2)", or a formula in h. Default: Beta(1, 1).'


@with_output
def coin(
    output: Output,
    tosses: Annotated[
        list[str] | None, typer.Argument(metavar="[TOSSES]", help="H and T, heads and tails, or 1 and 0.")
    ] = None,
    heads: Annotated[str | None, typer.Option(metavar="N", help="A count of heads, or a name for it.")] = None,
    tails: Annotated[str | None, typer.Option(metavar="N", help="A count of tails, or a name for it.")] = None,
    file: Annotated[Path | None, typer.Option(metavar="FILE", help="Read the tosses from a file; - is stdin.")] = None,
    column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of tosses, in a table.")] = None,
    prior: Annotated[
        list[str] | None, typer.Option(metavar="TEXT", help=f"{_PRIOR_HELP} Repeat it to compare priors.")
    ] = None,
    ask: _Ask = None,
    steps: StepsOption = Steps.AUTO,
    working: WorkingOption = WorkingChoice.FULL,
    numbers: NumbersOption = NumbersChoice.AUTO,
    name: _Name = "h",
    encoding: EncodingOption = "utf-8",
    header: HeaderOption = None,
    skip_lines: SkipLinesOption = None,
    separator: SeparatorOption = None,
    sheet: SheetOption = None,
) -> None:
    """Derive the posterior of a coin's bias.

    Example: symbayes coin HHT --prior "Beta(2, 2)" --ask "P(h > 1/2)" -f text
    """
    from symbayes.api import coin as api
    from symbayes.language.coin import UNIFORM_PRIOR, read_toss_file

    if column is not None and file is None:
        raise InputError("--column picks a column of a table. Name the table with --file.")
    layout = {"header": header, "skip_lines": skip_lines, "separator": separator, "sheet": sheet}
    if column is None and any(value is not None for value in layout.values()):
        raise InputError("--header, --skip-lines, --separator and --sheet describe a table. Name its --column.")
    if tosses and file:
        raise InputError("Give the tosses either on the command line or with --file, not both.")
    if not tosses and file is None and heads is None and tails is None:
        raise InputError("Give some tosses, as in: symbayes coin HHT. Or give --heads and --tails, or --file.")
    seen = read_toss_file(file, column, encoding, **layout) if file else " ".join(tosses) if tosses else None
    options: dict[str, Any] = {"heads": heads, "tails": tails, "ask": ask or (), "digits": output.digits, "name": name}

    def solve(steps: Steps) -> "Document":
        if prior and len(prior) > 1:
            return api.compare_priors(
                seen, priors=prior, steps=steps.value, working=working.value, numbers=numbers.value, **options
            )
        return api.coin(
            seen,
            prior=prior[0] if prior else UNIFORM_PRIOR,
            steps=steps.value,
            working=working.value,
            numbers=numbers.value,
            **options,
        )

    with stopping_at_once():
        if output.format.name == "coq" and steps is Steps.ALL:  # one update is enough to meet its limit on degree
            output.format.fragment(solve(Steps.NONE).page)
        solved = solve(steps)
    output.emit(solved)


@with_output
def simulate(
    output: Output,
    prior: Annotated[str, typer.Option(metavar="TEXT", help=_PRIOR_HELP, show_default=False)] = "Beta(1, 1)",
    tosses: Annotated[int, typer.Option(metavar="N", help="How many times to toss the coin.")] = 10,
    seed: Annotated[int, typer.Option(metavar="N", help="The same seed gives the same coin and tosses.")] = 0,
    ask: _Ask = None,
    steps: StepsOption = Steps.AUTO,
    working: WorkingOption = WorkingChoice.FULL,
    numbers: NumbersOption = NumbersChoice.AUTO,
    name: _Name = "h",
) -> None:
    """Draw a coin from the prior, toss it, and derive the posterior.

    Example: symbayes simulate --prior "Beta(10, 10)" --tosses 10 --seed 1 --plot coin.png
    """
    from symbayes.api import coin as api

    with stopping_at_once():
        solved = api.simulate(
            tosses,
            prior=prior,
            seed=seed,
            ask=ask or (),
            steps=steps.value,
            working=working.value,
            numbers=numbers.value,
            digits=output.digits,
            name=name,
        )
    output.emit(solved)
