"""The columns of a model, ranked by what they tell about the class."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import sympy
from sympy import Expr, Integer, Symbol

from symbayes.model.naive_bayes import summaries
from symbayes.model.naive_bayes.counts import Kind
from symbayes.naive_bayes.information import Information, class_entropy
from symbayes.naive_bayes.pages.ledger import LedgerSheet, is_legible, shown
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.naive_bayes.pages.tables import feature_title
from symbayes.naive_bayes.smoothing import Fitted, ProbabilityTable
from symbayes.steps.display import BinaryLog, indexed, over
from symbayes.steps.nodes import Rounded, add, mul, node, number, ratio
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Statement, Statements, Table, Text
from symbayes.steps.step import Relation, Rule, Step

_MOST_TERMS, _ROWS_TO_A_LEVEL, _TWO = 6, 10, Integer(2)


def _log_2(expr: Expr) -> Expr:
    return node(BinaryLog, expr)


class Ranking:
    """What a page says of the features `told`, which are the most telling of the model's."""

    def __init__(self, ledger: LedgerSheet, fitted: Fitted, told: Sequence[Information], target: str) -> None:
        self._ledger, self._fitted, self._told, self._target = ledger, fitted, told, target
        self._entropy = self._stated(summaries.ENTROPY, class_entropy(fitted, ledger.digits))
        self._bits = {each: self._stated(summaries.information(each.feature), each.bits) for each in told}
        self._ranked = [each for each in told if each.per == "row"]
        known = (fitted.counts.features[each.feature].observed.sum(0).at(0) for each in self._ranked)
        self._has_gaps = any(weight < fitted.counts.total_weight for weight in known)

    def _stated(self, name: Expr, decimal: str) -> Step:
        relation = Relation.EQUAL if decimal == "0" else Relation.APPROXIMATE
        self._ledger.steps.append(Step(Rule.ENCLOSURE, name, relation, Rounded(decimal)))
        return self._ledger.steps[-1]

    def _title(self, each: Information) -> str:
        return feature_title(each.feature, self._fitted.tables[each.feature])

    def sentence(self) -> Text:
        """Which column tells most, if there are several."""
        telling = [each for each in self._ranked if each.bits != "0"]
        if len(self._ranked) < 2 or not telling:
            return ()
        first = [each for each in telling if each.bits == telling[0].bits]
        after = list(map(self._title, telling[len(first) :][:2]))
        who = f"{listed(map(self._title, first), 3)} {'each tell' if first[1:] else 'tells'}"
        texts = " Texts and counts aside," * (len(self._ranked) < len(self._told))
        return (
            f"{texts} {'of' if texts else 'Of'} the columns, {who} most about {self._target}: about ",
            *(self._bits[first[0]].after, " of the ", self._entropy.after, " bits that would settle it."),
            f" Next {'come' if after[1:] else 'comes'} {listed(after)}." if after else "",
        )

    def blocks(self) -> Iterator[Block]:
        yield Heading(("What each column tells",))
        yield Paragraph(
            (
                f"A column's mutual information with {self._target} is how far it lowers the uncertainty, which starts "
                "at ",
                *("about " * (self._entropy.relation is Relation.APPROXIMATE), self._entropy.after),
                " bits. Each column is taken alone, so two may tell the same thing. " + " ".join(self._notes()),
            )
        )
        rows: list[tuple[Cell, ...]] = [
            ((self._title(each) + f", for each {each.per}" * (each.per != "row"),), Result((step,)))
            for each, step in self._bits.items()
        ]
        yield Table((("Column",), ("Bits",)), tuple(rows), is_recap=True)
        yield from self._working() if self._ranked else ()

    def _notes(self) -> Iterator[str]:
        counts, tables = self._fitted.counts, {each: self._fitted.tables[each.feature] for each in self._told}
        if any(table.kind is Kind.GAUSSIAN for table in tables.values()):
            yield (
                "A Gaussian column is cut every quarter of a standard deviation, out to three, and each class's rows "
                "are shared among the bins as its normal curve says."
            )
        if per := next((each.per for each in tables if each.per != "row"), None):
            yield f"Bits for each {per} are those of one {per} picked at random, and a whole row can tell far more."
        if self._has_gaps:
            yield "A missing cell tells nothing."
        rows = max(counts.rows, int(counts.total_weight), _ROWS_TO_A_LEVEL**2)
        if many := [self._title(each) for each in self._ranked if len(tables[each].keys) * _ROWS_TO_A_LEVEL > rows]:
            yield f"With so few rows for each level, the bits of {listed(many)} are largely luck."
        if len(tables) < len(counts.features):
            yield f"Of {len(counts.features):,} columns, these {len(tables)} tell most; JSON has all."

    def _working(self) -> Iterator[Block]:
        """The formula, and with it the numbers of the best column that has a small table of counts."""
        n, value, cls = Symbol("n"), Symbol("v"), Symbol("c")
        both, of_value, of_class, tables = (
            indexed(n, value, cls),
            indexed(n, value),
            indexed(n, cls),
            self._fitted.tables,
        )
        term = mul(ratio(both, n), _log_2(ratio(mul(both, n), mul(of_value, of_class))))
        counts = (of_value, " have value ", value, ", ", of_class, " are of class ", cls, ", and ", both, " are both.")
        gaps = " Inside the log, only rows that have a value are counted." * self._has_gaps
        yield Paragraph(("Of ", n, " rows, ", *counts, " These counts are not smoothed.", gaps))
        yield Statements((Statement(Symbol("I"), "=", over("∑", term, value, cls), "mutual information"),))
        for each in self._ranked:
            table = tables[each.feature]
            if isinstance(table, ProbabilityTable) and 0 < table.tally.sums.nonzero().sum() <= _MOST_TERMS:
                name = summaries.information(each.feature)
                exact = self._sum(table, lambda expr: ratio(node(sympy.log, expr), node(sympy.log, _TWO)))
                if not is_legible(exact):
                    return
                (step,) = self._ledger.define(name, exact)
                yield shown((name, [step._replace(after=self._sum(table, _log_2)), self._bits[each]]))
                return

    def _sum(self, table: ProbabilityTable, log_2: Callable[[Expr], Expr]) -> Expr:
        counts = table.tally.sums.fractions()

        def term(count: Fraction, of_key: Fraction, of_class: Fraction) -> Expr:
            inside = ratio(mul(number(count), number(counts.sum())), mul(number(of_key), number(of_class)))
            return mul(ratio(number(count), number(self._fitted.counts.total_weight)), log_2(inside))

        cells = ((count, key.sum(), row.sum()) for key in counts.T for count, row in zip(key, counts, strict=True))
        return add(*(term(*cell) for cell in cells if cell[0]))
