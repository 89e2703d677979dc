"""Which charts a page shows. Matplotlib is imported only if there are any."""

from typing import TYPE_CHECKING

from symbayes.errors import InputError
from symbayes.render.page import Page
from symbayes.steps.charts import BarChart, Chart, Curve, DensityChart, Diagram, TreeChart

if TYPE_CHECKING:
    from symbayes.render.plots.pages import Illustration

_FEW_VALUES = 6


def illustrations(page: Page, kind: str, creator: str | None = None) -> list["Illustration"]:
    """A document's pictures, as "png", "svg" or "pdf": its diagrams, and then its tree or else the charts that are
    worth their room."""
    diagrams = [block for block in page.checked.derivation.outline if isinstance(block, Diagram)]
    try:
        charts = list(filter(_is_worth_showing, page.charts()))
    except InputError:
        charts = []
    charts = [chart for chart in charts if isinstance(chart, TreeChart)] or charts
    if not diagrams and all(isinstance(chart, BarChart) and chart.repeats_a_table for chart in charts):
        return []
    from symbayes.render.plots.pages import illustrated

    return illustrated([*diagrams, *charts], kind, creator)


def _is_worth_showing(chart: Chart) -> bool:
    """A table gives a few probabilities better than stems do. A chart with no posterior is not what was asked."""
    if not isinstance(chart, DensityChart):
        return True
    return any(curve.role == "posterior" for curve in chart.curves) and not all(map(_has_few_values, chart.curves))


def _has_few_values(curve: Curve) -> bool:
    if not all(part.discrete and part.lo.is_Integer and part.hi.is_Integer for part in curve.stretches):
        return False
    whole = sum(hi - lo + 1 for lo, hi in {(part.lo, part.hi) for part in curve.stretches})
    return bool(whole + len(curve.masses) <= _FEW_VALUES)
