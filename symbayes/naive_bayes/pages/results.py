"""The page of a test: what it found, in words; then the confusion table and the working of each measure."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fractions import Fraction
from heapq import nlargest

from sympy import Expr, Integer, S

from symbayes.model.naive_bayes import measures
from symbayes.model.naive_bayes.confusion import Confusion
from symbayes.naive_bayes.margins import Margins
from symbayes.naive_bayes.pages.forecasts import forecast_blocks
from symbayes.naive_bayes.pages.result_sheet import SHORT_DIGITS, ResultSheet
from symbayes.naive_bayes.pages.result_summary import summary
from symbayes.naive_bayes.pages.sheet import is_short
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Named, add, mul, number, power, ratio, subtract
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Table, Unshown, Working
from symbayes.steps.step import Relation, Rule, Step

NONE = "(none)"
_CLASSES_ABREAST, _MOST_PAIRS, _MOST_CLASSES, _MOST_TERMS, _MOST_FOLDS = 8, 200, 60, 5, 12


def results_page(
    confusion: Confusion, digits: int, target: str, introduction: Sequence[Block], appendix: Sequence[Block]
) -> tuple[Derivation, ResultSheet]:
    sheet, margins = ResultSheet(digits, target), Margins(confusion)
    working = [
        Heading(("Confusion table",)),
        *_confusion(sheet, confusion, margins),
        *_accuracy(sheet, confusion, margins),
        *_by_class(sheet, margins),
        *_folds(sheet, confusion, margins),
        *forecast_blocks(sheet, confusion, margins),
    ]
    blocks = (*summary(sheet, confusion, margins), *introduction, *working, *appendix)
    return Derivation(
        f"Testing Naive Bayes for {target}", confusion, blocks, (sheet.answer("accuracy", measures.ACCURACY),)
    ), sheet


def _confusion(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[Block]:
    cells = confusion.cells

    def cell(true: str, predicted: str | None) -> Result:
        return Result(sheet.exact(measures.outcome(true, predicted), number(cells[true][predicted])))

    def total(trues: Iterable[str], guesses: Collection[str | None], value: Fraction) -> Result:
        counts = add(*(measures.outcome(true, guess) for true in trues for guess in guesses))
        return Result((Step(Rule.ALGEBRA, counts, Relation.EQUAL, number(value)),))

    rows: list[tuple[Cell, ...]]
    footer: tuple[Cell, ...] = ()
    if len(cells) <= _CLASSES_ABREAST:
        yield Paragraph(("Each row is a true class, and each column a prediction.",))
        guesses = list(cells[confusion.guess])
        header = ["True class", *(guess or NONE for guess in guesses), "Total"]
        rows = [
            ((true,), *(cell(true, guess) for guess in guesses), total([true], guesses, margins.tested[true]))
            for true in cells
        ]
        columns = (total(cells, [guess], margins.predicted[guess]) for guess in guesses)
        footer = (("Total",), *columns, total(cells, guesses, margins.total))
    else:
        header = ["True class", "Predicted", "Count"]
        pairs = list(confusion.pairs)
        sentence = "Pairs that never occur are left out."
        if len(pairs) > _MOST_PAIRS:
            sentence = f"Of {len(pairs):,} pairs that occur, these are the {_MOST_PAIRS} commonest; JSON has all."
            pairs = nlargest(_MOST_PAIRS, pairs, key=confusion.pairs.__getitem__)
        yield Paragraph((sentence,))
        rows = [((true,), (predicted or NONE,), cell(true, predicted)) for true, predicted in pairs]
    yield Table(tuple((text,) for text in header), tuple(rows), footer=footer)


def _sum(terms: Sequence[Expr], total: Fraction) -> Expr:
    """A sum, written out if it is short."""
    return add(*terms) if len(terms) <= _MOST_TERMS else number(total)


def _kappa(accuracy: Expr, chance: Expr) -> Expr:
    return ratio(subtract(accuracy, chance), subtract(S.One, chance))


def _accuracy(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[Block]:
    total, size, guessed = margins.total, number(margins.total), margins.tested[confusion.guess]
    right = _sum(list(map(number, margins.right.values())), margins.correct)
    first = [ratio(right, size)] * right.is_Add
    yield Heading(("Accuracy and kappa" if margins.kappa is not None else "Accuracy",))
    yield Paragraph((f"The baseline always guesses {sheet.called(confusion.guess)}, the commonest class in training.",))
    yield Working(
        sheet.share(measures.ACCURACY, margins.correct, total, *first, reason="the diagonal, out of all tested")
        + sheet.share(measures.BASELINE, guessed, total)
    )
    if margins.kappa is not None:
        yield Paragraph(
            (
                "Dealt to the rows at random, the same predictions would be right with a chance that comes from each "
                "class's row total times its column total. Cohen's kappa allows for that.",
            )
        )
        products = [mul(number(margins.tested[cls]), number(margins.predicted[cls])) for cls in margins.right]
        chance = ratio(_sum(products, margins.chance * total**2), power(size, Integer(2)))
        kappa = [_kappa(measures.ACCURACY, measures.CHANCE)]
        if is_short(margins.chance, SHORT_DIGITS):
            kappa.append(_kappa(number(margins.correct / total), number(margins.chance)))
        yield Working(
            sheet.measure(measures.CHANCE, margins.chance, chance)
            + sheet.measure(measures.KAPPA, margins.kappa, *kappa)
        )
    if margins.mean_cost is not None:
        yield Paragraph(("Each mistake is charged its cost.",))
        spent = _sum([mul(number(cost), number(n)) for cost, n in margins.charges], margins.mean_cost * total)
        yield Working(sheet.measure(measures.MEAN_COST, margins.mean_cost, ratio(spent, size)))


def _by_class(sheet: ResultSheet, margins: Margins) -> Iterator[Block]:
    def share(name: Named, part: Fraction, whole: Fraction, otherwise: str) -> Cell:
        return Result(line := sheet.share(name, part, whole, reduced=False), len(line)) if whole else (otherwise,)

    yield Heading(("Precision, recall and F1",))
    text = (
        "Precision is a class's right predictions over its column total, and recall is those over its row total. "
        "F1 is their harmonic mean: twice those, over both totals."
    )
    shown = set(nlargest(_MOST_CLASSES, margins.right, key=margins.tested.__getitem__))
    if len(shown) < len(margins.right):
        text += f" Of {len(margins.right):,} classes, these are the {len(shown)} commonest; JSON has all."
    yield Paragraph((text,))
    rows = tuple(
        (
            (cls,),
            share(measures.precision(cls), right, margins.predicted[cls], "never predicted"),
            share(measures.recall(cls), right, margins.tested[cls], "not in the test"),
            share(measures.f1(cls), 2 * right, margins.tested[cls] + margins.predicted[cls], "none"),
        )
        for cls, right in margins.right.items()
        if cls in shown
    )
    mean = Result(sheet.measure(measures.MEAN_F1, margins.mean_f1))
    footer: tuple[Cell, ...] = (("Mean",), (), (), mean)
    yield Table((("Class",), ("Precision",), ("Recall",), ("F1",)), rows, footer=footer, is_compact=True)


def _folds(sheet: ResultSheet, confusion: Confusion, margins: Margins) -> Iterator[Block]:
    if margins.fold_moments is None:
        return
    (mean, variance), each = margins.fold_moments, margins.fold_accuracies
    yield Heading(("The spread over folds",))
    text = (
        "The other measures pool the folds' predictions. The spread is the standard deviation of the folds' own "
        "accuracies, which divides by one less than their number."
    )
    shown = range(len(each)) if len(each) <= _MOST_FOLDS else sorted({each.index(min(each)), each.index(max(each))})
    yield Paragraph((text + f" Of {len(each):,} folds, these are the worst and the best." * (len(shown) < len(each)),))
    lines = {at + 1: sheet.share(measures.fold_accuracy(at + 1), *confusion.folds[at], reduced=False) for at in shown}
    average = sheet.measure(measures.FOLD_MEAN, mean)
    rows: tuple[tuple[Cell, ...], ...] = (
        (("Right",), *(Result(line[:1]) for line in lines.values()), ()),
        (("Accuracy",), *map(Result, (*lines.values(), average))),
    )
    yield Unshown(tuple(step for line in (*lines.values(), average) for step in line))
    yield Table((("Fold",), *((str(fold),) for fold in lines), ("Mean",)), rows, is_recap=True, is_compact=True)
    yield sheet.for_summary(measures.FOLD_SD, power(number(variance), S.Half))
