"""The likelihood of a hypothesis: its name, its arithmetic, and one formula for a whole table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import product

from sympy import Expr, S

from symbayes.algebra.equality import equal
from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.likelihood import is_event
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import GIVING_UP, Board, Unfit
from symbayes.solver.short.excerpts import is_readable
from symbayes.solver.short.samples import GroupUpdate, Sample, by_draws, chance_of
from symbayes.solver.short.tabulating import mass_formula
from symbayes.steps import nodes
from symbayes.steps.nodes import compare, mul, named, power, ratio, substitute, subtract, walk
from symbayes.steps.outline import Text
from symbayes.values.region import Region, span
from symbayes.values.value import ONE, ZERO, Value

_MOST_FACTORS, _MOST_NAMED, _MOST_LISTED = 8, 3, 5


def data_of(board: Board, update: GroupUpdate) -> Expr:
    """What an update takes in: its one draw as an event, or else the word for the data."""
    if not is_one_draw(update):
        return board.sheet.questions.evidence if not update.before.stop else nodes.Word("new data")
    return _as_an_event(update.samples[0], *update.samples[0].counts)


def is_one_draw(update: GroupUpdate) -> bool:
    return len(update.samples) == 1 and not update.events and update.samples[0].size is S.One


def _as_an_event(sample: Sample, outcome: Expr) -> Expr:
    return outcome if is_event(outcome) else compare(sample.owner.symbol, "=", outcome)


def _head(board: Board, samples: Sequence[Sample]) -> str:
    parts = (part for owner, _ in samples for part in board.graph.density_of(owner).parts)
    are_events = all(is_event(outcome) for sample in samples for outcome in sample.counts)
    return "P" if are_events or all(part.is_mass for part in parts) else "f"


def likelihood_name(board: Board, update: GroupUpdate, *given: Expr) -> Expr:
    return named(_head(board, update.samples), data_of(board, update), given=given)


def say_why_they_multiply(board: Board, update: GroupUpdate) -> None:
    if update.events:
        board.say("Only the hypotheses with ", nodes.all_of(*update.events), " remain.")
    if update.samples and not is_one_draw(update._replace(events=())):
        board.say_once("Under each hypothesis the observations are independent, so their likelihoods multiply.")


def in_letters(board: Board, update: GroupUpdate, region: Region, hypothesis: Expr) -> list[Expr]:
    """P(A | H)·P(B | H), where each of a few variables is seen once."""
    if not 1 < len(update.samples) <= _MOST_NAMED or any(sample.size is not S.One for sample in update.samples):
        return []
    factors = []
    for sample in update.samples:
        (outcome,) = sample.counts
        name = named(_head(board, [sample]), _as_an_event(sample, outcome), given=[hypothesis])
        factors.append(board.letter(name, board.worked_out([chance_of(board, sample.owner, outcome, region)])))
    return [mul(*factors)]


def arithmetic(board: Board, update: GroupUpdate, region: Region) -> Expr:
    """The likelihood at one hypothesis, from the numbers that the problem gave: 0.95·(1 − 0.85)."""
    factors = [factor for sample in update.samples for factor in _factors(board, update, sample, region)]
    if len(factors) > _MOST_FACTORS:
        raise Unfit
    return mul(*(power(factor, S(count)) for factor, count in Counter(factors).items()))


def _factors(board: Board, update: GroupUpdate, sample: Sample, region: Region) -> Iterator[Expr]:
    owner, write = sample.owner, board.sheet.writer()
    if owner.law.family == "Bernoulli" and sample.counts.keys() <= {S.Zero, S.One}:
        chance = chance_of(board, owner, S.One, region)
        yes = board.number(chance)
        no = board.number(ONE - chance) if chance in (ZERO, ONE) else subtract(S.One, yes)
        yield from (power(yes if outcome == 1 else no, count) for outcome, count in sample.counts.items())
        return
    if (formula := _as_typed(board, sample, [region])) is not None:
        yield substitute(formula, {x: write(at) for x, at in region.points.items()})
        return
    ranges = {at: mass_formula(board, at, region) for at in sample.counts if is_event(at)}
    for outcome, formula in ranges.items():
        chance = board.worked_out([chance_of(board, owner, outcome, region)])
        is_right = formula is not None and equal(board.read(formula), chance)
        yield power(formula if formula is not None and is_right else board.number(chance), sample.counts[outcome])
    if rest := {at: count for at, count in sample.counts.items() if at not in ranges}:
        yield by_draws(board, update._replace(samples=[Sample(owner, rest)]), region)


def _as_typed(board: Board, sample: Sample, regions: Sequence[Region]) -> Expr | None:
    """A sample's likelihood by the model's own formula, if that has the same total in each of some regions."""
    owner, totals = sample.owner, set[Value]()
    if owner.law.family not in ("Density", "Mass") or not sample.is_plain or len(sample.counts) > _MOST_NAMED:
        return None
    formula = board.graph.model.unfold(owner.law.arguments[0])
    forms = {at: substitute(formula, {owner.symbol: at}) for at in sample.counts}
    for region, (at, form) in product(regions, forms.items()):
        totals.add(simplest(board.read(form, region) / board.worked_out([chance_of(board, owner, at, region)])))
    if len(totals) > 1:
        return None
    if ONE not in totals:
        board.say_once("The formula for ", owner.symbol, " must be divided by its total.")
        forms = {at: ratio(form, board.number(next(iter(totals)))) for at, form in forms.items()}
    return mul(*(power(form, sample.counts[at]) for at, form in forms.items()))


def general_likelihood(board: Board, update: GroupUpdate) -> Expr | None:
    """One formula for the likelihood of every hypothesis, where their values are numbers and it has no choices."""
    stage, ranges = update.stage, dict(board.facts.everywhere.ranges)
    laws = [board.graph.model.unfold(sample.owner.law) for sample in update.samples]
    if any(type(part) in (nodes.Cases, nodes.Label) for found in laws for part in walk(found)):
        return None
    with suppress(*GIVING_UP, TypeError):
        for x in stage.symbols:
            values = [case.piece.region.points[x] for case in stage.cases if case.likelihood != ZERO]
            if any(value.powers for value in values) or len(set(values)) < 2:
                return None
            ends = (pick(values, key=lambda value: value.coefficient) for pick in (min, max))
            ranges[x] = span(next(ends), next(ends), all(value.coefficient.q == 1 for value in values))
        possible = [case.piece.region for case in stage.cases if case.likelihood != ZERO]
        typed = _as_typed(board, update.samples[0], possible) if len(update.samples) == 1 else None
        formula = by_draws(board, update, Region(ranges)) if typed is None else typed
        return formula if is_readable(board, formula) else None
    return None


def where_it_holds(board: Board, update: GroupUpdate, formula: Expr) -> Text:
    """The words for a likelihood's formula that is wrong for the hypotheses that the data rule out."""
    cases, write = [update.stage.cases[index] for index in update.cases], board.sheet.writer()
    possible = [case.piece.region for case in cases if case.likelihood != ZERO]
    before = sum(1 for case in update.before.cases if not case.piece.weight.is_zero)
    if len(possible) + len(update.ruled_out) >= before > 1:
        return ()
    ruled_out = [case.piece.region for case in cases if case.likelihood == ZERO]
    with suppress(*GIVING_UP):
        if ruled_out and all(board.read(formula, region).is_zero for region in ruled_out):
            return ()
    x, *others = update.stage.symbols
    if others or len(possible) > _MOST_LISTED:
        return (" where the data are possible, and 0 elsewhere",)
    values = listing([write(region.points[x]) for region in possible], "or")
    return (" if ", x, " is ", *values, ". Otherwise ", *_what_is_impossible(board, update, ruled_out), ", so it is 0")


def _what_is_impossible(board: Board, update: GroupUpdate, regions: Sequence[Region]) -> Text:
    """The one observation that rules all these hypotheses out, if there is one."""
    with suppress(*GIVING_UP):
        for sample in update.samples if regions else ():
            for outcome in [*sample.counts][:_MOST_FACTORS]:
                if all(chance_of(board, sample.owner, outcome, region).is_zero for region in regions):
                    return _as_an_event(sample, outcome), " is impossible"
    return ("the data are impossible",)
