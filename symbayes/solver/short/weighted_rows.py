"""Normal items whose mean is linear in one unknown, each with its own known variance: precisions add."""

from sympy import S

from symbayes.model.families import FAMILIES, family_arguments
from symbayes.solver.short.board import Board, NamedLaw, Unfit
from symbayes.solver.short.covariates import RowTotals, rows_of
from symbayes.solver.short.kernels import family_of, named_law, show_law
from symbayes.solver.short.samples import GroupUpdate, kernel_in
from symbayes.steps.nodes import add, law, mul, power, ratio, substitute
from symbayes.values.polynomials import coefficients
from symbayes.values.value import HALF, ONE, terms, total, variable

_NORMAL = FAMILIES["Normal"]


def by_weighted_rows(board: Board, update: GroupUpdate) -> None:
    """A normal or flat prior on a slope through the origin, or on the common mean of estimates of unlike precision."""
    rows, (case,), (x, *others) = rows_of(board, update), update.stage.cases, update.stage.symbols
    region, kernel = case.piece.region, kernel_in(case.piece.weight, x)
    if others or rows.law.family != "Normal" or x not in region.ranges or update.before.stop:
        raise Unfit
    prior = family_of(kernel, case.piece, board) if kernel != ONE else None
    if kernel != ONE and (prior is None or prior.family != "Normal"):
        raise Unfit
    totals = RowTotals(board, rows, region)
    mean, variance = (board.read(family_arguments(_NORMAL, rows.law)[p], totals.region) for p in _NORMAL.parameters)
    line, found = coefficients(mean, x) or [], named_law(board, x)
    if len(line) != 2 or x in variance.free or found.family != "Normal":
        raise Unfit
    (offset, slope), y = line, variable(next(iter(rows.columns)))
    shares = (slope * slope, slope * (y - offset))
    sums = [total(totals.summed(term / variance) for term in terms(share)) for share in shares]
    letters = totals.letters()
    m, v = map(board.read, found.arguments)
    numbers = dict(zip(letters.values(), board.decimals(list(map(board.read, letters.values()))), strict=True))
    precision, shift = ([(form := totals.written(each, letters), substitute(form, numbers))] for each in sums)
    centre, spread = (
        board.letter(board.free_symbol(*names), w) for names, w in ((("mu_1", "m_1"), m), (("tau_1", "s_1"), v**HALF))
    )
    if prior is None:
        board.say(
            "With a flat prior, the posterior's precision is the data's, and its mean weighs each item by its own."
        )
    else:
        m0, v0 = map(board.read, prior.arguments)
        mu, tau = (
            board.letter(board.free_symbol("mu_0", "m_0"), m0),
            board.letter(board.free_symbol("tau_0", "s_0"), v0**HALF),
        )
        square = power(tau, S(2))
        board.say(
            "With a prior ",
            law("N", [mu, square]),
            ", precisions add, and the new mean weighs the old mean and each item by their precisions.",
        )
        precision.insert(0, (ratio(S.One, square), ratio(S.One, board.number(v0))))
        shift.insert(0, (ratio(mu, square), ratio(board.number(m0), board.number(v0))))
    totals.say(numbers)
    board.equation(ratio(S.One, power(spread, S(2))), *(add(*side) for side in zip(*precision, strict=True)))
    rule, filled = (add(*side) for side in zip(*shift, strict=True))
    board.in_decimals(centre, mul(power(spread, S(2)), rule), mul(board.number(v), filled), beside=v**HALF)
    final = law("Normal", [board.decimal_of(centre), board.decimal_of(spread)], ["", "sd"])
    show_law(board, x, law("Normal", [centre, spread], ["", "sd"]), final)
    name = board.sheet.questions.name("posterior", x)
    board.laws[name] = NamedLaw(board.facts.find(name).written, {"centre": centre, "spread": spread})
