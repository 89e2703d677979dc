"""What a full conditional starts from: each factor of the joint distribution, with every variable left as a symbol."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy
from sympy import Expr, Integer, S, Symbol

from symbayes.algebra.reading import Reader
from symbayes.errors import Unsupported
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import Mentions, conjuncts, declared
from symbayes.model.facts import assumed_region
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Model, Question, Variable
from symbayes.model.parts import put_in
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.steps.nodes import (
    EVENTS,
    Cases,
    Law,
    Weighted,
    add,
    all_of,
    compare,
    law,
    negative,
    node,
    substitute,
    symbols_in,
    vector,
)
from symbayes.values.region import Range, Region, Undecided, span, whole_line
from symbayes.values.value import ONE, ZERO, lift

FULL_CONDITIONAL = "full_conditional"
_MOST_ROWS, MOST_VALUES = 200, 12


class Term(NamedTuple):
    """The density of a law at an outcome, to the power `count`. An unobserved variable is its own outcome."""

    owner: Variable
    law: Law
    outcome: Expr
    count: Expr


def subjects_of(question: Question) -> tuple[Expr, ...]:
    """The one variable that a question names, or each item of an indexed one."""
    (subject,) = question.arguments
    return subject.args if type(subject) is sympy.Tuple else (subject,)


def within(kernel: Expr, x: Expr, ends: Sequence[Expr]) -> Expr:
    """A kernel between two ends, and 0 beyond them."""
    bounds = [compare(x, sign, end) for sign, end in zip((">=", "<="), ends, strict=False) if not end.is_infinite]
    return node(Cases, vector((kernel, all_of(*bounds))), vector((S.Zero, S.true))) if bounds else kernel


class JointTerms:
    """A model given its first `observed` observations. Its `terms` and `events` have each `fixed` value put in.

    A lone censored draw is kept as a variable, as a Gibbs sampler keeps it. `region` takes in all that each variable
    may be, and `values` lists that where it is little.
    """

    def __init__(self, model: Model, observed: int | None) -> None:
        seen, unfold = model.observations[:observed], model.unfold
        lines = Counter(each.variable.symbol for each in seen)
        events, draws = [each.event for each in seen if each.event is not None], dict[Symbol, list[Expr]]()
        for each in (each for each in seen if each.event is None):
            censored = [outcome for outcome, _ in each.draws if type(outcome) in EVENTS]
            if censored and (lines[each.variable.symbol], [count for _, count in each.draws]) != (1, [1]):
                advice = "Give the variable an index, and observe each item: observe y[3] > 5."
                raise Unsupported(f"A full conditional needs each censored value to have a name. {advice}", each.place)
            events += censored
            if not censored:
                draws.setdefault(each.variable.symbol, []).extend(each.draws)
        self.fixed = Mentions(model).values(events)
        self.events = [put_in(part, self.fixed) for event in events for part in conjuncts(unfold(event))]
        self.unknowns = {v.symbol: v for v in declared(model) if v.symbol not in draws.keys() | self.fixed.keys()}
        self.terms, self.values = list[Term](), dict[Symbol, tuple[Expr, ...]]()
        self.assumed, ranges = assumed_region(model.assumptions), dict[Symbol, Range]()
        for owner in declared(model):
            x, own = owner.symbol, vector(owner.components) if owner.components[1:] else owner.symbol
            its_law = put_in(unfold(owner.law), self.fixed | {x: x}) if owner.law.family != CONDITIONAL else owner.law
            for outcome, count in draws.get(x, [(own, S.One)]):
                self.terms.append(Term(owner, its_law, put_in(unfold(outcome), self.fixed), unfold(count)))
            if x in self.unknowns:
                ranges |= {part: self._range(part, its_law) for part in owner.components}
        for _, its_law, outcome, _ in self.terms:  # a count of successes is a least value for the number of trials
            if its_law.family == "Binomial" and outcome.is_Integer and (trials := its_law.arguments[0]) in ranges:
                least = lift(outcome.p)
                if not (lo := ranges[trials].lo).powers and lo.coefficient < least.coefficient:
                    ranges[trials] = ranges[trials]._replace(lo=least)
        for owner in [v for v in self.unknowns.values() if v.law.family == VECTOR_NORMAL]:  # each component is free
            self.unknowns |= {x: Variable(x, (x,), owner.law, owner.place) for x in owner.components}
        simplices = [v.components for v in self.unknowns.values() if v.law.family == "Dirichlet"]
        self.last_shares = {last: add(S.One, *map(negative, others)) for *others, last in simplices}
        self.region, self._laws = Region({**self.assumed.ranges, **ranges}), {v.symbol: v.law for v in model.variables}

    def with_table(self, term: Term) -> Term:
        """A law from a network's file as a `Table` for each state of its parents."""
        if term.law.family != CONDITIONAL:
            return term
        states, parents, cells = term.law.arguments
        if len(cells.numerators) > _MOST_ROWS * len(states):
            raise Unsupported(f"The table of {term.owner.symbol.name} has over {_MOST_ROWS} rows to write out.")
        rows = list(zip(*[iter(cells.numerators)] * len(states), strict=True))

        def chance(place: int, given: Sequence[Symbol], own: Sequence[tuple[int, ...]]) -> Expr:
            if not given:
                return sympy.Rational(own[0][place], sum(own[0]))
            *others, _ = self._laws[given[0]].arguments[0]
            events, size = [*(compare(given[0], "=", at) for at in others), S.true], len(own) // (len(others) + 1)
            parts = (chance(place, given[1:], own[n * size : (n + 1) * size]) for n in range(len(events)))
            return node(Cases, *map(vector, zip(parts, events, strict=True)))

        table = law(
            "Table", [node(Weighted, state, chance(place, parents.args, rows)) for place, state in enumerate(states)]
        )
        return term._replace(law=put_in(table, self.fixed))

    def _range(self, x: Symbol, its_law: Law) -> Range:
        if its_law.family == "Dirichlet":
            return span(ZERO, ONE)
        if values := _values(its_law):
            self.values[x] = values
        read, (*ends, is_whole) = Reader(self.assumed), _ends(its_law, values)
        found = list(whole_line(x)[:2])
        for side, end in enumerate(ends):
            if end is not None and symbols_in(end) <= self.assumed.ranges.keys():
                with suppress(Undecided):
                    found[side] = read(end)
        return span(found[0], found[1], is_whole)


def _ends(its_law: Law, values: Sequence[Expr]) -> tuple[Expr | None, Expr | None, bool]:
    """Bounds on a law's values, where they are plain to see, and whether those are whole."""
    if values and all(value.is_Rational for value in values):
        return min(values), max(values), all(value.is_Integer for value in values)
    if family := FAMILIES.get(its_law.family):
        arguments = family_arguments(family, its_law)
        return substitute(family.lo, arguments), substitute(family.hi, arguments), family.discrete
    if its_law.family in ("Triangular", "Histogram"):
        edges = its_law.arguments if its_law.family == "Triangular" else its_law.arguments[0].args
        return edges[0], edges[-1], False
    if its_law.family in ("Density", "Mass"):
        return *its_law.arguments[1:], its_law.family == "Mass"  # type: ignore[return-value]
    if its_law.family == "Mixture" and len(alike := {_ends(row.args[0], ()) for row in its_law.arguments}) == 1:
        return alike.pop()
    if its_law.family == "Truncated":
        (lo, hi, is_whole), (_, start, stop) = _ends(its_law.arguments[0], ()), its_law.arguments
        is_kept = [is_whole or end.is_infinite or bool(symbols_in(end)) for end in (start, stop)]
        return lo if is_kept[0] else start, hi if is_kept[1] else stop, is_whole
    return None, None, its_law.family == "Multinomial"


def _values(its_law: Law) -> tuple[Expr, ...]:
    """All the values that a law may give, if they are few constants."""
    found: Sequence[Expr] = ()
    match its_law.family, its_law.arguments:
        case "Table", rows:
            found = [row.args[0] for row in rows]
        case "Point", (at,):
            found = [at]
        case "Categorical", (chances,):
            found = [*map(Integer, range(1, len(chances) + 1))]
        case "Mixture", rows:
            parts = [_values(row.args[0]) for row in rows]
            found = [value for part in parts for value in part] if all(parts) else ()
        case name, _ if name in FAMILIES:
            lo, hi, is_whole = _ends(its_law, ())
            is_short = is_whole and lo is not None and hi is not None and lo.is_Integer and hi.is_Integer
            found = [*map(Integer, range(lo, hi + 1))] if is_short and hi - lo < MOST_VALUES else ()  # type: ignore
        case name, (states, *_) if name == CONDITIONAL:
            found = states.args
    is_listed = all(not value.args and type(value) is not Symbol for value in found)
    return tuple(dict.fromkeys(found)) if is_listed else ()
