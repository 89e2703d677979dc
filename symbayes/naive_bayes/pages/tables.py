"""The page of a fitted model: class priors, then each feature's counts and probabilities."""

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from sympy import Expr

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.counts import Key, Kind
from symbayes.model.naive_bayes.exact_array import Array, quotient
from symbayes.naive_bayes.pages.normals import density_premise, moments, spread_notes
from symbayes.naive_bayes.pages.sheet import NumberSheet, groups, smoothed, smoothing_sentence, unreduced
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable
from symbayes.steps import outline
from symbayes.steps.charts import BarChart
from symbayes.steps.derivation import Derivation
from symbayes.steps.nodes import number
from symbayes.steps.outline import Block, Cell, Heading, Paragraph, Result

_MOST_KEYS, _TELLING_KEYS, _MOST_CLASSES, _MOST_FEATURES, _CLASSES_ABREAST, _MOST_CHARTS = 30, 20, 12, 100, 3, 12
_NOUNS = {Kind.WORDS: "word", Kind.WORD_PRESENCE: "word", Kind.MULTINOMIAL: "column", Kind.BERNOULLI: "column"}
_MEANINGS = {
    Kind.ONE_HOT: "Each level is a yes-or-no feature: these are the chances of yes, and no has the rest.",
    Kind.WORDS: "A count is how often the word occurs in the class, and the total is all the class's words.",
    Kind.WORD_PRESENCE: "A count is how many rows have the word. Its absence counts too, and has the remaining chance.",
    Kind.MULTINOMIAL: "A count is a column's sum in the class, and the total is the sum of them all.",
    Kind.BERNOULLI: "These are the chances of a 1, and 0 has the rest.",
}


def model_page(fitted: Fitted, digits: int, title: str, introduction: Sequence[Block] = ()) -> Derivation:
    sheet, tables = NumberSheet(digits), list(fitted.tables.items())
    blocks = [*introduction, Heading(("Class priors",)), *_priors(sheet, fitted), Heading(("Likelihoods",))]
    if any(isinstance(table, ProbabilityTable) for _, table in tables):
        blocks.append(Paragraph((smoothing_sentence(fitted),)))
    if any(isinstance(table, Normals) for _, table in tables):
        divisor = "n − 1" if fitted.settings.variance == "sample" else "n"
        sentence = f"A Gaussian column has a mean and a variance in each class; the variance divides by {divisor}."
        blocks += [Paragraph((sentence,)), density_premise()]
    if len(fitted.priors) > _MOST_CLASSES or len(tables) > _MOST_FEATURES:
        sentence = f"At most the first {_MOST_CLASSES} classes and {_MOST_FEATURES} features are shown; JSON has all."
        blocks.append(Paragraph((sentence,)))
    for name, table in tables[:_MOST_FEATURES]:
        blocks += _normals(sheet, fitted, table) if isinstance(table, Normals) else _table(sheet, fitted, name, table)
    return Derivation(title, Classification(fitted.counts, fitted.settings), tuple(blocks))


def prior_form(fitted: Fitted, label: int) -> Expr:
    """A class's prior as it is first written: an unreduced frequency, or the number that was given."""
    weights = fitted.counts.class_weights
    if fitted.settings.priors is not None:
        return number(fitted.priors[label])
    return unreduced(weights[fitted.counts.classes[label]], fitted.counts.total_weight)


def _priors(sheet: NumberSheet, fitted: Fitted) -> Iterator[Block]:
    weights, given = fitted.counts.class_weights, fitted.settings.priors
    source = "its share of the rows" if given is None else "the same" if given == "uniform" else "as given"
    yield Paragraph((f"Each class's prior is {source}.",))
    rows = []
    for label, (cls, weight) in enumerate(weights.items()):
        size = Result(sheet.exact(names.size(cls), number(weight)))
        line = sheet.with_decimal(
            names.prior(cls), prior_form(fitted, label), number(fitted.priors[label]), probability=True
        )
        rows.append(((str(cls),), size, Result(line, len(line))))
    total = Result(sheet.exact(names.TOTAL, number(fitted.counts.total_weight)))
    yield outline.Table((("Class",), ("Count",), ("Prior",)), tuple(rows), footer=(("Total",), total, ()))


def _chances(table: ProbabilityTable) -> Array:
    counts, alpha, totals, alphas = table.arrays
    return np.asarray(np.exp((counts + alpha).logs() - (totals + alphas).logs()))


def _shown_positions(fitted: Fitted, name: Key, table: ProbabilityTable) -> list[int]:
    """The keys to show, by position: all of a small table's, or of a large one those that most favour each class."""
    if len(table.keys) <= _MOST_KEYS:
        declared = () if table.codes else fitted.settings.levels.get(name, ())
        return [table.tally.positions[key] for key in dict.fromkeys([*declared, *table.keys])]
    chances = _chances(table)
    others = (chances.sum(axis=0) - chances) / max(len(chances) - 1, 1)
    # Weighing the log ratio by the chance keeps rare words, whose ratios are mostly luck, from crowding out the rest.
    weight = chances * (np.log(chances + 1e-12) - np.log(others + 1e-12))
    favourites = np.argsort(-weight[:_MOST_CLASSES], axis=1, kind="stable")[:, :_TELLING_KEYS]
    chosen = list(dict.fromkeys(favourites.T.ravel().tolist()))[:_TELLING_KEYS]
    return sorted(chosen, key=lambda position: (weight[:, position].argmax(), -weight[:, position].max()))


def _heading(name: Key, table: ProbabilityTable) -> str:
    return "Counts" if table.kind is Kind.MULTINOMIAL else names.column_text(name)


def _table(sheet: NumberSheet, fitted: Fitted, name: Key, table: ProbabilityTable) -> Iterator[Block]:
    positions, noun = _shown_positions(fitted, name, table), _NOUNS.get(table.kind, "level")
    heading = _heading(name, table)
    yield Heading((heading,), level=2)
    sentences = [_MEANINGS[table.kind]] if table.kind in _MEANINGS else []
    if left_out := len(table.keys) - len(positions):
        sentences.append(f"Of {len(table.keys):,} {noun}s, these tell most about the class; {left_out:,} are left out.")
    if not positions:
        yield Paragraph((f"It has no {noun}s in training.",))
        return
    labels = range(min(len(fitted.priors), _MOST_CLASSES))
    if not table.alpha and any(table.entry(label, 0).alphas for label in labels):
        sentences.append(
            "A class with no counts here would get 0/0, so it gets the limit as α falls to 0: equal chances."
        )
    if sentences:
        yield Paragraph((" ".join(sentences),))
    for group in groups(labels, _CLASSES_ABREAST):
        yield from _grids(
            sheet, fitted, names.FeatureNames(fitted.counts, fitted.settings, name), positions, group, noun
        )


def _grids(
    sheet: NumberSheet,
    fitted: Fitted,
    naming: names.FeatureNames,
    positions: list[int],
    labels: Sequence[int],
    noun: str,
) -> Iterator[Block]:
    """Tables of one feature's counts and probabilities: side by side for two classes, and else one after the other."""
    table, classes = fitted.tables[naming.name], [fitted.counts.classes[label] for label in labels]
    assert isinstance(table, ProbabilityTable)
    rows: list[tuple[Cell, ...]] = []
    for position in positions:
        key, counts, chances = table.keys[position], [], []
        for label, cls in zip(labels, classes, strict=True):
            entry = table.entry(label, position)
            counts.append(Result(sheet.exact(naming.count(key, cls), number(entry.count))))
            line = sheet.exact(naming.likelihood(key, cls), smoothed(entry), number(entry.probability))
            chances.append(Result(line, len(line)))
        rows.append(((names.key_text(table.kind, key),), *counts, *chances))
    totals = [
        Result(sheet.exact(naming.total(cls), number(table.entry(label, positions[0]).total)))
        for label, cls in zip(labels, classes, strict=True)
    ]
    header = [noun.title(), *map(str, classes), *(f"P({noun} | {cls})" for cls in classes)]
    footer: tuple[Cell, ...] = (("Rows" if table.kind.is_binary else "Total",), *totals, *[()] * len(classes))
    split = len(classes) + 1
    for part in [slice(1, None)] if len(classes) <= 2 else [slice(1, split), slice(split, None)]:
        cells = tuple((row[0], *row[part]) for row in rows)
        last = (footer[0], *footer[part]) if part.start == 1 else ()
        yield outline.Table(tuple((text,) for text in (header[0], *header[part])), cells, footer=last)


def _normals(sheet: NumberSheet, fitted: Fitted, table: Normals) -> Iterator[Block]:
    classes = fitted.counts.classes
    for position, key in enumerate(table.keys[:_MOST_FEATURES]):
        heading, normals = names.column_text(key), [row[position] for row in table.by_class]
        yield Heading((heading,), level=2)
        yield from spread_notes(key, classes, normals)
        rows = tuple(
            (
                (str(cls),),
                Result(sheet.exact(names.measured(key, cls), number(normals[label].weight))),
                *moments(sheet, fitted, table, position, label),
            )
            for label, cls in enumerate(classes[:_MOST_CLASSES])
        )
        yield outline.Table((("Class",), ("n",), ("Mean",), ("Variance",)), rows)


def model_charts(fitted: Fitted) -> list[BarChart]:
    """Bar charts of the priors and of the first few features."""
    classes = tuple(map(str, fitted.counts.classes[:_MOST_CLASSES]))
    priors = tuple(map(float, fitted.priors[:_MOST_CLASSES]))
    charts = (
        BarChart(heading, axis, keys, tuple(zip(classes, map(tuple, values), strict=False)))
        for heading, axis, keys, values in _bars(fitted)
    )
    return [BarChart("Class priors", "probability", classes, (("prior", priors),)), *islice(charts, _MOST_CHARTS - 1)]


def _bars(fitted: Fitted) -> Iterator[tuple[str, str, tuple[str, ...], list[list[float]]]]:
    """What each feature's chart holds: a title, an axis, the categories, and each class's values."""
    for name, table in fitted.tables.items():
        if isinstance(table, Normals):
            for key, normals in zip(table.keys, zip(*table.by_class, strict=True), strict=True):
                pairs = [[quotient(*value.as_integer_ratio()) for value in (n.mean, n.variance)] for n in normals]
                values = [[mean, variance**0.5] for mean, variance in pairs]
                yield names.column_text(key), "value", ("mean", "standard deviation"), values
        elif positions := _shown_positions(fitted, name, table):
            keys = tuple(names.key_text(table.kind, table.keys[at]) for at in positions)
            yield _heading(name, table), "probability", keys, _chances(table)[:, positions].tolist()
