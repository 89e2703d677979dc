"""Keeps a model's declarations as lines of text, for the models whose variables do not show how they were typed."""

from collections.abc import Sequence

from sympy import Expr, Symbol, Tuple

from symbayes.language.reader import PhraseReader
from symbayes.language.source import formula_text
from symbayes.language.statements import ModelStatement
from symbayes.language.tokens import Token
from symbayes.model.model import Variable
from symbayes.steps.nodes import symbols_in


class TypedLines:
    """The lines of `Model.typed`. A line has a symbol if it is a definition that no typed line needs."""

    def __init__(self, reader: PhraseReader) -> None:
        self.reader, self.scope = reader, reader.scope
        self.lists: dict[str, Expr] = {}
        """The lists that typed lines name."""
        self._lines: list[str | Symbol | Variable] = []
        self._needed: set[Symbol] = set()

    def add(self, line: str | Symbol | Variable) -> None:
        """A line of text, or a definition or a variable that can be written from its formula."""
        self._lines.append(line)

    def add_chance(self, statement: ModelStatement, index: str = "", span: range | None = None) -> None:
        self.keep_lists(statement)
        value, *given = statement.clauses
        condition = "".join(f" | {self.spelled(clause)}" for clause in given)
        left, loop = _with_range(statement, index, span)
        self.add(f"P({'not ' * statement.is_negated}{left}{condition}) = {self.spelled(value)}{loop}")

    def add_joint(self, statement: ModelStatement) -> None:
        self.keep_lists(statement)
        self.add(f"({', '.join(name.value for name in statement.names)}) ~ {self.spelled(statement.clauses[0])}")

    def add_typed(self, statement: ModelStatement, index: str = "", span: range | None = None) -> None:
        """A statement as it was typed, with its range in numbers."""
        self.keep_lists(statement)
        left, loop = _with_range(statement, index, span)
        self.add(f"{left} {statement.kind} {self.spelled(statement.clauses[0])}{loop}")

    def spelled(self, tokens: Sequence[Token]) -> str:
        for token in (token for token in tokens if token.type == "NAME"):
            self._needed |= symbols_in(self.reader.written_out.get(token.start, Symbol(token.value)))
        return self.reader.spelled(tokens)

    def keep_lists(self, statement: ModelStatement) -> None:
        """Defines the lists that a statement names, so that they need not be written out in it."""
        written_out = self.reader.written_out
        for token in (token for clause in statement.clauses for token in clause):
            if isinstance(value := written_out.get(token.start), Tuple) and token.value in self.scope.meanings:
                del written_out[token.start]
                if token.value not in self.lists:
                    self.lists[token.value] = value
                    self._needed |= symbols_in(value)
                    self.add(f"{token.value} = {formula_text(value)}")

    def finished(self) -> tuple[tuple[Symbol | None, str], ...]:
        if not any(isinstance(line, str) for line in self._lines):
            return ()
        for symbol, formula in reversed(self.scope.definitions.items()):
            if symbol in self._needed:
                self._needed |= symbols_in(formula)
        return tuple(map(self._line, self._lines))

    def _line(self, line: str | Symbol | Variable) -> tuple[Symbol | None, str]:
        if isinstance(line, Variable):
            return None, f"{line.symbol.name} ~ {formula_text(line.law)}"
        if isinstance(line, str):
            return None, line
        return None if line in self._needed else line, f"{line.name} = {formula_text(self.scope.definitions[line])}"


def _with_range(statement: ModelStatement, index: str, span: range | None) -> tuple[str, str]:
    """The name that a statement declares, with any subscript; and its `for`."""
    left = statement.head.value + (f"[{index or span[0]}]" if span else "")
    return left, f" for {index} in {span[0]}..{span[-1]}" if span and index else ""
