"""A normal sample whose mean and variance are both unknown. The mean and a new draw have t distributions."""

from typing import NamedTuple

from sympy import Expr, S, Symbol, exp, oo

from symbayes.algebra.equality import equal
from symbayes.model.model import Question
from symbayes.solver.inference.likelihood import is_any_sample
from symbayes.solver.inference.pieces import random_symbols
from symbayes.solver.pages.worksheet import listing
from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.solver.short.citing import POSITIVE, REAL, Domain, General, cite
from symbayes.solver.short.generalising import Lettered, in_letters
from symbayes.solver.short.kernels import density_name, named_law, show_law
from symbayes.solver.short.normals import FLAT, centre_and_variance, normal_constant, normal_exponent, sample_mean
from symbayes.solver.short.samples import GroupUpdate, Sample, kernel_in
from symbayes.solver.short.substituting import in_numbers
from symbayes.steps import nodes
from symbayes.steps.display import indexed, infix, over
from symbayes.steps.nodes import Named, add, compare, law, mul, negative, node, power, ratio, substitute, subtract
from symbayes.values.binding import unabbreviated
from symbayes.values.polynomials import vertex_form
from symbayes.values.value import HALF, ZERO, E, Value, lift, variable

_TWO = S(2)
_LISTED = 8


class Summary(NamedTuple):
    """What is known of a normal's parameters, as if from `weight` draws with this `centre` and sum of `squares`."""

    weight: Expr
    centre: Expr
    squares: Expr
    df: Expr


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
    prior, df = _quadratic(kernel_in(case.piece.weight, x, *others), x, v), board.read(found.arguments[0])
    is_flat = prior[0].is_zero and prior[2].is_zero and equal(df, board.read(sample.size) - 1)
    scale = board.read(found.arguments[2])
    has_no_numbers = is_any_sample(sample.counts) and not sample.summary(board)
    data, s = _of_any_sample(board, sample, is_flat) if has_no_numbers else _statistics(board, sample, scale)
    after, n = data, data.weight
    if is_flat:
        before, scales = None, (ratio(s, power(n, S.Half)), mul(s, power(add(S.One, ratio(S.One, n)), S.Half)))
    else:
        before = _prior_summary(board, [*prior, df - board.read(n)], x, others[0], variance)
        after = _pooled(board, before, data, scale)
        wider = mul(ratio(after.squares, after.df), add(S.One, ratio(S.One, after.weight)))
        scales = power(ratio(after.squares, mul(after.df, after.weight)), S.Half), power(wider, S.Half)
    _cite_the_update(board, before, data)
    bell = node(exp, _exponent(after, x, variance))
    drawn = normal_constant(n, variance)
    left = kernel_in(unabbreviated(update.stage.joint(0) / board.read(mul(drawn, bell), region)), x, *others)
    rest = board.sheet.writer(region)(left)
    if before is not None:  # a power from the spread's prior, and one from the mean's
        half, root = ratio(before.df, _TWO), power(variance, negative(S.Half))
        shapes = (mul(power(others[0], k), root) for k in (negative(add(half, S.One)), subtract(half, S.One)))
        rest = next((shape for shape in shapes if equal(board.read(shape, region), left)), rest)
    board.say("Likelihood times prior, with their exponents added, is", joins=False)
    board.show(board.proportion(density_name(board, update.stage), mul(drawn, rest, bell), region=region).steps)
    board.say("Integrating out ", others[0], " leaves a t distribution.", joins=False)
    _show_t(board, x, _general(board, after), [after.df, after.centre, scales[0]], **after._asdict(), wider=scales[1])


def _exponent(summary: Summary, x: Symbol, variance: Expr) -> Expr:
    square = mul(summary.weight, power(subtract(x, summary.centre), _TWO))
    return normal_exponent(add(summary.squares, square), variance)


def _statistics(board: Board, sample: Sample, scale: Value) -> tuple[Summary, Named]:
    """A sample's summary and its standard deviation, in letters, after the lines that work them out."""
    y, size = sample.owner.symbol, board.read(sample.size)
    n = board.letter(board.free_symbol("n", "m", "N"), sample.size)
    board.say("The data enter through their number, ", compare(n, "=", sample.size), ", their mean and their variance.")
    mean = sample_mean(board, sample, scale)
    squares = sample.total((variable(y) - board.read(mean)) ** 2, board)
    s = board.letter(board.free_symbol("s", "u"), (squares / (size - 1)) ** HALF)
    nu = board.stand_in(subtract(n, S.One))
    if sample.summary(board):
        board.in_decimals(s)
        return Summary(n, mean, mul(nu, power(s, _TWO)), nu), s
    deviations = board.letter(over("∑", power(subtract(indexed(y, Symbol("i")), mean), _TWO)), squares)
    gaps = board.decimals([board.read(at) - board.read(mean) for at in [*sample.counts][: _LISTED + 1]])
    counts = ([count] * (count is not S.One) for count in sample.counts.values())
    terms = (mul(*count, power(gap, _TWO)) for gap, count in zip(gaps, counts, strict=False))
    tops = [*[add(*terms)] * (len(gaps) <= _LISTED), *board.decimals([squares])]
    sides = (ratio(top, board.number(size - 1)) for top in tops)
    board.in_decimals(power(s, _TWO), ratio(deviations, subtract(n, S.One)), *sides)
    return Summary(n, mean, mul(nu, power(s, _TWO)), nu), s


def _of_any_sample(board: Board, sample: Sample, needs_s: bool) -> tuple[Summary, Named]:
    """The same for a size in symbols. Only a flat prior needs s, and the two draws that define it."""
    n, mean, y = board.stand_in(sample.size), sample_mean(board, sample, ZERO), sample.owner.symbol
    value, nu = sample.total((variable(y) - board.read(mean)) ** 2, board), board.stand_in(subtract(n, S.One))
    s = squares = board.letter(over("∑", power(subtract(y, mean), _TWO)), value)
    if needs_s:
        s = board.letter(board.free_symbol("s", "u"), (value / board.read(nu)) ** HALF)
        board.show(board.line(power(s, _TWO), ratio(squares, nu), ends=False).steps)
        squares = mul(nu, power(s, _TWO))
    return Summary(n, mean, squares, nu), s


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
    is_gamma = declared.family in ("Gamma", "InverseGamma")
    (lettered,) = in_letters(board, [NamedLaw(declared)]) if is_gamma else [Lettered(law("", []), {})]
    doubled = dict(zip((before.df, before.squares), (mul(_TWO, half) for half in lettered.law.arguments), strict=False))
    doubled = {letter: side for letter, side in doubled.items() if equal(board.read(letter), board.read(side))}
    given = [compare(letter, "=", board.number(board.read(letter))) for letter in before[:3] if letter not in doubled]
    given = [each for each in given if board.printed(each.args[0]) != each.args[1]]
    named = (", with ", *listing(given)) if given else ()
    board.say("The prior has the exponent ", _exponent(before, x, variance), *named, ".", joins=False)
    for letter, side in doubled.items():
        board.equation(letter, side, in_numbers(board, side), reason=f"for {lettered.words}")
    if before.df not in doubled:
        df = compare(before.df, "=", board.number(board.read(before.df)))
        board.say("Its power of ", other, " is worth ", df, " degrees of freedom.")
    return before


def _rules(before: Summary, data: Summary) -> Summary:
    weight = add(before.weight, data.weight)
    shift = mul(ratio(mul(before.weight, data.weight), weight), power(subtract(data.centre, before.centre), _TWO))
    centre = ratio(add(mul(before.weight, before.centre), mul(data.weight, data.centre)), weight)
    return Summary(weight, centre, add(before.squares, data.squares, shift), add(before.df, data.weight))


def _pooled(board: Board, before: Summary, data: Summary, scale: Value) -> Summary:
    """The posterior's letters, after the lines that work them out."""
    rules = _rules(before, data)
    after = _letters(board, list(map(board.read, rules)), 1)
    board.say("Completing the square pools the prior with the data.", joins=False)
    for letter, rule in zip(after, rules, strict=True):
        rule = rule if letter is after.weight else substitute(rule, {rules.weight: after.weight})
        if board.graph.model.symbolic_lists:
            board.show(board.line(letter, rule, ends=False).steps)
            board.numbers[letter] = letter
        else:
            board.in_decimals(letter, rule, in_numbers(board, rule), beside=scale if letter is after.centre else None)
    return after


def _general(board: Board, summary: Summary, *others: Summary) -> General:
    """A variance and a mean with that summary, as a model that asks about the mean."""
    v, mean = board.free_symbol("variance_1"), board.free_symbol("mean_1")
    laws = {
        v: law("InverseGamma", [ratio(summary.df, _TWO), ratio(summary.squares, _TWO)], ["", "scale"]),
        mean: law("Normal", [summary.centre, ratio(v, summary.weight)], ["", "variance"]),
    }
    letters = [part for each in (summary, *others) for item in each for part in nodes.walk(item) if type(part) is Named]
    centres = dict.fromkeys((each.centre for each in (summary, *others)), REAL)
    return General(laws, Question("posterior", (mean,)), dict.fromkeys(letters, POSITIVE) | centres, {})


def _cite_the_update(board: Board, before: Summary | None, data: Summary) -> None:
    """The rules for the posterior's summary, under the prior 1/v or a proper one."""
    if before is not None and any(board.read(part).coefficient <= 0 for part in (before.weight, *before[2:])):
        return
    data = Summary(*(substitute(part, {data.df: subtract(data.weight, S.One)}) for part in data))
    general, after = _general(board, before or data, data), data if before is None else _rules(before, data)
    (v, x), (mean, squares) = general.laws, (board.free_symbol(name) for name in ("average_1", "squares_1"))
    if before is None:
        general.laws.update({v: law("Density", [ratio(S.One, v), S.Zero, oo]), x: FLAT})
    general.laws[mean] = law("Normal", [x, ratio(v, data.weight)], ["", "variance"])
    general.laws[squares] = law("Gamma", [ratio(data.df, _TWO), ratio(S.One, mul(_TWO, v))], ["", "rate"])
    general.observed.update({mean: data.centre, squares: data.squares})
    general.domains[data.weight] = Domain(S.One)
    halves = ratio(after.df, _TWO), ratio(after.squares, _TWO)
    cite(board, general._replace(question=Question("posterior", (v,))), *halves)
    if before is not None:
        known = board.stand_in(S.One)
        laws = {y: substitute(general.laws[y], {v: known}) for y in (x, mean)}
        given_v = General(laws, general.question, general.domains | {known: POSITIVE}, {mean: data.centre})
        cite(board, given_v, after.centre, ratio(known, after.weight))


def _show(board: Board, x: Symbol, arguments: list[Expr]) -> None:
    """The law of `x`, in letters and in numbers."""
    found = named_law(board, x)
    if len(arguments) != len(found.arguments):
        raise Unfit
    for argument, number in zip(arguments, found.arguments, strict=True):
        board.line(board.letter(S.One, number), argument, ends=False)
    numbers = arguments if board.graph.model.symbolic_lists else [board.decimal_of(x) for x in arguments]
    is_plain = not any(board.read(part).powers for part in nodes.walk(arguments[-1]) if type(part) is Named)
    if is_plain and board.is_rounded(numbers[-1]):
        scale = board.line(board.letter(S.One, arguments[-1]), in_numbers(board, arguments[-1]), ends=False).last
        numbers[-1] = infix(scale, "≈", numbers[-1])
    show_law(board, x, *(law(found.family, form, found.keywords) for form in (arguments, numbers)))


def _show_t(board: Board, x: Symbol, general: General, arguments: list[Expr], **letters: Expr) -> None:
    name = board.sheet.questions.name("posterior", x)
    cite(board, general, *arguments)
    _show(board, x, arguments)
    letters |= {"centre": arguments[1], "spread": arguments[2]}
    board.laws[name] = NamedLaw(board.facts.find(name).written, letters)


def marginal(board: Board, name: Named) -> None:
    """A new draw, the variance or the precision, once the page has the mean's t distribution."""
    (x,), structure = name.arguments, board.graph.structure
    owner, means = structure.owner.get(x), [mean for mean, known in board.laws.items() if "wider" in known.letters]
    for mean in (mean for mean in means if mean.given == name.given):
        letters, tied = board.laws[mean].letters, structure.reach(*mean.arguments)
        summary = Summary(*(letters[field] for field in Summary._fields))
        if owner in structure.predicted and owner.law.family == "Normal" and owner.law.arguments[0] in tied:
            board.say("A new draw adds its own variance to the mean's.", joins=False)
            general, draw = _general(board, summary), board.free_symbol("draw_1")
            general.laws[draw] = law("Normal", [*reversed(general.laws)], ["", "variance"])
            general = general._replace(question=Question("posterior", (draw,)))
            return _show_t(board, x, general, [summary.df, summary.centre, letters["wider"]])
        if {variable.symbol for variable in structure.mentioned(x)} < tied:
            board.say("Integrating out ", *mean.arguments, " instead leaves", joins=False)
            _show(board, x, [ratio(summary.df, _TWO), ratio(summary.squares, _TWO)])
            board.laws[name] = NamedLaw(named_law(board, x))
            return None
    raise Unfit
