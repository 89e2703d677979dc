"""The premises of full conditionals: each is in proportion to the factors of the joint that mention its variable."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

import sympy
from sympy import Expr, S, Symbol

from symbayes.algebra.equality import constant_multiple
from symbayes.algebra.formulas import require_defined
from symbayes.algebra.signs import is_integer
from symbayes.checker.claims import Obligation, RuleCheck, Unproved, require, require_equal
from symbayes.checker.semantics.laws import Component, Distribution
from symbayes.checker.shortcuts.statistics import SufficientStatistics
from symbayes.model.blanket import FULL_CONDITIONAL, JointTerms, Term, subjects_of, within
from symbayes.model.events import conjuncts
from symbayes.model.facts import Facts, assumed_region
from symbayes.model.indicators import Alternative, Opaque, as_powers, branches, indicator
from symbayes.model.model import Model
from symbayes.model.parts import put_in
from symbayes.model.vector_normal import VECTOR_NORMAL, density_at
from symbayes.steps.nodes import (
    AnyOf,
    Cases,
    Law,
    Listing,
    Named,
    Ratio,
    Totals,
    add,
    compare,
    mul,
    named,
    node,
    substitute,
    symbols_in,
    vector,
)
from symbayes.steps.step import Rule, StatedAnswer, Step
from symbayes.values.region import Region
from symbayes.values.value import ONE, Value, product

_FAULT = "the model's factors give another"


class Conditional(NamedTuple):
    """`kernel` on the stretch where `x` is above each of `lows` and below each of `highs`, and otherwise 0."""

    x: Symbol
    symbols: tuple[Symbol, ...]
    kernel: Value
    lows: list[Expr]
    highs: list[Expr]
    read: Opaque
    joint: JointTerms

    def is_in_proportion(self, formula: Expr | Value) -> bool:
        value = formula if type(formula) is Value else self.read(formula)
        return not value.is_zero and constant_multiple(self.kernel, value, self.read.moved_by(self.symbols)) is not None

    def has_ends(self, lo: Expr, hi: Expr) -> bool:
        pairs = ((self.read.greatest([lo]), self.lows), (self.read.greatest([hi], -1), self.highs))
        return all({*map(self.read, stated)} == {*map(self.read, own)} for stated, own in pairs)

    def is_that_of(self, stated: Law) -> bool:
        """Whether a law has this support, and a density in proportion. Its parameters may not mention the variable."""
        require(symbols_in(stated).isdisjoint(self.symbols), "a parameter mentions the variable")
        if self.joint.unknowns[self.x].law.family == VECTOR_NORMAL and self.symbols[1:]:
            require(stated.family == VECTOR_NORMAL, "it names a family of other vectors")
            return self.is_in_proportion(_of_a_normal_vector(stated, self.symbols, self.read)[0])
        law = Distribution(stated, self.symbols, lambda _: S.One)
        (part,), inner = law.components, stated.arguments[0] if stated.family == "Truncated" else stated
        require(inner.family not in ("Density", "Mass"), "it names an unknown family")
        _require_valid(Distribution(inner, self.symbols), self.read, self.joint)
        if self.symbols[1:]:
            return part.is_simplex and not (self.lows or self.highs) and self.is_in_proportion(part.density)
        ((x, lo, hi, is_whole),), ranges = part.bounds, self.joint.region.ranges
        if stated is not inner:  # whose ends are rounded inwards, which a bound that is whole does not need
            start, stop = Distribution(inner, self.symbols).components[0].bounds[0][1:3]
            lo, hi = node(sympy.Max, start, stated.arguments[1]), node(sympy.Min, stop, stated.arguments[2])
        return is_whole == ranges[x].integer and self.has_ends(lo, hi) and self.is_in_proportion(part.density)


class ConditionalPremises:
    """A step's quantity has the number of its question. Its name has the variable, or one item of it."""

    def __init__(self, model: Model) -> None:
        self.model, self.questions, self.facts = model, model.questions, Facts(assumed_region(model.assumptions))
        self.rules: Mapping[Rule, RuleCheck] = {Rule.PROPORTION: self._check_kernel, Rule.FAMILY: self._check_family}
        self._joints, self._found = dict[int | None, JointTerms](), dict[tuple[int, Expr], Conditional]()
        self._kernels, self._families = dict[tuple[int, Expr], Expr](), dict[tuple[int, Expr], Expr]()

    def region(self, step: Step) -> Region:
        require(not step.given, "it holds only under conditions")
        return self.facts.everywhere

    def conditional(self, index: int, x: Expr) -> Conditional:
        if (index, x) not in self._found:
            observed = self.model.questions[index].observed
            if observed not in self._joints:
                self._joints[observed] = JointTerms(self.model, observed)
            require(x in self._joints[observed].unknowns, "it is not about an unknown variable")
            self._found[index, x] = _conditional(self._joints[observed], x, self.facts)
        return self._found[index, x]

    def _key(self, step: Step) -> tuple[int, Expr]:
        index = step.quantity.group if step.quantity else -1
        require(0 <= index < len(self.model.questions) and type(step.before) is Named, "the model has no such question")
        (x,) = step.before.arguments
        require(step.before == named(FULL_CONDITIONAL, x) and x in subjects_of(self.model.questions[index]), _FAULT)
        return index, x

    def _check_kernel(self, claim: Obligation) -> None:
        """`using` has the ends of the stretch. A vector, and a variable whose values are listed, have none."""
        found, step = self.conditional(*(key := self._key(claim.step))), claim.step
        has_ends = found.has_ends(*step.using) if step.using else not (found.lows or found.highs)
        require(has_ends, f"{_FAULT} range")
        require(found.is_in_proportion(step.after), f"{_FAULT} kernel")
        self._kernels[key] = within(step.after, key[1], step.using)

    def _check_family(self, claim: Obligation) -> None:
        found, stated = self.conditional(*(key := self._key(claim.step))), claim.step.after
        require(type(stated) is Law and key in self._kernels, "it names no family, or has no kernel before it")
        self._families[key], x = stated, key[1]
        if x not in found.joint.values:
            return require(found.is_that_of(stated), f"{_FAULT} distribution")
        weights = {at: put_in(self._kernels[key], {x: at}) for at in found.joint.values[x]}
        if stated.family == "Bernoulli":
            (chance,) = stated.arguments
            require(weights.keys() == {0, 1} and type(chance) is Ratio and chance.args[1].is_Add, f"{_FAULT} table")
            require(chance.args[1].args[:1] == chance.args[:1] and not chance.args[1].args[2:], f"{_FAULT} table")
            rows = list(zip((S.One, S.Zero), chance.args[1].args, strict=True))
        else:
            rows = [row.args for row in stated.arguments] if stated.family == "Table" else []
        require(len(rows) == len(weights) and dict(rows).keys() == weights.keys(), f"{_FAULT} table")
        for at, weight in rows:
            require_equal(found.read(weights[at]), found.read(weight), found.read.reader.region, f"{_FAULT} weight")
        return require(not all(found.read(weight).is_zero for _, weight in rows), "the data are impossible")

    def conclude(self, stated: Sequence[StatedAnswer], decimals: Mapping[object, object]) -> None:
        require(len(stated) == len(self.model.questions), "a question has no answer")
        for index, (question, answer) in enumerate(zip(self.model.questions, stated, strict=True)):
            keys = [(index, x) for x in subjects_of(question)]
            require(self._kernels.keys() >= set(keys), f"{question.text} has no kernel")
            kernels, families = [self._kernels[key] for key in keys], [self._families.get(key) for key in keys]
            if type(question.arguments[0]) is sympy.Tuple:
                kernels, families = [node(Listing, *kernels)], [None if None in families else node(Listing, *families)]
            own = StatedAnswer(answer.ask, named(FULL_CONDITIONAL, *question.arguments), kernels[0], None, families[0])
            require(answer == own, f"the value of {question.text} is not the steps'")


def _conditional(joint: JointTerms, x: Symbol, facts: Facts) -> Conditional:
    symbols, read = joint.unknowns[x].components, Opaque(joint.region)
    factors, events = list[Value](), list(joint.events)
    for term in joint.terms:
        if not symbols_in(vector((term.law, term.outcome))).isdisjoint(symbols):
            factors += _factors(joint.with_table(term), joint, read, facts, events)
    support = read.sorted_out(events, symbols, has_ends=not symbols[1:] and x not in joint.values)
    factors += (read(indicator(event)) for event in support.others)
    return Conditional(x, symbols, product(factors), support.lows, support.highs, read, joint)


def _factors(term: Term, joint: JointTerms, read: Opaque, facts: Facts, events: list[Expr]) -> Iterator[Value]:
    """The powers whose product is a term, which is 0 unless the `events` that it adds all hold.

    A law's total is left out if no variable can change it.
    """
    symbols, found = term.owner.components, list[Alternative]()
    for picked, chosen in branches(term.law, joint.values, symbols):
        if chosen.family == VECTOR_NORMAL:
            found.append(Alternative(picked, *_of_a_normal_vector(chosen, term.outcome.args, read)))
            continue
        is_moved = symbols_in(chosen).difference(symbols, joint.assumed.ranges)
        law = Distribution(chosen, symbols, (lambda whole: whole) if is_moved else lambda _: S.One)
        _require_valid(law, read, joint)
        if type(term.outcome) is Totals:
            counts = {term.outcome: read(term.count)}
            sample = None if picked else SufficientStatistics(facts, {}, ()).likelihood(law, counts, joint.region)
            require(sample and not sample.value.is_zero, "it is no possible sample of one formula")
            yield sample.value if sample else ONE
            return
        at = dict(zip(symbols, term.outcome.args if symbols[1:] else [term.outcome], strict=True))
        density, support = (put_in(part, at) for part in _density(law.components, joint.values.get(term.outcome)))
        if all(part.bounds and part.is_mass for part in law.components):
            require(all(is_integer(read(y), read.reader.region) for y in at.values()), "a count is not whole")
        found.append(Alternative(picked, density, conjuncts(support)))
    powers, needed = as_powers(found, term.count, joint.values, read)
    events += needed
    yield from (read(base) ** read(exponent) for base, exponent in powers)


def _of_a_normal_vector(found: Law, outcome: Sequence[Expr], read: Opaque) -> tuple[Expr, list[Expr]]:
    (means, rows), size = found.arguments, len(outcome)
    require(len(means) == size and [len(row) for row in rows] == [size] * size, "its matrix has another shape")
    for i, j in combinations(range(size), 2):
        require_equal(read(rows[i][j]), read(rows[j][i]), read.reader.region, "its matrix is not symmetric")
    density, support, needs = density_at(found, outcome)
    if not all(map(read.decides, needs)):
        raise Unproved("its matrix may not be positive definite")
    require_defined(read.covered(density), read.reader)
    return density, support


def _density(parts: Sequence[Component], values: Sequence[Expr] | None) -> tuple[Expr, Expr]:
    """One formula for a law, and where it holds. `values` are all that its outcome can be, if they are listed."""
    points = [part.points[0][1] for part in parts if not part.bounds]
    if len(set(points)) == len(parts) and all(not at.args and type(at) is not Symbol for at in points):
        cases = [vector((part.density, part.support)) for part in parts]
        is_covered = values is not None and set(values) <= set(points)
        support = S.true if is_covered else node(AnyOf, *(part.support for part in parts))
        return node(Cases, *cases[:-1], vector((parts[-1].density, S.true))) if cases[1:] else parts[0].density, support
    if len({part.is_mass for part in parts}) > 1:
        raise Unproved("a law has both masses and a density")
    if parts[1:]:
        return add(*(mul(part.density, indicator(part.support)) for part in parts)), S.true
    return parts[0].density, S.true if parts[0].is_simplex else parts[0].support


def _require_valid(law: Distribution, read: Opaque, joint: JointTerms) -> None:
    for argument in law.partial:
        require_defined(read.covered(argument), read.reader)
    sizes = [compare(part.typed, ">=", S.Zero) for part in law.components if part.typed is not None]
    verdicts = {
        read.decides(substitute(e, joint.last_shares) if e.is_Equality else e) for e in (*law.conditions, *sizes)
    }
    require(False not in verdicts, "a parameter is out of its domain")
    if None in verdicts or not all(is_integer(read(n), read.reader.region) for n in law.wholes):
        raise Unproved("a parameter may be out of its domain")
