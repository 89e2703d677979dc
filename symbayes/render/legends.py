"""Fits charts to a page's questions: names them as the page does, and draws together the variables they compare."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction

from sympy import Expr, Symbol

from symbayes.exact import number_text
from symbayes.render.plain import plain
from symbayes.steps.charts import Chart, Curve, DensityChart
from symbayes.steps.nodes import DATA, EVENTS, OPERATORS, Named, named, substitute, walk
from symbayes.steps.outline import Text
from symbayes.steps.step import StatedAnswer

_REGIONS = {"interval": "central interval", "hdi": "highest-density region"}
_VALUE = Symbol("value")
_Key = tuple[Expr, Expr | None]  # a variable, and the event that it is given


def short_name(name: Named) -> Text:
    """A question's name for a legend or a heading. It says what data are given only if they are not all the data."""
    if name.head in _REGIONS and (mass := name.arguments[1]).is_Rational:
        region = f"{number_text(100 * Fraction(mass.p, mass.q))}% {_REGIONS[name.head]}"
        some_data = [event for event in name.given if isinstance(event, Named) and event.head == DATA.name]
        return (region, ", given ", *some_data) if some_data else (region,)
    return (named(name.head, *name.arguments, given=[event for event in name.given if event != DATA]),)


def presented(charts: Sequence[Chart], answers: Sequence[StatedAnswer], spelt: Mapping[Expr, Expr]) -> list[Chart]:
    """`spelt` has what the page prints for some of the model's names."""
    densities = {(chart.variable, chart.condition): chart for chart in charts if isinstance(chart, DensityChart)}
    if not densities:
        return list(charts)
    groups: list[set[_Key]] = []
    for pair in (pair for answer in answers for pair in _comparisons(answer.name) if pair <= densities.keys()):
        linked = [group for group in groups if group & pair]
        groups = [*(group for group in groups if group not in linked), pair.union(*linked)]
    shown = [_together([chart for key, chart in densities.items() if key in group], spelt) for group in groups]
    names = {answer.ask: substitute(answer.name, spelt) for answer in answers}
    for chart in charts:
        if not isinstance(chart, DensityChart):
            shown.append(chart)
        elif chart.shadings or not any((chart.variable, chart.condition) in group for group in groups):
            shadings = (
                replace(shading, label=plain(_shaded(names[shading.label]))) if shading.label in names else shading
                for shading in chart.shadings
            )
            axis = chart.axis or ((spelt[chart.variable],) if chart.variable in spelt else ())
            shown.append(replace(chart, shadings=tuple(shadings), axis=axis))
    return shown


def _comparisons(name: Named) -> Iterator[set[_Key]]:
    condition = next((event for event in name.given if type(event) in EVENTS), None)
    for part in (part for subject in name.arguments for part in walk(subject)):
        if type(part) in OPERATORS and part.args[0] != part.args[1]:
            yield {(side, condition) for side in part.args}


def _shaded(name: Named) -> Text:
    """What a shaded region is. The chart's axis has the condition."""
    given = [event for event in name.given if type(event) not in EVENTS]
    return (name.arguments[0],) if len(given) < len(name.given) else short_name(name)


def _together(charts: Sequence[DensityChart], spelt: Mapping[Expr, Expr]) -> Chart:
    """Draws several variables on one chart.

    A prior takes the colour of its posterior by position, so either all have one or none does.
    """
    ends = (-1, 0) if all(chart.curves[0].role == "prior" for chart in charts) else (-1,)
    curves = tuple(_of(chart.variable, chart.curves[end], spelt) for chart in charts for end in ends)
    axis = tuple(part for chart in charts for part in (", ", spelt.get(chart.variable, chart.variable)))[1:]
    return DensityChart(_VALUE, curves, axis=axis, condition=charts[0].condition)


def _of(x: Symbol, curve: Curve, spelt: Mapping[Expr, Expr]) -> Curve:
    stretches = tuple(replace(part, height=substitute(part.height, {x: _VALUE})) for part in curve.stretches)
    return replace(curve, label=plain((spelt.get(x, x), f": {curve.label}")), stretches=stretches)
