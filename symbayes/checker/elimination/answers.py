"""Checks the step that reads a question's answer off the messages that it cites."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import product
from typing import Any

from flint import arb, ctx
from sympy import Add, Expr, Integer, S, Tuple

from symbayes.algebra.pointwise import Cell, compiled, divided
from symbayes.algebra.signs import holds
from symbayes.balls.rounding import figures_of
from symbayes.checker.claims import Obligation, Refuted, require, require_equal
from symbayes.checker.elimination.arithmetic import Array
from symbayes.checker.elimination.factors import GivenModel, Product
from symbayes.checker.elimination.messages import Cellwork, cited
from symbayes.checker.elimination.summaries import Finite, Overlap, Weight, is_nought, likeliest_paths, sum_of
from symbayes.checker.rules.enclosure import check_digits
from symbayes.model.model import Question
from symbayes.steps.nodes import (
    DATA,
    Label,
    Law,
    Listing,
    Named,
    Ratio,
    Rounded,
    Span,
    SpanUnion,
    Weighted,
    compare,
    named,
    power,
    subtract,
    vector,
    walk,
)
from symbayes.steps.step import Rule, Verdict
from symbayes.values.region import POSITIVE
from symbayes.values.value import HALF, INFINITY, Value, evidently_positive, lift

_OF_EVENTS = ("P", "odds", "density", "bayes_factor")
_NUMBERS = (*_OF_EVENTS, "mean", "variance", "sd", "evidence")
_TRIED_BITS = (128, 512)
Source = Callable[[Product], Array]


def name_of(question: Question, everything: int) -> Named:
    """The name of a question's answer, which says what it is given."""
    count = everything if question.observed is None else question.observed
    data = DATA if count == everything else named(DATA.name, sub=[Integer(count)])
    given = [] if question.condition is None else [question.condition]
    match question.kind, question.arguments:
        case "evidence", _:
            return named("P", data, given=given)
        case "bayes_factor", (event,):
            return named("BF", event, given=given + [data] * (data != DATA))
        case "density", (x, at):
            return named("p", compare(x, "=", at), given=given + [data] * (count > 0))
    return named(question.kind, *question.arguments, given=given + [data] * (count > 0))


def require_whole(
    message: Product, extras: Sequence[Named] = (), is_maximum: bool = False, is_formula: bool = False
) -> None:
    """The message has every factor of the evidence, and that of each variable in it.

    So what it leaves out is the factors of variables that nothing in it depends on, which sum to 1.
    """
    network = message.network
    has_evidence = not network.unread and message.used & network.required == network.required
    require(has_evidence, "it leaves out some of the evidence")
    require(message.priors == message.scope | message.gone, "it leaves out the factor of a variable that it needs")
    require(not message.used & network.doubted, "a parameter may be out of its domain")
    require(message.extras == tuple(extras), "it has a factor that the question does not call for")
    require(is_maximum or not message.maximised, "it has a maximum in place of a sum")
    require(is_formula or message.scope.bit_count() == len(message.axes), "a continuous variable is left in it")


class Answering:
    """One step that opens with a question's name. Its `using` has a list of messages for each of the `networks`."""

    def __init__(self, claim: Obligation, question: Question, networks: Sequence[GivenModel], cells: Cellwork) -> None:
        self.step, self.read, self.question, self.cells = claim.step, claim.read, question, cells
        is_listed = len(claim.step.using) == len(networks) and all(
            type(n) is Tuple and n.args for n in claim.step.using
        )
        require(is_listed, "it cites other messages than its question needs")
        self.plans = [[cited(name, n) for name in names] for names, n in zip(claim.step.using, networks, strict=True)]
        arguments, self.variables = question.arguments, networks[0].variables
        self.subject = (
            compare(arguments[0], "=", arguments[1]) if question.kind == "density" else (*arguments, S.One)[0]
        )

    def check(self) -> Verdict:
        kind, rule = self.question.kind, self.step.rule
        require((rule is Rule.FAMILY) == (kind == "posterior"), "only a posterior is a distribution")
        if kind == "posterior":
            return self._check_posterior()
        if rule is Rule.ENCLOSURE:
            require(kind in _NUMBERS, "its question is not answered by a decimal")
            numbers = cache(lambda _: self._number(self.cells.enclosed))
            return _check_decimal(self.step.after, lambda: numbers(ctx.prec)[0], lambda: numbers(ctx.prec)[1])
        if kind in _NUMBERS:
            self._check_number()
        elif kind == "mode" and self.question.arguments[1:]:
            self._check_paths()
        else:
            self._require_same(self.step.after, self._picked())
        return Verdict.PROVED

    def _distribution(self, message: Product, source: Source) -> tuple[Finite, int]:
        """That of the question's subject, with the denominator of its weights."""
        require_whole(message)
        network, (subject, _, symbols) = message.network, self.variables.read(self.subject)
        needed = network.variables_in(symbols)
        order = [*message.axes, *(x for x in needed if x in network.fixed)]
        require(set(order).issuperset(needed), "a variable that it asks about has been summed out")
        value, array = compiled(subject, [self.variables.symbols[x] for x in order], self.read), source(message)
        rows = zip(product(*(network.values[x] for x in order)), array.cells.ravel().tolist(), strict=True)
        pairs = [(value(row), weight) for row, weight in rows if not is_nought(weight)]
        require(pairs, "what it is given has probability zero")
        return Finite(pairs, self.read.region), array.denominator

    def _sums(self, plan: Sequence[Product], source: Source) -> list[Any]:
        """The total weight, that times the mean of the subject, and that for its square or an event's complement."""
        kind = self.question.kind
        if not plan[1:]:
            found, denominator = self._distribution(plan[0], source)
            if kind in _OF_EVENTS:
                sums = [found.total, found.weights.get(True, 0), found.weights.get(False, 0)]
            else:
                sums = [found.total, found.weighted(1), found.weighted(2) if kind in ("variance", "sd") else 0]
            return [(arb if type(found.total) is arb else lift)(weight) / denominator for weight in sums]
        subject = self.variables.model.unfold(self.subject)
        if kind == "mean" and type(subject) is Add and len(plan) == len(subject.args) + 1 > 3:
            return self._sums_by_terms(plan, subject.args, source)
        extras = [(), (named("g", subject),), (named("g", power(subject, S(2))),)]
        require(kind not in ("density", "evidence") and len(plan) <= 3 - (kind in _OF_EVENTS), "it cites too much")
        for message, extra in zip(plan, extras, strict=False):
            require_whole(message, extra)
            require(not message.scope, "a variable is left in it")
        if not plan[2:] and kind not in _OF_EVENTS:
            values = self.cells.exactly(plan[1].network.factors[extras[1][0]]).values()
            is_positive = all(value.is_zero or evidently_positive(value) for value in values)
            require(kind == "mean" and is_positive, "that mean is not shown to exist")
        kind_of = lift if source == self.cells.exactly else arb
        whole, first, *second = (kind_of(array.cells[()]) / array.denominator for array in map(source, plan))
        return [whole, first, *(second or [whole - first])]

    def _sums_by_terms(self, plan: Sequence[Product], terms: Sequence[Expr], source: Source) -> list[Any]:
        """The mean of a sum is the sum of the means. Each exists, since every variable has finitely many values."""
        for message, extra in zip(plan, [(), *((named("g", term),) for term in terms)], strict=True):
            require_whole(message, extra)
            require(not message.scope, "a variable is left in it")
            require(not any(message.gone >> x & 1 for x in message.network.ranges), "a term may have no mean")
        kind_of = lift if source == self.cells.exactly else arb
        whole, *parts = (kind_of(array.cells[()]) / array.denominator for array in map(source, plan))
        return [whole, kind_of(sum_of(parts)), whole]

    def _number(self, source: Source) -> tuple[Weight, Weight, Weight, Weight]:
        """The answer; its complement, if it is a probability; and the sum and the total weight that it is made from."""
        (whole, first, other), *before = (self._sums(plan, source) for plan in self.plans)
        kind, region, is_exact = self.question.kind, self.read.region, type(whole) is Value
        if is_exact:
            require(holds(whole, POSITIVE, region), "what it is given has probability zero")
        if kind == "evidence":
            require(not any(p[0].used & p[0].network.unnormalised for p in self.plans), "a prior lacks its constant")
            value = whole / before[0][0] if before else whole
        elif kind in ("odds", "bayes_factor"):
            _, favour, against = before[0] if before else (1, 1, 1)
            require(not is_nought(favour) and not is_nought(against), "its prior odds are 0 or infinite")
            value = INFINITY if is_exact and other.is_zero else first * against / (other * favour)
        elif kind in ("variance", "sd"):
            value = (other * whole - first * first) / (whole * whole)
            value = value if kind == "variance" else value**HALF if is_exact else value.sqrt()
        else:
            value = first / whole
        return value, other / whole if kind in ("P", "density") and not is_exact else -value + 1, first, whole

    def _check_number(self) -> None:
        (value, _, *parts), after, fault = (
            self._number(self.cells.exactly),
            self.step.after,
            "its tables give another value",
        )
        if self.question.kind in ("P", "density", "mean"):
            require(type(after) is Ratio, "it is not a sum over the total weight")
            for own, stated in zip(parts, after.args, strict=True):
                require_equal(own, self.read(stated), self.read.region, fault)
        else:
            require_equal(value, self.read(after), self.read.region, fault)

    def _only(self) -> Product:
        require(len(self.plans[0]) == 1, "it cites other messages than its question needs")
        return self.plans[0][0]

    def _picked(self) -> Any:
        """An answer that is among the subject's values. Balls settle it, unless there is a tie."""
        message = self._only()
        for bits in () if message.array is not None or self.read.region.ranges else _TRIED_BITS:
            with suppress(Overlap), ctx.workprec(bits):
                return self._pick(self._distribution(message, self.cells.enclosed)[0])
        return self._pick(self._distribution(message, self.cells.exactly)[0])

    def _pick(self, found: Finite) -> Any:
        constant = self._only().network.reader(()).constant
        match self.question.kind, [constant(self.variables.model.unfold(a)) for a in self.question.arguments[1:]]:
            case "mode", []:
                return (Listing, modes) if (modes := found.modes())[1:] else modes[0]
            case "median", []:
                return found.quantile(HALF.coefficient)
            case "quantile", [level]:
                return found.quantile(level)
            case "interval", [mass]:
                return Span, found.interval(mass)
            case "hdi", [mass]:
                return SpanUnion, [(Span, ends) for ends in found.highest_density(mass)]
        raise Refuted(f"the model gives no meaning to {self.question.kind}")

    def _require_same(self, stated: Expr, own: Any) -> None:
        """`own` is a cell, or a kind of node with a list of such."""
        fault = "its tables give another value"
        if type(own) is tuple:
            require(type(stated) is own[0] and len(stated.args) == len(own[1]), fault)
            for pair in zip(stated.args, own[1], strict=True):
                self._require_same(*pair)
        elif type(own) is Label:
            require(stated == own, fault)
        else:
            require_equal(lift(own), self.read(stated), self.read.region, fault)

    def _check_paths(self) -> None:
        maximum = self._only()
        require_whole(maximum, is_maximum=True)
        network = maximum.network
        order = network.variables_in(self.question.arguments)
        asked = sum(1 << x for x in set(order) if x not in network.fixed)
        is_of_those = len(order) == len(self.question.arguments) and maximum.maximised == asked
        require(is_of_those and not maximum.scope, "it is not the maximum over the variables that it asks about")
        require(not is_nought(self.cells.exactly(maximum).cells[()]), "what it is given has probability zero")
        places = sorted([path.get(x, 0) for x in order] for path in likeliest_paths(maximum, self.cells))
        paths = [(Listing, [network.values[x][n] for x, n in zip(order, path, strict=True)]) for path in places]
        self._require_same(self.step.after, (Listing, paths) if paths[1:] else paths[0])

    def _check_posterior(self) -> Verdict:
        stated, fault = self.step.after, "its tables give another distribution"
        require(type(stated) is Law and stated.family == "Table" and stated.arguments, fault)
        require(all(type(entry) is Weighted for entry in stated.arguments), fault)
        values, chances = zip(*(entry.args for entry in stated.arguments), strict=True)
        if not is_rounded(stated):
            found = self._distribution(self._only(), self.cells.exactly)[0]
            require(holds(lift(found.total), POSITIVE, self.read.region), "what it is given has probability zero")
            self._require_same(vector(values), (Tuple, own := found.values()))
            self._require_same(vector(chances), (Tuple, [divided(found.weights[v], found.total) for v in own]))
            return Verdict.PROVED
        at = cache(lambda _: self._distribution(self._only(), self.cells.enclosed)[0])
        with ctx.workprec(_TRIED_BITS[0]):
            self._require_same(vector(values), (Tuple, own := at(ctx.prec).values()))

        def share(value: Cell, of_the_rest: bool) -> arb:
            found = at(ctx.prec)
            rest = (weight for other, weight in found.weights.items() if other != value)
            return (arb(sum_of([*rest])) if of_the_rest else found.weights[value]) / found.total

        for value, chance in zip(own, chances, strict=True):
            _check_decimal(chance, partial(share, value, False), partial(share, value, True))
        return Verdict.ENCLOSED


def is_rounded(table: Law) -> bool:
    """Whether a posterior's table has decimals in place of exact probabilities."""
    return any(type(part) is Rounded for part in walk(table))


def _check_decimal(decimal: Expr, value: Callable[[], arb], complement: Callable[[], arb]) -> Verdict:
    """A decimal, or 1 less a decimal. Only what is exactly 0 may be written as 0."""
    if type(decimal) is Add and decimal == subtract(S.One, gap := decimal.args[-1].args[-1]):
        decimal, value = gap, complement
    require(type(decimal) is Rounded, "its right side is not a decimal")
    if figures_of(decimal.name)[0]:
        return check_digits(decimal, value)
    require(value().is_zero(), "it is not zero")
    return Verdict.ENCLOSED
