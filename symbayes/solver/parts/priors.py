"""The lines that work a prior out: its usual parameters from its moments, or Jeffreys' formula from the information."""

from sympy import Expr, S, Symbol, log

from symbayes.algebra.signs import direction
from symbayes.model.compound import Breakdown
from symbayes.model.curvature import Jeffreys, density_of
from symbayes.model.events import Mentions
from symbayes.model.families import FAMILIES, a, b
from symbayes.model.moments import MODES, SIZE, ByMoments, solution_for
from symbayes.solver.pages.problem import joined
from symbayes.solver.pages.titles import family_in_words
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board
from symbayes.solver.short.samples import kernel_in
from symbayes.steps.display import infix
from symbayes.steps.nodes import Named, Slope, add, all_of, compare, law, named, negative, node, power, substitute
from symbayes.steps.step import Quantity, Role, Rule
from symbayes.values.derivatives import derivative
from symbayes.values.value import Value, atom, lift

_LETTERS = {
    "a": ("a", "alpha"),
    "b": ("b", "beta"),
    "shape": ("a", "alpha"),
    "rate": ("b", "beta"),
    "scale": ("b", "beta"),
    "mean": ("m", "mu"),
    "mode": ("M", "omega"),
    "sd": ("s", "sigma"),
    "variance": ("v", "V"),
}
_WORDS = {"sd": "standard deviation"}
_MOST_SHOWN = 2


def confirm_moments(board: Board, breakdown: Breakdown, prior: ByMoments) -> None:
    """Has the checker confirm that the parameters give the moments, whether or not a page can show how."""
    typed = breakdown.model.unfold(prior.typed)
    values = dict(zip(map(Symbol, typed.keywords), typed.arguments, strict=True))
    for x, formula in (solution_for(typed) or {}).items():
        values[x] = substitute(formula, values)
    for key, value in zip(typed.keywords, typed.arguments, strict=True):
        moment, line = power(value, S(2)) if key == "sd" else value, board.sheet.line(board.sheet.new_constant())
        line.define(Quantity(Role.CONSTANT), substitute(_moment(typed.family, key), values), f"the prior's {key}")
        board.sheet.hide(line.then(Rule.ALGEBRA, moment).close(board.read(moment)))


def _moment(name: str, key: str) -> Expr:
    """A family's mean or mode, or else its variance, in its parameters."""
    return MODES[name] if key == "mode" else FAMILIES[name].mean if key == "mean" else FAMILIES[name].variance


def solve_for_parameters(board: Board, breakdown: Breakdown, prior: ByMoments) -> None:
    """States what the moments are in the usual parameters, and solves. Both are checked."""
    typed, family = breakdown.model.unfold(prior.typed), FAMILIES[prior.typed.family]
    letters = {
        Symbol(key): board.letter(board.free_symbol(*_LETTERS[key]), value)
        for key, value in zip(typed.keywords, typed.arguments, strict=True)
    }
    numbers, lines = dict(zip(letters, typed.arguments, strict=True)), []
    printed = {x: board.free_symbol(*_LETTERS[x.name]) for x in family.parameters}
    for x, formula in (solution_for(typed) or {}).items():
        rule, worked = substitute(formula, letters), substitute(formula, numbers)
        letters[x] = board.letter(add(printed[a], printed[b]) if x == SIZE else printed[x], board.read(worked))
        numbers[x] = board.number(board.read(worked))
        lines.append((letters[x], rule, worked))
    keywords = [x.name if x.name in family.keywords else "" for x in family.parameters]
    general, found = (law(family.name, [own[x] for x in family.parameters], keywords) for own in (letters, numbers))
    stated = []
    for key, value in zip(typed.keywords, typed.arguments, strict=True):
        moment = power(letters[Symbol(key)], S(2)) if key == "sd" else letters[Symbol(key)]
        formula = substitute(_moment(family.name, key), letters)
        board.line(moment, formula, ends=False)
        stated.append(
            ((f"{'variance' if key == 'sd' else key} ", compare(moment, "=", formula)), (letters[Symbol(key)], value))
        )
    given = listing([compare(letter, "=", value) for _, (letter, value) in stated])
    board.say(
        general, " has ", *joined([words for words, _ in stated]), ". Solve these, with ", *given, ".", joins=False
    )
    for start, *sides in lines:
        board.equation(start, *sides)
    is_whole = dict(breakdown.model.stated).get(prior.owner) == prior.typed
    board.say(*(("So ", infix(prior.owner, "~", found)) if is_whole else ("So ", prior.typed, " is ", found)), ".")


def derive_jeffreys(board: Board, breakdown: Breakdown, prior: Jeffreys) -> None:
    x, names = prior.owner.symbol, breakdown.priors[prior]
    formula, lo, hi = prior.owner.law.arguments
    information, is_alone = (
        board.free_symbol("I", "J").name,
        Mentions(breakdown.model).parents(prior.observed[0]) == {x},
    )
    board.begin_section()
    board.say_once(
        "Jeffreys' prior is in proportion to the square root of the Fisher information, ",
        named(information, x),
        ": minus the mean of the second derivative of one draw's log-likelihood, ",
        slope(board, 0, x),
        "." if is_alone else ". Any other unknown is held fixed.",
    )
    for name, observed in list(zip(names, prior.observed, strict=True))[:_MOST_SHOWN]:
        board.notation[name] = named(information, x)
        _information(board, breakdown, name, breakdown.model.unfold(observed.law))
    if names[_MOST_SHOWN:]:
        board.say("The other draws give the same, but for a constant factor.")
    board.line(board.letter(S.One, board.read(formula)), formula, ends=False)
    bounds = [compare(p, "<", q) for p, q in ((lo, x), (x, hi)) if not (p.is_infinite or q.is_infinite)]
    stated = infix(infix(named("f", x), "∝", power(named(information, x), S.Half)), "∝", formula)
    board.say("So ", stated, *(" for ", all_of(*bounds)) * bool(bounds), ".")


def _information(board: Board, breakdown: Breakdown, name: Named, found: Expr) -> None:
    (x, y), moments = name.arguments, breakdown.formulas[name].args
    density = board.read(density_of(found, y))
    show_curvature(board, density, x)
    for moment in moments:
        board.equation(moment, reason=f"for the {family_in_words(found.family)} family")
    mean = named("mean", slope(board, 2, x), given=[x])
    board.equation(name, board.letter(negative(mean), board.read(name)))


def show_curvature(board: Board, density: Value, x: Symbol) -> Value:
    """The logarithm of a density, less its constant, and then its two derivatives. Gives the second."""
    write, kernel = board.sheet.writer(), kernel_in(density, x)
    logarithms = [board.read(node(log, write(_size(board, atom(base))))) * lift(e) for base, e in kernel.powers.items()]
    start = board.letter(slope(board, 0, x), form := write.sum(logarithms))
    board.show(board.line(start, form, ends=False).steps, reason="less a constant")
    parts = logarithms
    for printed in (slope(board, 1, x), slope(board, 2, x)):
        parts = [found for part in parts if not (found := derivative(part, x)).is_zero]
        start = board.letter(printed, node(Slope, start, x))
        board.show(board.line(start, write.sum(parts), ends=False).steps)
    return board.read(start)


def slope(board: Board, order: int, at: Expr) -> Expr:
    """How a page prints the logarithm of a density, or a derivative of that."""
    return named(board.free_symbol("l", "L", "u").name + ("", "′", "″")[order], at)


def _size(board: Board, value: Value) -> Value:
    return value * direction(value, board.facts.everywhere)
