"""Means, probabilities and densities: sets up each integral, and finds an order of integration that works out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain, islice, permutations

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import equal, spelt_out
from symbayes.algebra.integrals import ACCUMULATIONS, converges, infinite_sign
from symbayes.balls.enclose import ball_at
from symbayes.errors import InputError, LimitExceeded
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.existence import Finiteness
from symbayes.solver.inference.expectation import Query, expectation
from symbayes.solver.inference.means import (
    APART,
    CHANGED,
    COMPLEMENT,
    MARGINAL,
    Setup,
    changed,
    set_up,
    with_declared_moments,
)
from symbayes.solver.inference.pieces import plain, random_symbols
from symbayes.solver.inference.questions import Questions
from symbayes.solver.inference.summaries import cdf_symbol, unused_symbols
from symbayes.solver.pages import refusals
from symbayes.solver.pages.worksheet import Worksheet, is_table
from symbayes.steps import nodes
from symbayes.steps.nodes import Named, mul
from symbayes.steps.step import SUMMARY, Relation, Role, Rule
from symbayes.values.binding import bases_in, contains
from symbayes.values.region import Region, Undecided
from symbayes.values.size import length
from symbayes.values.value import ONE, Base, Undefined, Value, total
from symbayes.writing.decimals import rounded_value
from symbayes.writing.lines import Line

_CLOSED, _FINITE_SUM, _ENCLOSED, _OPEN = range(4)
_MOST_ORDERS = 24
_NEARLY_CERTAIN = 2.0**-30
_AFFORDABLE_BITS = 1_024
_MOST_PEELED = 4
_SHOWN_HYPOTHESES = 12
_ROWS_WITH_ZEROS = 3
_LONG_FACTOR = 24
_MOST_COUNTED = 30
_LONG_CDF = 24
_LONG_LINE = 1_500
_REASONS = {"mean": "definition of the mean", "P": "total over the event", "f": "", "p": ""}


def average(
    sheet: Worksheet,
    name: Named,
    region: Region | None = None,
    given: tuple[Expr, ...] = (),
    keep: bool = True,
    others: Value | None = None,
) -> Line:
    """The line that works out a mean, a probability or a density. Without `keep` it is a trial, and leaves no fact.

    `others` is the probability of all else. Where algebra cannot show that the two add up to 1, this is 1 less that.
    """
    line = _best_line(sheet, name, region, given, chain(_routes(sheet, name), _changes(sheet, name)))
    value = line.value
    if keep and name.head == "P" and value.powers and not value.free and ball_at(value, 80) > 1 - _NEARLY_CERTAIN:
        # The digits that matter are those of the opposite event, and subtracting from 1 would lose them.
        opposite = _best_line(sheet, name, region, given, ((*hints, COMPLEMENT) for hints in _routes(sheet, name)))
        is_as_good = _rank(opposite.value, sheet) <= _rank(value, sheet)
        line = opposite if is_as_good or not ball_at(value, _AFFORDABLE_BITS) < 1 else line
    if others is not None and not equal(line.value + others, ONE) and not _is_tiny(value):
        line = _best_line(sheet, name, region, given, ((*hints, COMPLEMENT) for hints in _routes(sheet, name)))
    if keep and name.head == "P":
        _as_one_less(line)
    line.is_trial = not keep
    return line.close(line.value)


def _as_one_less(line: Line) -> None:
    """Ends a CDF as 1 less its tail, where the common denominator would multiply that out."""
    value, last = line.value, line.steps[-1]
    is_a_ratio = all(base.kind in (Symbol, sympy.Add) for base in bases_in(value)) and length(value) > _LONG_CDF
    is_a_cdf = not value.free.isdisjoint(line.write.variables)
    if is_a_ratio and is_a_cdf and last.rule is Rule.ALGEBRA and 2 * length(tail := ONE - value) < length(value):
        line.last = nodes.subtract(S.One, line.write(tail))
        line.steps[-1] = last._replace(after=line.last)


def _is_tiny(value: Value) -> bool:
    return not value.free and ball_at(value, 80) < _NEARLY_CERTAIN


def setup_of(
    sheet: Worksheet, name: Named, region: Region, hints: Sequence[Expr] = (), questions: Questions | None = None
) -> Setup:
    return set_up(questions or sheet.questions_for(name), name, region, hints, partial(_finiteness, sheet))


def _finiteness(sheet: Worksheet, name: Named) -> Finiteness:
    """Tells whether a mean of one sign is finite: by its integrand's tails if they show it, else by working it out."""
    if name not in sheet.lemmas:
        sheet.lemmas[name] = Finiteness(None)
        try:
            with suppress(Undecided, Undefined, NotImplementedError):
                sheet.lemmas[name] = _by_tails(sheet, name) or _by_working(sheet, name)
        except LimitExceeded:
            raise
        except InputError:
            pass
    return sheet.lemmas[name]


def _by_tails(sheet: Worksheet, name: Named) -> Finiteness | None:
    line = sheet.line(name)
    with suppress(Undecided, Undefined, NotImplementedError):
        parts, using, lemmas = setup_of(sheet, name, line.region)
        if converges(total(parts), line.region):
            return Finiteness(True, tuple(line.define(SUMMARY, line.write.sum(parts), "", using, lemmas).steps))
        if any(infinite_sign(part, line.region) for part in parts):
            return Finiteness(False)
    return None


def _by_working(sheet: Worksheet, name: Named) -> Finiteness:
    line = average(sheet, name, keep=False)
    if line.value.is_infinite:
        return Finiteness(False)
    if not converges(line.value, line.region):
        line.decimal = rounded_value(line.value, 1)
        if line.decimal is None:
            return Finiteness(None)
        line.then(Rule.ENCLOSURE, line.decimal, relation=Relation.APPROXIMATE)
    return Finiteness(True, tuple(line.steps))


def _best_line(
    sheet: Worksheet, name: Named, region: Region | None, given: tuple[Expr, ...], routes: Iterable[tuple[Expr, ...]]
) -> Line:
    best: tuple[tuple[int, int], Line] | None = None
    failure: Exception | None = None
    for hints in routes:
        line = sheet.line(name, region, given)
        line.is_trial = True
        try:
            parts, using, lemmas = setup_of(sheet, name, line.region, hints)
            parts = list(map(_counted, parts)) if len(parts) > _SHOWN_HYPOTHESES else parts
            reason = "one minus the opposite" if COMPLEMENT in hints else _REASONS[name.head]
            first = None if CHANGED in hints else _with_names(sheet, name, parts)
            if CHANGED in hints:
                reason = f"with {hints[1].name} for {plain(_change(sheet, name, hints[1])[0])}"
            elif first is None and COMPLEMENT not in hints:
                first = _by_hypothesis(sheet, name, parts)
            if first is None and _adds_rounded_rows(sheet, name, parts):
                parts, reason = [total(parts)], "total of the rows where it holds"
            line.define(SUMMARY, line.write.sum(parts) if first is None else first, reason, using, lemmas)
            work_out(line, parts)
            if first is not None and line.last.has(Named) and not any(contains(p, *ACCUMULATIONS) for p in parts):
                line.steps, line.last = line.steps[:1], first  # tidying would only rearrange the names
        except (Undecided, NotImplementedError) as error:
            failure = failure or error
            continue
        except Undefined:
            if CHANGED not in hints:
                raise
            continue
        is_long = sum(1 for step in line.steps for _ in nodes.walk(step.after)) > _LONG_LINE
        rank = _rank(line.value, sheet), is_long or _sums_integrals(line.value)
        if best is None or rank < best[0]:
            best = rank, line
        if rank[0] <= _FINITE_SUM and not rank[1]:
            break
    if best is None:
        raise failure or refusals.no_method("this question")
    if name.head not in "fp":
        require_computable(best[1].value, sheet)
    return best[1]


def _adds_rounded_rows(sheet: Worksheet, name: Named, parts: list[Value]) -> bool:
    """Whether a probability adds up fractions that the page has only as the decimals of a Bayes table."""
    if name.head != "P" or not name.given or len(parts) < 2 or any(part.powers for part in parts):
        return False
    owners = sheet.graph.structure.mentioned(sheet.graph.model.unfold(name.arguments[0]))
    is_in_a_table = any(all(owner.symbol in table.symbols for owner in owners) for table in sheet.tables())
    return is_in_a_table and not all(sheet.is_short(sheet.writer()(part)) for part in parts)


def _counted(value: Value) -> Value:
    """A term with its sums done, if they only count a few outcomes."""

    def is_a_count(base: Base) -> bool:
        ends = base.args[2:] if base.kind is sympy.Sum else ()
        is_short = all(end.free or (not end.powers and abs(end.coefficient) <= _MOST_COUNTED) for end in ends)
        return bool(ends) and is_short and all(map(is_a_count, base.args[0].powers))

    return spelt_out(value) if value.powers and not value.free and all(map(is_a_count, value.powers)) else value


def _sums_integrals(value: Value) -> bool:
    """Each term would need a quadrature of its own."""
    return any(base.kind is sympy.Sum and contains(base.args[0], sympy.Integral) for base in bases_in(value))


def require_computable(value: Value, sheet: Worksheet) -> None:
    if value.powers and _rank(value, sheet) == _OPEN:
        has_symbols = value.free & sheet.facts.everywhere.ranges.keys()
        raise refusals.no_method(
            "an integral with symbols in it and no closed form" if has_symbols else "an integral over several variables"
        )


def _rank(value: Value, sheet: Worksheet) -> int:
    """How good a result is: an integral that is left must be in one variable, so that it can be enclosed."""
    found, t = _CLOSED, cdf_symbol(sheet.questions)
    indices = {base.args[1] for base in bases_in(value) if base.kind is sympy.Sum}
    for base in bases_in(value):
        if base.kind not in ACCUMULATIONS:
            continue
        if base.kind is sympy.Sum and not (base.args[2].is_infinite or base.args[3].is_infinite):
            found = max(found, _FINITE_SUM)
            continue
        is_nested = any(inner.kind is sympy.Integral for inner in bases_in(base.args[0]))
        has_symbols = base.kind not in (sympy.Sum, sympy.Integral) or base.args[0].free - {base.args[1]} - indices - {t}
        is_open = is_nested or has_symbols or base.free & sheet.facts.everywhere.ranges.keys()
        found = max(found, _OPEN if is_open else _ENCLOSED)
    return found


def _routes(sheet: Worksheet, name: Named) -> Iterator[tuple[Expr, ...]]:
    """Orders of integration, outermost first. A forecast is best left until its parameters are integrated out."""
    structure = sheet.graph.structure
    subject = sheet.graph.model.unfold(name.arguments[0])
    needed = structure.with_ancestors(structure.mentioned(subject))
    groups = [group for group in structure.groups if any(owner in needed for owner in group.variables)]
    tied = [x for group in groups for x in group.symbols] + [
        x for v in needed if v in structure.predicted for x in v.components
    ]
    mentions = [part for part in nodes.walk(subject) if type(part) is Symbol and part in tied]
    asked = sorted(dict.fromkeys(x for x in tied if x in mentions), key=lambda x: -mentions.count(x))
    rest = [x for x in tied if x not in asked]
    orders: list[tuple[Expr, ...]] = [()]
    if len(tied) > 1:
        forecasts = [x for x in reversed(rest) if structure.owner[x] in structure.predicted]
        is_forecast = any(structure.owner[x] in structure.predicted for x in asked)
        outer = list(islice(permutations(asked), _MOST_ORDERS // 4))
        orders = [(*order, *forecasts, *rest) for order in outer] + [(*rest, *order) for order in outer]
        orders += [(*asked, *reversed(rest)), (*reversed(rest), *asked)]
        if not is_forecast and name.head == "mean" and len(asked) < 2:
            orders.insert(0, tuple(tied))
    vectors = {structure.owner[x].symbol for x in asked} - set(asked)
    if name.head == "P" and len(vectors) == 1 and len(asked) == 2 and 0 < len(rest) <= _MOST_PEELED:
        orders.insert(0, (*rest, *asked, APART))  # two components in what the others leave are a Beta variable
    is_named = (
        len(asked) == 1
        and name.given == sheet.questions.data
        and sheet.knows(sheet.questions.name("posterior", *asked))
    )
    if is_named and len(tied) > 1 and name.head in ("P", "mean"):
        support = sheet.questions.support(asked[0])
        if len(support.regions) == 1 and not support.points and not support.regions[0].points:
            orders.insert(0, (MARGINAL,))
    for order in dict.fromkeys(tuple(dict.fromkeys(order)) for order in orders):
        yield order
        if name.head == "P" and any(structure.owner[x].law.family in _UNBOUNDED_COUNTS for x in asked):
            yield (*order, COMPLEMENT)


def _change(sheet: Worksheet, name: Named, u: Symbol) -> tuple[Expr, ...]:
    subject = sheet.graph.model.unfold(name.arguments[0])
    return changed(sheet.questions, *((S.One, subject) if name.head == "P" else (subject, S.true)), u) or ()


def _changes(sheet: Worksheet, name: Named) -> Iterator[tuple[Expr, ...]]:
    """A last resort for several continuous variables: find the density of the formula itself, such as a difference."""
    structure = sheet.graph.structure
    u = next(x for x in unused_symbols(sheet.questions, "uwz") if x != cdf_symbol(sheet.questions))
    change = _change(sheet, name, u) if name.head in ("P", "mean") else ()
    if change and len(owners := structure.mentioned(change[0])) > 1:
        pieces = sheet.questions_for(name).joint(owners).pieces
        ranges = pieces[0].region.ranges if pieces else {}
        tied = [x for x in ranges if ranges[x].random]
        if len(pieces) == 1 and not pieces[0].simplices and not any(ranges[x].integer for x in tied):
            yield CHANGED, u, *tied


_UNBOUNDED_COUNTS = ("Poisson", "Geometric", "NegativeBinomial", "Mass", "Mixture", "Truncated")


def _by_hypothesis(sheet: Worksheet, name: Named, parts: list[Value]) -> Expr | None:
    """Over a short Bayes table: what each hypothesis gives, times its probability."""
    structure, questions = sheet.graph.structure, sheet.questions
    if name.head not in ("P", "mean") or name.given != questions.data or len(structure.groups) != 1:
        return None
    subject, stage = sheet.graph.model.unfold(name.arguments[0]), sheet.graph.stages_until(0, questions.observed)[-1]
    owners, rows = structure.mentioned(subject), [case.piece.region for case in stage.cases]
    if not (1 < len(rows) <= _SHOWN_HYPOTHESES and is_table(stage)) or any(
        contains(part, *ACCUMULATIONS) for part in parts
    ):
        return None
    if name.head == "P" and not any(owner in structure.predicted for owner in owners):
        return None
    formula, event = (S.One, subject) if name.head == "P" else (with_declared_moments(questions, subject)[0], S.true)
    pieces, query = questions.joint_of(formula, event).pieces, Query(formula, event, sheet.facts.everywhere)
    write, products, shares = sheet.writer(), [], []
    for index, row in enumerate(rows):
        own = [piece for piece in pieces if row.points.items() <= piece.region.points.items()]
        weight, share = (
            sheet.facts.value(stage.name(Role.POSTERIOR, index), row),
            total(map(_counted, expectation(own, query, sheet.facts)[0])),
        )
        if weight.is_zero or (share.is_zero and len(rows) > _ROWS_WITH_ZEROS):
            continue
        if length(chance := share / weight) > _LONG_FACTOR:
            return None
        is_long = not weight.powers and not sheet.is_short(write(weight))
        products.append(mul(write(chance), stage.name(Role.POSTERIOR, index) if is_long else write(weight)))
        shares.append(share)
    return nodes.add(*products) if products and equal(total(shares), total(parts)) else None


def _with_names(sheet: Worksheet, name: Named, parts: list[Value]) -> Expr | None:
    """For one variable with one formula: the integral with the density still by its name, ∫ θ·f₁(θ) dθ."""
    structure, subject = sheet.graph.structure, sheet.graph.model.unfold(name.arguments[0])
    owners = structure.mentioned(subject)
    index = next((i for i, group in enumerate(structure.groups) if list(group.variables) == owners), None)
    areas = [
        base for part in parts for base, e in part.powers.items() if base.kind in (sympy.Integral, sympy.Sum) and e == 1
    ]
    if index is None or len(parts) != 1 or len(areas) != 1 or name.head not in ("P", "mean"):
        return None
    stage = sheet.graph.stages_until(index, sheet.questions_for(name).observed)[-1]
    has_choice = any(type(part) in nodes.CHOICES for part in nodes.walk(subject))
    if (
        len(stage.cases) > 1
        or len(random_symbols(stage.cases[0].piece.region)) != 1
        or (has_choice and name.head == "mean")
    ):
        return None
    _, x, lo, hi = areas[0].args
    if (lo.free | hi.free) - sheet.facts.everywhere.ranges.keys():
        return None
    density, write = stage.name(Role.POSTERIOR, 0), sheet.writer()
    subject = nodes.substitute(subject, {y: write(at) for y, at in stage.cases[0].piece.region.points.items()})
    over = nodes.integral if areas[0].kind is sympy.Integral else nodes.summation
    return over(density if name.head == "P" else mul(subject, density), x, write.spread(lo), write.spread(hi))
