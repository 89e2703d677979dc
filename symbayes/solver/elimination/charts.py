"""What to plot for a model that is solved by elimination: the distribution of each variable that is asked about."""

from collections.abc import Iterator, Sequence
from itertools import islice

from flint import arb, ctx

from symbayes.errors import InputError
from symbayes.solver.charts import MOST_CHARTS
from symbayes.solver.elimination.lines import written
from symbayes.solver.elimination.record import EliminationRecord
from symbayes.steps.charts import Chart, Curve, DensityChart

_BITS = 64


def elimination_charts(records: Sequence[EliminationRecord]) -> list[Chart]:
    if assumed := records[0].network.declarations.everywhere.ranges:
        raise InputError(f"A plot needs numbers, but this model has symbols: {', '.join(x.name for x in assumed)}.")
    return list(islice(_charts(records), MOST_CHARTS))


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
            curve = Curve("given the data" if network.quantity.draws else "distribution", "posterior", masses=masses)
            axis = (declarations.partial_sums[x],) if x in declarations.partial_sums else ()
            yield DensityChart(x, (curve,), axis=axis, condition=record.question.condition)
