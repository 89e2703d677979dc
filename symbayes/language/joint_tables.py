"""Reads `(a, b) ~ Table((0, 0): 0.4, …)` as the law of `a`, and then that of `b` given `a`."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from sympy import Expr, S, Symbol, Tuple

from symbayes import limits
from symbayes.errors import LimitExceeded
from symbayes.language.ambiguities import refuse_mixed_shares
from symbayes.language.choices import choice, chosen_law
from symbayes.language.formulas import FormulaReader
from symbayes.language.grammar import Phrase
from symbayes.language.reader import EVENT, LIST, NUMBER
from symbayes.language.source import formula_text
from symbayes.language.tokens import Token
from symbayes.steps.nodes import Label, Law, Weighted, add, all_of, compare, law, node, number, ratio, vector

Row = tuple[Expr, ...]
_USAGE = "Write, for example: (a, b) ~ Table((0, 0): 0.4, (0, 1): 0.1, (1, 0): 0.2, (1, 1): 0.3)"


def read_joint_table(formulas: FormulaReader, names: Sequence[Token], phrase: Phrase) -> tuple[Tuple, Law]:
    """Declares the variables. Returns them, and the table as it was typed; for an `if`, with a choice in each row."""
    events, tables = zip(*_alternatives(formulas, len(names), phrase, []), strict=True)
    rows, symbols = list(dict.fromkeys(row for table in tables for row in table)), list[Symbol]()
    if len({tuple(isinstance(value, Label) for value in row) for row in rows}) > 1:
        raise formulas.error("Each variable's values are only numbers, or only labels.", phrase)
    possible = [{row: weight for row, weight in table.items() if weight is not S.Zero} for table in tables]
    if not all(possible):
        raise formulas.error("Every weight is 0. Give some row a positive one.", phrase)
    for name in names:
        formulas.check_new(name)
        values = list(dict.fromkeys(row[len(symbols)] for row in rows))
        laws = [_conditional(formulas, table, symbols, values) for table in possible]
        found = chosen_law(laws, events, formulas.scope) if laws[1:] else laws[0]
        symbols.append(formulas.scope.new_variable(name.value, found, formulas.place(phrase)).symbol)
    totals = [_total(list(table.values())) if tables[1:] else S.One for table in tables]
    shares = ([_share(t.get(row, S.Zero), total) for t, total in zip(tables, totals, strict=True)] for row in rows)
    entries = (node(Weighted, vector(row), choice(each, events)) for row, each in zip(rows, shares, strict=True))
    return vector(symbols), law("Table", list(entries))


def _alternatives(
    formulas: FormulaReader, width: int, phrase: Phrase, given: Sequence[Expr]
) -> Iterator[tuple[Expr, dict[Row, Expr]]]:
    """Each table that an `if` may choose, after the event that chooses it if no earlier one does."""
    while (phrase := phrase.ungrouped()).kind == "cases":
        yield from _alternatives(formulas, width, phrase.parts[3], [*given, formulas.read(phrase.parts[1], EVENT)])
        phrase = phrase.parts[5]
    yield all_of(*given) if given else S.true, _weights(formulas, width, phrase)


def _weights(formulas: FormulaReader, width: int, phrase: Phrase) -> dict[Row, Expr]:
    if phrase.kind != "call" or phrase.word.casefold() != "table" or phrase.condition or not phrase.entries:
        raise formulas.error(f"Several variables are declared together only by a Table. {_USAGE}", phrase)
    if len(phrase.entries) > limits.CASES:
        raise LimitExceeded(f"This is past the limit of {limits.CASES:,} cases.", formulas.place(phrase))
    formulas.check_commas(phrase, surplus=any(entry.kind != "entry" for entry in phrase.entries))
    refuse_mixed_shares(formulas, [entry.parts[2] for entry in phrase.entries if entry.kind == "entry"])
    weights: dict[Row, Expr] = {}
    for entry in phrase.entries:
        if entry.kind != "entry" or entry.parts[0].kind != "list" or len(entry.parts[0].entries) != width:
            raise formulas.error(f"Each entry has {width} values in brackets, a colon and a weight. {_USAGE}", entry)
        key, _, share = entry.parts
        row = tuple(_constant(formulas, part) for part in key.entries)
        if row in weights:
            raise formulas.error(f"The table has two entries for ({formula_text(vector(row))[1:-1]}). Keep one.", key)
        if any(
            isinstance(a, Label) != isinstance(b, Label) for a, b in zip(row, next(iter(weights), row), strict=True)
        ):
            raise formulas.error("Each variable's values are only numbers, or only labels.", key)
        weight = formulas.read(share, NUMBER)
        if (exact := formulas.exact(weight)) is not None and exact < 0:
            raise formulas.error("A weight cannot be negative.", share)
        weights[row] = weight if exact is None else number(exact)
    if len(weights) == 1 and weight is not S.One:
        raise formulas.error("This Table has one entry. Add one for each other case, or give it the weight 1.", phrase)
    return weights


def _constant(formulas: FormulaReader, phrase: Phrase) -> Expr:
    value = formulas.read(phrase)
    if isinstance(value, Label):
        return value
    if formulas.sort(value) == LIST or (exact := formulas.exact(value)) is None:
        raise formulas.error("The values in a joint table are plain numbers, or labels in double quotes.", phrase)
    return number(exact)


def _conditional(
    formulas: FormulaReader, weights: Mapping[Row, Expr], earlier: Sequence[Symbol], values: Sequence[Expr]
) -> Law:
    """The law of the next variable, for each case of the `earlier` ones that is possible."""
    cases: dict[Row, dict[Expr, list[Expr]]] = defaultdict(lambda: defaultdict(list))
    for row, weight in weights.items():
        cases[row[: len(earlier)]][row[len(earlier)]].append(weight)
    formulas.scope.count_items(0, len(values) * len(cases) * (3 * len(earlier) + 2))
    events = [all_of(*(compare(x, "=", value) for x, value in zip(earlier, case, strict=True))) for case in cases]
    totals = [_total([weight for terms in case.values() for weight in terms]) for case in cases.values()]

    def chance(value: Expr) -> Expr:
        parts = (_total(case.get(value, [])) for case in cases.values())
        return choice([_share(part, total) for part, total in zip(parts, totals, strict=True)], events)

    if set(values) == {S.Zero, S.One}:
        return law("Bernoulli", [chance(S.One)])
    return law("Table", [node(Weighted, value, chance(value)) for value in values])


def _total(terms: Sequence[Expr]) -> Expr:
    return sum(terms, S.Zero) if all(term.is_Rational for term in terms) else add(*terms)


def _share(part: Expr, total: Expr) -> Expr:
    if total is S.One or part is S.Zero:
        return part
    return part / total if total.is_Rational else ratio(part, total)
