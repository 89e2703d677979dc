"""Exact posterior probabilities: Fractions where the scores are rational, and else SymPy expressions."""

from collections.abc import Sequence
from typing import Any

import sympy

from symbayes import limits
from symbayes.errors import InputError
from symbayes.naive_bayes.scores import Score, divided
from symbayes.steps.nodes import number

_TIDY_BITS = 400  # SymPy looks for factors of a number under a root, which takes long for large ones.


def _is_fraction(score: Score) -> bool:
    return score.is_zero or (score.is_rational and score.bits <= limits.FRACTION_BITS)


def exact_score(score: Score) -> Any:
    return score.fraction() if _is_fraction(score) else sympy.exp(_log(score), evaluate=False)


def exact_posterior(scores: Sequence[Score], row: int) -> list[Any]:
    if all(score.is_zero for score in scores):
        raise InputError(
            f"Every class has probability 0 for row {row} of X, so it has no posterior. Use an alpha above 0."
        )
    if all(map(_is_fraction, scores)):
        values = [score.fraction() for score in scores]
        total = sum(values)
        return [value / total for value in values]
    return [_share(score, [other for other in scores if other is not score]) for score in scores]


def _share(own: Score, others: list[Score]) -> Any:
    if own.is_zero:
        return sympy.S.Zero
    ratios = [_ratio(other, own) for other in others if not other.is_zero]
    if all(tidy for _, tidy in ratios):
        return 1 / sympy.Add(1, *(ratio for ratio, _ in ratios))
    return sympy.Pow(sympy.Add(1, *(ratio for ratio, _ in ratios), evaluate=False), -1, evaluate=False)


def _ratio(top: Score, bottom: Score) -> tuple[Any, bool]:
    """top/bottom, and whether it is small enough for SymPy to tidy."""
    if top.root != bottom.root:
        return sympy.exp(_log(top) - _log(bottom), evaluate=False), False
    ratio = divided(top, bottom)
    square = Score(tuple((base, 2 * power) for base, power in ratio.powers))
    if ratio.root is None and square.is_rational and square.bits <= _TIDY_BITS:
        return sympy.sqrt(number(square.fraction())) * sympy.exp(number(ratio.exponent)), True
    return (sympy.exp(_log(ratio), evaluate=False), False) if ratio.powers else (sympy.S.One, True)


def _log(score: Score) -> Any:
    logs = (number(power) * sympy.log(number(base), evaluate=False) for base, power in score.powers)
    total = sympy.Add(number(score.exponent), -score.normals * sympy.log(2 * sympy.pi) / 2, *logs)
    return total if score.root is None else total / _log(score.root)
