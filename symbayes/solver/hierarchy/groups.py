"""Integrates out each group's parameter: once in letters for all the groups of one form, and then by substitution."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from sympy import Expr, Symbol

from symbayes.algebra.equality import constant_multiple, equal
from symbayes.algebra.reading import Reader, read
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.hierarchy.laws import GivenLaw
from symbayes.solver.calculus.recognition import recognise
from symbayes.solver.hierarchy.patterns import LetteredTree, evaluated, pattern_of, skeleton
from symbayes.solver.hierarchy.reading import Datum, Parameters, density_of, support_of
from symbayes.steps.nodes import EVENTS, Law, add, integral, law, mul, ratio, substitute, symbols_in, vector
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values import binding
from symbayes.values.polynomials import coefficients
from symbayes.values.region import Range, Region, Undecided, span
from symbayes.values.value import INFINITY, ZERO, Value, product, total
from symbayes.writing.writer import Writer, write

_OWN = Symbol("·own")
_MOST_DRAWS = 12


class GroupIntegral(NamedTuple):
    """One parameter, its law given what is shared and the data, and the factors that its integral leaves.

    `estimate` is the value that its own data alone suggest.
    """

    law: GivenLaw
    marginal: Value
    rest: Value
    estimate: Expr | None


class LikeGroups(NamedTuple):
    """The groups that one `step` integrates out. In letters, `x` has its `prior`, and each of the `data` its law.

    `summary` says what stands for a group's several draws: their "mean", their "total", or nothing.
    """

    x: Symbol
    prior: Law
    data: tuple[tuple[Symbol, Law], ...]
    summary: str
    marginal: Value
    step: Step
    groups: tuple[GroupIntegral, ...]


class Alphabet:
    """Gives out letters with an index, by the names of the model's lists where they fit."""

    def __init__(self, unknowns: Parameters, like: Symbol) -> None:
        model = unknowns.model
        self._taken = {x.name for x in unknowns.laws} | {x.name for x, _ in model.definitions}
        self._lists = {tuple(values.args): name for name, values in model.lists}
        self._plates = {item: plate for plate in model.plates for item in plate.items if type(item) is Symbol}
        self.index = self._plates[like].index if like in self._plates else Symbol("j")

    def of(self, x: Symbol) -> Symbol:
        return self.free(self._plates[x].name if x in self._plates else x.name.rstrip("0123456789_") or "x")

    def free(self, *names: str) -> Symbol:
        spare = (*names, *(f"{names[0]}{n}" for n in range(2, len(self._taken) + 3)))
        name = next(found for name in spare if (found := f"{name}_{self.index.name}") not in self._taken)
        self._taken.add(name)
        return Symbol(name)

    def for_numbers(self, column: Sequence[Expr]) -> Symbol:
        known = [self._lists[tuple(column)]] if tuple(column) in self._lists else []
        return self.free(*known, *("nkr" if all(number.is_Integer for number in column) else "cdw"))


def forms_of(unknowns: Parameters) -> list[LikeGroups]:
    """A group's parameter depends on other unknowns, and nothing but its own data depend on it."""
    parents = {y for x in unknowns.ranges for y in unknowns.parents[x]}
    own = {x: list[Datum]() for x in unknowns.ranges if unknowns.parents[x] and x not in parents}
    for datum in unknowns.data:
        found = [x for x in unknowns.parents[datum.x] if x in own]
        for x in found:
            own[x].append(datum) if len(found) == 1 and not _is_censored(datum) else own.pop(x)
    alike = dict[object, list[tuple[Symbol, Expr]]]()
    is_sampled = any(data[1:] or [count for d in data for _, count in d.draws] != [1] for data in own.values())
    for x, data in own.items():
        summary, draws = _summarised(x, data, is_sampled)
        if 0 < len(draws) <= _MOST_DRAWS:
            tree = substitute(vector([unknowns.laws[x], *map(vector, draws)]), {x: _OWN})
            alike.setdefault((summary, skeleton(tree)), []).append((x, tree))
    forms = (_form(unknowns, key[0], members, own) for key, members in alike.items())  # type: ignore[index]
    return [form for form in forms if form]


def _is_censored(datum: Datum) -> bool:
    return any(type(outcome) in EVENTS for outcome, _ in datum.draws)


def _summarised(x: Symbol, data: Sequence[Datum], is_sampled: bool) -> tuple[str, list[tuple[Expr, Law]]]:
    """A group's draws, or one draw of a statistic whose likelihood is in proportion to theirs."""
    draws = [(outcome, datum.law, count) for datum in data for outcome, count in datum.draws]
    if not (draws and is_sampled):
        return "", [(outcome, own) for outcome, own, _ in draws]
    first, size = draws[0][1], add(*(count for *_, count in draws))
    whole, are_alike = add(*(mul(count, outcome) for outcome, _, count in draws)), len({d.law for d in data}) == 1
    values = [[*family_arguments(FAMILIES[own.family], own).values()] for _, own, _ in draws]
    firsts = write(total(read(own[0]) * read(count) for own, (*_, count) in zip(values, draws, strict=True)))
    size, is_one_chance = write(read(size)), len({own[-1] for own in values}) == 1
    match first.family if len({d.law.family for d in data}) == 1 else "":
        case "Normal" if are_alike and x not in symbols_in(values[0][1]):
            return "mean", [
                (ratio(whole, size), law("Normal", [values[0][0], ratio(values[0][1], size)], ["", "variance"]))
            ]
        case "Poisson" if len(line := coefficients(read(firsts), x) or []) == 2 and line[0].is_zero:
            return "total", [(whole, law("Poisson", [mul(write(line[1]), x)]))]
        case "Bernoulli" | "Binomial" if is_one_chance:
            return "total", [(whole, law("Binomial", [firsts if values[0][1:] else size, values[0][-1]]))]
        case "Exponential" | "Gamma" if is_one_chance:
            return "total", [(whole, law("Gamma", [firsts if values[0][1:] else size, values[0][-1]], ["", "rate"]))]
    is_long = read(size).coefficient > _MOST_DRAWS
    return "", [] if is_long else [(outcome, own) for outcome, own, count in draws for _ in range(int(count))]


def _form(
    unknowns: Parameters, summary: str, members: Sequence[tuple[Symbol, Expr]], own: dict[Symbol, list[Datum]]
) -> LikeGroups | None:
    first, (_, *draws) = members[0][0], members[0][1].args
    letters = Alphabet(unknowns, first)
    x, ys = letters.of(first), [letters.of(own[first][0].x) for _ in draws]
    laws = pattern_of([vector([t[0], *(draw[1] for draw in t[1:])]) for _, t in members], letters.for_numbers)
    outcomes = ([evaluated(draw[0]) for draw in tree[1:]] for _, tree in members)
    pattern = LetteredTree(
        laws.tree, (*ys, *laws.letters), tuple((*a, *b) for a, b in zip(outcomes, laws.rows, strict=True))
    )
    prior, *data_laws = substitute(laws.tree, {_OWN: x}).args
    data, (_, lo, hi) = tuple(zip(ys, data_laws, strict=True)), unknowns.ranges[first]
    integrand = mul(*(density_of(own_law, y) for y, own_law in data), density_of(prior, x))
    shared = symbols_in(integrand) - {x, *pattern.letters}
    signed, region = _region(unknowns.reader(shared).region, pattern, data, x, span(lo, hi))
    reader, writer, plain = Reader(region), Writer(region, [signed[x]]), {new: old for old, new in signed.items()}
    joint = reader(substitute(integrand, signed))
    match = recognise(joint, signed[x], region, writer)
    if match is None or (marginal := constant_multiple(joint, match.density, [signed[x]])) is None:
        return None
    named_law = _marginal_law(marginal, signed[ys[0]], region) if len(ys) == 1 else None
    result = named_law[1] if named_law else Writer(region, [signed[ys[0]]])(marginal)
    conditional, result = substitute(match.law, plain), substitute(result, plain)
    marginal = reader(substitute(result, signed))
    rows = [vector([theta, *row]) for (theta, _), row in zip(members, pattern.rows, strict=True)]
    using = (
        conditional,
        vector(pattern.letters),
        vector(rows),
        *([substitute(named_law[0], plain)] if named_law else []),
    )
    step = Step(Rule.HIERARCHY, integral(integrand, x, write(lo), write(hi)), Relation.EQUAL, result, using=using)

    def groups() -> Iterator[GroupIntegral]:
        reader = unknowns.reader(shared)
        for theta, *numbers in rows:
            values = dict(zip((x, *pattern.letters), (theta, *numbers), strict=True))
            at = {signed[y]: reader(value) for y, value in values.items()}
            actual = product([unknowns.priors[theta], *(datum.likelihood for datum in own[theta])])
            if (rest := constant_multiple(actual, binding.substitute(joint, at), [theta])) is None:
                raise NotImplementedError(f"the integral over {theta.name}")
            own_law = GivenLaw.of(theta, substitute(conditional, values), reader)
            estimate = _estimate(theta, substitute(vector(data[0]), values)) if len(data) == 1 else None
            yield GroupIntegral(own_law, binding.substitute(marginal, at), rest, estimate)

    return LikeGroups(x, prior, data, summary, marginal, step, tuple(groups()))


def _region(
    shared: Region, pattern: LetteredTree, data: Sequence[tuple[Symbol, Law]], x: Symbol, within: Range
) -> tuple[dict[Symbol, Symbol], Region]:
    """Where the letters lie, judged by their numbers; and each letter with its sign, if it has one."""
    signed, ranges = {x: Symbol(x.name, nonnegative=True) if within.lo == ZERO else x}, dict(shared.ranges)
    for y, column in reversed([*zip(pattern.letters, zip(*pattern.rows, strict=True), strict=True)]):
        is_signed = all(number.is_nonnegative for number in column)
        signed[y] = Symbol(y.name, nonnegative=True) if is_signed else y
        ranges[signed[y]] = span(ZERO if is_signed else -INFINITY, INFINITY)
    for y, own in data:
        ends = (read(substitute(end, signed)) for end in support_of(own))
        ranges[signed[y]] = span(*ends, FAMILIES[own.family].discrete)  # type: ignore[call-arg, arg-type]
        for count in (signed[n] for n in symbols_in(support_of(own)[1])):
            ranges[count] = span(ZERO, INFINITY, integer=True)
    return signed, Region({**ranges, signed[x]: within})


def _marginal_law(marginal: Value, y: Symbol, region: Region) -> tuple[Law, Expr] | None:
    with suppress(Undecided, NotImplementedError):
        if (found := recognise(marginal, y, region, Writer(region, [y]))) and equal(found.density, marginal):
            return found.law, found.written
    return None


def _estimate(theta: Symbol, draw: Expr) -> Expr | None:
    """The value at which a draw's mean is what was seen."""
    outcome, own = draw.args
    if (formula := FAMILIES[own.family].mean) is None:
        return None
    mean, seen = GivenLaw.of(theta, own, Reader()).formula(formula), read(outcome)
    for way in (1, -1):
        line = coefficients(mean**way, theta) or []
        if len(line) == 2 and not (line[0].free or line[1].free) and (way > 0 or not seen.is_zero):
            return write((seen**way - line[0]) / line[1])
    return None
