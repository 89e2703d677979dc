"""One part of a mixture: its family, the likelihood averaged over it, and its own update."""

from contextlib import suppress

from sympy import Expr, S, exp, pi

from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.inference.expectation import accumulated
from symbayes.solver.inference.pieces import Piece, random_symbols
from symbayes.solver.inference.summaries import asked
from symbayes.solver.short.board import GIVING_UP, Board, Unfit, size
from symbayes.solver.short.declared import formula_of, integral_by_constants
from symbayes.solver.short.excerpts import abridged
from symbayes.solver.short.kernels import family_of, law_in_numbers
from symbayes.solver.short.likelihoods import arithmetic, likelihood_name
from symbayes.solver.short.normals import centre_and_variance, sample_mean
from symbayes.solver.short.samples import GroupUpdate, by_draws, kernel_in
from symbayes.solver.short.statement import book_law
from symbayes.solver.short.tabulating import show_worked
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, add, law, mul, named, negative, node, power, ratio, subtract
from symbayes.steps.step import Quantity, Role
from symbayes.values.binding import unabbreviated
from symbayes.values.value import HALF, Value

_TWO = S(2)
_LONG_PRODUCT = 20


def family_of_part(board: Board, density: Value, piece: Piece) -> Law | None:
    variables = random_symbols(piece.region)
    found = family_of(kernel_in(density, *variables), piece, board) if variables else None
    if found is not None and found.family == "Beta" and found.arguments == (1, 1):
        return law("Uniform", [S.Zero, S.One])
    return None if found is None else law_in_numbers(board, found)


def averaged(
    board: Board, update: GroupUpdate, index: int, prior: Value, part: Expr, family: Law | None
) -> tuple[Expr, Expr]:
    """Shows the likelihood of one part. Gives its name, and its number as that is printed."""
    stage, sheet = update.stage, board.sheet
    piece, name = stage.cases[index].piece, stage.name(Role.LIKELIHOOD, index)
    value, printed = board.facts.value(name, piece.region), likelihood_name(board, update, part)
    if not random_symbols(piece.region):
        letter, sides = board.letter(printed, value), []
        with suppress(*GIVING_UP):
            sides = [arithmetic(board, update, piece.region)]
        board.show(board.line(letter, *sides, ends=not (sides and value.free)).steps)
        return letter, sides[0] if sides and value.free else board.number(value)
    if family is not None and len(ranging := random_symbols(piece.region)) == 1:
        names = list[Expr]()

        def by_constants() -> None:
            (x,), factor = ranging, _likelihood_on(board, update, index)
            density = formula_of(board, family, x) if x in prior.free else board.number(prior)
            names.append(integral_by_constants(board, printed, factor, family, x, density))

        if board.attempt(by_constants):
            return names[0], board.number(board.read(names[0]))
    area = accumulated(unabbreviated(value) * prior, piece.region, piece.simplices)
    line = sheet.line(sheet.new_constant()).define(Quantity(Role.CONSTANT), sheet.writer()(area))
    work_out(line, [area])
    sheet.hide(line.with_decimal(always=True))
    board.notation[line.start] = printed
    with board.explaining_functions():
        board.show(abridged(board, line))
    return line.start, board.number(line.value)


def _likelihood_on(board: Board, update: GroupUpdate, index: int) -> Expr:
    """The likelihood within a part. A long product is multiplied out, in a line of its own that other parts share."""
    region, name = update.stage.cases[index].piece.region, update.stage.name(Role.LIKELIHOOD, index)
    factors = by_draws(board, update, region)
    collected = board.sheet.writer(region)(unabbreviated(board.facts.value(name, region)))
    if region.points or size(factors) <= max(_LONG_PRODUCT, size(collected)):
        return factors
    line = board.line(name, factors, collected, region=region, ends=False)
    if not board.has(collected):
        board.known[collected] = len(board.blocks)
        board.show(line.steps, left=likelihood_name(board, update, *random_symbols(region)))
    return collected


def as_updated(board: Board, prior: Law | None, found: Law) -> Expr:
    """A part's posterior. Within one family, each parameter is the prior's plus what the data add."""
    if prior is None or prior.family != found.family or found.family not in ("Beta", "Gamma"):
        return book_law(found)
    sums = []
    for old, new in zip(prior.arguments, found.arguments, strict=True):
        gain = board.read(new) - board.read(old)
        sums.append(new if gain.is_zero else add(old, board.number(gain)))
        board.line(board.letter(S.One, new), sums[-1], ends=False)
    return nodes.compare(law(found.family, sums, found.keywords), "=", found)


class NormalSample:
    """Normal draws of known variance, whose mean has a normal prior or one value in each part.

    Their likelihood is then that of their own mean, but for a factor that all parts share.
    """

    def __init__(self, board: Board, update: GroupUpdate, priors: dict[int, Law | None]) -> None:
        if not update.samples:
            raise Unfit
        (sample, *others), (x, *more) = update.samples, update.stage.symbols
        centre, variance = centre_and_variance(board, sample)
        if others or more or centre != x or nodes.symbols_in(variance) or update.before.stop:
            raise Unfit
        if sample.size is not S.One and any(question.kind == "evidence" for question in asked(board.graph)):
            raise Unfit
        self.board, self.x, self.priors = board, x, dict[int, tuple[Expr, Expr | None]]()
        for index, found in priors.items():
            points = update.stage.cases[index].piece.region.points
            if x not in points and (found is None or found.family != "Normal"):
                raise Unfit
            self.priors[index] = (
                (board.number(points[x]), None) if found is None else (found.arguments[0], found.arguments[1])
            )
        y, known = sample.owner.symbol, board.number(board.read(variance))
        self.noise = board.number(board.read(ratio(known, sample.size)))
        if sample.size is S.One:
            board.say("Given ", x, ", ", y, " has variance ", known, ".")
        else:
            board.say(
                "Only the mean of the data matters. Given ",
                x,
                ", that is normal with variance ",
                ratio(known, sample.size),
                ".",
            )
        board.say("Averaging over a normal part adds that part's variance.")
        spread = board.read(self.noise) ** HALF
        self.mean = sample_mean(board, sample, spread)
        (self.number,) = board.decimals([board.read(self.mean)], spread)

    def density(self, index: int) -> Expr:
        centre, spread = self.priors[index]
        variance = self.noise if spread is None else add(spread, self.noise)
        gap = self.number if centre is S.Zero else subtract(self.number, centre)
        bell = node(exp, negative(ratio(power(gap, _TWO), mul(_TWO, variance))))
        return mul(ratio(S.One, power(mul(_TWO, pi, variance), S.Half)), bell)

    def show_density(self, index: int, part: Expr) -> Expr:
        name = self.board.letter(named("f", self.mean, given=[part]), self.density(index))
        show_worked(self.board, name, self.density(index))
        return name

    def show_update(self, index: int, part: Expr, found: Law) -> None:
        """Precisions add."""
        board, (centre, spread) = self.board, self.priors[index]
        if spread is None:
            return
        given = [part, *board.sheet.questions.data]
        mean, variance = (named(head, self.x, given=given) for head in ("mean", "variance"))
        precision = add(ratio(S.One, spread), ratio(S.One, self.noise))
        board.equation(board.letter(variance, found.arguments[1]), ratio(S.One, precision), reason="precisions add")
        weighted = add(ratio(centre, spread), ratio(self.number, self.noise))
        board.equation(board.letter(mean, found.arguments[0]), mul(found.arguments[1], weighted))
        board.known[mean] = len(board.blocks) - 1
