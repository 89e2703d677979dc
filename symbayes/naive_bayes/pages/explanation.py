"""The page that classifies one row: the answer, and then the working that fits the row's size."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

from symbayes.errors import InputError
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification, Row
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.naive_bayes.cells import RowBlock, Sparse
from symbayes.naive_bayes.decisions import chosen
from symbayes.naive_bayes.pages.decisions import decision_blocks, decision_sentence
from symbayes.naive_bayes.pages.ledger import LedgerSheet
from symbayes.naive_bayes.pages.log_scores import LogScores
from symbayes.naive_bayes.pages.odds import evidence_sentence, odds_blocks, odds_chart
from symbayes.naive_bayes.pages.products import Products
from symbayes.naive_bayes.pages.scored_row import ScoredRow
from symbayes.naive_bayes.pages.sheet import is_short, listed
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.scores import exact_scores
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.options import option
from symbayes.steps.charts import BarChart
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Rounded
from symbayes.steps.outline import Block, Heading, Paragraph, Text, Unshown, Working, steps_of
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step

_MOST_MULTIPLIED, _MOST_CLASSES, _MOST_SPOKEN = 8, 6, 3


def row_of(fitted: Fitted, block: RowBlock) -> Row:
    """The first row of a block, as a problem holds it."""
    row = {name: cell for name, cells in block.items() if (cell := cells.row(0)) is not None}
    for name, cell in row.items():
        tally = fitted.counts.features[name]
        if tally.kind is Kind.BERNOULLI and isinstance(block[name], Sparse):
            row[name] = dict.fromkeys(tally.keys, Fraction(0)) | cell
    return row


class ExplanationPage:
    """The derivation of one row's posterior and prediction. Raises InputError if every class scores 0.

    `target` is the name of what is predicted, if it has one.
    """

    def __init__(
        self, fitted: Fitted, block: RowBlock, style: Style, target: str = "", introduction: Sequence[Block] = ()
    ) -> None:
        self._classes, self._target, self.sheet = fitted.counts.classes, target or "the class", LedgerSheet(style)
        self.scores = exact_scores(fitted, block, 0, range(len(self._classes)))
        self._row = row = ScoredRow(self.sheet, fitted, row_of(fitted, block), self.scores, target)
        if all(score.is_zero for score in self.scores):
            raise self._ruled_out()
        self._chosen = chosen(fitted, self.scores)
        working, odds, is_decided_aloud = list[Block](), list[Block](), fitted.settings.has_rule
        if style.working == "none":
            row.work_out()
        elif self._suits_products():
            products = Products(row)
            working, odds = list(products.blocks()), list(odds_blocks(row))
            is_decided_aloud |= products.has_fractions
        else:
            working = list(LogScores(row, self._chosen[0]).blocks())
        decision = list(self._decision())
        if not (working and is_decided_aloud):
            decision = [Unshown(tuple(steps_of(decision)))]
        answer = Paragraph(tuple(self._answer()))
        answers = [self.sheet.answer(f"P({cls} | x)", names.posterior(cls)) for cls in self._classes]
        self.derivation = Derivation(
            f"Predicting {target} with Naive Bayes" if target else "Naive Bayes",
            Classification(fitted.counts, fitted.settings, row.row),
            (answer, *introduction, Unshown(tuple(self.sheet.steps)), *working, *decision, *odds),
            (*answers, StatedAnswer("prediction", names.PREDICTION, names.label(self.prediction))),
            style.has_decimals(fitted),
        )

    @property
    def prediction(self) -> Key:
        return self._classes[self._chosen[0]]

    @property
    def tied(self) -> list[Key]:
        return [self._classes[label] for label in self._chosen] if len(self._chosen) > 1 else []

    def charts(self) -> list[BarChart]:
        if len(self._classes) == 1:
            return [
                BarChart(
                    "The only class",
                    "probability",
                    (str(self.prediction),),
                    (("posterior", (1.0,)),),
                    repeats_a_table=True,
                )
            ]
        return [odds_chart(self._row, self._target)]

    def _suits_products(self) -> bool:
        factors = self._row.factors
        is_small = len(factors) <= _MOST_MULTIPLIED and len(self._classes) <= _MOST_CLASSES
        is_small = is_small and all(is_short(factor.times, 4) for factor in factors)
        return (is_small or self.sheet.style.is_full) and self.scores[0].root is None

    def _ruled_out(self) -> InputError:
        causes = [f"{cls} by {listed(self._row.zeros(label))}" for label, cls in enumerate(self._classes[:12])]
        return InputError(
            f"Every class scores 0, so there is no posterior. Ruled out: {'; '.join(causes)}. "
            "Smooth the counts with an " + option("alpha") + " above 0, or leave such a column out."
        )

    def _answer(self) -> Iterator[str]:
        row, first = self._row, self._chosen[0]

        def chance(label: int) -> Text:
            return self.sheet.spoken(row.posterior(label), probability=True)

        others = [label for label in row.ranked if label != first][: _MOST_SPOKEN - 1]
        yield f"Naive Bayes predicts that {self._target} is {self.prediction}"
        if isinstance(chance(first)[-1], Rounded):
            yield from (", with probability ", *chance(first), ", against " * bool(others))
            for label in others:
                yield from (" and " * (label != others[0]), *chance(label), f" for {row.called[label]}")
        else:  # it is so near 1 that it is written as 1 less a decimal
            yield from (
                f", almost certainly: the next likeliest, {row.called[others[0]]}, has probability ",
                *chance(others[0]),
            )
        yield "."
        if row.fitted.settings.has_rule:
            yield " " + decision_sentence(row.fitted, self.scores, row.called)
        elif self.tied:
            yield f" There is a tie between {listed(map(str, self.tied))}. It goes to the class that sorts first."
        yield evidence_sentence(row)

    def _decision(self) -> Iterator[Block]:
        row = self._row
        yield Heading(("The decision",))
        if row.fitted.settings.has_rule:
            yield from decision_blocks(self.sheet, row.fitted, self.scores)
            return
        steps = []
        for label in row.ranked[1:]:
            is_tied = label in self._chosen
            rule, relation = (Rule.ALGEBRA, Relation.EQUAL) if is_tied else (Rule.INEQUALITY, Relation.GREATER)
            steps.append(Step(rule, names.score(self.prediction), relation, row.score(label)))
        leading = tuple(names.label(self._classes[label]) for label in self._chosen)
        yield Paragraph((f"The prediction is the {'first ' * bool(self.tied)}class with the highest score.",))
        yield Working((*steps, Step(Rule.DEFINITION, names.PREDICTION, Relation.EQUAL, leading[0], using=leading)))
