"""What to plot for a linear-Gaussian model: a fitted line or a track within its band, and what was asked about."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

import numpy as np
from flint import fmpq
from sympy import Expr, Rational, Symbol

from symbayes.algebra.reading import read
from symbayes.balls.enclose import ball_at
from symbayes.errors import InputError
from symbayes.model.linear import Form
from symbayes.model.linear_questions import standard_quantile, subjects_of
from symbayes.model.model import Model, Question
from symbayes.solver.charts import charts_of
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.chain import items_of
from symbayes.solver.gaussian.system import System
from symbayes.solver.pages.wording import Wording
from symbayes.solver.solve import solve
from symbayes.steps.charts import BandChart, Chart, DensityChart, Floats
from symbayes.steps.outline import Text

_MOST_DENSITIES, _MOST_POINTS, _STEPS, _MOST_DEGREE, _FEWEST_TIMES = 3, 2_000, 60, 6, 4
_OF_A_DENSITY = ("P", "posterior", "interval", "hdi", "quantile", "density")


def gaussian_charts(asked: Sequence[tuple[Question, GaussianPosterior]]) -> list[Chart]:
    system = max((posterior.system for _, posterior in asked), key=lambda s: (s.condition is None, s.observed))
    bands: list[Chart] = [*_tracks(system)] or [*_fitted_line(system)]
    is_drawn = bool(system.model.questions) or not bands
    return [*bands, *_densities([(q, p) for q, p in asked if is_drawn and (q.kind in _OF_A_DENSITY or not bands)])]


def _band(system: System, forms: Sequence[Form], noise: fmpq | int = 0) -> tuple[Floats, Floats, Floats]:
    """The centres of some linear functions, and the ends of their 95% intervals."""
    score = float(ball_at(read(standard_quantile(Rational(39, 40), system.df)), 64))
    centres = np.array([float(system.centre(form)) for form in forms])
    margins = score * np.sqrt([float((system.spread(form, form) + noise) * system.unit) for form in forms])
    return tuple(centres.tolist()), tuple((centres - margins).tolist()), tuple((centres + margins).tolist())


def _tracks(system: System) -> Iterator[BandChart]:
    for name, items in items_of(system).items():
        if len(items) < _FEWEST_TIMES or any(x in system.laws.flat and x not in system.means for x in items.values()):
            continue
        centres, lower, upper = _band(system, [{x: fmpq(1)} for x in items.values()])
        times = {x: float(at) for at, x in items.items()}
        direct = [
            (x, row)
            for row in system.rows
            for x, m in row.multiples.items()
            if len(row.multiples) == 1 and m and x in times
        ]
        points = (
            "what each reading suggests",
            tuple(times[x] for x, _ in direct),
            tuple(float(row.value / row.multiples[x]) for x, row in direct),
        )
        index = [plate.index for plate in system.model.plates if name.startswith(plate.name)][-1]
        line = "mean, given all the data" if system.rows else "mean", centres
        yield BandChart((index,), (Symbol(name),), (*times.values(),), line, (("95% interval", lower, upper),), points)


def _fitted_line(system: System) -> Iterator[BandChart]:
    """The regression's curve, if each column of X is a power of one of them."""
    rows = system.rows[:: len(system.rows) // _MOST_POINTS + 1]
    if len(rows) < 2 or any(row.offset for row in rows):
        return
    columns = {x: np.array([float(row.multiples.get(x, 0)) for row in rows]) for x in system.unknowns}
    for slope, base in columns.items():
        powers = {x: k for x in columns for k in range(_MOST_DEGREE) if np.allclose(columns[x], base**k, 1e-12, 0)}
        if len({*base.tolist()}) > 2 and powers.keys() == columns.keys():
            grid = np.linspace(base.min(), base.max(), _STEPS + 1).tolist()
            forms = [{x: fmpq(*at.as_integer_ratio()) ** k for x, k in powers.items()} for at in grid]
            centres, lower, upper = _band(system, forms)
            bands = [("95% for the line", lower, upper)]
            if len(variances := {row.variance for row in rows}) == 1:
                bands.append(("95% for a new value", *_band(system, forms, *variances)[1:]))
            points = "data", tuple(base.tolist()), tuple(float(row.value) for row in rows)
            x, y = _axes(system.model, slope, points[1], rows[0].source)
            yield BandChart(x, y, tuple(grid), ("fitted line", centres), tuple(bands), points)
            return


def _axes(model: Model, slope: Expr, xs: Floats, seen: Symbol) -> tuple[Text, Text]:
    lists = (name for name, items in model.lists if {*xs} <= {float(item) for item in items if item.is_Rational})
    across = next(((Symbol(name),) for name in lists), ("the multiple of ", slope))
    return across, next(((Symbol(plate.name),) for plate in model.plates if seen in plate.items), ("the observation",))


def _densities(asked: Sequence[tuple[Question, GaussianPosterior]]) -> Iterator[DensityChart]:
    """The ordinary charts of each quantity's own model."""
    models = dict[tuple[GaussianPosterior, Expr, object], Model]()
    for question, posterior in asked:
        whole = [question] if question.kind in _OF_A_DENSITY and not subjects_of(question, posterior.model)[1:] else []
        whole = [question] if question.kind in _OF_A_DENSITY[2:] else whole
        subjects = subjects_of(question, posterior.model) if question.arguments else posterior.system.unknowns
        for each in whole or [posterior.question("median", x) for x in subjects]:
            with suppress(InputError):
                model, shown, _ = posterior.reduced(each)
                key = posterior, shown, (model.variables, model.definitions)
                models[key] = (
                    replace(model, questions=models[key].questions + model.questions) if key in models else model
                )
        if len(models) > _MOST_DENSITIES:
            break
    for (posterior, shown, _), model in list(models.items())[:_MOST_DENSITIES]:
        with suppress(InputError):
            chart = charts_of(solve(model), Wording())[0]
            assert isinstance(chart, DensityChart)
            system = posterior.system
            label = (
                "given the condition"
                if system.condition is not None
                else "posterior"
                if system.rows
                else "distribution"
            )
            axis = (shown,) if chart.variable == model.variables[0].symbol != shown else chart.axis
            yield replace(
                chart, curves=(replace(chart.curves[-1], label=label),), axis=axis, condition=system.condition
            )
