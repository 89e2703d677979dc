"""A posterior that is a named family moved along, as when the data show that a count is at least 3."""

from symbayes.model.model import Question
from symbayes.solver.calculus.recognition import recognise
from symbayes.solver.short import declared
from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.solver.short.generalising import cite_for
from symbayes.solver.short.substituting import rule_and_numbers
from symbayes.steps.display import infix
from symbayes.steps.nodes import Named, add, law, substitute
from symbayes.values.region import Region, span
from symbayes.values.value import ZERO, Value, variable
from symbayes.writing.regions import describe


def by_shifting(board: Board, density: Named, kernel: Value, region: Region) -> None:
    """Recognises the kernel in the distance of its variable from the start of its range."""
    (x,), write = density.arguments, board.sheet.writer()
    lo, hi, is_whole, *_ = region.ranges[x]
    if lo.is_zero or lo.is_infinite or not hi.is_infinite:
        raise Unfit
    from_zero = board.facts.everywhere.binding(x, span(ZERO, hi, is_whole))
    moved = board.read(substitute(board.sheet.writer(region)(kernel), {x: add(x, write(lo))}), from_zero)
    if (match := recognise(moved, x, from_zero, write)) is None:
        raise Unfit
    found, excess = match.law, write(variable(x) - lo)
    if found.family == "Gamma" and found.arguments[0] == 1:
        found = law("Exponential", found.arguments[1:], found.keywords[1:])
    formula = substitute(declared.formula_of(board, found, x), {x: excess})
    board.show(board.line(density, formula, region=region, ends=False).steps, given=describe(region, [x]))
    given = board.sheet.questions.data
    board.say("That is, ", infix(infix(excess, "|", *given), "~", found), ".", joins=False)
    board.laws[board.sheet.questions.name("posterior", excess)] = NamedLaw(found, {"excess": x, "start": write(lo)})


def from_the_excess(board: Board, name: Named) -> None:
    """A mean, a variance or a probability of the variable, from the family of its excess."""
    for posterior, known in board.laws.items():
        if "excess" in known.letters and posterior.given == name.given:
            x, start = known.letters["excess"], known.letters["start"]
            if name.head == "P":
                return declared.by_masses(board, name, known.law, x, substitute(name.arguments[0], {x: add(x, start)}))
            if name.arguments == (x,):
                (rule,), reason = cite_for(board, Question(name.head, (x,)), {x: known})
                sides = (add(start, side) if name.head == "mean" else side for side in rule_and_numbers(board, rule))
                return board.equation(name, *sides, reason=reason)
    raise Unfit
