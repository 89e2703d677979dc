"""Draws lines through points: probabilities over time, and any other series."""

from typing import Any

from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from symbayes.render.plain import plain
from symbayes.render.plots.style import AMPLE, COLOURS, GREY, Room, finish, wrapped
from symbayes.steps.charts import BandChart, LineChart, TimeChart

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


def draw_band(chart: BandChart, ax: Axes, room: Room = AMPLE) -> None:
    (label, heights), (seen, xs, ys) = chart.line, chart.points
    entries: list[tuple[Artist, str]] = [(ax.plot(chart.xs, heights, color=COLOURS[0], zorder=3)[0], label)]
    for order, (name, lower, upper) in enumerate(chart.bands, 1):
        entries.append((ax.fill_between(chart.xs, lower, upper, color=COLOURS[0], alpha=0.3 / order**1.5, lw=0), name))
    if xs:
        size = 3.5 if len(xs) <= _MOST_MARKED else 1.5
        entries.append((ax.plot(xs, ys, "o", color=COLOURS[1], markersize=size)[0], seen))
    if all(x.is_integer() for x in chart.xs):
        ax.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    finish(ax, entries, x=plain(chart.x), y=plain(chart.y), room=room)


def draw_lines(chart: LineChart, ax: Axes, room: Room = AMPLE) -> None:
    entries = list[tuple[Artist, str]]()
    for order, (label, xs, ys) in enumerate(chart.series):
        colour, marker = COLOURS[order % len(COLOURS)], "osD^v<>p"[order % 8] * (chart.is_marked or len(xs) == 1)
        style: dict[str, Any] = {"markersize": 3.5} if len(xs) > 1 else {"linestyle": "none"}
        entries.append((ax.plot(xs, ys, color=colour, marker=marker, clip_on=False, **style)[0], label))
        if chart.is_shaded:
            ax.fill_between(xs, ys, color=colour, alpha=0.15, linewidth=0)
            ax.vlines(xs[ys.index(max(ys))], 0, max(ys), colors=colour, linewidth=1, linestyles=":")
    ax.set_ylim(bottom=0)
    ax.margins(x=0)
    if chart.is_unit:
        ax.plot((0, 1), (0, 1), color=GREY, linewidth=0.8, linestyle=":", zorder=0)
        ax.set(xlim=(0, 1), ylim=(0, 1), box_aspect=1)
    finish(ax, entries, chart.title, chart.x, wrapped(chart.y, 28), room, chart.legend)
