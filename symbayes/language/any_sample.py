"""Reads the statements of any sample, whose range has a symbolic end: `y[i] ~ Poisson(r) for i in 1..n`.

`y[i]` becomes the one symbol `y_i`, and the data become assumed symbols for their totals, such as `sum(y)`.
"""

from sympy import Expr, Symbol

from symbayes.algebra.reading import Reader
from symbayes.algebra.signs import is_integer, sign
from symbayes.errors import Unsupported
from symbayes.language.assumptions import read_assumption
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.laws import LawReader
from symbayes.language.ranges import is_symbolic
from symbayes.language.reader import NUMBER
from symbayes.language.source import formula_text
from symbayes.language.statements import ModelStatement
from symbayes.language.sufficiency import NoStatistic
from symbayes.language.totals import SampleTotals
from symbayes.language.typed import TypedLines
from symbayes.model.facts import assumed_region
from symbayes.model.model import Draw, Observation, SymbolicList
from symbayes.values.region import NEGATIVE, Undecided

_NUMBERS = "Give the number of items and their values, as in: for i in 1..10"


class AnySampleReader:
    def __init__(self, formulas: FormulaReader, lines: TypedLines) -> None:
        self.formulas, self.scope, self.lines = formulas, formulas.scope, lines
        self._draws: dict[str, tuple[Draw, ...]] = {}

    def takes(self, statement: ModelStatement) -> bool:
        """Whether a statement has a symbolic range, stated or implied, or is about the data of one that has."""
        if statement.loop:
            return is_symbolic(self.formulas, statement.loop)
        is_indexed = bool(statement.index_name) or statement.kind in ("observe", "assume")
        return is_indexed and any(name in self.scope.symbolic_lists for name in statement.mentions)

    def read(self, statement: ModelStatement) -> list[Observation]:
        if statement.kind == "observe":
            return [self._observed(statement)]
        if statement.kind == "assume" and not statement.loop:
            read_assumption(self.formulas, self._with_totals(statement.phrases[0]), integer=False)
            self.lines.add(f"assume {self.lines.spelled(statement.clauses[0])}")
            return []
        index, size, name = statement.index_name, self._size(statement), statement.head.value
        if statement.kind.startswith("assume"):
            read = self._assume
        elif statement.kind == "P":
            advice = f"Write {name}[{index}] ~ Bernoulli(if EVENT then a else b) for {index} in ..."
            raise self.formulas.error(f"The range of a P line is in numbers. {advice}", statement.head)
        elif statement.kind not in ("~", "=") or not statement.subscript or statement.subscript.word != index:
            raise self.formulas.error(f"With a for, write {name}[{index}] on the left.", statement.head)
        else:
            read = self._declare
        self.formulas.in_any_sample = True
        read(statement, index, size)
        self.formulas.in_any_sample = False
        return []

    def _size(self, statement: ModelStatement) -> Expr:
        known = [self.scope.symbolic_lists[name] for name in statement.mentions if name in self.scope.symbolic_lists]
        if statement.loop is None:
            size = known[0].size
        else:
            self.formulas.check_index(statement.loop.index)
            first, size = (self.formulas.read(end, NUMBER) for end in statement.loop.ends)
            region = assumed_region(self.scope.assumptions.values())
            count = Reader(region)(self.scope.unfold(size))
            if first != 1 or not is_integer(count, region) or sign(count, region) & NEGATIVE:
                advice = "Write, for example: assume integer n >= 1, and then: for i in 1..n"
                raise self.formulas.error(f"Any sample runs from 1 to a whole number. {advice}", statement.loop.ends[1])
        for other in (other for other in known if other.size != size):
            message = f"{other.name} has {formula_text(other.size)} items, but this has {formula_text(size)}."
            raise self.formulas.error(message, statement.head)
        return size

    def _plain(self, phrase: Phrase, index: str, new: dict[str, str]) -> Phrase:
        """A formula with each `x[i]` as the name of its one symbol."""
        names = {name: found.symbol.name for name, found in self.scope.symbolic_lists.items()} | new
        if phrase.kind == "item" and phrase.parts[0].kind == "name" and phrase.parts[0].word in names:
            whole, _, position, _ = phrase.parts
            if position.kind == "name" and position.word == index:
                return phrase._replace(kind="name", parts=[whole.parts[0]._replace(value=names[whole.word])])
        if phrase.kind == "name" and phrase.word in (index, *names):
            message = f"In any sample, a formula may use only the items at {index} itself. {_NUMBERS}"
            raise Unsupported(message, self.formulas.place(phrase))
        parts = [self._plain(part, index, new) if isinstance(part, Phrase) else part for part in phrase.parts]
        return phrase._replace(parts=parts)

    def _with_totals(self, phrase: Phrase) -> Phrase:
        """An assumption with each total as a name, so that it can be given bounds."""
        if phrase.kind == "call" and (total := self.formulas.read(phrase, NUMBER)) in self.scope.assumptions:
            return phrase._replace(kind="name", parts=[phrase.parts[0]._replace(value=total.name)])
        return phrase._replace(parts=[self._with_totals(p) if isinstance(p, Phrase) else p for p in phrase.parts])

    def _assume(self, statement: ModelStatement, index: str, size: Expr) -> None:
        items = (part.parts[0] for part in statement.phrases[0].walk() if part.kind == "item")
        tokens = {whole.word: whole.parts[0] for whole in items if whole.kind == "name"}
        new = {name: f"{name}_{index}" for name in tokens if name not in self.scope.symbolic_lists}
        for name in new:
            self.formulas.check_new(tokens[name])
        read_assumption(self.formulas, self._plain(statement.phrases[0], index, new), "integer" in statement.kind)
        for name, found in self.scope.symbolic_lists.items():  # a bound may have marked its symbol as nonnegative
            self.scope.symbolic_lists[name] = found._replace(symbol=self.scope.meanings[found.symbol.name])
        for name, own in new.items():
            self.scope.symbolic_lists[name] = SymbolicList(self.scope.meanings[own], name, index, size)

    def _declare(self, statement: ModelStatement, index: str, size: Expr) -> None:
        formulas, scope, name, own = self.formulas, self.scope, statement.head.value, f"{statement.head.value}_{index}"
        formulas.check_new(statement.head)
        formulas.check_new(statement.head._replace(value=own))
        phrase = self._plain(statement.phrases[0], index, {})
        if statement.kind == "=":
            scope.define(Symbol(own), formulas.read(phrase, NUMBER))
            scope.symbolic_lists[name] = SymbolicList(Symbol(own), name, index, size)
            return self.lines.add(Symbol(own))
        found = LawReader(formulas, Symbol(own)).read(phrase)
        if any(
            parent.symbol == each.symbol
            for parent in scope.variables_in(found)
            for each in scope.symbolic_lists.values()
        ):
            raise Unsupported(
                f"In any sample, an item may have no unknown of its own. {_NUMBERS}", formulas.place(phrase)
            )
        variable = scope.new_variable(own, found, formulas.place(phrase))
        self.lines.add(variable)
        scope.symbolic_lists[name] = SymbolicList(variable.symbol, name, index, size)
        try:
            self._draws[name] = SampleTotals(scope, name, variable).draws()
        except (NoStatistic, Undecided):
            message = f"No few totals sum up a sample from this distribution, so it cannot be any sample. {_NUMBERS}"
            raise Unsupported(message, formulas.place(phrase)) from None
        return None

    def _observed(self, statement: ModelStatement) -> Observation:
        phrase = statement.phrases[0]
        name = phrase.word if phrase.kind == "name" else ""
        if name not in self._draws:
            sample = next(word for word in statement.mentions if word in self.scope.symbolic_lists)
            raise self.formulas.error(
                f"Any sample is observed once and whole, with no values: observe {sample}", phrase
            )
        variable = self.scope.owners[self.scope.symbolic_lists[name].symbol]
        return Observation(variable, self._draws.pop(name), self.formulas.place(phrase))

    def finish(self) -> tuple[SymbolicList, ...]:
        for name in self._draws:
            place = self.scope.owners[self.scope.symbolic_lists[name].symbol].place
            raise Unsupported(f"{name} has a symbolic range, so it must be observed. Add: observe {name}", place)
        return tuple(self.scope.symbolic_lists.values())
