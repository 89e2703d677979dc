"""A textbook's working for one row: a table of factors, each class's product, and the posterior."""

from collections.abc import Iterator, Sequence

import sympy
from sympy import Expr, S, Symbol, Tuple

from symbayes.model.naive_bayes import names
from symbayes.naive_bayes.pages.densities import density_blocks
from symbayes.naive_bayes.pages.factors import DiscreteFactor, LikelihoodFactor
from symbayes.naive_bayes.pages.ledger import is_legible, put_in, shown
from symbayes.naive_bayes.pages.scored_row import ScoredRow
from symbayes.naive_bayes.pages.sheet import SHOWN_DIGITS, groups, is_short, smoothing_sentence
from symbayes.naive_bayes.pages.tables import SMALL_TOTAL
from symbayes.steps.nodes import mul, named, node, number, ratio
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Statement, Statements, Table
from symbayes.steps.step import Relation, Step

_CLASSES_ABREAST, _SHORT_DIGITS = 3, 12


def rule_blocks(row: ScoredRow) -> Iterator[Block]:
    cls, index = Symbol("c"), Symbol("j")
    yield Heading(("Bayes' rule",))
    if not row.has_prior:
        sentence = "A class scores highly if the row is unlikely under all the other classes together."
        yield Paragraph((sentence + " So each factor is counted in those classes, and the score divides by it.",))
        return
    factor, score = named("P", named("x", sub=[index]), given=[cls]), named("score", cls)
    product = mul(named("P", cls), node(sympy.Product, factor, node(Tuple, index, S.One, Symbol("m"))))
    yield Paragraph(("For each class ", cls, " and the row ", names.ROW, ", with ", Symbol("m"), " features:"))
    yield Statements(
        (
            Statement(score, "=", product, "the naive assumption: independence within a class"),
            Statement(
                named("P", cls, given=[names.ROW]),
                "=",
                ratio(score, names.EVIDENCE),
                "Bayes' rule; P(x) is the scores' sum",
            ),
        )
    )


def smoothing_blocks(row: ScoredRow, factors: Sequence[LikelihoodFactor], labels: Sequence[int]) -> Iterator[Block]:
    """How counts become probabilities, with the first that there is among the factors worked for these classes."""
    if factor := next((factor for factor in factors if isinstance(factor, DiscreteFactor)), None):
        steps = [step for label in labels if is_legible((step := row.factor(factor, label)[0]).after)]
        yield Paragraph((smoothing_sentence(row.fitted), " For example:" * bool(steps)))
        if steps:
            yield shown(*((step.before, [step, row.ledger.about(step.before)]) for step in steps))


class Products:
    """The working with every class and every factor."""

    def __init__(self, row: ScoredRow) -> None:
        self._row, self._ledger, self._labels = row, row.ledger, range(len(row.classes))
        row.work_out(self._labels)
        totals = (f.entry(at).total for f in row.factors if isinstance(f, DiscreteFactor) for at in self._labels)
        are_short = all(total.denominator == 1 and total <= SMALL_TOTAL for total in totals)
        self.has_fractions = row.ledger.style.has_fractions(are_short)
        self._has_arithmetic = self.has_fractions or row.ledger.style.is_full or len(row.classes) <= 2

    def blocks(self) -> Iterator[Block]:
        row = self._row
        yield from rule_blocks(row)
        yield Heading(("The factors",))
        yield from smoothing_blocks(row, row.factors, [] if self._has_arithmetic else [row.best])
        for labels in groups(self._labels, _CLASSES_ABREAST):
            rows = [((factor.text,), *(self._cell(factor, at) for at in labels)) for factor in row.factors]
            if row.has_prior:
                rows.insert(0, (("Prior",), *(self._written(row.prior(at)) for at in labels)))
            yield Table((("Factor",), *((row.called[at],) for at in labels)), tuple(rows), is_recap=True)
        yield from density_blocks(row, row.factors, self._labels)
        yield Heading(("The scores and the posterior",))
        yield Paragraph((f"A class's score is the product of its {'prior and its ' * row.has_prior}factors.",))
        yield shown(*map(self._score, self._labels))
        yield Paragraph(("Dividing each score by their sum makes them add up to 1.",))
        yield shown(*self._posterior())

    def _cell(self, factor: LikelihoodFactor, label: int) -> Cell:
        if factor.fraction(label) is None:
            return Result((self._ledger.about(factor.name(label)),))
        return self._written(self._row.factor(factor, label))

    def _written(self, line: Sequence[Step]) -> Result:
        steps = tuple(line) if self.has_fractions else (line[0], self._ledger.about(line[0].before))
        return Result(
            steps, len(steps) if self._has_arithmetic and (self.has_fractions or is_legible(line[0].after)) else 1
        )

    def _number(self, name: Expr, is_fraction: bool) -> Step:
        """The step from a name to the number that stands for it in later lines."""
        return self._ledger.lines[name][-1]._replace(before=name) if is_fraction else self._ledger.about(name)

    def _is_shown_exactly(self, name: Expr) -> bool:
        value, is_asked = self._row.fractions.get(name), self._ledger.style.numbers == "fractions"
        longest = 2 * SHOWN_DIGITS if is_asked else _SHORT_DIGITS
        return self.has_fractions and value is not None and is_short(value, longest)

    def _value(self, name: Expr, is_exact: bool) -> list[Step]:
        """How a line ends: with its fraction if that is short, and its decimal."""
        decimal = self._ledger.about(name)
        if not (is_exact and self._is_shown_exactly(name)):
            return [decimal]
        return [decimal._replace(after=number(self._row.fractions[name]), relation=Relation.EQUAL), decimal]

    def _score(self, label: int) -> tuple[Expr, list[Step]]:
        row, name = self._row, self._row.score(label)
        numbers = [self._number(row.prior(label)[0].before, self.has_fractions)] if row.has_prior else []
        for factor in row.factors:
            numbers.append(self._number(factor.name(label), self.has_fractions and factor.fraction(label) is not None))
        product = put_in(self._ledger.lines[name][0], numbers)
        if self._ledger.style.is_full:  # a step with a reason is shown however long it is
            product = product._replace(reason="every factor")
        return name, [product, *self._value(name, product.relation is Relation.EQUAL)]

    def _posterior(self) -> Iterator[tuple[Expr, list[Step]]]:
        row, scores = self._row, list(map(self._row.score, self._labels))
        is_exact = all(map(self._is_shown_exactly, (*scores, names.EVIDENCE)))
        for name, parts in (
            (names.EVIDENCE, scores),
            *((row.posterior(at), [scores[at], names.EVIDENCE]) for at in self._labels),
        ):
            rule = self._ledger.lines[name][0]
            numbers = put_in(rule, [self._number(part, is_exact) for part in parts])
            yield name, [*[rule] * (name == names.EVIDENCE), numbers, *self._value(name, is_exact)]
