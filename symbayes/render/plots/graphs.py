"""Draws a model's graph in layers, with every arrow pointing down or along."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from statistics import fmean
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path

from symbayes.render.plain import plain
from symbayes.render.plots.style import COLOURS, GREY, text_style, wrapped
from symbayes.steps.charts import Diagram, GraphNode
from symbayes.steps.display import Indexed

# Sizes are in inches, and so are the axes' own coordinates.
_LETTER, _CAPITAL, _HEIGHT, _ROW, _GAP, _ARROW, _PAD = 0.074, 0.092, 0.25, 0.52, 0.2, 0.36, 0.06
_WIDEST, _LABEL_LETTERS, _SWEEPS = 7.4, 22, 12
_STYLES: dict[str, dict[str, Any]] = {
    "asked": {"facecolor": "white", "edgecolor": COLOURS[1], "linewidth": 2.2},
    "observed": {"facecolor": "#C5DFEE", "edgecolor": "black", "linewidth": 0.8},
    "hidden": {"facecolor": "white", "edgecolor": "black", "linewidth": 0.8},
    "dropped": {"facecolor": "white", "edgecolor": "#999999", "linewidth": 0.8, "linestyle": "--"},
    "gap": {"facecolor": "white", "linewidth": 0},
}
_SUBSCRIPTS = dict(zip("ijkmnst", "ᵢⱼₖₘₙₛₜ", strict=True))
_KEY = {"observed": "observed", "asked": "asked about", "dropped": "not needed"}


@dataclass(eq=False)
class Vertex:
    """A node; or, with no `label`, a point at which a long arrow passes through a layer."""

    layer: int
    label: str = ""
    role: str = ""
    x: float = 0
    above: list["Vertex"] = field(default_factory=list)
    below: list["Vertex"] = field(default_factory=list)

    @property
    def width(self) -> float:
        letters = sum(2 * _LETTER if c >= "\u2e80" else _CAPITAL if c.isupper() else _LETTER for c in self.label)
        return max(0.36, letters + 0.2) if self.role else 0

    @property
    def y(self) -> float:
        return _PAD + _HEIGHT / 2 + self.layer * _ROW


class GraphLayout:
    """Sugiyama's method: put nodes in layers, order each layer to save crossings, then centre nodes on their kin."""

    def __init__(self, diagram: Diagram) -> None:
        self.note, self.nodes = diagram.note, [Vertex(0, _label(node), node.role) for node in diagram.nodes]
        self.arrows = [
            [self.nodes[p], own] for own, n in zip(self.nodes, diagram.nodes, strict=True) for p in n.parents
        ]
        if all(node.place for node in diagram.nodes):
            pitch = max(vertex.width for vertex in self.nodes) + _ARROW
            for vertex, node in zip(self.nodes, diagram.nodes, strict=True):
                vertex.layer, vertex.x = node.place[0], node.place[1] * pitch
        else:
            self._assign_layers()
            _position(_ordered(self._with_bends()))
        everything = [*self.nodes, *(vertex for arrow in self.arrows for vertex in arrow)]
        self.left = min(vertex.x - vertex.width / 2 for vertex in everything) - _PAD
        self.right = max(vertex.x + vertex.width / 2 for vertex in everything) + _PAD
        self.key = [role for role in _KEY if any(vertex.role == role for vertex in self.nodes)]
        self.key_width = sum(_key_width(_KEY[role]) for role in self.key)
        self.width = max(self.right - self.left, self.key_width, _key_width(self.note) * bool(self.note))
        self.height = max(v.y for v in self.nodes) + _HEIGHT / 2 + _PAD + 0.3 * bool(self.key) + 0.2 * bool(self.note)

    def _assign_layers(self) -> None:
        """Each node goes below its parents, in the first layer with room. One with no parents sinks to its children."""
        used: dict[int, float] = {}
        for vertex in self.nodes:
            vertex.layer = max((parent.layer + 1 for parent, child in self.arrows if child is vertex), default=0)
            while used.get(vertex.layer, 0) + vertex.width > _WIDEST * 0.85:
                vertex.layer += 1
            used[vertex.layer] = used.get(vertex.layer, 0) + vertex.width + _GAP
        for vertex in reversed(self.nodes):
            children = [child.layer for parent, child in self.arrows if parent is vertex]
            if len(children) > sum(child is vertex for _, child in self.arrows):
                layers = range(min(children) - 1, vertex.layer, -1)
                lower = next((n for n in layers if used.get(n, 0) + vertex.width <= _WIDEST * 0.85), vertex.layer)
                used[vertex.layer] -= vertex.width + _GAP
                used[lower], vertex.layer = used.get(lower, 0) + vertex.width + _GAP, lower

    def _with_bends(self) -> list[list[Vertex]]:
        top = min(vertex.layer for vertex in self.nodes)
        for vertex in self.nodes:
            vertex.layer -= top
        layers: list[list[Vertex]] = [[] for _ in range(1 + max(vertex.layer for vertex in self.nodes))]
        for arrow in self.arrows:
            arrow[1:1] = map(Vertex, range(arrow[0].layer + 1, arrow[-1].layer))
            for upper, lower in pairwise(arrow):
                upper.below.append(lower)
                lower.above.append(upper)
        for vertex in (*self.nodes, *(bend for arrow in self.arrows for bend in arrow[1:-1])):
            layers[vertex.layer].append(vertex)
        return layers


def _label(node: GraphNode) -> str:
    text = wrapped(plain(node.label), 200)
    if type(node.label[0]) is Indexed and text[-2:-1] == "_" and text[-1] in _SUBSCRIPTS:
        text = text[:-2] + _SUBSCRIPTS[text[-1]]
    return text if len(text) <= _LABEL_LETTERS else f"{text[: _LABEL_LETTERS - 8]}…{text[-7:]}"


def _key_width(words: str) -> float:
    return 0.5 + 0.066 * len(words)


def _ordered(layers: list[list[Vertex]]) -> list[list[Vertex]]:
    """Sorts each layer by its neighbours' mean place, up and down, and keeps the order with the fewest crossings."""
    place = {vertex: float(n) for layer in layers for n, vertex in enumerate(layer)}

    def crossings(found: Sequence[Sequence[Vertex]]) -> int:
        at = {vertex: n for layer in found for n, vertex in enumerate(layer)}
        between = [[(at[vertex], at[lower]) for vertex in layer for lower in vertex.below] for layer in found]
        return sum(a < c and b > d for arrows in between for a, b in arrows for c, d in arrows)

    tried = []
    for sweep in range(_SWEEPS):
        for layer in layers[::-1] if sweep % 2 else layers:
            means = {v: fmean(place[kin] for kin in (v.below if sweep % 2 else v.above) or [v]) for v in layer}
            layer[:] = sorted(layer[::-1] if sweep % 3 == 2 else layer, key=means.__getitem__)
            place.update((vertex, n - len(layer) / 2) for n, vertex in enumerate(layer))
        tried.append([list(layer) for layer in layers])
    return min(tried, key=crossings)


def _position(layers: Sequence[Sequence[Vertex]]) -> None:
    for sweep in range(4 * _SWEEPS):
        for layer in layers[::-1] if sweep % 2 else layers:
            _spread(layer, [fmean(kin.x for kin in [*v.above, *v.below] or [v]) for v in layer])


def _spread(layer: Sequence[Vertex], wanted: Sequence[float]) -> None:
    """The nearest places at which the nodes keep their order and their distance: an isotonic regression."""
    offsets = [0.0]
    for left, right in pairwise(layer):
        offsets.append(
            offsets[-1] + (left.width + right.width) / 2 + (_GAP if left.role and right.role else _GAP * 0.6)
        )
    pools: list[list[float]] = []
    for x, offset in zip(wanted, offsets, strict=False):
        pools.append([x - offset])
        while pools[1:] and fmean(pools[-2]) > fmean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    slack = max(0, (_WIDEST - offsets[-1] - 1) / 2)
    starts = (min(max(fmean(pool), -offsets[-1] / 2 - slack), -offsets[-1] / 2 + slack) for pool in pools for _ in pool)
    for vertex, start, offset in zip(layer, starts, offsets, strict=False):
        vertex.x = start + offset


def draw_graph(layout: GraphLayout, ax: Axes) -> None:
    middle = (layout.left + layout.right) / 2
    ax.set_axis_off()
    ax.set_xlim(middle - layout.width / 2, middle + layout.width / 2)
    ax.set_ylim(layout.height, 0)

    def box(x: float, y: float, width: float, height: float, role: str) -> None:
        corner, shape = (x - width / 2, y - height / 2), f"round,pad=0,rounding_size={height * 0.45}"
        ax.add_patch(FancyBboxPatch(corner, width, height, boxstyle=shape, zorder=2, **_STYLES[role]))

    for arrow in layout.arrows:
        colour = "#AAAAAA" if arrow[-1].role == "dropped" else "#333333"
        style: dict[str, Any] = {"arrowstyle": "-|>", "mutation_scale": 8, "color": colour, "linewidth": 0.8}
        ax.add_patch(FancyArrowPatch(path=Path(_course(arrow)), **style))
    for vertex in layout.nodes:
        box(vertex.x, vertex.y, vertex.width, _HEIGHT, vertex.role)
        colour = GREY if vertex.role == "dropped" else "black"
        ax.text(vertex.x, vertex.y, vertex.label, ha="center", va="center_baseline", color=colour, **text_style(9))
    x, y = middle - layout.key_width / 2 + 0.1, layout.height - 0.12 - 0.2 * bool(layout.note)
    for role in layout.key:
        box(x + 0.11, y, 0.22, 0.13, role)
        ax.text(x + 0.29, y, _KEY[role], va="center_baseline", **text_style(8))
        x += _key_width(_KEY[role])
    ax.text(middle, layout.height - 0.1, layout.note, ha="center", va="center_baseline", color=GREY, **text_style(8))


def _course(arrow: Sequence[Vertex]) -> list[tuple[float, float]]:
    """From the edge of one box to that of the next. It runs straight down through each layer between."""
    first, last = arrow[0], arrow[-1]
    if first.layer == last.layer:
        return [(first.x + first.width / 2, first.y), (last.x - last.width / 2, last.y)]

    def port(vertex: Vertex, towards: Vertex, side: int) -> tuple[float, float]:
        room = vertex.width / 2 - 0.11
        return vertex.x + max(-room, min(room, (towards.x - vertex.x) * 0.3)), vertex.y + side * _HEIGHT / 2

    bends = [(bend.x, bend.y + side * _HEIGHT * 0.4) for bend in arrow[1:-1] for side in (-1, 1)]
    return [port(first, arrow[1], 1), *bends, port(last, arrow[-2], -1)]
