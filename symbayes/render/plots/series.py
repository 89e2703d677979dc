"""Draws probabilities over time."""

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from symbayes.render.plain import plain
from symbayes.render.plots.style import AMPLE, COLOURS, Room, finish
from symbayes.steps.charts import TimeChart

_MOST_MARKED = 60


def draw_series(chart: TimeChart, ax: Axes, room: Room = AMPLE) -> None:
    entries, is_marked = list[tuple[Artist, str]](), len(chart.times) <= _MOST_MARKED
    for order, (label, heights) in enumerate(chart.series):
        style = {"marker": "osD^v<>p"[order % 8] * is_marked, "markersize": 3.5, "linewidth": 1.6 if is_marked else 0.8}
        line = ax.plot(chart.times, heights, color=COLOURS[order % len(COLOURS)], clip_on=False, **style)  # type: ignore[arg-type]
        entries.append((line[0], plain(label)))
    if chart.band:
        label, times = chart.band
        bars = ax.bar(times, 1, width=1, color=COLOURS[0], alpha=0.15, linewidth=0, zorder=0)
        entries += [(bar, plain(label)) for bar in bars[:1]]
    ax.set_ylim(0, 1)
    ax.set_xlim(chart.times[0] - 0.5, chart.times[-1] + 0.5)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    finish(ax, entries, x="step", y="probability", title=plain(chart.title), room=room)
