"""The page of a fitted model: what it found, and then the tables, written to fit their size."""

from collections.abc import Iterator, Sequence

from symbayes.model.naive_bayes import names
from symbayes.model.naive_bayes.classification import Classification
from symbayes.model.naive_bayes.counts import Key
from symbayes.naive_bayes.information import Information
from symbayes.naive_bayes.intervals import Intervals
from symbayes.naive_bayes.pages.coins import coin_blocks
from symbayes.naive_bayes.pages.introductions import model_introduction
from symbayes.naive_bayes.pages.ledger import LedgerSheet
from symbayes.naive_bayes.pages.ranking import Ranking
from symbayes.naive_bayes.pages.sheet import class_text, listed
from symbayes.naive_bayes.pages.style import Style
from symbayes.naive_bayes.pages.tables import (
    MOST_CLASSES,
    FeatureTable,
    favourites,
    is_small,
    likelihood_blocks,
    normal_blocks,
    prior_blocks,
)
from symbayes.naive_bayes.smoothing import Fitted, Normals, ProbabilityTable
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS
from symbayes.steps.charts import PlotsHere
from symbayes.steps.derivation import Derivation
from symbayes.steps.outline import Block, Paragraph, Text, Unshown

_MOST_FEATURES, _MOST_WORKED, _MOST_SPOKEN = 30, 10, 4


def model_page(
    model: TableModel, style: Style, told: Sequence[Information], intervals: Intervals | None = None
) -> Derivation:
    """`told` has every feature, most telling first."""
    fitted, ledger, target = model.fitted, LedgerSheet(style), names.column_text(model.schema.target.name)
    if not style.is_full:  # those measured per item are last, but are never the ones to leave out
        told = [each for place, each in enumerate(told) if place < _MOST_FEATURES or each.per != "row"]
    is_worked = style.is_full or (is_small(fitted) and len(told) <= _MOST_WORKED)
    features = list(fitted.tables) if is_worked else [each.feature for each in told]
    priors, ranking = list(prior_blocks(ledger, fitted)), Ranking(ledger, fitted, told, target)
    blocks = [
        Paragraph((*_commonest(ledger, fitted, target), *ranking.sentence(), *_telling_words(fitted))),
        *model_introduction(model),
    ]
    blocks += [*priors, *ranking.blocks()] if told else priors
    if style.working != "none":
        blocks += _tables(ledger, model, features, is_worked)
    if intervals:
        blocks.append(PlotsHere())
        discrete = _discrete(ledger, model, features)
        blocks += coin_blocks(discrete, intervals, len(discrete) < len(features))
    outline = (Unshown(tuple(ledger.steps)), *blocks)
    problem = Classification(fitted.counts, fitted.settings)
    return Derivation(f"Naive Bayes for {target}", problem, outline, has_decimals=style.has_decimals(fitted))


def worked_tables(model: TableModel, digits: int) -> list[Block]:
    """Only the tables, each entry with its arithmetic, as for an exercise."""
    fitted, ledger = model.fitted, LedgerSheet(Style(digits, "full"))
    blocks = [
        *model_introduction(model),
        *prior_blocks(ledger, fitted),
        *_tables(ledger, model, [*fitted.tables], True),
    ]
    return [Unshown(tuple(ledger.steps)), *blocks]


def _commonest(ledger: LedgerSheet, fitted: Fitted, target: str) -> Text:
    classes, top = fitted.counts.classes, max(fitted.priors)
    if len(classes) == 1:
        return (f"In training, {target} is always {classes[0]}.",)
    if min(fitted.priors) == top:
        return (f"Before any column is seen, the {len(classes):,} classes of {target} are equally likely.",)
    cls = classes[fitted.priors.index(top)]
    return (f"Before any column is seen, {target} is {cls} with probability ", *ledger.spoken(names.prior(cls)), ".")


def _telling_words(fitted: Fitted) -> Iterator[str]:
    """For each text column, the words that most favour each of a few classes."""
    for name, table in fitted.tables.items() if 1 < len(fitted.priors) <= _MOST_SPOKEN else ():
        if isinstance(table, ProbabilityTable) and table.kind in TEXT_KINDS and table.keys:
            clauses = [
                f"{listed(f'“{table.keys[at]}”' for at in positions[:_MOST_SPOKEN])} for {fitted.counts.classes[label]}"
                for label, positions in favourites(table).items()
            ]
            yield f" In {names.column_text(name)}, the most telling words are {'; '.join(clauses)}."


def _discrete(ledger: LedgerSheet, model: TableModel, features: Sequence[Key]) -> list[FeatureTable]:
    fitted, target = model.fitted, names.column_text(model.schema.target.name)
    called = [class_text(cls, target) for cls in model.classes]
    tables = ((name, fitted.tables[name]) for name in features)
    return [
        FeatureTable(ledger, fitted, name, table, called)
        for name, table in tables
        if isinstance(table, ProbabilityTable)
    ]


def _tables(ledger: LedgerSheet, model: TableModel, features: Sequence[Key], is_worked: bool) -> Iterator[Block]:
    fitted = model.fitted
    if len(fitted.priors) > MOST_CLASSES:
        yield Paragraph((f"The tables show the first {MOST_CLASSES} of {len(fitted.priors):,} classes; JSON has all.",))
    yield from likelihood_blocks(fitted, _discrete(ledger, model, features), is_worked)
    normals = [table for name in features if isinstance(table := fitted.tables[name], Normals)]
    yield from normal_blocks(ledger, fitted, normals, is_worked)
