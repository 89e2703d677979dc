"""A model's variables by number, with what every question about it shares: their laws, their tables and the working."""

from collections.abc import Callable, Hashable, Iterable
from itertools import count
from typing import NamedTuple

from sympy import Add, Expr, Integer, Symbol

from symbayes.algebra.pointwise import shape_of
from symbayes.algebra.reading import Reader
from symbayes.errors import Place, Unsupported
from symbayes.model.built_laws import CONDITIONAL
from symbayes.model.events import declared
from symbayes.model.facts import assumed_region
from symbayes.model.model import Model, Question
from symbayes.solver.elimination.partial_sums import FEWEST_VARIABLES, PartialSums
from symbayes.solver.elimination.route import Outline
from symbayes.solver.elimination.rows import RowReader
from symbayes.solver.elimination.tabulation import Domain, Tabulated, of_network
from symbayes.steps.nodes import Law, Named, named, substitute, symbols_in
from symbayes.steps.step import Relation, Rule, Step
from symbayes.values.region import Range, Region

_MOST_SHARED_VALUES, _MOST_CONVOLVED = 1_000, 100


class Unfolded(NamedTuple):
    """A law or a formula with definitions written out and long sums named, its shape, and its symbols in order."""

    expr: Expr
    shape: Hashable
    symbols: list[Symbol]


class NumberedModel:
    """`steps` is the working that has not yet been handed over. `partial_sums` has the formula behind each last one,
    and `links` the name of each definition that has become a variable.

    While it `is_terse`, which is for answers that no page is written from, small eliminations are joined into one, and
    no table is stated.
    """

    def __init__(self, model: Model, outline: Outline) -> None:
        self.model, self.everywhere = model, assumed_region(model.assumptions)
        variables = declared(model)
        self.symbols = [variable.symbol for variable in variables]
        self.places: list[Place | None] = [variable.place for variable in variables]
        self.laws: list[Law] = [variable.law for variable in variables]
        self.number = {x: index for index, x in enumerate(self.symbols)}
        self.steps: list[Step] = []
        self.is_terse = False
        self._is_finite = len(outline.counts) == len(variables)
        self.partial_sums: dict[Symbol, Expr] = {}
        self._defined = {x for x, _ in model.definitions}
        self._vectors = {x for v in variables if len(v.components) > 1 for x in (v.symbol, *v.components)}
        taken = {x.name for x in (*self.symbols, *self._vectors, *self._defined, *self.everywhere.ranges)}
        letter = next(
            c for c in ("S", "T", "U", "V", "W", "partial") if not any(n.split("_")[0] == c for n in taken) or c[1:]
        )
        names = (Symbol(name) for n in count(1) if (name := f"{letter}_{n}") not in taken)
        self.links: dict[Expr, Symbol] = {}
        self._formulas = dict(model.definitions)
        self._sums = PartialSums(outline.counts, names, self._declare_partial_sums, _links(model), self._declare_link)
        self._readings: dict[int, Unfolded] = {}
        self._parents: dict[int, list[int]] = {}
        self._tables: dict[Hashable, Tabulated] = {}
        self._domains: dict[Domain, Domain] = {}
        self._readers: dict[tuple[tuple[Symbol, Range], ...], RowReader] = {}
        self._counts: dict[str, int] = {}

    def new_name(self, head: str, *arguments: Expr) -> Named:
        self._counts[head] = self._counts.get(head, 0) + 1
        return named(head, *arguments, sub=[Integer(self._counts[head])])

    def reading(self, expr: Expr) -> Unfolded:
        shape, symbols = shape_of(expr)
        if not self._defined.isdisjoint(symbols):
            shape, symbols = shape_of(expr := self.model.unfold(expr))
        if not self._vectors.isdisjoint(symbols):
            raise Unsupported("A vector variable is unsupported in a model that is solved by elimination.")
        if len(symbols) >= FEWEST_VARIABLES and (shorter := self._sums.shortened(expr)) is not expr:
            shape, symbols = shape_of(expr := shorter)
        return Unfolded(expr, shape, symbols)

    def terms_to_average(self, question: Question) -> tuple[Expr, ...]:
        """The terms of a long sum, if only its mean is wanted. That is the sum of theirs, so it needs no table."""
        whole = self.model.unfold(question.arguments[0]) if question.kind == "mean" and self._is_finite else None
        if whole is None or type(whole) is not Add or len(whole.args) <= _MOST_CONVOLVED:
            return ()
        return whole.args if all(len(symbols_in(term)) < FEWEST_VARIABLES for term in whole.args) else ()

    def law_of(self, x: int) -> Unfolded:
        if x not in self._readings:
            found = self.laws[x]
            if found.family == CONDITIONAL:
                self._readings[x] = Unfolded(found, x, list(found.arguments[1].args))
            else:
                self._readings[x] = self.reading(found)
        return self._readings[x]

    def variables_in(self, reading: Unfolded, but: int | None = None) -> list[int]:
        return [x for x in map(self.number.get, reading.symbols) if x is not None and x != but]

    def parents(self, x: int) -> list[int]:
        if x not in self._parents:
            self._parents[x] = self.variables_in(self.law_of(x), but=x)
        return self._parents[x]

    def table(self, key: Hashable, build: Callable[[], Tabulated]) -> Tabulated:
        """A table is built once for each key. Equal domains are one object, so that a key can hold their ids."""
        found = self._tables.get(key)
        if found is None:
            found = build()
            if found.values and len(found.values) <= _MOST_SHARED_VALUES:
                found = found._replace(values=self._domains.setdefault(found.values, found.values))
            self._tables[key] = found
        return found

    def from_a_file(self, x: int) -> Tabulated:
        return self.table(x, lambda: Tabulated(of_network(self.laws[x]), {}, self.laws[x].arguments[0].args))

    def row_reader(self, ranges: Iterable[tuple[Symbol, Range]]) -> RowReader:
        """The reader for laws whose continuous parents have these ranges."""
        key = tuple(ranges)
        if key not in self._readers:
            self._readers[key] = RowReader(Reader(Region({**self.everywhere.ranges, **dict(key)})))
        return self._readers[key]

    def _add_variable(self, x: Symbol, its_law: Law) -> None:
        self.number[x] = len(self.symbols)
        self._readings[len(self.symbols)] = Unfolded(its_law, *shape_of(its_law))
        self.symbols.append(x)
        self.laws.append(its_law)
        self.places.append(None)

    def _declare_link(self, x: Symbol, its_law: Law) -> None:
        self._add_variable(x, its_law)
        self.links[self.model.unfold(x)] = x
        name = named("defined", x)
        self.steps.append(Step(Rule.FACTORISATION, name, Relation.EQUAL, self._formulas[x], "a variable of its own"))

    def _declare_partial_sums(self, formula: Expr, partials: list[tuple[Symbol, Law]]) -> None:
        for x, its_law in partials:
            self._add_variable(x, its_law)
        self.partial_sums[partials[-1][0]] = substitute(formula, self.links) if self.links else formula
        name = named("partials", *(x for x, _ in partials))
        self.steps.append(Step(Rule.FACTORISATION, name, Relation.EQUAL, formula, "one term at a time"))


def _links(model: Model) -> dict[Expr, Symbol]:
    """The definitions that build on an earlier one that is random, as in a random walk, by their formulas in full."""
    variables, random, links = {variable.symbol for variable in model.variables}, set[Symbol](), dict[Expr, Symbol]()
    for x, formula in model.definitions:
        symbols = symbols_in(formula)
        if formula.args and not random.isdisjoint(symbols):
            links.setdefault(model.unfold(x), x)
        if not (random.isdisjoint(symbols) and variables.isdisjoint(symbols)):
            random.add(x)
    return links
