"""Draws a table of amounts as shaded cells."""

import numpy as np
from matplotlib.axes import Axes

from symbayes.render.plots.style import AMPLE, Room, finish, text_style, wrapped
from symbayes.steps.charts import GridChart

_MOST_NUMBERED, _MOST_NAMED = 12, 40


def grid_height(chart: GridChart) -> float:
    """The height of a grid, in inches."""
    return min(8, 2.8 + 0.16 * len(chart.rows))


def draw_grid(chart: GridChart, ax: Axes, room: Room = AMPLE) -> None:
    """Few cells show their amounts, and many have a scale instead."""
    cells = np.array(chart.cells, dtype=float)
    image = ax.imshow(cells, cmap="Blues", vmin=0, interpolation="none")
    size = 9 if max(cells.shape) <= _MOST_NUMBERED / 2 else 7
    if max(cells.shape) <= _MOST_NUMBERED:
        for (row, column), amount in np.ndenumerate(cells):
            text = f"{amount:,.0f}" if amount.is_integer() and amount < 1e9 else f"{amount:.4g}"
            colour = "white" if amount > 0.6 * cells.max() else "black"
            ax.text(column, row, text, ha="center", va="center", color=colour, **text_style(size))
    else:
        ax.figure.colorbar(image, ax=ax)
    is_crowded = len(chart.columns) * max(map(len, chart.columns)) > 24
    for axis, names, turn in ((ax.xaxis, chart.columns, 90 * is_crowded), (ax.yaxis, chart.rows, 0)):
        places = range(0, len(names), -(-len(names) // _MOST_NAMED))
        axis.set_ticks(places, [wrapped(names[at], 16) for at in places], rotation=turn, **text_style(size))
    finish(ax, [], chart.title, chart.x, wrapped(chart.y, 28), room)
