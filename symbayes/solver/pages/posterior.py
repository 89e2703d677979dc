"""Tells the story of each group of variables: its prior, then each update, as lines of working or as a Bayes table."""

import sympy
from sympy import S

from symbayes.solver.calculus.recognition import recognise, recognise_vector
from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.coupling import notice_coupling
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.pages import refusals
from symbayes.solver.pages.repetition import repeat_updates
from symbayes.solver.pages.squares import LISTED, about_the_mean, is_quadratic, weighted_square
from symbayes.solver.pages.tables import bayes_table, hypothesis, result_cell, show_table, total_evidence
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.pages.updating import ONE_AT_A_TIME, SHOWN_FIRST, Steps, Update, Updater, stops
from symbayes.solver.pages.wording import Wording, count_of
from symbayes.solver.pages.worksheet import Worksheet, is_table
from symbayes.steps.nodes import Law, all_of, mul, ratio, symbols_in, walk
from symbayes.steps.outline import Cell, Result, Table
from symbayes.steps.step import Relation, Role, Rule
from symbayes.values.size import length
from symbayes.writing.lines import Line
from symbayes.writing.regions import describe

_TRY_A_PATTERN_EVERY = 12
_SUBSCRIPTS = "A name's first subscript counts the updates so far, and its second is the case."
_SHOWN_CASES = 12
_LONG_PRODUCT = 45
_LISTED_FAMILIES = ("Bernoulli", "Categorical", "DiscreteUniform", "Point", "Table")


def derive_group(sheet: Worksheet, wording: Wording, index: int, steps: Steps, last: int) -> list[Update]:
    """States the group's prior if that is still to do, and takes in its draws up to number `last`."""
    group, stages = sheet.graph.structure.groups[index], sheet.graph.stages[index]
    if not stages:
        prior = Updater(sheet, wording, index, 0)
        notice_coupling(sheet.graph, prior.stage)
        if group.variables:
            _prior(sheet, prior, is_in_table=bool(last) and is_table(prior.stage))
    first, earlier = stages[-1].stop, len(stages) - 1
    updates, position, suffix = (
        list[Update](),
        count_of(group.draws[:first]) or 0,
        len(sheet.graph.structure.groups) > 1,
    )
    is_stepwise = last - first > 1 and _suits_single_steps(sheet, wording, index, steps, last)
    ends = [first + stop for stop in stops(group.draws[first:last], steps if is_stepwise else "none")]
    singles = first + sum(stop == n and group.draws[n - 1][1].count is S.One for n, stop in enumerate(ends, first + 1))
    for stop in ends:
        if stop > ONE_AT_A_TIME and stop % _TRY_A_PATTERN_EVERY == 1 and stop > first + len(updates):
            repeated = repeat_updates(sheet, wording, index, singles, level=1 + suffix)
            updates, position = updates + repeated, position + len(repeated)
        if stop <= stages[-1].stop:
            continue
        updater = Updater(sheet, wording, index, stop)
        stage = updater.stage
        if all(case.likelihood.is_zero for case in stage.cases):  # type: ignore[union-attr]
            raise refusals.impossible(sheet.graph, updater.draws)
        notice_coupling(sheet.graph, stage)
        sheet.heading(
            *wording.heading(updater.draws, position, len(updater.draws) == len(group.draws)), level=1 + suffix
        )
        if stage.has_outweighed:
            sheet.say(
                "Some values give what was seen a probability, and others give it only a density. "
                "A probability outweighs any density, so those others have likelihood 0."
            )
        if not group.variables:
            sheet.say("Nothing unknown bears on these, so they only scale the evidence.")
            sheet.show(*updater.likelihood(0), updater.share(0))
        elif is_table(stage):
            bayes_table(sheet, updater, earlier + len(updates))
        elif len(stage.cases) > 1:
            _by_cases(sheet, updater)
        else:
            _one_formula(sheet, updater, earlier + len(updates))
        updates.append(Update(updater.draws, stage))
        position += count_of(updater.draws) or 0
    return updates


def _suits_single_steps(sheet: Worksheet, wording: Wording, index: int, steps: Steps, last: int) -> bool:
    """Whether to take the draws one at a time. Only short updates are worth repeating.

    An improper prior may need all the data to become proper, and masses and densities are weighed over all of them.
    """
    stage = sheet.graph.stages[index][-1]
    if sheet.graph.is_improper(index) or not stage.symbols or sheet.graph.mixes_kinds(index):
        return False
    if steps != "auto" or is_table(stage):
        return True
    if len(stage.cases) > 1 or not wording.shows_kernels:
        return len(stage.cases) <= _SHOWN_CASES and not wording.shows_kernels
    drawn = {seen.variable for seen, _ in sheet.graph.structure.groups[index].draws[stage.stop : last]}
    parts = (part for owner in drawn for part in sheet.graph.density_of(owner).parts)
    if last - stage.stop > SHOWN_FIRST and not any(part.is_mass for part in parts):  # measurements go by their totals
        return False
    found = sheet.graph.cases_after(index, stage, stage.stop + 2)[0]
    if len(found) != 1 or len(stage.symbols) > 1 or stage.symbols[0] not in found[0].piece.region.ranges:
        return False
    (piece, likelihood), x = found[0], stage.symbols[0]
    match = likelihood and recognise(likelihood * piece.weight, x, piece.region, sheet.writer())
    if not match or any(type(part) is sympy.log for part in walk(match.law)):  # logarithms would pile up
        return False
    later = sheet.graph.cases_after(index, stage, min(last, stage.stop + ONE_AT_A_TIME))[0]
    return all(length(case.likelihood * case.piece.weight) <= _LONG_PRODUCT for case in later if case.likelihood)


def _prior(sheet: Worksheet, updater: Updater, is_in_table: bool) -> None:
    stage = updater.stage
    lines = [updater.prior(index) for index in range(len(stage.cases))]
    if is_in_table or _is_as_stated(sheet, updater):
        if is_in_table and len(sheet.graph.structure.groups) > 1:
            sheet.heading("Learning about ", *updater.variables)
        sheet.hide(*lines)
        return
    sheet.heading("The prior of ", *updater.variables)
    if is_table(stage):
        rows: tuple[tuple[Cell, ...], ...] = tuple(
            (*hypothesis(sheet, stage, index), Result(tuple(line.steps))) for index, line in enumerate(lines)
        )
        show_table(sheet, Table((*((x,) for x in stage.symbols), ("Probability",)), rows))
        return
    is_discrete = all(
        within.integer for case in stage.cases for within in case.piece.region.ranges.values() if within.random
    )
    what = "mass function" if is_discrete else "density"
    if len(lines) == 1:
        sheet.say(
            f"Before any {updater.wording.many}, what we believe about ", *updater.variables, f" is the prior {what}."
        )
    else:
        sheet.say(f"The prior is the sum of {len(lines):,} cases. Each has its own formula, with its weight included.")
        sheet.say_once(_SUBSCRIPTS)
    _show_some(sheet, [[line] for line in lines])


def _is_as_stated(sheet: Worksheet, updater: Updater) -> bool:
    """Whether a table of the prior would only repeat the statement of the problem."""
    owner, *others = sheet.graph.structure.groups[updater.group].variables
    return not others and owner.law.family in _LISTED_FAMILIES and is_table(updater.stage)


def _show_some(sheet: Worksheet, groups: list[list[Line]]) -> None:
    shown = groups if len(groups) <= _SHOWN_CASES else groups[:3]
    sheet.show(*(line for lines in shown for line in lines))
    if len(shown) < len(groups):
        sheet.hide(*(line for lines in groups[3:] for line in lines))
        sheet.say(f"The other {len(groups) - 3:,} cases go the same way; they are checked, but not shown.")


def _by_cases(sheet: Worksheet, updater: Updater) -> None:
    stage, cases = updater.stage, range(len(updater.stage.cases))
    sheet.say_once(_SUBSCRIPTS)
    sheet.say(*updater.wording.likelihood(updater.draws, updater.variables))
    likelihoods = [updater.likelihood(index) for index in cases]
    if all(lines[-1].value == likelihoods[0][-1].value for lines in likelihoods):
        sheet.say("It has the same formula in every case.")
        sheet.show(*likelihoods[0])
        sheet.hide(*(line for lines in likelihoods[1:] for line in lines))
    else:
        _show_some(sheet, likelihoods)
    _statistics(sheet, updater)
    sheet.say("Each case gives a part of the evidence: likelihood times prior, taken over that case.")
    _show_some(sheet, [[updater.share(index)] for index in cases])
    sheet.say("The evidence is their sum.")
    sheet.show(total_evidence(updater))
    sheet.say("A case's updated weight is its share of the evidence.")
    rows, ranges = [], [describe(case.piece.region, stage.symbols) for case in stage.cases]
    shared = set(ranges[0]).intersection(*ranges)
    for index in cases:
        definition = stage.weight(index)
        line = updater.opened(
            Role.WEIGHT, definition, index, ratio(stage.name(Role.SHARE, index), stage.name(Role.EVIDENCE))
        )
        value = simplest(definition.terms[0])
        line.then(Rule.ALGEBRA, line.write(value)).close(value).with_decimal(probability=True)
        own = {x for event in set(ranges[index]) - shared for x in symbols_in(event)}
        where = [event for event in ranges[index] if not own or own & symbols_in(event)]
        place = (all_of(*where),) if where else ("everywhere",)
        rows.append(((f"{index + 1}",), place, (definition.name,), result_cell(sheet, line)))
    show_table(sheet, Table((("Case",), ("Where",), ("Weight",), ("Value",)), tuple(rows)))
    sheet.say("Bayes' rule gives the posterior case by case.")
    _show_some(sheet, [updater.posterior(index) for index in cases])


def _one_formula(sheet: Worksheet, updater: Updater, earlier: int) -> None:
    wording, stage, before = updater.wording, updater.stage, updater.before
    if earlier >= ONE_AT_A_TIME and len(updater.draws) == 1:
        sheet.show(*updater.likelihood(0), updater.share(0), *updater.posterior(0))
        return
    has_names = (
        before is not None
        and len(before.cases) == 1
        and before.cases[0].piece.region.points == stage.cases[0].piece.region.points
    )
    restated = []
    if earlier and has_names and before and not wording.shows_kernels:
        fact = sheet.facts.find(before.name(Role.POSTERIOR, 0), stage.cases[0].piece.region)
        sheet.say("The last posterior is now the prior.")
        given = describe(fact.region, stage.symbols)
        restated = [
            sheet.line(before.name(Role.POSTERIOR, 0), fact.region, given).then(Rule.ALGEBRA, fact.written, "the prior")
        ]
    if wording.shows_kernels and earlier and count_of(updater.draws) == 1:
        sheet.say("The last posterior is now the prior, and this observation has its own likelihood.")
    else:
        sheet.say(*wording.likelihood(updater.draws, updater.variables))
    if wording.shows_kernels and (factor := updater.factor_of_each()):
        sheet.say("Each draw ", factor[0], " gives the factor ", factor[1], ".")
    if stage.is_reshaped:
        sheet.say("The likelihood is zero outside the range shown, so the posterior is too.")
    totals = sheet.graph.statistics.get((updater.group, updater.start, stage.stop), [])
    lines, forms = about_the_mean(sheet, updater.draws, totals) if len(updater.draws) > SHOWN_FIRST else ([], [])
    if lines:
        sheet.say("Splitting each square at the sample's mean leaves only two totals of the data.")
    sheet.show(*restated, *lines, *updater.likelihood(0, forms))
    if lines and len(updater.draws) <= LISTED:  # the lines have the draws themselves
        sheet.hide(*updater.statistics())
    else:
        _statistics(sheet, updater)
    if wording.shows_kernels and has_names:
        _kernel(sheet, updater, is_first=not earlier)
    elif updater.is_improper:
        sheet.say("An improper prior gives no evidence, but likelihood times prior still has a total.")
    elif not earlier:
        sheet.say("The evidence is the chance of what was seen: the likelihood, averaged over the prior.")
    else:
        sheet.say("Average it over the prior for the evidence.")
    sheet.show(updater.share(0, with_names=has_names and earlier == 0 and not wording.shows_kernels))
    divisor = "that" if updater.is_improper else "the evidence"
    sheet.say(f"Divide by {divisor}." if earlier else f"Dividing by {divisor} makes the posterior's total 1.")
    sheet.show(*updater.posterior(0, with_names=has_names and earlier == 0))
    if (
        wording.shows_kernels
        and len(random_symbols(stage.cases[0].piece.region)) == 2
        and not stage.cases[0].piece.simplices
    ):
        _factorise(sheet, updater)


def _statistics(sheet: Worksheet, updater: Updater) -> None:
    if lines := updater.statistics():
        sheet.say("The data enter through these totals over the draws.")
        sheet.show(*lines)


def _kernel(sheet: Worksheet, updater: Updater, is_first: bool) -> None:
    """The teacher's route: see the shape first, then justify the constant."""
    piece = updater.stage.cases[0].piece
    variables, (_, kernel) = random_symbols(piece.region), updater.kernel(0)
    given = describe(piece.region, [x for x in variables if not piece.simplices] or variables)
    line = sheet.line(updater.named_product(), piece.region, given)
    line.then(Rule.ALGEBRA, updater.product(0))
    joint, square = updater.stage.joint(0), None
    if is_quadratic(joint / piece.weight, variables) and is_quadratic(piece.weight, variables):
        if is_first and len(variables) == 1:
            square = weighted_square(joint / piece.weight, piece.weight, variables[0], line.write)
        line.then(Rule.ALGEBRA, line.write(joint) if square is None else square, "complete the square")
        line.then(Rule.ALGEBRA, line.write(joint))
    line.then(Rule.PROPORTION, line.write(kernel), "drop constant factors", tuple(variables), Relation.PROPORTIONAL)
    sheet.say("The posterior is proportional to likelihood times prior.")
    sheet.show(line)
    if square is not None:
        sheet.say(
            "A precision is one over a variance. The likelihood's and the prior's add up, "
            "and the new centre is the average of their centres, weighted by them."
        )
    family: Law | None = None
    if len(variables) == 1:
        match = recognise(kernel, variables[0], piece.region, sheet.writer())
        family = match.law if match else None
    elif piece.simplices == (tuple(variables),):
        family = recognise_vector(kernel, piece.simplices[0], sheet.writer())
    if family is not None:
        sheet.say("This is the kernel of ", family, ".")
    total = "its total" if updater.is_improper else "the evidence"
    sheet.say(f"The constant that is missing comes from {total}, ", updater.stage.name(Role.EVIDENCE), ".")


def _factorise(sheet: Worksheet, updater: Updater) -> None:
    """Names a joint posterior of two variables as one family times another, such as the normal–inverse-Gamma."""
    name, region = updater.stage.name(Role.POSTERIOR, 0), updater.stage.cases[0].piece.region
    density, variables = sheet.facts.value(name, region), random_symbols(region)
    for outer, inner in (variables, variables[::-1]):
        conditional = recognise(density, inner, region, sheet.writer(region))
        marginal = conditional and recognise(density / conditional.density, outer, region, sheet.writer())
        if conditional and marginal and outer not in region.ranges[inner].lo.free | region.ranges[inner].hi.free:
            if inner in region.ranges[outer].lo.free | region.ranges[outer].hi.free:
                continue
            is_dependent = outer in conditional.density.free
            families = "–".join(family_in_words(match.law.family) for match in (conditional, marginal))
            sheet.say(
                f"This is a {families} distribution: " if is_dependent else "The two are independent: ",
                outer,
                " follows ",
                marginal.law,
            )
            sheet.say(
                "and, given " if is_dependent else "and ",
                *((outer, ", ") if is_dependent else ()),
                inner,
                " follows ",
                conditional.law,
                ".",
            )
            line = sheet.line(name, region, describe(region, variables))
            sheet.show(line.then(Rule.ALGEBRA, mul(marginal.written, conditional.written)))
            return
