"""Questions about a whole distribution: its formula, and its family."""

from contextlib import suppress

from sympy import Symbol

from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.signs import sign
from symbayes.solver.calculus.recognition import Match, recognise, recognise_vector
from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.inference.stages import Stage
from symbayes.solver.inference.summaries import density_name, is_vector, mass_name, vector_density
from symbayes.solver.inference.supports import Support
from symbayes.solver.pages import moments
from symbayes.solver.pages.averages import average
from symbayes.solver.pages.tables import result_cell, show_table
from symbayes.solver.pages.worksheet import Worksheet
from symbayes.steps.nodes import (
    Law,
    Listing,
    Named,
    Span,
    Weighted,
    add,
    law,
    mul,
    named,
    node,
    symbols_in,
)
from symbayes.steps.outline import Table, Unshown
from symbayes.steps.step import Quantity, Relation, Role, Rule
from symbayes.values.region import NEGATIVE, Region, Undecided
from symbayes.values.value import ONE, ZERO, Value, total
from symbayes.writing.lines import Line
from symbayes.writing.regions import describe
from symbayes.writing.writer import write

_RESTATED_VALUES = 6
_NAMED_COMPONENTS = 30


def marginal(sheet: Worksheet, x: Symbol, to_name: bool = False) -> Support:
    """Works out the distribution of one variable, unless an earlier question did. `to_name` says a family follows."""
    questions = sheet.questions
    support = questions.support(x)
    name = density_name(questions, x, support)
    if not sheet.knows(questions.name("support", x)):
        sheet.hide(support_line(sheet, x))
    missing = [point for point in support.points if not sheet.knows(mass_name(questions, x, point))]
    if missing:
        first, *rest = (mass_name(questions, x, point) for point in missing)
        lines, others = [average(sheet, each) for each in rest], None
        if to_name and not support.regions and len(support.points) <= _NAMED_COMPONENTS:
            others = total(sheet.facts.value(mass_name(questions, x, at)) for at in support.points if at != missing[0])
        lines.insert(0, average(sheet, first, others=others))
        lines = [line.with_decimal(probability=True, always=True) for line in lines]
        sheet.results.update((line.start, line) for line in lines)
        sheet.hide(*lines)
    own = [table for table in sheet.tables() if table.symbols == (x,)]
    is_last = own and len(sheet.graph.stages) == 1 and own[0] is sheet.graph.stages[0][-1]
    if to_name and is_last and len(own[0].cases) <= _RESTATED_VALUES and _is_by_value(own[0], x):
        sheet.say("The last Bayes table above has it, in the column Posterior.")
    elif to_name or (missing and not own):
        _tabulate(sheet, x, support)
    if support.regions and not sheet.knows(name):
        lines = [average(sheet, name, region, describe(region, [x])) for region in support.regions]
        is_integrated = any(step.rule is not Rule.ALGEBRA for line in lines for step in line.steps[1:])
        what = "mass function" if support.discrete else "density"
        sheet.say(f"The {what} of ", x, " comes from integrating out the other variables." if is_integrated else " is:")
        sheet.show(*lines)
        sheet.results[name] = lines[0]
    return support


def _is_by_value(table: Stage, x: Symbol) -> bool:
    return len({case.piece.region.points[x] for case in table.cases}) == len(table.cases)


def _tabulate(sheet: Worksheet, x: Symbol, support: Support) -> None:
    """Each value that has a probability, with those that earlier questions found."""
    if support.points:
        sheet.say("These values of ", x, " have a probability of their own." if support.regions else " are possible.")
        lines = (sheet.results[mass_name(sheet.questions, x, at)] for at in support.points)
        rows = (
            ((sheet.writer()(at),), result_cell(sheet, line)) for at, line in zip(support.points, lines, strict=True)
        )
        show_table(sheet, Table(((x,), ("Probability",)), tuple(rows), is_recap=True))


def support_line(sheet: Worksheet, x: Symbol) -> Line:
    """Lists the point masses and the ranges of `x`, with the witness that it lies nowhere else."""
    questions = sheet.questions
    support, spans, tiles = questions.support(x), [], []
    for region, gap in support.tiles:
        ends = region.ranges[x][:2] if x in region.ranges else (region.points[x],) * 2
        spans += [node(Span, *map(write, ends))] if gap is None else []
        tiles.append(named("tile", *map(write, ends), *([] if gap is None else [gap])))
    line, found = sheet.line(questions.name("support", x)), node(Listing, *map(write, support.points), *spans)
    using = (named("tiles", *tiles), *questions.joint_with(x).witness)
    return line.define(Quantity(Role.SUPPORT), found, using=using).close(None)


def posterior(sheet: Worksheet, name: Named) -> None:
    (x,) = name.arguments
    if sheet.knows(name):
        return
    if is_vector(sheet.questions, x):
        density, region = vector_density(sheet.questions, x)
        family = recognise_vector(
            sheet.facts.value(density, region), sheet.graph.structure.owner[x].components, sheet.writer()
        )
        sheet.say("The posterior density is ", density, ", above.")
    else:
        written = len(sheet.outline)
        family = _family(sheet, x, marginal(sheet, x, to_name=True))
        if all(type(block) is Unshown for block in sheet.outline[written:]):
            _restate(sheet, x, sheet.questions.support(x))
    if family is not None:
        line = sheet.line(name).then(Rule.FAMILY, family, relation=Relation.DISTRIBUTED).close(None)
        (sheet.hide if family.family == "Table" else sheet.show)(line)
        if family.family == "Normal" and _has_long_fractions(family):
            moments.mean(sheet, sheet.questions.name("mean", x))
            moments.variance(sheet, sheet.questions.name("variance", x))


def _restate(sheet: Worksheet, x: Symbol, support: Support) -> None:
    sheet.say("This was worked out above.")
    name = density_name(sheet.questions, x, support)
    for region in support.regions:
        line = sheet.line(name, region, describe(region, [x]))
        sheet.show(line.then(Rule.ALGEBRA, sheet.facts.find(name, region).written))


def _has_long_fractions(family: Law) -> bool:
    return all(part.is_Rational for part in family.arguments) and any(part.q > 10 for part in family.arguments)


def introduce_family(sheet: Worksheet, name: Named) -> None:
    """Names a variable's distribution before a question about it, where that shortens the working.

    It does for a bell curve, and wherever other variables would have to be integrated out for each question.
    """
    questions, structure = sheet.questions, sheet.graph.structure
    found = symbols_in(sheet.graph.model.unfold(name.arguments[0])) & structure.owner.keys()
    if len(found) != 1 or name.given != questions.data or is_vector(questions, *found):
        return
    (x,) = found
    pieces, whole = questions.joint_with(x).pieces, questions.name("posterior", x)
    if sheet.knows(whole) or len(pieces) > 1 or x not in pieces[0].region.ranges:
        return
    is_bell = pieces[0].region.ranges[x].lo.is_infinite and name.head in ("mean", "variance", "sd")
    is_forecast_moment = structure.owner[x] in structure.predicted and name.head in ("mean", "variance", "sd")
    if not (is_bell or len(random_symbols(pieces[0].region)) > 1) or (is_forecast_moment and not is_bell):
        return
    with suppress(Undecided, NotImplementedError):
        support = questions.support(x)
        if len(support.regions) == 1 and not support.points and x in (region := support.regions[0]).ranges:
            line = average(sheet, density_name(questions, x, support), region, describe(region, [x]), keep=False)
            if recognise(line.value, x, region, sheet.writer()):
                posterior(sheet, whole)


def _family(sheet: Worksheet, x: Symbol, support: Support) -> Law | None:
    write, questions = sheet.writer(), sheet.questions
    masses = [(at, sheet.facts.value(mass_name(questions, x, at))) for at in support.points]
    if len(masses) > _NAMED_COMPONENTS:
        return None
    if len(support.regions) > 1:
        return None if masses else _family_across(sheet, x, support)
    if not support.regions:
        if len(masses) == 1:
            return law("Point", [write(masses[0][0])])
        if not _are_shares([mass for _, mass in masses], sheet.facts.everywhere):
            return None
        if support.points == [ZERO, ONE]:
            return law("Bernoulli", [write(masses[1][1])])
        return law("Table", [node(Weighted, write(at), write(mass)) for at, mass in masses])
    (region,), name = support.regions, density_name(questions, x, support)
    components = _components(sheet, x, name, region) if x in region.ranges else None
    if components is None:
        return None
    is_single = len(components) == 1 and not masses
    weights = [*(mass for _, mass in masses), *(weight for weight, _ in components)]
    if not is_single and not _are_shares(weights, sheet.facts.everywhere):
        return None
    line = sheet.line(name, region, describe(region, [x]))
    line.then(Rule.ALGEBRA, add(*(m.written if is_single else mul(write(w), m.written) for w, m in components)))
    if is_single:
        sheet.say(
            "This is exactly the ",
            components[0][1].law,
            " mass function." if support.discrete else " density, constant included.",
        )
    else:
        sheet.say("Each term is a weight times a named distribution, so the whole is a mixture.")
    sheet.show(line)
    if is_single:
        return components[0][1].law
    entries = [(law("Point", [write(at)]), mass) for at, mass in masses] + [(match.law, w) for w, match in components]
    return law("Mixture", [node(Weighted, entry, write(weight)) for entry, weight in entries])


def _are_shares(weights: list[Value], assumed: Region) -> bool:
    """Whether it can be shown that none is negative and that they add up to 1, as a family's weights must."""
    return equal(total(weights), ONE) and not any(sign(weight, assumed) & NEGATIVE for weight in weights)


def _family_across(sheet: Worksheet, x: Symbol, support: Support) -> Law | None:
    """The working may cut a range in which one formula holds after all, as at 0 for a sum of two counts."""
    name, (first, *_, last) = density_name(sheet.questions, x, support), support.regions
    ranged = [region for region in support.regions if x in region.ranges]
    if not ranged or len(support.regions) > _RESTATED_VALUES:
        return None
    lo, hi = (r.points[x] if x in r.points else r.ranges[x][:2][side] for side, r in enumerate((first, last)))
    whole = sheet.facts.everywhere.narrowed(x, ranged[-1].ranges[x]._replace(lo=lo, hi=hi))
    match = recognise(sheet.facts.value(name, ranged[-1]), x, whole, sheet.writer())
    if not match or not all(
        equal(sheet.facts.value(name, region), sheet.facts.reader(region)(match.written)) for region in support.regions
    ):
        return None
    sheet.say("In every case, this agrees with ", match.law, ".")
    return match.law


def _components(sheet: Worksheet, x: Symbol, name: Named, region: Region) -> list[tuple[Value, Match]] | None:
    """The density as one named family, or else as a weighted sum of them."""
    for parts in ([sheet.facts.value(name, region)], sheet.results[name].parts):
        matches = [recognise(part, x, region, sheet.writer()) for part in parts[:_NAMED_COMPONENTS]]
        if parts and len(matches) == len(parts) and all(matches):
            weights = [
                (constant_multiple(part, m.density, [x]), m) for part, m in zip(parts, matches, strict=True) if m
            ]
            found = [(simplest(weight), match) for weight, match in weights if weight]
            is_whole = len(found) > 1 or sheet.questions.support(x).points or equal(found[0][0], ONE)
            return found if is_whole else None
    return None
