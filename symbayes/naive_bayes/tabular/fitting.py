"""Fits a table in passes. Each pass maps a function over the files and merges what comes back, in their order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from fractions import Fraction
from functools import partial, reduce
from itertools import compress
from typing import Any

from symbayes.errors import InputError
from symbayes.model.naive_bayes.counts import Counts, Kind
from symbayes.model.naive_bayes.settings import Settings
from symbayes.naive_bayes.cells import Numbers, Sparse
from symbayes.naive_bayes.counting import count
from symbayes.naive_bayes.smoothing import Fitted
from symbayes.naive_bayes.tabular.encoding import Encoder, labelled_rows
from symbayes.naive_bayes.tabular.model import TableModel
from symbayes.naive_bayes.tabular.options import FitOptions
from symbayes.naive_bayes.tabular.parts import RowRange
from symbayes.naive_bayes.tabular.planning import marker_classes, plan, require_room
from symbayes.naive_bayes.tabular.quantiles import WeightedSample
from symbayes.naive_bayes.tabular.roles import TEXT_KINDS, assign_roles
from symbayes.naive_bayes.tabular.schema import ColumnSchema, Schema
from symbayes.naive_bayes.tabular.survey import Survey, survey_part
from symbayes.options import option
from symbayes.tables.cells import Batch

_THREADS = 2

Mapper = Callable[[Callable[[RowRange], Any], Sequence[RowRange]], Iterable[Any]]
"""Like `map`. The function, the parts and the results can all be pickled, so it may run them elsewhere."""


def fit(parts: Sequence[RowRange], target: str, options: FitOptions, mapper: Mapper = map) -> TableModel:
    return options.scoring.applied_to(refit(parts, planned(parts, target, options, mapper), Settings(), mapper))


def planned(parts: Sequence[RowRange], target: str, options: FitOptions, mapper: Mapper = map) -> Schema:
    """Surveys the rows, and chooses how each column is read."""
    table = parts[0].table
    roles = assign_roles(table, target, options)
    surveyor = partial(survey_part, roles=roles, missing=options.missing)
    survey = reduce(Survey.absorb, mapper(surveyor, parts))
    if classes := marker_classes(table, roles, survey, options):
        survey = reduce(Survey.absorb, mapper(partial(surveyor, classes=classes), parts))
    return plan(table, roles, survey, options)


def refit(parts: Sequence[RowRange], schema: Schema, settings: Settings, mapper: Mapper = map) -> TableModel:
    """Fits a model whose columns' kinds are already chosen.

    Cuts at the mean or at quantiles, levels and words come from these rows alone.
    """
    if for_means(schema).columns:
        schema = schema.cut_at(means_of(count_parts(parts, for_means(schema), mapper)))
    if groups := {column.name: column.quantiles for column in schema.columns if column.quantiles}:
        samples = samples_of(parts, schema, mapper)
        schema = schema.cut_at({name: sample.cuts(groups[name]) for name, sample in samples.items()})
    counts = pruned(count_parts(parts, schema, mapper), schema)
    return TableModel(schema, Fitted(counts, replace(settings, levels=schema.levels)))


def pruned(counts: Counts, schema: Schema) -> Counts:
    """The counts without the words that occur too seldom. They can no longer be added to or subtracted from."""
    if (least := schema.wording.min_count) == 1:
        return counts
    features = dict(counts.features)
    for name, tally in counts.features.items():
        if tally.kind in TEXT_KINDS:
            totals, denominator = tally.sums.sum(0).scaled()
            features[name] = tally.with_keys(tuple(compress(tally.keys, totals >= least * denominator)))
    return replace(counts, features=features)


def count_parts(parts: Sequence[RowRange], schema: Schema, mapper: Mapper = map) -> Counts:
    return with_weight(_merged(mapper(partial(count_part, schema=schema), parts)))


def with_weight(counts: Counts | None) -> Counts:
    if counts is None or not counts.classes:
        raise InputError("No training row has any weight. Check " + option("weight") + ".")
    return counts


def count_part(part: RowRange, schema: Schema) -> Counts | None:
    """The counts of one file, or None if it has no rows."""
    encoder = Encoder(schema, part.table)

    def counted(batch: Batch) -> Counts:
        rows = encoder.labelled(batch)
        for name, cells in rows.block.items():
            if isinstance(cells, Sparse):
                require_room(name, len(rows.classes.labels), len(cells.keys))
        return count(rows.block, schema.kinds, rows.classes, rows.weights)

    return _merged(_on_threads(counted, encoder.with_classes(part)))


def _on_threads(work: Callable[[Batch], Counts], batches: Iterable[Batch]) -> Iterator[Counts]:
    """Maps `work` over the batches on threads, in order and with few in hand.

    Arrow and NumPy let go of the interpreter as they work.
    """
    with ThreadPoolExecutor(_THREADS) as pool:
        started: deque[Future[Counts]] = deque()
        for batch in batches:
            started.append(pool.submit(work, batch))
            if len(started) > _THREADS:
                yield started.popleft().result()
        yield from (future.result() for future in started)


def _merged(pieces: Iterable[Counts | None]) -> Counts | None:
    found = filter(None, pieces)
    first = next(found, None)
    return first and reduce(_added, found, first)


def _added(counts: Counts, more: Counts) -> Counts:
    total = counts + more
    for name, tally in total.features.items():
        require_room(name, len(total.classes), len(tally.keys))
    return total


def for_means(schema: Schema) -> Schema:
    """A schema that only adds up the columns that are cut at their means."""
    return _as_numbers(schema, [column for column in schema.columns if column.at_mean])


def for_quantiles(schema: Schema) -> Schema:
    """A schema that only reads, as numbers, the columns that are cut at quantiles."""
    return _as_numbers(schema, [column for column in schema.columns if column.quantiles])


def _as_numbers(schema: Schema, columns: Iterable[ColumnSchema]) -> Schema:
    plain = (replace(column, kind=Kind.GAUSSIAN, cuts=(), at_mean=False, quantiles=0) for column in columns)
    return replace(schema, columns=tuple(plain))


def samples_of(parts: Sequence[RowRange], schema: Schema, mapper: Mapper = map) -> dict[str, WeightedSample]:
    """The values of each column that is cut at quantiles."""
    return reduce(_joined, mapper(partial(_sample_part, schema=for_quantiles(schema)), parts))


def _sample_part(part: RowRange, schema: Schema) -> dict[str, WeightedSample]:
    samples = (
        {
            name: WeightedSample.of(cells, rows.weights)
            for name, cells in rows.block.items()
            if isinstance(cells, Numbers)
        }
        for rows in labelled_rows(schema, [part])
    )
    return reduce(_joined, samples, {})


def _joined(samples: dict[str, WeightedSample], more: dict[str, WeightedSample]) -> dict[str, WeightedSample]:
    return {name: samples[name] + more[name] for name in samples} if samples and more else samples or more


def means_of(counts: Counts) -> dict[str, Fraction]:
    return {
        name: tally.sums.sum(0).at(0) / (tally.observed.sum(0).at(0) or 1) for name, tally in counts.features.items()
    }
