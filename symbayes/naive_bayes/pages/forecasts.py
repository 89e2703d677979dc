"""The part of a test's page that judges the probabilities: AUC, log loss, the Brier score and calibration."""

from collections.abc import Iterator
from fractions import Fraction

import sympy
from sympy import Integer, S, Symbol

from symbayes.exact import number_text
from symbayes.model.naive_bayes import measures
from symbayes.model.naive_bayes.confusion import BINS, Bin, Confusion, Forecasts, Pairs
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages.result_sheet import ResultSheet, below, weight_text
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import add, mul, negative, node, number, power, ratio, subtract
from symbayes.steps.outline import (
    Block,
    Cell,
    Heading,
    Paragraph,
    Result,
    Statement,
    Statements,
    Table,
    Text,
    Working,
)

_TWO = Integer(2)
_CALIBRATION_DIGITS = 4


def forecast_blocks(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[Block]:
    if (forecasts := confusion.forecasts) is None:
        return
    if forecasts.pairs and margins.auc is not None:
        yield from _auc(sheet, forecasts.pairs, margins.auc, sheet.called(forecasts.positive))
    yield from _losses(sheet, forecasts, margins.predicted[None])
    yield from _calibration(sheet, forecasts)


def _auc(sheet: ResultSheet, pairs: Pairs, auc: Fraction, positive: str) -> Iterator[Block]:
    wins, ties, positives, negatives = pairs
    yield Heading(("ROC and AUC",))
    yield Paragraph(
        (
            f"AUC, the area under the ROC curve, is the share of pairs that are ranked rightly. Pair each of the "
            f"{weight_text(positives)} true cases of {positive} with each of the other {weight_text(negatives)}: "
            f"the first has the higher probability in {weight_text(wins)} pairs, and "
            + (f"the two tie in {weight_text(ties)}. A tie counts half." if ties else "no pair ties."),
        )
    )
    top = add(number(wins), ratio(number(ties), _TWO)) if ties else number(wins)
    yield Working(sheet.measure(measures.AUC, auc, ratio(top, mul(number(positives), number(negatives)))))


def _losses(sheet: ResultSheet, forecasts: Forecasts, ruled_out: Fraction) -> Iterator[Block]:
    size, row, cls = Symbol("n"), Symbol("i"), Symbol("c")
    own, other = indexed(Symbol("p"), row), indexed(Symbol("q"), row, cls)
    error = power(subtract(S.One, own), _TWO)
    others: Text = ()
    if forecasts.positive is None:
        error, others = add(error, over("∑", power(other, _TWO), cls)), (", and ", other, " to each other class ", cls)
    yield Heading(("Log loss and Brier score",))
    skipped = f" The {weight_text(ruled_out)} in which every class scores 0 have no probabilities, and are left out."
    yield Paragraph(
        (
            "In row ",
            row,
            " of ",
            size,
            ", the model gave probability ",
            own,
            " to the true class",
            *others,
            ".",
            skipped * bool(ruled_out),
        )
    )
    share = ratio(S.One, size)
    yield Statements(
        (
            Statement(
                measures.LOG_LOSS, "=", negative(mul(share, over("∑", node(sympy.log, own), row))), "natural logarithms"
            ),
            Statement(measures.BRIER, "=", mul(share, over("∑", error, row))),
        )
    )
    losses = (("log loss", measures.LOG_LOSS, forecasts.log_loss), ("Brier score", measures.BRIER, forecasts.brier))
    if steps := tuple(step for _, name, bounds in losses if bounds for step in sheet.bounded(name, bounds)):
        yield Working(steps)
    notes = [
        f"The {title} is {below(bounds.high)}." for title, name, bounds in losses if bounds and not sheet.lines[name]
    ]
    if 0 < sheet.fewest_digits < sheet.digits:
        notes.append("Only the digits that are guaranteed are given.")
    if forecasts.log_loss is None:
        notes.append("The log loss is infinite, since some row's true class was given probability 0.")
    if notes:
        yield Paragraph((" ".join(notes),))


def _calibration(sheet: ResultSheet, forecasts: Forecasts) -> Iterator[Block]:
    def row(each: Bin) -> tuple[Cell, ...]:
        low, high = (number_text(Fraction(end, BINS)) for end in (each.number, each.number + 1))
        mean = sheet.bounded(measures.expected(each.number), each.mean, min(sheet.digits, _CALIBRATION_DIGITS))
        share = sheet.share(measures.observed(each.number), each.hits, each.weight, reduced=False)
        span = f"[{low}, {high}{']' if each.number == BINS - 1 else ')'}"
        return (span,), Result(mean) if mean else (below(each.mean.high),), Result(share, len(share))

    positive = forecasts.positive and sheet.called(forecasts.positive)
    what = (
        f"The rows are grouped by their probability of {positive}"
        if positive
        else "Every class's probability in every row is grouped by size"
    )
    yield Heading(("Calibration",))
    yield Paragraph(
        (
            f"{what}. A group's two numbers should be close, but Naive Bayes is often too sure, since it counts "
            "related columns as separate evidence.",
        )
    )
    header = ("Group", "Mean probability", "Share that came true")
    yield Table(tuple((text,) for text in header), tuple(map(row, forecasts.bins)), is_compact=True)
