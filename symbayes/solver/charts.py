"""What to plot for a solved model: the distribution of each quantity that was asked about, with its regions shaded."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from sympy import Expr, Integral, S, Sum, Symbol

from symbayes.algebra.cases import cases
from symbayes.balls.enclose import ball_at
from symbayes.errors import InputError, Unsupported
from symbayes.model.model import Question
from symbayes.solver.inference.pieces import Piece
from symbayes.solver.inference.summaries import asked, is_vector
from symbayes.solver.marginals import Plotted, has_integrals, is_easy, marginal
from symbayes.solver.pages.updating import ONE_AT_A_TIME
from symbayes.solver.pages.wording import Wording, count_of
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.solver.solve import Solved, explained_failures, solve
from symbayes.solver.trees import tree_of
from symbayes.steps.charts import Chart, Curve, CurvePiece, DensityChart, Shading
from symbayes.steps.nodes import (
    EVENTS,
    OPERATORS,
    Label,
    Named,
    Rounded,
    Span,
    compare,
    substitute,
    subtract,
    symbols_in,
    walk,
)
from symbayes.steps.step import StatedAnswer
from symbayes.values.binding import unabbreviated
from symbayes.values.region import Undecided, whole_line
from symbayes.values.value import Value, atom, lift, total
from symbayes.writing.writer import write

MOST_CHARTS = 6
_QUANTITY = Symbol("the quantity")  # no name in a model has a space
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
UNCONDITIONAL = "without the condition"


def charts_of(solution: Solved, wording: Wording) -> list[Chart]:
    """A chart for each quantity that was asked about, and last the problem's tree, if it has one."""
    sheet, answers = solution.sheet, solution.derivation.answers
    everything = len(sheet.graph.model.observations)
    if sheet.graph.model.assumptions:
        names = ", ".join(found.symbol.name for found in sheet.graph.model.assumptions)
        raise InputError(f"A plot needs numbers, but this model has symbols: {names}.")
    stages: dict[int, list[StatedAnswer]] = {}
    for question, answer in zip(asked(sheet.graph), answers, strict=True):
        stages.setdefault(everything if question.observed is None else question.observed, []).append(answer)
    charts, refusals = list[DensityChart](), list[InputError]()
    for observed, own in sorted(stages.items(), reverse=True) or [(everything, [])]:
        sheet.questions, drawn = sheet.given(observed), {(chart.variable, chart.condition) for chart in charts}
        try:
            found = _charts_given_the_data(sheet, wording, own)
        except InputError as error:
            found, refusals = [], [*refusals, error]
        finally:
            sheet.questions = sheet.given(everything)
        # A later chart has the earlier curves too, so an earlier one is needed only for what it shades.
        charts[:0] = [chart for chart in found if chart.shadings or (chart.variable, chart.condition) not in drawn]
    if refusals and not charts:
        raise refusals[0]
    return [*charts[-MOST_CHARTS:], *filter(None, [tree_of(sheet.graph, solution.derivation.has_decimals)])]


def _charts_given_the_data(sheet: Worksheet, wording: Wording, answers: Sequence[StatedAnswer]) -> list[DensityChart]:
    """The charts for the questions that were asked of the sheet's data in hand."""
    charts: dict[Plotted, DensityChart] = {}
    refusals: dict[Plotted, InputError] = {}

    def add(plotted: Plotted) -> bool:
        if plotted not in charts and plotted not in refusals and len(charts) < MOST_CHARTS:
            try:
                with explained_failures():
                    charts[plotted] = _chart(sheet, wording, plotted, answers)
            except InputError as error:  # a question can have an answer where a whole distribution has no method
                refusals[plotted] = error
        return plotted in charts

    for answer in answers:
        for choice in _choices(sheet, answer.name):
            added = [add(plotted) for plotted in choice]
            if any(added):
                break
    has_condition = any(_condition(answer.name) is not S.true for answer in answers)
    if not charts and (has_condition or not refusals):  # nothing that was asked can be drawn, or only the evidence was
        subjects = sheet.graph.structure.mentioned(*(answer.name.arguments[0] for answer in answers))
        parameters = [x for group in sheet.graph.structure.groups for x in group.symbols]
        for x in [x for variable in subjects if has_condition for x in variable.components] or parameters:
            if add(plotted := Plotted(x, x)) and has_condition:
                curve = replace(charts[plotted].curves[-1], label=UNCONDITIONAL, role="prior")
                charts[plotted] = DensityChart(x, (curve,))
    if refusals and not charts:
        raise next(iter(refusals.values()))
    return list(charts.values())


def _condition(name: Named) -> Expr:
    return next((event for event in name.given if type(event) in EVENTS), S.true)


def _choices(sheet: Worksheet, name: Named) -> Iterator[list[Plotted]]:
    """What to plot for a question, best first: its whole formula, the names in it, and the variables behind those."""
    structure, subject, condition = sheet.graph.structure, name.arguments[0], _condition(name)
    names = [x for x in dict.fromkeys(walk(subject)) if type(x) is Symbol and structure.mentioned(x)]
    if len(names) > 1 and (formula := _as_one_quantity(sheet, subject)):
        with suppress(InputError), explained_failures():
            if is_easy(sheet, plotted := Plotted(_QUANTITY, formula[0], condition)):
                yield [plotted]
    yield [Plotted(x, x, condition) for x in names if not is_vector(sheet.questions, x)]
    mentioned = symbols_in(sheet.graph.model.unfold(subject))
    variables = [x for v in structure.mentioned(subject) for x in v.components if {x, v.symbol} & mentioned]
    yield [Plotted(x, x, condition) for x in variables]


def _as_one_quantity(sheet: Worksheet, subject: Expr) -> tuple[Expr, Expr] | None:
    """The one formula that a mean or an event is about, and the subject with `_QUANTITY` in its place."""
    if type(subject) not in EVENTS:
        return subject, _QUANTITY
    comparisons = [part for part in walk(subject) if type(part) in OPERATORS]
    sides = {side for part in comparisons for side in part.args if sheet.graph.structure.mentioned(side)}
    if any(type(part) is Label for part in walk(subject)):
        return None
    if len(sides) == 1:
        return next((side, substitute(subject, {side: _QUANTITY})) for side in sides)
    # Two names that are compared share a chart instead.
    if type(subject) in OPERATORS and not all(type(side) is Symbol for side in sides):
        return subtract(*subject.args), compare(_QUANTITY, OPERATORS[type(subject)], S.Zero)
    return None


def _chart(sheet: Worksheet, wording: Wording, plotted: Plotted, answers: Sequence[StatedAnswer]) -> DensityChart:
    x, formula, condition = plotted
    if condition is S.true and x in sheet.graph.structure.owner:
        curves = list(_curves(sheet, wording, x))
    else:
        pieces = marginal(sheet, plotted)
        if has_integrals(pieces, x):
            raise Unsupported("There is nothing to plot: the distribution that was asked about has no closed form.")
        curves = [_curve(_name(sheet, plotted), "posterior", x, pieces)]
    if condition is not S.true:
        with suppress(InputError), explained_failures():
            if not has_integrals(pieces := marginal(sheet, Plotted(x, formula)), x):
                curves.insert(0, _curve(UNCONDITIONAL, "prior", x, pieces))
    shadings = tuple(filter(None, (_shading(sheet, plotted, curves[-1], answer) for answer in answers)))
    axis = () if formula == x else (formula,)
    return DensityChart(x, tuple(curves), shadings, axis=axis, condition=None if condition is S.true else condition)


def _name(sheet: Worksheet, plotted: Plotted) -> str:
    structure = sheet.graph.structure
    if plotted.condition is not S.true:
        return "given the condition"
    if not sheet.questions.data:
        return "before any data" if structure.model.observations else "distribution"
    is_forecast = any(v in structure.predicted for v in structure.mentioned(plotted.formula))
    return ("predictive" if is_forecast else "posterior") + _so_far(sheet)


def _so_far(sheet: Worksheet) -> str:
    """Says which data a curve is given, where a question stands between observations."""
    observed = sheet.questions.observed
    if observed == len(sheet.graph.model.observations):
        return ""
    return f", given data{str(observed).translate(_SUBSCRIPTS)}"


def _plain(value: Value) -> Expr:
    """A value with numbers for its constant integrals and sums, so that none is worked out again at each point."""
    value = unabbreviated(value)
    for base, exponent in list(value.powers.items()):
        if base.kind in (Integral, Sum) and not base.free:
            mantissa, scale = map(int, ball_at(atom(base), 64).mid().man_exp())
            value *= (lift(mantissa) * lift(2) ** scale / atom(base)) ** exponent
    return write(value)


def _curve(label: str, role: str, x: Symbol, pieces: Sequence[Piece]) -> Curve:
    masses: dict[Value, list[Value]] = {}
    stretches = []
    for region, weight, *_ in pieces:
        if x in region.points:
            masses.setdefault(region.points[x], []).append(weight)
        else:
            lo, hi, discrete = region.ranges[x][:3]
            stretches.append(CurvePiece(_plain(lo), _plain(hi), _plain(weight), discrete))
    points = tuple((_plain(at), _plain(total(weights))) for at, weights in masses.items())
    return Curve(label, role, tuple(stretches), points)  # type: ignore[arg-type]


def _marginal(sheet: Worksheet, x: Symbol, label: str, role: str = "posterior") -> Curve:
    return _curve(label, role, x, marginal(sheet, Plotted(x, x)))


def _curves(sheet: Worksheet, wording: Wording, x: Symbol) -> Iterator[Curve]:
    graph = sheet.graph
    index = next((i for i, group in enumerate(graph.structure.groups) if x in group.symbols), None)
    if index is None or not graph.structure.draws_until(index, sheet.questions.observed):
        yield _marginal(sheet, x, _name(sheet, Plotted(x, x)))
        return
    group, label = graph.structure.groups[index], _name(sheet, Plotted(x, x))
    prior, *updates, posterior = graph.stages_until(index, sheet.questions.observed)
    if len(group.symbols) > 1:
        with suppress(InputError), explained_failures():  # as for an improper prior
            unobserved = replace(graph.model, observations=(), questions=(Question("posterior", (x,)),), claims=())
            yield _marginal(solve(unobserved).sheet, x, "prior", "prior")
        yield _marginal(sheet, x, label)
        return
    if not graph.is_improper(index):
        yield _curve("prior", "prior", x, prior.pieces())
        for stage in updates if (count_of(group.draws) or 0) <= ONE_AT_A_TIME else ():
            yield _curve(f"after {wording.one} {stage.stop}", "update", x, stage.pieces())
    yield _curve(label, "posterior", x, posterior.pieces())


def _shading(sheet: Worksheet, plotted: Plotted, curve: Curve, answer: StatedAnswer) -> Shading | None:
    (x, formula, condition), name, read = plotted, answer.name, sheet.facts.reader()
    if name.given != (*([] if condition is S.true else [condition]), *sheet.questions.data):
        return None

    def number(end: Expr | Value) -> float:
        if type(end) is Rounded:
            return float(end.name)
        return float(ball_at(end if isinstance(end, Value) else read(end), 64))

    if name.head in ("interval", "hdi") and name.arguments[0] == formula and answer.decimal is not None:
        region = answer.decimal if answer.exact is None else answer.exact  # a rounded end may miss a point mass
        spans = [part.args for part in walk(region) if type(part) is Span]
        return Shading(answer.ask, tuple((number(lo), number(hi)) for lo, hi in spans))
    event = name.arguments[0]
    if x == _QUANTITY and (whole := _as_one_quantity(sheet, event)) and whole[0] == formula:
        event = whole[1]
    event = event if symbols_in(event) == {x} else sheet.graph.model.unfold(event)
    if name.head != "P" or symbols_in(event) != {x} or any(type(part) is Label for part in walk(event)):
        return None
    everywhere, is_discrete = sheet.facts.everywhere, all(part.discrete for part in curve.stretches)
    with suppress(Undecided, NotImplementedError):
        points = [read(at) for at, _ in curve.masses]
        ends = [(number(at),) * 2 for at in points if read.on(everywhere.pinned(x, at)).holds(event)]
        line = everywhere.narrowed(x, whole_line(x, is_discrete))
        for cell, holds in cases(line, lambda cell: read.on(cell).holds(event), [x]) if curve.stretches else ():
            if holds:
                lo, hi = map(number, cell.ranges[x][:2] if x in cell.ranges else (cell.points[x],) * 2)
                # A point mass at the end of a range is in the event only if it was listed above.
                is_open = bool(points) and not is_discrete
                ends.append((math.nextafter(lo, hi), math.nextafter(hi, lo)) if is_open else (lo, hi))
        return Shading(answer.ask, tuple((lo, hi) for lo, hi in ends)) if ends else None
    return None
