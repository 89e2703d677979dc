"""A saved test of a classifier: how its problem is shown, and how the measures that it states are tied to that."""

from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from symbayes.balls.rounding import agrees
from symbayes.checker.claims import Obligation, Premises, require, require_equal
from symbayes.checker.naive_bayes.measures import RawResults
from symbayes.checker.rules import enclosure
from symbayes.exact import fraction_text
from symbayes.model.naive_bayes import measures
from symbayes.model.naive_bayes.confusion import BINS, Confusion, Enclosure, Forecasts, amount_json
from symbayes.notation import read_exact
from symbayes.saved.reading import Data
from symbayes.steps.nodes import Rounded
from symbayes.steps.step import Relation, Rule, Step


def problem_lines(problem: Confusion) -> Iterator[str]:
    yield "A test of a classifier, with these counts taken as given."
    for true, row in problem.cells.items():
        counts = ", ".join(f"{guess or 'none'}: {fraction_text(n)}" for guess, n in row.items())
        yield f"True class {true}, predicted as {counts}"
    if problem.costs:
        yield "Costs: " + ", ".join(f"{t} called {c}: {fraction_text(cost)}" for (t, c), cost in problem.costs.items())
    if problem.folds:
        yield "Right in each fold: " + ", ".join(" of ".join(map(fraction_text, fold)) for fold in problem.folds)
    if problem.forecasts:
        yield "Its counts of ranked pairs and for calibration, and the bounds on its losses, are taken as given too."


def confirmed_results(problem: Confusion, premises: Premises, data: Data) -> dict[str, Any]:
    """What the file must state under each key, if it has that key."""
    raw, cells = RawResults(problem), problem.cells
    for mistake in data.get("misclassified", ()):
        true, predicted = mistake["true"], mistake["predicted"]
        require(true != predicted and raw.count(true, predicted), "it lists a mistake that the counts lack")
    found: dict[str, Any] = {
        "rows": problem.rows,
        "correct": amount_json(raw.correct),
        "total": amount_json(raw.total),
        "confusion": {true: {guess or "": amount_json(n) for guess, n in row.items()} for true, row in cells.items()},
    }
    found |= {
        key: _text(getattr(raw, key)()) for key in ("accuracy", "baseline", "mean_f1", "kappa", "auc", "mean_cost")
    }
    found |= {key: {cls: _text(getattr(raw, key)(cls)) for cls in cells} for key in ("precision", "recall", "f1")}
    if "folds" in data:
        stated, read = data["folds"]["sd"], premises.facts.reader()
        require_equal(
            read(measures.FOLD_SD), read(read_exact(stated["exact"], {})), read.region, "the folds' sd is wrong"
        )
        step = Step(Rule.ENCLOSURE, measures.FOLD_SD, Relation.APPROXIMATE, Rounded(stated["decimal"]))
        enclosure.check(Obligation(step, read, {}))
        found["folds"] = {
            "accuracies": [*map(_text, raw.fold_accuracies())],
            "mean": _text(raw.fold_mean()),
            "sd": stated,
        }
    return found | (_forecasts(problem.forecasts, data) if problem.forecasts else {})


def _forecasts(forecasts: Forecasts, data: Data) -> dict[str, Any]:
    losses = {"log_loss": forecasts.log_loss, "brier": forecasts.brier}
    found = {key: _bounded(bounds, data[key]) for key, bounds in losses.items() if key in data}
    calibration = [
        {
            "from": _text(Fraction(each.number, BINS)),
            "to": _text(Fraction(each.number + 1, BINS)),
            "count": amount_json(each.weight),
            "mean": _bounded(each.mean, stated["mean"]),
            "observed": _text(each.hits / each.weight),
        }
        for each, stated in zip(forecasts.bins, data.get("calibration", ()), strict="calibration" in data)
    ]
    return {**found, "positive": forecasts.positive, "calibration": calibration}


def _bounded(bounds: Enclosure | None, stated: Data) -> dict[str, Any]:
    if bounds is None:
        return {"exact": "oo", "decimal": None}
    decimal = stated["decimal"]
    require(decimal is None or all(agrees(decimal, end) for end in bounds), "a decimal is not within its bounds")
    return {"exact": _text(bounds.low) if bounds.low == bounds.high else None, "decimal": decimal}


def _text(value: Fraction | None) -> str | None:
    return None if value is None else fraction_text(value)
