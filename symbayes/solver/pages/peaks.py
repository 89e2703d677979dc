"""Writes the working for a distribution's modes, and for its highest-density region."""

from collections.abc import Callable

from sympy import Expr, Symbol, log

from symbayes.balls.rounding import refine
from symbayes.errors import Unsupported
from symbayes.solver.calculus.level_sets import End
from symbayes.solver.inference.peaks import Modes, densest_region, joint_mode, modes, region_witness
from symbayes.solver.inference.summaries import cdf_symbol, density_name
from symbayes.solver.inference.supports import Support
from symbayes.solver.pages import refusals
from symbayes.solver.pages.quantiles import level_of, show_cdf
from symbayes.solver.pages.shapes import marginal
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import (
    Label,
    Listing,
    Named,
    Rounded,
    Slope,
    Span,
    SpanUnion,
    node,
)
from symbayes.steps.step import Relation, Rule
from symbayes.values.derivatives import log_slopes
from symbayes.values.size import length
from symbayes.values.value import Value, total
from symbayes.writing.decimals import relation_to, rounded_value
from symbayes.writing.regions import describe
from symbayes.writing.rounding import round_ball

_LONG_SLOPE = 40


def _show_slopes(sheet: Worksheet, x: Symbol, support: Support) -> None:
    name = density_name(sheet.questions, x, support)
    if support.points:
        if support.regions:
            sheet.say("A point mass outweighs any density.")
        return
    if support.discrete:
        sheet.say("The mass function rises while the ratio of each value to the one before is above 1, and then falls.")
        return
    lines = []
    for region in support.regions:
        line = sheet.line(node(Slope, node(log, name), x), region, describe(region, [x], strict=True))
        slope = total(parts := log_slopes(sheet.facts.value(name, region), x))
        is_long = length(slope) > _LONG_SLOPE + sum(map(length, parts))
        lines.append(line.then(Rule.DERIVATIVE, line.write.sum(parts) if is_long else line.write(slope)))
    if name in sheet.explained:
        sheet.hide(*lines)
        return
    sheet.explained.add(name)
    sheet.say("The density rises where the derivative of its logarithm is positive, and falls where that is negative.")
    sheet.show(*lines)


def mode(sheet: Worksheet, name: Named) -> None:
    """Answers `mode(x)`, or a Dirichlet vector's joint mode."""
    (x, *others), write = name.arguments, sheet.writer()
    if others:
        found, witness = Modes([(share, share) for share in joint_mode(sheet.questions, name.arguments)], ())
        sheet.say("The density is greatest where the shares are in proportion to their exponents in it.")
    else:
        _show_slopes(sheet, x, support := marginal(sheet, x))
        found, witness = modes(sheet.questions, x)
        if any(lo != hi for lo, hi in found):
            sheet.say("The top is level, so every value in this range is a mode.")
        elif not support.regions:
            sheet.say("The mode is the value with the greatest probability.")
        else:
            sheet.say("Comparing the peaks and the ends of the range, the highest is here.")

    def arranged(show: Callable[[Value], Expr | None]) -> Expr | None:
        ends = [(show(lo), show(hi)) for lo, hi in found]
        if any(None in pair for pair in ends):
            return None
        if any(lo != hi for lo, hi in found):
            return node(SpanUnion, *(node(Span, *pair) for pair in ends))
        return node(Listing, *(lo for lo, _ in ends)) if len(ends) > 1 else ends[0][0]

    is_number = len(found) == 1 and found[0][0] == found[0][1]
    line = sheet.line(name).then(Rule.MODE, arranged(write), using=witness).close(found[0][0] if is_number else None)
    if not any(base.kind is Label for ends in found for base in ends[0].powers):
        line.decimal = arranged(lambda value: rounded_value(value, sheet.digits))
    if line.decimal is not None:
        decimals = [(end, rounded_value(end, sheet.digits)) for ends in found for end in ends]
        is_exact = all(relation_to(end, decimal) is Relation.EQUAL for end, decimal in decimals)
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.EQUAL if is_exact else Relation.APPROXIMATE)
    sheet.show(line)
    sheet.results[name] = line


def hdi(sheet: Worksheet, name: Named) -> None:
    """Answers `hdi(x, mass)`."""
    x, mass = name.arguments[0], level_of(sheet, name.arguments[1], "The mass of a region")
    support, t = marginal(sheet, x), cdf_symbol(sheet.questions)
    if sheet.graph.model.assumptions and any(
        fact.value and fact.value.free - {x} for fact in sheet.facts.all(density_name(sheet.questions, x, support))
    ):
        raise Unsupported("A highest-density region needs numbers, not symbols. Ask for interval(…), or give numbers.")
    if support.discrete:
        sheet.say(
            "Take the likeliest values first, until they hold the mass asked for; values that tie go in together."
        )
    elif not support.points:
        _show_slopes(sheet, x, support)
        for region in support.regions:
            show_cdf(sheet, x, sheet.facts.everywhere.narrowed(t, region.ranges[x]))
        sheet.say(
            "The region is where the density is above some level. "
            "Lower that level until the CDF gives the region the mass asked for."
        )
    enclose, write = densest_region(sheet.questions, x, mass), sheet.writer()

    def shown(end: End) -> Expr | None:
        if isinstance(end, Value):
            return write(end)
        text = round_ball(end, sheet.digits)
        return None if text is None else Rounded(text)

    def attempt() -> tuple[list[Expr], tuple[Expr, ...]] | None:
        found = enclose()
        ends = [(shown(lo), shown(hi)) for lo, hi in found.spans] if found else []
        if not found or any(None in pair for pair in ends):
            return None
        return [node(Span, *pair) for pair in ends], region_witness(found)

    if (enclosed := refine(attempt, sheet.digits)) is None:
        raise refusals.no_method("this highest-density region")
    spans, witness = enclosed
    is_exact = not any(type(end) is Rounded for found in spans for end in found.args)
    has_labels = any(type(found.args[0]) is Label for found in spans)
    region = node(Listing, *(found.args[0] for found in spans)) if has_labels else node(SpanUnion, *spans)
    line = sheet.line(name).then(
        Rule.HIGHEST_DENSITY, region, using=witness, relation=Relation.EQUAL if is_exact else Relation.APPROXIMATE
    )
    if is_exact:
        line.close(None)
    else:
        line.decimal = region
    if is_exact and not has_labels:
        read = sheet.facts.reader()
        line.decimal = node(
            SpanUnion, *(node(Span, *(rounded_value(read(end), sheet.digits) for end in s.args)) for s in spans)
        )
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.APPROXIMATE)
    sheet.show(line)
    sheet.results[name] = line
