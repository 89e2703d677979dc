"""A named family's own formula with its numbers in, and the sums and integrals that can be read off it."""

from collections.abc import Sequence

from sympy import Expr, S, Symbol

from symbayes.algebra.branches import resolved
from symbayes.algebra.signs import direction
from symbayes.model.families import FAMILIES, family_arguments
from symbayes.solver.calculus.integrator import work_out
from symbayes.solver.calculus.recognition import recognise
from symbayes.solver.forms import factors_of, quotient
from symbayes.solver.inference.densities import law_density
from symbayes.solver.inference.expectation import accumulated
from symbayes.solver.short.board import Board, Unfit
from symbayes.solver.short.samples import kernel_in, tidied
from symbayes.solver.short.substituting import with_arithmetic
from symbayes.steps import nodes
from symbayes.steps.nodes import Law, Named, add, compare, law, mul, power, ratio, substitute, subtract, symbols_in
from symbayes.steps.step import Quantity, Role, Step
from symbayes.values.binding import unabbreviated
from symbayes.values.derivatives import derivative
from symbayes.values.region import Region, span
from symbayes.values.value import ONE
from symbayes.writing.lines import Line

_MOST_MASSES, _MOST_TERMS = 3, 6
_EXPANDED = 5
"""A Beta whose shapes add up to no more than this is integrated as a polynomial."""


def formula_of(board: Board, found: Law, x: Symbol, at: Expr | None = None) -> Expr:
    """A law's density or mass function, at its variable or at a value."""
    region = support_of(board, found, x)
    (part,) = law_density(found, [x]).parts
    formula = resolved(part.density, board.facts.reader(region))
    return tidied(board, formula if at is None else substitute(formula, {x: at}), region)


def support_of(board: Board, found: Law, x: Symbol) -> Region:
    if found.family not in FAMILIES or len(law_density(found, [x]).parts) > 1:
        raise Unfit
    ((_, lo, hi, is_discrete, _),) = law_density(found, [x]).parts[0].extents
    return board.facts.everywhere.binding(x, span(board.read(lo), board.read(hi), is_discrete))


def _constants(expr: Expr, x: Symbol) -> tuple[list[Expr], list[Expr]]:
    """The factors of a formula that are free of `x`: those above the bar, and those below."""
    if type(expr) is nodes.Ratio:
        (top, bottom), (under, over) = (_constants(side, x) for side in expr.args)
        return top + over, bottom + under
    if expr.is_Mul:
        parts = [_constants(factor, x) for factor in expr.args]
        return [f for top, _ in parts for f in top], [f for _, bottom in parts for f in bottom]
    if expr.is_Pow and x in symbols_in(expr.args[0]) and x not in symbols_in(expr.args[1]):
        top, bottom = ([power(f, expr.args[1]) for f in side] for side in _constants(expr.args[0], x))
        return top, bottom
    return [expr] * (x not in symbols_in(expr) and expr is not S.One), []


def integral_by_constants(board: Board, printed: Expr, factor: Expr, found: Law, x: Symbol, density: Expr) -> Named:
    """Shows ∫ factor·density, where the integrand is another member of a family. It is then a ratio of their constants.

    `density` is the law's formula, or its name.
    """
    region, write = support_of(board, found, x), board.sheet.writer()
    body = unabbreviated(board.read(mul(factor, density), region))
    match = recognise(kernel_in(body, x), x, region, write)
    if match is None or region.ranges[x].integer:
        raise Unfit
    new = ratio(mul(factor, formula_of(board, found, x)), formula_of(board, match.law, x))
    top, bottom = _constants(new, x)
    line = _integral(board, [(region, mul(factor, density))], x)
    name: Named = line.start
    board.notation[name] = printed
    closed = board.line(name, *with_arithmetic(board, [quotient(top, bottom)]))
    with board.explaining_functions():
        board.show([line.steps[0], *closed.steps])
    return name


def integral_against(board: Board, cells: Sequence[tuple[Region, Expr]], found: Law, x: Symbol) -> Line:
    """The checked line for the integral of a formula, given cell by cell, times a law's density."""
    density = formula_of(board, found, x)
    return _integral(board, [(cell, density if part == 1 else mul(part, density)) for cell, part in cells], x)


def _integral(board: Board, cells: Sequence[tuple[Region, Expr]], x: Symbol) -> Line:
    write, line = board.sheet.writer(), board.sheet.line(board.sheet.new_constant())
    if any(x not in cell.ranges or cell.ranges[x].integer for cell, _ in cells):
        raise Unfit
    parts = (nodes.integral(body, x, *map(write, cell.ranges[x][:2])) for cell, body in cells)
    line.define(Quantity(Role.CONSTANT), add(*parts))
    work_out(line, [accumulated(unabbreviated(board.read(body, cell)), cell, ()) for cell, body in cells])
    board.sheet.hide(line)
    return line


def by_parts(board: Board, name: Named, found: Law, x: Symbol) -> None:
    """A tail of a Gamma or a Beta with a small whole shape, which is a few Poisson or binomial terms."""
    event = board.graph.model.unfold(name.arguments[0])
    operator = nodes.OPERATORS.get(type(event), "=")
    if found.family not in ("Gamma", "Beta") or operator[0] not in "<>" or x not in event.args:
        raise Unfit
    at, is_upper = event.args[event.args[0] == x], (">" in operator) == (event.args[0] == x)
    shape, other = (board.read(value) for value in family_arguments(FAMILIES[found.family], found).values())
    count, write = board.free_symbol("k", "j"), board.sheet.writer()
    if found.family == "Gamma":
        counted = law("Poisson", [write(other * board.read(at))])
    else:
        counted = law("Binomial", [write(shape + other - 1), at])
    if not write(shape).is_Integer or not write(other).is_Rational or board.read(at).powers:
        raise Unfit
    values, is_low = range(int(write(shape))), True
    if found.family == "Beta":
        if not write(other).is_Integer or write(shape + other) <= _EXPANDED:
            raise Unfit
        if write(other) < write(shape):
            values, is_low = range(values.stop, values.stop + int(write(other))), False
    if len(values) > _MOST_TERMS:
        raise Unfit
    terms = [factors_of(formula_of(board, counted, count, S(k))) for k in values]
    shared = [factor for factor in terms[0][0] if len(terms) > 1 and all(factor in top for top, _ in terms)]
    rests = (
        quotient([f for f in top if f not in shared], [f for f in low if board.read(f) != ONE]) for top, low in terms
    )
    tail = mul(*shared, add(*rests))
    region = support_of(board, found, x)
    within = region.ranges[x]
    cell = region.narrowed(x, within._replace(lo=board.read(at)) if is_upper else within._replace(hi=board.read(at)))
    opening = integral_against(board, [(cell, S.One)], found, x)
    line = board.line(name, tail if is_upper == is_low else subtract(S.One, tail), probability=True)
    board.line(name, opening.start, ends=False)
    with board.explaining_functions():
        board.show([opening.steps[0]._replace(before=name), *line.steps], reason="by parts", at=1)


def by_masses(board: Board, name: Named, found: Law, x: Symbol, event: Expr) -> None:
    """The probability that a count has one of a few values, or any but a few."""
    region, event = support_of(board, found, x), board.graph.model.unfold(event)
    lo, hi, is_discrete, *_ = region.ranges[x]
    if not is_discrete or lo.powers or symbols_in(event) != {x}:
        raise Unfit
    ends = [part for part in nodes.walk(event) if part.is_Rational]
    last = hi if not hi.powers else board.read(S(max(map(int, ends), default=0) + _MOST_MASSES + 2))
    if (last - lo).coefficient > 1_000:
        raise Unfit
    values = [S(n) for n in range(int(lo.coefficient), int(last.coefficient) + 1)]
    inside = [n for n in values if board.facts.reader().holds(substitute(event, {x: n}))]
    is_direct = len(inside) <= _MOST_MASSES
    listed = inside if is_direct else [n for n in values if n not in inside]
    if not 0 < len(listed) <= _MOST_MASSES:
        raise Unfit
    terms = [formula_of(board, found, x, n) for n in listed]
    forms = with_arithmetic(board, [add(*terms)])
    forms += [add(*board.column([board.read(term) for term in terms]))] * (len(terms) > 1)
    sides = [form if is_direct else subtract(S.One, form) for form in forms]
    with board.explaining_functions():
        board.equation(name, *sides)


def with_jacobian(board: Board, density: Named, x: Symbol, y: Symbol, found: Law, region: Region) -> list[Step]:
    """f(x) = f(y)·|dy/dx|, where the model defines `x` from `y` alone, and the page has named the law of `y`."""
    piece, *others = board.sheet.questions.joint_with(x).pieces
    if others or y not in piece.region.points:
        raise Unfit
    inverse, write = piece.region.points[y], board.sheet.writer(region)
    slope = derivative(inverse, x)
    slope *= direction(slope, region)
    changed = mul(substitute(formula_of(board, found, y), {y: write(inverse)}), write(slope))
    line = board.line(density, changed, region=region, ends=False)
    board.say("Here ", compare(y, "=", write(inverse)), ", whose derivative has the size ", write(slope), ".")
    return line.steps
