"""Reads the statements that declare variables and define names."""

from collections.abc import Sequence

from sympy import Expr, Symbol

from symbayes.language.ambiguities import typed_numeral
from symbayes.language.formulas import FormulaReader
from symbayes.language.laws import LawReader, names_a_law
from symbayes.language.plates import PlateReader, declare_plates
from symbayes.language.ranges import index_of, range_of
from symbayes.language.reader import NUMBER
from symbayes.language.samples import Samples
from symbayes.language.statements import ModelStatement
from symbayes.language.typed import TypedLines
from symbayes.model.model import Plate


class DeclarationReader:
    """Reads `~` and `=` statements into the scope, and keeps each as a plate or a line of text where that is needed."""

    def __init__(self, formulas: FormulaReader, samples: Samples) -> None:
        self.formulas, self.scope, self.samples = formulas, formulas.scope, samples
        self.plates: list[Plate] = []
        self.lines = TypedLines(formulas)
        self._done: set[int] = set()

    def read(self, position: int) -> None:
        statement = self.samples.statements[position]
        if position in self._done:
            return
        if statement.kind == "=" and names_a_law(phrase := statement.phrases[0]):
            advice = f"Write {statement.head.value} ~ {self.formulas.typed(phrase)}"
            raise self.formulas.error(f"A distribution follows ~, not =. {advice}", phrase)
        if not statement.subscript:
            index_of(self.formulas, statement)  # refuses a for
            self._plain(statement)
        elif self._is_a_sample(statement):
            self.samples.sizes[statement.head.value] = len(range_of(self.formulas, statement, self.samples, True))
            self._plain(statement)
        else:
            group = _in_step(self.samples.statements, position)
            self._done.update(range(position, position + len(group)))
            self._indexed(group)

    def _is_a_sample(self, statement: ModelStatement) -> bool:
        """Whether the items are alike, and only observed, so that they are so many draws of one variable."""
        name, index = statement.head.value, index_of(self.formulas, statement)
        if self.scope.saved or statement.kind != "~" or not index or not self.samples.is_only_observed(name):
            return False
        if statement.loop:
            self.formulas.check_index(statement.loop.index)
        return all(part.word != index for part in statement.phrases[0].walk() if part.kind == "name")

    def _plain(self, statement: ModelStatement) -> None:
        formulas, name, phrase = self.formulas, statement.head, statement.phrases[0]
        formulas.check_new(name)
        read: list[Expr] = []
        reader = LawReader(formulas, Symbol(name.value)).read if statement.kind == "~" else formulas.read_definition
        if statement.subscript:
            read.append(reader(phrase))
        elif length := formulas.first_list(lambda: read.append(reader(phrase))):
            self.plates += declare_plates([PlateReader(formulas, statement, "", range(1, length + 1))])
            self.lines.add_typed(statement)
            return
        if statement.kind == "~":
            self.lines.add_variable(self.scope.new_variable(name.value, read[0], formulas.place(phrase)))
        else:
            self._define(statement, read[0])

    def _define(self, statement: ModelStatement, value: Expr) -> None:
        name = statement.head.value
        self.formulas.check_new(statement.head)
        if numeral := typed_numeral(self.formulas, statement.phrases[0]):
            self.scope.numerals[name] = numeral
        if self.formulas.sort(value) == NUMBER and (value.is_Rational or not value.is_Number):
            self.scope.define(Symbol(name), value)
            self.lines.add_definition(Symbol(name))
        else:
            self.scope.meanings[name] = value

    def _indexed(self, group: Sequence[ModelStatement]) -> None:
        readers = [
            PlateReader(self.formulas, each, index_of(self.formulas, each), range_of(self.formulas, each, self.samples))
            for each in group
        ]
        self.plates += declare_plates(readers)
        for reader in readers:
            self.lines.keep_lists(reader.statement)
        for reader in readers:
            self.lines.add_typed(reader.statement, reader.index, reader.span)


def _in_step(statements: Sequence[ModelStatement], first: int) -> Sequence[ModelStatement]:
    """The run of indexed statements from `first` that must be declared together, as two chains that feed each other."""
    run = [statements[first]]
    if not run[0].index_name:
        return run
    while first + len(run) < len(statements) and (later := statements[first + len(run)]).subscript and later.index_name:
        run.append(later)
    end, wanted = 1, set[str]()
    for position, statement in enumerate(run):
        if statement.head.value in wanted:
            end = position + 1
        if position < end:
            wanted.update(name for each in run[: position + 1] for name in set(each.mentions) - {each.head.value})
    return run[:end]
