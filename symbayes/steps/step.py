"""A step is a claim: it holds all that is needed to check it, and no verdict."""

from enum import Enum, StrEnum
from typing import NamedTuple

from sympy import Expr


class Rule(StrEnum):
    """Why a step is true. docs/proved.md says what the checker does for each."""

    DEFINITION = "definition"
    ALGEBRA = "algebra"
    PROPORTION = "proportion"
    LINEARITY = "linearity"
    ANTIDERIVATIVE = "antiderivative"
    EVALUATION = "evaluation"
    IDENTITY = "identity"
    DIVERGENCE = "divergence"
    DERIVATIVE = "derivative"
    INEQUALITY = "inequality"
    FAMILY = "family"
    QUANTILE = "quantile"
    MODE = "mode"
    HIGHEST_DENSITY = "highest-density"
    ENCLOSURE = "enclosure"
    PARTS = "parts"
    INDUCTION = "induction"
    LEMMA = "lemma"


class Relation(StrEnum):
    EQUAL = "="
    PROPORTIONAL = "∝"
    APPROXIMATE = "≈"
    DISTRIBUTED = "~"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


class Step(NamedTuple):
    """`before relation after`, wherever the events in `given` hold.

    `using` holds what the checker needs but the reader does not see, such as the parameters of a listed identity.
    `reason` is a few plain words for the margin.
    """

    rule: Rule
    before: Expr
    relation: Relation
    after: Expr
    reason: str = ""
    given: tuple[Expr, ...] = ()
    using: tuple[Expr, ...] = ()


class Verdict(Enum):
    """What the checker made of a step, from best to worst."""

    PROVED = "proved"
    ENCLOSED = "enclosed"
    UNCHECKED = "unchecked"
    REFUTED = "refuted"

    def __bool__(self) -> bool:
        raise TypeError("A verdict is not true or false: compare it with Verdict.PROVED or another.")
