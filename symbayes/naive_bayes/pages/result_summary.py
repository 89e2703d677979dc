"""The top of a test's page: what it found, in words, and each measure beside what it means."""

from collections.abc import Iterator

from symbayes.model.naive_bayes import measures
from symbayes.model.naive_bayes.confusion import Confusion
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages.result_sheet import ResultSheet, percentage, weight_text
from symbayes.steps.charts import PlotsHere
from symbayes.steps.outline import Block, Cell, Paragraph, Result, Table


def summary(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[Block]:
    """It repeats values that are already on the sheet."""
    yield Paragraph((" ".join(_findings(sheet, confusion, margins)),))
    forecasts = confusion.forecasts
    positive = forecasts and forecasts.positive
    meanings = {
        measures.ACCURACY: ("Accuracy", "the share of rows that get the right class"),
        measures.FOLD_SD: ("Spread", "the standard deviation of the folds' accuracies"),
        measures.MEAN_COST: ("Mean cost", "what the mistakes cost, per row"),
        measures.KAPPA: ("Kappa", "accuracy, from 0 for chance to 1 for perfect"),
        measures.f1(positive) if positive else measures.MEAN_F1: (
            "F1" if positive else "Mean F1",
            f"precision and recall of {sheet.called(positive) if positive else 'each class'} in one; 1 is perfect",
        ),
        measures.AUC: ("AUC", "how well rows are ranked; 1/2 is chance, 1 perfect"),
        measures.LOG_LOSS: ("Log loss", "the mean surprise at the true class; 0 is perfect"),
        measures.BRIER: ("Brier score", "the probabilities' squared error; 0 is perfect"),
    }
    rows: list[tuple[Cell, ...]] = []
    for name, (title, meaning) in meanings.items():
        if line := sheet.lines.get(name):
            rows.append(((title,), Result(line), (meaning,)))
        elif name == measures.LOG_LOSS and forecasts and forecasts.log_loss is None:
            rows.append(((title,), ("infinite",), ("some row's true class was given probability 0",)))
    yield Table((("Measure",), ("Value",), ("What it is",)), tuple(rows), is_recap=True)
    yield PlotsHere()


def _findings(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[str]:
    correct, total, guessed = margins.correct, margins.total, margins.tested[confusion.guess]
    comparison = "better than" if correct > guessed else "worse than" if correct < guessed else "no better than"
    yield (
        f"The model gets {weight_text(correct)} of {weight_text(total)} test row{'s' * (total != 1)} right "
        f"({percentage(correct / total)}). That is {comparison} always guessing {sheet.called(confusion.guess)} "
        f"({percentage(guessed / total)})."
    )
    positive = confusion.forecasts and confusion.forecasts.positive
    if positive and (wanted := margins.tested[positive]) and wanted < total:
        found, alarms = margins.right[positive], margins.predicted[positive] - margins.right[positive]
        yield (
            f"It finds {weight_text(found)} of the {weight_text(wanted)} true cases of {sheet.called(positive)} "
            f"({percentage(found / wanted)}), with a false alarm on {weight_text(alarms)} of the other "
            f"{weight_text(total - wanted)} ({percentage(alarms / (total - wanted))})."
        )
    elif len(confusion.cells) > 2 and (
        mistakes := [pair for pair in confusion.pairs if pair[1] not in (pair[0], None)]
    ):
        true, predicted = pair = max(mistakes, key=confusion.pairs.__getitem__)
        yield (
            f"No mistake is commoner than predicting {sheet.called(predicted)} in place of {sheet.called(true)} "
            f"({weight_text(confusion.pairs[pair])} of {weight_text(margins.tested[true])})."
        )
