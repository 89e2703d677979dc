"""What is left when the normal unknowns are integrated out: the posterior of the variance, and the evidence."""

import sympy
from sympy import Expr, S, pi

from symbayes.model.linear import CONSTANT
from symbayes.model.linear_questions import written
from symbayes.solver.gaussian.pages.board import extra_digits, product, transposed
from symbayes.solver.gaussian.pages.update import JointUpdate
from symbayes.steps.display import indexed
from symbayes.steps.nodes import add, law, mul, named, negative, node, power, ratio, substitute, subtract
from symbayes.steps.step import Relation

_TWO = S(2)


def _least(update: JointUpdate) -> Expr:
    """The least value of the sum of squares in the exponent, which the page gives once."""
    board, system, posterior = update.board, update.system, update.posterior
    name = posterior.number("least", system.least)
    board.notation[name] = update.least
    if board.has(name):
        return name
    if update.squares is None or (update.is_plain and not system.df):
        board.equation(name)
        return name
    whole, extra = system.joint.squares, extra_digits(system.joint.squares, system.least) + 1
    posterior.matrix("joint", [[CONSTANT]] * 2, [[whole]], lambda _: 0)
    rule = subtract(update.squares, product(transposed(update.mean), update.shift))
    board.by_rule(name, rule, subtract(board.figure(whole, extra), board.figure(whole - system.least, extra)))
    return name


def show_scale(update: JointUpdate, x: Expr) -> None:
    """The posterior of `x`, which sets the variances, and the t that is left when it too is integrated out."""
    board, system, posterior = update.board, update.system, update.posterior
    a, b, unit = (posterior.number(head, getattr(system, head)) for head in ("shape", "rate", "unit"))
    board.notation |= {a: board.symbol("a", "alpha", "c"), b: board.symbol("b", "lambda", "d")}
    board.notation[unit] = power(board.symbol("s", "r", "w"), _TWO)
    what = "residual sum of squares" if update.is_plain else "least weighted sum of squares"
    if update.unknowns:
        board.tell(f"Integrating {{}} out leaves {{}} with the {what}, {{}}.", update.beta, x, update.least)
    else:
        board.tell("The data bear on {} through their weighted sum of squares, {}.", x, update.least, joins=False)
    least, (shape, rate), flat = _least(update), system.laws.scale_prior(), len(system.flat)
    count = subtract(S(system.count), S(flat)) if flat else S(system.count)
    why = f"{system.count:,} observed" + f", less {flat} with a flat prior" * bool(flat)
    board.equation(a, add(*[written(shape)] * bool(shape), ratio(count, _TWO)), reason=why)
    board.equation(b, add(*[written(rate)] * bool(rate), ratio(least, _TWO)))
    subject, family, keyword = (
        (x, "Gamma", "rate") if system.laws.power == -1 else (update.unit, "InverseGamma", "scale")
    )
    found = law(family, [board.figure(system.shape), board.figure(system.rate)], ["", keyword])
    board.display(update.given(subject), found, relation=Relation.DISTRIBUTED)
    board.known["scale", posterior] = len(board.blocks) - 1
    if update.unknowns:
        t = update.distributed(
            update.beta, law("t", [update.nu, update.mean, mul(unit, update.spread)], ["df", "", ""])
        )
        board.tell("Averaging over {} turns the normal into Student's t: {}, where", x, t)
    else:
        board.tell("Averaging over {} turns each normal into Student's t, with", x)
    board.equation(board.letter(update.nu, mul(_TWO, a)), mul(_TWO, a))
    board.equation(unit, ratio(b, a))


def show_evidence(update: JointUpdate, name: Expr) -> None:
    board, system, posterior = update.board, update.system, update.posterior
    determinants, matrices = posterior.determinants(), (indexed(update.precision, S.Zero), update.precision)
    posterior.matrix("determinants", [], [determinants], lambda _: 0)
    heights = [substitute(height, {mul(_TWO, pi, S.One): mul(_TWO, pi)}) for height in posterior.heights()]
    heights = [board.number(board.read(mul(*heights)), rounded=True)] if len(heights) > 2 else heights
    board.tell(
        "Integrating out the unknowns gives the evidence. It has the constants of the data's densities, the precision "
        "matrices {} and {} before and after the data, and the least weighted sum of squares, {}.",
        *(*matrices, update.least),
        joins=False,
    )
    least = _least(update)
    tails = [node(sympy.exp, negative(ratio(each, _TWO))) for each in (least, board.figure(system.least, 1))]
    if system.df:
        a, b = map(written, system.laws.scale_prior())
        letters = [posterior.number(head, getattr(system, head)) for head in ("shape", "rate")]
        tails = [
            ratio(mul(node(sympy.gamma, shape), power(b, a)), mul(node(sympy.gamma, a), power(rate, shape)))
            for shape, rate in (letters, (board.figure(system.shape), board.figure(system.rate, 2)))
        ]
    pairs = [named("det", each) for each in matrices], list(map(board.figure, determinants))
    sides = (mul(*heights, power(ratio(*pair), S.Half), tail) for pair, tail in zip(pairs, tails, strict=True))
    board.by_rule(name, *sides)
