"""Saved Naive Bayes: how its problem is shown, and how the results stated beside its steps are tied to them."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

from symbayes.checker.claims import Obligation, Premises, require, require_equal
from symbayes.checker.naive_bayes.counts import RawCounts
from symbayes.checker.rules import enclosure
from symbayes.exact import fraction_text
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.confusion import Confusion
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.notation import read_exact
from symbayes.notation.numbers import number_json
from symbayes.saved import measures
from symbayes.saved.reading import Data
from symbayes.saved.summaries import confirm_summaries
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Rounded
from symbayes.steps.step import Relation, Rule, Step


def problem_lines(problem: Classification | Confusion) -> list[str]:
    if isinstance(problem, Confusion):
        return list(measures.problem_lines(problem))
    counts, settings = problem.counts, problem.settings
    alpha, raw = settings.alpha, RawCounts(problem)
    lines = [
        f"{'Complement ' * settings.complement}Naive Bayes on the saved counts of {counts.rows:,} rows.",
        f"Class weights: {_listed(counts.class_weights)}",
        f"Class priors: {_listed({cls: raw.prior(label) for label, cls in enumerate(counts.classes)})}",
        f"Features: {', '.join(f'{name} ({tally.kind.value})' for name, tally in counts.features.items())}",
        f"Smoothing: alpha = {', '.join(map(fraction_text, [alpha] if isinstance(alpha, Fraction) else alpha))}",
    ]
    if settings.m_estimate is not None:
        lines[-1] = f"Smoothing: m-estimate with m = {fraction_text(settings.m_estimate)}"
    costs = {f"{true} called {called}": cost for (true, called), cost in (settings.costs or {}).items()}
    given = {"Columns with their own alpha": settings.alphas, "Thresholds": settings.thresholds, "Costs": costs}
    lines += [f"{title}: {_listed(amounts)}" for title, amounts in given.items() if amounts]
    if any(tally.kind is Kind.GAUSSIAN for tally in counts.features.values()):
        pooled = "; pooled for a class with no spread" * settings.pools_variance
        lines.append(f"Variances: {settings.variance}, plus {fraction_text(settings.added_variance)}{pooled}")
    if problem.row is not None:
        cells = (
            f"{name} = {next(iter(cell))}"
            if counts.features[name].kind is Kind.CATEGORICAL
            else f"{name} ({_listed(cell)})"
            for name, cell in problem.row.items()
        )
        lines.append(f"The row to classify: {'; '.join(cells) or 'every feature is missing'}")
    return lines


def _listed(amounts: Mapping[Key, Fraction]) -> str:
    return ", ".join(f"{key}: {fraction_text(amount)}" for key, amount in amounts.items())


def asks(problem: Classification | Confusion) -> list[str]:
    if isinstance(problem, Confusion):
        return ["accuracy"]
    return [] if problem.row is None else [*(f"P({cls} | x)" for cls in problem.counts.classes), "prediction"]


def confirm_results(premises: Premises, derivation: Derivation, data: Data) -> set[str]:
    """Raises `Refuted` unless each result is the one that the counts and steps give. Returns the keys confirmed."""
    problem = derivation.problem
    assert isinstance(problem, Classification | Confusion)
    if isinstance(problem, Confusion):
        found = measures.confirmed_results(problem, premises, data)
    elif problem.row is None:
        found = _model_results(problem, data)
    else:
        found = _row_results(problem, premises, derivation, data)
    for key in found.keys() & data.keys():
        require(data[key] == found[key], f'"{key}" is not what the steps give')
    if isinstance(problem, Classification) and problem.row is None:
        return {*found, *confirm_summaries(problem, data)}
    return set(found)


def _model_results(problem: Classification, data: Data) -> dict[str, Any]:
    raw, classes = RawCounts(problem), problem.counts.classes
    tables, kinds = {}, {}
    for column, feature, keys in _columns(problem):
        kind = problem.counts.features[feature].kind
        tables[column] = {cls: _entries(raw, kind, feature, keys, label) for label, cls in enumerate(classes)}
        # A Bernoulli column of a table is counted as a categorical one with two levels.
        is_bernoulli = kind is Kind.CATEGORICAL and len(keys) <= 2 and data.get("kinds", {}).get(column) == "bernoulli"
        kinds[column] = "bernoulli" if is_bernoulli else kind.value
    priors = {cls: fraction_text(raw.prior(label)) for label, cls in enumerate(classes)}
    return {"rows": problem.counts.rows, "priors": priors, "tables": tables, "kinds": kinds}


def _columns(problem: Classification) -> Iterator[tuple[Key, Key, list[Key]]]:
    """Each column of the table, with the feature that counts it and its keys there."""
    for feature, tally in problem.counts.features.items():
        if tally.kind.learns_keys:
            declared = problem.settings.levels.get(feature, ())
            yield feature, feature, [*dict.fromkeys([*tally.keys, *(() if isinstance(declared, range) else declared)])]
        else:
            yield from ((key, feature, [key]) for key in tally.keys)


def _entries(raw: RawCounts, kind: Kind, feature: Key, keys: list[Key], label: int) -> dict[str, str]:
    if kind is Kind.GAUSSIAN:
        return dict(zip(("mean", "variance"), map(fraction_text, raw.normal(feature, keys[0], label)), strict=True))
    return {key: fraction_text(raw.chance(feature, key, label)) for key in keys}


def _row_results(problem: Classification, premises: Premises, derivation: Derivation, data: Data) -> dict[str, Any]:
    classes, read = problem.counts.classes, premises.facts.reader()
    *posteriors, prediction = derivation.answers
    leaders = next(s.using for s in derivation.steps if s.rule is Rule.DEFINITION and s.before == names.PREDICTION)
    found: dict[str, Any] = {
        "posterior": {str(cls): number_json(a.exact, a.decimal) for cls, a in zip(classes, posteriors, strict=True)},
        "prediction": prediction.exact and prediction.exact.name,
        "tied": [label.name for label in leaders] if len(leaders) > 1 else [],
    }
    if "scores" in data:
        found["scores"] = {str(cls): data["scores"].get(str(cls)) for cls in classes}
        for cls, stated in zip(classes, found["scores"].values(), strict=True):
            name, fault = names.score(cls), f"the score of {cls} is not the steps'"
            require(stated, fault)
            require_equal(read(name), read(read_exact(stated["exact"], {})), read.region, fault)
            enclosure.check(
                Obligation(Step(Rule.ENCLOSURE, name, Relation.APPROXIMATE, Rounded(stated["decimal"])), read, {})
            )
    return found
