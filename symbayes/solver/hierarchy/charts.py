"""Plots of a hierarchy: how far each group is drawn towards the others, and the posterior of what is shared."""

from itertools import accumulate

from symbayes.algebra.reading import read
from symbayes.balls.cubature.densities import sketch
from symbayes.balls.enclose import ball
from symbayes.model.hierarchy.averages import mean_of
from symbayes.solver.hierarchy.working import Hierarchy
from symbayes.steps.charts import BandChart, Chart
from symbayes.values.value import variable

_LEFT_OFF = 0.005


def hierarchy_charts(hierarchy: Hierarchy) -> list[Chart]:
    groups = [group for group in hierarchy.groups.values() if group.estimate is not None]
    posterior, charts = hierarchy.posterior, list[Chart]()
    sums = [mean_of(posterior._replace(laws=(*posterior.laws, g.law)), [variable(g.law.x)]).terms for g in groups]
    for axis, x in enumerate(hierarchy.shared):
        xs, heights, means = sketch(posterior.kernel, axis, [] if axis else sums)
        if means[1:]:
            own = tuple(float(ball(read(group.estimate))) for group in groups)
            ends, axes = (min(own), max(own)), (("estimate from the group's own data",), ("posterior mean",))
            charts.append(BandChart(*axes, ends, ("no pooling", ends), (), ("groups", own, tuple(means))))
        areas = list(accumulate(height * (b - a) for height, a, b in zip(heights, xs, xs[1:], strict=False)))
        shown = [n for n, area in enumerate(areas) if _LEFT_OFF / 50 < area / areas[-1] < 1 - _LEFT_OFF]
        if not groups or not hierarchy.shared[1:]:
            line = "posterior", tuple(heights[n] for n in shown)
            charts.append(BandChart((x,), ("density",), tuple(xs[n] for n in shown), line, (), ("", (), ())))
    return charts
