"""The `prove` command."""

from symbayes.cli.output import Output, with_output


@with_output
def prove(output: Output) -> None:
    """Prove the coin's posterior for all counts of heads and tails.

    Example: symbayes prove -o theorem.pdf
    """
    from symbayes.api import theorem

    output.emit(theorem.prove())
