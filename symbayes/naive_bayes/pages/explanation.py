"""The page that classifies one row: Bayes' rule, each class's product, the posterior, and what moved the odds."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cmp_to_key
from typing import Any

import sympy
from sympy import Expr, S, Symbol, Tuple

from symbayes.errors import InputError
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification, Row
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.naive_bayes.cells import RowBlock, Sparse
from symbayes.naive_bayes.decisions import chosen
from symbayes.naive_bayes.pages.decisions import decision_blocks
from symbayes.naive_bayes.pages.factors import DensityFactor, LikelihoodFactor, factors_of
from symbayes.naive_bayes.pages.normals import density_premise, moments, spread_notes
from symbayes.naive_bayes.pages.odds import odds_blocks, odds_chart
from symbayes.naive_bayes.pages.sheet import SHOWN_DIGITS, NumberSheet, groups, is_short, listed, smoothing_sentence
from symbayes.naive_bayes.pages.tables import prior_form
from symbayes.naive_bayes.scores import Score, exact_scores, log_ratio
from symbayes.naive_bayes.smoothing import Fitted, Normals
from symbayes.options import option
from symbayes.steps.charts import BarChart
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import Named, add, mul, named, node, number, power, ratio
from symbayes.steps.outline import (
    Block,
    Cell,
    Heading,
    Paragraph,
    Result,
    Statement,
    Statements,
    Table,
    Unshown,
    Working,
)
from symbayes.steps.step import Relation, Rule, StatedAnswer, Step

_MOST_CLASSES, _CLASSES_ABREAST, _MOST_FACTORS, _MOST_NAMED_FACTORS = 6, 3, 60, 6
_MOMENT_DIGITS = 4  # Beside a density, a longer mean or variance shows only its decimal.
_WRITTEN_BITS = 12_000  # An exact value is multiplied out up to here, short of the digits that Python will read.


def row_of(fitted: Fitted, block: RowBlock) -> Row:
    """The first row of a block, as a problem holds it."""
    row = {name: cell for name, cells in block.items() if (cell := cells.row(0)) is not None}
    for name, cell in row.items():
        tally = fitted.counts.features[name]
        if tally.kind is Kind.BERNOULLI and isinstance(block[name], Sparse):
            row[name] = dict.fromkeys(tally.keys, Fraction(0)) | cell
    return row


class ExplanationPage:
    """The derivation of one row's posterior and prediction. Raises InputError if every class scores 0."""

    def __init__(
        self, fitted: Fitted, block: RowBlock, digits: int, title: str, introduction: Sequence[Block] = ()
    ) -> None:
        row = row_of(fitted, block)
        self._fitted, self._classes, self._row = fitted, fitted.counts.classes, row
        self._factors = sorted(factors_of(fitted, row), key=lambda factor: isinstance(factor, DensityFactor))
        self.sheet = NumberSheet(digits)
        self.scores = exact_scores(fitted, block, 0, range(len(self._classes)))
        self._leaders = chosen(fitted, self.scores)
        if not self._leaders:
            raise self._ruled_out()
        self._ranked = sorted(range(len(self.scores)), key=cmp_to_key(self._compare))
        self._shown = sorted(self._ranked[:_MOST_CLASSES])
        self._fractions: dict[Expr, Fraction] = {}
        blocks = [
            *introduction,
            *self._rule(),
            *self._factor_tables(),
            *self._products(),
            *self._posterior(),
            *self._decision(),
        ]
        if len(self._classes) > 1:
            blocks += odds_blocks(self.sheet, fitted, self._listed_factors(), *self._ranked[:2])
        answers = [self.sheet.answer(f"P({cls} | x)", names.posterior(cls)) for cls in self._classes]
        answers.append(StatedAnswer("prediction", names.PREDICTION, names.label(self.prediction)))
        self.derivation = Derivation(
            title, Classification(fitted.counts, fitted.settings, row), tuple(blocks), tuple(answers)
        )

    @property
    def prediction(self) -> Key:
        return self._classes[self._leaders[0]]

    @property
    def tied(self) -> list[Key]:
        return [self._classes[label] for label in self._leaders] if len(self._leaders) > 1 else []

    def charts(self) -> list[BarChart]:
        if len(self._classes) == 1:
            return [BarChart("The only class", "probability", (str(self.prediction),), (("posterior", (1.0,)),))]
        return [odds_chart(self._fitted, self._factors, *self._ranked[:2])]

    def _compare(self, left: int, right: int) -> int:
        first, second = self.scores[left], self.scores[right]
        return first.is_zero - 1 if second.is_zero else -log_ratio(first, second)[0]

    def _ruled_out(self) -> InputError:
        causes = []
        for label, cls in enumerate(self._classes):
            zeros = [factor.text for factor in self._factors if factor.log(label) == -math.inf]
            causes.append(f"{cls} by {listed(zeros or ['its prior of 0'])}")
        return InputError(
            f"Every class scores 0, so there is no posterior. Ruled out: {'; '.join(causes[:12])}. "
            "Smooth the counts with an " + option("alpha") + " above 0, or leave such a column out."
        )

    def _listed_factors(self) -> list[LikelihoodFactor]:
        """The factors to show, in their order: all of them, or the strongest if there are very many."""
        top, other = self._ranked[0], self._ranked[:2][-1]
        strength = sorted(self._factors, key=lambda factor: -abs(factor.times * (factor.log(top) - factor.log(other))))
        kept = set(map(id, strength[:_MOST_FACTORS]))
        return [factor for factor in self._factors if id(factor) in kept]

    def _rule(self) -> Iterator[Block]:
        cls, index = Symbol("c"), Symbol("j")
        yield Heading(("Bayes' rule",))
        if self._fitted.settings.complement:
            yield Paragraph(("A class scores highly if the row is unlikely under all the other classes together.",))
            return
        likelihood = named("P", names.ROW, given=[cls])
        factor = named("P", named("x", sub=[index]), given=[cls])
        product = node(sympy.Product, factor, node(Tuple, index, S.One, Symbol("m")))
        yield Paragraph(("For each class ", cls, " and the row ", names.ROW, ", with ", Symbol("m"), " features:"))
        posterior = ratio(mul(named("P", cls), likelihood), names.EVIDENCE)
        yield Statements(
            (
                Statement(named("P", cls, given=[names.ROW]), "=", posterior, "Bayes' rule"),
                Statement(likelihood, "=", product, "the naive assumption: independence within a class"),
            )
        )

    def _factor_tables(self) -> Iterator[Block]:
        factors = self._listed_factors()
        discrete = [factor for factor in factors if not isinstance(factor, DensityFactor)]
        yield Heading(("The factors",))
        sentences = [smoothing_sentence(self._fitted)] if discrete else []
        if len(factors) < len(self._factors):
            sentences.append(f"Of {len(self._factors):,} factors, the {len(factors)} that tell most are listed.")
        if len(self._shown) < len(self._classes):
            sentences.append(f"Of {len(self._classes):,} classes, the {len(self._shown)} likeliest are shown.")
        if sentences:
            yield Paragraph((" ".join(sentences),))
        for labels in groups(self._shown, _CLASSES_ABREAST):
            rows: list[tuple[Cell, ...]] = [
                ((factor.text,), *(self._cell(factor, at) for at in labels)) for factor in discrete
            ]
            if not self._fitted.settings.complement:
                priors = (
                    self.sheet.exact(names.prior(self._classes[at]), prior_form(self._fitted, at)) for at in labels
                )
                rows.insert(0, (("Prior",), *map(Result, priors)))
            yield Table((("Factor",), *((str(self._classes[at]),) for at in labels)), tuple(rows))
        yield from self._densities([factor for factor in factors if isinstance(factor, DensityFactor)])

    def _cell(self, factor: LikelihoodFactor, label: int) -> Result:
        if factor.fraction(label) is None:
            return Result(self.sheet.with_decimal(factor.name(label), *factor.forms(label)))
        line = self.sheet.exact(factor.name(label), *factor.forms(label))
        return Result(line, len(line))

    def _densities(self, factors: list[DensityFactor]) -> Iterator[Block]:
        if factors:
            yield Paragraph(("A Gaussian column gives a density, from the mean and variance of each class.",))
            yield density_premise()
            rows = tuple(
                (
                    (factor.text,) if label == self._shown[0] else (),
                    (str(self._classes[label]),),
                    *moments(self.sheet, self._fitted, factor.table, factor.position, label, _MOMENT_DIGITS),
                    self._cell(factor, label),
                )
                for factor in factors
                for label in self._shown
            )
            yield Table((("Factor",), ("Class",), ("Mean",), ("Variance",), ("Density",)), rows)
        for name, table in self._fitted.tables.items():
            if isinstance(table, Normals):
                for key in self._row.get(name, ()):
                    normals = [row[table.tally.positions[key]] for row in table.by_class]
                    yield from spread_notes(key, self._classes, normals)

    def _products(self) -> Iterator[Block]:
        yield Heading(("The score of each class",))
        what = "its factors" if self._fitted.settings.complement else "its prior and its factors"
        yield Paragraph((f"A class's score is the product of {what}.",))
        for label, score in enumerate(self.scores):
            name, is_shown = names.score(self._classes[label]), label in self._shown
            in_full = is_shown and len(self._factors) <= _MOST_FACTORS and score.root is None
            forms = [self._product(label, by_name=False)]
            if in_full and len(self._factors) <= _MOST_NAMED_FACTORS:
                forms.insert(0, self._product(label, by_name=True))
            if score.is_zero or (score.is_rational and score.bits <= _WRITTEN_BITS):
                self._fractions[name] = score.fraction()
            yield from self._line(name, forms, is_shown, in_full)

    def _product(self, label: int, *, by_name: bool) -> Expr:
        written = []
        if not self._fitted.settings.complement:
            written.append(names.prior(self._classes[label]) if by_name else prior_form(self._fitted, label))
        for factor in self._factors:
            named_here = by_name or (factor.fraction(label) is None and factor.name(label) in self.sheet.values)
            written.append(factor.raised(factor.name(label) if named_here else factor.forms(label)[-1]))
        root = self.scores[label].root
        return mul(*written) if root is None else power(mul(*written), ratio(S.One, node(sympy.log, _written(root))))

    def _line(self, name: Named, forms: list[Expr], is_shown: bool, in_full: bool, **options: Any) -> Iterator[Block]:
        """Works out `name`. An exact value that is too long to read is checked, but only its decimal is shown."""
        value = self._fractions.get(name)
        hidden = value is not None and not is_short(value, SHOWN_DIGITS)
        line = self.sheet.exact(name, *forms, *([] if value is None else [number(value)]))
        if is_shown and in_full and hidden and len(line) > 1:
            yield Working(line[:-1] + self.sheet.decimal(name, line[-2].after, **options))
            yield Unshown((line[-1]._replace(before=name),))
        elif is_shown and in_full:
            yield Working(line + self.sheet.decimal(name, line[-1].after, **options))
        else:
            yield Unshown(line)
            if decimal := self.sheet.decimal(name, name, **options):
                yield Working(decimal) if is_shown else Unshown(decimal)

    def _posterior(self) -> Iterator[Block]:
        yield Heading(("The posterior",))
        yield Paragraph(("Dividing each score by their sum makes them add up to 1.",))
        scores = list(map(names.score, self._classes))
        forms, known = [add(*scores)], self._fractions
        if all(score in known for score in scores) and is_short(
            total := sum(map(known.__getitem__, scores), Fraction(0)), 3600
        ):
            known[names.EVIDENCE] = total
        short = names.EVIDENCE in known and all(
            is_short(known[name], SHOWN_DIGITS // 2) for name in (*scores, names.EVIDENCE)
        )
        if short:
            forms.append(add(*(number(known[score]) for score in scores)))
        yield from self._line(names.EVIDENCE, forms, True, len(self._shown) == len(scores))
        for label, score in enumerate(scores):
            name, forms = names.posterior(self._classes[label]), [ratio(score, names.EVIDENCE)]
            if names.EVIDENCE in known:
                known[name] = known[score] / known[names.EVIDENCE]
            elif self.scores[label].is_zero or sum(not other.is_zero for other in self.scores) == 1:
                known[name] = Fraction(not self.scores[label].is_zero)
            if short:
                forms.append(ratio(number(known[score]), number(known[names.EVIDENCE])))
            yield from self._line(name, forms, label in self._shown, True, probability=True)

    def _decision(self) -> Iterator[Block]:
        yield Heading(("The decision",))
        if self._fitted.settings.has_rule:
            yield from decision_blocks(self.sheet, self._fitted, self.scores)
            return
        best, steps = names.score(self.prediction), []
        for label in self._ranked[1:]:
            rule, relation = (
                (Rule.ALGEBRA, Relation.EQUAL) if label in self._leaders else (Rule.INEQUALITY, Relation.GREATER)
            )
            steps.append(Step(rule, best, relation, names.score(self._classes[label])))
        if self.tied:
            sentence = f"There is a tie between {listed(map(str, self.tied))}. It goes to the class that sorts first."
        else:
            sentence = "The prediction is the class with the highest score."
        yield Paragraph((sentence,))
        if steps[_MOST_CLASSES - 1 :]:
            yield Unshown(tuple(steps[_MOST_CLASSES - 1 :]))
        leading = tuple(names.label(self._classes[label]) for label in self._leaders)
        choice = Step(Rule.DEFINITION, names.PREDICTION, Relation.EQUAL, leading[0], using=leading)
        yield Working((*steps[: _MOST_CLASSES - 1], choice))


def _written(score: Score) -> Expr:
    return mul(*(power(number(base), number(times)) for base, times in score.powers))
