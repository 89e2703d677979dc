"""Turns the phrases of formulas, events and lists into unevaluated nodes, with every name resolved."""

from collections.abc import Callable, Mapping
from functools import reduce
from itertools import pairwise
from typing import ClassVar

from sympy import Expr, S, Symbol, Tuple, exp, factorial, oo

from symbayes import limits
from symbayes.language.ambiguities import refuse_ambiguous, refuse_as_count, refuse_dashes
from symbayes.language.columns import column_items
from symbayes.language.data import list_entries
from symbayes.language.grammar import Phrase
from symbayes.language.lists import ListReader
from symbayes.language.names import CONSTANTS, FUNCTIONS, SYNONYMS, unknown_name
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER, literal
from symbayes.language.scope import nearest
from symbayes.language.sizes import too_deep
from symbayes.language.supports import possible_values
from symbayes.language.tokens import Token
from symbayes.steps import nodes
from symbayes.steps.nodes import AnyOf, Label, Negation, node

_ADVICE = {
    (NUMBER, LABEL): 'Labels have no arithmetic. To turn one into a number, write: if x = "label" then 1 else 0.',
    (NUMBER, EVENT): "To turn an event into a number, write: if EVENT then 1 else 0.",
    (NUMBER, LIST): "Pick one item, as in p[1].",
    (EVENT, NUMBER): "Write a comparison, as in x = 1 or x > 1/2.",
    (EVENT, LABEL): 'Write a comparison, as in x = "label".',
    (LIST, NUMBER): "Write the values in square brackets: [a, b, c].",
}

_FLAT_PRIOR = "Only Flat, Density, Mass and Truncated may end at oo; a flat prior is Flat() or Flat(0, oo)."


class FormulaReader(ListReader):
    """Reads formulas, events and lists."""

    _depth = 0
    in_any_sample = False

    def as_typed(self, expr: Expr, shown: Mapping[Expr, Expr]) -> Expr:
        """`expr` with what the reader wrote out put back, and with the parts in `shown` as they are given there."""
        return reduce(nodes.substitute, filter(None, (self.lowered, shown)), expr)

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

    def _literal(self, phrase: Phrase) -> Expr:
        return literal(phrase.word)

    def _percentage(self, phrase: Phrase) -> Expr:
        return literal(phrase.word) / 100

    def _name(self, phrase: Phrase) -> Expr:
        if self.is_euler(phrase):
            return self._exponential(S.One, phrase)
        if phrase.word in self.scope.unfinished and not (
            self.in_density and type(self.scope.meanings.get(phrase.word)) is Symbol
        ):
            advice = f"Name one item, as in {phrase.word}[i - 1], or keep a running total in an indexed definition."
            raise self.error(f"The items of {phrase.word} are still being declared. {advice}", phrase)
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

    def _exponential(self, exponent: Expr, e: Phrase) -> Expr:
        self._use_builtin("exp", e)
        self.scope.used.add("e")
        return node(exp, exponent)

    def _call(self, phrase: Phrase) -> Expr:
        name = SYNONYMS.get(phrase.word, phrase.word)
        if name == "column":
            return self._known(column_items(self, phrase), phrase)
        if self.scope.symbolic_lists and (total := self._total(name, phrase)) is not None:
            return total
        is_of_a_list = name in ("sum", "length") or (name in ("min", "max") and len(phrase.entries) == 1)
        if is_of_a_list and name not in self.scope.meanings:
            return self._of_list(name, phrase)
        if name == "mean" and name not in self.scope.meanings and self._is_of_a_list(phrase):
            average = nodes.ratio(self._of_list("sum", phrase), self._of_list("length", phrase))
            return average if (exact := self.exact(average)) is None else nodes.number(exact)
        if name not in FUNCTIONS:
            raise self.error(unknown_name(phrase.word, self.scope, called=True), phrase.parts[0])
        kind, usage = FUNCTIONS[name]
        entries, wanted = phrase.entries, min(2, usage.count(",") + 1)
        items = self._part(entries[0]) if "..." in usage and len(entries) == 1 and not phrase.condition else None
        if isinstance(items, Tuple) and items.args and self.sort(items[0]) == NUMBER:
            return node(kind, *items.args) if kind and items.args[1:] else items[0]
        if "..." in usage and len(entries) > wanted:
            entries = list_entries(self, phrase)
        self.check_commas(phrase, surplus=len(entries) > wanted)
        if phrase.condition or len(entries) < wanted or (len(entries) > wanted and "..." not in usage):
            raise self.error(f"{name} is written {name}({usage}).", phrase)
        if wanted == 1:
            self._use_builtin(name, phrase)
        arguments = [self._part(entry, NUMBER) for entry in entries]
        return node(kind, *arguments) if kind else nodes.power(arguments[0], S.Half)

    def _is_of_a_list(self, call: Phrase) -> bool:
        """Whether a call's one argument names a list of known numbers, which no question is about."""
        if call.condition or len(call.entries) != 1 or call.entries[0].kind != "name":
            return False
        found = self.scope.meanings.get(call.entries[0].word)
        return isinstance(found, Tuple) and bool(found.args) and not self.scope.variables_in(found)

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
        if (fitted := self._matrix_product(phrase)) is not None:
            return fitted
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

    _READERS: ClassVar[Mapping[str, Callable[["FormulaReader", Phrase], Expr]]] = {
        "number": _literal,
        "label": _literal,
        "percentage": _percentage,
        "name": _name,
        "call": _call,
        "entry": ListReader._entry,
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
        "data": ListReader._data,
        "missing": ListReader._missing,
        "given": ListReader._given,
        "list": ListReader._list,
        "item": ListReader._item,
    }
    """The method for each kind of phrase in the grammar."""


def _with_sign(sign: Token, value: Expr) -> Expr:
    if sign.type == "+":
        return value
    return -value if value.is_Number else nodes.negative(value)


def _plain_integer(phrase: Phrase, value: Expr) -> bool:
    return phrase.kind in ("number", "name") and bool(value.is_Integer)
