"""Reads the statements that declare variables and define names."""

from collections.abc import Sequence
from itertools import islice, takewhile

from sympy import Expr, Symbol

from symbayes.language.ambiguities import typed_numeral
from symbayes.language.chances import read_chances, read_indexed_chances
from symbayes.language.formulas import FormulaReader
from symbayes.language.joint_tables import read_joint_table
from symbayes.language.laws import LawReader, names_a_law
from symbayes.language.plates import PlateReader, declare_plates
from symbayes.language.ranges import index_of, range_of
from symbayes.language.reader import NUMBER
from symbayes.language.samples import Samples
from symbayes.language.statements import ModelStatement
from symbayes.language.typed import TypedLines
from symbayes.language.unused import check_unused
from symbayes.model.model import Plate, Variable
from symbayes.steps.nodes import Law, substitute


class DeclarationReader:
    """Reads declarations and definitions into the scope, and keeps what a page or `model_text` needs of their form."""

    def __init__(self, formulas: FormulaReader, samples: Samples) -> None:
        self.formulas, self.scope, self.samples = formulas, formulas.scope, samples
        self.plates: list[Plate] = []
        self.stated: list[tuple[Expr, Expr]] = []
        self.lines = TypedLines(formulas)
        self._done: set[int] = set()
        self._observed = samples.in_observations()
        self._chances: dict[str, list[ModelStatement]] = {}  # the lines of each event that is not yet declared
        for statement in (statement for statement in samples.statements if statement.kind == "P"):
            self._chances.setdefault(statement.head.value, []).append(statement)

    def read(self, position: int) -> None:
        statement = self.samples.statements[position]
        if position in self._done:
            return
        if statement.kind == "=" and names_a_law(phrase := statement.phrases[0]):
            advice = f"Write {statement.head.value} ~ {self.formulas.typed(phrase)}"
            raise self.formulas.error(f"A distribution follows ~, not =. {advice}", phrase)
        if statement.kind == "P":
            if statement is self._chances.get(statement.head.value, [None])[-1]:
                self._event([statement.head.value])
        elif statement.kind == "network":
            from symbayes.language.networks import declare_network

            self.lines.add(declare_network(self.scope, statement.head))
        elif statement.kind == "joint":
            self.stated.append(read_joint_table(self.formulas, statement.names, statement.phrases[0]))
            self.lines.add_joint(statement)
        elif not statement.subscript:
            index_of(self.formulas, statement)  # refuses a for
            self._plain(statement)
        elif self._is_a_sample(statement):
            self.samples.sizes[statement.head.value] = len(range_of(self.formulas, statement, self.samples, True))
            self._plain(statement)
        else:
            group = _in_step(self.samples.statements, position)
            self._done.update(range(position, position + len(group)))
            self._indexed(group)

    def _event(self, waiting: list[str]) -> None:
        """Declares the last of the events that are `waiting`, after any that its lines mention."""
        while waiting:
            statements = self._chances[waiting[-1]]
            mentioned = (token for each in statements for clause in each.clauses for token in clause)
            causes = (token for token in mentioned if token.type == "NAME" and token.value in self._chances)
            chain = waiting[-1] if statements[0].subscript else None  # an item may depend on earlier ones
            cause = next((token for token in causes if token.value != chain), None)
            if cause is None:
                self._chance(self._chances.pop(waiting.pop()))
            elif cause.value in waiting:
                circle = " and ".join(waiting[waiting.index(cause.value) :][:10])
                advice = "State the probabilities in one direction, from cause to effect, and ask for the others."
                raise self.formulas.error(f"The conditions of {circle} run in a circle. {advice}", cause)
            else:
                waiting.append(cause.value)

    def _chance(self, statements: Sequence[ModelStatement]) -> None:
        """Declares one event, or one for each value of an index."""
        formulas, indices = self.formulas, [index_of(self.formulas, statement) for statement in statements]
        if not any(statement.subscript for statement in statements):
            self.stated += read_chances(formulas, statements)
            for statement in statements:
                self.lines.add_chance(statement)
            return
        for statement in statements:
            if not statement.subscript:
                raise formulas.error(f"{statement.head.value} has an index on another line. Add one.", statement.head)
            if statement.loop:
                formulas.check_index(statement.loop.index)
        rows = [(s, index, range_of(formulas, s, self.samples)) for s, index in zip(statements, indices, strict=True)]
        first_steps = {span[0] for _, index, span in rows if not index}
        for at, (statement, index, span) in enumerate(rows):
            if index and not statement.loop:
                start = next((item for item in span if item not in first_steps), span.start)
                rows[at] = statement, index, range(start, span.stop)
        plates, stated = read_indexed_chances(formulas, rows)
        self.plates += plates
        self.stated += stated
        for row in rows:
            self.lines.add_chance(*row)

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
        formulas.lowered.clear()
        read: list[Expr] = []
        laws = LawReader(formulas, Symbol(name.value), may_be_jeffreys=not statement.subscript)
        reader = laws.read if statement.kind == "~" else formulas.read_definition
        if statement.subscript:
            read.append(reader(phrase))
        elif length := formulas.first_list(lambda: read.append(reader(phrase))):
            self.plates += declare_plates([PlateReader(formulas, statement, "", range(1, length + 1))])
            self.lines.add_typed(statement)
            return
        is_typed = bool(formulas.lowered) or any(word in self.scope.indexed for word in statement.mentions)
        made = self._declare(statement, read[0]) if statement.kind == "~" else self._define(statement, read[0])
        if made is not None and is_typed:
            self.lines.add_typed(statement)
        elif made is not None:
            self.lines.add(made)

    def _declare(self, statement: ModelStatement, found: Law) -> Variable:
        place = self.formulas.place(statement.phrases[0])
        variable = self.scope.new_variable(statement.head.value, found, place, has_formula=found.family != "Table")
        if not self.scope.saved and self.samples.is_unused(statement.head.value):
            check_unused(variable, self.scope, self._observed)
        if (typed := self.formulas.as_typed(found, {})) != found:
            self.stated.append((variable.symbol, substitute(typed, {Symbol(variable.symbol.name): variable.symbol})))
        return variable

    def _define(self, statement: ModelStatement, value: Expr) -> Symbol | None:
        """Returns the name's symbol. A list, a label or an event has none, since it is written out where it is used."""
        name = statement.head.value
        self.formulas.check_new(statement.head)
        if numeral := typed_numeral(self.formulas, statement.phrases[0]):
            self.scope.numerals[name] = numeral
        if self.formulas.sort(value) == NUMBER and (value.is_Rational or not value.is_Number):
            self.scope.define(Symbol(name), value)
            return Symbol(name)
        self.scope.meanings[name] = value
        return None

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
    run += takewhile(lambda s: s.subscript and s.index_name and s.kind != "P", islice(statements, first + 1, None))
    end, wanted = 1, set[str]()
    for position, statement in enumerate(run):
        if statement.head.value in wanted:
            end = position + 1
        if position < end:
            wanted.update(name for each in run[: position + 1] for name in set(each.mentions) - {each.head.value})
    return run[:end]
