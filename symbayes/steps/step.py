"""A step is a claim: it holds all that is needed to check it, and no verdict."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, StrEnum
from typing import NamedTuple

from sympy import Expr

from symbayes.steps.nodes import Named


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
    FACTORISATION = "factorisation"
    ELIMINATE = "eliminate"
    TABLE = "table"
    REDUCTION = "reduction"
    GAUSSIAN = "gaussian"
    HIERARCHY = "hierarchy"


class Relation(StrEnum):
    EQUAL = "="
    PROPORTIONAL = "∝"
    APPROXIMATE = "≈"
    DISTRIBUTED = "~"
    LESS = "<"
    AT_MOST = "<="
    GREATER = ">"
    AT_LEAST = ">="


class Role(StrEnum):
    """The kinds of quantity that a model defines."""

    NORMALISER = "normaliser"
    PRIOR = "prior"
    LIKELIHOOD = "likelihood"
    SHARE = "share"
    EVIDENCE = "evidence"
    WEIGHT = "weight"
    POSTERIOR = "posterior"
    SUPPORT = "support"
    SUMMARY = "summary"
    CONSTANT = "constant"
    MESSAGE = "message"


class Quantity(NamedTuple):
    """What a definition defines. Its printed name is the page's business, but for a summary's, which is a question.

    Bayes' rule takes a `group` of variables to the first `draws` of its draws, and splits it into cases. A case has a
    prior, a likelihood, a share of the evidence, a weight (its share over the evidence) and a posterior.
    """

    role: Role
    group: int = 0
    draws: int = 0
    case: int = 0


ON_FACTORS = (Rule.FACTORISATION, Rule.ELIMINATE, Rule.TABLE, Rule.REDUCTION, Rule.GAUSSIAN, Rule.HIERARCHY)
SUMMARY = Quantity(Role.SUMMARY)
QUESTIONS = (Role.SUMMARY, Role.SUPPORT)


class Step(NamedTuple):
    """`before relation after`, wherever the events in `given` hold.

    `reason` is a few plain words for the margin. The rest is for the checker alone: `using` holds witnesses, such as
    the parameters of a listed identity or the cuts in a range; `lemmas` are steps that prove a side condition.
    """

    rule: Rule
    before: Expr
    relation: Relation
    after: Expr
    reason: str = ""
    given: tuple[Expr, ...] = ()
    using: tuple[Expr, ...] = ()
    quantity: Quantity | None = None
    lemmas: tuple["Step", ...] = ()


@dataclass(frozen=True)
class StatedAnswer:
    """The answer to one question. The checker confirms that the steps give `name` these values.

    `exact` is None with no closed form. `decimal` is a `Rounded`, one minus a `Rounded`, or a `Listing` or `SpanUnion`
    of those and exact numbers; None for a symbolic or infinite value. `family` is a `Law`.
    """

    ask: str
    name: Named
    exact: Expr | None
    decimal: Expr | None = None
    family: Expr | None = None


class Verdict(Enum):
    """What the checker made of a step, from best to worst."""

    PROVED = "proved"
    ENCLOSED = "enclosed"
    UNCHECKED = "unchecked"
    REFUTED = "refuted"

    def __bool__(self) -> bool:
        raise TypeError("A verdict is not true or false: compare it with Verdict.PROVED or another.")


def worst(verdicts: Iterable[Verdict]) -> Verdict:
    return max(verdicts, key=list(Verdict).index, default=Verdict.PROVED)
