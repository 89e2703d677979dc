"""The last line of a question's working: from its name, by way of the tables that it cites, to its value."""

from collections.abc import Sequence
from typing import NamedTuple

from flint import arb, fmpq
from sympy import Expr, Integer, Rational, S

from symbayes.algebra.pointwise import Cell, divided, is_rational
from symbayes.algebra.signs import holds
from symbayes.errors import InputError, Unsupported
from symbayes.model.model import Question
from symbayes.solver.elimination.evaluation import MessageTables
from symbayes.solver.elimination.factors import Factor
from symbayes.solver.elimination.summaries import Number, TooClose, Weights, is_zero, total_of
from symbayes.solver.elimination.tables import CellTable
from symbayes.solver.elimination.tabulation import Domain
from symbayes.steps import nodes
from symbayes.steps.nodes import Cases, Label, Listing, Named, Rounded, Span, SpanUnion, Weighted, node, vector
from symbayes.steps.step import Quantity, Relation, Role, Rule, StatedAnswer, Step
from symbayes.values.region import POSITIVE, Region
from symbayes.values.value import HALF, INFINITY, Value, lift
from symbayes.writing.decimals import relation_to, rounded, rounded_value
from symbayes.writing.rounding import round_ball

_NUMBERS = ("P", "odds", "density", "mean", "variance", "sd", "evidence", "bayes_factor")


class Sums(NamedTuple):
    """The weight of the data, and that times the mean of the subject and of its square. For an event, `rest` is the
    weight of its complement."""

    total: Number
    first: Number
    second: Number
    rest: Number


class Tabled(NamedTuple):
    weights: Weights
    denominator: int

    def sums(self, kind: str) -> Sums:
        weights = self.weights
        if kind in ("mean", "variance", "sd"):
            found = [weights.total, weights.moment(1), weights.moment(2) if kind != "mean" else 0, 0]
        else:
            found = [weights.total, weights.of.get(True, 0), 0, weights.of.get(False, 0)]
        return Sums(*(_over(number, self.denominator, weights.total) for number in found))


class Moments(NamedTuple):
    tables: Sequence[CellTable]

    def sums(self, kind: str) -> Sums:
        total, first, *second = (_over(table.cells[0], table.denominator, table.cells[0]) for table in self.tables)
        return Sums(
            total, first, second[0] if second else 0, total - first if kind in ("P", "odds", "bayes_factor") else 0
        )


class TermMeans(Moments):
    """The tables have the weight of the data, and that times the mean of each term of a sum."""

    def sums(self, kind: str) -> Sums:
        total, *terms = (_over(table.cells[0], table.denominator, table.cells[0]) for table in self.tables)
        return Sums(total, _over(total_of(terms), 1, total), 0, 0)


def _over(number: Number, denominator: int, like: Number) -> Number:
    """A ball or a `Value`, which have the same arithmetic."""
    return arb(number) / denominator if type(like) is arb else lift(number) / denominator


def written(cell: Cell, region: Region | None = None) -> Expr:
    if type(cell) is Value and not cell.powers:
        cell = cell.coefficient
    if is_rational(cell):
        cell = fmpq(cell)
        return Integer(int(cell.p)) if cell.q == 1 else Rational.from_coprime_ints(int(cell.p), int(cell.q))
    if type(cell) is Label:
        return cell
    from symbayes.writing.writer import Writer

    return Writer(region).plainly(cell)


def state_no_fault(evaluation: MessageTables, chance: Factor) -> None:
    """Says that the message, which is the chance of a law's invalid rows, is 0."""
    network = evaluation.network
    quantity = network.quantity._replace(role=Role.SUPPORT)
    name = network.declarations.new_name("unreached")
    network.declarations.steps.append(
        Step(Rule.DEFINITION, name, Relation.EQUAL, S.Zero, using=(chance.name,), quantity=quantity)
    )


class AnswerLine:
    """Builds `steps` and `answer`. Raises `TooClose`, with nothing changed, where balls do not settle the answer."""

    def __init__(self, question: Question, name: Named, quantity: Quantity, digits: int, region: Region) -> None:
        self.question, self.name, self.quantity, self.digits, self.region = question, name, quantity, digits, region
        self.steps: list[Step] = []
        self.answer = StatedAnswer(question.text, name, None)
        self.using: tuple[Expr, ...] = ()

    def cites(self, plans: Sequence[Sequence[Factor]]) -> None:
        self.using = tuple(vector(factor.name for factor in plan) for plan in plans)

    def conclude(self, found: Sequence[Tabled | Moments], levels: Sequence[Cell]) -> None:
        kind, first = self.question.kind, found[0]
        if not isinstance(first, Tabled) or kind in _NUMBERS:
            return self._number(kind, *(each.sums(kind) for each in found))
        if kind == "posterior":
            return self._posterior(first.weights)
        if not all(map(is_rational, levels)):
            raise Unsupported(f"The level of {kind} must be a fraction here.")
        weights = first.weights
        if kind == "mode":
            modes = [self._written(value) for value in weights.modes()]
            return self._chosen(node(Listing, *modes) if modes[1:] else modes[0])
        if kind == "hdi":
            spans = (node(Span, *map(self._written, ends)) for ends in weights.highest_density(*levels))
            return self._chosen(node(SpanUnion, *spans))
        if kind == "interval":
            tails = (fmpq(1 - levels[0]) / 2, fmpq(1 + levels[0]) / 2)
            return self._chosen(node(Span, *(self._written(weights.quantile(level)) for level in tails)))
        if kind not in ("median", "quantile"):
            raise Unsupported(f"{kind} is unsupported in a model that is solved by elimination.")
        return self._chosen(self._written(weights.quantile(levels[0] if levels else fmpq(1, 2))))

    def paths(self, paths: Sequence[Sequence[int]], domains: Sequence[Domain]) -> None:
        """A joint mode is a list of values, and several that tie are a list of those."""
        listed = [node(Listing, *(written(d[place]) for d, place in zip(domains, path, strict=True))) for path in paths]
        self._chosen(node(Listing, *listed) if listed[1:] else listed[0])

    def _written(self, cell: Cell) -> Expr:
        return written(cell, self.region)

    def _open(self, rule: Rule, relation: Relation, after: Expr) -> None:
        self.steps = [Step(rule, self.name, relation, after, using=self.using, quantity=self.quantity)]

    def _then(self, rule: Rule, relation: Relation, after: Expr) -> None:
        self.steps.append(Step(rule, self.steps[-1].after, relation, after))

    def _number(self, kind: str, sums: Sums, prior: Sums | None = None) -> None:
        total, first, second, rest = sums
        is_ball, is_chance = type(total) is arb, kind in ("P", "density")
        if not is_ball and total.free and not holds(total, POSITIVE, self.region):
            raise InputError("The data are impossible under this model: they have probability zero.")
        if kind == "evidence":
            value = total / prior.total if prior else total
        elif kind in ("odds", "bayes_factor"):
            if prior and (is_zero(prior.first) or is_zero(prior.rest)):
                raise InputError("A Bayes factor needs an event whose prior probability is neither 0 nor 1.")
            if is_zero(rest) and is_ball:
                raise TooClose
            value = INFINITY if is_zero(rest) else first / rest * (prior.rest / prior.first if prior else 1)
        else:
            value = first / total if kind not in ("variance", "sd") else second / total - (first / total) ** 2
            value = value if kind != "sd" else value.sqrt() if is_ball else value**HALF
        if is_ball:
            decimal = self._enclosed(value, rest / total if is_chance else None)
            self._open(Rule.ENCLOSURE, Relation.APPROXIMATE, decimal)
            self.answer = StatedAnswer(self.question.text, self.name, None, decimal)
            return
        exact = self._written(value := _tidied(value))
        is_quotient = is_chance or kind == "mean"
        self._open(
            Rule.DEFINITION, Relation.EQUAL, nodes.ratio(*map(self._written, (first, total))) if is_quotient else exact
        )
        if is_quotient:
            self._then(Rule.ALGEBRA, Relation.EQUAL, exact)
        if (decimal := rounded_value(value, self.digits, is_chance)) is not None:
            self._then(Rule.ENCLOSURE, relation_to(value, decimal), decimal)
        self.answer = StatedAnswer(self.question.text, self.name, exact, decimal)

    def _enclosed(self, value: arb, rest: arb | None = None) -> Expr:
        """The digits of a ball. A probability that would round to 1 is 1 less those of the `rest`."""
        if rest is not None and rest.is_zero():
            return Rounded("1")
        if (text := round_ball(value, self.digits)) is None:
            raise TooClose
        if rest is not None and text.rstrip("0") in ("1", "1."):
            return nodes.subtract(S.One, self._enclosed(rest))
        return Rounded(text)

    def _chosen(self, exact: Expr) -> None:
        """An answer that is picked from the subject's values."""
        self._open(Rule.DEFINITION, Relation.EQUAL, exact)
        decimal = self._decimals(exact)
        if decimal is not None:
            self._then(Rule.ENCLOSURE, Relation.APPROXIMATE, decimal)
        self.answer = StatedAnswer(self.question.text, self.name, exact, decimal)

    def _decimals(self, exact: Expr) -> Expr | None:
        if type(exact) not in (Listing, Span, SpanUnion):
            return None if type(exact) is Label else rounded(exact, self.digits)
        parts = {part: self._decimals(part) for part in set(exact.args)}
        return None if None in parts.values() else node(type(exact), *map(parts.__getitem__, exact.args))

    def _posterior(self, weights: Weights) -> None:
        values, total, x = weights.in_order(), weights.total, self.question.arguments[0]
        if type(total) is arb:
            likeliest = max(values, key=lambda value: weights.of[value].mid())
            rest = arb(total_of(weight for value, weight in weights.of.items() if value != likeliest)) / total
            chances = [self._enclosed(weights.of[v] / total, rest if v == likeliest else None) for v in values]
        else:
            chances = [self._written(_tidied(lift(divided(weights.of[value], total)))) for value in values]
        pairs = list(zip(map(self._written, values), chances, strict=True))
        family = nodes.law("Table", [node(Weighted, *pair) for pair in pairs])
        cases = [vector((chance, nodes.compare(x, "=", value))) for value, chance in pairs]
        exact = None if type(total) is arb else node(Cases, *cases, vector((S.Zero, S.true)))
        self._open(Rule.FAMILY, Relation.DISTRIBUTED, family)
        self.answer = StatedAnswer(self.question.text, self.name, exact, family=family)


def _tidied(value: Value) -> Value:
    if not value.powers:
        return value
    from symbayes.solver.calculus.simplify import simplest

    return simplest(value)
