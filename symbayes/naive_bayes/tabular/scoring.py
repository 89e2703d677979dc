"""The options that turn a model's counts into probabilities. They can be changed after counting."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal

from symbayes.errors import InputError
from symbayes.exact import to_fraction
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.options import option
from symbayes.tables.cells import choices, one_of, quoted
from symbayes.tables.frames import cell_text


@dataclass(frozen=True)
class Scoring:
    """Smoothing, priors and variances. Classes are named as the user typed them."""

    alpha: Fraction = Fraction(1)
    class_prior: Mapping[str, Fraction] | Literal["uniform"] | None = None
    variance: Literal["sample", "population"] = "sample"

    @classmethod
    def checked(
        cls, *, alpha: object = 1, class_prior: Mapping[Any, object] | str | None = None, variance: str = "sample"
    ) -> "Scoring":
        """Makes options from loosely typed values, or refuses them."""
        smoothing = to_fraction(alpha, option("alpha"))
        if smoothing < 0:
            raise InputError(option("alpha") + f" must be 0 or more, not {alpha}. It is added to every count.")
        return cls(smoothing, _class_prior(class_prior), one_of(variance, ("sample", "population"), option("variance")))

    def applied_to(self, model: TableModel, only: Collection[str] | None = None) -> TableModel:
        """The model under these options, or under `only` those named."""
        names = ("alpha", "variance", "class_prior") if only is None else only
        changes = {name: getattr(self, name) for name in ("alpha", "variance") if name in names}
        if "class_prior" in names:
            changes["priors"] = _class_priors(model, self)
        return replace(model, fitted=Fitted(model.fitted.counts, replace(model.fitted.settings, **changes)))


def _class_prior(prior: Mapping[Any, object] | str | None) -> Mapping[str, Fraction] | Literal["uniform"] | None:
    if prior is None:
        return None
    name = option("class-prior")
    if not isinstance(prior, Mapping):
        if str(prior).strip().lower() == "uniform":
            return "uniform"
        raise InputError(name + f" must be uniform, or each class's prior as in Yes=1/2,No=1/2; not {prior!r}.")
    priors = {cell_text(label): to_fraction(value, "The " + name + f" of {label}") for label, value in prior.items()}
    if sum(priors.values()) != 1 or min(priors.values()) < 0:
        raise InputError(
            "The priors in " + name + " must be 0 or more and add up to 1, but they are "
            f"{', '.join(map(str, priors.values()))}. Fractions such as 1/3 are exact."
        )
    return priors


def _class_priors(model: TableModel, options: Scoring) -> Mapping[str, Fraction] | Literal["uniform"] | None:
    if not isinstance(options.class_prior, Mapping):
        return options.class_prior
    classes, label_of = model.fitted.counts.classes, model.schema.label_sets[model.schema.target.name]
    priors = {label_of(label): value for label, value in options.class_prior.items()}
    if unknown := [label for label in priors if label not in classes]:
        raise InputError(
            option("class-prior")
            + f" names no class with {quoted(unknown[0])}. {choices(unknown[0], classes, 'classes')}"
        )
    if len(priors) != len(classes) or len(priors) != len(options.class_prior):
        raise InputError(option("class-prior") + f" must give each class once: {', '.join(map(quoted, classes))}.")
    return {label: priors[label] for label in classes}
