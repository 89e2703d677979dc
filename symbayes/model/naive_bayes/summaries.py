"""The names of what a model's page says about its tables: information, and each entry's Beta posterior."""

from fractions import Fraction

from sympy import Expr

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.steps.nodes import Named, named, number

ENTROPY = named("H")
"""The entropy of the class in the training rows, in bits."""

BIN_EDGES = tuple(Fraction(step, 4) for step in range(-12, 13))
"""Where a Gaussian column is cut to measure its information, in standard deviations from the column's mean."""

PER_ITEM = {Kind.WORDS: "word", Kind.WORD_PRESENCE: "word", Kind.MULTINOMIAL: "count"}
"""The kinds whose information is that of one item among the many that a row has, and what each item is called."""


def information(feature: Key) -> Named:
    """The name for a feature's mutual information with the class, in bits."""
    return named("I", names.column(feature))


def shapes(entry: Named) -> tuple[Named, Named]:
    """The names for the parameters of the Beta posterior whose mean is this entry of a table."""
    return named("a", entry), named("b", entry)


def interval(entry: Named, mass: Fraction | Expr) -> Named:
    """The name for the central interval of an entry's Beta posterior."""
    return named("interval", entry, number(mass) if isinstance(mass, Fraction) else mass)
