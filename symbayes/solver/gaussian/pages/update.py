"""The update of all the unknowns together: the normal equations as matrices, and a table of the results."""

from collections.abc import Iterable, Sequence
from functools import partial

from flint import fmpq
from sympy import Expr, Rational, S, Symbol

from symbayes.model.linear import CONSTANT
from symbayes.model.linear_questions import written
from symbayes.model.vector_normal import VECTOR_NORMAL
from symbayes.solver.gaussian.answers import GaussianPosterior
from symbayes.solver.gaussian.chain import items_of
from symbayes.solver.gaussian.pages.board import MatrixBoard, as_a_matrix, extra_digits, inverse, product, transposed
from symbayes.solver.gaussian.system import SumsOfSquares
from symbayes.steps.display import Dots, Matrix, indexed, infix
from symbayes.steps.nodes import Listing, Span, add, compare, law, mul, node, power, ratio, vector
from symbayes.steps.outline import Cell

_MOST_IN_A_MATRIX, _MOST_ROWS_OF_X, _MOST_TABLED = 6, 10, 25
_TAIL = Rational(1, 40)


class JointUpdate:
    """Writes the posterior of a system's unknowns. The letters are a book's, unless the model has taken them.

    `shift` and `squares` are the linear and constant parts of the exponent in those letters, once they are shown.
    """

    def __init__(self, board: MatrixBoard, posterior: GaussianPosterior) -> None:
        self.board, self.posterior, system = board, posterior, posterior.system
        self.system, self.unknowns, letter = system, system.unknowns, board.symbol
        owners = [v for v in system.model.variables if v.components[0] in system.means]
        self._is_named = len(owners) == 1 and list(owners[0].components) == self.unknowns
        self._variances = {row.variance for row in system.rows}
        self.is_plain = len(self._variances) == 1 and not system.priors and (not system.df or self._variances == {1})
        self.beta = owners[0].symbol if self._is_named else letter("beta", "theta", "gamma")
        self.mean, self.precision = letter("mu", "m", "eta"), letter("Lambda", "Omega")
        self.spread = letter("V", "U") if system.df else letter("Sigma", "V")
        self.least, self.nu = letter("S", "Q") if self.is_plain else letter("Q", "S"), letter("nu", "k")
        self.unit, self._sigma = board.sheet.writer()(system.laws.unit), power(letter("sigma", "tau", "omega"), S(2))
        self.shift = self.squares = None
        chains = items_of(system).values() if system.rows else ()
        self.states = {x for items in chains for x in items.values() if x in system.laws.noises}

    def _matrix(self, head: str, rows: Iterable[Iterable[fmpq]], *axes: Sequence[Expr], extra: int = 2) -> Expr:
        return as_a_matrix(self.posterior.matrix(head, axes, rows, partial(self.board.digits_for, extra=extra)))

    def _show_pair(self, lefts: Sequence[Expr], head: str, sums: SumsOfSquares, times: fmpq | int = 1) -> None:
        xs = self.unknowns
        self.board.display(lefts[0], self._square(head, sums, times))
        self.board.display(lefts[1], self._matrix(head, ([sums.shift[x] * times] for x in xs), xs, [CONSTANT]))

    def _square(self, head: str, sums: SumsOfSquares, times: fmpq | int = 1) -> Expr:
        xs = self.unknowns
        return self._matrix(head, ([sums.precision[x].get(y, fmpq(0)) * times for y in xs] for x in xs), xs, xs)

    def show(self) -> None:
        board, system = self.board, self.system
        if len(self.unknowns) > _MOST_IN_A_MATRIX:
            entries = sum(bool(entry) for row in system.joint.precision.values() for entry in row.values())
            board.tell(
                f"The logarithm of the posterior is quadratic in the {len(self.unknowns):,} unknowns, {{}}. Its "
                f"coefficients make a precision matrix, {{}}, with {entries:,} entries that are not 0. Eliminating one "
                "unknown at a time gives the point {} at which it is greatest, and {}.",
                *(self.beta, self.precision, self.mean, compare(self.spread, "=", inverse(self.precision))),
                joins=False,
            )
        elif self.unknowns:
            self._solve(self._vector_data() or self._design())
        if self.unknowns:
            scale = [system.laws.scale.symbol] if system.laws.scale else []
            spread = mul(*[self.unit] * len(scale), self.spread)
            board.tell("So {}.", self.distributed(self.beta, law("N", [self.mean, spread]), *scale), joins=False)

    def given(self, subject: Expr, *more: Expr) -> Expr:
        given = (*more, *self.posterior.name("posterior").given)
        return infix(subject, "|", node(Listing, *given)) if given else subject

    def distributed(self, subject: Expr, found: Expr, *more: Expr) -> Expr:
        return infix(self.given(subject, *more), "~", found)

    def _vector_data(self) -> Expr | None:
        """Draws of one vector whose mean is the unknown one. Returns their precision, in letters."""
        board, system = self.board, self.system
        seen, xs = system.model.observations[: system.observed], self.unknowns
        if system.values or system.df or len({each.variable for each in seen}) > 1 or not self._is_named:
            return None
        if (y := seen[0].variable).law.family != VECTOR_NORMAL or list(y.law.arguments[0].args) != xs:
            return None
        n, noise, count = board.symbol("n", "N"), board.symbol("C", "R"), system.count // len(xs)
        average = board.symbol(f"{y.symbol.name}bar" if len(y.symbol.name) == 1 else "ybar")
        draws = [draw for each in seen for draw in each.draws]
        totals = (sum(system.laws.number(d.outcome[k]) * int(d.count) for d in draws) for k in range(len(xs)))
        text = "Write {} for the covariance of {}, and {} for the mean of its {} draws."
        board.tell(text, noise, y.symbol, average, compare(n, "=", S(count)), joins=False)
        board.display(average, as_a_matrix(vector(vector([board.figure(total / count, 2)]) for total in totals)))
        square, self.shift = mul(n, inverse(noise)), mul(n, inverse(noise), average)
        self._show_pair((square, self.shift), "data", system.data)
        return square

    def _design(self) -> Expr:
        """Says what X and y are, and gives their products. Returns the data's precision, in letters."""
        board, system, xs, x = self.board, self.system, self.unknowns, self.board.symbol("X", "A")
        sources, has_offset = {row.source for row in system.rows}, any(row.offset for row in system.rows)
        names = {plate.name for plate in system.model.plates if sources <= {*plate.items}} or {s.name for s in sources}
        y = Symbol(*names) if len(names) == 1 and not has_offset else board.free_symbol("y", "d")
        is_even, variance = len(self._variances) == 1, min(self._variances)
        weights, is_direct = [board.symbol("W", "D")] * (not is_even), bool(system.df) and self._variances == {1}
        if not self._is_named:
            board.tell("Write {}.", compare(self.beta, "=", vector(xs)), joins=False)
        rows = f"each of the {system.count:,} observations" if system.count > 1 else "the observation"
        text = f"For {rows}, {{}} has a row with the multiples of {{}} in its mean, and {{}} has its value"
        board.tell(text + ", less the rest of that mean" * has_offset + ".", x, self.beta, y, joins=not self._is_named)
        if any(v.components[1] in sources for v in system.model.variables if v.components[1:]):
            board.say("A vector's components count one by one, each given those before it.")
        units = (", in units of ", self.unit) * bool(system.df)
        if not is_even:
            board.say(*weights, " is diagonal, with the reciprocals of their variances", *units, ".")
        elif not is_direct:
            opening = "The variance of each is " if system.count > 1 else "Its variance is "
            board.say(opening, compare(self._sigma, "=", written(variance)), *units, ".")
        if system.count <= _MOST_ROWS_OF_X:
            each = [row for row in system.rows for _ in range(row.repeats)]
            design = self._matrix("design", ([row.multiples.get(u, fmpq(0)) for u in xs] for row in each), xs)
            board.display(transposed(x), node(Matrix, *map(vector, zip(*design.args, strict=True))))
        square, shift, squares = (mul(transposed(a), *weights, b) for a, b in ((x, x), (x, y), (y, y)))
        self._show_pair((square, shift), "gram" if is_even else "data", system.data, variance if is_even else 1)
        if is_even and not (is_direct or self.is_plain):
            square, shift, squares = (ratio(each, self._sigma) for each in (square, shift, squares))
        self.shift, self.squares = shift, squares
        return square

    def _solve(self, square: Expr) -> None:
        board, system, xs = self.board, self.system, self.unknowns
        forms = list(map(self.posterior.form, xs))
        spread = self._matrix("spread", ([system.spread(f, g) for g in forms] for f in forms), xs, xs)
        mean = self._matrix("centre", ([system.means[x]] for x in xs), xs, extra=max(map(self._extra, xs)))
        if self.is_plain and self.squares is not None:
            board.tell("The prior is flat, so the posterior is centred on the least-squares estimate, {}.", self.mean)
            board.display(self.spread, mul(*[self._sigma] * (not system.df), inverse(square)), spread)
            board.display(self.mean, product(self.spread if system.df else inverse(square), self.shift), mean)
            return
        if system.priors:
            first, centre, scale = indexed(self.precision, S.Zero), indexed(self.mean, S.Zero), system.laws.scale
            over = (
                ratio(first, self.unit)
                if system.laws.power > 0
                else mul(board.sheet.writer()(system.laws.unit**-1), first)
            )
            text = ("Given {}, the" if scale else "The") + " prior of {} has mean {} and precision {}"
            text += "; a flat prior has precision 0." if system.flat else "."
            board.tell(text, *[scale.symbol] if scale else [], self.beta, centre, over if scale else first)
            self._show_pair((first, mul(first, centre)), "prior", system.prior)
            square, self.shift = add(first, square), add(mul(first, centre), self.shift)
            self.squares = self.squares and add(mul(transposed(centre), first, centre), self.squares)
        board.tell("Completing the square in {}, precisions add, and means are weighed by them.", self.beta)
        board.display(self.precision, square, self._square("joint", system.joint))
        board.display(self.spread, inverse(self.precision), spread)
        board.display(self.mean, product(self.spread, self.shift), mean)

    def _extra(self, x: Expr) -> int:
        """A mean that is large beside its spread needs more digits."""
        form, system = self.posterior.form(x), self.system
        return extra_digits(system.centre(form) ** 2, 10 * system.spread(form, form) * system.unit) // 2

    def table(self, asked: Iterable[Expr]) -> None:
        board, tabled = self.board, {*self.unknowns, *self.states}
        in_order = [x for variable in self.system.model.variables for x in variable.components if x in tabled]
        shown = board.abridged(in_order, _MOST_TABLED, asked)
        header = [
            (title,) for title in ("", *(("location", "scale") if self.system.df else ("mean", "sd")), "95% interval")
        ]
        if shown:
            board.table(header, [((node(Dots),),) * len(header) if x is None else self._row(x) for x in shown])
            board.known.update({("tabled", self.posterior, x): len(board.blocks) - 1 for x in shown})

    def _row(self, x: Expr) -> Sequence[Cell]:
        board, posterior, extra = self.board, self.posterior, self._extra(x)

        def figure(kind: str, *levels: Expr) -> Expr:
            line = posterior.line(kind, x, *levels)
            return board.number(line.value, rounded=True, extra_digits=extra) if extra else line.decimal

        width = board.number(board.read(posterior.width(posterior.form(x))), rounded=True)
        posterior.line("posterior", x)  # which has that width
        return (
            (x,),
            (figure("median"),),
            (width,),
            (node(Span, figure("quantile", _TAIL), figure("quantile", 1 - _TAIL)),),
        )
