"""Puts charts on axes, and figures into files."""

import io
from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from symbayes.errors import InputError, Unsupported
from symbayes.render.plots.bars import bars_height, draw_bars
from symbayes.render.plots.densities import draw_density, is_numeric
from symbayes.render.plots.grids import draw_grid, grid_height
from symbayes.render.plots.series import draw_band, draw_lines, draw_series
from symbayes.render.plots.style import AMPLE, GREY, Room, text_style, wrapped
from symbayes.steps.charts import BandChart, BarChart, Chart, DensityChart, GridChart, LineChart, TimeChart

Titled = BarChart | LineChart | GridChart
Plot = DensityChart | TimeChart | BandChart | Titled
_P = TypeVar("_P", bound=Plot)

WIDTH = 6.4
"""Of a figure, in inches."""

_DENSITY_HEIGHT = 3.7
_MOST_TITLED, _MOST_NAMED = 24, 8
_NO_DATES: dict[str, dict[str, Any]] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}


def draw_charts(charts: Sequence[Chart], ax: Axes | Sequence[Axes] | None = None) -> Axes | list[Axes]:
    """Draws on the given axes, one for each chart, or on a new pyplot figure."""
    charts, left_out = leading(_required(charts), _MOST_TITLED)
    if ax is None:
        from matplotlib import pyplot

        axes = _axes(pyplot.figure(), charts)
    else:
        axes = list(np.ravel(np.array(ax, dtype=object)))
    if len(axes) < len(charts):
        raise InputError(f"There are {len(charts)} charts. Pass a list of that many axes as ax, or leave ax out.")
    for chart, place in zip(charts, axes, strict=False):
        draw(chart, place)
    name_left_out(axes[0].figure, left_out)
    return axes[0] if len(charts) == 1 else axes[: len(charts)]


def picture(charts: Sequence[Chart], kind: str) -> bytes:
    """One figure with all the charts, as "png", "svg" or "pdf". The same charts give the same bytes."""
    drawn, left_out = leading(_required(charts), _MOST_TITLED)
    figure = figure_of(drawn)
    name_left_out(figure, left_out)
    return saved(figure, kind)


def leading(charts: Sequence[_P], most: int) -> tuple[list[_P], list[str]]:
    """The charts to draw, and the titles of those past the first `most`, of which a wide table has too many."""
    drawn = [chart for place, chart in enumerate(charts) if place < most or not isinstance(chart, Titled)]
    return drawn, [chart.title for chart in charts[most:] if isinstance(chart, Titled)]


def name_left_out(figure: Figure | SubFigure, titles: Sequence[str]) -> None:
    if titles:
        more = f" and {len(titles) - _MOST_NAMED:,} more" * (len(titles) > _MOST_NAMED)
        note = f"Not drawn ({len(titles):,}): {', '.join(titles[:_MOST_NAMED])}{more}."
        figure.supxlabel(wrapped(note, 100), color=GREY, **text_style(9))


def figure_of(charts: Sequence[Plot]) -> Figure:
    figure = Figure()
    for chart, place in zip(charts, _axes(figure, charts), strict=True):
        draw(chart, place)
    return figure


def saved(figure: Figure, kind: str, creator: str | None = None) -> bytes:
    file, metadata = io.BytesIO(), _NO_DATES.get(kind, {}) | ({"Creator": creator} if creator else {})
    with rc_context({"svg.hashsalt": "symbayes"}):
        figure.savefig(file, format=kind, dpi=160, metadata=metadata)
    return file.getvalue()


def drawable(charts: Sequence[Chart]) -> list[Plot]:
    """The charts that go on axes. A tree is drawn only for a page."""
    return [
        chart
        for chart in charts
        if isinstance(chart, TimeChart | BandChart | LineChart | GridChart)
        or (isinstance(chart, BarChart) and chart.categories)
        or (isinstance(chart, DensityChart) and is_numeric(chart))
    ]


def _required(charts: Sequence[Chart]) -> list[Plot]:
    found = drawable(charts)
    if not found:
        raise Unsupported("There is nothing to plot: a plot needs a distribution with numbers in place of symbols.")
    return found


def _columns(charts: Sequence[Plot]) -> int:
    return 2 if len(charts) > 3 else 1


def _height(chart: Plot) -> float:
    if isinstance(chart, DensityChart):
        return _DENSITY_HEIGHT + 0.07 * min(16, len(chart.curves) + len(chart.shadings))
    if isinstance(chart, GridChart):
        return grid_height(chart)
    return bars_height(chart) if isinstance(chart, BarChart) else _DENSITY_HEIGHT


def heights_of(charts: Sequence[Plot]) -> list[float]:
    """The height of each row of the figure, in inches."""
    each = [_height(chart) for chart in charts]
    return [max(each[start : start + _columns(charts)]) for start in range(0, len(each), _columns(charts))]


def _axes(figure: Figure, charts: Sequence[Plot]) -> list[Axes]:
    heights, columns = heights_of(charts), _columns(charts)
    figure.set_size_inches(WIDTH * columns, sum(heights))
    figure.set_layout_engine("constrained")
    grid = figure.add_gridspec(len(heights), columns, height_ratios=heights)
    return [figure.add_subplot(grid[index]) for index in range(len(charts))]


def draw(chart: Plot, ax: Axes, room: Room = AMPLE) -> None:
    match chart:
        case BarChart():
            draw_bars(chart, ax, room)
        case LineChart():
            draw_lines(chart, ax, room)
        case GridChart():
            draw_grid(chart, ax, room)
        case TimeChart():
            draw_series(chart, ax, room)
        case BandChart():
            draw_band(chart, ax, room)
        case DensityChart():
            draw_density(chart, ax, room)
