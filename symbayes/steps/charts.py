"""What a plot shows, as data."""

from dataclasses import dataclass
from fractions import Fraction
from typing import Literal

from sympy import Expr, Symbol

from symbayes.steps.outline import Text, Unshown
from symbayes.steps.step import Step


@dataclass(frozen=True)
class CurvePiece:
    """A density on an interval, or a mass function on the integers in it. Stretches that overlap add up."""

    lo: Expr
    hi: Expr
    height: Expr
    discrete: bool = False


@dataclass(frozen=True)
class Curve:
    """One distribution: its stretches, and its point masses as (value or label, probability)."""

    label: str
    role: Literal["prior", "update", "posterior"]
    stretches: tuple[CurvePiece, ...] = ()
    masses: tuple[tuple[Expr, Expr], ...] = ()


@dataclass(frozen=True)
class Shading:
    """The intervals under the posterior that a question asked about."""

    label: str
    spans: tuple[tuple[float, float], ...]


@dataclass(frozen=True)
class DensityChart:
    """Some distributions of `variable`. `axis` names it, if its symbol does not; `condition` is the event given."""

    variable: Symbol
    curves: tuple[Curve, ...]
    shadings: tuple[Shading, ...] = ()
    marks: tuple[tuple[str, float], ...] = ()
    axis: Text = ()
    condition: Expr | None = None


@dataclass(frozen=True)
class BarChart:
    """Horizontal bars: for each category, one bar from each series. With `log`, bars grow from 1 on a log axis.

    `legend` says what the series are. A page leaves out a chart that `repeats_a_table`.
    """

    title: str
    axis: str
    categories: tuple[str, ...]
    series: tuple[tuple[str, tuple[float, ...]], ...]
    log: bool = False
    legend: str = ""
    repeats_a_table: bool = False


@dataclass(frozen=True)
class LineChart:
    """Lines, each a name with its points' x and y. `legend` says what the lines are.

    One that `is_unit` is the unit square with its diagonal. One that `is_marked` has a dot at each point, as a lone
    point always has. One that `is_shaded` has the area under each line tinted, and a dotted stem to its peak.
    """

    title: str
    x: str
    y: str
    series: tuple[tuple[str, tuple[float, ...], tuple[float, ...]], ...]
    legend: str = ""
    is_unit: bool = False
    is_marked: bool = False
    is_shaded: bool = False


@dataclass(frozen=True)
class GridChart:
    """A table of amounts, each shaded by its size. `x` says what the columns are, and `y` the rows."""

    title: str
    x: str
    y: str
    columns: tuple[str, ...]
    rows: tuple[str, ...]
    cells: tuple[tuple[float, ...], ...]


@dataclass(frozen=True)
class Branch:
    """One outcome in a tree, with its probability after those before it.

    A leaf `is_given` if its path agrees with the data and the condition, and `is_asked` if it also has the event.
    """

    label: Text
    chance: Fraction
    branches: tuple["Branch", ...] = ()
    is_given: bool = False
    is_asked: bool = False


@dataclass(frozen=True)
class TreeLevel:
    """The variable that a tree forks on at one depth. It `has_decimals` if the page does."""

    variable: Symbol
    has_decimals: bool = False


@dataclass(frozen=True)
class TreeChart:
    """A probability tree. `given` lists what is known, and `asked` is the event whose probability is wanted."""

    levels: tuple[TreeLevel, ...]
    branches: tuple[Branch, ...]
    given: Text = ()
    asked: Expr | None = None


@dataclass(frozen=True)
class TimeChart:
    """Probabilities over time: a line for each series, and a `band` that shades some of the times."""

    title: Text
    times: tuple[int, ...]
    series: tuple[tuple[Text, tuple[float, ...]], ...]
    band: tuple[Text, tuple[int, ...]] | None = None


Floats = tuple[float, ...]


@dataclass(frozen=True)
class BandChart:
    """A `line` over the values `xs`, within `bands` from a lower to an upper curve, among the observed `points`."""

    x: Text
    y: Text
    xs: Floats
    line: tuple[str, Floats]
    bands: tuple[tuple[str, Floats, Floats], ...]
    points: tuple[str, Floats, Floats]


Chart = DensityChart | BarChart | LineChart | GridChart | TreeChart | TimeChart | BandChart
NodeRole = Literal["asked", "observed", "hidden", "dropped", "gap"]


@dataclass(frozen=True)
class GraphNode:
    """`parents` are the positions of earlier nodes. `place` is a row and a column, if the graph is laid out already."""

    label: Text
    role: NodeRole
    parents: tuple[int, ...]
    place: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True)
class Diagram(Unshown):
    """A model's graph, as a block of its page. A format that has pictures draws it where it stands."""

    nodes: tuple[GraphNode, ...] = ()
    note: str = ""


@dataclass(frozen=True, slots=True)
class PlotsHere(Unshown):
    """The place on a page for its plots. Without one they go at the end."""

    steps: tuple[Step, ...] = ()
