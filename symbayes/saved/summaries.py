"""Confirms the information and the intervals that a model's saved page states beside its steps."""

from decimal import Decimal

from symbayes.checker.claims import require
from symbayes.checker.naive_bayes.summaries import SummaryPremises
from symbayes.exact import to_fraction
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.counts import Kind
from symbayes.model.naive_bayes.summaries import PER_ITEM
from symbayes.saved.reading import Data
from symbayes.steps.nodes import Rounded


def confirm_summaries(problem: Classification, data: Data) -> set[str]:
    """Raises `Refuted` unless they are what the counts give. Returns the keys confirmed."""
    premises, confirmed = SummaryPremises(problem), set[str]()
    if "information" in data:
        _confirm_information(premises, problem, data["information"])
        confirmed.add("information")
    if "intervals" in data:
        _confirm_intervals(premises, problem, data)
        confirmed |= {"interval", "intervals"}
    return confirmed


def _confirm_information(premises: SummaryPremises, problem: Classification, stated: Data) -> None:
    features = problem.counts.features
    require(stated.keys() == features.keys(), '"information" is not that of each feature')
    for feature, entry in stated.items():
        require(
            entry["per"] == PER_ITEM.get(features[feature].kind, "row"), f"the bits of {feature} are per another item"
        )
        premises.check_information(feature, Rounded(entry["bits"]))
    places = [(entry["per"] != "row", -Decimal(entry["bits"])) for entry in stated.values()]
    require(places == sorted(places), '"information" is out of order')


def _confirm_intervals(premises: SummaryPremises, problem: Classification, data: Data) -> None:
    """The table of each column, which is confirmed too, says which intervals there must be."""
    mass, classes, features = to_fraction(data["interval"]), problem.counts.classes, problem.counts.features
    owners = {
        column: feature
        for feature, tally in features.items()
        if tally.kind is not Kind.GAUSSIAN
        for column in ([feature] if tally.kind.learns_keys else tally.keys)
    }
    require(data["intervals"].keys() == owners.keys(), '"intervals" is not for each column')
    for column, table in data["intervals"].items():
        require(table.keys() == set(classes), f"the intervals of {column} are not for each class")
        feature = owners[column]
        for label, cls in enumerate(classes):
            levels = data["tables"][column][cls].keys()
            require(table[cls].keys() == levels, f"the intervals of {column} are not for each level")
            size = len(levels if features[feature].kind.learns_keys else features[feature].keys)
            for key, ends in table[cls].items():
                heads, tails = premises.shapes(feature, key, label)
                if size == 1 and not features[feature].kind.is_binary:
                    require(ends == ["1", "1"], f"the only level of {column} is not given as certain")
                elif ends is not None or (heads and tails):
                    premises.check_interval(heads, tails, mass, tuple(map(Rounded, ends)))
