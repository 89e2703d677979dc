"""Models of any sample, whose range has a symbolic end: `y[i] ~ Poisson(r) for i in 1..n`."""

from collections.abc import Sequence

from symbayes.errors import Unsupported
from symbayes.language.formulas import FormulaReader
from symbayes.language.statements import ModelStatement
from symbayes.model.model import Model


def any_sample_model(formulas: FormulaReader, statements: Sequence[ModelStatement], first: ModelStatement) -> Model:
    """The model of `statements`. `first` is the earliest with a symbolic range, and those above it are in scope."""
    assert first.loop is not None
    message = "A range with a symbolic end is unsupported. Give the number of items, as in: for i in 1..10"
    raise Unsupported(message, formulas.place(first.loop.ends[1]))
