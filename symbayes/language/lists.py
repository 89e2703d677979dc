"""Reads lists, their items and their sums, and a list that stands where one value belongs."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction

from sympy import Expr, Max, Min, S, Symbol, Tuple

from symbayes.language.data import data_entries, list_entries
from symbayes.language.grammar import Phrase
from symbayes.language.reader import LABEL, LIST, NUMBER, PhraseReader
from symbayes.language.source import formula_text
from symbayes.language.stand_ins import Items, StandIns
from symbayes.language.sufficiency import total_over
from symbayes.language.supports import possible_values
from symbayes.language.tokens import MISSING
from symbayes.steps import nodes
from symbayes.steps.nodes import Cases, node, number, vector

_FILL_IN = "Only observed values may be missing. Fill it in, or leave its row out."


class _ListFound(Exception):
    """A list stands where one value belongs. Its argument is the list's length."""


class ListReader(PhraseReader, ABC):
    """The part of `FormulaReader` that knows of lists and indices."""

    _pattern: StandIns | None = None  # while a plate's formula is read
    _each: "Callable[[Tuple, Phrase], Expr] | None" = None  # picks an item from a list that stands for one value
    _takes_missing = (0, 0)  # the span of the phrase that may have missing items
    in_density = False

    @abstractmethod
    def read(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr: ...

    @abstractmethod
    def _part(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr: ...

    @contextmanager
    def reading_items(self, pattern: StandIns, index: str) -> Iterator[None]:
        """Reads with stand-ins for items. With no `index`, each list that stands for one value gives its own item."""

        def own_item(whole: Tuple, at: Phrase) -> Expr:
            if len(whole) != pattern.length:
                advice = "Lists that stand for one value each must be of one length."
                raise self.error(f"{self.typed(at)} has {len(whole):,} items, not {pattern.length:,}. {advice}", at)
            return self._pick(self._list_name(at), dict(enumerate(whole, 1)), pattern.index, "", at)

        self._pattern, self._each = pattern, own_item if pattern.length else None
        if index:
            self.scope.meanings[index] = pattern.index
        with self.scope.uncounted():
            yield
        self.scope.meanings.pop(index, None)
        self._pattern = self._each = None

    def first_list(self, read: Callable[[], object]) -> int:
        """The length of the first list that `read` finds in place of one value, or 0 if it finds none."""

        def stop(whole: Tuple, _: Phrase) -> Expr:
            raise _ListFound(len(whole))

        outer, self._each = self._each, stop
        try:
            read()
        except _ListFound as found:
            return int(found.args[0])
        finally:
            self._each = outer
        return 0

    def read_entry(self, phrase: Phrase) -> Expr:
        """One item of a list, which may be missing."""
        return MISSING if phrase.kind == "missing" else self.read(phrase, NUMBER, LABEL, LIST, infinite=True)

    def read_data(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr:
        """A value, or a list in which items may be missing."""
        self._takes_missing = phrase.start, phrase.end
        return self.read(phrase, *sorts, infinite=infinite)

    def read_definition(self, phrase: Phrase) -> Expr:
        return self.read_data(phrase, infinite=True)

    def _single(self, expr: Expr, at: Phrase) -> Expr:
        """Where a list stands for one value, its item. A vector variable is one draw, so it is never taken apart."""
        is_vector = at.kind == "name" and at.word in self.scope.variables
        return self._each(expr, at) if self._each and isinstance(expr, Tuple) and expr.args and not is_vector else expr

    def _missing(self, phrase: Phrase) -> Expr:
        raise self.error("A ? marks a missing value only in a list, as in: observe y = [2, ?, 7]", phrase)

    def _given(self, phrase: Phrase) -> Expr:
        return self.scope.given[phrase.word]

    def _write_out(self, name: Phrase, meaning: Expr) -> None:
        if name.word not in self.scope.indexed:
            self.written_out[name.start] = meaning

    def _entry(self, phrase: Phrase) -> Expr:
        raise self.error("A colon belongs only in an entry of a Table, a Mixture or an observed tally.", phrase)

    def _data(self, phrase: Phrase) -> Expr:
        values, counts = data_entries(self, phrase)
        if any(counts):
            self._entry(phrase)
        return self._checked_list(values, phrase)

    def _list(self, phrase: Phrase) -> Expr:
        items = [self.read_entry(entry) for entry in list_entries(self, phrase)]
        return self._checked_list(items, phrase)

    def _known(self, items: Tuple, at: Phrase) -> Expr:
        if (at.start, at.end) != self._takes_missing and _has_missing(items):
            first = next(position for position, item in enumerate(items, 1) if _has_missing(vector([item])))
            raise self.error(f"{self.typed(at)} has a missing value, in item {first:,}. {_FILL_IN}", at)
        return items

    def _checked_list(self, items: Sequence[Expr], at: Phrase) -> Expr:
        if len({self.sort(item) for item in {id(item): item for item in items}.values() if item is not MISSING}) > 1:
            raise self.error("A list holds only numbers, only labels, or only lists.", at)
        if any(isinstance(item, Tuple) and item.args and isinstance(item[0], Tuple) for item in items):
            raise self.error("A list may hold lists, but those hold only numbers or labels.", at)
        return self._known(vector(items), at)

    def _choice(self, cases: Sequence[tuple[Expr, Expr]], at: Phrase) -> Expr:
        """The value of an if. One between lists becomes a list of choices."""
        first = cases[0][0]
        if len({(self.sort(value), isinstance(value, Tuple) and len(value)) for value, _ in cases}) > 1:
            raise self.error("The alternatives must be all numbers, all labels, or lists of one length.", at)
        if isinstance(first, Tuple):
            choices = [self._choice([(row[i], event) for row, event in cases], at) for i in range(len(first))]
            self.scope.count_parts(sum(self.scope.size(choice).parts for choice in choices))
            return vector(choices)
        return node(Cases, *map(vector, cases)) if len(cases) > 1 else first

    def _item(self, phrase: Phrase) -> Expr:
        whole, _, position, _ = phrase.parts
        name, items, pattern = self._list_name(whole), self._items(whole, phrase), self._pattern
        index = self.scope.unfold(self.read(position, NUMBER))
        shown = nodes.named(name, sub=[index])
        index = pattern.opened(index) if pattern else index
        symbols = self.scope.size(index).symbols - (pattern.fixed if pattern else set())
        if not symbols:
            return self._pick(name, items, index, "", position)
        selector: Symbol = min(symbols, key=str)
        values = [number(value) if isinstance(value, int) else value for value in possible_values(selector, self.scope)]
        if len(symbols) > 1 or not values:
            advice = "a whole number, or depend on one variable that has a few numbered values"
            raise self.error(f"The position of an item must be {advice}.", position)
        self.scope.count_parts(len(values) * self.scope.size(index).parts)
        cases, subject = [], pattern.values.get(selector, selector) if pattern else selector
        for value in values:
            when = f" when {subject.name} is {formula_text(value)}"
            item = self._pick(name, items, nodes.substitute(index, {selector: value}), when, position)
            cases.append((item, S.true if value is values[-1] else nodes.compare(selector, "=", value)))
        chosen = self._choice(cases, phrase)
        if pattern and len(cases) == 1:
            pattern.is_general = False
        elif pattern and whole.kind == "name":
            self.lowered[chosen] = shown
        return chosen

    def _list_name(self, whole: Phrase) -> str:
        return whole.word if whole.kind == "name" else f"[{whole.start}]"

    def _items(self, whole: Phrase, at: Phrase) -> Items:
        """The items of a list or an indexed name, by their positions."""
        scope, name = self.scope, self._list_name(whole)
        if name in scope.indexed:
            return scope.indexed[name]
        if self._pattern and isinstance(items := scope.look_up(name), Tuple) and name not in scope.variables:
            self._write_out(whole, items)  # only the items that are picked need be there, or be counted
        elif self.sort(items := self._part(whole)) != LIST:
            advice = "Group with ( )."
            if name in scope.variables:
                advice = (
                    f"To ask about one of its draws, declare {name}[i] ~ ..., and ask in the model itself, on a line "
                    f"such as: ask mean({self.typed(at)}). For a further draw, declare a new variable like {name}."
                )
            raise self.error(f"{self.typed(whole)} is not a list, so it has no items. {advice}", at)
        return dict(enumerate(items, 1))

    def _pick(self, name: str, items: Items, index: Expr, when: str, at: Phrase) -> Expr:
        pattern = self._pattern
        position = self.exact(nodes.substitute(index, pattern.values) if pattern else index)
        if pattern and self.in_density and name == pattern.name and position == pattern.at:
            return Symbol(name)
        if position is None or position.denominator > 1 or int(position) not in items:
            raise self.error(_no_item(name, items, position, f"{self.typed(at)}{when}", name in self.scope.indexed), at)
        item = items[int(position)]
        if item is MISSING or (isinstance(item, Tuple) and _has_missing(item)):
            raise self.error(f"Item {position} of {name} is missing. {_FILL_IN}", at)
        if pattern is None or not self.scope.size(index).symbols:
            return item
        return pattern.stand_in(name, items, index, item)

    def _matrix_product(self, phrase: Phrase) -> Expr | None:
        """The list `X b`, where those name a list of rows and a list."""
        names = [part for part in phrase.parts if isinstance(part, Phrase) or part.type != "*"]
        if len(names) != 2 or not all(isinstance(part, Phrase) and part.kind == "name" for part in names):
            return None
        rows, column = (self.scope.meanings.get(part.word) for part in names)
        if not (isinstance(rows, Tuple) and isinstance(column, Tuple) and rows.args and isinstance(rows[0], Tuple)):
            return None
        rows, column = map(self._part, names)
        if any(len(row) != len(column) for row in rows) or {self.sort(x) for x in (*column, *rows[0])} != {NUMBER}:
            raise self.error("A matrix multiplies a list that has one number for each of its columns.", phrase)
        self.scope.count_parts(len(rows) * len(column))
        return vector(nodes.add(*map(nodes.mul, row, column)) for row in rows)

    def _of_list(self, name: str, call: Phrase) -> Expr:
        """`length(x)`; or the `sum`, `min` or `max` of a list, or of a formula such as `x y` over its lists' items."""
        if call.condition or len(call.entries) != 1:
            raise self.error(f"{name} takes one list or indexed variable, as in {name}(y).", call)
        (inner,), whole = call.entries, []
        self._use_builtin(name, call)
        if name == "length":
            self._takes_missing = inner.start, inner.end
        length = self.first_list(lambda: whole.append(self._part(inner)))
        if not length and not isinstance(whole[0], Tuple):
            advice = "For a sum of draws, give it an index, or write Sum(count, DISTRIBUTION)."
            if name in ("min", "max"):
                advice = f"Give it an index, or compare several values, as in {name}(a, b)."
            raise self.error(f"{self.typed(inner)} is one value, but {name} takes a list. {advice}", inner)
        if name == "length":
            return number(length or len(whole[0]))
        terms = self._terms(inner, length) if length else whole[0].args
        if name != "sum":
            if not terms or self.sort(terms[0]) != NUMBER:
                raise self.error(f"{name} takes a list of one or more numbers.", inner)
            return node(Max if name == "max" else Min, *terms) if terms[1:] else terms[0]
        if terms and self.sort(terms[0]) != NUMBER:
            raise self.error("Only numbers can be added. To count, write sum(if ... then 1 else 0).", inner)
        return nodes.add(*terms)

    def _terms(self, formula: Phrase, length: int) -> list[Expr]:
        """A formula for each item of the lists in it. It is read once, with a stand-in for each list."""
        lists: dict[Expr, Tuple] = {}

        def stand_in(whole: Tuple, at: Phrase) -> Expr:
            if len(whole) != length or self.sort(whole[0]) != NUMBER:
                raise self.error(f"The lists in this formula must each hold {length:,} numbers.", at)
            made = Symbol(f"[{at.start}]")
            lists[made] = whole
            return made

        outer, self._each = self._each, stand_in
        try:
            term = self._part(formula, NUMBER)
        finally:
            self._each = outer
        self.scope.count_parts(length * self.scope.size(term).parts // 2)
        return [nodes.substitute(term, {x: items[at] for x, items in lists.items()}) for at in range(length)]

    def _total(self, kind: str, call: Phrase) -> Expr | None:
        """A total over any sample, such as `sum(y)`, in the totals that its likelihood needs."""
        named = [part.word for part in call.walk() if part.kind == "name" and part.word in self.scope.symbolic_lists]
        if kind not in ("sum", "length", "min", "max") or not named or len(call.entries) != 1:
            return None
        self.scope.meanings.update((name, self.scope.symbolic_lists[name].symbol) for name in named)
        try:
            kernel = self.scope.unfold(self._part(call.entries[0], NUMBER))
        finally:
            for name in set(named):
                del self.scope.meanings[name]
        with self.pointing_at(call):
            return total_over(
                self.scope.symbolic_lists.values(), self.scope.symbolic_lists[named[0]].size, kind, kernel
            )


def _has_missing(items: Tuple) -> bool:
    return any(item is MISSING or (type(item) is Tuple and _has_missing(item)) for item in items.args)


def _no_item(name: str, items: Items, position: Fraction | None, asked: str, is_indexed: bool) -> str:
    if not is_indexed:
        return f"There is no item {asked}: items count from 1 to {len(items)}."
    missing = f"There is no {name}[{asked if position is None else position}]"
    if not items:
        return f"{missing} yet. Declare a chain's first step on a line of its own, and start this range after it."
    if position is not None and min(items) < position < max(items):
        return f"{missing}: no line above declares it."
    return f"{missing}: so far its items run from {min(items)} to {max(items)}."
