"""The working for a row with many factors: logs that add up, with the most telling listed and the rest in one row."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import sympy
from sympy import Expr, S

from symbayes.model.naive_bayes import names
from symbayes.naive_bayes.pages.densities import density_blocks
from symbayes.naive_bayes.pages.factors import LikelihoodFactor
from symbayes.naive_bayes.pages.products import rule_blocks, smoothing_blocks
from symbayes.naive_bayes.pages.scored_row import ScoredRow
from symbayes.naive_bayes.pages.sheet import listed
from symbayes.steps.nodes import add, mul, node, number, ratio, subtract
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Table, Text

_MOST_CLASSES = 4
_NO_LOG: Text = (S.NegativeInfinity,)

Logs = Sequence[Expr | None]
"""A log for each class that is shown. That of 0 is None."""


def _log(expr: Expr) -> Expr:
    return node(sympy.log, expr)


class LogScores:
    """The working for the likeliest classes, best first. `chosen` is the predicted one, which is always among them."""

    def __init__(self, row: ScoredRow, chosen: int) -> None:
        self._row, self._ledger = row, row.ledger
        self._labels = list(dict.fromkeys([*row.ranked[:_MOST_CLASSES], chosen]))
        self._classes = [row.called[label] for label in self._labels]
        self._factors = row.strongest if row.ledger.style.is_full else row.telling
        self._is_pair = len(self._labels) == 2
        self._log_scores = {label: _log(row.score(label)) for label in self._labels}  # each is slow to read anew
        self._rounded = cache(self._to_places)
        row.work_out(self._labels if self._is_normalised else ())

    def blocks(self) -> Iterator[Block]:
        if not self._row.has_prior:
            yield from rule_blocks(self._row)
        yield Heading(("The log scores",))
        yield from smoothing_blocks(self._row, self._factors, self._labels[:2])
        yield Paragraph((" ".join(self._sentences()),))
        yield self._table()
        yield from density_blocks(self._row, self._factors, self._labels)
        yield Heading(("The posterior",))
        sentence = "Take the highest log score from each, and raise e to what is left."
        yield Paragraph((sentence + " Dividing these weights by their total gives the posterior.",))
        yield self._posterior()

    def _sentences(self) -> Iterator[str]:
        row, listed_here = self._row, len(self._factors)
        if row.has_prior:
            yield "By Bayes' rule, with independence assumed, a class's score is its prior times its factors."
        yield "Their natural logs add up to the log score."
        if any(abs(factor.times) != 1 for factor in self._factors):
            yield "A factor marked × counts that many times."
        if len(self._labels) > 1:
            first, second = self._classes[:2]
            if listed_here < len(row.factors):
                yield f"Of {len(row.factors):,} factors, these {listed_here} tell most."
            yield f"A difference of logs above 0 favours {first}, and one below 0 {second}."
        if len(self._labels) < len(row.classes):
            yield f"Of {len(row.classes):,} classes, the {min(len(self._labels), _MOST_CLASSES)} likeliest are shown."
        if self._is_normalised:
            yield "A log score is the sum divided by the total size of the class's logs, over all features."
        for label, cls in zip(self._labels, self._classes, strict=True):
            if row.scores[label].is_zero:
                yield f"{cls} is ruled out by {listed(row.zeros(label), 3)}."

    @property
    def _is_normalised(self) -> bool:
        return self._row.scores[0].root is not None

    def _table(self) -> Table:
        row, labels = self._row, self._labels
        terms: list[tuple[str, list[Expr], Logs]] = []
        if row.has_prior:
            priors = [row.prior(at)[0].before for at in labels]
            logs = [_log(prior) if row.fitted.priors[at] else None for at, prior in zip(labels, priors, strict=True)]
            terms.append(("Prior", priors, logs))
        for factor in self._factors:
            values = [row.factor(factor, at)[0].before for at in labels]
            terms.append((factor.text, values, [self._term(factor, at) for at in labels]))
        totals = list(map(self._total, labels))
        if others := row.strongest[len(self._factors) :]:
            terms.append((f"The other {len(others):,}", [], [self._rest(at, others) for at in labels]))
        if self._is_pair:
            header = ["Factor", self._classes[0], "Its log", self._classes[1], "Its log", "Difference"]
        else:
            header = ["Factor", *(f"Log for {cls}" for cls in self._classes), *["Difference"] * (len(labels) > 1)]
        rows = [self._cells(*term) for term in terms]
        if others:  # what a class that is ruled out gets from them is of no use
            rows[-1] = tuple(() if cell in (_NO_LOG, (S.Infinity,)) else cell for cell in rows[-1])
        footer = self._cells("Sum" if self._is_normalised else "Log score", [], totals)
        return Table(tuple((text,) for text in header), tuple(rows), footer=footer, is_recap=True, is_compact=True)

    def _term(self, factor: LikelihoodFactor, label: int) -> Expr | None:
        return None if factor.log(label) == -math.inf else mul(number(factor.times), _log(factor.name(label)))

    def _sum(self, factors: Sequence[LikelihoodFactor], label: int) -> Expr:
        return add(*(self._term(factor, label) for factor in factors))

    def _total(self, label: int) -> Expr | None:
        if self._row.scores[label].is_zero:
            return None
        return self._sum(self._row.factors, label) if self._is_normalised else self._log_scores[label]

    def _rest(self, label: int, others: Sequence[LikelihoodFactor]) -> Expr | None:
        """What the factors that are not listed add. Taking the others from the log score saves naming each."""
        total = self._total(label)
        if total is None or self._is_normalised:
            return None if total is None else self._sum(others, label)
        prior = [_log(self._row.prior(label)[0].before)] if self._row.has_prior else []
        return subtract(total, add(*prior, self._sum(self._factors, label)))

    def _cells(self, text: str, values: Sequence[Expr], logs: Logs) -> tuple[Cell, ...]:
        cells: list[Cell] = [(text,), *map(self._rounded, logs)]
        if self._is_pair:
            first, second = list(map(self._factor, values)) or [(), ()]
            cells[1:] = first, cells[1], second, cells[2]
        if len(logs) > 1:
            cells.append((S.Infinity,) if logs[1] is None else self._rounded(subtract(logs[0], logs[1])))
        return tuple(cells)

    def _factor(self, name: Expr) -> Text:
        value = self._ledger.values[name]
        is_fraction = value.is_Rational or all(part.is_Integer for part in value.args)
        return (value if is_fraction and self._ledger.style.has_fractions(False) else self._ledger.about(name).after,)

    def _to_places(self, log: Expr | None) -> Text:
        return _NO_LOG if log is None else (self._ledger.to_places(log),)

    def _posterior(self) -> Table:
        row, ledger, best = self._row, self._ledger, self._row.score(self._row.best)

        def share(top: Expr, bottom: Expr) -> Text:
            return (ledger.rounded(ratio(top, bottom), ledger.digits).after,)

        def logs(label: int) -> list[Text]:
            own, highest = self._log_scores[label], self._log_scores[row.best]
            if self._is_normalised:  # these are tiny, and their differences are slow to work out exactly
                return [(ledger.rounded(own, ledger.digits).after,)]
            return (
                [_NO_LOG] * 2
                if row.scores[label].is_zero
                else [self._rounded(own), self._rounded(subtract(own, highest))]
            )

        rows: list[tuple[Cell, ...]] = [
            ((cls,), *logs(label), share(row.score(label), best), (ledger.about(row.posterior(label)).after,))
            for label, cls in zip(self._labels, self._classes, strict=True)
        ]
        titles = ["Log score", *["Less the highest"] * (not self._is_normalised)]
        blanks = [()] * len(titles)
        if others := [row.score(label) for label in row.ranked if label not in self._labels]:
            rest = add(*others)
            rows.append(((f"The other {len(others):,}",), *blanks, share(rest, best), share(rest, names.EVIDENCE)))
        header = tuple((text,) for text in ("Class", *titles, "Weight", "Posterior"))
        return Table(header, tuple(rows), footer=(("Total",), *blanks, share(names.EVIDENCE, best), ()), is_recap=True)
