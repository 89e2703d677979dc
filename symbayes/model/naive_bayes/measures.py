"""The names that the page of a test gives to its quantities. The checker says what each means."""

from sympy import Integer

from symbayes.model.naive_bayes.counts import Key
from symbayes.model.naive_bayes.names import label
from symbayes.steps.nodes import Named, Word, named

ACCURACY, BASELINE = named("accuracy"), named("baseline")
CHANCE, KAPPA, MEAN_F1, MEAN_COST = named("chance"), named("kappa"), named("mean_F1"), named("mean_cost")
FOLD_MEAN, FOLD_SD = named("mean_accuracy"), named("sd")
AUC, LOG_LOSS, BRIER = named("AUC"), named("log_loss"), named("Brier_score")


def outcome(true: Key, predicted: Key | None) -> Named:
    return named("n", label(true), Word("none") if predicted is None else label(predicted))


def precision(cls: Key) -> Named:
    return named("precision", label(cls))


def recall(cls: Key) -> Named:
    return named("recall", label(cls))


def f1(cls: Key) -> Named:
    return named("F1", label(cls))


def fold_accuracy(number: int) -> Named:
    return named("accuracy", sub=[Integer(number)])


def expected(number: int) -> Named:
    """The name for the mean of the probabilities in one range of the calibration table."""
    return named("expected", sub=[Integer(number)])


def observed(number: int) -> Named:
    """The name for the share of the probabilities in one range that were of the true class."""
    return named("observed", sub=[Integer(number)])
