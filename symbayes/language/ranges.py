"""Finds the range of an index: from its `for`, or else from a list that it runs over, or from the data."""

from collections.abc import Iterator, Sequence

from sympy import Integer, Tuple

from symbayes.language.clauses import Loop
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import NUMBER
from symbayes.language.samples import Samples
from symbayes.language.statements import ModelStatement


def index_of(formulas: FormulaReader, statement: ModelStatement) -> str:
    """The name of a statement's index, or "" if it has none, as in `z[1] ~ …`."""
    subscript, loop = statement.subscript, statement.loop
    if loop is None:
        is_new = subscript and subscript.kind == "name" and not formulas.scope.is_number(subscript.word)
        return subscript.word if subscript and is_new else ""
    index, name = loop.index.value, statement.head.value
    if statement.kind in ("~", "=", "P") and not (subscript and subscript.kind == "name" and subscript.word == index):
        left = f"P({name}[{index}] | ...) =" if statement.kind == "P" else f"{name}[{index}] {statement.kind}"
        advice = f"Write {left} ... for {index} in ..., and shift the other indices to suit."
        raise formulas.error(f"With a for, the index stands alone on the left. {advice}", subscript or statement.head)
    return index


def is_symbolic(formulas: FormulaReader, loop: Loop) -> bool:
    """Whether an end of the range is in assumed symbols."""
    symbols = (formulas.scope.size(formulas.read(end, NUMBER)).symbols for end in loop.ends)
    return any(some and some <= formulas.scope.assumptions.keys() for some in symbols)


def stated_range(formulas: FormulaReader, loop: Loop, is_sample: bool = False) -> range:
    """The range of a `for`. That of a sample is never written out, so it may be of any length."""
    first, last = (position_of(formulas, end) for end in loop.ends)
    if first > last:
        raise formulas.error(f"The range {first}..{last} is empty. Write the smaller end first.", loop.ends[0])
    with formulas.pointing_at(loop.ends[1]):
        formulas.scope.check_items(0 if is_sample else last - first + 1)
    return range(first, last + 1)


def position_of(formulas: FormulaReader, phrase: Phrase) -> int:
    value = formulas.read(phrase, NUMBER)
    if variables := formulas.scope.variables_in(value):
        advice = f"For a random number of terms, write Sum({variables[0].symbol}, DISTRIBUTION)."
        raise formulas.error(f"A range is fixed, but {variables[0].symbol} is random. {advice}", phrase)
    exact = formulas.exact(value)
    if exact is None or exact.denominator > 1 or not 0 <= exact < 10**18:
        raise formulas.error(
            f"An index is a whole number, from 0 to under 10^18, not {formulas.typed(phrase)}.", phrase
        )
    return int(exact)


def each_index(formulas: FormulaReader, statement: ModelStatement) -> Iterator[None]:
    """Gives the index of a `for` each of its values in turn. A statement with none is gone through once."""
    if statement.loop is None:
        yield
        return
    index, span = statement.loop.index, stated_range(formulas, statement.loop)
    formulas.check_index(index)
    if statement.mentions.count(index.value) < 2:
        raise formulas.error(f"Nothing here uses {index.value}, so this would say one thing many times.", index)
    for at in span:
        formulas.scope.meanings[index.value] = Integer(at)
        yield
    del formulas.scope.meanings[index.value]


def range_of(formulas: FormulaReader, statement: ModelStatement, samples: Samples, is_sample: bool = False) -> range:
    """The values of the index in `y[i] ~ …` or `y[i] = …`."""
    assert statement.subscript is not None
    if statement.loop:
        return stated_range(formulas, statement.loop, is_sample)
    name, index = statement.head.value, index_of(formulas, statement)
    if not index:
        at = position_of(formulas, statement.subscript)
        return range(at, at + 1)
    span = _implied(formulas, statement, samples, {})
    if span is None:
        advice = f"Add it, as in: for {index} in 1..10"
        raise formulas.error(f"No list or observation fixes the range of {index}. {advice}", statement.subscript)
    declared = formulas.scope.indexed.get(name, {})
    return range(next((at for at in span if at not in declared), span.start), span.stop)


def _implied(
    formulas: FormulaReader, statement: ModelStatement, samples: Samples, tried: dict[int, str]
) -> range | None:
    """The range of the lists that the index runs over, or of the data, or of a later statement that uses the items."""
    if statement.loop:
        return stated_range(formulas, statement.loop)
    name = statement.head.value
    tried[statement.head.start] = name
    spans = {
        other: span
        for other in _run_over(statement)
        if other not in tried.values() and (span := _span(formulas, other))
    }
    chains = [other for other, span in spans.items() if span.start == 0 and _has_a_step_zero(other, samples)]
    if chains:  # as in a book, the state at time 0 comes before the first observation
        trimmed = {span[other in chains :] for other, span in spans.items()}
        if len(trimmed) == 1 and (
            len(chains) < len(spans) or {_of_data(formulas, statement, samples, tried)} == trimmed
        ):
            return trimmed.pop()
    if len(set(spans.values())) > 1:
        ranges = ", and ".join(f"{other} has items {span[0]} to {span[-1]}" for other, span in spans.items())
        raise formulas.error(f"The range is unclear: {ranges}. Give it with for.", statement.head)
    return next(iter(spans.values())) if spans else _of_data(formulas, statement, samples, tried)


def _has_a_step_zero(name: str, samples: Samples) -> bool:
    """Whether `name[0]` is declared on a line of its own."""
    subscripts = (each.subscript for each in samples.statements if each.head.value == name)
    return any(subscript and subscript.kind == "number" and subscript.word == "0" for subscript in subscripts)


def _of_data(
    formulas: FormulaReader, statement: ModelStatement, samples: Samples, tried: dict[int, str]
) -> range | None:
    """The range of a statement's own data, or else that of a later statement that uses its items."""
    name = statement.head.value
    if length := samples.length(name):
        first = min(formulas.scope.indexed.get(name) or [1])
        return range(first, first + length)
    for later in _users(statement, samples.statements):
        if later.head.start not in tried and (span := _implied(formulas, later, samples, tried)):
            return span
    return None


def _users(statement: ModelStatement, statements: Sequence[ModelStatement]) -> Iterator[ModelStatement]:
    later = (other for other in statements if other.subscript and other.head.start > statement.head.start)
    return (other for other in later if statement.head.value in _run_over(other))


def _run_over(statement: ModelStatement) -> list[str]:
    """The names that have the statement's own index, as `x` has in `y[i] ~ Poisson(x[i])`."""
    subscript = statement.subscript
    items = (part.parts for phrase in statement.phrases for part in phrase.walk() if part.kind == "item")
    return [
        whole.word
        for whole, _, position, _ in items
        if subscript and whole.kind == position.kind == subscript.kind == "name" and position.word == subscript.word
    ]


def _span(formulas: FormulaReader, name: str) -> range | None:
    if items := formulas.scope.indexed.get(name):
        return range(min(items), max(items) + 1)
    meaning = formulas.scope.look_up(name)
    return range(1, len(meaning) + 1) if isinstance(meaning, Tuple) else None
