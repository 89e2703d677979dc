"""What to plot for a model that is solved by elimination: a chain over time, or each distribution asked about."""

from collections.abc import Iterator, Sequence
from itertools import islice
from math import prod

import numpy as np
from flint import arb, ctx
from sympy import Expr, Symbol

from symbayes.algebra.pointwise import Cell
from symbayes.errors import InputError
from symbayes.solver.charts import MOST_CHARTS
from symbayes.solver.elimination.chain import HiddenChain
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.solver.elimination.tables import Array, dense
from symbayes.steps.charts import Chart, Curve, DensityChart, TimeChart
from symbayes.steps.nodes import Word, compare
from symbayes.steps.outline import Text

_BITS, _MOST_LINES, _MOST_WITH_TAILS, _UNSEEN = 64, 6, 40, 0.001


def elimination_charts(records: Sequence[EliminationRecord]) -> list[Chart]:
    if assumed := records[0].network.declarations.everywhere.ranges:
        raise InputError(f"A plot needs numbers, but this model has symbols: {', '.join(x.name for x in assumed)}.")
    alike = [record for record in records if record.evaluation is records[-1].evaluation]
    if (chain := HiddenChain.of(alike)) and (over_time := _over_time(chain, alike)):
        return [over_time]
    return list(islice(_charts(records), MOST_CHARTS))


def _over_time(chain: HiddenChain, records: Sequence[EliminationRecord]) -> TimeChart | None:
    """Each value's probability at each step. For two values, that of the second: filtered, and smoothed."""
    network, states = chain.network, chain.states
    values = list(dict.fromkeys(at for x in states for at in network.domains[x]))
    if not 1 < len(values) <= _MOST_LINES:
        return None
    name, times = chain.numbering()
    state, condition = Symbol(name) if name else Word("state"), records[0].question.condition
    given: Text = (", given ", condition) if condition is not None else ()
    filtered, smoothed = _passes(chain, records[0].evaluation)

    def line(rows: Sequence[Array], at: Cell) -> tuple[float, ...]:
        places = (network.domains[x].index(at) if at in network.domains[x] else None for x in states)
        return tuple(0.0 if place is None else float(row[place]) for row, place in zip(rows, places, strict=True))

    if len(values) > 2 or chain.last_seen is None:
        title = (state, " at each step", *[", given the data"] * bool(network.quantity.draws), *given)
        return TimeChart(title, tuple(times), tuple(((written(at),), line(smoothed, at)) for at in values))
    series = (
        (("given all the data",), line(smoothed, values[1])),
        (("given the data so far",), line(filtered, values[1])),
    )
    paths = [r.paths[0] for r in records if r.is_joint_mode and len(r.paths[0]) == len(states)]
    held = [tuple(t for t, at in zip(times, path, strict=True) if at == written(values[1])) for path in paths]
    band = (("on the likeliest path",), held[0]) if held else None
    return TimeChart((compare(state, "=", written(values[1])), *given), tuple(times), series, band)


def _passes(chain: HiddenChain, evaluation: MessageTables) -> tuple[list[Array], list[Array]]:
    """Each state's distribution given the data so far, and given all of them. Balls cannot underflow."""

    def cells(factor: Factor) -> Array:
        shape = [chain.network.sizes[x] for x in factor.axes]
        return dense(evaluation.in_balls(factor), shape).cells.reshape(shape)

    with ctx.workprec(_BITS):
        moves, seen = list(map(cells, chain.moves)), [prod(map(cells, own)) for own in chain.evidence]
        forward, backward = [moves[0] * seen[0]], [np.ones(chain.network.sizes[chain.states[-1]], object)]
        for move, likelihood in zip(moves[1:], seen[1:], strict=True):
            forward.append(forward[-1] @ move * likelihood)
        for move, likelihood in zip(moves[:0:-1], seen[:0:-1], strict=True):
            backward.append(move @ (backward[-1] * likelihood))
        both = [alpha * beta for alpha, beta in zip(forward, reversed(backward), strict=True)]
        return [row / row.sum() for row in forward], [row / row.sum() for row in both]


def _charts(records: Sequence[EliminationRecord]) -> Iterator[Chart]:
    for factor, record in {record.results[0]: record for record in records}.items():
        network, declarations = record.network, record.network.declarations
        if len(factor.axes) == 1:
            x = declarations.symbols[factor.axes[0]]
            with ctx.workprec(_BITS):
                cells = record.evaluation.in_balls(factor).cells
                total = sum(cells, arb(0))
                chances = [written((cell / total).mid().fmpq()) for cell in cells]
            masses = tuple(zip(map(written, network.domains[factor.axes[0]]), chances, strict=True))
            masses = _without_tails(masses) if len(masses) > _MOST_WITH_TAILS else masses
            curve = Curve("given the data" if network.quantity.draws else "distribution", "posterior", masses=masses)
            axis = (declarations.partial_sums[x],) if x in declarations.partial_sums else ()
            yield DensityChart(x, (curve,), axis=axis, condition=record.question.condition)


def _without_tails(masses: tuple[tuple[Expr, Expr], ...]) -> tuple[tuple[Expr, Expr], ...]:
    """Values at either end that are too unlikely to see would only squeeze the rest."""
    heights = [float(chance) for _, chance in masses]
    least = max(heights) * _UNSEEN
    seen = [place for place, height in enumerate(heights) if height >= least]
    return masses[max(seen[0] - 1, 0) : seen[-1] + 2]
