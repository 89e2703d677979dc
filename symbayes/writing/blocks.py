"""Two blocks of a full page that change how it is set, and not what is checked or saved."""

from dataclasses import dataclass

from sympy import Basic, Expr

from symbayes.steps.outline import Paragraph, Unshown


@dataclass(frozen=True, slots=True)
class BookNotation(Unshown):
    """Parts of a page's formulas, each with what is printed in its place.

    A part is that very object, and not one equal to it, since a document may join pages that use one name differently.
    An exact value with a number of more than `most_digits` gives way to its decimal.
    """

    printed: tuple[tuple[Basic, Expr], ...] = ()
    most_digits: int | None = None


@dataclass(frozen=True, slots=True)
class Conclusion(Paragraph):
    """The sentence that ends a page, which comes after its list of answers."""
