"""Turns the phrases of formulas, events and lists into unevaluated nodes, with every name resolved."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from itertools import pairwise
from typing import ClassVar

from sympy import Expr, S, Symbol, Tuple, exp, factorial, oo

from symbayes import limits
from symbayes.language.ambiguities import refuse_ambiguous, refuse_as_count, refuse_dashes
from symbayes.language.columns import column_items
from symbayes.language.data import data_entries, list_entries
from symbayes.language.grammar import Phrase
from symbayes.language.names import CONSTANTS, FUNCTIONS, SYNONYMS, unknown_name
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER, PhraseReader, literal
from symbayes.language.scope import nearest
from symbayes.language.sizes import too_deep
from symbayes.language.source import formula_text
from symbayes.language.stand_ins import Items, StandIns
from symbayes.language.sufficiency import total_over
from symbayes.language.supports import possible_values
from symbayes.language.tokens import MISSING, Token
from symbayes.steps import nodes
from symbayes.steps.nodes import AnyOf, Cases, Label, Negation, node, number, vector

_ADVICE = {
    (NUMBER, LABEL): 'Labels have no arithmetic. To turn one into a number, write: if x = "label" then 1 else 0.',
    (NUMBER, EVENT): "To turn an event into a number, write: if EVENT then 1 else 0.",
    (NUMBER, LIST): "Pick one item, as in p[1].",
    (EVENT, NUMBER): "Write a comparison, as in x = 1 or x > 1/2.",
    (EVENT, LABEL): 'Write a comparison, as in x = "label".',
    (LIST, NUMBER): "Write the values in square brackets: [a, b, c].",
}

_FILL_IN = "Only observed values may be missing. Fill it in, or leave its row out."
_FLAT_PRIOR = "Only Flat, Density, Mass and Truncated may end at oo; a flat prior is Flat() or Flat(0, oo)."


class _ListFound(Exception):
    """A list stands where one value belongs. Its argument is the list's length."""


class FormulaReader(PhraseReader):
    """Reads formulas, events and lists."""

    _depth = 0
    _pattern: StandIns | None = None  # while a plate's formula is read
    _each: "Callable[[Tuple, Phrase], Expr] | None" = None  # picks an item from a list that stands for one value
    _takes_missing = (0, 0)  # the span of the phrase that may have missing items
    in_density = in_any_sample = False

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

    def as_typed(self, expr: Expr, shown: Mapping[Expr, Expr]) -> Expr:
        """`expr` with what the reader wrote out put back, and with the parts in `shown` as they are given there."""
        return nodes.substitute(nodes.substitute(expr, self.lowered), shown)

    def read_entry(self, phrase: Phrase) -> Expr:
        """One item of a list, which may be missing."""
        return MISSING if phrase.kind == "missing" else self.read(phrase, NUMBER, LABEL, LIST, infinite=True)

    def read_data(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr:
        """A value, or a list in which items may be missing."""
        self._takes_missing = phrase.start, phrase.end
        return self.read(phrase, *sorts, infinite=infinite)

    def read_definition(self, phrase: Phrase) -> Expr:
        return self.read_data(phrase, infinite=True)

    def read(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr:
        """A whole formula of one of the `sorts` (any, if none is given), within the limits on size."""
        with self.pointing_at(phrase):
            expr = self._part(phrase, *sorts, infinite=infinite)
            if not isinstance(expr, Tuple) and not expr.is_Number:
                self.scope.count_parts(self.scope.size(expr).parts)
        return expr

    def check_labels(self, holder: Expr, value: Expr, at: Phrase) -> None:
        """Refuses a label that `holder` can never equal, since a slip in it would pass for an impossible event."""
        if not isinstance(value, Label) or isinstance(holder, Label):
            return
        if value not in (labels := possible_values(holder, self.scope)):
            known = [label.name for label in labels if isinstance(label, Label)]
            match = nearest(value.name, known)
            listed = ", ".join(f'"{label}"' for label in known[:10])
            advice = f'Did you mean "{match}"?' if match else f"Its labels are {listed}."
            name = holder.name if holder.is_Symbol else "This"
            raise self.error(f'{name} is never "{value.name[:60]}". {advice}', at)

    def _part(self, phrase: Phrase, *sorts: str, infinite: bool = False) -> Expr:
        inner = phrase.ungrouped()
        if self._depth > limits.NESTING:
            raise too_deep()
        self._depth += 1
        try:
            if not self.scope.saved:
                refuse_ambiguous(self, inner)
            expr = self._READERS[inner.kind](self, inner)
        finally:
            self._depth -= 1
        if not infinite and (expr is oo or expr is S.NegativeInfinity):
            raise self.error(f"A finite number is needed here. {_FLAT_PRIOR}", phrase)
        if sorts and LIST not in sorts:
            expr = self._single(expr, inner)
        if not sorts or (sort := self.sort(expr)) in sorts:
            return expr
        if sorts == (EVENT,) and expr in self.scope.owners and self.scope.owners[expr].law.family == "Bernoulli":
            return nodes.compare(expr, "=", S.One)
        advice = _ADVICE.get((sorts[0], sort), "")
        if inner.kind == "name" and (items := self.scope.indexed.get(inner.word)):
            each = f"{inner.word}[i] and end the line with: for i in {min(items)}..{max(items)}"
            advice = f"Pick one item, as in {inner.word}[{min(items)}]. For each in turn, write {each}"
        raise self.error(f"{self.typed(phrase)} is {sort}, but {sorts[0]} is needed here. {advice}".strip(), phrase)

    def _single(self, expr: Expr, at: Phrase) -> Expr:
        """Where a list stands for one value, its item. A vector variable is one draw, so it is never taken apart."""
        is_vector = at.kind == "name" and at.word in self.scope.variables
        return self._each(expr, at) if self._each and isinstance(expr, Tuple) and expr.args and not is_vector else expr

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

    def _missing(self, phrase: Phrase) -> Expr:
        raise self.error("A ? marks a missing value only in a list, as in: observe y = [2, ?, 7]", phrase)

    def _literal(self, phrase: Phrase) -> Expr:
        return literal(phrase.word)

    def _percentage(self, phrase: Phrase) -> Expr:
        return literal(phrase.word) / 100

    def _name(self, phrase: Phrase) -> Expr:
        if self.is_euler(phrase):
            return self._exponential(S.One, phrase)
        meaning = self.scope.look_up(phrase.word)
        if meaning is None:
            name = SYNONYMS.get(phrase.word, phrase.word)
            if name in self.scope.symbolic_lists:
                advice = f"Use a total such as sum({name}); for a further draw, declare a new variable."
                raise self.error(f"{name} is any sample, so it has no values of its own. {advice}", phrase)
            if name not in CONSTANTS:
                raise self.error(unknown_name(phrase.word, self.scope), phrase)
            self._use_builtin(name, phrase)
            return CONSTANTS[name]
        if self.scope.symbolic_lists and not self.in_any_sample:
            self._refuse_an_item(meaning, phrase)
        self.scope.used.add(phrase.word)
        if type(meaning) is not Symbol and phrase.word not in self.scope.variables:
            self._write_out(phrase, meaning)
        if isinstance(meaning, Tuple):
            self.scope.count_values(sum(len(item.args) or 1 for item in meaning))
            self._known(meaning, phrase)
        return meaning

    def _refuse_an_item(self, meaning: Expr, at: Phrase) -> None:
        for found in self.scope.symbolic_lists.values():
            if meaning == found.symbol and at.word != found.name:
                raise self.error(f"{at.word} is an item of {found.name}, so it needs a for of its own.", at)

    def _write_out(self, name: Phrase, meaning: Expr) -> None:
        if name.word not in self.scope.indexed:
            self.written_out[name.start] = meaning

    def _given(self, phrase: Phrase) -> Expr:
        return self.scope.given[phrase.word]

    def _exponential(self, exponent: Expr, e: Phrase) -> Expr:
        self._use_builtin("exp", e)
        self.scope.used.add("e")
        return node(exp, exponent)

    def _use_builtin(self, name: str, at: Phrase) -> None:
        if name in self.scope.meanings:
            raise self.error(f"{at.word} means {name}, which this model uses as a name. Rename the model's {name}.", at)
        self.scope.used.add(name)

    def _call(self, phrase: Phrase) -> Expr:
        name = SYNONYMS.get(phrase.word, phrase.word)
        if name == "column":
            return self._known(column_items(self, phrase), phrase)
        if self.scope.symbolic_lists and (total := self._total(name, phrase)) is not None:
            return total
        if name in ("sum", "length") and name not in self.scope.meanings:
            return self._of_list(name, phrase)
        if name not in FUNCTIONS:
            raise self.error(unknown_name(phrase.word, self.scope, called=True), phrase.parts[0])
        kind, usage = FUNCTIONS[name]
        entries, wanted = phrase.entries, min(2, usage.count(",") + 1)
        if "..." in usage and len(entries) > wanted:
            entries = list_entries(self, phrase)
        self.check_commas(phrase, surplus=len(entries) > wanted)
        if phrase.condition or len(entries) < wanted or (len(entries) > wanted and "..." not in usage):
            raise self.error(f"{name} is written {name}({usage}).", phrase)
        if wanted == 1:
            self._use_builtin(name, phrase)
        arguments = [self._part(entry, NUMBER) for entry in entries]
        return node(kind, *arguments) if kind else nodes.power(arguments[0], S.Half)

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

    def _of_list(self, name: str, call: Phrase) -> Expr:
        """`length(x)`, `sum(x)`, or the sum of a formula such as `x y` over the items of its lists."""
        if call.condition or len(call.entries) != 1:
            raise self.error(f"{name} takes one list or indexed variable, as in {name}(y).", call)
        (inner,), whole = call.entries, []
        self._use_builtin(name, call)
        if name == "length":
            self._takes_missing = inner.start, inner.end
        length = self.first_list(lambda: whole.append(self._part(inner)))
        if not length and not isinstance(whole[0], Tuple):
            advice = "For a sum of draws, give it an index, or write Sum(count, DISTRIBUTION)."
            raise self.error(f"{self.typed(inner)} is one value, but {name} takes a list. {advice}", inner)
        if name == "length":
            return number(length or len(whole[0]))
        terms = self._terms(inner, length) if length else whole[0].args
        if terms and self.sort(terms[0]) != NUMBER:
            raise self.error(f"Only numbers can be added. {_ADVICE[NUMBER, self.sort(terms[0])]}", inner)
        return nodes.add(*terms)

    def _terms(self, formula: Phrase, length: int) -> list[Expr]:
        """A formula for each item of the lists in it. It is read once, with a stand-in for each list."""
        lists: dict[Expr, Tuple] = {}

        def stand_in(whole: Tuple, at: Phrase) -> Expr:
            if len(whole) != length or self.sort(whole[0]) != NUMBER:
                raise self.error(f"The lists in this sum must each hold {length:,} numbers.", at)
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

    def _entry(self, phrase: Phrase) -> Expr:
        raise self.error("A colon belongs only in an entry of a Table, a Mixture or an observed tally.", phrase)

    def _factorial(self, phrase: Phrase) -> Expr:
        if phrase.parts[0].kind == "factorial":
            raise self.error("n!! is ambiguous. For the factorial of a factorial, write (n!)!.", phrase)
        return node(factorial, self._part(phrase.parts[0], NUMBER))

    def _root(self, phrase: Phrase) -> Expr:
        return nodes.power(self._part(phrase.parts[1], NUMBER), S.Half)

    def _power(self, phrase: Phrase) -> Expr:
        if self.is_euler(base := phrase.parts[0].ungrouped()):
            return self._exponential(self._part(phrase.parts[2], NUMBER), base)
        return nodes.power(self._part(phrase.parts[0], NUMBER), self._part(phrase.parts[2], NUMBER))

    def _signed(self, phrase: Phrase) -> Expr:
        return _with_sign(phrase.parts[0], self._part(phrase.parts[1], NUMBER, infinite=True))

    def _sum(self, phrase: Phrase) -> Expr:
        first, *rest = (self._part(term, NUMBER) for term in phrase.parts[::2])
        signs = phrase.parts[1::2]
        return nodes.add(first, *(nodes.negative(t) if s.type == "-" else t for s, t in zip(signs, rest, strict=True)))

    def _product(self, phrase: Phrase) -> Expr:
        first, *rest = phrase.parts
        if first.kind == "signed":
            unsigned = phrase._replace(parts=[first.parts[1], *rest])
            return _with_sign(first.parts[0], self._part(unsigned))
        factors, previous, sign, divided = [self._part(first, NUMBER)], first, "", False
        for part in rest:
            if isinstance(part, Token):
                sign = part.type
                continue
            if not sign:
                self._check_juxtaposed(previous, part, divided, phrase)
            factor = self._part(part, NUMBER)
            if sign != "/":
                factors.append(factor)
            elif not divided and _plain_integer(previous, factors[-1]) and _plain_integer(part, factor) and factor:
                factors[-1] /= factor
            else:
                factors = [nodes.ratio(nodes.mul(*factors), factor)]
            previous, sign, divided = part, "", sign == "/"
        return nodes.mul(*factors)

    def _check_juxtaposed(self, left: Phrase, right: Phrase, divided: bool, whole: Phrase) -> None:
        if right.kind in ("number", "percentage", "label", "cases"):
            advice = "Put a comma between values, * between factors, or ^ before a power."
            raise self.error(f"Something is missing before {self.typed(right)}. {advice}", right)
        if divided:
            below, beside = self.typed(left), self.typed(right)
            choices = f".../({below}*{beside}) to divide by both, or .../{below}*{beside} to multiply by {beside}"
            raise self.error(f"{self.typed(whole)} is ambiguous. Write {choices}.", whole)

    def _any(self, phrase: Phrase) -> Expr:
        return node(AnyOf, *(self._part(part, EVENT) for part in phrase.parts[::2]))

    def _all(self, phrase: Phrase) -> Expr:
        return nodes.all_of(*(self._part(part, EVENT) for part in phrase.parts[::2]))

    def _negation(self, phrase: Phrase) -> Expr:
        return node(Negation, self._part(phrase.parts[1], EVENT))

    def _comparison(self, phrase: Phrase) -> Expr:
        sides = [self._part(part, NUMBER, LABEL, LIST, infinite=True) for part in phrase.parts[::2]]
        if not all(isinstance(side, Tuple) for side in sides):
            sides = [self._single(side, part.ungrouped()) for side, part in zip(sides, phrase.parts[::2], strict=True)]
        for part in phrase.parts[::2] if any(map(self.is_counted, sides)) else ():
            refuse_as_count(self, part)
        if phrase.parts[1].value == "=":
            refuse_dashes(self, self.typed(phrase.parts[0]), phrase.parts[2])
        links = zip(pairwise(sides), phrase.parts[1::2], strict=True)
        return nodes.all_of(*(self.compare(left, sign.value, right, phrase) for (left, right), sign in links))

    def compare(self, left: Expr, sign: str, right: Expr, at: Phrase) -> Expr:
        sort = self.sort(left)
        if sort != self.sort(right):
            raise self.error(f"This compares {sort} with {self.sort(right)}. Both sides must be of one kind.", at)
        if sort == LIST:
            if sign != "=" or len(left) != len(right) or not left.args:
                raise self.error("Lists are compared only with =, and must have the same length.", at)
            return nodes.all_of(*(self.compare(a, sign, b, at) for a, b in zip(left, right, strict=True)))
        if sort == LABEL:
            if sign not in ("=", "!="):
                raise self.error("Labels have no order. Compare them with = or !=.", at)
            self.check_labels(left, right, at)
            self.check_labels(right, left, at)
        return nodes.compare(left, sign, right)

    def _cases(self, phrase: Phrase) -> Expr:
        cases, places, rest = [], [], phrase
        while rest.kind == "cases":
            event = self._part(rest.parts[1], EVENT)
            cases.append((self._part(rest.parts[3], NUMBER, LABEL, LIST), event))
            places.append(rest.parts[3])
            rest = rest.parts[5]
        cases.append((self._part(rest, NUMBER, LABEL, LIST), S.true))
        if not all(isinstance(value, Tuple) for value, _ in cases):
            cases = [
                (self._single(value, at.ungrouped()), event)
                for (value, event), at in zip(cases, [*places, rest], strict=True)
            ]
        return self._choice(cases, phrase)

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
            raise self.error(f"{self.typed(at)} has a missing value. {_FILL_IN}", at)
        return items

    def _checked_list(self, items: Sequence[Expr], at: Phrase) -> Expr:
        if len({self.sort(item) for item in {id(item): item for item in items}.values() if item is not MISSING}) > 1:
            raise self.error("A list holds only numbers, only labels, or only lists.", at)
        if any(isinstance(item, Tuple) and item.args and isinstance(item[0], Tuple) for item in items):
            raise self.error("A list may hold lists, but those hold only numbers or labels.", at)
        return self._known(vector(items), at)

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
            is_drawn = name in scope.variables and not scope.declared_on  # a further question, on a finished model
            advice = "To ask about an item of a sample, ask in the model itself." if is_drawn else "Group with ( )."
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

    _READERS: ClassVar[Mapping[str, Callable[["FormulaReader", Phrase], Expr]]] = {
        "number": _literal,
        "label": _literal,
        "percentage": _percentage,
        "name": _name,
        "call": _call,
        "entry": _entry,
        "factorial": _factorial,
        "root": _root,
        "power": _power,
        "raised": _power,
        "signed": _signed,
        "sum": _sum,
        "product": _product,
        "any": _any,
        "all": _all,
        "negation": _negation,
        "comparison": _comparison,
        "cases": _cases,
        "data": _data,
        "missing": _missing,
        "given": _given,
        "list": _list,
        "item": _item,
    }
    """The method for each kind of phrase in the grammar."""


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


def _with_sign(sign: Token, value: Expr) -> Expr:
    if sign.type == "+":
        return value
    return -value if value.is_Number else nodes.negative(value)


def _plain_integer(phrase: Phrase, value: Expr) -> bool:
    return phrase.kind in ("number", "name") and bool(value.is_Integer)
