"""How a page shows the answers that are found and not computed: a root, a best option, a normal at the mode."""

from collections.abc import Callable, Mapping
from typing import cast

from sympy import Expr, S, Symbol

from symbayes.model.compound import Breakdown
from symbayes.model.compound_values import finite_value
from symbayes.model.events import conjuncts
from symbayes.model.terms import terms_in
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.parts.priors import show_curvature, slope
from symbayes.solver.short.board import Board, size
from symbayes.solver.short.endings import as_last_given
from symbayes.solver.short.statement import book_law
from symbayes.steps.display import over
from symbayes.steps.nodes import (
    Law,
    Listing,
    Named,
    Word,
    add,
    all_of,
    compare,
    mul,
    named,
    negative,
    ratio,
    substitute,
    subtract,
)
from symbayes.steps.outline import Cell, Text
from symbayes.steps.step import StatedAnswer
from symbayes.values import binding

Answers = Mapping[Named, StatedAnswer]
_LONGEST, _MOST_TERMS = 60, 8
_OPTION = Word("option")


def tabulate(board: Board, breakdown: Breakdown, name: Named) -> None:
    """A formula in a variable that is taken a value at a time."""
    x = breakdown.tables[name]
    _table(board, x, name, [(event.args[1], formula) for formula, event in breakdown.formulas[name].args])


def _table(board: Board, x: Symbol, heading: Expr, entries: list[tuple[Expr, Expr]]) -> None:
    board.table([(x,), (heading,)], [[board.label(x, board.read(at)), _cell(board, f)] for at, f in entries])


def _cell(board: Board, formula: Expr) -> Cell:
    number = board.number(board.read(formula))
    board.line(board.letter(S.One, board.read(formula)), formula, number, ends=False)
    return board.cell(number)


def _compare_options(board: Board, breakdown: Breakdown, _: Answers, name: Named) -> None:
    x, gain = name.arguments
    board.say("Compare the options by their mean gains.", joins=False)
    _table(board, x, named("mean", gain, given=(x, *name.given)), [e.args for e in breakdown.formulas[name].args])


def _weigh_options(board: Board, breakdown: Breakdown, _: Answers, name: Named) -> None:
    """For each thing that may be seen: its probability, each option's mean gain, and the greatest of those."""
    (x, gain), (informed, now) = name.arguments, _two_sides(breakdown.formulas[name])
    weighed = breakdown.formulas[informed]
    board.say("Seeing ", x, " first lets us choose the best option for each of its values.", joins=False)
    board.notation[informed] = named("mean", over("max", named("mean", gain, given=(x, _OPTION)), _OPTION))
    sides = [weighed]
    if type(weighed) is not Named:
        rows = [term.args for term in (weighed.args if weighed.is_Add else [weighed])]
        values = [conjuncts(best.args[0].given[0])[0].args[1] for _, best in rows]
        options = [
            all_of(*(e for e in conjuncts(term.given[0]) if e.args[:1] in _each(breakdown))) for term in now.args
        ]
        header = [(x,), ("probability",), *((named("mean", gain, given=(x, option)),) for option in options), ("best",)]
        cells = [
            [board.label(x, board.read(at)), *(_cell(board, f) for f in (p, *best.args, best))]
            for at, (p, best) in zip(values, rows, strict=True)
        ]
        board.table(header, cells)
        sides = [add(*(mul(*(board.number(board.read(f)) for f in row)) for row in rows))] * (len(rows) <= _MOST_TERMS)
    board.equation(informed, *sides)
    without = board.letter(over("max", named("mean", gain, given=(_OPTION,)), _OPTION), now)
    board.equation(without, substitute(now, {term: board.number(board.read(term)) for term in now.args}))
    numbers = (board.number(board.read(part)) for part in (informed, without))
    board.equation(name, subtract(*numbers), reason="with the information, less without")


def _two_sides(difference: Expr) -> tuple[Named, Expr]:
    return difference.args[0], difference.args[1].args[1]


def _each(breakdown: Breakdown) -> list[tuple[Symbol]]:
    return [(x,) for x in breakdown.model.decisions]


def _solve(board: Board, breakdown: Breakdown, answers: Answers, name: Named) -> None:
    """The equation with its answers put in, then with its fractions cleared, and then its roots."""
    (equation, x), formula, write = name.arguments, breakdown.formulas[name], board.sheet.writer()
    numbers = {term: board.number(board.read(term)) for term in terms_in(equation)}
    stated = compare(substitute(equation.args[0], numbers), "=", substitute(equation.args[1], numbers))
    board.say("Now solve ", equation, ", which is ", stated, ".", joins=False)
    difference = binding.unabbreviated(finite_value(formula, board.facts.reader()))
    start = board.letter(substitute(formula, numbers), formula)
    if size(tidy := write(difference)) <= _LONGEST and tidy != board.printed(start):
        board.show(board.line(start, tidy, ends=False).steps)
    board.say("In the assumed range, the two sides are equal only at")
    steps = board.sheet.results[name].steps
    is_plain = answers[name].exact is not None and size(steps[0].after) <= _LONGEST
    board.show(steps if is_plain else steps[1:] or steps, left=x)


def _approximate(board: Board, breakdown: Breakdown, answers: Answers, name: Named) -> None:
    (x,) = name.arguments
    centre, variance = (board.read(part) for part in board.facts.find(name).written.args)
    density = board.sheet.densities[name]
    board.say(
        "Near its mode the log density, ",
        slope(board, 0, x),
        ", is close to a parabola, as a normal's is exactly. Its curvature there gives that normal's variance.",
        joins=False,
    )
    curvature = show_curvature(board, density, x)
    at = board.number(centre)
    second = board.letter(slope(board, 2, at), binding.substitute(curvature, {x: centre}))
    board.rounds_with(second, at)
    board.equation(second)
    board.equation(board.letter(Word("variance"), variance), negative(ratio(S.One, second)))


def _roots(board: Board, breakdown: Breakdown, answer: StatedAnswer) -> Text:
    equation, x = answer.name.arguments
    decimals = answer.decimal.args if type(answer.decimal) is Listing else ()
    value = as_last_given(board, answer) or (
        ("about ", *listing(decimals, "or")) if decimals else _either(answer.exact)
    )
    return ("So ", equation, " when ", x, " is ", *value, ".")


def _either(exact: Expr) -> Text:
    return listing(exact.args, "or") if type(exact) is Listing else (exact,)


def _best(board: Board, breakdown: Breakdown, answer: StatedAnswer) -> Text:
    x, question = answer.name.arguments[0], breakdown.questions[answer.name]
    options = answer.exact.args if type(answer.exact) is Listing else (answer.exact,)
    known: Text = () if question.condition is None else (", given ", question.condition, ",")
    chosen = listing([compare(x, "=", option) for option in options], "or, equally,")
    return ("The best choice", *known, " is ", *chosen, ".")


def _normal(board: Board, breakdown: Breakdown, answer: StatedAnswer) -> Text:
    """In words, since ≈ is kept for digits that are guaranteed."""
    (x,), found = answer.name.arguments, cast(Law, answer.family)
    rounded = ", with both numbers rounded" * (answer.exact is None)
    caveat = ". It is only an approximation: nothing here bounds its error."
    return ("The normal approximation for ", x, " is ", book_law(found), rounded, caveat)


WORKINGS: Mapping[str, Callable[[Board, Breakdown, Answers, Named], None]] = {
    "best": _compare_options,
    "value_of_information": _weigh_options,
    "solve": _solve,
    "normal_approximation": _approximate,
}
RESULTS: Mapping[str, Callable[[Board, Breakdown, StatedAnswer], Text]] = {
    "best": _best,
    "solve": _roots,
    "normal_approximation": _normal,
}
