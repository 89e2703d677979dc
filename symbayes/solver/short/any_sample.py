"""What a page says of any sample: the product over its draws, its sufficient statistics, and a weighted average."""

from collections.abc import Iterator, Sequence

from sympy import Expr, Symbol, exp

from symbayes.algebra.signs import sign
from symbayes.model.model import SymbolicList, Variable
from symbayes.solver.calculus.simplify import simplest
from symbayes.solver.inference.likelihood import is_any_sample
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.pages import moments
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, Unfit, size
from symbayes.solver.short.normals import centre_and_variance, normal_constant, normal_exponent
from symbayes.solver.short.samples import GroupUpdate, Sample, formula_at, kernel_in
from symbayes.steps.display import Bar, extreme_of, over
from symbayes.steps.nodes import Named, add, compare, mul, named, node, substitute
from symbayes.steps.step import Role
from symbayes.values.derivatives import log_derivative
from symbayes.values.polynomials import coefficients
from symbayes.values.region import NEGATIVE, Region, Undecided
from symbayes.values.value import ONE, Value, atom, variable
from symbayes.writing.writer import write

_LONGEST_WEIGHT = 24


def state_the_product(board: Board, update: GroupUpdate) -> None:
    """The likelihood as a product, and the totals that are all it keeps of the data."""
    lists, (piece, _), *others = board.graph.model.symbolic_lists, *update.stage.cases
    own = [(sample, found) for sample in update.samples for found in lists if found.symbol == sample.owner.symbol]
    if others or not own or len(own) < len(update.samples) or not all(is_any_sample(s.counts) for s, _ in own):
        return
    name, region = update.stage.name(Role.LIKELIHOOD, 0), piece.region
    kernel = kernel_in(board.facts.value(name, region), *random_symbols(region))
    board.notation[name] = mul(*(over("∏", _of_one(board, s.owner, region), Symbol(found.letter)) for s, found in own))
    board.say("The draws are independent, so the likelihood is the product of theirs.", joins=False)
    extremes = dict(_extremes(lists, region))
    is_in_two = len(random_symbols(region)) == 2 and [sample.owner.law.family for sample, _ in own] == ["Normal"]
    form = _with_squares(board, own[0][0], region) if is_in_two else board.sheet.writer(region)(kernel)
    line = board.proportion(name, form, region=region)
    board.show(line.steps, given=[*extremes.values()])
    if extremes:
        board.say("Elsewhere it is 0, since some draw would be impossible.")
    if totals := [*(x for found in lists for x, *_ in found.totals if x in kernel.free), *extremes]:
        verb = "is a sufficient statistic" if len(totals) == 1 else "together are sufficient"
        board.say("The data enter only through ", *listing(totals), f", which {verb}.")


def _of_one(board: Board, owner: Variable, region: Region) -> Expr:
    try:
        return formula_at(board, owner, owner.symbol, region)
    except Undecided:  # as in |y − m|
        return board.graph.density_of(owner).parts[0].density


def _with_squares(board: Board, sample: Sample, region: Region) -> Expr:
    """A normal sample's likelihood, with the square multiplied out and not yet completed."""
    mean, variance = centre_and_variance(board, sample)
    y, centre = variable(sample.owner.symbol), board.read(mean, region)
    parts = (y * y, y * centre * -2, centre * centre)
    squares = board.sheet.writer(region).sum([sample.total(part, board) for part in parts])
    return mul(normal_constant(sample.size, variance), node(exp, normal_exponent(squares, variance)))


def _extremes(lists: Sequence[SymbolicList], region: Region) -> Iterator[tuple[Expr, Expr]]:
    """Each greatest or least draw that bounds a parameter, and how. The prior's own bound is no part of it."""
    for found in lists:
        for total, kind, _ in found.totals:
            for x, within in region.ranges.items():
                for side, end in ((">=", within.lo), ("<=", within.hi)):
                    if within.random and kind in ("max", "min") and total in end.free:
                        extreme = extreme_of(kind, found.name, found.size)
                        yield extreme, compare(x, side, substitute(write(end), {total: extreme}))


def as_a_weighted_average(board: Board, name: Named) -> None:
    """The posterior mean lies between the prior's and the estimate that the data alone would give."""
    (x,), questions = name.arguments, board.sheet.questions
    stages = [found for found in board.graph.stages if found[-1].symbols == (x,) and len(found) == 2]
    if not board.graph.model.symbolic_lists or not stages or not name.given or name.given != questions.data:
        raise Unfit
    region, write = stages[0][1].cases[0].piece.region, board.sheet.writer()
    estimate = _likeliest(board.facts.value(stages[0][1].name(Role.LIKELIHOOD, 0), region), x)
    before = _prior_mean(board, x)
    board.ask(name)
    weight = simplest((board.read(name) - estimate) / (before - estimate)) if before != estimate else ONE * 0
    weights = [weight, simplest(ONE - weight)]
    if any(
        w.is_zero or sign(w, board.facts.everywhere) & NEGATIVE or size(write(w)) > _LONGEST_WEIGHT for w in weights
    ):
        raise Unfit
    data, words = _as_a_mean(board, estimate)
    parts = (mul(write(w), part) for w, part in zip(weights, (write(before), data), strict=True))
    block = board.known[name]
    board.show(board.line(name, add(*parts), ends=False).steps)
    board.known[name] = block
    board.say("This is a weighted average of the prior mean, ", write(before), f", and {words}, ", data, ".")


def _prior_mean(board: Board, x: Symbol) -> Value:
    moments.shown(board.sheet, prior := named("mean", x))
    if board.read(prior).is_infinite:
        raise Unfit
    return board.read(prior)


def _likeliest(likelihood: Value, x: Symbol) -> Value:
    slope = log_derivative(kernel_in(likelihood, x), x)
    for base in (base for base, exponent in slope.powers.items() if exponent == 1 and x in base.free):
        if len(line := coefficients(atom(base), x) or []) == 2:
            return -line[0] / line[1]
    raise Unfit


def _as_a_mean(board: Board, estimate: Value) -> tuple[Expr, str]:
    """The estimate as ȳ, if it is that."""
    for found in board.graph.model.symbolic_lists:
        for total, kind, kernel in found.totals:
            is_mean = (kind, kernel) == ("sum", found.symbol) and estimate == board.read(total) / board.read(found.size)
            if is_mean and len(found.name) == 1:
                return board.letter(node(Bar, Symbol(found.name)), estimate), "the sample mean"
    return board.sheet.writer()(estimate), "the maximum-likelihood estimate"
