"""The nodes of variable elimination: a table of any size, and a product of factors with some variables removed."""

from collections.abc import Iterable
from typing import Self

from sympy import Basic

from symbayes.steps.nodes import Node, Word

NETWORK = Word("network")
"""As the product in a `SumOver`: a file's tables for the variables that are named or given, at the given states."""


class IntegerTable(Node):
    """Whole numbers over one denominator, as a single leaf. The last axis of the table runs fastest.

    >>> IntegerTable([1, 3], 4) == IntegerTable([1, 3], 4), IntegerTable([1, 3], 4).args
    (True, ())
    """

    __slots__ = ("denominator", "numerators")
    is_Atom = True
    numerators: tuple[int, ...]
    denominator: int

    def __new__(cls, numerators: Iterable[int], denominator: int) -> Self:
        made: Self = Basic.__new__(cls)
        made.numerators, made.denominator = tuple(numerators), denominator
        return made

    def __getnewargs__(self) -> tuple[tuple[int, ...], int]:
        return self.numerators, self.denominator

    def _hashable_content(self) -> tuple[tuple[int, ...], int]:
        return self.numerators, self.denominator


class SumOver(Node):
    """`SumOver(product, x…)`: the product, summed over every value of the variables. A density is integrated."""


class MaxOver(Node):
    """`MaxOver(product, x…)`: the greatest value of the product, over every value of the variables."""
