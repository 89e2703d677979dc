"""Line charts and grids, and the note that names the charts for which a figure has no room."""

import pytest
from matplotlib import pyplot
from matplotlib.figure import Figure

from symbayes.render.plots import draw_charts, picture
from symbayes.render.plots.pages import illustrated
from symbayes.steps.charts import GridChart, LineChart

MARKUP = r"$\frac{$ & <b>"


def lines(title="ROC", **options):
    return LineChart(title, "x", "y", ((MARKUP, (0, 0.25, 1), (0, 0.75, 1)),), MARKUP, **options)


def test_lines_go_through_their_points_under_a_titled_legend():
    ax = draw_charts([lines(is_unit=True)], Figure().add_subplot())
    assert ax.lines[0].get_xydata().tolist() == [[0, 0], [0.25, 0.75], [1, 1]]
    assert ax.get_xlim() == ax.get_ylim() == (0, 1)
    assert ax.get_legend().get_title().get_text() == MARKUP


@pytest.mark.parametrize(("size", "texts"), [(2, ["0", "0.5", "1,000", "1,000"]), (50, [])])
def test_a_small_grid_shows_its_amounts(size, texts):
    names = tuple(f"{MARKUP}{n}" for n in range(size))
    cells = tuple(tuple(1000 if row else column / 2 for column in range(size)) for row in range(size))
    chart = GridChart("Confusion", MARKUP, MARKUP, names, names, cells)
    assert [text.get_text() for text in draw_charts([chart], Figure().add_subplot()).texts] == texts
    assert picture([chart, lines()], "png").startswith(b"\x89PNG")


def test_charts_that_are_not_drawn_are_named():
    charts = [lines(f"c{n}") for n in range(26)]
    axes = draw_charts(charts)
    pyplot.close(axes[0].figure)
    assert (len(axes), axes[0].figure.get_supxlabel()) == (24, "Not drawn (2): c24, c25.")
    assert b"Not drawn (1): c6." in illustrated(charts[:7], "svg")[0].content
