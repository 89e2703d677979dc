"""Which form of a number a reader is given: a fraction, an exact decimal, or a rounded one."""

from typing import Literal

from sympy import Expr, S, perfect_power

from symbayes.model.model import Model
from symbayes.steps.decimals import short_decimal
from symbayes.steps.nodes import power, walk

Numbers = Literal["auto", "fractions", "decimals"]

_SHORT, _LONGEST = 10**4, 10**40
_SHORT_AMONG_DECIMALS, _SHORT_IN_A_FORMULA = 200, 200
_MOST_PARTS = 16


class NumberStyle:
    """`auto` writes decimals if the model does. `fractions` keeps every fraction that fits on a line."""

    def __init__(self, model: Model, numbers: Numbers) -> None:
        self.numbers, self.has_decimals = numbers, numbers == "decimals" or (numbers == "auto" and model.has_decimals)

    def prints_as_decimal(self, exact: Expr) -> bool:
        return self.has_decimals and short_decimal(exact) is not None

    def as_a_power(self, exact: Expr) -> Expr | None:
        """(5/6)⁸ for 390625/1679616."""
        found = perfect_power(exact) if exact.is_Rational and 1 < exact.q < _LONGEST and exact > 0 else None
        is_short = found and found[1] > 2 and found[0].q < 100 and self.numbers != "decimals"
        return power(found[0], S(found[1])) if found and is_short else None

    def is_short(self, exact: Expr, is_answer: bool = False) -> bool:
        """Whether the exact form of a number is worth its room."""
        if exact.is_Integer:
            return bool(abs(exact.p) < (_LONGEST if self.numbers == "fractions" else 10**10))
        if self.prints_as_decimal(exact):
            return True
        if self.numbers == "decimals":
            return False
        most = _LONGEST if self.numbers == "fractions" else _SHORT
        if exact.is_Rational:
            is_mixed = self.has_decimals and self.numbers == "auto" and exact.q > _SHORT_AMONG_DECIMALS
            return bool(max(abs(exact.p) // 100, exact.q) < most) and not is_mixed
        parts = [part for part, _ in zip(walk(exact), range(_MOST_PARTS + 1), strict=False)]
        most = _SHORT if self.numbers == "fractions" else _SHORT_IN_A_FORMULA
        are_small = all(max(abs(part.p), part.q) < most for part in parts if part.is_Rational)
        return len(parts) <= (_MOST_PARTS if is_answer else _MOST_PARTS // 4) and are_small
