"""Questions about a whole distribution: its formula and family, its modes, and its highest-density region."""

from collections.abc import Callable
from contextlib import suppress

from sympy import Expr, Symbol, log

from symbayes.algebra.decimals import relation_to, rounded_value
from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.peaks import End, slope_of
from symbayes.algebra.region import Region, Undecided
from symbayes.algebra.value import ONE, ZERO, Value
from symbayes.errors import Unsupported
from symbayes.model.pieces import random_symbols
from symbayes.model.questions import Support
from symbayes.model.regions import describe
from symbayes.model.summaries import (
    cdf_symbol,
    density_name,
    highest_density,
    is_vector,
    joint_mode,
    mass_name,
    modes,
    vector_density,
)
from symbayes.numeric.rounding import refine, round_ball
from symbayes.solver import moments, refusals
from symbayes.solver.averages import average
from symbayes.solver.desk import Desk
from symbayes.solver.problem import explain_family
from symbayes.solver.quantiles import level_of, show_cdf
from symbayes.solver.recognition import Match, recognise, recognise_vector
from symbayes.solver.simplify import simplest
from symbayes.solver.tables import result_cell, show_table
from symbayes.steps.nodes import (
    Label,
    Law,
    Listing,
    Named,
    Rounded,
    Slope,
    Span,
    SpanUnion,
    Weighted,
    add,
    law,
    mul,
    node,
    symbols_in,
)
from symbayes.steps.outline import Table
from symbayes.steps.step import Relation, Rule

_RESTATED_VALUES = 6
_NAMED_COMPONENTS = 30


def marginal(desk: Desk, x: Symbol) -> Support:
    """Works out the distribution of one variable, unless an earlier question did."""
    questions = desk.questions
    support = questions.support(x)
    name = density_name(questions, x, support)
    missing = [point for point in support.points if not desk.knows(mass_name(questions, x, point))]
    if missing:
        lines = [
            average(desk, mass_name(questions, x, point)).with_decimal(probability=True, always=True)
            for point in missing
        ]
        desk.results.update((line.start, line) for line in lines)
        desk.say("These values of ", x, " have a probability of their own." if support.regions else " are possible.")
        rows = tuple(((desk.writer()(at),), result_cell(line)) for at, line in zip(missing, lines, strict=True))
        show_table(desk, Table(((x,), ("Probability",)), rows))
    if support.regions and not desk.knows(name):
        lines = [average(desk, name, region, describe(region, [x])) for region in support.regions]
        is_integrated = any(step.rule is not Rule.ALGEBRA for line in lines for step in line.steps[1:])
        what = "mass function" if support.discrete else "density"
        desk.say(f"The {what} of ", x, " comes from integrating out the other variables." if is_integrated else " is:")
        desk.show(*lines)
        desk.results[name] = lines[0]
    return support


def posterior(desk: Desk, name: Named) -> None:
    (x,) = name.arguments
    if desk.knows(name):
        return
    if is_vector(desk.questions, x):
        density, region = vector_density(desk.questions, x)
        family = recognise_vector(
            desk.facts.value(density, region), desk.meaning.structure.owner[x].components, desk.writer()
        )
        desk.say("The posterior density is ", density, ", above.")
    else:
        family = _family(desk, x, marginal(desk, x))
    if family is not None:
        repeats_a_table = family.family == "Table" and len(family.arguments) > _RESTATED_VALUES
        line = desk.line(name).then(Rule.FAMILY, family, relation=Relation.DISTRIBUTED).close(None)
        (desk.hide if repeats_a_table else desk.show)(line)
        if family.family == "Normal" and _has_long_fractions(family):
            moments.mean(desk, desk.questions.name("mean", x))
            moments.variance(desk, desk.questions.name("variance", x))


def _has_long_fractions(family: Law) -> bool:
    return all(part.is_Rational for part in family.arguments) and any(part.q > 10 for part in family.arguments)


def introduce_family(desk: Desk, name: Named) -> None:
    """Names a variable's distribution before a question about it, where that shortens the working.

    It does for a bell curve, and wherever other variables would have to be integrated out for each question.
    """
    questions, structure = desk.questions, desk.meaning.structure
    found = symbols_in(desk.meaning.model.unfold(name.arguments[0])) & structure.owner.keys()
    if len(found) != 1 or name.given != questions.data or is_vector(questions, *found):
        return
    (x,) = found
    pieces, whole = questions.pieces_of(x), questions.name("posterior", x)
    if desk.knows(whole) or len(pieces) > 1 or x not in pieces[0].region.ranges:
        return
    is_bell = pieces[0].region.ranges[x].lo.is_infinite and name.head in ("mean", "variance", "sd")
    is_forecast_moment = structure.owner[x] in structure.predicted and name.head in ("mean", "variance", "sd")
    if not (is_bell or len(random_symbols(pieces[0].region)) > 1) or (is_forecast_moment and not is_bell):
        return
    with suppress(Undecided, NotImplementedError):
        support = questions.support(x)
        if len(support.regions) == 1 and not support.points and x in (region := support.regions[0]).ranges:
            line = average(desk, density_name(questions, x, support), region, describe(region, [x]), keep=False)
            if recognise(line.value, x, region, desk.writer()):
                posterior(desk, whole)


def _family(desk: Desk, x: Symbol, support: Support) -> Law | None:
    write, questions = desk.writer(), desk.questions
    masses = [(at, desk.facts.value(mass_name(questions, x, at))) for at in support.points]
    if len(masses) > _NAMED_COMPONENTS:
        return None
    if len(support.regions) > 1:
        return None if masses else _family_across(desk, x, support)
    if not support.regions:
        if len(masses) == 1:
            return law("Point", [write(masses[0][0])])
        if support.points == [ZERO, ONE]:
            return law("Bernoulli", [write(masses[1][1])])
        return law("Table", [node(Weighted, write(at), write(mass)) for at, mass in masses])
    (region,), name = support.regions, density_name(questions, x, support)
    components = _components(desk, x, name, region) if x in region.ranges else None
    if components is None:
        return None
    is_single = len(components) == 1 and not masses
    line = desk.line(name, region, describe(region, [x]))
    line.then(Rule.ALGEBRA, add(*(m.written if is_single else mul(write(w), m.written) for w, m in components)))
    for _, match in components:
        explain_family(desk, match.law)
    if is_single:
        desk.say(
            "This is exactly the ",
            components[0][1].law,
            " mass function." if support.discrete else " density, constant included.",
        )
    else:
        desk.say("Each term is a weight times a named distribution, so the whole is a mixture.")
    desk.show(line)
    if is_single:
        return components[0][1].law
    entries = [(law("Point", [write(at)]), mass) for at, mass in masses] + [(match.law, w) for w, match in components]
    return law("Mixture", [node(Weighted, entry, write(weight)) for entry, weight in entries])


def _family_across(desk: Desk, x: Symbol, support: Support) -> Law | None:
    """The working may cut a range in which one formula holds after all, as at 0 for a sum of two counts."""
    name, (first, *_, last) = density_name(desk.questions, x, support), support.regions
    ranged = [region for region in support.regions if x in region.ranges]
    if not ranged or len(support.regions) > _RESTATED_VALUES:
        return None
    lo, hi = (r.points[x] if x in r.points else r.ranges[x][:2][side] for side, r in enumerate((first, last)))
    whole = desk.facts.everywhere.narrowed(x, ranged[-1].ranges[x]._replace(lo=lo, hi=hi))
    match = recognise(desk.facts.value(name, ranged[-1]), x, whole, desk.writer())
    if not match or not all(
        equal(desk.facts.value(name, region), desk.facts.reader(region)(match.written)) for region in support.regions
    ):
        return None
    explain_family(desk, match.law)
    desk.say("In every case, this agrees with ", match.law, ".")
    return match.law


def _components(desk: Desk, x: Symbol, name: Named, region: Region) -> list[tuple[Value, Match]] | None:
    """The density as one named family, or else as a weighted sum of them."""
    for parts in ([desk.facts.value(name, region)], desk.results[name].parts):
        matches = [recognise(part, x, region, desk.writer()) for part in parts[:_NAMED_COMPONENTS]]
        if parts and len(matches) == len(parts) and all(matches):
            weights = [
                (constant_multiple(part, m.density, [x]), m) for part, m in zip(parts, matches, strict=True) if m
            ]
            found = [(simplest(weight), match) for weight, match in weights if weight]
            is_whole = len(found) > 1 or desk.questions.support(x).points or equal(found[0][0], ONE)
            return found if is_whole else None
    return None


def _show_slopes(desk: Desk, x: Symbol, support: Support) -> None:
    name = density_name(desk.questions, x, support)
    if support.points:
        if support.regions:
            desk.say("A point mass outweighs any density.")
        return
    if support.discrete:
        desk.say("The mass function rises while the ratio of each value to the one before is above 1, and then falls.")
        return
    desk.say("The density rises where the derivative of its logarithm is positive, and falls where that is negative.")
    lines = []
    for region in support.regions:
        line = desk.line(node(Slope, node(log, name), x), region, describe(region, [x], strict=True))
        slope = slope_of(desk.facts.value(name, region), x, discrete=False)
        lines.append(line.then(Rule.DERIVATIVE, line.write(slope)))
    desk.show(*lines)


def mode(desk: Desk, name: Named) -> None:
    (x, *others), write = name.arguments, desk.writer()
    if others:
        found = [(share, share) for share in joint_mode(desk.questions, name.arguments)]
        desk.say("The density is greatest where the shares are in proportion to their exponents in it.")
    else:
        _show_slopes(desk, x, marginal(desk, x))
        found = modes(desk.questions, x)
        if any(lo != hi for lo, hi in found):
            desk.say("The top is level, so every value in this range is a mode.")
        else:
            desk.say("Comparing the peaks and the ends of the range, the highest is here.")

    def arranged(show: Callable[[Value], Expr | None]) -> Expr | None:
        ends = [(show(lo), show(hi)) for lo, hi in found]
        if any(None in pair for pair in ends):
            return None
        if any(lo != hi for lo, hi in found):
            return node(SpanUnion, *(node(Span, *pair) for pair in ends))
        return node(Listing, *(lo for lo, _ in ends)) if len(ends) > 1 else ends[0][0]

    is_number = len(found) == 1 and found[0][0] == found[0][1]
    line = desk.line(name).then(Rule.MODE, arranged(write)).close(found[0][0] if is_number else None)
    if not any(base.kind is Label for ends in found for base in ends[0].powers):
        line.decimal = arranged(lambda value: rounded_value(value, desk.digits))
    if line.decimal is not None:
        decimals = [(end, rounded_value(end, desk.digits)) for ends in found for end in ends]
        is_exact = all(relation_to(end, decimal) is Relation.EQUAL for end, decimal in decimals)
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.EQUAL if is_exact else Relation.APPROXIMATE)
    desk.show(line)
    desk.results[name] = line


def hdi(desk: Desk, name: Named) -> None:
    x, mass = name.arguments[0], level_of(desk, name.arguments[1], "The mass of a region")
    support, t = marginal(desk, x), cdf_symbol(desk.questions)
    if desk.meaning.model.assumptions and any(
        fact.value and fact.value.free - {x} for fact in desk.facts.all(density_name(desk.questions, x, support))
    ):
        raise Unsupported("A highest-density region needs numbers, not symbols. Ask for interval(…), or give numbers.")
    if support.discrete:
        desk.say("Take the likeliest values first, until they hold the mass asked for; values that tie go in together.")
    elif not support.points:
        _show_slopes(desk, x, support)
        for region in support.regions:
            show_cdf(desk, x, desk.facts.everywhere.narrowed(t, region.ranges[x]))
        desk.say(
            "The region is where the density is above some level. "
            "Lower that level until the CDF gives the region the mass asked for."
        )
    enclose, write = highest_density(desk.questions, x, mass), desk.writer()

    def shown(end: End) -> Expr | None:
        if isinstance(end, Value):
            return write(end)
        text = round_ball(end, desk.digits)
        return None if text is None else Rounded(text)

    def attempt() -> list[Expr] | None:
        ends = [(shown(lo), shown(hi)) for lo, hi in enclose() or ()]
        return None if not ends or any(None in pair for pair in ends) else [node(Span, *pair) for pair in ends]

    spans = refine(attempt, desk.digits)
    if spans is None:
        raise refusals.no_method("this highest-density region")
    is_exact = not any(type(end) is Rounded for found in spans for end in found.args)
    has_labels = any(type(found.args[0]) is Label for found in spans)
    region = node(Listing, *(found.args[0] for found in spans)) if has_labels else node(SpanUnion, *spans)
    line = desk.line(name).then(
        Rule.HIGHEST_DENSITY, region, relation=Relation.EQUAL if is_exact else Relation.APPROXIMATE
    )
    if is_exact:
        line.close(None)
    else:
        line.decimal = region
    if is_exact and not has_labels:
        read = desk.facts.reader()
        line.decimal = node(
            SpanUnion, *(node(Span, *(rounded_value(read(end), desk.digits) for end in s.args)) for s in spans)
        )
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.APPROXIMATE)
    desk.show(line)
    desk.results[name] = line
