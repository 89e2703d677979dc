"""A normal sample whose mean and variance are both unknown. The mean and a new draw have t distributions."""

from typing import NamedTuple

from sympy import Expr, S, Symbol, exp, oo

from symbayes.algebra.equality import equal
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.model.model import Question
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.solver.short.citing import POSITIVE, REAL, Domain, General, cite
from symbayes.solver.short.kernels import density_name, named_law, show_law
from symbayes.solver.short.normals import FLAT, centre_and_variance, sample_mean
from symbayes.solver.short.samples import GroupUpdate, Sample, kernel_in
from symbayes.solver.short.substituting import in_numbers
from symbayes.steps import nodes
from symbayes.steps.display import indexed, over
from symbayes.steps.nodes import Named, add, compare, law, mul, negative, node, power, ratio, substitute, subtract
from symbayes.values.polynomials import vertex_form
from symbayes.values.value import HALF, ZERO, E, Value, lift, variable

_TWO = S(2)
_LISTED = 8


class Summary(NamedTuple):
    """What is known of a normal's two parameters, as if from `weight` draws: their `centre`, and their sum of `squares`."""

    weight: Expr
    centre: Expr
    squares: Expr
    df: Expr


class NormalSample(NamedTuple):
    """The posterior's summary, and the scales of the mean's t and of a new draw's.

    `general` is the problem in letters, if its prior is a standard one. `rules` give the summary's letters in those.
    """

    summary: Summary
    scales: tuple[Expr, Expr]
    general: General | None
    rules: dict[Expr, Expr]


def with_unknown_variance(board: Board, update: GroupUpdate) -> None:
    """The mean and the spread of one normal sample, under a flat or a conjugate prior."""
    (case,), (sample,) = update.stage.cases, update.samples if len(update.samples) == 1 else [None]
    if sample is None or sample.size is S.One:
        raise Unfit
    region, (x, variance) = case.piece.region, centre_and_variance(board, sample)
    others = [y for y in random_symbols(region) if y != x]
    if len(others) != 1 or x not in region.ranges or nodes.symbols_in(variance) != set(others):
        raise Unfit
    v, found = board.read(variance, region), named_law(board, x)
    if found.family != "StudentT":
        raise Unfit
    n, mean, s = _statistics(board, sample)
    data = Summary(n, mean, mul(subtract(n, S.One), power(s, _TWO)), subtract(n, S.One))
    prior, df = _quadratic(kernel_in(case.piece.weight, x, *others), x, v), board.read(found.arguments[0])
    general, rules = _in_letters(board, x, data, {n: Domain(S.One, oo, integer=True), mean: REAL, s: POSITIVE}), {}
    if prior[0].is_zero and prior[2].is_zero and equal(df, board.read(data.df)):
        after, scales = data, (ratio(s, power(n, S.Half)), mul(s, power(add(S.One, ratio(S.One, n)), S.Half)))
    else:
        before = _prior_summary(board, [*prior, df - board.read(n)], x, others[0], variance)
        after, rules = _pooled(board, before, data)
        spread = ratio(after.squares, after.df)
        scales = (
            power(ratio(after.squares, mul(after.df, after.weight)), S.Half),
            power(mul(spread, add(S.One, ratio(S.One, after.weight))), S.Half),
        )
        general = _with_a_conjugate_prior(board, general, before)
    bell = node(exp, _exponent(after, x, variance))
    rest = board.sheet.writer(region)(kernel_in(update.stage.joint(0) / board.read(bell, region), x, *others))
    board.say("Likelihood times prior is then", joins=False)
    board.show(board.proportion(density_name(board, update.stage), mul(rest, bell), region=region).steps)
    board.say("Integrating out ", others[0], " leaves a t distribution.", joins=False)
    _show_t(board, x, NormalSample(after, scales, general, rules), is_new_draw=False)


def _exponent(summary: Summary, x: Symbol, variance: Expr) -> Expr:
    square = mul(summary.weight, power(subtract(x, summary.centre), _TWO))
    return negative(ratio(add(summary.squares, square), mul(_TWO, variance)))


def _statistics(board: Board, sample: Sample) -> tuple[Named, Named, Named]:
    """Letters for the size, the mean and the standard deviation of a sample, after the lines that work them out."""
    y, size = sample.owner.symbol, board.read(sample.size)
    n = board.letter(board.free_symbol("n", "m", "N"), sample.size)
    board.say("The data enter through their number, ", compare(n, "=", sample.size), ", their mean and their variance.")
    mean = sample_mean(board, sample)
    squares = sample.total((variable(y) - board.read(mean)) ** 2, board)
    s = board.letter(board.free_symbol("s", "u"), (squares / (size - 1)) ** HALF)
    deviations = board.letter(over("∑", power(subtract(indexed(y, Symbol("i")), mean), _TWO)), squares)
    gaps = board.decimals([board.read(at) - board.read(mean) for at in [*sample.counts][: _LISTED + 1]])
    counts = ([count] * (count is not S.One) for count in sample.counts.values())
    terms = (mul(*count, power(gap, _TWO)) for gap, count in zip(gaps, counts, strict=False))
    tops = [*[add(*terms)] * (len(gaps) <= _LISTED), *board.decimals([squares])]
    sides = (ratio(top, board.number(size - 1)) for top in tops)
    board.in_decimals(power(s, _TWO), ratio(deviations, subtract(n, S.One)), *sides)
    return n, mean, s


def _quadratic(kernel: Value, x: Symbol, variance: Value) -> tuple[Value, Value, Value]:
    """κ, m and S, where the kernel's exponential is exp(−(S + κ(x − m)²)/(2·variance))."""
    square = lift(kernel.powers.get(E, 0)) * variance * -2
    weight, _, centre, rest = vertex_form(square, x) or (ZERO, ZERO, ZERO, square)
    if (weight.free | centre.free | rest.free) & (variance.free | {x}):
        raise Unfit
    return weight, centre, rest


def _letters(board: Board, values: list[Value], index: int) -> Summary:
    names = (("kappa", "k"), ("mu", "m"), ("S", "Q"), ("nu", "d"))
    symbols = (board.free_symbol(f"{a}_{index}", f"{b}_{index}") for a, b in names)
    return Summary(*map(board.letter, symbols, values))


def _prior_summary(board: Board, values: list[Value], x: Symbol, other: Symbol, variance: Expr) -> Summary:
    """The prior counts as some earlier draws. An inverse Gamma's shape and scale are half of ν₀ and of S₀."""
    before, declared = _letters(board, values, 0), board.graph.model.unfold(board.graph.structure.owner[other].law)
    family = FAMILIES.get(declared.family)
    halves = list(family_arguments(family, declared).values()) if family and "Gamma" in family.name else []
    doubled = dict(zip((before.df, before.squares), (mul(_TWO, half) for half in halves), strict=False))
    doubled = {letter: side for letter, side in doubled.items() if equal(board.read(letter), board.read(side))}
    given = [compare(letter, "=", board.number(board.read(letter))) for letter in before[:3] if letter not in doubled]
    board.say(
        "The prior has the exponent ", _exponent(before, x, variance), ", with ", *listing(given), ".", joins=False
    )
    for letter, side in doubled.items():
        board.equation(letter, side, reason="its degrees of freedom" * (letter is before.df))
    if before.df not in doubled:
        df = compare(before.df, "=", board.number(board.read(before.df)))
        board.say("Its power of ", other, " is worth ", df, " degrees of freedom.")
    return before


def _pooled(board: Board, before: Summary, data: Summary) -> tuple[Summary, dict[Expr, Expr]]:
    """The posterior's letters, after the lines that work them out; and each in the prior's and the data's."""
    weight = add(before.weight, data.weight)
    shift = mul(ratio(mul(before.weight, data.weight), weight), power(subtract(data.centre, before.centre), _TWO))
    rules = Summary(
        weight,
        ratio(add(mul(before.weight, before.centre), mul(data.weight, data.centre)), weight),
        add(before.squares, data.squares, shift),
        add(before.df, data.weight),
    )
    after = _letters(board, list(map(board.read, rules)), 1)
    board.say("Completing the square pools the prior with the data.", joins=False)
    for letter, rule in zip(after, rules, strict=True):
        rule = rule if rule is weight else substitute(rule, {weight: after.weight})
        board.in_decimals(letter, rule, in_numbers(board, rule))
    return after, dict(zip(after, rules, strict=True))


def _in_letters(board: Board, x: Symbol, data: Summary, domains: dict[Named, Domain]) -> General:
    """The sample as its mean and its sum of squares, under the prior 1/v."""
    v, mean, squares = (board.free_symbol(name) for name in ("variance_1", "mean_1", "squares_1"))
    laws = {
        v: law("Density", [ratio(S.One, v), S.Zero, oo]),
        x: FLAT,
        mean: law("Normal", [x, ratio(v, data.weight)], ["", "variance"]),
        squares: law("Gamma", [ratio(data.df, _TWO), ratio(S.One, mul(_TWO, v))], ["", "rate"]),
    }
    return General(laws, Question("posterior", (x,)), domains, {mean: data.centre, squares: data.squares})


def _with_a_conjugate_prior(board: Board, general: General, before: Summary) -> General | None:
    (v, x, *_), positives = general.laws, (before.weight, before.squares, before.df)
    if any(board.read(letter).coefficient <= 0 for letter in positives):
        return None
    priors = {
        v: law("InverseGamma", [ratio(before.df, _TWO), ratio(before.squares, _TWO)], ["", "scale"]),
        x: law("Normal", [before.centre, ratio(v, before.weight)], ["", "variance"]),
    }
    domains = general.domains | dict.fromkeys(positives, POSITIVE) | {before.centre: REAL}
    return general._replace(laws=general.laws | priors, domains=domains)


def _show(board: Board, x: Symbol, sample: NormalSample, own: str, arguments: list[Expr]) -> None:
    """The law of `x`, in letters and in numbers. In the general problem it is the "mean", "variance" or a new "draw"."""
    found = named_law(board, x)
    if len(arguments) != len(found.arguments):
        raise Unfit
    for argument, number in zip(arguments, found.arguments, strict=True):
        board.line(board.letter(S.One, number), argument, ends=False)
    if (general := sample.general) is not None:
        v, mean, *_ = general.laws
        laws = general.laws | ({x: law("Normal", [mean, v], ["", "variance"])} if own == "draw" else {})
        general = general._replace(laws=laws, question=Question("posterior", (v if own == "variance" else x,)))
        cite(board, general, *(substitute(argument, sample.rules) for argument in arguments))
    numbers = board.decimals(list(map(board.read, arguments)))
    show_law(board, x, *(law(found.family, form, found.keywords) for form in (arguments, numbers)))


def _show_t(board: Board, x: Symbol, sample: NormalSample, is_new_draw: bool) -> None:
    name, (_, centre, _, df) = board.sheet.questions.name("posterior", x), sample.summary
    _show(board, x, sample, "draw" if is_new_draw else "mean", [df, centre, sample.scales[is_new_draw]])
    letters = {"centre": centre, "spread": sample.scales[is_new_draw]}
    board.laws[name] = NamedLaw(board.facts.find(name).written, letters, None if is_new_draw else sample)


def marginal(board: Board, name: Named) -> None:
    """A new draw, the variance or the precision, once the page has the mean's t distribution."""
    (x,), structure = name.arguments, board.graph.structure
    owner = structure.owner.get(x)
    for posterior, known in list(board.laws.items()):
        tied = structure.reach(*posterior.arguments) if known.sample and posterior.given == name.given else set()
        if owner in structure.predicted and owner.law.family == "Normal" and owner.law.arguments[0] in tied:
            board.say("A new draw adds its own variance to the mean's.", joins=False)
            return _show_t(board, x, known.sample, is_new_draw=True)
        if tied and (x in tied or {v.symbol for v in structure.mentioned(x)} < tied):
            board.say("Integrating out ", *posterior.arguments, " instead leaves", joins=False)
            _, _, squares, df = known.sample.summary
            _show(board, x, known.sample, "variance", [ratio(df, _TWO), ratio(squares, _TWO)])
            board.laws[name] = NamedLaw(named_law(board, x))
            return None
    raise Unfit
