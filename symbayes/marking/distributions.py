"""Marks a claimed posterior, given as a family, a formula or a list of masses."""

from collections.abc import Callable, Iterator

from flint import fmpq
from sympy import Expr, S, Symbol, Tuple

from symbayes.algebra.reading import Reader
from symbayes.errors import InputError, LimitExceeded, Unsupported
from symbayes.marking.comparisons import TrueDistribution
from symbayes.marking.fitting import FACTOR, Assertions, Pair, mark_fitted
from symbayes.marking.laws import LawParts, LawRange
from symbayes.marking.marks import Mark, best, in_any_order, worst
from symbayes.marking.numbers import TOO_FEW_DIGITS, attempted, is_number, near_misses
from symbayes.marking.numerals import Numerals
from symbayes.marking.truth import Truth, parts_of
from symbayes.marking.unknowns import Unknowns
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Model, Question, Variable
from symbayes.steps.nodes import Law, Weighted, add, substitute, vector, walk
from symbayes.values.binding import unabbreviated
from symbayes.values.value import ONE, ZERO, Value, variable
from symbayes.writing.rounding import round_fraction
from symbayes.writing.writer import write

ANY_FACTOR = variable(FACTOR)

WEIGHTED = ("Table", "Mixture", "Histogram")
"""The distributions whose weights, in a claim, must be the probabilities themselves."""

_SELF_NORMALISING = ("Truncated", "Density", "Mass")
_NESTED = (Law, Tuple, Weighted)
_ROUNDING_IN_A_TOTAL = fmpq(1, 50)


def mark_posterior(claimed: Expr, numerals: Numerals, truth: Truth) -> Mark:
    true, alike = truth.answer.family, Mark.WRONG
    if type(claimed) is Law and true is not None and claimed.family == true.family != "Table":
        alike = by_parameters(claimed, true, numerals, truth)
        if alike is Mark.RIGHT or claimed.family in FAMILIES:
            return alike
    if _has_inner_constants(claimed) and attempted(lambda: _by_solving(claimed, truth)) is Mark.RIGHT:
        return Mark.RIGHT
    found = mark_multiple(claimed, numerals, truth, ONE)
    return best([found, alike]) if alike.passes else found


def mark_multiple(claimed: Expr, numerals: Numerals, truth: Truth, factor: Value) -> Mark:
    """Whether a claim is `factor` times the posterior, which may be `ANY_FACTOR`."""
    is_free = type(claimed) is Law and claimed.family in _SELF_NORMALISING
    return mark_fitted(_comparing(claimed, truth, ANY_FACTOR if is_free else factor), numerals, truth.is_discrete)


def mark_overlap(claimed: Expr, numerals: Numerals, truth: Truth) -> Mark:
    """Whether a claim has another support than the posterior, but is proportional to it where both lie."""
    compare = _comparing(claimed, truth, ANY_FACTOR)

    def overlap(unknowns: Unknowns) -> Assertions:
        pairs, is_valid, variables = compare(unknowns)
        shared = [pair for pair in pairs if not (pair.claimed.is_zero or pair.true.is_zero)]
        differs = any(pair.claimed.is_zero != pair.true.is_zero for pair in pairs)
        return Assertions(shared, lambda witness: bool(shared) and differs and is_valid(witness), variables)

    return mark_fitted(overlap, numerals, truth.is_discrete)


def _comparing(claimed: Expr, truth: Truth, factor: Value) -> Callable[[Unknowns], Assertions]:
    posterior = TrueDistribution(truth)

    def compare(unknowns: Unknowns) -> Assertions:
        found = unknowns.in_distribution(claimed)
        if type(found) is Law:
            typed, is_inner = _typed_totals(found), _has_inner_constants(found)
            parts = parts_of(found, posterior.components, lambda total: is_inner and total not in typed)
            laid = posterior.beside_law(parts, unknowns.decimals)
        elif isinstance(found, Tuple):
            laid = posterior.beside_list(found)
        else:
            laid = posterior.beside_formula(found, unknowns.decimals)
        pairs = [pair._replace(claimed=pair.claimed / factor) for pair in laid.pairs]
        return Assertions(pairs, laid.is_valid, posterior.components)

    return compare


def _laws_in(claimed: Expr, families: tuple[str, ...]) -> list[Law]:
    return [part for part in walk(claimed) if type(part) is Law and part.family in families]


def _has_inner_constants(claimed: Expr) -> bool:
    """Whether a component of a Mixture must be normalised. Anywhere else, one factor on the whole does that."""
    return any(_laws_in(mixture, _SELF_NORMALISING) for mixture in _laws_in(claimed, ("Mixture",)))


def _typed_totals(claimed: Expr) -> set[Expr]:
    """The total of each list of weights. They stand as they were typed, and are not divided by it."""
    return {add(*_weights(found)) for found in _laws_in(claimed, WEIGHTED)}


def _weights(found: Law) -> list[Expr]:
    return list(found.arguments[1].args) if found.family == "Histogram" else [row.args[1] for row in found.arguments]


def by_parameters(claimed: Law, true: Law, numerals: Numerals, truth: Truth) -> Mark:
    """Two distributions of one family. This needs no density, so it is quick, and serves where the algebra gives up."""

    def mark(ours: Expr, theirs: Expr) -> Mark:
        def compare(unknowns: Unknowns) -> Assertions:
            return Assertions(list(_parameters(unknowns.in_argument("", ours), theirs, truth.read)))

        return mark_fitted(compare, numerals, truth.is_discrete)

    return in_any_order(claimed.arguments, true.arguments, mark) if claimed.family == "Mixture" else mark(claimed, true)


def _parameters(claimed: Expr, true: Expr, read: Reader) -> Iterator[Pair]:
    if not isinstance(claimed, _NESTED) and not isinstance(true, _NESTED):
        yield Pair.of(claimed, read(true), read)
    elif type(claimed) is not type(true) or len(claimed.args) != len(true.args):
        yield Pair(ZERO, ONE, read.region)
    elif type(claimed) is not Law:
        yield from (pair for parts in zip(claimed.args, true.args, strict=True) for pair in _parameters(*parts, read))
    elif claimed.family != true.family:
        yield Pair(ZERO, ONE, read.region)
    elif claimed.family not in FAMILIES:
        yield from _parameters(vector(claimed.arguments), vector(true.arguments), read)
    else:
        declared = FAMILIES[claimed.family]
        values = map(read, family_arguments(declared, true).values())
        for argument, keyword, value in zip(claimed.arguments, claimed.keywords, values, strict=True):
            spelling = declared.spellings.get(Symbol(keyword))
            (exponent,) = read(spelling[1]).powers.values() if spelling else (1,)  # each is a power of its parameter
            yield Pair.of(argument, value ** (ONE / exponent), read)


def _by_solving(claimed: Law, truth: Truth) -> Mark:
    """Finds the constants of a Mixture's components, by solving it as a model of its own."""
    x, free, read = truth.question.arguments[0], Symbol(truth.question.arguments[0].name), truth.read
    if not all(Pair(read(total), ONE, read.region).mark().passes for total in _typed_totals(claimed)):
        return Mark.WRONG
    alone = Model((Variable(free, (free,), substitute(claimed, {x: free})),), assumptions=truth.model.assumptions)
    try:
        other = Truth.of(alone, Question("posterior", (free,)))
    except (Unsupported, LimitExceeded):
        return Mark.UNDECIDED
    except InputError:
        return Mark.UNDECIDED if truth.model.assumptions else Mark.WRONG
    parts = LawParts([], [])
    for region, height, is_mass in other.heights():
        formula = substitute(write(unabbreviated(height)), {free: x})
        if free in region.points:
            parts.points.append((write(region.points[free]), formula))
        else:
            lo, hi = map(write, region.ranges[free][:2])
            parts.stretches.append(LawRange(formula, lo, hi, is_mass))
    marks = (pair.mark() for pair in TrueDistribution(truth).beside_law(parts, {}).pairs)
    return worst(marks) if other.is_checked else Mark.UNDECIDED


def notes_on_posterior(claimed: Expr, numerals: Numerals, truth: Truth) -> list[str]:
    """What to say of the numbers in a wrong distribution."""
    if isinstance(claimed, Tuple) or (type(claimed) is Law and claimed.family in WEIGHTED):
        return list(_notes_on_masses(claimed, numerals, truth))
    is_coarse = type(claimed) is Law and mark_posterior(claimed, Numerals(numerals.text, least=1), truth).passes
    return [TOO_FEW_DIGITS] if is_coarse else []


def _notes_on_masses(claimed: Expr, numerals: Numerals, truth: Truth) -> Iterator[str]:
    """What to say of a wrong table or list: that its total is not 1, or that each entry that is wrong is close."""
    read = truth.read
    is_list = isinstance(claimed, Tuple)
    weights = claimed.args if is_list else _weights(claimed)
    exact = Unknowns(Numerals(""))
    pairs = _comparing(claimed, truth, ONE)(exact).pairs if is_list or claimed.family == "Table" else []
    typed = {read(weight): weight for weight in weights}
    if pairs and all(pair.claimed in typed for pair in pairs if not pair.true.is_zero):
        entries = [(typed.get(pair.claimed, S.Zero), pair.true) for pair in pairs]
        if notes := near_misses(entries, numerals, read):
            yield from notes
            return
    together = read(add(*weights))
    if is_number(together) and not together.powers and abs(together.coefficient - 1) > _ROUNDING_IN_A_TOTAL:
        yield f"The claimed probabilities add up to {round_fraction(together.coefficient, 4)}, not 1."
