"""The settings of a Naive Bayes model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Literal

from symbayes.model.naive_bayes.counts import Key


@dataclass(frozen=True)
class Settings:
    """How counts become probabilities, and probabilities a decision.

    `alpha` is added to every count; a sequence has one for each key. `priors` default to the class frequencies.
    `levels` names, for a categorical or one-hot feature, levels that exist even if no row has them; a `range` may be
    huge, and must cover every level seen. `added_variance` is added to every Gaussian variance. `complement` scores
    multinomial features against all other classes, and `normalised` then scales each class's weights to add up to 1.

    `m_estimate`, shared equally among a feature's outcomes, replaces `alpha`. `alphas` gives a column its own, whatever
    the others have. With `pools_variance`, a class with no spread gets the pooled within-class variance.

    `thresholds` has the least probability that picks a class, and `costs` the cost of each (true class, prediction)
    that is not the usual 1 for a mistake and 0 otherwise. With neither, the likeliest class is picked.
    """

    alpha: Fraction | Sequence[Fraction] = Fraction(1)
    priors: Mapping[Key, Fraction] | Literal["uniform"] | None = None
    variance: Literal["sample", "population"] = "sample"
    levels: Mapping[Key, Sequence[Key]] = field(default_factory=dict)
    added_variance: Fraction = Fraction(0)
    complement: bool = False
    normalised: bool = False
    m_estimate: Fraction | None = None
    alphas: Mapping[Key, Fraction] | None = None
    pools_variance: bool = False
    thresholds: Mapping[Key, Fraction] | None = None
    costs: Mapping[tuple[Key, Key], Fraction] | None = None

    @property
    def has_rule(self) -> bool:
        """Whether a class other than the likeliest may be picked."""
        return bool(self.thresholds or self.costs)
