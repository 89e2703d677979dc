"""The options that turn a model's counts into probabilities and decisions. They can be changed after counting."""

from collections.abc import Collection, Mapping, Sized
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Literal, TypeVar

from symbayes.errors import InputError
from symbayes.exact import number_text, to_fraction
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.schema import Schema
from symbayes.options import option
from symbayes.tables.cells import choices, name_key, one_of, quoted
from symbayes.tables.frames import cell_text

_K = TypeVar("_K")
_THRESHOLD, _COST = option("threshold"), option("cost")
_EVERY_OTHER = "*"
_NAMES = ("alpha", "m_estimate", "variance", "class_prior", "thresholds", "costs")


@dataclass(frozen=True)
class Scoring:
    """Smoothing, priors, variances and the rule for deciding. Classes and columns are named as the user typed them.

    `alphas` has the columns with their own α. `sets_alpha` is False if those were all that `alpha` gave.
    """

    alpha: Fraction = Fraction(1)
    class_prior: Mapping[str, Fraction] | Literal["uniform"] | None = None
    variance: Literal["sample", "population"] = "sample"
    alphas: Mapping[str, Fraction] | None = None
    sets_alpha: bool = True
    m_estimate: Fraction | None = None
    thresholds: Mapping[str, Fraction] | None = None
    costs: Mapping[tuple[str, str], Fraction] | None = None

    @classmethod
    def checked(
        cls,
        *,
        alpha: object = 1,
        class_prior: Mapping[Any, object] | str | None = None,
        variance: str = "sample",
        m_estimate: object = None,
        thresholds: Mapping[Any, object] | None = None,
        costs: Mapping[tuple[Any, Any], object] | None = None,
    ) -> "Scoring":
        """Makes options from loosely typed values, or refuses them. `alpha` may be a dict by column."""
        typed = alpha if isinstance(alpha, Mapping) else {_EVERY_OTHER: alpha}
        alphas = {str(name): _amount(a, option("alpha"), "It is added to every count.") for name, a in typed.items()}
        usual = alphas.pop(_EVERY_OTHER, None)
        m = None if m_estimate is None else _amount(m_estimate, option("m-estimate"), "It is added to every total.")
        if m is not None and usual not in (None, 1):
            raise InputError(option("m-estimate") + " and " + option("alpha") + " both smooth every column. Keep one.")
        if thresholds and costs:
            raise InputError(_THRESHOLD + " and " + _COST + " are two ways to decide. Keep one.")
        return cls(
            Fraction(1) if usual is None else usual,
            _class_prior(class_prior),
            one_of(variance, ("sample", "population"), option("variance")),
            alphas,
            usual is not None,
            m,
            None if thresholds is None else _thresholds(thresholds),
            None if costs is None else _costs(costs),
        )

    def applied_to(self, model: TableModel, only: Collection[str] = _NAMES) -> TableModel:
        """The model under these options, or under `only` those named."""
        old, changes = model.fitted.settings, dict[str, Any](pools_variance=True)
        if "m_estimate" in only or ("alpha" in only and self.sets_alpha):
            changes |= {"alpha": self.alpha, "m_estimate": self.m_estimate, "alphas": None}
        if "alpha" in only and self.alphas:
            changes["alphas"] = {**(changes.get("alphas", old.alphas) or {}), **(self.alphas_in(model.schema) or {})}
        if "variance" in only:
            changes["variance"] = self.variance
        if "class_prior" in only:
            changes["priors"] = _class_priors(model, self)
        if "thresholds" in only or "costs" in only:
            changes |= {"thresholds": _class_thresholds(model, self), "costs": _class_costs(model, self)}
        return replace(model, fitted=Fitted(model.fitted.counts, replace(old, **changes)))

    def alphas_in(self, schema: Schema) -> dict[str, Fraction] | None:
        """`alphas`, under the names that the table gives its columns."""
        counted = {name_key(c.name): c.name for c in schema.columns if c.kind is not Kind.GAUSSIAN}
        found = {}
        for name, alpha in (self.alphas or {}).items():
            if name_key(name) not in counted:
                is_column = name_key(name) in map(name_key, schema.header)
                why = "has no counts to smooth: it is Gaussian, or no feature" if is_column else "is not in the table"
                advice = (
                    choices(name, [*counted.values()], "columns with counts") if counted else "No column has counts."
                )
                raise InputError(option("alpha") + f" names column {quoted(name)}, which {why}. {advice}")
            found[counted[name_key(name)]] = alpha
        return _once(found, self.alphas, option("alpha"), "column")


def _amount(value: object, name: str, meaning: str) -> Fraction:
    amount = to_fraction(value, name)
    if amount < 0:
        raise InputError(name + f" must be 0 or more, not {value}. {meaning}")
    return amount


def _once(found: dict[_K, Fraction], typed: Sized | None, name: str, noun: str) -> dict[_K, Fraction] | None:
    if len(found) < len(typed or ()):
        raise InputError(name + f" names one {noun} twice. Give it once.")
    return found or None


def _thresholds(given: Mapping[Any, object]) -> dict[str, Fraction]:
    if not isinstance(given, Mapping):
        raise InputError(f'thresholds must be a dict such as {{"yes": 0.2}}, not {given!r}.')
    found = {cell_text(cls): to_share(least, f"The threshold of {cls}") for cls, least in given.items()}
    for cls, least in found.items():
        if not 0 <= least <= 1:
            raise InputError(f"The threshold of {cls} is a probability, from 0 to 1, and not {number_text(least)}.")
    return found


def to_share(value: object, name: str) -> Fraction:
    """A number that may be written as a percentage.

    >>> to_share("30%", "it"), to_share(0.3, "it")
    (Fraction(3, 10), Fraction(3, 10))
    """
    if isinstance(value, str) and value.rstrip().endswith("%"):
        return to_fraction(value.rstrip()[:-1], name) / 100
    return to_fraction(value, name)


def _costs(given: Mapping[tuple[Any, Any], object]) -> dict[tuple[str, str], Fraction]:
    if not isinstance(given, Mapping) or not all(isinstance(pair, tuple) and len(pair) == 2 for pair in given):
        raise InputError(
            f'costs must be a dict from (true class, prediction), such as {{("yes", "no"): 5}}, not {given!r}.'
        )
    meaning = "Adding one amount to all of a true class's costs changes no decision."
    return {
        (cell_text(true), cell_text(called)): _amount(cost, f"The cost of calling {true} {called}", meaning)
        for (true, called), cost in given.items()
    }


def _class_named(model: TableModel, text: str, name: str) -> str:
    alike = [cls for cls in model.classes if name_key(cls) == name_key(text)]
    label = alike[0] if len(alike) == 1 else model.schema.label_sets[model.schema.target.name](text)
    if label not in model.classes:
        raise InputError(name + f" names no class with {quoted(text)}. {choices(text, model.classes, 'classes')}")
    return label


def _class_thresholds(model: TableModel, options: Scoring) -> dict[str, Fraction] | None:
    found = {_class_named(model, cls, _THRESHOLD): least for cls, least in (options.thresholds or {}).items()}
    if len(found) == len(model.classes) and sum(found.values()) > 1:
        raise InputError(
            "Every class has a threshold, and they add up to more than 1, so a row could meet none. Leave out of "
            + _THRESHOLD
            + " the class that such a row should get."
        )
    return _once(found, options.thresholds, _THRESHOLD, "class")


def _class_costs(model: TableModel, options: Scoring) -> dict[tuple[str, str], Fraction] | None:
    found = {}
    for pair, cost in (options.costs or {}).items():
        # A class may hold a colon, so the command line's TRUE:CALLED may have been cut at the wrong one.
        parts, known = ":".join(pair).split(":"), set(map(name_key, model.classes))
        cuts = ((":".join(parts[:at]), ":".join(parts[at:])) for at in range(1, len(parts)))
        true, called = next((cut for cut in (pair, *cuts) if known.issuperset(map(name_key, cut))), pair)
        found[_class_named(model, true, _COST), _class_named(model, called, _COST)] = cost
    return _once(found, options.costs, _COST, "pair")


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
    classes, name = model.classes, option("class-prior")
    priors = {_class_named(model, label, name): value for label, value in options.class_prior.items()}
    if len(priors) != len(classes) or len(priors) != len(options.class_prior):
        raise InputError(option("class-prior") + f" must give each class once: {', '.join(map(quoted, classes))}.")
    return {label: priors[label] for label in classes}
