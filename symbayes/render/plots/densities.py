"""Draws priors and posteriors: lines for densities, stems for masses."""

import math
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from symbayes.render.plain import plain
from symbayes.render.plots.sampling import Floats, Segment, effective_support, segments_of, value_of
from symbayes.render.plots.style import AMPLE, COLOURS, GREY, Room, finish, text_style, wrapped
from symbayes.steps.charts import DensityChart, Shading
from symbayes.steps.nodes import Label, symbols_in

_MOST_STEMS = 80
_MOST_ENTRIES = 16
_FAINT = 0.15  # a shading lower than this share of its curve has its ends marked
_LEAST_SHARE = 0.14  # of the plot's width that the posterior must fill


@dataclass
class _Shape:
    """A curve in floating point."""

    label: str
    role: str
    segments: list[Segment]
    masses: list[tuple[float, float]]
    style: dict[str, Any]

    @cached_property
    def effective_support(self) -> tuple[float, float, Floats]:
        return effective_support(self.segments, self.masses)

    @property
    def densities(self) -> list[Segment]:
        return [segment for segment in self.segments if not segment.discrete]

    def line(self, lo: float, hi: float, marks: list[float]) -> tuple[Floats, Floats]:
        """The density, with a jump at the end of each piece."""
        ends = np.array([end for segment in self.densities for end in (segment.lo, segment.hi)])
        hair = (hi - lo) * 1e-7
        traced = self.effective_support[2] if self.role == "posterior" else np.empty(0)
        points = np.unique(np.concatenate([np.linspace(lo, hi, 401), ends - hair, ends + hair, marks, traced]))
        points = points[(points >= lo + hair / 2) & (points <= hi - hair / 2) & ~np.isin(points, ends)]
        return points, np.sum([segment.heights(points) for segment in self.densities], axis=0)

    def stems(self, lo: float, hi: float) -> tuple[Floats, Floats]:
        """The point masses in view; on many integers, a sample of them."""
        masses: Counter[float] = Counter()
        for place, mass in self.masses:
            masses[place] += mass  # type: ignore[assignment]
        series = [segment for segment in self.segments if segment.discrete]
        ends = [end + step for segment in series for end in (segment.lo, segment.hi) for step in (-1, 0, 1)]
        whole = np.unique(np.append(np.linspace(lo, hi, 600), ends).round()) if series else np.empty(0)
        points = np.array([place for place in sorted({*masses, *whole}) if lo <= place <= hi])
        heights = np.array([masses[place] for place in points], dtype=float)
        for segment in series:
            heights += segment.heights(points.round()) * (points == points.round())
        return points, heights


def is_numeric(chart: DensityChart) -> bool:
    parts = [part for curve in chart.curves for s in curve.stretches for part in (s.lo, s.hi, s.height)]
    parts += [part for curve in chart.curves for pair in curve.masses for part in pair]
    return bool(parts) and all(symbols_in(part) <= {chart.variable} for part in parts)


def draw_density(chart: DensityChart, ax: Axes, room: Room = AMPLE) -> None:
    values = list(dict.fromkeys(value for curve in chart.curves for value, _ in curve.masses))
    places = {value: index for index, value in enumerate(values)} if any(isinstance(v, Label) for v in values) else {}
    shapes = _shapes(chart, places)
    lo, hi = (-0.6, len(places) - 0.4) if places else _window(shapes, [place for _, place in chart.marks])
    has_density = any(shape.densities for shape in shapes)
    has_masses = any(shape.masses or len(shape.densities) < len(shape.segments) for shape in shapes)
    mass_ax: Any = ax.twinx() if has_density and has_masses else ax
    legend: dict[int, tuple[Artist, str]] = {}
    if has_masses:
        legend |= _draw_masses(shapes, chart.shadings, mass_ax, lo, hi)
    if has_density:
        legend |= _draw_densities(shapes, chart.shadings, ax, lo, hi)
    entries = [legend[index] for index in sorted(legend)]
    entries = entries if len(entries) <= _MOST_ENTRIES else [*entries[:2], *entries[2 - _MOST_ENTRIES :]]
    entries += [(ax.axvline(place, color="black", linestyle=":", linewidth=1.2), name) for name, place in chart.marks]
    margin = (hi - lo) * (0.03 if any(shape.segments for shape in shapes) else 0.08) * has_masses
    ax.set_xlim(lo - margin, hi + margin)
    if places:
        crowded: dict[str, Any] = {"rotation": 45, "ha": "right"} if len(places) > 6 else {}
        ax.set_xticks(range(len(places)), [wrapped(plain((value,)), 14) for value in places], **text_style(), **crowded)
    elif has_masses and not any(shape.segments for shape in shapes) and _few_and_apart(values, hi - lo):
        ax.set_xticks([value_of(value) for value in values], [plain((value,)) for value in values], **text_style())
    else:
        whole = not has_density and all(place.is_integer() for shape in shapes for place, _ in shape.masses)
        has_long_labels = hi - lo < abs(hi) / 50 or 1e5 <= max(-lo, hi) < 2e7
        ticks = max(3, round((6 if has_long_labels else 10) * (room.width / AMPLE.width) ** 0.7))
        ax.xaxis.set_major_locator(MaxNLocator(ticks, integer=whole, steps=[1, 2, 5, 10]))
        ax.ticklabel_format(axis="x", useOffset=False, useMathText=True, scilimits=(-4, 7))
    ax.ticklabel_format(axis="y", useMathText=True)
    if mass_ax is not ax:
        mass_ax.set_ylabel("probability of a point", **text_style())
        mass_ax.spines["top"].set_visible(False)
    axis = (*(chart.axis or (chart.variable,)), *(() if chart.condition is None else (", given ", chart.condition)))
    finish(ax, entries, x=plain(axis), y="density" if has_density else "probability", room=room)


def _few_and_apart(values: list[Any], width: float) -> bool:
    gaps = np.diff(sorted(map(value_of, values)))
    return len(values) > 1 and all(len(plain((value,))) < 7 for value in values) and gaps.min() > width / 11


def _shapes(chart: DensityChart, places: dict[Any, int]) -> list[_Shape]:
    curves, priors = list(chart.curves), [curve for curve in chart.curves if curve.role == "prior"]
    if len(priors) > 1 and len({(curve.stretches, curve.masses) for curve in priors}) == 1:  # one would hide the rest
        curves = [*(curve for curve in curves if curve.role != "prior"), replace(priors[0], label="prior of each")]
    totals, seen = Counter(curve.role for curve in curves), Counter[str]()
    shapes = []
    for curve in curves:
        index = seen[curve.role]
        seen[curve.role] += 1
        colour = COLOURS[index % len(COLOURS)]
        style: dict[str, Any] = {
            "prior": {"color": colour if totals["prior"] > 1 else GREY, "linestyle": "--", "linewidth": 1.3},
            "update": {"color": colormaps["YlOrBr"](0.35 + 0.6 * index / totals[curve.role]), "linewidth": 1.1},
            "posterior": {"color": colour, "linewidth": 2.2},
        }[curve.role]
        masses = [(float(places[value]) if places else value_of(value), value_of(mass)) for value, mass in curve.masses]
        shapes.append(_Shape(curve.label, curve.role, segments_of(curve, chart.variable), masses, style))
    return [shape for shape in shapes if shape.segments or shape.masses]


def _window(shapes: list[_Shape], marks: list[float]) -> tuple[float, float]:
    """The range of the x axis: the posteriors' effective support.

    It widens to the whole support, or to the priors' effective support, if that leaves them wide enough to see.
    """
    posteriors = [shape for shape in shapes if shape.role == "posterior"] or shapes
    ends = [end for shape in shapes for segment in shape.segments for end in (segment.lo, segment.hi)]
    ends += [place for shape in shapes for place, _ in shape.masses]
    first, last = min(ends), max(ends)
    if first == last:
        return (0, 1) if 0 <= first <= 1 else (first - 1, first + 1)
    if not any(shape.segments or len(shape.masses) > _MOST_STEMS for shape in shapes):
        return first, last
    core = [*marks, *(end for shape in posteriors for end in shape.effective_support[:2])]
    lo, hi = min(core), max(core)
    width = hi - lo or (last - first if math.isfinite(last - first) else 4)
    if width >= _LEAST_SHARE * (last - first):
        return min(first, lo), max(last, hi)
    wider = [*core, *(end for shape in shapes if shape.role == "prior" for end in shape.effective_support[:2])]
    if width >= _LEAST_SHARE * (max(wider) - min(wider)):
        lo, hi = min(wider), max(wider)
    margin = 0.1 * (hi - lo or width)
    return first if lo - 2 * margin < first else lo - margin, last if hi + 2 * margin > last else hi + margin


def _within(points: Floats, shading: Shading) -> Any:
    return np.any([(points >= lo) & (points <= hi) for lo, hi in shading.spans] or [points != points], axis=0)


def _filling(order: int) -> dict[str, Any]:
    """The style of a shading. The first is a tint and the others are hatched, so that they can overlap."""
    colour = COLOURS[order % len(COLOURS)]
    hatch = ("xx", "//", "\\\\", "..")[order % 4]
    return {"facecolor": "none", "edgecolor": colour, "hatch": hatch} if order else {"color": colour, "alpha": 0.22}


def _draw_densities(
    shapes: list[_Shape], shadings: tuple[Shading, ...], ax: Axes, lo: float, hi: float
) -> dict[int, tuple[Artist, str]]:
    legend: dict[int, tuple[Artist, str]] = {}
    edges = [end for shading in shadings for span in shading.spans for end in span]
    tops: dict[str, list[float]] = {"prior": [], "update": [], "posterior": []}
    for index, shape in enumerate(shapes):
        if not shape.densities:
            continue
        points, heights = shape.line(lo, hi, edges)
        tops[shape.role].append(_useful_height(points, heights, lo, hi))
        heights = heights.clip(max=1e3 * max(tops[shape.role]))
        legend[index] = ax.plot(points, heights, **shape.style)[0], shape.label
        for order, shading in enumerate(shadings if shape.role == "posterior" else ()):
            inside = _within(points, shading)
            fill = ax.fill_between(points, heights, where=inside, linewidth=0, **_filling(order))
            if inside.sum() > 1:  # or else it holds only point masses, whose rings are in the legend
                legend[len(shapes) + order] = fill, shading.label
            if inside.sum() > 1 and heights[inside].max() < _FAINT * tops[shape.role][-1]:
                for edge in (end for span in shading.spans for end in span if lo < end < hi):
                    ax.axvline(edge, ymax=0.3, color=COLOURS[order % len(COLOURS)], linewidth=1)
    top = max(height for heights in tops.values() for height in heights)
    ax.set_ylim(0, 1.08 * (min(top, 4 * max(tops["posterior"], default=0)) or top or 1))
    return legend


def _useful_height(points: Floats, heights: Floats, lo: float, hi: float) -> float:
    """The greatest height, unless that is a spike too thin to see, as at an end where the density is infinite."""
    heights = np.nan_to_num(heights, nan=0, posinf=1e300)
    order = np.argsort(-heights)
    covered = np.cumsum(np.gradient(points)[order])
    typical = float(heights[order][min(len(order) - 1, int(np.searchsorted(covered, (hi - lo) / 150)))])
    peak = int(order[0])
    sides = heights[max(0, peak - 1) : peak + 2]
    smooth = len(sides) == 3 and sides.min() > heights[peak] * 0.9
    return float(heights[peak]) if smooth or heights[peak] < 1.5 * typical else typical


def _draw_masses(
    shapes: list[_Shape], shadings: tuple[Shading, ...], ax: Axes, lo: float, hi: float
) -> dict[int, tuple[Artist, str]]:
    legend: dict[int, tuple[Artist, str]] = {}
    stems = {index: shape.stems(lo, hi) for index, shape in enumerate(shapes)}
    stems = {index: stem for index, stem in stems.items() if len(stem[0])}
    places = np.unique([place for points, _ in stems.values() for place in points])
    gap = np.diff(places).min(initial=hi - lo)
    spread = min(gap * 0.6, (hi - lo) * 0.014 * len(stems))
    for order, (index, (points, heights)) in enumerate(stems.items()):
        shape = shapes[index]
        if len(places) > _MOST_STEMS:
            shifted = points
            legend[index] = ax.plot(points, heights, **shape.style)[0], shape.label
        else:  # side by side, so that no stem hides another
            shifted = points + spread * ((order + 0.5) / len(stems) - 0.5)
            ax.vlines(shifted, 0, heights, **shape.style)
            dots = ax.plot(shifted, heights, "o", color=shape.style["color"], markersize=5, clip_on=False)
            legend[index] = dots[0], shape.label
        for number, shading in enumerate(shadings if shape.role == "posterior" else ()):
            inside = _within(points, shading)
            if len(places) > _MOST_STEMS:
                fill = {"linewidth": 0, **_filling(number)}
                legend[len(shapes) + number] = ax.fill_between(points, heights, where=inside, **fill), shading.label
            elif inside.any():  # rings, since a bar would pass for an area, or hide behind its stem
                ring: dict[str, Any] = {"edgecolors": COLOURS[(number + 1) % len(COLOURS)], "s": (9 + 4 * number) ** 2}
                rings = ax.scatter(shifted[inside], heights[inside], facecolors="none", lw=1.6, clip_on=False, **ring)
                legend[len(shapes) + number] = rings, shading.label
    ax.set_ylim(0, 1.08 * (max((heights.max() for _, heights in stems.values()), default=0) or 1))
    return legend
