"""What to plot for a model in parts: each part's charts, marked with its condition."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

from sympy import Expr, Rational, Symbol, oo

from symbayes.errors import InputError
from symbayes.model.compound import Breakdown
from symbayes.model.curvature import density_of, normal_at
from symbayes.model.model import Model, Question, is_conditional
from symbayes.model.parts import ModelPart, broken_down
from symbayes.solver import charts
from symbayes.solver.inference.structure import Structure
from symbayes.solver.pages.wording import Wording
from symbayes.solver.parts.joining import SolvedInParts
from symbayes.solver.parts.solve import solve_model
from symbayes.solver.solve import Solved
from symbayes.solver.trees import tree_of
from symbayes.steps.charts import Chart, Curve, CurvePiece, DensityChart
from symbayes.steps.nodes import Named, Rounded, all_of
from symbayes.steps.step import StatedAnswer


def charts_of(solved: Solved, wording: Wording) -> list[Chart]:
    if not isinstance(solved, SolvedInParts):
        return _of_one_model(solved, wording)
    problem, found, refusals = solved.derivation.problem, list[Chart](), list[InputError]()
    breakdown = broken_down(problem)
    names, plain = list(breakdown.plain), list(breakdown.plain.values())
    for part, own in zip(problem.parts, solved.parts, strict=True):
        if (name := names[part.positions[0]]) in breakdown.variants and name not in breakdown.shares:
            continue  # its distributions have a symbol in them
        if _is_on_the_way(breakdown, [names[position] for position in part.positions]):
            continue
        try:
            drawn = _of_one_model(own, wording)
        except InputError as error:
            refusals.append(error)
            continue
        question = plain[part.positions[0]]
        densities: Iterable[DensityChart] = (chart for chart in drawn if isinstance(chart, DensityChart))
        for normal in _approximations(solved, breakdown, [names[position] for position in part.positions]):
            densities = map(partial(_with_normal, normal), densities)
        if name in breakdown.shares:
            found += map(_as_a_posterior, densities) if problem.model.observations else densities
        else:
            found += (_given(chart, part, problem.model, question) for chart in densities)
    if refusals and not found:
        raise refusals[0]
    # A part's own tree would lack the forks of what it was given.
    graph, is_one_model = solved.sheet.graph, not (breakdown.variants or problem.model.decisions)
    tree = tree_of(graph, solved.derivation.has_decimals, plain) if graph.model.variables and is_one_model else None
    return [*found[: charts.MOST_CHARTS], *filter(None, [tree])]


def _is_on_the_way(breakdown: Breakdown, names: list[Named]) -> bool:
    """Whether a part has only the whole vector behind a share, or the prior behind a moment of a conditional mean."""
    if any(name in breakdown.asked or name in breakdown.shares for name in names):
        return False
    is_of_moments = all(name.head in ("mean", "variance") for name in names)
    return bool(breakdown.shares or (breakdown.variants and is_of_moments and not breakdown.model.observations))


def _of_one_model(solved: Solved, wording: Wording) -> list[Chart]:
    if is_conditional(solved.derivation.problem):
        return []
    if hasattr(solved, "charts"):
        return list(solved.charts())
    if not hasattr(solved, "records"):
        return charts.charts_of(solved, wording)
    from symbayes.solver.elimination.charts import elimination_charts  # which needs NumPy

    return elimination_charts(solved.records)


def _approximations(solved: Solved, breakdown: Breakdown, names: list[Named]) -> Iterator[StatedAnswer]:
    """The normal approximations to any of some posteriors."""
    for answer in solved.derivation.answers:
        if answer.name.head == "normal_approximation" and breakdown.formulas[answer.name].args[0] in names:
            yield answer


def _with_normal(normal: StatedAnswer, chart: DensityChart) -> DensityChart:
    if (x := chart.variable) != normal.name.arguments[0] or normal.family is None:
        return chart
    numbers = (Rational(n.name) if type(n) is Rounded else n for n in normal.family.arguments)
    curve = Curve("normal approximation", "update", (CurvePiece(-oo, oo, density_of(normal_at(*numbers), x)),))
    return replace(chart, curves=(*chart.curves[:-1], curve, chart.curves[-1]))


def _as_a_posterior(chart: DensityChart) -> DensityChart:
    """For a part that has some of the data in its laws."""
    return replace(chart, curves=(replace(chart.curves[-1], label="given the data", role="posterior"),))


def _given(chart: DensityChart, part: ModelPart, model: Model, question: Question) -> DensityChart:
    """A part's prior is not the model's, where a value has been put into it."""
    if part.is_conditioned:
        last = replace(chart.curves[-1], label="given the condition", role="posterior")
        curves = (*_without_condition(chart.variable, model, question), last)
        conditions: list[Expr] = [event for event in (question.condition, chart.condition) if event is not None]
        return replace(chart, curves=curves, condition=all_of(*conditions))
    if not part.fixed:
        return chart
    structure = Structure(model)
    behind = structure.with_ancestors(structure.mentioned(chart.variable, *chart.axis[:1]))
    if any(variable.symbol in part.fixed for variable in behind):
        return _as_a_posterior(chart)
    return chart


def _without_condition(x: Symbol, model: Model, question: Question) -> Iterator[Curve]:
    if Structure(model).mentioned(x):
        with suppress(InputError):  # it may have no method, or be improper
            asking = replace(model, questions=(Question("posterior", (x,), observed=question.observed),), claims=())
            chart = charts_of(solve_model(asking, steps="none"), Wording())[0]
            if isinstance(chart, DensityChart) and chart.variable == x:
                yield replace(chart.curves[-1], label=charts.UNCONDITIONAL, role="prior")
