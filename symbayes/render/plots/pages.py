"""The pictures on a page: small, side by side, and only those that say more than a table does."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from symbayes.render.plots.densities import draw_density
from symbayes.render.plots.figure import WIDTH, draw, drawable, figure_of, heights_of, leading, name_left_out, saved
from symbayes.render.plots.graphs import GraphLayout, draw_graph
from symbayes.render.plots.style import Room
from symbayes.render.plots.trees import TreeLayout, draw_tree
from symbayes.steps.charts import (
    BandChart,
    BarChart,
    Chart,
    DensityChart,
    Diagram,
    GridChart,
    LineChart,
    TimeChart,
    TreeChart,
)

# In inches. A figure is drawn larger than it is shown, which makes its type a little smaller than the page's.
_TEXT_WIDTH, _SCALE = 6.3, 0.8
_ROW_HEIGHT, _BARS_HEIGHT, _BARS_WIDTH = 2.3, 4, 5.6
_MOST_IN_A_ROW, _MOST_PANELS, _LEGEND_ROWS = 3, 6, 9
_LEGEND_HEIGHT = 0.7
_Layout = TypeVar("_Layout", TreeLayout, GraphLayout)


class Illustration(NamedTuple):
    """A picture's file, and how wide to show it, in inches."""

    content: bytes
    width: float


def illustrated(charts: Sequence[Chart | Diagram], kind: str, creator: str | None = None) -> list[Illustration]:
    """The charts as files of one `kind`. `creator` is what a PDF says that it was made by."""
    return [Illustration(saved(figure, kind, creator), round(width, 2)) for figure, width in _figures(charts)]


def _figures(pictures: Sequence[Chart | Diagram]) -> Iterator[tuple[Figure, float]]:
    charts = [chart for chart in pictures if not isinstance(chart, Diagram)]
    yield from (_to_scale(GraphLayout(each), draw_graph) for each in pictures if isinstance(each, Diagram))
    yield from (_to_scale(TreeLayout(chart), draw_tree) for chart in charts if isinstance(chart, TreeChart))
    yield from (_over_time(chart) for chart in charts if isinstance(chart, TimeChart | BandChart))
    densities = [chart for chart in drawable(charts) if isinstance(chart, DensityChart)]
    per_row = 2 if len(densities) == 4 else _MOST_IN_A_ROW
    yield from (_row(densities[start : start + per_row]) for start in range(0, len(densities), per_row))
    bars = [chart for chart in drawable(charts) if isinstance(chart, BarChart)]
    if panels := [chart for chart in charts if isinstance(chart, LineChart | GridChart)]:
        drawn, left_out = leading(panels, _MOST_PANELS)
        yield _panels(drawn, left_out + [chart.title for chart in bars if chart.repeats_a_table])
    groups: list[list[BarChart]] = []
    for chart in (chart for chart in bars if not chart.repeats_a_table):
        if not groups or sum(heights_of([*groups[-1], chart])) > _BARS_HEIGHT:
            groups.append([])
        groups[-1].append(chart)
    yield from ((figure_of(group), _BARS_WIDTH) for group in groups)


def _panels(charts: Sequence[LineChart | GridChart], left_out: Sequence[str]) -> tuple[Figure, float]:
    columns = 2 if len(charts) == 4 else min(len(charts), _MOST_IN_A_ROW)
    rows, width = -(-len(charts) // columns), _TEXT_WIDTH / _SCALE if columns > 1 else 4.5
    figure = Figure((width, rows * _ROW_HEIGHT + _LEGEND_HEIGHT), layout="constrained")
    for index, chart in enumerate(charts, 1):
        draw(chart, figure.add_subplot(rows, columns, index), Room(width / columns))
    legends = [
        chart.legend and [name for name, _, _ in chart.series] for chart in charts if isinstance(chart, LineChart)
    ]
    if len(legends) == len(charts) and legends[0] and legends.count(legends[0]) == len(legends):
        for legend in filter(None, (ax.get_legend() for ax in figure.axes[:-1])):  # one will do for all
            legend.remove()
    name_left_out(figure, left_out)
    return figure, width * _SCALE


def _over_time(chart: TimeChart | BandChart) -> tuple[Figure, float]:
    figure = Figure((_TEXT_WIDTH / _SCALE, _ROW_HEIGHT), layout="constrained")
    draw(chart, figure.add_subplot(), Room(5.5, rows_beside=_LEGEND_ROWS))
    return figure, _TEXT_WIDTH


def _to_scale(layout: _Layout, draw: Callable[[_Layout, Axes], None]) -> tuple[Figure, float]:
    figure = Figure((layout.width, layout.height))
    figure.set_layout_engine("none")
    draw(layout, figure.add_axes((0, 0, 1, 1)))
    return figure, min(_TEXT_WIDTH, layout.width * _SCALE)


def _row(charts: Sequence[DensityChart]) -> tuple[Figure, float]:
    if len(charts) == 1:
        is_crowded = len(charts[0].curves) + len(charts[0].shadings) + len(charts[0].marks) > _LEGEND_ROWS
        width, room = _TEXT_WIDTH / _SCALE if is_crowded else WIDTH, Room(4.5, rows_beside=_LEGEND_ROWS)
    else:  # with no room to name each update
        charts = [replace(c, curves=tuple(curve for curve in c.curves if curve.role != "update")) for c in charts]
        width, room = _TEXT_WIDTH / _SCALE, Room(_TEXT_WIDTH / _SCALE / len(charts))
    figure = Figure((width, _ROW_HEIGHT + 0.3 * (len(charts) > 1)), layout="constrained")
    for index, chart in enumerate(charts, 1):
        draw_density(chart, figure.add_subplot(1, len(charts), index), room)
    return figure, width * _SCALE
