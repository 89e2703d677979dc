"""Chooses, for each question, the shortest route that shows where its answer comes from."""

from collections.abc import Iterator
from functools import partial

from sympy import Expr, S

from symbayes.solver.inference.definitions import evidences
from symbayes.solver.inference.summaries import asked, component_names, is_vector
from symbayes.solver.pages import moments, quantiles
from symbayes.solver.short import cells, conditioning, counting, declared, distributions, integrals, kernels
from symbayes.solver.short.averages import average_routes
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.needs import Route, needed, tables_for
from symbayes.solver.short.positions import position_routes
from symbayes.solver.short.results import result
from symbayes.solver.short.samples import GroupUpdate, by_draws
from symbayes.solver.short.shifted import from_the_excess
from symbayes.solver.short.spreads import spread_routes
from symbayes.steps import nodes
from symbayes.steps.display import phrase
from symbayes.steps.nodes import Named, add, all_of, mul, named, ratio, subtract
from symbayes.steps.outline import Working

_WORK = {
    "mean": moments.mean,
    "variance": moments.variance,
    "P": moments.probability,
    "median": quantiles.quantile,
    "quantile": quantiles.quantile,
    "interval": quantiles.interval,
}


def answer(board: Board, name: Named) -> None:
    """Shows a quantity by the first route that fits, unless the page already has. The last resort is its bare value."""
    if name in board.in_hand:
        raise Unfit
    if not board.has(name):
        board.in_hand.add(name)
        try:
            _work_out(board, name)
            if not any(board.attempt(route) for route in routes(board, name)):
                result(board, name, "see the full working")
        finally:
            board.in_hand.remove(name)


def _work_out(board: Board, name: Named) -> None:
    """A route may need a quantity that no question asked for."""
    work = _WORK.get(name.head)
    if work and not board.sheet.knows(name) and name not in board.sheet.results:
        if name.given != board.sheet.questions.data:
            return moments.shown(board.sheet, name)
        work(board.sheet, name)
    return None


def routes(board: Board, name: Named) -> Iterator[Route]:
    questions = board.sheet.questions_for(name)
    subject = name.arguments[0]
    yield from cells.routes(board, name)
    if name.head == "P" and subject == board.sheet.questions.evidence:
        yield partial(_evidence_by_constants, board, name)
        yield partial(_evidence, board, name)
    elif name.head == "posterior":
        yield from distributions.routes(board, name)
    elif name.head == "BF":
        yield partial(_bayes_factor, board, name)
    elif name.head == "P" and name.given != questions.data:
        yield from _conditional(board, name, subject, name.given[0])
    elif is_vector(questions, subject) and name.head != "mode":
        yield partial(_by_components, board, name)
    elif name.head in ("P", "mean"):
        yield partial(from_the_excess, board, name)
        yield from average_routes(board, name)
    elif name.head in ("variance", "sd"):
        yield from [partial(from_the_excess, board, name)] * (name.head == "variance")
        yield from spread_routes(board, name)
    elif name.head in ("f", "p"):
        yield partial(_density, board, name)
    else:
        yield from position_routes(board, name)


def _conditional(board: Board, name: Named, event: Expr, condition: Expr) -> Iterator[Route]:
    yield partial(counting.by_counting, board, name, event, condition)
    if not any(tables_for(board, name, event, condition)):
        yield partial(conditioning.by_cases, board, name, event, condition)

    def as_a_ratio() -> None:
        both, alone = (named("P", part, given=name.given[1:]) for part in (all_of(event, condition), condition))
        below = needed(board, alone)
        board.equation(name, ratio(both, alone), ratio(needed(board, both), below))

    yield as_a_ratio


def _evidence_by_constants(board: Board, name: Named) -> None:
    """The probability of one conjugate update's data is a ratio of two constants of the family."""
    factors = evidences(board.sheet.questions)
    stages = [found for found in board.graph.stages if len(found) > 1]
    if len(factors) != 1 or len(stages) != 1 or board.has(*factors):
        raise Unfit
    update = GroupUpdate.of(board, board.graph.stages.index(stages[0]), *stages[0][:2])
    (piece, _), *others = update.stage.cases
    prior = None if others or piece.region.points else kernels.family_of(piece.weight, piece, board)
    if prior is None or update.stage.is_reshaped or board.graph.is_improper(update.group):
        raise Unfit
    x, likelihood = update.stage.symbols[0], by_draws(board, update, piece.region)
    found = declared.integral_by_constants(board, name, likelihood, prior, x, declared.formula_of(board, prior, x))
    board.line(name, found, ends=False)
    board.known[name] = board.known[found]


def _evidence(board: Board, name: Named) -> None:
    """The probability of the data is the product of each update's evidence."""
    factors = evidences(board.sheet.questions)
    new = [factor for factor in factors if not board.has(factor)]
    if not factors or not set(new) <= board.sheet.evidences.keys():
        raise Unfit
    for factor in new:
        board.notation[factor] = name if len(factors) == 1 else factor
        integrals.show_abridged(board, board.sheet.evidences[factor])
    if len(factors) > 1 or not (
        new or (board.blocks[board.known[factors[0]]] is board.blocks[-1] and type(board.blocks[-1]) is Working)
    ):
        sides = [mul(*(board.number(board.read(factor)) for factor in factors))] if len(factors) > 1 else []
        board.equation(name, *sides, reason="the product of the evidences" if sides else "the total above")
    board.known[name] = len(board.blocks) - 1


def _bayes_factor(board: Board, name: Named) -> None:
    """Posterior odds over prior odds; for one hypothesis against one other, that is the ratio of their likelihoods."""
    (event,), data = name.arguments, board.sheet.questions.data
    for key in tables_for(board, named("P", event, given=data), event):
        rows = board.tables[key].rows if key in board.tables else ()
        for wanted, other in (rows, rows[::-1]) if len(rows) == 2 else ():
            sides = (ratio(wanted.likelihood[side], other.likelihood[side]) for side in (0, 1))
            if board.attempt(partial(board.equation, name, *sides, reason="the Bayes factor")):
                # Where the probability is asked too, Bayes' rule gives that, and the odds would lead nowhere.
                is_needless = any(q.kind == "P" and q.arguments == (event,) for q in asked(board.graph))
                if None not in (wanted.prior, other.prior) and not (board.read(name).free or is_needless):
                    odds_after = board.letter(phrase("posterior odds"), wanted.probability / other.probability)
                    numbers = mul(ratio(wanted.prior, other.prior), board.number(board.read(name)))
                    board.equation(odds_after, numbers, reason="prior odds times the Bayes factor")
                return
    if not data or board.read(name).is_infinite:
        board.equation(name, reason="only it could have given these data" if data else "there are no data")
        return
    odds = dict[Named, Expr]()
    for given in ((), data):
        chance, own = needed(board, named("P", event, given=given)), named("odds", event, given=given)
        board.equation(own, ratio(chance, subtract(S.One, chance)))
        odds[own] = board.number(board.read(own), rounded=board.is_rounded(chance))
    board.equation(name, ratio(*reversed(odds)), ratio(*reversed(odds.values())), reason="the Bayes factor")


def _by_components(board: Board, name: Named) -> None:
    """A Dirichlet's mean shares out its counts."""
    parts = component_names(board.sheet.questions, name)
    known = board.laws.get(board.sheet.questions.name("posterior", *name.arguments))
    if name.head != "mean" or known is None:
        for part in parts:
            answer(board, part)
        return
    counts = known.law.arguments[0].args
    shares = [ratio(count, board.number(board.read(add(*counts)))) for count in counts]
    for part, share in zip(parts, shares, strict=True):
        board.line(part, share, ends=False)
        board.known[part] = len(board.blocks)
    first = board.sheet.results[name].steps[0]
    values = nodes.vector(board.decimals(list(map(board.read, parts))))
    steps = [first._replace(after=nodes.vector(shares)), first._replace(after=values)]
    board.show(steps, reason="each count over their total")


def _density(board: Board, name: Named) -> None:
    (x, at), questions = name.arguments[0].args, board.sheet.questions
    answer(board, questions.name("posterior", x))
    known = board.laws.get(questions.name("posterior", x))
    if known is None:
        return result(board, name)
    if board.read(name).is_zero:
        return board.equation(name)
    return board.equation(name, declared.formula_of(board, known.law, x, board.graph.model.unfold(at)))
