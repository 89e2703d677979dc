"""What the routes that go case by case share: grouping, tables, long sums and checked cells."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from math import lcm

import sympy
from sympy import Expr, S

from symbayes.algebra.zeros import in_order
from symbayes.model.families import FAMILIES
from symbayes.solver.inference.expectation import Query, expectation
from symbayes.solver.inference.partitions import listed
from symbayes.solver.inference.pieces import Piece, random_symbols, weight_on
from symbayes.solver.pages import moments
from symbayes.solver.short.board import GIVING_UP, Board, Unfit
from symbayes.solver.short.declared import formula_of, support_of
from symbayes.steps import nodes
from symbayes.steps.display import Dots
from symbayes.steps.nodes import add, all_of, mul, named, node, ratio, substitute, subtract, symbols_in
from symbayes.steps.outline import Cell, Text
from symbayes.values.region import Region
from symbayes.values.value import Value

_MOST_OUTCOMES = 8_000
_MOST_ROWS = 24
_WRITTEN_TERMS, _COUNTED = 6, 4
_PLAIN, _FEW, _COMMON = 100, 4, 2_000
_ACROSS, _MOST_MASSES = 5, 3


def terms_over(board: Board, pieces: Sequence[Piece], formula: Expr, event: Expr) -> list[Value]:
    return expectation(pieces, Query(formula, event, board.facts.everywhere), board.facts)[0]


def confirm_cell(board: Board, given: tuple[Expr, ...], number: Expr, case: Expr, event: Expr = S.true) -> None:
    """Has the checker confirm a table's cell: the probability of a case, or of an event given that case."""
    names = [named("P", whole, given=given) for whole in dict.fromkeys((all_of(event, case), case))]
    for name in names:
        moments.shown(board.sheet, name)
    board.line(names[0] if event is S.true else ratio(names[0], names[-1]), number, ends=False)


def shortened(board: Board, whole: Expr) -> Expr:
    """A long sum by its first terms and its last, where a table on the page has the rest."""
    if type(whole) is not sympy.Add or len(whole.args) <= _WRITTEN_TERMS:
        return whole
    name = board.letter(add(*whole.args[:2], node(Dots), whole.args[-1]), whole)
    board.rounds_with(name, whole)
    return name


def summed(board: Board, terms: Sequence[Expr]) -> Expr:
    """A sum in which a term that keeps recurring is counted, and a long rest is cut short."""
    if len(terms) <= _WRITTEN_TERMS and all(term.is_Integer for term in terms):
        return add(*terms)
    parts = list[Expr]()
    for term, count in Counter(terms).items():
        parts += [term] * count if count < _COUNTED else [mul(S(count), term)]
    return shortened(board, add(*(parts if len(parts) < len(terms) else terms)))


def plain_number(board: Board, value: Value) -> Expr:
    """A number as a fraction or a decimal, never as e⁻¹/2. Symbols stay as they are."""
    exact = board.exactly(value)
    return exact if exact is not None and (value.free or exact.is_Rational) else board.number(value, rounded=True)


def show_worked(board: Board, name: Expr, *sides: Expr) -> None:
    """`name = side = … = value`, where a value such as 5e⁻²/√(2π) goes straight to its decimal."""
    number = plain_number(board, board.read(name))
    is_rounded = board.is_rounded(number)
    board.show(board.line(name, *sides, *[number] * is_rounded, ends=not is_rounded).steps)


def column(board: Board, values: Sequence[Value]) -> list[Expr]:
    """Numbers of one kind, to be compared: all fractions, or all decimals."""
    if any(value.free for value in values):
        return [board.number(value) for value in values]
    forms = [board.exactly(value) for value in values]
    exact = [form for form in forms if form is not None and form.is_Rational]
    kinds = {board.numerals.prints_as_decimal(form) for form in exact if not form.is_Integer}
    # Many fractions with no small common denominator cannot be compared by eye.
    is_motley = False in kinds and len(exact) > _FEW and lcm(*(form.q for form in exact)) > _COMMON
    if len(exact) == len(forms) and len(kinds) < 2 and (not is_motley or board.numerals.numbers == "fractions"):
        return _over_one_denominator(exact) if False in kinds else exact
    if len(exact) == len(forms) and all(max(abs(form.p), form.q) <= _PLAIN for form in exact):
        return [form if form.is_Integer else ratio(S(form.p), S(form.q)) for form in exact]
    return [
        form if form is not None and form.is_Integer else board.number(value, rounded=True)
        for form, value in zip(forms, values, strict=True)
    ]


def _over_one_denominator(fractions: list[Expr]) -> list[Expr]:
    """Many shares of a whole stay as counts, 60/265 beside 63/265, if one of them already has that denominator."""
    common = lcm(*(form.q for form in fractions))
    if len(fractions) <= _FEW or sum(fractions) != 1 or all(form.q != common for form in fractions):
        return fractions
    return [form if form.q in (1, common) else ratio(form * common, S(common)) for form in fractions]


def mass_formula(board: Board, event: Expr, region: Region) -> Expr | None:
    """The probability that a count has one of a few values, or none of them, by its family's formula.

    `region` must pin the count's parents.
    """
    owner = board.graph.structure.owner.get(event.args[0]) if type(event) in nodes.OPERATORS else None
    family = FAMILIES.get(owner.law.family) if owner else None
    if not (owner and family and family.discrete and event.args[1].is_Integer) or owner.symbol in region.points:
        return None
    parents, at = board.graph.structure.parents[owner.symbol], int(event.args[1])
    if family.name in ("Bernoulli", "DiscreteUniform") or any(x.symbol not in region.points for x in parents):
        return None
    values = {x: board.sheet.writer()(point) for x, point in region.points.items()}
    found, operator = substitute(board.graph.model.unfold(owner.law), values), nodes.OPERATORS[type(event)]
    with suppress(*GIVING_UP, KeyError):  # the count may have only one value
        least = support_of(board, found, owner.symbol).ranges[owner.symbol].lo
        counts = [at] if operator in ("=", "!=") else range(int(least.coefficient), at + (operator in ("<=", ">")))
        if 0 < len(counts) <= _MOST_MASSES:
            masses = add(*(formula_of(board, found, owner.symbol, S(count)) for count in counts))
            return masses if operator in ("=", "<", "<=") else subtract(S.One, masses)
    return None


def yes_first(board: Board, variables: Sequence[Expr], values: Sequence[Value]) -> list[bool]:
    """A key that sorts each event before its opposite."""
    is_of_events = all(x in board.events for x in variables)
    return [value.is_zero for value in values] if is_of_events else []


def by_pivots(board: Board, pieces: Sequence[Piece], pivots: Sequence[Expr]) -> dict[tuple[Value, ...], list[Piece]]:
    """The pieces for each value of some formulas, from low to high. They must take only a few."""
    formulas = [board.graph.model.unfold(pivot) for pivot in pivots]
    symbols, found, count = symbols_in(add(*formulas)), dict[tuple[Value, ...], list[Piece]](), 0
    for piece in pieces:
        for region in listed(piece.region, _MOST_OUTCOMES, [x for x in random_symbols(piece.region) if x in symbols]):
            read, count = board.facts.reader(region), count + 1
            key = tuple(map(read, formulas))
            if (
                count > _MOST_OUTCOMES
                or len(found) > _MOST_ROWS
                or any(v.free - board.facts.everywhere.ranges.keys() for v in key)
            ):
                raise Unfit
            found.setdefault(key, []).append(Piece(region, weight_on(piece.weight, read), piece.simplices))
    if len(pivots) == 1 and not any(base.kind is nodes.Label for (value,) in found for base in value.powers):
        return {(value,): found[value,] for value in in_order([value for (value,) in found], board.facts.everywhere)}
    return found


def show_rows(board: Board, header: list[Text], rows: list[list[Cell]]) -> None:
    """Many short rows are set across the page."""
    if len(rows) >= _ACROSS and len(header) <= 3 and not board.graph.model.assumptions:
        first, *rest = zip(header, *rows, strict=True)
        board.table(first, rest)
    else:
        board.table(header, rows)
