"""Normal data with a known variance: precisions add."""

from sympy import Expr, S, Symbol, oo

from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Question
from symbayes.solver.inference.likelihood import is_any_sample
from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.solver.short.citing import POSITIVE, REAL, General, cite
from symbayes.solver.short.kernels import family_of, named_law, show_law
from symbayes.solver.short.samples import GroupUpdate, Sample, kernel_in
from symbayes.solver.short.substituting import in_numbers
from symbayes.steps import nodes
from symbayes.steps.display import Bar
from symbayes.steps.nodes import add, compare, law, mul, node, power, ratio
from symbayes.values.value import HALF, ONE, E, Value, variable

_NORMAL = FAMILIES["Normal"]
_TWO = S(2)
_ADDED_UP = 6
FLAT = law("Density", [S.One, -oo, oo])


def centre_and_variance(board: Board, sample: Sample) -> tuple[Expr, Expr]:
    """The two parameters of a sample that is normal."""
    found = board.graph.model.unfold(sample.owner.law)
    if found.family != "Normal" or not (sample.is_plain or is_any_sample(sample.counts)):
        raise Unfit
    mean, variance = (family_arguments(_NORMAL, found)[parameter] for parameter in _NORMAL.parameters)
    return mean, variance


def _precision(variance: Expr) -> Expr | None:
    return variance.args[1] if type(variance) is nodes.Ratio and variance.args[0] is S.One else None


def normal_constant(size: Expr, variance: Expr) -> Expr:
    """The power of the variance, or of the precision, that so many draws give a likelihood."""
    half, precision = ratio(size, _TWO), _precision(variance)
    return power(variance, nodes.negative(half)) if precision is None else power(precision, half)


def normal_exponent(squares: Expr, variance: Expr) -> Expr:
    precision = _precision(variance)
    return nodes.negative(
        ratio(squares, mul(_TWO, variance)) if precision is None else ratio(mul(precision, squares), _TWO)
    )


def sample_mean(board: Board, sample: Sample, spread: Value) -> Expr:
    """The letter for the mean of draws with that spread, after the line that works it out. One draw is its own mean."""
    y = sample.owner.symbol
    value = sample.total(variable(y), board) / board.read(sample.size)
    if sample.size is S.One:
        return board.letter(y, value)
    y = next((Symbol(found.name) for found in board.graph.model.symbolic_lists if found.symbol == y), y)
    under = y if len(y.name) == 1 else board.free_symbol("y", "x", "w")
    is_free = board.is_free(f"{under.name}bar")  # a variable of that name prints with a bar too
    letter = board.letter(node(Bar, under) if is_free else board.free_symbol(f"m_{under.name}"), value)
    if sample.summary(board):
        board.in_decimals(letter, beside=spread)
        return letter
    if is_any_sample(sample.counts):
        board.say("Write ", compare(letter, "=", board.sheet.writer()(value)), ".")
        board.numbers[letter] = letter
        return letter
    listed = [outcome if count is S.One else mul(count, outcome) for outcome, count in sample.counts.items()]
    top = add(*listed) if len(listed) <= _ADDED_UP else board.decimals([value * board.read(sample.size)], spread)[0]
    board.in_decimals(letter, ratio(top, sample.size), beside=spread)
    return letter


def by_precisions(board: Board, update: GroupUpdate) -> None:
    """A normal or flat prior on the mean of normal draws."""
    (case,), (x,) = update.stage.cases, update.stage.symbols
    region = case.piece.region
    if x not in region.ranges or not (region.ranges[x].lo.is_infinite and region.ranges[x].hi.is_infinite):
        raise Unfit
    kernel = kernel_in(case.piece.weight, x)
    if not kernel.powers.keys() <= {E}:
        raise Unfit
    prior, laws = family_of(kernel, case.piece, board), [centre_and_variance(board, s) for s in update.samples]
    if (kernel != ONE and (prior is None or prior.family != "Normal")) or any(mean != x for mean, _ in laws):
        raise Unfit
    if any(x in nodes.symbols_in(variance) for _, variance in laws):
        raise Unfit
    name = board.sheet.questions.name("posterior", x)
    is_a_later_update = any(key.arguments == (x,) for key in board.laws)
    before, after = update.before.number if is_a_later_update else 0, update.stage.number
    m, v = (board.read(argument) for argument in named_law(board, x).arguments)
    centre, spread = (
        board.letter(board.free_symbol(f"{a}_{after}", f"{b}_{after}"), w)
        for a, b, w in (("mu", "m", m), ("tau", "s", v**HALF))
    )
    precisions, weighted = list[tuple[Expr, Expr]](), list[tuple[Expr, Expr]]()
    general = General({x: FLAT}, Question("posterior", (x,)), {}, {})
    if prior is not None:
        m0, v0 = map(board.read, prior.arguments)
        mu, tau = (
            board.letter(board.free_symbol(f"{a}_{before}", f"{b}_{before}"), w)
            for a, b, w in (("mu", "m", m0), ("tau", "s", v0**HALF))
        )
        board.say_once(
            "With a prior ",
            law("N", [mu, power(tau, _TWO)]),
            ", precisions add, and the new mean weighs the old mean and the data by their precisions.",
        )
        precisions.append((ratio(S.One, power(tau, _TWO)), ratio(S.One, board.number(v0))))
        weighted.append((ratio(mu, power(tau, _TWO)), ratio(board.number(m0), board.number(v0))))
        general.laws[x] = law("Normal", [mu, tau], ["", "sd"])
        general.domains.update({mu: REAL, tau: POSITIVE})
    else:
        board.say_once("With a flat prior, the posterior is the likelihood: its precision and its mean are the data's.")
    for index, (sample, (_, variance)) in enumerate(zip(update.samples, laws, strict=True), 1):
        suffix = f"_{index}" if len(laws) > 1 else ""
        sigma = power(
            board.letter(board.free_symbol("sigma" + suffix, "s" + suffix), board.read(variance) ** HALF), _TWO
        )
        n = [] if sample.size is S.One else [board.letter(board.free_symbol("n" + suffix, "m" + suffix), sample.size)]
        y, known = sample.owner.symbol, board.number(board.read(variance))
        many = ("There are ", compare(n[0], "=", sample.size), " observations of ", y, ", each with") if n else ()
        if sample.summary(board) or not is_any_sample(sample.counts):
            board.say(*many or ("The one observation of ", y, " has"), " variance ", compare(sigma, "=", known), ".")
        mean, size = sample_mean(board, sample, v**HALF), [sample.size][: len(n)]
        precisions.append((ratio(mul(*n), sigma), ratio(mul(*size), known)))
        weighted.append((ratio(mul(*n, mean), sigma), ratio(mul(*size, in_numbers(board, mean)), known)))
        general.laws[y] = law("Normal", [x, ratio(sigma, *n) if n else sigma], ["", "variance"])
        general.domains.update({**dict.fromkeys((*n, sigma.args[0]), POSITIVE), mean: REAL})
        general.observed[y] = mean
    precision, rule, numbers = add(*(rule for rule, _ in precisions)), *(add(*s) for s in zip(*weighted, strict=True))
    cite(board, general, ratio(rule, precision), ratio(S.One, precision))
    sums = [add(*sides) for sides in zip(*precisions, strict=True)]
    if board.number(v).is_Rational and board.exactly(ONE / v) is None:  # the next line turns this fraction over
        sums.append(board.sheet.writer()(ONE / v))
    board.equation(ratio(S.One, power(spread, _TWO)), *sums)
    board.in_decimals(centre, mul(power(spread, _TWO), rule), mul(board.number(v), numbers), beside=v**HALF)
    final = law("Normal", [board.decimal_of(centre), board.decimal_of(spread)], ["", "sd"])
    if v.free or any(
        "variance" in owner.law.keywords for owner in board.graph.structure.groups[update.group].variables
    ):
        final = law("Normal", [board.decimal_of(centre), *board.decimals([v])], ["", "variance"])
    show_law(board, x, law("Normal", [centre, spread], ["", "sd"]), final)
    board.laws[name] = NamedLaw(board.facts.find(name).written, {"centre": centre, "spread": spread})
