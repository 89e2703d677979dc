"""The data of indexed variables: one value, or a missing one, for each item."""

from collections import Counter
from collections.abc import Sequence

from sympy import Expr, S, Tuple

from symbayes.errors import InputError
from symbayes.language.columns import column_of, column_values
from symbayes.language.data import data_entries, list_entries
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.observations import observed_summary, observed_values, read_observation
from symbayes.language.reader import EVENT, LABEL, LIST, NUMBER
from symbayes.language.statements import ModelStatement
from symbayes.language.summaries import is_a_summary
from symbayes.language.tokens import MISSING, Token
from symbayes.model.events import observed_event
from symbayes.model.model import Observation, Variable
from symbayes.steps.nodes import Negation, add, node

_RANDOM = ("~", "P", "joint")


class Samples:
    """The `observe` lines of one model, which the declarations above them look ahead to."""

    def __init__(self, formulas: FormulaReader, statements: Sequence[ModelStatement]) -> None:
        self.formulas, self.statements = formulas, statements
        self.sizes: dict[str, int] = {}
        """The size of each sample whose items are kept as draws of one variable."""
        self._lines: dict[str, list[Phrase]] = {}
        self._values: dict[int, Sequence[Expr]] = {}
        self._mentions = Counter(name for statement in statements for name in statement.mentions)
        for statement in statements:
            if (line := whole_observed(statement)) is not None:
                self._lines.setdefault(line[0], []).append(line[1])

    def is_only_observed(self, name: str) -> bool:
        """Whether `name` is declared once and observed once, and nothing else mentions it."""
        return len(self._lines.get(name, ())) == 1 and self._mentions[name] == 2

    def is_unused(self, name: str) -> bool:
        return self._mentions[name] == 1

    def in_observations(self) -> set[str]:
        return {name for statement in self.statements if statement.kind == "observe" for name in statement.mentions}

    def length(self, name: str) -> int:
        """How many values are given for `name`, missing ones included; 0 if none are."""
        if name not in self._lines:
            return 0
        data = self._lines[name][0]
        while data.kind == "name" and (defined := self._definition(data.word)) and defined.start < data.start:
            data = defined
        if is_a_summary(self.formulas, data):
            return 0
        if _is_column(data):
            return column_of(self.formulas, data).known(is_numeric=False)[2]
        return len(data.entries) if data.kind == "list" else len(self._listed(data, name))

    def observed(self, statement: ModelStatement) -> list[Observation]:
        """What an `observe` line says. An indexed variable has one observation for each item that has a value."""
        formulas, scope, phrase = self.formulas, self.formulas.scope, statement.phrases[0]
        if phrase.kind == "name" and phrase.word in scope.indexed:
            raise formulas.error(f"Give the values, as in: observe {phrase.word} = [2, ?, 7]", phrase)
        name, data = whole_observed(statement) or ("", phrase)
        if name in scope.indexed and is_a_summary(formulas, data):
            advice = f"Declare {name} with no index, if its draws are alike, or list the values."
            raise formulas.error(f"A summary does not say which item of {name} has which value. {advice}", data)
        if name in self.sizes and is_a_summary(formulas, data):
            seen = observed_summary(formulas, scope.variables[name], data)
            if formulas.exact(add(*(draw.count for draw in seen.draws))) != self.sizes[name]:
                raise formulas.error(f"{name} has {self.sizes[name]:,} items, so that must be its n.", data)
            return [seen]
        if name in self.sizes:
            variable = scope.variables[name]
            return [observed_values(formulas, variable, self._each(name, data, variable, self.sizes[name]), data)]
        if name not in scope.indexed:
            return [read_observation(formulas, phrase, statement.once)]
        items = scope.meanings[name].args
        owners = [scope.owners.get(item.args[0] if isinstance(item, Tuple) and item.args else item) for item in items]
        values = self._each(name, data, owners[0], len(items))
        return [
            observed_values(formulas, owner, [value], data)
            if owner and _is_all_of(owner, item)
            else self._event(item, value, data)
            for item, owner, value in zip(items, owners, values, strict=True)
            if value is not MISSING
        ]

    def _event(self, item: Expr, value: Expr, at: Phrase) -> Observation:
        """That an item of an indexed definition has this value."""
        if not self.formulas.scope.variables_in(item):
            raise self.formulas.error(
                "Only a random variable can be observed. Declare one with ~ and observe that.", at
            )
        if self.formulas.sort(item) == EVENT and value in (S.Zero, S.One):
            return observed_event(item if value else node(Negation, item), self.formulas.place(at))
        if self.formulas.sort(item) == EVENT or any(part is MISSING for part in value.args):
            raise self.formulas.error("An event is observed as 1 or 0, and a list as a whole.", at)
        return observed_event(self.formulas.compare(item, "=", value, at), self.formulas.place(at))

    def _each(self, name: str, data: Phrase, like: Variable | None, wanted: int) -> Sequence[Expr]:
        """The `wanted` values in `data`, for variables such as `like`."""
        with self.formulas.pointing_at(data):
            values = (
                column_values(self.formulas, like, data, self.formulas.check_labels)
                if like and _is_column(data)
                else self._listed(data, name)
            )
        if len(values) != wanted:
            raise self.formulas.error(
                f"{name} has {wanted:,} item{'s' * (wanted != 1)}, but this has {len(values):,}. "
                "Give one value for each, with ? where it is missing.",
                data,
            )
        return values

    def _definition(self, name: str) -> Phrase | None:
        """The formula of a name that is defined further down."""
        later = (s.phrases[0] for s in self.statements if s.kind == "=" and s.head.value == name and not s.subscript)
        return None if name in self.formulas.scope.meanings else next(later, None)

    def _listed(self, data: Phrase, name: str) -> Sequence[Expr]:
        if data.start not in self._values:
            self._values[data.start] = self._read(data, name)
        return self._values[data.start]

    def _read(self, data: Phrase, name: str) -> Sequence[Expr]:
        formulas = self.formulas
        if data.kind == "data":
            values, counts = data_entries(formulas, data, draws=True)
            is_tally = any(counts)
        elif data.kind == "list":
            entries = list_entries(formulas, data, draws=True)
            is_tally = any(entry.kind == "entry" for entry in entries)
            values = [] if is_tally else [formulas.read_entry(entry) for entry in entries]
        elif isinstance(whole := formulas.read_data(data, NUMBER, LABEL, LIST), Tuple):
            return list(whole)
        else:
            advice = f"Give a list of all its values, or name one item, as in: observe {name}[1] = ..."
            raise formulas.error(f"{name} has an index. {advice}", data)
        if is_tally:
            advice = f"List the values in order, or declare {name} with no index."
            raise formulas.error(f"A tally does not say which item of {name} has which value. {advice}", data)
        return values


def whole_observed(statement: ModelStatement) -> tuple[str, Phrase] | None:
    """The name and the data in `observe y = …`."""
    if statement.kind != "observe" or statement.loop or statement.phrases[0].kind != "comparison":
        return None
    name, sign, data, *rest = statement.phrases[0].parts
    return (name.word, data) if name.kind == "name" and sign.value == "=" and not rest else None


def with_given_data(formulas: FormulaReader, statements: Sequence[ModelStatement]) -> Sequence[ModelStatement]:
    """The statements, with the data from Python in each bare `observe y`.

    A model with no `observe` line observes each variable that `data` names.
    """
    given = formulas.scope.given
    declared = {name.value: (name, s.kind) for s in reversed(statements) for name in s.declares}
    drawn = {word: name for word, (name, kind) in declared.items() if kind in _RANDOM and given.is_sample(word)}
    if not any(statement.kind == "observe" for statement in statements):
        statements = [
            *statements,
            *(
                _observing(name)
                for name in sorted(drawn.values(), key=lambda name: name.start)
                if name.value in given.named
            ),
        ]
    statements = [
        _observing(s.clauses[0][0]) if s.kind == "observe" and _bare_name(s) in drawn else s for s in statements
    ]
    observed = {name for s in statements if s.kind == "observe" for name in s.mentions}
    for name in () if given.is_frame else sorted(declared.keys() & given.named.keys() - (observed & drawn.keys())):
        advice = f"To use the data, add: observe {name}" if name in drawn else "Remove one of the two."
        raise formulas.error(f"{name} is declared here, and is also in the data. {advice}", declared[name][0])
    if given.named and not any(name in given.named for statement in statements for name in statement.mentions):
        raise InputError(f"The model names none of the data: {', '.join(list(given.named)[:10])}. Check the spelling.")
    return statements


def _bare_name(statement: ModelStatement) -> str | None:
    """The name in `observe y` or `observe y = y`."""
    words = [token.value for token in statement.clauses[0]]
    return words[0] if words[1:] in ([], ["=", words[0]]) and not statement.loop else None


def _observing(name: Token) -> ModelStatement:
    sides = [Phrase(kind, [name], name.start, name.end) for kind in ("name", "given")]
    phrase = Phrase("comparison", [sides[0], name._replace(type="COMPARE", value="="), sides[1]], name.start, name.end)
    return ModelStatement("observe", name, [[name]], [phrase], tokens=[name])


def _is_all_of(variable: Variable, item: Expr) -> bool:
    return (item.args or (item,)) == variable.components


def _is_column(data: Phrase) -> bool:
    return data.kind == "call" and data.word == "column"
