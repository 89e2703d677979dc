"""A few jointly normal variables, some with values: their mean and covariance, and the rule for the rest."""

from collections.abc import Sequence

from sympy import Expr, S

from symbayes.model.linear_questions import written
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.pages.board import MatrixBoard, as_a_matrix, inverse
from symbayes.solver.gaussian.system import System
from symbayes.steps.display import indexed, infix
from symbayes.steps.nodes import Listing, add, compare, law, mul, node, power, ratio, subtract, vector

_MOST_VARIABLES = 6


def free_variables(system: System) -> list[Expr]:
    """The variables with no value, if all that is known is the values of the others; else none."""
    laws, drawn = system.laws, any(seen.event is None for seen in system.model.observations)
    is_plain = system.values and not (drawn or laws.flat or laws.scale) and system.values.keys() <= laws.noises.keys()
    if not is_plain or len(laws.noises) > _MOST_VARIABLES or not system.is_linear_without_data():
        return []
    return [x for x in laws.noises if x not in system.values]


def _moments(board: MatrixBoard, posterior: GaussianPosterior, xs: Sequence[Expr]) -> tuple[Expr, Expr]:
    system, forms = posterior.system, list(map(posterior.form, xs))
    mean = posterior.matrix("centre", [xs], ([system.centre(f)] for f in forms), board.digits_for)
    spread = posterior.matrix(
        "spread", [xs, xs], ([system.spread(f, g) for g in forms] for f in forms), board.digits_for
    )
    return as_a_matrix(mean), as_a_matrix(spread)


def show_conditioning(board: MatrixBoard, posterior: GaussianPosterior, free: Sequence[Expr]) -> None:
    prior, given = posterior.prior(None), list(posterior.system.values)
    m, spread, xs = board.symbol("mu", "m"), board.symbol("Sigma", "V"), list(posterior.system.laws.noises)
    if not board.has("joint"):
        board.say("Before any value is known, ", vector(xs), " is normal with this mean and covariance.", joins=False)
        for left, matrix in zip((m, spread), _moments(board, prior, xs), strict=True):
            board.display(left, matrix)
        board.known["joint"] = len(board.blocks) - 1
    if len(given) == len(free) == 1:
        board.say(
            "Given one, the other is normal, with its mean on the regression line and a smaller variance.", joins=False
        )
        _for_a_pair(board, posterior, *free, *given)
        return
    a, b, value = board.symbol("A", "U"), board.symbol("B", "W"), board.symbol("b", "w", "c")
    seen = compare(
        value, "=", vector(map(posterior.system.values.get, given)) if given[1:] else posterior.system.values[given[0]]
    )
    sides = (compare(letter, "=", vector(own) if own[1:] else own[0]) for letter, own in ((a, free), (b, given)))
    text = "Write {} and {}, and take the blocks of {} and {} for each. The value of {} is {}."
    board.tell(text, *sides, m, spread, b, seen, joins=False)
    slope, (mean, covariance) = (
        (indexed(spread, a, b), inverse(indexed(spread, b, b))),
        _moments(board, posterior, free),
    )
    centre, rest = (indexed(letter, infix(a, "|", b)) for letter in (m, spread))
    board.display(centre, add(indexed(m, a), mul(*slope, subtract(value, indexed(m, b)))), mean)
    board.display(rest, subtract(indexed(spread, a, a), mul(*slope, indexed(spread, b, a))), covariance)
    known = node(Listing, *posterior.name("posterior").given)
    board.say("So ", infix(infix(a, "|", known), "~", law("N", [centre, rest])), ".", joins=False)
    board.known.update({("tabled", posterior, x): len(board.blocks) - 1 for x in free})


def _for_a_pair(board: MatrixBoard, posterior: GaussianPosterior, x: Expr, y: Expr) -> None:
    prior, figure = posterior.prior(None), board.figure
    (f, g), system = map(prior.form, (x, y)), prior.system
    both, other = figure(system.spread(f, g)), figure(system.spread(g, g))
    gap = subtract(written(posterior.system.laws.number(y)), figure(system.centre(g)))
    mean, variance = (posterior.line(kind, x).start for kind in ("mean", "variance"))
    board.equation(mean, add(figure(system.centre(f)), mul(ratio(both, other), gap)))
    board.equation(variance, subtract(figure(system.spread(f, f)), ratio(power(both, S(2)), other)))
