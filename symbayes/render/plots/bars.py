"""Horizontal bar charts."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

from symbayes.render.plots.style import AMPLE, COLOURS, GREY, Room, finish, text_style, wrapped
from symbayes.steps.charts import BarChart

_EXTREME = 1e100
_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def bars_height(chart: BarChart) -> float:
    """The height of a bar chart, in inches."""
    return min(9, 1.3 + len(chart.categories) * (0.12 + 0.11 * len(chart.series)) + 0.5 * (len(chart.series) > 1))


def _tick(value: float, _: object) -> str:
    if 1e-3 <= value <= 1e4:
        return f"{value:g}"
    figures, _, exponent = f"{value:.0e}".partition("e")
    return f"{figures}×" * (figures != "1") + "10" + str(int(exponent)).translate(_RAISED)


def draw_bars(chart: BarChart, ax: Axes, room: Room = AMPLE) -> None:
    values = np.array([series for _, series in chart.series], dtype=float)
    base = 1 if chart.log else 0
    if chart.log:
        # A ratio of 0 or infinity runs to the edge.
        finite = np.append(values[np.isfinite(values) & (values > 0)], 1).clip(1 / _EXTREME, _EXTREME)
        margin = max(1.3, (finite.max() / finite.min()) ** 0.08)
        lo, hi = finite.min() / margin, finite.max() * margin
        values = values.clip(lo, hi)
        ax.set_xscale("log")
        ax.set_xlim(lo, hi)
        if hi / lo < 1000:
            ax.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if hi / lo > 6 else (1, 1.5, 2, 3, 5, 7)))
        else:
            ax.xaxis.set_major_locator(LogLocator(numticks=7))
        ax.xaxis.set_major_formatter(FuncFormatter(_tick))
        ax.xaxis.set_minor_formatter(NullFormatter())
        ax.axvline(1, color=GREY, linewidth=0.8)
    thickness = 0.8 / max(1, len(values))
    entries = []
    for index, ((name, _), lengths) in enumerate(zip(chart.series, values, strict=True)):
        places = np.arange(len(lengths)) - 0.4 + (index + 0.5) * thickness
        bars = ax.barh(places, lengths - base, thickness, left=base, color=COLOURS[index % len(COLOURS)])
        entries += [(patch, name) for patch in bars.patches[:1]]
    ax.set_yticks(range(len(chart.categories)), [wrapped(name, 30) for name in chart.categories], **text_style())
    ax.set_ylim(len(chart.categories) - 0.4, -0.6)
    finish(ax, entries if len(entries) > 1 else [], chart.title, chart.axis, room=room, heading=chart.legend)
