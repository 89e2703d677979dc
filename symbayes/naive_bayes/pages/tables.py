"""A model's tables: the class priors, each feature's counts and probabilities, and the normal curves."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np
from sympy import Expr

from symbayes.exact import DECIMAL
from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.model.naive_bayes.exact_array import Array
from symbayes.naive_bayes.pages.ledger import LedgerSheet, is_legible, shown
from symbayes.naive_bayes.pages.normals import density_premise, moments, spread_notes
from symbayes.naive_bayes.pages.sheet import Steps, groups, smoothed, smoothing_sentence, unreduced
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable
from symbayes.steps.nodes import Named, number
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result, Table

MOST_CLASSES = 12
SMALL_TOTAL = 100
"""Probabilities out of at most this many are written as fractions."""

_MOST_KEYS, _TELLING_KEYS, _CLASSES_ABREAST, _DECIMALS_ABREAST = 30, 20, 3, 4
_NOUNS = {Kind.WORDS: "word", Kind.WORD_PRESENCE: "word", Kind.MULTINOMIAL: "column", Kind.BERNOULLI: "column"}
_MEANINGS = {
    Kind.ONE_HOT: "Each level is a yes-or-no feature: these are the chances of yes, and no has the rest.",
    Kind.WORDS: "A count is how often the word is counted in the class, and the total is all the class's words.",
    Kind.WORD_PRESENCE: "A count is how many rows have the word. Its absence counts too, and has the remaining chance.",
    Kind.MULTINOMIAL: "A count is a column's sum in the class, and the total is the sum of them all.",
    Kind.BERNOULLI: "These are the chances of a 1, and 0 has the rest.",
}


def prior_form(fitted: Fitted, label: int) -> Expr:
    """A class's prior as it is first written: an unreduced frequency, or the number that was given."""
    weights = fitted.counts.class_weights
    if fitted.settings.priors is not None:
        return number(fitted.priors[label])
    return unreduced(weights[fitted.counts.classes[label]], fitted.counts.total_weight)


def _amount(ledger: LedgerSheet, name: Named, count: Fraction) -> Result:
    """The cell of a count. Rows with weights can make it a long fraction, which is then rounded."""
    line = ledger.define(name, number(count))
    return Result(line if is_legible(number(count)) or ledger.style.has_fractions(False) else (ledger.about(name),))


def prior_blocks(ledger: LedgerSheet, fitted: Fitted) -> Iterator[Block]:
    weights, given = fitted.counts.class_weights, fitted.settings.priors
    source = "its share of the rows" if given is None else "the same" if given == "uniform" else "as given"
    yield Heading(("Class priors",))
    yield Paragraph((f"Each class's prior is {source}.",))
    rows, is_reduced = [], is_small(fitted)
    for label, (cls, weight) in enumerate(weights.items()):
        size, name = _amount(ledger, names.size(cls), weight), names.prior(cls)
        exact = ledger.define(name, prior_form(fitted, label), number(fitted.priors[label]))
        kept = (
            ()
            if ledger.style.numbers == "decimals" or not is_legible(exact[0].after)
            else exact
            if is_reduced
            else exact[:1]
        )
        line = (*kept, ledger.about(name, probability=True))
        rows.append(((str(cls),), size, Result(line, len(line))))
    total = _amount(ledger, names.TOTAL, fitted.counts.total_weight)
    yield Table(
        (("Class",), ("Count",), ("Prior",)),
        tuple(rows),
        footer=(("Total",), total, ()),
        is_recap=True,
        is_compact=True,
    )


def chances(table: ProbabilityTable) -> Array:
    """The table in floats, with a row for each class."""
    counts, alpha, totals, alphas = table.arrays
    return np.asarray(np.exp((counts + alpha).logs() - (totals + alphas).logs()))


def shown_positions(fitted: Fitted, name: Key, table: ProbabilityTable) -> list[int]:
    """The keys to show, by position: all of a small table's, or of a large one those that most favour each class."""
    if len(table.keys) <= _MOST_KEYS:
        declared = () if table.codes else fitted.settings.levels.get(name, ())
        are_numbers = all(DECIMAL.fullmatch(str(key)) for key in table.keys)
        keys = sorted(table.keys, key=float) if are_numbers else table.keys
        return [table.tally.positions[key] for key in dict.fromkeys([*declared, *keys])]
    return [position for positions in favourites(table).values() for position in positions]


def favourites(table: ProbabilityTable) -> dict[int, list[int]]:
    """The keys that tell most, by position, under the class that each favours."""
    own = chances(table)
    others = (own.sum(axis=0) - own) / max(len(own) - 1, 1)
    # Weighing the log ratio by the chance keeps rare words, whose ratios are mostly luck, from crowding out the rest.
    weight = own * (np.log(own + 1e-12) - np.log(others + 1e-12))
    leading = np.argsort(-weight[:MOST_CLASSES], axis=1, kind="stable")[:, :_TELLING_KEYS]
    chosen = list(dict.fromkeys(leading.T.ravel().tolist()))[:_TELLING_KEYS]
    found: dict[int, list[int]] = {}
    for position in sorted(chosen, key=lambda at: (weight[:, at].argmax(), -weight[:, at].max())):
        found.setdefault(int(weight[:, position].argmax()), []).append(position)
    return found


def feature_title(name: Key, table: ProbabilityTable | Normals) -> str:
    return "Counts" if table.kind is Kind.MULTINOMIAL else names.column_text(name)


def noun_of(table: ProbabilityTable) -> str:
    return _NOUNS.get(table.kind, "level")


class FeatureTable:
    """The entries that a page shows of one discrete feature, each by its key's position and its class's."""

    def __init__(
        self, ledger: LedgerSheet, fitted: Fitted, name: Key, table: ProbabilityTable, called: Sequence[str]
    ) -> None:
        self.called = called
        self.ledger, self.table, self.classes = ledger, table, fitted.counts.classes
        self.naming = names.FeatureNames(fitted.counts, fitted.settings, name)
        self.title, self.noun = feature_title(name, table), noun_of(table)
        self.positions, self.labels = shown_positions(fitted, name, table), range(min(len(self.classes), MOST_CLASSES))
        self.has_fractions = ledger.style.has_fractions(is_small(fitted))

    def name(self, position: int, label: int) -> Named:
        return self.naming.likelihood(self.table.keys[position], self.classes[label])

    @cached_property
    def example(self) -> tuple[int, int]:
        """The entry to work through: the largest that is short of certain, in the last class."""
        label = self.labels[-1]
        entries = {position: self.table.entry(label, position) for position in self.positions}
        return max(entries, key=lambda at: entries[at].count * (entries[at].count < entries[at].total)), label

    def key_text(self, position: int) -> str:
        return names.key_text(self.table.kind, self.table.keys[position])

    def entry(self, position: int, label: int) -> Steps:
        """An entry's arithmetic, and then its fraction or its decimal."""
        name, entry = self.name(position, label), self.table.entry(label, position)
        if self.has_fractions:
            return self.ledger.define(name, smoothed(entry), number(entry.probability))
        return (*self.ledger.define(name, smoothed(entry)), self.ledger.about(name, probability=True))

    def value(self, position: int, label: int) -> Expr:
        return self.entry(position, label)[-1].after

    def count(self, position: int, label: int) -> Result:
        name = self.naming.count(self.table.keys[position], self.classes[label])
        return _amount(self.ledger, name, self.table.entry(label, position).count)

    def notes(self) -> Iterator[str]:
        table, noun = self.table, self.noun
        if not self.positions:
            yield f"It has no {noun}s in training."
            return
        if table.kind in _MEANINGS:
            yield _MEANINGS[table.kind]
        if left_out := len(table.keys) - len(self.positions):
            yield f"Of {len(table.keys):,} {noun}s, these tell most about the class; {left_out:,} are left out."
        if not table.alpha and any(table.entry(label, 0).alphas for label in self.labels):
            yield "A class with no counts here would get 0/0, so it gets the limit as α falls to 0: equal chances."

    def blocks(self, with_arithmetic: bool) -> Iterator[Block]:
        """The feature under its own heading. Its counts and probabilities are side by side if there is room."""
        yield Heading((self.title,), level=2)
        is_rounded = bool(self.positions) and not (with_arithmetic or self.has_fractions)
        if notes := " ".join([*self.notes(), *["The probabilities are rounded."] * is_rounded]):
            yield Paragraph((notes,))
        for labels in groups(self.labels, _CLASSES_ABREAST) if self.positions else ():
            counts = [self._counts(label) for label in labels]
            entries = [self._entries(label, with_arithmetic) for label in labels]
            if len(self.positions) < len(self.table.keys) and len(self.classes) == 2:
                favoured = [(self.called[label],) for label, keys in favourites(self.table).items() for _ in keys]
                entries.append([("Favours",), *favoured, ()])
            keys = [(self.noun.title(),), *((self.key_text(at),) for at in self.positions)]
            keys.append(("Rows" if self.table.kind.is_binary else "Total",))
            for columns in [counts + entries] if len(labels) <= 2 else [counts, entries]:
                header, *rows, footer = zip(keys, *columns, strict=True)
                yield Table(header, tuple(rows), footer=footer, is_recap=True)

    def _counts(self, label: int) -> list[Cell]:
        """A column of a table, from its header to its footer."""
        total = _amount(self.ledger, self.naming.total(self.classes[label]), self.table.entry(label, 0).total)
        return [(self.called[label],), *(self.count(at, label) for at in self.positions), total]

    def _entries(self, label: int, with_arithmetic: bool) -> list[Cell]:
        lines = (self.entry(at, label) for at in self.positions)
        cells = (Result(line, len(line)) if with_arithmetic else (line[-1].after,) for line in lines)
        return [(f"P({self.noun} | {self.classes[label]})",), *cells, ()]


def is_small(fitted: Fitted) -> bool:
    weights = fitted.counts.class_weights.values()
    return all(weight.denominator == 1 and weight <= SMALL_TOTAL for weight in weights)


def likelihood_blocks(fitted: Fitted, tables: Sequence[FeatureTable], with_arithmetic: bool) -> Iterator[Block]:
    """The discrete features. Without arithmetic, one entry is worked, and the plain features share one table."""
    if not tables:
        return
    yield Heading(("Likelihoods",))
    lines = (table.entry(*table.example) for table in tables if table.positions and not with_arithmetic)
    example = next((line for line in lines if is_legible(line[0].after)), None)
    yield Paragraph((smoothing_sentence(fitted), " For example:" * bool(example)))
    if example:
        yield shown((example[0].before, example))
    plain = [] if with_arithmetic else [table for table in tables if not any(table.notes())]
    yield from _joined(plain) if plain else ()
    for table in tables:
        yield from () if table in plain else table.blocks(with_arithmetic)


def _joined(tables: Sequence[FeatureTable]) -> Iterator[Block]:
    rounded = "" if tables[0].has_fractions else ", rounded"
    yield Paragraph((f"Here is each level's probability in each class{rounded}, with its count in brackets.",))
    for labels in groups(tables[0].labels, _DECIMALS_ABREAST):
        header = ["Column", "Level", *(tables[0].called[label] for label in labels)]
        rows = tuple(
            (
                (table.title,) * (at == table.positions[0]),
                (table.key_text(at),),
                *((table.value(at, label), " (", table.count(at, label).steps[-1].after, ")") for label in labels),
            )
            for table in tables
            for at in table.positions
        )
        yield Table(tuple((text,) for text in header), rows, is_recap=True, is_compact=True, keys=2)


def normal_blocks(
    ledger: LedgerSheet, fitted: Fitted, tables: Sequence[Normals], with_arithmetic: bool
) -> Iterator[Block]:
    if not tables:
        return
    classes, divisor = fitted.counts.classes, "n − 1" if fitted.settings.variance == "sample" else "n"
    yield Heading(("Gaussian columns",))
    sentence = (
        f"Each class has a normal curve, with the mean and variance of its n values. The variance divides by {divisor}."
    )
    yield Paragraph((sentence,))
    yield density_premise()
    rows: list[tuple[Cell, ...]] = []
    for table, position, key in ((each, *place) for each in tables for place in enumerate(each.keys)):
        normals = [row[position] for row in table.by_class]
        yield from spread_notes(key, classes, normals)
        for label, (cls, normal) in enumerate(zip(classes[:MOST_CLASSES], normals, strict=False)):
            size = _amount(ledger, names.measured(key, cls), normal.weight)
            cells: Sequence[Cell]
            if with_arithmetic:
                cells = moments(ledger, fitted, table, position, label)
                ledger.steps += (step for cell in cells for step in cell.steps)
            else:
                mean, deviation = ledger.moments(key, cls, normal)
                cells = [(step.after,) for step in (mean, ledger.about(names.variance(key, cls)), deviation)]
            rows.append(((names.column_text(key),) * (not label), (str(cls),), size, *cells))
    header = ["Column", "Class", "n", "Mean", "Variance", *["Standard deviation"] * (not with_arithmetic)]
    yield Table(tuple((text,) for text in header), tuple(rows), is_recap=True, keys=2)
