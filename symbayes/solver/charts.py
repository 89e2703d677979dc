"""What to plot for a solved model: each variable's prior and posterior, and the regions that were asked about."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from sympy import Expr, Symbol

from symbayes.algebra.binding import unabbreviated
from symbayes.algebra.cases import cases
from symbayes.algebra.enclose import ball_at
from symbayes.algebra.region import Region, Undecided, whole_line
from symbayes.algebra.sums import total
from symbayes.algebra.value import Value
from symbayes.algebra.writing import write
from symbayes.errors import InputError
from symbayes.model.pieces import Piece, random_symbols
from symbayes.model.regions import describe
from symbayes.model.summaries import density_name, is_vector, mass_name
from symbayes.solver.averages import average
from symbayes.solver.desk import Desk
from symbayes.solver.solve import Solution, explained_failures
from symbayes.solver.updating import ONE_AT_A_TIME
from symbayes.solver.wording import Wording, count_of
from symbayes.steps.charts import Curve, DensityChart, Shading, Stretch
from symbayes.steps.derivation import Answer
from symbayes.steps.nodes import Rounded, Span, symbols_in, walk

_MOST_CHARTS = 6


def charts_of(solution: Solution, wording: Wording) -> list[DensityChart]:
    desk, answers = solution.desk, solution.derivation.answers
    if desk.meaning.model.assumptions:
        names = ", ".join(found.symbol.name for found in desk.meaning.model.assumptions)
        raise InputError(f"A plot needs numbers, but this model has symbols: {names}.")
    with explained_failures():
        return [
            DensityChart(x, tuple(_curves(desk, wording, x)), tuple(s for a in answers if (s := _shading(desk, x, a))))
            for x in _plotted(desk, answers)
        ]


def _plotted(desk: Desk, answers: Sequence[Answer]) -> list[Symbol]:
    """The variables that the questions name; failing that, the parameters."""
    structure = desk.meaning.structure
    found = []
    for answer in answers:
        subject = answer.name.arguments[0]
        if type(subject) is Symbol and not is_vector(desk.questions, subject):
            found.append(subject)
        else:
            mentioned = symbols_in(desk.meaning.model.unfold(subject))
            found += [x for v in structure.mentioned(subject) for x in v.components if {x, v.symbol} & mentioned]
    return list(dict.fromkeys(found or [x for group in structure.groups for x in group.symbols]))[:_MOST_CHARTS]


def _plain(value: Value) -> Expr:
    return write(unabbreviated(value))


def _curve(label: str, role: str, x: Symbol, pieces: Sequence[Piece]) -> Curve:
    masses: dict[Value, list[Value]] = {}
    stretches = []
    for region, weight, *_ in pieces:
        if x in region.points:
            masses.setdefault(region.points[x], []).append(weight)
        else:
            lo, hi, discrete = region.ranges[x][:3]
            stretches.append(Stretch(_plain(lo), _plain(hi), _plain(weight), discrete))
    points = tuple((_plain(at), _plain(total(weights))) for at, weights in masses.items())
    return Curve(label, role, tuple(stretches), points)  # type: ignore[arg-type]


def posterior_curve(desk: Desk, x: Symbol, label: str) -> Curve:
    questions, pieces = desk.questions, []
    support = questions.support(x)
    for point in support.points:
        pieces.append(Piece(Region({}, {x: point}), average(desk, mass_name(questions, x, point), keep=False).value))
    for region in support.regions:
        line = average(desk, density_name(questions, x, support), region, describe(region, [x]), keep=False)
        pieces += [Piece(region, part) for part in line.parts]
    return _curve(label, "posterior", x, pieces)


def _curves(desk: Desk, wording: Wording, x: Symbol) -> Iterator[Curve]:
    meaning = desk.meaning
    index = next((i for i, group in enumerate(meaning.structure.groups) if x in group.symbols), None)
    if index is None or not meaning.structure.groups[index].draws:
        is_forecast = index is None and desk.questions.data and meaning.structure.owner.get(x)
        yield posterior_curve(
            desk, x, "predictive" if is_forecast else "posterior" if desk.questions.data else "distribution"
        )
        return
    group, stages = meaning.structure.groups[index], meaning.stages[index]
    is_short = (count_of(group.draws) or 0) <= ONE_AT_A_TIME
    for stage in stages[:-1] if is_short else stages[:1]:
        pieces = stage.pieces()
        if not meaning.is_improper(index) and all(set(random_symbols(piece.region)) <= {x} for piece in pieces):
            label = f"after {wording.one} {stage.stop}" if stage.stop else "prior"
            yield _curve(label, "update" if stage.stop else "prior", x, pieces)
    yield posterior_curve(desk, x, "posterior")


def _shading(desk: Desk, x: Symbol, answer: Answer) -> Shading | None:
    name, read = answer.name, desk.facts.reader()

    def number(end: Expr | Value) -> float:
        if type(end) is Rounded:
            return float(end.name)
        return float(ball_at(end if isinstance(end, Value) else read(end), 64))

    if name.head in ("interval", "hdi") and name.arguments[0] == x and answer.decimal is not None:
        spans = [part.args for part in walk(answer.decimal) if type(part) is Span]
        return Shading(answer.ask, tuple((number(lo), number(hi)) for lo, hi in spans))
    event = desk.meaning.model.unfold(name.arguments[0])
    if name.head != "P" or name.given != desk.questions.data or symbols_in(event) != {x}:
        return None
    support = desk.questions.support(x)
    if not support.regions:
        return None
    with suppress(Undecided, NotImplementedError):
        line = desk.facts.everywhere.narrowed(x, whole_line(x, support.discrete))
        cells = [cell for cell, holds in cases(line, lambda cell: read.on(cell).holds(event), [x]) if holds]
        ends = [cell.ranges[x][:2] if x in cell.ranges else (cell.points[x],) * 2 for cell in cells]
        return Shading(answer.ask, tuple((number(lo), number(hi)) for lo, hi in ends)) if ends else None
    return None
