"""Draws a probability tree: the branches with their probabilities, and at each leaf their product."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from symbayes.exact import fraction_text, number_text
from symbayes.render.plain import plain
from symbayes.render.plots.style import COLOURS, GREY, text_style, wrapped
from symbayes.steps.charts import Branch, TreeChart, TreeLevel
from symbayes.steps.decimals import with_decimals
from symbayes.steps.outline import Text

# Sizes are in inches, and so are the axes' own coordinates.
_LETTER, _EDGE, _PAD = 0.088, 1.15, 0.07
_LABEL_LETTERS, _KEY_LETTERS = 24, 60
_GIVEN, _ASKED = "#DCEBF4", "#9CC8E1"

Path = tuple[Branch, ...]


def _paths(branches: Sequence[Branch], above: Path = ()) -> Iterator[Path]:
    for branch in branches:
        yield from _paths(branch.branches, (*above, branch)) if branch.branches else [(*above, branch)]


def _number(value: Fraction, has_decimals: bool) -> str:
    return number_text(value) if has_decimals else fraction_text(value)


def _line(text: Text, letters: int, has_decimals: bool = False) -> str:
    parts = tuple(with_decimals(part) if has_decimals and not isinstance(part, str) else part for part in text)
    first, *rest = wrapped(plain(parts), letters).split("\n")
    return first + "…" * bool(rest)


def _width(text: str) -> float:
    return _LETTER * sum(1 + (letter >= "\u2e80") for letter in text)


class TreeLayout:
    """Where each part of a tree goes. Each leaf has a row, and each level a column."""

    def __init__(self, chart: TreeChart) -> None:
        self.chart, self.paths = chart, list(_paths(chart.branches))
        self.row = 0.34 if len(self.paths) <= 5 else 0.27 if len(self.paths) <= 7 else 0.22
        self.columns: list[tuple[float, float]] = []
        end = _PAD
        for depth, level in enumerate(chart.levels):
            labels = [self.label(path[depth], level) for path in self.paths if depth < len(path)]
            start = end + _EDGE
            end = start + max(map(_width, [self.heading(level), *labels])) + 3 * _PAD
            self.columns.append((start, end))
        self.products = self._products()
        self.start = end + 0.25
        self.equals = self.start + max(_width(factors) for factors, _ in self.products) * 0.9
        self.end = self.equals + max(_width(f" = {product}") for _, product in self.products) + 2 * _PAD
        self.key = list(self._key())
        self.width = max(self.end, sum(_width(text) * 0.85 + 0.5 for _, text in self.key))
        self.height = self.row * len(self.paths) + 0.32 + 0.3 * bool(self.key)

    def heading(self, level: TreeLevel) -> str:
        return _line((level.variable,), _LABEL_LETTERS)

    def label(self, branch: Branch, level: TreeLevel) -> str:
        return _line(branch.label, _LABEL_LETTERS, level.has_decimals)

    def _products(self) -> list[tuple[str, str]]:
        """Each path's factors and their product. Products are decimals only if all of them can be."""
        levels = self.chart.levels
        values = [math.prod((branch.chance for branch in path), start=Fraction(1)) for path in self.paths]
        has_decimals = any(level.has_decimals for level in levels) and all("/" not in number_text(v) for v in values)
        return [
            (
                " × ".join(_number(b.chance, level.has_decimals) for b, level in zip(path, levels, strict=False)),
                _number(value, has_decimals),
            )
            for path, value in zip(self.paths, values, strict=True)
        ]

    def _key(self) -> Iterator[tuple[str, str]]:
        chart, leaves = self.chart, [path[-1] for path in self.paths]
        has_decimals = any(level.has_decimals for level in chart.levels)
        if chart.given:
            given = tuple(part for item in chart.given for part in (" and ", item))[1:]
            yield _GIVEN, _line(("agrees with ", *given), _KEY_LETTERS, has_decimals)
        if chart.asked is not None and any(leaf.is_asked for leaf in leaves):
            yield _ASKED, _line(("and also " if chart.given else "where ", chart.asked), _KEY_LETTERS, has_decimals)


def draw_tree(layout: TreeLayout, ax: Axes) -> None:
    chart, rows = layout.chart, count()
    ax.set_axis_off()
    ax.set_xlim(0, layout.width)
    ax.set_ylim(layout.height, 0)

    def text(x: float, y: float, words: str, size: int = 10, **style: Any) -> None:
        ax.text(x, y, words, va="center_baseline", **text_style(size), **style)

    def is_live(branch: Branch) -> bool:
        return any(path[-1].is_given if chart.given else path[-1].is_asked for path in _paths([branch]))

    def leaf(branch: Branch) -> float:
        index = next(rows)
        y, (factors, product) = 0.3 + layout.row * (index + 0.5), layout.products[index]
        colour = "black" if is_live(branch) else GREY
        if is_live(branch):
            corner, size = (layout.start - _PAD, y - 0.1), (layout.end - layout.start + _PAD, 0.2)
            ax.add_patch(Rectangle(corner, *size, color=_ASKED if branch.is_asked else _GIVEN, linewidth=0))
        text(layout.equals, y, factors, ha="right", color=colour)
        text(layout.equals, y, f" = {product}", color=colour, fontweight="bold" if branch.is_asked else "normal")
        return y

    def fork(branches: Sequence[Branch], depth: int) -> float:
        """Draws some branches and all that grows from them. Gives the height at which they meet."""
        level, (start, end) = chart.levels[depth], layout.columns[depth]
        heights = [fork(branch.branches, depth + 1) if branch.branches else leaf(branch) for branch in branches]
        middle = (heights[0] + heights[-1]) / 2
        for branch, y in zip(branches, heights, strict=True):
            live = is_live(branch)
            line: dict[str, Any] = {"color": COLOURS[0] if live else "#AAAAAA", "linewidth": 1.6 if live else 0.9}
            bends = [start - _EDGE, start - 0.78 * _EDGE, end if branch.branches else (start + end) / 2]
            ax.plot(bends, [middle, y, y], **line)
            colour, backing = "black" if live else GREY, {"facecolor": "white", "linewidth": 0, "pad": 1.5}
            ring = {"boxstyle": "round,pad=0.16", "facecolor": "white", "edgecolor": line["color"], "linewidth": 0.7}
            chance = _number(branch.chance, level.has_decimals)
            text(start - 0.39 * _EDGE, y, chance, 9, ha="center", color=colour, bbox=backing)
            text((start + end) / 2, y, f" {layout.label(branch, level)} ", 9, ha="center", color=colour, bbox=ring)
        return middle

    fork(chart.branches, 0)
    for level, (start, end) in zip(chart.levels, layout.columns, strict=True):
        text((start + end) / 2, 0.14, layout.heading(level), ha="center", fontstyle="italic")
    text((layout.start + layout.end) / 2, 0.14, "product", 9, ha="center", color=GREY)
    x, y = _PAD, layout.height - 0.12
    for colour, words in layout.key:
        ax.add_patch(Rectangle((x, y - 0.07), 0.22, 0.14, color=colour, linewidth=0))
        text(x + 0.28, y, words, 9)
        x += _width(words) * 0.85 + 0.5
