"""What a named family gives: a formula for its mean, mode or quantile, and a standardised z or t. Each is a lemma."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import partial

import sympy
from sympy import Expr, S, Symbol

from symbayes.model.model import Question
from symbayes.solver.short.board import Board, NamedLaw, Unfit, size
from symbayes.solver.short.citing import REAL, General, cite
from symbayes.solver.short.generalising import BELLS, Citation, bell_in_letters, cite_for
from symbayes.solver.short.substituting import rule_and_numbers, with_arithmetic
from symbayes.steps import nodes
from symbayes.steps.decimals import short_decimal
from symbayes.steps.display import indexed, infix
from symbayes.steps.nodes import Named, Phi, StudentCDF, add, compare, mul, node, power, ratio, subtract
from symbayes.steps.step import Relation, Rule, Step

_LONGEST_RULE = 60
TAIL_AREAS = (sympy.betainc_regularized, sympy.uppergamma, sympy.lowergamma)


def formula_for(board: Board, name: Named, known: dict[Symbol, NamedLaw]) -> Citation:
    """The formula for a quantity, in the parameters of the families that its variables come from."""
    arguments = name.arguments
    kind = {"median": "quantile", "sd": "variance"}.get(name.head, name.head)
    if kind == "quantile":
        arguments = arguments[0], board.stand_in(*board.decimals([board.read((*arguments, S.Half)[1])]))
    if name.given[: -len(board.sheet.questions.data) or None]:
        raise Unfit
    found = cite_for(board, Question(kind, arguments), known)
    if any(
        size(board.printed(result)) > _LONGEST_RULE or result.has(nodes.Root, sympy.Sum) for result in found.results
    ):
        raise Unfit
    if name.head != "sd":
        return found
    (variance,) = found.results
    is_square = variance.is_Pow and variance.args[1] == 2
    return found._replace(results=(variance.args[0] if is_square else power(variance, S.Half),))


def by_formula(
    board: Board, name: Named, known: dict[Symbol, NamedLaw], opening: Sequence[Step] = (), start: Named | None = None
) -> None:
    """The rule, its numbers, and its value; after any `opening`, a checked step that says what the quantity is.

    Where the laws are those of one part of a mixture, the line has a `start` of its own.
    """
    (rule,), reason = formula_for(board, name, known)
    if rule.has(*TAIL_AREAS) and len(nodes.symbols_in(name.arguments[0]) - board.facts.everywhere.ranges.keys()) == 1:
        raise Unfit  # it would only give the integral another name
    sides, name = with_arithmetic(board, rule_and_numbers(board, rule)), start or name
    if type(rule) is Named:
        sides = sides[: len(sides) > 1]
        if all(found.law.family in BELLS for found in known.values()):
            return board.show(board.line(name, *sides, board.decimal_of(rule), ends=False).steps)
    line = board.line(name, *sides, probability=name.head == "P")
    reason += ", by computer" * (rule.has(*TAIL_AREAS) and not line.value.free)
    with board.explaining_functions():
        board.show([*(step._replace(before=name) for step in opening), *line.steps], reason=reason, at=len(opening))
    return None


def _standard_cdf(found: nodes.Law, z: Expr) -> Expr:
    return node(Phi, z) if found.family == "Normal" else node(StudentCDF, found.arguments[0], z)


def _standardised(board: Board, known: NamedLaw) -> tuple[nodes.Law, Expr, Expr]:
    """A bell in letters, with its centre and spread, once it is proved that (x − centre)/spread is the standard one."""
    if known.law.family not in BELLS:
        raise Unfit
    (found, domains, _), x, at = bell_in_letters(board, known), board.free_symbol("x", "w"), board.stand_in(S.Zero)
    *_, centre, spread = found.arguments
    general = General({x: found}, Question("P", (compare(x, "<=", at),)), {**domains, at: REAL}, {})
    cite(board, general, _standard_cdf(found, ratio(subtract(at, centre), spread)))
    return found, centre, spread


def _ever_finer(board: Board, letter: Expr) -> Iterator[Expr]:
    """A letter's number as the page has it, and then with one more digit if it is rounded."""
    yield (number := board.decimal_of(letter))
    if board.is_rounded(number) and type(shown := board.printed(number)) is nodes.Rounded:
        extra = len(Decimal(shown.name).as_tuple().digits) + 1 - board.sheet.digits
        yield board.number(board.read(letter), rounded=True, extra_digits=max(extra, 1))


def _comes_out(board: Board, arithmetic: Expr, result: Expr) -> bool:
    """Whether a calculator, given the digits that are printed, gets a rounded result to its last digit."""
    shown, typed = board.printed(result), board.printed(arithmetic)
    if type(shown) is not nodes.Rounded:
        return True
    digits = {part: sympy.Rational(part.name) for part in nodes.walk(typed) if type(part) is nodes.Rounded}
    error = board.read(subtract(nodes.substitute(typed, digits), sympy.Rational(shown.name)))
    place = int(Decimal(shown.name).as_tuple().exponent)
    return bool(error.powers) or abs(float(error.coefficient)) <= 10.0**place / 2


def by_standardising(board: Board, name: Named, known: NamedLaw, x: Expr, event: Expr) -> None:
    """The probability that a normal or t variable lies on one side of a number, or between two."""
    ends: dict[bool, Expr] = {}
    for part in event.args if type(event) is nodes.AllOf else (event,):
        operator = nodes.OPERATORS.get(type(part), "=")
        if "=" in operator[0] or "!" in operator or x not in part.args:
            raise Unfit
        ends[("<" in operator) == (part.args[0] == x)] = board.graph.model.unfold(part.args[part.args[0] == x])
    found, centre, spread = _standardised(board, known)

    def between(areas: Sequence[Expr]) -> Expr:
        below = dict(zip(ends, areas, strict=True))
        return subtract(below.get(True, S.One), below[False]) if False in ends else below[True]

    def forms(middle: Expr, width: Expr) -> list[Expr]:
        return [ratio(subtract(end, middle), width) for end in ends.values()]

    worked = [board.number(board.read(z), rounded=bool(board.read(z).powers)) for z in forms(centre, spread)]
    tries = (forms(m, s) for m in _ever_finer(board, centre) for s in _ever_finer(board, spread))
    usual = forms(board.decimal_of(centre), board.decimal_of(spread))
    numbers = next((row for row in tries if all(map(partial(_comes_out, board), row, worked))), usual)
    scores = [*[forms(centre, spread)] * ("spread" in known.letters), numbers, worked]
    areas = [[_standard_cdf(found, z) for z in row] for row in scores]
    if len(ends) > 1 and not board.read(name).free:
        areas.append(board.decimals([board.read(area) for area in areas[0]]))
    with board.explaining_functions():
        board.equation(name, *map(between, areas), reason="by computer" * (found.family != "Normal"))


def _critical_value(board: Board, known: NamedLaw, quantile: Named, centre: Expr, spread: Expr) -> Named:
    """z or t at a level, from the quantile that the full working found."""
    level = quantile.arguments[1]
    level = short_decimal(level) or level if level.is_Rational else level
    is_normal = known.law.family == "Normal"
    printed = indexed(Symbol("z"), level) if is_normal else indexed(Symbol("t"), known.law.arguments[0], level)
    return board.letter(printed, ratio(subtract(quantile, centre), spread))


def _explain(board: Board, known: NamedLaw, z: Named) -> None:
    _, *df, level = board.printed(z).args
    standard = ("Student's t with ", *df, " degrees of freedom.") if df else ("the standard normal.",)
    board.say_once("Here ", z, " is the ", level, " quantile of ", *standard)


def bell_quantile(board: Board, name: Named, known: NamedLaw) -> None:
    _, centre, spread = _standardised(board, known)
    z = _critical_value(board, known, name, centre, spread)
    m, score, s = map(board.decimal_of, (centre, z, spread))
    board.equation(name, add(centre, mul(z, spread)), add(m, mul(score, s)))
    _explain(board, known, z)


def bell_interval(board: Board, name: Named, known: NamedLaw) -> None:
    """centre ± z·spread. Each end is a checked line of its own."""
    _, centre, spread = _standardised(board, known)
    line = board.sheet.results[name]
    low, high = line.steps[0].after.args
    z, opposite = (_critical_value(board, known, end, centre, spread) for end in (high, low))
    m, score, s, mirrored = map(board.decimal_of, (centre, z, spread, nodes.negative(opposite)))
    # The lower end has its own critical value, which must print as the upper one's.
    if board.printed(mirrored) != board.printed(score):
        raise Unfit
    forms = [(centre, mul(z, spread)), (m, mul(score, s))]
    board.line(low, subtract(m, mul(mirrored, s)), ends=False)
    board.line(high, *(add(*form) for form in forms), ends=False)
    steps = [Step(Rule.ALGEBRA, name, Relation.EQUAL, infix(middle, "±", margin)) for middle, margin in forms]
    board.show([*steps, *line.steps[1:]])
    _explain(board, known, z)
